"""Fault location: the lines that lie between the right values and a wrong one."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from course_lib.tutor.candidates import Candidate
from course_lib.tutor.expected import ExpectedStep
from course_lib.tutor.flat import Flat, close, flat, is_number
from course_lib.tutor.flow import header, is_choice, parts_in
from course_lib.tutor.mutation.advice import COMMON, Advice
from course_lib.tutor.mutation.mutations import Mutation, filled
from course_lib.tutor.program import ParsedProgram, callee, names_in
from course_lib.tutor.running.instrumenting import has_value
from course_lib.tutor.trace import Trace

WRONG_STEP = Advice("wrong step", "")
_HANDING_ON = (
    "append array asarray astype copy dict empty enumerate figure flatten float int items keys len "
    "list range set ravel reshape size subplots to_numpy tolist tuple values zeros zip Series"
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Substitution(Mutation):
    """Puts a step's right value in place of an expression. No student could make this change."""

    step: ExpectedStep

    @property
    def node(self) -> Any:
        return self.shown[0]


def substitutions(candidate: Candidate) -> Iterator[tuple[Substitution, ...]]:
    """Each missing step, in every place that fits its size. Then two at a time, where nearest."""
    trace, nearest = candidate.trace, []
    suspected = suspects(candidate)
    nodes = [node for node in trace.live if trace.program.statement_of(node) in suspected]
    nodes = [node for node in nodes if _is_a_quantity(trace, node) and node not in trace.outputs]
    nodes.sort(key=lambda node: not isinstance(trace.program.parent[node], ast.Assign))
    for step in candidate.missing:
        number, forms = candidate.expected.steps.index(step), step.forms[trace.call]
        found = []
        for node in nodes:
            values = trace.values.get(node) or [trace.value(node)]
            if not _could_be(values, forms[0].size):
                continue
            may_be_turned = len(values) > 1 or step.is_output or isinstance(values[0], list)
            for form in range(len(forms) if may_be_turned else 1):
                new = filled(f"_step_({number}, {form}, A)", node)
                each = Substitution(COMMON, WRONG_STEP, {node: new}, (node,), step=step)
                found.append((_distance(flat(values), forms[form]), each))
                yield (each,)
        if found and not step.is_output:
            nearest.append(min(found, key=lambda pair: pair[0])[1])
    yield from (pair for pair in combinations(nearest, 2) if pair[0].node is not pair[1].node)


def suspects(candidate: Candidate, wrong: Iterable[Any] = ()) -> set[Any]:
    """The statements that ran, that feed a wrong value, and that feed no right one.

    By default the wrong values are the parts of the result that are not right, or what failed.
    """
    trace = candidate.trace
    wrong = list(wrong) or trace.statements_under_way(trace.error) or wrong_outputs(candidate)
    if not wrong:
        return trace.executed
    return trace.flow.slice_of(wrong, _vouched_for(candidate)) & trace.executed


def wrong_outputs(candidate: Candidate) -> list[Any]:
    steps = candidate.assessment.steps.items()
    right = {node for step, nodes in steps if step.is_output for node in nodes}
    outputs = candidate.trace.outputs
    return [node for node in outputs if node not in right] or outputs


def calculating(statements: Iterable[Any]) -> list[Any]:
    """Those of the statements that do more than name, count, convert or collect values."""
    found = [s for s in statements if not all(map(_only_hands_on, header(s)))]
    found += [s for s in statements if isinstance(s, ast.AugAssign) and s not in found]
    return sorted(found, key=lambda statement: statement.lineno)


def fits_behind(trace: Trace, statement: Any) -> list[Any]:
    """Where a line only reads off a standard error: the fit, which right slopes do not clear."""
    match getattr(statement, "value", None):
        case ast.Subscript(value=ast.Attribute(value=ast.Name() as fit, attr="bse" | "pvalues")):
            return trace.flow.setters(fit)
    return []


def is_arithmetic(trace: Trace, statements: Iterable[Any]) -> bool:
    """Whether the statements fit no model and call no helper, whose faults would lie elsewhere."""
    own = {function.name for function in trace.program.of_type(ast.FunctionDef)}
    called = {callee(part) for statement in statements for part in parts_in(statement)}
    return called.isdisjoint({*own, "fit", "predict", "transform", "fit_transform"})


