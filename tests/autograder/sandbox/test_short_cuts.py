"""The fork server's changes to the libraries alter no result."""

import subprocess
import sys

FITS = """
import numpy as np, pandas as pd, statsmodels.formula.api as smf
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from autograder.sandbox.linux.short_cuts import fit_estimators_faster, fit_formulas_faster

table = pd.DataFrame(np.random.default_rng(1).normal(size=(30, 3)), columns=list("aby"))

outside = np.arange(30) ** 2

class Own(Ridge):
    def __init__(self, alpha=2):
        super().__init__(alpha)

def results():
    for X in table[["a", "b"]], table[["a", "b"]].to_numpy():
        search = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1, 9]})
        search.fit(X, table.y)
        yield search.predict(X).tolist(), list(getattr(search, "feature_names_in_", []))
    yield clone(Own(3)).get_params(), Ridge().get_params()
    rows = table.mask(table > 1.5).assign(n=range(30), yes=table.a > 0, g=list("uvw") * 10)[::-1]
    for terms in "a + b", "n * yes", "C(n > 9) + g:a", "center(b) + I(b**2) - 1", "outside", "a":
        fit = smf.ols("y ~ " + terms, rows).fit()
        yield fit.params.to_dict(), fit.resid.to_dict(), repr(fit.predict(rows).to_dict())
    for new in rows.assign(a="text"), rows.drop(columns="a"), rows[["a", "a"]], {"a": [1]}:
        try:
            yield fit.predict(new).tolist()
        except Exception as error:
            yield str(error)

before = list(results())
fit_estimators_faster()
fit_formulas_faster()
assert list(results()) == before
Own.__init__ = lambda self, tol=1: setattr(self, "tol", tol)
print(Own().get_params())
"""


def test_fits_are_the_same_with_the_short_cuts():
    ran = subprocess.run([sys.executable, "-c", FITS], capture_output=True, text=True)
    assert ran.stdout == "{'tol': 1}\n", ran.stderr
