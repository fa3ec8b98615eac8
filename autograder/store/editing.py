"""From what a TA did on a page to the facts that record it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

from autograder.store.facts import (
    HAND_KINDS,
    ExtraCredit,
    Grading,
    HandComment,
    HandEdit,
    HandScore,
    ItemEdit,
    RubricItem,
    Scheme,
)
from autograder.store.hand_marks import HandMark, MarkState, Signed, conflicting
from autograder.store.notebook_record import CLASS, NotebookRecord
from autograder.store.record import Change
from course_lib.errors import WorkbookError

MAX_COMMENT, MAX_ITEM = 20_000, 500  # characters


class Unsound(WorkbookError):
    """An edit that no state of the record would allow."""


@dataclass(frozen=True)
class PageEdit:
    """To one student's mark, or to one item of a rubric. `before` is what its author saw."""

    exercise: str
    before: Any
    after: Any
    student: str = ""
    item: str = ""
    work: str = ""  # see `Grading.work`


def save_edits(record: NotebookRecord, change: Change, edits: Sequence[PageEdit]) -> int:
    """Returns how many of them are in conflict. A change that was saved before is passed over."""
    record.refresh()
    if change.id in record.changes:
        return 0
    for edit in edits:
        _require_sound(record, edit)
    record.add(change, [(edit.student, one) for edit in edits for one in facts_for(record, edit)])
    clashes = (conflicting(own) for edit in edits for own in _unreplaced(record, edit))
    return sum(one.fact.change == change.id for found in clashes for one in found)


def undo_changes(record: NotebookRecord, change: Change, undone: Collection[str]) -> None:
    record.refresh()
    if change.id not in record.changes:
        facts = (fact for name in undone for fact in record.source.read("change = ?", name))
        own = [fact for fact in facts if fact.kind in HAND_KINDS and fact.notebook == record.name]
        record.source.retract(replace(change, note="undid a change"), own)
        record.refresh()


def facts_for(record: NotebookRecord, edit: PageEdit, *, by_value: bool = False) -> list[HandEdit]:
    """One for each thing that `edit` changes. There are none for an answer that is not known.

    With `by_value` they are for another record, whose edits the author cannot have seen.
    """
    if edit.item:
        return [_item_edit(record, edit, by_value)]
    if (found := answer_shown(record, edit)) is None:
        return []
    return mark_edits(
        found, *map(MarkState.from_json, (edit.before, edit.after)), by_value=by_value
    )


def answer_shown(record: NotebookRecord, edit: PageEdit) -> HandMark | None:
    """The answer that `edit` is for, which may have been replaced since."""
    attempts = record.attempts(edit.student)
    own = attempts.candidates[::-1] if attempts else []
    now = (record.grading_of(edit.student, one.original) for one in own)
    for gradings in (filter(None, now), record.ever(Grading, edit.student)):
        for grading in gradings:
            for mark in grading.marks:
                if mark.exercise == edit.exercise and grading.work(mark) == edit.work:
                    return record.hand_mark(edit.student, grading, mark)
    return None


def mark_edits(
    found: HandMark, before: MarkState, after: MarkState, *, by_value: bool = False
) -> list[HandEdit]:
    is_rescored = replace(before, comment=after.comment, extra=after.extra) != after
    # An outdated mark shows an earlier answer's comment, which now becomes this one's.
    is_adopted = before.status == "outdated" and bool(after.comment)
    changed = [
        is_rescored and bool(found.automatic.points),
        before.comment != after.comment or is_adopted,
        before.extra != after.extra,
    ]
    versions = (edits_giving(found, state) for state in (after, before, found.state))
    edits = []
    for new, seen, now in compress(zip(*versions, strict=True), changed):
        is_current = seen.value == now.value and not by_value
        edits.append(
            replace(new, replaces=_replaced(found.edits[type(new)], seen.value, is_current))
        )
    return edits


