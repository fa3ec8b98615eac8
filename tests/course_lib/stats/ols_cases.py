"""R's least-squares cases as statsmodels fits, and random fits for property tests."""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import strategies as st

from course_lib import load

_FILE = Path(__file__).parents[2] / "reference" / "ols.json"
CASES = json.loads(_FILE.read_text(encoding="utf-8"))["cases"]

seeds = st.integers(0, 2**32 - 1)
scales = st.floats(-6, 6).map(lambda exponent: 10**exponent)


def cases_with(key):
    """Runs a test for the name of every case that records `key`."""
    return pytest.mark.parametrize("name", [name for name in CASES if key in CASES[name]])


@cache
def fit_of(name):
    case = CASES[name]
    data = load(case["data"])
    formula = re.sub(r"\b(log|sin|cos|pi)\b", r"np.\1", case["formula"])
    if "weights" in case:
        weights = data.eval(case["weights"])
        return smf.wls(formula, data, weights=weights).fit()
    return smf.ols(formula, data).fit()


def assert_agrees(actual, expected, atol=0):
    np.testing.assert_allclose(actual, expected, rtol=1e-8, atol=atol)


def random_data(seed, n=40):
    """A response, a design with columns const, a and b, and weights."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"const": 1.0, "a": rng.normal(size=n), "b": rng.exponential(size=n)})
    y = 1 + 2 * X["a"] - 3 * X["b"] + rng.normal(size=n)
    return y, X, rng.uniform(0.2, 5, n)


def fit_with_a_lone_row(formula="murder ~ poverty + capital"):
    """The District of Columbia is alone in its category, so its leverage is 1."""
    crime = load("statecrime").set_index("state")
    return smf.ols(formula, crime.assign(capital=crime.index == "District of Columbia")).fit()
