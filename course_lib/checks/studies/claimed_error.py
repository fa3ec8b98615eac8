"""The promise that a model's error on new data will be about what is claimed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from course_lib.checks.matching import WrongForm
from course_lib.checks.results import parts_of
from course_lib.checks.studies.promise import (
    MAX_WEIGHT,
    Array,
    Measure,
    Promise,
    Scores,
    drawn,
    loss_of,
    mean_and_se,
    most_favorable,
    sized,
    slope_and_se,
)

# The columns: the error on new data, and the error that was claimed.
ACTUAL, CLAIMED = range(2)
MIN_RESPONSE = 0.75  # the percent that a claim must rise when a sound method's rises by one
_OPTIMISTIC = "optimistic", "Your claims are too optimistic."
_PESSIMISTIC = "pessimistic", "Your claims are too pessimistic."


@dataclass(frozen=True, kw_only=True)
class ClaimedError(Promise):
    """The answer returns the error that it expects, and the truth is the error on new data.

    Where the truth is the new responses, the answer returns its predictions and its claim.
    """

    KIND = "claimed_error"
    within: float = 0.25  # neither mean error may exceed the other by more than this share
    beyond: float = 0.25  # nor may the claims lie further than this beyond all the right methods'
    loss: str = "squared"  # or root, absolute or misclassified

    def form_only(self) -> Self:
        return type(self)(loss=self.loss)

    def form(self, truth: Array) -> str:
        claim = "one number, the error that you expect"
        return claim if truth.ndim == 0 else f"a pair: {truth.size} predictions, and {claim}"

    def row(self, result: Any, truth: Array) -> list[float]:
        if truth.ndim == 0:
            return [float(truth), *sized(result, 1)]
        parts = parts_of(result) or []
        if len(parts) != 2:
            raise WrongForm
        return [loss_of(self.loss, truth, parts[0]), *sized(parts[1], 1)]

    def measures(self, scores: Scores) -> Iterator[Measure]:
        yield _response(scores.own[:, CLAIMED], scores.sound[0, :, CLAIMED])
        unit = scores.sound[0].mean(axis=1)
        own, sound = np.minimum(scores.own / unit[:, None], 1e3), scores.sound / unit[:, None]
        ratio, se = _ratio(own[:, CLAIMED], own[:, ACTUAL])
        most = 1 + self.within
        yield Measure(ratio - 1 / most, se, *_OPTIMISTIC).excused(scores.allowance)
        yield Measure(most - ratio, se, *_PESSIMISTIC).excused(scores.allowance)
        # The real error is noisy. Claims about the same model can be compared far more finely.
        scale = own[:, ACTUAL].mean() / sound[..., ACTUAL].mean(axis=1)
        compared = sound[..., CLAIMED] * scale[:, None]
        most = 1 + self.beyond
        lower, higher = [], []
        for claims in compared:
            ratio, se = _ratio(own[:, CLAIMED], claims)
            seen = _beside_sound("below", own[:, CLAIMED] < claims)
            lower.append(Measure(ratio - 1 / most, se, *_OPTIMISTIC, evidence=seen).excused())
            seen = _beside_sound("above", own[:, CLAIMED] > claims)
            # A few huge claims would blur a ratio of means. Logs already favor a noisy method.
            gap, se = mean_and_se(np.log(own[:, CLAIMED].clip(1e-3) / claims.clip(1e-3)))
            line = Measure(np.log(most) - gap, max(se, 0.003), *_PESSIMISTIC, evidence=seen)
            higher.append(line.excused(2))
        yield most_favorable(lower)
        yield most_favorable(higher)

    def reading(self, scores: Scores) -> str:
        below = np.sum(scores.own[:, CLAIMED] < scores.own[:, ACTUAL])
        return f"your claim was below the error on new data in {below} of {len(scores)} studies"

    def figure(self, scores: Scores) -> dict[str, Any]:
        labels = ["Error on new data", "Error you claimed"]
        return {"chart": "pairs", "rows": drawn(scores.own), "labels": labels}


def _beside_sound(side: str, is_there: Array) -> str:
    return f"your claim was {side} a sound method's in {is_there.sum()} of {len(is_there)} studies"


def _ratio(top: Array, bottom: Array) -> tuple[float, float]:
    """The ratio of two means, and its standard error up to a tenth of it."""
    top = top.clip(max=MAX_WEIGHT * bottom.max())
    ratio = top.mean() / bottom.mean()
    se = mean_and_se(top - ratio * bottom)[1] / bottom.mean()
    return ratio, max(min(se, abs(ratio) / 10), 0.003)


def _response(own: Array, sound: Array) -> Measure:
    """A guess can be right on average. A method claims more where a sound one does."""
    x, y = (np.log(np.clip(abs(claims), sound.mean() / 1e12, 1e100)) for claims in (sound, own))
    advice = "Your claims do not keep in proportion to the error, from one study to the next."
    if x.var() < 1e-4:
        return Measure(np.inf, 1.0, "ignores the data", advice)
    slope, se = slope_and_se(x, y)
    return Measure(slope - MIN_RESPONSE, max(se, 0.01), "ignores the data", advice).excused()
