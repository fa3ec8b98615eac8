"""A homework of cells, from its source to its marks."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import chdir

import pytest

from autograder.authoring.selftests import faults_of
from autograder.gradescope.bundle import write_bundle
from autograder.material.assignment import assignment_of, mark_run, opening_of
from autograder.material.public_files import public_folder
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import open_workbook
from autograder.sandbox.runner import Runner
from course_lib.checks.verdicts import Review
from course_lib.notebook.cells import grade_id
from course_lib.notebook.repair import rebuild
from course_lib.student.precheck import precheck
from tests.autograder.classroom import workbook
from tests.autograder.kinds.rents import rents_csv

SOLUTIONS = {
    "large": 'wanted = rents["area"] > 40\nlarge = rents[wanted]',
    "per_area": "def per_area(rent, area):\n    return rent * area**-1.0",
    "cost": 'large = large.assign(cost=per_area(large["rent"], large["area"]))',
    "slope": 'slope = np.polyfit(large["area"], large["cost"], 1)[0]',
    "dearest": 'dearest = large["cost"].max()',
    "level": "level = 19 / 20",
    "scatter": 'plt.plot(large["area"], large["cost"], "o")',
}
SOURCE = """# %% [markdown]
# # Rents: a homework with a title that is long enough

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from course_lib import check, when_answered

rents = pd.read_csv("data/rents.csv")
""" + "".join(
    f'\n# %% [markdown]\n# Set `{name}`.\n\n# %% exercise="{name}" alt="A figure."\n'
    f"### BEGIN SOLUTION\n{code}\n### END SOLUTION\n"
    for name, code in SOLUTIONS.items()
)
SOURCE = SOURCE.replace(
    "### BEGIN SOLUTION\ndef per_area(rent, area):",
    "def per_area(rent, area):\n    ### BEGIN SOLUTION",
)
# A lesson cell that supplies an answer must not earn a blank its points.
SOURCE += "\n# %%\nwith when_answered():\n    level = 0.95\n"
SCHEME = """
from autograder.scheme import Exercise, Mistake, Right, Value, Variables

