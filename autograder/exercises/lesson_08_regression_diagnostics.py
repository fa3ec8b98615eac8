"""Marking scheme of 08_regression_diagnostics."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from autograder.exercises.design_edges import ANY_DESIGN, ONE_DEGREE_OF_FREEDOM
from autograder.exercises.extra_harvest import EXTRA_HARVEST
from autograder.exercises.fault_signs import Fit, autoregressive, tame_errors
from autograder.exercises.telling_calls import (
    across_zero,
    drawn_until,
    with_notes,
)
from autograder.scheme import (
    Array,
    Calls,
    Case,
    Exercise,
    Fault,
    Gaps,
    Method,
    Mistake,
    Negative,
    OwnWords,
    Question,
    Referee,
    Right,
    Step,
    Value,
    Where,
    edge,
    figure,
)
from course_lib import load
from course_lib.checks.plots.drawings import Wanted


def fit_columns(data: pd.DataFrame, response: str, predictors: list[str]) -> Any:
    design = np.column_stack([np.ones(len(data)), data[predictors]])
    return sm.OLS(data[response].to_numpy(), design).fit()


def fit_sum(data: pd.DataFrame, formula: str) -> Any:
    """The fit of a formula. One as plain as "y ~ a + b" is spared the cost of a formula parser."""
    if "(" in formula:
        return smf.ols(formula, data).fit()
    response, terms = formula.split(" ~ ")
    return fit_columns(data, response, terms.split(" + "))


def mildly_fanned(rng: np.random.Generator, n: int, p: int) -> Any:
    sizes = rng.uniform(0, 4, (n, p))
    design = sm.add_constant((sizes - (2 if p == 2 else 0)).round(2))  # two have both signs
    return sm.OLS(rng.normal(0, 2 + 0.5 * sizes[:, 0]), design).fit()


def residuals_and_leverage(rng: np.random.Generator) -> Iterator[tuple[Array, Array, int]]:
    for n, p in ((9, 1), (14, 3), (25, 2)):
        fit = mildly_fanned(rng, n, p)
        yield fit.resid.round(4), fit.get_influence().hat_matrix_diag.round(4), p + 1
    x = np.r_[np.linspace(0, 1, 9), 20]  # the last row's leverage is above 0.99
    fit = sm.OLS(rng.normal(0, 2, 10), sm.add_constant(x)).fit()
    yield fit.resid.round(9), fit.get_influence().hat_matrix_diag.round(9), 2


def scaled(e: Array, factor: Array | float, lost: int) -> Array:
    return e / np.sqrt(e @ e / (len(e) - lost)) / factor


def design_and_residuals(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    for n, p in ((30, 1), (45, 3), (38, 2)):
        fit = mildly_fanned(rng, n, p)
        yield fit.model.exog, fit.resid.round(8)


def n_r_squared(
    design: Array, response: Array, extra_df: int = 0, tail: Method = stats.chi2.sf
) -> tuple[float, float]:
    statistic = len(response) * sm.OLS(response, design).fit().rsquared
    return statistic, tail(statistic, design.shape[1] - 1 + extra_df)


def original_statistic(design: Array, e: Array, lost: int = 0) -> tuple[float, float]:
    """Breusch and Pagan's own version, which assumes normal errors."""
    statistic = sm.OLS(e**2 * (len(e) - lost) / (e @ e), design).fit().ess / 2
    return statistic, stats.chi2.sf(statistic, design.shape[1] - 1)


def multiple_of_r_squared(measure: Method, design: Array, e: Array) -> tuple[float, float]:
    statistic = measure(sm.OLS(e**2, design).fit())
    return statistic, stats.chi2.sf(statistic, design.shape[1] - 1)


def some_households(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame]]:
    for n in (20, 33):
        yield (load("engel").sample(n, random_state=rng).round(1),)


def spread_plot(
    height: Method, transform: Method = np.log, across: Method = lambda fit: fit.fittedvalues
) -> Callable[[pd.DataFrame], Wanted]:
    def draw(households: pd.DataFrame) -> Wanted:
        fit = fit_sum(transform(households), "foodexp ~ income")
        return figure(points=(across(fit), height(fit)), xlabel="fitted", ylabel="residual")

    return draw


def standardized(fit: Any) -> Array:
    return fit.get_influence().resid_studentized_internal


def root_standardized(fit: Any) -> Array:
    return np.sqrt(abs(standardized(fit)))


def root_studentized(fit: Any) -> Array:
    r = standardized(fit)
    return np.sqrt(abs(r) * np.sqrt((fit.df_resid - 1) / (fit.df_resid - r**2)))


ROW_MEASURES: dict[str, Method] = {
    "cook": lambda fit: fit.get_influence().cooks_distance[0],
    "leverage": lambda fit: fit.get_influence().hat_matrix_diag,
    "residual": lambda fit: abs(fit.resid),
    "standardized": lambda fit: abs(standardized(fit)),
    "signed residual": lambda fit: fit.resid,
    "least cook": lambda fit: -fit.get_influence().cooks_distance[0],
    "dffits": lambda fit: dffits(fit),
    "weighted squares": lambda fit: weighted_squares(fit),
}


def some_states(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, str]]:
    states = load("statecrime").set_index("state")
    for n, formula in (
        (18, "murder ~ poverty + urban"),
        (24, "violent ~ hs_grad + white + urban"),
        (15, "poverty ~ white"),
        (21, "hs_grad ~ single + white"),
    ):
        yield states.sample(n, random_state=rng), formula
    formula = "murder ~ white + urban"  # so few states that other measures of influence disagree
    for measure in (dffits, weighted_squares):
        draw = partial(states.sample, 10, random_state=rng)
        yield drawn_until(partial(picks_another_row, measure, formula), draw), formula
    formula = "poverty ~ hs_grad"
    draw = partial(states.sample, 15, random_state=rng)
    yield drawn_until(partial(has_no_alarming_row, formula), draw), formula


def has_no_alarming_row(formula: str, data: pd.DataFrame) -> bool:
    """The worst row must go even where no rule of thumb, such as 0.5 or 4 / n, would flag it."""
    return bool(ROW_MEASURES["cook"](fit_sum(data, formula)).max() < 0.25)


def dffits(fit: Any) -> Array:
    return root_studentized(fit) ** 2 * np.sqrt(1 / (1 - fit.get_influence().hat_matrix_diag) - 1)


def weighted_squares(fit: Any) -> Array:
    return fit.resid**2 * fit.get_influence().hat_matrix_diag


def picks_another_row(measure: Method, formula: str, data: pd.DataFrame) -> bool:
    fit = fit_sum(data, formula)
    return measure(fit).argmax() != ROW_MEASURES["cook"](fit).argmax()


