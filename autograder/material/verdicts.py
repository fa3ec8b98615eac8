"""One exercise's verdict: its score from the unseen data, and its words from the public data."""

import re
from dataclasses import replace
from itertools import pairwise

from nbformat import NotebookNode

from course_lib.checks.attempts import Attempt, Failure
from course_lib.checks.keys import Key
from course_lib.checks.snapshots.snapshot import listed
from course_lib.checks.verdicts import Cause, Review, Verdict
from course_lib.notebook.answer_code import is_untouched_answer
from course_lib.notebook.cells import check_id, checked_names, grade_id, is_answer, shown_score
from course_lib.notebook.newer_syntax import NEWER_SYNTAX
from course_lib.notebook.recognition import functions_in, is_released
from course_lib.runner import Run
from course_lib.runner.causes import likely_cause
from course_lib.runner.library_causes import changes_affecting
from course_lib.runner.probes import public_verdict

NO_ANSWER = "No answer was given."
# The code beside a stub may have been given, and a stub outside a function sets no name.
_MAY_BE_BLANK = (Cause.STUB_LEFT, Cause.UNDEFINED)
RIGHT_AFTER_OTHER_FORM = (
    "Your code here is right. Its result differs only through the form of an earlier answer, such "
    "as the order of its rows."
)
_FAILURES_TO_REVIEW = {
    Cause.TOO_SLOW: Review.TOO_SLOW,
    Cause.OUT_OF_TIME: Review.TOO_SLOW,
    Cause.NOT_REACHED: Review.ENVIRONMENT,
    Cause.UNDEFINED: Review.MISPLACED,
}


def final_verdict(key: Key, practice: Key, run: Run, blank: str) -> Verdict:
    """Give the verdict that is marked. `blank` is the answer's cell in the student copy.

    Of the unseen results, only the score and the call for a review reach the student.
    """
    # With no unseen data, the student has set a value, and only `key` may know it.
    verdict, tried = public_verdict(practice if key.HAS_UNSEEN_DATA else key, run)
    if key.HAS_UNSEEN_DATA:
        verdict = key.scored(verdict, key.counted(run.unseen.get(key.id, []))[0])
    if verdict.cause is Cause.RIGHT:
        return verdict
    if carried := _after_solutions(key, verdict, run):
        return carried
    source = _answer_cell(key, run).source
    if verdict.cause in _MAY_BE_BLANK and is_untouched_answer(source, blank):
        verdict = replace(verdict, cause=Cause.BLANK)
    if verdict.cause is Cause.BLANK:
        verdict = _unanswered(key, verdict, tried, run, blank)
    else:
        review = verdict.review or _review_of_failure(tried.failure, run)
        verdict = replace(verdict, review=review or key.needs_review(verdict, tried))
    if changes := changes_affecting(key.function, tried, run.notebook):
        message = f"{verdict.message} {changes[0].reason}"
        return replace(verdict, message=message, review=Review.OLDER_LIBRARY)
    is_below_card = verdict.score < min(_saved_score(key, run), key.points) - 1e-9
    return replace(verdict, review=Review.BELOW_CARD) if is_below_card else verdict


def _after_solutions(key: Key, own: Verdict, run: Run) -> Verdict | None:
    """The verdict on right code that fails only through a wrong earlier answer."""
    tried = run.after_solutions.get(key.id)
    if tried is None:
        return None
    verdict = key.counted(tried.attempts)[0]
    if verdict.score <= own.score and verdict.cause is not Cause.RIGHT:
        return None
    names = checked_names(run.notebook.cells)
    earlier = listed(list(dict.fromkeys(names.get(it, it) for it in tried.builds_on)))
    if not earlier:
        is_right = verdict.cause is Cause.RIGHT
        return Verdict(Cause.RIGHT, RIGHT_AFTER_OTHER_FORM, verdict.score) if is_right else None
    if verdict.cause is Cause.RIGHT:
        message = f"Your code here is right. It builds on {earlier}, which you still need to mend."
        return Verdict(Cause.RIGHT, message, verdict.score)
    message = f"This builds on {earlier}. With that mended, it is partly right."
    return Verdict(verdict.cause, message, verdict.score, verdict.mistake)


def _answer_cell(key: Key, run: Run) -> NotebookNode:
    return next(cell for cell in run.notebook.cells if grade_id(cell) == key.id)


def _saved_score(key: Key, run: Run) -> float:
    checks = (cell for cell in run.notebook.cells if grade_id(cell) == check_id(key.id))
    return max((shown_score(cell) or 0 for cell in checks), default=0)


def _unanswered(key: Key, verdict: Verdict, tried: Attempt, run: Run, blank: str) -> Verdict:
    """Word a blank answer, and have a TA look if the work may stand somewhere else."""
    answer = _answer_cell(key, run)
    is_edited = not is_untouched_answer(answer.source, blank)
    has_other_function = len(functions_in(answer)) > blank.count("def ")
    elsewhere = is_edited and (has_other_function or key.EDIT_IS_AN_ANSWER)
    elsewhere |= not key.HAS_UNSEEN_DATA and _has_text_below(key, run)
    message = tried.failure.message if is_edited and tried.failure else NO_ANSWER
    return replace(verdict, message=message, review=Review.MISPLACED if elsewhere else None)


def _has_text_below(key: Key, run: Run) -> bool:
    """Whether the student added a text cell just after the answer's cell or its check."""
    cells = run.notebook.cells
    return any(
        grade_id(above) in (key.id, check_id(key.id))
        and cell.cell_type != "code"
        and bool(cell.source.strip())
        and not (is_released(cell) or is_answer(cell))
        for above, cell in pairwise(cells)
    )


def _review_of_failure(failure: Failure | None, run: Run) -> Review | None:
    if failure is None:
        return None
    if failure.cause in _FAILURES_TO_REVIEW:
        return _FAILURES_TO_REVIEW[failure.cause]
    return Review.ENVIRONMENT if _may_work_elsewhere(failure.error, run) else None


def _may_work_elsewhere(error: str, run: Run) -> bool:
    """Whether code that raised this error here may have run on the student's computer."""
    cells = run.notebook.cells
    errors = [o.traceback[0] for c in cells for o in c.get("outputs", []) if "traceback" in o]
    if any(map(likely_cause, [error, *errors])):
        return True
    if error.startswith("SyntaxError") and NEWER_SYNTAX.search(error):
        return True
    if unknown := re.match(r"NameError: name '(\w+)'", error):
        name = unknown[1]  # it may be set in a cell that failed, or one that was run out of order
        sets_it = re.compile(
            rf"^(?:(?:def|class|import|from)\b.*\b{name}\b|(\w+, *)*{name}\b[\w, ]*=)", re.M
        )
        return any(sets_it.search(cell.source) for cell in cells)
    return False
