"""A report's flawed code, which the student repairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from nbformat import NotebookNode, v4

from autograder.kinds.function import Exercise
from autograder.kinds.item import Faults, KeyRequest
from autograder.kinds.parts import Mistake
from autograder.kinds.report_code import report_statements
from course_lib.checks.kinds.referee import RefereeKey
from course_lib.checks.matching import pair_up
from course_lib.notebook.cells import BEGIN_SOLUTION, with_starter


@dataclass(frozen=True, kw_only=True)
class Referee(Exercise):
    """A report's code, which the student repairs. `flawed` is what it does untouched."""

    flawed: Mistake
    conclusion: str  # a format for the result's parts, such as "a slope of {0:.2f} (p = {1:.3f})"
    report: Callable[[], tuple[Any, ...]] | None = None  # its arguments; by default the first call

    def named_mistakes(self) -> Sequence[Mistake]:
        return [self.flawed, *self.mistakes]

    @property
    def first_call_is_large(self) -> bool:
        return self.report is not None

    def cell_faults(self, source: str) -> Faults:
        yield from super().cell_faults(source)
        given = source.partition(BEGIN_SOLUTION)[0]
        if f"def {self.name}(" not in given or given.endswith(" "):
            yield f"the flawed `{self.name}` must stand whole above the solution's own."

    def _answer_cell(self, source: str, notebook: str) -> NotebookNode:
        metadata = super()._answer_cell(source, notebook).metadata
        return v4.new_code_cell(source, metadata=with_starter(metadata))

    def _drawn_calls(self, rng: np.random.Generator) -> list[tuple[Any, ...]]:
        drawn = super()._drawn_calls(rng)
        return [self.report(), *drawn] if self.report else drawn

    def _new_key(self, request: KeyRequest, **fields: Any) -> RefereeKey:
        untouched = fields["outcomes"][len(self.right)].variants[0]
        # A format that does not fit the result raises here, and not on a student's card.
        self.conclusion.format(*(part for part, _ in pair_up(untouched[0], untouched[0])))
        report = report_statements(request.cell) if request.is_practice else {}
        return RefereeKey(**fields, untouched=untouched, conclusion=self.conclusion, report=report)
