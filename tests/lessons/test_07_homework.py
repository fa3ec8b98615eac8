"""The homework's contract: answers as students write them, R's values, and the prose's claims."""

import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
import seaborn as sns
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import PolynomialFeatures
from statsmodels.stats.anova import AnovaRM, anova_lm

from autograder.exercises import hypothesis_tests as tests
from autograder.exercises.lesson_07_homework import across, between, coded_as_numbers
from course_lib import corrected_t_test, load
from course_lib.checks.key_files import practice_key
from tests.course_lib.checks.schemes import verdict_on
from tests.lessons.lesson_cells import prose

WIDTHS = ["val_h4", "val_h8", "val_h16"]


def long(sse, columns=WIDTHS):
    return sse[columns].reset_index(names="resample").melt("resample", var_name="model")


def anova_by_formula(formula):
    return lambda sse: anova_lm(smf.ols(formula, long(sse)).fit(), typ=2)["PR(>F)"].iloc[0]


def pair(sse):
    return sse.val_h4, sse.val_h8


def corrected(sse):
    errors = long(sse, WIDTHS[:2]).rename(columns={"value": "val_mse"})
    ratio = sse.n_val.mean() / (100 - sse.n_val.mean())
    return corrected_t_test(errors, *WIDTHS[:2], alternative="less", ratio=ratio)["p_value"]


def corrected_as_in_lesson_06(sse):
    d = (sse.val_h4 - sse.val_h8) / sse.n_val
    return stats.t.cdf(d.mean() / np.sqrt(d.var() * (1 / len(d) + 40 / 60)), len(d) - 1)


def halved_with_care(sse):
    t, p = stats.ttest_rel(*pair(sse))
    return p / 2 if t < 0 else 1 - p / 2


def polynomial(validation=None, total=np.sum):
    def answer(x, y, rows):
        powers = PolynomialFeatures(9).fit_transform(x[:, None])
        squares = (y - LinearRegression().fit(powers[rows], y[rows]).predict(powers)) ** 2
        out = validation(rows) if validation else ~np.isin(np.arange(len(x)), rows)
        return [total(squares[rows]), total(squares[out])]

    return answer


def ten(sse):
    return sse.drop(columns="n_val")


def seaborn_with_hue(sse):
    melted = ten(sse).melt()
    melted[["part", "model"]] = melted.variable.str.split("_", expand=True)
    sns.catplot(melted, kind="box", y="model", x="value", hue="part", log_scale=True, whis=(5, 95))


def two_figures(sse):
    for part, terms in (("train_", 90), ("val_", sse.n_val)):
        plt.boxplot(np.log10(sse.filter(like=part).div(terms, axis=0)), showfliers=False)
        plt.show()
        plt.close()


RIGHT = [
    ("anova", anova_by_formula("np.log(value) ~ model + C(resample)")),
    (
        "anova",
        lambda s: AnovaRM(long(s), "value", "resample", ["model"]).fit().anova_table["Pr > F"],
    ),
    ("anova", lambda s: stats.f_oneway(*(s[w] / s.n_val for w in WIDTHS), equal_var=False)[1]),
    ("anova", lambda s: round(stats.kruskal(*s[WIDTHS].T.to_numpy()).pvalue, 4)),
    ("t_test", lambda s: round(stats.ttest_rel(*pair(s), alternative="less").pvalue, 3)),
    (
        "t_test",
        lambda s: stats.ttest_1samp(np.log2(s.val_h8 / s.val_h4), 0, alternative="greater")[1],
    ),
    ("t_test", lambda s: stats.wilcoxon(*pair(s), alternative="less").pvalue),
    (
        "t_test",
        lambda s: stats.wilcoxon(*pair(s), correction=True, alternative="less", method="approx")[1],
    ),
    ("t_test", lambda s: stats.binom.sf((s.val_h4 < s.val_h8).sum() - 1, len(s), 0.5)),
    ("t_test", corrected),
    ("t_test", corrected_as_in_lesson_06),
    ("t_test", halved_with_care),
    ("anova_conclusion", lambda p: "B" if p <= 0.05 else "D"),
    ("polynomial", polynomial()),
    ("boxplot", lambda s: ten(s).boxplot(rot=45)),
    ("boxplot", lambda s: ten(s).plot.box(subplots=True, logy=True)),
    (
        "boxplot",
        lambda s: (plt.boxplot(ten(s)), plt.figure(), plt.boxplot(np.log(ten(s)) / np.log(7))),
    ),
    ("boxplot", seaborn_with_hue),
    ("boxplot", two_figures),
]
WRONG = [
    (
        "anova",
        lambda s: stats.f_oneway(s.val_h0, s.val_h4, s.val_h8, s.val_h16)[1],
        "H = 0 included",
        0,
    ),
    (
        "anova",
        lambda s: stats.f_oneway(s.train_h4, s.train_h8, s.train_h16)[1],
        "training errors tested",
        0,
    ),
    ("anova", anova_by_formula("value ~ model + resample"), "labels treated as numbers", 0),
    ("t_test", lambda s: stats.ttest_rel(*pair(s)).pvalue, "two-sided test", 0),
    ("t_test", lambda s: stats.wilcoxon(*pair(s)).pvalue, "two-sided test", 0),
    ("t_test", lambda s: stats.ttest_rel(*pair(s)).pvalue / 2, "two-sided p-value halved", 1.5),
    ("t_test", lambda s: stats.ttest_rel(*pair(s), alternative="greater")[1], "wrong direction", 0),
    ("t_test", lambda s: stats.ttest_ind(*pair(s), alternative="less")[1], "unpaired test", 1.5),
    ("t_test", lambda s: stats.ranksums(*pair(s), alternative="less")[1], "unpaired test", 1.5),
    ("t_test_conclusion", lambda p: "c" if p < 0.05 else "d", "not significant, so equal", 0),
    ("polynomial", polynomial(lambda rows: ~rows), "negative indexes", 0),
    ("polynomial", polynomial(total=np.mean), "mean, not sum", 2),
    ("boxplot", lambda s: s.boxplot(), "n_val drawn", 2),
    ("boxplot", lambda s: sns.boxplot(s.filter(like="val_")), "validation only", 2),
    ("boxplot", lambda s: plt.boxplot(ten(s).div(s.n_val, axis=0)), "wrong divisor", 0),
    ("boxplot", lambda s: plt.boxplot(ten(s).assign(extra=s.val_h4 + 1)), None, 0),
    ("boxplot", lambda s: plt.boxplot(ten(s).assign(val_h0=np.log(s.val_h0))), None, 0),
    ("boxplot", lambda s: plt.boxplot(ten(load("network_errors"))), None, 0),
]


