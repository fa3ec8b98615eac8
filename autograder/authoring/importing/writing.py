"""The text of an imported notebook's source and scheme."""

import json
from collections.abc import Sequence
from textwrap import indent
from typing import Any

import jupytext
from nbformat import NotebookNode, v4

from autograder.authoring.importing.choosing import Question
from autograder.authoring.importing.master import ImportedCell, Master
from autograder.authoring.selftests import USES_ANSWERS
from autograder.scheme import Criterion
from course_lib.notebook.answer_code import parsed
from course_lib.notebook.cell_usage import usage_of

_IMPORT = "from course_lib import check, hint"
_FORMAT = {"notebook_metadata_filter": "-all", "main_language": "python"}


def source_text(master: Master, questions: Sequence[Question]) -> str:
    marked = {it.cell: {it.choices[0].kind.MARKER: it.id} for it in questions}
    fields = [question.choices[0].fields for question in questions]
    answers = {name for it in fields for name in it.get("names", [it.get("function")])}
    cells = [_cell(cell, marked.get(cell, {}), answers) for cell in master.cells]
    first = next((at for at, cell in enumerate(cells) if cell.cell_type == "code"), len(cells))
    # The tests of an exercise take their imports from the first cell of code.
    if first < len(cells) and _takes_an_import(master.cells[first]):
        cells[first].source = f"{_IMPORT}\n{cells[first].source}"
    else:
        cells.insert(first, v4.new_code_cell(_IMPORT))
    notebook = v4.new_notebook(cells=cells, metadata={"jupytext": _FORMAT})
    return str(jupytext.writes(notebook, fmt="py:percent"))


def scheme_text(questions: Sequence[Question]) -> str:
    kinds = {it.choices[0].kind.__name__ for it in questions}
    kinds |= {Criterion.__name__ for it in questions if "rubric" in it.choices[0].fields}
    items = "".join(indent(_item(it), "    ", lambda line: line != "\n") for it in questions)
    return f"from autograder.scheme import {', '.join(sorted(kinds))}\n\nITEMS = [\n{items}]\n"


def _takes_an_import(cell: ImportedCell) -> bool:
    return not (cell.asked or cell.source.startswith("%%") or "__future__" in cell.source)


def _cell(cell: ImportedCell, marker: dict[str, str], answers: set[str]) -> NotebookNode:
    if not cell.is_code:
        return v4.new_markdown_cell(cell.source, metadata=marker)
    usage = usage_of(cell.source)
    uses_answers = not marker and bool(answers & (usage.reads | usage.binds | usage.used_later))
    tags = cell.tags + [USES_ANSWERS] * uses_answers
    shown = {name: value for name, value in {"alt": cell.alt, "tags": tags}.items() if value}
    return v4.new_code_cell(cell.source, metadata=marker | shown)


def _item(question: Question) -> str:
    assert question.cell.asked
    choice = question.choices[0]
    fields = {"id": question.id, "points": question.cell.asked.points} | choice.fields
    given = [f"{name}={_literal(value)}" for name, value in fields.items()]
    line = f"{choice.kind.__name__}({', '.join(given)}),\n"
    if len(line) <= 96 and line.count("\n") == 1:
        return line
    return (
        f"{choice.kind.__name__}(\n" + "".join(indent(f"{it},\n", "    ") for it in given) + "),\n"
    )


def _literal(value: Any) -> str:
    match value:
        case Criterion(text=text, points=points):
            return f"Criterion({_literal(text)}, {_literal(points)})"
        case list():
            return f"[{', '.join(map(_literal, value))}]"
        case float():
            return f"{value:.10g}"
        case str() if "\n" in value and parsed(value):
            # The kinds take the indent off again.
            for quotes in ('"""', "'''"):
                if quotes not in value:
                    return f"r{quotes}\n{indent(value, '    ')}\n{quotes}"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
