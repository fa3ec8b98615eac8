import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from course_lib import SubsetSelector, cross_validate_models, load

FOLDS = KFold(5, shuffle=True, random_state=0)


@parametrize_with_checks([SubsetSelector(), SubsetSelector("best", criterion="cv", cv=KFold(2))])
@pytest.mark.filterwarnings("ignore:y is an exact linear function")
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("search", ["forward", "backward", "both", "best"])
@pytest.mark.parametrize("output", ["pandas", "dense", "sparse"])
def test_one_hot_columns_and_missing_values_in_a_pipeline(search, output):
    X = load("penguins")
    y = X.pop("body_mass_g")
    X.loc[::9, "bill_depth_mm"] = np.nan
    X.loc[0, "island"] = "seen once"
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=output == "sparse")
    columns = make_column_transformer(
        (encoder, ["species", "island", "sex"]),
        (SimpleImputer(), ["bill_depth_mm", "flipper_length_mm"]),
        sparse_threshold=float(output == "sparse"),
    )
    model = make_pipeline(columns, SubsetSelector(search), LinearRegression())
    if output == "pandas":
        model.set_output(transform="pandas")
    errors = cross_validate_models({search: model}, X, y, cv=KFold(2, shuffle=True, random_state=0))
    assert errors["val_mse"].mean() < 0.17 * y.var()
    names = model.fit(X, y)[:-1].get_feature_names_out().tolist()
    assert "onehotencoder__sex_female" in names
    assert "onehotencoder__sex_male" not in names


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("output", ["default", "pandas"])
def test_keeping_nothing_predicts_the_mean(output):
    X, y = pd.DataFrame({"x": [-1, 1, -1, 1] * 3}, index=range(5, 17)), [1, 1, 4, 4] * 3
    model = make_pipeline(SubsetSelector(), LinearRegression()).set_output(transform=output)
    assert model.fit(X, y).predict(X) == pytest.approx(2.5)
    assert model[0].selected_ == []
    assert model[0].get_feature_names_out().tolist() == ["no_predictor"]


@pytest.mark.parametrize("seed", range(5))
def test_selecting_inside_the_folds_finds_no_skill_in_noise(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(50, 500)), rng.normal(size=50)
    selector, line = SubsetSelector(size=5), LinearRegression()
    before = cross_validate_models({"m": line}, selector.fit_transform(X, y), y, cv=FOLDS)
    inside = cross_validate_models({"m": make_pipeline(selector, line)}, X, y, cv=FOLDS)
    assert before["val_mse"].mean() < y.var() < inside["val_mse"].mean()


@pytest.mark.parametrize("search", ["forward", "backward", "best"])
def test_size_is_exact_and_can_be_tuned(search):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 5))
    y = X[:, 1] - X[:, 3] + rng.normal(size=60) / 5
    assert SubsetSelector(search, size=4).fit_transform(X, y).shape == (60, 4)
    model = make_pipeline(SubsetSelector(search), LinearRegression())
    tuned = GridSearchCV(model, {"subsetselector__size": [0, 1, 2]}, cv=KFold(2)).fit(X, y)
    assert tuned.best_estimator_[0].selected_ == [1, 3]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"search": "all"}, '"both" or "best"'),
        ({"size": 3}, "at most 2 predictors"),
        ({"size": 1, "max_size": 2}, "not both"),
        ({"search": "both", "size": 1}, "no set size"),
    ],
)
def test_bad_settings_are_named(settings, message):
    crime = load("statecrime")
    with pytest.raises(ValueError, match=message):
        SubsetSelector(**settings).fit(crime[["poverty", "urban"]], crime["murder"])
