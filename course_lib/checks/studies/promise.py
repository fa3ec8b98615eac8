"""What a procedure can promise about its behavior, and the pass lines that test the promise."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from course_lib.checks.matching import WrongForm, agree, pairs_of
from course_lib.checks.results import in_words, parts_of

Array = NDArray[np.float64]
Method = Callable[..., Any]
STUDIES_DRAWN = 100
# One study counts for at most this many times the usual, so that a few cannot decide the verdict.
MAX_WEIGHT = 10.0
# A comparison with a sound method fails only by this many standard errors. It is then sharp for
# an answer that follows that method study by study, and lenient for one that goes its own way.
BENEFIT_OF_DOUBT = 4.0
# In standard errors. A card asks for more than the grader does, so that Correct holds on other
# studies.
PRACTICE_MARGIN = 1.0
LOSSES = {
    "squared": lambda y, predicted: np.mean((y - predicted) ** 2),
    "root": lambda y, predicted: np.sqrt(np.mean((y - predicted) ** 2)),
    "absolute": lambda y, predicted: np.mean(np.abs(y - predicted)),
    "misclassified": lambda y, predicted: np.mean(y != (predicted > 0.5)),
}


@dataclass(frozen=True)
class Scores:
    """How an answer did in some studies, beside how the listed sound methods did in the same."""

    own: Array  # a row for each study; the promise says what its columns are
    sound: Array  # such a table for each sound method
    allowance: float = 0.0  # the standard errors by which a fixed line is eased, for few studies

    def __len__(self) -> int:
        return len(self.own)

    @property
    def is_whole(self) -> bool:
        """Whether these are the studies of every kind."""
        return not self.allowance

    def of(self, chosen: NDArray[np.bool_]) -> "Scores":
        """The scores in some of the studies."""
        allowance = 3 * (1 - np.sqrt(chosen.mean()))
        return Scores(self.own[chosen], self.sound[:, chosen], allowance)


@dataclass(frozen=True)
class Measure:
    """How far an answer is from one pass line."""

    margin: float  # 0 or more clears the line
    se: float  # the margin's standard error
    mistake: str  # the name of falling short, for the class report
    advice: str
    is_whole_cause: bool = False  # then the exercise's general advice would mislead
    evidence: str = ""  # a clause for what was measured, where the promise's reading is not that
    may_be_sound: bool = False  # a valid method can miss this line, by being weak

    @property
    def clearance(self) -> float:
        """The margin in standard errors."""
        return float(np.nan_to_num(self.margin / max(self.se, 1e-9), nan=-np.inf))

    def excused(self, errors: float = BENEFIT_OF_DOUBT) -> "Measure":
        """Move the line by this many standard errors, in the answer's favor."""
        return replace(self, margin=self.margin + errors * self.se)


NO_EVIDENCE = Measure(np.inf, 1.0, "", "")


