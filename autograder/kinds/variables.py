"""Variables that a cell sets, or a plot that it draws. The master's solution is the key."""

import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from autograder.kinds.item import Built, Checked, Faults, KeyRequest, marker_faults, outcome_faults
from autograder.kinds.parts import Mistake
from autograder.kinds.rewrites import Rewrite
from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Outcome
from course_lib.checks.kinds.variables import (
    PLOT,
    CellResult,
    CellTask,
    VariablesKey,
    code_lines,
    result_of,
)
from course_lib.checks.records import as_json, from_json
from course_lib.checks.reruns.alterations import TABLE_SUFFIXES, Alteration, Change
from course_lib.checks.reruns.workspace import Workspace
from course_lib.checks.results import shortened
from course_lib.checks.snapshots.figures import Plot
from course_lib.checks.snapshots.snapshot import COEFFICIENTS, STANDARD_ERRORS, Scalar
from course_lib.checks.verdicts import Cause
from course_lib.errors import WorkbookError
from course_lib.locations import data_folders
from course_lib.magics import python_statements

SEEDS_TO_TRY = 4
_AS_TYPED = (".12g", ".3g", ".2f")  # the ways to write a number that a check accepts


@dataclass(frozen=True, kw_only=True)
class Variables(Checked):
    """Variables that a cell sets, compared with the solution's on the data and on altered data."""

    names: Sequence[str] | None = None  # by default the id, or none for a plot
    plot: bool = False  # compare what the cell draws
    ordered: bool | Sequence[str] = False  # the order of rows matters, for all or for these names
    compare: Sequence[str] = ()  # of a fit: "coefficients", "standard_errors"
    within: float | None = None  # of each number
    typed: bool = False  # a typed-in answer passes
    # By data set, what draws other data in place of the usual alterations.
    other_data: Mapping[str, Callable[[np.random.Generator], pd.DataFrame]] = field(
        default_factory=dict
    )
    also_right: Sequence[str] = ()  # other code for the whole cell
    mistakes: Sequence[Mistake] = ()  # each with code for the whole cell, or a list of such
    message: str = ""  # for the right answer
    for_credit: bool = False  # then a release holds no key, and the card confirms only the form

    @property
    def variables(self) -> list[str]:
        if self.names is None:
            return [] if self.plot else [self.function or self.id]
        return list(self.names)

    @property
    def name(self) -> str:
        return self.variables[-1] if self.variables else "None"

    def named_mistakes(self) -> Sequence[Mistake]:
        return self.mistakes

    def definition_faults(self) -> Faults:
        for name in ("names", "compare", "also_right", "ordered"):
            if isinstance(value := getattr(self, name), str):
                yield f"`{name}` must be a list, as in `{name}=[{value[:30]!r}]`."
        yield from super().definition_faults()
        if not all(isinstance(name, str) and name.isidentifier() for name in self.variables):
            yield "`names` must list the names of variables, each in quotes."
        if not (self.variables or self.plot):
            yield "there is nothing to compare. List `names`, or set `plot=True`."
        if unknown := set(self._ordered) - set(self.variables):
            yield f"`ordered` lists `{min(unknown)}`, which is not among the `names`."
        if not set(self.compare) <= {COEFFICIENTS, STANDARD_ERRORS}:
            yield f'`compare` may list "{COEFFICIENTS}" and "{STANDARD_ERRORS}".'
        if not 0 <= (self.within or 0) < math.inf:
            yield "`within` must be 0 or more."
        for label, _, code in self._other_code():
            if not isinstance(code, str) or python_statements(code) is None:
                yield f"{label} must be valid code for the cell, in quotes."

    def cell_faults(self, source: str) -> Faults:
        yield from marker_faults(source)
        if python_statements(source) is None:
            yield "the solution is not valid Python."

    def key(self, request: KeyRequest) -> VariablesKey:
        names = [*self.variables, *[PLOT] * self.plot]
        solution = _Version("the solution", request.master.workspace(self.id), names)
        others = [
            (mistake, _Version(label, request.master.workspace(self.id, code), names))
            for label, mistake, code in self._other_code()
        ]
        key = VariablesKey(
            **self._key_fields(request),
            for_credit=self.for_credit,
            task=CellTask(names, code_lines(request.master.cell(self.id).starter)),
            forms={name: value.words for name, value in solution.values().items()},
            within=self.within,
            ordered=self._ordered,
            compare=list(self.compare),
            allows_typing=self.typed,
        )
        if request.is_practice:
            _require_comparable(key, solution, request)
        rights = [solution, *(version for mistake, version in others if mistake is None)]
        alterations, moved = self._alterations(key, rights, request)
        key = replace(
            key,
            task=replace(key.task, alterations=alterations),
            unmoved=[name for name in names if name not in moved],
        )

        def variants(versions: list[_Version]) -> list[list[Any]]:
            return [[it.result(), *(it.altered(a) or {} for a in alterations)] for it in versions]

        outcomes = [Outcome(None, 1.0, self.message or "That is it.", variants(rights))]
        for mistake in self.mistakes:
            wrong = variants([version for its, version in others if its is mistake])
            if request.is_practice and any(
                _is_right(replace(key, outcomes=outcomes), it) for it in wrong
            ):
                raise WorkbookError(f'the mistake "{mistake.name}" gives the right answer.')
            outcomes.append(Outcome(mistake.name, mistake.share, mistake.message, wrong))
        return replace(key, outcomes=outcomes)

    def is_another_question(self, rewrite: Rewrite) -> bool:
        before, now = rewrite.before, rewrite.now
        if not (isinstance(before, VariablesKey) and rewrite.is_reworded and before.outcomes):
            return rewrite.is_reworded
        today = from_json(CellResult, now.outcomes[0].variants[0][0])
        return all(before.difference(it[0], today) for it in before.outcomes[0].variants)

    def self_test(self, built: Built) -> Faults:
        yield from super().self_test(built)
        yield from outcome_faults(built.key(self))
        for secret in (secret for secret in built.secrets if not self.typed):
            key: VariablesKey = built.key(self, secret)
            verdict = key.judge(key.attempt(built.workspace(self)))
            if verdict.cause is not Cause.RIGHT:
                yield f"under {secret}, the solution is told: {verdict.message}"

    @property
    def _ordered(self) -> list[str]:
        return self.variables * self.ordered if isinstance(self.ordered, bool) else [*self.ordered]

    def _other_code(self) -> Iterator[tuple[str, Mistake | None, Any]]:
        """Each other version of the cell, with what a message calls it."""
        for number, code in enumerate(self.also_right, 1):
            yield f"entry {number} of `also_right`", None, code
        for mistake in self.mistakes:
            forms = mistake.methods
            for code in forms if isinstance(forms, list | tuple) else [forms]:
                yield f'the mistake "{mistake.name}"', mistake, code

    def _alterations(
        self, key: VariablesKey, rights: "list[_Version]", request: KeyRequest
    ) -> tuple[list[Alteration], set[str]]:
        """Choose alterations that the right answers survive, until they have moved every name."""
        chosen, moved = list[Alteration](), set[str]()
        # One seed for the notebook lets its exercises share their reruns.
        seed = request.seed(request.notebook) % 2**32
        for tries in self._candidates(rights[0], seed, request):
            for alteration in tries:
                if len(moved) < len(key.task.names) and (
                    more := _moved_by(alteration, key, rights) - moved
                ):
                    chosen.append(alteration)
                    moved |= more
                    break
        return chosen, moved

    def _candidates(
        self, solution: "_Version", seed: int, request: KeyRequest
    ) -> Iterator[Iterator[Alteration]]:
        """Groups of alterations, of each of which one is enough."""
        if self.typed:
            return
        files = solution.data_files()
        if self.other_data:
            yield (self._drawn(files, seed + more) for more in range(SEEDS_TO_TRY))
        elif isinstance(request.practice, VariablesKey):
            # The card is a promise, so the grader alters the data in no other way than it did.
            for public in request.practice.task.alterations:
                yield iter([*(replace(public, seed=seed + n) for n in range(SEEDS_TO_TRY)), public])
        elif files:
            # Rows that a small table of look-ups lost would make one kind of merge unlike another.
            rows = {file.name: file.read_bytes().count(b"\n") for file in files}
            largest = sorted(name for name in rows if rows[name] == max(rows.values()))
            for names in [largest] + [sorted(rows)] * (len(largest) < len(rows)):
                for change in (Change.DROP_ROWS, Change.COPY_ROWS, Change.SCALE_NUMBERS):
                    yield iter([Alteration(change.value, seed, names)])

    def _drawn(self, files: list[Path], seed: int) -> Alteration:
        names, rng = {file.stem: file.name for file in files}, np.random.default_rng(seed)
        if unknown := self.other_data.keys() - names.keys():
            raise WorkbookError(
                f"`other_data` names {min(unknown)}, which the solution does not read."
            )
        texts = {
            names[name]: draw(rng).to_csv(index=False, lineterminator="\n", float_format="%.10g")
            for name, draw in self.other_data.items()
        }
        return Alteration(Change.OTHER_DATA.value, seed, sorted(texts), texts)


