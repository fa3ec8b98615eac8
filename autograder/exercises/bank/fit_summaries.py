"""Measures of a quick fit, and its summary as statsmodels prints it."""

import numpy as np
from scipy import special

from autograder.exercises.bank.quick_fits import QuickFit
from autograder.scheme import Array


def sse(fit: QuickFit) -> float:
    return float(fit.residuals @ fit.residuals)


def residual_error(fit: QuickFit) -> float:
    """The residual standard error, s."""
    return float(np.sqrt(sse(fit) / fit.df))


def r_squared(fit: QuickFit) -> float:
    return float(1 - fit.residuals.var() / (fit.fitted + fit.residuals).var())


def log_likelihood(fit: QuickFit) -> float:
    n = len(fit.residuals)
    return float(-n / 2 * (np.log(2 * np.pi * sse(fit) / n) + 1))


def p_value(fit: QuickFit, term: int) -> float:
    """The t test of one coefficient, counted from the intercept's 0."""
    return float(2 * special.stdtr(fit.df, -abs(fit.estimates[term] / fit.errors[term])))


def f_test(fit: QuickFit) -> tuple[float, float]:
    """The overall F statistic and its p-value."""
    slopes, r2 = len(fit.names) - 1, r_squared(fit)
    statistic = r2 / slopes / ((1 - r2) / fit.df)
    return statistic, float(special.fdtrc(slopes, fit.df, statistic))


def cooks_distances(fit: QuickFit, columns: list[Array]) -> Array:
    """Each row's Cook's distance, given the columns that were fitted."""
    X = np.column_stack([np.ones(len(fit.residuals)), *columns])
    leverage = (np.linalg.qr(X)[0] ** 2).sum(axis=1)
    return (fit.residuals / residual_error(fit)) ** 2 * leverage / (1 - leverage) ** 2 / X.shape[1]


def summary_head(fit: QuickFit, response: str) -> str:
    """The first table of `fit.summary()`, without its title, date and time.

    As in statsmodels, its AIC and BIC do not count σ.
    """
    n, k, r2, log_l = len(fit.residuals), len(fit.names), r_squared(fit), log_likelihood(fit)
    statistic, probability = f_test(fit)
    lines = [
        ("Dep. Variable:", response, "R-squared:", f"{r2:.3f}"),
        ("Model:", "OLS", "Adj. R-squared:", f"{1 - (1 - r2) * (n - 1) / fit.df:.3f}"),
        ("Method:", "Least Squares", "F-statistic:", f"{statistic:#.4g}"),
        ("", "", "Prob (F-statistic):", f"{probability:#.3g}"),
        ("", "", "Log-Likelihood:", f"{log_l:#.5g}"),
        ("No. Observations:", str(n), "AIC:", f"{2 * k - 2 * log_l:#.4g}"),
        ("Df Residuals:", str(fit.df), "BIC:", f"{k * np.log(n) - 2 * log_l:#.4g}"),
        ("Df Model:", str(k - 1), "", ""),
        ("Covariance Type:", "nonrobust", "", ""),
    ]
    rows = [f"{a}{b:>{37 - len(a)}}   {c}{d:>{38 - len(c)}}".rstrip() for a, b, c, d in lines]
    return "\n".join(["=" * 78, *rows])


def printed_summary(fit: QuickFit, response: str) -> str:
    """The head of the summary, and its table of coefficients."""
    return f"{summary_head(fit, response)}\n{fit.printed()}"
