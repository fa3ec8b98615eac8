"""The promise to predict new rows better than a baseline does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from course_lib.checks.studies.promise import (
    LOSSES,
    MAX_WEIGHT,
    NO_EVIDENCE,
    PRACTICE_MARGIN,
    Array,
    Measure,
    Method,
    Promise,
    Scores,
    drawn,
    loss_of,
    mean_and_se,
    most_favorable,
    share_se,
)

# The columns: the baseline's error on new data, and the answer's.
BASELINE, OWN = range(2)
# In errors of the baseline. A study is easy if every right method stays under the first.
EASY, NO_GAIN = 0.7, 0.9
MAX_FAILED = 0.02  # the share of easy studies in which a method may gain nothing


@dataclass(frozen=True, kw_only=True)
class Prediction(Promise):
    """The answer returns predictions, and the truth is the new responses."""

    KIND = "prediction"
    baseline: Method | None = None  # takes the answer's arguments; students can read its code
    ratio: float = 0.9  # the most that passes, on average, in errors of the baseline
    # The same, in errors of the weakest right method. It finds a setting that was never tuned.
    beyond: float | None = None
    loss: str = "squared"
    new_rows: int | None = -1  # the argument that holds them; None lets them depend on each other

    def definition_faults(self) -> Iterator[str]:
        yield from super().definition_faults()
        if not self.baseline:
            yield "a `Prediction` needs a `baseline`."

    def for_key(self) -> Self:
        return replace(self, baseline=None)

    def baseline_method(self) -> Method | None:
        return self.baseline

    def new_rows_argument(self) -> int | None:
        return self.new_rows

    @property
    def recognized_by(self) -> tuple[int, float]:
        return 1, 1.0

    def form_only(self) -> Self:
        return type(self)(loss=self.loss)

    def form(self, truth: Array) -> str:
        return f"{truth.shape[1]} predictions, one for each new row"

    def row(self, result: Any, truth: Array) -> list[float]:
        return [LOSSES[self.loss](*truth), loss_of(self.loss, truth[0], result)]

    def measures(self, scores: Scores) -> Iterator[Measure]:
        ratio, se = mean_and_se(_ratios(scores.own))
        advice = f"It must be at most {self.ratio:.0%}."
        line = Measure(self.ratio - ratio, min(se, ratio / 10), "predicts poorly", advice)
        # The prompt states this line, so a card holds to it and no further.
        yield line.excused(max(scores.allowance, PRACTICE_MARGIN))
        yield self._easy_studies(scores)
        beside = [self._beside(scores.own[:, OWN], sound[:, OWN]) for sound in scores.sound]
        yield most_favorable(beside or [NO_EVIDENCE])

    def _beside(self, own: Array, sound: Array) -> Measure:
        """Compare the errors with a sound method's, study by study."""
        if self.beyond is None:
            return NO_EVIDENCE
        ratios = np.minimum((own + 1e-100) / (sound + 1e-100), MAX_WEIGHT)
        excess, se = mean_and_se(np.log(ratios))
        evidence = (
            f"your error was more than {self.beyond:g} times a standard method's in "
            f"{np.sum(ratios > self.beyond)} of {len(own)} studies"
        )
        advice = "These data allow better predictions. Do your settings follow the data?"
        margin = np.log(self.beyond) - excess
        line = Measure(margin, max(se, 0.005), "predicts poorly", advice, False, evidence, True)
        return line.excused(2 * PRACTICE_MARGIN)

    def _easy_studies(self, scores: Scores) -> Measure:
        """Find a method that is blind to some columns. Its average may look fair."""
        sound = [_ratios(table) < EASY for table in scores.sound]
        if not sound or not (easy := np.all(sound, axis=0)).any():
            return NO_EVIDENCE
        failed = _ratios(scores.own)[easy] > NO_GAIN
        evidence = (
            f"you gained little or nothing over the baseline in {failed.sum()} of the "
            f"{len(failed)} studies in which the usual methods gain much"
        )
        advice = "A good average does not make up for those."
        margin, se = MAX_FAILED - failed.mean(), share_se(MAX_FAILED, len(failed))
        return Measure(margin, se, "predicts poorly", advice, False, evidence, True).excused()

    def reading(self, scores: Scores) -> str:
        share = np.ceil(100 * _ratios(scores.own).mean()) / 100  # a miss never reads as a pass
        size = f"{share:.0%} of" if share < 2 else "more than twice"
        over = f"on average over {len(scores)} studies"
        return f"your error on new data was {size} the baseline's, {over}"

    def figure(self, scores: Scores) -> dict[str, Any]:
        labels = ["The baseline's error", "Your error"]
        return {"chart": "pairs", "rows": drawn(scores.own), "labels": labels}


def _ratios(table: Array) -> Array:
    """A method's error in each study, in errors of the baseline, so that units cancel."""
    baseline, own = table[:, BASELINE], table[:, OWN]
    # A baseline can be perfect by luck, when its misclassifications are counted.
    unit = np.where(baseline > 0, baseline, baseline.mean())
    return np.minimum(own / unit, MAX_WEIGHT)
