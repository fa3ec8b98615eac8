"""Today's student copy, with each question put as a student's own, older copy puts it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from nbformat import NotebookNode

from course_lib.checks.keys import Key
from course_lib.checks.revisions import (
    History,
    Revision,
    possible_revisions,
    stated_numbers,
    with_number,
)
from course_lib.files import cell_digest
from course_lib.notebook.cells import (
    Cell,
    check_id,
    grade_id,
    is_answer,
    is_question,
    lesson_cell_id,
    stated_edition,
)
from course_lib.notebook.prompts import Prompt, prompts_in
from course_lib.notebook.recognition import is_our_prose
from course_lib.notebook.slots import new_cell
from course_lib.student.outlining import options_in


@dataclass(frozen=True)
class Differences:
    """How a copy's questions differ from today's, by exercise."""

    prompts: dict[str, list[str]] = field(default_factory=dict)  # its own text cells
    revisions: dict[str, Revision] = field(default_factory=dict)  # the earlier ones that it asks
    in_doubt: set[str] = field(default_factory=set)  # no key is known to fit what it asks
    # Where its letters mean something else: today's letter for each option that is still offered.
    todays_letters: dict[str, dict[str, str]] = field(default_factory=dict)

    def keys_from(self, current: Sequence[Key]) -> list[Key]:
        """These practice keys, each replaced by that of the revision that the copy asks."""
        asked = (self.revisions[k.id].key_for(k) if k.id in self.revisions else k for k in current)
        return [own if own.IS_SCORED else key for own, key in zip(asked, current, strict=True)]

    def only(self, exercises: Collection[str]) -> "Differences":
        return Differences(
            {name: texts for name, texts in self.prompts.items() if name in exercises},
            {name: one for name, one in self.revisions.items() if name in exercises},
            self.in_doubt.intersection(exercises),
            {name: its for name, its in self.todays_letters.items() if name in exercises},
        )


def differences(
    submitted: NotebookNode, student_copy: NotebookNode, history: History
) -> Differences:
    texts = {cell_digest(cell.source): cell.source for cell in submitted.cells}
    stated = stated_numbers(cell.source for cell in submitted.cells)
    todays = {cell_digest(cell.source) for cell in student_copy.cells}
    is_current = stated_edition(submitted) == stated_edition(student_copy)
    theirs, found = prompts_in(submitted.cells), Differences()
    for name, prompt in prompts_in(student_copy.cells).items():
        wording = list(map(cell_digest, prompt.texts))
        revisions = history.get(name) or [Revision(name, 0, [wording])]
        possible = possible_revisions(revisions, set(texts), stated.get(name))
        asked = possible[-1]
        own = _wording_in(asked, texts)
        if own is None and not is_current and (own := _unknown_wording(theirs.get(name), todays)):
            found.in_doubt.add(name)
        if len(possible) > 1 and not is_current:
            found.in_doubt.add(name)
        if asked is not revisions[-1]:
            found.revisions[name], own = asked, own or asked.prompt
            found.in_doubt.update([name] if asked.key is None else [])
        if own and list(map(cell_digest, own)) != wording:
            found.prompts[name] = own
            then, now = (options_in("\n".join(cells)) for cells in (own, prompt.texts))
            if then != now:
                pairs = ((old, new) for old in then for new in now if then[old] == now[new])
                found.todays_letters[name] = dict(pairs)
    return found


def answered_in(submitted: NotebookNode, found: Differences) -> list[str]:
    """The earlier revisions to which the student has typed an answer, or may have."""
    theirs = prompts_in(submitted.cells)
    return [
        name
        for name, revision in found.revisions.items()
        if name not in theirs
        or cell_digest(theirs[name].answer["source"]) != cell_digest(revision.starter)
    ]


def as_asked(student_copy: NotebookNode, found: Differences) -> NotebookNode:
    """The student copy with the prompts, starters and checks of the student's own."""
    prompts = prompts_in(student_copy.cells)
    swaps: dict[int, list[NotebookNode]] = {}
    for name, texts in found.prompts.items():
        # Each of their cells takes the place of one of ours, and the last place takes the rest.
        ours, cells = prompts[name].text_cells, [_text_cell(text) for text in texts]
        for at, cell in enumerate(ours, 1):
            swaps[id(cell)] = cells[at - 1 : at if at < len(ours) else None]
    checks = {grade_id(cell): cell for cell in student_copy.cells}
    for name, revision in found.revisions.items():
        answer = prompts[name].answer
        if is_question(answer):
            swaps[id(answer)] = [_numbered(answer, revision)]
        elif is_answer(answer) and (check := checks.get(check_id(name))):
            swaps[id(check)] = [_numbered(check, revision)]
            swaps[id(answer)] = [NotebookNode(answer, source=revision.starter or answer["source"])]
    cells = [new for cell in student_copy.cells for new in swaps.get(id(cell), [cell])]
    return NotebookNode(student_copy, cells=cells)


def _wording_in(revision: Revision, texts: Mapping[str, str]) -> list[str] | None:
    """The copy's cells that word this revision, if it still has them all."""
    held = [wording for wording in revision.wordings if texts.keys() >= set(wording)]
    return [texts[digest] for digest in max(reversed(held), key=len)] if held else None


def _unknown_wording(prompt: Prompt | None, todays: set[str]) -> list[str] | None:
    """A prompt that some build wrote, as its cells' ids show, though there is no record of it."""
    cells = [NotebookNode(cell) for cell in prompt.text_cells] if prompt else []
    texts = [cell.source for cell in cells if is_our_prose(cell)]
    return None if todays.issuperset(map(cell_digest, texts)) else texts


def _text_cell(text: str) -> NotebookNode:
    return NotebookNode(new_cell("markdown", text), id=lesson_cell_id(text))


def _numbered(check: Cell, revision: Revision) -> NotebookNode:
    source = with_number(check["source"], revision.number)
    return NotebookNode(check, source=source, id=grade_id(check) or lesson_cell_id(source))
