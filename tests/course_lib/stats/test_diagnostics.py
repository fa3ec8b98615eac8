import re
import tracemalloc
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal, stats

from course_lib import diagnose, load, robust_cov
from tests.course_lib.stats.ols_cases import (
    CASES,
    assert_agrees,
    cases_with,
    fit_of,
    fit_with_a_lone_row,
    random_data,
    scales,
    seeds,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


@pytest.fixture(autouse=True)
def close_figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def checks_of(y, X, **options):
    return diagnose(sm.OLS(y, X).fit(), plot=False, **options).checks


@cases_with("max_cooks")
def test_it_agrees_with_r(name):
    case, report = CASES[name], diagnose(fit_of(name), plot=False)
    statistics, leverage = report.checks["statistic"], report.rows["leverage"]
    assert_agrees(statistics["influence"], case["max_cooks"])
    assert_agrees([leverage.max(), leverage[case["max_leverage_row0"]]], case["max_leverage"])
    columns = {"leverage": "leverage", "cooks": "cooks_distance", "rstudent": "studentized"}
    for key, expected in case.get("by_row", {}).items():
        assert_agrees(report.rows[columns[key]], expected)
    if "weights" not in case:
        assert_agrees(statistics["autocorrelation"], case["durbin_watson"])
        assert_agrees(report.condition_number, case["condition_number_x"])
        spread, expected = report.checks.loc["unequal_variance"], case["breusch_pagan_koenker"]
        assert_agrees([spread.statistic, spread.p_value], [expected["statistic"], expected["p"]])
    if "vif" in case:
        assert_agrees(report.vif, case["vif"])
    if "newey_west" in case:
        for column, values in report.autocorrelation.head(4).items():
            assert_agrees(values, case[f"residual_{column}_lags_1_to_4"])


@given(seeds)
@settings(max_examples=8)
def test_the_shortcuts_match_refitting(seed):
    y, X, weights = random_data(seed)
    fit = sm.WLS(y, X, weights).fit()
    report = diagnose(fit, plot=False)
    larger = sm.WLS(y, X.assign(square=X["a"] ** 2), weights)
    square = report.curvature.set_index(["variable", "power"]).loc["a", 2]
    assert_agrees(square["p_value"], larger.fit(cov_type="HC3", use_t=True).pvalues["square"])
    assert_agrees(square["classical_p_value"], larger.fit().pvalues["square"])
    whitened = sm.OLS(fit.model.wendog, fit.model.wexog).fit()
    assert_agrees(report.checks.p_value["outliers"], whitened.outlier_test()[:, 2].min())
    assert_agrees(report.checks.p_value["normality"], stats.jarque_bera(fit.wresid).pvalue)


def test_the_durbin_watson_p_value_matches_the_eigenvalue_formula():
    y, X, _ = random_data(3)
    residual_space = np.linalg.svd(X)[0][:, 3:]
    roots = np.linalg.svd(np.diff(residual_space, axis=0))[1] ** 2
    check = checks_of(y, X).loc["autocorrelation"]
    z = (check.statistic - roots.mean()) / np.sqrt(2 * roots.var() / (len(roots) + 2))
    assert_agrees(check.p_value, 2 * stats.norm.sf(abs(z)))


@given(seeds, scales)
def test_units_change_no_statistic_and_no_verdict(seed, scale):
    y, X, _ = random_data(seed)
    plain, scaled = checks_of(y, X), checks_of(y / scale, X.assign(b=X["b"] * scale))
    assert_agrees(scaled[["statistic", "p_value"]], plain[["statistic", "p_value"]])
    assert scaled["verdict"].equals(plain["verdict"])


def test_each_planted_fault_is_flagged_and_sound_models_seldom_are():
    alarms = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        (x, z, noise), first = rng.normal(size=(3, 300)), np.arange(300) == 0
        faults = {
            "curvature": (np.sin(2 * x) + noise / 3, x),
            "unequal_variance": (x + noise * np.exp(x / 2), x),
            "autocorrelation": (x + signal.lfilter([1], [1, -0.5], noise), x),
            "outliers": (x + noise + 9 * first, x),
            "influence": (x + noise, x + 15 * first),
            "normality": (x + np.exp(noise), x),
            "collinearity": (x + noise, np.c_[x, x + z / 10]),
        }
        for check, (y, X) in faults.items():
            found = checks_of(y, sm.add_constant(X), time_ordered=True).loc[check]
            assert found.verdict == "flagged" and found.remedy, (seed, check)
        sound = checks_of(x + noise, sm.add_constant(np.c_[x, z]), time_ordered=True)
        alarms += list(sound["verdict"] != "not flagged")
    assert np.mean(alarms) < 0.1


def test_autocorrelation_is_a_fault_only_in_time_order():
    for ordered, verdict in ((True, "flagged"), (None, "check row order"), (False, "not tested")):
        report = diagnose(fit_of("co2_linear"), time_ordered=ordered, plot=False)
        assert report.checks.verdict["autocorrelation"] == verdict


def test_readings_on_real_data():
    engel, weighted = (diagnose(fit_of(name), plot=False).checks for name in ("engel", "engel_wls"))
    assert engel.verdict["curvature"] == "unclear"
    assert weighted.statistic["unequal_variance"] < engel.statistic["unequal_variance"] / 4
    crime = load("statecrime").set_index("state")
    full, without = (
        smf.ols(CASES["statecrime"]["formula"], data).fit()
        for data in (crime, crime.drop("District of Columbia"))
    )
    reading = diagnose(full, plot=False).checks.reading["influence"]
    assert "row 'District of Columbia'" in reading
    assert f"from {full.params['single']:.3g} to {without.params['single']:.3g}" in reading


def test_a_forgotten_intercept_is_pointed_out():
    y, X, _ = random_data(0)
    assert "add_constant" in checks_of(y + 20, X[["a", "b"]]).remedy["curvature"]


def test_a_full_set_of_dummies_counts_as_an_intercept():
    with_intercept, without = (
        diagnose(smf.ols(f"body_mass_g ~ {c} + species + bill_depth_mm", data).fit(), plot=False)
        for data in [load("penguins")]
        for c in (1, 0)
    )
    assert_agrees(without.vif, with_intercept.vif[["bill_depth_mm"]])
    assert_agrees(without.checks["p_value"], with_intercept.checks["p_value"])


def test_leverage_one_is_named_and_gets_no_number():
    report = diagnose(fit_with_a_lone_row())
    assert "leverage is 1 in row 'District of Columbia'" in report.checks.reading["influence"]
    undefined = report.rows[["standardized", "studentized", "cooks_distance"]].isna()
    assert undefined.loc["District of Columbia"].all() and undefined.sum().sum() == 3


def test_one_row_off_an_exact_line_is_named():
    x = np.arange(20.0)
    check = checks_of(0.3 * x + (x == 4), sm.add_constant(x)).loc["outliers"]
    assert "Without row 4 the fit is exact" in check.reading and np.isnan(check.statistic)


@given(
    st.lists(st.tuples(st.integers(-2, 2), st.integers(-2, 2)), min_size=3, max_size=14),
    st.booleans(),
)
@settings(max_examples=100)
def test_tiny_tied_data_gets_a_clean_report_or_a_named_cause(points, intercept):
    x, y = np.array(points, dtype=float).T
    with warnings.catch_warnings(action="ignore"):  # statsmodels' own, about the rank
        fit = sm.OLS(y, np.c_[np.ones(len(x)), x] if intercept else x).fit()
    try:
        text = repr(diagnose(fit, plot=False))
    except ValueError as error:
        assert re.search("rank deficient|every row exactly", str(error))
    else:
        assert not re.search(r"\bnan\b|\binf\b|e-1\d|e\+[1-9]\d|-0\.00\b", text), text


def test_100000_rows_need_little_memory_and_tiny_departures_are_slight():
    rng = np.random.default_rng(0)
    x = rng.normal(size=100_000)
    noise = signal.lfilter([1], [1, -0.02], rng.standard_t(40, len(x))) * np.exp(0.02 * x)
    fit = sm.OLS(x + 0.02 * x**2 + noise, sm.add_constant(x)).fit()
    tracemalloc.start()
    try:
        robust_cov(fit, "HC5")
        verdicts = diagnose(fit, plot=False).checks["verdict"]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100e6
    assert set(verdicts[["curvature", "unequal_variance", "autocorrelation", "normality"]]) == {
        "slight"
    }


@pytest.mark.parametrize(
    ("terms", "panels"),
    [("1", 6), ("0 + bill_depth_mm", 6), ("species * bill_depth_mm + flipper_length_mm", 9)],
)
def test_the_figure_labels_its_axes_and_shows_the_rows_that_were_fitted(terms, panels):
    penguins = load("penguins")
    penguins.loc[5, "body_mass_g"] = np.nan
    fit = smf.wls(f"body_mass_g ~ {terms}", penguins, weights=penguins["bill_length_mm"]).fit()
    report = diagnose(fit)
    assert len(report.figure.axes) == panels and 5 not in report.rows.index
    assert all(ax.get_title() and ax.get_xlabel() and ax.get_ylabel() for ax in report.figure.axes)
    drawn = max(report.figure.axes[0].lines, key=lambda line: len(line.get_xdata()))
    assert_agrees(drawn.get_xydata(), np.c_[fit.fittedvalues, fit.wresid])


def test_a_curve_with_no_slope_is_still_drawn():
    x = np.linspace(-1, 1, 21)
    report = diagnose(sm.OLS(x**2, sm.add_constant(x)).fit(), time_ordered=False)
    assert report.figure.axes[-1].get_xlabel() == "x1"
    assert "square of 'x1' would remove 100.0%" in report.checks.reading["curvature"]


def test_rows_of_zeros_have_leverage_zero_and_can_be_drawn():
    report = diagnose(sm.OLS([1.0, 2, 4, 3], [0, 0, 0.1, 0]).fit())
    assert list(report.rows["leverage"]) == [0, 0, 1, 0]


def test_names_stay_text_in_the_page_and_the_figure():
    y, X, _ = random_data(0)
    X.columns = ["const", "<i>a</i>", r"$\cost_$"]
    X.index = y.index = pd.Index([f"<u>$_{i}^$" for i in X.index])
    report = diagnose(sm.OLS(y, X).fit(), time_ordered=False)
    report.figure.draw_without_rendering()
    page = report._repr_html_()
    assert "&lt;u&gt;" in page and "<u>" not in page and "<i>a" not in page
