"""A written answer's rubric: the scheme's items, with what TAs have added and changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from math import isclose

from autograder.coursework import Part
from autograder.store.facts import ItemEdit, RubricItem
from course_lib.files import digest

REWORDED = 0.6  # an item of the scheme that is at least this like an earlier one keeps its ticks


@dataclass(frozen=True)
class Rubric:
    out_of: float
    items: dict[str, RubricItem] = field(default_factory=dict)  # by id, without the removed
    dropped: frozenset[str] = frozenset()  # from the scheme. They count for those who have them
    disputed: frozenset[str] = frozenset()  # two TAs gave them different points

    @property
    def offered(self) -> tuple[str, ...]:
        return tuple(name for name in self.items if name not in self.dropped)

    def total(self, ticks: Collection[str], start: float = 0.0) -> float:
        total = start + sum(item.points for item in self.items.values() if item.id in ticks)
        return min(max(round(total, 4), 0.0), self.out_of)


def with_ids(part: Part, known: Mapping[str, RubricItem]) -> list[RubricItem]:
    """The items of the part's rubric. Each has the id of the `known` item that it rewords."""
    free = {item.text: item.id for item in known.values()}
    texts, items = {text for text, _ in part.rubric}, list[RubricItem]()
    for text, points in part.rubric:
        choices = [text] if text in free else free.keys() - texts
        if same := get_close_matches(text, choices, 1, REWORDED):
            name = free.pop(same[0])
        else:
            name = digest(text.encode())
            while name in known or any(item.id == name for item in items):
                name = digest(name.encode())
        items.append(RubricItem(name, text, points, part.points))
    return items


def rubric_of(
    out_of: float,
    listed: Sequence[RubricItem],
    known: Mapping[str, RubricItem],
    edits: Mapping[str, Sequence[ItemEdit]],
) -> Rubric:
    """`known` has every item that the scheme ever listed, and `edits` those in force for each."""
    in_scheme = {item.id: item for item in listed}
    dropped = frozenset(known.keys() - in_scheme.keys())
    in_scheme |= {name: item for name, item in known.items() if name in dropped}
    items, disputed = {}, set()
    for name in {**in_scheme, **edits}:
        versions = [_edited(in_scheme.get(name), edit, out_of) for edit in edits.get(name, ())]
        if item := versions[0] if versions else _scaled(in_scheme[name], out_of):
            items[name] = item
        if len({version.points if version else 0 for version in versions}) > 1:
            disputed.add(name)
    return Rubric(out_of, items, dropped, frozenset(disputed))


def _edited(now: RubricItem | None, edit: ItemEdit, out_of: float) -> RubricItem | None:
    """A TA's change to an item's text or points holds until the scheme changes the same thing."""
    if edit.removed:
        return None
    item, then = _scaled(edit.item, out_of), edit.in_scheme
    if now is None or then is None:
        return item
    if now.text != then.text:
        item = replace(item, text=now.text)
    in_step = isclose(now.points * then.out_of, then.points * now.out_of)
    if edit.item.points == then.points or not (in_step or now.points == then.points):
        item = replace(item, points=_scaled(now, out_of).points)
    return item


def _scaled(item: RubricItem, out_of: float) -> RubricItem:
    points = round(item.points * out_of / item.out_of, 6) if item.out_of else item.points
    return replace(item, points=points, out_of=out_of)