@pytest.mark.parametrize(("exercise", "answer"), RIGHT)
def test_each_valid_way_earns_full_marks(exercise, answer):
    key = practice_key(exercise)
    verdict = verdict_on(answer, key)
    assert verdict.score == key.points, verdict


@pytest.mark.parametrize(("exercise", "answer", "mistake", "score"), WRONG)
def test_each_mistake_is_named(exercise, answer, mistake, score):
    verdict = verdict_on(answer, practice_key(exercise))
    assert (verdict.status, verdict.mistake, verdict.score) == ("not yet", mistake, score)


def test_boxes_of_sums_come_with_a_warning():
    key = practice_key("boxplot")
    assert "with care" in verdict_on(lambda s: ten(s).boxplot(), key).message
    assert "with care" not in verdict_on(two_figures, key).message


def test_the_schemes_tests_agree_with_r_on_the_recorded_run():
    path = Path(__file__).parents[1] / "reference" / "network" / "run.json"
    in_r, sse = json.loads(path.read_bytes())["tests"], load("network_errors")
    many = ["blocked", "blocked_greenhouse_geisser", "friedman", "oneway", "welch", "kruskal"]
    two = {
        "paired_t": 0,
        "signed_rank": 3,
        "sign": 4,
        "corrected_t_distinct_rows": 7,
        "corrected_t": 9,
    }
    two |= {
        name: len(tests.PAIRED) + i for i, name in enumerate(["pooled_t", "welch_t", "rank_sum"])
    }
    cases = [
        ("h4_h8_h16", name, across([test]))
        for name, test in zip(many, tests.BLOCKED + tests.UNBLOCKED, strict=True)
    ]
    cases += [
        ("h4_less_than_h8", name, between([(tests.PAIRED + tests.UNPAIRED)[i]], "less"))
        for name, i in two.items()
    ]
    for question, name, methods in cases:
        expected = [
            in_r[scale][question][name]["p"] for scale in ("sse", "mse", "log_sse", "log_mse")
        ]
        assert [method(sse) for method in methods] == pytest.approx(expected, rel=1e-8), name


@pytest.mark.parametrize(
    ("width", "formula"), [(True, "width + C(resample)"), (False, "C(width) + resample")]
)
def test_the_schemes_slopes_for_labels_agree_with_statsmodels(width, formula):
    wide = load("network_errors")[["val_h4", "val_h8", "val_h16"]][:30].set_axis([4, 8, 16], axis=1)
    long = wide.rename_axis("resample").reset_index().melt("resample", var_name="width")
    table = anova_lm(smf.ols(f"value ~ {formula}", long.astype(float)).fit(), typ=2)
    expected = table.loc[formula.split()[0], "PR(>F)"]
    assert coded_as_numbers(wide.to_numpy(), width=width) == pytest.approx(expected, rel=1e-9)


def test_the_means_tie_although_the_smaller_network_usually_wins():
    sse = load("network_errors")
    gap, text = sse.val_h4 - sse.val_h8, prose("07_homework")
    for quoted in [
        f"the means are {sse.val_h4.mean():.3f} and {sse.val_h8.mean():.3f}",
        f"three means (p = {stats.f_oneway(*sse[WIDTHS].T.to_numpy()).pvalue:.2f})",
        f"with blocks, p = {across(tests.BLOCKED[:1])[0](sse):.2f}",
        f"(p = {stats.ttest_rel(*pair(sse), alternative='less').pvalue:.2f})",
        f"one-sided p = {stats.wilcoxon(*pair(sse), alternative='less').pvalue:.5f}",
        f"wins {(gap < 0).sum()} of 300",
    ]:
        assert quoted in text
    assert stats.ttest_1samp(gap.nsmallest(297), 0, alternative="less").pvalue < 0.001
