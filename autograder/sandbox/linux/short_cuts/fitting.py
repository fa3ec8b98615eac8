"""Short cuts for fits and tests, each made once its library is loaded."""

import inspect
import sys
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd


def speed_up_loaded_libraries() -> None:
    for module, short_cut in BY_MODULE.items():
        if module in sys.modules:
            with suppress(AttributeError, KeyError):  # a name has moved, which only costs time
                short_cut()


@cache
def fit_formulas_faster() -> None:
    """Have patsy parse a formula once, and work on a column's array. Pandas is half of a fit."""
    patsy = sys.modules["patsy"]
    patsy.desc.parse_formula = cache(patsy.desc.parse_formula)
    patsy.eval.compile = cache(compile)
    patsy.eval.normalize_token_spacing = cache(patsy.eval.normalize_token_spacing)
    tokens_of, names_of = patsy.eval.annotated_tokens, patsy.eval.ast_names
    patsy.eval.ast_names = cache(lambda code: tuple(names_of(code)))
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
def convert_text_faster() -> None:
    """For each fit, statsmodels copies the table, and takes out each column to see its type."""
    formulas: Any = sys.modules["statsmodels.formula._manager"]
    convert, is_old = formulas._maybe_convert_data, formulas.PD_LT_3

    def converted(table: Any) -> Any:
        if is_old or type(table) is not pd.DataFrame or not table.columns.is_unique:
            return convert(table)
        kinds = zip(table.columns, table.dtypes.to_numpy(), strict=True)
        if text := [name for name, kind in kinds if isinstance(kind, pd.StringDtype)]:
            table = table.copy(deep=False)
            for name in text:
                table[name] = table[name].astype(object)
        return table

    formulas._maybe_convert_data = converted


@cache
def fit_estimators_faster() -> None:
    """Spare scikit-learn the questions that it asks of every small fit, many times over."""
    estimator = sys.modules["sklearn.base"].BaseEstimator
    read_signature = estimator._get_param_names.__func__
    names: Any = cache(lambda cls, init: read_signature(cls))
    estimator._get_param_names = classmethod(lambda cls: list(names(cls, cls.__init__)))

    examples = {type(it): it for it in (np.empty(0), pd.Series(), pd.DataFrame())}

    def by_type(ask: Callable[..., bool]) -> Callable[..., bool]:
        known: Any = cache(lambda kind, *more: ask(examples[kind], *more))
        return lambda it, *more: known(type(it), *more) if type(it) in examples else ask(it, *more)

    if tables := sys.modules.get("narwhals.stable.v2.dependencies"):
        for name in ("is_into_dataframe", "is_into_series"):
            setattr(tables, name, by_type(getattr(tables, name)))
        sys.modules["narwhals.stable.v2"].from_native(pd.DataFrame())  # which imports 30 modules
        helpers: Any = sys.modules["narwhals._utils"]
        helpers._hasattr_static = by_type(helpers._hasattr_static)


@cache
def start_tasks_faster() -> None:
    """scikit-learn rebuilds the warning filters for each tree or fold, though they are in force."""
    parallel = sys.modules["sklearn.utils.parallel"]
    call, configured = parallel._FuncWrapper.__call__, parallel.config_context

    def called(task: Any, *args: Any, **kwargs: Any) -> Any:
        match vars(task):
            case {"function": function, "config": config, "warning_filters": filters} if (
                filters and filters is warnings.filters
            ):
                with configured(**config), warnings.catch_warnings():
                    return function(*args, **kwargs)
        return call(task, *args, **kwargs)

    parallel._FuncWrapper.__call__ = called


@cache
def seed_trees_faster() -> None:
    """A forest makes three generators for each tree, and fills each at random before seeding it."""
    make = sys.modules["sklearn.utils"].check_random_state
    blank: Any = _Blank()

    def seeded(seed: Any) -> Any:
        if not isinstance(seed, int | np.integer):
            return make(seed)
        generator = np.random.RandomState(np.random.MT19937(blank))
        generator.seed(seed)
        return generator

    for name, module in list(sys.modules.items()):
        if name.startswith(("sklearn.ensemble.", "sklearn.tree.")):
            vars(module).update({it: seeded for it, value in vars(module).items() if value is make})


@cache
def encode_labels_faster() -> None:
    """scikit-learn's encoders ask of each row whether its label is NaN. Ask once of each label."""
    encoding = sys.modules["sklearn.utils._encode"]
    is_nan = encoding.is_scalar_nan

    def counted(counter: Any, labels: Any) -> Counter[Any]:
        counts = Counter(labels)
        if gaps := list(filter(is_nan, counts)):
            counter.nan_count = sum(map(counts.pop, gaps))
        return counts

    encoding._NaNCounter._generate_items = counted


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
    "sklearn.ensemble": seed_trees_faster,
    "sklearn.utils._encode": encode_labels_faster,
    "sklearn.utils.parallel": start_tasks_faster,
    "statsmodels.formula._manager": convert_text_faster,
}


class _Blank(np.random.bit_generator.ISeedSequence):
    """A generator's state until it is seeded."""

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return [0] * n_words


def _is_numeric_column(column: Any, table: Any) -> bool:
    if type(column) is not pd.Series or type(table) is not pd.DataFrame:
        return False
    is_numeric = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
    return is_numeric and column.index.equals(table.index)
