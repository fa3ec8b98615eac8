from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, rosen, rosen_der
from scipy.special import expit
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from course_lib import NeuralNet, Polynomial, bootstrap_errors, load
from course_lib.stats.models.backprop import Loss, count_weights, split_layers
from course_lib.stats.models.bfgs import minimize
from course_lib.stats.models.regressor import with_ones
from tests.sampling import sampled

REFERENCE = Path(__file__).parents[2] / "reference" / "network"
DATA = load("network")
X, Y = DATA[["x"]], DATA["y"]


def medians(models, **options):
    errors = bootstrap_errors(models, X, Y, size=90, **options)
    return errors.groupby("model")[["train_sse", "val_sse"]].median()


@parametrize_with_checks([NeuralNet(), NeuralNet(0), NeuralNet((3, 2), weight_decay=0.01)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", sampled(range(3), always=[0]))
def test_median_errors_are_within_6_percent_of_r(seed):
    in_r = pd.read_csv(REFERENCE / "median_sse.csv", index_col="hidden")
    found = medians({hidden: NeuralNet(hidden) for hidden in in_r.index}, resamples=600, rng=seed)
    np.testing.assert_allclose(found, in_r, rtol=0.06)


def test_early_stopping_agrees_with_r():
    in_r = pd.read_csv(REFERENCE / "early_stopping.csv", index_col="hidden")
    models = {hidden: NeuralNet(hidden, max_iter=30) for hidden in in_r.index}
    found = medians(models, resamples=900, rng=0)
    np.testing.assert_allclose(found, in_r, rtol=0.06)


def test_long_training_overfits_and_weight_decay_prevents_it():
    models = {
        "short": NeuralNet(16),
        "long": NeuralNet(16, max_iter=1000),
        "decayed": NeuralNet(16, max_iter=1000, weight_decay=0.001),
    }
    train, val = medians(models, resamples=40, rng=0).T.to_dict("records")
    assert train["long"] < 0.8 * min(train["short"], train["decayed"])
    assert val["long"] > 1.3 * max(val["short"], val["decayed"])


@given(st.lists(st.integers(1, 4), min_size=2, max_size=4), st.sampled_from([0, 0.3]))
def test_loss_and_gradient_are_those_of_a_logistic_network(widths, decay):
    sizes, rng = (*widths, 1), np.random.default_rng(0)
    x, y = rng.normal(size=(2, sizes[0], 7)), rng.normal(size=(2, 7))
    counts, weights = rng.integers(3, size=(2, 7)), rng.normal(size=(2, count_weights(sizes)))

    def plain_loss(w, which):
        signal = x[which]
        for (layer,) in split_layers(w[None], sizes):
            total = layer[:, :1] + layer[:, 1:] @ signal
            signal = expit(total)
        return counts[which] @ (total[0] - y[which]) ** 2 + decay * w @ w

    values, gradients = Loss(sizes, with_ones(x), y, counts, decay)(weights)
    for which, w in enumerate(weights):
        assert values[which] == pytest.approx(plain_loss(w, which))
        numerical = approx_fprime(w, plain_loss, 1e-7, which)
        np.testing.assert_allclose(gradients[which], numerical, rtol=1e-4, atol=1e-4)


class Valleys:
    """Rosenbrock's function, moved so that each problem has its own minimum."""

    def __init__(self, minima):
        self.minima = minima

    def __call__(self, points):
        shifted = points - self.minima + 1
        return rosen(shifted.T), np.array([rosen_der(point) for point in shifted])

    def select(self, keep):
        return Valleys(self.minima[keep])


def test_bfgs_finds_each_minimum_and_keeps_each_limit():
    minima = np.random.default_rng(0).normal(size=(12, 2))
    limits = np.array([3, 5] + [1000] * 10)
    found, steps = minimize(Valleys(minima), np.zeros_like(minima), limits)
    np.testing.assert_allclose(found[2:], minima[2:], atol=1e-4)
    assert list(steps[:2]) == [3, 5]
    assert steps.max() < 1000


def test_more_steps_continue_the_same_descent():
    limits = [1, 10, 100, 101, 300]
    fits = [NeuralNet(8, max_iter=limit, random_state=0).fit(X, Y) for limit in limits]
    assert [fit.n_iter_ for fit in fits[:2]] == [1, 10]
    assert all(fit.n_iter_ <= fit.max_iter for fit in fits)
    assert np.diff([fit.score(X, Y) for fit in fits]).min() > -1e-7


def test_no_hidden_units_is_linear_regression():
    crime = load("statecrime")
    inputs, y = crime[["poverty", "urban", "single"]], crime["murder"]
    expected = LinearRegression().fit(inputs, y).predict(inputs)
    np.testing.assert_allclose(NeuralNet(0).fit(inputs, y).predict(inputs), expected, rtol=1e-9)


def test_weight_decay_shrinks_the_line_as_ridge_does():
    spread = np.sum(DATA["x"] ** 2)  # x is centered and spans [-1, 1], so this halves the slope
    full, half = (NeuralNet(0, weight_decay=d).fit(X, Y).predict(X) for d in (0, spread))
    np.testing.assert_allclose(half - Y.mean(), (full - Y.mean()) / 2)


@pytest.mark.parametrize("hidden", [6, (4, 3)])
def test_learns_a_product_of_two_inputs(hidden):
    train, test = np.random.default_rng(0).uniform(-1, 1, size=(2, 200, 2))
    network = NeuralNet(hidden, max_iter=300, random_state=0).fit(train, train.prod(axis=1))
    assert network.score(test, test.prod(axis=1)) > 0.98


@pytest.mark.parametrize(
    ("name", "inputs", "response"),
    [
        ("engel", ["income"], "foodexp"),
        ("penguins", ["flipper_length_mm", "bill_depth_mm"], "body_mass_g"),
    ],
)
def test_does_about_as_well_as_a_line_on_unscaled_data(name, inputs, response):
    data, models = load(name), {"line": Polynomial(1), "network": NeuralNet(2)}
    errors = bootstrap_errors(models, data[inputs], data[response], resamples=50, rng=0)
    typical = errors.groupby("model")[["train_mse", "val_mse"]].median()
    ratio = typical.loc["network"] / typical.loc["line"]
    assert ratio["train_mse"] < 1
    assert ratio["val_mse"] < 1.25


@given(st.integers(-9, 9), st.integers(-9, 9))
def test_units_do_not_matter(x_power, y_power):
    network = NeuralNet(4, max_iter=5, random_state=0)
    expected = network.fit(X, Y).predict(X)
    moved = (X + 50) * 10.0**x_power
    found = network.fit(moved, (Y - 7) * 10.0**y_power).predict(moved)
    np.testing.assert_allclose(found / 10.0**y_power + 7, expected, atol=1e-2)


def test_constant_columns_and_responses():
    network = NeuralNet(random_state=0).fit(X.assign(flag=0), Y)
    assert (network.predict(X.assign(flag=99)) == network.predict(X.assign(flag=0))).all()
    assert (NeuralNet(random_state=0).fit(X, np.full(100, 2.0)).predict(X) == 2).all()


@pytest.mark.parametrize("source", [int, np.random.default_rng, np.random.RandomState])
def test_random_state_decides_the_fit(source):
    first, again, other = (
        NeuralNet(max_iter=5, random_state=source(seed)).fit(X, Y).predict(X) for seed in (1, 1, 2)
    )
    assert (first == again).all()
    assert not np.allclose(first, other)


def test_search_over_a_pipeline():
    search = GridSearchCV(
        make_pipeline(StandardScaler(), NeuralNet(random_state=0)),
        {"neuralnet__hidden": [0, 4]},
        cv=KFold(3, shuffle=True, random_state=0),
    )
    assert search.fit(X, Y).best_estimator_[-1].n_weights_ == 13


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"hidden": -1}, "hidden"),
        ({"hidden": 2.5}, "whole number"),
        ({"hidden": (4, 0)}, "Each width"),
        ({"hidden": (1000, 1000)}, "at most 2,000"),
        ({"max_iter": 0}, "max_iter"),
        ({"weight_decay": -1}, "weight_decay"),
        ({"weight_decay": np.nan}, "weight_decay"),
    ],
)
def test_bad_settings_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        NeuralNet(**options).fit(X, Y)


@pytest.mark.parametrize("model", [NeuralNet(), Polynomial(2)])
@pytest.mark.parametrize(
    ("inputs", "y", "cause"),
    [
        (X.shift(), Y, "X contains NaN"),
        (X, Y.shift(), "y contains NaN"),
        (X, Y[:99], r"inconsistent numbers of samples: \[100, 99\]"),
        (X[:1], Y[:1], "minimum of 2"),
    ],
)
def test_bad_data_is_named(model, inputs, y, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(inputs, y)
