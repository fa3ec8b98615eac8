"""Which edition each student's copy is, and so which exercises make up their maximum.

Each copy is judged alone, on what it has. A cell that it lacks tells nothing, since anyone can
delete one.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

from autograder.coursework import Edition
from autograder.material.student_copies import edition_of
from autograder.store.facts import Asked
from course_lib.files import cell_digest
from course_lib.notebook.cells import check_id, checked_names, grade_id, is_answer, stated_edition
from course_lib.notebook.recognition import functions_in, is_released

Exercises = tuple[tuple[str, bool], ...]  # those that are asked, and whether each is required


@dataclass(frozen=True)
class Copy:
    """The evidence in one student's notebook."""

    original: str
    edition: str | None  # the one that it states; None if its metadata is lost
    cells: frozenset[str]
    lesson_cells: frozenset[str]  # those that are as some release had them
    exercises: frozenset[str]  # those that it has a trace of


@dataclass(frozen=True)
class MaximaDecision:
    asked: Asked
    in_doubt: dict[str, list[str]]  # by original: exercises that the copy may never have asked


def copy_of(original: str, notebook: NotebookNode, student_copy: NotebookNode) -> Copy:
    cells = frozenset(cell_digest(cell.source) for cell in notebook.cells)
    labels = {grade_id(cell) for cell in notebook.cells}
    defined = {name for cell in notebook.cells for name in functions_in(cell)}
    functions = checked_names(student_copy.cells)
    exercises = set()
    for place, cell in enumerate(student_copy.cells):
        name, prompt = str(grade_id(cell)), student_copy.cells[place - 1]
        if is_answer(cell) and (
            labels & {name, check_id(name)}
            or functions.get(name) in defined
            or (prompt.cell_type == "markdown" and cell_digest(prompt.source) in cells)
        ):
            exercises.add(name)
    lesson_cells = frozenset(cell_digest(c.source) for c in notebook.cells if is_released(c))
    return Copy(original, stated_edition(notebook), cells, lesson_cells, frozenset(exercises))


def decide(
    copies: Mapping[str, Sequence[Copy]],
    student_copy: NotebookNode,
    released: list[Edition],
    before: Asked,
) -> MaximaDecision:
    """`copies` has each student's attempts, oldest first.

    `before` is the last decision, which remembers the editions that this folder has graded.
    """
    today, editions = edition_of(student_copy), list(before.editions)
    for edition in [*released, today]:
        editions += [edition] * (edition not in editions)

    def still_set(asked: Mapping[str, bool]) -> Exercises:
        kept = tuple((name, asked[name]) for name in today.asked if name in asked)
        return kept if any(required for _, required in kept) else tuple(today.asked.items())

    own, in_doubt, known_then = {}, {}, {}
    for student, copy in ((who, one) for who in copies for one in copies[who]):
        known_then[copy.original] = before.known_then.get(copy.original, len(editions))
        likely = _likely_editions(copy, editions, known_then[copy.original])
        possible = [still_set(edition.asked) for edition in likely]
        is_unrecorded = _is_unrecorded(copy, editions)
        own[copy.original] = possible[-1]
        if copy.original in before.known_then:  # a doubt is not settled anew by each regrade
            earlier = still_set(before.of_attempt(student, copy.original)[-1])
            if is_unrecorded or earlier in possible:
                own[copy.original] = earlier
        in_doubt[copy.original] = [
            name
            for name, required in own[copy.original]
            if required and name not in copy.exercises
            if is_unrecorded or any((name, True) not in other for other in possible)
        ]

    # The class's exercises only set the scale: each student's share is of their own.
    held = Counter(own[attempts[-1].original] for attempts in copies.values() if attempts)
    oldest_first = [still_set(one.asked) for one in editions]
    of_class = max([*oldest_first, *held], key=held.__getitem__) if held else still_set({})
    others = {original: dict(its) for original, its in own.items() if its != of_class}
    asked = Asked(dict(of_class), editions=editions, known_then=known_then, of_originals=others)
    return MaximaDecision(asked, in_doubt)


def _likely_editions(copy: Copy, editions: Sequence[Edition], known: int) -> list[Edition]:
    """Those that fit the copy best, oldest first. `known` of them existed when it came.

    Its cells outweigh its metadata, which is easier to forge.
    """
    fits = [
        (
            len(copy.cells.intersection(edition.cells))
            + len(copy.exercises & edition.asked.keys()),
            edition.name == copy.edition,
            number < known,
        )
        for number, edition in enumerate(editions)
    ]
    return [edition for edition, fit in zip(editions, fits, strict=True) if fit == max(fits)]


def _is_unrecorded(copy: Copy, editions: Sequence[Edition]) -> bool:
    """Whether the copy was handed out in some way that left no record."""
    if copy.edition:
        return all(edition.name != copy.edition for edition in editions)
    return bool(copy.lesson_cells.difference(*(edition.cells for edition in editions)))