SMALL = Mistake("small", "large = rents[rents.area <= 40]", "These are the small ones.", share=0.5)
ITEMS = [
    Variables(id="large", points=2, mistakes=[SMALL]),
    Exercise(
        id="per_area",
        points=1,
        calls=lambda rng: [tuple(rng.uniform(1, 9, 2) * sign) for sign in (1, [-1, 1], [9, -1])],
        right=[Right(lambda rent, area: rent / area, "Yes.")],
    ),
    Variables(id="cost", points=3, names=["large"]),
    Variables(id="slope", points=4),
    Value(id="dearest", points=5),
    Variables(id="level", points=1),
    Variables(id="scatter", points=2, plot=True),
]
"""
FULL = {"large": 2, "per_area": 1, "cost": 3, "slope": 4, "dearest": 5, "level": 1, "scatter": 2}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("variables") / "own"
    workbook("new", folder)
    files = {"notebooks/src/hw.py": SOURCE, "schemes/hw.py": SCHEME, "data/rents.csv": rents_csv()}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    with chdir(folder):
        said = workbook("build", "hw")
    return open_workbook(folder).lessons["hw"], said


@pytest.fixture(scope="module")
def marks(built):
    """Grades a copy that has the solutions, but for the answers given."""
    lesson = built[0]
    copy = make_student_copy(lesson.master)
    assignment = assignment_of(lesson, copy, "secret")
    with (
        public_folder([lesson]) as material,
        Runner(confined=False, workers=1, material=material, openings=[opening_of(copy)]) as runner,
    ):

        def graded(**answers):
            notebook = make_student_copy(lesson.master)
            for cell in notebook.cells:
                cell.source = (SOLUTIONS | answers).get(grade_id(cell)) or cell.source
            job = None, rebuild(notebook, copy).notebook, assignment.probes
            ((_, run),) = runner.run_all([job])
            return {mark.exercise: mark for mark in mark_run(assignment, run)}

        yield graded


def scores(marks):
    return {name: mark.score for name, mark in marks.items()}


def test_the_build_says_which_answers_no_alteration_moves(built):
    assert built[1] == (
        "hw: built\n"
        "  level: no alteration of the data moves `level`, so a typed-in answer passes.\n"
    )


def test_the_solutions_earn_all_and_a_blank_copy_nothing(marks):
    assert scores(marks()) == FULL
    blank = marks(**dict.fromkeys(SOLUTIONS))
    assert {(it.score, it.status, it.review) for it in blank.values()} == {
        (0, "not started", False)
    }


@pytest.mark.parametrize(
    "slip, code, score",
    [
        ("large", "large = rents[rents.area <= 40]", 1),
        ("large", "rents.drop(rents.index[:9], inplace=True)\nlarge = rents", 0),
        ("large", None, 0),
        ("per_area", "def per_area(rent, area):\n    return area / rent", 0),
        ("per_area", None, 0),
        ("cost", "large['cost'] = large['Rent']", 0),
    ],
)
def test_one_slip_costs_once(marks, slip, code, score):
    found = marks(**{slip: code})
    assert scores(found) == FULL | {slip: score}
    slipped = "per_area" if slip == "per_area" else "large"
    assert f"Your code here is right. It builds on `{slipped}`, which" in found["slope"].message
    assert not found["slope"].review


def test_a_cell_that_fails_above_a_right_answer_costs_later_answers_nothing(marks):
    assert scores(marks(large=f"print(Rents)\n{SOLUTIONS['large']}")) == FULL


def test_a_right_table_in_another_order_costs_later_answers_nothing(marks):
    first = "slope = np.polyfit(rents.area[rents.area > 40], large.cost, 1)[0]"
    found = marks(large="large = rents[rents.area > 40].sort_values('rent')", slope=first)
    assert scores(found) == FULL and "such as the order of its rows" in found["slope"].message


def test_a_second_slip_costs_too(marks):
    slope = SOLUTIONS["slope"].replace("[0]", "[1]")
    found = marks(large="large = rents", slope=slope, dearest=None)
    assert scores(found) == FULL | {"large": 0, "slope": 0, "dearest": 0}


def test_a_typed_in_number_earns_nothing(marks, built):
    key = json.loads((built[0].keys / "slope.json").read_bytes())
    found = marks(
        slope=f"slope = {key['outcomes'][0]['variants'][0][0]['values']['slope']['value']}"
    )
    assert scores(found) == FULL | {"slope": 0}
    assert "did not change" in found["slope"].message and not found["slope"].review


def test_code_that_leans_on_these_very_data_goes_to_review(marks):
    found = marks(large="large = rents[(rents.area > 40) & (len(rents) == 120)]")
    assert (found["large"].score, found["large"].review_reason) == (
        0,
        Review.ONLY_ON_ORIGINAL.value,
    )


def test_no_answer_can_be_taken_from_the_masters_cells(marks):
    """Code that looks for the master's variable finds it only after its own mark is settled."""
    spy = (
        "import gc\n"
        "seen = [it for it in gc.get_objects() if type(it) is dict and 'wan' + 'ted' in it]\n"
        "print(seen)\nlarge = rents[seen[0]['wan' + 'ted']]"
    )
    found = marks(large=spy)
    assert scores(found) == FULL | {"large": 0}
    assert not any("> 40" in mark.message for mark in found.values())


SESSION = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell

shell, said = InteractiveShell.instance(), []
for cell, source in json.loads(sys.argv[1]):
    card = shell.run_cell(source, store_history=True, cell_id=cell).result
    said += [[card.status, card.message]] if source.startswith("check(") else []
