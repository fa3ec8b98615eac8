"""Every frame of a figure as one short text, which `figure.js` unpacks."""

import base64
import gzip
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from course_lib.explore.frames import Axis, Frames, PanelAxes
from course_lib.explore.panel import Layer
from course_lib.stats.style import COLORS

MAX_KB = 400
MAX_MARKS = 3000  # at one setting, so that a phone redraws at once
_STEPS = 2000  # positions along an axis: finer than a screen's pixels
_FAR = 1000  # in lengths of the axis; a browser draws nothing whose coordinates overflow


class _Distinct(dict[tuple, int]):
    """Numbers each distinct thing as it is first seen, so that what does not move is kept once."""

    def __missing__(self, thing: tuple) -> int:
        self[thing] = len(self)
        return self[thing]


def pack(frames: Frames) -> str:
    """Gzipped JSON, in base64. Frames refer to layers by number, and layers to their columns."""
    columns, styles, layers = _Distinct(), _Distinct(), _Distinct()

    def style_number(layer: Layer) -> int:
        return styles[layer.shape, layer.pen, layer.align]

    def layer_number(layer: Layer, axes: PanelAxes) -> int:
        rows = [*axes.x.fractions(layer.x), *axes.y.fractions(layer.y)]
        return layers[style_number(layer), layer.text, *(columns[_steps(row)] for row in rows)]

    packed_frames = []
    for frame in frames.all:
        marks = sum(layer.x.shape[1] for panel in frame.panels for layer in panel.layers)
        if marks > MAX_MARKS:
            raise ValueError(f"One setting draws {marks:,} points, and the limit is {MAX_MARKS:,}.")
        panels = [
            {"title": panel.title, "layers": [layer_number(one, axes) for one in panel.layers]}
            for panel, axes in zip(frame.panels, frames.axes, strict=True)
        ]
        packed_frames.append({"panels": panels, "caption": frame.caption})
    figure = {
        "steps": _STEPS,
        "colors": COLORS,
        "controls": [control.for_page() for control in frames.controls],
        "axes": [
            {"x": _axis(one.x), "y": _axis(one.y), "aspect": one.aspect} for one in frames.axes
        ],
        "legend": [style_number(layer) for layer in frames.legend],
        "frames": packed_frames,
        "layers": list(layers),
        "columns": list(columns),
        "styles": [{"shape": shape, "align": align, **asdict(pen)} for shape, pen, align in styles],
    }
    text = json.dumps(figure, separators=(",", ":"), default=float)
    packed = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
    if len(packed) > MAX_KB * 1000:
        raise ValueError(
            f"This figure takes {len(packed) // 1000:,} KB, and the limit is {MAX_KB}. "
            "Use fewer settings, or fewer points that move."
        )
    return packed


def _steps(fractions: np.ndarray) -> tuple[int | None, ...]:
    """Each position as its distance from the last one, which compresses well. None is a gap."""
    known = ~np.isnan(fractions)
    positions = np.rint(fractions[known].clip(-_FAR, _FAR) * _STEPS).astype(int)
    steps = np.full(len(fractions), None)
    steps[known] = np.diff(positions, prepend=0).tolist()
    return tuple(steps)


def _axis(axis: Axis) -> dict[str, Any]:
    return asdict(axis) | {"ticks": None if axis.ticks is None else list(axis.ticks.items())}
