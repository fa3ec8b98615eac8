"""What the kinds with a fixed answer share: reading it as people type it, and which one counts."""

import math
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Key
from course_lib.checks.results import parts_of, plain
from course_lib.checks.verdicts import Cause, Review, Verdict

_BLANKS = (plain(...), "?", "")
TWO_ANSWERS = "Your notebook gives two different answers, and the last one counts."


@dataclass(frozen=True, kw_only=True)
class FixedAnswerKey(Key):
    """The key of an answer that is set and not run, so that hedging must not pay."""

    def counted(self, attempts: Sequence[Attempt]) -> tuple[Verdict, Attempt]:
        """Choose the last attempt that has the form of an answer."""
        best, form = super().counted(attempts), self.form_only()
        given = [tried for tried in attempts if form.judge(tried).cause is Cause.ANSWERED]
        if not given:
            return best
        last = self._judged_once(given[-1])
        if last.score < best[0].score:
            last = replace(last, message=f"{TWO_ANSWERS} {last.message}", review=Review.TWO_ANSWERS)
        return last, given[-1]

    def settles(self, attempt: Attempt) -> bool:
        return False

    def needs_review(self, verdict: Verdict, attempt: Attempt) -> Review | None:
        """A person can read what Python cannot, such as `choice = b` without its quotes."""
        return Review.UNREAD if attempt.failure else None


def is_blank(result: Any) -> bool:
    return result in _BLANKS


def as_number(result: Any) -> float | None:
    """The one finite number that a result holds, even in a list or between quotes."""
    parts = parts_of(result)
    if parts is not None:
        return as_number(parts[0]) if len(parts) == 1 else None
    with suppress(TypeError, ValueError):
        number = float(result.replace("−", "-") if isinstance(result, str) else result)
        return number if math.isfinite(number) else None
    return None


def as_choices(result: Any, options: list[str]) -> set[str] | None:
    """The options that a result names, as `"a"`, `["a", "c"]`, `"a, c"` or `"ac"`."""
    known = {_folded(option): option for option in options}
    parts = parts_of(result)
    if isinstance(result, str):
        text = _folded(result)
        words = [word for word in text.replace(",", " ").split() if word != "and"]
        letters = list("".join(words)) if all(len(name) == 1 for name in known) else []
        parts = next((p for p in ([text], text.split(","), words) if _among(p, known)), letters)
        if not parts:
            return None
    if parts is None or not _among(parts, known):
        return None
    return {known[_folded(part)] for part in parts}


def is_within(number: float, value: float, margin: float) -> bool:
    return abs(number - value) <= with_slack(margin, value)


def with_slack(margin: float, value: float) -> float:
    """Widen a margin so that its edge counts: 0.54 - 0.53 is over 0.01 in floating point."""
    return margin * (1 + 1e-9) + 1e-12 * abs(value)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().strip(" ().").split())


def _among(parts: list[Any], known: dict[str, str]) -> bool:
    return all(isinstance(part, str) and _folded(part) in known for part in parts)
