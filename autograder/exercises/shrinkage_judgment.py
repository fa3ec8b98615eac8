"""The exercises of 11_regularization that name no method."""

from functools import partial

import numpy as np
from sklearn.linear_model import RidgeCV

from autograder.exercises.ridge_by_hand import ridge_predictions, standardized
from autograder.exercises.telling_calls import drawn_until
from autograder.scheme import (
    Array,
    Calls,
    Method,
    Mistake,
    Referee,
    Right,
    Splits,
    Step,
    Value,
    edge,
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
    """One call with two penalties, since a nested search makes 16 fits for each.

    Its rows split evenly twice, so pooled errors and means of folds agree.
    """

    def draw() -> tuple[Array, Array, list[float]]:
        x = np.r_[rng.uniform(-1, 1, 15), 3]  # the last row is predicted above every response
        X = np.column_stack([x, rng.normal(size=(16, 5)) * [1, 10, 100, 1, 0.1]])
        return X.round(3), rng.normal(2 * x.clip(max=1), 0.6).round(2), [0.1, 3]

    def is_telling(call: tuple[Array, Array, list[float]]) -> bool:
        """Each penalty wins somewhere, and not just where the held-out rows would choose it."""
        X, y, lams = call
        winners = [CHOOSERS[0](X[train], y[train], lams) for train, _ in quarters(len(y))]
        return sum(winners) == 2 and winners != fold_errors(*call).argmin(axis=1).tolist()

    yield drawn_until(is_telling, draw)


def report_wines() -> tuple[Array, Array, list[float]]:
    wines = load("wine").iloc[np.random.default_rng(0).permutation(178)[:32]]
    X = wines.drop(columns=["alcohol", "cultivar"]).to_numpy(float)
    return X, wines["alcohol"].to_numpy(), [10, 100]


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


def inner_scores(X: Array, y: Array, lams: list[float]) -> float:
    """The mean of the scores that won the inner searches."""
    searches = [fold_errors(X[train], y[train], lams) for train, _ in quarters(len(y))]
    return float(np.mean([errors.mean(axis=0).min() for errors in searches]))


def winners_training_error(X: Array, y: Array, lams: list[float]) -> float:
    best = lams[fold_errors(X, y, lams).mean(axis=0).argmin()]
    return float(np.mean((y - ridge_predictions(X, y, X, best)) ** 2))


def nested_r_squared(X: Array, y: Array, lams: list[float], choose: Method) -> float:
    spreads = [y[held].var() for _, held in quarters(len(y))]
    return float(1 - np.mean(winners_errors(X, y, lams, choose) / spreads))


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
    edge_cases=[
        edge.given(
            "32 rows, and three penalties in no order",
            X=lambda X: np.vstack([X, X[::-1] / 2]),
            y=lambda y: np.r_[y, y[::-1] / 2],
            lams=[1, 1000, 10],
        )
        & edge.wild_value("y")
    ],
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
        Mistake(
            "the inner winning scores",
            inner_scores,
            "The penalty is now chosen within each fold's training rows. But this averages the "
            "scores that chose it, and the held-out wines are never predicted.",
            share=0.5,
        ),
        Mistake(
            "training error of the winner",
            winners_training_error,
            "The folds choose the penalty, but this is its error on the very wines that it was "
            "then fitted to. That is more hopeful still.",
        ),
        Mistake(
            "no tuning",
            [
                lambda X, y, lams: fold_errors(X, y, [1]).mean(),
                lambda X, y, lams: fold_errors(X, y, lams)[:, -1].mean(),
                lambda X, y, lams: fold_errors(X, y, lams).max(axis=1).mean(),
            ],
            "This is the error of a penalty that was not chosen for doing well: the default, the "
            "last or the worst. The report's model is a tuned one.",
        ),
        Mistake(
            "R² for MSE",
            [partial(nested_r_squared, choose=choose) for choose in CHOOSERS[:2]],
            "The method is right, but this is a mean R², which is scikit-learn's default score. "
            "The report quotes an MSE.",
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
