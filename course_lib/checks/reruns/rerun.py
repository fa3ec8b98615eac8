"""Running statements again in a namespace of their own, and no more often than is needed."""

import ast
import copy
import linecache
import random
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from course_lib.checks.attempts import Failure
from course_lib.checks.plots.drawings import Drawing
from course_lib.checks.reruns.alterations import Alteration
from course_lib.checks.reruns.files import RerunFiles
from course_lib.checks.reruns.quiet import quietly
from course_lib.checks.reruns.slicing import DataFlow, Statement, Use

TRAINING_ROWS = "_workbook_training_rows"  # where a rerun leaves them on a scikit-learn model
_FITTING = "_fitting_"
_MAY_DRAW = re.compile(r"\b(matplotlib|seaborn|plot|hist|boxplot)\b")


@dataclass(frozen=True)
class RerunResult:
    values: dict[str, Any]  # the namespace, which the next run may change
    drawing: Drawing | None
    failure: Failure | None  # of a statement that the result rests on
    failed: Use | None
    files: set[Path]  # that it was read from


class Rerun:
    """Runs on one version of the data. A variable that it has worked out is kept for the next."""

    def __init__(self, alteration: Alteration | None = None) -> None:
        self.files = RerunFiles(alteration)
        self._start_afresh()

    def run(self, flow: DataFlow, names: Iterable[str], *, draws: bool = False) -> RerunResult:
        """Work out these names. With `draws`, run all of the answer, and record what it draws."""
        origins, drawn = flow.origins(names), flow.answer() if draws else []
        uses = self._still_needed(origins, drawn)
        if not self._can_continue(uses, origins):
            self._start_afresh()
            uses = self._still_needed(origins, drawn)
        drawing = None
        with self._apart(uses, draws) if uses or draws else nullcontext():
            for use in (use for use in uses if not drawn or use.position < drawn[0].position):
                self._execute(use)
            if draws:
                from course_lib.checks.plots.reader import recording  # slow to import

                with recording() as drawing:
                    for use in (use for use in uses if drawn and use.position >= drawn[0].position):
                        self._execute(use)
        behind = flow.behind(origins, with_answer=draws)
        failed = next((use for use in behind if use.fingerprint in self._failures), None)
        failure = self._failures[failed.fingerprint] if failed else None
        files = {file for use in behind for file in self._files_read.get(use.fingerprint, ())}
        return RerunResult(self._namespace, drawing, failure, failed, files)

    def _start_afresh(self) -> None:
        self._namespace: dict[str, Any] = {"__name__": "__main__", _FITTING: _noting_rows}
        self._namespace["display"] = lambda *shown, **options: None
        self._held: dict[str, int] = {}  # by name, the fingerprint of what last set it
        self._failures: dict[int, Failure] = {}
        self._files_read: dict[int, set[Path]] = {}
        self._random_states: tuple[Any, Any] | None = None
        self._import_folders: list[str] = []  # that its statements have added to sys.path
        self.files.forget_written()

    def _still_needed(self, origins: dict[str, Use | None], drawn: list[Use]) -> list[Use]:
        found = set(drawn)
        waiting = [*origins.items(), *(item for use in drawn for item in use.inputs.items())]
        while waiting:
            name, use = waiting.pop()
            if use and use not in found and self._held.get(name) != use.fingerprint:
                found.add(use)
                waiting += use.inputs.items()
        return sorted(found, key=lambda use: use.position)

    def _can_continue(self, uses: list[Use], origins: dict[str, Use | None]) -> bool:
        """Whether each statement would find its inputs as they are in the notebook."""
        held = dict(self._held)

        def are_held(inputs: dict[str, Use | None]) -> bool:
            return all(held.get(name) == (use and use.fingerprint) for name, use in inputs.items())

        for use in uses:
            if not are_held(use.inputs):
                return False
            held |= dict.fromkeys(use.outputs, use.fingerprint)
        return are_held(origins)

    @contextmanager
    def _apart(self, uses: Sequence[Use], draws: bool) -> Iterator[None]:
        if draws or any(_MAY_DRAW.search(use.statement.text) for use in uses):
            import_module("matplotlib.pyplot")  # now, so that its figures can be hidden
        with ExitStack() as stack:
            stack.enter_context(quietly())
            stack.enter_context(self.files.in_place())
            stack.enter_context(self._own_import_path())
            if self._random_states:
                random.setstate(self._random_states[0])
                np.random.set_state(self._random_states[1])
            else:
                random.seed()
                np.random.seed()
            try:
                yield
            except BaseException:  # it was stopped in the middle of a statement
                self._start_afresh()
                raise
            self._random_states = random.getstate(), np.random.get_state()

    @contextmanager
    def _own_import_path(self) -> Iterator[None]:
        before = list(sys.path)
        sys.path += self._import_folders
        try:
            yield
        finally:
            self._import_folders = [folder for folder in sys.path if folder not in before]
            sys.path[:] = before
            if self._import_folders:  # a relative one means another folder in the next notebook
                invalidate_caches()

    def _execute(self, use: Use) -> None:
        effects = use.statement.effects
        self._files_read[use.fingerprint] = self.files.read = set()
        try:
            exec(_compiled(use.statement), self._namespace)
        except (Exception, SystemExit) as error:
            self._failures[use.fingerprint] = Failure.of(error)
            for name in effects.sets - effects.changes:
                self._namespace.pop(name, None)
        self._held |= dict.fromkeys(use.outputs, use.fingerprint)


class Reruns:
    """A rerun for each version of the data."""

    def __init__(self) -> None:
        self._by_alteration: dict[str, Rerun] = {}

    def on(self, alteration: Alteration | None) -> Rerun:
        if repr(alteration) not in self._by_alteration:
            self._by_alteration[repr(alteration)] = Rerun(alteration)
        return self._by_alteration[repr(alteration)]


@lru_cache(maxsize=1024)
def _compiled(statement: Statement) -> CodeType:
    """Without assertions, which speak of the real data, and with its source on record."""
    source, name = statement.source, f"<rerun {hash(statement.source):x}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    node = statement.node
    if any(called.startswith("fit") for called in _called(statement)):
        node = ast.fix_missing_locations(_FitsNoted().visit(copy.deepcopy(node)))
    return compile(ast.Module([node], []), name, "exec", optimize=1)


def _called(statement: Statement) -> set[str]:
    bodies = statement.effects.defines.values()
    return set(statement.effects.calls).union(*(body.effects.calls for body in bodies))


class _FitsNoted(ast.NodeTransformer):
    def visit_Call(self, call: ast.Call) -> ast.Call:
        self.generic_visit(call)
        if getattr(call.func, "attr", "") in ("fit", "fit_transform", "fit_predict"):
            call.func = ast.Call(ast.Name(_FITTING, ast.Load()), [call.func], [])
        return call


def _noting_rows(fit: Callable[..., Any]) -> Callable[..., Any]:
    """A scikit-learn model does not keep the rows that it was fitted to, so they are noted."""
    model = getattr(fit, "__self__", None)
    if model is None or not hasattr(model, "get_params"):
        return fit

    def fit_and_note(*arguments: Any, **named: Any) -> Any:
        result = fit(*arguments, **named)
        rows = copy.copy(arguments[0] if arguments else named.get("X"))
        for fitted in (model, getattr(model, "best_estimator_", model)):
            vars(fitted)[TRAINING_ROWS] = rows
        return result

    return fit_and_note
