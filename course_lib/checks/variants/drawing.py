"""A problem's figure as SVG. It takes a millisecond, so a whole class's papers can be printed."""

import math
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import cycle, pairwise

from course_lib.checks.variants.figure import Figure, Layer, Panel, Shape

_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
# Labeled layers differ in more than color, for gray printers and color-blind readers.
_MARKERS = (
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "m0-4l4 7h-8z",
    "m-3-3h6v6h-6z",
    "m0-4l4 4l-4 4l-4-4z",
)
_STROKES = ("none", "9 3", "2 3", "9 3 2 3")
_INK, _GRAY, _GRID = "#222222", "#666666", "#e6e6e6"
_HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM, _LEGEND_ROW = 250, 66, 14, 24, 44, 20


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    start: float  # in pixels
    end: float

    @classmethod
    def around(cls, values: Sequence[float], start: float, end: float) -> "_Axis":
        low, high = min(values, default=0), max(values, default=1)
        margin = (high - low) * 0.05 or abs(high) * 0.1 or 1
        return cls(low - margin, high + margin, start, end)

    def at(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self, *, whole: bool = False) -> dict[float, str]:
        least = max((self.high - self.low) / 7, whole)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * it for it in (1, 2, 5, 10) if power * it >= least)
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return {n * step: f"{n * step:.10g}".replace("-", "−") for n in steps}


def figure_image(figure: Figure) -> str:
    """An `<img>` that holds the figure, on white in any theme."""
    source = b64encode(figure_svg(figure).encode()).decode()
    return (
        f'<img alt="{escape(figure.alt)}" src="data:image/svg+xml;base64,{source}" '
        'style="max-width:100%">'
    )


def figure_svg(figure: Figure) -> str:
    count = len(figure.panels)
    columns = 2 if count == 4 else count
    width = {1: 480, 2: 340, 3: 270}[columns]
    layers = [layer for panel in figure.panels for layer in panel.layers]
    labels = list(dict.fromkeys(layer.label for layer in layers if layer.label))
    parts = []
    for place, panel in enumerate(figure.panels):
        row, column = divmod(place, columns)
        drawn = "".join(_panel(panel, width, labels, layers if figure.same_y else panel.layers))
        parts.append(f'<g transform="translate({column * width} {row * _HEIGHT})">{drawn}</g>')
    x, y = _LEFT, count // columns * _HEIGHT + 8
    for label in labels:
        room = 50 + 7 * len(label)
        if x > _LEFT and x + room > columns * width:
            x, y = _LEFT, y + _LEGEND_ROW
        shapes = dict.fromkeys(layer.shape for layer in layers if layer.label == label)
        parts += [_legend_sign(shape, x, y, labels.index(label)) for shape in shapes]
        parts.append(_text(x + 32, y + 4, label, "start"))
        x += room
    size = f'width="{columns * width}" height="{y + 14 if labels else y - 8}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" '
        f'fill="{_INK}"><rect {size} fill="white"/>{"".join(parts)}</svg>'
    )


def _are_whole(values: Sequence[float]) -> bool:
    return all(value == int(value) for value in values)


def _panel(panel: Panel, width: int, labels: list[str], scaled: list[Layer]) -> Iterator[str]:
    """`scaled` are the layers that set the vertical scale."""
    xs = [x + side * _bar_reach(it) for it in panel.layers for x in it.x for side in (-1, 1)]
    xs += [-0.4, len(panel.categories) - 0.6] if panel.categories else []
    ys = [y for it in scaled for y in (*it.y, *it.top, *([0] if it.shape == Shape.BARS else []))]
    across = _Axis.around(xs, _LEFT, width - _RIGHT)
    up = _Axis.around(ys, _HEIGHT - _BOTTOM, _TOP)
    for y, name in up.ticks(whole=_are_whole(ys)).items():
        yield _path(f"M{across.start} {up.at(y)}H{across.end}", _GRID)
        yield _text(across.start - 5, up.at(y) + 4, name, "end")
    is_whole = _are_whole([x for layer in panel.layers for x in layer.x])
    for x, name in (dict(enumerate(panel.categories)) or across.ticks(whole=is_whole)).items():
        yield _path(f"M{across.at(x)} {up.start}v4", _GRAY)
        yield _text(across.at(x), up.start + 17, name)
    yield _path(f"M{across.start} {up.end}V{up.start}H{across.end}", _GRAY)
    middle = (across.start + across.end) / 2
    yield f'<g font-weight="bold">{_text(middle, 15, panel.title)}</g>'
    yield _text(middle, _HEIGHT - 9, panel.xlabel)
    yield f'<g transform="rotate(-90)">{_text(-(up.start + up.end) / 2, 14, panel.ylabel)}</g>'
    for layer in panel.layers:
        yield _marks(layer, across, up, labels)


