"""How a build has changed an item, for its kind to say whether it is now another question."""

from dataclasses import dataclass
from typing import Any

from course_lib.checks.keys import Key
from course_lib.checks.verdicts import Cause


@dataclass(frozen=True)
class Rewrite:
    """An item whose key has changed, and what else has."""

    before: Key
    now: Key
    is_reworded: bool  # in its prompt or its starting code
    has_new_givens: bool  # the data, code or numbers above it
    has_new_options: bool

    def changes_fixed_answer(self) -> bool:
        """Whether both the question and its answer have changed. Either alone is a correction."""
        if not (self.is_reworded or self.has_new_givens):
            return False
        before = self.before
        if options := before.right_options:
            right: Any = options if before.takes_several else options[0]
        elif before.outcomes and not before.HAS_UNSEEN_DATA:
            (right,) = before.outcomes[0].variants[0]
        else:  # it was of another kind
            return False
        verdict = self.now.judge(before.attempt(right))
        return self.has_new_options or verdict.cause is not Cause.RIGHT
