"""The promise of a confidence interval."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from course_lib.checks.studies.promise import (
    MAX_WEIGHT,
    NO_EVIDENCE,
    Array,
    Measure,
    Promise,
    Scores,
    drawn,
    followed,
    mean_and_se,
    most_favorable,
    numbers_in,
    share_se,
    sized,
    slope_and_se,
)

# The columns: the share of a study's truths that were covered, the mean width, and the two ends
# of the first interval, less its truth.
COVERED, WIDTH, LOW, HIGH = range(4)
# These are in half widths of a sound interval.
MAX_DISTANCE = 4.0  # of the typical middle from the truth
MAX_LEAN = 0.3  # of the mean middle from a sound method's
SAME_SCATTER, SAME_ESTIMATE = 0.05, 0.005
AS_PRECISE = 0.25  # middles that scatter less than this about a sound method's are about as precise
FARTHEST_END = 30.0  # an end that lies farther from the truth, or is infinite, is counted here
PROPORTIONAL = 0.05  # the SD of a log ratio of widths that is nearly constant
EXACT = 0.012  # and of one that differs only by a quantile or a small-sample factor
# An answer that keeps to a sound interval in this share of studies is built on it. It is judged on
# the others, if there are enough.
MIN_KEPT, MIN_SWITCHED = 0.55, 8
HARMLESS = 0.05  # the log ratio by which it may be narrower there, as with a robust error
CAUTION_IN_ONE_KIND = 0.05  # in log widths, for each standard error of allowance
CAUTIOUS = 2.5  # an interval that is too wide by less than this factor may be a cautious sound one
MAX_DRIFT = 0.05  # the percent by which that ratio may change when the units change by one
CHECK_LEVEL = "Check the level, and how you get the ends from it."
INTERCEPT_LABELS = {"Intercept", "const"}


@dataclass(frozen=True, kw_only=True)
class Interval(Promise):
    """The answer returns an interval for the truth, or a row for each of several truths."""

    KIND = "interval"
    ALSO_SEEN = (
        "That count varies by chance, so their widths were also compared with sound methods' on "
        "the same data, and were in line."
    )
    level: float = 0.95
    coverage: float = 0.82  # the least that passes
    width: float = 1.75  # the most that passes, in widths of the right method that is followed
    # The least and the most that pass, in widths of a right method whose estimate is as precise.
    narrowest: float = 0.87
    widest: float = 1.15
    # The same, for a right method's own interval times a constant. These allow for z in place of
    # t, and for n in place of n - 1.
    least_multiple: float = 0.935
    most_multiple: float = 1.08

    def form_only(self) -> Self:
        return type(self)(level=self.level)

    def form(self, truth: Array) -> str:
        ends = "2 numbers, the lower and the upper end"
        return ends if truth.size == 1 else f"{truth.size} rows of {ends}"

    def row(self, result: Any, truth: Array) -> list[float]:
        ends = sized(result, 2 * truth.size)
        if truth.size > 2 and len(numbers_in(result)) == 2:
            ends = ends.reshape(2, -1).T
        low, high = np.sort(ends.reshape(-1, 2), axis=1).T - truth.ravel()
        covered, width = np.count_nonzero((low <= 0) & (high >= 0)), (high - low).sum()
        return [covered / truth.size, width / truth.size, low[0], high[0]]

    def misreading(self, results: list[Any]) -> str:
        pairs = [ends for it in results if len(ends := numbers_in(it).ravel()) == 2]
        if len(pairs) < len(results):
            return ""
        labels = results[0].get("labels", []) if isinstance(results[0], dict) else []
        if len(set(labels)) == 2 and INTERCEPT_LABELS.intersection(labels):
            first, second = (label.replace("`", "'") for label in labels)
            return (
                f"Your two numbers belong to `{first}` and `{second}`, so they are not the two "
                "ends of one coefficient's interval. In a table, `[1]` picks a column. Pick a row, "
                "with `.loc` and the coefficient's name."
            )
        if 0.1 < np.mean([first > second for first, second in pairs]) < 0.9:
            return (
                "Your first number is the larger in some studies and the smaller in others. "
                "Return the lower and then the upper end of one interval."
            )
        return ""

    def measures(self, scores: Scores) -> Iterator[Measure]:
        pairs = [_Paired.of(scores.own, sound) for sound in scores.sound]
        yield _distance(pairs)
        # Scatter is compared on one scale, whichever method's widths it was measured in.
        scatters = [np.std((p.error - p.sound_error) * p.unit / pairs[0].unit) for p in pairs]
        close = followed(scatters, SAME_SCATTER + 0.3 * min(scatters))
        near = [pairs[at] for at in close]
        # A method excuses its width only in an answer that has its very estimate.
        nearest = [pairs[at] for at in followed(scatters, SAME_ESTIMATE + 0.3 * min(scatters))]
        yield most_favorable([self._centering(pair, scores.own) for pair in near])
        yield most_favorable([self._level(pair, scores, too_wide=False) for pair in nearest])
        yield self._coverage(scores)
        yield most_favorable([self._level(pair, scores, too_wide=True) for pair in nearest])
        copied = [pair for pair in pairs if scores.is_whole and pair.is_multiple]
        yield most_favorable([self._multiple(pair) for pair in copied] or [NO_EVIDENCE])
        yield _switched(pairs) if scores.is_whole else NO_EVIDENCE
        # Nor does a wasteful method excuse an answer that wastes data in some other way.
        yield most_favorable([self._precision(scores.own, scores.sound[at]) for at in close])
        yield most_favorable([_scaling(pair) for pair in near])

    def reading(self, scores: Scores) -> str:
        covered = scores.own[:, COVERED]
        often = f"in {covered.sum():.0f} of {len(scores)} studies"
        if not np.isin(covered, (0, 1)).all():
            often = f"{covered.mean():.0%} of the time over {len(scores)} studies"
        return f"your {100 * self.level:g}% intervals caught the truth {often}"

    def figure(self, scores: Scores) -> dict[str, Any]:
        ends = scores.own[:, LOW:] / _half_widths(scores.sound[0])[:, None]
        return {"chart": "intervals", "rows": drawn(ends)}

    def _coverage(self, scores: Scores) -> Measure:
        covered = scores.own[:, COVERED]
        se = share_se(self.coverage, len(scores))
        if not np.isin(covered, (0, 1)).all():  # each study has several intervals
            se = min(se, mean_and_se(covered)[1])
        line = Measure(covered.mean() - self.coverage, se, "too narrow", "They miss too often.")
        return line.excused(scores.allowance)

    def _centering(self, pair: "_Paired", own: Array) -> Measure:
        """Find intervals that sit to one side and miss on that side. A skewed one only sits."""
        lean, se = mean_and_se(np.clip(pair.error - pair.sound_error, -3, 3))
        side, misses = ("above", own[:, LOW] > 0) if lean > 0 else ("below", own[:, HIGH] < 0)
        fault = "off center", f"They are off center: on average they sit {side} the truth."
        usual = 1 - self.level
        sits = Measure(MAX_LEAN - abs(lean), max(se, 0.01), *fault).excused(3)
        return most_favorable(
            [sits, Measure(usual - misses.mean(), share_se(usual, len(own)), *fault)]
        )

    def _level(self, pair: "_Paired", scores: Scores, *, too_wide: bool) -> Measure:
        """Compare the width, for the scatter of the middles, with a sound method's.

        Counting misses cannot tell a 90% interval from a 95% one, nor that from a 99% one. This
        can, where both are built on much the same estimate.
        """
        own, sound = ((it - it.mean()) ** 2 + 1e-12 for it in (pair.error, pair.sound_error))
        excess = pair.log_width.mean() - np.log(own.mean() / sound.mean()) / 2
        influence = pair.log_width - (own / own.mean() - sound / sound.mean()) / 2
        departure = np.std(pair.error - pair.sound_error)
        if scores.is_whole and departure < AS_PRECISE:
            # The widths then tell the level, if departures from the sound estimate are taken to
            # be added noise. The scatter, which is known less well, may only speak for the answer.
            expected = pair.log_width.mean() - np.log1p(departure**2 / sound.mean()) / 2
            excess = (min if too_wide else max)(excess, expected)
            influence = pair.log_width
        se = max(mean_and_se(influence)[1], 0.004)
        # A sound method may stray further in one kind of study than it does over all.
        line = np.log(self.widest if too_wide else self.narrowest)
        line += scores.allowance * (max(line / 3, CAUTION_IN_ONE_KIND) if too_wide else line / 3)
        margin = line - excess if too_wide else excess - line
        fault = "too wide" if too_wide else "too narrow"
        stated = f"{100 * self.level:g}%"
        advice = f"For the precision of your estimate, they are {fault} for {stated} intervals."
        is_scaled = bool(pair.log_width.std() < PROPORTIONAL and abs(excess) < np.log(2.5))
        advice += f" {CHECK_LEVEL}" if is_scaled else ""
        sizes = pair.log_width - pair.log_width.mean() + excess
        is_plain = not too_wide and scores.own[:, COVERED].mean() < self.coverage
        evidence = "" if is_plain else _beside_sound(sizes, too_wide=too_wide)
        is_cautious = bool(too_wide and excess < np.log(CAUTIOUS))
        return Measure(margin, se, fault, advice, is_scaled, evidence, is_cautious).excused()

    def _multiple(self, pair: "_Paired") -> Measure:
        """Read off the level of what is a sound interval, stretched by a constant."""
        multiple = float(np.exp(pair.log_width.mean()))
        margin = min(multiple - self.least_multiple, self.most_multiple - multiple)
        too_wide = multiple > 1
        advice = (
            f"They are that method's, at a level other than {100 * self.level:g}%. {CHECK_LEVEL}"
        )
        evidence = _beside_sound(pair.log_width, too_wide=too_wide)
        return Measure(
            margin, 1e-4, "too wide" if too_wide else "too narrow", advice, True, evidence
        )

    def _precision(self, own: Array, sound: Array) -> Measure:
        ratio, se = mean_and_se(np.minimum(own[:, WIDTH] / sound[:, WIDTH], MAX_WEIGHT))
        advice = "They are too wide: these data allow a far more precise answer."
        wider = np.sum(own[:, WIDTH] > sound[:, WIDTH])
        evidence = (
            f"your intervals were wider than a sound method's in {wider} of {len(own)} studies"
        )
        se = np.clip(se, 0.01, ratio / 10)
        return Measure(
            self.width - ratio, se, "too wide", advice, False, evidence, ratio < CAUTIOUS
        )


@dataclass(frozen=True)
class _Paired:
    """An answer's first interval beside a sound method's, in half widths of that one."""

    unit: Array
    error: Array  # of the middle
    sound_error: Array
    log_width: Array  # 0 where the two are equally wide

    @property
    def is_multiple(self) -> bool:
        """Whether the two have the same middles, and widths in a fixed ratio."""
        same_middles = np.abs(self.error - self.sound_error).mean() < SAME_SCATTER
        return bool(same_middles and self.log_width.std() < EXACT)

    @classmethod
    def of(cls, own: Array, sound: Array) -> "_Paired":
        unit = _half_widths(sound)
        low, high = np.clip(own[:, LOW:].T / unit, -FARTHEST_END, FARTHEST_END)
        log_width = np.log(np.clip((high - low) / 2, 1 / MAX_WEIGHT, MAX_WEIGHT))
        middle = np.nan_to_num(own[:, LOW:].mean(axis=1) / unit, posinf=0, neginf=0)
        error = np.clip(middle, -FARTHEST_END, FARTHEST_END)
        return cls(unit, error, sound[:, LOW:].mean(axis=1) / unit, log_width)


def _beside_sound(log_ratios: Array, *, too_wide: bool) -> str:
    """Count the studies that decided a comparison of widths. A ratio would be a factor to tune."""
    size, count = (
        ("wider", np.sum(log_ratios > 0)) if too_wide else ("narrower", np.sum(log_ratios < 0))
    )
    return (
        f"your intervals were {size} than a sound method's, at equal precision, in {count} of "
        f"{len(log_ratios)} studies"
    )


def _half_widths(table: Array) -> Array:
    return np.maximum((table[:, HIGH] - table[:, LOW]) / 2, 1e-100)


def _distance(pairs: list[_Paired]) -> Measure:
    """Find intervals for something else. A lean would be too mild a name for those."""
    typical = min(np.median(np.abs(pair.error)) for pair in pairs)
    advice = "They are centered far from the truth, as if for another quantity or in other units."
    return Measure(MAX_DISTANCE - typical, 0.1, "off center", advice, is_whole_cause=True)


def _switched(pairs: list[_Paired]) -> Measure:
    """Find a sound interval that gives way to a narrower one wherever the data seem to allow it."""

    def line(pair: _Paired) -> tuple[float, Measure]:
        widths = pair.log_width[np.abs(pair.error - pair.sound_error) < SAME_SCATTER]
        if len(widths) < len(pair.log_width) / 2:
            return 0, NO_EVIDENCE
        gaps = widths - np.median(widths)
        departures = gaps[np.abs(gaps) > EXACT]
        kept = 1 - len(departures) / len(gaps)
        if kept < MIN_KEPT or len(departures) < MIN_SWITCHED:
            return kept, NO_EVIDENCE
        evidence = (
            f"your interval was a standard method's in most studies, but narrower in "
            f"{np.sum(departures < 0)} of the {len(departures)} others"
        )
        advice = "A cause of error still counts when one sample shows little sign of it."
        gap, se = mean_and_se(departures)
        return kept, Measure(gap + HARMLESS, se, "too narrow", advice, True, evidence).excused(2)

    return max(map(line, pairs), key=lambda found: found[0])[1]


def _scaling(pair: _Paired) -> Measure:
    """Find a width that is right on average, but holds a fixed amount in the data's units."""
    evidence = "your intervals did not keep in proportion to a sound method's as the units changed"
    advice = "No part of their width may be a fixed amount in the data's units."
    size = np.log(pair.unit) + pair.log_width / 2
    if not size.std() > 1:  # the units vary too little to tell
        return NO_EVIDENCE
    slope, se = slope_and_se(size, pair.log_width)
    margin, se = MAX_DRIFT - abs(slope), max(se, 0.002)
    return Measure(margin, se, "ignores the units", advice, evidence=evidence).excused()
