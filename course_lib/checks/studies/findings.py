"""Holding a procedure to its promise in each kind of study, and in all of them together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from course_lib.checks.studies.promise import Measure, Promise, Scores


@dataclass(frozen=True)
class Finding:
    """One pass line, measured in one kind of study. Where `kind` is empty, in all together."""

    kind: str
    rank: int  # the line's place among the promise's
    measure: Measure
    scores: Scores

    @property
    def clearance(self) -> float:
        return self.measure.clearance


def findings_of(promise: Promise, scores: Scores, kinds: Sequence[str]) -> Iterator[Finding]:
    """Measure every line in every kind. `kinds` has the kind of each study."""
    names, of_study = sorted(set(kinds)), np.array(kinds)
    parts = {name: scores.of(of_study == name) for name in names if len(names) > 1}
    for kind, part in (parts | {"": scores}).items():
        for rank, measure in enumerate(promise.measures(part)):
            yield Finding(kind, rank, measure, part)


def chief_shortfall(missed: Sequence[Finding]) -> Finding:
    """Choose the one to tell: the first line that was clearly missed, where it was missed most."""
    clear = [finding for finding in missed if finding.clearance < 0] or missed
    return min(clear, key=lambda finding: (finding.rank, not finding.kind, finding.clearance))
