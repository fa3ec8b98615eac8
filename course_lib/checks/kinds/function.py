"""A function that the student writes, judged by its results on test calls."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import takewhile
from typing import Any

from course_lib.checks.arguments import decode, repacked
from course_lib.checks.attempts import Attempt, attempt_calls
from course_lib.checks.edge_cases import (
    EDGE_CASE_SHARE,
    EdgeCase,
    agree_at_any_scale,
    result_or_error,
    truncates_by_statistics,
)
from course_lib.checks.keys import Key, Outcome
from course_lib.checks.labels import in_order
from course_lib.checks.matching import agree, agree_when_rounded, pairs_of
from course_lib.checks.results import in_words, is_plain, parts_of, plain, shortened
from course_lib.checks.verdicts import ANSWERED, Cause, Review, Shown, Verdict

# Outcomes stay this far apart somewhere, so that a result rounded to 3 decimals still shows which.
MIN_GAP = 0.002
_EXACT = 1e-10  # a tolerance that no rounding meets
_ROUNDINGS = (".2f", ".3f", ".3g")
BARRED_MISTAKE = "library's version used"
EDGE_CASE_MISTAKE = "wrong on an edge case"
_STATISTICS_MODULE = "<statistics>"  # among the names that an attempt uses
_CONSTANT = Verdict(
    Cause.CONSTANT, "Your function gives the same result for every input. Work from its arguments."
)


@dataclass(frozen=True)
class StepValues:
    """A step of the right computation, and its value on each call."""

    name: str
    values: list[Any]


@dataclass(frozen=True, kw_only=True)
class FunctionKey(Key):
    KIND = "function"
    HAS_UNSEEN_DATA = True
    IS_TUTORED = True
    MAY_BUILD_ON_EARLIER = True

    calls: list[Any]  # encoded arguments
    plausible: list[float] | None = None  # unknown results between these two go to a TA
    steps: tuple[StepValues, ...] = ()  # in practice keys only
    parts: list[str] = field(default_factory=list)  # words for each part of a returned tuple
    from_scratch: list[str] = field(default_factory=list)  # the libraries' names that are barred
    edge_cases: tuple[EdgeCase, ...] = ()  # in practice keys only

    @cached_property
    def inputs(self) -> list[Any]:
        """Packed, since the grader sends them to every student's process."""
        return [*map(repacked, self.calls), *({"edge": case.call} for case in self.edge_cases)]

    def calls_in_common(self, practice: Key) -> int:
        theirs = practice.calls if isinstance(practice, FunctionKey) else []
        same = (ours == its for ours, its in zip(self.calls[:-1], theirs, strict=False))
        return sum(takewhile(bool, same))

    @property
    def given_statements(self) -> dict[str, list[str]]:
        """The statements of the code that the student starts from: the sound and the flawed."""
        return {}

    @classmethod
    def run(cls, answer: Any, inputs: list[Any]) -> Attempt:
        """Call `answer` on a fresh copy of each call's arguments, until one fails."""

        def results() -> list[Any]:
            return [cls._result(answer, decode(call)) for call in inputs if "edge" not in call]

        tried = attempt_calls(answer, results, draws=cls.DRAWS)
        return cls._with_edge_results(tried, answer, [it["edge"] for it in inputs if "edge" in it])

    def attempt(self, answer: Any) -> Attempt:
        """An answer that is wrong on the ordinary calls is spared the edge cases."""
        tried = self.run(answer, self.calls)
        if not (self.edge_cases and self.settles(tried)):
            return tried
        return self._with_edge_results(tried, answer, [case.call for case in self.edge_cases])

    @classmethod
    def _with_edge_results(cls, tried: Attempt, answer: Any, calls: list[Any]) -> Attempt:
        """What the answer prints or warns of on these calls is not shown."""
        if tried.failure or not calls:
            return tried

        def results() -> list[Any]:
            each = (partial(cls._result, answer, decode(call)) for call in calls)
            return [result_or_error(answer, result) for result in each]

        uses = tried.uses + [_STATISTICS_MODULE] * truncates_by_statistics(answer, tried.uses)
        found = attempt_calls(answer, results, draws=cls.DRAWS).results
        return replace(tried, uses=uses, edge_results=found)

    def scored(self, public: Verdict, unseen: Verdict) -> Verdict:
        # The unseen calls hold no edge cases, so they cannot clear an answer that failed one.
        if public.cause is Cause.WRONG_ON_EDGE_CASE and (
            unseen.close or unseen.score >= public.score
        ):
            return public
        return super().scored(public, unseen)

    @staticmethod
    def _result(answer: Any, arguments: tuple[Any, ...]) -> Any:
        return plain(answer(*arguments))

    def passes_edge_case(self, case: EdgeCase, tried: Attempt) -> bool:
        """Judge an attempt at that call alone."""
        if tried.failure:
            return case.may_raise
        return self._is_right_on(case, tried.results[0], self.outcomes[0].variants[0])

    def needs_review(self, verdict: Verdict, attempt: Attempt) -> Review | None:
        """A result of the right form that no mistake or repair explains may be sound."""
        has_form = verdict.cause in (Cause.WRONG_VALUE, Cause.NOT_FINITE)
        is_repaired = verdict.diagnosis is not None and verdict.diagnosis.shown is Shown.REPAIR
        is_unexplained = has_form and not is_repaired and not _is_constant(attempt.results)
        return Review.UNEXPLAINED if is_unexplained else None

    def could_confuse(self, one: Outcome, other: Outcome) -> bool:
        """Whether the judge, which tries `one` first, could take `other` for it."""
        pairings = (pairs_of(a, b) for a in one.variants for b in other.variants)
        return any(
            pairs is not None and all(agree(*pair, 10 * self.tolerance, MIN_GAP) for pair in pairs)
            for pairs in pairings
        )

    def accepts_rounding_like(self, practice: Key) -> bool:
        """Whether each usual rounding of the right results that passes there also passes here."""

        def accepts(key: Key, form: str) -> bool:
            results = shortened(key.outcomes[0].variants[0], form)
            return key.judge(key.example_attempt(results)).cause is Cause.RIGHT

        return all(accepts(self, form) or not accepts(practice, form) for form in _ROUNDINGS)

    def _result_count(self) -> int:
        return len(self.calls)

    def _judge(self, attempt: Attempt) -> Verdict:
        verdict = self._judge_results(attempt.results)
        if attempt.ignores_arguments and self._is_a_lucky_constant(verdict, attempt.results):
            return _CONSTANT
        barred = [name for name in self.from_scratch if name in attempt.uses]
        if barred and (verdict.score or verdict.status != "not yet"):
            message = (
                f"This uses `{barred[0]}`, which does the work for you. Build it from its parts."
            )
            return Verdict(Cause.BARRED_CALL, message, mistake=BARRED_MISTAKE)
        if verdict.cause is Cause.RIGHT and (fault := self._edge_fault(attempt)):
            score = self.points * EDGE_CASE_SHARE
            return Verdict(
                Cause.WRONG_ON_EDGE_CASE, fault, score, EDGE_CASE_MISTAKE, Review.EDGE_CASE
            )
        return verdict

    def _edge_fault(self, attempt: Attempt) -> str:
        for case, result in zip(self.edge_cases, attempt.edge_results, strict=False):
            is_excused = case.has_integers and _STATISTICS_MODULE in attempt.uses
            if not (
                is_excused
                or case.excuses(result)
                or self._is_right_on(case, result, attempt.results)
            ):
                return case.fault(result)
        return ""

    def _is_right_on(self, case: EdgeCase, result: Any, ordinary: list[Any]) -> bool:
        """An answer that rounds its `ordinary` results may round this one in the same way."""
        if not is_plain(result):
            return False
        pairings = (pairs_of([right], self._ordered([result])) for right in case.accepted)
        comparable = [pairs for pairs in pairings if pairs is not None]
        if any(agree_at_any_scale(pairs, self.tolerance, case.noise) for pairs in comparable):
            return True
        rights = [v for one in self.outcomes if one.mistake is None for v in one.variants]
        usual = [pairs for v in rights if (pairs := pairs_of(v, self._ordered(ordinary)))]
        return any(
            agree_when_rounded(pairs + more, self.tolerance, sensibly=False)
            for pairs in usual
            for more in comparable
            if not all(agree(*pair, _EXACT) for pair in pairs)
        )

    def _is_a_lucky_constant(self, verdict: Verdict, results: list[Any]) -> bool:
        """Whether a constant answer matched a mistake only because one form of it is constant."""
        named = [o for o in self.outcomes if o.mistake and o.mistake == verdict.mistake]
        varies = not all(_is_constant(variant) for one in named for variant in one.variants)
        return varies and _is_constant(results)

    def _ordered(self, results: list[Any]) -> list[Any]:
        return [in_order(result, self.parts) for result in results]

    def _judge_results(self, results: list[Any]) -> Verdict:
        results = self._ordered(results)
        same_form = (
            (outcome, pairs)
            for outcome in self.outcomes
            for variant in outcome.variants
            if (pairs := pairs_of(variant, results)) is not None
        )
        if self.is_form_only:
            return ANSWERED if any(same_form) else self._first_fault(results)
        comparable, tolerance = [], self.tolerance
        for outcome, pairs in same_form:
            if all(agree(*pair, tolerance) for pair in pairs):
                return self._verdict_for(outcome)
            comparable.append((outcome, pairs))
        rounded = [outcome for outcome, pairs in comparable if agree_when_rounded(pairs, tolerance)]
        if len(results) > 1 and _is_constant(results):  # a guess is near some method by chance
            rounded = [outcome for outcome in rounded if any(map(_is_constant, outcome.variants))]
        if len({(outcome.share, outcome.mistake) for outcome in rounded}) == 1:
            return self._verdict_for(rounded[0])
        may_be_right = any(
            outcome.mistake is None and agree_when_rounded(pairs, tolerance, sensibly=False)
            for outcome, pairs in comparable
        )
        if rounded or may_be_right:
            message = "This is rounded too far to tell which method you used. Return it unrounded."
            score = self.points * min((outcome.share for outcome in rounded), default=0.0)
            return Verdict(Cause.ROUNDED, message, score, review=Review.ROUNDED, close=may_be_right)
        return self._first_fault(results)

    def _first_fault(self, results: list[Any]) -> Verdict:
        """Say what is wrong with results that match nothing known: type, else shape, else value."""
        right = self.outcomes[0].variants[0]
        for expected, found in zip(right, results, strict=True):
            if fault := self._form_fault(expected, found):
                return Verdict(Cause.WRONG_FORM, fault)
        numbers = [found for _, found in pairs_of(right, results) or [] if isinstance(found, float)]
        if any(math.isnan(number) for number in numbers):
            fault = (
                "Your result holds NaN. Look for 0/0, an overflow, a log of a negative, or "
                "mismatched indexes."
            )
            return Verdict(Cause.NOT_FINITE, self._advised(fault))
        if len(results) > 1 and _is_constant(results):
            return _CONSTANT
        form = "type" if parts_of(right[0]) is None else "shape"
        message = self._advised(f"The {form} is right, but the value is not.")
        verdict = Verdict(Cause.WRONG_VALUE, message)
        if self.plausible and all(self.plausible[0] <= it <= self.plausible[1] for it in numbers):
            return replace(verdict, review=Review.UNEXPLAINED)
        return verdict

    def _form_fault(self, expected: Any, found: Any) -> str:
        if found is None:
            return "Your function returned `None`. Does it end with `return`?"
        if pairs_of([expected], [found]) is not None:
            return ""
        if in_words(found) == in_words(expected):
            return "Your result has the right size, but its parts have the wrong type or order."
        any_number = self.is_form_only and parts_of(expected) == []
        wanted = "a collection" if any_number else in_words(expected)
        return f"Your function returned {in_words(found)}. It should return {wanted}."

    def _form_fields(self) -> dict[str, Any]:
        kept = {"calls": self.calls, "parts": self.parts, "from_scratch": self.from_scratch}
        return kept | {"outcomes": self._right_forms()}

    def _right_forms(self) -> list[Outcome]:
        right = [v for one in self.outcomes if one.mistake is None for v in one.variants]
        shapes: list[list[Any]] = []
        for shape in ([_blanked(result) for result in variant] for variant in right):
            shapes += [] if shape in shapes else [shape]
        return [Outcome(None, 0.0, "", shapes)]


def _is_constant(results: list[Any]) -> bool:
    return all(result == results[0] for result in results)


def _blanked(result: Any) -> Any:
    """A result's shape. Its labels, and how many names it chooses, may be part of the answer."""
    match result:
        case {"set": list()}:
            return {"set": []}
        case {"values": list(items)} | list(items):
            names = all(isinstance(item, str) for item in items)
            return [] if names else [_blanked(item) for item in items]
    return type(result)()
