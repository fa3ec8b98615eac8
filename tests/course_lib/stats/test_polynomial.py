from decimal import Decimal, localcontext

import numpy as np
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.utils.estimator_checks import parametrize_with_checks

from course_lib import Polynomial, load


def precise_fit(x, y, degree):
    """Fitted values by Gram-Schmidt on the raw powers, with 300 digits."""
    with localcontext(prec=300):
        x, y = (np.array([Decimal(float(value)) for value in column]) for column in (x, y))
        basis = []
        for power in range(degree + 1):
            column = x**power
            for earlier in basis:
                column = column - (column @ earlier) * earlier
            basis.append(column / (column @ column).sqrt())
        return sum((y @ column) * column for column in basis).astype(float)


@parametrize_with_checks([Polynomial(1), Polynomial(3), Polynomial(9)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("name", "x", "y", "degree"),
    [
        ("engel", "income", "foodexp", 4),
        ("engel", "income", "foodexp", 15),  # skewed, with one income far from the rest
        ("engel", "income", "foodexp", 20),
        ("penguins", "body_mass_g", "flipper_length_mm", 30),
    ],
)
def test_high_degree_on_badly_scaled_x(name, x, y, degree):
    data = load(name)
    fitted = Polynomial(degree).fit(data[[x]], data[y]).predict(data[[x]])
    np.testing.assert_allclose(fitted, precise_fit(data[x], data[y], degree), rtol=1e-8)


@pytest.mark.parametrize("degree", [5, 12, 25])
@pytest.mark.parametrize("shape", ["lognormal", "one 9999", "heavy tails"])
def test_skewed_x_gives_the_least_squares_fit(shape, degree):
    rng = np.random.default_rng(degree)
    x = {
        "lognormal": rng.lognormal(0, 2, 150),
        "one 9999": np.append(rng.uniform(0, 10, 149), 9999),
        "heavy tails": rng.standard_cauchy(150),
    }[shape]
    y = np.sin(x) + rng.normal(0, 0.1, 150)
    model, exact = Polynomial(degree).fit(x[:, None], y), precise_fit(x, y, degree)
    np.testing.assert_allclose(model.predict(x[:, None]), exact, atol=1e-8)
    assert model.predict([[x.max()]]) == pytest.approx(exact[x.argmax()], abs=1e-8)


def test_a_fit_that_rounding_would_spoil_is_refused():
    x = np.append(np.arange(30.0), 1e15)
    with pytest.raises(ValueError, match="wild value of x.*degree to 1"):
        Polynomial(2).fit(x[:, None], np.sin(x))


@given(st.integers(0, 20), st.integers(-100, 100), st.sampled_from([0, 2000, -1e5]))
def test_recovers_a_polynomial_in_any_units(degree, power, origin):
    rng = np.random.default_rng(degree)
    truth = np.polynomial.Chebyshev(rng.normal(size=degree + 1))
    seen, new = np.linspace(-1, 1, 60)[:, None], rng.uniform(-1, 1, (20, 1))
    model = Polynomial(degree).fit((seen + origin) * 10.0**power, truth(seen[:, 0]))
    found = model.predict((new + origin) * 10.0**power)
    np.testing.assert_allclose(found, truth(new[:, 0]), atol=1e-6)


def test_several_columns_are_additive_and_an_indicator_gets_one_term():
    penguins = load("penguins")
    data = penguins.assign(
        a=penguins["bill_length_mm"], b=penguins["bill_depth_mm"], big=penguins.index % 3 == 0
    )
    expected = smf.ols("body_mass_g ~ a + I(a**2) + b + I(b**2) + big", data).fit().fittedvalues
    inputs = data[["a", "b", "big"]].assign(constant=1, copy=data["a"])
    found = Polynomial(2).fit(inputs, data["body_mass_g"]).predict(inputs)
    np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_search_finds_the_degree():
    x = np.linspace(0, 1000, 40)[:, None]
    search = GridSearchCV(
        Polynomial(1), {"degree": [0, 1, 2, 3]}, cv=KFold(4, shuffle=True, random_state=0)
    )
    assert search.fit(x, (x[:, 0] - 400) ** 3).best_params_ == {"degree": 3}


def test_needs_one_more_distinct_x_than_the_degree():
    x, y = np.array([[1], [2], [2], [5]]), [3, 0, 2, 4]
    np.testing.assert_allclose(Polynomial(2).fit(x, y).predict(x), [3, 1, 1, 4])
    with pytest.raises(ValueError, match="at least 4 rows with distinct values of x.* has 3"):
        Polynomial(3).fit(x, y)
    with pytest.raises(ValueError, match="at least 5 rows, .* has 4"):
        Polynomial(4).fit(np.hstack([x, x]), y)


@pytest.mark.parametrize("degree", [-1, 2.5, "2", None, True])
def test_bad_degree_is_named(degree):
    with pytest.raises(ValueError, match="degree must be a whole number"):
        Polynomial(degree).fit([[1], [2], [3]], [1, 2, 3])
