"""Marking scheme of 09_robust_standard_errors."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.linalg import toeplitz
from scipy.optimize import minimize_scalar
from statsmodels.stats.sandwich_covariance import cov_cluster

from autograder.exercises.design_edges import ANY_DESIGN, ONE_DEGREE_OF_FREEDOM
from autograder.exercises.fault_signs import Fit, autoregressive, tame_errors
from autograder.exercises.procedures.honest_interval import HONEST_INTERVAL
from autograder.exercises.procedures.simulated_coverage import SIMULATED_COVERAGE
from autograder.exercises.telling_calls import drawn_until
from autograder.exercises.village_slope import VILLAGE_SLOPE
from autograder.scheme import (
    Array,
    Calls,
    Case,
    Exercise,
    Fault,
    Gaps,
    Method,
    Mistake,
    OwnWords,
    Question,
    Right,
    Step,
    Value,
    edge,
)
from course_lib import load


def predictor_and_sds(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    for n, shift in ((6, 0), (15, -4), (28, 0)):
        x = 1 + rng.lognormal(0, 0.7, n)
        yield (x + shift).round(2), (x * rng.uniform(1, 3, n)).round(2)


def slope_weights(x: Array) -> Array:
    return np.linalg.pinv(sm.add_constant(x))[1]


def weighted_slope_sd(x: Array, sds: Array) -> float:
    return float(np.linalg.norm(np.linalg.pinv(sm.add_constant(x) / sds[:, None])[1]))


def fanned(rng: np.random.Generator, n: int, p: int) -> tuple[Array, Array]:
    """With two predictors, one is mostly negative and the other has both signs."""
    sizes = rng.lognormal(0, 0.5, (n, p))
    design = sm.add_constant((sizes - ([2, 1] if p == 2 else 0)).round(2))
    return design, sm.OLS(rng.normal(0, 5 * sizes[:, 0]), design).fit().resid.round(9)


def design_and_residuals(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    for n, p in ((12, 1), (20, 2), (27, 3)):
        yield fanned(rng, n, p)
    design = sm.add_constant(np.r_[np.arange(9) / 8, 20])  # the last row's leverage is above 0.99
    yield design, sm.OLS(rng.normal(0, 2, 10), design).fit().resid.round(12)


def grouped_rows(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    for n, p, count in ((22, 1, 5), (37, 2, 8)):
        labels = rng.choice(40, count, replace=False)
        groups = np.r_[labels, rng.choice(labels, n - count)]  # of very unequal sizes
        yield *fanned(rng, n, p), rng.permutation(groups)
    groups = 2_000_001 + np.repeat(np.arange(6), [1, 1, 2, 3, 4, 5])  # long ids, and lone rows
    yield *fanned(rng, 16, 1), rng.permutation(groups)


def refit(design: Array, residuals: Array) -> Any:
    """Residuals regressed on their own design are left as they are, so this fit has them too."""
    return sm.OLS(residuals, design).fit()


def leverages(design: Array) -> Array:
    return np.diag(design @ np.linalg.pinv(design))


def with_meat(design: Array, diagonal: Array) -> Array:
    return np.linalg.pinv(design) * diagonal @ np.linalg.pinv(design).T


def bread(design: Array) -> Array:
    return np.linalg.inv(design.T @ design)


def meat(design: Array, residuals: Array) -> Array:
    return design.T * residuals**2 @ design


def errors_of(covariance: Array) -> Array:
    return np.sqrt(np.diag(covariance))


def scaled_by_leverage(*factors: Method) -> list[Method]:
    """Standard errors whose squared residuals are multiplied by a function of the leverages."""

    def errors(factor: Method, design: Array, residuals: Array) -> Array:
        return errors_of(with_meat(design, residuals**2 * factor(leverages(design))))

    return [partial(errors, factor) for factor in factors]


def households_and_income(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, float]]:
    for n, least in ((45, 500), (70, 1300)):
        households = load("engel").sample(n, random_state=rng).round(1)
        yield households, float(rng.integers(least, least + 300))
    income = rng.uniform(400, 2400, 40).round(1)  # here the spread falls as income rises
    spending = 200 + income / 2 + rng.normal(0, 60 * (income / 400) ** -2)
    yield pd.DataFrame({"income": income, "foodexp": spending.round(2)}), 1100.0


def weighted_interval(
    households: pd.DataFrame,
    income: float,
    *,
    power: Method = lambda gamma: -gamma,
    new_weight: bool = True,
    ends: Method = lambda new: new.conf_int(obs=True)[0],
) -> Array:
    x, y = households["income"].to_numpy(), households["foodexp"].to_numpy()
    squares = sm.OLS(y, sm.add_constant(x)).fit().resid ** 2
    exponent = power(sm.OLS(np.log(squares), sm.add_constant(np.log(x))).fit().params[1])
    fit = sm.WLS(y, sm.add_constant(x), weights=x**exponent).fit()
    weight = income**exponent if new_weight else 1
    return ends(fit.get_prediction([[1, income]], weights=weight))


def first_residuals(households: pd.DataFrame, income: float) -> Array:
    return Fit(households["foodexp"], households["income"]).residuals


def variance_power(households: pd.DataFrame, income: float) -> float:
    return Fit(np.log(first_residuals(households, income) ** 2), np.log(households["income"])).slope


def around(new: Any, margin: Array) -> Array:
    return new.predicted_mean + np.array([-1, 1]) * margin


def with_fitted_variances(
    households: pd.DataFrame, income: float, *, scale: Method = np.log, new_weight: bool = True
) -> Array:
    """The weights come from the fitted line of the log squared residuals on `scale` of income."""
    x, y = households["income"].to_numpy(), households["foodexp"].to_numpy()
    line = np.polyfit(scale(x), np.log(first_residuals(households, income) ** 2), 1)
    weights = np.exp(-np.polyval(line, scale(np.append(x, income))))
    fit = sm.WLS(y, sm.add_constant(x), weights=weights[:-1]).fit()
    new = fit.get_prediction([[1, income]], weights=weights[-1] if new_weight else 1)
    return new.conf_int(obs=True)[0]


def runs_of_quarters(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, str, str, int]]:
    economy = load("macrodata")[["infl", "unemp", "tbilrate"]]

    def run(n: int, *given: Any) -> tuple[Any, ...]:
        start = rng.integers(1, len(economy) - n)
        return economy.iloc[start : start + n], *given

    yield drawn_until(lambda call: slope_and_p(*call)[0] < 0, lambda: run(24, "infl", "unemp", 2))
    yield drawn_until(
        lambda call: slope_and_p(*call)[0] > 0, lambda: run(45, "tbilrate", "infl", 5)
    )
    yield run(33, "unemp", "infl", 1)


def slope_and_p(
    quarters: pd.DataFrame,
    response: str,
    predictor: str,
    lags: int,
    *,
    prepare: Method = np.diff,
    **options: Any,
) -> tuple[float, float]:
    y, x = (prepare(quarters[name].to_numpy()) for name in (response, predictor))
    defaults = {"cov_type": "HAC", "cov_kwds": {"maxlags": lags}, "use_t": True}
    fit = sm.OLS(y, sm.add_constant(x)).fit(**defaults | options)
    return fit.params[1], fit.pvalues[1]


def with_one_level(
    which: int, quarters: pd.DataFrame, response: str, predictor: str, lags: int
) -> tuple[float, float]:
    """The response (0) or the predictor (1) is left as it is, and only the other is differenced."""
    name = (response, predictor)[which]
    summed = quarters.assign(**{name: quarters[name].cumsum()})  # its changes are the levels
    return slope_and_p(summed, response, predictor, lags)


def by_cluster(design: Array, residuals: Array, groups: Array, *, corrected: bool = True) -> Array:
    codes = np.unique(groups, return_inverse=True)[1]
    return errors_of(cov_cluster(refit(design, residuals), codes, use_correction=corrected))


def cluster_factor(design: Array, groups: Array) -> float:
    (n, k), count = design.shape, len(set(groups))
    return count / (count - 1) * (n - 1) / (n - k)


def with_factors(*factors: Method) -> list[Method]:
    """Clustered errors under other small-sample factors, each a function of n, k and the groups."""

    def errors(factor: Method, design: Array, residuals: Array, groups: Array) -> Array:
        plain = by_cluster(design, residuals, groups, corrected=False)
        return plain * np.sqrt(factor(*design.shape, len(set(groups))))

    return [partial(errors, factor) for factor in factors]


def from_group_scores(score: Method, design: Array, residuals: Array, groups: Array) -> Array:
    """Clustered errors, when `score` makes a group's vector from its rows and residuals."""
    scores = np.array([score(design[groups == it], residuals[groups == it]) for it in set(groups)])
    return np.linalg.norm(scores @ bread(design), axis=0) * np.sqrt(cluster_factor(design, groups))


