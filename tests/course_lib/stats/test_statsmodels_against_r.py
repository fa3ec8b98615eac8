"""The statsmodels calls that the lessons teach give R's values."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.model_selection import LeaveOneOut
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.sandwich_covariance import S_hac_simple, cov_hac
from statsmodels.stats.stattools import durbin_watson
from statsmodels.tsa.stattools import acf, pacf

from tests.course_lib.stats.ols_cases import CASES, assert_agrees, cases_with, fit_of


@cases_with("coef")
def test_the_summary(name):
    case, fit = CASES[name], fit_of(name)
    values = {
        "n": fit.nobs,
        "rank": fit.model.rank,
        "df_resid": fit.df_resid,
        "coef": fit.params,
        "se": fit.bse,
        "t": fit.tvalues,
        "p": fit.pvalues,
        "coef_ci95": fit.conf_int(),
        "rss": fit.ssr,
        "sigma": np.sqrt(fit.scale),
        "r2": fit.rsquared,
        "adj_r2": fit.rsquared_adj,
        "loglik": fit.llf,
        "aic_sigma_not_counted": fit.aic,
        "bic_sigma_not_counted": fit.bic,
        "aic_extractAIC": fit.nobs * np.log(fit.ssr / fit.nobs) + 2 * len(fit.params),
    }
    for key, value in values.items():
        assert_agrees(value, case[key])
    assert len(fit.params) == len(case["terms"])
    assert_agrees([fit.fvalue, fit.f_pvalue], [case["f"]["statistic"], case["f"]["p"]])
    assert [fit.df_model, fit.df_resid] == case["f"]["df"]


@cases_with("predict")
def test_prediction_intervals(name):
    case, expected = CASES[name], CASES[name]["predict"]
    new = pd.DataFrame(expected["at"])
    weights = new.eval(case["weights"]).to_numpy() if "weights" in case else None
    prediction = fit_of(name).get_prediction(new, weights=weights)
    assert_agrees(prediction.predicted_mean, expected["fit"])
    assert_agrees(prediction.conf_int(), expected["ci95"])
    assert_agrees(prediction.conf_int(obs=True), expected["pi95"])


@cases_with("hc3_p_z")
def test_robust_p_values_use_the_normal_unless_told(name):
    model = fit_of(name).model
    assert_agrees(model.fit(cov_type="HC3").pvalues, CASES[name]["hc3_p_z"])
    assert_agrees(model.fit(cov_type="HC3", use_t=True).pvalues, CASES[name]["hc3_p_t"])


@cases_with("press")
def test_leave_one_out_and_its_shortcut(name):
    fit = fit_of(name)
    assert_agrees(fit.get_influence().ess_press, CASES[name]["press"])
    X, y = fit.model.exog, fit.model.endog
    errors = [
        y[out] - X[out] @ np.linalg.lstsq(X[rest], y[rest])[0]
        for rest, out in LeaveOneOut().split(X)
    ]
    assert_agrees(np.mean(np.square(errors)), CASES[name]["loocv_mse_by_refitting"])


@cases_with("durbin_watson")
def test_the_diagnostic_calls(name):
    case, fit = CASES[name], fit_of(name)
    X = fit.model.exog
    assert_agrees(durbin_watson(fit.resid), case["durbin_watson"])
    assert_agrees(np.linalg.cond(X), case["condition_number_x"])
    assert_agrees(fit.get_influence().cooks_distance[0].max(), case["max_cooks"])
    for version, robust in (("koenker", True), ("original", False)):
        expected = case[f"breusch_pagan_{version}"]
        actual = het_breuschpagan(fit.resid, X, robust=robust)[:2]
        assert_agrees(actual, [expected["statistic"], expected["p"]])
        assert_agrees(stats.chi2.sf(actual[0], expected["df"]), actual[1])
    if "vif" in case:
        assert_agrees([variance_inflation_factor(X, j) for j in range(1, X.shape[1])], case["vif"])


@cases_with("newey_west")
def test_the_time_series_calls(name):
    case, fit = CASES[name], fit_of(name)
    expected = case["newey_west"]
    plain = fit.model.fit(cov_type="HAC", cov_kwds={"maxlags": expected["lag"]})
    assert_agrees(plain.bse, expected["se"])
    assert_agrees(np.sqrt(np.diag(cov_hac(fit, expected["lag"]))), expected["se_adjusted"])
    assert_agrees(acf(fit.resid, nlags=4)[1:], case["residual_acf_lags_1_to_4"])
    assert_agrees(pacf(fit.resid, nlags=4, method="ywm")[1:], case["residual_pacf_lags_1_to_4"])


@cases_with("newey_west")
def test_prewhitening_and_the_lag_explain_why_rs_default_differs(name):
    fit, expected = fit_of(name), CASES[name]["newey_west"]
    pulls = np.linalg.pinv(fit.model.exog).T * fit.resid.to_numpy()[:, None]
    carry = np.linalg.lstsq(pulls[:-1], pulls[1:])[0]
    whitened = pulls[1:] - pulls[:-1] @ carry
    recolor = np.linalg.inv(np.eye(len(carry)) - carry)
    for lag, key in (("lag", "se_prewhitened"), ("r_default_lag", "se_r_default")):
        cov = recolor.T @ S_hac_simple(whitened, nlags=expected[lag]) @ recolor
        assert_agrees(np.sqrt(np.diag(cov)), expected[key])
