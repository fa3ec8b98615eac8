"""A number, a choice, or all the choices that apply."""

import ast
import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
from nbformat import NotebookNode

from autograder.kinds.fixed_answer import FixedAnswerItem
from autograder.kinds.item import Built, Faults, KeyRequest, outcome_faults
from autograder.kinds.parts import Mistake
from autograder.kinds.rewrites import Rewrite
from course_lib.checks.keys import Outcome
from course_lib.checks.kinds.value import ValueKey
from course_lib.checks.results import shortened
from course_lib.errors import WorkbookError
from course_lib.magics import python_statements

Answer = float | str | Collection[str]
_ANSWER_TYPES = Real | np.bool_ | str | set | frozenset | list | tuple
_NO_TABLES = "a Value's answer is a number or a choice. For a table, use Variables."


@dataclass(frozen=True, kw_only=True)
class Value(FixedAnswerItem):
    """A number, a choice, or a set of all the choices that apply."""

    answer: Answer | None = None  # by default, what the solution's cell gives
    also_right: Sequence[Answer] = ()  # other answers that earn every point
    within: float | None = None  # of a number; by default 0.5% of it
    explanations: dict[str, str] = field(default_factory=dict)  # for each option of a choice
    message: str = ""  # for the right answer
    mistakes: Sequence[Mistake] = ()

    def named_mistakes(self) -> Sequence[Mistake]:
        return self.mistakes

    def definition_faults(self) -> Faults:
        if not isinstance(self.answer, _ANSWER_TYPES | None):
            yield _NO_TABLES
        if any(mistake.share == 1 for mistake in self.mistakes):
            yield "a mistake's share must be below 1. List an answer worth all in `also_right`."
        if not isinstance(self.also_right, list | tuple):
            yield "`also_right` must be a list of answers."
        yield from super().definition_faults()

    def key(self, request: KeyRequest) -> ValueKey:
        if self.answer is None:
            return replace(self, answer=self._solution(request)).key(request)
        fields = (
            self._number_fields()
            if isinstance(self.answer, Real | np.bool_)
            else self._choice_fields()
        )
        return ValueKey(**self._key_fields(request), **fields)

    def is_another_question(self, rewrite: Rewrite) -> bool:
        return rewrite.changes_fixed_answer()

    def self_test(self, built: Built) -> Faults:
        yield from super().self_test(built)
        key: ValueKey = built.key(self)
        yield from outcome_faults(key)
        for number, hint in enumerate(self.hints if self.for_credit else (), 1):
            stated = [float(it) for it in re.findall(r"-?\d+\.\d+|-?\d{2,}", hint)]
            stated += re.findall(r'"([^"]+)"', hint) + re.findall(r"\*\*(\w)\.?\*\*", hint)
            if any(key.judge(key.attempt(it)).status == "correct" for it in stated):
                yield f"hint {number} states the answer, which is for credit."

    def _solution(self, request: KeyRequest) -> Any:
        workspace = request.master.workspace(self.id)
        rerun = workspace.reruns.on(None).run(workspace.flow, [self.name])
        if rerun.failure:
            raise WorkbookError(f"the solution fails with `{rerun.failure.error}`.")
        answer = rerun.values.get(self.name)
        answer = answer.item() if isinstance(answer, np.ndarray) and answer.size == 1 else answer
        if not isinstance(answer, _ANSWER_TYPES):
            raise WorkbookError(_NO_TABLES)
        return answer

    def _answer_cell(self, source: str, notebook: str) -> NotebookNode:
        """The starter depends on the sort of answer, which a solution may spell out."""
        written = [it.value for it in python_statements(source) or () if isinstance(it, ast.Assign)]
        if self.answer is None and written:
            with suppress(ValueError):
                known = replace(self, answer=ast.literal_eval(written[-1]))
                return FixedAnswerItem._answer_cell(known, source, notebook)
        return super()._answer_cell(source, notebook)

    def _starter(self, check_name: str) -> str:
        if isinstance(self.answer, bool | np.bool_):
            return f"{self.name} = ...  # Put True or False in place of the dots."
        if not self.explanations:
            return f"{self.name} = ...  # Put your number in place of the dots."
        if isinstance(self.answer, str | None):
            return f'{self.name} = "?"  # Put your choice in place of the ?'
        return f"{self.name} = ...  # In place of the dots, list all that apply, each in quotes."

    def _choice_fields(self) -> dict[str, Any]:
        options = list(self.explanations)

        def chosen(answer: Any) -> list[str]:
            names = [answer] if isinstance(answer, str) else sorted(answer)
            if len(options) < 2 or not set(names) <= set(options):
                raise ValueError(
                    "`explanations` must give two or more options, the answer among them"
                )
            return names

        def right(answer: Answer | None, message: str = "") -> Outcome:
            why = message or " ".join(self.explanations[option] for option in chosen(answer))
            return Outcome(None, 1.0, why, [[chosen(answer)]])

        outcomes = [right(self.answer, self.message), *map(right, self.also_right)]
        outcomes += [
            Outcome(m.name, m.share, m.message, [[chosen(m.methods)]]) for m in self.mistakes
        ]
        return {
            "outcomes": outcomes,
            "options": options,
            "is_all_that_apply": not isinstance(self.answer, str),
            "explanations": dict(self.explanations),
        }

    def _number_fields(self) -> dict[str, Any]:
        def variants(numbers: Any) -> list[list[float]]:
            return [[shortened(float(number))] for number in np.ravel(numbers)]

        rights = variants([self.answer, *self.also_right])
        within = abs(rights[0][0]) / 200 if self.within is None else self.within
        if not (np.isfinite(rights).all() and 0 <= within < math.inf):
            raise ValueError("`answer` must be finite, and `within` 0 or more")
        wrong = [Outcome(m.name, m.share, m.message, variants(m.methods)) for m in self.mistakes]
        for outcome in wrong:
            if any(abs(a - b) <= 2 * within for (a,) in outcome.variants for (b,) in rights):
                raise ValueError(
                    f'"{outcome.mistake}" is too near the answer for `within={within:g}`'
                )
        outcomes = [Outcome(None, 1.0, self.message or "That is it.", rights), *wrong]
        return {"outcomes": outcomes, "within": shortened(float(within))}
