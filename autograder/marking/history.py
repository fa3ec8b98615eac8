"""Who changed what, for the history page."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.store.facts import HAND_KINDS, HandEdit, ItemEdit
from autograder.store.notebook_record import NotebookRecord
from autograder.store.record import Fact
from autograder.upgrade import UPGRADE


@dataclass(frozen=True)
class HistoryLine:
    """One fact of a change, for a person to read."""

    fact: Fact
    before: HandEdit | None
    after: HandEdit | None
    about: HandEdit  # the edit that it makes or retracts
    can_undo: bool


def changes(record: NotebookRecord, student: str = "") -> list[list[HistoryLine]]:
    """The latest first. With `student`, only what was done about them."""
    lines = [e for name in ([student] if student else record.facts) for e in _lines(record, name)]
    by_change = defaultdict(list)
    for line in sorted(lines, key=lambda line: line.fact.number):
        by_change[line.fact.change].append(line)
    return list(by_change.values())[::-1]


def _lines(record: NotebookRecord, student: str) -> Iterator[HistoryLine]:
    live = {fact.id for fact in record.in_force(student)}
    last: dict[tuple[str, str, str], HistoryLine] = {}  # by what it is about
    by_id: dict[str, HistoryLine] = {}
    for fact in record.facts.get(student, []):
        if fact.kind not in HAND_KINDS or (fact.retracts and fact.retracts not in by_id):
            continue
        undone = by_id.get(fact.retracts)
        edit = undone.about if undone else record.source.body(fact)
        subject = fact.kind, edit.exercise, edit.item.id if isinstance(edit, ItemEdit) else ""
        before = last[subject].after if subject in last else _as_in_the_scheme(edit)
        line = HistoryLine(fact, before, undone.before if undone else edit, edit, False)
        last[subject] = by_id[fact.id] = line
    latest = {line.fact.id for line in last.values() if line.fact.change != UPGRADE}
    return (replace(line, can_undo=name in live and name in latest) for name, line in by_id.items())


def _as_in_the_scheme(edit: HandEdit) -> HandEdit | None:
    if isinstance(edit, ItemEdit) and edit.in_scheme:
        return ItemEdit(exercise=edit.exercise, item=edit.in_scheme)
    return None
