"""An answer that is judged by a master's own tests, which run among the notebook's names."""

import ast
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from course_lib.checks import kernel
from course_lib.checks.attempts import Attempt, Failure, attempt_calls
from course_lib.checks.hidden_tests import HiddenTestsKey
from course_lib.checks.reruns.quiet import quietly
from course_lib.checks.verdicts import ANSWERED, Cause, Verdict

_FILE = "<tests>"
_MAX_SHOWN = 200
_HIDDEN = re.compile(r"(?ms)^[ \t]*### BEGIN HIDDEN TESTS.*?(?:### END HIDDEN TESTS|\Z)")


@dataclass(frozen=True, kw_only=True)
class AssertionsKey(HiddenTestsKey):
    KIND = "assertions"
    READS_ANY_NAME = True
    MAY_BUILD_ON_EARLIER = True

    tests: str = ""

    @property
    def inputs(self) -> str:
        return self.tests

    @classmethod
    def run(cls, answer: Any, inputs: str) -> Attempt:
        """The one result is empty if every test passes, and otherwise says which failed."""
        used = getattr(getattr(answer, "__code__", None), "co_names", None)
        if answer is ... or used == (NotImplementedError.__name__,):
            return Attempt(failure=Failure(Cause.BLANK, ""))

        def results() -> list[Any]:
            with quietly(), borrowed(kernel.namespace(), inputs) as names:
                return [failed_test(inputs, names)]

        tried = attempt_calls(results, results)
        return replace(tried, uses=[], ignores_arguments=False)

    def _judge(self, attempt: Attempt) -> Verdict:
        (failed,) = attempt.results
        if self.is_form_only:
            return ANSWERED
        if failed != "":
            return Verdict(Cause.WRONG_VALUE, self._advised(str(failed)[: 3 * _MAX_SHOWN]))
        return Verdict(Cause.RIGHT, "It passes every test.", self.points)

    def _without_hidden(self) -> dict[str, Any]:
        public = public_part(self.tests)
        return {} if public == self.tests else {"tests": public}

    def _form_fields(self) -> dict[str, Any]:
        return {}


def public_part(tests: str) -> str:
    """Take out the hidden tests. If what is left cannot stand alone, nothing is public."""
    public = _HIDDEN.sub("", tests)
    try:
        ast.parse(public)
    except SyntaxError:
        return ""
    return public


@contextmanager
def borrowed(names: dict[str, Any], code: str) -> Iterator[dict[str, Any]]:
    """Lend a notebook's names to `code`, with copies of what it uses, and then put them back."""
    before = dict(names)
    used = set(re.findall(r"\w+", code))
    copies: dict[int, Any] = {}  # shared, so that two names for one object stay so
    for name in used & names.keys():
        with suppress(Exception):  # a module or an open file is lent as it is
            trial = dict(copies)
            names[name], copies = deepcopy(names[name], trial), trial
    try:
        yield names
    finally:
        for name in names.keys() - before.keys():
            del names[name]
        names.update(before)


def failed_test(code: str, names: dict[str, Any]) -> str:
    """Run the tests, and say which line failed. An error within the answer is raised as it is."""
    try:
        exec(compile(code, _FILE, "exec"), names)
    except Exception as error:
        places = [(it.f_code.co_filename, at) for it, at in traceback.walk_tb(error.__traceback__)]
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        if frames[-1].f_globals is names and places[-1][0] != _FILE:
            raise
        number = next((at for file, at in reversed(places) if file == _FILE), 1)
        line = _shown(code.split("\n")[number - 1])
        said = _shown(str(error) if isinstance(error, AssertionError) else repr(error))
        return f"This test fails: `{line}`." + (f" It says `{said}`." if said else "")
    return ""


def _shown(text: str) -> str:
    return " ".join(text.replace("`", "'").split())[:_MAX_SHOWN]
