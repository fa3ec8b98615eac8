"""Calling a generator. A draw depends only on the seed and its number, so any can be made again."""

import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path

import numpy as np

from autograder.kinds.problems.variant import Variant
from course_lib.checks.variants.variant import DrawnVariant
from course_lib.errors import WorkbookError

Generator = Callable[[np.random.Generator], Variant | None]
MAX_FAILURES = 300  # in a row
DECLINED = "the generator returned None"


@dataclass
class Draws:
    """A generator's variants under one seed."""

    generator: Generator
    seed: int
    rejected: Counter[str] = field(default_factory=Counter)  # how often, for each reason

    def usable(self, first: int = 0) -> Iterator[tuple[int, DrawnVariant]]:
        """Each variant whose answers can be told apart, with its number. Some may repeat."""
        last = first
        for number in count(first):
            with self._naming_errors():
                variant = self._generated(number)
                reason = variant.confusion() if variant else DECLINED
                drawn = variant.drawn(self._rng(number, 1)) if variant and not reason else None
            if drawn:
                last = number
                yield number, drawn
                continue
            self.rejected[reason] += 1
            if number - last >= MAX_FAILURES:
                fault = f"gave no usable variant in {MAX_FAILURES} draws: {reason}"
                raise WorkbookError(f"the generator {self._name} {fault}.")

    def different(self, wanted: int, dealt: Sequence[int] = ()) -> dict[int, DrawnVariant]:
        """So many variants by number, no two alike. The draws already `dealt` keep their places."""
        kept = [(number, self.again(number)) for number in dealt]
        seen = {variant.content for _, variant in kept if variant}
        fresh = self._unseen(seen, max(dealt, default=-1) + 1, wanted)
        found = dict((number, it) if it else next(fresh) for number, it in kept)
        return found | dict(islice(fresh, max(0, wanted - len(found))))

    def again(self, number: int) -> DrawnVariant | None:
        """That draw as the generator makes it now, even if its answers have come too close."""
        with self._naming_errors():
            variant = self._generated(number)
            return variant.without_confusion().drawn(self._rng(number, 1)) if variant else None

    def _unseen(
        self, seen: set[str], first: int, wanted: int
    ) -> Iterator[tuple[int, DrawnVariant]]:
        repeats = 0
        for number, variant in self.usable(first):
            if (content := variant.content) not in seen:
                seen.add(content)
                repeats = 0
                yield number, variant
            elif (repeats := repeats + 1) >= MAX_FAILURES:
                raise WorkbookError(
                    f"the generator {self._name} gave only {len(seen)} different variants, and "
                    f"{wanted} are needed. Let its numbers or its story vary more."
                )

    def _generated(self, number: int) -> Variant | None:
        variant = self.generator(self._rng(number, 0))
        if not isinstance(variant, Variant | None):
            raise TypeError(f"it returned a {type(variant).__name__}, not a Variant")
        return variant

    def _rng(self, number: int, stream: int) -> np.random.Generator:
        return np.random.default_rng([stream, number, self.seed])

    @property
    def _name(self) -> str:
        function = getattr(self.generator, "func", self.generator)
        return f"`{getattr(function, '__name__', function)}`"

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if f"`{frame.name}`" == self._name]
            where = f" at line {own[-1].lineno} of {Path(own[-1].filename).name}" if own else ""
            fault = f"{type(error).__name__}: {error}"
            raise WorkbookError(f"the generator {self._name} failed{where}. {fault}") from error