class _Version:
    """One version of the cell, run after the master's earlier cells."""

    def __init__(self, label: str, workspace: Workspace, names: list[str]) -> None:
        self.label, self.workspace, self._names = label, workspace, names
        self._results: dict[str, Any] = {}

    def result(self) -> Any:
        if (found := self._result(None)).get("error"):
            raise WorkbookError(
                f"{self.label} fails. {found['error'].replace('Your line', 'The line')}"
            )
        if missing := [name for name in self._names if name not in found.get("values", {})]:
            raise WorkbookError(f"{self.label} does not set `{missing[0]}`.")
        return found

    def values(self) -> dict[str, Any]:
        return dict(from_json(CellResult, self.result()).values)

    def altered(self, alteration: Alteration) -> Any:
        """None if it does not survive."""
        found = self._result(alteration)
        is_whole = len(found.get("values", {})) == len(self._names) and not found.get("error")
        return found if is_whole else None

    def data_files(self) -> list[Path]:
        """The tables that it reads, but for those that come with a library."""
        variables = [name for name in self._names if name != PLOT]
        rerun = self.workspace.reruns.on(None)
        read = rerun.run(self.workspace.flow, variables, draws=PLOT in self._names).files
        libraries = (Path(sys.prefix).resolve(), Path(np.__file__).resolve().parents[1])
        return sorted(
            file
            for file in map(Path.resolve, read)
            if file.suffix.lower() in TABLE_SUFFIXES
            and (file.parent in data_folders() or not any(map(file.is_relative_to, libraries)))
        )

    def _result(self, alteration: Alteration | None) -> Any:
        if repr(alteration) not in self._results:
            result = result_of(self.workspace, self._names, alteration, strictly=True)[0]
            self._results[repr(alteration)] = shortened(as_json(result))
        return self._results[repr(alteration)]


