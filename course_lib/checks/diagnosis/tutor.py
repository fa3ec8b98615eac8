"""Asks each source of evidence in turn, the surest first."""

from dataclasses import replace
from typing import Any

from course_lib.checks.attempts import Attempt
from course_lib.checks.judge import Verdict
from course_lib.checks.keys import Key


def diagnose_answer(key: Any, answer: Any, tried: Attempt, verdict: Verdict) -> Verdict:
    """The verdict on a practice key, with a better `message`, and its `lines` and `fault`."""
    if type(key) is not Key or verdict.status != "not yet" or verdict.mistake:
        return verdict
    if "bitwise_xor" in tried.failure:
        message = f"{verdict.message} In Python `^` is not a power."
        return replace(verdict, message=message, fault="^ for a power")
    return verdict
