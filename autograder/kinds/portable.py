"""A scheme's simulation as plain data, for a student's computer to run without the scheme."""

import ast
import inspect
import sys
import sysconfig
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from course_lib.checks.arguments import encode

_INSTALLED = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]


def pack(value: Any, barred: tuple[Any, ...] = ()) -> dict[str, Any]:
    """`value` with all that it uses, for `studies.unpack`. Using one of `barred` is an error."""

    def each(named: dict[str, Any]) -> dict[str, Any]:
        return {name: pack(named[name], barred) for name in sorted(named)}

    if any(value is method for method in barred):
        raise TypeError(
            f"the simulation uses `{getattr(value, '__name__', value)}`, which is a right answer "
            "or calls itself. Students can read the simulation's code"
        )
    if isinstance(value, ModuleType) and _is_library(value.__name__):
        return {"module": value.__name__}
    if isinstance(value, partial):
        args = [pack(item, barred) for item in value.args]
        return {"partial": pack(value.func, barred), "args": args, "keywords": each(value.keywords)}
    if callable(value) and (place := _place_in_library(value)):
        return place
    if hasattr(value, "cache_clear"):
        return {"cached": pack(value.__wrapped__, barred)}
    if not isinstance(value, FunctionType):
        return {"constant": encode(value)}
    barred = (*barred, value)
    node = _definition(value)
    cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
    known = value.__globals__ | {name: cell.cell_contents for name, cell in cells}
    used = {*_global_names(value.__code__), *value.__code__.co_freevars}
    used &= {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
    return {
        "def": node.name,
        "source": ast.unparse(ast.fix_missing_locations(node)),
        "names": each({name: known[name] for name in used if name in known}),
        "defaults": [pack(item, barred) for item in value.__defaults__ or ()],
        "keywords": each(value.__kwdefaults__ or {}),
    }


def _is_library(name: str) -> bool:
    top = name.partition(".")[0]
    if top in ("course_lib", *sys.stdlib_module_names):
        return True
    file = getattr(sys.modules.get(top), "__file__", None)
    return (
        top != "autograder" and bool(file) and any(map(Path(str(file)).is_relative_to, _INSTALLED))
    )


def _place_in_library(value: Any) -> dict[str, str] | None:
    """Its shortest import, since private paths change between versions."""
    parts = (getattr(value, "__module__", None) or type(value).__module__).split(".")
    name = getattr(value, "__name__", None) or getattr(value, "name", "")
    for module in (".".join(parts[: end + 1]) for end in range(len(parts))):
        if _is_library(module) and getattr(sys.modules.get(module), name, None) is value:
            return {"module": module, "name": name}
    return None


def _global_names(code: CodeType) -> set[str]:
    inner = (_global_names(item) for item in code.co_consts if isinstance(item, CodeType))
    return set(code.co_names).union(*inner)


def _definition(function: FunctionType) -> ast.FunctionDef:
    """Its source, without the docstrings, annotations and defaults that `exec` would not need."""
    code = function.__code__
    tree = ast.parse(Path(inspect.getfile(function)).read_bytes())
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and code.co_firstlineno in (n.lineno for n in [node, *getattr(node, "decorator_list", [])])
    ]
    if len(found) != 1:
        raise TypeError("a simulation's lambda must have a line to itself. Write it with `def`")
    node = found[0]
    if isinstance(node, ast.Lambda):
        named: Any = ast.parse("def unnamed(): pass").body[0]
        named.args, named.body, node = node.args, [ast.Return(node.body)], named
    assert isinstance(node, ast.FunctionDef)
    node.decorator_list, node.args.defaults = [], []
    node.args.kw_defaults = [None] * len(node.args.kwonlyargs)
    for part in ast.walk(node):
        if isinstance(part, ast.arg):
            part.annotation = None
        elif isinstance(part, ast.FunctionDef):
            part.returns = None
            part.body = part.body[1:] or part.body if ast.get_docstring(part) else part.body
    return node
