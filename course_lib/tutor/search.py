"""The search for a few small changes that make the answer right."""

import ast
import heapq
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, count
from typing import Any

from course_lib.checks.results import plain
from course_lib.tutor.candidates import Assessment, Candidate, merged
from course_lib.tutor.flat import close
from course_lib.tutor.locating import Substitution, substitutions, suspects
from course_lib.tutor.mutation import mutations_of
from course_lib.tutor.mutation.advice import COMMON, OBVIOUS, RARE
from course_lib.tutor.mutation.mutations import Mutation
from course_lib.tutor.program import names_in

# Work is counted, so that a busy machine finds what an idle one does. See `Executor.work`.
BUDGET = 3_000_000  # for the steps' values, and for a simpler repair
HOPELESS, HOPEFUL = 2, 3  # budgets for the whole search, before and after anything is gained
MAX_LEADS = 8  # of each strength, from one candidate
MAX_PAIRED = 60  # the commonest mutations, which are also tried two at a time
MANY_CALLS = 10  # on so many, two common changes do not give the right letters by chance
TRACING = 30  # what it costs to trace a candidate, in mutants

Change = tuple[Mutation, ...]


@dataclass
class Proofs:
    """What the runs showed of the student's own program."""

    repair: Change = ()  # together, these make every result right
    # Each of these makes the result right, or a later step.
    substitutions: list[tuple[tuple[Substitution, ...], Assessment]] = field(default_factory=list)
    # Each of these gains a step, or gives the results of a named mistake.
    advances: list[tuple[Mutation, Assessment]] = field(default_factory=list)


@dataclass
class _Branch:
    """The changes that are still to be tried on one candidate."""

    changes: Iterator[tuple[Candidate, Change]]
    stride: float  # the longer it is, the fewer turns the branch gets
    turns: int = 0
    leads: Counter[bool] = field(default_factory=Counter)  # so far, by whether they were strong


class Search:
    """Tries mutants, the likeliest first. One that gets further is the start of a new branch."""

    def __init__(self, original: Candidate, until: float, max_mutations: int) -> None:
        self.proofs = Proofs()
        self._original, self._until, self._max_mutations = original, until, max_mutations
        self._budgets = HOPELESS
        self._queue: list[tuple[float, int, _Branch]] = []
        self._arrivals = count()
        self._results: set[str] = set()  # of the leads, since two that agree lead the same way
        self._likeliest: list[Mutation] = []

    def run(self) -> None:
        self._enqueue(_Branch(self._from_original(), 1))
        while self._queue and not self.proofs.repair and not self._is_past(self._budgets * BUDGET):
            branch = heapq.heappop(self._queue)[2]
            if found := next(branch.changes, None):
                branch.turns += 1
                self._enqueue(branch)
                self._try(branch, *found)
        self._simplify()

    def _is_past(self, work: int) -> bool:
        return self._original.executor.work > work or time.monotonic() > self._until

    def _enqueue(self, branch: _Branch) -> None:
        turn = (TRACING + branch.turns) * branch.stride
        heapq.heappush(self._queue, (turn, next(self._arrivals), branch))

    def _from_original(self) -> Iterator[tuple[Candidate, Change]]:
        original = self._original
        for mutation in _in_order(original, self._narrowed_suspects()):
            if mutation.rarity <= COMMON and self._max_mutations > 1:
                self._likeliest.append(mutation)
            elif self._likeliest and not any(b.stride == 2 for _, _, b in self._queue):
                self._enqueue(_Branch(self._pairs(self._likeliest[:MAX_PAIRED]), 2))
                self._likeliest = []
            yield original, (mutation,)

    def _narrowed_suspects(self) -> set[Any]:
        """If a step's right value makes the result right, the fault lies behind that place."""
        original = self._original
        suspected = suspects(original)
        for given in () if original.trace.error else substitutions(original):
            if self._is_past(BUDGET):
                break
            behind = suspects(original, [each.node for each in given])
            is_wider = (
                any(r.is_right for _, r in self.proofs.substitutions) and not behind < suspected
            )
            result = None if is_wider else original.attempt(merged(given))
            if result and (result.is_right or _leads_on(original, given, result)):
                self.proofs.substitutions.append((given, result))
                suspected = behind if result.is_right else suspected
                self._budgets = HOPEFUL
        return suspected

    def _pairs(self, mutations: list[Mutation]) -> Iterator[tuple[Candidate, Change]]:
        """For two faults that hide each other, so that neither's repair shows a gain."""
        for pair in combinations(mutations, 2):
            if not pair[0].replacements.keys() & pair[1].replacements.keys():
                yield self._original, pair

    def _from_lead(self, parent: Candidate, change: Change) -> Iterator[tuple[Candidate, Change]]:
        candidate = parent.extended(change)
        if candidate.assessment.is_right:  # as a mutant it was stopped for a large number
            self._repaired(candidate.mutations)
            return
        yield from ((candidate, (each,)) for each in _in_order(candidate, suspects(candidate)))

    def _try(self, branch: _Branch, candidate: Candidate, change: Change) -> None:
        if unread_after(candidate, change) & {*candidate.program.parameters}:
            return  # no repair ignores an argument
        result = candidate.attempt(merged(change))
        if result is None:
            return
        whole = (*candidate.mutations, *change)
        is_strong = _is_advance(candidate, result)
        if result.is_right:
            self._repaired(whole)
        elif len(whole) == 1 and is_strong:
            self.proofs.advances.append((whole[0], result))
        is_lead = is_strong or _may_be_advance(candidate, change, result)
        if is_lead and not result.is_right and len(whole) < self._max_mutations:
            self._follow(branch, candidate, change, result, is_strong)

    def _repaired(self, change: Change) -> None:
        unlikely = [mutation for mutation in change if mutation.rarity > OBVIOUS]
        most = 1 + (len(self._original.trace.runs) >= MANY_CALLS)
        is_plain = len(unlikely) <= most and all(each.rarity == COMMON for each in unlikely)
        # Among so many mutants, one will give the right letters or counts by chance.
        if self._original.expected.is_continuous or is_plain:
            self.proofs.repair = change

    def _follow(
        self,
        branch: _Branch,
        parent: Candidate,
        change: Change,
        result: Assessment,
        is_strong: bool,
    ) -> None:
        outcome = repr((result.run.error or plain(result.run.result), sorted(result.right_calls)))
        if outcome in self._results or branch.leads[is_strong] >= MAX_LEADS:
            return
        self._results.add(outcome)
        branch.leads[is_strong] += 1
        is_sure = is_strong or change[0].rarity == OBVIOUS
        self._budgets = HOPEFUL if is_sure else self._budgets
        stride = branch.stride * branch.leads[is_strong] * (0.7 if is_sure else 1.5)
        self._enqueue(_Branch(self._from_lead(parent, change), stride))

    def _simplify(self) -> None:
        """Two changes may do the work of one, and then the first is no fault at all."""
        original, repair = self._original, self.proofs.repair
        if len(repair) < 2 or original.trace.error:
            return
        lines = {mutation.shown[0].lineno for mutation in repair}
        near = {s for s in original.trace.executed if lines & {*range(s.lineno, s.end_lineno + 1)}}
        enough = original.executor.work + BUDGET
        for mutation in _mutations_in(original, near):
            if self._is_past(enough):
                return
            result = original.attempt(mutation.replacements)
            if result and result.is_right:
                self.proofs.repair = (mutation,)
                return


