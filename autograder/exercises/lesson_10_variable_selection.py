"""Marking scheme of 10_variable_selection. Its searches do not use course_lib's."""

from collections.abc import Callable
from functools import partial
from math import comb, perm
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm

from autograder.exercises.forward_search import (
    EVERY_ROW,
    aic,
    bic,
    forward,
    four_fold_mse,
    misses,
    mse,
    regrets_a_step,
    with_a_stand_in,
)
from autograder.exercises.procedures.any_marker import ANY_MARKER
from autograder.exercises.selection_judgment import HEIGHT_AND_HDL, SEARCH_ENDS_WITH
from autograder.exercises.telling_calls import across_zero, drawn_until
from autograder.exercises.wine_samples import wine_sample
from autograder.scheme import (
    Array,
    Calls,
    Exercise,
    Method,
    Mistake,
    OwnWords,
    Question,
    Right,
    Step,
    Where,
    edge,
)

UNEQUAL_FOLDS = Where(lambda folds: np.ptp(np.bincount(folds)) > 0)


def sizes_of_searches(rng: np.random.Generator) -> Calls:
    for low in (6, 11, 17):
        p = int(rng.integers(low, low + 5))
        yield p, int(rng.integers(3, p - 1))
    yield from ((5, 5), (int(rng.integers(25, 40)), 1))


def subsets_up_to(p: int, size: int) -> int:
    return 2**p - sum(comb(p, larger) for larger in range(size + 1, p + 1))


def forward_fits(p: int, size: int) -> int:
    return 1 + size * p - comb(size, 2)


SEARCH_COSTS = Exercise(
    id="search_costs",
    points=1,
    optional=True,
    calls=sizes_of_searches,
    edge_cases=[
        edge.given(p=6, max_size=0),
        edge.given(p=1, max_size=1),
        edge.given(p=20, max_size=12),
        edge.given(p=500, max_size=2),
    ],
    never=[Where(lambda p, max_size: max_size > p)],
    parts=("best subset exhaustive", "forward"),
    right=[
        Right(
            lambda p, size: (subsets_up_to(p, size), forward_fits(p, size)),
            "With no limit on size, one count doubles with each candidate. The other grows only "
            "as the square of their number.",
        )
    ],
    mistakes=[
        Mistake(
            "empty model not counted",
            [
                lambda p, size: (subsets_up_to(p, size) - 1, forward_fits(p, size) - 1),
                lambda p, size: (subsets_up_to(p, size), forward_fits(p, size) - 1),
                lambda p, size: (subsets_up_to(p, size) - 1, forward_fits(p, size)),
            ],
            "A count is short by one. Both searches also fit the model with no predictors.",
            share=0.5,
        ),
        Mistake(
            "wrong sizes counted",
            [
                lambda p, size: (2**p, forward_fits(p, size)),
                lambda p, size: (2**p, forward_fits(p, p)),
                lambda p, size: (comb(p, size), forward_fits(p, size)),
                lambda p, size: (subsets_up_to(p, size - 1), forward_fits(p, size)),
                lambda p, size: (2**size, forward_fits(p, size)),
                lambda p, size: (comb(p, size) + 1, forward_fits(p, size)),
                lambda p, size: (2**p - 1, forward_fits(p, size)),
            ],
            "The first count covers the wrong sizes. Best subset fits every size from 0 up to and "
            "including `max_size`, and none above it.",
        ),
        Mistake(
            "forward tries miscounted",
            [
                lambda p, size: (subsets_up_to(p, size), 1 + size),
                lambda p, size: (subsets_up_to(p, size), 1 + size * p),
                lambda p, size: (subsets_up_to(p, size), size * p),
            ],
            "The second count has the same number of fits at every step. Each step fits a model "
            "for every candidate that is still out. How many are out at step 2?",
        ),
        Mistake(
            "forward steps miscounted",
            [
                lambda p, size: (subsets_up_to(p, size), forward_fits(p, size + 1)),
                lambda p, size: (subsets_up_to(p, size), forward_fits(p, size - 1)),
                lambda p, size: (subsets_up_to(p, size), forward_fits(p - 1, size)),
                lambda p, size: (subsets_up_to(p, size), forward_fits(p, p)),
                lambda p, size: (subsets_up_to(p, size), forward_fits(size, size)),
            ],
            "The first count is right. Forward search takes exactly `max_size` steps, and its "
            "first step tries all `p` candidates. Check both ends of your `range`.",
            share=0.5,
        ),
        Mistake(
            "orders counted",
            lambda p, size: (sum(perm(p, k) for k in range(size + 1)), forward_fits(p, size)),
            "The first count takes the same predictors in another order for another model. A "
            "subset has no order.",
        ),
        Mistake(
            "forward tries multiplied",
            [
                lambda p, size: (subsets_up_to(p, size), perm(p, size)),
                lambda p, size: (subsets_up_to(p, size), 1 + perm(p, size)),
            ],
            "The second count is of all the paths that forward search could take. It follows only "
            "one, since each step keeps a single winner.",
        ),
    ],
    steps=[
        Step(
            "the number of subsets of each size",
            lambda p, size: [comb(p, k) for k in range(size + 1)],
        ),
        Step("the number of fits at each forward step", lambda p, size: p - np.arange(size)),
    ],
    hints=[
        "Best subset fits every subset of size 0, then of size 1, and so on. A forward step fits "
        "one model for each candidate that is not yet in.",
        "`comb(p, size)` counts the subsets of one size. Remember that `range` stops one short.",
        "Each count is a sum: one over the sizes, and one over the steps plus the starting model.",
    ],
    otherwise="Try the worked example: 4 candidates, and at most 2 in a model.",
)


