"""What TAs have decided about one answer, worked out from their edits."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from autograder.coursework import Mark
from autograder.store.facts import (
    ExtraCredit,
    Grading,
    HandComment,
    HandEdit,
    HandScore,
    MarkedAnswer,
)
from autograder.store.record import Fact
from autograder.store.rubrics import Rubric

E = TypeVar("E", bound=HandEdit)


class Signed(NamedTuple, Generic[E]):
    """An edit, and the fact that says who made it."""

    fact: Fact
    edit: E


def unreplaced(edits: Iterable[Signed[E]]) -> list[Signed[E]]:
    """Of the edits to one thing, oldest first, those that no later one replaced.

    The first gives the thing's value. Any with another value conflicts with it.
    """
    left: list[Signed[E]] = []
    for new in edits:
        at = len(left)
        for value in new.edit.replaces:
            if found := [n for n, old in enumerate(left) if old.edit.value == value]:
                del left[found[-1]]
                at = min(at, found[-1])
        left.insert(at, new)
    return [one for one in left if one.edit.value]


def conflicting(edits: list[Signed[E]]) -> list[Signed[E]]:
    """Of unreplaced edits, one for each value but the first."""
    return [*{one.edit.value: one for one in edits}.values()][1:]


def _unreplaced(edits: list[Signed[Any]], kind: type) -> list[Signed[Any]]:
    return unreplaced(one for one in edits if type(one.edit) is kind)


def _first(edits: list[Signed[Any]]) -> Any:
    return edits[0].edit if edits else None


@dataclass(frozen=True)
class MarkState:
    """An answer's mark, as the marking page shows and edits it.

    It is `open` while it awaits a mark or a review, `auto` where the automatic mark stands, and
    `outdated` once the answer or its verdict has changed under a TA's mark.
    """

    status: Literal["open", "auto", "marked", "outdated"] = "open"
    ticks: tuple[str, ...] = ()
    score: float | None = None  # a free score; with None, a marked answer's ticks add up to it
    deductions: tuple[str, ...] = ()  # the ticks that are taken off the free score
    comment: str = ""
    extra: float = 0.0  # extra credit, which nbgrader can give
    unseen: tuple[str, ...] = ()  # items that were added after the rubric was ticked

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "MarkState":
        lists = {name: tuple(sorted(data.get(name, ()))) for name in ("deductions", "unseen")}
        return cls(**{**data, **lists, "ticks": tuple(sorted(data["ticks"]))})

    def to_json(self) -> dict[str, Any]:
        return {name: list(v) if isinstance(v, tuple) else v for name, v in vars(self).items()}

    def total(self, rubric: Rubric) -> float:
        if self.score is None:
            return rubric.total(self.ticks)
        return rubric.total(self.deductions, self.score) if self.deductions else self.score


class HandMark:
    """One answer, with the edits that bear on it."""

    def __init__(
        self,
        grading: Grading,
        mark: Mark,
        rubric: Rubric,
        edits: list[Signed[Any]],
        earlier_originals: Collection[str],
    ) -> None:
        self.grading, self.automatic, self.rubric = grading, mark, rubric
        own, earlier = [], []
        for one in edits:
            if isinstance(one.edit, ExtraCredit) or one.edit.answer.is_same_as(grading, mark):
                own.append(one)
            elif not one.edit.answer.original or one.edit.answer.original in earlier_originals:
                earlier.append(one)
        self.edits: dict[type, list[Signed[Any]]] = {
            kind: _unreplaced(own, kind) for kind in (HandScore, HandComment, ExtraCredit)
        }
        score, comment, extra = map(_first, self.edits.values())
        state = self._state(score, earlier)
        if any(isinstance(one.edit, HandComment) for one in own):
            state = replace(state, comment=comment.text if comment else "")
        self.state = replace(state, extra=extra.points) if extra else state
        # Keeping a mark, or choosing it in a conflict, does not make it one's own.
        authors = (one.fact.who for one in own if score and one.edit.value == score.value)
        self.marked_by = next(authors, "")

    @cached_property
    def answer(self) -> MarkedAnswer:
        grading, mark = self.grading, self.automatic
        return MarkedAnswer(
            grading.original, grading.wording(mark), mark.points, mark.score, mark.question
        )

    @property
    def is_disputed(self) -> bool:
        counted = self.state.ticks if self.state.score is None else self.state.deductions
        on_item = self.state.status == "marked" and not self.rubric.disputed.isdisjoint(counted)
        return on_item or any(map(conflicting, self.edits.values()))

    @property
    def mark(self) -> Mark:
        """The mark as it counts."""
        state, mark, disputed = self.state, self.automatic, self.is_disputed
        if state.status == "outdated":  # the comment, too, is of other work
            return replace(mark, score=None, review=disputed, earlier=state.score)
        if state.status == "marked":
            total = state.total(self.rubric)
            mark = replace(mark, score=total, by_hand=True, marked_by=self.marked_by)
        review = disputed or (state.status == "open" and self.grading.is_doubted(mark))
        return replace(mark, review=review, comment=state.comment)

    def _state(self, given: HandScore | None, earlier: list[Signed[Any]]) -> MarkState:
        mark = self.automatic
        if not mark.points:
            return MarkState("auto")
        if given and given.status == "marked":
            state = self._marked(given)
            total = state.total(self.rubric)
            # A mended judge may now give more than the TA did.
            if not given.answer.has_verdict(mark) and (mark.score or 0) > total:
                return MarkState("outdated", state.ticks, total)
            return state
        if given and given.answer.has_verdict(mark):
            return MarkState("auto")
        if (outdated := self._outdated(earlier)) and outdated.score != mark.score:
            return outdated
        return MarkState("open" if mark.score is None or self.grading.is_doubted(mark) else "auto")

    def _outdated(self, earlier: list[Signed[Any]]) -> MarkState | None:
        """The mark of the last earlier answer that a TA dealt with, if it has one."""
        for last in [one.edit for one in earlier if isinstance(one.edit, HandScore)][-1:]:
            same = [one for one in earlier if one.edit.answer.wording == last.answer.wording]
            score, comment = (_first(_unreplaced(same, kind)) for kind in (HandScore, HandComment))
            if score and score.status == "marked":
                total = self._marked(score).total(self.rubric)
                return MarkState(
                    "outdated", score.ticks, total, comment=comment.text if comment else ""
                )
        return None

    def _marked(self, given: HandScore) -> MarkState:
        score, points, unseen = given.score, self.automatic.points, list[str]()
        if score is None:
            unseen = sorted(set(self.rubric.offered) - {*given.seen, *given.ticks})
        elif given.answer.points != points:
            score = round(score * points / given.answer.points, 10)
        return MarkState("marked", given.ticks, score, given.deductions, unseen=tuple(unseen))