def without_largest(measure: str, data: pd.DataFrame, formula: str) -> Array:
    worst = ROW_MEASURES[measure](fit_sum(data, formula)).argmax()
    return fit_sum(data[np.arange(len(data)) != worst], formula).params


def without_flagged(data: pd.DataFrame, formula: str) -> Array:
    is_flagged = ROW_MEASURES["cook"](fit_sum(data, formula)) > 4 / len(data)
    return fit_sum(data[~is_flagged], formula).params


def remaining_responses(data: pd.DataFrame, formula: str) -> Array:
    fit = fit_sum(data, formula)
    return np.delete(fit.model.endog, ROW_MEASURES["cook"](fit).argmax())


ROWS_DROPPED = "This drops rows for a gap in a column that the model does not use. They can stay."


def shuffled_quarters(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, str]]:
    economy = load("macrodata")[["year", "quarter", "infl", "unemp", "tbilrate"]]
    for n, formula in ((26, "infl ~ unemp"), (41, "tbilrate ~ infl + unemp")):
        start = rng.integers(1, len(economy) - n)
        run = economy.iloc[start : start + n]
        run = run.sample(frac=1, random_state=rng, ignore_index=True)
        yield with_notes(run, rng) if n > 30 else run, formula


def durbin_watson(quarters: pd.DataFrame, formula: str, order: Any) -> float:
    return sm.stats.durbin_watson(np.asarray(fit_sum(quarters, formula).resid)[order])


def time_order(quarters: pd.DataFrame) -> Array:
    return np.lexsort((quarters["quarter"], quarters["year"]))


def of_ordered_residuals(*statistics: Method) -> list[Method]:
    def apply(statistic: Method, quarters: pd.DataFrame, formula: str) -> float:
        return statistic(fit_sum(quarters, formula).resid[time_order(quarters)])

    return [partial(apply, statistic) for statistic in statistics]


def lag_correlation(e: Array) -> float:
    return np.corrcoef(e[1:], e[:-1])[0, 1]


def with_a_near_sum(data: pd.DataFrame) -> pd.DataFrame:
    wave, ripple, blur = np.sin(np.outer([1, 2.3, 3.7], np.arange(len(data)))).round(2)
    return data.assign(wave=wave, ripple=ripple, sum=(wave + ripple + blur / 50).round(4))


def some_cells(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, str, list[str]]]:
    """The first predictor is dropped, then one that costs nothing, then the last."""
    cells = load("wdbc").rename(columns=lambda name: name.removeprefix("mean_"))

    def call(n: int, response: str, *predictors: str) -> tuple[pd.DataFrame, str, list[str]]:
        return cells[[response, *predictors]].sample(n, random_state=rng), response, [*predictors]

    def worst(call: tuple[pd.DataFrame, str, list[str]]) -> int:
        return int(inflation(call[0][call[2]]).argmax())

    def is_free_to_drop(call: tuple[pd.DataFrame, str, list[str]]) -> bool:
        """And the largest VIF is not that of the column with the largest correlations."""
        most_correlated = call[0][call[2]].corr().abs().sum().argmax()
        return worst(call) != most_correlated and dropping(*call)[1] < 0.997

    draw = partial(call, 30, "concavity", "radius", "texture", "perimeter")
    yield drawn_until(lambda call: worst(call) == 0, draw)
    draw = partial(
        call, 42, "symmetry", "compactness", "concave_points", "fractal_dimension", "concavity"
    )
    rows, response, predictors = drawn_until(is_free_to_drop, draw)
    yield with_notes(across_zero(rows / rows.std()), rng), response, predictors
    draw = partial(call, 25, "area", "smoothness", "concavity", "compactness")
    yield drawn_until(lambda call: worst(call) == 2, draw)


def inflation(columns: pd.DataFrame) -> Array:
    return np.diag(np.linalg.inv(columns.corr()))


def uncentered_inflation(columns: pd.DataFrame) -> Array:
    products = columns.to_numpy().T @ columns.to_numpy()
    return np.diag(np.linalg.inv(products)) * np.diag(products)


def pairwise_inflation(columns: pd.DataFrame) -> Array:
    return 1 / (1 - np.sort(columns.corr().to_numpy() ** 2)[:, -2])


def adjusted_inflation(columns: pd.DataFrame) -> Array:
    return inflation(columns) * (len(columns) - columns.shape[1]) / (len(columns) - 1)


def cost_without_intercepts(full: Any, reduced: Any) -> float:
    full, reduced = (sm.OLS(it.model.endog, it.model.exog[:, 1:]).fit() for it in (full, reduced))
    return np.sqrt(reduced.scale / full.scale)


def dropping(
    data: pd.DataFrame,
    response: str,
    predictors: list[str],
    *,
    factors: Callable[[pd.DataFrame], Array] = inflation,
    cost: Method = lambda full, reduced: np.sqrt(reduced.scale / full.scale),
) -> tuple[float, float]:
    vif = factors(data[predictors])
    kept = [name for name in predictors if name != predictors[vif.argmax()]]
    return vif.max(), cost(*(fit_columns(data, response, names) for names in (predictors, kept)))


def dropping_another(
    pick: Method, data: pd.DataFrame, response: str, predictors: list[str]
) -> tuple[float, float]:
    """The largest VIF, with the cost of dropping the predictor whose position `pick` gives."""
    vif = inflation(data[predictors])
    is_picked = np.arange(len(vif)) == pick(vif) % len(vif)
    return vif.max(), dropping(data, response, predictors, factors=lambda _: is_picked)[1]


def reduced_error(data: pd.DataFrame, response: str, predictors: list[str]) -> float:
    return dropping(data, response, predictors, cost=lambda _, reduced: np.sqrt(reduced.scale))[1]


def staff_and_hires(rng: np.random.Generator) -> Calls:
    men = load("wages")[["wage", "education", "experience"]]
    for n, hired in ((40, 9), (70, 14)):
        rows = men.sample(n + hired, random_state=rng, ignore_index=True)
        yield rows[:n], rows[n:].drop(columns="wage")


def reported_hires() -> tuple[pd.DataFrame, pd.DataFrame]:
    men = load("wages")[["wage", "education", "experience"]]
    return men, men[::30].drop(columns="wage")


def dollars(fit: Fit) -> tuple[Array, Array]:
    """The staff's pay, and their fitted values with the log undone."""
    return np.exp(fit.y), np.exp(fit.y - fit.residuals)


