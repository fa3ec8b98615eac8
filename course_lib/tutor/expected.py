"""What a key says is right, in a form that is quick to compare with one call's values."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from course_lib.checks.arguments import decode
from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Outcome
from course_lib.checks.kinds.function import FunctionKey
from course_lib.checks.kinds.plot import FIGURE_TOLERANCE
from course_lib.checks.labels import in_order
from course_lib.checks.matching import WrongForm, agree, agree_when_rounded, pair_up
from course_lib.checks.plots.drawings import Drawing, Wanted, boxes_used
from course_lib.checks.results import parts_of, plain
from course_lib.checks.verdicts import Verdict
from course_lib.tutor.flat import SCALARS, Flat, NotedValues, close, flat, is_fit, is_transformed

HEIGHTS = "the heights"
ORDINALS = ("first", "second", "third", "fourth")


@dataclass(frozen=True, eq=False)
class ExpectedStep:
    """A value on the way to the right result: a scheme's step, or a part of the result."""

    name: str
    values: list[Any]  # as the key stores them, for each call
    forms: list[list[Flat]]  # for each call, in each order that is natural
    is_output: bool = False  # a part of what is returned or drawn
    is_choice: bool = False  # one of the numbers in the arguments, such as the best penalty

    @cached_property
    def is_continuous(self) -> bool:
        """Whether agreement with it is too unlikely to be chance."""
        numbers = np.concatenate([forms[0] for forms in self.forms])
        unusual = np.unique(numbers[(numbers != numbers.round()) | (np.abs(numbers) > 10)])
        is_varied = numbers.size > 20 or unusual.size > 3 or (unusual != unusual.round(2)).any()
        return bool(is_varied) and not self.is_choice

    @cached_property
    def _nonzero(self) -> list[Flat | None]:
        return [forms[0][forms[0] != 0] if self.is_continuous else None for forms in self.forms]

    def is_among(self, noted: NotedValues, call: int, tolerance: float, *, turned: bool) -> bool:
        """Whether an expression had this value throughout, or ran through it in a loop."""
        last, forms = noted.last, self.forms[call]
        if last is None:
            return False
        if len(noted.values) > 1 and last.size < forms[0].size:
            whole = noted.whole
            if whole is not None and forms[0].size > 20:  # a helper may go on to other data
                whole = whole[: forms[0].size]
            return any(close(whole, form, tolerance) for form in forms)
        if last.size != forms[0].size:  # rows of zero weight may as well be left out
            return 3 < last.size < forms[0].size and close(last, self._nonzero[call], tolerance)
        if is_fit(noted.values[-1]):  # a model's terms may come in any order
            return len(noted.values) == 1 and close(np.sort(last), np.sort(forms[0]), tolerance)
        forms = forms if turned else forms[:1]
        return any(close(last, f, tolerance) and close(noted.first, f, tolerance) for f in forms)


class Expected:
    """All that the tutor reads from a key."""

    def __init__(self, key: FunctionKey) -> None:
        self.key, self.is_plot = key, key.DRAWS
        self.right = key.outcomes[0].variants[0]
        self.tolerance = max(key.tolerance, 1e-6)
        outputs = (_drawn if self.is_plot else _parts)(self.right)
        steps = [_step(step.name, step.values) for step in key.steps]
        steps += [_step(*entry) for entry in _interval(key, self.right)]
        steps += [_step(*entry, is_output=True) for entry in outputs]
        self.steps = [replace(s, is_choice=_is_choice(s, key)) for s in steps if s]
        if self.is_plot and self.right[0]["points"] and not self.right[0]["histograms"]:
            _allow_left_to_right(*self.steps[-2:])
        self.arguments = [decode(call) for call in key.calls]
        self.order = sorted(range(len(key.calls)), key=lambda call: len(str(key.calls[call])))
        self.advice = " ".join([*key.hints, key.otherwise, *(step.name for step in key.steps)])
        self.report = key.given_statements
        self._known = [
            [(o, v[call], _sorted(v[call])) for o in key.outcomes for v in o.variants]
            for call in range(len(key.calls))
        ]
        whole = None if self.is_plot else _step("", self.right)
        self.is_continuous = self.is_plot or bool(whole and whole.is_continuous)

    @cached_property
    def largest_count(self) -> int:
        """Where the right results are whole numbers, a repair has to make numbers as large."""
        right = flat(self.right)
        if right is None or (right != right.round()).any():
            return 0
        return int(min(np.abs(right).max(initial=0), 100_000))

    def outcome_on(self, call: int, result: Any) -> Outcome | None:
        """The first outcome that one call's result agrees with."""
        known = self._known[call]
        if self.is_plot:
            drawing, tolerance = Drawing(**result), max(self.tolerance, FIGURE_TOLERANCE)
            shown = (o for o, v, _ in known if _shows(drawing, Wanted(**v), tolerance))
            return next(shown, None)
        numbers = _sorted(result)
        for outcome, stored, wanted in known:
            if _roughly(numbers, wanted):
                ordered = in_order(plain(result), self.key.parts)
                if _agrees(stored, ordered, self.key.tolerance):
                    return outcome
        return None

    def is_nearly_right(self, call: int, result: Any) -> bool:
        """Whether one operation, such as a root or a change of sign, would make a result right."""
        return self.is_continuous and is_transformed(flat(result), flat(self.right[call]))

    def verdict(self, results: list[Any]) -> Verdict:
        return self.key.judge(Attempt(results if self.is_plot else [*map(plain, results)]))


