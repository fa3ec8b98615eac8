"""A data set for each id, on which the student gives a diagnosis, a remedy and an estimate."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from autograder.kinds.dealt import DealtItem
from autograder.kinds.item import PRACTICE_SECRET, Built, Faults, KeyRequest
from autograder.kinds.parts import Method
from autograder.kinds.problems.variant import pick
from autograder.kinds.rewrites import Rewrite
from course_lib.checks.arguments import decode, encode, require_faithful
from course_lib.checks.keys import Key
from course_lib.checks.kinds.case import CaseKey, CaseTruth, Treatment
from course_lib.checks.results import shortened

MAX_CASE_DRAWS = 200


@dataclass(frozen=True)
class Fault:
    """One thing that may be wrong with a case's data set, or that nothing is."""

    name: str
    draw: Callable[[np.random.Generator], tuple[Any, float]]  # a DataFrame and the true value
    shows: Method | None  # whether a data set plainly shows it; None for a sound one
    remedy: str | Sequence[str]
    estimate: Method  # from a data set, with the remedy applied
    message: str
    resembles: Collection[str] = ()  # other faults whose signs it cannot help showing

    @property
    def remedies(self) -> list[str]:
        return [self.remedy] if isinstance(self.remedy, str) else list(self.remedy)


@dataclass(frozen=True, kw_only=True)
class Case(DealtItem):
    """A data set for each id, from a pool, on which to give a diagnosis, remedy and estimate."""

    ASKS_FOR_ID = True

    faults: Sequence[Fault]
    within: float  # of the true value
    in_a_row: int = 0  # the run of right reports that the prompt asks for

    def key(self, request: KeyRequest) -> Key:
        # Students analyze the pool that they were given, so no secret changes it.
        if request.practice:
            return replace(request.practice, **self._key_fields(request))
        rng = np.random.default_rng(replace(request, secret=PRACTICE_SECRET).seed(self.id))
        faults = {fault.name: fault for fault in self.faults}
        if not 2 <= len(faults) == len(self.faults) <= self.size:
            raise ValueError(
                "`faults` must have two or more, with different names, and `size` as many"
            )
        # Shuffled, so that a data set's place in the pool says nothing of its fault.
        names = [list(faults)[number % len(faults)] for number in rng.permutation(self.size)]
        streams = zip(names, rng.spawn(self.size), strict=True)
        pool, truths = self._drawn((faults[name], stream) for name, stream in streams)
        return CaseKey(
            **self._key_fields(request),
            pool=pool,
            diagnoses=sorted(faults),
            remedies=sorted({remedy for fault in self.faults for remedy in fault.remedies}),
            truths=truths,
            faults={it.name: Treatment(it.remedies, it.message) for it in self.faults},
            within=self.within,
            in_a_row=self.in_a_row,
        )

    def dealt(self, built: CaseKey, secret: str, count: int, earlier: Any = None) -> CaseKey:
        seed = KeyRequest(secret=secret).seed(self.id)
        streams = (np.random.default_rng([place, seed]) for place in range(count))
        pool, truths = self._drawn((pick(rng, self.faults), rng) for rng in streams)
        return replace(built, pool=pool, truths=truths)

    def is_another_question(self, rewrite: Rewrite) -> bool:
        return getattr(rewrite.before, "pool", None) != getattr(rewrite.now, "pool", None)

    def self_test(self, built: Built) -> Faults:
        yield from super().self_test(built)
        key: CaseKey = built.key(self)
        ids = {key.place_of(str(number)): str(number) for number in range(2_000)}
        for place, truth in enumerate(key.truths):
            remedy = key.faults[truth.fault].remedies[0]
            report = {"diagnosis": truth.fault, "remedy": remedy, "estimate": truth.value}
            passing = [
                at
                for at, entered in ids.items()
                if key.judge(key.attempt(report | {"id": entered})).status == "correct"
            ]
            if place not in passing:
                yield f'the truth of a case of "{truth.fault}" fails its own check.'
            elif len(passing) > max(2, len(ids) / 8):
                yield f'one report on "{truth.fault}" fits many cases. Let the truth vary more.'

    def _drawn(
        self, wanted: Iterable[tuple[Fault, np.random.Generator]]
    ) -> tuple[list[Any], list[CaseTruth]]:
        pool, truths = [], list[CaseTruth]()
        for fault, rng in wanted:
            taken = [it.value for it in truths[-self.size :] if it.fault == fault.name]
            data, value = _verified(self, fault, rng, taken)
            pool.append(data)
            truths.append(CaseTruth(fault.name, value))
        return pool, truths

    def _starter(self, check_name: str) -> str:
        whose = "your student id" if self.for_credit else "any id. Change it to draw another case"
        return (
            "from course_lib import draw_case\n\n"
            f'my_id = ""  # Between the quotes, enter {whose}.\n'
            f'case_data = draw_case("{check_name}", my_id)\n\n'
            "# Study case_data in cells of your own, then type your findings over the dots.\n"
            f'{self.name} = {{"id": my_id, "diagnosis": ..., "remedy": ..., "estimate": ...}}'
        )


def _verified(
    case: Case, fault: Fault, rng: np.random.Generator, taken: list[float]
) -> tuple[Any, float]:
    """A data set that shows this fault and no other, and whose truth the remedy recovers."""
    for number in range(MAX_CASE_DRAWS):
        drawn, truth = fault.draw(rng)
        # Where there is room, no classmate with the same fault has an estimate that would do.
        if number < MAX_CASE_DRAWS // 4 and any(abs(truth - t) < 1.5 * case.within for t in taken):
            continue
        require_faithful(drawn)
        encoded = encode(_as_measured(drawn))
        data = decode(encoded)
        others = (o for o in case.faults if o is not fault and o.name not in fault.resembles)
        if fault.shows and not fault.shows(data):
            reason = "it did not show"
        elif not abs(fault.estimate(data) - truth) <= case.within / 2:
            reason = "its estimate missed the truth by more than half of `within`"
        elif shown := [other.name for other in others if other.shows and other.shows(data)]:
            reason = f'it also showed "{shown[0]}"'
        else:
            return encoded, shortened(float(truth))
    raise ValueError(f'no usable "{fault.name}" in {MAX_CASE_DRAWS} draws. In the last, {reason}')


def _as_measured(data: pd.DataFrame) -> pd.DataFrame:
    """Rounded to a hundredth of each column's SD or finer, which keeps the pool small."""
    spreads = data.select_dtypes(float).std()
    return data.round(
        {name: 2 - math.floor(math.log10(sd)) for name, sd in spreads.items() if sd > 0}
    )