def started_searches(rng: np.random.Generator) -> Calls:
    """The winner is the first column, then the last, then one in between."""
    for n, p, size, place in [(30, 6, 1, 0), (40, 7, 2, -1), (45, 8, 3, 3)]:
        X, y = wine_sample(rng, n, p, "flavanoids")
        kept = X.corrwith(y).abs().nlargest(size).index.tolist()
        winner = X.columns.get_loc(sse_with(X, y, kept).idxmin())
        yield X[np.roll(X.columns, place - winner)], y, kept

    def draw() -> tuple[pd.DataFrame, pd.Series, list[str]]:
        X, y = wine_sample(rng, 20, 8, "flavanoids")
        return across_zero(X), across_zero(y), X.columns[:3].tolist()

    yield drawn_until(lambda call: by_residuals(*call)[0] != sse_with(*call).idxmin(), draw)


def by_residuals(X: pd.DataFrame, y: pd.Series, kept: list[str]) -> tuple[Any, float]:
    """The column that is most correlated with the present model's residuals, and its SSE."""
    residuals = y - sm.OLS(y.to_numpy(), sm.add_constant(X[kept].to_numpy())).fit().fittedvalues
    name = X.drop(columns=kept).corrwith(residuals).abs().idxmax()
    return name, sse_with(X[[*kept, name]], y, kept)[name]


def sse_with(X: pd.DataFrame, y: pd.Series, kept: list[str], intercept: bool = True) -> pd.Series:
    """The SSE of the model with `kept` and each other column in turn."""
    base = np.column_stack([np.ones((len(y), int(intercept))), X[kept]])
    others = X.columns.drop(kept)
    fits = [sm.OLS(y.to_numpy(), np.column_stack([base, X[name]])).fit() for name in others]
    return pd.Series([fit.ssr for fit in fits], others)


def smallest(sse: pd.Series) -> tuple[Any, float]:
    return sse.idxmin(), sse.min()


def most_correlated(X: pd.DataFrame, y: pd.Series, kept: list[str]) -> tuple[Any, float]:
    name = X.drop(columns=kept).corrwith(y).abs().idxmax()
    return name, sse_with(X, y, kept)[name]


def residuals_refitted(X: pd.DataFrame, y: pd.Series, kept: list[str]) -> tuple[Any, float]:
    """Each candidate is fitted to the present model's residuals, whose slopes stay as they are."""
    residuals = pd.Series(misses(X[kept].to_numpy(), y.to_numpy()))
    return smallest(sse_with(X.drop(columns=kept), residuals, []))


def scored_by(score: Method, X: pd.DataFrame, y: pd.Series, kept: list[str]) -> tuple[Any, float]:
    """The right column. `score` takes its SSE, the SSE before it, and the degrees of freedom."""
    name, sse = smallest(sse_with(X, y, kept))
    return name, score(sse, len(y) * mse(X[kept].to_numpy(), y.to_numpy()), len(y) - len(kept) - 2)


def with_a_growing_list(X: pd.DataFrame, y: pd.Series, kept: list[str]) -> tuple[Any, float]:
    return X.columns.drop(kept)[-1], len(y) * mse(X.to_numpy(), y.to_numpy())


