"""Reading what a figure says about its data: axis labels, legends, ticks and titles."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

MAX_LABEL = 200


def axis_labels(ax: Axes, sideways: bool) -> list[str]:
    """The horizontal label, then the vertical; as if upright, for boxes or bars on their side."""
    figure: Any = ax.figure
    if figure is None:
        return ["", ""]
    across, up = (
        ax.get_xlabel() or figure.get_supxlabel(),
        ax.get_ylabel() or figure.get_supylabel(),
    )
    return [text[:MAX_LABEL] for text in ((up, across) if sideways else (across, up))]


def line_name(ax: Axes, line: Line2D) -> list[str]:
    """Its own label, and its panel's. A legend is read as a reader would: by each entry's look."""

    def look(item: Line2D) -> tuple[Any, ...]:
        return to_hex(item.get_color()), item.get_linestyle(), item.get_marker()

    entries = [
        text for item, text in _legend(ax) if isinstance(item, Line2D) and look(item) == look(line)
    ]
    return [entries[0][:MAX_LABEL] if len(entries) == 1 else "", _panel(ax)]


def box_names(ax: Axes, artists: dict[str, Any], sideways: bool) -> list[list[str]]:
    axis = ax.yaxis if sideways else ax.xaxis
    ticks = axis.get_majorticklocs()
    texts = axis.get_major_formatter().format_ticks(list(ticks))
    filled = [(to_hex(i.get_facecolor()), text) for i, text in _legend(ax) if isinstance(i, Patch)]
    names = []
    for at, median in enumerate(artists["medians"]):
        place = np.mean(median.get_ydata() if sideways else median.get_xdata())
        tick = texts[np.abs(ticks - place).argmin()] if len(ticks) else ""
        box = artists["boxes"][at] if artists["boxes"] else None
        color = to_hex(box.get_facecolor()) if isinstance(box, Patch) else None
        entries = [text for fill, text in filled if fill == color]
        names.append([" ".join([str(tick), *entries])[:MAX_LABEL], _panel(ax)])
    return names


def is_sideways(artists: dict[str, Any]) -> bool:
    """Whether these boxes lie on their side, so that their medians stand upright."""
    return any(np.ptp(median.get_ydata()) > 0 for median in artists["medians"])


def _legend(ax: Axes) -> list[tuple[Any, str]]:
    legends = [legend for legend in (ax.get_legend(), *getattr(ax.figure, "legends", ())) if legend]
    return [
        (item, text.get_text())
        for legend in legends
        for item, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
    ]


def _panel(ax: Axes) -> str:
    titles = [ax.get_title(place) for place in ("left", "center", "right")]
    return " ".join(filter(None, [*titles, ax.get_ylabel()]))[:MAX_LABEL]
