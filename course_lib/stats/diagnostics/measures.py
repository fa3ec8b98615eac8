"""The numbers behind `diagnose`. One that is undefined is NaN, and its reading says why."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.stattools import durbin_watson
from statsmodels.tsa.stattools import acf, levinson_durbin

from course_lib.stats.linear.fit import NEGLIGIBLE, LinearFit


def row_measures(linear: LinearFit) -> pd.DataFrame:
    """Each row's residuals, leverage and Cook's distance, as R defines them."""
    room = np.where(linear.leverage < 1, 1 - linear.leverage, np.nan)
    standardized = linear.residuals / np.sqrt(linear.sse / linear.df * room)
    sse_left = 1 - standardized**2 / linear.df  # the share that remains without the row
    sse_left[sse_left < 1e-12] = np.nan
    return pd.DataFrame(
        {
            "fitted": linear.fitted,
            "residual": linear.residuals,
            "standardized": standardized,
            "studentized": standardized * np.sqrt((linear.df - 1) / linear.df / sse_left),
            "leverage": linear.leverage,
            "cooks_distance": standardized**2 * linear.leverage / (linear.k * room),
        },
        index=linear.rows,
    )


def coefficients_without(linear: LinearFit, row: int) -> np.ndarray:
    """The coefficients that a refit without the row at this position would give."""
    pull = linear.r_inverse @ linear.q[row] * linear.residuals[row]
    return linear.coefficients - pull / (1 - linear.leverage[row])


def curvature_tests(linear: LinearFit) -> pd.DataFrame:
    """T tests of adding the square or the cube of one predictor, or of the fitted values.

    They use HC3 errors, so that unequal variance does not pass for a curve. `share` is the part
    of the SSE that the power would remove.
    """
    tests = [
        (name, power, *test)
        for name, power, column in _powers(linear)
        if (test := _added_column_test(linear, column * linear.root_weights))
    ]
    table = pd.DataFrame(tests, columns=["variable", "power", "t", "p_value", "share"])
    # The classical F statistic is a function of the share, which follows a beta distribution.
    classical = stats.beta.sf(table["share"].to_numpy(float), 0.5, (linear.df - 1) / 2)
    return table.assign(classical_p_value=classical)


def _powers(linear: LinearFit) -> Iterator[tuple[str, int, np.ndarray]]:
    if not linear.has_intercept:
        yield "Intercept", 0, np.ones(linear.n)
    variables = list(zip(linear.terms, linear.design.T, strict=True))
    if np.sum(np.ptp(linear.design, axis=0) > 0) > 1:  # or else they repeat the one predictor
        variables.append(("fitted values", linear.fitted))
    for name, values in variables:
        if can_curve(values):
            # Without an intercept, centering would slip one in with the square.
            scaled = (values - linear.has_intercept * values.mean()) / values.std()
            yield name, 2, scaled**2
            yield name, 3, scaled**2 * scaled


def can_curve(values: np.ndarray) -> bool:
    """Whether there are more than two distinct values, rounding error aside."""
    inside = np.minimum(values - values.min(), values.max() - values)
    return bool(inside.max() > NEGLIGIBLE * np.abs(values).max())


def _added_column_test(linear: LinearFit, column: np.ndarray) -> tuple[float, float, float] | None:
    new = linear.unexplained(column)
    if np.linalg.norm(new) <= 1e-7 * np.linalg.norm(column):  # the model has it already
        return None
    free = linear.leverage < 1
    new, residuals = new[free] / np.linalg.norm(new), linear.residuals[free]
    room = 1 - linear.leverage[free] - new**2
    if linear.df < 2 or room.min() < NEGLIGIBLE:  # it would only fit one row
        return None
    gain = new @ residuals
    se = np.linalg.norm(new * (residuals - gain * new) / room)
    t = gain / se if se > NEGLIGIBLE * abs(gain) else np.copysign(np.inf, gain)
    return t, 2 * stats.t.sf(abs(t), linear.df - 1), gain**2 / linear.sse


@dataclass(frozen=True)
class Spread:
    statistic: float
    p_value: float
    sd_ratio: float  # between the thirds of the rows with the most and least predicted spread


def breusch_pagan(linear: LinearFit) -> Spread | None:
    """Koenker's version: n R² from regressing the squared residuals on the predictors."""
    squares = linear.residuals**2
    columns = linear.design if linear.has_intercept else np.c_[linear.design, np.ones(linear.n)]
    df = columns.shape[1] - 1
    if df in (0, linear.n - 1) or np.ptp(squares) <= NEGLIGIBLE * squares.max():
        return None
    q = np.linalg.qr(columns).Q
    excess = squares - squares.mean()
    predicted = q @ (q.T @ excess)
    statistic = linear.n * (predicted @ predicted) / (excess @ excess)
    ranked, third = squares[np.argsort(predicted, kind="stable")], linear.n // 3
    low, high = ranked[:third].sum(), ranked[-third:].sum()
    ratio = np.sqrt(high / low) if low > NEGLIGIBLE**2 * high else np.inf
    return Spread(statistic, stats.chi2.sf(statistic, df), ratio)


