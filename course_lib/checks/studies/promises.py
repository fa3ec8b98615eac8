"""How a procedure behaves over many studies, for each kind of promise that it can make.

`row` scores one study. `measures` summarizes a table of such rows along its last axis but one, so
that many resampled tables can be summarized at once.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from course_lib.checks.matching import WrongForm
from course_lib.checks.results import parts_of

Array = NDArray[np.float64]
STUDIES_DRAWN = 100
# One study counts for at most this many times the usual, so that a few cannot decide the verdict.
MAX_WEIGHT = 10.0
MAX_OFFSET = 0.3  # of an interval's middle from the truth, on average, in half widths
MIN_RESPONSE = 0.4  # the percent that a claim must rise when a sound method's rises by one
LOSSES = {
    "squared": lambda y, predicted: np.mean((y - predicted) ** 2),
    "root": lambda y, predicted: np.sqrt(np.mean((y - predicted) ** 2)),
    "absolute": lambda y, predicted: np.mean(np.abs(y - predicted)),
    "misclassified": lambda y, predicted: np.mean(y != (predicted > 0.5)),
}


@dataclass(frozen=True)
class Measure:
    """One pass line. A `margin` of 0 or more clears it; `se` is the margin's standard error."""

    margin: Any
    se: Any
    mistake: str
    advice: str


def numbers_in(result: Any) -> Array:
    """A plain result as an array."""

    def nested(item: Any) -> Any:
        parts = parts_of(item)
        if parts is None and not isinstance(item, float):
            raise WrongForm
        return item if parts is None else [nested(part) for part in parts]

    try:
        return np.array(nested(result), float)
    except ValueError:
        raise WrongForm from None


def _sized(result: Any, size: int) -> Array:
    numbers = numbers_in(result).ravel()
    if len(numbers) != size:
        raise WrongForm
    return numbers


def _share_se(share: float, count: Any) -> Any:
    return np.sqrt(share * (1 - share) / np.maximum(count, 1))


def _ratio(top: Array, bottom: Array) -> tuple[Any, Any]:
    """The ratio of two means, and its standard error up to a tenth of it."""
    ratio = top.mean(-1) / bottom.mean(-1)
    spread = (top - np.expand_dims(ratio, -1) * bottom).std(-1)
    return ratio, np.minimum(spread / np.sqrt(top.shape[-1]) / bottom.mean(-1), abs(ratio) / 10)


def _drawn(values: Array) -> list[Any]:
    return np.nan_to_num(values, posinf=1e300, neginf=-1e300).tolist()


@dataclass(frozen=True, kw_only=True)
class Promise(ABC):
    KIND: ClassVar[str]
    # The columns for which a table also holds a sound method's values, after the answer's own.
    compared: ClassVar[tuple[int, ...]] = ()

    @classmethod
    def of_kind(cls, kind: str) -> "type[Promise]":
        return next(promise for promise in Promise.__subclasses__() if kind == promise.KIND)

    def is_misreported(self, table: Array) -> bool:
        """Whether the answer gave decisions where it should give p-values."""
        return False

    @abstractmethod
    def form(self, truth: Array) -> str:
        """What an answer should return, in words."""

    @abstractmethod
    def row(self, result: Any, truth: Array) -> list[float]:
        """Raises WrongForm. A row that holds NaN is a study without an answer."""

    @abstractmethod
    def measures(self, table: Array) -> list[Measure]: ...

    @abstractmethod
    def reading(self, table: Array) -> str: ...

    @abstractmethod
    def figure(self, table: Array) -> dict[str, Any]: ...


