"""The exercises of 11_regularization that name no method."""

from functools import partial

import numpy as np
from sklearn.linear_model import RidgeCV

from autograder.exercises.ridge_by_hand import ridge_predictions, standardized
from autograder.exercises.wine_samples import wine_sample
from autograder.scheme import (
    Array,
    Calls,
    Method,
    Mistake,
    Prediction,
    Procedure,
    Referee,
    Right,
    Splits,
    Step,
    Value,
)
from course_lib import load

PATH_CLAIMS = Value(
    id="path_claims",
    points=2,
    answer={"a", "d"},
    explanations={
        "a": "Almost no penalty is the left edge. Which side of zero is weight's line on there?",
        "b": "Start at the right edge and move left, counting the lines as they leave zero.",
        "c": "Follow each line across the whole figure. Does any leave zero twice?",
        "d": "A predictor whose slope is 0 need not be measured. Which lines are at 0 there?",
    },
    message="Weight enters early, gives way to its close relative waist, and returns with the "
    "other sign. A slope, or a zero, depends on what else is in the model.",
    hints=[
        "A vertical slice through the figure is one fitted model.",
        "The penalty grows to the right. A line that lies on zero is a predictor left out.",
        "Trace weight's line from the right edge to the left, and note where it is zero.",
    ],
)


def few_wines(rng: np.random.Generator) -> Calls:
    """Each size splits evenly twice, so pooled errors and means of folds agree."""
    for n, p in [(32, 12), (16, 6)]:
        X, y = wine_sample(rng, n, p)
        yield X.to_numpy(), y.to_numpy(), [0.1, 3, 30, 300]


def report_wines() -> tuple[Array, Array, list[float]]:
    wines = load("wine").iloc[np.random.default_rng(0).permutation(178)[:32]]
    X = wines.drop(columns=["alcohol", "cultivar"]).to_numpy(float)
    return X, wines["alcohol"].to_numpy(), [0.01, 0.1, 1, 10, 100, 1000]


def quarters(n: int) -> Splits:
    return [(np.delete(np.arange(n), held), held) for held in np.array_split(np.arange(n), 4)]


def fold_errors(X: Array, y: Array, lams: list[float], spread: Array | None = None) -> Array:
    """The MSE of each fold, in rows, under each penalty, in columns."""
    return np.array(
        [
            [
                np.mean(
                    (y[held] - ridge_predictions(X[train], y[train], X[held], lam, spread)) ** 2
                )
                for lam in lams
            ]
            for train, held in quarters(len(y))
        ]
    )


def best_by_folds(X: Array, y: Array, lams: list[float], *, scale_once: bool, r2: bool) -> int:
    errors = fold_errors(X, y, lams, X.std(axis=0) if scale_once else None)
    weights = [1 / y[held].var() if r2 else 1 for _, held in quarters(len(y))]
    return int(np.argmin(weights @ errors))


def best_by_leaving_one_out(X: Array, y: Array, lams: list[float]) -> int:
    return lams.index(RidgeCV(lams).fit(standardized(X), y).alpha_)


def winners_errors(X: Array, y: Array, lams: list[float], choose: Method) -> Array:
    winners = [choose(X[train], y[train], lams) for train, _ in quarters(len(y))]
    return fold_errors(X, y, lams)[range(4), winners]


def nested_error(X: Array, y: Array, lams: list[float], choose: Method) -> float:
    return float(winners_errors(X, y, lams, choose).mean())


