"""Running a master beside its files, in a scratch folder, to learn what each question needs."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, v4

from autograder.authoring.execution import (
    MAY_RAISE,
    MAY_WARN,
    client_for,
    first_line,
    kernel_environment,
    why_it_stopped,
)
from autograder.authoring.importing import watching
from autograder.authoring.importing.master import Asked, ImportedCell, Master
from autograder.authoring.importing.watching import Findings, Watched
from autograder.material.student_copies import student_source
from course_lib.checks.records import from_json
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.notebook.cells import answer_metadata

UNDESCRIBED = "A figure."
_WATCHING = f"__import__('sys').modules[{watching.__name__!r}]"
_ADVICE = {
    "FileNotFoundError": "Put that file beside the master.",
    "ModuleNotFoundError": "Install that package, here and for your students.",
}


def try_master(master: Master, files: Mapping[str, Path]) -> tuple[dict[Asked, Findings], set[str]]:
    """Find what each tested question needs, and which of the files the master writes itself.

    Cells that warn or draw are marked so, and a visible test that fails is taken out.
    """
    tested = [asked for _, asked in master.answers if asked.tests]
    cells, report, written = _run(master, files, thoroughly=True)
    found = [from_json(Findings, it) for it in report["findings"]]
    for cell, ran in cells.items():
        _take_outputs(cell, ran, report["figures"].get(ran.source, ""), master)
    if any(it.is_comparable and it.digests and not it.is_random for it in found):
        again = _run(master, files, thoroughly=False)[1]["findings"]
        found = [
            replace(first, is_random=first.is_random or first.digests != second["digests"])
            for first, second in zip(found, again, strict=True)
        ]
    return dict(zip(tested, found, strict=True)), written


def starter_of(cell: ImportedCell) -> str:
    return student_source(v4.new_code_cell(cell.source, metadata=answer_metadata("")))


def _run(
    master: Master, files: Mapping[str, Path], *, thoroughly: bool
) -> tuple[dict[ImportedCell, NotebookNode], dict, set[str]]:
    code = [cell for cell in master.cells if cell.is_code]
    watched = {cell: _watched(cell, master) for cell in code if cell.asked and cell.asked.tests}
    firsts = {[*cell.asked.earlier, cell][0]: it for cell, it in watched.items() if cell.asked}
    notebook, ran = v4.new_notebook(), {}

    def call(text: str, cell: ImportedCell) -> None:
        metadata = {"number": cell.number}
        notebook.cells.append(v4.new_code_cell(f"{_WATCHING}.{text}", metadata=metadata))

    with TemporaryDirectory() as scratch:
        home, report = Path(scratch, "master"), Path(scratch, "report.json")
        for cell in code:
            if cell in firsts:
                call(f"try_blank({_WATCHING}.{firsts[cell]!r})", cell)
            if cell in watched:
                call(f"before({_WATCHING}.{watched[cell]!r})", cell)
            metadata = {"tags": [MAY_RAISE] if cell.is_test else cell.tags, "number": cell.number}
            ran[cell] = v4.new_code_cell(cell.source, metadata=metadata)
            notebook.cells.append(ran[cell])
            if cell in watched:
                call(f"after({_WATCHING}.{watched[cell]!r}, thoroughly={thoroughly})", cell)
        call(f"report({str(report)!r})", master.cells[-1])
        home.mkdir()
        for name, path in files.items():
            write_atomic(home / name, path.read_bytes())
            os.utime(home / name, (0, 0))
        _execute(notebook, home)
        written = {it for it in files if (home / it).exists() and (home / it).stat().st_mtime}
        return ran, json.loads(report.read_bytes()), written


def _execute(notebook: NotebookNode, folder: Path) -> None:
    client, started = client_for(notebook, watching.__name__)
    try:
        client.execute(cwd=str(folder), env=kernel_environment())
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        cell = started[-1]
        line = "" if cell.source.startswith(_WATCHING) else f" (`{first_line(cell)}`)"
        meant = f"Mend it or, if that is meant to happen, give the cell the tag {MAY_RAISE}."
        advice = _ADVICE.get(getattr(error, "ename", ""), meant)
        raise WorkbookError(
            f"cell {cell.metadata.number}{line} does not run: {why_it_stopped(error)} {advice}"
        ) from error


def _watched(cell: ImportedCell, master: Master) -> Watched:
    assert cell.asked
    starters = [starter_of(it) for it in [*cell.asked.earlier, cell]]
    above = master.cells[: master.cells.index(cell)]
    prompt = next((it.source for it in reversed(above) if not it.is_code), "")
    expected = re.findall(r"(?m)^(\w+) *= *\.\.\.", starters[-1]) or re.findall(r"`(\w+)`", prompt)
    return Watched(cell.source, starters, cell.asked.tests, expected)


def _take_outputs(cell: ImportedCell, ran: NotebookNode, labels: str, master: Master) -> None:
    has_raised = any(output.output_type == "error" for output in ran.outputs)
    if cell.is_test and has_raised:
        master.cells.remove(cell)
        master.note(f"The test in cell {cell.number} fails on your solution, and is left out.")
    elif has_raised:
        master.note(f"Cell {cell.number} raises an error, as it did in the master.")
    else:
        cell.tags = []
    if any(output.get("name") == "stderr" for output in ran.outputs):
        cell.tags = [*cell.tags, MAY_WARN]
    if any("image/png" in output.get("data", {}) for output in ran.outputs):
        cell.alt = labels or UNDESCRIBED
