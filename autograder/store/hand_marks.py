"""Marks given by hand, each kept with the answer that it was given for.

The gradebook has one row for an exercise. With these, a mark returns to that row whenever its
answer does, and follows a change of points.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from math import isclose
from pathlib import Path

from autograder.safe_html import wording
from autograder.store.ledger import Grading
from autograder.store.nbgrader_gradebook import Recorded
from autograder.values import Mark
from course_lib.files import digest, write_atomic


@dataclass(frozen=True)
class Given:
    """What a TA had done about one answer. That may be nothing."""

    original: str
    text: str  # a digest of the answer
    points: float
    automatic: float | None
    score: float | None = None
    comment: str = ""
    accepted: bool = False  # the automatic score was reviewed
    outdated: bool = False  # the score is that of an earlier answer, and does not count


class HandMarks:
    """One student's, for one notebook."""

    def __init__(self, path: Path) -> None:
        self.path = path
        data = json.loads(path.read_bytes()) if path.exists() else {}
        self._given = {
            exercise: [Given(**one) for one in history]
            for exercise, history in data.get("given", {}).items()
        }
        self._extra_credit: dict[str, float | None] = data.get("extra_credit", {})
        self._left: str = data.get("left", "")

    def keep(self, grading: Grading, rows: Mapping[str, Recorded]) -> None:
        """Copy from the gradebook, unless a killed run had moved it on from `grading`."""
        if self._left == _identity(grading):
            return
        for mark in grading.marks:
            if (row := rows.get(mark.exercise)) is None:
                continue
            self._extra_credit[mark.exercise] = row.extra_credit
            given, before = _given(grading, mark, row), self._find(grading, mark)
            if before and not mark.points:  # a voided question may be given its points again
                given = replace(before, comment=row.comment)
            history = self._given.get(mark.exercise, [])
            others = [one for one in history if not _is_for(one, grading, mark)]
            self._given[mark.exercise] = [*others, given]

    def rows_for(self, new: Grading, old: Grading | None) -> tuple[dict[str, Recorded], Grading]:
        """The gradebook's rows for `new`, and `new` with its outdated marks."""
        rows, outdated = {}, {}
        earlier = {mark.exercise: self._find(old, mark) for mark in old.marks} if old else {}
        for mark in new.marks:
            name, given = mark.exercise, self._find(new, mark)
            if given is None and (given := earlier.get(name)):
                given = replace(given, outdated=True) if given.score is not None else None
            score, is_outdated = _score(given, mark) if given else (None, False)
            if is_outdated and score is not None:
                outdated[name] = score
            accepted = given and given.accepted and _same_verdict(given, mark)
            waits = mark.score is None or (new.is_doubted(mark) and not accepted)
            needs_a_look = is_outdated or (score is None and waits)
            about_other_work = given is None or (given.outdated and not is_outdated)
            comment = given.comment if given and not about_other_work else ""
            extra = self._extra_credit.get(name)
            rows[name] = Recorded(mark.score, score, extra, needs_a_look, comment)
        return rows, replace(new, outdated=outdated)

    def leave(self, old: Grading | None, new: Grading | None) -> None:
        """Save, before the gradebook's rows stop being about `old`."""
        if old and (new is None or _identity(old) != _identity(new)):
            self._left = _identity(old)
        if self._given:
            self.save()

    def arrive(self, new: Grading) -> None:
        """Note that the gradebook's rows are about `new`."""
        if self._left == _identity(new):
            self._left = ""
            self.save()

    def save(self) -> None:
        given = {name: [asdict(one) for one in own] for name, own in self._given.items()}
        data = {"given": given, "extra_credit": self._extra_credit, "left": self._left}
        write_atomic(self.path, json.dumps(data))

    def _find(self, grading: Grading, mark: Mark) -> Given | None:
        history = reversed(self._given.get(mark.exercise, []))
        return next((given for given in history if _is_for(given, grading, mark)), None)


def _given(grading: Grading, mark: Mark, row: Recorded) -> Given:
    return Given(
        grading.original,
        _text(grading, mark),
        mark.points,
        mark.score,
        row.manual_score,
        row.comment,
        accepted=grading.is_doubted(mark) and not row.needs_a_look,
        outdated=row.is_outdated(grading.outdated.get(mark.exercise)),
    )


def _score(given: Given, mark: Mark) -> tuple[float | None, bool]:
    """The TA's score out of today's points, and whether they must look at it again."""
    if given.score is None or not (given.points and mark.points):
        return None, False
    score = given.score
    if given.points != mark.points:
        score = round(score * mark.points / given.points, 10)
    if given.outdated:
        return (None, False) if score == mark.score else (score, True)
    # A mended judge may now give more than the TA did.
    return score, not _same_verdict(given, mark) and (mark.score or 0) > score


def _is_for(given: Given, grading: Grading, mark: Mark) -> bool:
    if given.original == grading.original:
        return True
    return given.text == _text(grading, mark) and _same_verdict(given, mark)


def _same_verdict(given: Given, mark: Mark) -> bool:
    return isclose((given.automatic or 0) * mark.points, (mark.score or 0) * given.points)


def _text(grading: Grading, mark: Mark) -> str:
    answer = grading.answers[mark.exercise]
    words = wording(answer, written=mark.written, is_html=grading.answers_are_html)
    return digest(json.dumps(words).encode())


def _identity(grading: Grading) -> str:
    marks = [(mark.exercise, mark.points, mark.score) for mark in grading.marks]
    return digest(json.dumps([grading.original, marks, sorted(grading.doubts)]).encode())
