"""A generator of variants, so that each student and each round of practice has its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from nbformat import NotebookNode, v4

from autograder.kinds.dealt import DealtItem
from autograder.kinds.item import PRACTICE_SECRET, Built, Faults, KeyRequest
from autograder.kinds.problems.draws import Draws, Generator
from autograder.kinds.problems.stress import stress_faults
from course_lib.checks.dealing import ID_NAME
from course_lib.checks.kinds.problem import ProblemKey
from course_lib.checks.records import as_json
from course_lib.checks.variants.variant import DrawnVariant
from course_lib.errors import WorkbookError
from course_lib.locations import EXAMPLE_ID
from course_lib.notebook.cells import BEGIN_SOLUTION, END_SOLUTION


@dataclass(frozen=True, kw_only=True)
class Problem(DealtItem):
    """A problem whose numbers, story and answer `draw` makes afresh from a random generator."""

    MARKER = "problem"
    IS_ALWAYS_DEALT = True

    draw: Generator
    points: float = 1
    section: str = ""  # the heading to reread, in the lesson whose bank holds it
    objectives: Sequence[int] = ()  # of that lesson, counted from 1
    is_decision: bool = False  # it asks what to do or conclude, and not for a calculation

    def section_to_reread(self) -> str:
        return self.section

    def taught_in(self, lesson: str) -> Self:
        pointer = [f'Reread "{self.section}" in {lesson}.ipynb.'] if self.section else []
        return replace(self, hints=self.hints or pointer)

    def draws(self, secret: str = PRACTICE_SECRET) -> Draws:
        return Draws(self.draw, KeyRequest(secret=secret).seed(self.id))

    def variants(self, count: int, secret: str = PRACTICE_SECRET) -> list[DrawnVariant]:
        """So many different variants. The same secret gives the same ones."""
        try:
            return list(self.draws(secret).different(count).values())
        except WorkbookError as error:
            raise WorkbookError(f"problem {self.id}: {error}") from error

    def definition_faults(self) -> Faults:
        yield from super().definition_faults()
        if self.size < 1:
            yield "`size` must be 1 or more."
        if self.name == ID_NAME:
            yield f"`{ID_NAME}` holds the student's id."

    def cell_faults(self, source: str) -> Faults:
        if source.strip():
            yield "leave a problem's cell empty. The build fills it in."

    def cells(self, source: str, notebook: str) -> list[NotebookNode]:
        key = self._own_key
        drawn = f'draw_problem("{self.check_name(notebook)}", {ID_NAME})'
        lines = ["from course_lib import draw_problem", ""]
        if any(variant.encoded_data for variant in self._own_variants):
            lines.append(f"{key.data_name} = {drawn}.data")
        example = key.variant(key.place_of(EXAMPLE_ID))
        right: Any = example.right
        if example.options:
            answer = repr(right if example.is_all_that_apply else right[0]).replace("'", '"')
        else:
            answer = next(
                text
                for text in (f"{right:.4g}", f"{right:.8g}", repr(right))
                if example.judge(float(text)).score == 1
            )
        solution = f'{ID_NAME} = {ID_NAME} or "{EXAMPLE_ID}"\n{self.name} = {answer}'
        solution += f'  # for the id "{EXAMPLE_ID}"'
        return [
            v4.new_code_cell("\n".join([*lines, f"{drawn}  # Run this cell to see your problem."])),
            *super().cells(f"{BEGIN_SOLUTION}\n{solution}\n{END_SOLUTION}", notebook),
        ]

    def key(self, request: KeyRequest) -> ProblemKey:
        # Students answer the pool that they were given, so no course's secret changes it.
        fields = self._key_fields(request)
        return replace(request.practice or self._own_key, **fields)  # type: ignore[return-value]

    def dealt(
        self, built: ProblemKey, secret: str, count: int, earlier: ProblemKey | None = None
    ) -> ProblemKey:
        found = self.draws(secret).different(count, earlier.draw_numbers if earlier else ())
        return replace(
            built,
            pool=[as_json(variant.form_only()) for variant in found.values()],
            variant_answers=[as_json(variant.answer) for variant in found.values()],
            draw_numbers=list(found),
        )

    def self_test(self, built: Built) -> Faults:
        yield from super().self_test(built)
        if not self.reused:  # or its bank's test has done this
            yield from self.stress_test()

    def stress_test(self) -> Faults:
        try:
            yield from stress_faults(self.draws(), self.size)
        except WorkbookError as error:
            yield str(error)

    @cached_property
    def _own_key(self) -> ProblemKey:
        empty = ProblemKey(**self._key_fields(KeyRequest()), pool=[])
        return self.dealt(empty, PRACTICE_SECRET, self.size)

    @property
    def _own_variants(self) -> list[DrawnVariant]:
        return [self._own_key.variant(place) for place in range(self.size)]

    def _starter(self, check_name: str) -> str:
        forms = {(bool(it.options), it.is_all_that_apply) for it in self._own_variants}
        if forms == {(True, False)}:
            return f'{self.name} = "?"  # Put your letter in place of the ?'
        if forms == {(True, True)}:
            return f'{self.name} = "?"  # In place of the ?, put all the letters that apply.'
        what = "number" if forms == {(False, False)} else "number, or your letters in quotes,"
        return f"{self.name} = ...  # Put your {what} in place of the dots."
