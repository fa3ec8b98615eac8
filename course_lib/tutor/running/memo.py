"""Remembers costly library calls. Most edits leave most of a function's fits as they were."""

import hashlib
import io
import pickle
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import MethodType
from typing import Any

import numpy as np
import pandas as pd

from course_lib.tutor.flat import SCALARS

# In function calls, as the budget is.
WORTH_KEEPING, PER_LOOKUP, PER_KILOBYTE = 700, 200, 15
MAX_KEPT = 3_000
_CALL = compile("_function_(*_given_, **_options_)", "<library call>", "eval")
_OWN = ("__tutor__", __name__.replace("memo", "sketch"))
_UNUSABLE = (pickle.PickleError, AttributeError, TypeError, ValueError, RecursionError)


@dataclass
class Meter:
    """The function calls of one run, as if nothing were remembered, and how many were spared."""

    is_counting: bool
    calls: int = 0
    spared: int = 0


class Memo:
    def __init__(self) -> None:
        self._costs: dict[str, int] = {}  # by the call's place in the code
        self._kept: dict[bytes, Callable[[Any], Any]] = {}
        self._shared: dict[int, Any] = {}  # results that nobody changes, known by identity

    def wrapped(self, meter: Meter, place: str, function: Any) -> Any:
        """The function itself, unless it is costly or its cost is yet to be measured."""
        cost = self._costs.get(place)
        is_passed = cost < WORTH_KEEPING if cost is not None else not meter.is_counting
        if is_passed or getattr(function, "__module__", "") in _OWN:
            return function

        def call(*given: Any, **options: Any) -> Any:
            caller, before = sys._getframe(1), meter.calls
            names = caller.f_locals
            key = None if cost is None else self._key(meter, function, given, options, names)
            owner = getattr(function, "__self__", None)
            if cost and key in self._kept:
                meter.calls += cost
                meter.spared += cost
                return self._kept[key](owner)
            # A model formula or a query looks names up among its caller's variables.
            passed = {"_function_": function, "_given_": given, "_options_": options}
            result = eval(_CALL, caller.f_globals, {**names, **passed})
            self._costs.setdefault(place, meter.calls - before)
            if key and len(self._kept) < MAX_KEPT:
                self._keep(key, function, owner, result)
            return result

        return call

    def _key(
        self, meter: Meter, function: Any, given: Any, options: Any, names: Any
    ) -> bytes | None:
        is_bound = isinstance(function, MethodType)
        parts = [function.__self__, function.__name__] if is_bound else [function]
        parts += [*given, *options, *options.values()]
        words = re.findall(r"\w+", " ".join(part for part in parts if isinstance(part, str)))
        parts += [names[word] for word in words if word in names]
        stream = io.BytesIO()
        pickler = pickle.Pickler(stream, protocol=5)
        pickler.fast = True  # so that equal values give equal bytes, whichever parts they share
        try:
            pickler.dump([(..., id(p)) if id(p) in self._shared else p for p in parts])
        except _UNUSABLE:
            return None
        meter.spared -= PER_LOOKUP + PER_KILOBYTE * stream.tell() // 1024
        return hashlib.sha1(stream.getvalue(), usedforsecurity=False).digest()

    def _keep(self, key: bytes, function: Any, owner: Any, result: Any) -> None:
        if type(result).__module__.startswith(("statsmodels.", "scipy.stats.")):
            self._shared[id(result)] = result
            self._kept[key] = lambda _: result
            return
        is_fit = hasattr(owner, "get_params") and function.__name__.startswith("fit")
        returns_itself = is_fit and result is owner
        if not (returns_itself or _is_data(result)):
            return
        states = [vars(part) for part in _models_in(owner)] if is_fit else []
        states = [{k: v for k, v in state.items() if k != "steps"} for state in states]
        try:
            stored = pickle.dumps((states, None if returns_itself else result))
        except _UNUSABLE:
            return

        def replay(model: Any) -> Any:
            fitted, value = pickle.loads(stored)
            for part, state in zip(_models_in(model), fitted, strict=False):
                vars(part).update(state)
            return model if returns_itself else value

        self._kept[key] = replay


def _models_in(model: Any) -> list[Any]:
    """A pipeline fits its steps in place, and the student may have names for them."""
    steps = [step for _, step in getattr(model, "__dict__", {}).get("steps", ())]
    return [model, *(part for step in steps if hasattr(step, "fit") for part in _models_in(step))]


def _is_data(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(map(_is_data, value))
    if isinstance(value, np.ndarray):
        return value.dtype != object
    return isinstance(value, (*SCALARS, str, pd.Series, pd.DataFrame, pd.Index))
