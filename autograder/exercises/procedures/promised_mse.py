"""Lesson 05: the error to expect on farms that the fit has not seen."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold

from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.scheme import Array, ClaimedError, Method, Mistake, Procedure, Right

FARMS = 40


def farm_study(
    rng: np.random.Generator, lasting: float, weather: float, signal: float
) -> tuple[tuple[pd.DataFrame], float]:
    """Twelve harvests on each farm, and the MSE of their regression on other farms.

    `lasting` is the share of a reading's variance that stays with a farm. `weather` is the SD of
    a year's luck, where that of a farm's is 1.
    """
    year, farm = np.indices((12, FARMS)).reshape(2, -1)
    # In a fixed order, folds dealt by row number would hold whole farms by accident.
    farm = rng.permuted(farm.reshape(12, FARMS), axis=1).ravel()
    soil = np.sqrt(lasting) * rng.normal(size=(FARMS, 10))[farm]
    soil += np.sqrt(1 - lasting) * rng.normal(size=soil.shape)
    luck = rng.normal(size=FARMS)[farm] + rng.normal(0, weather, len(farm))
    unit = 3 * fresh_unit(rng)
    crop = unit * (25 + soil @ rng.normal(0, signal, 10) + luck)
    harvests = pd.DataFrame(
        {"farm": farm, "year": 2010 + year, "crop": crop}
        | {f"soil_{j}": soil[:, j] for j in range(10)}
    )
    # New readings are independent, with mean 0 and variance 1, so each coefficient's error adds.
    errors = np.linalg.lstsq(np.column_stack([np.ones(len(farm)), soil]), luck)[0]
    return (harvests,), unit**2 * (1 + weather**2 + float(errors @ errors))


def crop_mse(split: Method, harvests: pd.DataFrame) -> float:
    """The mean validation MSE over the splits that `split(farm, year)` gives."""
    farm, year, crop, *soil = harvests.to_numpy().T
    design, errors = np.column_stack([np.ones(len(crop)), *soil]), []
    for train, val in split(farm, year):
        fit = np.linalg.solve(design[train].T @ design[train], design[train].T @ crop[train])
        errors.append(np.mean((crop[val] - design[val] @ fit) ** 2))
    return float(np.mean(errors))


def out_of_bag(farm: Array, year: Array) -> Iterable[tuple[Array, Array]]:
    for drawn in np.random.default_rng(0).integers(FARMS, size=(30, FARMS)):
        times = np.bincount(drawn, minlength=FARMS)[farm.astype(int)]
        yield np.repeat(np.arange(len(farm)), times), times == 0


def by_farm(count: int) -> Method:
    return partial(crop_mse, lambda farm, year: GroupKFold(count).split(farm, groups=farm))


def by_row(splitter: KFold) -> Method:
    return partial(crop_mse, lambda farm, year: splitter.split(farm))


PROMISED_MSE = Procedure(
    id="promised_mse",
    points=4,
    study={
        "soil that hardly changes between years": partial(
            farm_study, lasting=0.9975, weather=0.25, signal=1.0
        ),
        "soil that changes much between years": partial(
            farm_study, lasting=0.08, weather=0.6, signal=0.4
        ),
        "soil and weather that both change somewhat": partial(
            farm_study, lasting=0.78, weather=1.2, signal=1.0
        ),
        "weather that matters more than the farm does": partial(
            farm_study, lasting=0.9975, weather=2.5, signal=1.0
        ),
    },
    studies=150,
    seconds=45,
    promise=ClaimedError(within=0.6, beyond=0.04),
    right=[
        Right(
            [by_farm(10), by_farm(5)],
            "Each validation farm is a stranger to the fit, as a new client's will be.",
        ),
        Right(
            partial(crop_mse, out_of_bag),
            "The farms left out of a resample are strangers to its fit. With fewer farms to learn "
            "from, that fit is somewhat worse than the adviser's.",
        ),
    ],
    mistakes=[
        Mistake(
            "farms split across folds",
            [by_row(KFold(5)), by_row(KFold(5, shuffle=True, random_state=0))],
            "Each hidden harvest has others from the same farm in the training set. Will a new "
            "client's?",
        ),
        Mistake(
            "years held out",
            partial(crop_mse, lambda farm, year: ((year != t, year == t) for t in set(year))),
            "That measures another year on farms that the fit knows. What is new about a client?",
        ),
        Mistake(
            "root of the MSE",
            [lambda table: by_farm(10)(table) ** 0.5, lambda table: by_farm(5)(table) ** 0.5],
            "Your folds are sound, but this is an RMSE. Return the MSE.",
            share=0.5,
        ),
        Mistake(
            "sign left negative",
            [lambda table: -by_farm(10)(table), lambda table: -by_farm(5)(table)],
            "Your folds are sound, but an MSE cannot be negative. scikit-learn negates errors.",
            share=0.5,
        ),
        Mistake(
            "training error",
            partial(crop_mse, lambda farm, year: [(farm >= 0, farm >= 0)]),
            "This is the error on the rows that were fitted, which is too low for any new row.",
        ),
    ],
    hints=[
        "What does the fit know about a new client's land? Give it no more when you validate.",
        "`cross_val_score` takes a splitter as `cv=`, and a label for each row as `groups=`.",
        "Hold out whole farms, in five or ten folds. Return the mean MSE, as a positive number.",
    ],
    otherwise="An honest claim is a mean squared error, on rows as new to the fit as a client's "
    "will be, from a fit that keeps most of the farms. Half of them are too few.",
)
