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
    changes_of,
    code_to_run,
    exercise_of,
    grade_id,
    is_answer,
    is_check,
    points_of,
)
from course_lib.notebook.recognition import is_released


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
    notebook: NotebookNode, answers: Collection[str], failed: Collection[int] = ()
) -> set[int]:
    """List the positions, among the code cells, of those that need not run.

    `answers` are the names that are judged at the end. The cells in `failed` did not finish.
    """
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if any(usage_of(code_to_run(cell)).reaches_any_name for cell in cells):
        return set()
    # A TA reads a written answer beside the results that it discusses.
    is_read = any(is_answer(cell) and points_of(cell) for cell in notebook.cells)
    flow = _Flow(cells, shows_results=is_read)
    steps = [flow.step(cell, has_failed=index in failed) for index, cell in enumerate(cells)]
    wanted, needless = flow.reached(set(answers)), set()
    for index, step in reversed(list(enumerate(steps))):
        aliases = (earlier.shared for earlier in steps[:index] if earlier.shared & wanted)
        if step.must_run or step.binds & wanted or step.alters & wanted.union(*aliases):
            wanted = (wanted - step.replaces) | step.reads
        else:
            needless.add(index)
    return needless


class _Flow:
    """Follows the names through a notebook, from its top."""

    def __init__(self, cells: Sequence[NotebookNode], *, shows_results: bool) -> None:
        self._shows_results = shows_results
        self._answers = {grade_id(cell): cell.source for cell in cells if is_answer(cell)}
        self._carried: dict[str, set[str]] = defaultdict(set)  # what using each name may read
        self._set_by_calls: set[str] = set()
        self._stateless: set[str] = set()
        self._data: set[str] = set()  # all other names that have been set
        self._from_student: set[str] = set()  # the names whose values depend on their work

    def reached(self, names: set[str]) -> set[str]:
        while more := set().union(*(self._carried[name] for name in names)) - names:
            names = names | more
        return names

    def step(self, cell: NotebookNode, *, has_failed: bool) -> _Step:
        if is_check(cell):
            answer = usage_of(self._answers.get(exercise_of(cell), ""))
            reads = self.reached(usage_of(cell.source).reads | answer.binds | answer.alters)
            return _Step(reads, set(), set(), set(), must_run=True, shared=set())
        usage = usage_of(code_to_run(cell))
        watched = changes_of(cell) if is_released(cell) else None
        is_own, reads = watched is None, self.reached(usage.reads)
        data = reads & self._data
        self._set_by_calls |= usage.set_later
        alters = usage.alters | set(watched or ()) | (reads & self._set_by_calls)
        uses_work = bool(reads & self._from_student) or (is_own and usage.defines_code)
        from_student = usage.binds | alters if uses_work or is_own else set()
        if uses_work or is_own:
            alters |= data  # the build saw only what the solutions do
        from_student |= data if uses_work else set()
        acts_beyond_names = usage.imports or bool(alters & {SURROUNDINGS, *self._stateless})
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
