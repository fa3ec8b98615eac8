"""The statements that give an answer's name a value, in whatever form they are written."""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache

from course_lib.notebook.answer_code import is_untouched_answer
from course_lib.notebook.names import names_bound

_WRAPPING_MAGIC = re.compile(r"^(?:%%(?:time|capture)\b.*|%time +)", re.MULTILINE)
_OTHER_MAGIC = re.compile(r"^([ \t]*)(?:[%!].*|\w+ *= *[%!].*|[\w.]+\?+)$", re.MULTILINE)


@dataclass(frozen=True)
class Binding:
    lines: range  # of its cell, from 0
    is_stub: bool  # it is the blank that was handed out


def bindings_in(source: str, name: str, blank: str, *, is_function: bool) -> list[Binding]:
    """Each top-level statement that sets `name`. A cell that cannot be parsed counts as one."""
    if name not in source:
        return []
    lines, statements = source.split("\n"), _statements(source)
    if statements is None:
        if re.search(rf"^(def\s+{re.escape(name)}\s*\(|{re.escape(name)} *=(?!=))", source, re.M):
            return [Binding(range(len(lines)), is_untouched_answer(source, blank))]
        return []
    given = {ast.dump(node) for node in _statements(blank) or ()}
    sets_it = _defines_function if is_function else _sets_value
    found = []
    for node in (node for node in statements if sets_it(node, name)):
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        span = range(first - 1, node.end_lineno or first)
        text = "\n".join(lines[span.start : span.stop])
        shares_a_line = sum(other.lineno - 1 in span for other in statements) > 1
        is_stub = ast.dump(node) in given or is_untouched_answer(text, blank)
        found.append(Binding(span, is_stub and not shares_a_line))
    return found


@lru_cache(maxsize=256)
def _statements(source: str) -> list[ast.stmt] | None:
    """With the cell's own line numbers, which IPython's rewriting of its magics would change."""
    plain = _OTHER_MAGIC.sub(r"\1pass", _WRAPPING_MAGIC.sub("", source))
    for text in (source, plain):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of such things as "\d"
            try:
                return ast.parse(text).body
            except (SyntaxError, ValueError, RuntimeError, MemoryError):
                continue
    return None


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
