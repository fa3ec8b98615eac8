"""Marking scheme of 15_capstone. No exercise depends on the table that the student analyzes."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.impute import SimpleImputer
from sklearn.metrics import mean_squared_error, r2_score
from sklearn.preprocessing import StandardScaler

from autograder.exercises.telling_calls import across_zero
from autograder.scheme import (
    Array,
    Calls,
    Criterion,
    Exercise,
    Method,
    Mistake,
    OwnWords,
    Question,
    Referee,
    Right,
    Step,
    Written,
    edge,
    figure,
)
from course_lib import load

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]


def with_gaps(table: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """The table with `count` values missing from each column."""
    order = rng.random(table.shape).argsort(axis=0)
    return table.mask(order < count)


def training_and_new_rows(rng: np.random.Generator) -> Calls:
    penguins = load("penguins")
    for n, new, p in [(14, 5, 2), (21, 7, 3)]:
        birds = penguins.sample(n + new, random_state=rng)[MEASUREMENTS[:p]]
        birds = across_zero(birds) if p > 2 else birds
        yield with_gaps(birds[:n], 3, rng), with_gaps(birds[n:], 1, rng)
    # One column has a gap only in the new rows, one of which lies far from the training rows.
    train = pd.DataFrame(
        {"age": 20 + rng.permutation(9) ** 2, "dose": [np.nan, *rng.random(8).round(2)]}
    )
    yield train, pd.DataFrame({"age": [np.nan, 400, -300], "dose": [0.5, 0.1, np.nan]})


def prepared(
    fill_from: pd.DataFrame, scale_from: pd.DataFrame, new: pd.DataFrame, strategy: str = "median"
) -> Array:
    fill = SimpleImputer(strategy=strategy).fit(fill_from).transform
    return StandardScaler().fit(fill(scale_from)).transform(fill(new))


def scaled_by(center: Method, spread: Method, train: pd.DataFrame, new: pd.DataFrame) -> Array:
    """The filled rows, with this center and spread of the filled training columns."""
    filled = train.fillna(train.median())
    return ((new.fillna(train.median()) - center(filled)) / spread(filled)).to_numpy()


def standardized_with_gaps(train: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    return (new - train.mean()) / train.std(ddof=0)


FILL_AND_SCALE = Exercise(
    id="fill_and_scale",
    points=2,
    calls=training_and_new_rows,
    edge_cases=[
        *edge.any_units("train", "new"),
        edge.far_below_zero("train", "new"),
        edge.wild_value("new"),
        edge.repeated_rows("train", "new") & edge.some_zeros("train"),
        edge.few_rows(1, "new"),
        edge.wild_value("train") & edge.many_rows("train"),
        edge.given(
            "a column of 0s and 1s, and one that is mostly missing",
            train=pd.DataFrame(
                {"flag": [0, 1, 1, 0, np.nan], "rare": [np.nan, 2, np.nan, 7, np.nan]}
            ),
            new=pd.DataFrame({"flag": [1, 0], "rare": [3, np.nan]}),
        ),
    ],
    right=[
        Right(
            lambda train, new: prepared(train, train, new),
            "Each new row is treated the same whatever other rows arrive with it.",
        )
    ],
    mistakes=[
        Mistake(
            "statistics from the new rows",
            [
                lambda train, new: prepared(new, new, new),
                lambda train, new: prepared(train, new, new),
                lambda train, new: (
                    (new.fillna(new.median()) - (filled := train.fillna(train.median())).mean())
                    / filled.std(ddof=0)
                ).to_numpy(),
                lambda train, new: prepared(new, new, new) * np.sqrt(1 - 1 / len(new)),
            ],
            "Some of your medians, means or SDs come from `new`. The model learned on the "
            "training rows' scale, and a single new row would have no SD at all.",
        ),
        Mistake(
            "statistics from both tables",
            lambda train, new: prepared(both := pd.concat([train, new]), both, new),
            "You pooled the two tables, so the new rows helped to prepare the training rows. "
            "That is leakage.",
        ),
        Mistake(
            "scale measured before filling",
            [
                lambda train, new: (
                    StandardScaler().fit(train).transform(new.fillna(train.median()))
                ),
                lambda train, new: (
                    (new.fillna(train.median()) - train.mean()) / train.std()
                ).to_numpy(),
            ],
            "There is no leak, but your means and SDs skip the gaps. In the pipeline, the scaler "
            "sees the training rows after they are filled.",
            share=0.5,
        ),
        Mistake(
            "divisor n - 1",
            lambda train, new: prepared(train, train, new) * np.sqrt(1 - 1 / len(train)),
            "There is no leak, but your SDs use the divisor n - 1, as pandas does by default.",
            share=0.5,
        ),
        Mistake(
            "filled with the mean",
            lambda train, new: prepared(train, train, new, "mean"),
            "There is no leak, but you filled the gaps with means. The exercise asks for medians.",
            share=0.5,
        ),
        Mistake(
            "gaps filled after scaling",
            [
                lambda train, new: standardized_with_gaps(train, new).fillna(0).to_numpy(),
                lambda train, new: (
                    standardized_with_gaps(train, new).fillna(train.median()).to_numpy()
                ),
            ],
            "The gaps are filled after the scaling, with 0 or with a median in raw units. Fill "
            "both tables first, and then measure the scale.",
        ),
        Mistake(
            "another center or spread",
            [
                partial(scaled_by, pd.DataFrame.median, lambda rows: rows.std(ddof=0)),
                partial(scaled_by, pd.DataFrame.mean, lambda rows: rows.var(ddof=0)),
                partial(scaled_by, pd.DataFrame.min, lambda rows: rows.max() - rows.min()),
            ],
            "The gaps are filled well, but the columns are not standardized by their means and "
            "SDs. The medians are only for the gaps.",
            share=0.5,
        ),
        Mistake(
            "training rows returned",
            lambda train, new: prepared(train, train, train),
            "These are the training rows, prepared well. Return `new`, after the same steps.",
            share=0.5,
        ),
        Mistake(
            "not scaled",
            lambda train, new: new.fillna(train.median()).to_numpy(),
            "The gaps are filled well, but these are still in their raw units. Does the "
            "standardized table reach your `return`?",
        ),
    ],
    steps=[
        Step("the values that fill the gaps", lambda train, new: train.median()),
        Step(
            "the training means after filling",
            lambda train, new: train.fillna(train.median()).mean(),
        ),
        Step(
            "the training SDs after filling",
            lambda train, new: train.fillna(train.median()).std(ddof=0),
        ),
    ],
    hints=[
        "Three numbers are learned for each column, and all three come from one of the tables.",
        "`table.fillna(values)` takes one value for each column. `std(ddof=0)` divides by n.",
        "Find the medians, fill the training table, and take its means and SDs. Then apply all "
        "three to `new`.",
    ],
)


def many_labels(labels: pd.Series) -> pd.Series:
    names = np.resize(["Other", "other", "North", "South", "East", "West"], len(labels) - 1)
    renamed = pd.Series([*names, "Abroad"], labels.index, name=labels.name)
    return renamed.mask(np.arange(len(labels)) < 5)


def labeled_predictions(rng: np.random.Generator) -> Calls:
    penguins = load("penguins")
    for n, column in [(45, "species"), (32, "sex")]:
        birds = penguins.sample(n, random_state=rng)
        labels = with_gaps(birds[[column]], 6, rng)[column]
        yield birds["body_mass_g"], 49.7 * birds["flipper_length_mm"] - 5780, labels
    y = pd.Series(rng.normal(0, 5, 40).round(2), name="gain")
    sites = pd.Series(rng.permutation(list("VWXYZ" * 8)), name="site")  # more, and none missing
    yield y, (y + rng.normal(1, 2, 40)).round(2).rename("predicted"), sites


def boxes(values: pd.Series, labels: pd.Series, dropna: bool = False) -> Any:
    return figure(boxes={str(name): part for name, part in values.groupby(labels, dropna=dropna)})


PLOT_RESIDUALS_BY = Exercise(
    id="plot_residuals_by",
    points=2,
    calls=labeled_predictions,
    edge_cases=[
        edge.repeated_rows("y", "predictions", "labels")
        & edge.wild_value("y")
        & edge.given(
            'seven labels, among them "Other" and one with a single row', labels=many_labels
        ),
        edge.many_rows("y", "predictions", "labels"),
    ],
    right=[
        Right(
            lambda y, predictions, labels: boxes(y - predictions, labels),
            "A box's middle line is the median miss of those rows, and its height their spread.",
        )
    ],
    mistakes=[
        Mistake(
            "missing labels dropped",
            lambda y, predictions, labels: boxes(y - predictions, labels, dropna=True),
            "The rows with no label have vanished: pandas and seaborn drop them silently. They "
            "may be the ones that the model serves worst. Give them a label first.",
            share=0.5,
        ),
        Mistake(
            "sign reversed",
            [
                lambda y, predictions, labels: boxes(predictions - y, labels),
                lambda y, predictions, labels: boxes(predictions - y, labels, dropna=True),
            ],
            "These are predicted minus observed, so a reader would take overprediction for "
            "underprediction.",
            share=0.5,
        ),
        Mistake(
            "absolute residuals",
            [
                lambda y, predictions, labels: boxes((y - predictions).abs(), labels),
                lambda y, predictions, labels: boxes((y - predictions) ** 2, labels),
                lambda y, predictions, labels: boxes((y - predictions).abs(), labels, dropna=True),
            ],
            "These are the sizes of the residuals. Keep their signs, which show whether a class "
            "of rows is predicted too high or too low.",
        ),
        Mistake(
            "not residuals",
            [
                lambda y, predictions, labels: boxes(y, labels),
                lambda y, predictions, labels: boxes(predictions, labels),
            ],
            "These boxes show the responses or the predictions themselves, so they say how the "
            "groups differ. To see whom the model fails, draw its misses.",
        ),
        Mistake(
            "missing labels filled with the commonest",
            lambda y, predictions, labels: boxes(y - predictions, labels.fillna(labels.mode()[0])),
            "The rows with no label are mixed into the largest group, where their misses cannot be "
            "seen. Give them a box of their own.",
            share=0.5,
        ),
        Mistake(
            "labels ignored",
            lambda y, predictions, labels: figure(boxes=[y - predictions]),
            "This is one box for all the rows, in which the groups' misses cancel. Draw one for "
            "each label.",
        ),
    ],
    steps=[
        Step("the residuals", lambda y, predictions, labels: y - predictions),
    ],
    hints=[
        "Compute the residuals, and make sure that every row has a label before you split them.",
        '`labels.fillna("missing")` gives the unlabeled rows a label of their own.',
        "Put the residuals and the filled labels in one DataFrame, and call its `boxplot` method "
        "with `column=` and `by=`.",
    ],
)


def predicted_rows(n: int, rng: np.random.Generator) -> tuple[Array, Array]:
    y = rng.normal(50, 10, n).round(1)
    return y, (y + 1 + 4 * rng.standard_t(5, n)).round(2)


def skill_problems(rng: np.random.Generator) -> Calls:
    for n in (8, 15, 24):
        yield rng.normal(45, 10, 2 * n).round(1), *predicted_rows(n, rng)
    y, predictions = predicted_rows(12, rng)  # a model that is worse than the mean, below 0
    yield rng.normal(-10, 10, 20).round(1), (y - 55).round(1), (predictions - 85).round(2)


def reported_predictions() -> tuple[Array, Array, Array]:
    """A model with three large misses, which the report sets aside."""
    rng = np.random.default_rng(0)
    y_train, y_test = rng.normal(50, 10, (2, 60)).round(1)
    misses = np.r_[25, -20, 18, rng.normal(0, 5.5, 57)]
    return y_train, y_test, (y_test - misses).round(2)


def mse_ratio(y_train: Array, y_test: Array, predictions: Array) -> float:
    baseline = np.full(len(y_test), y_train.mean())
    return mean_squared_error(y_test, predictions) / mean_squared_error(y_test, baseline)


def trimmed_skill(y_train: Array, y_test: Array, predictions: Array, fair: bool = False) -> float:
    """Without the model's worst misses. Unless `fair`, the baseline is scored on training rows."""
    misses = np.abs(y_test - predictions)
    kept = misses[misses**2 < np.percentile(misses**2, 95)]
    scored = y_test if fair else y_train
    return 1 - np.mean(kept**2) / np.mean((scored - y_train.mean()) ** 2)


