"""Faults that show on another line than their own, and answers that lean on libraries."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from IPython.core.inputtransformer2 import TransformerManager
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from autograder.scheme import Mistake
from course_lib.checks.kernel import keep_line_numbers
from course_lib.tutor.running import memo
from tests.course_lib.tutor.cells import told
from tests.course_lib.tutor.conftest import key_with, residual_sd


@pytest.fixture(scope="module")
def slope_key():
    return key_with(lambda y, p: np.polyfit(p, y, 1)[0])


@pytest.mark.parametrize(
    "fit", ['smf.ols("y ~ np.abs(p)", table)', 'smf.ols("p ~ y", table).fit()']
)
def test_a_models_fault_is_found_where_it_is_set_up(slope_key, fit):
    cell = f"""
    def f(y, p):
        table = pd.DataFrame(dict(y=y, p=p))
        model = {fit}
        return model.params.iloc[1]
    """
    assert told(slope_key, cell, pd=pd, smf=smf).lines == (3,)


def test_a_label_that_an_exception_names_is_traced_to_its_line(key):
    cell = """
    def f(y, p):
        options = {"digits": 2}
        size = np.ptp(y - p)
        return Ridge().set_params(**options).alpha * size
    """
    verdict = told(key, cell, Ridge=Ridge)
    assert verdict.lines == (2,)
    assert "names `digits`" in verdict.message


def test_a_value_of_the_wrong_type_is_blamed_on_the_line_that_makes_it(key):
    cell = """
    def f(y, p):
        rows = np.ones(len(y), int)
        errors = pd.DataFrame({"e": y - p})[rows]
        return np.sqrt((errors["e"] ** 2).sum() / (len(y) - 2))
    """
    assert told(key, cell, pd=pd).lines == (2,)


def test_of_two_copies_the_second_is_blamed():
    key = key_with(lambda y, p: np.median(y) + np.median(p))
    cell = "def f(y, p):\n    a = np.median(y)\n    b = np.median(y)\n    return a + b"
    assert told(key, cell).lines == (3,)


def test_a_count_that_is_right_by_chance_clears_nothing():
    key = key_with(lambda y, p: (np.median(y) + 9 * y.std(), np.sum(y > 9 * y.std() + 50)))
    cell = """
    def f(y, p):
        reach = 9 * y.var()
        return np.median(y) + reach, np.sum(y > reach + 50)
    """
    verdict = told(key, cell)
    assert verdict.lines == (2,)
    assert "Right so far" not in verdict.message


def test_a_plot_by_pandas_is_located(plot_key):
    cell = """
    def f(y, p):
        table = pd.DataFrame({"p": p})
        table["size"] = np.abs(y + p)
        table.plot.scatter(x="p", y="size")
    """
    real = pd.plotting.PlotAccessor.__call__
    assert told(plot_key, cell, pd=pd, plt=plt).lines == (3,)
    assert pd.plotting.PlotAccessor.__call__ is real


def test_a_remembered_fit_reaches_the_steps_of_a_new_pipeline():
    kept, meter = memo.Memo(), memo.Meter(is_counting=True)
    kept._costs["fit"] = 10**6

    def scale(X):
        scaler = StandardScaler()
        model = make_pipeline(scaler, Ridge())
        assert kept.wrapped(meter, "fit", model.fit)(X, [1, 2, 4]) is model
        return scaler.scale_[0]

    X = np.array([[1.0], [2.0], [6.0]])
    assert [scale(X), scale(2 * X)] == pytest.approx([X.std(), 2 * X.std()])
    assert meter.spared < 0
    assert scale(X) == pytest.approx(X.std())
    assert meter.spared > 0


@pytest.mark.parametrize("near", [1.0, 0.999])
def test_a_constant_is_no_named_mistake(near):
    forms = [lambda y, p: near + (near < 1) * len(y) / 1e5, lambda y, p: y.mean()]
    key = key_with(residual_sd, mistakes=[Mistake("odd", forms, "Odd.")])
    verdict = told(key, "def f(y, p):\n    return 1")
    assert verdict.mistake is None
    assert "same result for every input" in verdict.message
    assert told(key, "def f(y, p):\n    return y.mean()").mistake == "odd"


def test_blank_lines_at_the_top_of_a_cell_count():
    class Shell:
        input_transformer_manager = TransformerManager()

    keep_line_numbers(Shell)
    transformed = Shell.input_transformer_manager.transform_cell
    assert transformed("\n  \nx = 1").splitlines().index("x = 1") == 2
    assert "run_cell_magic('time'" in transformed("\n%%time\nx = 1")
