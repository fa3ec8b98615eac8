"""Changes to the libraries that save a fork server time, and alter no result."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from course_lib.runner.shell import Shell

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_faster() -> None:
    """Show a student's figures with less measuring."""
    from matplotlib.backends import backend_agg
    from matplotlib.figure import Figure

    # Each figure would have a parser of its own, and so typeset its tick labels anew.
    backend_agg.MathTextParser = cache(backend_agg.MathTextParser)  # type: ignore[misc,assignment]
    shell: Any = Shell.instance()
    formatter = shell.display_formatter.formatters["image/png"]
    as_png = formatter.lookup_by_type(Figure)

    def shown(figure: Figure) -> Any:
        if not _is_plain(figure):
            return as_png(figure)
        with _ticks_placed_once(figure), _laid_out_once(figure):
            return as_png(figure)

    formatter.for_type(Figure, shown)


@cache
def fit_formulas_faster() -> None:
    """Have patsy parse a formula once, and work on a column's array. Pandas is half of a fit."""
    patsy = sys.modules["patsy"]
    patsy.desc.parse_formula = cache(patsy.desc.parse_formula)
    has_gaps = patsy.NAAction.is_numerical_NA
    patsy.NAAction.is_numerical_NA = lambda self, column: has_gaps(self, np.asarray(column))
    evaluate: Any = getattr(patsy.build, "_eval_factor", None)

    def evaluated(info: Any, data: Any, gaps: Any) -> Any:
        name = getattr(info.factor, "code", "")
        is_named = type(data) is pd.DataFrame and name.isidentifier() and name in data
        column: Any = data[name] if is_named and info.num_columns == 1 else None
        dtype = getattr(column, "dtype", None)
        if not (isinstance(dtype, np.dtype) and dtype.kind in "iuf"):
            return evaluate(info, data, gaps)
        values = column.to_numpy()[:, None]
        return values, gaps.is_numerical_NA(values)

    patsy.build._eval_factor = evaluated


@cache
def fit_estimators_faster() -> None:
    """Spare scikit-learn two questions that it asks of every small fit, many times over."""
    estimator = sys.modules["sklearn.base"].BaseEstimator
    if read_signature := vars(estimator).get("_get_param_names"):
        names: Any = cache(lambda cls, init: read_signature.__func__(cls))
        estimator._get_param_names = classmethod(lambda cls: list(names(cls, cls.__init__)))

    def unless_array(is_table: Callable[[Any], bool]) -> Callable[[Any], bool]:
        return lambda value: type(value) is not np.ndarray and is_table(value)

    if tables := sys.modules.get("narwhals.stable.v2.dependencies"):
        for name in ("is_into_dataframe", "is_into_series"):
            setattr(tables, name, unless_array(getattr(tables, name)))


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