def _in_order(candidate: Candidate, suspected: set[Any]) -> Iterator[Mutation]:
    """The suspects' mutations, and the commonest others, in case a right value misled."""
    trace = candidate.trace
    # Right values may have been unpacked into each other's names.
    targets = (s.targets[0] for s in trace.live if type(s) is ast.Assign and s not in suspected)
    yield from mutations_of(trace, (each for each in targets if isinstance(each, ast.Tuple)))
    first = _mutations_in(candidate, suspected)
    yield from (mutation for mutation in first if mutation.rarity < RARE)
    others = _mutations_in(candidate, candidate.trace.executed - suspected)
    yield from (mutation for mutation in others if mutation.rarity <= COMMON)
    if candidate.expected.is_continuous:  # or none would count as a repair
        yield from (mutation for mutation in first if mutation.rarity == RARE)


def _mutations_in(candidate: Candidate, statements: set[Any]) -> list[Mutation]:
    program, trace = candidate.program, candidate.trace
    return mutations_of(trace, (n for n in trace.live if program.statement_of(n) in statements))


def _leads_on(before: Candidate, given: tuple[Substitution, ...], after: Assessment) -> bool:
    """Whether a step's right value, given to a variable, makes a later step right."""
    first, *others = given

    def is_new(node: Any) -> bool:
        return node is not first.node and not isinstance(node, ast.Name)

    is_variable = isinstance(before.program.parent[first.node], ast.Assign) and not others
    own = first.step.forms[before.trace.call][0]  # another step may be the same numbers
    missing = (step for step in before.missing if not close(step.forms[before.trace.call][0], own))
    # A value that is only passed on, or a step that comes earlier, says nothing of the variable.
    order = before.expected.steps.index
    later = (step for step in missing if order(step) > order(first.step))
    gained = (step for step in later if any(map(is_new, after.steps.get(step, ()))))
    return is_variable and not first.step.is_output and any(s.is_continuous for s in gained)


def _is_advance(before: Candidate, after: Assessment) -> bool:
    """Whether a mutant has something right that is too exact to be chance, and loses nothing."""
    had, is_exact = before.assessment, before.expected.is_continuous
    gains_a_step = any(step.is_continuous and step not in had.steps for step in after.steps)
    is_named = is_exact and bool(after.mistake) and not had.mistake
    has_more_calls = is_exact and after.right_calls > had.right_calls
    keeps_all = all(step in after.steps for step in had.steps if step.is_continuous)
    return keeps_all and (is_named or has_more_calls or gains_a_step)


def _may_be_advance(before: Candidate, change: Change, after: Assessment) -> bool:
    """Whether a mutant gets past an exception, or comes within one operation of the result."""
    trace, run, is_obvious = before.trace, after.run, change[0].rarity == OBVIOUS
    if run.error:
        errors = (trace.error, run.error)
        old, new = ([s.lineno for s in trace.statements_under_way(each)] for each in errors)
        return bool(old) and (new > old or (is_obvious and str(run.error) != str(trace.error)))
    results = (before.assessment.run.result, run.result)
    # A change that does nothing would be carried into the repair, and be called a fault.
    is_obvious = is_obvious and repr(plain(results[0])) != repr(plain(results[1]))
    if trace.error or is_obvious or after.mistake or any(s in before.missing for s in after.steps):
        return True
    was_near, is_near = (before.expected.is_nearly_right(trace.call, each) for each in results)
    return is_near and not was_near


def unread_after(candidate: Candidate, change: Change) -> set[str]:
    """The names that the program reads, and a mutant no longer does."""
    replacements = merged(change)
    news = [part for new in replacements.values() for part in (new if type(new) is list else [new])]
    dropped = set[str]().union(*map(names_in, replacements)).difference(*map(names_in, news))
    if not dropped:
        return dropped
    gone = {part for node in replacements for part in ast.walk(node)}
    names = (n for n in candidate.trace.live if isinstance(n, ast.Name) and n not in gone)
    return dropped - {name.id for name in names if isinstance(name.ctx, ast.Load)}
