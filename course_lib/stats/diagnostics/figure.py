"""The diagnostic plots, as one figure."""

from collections.abc import Callable
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy import stats

from course_lib.stats.diagnostics.measures import can_curve
from course_lib.stats.diagnostics.readings import COOK_LIMIT, VIF_LIMIT
from course_lib.stats.linear.fit import NEGLIGIBLE, LinearFit
from course_lib.stats.style import COLORS

_MAX_PREDICTORS = 5
_GUIDE: dict = {"color": COLORS["black"], "linewidth": 0.8, "linestyle": "--"}


def draw(
    linear: LinearFit,
    rows: pd.DataFrame,
    curvature: pd.DataFrame,
    vif: pd.Series,
    autocorrelation: pd.DataFrame | None,
) -> Figure:
    """A grid of panels. Those that do not apply to the fit are left out."""
    residual = "Weighted residual" if linear.is_weighted else "Residual"
    panels: list[Callable[[Axes], None]] = [
        partial(_residuals, linear.fitted, linear.residuals, "Fitted value", residual),
        partial(_scale_location, rows),
        partial(_normal_quantiles, rows),
        partial(_leverage, rows, linear.k),
    ]
    if autocorrelation is not None:
        panels += [partial(_lags, column, linear.n) for _, column in autocorrelation.items()]
    for j in _predictors_to_show(linear, curvature):
        name = _short(linear.terms[j], 30)
        panels.append(partial(_residuals, linear.design[:, j], linear.residuals, name, residual))
    if len(vif) > 1:
        panels.append(partial(_inflation, vif))
    columns = {4: 2, 7: 4, 8: 4}.get(len(panels), 3)
    lines = -(-len(panels) // columns)
    # Labels come from the data, where a $ is a dollar sign and starts no formula.
    with plt.rc_context({"text.parse_math": False, "font.size": 9, "axes.titlesize": 10}):
        figure = plt.figure(figsize=(min(3.2 * columns, 11.2), 2.6 * lines), layout="constrained")
        for position, panel in enumerate(panels, start=1):
            ax = figure.add_subplot(lines, columns, position)
            ax.spines[["top", "right"]].set_visible(False)
            ax.tick_params(labelsize=8)
            ax.locator_params(nbins=5)
            panel(ax)
    return figure


def _predictors_to_show(linear: LinearFit, curvature: pd.DataFrame) -> list[int]:
    """Numeric columns, without interactions. Of many, those with the strongest sign of a curve."""
    if np.sum(np.ptp(linear.design, axis=0) > 0) == 1 and can_curve(linear.fitted):
        return []  # the plot against the fitted values already shows the one predictor
    strength = curvature["t"].abs().groupby(curvature["variable"]).max()
    numeric = [
        j
        for j, term in enumerate(linear.terms)
        if can_curve(linear.design[:, j]) and ":" not in str(term)
    ]
    ranked = sorted(numeric, key=lambda j: -strength.get(linear.terms[j], 0))
    return sorted(ranked[:_MAX_PREDICTORS])


def _residuals(x: np.ndarray, residuals: np.ndarray, xlabel: str, ylabel: str, ax: Axes) -> None:
    ax.axhline(0, **_GUIDE)
    _points_and_means(x, residuals, ax)
    against = "fitted values" if xlabel == "Fitted value" else "a predictor"
    ax.set(title=f"Residuals against {against}", xlabel=xlabel, ylabel=ylabel)


def _scale_location(rows: pd.DataFrame, ax: Axes) -> None:
    rows = rows.dropna(subset="standardized")
    _points_and_means(rows["fitted"].to_numpy(), np.sqrt(rows["standardized"].abs().to_numpy()), ax)
    ax.set(title="Scale-location", xlabel="Fitted value", ylabel="√|standardized residual|")
    ax.set_ylim(bottom=0)


def _normal_quantiles(rows: pd.DataFrame, ax: Axes) -> None:
    normal, observed = stats.probplot(rows["standardized"].dropna(), fit=False)
    _points(normal, observed, ax)
    ax.axline((0, 0), slope=1, **_GUIDE)
    ax.set(title="Normal Q-Q", xlabel="Normal quantile", ylabel="Standardized residual")


def _leverage(rows: pd.DataFrame, k: int, ax: Axes) -> None:
    rows = rows.dropna(subset="standardized")
    _points(rows["leverage"], rows["standardized"], ax)
    right = min(1.0, 1.1 * rows["leverage"].max()) or 1.0
    height = 1.3 * rows["standardized"].abs().max()
    leverage = np.linspace(right / 200, right, 200)
    contour = np.sqrt(COOK_LIMIT * k * (1 - leverage) / leverage)
    if contour.min() < height:
        ax.plot(leverage, contour, label=f"Cook's distance {COOK_LIMIT}", **_GUIDE)
        ax.plot(leverage, -contour, **_GUIDE)
        ax.legend(loc="best", fontsize=8, frameon=False)
    top = rows.iloc[[rows["cooks_distance"].argmax()]]
    x, y = top["leverage"].item(), top["standardized"].item()
    ax.plot(x, y, "D", color=COLORS["red"], markersize=5)
    side = -1 if x > right / 2 else 1
    ax.annotate(
        f"row {_short(top.index[0], 22)}",
        (x, y),
        xytext=(6 * side, 0),
        textcoords="offset points",
        ha="right" if side < 0 else "left",
        va="center",
        fontsize=8,
        bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1},
    )
    ax.set(title="Influence", xlabel="Leverage", ylabel="Standardized residual")
    ax.set(xlim=(0, right), ylim=(-height, height))
    ax.ticklabel_format(axis="x", scilimits=(-3, 3))


