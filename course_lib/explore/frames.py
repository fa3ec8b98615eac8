"""A figure at every setting, and the axes and legend that all settings share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from course_lib.explore.controls import Control
from course_lib.explore.panel import Layer, Panel, Ticks

MAX_SETTINGS = 2000
_MARGIN = 0.05

Drawing = Callable[..., Panel | tuple[Panel | str, ...]]


@dataclass(frozen=True)
class Frame:
    """What the figure shows at one setting."""

    panels: list[Panel]
    caption: str


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    log: bool
    ticks: dict[float, str] | None

    def fractions(self, values: np.ndarray) -> np.ndarray:
        """How far along the axis each value lies: 0 at its low end, and 1 at its high end."""
        ends = np.array([self.low, self.high])
        if self.log:
            with np.errstate(divide="ignore"):
                values, ends = np.log(np.maximum(values, 0)), np.log(ends)
        return np.nan_to_num(
            (values - ends[0]) / (ends[1] - ends[0]), nan=np.nan, posinf=1, neginf=0
        )


@dataclass(frozen=True)
class PanelAxes:
    x: Axis
    y: Axis
    equal: bool

    @property
    def aspect(self) -> float | None:
        """The panel's height over its width, if that is fixed."""
        return abs((self.y.high - self.y.low) / (self.x.high - self.x.low)) if self.equal else None


class Frames:
    """Calls `draw` at every combination of the controls' values; the last control moves fastest."""

    def __init__(self, draw: Drawing, controls: Mapping[str, Control]) -> None:
        self.controls = list(controls.values())
        sizes = [len(control.values) for control in self.controls]
        if not 1 < prod(sizes) <= MAX_SETTINGS:
            raise ValueError(
                f"A moving figure has 2 to {MAX_SETTINGS:,} settings, and this has {prod(sizes):,}."
            )
        settings = product(*(control.values for control in self.controls))
        self.all = [_frame(draw(**dict(zip(controls, one, strict=True)))) for one in settings]
        if len({len(frame.panels) for frame in self.all}) > 1:
            raise ValueError("A moving figure needs the same number of panels at every setting.")
        self.first = self.all[np.ravel_multi_index([one.start for one in self.controls], sizes)]

    @cached_property
    def axes(self) -> list[PanelAxes]:
        shared = []
        for place, panel in enumerate(self.first.panels):
            layers = [layer for frame in self.all for layer in frame.panels[place].layers]
            across, up = [layer.x for layer in layers], [layer.y for layer in layers]
            x = _axis(panel.xlabel, panel.xlim, panel.xlog, panel.xticks, across)
            y = _axis(panel.ylabel, panel.ylim, panel.ylog, panel.yticks, up)
            shared.append(PanelAxes(x, y, panel.equal))
        return shared

    @cached_property
    def legend(self) -> list[Layer]:
        """A layer for each label, from whichever setting has it, so that the legend stays put."""
        layers = (layer for frame in self.all for panel in frame.panels for layer in panel.layers)
        labeled: dict[str, Layer] = {}
        for layer in layers:
            labeled.setdefault(layer.pen.label, layer)
        return [layer for label, layer in labeled.items() if label]


def _frame(drawn: Panel | tuple[Panel | str, ...]) -> Frame:
    parts = drawn if isinstance(drawn, tuple) else (drawn,)
    panels = [part for part in parts if isinstance(part, Panel)]
    captions = [part for part in parts if isinstance(part, str)]
    if not panels or len(panels) + len(captions) < len(parts):
        raise TypeError("A moving figure's function returns its panels, and then a caption.")
    return Frame(panels, " ".join(captions))


def _axis(
    label: str,
    limits: tuple[float, float] | None,
    log: bool,
    ticks: Ticks | None,
    columns: list[np.ndarray],
) -> Axis:
    low, high = limits or _covering(np.concatenate([[], *map(np.ravel, columns)]), log)
    if low == high or not np.isfinite([low, high]).all() or (log and min(low, high) <= 0):
        raise ValueError(f"The axis {label!r} cannot run from {low} to {high}.")
    if ticks is not None and not isinstance(ticks, Mapping):
        ticks = {tick: f"{tick:,g}".replace("-", "−") for tick in ticks}
    named = None if ticks is None else {float(tick): str(name) for tick, name in ticks.items()}
    return Axis(label, float(low), float(high), log, named)


def _covering(values: np.ndarray, log: bool) -> tuple[float, float]:
    """Limits a little wider than the values."""
    values = np.log(values[values > 0]) if log else values
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if values.size else (0, 1)
    margin = _MARGIN * (high - low) or 1
    low, high = low - margin, high + margin
    return (np.exp(low), np.exp(high)) if log else (low, high)
