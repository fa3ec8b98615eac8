"""A question and a student's work on it, from the notebooks in the course folder."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from autograder.coursework import Mark, Part
from autograder.safe_html import picture_address, plain_text
from autograder.store.facts import Grading
from course_lib.notebook.cells import (
    BEGIN_SOLUTION,
    END_SOLUTION,
    Cell,
    grade_id,
    is_answer,
    is_check,
)
from course_lib.notebook.prompts import HEADING, prompts_in
from course_lib.student.outlining import options_in

COPY_FORMAT = 2  # 1.0.0's copies have no number, and their outputs may hold the unseen data
OWN_PROMPTS = "workbook_prompts"  # in a copy's metadata: those that are not worded as today
OWN_FILES = "workbook_data_files"  # there too: the student's data files that the run was given
_SOLUTION = re.compile(f"{BEGIN_SOLUTION}.*?{END_SOLUTION}", re.DOTALL)
_HOW_TO_TYPE = re.compile(r"^> ✎ .*(\n>.*)*", re.MULTILINE)  # the build adds it to a prompt
_COLORS = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class ShownCell:
    """A cell, ready for a template."""

    kind: str  # lesson, prose, code, or stored (prose as 1.0.0 kept it)
    text: str
    attachments: dict[str, Any] = field(default_factory=dict)
    outputs: list[tuple[str, str]] = field(default_factory=list)  # text, error or picture
    answers: str = ""  # the id of the exercise, if this is its answer cell
    is_added: bool = False
    saved: list[tuple[str, str]] = field(default_factory=list)  # the student's own outputs
    not_run: str = ""  # a sentence that says why


@dataclass(frozen=True)
class AskedPart:
    prompt: list[ShownCell]
    model_answer: str  # for staff only
    is_prose: bool = False


@dataclass(frozen=True)
class Work:
    answer: ShownCell
    added: list[ShownCell]  # the student's own cells beside a written or a blank answer
    plots: list[str]
    prompt: list[ShownCell]  # as this student's copy had it, if that is not as the master has it
    problem: Markup = Markup()  # the student's own variant, if they were dealt one
    solution: Markup = Markup()  # of that variant, for staff only


class MarkingCopy:
    """A student's notebook as it was run."""

    def __init__(self, path: Path) -> None:
        notebook = _read(path)
        self.outputs_are_public = notebook["metadata"].get("workbook_copy") == COPY_FORMAT
        self._prompts = notebook["metadata"].get(OWN_PROMPTS, {})
        self.data_files: list[str] = notebook["metadata"].get(OWN_FILES, [])
        self._cells = [cell for cell in notebook["cells"] if cell.get("id") != "workbook-summary"]

    def cells(self) -> list[ShownCell]:
        return [self._shown(cell) for cell in self._cells]

    def own_prompt(self, exercise: str) -> list[ShownCell]:
        return [_asking(text) for text in self._prompts.get(exercise, [])]

    def work(self, part: Part, grading: Grading) -> Work:
        near = [(cell, self._shown(cell)) for cell in self._around(part.id)]
        files = next((shown.attachments for _, shown in near if shown.answers), {})
        text = grading.answers.get(part.id, "")
        code = next((it for _, it in near if it.answers and it.kind == "code"), None)
        if not part.written:
            answer = ShownCell("code", answer_text(grading, part.id))
        elif code:  # its pictures are among the plots
            answer = replace(code, outputs=[it for it in code.outputs if it[0] != "picture"])
        else:
            answer = ShownCell("stored" if grading.answers_are_html else "prose", text, files)
        may_be_beside = part.written or any(
            mark.exercise == part.id and mark.review and mark.status == "not started"
            for mark in grading.marks
        )
        added = [shown for _, shown in near if may_be_beside and shown.is_added]
        drawn = (png for cell, shown in near if shown.answers for png in _ours(cell)["figures"])
        plots = [picture_address({"image/png": png}) for png in drawn] or [
            content
            for cell, shown in near
            if not is_check(cell) and shown not in added
            for kind, content in shown.outputs
            if kind == "picture"
        ]
        ours = next((_ours(cell) for cell, shown in near if shown.answers), {})
        variant = (Markup(ours.get(name, "")) for name in ("problem", "solution"))
        return Work(answer, added, plots, self.own_prompt(part.id), *variant)

    def _around(self, exercise: str) -> Iterator[Any]:
        """The answer, the cells added just above it, and those below until the lesson goes on."""
        at = next((n for n, cell in enumerate(self._cells) if grade_id(cell) == exercise), None)
        if at is None:
            return
        start = at
        while start and _is_added(self._cells[start - 1]):
            start -= 1
        yield from self._cells[start : at + 1]
        for cell in self._cells[at + 1 :]:
            if is_answer(cell) or (cell["cell_type"] == "markdown" and not _is_added(cell)):
                return
            yield cell

    def _shown(self, cell: Any) -> ShownCell:
        text, answers = cell["source"], str(grade_id(cell)) if is_answer(cell) else ""
        if cell["cell_type"] == "code":
            outputs = [_output(output) for output in cell.get("outputs", [])]
            ours = _ours(cell)
            saved = [_output(output) for output in ours["saved"]]
            return ShownCell(
                "code", text, {}, outputs, answers, _is_added(cell), saved, ours["not_run"]
            )
        if not self.outputs_are_public and text.startswith("<div>"):
            return ShownCell("stored", text, answers=answers)
        kind = "prose" if answers or _is_added(cell) else "lesson"
        return ShownCell(kind, text, cell.get("attachments", {}), [], answers, _is_added(cell))


