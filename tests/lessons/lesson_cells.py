"""A lesson's own code and prose, for tests that must fail when the lesson changes."""

import re

from course_lib.notebook.cells import BEGIN_SOLUTION
from tests.course.catalog import code_cells, master


def run_cells(name, *snippets, seed=None):
    """The variables after the lesson's imports and the first cell that holds each snippet.

    With a seed, the lesson's generators give other numbers than those it was written around.
    """
    setup, *sources = (cell.source for cell in code_cells(name))
    variables = {}
    exec(setup.replace("use_style()", ""), variables)
    for snippet in snippets:
        source = next(source for source in sources if snippet in source)
        if seed is not None:
            source = re.sub(r"default_rng\((\d+)\)", rf"default_rng([\1, {seed + 1}])", source)
        exec(source.replace("plt.show()", "plt.close()"), variables)
    return variables


def reports_code(name, exercise):
    """The flawed function that a report hands the student."""
    variables = run_cells(name)
    source = next(cell.source for cell in code_cells(name) if f"def {exercise}(" in cell.source)
    exec(source.partition(BEGIN_SOLUTION)[0], variables)
    return variables[exercise]


def prose(name):
    """The lesson's text on one line, with plain minus signs."""
    texts = (cell.source for cell in master(name).cells if cell.cell_type == "markdown")
    return " ".join(" ".join(texts).split()).replace("−", "-")
