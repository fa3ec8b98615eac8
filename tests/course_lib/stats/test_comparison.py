import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given

from course_lib import compare_fits, load
from tests.course_lib.stats.ols_cases import (
    CASES,
    assert_agrees,
    cases_with,
    fit_of,
    random_data,
    scales,
    seeds,
)

CRITERIA = ["r2", "adj_r2", "aic", "bic"]


@cases_with("aic")
def test_it_agrees_with_r(name):
    row = compare_fits({name: fit_of(name)}).loc[name]
    assert_agrees(row[CRITERIA], [CASES[name][key] for key in CRITERIA])
    assert row["coefficients"] == CASES[name]["rank"]


def test_differences_are_from_the_best():
    table = compare_fits({1: fit_of("engel"), 2: fit_of("engel_quadratic")})
    for key in CRITERIA:
        gap = abs(CASES["engel"][key] - CASES["engel_quadratic"][key])
        assert_agrees(table[f"delta_{key}"], [gap, 0])


@given(seeds, scales)
def test_a_column_never_lowers_r2_and_units_change_no_difference(seed, scale):
    y, X, weights = random_data(seed)
    plain, scaled = (
        compare_fits({k: sm.WLS(y * unit, X.iloc[:, :k], weights).fit() for k in (1, 2, 3)})
        for unit in (1, scale)
    )
    assert plain["r2"].is_monotonic_increasing and plain.loc[1, "r2"] == 0
    assert_agrees(scaled.filter(like="delta"), plain.filter(like="delta"))


def test_dropping_the_intercept_cannot_flatter_r2():
    origin = smf.ols("foodexp ~ 0 + income", load("engel")).fit()
    assert origin.rsquared > fit_of("engel").rsquared
    table = compare_fits({"line": fit_of("engel"), "origin": origin})
    assert_agrees(table.loc["origin", "r2"], 1 - origin.ssr / origin.centered_tss)
    alone = compare_fits({"origin": origin}).loc["origin"]
    assert_agrees(alone[["r2", "adj_r2"]], [origin.rsquared, origin.rsquared_adj])


def test_the_same_rows_are_accepted_in_any_form():
    y, X, _ = random_data(0)
    y, X = y[5:], X[5:]
    fits = {
        "pandas": sm.OLS(y, X).fit(),
        "reversed": sm.OLS(y[::-1], X[::-1]).fit(),
        "arrays": sm.OLS(y.to_numpy(), X.to_numpy()).fit(),
        "equal weights": sm.WLS(y, X, 7).fit(),
    }
    assert_agrees(compare_fits(fits)["delta_aic"], 0, atol=1e-9)


def test_rows_lost_to_missing_values_are_named():
    data = load("statecrime").set_index("state")
    data.loc["Alaska", "poverty"] = data.loc["Arizona", "urban"] = np.nan
    data.loc[["Alaska", "Arizona"], "murder"] = 4  # so only the labels tell the rows apart
    full, a, b = (smf.ols(f"murder ~ {x}", data).fit() for x in ("single", "poverty", "urban"))
    with pytest.raises(ValueError, match="different rows \\(51 and 50.*row 'Alaska'"):
        compare_fits({"full": full, "a": a})
    with pytest.raises(ValueError, match="'a' and 'b'.*different rows.*'Arizona', 'Alaska'"):
        compare_fits({"a": a, "b": b})


@pytest.mark.parametrize(("other", "cause"), [("loglog", "responses"), ("wls", "weights")])
def test_another_response_or_other_weights_are_refused(other, cause):
    with pytest.raises(ValueError, match=f"different {cause}"):
        compare_fits({"line": fit_of("engel"), other: fit_of(f"engel_{other}")})


def test_misuse_is_explained():
    for fits in ({}, [fit_of("engel")]):
        with pytest.raises(TypeError, match="dictionary"):
            compare_fits(fits)
    with pytest.raises(TypeError, match="Fit 'line': .*not been fitted"):
        compare_fits({"line": fit_of("engel").model})
