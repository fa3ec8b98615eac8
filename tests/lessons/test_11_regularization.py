"""Lesson 11: its figures against its prose, its keys, and answers as students write them."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import ElasticNet, Lasso, LassoCV, LinearRegression, Ridge, RidgeCV
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from autograder.exercises.lesson_11_regularization import ELASTIC_NET_SETTINGS, lasso_knots
from autograder.exercises.shrinkage_judgment import NESTED, PATH_CLAIMS, fold_errors
from autograder.exercises.wine_samples import wine_sample
from course_lib import check, load
from tests.lessons.lesson_cells import prose, run_cells

NAME = "11_regularization"


def generators(count):
    return map(np.random.default_rng, range(count))


def test_the_translated_settings_minimize_the_lessons_objective():
    X, y = wine_sample(np.random.default_rng(0), 40, 6)
    Z, lam1, lam2 = scale(X), 6, 4
    alpha, l1_ratio = ELASTIC_NET_SETTINGS.right[0].methods(lam1, lam2, 40)
    fit = ElasticNet(alpha, l1_ratio=l1_ratio, tol=1e-12).fit(Z, y)
    pull = 2 * Z.T @ (y - fit.predict(Z)) - 2 * lam2 * fit.coef_
    kept = fit.coef_ != 0
    assert kept.any()
    assert pull[kept] == pytest.approx(lam1 * np.sign(fit.coef_[kept]))
    assert (np.abs(pull[~kept]) <= lam1).all()


def test_the_claims_about_the_real_path_are_marked_as_the_exact_path_has_them():
    columns = ["weight_kg", "age", "height_cm", "waist_cm", "cholesterol", "hba1c", "hdl"]
    adults = load("nhanes")[columns].dropna()
    hdl = adults.pop("hdl")
    knots, path = lasso_knots(scale(adults), hdl)
    kept = np.abs(path) > 1e-9
    claims = {
        "a": path[0, -1] > 0,
        "b": kept[1, kept.sum(axis=0) == 3].any(),
        "c": (np.diff(kept.astype(int)) >= 0).all(),
        "d": abs(np.interp(3000, knots[::-1], path[0, ::-1])) < 1e-9,
    }
    assert {letter for letter, holds in claims.items() if holds} == PATH_CLAIMS.answer


def test_a_score_that_chose_the_penalty_is_too_hopeful_on_average():
    lams, scores = [0.1, 1, 10, 100], []
    for rng in generators(40):
        X, y = (part.to_numpy() for part in wine_sample(rng, 32, 12))
        errors = fold_errors(X, y, lams)
        scores.append([errors.min(axis=1).mean(), errors.mean(axis=0).min(), NESTED[0](X, y, lams)])
    each_fold_chooses, winning, nested = np.mean(scores, axis=0)
    assert each_fold_chooses < winning < 0.97 * nested


def expected_error(X, y, lams):
    model = make_pipeline(StandardScaler(), RidgeCV(lams))
    return -cross_val_score(model, X, y, cv=KFold(4), scoring="neg_mean_squared_error").mean()


def predict_quality(X, y, X_new):
    """The scheme lists no lasso. Its penalty is in the units of `y`, which vary."""
    lasso = LassoCV(alphas=y.std() * np.geomspace(0.005, 0.4, 7), cv=4)
    return make_pipeline(StandardScaler(), lasso).fit(X, y).predict(X_new)


def ridge_slopes(X, y, lam):
    p = X.shape[1]
    padded = np.vstack([scale(X), np.sqrt(lam) * np.eye(p)])
    return np.linalg.lstsq(padded, np.r_[y - y.mean(), np.zeros(p)])[0]


def lasso_survivors(X, y, lam):
    slopes = Lasso(lam / 2 / len(X), tol=1e-10).fit((X - X.mean()) / X.std(ddof=0), y).coef_
    return {name for name, slope in zip(X, slopes, strict=True) if abs(slope) > 1e-8}


def plot_ridge_path(X, y, lams):
    path = {np.log10(lam): ridge_slopes(X.to_numpy(), y.to_numpy(), lam) for lam in lams}
    pd.DataFrame(path, index=X.columns).T.plot(marker="o").axhline(0)
    plt.show()


def elastic_net_settings(lam1, lam2, n):
    return (lam1 + 2 * lam2) / (2 * n), lam1 / (lam1 + 2 * lam2)


def tune_ridge(X, y, X_test, y_test, lams):
    models = {lam: make_pipeline(StandardScaler(), Ridge(lam)) for lam in lams}
    options = {"cv": 4, "scoring": "neg_mean_squared_error"}
    best = max(lams, key=lambda lam: cross_val_score(models[lam], X.values, y, **options).mean())
    return best, ((models[best].fit(X, y).predict(X_test) - y_test) ** 2).mean()


def pcr_slopes(X, y, M):
    model = make_pipeline(StandardScaler(), PCA(M), LinearRegression()).fit(X.values, y)
    return model.predict(np.eye(X.shape[1])) - model.predict(np.zeros((1, X.shape[1])))


@pytest.mark.parametrize(
    "answer",
    [
        expected_error,
        predict_quality,
        ridge_slopes,
        lasso_survivors,
        plot_ridge_path,
        elastic_net_settings,
        tune_ridge,
        pcr_slopes,
    ],
)
def test_an_answer_written_another_way_is_correct(answer):
    assert "Correct" in check(answer.__name__, answer).html


def test_the_lasso_keeps_the_true_three_where_the_lesson_says_and_ridge_keeps_all():
    draw = run_cells(NAME, "true_slopes = ", "def slope_paths")["slope_paths"]
    exact = [lam for lam in (40, 50, 90, 110) if "3 of 3 real, 0 of 7" in draw("Lasso", lam)[-1]]
    assert exact == [50, 90]
    assert "3 of 3 real, 7 of 7" in draw("Ridge", 1000)[-1]


def test_the_diamond_is_touched_at_a_corner_up_to_the_stated_budget():
    draw = run_cells(NAME, "def two_budgets")["two_budgets"]
    assert [draw(size)[1].title for size in (1.3, 1.4)] == [
        "Lasso: 1.30 and 0.00",
        "Lasso: 1.35 and 0.05",
    ]
    assert "every budget up to 1.3" in prose(NAME)


@pytest.mark.parametrize("seed", range(3))
def test_the_elastic_net_keeps_relatives_that_the_lasso_drops(seed):
    fitted = run_cells(NAME, "def wide_table", "penalized = {", seed=seed)["fitted"]
    lasso, net = (
        np.count_nonzero(fitted[name][-1].coef_[:10]) for name in ("Lasso", "Elastic net")
    )
    assert lasso < net >= 9
