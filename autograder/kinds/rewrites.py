"""How a build has changed an item, for its kind to say whether it is now another question."""

from dataclasses import dataclass
from typing import Any

from course_lib.checks.keys import Key
from course_lib.checks.kinds.value import ValueKey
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
        verdicts = [self.now.judge(self.before.attempt(it)) for it in _accepted_by(self.before)]
        if not verdicts:  # it was of another kind
            return False
        return self.has_new_options or any(it.cause is not Cause.RIGHT for it in verdicts)


def _accepted_by(key: Key) -> list[Any]:
    """Every choice that is right by this key, or the numbers near each end of its margins."""
    if not isinstance(key, ValueKey):
        return [it for it in key.offered if key.judge(key.attempt(it)).cause is Cause.RIGHT]
    rights = [right for one in key.outcomes if one.mistake is None for (right,) in one.variants]
    if key.options:
        return rights
    return [right + side * key.within for right in rights for side in (-0.99, 0.99)]
