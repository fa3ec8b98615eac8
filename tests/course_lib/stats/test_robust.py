import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given

from course_lib import compare_standard_errors, robust_cov
from course_lib.stats.linear.robust import KINDS
from tests.course_lib.stats.ols_cases import (
    CASES,
    assert_agrees,
    cases_with,
    fit_of,
    fit_with_a_lone_row,
    random_data,
    scales,
    seeds,
)


@cases_with("hc_se")
def test_every_kind_agrees_with_r(name):
    case, fit = CASES[name], fit_of(name)
    table = compare_standard_errors(fit, KINDS)
    for kind, expected in case["hc_se"].items():
        assert_agrees(np.sqrt(np.diag(robust_cov(fit, kind))), expected)
        assert_agrees(table["se", kind], expected)
    assert_agrees(table["estimate"], case["coef"])
    assert_agrees(table["se", "classical"], case["se"])
    assert_agrees(table["p", "classical"], case["p"])
    assert_agrees(table["p", "HC3"], case["hc3_p_t"])


@cases_with("newey_west")
def test_newey_west_agrees_with_r(name):
    expected = CASES[name]["newey_west"]
    table = compare_standard_errors(fit_of(name), lags=expected["lag"])
    assert_agrees(table["se", "HAC"], expected["se"])


@given(seeds)
def test_the_whole_matrix_agrees_with_statsmodels(seed):
    fit = sm.WLS(*random_data(seed)).fit()
    for kind in ("HC0", "HC1", "HC2", "HC3"):
        cov = robust_cov(fit, kind.lower())
        assert_agrees(cov, getattr(fit, f"cov_{kind}"))
        assert list(cov.index) == list(cov.columns) == ["const", "a", "b"]


@given(seeds, scales, scales)
def test_rescaling_a_column_or_the_weights_changes_no_p_value(seed, scale, weight_scale):
    y, X, weights = random_data(seed)
    fits = sm.WLS(y, X, weights), sm.WLS(y, X.assign(a=X["a"] * scale), weights * weight_scale)
    assert_agrees(*(compare_standard_errors(m.fit(), KINDS, lags=3)["p"] for m in fits))


@given(seeds)
def test_the_kinds_are_ordered_and_hac_without_lags_is_hc0(seed):
    se = compare_standard_errors(sm.WLS(*random_data(seed)).fit(), KINDS, lags=0)["se"]
    assert (se["HC0"] < se["HC2"]).all() and (se["HC2"] < se["HC3"]).all()
    assert_agrees(se["HAC"], se["HC0"])


def test_the_fits_own_covariance_makes_no_difference():
    plain = fit_of("engel")
    robust = plain.get_robustcov_results("HC1")
    assert compare_standard_errors(robust, "HC4").equals(compare_standard_errors(plain, ["HC4"]))


def test_leverage_one_is_named_where_it_matters():
    fit = fit_with_a_lone_row()
    assert_agrees(robust_cov(fit, "HC1"), fit.cov_HC1)
    for kind in KINDS[2:]:
        with pytest.raises(ValueError, match="leverage is 1 in row 'District of Columbia'"):
            robust_cov(fit, kind)
    with pytest.raises(ValueError, match=r"no robust standard error for column 'capital\[True\]'"):
        robust_cov(fit_with_a_lone_row("murder ~ 0 + capital"), "HC0")


def test_an_overflowing_hc5_names_the_row():
    y, X, _ = random_data(0, n=5000)
    X.loc[17, "a"] = 1000
    with pytest.raises(ValueError, match="too large to compute because row 17"):
        robust_cov(sm.OLS(y, X).fit(), "HC5")


def test_bad_options_are_explained():
    with pytest.raises(ValueError, match="no kind 'HAC'.*lags="):
        robust_cov(fit_of("engel"), "HAC")
    for lags in (-1, 2.5, 235, True):
        with pytest.raises(ValueError, match="whole number from 0 to 234"):
            compare_standard_errors(fit_of("engel"), lags=lags)
