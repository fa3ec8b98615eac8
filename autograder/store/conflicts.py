"""Two edits to one thing that disagree, and settling them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

from autograder.coursework import Result
from autograder.store.hand_marks import Signed, conflicting
from autograder.store.notebook_record import NotebookRecord
from autograder.store.record import Change


@dataclass(frozen=True)
class Conflict:
    in_force: Signed[Any]
    other: Signed[Any]
    values: tuple[str, ...]  # of all the edits that agree with either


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