@dataclass(frozen=True, kw_only=True)
class Intervals(Promise):
    """Rows: the share covered, the mean width, and the first interval's ends less its truth."""

    KIND = "Interval"
    compared = (2, 3)
    level: float
    coverage: float = 0
    width: float = 0
    narrowest: float = 0
    sound_width: float = 0

    def form(self, truth: Array) -> str:
        ends = "2 numbers, the lower and the upper end"
        return ends if truth.size == 1 else f"{truth.size} rows of {ends}"

    def row(self, result: Any, truth: Array) -> list[float]:
        ends = _sized(result, 2 * truth.size)
        if truth.size > 2 and len(numbers_in(result)) == 2:
            ends = ends.reshape(2, -1).T
        low, high = np.sort(ends.reshape(-1, 2), axis=1).T - truth.ravel()
        return [np.mean((low <= 0) & (high >= 0)), np.mean(high - low), low[0], high[0]]

    def measures(self, table: Array) -> list[Measure]:
        coverage, line = table[..., 0], self.coverage
        se = _share_se(line, coverage.shape[-1])
        if ((coverage > 0) & (coverage < 1)).any():  # each study has several intervals
            se = np.minimum(se, coverage.std(-1) / np.sqrt(coverage.shape[-1]))
        widths = np.minimum(table[..., 1] / self.sound_width, MAX_WEIGHT)
        width, width_se = _ratio(widths, np.ones_like(widths))
        above, below = (table[..., 2] > 0).sum(), (table[..., 3] < 0).sum()
        missing = "too narrow", "They are too narrow."
        if max(above, below) > 6 * min(above, below) + 5:
            side = "above" if above > below else "below"
            missing = "off center", f"They are off center: nearly every miss is {side} the truth."
        padded = "They are too wide: an interval can always cover by saying little."
        return [
            Measure(self.width - width, width_se, "too wide", padded),
            Measure(coverage.mean(-1) - line, se, *missing),
            self._centering(table[..., 2], table[..., 3]),
            self._level(table[..., 2:4], table[..., 4:6]),
        ]

    def _level(self, own: Array, sound: Array) -> Measure:
        """Width for the scatter of the middles, against a sound method's on the same studies.

        Counting misses cannot tell a 90% interval from a 95% one. This can, where both are built
        on much the same estimate. Elsewhere it is noisy, and four standard errors excuse that.
        """
        ends = np.nan_to_num(np.stack([own, sound]), posinf=1e100, neginf=-1e100)
        widths, middles = ends[..., 1] - ends[..., 0] + 1e-100, ends.mean(-1)
        squares = (middles - middles.mean(-1, keepdims=True)) ** 2 + 1e-100
        width, variance = widths.mean(-1, keepdims=True), squares.mean(-1, keepdims=True)
        reach, influence = width / np.sqrt(variance), widths / width - squares / variance / 2
        se = (influence[0] - influence[1]).std(-1) / np.sqrt(own.shape[-2])
        margin = np.log(reach[0, ..., 0] / reach[1, ..., 0] / self.narrowest) + 4 * se
        advice = f"They are too narrow for {100 * self.level:g}% intervals."
        return Measure(margin, np.maximum(se, 0.01), "too narrow", advice)

    def _centering(self, low: Array, high: Array) -> Measure:
        """Intervals that sit to one side and miss on that side. A skewed one may do the first."""
        count = low.shape[-1]
        offsets = np.nan_to_num((low + high) / (high - low)).clip(-2, 2)  # in half widths
        offset, spread = offsets.mean(-1), np.maximum(offsets.std(-1), 0.1)
        misses = np.where(offset > 0, (low > 0).mean(-1), (high < 0).mean(-1))
        usual = 1 - self.level
        margin = np.maximum(
            (MAX_OFFSET - abs(offset)) / (spread / np.sqrt(count)),
            (usual - misses) / _share_se(usual, count),
        )
        side = "above" if np.mean(offset) > 0 else "below"
        # Narrow intervals scatter over many half widths, so chance alone can give them a lean.
        is_real = np.any(abs(offset) > 3 * spread / np.sqrt(count))
        advice = f"On average they sit {side} the truth." if is_real else ""
        return Measure(margin, 1.0, "off center", advice)

    def reading(self, table: Array) -> str:
        covered, width = table[:, 0], table[:, 1].mean() / self.sound_width
        often = f"in {covered.sum():.0f} of {len(table)} studies"
        if not np.isin(covered, (0, 1)).all():
            often = f"{covered.mean():.0%} of the time over {len(table)} studies"
        wide = f"{width:.2f} times as wide as a sound method's" if width < 1e4 else "unbounded"
        level = f"{100 * self.level:g}%"
        return f"Your {level} intervals caught the truth {often}, and on average are {wide}."

    def figure(self, table: Array) -> dict[str, Any]:
        return {"chart": "intervals", "rows": _drawn(table[:STUDIES_DRAWN, 2:4])}


@dataclass(frozen=True, kw_only=True)
class Tests(Promise):
    """Rows: whether the effect is real, whether it was declared, and the p-value."""

    KIND = "HypothesisTest"
    level: float
    decision: bool
    false_alarms: float = 0
    power: float = 0

    def is_misreported(self, table: Array) -> bool:
        return not self.decision and bool(np.isin(table[:, 2], (0, 1)).all())

    def form(self, truth: Array) -> str:
        return "`True` or `False`" if self.decision else "one p-value, from 0 to 1"

    def row(self, result: Any, truth: Array) -> list[float]:
        (p,) = _sized(result, 1)
        if p < 0 or p > 1 or (self.decision and p not in (0, 1)):
            raise WrongForm
        return [float(truth), p if self.decision else p <= self.level, p]

    def _counts(self, table: Array) -> list[tuple[Any, Any]]:
        real, declared = table[..., 0], table[..., 1]
        return [((declared * which).sum(-1), which.sum(-1)) for which in (1 - real, real)]

    def measures(self, table: Array) -> list[Measure]:
        (alarms, nulls), (found, effects) = self._counts(table)
        most, least = self.false_alarms, self.power
        promised = f"That is too many false alarms for a {100 * self.level:g}% test."
        timid = "It misses too many real effects: a test can avoid false alarms by never ringing."
        return [
            Measure(most - alarms / nulls, _share_se(most, nulls), "false alarms", promised),
            Measure(found / effects - least, _share_se(least, effects), "little power", timid),
        ]

    def reading(self, table: Array) -> str:
        (alarms, nulls), (found, effects) = self._counts(table)
        return (
            f"Your test declared an effect in {alarms:.0f} of {nulls:.0f} studies that had none, "
            f"and in {found:.0f} of {effects:.0f} that had one."
        )

    def figure(self, table: Array) -> dict[str, Any]:
        rows = [[float(part), float(whole)] for part, whole in self._counts(table)]
        return {"chart": "rates", "rows": rows, "marks": [self.level, self.power]}


