"""From a file to a `Master` whose code runs in a workbook."""

import ast
import json
import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from IPython.core.inputtransformer2 import TransformerManager

from autograder.authoring.importing.master import Master, fault_in
from autograder.authoring.importing.nbgrader_master import is_nbgrader, read_nbgrader
from autograder.authoring.importing.otter_master import is_otter, read_otter
from course_lib.errors import WorkbookError
from course_lib.notebook.cell_usage import usage_of

MAX_MASTER_MB = 50
_NOSE = re.compile(r"(?m)^([ \t]*)from nose\.tools import (?:\(([^)]*)\)|(.*))")
_INSTALL = re.compile(r"(?m)^([ \t]*)([!%].*\b(?:pip3?|conda|mamba) +install\b.*)")
_BACKEND = re.compile(r"(?m)^%matplotlib +(?!inline\b)\w+")
_CELL_MARKER = re.compile(r"(?m)^([ \t]*#) ?(%%(?:\s|$)|In ?\[|<codecell>)")


def read_master(path: Path) -> Master:
    cells = _cells_in(path)
    if is_otter(cells):
        master = read_otter(cells)
    elif is_nbgrader(cells):
        master = read_nbgrader(cells)
    else:
        raise WorkbookError(
            "this is no master. It has neither nbgrader's marks on its cells nor Otter's "
            "BEGIN QUESTION."
        )
    if not master.answers:
        raise WorkbookError("this master has no question.")
    for cell in master.cells:
        cell.source = _runnable(cell.source, master) if cell.is_code else cell.source
        cell.source = cell.source.strip("\n").rstrip()
        if cell.asked:
            cell.asked.tests = _plain_python(_runnable(cell.asked.tests, master), cell.number)
    if any("check" in usage_of(cell.source).binds for cell in master.cells if cell.is_code):
        _rename_check(master)
    master.cells = [cell for cell in master.cells if cell.source or cell.asked]
    return master


def _cells_in(path: Path) -> list[Any]:
    """Each has its `number`, by which a message names it."""
    if not path.is_file():
        raise WorkbookError("there is no such file. Name a notebook, such as hw1.ipynb.")
    if path.stat().st_size > MAX_MASTER_MB * 1e6:
        raise WorkbookError(f"it is over {MAX_MASTER_MB} MB. Clear its figures, and try again.")
    try:
        saved = nbformat.reader.reads(json.dumps(json.loads(path.read_bytes())))
        notebook = nbformat.convert(saved, 4)
        language = str(notebook.metadata.get("kernelspec", {}).get("language") or "python")
        for number, cell in enumerate(notebook.cells, 1):
            source = cell.source.encode(errors="replace").decode()
            cell.update(source="\n".join(source.splitlines()), number=number)
            cell.metadata.update(nbgrader=dict(cell.metadata.get("nbgrader") or {}))
            if cell.cell_type not in ("code", "markdown", "raw"):
                raise ValueError
    except (ValueError, TypeError, LookupError, AttributeError, nbformat.ValidationError):
        raise WorkbookError("this is not a Jupyter notebook, or it is damaged.") from None
    if not language.lower().startswith("python"):
        raise WorkbookError(f"its language is {language}, and a workbook's is Python.")
    return list(notebook.cells)


def _runnable(code: str, master: Master) -> str:
    """Change the lines that would not run, or would not be read back, in a source."""
    for pattern, replacement, note in (
        (_NOSE, _without_nose, "The helpers of `nose.tools` now come from `unittest`."),
        (_INSTALL, r"\1pass  # \2", "Lines that install packages are now comments."),
        (_BACKEND, "%matplotlib inline", "Figures are now drawn inline."),
    ):
        code, count = pattern.subn(replacement, code)
        if count:
            master.note(note)
    return _CELL_MARKER.sub(r"\1 - \2", code)


def _plain_python(tests: str, number: int) -> str:
    """Spell out IPython's own lines, such as `%timeit`, since tests do not run as a cell."""
    for code in (tests, TransformerManager().transform_cell(tests)):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            ast.parse(code)
            return code
    raise fault_in(number, "the tests of this answer are not valid Python.")


def _rename_check(master: Master) -> None:
    def renamed(code: str) -> str:
        code = re.sub(r"""(?<![\w.'"])check(?=\s*[(=,)\[.:]|$)""", "check_", code, flags=re.M)
        return re.sub(r"(?m)^(\s*(?:from .*)?import .*)\bcheck_\b", r"\1check as check_", code)

    for cell in master.cells:
        cell.source = renamed(cell.source) if cell.is_code else cell.source
        if cell.asked:
            cell.asked.tests = renamed(cell.asked.tests)
    master.note("The name `check` is the workbook's, so yours is now `check_`. Mend the text.")


def _without_nose(line: re.Match[str]) -> str:
    """Nose, which older masters use, does not run on today's Python."""
    listed = (line[2] or line[3]).partition("#")[0]
    listed = (
        "assert_equal, assert_almost_equal, assert_true, assert_raises" if "*" in listed else listed
    )
    lines = ["import unittest"]
    for words in filter(None, map(str.split, listed.split(","))):
        name = {"eq_": "assert_equal", "ok_": "assert_true"}.get(words[0], words[0])
        method = (
            "assert" + name.removesuffix("s" * name.endswith("equals")).title().replace("_", "")[6:]
        )
        lines += [f"{words[-1]} = unittest.TestCase().{method}"] * name.startswith("assert_")
    return "\n".join(line[1] + it for it in lines)