print(json.dumps(said))
"""


def test_the_cards_of_a_session_say_what_to_mend_first(built, tmp_path):
    home = shutil.copytree(built[0].home, tmp_path / "own")
    opening = "import numpy as np, pandas as pd\nrents = pd.read_csv('data/rents.csv')"
    check_large, check_slope = ("a", 'check("large", large)'), ("b", 'check("slope", slope)')
    cost = "cost", "large = large.assign(cost=large.rent / large.area)"
    slope = "slope", SOLUTIONS["slope"]
    runs = [("c", opening), ("d", "from course_lib import check")]
    runs += [("large", "raise NotImplementedError()"), check_large]
    runs += [("large", "large = rents[rents.area > 30]"), check_large, cost, slope, check_slope]
    runs += [("large", SOLUTIONS["large"]), check_large, cost, ("e", 'check("cost", large)')]
    runs += [check_slope, slope, check_slope]
    live = {name: it for name, it in os.environ.items() if name != "WORKBOOK_BATCH"}
    command = [sys.executable, "-c", SESSION, json.dumps(runs)]
    done = subprocess.run(command, cwd=home, env=live, capture_output=True, text=True, check=True)
    blank, rows, carried, _, _, outdated, right = json.loads(done.stdout.splitlines()[-1])
    assert blank == [
        "not started",
        "Set `large` in the cell above, then run that cell and this one.",
    ]
    assert "should not be here, such as one where `area` is `3" in rows[1]
    assert "This builds on your answer for `large`, whose check has not passed." in carried[1]
    assert "code that you have since changed" in outdated[1] and "builds on" not in outdated[1]
    assert right[0] == "correct"


def test_precheck_says_which_earlier_answer_to_mend(built, tmp_path):
    lesson, copy = built[0], make_student_copy(built[0].master)
    notebook = make_student_copy(lesson.master)
    for cell in notebook.cells:
        cell.source = (SOLUTIONS | {"large": "large = rents"}).get(grade_id(cell), cell.source)
    (tmp_path / "hw.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    with lesson.at_home():
        said = {key.id: it for key, it in precheck(tmp_path / "hw.ipynb", {"hw": copy}).verdicts}
    assert "builds on your answer for `large`" in said["dearest"].message
    assert "builds on" not in said["large"].message and said["level"].status == "correct"


def test_its_own_tests_object_only_to_the_cell_that_supplies_an_answer(built):
    (fault,) = faults_of(built[0], secrets=1)
    assert fault.startswith("A cell overwrites `level`")


def test_no_solution_reaches_a_release_but_gradescope_has_them(built, tmp_path):
    lesson = built[0]
    with chdir(lesson.home):
        workbook("release", tmp_path / "out", "hw")
    texts = [
        it.read_text("utf-8")
        for it in (tmp_path / "out").rglob("*")
        if it.suffix in (".json", ".jsonl", ".ipynb")
    ]
    assert texts and not any(
        it in text for text in texts for it in ("> 40", ">40", "<= 40", "polyfit")
    )
    with zipfile.ZipFile(write_bundle(lesson, tmp_path / "bundle.zip")) as bundle:
        assert [
            name.rpartition("/")[0]
            for name in bundle.namelist()
            if b"large = rents[wanted]" in bundle.read(name)
        ] == ["autograder/gradescope/assignment"]


@pytest.mark.parametrize(
    "slip",
    [
        "large = rents[rents.area > 70]",
        "large = rents[",
        "rents = pd.read_csv('C:/me/rents.csv')\nlarge = rents[rents.area > 40]",
    ],
)
def test_a_slip_costs_once_through_a_variable_of_the_students_own(marks, slip):
    found = marks(
        large=slip,
        cost="large, costs = large.assign(cost=large.rent / large.area), large.rent / large.area",
        dearest="dearest = costs.max()",
    )
    assert scores(found) == FULL | {"large": 0}


def test_a_file_that_the_grader_lacks_is_named_and_not_taken_for_a_wrong_step(marks):
    code = "def per_area(rent, area):\n    pd.read_csv('C:/me/a.csv')\n    return rent / area"
    message = marks(per_area=code)["per_area"].message
    assert message.startswith("Your code uses the file `C:/me/a.csv`, a personal path")
