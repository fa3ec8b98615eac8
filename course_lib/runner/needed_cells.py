"""Which lesson cells a run can leave out, since nothing that the student wrote rests on them.

A lesson's simulations and figures take nearly all of its time, and few answers use them. Every
cell of the student's runs, and so does any lesson cell that the build did not watch.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

from course_lib.notebook.cell_usage import Usage, usage_of
from course_lib.notebook.cells import (
    SURROUNDINGS,
    UNSEEDED_STREAM,
    changes_of,
    check_id,
    code_to_run,
    grade_id,
    has_work_to_read,
    is_check,
)
from course_lib.notebook.recognition import is_released
from course_lib.runner.interface import Probe


@dataclass(frozen=True)
class _Step:
    """A cell, with what it reaches through the functions that it calls."""

    reads: set[str]
    binds: set[str]
    replaces: set[str]  # no earlier value of these outlives the cell
    alters: set[str]
    must_run: bool
    shared: set[str]  # of a student's cell: names that may now hold the same object


def needless_cells(
    notebook: NotebookNode, probes: Sequence[Probe], failed: Collection[int] = ()
) -> set[int]:
    """List the positions, among the code cells, of those that need not run.

    The cells in `failed` did not finish.
    """
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if any(probe.kind.READS_ANY_NAME for probe in probes):
        return set()
    # A TA reads a written answer beside the results that it discusses.
    flow = _Flow(probes, shows_results=has_work_to_read(notebook.cells))
    steps = [flow.step(cell, has_failed=index in failed) for index, cell in enumerate(cells)]
    wanted, needless = set().union(*map(flow.read_by, probes)), set()
    for index, step in reversed(list(enumerate(steps))):
        aliases = (earlier.shared for earlier in steps[:index] if earlier.shared & wanted)
        if step.must_run or step.binds & wanted or step.alters & wanted.union(*aliases):
            if usage_of(code_to_run(cells[index])).reaches_any_name:
                return set()
            wanted = (wanted - step.replaces) | step.reads
        else:
            needless.add(index)
    return needless


class _Flow:
    """Follows the names through a notebook, from its top."""

    def __init__(self, probes: Sequence[Probe], *, shows_results: bool) -> None:
        self._shows_results = shows_results
        self._probes = {check_id(probe.exercise): probe for probe in probes}
        self._carried: dict[str, set[str]] = defaultdict(set)  # what using each name may read
        self._set_by_calls: set[str] = set()
        self._unnamed = {SURROUNDINGS}  # what later code can rest on without naming it
        self._stateless: set[str] = set()
        self._data: set[str] = set()  # all other names that have been set
        self._from_student: set[str] = set()  # the names whose values depend on their work

    def reached(self, names: set[str]) -> set[str]:
        while more := set().union(*(self._carried[name] for name in names)) - names:
            names = names | more
        return names

    def read_by(self, probe: Probe) -> set[str]:
        """What judging an answer reads, here. A fixed answer is looked at, and never called."""
        names = {probe.function, *probe.names}
        return self.reached(names) if probe.kind.HAS_UNSEEN_DATA else names

    def step(self, cell: NotebookNode, *, has_failed: bool) -> _Step:
        if is_check(cell):
            probe = self._probes.get(str(grade_id(cell)))
            reads = self.read_by(probe) if probe else set()
            return _Step(reads, set(), set(), set(), must_run=True, shared=set())
        usage = usage_of(code_to_run(cell))
        watched = changes_of(cell) if is_released(cell) else None
        is_own, reads = watched is None, self.reached(usage.reads)
        data = reads & self._data
        self._set_by_calls |= usage.set_later
        self._unnamed |= {UNSEEDED_STREAM} if is_own and usage.may_seed else set()
        alters = usage.alters | set(watched or ()) | (reads & self._set_by_calls)
        uses_work = bool(reads & self._from_student) or (is_own and usage.defines_code)
        from_student = usage.binds | alters if uses_work or is_own else set()
        if uses_work or is_own:
            alters |= data  # the build saw only what the solutions do
        from_student |= data if uses_work and is_own else set()
        acts_beyond_names = usage.imports or bool(alters & (self._unnamed | self._stateless))
        replaces = set() if has_failed else usage.sets
        self._from_student = (self._from_student - replaces) | from_student
        self._follow(usage, reads, replaces, alters)
        return _Step(
            reads,
            usage.binds,
            replaces,
            alters,
            must_run=is_own or acts_beyond_names or (uses_work and self._shows_results),
            shared=(data | usage.binds) - self._stateless if is_own else set(),
        )

    def _follow(self, usage: Usage, reads: set[str], replaces: set[str], alters: set[str]) -> None:
        """A cell may store any function that it defines or reads in any name that it writes."""
        carried = usage.used_later.union(*(self._carried[name] for name in reads))
        for name in replaces:
            self._carried[name] = set()
        for name in usage.binds | alters:
            self._carried[name] |= carried
        self._stateless = (self._stateless - usage.binds) | usage.stateless
        self._data = (self._data | usage.binds | alters) - self._stateless
