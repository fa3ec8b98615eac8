"""The conclusions of 04_bootstrap over many seeds, and answers as students might write them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from course_lib import Polynomial, bootstrap_errors, check, delta_method, load


def trial(rng, shape=60):
    x = rng.uniform(0, 6, shape)
    return x, 10 + 4 * x - 0.5 * x**2 + rng.normal(0, 1.5, shape)


def coefficients(x, y, degree):
    """Least squares for each row of x and y, lowest power first."""
    design = np.polynomial.polynomial.polyvander(x, degree)
    return np.linalg.solve(design.mT @ design, design.mT @ y[..., None])[..., 0]


def peaks(x, y):
    b = coefficients(x, y, 2)
    return -b[:, 1] / (2 * b[:, 2])


def test_bootstrap_recovers_the_true_standard_error_and_nearly_the_stated_coverage():
    rng = np.random.default_rng(0)
    errors, covered = [], []
    for _ in range(300):
        x, y = trial(rng)
        rows = rng.integers(60, size=(300, 60))
        resampled = peaks(x[rows], y[rows])
        low, high = np.quantile(resampled, [0.025, 0.975])
        errors.append(resampled.std())
        covered.append(low < 4 < high)
    assert np.median(errors) == pytest.approx(peaks(*trial(rng, (3000, 60))).std(), rel=0.2)
    assert 0.89 < np.mean(covered) < 0.97


@pytest.mark.parametrize("seed", range(5))
def test_engel_claims(seed):
    engel = load("engel")
    x, y = engel["income"].to_numpy() / 1000, engel["foodexp"].to_numpy()
    rows = np.random.default_rng(seed).integers(235, size=(1500, 235))
    intercepts, slopes = coefficients(x[rows], y[rows], 1).T
    line = smf.ols("foodexp ~ I(income / 1000)", engel).fit()
    delta = delta_method(line, lambda b: b.iloc[1] / b.sum())
    assert np.std(slopes / (intercepts + slopes)) / delta["se"] == pytest.approx(3, abs=0.3)

    unseen = np.ones(rows.shape)
    np.put_along_axis(unseen, rows, 0, axis=1)
    misses = np.array(
        [y - coefficients(x[rows], y[rows], d) @ np.vander(x, d + 1, True).T for d in (1, 2, 3)]
    )
    mse, mae = ((loss * unseen).sum(-1) / unseen.sum(-1) for loss in (misses**2, abs(misses)))
    assert (1 + np.quantile(mse, [0.5, 0.9], axis=1).argmin(axis=1)).tolist() == [2, 1]
    assert 1 + np.median(mae, axis=1).argmin() == 2
    bad_line, bad_parabola, bad_cubic = np.quantile(mae, 0.9, axis=1)
    assert bad_parabola == pytest.approx(bad_line, rel=0.05)
    assert bad_cubic > 1.4 * bad_line
    assert unseen[mse[2] > np.quantile(mse[2], 0.9), x.argmax()].all()


def test_out_of_bag_error_usually_finds_the_parabola_and_high_degrees_have_long_tails():
    models = {degree: Polynomial(degree) for degree in (1, 2, 4, 8)}
    winners, longer = [], []
    for seed in range(25):
        errors = bootstrap_errors(models, *trial(np.random.default_rng(seed)), rng=seed)
        by_degree = errors.groupby("model")["val_mse"]
        tail = by_degree.quantile(0.9) / by_degree.median()
        winners.append(by_degree.median().idxmin())
        longer.append(tail[8] > tail[2])
    assert winners.count(2) >= 19
    assert sum(longer) >= 23


def test_a_reused_test_set_flatters_the_winner():
    gaps = []
    for seed in range(25):
        rng = np.random.default_rng(seed)
        x, y = trial(rng, 400)
        powers = np.broadcast_to(np.vander(x, 3), (100, 400, 3))
        design = np.concatenate([powers, rng.normal(size=(100, 400, 5))], axis=2)
        fitted = design @ (np.linalg.pinv(design[:, :60]) @ y[:60, None])
        squared = (y - fitted[..., 0]) ** 2
        reused, fresh = squared[:, 60:90].mean(axis=1), squared[:, 90:].mean(axis=1)
        gaps.append([fresh[i] - reused[i] for i in (0, reused.argmin())])
    first, winner = np.mean(gaps, axis=0)
    assert abs(first) < 0.3 < winner


def test_one_household_moves_the_elasticity():
    engel = load("engel")
    for rows, wanted in ((engel, 0.767), (engel.drop(engel.income.idxmax()), 0.857)):
        slope, intercept = np.polyfit(rows.income / 1000, rows.foodexp, 1)
        assert slope / (intercept + slope) == pytest.approx(wanted, abs=0.0005)


def test_the_district_of_columbia_accounts_for_half_of_the_correlation():
    crime = load("statecrime").set_index("state")[["murder", "urban"]]
    without = pd.Series({state: crime.drop(state).corr().iloc[0, 1] for state in crime.index})
    assert crime.corr().iloc[0, 1] == pytest.approx(0.30, abs=0.005)
    assert without["District of Columbia"] == pytest.approx(0.15, abs=0.005)
    assert without.drop("District of Columbia").min() > 0.25


@pytest.mark.parametrize("seed", range(3))
def test_surveys_of_300_men_have_about_the_margin_that_scaling_predicts(seed):
    surveys = np.random.default_rng(seed).choice(load("wages").wage, size=(1500, 300))
    low, *_, high = np.sort(surveys).reshape(1500, 5, 60).mean(axis=2).T
    assert 1.96 * np.std(high / low) == pytest.approx(0.36, rel=0.08)


@pytest.mark.parametrize("seed", range(3))
def test_resampled_schools_agree_with_the_clustered_error(seed):
    tested = load("star").dropna(subset="math")
    totals = tested.groupby("school").math.agg(["sum", "count"]).to_numpy()
    sums, counts = np.random.default_rng(seed).choice(totals, size=(2000, 79)).sum(axis=1).T
    fit = smf.ols("math ~ 1", tested).fit(cov_type="cluster", cov_kwds={"groups": tested.school})
    assert np.std(sums / counts) == pytest.approx(fit.bse.iloc[0], rel=0.08)
    assert np.std(sums / counts) / tested.math.sem() == pytest.approx(4, abs=0.4)


def cutoff_interval(scores):
    """With no resampling: an interval for the share below the cutoff, turned back into scores."""
    shares = (scores < np.quantile(scores, 0.25)).mean(axis=1)
    margin = 2 * shares.std(ddof=1) / np.sqrt(len(shares))
    return np.quantile(scores, [0.25 - margin, 0.25 + margin])


def slope_bootstrap_se(x, y, resamples):
    return pd.Series([np.cov(x[r], y[r])[0, 1] / np.var(x[r], ddof=1) for r in resamples]).std()


def percentile_interval(estimates, level):
    alpha = 100 * (1 - level)
    return np.percentile(estimates, alpha / 2), np.percentile(estimates, 100 - alpha / 2)


def ratio_delta_se(b, cov):
    u, v = b
    return (cov[0][0] / v**2 + u**2 * cov[1][1] / v**4 - 2 * u * cov[0][1] / v**3) ** 0.5


def plot_resampled_correlations(states, resamples):
    samples = [states.iloc[rows] for rows in resamples]
    pd.Series([sample.murder.corr(sample.urban) for sample in samples]).plot.hist(density=True)


def out_of_bag_mae(y, predictions, resamples):
    return [
        np.mean([abs(y[i] - predictions[b, i]) for i in range(len(y)) if i not in resamples[b]])
        for b in range(len(resamples))
    ]


def choose_then_judge(y, predictions, is_validation):
    best = min(predictions, key=lambda row: sum(abs(row - y)[is_validation]))
    return np.mean(abs(best - y)[~is_validation])


@pytest.mark.parametrize(
    "answer",
    [
        slope_bootstrap_se,
        percentile_interval,
        cutoff_interval,
        ratio_delta_se,
        plot_resampled_correlations,
        out_of_bag_mae,
        choose_then_judge,
    ],
)
def test_an_answer_written_another_way_is_correct(answer):
    assert "Correct" in check(answer.__name__, answer).html
