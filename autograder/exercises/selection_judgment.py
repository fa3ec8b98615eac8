"""The exercises of 10_variable_selection that name no method."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from autograder.exercises.forward_search import forward, mse, regrets_a_step
from autograder.exercises.telling_calls import drawn_until
from autograder.scheme import (
    Calls,
    Mistake,
    Referee,
    Right,
    Value,
    edge,
)
from course_lib import load

SEARCH_ENDS_WITH = Value(
    id="search_ends_with",
    points=2,
    answer={"weight", "bmi", "waist"},
    explanations={
        "height": "Would adding it lower the BIC at any step more than another candidate does?",
        "weight": "Compare the pairs that hold the first step's winner.",
        "bmi": "Compare the triples that hold the winning pair. Is one better than that pair?",
        "waist": "The search starts with the intercept alone. Which single predictor is best?",
    },
    message="It takes waist, then weight, then BMI. The best subset has height in place of "
    "weight, but forward search cannot give weight back.",
    mistakes=[
        Mistake(
            "best subset",
            {"height", "bmi", "waist"},
            "That is the lowest BIC in the table. Does a search that adds one predictor at a time "
            "ever visit it?",
        ),
        Mistake(
            "stopped early",
            {"weight", "waist"},
            "The search does pass through this pair. Can one more predictor lower its BIC?",
            share=0.5,
        ),
        Mistake(
            "never stopped",
            {"height", "weight", "bmi", "waist"},
            "The search takes a step only if the BIC falls. Check the last step.",
        ),
    ],
    hints=[
        "By default, `stepwise` searches forward by BIC.",
        "At each step, only the models that add one name to the current model are in reach.",
        "Find the best single predictor, then the best pair that holds it, and so on. Stop when "
        "the BIC no longer falls.",
    ],
)


def report_adults() -> pd.DataFrame:
    return load("nhanes")[["hdl", "age", "sex", "height_cm", "bmi", "vigorous_exercise"]].dropna()


def some_adults(rng: np.random.Generator) -> Calls:
    """After the first, height matters one way, then the other, and then only at the first step."""
    adults = report_adults()
    for n, slope in ((350, 0), (120, -1.5), (150, 1.5)):
        rows = adults.sample(n, random_state=rng)
        effect = slope * (rows["height_cm"] - rows["height_cm"].mean())
        yield (rows.assign(hdl=(rows["hdl"] + effect - effect.min()).round()) if slope else rows,)

    def with_height_as_a_stand_in() -> pd.DataFrame:
        rows = adults.sample(70, random_state=rng)
        cause = rows["bmi"] / 7 + rows["age"] / 17
        height, hdl = rng.normal(135 + 5 * cause, 3), rng.normal(110 - 6 * cause, 2)
        return rows.assign(height_cm=height.round(1), hdl=hdl.round())

    def regrets_height(rows: pd.DataFrame) -> bool:
        X = rows.assign(sex=rows["sex"] == "male").drop(columns="hdl").astype(float)
        is_kept = all(height_slope(rows, sex)[0] for sex in ("offered", "held in"))
        return is_kept and regrets_a_step(X, rows["hdl"])

    yield (drawn_until(regrets_height, with_height_as_a_stand_in),)


def height_slope(adults: pd.DataFrame, sex: str = "offered") -> tuple[float, float]:
    """`sex` is offered to the search, held in throughout, added after it, or left out."""
    y = adults["hdl"].to_numpy(float)
    male = (adults["sex"] == "male").to_numpy(float)
    X = np.column_stack([adults[["height_cm", "age", "bmi", "vigorous_exercise"]], male])
    if sex == "held in":
        within = pd.DataFrame(np.column_stack([X[:, :4], y])).groupby(male).transform(centered)
        kept = forward(within.iloc[:, :4], within[4])
    else:
        kept = forward(X if sex == "offered" else X[:, :4], y)
    if sex in ("held in", "added after"):
        kept = [*kept, 4]
    slopes = np.linalg.lstsq(np.column_stack([X[:, kept], np.ones(len(y))]), y)[0]
    return slopes[0] if 0 in kept else 0.0, 1 - mse(X[:, kept], y) / y.var()


def without_a_search(
    adults: pd.DataFrame, others: Sequence[str] = ("age", "bmi", "vigorous_exercise", "male")
) -> tuple[float, float]:
    y = adults["hdl"].to_numpy(float)
    X = adults.assign(male=adults["sex"] == "male")[["height_cm", *others]].to_numpy(float)
    return np.linalg.lstsq(np.column_stack([X, np.ones(len(y))]), y)[0][0], 1 - mse(X, y) / y.var()


def centered(values: pd.Series) -> pd.Series:
    return values - values.mean()


STAND_IN = (
    "Men are taller and have lower HDL, so height stood in for the column that the code dropped "
    "without a word. Within a sex the sign reverses: among surveyed adults alike in sex and the "
    "rest, the tall have slightly higher HDL."
)
HEIGHT_AND_HDL = Referee(
    id="height_and_hdl",
    points=3,
    calls=some_adults,
    parts=("height slope", "r2 rsquared"),
    # No wild value: the search would keep nothing, and scikit-learn cannot fit no columns.
    edge_cases=[edge.repeated_rows("adults")],
    right=[
        Right([height_slope, partial(height_slope, sex="held in")], STAND_IN),
        Right(
            partial(height_slope, sex="added after"),
            f"{STAND_IN} Better still, let the search see that column from the start.",
        ),
        Right(without_a_search, f"{STAND_IN} With so few candidates, keeping all is sound too."),
    ],
    flawed=Mistake(
        "a text column silently dropped",
        partial(height_slope, sex="left out"),
        "The flaw is still there. Did the search choose among everything that the report says?",
    ),
    mistakes=[
        Mistake(
            "one sex only",
            [
                lambda adults: height_slope(adults[adults["sex"] == "female"], "left out"),
                lambda adults: height_slope(adults[adults["sex"] == "male"], "left out"),
            ],
            "You found what matters, but threw away half of the adults. Keep them all, and let "
            "the model tell them apart.",
            share=0.5,
        ),
        Mistake(
            "search dropped, column still lost",
            [
                partial(without_a_search, others=others)
                for others in ((), ("age", "bmi", "vigorous_exercise"))
            ],
            "This fits fixed columns with no search, but the search was not the flaw. What else "
            "differs between tall and short adults, and is it in your model?",
        ),
        Mistake(
            "other candidates dropped",
            partial(without_a_search, others=["male"]),
            "You found what matters, but this model holds only that and height. Let the search "
            "choose among all the columns.",
            share=0.5,
        ),
    ],
    conclusion="a slope of {0:.2f} mg/dL per cm (R² = {1:.2f})",
    report=lambda: (report_adults(),),
    hints=[
        "What else differs between tall and short adults? Could the search have chosen it?",
        "Print `candidates.columns`, and compare them with the table's.",
        "Turn the lost column into a 0/1 column, for example with `pd.get_dummies(..., "
        "drop_first=True, dtype=float)`, and search again.",
    ],
    otherwise="Keep forward search by BIC, every row, and the intercept.",
)