def reorders(statement: Any) -> bool:
    """Whether it calls something that sets an order of its own."""
    return any("sort" in callee(part) or callee(part) == "unique" for part in parts_in(statement))


def steers(program: ParsedProgram, node: Any) -> bool:
    """Whether it is in a condition, or a code such as 0 for no: a change there can hide a fault."""
    above = program.parent[node]
    is_code = isinstance(above, ast.Call) and getattr(node, "value", None) in (0, 1)
    return is_code or bool(program.enclosing(node, ast.Compare))


def _vouched_for(candidate: Candidate) -> set[Any]:
    """The statements behind the steps that are right."""
    trace, found = candidate.trace, set[Any]()
    for step, nodes in candidate.assessment.steps.items():
        if step.is_continuous:
            # A variable vouches for the lines that set it, and not for the loop that reads it.
            setters = [s for n in nodes if isinstance(n, ast.Name) for s in trace.flow.setters(n)]
            worked = [node for node in nodes if not isinstance(node, ast.Name)]
            found.update(setters, trace.flow.behind([*setters, *worked], is_choice))
        if step.is_continuous or not step.is_output:  # a count may come out right by chance
            above = (trace.program.parent[node] for node in nodes)
            found.update(s for s in above if isinstance(s, ast.Assign) and _names_one_thing(s))
    # In `a, b = f(x), g(x)`, a right value may owe nothing to `b`.
    held = [node for nodes in candidate.assessment.steps.values() for node in nodes]
    read = set[str]().union(*(names_in(part) for each in (*found, *held) for part in header(each)))
    pairs = (s for s in found if isinstance(s, ast.Assign) and isinstance(s.value, ast.Tuple))
    return found - {s for s in pairs if names_in(s, ast.Store) - read}


def _names_one_thing(assignment: ast.Assign) -> bool:
    return isinstance(assignment.targets[0], ast.Name)


def _is_a_quantity(trace: Trace, node: Any) -> bool:
    """A name counts only where it is not simply what one earlier line assigned."""
    if isinstance(node, ast.Constant):
        return type(node.value) is float or isinstance(trace.program.parent[node], ast.Assign)
    if not has_value(node) or node not in trace.values or isinstance(node, ast.Tuple):
        return False
    setters = trace.flow.setters(node) if isinstance(node, ast.Name) else []
    if isinstance(node, ast.Name) and not setters:
        return is_number(trace.value(node))  # in place of the data, a step can make up any result
    return (
        len(setters) != 1
        or not isinstance(setters[0], ast.Assign)
        or not _names_one_thing(setters[0])
    )


def _could_be(values: list[Any], size: int) -> bool:
    """Whether an expression with these values, one for each turn of a loop, could be the step."""
    last, whole = flat(values[-1]), flat(values)
    if last is None or whole is None:
        return False
    if last.size == size:  # one value for every turn would hide a fault in how they are combined
        return len(values) == 1 or close(last, flat(values[0]))
    return whole.size == size or (len(values) == 1 and min(last.size, size) > 3)


def _distance(found: Flat | None, right: Flat) -> float:
    if found is None or found.size != right.size:
        return np.inf
    return float(np.nan_to_num(np.abs(found - right).sum(), nan=np.inf))


def _only_hands_on(node: Any) -> bool:
    match node:
        case ast.Name() | ast.Constant(value=0 | None) | ast.Dict(keys=[]):
            return True
        case ast.Constant(value=str(text)):
            return "~" not in text  # a model's formula
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return all(map(_only_hands_on, parts))
        case ast.Call() if callee(node) == "print":
            return True
        case ast.Attribute(attr="shape" | "size" | "values" | "columns" | "inf", value=owner):
            return _only_hands_on(owner)
        case ast.Attribute(ctx=ast.Store()) | ast.Attribute(value=ast.Name(id="self")):
            return True
        case ast.Subscript(value=ast.Attribute(attr="shape")):
            return True
        case ast.Subscript(value=owner, slice=index):
            return _only_hands_on(owner) and _only_hands_on(index)
        case ast.Call() if callee(node) in _HANDING_ON.split():
            receiver = [node.func.value] if isinstance(node.func, ast.Attribute) else []
            given = [part for part in node.args if not isinstance(part, ast.Constant | ast.UnaryOp)]
            return all(map(_only_hands_on, [*given, *receiver]))
    return False
