"""Marking scheme of 05_cross_validation."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import mean_squared_error, r2_score
from sklearn.model_selection import KFold, train_test_split

from autograder.exercises.procedures.promised_mse import PROMISED_MSE
from autograder.scheme import (
    Array,
    Exercise,
    Gaps,
    Method,
    Mistake,
    Negative,
    OwnWords,
    Question,
    Referee,
    Right,
    Splits,
    Step,
    Value,
    edge,
)
from course_lib import load


def holdouts(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    """In the second, the model does worse than the baseline."""
    for n_train, n_val, mean, bias in ((20, 9, 20, 1), (14, 12, 20, 12), (31, 16, -5, 1)):
        y_val = rng.normal(mean + 3, 4, n_val).round(1)
        predicted = y_val + rng.normal(bias, 2, n_val)
        yield rng.normal(mean, 4, n_train).round(1), y_val, predicted.round(1)


def against_training_mean(y_train: Array, y_val: Array, predicted: Array) -> float:
    baseline = np.full(len(y_val), y_train.mean())
    return 1 - mean_squared_error(y_val, predicted) / mean_squared_error(y_val, baseline)


HOLDOUT_R_SQUARED = Exercise(
    id="holdout_r_squared",
    points=1,
    optional=True,
    calls=holdouts,
    edge_cases=[
        *edge.any_numbers("y_val", "y_train", "predicted"),
        edge.whole_numbers("y_train", "y_val"),
        edge.wild_value("y_train"),
        edge.wild_value("predicted"),
        edge.many_rows("y_train"),
        edge.many_rows("y_val", "predicted"),
        edge.few_rows(1, "y_val", "predicted"),
        edge.constant("y_val"),
        edge.given("perfect predictions", predicted=lambda y_val: y_val),
    ],
    right=[Right(against_training_mean, "Model and baseline both learned from the training rows.")],
    mistakes=[
        Mistake(
            "validation mean as baseline",
            lambda y_train, y_val, predicted: r2_score(y_val, predicted),
            "This is `r2_score`, whose baseline has seen the validation rows. Which mean would a "
            "forecaster have known?",
        ),
        Mistake(
            "baseline scored on training rows",
            [
                lambda train, val, predicted: 1 - mean_squared_error(val, predicted) / train.var(),
                lambda train, val, predicted: (
                    1 - sum((val - predicted) ** 2) / sum((train - train.mean()) ** 2)
                ),
            ],
            "Your baseline is scored on the training rows and your model on the validation rows. "
            "A fair contest scores both on the same rows.",
        ),
        Mistake(
            "squared correlation",
            lambda y_train, y_val, predicted: stats.pearsonr(y_val, predicted).statistic ** 2,
            "This is the squared correlation. It would not change if every prediction were 100 too "
            "high, so it is no measure of held-out error. Compare two MSEs.",
        ),
        Mistake(
            "share unexplained",
            lambda *data: 1 - against_training_mean(*data),
            "This is the ratio of the two errors, which is 0 for a perfect model. R² is 1 there.",
            share=0.5,
        ),
        Mistake(
            "negative value hidden",
            [
                lambda *call: max(against_training_mean(*call), 0),
                lambda *call: abs(against_training_mean(*call)),
            ],
            "On held-out rows, R² can be negative: the model then does worse than the baseline. "
            "Report it as it is.",
            share=0.5,
        ),
        Mistake(
            "not in squared units",
            [
                lambda *call: 1 - np.sqrt(1 - against_training_mean(*call)),
                lambda train, val, predicted: (
                    1 - np.mean(abs(val - predicted)) / np.mean(abs(val - train.mean()))
                ),
            ],
            "This compares two RMSEs or two MAEs. R² compares mean squared errors.",
            share=0.5,
        ),
        Mistake(
            "spread of the predictions",
            [
                lambda train, val, predicted: (
                    np.sum((predicted - train.mean()) ** 2) / np.sum((val - train.mean()) ** 2)
                ),
                lambda train, val, predicted: (
                    1 - np.sum((val - predicted) ** 2) / np.sum((predicted - train.mean()) ** 2)
                ),
            ],
            "This uses the distances of the predictions from the training mean. Both the model "
            "and the baseline should be scored by their misses of `y_val`.",
        ),
        Mistake(
            "a sum against a mean",
            [
                lambda train, val, predicted: (
                    1 - (1 - against_training_mean(train, val, predicted)) * len(val)
                ),
                lambda train, val, predicted: (
                    1 - (1 - against_training_mean(train, val, predicted)) / len(val)
                ),
                lambda train, val, predicted: (
                    1 - (1 - against_training_mean(train, val, predicted)) * len(train) / len(val)
                ),
            ],
            "The two sums of squares are not divided by the same count. Both have one term for "
            "each validation row.",
        ),
        Mistake(
            "ratio upside down",
            lambda *call: 1 - 1 / (1 - against_training_mean(*call)),
            "This is negative when the model beats the baseline. Which of the two errors goes on "
            "top?",
        ),
    ],
    steps=[
        Step("the baseline's prediction", lambda y_train, y_val, predicted: y_train.mean()),
        Step(
            "the model's squared errors", lambda y_train, y_val, predicted: (y_val - predicted) ** 2
        ),
        Step(
            "the baseline's squared errors",
            lambda y_train, y_val, predicted: (y_val - y_train.mean()) ** 2,
        ),
    ],
    hints=[
        "There are two forecasts of `y_val`: the model's, and one constant.",
        "`y_train.mean()` is the constant. NumPy subtracts it from every value at once.",
        "Find the MSE of each forecast on `y_val`, and take their ratio from 1.",
    ],
    otherwise="If every prediction equals the training mean, the result should be 0.",
)


def curves_and_folds(rng: np.random.Generator) -> Iterator[tuple[Array, Array, int, Array]]:
    for n, degree, count in ((43, 3, 5), (26, 1, 4), (35, 2, 3)):
        x = rng.uniform(-1, 1, n).round(3)
        y = 4 * np.sin(3 * x) + rng.normal(0, 2, n)
        yield x, y.round(2), degree, rng.permutation(n) % count


def fold_scores(
    x: Array,
    y: Array,
    degree: int,
    folds: Array,
    *,
    fit_on: str = "rest",
    score_on: str = "fold",
    total: Method = np.mean,
    powers: Method = lambda degree: range(degree + 1),
) -> list[float]:
    design, scores = x[:, None] ** np.array(powers(degree)), []
    for fold in np.unique(folds):
        rows = {"fold": folds == fold, "rest": folds != fold, "all": folds >= 0}
        coefficients = np.linalg.lstsq(design[rows[fit_on]], y[rows[fit_on]])[0]
        scores.append(total((y - design @ coefficients)[rows[score_on]] ** 2))
    return scores


def with_coefficients_reversed(x: Array, y: Array, degree: int, folds: Array) -> list[float]:
    def score(held: Array) -> float:
        coefficients = np.polyfit(x[~held], y[~held], degree)[::-1]
        return np.mean((y[held] - np.polyval(coefficients, x[held])) ** 2)

    return [score(folds == fold) for fold in np.unique(folds)]


WRONG_POWERS: list[Method] = [
    range,
    lambda degree: range(degree + 2),
    lambda degree: range(1, degree + 1),
    lambda degree: [0, degree],
    lambda degree: [0, 1],
]


FOLD_MSE = Exercise(
    id="polynomial_fold_mse",
    points=3,
    calls=curves_and_folds,
    edge_cases=[
        edge.wild_value("x") & edge.given(degree=1),
        edge.small_units("y") & edge.repeated_rows("x", "y", "folds"),
        edge.wild_value("y") & edge.large_units("y") & edge.given(degree=7),
        edge.around_zero("y") & edge.whole_numbers("y"),
        edge.given("a fold for each row", folds=lambda x: np.arange(len(x))[::-1], degree=1),
        edge.far_below_zero("y") & edge.many_rows("x", "y", "folds"),
        edge.given(degree=0).or_an_error(),
    ],
    right=[Right(fold_scores, "Each fold is scored by a curve that never saw it.")],
    mistakes=[
        Mistake(
            "fitted to all rows",
            partial(fold_scores, fit_on="all"),
            "These come from one curve fitted to every row, so it had seen the points that scored "
            "it. Fit again for each fold.",
        ),
        Mistake(
            "scored on training rows",
            [
                partial(fold_scores, score_on="rest"),
                partial(fold_scores, score_on="all"),
                partial(fold_scores, fit_on="fold"),
            ],
            "These scores include the rows that were fitted, which rewards overfitting. Which rows "
            "do you predict?",
        ),
        Mistake(
            "masks swapped",
            partial(fold_scores, fit_on="fold", score_on="rest"),
            "You fit to one fold and score on all the others. Training should get the larger part.",
        ),
        Mistake(
            "not a mean square",
            [partial(fold_scores, total=total) for total in (np.sum, lambda s: s.mean() ** 0.5)],
            "The folds are right, but these are sums or roots. Return mean squared errors.",
            share=0.5,
        ),
        Mistake(
            "folds averaged",
            lambda *data: np.mean(fold_scores(*data)),
            "This is the mean over the folds. Return each one: we need their spread next.",
            share=0.5,
        ),
        Mistake(
            "sign left negative",
            lambda *data: -np.array(fold_scores(*data)),
            "An MSE cannot be negative. scikit-learn negates errors so that higher is better.",
            share=0.5,
        ),
        Mistake(
            "folds ignored",
            lambda x, y, degree, folds: fold_scores(x, y, degree, np.sort(folds)),
            "Your folds are blocks of neighboring rows. `folds` says where each row belongs.",
        ),
        Mistake(
            "a fold skipped",
            [lambda *data: fold_scores(*data)[:-1], lambda *data: fold_scores(*data)[1:]],
            "One fold is missing. They are numbered from 0, and `range` leaves out its end.",
            share=0.5,
        ),
        Mistake(
            "wrong powers",
            [partial(fold_scores, powers=powers) for powers in WRONG_POWERS],
            "The folds are right, but the curves have the wrong powers of x. They need an "
            "intercept and every power from 1 to `degree`.",
        ),
        Mistake(
            "coefficients reversed",
            with_coefficients_reversed,
            "The fits are right, but their coefficients are read in reverse. `np.polyfit` and "
            "`np.polyval` put the highest power first, and `np.polynomial` the lowest.",
            share=0.5,
        ),
        Mistake(
            "absolute errors",
            partial(fold_scores, total=lambda squares: np.sqrt(squares).mean()),
            "The folds are right, but these are mean absolute errors. Return mean squared errors.",
            share=0.5,
        ),
        Mistake(
            "wrong divisor",
            [
                lambda x, *rest: np.divide(fold_scores(x, *rest, total=np.sum), len(x)),
                partial(fold_scores, total=lambda squares: squares.sum() / (len(squares) - 1)),
                lambda x, y, degree, folds: fold_scores(
                    x,
                    y,
                    degree,
                    folds,
                    total=lambda squares: squares.sum() / (len(squares) - degree - 1),
                ),
            ],
            "The right squares are added up, but each sum should be divided by the number of rows "
            "in its fold.",
            share=0.5,
        ),
        Mistake(
            "folds out of order",
            lambda x, y, degree, folds: np.array(fold_scores(x, y, degree, folds))[
                pd.unique(folds)
            ],
            "The errors are right, but they follow the order in which the folds first appear. "
            "Return fold 0 first.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the responses held out in each fold",
            lambda x, y, degree, folds: [y[folds == fold] for fold in np.unique(folds)],
        ),
        Step(
            "the responses that each fit sees",
            lambda x, y, degree, folds: [y[folds != fold] for fold in np.unique(folds)],
        ),
    ],
    hints=[
        "While fold 0 is being scored, which rows may the fit see?",
        "`folds == 0` marks one fold, and `~` flips the marks. `np.polyfit` fits a polynomial, and "
        "`np.polyval` evaluates it.",
        "Loop over the folds: fit to the rest, predict the fold, and average the squared misses.",
    ],
    otherwise="Try degree 0 by hand: each prediction is the mean of `y` outside the fold.",
)


def below_the_cutoff(table: pd.DataFrame) -> tuple[float, int]:
    cutoff = rule(table)[0]
    return cutoff, min(degree for degree in table if table[degree].mean() < cutoff)


def fold_tables(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame]]:
    for count, first in ((5, 2), (10, 1), (6, 3), (8, 0)):
        means = np.array([30, 16, 12, 11.5, 11, 11.5, 13])
        errors = rng.gamma(9, means / 9, (count, len(means))).round(2)
        yield (pd.DataFrame(errors, columns=list(range(first, first + len(means)))),)
    # The best degree's SE is exactly 1, so degree 3 lies on the cutoff. Degree 4 lies above it.
    errors = (
        rng.integers(10, 30)
        + np.array([9, 1, 4, 0, 0.5])
        + np.outer([1, -3, 1, 1], [2, 2, 1, 1, 3])
    )
    yield (pd.DataFrame(errors, columns=[1, 3, 4, 6, 9]),)
    yield (pd.DataFrame(errors[:, [3, 4, 0]]),)  # degree 0 wins


def rule(
    table: pd.DataFrame, *, margin: Method = stats.sem, pick: Method = min
) -> tuple[float, int]:
    """`pick` chooses among the degrees within the cutoff, which it gets in order of mean error."""
    ranked = sorted(table, key=lambda degree: table[degree].mean())
    cutoff = table[ranked[0]].mean() + margin(table[ranked[0]].to_numpy())
    return cutoff, pick([degree for degree in ranked if table[degree].mean() <= cutoff])


ONE_SE = Exercise(
    id="one_se_cutoff_and_degree",
    points=3,
    optional=True,
    calls=fold_tables,
    edge_cases=[
        *edge.any_units("table"),
        edge.few_rows(2, "table"),
        edge.given("one degree", table=lambda table: table.iloc[:, 2:3]),
        edge.given(
            "degrees that skip numbers",
            table=lambda table: table.rename(columns=lambda degree: 3 * degree + 2),
        ),
        edge.some_zeros("table") & edge.many_rows("table", count=120),
        edge.given(
            "degree 0 as the best",
            table=pd.DataFrame({0: [2.0, 3, 4], 1: [5.0, 4, 6], 2: [7.0, 5, 9]}),
        ),
    ],
    never=[Negative()],
    parts=("cutoff threshold", "degree"),
    right=[Right(rule, "That is the simplest model within one standard error of the best.")],
    mistakes=[
        Mistake(
            "SD, not standard error",
            [partial(rule, margin=margin) for margin in (np.std, stats.tstd)],
            "Your cutoff adds the SD of single folds, which lets in models that are clearly worse. "
            "How much does the mean of K folds vary?",
        ),
        Mistake(
            "SD divided by K",
            partial(rule, margin=partial(stats.sem, ddof=0)),
            "Your SD divides by K, as NumPy's does by default. Look at `ddof`.",
            share=0.5,
        ),
        Mistake(
            "not the simplest",
            [
                partial(rule, pick=pick)
                for pick in (max, lambda ranked: ranked[0], lambda ranked: ranked[-1])
            ],
            "The cutoff is right, but a simpler model also meets it. Of all the degrees within the "
            "cutoff, which does the rule prefer?",
        ),
        Mistake(
            "position, not degree",
            [
                lambda table: rule(table.set_axis(range(table.shape[1]), axis=1)),
                lambda table: rule(table.set_axis(range(1, table.shape[1] + 1), axis=1)),
            ],
            "You found the right column, but returned its position. The degrees are the column "
            "labels, and they may start anywhere.",
            share=0.5,
        ),
        Mistake(
            "degrees counted as folds",
            lambda table: rule(table, margin=lambda e: stats.tstd(e) / table.shape[1] ** 0.5),
            "Your standard error uses the number of degrees. K is the number of folds: the rows.",
            share=0.5,
        ),
        Mistake(
            "degree on the cutoff left out",
            below_the_cutoff,
            "The cutoff is right, but a degree whose mean is exactly at the cutoff also qualifies.",
            share=0.5,
        ),
        Mistake(
            "spread of other numbers",
            [
                lambda table: rule(table, margin=lambda e: table.mean().sem()),
                lambda table: rule(table, margin=lambda e: table.mean().std()),
                lambda table: rule(table, margin=lambda e: table.mean().std() / len(e) ** 0.5),
                lambda table: rule(table, margin=lambda e: table.sem().mean()),
                lambda table: rule(table, margin=lambda e: table.sem().min()),
            ],
            "Your margin draws on the errors of other degrees. The rule uses the folds of just "
            "one: the degree with the lowest mean.",
        ),
        Mistake(
            "another divisor",
            [
                partial(rule, margin=lambda e: e.std(ddof=1) / len(e)),
                partial(rule, margin=lambda e: e.var(ddof=1) / len(e)),
                partial(rule, margin=lambda e: e.std(ddof=1) / (len(e) - 1) ** 0.5),
            ],
            "Your margin is not the standard error of a mean. That is the folds' SD over the "
            "square root of their number.",
            share=0.5,
        ),
        Mistake(
            "more than one standard error",
            [
                partial(rule, margin=lambda e, times=times: times * e.std(ddof=1) / len(e) ** 0.5)
                for times in (1.96, 2)
            ],
            "Your cutoff is about two standard errors above the best mean, as for a 95% interval. "
            "The rule allows one.",
            share=0.5,
        ),
        Mistake(
            "one part of the cutoff",
            [
                lambda table: (table.mean().min(), rule(table)[1]),
                lambda table: (rule(table)[0] - table.mean().min(), rule(table)[1]),
            ],
            "The degree is right, but the first number is only one part of the cutoff, which is "
            "the lowest mean plus its standard error.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the mean error of each degree", lambda table: table.mean()),
        Step("the lowest mean error", lambda table: table.mean().min()),
        Step(
            "the standard error of the best mean", lambda table: table[table.mean().idxmin()].sem()
        ),
    ],
    hints=[
        "Only one standard error is needed: that of the degree with the lowest mean.",
        "`table.mean()` gives a Series labeled by degree, and `.idxmin()` gives a label.",
        "Add the best degree's standard error to its mean. Keep the degrees whose means are no "
        "higher, and take the first.",
    ],
    otherwise="Return the cutoff first. It uses the mean and standard error of one column only.",
)


def residuals_and_leverages(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    for n, p in ((12, 1), (20, 3), (31, 4)):
        fit = sm.OLS(rng.normal(0, 3, n), sm.add_constant(rng.normal(size=(n, p)))).fit()
        yield fit.resid.round(3), fit.get_influence().hat_matrix_diag.round(3)


def press(residuals: Array, leverages: Array, power: int = 2) -> float:
    return np.dot(residuals**2, (1 - leverages) ** -power)


LEAVE_ONE_OUT = Exercise(
    id="leave_one_out_mse",
    points=1,
    optional=True,
    calls=residuals_and_leverages,
    edge_cases=[
        edge.given(
            "one extreme residual",
            residuals=np.r_[40.0, -np.ones(40)],
            leverages=np.full(41, 1 / 41),
        ),
        *edge.any_units("residuals"),
        edge.many_rows("residuals", "leverages"),
        edge.given(
            "a leverage near 1",
            residuals=np.array([0.5, -1.0, 0.5, 0.0, 0.0001]),
            leverages=np.array([0.25, 0.25, 0.25, 0.25001, 0.99999]),
        ),
        edge.given(
            "a fit with no intercept, whose leverages reach 0",
            residuals=np.array([3.0, 4, -2]),
            leverages=np.array([0, 0.2, 0.8]),
        ),
    ],
    right=[Right(lambda e, h: press(e, h) / len(e), "One fit has done the work of n.")],
    mistakes=[
        Mistake(
            "denominator not squared",
            lambda e, h: press(e, h, 1) / len(e),
            "You squared the residual but not its divisor. Find each left-out miss first, and then "
            "square it.",
        ),
        Mistake(
            "training error",
            lambda e, h: press(e, h, 0) / len(e),
            "This is the training MSE. Each row pulled the fit toward itself, and its leverage "
            "says how much.",
        ),
        Mistake(
            "PRESS, not its mean",
            press,
            "This is PRESS, the sum. What turns it into a mean squared error?",
            share=0.5,
        ),
        Mistake(
            "misses not squared",
            lambda e, h: np.mean(e / (1 - h)),
            "This is the mean of the left-out misses, whose signs cancel. Square them first.",
        ),
        Mistake(
            "mean leverage",
            lambda e, h: np.mean(e**2) / (1 - h.mean()) ** 2,
            "This gives every row the average leverage, which is generalized cross-validation. "
            "The exact shortcut uses each row's own.",
            share=0.5,
        ),
        Mistake(
            "wrong factor",
            [
                lambda e, h: np.mean((e * (1 - h)) ** 2),
                lambda e, h: np.mean((e / (1 + h)) ** 2),
                lambda e, h: np.mean((e / h) ** 2),
                lambda e, h: np.mean(e**2 / (1 - h**2)),
                lambda e, h: np.mean((e - h) ** 2),
            ],
            "The leverage enters in the wrong way. Leaving out a row with a leverage of 0 should "
            "not change its miss, and at 0.5 it should double it.",
        ),
        Mistake(
            "not a mean square",
            [lambda e, h: np.sqrt(press(e, h) / len(e)), lambda e, h: np.mean(abs(e / (1 - h)))],
            "The left-out misses are right, but this is their RMSE or MAE. Return their mean "
            "square.",
            share=0.5,
        ),
        Mistake(
            "divided by n - 1",
            lambda e, h: press(e, h) / (len(e) - 1),
            "This divides by n - 1. Each fit has that many rows, but there are n left-out misses "
            "to average.",
            share=0.5,
        ),
        Mistake(
            "sums divided",
            lambda e, h: e @ e / np.sum((1 - h) ** 2),
            "This divides one sum by another. Divide each residual by its own row's factor, "
            "before you square and average.",
        ),
    ],
    steps=[
        Step("the leave-one-out errors", lambda e, h: e / (1 - h)),
        Step("the squared leave-one-out errors", lambda e, h: (e / (1 - h)) ** 2),
    ],
    hints=[
        "A row is missed by more when it is left out. The formula above says by how much.",
        "NumPy divides two arrays element by element. Mind the parentheses.",
        "Turn each residual into a left-out miss, square those, and average.",
    ],
    otherwise="A residual of 1 at a leverage of 0.5 is a left-out miss of 2.",
)


def birds_and_splits(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, Splits]]:
    groups = load("penguins").groupby(["species", "sex"])
    for each, count in ((7, 3), (9, 4)):
        birds = groups.sample(each, random_state=rng).sample(frac=1, random_state=rng)
        splitter = KFold(count, shuffle=True, random_state=int(rng.integers(2**31)))
        yield birds, list(splitter.split(birds))


def indicators(predictors: pd.DataFrame) -> pd.DataFrame:
    return pd.get_dummies(predictors, drop_first=True)


def split_misses(birds: pd.DataFrame, splits: Splits, code: Method = indicators) -> list[Array]:
    design = code(birds[["flipper_length_mm", "species", "sex"]]).to_numpy(float)
    design, mass = sm.add_constant(design), birds["body_mass_g"].to_numpy()
    return [
        mass[val] - design[val] @ np.linalg.lstsq(design[train], mass[train])[0]
        for train, val in splits
    ]


def split_rmses(birds: pd.DataFrame, splits: Splits, code: Method = indicators) -> Array:
    return np.sqrt([np.mean(miss**2) for miss in split_misses(birds, splits, code)])


def mean_r_squared(birds: pd.DataFrame, splits: Splits) -> float:
    variances = [birds["body_mass_g"].to_numpy()[val].var() for _, val in splits]
    return np.mean(1 - split_rmses(birds, splits) ** 2 / variances)


def rmse_without(name: str, birds: pd.DataFrame, splits: Splits) -> float:
    return split_rmses(birds, splits, lambda table: indicators(table.drop(columns=name))).mean()


def numbered(predictors: pd.DataFrame) -> pd.DataFrame:
    return predictors.assign(
        **{name: pd.factorize(predictors[name], sort=True)[0] for name in ("species", "sex")}
    )


PENGUINS = Exercise(
    id="penguin_cv_rmse",
    points=3,
    optional=True,
    calls=birds_and_splits,
    edge_cases=[
        edge.wild_value("body_mass_g")
        & edge.given(
            "splits that leave some rows unused",
            splits=lambda splits: [(train[3:], held) for train, held in splits],
        ),
        edge.given(
            "six splits or more",
            splits=lambda splits: [*splits, *((train[2:], held[1:]) for train, held in splits)],
        ),
    ],
    never=[Gaps()],
    right=[Right(lambda *data: split_rmses(*data).mean(), "That is a typical miss, in grams.")],
    mistakes=[
        Mistake(
            "sign left negative",
            lambda *data: -split_rmses(*data).mean(),
            "An error cannot be negative. scikit-learn negates errors so that higher is better.",
            share=0.5,
        ),
        Mistake(
            "MSEs averaged",
            [
                lambda birds, splits: np.mean(split_rmses(birds, splits) ** 2),
                lambda birds, splits: np.mean(split_rmses(birds, splits) ** 2) ** 0.5,
            ],
            "You averaged the MSEs of the splits. This exercise takes the root within each split "
            "first, and then averages.",
            share=0.5,
        ),
        Mistake(
            "splits ignored",
            [
                lambda birds, splits: split_rmses(birds, list(KFold(5).split(birds))).mean(),
                lambda birds, splits: split_rmses(
                    birds, list(KFold(len(splits)).split(birds))
                ).mean(),
            ],
            "These folds are unshuffled blocks of rows, as from `cv=5`. Pass on the `splits` that "
            "you were given, so that models can be compared on the same folds.",
        ),
        Mistake(
            "species as a number",
            lambda birds, splits: split_rmses(birds, splits, numbered).mean(),
            "Coding the species as 0, 1 and 2 forces Chinstraps to lie halfway between the others. "
            "Give the categories 0/1 columns.",
        ),
        Mistake(
            "a predictor dropped",
            [partial(rmse_without, name) for name in ("flipper_length_mm", "species", "sex")],
            "One of the three predictors is missing from your model. A column transformer drops "
            "every column that you do not name.",
        ),
        Mistake(
            "scored on training rows",
            [
                lambda birds, splits: split_rmses(
                    birds, [(train, train) for train, _ in splits]
                ).mean(),
                lambda birds, splits: split_rmses(
                    birds, [(np.r_[train, val], val) for train, val in splits]
                ).mean(),
                lambda birds, splits: split_rmses(birds, [(np.r_[splits[0]],) * 2]).mean(),
            ],
            "The rows that are scored were also fitted, so this error is too low. Fit again in "
            "each split, to its training rows alone.",
        ),
        Mistake(
            "R², not RMSE",
            [mean_r_squared, lambda *data: -mean_r_squared(*data)],
            "This comes from R², which scikit-learn reports unless you pass `scoring=`. An RMSE "
            "is in grams.",
            share=0.5,
        ),
        Mistake(
            "absolute errors",
            lambda *data: np.mean([abs(miss).mean() for miss in split_misses(*data)]),
            "The splits are right, but this is the mean absolute error. The exercise asks for "
            "RMSE.",
            share=0.5,
        ),
        Mistake(
            "splits not averaged",
            [
                split_rmses,
                lambda *data: split_rmses(*data)[0],
                lambda *data: split_rmses(*data)[-1],
            ],
            "The RMSE of a split is right, but this is not the mean over all the splits.",
            share=0.5,
        ),
        Mistake(
            "categories left out",
            lambda birds, splits: split_rmses(
                birds, splits, lambda table: table[["flipper_length_mm"]]
            ).mean(),
            "This model has flipper length alone. Species and sex need 0/1 columns, and belong in "
            "it too.",
        ),
    ],
    steps=[
        Step("the RMSE of each split", split_rmses),
    ],
    hints=[
        "One predictor is a number and two are categories. They need different steps.",
        "`make_column_transformer` takes (step, list of columns) pairs. `cross_val_score` takes "
        "`cv=` and `scoring=`.",
        "Chain the transformer and `LinearRegression` in a pipeline, score it on `splits`, and fix "
        "the sign of the mean.",
    ],
    otherwise="Without `scoring=`, scikit-learn reports R². An RMSE here is a few hundred grams.",
    tolerance=1e-5,
)


def series_and_windows(rng: np.random.Generator) -> Iterator[tuple[Array, int]]:
    for n, window, start in ((14, 4, 100), (20, 7, -90), (11, 3, 100)):
        yield (start + rng.normal(3, 4, n).cumsum()).round(1), window
    yield (rng.uniform(0.1, 0.4, 9) * (-1) ** np.arange(9)).round(2), 2


def forecast_mae(
    values: Array, window: int, *, peek: int = 0, steps: int = 0, forget: bool = True
) -> float:
    """`peek` moves the window toward the future, and `steps` the time that is forecast."""
    misses = []
    for now in range(window, len(values)):
        times = np.arange(now - window if forget else 0, now) + peek
        line = np.polyfit(times, values[times], 1)
        misses.append(values[now] - line @ [now + steps, 1])
    return np.abs(misses).mean()


def next_on_line(past: Array) -> float:
    return float(np.polyval(np.polyfit(np.arange(len(past)), past, 1), len(past)))


def rolled(forecast: Method = next_on_line, score: Method = lambda e: np.mean(abs(e))) -> Method:
    """`score` of the misses, where `forecast` takes the values in a window."""
    return lambda values, window: score(
        np.array(
            [
                values[now] - forecast(values[now - window : now])
                for now in range(window, len(values))
            ]
        )
    )


def from_one_line(values: Array, window: int, fitted: int) -> float:
    """The MAE of a single line, fitted to the first `fitted` values."""
    times = np.arange(len(values))
    line = np.polyfit(times[:fitted], values[:fitted], 1)
    return np.mean(abs(values - np.polyval(line, times))[window:])


ROLLING = Exercise(
    id="rolling_forecast_mae",
    points=4,
    optional=True,
    calls=series_and_windows,
    edge_cases=[
        *edge.any_numbers("values"),
        edge.given("one forecast", window=lambda values: len(values) - 1),
        edge.many_rows("values", count=130) & edge.given(window=60),
        edge.given(
            "some forecasts that are exact",
            values=np.array([1, 2, 3, 4, 5, 9, 4, 4, 4, 4]),
            window=3,
        ),
        edge.given("a forecast below zero", values=np.array([9.0, 5, 1, 2]), window=3),
        edge.given("a window of 365", values=np.arange(370) ** 2 % 23, window=365),
    ],
    right=[Right(forecast_mae, "Every forecast uses only the recent past.")],
    mistakes=[
        Mistake(
            "window includes the target",
            [partial(forecast_mae, peek=1, steps=steps) for steps in (0, 1)],
            "Each window includes the value being forecast, so the line has seen the answer. The "
            "window must end one step earlier.",
        ),
        Mistake(
            "forward, not rolling",
            partial(forecast_mae, forget=False),
            "Each line is fitted to the whole past. That is a fair forecast, but a rolling window "
            "drops its oldest value at every step.",
            share=0.5,
        ),
        Mistake(
            "forecast for the wrong time",
            [partial(forecast_mae, steps=steps) for steps in (-1, 1)],
            "The windows are right, but each line is read one step too early or too late. If a "
            "window holds times 0, 1 and 2, which time comes next?",
            share=0.5,
        ),
        Mistake(
            "a forecast skipped",
            [
                lambda values, window: forecast_mae(values[:-1], window),
                lambda values, window: forecast_mae(values[1:], window),
            ],
            "The first or the last forecast is missing. Check where your loop starts and ends.",
            share=0.5,
        ),
        Mistake(
            "no line fitted",
            [rolled(np.mean), rolled(lambda past: past[-1])],
            "Each forecast is the window's mean or its last value, so it lags behind a trend. Fit "
            "a line to the window, and extend it.",
        ),
        Mistake(
            "line from the last value",
            [
                rolled(lambda past: past[-1] + (past[-1] - past[0]) / (len(past) - 1)),
                rolled(lambda past: past[-1] + np.polyfit(np.arange(len(past)), past, 1)[0]),
            ],
            "Each forecast adds a slope to the last value, and so inherits that value's noise. "
            "Read it from the least-squares line itself.",
            share=0.5,
        ),
        Mistake(
            "one line for all",
            [
                lambda values, window: from_one_line(values, window, window),
                lambda values, window: from_one_line(values, window, len(values)),
            ],
            "All these forecasts come from one line. Fit a new one for each, to the `window` "
            "values just before it.",
        ),
        Mistake(
            "squared errors",
            [rolled(score=lambda e: np.mean(e**2)), rolled(score=lambda e: np.sqrt(np.mean(e**2)))],
            "The forecasts are right, but this is their MSE or RMSE. The exercise asks for MAE.",
            share=0.5,
        ),
        Mistake(
            "signs kept",
            [
                rolled(score=np.mean),
                rolled(score=lambda e: -np.mean(e)),
                rolled(score=lambda e: abs(np.mean(e))),
            ],
            "The forecasts are right, but misses above and below cancel. Take absolute values "
            "before you average.",
            share=0.5,
        ),
        Mistake(
            "two time scales",
            lambda values, window: np.mean(
                [
                    abs(
                        values[now]
                        - np.polyval(
                            np.polyfit(np.arange(window), values[now - window : now], 1), now
                        )
                    )
                    for now in range(window, len(values))
                ]
            ),
            "Each line is fitted with its times counted from the window's start, but read at a "
            "time counted from the series' start. Use one scale for both.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the values that each forecast is fitted to",
            lambda values, window: np.lib.stride_tricks.sliding_window_view(values, window)[:-1],
        ),
        Step("the values that are forecast", lambda values, window: values[window:]),
        Step(
            "the forecasts",
            lambda values, window: values[window:] - rolled(score=np.asarray)(values, window),
        ),
    ],
    hints=[
        "With a window of 3, positions 0, 1 and 2 forecast position 3. What forecasts position 4?",
        "A slice leaves out its end. Use `np.arange` for the times, with `np.polyfit` and "
        "`np.polyval`.",
        "Loop over the positions to forecast. Fit to the slice before each, evaluate the line at "
        "the next time, and keep the absolute miss.",
    ],
    otherwise="Fit each line and extend it on the same time scale. For the values 1, 2, 3, 10 and "
    "a window of 3, the one forecast misses by 6.",
)

WAIST_DEGREE = Value(
    id="waist_degree",
    points=2,
    answer=2,
    within=0.1,
    message="It is the first degree within one standard error of the lowest mean. Higher degrees "
    "gain almost nothing. The SE is itself rough: about one shuffle in ten lets the line in.",
    mistakes=[
        Mistake(
            "SD, not standard error",
            1,
            "This degree is within one SD of the best. But `std` describes single folds. How much "
            "does a mean of ten folds vary?",
        ),
        Mistake(
            "lowest mean taken",
            6,
            "Its mean is the lowest, or nearly. Is its lead larger than the uncertainty of a mean?",
        ),
    ],
    otherwise="That degree is good enough, if it is in the table. Is it the simplest that is?",
    hints=[
        "The lowest mean is uncertain, so some higher means are as good as it.",
        "A mean of K folds has a standard error of their SD over the root of K.",
        "Add that standard error to the lowest mean. Read down to the first degree under the sum.",
    ],
)

STUDY_PLAN = Value(
    id="study_plan",
    points=2,
    answer="b",
    explanations={
        "a": "That would meet the need, but the clinic would pay for more patients than it must.",
        "b": "Age and sex cost two coefficients, and a small study can afford them. The rich "
        "model's bends need hundreds, and no number of patients would save the plain model.",
        "c": "One of its curves is under 6 cm there. Which curve describes later patients?",
        "d": "That model's two curves have met. What can more rows still do for it?",
        "e": "Find that model's validation curve at that size. Is it under 6 cm?",
    },
    hints=[
        "Later patients are rows that the fit has not seen.",
        "Only the solid curves matter. Picture a level line at 6 cm.",
        "Find each plan's point on a solid curve. Of those under the line, take the leftmost.",
    ],
)


def runs_of_days(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, int]]:
    for n, n_test in ((60, 15), (85, 24)):
        start = rng.integers(731 - n)
        yield load("bikes")[start : start + n].reset_index(drop=True), n_test
    start = rng.integers(1, 690)  # these keep their row labels, and most are test days
    yield load("bikes")[start : start + 40], 23


def next_day_error(
    days: pd.DataFrame,
    n_test: int,
    *,
    lag: int = 1,
    window: int = 3,
    shuffle: bool = False,
    min_periods: int | None = None,
    skip: int = 0,
    late: int = 0,
) -> float:
    """`lag` is how many days old the newest rentals are.

    `skip` leaves out the last training days, and `late` the first test days.
    """
    recent = days["rentals"].rolling(window, min_periods=min_periods).mean().shift(lag)
    rows = np.column_stack([recent, days["rentals"]])[recent.notna()]
    train, test = train_test_split(rows, test_size=n_test, shuffle=shuffle, random_state=0)
    return line_error(train[: len(train) - skip], test[late:])


def lagged(days: pd.DataFrame, lag: int = 1) -> Array:
    """A row for each day that has a predictor: the predictor, then the day's rentals."""
    recent = days["rentals"].rolling(3).mean().shift(lag)
    return np.column_stack([recent, days["rentals"]])[recent.notna()]


