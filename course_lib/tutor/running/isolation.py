"""Keeps mutants away from the student's variables, files, figures, output and random state."""

import copy
import gc
import io
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial, wraps
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any
from unittest.mock import patch

import numpy as np

from course_lib.checks.reruns.quiet import Discard, quietly
from course_lib.tutor.running.fake_pyplot import FakePyplot

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_OS_EVENTS = (
    "chdir chmod chown exec fork kill link mkdir posix_spawn remove rename rmdir spawn startfile "
    "symlink system truncate utime"
)
_REFUSED = {f"os.{name}" for name in _OS_EVENTS.split()} | {
    "_thread.start_new_thread",
    "_thread.start_joinable_thread",
    "_winapi.CreateProcess",
    "builtins.input",
    "socket.connect",
    "sqlite3.connect",
    "subprocess.Popen",
}
_guarded_threads: set[int] = set()


_LAPACK = ("lstsq", "svd", "pinv", "eig", "eigh", "eigvals", "eigvalsh", "matrix_rank", "cond")
_HIDDEN = object()  # in place of a variable that no function names, or that cannot be copied


class MutantStopped(BaseException):
    """A run went too far. It is no Exception, so that `except Exception` lets it through."""


@contextmanager
def isolated(namespace: dict[str, Any], needed: set[str]) -> Iterator[None]:
    """Nothing that the block prints, logs, draws or does to the notebook's variables outlasts it.

    Meanwhile the notebook's own namespace holds copies, so that every helper and method sees them.
    """
    with ExitStack() as stack:
        gc.freeze()  # or each full collection would walk through all that the notebook holds
        stack.callback(gc.unfreeze)
        stack.enter_context(quietly())
        stack.enter_context(patch.object(sys, "dont_write_bytecode", True))
        stack.callback(_restore, namespace, dict(namespace))
        _guard_lapack(stack, namespace)
        _copy_variables(stack, namespace, needed)
        yield


@contextmanager
def read_only() -> Iterator[None]:
    """Stops the block if it would change a file or start a process. This is no sandbox."""
    _install_hook()
    _guarded_threads.add(threading.get_ident())
    try:
        yield
    finally:
        _guarded_threads.discard(threading.get_ident())


def private_copy(value: Any) -> Any:
    """Code is shared, data is copied, and an open file or a figure gets a stand-in."""
    if isinstance(value, io.IOBase):
        return Discard()
    if _is_artist(value):
        return np.full(value.shape, FakePyplot()) if np.ndim(value) else FakePyplot()
    if isinstance(value, BuiltinMethodType) and isinstance(value.__self__, list | dict | set):
        return getattr(copy.deepcopy(value.__self__), value.__name__)
    if _is_code(value):
        return value
    try:
        return copy.deepcopy(value)
    except Exception:  # a student's object may raise anything
        return _HIDDEN


def _restore(namespace: dict[str, Any], saved: dict[str, Any]) -> None:
    namespace.update(saved)
    for name in namespace.keys() - saved.keys():
        del namespace[name]


def _copy_variables(stack: ExitStack, namespace: dict[str, Any], needed: set[str]) -> None:
    """Also copies what the student's classes and functions keep between calls."""
    home = namespace.get("__name__")
    classes = [v for v in namespace.values() if isinstance(v, type) and v.__module__ == home]
    members = [*namespace.values(), *(m for each in classes for m in vars(each).values())]
    members = [
        getattr(m, "__func__", m) if type(m) in (staticmethod, classmethod) else m for m in members
    ]
    functions = [m for m in members if isinstance(m, FunctionType) and m.__globals__ is namespace]
    kept: list[tuple[Any, str]] = [
        (f, name) for f in functions for name in ("__defaults__", *vars(f))
    ]
    kept += [(cell, "cell_contents") for f in functions for cell in f.__closure__ or ()]
    kept += [
        (each, name)
        for each in classes
        for name, value in vars(each).items()
        if not name.startswith("_") and not hasattr(value, "__get__")
    ]
    for owner, name in kept:
        with suppress(AttributeError, TypeError, ValueError):  # it is empty, or cannot be set
            value = getattr(owner, name)
            setattr(owner, name, private_copy(value))
            stack.callback(setattr, owner, name, value)
    needed = needed.union(*(_names_used(function.__code__) for function in functions))
    for name, value in list(namespace.items()):
        if not name.startswith("__") and not _is_code(value):
            namespace[name] = private_copy(value) if name in needed else _HIDDEN


def _names_used(code: CodeType) -> set[str]:
    inner = (part for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*map(_names_used, inner))


def _is_code(value: Any) -> bool:
    if isinstance(value, ModuleType | FunctionType | type | logging.Logger):
        return True
    owner = getattr(value, "__self__", None) if type(value) is BuiltinMethodType else None
    holds_data = isinstance(value, MethodType | partial) or isinstance(owner, list | dict | set)
    return callable(value) and not holds_data and type(value).__module__ != "__main__"


def _is_artist(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.dtype == object and value.size:
        value = value.flat[0]
    return type(value).__module__.startswith("matplotlib.") and hasattr(value, "get_figure")


def _guard_lapack(stack: ExitStack, namespace: dict[str, Any]) -> None:
    """Given an infinity, LAPACK writes past Python's streams, and may never return."""
    for module, name in [(np, "polyfit"), *((np.linalg, name) for name in _LAPACK)]:
        routine = getattr(module, name)
        guarded = _on_finite_values(routine)
        stack.enter_context(patch.object(module, name, guarded))
        namespace.update({alias: guarded for alias, it in namespace.items() if it is routine})


def _on_finite_values(routine: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(routine)
    def guarded(*arrays: Any, **options: Any) -> Any:
        given = (part for part in (*arrays, *options.values()) if np.ndim(part))
        with suppress(TypeError, ValueError):  # the routine itself says what is wrong with these
            if not all((np.abs(np.asarray(array, float)) < 1e100).all() for array in given):
                raise FloatingPointError("SVD did not converge")
        # `polyfit` divides each column by its length, which may be zero.
        with np.errstate(all="raise" if routine.__name__ == "polyfit" else None, under="ignore"):
            return routine(*arrays, **options)

    return guarded


@cache
def _install_hook() -> None:
    sys.addaudithook(_audit)  # a hook cannot be removed, so it idles outside `read_only`


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _guarded_threads or threading.get_ident() not in _guarded_threads:
        return
    if event in _REFUSED or (event == "open" and arguments[2] & _WRITING):
        raise MutantStopped