FORWARD_STEP = Exercise(
    id="forward_step",
    points=2,
    optional=True,
    calls=started_searches,
    edge_cases=[
        (edge.nested_names() & edge.small_units("y")).of_call(1),
        edge.wild_value("y") & edge.repeated_rows("X", "y") & edge.some_zeros("y"),
        edge.given("one column left", kept=lambda X: list(X.columns[:0:-1]))
        & edge.many_rows("X", "y"),
        edge.more_columns("X", count=6, response="y"),
    ],
    parts=("name column", "sse"),
    right=[
        Right(
            lambda X, y, kept: smallest(sse_with(X, y, kept)),
            "A column is judged by what it adds to those already in, so the best next step "
            "depends on the steps before it.",
        )
    ],
    mistakes=[
        Mistake(
            "columns judged alone",
            [lambda X, y, kept: smallest(sse_with(X.drop(columns=kept), y, [])), most_correlated],
            "This picks the column that does best on its own. It may only repeat what the model "
            "already knows. Are the columns of `kept` in every fit that you compare?",
        ),
        Mistake(
            "no intercept",
            lambda X, y, kept: smallest(sse_with(X, y, kept, intercept=False)),
            "These fits have no intercept. `sm.OLS` and `np.linalg.lstsq` do not add one.",
        ),
        Mistake(
            "MSE for SSE",
            lambda X, y, kept: smallest(sse_with(X, y, kept) / len(y)),
            "The column is right, but the number is a mean squared error. Return the sum.",
            share=0.5,
        ),
        Mistake(
            "tried columns stay in",
            with_a_growing_list,
            "Each column that you try stays in the model, so the last always wins. Every fit "
            "should hold `kept` and exactly one more column.",
        ),
        Mistake(
            "explained sum of squares",
            lambda X, y, kept: smallest(len(y) * y.var(ddof=0) - sse_with(X, y, kept)),
            "In statsmodels, `ess` is the explained sum of squares, so this picks the worst "
            "column. The SSE is `ssr`.",
        ),
        Mistake(
            "chosen by the residuals",
            by_residuals,
            "This takes the column that is most correlated with the residuals. It need not lower "
            "the SSE most, since the other slopes change when a column joins. Fit each model in "
            "full.",
            share=0.5,
        ),
        Mistake(
            "earlier slopes held fixed",
            residuals_refitted,
            "This fits each candidate to the residuals of the present model, so the slopes of "
            "`kept` cannot adjust. Fit the response to all the columns together.",
        ),
        Mistake(
            "another score for SSE",
            [
                partial(scored_by, score)
                for score in (
                    lambda sse, before, df: before - sse,
                    lambda sse, before, df: sse / df,
                    lambda sse, before, df: np.sqrt(sse / df),
                    lambda sse, before, df: before,
                )
            ],
            "The column is right, but the number is not the SSE of the model that holds it and "
            "`kept`.",
            share=0.5,
        ),
        Mistake(
            "largest SSE",
            lambda X, y, kept: ((sse := sse_with(X, y, kept)).idxmax(), sse.max()),
            "This is the candidate with the largest SSE, which helps least.",
        ),
    ],
    steps=[
        Step("the SSE with each candidate added", sse_with),
    ],
    hints=[
        "Loop over the columns that are not in `kept`, with one fit for each.",
        "`sm.OLS(y, sm.add_constant(...)).fit().ssr` is a fit's SSE. `kept + [name]` is a new list "
        "and leaves `kept` as it was.",
        "Store each SSE in a dictionary under its column's name. Then find the smallest entry.",
    ],
    otherwise="Return the column with the smallest SSE, and the SSE of that same fit.",
)


def split_tables(rng: np.random.Generator) -> Calls:
    for n, p in [(50, 5), (64, 6), (72, 5)]:
        X = pd.DataFrame(rng.normal(size=(n, p)).round(2)).add_prefix("x")
        choosing = rng.permutation(n) < n // 2
        # Effects are weaker in the testing rows, which keeps their p-values away from 0.
        signal = X.sample(2, axis=1, random_state=rng).sum(axis=1) * np.where(choosing, 1.2, 0.15)
        y, labels = (
            ((3 if p == 5 else -1) + signal + rng.normal(size=n)).round(2),
            rng.permutation(n) + 100,
        )
        yield X.set_axis(labels), y.set_axis(labels), choosing


