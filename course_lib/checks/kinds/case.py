"""A data set that an id draws from a pool, and a report of its fault, remedy and estimate."""

import json
import re
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, Self

import pandas as pd

from course_lib.batch import in_batch
from course_lib.checks.arguments import decode
from course_lib.checks.attempts import Attempt
from course_lib.checks.case_history import Sitting, memo_of, shown_cases, sittings_in
from course_lib.checks.dealing import DealtKey, entered_id
from course_lib.checks.fixed_answers import (
    as_choices,
    as_number,
    is_blank,
    is_within,
)
from course_lib.checks.key_files import practice_key
from course_lib.checks.results import plain
from course_lib.checks.verdicts import ANSWERED, Cause, Review, VariantFinding, Verdict, quoted
from course_lib.files import digest
from course_lib.locations import deal_mark

SHARES = {"diagnosis": 0.4, "remedy": 0.3, "estimate": 0.3}
_FRESH_CASE = (
    "This id draws a fresh case, and the findings are still those of your last one. Study the new "
    "data, fill in the report, and check again."
)


@dataclass(frozen=True)
class CaseTruth:
    fault: str
    value: float


@dataclass(frozen=True)
class Treatment:
    """What a fault calls for, and what the card says of it."""

    remedies: list[str]
    message: str


