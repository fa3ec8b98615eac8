"""For each promise, the ways to bend a method's stored scores without running it again."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from autograder.kinds.listed_methods import StudyRunner
from autograder.kinds.parts import Method
from course_lib.checks.kinds.procedure import ProcedureKey
from course_lib.checks.studies.claimed_error import CLAIMED, ClaimedError
from course_lib.checks.studies.hypothesis_test import P_VALUE, REAL, Decision, HypothesisTest
from course_lib.checks.studies.interval import HIGH, LOW, WIDTH, Interval
from course_lib.checks.studies.prediction import Prediction
from course_lib.checks.studies.promise import Array, numbers_in
from course_lib.checks.studies.simulated_share import TRUE, SimulatedShare

NEARBY = np.geomspace(0.5, 2, 17)  # multiples of the value that best imitates a right method
SAME_RATIO = 0.02  # the SD of a log ratio that is constant


@dataclass(frozen=True)
class Tuned:
    label: str
    table: Array


class Tunings(ABC):
    def __init__(self, key: ProcedureKey, runner: StudyRunner) -> None:
        self._key, self._runner = key, runner
        self._promise: Any = key.promise

    @abstractmethod
    def constants(self, right: Method) -> Iterator[Tuned]:
        """Answers that learn nothing from the data, or not all that they should."""

    @abstractmethod
    def wrong_levels(self, right: Method) -> Iterator[Tuned]:
        """A right method, made to claim more or less than it should."""

    @abstractmethod
    def repairs(self, mistake: Method, rights: Sequence[Method]) -> Iterator[Tuned]:
        """A mistake with a tuned factor, pad or threshold.

        One that is a fixed multiple of a right method gets no factor, which would truly mend it.
        """

    def _table(self, method: Method) -> Array:
        return self._key.table_of(self._runner.results(method))


class _Intervals(Tunings):
    def constants(self, right: Method) -> Iterator[Tuned]:
        table = self._table(right)
        middle, half = _middles_and_halves(table)
        truths = np.array([np.ravel(truth)[0] for truth in self._key.true_values()])
        for width in np.nanmedian(half) * NEARBY:
            guess = np.median(truths) - truths
            yield Tuned("one fixed interval", _intervals(table, guess, width))
            label = f"the right estimate plus or minus {width:.3g}"
            yield Tuned(label, _intervals(table, middle, width))

    def wrong_levels(self, right: Method) -> Iterator[Tuned]:
        table, missed = self._table(right), 1 - self._promise.level
        middle, half = _middles_and_halves(table)
        for other in min(2 * missed, 0.9), missed / 5:
            stretched = half * ndtri(other / 2) / ndtri(missed / 2)
            yield Tuned(f"at the {1 - other:.0%} level", _intervals(table, middle, stretched))

    def repairs(self, mistake: Method, rights: Sequence[Method]) -> Iterator[Tuned]:
        table = self._table(mistake)
        middle, half = _middles_and_halves(table)
        sound = [_middles_and_halves(self._table(right))[1] for right in rights]
        shift = -np.nanmedian(middle)
        if not _is_multiple(half, sound):
            for factor in np.nanmedian(sound[0] / half) * NEARBY:
                label = f"when made {factor:.3g} times as wide"
                yield Tuned(label, _intervals(table, middle, factor * half))
                label += f" and moved by {shift:.3g}"
                yield Tuned(label, _intervals(table, middle + shift, factor * half))
        for pad in abs(np.nanmedian(sound[0] - half)) * NEARBY:
            yield Tuned(f"with {pad:.3g} added at each end", _intervals(table, middle, half + pad))
        for least in np.nanmedian(sound[0]) * NEARBY:
            label = f"when made at least {2 * least:.3g} wide"
            yield Tuned(label, _intervals(table, middle, np.maximum(half, least)))
        for moved in shift * NEARBY:
            yield Tuned(f"when moved by {moved:.3g}", _intervals(table, middle + moved, half))


class _Tests(Tunings):
    def constants(self, right: Method) -> Iterator[Tuned]:
        real = self._table(right)[:, REAL]
        yield self._tuned("a random result", real, np.random.default_rng(0).random(len(real)))
        if not self._promise.decision:
            found = self._p_values(right) <= self._promise.level
            for otherwise in 0.5, 1.0:
                label = f"a right decision reported as a p-value of 0.01 or {otherwise:g}"
                yield self._tuned(label, real, np.where(found, 0.01, otherwise))

    def wrong_levels(self, right: Method) -> Iterator[Tuned]:
        real, p = self._table(right)[:, REAL], self._p_values(right)
        is_decision, level = self._promise.decision, self._promise.level
        for factor in (0.5, 50) if is_decision else (0.5, 2):
            label = f"with its p-value times {factor:g}"
            if not is_decision or isinstance(right, Decision):
                label = f"at the {100 * level / factor:g}% level" if is_decision else label
                yield self._tuned(label, real, factor * p)

    def repairs(self, mistake: Method, rights: Sequence[Method]) -> Iterator[Tuned]:
        real, p = self._table(mistake)[:, REAL], self._p_values(mistake)
        level, nulls = self._promise.level, p[real == 0]
        # The cutoffs that give from a tenth to three times the promised share of false alarms.
        cutoffs = np.unique(np.nanquantile(nulls, level * np.geomspace(0.1, 3, 25)))
        is_multiple = _is_multiple(p, [_uncapped(self._p_values(right)) for right in rights])
        for cutoff in cutoffs[(cutoffs > 0) & (cutoffs < 1)]:
            if not is_multiple:
                label = f"with its p-value times {level / cutoff:.3g}"
                yield self._tuned(label, real, p * level / cutoff)
            if not self._promise.decision:
                pad, power = level - cutoff, np.log(level) / np.log(cutoff)
                yield self._tuned(f"with {pad:.3g} added to its p-value", real, p + pad)
                yield self._tuned(f"with its p-value to the power {power:.3g}", real, p**power)

    def _p_values(self, method: Method) -> Array:
        if isinstance(method, Decision):
            return np.array(self._runner.results(method.p_value))
        return self._table(method)[:, P_VALUE]

    def _tuned(self, label: str, real: Array, p: Array) -> Tuned:
        reported = p > self._promise.level if self._promise.decision else p.clip(0, 1)
        return Tuned(label, np.column_stack([real, reported]))


class _Claims(Tunings):
    def constants(self, right: Method) -> Iterator[Tuned]:
        table = self._table(right)
        for claim in np.nanmedian(table[:, CLAIMED]) * NEARBY:
            yield _claiming(f"a fixed claim of {claim:.3g}", table, claim)

    def wrong_levels(self, right: Method) -> Iterator[Tuned]:
        table = self._table(right)
        for factor in 2 / 3, 1.5:
            yield _claiming(f"times {factor:.2g}", table, factor * table[:, CLAIMED])

    def repairs(self, mistake: Method, rights: Sequence[Method]) -> Iterator[Tuned]:
        table, sound = self._table(mistake), [self._table(right)[:, CLAIMED] for right in rights]
        claims = table[:, CLAIMED]
        if not _is_multiple(claims, sound):
            for factor in np.nanmedian(sound[0] / claims) * NEARBY:
                yield _claiming(f"times {factor:.3g}", table, factor * claims)
        for pad in np.nanmedian(sound[0] - claims) * NEARBY:
            yield _claiming(f"with {pad:.3g} added", table, claims + pad)
        for least in np.nanmedian(sound[0]) * NEARBY:
            yield _claiming(f"when made at least {least:.3g}", table, np.maximum(claims, least))


class _Predictions(Tunings):
    def constants(self, right: Method) -> Iterator[Tuned]:
        responses = [np.array(truth[0]) for truth in self._key.true_values()]
        mean = np.concatenate(responses).mean()
        yield self._tuned("one fixed prediction", [np.full(len(it), mean) for it in responses])

    def wrong_levels(self, right: Method) -> Iterator[Tuned]:
        yield from ()

    def repairs(self, mistake: Method, rights: Sequence[Method]) -> Iterator[Tuned]:
        pairs = zip(self._runner.results(mistake), self._key.true_values(), strict=False)
        studies = [(numbers_in(result).ravel(), np.array(truth[1])) for result, truth in pairs]
        for kept in np.linspace(0.2, 0.9, 8):
            blends = [kept * own + (1 - kept) * baseline for own, baseline in studies]
            yield self._tuned(f"when moved {1 - kept:.0%} of the way to the baseline", blends)

    def _tuned(self, label: str, predictions: list[Array]) -> Tuned:
        return Tuned(label, self._key.table_of([it.tolist() for it in predictions]))


class _Shares(Tunings):
    def constants(self, right: Method) -> Iterator[Tuned]:
        true = self._table(right)[:, TRUE]
        yield Tuned("one fixed share", np.column_stack([true, np.full(len(true), true.mean())]))

    def wrong_levels(self, right: Method) -> Iterator[Tuned]:
        yield from ()

    def repairs(self, mistake: Method, rights: Sequence[Method]) -> Iterator[Tuned]:
        yield from ()


_TUNINGS: dict[type, type[Tunings]] = {
    Interval: _Intervals,
    HypothesisTest: _Tests,
    ClaimedError: _Claims,
    Prediction: _Predictions,
    SimulatedShare: _Shares,
}


def tunings_for(key: ProcedureKey, runner: StudyRunner) -> Tunings:
    return _TUNINGS[type(key.promise)](key, runner)


def _middles_and_halves(table: Array) -> tuple[Array, Array]:
    """Each study's first interval: its middle less the truth, and half its width."""
    return table[:, LOW:].mean(axis=1), (table[:, HIGH] - table[:, LOW]) / 2


def _intervals(original: Array, middle: Array, half: Any) -> Array:
    """Score other first intervals. Any further ones are taken to change alike."""
    low, high = middle - half, middle + half
    width = original[:, WIDTH] * half / _middles_and_halves(original)[1]
    return np.column_stack([(low <= 0) & (high >= 0), width, low, high])


def _claiming(label: str, original: Array, claims: Any) -> Tuned:
    table = original.copy()
    table[:, CLAIMED] = claims
    return Tuned(label, table)


def _uncapped(p: Array) -> Array:
    return np.where(p < 1, p, np.nan)


def _is_multiple(values: Array, others: Sequence[Array]) -> bool:
    logs = (np.log(np.abs(values / other)) for other in others)
    return any(np.std(it[np.isfinite(it)]) < SAME_RATIO for it in logs)