def line_of(x: Array, y: Array) -> tuple[float, Array, Array]:
    """The slope, each row's weight in it, and the residuals."""
    weights = (x - x.mean()) / (len(x) * x.var())
    return weights @ y, weights, y - y.mean() - (weights @ y) * (x - x.mean())


CASE_WITHIN = 0.5


def sound_errors(data: pd.DataFrame, fault: str) -> list[float]:
    """The standard errors that a student who sees the fault might report, the usual one first."""
    fit = line_fit(data)
    if fault == "groups":
        return [fit.clustered_error(data["site"])]
    if fault == "time":
        return [fit.newey_west_error(lags) for lags in (10, 8, 14)]
    robust = [fit.hc3_error(), float(np.linalg.norm(fit.pulls))]
    return robust if fault == "fan" else [fit.classical_error(), *robust]


def line_fit(data: pd.DataFrame) -> Fit:
    return Fit(data["y"], data["x"])


def measurements(rng: np.random.Generator, fault: str = "") -> tuple[pd.DataFrame, float]:
    """With the true SD of their slope, which every sound standard error comes close to."""
    n, truth = 240, rng.uniform(1.8, 7)
    row = np.arange(n)
    while True:
        site = rng.permutation(row % 30)
        x, error = rng.normal(size=n), tame_errors(rng, n)
        if fault == "fan":
            x = rng.gamma(3, 0.6, n)
            error, covariance = error * x**1.3, np.diag(x**2.6)
        elif fault == "groups":
            x, error = 0.5 * x + rng.normal(size=30)[site], error + tame_errors(rng, 30)[site]
            covariance = np.eye(n) + np.equal.outer(site, site)
        elif fault == "time":
            x, error = autoregressive(rng, n, 0.75), autoregressive(rng, n, 0.7)
            covariance = toeplitz(0.7**row)
        else:
            covariance = np.eye(n)
        weights = line_of(x, error)[1]
        y = 500 + rng.uniform(20, 60) * x + error * truth / np.sqrt(weights @ covariance @ weights)
        data = pd.DataFrame({"x": x + 10, "y": y, "site": site + 1})
        is_fair = np.allclose(sound_errors(data, fault), truth, rtol=0, atol=0.8 * CASE_WITHIN)
        if is_fair and not (fault and truth - line_fit(data).classical_error() < 1.3 * CASE_WITHIN):
            return data, truth


def error_fault(name: str, fault: str, shows: Method | None, remedy: Any, message: str) -> Fault:
    draw = partial(measurements, fault=fault)
    return Fault(name, draw, shows, remedy, lambda data: sound_errors(data, fault)[0], message)


def runs_of_days(rng: np.random.Generator) -> Calls:
    """In the two short runs, one of the results has the sign that it seldom has."""
    bikes = load("bikes")

    def run(n: int) -> pd.DataFrame:
        wet = (bikes.iloc[start : start + n] for start in rng.permutation(len(bikes) - n))
        return next(days for days in wet if np.count_nonzero(days["wet_hours"]) > 3)

    yield from ((run(45),), (run(80),))
    yield (drawn_until(lambda days: rain_slope(days)[0] < -0.05, lambda: run(20)),)
    yield (drawn_until(lambda days: rain_slope(days)[1] > 1, lambda: run(14)),)


def lag_slope(e: Array) -> float:
    return np.linalg.lstsq(e[:-1, None], e[1:], rcond=None)[0][0]


def rain_columns(days: pd.DataFrame) -> Array:
    return days[["rentals", "wet_hours", "temp_c"]].to_numpy(float).T


def quasi_differenced(columns: Array, rho: float) -> Array:
    return columns[:, 1:] - rho * columns[:, :-1]


def with_first_day(factor: Method, columns: Array, rho: float) -> Array:
    return np.c_[factor(rho) * columns[:, 0], quasi_differenced(columns, rho)]


def rain_slope(
    days: pd.DataFrame, *, rho_of: Method = lag_slope, transform: Method = quasi_differenced
) -> tuple[float, float, float]:
    columns = rain_columns(days)
    rho = rho_of(Fit(*columns).residuals)
    fit = Fit(*transform(columns, rho))
    return rho, fit.slope, fit.classical_error()


