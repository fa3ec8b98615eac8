"""Marking scheme of 11_regularization. A penalty is added to the SSE, as the lesson writes it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge, lars_path

from autograder.exercises.procedures.predict_quality import PREDICT_QUALITY
from autograder.exercises.ridge_by_hand import ridge, ridge_predictions, standardized
from autograder.exercises.shrinkage_judgment import EXPECTED_ERROR, PATH_CLAIMS
from autograder.exercises.telling_calls import across_zero, drawn_until
from autograder.exercises.wine_samples import wine_sample
from autograder.scheme import (
    Array,
    Calls,
    Exercise,
    Method,
    Mistake,
    Negative,
    OwnWords,
    Question,
    Right,
    Step,
    Unsorted,
    edge,
    figure,
)


def ridge_problems(rng: np.random.Generator) -> Calls:
    for n, p, sign in [(15, 3, 1), (24, 5, -1), (10, 6, 1)]:
        X, y = wine_sample(rng, n, p)
        yield sign * X.to_numpy(), sign * y.to_numpy(), int(rng.integers(3, 20)) + (sign < 0) / 2


def lam_on_every_entry(X: Array, y: Array, lam: float) -> Array:
    Z = standardized(X)
    return np.linalg.solve(Z.T @ Z + lam, Z.T @ y)


def with_intercept(X: Array, y: Array, lam: float, shrunk: bool = False) -> Array:
    return np.r_[y.sum() / (len(y) + shrunk * lam), ridge(standardized(X), y, lam)]


def uncentered_ridge(X: Array, y: Array, lam: float) -> Array:
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


RIDGE_SLOPES = Exercise(
    id="ridge_slopes",
    points=2,
    calls=ridge_problems,
    edge_cases=[
        *edge.any_numbers("y"),
        *edge.any_units("X"),
        edge.far_below_zero("X"),
        edge.wild_value("X"),
        edge.whole_numbers("X", spread=100)
        & edge.whole_numbers("y")
        & edge.repeated_rows("X", "y"),
        edge.many_rows("X", "y"),
        edge.given(lam=0.0),
        edge.given(lam=1e7),
        edge.given("more columns than rows", X=lambda X: X[:3], y=lambda y: y[:3]),
        edge.given("as many rows as columns", X=lambda X: X[:3, :3], y=lambda y: y[:3]),
        edge.given("one column", X=lambda X: X[:, :1]),
        edge.given(lam=0.0375),
        edge.more_columns("X", count=9, response="y"),
    ],
    from_scratch=["Ridge", "ridge_regression"],
    right=[
        Right(
            lambda X, y, lam: Ridge(alpha=lam).fit(standardized(X), y).coef_,
            "These agree with `Ridge(alpha=lam)` on the standardized columns.",
        )
    ],
    mistakes=[
        Mistake(
            "not standardized",
            [
                ridge,
                lambda X, y, lam: Ridge(lam, fit_intercept=False).fit(X, y - y.mean()).coef_,
                uncentered_ridge,
            ],
            "These are slopes of the raw columns, so the penalty depends on their units. "
            "Standardize each column first.",
        ),
        Mistake(
            "whole table standardized",
            lambda X, y, lam: (
                Ridge(lam, fit_intercept=False).fit((X - X.mean()) / X.std(), y - y.mean()).coef_
            ),
            "You used one mean and one SD for the whole table. Each column needs its own: look "
            "at the `axis` argument.",
        ),
        Mistake(
            "divisor n - 1",
            lambda X, y, lam: ridge(standardized(X, ddof=1), y, lam),
            "The formula is right, but your SDs use the divisor n - 1. Use n, as "
            "`StandardScaler` does.",
            share=0.5,
        ),
        Mistake(
            "penalty on every entry",
            lam_on_every_entry,
            "You added `lam` to every entry of the matrix. It belongs on the diagonal only.",
        ),
        Mistake(
            "penalty on another scale",
            [
                lambda X, y, lam: ridge(standardized(X), y, lam * len(y)),
                lambda X, y, lam: ridge(standardized(X), y, lam / len(y)),
                lambda X, y, lam: ridge(standardized(X), y, lam / (2 * len(y))),
                lambda X, y, lam: ridge(standardized(X), y, 2 * lam),
                lambda X, y, lam: ridge(standardized(X), y, lam / 2),
            ],
            "These are ridge slopes for a penalty that is off by a factor of n or 2. Some books "
            "average or halve the squared errors. The lesson adds the penalty to their plain sum.",
        ),
        Mistake(
            "response standardized too",
            lambda X, y, lam: ridge(standardized(X), y / y.std(), lam),
            "These slopes are in SDs of `y`. Standardize only the predictors, so that the response "
            "keeps its units.",
            share=0.5,
        ),
        Mistake(
            "converted to raw units",
            lambda X, y, lam: ridge(standardized(X), y, lam) / X.std(axis=0),
            "The fit is right, but these slopes are per raw unit. The exercise asks for those of "
            "the standardized columns.",
            share=0.5,
        ),
        Mistake(
            "intercept returned",
            [with_intercept, partial(with_intercept, shrunk=True)],
            "The slopes are right, but an intercept stands in front of them. Return one number for "
            "each column of `X`.",
            share=0.5,
        ),
        Mistake(
            "scaled but not centered",
            [
                lambda X, y, lam: uncentered_ridge(X / X.std(axis=0), y - y.mean(), lam),
                lambda X, y, lam: uncentered_ridge(X / X.std(axis=0), y, lam),
            ],
            "The columns are divided by their SDs but not centered. The formula has no intercept, "
            "so it needs columns with a mean of 0.",
        ),
        Mistake(
            "no penalty",
            lambda X, y, lam: ridge(standardized(X), y, 0),
            "These are the least-squares slopes, the same for every `lam`. Where does the penalty "
            "enter?",
        ),
    ],
    steps=[
        Step("the standardized predictors", lambda X, y, lam: standardized(X)),
        Step(
            "the penalized matrix",
            lambda X, y, lam: standardized(X).T @ standardized(X) + lam * np.eye(X.shape[1]),
        ),
        Step(
            "the products of the predictors with the response",
            lambda X, y, lam: standardized(X).T @ y,
        ),
    ],
    hints=[
        "Build Z first. The formula is then a system of p linear equations.",
        "`X.mean(axis=0)` gives the column means, `np.eye(p)` is I, and `@` multiplies matrices.",
        "Form the matrix in the parentheses and the vector to its right. Pass both to "
        "`np.linalg.solve`.",
    ],
    otherwise="With `lam=0` you should get least squares. Do not multiply `lam` by n.",
)


def lasso_knots(X: Any, y: pd.Series) -> tuple[Array, Array]:
    """The exact path: each penalty at which it bends, falling, and the slopes there."""
    X = np.asarray(X)
    alphas, _, slopes = lars_path(X - X.mean(axis=0), (y - y.mean()).to_numpy(), method="lasso")
    return 2 * len(y) * alphas, slopes


def lasso_problems(rng: np.random.Generator) -> Calls:
    """The last two penalties lie just either side of a bend, so that a small error in them shows.

    They are far enough from it that no solver's tolerance changes who survives.
    """
    for n, p in [(30, 6), (45, 8), (150, 7)]:
        X, y = wine_sample(rng, n, p)
        knots, _ = lasso_knots(standardized(X), y)
        widest = 1 + np.argmax(knots[1:5] / knots[2:6])
        yield X, y, float(f"{np.sqrt(knots[widest] * knots[widest + 1]):.3g}")
    X, y = drawn_until(bends_are_apart, lambda: wine_sample(rng, 12, 4))
    bend = lasso_knots(standardized(X), y)[0][1]
    yield from ((X, across_zero(y), float(f"{factor * bend:.4g}")) for factor in (1.03, 0.97))


def bends_are_apart(sample: tuple[pd.DataFrame, pd.Series]) -> bool:
    knots, slopes = lasso_knots(standardized(sample[0]), sample[1])
    return knots[0] > 1.3 * knots[1] > 1.7 * knots[2] and np.sort(np.abs(slopes[:, 2]))[-2] > 0.05


def lasso_slopes(Z: Any, y: pd.Series, lam: float) -> Array:
    knots, path = lasso_knots(Z, y)
    return np.array([np.interp(lam, knots[::-1], row[::-1]) for row in path])


def survivors(
    X: pd.DataFrame, y: pd.Series, lam: float, scale: Method = standardized, positive: bool = False
) -> set[str]:
    slopes = lasso_slopes(scale(X), y, lam)
    return set(X.columns[(slopes if positive else np.abs(slopes)) > 1e-12])


LASSO_SURVIVORS = Exercise(
    id="lasso_survivors",
    points=2,
    optional=True,
    calls=lasso_problems,
    edge_cases=[
        edge.nested_names() & edge.small_units("X"),
        edge.small_units("y", "lam", by=1000),
        edge.given(lam=1e9),
        edge.more_columns("X", response="y")
        & edge.repeated_rows("X", "y")
        & edge.many_rows("X", "y"),
    ],
    right=[Right(survivors, "This is a selected list, so lesson 10's warnings apply to it.")],
    mistakes=[
        Mistake(
            "lambda passed as alpha",
            lambda X, y, lam: survivors(X, y, 2 * len(y) * lam),
            "Little or nothing survives, as happens with `Lasso(alpha=lam)`. `Lasso` divides the "
            "SSE by a factor, so the same number is a far stronger penalty there. If you did "
            "convert it, check your parentheses.",
        ),
        Mistake(
            "factor of 2 missed",
            lambda X, y, lam: survivors(X, y, 2 * lam),
            "Your penalty is twice as strong as it should be. Compare the two objectives again: "
            "what exactly does `Lasso` divide the SSE by?",
            share=0.5,
        ),
        Mistake(
            "not standardized",
            partial(survivors, scale=np.asarray),
            "These survive on the raw columns, where a predictor with large values needs only a "
            "small slope and so escapes the penalty. Standardize first.",
        ),
        Mistake(
            "negative slopes dropped",
            partial(survivors, positive=True),
            "You kept only the positive slopes. A negative slope has survived too.",
            share=0.5,
        ),
        Mistake(
            "the lesson's n",
            lambda X, y, lam: survivors(X, y, lam * len(y) / 60),
            "Your conversion seems to use the 60 rows of the lesson's example. Take n from the "
            "data that is passed in.",
            share=0.5,
        ),
        Mistake(
            "the dropped columns",
            lambda X, y, lam: set(X.columns) - survivors(X, y, lam),
            "These are the columns whose slopes are zero. The survivors are the others.",
            share=0.5,
        ),
        Mistake(
            "penalty too weak",
            lambda X, y, lam: set(X.columns),
            "Every column survives, whatever `lam` is. Check that the model is a lasso, that its "
            "penalty is not divided down too far, and that you pick columns by their slopes.",
        ),
        Mistake(
            "divisor n - 1",
            partial(survivors, scale=partial(standardized, ddof=1)),
            "Your list is wrong only where a slope is close to zero. Do the SDs use divisor n, and "
            "not pandas' n - 1? And does every slope count that is not exactly zero?",
            share=0.5,
        ),
    ],
    steps=[
        Step("the standardized predictors", lambda X, y, lam: standardized(X)),
        Step("scikit-learn's alpha", lambda X, y, lam: lam / (2 * len(y))),
        Step("the lasso's slopes", lambda X, y, lam: lasso_slopes(standardized(X), y, lam)),
    ],
    hints=[
        "Three steps: standardize, convert the penalty to `Lasso`'s scale, and find the zeros.",
        "`StandardScaler().fit_transform(X)` standardizes. A fitted `Lasso` has `coef_`, in the "
        "order of the columns.",
        "Compare `coef_` with 0, and use the resulting True/False array to index `X.columns`.",
    ],
)


def path_problems(rng: np.random.Generator) -> Calls:
    for n, p, count in [(20, 3, 8), (30, 6, 7)]:
        X, y = wine_sample(rng, n, p)
        X, y = (across_zero(X), across_zero(y)) if p > 3 else (X, y)
        yield X, y, np.geomspace(rng.uniform(0.3, 1), 100 * n, count).round(2)


def path_drawings(slopes: Callable[[pd.DataFrame, pd.Series, float], Array]) -> list[Method]:
    """The figure of these slopes against each fair horizontal axis."""

    def drawn(X: pd.DataFrame, y: pd.Series, lams: Array, axis: Method) -> Any:
        path = np.array([slopes(X, y, lam) for lam in lams])
        curves = {name: (axis(lams), line) for name, line in zip(X, path.T, strict=True)}
        return figure(curves=curves, xlabel="λ lambda penalty alpha", ylabel="slope coefficient")

    return [partial(drawn, axis=axis) for axis in (np.asarray, np.log10, np.log, np.log2)]


PLOT_RIDGE_PATH = Exercise(
    id="plot_ridge_path",
    points=3,
    optional=True,
    calls=path_problems,
    edge_cases=[
        edge.repeated_rows("X", "y")
        & edge.small_units("X")
        & edge.wild_value("y")
        & edge.given("integers in `lams`", lams=np.array([1, 10, 1000, 100_000]))
        & edge.more_columns("X")
    ],
    never=[Unsorted("lams")],
    right=[
        Right(
            path_drawings(lambda X, y, lam: ridge(standardized(X), y, lam)),
            "Unlike the lasso's, these lines approach zero without ever stopping there.",
        )
    ],
    mistakes=[
        Mistake(
            "not standardized",
            path_drawings(ridge),
            "These are slopes of the raw columns. They are in different units, so they cannot be "
            "compared and are penalized unequally. Standardize first.",
        ),
        Mistake(
            "divisor n - 1",
            path_drawings(lambda X, y, lam: ridge(standardized(X, ddof=1), y, lam)),
            "The path is nearly right, but your SDs use the divisor n - 1, as pandas does by "
            "default. Use `StandardScaler`, or pass `ddof=0`.",
            share=0.5,
        ),
        Mistake(
            "lasso's scaling used",
            path_drawings(lambda X, y, lam: ridge(standardized(X), y, lam / (2 * len(y)))),
            "These slopes shrink too slowly: you rescaled the penalty as for `Lasso`. `Ridge` "
            "does not divide the SSE by anything.",
            share=0.5,
        ),
        Mistake(
            "penalty on another scale",
            path_drawings(lambda X, y, lam: ridge(standardized(X), y, lam * len(y))),
            "These slopes shrink too soon: the penalty is n times too strong, as when it is added "
            "to the mean squared error. Here it is added to the SSE.",
            share=0.5,
        ),
        Mistake(
            "lasso path",
            path_drawings(lambda X, y, lam: lasso_slopes(standardized(X), y, lam)),
            "These lines reach zero and stay there, so this is the lasso's path. Ridge penalizes "
            "the squares of the slopes.",
        ),
        Mistake(
            "slopes in other units",
            path_drawings(lambda X, y, lam: ridge(standardized(X), y / y.std(ddof=0), lam))
            + path_drawings(
                lambda X, y, lam: ridge(standardized(X), y, lam) / np.std(X.to_numpy(), axis=0)
            ),
            "The fits are right, but these slopes are in other units. Draw the change in `y`, in "
            "its own units, for one SD of each predictor.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the standardized predictors", lambda X, y, lams: standardized(X)),
        Step(
            "the slopes for each penalty",
            lambda X, y, lams: [ridge(standardized(X), y, lam) for lam in lams],
        ),
    ],
    hints=[
        "Fit once for each penalty, and collect the slopes in a table with a row per penalty.",
        "`Ridge(alpha=lam).fit(Z, y).coef_` is one row. Given a 2-D array, `ax.plot` draws a line "
        "for each column.",
        'Standardize, build the table, plot it against `lams`, and call `ax.set_xscale("log")`.',
    ],
    otherwise="Draw a line for each predictor, with the values of `lams` across and slopes up.",
)


def reported_penalties(rng: np.random.Generator) -> Calls:
    for n in (20, 45, 130):
        yield int(rng.integers(10, 60)), int(rng.integers(3, 30)), n
    yield round(rng.uniform(0.2, 0.9), 2), round(rng.uniform(1.1, 1.9), 2), 8


def settings(absolute: float, squared: float) -> tuple[float, float]:
    """`alpha` and `l1_ratio`, given alpha * l1_ratio and alpha * (1 - l1_ratio)."""
    return absolute + squared, 1 - squared / (absolute + squared)


ELASTIC_NET_SETTINGS = Exercise(
    id="elastic_net_settings",
    points=1,
    optional=True,
    calls=reported_penalties,
    edge_cases=[
        edge.given(lam2=0.0),
        *edge.any_units("lam1", "lam2", by=1e8),
        edge.given(lam1=1e-05, lam2=90.0),
        edge.given(n=3000000),
        edge.given(lam1=0.0),
    ],
    never=[Negative()],
    parts=("alpha", "l1 ratio"),
    right=[
        Right(
            lambda lam1, lam2, n: settings(0.5 * lam1 / n, lam2 / n),
            "So a fixed `alpha` stands for a larger penalty on the SSE when there are more rows.",
        )
    ],
    mistakes=[
        Mistake(
            "rows ignored",
            [
                lambda lam1, lam2, n: settings(lam1, lam2),
                lambda lam1, lam2, n: settings(lam1, 2 * lam2),
                lambda lam1, lam2, n: (lam1, lam2),
                lambda lam1, lam2, n: settings(lam1 / 2, lam2),
            ],
            "Your `alpha` does not depend on `n`. The two objectives weight the SSE differently, "
            "so first rescale one until their SSE terms match.",
        ),
        Mistake(
            "factor of 2 missed",
            [
                lambda lam1, lam2, n: settings(lam1 / (2 * n), lam2 / (2 * n)),
                lambda lam1, lam2, n: settings(lam1 / n, lam2 / n),
                lambda lam1, lam2, n: settings(lam1 / n, 2 * lam2 / n),
                lambda lam1, lam2, n: settings(lam1 / (2 * n), lam2 / (4 * n)),
            ],
            "A factor of 2 is astray. scikit-learn's objective has two of them: one under the "
            "SSE, and one under the squared penalty.",
            share=0.5,
        ),
        Mistake(
            "ratio of the raw penalties",
            lambda lam1, lam2, n: ((lam1 / 2 + lam2) / n, lam1 / (lam1 + lam2)),
            "`alpha` is right. `l1_ratio` is a share of `alpha`, so take it after you rescale the "
            "two penalties.",
            share=0.5,
        ),
        Mistake(
            "the squared penalty's share",
            lambda lam1, lam2, n: settings(lam2 / n, lam1 / (2 * n)),
            "`alpha` is right, but this ratio is the squared penalty's share of it. A ratio of 1 "
            "means the lasso.",
            share=0.5,
        ),
        Mistake(
            "ratio, not share",
            lambda lam1, lam2, n: ((lam1 / 2 + lam2) / n, lam1 / (2 * lam2)),
            "`alpha` is right, but this is one penalty over the other, which can exceed 1. "
            "`l1_ratio` is a share of their sum.",
            share=0.5,
        ),
        Mistake(
            "the two weights returned",
            [
                lambda lam1, lam2, n: (lam1 / (2 * n), lam2 / n),
                lambda lam1, lam2, n: (lam1 / (2 * n), lam2 / (2 * n)),
            ],
            "These are the two penalties, rescaled. `ElasticNet` takes a total strength, and then "
            "the absolute penalty's share of it.",
        ),
        Mistake(
            "multiplied by n",
            [
                lambda lam1, lam2, n: settings(2 * n * lam1, n * lam2),
                lambda lam1, lam2, n: settings(n * lam1 / 2, n * lam2),
                lambda lam1, lam2, n: settings(2 * n * lam1, 2 * n * lam2),
            ],
            "Your `alpha` grows with `n`. scikit-learn divides the SSE by the number of rows, so "
            "the penalties must shrink with it to keep the balance.",
        ),
    ],
    steps=[
        Step("the weight on the absolute slopes", lambda lam1, lam2, n: lam1 / (2 * n)),
        Step("the weight on the squared slopes", lambda lam1, lam2, n: lam2 / n),
    ],
    hints=[
        "Dividing an objective by a positive number does not move its minimum.",
        "Divide the first objective by 2n. Then match the factor in front of each penalty.",
        "You now know a times r, and a times (1 - r). Their sum gives a.",
    ],
    otherwise="With `lam2=0` you should get the lasso's `alpha` and an `l1_ratio` of 1.",
)


def tuning_problems(rng: np.random.Generator) -> Calls:
    """Each grid is short, for speed, and holds the penalties that two slips would choose."""
    fine = np.geomspace(1, 100, 12).round(2).tolist()

    def draw(n: int, p: int, slips: list[str]) -> tuple[Any, ...]:
        X, y = wine_sample(rng, n + 12, p)
        y = across_zero(y) if n > 12 else y
        parts = X[:n], y[:n], X[n:], y[n:]
        return *parts, [tuned(*parts, fine, slip=slip)[0] for slip in ["", *slips]]

    def slips_show(call: tuple[Any, ...]) -> bool:
        return call[-1][0] not in call[-1][1:]

    *parts, (best, *others) = drawn_until(slips_show, lambda: draw(12, 5, ["leak", "five folds"]))
    yield *parts, [best, *sorted({*others})]
    X, y, X_test, y_test, (best, *others) = drawn_until(
        slips_show, lambda: draw(24, 8, ["r2", "mae"])
    )
    y_test = y_test + 20 * (np.arange(len(y_test)) == 4)  # one wild row, which counts too
    yield X, y, X_test, y_test, [*sorted({*others}), best]


def tuned(
    table: pd.DataFrame,
    response: pd.Series,
    X_test: pd.DataFrame,
    y_test: pd.Series,
    lams: list[float],
    *,
    slip: str = "",
) -> tuple[float, float]:
    X, y = np.vstack([table, X_test]), np.concatenate([response, y_test])
    rows, test = np.split(np.arange(len(y)), [len(table)])

    def error(lam: float, train: Array, scored: Array) -> float:
        spread = 1 if slip == "raw" else X[rows if slip == "leak" else train].std(axis=0)
        predictions = ridge_predictions(X[train], y[train], X[scored], lam, spread)
        return float(np.mean(np.abs(y[scored] - predictions) ** (1 if slip == "mae" else 2)))

    def validation_error(lam: float) -> float:
        if slip == "test":
            return error(lam, rows, test)
        return sum(
            error(lam, np.delete(rows, fold), fold) / (y[fold].var() if slip == "r2" else 1)
            for fold in np.array_split(rows, 5 if slip == "five folds" else 4)
        )

    best = (max if slip == "worst" else min)(lams, key=validation_error)
    if slip == "training error":
        return best, error(best, rows, rows)
    if slip == "test r2":
        return best, 1 - error(best, rows, test) / y[test].var()
    return best, validation_error(best) / 4 if slip == "own score" else error(best, rows, test)


def winners_predictions(
    X: pd.DataFrame, y: pd.Series, X_test: pd.DataFrame, y_test: pd.Series, lams: list[float]
) -> Array:
    lam, _ = tuned(X, y, X_test, y_test, lams)
    return ridge_predictions(X.to_numpy(), y.to_numpy(), X_test.to_numpy(), lam)


def with_test_rows_rescaled(
    X: pd.DataFrame, y: pd.Series, X_test: pd.DataFrame, y_test: pd.Series, lams: list[float]
) -> tuple[float, float]:
    lam, _ = tuned(X, y, X_test, y_test, lams)
    predictions = y.mean() + standardized(X_test) @ ridge(standardized(X), y, lam)
    return lam, np.mean((y_test - predictions) ** 2)


TUNE_RIDGE = Exercise(
    id="tune_ridge",
    points=3,
    optional=True,
    calls=tuning_problems,
    edge_cases=[
        edge.given("four penalties", lams=lambda lams: [1e4, 1e3, 1e5, lams[-1]])
        & edge.wild_value("X_test"),
        edge.more_columns("X", "X_test")
        & edge.wild_value("y")
        & edge.repeated_rows("X_test", "y_test"),
    ],
    parts=("lambda lam alpha penalty", "mse error"),
    right=[Right(tuned, "The folds chose the penalty, and the test rows judged it once.")],
    mistakes=[
        Mistake(
            "tuned on the test rows",
            partial(tuned, slip="test"),
            "This is the penalty that does best on the test rows, so its test error flatters it. "
            "Choose by cross-validation within `X` and `y`.",
        ),
        Mistake(
            "search's own score",
            [
                partial(tuned, slip="own score"),
                lambda *given: np.multiply(tuned(*given, slip="own score"), [1, -1]),
            ],
            "The penalty is right, but the error is the score that chose it. Predict the test "
            "rows with the refitted winner.",
            share=0.5,
        ),
        Mistake(
            "not standardized",
            partial(tuned, slip="raw"),
            "This is ridge on the raw columns, where the penalty depends on their units. Put a "
            "scaler in front of it.",
        ),
        Mistake(
            "standardized before the folds",
            partial(tuned, slip="leak"),
            "You standardized all of `X` before splitting it, so each validation fold helped to "
            "set the scale. Search over a pipeline that holds the scaler.",
            share=0.5,
        ),
        Mistake(
            "chosen by R²",
            partial(tuned, slip="r2"),
            "This penalty has the best mean R², which is `GridSearchCV`'s default score. R² "
            "weights the folds differently from MSE. Set `scoring`.",
            share=0.5,
        ),
        Mistake(
            "R² for MSE",
            partial(tuned, slip="test r2"),
            "The penalty is right, but a model's `score` is R². Compute the MSE from its "
            "predictions.",
            share=0.5,
        ),
        Mistake(
            "negated MSE",
            lambda *given: np.multiply(tuned(*given), [1, -1]),
            "The penalty is right, but the MSE is negative. A search's `score` uses its "
            "`scoring`, which flips the sign.",
            share=0.5,
        ),
        Mistake(
            "worst penalty chosen",
            partial(tuned, slip="worst"),
            "This penalty has the highest validation MSE. scikit-learn's scores are negated "
            "errors, so check which end you take.",
        ),
        Mistake(
            "test rows scaled by themselves",
            with_test_rows_rescaled,
            "The penalty is right, but the test rows are standardized by their own means and SDs. "
            "The model learned on the scale of `X`, so new rows need that scale too.",
            share=0.5,
        ),
        Mistake(
            "training error",
            partial(tuned, slip="training error"),
            "The penalty is right, but this is its error on the rows that it was fitted to. "
            "Predict the test rows.",
            share=0.5,
        ),
        Mistake(
            "RMSE for MSE",
            lambda *given: np.power(tuned(*given), [1, 0.5]),
            "The penalty is right, but the second number is the root of the MSE.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the chosen penalty", lambda *given: tuned(*given)[0]),
        Step("the predictions for the test rows", winners_predictions),
    ],
    hints=[
        "The scaler and the ridge fit are one model. The test rows appear only in the last step.",
        'In `make_pipeline(StandardScaler(), Ridge())`, the penalty is named `"ridge__alpha"`.',
        "Fit a `GridSearchCV` with `cv` and `scoring` set. Read `best_params_`, then use its "
        "`predict` on the test rows.",
    ],
    otherwise="Use `KFold(4)` with no shuffling, and choose by MSE.",
)


def component_problems(rng: np.random.Generator) -> Calls:
    for n, p, count in [(20, 4, 2), (30, 6, 3), (25, 5, 1)]:
        yield *wine_sample(rng, n, p), count
    X, y = drawn_until(
        lambda sample: pcr(*sample, 4).min() < -0.01, lambda: wine_sample(rng, 16, 4)
    )
    yield across_zero(X), across_zero(y), 4  # every component, and a negative slope
    twin = X.iloc[:, 0] + rng.normal(0, 0.05 * X.iloc[:, 0].std(), len(X))
    yield X.iloc[:, :2].assign(twin=twin.round(5)), y, 3  # the last component is tiny


def on_components(Z: Array, y: pd.Series, count: int) -> Array:
    """The slopes of Z's columns, when only its first `count` directions are fitted."""
    u, d, vt = np.linalg.svd(Z - Z.mean(axis=0), full_matrices=False)
    return vt[:count].T @ (u[:, :count].T @ y.to_numpy() / d[:count])


