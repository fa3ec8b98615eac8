"""What a fork server does to save time leaves a student's results as they were."""

import base64
import io
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.image import imread
from nbformat.v4 import new_code_cell, new_notebook

from autograder.sandbox.runner import Runner
from autograder.sandbox.warm_ups import libraries_named
from course_lib.runner.outputs import pictures_in
from course_lib.runner.stages import run_notebook
from tests.autograder.sandbox.run_cases import run_one, text_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs the fork server")

FIGURE = """
import matplotlib.pyplot as plt
fig, ax = plt.subplots()
ax.plot([1, 2, 3], [1, 40, 900])
with plt.rc_context({"boxplot.medianprops.color": "red"}):
    ax.boxplot([2, 3, 5, 8, 90])
ax.set(yscale="log", xlabel="across", ylabel="up")
plt.show()
"""
BOXES = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd, seaborn as sns
table = pd.DataFrame(np.random.default_rng(0).lognormal(0, 2, (40, 3)), columns=list("abc"))
long = table.melt().assign(half=["u", "v"] * 60)
fig, axes = plt.subplots(3, 3, figsize=(9, 8))
a, b, c, d, e, f, g, h, i = axes.flat
b.sharey(a)
a.boxplot(table, tick_labels=list(table), notch=True, showmeans=True)
b.boxplot([[np.nan], [], table.a], positions=[2, 5, 9])
a.set_yscale("log")
a.grid(which="both")
drawn = c.boxplot(table, orientation="horizontal", patch_artist=True, label="boxes")
plt.setp(drawn["whiskers"] + drawn["caps"], color="red")
c.legend()
sns.boxplot(long, x="variable", y="value", hue="half", log_scale=True, ax=d)
table.plot.box(ax=e, logy=True, rot=45)
e.get_xticklabels()[1].set(fontsize=20, color="red", y=-0.1)
e.get_xticklines()[2].set(markersize=15, marker="o")
f.plot([0, 1], [-50, 900])
print(f.get_ylim())
f.boxplot(table, manage_ticks=False, capprops={"color": None}, medianprops={"lw": 4})
g.boxplot([1, 2, 9], boxprops={"transform": g.transAxes})
g.boxplot([[5, 6, 70]], positions=[3], showfliers=False)
h.loglog(table.a, table.b, ".")
h.tick_params(which="minor", length=9, color="red")
h.twinx().boxplot(table.c)
i.remove()
fig.add_subplot(339, polar=True).boxplot(table)
for ax in fig.axes:
    print(ax.dataLim.bounds, ax.dataLim.minpos, ax.viewLim.bounds)
    print([(line.get_label(), line.get_xydata().sum()) for line in ax.lines])
    print(ax.get_xticklabels(), ax.get_yticklabels(minor=True))
plt.show()
"""
FORMULA = """
import pandas as pd, statsmodels.formula.api as smf
table = pd.DataFrame({"x": [1, 2, None, 4, 5, 7], "y": [2, 3, 5, float("nan"), 9, 8]})
fit = smf.ols("y ~ x", table).fit()
print(fit.nobs, fit.params.round(9).tolist(), fit.resid.index.tolist())
"""
FITS = """
import warnings
import numpy as np, pandas as pd, statsmodels.formula.api as smf
from sklearn.base import clone
from sklearn.ensemble import BaggingRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from scipy import stats
from autograder.sandbox.linux.short_cuts import fitting

table = pd.DataFrame(np.random.default_rng(1).normal(size=(30, 3)), columns=list("aby"))

outside, shifted = np.arange(30) ** 2, pd.Series(np.arange(30.0), range(1, 31))

class Own(Ridge):
    def __init__(self, alpha=2):
        super().__init__(alpha)

