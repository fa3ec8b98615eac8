"""The scikit-learn, statsmodels and SciPy calls that the lessons teach, against R."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.stats import proportion
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.oneway import anova_oneway

from course_lib import load
from tests.course_lib.stats.ols_cases import assert_agrees
from tests.course_lib.stats.r_values import each_case, r_file


def assert_same_test(result, r):
    assert_agrees([result.statistic, result.pvalue], [r["statistic"], r["p"]])


def penalized(l1, l2, n):
    """The model that minimizes RSS + l1 * sum(|b|) + l2 * sum(b**2)."""
    tight = {"tol": 1e-14, "max_iter": 100_000}
    if l1 == 0:
        return Ridge(alpha=l2)
    if l2 == 0:
        return Lasso(alpha=l1 / (2 * n), **tight)
    return ElasticNet(alpha=(l1 / 2 + l2) / n, l1_ratio=l1 / (l1 + 2 * l2), **tight)


@each_case("penalized")
def test_ridge_lasso_and_elastic_net(case):
    data = load(case["data"])
    X, y = data[case["predictors"]], data[case["response"]]
    for r in case["fits"]:
        model = make_pipeline(StandardScaler(), penalized(r["l1"], r["l2"], len(y))).fit(X, y)
        scaler, b = model[0], model[1].coef_
        assert_agrees(b, r["coef_standardised"])
        assert np.count_nonzero(b) == r["nonzero"]
        slopes = b / scaler.scale_
        assert_agrees(slopes, r["coef_original_units"])
        assert_agrees(model[1].intercept_ - slopes @ scaler.mean_, r["intercept_original_units"])
        rss = np.sum((y - model.predict(X)) ** 2)
        assert_agrees(rss + r["l1"] * np.abs(b).sum() + r["l2"] * b @ b, r["objective"])


@each_case("penalized")
def test_the_penalty_at_which_the_lasso_keeps_nothing(case):
    data = load(case["data"])
    Z, y = StandardScaler().fit_transform(data[case["predictors"]]), data[case["response"]]
    for factor, kept in [(1 - 1e-5, 1), (1 + 1e-8, 0)]:
        lasso = penalized(factor * case["l1_that_zeroes_everything"], 0, len(y)).fit(Z, y)
        assert np.count_nonzero(lasso.coef_) == kept


@each_case("logistic")
def test_logit_in_statsmodels(case):
    fit = smf.logit(case["formula"], load(case["data"])).fit(disp=False)
    assert_agrees(fit.params, case["coef"])
    assert_agrees(fit.bse, case["se"])
    assert_agrees([fit.llf, fit.aic, fit.bic], [case["loglik"], case["aic"], case["bic"]])


@each_case("logistic")
@pytest.mark.filterwarnings("error::UserWarning")
def test_logistic_regression_and_its_metrics_in_scikit_learn(case):
    data = load(case["data"])
    X, y = data[case["terms"][1:]], data["malignant"]
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(X, y)
    assert_agrees([*model.intercept_, *model.coef_[0]], case["coef"])
    chance, labels = model.predict_proba(X)[:, 1], model.predict(X)
    assert_agrees(metrics.log_loss(y, chance), case["log_loss"])
    assert_agrees(metrics.roc_auc_score(y, chance), case["auc_in_sample"])
    assert_agrees(metrics.auc(*metrics.roc_curve(y, chance)[:2]), case["auc_in_sample"])
    assert_agrees(metrics.roc_auc_score(y, labels), case["auc_of_hard_labels_wrong"])
    counts = [case["at_half"][cell] for cell in ("tn", "fp", "fn", "tp")]
    assert metrics.confusion_matrix(y, labels).ravel().tolist() == counts


@each_case("anova")
def test_one_way_anova(case):
    data = load(case["data"])
    groups = [values for _, values in data.groupby(case["group"])[case["response"]]]
    assert_same_test(stats.f_oneway(*groups), case["classic"])
    assert_same_test(anova_oneway(groups, use_var="unequal"), case["welch"])
    assert_same_test(stats.kruskal(*groups), case["kruskal"])
    table = anova_lm(smf.ols(f"{case['response']} ~ C({case['group']})", data).fit())
    assert_agrees(table["sum_sq"], [case["ss_between"], case["ss_within"]])
    assert_agrees(table["df"], case["classic"]["df"])


def sample(data, expression):
    """The values that R writes as `column` or `column[condition]`."""
    column, _, condition = expression.removesuffix("]").partition("[")
    return (data.query(condition) if condition else data)[column].to_numpy()


@each_case("ttests")
def test_t_tests_and_intervals(case):
    a, b = (sample(load(case["data"]), case[side]) for side in "ab")
    results = {"welch": stats.ttest_ind(a, b, equal_var=False), "pooled": stats.ttest_ind(a, b)}
    if "paired" in case:
        results["paired"] = stats.ttest_rel(a, b)
    for name, result in results.items():
        assert_same_test(result, case[name])
        assert_agrees(result.df, case[name]["df"])
        assert_agrees(result.confidence_interval(), case[name]["conf_int"])
    assert_same_test(stats.ttest_ind(a, b, equal_var=False, alternative="less"), case["welch_less"])
    assert_agrees(stats.ttest_1samp(a, 0).confidence_interval(), case["mean_a_ci95"])


@each_case("tables")
def test_chi_squared_for_independence(case):
    result = stats.chi2_contingency(case["counts"], correction=False)
    assert_same_test(result, case["pearson"])
    assert result.dof == case["pearson"]["df"]
    assert_agrees(result.expected_freq.min(), case["min_expected"])


def test_a_two_by_two_table_and_two_proportions():
    case = r_file("tables")["cases"]["states"]
    counts, r = np.array(case["counts"]), case["two_proportions"]
    assert_same_test(stats.chi2_contingency(counts), case["yates"])
    assert_agrees(stats.fisher_exact(counts).pvalue, case["fisher_p"])
    x, n = counts[:, 0], counts.sum(axis=1)
    z, p = proportion.proportions_ztest(x, n)
    assert_agrees([z**2, p], [r["statistic"], r["p"]])
    interval = proportion.confint_proportions_2indep(x[0], n[0], x[1], n[1], method="wald")
    assert_agrees(interval, r["conf_int"])


@each_case("goodness_of_fit")
def test_chi_squared_for_goodness_of_fit(case):
    expected = np.multiply(case["p0"], sum(case["counts"]))
    assert_same_test(stats.chisquare(case["counts"], expected), case["pearson"])


@each_case("proportions")
def test_one_proportion(case):
    x, n, p0 = case["x"], case["n"], case["p0"]
    z, p = proportion.proportions_ztest(x, n, p0, prop_var=p0)
    assert_agrees([z**2, p], [case["score"]["statistic"], case["score"]["p"]])
    assert_agrees(proportion.proportion_confint(x, n), case["wald_ci95"])
    assert_agrees(proportion.proportion_confint(x, n, method="wilson"), case["score"]["conf_int"])
    exact = stats.binomtest(x, n, p0)
    assert_agrees(exact.pvalue, case["exact"]["p"])
    assert_agrees(exact.proportion_ci(), case["exact"]["conf_int"])
    assert_agrees(exact.proportion_ci(method="wilsoncc"), case["score_yates"]["conf_int"])