@dataclass(frozen=True, kw_only=True)
class CaseKey(DealtKey):
    """Its pool holds encoded data sets."""

    KIND = "case"
    FITS_OLD_COPIES = False  # its data comes with the library, and not with the copy

    diagnoses: list[str]
    remedies: list[str]
    truths: list[CaseTruth] = field(default_factory=list)  # of each data set
    faults: dict[str, Treatment] = field(default_factory=dict)
    within: float = 0
    in_a_row: int = 0  # the run of right reports that the student is asked for

    @property
    def offered(self) -> list[str]:
        return [*self.diagnoses, *self.remedies]

    def id_in(self, attempt: Attempt) -> str:
        report = _report_in(attempt.results[0]) if attempt.results else None
        return entered_id(report.get("id")) if report else ""

    def answers(self) -> list[Any]:
        return self.truths

    def right_finding(self, place: int) -> VariantFinding:
        return VariantFinding(self.truths[place].fault, self.truths[place].value, self.within)

    def on_card(self, verdict: Verdict, tried: Attempt, memo: str, cell: str) -> Verdict:
        """Mark only the first report on a case, and count the run of right ones."""
        report = self._report_shown_for(verdict, tried)
        if report is None:
            return verdict
        sittings, place = sittings_in([memo]), self.place_of(self.id_in(tried))
        shown, findings = self._shown(sittings), _digest_without_id(report, cell)
        is_left_over = any(it.report == findings and it.place != place for it in sittings[-1:])
        if is_left_over and place not in shown:
            return Verdict(
                Cause.BLANK, _FRESH_CASE, memo=memo_of(shown, Sitting(place, None, findings))
            )
        verdict = self.honoring(verdict, tried, [memo])
        shown.setdefault(place, verdict.score)
        run = len(list(takewhile(lambda score: score >= self.points, reversed(shown.values()))))
        message = f"{verdict.message} {self._run_in_words(run)}".strip()
        memo = memo_of(shown, Sitting(place, shown[place], findings))
        return replace(verdict, message=message, memo=memo)

    def honoring(self, verdict: Verdict, tried: Attempt, memos: list[str]) -> Verdict:
        """Give a case whose truth was shown no more than its first report earned."""
        report = self._report_shown_for(verdict, tried)
        if report is None:
            return verdict
        first = self._shown(sittings_in(memos)).get(self.place_of(self.id_in(tried)))
        if first is None or verdict.score <= first + 1e-9:
            return verdict
        message = (
            "The truth of this case has been shown to you, so it keeps the points of your first "
            "report. Enter another id to draw another case."
        )
        return Verdict(Cause.ALREADY_SHOWN, message, first)

    def solution_notes(self) -> list[str]:
        return [
            "This solves one case. For the truth of yours, put your own id in the report above, "
            "and run it and its check."
        ]

    def _report_shown_for(self, verdict: Verdict, tried: Attempt) -> dict[str, Any] | None:
        """The report, if this verdict tells its truth and the student may draw another case."""
        tells_truth = verdict.cause in (Cause.RIGHT, Cause.NAMED_MISTAKE)
        may_draw_again = not (self.for_credit or self.seating)
        return _report_in(tried.results[0]) if tells_truth and may_draw_again else None

    def _shown(self, sittings: list[Sitting]) -> dict[int, float]:
        return shown_cases(sittings, remembered=max(self.in_a_row, len(self.pool) // 2))

    def _run_in_words(self, run: int) -> str:
        if not self.in_a_row:
            return ""
        if run >= self.in_a_row:
            return f"You have {run} right in a row, so you are done."
        return f"You have {run} right in a row, of the {self.in_a_row} asked for."

    def _with_answers(self, answers: list[Any]) -> Self:
        return replace(self, truths=answers)

    def _not_started(self) -> Verdict:
        return Verdict(Cause.BLANK, "Enter an id, study your data set, and fill in the report.")

    def _judge(self, attempt: Attempt) -> Verdict:
        report = _report_in(attempt.results[0])
        if report is None:
            form = "a dict of `id`, `diagnosis`, `remedy` and `estimate`"
            fault = f"`{self.function}` should be {form}."
            return Verdict(Cause.WRONG_FORM, fault, review=Review.UNREAD)
        if all(is_blank(report[part]) for part in SHARES):
            return self._not_started()
        entered = self.id_in(attempt)
        place = self.place_judged(entered)
        verdict = self._refused(entered) if place is None else self._judge_report(report, place)
        return self._judge_as_dealt(entered, verdict)

    def _judge_report(self, report: dict[str, Any], place: int) -> Verdict:
        given: dict[str, Any] = {"estimate": as_number(report["estimate"])}
        wanted = {"estimate": "one number"}
        for part, options in ("diagnosis", self.diagnoses), ("remedy", self.remedies):
            chosen = as_choices(report[part], options)
            given[part] = chosen.pop() if chosen and len(chosen) == 1 else None
            wanted[part] = f"one of {quoted(options)}"
        unread = [part for part in SHARES if given[part] is None]
        advice = " ".join(f"The {part} should be {wanted[part]}." for part in unread)
        if self.is_form_only:
            return Verdict(Cause.WRONG_FORM, advice) if unread else ANSWERED
        truth = self.truths[place]
        treatment = self.faults[truth.fault]
        right = {
            "diagnosis": given["diagnosis"] == truth.fault,
            "remedy": given["remedy"] in treatment.remedies,
            "estimate": "estimate" not in unread
            and is_within(given["estimate"], truth.value, self.within),
        }
        score = round(self.points * sum(SHARES[part] for part in SHARES if right[part]), 9)
        if unread:
            # The truth stays hidden until the report is whole. A misspelled option may be right.
            misspelled = any(not is_blank(report[part]) for part in unread)
            review = Review.UNREAD if misspelled else None
            return Verdict(Cause.WRONG_FORM, advice, score, review=review)
        marks = ", ".join(f"{part} {'right' if right[part] else 'wrong'}" for part in SHARES)
        message = (
            f'{marks.capitalize()}. The truth of this case: `"{truth.fault}"`, which calls for '
            f"{' or '.join(quoted([remedy]) for remedy in treatment.remedies)}. The true value is "
            f"{truth.value:.4g}, and an estimate within {self.within:g} of it counts. "
            f"{treatment.message}"
        )
        message += (
            "" if self.for_credit or self.seating else " Enter another id to draw another case."
        )
        if all(right.values()):
            return Verdict(Cause.RIGHT, message, self.points)
        wrong = next(part for part in SHARES if not right[part])
        finding = (
            None if right["estimate"] else VariantFinding(given["diagnosis"], given["estimate"])
        )
        mistake = f"{truth.fault}: wrong {wrong}"
        return Verdict(Cause.NAMED_MISTAKE, message, score, mistake, finding=finding)

    def _form_fields(self) -> dict[str, Any]:
        return super()._form_fields() | {"diagnoses": self.diagnoses, "remedies": self.remedies}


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
        The same on any computer. It has no rows while `student_id` is blank, or is not on the
        class list.
    """
    key = practice_key(id)
    if not isinstance(key, CaseKey):
        raise ValueError(f'The exercise "{id}" has no cases to draw.')
    entered = entered_id(plain(student_id))
    if key.accepts(entered):
        if key.deal and not in_batch():
            print(f"This is your data set. {deal_mark(key.deal)}")
        return decode(key.pool[key.place_of(entered)])
    if not in_batch():
        print(key.refusal(entered) if entered else "Enter an id to get your data set.")
    return decode(key.pool[0]).iloc[:0]


def _report_in(result: Any) -> dict[str, Any] | None:
    match result:
        case {"labels": labels, "values": values} if set(SHARES) <= set(labels):
            return dict(zip(labels, values, strict=True))
    return None


def _digest_without_id(report: dict[str, Any], cell: str) -> str:
    """A digest that stays the same if the student changes nothing but the id."""
    # An estimate that the cell computes changes with the id, so its code stands in for it.
    code = re.sub(r"""(\bmy_id\s*=|["']id["']\s*:)[^,\n]*""", "", cell)
    found = [report["diagnosis"], report["remedy"], code or report["estimate"]]
    return digest(json.dumps(found).encode())[:12]