def some_families(rng: np.random.Generator) -> Calls:
    """A fit's time grows with the number of families, so these are few and large."""
    galton = load("galton")
    sizes = galton["family"].value_counts().sort_index()

    def draw(count: int) -> pd.DataFrame:
        families = rng.choice(sizes.index[sizes > 4], count, replace=False)
        return galton[galton["family"].isin(families)].reset_index(drop=True)

    def is_clear(children: pd.DataFrame) -> bool:
        """Near a ratio of 0, optimizers disagree."""
        return variance_ratio(children) > 0.25

    yield (drawn_until(is_clear, partial(draw, 12)),)
    # Only children tell nothing of siblings, but they do count in the fit.
    only_children = galton[galton["family"].isin(sizes.index[sizes == 1])]

    def mixed() -> pd.DataFrame:
        children = pd.concat([draw(12), only_children.sample(4, random_state=rng)])
        return children.reset_index(drop=True).sample(frac=1, random_state=rng)

    yield (drawn_until(is_clear, mixed),)


def variance_parts(
    children: pd.DataFrame, *, parents: bool = True, sex: bool = True, reml: bool = True
) -> tuple[float, float]:
    """The families' variance and the children's own, from the profiled likelihood."""
    others = [children["father_height"], children["mother_height"]] if parents else []
    ones, male = np.ones(len(children)), children["sex"] == "male"
    Z = np.column_stack([ones, *([male] if sex else []), *others, children["height"]]).astype(float)
    family = pd.factorize(children["family"])[0]
    sizes, sums = np.bincount(family), np.array([np.bincount(family, z) for z in Z.T])

    df = len(Z) - reml * (Z.shape[1] - 1)

    def log_determinants(ratio: float) -> tuple[float, float]:
        products = Z.T @ Z - sums * (ratio / (1 + sizes * ratio)) @ sums.T
        of_design = np.linalg.slogdet(products[:-1, :-1])[1]
        return of_design, np.linalg.slogdet(products)[1] - of_design

    def deviance(ratio: float) -> float:
        of_design, log_sse = log_determinants(ratio)
        return df * log_sse + np.log1p(sizes * ratio).sum() + reml * of_design

    ratio = minimize_scalar(deviance, bounds=(0, 20), options={"xatol": 1e-7}).x
    own = np.exp(log_determinants(ratio)[1]) / df
    return ratio * own, own


def variance_ratio(children: pd.DataFrame, **model: bool) -> float:
    return np.divide(*variance_parts(children, **model))


def share_of_family_means(weighted: bool, children: pd.DataFrame) -> float:
    """The variance of the families' mean OLS residuals, over that of all the residuals."""
    parents = children["father_height"], children["mother_height"]
    e = pd.Series(Fit(children["height"], *parents, children["sex"] == "male").residuals)
    families = e.groupby(children["family"].to_numpy())
    return (families.transform("mean") if weighted else families.mean()).var() / e.var()


def share_of(ratio: float) -> float:
    return ratio / (1 + ratio)


