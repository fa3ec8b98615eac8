"""Turns each diagnostic into a verdict, a plain reading and a remedy."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.stattools import jarque_bera

from course_lib.stats.diagnostics import measures
from course_lib.stats.linear.fit import LinearFit, named

ALPHA = 0.05
COOK_LIMIT = 0.5
VIF_LIMIT = 10
FLAGGED, SLIGHT, CLEAR, UNTESTED = "flagged", "slight", "not flagged", "not tested"
UNCLEAR, ORDER_UNKNOWN = "unclear", "check row order"
_SLIGHT_REMEDY = "Probably none. With this many rows, a test detects departures too small to matter"


@dataclass(frozen=True)
class CheckResult:
    """One check. It starts out untested, and `says` gives it a verdict."""

    measure: str
    statistic: float = np.nan
    p_value: float = np.nan
    verdict: str = UNTESTED
    reading: str = ""
    remedy: str = ""

    def says(self, verdict: str, reading: str, remedy: str = "") -> "CheckResult":
        return replace(self, verdict=verdict, reading=reading, remedy=remedy)


def curvature(tests: pd.DataFrame) -> CheckResult:
    measure = "HC3 t of an added term"
    if tests.empty:
        return CheckResult(measure, reading="This design leaves no square or cube to try.")
    robust = tests[tests["p_value"] * len(tests) < ALPHA]
    classical = tests[(tests["classical_p_value"] * len(tests) < ALPHA) & (tests["share"] >= 0.01)]
    significant = robust if len(robust) else classical
    # Of the significant terms, report the one that matters most.
    chosen = significant["share"] if len(significant) else tests["t"].abs()
    best = tests.loc[chosen.round(9).idxmax()]
    t = best["t"] if np.isfinite(best["t"]) else np.nan  # infinite if the term makes the fit exact
    found = CheckResult(measure, t, min(1, best["p_value"] * len(tests)))
    if significant.empty:
        return found.says(CLEAR, "No square or cube clearly improves the fit.")
    name = "the fitted values" if best["variable"] == "fitted values" else f"'{best['variable']}'"
    term = {0: "an intercept", 2: f"the square of {name}", 3: f"the cube of {name}"}[best["power"]]
    gain = f"Adding {term} would remove {_percent(best['share'])} of the SSE"
    if robust.empty:
        return found.says(
            UNCLEAR,
            f"{gain}. A classical t test calls that significant, but one with HC3 errors does "
            "not, so the gain may rest on a few extreme or noisy rows.",
            "Look at the residual plots. Deal with influential rows and unequal variance, then "
            "check again.",
        )
    if best["share"] < 0.01:
        return found.says(SLIGHT, f"{gain}: detectable, but small.", f"{_SLIGHT_REMEDY}.")
    return found.says(
        FLAGGED,
        f"{gain}. The model misses a pattern in the mean, so its predictions are biased.",
        "Add an intercept. statsmodels' OLS(y, X) has none unless you use add_constant(X)."
        if best["power"] == 0
        else "Transform a variable, or add a polynomial term, an interaction or a spline "
        "(lesson 12). Robust standard errors do not repair this.",
    )


def unequal_variance(linear: LinearFit) -> CheckResult:
    measure, test = "Breusch-Pagan", measures.breusch_pagan(linear)
    if test is None:
        return CheckResult(measure, reading="This needs predictors, and residuals of varying size.")
    found = CheckResult(measure, test.statistic, test.p_value)
    if test.p_value >= ALPHA:
        return found.says(
            CLEAR,
            "No clear sign that the spread rises or falls with the predictors. The test can miss "
            "a spread that is wide at both ends, so look at the scale-location plot too.",
        )
    ratio = f"{test.sd_ratio:.2f}" if test.sd_ratio < 100 else "over 100"
    size = (
        "The spread changes with the predictors. Ranking rows by predicted spread, residuals in "
        f"the top third are {ratio} times the size of those in the bottom third."
    )
    if test.sd_ratio < 1.2 and linear.n >= 500 and test.statistic < 0.01 * linear.n:
        return found.says(SLIGHT, size, f"{_SLIGHT_REMEDY}. HC3 standard errors cost little.")
    other = "revise the weights" if linear.is_weighted else "fit by weighted least squares"
    return found.says(
        FLAGGED,
        f"{size} This does not bias the coefficients, but classical standard errors and "
        "prediction intervals can be wrong.",
        f"Use HC3 standard errors for the coefficients (lesson 09). To model the spread, {other} "
        "or take the log of a positive response.",
    )


def non_normality(linear: LinearFit) -> CheckResult:
    measure, residuals = "Jarque-Bera", linear.residuals[linear.leverage < 1]
    if linear.df < 8 or np.allclose(residuals, residuals[0], atol=0):
        return CheckResult(
            measure, reading="There are too few distinct residuals to judge a shape."
        )
    statistic, p_value, skew, kurtosis = jarque_bera(residuals)
    found = CheckResult(measure, float(statistic), float(p_value))
    shape = f"The residuals have skewness {skew:z.2f} and kurtosis {kurtosis:.2f} (normal: 0, 3)."
    if p_value >= ALPHA:
        caution = " With so few rows the test is weak: see the Q-Q plot." if linear.n < 50 else ""
        return found.says(CLEAR, shape + caution)
    if abs(skew) < 0.5 and abs(kurtosis - 3) < 0.6:
        return found.says(SLIGHT, f"{shape} That is close to normal.", f"{_SLIGHT_REMEDY}.")
    intervals = (
        "Intervals for coefficients usually survive with this many rows, unless a few dominate."
        if linear.df >= 30 * linear.k
        else "With few rows per coefficient, t tests and confidence intervals may be off too."
    )
    return found.says(
        FLAGGED,
        f"{shape} Prediction intervals assume normal errors and may mislead. {intervals}",
        "Deal first with any curve, unequal variance or outlier, since each can cause this. Then "
        "consider transforming the response, or the bootstrap (lesson 04).",
    )


def autocorrelation(linear: LinearFit, lag_one: float, time_ordered: bool | None) -> CheckResult:
    measure = "Durbin-Watson"
    design_matters = "Whether rows are independent depends on how the data were collected."
    if time_ordered is False:
        return CheckResult(measure, reading=f"The rows are not in time order. {design_matters}")
    statistic, p_value = measures.durbin_watson_test(linear)
    if linear.df < 8 or np.isnan([p_value, lag_one]).any():
        return CheckResult(
            measure, reading="There are too few distinct residuals to judge a sequence."
        )
    found = CheckResult(measure, statistic, p_value)
    size = f"Neighboring residuals have correlation {lag_one:z.2f}."
    if not time_ordered:
        size += " This test means something only if the rows are in time order."
    if p_value >= ALPHA:
        more = "See the ACF plot for longer lags, such as a season."
        return found.says(CLEAR, f"{size} {more if time_ordered else design_matters}")
    if abs(lag_one) < 0.05 and linear.n >= 500:
        return found.says(SLIGHT, size, f"{_SLIGHT_REMEDY}.")
    if not time_ordered:
        return found.says(
            ORDER_UNKNOWN,
            f"{size} Sorting rows by a group or a variable can also produce such a result.",
            "If the rows are in time order, call diagnose(fit, time_ordered=True). If they are "
            "sorted by a group or a predictor, ask whether the model should account for it.",
        )
    return found.says(
        FLAGGED,
        f"{size} Classical and HC standard errors are then usually too "
        f"{'small' if lag_one > 0 else 'large'}, and the other p-values here are unreliable.",
        "Look for a missing trend, season or lag. Then use Newey-West errors or model the errors "
        "(lesson 09). If the series wander like random walks, fit their differences instead.",
    )


def outliers(linear: LinearFit, rows: pd.DataFrame) -> CheckResult:
    measure = "largest studentized residual"
    if linear.df < 2:
        return CheckResult(measure, reading="There are too few rows to judge one by the others.")
    remedy = (
        "Check for a recording error, but never drop a row only because it fits badly. Unequal "
        "variance or heavy tails can also cause this. Compare with robust regression (smf.rlm)."
    )
    lone = rows["studentized"].isna() & (rows["leverage"] < 1)
    if lone.any():
        return CheckResult(measure).says(
            FLAGGED,
            f"Without {named('row', rows.index[lone])} the fit is exact, or all but exact, so "
            "there is no spread to measure that residual against.",
            remedy,
        )
    values = rows["studentized"].dropna()
    ranked = values.iloc[np.argsort(-values.abs().round(9).to_numpy(), kind="stable")]
    p_values = np.minimum(1, 2 * stats.t.sf(ranked.abs(), linear.df - 1) * len(ranked))
    found = CheckResult(measure, ranked.iloc[0], p_values[0])
    expected = f"than normal errors would explain among {len(ranked):,} rows"
    if found.p_value >= ALPHA:
        return found.says(CLEAR, f"No residual is clearly larger {expected}.")
    culprits = named("row", ranked.index[p_values < ALPHA])
    return found.says(FLAGGED, f"A residual larger {expected}: {culprits}.", remedy)


def influence(linear: LinearFit, rows: pd.DataFrame) -> CheckResult:
    distances = rows["cooks_distance"].to_numpy()
    top = int(np.nanargmax(distances.round(9)))
    found = CheckResult("largest Cook's distance", distances[top])
    without = measures.coefficients_without(linear, top)
    shifts = np.abs(without - linear.coefficients) / np.sqrt(np.diag(linear.classical_cov))
    slopes = linear.design.min(axis=0) < linear.design.max(axis=0)
    j = int(np.argmax(shifts.round(9) * slopes))
    rounding = 1e-9 * np.sqrt(linear.classical_cov[j, j])
    before, after = (b * (abs(b) > rounding) for b in (linear.coefficients[j], without[j]))
    change = f", from {before:z.3g} to {after:z.3g}" if f"{before:.3g}" != f"{after:.3g}" else ""
    reading = (
        f"The most influential is {named('row', rows.index[[top]])}, with leverage "
        f"{linear.leverage[top]:.2g} (the average is {linear.k / linear.n:.2g}). Without it, the "
        f"coefficient of '{linear.terms[j]}' moves {shifts[j]:.2f} standard errors{change}."
    )
    if np.sum(distances > COOK_LIMIT) > 1:
        culprits = named("row", rows.index[distances > COOK_LIMIT])
        reading += f" Cook's distance is above {COOK_LIMIT} in {culprits}."
    if (linear.leverage == 1).any():
        return found.says(
            FLAGGED,
            f"The leverage is 1 in {named('row', rows.index[linear.leverage == 1])}. The fit "
            "passes through such a row whatever its response, so it has no standardized residual "
            f"or Cook's distance. That leaves the other rows. {reading}",
            "A row alone in its category does this. Merge rare categories, or collect more rows.",
        )
    if distances[top] <= COOK_LIMIT and shifts[j] <= 1:
        return found.says(CLEAR, reading)
    return found.says(
        FLAGGED,
        reading,
        "Check the row, and report the fit with and without it. In a small sample, even sound "
        "rows can matter this much. A log can pull in an extreme predictor. Huber's robust "
        "regression does not protect against high leverage.",
    )


def collinearity(linear: LinearFit, vif: pd.Series, correlation: pd.DataFrame) -> CheckResult:
    measure = "largest VIF"
    if len(vif) < 2:
        return CheckResult(measure, reading="This needs at least two predictors.")
    j = int(vif.round(6).argmax())
    found = CheckResult(measure, vif.iloc[j])
    others = correlation.iloc[j][np.arange(len(vif)) != j]
    partner = int(others.abs().round(9).argmax())
    reading = (
        f"Overlap with the other columns multiplies the standard error of '{vif.index[j]}' by "
        f"{np.sqrt(found.statistic):,.1f}. Its strongest correlation is "
        f"{others.iloc[partner]:z.3f}, with '{others.index[partner]}'. The condition number, "
        f"{rounded(linear.condition_number)}, also reflects the columns' units."
    )
    if not linear.has_intercept:
        reading += " With no intercept, the VIF also counts overlap in the columns' means."
    if found.statistic <= VIF_LIMIT:
        return found.says(CLEAR, reading)
    return found.says(
        FLAGGED,
        f"{reading} This breaks no assumption: it makes separate effects hard to estimate, and "
        "does little harm to predictions for rows like these.",
        "None if the intervals are narrow enough, or if the overlap is among one variable's own "
        "dummies, powers or interactions (centering lowers the last two without changing the "
        "fit). Otherwise drop or combine predictors, collect more rows, or use ridge regression "
        "or principal components (lesson 11).",
    )


def rounded(value: float) -> str:
    """Few enough digits to read the same on every computer."""
    return format(value, "z.2f" if abs(value) < 100 else ",.0f" if abs(value) < 1e6 else ".1e")


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else "under 0.1%"