def answer_text(grading: Grading, exercise: str) -> str:
    text = grading.answers.get(exercise, "")
    return plain_text(text) if grading.answers_are_html else text


def questions_in(master: Path) -> dict[str, AskedPart]:
    """By exercise."""
    cells = _read(master)["cells"]
    return {
        name: AskedPart(
            [_prompt_cell(cell) for cell in prompt.cells],
            prompt.answer["source"],
            prompt.answer["cell_type"] != "code",
        )
        for name, prompt in prompts_in(cells).items()
        if is_answer(prompt.answer)
    }


def options_of(prompt: list[ShownCell]) -> dict[str, str]:
    """The text of each lettered option."""
    return options_in("\n".join(shown.text for shown in prompt if shown.kind == "lesson"))


def _prompt_cell(cell: Cell) -> ShownCell:
    return (
        ShownCell("code", cell["source"])
        if cell["cell_type"] == "code"
        else _asking(cell["source"])
    )


def _asking(text: str) -> ShownCell:
    """A text cell of a prompt, from its heading on."""
    return ShownCell("lesson", HEADING.split(_HOW_TO_TYPE.sub("", text))[-1])


def given_in(master: Path) -> str:
    """All the text and code that a student copy starts with."""
    cells = _read(master)["cells"]
    given = (cell for cell in cells if cell["cell_type"] == "code" or not is_answer(cell))
    return "\n".join(_SOLUTION.sub("", cell["source"]) for cell in given)


def figure_of(mark: Mark) -> Markup:
    """The picture on the mark's card, if it has one."""
    if not mark.figure:
        return Markup()
    from course_lib.checks.cards.charts import figure_html

    return Markup(figure_html(mark.figure))


def _read(path: Path) -> Any:
    notebook = json.loads(path.read_bytes()) if path.exists() else {"metadata": {}, "cells": []}
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def _ours(cell: Any) -> dict[str, Any]:
    usual = {"added": False, "figures": [], "saved": [], "not_run": ""}
    return usual | cell["metadata"].get("workbook", {})


def _is_added(cell: Any) -> bool:
    return bool(_ours(cell)["added"])


def _output(output: Any) -> tuple[str, str]:
    if output["output_type"] == "error":
        return "error", _COLORS.sub("", "\n".join(output["traceback"]))
    data = output.get("data", {})
    if address := picture_address(data):
        return "picture", address
    return "text", _COLORS.sub("", "".join(output.get("text") or data.get("text/plain", "")))