def trimmed_on_both_sides(y_train: Array, y_test: Array, predictions: Array) -> float:
    squared = (y_test - predictions) ** 2
    kept = squared < np.percentile(squared, 95)
    return 1 - mse_ratio(y_train, y_test[kept], predictions[kept])


def each_trimmed(y_train: Array, y_test: Array, predictions: Array) -> float:
    """Each side is excused its own worst misses."""
    squares = (y_test - predictions) ** 2, (y_test - y_train.mean()) ** 2
    model, baseline = (it[it < np.percentile(it, 95)].mean() for it in squares)
    return 1 - model / baseline


SKILL_SCORE = Referee(
    id="skill_score",
    points=1,
    calls=skill_problems,
    edge_cases=[
        *edge.any_numbers("y_test", "y_train", "predictions"),
        edge.whole_numbers("y_train", "y_test"),
        edge.wild_value("y_train"),
        edge.wild_value("predictions").of_call(2),
        edge.wild_value("y_test").of_call(2),
        edge.many_rows("y_train"),
        edge.many_rows("y_test", "predictions"),
        edge.few_rows(1, "y_test", "predictions"),
        edge.given("perfect predictions", predictions=lambda y_test: y_test),
        edge.given(
            "a prediction below zero",
            y_train=np.array([1.0, 5, 9]),
            y_test=np.array([1.0, 8]),
            predictions=np.array([-2.0, 7]),
        ),
    ],
    report=reported_predictions,
    conclusion="a skill of {0:.2f}",
    right=[
        Right(
            lambda *arrays: 1 - mse_ratio(*arrays),
            "This is the share of the baseline's squared error that the model removes.",
        )
    ],
    flawed=Mistake(
        "worst misses dropped, and baseline scored on training rows",
        trimmed_skill,
        "Which rows is the model scored on, and which the baseline? Could a user leave out the "
        "same cases?",
    ),
    mistakes=[
        Mistake(
            "worst misses still dropped",
            partial(trimmed_skill, fair=True),
            "The baseline is fair now. But the model is still excused its worst misses, which "
            "nobody could pick out before seeing the responses.",
        ),
        Mistake(
            "baseline knows the test mean",
            [
                lambda y_train, y_test, predictions: r2_score(y_test, predictions),
                lambda y_train, y_test, p: 1 - mean_squared_error(y_test, p) / y_test.var(ddof=1),
            ],
            "As in `r2_score`, your baseline is the mean of the test responses. Nobody knew "
            "that mean when the predictions were made.",
        ),
        Mistake(
            "baseline scored on training rows",
            lambda y_train, y_test, p: 1 - mean_squared_error(y_test, p) / y_train.var(),
            "Your baseline is scored on the training rows and the model on the test rows. "
            "Compare them on the same rows.",
        ),
        Mistake(
            "ratio of RMSEs",
            lambda *arrays: 1 - mse_ratio(*arrays) ** 0.5,
            "This compares root mean squared errors. The report is about MSE.",
            share=0.5,
        ),
        Mistake(
            "negative skill hidden",
            [lambda *call: max(1 - mse_ratio(*call), 0), lambda *call: abs(1 - mse_ratio(*call))],
            "Skill is negative when a model does worse than the training mean, and a reader needs "
            "to know that. Report it as it is.",
            share=0.5,
        ),
        Mistake(
            "worst misses dropped from both sides",
            [trimmed_on_both_sides, each_trimmed],
            "Both sides are now scored on test rows, but cases are still dropped for being badly "
            "predicted. Nobody could pick those out before seeing the responses.",
        ),
        Mistake(
            "worst misses dropped, and the test mean known",
            lambda y_train, y_test, p: trimmed_skill(y_test, y_test, p),
            "The baseline is now the mean of the test responses, which nobody knew beforehand. And "
            "the model is still excused its worst misses.",
        ),
        Mistake(
            "what remains, not what is removed",
            mse_ratio,
            "The two MSEs are right, but this is the share of the baseline's error that remains.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the baseline's prediction", lambda y_train, y_test, predictions: y_train.mean()),
        Step(
            "the model's MSE",
            lambda y_train, y_test, predictions: np.mean((y_test - predictions) ** 2),
        ),
        Step(
            "the baseline's MSE",
            lambda y_train, y_test, predictions: np.mean((y_test - y_train.mean()) ** 2),
        ),
    ],
    hints=[
        "There are two flaws. A fair contest scores both sides on the same rows.",
        "The baseline is a model too. What was it fitted to, and what is it scored on?",
        "Score the predictions and the training mean on every test row. Then compare the MSEs.",
    ],
    otherwise="A case may not be dropped for being badly predicted, from either side's score.",
)


