"""A Case: a data set chosen from a pool by an id, and the judgment of a report on it.

Its key's `rules` hold "pool", "diagnoses" and "remedies" and, unless the key is form-only,
"truths" (a fault's name and the true value, for each data set), "faults" and "within".
"""

import hashlib
import unicodedata
from dataclasses import replace
from typing import Any

import pandas as pd

from course_lib.batch import in_batch
from course_lib.checks.arguments import decode
from course_lib.checks.fixed_answers import as_choices, as_number, is_blank, is_within
from course_lib.checks.keys import Key, practice_key
from course_lib.checks.results import plain
from course_lib.checks.verdicts import ANSWERED, Verdict, quoted

SHARES = {"diagnosis": 0.4, "remedy": 0.3, "estimate": 0.3}


def draw_case(id: str, student_id: str | int) -> pd.DataFrame:
    """The data set that `student_id` draws from a case's pool.

    Parameters
    ----------
    id
        The exercise's id.
    student_id
        Any text or whole number. Capitals and spaces make no difference.

    Returns
    -------
    DataFrame
        The same on any computer. It has no rows while `student_id` is blank.
    """
    key = practice_key(id)
    if not isinstance(key, Key) or key.kind != "case":
        raise ValueError(f'The exercise "{id}" has no cases to draw.')
    entered = _entered(plain(student_id))
    data = decode(key.rules["pool"][place_of(key, entered)])
    if not (entered or in_batch()):
        print("Enter an id to get your data set.")
    return data if entered else data.iloc[:0]


def place_of(key: Key, entered: str) -> int:
    digest = hashlib.sha256(f"{key.id}/{entered}".encode(errors="replace")).digest()
    return int.from_bytes(digest) % len(key.rules["pool"])


def judge_case(key: Key, result: Any) -> Verdict:
    match result:
        case {"labels": labels, "values": values} if set(SHARES) <= set(labels):
            report = dict(zip(labels, values, strict=True))
        case _:
            form = "a dict of `id`, `diagnosis`, `remedy` and `estimate`"
            return Verdict("not yet", f"`{key.function}` should be {form}.", review=True)
    if all(is_blank(report[part]) for part in SHARES):
        return Verdict("not started", "Enter an id, study your data set, and fill in the report.")
    entered = _entered(report.get("id"))
    if not entered:
        return Verdict("not yet", "The id is missing, so your data set is unknown.", review=True)
    return replace(_judge_report(key, report, entered), case_id=entered if key.for_credit else "")


def _judge_report(key: Key, report: dict[str, Any], entered: str) -> Verdict:
    given: dict[str, Any] = {"estimate": as_number(report["estimate"])}
    wanted = {"estimate": "one number"}
    for part, options in ("diagnosis", key.rules["diagnoses"]), ("remedy", key.rules["remedies"]):
        chosen = as_choices(report[part], options)
        given[part] = chosen.pop() if chosen and len(chosen) == 1 else None
        wanted[part] = f"one of {quoted(options)}"
    unread = [part for part in SHARES if given[part] is None]
    advice = " ".join(f"The {part} should be {wanted[part]}." for part in unread)
    if key.form_only:
        return Verdict("not yet", advice) if unread else ANSWERED
    name, truth = key.rules["truths"][place_of(key, entered)]
    fault, within = key.rules["faults"][name], key.rules["within"]
    right = {
        "diagnosis": given["diagnosis"] == name,
        "remedy": given["remedy"] in fault["remedies"],
        "estimate": "estimate" not in unread and is_within(given["estimate"], truth, within),
    }
    score = round(key.points * sum(SHARES[part] for part in SHARES if right[part]), 9)
    if unread:
        # The truth stays hidden until the report is whole. A misspelled option may be right.
        misspelled = any(not is_blank(report[part]) for part in unread)
        return Verdict("not yet", advice, score, review=misspelled)
    marks = ", ".join(f"{part} {'right' if right[part] else 'wrong'}" for part in SHARES)
    message = (
        f'{marks.capitalize()}. The truth of this case: `"{name}"`, which calls for '
        f"{' or '.join(quoted([remedy]) for remedy in fault['remedies'])}. The true value is "
        f"{truth:.4g}, and an estimate within {within:g} of it counts. {fault['message']}"
    )
    message += "" if key.for_credit else " Enter another id to draw another case."
    if all(right.values()):
        return Verdict("correct", message, key.points)
    wrong = next(part for part in SHARES if not right[part])
    mistake = f"{name}: wrong {wrong}"
    return Verdict("not yet", message, score, mistake)


def _entered(result: Any) -> str:
    """An id in the one spelling that chooses the data set; empty if there is none."""
    if isinstance(result, float) and result.is_integer():
        return str(int(result))
    if not isinstance(result, str) or is_blank(result):
        return ""
    return "".join(unicodedata.normalize("NFKC", result).casefold().split())