# However the inner loop chooses, the outer folds judge it fairly.
CHOOSERS: list[Method] = [
    *(partial(best_by_folds, scale_once=s, r2=r) for s in (False, True) for r in (False, True)),
    best_by_leaving_one_out,
]
NESTED = [partial(nested_error, choose=choose) for choose in CHOOSERS]
EXPECTED_ERROR = Referee(
    id="expected_error",
    points=3,
    calls=few_wines,
    right=[Right(NESTED, "Each fold is now predicted with a penalty that was chosen without it.")],
    flawed=Mistake(
        "each fold picks its own penalty",
        lambda X, y, lams: fold_errors(X, y, lams).min(axis=1).mean(),
        "The flaw is still there. The held-out wines took no part in the fits. Did they take part "
        "in anything else?",
    ),
    mistakes=[
        Mistake(
            "the winning score",
            lambda X, y, lams: fold_errors(X, y, lams).mean(axis=0).min(),
            "One penalty for all the folds is better. But the wines that chose it still judge "
            "it, so on average the number is too hopeful.",
            share=0.5,
        ),
        Mistake(
            "chosen by training error",
            lambda X, y, lams: fold_errors(X, y, lams)[:, 0].mean(),
            "This is the error of the smallest penalty, which training error always prefers. The "
            "choice needs held-out rows of its own.",
        ),
        Mistake(
            "penalties averaged",
            lambda X, y, lams: fold_errors(X, y, lams).mean(),
            "This averages over good and bad penalties. The report's model is a tuned one.",
        ),
        Mistake(
            "negated MSE",
            lambda X, y, lams: -NESTED[0](X, y, lams),
            "The method is right, but scikit-learn's score is the MSE with its sign flipped.",
            share=0.5,
        ),
    ],
    conclusion="an MSE of {0:.2f}",
    report=report_wines,
    steps=[
        Step("the error of each fold's chosen penalty", partial(winners_errors, choose=CHOOSERS[0]))
    ],
    hints=[
        "A new wine's alcohol is unknown when you predict it. Which line uses it before then?",
        "A `GridSearchCV` is itself a model: its `fit` chooses a penalty from the rows it gets.",
        "In each fold, tune on the training rows alone. Then score that one winner on the held-out "
        "rows, and average the four scores.",
    ],
    otherwise="Keep the scaler in the pipeline, and split with `KFold(4)`, without shuffling.",
)


def brewery(rng: np.random.Generator) -> tuple[tuple[Array, Array, Array], Array]:
    hidden = rng.normal(size=(260, 4))
    readings = hidden[:, rng.permutation(45) % 4] + rng.normal(size=(260, 45))
    readings *= 10 ** rng.uniform(-2, 2, 45)
    quality = rng.uniform(20, 60) + hidden @ rng.choice([-1, 1], 4) + rng.normal(0, 1.2, 260)
    return (readings[:60], quality[:60], readings[60:]), quality[60:]


def mean_quality(X: Array, y: Array, X_new: Array) -> Array:
    return np.full(len(X_new), y.mean())


def tuned_ridge(X: Array, y: Array, X_new: Array) -> Array:
    lams = [1.0, 10, 100, 1000]
    return ridge_predictions(X, y, X_new, lams[fold_errors(X, y, lams).mean(axis=0).argmin()])


def five_components(X: Array, y: Array, X_new: Array) -> Array:
    weights = np.linalg.svd(standardized(X), full_matrices=False)[2][:5].T / X.std(axis=0)[:, None]
    return ridge_predictions(X @ weights, y, X_new @ weights, 0)


PREDICT_QUALITY = Procedure(
    id="predict_quality",
    points=3,
    study=brewery,
    promise=Prediction(baseline=mean_quality, ratio=0.7),
    studies=40,
    seconds=40,
    right=[
        Right(
            tuned_ridge, "Shrinking lets related sensors share the work, and averages their noise."
        ),
        Right(
            five_components, "A few summaries keep what the sensors share, and drop their noise."
        ),
    ],
    mistakes=[
        Mistake(
            "least squares",
            partial(ridge_predictions, lam=0),
            "With 46 coefficients for 60 batches, least squares mostly fits noise. It does worse "
            "than ignoring the sensors.",
        ),
        Mistake(
            "default penalty",
            partial(ridge_predictions, lam=1),
            "This is ridge with its default penalty, which is far too weak here. Let the data "
            "choose it.",
        ),
    ],
    hints=[
        "There are nearly as many predictors as rows. What does that do to a fit's variance?",
        "`RidgeCV` and `LassoCV` tune their own penalties. Mind the units, and the range searched.",
        "Put a scaler and a tuned, penalized regression in a pipeline. Fit it, and predict.",
    ],
)
