"""Simulating the studies of a procedure."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from course_lib.checks.arguments import decode, encode


@dataclass(frozen=True)
class Studies:
    calls: list[Any]  # encoded arguments
    truths: list[Any]  # with a baseline, each is the new responses and the baseline's predictions


@dataclass(frozen=True, kw_only=True)
class StudyPlan:
    """The studies that an answer is run on, and its time for them.

    A practice plan holds the code that simulates them, which keeps the key small. A grading plan
    holds only their data, so that the process which runs an answer cannot work out the truths.
    """

    count: int
    seconds: float
    calls: list[Any] = field(default_factory=list)
    study: dict[str, Any] | None = None  # this and `baseline` are packed functions
    baseline: dict[str, Any] | None = None
    seed: str = ""

    def simulated(self) -> Studies:
        return _simulate(json.dumps([self.study, self.baseline, self.seed, self.count]))

    def arguments(self) -> list[Any]:
        """Each study's arguments, encoded."""
        return self.calls or self.simulated().calls


@lru_cache(maxsize=4)
def _simulate(recipe: str) -> Studies:
    study, baseline, seed, count = json.loads(recipe)
    study, baseline = unpack(study), baseline and unpack(baseline)
    calls, truths = [], []
    for number in range(count):
        drawn = study(np.random.default_rng([int(seed), number]))
        if not (isinstance(drawn, tuple) and len(drawn) == 2 and isinstance(drawn[0], tuple)):
            raise TypeError("`study` must return a tuple of arguments and the truth: ((x,), truth)")
        arguments, truth = drawn
        calls.append(encode(arguments, packed=True))
        if baseline:
            predicted = np.ravel(baseline(*decode(calls[-1])))
            truth = np.broadcast_arrays(np.ravel(truth), predicted)
        truths.append(np.asarray(truth, float).tolist())
    return Studies(calls, truths)


def unpack(packed: dict[str, Any]) -> Any:
    """The function, module or constant that `autograder.kinds.portable.pack` was given."""

    def each(named: dict[str, Any]) -> dict[str, Any]:
        return {name: unpack(item) for name, item in named.items()}

    match packed:
        case {"module": module, "name": name}:
            return getattr(import_module(module), name)
        case {"module": module}:
            return import_module(module)
        case {"cached": inner}:
            return cache(unpack(inner))
        case {"partial": inner, "args": args, "keywords": keywords}:
            return partial(unpack(inner), *map(unpack, args), **each(keywords))
        case {"def": name, "source": source, "names": names, "defaults": defaults}:
            namespace = each(names)
            exec(source, namespace)
            function: Callable[..., Any] = namespace[name]
            function.__defaults__ = tuple(map(unpack, defaults))
            function.__kwdefaults__ = each(packed["keywords"])
            return function
    return decode(packed["constant"])
