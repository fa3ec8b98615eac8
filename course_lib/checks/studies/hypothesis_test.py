"""The promise of a hypothesis test."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from course_lib.checks.matching import WrongForm
from course_lib.checks.studies.altered_p_values import (
    MIN_COMPARED,
    SMALLEST_COMPARED,
    lowered,
    picked,
    replaced,
    rescaled,
)
from course_lib.checks.studies.promise import (
    NO_EVIDENCE,
    Array,
    Measure,
    Method,
    Promise,
    Scores,
    followed,
    mean_and_se,
    most_favorable,
    share_se,
    sized,
)

# The columns: whether the effect is real, and the p-value. A decision counts as 0 or 1.
REAL, P_VALUE = range(2)
OTHER_LEVELS = (0.1, 0.2, 0.5)
MAX_ODDS = 1.5  # of a false alarm at those levels, in the odds that each states
SAME_SCATTER = 0.3  # of log p-values
PLAIN = 1e-5  # an effect is plain if every right method gives a p-value below this
PLAIN_FOUND = 0.97
MAX_FLOOR = 0.02  # some p-value must be this small, as one from 50 resamples can be
# A decision passes as a sound test at a level between these multiples of the stated one.
STRICTEST, LOOSEST = 0.4, 1.4
STRICTEST_IF_SAME = 0.2  # for one that plainly is that test, and so is strict in every kind
MAX_DISAGREEMENTS = 2
# One that departs from a sound test in under this share of all studies is held to a nearer level.
NEARLY_SAME, LOOSEST_IF_SAME = 0.01, 1.25


@dataclass(frozen=True)
class Decision:
    """A listed method that declares an effect where a p-value is at most `level`."""

    p_value: Method
    level: float = 0.05

    def __call__(self, *arguments: Any) -> bool:
        return bool(self.p_value(*arguments) <= self.level)


@dataclass(frozen=True, kw_only=True)
class HypothesisTest(Promise):
    """The answer returns a p-value. The truth is whether the effect is real."""

    KIND = "hypothesis_test"
    level: float = 0.05
    false_alarms: float = 0.13  # the most that passes
    power: float = 0.5  # the least that passes
    # Where there is no effect: the least and the most that pass, in p-values of a right method.
    smallest: float = 0.62
    largest: float = 1.6
    # The same most, where there is an effect. Leave it out if a weak test, such as one that splits
    # the rows, is to pass.
    weakest: float | None = None
    decision: bool = False  # then the answer returns True where it finds an effect

    def require_fit(self, truths: list[Any]) -> None:
        if set(truths) != {0.0, 1.0}:
            raise ValueError("a test's truth must be True in some studies and False in the others")

    def compared_method(self, right: Method) -> Method | None:
        if isinstance(right, Decision):
            return right.p_value
        return None if self.decision else right

    def sound_row(self, result: Any, truth: Array) -> list[float]:
        return replace(self, decision=False).row(result, truth)

    @property
    def recognized_by(self) -> tuple[int, float]:
        # A few decisions agree by chance, and two forms of one test differ now and then.
        return (200, 0.98) if self.decision else (12, 1.0)

    def form_only(self) -> Self:
        return type(self)(level=self.level, decision=self.decision)

    def form(self, truth: Array) -> str:
        return "`True` or `False`" if self.decision else "one p-value, from 0 to 1"

    def row(self, result: Any, truth: Array) -> list[float]:
        (value,) = sized(result, 1)
        if value < 0 or value > 1 or (self.decision and value not in (0, 1)):
            raise WrongForm
        return [float(truth), 1 - value if self.decision else value]

    def misreading(self, results: list[Any]) -> str:
        if not self.decision and all(sized(result, 1)[0] in (0, 1) for result in results):
            return "Return the p-value itself, not a decision."
        return ""

    def measures(self, scores: Scores) -> Iterator[Measure]:
        nulls = scores.of(scores.own[:, REAL] == 0)
        yield self._false_alarms(nulls).excused(scores.allowance)
        if self.decision:
            yield self._matching_level(nulls, too_strict=False)
            yield self._raised_level(scores)
            yield self._power(scores).excused(scores.allowance)
            yield self._matching_level(scores, too_strict=True)
            return
        # In one kind of study, a sound correction may happen to be a constant.
        can_compare = scores.is_whole and len(scores.sound)
        p_values = scores.own[:, P_VALUE], scores.sound[..., P_VALUE]
        for altered in rescaled, picked, replaced:
            yield altered(*p_values, self.level) if can_compare else NO_EVIDENCE
        yield from (_alarms_at(level, nulls) for level in OTHER_LEVELS)
        at_nulls = nulls.own[:, P_VALUE], nulls.sound[..., P_VALUE]
        yield lowered(*at_nulls) if can_compare else NO_EVIDENCE
        yield _size_beside_sound(nulls, 0.5, self.smallest)
        # An approximate test strays further in the tail.
        yield _size_beside_sound(nulls, 0.15, self.smallest**1.5)
        yield self._plain_effects(scores)
        yield self._power(scores).excused(scores.allowance)
        yield _size_beside_sound(nulls, 0.5, self.largest)
        yield _evidence_beside_sound(scores, self.weakest)
        yield _floor(scores)

    def reading(self, scores: Scores) -> str:
        (alarms, nulls), (found, effects) = self._counts(scores)
        at = "" if self.decision else f" at the {100 * self.level:g}% level"
        return (
            f"your test declared an effect{at} in {alarms} of {nulls} studies that had none, "
            f"and in {found} of {effects} that had one"
        )

    def figure(self, scores: Scores) -> dict[str, Any]:
        return {"chart": "rates", "rows": self._counts(scores), "marks": [self.level, self.power]}

    def _counts(self, scores: Scores) -> list[list[int]]:
        """The effects declared and the studies: where there was no effect, and where there was."""
        real, declared = scores.own[:, REAL] == 1, scores.own[:, P_VALUE] <= self.level
        return [[int(declared[which].sum()), int(which.sum())] for which in (~real, real)]

    def _false_alarms(self, nulls: Scores) -> Measure:
        (alarms, count), _ = self._counts(nulls)
        margin, se = self.false_alarms - alarms / max(count, 1), share_se(self.false_alarms, count)
        advice = f"That is too many false alarms for a {100 * self.level:g}% test."
        return Measure(margin, se, "false alarms", advice) if count else NO_EVIDENCE

    def _power(self, scores: Scores) -> Measure:
        _, (found, count) = self._counts(scores)
        margin, se = found / max(count, 1) - self.power, share_se(self.power, count)
        advice = "It misses too many real effects."
        line = Measure(
            margin, se, "little power", advice, may_be_sound=found > 2 * self.level * count
        )
        return line if count else NO_EVIDENCE

    def _plain_effects(self, scores: Scores) -> Measure:
        """Find a test that is blind on one side, or to some columns. Its power may look fair."""
        plain = (scores.sound[..., P_VALUE] < PLAIN).all(axis=0) & (scores.own[:, REAL] == 1)
        if not len(scores.sound) or plain.sum() < MIN_COMPARED:
            return NO_EVIDENCE
        found = scores.own[plain, P_VALUE] <= self.level
        evidence = f"your test missed {(~found).sum()} of the {plain.sum()} strongest effects"
        advice = (
            "The usual tests find all of those. A test can be valid and still be too weak: it may "
            "overlook a column or a sign, or add up so many terms that one real effect is drowned."
        )
        margin, se = found.mean() - PLAIN_FOUND, share_se(PLAIN_FOUND, len(found))
        line = Measure(margin, se, "little power", advice, True, evidence, may_be_sound=True)
        return line.excused()

    def _raised_level(self, scores: Scores) -> Measure:
        """Read off the level of what is a sound test. Studies with an effect show it too."""
        declared, tests = scores.own[:, P_VALUE] == 0, scores.sound[..., P_VALUE]
        counts = [_disagreements(declared, sound) for sound in tests]
        if not (scores.is_whole and counts and min(counts) <= NEARLY_SAME * len(scores)):
            return NO_EVIDENCE
        sound, stated = tests[np.argmin(counts)], f"{100 * self.level:g}%"
        margin = np.sum(sound <= LOOSEST_IF_SAME * self.level) - declared.sum()
        advice = f"It accepts weaker evidence than a {stated} test does. Check its level."
        evidence = (
            f"your test declared {declared.sum()} effects, where a sound {stated} test declared "
            f"{np.sum(sound <= self.level)}"
        )
        se = np.sqrt(min(counts) + 1)
        return Measure(margin, se, "false alarms", advice, True, evidence).excused(3)

    def _matching_level(self, scores: Scores, *, too_strict: bool) -> Measure:
        """Find the level at which a sound test would declare as many effects as the answer does.

        Where the two then pick the same studies, that is the answer's level, with little doubt.
        """
        declared, lines = scores.own[:, P_VALUE] == 0, []
        for sound in scores.sound[..., P_VALUE]:
            disagreements = _disagreements(declared, sound)
            se, is_same = np.sqrt(disagreements + 1), disagreements <= MAX_DISAGREEMENTS
            stated = f"{100 * self.level:g}%"
            if too_strict:
                least = (STRICTEST_IF_SAME if is_same else STRICTEST) * self.level
                margin = declared.sum() - np.sum(sound <= least)
                advice = f"It misses effects that a {stated} test can find in these data."
                evidence = (
                    f"your test declared {declared.sum()} effects, where a sound {stated} test "
                    f"declared {np.sum(sound <= self.level)}"
                )
                line = Measure(margin, se, "little power", advice, False, evidence, not is_same)
            else:
                margin = np.sum(sound <= LOOSEST * self.level) - declared.sum()
                advice = f"It accepts weaker evidence than a {stated} test does."
                advice += " Check its level." if is_same else ""
                evidence = (
                    f"your test raised {declared.sum()} false alarms in {len(scores)} studies with "
                    f"no effect, where a sound {stated} test raised {np.sum(sound <= self.level)}"
                )
                line = Measure(margin, se, "false alarms", advice, is_same, evidence)
            lines.append(line.excused())
        return most_favorable(lines) if lines else NO_EVIDENCE


def _disagreements(declared: Any, p_values: Array) -> int:
    """Count the studies in which a test decides otherwise, at a level that declares as many."""
    return int(np.sum((p_values.argsort().argsort() < declared.sum()) != declared))


def _alarms_at(level: float, nulls: Scores) -> Measure:
    """A p-value makes its promise at every level."""
    if not len(nulls):
        return NO_EVIDENCE
    most = MAX_ODDS * level / (MAX_ODDS * level + 1 - level)
    share = np.mean(nulls.own[:, P_VALUE] <= level)
    evidence = f"your p-value was at most {level:g} in {share:.0%} of the studies with no effect"
    advice = f"A p-value should be that small in {level:.0%} of them."
    se = share_se(most, len(nulls))
    return Measure(most - share, se, "not a p-value", advice, evidence=evidence).excused()


def _floor(scores: Scores) -> Measure:
    """Find a p-value with something added to it."""
    if not (len(scores.sound) and (scores.sound[0, :, P_VALUE] < PLAIN).sum() >= MIN_COMPARED):
        return NO_EVIDENCE
    evidence = f"your p-value was never below {MAX_FLOOR:g}"
    advice = "It should be tiny where the evidence is overwhelming."
    margin = MAX_FLOOR - scores.own[:, P_VALUE].min()
    return Measure(margin, 1e-5, "not a p-value", advice, evidence=evidence)


def _evidence_beside_sound(scores: Scores, limit: float | None) -> Measure:
    """Find a valid test that wastes data: real effects get larger p-values than they need to."""
    if limit is None or not len(scores.sound):
        return NO_EVIDENCE
    own, sound = (
        np.log(it[..., P_VALUE].clip(SMALLEST_COMPARED)) for it in (scores.own, scores.sound)
    )
    # A weak sound test excuses only an answer that follows it.
    nearest = sound[(own - sound).std(axis=1).argmin()]
    is_slight = np.maximum(own, nearest) > np.log(SMALLEST_COMPARED)
    gaps = (own - nearest)[is_slight & (scores.own[:, REAL] == 1)]
    if len(gaps) < 2 * MIN_COMPARED:
        return NO_EVIDENCE
    gap, se = mean_and_se(gaps)
    evidence = (
        f"your p-value was larger than a sound test's in {np.sum(gaps > 0)} of the {len(gaps)} "
        "studies with a slight effect"
    )
    advice = "These data hold more evidence than your test finds. Does it use them all?"
    margin = np.log(limit) - gap
    return Measure(margin, max(se, 0.005), "little power", advice, True, evidence, True).excused()


def _size_beside_sound(nulls: Scores, below: float, limit: float) -> Measure:
    """Compare p-values with a sound test's, where there is no effect and either is `below` this.

    Two exact tests have a typical ratio of 1, however little they agree. `limit` is the least
    ratio that passes or, if it is above 1, the most.
    """
    if not (len(nulls) and len(nulls.sound)):
        return NO_EVIDENCE
    own, sound = (
        np.log(it[..., P_VALUE].clip(SMALLEST_COMPARED)) for it in (nulls.own, nulls.sound)
    )
    size, sign = ("larger", -1) if limit > 1 else ("smaller", 1)
    advice = f"Your p-values are {size} than the evidence warrants."
    lines = []
    for other in sound[followed((own - sound).std(axis=1).tolist(), SAME_SCATTER)]:
        gaps = (own - other)[np.minimum(own, other) <= np.log(below)]
        if len(gaps) < MIN_COMPARED:
            return NO_EVIDENCE
        gap, se = mean_and_se(gaps)
        se = max(se * np.sqrt(len(gaps) / (len(gaps) - 4)), 0.005)  # a few gaps understate it
        margin = sign * (gap - np.log(limit))
        evidence = (
            f"your p-value was {size} than a sound test's in {np.sum(sign * gaps < 0)} of the "
            f"{len(gaps)} studies that had no effect and in which either was at most {below:g}"
        )
        line = Measure(margin, se, "not a p-value", advice, evidence=evidence)
        # The upper limit is far from 1 already, so chance needs less room there.
        lines.append(line.excused(2) if limit > 1 else line.excused())
    return most_favorable(lines)
