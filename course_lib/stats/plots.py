"""The plots that several lessons share."""

from collections.abc import Mapping
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from course_lib.stats.style import COLORS

_DASHES = ("-", "--", "-.", ":")
_MARKERS = ("o", "s", "^", "D", "v")


def plot_fits(
    x: ArrayLike,
    y: ArrayLike,
    grid: ArrayLike,
    curves: Mapping[str, ArrayLike],
    *,
    xlabel: str = "x",
    ylabel: str = "y",
    ax: Axes | None = None,
) -> Axes:
    """Draw points in gray, and fitted curves over them.

    The vertical axis follows the points, so that one wild curve does not flatten the rest.

    Parameters
    ----------
    x, y : array
        The points.
    grid : array
        The values of x at which the curves are given, in order.
    curves : dict
        Each curve's name, mapped to its values on `grid`.
    xlabel, ylabel : str
        The axes' labels.
    ax : Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    Axes
        For adding to the plot.

    Examples
    --------
    >>> ax = plot_fits([1, 2, 3], [2, 3, 7], [1, 3], {"Line": [1.5, 6.5]})
    """
    ax = ax or plt.subplots()[1]
    ax.scatter(x, y, s=14, color=COLORS["gray"], alpha=0.6, linewidths=0)
    ax.margins(y=0.15)
    limits = ax.get_ylim()
    for (name, values), dashes in zip(curves.items(), cycle(_DASHES)):
        ax.plot(grid, values, linestyle=dashes, linewidth=2, label=name)
    ax.set(xlabel=xlabel, ylabel=ylabel, ylim=limits)
    if curves:
        ax.legend()
    return ax


def plot_error_curves(
    errors: pd.DataFrame,
    *,
    xlabel: str,
    ylabel: str = "Mean squared error",
    log: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw errors against a model's complexity.

    Parameters
    ----------
    errors : DataFrame
        Each column becomes a line, against the index, such as the degree.
    xlabel, ylabel : str
        The axes' labels.
    log : bool
        True makes the vertical axis logarithmic.
    ax : Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    Axes
        For adding to the plot.

    Examples
    --------
    >>> errors = pd.DataFrame({"Training": [9, 4, 3], "Validation": [10, 5, 8]}, index=[1, 2, 3])
    >>> ax = plot_error_curves(errors, xlabel="Degree")
    """
    ax = ax or plt.subplots()[1]
    for name, dashes, marker in zip(errors.columns, cycle(_DASHES), cycle(_MARKERS)):
        shown = marker if len(errors) <= 30 else None
        ax.plot(errors.index, errors[name], linestyle=dashes, marker=shown, label=name)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    if pd.api.types.is_integer_dtype(errors.index):
        ax.locator_params(axis="x", integer=True)
    if log:
        _log_axis(ax)
    ax.legend()
    return ax


def plot_error_boxes(
    errors: pd.DataFrame,
    column: str,
    *,
    ylabel: str,
    log: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw a box of errors for each model.

    Parameters
    ----------
    errors : DataFrame
        A row per model and split, as from `bootstrap_errors` or `cross_validate_models`.
    column : str
        The column to draw, such as "val_mse".
    ylabel : str
        The vertical axis's label.
    log : bool
        True makes the vertical axis logarithmic.
    ax : Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    Axes
        For adding to the plot.

    Examples
    --------
    >>> errors = pd.DataFrame({"model": [1, 1, 2, 2], "val_mse": [9.0, 11.0, 4.0, 7.0]})
    >>> ax = plot_error_boxes(errors, "val_mse", ylabel="Validation MSE")
    """
    ax = ax or plt.subplots()[1]
    groups = errors.groupby("model", sort=False, observed=True)[column]
    ax.boxplot(
        [np.asarray(values) for _, values in groups],
        tick_labels=[str(name) for name, _ in groups],
        patch_artist=True,
        boxprops={"facecolor": COLORS["sky"]},
    )
    ax.set(xlabel="Model", ylabel=ylabel)
    if log:
        _log_axis(ax)
    return ax


class _PlainMinorLabels(LogFormatter):
    """Labels the minor ticks that matplotlib would, but as 0.2 and not as 2e-01."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:g}" if super().__call__(x, pos) else ""


def _log_axis(ax: Axes) -> None:
    ax.set_yscale("log")
    ax.set_ylabel(f"{ax.get_ylabel()} (log scale)")
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.yaxis.set_minor_formatter(_PlainMinorLabels(minor_thresholds=(2, 0.5)))
