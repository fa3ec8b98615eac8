"""The one place where the checks call the tutor. If it breaks, the verdict still stands."""

import logging
from typing import Any

from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Key
from course_lib.checks.verdicts import TutorDiagnosis, Verdict

_log = logging.getLogger(__name__)


def diagnosis_of(key: Key, answer: Any, tried: Attempt, verdict: Verdict) -> TutorDiagnosis | None:
    """Ask the tutor about a wrong answer that the scheme has no name for."""
    if not _is_tutored(key) or verdict.status != "not yet" or verdict.mistake:
        return None
    try:
        from course_lib.tutor import diagnose_answer, diagnose_cell  # slow to import

        if key.READS_CELLS:
            return diagnose_cell(key, answer, verdict)
        return diagnose_answer(key, answer, tried, verdict)
    except Exception:
        _log.debug("No diagnosis for %s", key.id, exc_info=True)
        return None


def worked_steps(key: Key, answer: Any) -> list[str]:
    """Ask the tutor for the small case that the last hint works through."""
    if not _is_tutored(key):
        return []
    try:
        from course_lib.tutor import worked_case

        return worked_case(key, answer)
    except Exception:
        _log.debug("No worked case for %s", key.id, exc_info=True)
        return []


def _is_tutored(key: Key) -> bool:
    return key.IS_TUTORED and not key.is_form_only
