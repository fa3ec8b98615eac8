"""Small cases: the right steps on one, for the last hint, and a student's own on one that fails."""

import ast
import builtins
import inspect
from contextlib import suppress
from typing import Any

from course_lib.checks.key_files import practice_key
from course_lib.checks.keys import Key
from course_lib.checks.kinds.function import FunctionKey
from course_lib.tutor.expected import Expected
from course_lib.tutor.program import in_order, names_in
from course_lib.tutor.trace import Trace
from course_lib.tutor.words import arguments_in_words, capitalized, described, is_small, shown

MAX_ROWS = 12  # of a trace


def worked_case(key: Key, answer: Any = None) -> list[str]:
    """The smallest practice case, as sentences with code between backticks.

    `answer` supplies the names of the arguments. There are no sentences for a key without cases.
    """
    if not isinstance(key, FunctionKey) or key.is_form_only:
        return []
    expected = Expected(key)
    if isinstance(expected.right[0], str) and not key.steps:
        return []  # a choice among letters has no working, only its answer
    call = expected.order[0]
    sentences = [f"Take {arguments_in_words(expected.arguments[call], _parameters(answer))}."]
    sentences += filter(None, [_how_to_fetch(expected, call)])
    steps = {step.name: step.values for step in key.steps}
    steps = {**steps, **{s.name: s.values for s in expected.steps if expected.is_plot}, **steps}
    sentences += [f"{capitalized(name)}: {shown(values[call])}." for name, values in steps.items()]
    if not expected.is_plot:
        sentences.append(f"The result: {shown(expected.right[call])}.")
    elif boxes := expected.right[call]["boxes"]:
        sentences.append(f"The quartiles of each box: {shown(boxes)}.")
    sentences.append("Print your own values for this case, and find the first that differs.")
    return sentences


def small_case(id: str, number: int = 1) -> tuple[Any, ...]:
    """The arguments of an exercise's practice case. The last hint works through the first."""
    key = practice_key(id)
    if not isinstance(key, FunctionKey) or key.is_form_only:
        raise ValueError(f'"{id}" has no worked case.')
    if number not in range(1, len(key.calls) + 1):
        raise ValueError(f'The cases of "{id}" are numbered from 1 to {len(key.calls)}.')
    expected = Expected(key)
    return expected.arguments[expected.order[number - 1]]


def failing_case(expected: Expected, trace: Trace, statements: set[Any]) -> str:
    """The smallest practice case that goes wrong, with a row for each variable that is set."""
    program, rows = trace.program, []
    # An empty list or a zero that a loop goes on to fill says nothing, so a line must read a value.
    library = {*program.from_notebook, *dir(builtins)}
    assignments = [s for s in statements if isinstance(s, ast.Assign | ast.AugAssign)]
    assignments = [s for s in assignments if names_in(s.value) - library]
    items = (n for n in program.of_type(ast.Subscript) if isinstance(n.ctx, ast.Store))
    filled = {getattr(item.value, "id", "") for item in items}
    for name in (n for s in sorted(assignments, key=lambda s: s.lineno) for n in in_order(s)):
        is_set = isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store) and name.id != "_"
        if is_set and name in trace.values and (value := described(trace.value(name))):
            verb = "is" if len(trace.values[name]) == 1 else "ends as"
            verb = "starts as" if name.id in filled else verb
            helper = program.helper_at(name.lineno)
            place = f"In `{helper}`" if helper else f"Line {name.lineno}"
            rows.append(f"{place}: `{name.id}` {verb} {value}")
    if len(rows) > MAX_ROWS:
        rows[MAX_ROWS // 2 : -MAX_ROWS // 2] = ["…"]
    given = arguments_in_words(trace.calls[trace.call], program.parameters)
    result = "" if expected.is_plot else described(trace.runs[trace.call].result)
    rows += [f"You return {result}, which is not right."] if result else []
    rows += filter(None, [_how_to_fetch(expected, trace.call)])
    return "\n".join([f"The smallest case that goes wrong has {given}.", *rows])


def _how_to_fetch(expected: Expected, call: int) -> str:
    if is_small(expected.arguments[call]):
        return ""
    key, number = expected.key, expected.order.index(call) + 1
    case = f'"{key.check_name}"' + (f", {number}" if number > 1 else "")
    return (
        f"To follow along, run `from {__package__} import small_case; case = small_case({case})`. "
        f"Then `{key.function}(*case)` tries your function on it."
    )


def _parameters(answer: Any) -> list[str]:
    with suppress(TypeError, ValueError):
        return list(inspect.signature(answer).parameters)
    return []