def resampled_test_rows(rng: np.random.Generator) -> Calls:
    for n, metric in [(14, "rmse"), (18, "mae"), (11, "rmse")]:
        baseline = np.full(n, round(rng.normal(46, 2), 1))
        yield *predicted_rows(n, rng), baseline, rng.integers(n, size=(45, n)), metric
    # Here the baseline is another model, and the better one.
    y, baseline = (np.round(values - 50, 2) for values in predicted_rows(16, rng))
    yield y, (y + rng.normal(12, 6, 16)).round(2), baseline, rng.integers(16, size=(30, 16)), "mae"


def each_gain(
    y: Array,
    predictions: Array,
    baseline: Array,
    resamples: Array,
    metric: str,
    *,
    paired: bool = True,
) -> Array:
    def error(misses: Array) -> float:
        mse = misses @ misses / len(misses)
        return {"mse": mse, "rmse": np.sqrt(mse), "mae": np.abs(misses).mean()}[metric]

    theirs, ours = y - baseline, y - predictions
    found = [error(theirs[rows] if paired else theirs) - error(ours[rows]) for rows in resamples]
    return np.array(found)


def gains(*given: Any, tail: float = 2.5, paired: bool = True) -> Array:
    return np.percentile(each_gain(*given, paired=paired), [tail, 100 - tail])


