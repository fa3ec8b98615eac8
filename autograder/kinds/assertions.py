"""An answer that is judged by the author's own `assert` lines."""

import ast
from dataclasses import dataclass
from textwrap import dedent

from autograder.kinds.item import Built, Checked, Faults, KeyRequest
from course_lib.checks.keys import Key
from course_lib.checks.kinds.assertions import AssertionsKey
from course_lib.notebook.cell_usage import usage_of


@dataclass(frozen=True, kw_only=True)
class Assertions(Checked):
    """An answer that earns its points if this code raises no error. It suits an open question."""

    tests: str = ""
    hidden: str = ""  # runs after `tests`, at grading only

    def definition_faults(self) -> Faults:
        yield from super().definition_faults()
        try:
            if not ast.parse(f"{dedent(self.tests)}\n{dedent(self.hidden)}").body:
                yield "`tests` and `hidden` are both empty."
        except SyntaxError as error:
            yield f"its tests are not valid Python: {error}."

    def key(self, request: KeyRequest) -> Key:
        code = {"tests": dedent(self.tests), "hidden": dedent(self.hidden)}
        return AssertionsKey(**self._key_fields(request) | code)

    def self_test(self, built: Built) -> Faults:
        yield from ()  # its tests need the whole notebook, and the build has run them there

    def _names_defined(self, cell: ast.Module) -> set[str]:
        usage = usage_of(ast.unparse(cell))
        return usage.binds | usage.reads  # a method may change a value in place