@dataclass(frozen=True, kw_only=True)
class Promise(ABC):
    KIND: ClassVar[str]  # its module in this package
    ALSO_SEEN: ClassVar[str] = ""  # what else a pass rests on, beside the reading

    @classmethod
    def of_kind(cls, kind: str) -> "type[Promise]":
        import_module(f"course_lib.checks.studies.{kind}")
        return next(promise for promise in Promise.__subclasses__() if kind == promise.KIND)

    def definition_faults(self) -> Iterator[str]:
        if getattr(self, "loss", "squared") not in LOSSES:
            yield f"`loss` must be one of {', '.join(LOSSES)}."

    def require_fit(self, truths: list[Any]) -> None:
        """Raises ValueError if studies with these truths cannot test the promise."""
        return

    def for_key(self) -> Self:
        """Keep only data."""
        return self

    def baseline_method(self) -> Method | None:
        """The method that an answer must beat, if there is one."""
        return None

    def new_rows_argument(self) -> int | None:
        """The position of the argument whose rows must be predicted one by one, if any."""
        return None

    def compared_method(self, right: Method) -> Method | None:
        """What to run for a listed right method, if answers are compared with it."""
        return right

    def sound_row(self, result: Any, truth: Array) -> list[float]:
        """Score one study of a compared method."""
        return self.row(result, truth)

    @property
    def recognized_by(self) -> tuple[int, float]:
        """On how many studies an answer is matched with a listed method, and what share must."""
        return 6, 1.0

    def agreement(self, listed: list[Any], results: list[Any], tolerance: float) -> float:
        """The share of an answer's results that are a listed method's."""
        pairs = pairs_of(listed, results) or []
        return sum(agree(*pair, tolerance) for pair in pairs) / max(len(pairs), 1)

    def misreading(self, results: list[Any]) -> str:
        """Say so if results of the right shape plainly are not what was asked for."""
        return ""

    @abstractmethod
    def form_only(self) -> Self:
        """Keep what the prompt states, and no pass line."""

    @abstractmethod
    def form(self, truth: Array) -> str:
        """What an answer should return, in words."""

    @abstractmethod
    def row(self, result: Any, truth: Array) -> list[float]:
        """Score one study. Raises WrongForm. A row that holds NaN is a study without an answer."""

    @abstractmethod
    def measures(self, scores: Scores) -> Iterator[Measure]:
        """The same pass lines for any scores. A fault comes before those that it would cause."""

    @abstractmethod
    def reading(self, scores: Scores) -> str:
        """What happened, as a clause. It gives no factor by which to stretch an answer."""

    @abstractmethod
    def figure(self, scores: Scores) -> dict[str, Any]: ...

    def table(self, results: Sequence[Any], truths: Sequence[Any]) -> Array:
        """Score each study, in a row of its own. Raises WrongForm, with a message."""
        rows = []
        for result, truth in zip(results, map(np.array, truths), strict=True):
            try:
                rows.append(self.row(result, truth))
            except WrongForm:
                found = f"{result:g}" if isinstance(result, float) else in_words(result)
                fault = f"Your function returned {found}. It should return {self.form(truth)}."
                raise WrongForm(fault) from None
        return np.array(rows, float)


def numbers_in(result: Any) -> Array:
    """Turn a plain result into an array."""

    def nested(item: Any) -> Any:
        if isinstance(item, float):
            return item
        if (parts := parts_of(item)) is None:
            raise WrongForm
        return [nested(part) for part in parts]

    try:
        return np.array(nested(result), float)
    except ValueError:
        raise WrongForm from None


def sized(result: Any, size: int) -> Array:
    """Turn a plain result into exactly this many numbers."""
    numbers = numbers_in(result).ravel()
    if len(numbers) != size:
        raise WrongForm
    return numbers


def loss_of(loss: str, responses: Array, result: Any) -> float:
    predicted = sized(result, responses.size)
    finite = np.isfinite(predicted).all()
    return LOSSES[loss](responses.ravel(), predicted) if finite else np.nan


def share_se(share: float, count: float) -> float:
    return float(np.sqrt(share * (1 - share) / max(count, 1)))


def mean_and_se(values: Array) -> tuple[float, float]:
    return float(values.mean()), float(values.std() / np.sqrt(len(values)))


def slope_and_se(x: Array, y: Array) -> tuple[float, float]:
    x, y = x - x.mean(), y - y.mean()
    slope = np.mean(x * y) / x.var()
    return slope, mean_and_se(x * (y - slope * x))[1] / x.var()


def followed(scatters: Sequence[Any], slack: float) -> list[int]:
    """The positions of the sound methods from which an answer scatters least, within `slack`."""
    finite = np.nan_to_num(scatters, nan=np.inf, posinf=np.inf)
    return np.flatnonzero(finite <= finite.min() + slack).tolist()


def most_favorable(measures: Sequence[Measure]) -> Measure:
    return max(measures, key=lambda measure: measure.clearance)


def drawn(rows: Array) -> list[Any]:
    """The first rows, as JSON for a figure."""
    return np.nan_to_num(rows[:STUDIES_DRAWN], posinf=1e300, neginf=-1e300).tolist()