def line_error(train: Array, test: Array) -> float:
    x, y = train.T
    return np.abs(test[:, 1] - np.polyval(np.polyfit(x, y, 1), test[:, 0])).mean()


NEXT_DAY = Referee(
    id="next_day_mae",
    points=4,
    calls=runs_of_days,
    edge_cases=[edge.wild_value("rentals") & edge.given(n_test=2), edge.some_zeros("rentals")],
    never=[Negative("rentals"), Gaps()],
    report=lambda: (load("bikes"), 120),
    conclusion="a mean miss of {0:,.0f} bicycles",
    plausible=(200, 2500),
    right=[
        Right(
            [
                next_day_error,
                partial(next_day_error, min_periods=1),
                *(partial(next_day_error, skip=skip) for skip in (1, 2, 3)),
            ],
            "The report's predictor held a third of the answer, and its fit had seen the future. "
            "Yours uses only what is known the evening before.",
        )
    ],
    flawed=Mistake(
        "target in the predictor, and days shuffled",
        partial(next_day_error, lag=0, shuffle=True),
        "Picture the evening before one test day. Which of the numbers that this code uses would "
        "the operator have by then?",
    ),
    mistakes=[
        Mistake(
            "target in the predictor",
            partial(next_day_error, lag=0),
            "Your test days now follow the training days. One flaw is left: print a few rows of "
            "`table`, and work out one value of `recent` by hand.",
            share=0.5,
        ),
        Mistake(
            "days shuffled",
            partial(next_day_error, shuffle=True),
            "Your predictor is now known the evening before. One flaw is left: print the dates of "
            "`train` and `test`.",
            share=0.5,
        ),
        Mistake(
            "shifted toward the future",
            [partial(next_day_error, lag=-1, shuffle=shuffle) for shuffle in (False, True)],
            "Your predictor now holds the day after the one being forecast, too. Check the sign "
            "of the shift.",
        ),
        Mistake(
            "not the three latest days",
            [
                partial(next_day_error, lag=2),
                partial(next_day_error, lag=3),
                partial(next_day_error, window=2),
                partial(next_day_error, window=1),
                partial(next_day_error, window=4),
            ],
            "Nothing leaks now, but this is another model. Thursday's forecast should use Monday, "
            "Tuesday and Wednesday.",
            share=0.75,
        ),
        Mistake(
            "first test days lost",
            partial(next_day_error, late=3),
            "Nothing leaks now, but your first three test days have no forecast. The operator "
            "would know the days just before them. Make the predictor before you split.",
            share=0.75,
        ),
        Mistake(
            "tested on the first days",
            [
                lambda days, n_test, lag=lag: line_error(
                    (rows := lagged(days, lag))[n_test:], rows[:n_test]
                )
                for lag in (0, 1)
            ],
            "Your test days come before the training days, so the fit has still seen their "
            "future. Print the dates of both.",
        ),
        Mistake(
            "test days fitted too",
            [
                lambda days, n_test, lag=lag: line_error(rows := lagged(days, lag), rows[-n_test:])
                for lag in (0, 1)
            ],
            "The test days come last now, but the line is fitted to them too. Fit it to the days "
            "before them.",
        ),
        Mistake(
            "n_test days for training",
            lambda days, n_test: line_error((rows := lagged(days))[:n_test], rows[n_test:]),
            "Nothing leaks now, but `n_test` counts your training days. It should count the test "
            "days, at the end.",
            share=0.75,
        ),
        Mistake(
            "no regression",
            lambda days, n_test: np.mean(abs(np.diff(lagged(days)[-n_test:]))),
            "Nothing leaks now, but this forecast is the three-day mean itself. Keep the report's "
            "regression on it.",
            share=0.75,
        ),
    ],
    steps=[
        Step(
            "the predictor",
            lambda days, n_test: days["rentals"].rolling(3).mean().to_numpy()[2:-1],
        ),
        Step("the rentals of the test days", lambda days, n_test: days["rentals"][-n_test:]),
    ],
    hints=[
        "Ask two things of each test day: what does its predictor hold, and what has the fit seen?",
        "A `rolling` window ends at its own row, and `shift` moves a column down. By default, "
        "`train_test_split` shuffles.",
        "Make each day's predictor from earlier days only. Then test on the last `n_test` days, "
        "and train on those before.",
    ],
    otherwise="Keep one straight line on one predictor, fitted once, with `n_test` test days.",
)


