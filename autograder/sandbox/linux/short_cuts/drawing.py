"""Short cuts for figures. Matplotlib is imported late, so that it finds the shell."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import cache, wraps
from itertools import count
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

import numpy as np

from course_lib.runner.shell import Shell

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_faster() -> None:
    """Draw and show a student's figures with less repeated work."""
    from matplotlib import RcParams
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.backends import backend_agg
    from matplotlib.figure import Figure

    # Each figure would have a parser of its own, and so typeset its tick labels anew.
    backend_agg.MathTextParser = cache(backend_agg.MathTextParser)  # type: ignore[misc,assignment]
    # A box plot reads all the settings six times, one by one.
    RcParams.items = lambda self: dict(sorted(dict.items(self))).items()  # type: ignore[method-assign]
    Axes.bxp = _with_bare_lines(Axes.bxp)  # type: ignore[method-assign]
    for kind in ("major", "minor"):
        method = f"get_{kind}_ticks"
        setattr(Axis, method, _copying_ticks(getattr(Axis, method), f"{kind}Ticks"))
    shell: Any = Shell.instance()
    formatter = shell.display_formatter.formatters["image/png"]
    as_png = formatter.lookup_by_type(Figure)

    def shown(figure: Figure) -> Any:
        if not _is_plain(figure):
            return as_png(figure)
        with _ticks_placed_once(figure), _laid_out_once(figure):
            return as_png(figure)

    formatter.for_type(Figure, shown)


def _with_bare_lines(bxp: Callable[..., Any]) -> Callable[..., Any]:
    """A box is seven calls of `plot`, and each would parse its arguments and update the limits."""
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

    @wraps(bxp)
    def draw(ax: Any, *args: Any, **kwargs: Any) -> Any:
        if type(ax) is not Axes or not hasattr(ax, "_update_line_limits"):
            return bxp(ax, *args, **kwargs)
        plot, number, bare = ax.plot, count(), []

        def add_line(xs: Any, ys: Any, **style: Any) -> Any:
            x, y = np.asarray(xs), np.asarray(ys)
            is_usual = style.get("color") is not None and "transform" not in style
            are_numbers = x.dtype.kind in "if" and y.dtype.kind in "if" and x.shape == y.shape
            # The first line starts the limits, and asks for the view to be fitted to them.
            if next(number) == 0 or not (is_usual and are_numbers):
                return plot(xs, ys, **style)
            ax._update_line_limits = lambda line: bare.append(np.column_stack([x, y]))
            try:
                return [ax.add_line(Line2D(x, y, **style))]
            finally:
                del ax._update_line_limits

        try:
            with patch.object(ax, "plot", add_line):
                return bxp(ax, *args, **kwargs)
        finally:
            if bare:
                ax.update_datalim(np.vstack(bare))

    return draw


def _copying_ticks(get_ticks: Callable[..., Any], name: str) -> Callable[..., Any]:
    """An axis may need dozens of like ticks, and a copy costs far less than making another."""
    from matplotlib.axis import XTick, YTick

    @wraps(get_ticks)
    def get(axis: Any, numticks: int | None = None) -> Any:
        ticks = getattr(axis, name)
        if numticks and ticks and numticks > len(ticks) and type(ticks[0]) in (XTick, YTick):
            newest = get_ticks(axis, len(ticks) + 1)[-1]
            ticks += [_twin(newest) for _ in range(numticks - len(ticks))]
        return get_ticks(axis, numticks)

    return get


def _twin(tick: Any) -> Any:
    twin = copy(tick)
    for part in ("tick1line", "tick2line", "gridline", "label1", "label2"):
        setattr(twin, part, copy(getattr(tick, part)))
    for label in (twin.label1, twin.label2):
        label.set_fontproperties(label.get_fontproperties())  # which copies them
    return twin


def _is_plain(figure: "Figure") -> bool:
    return not (figure.legends or figure.subfigs or figure.texts) and all(
        ax.get_subplotspec() is not None and ax.get_label() != "<colorbar>" for ax in figure.axes
    )


@contextmanager
def _ticks_placed_once(figure: "Figure") -> Iterator[None]:
    """Each measurement of an axis would place its ticks anew, though its range is the same."""

    def keep_ticks(axis: Any) -> Any:
        place = axis._update_ticks
        placed = cache(lambda view: place())
        return patch.object(axis, "_update_ticks", lambda: placed(tuple(axis.get_view_interval())))

    with ExitStack() as stack:
        for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
            if hasattr(axis, "_update_ticks"):
                stack.enter_context(keep_ticks(axis))
        yield


@contextmanager
def _laid_out_once(figure: "Figure") -> Iterator[None]:
    """A constrained layout measures every label three times. For plain panels, once will do."""
    from matplotlib import rc_context

    if not figure.get_constrained_layout():
        yield
        return
    engine = figure.get_layout_engine()
    with warnings.catch_warnings(action="ignore"):
        figure.tight_layout(pad=0.4)
    with rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
    try:
        yield
    finally:
        figure.set_layout_engine(engine)