def observed_gain(y: Array, predictions: Array, baseline: Array, _: Array, metric: str) -> float:
    return each_gain(y, predictions, baseline, np.arange(len(y))[None], metric)[0]


def normal_interval(z: float, ddof: int, observed: bool, *given: Any) -> Array:
    found = each_gain(*given)
    center = observed_gain(*given) if observed else found.mean()
    return center + np.array([-z, z]) * found.std(ddof=ddof)


def intervals_subtracted(
    order: int, y: Array, predictions: Array, baseline: Array, *rest: Any
) -> Array:
    """A gain over perfect predictions is the error itself."""
    return gains(y, y, baseline, *rest) - gains(y, y, predictions, *rest)[::order]


def with_y_alone_resampled(
    y: Array, predictions: Array, baseline: Array, resamples: Array, metric: str
) -> Array:
    found = [observed_gain(y[rows], predictions, baseline, rows, metric) for rows in resamples]
    return np.percentile(found, [2.5, 97.5])


GAIN_INTERVAL = Exercise(
    id="gain_interval",
    points=3,
    calls=resampled_test_rows,
    edge_cases=[
        edge.small_units("y", "predictions", "baseline"),
        edge.far_below_zero("y", "predictions", "baseline") & edge.whole_numbers("y"),
        edge.wild_value("predictions").of_call(1),
        edge.wild_value("baseline").of_call(1),
        edge.wild_value("y") & edge.many_rows("resamples"),
        edge.whole_numbers("y", "predictions", "baseline", spread=10) & edge.given(metric="rmse"),
    ],
    parts=("lower", "upper"),
    right=[Right(gains, "Both errors come from the same rows each time, so the gain is paired.")],
    mistakes=[
        Mistake(
            "baseline not resampled",
            partial(gains, paired=False),
            "The baseline's error is the same in all your resamples. It depends on the luck of "
            "the rows too, so score both on each resample.",
        ),
        Mistake(
            "wrong metric",
            [
                lambda y, p, base, rows, metric: gains(y, p, base, rows, "rmse"),
                lambda y, p, base, rows, metric: gains(y, p, base, rows, "mae"),
                lambda y, p, base, rows, metric: gains(y, p, base, rows, metric.lstrip("r")),
            ],
            "The resampling is right, but the error is not always the one in `metric`. Handle "
            "both names, and remember the root in RMSE.",
            share=0.5,
        ),
        Mistake(
            "sign reversed",
            lambda *given: -gains(*given)[::-1],
            "This is the model's error minus the baseline's. A gain is positive when the model "
            "is better.",
            share=0.5,
        ),
        Mistake(
            "90% interval",
            partial(gains, tail=5),
            "This leaves 5% in each tail, which makes a 90% interval.",
            share=0.5,
        ),
        Mistake(
            "not a percentile interval",
            [
                *(
                    partial(normal_interval, z, ddof, observed)
                    for z in (1.96, stats.norm.isf(0.025))
                    for ddof in (0, 1)
                    for observed in (False, True)
                ),
                lambda *given: 2 * observed_gain(*given) - gains(*given)[::-1],
            ],
            "The gains are right, but this is another kind of bootstrap interval, built around a "
            "center. A percentile interval reads its ends straight from the gains.",
            share=0.5,
        ),
        Mistake(
            "two intervals subtracted",
            [partial(intervals_subtracted, order) for order in (1, -1)],
            "This subtracts the ends of two separate intervals, which loses the pairing. Take the "
            "difference within each resample, and the quantiles last.",
        ),
        Mistake(
            "predictions not resampled",
            with_y_alone_resampled,
            "`y` is resampled but the predictions stay in place, so each response meets another "
            "row's prediction.",
        ),
        Mistake(
            "shares given as percents",
            lambda *given: np.percentile(each_gain(*given), [0.025, 0.975]),
            "Both ends lie at the very bottom of the gains. `np.percentile` takes percents, and "
            "`np.quantile` takes shares.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the baseline's error in each resample",
            lambda y, p, baseline, *rest: each_gain(y, y, baseline, *rest),
        ),
        Step(
            "the model's error in each resample",
            lambda y, p, baseline, *rest: each_gain(y, y, p, *rest),
        ),
        Step("the gain in each resample", each_gain),
    ],
    hints=[
        "One resample gives one gain. Use the same positions for all three arrays.",
        "`y[rows]` takes a resample. `root_mean_squared_error` and `mean_absolute_error` are "
        "already imported.",
        "Pick the error function from `metric`. Loop over the resamples and collect the gains. "
        "Then take the two quantiles that leave 95% between them.",
    ],
    otherwise="`np.quantile` takes shares such as 0.025, while `np.percentile` takes percents.",
)


