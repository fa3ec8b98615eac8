"""Pipelines that start alike share that step's fit, and score as each does alone."""

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, TargetEncoder

from course_lib import cross_validate_models, load

PENGUINS = load("penguins").dropna()
X, Y = PENGUINS[["island", "flipper_length_mm"]], PENGUINS["body_mass_g"]
FOLDS = KFold(3, shuffle=True, random_state=0)


def columns(scaler=None):
    encoder = TargetEncoder(target_type="continuous", cv=KFold(3))
    return make_column_transformer(
        (encoder, ["island"]), (scaler or StandardScaler(), ["flipper_length_mm"])
    )


def test_each_model_scores_as_it_does_alone():
    models = {
        "overwrites": make_pipeline(columns(), StandardScaler(copy=False), Ridge(100)),
        "same start": make_pipeline(columns(), Ridge(100)),
        "other setting": make_pipeline(columns(StandardScaler(with_std=False)), Ridge(100)),
        "halves": make_pipeline(columns(FunctionTransformer(lambda x: x / 2)), Ridge(100)),
        "thirds": make_pipeline(columns(FunctionTransformer(lambda x: x / 3)), Ridge(100)),
    }
    alone = [cross_validate_models({name: it}, X, Y, cv=FOLDS) for name, it in models.items()]
    together = cross_validate_models(models, X, Y, cv=FOLDS)
    pd.testing.assert_frame_equal(together, pd.concat(alone, ignore_index=True))
    assert together.groupby("model")["val_mse"].mean().nunique() == len(models)


def test_a_common_step_is_fitted_once_in_each_fold(monkeypatch):
    fits, fit = [], StandardScaler.partial_fit
    monkeypatch.setattr(StandardScaler, "partial_fit", lambda *a: fits.append(1) or fit(*a))
    models = {n: make_pipeline(columns(), it) for n, it in enumerate([Ridge(), LinearRegression()])}
    cross_validate_models(models, X, Y, cv=FOLDS)
    assert len(fits) == FOLDS.n_splits
