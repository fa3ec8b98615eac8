"""The changes between older libraries and the grader's that bear on one answer of a run."""

import ast

from nbformat import NotebookNode

from course_lib.checks.attempts import Attempt
from course_lib.checks.libraries.changes import LibraryChange, changes_behind, changes_in_code
from course_lib.notebook.answer_code import parsed
from course_lib.notebook.names import names_bound, names_needed
from course_lib.notebook.recognition import is_released


def changes_affecting(name: str, tried: Attempt, notebook: NotebookNode) -> list[LibraryChange]:
    """From the answer's own run, and from the code and outputs of the cells that it rests on."""
    found = list(tried.library_changes)
    for cell in _cells_behind(name, notebook):
        if not is_released(cell):
            errors = [it.traceback[0] for it in cell.outputs if it.output_type == "error"]
            warned = [it.text for it in cell.outputs if it.get("name") == "stderr"]
            found += changes_in_code(cell.source) + changes_behind("\n".join(errors + warned))
    return list(dict.fromkeys(found))


def _cells_behind(name: str, notebook: NotebookNode) -> list[NotebookNode]:
    """The cells that set or alter `name`, and those that they need in turn."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    trees = [parsed(cell.source) or ast.Module([], []) for cell in code]
    written = [_names_written(tree) for tree in trees]
    wanted: set[str] = {name}
    chosen: set[int] = set()
    while more := {at for at, names in enumerate(written) if names & wanted} - chosen:
        chosen |= more
        wanted |= {needed for at in more for needed in names_needed(trees[at])}
    return [code[at] for at in sorted(chosen)]


def _names_written(tree: ast.Module) -> set[str]:
    """Also the tables that are changed in place, as by `table["x"][0] = 1`."""
    names = names_bound(tree)
    outside_functions = (node for node in tree.body if not isinstance(node, ast.FunctionDef))
    for node in (node for statement in outside_functions for node in ast.walk(statement)):
        match node:
            case ast.Subscript(value=target, ctx=ast.Store()):
                names |= names_needed(target)
            case ast.Call(func=target) if any(it.arg == "inplace" for it in node.keywords):
                names |= names_needed(target)
    return names
