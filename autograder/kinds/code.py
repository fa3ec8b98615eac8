"""What the kinds share whose answer is a function, which is run again on unseen data."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any

from autograder.kinds.item import Built, Checked, Faults
from autograder.kinds.parts import Method, Mistake, Right, methods_of
from autograder.kinds.rewrites import Rewrite
from course_lib.checks.arguments import decode
from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Key
from course_lib.checks.verdicts import Cause


@dataclass(frozen=True, kw_only=True)
class CodeItem(Checked):
    right: Sequence[Right]
    mistakes: Sequence[Mistake] = ()

    def named_mistakes(self) -> Sequence[Mistake]:
        return self.mistakes

    def definition_faults(self) -> Faults:
        yield from super().definition_faults()
        if not self.right:
            yield "`right` lists no answer."

    def is_another_question(self, rewrite: Rewrite) -> bool:
        return rewrite.is_reworded and not self._is_right_by(rewrite.before)

    def _is_right_by(self, key: Key) -> bool:
        """Whether the scheme's right method is right by an earlier key too."""
        method = methods_of(self.right[0])[0]
        try:
            if key.DRAWS:
                calls = (decode(call) for call in key.inputs if "edge" not in call)
                tried = key.example_attempt([vars(method(*call)) for call in calls])
            else:
                tried = Attempt(key.attempt(method).results)  # it may use a barred name
        except Exception:  # it takes other arguments now
            return False
        return key.judge(tried).cause is Cause.RIGHT

    def _solution_faults(self, built: Built, secrets: Sequence[str]) -> Faults:
        """The scheme's right method is other code than the solution, so each checks the other."""
        solution = _noisy(built.solution(self))
        for secret in secrets:
            key: Key = built.key(self, secret)
            tried = key.attempt(solution)
            verdict = key.judge(Attempt.from_json(json.loads(json.dumps(tried.to_json()))))
            if (verdict.status, verdict.score) != ("correct", key.points):
                yield f"under {secret}, the solution is told: {verdict.message}"
            elif "looking at" not in tried.output:
                yield "what the solution prints is lost."


def _noisy(answer: Method) -> Method:
    @wraps(answer)
    def talkative(*arguments: Any) -> Any:
        print("looking at", len(arguments), "arguments")
        warnings.warn("this may change in a later version", FutureWarning, stacklevel=1)
        return answer(*arguments)

    return talkative
