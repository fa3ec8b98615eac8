import math

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given

from course_lib import delta_method, robust_cov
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


@cases_with("delta")
def test_it_agrees_with_r(name):
    fit, (expected,) = fit_of(name), CASES[name]["delta"]

    def function(b):
        return eval(expected["g"], {f"b{j}": value for j, value in enumerate(b)})

    result = delta_method(fit, function)
    assert_agrees(result[["estimate", "se"]], [expected["estimate"], expected["se"]])
    for robust in (
        delta_method(fit, function, cov="HC3"),
        delta_method(fit, function, cov=robust_cov(fit, "HC3").iloc[::-1]),
        delta_method(fit.model.fit(cov_type="HC3"), function),
    ):
        assert_agrees(robust["se"], expected["se_hc3"])


@given(seeds)
def test_a_linear_function_gives_the_t_interval_even_with_clusters(seed):
    model = sm.WLS(*random_data(seed))
    clusters = {"groups": np.arange(40) // 5}
    for fit in (model.fit(), model.fit(cov_type="cluster", cov_kwds=clusters, use_t=True)):
        result = delta_method(fit, lambda b: b["a"] - 2 * b["b"], level=0.9)
        assert_agrees(result[["lower", "upper"]], fit.t_test([0, 1, -2]).conf_int(0.1)[0])


@given(seeds, scales)
def test_a_ratio_matches_its_formula_in_any_units(seed, scale):
    y, X, _ = random_data(seed)
    fit = sm.OLS(y.to_numpy(), X.to_numpy() * [1, 1, scale]).fit()
    gradient = np.array([0, 1 / fit.params[2], -fit.params[1] / fit.params[2] ** 2])
    expected = np.sqrt(gradient @ fit.cov_params() @ gradient)
    assert_agrees(delta_method(fit, lambda b: b[1] / b[2])["se"], expected)


def test_the_edge_of_the_domain_can_be_close():
    fit = fit_of("engel")
    edge = fit.params["income"] - 1e-4
    result = delta_method(fit, lambda b: math.log(b["income"] - edge))
    assert_agrees(result["se"], fit.bse["income"] / 1e-4)


def test_dividing_by_rounding_error_is_refused():
    x = np.linspace(-1, 1, 21)
    flat = sm.OLS(np.cos(3 * x) + 0.1, sm.add_constant(x)).fit()
    with pytest.raises(ValueError, match="no derivative in the coefficient 'x1'|is -?inf at"):
        delta_method(flat, lambda b: b[0] / b[1])


def test_a_fits_own_hc3_is_refused_at_leverage_one():
    with np.errstate(all="ignore"):
        fit = fit_with_a_lone_row().model.fit(cov_type="HC3")
    with pytest.raises(ValueError, match="District of Columbia"):
        delta_method(fit, sum)


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda b: b["wage"], {}, "names \\['Intercept', 'income'\\]"),
        (lambda b: b, {}, "one number"),
        (lambda b: None, {}, "one number"),
        (lambda b: 3.0, {}, "does not change"),
        (lambda b: np.log(-b["income"]), {}, "is nan at the estimated"),
        (sum, {"level": 95}, "between 0 and 1"),
        (sum, {"cov": np.eye(3)}, "2-by-2"),
        (sum, {"cov": [[1, -2], [-2, 1]]}, "covariance matrix"),
    ],
)
def test_misuse_is_explained(function, options, message):
    with pytest.raises(ValueError, match=message):
        delta_method(fit_of("engel"), function, **options)
