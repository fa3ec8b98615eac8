"""TAs' changes to one notebook: listing them, undoing them, and settling conflicts between them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from autograder.coursework import Result
from autograder.store.facts import HAND_KINDS, HandEdit, ItemEdit
from autograder.store.hand_marks import Signed, conflicting
from autograder.store.notebook_record import NotebookRecord
from autograder.store.record import Change, Fact

UPGRADE = "upgrade"  # the change that holds the marks of an earlier format


@dataclass(frozen=True)
class HistoryLine:
    """One fact of a change, for a person to read."""

    fact: Fact
    before: HandEdit | None
    after: HandEdit | None
    about: HandEdit  # the edit that it makes or retracts
    can_undo: bool


@dataclass(frozen=True)
class Conflict:
    in_force: Signed[Any]
    other: Signed[Any]
    values: tuple[str, ...]  # of all the edits that agree with either


def changes(record: NotebookRecord, student: str = "") -> list[list[HistoryLine]]:
    """The latest first. With `student`, only what was done about them."""
    entries = [
        e for name in ([student] if student else record.facts) for e in _entries(record, name)
    ]
    by_change = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.fact.number):
        by_change[entry.fact.change].append(entry)
    return list(by_change.values())[::-1]


def _entries(record: NotebookRecord, student: str) -> Iterator[HistoryLine]:
    live = {fact.id for fact in record.in_force(student)}
    last: dict[tuple[str, str, str], HistoryLine] = {}  # by what it is about
    by_id: dict[str, HistoryLine] = {}
    for fact in record.facts.get(student, []):
        if fact.kind not in HAND_KINDS or (fact.retracts and fact.retracts not in by_id):
            continue
        undone = by_id.get(fact.retracts)
        edit = undone.about if undone else record.source.body(fact)
        subject = fact.kind, edit.exercise, edit.item.id if isinstance(edit, ItemEdit) else ""
        before = last[subject].after if subject in last else None
        entry = HistoryLine(fact, before, undone.before if undone else edit, edit, False)
        last[subject] = by_id[fact.id] = entry
    latest = {entry.fact.id for entry in last.values() if entry.fact.change != UPGRADE}
    return (
        replace(entry, can_undo=name in live and name in latest) for name, entry in by_id.items()
    )


def undo_changes(record: NotebookRecord, change: Change, undone: Collection[str]) -> None:
    record.refresh()
    if change.id not in record.changes:
        facts = (fact for name in undone for fact in record.source.read("change = ?", name))
        own = [fact for fact in facts if fact.kind in HAND_KINDS and fact.notebook == record.name]
        record.source.retract(replace(change, note="undid a change"), own)
        record.refresh()


def conflicts(record: NotebookRecord, results: Iterable[Result]) -> list[Conflict]:
    """Over a rubric's items, or over the marks of `results`."""
    subjects: list[list[Signed[Any]]] = []
    for part in record.parts:
        subjects += record.item_edits(part.id).values()
    for result in results:
        if result.score is not None:
            for found in record.hand_marks(result.student.id, result.original).values():
                subjects += (edits for edits in found.edits.values() if len(edits) > 1)
    return [
        Conflict(edits[0], other, _agreeing(edits, (edits[0].edit.value, other.edit.value)))
        for edits in subjects
        for other in conflicting(edits)
    ]


def _agreeing(edits: list[Signed[Any]], values: Collection[str]) -> tuple[str, ...]:
    return tuple(one.edit.value for one in edits if one.edit.value in values)


def settle(record: NotebookRecord, change: Change, conflict: Conflict, *, take: bool) -> None:
    """Keep the edit that is in force, or `take` the other."""
    chosen = conflict.other if take else conflict.in_force
    note = f"{'took' if take else 'set aside'} a conflicting change by {conflict.other.fact.who}"
    edit = replace(chosen.edit, replaces=conflict.values)
    record.add(replace(change, note=note), [(chosen.fact.student, edit)])