def p_values(X: pd.DataFrame, y: pd.Series, choose: Any, test: Any, slip: str = "") -> pd.Series:
    kept = forward(X.loc[choose], y.loc[choose], aic if slip == "AIC" else bic)
    columns = X.loc[test].iloc[:, kept]
    design = columns if slip == "no intercept" else sm.add_constant(columns)
    found = sm.OLS(y.loc[test], design).fit().pvalues
    return found if slip == "intercept kept" else found[columns.columns]


def all_tested(X: pd.DataFrame, y: pd.Series, choosing: Array) -> pd.Series:
    return sm.OLS(y[~choosing], sm.add_constant(X[~choosing])).fit().pvalues[X.columns]


def chosen_names(X: pd.DataFrame, y: pd.Series, choosing: Array) -> pd.Index:
    return X.columns[forward(X[choosing], y[choosing])]


def tested_singly(X: pd.DataFrame, y: pd.Series, choosing: Array) -> pd.Series:
    return pd.concat([all_tested(X[[name]], y, choosing) for name in chosen_names(X, y, choosing)])


SPLIT_P_VALUES = Exercise(
    id="split_p_values",
    points=2,
    optional=True,
    calls=split_tables,
    edge_cases=[
        edge.small_units("y") & edge.repeated_rows("X", "y", "choosing"),
        edge.given(
            "one extreme value in `y`",
            y=lambda y, choosing: y + 90 * (np.arange(len(y)) == choosing.argmin()),
        ),
        edge.many_rows("X", "y", "choosing", count=300),
        edge.given(
            "150 rows, of which a third choose",
            X=pd.DataFrame({"x0": np.arange(150) * 7 % 11 / 2}),
            y=pd.Series(np.arange(150) * 5 % 13 / 2),
            choosing=np.arange(150) % 3 == 0,
        )
        & edge.more_columns("X", count=9, response="y"),
    ],
    right=[
        Right(
            lambda X, y, choosing: p_values(X, y, choosing, ~choosing),
            "The testing rows had no say in the choice, so for them the model was fixed in "
            "advance. Split only once: trying splits until one pleases you is another search.",
        )
    ],
    mistakes=[
        Mistake(
            "tested on the choosing rows",
            [
                lambda X, y, choosing: p_values(X, y, choosing, choosing),
                lambda X, y, choosing: p_values(X, y, choosing, EVERY_ROW),
            ],
            "Your final fit includes the rows that chose the predictors, so its p-values are too "
            "small. Which rows had no part in the search?",
        ),
        Mistake(
            "chosen on all rows",
            lambda X, y, choosing: p_values(X, y, EVERY_ROW, ~choosing),
            "Your search saw every row, so the testing rows helped to choose the predictors that "
            "they then test. Give the search its own rows only.",
        ),
        Mistake(
            "no intercept",
            lambda X, y, choosing: p_values(X, y, choosing, ~choosing, "no intercept"),
            "The split is right, but the final fit has no intercept. `sm.OLS` does not add one.",
            share=0.5,
        ),
        Mistake(
            "intercept's p-value kept",
            lambda X, y, choosing: p_values(X, y, choosing, ~choosing, "intercept kept"),
            "The method is right. Leave the intercept's p-value out of your result.",
            share=0.5,
        ),
        Mistake(
            "AIC for BIC",
            lambda X, y, choosing: p_values(X, y, choosing, ~choosing, "AIC"),
            "The split is right, but your search used AIC, as the opening one did. Use BIC here.",
            share=0.5,
        ),
        Mistake(
            "unchosen predictors in the test",
            [all_tested, lambda *given: all_tested(*given)[chosen_names(*given)]],
            "Your final fit holds every column of `X`. A p-value depends on what else is in the "
            "model, so fit only the predictors that the search chose.",
        ),
        Mistake(
            "predictors tested singly",
            tested_singly,
            "Each p-value comes from a fit with that predictor alone. Test them in one model, so "
            "that each holds the others fixed.",
        ),
    ],
    steps=[
        Step("the responses of the choosing rows", lambda X, y, choosing: np.asarray(y[choosing])),
        Step("the responses of the testing rows", lambda X, y, choosing: np.asarray(y[~choosing])),
    ],
    hints=[
        "There are two jobs, choosing and testing, and no row may take part in both.",
        "`X[choosing]` selects one part and `X[~choosing]` the other. The lesson's first fit shows "
        "how to get from `stepwise` to p-values.",
        "Search the first part for a list of names. Fit `sm.OLS` to those columns of the second "
        "part, with a constant. Select the names from its `pvalues`.",
    ],
    otherwise="Search forward, by BIC, on the rows where `choosing` is `True`.",
)


