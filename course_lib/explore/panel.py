"""One pair of axes at one setting, as layers of numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from course_lib.stats.style import COLORS

Ticks = Iterable[float] | Mapping[float, str]


class Shape(StrEnum):
    POINTS = "points"
    LINE = "line"
    AREA = "area"
    SEGMENTS = "segments"
    RECTANGLES = "rectangles"
    TEXT = "text"


class Looks(TypedDict, total=False):
    """The options of every layer. `size` is in pixels: a radius, a line's width, or a text's."""

    color: str
    label: str
    size: float
    opacity: float
    dashed: bool
    hollow: bool


@dataclass(frozen=True)
class Pen:
    """A layer's looks, with every default filled in."""

    color: str = "black"
    label: str = ""
    size: float = 2
    opacity: float = 1
    dashed: bool = False
    hollow: bool = False

    def __post_init__(self) -> None:
        if self.color not in COLORS:
            raise ValueError(f"There is no color {self.color!r}. Use: {', '.join(COLORS)}.")


@dataclass(frozen=True)
class Layer:
    """Marks of one shape. `x` and `y` have one row, or two for the ends or corners of a mark."""

    shape: Shape
    x: np.ndarray
    y: np.ndarray
    pen: Pen
    text: str = ""
    align: str = "center"


@dataclass
class Panel:
    """A pair of axes to draw on. Limits that are not given cover every setting, and stay fixed.

    `xticks` and `yticks` are positions, or a dict from positions to names. With `equal`, a unit is
    as long on both axes. Each layer takes the options of `Looks`. A missing value leaves a gap.
    """

    xlabel: str
    ylabel: str
    _: KW_ONLY
    title: str = ""
    xlim: tuple[float, float] | None = None
    ylim: tuple[float, float] | None = None
    xticks: Ticks | None = None
    yticks: Ticks | None = None
    xlog: bool = False
    ylog: bool = False
    equal: bool = False
    layers: list[Layer] = field(default_factory=list, init=False)

    def points(self, x: ArrayLike, y: ArrayLike, **looks: Unpack[Looks]) -> None:
        """A dot at each (x, y)."""
        self._add(Shape.POINTS, [x], [y], {"size": 3.5, **looks})

    def line(self, x: ArrayLike, y: ArrayLike, **looks: Unpack[Looks]) -> None:
        """A line through the points, in order."""
        self._add(Shape.LINE, [x], [y], {"color": "blue", **looks})

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, **looks: Unpack[Looks]) -> None:
        """The area between two curves."""
        x, low, high = np.broadcast_arrays(x, low, high)
        around = [np.r_[x, x[::-1]]], [np.r_[low, high[::-1]]]
        self._add(Shape.AREA, *around, {"color": "blue", "opacity": 0.2, **looks})

    def segments(
        self, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, **looks: Unpack[Looks]
    ) -> None:
        """A stroke from each (x0, y0) to its (x1, y1). An infinite end reaches the panel's edge."""
        self._add(Shape.SEGMENTS, [x0, x1], [y0, y1], {"size": 1.5, **looks})

    def hline(self, y: ArrayLike, **looks: Unpack[Looks]) -> None:
        """A level line across the panel."""
        self.segments(-np.inf, y, np.inf, y, **looks)

    def vline(self, x: ArrayLike, **looks: Unpack[Looks]) -> None:
        """An upright line across the panel."""
        self.segments(x, -np.inf, x, np.inf, **looks)

    def rectangles(
        self, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, **looks: Unpack[Looks]
    ) -> None:
        """A rectangle between each (x0, y0) and its opposite corner, (x1, y1)."""
        self._add(Shape.RECTANGLES, [x0, x1], [y0, y1], {"color": "blue", "opacity": 0.35, **looks})

    def bars(
        self, x: ArrayLike, height: ArrayLike, width: ArrayLike = 0.8, **looks: Unpack[Looks]
    ) -> None:
        """A bar from 0 to each height, centered on its x."""
        x, half = np.asarray(x), np.asarray(width) / 2
        self.rectangles(x - half, 0, x + half, height, **Looks({"opacity": 0.8, **looks}))

    def histogram(self, values: ArrayLike, edges: ArrayLike, **looks: Unpack[Looks]) -> None:
        """A bar for the count of values between each two neighboring edges."""
        counts, edges = np.histogram(values, edges)
        starts, ends, heights = (part[counts > 0] for part in (edges[:-1], edges[1:], counts))
        self.rectangles(starts, 0, ends, heights, **Looks({"opacity": 0.6, **looks}))

    def text(
        self, x: float, y: float, text: str, align: str = "center", **looks: Unpack[Looks]
    ) -> None:
        """Plain text whose "left", "center" or "right" is at (x, y)."""
        if align not in ("left", "center", "right"):
            raise ValueError(f'align is "left", "center" or "right", not {align!r}.')
        self._add(Shape.TEXT, [x], [y], {"size": 12, **looks}, text=text, align=align)

    def _add(
        self, shape: Shape, x: list[ArrayLike], y: list[ArrayLike], looks: Looks, **words: str
    ) -> None:
        columns = np.broadcast_arrays(*(np.asarray(part, dtype=float).ravel() for part in x + y))
        across, up = np.split(np.array(columns), 2)
        self.layers.append(Layer(shape, across, up, Pen(**looks), **words))
