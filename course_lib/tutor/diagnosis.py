"""From a wrong answer to its diagnosis, within the time that a student will wait."""

import re
import time
from types import FrameType
from typing import Any

from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Key
from course_lib.checks.kinds.function import FunctionKey
from course_lib.checks.verdicts import Cause, TutorDiagnosis, Verdict
from course_lib.checks.watchdog import Deadline
from course_lib.tutor.candidates import Candidate
from course_lib.tutor.expected import Expected
from course_lib.tutor.explaining import Explainer
from course_lib.tutor.program import CannotRerun, ParsedProgram, read_program
from course_lib.tutor.running.execution import Executor
from course_lib.tutor.running.fake_pyplot import same_data
from course_lib.tutor.running.instrumenting import FILENAME
from course_lib.tutor.running.isolation import MutantStopped, isolated
from course_lib.tutor.search import Search

MAX_MUTATIONS = 4  # in one repair
SEARCH_SECONDS = 4.1  # after which no mutant is started
MAX_SECONDS = 4.4  # after which one that is running is stopped
_STUDIED = (Cause.WRONG_VALUE, Cause.WRONG_FORM, Cause.NOT_FINITE, Cause.CONSTANT, Cause.RAISED)


class TutorDeadline(Deadline):
    def _may_interrupt(self, frames: list[FrameType]) -> bool:
        """Not while a run sets up or puts back what it has patched."""
        is_in_run = any(frame.f_code is Executor.run.__code__ for frame in frames)
        return not is_in_run or any(frame.f_code.co_filename == FILENAME for frame in frames)


def diagnose_answer(
    key: Key, answer: Any, tried: Attempt, verdict: Verdict
) -> TutorDiagnosis | None:
    """Find where a wrong answer goes wrong, and say what was shown.

    Parameters
    ----------
    key
        A practice key. The message draws on its data, so never pass a grading key.
    answer
        The student's function. Its cell's source is read through `linecache`.
    tried, verdict
        Its attempt on the key's calls, and the judge's verdict on that.
    """
    if not isinstance(key, FunctionKey) or verdict.cause not in _STUDIED:
        return None
    started, expected = time.monotonic(), Expected(key)
    try:
        program = read_program(answer)
        with isolated(program.namespace, set(re.findall(r"\w+", program.source))):
            original = search = None
            with TutorDeadline(started + MAX_SECONDS - time.monotonic()):
                original = _traced(program, expected, tried)
                # A plausible result may come from a sound method, which many changes would bend.
                most = 1 if verdict.review else MAX_MUTATIONS
                search = Search(original, started + SEARCH_SECONDS, most)
                search.run()
            if original is None or search is None:
                raise CannotRerun
            return Explainer(original, search.proofs, verdict).diagnosis()
    except CannotRerun:
        return None


def _traced(program: ParsedProgram, expected: Expected, tried: Attempt) -> Candidate:
    """Runs a copy of the program, and makes sure that it behaves as the student's function did."""
    executor = Executor(program, is_plot=expected.is_plot)
    original = Candidate(program, expected, executor)
    if expected.is_plot:
        run, drawn = original.trace.runs[0], tried.results[:1]
        is_faithful = (
            bool(run.error) if tried.failure else not run.error and same_data(run.result, *drawn)
        )
        if not (is_faithful and executor.fakes_plots):
            executor.fakes_plots = False
            original = Candidate(program, expected, executor)
    errors = [run.error for run in original.trace.runs if run.error]
    was_stopped = any(isinstance(error, MutantStopped) for error in errors)
    if was_stopped or original.assessment.is_right or bool(errors) != bool(tried.failure):
        raise CannotRerun
    return original
