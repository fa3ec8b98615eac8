"""A mutation, and the tools that make one."""

import ast
import copy
from dataclasses import dataclass
from functools import cache
from typing import Any

from course_lib.tutor.mutation.advice import Advice, Rarity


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