def margin_problems(rng: np.random.Generator) -> Calls:
    for n, level in [(17, 0.9), (23, 0.8), (29, 0.75)]:
        # Two decimals, against the test errors' offset, so that no row lies exactly on a margin.
        y, predictions = predicted_rows(n, rng)
        yield (4 * rng.standard_t(5, 2 * n)).round(2), y, predictions + 0.0001, level
    # In whole numbers the margin is exact. One miss on each side lies on it.
    residuals, y = rng.integers(-9, 10, 21).astype(float), rng.integers(-20, 20, 12).astype(float)
    misses = np.r_[np.array([1, -1]) * margin_of(residuals, 0.5), rng.integers(-9, 10, 10)]
    yield residuals, y, y - rng.permutation(misses), 0.5


def covered(margin: Any, y: Array, predictions: Array) -> tuple[float, float]:
    inside = (predictions - margin <= y) & (y <= predictions + margin)
    return margin, np.count_nonzero(inside) / len(y)


def margin_of(residuals: Array, level: float) -> float:
    return float(pd.Series(residuals).abs().quantile(level))


def with_margins(*margins: Method) -> list[Method]:
    """Each margin is a function of the residuals and the level."""

    def apply(margin: Method, e: Array, y: Array, p: Array, level: float) -> tuple[float, float]:
        return covered(margin(e, level), y, p)

    return [partial(apply, margin) for margin in margins]


