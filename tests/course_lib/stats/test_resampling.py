import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.model_selection import ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import ExtraTreeRegressor
from threadpoolctl import threadpool_limits

from course_lib import NeuralNet, Polynomial, bootstrap_errors, load
from course_lib.batch import BATCH_VARIABLE
from course_lib.stats.validation import bootstrap as resampling

REFERENCE = Path(__file__).parents[2] / "reference" / "network"
ROWS = np.loadtxt(REFERENCE / "resamples.csv", delimiter=",", dtype=int)
DATA = load("network")
LINE = {"line": Polynomial(1)}


def run(models=LINE, X=DATA["x"], y=DATA["y"], **options):
    return bootstrap_errors(models, X, y, **{"resamples": 5, "rng": 0, **options})


def random_models():
    return {
        "network": NeuralNet(3, max_iter=20),
        "tree": ExtraTreeRegressor(max_depth=3),
        "nested": make_pipeline(NeuralNet(2, max_iter=5)),
        "shuffled": RidgeCV([1e-3, 0.3, 1], cv=ShuffleSplit(1, test_size=2), scoring="r2"),
    }


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (Polynomial(1), "line"),
        (NeuralNet(0), "line"),
        (LinearRegression(), "line"),
        (Polynomial(9), "poly9"),
        (make_pipeline(Polynomial(9)), "poly9"),
    ],
)
def test_matches_r_on_the_same_resamples(model, name):
    in_r = pd.read_csv(REFERENCE / "exact_sse.csv")
    train, val = in_r[f"train_{name}"], in_r[f"val_{name}"]
    expected = pd.DataFrame(
        {
            "model": name,
            "resample": range(300),
            "train_sse": train,
            "val_sse": val,
            "train_mse": train / 90,
            "val_mse": val / in_r["n_val"],
        }
    )
    assert_frame_equal(run({name: model}, resamples=ROWS), expected, rtol=1e-9, atol=0)


@pytest.mark.parametrize("seed", [None, 3])
@pytest.mark.parametrize("hidden", [4, (3, 2)])
def test_a_batch_trains_the_networks_that_a_loop_would(hidden, seed, monkeypatch):
    monkeypatch.setattr(resampling, "STACK_NUMBERS", 3000)  # several stacks
    network = NeuralNet(hidden, max_iter=4, weight_decay=0.1, random_state=seed)
    batch, loop = (run({"m": m}, resamples=ROWS[:10]) for m in (network, make_pipeline(network)))
    assert_frame_equal(batch, loop, rtol=1e-3)


@pytest.mark.parametrize("model", [NeuralNet(), Polynomial(5)])
def test_validation_rows_cannot_reach_the_fit(model):
    rows = ROWS[~(ROWS == 0).any(axis=1)][:20]
    changed = DATA.copy()
    changed.loc[0, ["x", "y"]] = -30, 1000
    before, after = (run({"m": model}, d["x"], d["y"], resamples=rows) for d in (DATA, changed))
    assert before["train_sse"].equals(after["train_sse"])
    assert (after["val_sse"] > before["val_sse"]).all()


def test_rng_alone_decides_the_result():
    first = run(random_models(), rng=7)
    np.random.seed(1)
    with threadpool_limits(4):
        assert first.equals(run(random_models(), rng=np.random.default_rng(7)))
    assert np.random.random() == np.random.RandomState(1).random()  # left as it was
    assert not np.isin(run(random_models(), rng=8)["val_sse"], first["val_sse"]).any()


def test_a_model_does_not_depend_on_the_others():
    models = random_models()
    together = run(models)
    for name, model in models.items():
        alone = run({name: model})
        assert alone.equals(together[together["model"] == name].reset_index(drop=True))


def test_each_resample_has_its_own_start_unless_the_model_fixes_it():
    models = {"free": NeuralNet(max_iter=3), "fixed": NeuralNet(max_iter=3, random_state=0)}
    spread = run(models, resamples=ROWS[[0, 0, 0]]).groupby("model")["val_sse"].std()
    assert spread["fixed"] < 1e-3 < spread["free"]
    assert models["free"].random_state is None
    assert not hasattr(models["free"], "fits_")


