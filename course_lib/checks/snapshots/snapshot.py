"""What every snapshot provides, and the simplest ones."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib.checks.matching import agree, agree_when_rounded
from course_lib.checks.verdicts import Cause, Review, Verdict

COEFFICIENTS, STANDARD_ERRORS = "coefficients", "standard_errors"
MAX_LISTED = 4


@dataclass(frozen=True)
class Rules:
    """What counts as a difference."""

    tolerance: float = 1e-6  # relative
    within: float | None = None  # an absolute margin, in place of sensible rounding
    ordered: bool = False  # a table's rows
    compare: Sequence[str] = ()  # of a fit, besides its fitted values


@dataclass(frozen=True)
class Snapshot(ABC):
    KIND: ClassVar[str]

    @classmethod
    def of_kind(cls, kind: str) -> "type[Snapshot]":
        return {one.KIND: one for one in Snapshot.__subclasses__()}[kind]

    @property
    @abstractmethod
    def words(self) -> str:
        """What sort of thing it is, without its values: "a table"."""

    @abstractmethod
    def difference(self, found: "Snapshot", name: str, rules: Rules) -> Verdict | None:
        """Say how `found` differs from this right value. `name` begins the sentence."""

    def as_scalar(self) -> "Scalar | None":
        return None

    def _other_form(self, found: "Snapshot", name: str) -> Verdict:
        return wrong_form(f"{name} is {found.words}. It should be {self.words}.")


@dataclass(frozen=True)
class Scalar(Snapshot):
    KIND = "scalar"

    value: float | str | None  # None is NaN
    is_truth: bool = False

    @property
    def words(self) -> str:
        if self.is_truth:
            return "`True` or `False`"
        return "text" if isinstance(self.value, str) else "one number"

    def as_scalar(self) -> "Scalar":
        return self

    def difference(self, found: Snapshot, name: str, rules: Rules) -> Verdict | None:
        given = found.as_scalar()
        if given is None or isinstance(given.value, str) != isinstance(self.value, str):
            return self._other_form(found, name)
        right, value = self.value, given.value
        if right is None or value is None:
            advice = "Look for missing values, 0/0, or a log of a negative number."
            fault = f"{name} is NaN. {advice}" if value is None else f"{name} should be NaN."
            return None if right == value else Verdict(Cause.NOT_FINITE, fault)
        if isinstance(right, str):
            is_same = agree(right, value, 0)
            return None if is_same else wrong_value(f"{name} is {code(value)}, which is not right.")
        if numbers_agree([right], [float(value)], rules):
            return None
        if self.is_truth:
            return wrong_value(f"{name} is `{bool(value)}`, which is not right.")
        return rounding_fault([right], [float(value)], name, rules) or wrong_value(
            f"{name} is {float(value):.6g}, which is not the number asked for."
        )


@dataclass(frozen=True)
class Group(Snapshot):
    """A list, tuple or dictionary whose parts are more than single values."""

    KIND = "group"

    parts: dict[str, Snapshot] = field(default_factory=dict)  # by position, or by key
    has_keys: bool = False

    @property
    def words(self) -> str:
        return "a dictionary" if self.has_keys else "a list"

    def difference(self, found: Snapshot, name: str, rules: Rules) -> Verdict | None:
        if not isinstance(found, Group) or found.has_keys != self.has_keys:
            if found.words == self.words:
                return wrong_form(f"{name} is {self.words}, but not of the right things.")
            return self._other_form(found, name)
        if len(found.parts) != len(self.parts):
            has = counted(len(found.parts), "part")
            return wrong_form(f"{name} has {has}. It should have {len(self.parts)}.")
        if missing := [key for key in self.parts if key not in found.parts]:
            return wrong_form(f"{name} has no key {code(missing[0])}.")
        for key, part in self.parts.items():
            place = f"the entry {code(key)}" if self.has_keys else f"part {int(key) + 1}"
            if fault := part.difference(found.parts[key], f"In {name}, {place}", rules):
                return fault
        return None


@dataclass(frozen=True)
class Opaque(Snapshot):
    """Something that cannot be compared, and so is never a right value."""

    KIND = "opaque"

    description: str

    @property
    def words(self) -> str:
        return self.description

    def difference(self, found: Snapshot, name: str, rules: Rules) -> Verdict | None:
        return wrong_form(f"{name} is {self.description}, which cannot be compared.")


def wrong_form(message: str, review: Review | None = None) -> Verdict:
    return Verdict(Cause.WRONG_FORM, message, review=review)


def wrong_value(message: str) -> Verdict:
    return Verdict(Cause.WRONG_VALUE, message)


def margin_of(right: ArrayLike, rules: Rules) -> NDArray[np.float64]:
    """How far from each right number an unrounded one may lie."""
    size = np.abs(np.nan_to_num(np.asarray(right, float), posinf=0, neginf=0))
    margin = rules.tolerance * (size + 1e-3)
    if rules.within is not None:
        return margin + rules.within
    return np.where(size < 1e12, np.minimum(margin, 0.4), margin)  # a count is exact


def numbers_agree(right: Sequence[float], found: Sequence[float], rules: Rules) -> bool:
    """Whether they are equal, or one sensible rounding explains every difference."""
    if np.isclose(found, right, rtol=0, atol=margin_of(right, rules)).all():
        return True
    if rules.within is not None or _are_whole(right):
        return False
    return _is_rounding(right, found, rules, sensibly=True)


def rounding_fault(
    right: Sequence[float], found: Sequence[float], name: str, rules: Rules
) -> Verdict | None:
    """The verdict on numbers that differ only in how far they are rounded."""
    if _are_whole(right):
        return None
    if _is_rounding(found, right, rules):
        message = f"{name} would be right if it were rounded as the exercise says."
    elif _is_rounding(right, found, rules):
        message = f"{name} is rounded too far to tell whether it is right. Leave it unrounded."
    else:
        return None
    return Verdict(Cause.ROUNDED, message, review=Review.ROUNDED)


def _is_rounding(
    exact: Sequence[float], rounded: Sequence[float], rules: Rules, *, sensibly: bool = False
) -> bool:
    pairs = list(zip(exact, rounded, strict=True))
    is_near = np.isclose(rounded, exact, rtol=0.5, atol=0.5).all()  # a quick test first
    return bool(is_near) and agree_when_rounded(pairs, rules.tolerance, sensibly=sensibly)


def _are_whole(numbers: Sequence[float]) -> bool:
    return all(float(number).is_integer() for number in numbers)


def code(value: Any) -> str:
    """A student's name or value, as a message shows it."""
    text = f"{value:.6g}" if isinstance(value, float) else "NaN" if value is None else str(value)
    return f"`{' '.join(text.replace('`', chr(39)).split())[:60] or repr(text)}`"


def listed(values: Sequence[Any]) -> str:
    shown = [code(value) for value in values[:MAX_LISTED]]
    shown += [f"{len(values) - MAX_LISTED} more"] if len(values) > MAX_LISTED else []
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
