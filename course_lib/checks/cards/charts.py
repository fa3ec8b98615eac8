"""A verdict's figure as a picture. It is drawn from numbers alone, and suits any theme."""

from base64 import b64encode
from collections.abc import Iterator
from html import escape
from typing import Any

import numpy as np

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 560, 220, 64, 548, 26, 180
_GOOD, _BAD, _INK = "#3d8fd1", "#d55e00", "#7c7c7c"


def figure_html(figure: dict[str, Any]) -> str:
    """An `<img>` that holds the figure. The verdict's message says the same in words."""
    draw = {"intervals": _intervals, "rates": _rates, "pairs": _pairs}[figure["chart"]]
    title, *shapes = draw(figure)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}" '
        f'viewBox="0 0 {_WIDTH} {_HEIGHT}" font-family="sans-serif" font-size="13" fill="{_INK}">'
        f"{_text(_WIDTH / 2, 14, title)}{''.join(shapes)}</svg>"
    )
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return f'<img alt="{escape(title)}" src="{source}" style="max-width:100%">'


def _intervals(figure: dict[str, Any]) -> Iterator[str]:
    ends = np.array(figure["rows"], float)
    reach = float(np.quantile(np.abs(ends).max(axis=1), 0.97, method="lower")) * 1.15 or 1.0
    missed = (ends[:, 0] > 0) | (ends[:, 1] < 0)
    yield f"Your first {len(ends)} intervals: the {missed.sum()} thick ones miss the truth"
    heights = np.interp(ends, [-reach, reach], [_BOTTOM, _TOP])
    for x, (low, high), miss in zip(
        np.linspace(_LEFT + 4, _RIGHT, len(ends)), heights, missed, strict=True
    ):
        yield _line(x, low, x, min(high, low - 1), *((_BAD, 3) if miss else (_GOOD, 1.3)))
    middle = (_TOP + _BOTTOM) / 2
    yield _line(_LEFT, middle, _RIGHT + 4, middle)
    for y, label in (_TOP + 6, f"+{reach:.2g}"), (middle, "Truth"), (_BOTTOM, f"−{reach:.2g}"):
        yield _text(_LEFT - 6, y + 4, label, "end")
    yield _text((_LEFT + _RIGHT) / 2, _BOTTOM + 24, "One line for each study")


def _rates(figure: dict[str, Any]) -> Iterator[str]:
    yield "How often your test declared an effect"
    left, span = 110, _RIGHT - 120
    names = [("No effect", _BAD, "promised"), ("Real effect", _GOOD, "to beat")]
    for y, (name, color, aim), (part, whole), mark in zip(
        (70, 150), names, figure["rows"], figure["marks"], strict=True
    ):
        yield _line(left, y, left + span, y, "#80808030", 28)
        yield _line(left, y, left + span * part / whole, y, color, 28)
        yield _line(left + span * mark, y - 20, left + span * mark, y + 20, _INK, 2)
        yield _text(left + span * mark, y + 35, f"{mark:.0%} {aim}")
        yield _text(left - 8, y - 3, name, "end") + _text(
            left - 8, y + 13, f"{part / whole:.0%}", "end"
        )


def _pairs(figure: dict[str, Any]) -> Iterator[str]:
    rows, (across, up) = np.array(figure["rows"], float), figure["labels"]
    yield "One point for each study; on the line, the two errors are equal"
    least = min(0.0, float(np.quantile(rows, 0.02, method="higher")))
    most = float(np.quantile(rows, 0.98, axis=0, method="lower").max()) * 1.1 or 1.0
    xs = np.interp(rows[:, 0], [least, most], [_LEFT, _RIGHT])
    ys = np.interp(rows[:, 1], [least, most], [_BOTTOM, _TOP])
    for x, y in zip(xs, ys, strict=True):
        yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{_GOOD}" opacity="0.7"/>'
    for x, y in (_RIGHT, _TOP), (_RIGHT, _BOTTOM), (_LEFT, _TOP):
        yield _line(_LEFT, _BOTTOM, x, y)
    yield _text(_LEFT - 6, _BOTTOM + 14, f"{least:.2g}", "end")
    yield _text(_LEFT - 6, _TOP + 8, f"{most:.3g}", "end")
    yield _text(_RIGHT, _BOTTOM + 16, f"{most:.3g}", "end")
    yield _text((_LEFT + _RIGHT) / 2, _BOTTOM + 24, across)
    yield f'<g transform="rotate(-90)">{_text(-(_TOP + _BOTTOM) / 2 - 8, _LEFT - 36, up)}</g>'


def _line(x0: float, y0: float, x1: float, y1: float, color: str = _INK, width: float = 1) -> str:
    return (
        f'<path d="M{x0:.1f} {y0:.1f}L{x1:.1f} {y1:.1f}" stroke="{color}" stroke-width="{width}"/>'
    )


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'