def wide_tables(rng: np.random.Generator) -> Calls:
    """The columns' scales differ. The last column, and then the first, is a strong one."""
    for n, p, keep, n_folds, strong in [
        (24, 25, 3, 4, -1),
        (30, 20, 2, 5, 0),
        (27, 30, 4, 3, None),
    ]:
        X = rng.normal(size=(n, p))
        y = rng.normal(5, 2, n) if strong is None else rng.normal(-3 * X[:, strong], 2)
        X = (X + rng.normal(0, 2, p)) * rng.choice([1, 3, 10], p)
        yield X.round(1), y.round(2), keep, rng.permutation(n) % n_folds


def fold_mses(
    X: Array,
    y: Array,
    keep: int,
    folds: Array,
    *,
    leak: bool = False,
    signed: bool = False,
    weakest: bool = False,
    score_training: bool = False,
    by_validation: bool = False,
    spread: Method = lambda X: X.std(axis=0),
    error: Method = mse,
) -> Array:
    errors = []
    for train in (folds != fold for fold in set(folds)):
        rows = EVERY_ROW if leak else ~train if by_validation else train
        strength = (X[rows] - X[rows].mean(axis=0)).T @ y[rows] / spread(X[rows])
        ranked = np.argsort(-strength if signed else -(strength**2))
        top = ranked[-keep:] if weakest else ranked[:keep]
        errors.append(error(X[:, top], y, train, train if score_training else ~train))
    return np.array(errors)


def screened(*given: Any, **slip: Any) -> float:
    return float(fold_mses(*given, **slip).mean())


def mse_through_origin(X: Array, y: Array, train: Array, scored: Array) -> float:
    return float(np.mean((y[scored] - X[scored] @ np.linalg.lstsq(X[train], y[train])[0]) ** 2))


SCREENED_CV_MSE = Exercise(
    id="screened_cv_mse",
    points=3,
    calls=wide_tables,
    edge_cases=[
        edge.small_units("y") & edge.given(keep=1),
        edge.wild_value("y")
        & edge.given(
            "folds that are numbered 1, 3, 5 and so on", folds=lambda folds: 2 * folds + 1
        ),
        edge.whole_numbers("y") & edge.small_units("X", by=1000) & edge.given(keep=8),
        edge.given("six folds", X=lambda X: X[:24], y=lambda y: y[:24], folds=np.arange(24) % 6),
        edge.more_columns("X", response="y"),
    ],
    never=[UNEQUAL_FOLDS],
    right=[Right(screened, "Each fold chose its own columns, without seeing its validation rows.")],
    mistakes=[
        Mistake(
            "screened before the folds",
            [partial(screened, leak=True), partial(screened, leak=True, signed=True)],
            "Your correlations use every row, so the validation rows helped to choose the columns. "
            "That leak makes noise look predictive. Which rows may the screening see?",
        ),
        Mistake(
            "signed correlation",
            partial(screened, signed=True),
            "There is no leak, but you rank by signed correlation. A correlation of -0.6 is as "
            "useful as one of 0.6.",
            share=0.5,
        ),
        Mistake(
            "training error",
            partial(screened, score_training=True),
            "This is the error on the rows that were fitted. Predict the fold that was held out.",
        ),
        Mistake(
            "weakest columns kept",
            partial(screened, weakest=True),
            "There is no leak, but you keep the weakest columns. `np.argsort` puts the smallest "
            "first.",
            share=0.5,
        ),
        Mistake(
            "screened on the validation rows",
            partial(screened, by_validation=True),
            "The columns are ranked on the fold that then scores them, which flatters them badly. "
            "Which rows may the screening see?",
        ),
        Mistake(
            "ranked by a measure with units",
            [
                partial(screened, spread=lambda X: 1),
                partial(screened, spread=lambda X: X.var(axis=0)),
            ],
            "There is no leak, but you rank by a covariance or a slope, which depends on a "
            "column's units. A correlation does not.",
            share=0.5,
        ),
        Mistake(
            "no intercept",
            partial(screened, error=mse_through_origin),
            "The screening is right, but the fits have no intercept. `sm.OLS` and "
            "`np.linalg.lstsq` do not add one.",
            share=0.5,
        ),
        Mistake(
            "fitted to the validation rows",
            [
                partial(screened, error=lambda X, y, train, held: mse(X, y, EVERY_ROW, held)),
                partial(screened, error=lambda X, y, train, held: mse(X, y, held, held)),
            ],
            "The screening is right, but the least-squares fit has seen the fold that scores it. "
            "That fold is only for predicting.",
        ),
        Mistake(
            "not the mean of the MSEs",
            [
                lambda *given: fold_mses(*given).sum(),
                lambda *given: np.sqrt(fold_mses(*given)).mean(),
                lambda *given: np.sqrt(screened(*given)),
                lambda X, y, keep, folds: screened(X, y, keep, folds) * len(y) / len(set(folds)),
            ],
            "The predictions are right, but this is a sum or a root of their squared errors. "
            "Return the mean of the folds' MSEs.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the responses held out in each fold",
            lambda X, y, keep, folds: [y[folds == fold] for fold in np.unique(folds)],
        ),
        Step("the MSE of each fold", fold_mses),
    ],
    hints=[
        "Screening is part of fitting. While a fold is held out, neither may use its rows.",
        "`np.corrcoef(column, response)[0, 1]` is one correlation. `np.argsort` gives positions "
        "from the smallest value to the largest.",
        "For each fold: split the rows, rank the columns on the training part, fit on the top "
        "ones, and predict the held-out part from those same columns.",
    ],
    otherwise="Check that you keep the strongest columns, and that the fit has an intercept.",
)


