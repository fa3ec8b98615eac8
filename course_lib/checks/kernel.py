"""What a check needs to know of the IPython session around it.

Python keeps a function after its cell has been broken or changed, and evaluates the name in
`check("id", name)` before `check` is called. Both would mislead, so the cells are watched.
"""

import ast
import builtins
import dis
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any

from course_lib.batch import in_batch

RUN_ABOVE = "Choose Run ▸ Run All Above Selected Cell, then run this cell again."
_DEFINITION = re.compile(r"^\s?def\s+(\w+)|^(\w+)\s*=(?!=)", re.MULTILINE)


@dataclass(frozen=True)
class Named:
    """Stands in for the bare name that a cell passes to `check`. It may be undefined."""

    name: str


@dataclass(frozen=True)
class Definition:
    """The run of a cell that gave a name its value."""

    value: int  # its id(): holding the value would keep a large table alive
    cell: object
    source: str
    time: float


class Watcher(ast.NodeTransformer):
    def __init__(self, shell: Any, check: Callable[..., Any]) -> None:
        self.shell, self._check = shell, check
        self.definitions: dict[str, Definition] = {}
        self._bound_by: dict[object, set[str]] = {}  # by cell, as it was last run
        self._faults: dict[str, str] = {}
        shell.ast_transformers.append(self)
        shell.events.register("post_run_cell", self._after_cell)

    def visit_Module(self, module: ast.Module) -> ast.Module:
        ours = self.shell.user_ns.get("check", self._check) is self._check
        for statement in module.body if ours and not _defines_check(module) else ():
            match getattr(statement, "value", None):
                case ast.Call(ast.Name("check"), [ast.Constant(str()), ast.Name(name)]) as call:
                    stand_in = f"__import__('sys').modules[{__name__!r}].Named({name!r})"
                    place, call.args[1] = call.args[1], ast.parse(stand_in, mode="eval").body
                    for node in ast.walk(call.args[1]):
                        ast.copy_location(node, place)
        return module

    def outdated(self, name: str) -> str:
        """Why `name`, or a helper that it uses, is not what its cell now says. Empty if it is."""
        if fault := self._fault(name):
            return fault
        code = getattr(self.shell.user_ns.get(name), "__code__", None)
        still_bound = set().union(*self._bound_by.values())
        helpers = [used for used in _globals_of(code) if used not in still_bound] if code else []
        return next(filter(None, map(self._fault, helpers)), "")

    def _fault(self, name: str) -> str:
        known = self.definitions.get(name)
        replaced = known is not None and known.value != id(self.shell.user_ns.get(name))
        return "" if replaced else self._faults.get(name, "")

    def _after_cell(self, result: Any) -> None:
        if result is None or result.info is None:
            return
        source, cell = result.info.raw_cell, self._cell_id(result.info)
        error, namespace = result.error_before_exec or result.error_in_exec, self.shell.user_ns
        try:
            names = _bound(ast.parse(self.shell.transform_cell(source)))
        except Exception:
            names = {one or other for one, other in _DEFINITION.findall(source)}
        for name in self._bound_by.get(cell, set()) - names:
            if name in self.definitions and self.definitions[name].cell == cell:
                self._faults[name] = (
                    _failed(name, error)
                    if result.error_before_exec
                    else f"The cell that defined `{name}` no longer does. "
                    "Put that name back, then run that cell and this one."
                )
        self._bound_by[cell] = names
        for name in names:
            known = self.definitions.get(name)
            is_new = name in namespace and (known is None or known.value != id(namespace[name]))
            if error is None or (is_new and not result.error_before_exec):
                value = id(namespace.get(name))
                self.definitions[name] = Definition(value, cell, source, time.time())
                self._faults.pop(name, None)
            else:
                self._faults[name] = _failed(name, error)
        if isinstance(error, NameError) and awaits_setup():
            from IPython.display import display

            from course_lib.checks.cards.card import notice

            said = f"Python has started afresh, and knows nothing of the cells above. {RUN_ABOVE}"
            display(notice("Run the cells above first", said))

    def _cell_id(self, info: Any) -> object:
        """Each front end names the cell in its own way. One that does not gets a new id."""
        sent = (getattr(self.shell, "parent_header", None) or {}).get("metadata", {})
        named = sent.get("cellId") or sent.get("colab", {}).get("cell_id")
        return getattr(info, "cell_id", None) or named or object()


_watcher: Watcher | None = None


def watch_cells(check: Callable[..., Any]) -> None:
    """Start watching, if this is a session in which somebody may be at work."""
    global _watcher
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None and (hasattr(shell, "kernel") or not in_batch()):
        _watcher = Watcher(shell, check)
        keep_line_numbers(shell)


def keep_line_numbers(shell: Any) -> None:
    """IPython drops the blank lines at the top of a cell, and so counts unlike the editor."""
    from IPython.core.inputtransformer2 import leading_empty_lines

    def unless_python(lines: list[str]) -> list[str]:
        # A cell magic or a pasted prompt is recognized only on the first line.
        rest = leading_empty_lines(lines)
        return rest if "".join(rest[:1]).lstrip().startswith(("%", ">>>", "In [")) else lines

    steps = shell.input_transformer_manager.cleanup_transforms
    steps[:] = [unless_python if step is leading_empty_lines else step for step in steps]


def watcher() -> Watcher | None:
    return _watcher


def namespace() -> dict[str, Any]:
    return _watcher.shell.user_ns if _watcher else vars(sys.modules["__main__"])


def awaits_setup() -> bool:
    """Whether `check` is known only thanks to `workbook start`: the first cell has not run."""
    return hasattr(builtins, "check") and "check" not in namespace()


def is_live() -> bool:
    """Whether somebody can click on what is shown."""
    return _watcher is not None and hasattr(_watcher.shell, "kernel") and not in_batch()


def _failed(name: str, error: BaseException | None) -> str:
    said = str(getattr(error, "msg", error)).replace("`", "'")[:200]
    line = f" on line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
    summary = f"{type(error).__name__}: {said}".rstrip(": ")
    is_letter = isinstance(error, NameError) and len(error.name or "") == 1
    advice = "If that is your choice, put it in quotes" if is_letter else "Put that right"
    return (
        f"The cell that defines `{name}` stopped{line} with `{summary}`. "
        f"{advice}, then run that cell and this one."
    )


def _defines_check(module: ast.Module) -> bool:
    return any("check" in _bound(s) for s in module.body if not isinstance(s, ast.ImportFrom))


def _bound(node: ast.AST) -> set[str]:
    """The global names that this code gives a value."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(name, ast.Store()):
            return {name}
        case ast.alias(name, other):
            return {(other or name).partition(".")[0]}
        case ast.comprehension() | ast.Lambda():
            return set()
    return set().union(*map(_bound, ast.iter_child_nodes(node)))


def _globals_of(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _globals_of(inner)
