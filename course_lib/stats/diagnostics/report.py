"""`diagnose`, and how its result is shown."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from html import escape
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from course_lib.stats.diagnostics import measures, readings
from course_lib.stats.linear.fit import read_fit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CAUTION = (
    "Work from the top: a missed curve can set off the later checks. “Not flagged” does not "
    "prove an assumption, and each test flags about 1 sound model in 20. The p-values for "
    "curvature and outliers are multiplied by the number of terms or rows tried. No check here can "
    "show that an effect is causal."
)


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosis:
    """What `diagnose` found. See `diagnose` for the meaning of each attribute."""

    title: str
    checks: pd.DataFrame
    rows: pd.DataFrame
    curvature: pd.DataFrame
    autocorrelation: pd.DataFrame
    vif: pd.Series
    correlation: pd.DataFrame
    condition_number: float
    figure: "Figure | None"

    def __repr__(self) -> str:
        blocks = [fill(self.title, 88)]
        for name, verdict, numbers, reading, remedy in self._shown():
            lines = [f"{name}: {verdict}" + (f" ({numbers})" if numbers else "")]
            for text in filter(None, [reading, remedy and f"Remedy: {remedy}"]):
                lines.append(fill(text, 88, initial_indent="  ", subsequent_indent="  "))
            blocks.append("\n".join(lines))
        return "\n\n".join([*blocks, fill(_CAUTION, 88)])

    def _repr_html_(self) -> str:
        # Text and background inherit the theme's colors, so light and dark themes both work.
        stripes = dict.fromkeys([readings.UNCLEAR, readings.ORDER_UNKNOWN], "#E69F00")
        stripes[readings.FLAGGED] = "#D55E00"
        blocks = [f"<p><b>{escape(self.title)}</b></p>"]
        for name, verdict, numbers, reading, remedy in self._shown():
            blocks.append(
                f'<div style="border-left:4px solid {stripes.get(verdict, "#8886")};'
                f'padding:0 0.7em;margin:0.7em 0"><b>{name}: {verdict}</b>'
                + (f" ({escape(numbers)})" if numbers else "")
                + f"<br>{escape(reading)}"
                + (f"<br><i>Remedy:</i> {escape(remedy)}" if remedy else "")
                + "</div>"
            )
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="max-width:56em;line-height:1.4">'
            f"{''.join(blocks)}<p>{_CAUTION}</p></div>"
        )

    def _shown(self) -> Iterator[tuple[str, str, str, str, str]]:
        """Each check's name, verdict, numbers, reading and remedy, as text."""
        for name, check in self.checks.iterrows():
            numbers = []
            if not np.isnan(check["statistic"]):
                numbers.append(f"{check['measure']} = {readings.rounded(check['statistic'])}")
            if not np.isnan(p := check["p_value"]):
                numbers.append("p < 0.001" if p < 0.001 else f"p = {p:.3f}")
            heading = str(name).replace("_", " ").capitalize()
            yield heading, check["verdict"], ", ".join(numbers), check["reading"], check["remedy"]


def diagnose(fit: Any, *, time_ordered: bool | None = None, plot: bool = True) -> Diagnosis:
    """Diagnostic plots and tests for a fit, each test with a plain reading and a remedy.

    End a cell with `diagnose(fit)`, or print the result, to read it. The checks are:

        curvature         t tests, with HC3 errors, of adding the square or cube of a centered
                          predictor or of the fitted values, or a missing intercept; p is
                          multiplied by the number of tests. "Unclear" if only the classical t
                          test is significant
        unequal_variance  Breusch-Pagan, in Koenker's version, on the model's predictors
        autocorrelation   Durbin-Watson, with a two-sided p from a normal approximation
        outliers          the largest studentized residual; p is multiplied by the number of rows
        influence         flagged if a Cook's distance is above 0.5, or if dropping the row with
                          the largest moves a slope by more than its standard error
        normality         Jarque-Bera, which tests skewness and kurtosis
        collinearity      flagged if a variance inflation factor (VIF) is above 10

    A test is "flagged" if p < 0.05, or "slight" if the departure is detectable but small, as is
    common with many rows. These limits are rules of thumb, so look at the plots too. Residuals
    are plotted against at most five numeric predictors, those with the strongest sign of a curve.
    A lone predictor gets no plot, since it would repeat the one against the fitted values.

    For WLS, a residual is multiplied by the square root of its weight, so the checks ask whether
    the weights did their job. Standard errors in the readings are the classical ones.

    Parameters
    ----------
    fit : statsmodels result
        An OLS or WLS fit, from a formula or from arrays.
    time_ordered : bool, optional
        True if the rows are evenly spaced and in time order. False skips the test and plots of
        autocorrelation. By default they are shown with a caution.
    plot : bool
        False skips the figure.

    Returns
    -------
    Diagnosis
        It keeps its numbers, unrounded:

        .checks            a row per check: measure, statistic, p_value, verdict, reading, remedy
        .rows              a row per row fitted: fitted, residual, standardized, studentized
                           (with the error variance estimated without that row), leverage,
                           cooks_distance. NaN means undefined, and a reading says why
        .curvature         each power tried: t, p_value and classical_p_value (unadjusted), and
                           the share of the SSE that it would remove
        .autocorrelation   acf and pacf of the residuals, by lag
        .vif               the VIF of each column other than the intercept
        .correlation       the correlations between those columns
        .condition_number  the design's largest singular value over its smallest. It changes
                           with the columns' units, so no verdict rests on it
        .figure            the matplotlib figure, or None

    Examples
    --------
    >>> import statsmodels.formula.api as smf
    >>> from course_lib import load
    >>> report = diagnose(smf.ols("foodexp ~ income", load("engel")).fit(), plot=False)
    >>> report.checks.loc["unequal_variance", "verdict"]
    'flagged'
    >>> most_influential = report.rows.nlargest(3, "cooks_distance")
    """
    linear = read_fit(fit)
    time_ordered = None if time_ordered is None else bool(time_ordered)
    rows = measures.row_measures(linear)
    curvature = measures.curvature_tests(linear)
    lags = measures.autocorrelations(linear)
    vif, correlation = measures.collinearity(linear)
    findings = {
        "curvature": readings.curvature(curvature),
        "unequal_variance": readings.unequal_variance(linear),
        "autocorrelation": readings.autocorrelation(linear, lags["acf"].iloc[0], time_ordered),
        "outliers": readings.outliers(linear, rows),
        "influence": readings.influence(linear, rows),
        "normality": readings.non_normality(linear),
        "collinearity": readings.collinearity(linear, vif, correlation),
    }
    figure = None
    if plot:
        from course_lib.stats.diagnostics.figure import draw  # matplotlib is slow to import

        in_sequence = findings["autocorrelation"].verdict != readings.UNTESTED
        figure = draw(linear, rows, curvature, vif, lags if in_sequence else None)
    title = (
        f"{'WLS' if linear.is_weighted else 'OLS'} fit of '{fit.model.endog_names}': "
        f"{linear.n:,} rows, {linear.k} coefficient{'s' if linear.k > 1 else ''}"
        f"{'' if linear.has_intercept else ', no intercept'}"
    )
    checks = pd.DataFrame(map(asdict, findings.values()), pd.Index(list(findings), name="check"))
    return Diagnosis(
        title, checks, rows, curvature, lags, vif, correlation, linear.condition_number, figure
    )
