"""What a top-level statement reads, sets and changes in place, as far as its text tells."""

import ast
import re
from dataclasses import dataclass, field

# State that no variable holds is followed under names that no variable can have.
RANDOM_STATE, FILES, STAR_IMPORTS = "<random state>", "<files>", "<import *>"
IMPORT_PATH = "<sys.path>"

_IN_PLACE_METHOD = re.compile(
    r"(partial_)?fit\w*|set_params|set_output|append|extend|insert|pop\w*|remove|clear|update|add"
    r"|discard|sort|reverse|setdefault|fill|resize|put|subtract|append_column|relabel|step|__\w+__"
)
_IN_PLACE_FUNCTION = re.compile(r"shuffle|fill_diagonal|put\w*|place|copyto|setattr|next|heap\w+")
_DRAWS_AT_RANDOM = re.compile(r"random|sample|shuffle|split|permut|fit|cross_val|rvs|choice|rand\w")
_WRITES_FILE = re.compile(r"to_(csv|json|excel|pickle|parquet|feather)|savetxt|write\w*|dump")
_READS_FILE = re.compile(r"read\w*|loadtxt|genfromtxt|open")
_MAKES_STREAM = re.compile(r"default_rng|RandomState|Random|Generator|iter|open|\w*[rR]eader")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


@dataclass
class Effects:
    reads: set[str] = field(default_factory=set)
    sets: set[str] = field(default_factory=set)  # whatever they held before
    changes: set[str] = field(default_factory=set)  # in place, or only under some condition
    imports: set[str] = field(default_factory=set)
    streams: set[str] = field(default_factory=set)  # it sets these to what any use moves on
    aliases: list[set[str]] = field(default_factory=list)  # names that now share an object
    # By the name of each function or method that it calls, the variables that it hands over.
    calls: dict[str, set[str]] = field(default_factory=dict)
    defines: dict[str, "Body"] = field(default_factory=dict)  # functions, classes and methods


@dataclass(frozen=True)
class Body:
    """What a function or class does to the notebook's variables when it is used."""

    effects: Effects
    changes_arguments: bool


def effects_of(statement: ast.stmt) -> Effects:
    found = Effects(reads={STAR_IMPORTS})
    _note(statement, found)
    match statement:
        case ast.Assign(targets=targets, value=value):
            names = {it.id for it in targets if isinstance(it, ast.Name)}
            if isinstance(value, ast.Lambda):
                found.defines |= dict.fromkeys(names, _body_of(value))
            if isinstance(value, ast.Name) and names:
                found.aliases.append(names | {value.id})
                found.changes.add(value.id)
            elif isinstance(value, ast.Tuple | ast.List):  # as in `a, b = b, a`
                if held := {it.id for it in value.elts if isinstance(it, ast.Name)}:
                    found.aliases.append(held | found.sets)
                    found.changes |= held
                    found.sets -= held
            elif len(names) > 1 and not isinstance(value, ast.Constant):
                found.aliases.append(names)
            if any(map(_MAKES_STREAM.fullmatch, found.calls)):
                found.streams = names
        case (
            ast.AugAssign()
            | ast.For()
            | ast.While()
            | ast.If()
            | ast.Try()
            | ast.Match()
            | ast.With()
        ):
            found.changes |= found.sets - found.imports
            found.sets = set(found.imports)
    found.reads |= found.changes
    return found


def _note(node: ast.AST, found: Effects) -> None:
    match node:
        case ast.Name(id=name, ctx=ast.Load()):
            found.reads.add(name)
        case ast.Name(id=name, ctx=ast.Store()):
            found.sets.add(name)
        case ast.Name(id=name) | ast.AugAssign(target=ast.Name(id=name)):
            found.changes.add(name)
        case ast.Subscript(ctx=context) | ast.Attribute(ctx=context):
            found.changes |= set() if isinstance(context, ast.Load) else _owner(node)
        case ast.Import() | ast.ImportFrom():
            found.reads.add(IMPORT_PATH)
        case ast.alias(name="*"):
            found.changes.add(STAR_IMPORTS)
        case ast.alias(name=name, asname=other):
            bound = other or name.partition(".")[0]
            found.imports.add(bound)
            found.sets.add(bound)
            found.reads |= {bound} if "." in name and not other else set()
        case ast.Constant(value=str(text)) if "~" in text or "@" in text:  # a formula, or a query
            found.reads.update(re.findall(r"[^\W\d]\w*", text))
        case ast.Call():
            _note_call(node, found)
        case ast.Assert():  # a rerun leaves these out
            return
        case ast.comprehension():  # its variable is its own
            for part in (node.iter, *node.ifs):
                _note(part, found)
            return
        case _ if isinstance(node, _SCOPES):
            _note_definition(node, found)
            return
    for child in ast.iter_child_nodes(node):
        _note(child, found)
    if isinstance(node, ast.For) and _names(node.target) & found.changes:
        found.changes |= _names(node.iter)  # as in `for table in (train, test): table[...] = ...`


def _note_call(call: ast.Call, found: Effects) -> None:
    called = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    receiver = _owner(call.func) if isinstance(call.func, ast.Attribute) else set()
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    found.calls.setdefault(called, set()).update(receiver, *map(_owner, given))
    options = {keyword.arg: keyword.value for keyword in call.keywords}
    if "inplace" in options or _IN_PLACE_METHOD.fullmatch(called):
        found.changes |= receiver
    if call.args and _IN_PLACE_FUNCTION.fullmatch(called):
        found.changes |= _owner(call.args[0])
    if "out" in options:
        found.changes |= _owner(options["out"])
    if called == "seed":
        found.changes |= {RANDOM_STATE}
    elif _DRAWS_AT_RANDOM.search(ast.unparse(call.func)) and "random_state" not in options:
        found.reads.add(RANDOM_STATE)
    if _WRITES_FILE.fullmatch(called):
        found.changes.add(FILES)
    elif _READS_FILE.fullmatch(called):
        found.reads.add(FILES)


def _note_definition(node: ast.AST, found: Effects) -> None:
    body = _body_of(node)
    found.reads |= body.effects.reads
    if isinstance(node, ast.Lambda):  # it is usually called at once, as by `apply`
        found.changes |= body.effects.changes
        found.calls = body.effects.calls | found.calls
    elif name := getattr(node, "name", ""):
        found.sets.add(name)
        found.defines[name] = body
        found.defines |= body.effects.defines if isinstance(node, ast.ClassDef) else {}


def _body_of(definition: ast.AST) -> Body:
    inner = Effects()
    for child in ast.iter_child_nodes(definition):
        _note(child, inner)
    parts = list(ast.walk(definition))
    shared = {name for it in parts if isinstance(it, ast.Global) for name in it.names}
    defaults = [value for it in parts if isinstance(it, ast.arguments) for value in it.defaults]
    own = ({it.arg for it in parts if isinstance(it, ast.arg)} | inner.sets) - shared
    changes_arguments = bool(own & inner.changes)
    inner.reads = (inner.reads - own).union(*map(_names, defaults))
    inner.changes = (inner.changes - own) | shared
    return Body(inner, changes_arguments)


def _owner(node: ast.AST) -> set[str]:
    """The variable whose object this is, or is a part of: `table` for `table.loc[3]`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
