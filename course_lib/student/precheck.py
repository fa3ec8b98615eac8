"""A student's clean run before handing in: the grader's repair and run, on the practice data."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode

from course_lib.checks.earlier_answers import mend_first
from course_lib.checks.key_files import practice_keys, scored
from course_lib.checks.keys import Key
from course_lib.checks.libraries.noticing import of_concern_here
from course_lib.checks.revisions import history_of
from course_lib.checks.verdicts import Verdict
from course_lib.data.own_files import files_to_send
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import grade_id, is_answer, is_marked_by_hand, is_optional
from course_lib.notebook.reading import read_notebook
from course_lib.notebook.recognition import recognize
from course_lib.notebook.repair import rebuild
from course_lib.runner import Run
from course_lib.runner.causes import likely_cause
from course_lib.runner.cell_answers import answers_behind
from course_lib.runner.library_causes import changes_affecting
from course_lib.runner.own_files import attach_files
from course_lib.runner.probes import probes_for, public_verdict
from course_lib.runner.stages import run_notebook
from course_lib.student.as_asked import as_asked, differences
from course_lib.student.readiness import Readiness
from course_lib.student.written_text import written_answers

# Such a path works in this run, on the student's own computer, so it has to be found by its look.
_PERSONAL_PATH = re.compile(r"""^[^#\n]*?["']((?:~|[A-Za-z]:|/[\w .-]+)[/\\][^"'\n]+)["']""", re.M)


def precheck(path: Path, student_copies: Mapping[str, NotebookNode]) -> Readiness:
    submitted = read_notebook(path.read_bytes())
    name = recognize(submitted, student_copies)
    if name is None:
        raise WorkbookError(f"{path} is not one of the course's notebooks.")
    found = differences(submitted, student_copies[name], history_of(name))
    rebuilt = rebuild(submitted, as_asked(student_copies[name], found))
    keys = found.keys_from(scored(practice_keys(name)))
    files = files_to_send(name, path.parent, submitted.cells)
    attach_files(rebuilt.notebook, name, files.kept)
    probes = probes_for(keys)
    run = run_notebook(rebuilt.notebook, probes)
    # A repair of the lesson's own cells is always right. One of an answer is the grader's guess.
    answers = [cell for cell in student_copies[name].cells if is_answer(cell)]
    labels = tuple(f"{grade_id(cell)}:" for cell in answers if not is_optional(cell))
    remarks = [note for note in rebuilt.notes if not note.startswith(labels)]
    problems = [f"The grader will repair this. {n}" for n in rebuilt.notes if n not in remarks]
    verdicts, changes, failing = [], {}, list[Key]()
    for key, probe in zip(keys, probes, strict=True):
        in_place = key.judge(run.attempts[key.id][0])
        best, tried = public_verdict(key, run)
        if key.MAY_BUILD_ON_EARLIER and best.status in ("not yet", "not started"):
            best = _with_earlier_slip(best, failing, answers_behind(run.notebook.cells, probe))
            failing.append(key)
        verdicts.append((key, best))
        changes[key.id] = of_concern_here(changes_affecting(key.function, tried, run.notebook))
        if best.score > in_place.score and not key.optional:
            problems.append(
                f"`{key.function}` works only after the cells below its check have run. "
                "Move what it needs above the check."
            )
    texts = written_answers(rebuilt.notebook.cells)
    prose = [cell for cell in answers if is_marked_by_hand(cell) and not is_optional(cell)]
    written = {str(grade_id(cell)): texts.get(str(grade_id(cell)), "") for cell in prose}
    problems += [*files.notes, *run.notes, *_cell_problems(run)]
    paths = [file.path for file in files.kept]
    tasks = [str(grade_id(cell)) for cell in prose if cell.cell_type == "code"]
    return Readiness(name, verdicts, written, problems, remarks, changes, paths, tasks)


def _with_earlier_slip(verdict: Verdict, failing: list[Key], behind: set[str]) -> Verdict:
    slips = [key.function for key in failing if key.id in behind]
    return (
        replace(verdict, message=f"{verdict.message} {mend_first(slips[0])}") if slips else verdict
    )


def _cell_problems(run: Run) -> Iterator[str]:
    cells = [cell for cell in run.notebook.cells if cell.cell_type == "code"]
    for index, cell in enumerate(cells):
        where = f"The cell that starts `{cell.source.strip().partition(chr(10))[0][:50]}`"
        for path in _PERSONAL_PATH.findall(cell.source):
            yield (
                f"{where} names `{path}`. The grader does not have your folders: put a data file "
                "beside the notebook, and give only its name."
            )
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
