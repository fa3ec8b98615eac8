"""The statements that give an answer's name a value, in whatever form they are written."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from course_lib.magics import python_statements
from course_lib.notebook.answer_code import is_untouched_answer
from course_lib.notebook.names import names_bound, names_needed


@dataclass(frozen=True)
class Binding:
    lines: range  # of its cell, from 0
    is_stub: bool  # it is the blank that was handed out


@lru_cache(maxsize=256)  # a repair asks about one cell many times
def bindings_in(source: str, name: str, blank: str, *, is_function: bool) -> Sequence[Binding]:
    """Each top-level statement that sets `name`. A cell that cannot be parsed counts as one."""
    if name not in source:
        return []
    lines, statements = source.split("\n"), python_statements(source)
    if statements is None:
        if re.search(rf"^(def\s+{re.escape(name)}\s*\(|{re.escape(name)} *=(?!=))", source, re.M):
            return [Binding(range(len(lines)), is_untouched_answer(source, blank))]
        return []
    given = {ast.dump(node) for node in python_statements(blank) or ()}
    sets_it = _defines_function if is_function else _sets_value
    found = []
    for node in (node for node in statements if sets_it(node, name)):
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        span = range(first - 1, node.end_lineno or first)
        text = "\n".join(lines[span.start : span.stop])
        shares_a_line = sum(other.lineno - 1 in span for other in statements) > 1
        # Given code that works on the answer, such as `table = table.copy()`, is no blank.
        is_given_blank = ast.dump(node) in given and (is_function or not names_needed(node))
        is_stub = is_given_blank or is_untouched_answer(text, blank)
        found.append(Binding(span, is_stub and not shares_a_line))
    return found


def _sets_value(node: ast.stmt, name: str) -> bool:
    if isinstance(node, ast.AnnAssign) and node.value is None:
        return False
    declared = (part.names for part in ast.walk(node) if isinstance(part, ast.Global))
    return any(name in names for names in declared) or name in names_bound(node)


def _defines_function(node: ast.AST, name: str) -> bool:
    """`mse = my_function` defines it, but `mse = mse(y, predictions)` does not."""
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return node.name == name
        case ast.Assign() | ast.AnnAssign():
            return isinstance(node.value, ast.Lambda | ast.Name) and name in names_bound(node)
        case ast.expr():
            return False
    return any(_defines_function(child, name) for child in ast.iter_child_nodes(node))
