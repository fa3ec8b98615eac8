"""A function that is judged on the calls that a master's tests make."""

from dataclasses import dataclass, replace
from typing import Any

from course_lib.checks.hidden_tests import HiddenTestsKey
from course_lib.checks.kinds.function import FunctionKey


@dataclass(frozen=True, kw_only=True)
class RecordedCallsKey(HiddenTestsKey, FunctionKey):
    KIND = "recorded_calls"

    hidden_count: int = 0  # of the calls, which come last

    def _without_hidden(self) -> dict[str, Any]:
        if not self.hidden_count:
            return {}
        public = slice(-self.hidden_count)
        outcomes = [replace(it, variants=[v[public] for v in it.variants]) for it in self.outcomes]
        return {"calls": self.calls[public], "outcomes": outcomes, "hidden_count": 0}

    def _form_fields(self) -> dict[str, Any]:
        return FunctionKey._form_fields(self.for_release())
