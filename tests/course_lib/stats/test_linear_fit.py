import subprocess
import sys

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given

from course_lib import compare_fits, delta_method, diagnose, load, robust_cov
from course_lib.stats.linear.fit import read_fit
from tests.course_lib.stats.ols_cases import assert_agrees, random_data, seeds

# statsmodels warns about several of the faulty fits that these tests make on purpose.
pytestmark = pytest.mark.filterwarnings("ignore:.*rank.deficient", "ignore:divide by zero")


@given(seeds)
def test_it_reproduces_the_fit_and_leverages_add_up_to_k(seed):
    fit = sm.WLS(*random_data(seed)).fit()
    linear = read_fit(fit)
    assert_agrees(linear.coefficients, fit.params)
    assert_agrees(linear.residuals, fit.wresid, atol=1e-12)
    assert_agrees(linear.leverage.sum(), 3)


@pytest.mark.parametrize(
    "use",
    [
        robust_cov,
        diagnose,
        lambda fit: delta_method(fit, sum),
        lambda fit: compare_fits({"one": fit}),
    ],
)
def test_a_redundant_column_is_named_with_what_makes_it_up(use):
    y, X, _ = random_data(0)
    fit = sm.OLS(y, X.assign(total=X["a"] / 3 + X["b"])).fit()
    with pytest.raises(ValueError, match="column 'total' is.*combination of columns 'a', 'b'\\."):
        use(fit)


def test_an_empty_category_is_named():
    penguins = load("penguins").astype({"species": "category"}).query("species != 'Gentoo'")
    with pytest.raises(ValueError, match="Gentoo.* is 0 in every row"):
        read_fit(smf.ols("body_mass_g ~ species", penguins).fit())


def test_a_fit_that_statsmodels_got_wrong_is_refused():
    engel = load("engel")
    powers = np.vander(engel["income"], 7, increasing=True)
    with pytest.raises(ValueError, match="lost precision.*'x6'"):
        read_fit(sm.OLS(engel["foodexp"], powers).fit())


def test_fits_with_nothing_to_estimate_a_variance_from_are_refused():
    y, X, _ = random_data(0)
    for exact in (0.1 * X["a"] + 1e6, 0 * y + 3, 0 * y):
        with pytest.raises(ValueError, match="fits every row exactly"):
            read_fit(sm.OLS(exact, X).fit())
    with pytest.raises(ValueError, match="3 coefficients and only 3 rows"):
        read_fit(sm.OLS(y[:3], X[:3]).fit())


def test_bad_rows_are_named():
    y, X, weights = random_data(0)
    with pytest.raises(ValueError, match="missing or infinite in row 7"):
        read_fit(sm.OLS(y.mask(y.index == 7), X).fit())
    weights[[2, 5]] = 0
    with pytest.raises(ValueError, match="not positive in rows 2, 5"):
        read_fit(sm.WLS(y, X, weights).fit())


def test_other_objects_are_refused():
    y, X, _ = random_data(0)
    with pytest.raises(TypeError, match="not been fitted"):
        read_fit(sm.OLS(y, X))
    for other in (X, sm.GLM(y, X).fit(), sm.GLS(y, X).fit(), sm.OLS(y, X).fit_regularized(alpha=1)):
        with pytest.raises(TypeError, match="OLS or WLS fit"):
            read_fit(other)
    with pytest.raises(ValueError, match="response has 2 columns"):
        read_fit(sm.OLS(np.c_[y, y], X).fit())


def test_rows_keep_their_labels_when_others_are_dropped():
    y, X, weights = random_data(0)
    y[[0, 3]] = np.nan
    for fit in (
        sm.OLS(y.to_numpy(), X.to_numpy(), missing="drop").fit(),
        smf.wls("y ~ a", X.assign(y=y), weights=weights).fit(),
    ):
        assert list(read_fit(fit).rows[:3]) == [1, 2, 4]


def test_the_statistics_do_not_import_the_plotting_libraries():
    code = (
        "import sys; from course_lib import compare_fits, delta_method, diagnose, robust_cov\n"
        "print([name for name in ('matplotlib.pyplot', 'sklearn') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip() == "[]"
