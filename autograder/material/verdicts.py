"""One exercise's verdict: its score from the unseen data, and its words from the public data."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import cast

from course_lib.checks.attempts import Attempt
from course_lib.checks.forms import form_only
from course_lib.checks.judge import Verdict, best_attempt, judge
from course_lib.checks.keys import Key
from course_lib.notebook.answer_code import is_untouched_answer
from course_lib.notebook.cells import SHOWED_POINTS, check_id, grade_id, has_flag, is_answer
from course_lib.notebook.newer_syntax import NEWER_SYNTAX
from course_lib.notebook.recognition import functions_in, is_released
from course_lib.runner import Run
from course_lib.runner.causes import likely_cause
from course_lib.runner.clock import OUT_OF_TIME
from course_lib.runner.probes import public_verdict

NO_ANSWER = "No answer was given."
RIGHT_ONLY_ON_PRACTICE = (
    "This is right on the practice data, but it did not give the right results on the grading "
    "data, which has other values. Work from the arguments, and assume no more than the exercise "
    "says."
)
RIGHT_ONLY_ON_UNSEEN = "This is right on the grading data, which decides the mark."
SCORES_DIFFER = "That is on the practice data. The score is from the grading data, and differs."
_ONLY_WHERE = "after the right stages"  # the tutor knows where to look, and no fault to reteach


def final_verdict(key: Key, practice: Key, run: Run, blank: str) -> Verdict:
    """Of the unseen results, only the score and the call for a review reach the student."""
    # With no calls, nothing is unseen: the student has set a value, and only `key` may know it.
    public, tried = public_verdict(practice if key.calls else key, run)
    verdict = public
    if key.calls:
        unseen = best_attempt(key, run.unseen.get(key.id, []))[0]
        # A procedure that failed on the practice studies may have been lucky on the others.
        is_lucky = public.figure and public.status != unseen.status == "correct"
        verdict = replace(public, review=True) if is_lucky else _scored(public, unseen)
    answer = next(cell for cell in run.notebook.cells if grade_id(cell) == key.id)
    untouched = is_untouched_answer(answer.source, blank)
    if verdict.status == "not started":
        # Beside the stub, there may be an answer under a name that the repair could not place.
        elsewhere = not untouched and len(functions_in(answer)) > blank.count("def ")
        message = NO_ANSWER if untouched or not tried.failure else tried.failure
        elsewhere |= key.kind == "value" and not untouched
        elsewhere |= not key.calls and _has_text_below(key, run)
        return replace(verdict, message=message, review=elsewhere)
    if verdict.fault == _ONLY_WHERE:
        verdict = replace(verdict, fault="")
    if verdict.status == "correct":
        return verdict
    doubtful = _may_work_elsewhere(key, tried, run) or _is_unexplained(practice, tried, verdict)
    return replace(verdict, review=verdict.review or doubtful)


def _is_unexplained(practice: Key, tried: Attempt, verdict: Verdict) -> bool:
    """Whether points were lost for no fault that the judge or the tutor can name."""
    if verdict.mistake or practice.kind == "procedure":
        return False
    if tried.failure:  # a person can read `choice = b`
        return not practice.calls
    has_form = judge(cast(Key, form_only(practice)), tried).status == "answered"
    if not practice.calls:  # and `2,5`
        return practice.kind == "value" and not has_form
    is_constant = all(result == tried.results[0] for result in tried.results)
    return has_form and not is_constant and verdict.fault in ("", "order")  # they may be labeled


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


def _scored(public: Verdict, unseen: Verdict) -> Verdict:
    was_right, is_right = public.status == "correct", unseen.status == "correct"
    if was_right and (is_right or unseen.close):
        return replace(public, review=False)
    if is_right:
        return Verdict("correct", RIGHT_ONLY_ON_UNSEEN, unseen.score)
    if was_right:
        return Verdict("not yet", RIGHT_ONLY_ON_PRACTICE, unseen.score, review=True)
    if public.score == unseen.score:
        return replace(public, review=unseen.review)
    message, review = f"{public.message} {SCORES_DIFFER}", unseen.score < public.score
    return replace(
        public,
        status="not yet",
        message=message,
        score=unseen.score,
        review=review or unseen.review,
    )


def _may_work_elsewhere(key: Key, tried: Attempt, run: Run) -> bool:
    """Whether code that failed here may be right, and may have run on the student's computer."""
    if not tried.failure:
        return False
    cells = run.notebook.cells
    errors = [o.traceback[0] for c in cells for o in c.get("outputs", []) if "traceback" in o]
    if any(map(likely_cause, [tried.failure, *errors])) or OUT_OF_TIME in tried.failure:
        return True
    if not run.attempts.get(key.id) or tried.failure.startswith("Your notebook does not define"):
        return True
    if "SyntaxError" in tried.failure and NEWER_SYNTAX.search(tried.failure):
        return True
    if unknown := re.search(r"NameError: name '(\w+)'", tried.failure):
        name = unknown[1]  # it may be set in a cell that failed, or one that was run out of order
        sets_it = re.compile(
            rf"^(?:(?:def|class|import|from)\b.*\b{name}\b|(\w+, *)*{name}\b[\w, ]*=)", re.M
        )
        if any(sets_it.search(cell.source) for cell in cells):
            return True
    return any(grade_id(c) == check_id(key.id) and has_flag(c, SHOWED_POINTS) for c in cells)
