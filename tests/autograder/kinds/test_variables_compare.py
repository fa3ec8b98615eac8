"""Every right way to a table, a fit or a plot passes, and every wrong one is told what differs."""

from contextlib import chdir
from functools import cache

import pytest

from course_lib.checks.feedback import judged
from course_lib.checks.verdicts import Cause
from tests.autograder.kinds.rents import Judge, rents_csv

LARGE = "rents[rents.area > 40]"
OLS = "smf.ols('rent ~ area + town', rents)"
DUMMIES = "pd.get_dummies(rents[['area', 'town']], drop_first=True, dtype=float)"
DEAR = "(rents.rent > 800).astype(int)"
SCATTER = "plt.scatter(rents.area, rents.rent)\n"
LINE = "b, a = np.polyfit(rents.area, rents.rent, 1)\n"
EXERCISES = {
    "table": (f"it = {LARGE}.assign(cost=lambda t: t.rent / t.area)", {}),
    "sorted": ("it = rents.sort_values('area')", {"ordered": True}),
    "sorted twice": ("it = rents.sort_values(['town', 'rent'])", {"ordered": True}),
    "means": ("it = rents.groupby('town').rent.mean()", {}),
    "number": ("it = rents.rent.mean()", {}),
    "greatest": ("it = rents.area.max()", {}),
    "count": ("it = (rents.area > 40).sum()", {}),
    "array": ("it = np.log(rents.rent.to_numpy())", {}),
    "slopes": (f"it = {OLS}.fit().params", {}),
    "pair": ("it = (rents.area.mean(), rents.area.std())", {}),
    "interval": (f"it = {OLS}.fit().conf_int().loc['area']", {}),
    "dearest": ("it = rents.nlargest(5, 'rent')", {}),
    "towns": ("it = set(rents.town)", {}),
    "fit": (f"it = {OLS}.fit()", {}),
    "errors": (f"it = {OLS}.fit(cov_type='HC3')", {"compare": ["standard_errors"]}),
    "units": (
        "it = LinearRegression().fit(rents[['area', 'age']], rents.rent)",
        {"compare": ["coefficients"]},
    ),
    "logit": (f"it = sm.Logit({DEAR}, sm.add_constant(rents.age)).fit()", {}),
    "ridge": ("it = Ridge(alpha=10)", {}),
    "scatter": (SCATTER + LINE + "plt.plot(rents.area, a + b * rents.area)", {"plot": True}),
    "histogram": ("plt.hist(rents.rent)", {"plot": True}),
    "bars": ("rents.groupby('town').rent.mean().plot.bar()", {"plot": True}),
    "boxes": ("rents.boxplot('rent', by='town')", {"plot": True}),
}
COST = f"it = {LARGE}.copy()\nit['cost'] = it.rent / it.area\n"
RIGHT = {
    "table": [
        COST,
        COST + "it = it.sort_values('rent')",
        COST + "it = it[it.columns[::-1]]",
        COST + "it.reset_index(inplace=True)",
        COST + "it = it.reset_index(drop=True)",
        COST + "it = it.set_index('id')",
        COST + "it = it.set_index(['town', 'id']).sort_index()",
        COST + "it = it.astype({'town': 'category', 'area': float, 'floor': 'Int64'})",
        COST + "it = it.astype({'cost': 'float32'})",
        "it = rents.query('area >= 41').eval('cost = rent * (1 / area)')",
        "it = pd.read_csv('rents.csv', index_col='id')\nit['cost'] = it.rent / it.area\n"
        "it.drop(it.index[it.area <= 40], inplace=True)",
        "def add_cost(table):\n    table['cost'] = table.rent / table.area\n"
        f"it = {LARGE}.copy()\nadd_cost(it)",
        f"it = {LARGE}.copy()\nsame = it\nsame['cost'] = it.rent / it.area",
    ],
    "sorted": ["it = rents.sort_values(['area', 'rent'], ascending=[True, False])"],
    "sorted twice": ["it = rents.sort_values('rent').sort_values('town', kind='stable')"],
    "means": [
        "it = rents.groupby('town', as_index=False).rent.mean()",
        "it = rents.pivot_table('rent', 'town')",
        "it = {town: rents.rent[rents.town == town].mean() for town in rents.town.unique()}",
        "it = rents.groupby('town').rent.mean().sort_values().round(2)",
        "it = rents.groupby('town').rent.mean().to_numpy()",
    ],
    "number": [
        "it = round(sum(rents.rent) / len(rents), 2)",
        "it = rents[['rent']].mean()",
        "it = np.loadtxt('rents.csv', delimiter=',', skiprows=1, usecols=5).mean()",
        "import csv\nwith open('rents.csv') as file:\n"
        "    it = np.mean([float(row['rent']) for row in csv.DictReader(file)])",
    ],
    "count": ["it = 0\nfor area in rents.area:\n    if area > 40:\n        it += 1"],
    "array": ["it = np.log(rents.rent)", "it = []\nfor r in rents.rent:\n    it.append(np.log(r))"],
    "slopes": [f"it = sm.OLS(rents.rent, sm.add_constant({DUMMIES})).fit().params"],
    "pair": ["it = rents.area.agg(['mean', 'std']).tolist()"],
    "towns": ["it = rents.town.unique()"],
    "fit": [
        "it = smf.ols('rent ~ C(town) + area', data=rents.sample(frac=1)).fit()",
        "it = smf.ols('rent ~ 0 + town + area', rents).fit()",
        "it = smf.ols('rent ~ area + C(town, Treatment(\"Oak\"))', rents).fit()",
        "it = smf.glm('rent ~ area + town', rents).fit()",
        f"it = {OLS}\nit = it.fit(method='qr')",
        f"it = sm.OLS(rents.rent, sm.add_constant({DUMMIES})).fit()",
        f"it = sm.OLS(rents.rent.values, sm.add_constant({DUMMIES}.values, prepend=False)).fit()",
        f"it = LinearRegression().fit({DUMMIES}, rents.rent)",
        f"it = LinearRegression()\nit.fit(X={DUMMIES}.values, y=rents[['rent']].values)",
        f"it = make_pipeline(StandardScaler(), LinearRegression()).fit({DUMMIES}, rents.rent)",
    ],
    "units": ["it = smf.ols('rent ~ age + area', rents).fit()"],
    "logit": [
        f"it = LogisticRegression(C=1e12).fit(rents[['age']], {DEAR})",
        f"it = smf.glm('y ~ age', rents.assign(y={DEAR}), family=sm.families.Binomial()).fit()",
    ],
    "ridge": ["it = Ridge(10.0)"],
    "scatter": [
        "sns.regplot(rents, x='area', y='rent', ci=None)",
        LINE + "ax = rents.plot.scatter('area', 'rent')\nax.plot([0, 130], [a, a + 130 * b])",
    ],
    "histogram": ["sns.histplot(rents.rent, bins=23, stat='density')"],
    "bars": ["sns.barplot(rents, y='town', x='rent', n_boot=5)"],
    "boxes": ["sns.boxplot(rents, x='town', y='rent')"],
}
WRONG = {
    "table": [
        (COST.replace("> 40", "> 30"), "should not be here, such as one where `area` is `3"),
        (COST.replace("> 40", "> 50"), "Those that it has are right, but some are missing."),
        (COST + "it = it.dropna()", "some are missing"),
        (COST + "it = pd.concat([it, it.head(1)])", "Of its rows, 1 should not be here"),
        (f"it = {LARGE}", "`it` lacks the column `cost`."),
        (COST + "it['x'] = 1", "should not have the column `x`"),
        (COST.replace("'cost'", "'Cost'"), "the column `Cost` should be named `cost`"),
        (COST.replace("rent / it.area", "area / it.rent"), "`cost` has wrong values throughout"),
        (COST + "it['floor'] = it.floor.fillna(0)", "`floor` has 0 missing values"),
        (COST + "it['cost'] = it.cost.to_numpy()[::-1]", "not together in the right rows"),
        (COST + "it['town'] = it.town.str.lower()", "`town` should not hold `ash`"),
        (COST + "it['area'] = it.area.astype(str)", "`area` holds text. It should hold numbers."),
        (COST + "it['cost'] = it.cost.round()", "rounded too far"),
        (COST + "it.iloc[3, 5] += 1", "`rent` has 1 wrong value among its"),
        (COST + "it = it.dropna(inplace=True)", "`it` is `None`. It should be a table."),
        (COST + "it = it.to_numpy()", "`it` is an array. It should be a table."),
        (
            COST.replace("it.rent", "it['Rent']"),
            "Your line `it['cost'] = it['Rent'] / it.area` raised",
        ),
    ],
    "sorted": [("it = rents", "the right rows, but in the wrong order")],
    "sorted twice": [("it = rents.sort_values('town')", "in the wrong order")],
    "means": [
        ("it = rents.groupby('town').rent.median()", "wrong values throughout"),
        (
            "it = rents.groupby('town').rent.mean().set_axis(['Oak', 'Ash', 'Elm'])",
            "beside the right labels",
        ),
        ("it = rents.groupby('town').rent.mean().to_numpy()[::-1]", "no labels"),
        ("it = rents.groupby('town').rent.mean", "the function `mean` itself"),
    ],
    "number": [
        ("it = rents.rent.median()", "which is not the number asked for"),
        ("it = rents.floor.to_numpy().mean()", "`it` is NaN"),
        ("mean = rents.rent.mean()", "does not set `it`"),
    ],
    "count": [
        ("it = (rents.area > 40).sum() + 1", "not the number"),
        ("it = 120 - (rents.area <= 40).sum()", "with some rows left out, and there `it` is wrong"),
    ],
    "array": [("it = np.sort(np.log(rents.rent))", "in the wrong order")],
    "pair": [("it = (rents.area.std(), rents.area.mean())", "in the wrong order")],
    "fit": [
        (f"it = sm.OLS(rents.rent, {DUMMIES}).fit()", "`it` has no intercept."),
        (f"it = LinearRegression(fit_intercept=False).fit({DUMMIES}, rents.rent)", "no intercept"),
        ("it = smf.ols('rent ~ town', rents).fit()", "lacks the term `area`"),
        ("it = smf.ols('rent ~ area + town + age', rents).fit()", "should not have the term `age`"),
        ("it = smf.ols('rent ~ area * town', rents).fit()", "should not have the terms"),
        (
            "it = smf.ols('np.log(rent) ~ area + town', rents).fit()",
            "Its response is `np.log(rent)`",
        ),
        ("it = smf.ols('rent ~ area + town', rents.dropna()).fit()", "It should use 120."),
        (
            "it = smf.wls('rent ~ area + town', rents, weights=rents.age).fit()",
            "other fitted values",
        ),
        (f"it = Ridge().fit({DUMMIES}, rents.rent)", "other fitted values"),
        (f"it = {OLS}", "has not been fitted"),
        ("it = LinearRegression()", "has not been fitted"),
        (f"it = {OLS}.fit().params", "is a Series. It should be a fitted model."),
    ],
    "interval": [(f"it = {OLS}.fit().conf_int().values[-1, ::-1]", "in the wrong order")],
    "dearest": [("it = rents.nsmallest(5, 'rent')", "5 of its rows are not right, such as one")],
    "errors": [(f"it = {OLS}.fit()", "the right fitted values, but other standard errors")],
    "units": [("it = smf.ols('rent ~ scale(age) + area', rents).fit()", "other coefficients")],
    "logit": [(f"it = sm.OLS({DEAR}, sm.add_constant(rents.area)).fit()", "other fitted values")],
    "ridge": [("it = Ridge(alpha=1)", "check the setting of `alpha`")],
    "scatter": [
        (SCATTER, "The points are right, but your plot has no line."),
        ("plt.scatter(rents.rent, rents.area)", "The axes of your plot are swapped."),
        ("plt.scatter(rents.age, rents.rent)", "on the horizontal axis"),
        (SCATTER + LINE + "plt.plot(rents.area, b * rents.area)", "a line that is not the one"),
        ("x = 1", "Your cell drew nothing."),
    ],
    "histogram": [(f"plt.hist({LARGE}.rent, density=True)", "not a histogram of the data")],
    "bars": [("rents.groupby('town').rent.sum().plot.bar()", "other heights")],
    "boxes": [("rents.boxplot('rent')", "has 1 box. It should have 3.")],
}


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("rents")):
        with open("rents.csv", "w", encoding="utf-8") as file:
            file.write(rents_csv())
        with open("many.csv", "w", encoding="utf-8") as file:
            file.write(rents_csv(3000))
        yield


