"""Otter's comments within a code cell, which mark solutions, prompts and tests."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml

from autograder.authoring.importing.master import fault_in, points_in, solution_region, spaces_of
from course_lib.notebook.answer_code import parsed

_BEGIN = re.compile(r"\s*#+ ?BEGIN SOLUTION( NO PROMPT)?")
_END = re.compile(r".*# ?END SOLUTION\s*$")
_NO_PROMPT = re.compile(r"(.*?)\s*# ?SOLUTION NO PROMPT\W*$")
_SOLUTION = re.compile(r"(.*?)\s*# ?SOLUTION")
_SEED = re.compile(r"\s*# SEED\s*$")
_TARGET = re.compile(r"\s*[\w.]+(\[.*?\])*(\s*,\s*[\w.]+(\[.*?\])*)*\s*[-+*/]?=(?!=)")
_PROMPT_EDGE = re.compile(r".*# ?(BEGIN|END) PROMPT\s*$")
_IGNORED = re.compile(
    r"(?ms)^\s*#\s*BEGIN\s*IGNORE.*?# END IGNORE[ \t]*$\n?|^[^\n]*# IGNORE[ \t]*$\n?"
)
_TEST_SETTINGS = re.compile(
    r"""(?is)\s*(?:\"\"\"|''')\s*#\s*BEGIN\s*TEST\s*CONFIG(.*?)(?:\"\"\"|''');?\s*#\s*END[^\n]*"""
)
_TEST_HEADING = re.compile(r"(?i)\s*#+\s*(?:hidden\b|test\b)[^\n]*|\s*#[^\n]*\bhidden\b[^\n]*")
_NUMPY_SCALAR = re.compile(r"np\.(True|False)_|np\.(?:float|int|str_)\d*\(([^()]*)\)")


@dataclass(frozen=True)
class OtterTest:
    code: str  # it raises an error unless the test passes
    is_hidden: bool
    points: float | None
    has_message: bool


def settings_in(text: str, number: int) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError:
        settings = None
    if not isinstance(settings, dict):
        raise fault_in(number, "its settings must be YAML, with lines such as `points: 2`.")
    return settings


def without_ignored(source: str) -> str:
    return _IGNORED.sub("", source)


def with_our_markers(source: str, number: int) -> str:
    """Mark the solutions in our way, so that students get the starter that Otter gave them."""
    parts: list[str] = []
    lines = iter(source.split("\n"))
    for line in lines:
        spaces = spaces_of(line)
        if begun := _BEGIN.match(line):
            block = _until(_END, lines, number, "# BEGIN SOLUTION has no # END SOLUTION.")
            seeds = [it for it in block if _SEED.search(it)]
            parts += [spaces + _SEED.sub("", it).strip() for it in seeds]
            block = [it for it in block if it not in seeds]
            parts.append(solution_region(block, [""] if begun[1] else [], spaces))
        elif _PROMPT_EDGE.match(line):
            prompt = _until(_PROMPT_EDGE, lines, number, "# BEGIN PROMPT has no # END PROMPT.")
            parts.append(solution_region([], prompt or [""], spaces))
        elif found := _NO_PROMPT.match(line):
            parts.append(solution_region([found[1]], [""], spaces))
        elif found := _SOLUTION.match(line):
            parts.append(solution_region([found[1]], _starter_for(found[1]), spaces))
        else:
            parts.append(_SEED.sub("", line))
    return "\n".join(parts)


def _until(end: re.Pattern[str], lines: Any, number: int, fault: str) -> list[str]:
    block: list[str] = []
    for line in lines:
        if end.match(line):
            return block
        found = _SOLUTION.match(line)
        block.append(found[1] if found else line)
    raise fault_in(number, fault)


def _starter_for(line: str) -> list[str]:
    """With none, the student gets our stub, which a check knows for a function not started."""
    if line.split()[:1] == ["return"]:
        return []
    target = _TARGET.match(line)
    comma = "," * line.endswith(",")
    return [f"{target[0]} ...{comma}" if target else f"{spaces_of(line)}...{comma}"]


def read_test(cell: Any) -> OtterTest:
    source, settings = without_ignored(cell.source), {}
    heading = _TEST_HEADING.match(source)
    source = source[heading.end() :] if heading else source
    if found := _TEST_SETTINGS.match(source):
        source, settings = source[found.end() :], settings_in(found[1], cell.number)
    is_hidden = settings.get("hidden", bool(heading and "hidden" in heading[0].lower()))
    points = settings.get("points")
    return OtterTest(
        _as_assertion(source.strip("\n"), cell),
        bool(is_hidden),
        None if points is None else points_in(points, cell.number),
        "failure_message" in settings or "success_message" in settings,
    )


def _as_assertion(code: str, cell: Any) -> str:
    """A test is a function of the notebook's names, or code whose saved output is expected."""
    tree = parsed(code)
    if tree is None:
        raise fault_in(cell.number, "this test is not valid Python.")
    match tree.body:
        case [ast.FunctionDef(name=name, args=taken)]:
            given = ["globals()" if it.arg == "env" else it.arg for it in taken.args]
            return f"{code}\n{name}({', '.join(given)})"
        case [*before, ast.Expr(value=last)] if claim := _claim(last, cell):
            return "\n".join([*map(ast.unparse, before), f"assert {claim}"])
    return code


def _claim(expression: ast.expr, cell: Any) -> str:
    results = (output.get("data", {}).get("text/plain") for output in cell.get("outputs", ()))
    shown = _NUMPY_SCALAR.sub(lambda it: it[1] or it[2], next(filter(None, results), ""))
    printed = "".join(it.text for it in cell.get("outputs", ()) if it.get("name") == "stdout")
    code = ast.unparse(expression)
    match expression:
        case ast.Call(func=ast.Name(id="print"), args=[one]) if printed:
            return f"str({ast.unparse(one)}).strip() == {printed.strip()!r}"
    if shown == "True":
        return code
    if not shown:  # its outputs may have been cleared
        is_call = isinstance(expression, ast.Call | ast.Constant)
        is_comparison = isinstance(expression, ast.Compare | ast.BoolOp | ast.UnaryOp)
        return code if is_comparison else f"str({code}) != 'False'" if is_call else ""
    with suppress(ValueError, SyntaxError):
        return f"({code}) == {ast.literal_eval(shown)!r}"
    return f"repr({code}).split() == {shown!r}.split()"