def test_models_share_resamples_across_blocks():
    errors = run({"a": Polynomial(1), "b": NeuralNet(0)}, resamples=650)
    wide = errors.pivot(index="resample", columns="model", values="val_sse")
    np.testing.assert_allclose(wide["a"], wide["b"])
    assert wide["a"].nunique() == 650
    np.testing.assert_allclose(errors["train_sse"] / errors["train_mse"], 100)


@pytest.mark.parametrize(
    "X", [list(DATA["x"]), DATA[["x"]].to_numpy(), DATA[["x"]].set_axis(range(100, 0, -1))]
)
def test_any_form_of_x(X):
    models = {"own": Polynomial(2), "other": LinearRegression()}
    assert_frame_equal(run(models, X, DATA[["y"]].to_numpy()), run(models))


def test_a_pipeline_with_categories_and_gaps():
    penguins = load("penguins")
    penguins.loc[0, "bill_depth_mm"] = np.nan
    columns = make_column_transformer(
        (OneHotEncoder(drop="first"), ["species"]), (SimpleImputer(), ["bill_depth_mm"])
    )
    models = {"mean": DummyRegressor(), "species": make_pipeline(columns, LinearRegression())}
    mse = run(models, penguins, penguins["body_mass_g"]).groupby("model")["val_mse"].mean()
    assert mse["species"] < mse["mean"] / 3


def test_a_subclass_is_fitted_its_own_way():
    class Zero(Polynomial):
        def predict(self, X):
            return np.zeros(len(X))

    errors = run({"zero": Zero(1)}, y=np.ones(100))
    assert (errors[["train_mse", "val_mse"]] == 1).all(axis=None)


@given(st.integers(3, 6), st.integers(0, 1000))
def test_every_drawn_resample_has_validation_rows(n, seed):
    errors = run({"mean": Polynomial(0)}, range(n), 3.0 ** np.arange(n), resamples=50, rng=seed)
    assert np.isfinite(errors["val_mse"]).all()


def test_memory_does_not_grow_with_the_resamples():
    def peak(resamples):
        tracemalloc.start()
        run({"network": NeuralNet(8, max_iter=2)}, resamples=resamples)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(3000) < 1.5 * peak(300)


@pytest.mark.parametrize(
    ("batch", "delay", "shown"), [("", 0, True), ("", 1e6, False), ("1", 0, False)]
)
def test_progress_only_on_long_work_with_someone_watching(batch, delay, shown, monkeypatch, capsys):
    monkeypatch.setenv(BATCH_VARIABLE, batch)
    monkeypatch.setattr(resampling, "PROGRESS_DELAY", delay)
    run()
    printed = capsys.readouterr()
    assert ("Fitting" in printed.out) == shown
    assert not printed.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"X": DATA["x"].shift()}, "'line'.* X contains NaN"),
        ({"y": DATA["y"].shift(2)}, "NaN. or infinite in 2 of 100 rows"),
        ({"y": np.full(100, np.inf)}, "infinite in 100 of 100 rows"),
        ({"y": DATA["y"][::-1]}, "different row labels"),
        ({"y": DATA}, "y must be one column"),
        ({"y": DATA["y"][:99]}, "X has 100 rows but y has 99"),
        ({"X": [1, 2], "y": [1, 2]}, "Too few rows"),
        ({"models": {"nine": Polynomial(9)}, "size": 8}, "'nine'.* Too few rows"),
        ({"models": [Polynomial(1)]}, "must be a dict"),
        ({"models": {"net": NeuralNet}}, "'net' must be a regressor"),
        ({"resamples": 0}, "resamples must be a whole number"),
        ({"resamples": ROWS[0]}, r"2-D array.* shape \(90,\)"),
        ({"resamples": [[0, 1], [2]]}, "differ in length"),
        ({"resamples": ROWS > 50}, "indices are integers"),
        ({"resamples": ROWS + 1}, "from 0 to 99; these run from 1 to 100"),
        ({"resamples": ROWS, "size": 100}, "have 90 rows each"),
        ({"resamples": [range(100)]}, "Resample 0 .* none for validation"),
        ({"size": 5000}, "none for validation"),
        ({"size": 0.9}, "size must be a whole number"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        run(**options)
