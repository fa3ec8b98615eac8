"""A student's copy of a bundled notebook, filled in from its master, and run in an empty folder.

Usage: python solved_copies.py NOTEBOOK... These standalone ones run in the kernel named `bare`.
"""

import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from autograder.material.student_copies import make_student_copy
from course_lib.notebook.cells import is_answer

MASTERS = Path(__file__).resolve().parents[2] / "notebooks"
NOTHING_ELSE = """
from importlib.util import find_spec
assert not any(map(find_spec, ["course_lib", "nbgrader", "seaborn", "tqdm"]))
"""
PRACTICE = "from course_lib import practice\n\ndisplay(practice(), practice(answer=1))"


def filled_in(copy, master, remark=""):
    solved = {cell.id: cell.source for cell in nbformat.read(master, as_version=4).cells}
    for cell in filter(is_answer, copy.cells):
        cell.source = re.sub(r".*### (BEGIN|END) SOLUTION\n?", "", solved[cell.id])
        cell.source += remark * (cell.cell_type == "code")
    return copy


def solved_copy(lesson, number=0):
    """Each student's code differs by a comment, so that nothing learned of one serves the next."""
    return filled_in(make_student_copy(lesson.master), lesson.master, f"\n# Student {number}")


def faults_of(notebook, kernel="python3"):
    """The notebook's file is not there to be read, as in Colab."""
    with TemporaryDirectory() as empty:
        environment = {**os.environ, "WORKBOOK_BATCH": "", "OMP_NUM_THREADS": "1"}
        client = NotebookClient(notebook, kernel_name=kernel, timeout=600, allow_errors=True)
        client.execute(cwd=empty, env=environment)
    widgets = [
        w for kind in notebook.metadata.get("widgets", {}).values() for w in kind["state"].values()
    ]
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for holder in [*code, *(widget["state"] for widget in widgets)]:
        for output in holder.get("outputs", []):
            if output["output_type"] == "error" or output.get("name") == "stderr":
                yield str(output.get("evalue", output.get("text")))[:300]
    for cell in code:
        shown = str(cell.outputs)
        is_check = cell.metadata.get("nbgrader", {}).get("grade")
        if is_check and not re.search(r"Correct|Answered", shown):
            yield f"{cell.source}: {shown[:600]}"
    if "Ready to hand in" not in str(code[-1].outputs):
        yield f"the last cell: {str(code[-1].outputs)[:1500]}"


def report(path):
    notebook = filled_in(nbformat.read(path, as_version=4), MASTERS / path.name)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(NOTHING_ELSE))
    notebook.cells.insert(-1, nbformat.v4.new_code_cell(PRACTICE))
    faults = list(faults_of(notebook, "bare"))
    print(f"{path.name}: {'failed' if faults else 'ran'}", *faults, sep="\n  ", flush=True)
    return bool(faults)


if __name__ == "__main__":
    paths = list(map(Path, sys.argv[1:]))
    assert paths
    with ProcessPoolExecutor(2) as pool:
        sys.exit(any(list(pool.map(report, paths))))
