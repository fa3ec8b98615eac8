"""A master without its solutions, hidden tests and outputs.

It is what `nbgrader generate_assignment` would make, without the wait for nbgrader to import.
"""

import json
import re
from pathlib import Path
from textwrap import indent
from typing import Any

from nbformat import NotebookNode, from_dict

from autograder.coursework import Edition
from course_lib.checks.stubs import (
    CODE_HERE,
    GIVEN_CODE_FOLLOWS,
    GIVEN_CODE_PRECEDES,
    STUB,
    TEXT_STUB,
)
from course_lib.files import cell_digest, digest
from course_lib.locations import EXAMPLE_ID
from course_lib.notebook.cells import (
    BEGIN_HIDDEN,
    BEGIN_SOLUTION,
    END_HIDDEN,
    END_SOLUTION,
    STARTER,
    checksum_of,
    grade_id,
    grading_fields,
    has_starter,
    is_answer,
    is_optional,
)
from course_lib.notebook.dealt_copies import is_id_cell

_CODE_STUB = f"{CODE_HERE}\n{STUB}"
_NO_LINE = "\0"  # stands where a solution leaves not even an empty line


def _region(begin: str, end: str) -> re.Pattern[str]:
    return re.compile(rf"^([ \t]*)[^\n]*?{begin}[^\n]*\n(.*?){end}[^\n]*", re.MULTILINE | re.DOTALL)


SOLUTION_REGION = _region(BEGIN_SOLUTION, END_SOLUTION)
HIDDEN_REGION = _region(BEGIN_HIDDEN, END_HIDDEN)
STARTER_LINE = re.compile(rf"^([ \t]*){STARTER} ?(.*)\n", re.MULTILINE)


def make_student_copy(master: Path) -> NotebookNode:
    notebook = json.loads(Path(master).read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = student_source(cell)
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
        if grading_fields(cell):
            _lock(cell)
    copy = from_dict(notebook)
    copy.metadata["workbook"] = {
        **copy.metadata.get("workbook", {}),
        "edition": edition_of(copy).name,
    }
    return copy


def edition_of(student_copy: NotebookNode) -> Edition:
    """What a copy asks, and the cells by which it is known. Its name is a digest of both."""
    cells = student_copy.cells
    asked = {str(grade_id(cell)): not is_optional(cell) for cell in cells if is_answer(cell)}
    digests = sorted({cell_digest(cell.source) for cell in cells})
    return Edition(asked, digests, digest(json.dumps([asked, digests]).encode())[:8])


def shown_source(cell: dict[str, Any]) -> str:
    """Without what runs only in the master: hidden tests, and the id that it enters."""
    source = "".join(cell["source"])
    if is_id_cell(cell):
        return source.replace(f'"{EXAMPLE_ID}"', '""', 1)
    return HIDDEN_REGION.sub("", source).strip("\n") if BEGIN_HIDDEN in source else source


def student_source(cell: dict[str, Any]) -> str:
    source = shown_source(cell)
    if not is_answer(cell):
        return source
    is_code = cell["cell_type"] == "code"

    def stub(region: re.Match[str]) -> str:
        if starter := STARTER_LINE.findall(region[2]):
            return "\n".join(spaces + line for spaces, line in starter if line) or _NO_LINE
        if has_starter(cell):
            return ""
        after = [line for line in source[region.end() :].split("\n") if line.strip()]
        is_followed = is_code and any(line.startswith((" ", "\t")) for line in after)
        is_preceded = is_code and bool(region[1]) and _ends_in_given_code(source[: region.start()])
        remark = f"  {GIVEN_CODE_PRECEDES}" if is_preceded else ""
        remark = f"  {GIVEN_CODE_FOLLOWS}" if is_followed else remark
        return indent((_CODE_STUB if is_code else TEXT_STUB) + remark, region[1])

    blank, regions = SOLUTION_REGION.subn(stub, source)
    blank = re.sub(f"{_NO_LINE}\n|\n?{_NO_LINE}", "", blank)
    if has_starter(cell):
        return blank.strip("\n")
    return blank if regions else _CODE_STUB if is_code else TEXT_STUB


def _ends_in_given_code(above: str) -> bool:
    """Whether the function that is open at the end of this code has a statement already."""
    body = re.split(r"(?m)^\s*def .*?:[ \t]*(?:#[^\n]*)?$", above, flags=re.DOTALL)[-1]
    return bool(re.sub(r"(?s)\"\"\".*?\"\"\"|#[^\n]*", "", body).strip())


def _lock(cell: dict[str, Any]) -> None:
    fields: Any = grading_fields(cell)
    cell["metadata"]["deletable"] = False
    if not is_answer(cell):
        cell["metadata"]["editable"] = False
    fields["checksum"] = checksum_of(cell)
    fields["cell_type"] = cell["cell_type"]
