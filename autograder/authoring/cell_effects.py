"""An IPython extension that watches a build, and notes what each cell changes in place.

Reading a cell shows which names it sets, but not that `model.fit(X, y)` alters `model` and leaves
`X` alone. The grader needs both to tell which lesson cells it may leave out.
"""

import hashlib
import io
import os
import pickle
import random
import sys
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any
from unittest.mock import Mock

import numpy as np

from course_lib.notebook.cell_usage import usage_of
from course_lib.notebook.cells import CHECK_LINE, SURROUNDINGS, UNSEEDED_STREAM

changes: list[list[str]] = []  # of each cell that has run

# How to read each library's own state, once something has imported the library.
_LIBRARY_STATE = {
    "numpy": lambda np: (np.geterr(), np.get_printoptions()),
    "pandas": lambda pd: _options(pd.options),
    "sklearn": lambda sklearn: sklearn.get_config(),
    "matplotlib": lambda mpl: {**mpl.rcParams.copy(), "backend": None, "interactive": None},
}


def load_ipython_extension(shell: Any) -> None:
    before: dict[str, tuple[Any, bytes | None]] = {}

    seeds = Mock(wraps=random.seed), Mock(wraps=np.random.seed)
    random.seed, np.random.seed = seeds
    is_seeded = False

    def note(result: Any) -> None:
        nonlocal is_seeded
        if not CHECK_LINE.match(result.info.raw_cell):  # a check puts the streams back
            is_seeded |= any(seed.called for seed in seeds)
        for seed in seeds:
            seed.reset_mock()
        names = (name for name in shell.user_ns if name not in shell.user_ns_hidden)
        values = {name: shell.user_ns[name] for name in names if not name.startswith("_i")}
        now = {name: (value, _fingerprint(value)) for name, value in values.items()}
        now[SURROUNDINGS] = None, _fingerprint(_surroundings())
        now[UNSEEDED_STREAM] = None, _fingerprint((random.getstate(), np.random.get_state()))
        usage = usage_of(result.info.raw_cell)
        changed = []
        for name, (value, fingerprint) in now.items():
            if name not in before or before[name][0] is not value:
                is_changed = name not in usage.binds  # set from within a function, say
            else:
                is_changed = fingerprint != before[name][1] if fingerprint else name in usage.reads
            changed += [name] * is_changed
        changed += [SURROUNDINGS] * (is_seeded and UNSEEDED_STREAM in changed)
        changes.append(sorted(set(changed)))
        before.clear()
        before.update(now)

    shell.events.register("post_run_cell", note)


def _fingerprint(value: Any) -> bytes | None:
    """A digest of everything in the value, or None if that cannot be had."""
    if isinstance(value, ModuleType):
        return b"module"
    pickled = io.BytesIO()
    try:
        _Pickler(pickled).dump(value)
    except Exception:
        return None
    return hashlib.sha256(pickled.getbuffer()).digest()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if type(value).__module__.startswith("matplotlib"):
            raise pickle.PicklingError("a figure is slow to pickle, and never comes out the same")
        if isinstance(value, FunctionType) and value.__module__ in ("__main__", None):
            held = [cell.cell_contents for cell in value.__closure__ or ()]
            return list, ([value.__defaults__, value.__kwdefaults__, vars(value), held],)
        return NotImplemented


def _surroundings() -> str:
    """What a cell can change besides the notebook's names."""
    files = [(path, path.stat().st_mtime_ns) for path in sorted(Path().rglob("*"))]
    libraries = [read(sys.modules[it]) for it, read in _LIBRARY_STATE.items() if it in sys.modules]
    return repr([os.getcwd(), files, dict(os.environ), sys.path, libraries])


def _options(group: Any) -> Any:
    """The values in pandas' tree of options."""
    return getattr(group, "d", group)
