"""A student's function as a syntax tree, with the helpers, classes and constants that it uses."""

import ast
import inspect
import linecache
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any

MAX_NODES = 5_000
MAX_QUOTED = 70
FUNCTIONS = (ast.FunctionDef, ast.Lambda)
LOOPS = (ast.For, ast.While)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
Replacements = Mapping[Any, Any]  # for a node, the node or the statements that take its place


class CannotRerun(Exception):
    """The answer's source is not at hand, or a copy does not behave as the answer did."""


class ParsedProgram:
    """The top-level statements that define the function `name`.

    `cells` has the text of the answer's cell, and then of each other cell that holds a helper.
    Lines are numbered straight through them all.
    """

    def __init__(
        self, name: str, statements: list[Any], cells: list[str], namespace: dict[str, Any]
    ) -> None:
        self.name, self.statements, self.cells = name, statements, cells
        self.namespace = namespace
        self.source = "".join(cells)
        self.tree = ast.Module(statements, [])
        self.nodes: list[Any] = list(in_order(self.tree))
        self.parent: dict[Any, Any] = {
            child: node for node in self.nodes for child in ast.iter_child_nodes(node)
        }
        main = next(s for s in reversed(statements) if _name_defined(s) == name)
        self.main: Any = getattr(main, "value", main)  # a lambda is the value of its statement
        self.parameters = [a.arg for a in (*self.main.args.posonlyargs, *self.main.args.args)]

    def mutated(self, replacements: Replacements) -> "ParsedProgram":
        """A copy with replacements made. A new node has the position of the one it replaces."""
        waiting = dict(replacements)

        def copied(node: Any, place: Any) -> Any:
            if isinstance(node, list):
                items = [copied(item, place) for item in node]
                return [one for item in items for one in (item if type(item) is list else [item])]
            if not isinstance(node, ast.AST):
                return node
            place = node if hasattr(node, "lineno") else place
            if node in waiting:  # once only, since what replaces a node may contain it
                return copied(waiting.pop(node), place)
            fields = {name: copied(part, place) for name, part in ast.iter_fields(node)}
            return ast.copy_location(type(node)(**fields), place)

        return ParsedProgram(self.name, copied(self.statements, None), self.cells, self.namespace)

    @cached_property
    def from_notebook(self) -> dict[str, Any]:
        """The modules, library functions and data that the statements take from the notebook."""
        names = set[str]().union(*map(_free_names, self.statements))
        names -= {*map(_name_defined, self.statements)}
        return {name: self.namespace[name] for name in sorted(names & self.namespace.keys())}

    @cached_property
    def notebook_variables(self) -> list[ast.Name]:
        """Where the code reads data that belongs to the notebook and not to a function."""
        imports = (s for s in ast.walk(_parse(self.cells[0])) if isinstance(s, ast.alias))
        data = {name for name, value in self.from_notebook.items() if is_data(value)}
        data -= {alias.asname or alias.name for alias in imports}
        return [
            node
            for statement in self.statements
            for free in [_free_names(statement) & data]
            for node in in_order(statement)
            if isinstance(node, ast.Name) and node.id in free
        ]

    def ancestors(self, node: Any) -> Iterator[Any]:
        while node := self.parent.get(node):
            yield node

    def enclosing(self, node: Any, kinds: Any) -> Any:
        return next((above for above in self.ancestors(node) if isinstance(above, kinds)), None)

    def statement_of(self, node: Any) -> Any:
        return node if isinstance(node, ast.stmt) else self.enclosing(node, ast.stmt)

    def of_type(self, kinds: Any) -> list[Any]:
        return [node for node in self.nodes if isinstance(node, kinds)]

    def helper_at(self, line: int) -> str:
        """The name of the helper that has this line, if it is in another cell."""
        if line <= self.cells[0].count("\n"):
            return ""
        return next(_name_defined(s) for s in self.statements if s.lineno <= line <= s.end_lineno)

    def quote(self, node: Any) -> str:
        """The student's own text for a node, between backticks. A block gives its first line."""
        text = ast.get_source_segment(self.source, node) or ""
        text = text.partition("\n")[0] if hasattr(node, "body") and "\n" in text else text
        code = " ".join(text.split()).replace("`", "'")
        return f"`{code if len(code) <= MAX_QUOTED else code[: MAX_QUOTED - 1] + '…'}`"


