"""The arguments of a test call, as JSON. Decoding makes a fresh copy for every call."""

import json
from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype


@dataclass(frozen=True)
class Repeated:
    """An array or table in which each row occurs so many times. Only the rows are stored."""

    rows: Any
    times: int


def encode(value: Any, *, packed: bool = False) -> Any:
    """JSON for numbers, text, arrays, Series, DataFrames, and lists, tuples and dicts of them.

    `packed` arrays of numbers are bytes, which are far quicker to send and read than digits.
    """
    each = partial(encode, packed=packed)
    match value:
        case pd.DataFrame() if packed and _is_one_block(value):
            block, index = each(value.to_numpy().T), _encode_index(value.index)
            return {"block": block, "columns": encode(value.columns.tolist()), "index": index}
        case pd.DataFrame():
            columns = [
                [encode(name), _encode_column(value[name], packed)] for name in value.columns
            ]
            return {"frame": columns, "index": _encode_index(value.index)}
        case pd.Series():
            index = _encode_index(value.index)
            return {
                "series": _encode_column(value, packed),
                "index": index,
                "name": encode(value.name),
            }
        case np.ndarray() if packed and value.dtype.kind in "biuf":
            text = b64encode(value.tobytes()).decode()
            return {"bytes": text, "dtype": value.dtype.str, "shape": list(value.shape)}
        case np.ndarray():
            dtype = value.dtype.name if value.dtype.kind in "biuf" else "str"
            return {"array": value.tolist(), "dtype": dtype}
        case Repeated():
            return {"repeated": each(value.rows), "times": value.times}
        case np.generic():
            return value.item()
        case dict():
            return {"dict": [[encode(key), each(item)] for key, item in value.items()]}
        case tuple():
            return {"tuple": [each(item) for item in value]}
        case list():
            return [each(item) for item in value]
        case None | int() | float() | str():
            return value
    raise TypeError(f"a {type(value).__name__} cannot be an argument, since keys hold only data")


def decode(value: Any) -> Any:
    match value:
        case {"frame": columns, "index": index}:
            return pd.DataFrame({name: _column(data) for name, data in columns}, index=index)
        case {"block": block, "columns": columns, "index": index}:
            return pd.DataFrame(decode(block).T, index=index, columns=columns, copy=False)
        case {"series": values, "index": index, "name": name}:
            return pd.Series(_column(values), index=index, name=name)
        case {"array": values, "dtype": dtype}:
            return np.array(values, dtype=dtype)
        case {"bytes": text, "dtype": dtype, "shape": shape}:
            return np.frombuffer(b64decode(text), dtype).reshape(shape).copy()
        case {"repeated": encoded, "times": times}:
            rows = decode(encoded)
            longer = rows.take(np.arange(len(rows)).repeat(times), axis=0)
            return longer if isinstance(longer, np.ndarray) else longer.reset_index(drop=True)
        case {"dict": items}:
            return {decode(key): decode(item) for key, item in items}
        case {"tuple": items}:
            return tuple(decode(item) for item in items)
        case list():
            return [decode(item) for item in value]
    return value


def repacked(encoded: Any) -> Any:
    return encode(decode(encoded), packed=True)


def require_faithful(value: Any) -> None:
    """Raises TypeError if an answer would be given something other than `value`."""
    match value:
        case tuple() | list():
            for item in value:
                require_faithful(item)
        case dict():
            require_faithful(list(value.items()))
        case pd.DataFrame() | pd.Series() | np.ndarray():
            arrived = decode(json.loads(json.dumps(encode(value), default=str)))
            for aspect, before in (sent := _aspects(value)).items():
                if _aspects(arrived)[aspect] != before:
                    raise TypeError(
                        f"an argument ({type(value).__name__} of {sent['kind of values']}) would "
                        f"reach the answer with another {aspect}. Use plain numbers or text"
                    )


def _aspects(value: Any) -> dict[str, str]:
    def kind(column: Any) -> str:
        return "categories" if column.dtype == "category" else infer_dtype(np.ravel(column))

    if isinstance(value, np.ndarray):
        kinds, labels = [infer_dtype(value.ravel())], []
    else:
        kinds = [kind(column) for _, column in pd.DataFrame(value).items()]
        labels = [(axis.tolist(), axis.nlevels) for axis in value.axes]
    return {
        "shape": str(value.shape),
        "kind of values": ", ".join(kinds),
        "set of labels": repr(labels),
    }


def _is_one_block(table: pd.DataFrame) -> bool:
    """Whether its columns hold one type of number. It is then far quicker to pack and unpack."""
    first, *others = {*table.dtypes} or {None}
    return not others and isinstance(first, np.dtype) and first.kind in "biuf"


def _column(encoded: Any) -> Any:
    return encoded if isinstance(encoded, list) else decode(encoded)


def _encode_column(column: pd.Series, packed: bool) -> Any:
    if packed and column.to_numpy().dtype.kind in "biuf":
        return encode(column.to_numpy(), packed=True)
    return [encode(item) for item in column.tolist()]


def _encode_index(index: pd.Index) -> list[Any] | None:
    return None if index.equals(pd.RangeIndex(len(index))) else index.tolist()