def results():
    for X in table[["a", "b"]], table[["a", "b"]].to_numpy():
        search = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1, 9]})
        search.fit(X, table.y)
        yield search.predict(X).tolist(), list(getattr(search, "feature_names_in_", []))
    for kind in BaggingRegressor, GradientBoostingRegressor, RandomForestRegressor:
        for seed in 0, np.int64(2**32 - 1), -1, np.random.RandomState(5):
            trees = kind(n_estimators=3, max_features=1, random_state=seed)
            yield outcome(lambda: trees.fit(table[["a", "b"]], table.y).predict(X).tolist())
    for action in "always", "default", "ignore", "error":
        with warnings.catch_warnings(record=True, action=action) as caught:
            search = GridSearchCV(Lasso(max_iter=1, tol=0), {"alpha": [1e-9]}, error_score="raise")
            yield outcome(lambda: search.fit(X, table.y).best_score_), len(caught)
    yield clone(Own(3)).get_params(), Ridge().get_params()
    rows = table.mask(table > 1.5).assign(n=range(30), yes=table.a > 0, g=list("uvw") * 10)[::-1]
    for terms in "a + b", "n * yes", "C(n > 9) + g:a", "center(b) + I(b**2) - 1", "outside", "a":
        fit = smf.ols("y ~ " + terms, rows).fit()
        yield fit.params.to_dict(), fit.resid.to_dict(), repr(fit.predict(rows).to_dict())
    for new in rows.assign(a="text"), rows.drop(columns="a"), rows[["a", "a"]], {"a": [1]}:
        yield outcome(lambda: fit.predict(new).tolist())
    rows["h"] = ["u", "nan", None, "v", "1.5"] * 6
    for terms in "h", "np.log(n + 1)", "shifted", "I(a.sort_values())", "np.c_[a, b]", "I(1)":
        yield outcome(lambda: smf.ols("y ~ " + terms, rows).fit().params.to_dict())
    yield str(rows.dtypes)
    gaps = np.array([["u"], [float("nan")], [np.nan], [np.nan], [None], ["u"]], dtype=object)
    yield [OneHotEncoder(min_frequency=n).fit_transform(gaps).shape for n in (1, 2, 3, 4)]
    yield OneHotEncoder(min_frequency=7).fit_transform(rows[["g", "h"]]).toarray().tolist()
    for a, b in [(table.a, table.b), (table, table[:9]), (table, table.a), (table.a, [])] * 2:
        for axis in 0, 1, -1, None, [0]:
            yield outcome(lambda: np.ravel(stats.ttest_ind(a, b, axis=axis)).tolist())
        yield outcome(lambda: np.ravel(stats.f_oneway(a, b, a)).tolist())
        yield outcome(lambda: np.ravel(stats.ttest_1samp(a, popmean=0)).tolist())

def outcome(work):
    try:
        return repr(work())
    except Exception as error:
        return str(error)

before = list(results())
for short_cut in fitting.BY_MODULE.values():
    short_cut()
assert list(results()) == before
Own.__init__ = lambda self, tol=1: setattr(self, "tol", tol)
print(Own().get_params())
"""


def pixels(cell):
    [png] = pictures_in(cell.outputs)
    return imread(io.BytesIO(base64.b64decode(png)))


def test_a_fork_draws_and_fits_as_a_new_interpreter_does():
    notebook = new_notebook(cells=[new_code_cell(code) for code in (FIGURE, BOXES, FORMULA)])
    with Runner(confined=False) as runner:
        forked = run_one(runner, notebook, []).notebook.cells
    fresh = run_notebook(notebook, []).notebook.cells
    for position in (0, 1):
        np.testing.assert_array_equal(pixels(forked[position]), pixels(fresh[position]))
    assert list(map(text_of, forked)) == list(map(text_of, fresh))
    assert text_of(fresh[2]).startswith("4.0 ")


def test_a_notebook_can_have_only_listed_libraries_loaded():
    code = (
        "import antigravity\nfrom scipy import stats\nfrom sklearn.ensemble import *  # or seaborn"
    )
    assert libraries_named(code) == {"scipy.stats", "sklearn.ensemble"}


def test_fits_are_the_same_with_the_short_cuts():
    ran = subprocess.run([sys.executable, "-c", FITS], capture_output=True, text=True)
    assert ran.stdout == "{'tol': 1}\n", ran.stderr
