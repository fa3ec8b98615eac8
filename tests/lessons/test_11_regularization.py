"""Lesson 11: its conclusions over many seeds, and answers as students write them."""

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


def generators(count):
    return map(np.random.default_rng, range(count))


def test_degree_9_coefficients_calm_down_with_more_rows():
    def largest(n, rng):
        x = np.linspace(-1, 1, n)
        return np.abs(np.polyfit(x, np.sin(np.pi * x) + rng.normal(0, 0.3, n), 9)).max()

    few, many = (np.median([largest(n, rng) for rng in generators(30)]) for n in (10, 1000))
    assert few > 5 * many


def test_the_lasso_separates_real_from_useless_in_most_samples_but_not_all():
    separated = []
    for rng in generators(60):
        Z = scale(rng.normal(size=(60, 10)))
        _, path = lasso_knots(Z, pd.Series(Z[:, :3] @ [3, -2, 1] + rng.normal(0, 2, 60)))
        separated.append(path[:3, 3].all())
    assert 0.6 < np.mean(separated) < 1


def test_the_elastic_net_keeps_relatives_that_the_lasso_drops():
    for rng in generators(15):
        X = rng.normal(size=(40, 100))
        X[:, :10] = rng.normal(size=(40, 1)) + 0.1 * X[:, :10]
        y = 0.5 * X[:, :10].sum(axis=1) + rng.normal(size=40)
        lasso = Lasso(0.3, max_iter=100_000).fit(scale(X), y).coef_[:10]
        net = ElasticNet(0.4, l1_ratio=0.75, max_iter=100_000).fit(scale(X), y).coef_[:10]
        assert np.count_nonzero(lasso) < np.count_nonzero(net) >= 9


def test_ridge_pays_on_few_wines_and_hardly_on_many():
    def error_ratio(n, rng):
        X, y = (part.to_numpy() for part in wine_sample(rng, 178, 12))
        X = StandardScaler().fit(X[:n]).transform(X)
        ridge, plain = (
            np.mean((y[n:] - model.fit(X[:n], y[:n]).predict(X[n:])) ** 2)
            for model in (RidgeCV(np.geomspace(0.1, 1000, 20)), LinearRegression())
        )
        return ridge / plain

    few, many = (np.median([error_ratio(n, rng) for rng in generators(30)]) for n in (25, 140))
    assert few < 0.8
    assert 0.9 < many < 1.05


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


def test_the_worked_lasso_slope_reaches_zero_at_24():
    Z, y = np.array([[-1.0], [-1], [1], [1]]), [1, 3, 7, 9]
    assert [Lasso(lam / 8).fit(Z, y).coef_[0] for lam in (8, 24, 40)] == pytest.approx([2, 0, 0])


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


def test_height_stands_in_for_sex_on_the_real_path_but_weight_does_not():
    columns = ["height_cm", "weight_kg", "age", "waist_cm", "cholesterol", "hba1c", "sex", "hdl"]
    adults = pd.get_dummies(load("nhanes")[columns].dropna(), drop_first=True, dtype=float)
    hdl = adults.pop("hdl")
    without, with_sex = (LinearRegression().fit(adults.iloc[:, :p], hdl).coef_ for p in (6, 7))
    assert without[0] < 0 < with_sex[0]
    assert min(without[1], with_sex[1]) > 0


def test_a_score_that_chose_the_penalty_is_too_hopeful_on_average():
    lams, scores = [0.1, 1, 10, 100], []
    for rng in generators(40):
        X, y = (part.to_numpy() for part in wine_sample(rng, 32, 12))
        errors = fold_errors(X, y, lams)
        scores.append([errors.min(axis=1).mean(), errors.mean(axis=0).min(), NESTED[0](X, y, lams)])
    each_fold_chooses, winning, nested = np.mean(scores, axis=0)
    assert each_fold_chooses < winning < 0.97 * nested


@pytest.mark.parametrize("n", [25, 140])
def test_the_cultivar_alone_predicts_alcohol_better_than_ridge(n):
    wine = load("wine")
    y, grape = wine.pop("alcohol").to_numpy(), np.eye(3)[wine.pop("cultivar") - 1]
    rivals = [(LinearRegression(), grape), (RidgeCV(np.geomspace(0.1, 1000, 20)), scale(wine))]
    wins = []
    for rng in generators(20):
        train, held = np.split(rng.permutation(178), [n])
        alone, ridge = (m.fit(X[train], y[train]).score(X[held], y[held]) for m, X in rivals)
        wins.append(alone > ridge)
    assert np.mean(wins) >= 0.7


def expected_error(X, y, lams):
    model = make_pipeline(StandardScaler(), RidgeCV(lams))
    return -cross_val_score(model, X, y, cv=KFold(4), scoring="neg_mean_squared_error").mean()


def predict_quality(X, y, X_new):
    """The scheme lists no lasso. Its penalty is in the units of `y`, which vary."""
    lasso = LassoCV(alphas=y.std() * np.geomspace(0.02, 0.4, 6), cv=4)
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