ITEMS = [
    FOLD_MSE,
    WAIST_DEGREE,
    STUDY_PLAN,
    NEXT_DAY,
    Question(
        id="splits_imitate_use",
        answer="d",
        explanations={
            "a": "The model would be scored on patients that it knows, which flatters it.",
            "b": "Each hidden reading would have nine from the same patient in the training set.",
            "c": "That suits a forecast for known patients. Yours will be new.",
            "d": "Each validation patient is then a stranger, as in use. `GroupKFold` does this.",
        },
    ),
    PROMISED_MSE,
    OwnWords(
        id="why_splits_imitate_use",
        model="A hidden row can have near copies in the training set, such as other visits by the "
        "same patient, or the days on either side of it. The model then has help that it will lack "
        "in use, and its score is too good. She should ask what will be known when a real "
        "prediction is made, and hide everything else: whole patients if it will meet new "
        "patients, and all later days if it will forecast.",
        look_for=[
            "You say that unseen rows can still be closely related to the training rows.",
            "Your example says what the model learns from them, and why that is no help in use.",
            "You choose the split from how the model will be used, and not by the best score.",
        ],
    ),
    HOLDOUT_R_SQUARED,
    ONE_SE,
    LEAVE_ONE_OUT,
    Question(
        id="repeating_folds",
        optional=True,
        answer="b",
        explanations={
            "a": "The 1,000 scores reuse the same rows, so they are far from independent. Another "
            "sample could give quite another error.",
            "b": "Repeats average away the shuffle. The luck of the sample remains in full.",
            "c": "Each shuffle gives a somewhat different mean, as the boxplots show.",
            "d": "A steady estimate can be a steady estimate of a large error.",
        },
    ),
    PENGUINS,
    ROLLING,
]
