"""A problem's figure as a few numbers, which are drawn only when it is shown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

import numpy as np
from numpy.typing import ArrayLike

MAX_PANELS = 4


class Shape(StrEnum):
    POINTS = auto()
    LINE = auto()
    DASHES = auto()
    BARS = auto()
    RANGES = auto()  # an upright line from `y` to `top` at each x
    BAND = auto()  # the area between `y` and `top`


@dataclass(frozen=True)
class Layer:
    """One set of marks in a panel. With no `x` it is a level line, and with no `y` an upright one.

    Layers with one label share a color and an entry in the legend.
    """

    shape: Shape
    x: list[float] = field(default_factory=list)
    y: list[float] = field(default_factory=list)
    top: list[float] = field(default_factory=list)
    label: str = ""

    @classmethod
    def points(cls, x: ArrayLike, y: ArrayLike, label: str = "") -> "Layer":
        return cls._of(Shape.POINTS, label, x, y)

    @classmethod
    def line(cls, x: ArrayLike, y: ArrayLike, label: str = "", *, dashed: bool = False) -> "Layer":
        return cls._of(Shape.DASHES if dashed else Shape.LINE, label, x, y)

    @classmethod
    def bars(cls, x: ArrayLike, heights: ArrayLike, label: str = "") -> "Layer":
        return cls._of(Shape.BARS, label, x, heights)

    @classmethod
    def histogram(cls, sample: ArrayLike, bins: int = 20, label: str = "") -> "Layer":
        counts, edges = np.histogram(np.asarray(sample, float), bins)
        return cls.bars((edges[1:] + edges[:-1]) / 2, counts, label)

    @classmethod
    def ranges(cls, x: ArrayLike, low: ArrayLike, high: ArrayLike, label: str = "") -> "Layer":
        return cls._of(Shape.RANGES, label, x, low, high)

    @classmethod
    def band(cls, x: ArrayLike, low: ArrayLike, high: ArrayLike, label: str = "") -> "Layer":
        return cls._of(Shape.BAND, label, x, low, high)

    @classmethod
    def level(cls, y: float, label: str = "") -> "Layer":
        return cls(Shape.DASHES, y=_rounded([y]), label=label)

    @classmethod
    def upright(cls, x: float, label: str = "") -> "Layer":
        return cls(Shape.DASHES, x=_rounded([x]), label=label)

    @classmethod
    def _of(cls, shape: Shape, label: str, *columns: ArrayLike) -> "Layer":
        x, y, *top = map(_rounded, columns)
        if any(len(other) != len(x) for other in (y, *top)):
            raise ValueError("the coordinates of a layer must be equally long")
        return cls(shape, x, y, top[0] if top else [], label)


@dataclass(frozen=True)
class Panel:
    layers: list[Layer]
    xlabel: str
    ylabel: str
    title: str = ""
    categories: list[str] = field(default_factory=list)  # names for x = 0, 1, 2 and so on


@dataclass(frozen=True)
class Figure:
    """Up to four panels. `alt` says what a reader would see, and draws no conclusion."""

    panels: list[Panel]
    alt: str
    same_y: bool = False  # whether the panels share a vertical scale

    def __post_init__(self) -> None:
        if not (0 < len(self.panels) <= MAX_PANELS and self.alt.strip()):
            raise ValueError(f"a figure needs `alt` text and 1 to {MAX_PANELS} panels")


def _rounded(values: ArrayLike | Sequence[float]) -> list[float]:
    """Round to about a pixel, which keeps a pool of variants small."""
    numbers = np.asarray(values, float).ravel()
    if not (numbers.size and np.isfinite(numbers).all()):
        raise ValueError("a layer needs at least one value, and all must be finite")
    largest = np.abs(numbers).max()
    spread = max(np.ptp(numbers), largest * 1e-9) if np.ptp(numbers) else largest / 100
    digits = math.ceil(math.log10(300 / spread)) if spread else 0
    return [int(it) if it.is_integer() else it for it in numbers.round(digits).tolist()]
