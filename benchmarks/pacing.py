"""Estimate the minutes of each lesson's main path: python benchmarks/pacing.py [NAME ...]

The rates are assumptions, not timings of students. The main path ends at "Go further".
"""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

import pandas as pd
from nbformat import NotebookNode

from autograder.authoring.sources import FOLDED, master_from
from autograder.material.workbook import bundled_workbook
from course_lib.notebook.cells import grade_id, is_question

WORDS_A_MINUTE = 130
SECONDS = {"formula": 30, "cell": 15, "line": 4, "figure": 60, "moving": 180, "question": 60}
GO_FURTHER = "## Go further"
EXERCISE_MINUTES = re.compile(r"^### Exercise .*\((\d+) minutes?[^)]*\)$", re.MULTILINE)
_DISPLAYED = re.compile(r"\$\$.*?\$\$", re.DOTALL)


def main_path(cells: Sequence[NotebookNode]) -> list[NotebookNode]:
    """The cells above Go further, without the invitation to practice, which has its own time."""
    above = takewhile(lambda cell: not cell.source.startswith(GO_FURTHER), cells)
    return [cell for cell in above if "remove-cell" not in cell.metadata.get("tags", ())]


def stated_minutes(cells: Sequence[NotebookNode]) -> int:
    """What the opening cell promises, or 0."""
    found = re.search(r"\*\*Time:\*\* about (\d+) minutes", cells[0].source)
    return int(found[1]) if found else 0


def pacing(cells: Sequence[NotebookNode]) -> dict[str, float]:
    """Minutes on the main path, by what they are spent on."""
    seconds: Counter[str] = Counter(reading=0, code=0, figures=0, questions=0, exercises=0)
    # An exercise's stated minutes cover its answer and its check.
    for cell in (cell for cell in main_path(cells) if not grade_id(cell)):
        if cell.cell_type == "markdown":
            text, formulas = _DISPLAYED.subn("", cell.source)
            words = [word for word in re.sub(r"\$[^$]+\$", "x", text).split() if word.strip("#|-")]
            seconds["reading"] += 60 * len(words) / WORDS_A_MINUTE + formulas * SECONDS["formula"]
            seconds["exercises"] += 60 * sum(map(int, EXERCISE_MINUTES.findall(text)))
        elif is_question(cell) or re.match(r"predict\w*\(", cell.source):
            seconds["questions"] += SECONDS["question"]
        else:
            is_read = FOLDED not in cell.metadata.get("tags", ()) and "import " not in cell.source
            lines = sum(bool(line.strip()) for line in cell.source.splitlines()) if is_read else 0
            seconds["code"] += SECONDS["cell"] + lines * SECONDS["line"]
            seconds["figures"] += SECONDS["figure"] * ("mystnb" in cell.metadata)
            seconds["figures"] += SECONDS["moving"] * ("@moving_figure(" in cell.source)
    return {part: time / 60 for part, time in seconds.items()}


if __name__ == "__main__":
    rows = {}
    for lesson in bundled_workbook().choose(sys.argv[1:]):
        cells = master_from(lesson).cells
        parts = pacing(cells)
        rows[lesson.name] = {**parts, "total": sum(parts.values()), "stated": stated_minutes(cells)}
    print(pd.DataFrame(rows).T.round().astype(int).to_string())
