"""A written answer's rubric: the scheme's items, with what TAs have added and changed."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches
from typing import Any

from course_lib.files import digest

REWORDED = 0.6  # an item of the scheme that is at least this like an earlier one keeps its ticks


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    points: float  # below 0 for a deduction
    removed: bool = False  # its ticks are kept, so that removing it can be undone
    scheme_text: str = ""  # as the scheme last gave it; empty for a TA's own item
    scheme_points: float = 0.0

    @property
    def state(self) -> dict[str, Any] | None:
        """What a TA can change."""
        return None if self.removed else {"text": self.text, "points": self.points}


@dataclass(frozen=True)
class Rubric:
    out_of: float
    items: tuple[Item, ...] = ()

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Rubric":
        return cls(data["out_of"], tuple(Item(**item) for item in data["items"]))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def current(self) -> list[Item]:
        return [item for item in self.items if not item.removed]

    def find(self, item: str) -> Item | None:
        return next((one for one in self.items if one.id == item), None)

    def score(self, ticks: Collection[str]) -> float:
        total = sum(item.points for item in self.current if item.id in ticks)
        return min(max(round(total, 4), 0.0), self.out_of)

    def with_item(self, item: str, state: dict[str, Any] | None) -> "Rubric":
        """With an item added, changed or, for None, removed."""
        old = self.find(item) or Item(item, "", 0.0)
        new = replace(old, removed=state is None, **(state or {}))
        items = {one.id: one for one in self.items} | {item: new}
        return replace(self, items=tuple(items.values()))

    def following(
        self, criteria: Sequence[Sequence[Any]], out_of: float, ticked: Collection[str]
    ) -> "Rubric":
        """The rubric once the scheme lists `criteria`, each a text and its points.

        A TA's change to an item holds until the scheme changes the same thing. An item that the
        scheme has dropped stays if it is `ticked`, since removing it would change marks unseen.
        """
        scale = out_of / self.out_of if self.out_of else 1.0
        left = {item.id: replace(item, points=round(item.points * scale, 6)) for item in self.items}
        edited = {item.id for item in self.items if item.points != item.scheme_points}
        texts = {text for text, _ in criteria}
        items: list[Item] = []
        for text, points in criteria:
            known = {item.scheme_text: item for item in left.values() if item.scheme_text}
            dropped = [text] if text in known else known.keys() - texts
            if same := get_close_matches(text, dropped, 1, REWORDED):
                item = left.pop(known[same[0]].id)
            else:
                name = digest(text.encode())
                while self.find(name) or any(one.id == name for one in items):
                    name = digest(name.encode())
                item = Item(name, text, points)
            if item.scheme_text != text:
                item = replace(item, text=text, scheme_text=text)
            if points != item.scheme_points or item.id not in edited:
                item = replace(item, points=points, scheme_points=points)
            items.append(item)
        items += [item for item in left.values() if not item.scheme_text or item.id in ticked]
        return Rubric(out_of, tuple(items))
