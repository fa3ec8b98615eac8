"""A figure's first setting as a picture, for wherever scripts do not run."""

import io
import textwrap

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from course_lib.explore.frames import Frames, PanelAxes
from course_lib.explore.panel import Layer, Shape
from course_lib.stats.style import COLORS

_POINTS_PER_PIXEL = 0.72


def still_picture(frames: Frames) -> bytes:
    """A PNG with the panels, the legend, and the settings and caption beneath."""
    with rc_context({"text.parse_math": False, "axes.formatter.use_mathtext": False}):
        width = 6.8 if len(frames.axes) == 1 else 8.4
        figure = Figure((width, 4.2), dpi=100, layout="constrained", facecolor="white")
        row = figure.subplots(1, len(frames.axes), squeeze=False)[0]
        for ax, axes, panel in zip(row, frames.axes, frames.first.panels, strict=True):
            _set_up(ax, axes)
            ax.set_title(panel.title)
            for layer in panel.layers:
                _draw(ax, layer, axes)
        if frames.legend:
            unseen = figure.add_axes((0, 0, 1, 1))  # Matplotlib 3.10 takes no handle from elsewhere
            handles = [_draw(unseen, layer, frames.axes[0]) for layer in frames.legend]
            labels = [layer.pen.label for layer in frames.legend]
            figure.legend(handles, labels, loc="outside upper center", ncols=3, frameon=False)
            unseen.remove()
        settings = [f"{one.label}: {one.text(one.values[one.start])}." for one in frames.controls]
        words = " ".join([*settings, frames.first.caption])
        figure.supxlabel(textwrap.fill(words, int(width * 13)), fontsize=9)
        png = io.BytesIO()
        figure.savefig(png, format="png", metadata={"Software": None})
    return png.getvalue()


def _set_up(ax: Axes, axes: PanelAxes) -> None:
    ax.set(xscale="log" if axes.x.log else "linear", yscale="log" if axes.y.log else "linear")
    for drawn, axis in ((ax.xaxis, axes.x), (ax.yaxis, axes.y)):
        drawn.set_label_text(axis.label)
        if axis.log:
            drawn.set_major_formatter("{x:,g}")
            drawn.set_minor_formatter("")
        if axis.ticks is not None:
            drawn.set_ticks(list(axis.ticks), list(axis.ticks.values()))
    ax.set(xlim=(axes.x.low, axes.x.high), ylim=(axes.y.low, axes.y.high), box_aspect=axes.aspect)
    ax.spines[["top", "right"]].set_visible(False)


def _draw(ax: Axes, layer: Layer, axes: PanelAxes) -> Artist:
    x, y, pen = axes.x.fractions(layer.x), axes.y.fractions(layer.y), layer.pen
    color, size = COLORS[pen.color], pen.size * _POINTS_PER_PIXEL
    common: dict = {"transform": ax.transAxes, "alpha": pen.opacity}
    fill, dashes = "none" if pen.hollow else color, "--" if pen.dashed else "-"
    match layer.shape:
        case Shape.POINTS:
            return ax.plot(x[0], y[0], "o", ms=2 * size, mfc=fill, mec=color, **common)[0]
        case Shape.LINE:
            return ax.plot(x[0], y[0], color=color, lw=size, ls=dashes, **common)[0]
        case Shape.SEGMENTS:
            gaps = np.full(x.shape[1], np.nan)
            across, up = np.vstack([x, gaps]).T.ravel(), np.vstack([y, gaps]).T.ravel()
            return ax.plot(across, up, color=color, lw=size, ls=dashes, **common)[0]
        case Shape.AREA:
            return ax.fill(x[0], y[0], fc=fill, lw=0, **common)[0]
        case Shape.RECTANGLES:
            corners = np.stack([x[[0, 1, 1, 0]].T, y[[0, 0, 1, 1]].T], axis=-1)
            boxes = PolyCollection(list(corners), fc=fill, ec=color, lw=0.7, ls=dashes, **common)
            return ax.add_collection(boxes, autolim=False)
        case Shape.TEXT:
            place: dict = {"ha": layer.align, "va": "center", "clip_on": True}
            return ax.text(x[0, 0], y[0, 0], layer.text, color=color, size=size, **place, **common)