def pcr(X: pd.DataFrame, y: pd.Series, count: int, power: int = -1) -> pd.Series:
    return on_components(standardized(X), y, count) * X.std(ddof=0) ** power


def component_slopes(X: pd.DataFrame, y: pd.Series, count: int) -> Array:
    """With the signs of scikit-learn's components, whose largest weights are positive."""
    weights = np.linalg.svd(standardized(X), full_matrices=False)[2][:count]
    signs = np.sign(weights[range(count), abs(weights).argmax(axis=1)])
    return signs * (weights @ on_components(standardized(X), y, count))


PCR_SLOPES = Exercise(
    id="pcr_slopes",
    points=3,
    optional=True,
    calls=component_problems,
    edge_cases=[
        edge.more_columns("X") & edge.small_units("y") & edge.repeated_rows("X", "y"),
        edge.small_units("X") & edge.wild_value("y"),
        edge.large_units("X") & edge.many_rows("X", "y"),
        (edge.wild_value("X") & edge.given(M=5)).of_call(1),
    ],
    right=[Right(pcr, "PCR is a linear model in the original columns, with restricted slopes.")],
    mistakes=[
        Mistake(
            "left in standard units",
            [partial(pcr, power=0), lambda X, y, M: on_components(standardized(X, 1), y, M)],
            "These are slopes per SD of each column. One step remains: how many SDs is one raw "
            "unit?",
            share=0.5,
        ),
        Mistake(
            "multiplied by the SD",
            partial(pcr, power=1),
            "You converted the units in the wrong direction. A column with a large SD should "
            "have a small slope per unit.",
            share=0.5,
        ),
        Mistake(
            "two different SDs",
            lambda X, y, M: pcr(X, y, M, power=0) / X.std(),
            "You standardized with the divisor n but converted back with n - 1, which is pandas' "
            "default. Use the same SDs both ways: the scaler keeps its own in `scale_`.",
            share=0.5,
        ),
        Mistake(
            "not standardized",
            lambda X, y, M: on_components(X.to_numpy(), y, M),
            "These components come from the raw columns, so the column with the largest numbers "
            "takes over the first one. Standardize before `PCA`.",
        ),
        Mistake(
            "slopes of the components",
            component_slopes,
            "These are the slopes of the `M` components. Each component is a weighted sum of the "
            "columns, so carry its slope back through its weights.",
        ),
        Mistake(
            "every component kept",
            lambda X, y, M: pcr(X, y, X.shape[1]),
            "These are the least-squares slopes, which you get when every component is kept. Where "
            "does `M` enter?",
        ),
        Mistake(
            "divided by the variance",
            partial(pcr, power=-2),
            "These are divided by each column's variance, so they are not per raw unit. What was "
            "each column divided by on the way in?",
            share=0.5,
        ),
        Mistake(
            "response standardized too",
            lambda X, y, M: pcr(X, y / y.std(ddof=0), M),
            "These are changes in SDs of `y`. The prediction should be in the response's own "
            "units.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the SDs of the predictors", lambda X, y, count: np.asarray(X).std(axis=0)),
        Step(
            "the slopes in standardized units",
            lambda X, y, count: on_components(standardized(X), y, count),
        ),
    ],
    hints=[
        "Every step is linear: raw columns to standardized ones, to components, to a prediction. "
        "Follow a change of one unit through all three.",
        "A fitted `PCA` has `components_`, with a row of weights for each component. A fitted "
        "`StandardScaler` has the SDs in `scale_`.",
        "Combine the regression's `coef_` with the weights to get a slope per standardized "
        "column. Then convert each from SDs to raw units.",
    ],
    otherwise="With every component kept, you should get the least-squares slopes.",
)

