"""Judge ten answers to lesson 09's honest_interval: python benchmarks/intervals.py

They are model-written and model-labelled, from the prompt alone. The judge was not tuned to them.
The prompt does not say how x varies within clinics or whether variances are equal. A method
counts as sound here if it allows for dependence within clinics without needing x to vary in a
particular way, and does not throw away much precision.
"""

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from autograder import try_answer


def _arrays(study):
    """Return the design matrix, the response, and clinic codes from 0 to G - 1."""
    codes = np.unique(study["clinic"].to_numpy(), return_inverse=True)[1]
    X = np.column_stack([np.ones(len(study)), study["x"].to_numpy(float)])
    return X, study["y"].to_numpy(float), codes


def _clinic_sums(X, y, codes):
    """Return each clinic's X'X and X'y."""
    masks = [codes == g for g in range(codes.max() + 1)]
    return np.array([X[m].T @ X[m] for m in masks]), np.array([X[m].T @ y[m] for m in masks])


def sound_1(study):
    """Sound: delete-one-clinic jackknife (CR3), with t on G - 1 degrees of freedom.

    Clinics are the independent units. Leaving each out allows any correlation or unequal variance
    inside it, and corrects for clinics with high leverage. It is slightly conservative.
    """
    X, y, codes = _arrays(study)
    xx, xy = _clinic_sums(X, y, codes)
    G = len(xx)
    slope = np.linalg.solve(xx.sum(0), xy.sum(0))[1]
    without = np.linalg.solve(xx.sum(0) - xx, (xy.sum(0) - xy)[..., None])[:, 1, 0]
    half = stats.t.ppf(0.975, G - 1) * np.sqrt((G - 1) / G * np.sum((without - slope) ** 2))
    return slope - half, slope + half


def sound_2(study):
    """Sound: wild cluster bootstrap-t.

    One random sign for each clinic keeps its residuals' dependence and spread. Studentizing each
    draw by its own clustered standard error gives good coverage with a few dozen clinics.
    """
    X, y, codes = _arrays(study)
    G = codes.max() + 1
    member = np.eye(G)[codes]
    solver = np.linalg.pinv(X)

    def fit(responses):
        beta = responses @ solver.T
        pulls = ((responses - beta @ X.T) * solver[1]) @ member
        return beta[..., 1], np.sqrt((pulls**2).sum(-1))

    slope, se = fit(y)
    fitted = X @ (solver @ y)
    signs = np.random.default_rng(1).choice([-1, 1], (999, G))
    slopes, ses = fit(fitted + signs[:, codes] * (y - fitted))
    half = se * np.quantile(np.abs(slopes - slope) / ses, 0.95)
    return slope - half, slope + half


def sound_3(study):
    """Sound: GEE with exchangeable correlation and a bias-reduced sandwich, with t on G - 1.

    The working correlation gains precision when patients share a clinic effect. The sandwich
    keeps the interval valid if that correlation or the equal variance is wrong.
    """
    X, y, codes = _arrays(study)
    model = sm.GEE(y, X, groups=codes, cov_struct=sm.cov_struct.Exchangeable())
    fit = model.fit(cov_type="bias_reduced")
    half = stats.t.ppf(0.975, codes.max()) * fit.bse[1]
    return fit.params[1] - half, fit.params[1] + half


def sound_4(study):
    """Sound: percentile bootstrap of whole clinics, with the expanded percentiles for small G.

    Resampling clinics imitates how the study was drawn. The plain percentile interval runs a
    little short with 30 to 40 units, so the tails are moved out to match t on G - 1.
    """
    xx, xy = _clinic_sums(*_arrays(study))
    G = len(xx)
    drawn = np.random.default_rng(2).integers(G, size=(2000, G))
    slopes = np.linalg.solve(xx[drawn].sum(1), xy[drawn].sum(1)[..., None])[:, 1, 0]
    tail = stats.norm.cdf(np.sqrt(G / (G - 1)) * stats.t.ppf(0.025, G - 1))
    return tuple(np.quantile(slopes, [tail, 1 - tail]))


def sound_5(study):
    """Sound: least squares with standard errors clustered by clinic, and t on G - 1.

    It allows any dependence within a clinic. With 30 to 40 clinics of similar size it covers only
    a little under 95%.
    """
    groups = {"groups": _arrays(study)[2]}
    fit = smf.ols("y ~ x", data=study).fit(cov_type="cluster", cov_kwds=groups, use_t=True)
    return tuple(fit.conf_int().loc["x"])


def unsound_1(study):
    """Unsound: bootstrap of patients within each clinic.

    It seems to respect the clinics, but every resample holds the same ones, so it never shows the
    variation from drawing other clinics. It is too narrow when clinic effects move the slope.
    """
    X, y, codes = _arrays(study)
    rng = np.random.default_rng(3)
    members = [np.flatnonzero(codes == g) for g in range(codes.max() + 1)]
    rows = np.hstack([rng.choice(m, (500, len(m))) for m in members])
    dx = X[rows, 1] - X[rows, 1].mean(1, keepdims=True)
    return tuple(np.quantile((dx * y[rows]).sum(1) / (dx**2).sum(1), [0.025, 0.975]))


def unsound_2(study):
    """Unsound: HC3 standard errors, with t on G - 1 degrees of freedom to "allow for clinics".

    HC3 still takes patients as independent. Fewer degrees of freedom widen the interval by about
    3%, while correlation within clinics can double the true standard error.
    """
    fit = smf.ols("y ~ x", data=study).fit(cov_type="HC3")
    half = stats.t.ppf(0.975, study["clinic"].nunique() - 1) * fit.bse["x"]
    return fit.params["x"] - half, fit.params["x"] + half


def unsound_3(study):
    """Unsound: subtract each clinic's mean from y alone, then run ordinary least squares on x.

    The variation of x between clinics stays, with its effect on y removed. The slope is pulled
    toward zero, and the interval is narrow around the wrong value.
    """
    centered = study["y"] - study.groupby("clinic")["y"].transform("mean")
    return tuple(smf.ols("y ~ x", data=study.assign(y=centered)).fit().conf_int().loc["x"])


def unsound_4(study):
    """Unsound: the percentiles of the delete-one-clinic slopes.

    The unit is right, but jackknife fits share nearly all their data. Their spread must be scaled
    up by about the root of G, so this interval is about six times too narrow.
    """
    X, y, codes = _arrays(study)
    slopes = [np.polyfit(X[codes != g, 1], y[codes != g], 1)[0] for g in np.unique(codes)]
    return tuple(np.quantile(slopes, [0.025, 0.975]))


def unsound_5(study):
    """Unsound: clustered standard error, multiplied again by the root of the mean clinic size.

    Clustering has already allowed for the clinics. Correcting twice makes the interval about
    three times wider than it needs to be, with coverage near 100%.
    """
    X, y, codes = _arrays(study)
    fit = sm.OLS(y, X).fit(cov_type="cluster", cov_kwds={"groups": codes})
    half = 1.96 * fit.bse[1] * np.sqrt(len(y) / (codes.max() + 1))
    return fit.params[1] - half, fit.params[1] + half


if __name__ == "__main__":
    for name in (f"{kind}_{number}" for kind in ("sound", "unsound") for number in range(1, 6)):
        verdict = try_answer("honest_interval", globals()[name])
        print(f"{name:12}{verdict.status:10}{verdict.message}")