def durbin_watson_test(linear: LinearFit) -> tuple[float, float]:
    """The statistic, and a two-sided p-value from a normal curve with its exact mean and variance.

    The statistic is e'Ae / e'e, where A = D'D and D takes differences. Its moments need the
    traces of MA and (MA)², with M = I - QQ', and these reduce to products of n-by-k arrays.
    """
    statistic = float(durbin_watson(linear.residuals))
    dq = np.diff(linear.q, axis=0)
    aq = np.diff(dq, axis=0, prepend=0, append=0)
    trace = 2 * (linear.n - 1) - np.sum(dq**2)
    trace_of_square = 2 * (3 * linear.n - 4) - 2 * np.sum(aq**2) + np.sum((dq.T @ dq) ** 2)
    mean = trace / linear.df
    variance = 2 * (trace_of_square - trace * mean) / (linear.df * (linear.df + 2))
    if variance * linear.df < NEGLIGIBLE:  # the design alone fixes the statistic
        return statistic, np.nan
    return statistic, 2 * stats.norm.sf(abs(statistic - mean) / np.sqrt(variance))


def autocorrelations(linear: LinearFit) -> pd.DataFrame:
    """The residuals' ACF and PACF, with R's divisor n and its number of lags."""
    lags = pd.RangeIndex(1, min(int(10 * np.log10(linear.n)), linear.n - 1) + 1, name="lag")
    if np.ptp(linear.residuals) <= NEGLIGIBLE * np.abs(linear.residuals).max():
        return pd.DataFrame(np.nan, index=lags, columns=["acf", "pacf"])
    plain = acf(linear.residuals, nlags=len(lags), fft=True)
    partial = levinson_durbin(plain, nlags=len(lags), isacov=True)[2]
    return pd.DataFrame({"acf": plain[1:], "pacf": partial[1:]}, index=lags)


def collinearity(linear: LinearFit) -> tuple[pd.Series, pd.DataFrame]:
    """Each predictor's variance inflation factor, and the predictors' correlations.

    Both use the fit's weights. Without an intercept, the VIF measures variation about 0.
    """
    keep = ~linear.intercept_columns
    terms, columns = linear.terms[keep], linear.design[:, keep]
    centered = (columns - linear.weights @ columns / linear.weights.sum()).T * linear.root_weights
    products = centered @ centered.T
    sizes = np.diag(products) if linear.has_intercept else linear.weights @ columns**2
    vif = sizes * np.sum(linear.r_inverse[keep] ** 2, axis=1)
    correlation = products / np.sqrt(np.outer(np.diag(products), np.diag(products)))
    return pd.Series(vif, terms, name="vif"), pd.DataFrame(correlation, terms, terms)
