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
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from types import CodeType
from typing import Any

from course_lib.batch import in_batch
from course_lib.checks.cards.card import notice
from course_lib.checks.libraries.changes import LibraryChange, is_older
from course_lib.checks.libraries.noticing import noticing
from course_lib.checks.libraries.removed import GRADER_VERSIONS
from course_lib.checks.own_notebook import SavedNotebook, own_file
from course_lib.checks.reruns.history import CellRun
from course_lib.checks.time_limit import CellLimit
from course_lib.checks.watchdog import Overrun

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
    library_changes: Sequence[LibraryChange] = ()  # that it warned of


@dataclass(frozen=True)
class _RunningCell:
    info: object  # IPython's
    library_changes: list[LibraryChange]
    limit: CellLimit
    guards: ExitStack


class CellWatcher(ast.NodeTransformer):
    def __init__(self, shell: Any, check: Callable[..., Any]) -> None:
        self.shell, self._check = shell, check
        self.definitions: dict[str, Definition] = {}
        self._bound_by: dict[object, set[str]] = {}  # by cell, as it was last run
        self._faults: dict[str, tuple[int, str]] = {}  # each with the id() of the value then
        self._running: list[_RunningCell] = []  # a magic such as %%capture runs one in another
        earlier = shell.history_manager.input_hist_raw[:-1] if shell.history_manager else []
        self.history = [CellRun(source) for source in earlier]
        shell.ast_transformers.append(self)
        shell.events.register("pre_run_cell", self._before_cell)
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

    def runs_behind(self, name: str) -> list[Definition]:
        """The run of the cell that set `name`, and those of the cells whose names it uses."""
        runs: dict[object, Definition] = {}
        waiting = [name]
        while waiting:
            run = self.definitions.get(waiting.pop())
            if run and run.cell not in runs:
                runs[run.cell] = run
                waiting += set(re.findall(r"\w+", run.source)) & self.definitions.keys()
        return list(runs.values())

    def _fault(self, name: str) -> str:
        value, fault = self._faults.get(name, (0, ""))
        return fault if value == id(self.shell.user_ns.get(name)) else ""

    def _before_cell(self, info: Any) -> None:
        guards, limit = ExitStack(), CellLimit()
        if any(map(is_older, GRADER_VERSIONS)):
            # Even after `filterwarnings("ignore")`: these may mean that the grader will fail.
            for category in (DeprecationWarning, FutureWarning):
                warnings.filterwarnings("default", category=category, module="__main__")
        self._running.append(_RunningCell(info, guards.enter_context(noticing()), limit, guards))
        if is_live():
            guards.enter_context(limit)

    def _after_cell(self, result: Any) -> None:
        if result is None or result.info is None:
            return
        changes: list[LibraryChange] = []
        while any(running.info is result.info for running in self._running):
            running = self._running.pop()
            running.guards.close()
            changes = running.library_changes
            if running.limit.stop:
                _show("This cell was stopped", running.limit.advice)
        source, cell = result.info.raw_cell, self._cell_id(result.info)
        error, namespace = result.error_before_exec or result.error_in_exec, self.shell.user_ns
        if not self._running:
            self.history.append(CellRun.of(source, cell, error))
        try:
            names = _bound(ast.parse(self.shell.transform_cell(source)))
        except Exception:
            names = {one or other for one, other in _DEFINITION.findall(source)}
        for name in self._bound_by.get(cell, set()) - names:
            if name in self.definitions and self.definitions[name].cell == cell:
                fault = (
                    _failed(name, error)
                    if result.error_before_exec
                    else f"The cell that defined `{name}` no longer does. "
                    "Put that name back, then run that cell and this one."
                )
                self._faults[name] = id(namespace.get(name)), fault
        self._bound_by[cell] = names
        for name in names:
            known = self.definitions.get(name)
            is_new = name in namespace and (known is None or known.value != id(namespace[name]))
            if error is None or (is_new and not result.error_before_exec):
                value = id(namespace.get(name))
                self.definitions[name] = Definition(value, cell, source, time.time(), changes)
                self._faults.pop(name, None)
            else:
                self._faults[name] = id(namespace.get(name)), _failed(name, error)
        if isinstance(error, NameError) and (advice := setup_advice(error.name or "")):
            _show("Run the cells above first", advice)

    def _cell_id(self, info: Any) -> object:
        """Each front end names the cell in its own way. One that does not gets a new id."""
        sent = (getattr(self.shell, "parent_header", None) or {}).get("metadata", {})
        named = sent.get("cellId") or sent.get("colab", {}).get("cell_id")
        return getattr(info, "cell_id", None) or named or object()


_watcher: CellWatcher | None = None


def watch_cells(check: Callable[..., Any]) -> None:
    """Start watching, if this is a session in which somebody may be at work."""
    global _watcher
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None and (hasattr(shell, "kernel") or not in_batch()):
        _watcher = CellWatcher(shell, check)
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


def watcher() -> CellWatcher | None:
    return _watcher


def namespace() -> dict[str, Any]:
    return _watcher.shell.user_ns if _watcher else vars(sys.modules["__main__"])


def setup_advice(wanted: str = "check") -> str:
    """What to do if Python lacks `wanted` because a lesson's cell of imports has not been run.

    Under `workbook start`, `check` is known before that, so that it can say so.
    """
    if not hasattr(builtins, "check") or "check" in namespace():
        return ""
    notebook = SavedNotebook.read(own_file())
    if notebook and not notebook.lesson:
        return ""
    restore = (
        f"Save the notebook, run `python run.py restore {notebook.lesson if notebook else 'NAME'}` "
        "in a terminal, and choose File ▸ Reload Notebook from Disk. Your work is kept."
    )
    if notebook and notebook.lacks_imports:
        return f"The cell of imports at the top of this notebook is missing. {restore}"
    if wanted != "check" and not (notebook and _is_set_in(notebook.code, wanted)):
        return ""
    return (
        f"The cells above have not been run yet. {RUN_ABOVE} If you have just done that, the cell "
        f"of imports at the top is missing. {restore}"
    )


def is_live() -> bool:
    """Whether somebody can click on what is shown."""
    return _watcher is not None and hasattr(_watcher.shell, "kernel") and not in_batch()


def _show(heading: str, message: str) -> None:
    from IPython.display import display

    display(notice(heading, message))


def _is_set_in(code: str, name: str) -> bool:
    """Whether some line imports, defines or assigns the name, which a typing slip would not be."""
    name = re.escape(name)
    setting = rf"\b(def|class|for|as|import\b.*) {name}\b|^[\w, ]*\b{name}\b[\w, ]*(=(?!=)|,$)"
    return bool(re.search(setting, code, re.MULTILINE))


def _failed(name: str, error: BaseException | None) -> str:
    if isinstance(error, Overrun):
        return f"The cell that defines `{name}` was stopped in a loop that had not ended."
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