def _marks(layer: Layer, across: _Axis, up: _Axis, labels: list[str]) -> str:
    style = labels.index(layer.label) if layer.label else 0
    is_curve = layer.shape in (Shape.LINE, Shape.DASHES)
    color = _nth(_COLORS, style) if layer.label or not (labels or is_curve) else _GRAY
    xs = [across.at(x) for x in layer.x] or [across.start, across.end]
    ys = [up.at(y) for y in layer.y] or [up.start, up.end]
    spots = list(zip(xs, cycle(ys)) if layer.y else zip(cycle(xs), ys))
    tops = [(x, up.at(top)) for x, top in zip(xs, layer.top, strict=False)]
    match layer.shape:
        case Shape.POINTS:
            return _area("".join(f"M{x} {y}{_nth(_MARKERS, style)}" for x, y in spots), color, 0.75)
        case Shape.BARS:
            half = round(across.at(across.low + _bar_reach(layer)) - across.start, 1)
            bars = (f"M{x - half:.1f} {y}h{2 * half}V{up.at(0)}h{-2 * half}z" for x, y in spots)
            return _area("".join(bars), color, 0.6)
        case Shape.BAND:
            return _area(_joined([*spots, *reversed(tops)]), color, 0.2)
        case Shape.RANGES:
            ends = zip(spots, tops, strict=True)
            bars = (f"M{x - 3:.1f} {y}h6h-3V{top}h-3h6" for (x, y), (_, top) in ends)
            return _path("".join(bars), color, 1.5)
    return _path(_joined(spots), color, 1.8, _dashes(layer.shape, style))


def _legend_sign(shape: Shape, x: float, y: float, style: int) -> str:
    color = _nth(_COLORS, style)
    if shape == Shape.POINTS:
        return _area(f"M{x + 13} {y}{_nth(_MARKERS, style)}", color, 0.75)
    if shape in (Shape.BARS, Shape.BAND):
        return _area(f"M{x} {y - 5}h26v10h-26z", color, 0.6 if shape == Shape.BARS else 0.2)
    if shape == Shape.RANGES:
        return _path(f"M{x + 10} {y - 6}h6h-3v12h-3h6", color, 1.5)
    return _path(f"M{x} {y}h26", color, 1.8, _dashes(shape, style))


def _bar_reach(layer: Layer) -> float:
    """Half the width of a layer's bars."""
    if layer.shape != Shape.BARS:
        return 0
    return 0.47 * min((b - a for a, b in pairwise(sorted(set(layer.x)))), default=1)


def _dashes(shape: Shape, style: int) -> str:
    return "5 5" if shape == Shape.DASHES else _nth(_STROKES, style)


def _nth(choices: Sequence[str], number: int) -> str:
    return choices[number % len(choices)]


def _joined(spots: Sequence[tuple[float, float]]) -> str:
    return "M" + "L".join(f"{x} {y}" for x, y in spots)


def _path(steps: str, color: str, width: float = 1, dashes: str = "none") -> str:
    pen = f'stroke="{color}" stroke-width="{width}" stroke-dasharray="{dashes}"'
    return f'<path d="{steps}" fill="none" {pen}/>'


def _area(steps: str, color: str, opacity: float) -> str:
    return f'<path d="{steps}" fill="{color}" opacity="{opacity}"/>'


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(words)}</text>'
