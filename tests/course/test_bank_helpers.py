"""What the bank's generators print agrees with statsmodels, and with the numbers behind it."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from autograder.exercises.bank.fit_summaries import p_value, residual_error, summary_head
from autograder.exercises.bank.quick_fits import quick_fit
from autograder.exercises.bank.shown_numbers import column, plain, rounded_alike


@pytest.mark.parametrize(("n", "slope"), [(30, 0.1), (400, 1), (3000, 5)])
def test_a_summary_is_what_statsmodels_prints(n, slope):
    x, z, noise = np.random.default_rng(n).normal(size=(3, n))
    data = pd.DataFrame({"x": x, "z": z, "rent": np.exp(slope * x + noise)})
    real = smf.ols("np.log(rent) ~ x + z", data).fit()
    quick = quick_fit(np.log(data.rent), {"x": x, "z": z})
    undated = re.sub(r"(?m)^(Date|Time):.{32}", " " * 37, str(real.summary().tables[0]))
    expected = [line.rstrip() for line in undated.splitlines()[1:-1]]
    assert summary_head(quick, "np.log(rent)").splitlines() == expected
    assert p_value(quick, 2) == pytest.approx(real.pvalues["z"])
    assert residual_error(quick) == pytest.approx(np.sqrt(real.scale))


@pytest.mark.parametrize("scale", [1e-5, 0.09996, 1, 99.96, 1e6])
def test_a_column_shows_the_numbers_that_a_key_is_worked_from(scale):
    numbers = scale * np.array([1, 0.123456, -0.0000001])
    kept = rounded_alike(numbers)
    assert [float(cell) for cell in column(numbers)] == kept.tolist()
    assert column(kept) == column(numbers)
    assert "e" not in plain(scale)