def read_program(answer: Any) -> ParsedProgram:
    """Finds the source of a function and of all that it needs, as a traceback would."""
    function = inspect.unwrap(answer)
    if not isinstance(function, FunctionType):
        raise CannotRerun
    namespace, cells = function.__globals__, list[str]()
    parsed: dict[str, list[Any]] = {}

    def cell_of(code: FunctionType) -> list[Any]:
        text = "".join(linecache.getlines(code.__code__.co_filename)).rstrip("\n") + "\n"
        if text not in parsed:
            parsed[text] = ast.increment_lineno(_parse(text), "".join(cells).count("\n")).body
            cells.append(text)
        return parsed[text]

    def definition(name: str) -> Any:
        value = namespace[name]
        methods = vars(value).values() if isinstance(value, type) else [value]
        for code in (inspect.unwrap(m) for m in methods if hasattr(m, "__name__")):
            if getattr(code, "__globals__", None) is namespace:
                return next((s for s in cell_of(code)[::-1] if _name_defined(s) == name), None)
        return next((s for s in own[::-1] if _is_constant(s, name, namespace)), None)

    own, first = cell_of(function), function.__code__.co_firstlineno
    main: Any = next((s for s in own if s.end_lineno >= first), None)
    if not isinstance(getattr(main, "value", main), FUNCTIONS):
        raise CannotRerun
    statements: list[Any] = [main]
    known = {_name_defined(main)}
    for statement in statements:
        for name in sorted(_free_names(statement) & namespace.keys() - known):
            known.add(name)
            statements += filter(None, [definition(name)])
    if sum(1 for statement in statements for _ in in_order(statement)) > MAX_NODES:
        raise CannotRerun
    # Other cells ran before the answer's, and a base class is met after what derives from it.
    others = [statement for statement in statements[::-1] if statement not in own]
    statements = [*others, *(statement for statement in own if statement in statements)]
    return ParsedProgram(_name_defined(main), statements, cells, namespace)


def callee(node: Any) -> str:
    """The last word of what is called: `mean` for both `np.mean(x)` and `x.mean()`."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def names_in(node: Any, context: Any = ast.Load) -> set[str]:
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}


def in_order(node: ast.AST) -> Iterator[Any]:
    """A node and all that it holds, as they are written."""
    yield node
    for child in ast.iter_child_nodes(node):
        if child._fields or child._attributes:  # operators are shared, and have no position
            yield from in_order(child)


def _free_names(statement: Any) -> set[str]:
    """The names that a top-level statement takes from the notebook."""
    if isinstance(statement, ast.ClassDef):
        return set[str]().union(*map(_free_names, ast.iter_child_nodes(statement)))
    own, shared = names_in(statement, ast.Store), set()
    for node in ast.walk(statement):
        match node:
            case ast.arg(arg=name):
                own.add(name)
            case ast.Global(names=names):
                shared |= set(names)
            case ast.arguments(defaults=defaults):
                shared = shared.union(*map(names_in, defaults))
    return (names_in(statement) - own) | shared


def _name_defined(statement: Any) -> str:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return ""


def _is_constant(statement: Any, name: str, namespace: dict[str, Any]) -> bool:
    """Whether a statement sets this name to a number, text or list, without the notebook's data."""
    if _name_defined(statement) != name or not isinstance(statement, ast.Assign):
        return False
    if isinstance(statement.value, ast.Constant):
        value = namespace[name]
        return type(value) is type(statement.value.value) and value == statement.value.value
    uses_data = any(is_data(namespace[n]) for n in names_in(statement) & namespace.keys())
    return not uses_data and isinstance(namespace[name], float | int | str | tuple | list | dict)


def is_data(value: Any) -> bool:
    return not callable(value) and not isinstance(value, ModuleType)


def _parse(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError) as error:
        raise CannotRerun from error
