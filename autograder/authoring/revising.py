"""Keeping a released question's key when a build replaces the question."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from nbformat import NotebookNode

from autograder.coursework import Edition
from autograder.kinds.item import Item
from autograder.kinds.rewrites import Rewrite
from autograder.material.student_copies import student_source
from course_lib.checks.keys import Key
from course_lib.checks.revisions import FIRST, History, Revision, stated_numbers, with_number
from course_lib.files import cell_digest
from course_lib.notebook.cells import grade_id, is_check, is_question, lesson_cell_id
from course_lib.notebook.prompts import Prompt, prompts_in
from course_lib.student.outlining import options_in

_NUMERAL = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass(frozen=True)
class Version:
    """A notebook as one build has it."""

    master: NotebookNode
    keys: Mapping[str, Key]

    @cached_property
    def prompts(self) -> dict[str, Prompt]:
        return prompts_in(self.master.cells)

    def wording(self, name: str) -> list[str]:
        return list(map(cell_digest, self.prompts[name].texts))

    def starter(self, name: str) -> str:
        return student_source(dict(self.prompts[name].answer))

    def options(self, name: str) -> dict[str, str]:
        return options_in("\n".join(self.prompts[name].texts))

    def givens(self, name: str) -> Counter[str]:
        """What an answer may be worked out from: the lesson's code and numbers above it."""
        found = Counter[str]()
        for cell in self.master.cells:
            if cell is self.prompts[name].answer:
                break
            if not (grade_id(cell) or is_question(cell)):
                is_code = cell.cell_type == "code"
                found.update([cell_digest(cell.source)] if is_code else _numbers_in(cell.source))
        return found


def revised(
    history: History,
    old: Version,
    new: Version,
    items: Mapping[str, Item],
    released: list[Edition],
    *,
    has_new_data: bool = False,
) -> History:
    """The history after a build that turns `old` into `new`."""

    def is_released(wording: list[str]) -> bool:
        return any(set(wording) <= set(edition.cells) for edition in released)

    # An exercise that is taken out keeps its history, in case it comes back.
    after = dict(history)
    for name in (name for name in new.prompts if name in items):
        wording, was = new.wording(name), old.wording(name) if name in old.prompts else None
        *earlier, current = history.get(name) or [Revision(name, FIRST, [was or wording])]
        handed_out = list(filter(is_released, current.wordings))
        is_recorded = current.wordings[-1] == wording != was  # by a build that was cut short
        may_be_new = handed_out and was is not None and not is_recorded
        if may_be_new and is_replaced(items[name], old, new, has_new_data):
            earlier.append(replaced(replace(current, wordings=handed_out), old))
            current = Revision(name, current.number + 1, [wording])
        else:
            current = replace(current, wordings=[*(w for w in handed_out if w != wording), wording])
        after[name] = [*earlier, current]
    return {name: its for name, its in after.items() if len(its) > 1 or len(its[0].wordings) > 1}


def replaced(revision: Revision, old: Version) -> Revision:
    """A revision as it is kept once another has taken its place."""
    name, key = revision.exercise, old.keys[revision.exercise]
    kept = key if key.FITS_OLD_COPIES else None
    return replace(revision, prompt=old.prompts[name].texts, starter=old.starter(name), key=kept)


def number_checks(cells: list[NotebookNode], history: History) -> None:
    """Make each check name its question's current revision."""
    for cell in cells:
        for name in stated_numbers([cell.source]) if is_check(cell) or is_question(cell) else []:
            if name in history:
                cell.source = with_number(cell.source, history[name][-1].number)
                cell.id = grade_id(cell) or lesson_cell_id(cell.source)


def is_replaced(item: Item, old: Version, new: Version, has_new_data: bool = False) -> bool:
    """Whether this build makes the item another question, and does not merely correct it."""
    name, before, now = item.id, old.keys.get(item.id), new.keys.get(item.id)
    if before is None or now is None or before == now:
        return False
    starters = {cell_digest(with_number(one.starter(name), FIRST)) for one in (old, new)}
    rewrite = Rewrite(
        before,
        now,
        is_reworded=old.wording(name) != new.wording(name) or len(starters) > 1,
        has_new_givens=has_new_data or bool(old.givens(name) - new.givens(name)),
        has_new_options=old.options(name) != new.options(name),
    )
    return item.is_another_question(rewrite)


def _numbers_in(prose: str) -> list[str]:
    """Headings are left out, since their numbers count exercises and minutes."""
    return _NUMERAL.findall(re.sub(r"^#+ .*", "", prose, flags=re.MULTILINE))