# Sound ways from a typical pay to a mean: smearing, normal theory, and calibration in dollars.
TO_THE_MEAN: list[Method] = [
    lambda fit: np.exp(fit.residuals).mean(),
    lambda fit: np.exp(fit.sse / fit.df / 2),
    lambda fit: np.exp(fit.residuals.var() / 2),
    lambda fit: np.exp(fit.residuals.var(ddof=1) / 2),
    lambda fit: dollars(fit)[0].sum() / dollars(fit)[1].sum(),
    lambda fit: np.dot(*dollars(fit)) / np.sum(dollars(fit)[1] ** 2),
]


def staff_fit(staff: pd.DataFrame) -> Fit:
    return Fit(np.log(staff["wage"]), staff["education"], staff["experience"])


def bill(
    staff: pd.DataFrame,
    hires: pd.DataFrame,
    *,
    factor: Method = lambda fit: 1,
    total: Method = lambda logs: np.exp(logs).sum(),
) -> float:
    fit = staff_fit(staff)
    logs = hires[["education", "experience"]].to_numpy() @ fit.coefficients[:2]
    return total(logs + fit.coefficients[2]) * factor(fit)


def bill_plus(extra: Method, staff: pd.DataFrame, hires: pd.DataFrame) -> float:
    return bill(staff, hires) + len(hires) * extra(staff_fit(staff))


def bill_without_logs(staff: pd.DataFrame, hires: pd.DataFrame) -> float:
    intercept, *slopes = fit_sum(staff, "wage ~ education + experience").params
    return np.sum(intercept + hires[["education", "experience"]].to_numpy() @ slopes)


def from_mean_log(logs: Array) -> float:
    return len(logs) * np.exp(logs.mean())


def case_rows(rng: np.random.Generator, fault: str = "") -> tuple[pd.DataFrame, float]:
    n, slope = 100, rng.choice([-1, 1]) * rng.uniform(1.5, 8)
    x1, x2 = rng.uniform(-2, 2, (2, n))
    error = 2 * tame_errors(rng, n)
    if fault == "curve":
        x1 = 0.8 * x1 + 0.55 * (x2**2 - 4 / 3)  # so that the missed curve biases this slope
        error = 0.7 * error + rng.choice([-2, 2]) * x2**2
    elif fault == "row":
        row = rng.integers(n)
        x1[row] = rng.uniform(6, 8)
        error[row] = rng.choice([-1, 1]) * rng.uniform(22, 30)
    elif fault == "fan":
        error *= 0.15 + 0.45 * (2 + rng.choice([-1, 1]) * x1)
    elif fault == "runs":
        error = 2 * autoregressive(rng, n, 0.8)
    elif fault == "overlap":
        x2, error = x1 + rng.normal(0, 0.2, n), 0.5 * error
    y = rng.uniform(20, 60) + slope * x1 + rng.uniform(1.5, 3) * x2 + error
    return pd.DataFrame({"x1": x1 + 5, "x2": x2 + 5, "y": y}), slope


def plane(data: pd.DataFrame, *added: Array) -> Fit:
    return Fit(data["y"], data["x1"], data["x2"], *added)


def plain_slope(data: pd.DataFrame) -> float:
    return plane(data).slope


