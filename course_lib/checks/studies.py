"""The simulated studies of a Procedure.

Its key has one call, `{"studies": plan}`. A practice plan holds the code that simulates them,
which keeps the key small. A grading plan holds only their data, under "calls", so that the process
which runs an answer cannot work out the truths.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from course_lib.checks.arguments import decode, encode

Plan = dict[str, Any]


@dataclass(frozen=True)
class Studies:
    calls: list[Any]  # encoded arguments
    truths: list[Any]  # with a baseline, each is the new responses and the baseline's predictions


def plan_in(calls: list[Any]) -> Plan | None:
    match calls:
        case [{"studies": dict(plan)}]:
            return plan
    return None


def calls_of(plan: Plan) -> list[Any]:
    return plan["calls"] if "calls" in plan else simulate(plan).calls


def simulate(plan: Plan) -> Studies:
    return _simulate(json.dumps([plan[name] for name in ("study", "baseline", "seed", "count")]))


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
    """The function, module or constant that `autograder.material.portable.pack` was given."""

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
