"""Dataclasses as JSON, and back by their fields' annotations.

Where a field may hold any of several classes, their base has `of_kind` and each has a `KIND`.
"""

from dataclasses import MISSING, Field, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

_annotations = cache(get_type_hints)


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
    if isinstance(value, dict) and any(map(is_dataclass, value.values())):
        return {name: as_json(item) for name, item in value.items()}
    return value


def from_json(annotation: Any, data: Any) -> Any:
    """Build a value of this type. Fields that its class no longer has are passed over."""
    if data is None or not _holds_records(annotation):
        return data
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is UnionType:
        return from_json(next(one for one in inner if one is not NoneType), data)
    if origin in (list, tuple):
        return origin(from_json(inner[0], item) for item in data)
    if origin is dict:
        return {name: from_json(inner[1], item) for name, item in data.items()}
    cls = annotation.of_kind(data["kind"]) if hasattr(annotation, "of_kind") else annotation
    types, names = _annotations(cls), [field.name for field in fields(cls) if field.name in data]
    return cls(**{name: from_json(types[name], data[name]) for name in names})


def _default(field: Field[Any]) -> Any:
    return field.default if field.default_factory is MISSING else field.default_factory()


def _holds_records(annotation: Any) -> bool:
    return is_dataclass(annotation) or any(map(_holds_records, get_args(annotation)))
