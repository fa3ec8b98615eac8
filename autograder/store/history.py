"""Changes to marks and rubrics: who made each, undoing them, and conflicts between them.

An edit names the state that its author saw. If that is no longer so, the edit is kept aside as a
conflict. The one rule serves two open pages, a page that was offline, and a merged share.
"""

import json
import math
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from autograder.store.ledger import Grading
from autograder.store.marks import MarkBook, State
from autograder.values import Mark
from course_lib.errors import WorkbookError
from course_lib.files import digest

MAX_COMMENT, MAX_ITEM = 20_000, 500  # characters
BOTH_CHANGED = "It was changed in two places."
OTHER_WORK = "The answer or its points changed after this was decided."
NO_WORK = "This answer is no longer there to be marked."
NO_ITEM = "It ticks an item that is no longer in the rubric."

Papers = Mapping[str, Grading]  # by student, those whose work has a score


class Unsound(WorkbookError):
    """An edit that no state of the gradebook would allow."""


@dataclass(frozen=True)
class Edit:
    """To one student's mark, or to one item of a rubric."""

    exercise: str
    before: Any
    after: Any
    student: str = ""
    item: str = ""
    work: str = ""  # the `work_digest` of the answer that was marked

    @property
    def target(self) -> tuple[str, str, str]:
        return self.exercise, self.student, self.item


@dataclass(frozen=True)
class Change:
    who: str
    edits: Sequence[Edit]
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    note: str = ""
    at: str = field(default_factory=lambda: datetime.now().astimezone().isoformat("T", "seconds"))


@dataclass(frozen=True)
class Conflict:
    id: str
    who: str
    why: str
    edit: Edit


def work_digest(grading: Grading, mark: Mark) -> str:
    facts = [grading.answers.get(mark.exercise, "").split(), float(mark.points), mark.score]
    return digest(json.dumps(facts).encode())


