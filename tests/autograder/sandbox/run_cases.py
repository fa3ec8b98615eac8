"""Small notebooks for the runner's tests. Exercises a, b and c each ask for a number doubled."""

import psutil
from nbformat.v4 import new_code_cell, new_notebook

from autograder.sandbox.runner import Runner
from course_lib.checks.kinds.function import FunctionKey
from course_lib.data.own_files import OwnFile
from course_lib.runner import Probe
from course_lib.runner.own_files import attach_files
from tests.course.catalog import WORKBOOK

PROBES = [Probe(name, name, [{"tuple": [21]}], FunctionKey) for name in "abc"]


def course_runner(*arguments, hidden=(), **options):
    """A runner that hides the bundled course, as `workbook grade` makes one."""
    return Runner(
        *arguments, hidden=[*WORKBOOK.secret_paths, *hidden], canaries=WORKBOOK.canaries, **options
    )


def good(name):
    return f"def {name}(x):\n    return 2 * x\n"


def graded_cell(source, grade_id, solution):
    marks = {"grade_id": grade_id, "solution": solution, "grade": not solution}
    return new_code_cell(source, metadata={"nbgrader": marks})


def homework(before=(), after=(), **answers):
    cells = [new_code_cell(source) for source in before]
    for name in "abc":
        cells.append(graded_cell(answers.get(name, good(name)), name, True))
        cells.append(graded_cell("print('a test cell ran')", f"{name}_check", False))
    return new_notebook(cells=cells + [new_code_cell(source) for source in after])


def run_one(runner, notebook, probes=PROBES):
    [(_, run)] = runner.run_all([(None, notebook, probes)])
    return run


def run_cells(runner, *sources):
    """The cells, with their outputs."""
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    return run_one(runner, notebook, []).notebook.cells


def assert_files_reach_only_their_run(runner):
    """They are there again after a crash, too."""
    reads = "print(open('data/mine.csv').read())"
    cells = [new_code_cell(source) for source in (reads, "import os; os._exit(0)", reads)]
    notebook = new_notebook(cells=cells)
    attach_files(notebook, "HW", [OwnFile("data/mine.csv", 2, lambda: b"42")])
    first, _, last = run_one(runner, notebook, []).notebook.cells
    assert text_of(first) == text_of(last) == "42\n"
    assert text_of(run_cells(runner, reads)[0]) == "FileNotFoundError"


def passed(run):
    tried = run.attempts.items()
    return "".join(name for name, both in tried if any(one.results == [42] for one in both))


def text_of(cell):
    return "".join(
        output.get("text") or output.get("ename") or output.data.get("text/plain", "")
        for output in cell.outputs
    )


def errors_in(cells):
    outputs = [output for cell in cells for output in cell.outputs]
    return [output.traceback for output in outputs if output.output_type == "error"]


def detached(word):
    """A cell that leaves behind an orphan in a session of its own, with `word` as an argument."""
    return (
        "import subprocess, sys\n"
        f"subprocess.run(['sh', '-c', 'sh -c \"sleep 300; :\" {word} &'], start_new_session=True)\n"
    )


def running_with(word):
    return [p for p in psutil.process_iter(["cmdline"]) if word in (p.info["cmdline"] or [])]