ITEMS = [
    RIDGE_SLOPES,
    Question(
        id="lasso_zero_meaning",
        answer="d",
        explanations={
            "a": "It is nearly a copy of a useful predictor, so it is related to the response too.",
            "b": "The lasso can give 0 to a real effect when a close relative does the same work.",
            "c": "The lasso runs no test. Whether a slope is 0 depends on the penalty you chose.",
            "d": "That is all a zero says. In another sample the two could trade places.",
        },
    ),
    PATH_CLAIMS,
    EXPECTED_ERROR,
    Question(
        id="ridge_training_error",
        answer="a",
        explanations={
            "a": "Least squares has the lowest training SSE by definition. Only rows that were "
            "not fitted can show whether the penalty helped.",
            "b": "They match only with no penalty, so this rule would always undo the shrinking.",
            "c": "It may, but far too strong a penalty would raise the training SSE too.",
            "d": "The training SSE rises with the penalty whatever the predictors' units are.",
        },
    ),
    PREDICT_QUALITY,
    OwnWords(
        id="why_bias_helps",
        model="Being right on average over many samples is little comfort when you have only "
        "one. With few rows or collinear predictors, least-squares slopes swing widely "
        "from sample to sample, because they follow the noise. Ridge pulls them toward "
        "zero, which makes them a little wrong on average and much steadier. Error on new "
        "rows includes both squared bias and variance, so it falls when the variance "
        "removed is the larger.",
        look_for=[
            "You say that the penalty lowers the variance from sample to sample.",
            "You weigh that against the bias, so that too much penalty does harm.",
            "You name a case where variance is high: few rows, many predictors, or collinear ones.",
        ],
    ),
    LASSO_SURVIVORS,
    PLOT_RIDGE_PATH,
    ELASTIC_NET_SETTINGS,
    TUNE_RIDGE,
    PCR_SLOPES,
]
