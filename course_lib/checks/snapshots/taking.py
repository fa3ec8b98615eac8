"""From whatever a variable holds to its snapshot."""

import datetime
import math
from collections.abc import KeysView, Mapping, Set, ValuesView
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from course_lib.checks.plots.drawings import Drawing
from course_lib.checks.snapshots.columns import ColumnReader, as_text
from course_lib.checks.snapshots.figures import Plot
from course_lib.checks.snapshots.fits import fit_of
from course_lib.checks.snapshots.snapshot import Group, Opaque, Scalar, Snapshot
from course_lib.checks.snapshots.tables import Form, Table

MAX_COLUMNS = 2_000
MAX_PARTS = 200
MAX_DEPTH = 3
BLANK = Opaque("`...`")
_SINGLE = (Real, Decimal, np.bool_, str, datetime.date, datetime.timedelta, pd.Period, pd.Interval)
_SEQUENCES = (list, tuple, range, KeysView, ValuesView, pd.Index, pd.api.extensions.ExtensionArray)
_LEFT_BY_RESET_INDEX = ("index", "level_0", "Unnamed: 0")


def snapshot_of(value: Any, depth: int = MAX_DEPTH) -> Snapshot:
    try:
        with np.errstate(all="ignore"):
            found = _snapshot(value, depth)
    except Exception:  # a student's object may do anything when it is looked at
        found = None
    return found or Opaque(_described(value))


def _snapshot(value: Any, depth: int) -> Snapshot | None:
    match value:
        case bool() | np.bool_():
            return Scalar(float(value), is_truth=True)
        case Real() | Decimal():
            return Scalar(None if math.isnan(value) else float(value))
        case _ if isinstance(value, _SINGLE):
            return Scalar(as_text(value))
        case Drawing():
            return Plot.of(value)
        case pd.DataFrame():
            return _of_frame(value)
        case pd.Series():
            data = ColumnReader(_name(value.name), value.reset_index(drop=True))
            return Table.of(Form.SERIES, [*_labels(value.index), data], len(value))
        case np.ndarray():
            return _of_array(np.asarray(value), Form.ARRAY, depth)
        case Mapping():
            return _of_mapping(value, depth)
        case _ if isinstance(value, _SEQUENCES):
            return _of_items(list(value), Form.LIST, depth)
        case Set():
            return _of_items(sorted(value, key=repr), Form.SET, depth)
        case type():
            return None
    for conversion in ("toarray", "to_df", "to_pandas"):  # a sparse matrix, or another's table
        if hasattr(type(value), conversion):
            return _snapshot(getattr(value, conversion)(), depth)
    return BLANK if value is ... else fit_of(value)


def _of_frame(frame: pd.DataFrame) -> Table | None:
    if frame.shape[1] > MAX_COLUMNS:
        return None
    readers = _labels(frame.index)
    for label, column in frame.reset_index(drop=True).items():
        if _name(label) not in _LEFT_BY_RESET_INDEX:
            readers.append(ColumnReader(_name(label), column))
        elif column.dtype.kind != "i":
            readers.append(ColumnReader("", column, is_label=True))
    return Table.of(Form.FRAME, readers, len(frame))


def _labels(index: "pd.Index[Any]") -> list[ColumnReader]:
    """An index of whole numbers with no name only counts the rows, and is left out."""
    levels = [index.get_level_values(at) for at in range(index.nlevels)]
    kept = (level for level in levels if level.name is not None or level.dtype.kind not in "iu")
    return [ColumnReader(_name(it.name), it, is_label=True) for it in kept if len(it)]


def _name(label: Any) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return " ".join(as_text(part) for part in parts if part is not None).strip()


def _of_array(array: np.ndarray, form: Form, depth: int) -> Snapshot | None:
    if array.ndim == 0:
        return _snapshot(array.item(), depth)
    array = array.reshape(-1) if array.size in array.shape else array.reshape(len(array), -1)
    if array.dtype == object and not all(map(_is_single, array.flat)):
        return _of_items(list(array), form, depth) if array.ndim == 1 else None
    columns = [array] if array.ndim == 1 else array.T
    if len(columns) > MAX_COLUMNS:
        return None
    return Table.of(form, [ColumnReader("", column) for column in columns], len(array))


def _of_items(items: list[Any], form: Form, depth: int) -> Snapshot | None:
    if all(map(_is_single, items)):
        return Table.of(form, [ColumnReader("", pd.Series(items, dtype=object))], len(items))
    rows = all(
        isinstance(it, list | tuple | np.ndarray) and all(map(_is_single, it)) for it in items
    )
    if rows and len({len(item) for item in items}) == 1 and len(items[0]):
        return _of_array(np.array([list(item) for item in items], dtype=object), form, depth)
    return _group(dict(enumerate(items)), depth, has_keys=False)


def _of_mapping(mapping: Mapping[Any, Any], depth: int) -> Snapshot | None:
    if all(map(_is_single, mapping.values())):
        keys = ColumnReader("", pd.Series(list(mapping), dtype=object), is_label=True)
        values = ColumnReader("", pd.Series(list(mapping.values()), dtype=object))
        return Table.of(Form.DICTIONARY, [keys, values], len(mapping))
    return _group(mapping, depth, has_keys=True)


def _group(parts: Mapping[Any, Any], depth: int, *, has_keys: bool) -> Group | None:
    if depth == 0 or len(parts) > MAX_PARTS:
        return None
    return Group({as_text(key): snapshot_of(it, depth - 1) for key, it in parts.items()}, has_keys)


def _is_single(value: Any) -> bool:
    return value is None or value is pd.NA or isinstance(value, _SINGLE)


def _described(value: Any) -> str:
    if value is None:
        return "`None`"
    if callable(value) and hasattr(value, "__name__"):
        return f"the function `{value.__name__[:60]}` itself, which has not been called"
    return f"an object of type `{type(value).__name__[:60]}`"
