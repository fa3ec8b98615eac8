"""Reading the data that a function draws, whichever plotting library it goes through."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from itertools import pairwise
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.container import BarContainer
from matplotlib.gridspec import GridSpecBase

from course_lib.checks.plots.drawings import Drawing
from course_lib.checks.plots.legends import axis_labels, box_names, is_sideways, line_name

# pandas, seaborn, statsmodels and scikit-learn all draw through these methods. Listening to them
# keeps what plt.show(), plt.close() or plt.clf() would discard.
_METHODS = ("bxp", "add_line", "add_collection", "add_container", "hist", "stairs")


@contextmanager
def recording() -> Iterator[Drawing]:
    """Yields a drawing that, when the block ends, holds what the block drew. Nothing is shown."""
    drawing = Drawing()
    calls: list[tuple[str, Axes, Any, Any]] = []
    sideways: set[Axes] = set()
    already_open = set(plt.get_fignums())

    def listening(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def listener(ax: Axes, *args: Any, **kwargs: Any) -> Any:
            earlier = len(calls)
            returned = method(ax, *args, **kwargs)
            if name == "bxp":  # its whiskers and outliers are not curves or points of their own
                del calls[earlier:]
            calls.append((name, ax, args[0] if args else kwargs.get("bxpstats"), returned))
            if name == "hist" and kwargs.get("orientation") == "horizontal":
                sideways.add(ax)
            return returned

        return listener

    with ExitStack() as stack:
        for name in _METHODS:
            stack.enter_context(patch.object(Axes, name, listening(name, getattr(Axes, name))))
        stack.enter_context(patch.object(plt, "show", _skipped))
        # Laying out and clipping a figure that nobody will see take longer than the rest.
        stack.enter_context(patch.object(plt.Figure, "tight_layout", _skipped))
        for owner in (Artist, Axis):
            stack.enter_context(patch.object(owner, "set_clip_path", _skipped))
        for maker, name in ((Axes, "__init__"), (GridSpecBase, "subplots")):
            lazily = _without_making_ticks(getattr(maker, name))
            stack.enter_context(patch.object(maker, name, lazily))
        try:
            yield drawing
            for call in calls:
                _read(drawing, *call)
            sideways.update(ax for name, ax, _, drawn in calls if _lies_sideways(name, drawn))
            panels = dict.fromkeys(ax for _, ax, _, _ in calls)
            drawing.axes = [axis_labels(ax, ax in sideways) for ax in panels]
        finally:
            for number in set(plt.get_fignums()) - already_open:
                plt.close(number)


def _skipped(*args: Any, **kwargs: Any) -> None:
    pass


def _without_making_ticks(make_axes: Callable[..., Any]) -> Callable[..., Any]:
    """New axes would make ticks only to style them. Any that are made later get that style too."""
    style = Axis.set_tick_params

    def note_style(axis: Axis, *args: Any, **kwargs: Any) -> None:
        unmade = {"majorTicks", "minorTicks"} - vars(axis).keys()
        vars(axis).update({name: [] for name in unmade})
        style(axis, *args, **kwargs)
        for name in unmade:
            vars(axis).pop(name, None)

    @wraps(make_axes)
    def make(*args: Any, **kwargs: Any) -> Any:
        with patch.object(Axis, "set_tick_params", note_style):
            return make_axes(*args, **kwargs)

    return make


def _lies_sideways(method: str, returned: Any) -> bool:
    if method == "bxp":
        return is_sideways(returned)
    return getattr(returned, "orientation", None) == "horizontal"


def _read(drawing: Drawing, method: str, ax: Axes, given: Any, returned: Any) -> None:
    if method == "bxp":
        for box, name in zip(given, box_names(ax, returned, is_sideways(returned)), strict=True):
            quartiles = _finite([box["q1"], box["med"], box["q3"]], 3)
            drawing.boxes += quartiles
            drawing.box_names += [name] * len(quartiles)
    elif method == "add_line":
        joined = returned.get_linestyle() != "None"
        if not joined:
            drawing.points += _finite(returned.get_xydata(), 2)
        elif returned.get_transform().contains_branch(ax.transData):
            corners = returned.get_path().vertices  # a line drawn in steps has more than its data
            drawing.lines.append(_finite(corners, 2))
            drawing.line_names.append(line_name(ax, returned))
            if returned.get_drawstyle() != "default":
                drawing.bars.append(_steps(corners))
    elif isinstance(returned, PolyCollection):
        drawing.bars += [bars for path in returned.get_paths() if (bars := _steps(path.vertices))]
    elif isinstance(returned, PathCollection):
        drawing.points += _finite(np.ma.filled(returned.get_offsets(), np.nan), 2)
    elif isinstance(returned, LineCollection):
        drawing.lines += [_finite(segment, 2) for segment in returned.get_segments()]
        drawing.line_names += [["", ""]] * len(returned.get_segments())
    elif isinstance(returned, BarContainer):
        drawing.bars.append(_finite([_extent(bar, returned.orientation) for bar in returned], 3))
    elif method == "hist":
        drawing.bars += [_binned(heights, returned[1]) for heights in np.atleast_2d(returned[0])]
    elif method == "stairs":
        drawing.bars.append(_binned(*returned.get_data()[:2]))


def _extent(bar: Any, orientation: str | None) -> list[float]:
    if orientation == "horizontal":
        return [bar.get_y(), bar.get_y() + bar.get_height(), bar.get_width()]
    return [bar.get_x(), bar.get_x() + bar.get_width(), bar.get_height()]


def _steps(outline: Any) -> list[list[float]]:
    """The bars under an outline's level stretches, as in a histogram drawn in steps."""
    tops: dict[tuple[float, float], float] = {}
    for (x0, y0), (x1, y1) in pairwise(_finite(outline, 2)):
        if y0 == y1 and x0 != x1:
            extent = (min(x0, x1), max(x0, x1))
            tops[extent] = max(y0, tops.get(extent, y0))
    return [[*extent, top] for extent, top in tops.items()]


def _binned(heights: Any, edges: Any) -> list[list[float]]:
    return _finite(np.column_stack([edges[:-1], edges[1:], heights]), 3)


def _finite(rows: Any, width: int) -> list[list[float]]:
    table = np.asarray(rows, dtype=float).reshape(-1, width)
    return table[np.isfinite(table).all(axis=1)].tolist()