@cache
def judge(name):
    solution, fields = EXERCISES[name]
    return Judge(solution, **fields)


@pytest.mark.parametrize("name, code", [(name, it) for name in RIGHT for it in RIGHT[name]])
def test_any_right_way_passes(name, code):
    verdict = judge(name)(code)
    assert (verdict.cause, verdict.score) == (Cause.RIGHT, 2), verdict.message


@pytest.mark.parametrize("name, code, words", [(name, *it) for name in WRONG for it in WRONG[name]])
def test_a_wrong_answer_is_told_what_differs(name, code, words):
    verdict = judge(name)(code)
    assert (verdict.status, verdict.score) == ("not yet", 0)
    assert words in verdict.message


@pytest.mark.parametrize("name", ["number", "greatest", "count"])
@pytest.mark.parametrize("form", [".12g", ".3g"])
def test_a_typed_in_number_fails(name, form):
    value = judge(name).key.outcomes[0].variants[0][0]["values"]["it"]["value"]
    verdict = judge(name)(f"it = {value:{form}}")
    assert verdict.cause is Cause.CONSTANT and "`it` did not change" in verdict.message


def test_a_large_table_has_a_small_key_that_still_sees_one_wrong_cell():
    many = "it = pd.read_csv('many.csv').query('area > 40')\n"
    large = Judge(many)
    assert len(str(large.key.outcomes)) < 20_000
    assert large(many + "it = it.sample(frac=1).set_index('id').reset_index()").score == 2
    assert large(many + "it = it.sample(frac=1).set_index('id')").score == 2
    assert "`rent` has wrong values" in large(many + "it.iloc[7, 5] += 1").message
    assert large(many + "it['age'] = it.age.to_numpy()[::-1]").score == 0
    assert "such as one where `area` is" in large(many.replace("40", "20")).message
    ordered = Judge(many + "it = it.sort_values('area')", ordered=True)
    assert ordered(many + "it = it.sort_values(['area', 'age'])").score == 2
    assert "wrong order" in ordered(many).message


@pytest.mark.parametrize(
    "name, code, line, words",
    [
        ("number", "all_rents = rents.rent\nit = all_rents.median()", 2, "Check `median`"),
        ("count", "# Large ones\nit = (rents.area < 40).sum()", 2, "`rents.area < 40`"),
        ("table", COST.replace("it.rent / it.area", "it.rent * it.area"), 2, "operator"),
        ("fit", "it = smf.ols('rent ~ area * town', rents).fit()", 1, "Check the formula"),
        ("fit", f"it = {OLS}", 1, "nothing fits it"),
        ("means", "x = 1\nit = rents.groupby('Town').rent.mean()", 2, "Check `'Town'`"),
        ("number", "x = 1\nit = np.mean(rents.a.b.c)", 2, "That is on line 2."),
    ],
)
def test_the_tutor_points_at_the_line(name, code, line, words):
    workspace = judge(name).master.workspace("it", code)
    verdict = judged(judge(name).key, workspace)[1]
    assert verdict.lines == (line,) and words in verdict.message, verdict.message
    assert judge(name)(EXERCISES[name][0]).score == 2  # its mutants have left no trace
