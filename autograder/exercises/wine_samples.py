"""Small random parts of the wine data, for the schemes of lessons 10 and 11."""

from functools import cache

import numpy as np
import pandas as pd

from course_lib import load

_wine = cache(lambda: load("wine").drop(columns="cultivar").astype(float))


def wine_sample(
    rng: np.random.Generator, n: int, p: int, response: str = "alcohol"
) -> tuple[pd.DataFrame, pd.Series]:
    """N shuffled wines, which keep their row labels, and p predictors, one of them strong."""
    wines = _wine().sample(n, random_state=rng)
    strong = "proline" if response == "alcohol" else "alcohol"
    others = rng.choice(wines.columns.drop([response, strong]), p - 1, replace=False)
    return wines[rng.permutation([strong, *others]).tolist()], wines[response]
