"""What a class's copies asked, and so what each student is scored on.

A copy is matched to a whole edition by the cells that it has. So deleting a cell or editing its
metadata takes no exercise out of a student's maximum.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from nbformat import NotebookNode

from autograder.material.editions import cell_digest, edition_of
from autograder.store.ledger import Asked
from autograder.values import Edition
from course_lib.notebook.cells import check_id, checked_names, grade_id, is_answer, is_optional
from course_lib.notebook.recognition import MIN_SHARED_CELLS, functions_in, is_our_prose

QUORUM = 0.25  # of the class: an older edition that so many have is the class's

Terms = tuple[tuple[str, bool], ...]  # the exercises that are asked, and whether each is required


@dataclass(frozen=True)
class Copy:
    """The evidence in one student's notebook."""

    original: str
    cells: frozenset[str]
    shown: dict[str, bool | None]  # the exercises it has a trace of; None where there is no label
    has_lesson: bool  # it is not just the answers, pasted into a new notebook


@dataclass(frozen=True)
class Decision:
    asked: Asked
    in_doubt: dict[str, list[str]]  # by student: exercises that their copy may never have asked


def copy_of(original: str, notebook: NotebookNode, student_copy: NotebookNode) -> Copy:
    cells = frozenset(cell_digest(cell.source) for cell in notebook.cells)
    labelled = {grade_id(cell): cell for cell in notebook.cells}
    defined = {name for cell in notebook.cells for name in functions_in(cell)}
    functions = checked_names(student_copy.cells)
    shown: dict[str, bool | None] = {}
    for place, cell in enumerate(student_copy.cells):
        if not is_answer(cell):
            continue
        name, prompt = str(grade_id(cell)), student_copy.cells[place - 1]
        if name in labelled:
            shown[name] = not is_optional(labelled[name])
        elif (
            check_id(name) in labelled
            or functions.get(name) in defined
            or (prompt.cell_type == "markdown" and cell_digest(prompt.source) in cells)
        ):
            shown[name] = None
    return Copy(original, cells, shown, sum(map(is_our_prose, notebook.cells)) >= MIN_SHARED_CELLS)


def decide(
    copies: Mapping[str, Copy], student_copy: NotebookNode, released: list[Edition], before: Asked
) -> Decision:
    """`before` is the last decision, which remembers the editions that this folder has graded."""
    today, editions = edition_of(student_copy), list(before.editions)
    for edition in [*released, today]:
        editions += [edition] * (edition not in editions)
    terms = [tuple((e, one.asked[e]) for e in today.asked if e in one.asked) for one in editions]
    known_then = {
        copy.original: before.known_then.get(copy.original, len(editions))
        for copy in copies.values()
    }
    possible = {
        student: _possible(copy, editions, terms, known_then[copy.original])
        for student, copy in copies.items()
    }
    if unrecorded := _unrecorded(copies, possible):
        terms.insert(0, unrecorded[0])
        possible |= {student: [unrecorded[0]] for student in unrecorded[1]}

    # Deleted cells can make a copy look older, so a lone copy that could be either decides nothing.
    sure = Counter(own[0] for own in possible.values() if len(own) == 1)
    unsure = Counter(own[0] for own in possible.values() if len(own) > 1)
    held = sure + Counter({one: n for one, n in unsure.items() if n >= min(2, len(copies))})
    common = [one for one in terms if one and held[one] and held[one] >= QUORUM * len(copies)]
    of_class = next(iter(common), tuple(today.asked.items()))

    others, in_doubt = {}, {}
    for student, (own, *alternatives) in possible.items():
        if own == of_class or not any(required for _, required in own):
            continue
        if of_class in alternatives and own not in common:
            in_doubt[student] = [e for e, required in of_class if required and (e, True) not in own]
        elif terms.index(own) < terms.index(of_class):
            others[student] = [dict(own)]
        else:
            others[student] = [
                dict.fromkeys(dict(own), False) | dict(of_class),
                dict(own),
            ]
    return Decision(Asked(dict(of_class), others, editions, known_then), in_doubt)


def _possible(copy: Copy, editions: list[Edition], terms: list[Terms], known: int) -> list[Terms]:
    """The terms of the editions that share most with the copy, the likeliest first."""
    shared = [
        len(copy.cells.intersection(one.cells)) + len(copy.shown.keys() & one.asked.keys())
        for one in editions
    ]
    best = [number for number, count in enumerate(shared) if count == max(shared)]
    best = [number for number in best if number < known] or best
    return sorted(dict.fromkeys(terms[number] for number in best), key=lambda t: _misfit(copy, t))


def _misfit(copy: Copy, terms: Terms) -> int:
    return len(set(terms) ^ set(_terms_shown(copy, terms)))


def _terms_shown(copy: Copy, likely: Terms) -> Terms:
    usual = dict(likely)
    return tuple(
        (e, usual.get(e, True) if said is None else said) for e, said in copy.shown.items()
    )


def _unrecorded(
    copies: Mapping[str, Copy], possible: Mapping[str, list[Terms]]
) -> tuple[Terms, list[str]] | None:
    """The terms that most of the class's copies show, if no edition on record fits them."""
    shown = {
        student: _terms_shown(copy, possible[student][0])
        for student, copy in copies.items()
        if copy.has_lesson and _misfit(copy, possible[student][0])
    }
    for terms, count in Counter(shown.values()).most_common(1):
        if count >= 2 and count >= len(copies) / 2:
            return terms, [student for student, own in shown.items() if own == terms]
    return None
