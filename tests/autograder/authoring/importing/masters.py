"""Masters written for these tests and for the benchmark, and the means to make others."""

import re

import nbformat
import numpy as np
import pandas as pd
from nbformat import v4
from PIL import Image

text, code, raw = v4.new_markdown_cell, v4.new_code_cell, v4.new_raw_cell


def marked(cell, name, points=None, *, solution=False, task=False):
    is_graded = points is not None and not task
    fields = {"grade": is_graded, "solution": solution, "locked": not solution, "task": task}
    fields |= {"grade_id": name, "schema_version": 3}
    cell.metadata["nbgrader"] = fields if points is None else fields | {"points": points}
    return cell


def answer(name, source, points=None):
    return marked(code(source), name, points, solution=True)


def solution(source):
    return f"### BEGIN SOLUTION\n{source}\n### END SOLUTION"


def graded(name, points, public, hidden=""):
    region = f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else ""
    return marked(code(public + region), name, points)


def save(path, cells):
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def rents_homework(folder):
    """Write an nbgrader homework of 11 automatic points and 4 for a TA, with its files."""
    rng = np.random.default_rng(7)
    area, district = rng.uniform(20, 120, 400).round(), rng.choice(["east", "north", "west"], 400)
    rent = (300 + 9 * area + 80 * (district == "west") + rng.normal(0, 60, 400)).round()
    flats = pd.DataFrame({"district": district, "area": area, "rent": rent})
    (folder / "data").mkdir(parents=True)
    flats.to_csv(folder / "data" / "flats.csv", index=False)
    Image.new("L", (8, 8)).save(folder / "map.png")
    large = flats[flats.area > 40]
    slope = np.polyfit(large.area, large.rent, 1)[0]
    cells = [
        text("# Rents\n\nThe flats are in three districts."),
        code(
            "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\n"
            'import statsmodels.formula.api as smf\n\nflats = pd.read_csv("data/flats.csv")'
        ),
        text("Set `large` to the flats whose area is over 40. ![A map of the districts](map.png)"),
        answer("large", solution('large = flats[flats["area"] > 40]')),
        graded("t1", 2, "assert large.shape[1] == 3", f"assert len(large) == {len(large)}"),
        text("Set `by_district` to their mean rent in each district, highest first."),
        answer(
            "by_district",
            solution('by_district = large.groupby("district").rent.mean().sort_values()[::-1]'),
        ),
        graded("t2", 2, "assert len(by_district) == 3", 'assert by_district.index[0] == "west"'),
        text("Regress their rent on area. Set `fit` to the fit, and `slope` to its slope."),
        answer(
            "line", solution('fit = smf.ols("rent ~ area", large).fit()\nslope = fit.params.area')
        ),
        graded("t3", 3, "assert fit.nobs > 9", f"assert abs(slope - {slope:.4f}) < 0.01"),
        text("Write `rmse(y, predictions)`, the root mean squared error."),
        answer(
            "rmse",
            "def rmse(y, predictions):\n    ### BEGIN SOLUTION\n"
            "    return np.sqrt(np.mean((y - predictions) ** 2))\n    ### END SOLUTION",
        ),
        graded(
            "t4",
            3,
            "assert rmse(np.array([1.0, 3.0]), np.array([3.0, 1.0])) == 2",
            "assert np.isclose(rmse(np.array([31.5, 0, 0, 0]), predictions=np.zeros(4)), 15.75)",
        ),
        text('Does rent rise (`"a"`) or fall (`"b"`) with area? Set `trend`.'),
        answer("trend", 'trend = "a"'),
        graded("t5", 1, 'assert trend in ("a", "b")', 'assert trend == "a"'),
        text("Plot rent against area."),
        answer(
            "plot",
            solution(
                'plt.scatter(flats.area, flats.rent)\nplt.gca().set(xlabel="Area", ylabel="Rent")'
            ),
            points=2,
        ),
        text("Would you use the line for a flat of 900 square meters?"),
        marked(text("No, since no flat is nearly so large."), "far", 2, solution=True),
    ]
    return save(folder / "rents.ipynb", cells)


def solutions_in(master):
    """By id, each answer as a student would have typed it."""
    cells = nbformat.read(master, as_version=4).cells
    return {
        cell.metadata.nbgrader.grade_id: re.sub(
            r".*### (BEGIN SOLUTION|END SOLUTION|STARTER:).*\n?", "", cell.source
        )
        for cell in cells
        if cell.metadata.get("nbgrader", {}).get("solution")
    }


def hand_in(blank, path, answers):
    notebook = nbformat.read(blank, as_version=4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
