"""Which statements of a notebook its variables come from."""

import ast
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import lru_cache

from course_lib.checks.reruns.effects import IMPORT_PATH, RANDOM_STATE, Body, Effects, effects_of
from course_lib.magics import python_statements

_NEVER_RERUN = {"check", "hint", "display", "print"}


class Role(StrEnum):
    """What a cell is to the answer that is being tried."""

    EARLIER = auto()
    ANSWER = auto()
    SOLUTION = auto()  # the master's cell for an earlier exercise
    SUPERSEDED = auto()  # the student's work on that exercise


@dataclass(frozen=True)
class CodeCell:
    source: str
    role: Role = Role.EARLIER
    exercise: str = ""  # whose work it holds, where that is known
    failed_at: int | None = None  # the line at which it stopped


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    source: str  # of its cell
    effects: Effects
    text: str


@dataclass(eq=False)
class Use:
    """A statement at its place in a notebook, with the statements that it takes its inputs from."""

    statement: Statement
    cell: CodeCell
    position: int
    inputs: "dict[str, Use | None]"
    outputs: set[str]
    fingerprint: int = field(init=False)  # equal for the same code on the same inputs

    def __post_init__(self) -> None:
        origins = sorted((name, use.fingerprint) for name, use in self.inputs.items() if use)
        self.fingerprint = hash((self.statement.text, *origins))


class DataFlow:
    """Follows each variable through the cells, in the order given."""

    def __init__(
        self, cells: Sequence[CodeCell], left_out: Set[tuple[int, Statement]] = frozenset()
    ) -> None:
        self._cells, self._left_out = cells, left_out
        self.uses: list[Use] = []
        self._last: dict[str, Use] = {}
        self._bodies: dict[str, Body] = {}
        self._imports: set[str] = set()
        self._streams: set[str] = set()
        self._aliases: list[set[str]] = []
        for cell in cells:
            for statement in statements_of(cell.source):
                has_run = (
                    cell.failed_at is None or (statement.node.end_lineno or 0) < cell.failed_at
                )
                # Below a stop, the grader still runs definitions.
                is_kept = has_run or statement.effects.imports or _only_defines(statement)
                if is_kept and (id(cell), statement) not in left_out:
                    self._add(statement, cell)

    def without(self, use: Use) -> "DataFlow":
        return DataFlow(self._cells, {*self._left_out, (id(use.cell), use.statement)})

    def origins(self, names: Iterable[str]) -> dict[str, Use | None]:
        """What last set these names, and the variables that any functions among them read."""
        return {name: self._last.get(name) for name in self._through_functions(set(names))}

    def answer(self) -> list[Use]:
        """The statements of the answer's own cells, but for those that only report."""
        return [it for it in self.uses if it.cell.role is Role.ANSWER and not _reports(it)]

    def behind(self, names: Iterable[str], *, with_answer: bool = False) -> list[Use]:
        """Every statement that these names come from, in order."""
        waiting = [*self.origins(names).values(), *(self.answer() if with_answer else ())]
        found: set[Use] = set()
        while waiting:
            if (use := waiting.pop()) and use not in found:
                found.add(use)
                waiting += use.inputs.values()
        return sorted(found, key=lambda use: use.position)

    def _add(self, statement: Statement, cell: CodeCell) -> None:
        effects = statement.effects
        reads = self._through_functions(effects.reads)
        changes = set() if _only_defines(statement) else self._changed_by(effects, reads)
        outputs = effects.sets | changes
        if cell.role is Role.SUPERSEDED and self._would_undo_solution(outputs, reads | changes):
            return
        inputs = {name: self._last.get(name) for name in reads | changes}
        use = Use(statement, cell, len(self.uses), inputs, outputs)
        self.uses.append(use)
        self._last |= dict.fromkeys(outputs, use)
        self._bodies = {n: it for n, it in self._bodies.items() if n not in effects.sets}
        self._bodies |= effects.defines
        self._imports = (self._imports - effects.sets) | effects.imports
        self._streams = (self._streams - effects.sets) | effects.streams
        self._aliases = [group - effects.sets for group in self._aliases]
        for group in effects.aliases:
            self._aliases.append(group.union(*(it for it in self._aliases if it & group)))

    def _through_functions(self, names: set[str]) -> set[str]:
        found = set(names)
        while more := {n for it in self._bodies_of(found) for n in it.effects.reads} - found:
            found |= more
        return found

    def _bodies_of(self, names: set[str]) -> list[Body]:
        return [self._bodies[name] for name in names & self._bodies.keys()]

    def _changed_by(self, effects: Effects, reads: set[str]) -> set[str]:
        bodies = self._bodies_of(reads)
        changes = effects.changes.union(reads & self._streams, *(b.effects.changes for b in bodies))
        if RANDOM_STATE in reads and RANDOM_STATE in self._last:
            changes.add(RANDOM_STATE)
        for called, given in effects.calls.items():
            inner = self._bodies_of(self._through_functions({called}))
            if any(body.changes_arguments for body in inner):
                changes |= given
        changes = changes.union(*(group for group in self._aliases if group & changes))
        if changes & self._imports & {"sys", "path"}:  # the second by `from sys import path`
            changes.add(IMPORT_PATH)
        return changes - self._imports

    def _would_undo_solution(self, outputs: set[str], reads: set[str]) -> bool:
        """Superseded work may add variables of its own, and leaves the others as they are."""
        roles = {name: self._last[name].cell.role for name in outputs & self._last.keys()}
        return any(
            role is Role.SOLUTION or (role is Role.EARLIER and name in reads)
            for name, role in roles.items()
        )


@lru_cache(maxsize=512)
def statements_of(source: str) -> list[Statement]:
    """A cell that cannot be read has none."""
    try:
        nodes = python_statements(source) or []
        return [Statement(node, source, effects_of(node), ast.unparse(node)) for node in nodes]
    except (RecursionError, ValueError):
        return []


def _only_defines(statement: Statement) -> bool:
    return isinstance(statement.node, ast.FunctionDef | ast.ClassDef)


def _reports(use: Use) -> bool:
    match use.statement.node:
        case ast.Raise():
            return True
        case ast.Expr(value=ast.Call(func=ast.Name(id=name))):
            return name in _NEVER_RERUN and not use.outputs
    return False
