"""Pipelines that start alike share that step's fit, and score as each does alone."""

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder

from course_lib import cross_validate_models, load

PENGUINS = load("penguins").dropna()
X, Y = PENGUINS[["island", "flipper_length_mm"]], PENGUINS["body_mass_g"]
FOLDS = KFold(3, shuffle=True, random_state=0)


def columns(scaler=None):
    encoder = TargetEncoder(target_type="continuous", cv=KFold(3))
    return make_column_transformer(
        (encoder, ["island"]), (scaler or StandardScaler(), ["flipper_length_mm"])
    )


def test_each_model_scores_as_it_does_in_scikit_learn():
    models = {
        "overwrites": make_pipeline(columns(), StandardScaler(copy=False), Ridge(100)),
        "same start": make_pipeline(columns(), Ridge(100)),
        "other setting": make_pipeline(columns(StandardScaler(with_std=False)), Ridge(100)),
        "halves": make_pipeline(columns(FunctionTransformer(lambda x: x / 2)), Ridge(100)),
        "thirds": make_pipeline(columns(FunctionTransformer(lambda x: x / 3)), Ridge(100)),
    }
    plain = make_column_transformer((OneHotEncoder(), ["island"]), remainder=StandardScaler())
    models["transformed once"] = make_pipeline(plain, StandardScaler(copy=False), Ridge(100))
    together = cross_validate_models(models, X, Y, cv=FOLDS)
    for name, ours in together.groupby("model"):
        theirs = cross_validate(
            models[name], X, Y, cv=FOLDS, scoring="neg_mean_squared_error", return_train_score=True
        )
        np.testing.assert_allclose(ours["train_mse"], -theirs["train_score"], rtol=1e-12)
        np.testing.assert_allclose(ours["val_mse"], -theirs["test_score"], rtol=1e-12)
    assert together.groupby("model")["val_mse"].mean().nunique() == len(models)


def test_a_common_step_is_fitted_once_in_each_fold(monkeypatch):
    fits, fit = [], StandardScaler.partial_fit
    monkeypatch.setattr(StandardScaler, "partial_fit", lambda *a: fits.append(1) or fit(*a))
    models = {n: make_pipeline(columns(), it) for n, it in enumerate([Ridge(), LinearRegression()])}
    cross_validate_models(models, X, Y, cv=FOLDS)
    assert len(fits) == FOLDS.n_splits