@dataclass(frozen=True, kw_only=True)
class Claims(Promise):
    """Rows: the error on new data, and the error that was claimed."""

    KIND = "ClaimedError"
    compared = (1,)
    loss: str
    within: float = 0

    def form(self, truth: Array) -> str:
        claim = "one number, the error that you expect"
        return claim if truth.ndim == 0 else f"a pair: {truth.size} predictions, and {claim}"

    def row(self, result: Any, truth: Array) -> list[float]:
        if truth.ndim == 0:
            return [float(truth), *_sized(result, 1)]
        parts = parts_of(result) or []
        if len(parts) != 2:
            raise WrongForm
        return [_loss(self.loss, truth, parts[0]), *_sized(parts[1], 1)]

    def measures(self, table: Array) -> list[Measure]:
        ratio, se = _ratio(table[..., 1], table[..., 0])
        most = 1 + self.within
        return [
            Measure(ratio - 1 / most, se, "optimistic", "Your claims are too optimistic."),
            Measure(most - ratio, se, "pessimistic", "Your claims are too pessimistic."),
            self._response(table[..., 1], table[..., 2]),
        ]

    def _response(self, own: Array, sound: Array) -> Measure:
        """A guess can be right on average. A method claims more where a sound one does."""
        x, y = (claims / claims.mean(-1, keepdims=True) - 1 for claims in (sound, own))
        spread = np.maximum((x**2).mean(-1), 1e-12)
        slope = (x * y).mean(-1) / spread
        se = (x * (y - slope[..., None] * x)).std(-1) / spread / np.sqrt(x.shape[-1])
        margin = np.where(spread > 1e-4, slope - MIN_RESPONSE + 4 * se, 1.0)
        advice = "Your claims barely change from a quiet study to a noisy one."
        return Measure(margin, se, "ignores the data", advice)

    def reading(self, table: Array) -> str:
        actual, claimed, _ = table.mean(0)
        return (
            f"Over {len(table)} studies you claimed an error of {claimed:.3g} on average, "
            f"and on new data it was {actual:.3g}."
        )

    def figure(self, table: Array) -> dict[str, Any]:
        labels = ["Error on new data", "Error you claimed"]
        return {"chart": "pairs", "rows": _drawn(table[:STUDIES_DRAWN, :2]), "labels": labels}


@dataclass(frozen=True, kw_only=True)
class Predictions(Promise):
    """Rows: the baseline's error on new data, and the answer's."""

    KIND = "Prediction"
    loss: str
    ratio: float = 0

    def form(self, truth: Array) -> str:
        return f"{truth.shape[1]} predictions, one for each new row"

    def row(self, result: Any, truth: Array) -> list[float]:
        return [LOSSES[self.loss](*truth), _loss(self.loss, truth[0], result)]

    def measures(self, table: Array) -> list[Measure]:
        baseline, own = table[..., 0], table[..., 1]
        ratio, se = _ratio(np.minimum(own, MAX_WEIGHT * baseline.max(-1, keepdims=True)), baseline)
        advice = f"It should be clearly below {self.ratio:g} times the baseline's."
        return [Measure(self.ratio - ratio, se, "predicts poorly", advice)]

    def reading(self, table: Array) -> str:
        baseline, own = table.mean(0)
        return (
            f"Over {len(table)} studies your error on new data was {own:.3g} on average, "
            f"{own / baseline:.2f} times the baseline's {baseline:.3g}."
        )

    def figure(self, table: Array) -> dict[str, Any]:
        labels = ["The baseline's error", "Your error"]
        return {"chart": "pairs", "rows": _drawn(table[:STUDIES_DRAWN]), "labels": labels}


def _loss(loss: str, responses: Array, result: Any) -> float:
    predicted = _sized(result, responses.size)
    finite = np.isfinite(predicted).all()
    return LOSSES[loss](responses.ravel(), predicted) if finite else np.nan
