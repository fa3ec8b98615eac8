"""The two reports of 18_review in which nothing is wrong, and the needless repairs of them."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy import special
from sklearn.model_selection import GroupKFold, KFold

from autograder.exercises.fault_signs import Fit
from autograder.exercises.review_sections import ADJUSTING, ROWS_DROPPED, SCALES, see
from autograder.scheme import Array, Calls, Mistake, Referee, Right, edge
from course_lib import load

SANDWICH = see("09_robust_standard_errors", "Repair the standard error: the sandwich")
NEW_GROUPS = see("05_cross_validation", "Rows in groups")
FOLDS = see("05_cross_validation", "K-fold cross-validation")
OVERLAP = see("08_regression_diagnostics", "Do the predictors overlap?")
ONLY_A_FLAW = "Change a line only if you can say which claim of the report it makes false."


def surveyed() -> pd.DataFrame:
    return load("nhanes")[["blood_lead", "smoking", "age", "sex", "income_ratio"]]


def some_surveyed(rng: np.random.Generator) -> Calls:
    for count in (120, 170):
        yield (surveyed().sample(count, random_state=rng),)


def lead_gap(
    adults: pd.DataFrame,
    *,
    kept: Sequence[str] = ("current", "never"),
    needed: Sequence[str] = (),
    adjusted: Sequence[str] = ("age", "male"),
    error: Callable[[Fit], float] = Fit.hc3_error,
    percent: Callable[[Array], Array] = np.expm1,
) -> Array:
    """The percent by which current smokers' lead is higher, then the ends of its interval."""
    rows = adults.assign(male=adults["sex"] == "male", former=adults["smoking"] == "former")
    rows = rows[rows["smoking"].isin(kept)].dropna(subset=["blood_lead", *needed, *adjusted])
    fit = Fit(np.log(rows["blood_lead"]), rows["smoking"] == "current", rows[list(adjusted)])
    return 100 * percent(fit.slope + special.ndtri(0.975) * error(fit) * np.array([0, -1, 1]))


EVERYONE = ("current", "former", "never")

SMOKERS_LEAD = Referee(
    id="smokers_lead",
    points=3,
    calls=some_surveyed,
    edge_cases=[edge.wild_value("blood_lead") & edge.repeated_rows("adults")],
    parts=("estimate percent", "lower low", "upper high"),
    report=lambda: (surveyed(),),
    conclusion="a gap of {0:.0f}% ({1:.0f} to {2:.0f})",
    may_be_sound=True,
    flawed=None,
    right=[
        Right(
            lead_gap,
            "Nothing is wrong. The report compares two groups and claims no cause, so it need not "
            "adjust for income. It drops only rows that it cannot use, undoes the log, and allows "
            "for unequal variance.",
        )
    ],
    mistakes=[
        Mistake(
            "adjusted for income",
            partial(lead_gap, adjusted=["age", "male", "income_ratio"]),
            "This compares adults of equal income too, which is another question. Does the report "
            "claim an effect?" + ADJUSTING,
        ),
        Mistake(
            "adjustment removed",
            [partial(lead_gap, adjusted=[column]) for column in ("age", "male")],
            "This no longer holds fixed all that the report says it does." + ADJUSTING,
        ),
        Mistake(
            "complete rows only",
            partial(lead_gap, needed=["income_ratio"]),
            "This loses adults for a gap in a column that the fit never uses." + ROWS_DROPPED,
        ),
        Mistake(
            "former smokers as never smokers",
            partial(lead_gap, kept=EVERYONE),
            "Former smokers are now in the group that the report calls never smokers."
            + ROWS_DROPPED,
        ),
        Mistake(
            "former smokers as a third group",
            partial(lead_gap, kept=EVERYONE, adjusted=["age", "male", "former"]),
            "That is a fair analysis too, but it mends no flaw. Rows may be chosen by a predictor."
            + ROWS_DROPPED,
        ),
        Mistake(
            "classical errors",
            partial(lead_gap, error=Fit.classical_error),
            "This assumes equal variance, which the report did not need to." + SANDWICH,
        ),
        Mistake(
            "log points read as percent",
            partial(lead_gap, percent=np.asarray),
            "This is a gap in logs, times 100. The report speaks of a percent." + SCALES,
        ),
    ],
    otherwise=ONLY_A_FLAW + ADJUSTING,
    hints=[
        "Say exactly what the report claims, and what it does not.",
        "Check the rows, the columns, the scale and the standard error against that claim.",
        "A comparison and an effect need different things. Which is this?" + ADJUSTING,
    ],
)


