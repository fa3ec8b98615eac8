"""What a cell does with the notebook's names, as far as reading its code can show."""

import ast
import re
import symtable
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from course_lib.magics import UNPARSABLE
from course_lib.notebook.answer_code import parsed

_WORD = re.compile(r"[^\W\d]\w*")
# Code with one of these may reach any name without spelling it.
_ANY_NAME = {"globals", "locals", "vars", "dir", "eval", "exec", "get_ipython", "In", "Out"}
_ANY_NAME |= {"__main__", "__globals__", "f_globals", "_getframe", "inspect"}
_ANY_NAME |= {"dmatrix", "dmatrices"}  # their formulas need no ~
_ANY_NAME_MAGIC = re.compile(r"^\s*%(run|who|store|reset)", re.MULTILINE)
_RUNS_LATER = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.GeneratorExp)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp)


@dataclass
class Usage:
    reads: set[str] = field(default_factory=set)  # before the cell has set them itself
    binds: set[str] = field(default_factory=set)  # what it may set or delete
    sets: set[str] = field(default_factory=set)  # what it is sure to set, unless it fails
    alters: set[str] = field(default_factory=set)  # in place, as by `table["x"] = 1`
    stateless: set[str] = field(default_factory=set)  # modules, and functions with no memory
    used_later: set[str] = field(default_factory=set)  # by its functions, whenever they are called
    set_later: set[str] = field(default_factory=set)  # by those, with `global`
    imports: bool = False
    defines_code: bool = False
    reaches_any_name: bool = False
    may_seed: bool = False  # a global random stream


@lru_cache(maxsize=1024)  # most cells are the same for the whole class
def usage_of(source: str) -> Usage:
    """Err toward reading and setting more. Do not alter the result."""
    tree = parsed(source)
    try:
        usage = _read_code(tree) if tree and "get_ipython" not in _identifiers(tree) else None
    except UNPARSABLE:
        usage = None
    is_plain = usage is not None
    if usage is None:  # broken code, or IPython's own, which may still define something
        words = set(_WORD.findall(source))
        usage = Usage(words, words, used_later=words, set_later=words)
        usage.imports = usage.defines_code = True
    spelled = _identifiers(tree) if tree and is_plain else usage.reads
    usage.reaches_any_name = bool(spelled & _ANY_NAME or _ANY_NAME_MAGIC.search(source))
    usage.may_seed = bool(spelled & {"seed", "set_state", "setstate"})
    return usage


def _read_code(tree: ast.Module) -> Usage:
    usage = Usage()
    usage.sets = _read_block(tree.body, set(), usage)
    for statement in tree.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            usage.stateless |= set(_imported(statement))
        elif isinstance(statement, ast.FunctionDef) and _has_no_memory(statement):
            usage.stateless.add(statement.name)
    return usage


def _read_block(block: Iterable[ast.AST], known: set[str], usage: Usage) -> set[str]:
    """Note what the code does, given the names that are `known` to be set. Return those after."""
    for node in block:
        known = known | _read_node(node, known, usage)
    return known


def _read_node(node: ast.AST, known: set[str], usage: Usage) -> set[str]:
    """Note what one node does, and return the names that it is sure to set."""
    match node:
        case ast.Name(id=name, ctx=ast.Store()):
            usage.binds.add(name)
            return {name}
        case ast.Name(id=name):
            usage.reads |= {name} - known
            usage.binds |= {name} if isinstance(node.ctx, ast.Del) else set()
        case ast.Constant():
            usage.reads |= _names_in_text(node) - known
        case ast.Import() | ast.ImportFrom():
            usage.imports = True
            usage.binds |= set(_imported(node))
        case ast.Assign() | ast.AnnAssign(value=ast.expr()):
            _read_block([node.value] if node.value else [], known, usage)
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            return _read_block(targets, known, usage)
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return _read_block(parts, known, usage)
        case ast.For():
            _read_block([node.iter, node.target, *node.body], known, usage)
            _read_block(node.orelse, known, usage)
        case ast.If() | ast.While():
            _read_block([node.test, *node.body], known, usage)
            _read_block(node.orelse, known, usage)
        case ast.With():  # it may swallow an error, as `when_answered` does
            _read_block([*node.items, *node.body], known, usage)
        case _ if isinstance(node, _RUNS_LATER + _COMPREHENSIONS):
            return _read_scope(node, known, usage)
        case _:
            for target in _altered_by(node):
                usage.alters |= _names_in(target)
                usage.reads |= _names_in(target) - known
            if isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
                usage.binds.add(node.name)
            for child in ast.iter_child_nodes(node):
                _read_node(child, known, usage)
    return set()


def _read_scope(node: ast.AST, known: set[str], usage: Usage) -> set[str]:
    """A function, class or comprehension, whose own variables are not the notebook's."""
    top = symtable.symtable(ast.unparse(node), "cell", "exec")
    used = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_referenced()}
    bound = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_assigned()}
    tables, local = top.get_children(), set[str]()
    while tables:
        table = tables.pop()
        tables += table.get_children()
        for symbol in table.get_symbols():
            # A class body falls back on the notebook's name when its own is not yet set.
            is_outside = symbol.is_global() or table.get_type() == "class"
            (used if is_outside else local).add(symbol.get_name())
            if symbol.is_declared_global():
                usage.set_later.add(symbol.get_name())
    used |= {name for part in ast.walk(node) for name in _names_in_text(part)} - local
    usage.reads |= used - known
    usage.binds |= bound
    if isinstance(node, _RUNS_LATER):
        usage.used_later |= used
        usage.defines_code = True
    return {node.name} if hasattr(node, "name") else set()


def _altered_by(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.AugAssign(target=ast.Name() as target):
            yield target
        case ast.Subscript() | ast.Attribute() if not isinstance(node.ctx, ast.Load):
            yield node.value
        case ast.Call(func=target) if any(word.arg == "inplace" for word in node.keywords):
            yield target


def _names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _identifiers(tree: ast.AST) -> set[str]:
    """Names, attributes and what is imported."""
    fields = ("id", "attr", "name", "module")
    return {getattr(node, field, "") for node in ast.walk(tree) for field in fields}


def _names_in_text(node: ast.AST) -> set[str]:
    """A model formula and a pandas query look names up from within a string."""
    match node:
        case ast.Constant(value=str(text)) if re.search(r"[~@]|\w\(", text):
            return set(_WORD.findall(text))
    return set()


def _imported(node: ast.Import | ast.ImportFrom) -> Iterator[str]:
    return (alias.asname or alias.name.partition(".")[0] for alias in node.names)


def _has_no_memory(function: ast.FunctionDef) -> bool:
    """Whether calling it cannot change it, as it could through a cache or a mutable default."""
    defaults = [*function.args.defaults, *filter(None, function.args.kw_defaults)]
    return (
        not function.decorator_list
        and all(isinstance(value, ast.Constant) for value in defaults)
        and function.name not in _names_in(function)
    )
