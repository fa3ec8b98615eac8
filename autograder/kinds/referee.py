"""A report's code, which the student repairs or finds sound."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from nbformat import NotebookNode, v4

from autograder.kinds.function import Exercise
from autograder.kinds.item import Built, Faults, KeyRequest
from autograder.kinds.parts import Mistake, methods_of
from autograder.kinds.report_code import report_statements
from course_lib.checks.keys import Key
from course_lib.checks.kinds.referee import APPROVAL, RefereeKey
from course_lib.checks.matching import pair_up
from course_lib.notebook.cells import BEGIN_SOLUTION, with_starter


@dataclass(frozen=True, kw_only=True)
class Referee(Exercise):
    """A report's code, which the student repairs. `flawed` is what it does untouched."""

    flawed: Mistake | None  # None for a sound report, whose one right method is its own
    conclusion: str  # a format for the result's parts, such as "a slope of {0:.2f} (p = {1:.3f})"
    report: Callable[[], tuple[Any, ...]] | None = None  # its arguments; by default the first call
    may_be_sound: bool = False  # the prompt allows the answer that nothing is wrong

    def named_mistakes(self) -> Sequence[Mistake]:
        return [self.flawed, *self.mistakes] if self.flawed else self.mistakes

    def definition_faults(self) -> Faults:
        yield from super().definition_faults()
        if not self.flawed and not self.may_be_sound:
            yield "a report with no flaw needs `may_be_sound=True`."
        if not self.flawed and sum(len(methods_of(right)) for right in self.right) > 1:
            yield "a sound report has one right method, which is the report's own."

    def self_test(self, built: Built) -> Faults:
        yield from super().self_test(built)
        prose = (cell.source for cell in built.master.cells if cell.cell_type == "markdown")
        if self.may_be_sound != any(APPROVAL in text for text in prose):
            yield f"`may_be_sound` must be set just when the notebook's text offers `{APPROVAL}`."

    def holes(self, built: Built) -> Faults:
        if self.flawed:  # a sound report's solution is a verdict, with no code to mutate
            yield from super().holes(built)

    def _is_right_by(self, key: Key) -> bool:
        if self.flawed or not isinstance(key, RefereeKey):
            return super()._is_right_by(key)
        results = key.attempt(methods_of(self.right[0])[0]).results
        return key.judge(key.example_attempt(results)).status == "correct"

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
        untouched = fields["outcomes"][len(self.right) if self.flawed else 0].variants[0]
        # A format that does not fit the result raises here, and not on a student's card.
        self.conclusion.format(*(part for part, _ in pair_up(untouched[0], untouched[0])))
        report = report_statements(request.cell, not self.flawed) if request.is_practice else {}
        fields |= {"conclusion": self.conclusion, "may_be_sound": self.may_be_sound}
        return RefereeKey(**fields, untouched=untouched, report=report)