def resampled_wines(rng: np.random.Generator) -> Calls:
    for n, p, count in [(40, 5, 5), (50, 6, 4)]:
        X, y = wine_sample(rng, n, p, "proline")
        yield X, across_zero(y) if p > 5 else y, rng.integers(n, size=(count, n))
    X, y = drawn_until(lambda sample: regrets_a_step(*sample), lambda: with_a_stand_in(rng, 30))
    yield X, y, np.array([rng.permutation(30), rng.integers(30, size=30)])

    def is_once_empty(call: tuple[Any, ...]) -> bool:
        return sum(not forward(X.iloc[rows], call[1].iloc[rows]) for rows in call[2]) == 1

    yield drawn_until(
        is_once_empty,
        lambda: (X, pd.Series(rng.normal(size=30).round(2)), rng.integers(30, size=(3, 30))),
    )


def shares(
    X: pd.DataFrame, y: pd.Series, resamples: Any, score: Callable[[Array, Array], float] = bic
) -> pd.Series:
    values, response = X.to_numpy(), y.to_numpy()
    kept = [j for rows in resamples for j in forward(values[rows], response[rows], score)]
    return pd.Series(np.bincount(kept, minlength=X.shape[1]) / len(resamples), X.columns)


def shares_with_y_in_place(X: pd.DataFrame, y: pd.Series, resamples: Array) -> pd.Series:
    return sum(shares(X.iloc[rows], y, [EVERY_ROW]) for rows in resamples) / len(resamples)


def counts_over(total: Method, X: pd.DataFrame, y: pd.Series, resamples: Array) -> pd.Series:
    counts = shares(X, y, resamples) * len(resamples)
    return counts / total(counts, resamples)