def _require_comparable(key: VariablesKey, solution: _Version, request: KeyRequest) -> None:
    values = solution.values()
    if isinstance(plot := values.get(PLOT), Plot) and plot.is_empty:
        raise WorkbookError("the solution draws no points, lines, bars or boxes to compare.")
    if fault := key.difference(solution.result(), CellResult(values)):
        raise WorkbookError(f"{fault.message} Take it out of `names`.")
    again = replace(solution.workspace, reruns=request.master.second_reruns)
    if fault := key.difference(solution.result(), result_of(again, key.task.names, None)[0]):
        raise WorkbookError(
            "the solution gives another result each time that it runs. Seed its random draws, or "
            "set `within`."
        )


def _moved_by(alteration: Alteration, key: VariablesKey, rights: list[_Version]) -> set[str]:
    """The names whose right values, typed in, would be wrong on the altered data."""
    if not all(version.altered(alteration) for version in rights):
        return set()
    before, after = rights[0].result()["values"], rights[0].altered(alteration)["values"]
    lost = as_json(Scalar(None))
    if any(after[name] == lost != before[name] for name in after):
        return set()

    def is_moved(name: str) -> bool:
        forms = _AS_TYPED if len(str(before[name])) < 2_000 else _AS_TYPED[:1]
        typed = ({"values": {name: shortened(before[name], form)}} for form in forms)
        right = {"values": {name: after[name]}}
        return all(key.difference(right, from_json(CellResult, it)) for it in typed)

    return set(filter(is_moved, after))


def _is_right(key: VariablesKey, variant: list[Any]) -> bool:
    return key.judge(Attempt(variant)).cause is Cause.RIGHT
