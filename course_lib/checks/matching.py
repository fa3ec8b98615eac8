"""Comparing a returned result with an expected one: type, then shape, then value."""

import math
from decimal import Decimal
from typing import Any

from course_lib.checks.results import parts_of

Pair = tuple[Any, Any]
MIN_DECIMALS = 2
MIN_DIGITS = 3


class WrongForm(Exception):
    """The result has another type or shape than the expected one."""


def pair_up(expected: Any, found: Any) -> list[Pair]:
    """Each expected number or text beside the one that the result has in its place."""
    wanted, got = parts_of(expected), parts_of(found)
    if wanted is None:
        if got is not None and len(got) == 1:
            return pair_up(expected, got[0])
        if type(found) is not type(expected):
            raise WrongForm
        return [(expected, found)]
    if got is None:
        if len(wanted) != 1 or found is None:
            raise WrongForm
        return pair_up(wanted[0], found)
    if len(got) == 1 and len(wanted) > 1 and parts_of(got[0]) is not None:
        return pair_up(expected, got[0])
    if _is_set(expected):
        wanted, got = sorted(wanted, key=repr), sorted(got, key=repr)
    elif _is_set(found):
        raise WrongForm
    elif len(_labels(expected)) == len(_labels(found)) > 0:
        got = [got[place] for place in _order(_labels(expected), _labels(found))]
    if len(wanted) != len(got):
        # How many names were chosen is part of the answer, so it is a matter of value.
        if _is_set(expected) or all(isinstance(item, str) for item in wanted + got):
            return [(float(len(wanted)), math.inf)]
        raise WrongForm
    return [pair for one, other in zip(wanted, got, strict=True) for pair in pair_up(one, other)]


def pairs_of(variant: list[Any], results: list[Any]) -> list[Pair] | None:
    """The pairs of every call, or None if a result has the wrong form."""
    try:
        return [pair for both in zip(variant, results, strict=True) for pair in pair_up(*both)]
    except WrongForm:
        return None


def agree(expected: Any, found: Any, tolerance: float, slack: float = 0.0) -> bool:
    """Equal but for a relative `tolerance`, plus an absolute `slack` for rounding."""
    if isinstance(expected, str):
        return expected.strip(" ().").casefold() == found.strip(" ().").casefold()
    if expected is None or expected == found:
        return True
    return (
        math.isfinite(expected)
        and abs(expected - found) <= tolerance * (abs(expected) + 1e-3) + slack
    )


def agree_when_rounded(pairs: list[Pair], tolerance: float, *, sensibly: bool = True) -> bool:
    """Whether one rounding, to so many decimals or so many digits, explains every difference.

    A sensible rounding leaves each number two decimals or three significant digits.
    """
    numbers = [found for _, found in pairs if isinstance(found, float) and math.isfinite(found)]
    written = [Decimal(f"{number:.14g}").normalize() for number in numbers if number]
    if not written:
        return False
    decimals = max(0, *(-int(number.as_tuple().exponent) for number in written))
    digits = max(len(number.as_tuple().digits) for number in written)
    if sensibly and max(number.adjusted() for number in written) + 1 + decimals < 2:
        return False

    def explains(expected: Any, found: Any, by_digits: bool) -> bool:
        if agree(expected, found, tolerance):
            return True
        if not isinstance(expected, float) or not math.isfinite(expected):
            return False
        leading = Decimal(expected).adjusted() + 1
        places = digits - leading if by_digits else decimals
        enough = (places >= MIN_DECIMALS and not by_digits) or leading + places >= MIN_DIGITS
        return (enough or not sensibly) and agree(expected, found, tolerance, 0.5 * 10.0**-places)

    return any(all(explains(*pair, by_digits) for pair in pairs) for by_digits in (False, True))


def _order(wanted: list[str], labels: list[str]) -> list[int]:
    """Where to find each wanted label.

    Labels that differ, as `const` does from `Intercept`, and
    row numbers from another table go by position.
    """
    if len({label.casefold() for label in wanted}) == len(set(wanted)):
        wanted, labels = ([label.casefold() for label in side] for side in (wanted, labels))
    places = {label: place for place, label in enumerate(labels)}
    if set(wanted) != set(labels):
        places = {
            label: places[label] for label in wanted if label in places and not label.isdigit()
        }
    if len(set(wanted)) < len(wanted):
        places = {}
    others = iter(sorted(set(range(len(labels))) - set(places.values())))
    return [places[label] if label in places else next(others) for label in wanted]


def _is_set(result: Any) -> bool:
    return isinstance(result, dict) and "set" in result


def _labels(result: Any) -> list[str]:
    match result:
        case {"labels": list(labels), "values": list()}:
            return labels
    return []
