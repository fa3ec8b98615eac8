"""What a generator returns, and how that becomes plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from numbers import Real
from string import ascii_lowercase
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from autograder.kinds.item import KeyRequest
from autograder.kinds.parts import Mistake
from autograder.kinds.value import Answer, Value
from course_lib.checks.arguments import encode, require_faithful
from course_lib.checks.variants.figure import Figure
from course_lib.checks.variants.variant import DrawnVariant, VariantAnswer

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Variant:
    """One version of a problem. Its answer is a number, an option's text, or a list of those."""

    prompt: str
    answer: Answer
    solution: str = ""  # worked in this variant's own numbers
    also_right: Sequence[Answer] = ()
    within: float | None = None  # of a number; by default 0.5% of it
    explanations: dict[str, str] = field(default_factory=dict)  # for the text of each option
    shuffle: bool = True  # False for options that have an order of their own
    mistakes: Sequence[Mistake] = ()
    message: str = ""  # for the right answer
    otherwise: str = ""  # advice for a wrong answer that matches no mistake
    printed: str = ""  # what software printed
    figure: Figure | None = None
    table: pd.DataFrame | None = None  # to read
    data: pd.DataFrame | None = None  # to compute with

    def confusion(self) -> str:
        """Which two of its answers cannot be told apart, if any."""
        named = [("the answer", [self.answer, *self.also_right])]
        named += [(f'"{it.name}"', self._answers_of(it)) for it in self.mistakes]
        for (first, some), (second, others) in combinations(named, 2):
            if any(self._are_alike(one, other) for one in some for other in others):
                return f"{second} cannot be told from {first}"
        texts = {" ".join(text.casefold().split()) for text in self.explanations}
        return "two options read the same" if len(texts) < len(self.explanations) else ""

    def without_confusion(self) -> "Variant":
        """Drop the mistakes that cannot be told apart, for a variant that was already dealt."""
        kept = replace(self, mistakes=[])
        for mistake in self.mistakes:
            more = replace(kept, mistakes=[*kept.mistakes, mistake])
            kept = kept if more.confusion() else more
        return kept

    def drawn(self, rng: np.random.Generator) -> DrawnVariant:
        """Give the options their letters, and turn it all into plain data."""
        texts = list(map(str, self.explanations))
        if any(len(text) == 1 and text.islower() for text in texts):
            raise ValueError("`explanations` takes each option's text. Letters are added for you")
        if self.shuffle:
            texts = [sorted(texts)[place] for place in rng.permutation(len(texts))]
        options = dict(zip(ascii_lowercase, texts, strict=False))
        key = self._as_value({text: letter for letter, text in options.items()}).key(KeyRequest())
        require_faithful(self.data)
        return DrawnVariant(
            prompt=self.prompt.strip(),
            options=options,
            is_all_that_apply=key.is_all_that_apply,
            needs_three_digits=not options and self.within is None,
            printed=str(self.printed).strip("\n"),
            figure=self.figure,
            table=[] if self.table is None else _rows(self.table),
            encoded_data=encode(self.data),
            answer=VariantAnswer(
                outcomes=key.outcomes,
                solution=self.solution.strip(),
                within=key.within,
                explanations=key.explanations,
                otherwise=self.otherwise,
            ),
        )

    def _as_value(self, letters: dict[str, str]) -> Value:
        def lettered(answer: Any) -> Any:
            if isinstance(self.answer, Real) and not letters:
                return answer
            texts: list[Any] = [answer] if isinstance(answer, str | Real) else list(answer)
            if not texts or not set(texts) <= set(letters):
                raise ValueError(f"{answer!r} is not among the options in `explanations`")
            return letters[answer] if isinstance(answer, str) else [letters[it] for it in texts]

        value = Value(
            id="answer",
            points=1,
            answer=lettered(self.answer),
            also_right=[lettered(answer) for answer in self.also_right],
            within=self.within,
            explanations={letter: self.explanations[text] for text, letter in letters.items()},
            message=self.message,
            mistakes=[replace(it, methods=lettered(it.methods)) for it in self.mistakes],
        )
        if fault := next(value.definition_faults(), None):
            raise ValueError(fault.rstrip("."))
        return value

    def _answers_of(self, mistake: Mistake) -> list[Any]:
        is_number = isinstance(self.answer, Real)
        return np.ravel(mistake.methods).tolist() if is_number else [mistake.methods]

    def _are_alike(self, one: Any, other: Any) -> bool:
        if isinstance(self.answer, Real):
            within = abs(float(self.answer)) / 200 if self.within is None else self.within
            return bool(abs(one - other) <= 2 * within * (1 + 1e-6) + 1e-9 * abs(one))
        return set(_listed(one)) == set(_listed(other))


def pick(rng: np.random.Generator, choices: Sequence[T]) -> T:
    """One of the choices as it is. `rng.choice` would turn them into an array."""
    return choices[int(rng.integers(len(choices)))]


def _listed(answer: Any) -> list[str]:
    return [answer] if isinstance(answer, str) else list(answer)


def _rows(table: pd.DataFrame) -> list[list[str]]:
    """Its headings and cells as text. An index that only counts the rows is left out."""
    columns = [[str(name), *map(str, column.tolist())] for name, column in table.items()]
    if not isinstance(table.index, pd.RangeIndex):
        columns.insert(0, [str(table.index.name or ""), *map(str, table.index)])
    return [list(row) for row in zip(*columns, strict=True)]