def edits_giving(found: HandMark, state: MarkState) -> list[HandEdit]:
    """The score, comment and extra credit that `state` stands for."""
    grading, mark, rubric = found.grading, found.automatic, found.rubric
    score = HandScore(exercise=mark.exercise, answer=found.answer, status="taken back")
    if state.status == "marked":
        given = {name: getattr(state, name) for name in ("ticks", "score", "deductions")}
        total = state.total(replace(rubric, out_of=mark.points))
        score = replace(score, status="marked", **given, seen=tuple(rubric.items), total=total)
    elif state.status == "auto" and (grading.is_doubted(mark) or found.state.status == "outdated"):
        score = replace(score, status="accepted")
    comment = HandComment(exercise=mark.exercise, answer=found.answer, text=state.comment)
    return [score, comment, ExtraCredit(exercise=mark.exercise, points=state.extra)]


def _item_edit(record: NotebookRecord, edit: PageEdit, by_value: bool) -> ItemEdit:
    rubric, listed = (
        record.rubric(edit.exercise),
        record.last(Scheme).rubrics.get(edit.exercise, []),
    )
    in_scheme = record.known_items(edit.exercise) | {item.id: item for item in listed}

    def edit_for(state: dict[str, Any] | None) -> ItemEdit:
        shown = state or edit.before or {"text": "", "points": 0}
        item = RubricItem(edit.item, shown["text"], shown["points"], rubric.out_of)
        then = in_scheme.get(edit.item)
        return ItemEdit(exercise=edit.exercise, item=item, removed=not state, in_scheme=then)

    is_current = edit.before == item_state(rubric.items.get(edit.item)) and not by_value
    [now] = _unreplaced(record, edit)
    return replace(
        edit_for(edit.after), replaces=_replaced(now, edit_for(edit.before).value, is_current)
    )


def item_state(item: RubricItem | None) -> dict[str, Any] | None:
    """What a page can change about an item."""
    return {"text": item.text, "points": item.points} if item else None


def _replaced(now: list[Signed[Any]], seen: str, is_current: bool) -> tuple[str, ...]:
    """An author who is up to date saw every edit that gives the value in force."""
    values = [one.edit.value for one in now]
    return tuple(v for v in values if v == values[0]) if is_current and values else (seen,)


def _unreplaced(record: NotebookRecord, edit: PageEdit) -> list[list[Signed[Any]]]:
    if edit.student == CLASS:
        return [record.item_edits(edit.exercise).get(edit.item, [])]
    found = answer_shown(record, edit)
    return list(found.edits.values()) if found else []


def _require_sound(record: NotebookRecord, edit: PageEdit) -> None:
    if bool(edit.item) == bool(edit.student):
        raise Unsound("An edit is to one student's mark, or to one item of a rubric.")
    if edit.item:
        part = next((part for part in record.parts if part.id == edit.exercise), None)
        if not (part and part.written and part.points):
            raise Unsound("Only a written answer that is worth points has a rubric.")
        match edit.after:
            case None:
                return
            case {"text": str(text), "points": points, **rest} if not rest:
                if 0 < len(text.strip()) <= MAX_ITEM and _within(points, -part.points, part.points):
                    return
        raise Unsound(
            f"An item needs a text of up to {MAX_ITEM} characters, and points from "
            f"{-part.points:g} to {part.points:g}."
        )
    if (found := answer_shown(record, edit)) is None:
        raise Unsound("This answer is not in the course.")
    old, new, mark = *map(MarkState.from_json, (edit.before, edit.after)), found.automatic
    if new.score not in (None, old.score) and not _within(new.score, 0, mark.points):
        raise Unsound(f"A score is a number from 0 to {mark.points:g}.")
    if not isinstance(new.comment, str) or len(new.comment) > MAX_COMMENT:
        raise Unsound(f"A comment has up to {MAX_COMMENT} characters.")
    possible = {
        "marked": (new.score is not None or mark.written) and {*new.deductions} <= {*new.ticks},
        "open": new.score is None and not new.ticks,
        "auto": new.score is None and not new.ticks and mark.score is not None,
        "outdated": (old.status, old.score) == (new.status, new.score),
    }
    if not possible.get(new.status) or new.extra not in (0, old.extra):
        raise Unsound("That is not a mark that this answer can have.")


def _within(value: Any, least: float, most: float) -> bool:
    return type(value) in (int, float) and math.isfinite(value) and least <= value <= most
