"""Dataclasses as JSON, and back by their fields' annotations.

Where a field may hold any of several classes, their base has `of_kind` and each has a `KIND`.
"""

from collections.abc import Callable
from dataclasses import MISSING, Field, fields, is_dataclass
from functools import lru_cache, partial
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints


def as_json(value: Any) -> Any:
    """Fields at their defaults are left out, so that a new field changes no stored record."""
    if is_dataclass(value):
        given = {
            field.name: as_json(getattr(value, field.name))
            for field in fields(value)
            if getattr(value, field.name) != _default(field)
        }
        return {"kind": value.KIND, **given} if hasattr(value, "KIND") else given
    if isinstance(value, list | tuple) and any(map(is_dataclass, value[:1])):
        return [as_json(item) for item in value]
    if isinstance(value, dict):
        return {name: as_json(item) for name, item in value.items()}
    return value.name if isinstance(value, Path) else value


def from_json(annotation: Any, data: Any, folder: Path = Path()) -> Any:
    """Build a value of this type. Fields that its class no longer has are passed over.

    A path is stored as its file's name, and read as that of a file in `folder`.
    """
    return _reader(annotation, folder)(data)


@lru_cache(maxsize=512)
def _reader(annotation: Any, folder: Path) -> Callable[[Any], Any]:
    origin, inner = get_origin(annotation), get_args(annotation)
    if annotation is Path:
        return folder.joinpath
    if is_dataclass(annotation):
        return partial(_record, annotation, folder)
    if origin not in (UnionType, list, tuple, dict):
        return _as_it_is
    held = inner[-1] if origin is dict else next(one for one in inner if one is not NoneType)
    each = _reader(held, folder)
    if each is _as_it_is and inner[-1] is not Ellipsis:
        return _as_it_is
    if origin is UnionType:
        return lambda data: None if data is None else each(data)
    if origin is dict:
        return lambda data: {name: each(item) for name, item in data.items()}
    return lambda data: origin(map(each, data))


def _record(annotation: Any, folder: Path, data: dict[str, Any] | None) -> Any:
    if data is None:
        return None
    cls = annotation.of_kind(data["kind"]) if hasattr(annotation, "of_kind") else annotation
    readers = _field_readers(cls, folder)
    return cls(**{name: readers[name](item) for name, item in data.items() if name in readers})


@lru_cache(maxsize=512)
def _field_readers(cls: Any, folder: Path) -> dict[str, Callable[[Any], Any]]:
    types = get_type_hints(cls)
    return {field.name: _reader(types[field.name], folder) for field in fields(cls)}


def _as_it_is(data: Any) -> Any:
    return data


def _default(field: Field[Any]) -> Any:
    return field.default if field.default_factory is MISSING else field.default_factory()
