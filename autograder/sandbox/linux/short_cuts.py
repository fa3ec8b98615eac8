"""Changes to the libraries that save a fork server time, and alter no result."""

import inspect
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from course_lib.runner.shell import Shell

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_faster() -> None:
    """Show a student's figures with less measuring."""
    from matplotlib import RcParams
    from matplotlib.backends import backend_agg
    from matplotlib.figure import Figure

    # Each figure would have a parser of its own, and so typeset its tick labels anew.
    backend_agg.MathTextParser = cache(backend_agg.MathTextParser)  # type: ignore[misc,assignment]
    # A box plot reads all the settings six times, one by one.
    RcParams.items = lambda self: dict(sorted(dict.items(self))).items()  # type: ignore[method-assign]
    shell: Any = Shell.instance()
    formatter = shell.display_formatter.formatters["image/png"]
    as_png = formatter.lookup_by_type(Figure)

    def shown(figure: Figure) -> Any:
        if not _is_plain(figure):
            return as_png(figure)
        with _ticks_placed_once(figure), _laid_out_once(figure):
            return as_png(figure)

    formatter.for_type(Figure, shown)


def speed_up_loaded_libraries() -> None:
    for module, short_cut in BY_MODULE.items():
        if module in sys.modules:
            with suppress(AttributeError):  # a private name has moved, which only costs time
                short_cut()


@cache
def fit_formulas_faster() -> None:
    """Have patsy parse a formula once, and work on a column's array. Pandas is half of a fit."""
    patsy = sys.modules["patsy"]
    patsy.desc.parse_formula = cache(patsy.desc.parse_formula)
    patsy.eval.compile = cache(compile)
    tokens_of = patsy.eval.annotated_tokens
    patsy.eval.annotated_tokens = cache(lambda code: list(tokens_of(code)))
    is_gap = patsy.missing.safe_scalar_isnan
    is_gap_text = lru_cache(maxsize=4096)(is_gap)
    patsy.missing.safe_scalar_isnan = lambda it: (is_gap_text if type(it) is str else is_gap)(it)
    has_gaps = patsy.NAAction.is_numerical_NA
    patsy.NAAction.is_numerical_NA = lambda self, column: has_gaps(self, np.asarray(column))
    evaluate = patsy.build._eval_factor

    def evaluated(info: Any, data: Any, gaps: Any) -> Any:
        factor = info.factor
        column = factor.eval(info.state, data)
        if info.num_columns == 1 and _is_numeric_column(column, data):
            values = column.to_numpy()[:, None]
            return values, gaps.is_numerical_NA(values)
        known = SimpleNamespace(eval=lambda *_: column, name=factor.name, origin=factor.origin)
        return evaluate(SimpleNamespace(**vars(info) | {"factor": known}), data, gaps)

    patsy.build._eval_factor = evaluated


@cache
def fit_estimators_faster() -> None:
    """Spare scikit-learn the questions that it asks of every small fit, many times over."""
    estimator = sys.modules["sklearn.base"].BaseEstimator
    read_signature = estimator._get_param_names.__func__
    names: Any = cache(lambda cls, init: read_signature(cls))
    estimator._get_param_names = classmethod(lambda cls: list(names(cls, cls.__init__)))

    def by_type(ask: Callable[[Any], bool]) -> Callable[[Any], bool]:
        known = {type(it): ask(it) for it in (np.empty(0), pd.Series(), pd.DataFrame())}
        return lambda value: known[type(value)] if type(value) in known else ask(value)

    if tables := sys.modules.get("narwhals.stable.v2.dependencies"):
        for name in ("is_into_dataframe", "is_into_series"):
            setattr(tables, name, by_type(getattr(tables, name)))


@cache
def encode_labels_faster() -> None:
    """scikit-learn's encoders ask of each label, slowly, whether it is NaN. No text is."""
    encoding: Any = sys.modules["sklearn.utils._encode"]
    is_nan = encoding.is_scalar_nan
    encoding.is_scalar_nan = lambda label: type(label) is not str and is_nan(label)


@cache
def run_tests_faster() -> None:
    """Have SciPy's tests read a signature, and match a pair of shapes, once for all their calls."""
    wrapping: Any = sys.modules["scipy.stats._axis_nan_policy"]
    readers = {
        "signature": cache(inspect.signature),
        "getfullargspec": cache(inspect.getfullargspec),
    }
    wrapping.inspect = SimpleNamespace(**vars(inspect) | readers)
    match_shapes = wrapping._broadcast_shapes
    matched = lru_cache(maxsize=1024)(lambda shapes, axis: match_shapes(list(shapes), axis))

    def shapes_for(shapes: Any, axis: Any = None) -> Any:
        is_usual = type(axis) is int
        return copy(matched(tuple(shapes), axis)) if is_usual else match_shapes(shapes, axis)

    wrapping._broadcast_shapes = shapes_for


BY_MODULE = {
    "patsy": fit_formulas_faster,
    "scipy.stats._axis_nan_policy": run_tests_faster,
    "sklearn.base": fit_estimators_faster,
    "sklearn.utils._encode": encode_labels_faster,
}


def _is_numeric_column(column: Any, table: Any) -> bool:
    if type(column) is not pd.Series or type(table) is not pd.DataFrame:
        return False
    is_numeric = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
    return is_numeric and column.index.equals(table.index)


def _is_plain(figure: "Figure") -> bool:
    return not (figure.legends or figure.subfigs or figure.texts) and all(
        ax.get_subplotspec() is not None and ax.get_label() != "<colorbar>" for ax in figure.axes
    )


@contextmanager
def _ticks_placed_once(figure: "Figure") -> Iterator[None]:
    """Each measurement of an axis would place its ticks anew, though its range is the same."""

    def keep_ticks(axis: Any) -> Any:
        place = axis._update_ticks
        placed = cache(lambda view: place())
        return patch.object(axis, "_update_ticks", lambda: placed(tuple(axis.get_view_interval())))

    with ExitStack() as stack:
        for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
            if hasattr(axis, "_update_ticks"):
                stack.enter_context(keep_ticks(axis))
        yield


@contextmanager
def _laid_out_once(figure: "Figure") -> Iterator[None]:
    """A constrained layout measures every label three times. For plain panels, once will do."""
    from matplotlib import rc_context

    if not figure.get_constrained_layout():
        yield
        return
    engine = figure.get_layout_engine()
    with warnings.catch_warnings(action="ignore"):
        figure.tight_layout(pad=0.4)
    with rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
    try:
        yield
    finally:
        figure.set_layout_engine(engine)
