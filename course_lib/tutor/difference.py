"""How the result differs from the right one. This needs no source code."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from course_lib.tutor.expected import ORDINALS, Expected
from course_lib.tutor.flat import Flat, close, flat
from course_lib.tutor.words import listed

_RELATIONS: list[tuple[Callable[[Flat], Flat], str]] = [
    (np.negative, "has the right size and the wrong sign"),
    (np.abs, "has the right size, but loses the sign"),
    (np.square, "is the square of the right one"),
    (np.sqrt, "is the square root of the right one"),
    (np.reciprocal, "is the right one upside down"),
    (lambda right: 1 - right, "is the complement of the right one"),
    (np.log, "is on a log scale, which the right one is not"),
    (np.exp, "lacks a logarithm"),
    (np.flip, "holds the right values in reverse order"),
]


def difference(expected: Expected, results: list[Any]) -> str:
    """A sentence on how the results are wrong, if each has the right number of values."""
    if expected.is_plot or len(results) != len(expected.right):
        return ""
    pairs: list[Any] = [(flat(a), flat(b)) for a, b in zip(results, expected.right, strict=True)]
    if any(a is None or b is None or a.size != b.size or not a.size for a, b in pairs):
        return ""
    subject, size = "Your result", pairs[0][1].size
    if 2 <= size <= len(ORDINALS) and all(right.size == size for _, right in pairs):
        wrong = [n for n in range(size) if not all(close(a[[n]], b[[n]]) for a, b in pairs)]
        if len(wrong) < size:
            if len(wrong) != 1:
                return (
                    f"The {listed([ORDINALS[n] for n in wrong])} values are wrong." if wrong else ""
                )
            subject = f"Only the {ORDINALS[wrong[0]]} value is wrong. It"
            pairs = [(a[wrong], b[wrong]) for a, b in pairs]
    for text in _descriptions(pairs, [*map(_rows, expected.arguments)]):
        return f"{subject} {text}."
    return subject.removesuffix(" It") if subject.endswith(" It") else ""


def _descriptions(pairs: list[tuple[Flat, Flat]], counts: list[int]) -> Iterator[str]:
    for relation, text in _RELATIONS:
        if all(close(found, relation(right)) for found, right in pairs):
            yield text
    if all(close(np.sort(found), np.sort(right)) for found, right in pairs):
        yield "holds the right values in another order"
    if all(f.size == 2 and close(f.sum(keepdims=True), r.sum(keepdims=True)) for f, r in pairs):
        yield "has the right center, but not the right width"
    if all(f.size == 2 and close(np.diff(f), np.diff(r)) for f, r in pairs):
        yield "has the right width, but not the right center"
    found, right = (np.concatenate(side) for side in zip(*pairs, strict=True))
    if _is_constant(found / right) and found.size > 1:
        yield "is always off by the same factor"
    if _is_constant(found - right) and found.size > 1:
        yield "always differs from the right one by the same amount"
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
            yield ("is off by a factor that depends only on the number of rows")
    if all(f.size > 1 and _is_constant(f / r) for f, r in pairs):
        yield "has all its values off by one common factor"
    right_calls = sum(close(*pair) for pair in pairs)
    if right_calls:
        yield f"is right in {right_calls} of the {len(pairs)} cases that the check tries"


def _is_constant(numbers: Flat) -> bool:
    return close(numbers, np.full_like(numbers, numbers[0]))


def _rows(arguments: tuple[Any, ...]) -> int:
    return next((len(a) for a in arguments if hasattr(a, "shape") and a.shape), 0)
