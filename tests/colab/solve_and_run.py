"""Fill in each standalone notebook from its master, and run it alone in an empty folder.

Usage: python solve_and_run.py MASTERS_FOLDER NOTEBOOK... They run in the kernel named `bare`.
"""

import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

NOTHING_ELSE = """
from importlib.util import find_spec
assert not any(map(find_spec, ["course_lib", "nbgrader", "seaborn", "tqdm"]))
"""
PRACTICE = "from course_lib import practice\n\ndisplay(practice(), practice(answer=1))"


def solved(path, masters):
    notebook = nbformat.read(path, as_version=4)
    master = {cell.id: cell for cell in nbformat.read(masters / path.name, as_version=4).cells}
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = re.sub(r".*### (BEGIN|END) SOLUTION\n?", "", master[cell.id].source)
    return notebook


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
    notebook = solved(path, Path(sys.argv[1]))
    notebook.cells.insert(0, nbformat.v4.new_code_cell(NOTHING_ELSE))
    notebook.cells.insert(-1, nbformat.v4.new_code_cell(PRACTICE))
    faults = list(faults_of(notebook, "bare"))
    print(f"{path.name}: {'failed' if faults else 'ran'}", *faults, sep="\n  ", flush=True)
    return bool(faults)


if __name__ == "__main__":
    paths = list(map(Path, sys.argv[2:]))
    assert paths
    with ProcessPoolExecutor(2) as pool:
        sys.exit(any(list(pool.map(report, paths))))
