"""Inside Gradescope: one submission through the usual repair, run and judge, to results.json."""

import json
import os
import shutil
import sys
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbformat import NotebookNode

from autograder.authoring.student_copies import student_copy
from autograder.gradescope.bundle import SETTINGS
from autograder.grading.collect import collect
from autograder.grading.confinement.choice import LAYERS
from autograder.grading.judging import Assignment, mark_run
from autograder.grading.run import Runner
from autograder.keymaker import make_grading_keys
from autograder.paths import master_paths
from course_lib.errors import WorkbookError
from course_lib.student.reading import read_notebook
from course_lib.student.repair import rebuild


def results(root: Path, layers: Collection[str] = LAYERS) -> dict[str, Any]:
    """A fault of the grader's own is raised, so that Gradescope shows a failure and not a 0."""
    ((name, master),) = master_paths().items()
    template = student_copy(master)
    try:
        rebuilt = rebuild(_handed_in(root / "submission", name, template), template)
    except WorkbookError as error:
        advice = f"Nothing was graded. {error} Submit your saved {name}.ipynb."
        return {"score": 0, "output": advice, "output_format": "text"}
    secret = root / "source" / SETTINGS
    assignment = Assignment(
        template, make_grading_keys(name, json.loads(secret.read_bytes())["secret"])
    )
    user = "nobody" if os.geteuid() == 0 else ""
    with Runner(
        hidden=[secret.parent, root / "results"], user=user, workers=1, layers=layers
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


def _handed_in(submission: Path, name: str, template: NotebookNode) -> NotebookNode:
    with TemporaryDirectory() as scratch:
        # As one student's folder in a class, so that the right file is picked out of any clutter.
        shutil.copytree(submission, Path(scratch) / "student", symlinks=True)
        with collect(Path(scratch), {name: template}) as collection:
            for found in collection.submissions:
                if found.held_because:
                    raise WorkbookError(found.held_because)
                return read_notebook(found.read())
    raise WorkbookError("No notebook was found.")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    text = json.dumps({**results(folder), "stdout_visibility": "hidden"}, indent=1)
    (folder / "results" / "results.json").write_text(text, encoding="utf-8")
