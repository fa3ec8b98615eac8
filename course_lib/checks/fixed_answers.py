"""Judging a Value: a number, a choice or several choices.

Its key's `rules` hold "within" for a number, or else "options", "several" and "explanations".
"""

import math
import unicodedata
from contextlib import suppress
from typing import Any

from course_lib.checks.keys import Key
from course_lib.checks.results import in_words, parts_of, plain
from course_lib.checks.verdicts import ANSWERED, Verdict, quoted, verdict_for

_BLANKS = (plain(...), "?", "")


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


def judge_value(key: Key, result: Any) -> Verdict:
    if is_blank(result):
        return Verdict("not started", f"Set `{key.function}`, then run its cell and this one.")
    return (_judge_choices if "options" in key.rules else _judge_number)(key, result)


def _judge_number(key: Key, result: Any) -> Verdict:
    number = as_number(result)
    if number is None:
        found = "not finite" if isinstance(result, float) else in_words(result)
        fault = f"`{key.function}` is {found}. It should be one number, such as `0.25`."
        return Verdict("not yet", fault)
    if key.form_only:
        return ANSWERED
    for outcome in key.outcomes:
        if any(is_within(number, value, key.rules["within"]) for (value,) in outcome.variants):
            return verdict_for(key, outcome)
    return Verdict("not yet", f"That is not the number asked for. {key.otherwise}".strip())


def is_within(number: float, value: float, margin: float) -> bool:
    """The edge counts, though 0.54 - 0.53 is a little over 0.01 in floating point."""
    return abs(number - value) <= margin * (1 + 1e-9) + 1e-12 * abs(value)


def _judge_choices(key: Key, result: Any) -> Verdict:
    options, several = key.rules["options"], key.rules["several"]
    chosen = as_choices(result, options)
    if chosen is None or not (several or len(chosen) == 1):
        wanted = "a list of all that apply among" if several else "one of"
        return Verdict("not yet", f"Set `{key.function}` to {wanted} {quoted(options)}.")
    if key.form_only:
        return ANSWERED
    for outcome in key.outcomes:
        if [sorted(chosen)] in outcome.variants:
            return verdict_for(key, outcome)
    for option in sorted(chosen.difference(key.outcomes[0].variants[0][0])):
        why = key.rules["explanations"][option]
        message = f'`"{option}"` does not belong. {why}' if several else why
        return Verdict("not yet", message, mistake=f"chose {option}")
    message = f"{'Those apply, but at' if chosen else 'At'} least one that applies is missing."
    return Verdict("not yet", f"{message} {key.otherwise}".strip(), mistake="one missing")


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().strip(" ().").split())


def _among(parts: list[Any], known: dict[str, str]) -> bool:
    return all(isinstance(part, str) and _folded(part) in known for part in parts)
