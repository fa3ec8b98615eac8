"""What every kind of exercise provides. A key is data, and holds no solution code.

Each kind is a subclass in a module of `kinds`. The rest of the engine uses only what is here.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np

from course_lib.checks.attempts import Attempt, Failure
from course_lib.checks.results import is_plain, plain
from course_lib.checks.verdicts import Cause, Review, Verdict

RIGHT_ONLY_ON_PRACTICE = (
    "This is right on the practice data, but it did not give the right results on the grading "
    "data, which has other values. Work from the arguments, and assume no more than the exercise "
    "says."
)
RIGHT_ONLY_ON_UNSEEN = "This is right on the grading data, which decides the mark."
SCORES_DIFFER = "That is on the practice data. The score is from the grading data, and differs."
_NOT_REACHED = Attempt(
    failure=Failure(Cause.NOT_REACHED, "The notebook stopped before this exercise.")
)


@dataclass(frozen=True)
class Outcome:
    """A right answer (`mistake` is None) or a named mistake, and the results that show it."""

    mistake: str | None
    share: float
    message: str
    variants: list[list[Any]]  # for each way to get here, its result on each call


@dataclass(frozen=True, kw_only=True)
class Key(ABC):
    KIND: ClassVar[str]  # its module in `kinds`
    IS_SCORED: ClassVar[bool] = True
    HAS_UNSEEN_DATA: ClassVar[bool] = False  # otherwise the practice key knows the graded answer
    IS_TUTORED: ClassVar[bool] = False
    DRAWS: ClassVar[bool] = False  # then a TA is shown what the answer drew
    FITS_OLD_COPIES: ClassVar[bool] = True  # it can still judge them once it has been replaced
    EDIT_IS_AN_ANSWER: ClassVar[bool] = False  # any edit to its cell was meant as an answer
    READS_ANY_NAME: ClassVar[bool] = False  # then no cell of the notebook may be left out
    READS_CELLS: ClassVar[bool] = False  # its answer is a `Workspace`, and not one variable's value
    MAY_BUILD_ON_EARLIER: ClassVar[bool] = False  # then a slip in an earlier one costs it nothing

    id: str
    notebook: str
    position: int
    function: str = ""  # the name that the student defines
    points: float = 0
    outcomes: list[Outcome] = field(default_factory=list)  # right answers come first
    hints: list[str] = field(default_factory=list)
    otherwise: str = ""  # advice for a wrong answer that matches no mistake
    tolerance: float = 1e-6
    seconds: float = 0  # what an answer may take over all calls, where that is stated
    reused: bool = False  # from another notebook, which has the same id
    optional: bool = False
    for_credit: bool = False  # then students get it form-only
    is_form_only: bool = False

    @classmethod
    def of_kind(cls, kind: str) -> "type[Key]":
        module = vars(import_module(f"course_lib.checks.kinds.{kind}"))
        return next(it for it in module.values() if isinstance(it, type) and _is_kind(it, kind))

    @property
    def check_name(self) -> str:
        """What a notebook passes to `check`."""
        return f"{self.notebook}/{self.id}" if self.reused else self.id

    @property
    def names(self) -> list[str]:
        """The variables that the student sets."""
        return [self.function]

    @property
    def tells_score(self) -> bool:
        """Whether its verdict says how many points an answer will earn."""
        return not self.is_form_only

    @property
    def offered(self) -> list[str]:
        """The options that the prompt must offer."""
        return []

    @property
    def right_options(self) -> list[str]:
        """Those of the offered options that make up the right answer, where that is fixed."""
        return []

    @property
    def takes_several(self) -> bool:
        """Whether the student chooses all the options that apply."""
        return False

    @property
    def inputs(self) -> Any:
        """JSON for `run`. It is all that a student's process is sent at grading."""
        return None

    @property
    def sample_inputs(self) -> Any:
        """Fewer inputs, which can confirm an answer that is right on the practice data, or None."""
        return None

    def calls_in_common(self, practice: "Key") -> int:
        """Count the first of its inputs that the practice key has too, each with one result."""
        return 0

    def preload(self) -> None:
        """Do now what `run` would do for every student. A fork server calls this once."""
        return

    @classmethod
    def run(cls, answer: Any, inputs: Any) -> Attempt:
        """Try an answer. This needs no key, so it can be done in a student's process."""
        return Attempt([plain(answer)])

    def attempt(self, answer: Any) -> Attempt:
        return self.run(answer, self.inputs)

    def example_attempt(self, variant: list[Any]) -> Attempt:
        """The attempt of a student whose results are exactly this variant of an outcome."""
        return Attempt(variant)

    def judge(self, attempt: Attempt) -> Verdict:
        """Give the verdict on an attempt. The card and the grader both ask this."""
        if failure := attempt.failure:
            if failure.cause is Cause.BLANK:
                return self._not_started()
            return Verdict(failure.cause, failure.message)
        if len(attempt.results) != self._result_count():
            return Verdict(Cause.UNREADABLE, "Your function did not finish every test call.")
        if not all(map(self._is_readable, attempt.results)):
            return Verdict(Cause.UNREADABLE, "The results of your function could not be read.")
        with np.errstate(all="ignore"):
            return self._judge(attempt)

    def counted(self, attempts: Sequence[Attempt]) -> tuple[Verdict, Attempt]:
        """Choose the attempt that counts: the best, and among equals the most telling."""

        def worth(judged: tuple[Verdict, Attempt]) -> tuple[float | bool, ...]:
            verdict, tried = judged
            right, named = verdict.status in ("correct", "answered"), verdict.mistake is not None
            started = verdict.status != "not started"
            return verdict.score, right, named, bool(verdict.review), started, not tried.failure

        return max(((self._judged_once(it), it) for it in attempts or [_NOT_REACHED]), key=worth)

    def settles(self, attempt: Attempt) -> bool:
        """Whether no later attempt could change the mark, so that none need be made."""
        return self._judged_once(attempt).cause is Cause.RIGHT

    def scored(self, public: Verdict, unseen: Verdict) -> Verdict:
        """Join the words of the public verdict with the score of the unseen one."""
        was_right, is_right = public.cause is Cause.RIGHT, unseen.cause is Cause.RIGHT
        if was_right and (is_right or unseen.close):
            return public
        if is_right:
            return Verdict(Cause.RIGHT, RIGHT_ONLY_ON_UNSEEN, unseen.score)
        if was_right:
            message, review = RIGHT_ONLY_ON_PRACTICE, Review.BELOW_PRACTICE
            return Verdict(Cause.WRONG_ON_UNSEEN, message, unseen.score, review=review)
        if public.score == unseen.score:
            return replace(public, review=unseen.review)
        return replace(
            public,
            cause=Cause.WRONG_VALUE if public.status == "not started" else public.cause,
            message=f"{public.message} {SCORES_DIFFER}",
            score=unseen.score,
            review=Review.BELOW_PRACTICE if unseen.score < public.score else unseen.review,
        )

    def needs_review(self, verdict: Verdict, attempt: Attempt) -> Review | None:
        """Why this kind would have a TA look at a mark that is short of full, if it would."""
        return None

    def on_card(self, verdict: Verdict, tried: Attempt, memo: str, cell: str) -> Verdict:
        """Amend a verdict for the card, by the memo of the student's last card.

        `cell` is the source of the answer's cell, where that is known.
        """
        return verdict

    def honoring(self, verdict: Verdict, tried: Attempt, memos: list[str]) -> Verdict:
        """Amend a verdict for the grader, by the memos of the cards saved in the notebook."""
        return verdict

    def is_own_work(self, verdict: Verdict) -> bool:
        """Whether the verdict is on the student's work, and not on what a fresh copy holds."""
        return True

    def solution_notes(self) -> list[str]:
        """Lines of Markdown that the worked solutions add below this exercise."""
        return []

    def remarks_for_author(self) -> list[str]:
        """What a build says of it, though nothing is wrong."""
        return []

    def form_only(self) -> Self:
        """Keep only what is needed to tell whether an answer has the right form."""
        if self.is_form_only:
            return self
        withheld = ("outcomes", "hints", "otherwise", "is_form_only")
        common = {f.name: getattr(self, f.name) for f in fields(Key) if f.name not in withheld}
        # A field is withheld unless its kind names it, so a new field cannot leak by default.
        return type(self)(**common | self._form_fields(), is_form_only=True)

    def for_release(self) -> Self:
        """Keep what students may have. Every key that leaves the workbook passes here."""
        return self.form_only() if self.for_credit else self

    def for_public_stage(self) -> Self:
        """Keep what the grader may try an answer on while it still writes words for the student."""
        return self

    def for_graded_code(self) -> Self:
        """Keep what code may read at grading. With no unseen data, that is no answer."""
        is_graded_as_it_is = self.IS_SCORED and not self.HAS_UNSEEN_DATA
        return self.form_only() if is_graded_as_it_is else self.for_release()

    def for_solutions(self) -> Self:
        """The key that goes out with the worked solutions."""
        return self

    def _judged_once(self, attempt: Attempt) -> Verdict:
        """The grader asks during a run and again after it, and a procedure is slow to judge."""
        if id(self) not in attempt.verdicts:
            attempt.verdicts[id(self)] = self, self.judge(attempt)  # held, so its id is not reused
        return attempt.verdicts[id(self)][1]

    def _verdict_for(self, outcome: Outcome) -> Verdict:
        cause = Cause.RIGHT if outcome.mistake is None else Cause.NAMED_MISTAKE
        return Verdict(cause, outcome.message, self.points * outcome.share, outcome.mistake)

    def _advised(self, fault: str) -> str:
        return f"{fault} {self.otherwise}".strip()

    def _not_started(self) -> Verdict:
        return Verdict(Cause.BLANK, f"Fill in `{self.function}`, then run its cell and this one.")

    def _result_count(self) -> int:
        return 1

    def _is_readable(self, result: Any) -> bool:
        return is_plain(result)

    @abstractmethod
    def _judge(self, attempt: Attempt) -> Verdict:
        """Give the verdict on an attempt that has all its results."""

    @abstractmethod
    def _form_fields(self) -> dict[str, Any]:
        """The fields of its own that the form-only key keeps."""


def _is_kind(candidate: type, kind: str) -> bool:
    return issubclass(candidate, Key) and vars(candidate).get("KIND") == kind
