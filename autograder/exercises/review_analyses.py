"""The data and the methods, sound and unsound, behind the reports of 18_review."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from autograder.exercises.fault_signs import Fit, indicators
from autograder.exercises.telling_calls import drawn_until
from autograder.scheme import Calls, Method
from course_lib import load


def readers() -> pd.DataFrame:
    return load("star")[["school", "classroom", "teacher_experience", "reading"]].dropna()


def some_schools(rng: np.random.Generator) -> Calls:
    """The slope is positive in one sample, and negative in the other, whose rows are shuffled."""
    pupils = readers()

    def draw(count: int) -> pd.DataFrame:
        chosen = pupils[pupils["school"].isin(rng.choice(pupils["school"].unique(), count, False))]
        return chosen.sample(14 * count, random_state=rng)

    yield (drawn_until(lambda rows: reading_fit(rows).slope > 0.2, lambda: draw(9)).sort_index(),)
    yield (drawn_until(lambda rows: reading_fit(rows).slope < -0.2, lambda: draw(12)),)


def reading_fit(pupils: pd.DataFrame) -> Fit:
    return Fit(pupils["reading"], pupils["teacher_experience"])


def as_independent(pupils: pd.DataFrame, errors: str) -> tuple[float, float]:
    fit = reading_fit(pupils)
    plain = float(np.linalg.norm(fit.pulls))
    known = {"HC0": plain, "HC1": plain * np.sqrt(len(pupils) / fit.df), "HC3": fit.hc3_error()}
    known["HC2"] = float(np.linalg.norm(fit.pulls / np.sqrt(1 - fit.leverages)))
    return fit.slope, known.get(errors, fit.classical_error())


def in_groups(pupils: pd.DataFrame, column: str, correction: str) -> tuple[float, float]:
    fit, groups = reading_fit(pupils), pupils[column].to_numpy()
    labels, places = np.unique(groups, return_inverse=True)
    count, plain = len(labels), float(np.linalg.norm(np.bincount(places, fit.pulls)))
    if correction == "jackknife":
        others = (groups != label for label in labels)
        slopes = [Fit(fit.y[rows], fit.predictors[rows]).slope for rows in others]
        return fit.slope, np.sqrt(count - 1) * np.std(slopes)
    known = {"none": plain, "groups": plain * np.sqrt(count / (count - 1))}
    return fit.slope, known.get(correction, fit.clustered_error(groups))


def from_group_means(pupils: pd.DataFrame, column: str, errors: str) -> tuple[float, float]:
    return as_independent(pupils.groupby(column)[["teacher_experience", "reading"]].mean(), errors)


def within_schools(pupils: pd.DataFrame, error: Method) -> tuple[float, float]:
    """The slope with a level for each school, and `error(fit, pupils)`."""
    fit = Fit(pupils["reading"], pupils["teacher_experience"], indicators(pupils["school"]))
    return fit.slope, error(fit, pupils)


WITHIN_ERRORS: list[Method] = [
    lambda fit, pupils: fit.classical_error(),
    lambda fit, pupils: fit.hc3_error(),
    lambda fit, pupils: fit.clustered_error(pupils["school"]),
    lambda fit, pupils: fit.clustered_error(pupils["classroom"]),
]


def scaled_to_groups(pupils: pd.DataFrame, column: str, errors: str) -> tuple[float, float]:
    slope, error = as_independent(pupils, errors)
    return slope, error * np.sqrt(len(pupils) / pupils[column].nunique())


def examined() -> pd.DataFrame:
    return load("nhanes")[["systolic", "vigorous_exercise", "sex", "age", "waist_cm"]].dropna()


def some_adults(rng: np.random.Generator) -> Calls:
    """The adjusted slope is negative in one sample, and positive in the other."""
    draw = partial(examined().sample, random_state=rng)
    yield (drawn_until(lambda rows: adjusted_for(rows, ["sex", "age"]) < -1, lambda: draw(60)),)
    yield (drawn_until(lambda rows: adjusted_for(rows, ["sex", "age"]) > 1, lambda: draw(85)),)


def adjusted_for(adults: pd.DataFrame, columns: Sequence[str]) -> float:
    coded = adults.assign(sex=adults["sex"] == "male")
    return Fit(adults["systolic"], *(coded[c] for c in ("vigorous_exercise", *columns))).slope


def slope_of(adults: pd.DataFrame, column: str) -> float:
    """The coefficient of `column`, in the model that adjusts for sex and age."""
    predictors = adults.assign(sex=adults["sex"] == "male")[["vigorous_exercise", "sex", "age"]]
    fit = Fit(adults["systolic"], predictors)
    return fit.coefficients[list(predictors).index(column)]


def in_periods(days: pd.DataFrame, length: int) -> pd.DataFrame:
    periods = np.repeat(["early", "middle", "late"], [len(days) - 2 * length, length, length])
    kept = days[["rentals", "temp_c", "wet_hours"]]
    return kept.assign(years=days["day"] / 365, period=periods)


def some_days(rng: np.random.Generator) -> Calls:
    """The lowest degree wins in one sample, and the highest in the other."""
    bikes = load("bikes")

    def draw() -> pd.DataFrame:
        return in_periods(bikes.sample(rng.integers(50, 80), random_state=rng).sort_index(), 12)

    def is_won_by(degree: int, days: pd.DataFrame) -> bool:
        return 1 + int(np.argmin(trend_errors(days, ["early"], "middle"))) == degree

    yield from ((drawn_until(partial(is_won_by, degree), draw),) for degree in (1, 4))


def trend_errors(days: pd.DataFrame, fitted: Sequence[str], scored: str) -> list[float]:
    """The RMSEs of degrees 1 to 4."""
    names = ["rentals", "years", "temp_c", "wet_hours", "period"]
    y, years, heat, wet, period = (days[name].to_numpy() for name in names)
    known, errors = np.isin(period, fitted), []
    for degree in (1, 2, 3, 4):
        design = np.column_stack([np.vander(years - 1, degree + 1), heat, heat**2, wet])
        misses = y - design @ np.linalg.lstsq(design[known], y[known])[0]
        errors.append(np.sqrt(np.mean(misses[period == scored] ** 2)))
    return errors


Trial = tuple[Sequence[str], str]  # the periods that are fitted, and the one that is scored


def choose_and_judge(days: pd.DataFrame, choice: Trial, verdict: Trial) -> tuple[int, float]:
    best = int(np.argmin(trend_errors(days, *choice)))
    return best + 1, trend_errors(days, *verdict)[best]