SELECTION_SHARES = Exercise(
    id="selection_shares",
    points=2,
    optional=True,
    calls=resampled_wines,
    edge_cases=[
        edge.more_columns("X", count=6, response="y")
        & edge.small_units("y")
        & edge.few_rows(1, "resamples"),
        edge.wild_value("y")
        & edge.repeated_rows("resamples")
        & edge.many_rows("resamples", count=12),
    ],
    right=[
        Right(
            shares,
            "A share describes the search. It is not the probability that a predictor matters.",
        )
    ],
    mistakes=[
        Mistake(
            "counts, not shares",
            lambda X, y, resamples: shares(X, y, resamples) * len(resamples),
            "These are counts of resamples. Turn them into shares between 0 and 1.",
            share=0.5,
        ),
        Mistake(
            "unchosen columns left out",
            lambda X, y, resamples: shares(X, y, resamples).loc[lambda share: share > 0],
            "Columns that were never chosen are missing. Give each of them a share of 0.",
            share=0.5,
        ),
        Mistake(
            "resamples not used",
            lambda X, y, resamples: shares(X, y, [EVERY_ROW]),
            "Every share is 0 or 1, as if each search ran on the original table. Each search "
            "should get the rows of one resample.",
        ),
        Mistake(
            "AIC for BIC",
            partial(shares, score=aic),
            "These searches used AIC, which keeps more predictors. The exercise asks for BIC.",
            share=0.5,
        ),
        Mistake(
            "divided by the wrong total",
            [
                partial(counts_over, total)
                for total in (
                    lambda counts, resamples: counts.sum(),
                    lambda counts, resamples: resamples.shape[1],
                    lambda counts, resamples: len(resamples) / 100,
                )
            ],
            "The counts are right, but not their divisor. A column that every resample chose "
            "should have a share of 1.",
            share=0.5,
        ),
        Mistake(
            "repeats removed",
            lambda X, y, resamples: shares(X, y, [np.unique(rows) for rows in resamples]),
            "Each search sees a drawn row only once, as happens with a mask or `isin`. A bootstrap "
            "resample keeps its repeats.",
        ),
        Mistake(
            "responses not resampled",
            shares_with_y_in_place,
            "The rows of `X` are resampled but not those of `y`, so each row gets another row's "
            "response.",
        ),
    ],
    steps=[
        Step(
            "the number of times that each predictor is chosen",
            lambda X, y, resamples: shares(X, y, resamples) * len(resamples),
        ),
    ],
    hints=[
        "Repeat the whole search on each resample, and keep a tally for each column.",
        "`X.iloc[rows]` takes rows by position, with repeats. Take the same rows of `y`.",
        "Start from `pd.Series(0, index=X.columns)`. Add 1 at the chosen names after each search, "
        "and divide at the end.",
    ],
    otherwise="Take the same rows of `X` and `y`, and divide by the number of resamples.",
)


def folded_wines(rng: np.random.Generator) -> Calls:
    for n, p, n_folds in [(60, 4, 3), (72, 4, 2)]:
        X, y = wine_sample(rng, n, p, "proline")
        yield X, across_zero(y) if n_folds == 2 else y, rng.permutation(n) % n_folds
    folds = np.arange(48) % 2
    X, y = drawn_until(
        lambda sample: regrets_a_step(sample[0][folds == 0], sample[1][folds == 0], four_fold_mse),
        lambda: with_a_stand_in(rng, 48),
    )
    yield X, y, folds


def nested_by_fold(
    table: pd.DataFrame,
    response: pd.Series,
    folds: Array,
    leak: bool = False,
    fit_to: str = "rest",
    criterion: Method = four_fold_mse,
    inner: Method = four_fold_mse,
) -> Array:
    X, y = table.to_numpy(), response.to_numpy()
    once = forward(X, y, four_fold_mse) if leak else []
    scores = []
    for train in (folds != fold for fold in set(folds)):
        rows = EVERY_ROW if leak else train
        kept = X[:, once if leak else forward(X[train], y[train], criterion)]
        outer = mse(kept, y, {"rest": train, "fold": ~train, "all": EVERY_ROW}[fit_to], ~train)
        scores.append([inner(kept[rows], y[rows]), outer])
    return np.array(scores)


def nested(*given: Any, **slip: Any) -> Array:
    return nested_by_fold(*given, **slip).mean(axis=0)


def with_another_inner(inner: Method, X: pd.DataFrame, y: pd.Series, folds: Array) -> Array:
    """`inner` scores all the candidates on the training rows of one outer fold."""
    scores = [inner(X.to_numpy()[folds != it], y.to_numpy()[folds != it]) for it in set(folds)]
    return np.array([np.mean(scores), nested(X, y, folds)[1]])


