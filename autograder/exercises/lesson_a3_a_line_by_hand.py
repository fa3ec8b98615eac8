"""Marking scheme of a3_a_line_by_hand."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from autograder.exercises.telling_calls import drawn_until
from autograder.scheme import (
    Array,
    Calls,
    Exercise,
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
    edge,
)
from course_lib import load


def clouds(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """A rising line, a falling one, and one with a negative intercept among negative values."""
    for n, least, intercept, slope in ((5, 1, 9, 2), (8, 1, 30, -2), (20, -12, -9, 2)):
        x = rng.uniform(least, least + 9, n).round(1)
        noise = rng.normal(0, 2, n)
        yield x, (intercept + slope * rng.uniform(0.8, 1.4) * x + noise).round(1)


def line(x: Array, y: Array) -> tuple[float, float]:
    fit = stats.linregress(x, y)
    return fit.intercept, fit.slope


def through_means(x: Array, y: Array, slope: float) -> tuple[float, float]:
    return y.mean() - slope * x.mean(), slope


def all_sons() -> pd.DataFrame:
    return load("galton").query("sex == 'male'")[["father_height", "height"]]


def families(rng: np.random.Generator) -> Calls:
    sons = all_sons()
    for n, tall in ((40, 74), (60, 63), (90, 76)):
        rows = sons.sample(n, random_state=rng).reset_index(drop=True)
        yield rows, round(tall + rng.uniform(-1, 1), 1)
    few = partial(sons.sample, 8, random_state=rng)  # so few that the line may fall
    yield drawn_until(lambda rows: rows.corr().iloc[0, 1] < -0.2, few), 66.5


def height_on(x: pd.Series, y: pd.Series, at: float) -> float:
    intercept, slope = line(x.to_numpy(), y.to_numpy())
    return intercept + slope * at


def solved_backward(sons: pd.DataFrame, height: float) -> float:
    intercept, slope = line(sons["father_height"].to_numpy(), sons["height"].to_numpy())
    return (height - intercept) / slope


def from_the_means(slope: Method) -> Method:
    """The line through the two means, whose slope is `slope(sons' heights, fathers')`."""

    def estimate(sons: pd.DataFrame, height: float) -> float:
        x, y = sons["height"].to_numpy(), sons["father_height"].to_numpy()
        return y.mean() + slope(x, y) * (height - x.mean())

    return estimate


def trial_fits(rng: np.random.Generator) -> Calls:
    for n, k, least, miss in ((5, 2, 1, 3), (7, 3, 1, -5), (12, 4, -6, 2)):
        X = np.insert(rng.integers(least, least + 8, (n, k - 1)), 0, 1, axis=1).astype(float)
        b = rng.integers(1, 5, k) * (1.0 if least > 0 else (-1.0) ** np.arange(k) / 2)
        yield X, X @ b + miss + rng.integers(-4, 5, n), b
    # A square design, and a fit that is nearly the best.
    yield np.array([[1, 2], [1, 5]]), np.array([2.00001, 5.00003]), np.array([0, 1])


def balances(X: Array, y: Array, b: Array) -> Array:
    return np.array([np.sum(column * (y - X.dot(b))) for column in X.T])


def vectors(rng: np.random.Generator) -> Calls:
    for n in (2, 4, 7):
        yield rng.uniform(3, 12, n).round(1), rng.uniform(1, 4, n).round(1)
    signs = np.array([1, -1, -1, 1, -1])  # `y` points away from a direction with both signs
    yield -signs * rng.uniform(3, 12, 5).round(1), signs * rng.uniform(1, 4, 5).round(1)


def multiple(y: Array, direction: Array) -> float:
    return np.linalg.lstsq(direction[:, None], y, rcond=None)[0][0]


ITEMS = [
    Value(
        id="guess_sse",
        points=1,
        answer=15,
        within=0.01,
        message="That is worse than our first guess, which scored 10: this line runs too low.",
        mistakes=[
            Mistake("not squared", 5, "This adds the residuals as they are. Square each first."),
            Mistake("absolute values", 7, "This adds the sides of the squares, not their areas."),
            Mistake(
                "squared after adding",
                25,
                "This squares the sum, after some misses have canceled. Square first, then add.",
            ),
            Mistake("mean, not sum", 3, "This is the mean of the squares. The SSE is their sum."),
            Mistake("the first guess", 10, "That is the SSE of 2 + x. This line's intercept is 1."),
        ],
        otherwise="The fitted values are 2, 3, 4, 5 and 6. Subtract each from its score.",
        hints=[
            "Make the table above again, for the new line.",
            "At x = 1 the line gives 2 and the score is 3, so the first residual is 1.",
            "Find the other four residuals, square all five, and add the squares.",
        ],
    ),
    Value(
        id="slope_from_map",
        points=2,
        answer=0.82,
        within=0.13,
        message="The best slope depends on the intercept, so the two must be found together.",
        mistakes=[
            Mistake(
                "the lowest point of the whole map",
                1.5,
                "That slope is best when the intercept is 0.5. The teacher has fixed another one.",
            ),
            Mistake(
                "the SSE, not the slope",
                13.2,
                "That is a ring's label, which is an SSE. Slopes are on the vertical axis.",
            ),
        ],
        otherwise="Stay above 3 on the horizontal axis, and look for the lowest ground.",
        hints=[
            "Which of the two coefficients is the score of a student who does not practice?",
            "The lines that agree with her lie on one vertical path across the map.",
            "Follow that path to the innermost ring that it touches, and read the height there.",
        ],
    ),
    Exercise(
        id="line_by_hand",
        points=2,
        calls=clouds,
        edge_cases=[
            *edge.any_numbers("y"),
            *edge.any_numbers("x", by=1000),
            edge.small_units("x"),
            edge.whole_numbers("x") & edge.whole_numbers("y") & edge.repeated_rows("x", "y"),
            edge.many_rows("x", "y"),
            edge.few_rows(2, "x", "y"),
            edge.zero_sum("x") & edge.zero_sum("y"),
        ],
        parts=("intercept b0", "slope b1"),
        from_scratch=["polyfit", "linregress", "lstsq", "OLS", "ols", "LinearRegression"],
        right=[Right(line, "The same two formulas serve for five points or five million.")],
        mistakes=[
            Mistake(
                "slope first",
                lambda x, y: line(x, y)[::-1],
                "Both numbers are right, but the intercept should come first.",
                share=0.5,
            ),
            Mistake(
                "means not subtracted",
                lambda x, y: through_means(x, y, x @ y / (x @ x)),
                "This slope uses `x` and `y` as they are. The formula uses their distances from "
                "their means.",
            ),
            Mistake(
                "divided by the spread of y",
                lambda x, y: through_means(x, y, line(y, x)[1]),
                "This slope is in units of x per unit of y. Which variable is in the denominator?",
            ),
            Mistake(
                "x and y swapped",
                lambda x, y: line(y, x),
                "This line predicts `x` from `y`. The response is `y`.",
            ),
            Mistake(
                "sign in the intercept",
                lambda x, y: (y.mean() + line(x, y)[1] * x.mean(), line(x, y)[1]),
                "The slope is right, but this line misses the point of the two means. Check the "
                "sign in the intercept.",
                share=0.5,
            ),
            Mistake(
                "covariance and variance with different divisors",
                lambda x, y: through_means(x, y, np.cov(x, y)[0, 1] / np.var(x)),
                "`np.cov` divides by n - 1 and `np.var` by n, so the two do not cancel. Use sums.",
                share=0.5,
            ),
            Mistake(
                "correlation as slope",
                lambda x, y: through_means(x, y, np.corrcoef(x, y)[0, 1]),
                "This slope is the correlation, which has no units. Only the spread of x belongs "
                "in the denominator.",
            ),
            Mistake(
                "ratio of the SDs",
                [
                    lambda x, y, signed=signed: through_means(
                        x, y, (np.sign(line(x, y)[1]) if signed else 1) * y.std() / x.std()
                    )
                    for signed in (False, True)
                ],
                "This slope is the ratio of the two SDs, which is too steep unless the points lie "
                "on a line. Use the products of the distances.",
            ),
            Mistake(
                "line through the origin",
                lambda x, y: (0, x @ y / (x @ x)),
                "This is the best line through the origin. With an intercept, the formula uses "
                "the distances from the means.",
            ),
            Mistake(
                "intercept off the means",
                [
                    lambda x, y: (y.mean(), line(x, y)[1]),
                    lambda x, y: (x.mean() - line(x, y)[1] * y.mean(), line(x, y)[1]),
                    lambda x, y: (len(x) * line(x, y)[0], line(x, y)[1]),
                    lambda x, y: (y[0] - line(x, y)[1] * x[0], line(x, y)[1]),
                ],
                "The slope is right, but this line misses the point of the two means. At the mean "
                "of x, it should give the mean of y.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the distances of x from its mean", lambda x, y: x - x.mean()),
            Step("the sum of products", lambda x, y: (x - x.mean()) @ (y - y.mean())),
            Step("the sum of squares of x", lambda x, y: len(x) * x.var()),
            Step("the slope", lambda x, y: line(x, y)[1]),
        ],
        hints=[
            "Find the slope first: the intercept's formula needs it.",
            "`x - x.mean()` is the table's whole first column. `*` and `np.sum` do the rest.",
            "Form both columns of distances. Divide the sum of their products by the sum of the "
            "first one's squares. Then make the line pass through the two means.",
        ],
        otherwise="Try it on the five points, and compare each column with the table.",
    ),
    Question(
        id="point_at_the_mean",
        answer="a",
        explanations={
            "a": "Her distance from the mean of x is 0, so her score adds nothing to the slope. It "
            "raises the mean of y by 1, and the whole line with it.",
            "b": "Look at her row of the table. What is her score multiplied by?",
            "c": "It does move up. But her product in the table is 0, whatever her score.",
            "d": "The line must pass through the two means, and one of them has changed.",
        },
    ),
    Referee(
        id="father_estimate",
        points=3,
        calls=families,
        edge_cases=[
            edge.repeated_rows("sons") & edge.wild_value("father_height"),
            edge.many_rows("sons"),
            edge.given(son_height=84.5) & edge.reversed_columns(),
            edge.given(son_height=55),
            edge.given(
                "brothers, and an estimate above every father",
                sons=pd.DataFrame(
                    {
                        "family": ["1", "2", "2", "3"],
                        "father_height": [67.0, 69, 69, 70],
                        "height": [66.0, 68, 71, 72],
                    }
                ),
                son_height=78,
            ),
        ],
        never=[Negative(), Gaps()],
        report=lambda: (all_sons(), 74),
        conclusion="a father of {0:.1f} inches",
        right=[
            Right(
                lambda sons, height: height_on(sons["height"], sons["father_height"], height),
                "Least squares makes the misses small in the response only, so the quantity to "
                "predict must be the response. The two directions give different lines.",
            )
        ],
        flawed=Mistake(
            "line solved backward",
            solved_backward,
            "In the figure, find the sons near 74 inches. How tall are their fathers? Then ask "
            "whose misses this line was chosen to make small.",
        ),
        mistakes=[
            Mistake(
                "son's height put in as the father's",
                lambda sons, height: height_on(sons["father_height"], sons["height"], height),
                "This predicts the height of the soldier's own son. The fit is still the old one.",
            ),
            Mistake(
                "new line solved backward",
                lambda sons, height: solved_backward(
                    sons.set_axis(["height", "father_height"], axis=1), height
                ),
                "The fit now has the right response. It gives a father's height directly, so "
                "there is nothing left to solve for.",
                share=0.5,
            ),
            Mistake(
                "old slope reused",
                from_the_means(lambda son, father: line(father, son)[1]),
                "This uses the old line's slope, which is in inches of son for each inch of "
                "father. The other direction has a slope of its own.",
            ),
            Mistake(
                "no regression to the mean",
                [
                    from_the_means(lambda son, father: 1),
                    from_the_means(lambda son, father: father.std() / son.std()),
                    lambda sons, height: height,
                ],
                "This makes the father as unusual as his son. In the figure, are the fathers of "
                "the tallest sons as tall as that?",
            ),
            Mistake(
                "correlation as slope",
                from_the_means(lambda son, father: np.corrcoef(son, father)[0, 1]),
                "This takes the correlation for the slope. The two agree only if fathers and sons "
                "have the same SD.",
            ),
            Mistake(
                "son's height ignored",
                from_the_means(lambda son, father: 0),
                "This is the mean of all the fathers, whatever the son's height. A line can do "
                "better.",
            ),
            Mistake(
                "slope and intercept swapped",
                lambda sons, height: np.polyval(
                    line(sons["height"], sons["father_height"]), height
                ),
                "The fit is right now, but its slope and intercept have changed places. "
                "`np.polyfit` gives the slope first.",
                share=0.5,
            ),
        ],
        steps=[
            Step(
                "the line's slope",
                lambda sons, height: line(sons["height"], sons["father_height"])[1],
            ),
            Step(
                "the line's intercept",
                lambda sons, height: line(sons["height"], sons["father_height"])[0],
            ),
        ],
        hints=[
            "The fitted line has the smallest vertical misses. In which direction does the "
            "report miss?",
            "`np.polyfit` takes what is known first, and what is to be predicted second.",
            "Fit a new line whose response is the father's height, and evaluate it at the son's.",
        ],
        otherwise="A sound estimate lies among the fathers whose sons have about that height.",
    ),
    Exercise(
        id="imbalance",
        points=2,
        calls=trial_fits,
        edge_cases=[
            *edge.any_numbers("y"),
            *edge.any_units("y", "b"),
            *edge.any_units("X", by=1000),
            edge.many_rows("X", "y"),
            edge.few_rows(1, "X", "y"),
            edge.given("the column of ones last in `X`", X=lambda X: X[:, ::-1]),
        ],
        right=[Right(balances, "Each entry is positive if that coefficient should go up.")],
        mistakes=[
            Mistake(
                "fitted minus observed",
                lambda *call: -balances(*call),
                "Every sign is reversed. A residual is the observed value minus the fitted one.",
                share=0.5,
            ),
            Mistake(
                "residuals only",
                lambda X, y, b: y - X.dot(b),
                "These are the residuals, one for each row. The result has one number for each "
                "column.",
            ),
            Mistake(
                "responses for residuals",
                lambda X, y, b: y @ X,
                "This multiplies the columns by the responses, and leaves out `b`. Form the "
                "residuals first.",
            ),
            Mistake(
                "products not added",
                lambda X, y, b: X.T * (y - X.dot(b)),
                "`*` multiplies entry by entry and adds nothing up. A dot product needs `@`.",
            ),
            Mistake(
                "averaged, not added",
                [
                    lambda X, y, b: balances(X, y, b) / len(y),
                    lambda X, y, b: -balances(X, y, b) / len(y),
                ],
                "These are divided by the number of rows, as in gradient descent. Each entry "
                "should be a plain sum of a column times the residuals.",
            ),
            Mistake(
                "gradient of the SSE",
                [lambda *call: -2 * balances(*call), lambda *call: 2 * balances(*call)],
                "These carry the factor of 2 from the derivative of the SSE. The exercise asks "
                "only for each column times the residuals.",
            ),
            Mistake(
                "fitted values for residuals",
                lambda X, y, b: X.dot(b) @ X,
                "This multiplies the columns by the fitted values, and leaves out `y`. Form the "
                "residuals first.",
            ),
            Mistake(
                "residuals squared",
                lambda X, y, b: (y - X.dot(b)) ** 2 @ X,
                "This squares the residuals, so misses above and below cannot balance. Keep their "
                "signs.",
            ),
            Mistake(
                "columns added together",
                [lambda *call: balances(*call).sum(), lambda X, y, b: np.sum(y - X.dot(b))],
                "This is one sum. There is a normal equation for each column, so keep a number "
                "for each.",
            ),
        ],
        steps=[
            Step("the fitted values", lambda X, y, b: X.dot(b)),
            Step("the residuals", lambda X, y, b: y - X.dot(b)),
        ],
        hints=[
            "There are three stages: fitted values, residuals, and a dot product for each column.",
            "`X @ b` gives the fitted values, and `X.T` is the transpose.",
            "Subtract the fitted values from `y`, and multiply the transpose by the result.",
        ],
        otherwise="On the five points, the coefficients 2 and 1 should give 0 and 5.",
    ),
    Exercise(
        id="project",
        points=2,
        calls=vectors,
        edge_cases=[
            *edge.any_units("y"),
            *edge.any_units("direction"),
            edge.whole_numbers("y") & edge.whole_numbers("direction"),
            edge.wild_value("y"),
            edge.given(
                "a `direction` that points the other way", direction=lambda direction: -direction
            ),
            edge.given(
                "vectors at right angles", y=np.array([2.0, 1.0]), direction=np.array([-1.0, 2.0])
            ),
            edge.given(
                "a `direction` with a zero in it",
                y=np.array([2.0, 1.0, 5.0]),
                direction=np.array([3.0, 0.0, 1.0]),
            ),
            edge.many_rows("y", "direction", count=120),
            edge.zero_sum("direction"),
            edge.small_units("y", "direction"),
        ],
        right=[
            Right(
                lambda y, direction: multiple(y, direction) * direction,
                "Those are the fitted values of a model with one column.",
            )
        ],
        mistakes=[
            Mistake(
                "the coefficient only",
                multiple,
                "This is b, which says how far along the track to go. Return the point itself.",
                share=0.5,
            ),
            Mistake(
                "projected the other way",
                [
                    lambda y, direction: multiple(direction, y) * y,
                    lambda y, direction: multiple(y, direction) * y,
                ],
                "This is a multiple of `y`. The projection lies on the track of `direction`.",
            ),
            Mistake(
                "wrong divisor",
                [
                    lambda y, v: multiple(y, v) * v * np.linalg.norm(v),
                    lambda y, v: multiple(y, v) * v * (v @ v),
                    lambda y, v: multiple(v, y) * v,
                ],
                "This lies on the right track, at the wrong distance. Check the divisor in b.",
            ),
            Mistake(
                "the residual",
                lambda y, direction: y - multiple(y, direction) * direction,
                "This is the residual, from the track up to `y`. Return the point on the track.",
            ),
            Mistake(
                "entry by entry",
                [lambda y, direction: y, lambda y, v: y * v / (v @ v) * v],
                "This is not a multiple of `direction`. It is what you get if products are taken "
                "entry by entry and not added up. b is one number.",
            ),
            Mistake(
                "length of the projection",
                lambda y, v: y @ v / np.linalg.norm(v),
                "This is the signed length of the projection. Return the point itself, as an "
                "array.",
            ),
            Mistake(
                "fitted with an intercept",
                [
                    lambda y, v: np.polyval(np.polyfit(v, y, 1), v),
                    lambda y, v: np.polyfit(v, y, 1)[0] * v,
                ],
                "This comes from a line with an intercept. The track passes through the origin, "
                "so no means are subtracted.",
            ),
            Mistake(
                "length of y kept",
                lambda y, v: v * np.linalg.norm(y) / np.linalg.norm(v),
                "This turns `y` onto the track and keeps its length. The nearest point is where "
                "`y` drops onto it at a right angle.",
            ),
        ],
        steps=[
            Step("the dot product of the two vectors", np.dot),
            Step("the coefficient b", multiple),
        ],
        hints=[
            "`direction` plays the part of x. Find b first.",
            "For 1-D arrays, `u @ v` is the sum of the products.",
            "Divide one dot product by another to get b, then multiply `direction` by it.",
        ],
        otherwise="Try the figure's numbers: (1, 3) on the direction (2, 1) gives (2, 1).",
    ),
    Question(
        id="residuals_balance",
        answer="d",
        explanations={
            "a": "A line fitted to a perfect curve has these two sums at 0 as well.",
            "b": "Large misses can balance as well as small ones. The SSE measures closeness.",
            "c": "An outlier pulls the line until the sums are 0 again.",
            "d": "They are the normal equations, which hold for any data. They say nothing about "
            "whether a line suits it.",
        },
    ),
    OwnWords(
        id="why_squares",
        model="Misses above and below a line cancel, so every line through the point of the two "
        "means has residuals that add up to 0, however it is tilted. That fixes only the "
        "height. The least-squares line also has the right tilt: its residuals have no "
        "trend in x, so the sum of x times the residual is 0 too. Together the two "
        "conditions make the sum of squared residuals as small as it can be.",
        look_for=[
            "You say that positive and negative residuals cancel, so many lines have a sum of 0.",
            "You give a second condition, for the slope, or say that the sum of squares "
            "is smallest.",
            "You do not claim that the best line must pass close to the points.",
        ],
    ),
]