class History:
    def __init__(self, book: MarkBook, papers: Papers) -> None:
        self.book, self._db, self._papers = book, book.db, papers

    @property
    def version(self) -> int:
        """Grows with every change."""
        return self._db.execute("SELECT max(number) FROM workbook_changes").fetchone()[0] or 0

    def changes(self, limit: int = -1, skip: int = 0, student: str = "") -> list[Change]:
        """The latest first."""
        named = f'"student": {json.dumps(student)}' if student else ""
        where = "notebook = ? AND instr(edits, ?) ORDER BY number DESC LIMIT ? OFFSET ?"
        return self._changes(where, self.book.notebook, named or "[", limit, skip)

    def find(self, change: str) -> Change | None:
        return next(iter(self._changes("id = ?", change)), None)

    def conflicts(self) -> list[Conflict]:
        query = "SELECT id, who, why, edit FROM workbook_conflicts WHERE notebook = ?"
        rows = self._db.execute(query + " ORDER BY rowid", (self.book.notebook,))
        return [Conflict(id, who, why, Edit(**json.loads(edit))) for id, who, why, edit in rows]

    def disputed(self) -> set[tuple[str, str]]:
        """The student and exercise of each mark that hangs on how a conflict is settled."""
        found = set()
        for edit in (one.edit for one in self.conflicts()) if self.book.has_our_tables else ():
            if edit.student:
                found.add((edit.student, edit.exercise))
            elif edit.exercise in self.book.parts:
                points = {(state or {}).get("points", 0) for state in (self.now(edit), edit.after)}
                states = self.book.states(edit.exercise).items() if len(points) > 1 else ()
                found |= {(name, edit.exercise) for name, one in states if edit.item in one.ticks}
        return found

    def now(self, edit: Edit) -> Any:
        """The present state of what `edit` is about."""
        if edit.exercise not in self.book.parts:
            return None
        if edit.item:
            item = self.book.rubric(edit.exercise).find(edit.item)
            return item and item.state
        state = self.book.states(edit.exercise, edit.student).get(edit.student)
        return state and state.to_json()

    def make(self, change: Change) -> int:
        """Returns the number of conflicts. A change that was made already is not made again."""
        if self.find(change.id):
            return 0
        made = [edit for edit in change.edits if self._try(edit, change.who)]
        self._record(replace(change, edits=made))
        return len(change.edits) - len(made)

    def undo(self, changes: Sequence[str], as_change: Change) -> int:
        """Take back `changes`, given oldest first."""
        found = [change for change in map(self.find, changes) if change]
        edits = [replace(edit, before=edit.after, after=edit.before) for edit in _net(found)]
        return self.make(replace(as_change, edits=edits, note="undid a change"))

    def merge(self, changes: Iterable[Change]) -> tuple[int, int]:
        """Take in changes made elsewhere, oldest first. Counts edits made, and conflicts."""
        new = [change for change in changes if not self.find(change.id)]
        authors = {edit.target: change.who for change in new for edit in change.edits}
        edits = sorted(_net(new), key=lambda edit: not edit.item)  # an item before its ticks
        refused = {edit.target for edit in edits if not self._try(edit, authors[edit.target])}
        for change in new:
            made = [edit for edit in change.edits if edit.target not in refused]
            self._record(replace(change, edits=made))
        return len(edits) - len(refused), len(refused)

    def can_take(self, conflict: Conflict) -> bool:
        edit = self._made_now(conflict.edit)
        try:
            self.require_sound(edit)
        except Unsound:
            return False
        return not self._obstacle(edit)

    def settle(self, conflict: str, as_change: Change, *, take: bool) -> int:
        """Keep what is in the gradebook, or `take` the edit that was set aside."""
        found = next((one for one in self.conflicts() if one.id == conflict), None)
        if found is None:
            return 0
        self._db.execute("DELETE FROM workbook_conflicts WHERE id = ?", (conflict,))
        edit = self._made_now(found.edit)
        note = f"{'took' if take else 'set aside'} a conflicting change by {found.who}"
        if not take:
            self._record(replace(as_change, edits=[replace(edit, after=edit.before)], note=note))
            return 0
        self.require_sound(edit)
        return self.make(replace(as_change, edits=[edit], note=note))

    def require_sound(self, edit: Edit) -> None:
        """For an edit that a TA has just made. One that is out of date becomes a conflict."""
        part, after = self.book.parts.get(edit.exercise), edit.after
        if bool(edit.item) == bool(edit.student):
            raise Unsound("An edit is to one student's mark, or to one item of a rubric.")
        if part is None:
            return
        if edit.item:
            if not part.written:
                raise Unsound("Only a written answer has a rubric.")
            match after:
                case None:
                    return
                case {"text": str(text), "points": points, **rest} if not rest:
                    if 0 < len(text.strip()) <= MAX_ITEM and _within(points, part.points, True):
                        return
            raise Unsound(
                f"An item needs a text of up to {MAX_ITEM} characters, and points from "
                f"{-part.points:g} to {part.points:g}."
            )
        new, mark = State.from_json(after), self._mark(edit)
        if mark is None or self._work(edit) != edit.work:
            return
        old = State.from_json(edit.before)
        if new.score not in (None, old.score) and not _within(new.score, part.points):
            raise Unsound(f"A score is a number from 0 to {part.points:g}.")
        if not isinstance(new.comment, str) or len(new.comment) > MAX_COMMENT:
            raise Unsound(f"A comment has up to {MAX_COMMENT} characters.")
        possible = {
            "marked": new.score is not None or part.written,
            "open": new.score is None and not new.ticks,
            "auto": new.score is None and not new.ticks and mark.score is not None,
            "outdated": new.score is not None and new.score == self._earlier(edit),
        }
        if not possible.get(new.status) or new.extra not in (0, old.extra):
            raise Unsound("That is not a mark that this answer can have.")

    def _earlier(self, edit: Edit) -> float | None:
        return self._papers[edit.student].outdated.get(edit.exercise)

    def _made_now(self, edit: Edit) -> Edit:
        return replace(edit, before=self.now(edit), work=self._work(edit) or "")

    def _try(self, edit: Edit, who: str) -> bool:
        if why := self._obstacle(edit):
            name = digest(json.dumps([self.book.notebook, who, edit.target]).encode())
            row = name, self.book.notebook, who, why, json.dumps(asdict(edit))
            self._db.execute("REPLACE INTO workbook_conflicts VALUES (?, ?, ?, ?, ?)", row)
        elif edit.item:
            rubric = self.book.rubric(edit.exercise)
            self.book.set_rubric(edit.exercise, rubric.with_item(edit.item, edit.after))
        else:
            answer = self._papers[edit.student].answers.get(edit.exercise, "")
            self.book.set_state(edit.exercise, edit.student, State.from_json(edit.after), answer)
        return not why

    def _obstacle(self, edit: Edit) -> str:
        work = self._work(edit)
        if work is None:
            return NO_WORK
        if edit.student:
            rubric = self.book.rubric(edit.exercise)
            if work != edit.work:
                return OTHER_WORK
            if not all(map(rubric.find, edit.after["ticks"])):
                return NO_ITEM
        return "" if self.now(edit) in (edit.before, edit.after) else BOTH_CHANGED

    def _work(self, edit: Edit) -> str | None:
        if edit.item:
            return "" if edit.exercise in self.book.parts else None
        mark = self._mark(edit)
        return work_digest(self._papers[edit.student], mark) if mark else None

    def _mark(self, edit: Edit) -> Mark | None:
        marks = self._papers[edit.student].marks if edit.student in self._papers else []
        return next((mark for mark in marks if mark.exercise == edit.exercise), None)

    def _record(self, change: Change) -> None:
        edits = json.dumps([asdict(edit) for edit in change.edits])
        row = change.id, self.book.notebook, change.at, change.who, change.note, edits
        self._db.execute("INSERT INTO workbook_changes VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)

    def _changes(self, where: str, *values: Any) -> list[Change]:
        query = "SELECT who, edits, id, note, at FROM workbook_changes WHERE " + where
        return [
            Change(who, [Edit(**edit) for edit in json.loads(edits)], *rest)
            for who, edits, *rest in self._db.execute(query, values)
        ]


def _net(changes: Iterable[Change]) -> list[Edit]:
    """One edit for each thing that ends up changed, from its first state to its last."""
    edits: dict[tuple[str, str, str], Edit] = {}
    for edit in (edit for change in changes for edit in change.edits):
        edits[edit.target] = replace(edit, before=edits.get(edit.target, edit).before)
    return [edit for edit in edits.values() if edit.before != edit.after]


def _within(value: Any, most: float, may_be_negative: bool = False) -> bool:
    is_number = type(value) in (int, float) and math.isfinite(value)
    return is_number and (-most if may_be_negative else 0) <= value <= most
