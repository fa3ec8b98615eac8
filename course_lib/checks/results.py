"""What an answer returns, reduced to JSON so that it can be stored, sent and compared.

A plain result is a float, a string, None, a list of plain results, or one of
`{"labels": [...], "values": [...]}`, `{"set": [...]}` and `{"other": "a description"}`.
"""

import json
from collections.abc import Iterator, KeysView, Mapping, Set, ValuesView
from decimal import Decimal
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

MAX_VALUES = 20_000
MAX_CHARACTERS = 200
MAX_DEPTH = 6


class _TooLarge(Exception):
    pass


def plain(value: Any) -> Any:
    try:
        return _plain(value, iter(range(MAX_VALUES)), MAX_DEPTH)
    except (_TooLarge, OverflowError):
        return {"other": "a result too large to check"}


def _plain(value: Any, allowance: Iterator[int], depth: int) -> Any:
    if next(allowance, None) is None or depth < 0:
        raise _TooLarge

    def each(items: Any) -> list[Any]:
        return [_plain(item, allowance, depth - 1) for item in items]

    def labeled(labels: Any, items: Any) -> dict[str, Any]:
        return {"values": each(items), "labels": [str(name)[:MAX_CHARACTERS] for name in labels]}

    match value:
        case None:
            return None
        case str():
            return str(value)[:MAX_CHARACTERS]
        case Real() | Decimal() | np.bool_():
            return float(value)
        case pd.DataFrame():
            return labeled(value.index, (row for _, row in value.iterrows()))
        case pd.Series():
            return labeled(value.index, value)
        case Mapping():
            return labeled(value.keys(), value.values())
        case np.ndarray(ndim=1) if value.dtype.kind in "biuf" and depth > 0:
            if len(list(islice(allowance, len(value)))) < len(value):
                raise _TooLarge
            return np.asarray(value, float).tolist()
        case np.ndarray():
            return (
                _plain(value.item(), allowance, depth)
                if value.ndim == 0
                else each(np.asarray(value))
            )
        case list() | tuple() | range() | KeysView() | ValuesView():
            return each(value)
        case pd.Index() | pd.api.extensions.ExtensionArray():
            return each(value)
        case Set():
            return {"set": sorted(each(value), key=repr)}
    return {"other": f"an object of type {type(value).__name__[:MAX_CHARACTERS]}"}


def shortened(result: Any, form: str = ".12g") -> Any:
    """A result as a key holds it. The last digits, which vary, are left off."""
    return json.loads(
        json.dumps(result), parse_float=lambda number: float(format(float(number), form))
    )


def is_plain(result: Any, depth: int = MAX_DEPTH) -> bool:
    """Whether JSON from a process that ran a student's code has the form that `plain` gives."""
    match result:
        case None | float() | str() | {"other": str()}:
            return True
        case {"labels": list(labels), "values": list(items)}:
            named = len(labels) == len(items) and all(isinstance(name, str) for name in labels)
            return named and is_plain(items, depth)
        case {"set": list(items)} | list(items):
            return depth > 0 and all(is_plain(item, depth - 1) for item in items)
    return False


def parts_of(result: Any) -> list[Any] | None:
    """The parts of a result in order, or None if it is a single thing."""
    match result:
        case {"other": str()}:
            return None
        case {"labels": list(), "values": list(items)} | {"set": list(items)} | list(items):
            return items
    return None


def in_words(result: Any) -> str:
    """The type and shape of a result, without its values."""
    items = parts_of(result)
    if items is None:
        if isinstance(result, dict):
            return result["other"]
        return {float: "one number", str: "text", type(None): "None"}[type(result)]
    if not items:
        return "an empty collection"
    parts = [parts_of(item) for item in items]
    if all(isinstance(item, float) for item in items):
        return "one number" if len(items) == 1 else f"{len(items)} numbers"
    lengths = {len(part) if part is not None else 0 for part in parts}
    if len(lengths) == 1 and 0 not in lengths:
        return f"{len(items)} by {lengths.pop()} values"
    if len(items) <= 4:
        return f"({', '.join(in_words(item) for item in items)})"
    return f"{len(items)} values"
