"""A verdict's figure as a picture, drawn from numbers alone.

A picture cannot take the theme's colors, so it brings its own background. It is narrow, so that
a small window does not shrink its labels.
"""

from base64 import b64encode
from collections.abc import Iterator
from html import escape
from typing import Any

import numpy as np

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 380, 180, 64, 368, 12, 150
_MIDDLE = (_TOP + _BOTTOM) / 2
_GOOD, _BAD, _INK = "#0072b2", "#c24f00", "#222222"
_MAX_RATIO = 4.0  # a point beyond this, either way, is drawn at the edge


def figure_html(figure: dict[str, Any]) -> str:
    """A caption, and an `<img>` that holds the figure. The verdict says the same in words."""
    draw = {"intervals": _intervals, "rates": _rates, "pairs": _ratios}[figure["chart"]]
    caption, *shapes = draw(figure)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}" '
        f'viewBox="0 0 {_WIDTH} {_HEIGHT}" font-family="sans-serif" font-size="15" fill="{_INK}">'
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" rx="4" fill="#ffffff"/>{"".join(shapes)}</svg>'
    )
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return (
        f'<div style="margin-top:6px">{escape(caption)}</div>'
        f'<img alt="{escape(caption)}" src="{source}" style="max-width:100%">'
    )


def _intervals(figure: dict[str, Any]) -> Iterator[str]:
    ends = np.array(figure["rows"], float)
    reach = float(np.quantile(np.abs(ends).max(axis=1), 0.97, method="lower")) * 1.15 or 1.0
    missed = (ends[:, 0] > 0) | (ends[:, 1] < 0)
    yield f"Your intervals in {len(ends)} of these studies. The thick ones miss the truth."
    heights = np.interp(ends, [-reach, reach], [_BOTTOM, _TOP])
    for x, (low, high), miss in zip(_places(len(ends)), heights, missed, strict=True):
        yield _line(x, low, x, min(high, low - 1), *((_BAD, 2.4) if miss else (_GOOD, 1)))
    yield from _frame("Above", "Truth", "Below", "One line for each study")


def _rates(figure: dict[str, Any]) -> Iterator[str]:
    yield "How often your test declared an effect in these studies."
    left, span = 100, _RIGHT - 106
    names = [("No effect", _BAD, "promised"), ("Real effect", _GOOD, "to beat")]
    for y, (name, color, aim), (part, whole), mark in zip(
        (36, 120), names, figure["rows"], figure["marks"], strict=True
    ):
        share = part / max(whole, 1)
        yield _line(left, y, left + span, y, "#e4e4e4", 28)
        yield _line(left, y, left + span * share, y, color, 28)
        yield _line(left + span * mark, y - 20, left + span * mark, y + 20, _INK, 2)
        yield _text(left + span * mark, y + 37, f"{mark:.0%} {aim}")
        yield _text(left - 8, y - 3, name, "end")
        yield _text(left - 8, y + 15, f"{share:.0%}", "end")


def _ratios(figure: dict[str, Any]) -> Iterator[str]:
    (others, own), (other_name, own_name) = np.array(figure["rows"], float).T, figure["labels"]
    yield f"{own_name}, against {other_name.lower()}."
    with np.errstate(all="ignore"):
        ratios = np.clip(np.nan_to_num(own / others, nan=1.0), 1 / _MAX_RATIO, _MAX_RATIO)
    heights = np.interp(np.log(ratios) / np.log(_MAX_RATIO), [-1, 1], [_BOTTOM, _TOP])
    for x, y in zip(_places(len(heights)), heights, strict=True):
        yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{_GOOD}" opacity="0.8"/>'
    yield from _frame("Higher", "Equal", "Lower", "One point for each study")


def _places(count: int) -> list[float]:
    return np.linspace(_LEFT + 5, _RIGHT - 3, count).tolist()


def _frame(top: str, middle: str, bottom: str, across: str) -> Iterator[str]:
    """Label the axes in words, since each study has its own units."""
    yield _line(_LEFT, _MIDDLE, _RIGHT + 2, _MIDDLE)
    for y, label in (_TOP + 8, top), (_MIDDLE, middle), (_BOTTOM - 8, bottom):
        yield _text(_LEFT - 6, y + 5, label, "end")
    yield _text((_LEFT + _RIGHT) / 2, _BOTTOM + 22, across)


def _line(x0: float, y0: float, x1: float, y1: float, color: str = _INK, width: float = 1) -> str:
    return (
        f'<path d="M{x0:.1f} {y0:.1f}L{x1:.1f} {y1:.1f}" stroke="{color}" stroke-width="{width}"/>'
    )


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'
