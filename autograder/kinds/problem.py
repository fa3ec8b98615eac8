"""A generator of variants, so that each student and each round of practice has its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.kinds.item import PRACTICE_SECRET, Faults, KeyRequest
from autograder.kinds.problems.draws import Draws, Generator
from autograder.kinds.problems.stress import stress_faults
from course_lib.checks.variants.variant import DrawnVariant
from course_lib.errors import WorkbookError


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A problem whose numbers, story and answer `draw` makes afresh from a random generator."""

    id: str
    draw: Generator
    points: float = 1
    size: int = 48  # variants in the pool that ids draw from where there is no roster
    section: str = ""  # the heading to reread, in the lesson whose bank holds it
    objectives: Sequence[int] = ()  # of that lesson, counted from 1
    is_decision: bool = False  # it asks what to do or conclude, and not for a calculation

    def draws(self, secret: str = PRACTICE_SECRET) -> Draws:
        return Draws(self.draw, KeyRequest(secret=secret).seed(self.id))

    def variants(self, count: int, secret: str = PRACTICE_SECRET) -> list[DrawnVariant]:
        """So many different variants. The same secret gives the same ones."""
        try:
            return list(self.draws(secret).different(count).values())
        except WorkbookError as error:
            raise WorkbookError(f"problem {self.id}: {error}") from error

    def stress_test(self) -> Faults:
        try:
            yield from stress_faults(self.draws(), self.size)
        except WorkbookError as error:
            yield str(error)
