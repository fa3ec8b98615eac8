"""The search for one or two small edits that make the answer right."""

import ast
import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from course_lib.tutor.edits import edits_for
from course_lib.tutor.edits.calls import NOT_PASSED
from course_lib.tutor.edits.edit import Edit, Scene
from course_lib.tutor.evidence.origin import failing_statements
from course_lib.tutor.evidence.placing import placed
from course_lib.tutor.evidence.steps import Substitution, cleared_by, substitutions
from course_lib.tutor.report import Standing
from course_lib.tutor.running.trials import Reached, Trials

CHANCE_COST = 3.4  # above this, an edit may well give the right letter or count by chance
PAIRED_COST = 3.05  # edits up to this are also tried in pairs, with nothing to guide the choice
MAX_LEADS = 8
EVASIONS = ("option", "extra step")  # kinds of edit that can end any exception


@dataclass
class Lead:
    """An edit that gets further than the student's code, though not all the way."""

    edit: Edit
    reached: Reached
    is_sure: bool


@dataclass
class Found:
    mend: tuple[Edit, ...] = ()  # edits that together make the answer right
    bypass: tuple[Edit, ...] = ()  # likewise, but with a stage's right value put in
    leads: list[Lead] = field(default_factory=list)
    evident: list[Edit] = field(default_factory=list)  # needed on their face, whatever they mend


Candidate = tuple[float, tuple[Edit, ...], Reached]


