"""Simulating the studies of a procedure, and running a method on them."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from importlib import import_module
from threading import Lock
from typing import Any

import numpy as np

from course_lib.checks.arguments import decode, encode
from course_lib.checks.results import plain
from course_lib.checks.studies.new_rows import STUDIES_REPEATED, with_few_rows
from course_lib.checks.studies.pacing import repeatable

_SIMULATING = Lock()  # the grader's threads would each draw the same studies


@dataclass(frozen=True)
class Studies:
    calls: list[Any]  # encoded arguments
    truths: list[Any]  # with a baseline, each is the new responses and the baseline's predictions
    kinds: list[str]
    spares: list[list[Any]] = field(default_factory=list)  # each is all the calls, decoded ahead


@dataclass(frozen=True, kw_only=True)
class StudyPlan:
    """The studies that an answer is run on, and its time for them.

    A practice plan holds the code that simulates them, which keeps the key small. A grading plan
    holds only their data, so that the process which runs an answer cannot work out the truths.
    """

    count: int
    seconds: float
    calls: list[Any] = field(default_factory=list)
    simulators: dict[str, Any] = field(default_factory=dict)  # a packed function for each kind
    baseline: dict[str, Any] | None = None  # packed too
    seed: str = ""
    new_rows: int | None = None  # the argument to shorten, when the first studies are repeated

    @property
    def repeats(self) -> int:
        """The number of calls that follow those of the studies."""
        return 0 if self.new_rows is None else 2 * STUDIES_REPEATED

    def simulated(self) -> Studies:
        with _SIMULATING:
            return _simulate(json.dumps([self.simulators, self.baseline, self.seed, self.count]))

    def arguments(self) -> list[Any]:
        """Each study's arguments, encoded."""
        return self.calls or self.simulated().calls

    def decode_ahead(self) -> None:
        self.simulated().spares.append([decode(call) for call in self.arguments()])

    def fresh_arguments(self) -> Iterable[Any]:
        """Each study's arguments, in a copy that no method has had."""
        spares = [] if self.calls else self.simulated().spares
        return spares.pop() if spares else map(decode, self.arguments())

    def results(self, method: Callable[..., Any], studies: Iterable[Any]) -> Iterator[Any]:
        """Call a method on each study's decoded arguments, and then make the repeats."""
        yield from (plain(method(*arguments)) for arguments in studies)
        if self.new_rows is None:
            return
        for call in self.arguments()[:STUDIES_REPEATED]:
            for arguments in decode(call), with_few_rows(decode(call), self.new_rows):
                with repeatable(method):
                    result = plain(method(*arguments))
                yield result


@lru_cache(maxsize=4)
def _simulate(recipe: str) -> Studies:
    packed, baseline, seed, count = json.loads(recipe)
    simulators = {kind: unpack(simulator) for kind, simulator in packed.items()}
    baseline = baseline and unpack(baseline)
    # Shuffled, so that an answer cannot tell a study's kind by counting its calls.
    order = np.random.default_rng(int(seed)).permutation(count) % len(simulators)
    calls, truths, kinds = [], [], [list(simulators)[at] for at in order]
    for number, kind in enumerate(kinds):
        drawn = simulators[kind](np.random.default_rng([int(seed), number]))
        if not (isinstance(drawn, tuple) and len(drawn) == 2 and isinstance(drawn[0], tuple)):
            raise TypeError("`study` must return a tuple of arguments and the truth: ((x,), truth)")
        arguments, truth = drawn
        calls.append(encode(arguments, packed=True))
        if baseline:
            predicted = np.ravel(baseline(*decode(calls[-1])))
            truth = np.broadcast_arrays(np.ravel(truth), predicted)
        truths.append(np.asarray(truth, float).tolist())
    return Studies(calls, truths, kinds)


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
