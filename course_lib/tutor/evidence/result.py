"""How the result differs from the right one. This needs no source code."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from course_lib.checks.arguments import decode
from course_lib.tutor.expected import ORDINALS, Expected
from course_lib.tutor.finding import Finding, listed
from course_lib.tutor.flat import Flat, close, flat

_RELATIONS: list[tuple[Callable[[Flat], Flat], str, str]] = [
    (np.negative, "sign", "has the right size and the wrong sign"),
    (np.abs, "sign", "has the right size, but loses the sign"),
    (np.square, "power", "is the square of the right one"),
    (np.sqrt, "power", "is the square root of the right one"),
    (np.reciprocal, "missing step", "is the right one upside down"),
    (lambda right: 1 - right, "missing step", "is the complement of the right one"),
    (np.log, "missing step", "is on a log scale, which the right one is not"),
    (np.exp, "missing step", "lacks a logarithm"),
    (np.flip, "order", "holds the right values in reverse order"),
]


def difference(expected: Expected, results: list[Any]) -> Finding | None:
    """Nothing, unless each result has the right number of values."""
    key = expected.key
    if key.DRAWS or len(results) != len(key.calls):
        return None
    pairs: list[Any] = [(flat(a), flat(b)) for a, b in zip(results, expected.right, strict=True)]
    if any(a is None or b is None or a.size != b.size or not a.size for a, b in pairs):
        return None
    subject, size = "Your result", pairs[0][1].size
    if 2 <= size <= len(ORDINALS) and all(right.size == size for _, right in pairs):
        wrong = [n for n in range(size) if not all(close(a[[n]], b[[n]]) for a, b in pairs)]
        if len(wrong) < size:
            if len(wrong) != 1:
                return Finding("", f"The {listed([ORDINALS[n] for n in wrong])} values are wrong.")
            subject = f"Only the {ORDINALS[wrong[0]]} value is wrong. It"
            pairs = [(a[wrong], b[wrong]) for a, b in pairs]
    counts = [_rows(decode(call)) for call in key.calls]
    for kind, text in _descriptions(pairs, counts):
        return Finding(kind, f"{subject} {text}.")
    return Finding("", subject.removesuffix(" It")) if subject.endswith(" It") else None


def _descriptions(pairs: list[tuple[Flat, Flat]], counts: list[int]) -> Iterator[tuple[str, str]]:
    for relation, kind, text in _RELATIONS:
        if all(close(found, relation(right)) for found, right in pairs):
            yield kind, text
    if all(close(np.sort(found), np.sort(right)) for found, right in pairs):
        yield "order", "holds the right values in another order"
    if all(f.size == 2 and close(f.sum(keepdims=True), r.sum(keepdims=True)) for f, r in pairs):
        yield "interval's width", "has the right center, but not the right width"
    if all(f.size == 2 and close(np.diff(f), np.diff(r)) for f, r in pairs):
        yield "interval's center", "has the right width, but not the right center"
    found, right = (np.concatenate(side) for side in zip(*pairs, strict=True))
    if _is_constant(found / right) and found.size > 1:
        yield "missing factor", f"is always {_simple(found[0] / right[0])} times the right one"
    if _is_constant(found - right) and found.size > 1:
        yield "missing term", "always differs from the right one by the same amount"
    n = np.repeat(np.array(counts, float), [r.size for _, r in pairs])
    for ratio in (
        n,
        np.sqrt(n),
        n / (n - 1),
        np.sqrt(n / (n - 1)),
        n / (n - 2),
        np.sqrt(n / (n - 2)),
    ):
        if close(found, right * ratio) or close(found * ratio, right):
            yield (
                "missing factor",
                "is off by a factor that depends only on the number of rows. Check your divisors",
            )
    if all(f.size > 1 and _is_constant(f / r) for f, r in pairs):
        yield "missing factor", "has all its values off by one common factor"
    right_calls = sum(close(*pair) for pair in pairs)
    if right_calls:
        yield "", f"is right in {right_calls} of the {len(pairs)} cases that the check tries"
    if (found > right).all() or (found < right).all():
        yield (
            "",
            f"is too {'high' if found[0] > right[0] else 'low'} in every case that the check tries",
        )


def _is_constant(numbers: Flat) -> bool:
    return close(numbers, np.full_like(numbers, numbers[0]))


def _simple(ratio: float) -> str:
    fraction = Fraction(ratio).limit_denominator(12)
    return str(fraction) if abs(fraction - ratio) < 1e-9 else f"{ratio:.4g}"


def _rows(arguments: tuple[Any, ...]) -> int:
    return next((len(a) for a in arguments if hasattr(a, "shape") and a.shape), 0)
