"""The promise to predict new rows better than a baseline does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from course_lib.checks.studies.promise import (
    LOSSES,
    MAX_WEIGHT,
    Array,
    Measure,
    Method,
    Promise,
    Scores,
    drawn,
    loss_of,
    mean_and_se,
)

# The columns: the baseline's error on new data, and the answer's.
BASELINE, OWN = range(2)


@dataclass(frozen=True, kw_only=True)
class Prediction(Promise):
    """The answer returns predictions, and the truth is the new responses."""

    KIND = "prediction"
    baseline: Method | None = None  # takes the answer's arguments; students can read its code
    ratio: float = 0.9  # the most that passes, on average, in errors of the baseline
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

    def compared_method(self, right: Method) -> None:
        return None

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
        ratio, se = mean_and_se(_ratios(scores))
        advice = f"It must be clearly below {self.ratio:.0%}."
        line = Measure(self.ratio - ratio, min(se, ratio / 10), "predicts poorly", advice)
        yield line.excused(scores.allowance)

    def reading(self, scores: Scores) -> str:
        share = _ratios(scores).mean()
        size = f"{share:.0%} of" if share < 2 else "more than twice"
        over = f"on average over {len(scores)} studies"
        return f"your error on new data was {size} the baseline's, {over}"

    def figure(self, scores: Scores) -> dict[str, Any]:
        labels = ["The baseline's error", "Your error"]
        return {"chart": "pairs", "rows": drawn(scores.own), "labels": labels}


def _ratios(scores: Scores) -> Array:
    """The answer's error in each study, in errors of the baseline, so that units cancel."""
    baseline, own = scores.own[:, BASELINE], scores.own[:, OWN]
    # A baseline can be perfect by luck, when its misclassifications are counted.
    unit = np.where(baseline > 0, baseline, baseline.mean())
    return np.minimum(own / unit, MAX_WEIGHT)
