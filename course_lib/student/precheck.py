"""A student's clean run before handing in: the grader's repair and run, on the practice data."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from course_lib.checks.judge import Verdict, best_attempt, judge
from course_lib.checks.keys import Key, practice_keys
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import grade_id, is_answer
from course_lib.notebook.reading import read_notebook
from course_lib.notebook.recognition import recognize
from course_lib.notebook.repair import rebuild
from course_lib.runner import Run, run_notebook
from course_lib.runner.causes import likely_cause
from course_lib.runner.probes import probes_for

# Such a path works in this run, on the student's own computer, so it has to be found by its look.
_PERSONAL_PATH = re.compile(r"""^[^#\n]*?["']((?:~|[A-Za-z]:|/[\w .-]+)[/\\][^"'\n]+)["']""", re.M)


@dataclass(frozen=True)
class Precheck:
    notebook: str
    verdicts: list[tuple[Key, Verdict]]
    written: dict[str, bool]  # whether each written answer is filled in
    problems: list[str]

    @property
    def is_ready(self) -> bool:
        all_right = all(verdict.status == "correct" for _, verdict in self.verdicts)
        return all_right and all(self.written.values()) and not self.problems

    def __str__(self) -> str:
        lines = [f"{self.notebook}, run from a clean start on the practice data:", ""]
        for key, verdict in self.verdicts:
            lines.append(f"  {key.id}: {verdict.status}, {verdict.score:g} of {key.points:g}")
            lines += [_wrapped(verdict.message, "      ")] if verdict.status == "not yet" else []
        for name, filled in self.written.items():
            lines.append(f"  {name}: {'written, for a TA to mark' if filled else 'not started'}")
        score = sum(verdict.score for _, verdict in self.verdicts)
        lines += [
            "",
            f"Automatic points: {score:g} of {sum(k.points for k, _ in self.verdicts):g}.",
        ]
        if self.problems:
            lines += ["", "Look at these before you hand in:"]
            lines += [_wrapped(problem, "  - ") for problem in self.problems]
        return "\n".join(lines + ["Ready to hand in."] * self.is_ready)


def precheck(path: Path, student_copies: Mapping[str, NotebookNode]) -> Precheck:
    submitted = read_notebook(path.read_bytes())
    name = recognize(submitted, student_copies)
    if name is None:
        raise WorkbookError(f"{path} is not one of the course's notebooks.")
    rebuilt = rebuild(submitted, student_copies[name])
    keys = [key for key in practice_keys(name) if isinstance(key, Key)]
    run = run_notebook(rebuilt.notebook, probes_for(keys))
    verdicts, problems = [], [f"The grader will repair this. {note}" for note in rebuilt.notes]
    for key in keys:
        in_place = judge(key, run.attempts[key.id][0])
        best, _ = best_attempt(key, run.attempts[key.id])
        verdicts.append((key, best))
        if best.score > in_place.score:
            problems.append(
                f"`{key.function}` works only after the cells below its check have run. "
                "Move what it needs above the check."
            )
    stubs = {grade_id(cell): cell.source for cell in student_copies[name].cells if is_answer(cell)}
    written = {
        str(grade_id(cell)): cell.source != stubs[grade_id(cell)]
        for cell in rebuilt.notebook.cells
        if is_answer(cell) and cell.cell_type == "markdown"
    }
    return Precheck(name, verdicts, written, [*problems, *run.notes, *_cell_problems(run)])


def _cell_problems(run: Run) -> Iterator[str]:
    cells = [cell for cell in run.notebook.cells if cell.cell_type == "code"]
    for index, cell in enumerate(cells):
        where = f"The cell that starts `{cell.source.strip().partition(chr(10))[0][:50]}`"
        for path in _PERSONAL_PATH.findall(cell.source):
            yield f"{where} names `{path}`. The grader does not have your files."
        for error in (output for output in cell.outputs if output.output_type == "error"):
            summary = f"{error.ename}: {error.evalue}"
            if unknown := re.match(r"NameError: name '(\w+)'", summary):
                yield f"{where} uses `{unknown[1]}`, {_whereabouts(unknown[1], cells[index + 1 :])}"
            elif error.ename != "Stopped" and not likely_cause(summary):  # those have their notes
                yield f"{where} fails with `{summary[:200]}`."


def _whereabouts(name: str, later: list[NotebookNode]) -> str:
    defines = re.compile(rf"\b(def|class|as|import|for) {name}\b|\b{name}\b[\w, ]*=(?!=)")
    if any(defines.search(cell.source) for cell in later):
        return "which is defined further down. It works only when run out of order."
    return "which no cell above it defines. Was that cell changed or deleted?"


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(text, 88, initial_indent=indent, subsequent_indent=" " * len(indent))