def _lags(correlations: pd.Series, n: int, ax: Axes) -> None:
    band = stats.norm.ppf(0.975) / np.sqrt(n)
    ax.axhspan(-band, band, color=COLORS["gray"], alpha=0.25, lw=0, label="95% band for noise")
    ax.bar(correlations.index, correlations, width=0.5, color=COLORS["blue"])
    name = str(correlations.name).upper()
    label = "Autocorrelation" if name == "ACF" else "Partial autocorrelation"
    ax.set(title=f"{name}, if rows are in time order", xlabel="Lag (rows)", ylabel=label)
    ax.locator_params(axis="x", integer=True)
    ax.use_sticky_edges = False
    ax.margins(y=0.25)
    ax.legend(loc="upper right", fontsize=8, frameon=False)


def _inflation(vif: pd.Series, ax: Axes) -> None:
    largest = vif.nlargest(8).iloc[::-1]
    ax.barh(range(len(largest)), largest, height=0.25, color=COLORS["blue"])
    # Names go above the bars: as tick labels, long ones would squeeze a whole column of panels.
    for position, name in enumerate(largest.index):
        ax.annotate(
            _short(name, 36),
            (0, position + 0.125),
            xytext=(3, 2),
            textcoords="offset points",
            fontsize=8,
        )
    ax.axvline(VIF_LIMIT, **_GUIDE)
    ax.set(title="Collinearity", xlabel=f"VIF (dashed line: {VIF_LIMIT})")
    ax.set(ylabel="Column", yticks=[], ylim=(-0.4, len(largest) - 0.1))


def _points(x: ArrayLike, y: ArrayLike, ax: Axes) -> None:
    size, alpha = (4, 0.55) if np.size(x) <= 2000 else (2, 0.35)
    ax.plot(x, y, "o", color=COLORS["blue"], ms=size, alpha=alpha, mew=0, rasterized=True)


def _points_and_means(x: np.ndarray, y: np.ndarray, ax: Axes) -> None:
    """The points, and a line through the means of bins that hold equally many."""
    if np.ptp(x) <= NEGLIGIBLE * np.abs(x).max():
        x = np.full_like(x, x[0])
    _points(x, y, ax)
    count = int(np.clip(np.sqrt(len(x)) / 1.5, 2, 25))
    distinct = np.unique(x)
    edges = distinct if len(distinct) <= count else np.quantile(x, np.arange(count) / count)
    means = pd.DataFrame({"x": x, "y": y}).groupby(np.digitize(x, edges)).mean()
    ax.plot(means["x"], means["y"], "o-", color=COLORS["orange"], ms=3, label="Mean of a bin")
    if len(ax.figure.axes) == 1:
        ax.legend(loc="upper left", fontsize=8, frameon=False)
        ax.margins(y=0.18)


def _short(label: object, most: int) -> str:
    text = str(label)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"