ITEMS = [
    Value(
        id="wrong_mean",
        points=3,
        answer={"b", "c"},
        message="Both averages arch, so both lines predict too much at each end. Wide scatter "
        "makes an arch harder to see, and no less real.",
        explanations={
            "a": "This cloud widens, which is a fault of the spread. Some averages are detectably "
            "off zero, but how far off are they?",
            "b": "Follow the average from the coldest days to the hottest.",
            "c": "The scatter is wide, which hides the averages' path. Read them against the axis, "
            "and against their bars.",
            "d": "These residuals reach further up than down, which is a fault of shape. How far "
            "does their center move?",
        },
        hints=[
            "The mean, the spread and the shape are three separate questions.",
            "Only the first is asked. Follow the average residual, not the edges of the cloud.",
            "Look for averages on one side of zero at both ends, and on the other between.",
        ],
    ),
    Question(
        id="fan_consequence",
        answer="c",
        explanations={
            "a": "Errors that average zero everywhere leave the slope unbiased, whatever their "
            "spread. The noisy rows only make it less precise.",
            "b": "More rows shrink the classical standard error and the true one alike. If their "
            "ratio is wrong, it stays wrong.",
            "c": "Its formula assumes one variance for every row, and no sample size repairs that.",
            "d": "A missed curve moves the center of the residuals. Here only the spread changes.",
        },
    ),
    Referee(
        id="wage_bill",
        points=4,
        calls=staff_and_hires,
        edge_cases=[
            edge.repeated_rows("staff", "hires")
            & edge.given(
                "one very high wage",
                staff=lambda staff: staff.assign(
                    wage=staff["wage"] * np.where(np.arange(len(staff)) == 5, 40, 1)
                ),
            ),
            edge.many_rows("staff"),
        ],
        never=[Negative(), Where(lambda staff: staff["wage"].min() < 1), Gaps()],
        plausible=(30, 130),
        report=reported_hires,
        may_be_sound=True,
        conclusion="a bill of {0:.0f} dollars an hour",
        right=[
            Right(
                [partial(bill, factor=factor) for factor in TO_THE_MEAN],
                "A total is a sum of means. The report averaged in logs twice: over the hires, and "
                "over the luck of each one.",
            )
        ],
        flawed=Mistake(
            "averaged in logs",
            partial(bill, total=from_mean_log),
            "Try the report's last line on three people who are predicted to earn 2, 4 and 8 "
            "dollars. Does it give their total?",
        ),
        mistakes=[
            Mistake(
                "typical pay, not mean pay",
                [bill, partial(bill, factor=lambda fit: np.exp(fit.residuals.mean()))],
                "Each hire now has a prediction in dollars. Pass the staff themselves as the "
                "hires: does your total match what they are really paid?",
                share=0.5,
            ),
            Mistake(
                "hires averaged in logs",
                [partial(bill, factor=factor, total=from_mean_log) for factor in TO_THE_MEAN],
                "You allow for the scatter around each prediction. But the predictions differ too, "
                "and they are still averaged as logs.",
                share=0.5,
            ),
            Mistake(
                "mean, not total",
                partial(bill, factor=TO_THE_MEAN[0], total=lambda logs: np.exp(logs).mean()),
                "This is what one hire will cost on average. The report wants them all.",
                share=0.5,
            ),
            Mistake(
                "correction of the wrong size",
                [
                    partial(bill, factor=lambda fit: np.exp(fit.sse / fit.df)),
                    partial(bill, factor=lambda fit: np.exp(fit.residuals.var())),
                    partial(bill, factor=lambda fit: np.exp(np.sqrt(fit.sse / fit.df) / 2)),
                    partial(bill, factor=lambda fit: np.exp(fit.y.var() / 2)),
                    partial(bill, factor=lambda fit: np.exp(fit.y.var(ddof=1) / 2)),
                ],
                "Each hire's prediction is raised, but by too much. Check which spread your "
                "correction uses, and how it enters. With the staff as the hires, the total should "
                "be near their real pay.",
                share=0.5,
            ),
            Mistake(
                "correction added in dollars",
                [
                    partial(bill_plus, lambda fit: np.exp(fit.residuals).mean()),
                    partial(bill_plus, lambda fit: fit.sse / fit.df / 2),
                ],
                "The same amount is added to every hire's pay in dollars. The misses are in logs, "
                "where adding a number multiplies the pay.",
                share=0.5,
            ),
            Mistake(
                "logs added up",
                [partial(bill, total=np.sum), partial(bill, total=lambda logs: np.exp(logs.sum()))],
                "This adds the predictions while they are still logs, which multiplies the hires' "
                "pay together. Only dollars add up to a bill.",
            ),
            Mistake(
                "fit in dollars",
                bill_without_logs,
                "This total comes from a new fit, of pay in dollars. The report's fit in logs is "
                "sound, so keep it. The flaws are in the way back to dollars.",
                share=0.5,
            ),
        ],
        steps=[
            Step(
                "the model's coefficients",
                lambda staff, hires: np.roll(staff_fit(staff).coefficients, 1),
            ),
            Step("the predictions in logs", partial(bill, total=np.asarray)),
            Step("the predictions with the log undone", partial(bill, total=np.exp)),
        ],
        hints=[
            "Pass the staff themselves as the hires. What should the total then be near?",
            "The mean of some logs, with the log undone, is below the mean of the numbers. Hires "
            "differ from each other, and from their predictions.",
            "Undo the log for each hire, add up, and apply the factor that the residuals give.",
        ],
        otherwise="Keep the fit as it is. A correction for its misses comes from `staff`.",
    ),
    Exercise(
        id="standardize_residuals",
        points=1,
        calls=residuals_and_leverage,
        edge_cases=[
            *edge.any_units("residuals"),
            edge.given(
                "a leverage near 1, and an extreme residual",
                residuals=np.array([0.001, 0.0, 40.0, *[-1.0] * 39, -1.001]),
                leverage=np.array([0.99999, *[1.00001 / 42] * 42]),
                k=2,
            ),
            edge.given(
                "a fit of an intercept alone to 150 rows",
                residuals=np.arange(150) % 5 - 2,
                leverage=np.full(150, 1 / 150),
                k=1,
            ),
            edge.given(
                "one degree of freedom",
                residuals=np.array([-1.0, 2, -1]),
                leverage=np.array([5, 2, 5]) / 6,
                k=2,
            ),
            edge.given(
                "one extreme residual among 400",
                residuals=np.r_[399.0, -np.ones(399)],
                leverage=np.full(400, 0.0025),
                k=1,
            ),
        ],
        right=[
            Right(
                lambda e, h, k: scaled(e, np.sqrt(1 - h), k),
                "Each residual is now in units of its own SD, so rows can be compared.",
            )
        ],
        mistakes=[
            Mistake(
                "leverage ignored",
                [
                    lambda e, h, k: scaled(e, 1, k),
                    lambda e, h, k: e / e.std(),
                    lambda e, h, k: e / e.std(ddof=1),
                ],
                "Every residual is divided by the same number. A row with high leverage pulls the "
                "fit toward itself, so its residual has a smaller SD. Where does `leverage` enter?",
            ),
            Mistake(
                "no root of 1 - h",
                lambda e, h, k: scaled(e, 1 - h, k),
                "This divides by `1 - leverage` itself, which overcorrects. That factor multiplies "
                "the variance of a residual, and you need its SD.",
            ),
            Mistake(
                "wrong divisor in s",
                [
                    lambda e, h, k: scaled(e, np.sqrt(1 - h), 0),
                    lambda e, h, k: scaled(e, np.sqrt(1 - h), 1),
                    lambda e, h, k: scaled(e, np.sqrt(1 - h), k + 1),
                    lambda e, h, k: scaled(e, np.sqrt(1 - h), k - 1),
                ],
                "The leverage is handled well, but `s` has the wrong divisor. The residuals have "
                "n - k degrees of freedom, and `k` already counts the intercept.",
                share=0.5,
            ),
            Mistake(
                "divided by a variance",
                [
                    lambda e, h, k: e * (len(e) - k) / (e @ e) / (1 - h),
                    lambda e, h, k: e * (len(e) - k) / (e @ e) / np.sqrt(1 - h),
                ],
                "You divide by s squared, so the result depends on the units of y. Divide by the "
                "residual's SD, the square root of its variance.",
            ),
            Mistake(
                "multiplied by the leverage factor",
                lambda e, h, k: scaled(e, 1 / np.sqrt(1 - h), k),
                "The leverage factor multiplies your residuals, and it should divide them. "
                "`a / b * c` is not `a / (b * c)`.",
                share=0.5,
            ),
            Mistake(
                "a separate s for each row",
                lambda e, h, k: e / np.sqrt((e @ e - e**2 / (1 - h)) / (len(e) - k - 1) * (1 - h)),
                "These are externally studentized residuals, whose s leaves out each row in turn. "
                "The exercise asks for one s for all rows.",
                share=0.5,
            ),
            Mistake(
                "s left out",
                [lambda e, h, k: e / np.sqrt(1 - h), lambda e, h, k: e / (1 - h)],
                "These allow for leverage, but are still in the units of y. A residual's SD also "
                "depends on how large the errors are.",
            ),
            Mistake(
                "wrong leverage factor",
                [
                    lambda e, h, k: scaled(e, np.sqrt(h), k),
                    lambda e, h, k: scaled(e, np.sqrt(1 + h), k),
                ],
                "Your divisor grows with leverage. A row with high leverage pulls the fit toward "
                "itself, so its residual varies less, not more.",
            ),
            Mistake(
                "SSE used as the variance",
                lambda e, h, k: e / np.sqrt(e @ e * (1 - h)),
                "These are too small by the root of n - k. The SSE is a total over the rows, and s "
                "squared is an average.",
            ),
        ],
        steps=[
            Step("the sum of squared residuals", lambda e, h, k: e @ e),
            Step("the residual variance", lambda e, h, k: e @ e / (len(e) - k)),
            Step("the residual standard error", lambda e, h, k: np.sqrt(e @ e / (len(e) - k))),
        ],
        hints=[
            "Each residual is divided by its own SD, which the formula's denominator gives.",
            "`len(residuals)` is n, and `np.sqrt` works on a whole array.",
            "Compute s squared, multiply it by one minus the leverage, take the root, and divide.",
        ],
    ),
    Exercise(
        id="refit_without_worst",
        points=3,
        calls=some_states,
        edge_cases=[
            edge.small_units("violent").of_call(1),
            edge.given(
                "all the states, with the worst row first",
                data=lambda: (
                    load("statecrime").set_index("state").sort_values("murder", ascending=False)
                ),
                formula="murder ~ poverty + urban",
            ),
            edge.given(
                "all the states in order of `murder`, and a log and a product in the formula",
                data=lambda: load("statecrime").set_index("state").sort_values("murder"),
                formula="np.log(murder) ~ poverty * single",
            ),
        ],
        never=[Gaps()],
        right=[
            Right(
                partial(without_largest, "cook"),
                "Report these beside the full fit. They show what depends on one row; they are no "
                "reason to delete it.",
            )
        ],
        mistakes=[
            Mistake(
                "dropped the highest leverage",
                partial(without_largest, "leverage"),
                "You left out the row with the most unusual predictors. If it lies near the fit to "
                "the others, it changes little. Influence needs a residual too.",
            ),
            Mistake(
                "dropped the largest residual",
                [
                    partial(without_largest, "residual"),
                    partial(without_largest, "standardized"),
                    partial(without_largest, "signed residual"),
                ],
                "You left out a row for fitting badly. A row with more leverage can matter more, "
                "and can hide by pulling the fit to itself.",
            ),
            Mistake(
                "no row dropped",
                lambda data, formula: fit_sum(data, formula).params,
                "These are the coefficients with every row. `drop` returns a new table and leaves "
                "the old one as it was. Which table does your second fit use?",
            ),
            Mistake(
                "dropped every flagged row",
                without_flagged,
                "This fit leaves out every row whose Cook's distance is above 4 / n, which can be "
                "several rows or none. Leave out exactly one.",
            ),
            Mistake(
                "dropped the least influential row",
                partial(without_largest, "least cook"),
                "You left out the row with the smallest Cook's distance, so the fit barely moves. "
                "Check which end you take. The second array in `cooks_distance` holds p-values, "
                "which run the other way.",
            ),
            Mistake(
                "another measure of influence",
                [partial(without_largest, it) for it in ("dffits", "weighted squares")],
                "In some tables, the row that you leave out is not the one with the largest Cook's "
                "distance. Other measures often agree with it, but not always. Check what you rank "
                "the rows by.",
            ),
        ],
        steps=[
            Step("the first fit's coefficients", lambda *call: fit_sum(*call).params),
            Step(
                "the Cook's distances",
                lambda *call: fit_sum(*call).get_influence().cooks_distance[0],
            ),
            Step("the responses of the rows that remain", remaining_responses),
        ],
        hints=[
            "You need two fits: one to find the row, and one without it.",
            "`fit.get_influence().cooks_distance[0]` holds the distances. `argmax` gives a "
            "position, but `data.drop` wants a label.",
            "Turn the position into a label with `data.index[...]`, drop that row, fit again and "
            "return `.params`.",
        ],
        otherwise="`cooks_distance` is a pair of arrays, and the distances are the first.",
    ),
    Question(
        id="small_residual_high_leverage",
        answer="a",
        explanations={
            "a": "Its own response makes up 98% of its fitted value. Refit without it to learn "
            "whether the other rows agree.",
            "b": "It may, but this residual cannot show it. The miss of a fit made without the row "
            "is e / (1 - h), here 50 times as large.",
            "c": "Leverage depends only on the predictors. They are unusual, which need not mean "
            "that they are wrong.",
            "d": "Cook's distance standardizes the residual, which enlarges it, and then "
            "multiplies by h / (1 - h), here 49.",
        },
    ),
    Question(
        id="two_weak_t_tests",
        answer="a",
        explanations={
            "a": "Either can stand in for the other, so neither is needed while the other stays.",
            "b": "Collinearity widens standard errors. It does not bias the coefficients.",
            "c": "Their combined effect is well estimated, so predictions are sound for rows in "
            "which the two overlap in the same way.",
            "d": "Each t test asks whether a predictor helps once the other is in the model. The F "
            "test shows that dropping both loses a great deal.",
        },
    ),
    EXTRA_HARVEST,
    OwnWords(
        id="why_plot_residuals",
        model="R² and p-values depend on how large the misses are, and not on their pattern, so a "
        "faulty fit can have the same table as a sound one. The line could miss a curve, which "
        "would bias its predictions in some ranges. Or the errors could fan out or come in runs, "
        "which would make the standard errors wrong, and with them those tiny p-values.",
        look_for=[
            "You say that the table measures the size of the misses, and not their pattern.",
            "You name two faults, such as a curve, a fan, runs in time or an influential row.",
            "You match each fault with its harm: to the estimates, or to their standard errors.",
            "You notice that the p-values themselves rest on the assumptions.",
        ],
    ),
    Case(
        id="diagnosis_case",
        in_a_row=3,
        points=5,
        within=0.5,
        faults=[
            Fault(
                "a missed curve",
                partial(case_rows, fault="curve"),
                lambda data: plane(data).is_curved(),
                "add a square",
                lambda data: plane(data, data["x2"] ** 2).slope,
                "The residuals bend against `x2`. Its square goes with `x1`, whose slope took the "
                "credit.",
            ),
            Fault(
                "an influential row",
                partial(case_rows, fault="row"),
                lambda data: plane(data).has_influential_row(),
                ["report both fits", "refit without the row"],
                lambda data: plain_slope(data.drop(index=plane(data).cooks_distances().argmax())),
                "One row has an extreme `x1` and lies far from the others' plane. Without it, the "
                "other flags clear. That does not show it to be an error, so report both fits.",
                resembles=["a missed curve", "unequal variance"],
            ),
            Fault(
                "unequal variance",
                partial(case_rows, fault="fan"),
                lambda data: plane(data).is_fanned(),
                "repair the standard errors",
                plain_slope,
                "The residuals fan out along `x1`, and stay centered on zero. The slope stands.",
            ),
            Fault(
                "autocorrelation",
                partial(case_rows, fault="runs"),
                lambda data: plane(data).is_autocorrelated(),
                "repair the standard errors",
                plain_slope,
                "In row order the residuals come in runs, which no other plot shows. The slope "
                "stands.",
            ),
            Fault(
                "collinearity",
                partial(case_rows, fault="overlap"),
                lambda data: data["x1"].corr(data["x2"]) > 0.9,
                "keep the fit",
                plain_slope,
                "The residuals are sound, and the VIF is high. Drop `x2`, and `x1` takes the "
                "credit for both.",
            ),
            Fault(
                "nothing wrong",
                case_rows,
                None,
                "keep the fit",
                plain_slope,
                "Chance always draws some faint pattern. None here is more than that.",
            ),
        ],
        hints=[
            "Go through the table's faults in order. Each has its own plot or number.",
            "Plot the residuals against `x1`, `x2` and the row number. Then look at Cook's "
            "distances and the VIF.",
            "If you change the model or its rows, check the new fit, and take its slope.",
        ],
    ),
    Exercise(
        id="breusch_pagan",
        points=2,
        optional=True,
        calls=design_and_residuals,
        edge_cases=[*ANY_DESIGN, edge.many_rows("X", "residuals"), ONE_DEGREE_OF_FREEDOM],
        parts=("statistic lm", "p"),
        from_scratch=["het_breuschpagan"],
        right=[
            Right(
                lambda X, e: sm.stats.het_breuschpagan(e, X)[:2],
                "That matches statsmodels. A large statistic says that the predictors carry "
                "information about the size of the errors.",
            )
        ],
        mistakes=[
            Mistake(
                "residuals not squared",
                lambda X, e: (0, 1),
                "The statistic is 0 because you regressed the residuals themselves. Least squares "
                "makes them uncorrelated with every predictor. What measures their size?",
            ),
            Mistake(
                "intercept counted in the degrees of freedom",
                lambda X, e: n_r_squared(X, e**2, extra_df=1),
                "The statistic is right, but the p-value is too large. The column of ones is not "
                "being tested, so it adds no degree of freedom.",
                share=0.5,
            ),
            Mistake(
                "lower tail",
                lambda X, e: n_r_squared(X, e**2, tail=stats.chi2.cdf),
                "The statistic is right, but this is the chance of a smaller one. Unequal variance "
                "makes the statistic large, so which tail is the evidence?",
                share=0.5,
            ),
            Mistake(
                "density, not tail",
                lambda X, e: n_r_squared(X, e**2, tail=stats.chi2.pdf),
                "The statistic is right, but `pdf` is the height of the curve. A p-value is an "
                "area under it.",
                share=0.5,
            ),
            Mistake(
                "one degree of freedom",
                lambda X, e: n_r_squared(X, e**2, extra_df=2 - X.shape[1]),
                "The statistic is right, but the p-value always uses one degree of freedom. "
                "`X` may hold several predictors.",
                share=0.5,
            ),
            Mistake(
                "the version for normal errors",
                [original_statistic, lambda X, e: original_statistic(X, e, lost=X.shape[1])],
                "This is the original statistic, half of an explained sum of squares, which some "
                "books give. It holds only for normal errors. The lesson's version is built from "
                "R².",
            ),
            Mistake(
                "F test",
                [
                    lambda X, e: sm.stats.het_breuschpagan(e, X)[2:],
                    lambda X, e: sm.stats.het_breuschpagan(e, X)[::3],
                ],
                "This p-value is from the F test of the second regression. That test is sound too, "
                "but the exercise asks for the chi-squared statistic and its own p-value.",
            ),
            Mistake(
                "another measure of size",
                [lambda X, e: n_r_squared(X, abs(e)), lambda X, e: n_r_squared(X, np.log(e**2))],
                "Your second regression predicts the residuals' absolute values or their logs, "
                "which makes another test. This one is about their variance.",
            ),
            Mistake(
                "not n times R²",
                [
                    partial(multiple_of_r_squared, measure)
                    for measure in (
                        lambda fit: fit.rsquared,
                        lambda fit: fit.df_resid * fit.rsquared,
                        lambda fit: (fit.nobs - 1) * fit.rsquared,
                        lambda fit: fit.nobs * fit.rsquared_adj,
                    )
                ],
                "The second regression is right, but the statistic is not the lesson's. Check "
                "which R² you take from it, and what you multiply that by.",
            ),
            Mistake(
                "degrees of freedom from the rows",
                [
                    lambda X, e: n_r_squared(X, e**2, extra_df=len(X) - 2 * X.shape[1] + 1),
                    lambda X, e: n_r_squared(X, e**2, extra_df=len(X) - X.shape[1]),
                ],
                "The statistic is right, but its degrees of freedom grow with the number of rows. "
                "They should count what is being tested.",
                share=0.5,
            ),
            Mistake(
                "no intercept in the second regression",
                lambda X, e: n_r_squared(X[:, 1:], e**2, extra_df=1),
                "Your second regression has no intercept, so its R² is measured from 0 and is "
                "large even when the variance is constant. Keep the column of ones.",
            ),
        ],
        steps=[
            Step("the squared residuals", lambda X, e: e**2),
            Step("the R² of the auxiliary regression", lambda X, e: sm.OLS(e**2, X).fit().rsquared),
            Step("the degrees of freedom", lambda X, e: X.shape[1] - 1),
        ],
        hints=[
            "Run a second regression, in which the response measures the size of each residual.",
            "A fit has `.rsquared`. `stats.chi2.sf(value, df)` is the area above a value.",
            "Fit the squares on `X`, and multiply R² by the number of rows. The degrees of freedom "
            "are the columns of `X` other than the ones.",
        ],
    ),
    Exercise(
        id="plot_log_spread",
        points=1,
        optional=True,
        calls=some_households,
        never=[Gaps()],
        edge_cases=[
            edge.repeated_rows("households")
            & edge.wild_value("foodexp")
            & edge.small_units("income", "foodexp", by=1000),
            edge.large_units("income", "foodexp", by=1000)
            & edge.reversed_columns()
            & edge.many_rows("households", count=240),
        ],
        right=[
            Right(
                [spread_plot(root_standardized), spread_plot(root_studentized)],
                "That is the scale-location plot. Run the next cell: is the band level now?",
            )
        ],
        mistakes=[
            Mistake(
                "fit not in logs",
                spread_plot(root_standardized, transform=lambda table: table),
                "This is the plot for the fit in francs. To judge the remedy, take the log of both "
                "variables and use the residuals of that fit.",
            ),
            Mistake(
                "residuals not standardized",
                [
                    spread_plot(lambda fit: np.sqrt(abs(fit.resid))),
                    spread_plot(lambda fit: np.sqrt(abs(fit.resid_pearson))),
                    spread_plot(lambda fit: np.sqrt(abs(fit.resid / fit.resid.std()))),
                    spread_plot(lambda fit: np.sqrt(abs(fit.resid / fit.resid.std(ddof=1)))),
                ],
                "These heights ignore leverage. Residuals run small where it is high, "
                "even if the variance is constant. Look in `get_influence()`.",
                share=0.5,
            ),
            Mistake(
                "no square root",
                spread_plot(lambda fit: abs(standardized(fit))),
                "These are absolute values without the square root. They are skewed, so a few "
                "large ones draw the eye from the trend.",
                share=0.5,
            ),
            Mistake(
                "signed residuals",
                [spread_plot(standardized), spread_plot(lambda fit: fit.resid)],
                "These residuals keep their signs, so their average stays at 0 however the spread "
                "changes. A scale-location plot shows their size.",
            ),
            Mistake(
                "only one variable in logs",
                [
                    spread_plot(
                        root_standardized, lambda rows: rows.assign(foodexp=np.log(rows["foodexp"]))
                    ),
                    spread_plot(
                        root_standardized, lambda rows: rows.assign(income=np.log(rows["income"]))
                    ),
                ],
                "In this fit, one of the two variables is still in francs. Take the log of both.",
            ),
            Mistake(
                "wrong horizontal axis",
                [
                    spread_plot(root_standardized, across=across)
                    for across in (
                        lambda fit: fit.model.exog[:, 1],
                        lambda fit: np.exp(fit.model.exog[:, 1]),
                        lambda fit: fit.model.endog,
                        lambda fit: np.exp(fit.fittedvalues),
                    )
                ],
                "The heights are right, but the horizontal axis does not hold the fitted values in "
                "logs.",
                share=0.5,
            ),
            Mistake(
                "another measure of size",
                [
                    spread_plot(lambda fit: abs(fit.resid)),
                    spread_plot(lambda fit: fit.resid**2),
                    spread_plot(lambda fit: standardized(fit) ** 2),
                ],
                "These heights are plain sizes or squares of residuals, so a few large ones draw "
                "the eye. Look again at what a scale-location plot has on its vertical axis.",
            ),
        ],
        steps=[
            Step(
                "the fit's coefficients",
                lambda households: fit_sum(np.log(households), "foodexp ~ income").params,
            ),
            Step(
                "the standardized residuals",
                lambda households: standardized(fit_sum(np.log(households), "foodexp ~ income")),
            ),
            Step(
                "the heights of the points",
                lambda households: root_standardized(
                    fit_sum(np.log(households), "foodexp ~ income")
                ),
            ),
        ],
        hints=[
            "Each household is one point: its fitted value, and a measure of its residual's size.",
            "A formula can hold `np.log(...)`. `fit.get_influence()` has standardized residuals.",
            "Fit to `households`, take the root of each absolute standardized residual, and "
            "scatter those against `fit.fittedvalues`.",
        ],
        otherwise="Fit to natural logs of the table that is passed in. Put the fitted values "
        "across, and take absolute values before the root.",
    ),
    Exercise(
        id="quarterly_durbin_watson",
        points=2,
        optional=True,
        calls=shuffled_quarters,
        edge_cases=[
            edge.small_units("infl")
            & edge.given(
                "row labels that are not positions",
                quarters=lambda quarters: quarters.set_axis(3 * quarters.index[::-1] + 5),
            ),
            edge.wild_value("infl")
            & edge.given(formula="infl ~ np.log(unemp) * tbilrate")
            & edge.repeated_labels("quarters"),
            edge.given(
                "residuals that alternate in sign",
                quarters=lambda quarters: quarters.assign(
                    infl=quarters["infl"] + 20 * (quarters["quarter"] % 2)
                ),
            ),
            edge.given(
                "the years in order, but not their quarters",
                quarters=lambda quarters: quarters.sort_values(
                    ["year", "quarter"], ascending=[True, False]
                ),
            ),
            edge.given(
                "the latest quarter first",
                quarters=lambda quarters: quarters.sort_values(
                    ["year", "quarter"], ascending=False
                ),
            ),
        ],
        right=[
            Right(
                lambda q, formula: durbin_watson(q, formula, time_order(q)),
                "The coefficients do not depend on the order of the rows, but this statistic does.",
            )
        ],
        mistakes=[
            Mistake(
                "rows not in time order",
                lambda q, formula: durbin_watson(q, formula, slice(None)),
                "This compares rows that happen to be adjacent in the table. Shuffled residuals "
                "give about 2 however strong the autocorrelation is. Put them in time order.",
            ),
            Mistake(
                "sorted by year alone",
                # The default sort breaks ties differently on different processors.
                lambda q, formula: durbin_watson(q, formula, q["year"].argsort(kind="stable")),
                "The years are in order, but the quarters within each are still shuffled. Sort by "
                "both columns.",
            ),
            Mistake(
                "response, not residuals",
                lambda q, f: sm.stats.durbin_watson(fit_sum(q, f).model.endog[time_order(q)]),
                "This is computed from the response. The assumption is about the errors: a "
                "response may trend while its errors are independent.",
            ),
            Mistake(
                "sorted by quarter first",
                lambda q, f: durbin_watson(q, f, np.lexsort((q["year"], q["quarter"]))),
                "You sorted by quarter first, so neighboring rows are a year apart.",
            ),
            Mistake(
                "subtracted by label",
                lambda q, formula: 0,
                "This is always 0. pandas subtracts two slices of a Series by label, so each "
                "residual meets itself. Use `np.diff`.",
            ),
            Mistake(
                "too many rows dropped",
                lambda q, formula: durbin_watson(q.dropna(), formula, time_order(q.dropna())),
                ROWS_DROPPED,
                share=0.5,
            ),
            Mistake(
                "autocorrelation returned",
                of_ordered_residuals(lag_correlation, lambda e: e[1:] @ e[:-1] / (e @ e)),
                "This is the correlation of each residual with the one before, which is 0 for "
                "independent errors. The Durbin-Watson statistic is then near 2.",
            ),
            Mistake(
                "approximated from the autocorrelation",
                of_ordered_residuals(
                    lambda e: 2 * (1 - lag_correlation(e)),
                    lambda e: 2 * (1 - e[1:] @ e[:-1] / (e @ e)),
                    lambda e: 2 * (1 - e[1:] @ e[:-1] / (e[:-1] @ e[:-1])),
                ),
                "This is close to the statistic, as 2(1 - r) is, but it treats the first and last "
                "residuals differently. Use the definition, with its two sums.",
            ),
            Mistake(
                "sums over the wrong rows",
                of_ordered_residuals(
                    lambda e: np.sum(np.diff(e) ** 2) / (e[1:] @ e[1:]),
                    lambda e: np.sum(np.diff(e) ** 2) / (e[:-1] @ e[:-1]),
                    lambda e: np.mean(np.diff(e) ** 2) / np.mean(e**2),
                    lambda e: np.sum(np.diff(e, prepend=0) ** 2) / (e @ e),
                    lambda e: np.sum((e - np.roll(e, 1)) ** 2) / (e @ e),
                ),
                "The order is right, but the rows are miscounted. There are n - 1 changes and n "
                "residuals, and the statistic is a ratio of two plain sums.",
            ),
            Mistake(
                "changes not squared one by one",
                of_ordered_residuals(
                    lambda e: np.sum(np.diff(e)) ** 2 / (e @ e),
                    lambda e: np.sum(np.diff(e)) / (e @ e),
                    lambda e: np.sum(np.diff(e**2)) / (e @ e),
                ),
                "In your numerator the changes cancel, so only the first and last residuals count. "
                "Square each change before you add.",
            ),
        ],
        steps=[
            Step(
                "the residuals in time order",
                lambda quarters, formula: fit_sum(quarters, formula).resid[time_order(quarters)],
            ),
            Step(
                "the sum of squared residuals",
                lambda quarters, formula: fit_sum(quarters, formula).ssr,
            ),
            Step(
                "the sum of squared changes",
                lambda quarters, formula: np.sum(
                    np.diff(fit_sum(quarters, formula).resid[time_order(quarters)]) ** 2
                ),
            ),
        ],
        hints=[
            "The statistic compares each residual with the one before. What should 'before' mean?",
            "`sort_values` takes a list of columns, and `sm.stats.durbin_watson` takes residuals.",
            "Sort by year and then quarter, fit the sorted table, and use that fit's residuals.",
        ],
        otherwise="Sorting by `year` alone leaves each year's quarters shuffled. The sums run "
        "over squared differences and squared residuals.",
    ),
    Exercise(
        id="cost_of_dropping",
        points=3,
        optional=True,
        calls=some_cells,
        edge_cases=[
            edge.repeated_rows("data") & edge.nested_names(),
            edge.small_units("data", by=1000) & edge.many_rows("data"),
            edge.given(
                "six predictors, of which the last is nearly the sum of two others",
                data=with_a_near_sum,
                predictors=lambda predictors: [*predictors, "wave", "ripple", "sum"],
            )
            & edge.wild_value("concavity"),
            edge.more_columns("data", response="concavity")
            & edge.given(
                "that column among the predictors",
                predictors=lambda predictors: [*predictors, "flag"],
            ),
        ],
        parts=("vif", "ratio s cost"),
        right=[
            Right(
                dropping,
                "A ratio near 1 says that the other predictors can stand in for the dropped one. "
                "The VIF alone could not tell you that.",
            )
        ],
        mistakes=[
            Mistake(
                "VIF without an intercept",
                partial(dropping, factors=uncentered_inflation),
                "This VIF comes from regressions with no intercept, so columns seem to overlap "
                "merely because they are all positive. Add the column of ones first.",
            ),
            Mistake(
                "response among the predictors",
                lambda data, response, predictors: dropping(
                    data,
                    response,
                    predictors,
                    factors=lambda _: inflation(data[[response, *predictors]])[1:],
                ),
                "This VIF treats the response as one of the other predictors. Collinearity is a "
                "property of the predictors alone.",
            ),
            Mistake(
                "ratio of squares",
                [
                    partial(dropping, cost=lambda full, reduced: reduced.scale / full.scale),
                    partial(dropping, cost=lambda full, reduced: reduced.ssr / full.ssr),
                ],
                "The VIF is right, but the ratio is of squared quantities. `fit.scale` is s "
                "squared, and `fit.ssr` is the SSE.",
                share=0.5,
            ),
            Mistake(
                "ratio upside down",
                partial(dropping, cost=lambda full, reduced: np.sqrt(full.scale / reduced.scale)),
                "The VIF is right, but the ratio is upside down. It should exceed 1 when dropping "
                "the predictor makes the fit worse.",
                share=0.5,
            ),
            Mistake(
                "degrees of freedom ignored",
                partial(dropping, cost=lambda full, reduced: np.sqrt(reduced.ssr / full.ssr)),
                "The VIF is right, but both SSEs have the same divisor, as with `resid.std()`. "
                "Each model's s divides by its own n - k.",
                share=0.5,
            ),
            Mistake(
                "too many rows dropped",
                lambda data, *names: dropping(data.dropna(), *names),
                ROWS_DROPPED,
                share=0.5,
            ),
            Mistake(
                "VIF from one correlation",
                partial(dropping, factors=pairwise_inflation),
                "This VIF comes from the strongest correlation between two predictors. Several "
                "others together can predict a column better than any one does.",
            ),
            Mistake(
                "not the VIF's formula",
                [
                    partial(dropping, factors=factors)
                    for factors in (
                        adjusted_inflation,
                        lambda columns: 1 - 1 / inflation(columns),
                        lambda columns: np.sqrt(inflation(columns)),
                        lambda columns: 1 / (1 - (1 - 1 / inflation(columns)) ** 2),
                    )
                ],
                "You drop the right predictor, and the ratio is right. But the first number is not "
                "its VIF. Check how you get from that predictor's plain R² to the VIF.",
                share=0.5,
            ),
            Mistake(
                "another predictor dropped",
                [
                    partial(dropping_another, pick)
                    for pick in (
                        lambda vif: vif.argmax() - 1,
                        lambda vif: vif.argmax() + 1,
                        lambda vif: -1,
                        np.argmin,
                    )
                ],
                "The VIF is right, but the smaller model does not always lack the predictor that "
                "has it. Print the name that you drop. A column of ones moves every position by "
                "one.",
            ),
            Mistake(
                "response fitted without an intercept",
                partial(dropping, cost=cost_without_intercepts),
                "The VIF is right, but the two fits of the response have no intercept. `sm.OLS` "
                "does not add one.",
            ),
        ],
        steps=[
            Step(
                "the VIF of each predictor",
                lambda data, response, predictors: inflation(data[predictors]),
            ),
            Step(
                "the residual standard error of the full model",
                lambda data, response, predictors: np.sqrt(
                    fit_columns(data, response, predictors).scale
                ),
            ),
            Step("the residual standard error of the smaller model", reduced_error),
        ],
        hints=[
            "Find a VIF for every predictor. Then fit the response twice.",
            "`sm.add_constant` puts the ones in column 0. `variance_inflation_factor(X, j)` takes "
            "the whole design matrix and a column's position. `fit.scale` is s squared.",
            "Loop over columns 1 onward, keep the name with the largest VIF, fit with and without "
            "it, and compare the square roots of the two scales.",
        ],
        otherwise="The column of ones is not a predictor, so leave it out when you look for the "
        "largest VIF. It also moves every predictor one column to the right.",
    ),
]
