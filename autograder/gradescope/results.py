"""Inside Gradescope: one submission through the usual repair, run and judge, to results.json."""

import json
import os
import shutil
import sys
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from nbformat import NotebookNode

from autograder.collect.attempts import collect
from autograder.gradescope.layout import ASSIGNMENT
from autograder.material.assignment import Assignment, exercise_keys, mark_run
from autograder.sandbox.runner import LINUX_LAYERS, Runner
from course_lib.errors import WorkbookError
from course_lib.locations import RELEASE_KEYS
from course_lib.notebook.reading import read_notebook
from course_lib.notebook.repair import rebuild


def results(root: Path, layers: Collection[str] = LINUX_LAYERS) -> dict[str, Any]:
    """A fault of the grader's own is raised, so that Gradescope shows a failure and not a 0."""
    folder = root / "source" / ASSIGNMENT
    (blank,) = folder.glob("*.ipynb")
    name, student_copy = blank.stem, nbformat.read(blank, as_version=4)
    try:
        rebuilt = rebuild(_handed_in(root / "submission", name, student_copy), student_copy)
    except WorkbookError as error:
        advice = f"Nothing was graded. {error} Submit your saved {name}.ipynb."
        return {"score": 0, "output": advice, "output_format": "text"}
    assignment = Assignment(
        student_copy, exercise_keys(folder), exercise_keys(root / "source" / RELEASE_KEYS / name)
    )
    user = "nobody" if os.geteuid() == 0 else ""
    with Runner(
        hidden=[folder, root / "results"],
        bait=folder.iterdir(),
        user=user,
        workers=1,
        layers=layers,
    ) as runner:
        ((_, run),) = runner.run_all([(name, rebuilt.notebook, assignment.probes)])
        print(runner.confinement)
    notes, tests = [*rebuilt.notes, *run.notes], []
    for part, mark in zip(assignment.parts, mark_run(assignment, run), strict=True):
        if part.written:
            notes.append(f"{part.title}: {mark.message or 'A TA marks this.'}")
            continue
        tests.append(
            {
                "name": f"{part.title} [{part.id}]",
                "score": mark.score,
                "max_score": mark.points,
                "status": "passed" if mark.status == "correct" else "failed",
                "output": mark.message + " If you think it is right, ask a TA." * mark.review,
                "output_format": "text",
            }
        )
    return {"tests": tests, "output": "\n".join(notes), "output_format": "text"}


def _handed_in(submission: Path, name: str, student_copy: NotebookNode) -> NotebookNode:
    with TemporaryDirectory() as scratch:
        # As one student's folder in a class, so that the right file is picked out of any clutter.
        shutil.copytree(submission, Path(scratch) / "student", symlinks=True)
        with collect(Path(scratch), {name: student_copy}) as collection:
            for found in collection.submissions:
                if found.held_because:
                    raise WorkbookError(found.held_because)
                return read_notebook(found.read())
    raise WorkbookError("No notebook was found.")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    text = json.dumps({**results(folder), "stdout_visibility": "hidden"}, indent=1)
    (folder / "results" / "results.json").write_text(text, encoding="utf-8")