ITEMS = [
    Exercise(
        id="true_slope_sd",
        points=1,
        calls=predictor_and_sds,
        edge_cases=[
            *edge.any_numbers("x"),
            *edge.any_units("sds"),
            edge.wild_value("sds"),
            edge.whole_numbers("x")
            & edge.whole_numbers("sds", spread=10)
            & edge.repeated_rows("x", "sds"),
            edge.constant("sds"),
            edge.many_rows("x", "sds"),
            edge.few_rows(2, "x", "sds"),
            edge.some_zeros("sds"),
            edge.zero_sum("x"),
        ],
        right=[
            Right(
                lambda x, sds: np.linalg.norm(slope_weights(x) * sds),
                "Each row's variance counts in proportion to its squared distance from the mean.",
            )
        ],
        mistakes=[
            Mistake(
                "one variance for all rows",
                [
                    lambda x, sds: np.linalg.norm(slope_weights(x)) * np.sqrt(np.mean(sds**2)),
                    lambda x, sds: np.linalg.norm(slope_weights(x)) * np.mean(sds),
                ],
                "This is the classical formula with an average spread. Keep each row's variance "
                "with its own weight, and add afterward.",
            ),
            Mistake(
                "SDs used as variances",
                lambda x, sds: np.sqrt(slope_weights(x) ** 2 @ sds),
                "The weights are squared, but `sds` is not. It holds SDs, and only variances add.",
            ),
            Mistake(
                "variance, not SD",
                lambda x, sds: slope_weights(x) ** 2 @ sds**2,
                "This is the variance of the slope. One step remains.",
                share=0.5,
            ),
            Mistake(
                "SDs added",
                [lambda x, sds: abs(slope_weights(x)) @ sds, lambda x, sds: slope_weights(x) @ sds],
                "This adds the SDs of the terms. Independent errors partly cancel, so it is their "
                "variances that add.",
            ),
            Mistake(
                "SD of the weighted slope",
                weighted_slope_sd,
                "This is the SD of the weighted least-squares slope, which gives noisy rows less "
                "say. The ordinary slope's weights depend on `x` alone.",
            ),
            Mistake(
                "x not centered",
                [
                    lambda x, sds: np.linalg.norm(x * sds) / (x @ x),
                    lambda x, sds: np.linalg.norm(x * sds) / (len(x) * x.var()),
                ],
                "This changes if you add a constant to `x`, and the slope does not. A row's weight "
                "depends on its distance from the mean.",
            ),
            Mistake(
                "wrong denominator in the weights",
                [
                    lambda x, sds: (
                        np.linalg.norm((x - x.mean()) * sds) / np.linalg.norm(x - x.mean())
                    ),
                    lambda x, sds: np.linalg.norm((x - x.mean()) * sds) / x.var(),
                    lambda x, sds: np.linalg.norm((x - x.mean()) * sds) / x.var(ddof=1),
                ],
                "Each row's variance is paired with the right distance, but the scale is off. A "
                "weight divides by the sum of squares of `x`, and the whole weight is then "
                "squared.",
            ),
        ],
        steps=[
            Step("the sum of squares of x", lambda x, sds: len(x) * x.var()),
            Step("the weight of each response in the slope", lambda x, sds: slope_weights(x)),
            Step("the variance of the slope", lambda x, sds: np.sum((slope_weights(x) * sds) ** 2)),
        ],
        hints=[
            "The slope is a sum of independent terms. What is the variance of term i?",
            "`x - x.mean()` gives every numerator of the weights at once.",
            "Compute the weights, multiply each squared weight by its row's variance, add, and "
            "take the square root.",
        ],
    ),
    Exercise(
        id="hc0_sandwich",
        function="sandwich",
        points=3,
        calls=design_and_residuals,
        edge_cases=[*ANY_DESIGN, edge.many_rows("X", "residuals"), ONE_DEGREE_OF_FREEDOM],
        from_scratch=["cov_HC0", "cov_hc0", "cov_params", "robust_cov"],
        right=[
            Right(
                lambda X, e: refit(X, e).cov_HC0,
                "That is HC0. Every other robust error in this lesson changes only the meat.",
            )
        ],
        mistakes=[
            Mistake(
                "residuals not squared",
                [with_meat, lambda X, e: with_meat(X, abs(e))],
                "The meat holds the residuals without their squares. Each one stands in for a "
                "variance, so it must be in squared units.",
            ),
            Mistake(
                "one variance for all rows",
                [
                    lambda X, e: refit(X, e).cov_params(),
                    lambda X, e: with_meat(X, np.mean(e**2)),
                ],
                "This pools the squared residuals into one number, which gives the classical "
                "matrix. Each row of `X` needs its own squared residual.",
            ),
            Mistake(
                "elementwise product",
                lambda X, e: bread(X) ** 2 * meat(X, e),
                "The bread and the meat are right, but `*` multiplies them entry by entry. "
                "The matrix product is `@`.",
                share=0.5,
            ),
            Mistake(
                "standard errors, not the matrix",
                lambda X, e: refit(X, e).HC0_se,
                "These are the right standard errors. The exercise asks for the whole matrix.",
                share=0.5,
            ),
            Mistake(
                "inner product in the meat",
                lambda X, e: (
                    np.linalg.matrix_power(np.linalg.inv(X.T @ X), 2) * np.sum(X.T**2 * e**2)
                ),
                "Your meat is one number. For a 1-D row, `.T` does nothing, so `row @ row.T` is a "
                "sum of squares. `np.outer` makes the k by k matrix.",
            ),
            Mistake(
                "corrected for a small sample",
                [
                    lambda X, e: refit(X, e).cov_HC1,
                    lambda X, e: refit(X, e).cov_HC2,
                    lambda X, e: refit(X, e).cov_HC3,
                ],
                "This is a sandwich with enlarged residuals, as in HC1, HC2 or HC3. HC0 takes the "
                "squared residuals as they are.",
            ),
            Mistake(
                "bread missing or misplaced",
                [
                    meat,
                    lambda X, e: bread(X) @ meat(X, e),
                    lambda X, e: meat(X, e) @ bread(X),
                    lambda X, e: bread(X) @ bread(X) @ meat(X, e),
                    lambda X, e: X.T @ X @ meat(X, e) @ X.T @ X,
                ],
                "The meat is right. It needs a slice of bread on each side, and the bread is an "
                "inverse.",
            ),
            Mistake(
                "all products of residuals",
                lambda X, e: 0 * bread(X),
                "This matrix is 0, apart from rounding. That happens when the rows' terms are "
                "added before they are squared, as with `np.outer(e, e)`: residuals are "
                "uncorrelated with every column. Square each row's own.",
            ),
            Mistake(
                "a stray factor of n",
                [
                    lambda X, e: with_meat(X, e**2 / len(e)),
                    lambda X, e: with_meat(X, e**2 * len(e)),
                    lambda X, e: with_meat(X, e**2 / (len(e) - X.shape[1])),
                ],
                "Every entry is off by a factor of about n. Some books write the bread and the "
                "meat as averages, whose factors cancel in the end. With sums, none is needed.",
            ),
            Mistake(
                "weighted fit's covariance",
                lambda X, e: bread(X / e[:, None]),
                "This is the covariance of a fit that weights each row by one over its squared "
                "residual. A sandwich keeps the ordinary fit, and inverts only the bread.",
            ),
        ],
        steps=[
            Step("the bread", lambda X, e: bread(X)),
            Step("the meat", meat),
        ],
        hints=[
            "Make two k by k matrices, the bread and the meat, and multiply three together.",
            "`X * residuals[:, None]` multiplies each row of `X` by its residual. "
            "`np.linalg.inv` inverts a matrix.",
            "The meat is the transpose of that scaled matrix times itself. Put bread on each side.",
        ],
        otherwise="Is there bread on both sides? HC0 has no factor such as n / (n - k).",
    ),
    Question(
        id="what_hc3_repairs",
        answer="b",
        explanations={
            "a": "A sandwich changes no coefficient. Giving noisy rows less say is what WLS does.",
            "b": "You have a more honest measure of how much the wrong line varies. Repair the "
            "mean first.",
            "c": "HC3 drops the assumption of equal variance. It cannot bend the line, so the "
            "predictions are as biased as before.",
            "d": "HC3 describes the coefficients. A prediction interval also needs the variance of "
            "the new row's own error, which takes a model.",
        },
    ),
    Value(
        id="children_worth",
        points=3,
        answer=591,
        within=12,
        message="Siblings share more than their parents' heights, so each adds less than an "
        "unrelated child would, though more than nothing.",
        mistakes=[
            Mistake(
                "ratio not squared",
                728,
                "You chose the right standard error. To halve one, how many times the rows do you "
                "need?",
                share=0.5,
            ),
            Mistake(
                "ratio upside down",
                [1365, 1107],
                "You chose the right standard error. It is the larger one, so are these rows worth "
                "more than unrelated children, or fewer?",
                share=0.5,
            ),
            Mistake(
                "robust to unequal variance only",
                [963, 930, 838, 867],
                "HC3 takes the rows to be independent too. Which children resemble each other?",
            ),
            Mistake(
                "clustered by a predictor",
                [25311, 4768, 32],
                "Two clusters are far too few, and sex is already in the model. What was sampled?",
            ),
            Mistake(
                "one child for each family",
                197,
                "That would be so if siblings' errors were identical. Let the standard errors say.",
            ),
            Mistake(
                "HC3 as the yardstick",
                551,
                "That compares the right standard error with HC3. The prompt's yardstick is the "
                "classical one.",
                share=0.5,
            ),
        ],
        otherwise="First pick the standard error that fits how these children were found. Then "
        "compare it with the classical one.",
        hints=[
            "Which rows could have alike errors, after the model's predictors?",
            "A standard error is proportional to one over the square root of the number of rows.",
            "Scale 898 by the squared ratio of two standard errors, so that it gets smaller.",
        ],
    ),
    HONEST_INTERVAL,
    Question(
        id="more_schools_or_pupils",
        answer="a",
        explanations={
            "a": "A school's mean has variance 16 + 64 / 20 = 19.2. Twice as many schools halve "
            "the variance of the slope.",
            "b": "More pupils do not average away a school's own effect. The variance of its mean "
            "falls only from 16 + 64 / 20 = 19.2 to 16 + 64 / 40 = 17.6.",
            "c": "The classical formula says so, because it takes the rows to be independent. "
            "Pupils in one school share that school's effect.",
        },
    ),
    SIMULATED_COVERAGE,
    OwnWords(
        id="why_more_rows_mislead",
        model="Patients in one hospital share its staff and its checklist, so their errors are "
        "alike, and the study has only 12 independent looks at the checklist. The usual formula "
        "counts 6,000, so it is too small, and more patients in the same hospitals make the gap "
        "worse. Clustering by hospital would widen the interval and leave the estimate as it is. "
        "With only 12 hospitals even that runs low, and it cannot remove other differences "
        "between them.",
        look_for=[
            "You say that the hospitals, and not the patients, are the independent units.",
            "You say that the usual standard error is too small, however many the patients.",
            "You say that clustering changes the standard error, and not the estimate.",
            "You name a limit: so few groups, or a bias that no standard error repairs.",
        ],
    ),
    VILLAGE_SLOPE,
    Case(
        id="errors_case",
        in_a_row=3,
        points=5,
        within=CASE_WITHIN,
        size=32,
        faults=[
            error_fault(
                "unequal variance",
                "fan",
                lambda data: line_fit(data).is_fanned(),
                "HC3",
                "The residuals fan out with `x`, and show no runs and no difference between sites.",
            ),
            error_fault(
                "correlated in groups",
                "groups",
                lambda data: line_fit(data).is_grouped(data["site"]),
                "clustered",
                "Whole sites sit high or low. Their rows are scattered in time, so only a plot by "
                "site shows it.",
            ),
            error_fault(
                "correlated in time",
                "time",
                lambda data: line_fit(data).is_autocorrelated(),
                "Newey-West",
                "In row order the residuals come in runs, and so does `x`.",
            ),
            error_fault(
                "nothing wrong",
                "",
                None,
                ["classical", "HC3"],
                "The residuals are even, with no runs and no difference between sites.",
            ),
        ],
        hints=[
            "Each fault shows in a different plot of the same residuals.",
            "Plot them against `x`, against the row number, and as a boxplot for each site.",
            "Fit again with the matching `cov_type`, and report the `x` entry of `bse`.",
        ],
    ),
    Exercise(
        id="hc3_errors",
        points=2,
        optional=True,
        calls=design_and_residuals,
        edge_cases=[
            *ANY_DESIGN,
            edge.many_rows("X", "residuals"),
            ONE_DEGREE_OF_FREEDOM,
            edge.given(
                "a leverage near 1",
                X=np.c_[np.ones(4), [0, 1, 2, 200]],
                residuals=np.array([199.0, -200, 0, 1]) / 100 + [1, -2, 1, 0],
            ),
        ],
        from_scratch=["HC3_se", "cov_HC3", "cov_hc3", "bse", "robust_cov"],
        right=[
            Right(
                lambda X, e: refit(X, e).HC3_se,
                "That is HC3. A residual divided by 1 - h is the miss of a fit without that row.",
            )
        ],
        mistakes=[
            Mistake(
                "no leverage correction",
                [lambda X, e: refit(X, e).HC0_se, lambda X, e: refit(X, e).HC1_se],
                "These errors treat every residual alike, so they run low when a row with high "
                "leverage hides its error. Correct each row by its own leverage.",
            ),
            Mistake(
                "HC2, not HC3",
                lambda X, e: refit(X, e).HC2_se,
                "This is HC2, which divides each squared residual by 1 - h once. Check the power.",
                share=0.5,
            ),
            Mistake(
                "variances, not standard errors",
                [lambda X, e: refit(X, e).cov_HC3, lambda X, e: refit(X, e).HC3_se ** 2],
                "These are HC3 variances. A standard error is the root of a diagonal entry.",
                share=0.5,
            ),
            Mistake(
                "correction squared twice",
                lambda X, e: errors_of(
                    with_meat(X, (refit(X, e).get_influence().resid_press ** 2 / e) ** 2)
                ),
                "You corrected the residuals and then squared them, which gives a fourth power. "
                "The table's factor multiplies the squared residual.",
                share=0.5,
            ),
            Mistake(
                "wrong function of leverage",
                scaled_by_leverage(
                    lambda h: (1 - h) ** 2,
                    lambda h: 1 - h,
                    lambda h: 1 / (1 - h**2),
                    lambda h: h**-2,
                    lambda h: (1 - h) ** -0.5,
                ),
                "The leverages are right, but they enter in the wrong way. Each residual should "
                "grow into the miss of a fit without its row. Compare your factor with the "
                "table's.",
            ),
            Mistake(
                "one leverage for all rows",
                scaled_by_leverage(lambda h: (1 - h.mean()) ** -2),
                "Every residual is enlarged by the same factor, from the mean leverage k / n. Each "
                "row needs its own leverage.",
            ),
            Mistake(
                "a further factor",
                scaled_by_leverage(
                    lambda h: (1 - h) ** -2 / (1 - h.mean()),
                    lambda h: (1 - h) ** -2 * (1 - 1 / len(h)),
                ),
                "These are HC3 errors times a factor such as n / (n - k) or (n - 1) / n. In the "
                "lesson's HC3, the leverages are the whole correction.",
                share=0.5,
            ),
            Mistake(
                "one variance for all rows",
                [
                    lambda X, e: refit(X, e).bse,
                    lambda X, e: errors_of(with_meat(X, np.mean((e / (1 - leverages(X))) ** 2))),
                ],
                "This pools the squared residuals into one number, as classical errors do. Each "
                "row of `X` needs its own.",
            ),
        ],
        steps=[
            Step("the bread", lambda X, e: bread(X)),
            Step("the leverages", lambda X, e: leverages(X)),
            Step("the squared leave-one-out errors", lambda X, e: (e / (1 - leverages(X))) ** 2),
            Step("the meat", lambda X, e: meat(X, e / (1 - leverages(X)))),
            Step("the covariance matrix", lambda X, e: with_meat(X, (e / (1 - leverages(X))) ** 2)),
        ],
        hints=[
            "HC3 is your sandwich, made from enlarged residuals.",
            "`np.diag` takes the diagonal of a matrix. You need it for the leverages and again at "
            "the end.",
            "Find the leverages, divide each residual by one minus its leverage, build the "
            "sandwich from those, and take the roots of its diagonal.",
        ],
        otherwise="The leverages should sum to the number of columns of `X`.",
    ),
    Exercise(
        id="weighted_spending_interval",
        function="spending_interval",
        points=3,
        optional=True,
        calls=households_and_income,
        never=[Gaps()],
        edge_cases=[
            edge.repeated_rows("households")
            & edge.given(income=9000.5)
            & edge.small_units("foodexp", by=1e6)
            & edge.wild_value("foodexp"),
            edge.reversed_columns() & edge.given(income=150) & edge.many_rows("households"),
        ],
        parts=("lower", "upper"),
        right=[
            Right(
                weighted_interval,
                "The interval now follows the fan. It treats the estimated power as known, so it "
                "is a little too narrow in a small sample.",
            )
        ],
        mistakes=[
            Mistake(
                "new row has no weight",
                [
                    partial(weighted_interval, new_weight=False),
                    partial(with_fitted_variances, new_weight=False),
                ],
                "The fit is right, but the new household was given weight 1, which is not on the "
                "scale of your other weights. Pass its weight to `get_prediction`.",
                share=0.5,
            ),
            Mistake(
                "interval for the mean",
                partial(weighted_interval, ends=lambda new: new.conf_int()[0]),
                "This is the confidence interval for the mean spending at that income. One "
                "household also has an error of its own. Look at the `obs_ci` columns.",
                share=0.5,
            ),
            Mistake(
                "weights not one over the variance",
                [
                    partial(weighted_interval, power=lambda gamma: gamma),
                    partial(weighted_interval, power=lambda gamma: -gamma / 2),
                    partial(weighted_interval, power=lambda gamma: -2 * gamma),
                ],
                "The power is estimated well, but the weights are not one over the variance. The "
                "slope of the log squared residuals is already the power for the variance.",
            ),
            Mistake(
                "power not estimated",
                [
                    partial(weighted_interval, power=lambda gamma: -2),
                    partial(weighted_interval, power=lambda gamma: 0),
                    partial(weighted_interval, power=lambda gamma: -1),
                ],
                "These weights use a fixed power of income, or none. Estimate the power from the "
                "residuals of the table that is passed in.",
            ),
            Mistake(
                "variance not a power of income",
                partial(with_fitted_variances, scale=np.asarray),
                "These weights come from regressing the log squared residuals on income itself, so "
                "the variance grows exponentially. The lesson's variance is a power of income.",
            ),
            Mistake(
                "normal, not t",
                [
                    partial(weighted_interval, ends=lambda new: around(new, 1.96 * new.se_obs)),
                    partial(
                        weighted_interval,
                        ends=lambda new: around(new, stats.norm.isf(0.025) * new.se_obs),
                    ),
                ],
                "The prediction and its standard error are right, but the multiplier is the normal "
                "distribution's. The variance was estimated, so the interval needs to be a little "
                "wider.",
                share=0.5,
            ),
            Mistake(
                "line taken as known",
                partial(
                    weighted_interval,
                    ends=lambda new: around(
                        new, stats.t.isf(0.025, new.df) * np.sqrt(new.var_resid)
                    ),
                ),
                "This allows for the household's own error, but not for the error in the fitted "
                "line. A prediction interval holds both.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the OLS residuals", first_residuals),
            Step("the power of income", variance_power),
            Step("the weights", lambda h, x: h["income"].to_numpy() ** -variance_power(h, x)),
        ],
        hints=[
            "There are three fits: the line, the spread of its residuals, and the weighted line.",
            "`smf.wls` and `get_prediction` both take `weights=`, and both need the same rule.",
            "Regress the log squared residuals on log income. Weight by income to minus that "
            "slope. Predict from a one-row table, with the new income's weight.",
        ],
        otherwise="Does the new household's weight follow the same rule as the others? Is "
        "`cov_type` left out?",
    ),
    Exercise(
        id="rain_with_ar1",
        points=3,
        optional=True,
        calls=runs_of_days,
        edge_cases=[
            edge.wild_value("rentals"),
            edge.given(
                "rentals that rise faster and faster",
                days=lambda days: days.assign(
                    rentals=days["rentals"] + 500 * (np.arange(len(days)) - 30).clip(0) ** 2
                ),
            ),
        ],
        never=[Gaps()],
        parts=("rho", "slope estimate", "se standard error"),
        right=[
            Right(
                rain_slope,
                "This is one round of the Cochrane-Orcutt method. Its standard error holds only if "
                "the new residuals show no autocorrelation.",
            )
        ],
        mistakes=[
            Mistake(
                "only the response transformed",
                partial(
                    rain_slope,
                    transform=lambda c, rho: [quasi_differenced(c, rho)[0], *c[1:, 1:]],
                ),
                "Rho is right. But yesterday's rentals were subtracted without yesterday's "
                "weather, so the slope has changed its meaning.",
            ),
            Mistake(
                "plain differences",
                partial(rain_slope, transform=lambda columns, rho: np.diff(columns)),
                "Rho is right, and is not used. Subtracting all of the previous row takes it as 1.",
            ),
            Mistake(
                "first fit reported",
                partial(rain_slope, transform=lambda columns, rho: columns),
                "Rho is right, but the slope comes from the first fit. Fit the transformed rows.",
            ),
            Mistake(
                "another estimate of rho",
                [
                    partial(rain_slope, rho_of=lambda e: np.corrcoef(e[1:], e[:-1])[0, 1]),
                    partial(rain_slope, rho_of=lambda e: e[1:] @ e[:-1] / (e @ e)),
                    partial(rain_slope, rho_of=lambda e: 1 - sm.stats.durbin_watson(e) / 2),
                    partial(rain_slope, rho_of=lambda e: e[1:] @ e[:-1] / (e[1:] @ e[1:])),
                    partial(rain_slope, rho_of=lambda e: Fit(e[1:], e[:-1]).slope),
                ],
                "This is a reasonable estimate of rho, but not the prompt's. Its denominator "
                "leaves out the last residual, and nothing is centered.",
                share=0.75,
            ),
            Mistake(
                "residuals multiplied by label",
                partial(rain_slope, rho_of=lambda e: e[1:-1] @ e[1:-1] / (e[:-1] @ e[:-1])),
                "Your rho is near 1 whatever the data, since each residual is multiplied by "
                "itself. pandas pairs two slices of a Series by label, not by position.",
            ),
            Mistake(
                "first day kept",
                [
                    partial(rain_slope, transform=partial(with_first_day, factor))
                    for factor in (
                        lambda rho: 1,
                        lambda rho: 0,
                        lambda rho: np.sqrt(abs(1 - rho**2)),
                    )
                ],
                "Rho is right, but the second fit still has a row for the first day. That day has "
                "no day before it, so leave it out.",
            ),
            Mistake(
                "wrong rows combined",
                [
                    partial(
                        rain_slope, transform=lambda columns, rho: quasi_differenced(columns, -rho)
                    ),
                    partial(
                        rain_slope, transform=lambda c, rho: quasi_differenced(c[:, ::-1], rho)
                    ),
                ],
                "Rho is right, but the transformation is not. Check its sign, and which of the two "
                "days is multiplied by rho.",
            ),
            Mistake(
                "temperature not transformed",
                partial(
                    rain_slope, transform=lambda c, rho: [*quasi_differenced(c[:2], rho), c[2, 1:]]
                ),
                "Rho is right, but `temp_c` enters the second fit as it was. The whole equation is "
                "transformed, so every column must be.",
            ),
        ],
        steps=[
            Step("the first fit's residuals", lambda days: Fit(*rain_columns(days)).residuals),
            Step("rho", lambda days: rain_slope(days)[0]),
            Step(
                "the transformed rentals",
                lambda days: quasi_differenced(rain_columns(days), rain_slope(days)[0])[0],
            ),
            Step(
                "the transformed wet hours",
                lambda days: quasi_differenced(rain_columns(days), rain_slope(days)[0])[1],
            ),
        ],
        hints=[
            "There are two fits of one formula. The first is only there to give rho.",
            "In an array, `e[1:]` and `e[:-1]` pair each day with the last. Tables `shift()`.",
            "Subtract rho times the shifted columns from the columns, drop the first row, and fit.",
        ],
        otherwise="pandas multiplies two slices of a Series by label, so use `.to_numpy()` first.",
    ),
    Exercise(
        id="slope_of_changes",
        points=3,
        optional=True,
        calls=runs_of_quarters,
        edge_cases=[
            edge.given(lags=0) & edge.gaps_elsewhere("quarters") & edge.wild_value("infl"),
            edge.small_units("quarters", by=1000)
            & edge.given(lags=14)
            & edge.given(
                "row labels out of order",
                quarters=lambda quarters: quarters.set_axis(np.roll(quarters.index, 7)),
            ),
            edge.given("all the quarters", quarters=lambda: load("macrodata")[["infl", "unemp"]]),
        ],
        parts=("slope estimate", "p"),
        right=[
            Right(
                slope_and_p,
                "Differencing removes the wandering, and Newey-West allows for the correlation "
                "that remains. The slope now describes short-run changes, not levels.",
            )
        ],
        mistakes=[
            Mistake(
                "levels, not changes",
                [partial(slope_and_p, prepare=np.asarray, use_t=t) for t in (True, False)],
                "This regresses the levels. Newey-West cannot rescue series that wander, so take "
                "the changes of both columns first.",
            ),
            Mistake(
                "classical errors",
                partial(slope_and_p, cov_type="nonrobust", cov_kwds=None),
                "The slope is right, but its p-value assumes uncorrelated errors. Changes can be "
                "autocorrelated too. Where does `lags` enter?",
            ),
            Mistake(
                "normal, not t",
                partial(slope_and_p, use_t=False),
                "The slope and its standard error are right, but the p-value is from the normal "
                "distribution, so it is too small. That is the default once you set `cov_type`.",
                share=0.5,
            ),
            Mistake(
                "first change set to zero",
                partial(slope_and_p, prepare=lambda values: np.diff(values, prepend=values[0])),
                "The first quarter is counted as a change of 0, which is an invented row. Drop it.",
                share=0.5,
            ),
            Mistake(
                "only one column differenced",
                [partial(with_one_level, which) for which in (0, 1)],
                "One column is in changes and the other is still in levels, so the slope answers "
                "another question. Take the changes of both.",
            ),
            Mistake(
                "robust to unequal variance only",
                [
                    partial(slope_and_p, cov_type=kind, cov_kwds=None)
                    for kind in ("HC0", "HC1", "HC3")
                ],
                "The slope is right, but its standard error allows only for unequal variance, and "
                "not for correlation between quarters. Where does `lags` enter?",
            ),
            Mistake(
                "small-sample factor applied",
                lambda q, y, x, lags: slope_and_p(
                    q, y, x, lags, cov_kwds={"maxlags": lags, "use_correction": True}
                ),
                "The slope is right, but its variance is multiplied by n / (n - k), as `cov_hac` "
                "does by default. The exercise asks for no such factor.",
                share=0.5,
            ),
            Mistake(
                "lags miscounted",
                [
                    lambda q, y, x, lags: slope_and_p(q, y, x, lags - 1),
                    lambda q, y, x, lags: slope_and_p(q, y, x, lags + 1),
                ],
                "The slope is right, but these Newey-West errors use one lag too many or too few. "
                "Lag `lags` should be the last with any weight.",
                share=0.5,
            ),
            Mistake(
                "one-sided p-value",
                lambda *call: np.multiply(slope_and_p(*call), [1, 0.5]),
                "The slope and its standard error are right, but the p-value counts one tail only.",
                share=0.5,
            ),
            Mistake(
                "variables swapped",
                lambda q, y, x, lags: slope_and_p(q, x, y, lags),
                "This regresses the predictor's changes on the response's. `sm.OLS` takes the "
                "response first.",
            ),
        ],
        steps=[
            Step(
                "the changes in the response",
                lambda quarters, response, predictor, lags: np.diff(quarters[response]),
            ),
            Step(
                "the changes in the predictor",
                lambda quarters, response, predictor, lags: np.diff(quarters[predictor]),
            ),
        ],
        hints=[
            "Make a table of changes, then treat it as any other time series.",
            "`.diff()` gives changes, with a missing first row. `fit` takes `cov_type`, "
            "`cov_kwds` and `use_t`.",
            "Difference both columns, drop the first row, fit with HAC errors and the t "
            "distribution, and pick the predictor's entries of `params` and `pvalues`.",
        ],
        otherwise="A change is a difference, not a percentage. Take the changes of both columns, "
        "and keep the intercept.",
    ),
    Question(
        id="trending_series",
        answer="b",
        explanations={
            "a": "Newey-West needs correlation that dies out within a few lags. Unrelated random "
            "walks often give just this result.",
            "b": "The changes of unrelated walks are unrelated, so their test keeps its promise.",
            "c": "Shuffling hides the correlation from the Durbin-Watson statistic. The slope, and "
            "its real uncertainty, stay as they were.",
            "d": "HC3 allows for unequal variance only. It assumes that the rows are uncorrelated.",
        },
    ),
    Exercise(
        id="clustered_errors",
        points=3,
        optional=True,
        calls=grouped_rows,
        edge_cases=[
            *ANY_DESIGN,
            edge.many_rows("X", "residuals", "groups"),
            edge.given(
                "over 100 rows, each in a group of its own",
                X=lambda X: np.tile(X, (5, 1)),
                residuals=lambda residuals: np.tile(residuals, 5),
                groups=lambda groups: 7 * np.arange(5 * len(groups)),
            ),
            edge.given(
                "two groups, labeled 0 and 1", groups=lambda groups: np.arange(len(groups)) % 2
            ),
            ONE_DEGREE_OF_FREEDOM & edge.given("two groups", groups=np.array([4, 4, 9])),
        ],
        from_scratch=["cov_cluster", "bse", "cov_params"],
        right=[
            Right(
                by_cluster,
                "That matches statsmodels. Each group now plays the part that one row did in HC0.",
            )
        ],
        mistakes=[
            Mistake(
                "groups ignored in the meat",
                [
                    lambda X, e, g: refit(X, e).HC0_se,
                    lambda X, e, g: refit(X, e).HC0_se * np.sqrt(cluster_factor(X, g)),
                ],
                "This squares each row's term before adding within its group, which is HC0's meat. "
                "The products between rows of a group are lost. Add first, then square.",
            ),
            Mistake(
                "small-sample factor missing",
                partial(by_cluster, corrected=False),
                "The sandwich is right, but the factor in the prompt is missing. With few groups "
                "the errors run low without it.",
                share=0.5,
            ),
            Mistake(
                "factor applied after the root",
                lambda X, e, g: by_cluster(X, e, g, corrected=False) * cluster_factor(X, g),
                "The sandwich is right, but the factor multiplies the standard errors. It belongs "
                "on the covariance matrix, before the square root.",
                share=0.5,
            ),
            Mistake(
                "wrong small-sample factor",
                with_factors(
                    lambda n, k, G: G / (G - 1),
                    lambda n, k, G: (n - 1) / (n - k),
                    lambda n, k, G: n / (n - k),
                    lambda n, k, G: G / (G - 1) * n / (n - k),
                    lambda n, k, G: G / (G - 1) * (n - 1) / (n - k - 1),
                ),
                "The sandwich is right, but its factor is not the prompt's. That has two "
                "fractions, and k counts every column of `X`.",
                share=0.5,
            ),
            Mistake(
                "variances, not standard errors",
                lambda X, e, g: by_cluster(X, e, g) ** 2,
                "These are the right variances. A standard error is the root of one.",
                share=0.5,
            ),
            Mistake(
                "groups averaged",
                partial(from_group_scores, lambda X, e: e @ X / len(e)),
                "Each group's terms are averaged, so a large group counts no more than a small "
                "one. The meat needs their sum.",
            ),
            Mistake(
                "summed before multiplying",
                [
                    partial(from_group_scores, lambda X, e: e.sum() * X.sum(axis=0)),
                    partial(from_group_scores, lambda X, e: e.sum() * X.mean(axis=0)),
                    partial(from_group_scores, lambda X, e: e.mean() * X.mean(axis=0)),
                ],
                "Each group's residuals are combined before they meet `X`, which loses which "
                "residual goes with which row. Multiply row by row first.",
            ),
        ],
        steps=[
            Step("the bread", lambda X, e, groups: bread(X)),
            Step(
                "the meat",
                lambda X, e, groups: X.T @ (np.outer(e, e) * np.equal.outer(groups, groups)) @ X,
            ),
            Step("the small-sample factor", lambda X, e, groups: cluster_factor(X, groups)),
        ],
        hints=[
            "Collapse each group to one vector of length k. Then build the sandwich as before.",
            "`np.unique(groups)` lists the labels, and `groups == label` selects one group's rows.",
            "Scale each row of `X` by its residual and sum within groups, to get a G by k matrix. "
            "The meat is its transpose times itself. The bread still uses all of `X`.",
        ],
        otherwise="G is the number of distinct labels, not the largest label.",
    ),
    Exercise(
        id="sibling_correlation",
        points=2,
        optional=True,
        calls=some_families,
        never=[Gaps()],
        tolerance=5e-3,
        right=[
            Right(
                lambda children: share_of(variance_ratio(children)),
                "That is the families' share of the variance that the parents' heights leave.",
            )
        ],
        mistakes=[
            Mistake(
                "maximum likelihood",
                lambda children: share_of(variance_ratio(children, reml=False)),
                "This comes from `reml=False`, which makes the families' variance too small when "
                "they are few. Leave `fit` at its default.",
                share=0.5,
            ),
            Mistake(
                "ratio, not share",
                variance_ratio,
                "This is the families' variance over the children's own, which is how `params` "
                "reports it. A correlation is a share of their sum.",
                share=0.5,
            ),
            Mistake(
                "SDs, not variances",
                lambda children: share_of(np.sqrt(variance_ratio(children))),
                "This is a share of two SDs. Only variances add, and `cov_re` and `scale` are "
                "variances already.",
                share=0.5,
            ),
            Mistake(
                "the children's share",
                lambda children: 1 - share_of(variance_ratio(children)),
                "This is the share that siblings do not have in common.",
                share=0.5,
            ),
            Mistake(
                "parents left out",
                lambda children: share_of(variance_ratio(children, parents=False)),
                "This includes the likeness that comes from the parents' heights. Put them in the "
                "model.",
            ),
            Mistake(
                "sex left out",
                lambda children: share_of(variance_ratio(children, sex=False)),
                "The gap between sons and daughters is counted as the children's own variance, so "
                "siblings look less alike. Put `sex` in the model.",
            ),
            Mistake(
                "a variance, not a share",
                lambda children: variance_parts(children)[0],
                "This is the families' variance, in squared units of height. A correlation has no "
                "units. What is it a share of?",
                share=0.5,
            ),
            Mistake(
                "variance of family means",
                [partial(share_of_family_means, weighted) for weighted in (False, True)],
                "This comes from the families' mean residuals. Each mean also holds its few "
                "children's own errors, so it overstates what they share. A mixed model separates "
                "the two.",
            ),
        ],
        steps=[
            Step("the families' variance", lambda children: variance_parts(children)[0]),
            Step("the children's own variance", lambda children: variance_parts(children)[1]),
        ],
        hints=[
            "Split the errors' variance into a family's part and a child's own.",
            "`smf.mixedlm` takes `groups=`. Its fit keeps the two parts in `cov_re` and `scale`.",
            "Fit with the family as the group, and divide the family's variance by the total.",
        ],
        otherwise="Are both parents and `sex` in the formula, and is `family` the group?",
    ),
]
