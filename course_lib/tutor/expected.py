"""What a key says is right, in a form that is quick to compare with one call's values."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from course_lib.checks.arguments import decode
from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Outcome
from course_lib.checks.kinds.function import FunctionKey as Key
from course_lib.checks.kinds.plot import FIGURE_TOLERANCE
from course_lib.checks.labels import in_order
from course_lib.checks.matching import WrongForm, agree, agree_when_rounded, pair_up
from course_lib.checks.plots.drawings import Drawing, Wanted, boxes_used
from course_lib.checks.results import parts_of, plain
from course_lib.checks.verdicts import Verdict
from course_lib.tutor.flat import Flat, Seen, close, flat, is_fit

HEIGHTS = "the heights"
ORDINALS = ("first", "second", "third", "fourth")


@dataclass(frozen=True, eq=False)
class Stage:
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
        is_varied = numbers.size > 20 or bool((numbers.round(2) != numbers).any())
        return is_varied and not self.is_choice

    @cached_property
    def _nonzero(self) -> list[Flat | None]:
        return [forms[0][forms[0] != 0] if self.is_continuous else None for forms in self.forms]

    def is_among(self, seen: Seen, call: int, tolerance: float, *, turned: bool) -> bool:
        """Whether an expression had this value throughout, or ran through it in a loop."""
        last, forms = seen.last, self.forms[call]
        if last is None:
            return False
        if len(seen.values) > 1 and last.size < forms[0].size:
            whole = seen.whole
            if whole is not None and forms[0].size > 20:  # a helper may go on to other data
                whole = whole[: forms[0].size]
            return any(close(whole, form, tolerance) for form in forms)
        if last.size != forms[0].size:  # rows of zero weight may as well be left out
            return 3 < last.size < forms[0].size and close(last, self._nonzero[call], tolerance)
        if is_fit(seen.values[-1]):  # a model's terms may come in any order
            return len(seen.values) == 1 and close(np.sort(last), np.sort(forms[0]), tolerance)
        forms = forms if turned else forms[:1]
        return any(close(last, f, tolerance) and close(seen.first, f, tolerance) for f in forms)


class Expected:
    def __init__(self, key: Key) -> None:
        self.key = key
        self.right = key.outcomes[0].variants[0]
        self.tolerance = max(key.tolerance, 1e-6)
        outputs = (_drawn if key.DRAWS else _parts)(self.right)
        stages = [_stage(step.name, step.values) for step in key.steps]
        stages += [_stage(*entry) for entry in _interval(key, self.right)]
        stages += [_stage(*entry, is_output=True) for entry in outputs]
        self.stages = [replace(s, is_choice=_is_choice(s, key)) for s in stages if s]
        if key.DRAWS and self.right[0]["points"] and not self.right[0]["histograms"]:
            _allow_left_to_right(*self.stages[-2:])
        self._known = [
            [(o, v[call], _sorted(v[call])) for o in key.outcomes for v in o.variants]
            for call in range(len(key.calls))
        ]
        whole = None if key.DRAWS else _stage("", self.right)
        self.is_continuous = key.DRAWS or bool(whole and whole.is_continuous)

    def outcome_on(self, call: int, result: Any) -> Outcome | None:
        """The first outcome that one call's result agrees with."""
        known = self._known[call]
        if self.key.DRAWS:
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

    def is_akin(self, call: int, result: Any) -> bool:
        """Whether one simple step, such as a root or a sign, would make a result right."""
        found, right = flat(result), flat(self.right[call])
        if not self.is_continuous or found is None or right is None or found.size != right.size:
            return False
        steps = (-right, right**2, np.sqrt(right), 1 / right, 1 - right, 2 * right, right / 2)
        others = (*steps, np.log(right), np.exp(right), right[::-1])
        return any(close(found, other) for other in others) and not close(found, right)

    def distance(self, results: list[Any]) -> float:
        total = 0.0
        for found, right in zip(map(flat, results), map(flat, self.right), strict=True):
            if found is None or right is None or found.size != right.size:
                return math.inf
            total += np.nan_to_num(np.abs(found - right) / (np.abs(right) + 1e-3), nan=1e9).sum()
        return total

    def verdict(self, results: list[Any]) -> Verdict:
        return self.key.judge(Attempt(results if self.key.DRAWS else [*map(plain, results)]))


def is_usable(key: Any) -> bool:
    """Whether a key holds calls of a function with their right results."""
    return isinstance(key, Key) and key.IS_TUTORED and not key.is_form_only


def smallest_first(key: Key) -> list[int]:
    return sorted(range(len(key.calls)), key=lambda call: len(str(key.calls[call])))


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


def _stage(name: str, values: list[Any], *, is_output: bool = False) -> Stage | None:
    forms = []
    for value in values:
        numbers = flat(value)
        if numbers is None or not numbers.size:
            return None
        rows = parts_of(value) or []
        widths = {len(parts_of(row) or []) for row in rows}
        is_table = len(widths) == 1 and len(rows) * min(widths) == numbers.size
        forms.append([numbers, *([numbers.reshape(len(rows), -1).T.ravel()] if is_table else [])])
    return Stage(name, values, forms, is_output)


def _is_choice(stage: Stage, key: Key) -> bool:
    def is_offered(number: Flat, call: Any) -> bool:
        offers = (flat(argument) for argument in decode(call))
        return any(
            o is not None and 1 < o.size <= 30 and np.isclose(o, number).any() for o in offers
        )

    pairs = zip(stage.forms, key.calls, strict=True)
    return all(forms[0].size == 1 and is_offered(forms[0], call) for forms, call in pairs)


def _allow_left_to_right(across: Stage, heights: Stage) -> None:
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


def _interval(key: Key, right: list[Any]) -> list[tuple[str, list[Any]]]:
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
