"""Answers that are judged from a notebook's code: cells, and work that builds on a wrong answer."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from nbformat import NotebookNode

from course_lib.checks.attempts import Attempt
from course_lib.checks.reruns.slicing import CodeCell, DataFlow, Role
from course_lib.checks.verdicts import Cause
from course_lib.magics import python_statements
from course_lib.notebook.cells import (
    check_id,
    code_to_run,
    exercise_of,
    grade_id,
    is_answer,
    is_check,
)
from course_lib.notebook.recognition import is_released
from course_lib.runner.cell_runner import CellRunner
from course_lib.runner.clock import OutOfTime
from course_lib.runner.interface import AfterSolutions, Probe, Run
from course_lib.runner.session import Stopped


def cells_for(runner: CellRunner, exercise: str, position: int) -> list[CodeCell]:
    """The cells above `position`. A cell that the student added belongs to the next check.

    Lesson cells below the exercise's check are left out, since one may supply its answer.
    """
    found, owner = list[CodeCell](), ""
    check = check_position(runner, exercise)
    for at, cell in reversed(list(enumerate(runner.cells))):
        owner = str(exercise_of(cell)) if is_check(cell) else owner
        own = str(grade_id(cell)) if is_answer(cell) else "" if is_released(cell) else owner
        is_supplied = not own and at > check
        if at < position and not is_supplied and (code_to_run(cell).strip() or is_answer(cell)):
            role = Role.ANSWER if own == exercise else Role.EARLIER
            found.append(CodeCell(cell.source, role, own, _stopped_line(runner, at)))
    return found[::-1]


def check_position(runner: CellRunner, exercise: str) -> int:
    ids = [grade_id(cell) for cell in runner.cells]
    return ids.index(check_id(exercise)) if check_id(exercise) in ids else len(ids)


def _stopped_line(runner: CellRunner, position: int) -> int | None:
    if (index := runner.stopped_statement(position)) is None:
        return None
    statements = python_statements(runner.cells[position].source) or []
    return statements[index].lineno if index < len(statements) else 0


def answers_behind(cells: Sequence[NotebookNode], probe: Probe) -> set[str]:
    """The earlier exercises whose cells this answer takes something from."""
    code = []
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        exercise = str(grade_id(cell)) if is_answer(cell) else ""
        role = Role.ANSWER if exercise == probe.exercise else Role.EARLIER
        code.append(CodeCell(cell.source, role, exercise))
        if role is Role.ANSWER:
            break
    return _exercises_behind(probe, code) - {probe.exercise}


def request_for(probe: Probe, cells: Sequence[CodeCell] = (), **more: Any) -> dict[str, Any]:
    request = {"function": probe.function, "kind": probe.kind.KIND, "inputs": probe.inputs}
    return request | ({"cells": [vars(cell) for cell in cells], **more} if cells else {})


def has_run_cleanly(runner: CellRunner, exercise: str) -> bool:
    return not any(grade_id(runner.cells[at]) == exercise for at in runner.errors)


def after_solutions(
    runner: CellRunner, probes: Sequence[Probe], run: Run
) -> dict[str, AfterSolutions]:
    """Try each wrong answer that builds on another, with the master's cell in that one's place.

    This comes last and goes down the notebook, so that no process is asked for an answer once it
    has seen that answer's solution.
    """
    solutions, wrong, found = dict[str, str](), set[str](), {}
    carried = set[str]()  # wrong only through others
    earned = set[str]()  # judged right, though its cell may have failed
    # A right table may have its rows in another order, which a later answer may feel.
    loose = {probe.exercise for probe in probes if probe.kind.READS_CELLS}
    with suppress(OutOfTime):
        for probe in sorted(probes, key=lambda it: check_position(runner, it.exercise)):
            name = probe.exercise
            attempts = (run.unseen if probe.unseen else run.attempts).get(name, [])
            is_wrong = probe.is_right is not None and not probe.is_right(attempts)
            if is_wrong and (wrong or loose & solutions.keys()) and not _is_blank_cell(probe, run):
                cells = cells_for(runner, name, check_position(runner, name))
                sound = carried | (earned & wrong)
                if tried := _tried(runner, probe, cells, solutions, wrong, loose, sound):
                    slips = [it for it in tried.builds_on if it not in carried]
                    found[name] = replace(tried, builds_on=slips)
                    carried |= (
                        {name} if probe.is_right and probe.is_right(tried.attempts) else set()
                    )
            if probe.solution:
                solutions[name] = probe.solution
                earned |= set() if is_wrong else {name}
                # A cell that failed may have earned its points, and still left nothing behind.
                wrong |= {name} if is_wrong or not has_run_cleanly(runner, name) else set()
    return found


def _is_blank_cell(probe: Probe, run: Run) -> bool:
    """A function that seems blank may only have called one that is."""
    failures = [tried.failure for tried in run.attempts.get(probe.exercise, [])]
    return probe.kind.READS_CELLS and all(it and it.cause is Cause.BLANK for it in failures)


def _tried(
    runner: CellRunner,
    probe: Probe,
    cells: list[CodeCell],
    solutions: Mapping[str, str],
    wrong: set[str],
    loose: set[str],
    sound: set[str],
) -> AfterSolutions | None:
    # A solution may need the variables of an earlier one. The student's code may need its own.
    programs = [_with_solutions(cells, solutions, chosen) for chosen in (solutions, wrong)]
    behind = [_exercises_behind(probe, program) for program in (cells, *programs)]
    earlier = [name for name in solutions if any(name in it for it in behind)]
    builds_on = [name for name in earlier if name in wrong]
    # Without work of the student's own, a solution's variable of that name would be the answer.
    if not (builds_on or loose.intersection(earlier)) or probe.exercise not in behind[1]:
        return None
    graded, attempts = probe.unseen or probe, list[Attempt]()
    programs = programs[: 1 + bool(builds_on and behind[1] - wrong - {probe.exercise})]
    if sound & behind[0]:  # that code is right, and may set variables that its solution does not
        mended = [replace(it, failed_at=None) if it.exercise in sound else it for it in cells]
        programs.append(_with_solutions(mended, solutions, wrong - sound))
    for program in programs:
        with suppress(Stopped):
            seconds = max(runner.limits.cell_seconds, graded.seconds)
            reply = runner.ask(None, request_for(graded, program), seconds)
            attempts.append(Attempt.from_json(reply.get("attempt")).without_words())
        if probe.is_right and probe.is_right(attempts):
            break
    return AfterSolutions(builds_on, attempts)


def _with_solutions(
    cells: Sequence[CodeCell], solutions: Mapping[str, str], chosen: Collection[str]
) -> list[CodeCell]:
    """Put each chosen solution before the last cell of the student's work on that exercise."""
    last = {cell.exercise: at for at, cell in enumerate(cells)}
    program = []
    for at, cell in enumerate(cells):
        if cell.exercise in chosen and at == last[cell.exercise]:
            program.append(CodeCell(solutions[cell.exercise], Role.SOLUTION, cell.exercise))
        if cell.exercise in chosen:
            program.append(replace(cell, role=Role.SUPERSEDED))
        else:  # the answer may have been stopped only through an earlier one
            program.append(replace(cell, failed_at=None) if cell.role is Role.ANSWER else cell)
    return program


def _exercises_behind(probe: Probe, cells: Sequence[CodeCell]) -> set[str]:
    uses = DataFlow(cells).behind(probe.names, with_answer=not probe.names)
    return {use.cell.exercise for use in uses} - {""}
