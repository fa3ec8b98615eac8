"""Keeps altered code away from the student's files, figures, output and random state."""

import gc
import io
import os
import random
import sys
import threading
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from functools import cache, partial
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.linalg import _umath_linalg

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


class Stopped(BaseException):
    """A run went too far. It is no Exception, so that `except Exception` lets it through."""


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def isolated() -> Iterator[None]:
    """Nothing that the block prints, draws, or takes from a global random stream outlasts it."""
    with ExitStack() as stack:
        gc.freeze()  # or each full collection would walk through all that the notebook holds
        stack.callback(gc.unfreeze)
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.enter_context(redirect_stdout(_Discard()))
        stack.enter_context(redirect_stderr(_Discard()))
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        stack.enter_context(np.errstate(all="ignore"))
        stack.enter_context(patch.object(sys, "dont_write_bytecode", True))
        for name in dir(_umath_linalg):
            if name.startswith(("lstsq", "svd", "eig")):
                guarded = partial(_on_finite_values, getattr(_umath_linalg, name))
                stack.enter_context(patch.object(_umath_linalg, name, guarded))
        if plt := sys.modules.get("matplotlib.pyplot"):
            from matplotlib._pylab_helpers import Gcf

            plt.get_backend()  # choosing one later would turn interactive mode back on
            stack.enter_context(plt.rc_context({"interactive": False}))
            stack.enter_context(patch.object(Gcf, "figs", OrderedDict()))
            stack.enter_context(patch.object(plt, "show", lambda *args, **kwargs: None))
            stack.callback(plt.close, "all")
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


def _on_finite_values(routine: Callable[..., Any], *arrays: Any, **options: Any) -> Any:
    """Given an infinity, LAPACK writes past Python's streams, and may never return."""
    if not all((np.abs(array) < 1e150).all() for array in arrays):
        raise np.linalg.LinAlgError("SVD did not converge")
    return routine(*arrays, **options)


@cache
def _install_hook() -> None:
    sys.addaudithook(_audit)  # a hook cannot be removed, so it idles outside `read_only`


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _guarded_threads or threading.get_ident() not in _guarded_threads:
        return
    if event in _REFUSED or (event == "open" and arguments[2] & _WRITING):
        raise Stopped