INNER_AND_OUTER_MSE = Exercise(
    id="inner_and_outer_mse",
    points=3,
    optional=True,
    calls=folded_wines,
    edge_cases=[
        edge.more_columns("X", response="y")
        & edge.small_units("y")
        & edge.given(
            "folds that are numbered 1, 3, 5 and so on", folds=lambda folds: 2 * folds + 1
        ),
        edge.wild_value("y")
        & edge.given("four folds", folds=lambda folds: np.arange(len(folds)) % 4),
    ],
    never=[UNEQUAL_FOLDS],
    parts=("inner", "outer"),
    right=[Right(nested, "The inner score chose the model. Report the outer one.")],
    mistakes=[
        Mistake(
            "searched on all rows",
            partial(nested, leak=True),
            "Your search ran on every row, so the outer folds helped to choose the predictors. "
            "It must start afresh in each outer fold, without that fold's rows.",
        ),
        Mistake(
            "fitted to the outer fold",
            [partial(nested, fit_to="fold"), partial(nested, fit_to="all")],
            "The inner MSE is right. But your final fit has seen the outer fold that scores it, "
            "which gives a training error. The outer fold is only for predicting.",
        ),
        Mistake(
            "order reversed",
            lambda X, y, folds: nested(X, y, folds)[::-1],
            "These are the right numbers in the wrong order. Return the inner MSE first.",
            share=0.5,
        ),
        Mistake(
            "training error as the inner MSE",
            partial(nested, inner=mse),
            "The outer MSE is right. The first number is the winner's error on the rows that it "
            "was fitted to, and not the cross-validated score that chose it.",
        ),
        Mistake(
            "inner MSE of another model",
            [
                partial(with_another_inner, four_fold_mse),
                partial(with_another_inner, lambda X, y: four_fold_mse(X[:, :0], y)),
            ],
            "The outer MSE is right. The inner one belongs to the model with no predictors, or "
            "with all of them. Which row of the search's table is the winner?",
            share=0.5,
        ),
        Mistake(
            "winner not used outside",
            lambda X, y, folds: (nested(X, y, folds)[0], nested(X, y, folds, criterion=mse)[1]),
            "The inner MSE is right. The outer one is that of a fit to every column, so it does "
            "not assess the search. Fit the winning predictors only.",
        ),
        Mistake(
            "root or sum for mean",
            [
                lambda *given: nested_by_fold(*given).sum(axis=0),
                lambda *given: np.sqrt(nested_by_fold(*given)).mean(axis=0),
            ],
            "Each fold is handled well, but these are sums or roots of the folds' MSEs. Return "
            "their means.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the inner MSE of each fold", lambda *given: nested_by_fold(*given)[:, 0]),
        Step("the outer MSE of each fold", lambda *given: nested_by_fold(*given)[:, 1]),
    ],
    hints=[
        "Write only the outer loop. The search runs the inner one for you.",
        "In the table from `stepwise`, the row where `chosen` is `True` holds both the winning "
        "`predictors` and their `cv_mse`.",
        "For each fold: search the other rows, note the winner's score, fit `LinearRegression` "
        "to those rows, and predict the fold. Average the two lists at the end.",
    ],
    otherwise="Use `KFold(4)` with no shuffling, and take the `cv_mse` of the chosen row only.",
)

ITEMS = [
    SEARCH_ENDS_WITH,
    Question(
        id="p_value_after_search",
        answer="c",
        explanations={
            "a": "The search and the test read the same evidence, so they are one hurdle, not two.",
            "b": "BIC keeps fewer predictors, but it too keeps them for having small p-values.",
            "c": "Among 60 useless candidates, a few will look this good by chance, and the search "
            "finds them. The effects may be real, but these p-values cannot show it.",
            "d": "A candidate can be dropped because its effect is small for this sample, or "
            "because a correlated one took its place.",
        },
    ),
    ANY_MARKER,
    SCREENED_CV_MSE,
    Question(
        id="model_after_nesting",
        answer="b",
        explanations={
            "a": "That fold may just have had easy rows. Picking it is one more selection, and "
            "its model was fitted to only part of the data.",
            "b": "The outer loop assesses the procedure. You then apply that procedure to all the "
            "rows. With more rows to learn from, it will tend to do slightly better.",
            "c": "The model is right, but that score was minimized by the search. It is the "
            "falling curve in the figure.",
            "d": "Disagreement shows that the list is unstable. The outer error includes the "
            "cost of that instability, so it still stands.",
        },
    ),
    HEIGHT_AND_HDL,
    OwnWords(
        id="why_search_spoils",
        model="Choosing the 5 predictors was part of the fitting, and it used every row's "
        "response. Among 500 candidates, some match those rows by luck, and that luck is "
        "in the validation rows too. So the folds reward it and the error is too low, "
        "even for pure noise. She should repeat the choice inside each fold, on its "
        "training rows alone.",
        look_for=[
            "You say that the validation rows helped to choose the predictors.",
            "You say that the error comes out too low, because the winners were partly "
            "lucky on these rows.",
            "You move the selection inside the folds, or judge it on rows that took no part in it.",
        ],
    ),
    SEARCH_COSTS,
    FORWARD_STEP,
    SPLIT_P_VALUES,
    SELECTION_SHARES,
    INNER_AND_OUTER_MSE,
]
