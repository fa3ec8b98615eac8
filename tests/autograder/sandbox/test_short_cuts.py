"""What a fork server does to save time leaves a student's results as they were."""

import base64
import io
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
ax.set(yscale="log", xlabel="across", ylabel="up")
plt.show()
"""
FORMULA = """
import pandas as pd, statsmodels.formula.api as smf
table = pd.DataFrame({"x": [1, 2, None, 4, 5, 7], "y": [2, 3, 5, float("nan"), 9, 8]})
fit = smf.ols("y ~ x", table).fit()
print(fit.nobs, fit.params.round(9).tolist(), fit.resid.index.tolist())
"""


def pixels(cell):
    [png] = pictures_in(cell.outputs)
    return imread(io.BytesIO(base64.b64decode(png)))


def test_a_fork_draws_and_fits_as_a_new_interpreter_does():
    notebook = new_notebook(cells=[new_code_cell(FIGURE), new_code_cell(FORMULA)])
    with Runner(confined=False) as runner:
        forked = run_one(runner, notebook, []).notebook.cells
    fresh = run_notebook(notebook, []).notebook.cells
    np.testing.assert_array_equal(pixels(forked[0]), pixels(fresh[0]))
    assert text_of(forked[1]) == text_of(fresh[1])
    assert text_of(fresh[1]).startswith("4.0 ")


def test_a_notebook_can_have_only_listed_libraries_loaded():
    code = "import antigravity\nfrom scipy import stats\nfrom sklearn.ensemble import *"
    assert libraries_named(code) == {"scipy.stats", "sklearn.ensemble"}
