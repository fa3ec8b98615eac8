"""An answer that is judged by the author's own `assert` lines."""

import ast
from dataclasses import dataclass
from textwrap import dedent

from autograder.kinds.item import Built, Checked, Faults, KeyRequest
from course_lib.checks.keys import Key
from course_lib.checks.kinds.assertions import AssertionsKey


@dataclass(frozen=True, kw_only=True)
class Assertions(Checked):
    """An answer that earns its points if this code raises no error. It suits an open question."""

    tests: str  # what stands between the markers of hidden tests runs only at grading

    def definition_faults(self) -> Faults:
        yield from super().definition_faults()
        try:
            if not ast.parse(dedent(self.tests)).body:
                yield "`tests` is empty."
        except SyntaxError as error:
            yield f"its tests are not valid Python: {error}."

    def key(self, request: KeyRequest) -> Key:
        return AssertionsKey(**self._key_fields(request), tests=dedent(self.tests))

    def self_test(self, built: Built) -> Faults:
        yield from ()  # its tests need the whole notebook, and the build has run them there

    def _names_defined(self, cell: ast.Module) -> set[str]:
        return {self.name}  # an earlier cell may have made what this one changes