def upper_end(level: float) -> float:
    return (1 + level) / 2


MARGIN_AND_COVERAGE = Exercise(
    id="margin_and_coverage",
    points=2,
    calls=margin_problems,
    edge_cases=[
        *edge.any_units("residuals", "y_test", "predictions"),
        edge.far_below_zero("y_test", "predictions"),
        edge.wild_value("residuals") & edge.given(level=0.9975),
        edge.wild_value("y_test") & edge.given(level=0.3),
        edge.whole_numbers("residuals"),
        edge.many_rows("residuals"),
        edge.many_rows("y_test", "predictions"),
        edge.few_rows(1, "y_test", "predictions"),
        edge.given(level=1.0),
    ],
    parts=("margin", "coverage share"),
    right=[
        Right(
            lambda e, y, p, level: covered(margin_of(e, level), y, p),
            "Coverage is an average over rows. If the residuals fan out, one margin is too wide "
            "for some rows and too narrow for others.",
        )
    ],
    mistakes=[
        Mistake(
            "margin from the test rows",
            lambda e, y, p, level: covered(margin_of(y - p, level), y, p),
            "This margin comes from the test errors, so it covers them by construction and "
            "nothing has been tested. Set it from `residuals`.",
        ),
        Mistake(
            "signed residuals",
            lambda e, y, p, level: covered(np.quantile(e, level), y, p),
            "This is a quantile of the signed residuals, which counts every large negative miss "
            "as small. The margin must hold on both sides.",
        ),
        Mistake(
            "one-sided coverage",
            lambda e, y, p, level: (m := margin_of(e, level), np.mean(y - p <= m)),
            "The margin is right, but a response far below its prediction counts as covered. "
            "Compare the size of each miss with the margin.",
            share=0.5,
        ),
        Mistake(
            "coverage of the same residuals",
            lambda e, y, p, level: covered(margin_of(e, level), e, 0 * e),
            "The margin is right, but you measured its coverage on the residuals that set it. "
            "That is always close to `level`. Use the test rows.",
            share=0.5,
        ),
        Mistake(
            "row on the margin left out",
            lambda e, y, p, level: covered(margin_of(e, level) - 1e-9, y, p),
            "The margin is right, but a row that misses by exactly the margin lies within it.",
            share=0.5,
        ),
        Mistake(
            "normal margin",
            with_margins(
                lambda e, level: stats.norm.ppf(upper_end(level)) * e.std(),
                lambda e, level: stats.norm.ppf(upper_end(level)) * e.std(ddof=1),
                lambda e, level: 1.96 * e.std(),
                lambda e, level: 1.96 * e.std(ddof=1),
            ),
            "This margin is a multiple of the residuals' SD, which takes them to be normal. A "
            "quantile of their sizes needs no such assumption.",
        ),
        Mistake(
            "wrong quantile of the sizes",
            with_margins(
                lambda e, level: margin_of(e, upper_end(level)),
                lambda e, level: margin_of(e, 1 - level),
                lambda e, level: margin_of(e, level / 100),
            ),
            "This margin is a quantile of the residuals' sizes, but does not hold the share "
            "`level` of them. The sizes cover both tails already, and `np.quantile` takes a share "
            "as it is.",
            share=0.5,
        ),
        Mistake(
            "ends of the signed residuals",
            with_margins(
                lambda e, level: np.quantile(e, upper_end(level)),
                lambda e, level: (
                    np.ptp(np.quantile(e, [1 - upper_end(level), upper_end(level)])) / 2
                ),
            ),
            "This margin comes from the ends of a central range of the signed residuals, which "
            "suits only misses that are balanced around 0. Use their sizes.",
        ),
        Mistake(
            "not the share covered",
            [
                lambda e, y, p, level: ((it := covered(margin_of(e, level), y, p))[0], 1 - it[1]),
                lambda e, y, p, level: np.multiply(covered(margin_of(e, level), y, p), [1, 100]),
                lambda e, y, p, level: np.multiply(covered(margin_of(e, level), y, p), [1, len(y)]),
            ],
            "The margin is right, but the second number is a count, a percent or the share outside "
            "it. Return the share within it, from 0 to 1.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the sizes of the residuals",
            lambda residuals, y_test, predictions, level: np.abs(residuals),
        ),
        Step(
            "the sizes of the test errors",
            lambda residuals, y_test, predictions, level: np.abs(y_test - predictions),
        ),
    ],
    hints=[
        "One set of errors sets the margin, and another tests it.",
        "`np.abs` gives sizes. The mean of a True/False array is the share that is True.",
        "Take the quantile of the absolute residuals. Compare each absolute test error with it, "
        "and average the comparisons.",
    ],
)