class Search:
    """Takes candidates in order of cost from several streams. Each lead opens a stream of pairs."""

    def __init__(self, scene: Scene, trials: Trials) -> None:
        self._scene, self._trials, self._found = scene, trials, Found()
        self._cleared = cleared_by(scene, trials.start.stages)
        self._streams: list[tuple[float, int, Candidate, Iterator[Candidate]]] = []
        self._arrivals = count()
        self._suspects: set[Any] | None = None
        self._edits = edits_for(scene)
        self._found.evident = [e for e in self._edits if e.fault is NOT_PASSED and e.cost < 2]
        self._stages = sorted(substitutions(scene, trials), key=lambda edit: edit.cost)

    def run(self) -> Found:
        trials, start = self._trials, self._trials.start
        kept = trials.left // 2
        for edit in self._stages:
            if trials.left < kept:
                break
            if self._is_suspect(edit):
                self._try((edit,), start)
        self._edits.sort(key=self._cost)
        # An exception ends only if something before it changes.
        failing = failing_statements(self._scene, trials.runs[trials.probe].error)
        causes = self._scene.flow.behind(failing) | {*failing}
        singles = [(self._cost(e) + 3 * self._misses(e, causes), (e,), start) for e in self._edits]
        self._open(iter(sorted(singles, key=lambda candidate: candidate[0])))
        for lead in self._found.leads:
            self._follow(lead)
        if trials.expected.is_continuous:
            self._open(self._blind_pairs())
        while self._streams and not trials.is_spent and not self._found.mend:
            _, _, (_, edits, since), stream = heapq.heappop(self._streams)
            self._open(stream)
            if new_lead := self._try(edits, since):
                self._follow(new_lead)
        if len(self._found.mend) == 1:
            self._found.mend = (placed(self._scene, trials, *self._found.mend),)
        return self._found

    def _try(self, edits: tuple[Edit, ...], since: Reached) -> Lead | None:
        changes = {node: new for edit in edits for node, new in edit.changes.items()}
        if len(changes) < sum(len(edit.changes) for edit in edits):
            return None
        reached = self._trials.attempt(changes, since)
        if reached is None:
            return None
        if reached.is_right:
            self._mended(edits)
        elif len(edits) == 1 and (lead := self._lead(edits[0], reached)):
            self._found.leads.append(lead)
            return lead
        return None

    def _mended(self, edits: tuple[Edit, ...]) -> None:
        found = self._found
        if not any(isinstance(edit, Substitution) for edit in edits):
            if self._trials.expected.is_continuous or all(e.cost <= CHANCE_COST for e in edits):
                found.mend = edits
            else:
                found.bypass = found.bypass or edits
        elif len(edits) == 1:
            [node] = edits[0].changes
            inside = self._scene.flow.behind([node]) | {self._scene.program.statement_of(node)}
            # A part of an expression does as well as the whole if the rest happens to be 1.
            wholes = [whole for edit in found.bypass[:1] for whole in edit.changes]
            is_part = not {*self._scene.program.ancestors(node)}.isdisjoint(wholes)
            if self._suspects is None or (inside < self._suspects and not is_part):
                self._suspects, found.bypass = inside, edits
        elif not found.bypass:
            found.bypass = edits

    def _lead(self, edit: Edit, reached: Reached) -> Lead | None:
        start, program = self._trials.start, self._scene.program
        is_substitution = isinstance(edit, Substitution)
        if reached.is_akin or (
            not start.ran and reached.ran and reached.verdict is None and not reached.stages
        ):
            return None if is_substitution else Lead(edit, reached, is_sure=False)
        if (start.ran and not reached.ran) or self._spoils_a_stage(edit, reached):
            return None
        if reached.distance == math.inf > start.distance and not reached.mistake:
            return None  # the result has lost its form
        is_idle = start.distance < math.inf and math.isclose(reached.distance, start.distance)
        if is_idle and not is_substitution:
            return None  # a step that leaves the result as it was is not what it lacked
        given = getattr(edit, "stage", None)
        gained = [s for s in reached.stages if s not in start.stages and s is not given]
        more_calls = reached.right_calls > start.right_calls
        # Outside a branch, an edit that mends only some calls has just hit on their numbers.
        in_branch = program.enclosing(edit.shown[0], ast.If | ast.IfExp) is not None
        mends_a_branch = more_calls and in_branch and self._trials.expected.is_continuous
        if mends_a_branch or any(stage.is_continuous for stage in gained):
            return Lead(edit, reached, is_sure=not self._is_hollow(edit, reached))
        now_runs = reached.ran and not start.ran and not is_substitution
        is_news = gained or more_calls or reached.mistake or now_runs
        return Lead(edit, reached, is_sure=False) if is_news else None

    def _is_hollow(self, edit: Edit, reached: Reached) -> bool:
        """Whether an edit may have gained a right value without mending anything."""
        start = self._trials.start
        if not start.ran:  # without the part that fails, the code goes on to what was right anyway
            return edit.fault.kind in EVASIONS
        # An option can shrink an interval to its center, and an argument can be centered anywhere.
        names = {getattr(node, "id", None) for node in edit.changes}
        is_cheap = edit.fault.kind == "option" or names <= self._scene.arguments.keys()
        return is_cheap and reached.distance > start.distance

    def _spoils_a_stage(self, edit: Edit, reached: Reached) -> bool:
        """An edit may build on a right value, but not lose it."""
        news = [new for new in edit.changes.values() if isinstance(new, ast.AST)]
        kept = {part for new in news for part in ast.walk(new)}
        before = self._trials.start.stages.items()
        return any(s not in reached.stages and kept.isdisjoint(nodes) for s, nodes in before)

    def _follow(self, lead: Lead) -> None:
        leads = [other for other in self._found.leads if other.is_sure == lead.is_sure]
        rank = leads.index(lead)
        if rank >= MAX_LEADS or (
            self._suspects is not None and isinstance(lead.edit, Substitution)
        ):
            return
        cleared = cleared_by(self._scene, lead.reached.stages) if lead.is_sure else set()
        first = self._cost(lead.edit)
        surcharge = (0.9 if lead.is_sure else 1.6) + 0.4 * rank + 0.25 * first
        since = lead.reached
        since.stages = self._trials.start.stages | since.stages
        seconds = [*self._stages, *self._edits] if self._suspects is None else self._edits
        self._open(
            (max(self._cost(edit), first / 2) + surcharge, (lead.edit, edit), since)
            for edit in seconds
            if not cleared.issuperset(edit.changes)
        )

    def _blind_pairs(self) -> Iterator[Candidate]:
        likely = [edit for edit in self._edits if self._cost(edit) <= PAIRED_COST][:80]
        pairs = [(a, b) for place, a in enumerate(likely) for b in likely[place + 1 :]]
        pairs.sort(key=lambda pair: pair[0].cost + pair[1].cost)
        return ((1.3 * (a.cost + b.cost), (a, b), self._trials.start) for a, b in pairs)

    def _open(self, stream: Iterator[Candidate]) -> None:
        if candidate := next(stream, None):
            heapq.heappush(self._streams, (candidate[0], next(self._arrivals), candidate, stream))

    def _is_suspect(self, edit: Edit) -> bool:
        return not self._misses(edit, self._suspects or set())

    def _misses(self, edit: Edit, suspects: set[Any]) -> bool:
        statements = map(self._scene.program.statement_of, (*edit.changes, edit.shown[0]))
        return bool(suspects) and suspects.isdisjoint(statements)

    def _cost(self, edit: Edit) -> float:
        """Code that a right stage vouches for, or that comes after the fault, is tried last."""
        standing = self._scene.standings.get(self._scene.program.statement_of(edit.shown[0]))
        return (
            edit.cost
            + {Standing.SOUND: 2.5, Standing.SPOILED: -1, None: 0}.get(standing, 0)
            + (3 if self._trials.start.ran else 1.5) * self._cleared.issuperset(edit.changes)
            + 4 * (not self._is_suspect(edit))
        )
