"""A mutation, and the tools that make one."""

import ast
import copy
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from course_lib.tutor.flat import SCALARS, flat


class Rarity(IntEnum):
    """How seldom a mutation is the repair. It sets the order of the search."""

    OBVIOUS = 0  # the code is wrong on its face
    COMMON = 1
    UNCOMMON = 2
    RARE = 3


OBVIOUS, COMMON, UNCOMMON, RARE = Rarity


@dataclass(frozen=True)
class Advice:
    """What a card says of a kind of fault. `{0}` is the student's code, never the repaired."""

    fault: str  # as the class report counts it
    text: str


@dataclass(frozen=True, eq=False)
class Mutation:
    rarity: Rarity
    advice: Advice
    replacements: dict[Any, Any]
    shown: tuple[Any, ...]  # the nodes and words that the advice quotes; the first is the place
    signature: str = ""  # the same for the same mutation in another place


def replacing(
    node: Any, new: Any, rarity: Rarity, advice: Advice, *shown: Any, same: str = ""
) -> Mutation:
    return Mutation(rarity, advice, {node: new}, shown or (node,), same)


def altered(node: Any, **fields: Any) -> Any:
    """A copy of a node, with some fields changed."""
    new = copy.copy(node)
    vars(new).update(fields)
    return new


def filled(template: str, *parts: Any) -> Any:
    """An expression in which `A`, `B` and `C` stand for the parts: nodes, or variables' names."""

    def fill(node: Any) -> Any:
        if isinstance(node, list):
            return [fill(item) for item in node]
        if isinstance(node, ast.Name) and node.id in ("A", "B", "C"):
            part = parts["ABC".index(node.id)]
            return ast.Name(part, ast.Load()) if isinstance(part, str) else part
        if not isinstance(node, ast.AST) or not node._fields:
            return node
        return type(node)(**{name: fill(getattr(node, name)) for name in node._fields})

    return fill(_template(template))


@cache
def _template(text: str) -> ast.expr:
    return ast.parse(text.replace("np.", "_np_."), mode="eval").body


def swapped(items: list[Any], one: int, other: int) -> list[Any]:
    items = list(items)
    items[one], items[other] = items[other], items[one]
    return items


def is_number(value: Any) -> bool:
    return isinstance(value, SCALARS) and not isinstance(value, bool | np.bool_)


def is_integer(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray | pd.Series | pd.DataFrame) and value.ndim > 0


def is_numeric(value: Any) -> bool:
    return is_number(value) or (is_array(value) and flat(value) is not None)


def element_kind(value: Any) -> str:
    """NumPy's letter for what an array holds, or nothing for any other value."""
    return np.asarray(value).dtype.kind if is_array(value) else ""