def raw_tables(rng: np.random.Generator) -> Calls:
    penguins = load("penguins").drop(columns="island")
    penguins.columns = [
        "species",
        "bill length",
        "bill depth",
        "flipper",
        "body mass",
        "sex",
        "year",
    ]
    for n, response, focus, controls in [
        (54, "body mass", "flipper", ["species", "bill depth", "year"]),
        (39, "flipper", "bill depth", []),
        (45, "bill depth", "body mass", ["sex", "species"]),
    ]:
        birds = penguins.groupby("species").sample(n // 3, random_state=rng)
        if not controls:
            birds[[response, focus]] = across_zero(birds[[response, focus]])
        yield with_gaps(birds, 2, rng), response, focus, controls


def indicators(column: pd.Series) -> list[pd.Series]:
    return [column == level for level in sorted(column.dropna().unique())[1:]]


def slope_interval(
    data: pd.DataFrame,
    response: str,
    focus: str,
    controls: list[str],
    *,
    slip: str = "",
    encode: Method = indicators,
    variances: Method = lambda e, h: (e / (1 - h)) ** 2,
    multiplier: Method = lambda df: stats.t.ppf(0.975, df),
) -> Array:
    """`variances` takes the residuals and the leverages. `encode` gives a text's columns."""
    needed = [response, focus] if slip == "labels kept" else [response, focus, *controls]
    needed += [name for name in controls if data[name].dtype.kind == "f"]
    rows = data.dropna(subset=None if slip == "any gap" else needed)
    columns = [rows[focus]] if slip == "no intercept" else [rows[focus], np.ones(len(rows))]
    for name in [] if slip == "unadjusted" else controls:
        columns += [rows[name]] if rows[name].dtype.kind == "f" else encode(rows[name])
    X, y = np.column_stack(columns).astype(float), rows[response].to_numpy()
    pulls = np.linalg.pinv(X)
    error = np.sqrt(pulls[0] ** 2 @ variances(y - X @ pulls @ y, np.sum(X * pulls.T, axis=1)))
    return pulls[0] @ y + np.array([0, -1, 1]) * multiplier(len(y) - X.shape[1]) * error


def pooled_variance(residuals: Array, leverages: Array) -> Array:
    return np.full(len(residuals), residuals @ residuals / np.sum(1 - leverages))


ADJUSTED_SLOPE = Exercise(
    id="adjusted_slope",
    points=4,
    calls=raw_tables,
    edge_cases=[
        edge.repeated_rows("data"),
        edge.wild_value("body mass") & edge.some_zeros("bill depth") & edge.many_rows("data"),
        edge.given(
            "a control whose name holds that of `focus`",
            data=lambda data: data.rename(columns={"year": "flipper year"}),
            controls=["flipper year"],
        ),
        edge.given(controls=["species", "year", "sex", "bill length", "bill depth"]),
    ],
    parts=("slope estimate", "lower", "upper"),
    right=[Right(slope_interval, "Always report a slope together with what was held fixed.")],
    mistakes=[
        Mistake(
            "too many rows dropped",
            partial(slope_interval, slip="any gap"),
            "You dropped rows with a gap in any column, even one that the model does not use. "
            "That throws away good rows. Select the columns first.",
            share=0.5,
        ),
        Mistake(
            "missing category taken as the reference",
            partial(slope_interval, slip="labels kept"),
            "Rows with a missing category are still in your fit. `get_dummies` gives them all "
            "zeros, so they pass for the reference category. Drop rows before you encode.",
            share=0.5,
        ),
        Mistake(
            "classical errors",
            partial(slope_interval, variances=pooled_variance),
            "The slope is right, but this is the classical interval, which assumes equal "
            "variance. Ask for HC3.",
            share=0.5,
        ),
        Mistake(
            "normal, not t",
            [
                partial(slope_interval, multiplier=lambda df: stats.norm.ppf(0.975)),
                partial(slope_interval, multiplier=lambda df: 1.96),
            ],
            "This interval is a little too narrow. With robust errors, statsmodels uses the "
            "normal distribution unless you ask for t.",
            share=0.5,
        ),
        Mistake(
            "controls left out",
            partial(slope_interval, slip="unadjusted"),
            "This is the slope of `focus` alone, so it includes whatever the controls would "
            "explain. Put them in the model.",
        ),
        Mistake(
            "text as numbers",
            [
                partial(slope_interval, encode=encode)
                for encode in (
                    lambda text: [pd.factorize(text, sort=True)[0]],
                    lambda text: [pd.factorize(text)[0]],
                )
            ],
            "A text column enters as the codes 0, 1, 2 with one slope, which puts its categories "
            "in order at equal steps. Each category but one needs its own column.",
        ),
        Mistake(
            "text controls left out",
            partial(slope_interval, encode=lambda text: []),
            "Only the numeric controls are in this fit, so the categories are not held fixed. "
            "Encode the text columns.",
        ),
        Mistake(
            "no intercept",
            partial(slope_interval, slip="no intercept"),
            "This fit has no intercept, so the slope has to account for the level of the response "
            "too. `sm.OLS` does not add one.",
        ),
        Mistake(
            "another sandwich",
            [
                partial(slope_interval, variances=variances)
                for variances in (
                    lambda e, h: e**2,
                    lambda e, h: e**2 / (1 - h.mean()),
                    lambda e, h: e**2 / (1 - h),
                )
            ],
            "The slope is right, but this interval uses HC0, HC1 or HC2, which are narrower in a "
            "small sample. Ask for HC3.",
            share=0.5,
        ),
        Mistake(
            "90% interval",
            partial(slope_interval, multiplier=lambda df: stats.t.ppf(0.95, df)),
            "The slope and its standard error are right, but this leaves 5% in each tail, which "
            "makes a 90% interval.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the responses in the rows that are used",
            lambda data, response, focus, controls: data.dropna(
                subset=[response, focus, *controls]
            )[response].to_numpy(),
        ),
        Step(
            "the slope's standard error",
            lambda *given: np.ptp(slope_interval(*given, multiplier=lambda df: 1)) / 2,
        ),
    ],
    hints=[
        "The order matters: select the columns, drop incomplete rows, encode the text, fit.",
        "`pd.get_dummies(table, drop_first=True, dtype=float)` encodes the text columns and "
        "leaves the rest. Unlike a formula, `sm.OLS` does not mind spaces in names.",
        "Add a constant and fit with `cov_type` and `use_t` set. Look up `focus` in `params` and "
        "in `conf_int()`.",
    ],
    otherwise="Is there an intercept, and a 0/1 column for every category but one?",
)

ITEMS = [
    FILL_AND_SCALE,
    PLOT_RESIDUALS_BY,
    Question(
        id="disappointing_test_error",
        answer="b",
        explanations={
            "a": "It was not fitted to them, but it was chosen by them. The lowest of six errors "
            "is partly luck.",
            "b": "Only the first choice was made without the test rows. You may still switch "
            "models, but an honest error for the new one needs new data.",
            "c": "That is the error of a model picked at random, which nobody will use.",
            "d": "The new test set would hold only rows that have already guided your choice.",
        },
    ),
    SKILL_SCORE,
    GAIN_INTERVAL,
    MARGIN_AND_COVERAGE,
    ADJUSTED_SLOPE,
    Question(
        id="adjusted_slope_claim",
        answer="c",
        explanations={
            "a": "That is a claim about changing a home. The survey compares different homes, "
            "which may differ in age or location too.",
            "b": "This forgets what was held fixed. Homes with more bedrooms are usually larger, "
            "so the slope of bedrooms alone may well be positive.",
            "c": "It is a comparison, and it says what was held fixed.",
            "d": "A model can predict well from a stand-in for the real cause. Test error does "
            "not check causation.",
        },
    ),
    OwnWords(
        id="why_lock_the_test_set",
        model="The folds were not used to fit each model, but they were used to choose among the "
        "models, and to decide what to change after the diagnosis. The winner won partly because "
        "those rows happened to suit it, so its cross-validated error tends to be too low. The "
        "test rows guided no choice, so they measure the whole process, as long as I look once.",
        look_for=[
            "You tell fitting a model from choosing one, and say that the folds did the choosing.",
            "You say in which direction the winner's cross-validated error is likely to be off.",
            "You say that the test error stays honest only if it changes no decision.",
        ],
    ),
    Written(
        id="capstone_report",
        points=10,
        rubric=[
            Criterion("Gives the source, the rows, and what was left out or filled in", 1),
            Criterion("Says who would use the predictions, and why the metric suits them", 1),
            Criterion("Says how the rows were split, and why that suits the data", 1),
            Criterion("Compares the candidates and baseline with standard errors, and chooses", 1),
            Criterion("Reports a specific finding from the residuals", 1),
            Criterion("Says what changed because of it, or why nothing did", 1),
            Criterion("Gives the test error, the baseline's, and the uses of the test rows", 1),
            Criterion("Gives an interval or a tested margin, and what it means for the user", 1),
            Criterion("Interprets a coefficient soundly: its interval, and what is held fixed", 1),
            Criterion("Names two specific limits on where the results apply", 1),
        ],
    ),
]