def followed() -> pd.DataFrame:
    return load("star")[["school", "reading", "math", "math_grade1"]].dropna()


def some_followed(rng: np.random.Generator) -> Calls:
    """The sample has three schools in each of the report's folds."""
    pupils = followed()
    schools = pupils["school"].drop_duplicates()
    chosen = schools.groupby(schools % 5).sample(3, random_state=rng)
    yield (pupils[pupils["school"].isin(chosen)].sample(150, random_state=rng).sort_index(),)


def by_school(pupils: pd.DataFrame) -> Array:
    return pupils["school"].to_numpy() % 5


def folds_of(splitter: KFold | GroupKFold, pupils: pd.DataFrame) -> Array:
    folds = np.empty(len(pupils))
    groups = pupils["school"] if isinstance(splitter, GroupKFold) else None
    for fold, (_, held) in enumerate(splitter.split(pupils, groups=groups)):
        folds[held] = fold
    return folds


def forecast_rmse(
    pupils: pd.DataFrame,
    *,
    deal: Callable[[pd.DataFrame], Array] = by_school,
    columns: Sequence[str] = ("reading", "math"),
    is_held_out: bool = True,
) -> float:
    design = np.column_stack([np.ones(len(pupils)), pupils[list(columns)]])
    y, folds = pupils["math_grade1"].to_numpy(), deal(pupils)
    misses = np.empty(len(y))
    for held in np.equal.outer(np.unique(folds), folds):
        fitted = ~held | (not is_held_out)
        misses[held] = y[held] - design[held] @ np.linalg.lstsq(design[fitted], y[fitted])[0]
    return np.sqrt(np.mean(misses**2))


NEXT_YEAR_RMSE = Referee(
    id="next_year_rmse",
    points=3,
    calls=some_followed,
    edge_cases=[edge.wild_value("math_grade1")],
    report=lambda: (followed(),),
    conclusion="an RMSE of {0:.1f} points",
    may_be_sound=True,
    flawed=None,
    right=[
        Right(
            forecast_rmse,
            "Nothing is wrong. Each fold hides whole schools, as the use demands, and both scores "
            "are known in time. Their overlap blurs the two slopes, but not the predictions.",
        )
    ],
    mistakes=[
        Mistake(
            "schools split across folds",
            [
                partial(forecast_rmse, deal=lambda pupils: np.arange(len(pupils)) % 5),
                partial(forecast_rmse, deal=partial(folds_of, KFold(5))),
            ],
            "A hidden pupil can now have schoolmates in the fit. Will that be so in use?"
            + NEW_GROUPS,
        ),
        Mistake(
            "other folds of whole schools",
            [
                partial(forecast_rmse, deal=lambda pupils: pupils["school"].to_numpy()),
                partial(forecast_rmse, deal=partial(folds_of, GroupKFold(5))),
            ],
            "These folds are fair, but they mend no flaw. Which pupils share a fold in the "
            "report's code?" + NEW_GROUPS,
        ),
        Mistake(
            "a score dropped",
            [partial(forecast_rmse, columns=[column]) for column in ("reading", "math")],
            "The two scores do overlap. But does the report interpret a slope?" + OVERLAP,
        ),
        Mistake(
            "training error",
            partial(forecast_rmse, is_held_out=False),
            "The fit has now seen the pupils that score it." + FOLDS,
        ),
    ],
    otherwise=ONLY_A_FLAW + NEW_GROUPS,
    hints=[
        "Say exactly how the formula will be used, and what will be known by then.",
        "Follow one pupil through the loop. Who is in the fit that predicts her?",
        "Ask of each thing that worries you whether it makes the RMSE too low." + NEW_GROUPS,
    ],
)