class StepGiver:
    """Gives a step's right value in place of the student's, piece by piece within a loop."""

    def __init__(self, steps: list[ExpectedStep], call: int) -> None:
        self._steps, self._call, self._given = steps, call, dict[int, int]()

    def __call__(self, number: int, form: int, own: Any) -> Any:
        numbers, mine = self._steps[number].forms[self._call][form], flat(own)
        start = self._given.get(number, 0) % numbers.size
        if mine is None or start + mine.size > numbers.size:
            return numbers.copy()
        self._given[number] = start + mine.size
        piece = numbers[start : start + mine.size].reshape(np.shape(own))
        if np.asarray(own).dtype.kind in "biu" and (piece == piece.round()).all():
            piece = piece.astype(np.asarray(own).dtype)
        if isinstance(own, pd.Series):
            return pd.Series(piece, own.index, name=own.name, copy=True)
        if isinstance(own, pd.DataFrame):
            return pd.DataFrame(piece, own.index, own.columns, copy=True)
        return piece.tolist() if isinstance(own, (*SCALARS, list)) else piece.copy()


def _sorted(value: Any) -> Flat | None:
    numbers = flat(value)
    return None if numbers is None else np.sort(numbers)


def _roughly(found: Flat | None, wanted: Flat | None) -> bool:
    """Lets through whatever labels or rounding might still make right."""
    if found is None or wanted is None:
        return wanted is None
    if found.size != wanted.size or not found.size:
        return found.size == wanted.size
    return all(abs(found[end] - wanted[end]) <= 0.005 * (abs(wanted[end]) + 1) for end in (0, -1))


def _agrees(stored: Any, result: Any, tolerance: float) -> bool:
    try:
        pairs = pair_up(stored, result)
    except WrongForm:
        return False
    return all(agree(*pair, tolerance) for pair in pairs) or agree_when_rounded(pairs, tolerance)


def _shows(drawing: Drawing, wanted: Wanted, tolerance: float) -> bool:
    return boxes_used(wanted, drawing, tolerance) is not None


def _step(name: str, values: list[Any], *, is_output: bool = False) -> ExpectedStep | None:
    forms = []
    for value in values:
        numbers = flat(value)
        if numbers is None or not numbers.size:
            return None
        rows = parts_of(value) or []
        widths = {len(parts_of(row) or []) for row in rows}
        is_table = len(widths) == 1 and len(rows) * min(widths) == numbers.size
        forms.append([numbers, *([numbers.reshape(len(rows), -1).T.ravel()] if is_table else [])])
    return ExpectedStep(name, values, forms, is_output)


def _is_choice(step: ExpectedStep, key: FunctionKey) -> bool:
    def is_offered(number: Flat, call: Any) -> bool:
        offers = (flat(argument) for argument in decode(call))
        return any(
            o is not None and 1 < o.size <= 30 and np.isclose(o, number).any() for o in offers
        )

    pairs = zip(step.forms, key.calls, strict=True)
    return all(forms[0].size == 1 and is_offered(forms[0], call) for forms, call in pairs)


def _allow_left_to_right(across: ExpectedStep, heights: ExpectedStep) -> None:
    """Points may be drawn in the order of the rows, or sorted."""
    for xs, ys in zip(across.forms, heights.forms, strict=True):
        order = np.argsort(xs[0], kind="stable")
        xs.append(xs[0][order])
        ys.append(ys[0][order])


def _parts(right: list[Any]) -> list[tuple[str, list[Any]]]:
    parts = [parts_of(result) or [] for result in right]
    count = len(parts[0])
    if not 2 <= count <= len(ORDINALS) or any(len(p) != count for p in parts):
        return []
    return [
        (f"the {ordinal} value of the result", [result[place] for result in parts])
        for place, ordinal in enumerate(ORDINALS[:count])
    ]


def _interval(key: FunctionKey, right: list[Any]) -> list[tuple[str, list[Any]]]:
    """Most intervals are worked out as a center and a margin."""
    parts, ends = key.parts, [flat(result) for result in right]
    pairs = [pair for pair in ends if pair is not None and pair.size == 2]
    if len(pairs) < len(ends) or len(parts) != 2 or "lower" not in parts[0]:
        return []
    centers = [float(low + high) / 2 for low, high in pairs]
    margins = [float(high - low) / 2 for low, high in pairs]
    return [("the center of the interval", centers), ("the margin of error", margins)]


def _drawn(figures: list[Any]) -> list[tuple[str, list[Any]]]:
    if figures[0]["histograms"]:
        return [("the values to count", [figure["histograms"][0] for figure in figures])]
    curves = [[figure["points"]] if figure["points"] else figure["curves"] for figure in figures]
    if not all(curves):
        return []
    across = [[x for x, _ in each[0]] for each in curves]
    heights = [[[y for _, y in curve] for curve in each] for each in curves]
    count = len(heights[0])
    is_few = 1 < count <= len(ORDINALS) and all(len(each) == count for each in heights)
    lines = [
        ("the heights of one line", [each[n] for each in heights]) for n in range(count * is_few)
    ]
    heights = [each[0] if len(each) == 1 else each for each in heights]
    return [("the horizontal coordinates", across), *lines, (HEIGHTS, heights)]
