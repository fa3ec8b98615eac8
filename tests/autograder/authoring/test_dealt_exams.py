"""An exam of problems and a case, from the roster to the marks, through its second week."""

import csv
import json
import re
import shutil
import sys
import zipfile
from collections import Counter
from contextlib import chdir
from pathlib import Path

import nbformat
import pytest

from autograder.cli.main import main
from autograder.material.deals import read_deals
from autograder.sandbox import runner
from autograder.sandbox.runner import Runner
from autograder.store.facts import Grading
from autograder.store.folder import CourseFolder
from course_lib import confirm_id, draw_case, draw_problem
from course_lib.locations import FOLDER_VARIABLE, RELEASE_KEYS, STUDENT_COPIES
from tests.autograder.authoring.own_workbook import edit
from tests.autograder.classroom import read_rows, workbook
from tests.autograder.gradescope.test_gradescope import graded as on_gradescope
from tests.autograder.gradescope.test_gradescope import set_up
from tests.autograder.marking.markers import Marker
from tests.course.catalog import ROOT

PAGE = (ROOT / "docs" / "reference" / "exercises.md").read_text(encoding="utf-8")
GENERATOR = re.search(
    r"```python\n(from autograder.*?)ITEMS", PAGE.partition("\n## Problems")[2], re.S
)[1]
SCHEME = f"""{GENERATOR}
import numpy as np
import pandas as pd
from autograder.scheme import Case, Fault, Reuse

def mean_of(rng):
    data = pd.DataFrame({{"y": rng.normal(50, 30, 9).round(1)}})
    return Variant(prompt="Give the mean of `y`.", answer=data.y.mean(), within=0.01, data=data)

def sample(rng, wild=0):
    center = rng.uniform(0, 100)
    return pd.DataFrame({{"y": center + rng.normal(0, 0.1, 9) + wild * np.eye(9)[0]}}), center

FAULTS = [
    Fault("wild", lambda rng: sample(rng, 9), lambda d: d.y.std() > 1, "median", np.median, "One."),
    Fault("sound", sample, None, "mean", lambda d: d.y.mean(), "None."),
]
ITEMS = [
    Problem(id="t_value", points=2, draw=t_statistic, for_credit=True),
    Problem(id="own_mean", draw=mean_of),
    Reuse("which_band"),
    Case(id="center", points=10, within=0.5, faults=FAULTS, size=8),
]
"""
CASE = """case_data = draw_case("center", my_id)
words = ("wild", "median") if case_data.y.std() > 1 else ("sound", "mean")
center = dict(id=my_id, diagnosis=words[0], remedy=words[1], estimate=case_data.y.median())"""
SOURCE = f"""# %% [markdown]
# # Midterm, with a title that is long enough to tell

# %%
from course_lib import check, draw_case

# %% problem="t_value"

# %% problem="own_mean"

# %% reuse="which_band" number=3

# %% [markdown]
# Is it "wild" or "sound"? Take the "median" or the "mean".

# %% exercise="center"
### BEGIN SOLUTION
my_id = my_id or "example"
{CASE}
### END SOLUTION
"""
ROSTER = (
    "Name,Student ID,Login,Email\n"
    "Ana Aytes,0071234,anaay,ana.aytes@uni.example\n"
    "Bo Beeson,0071235,bobee,bo.beeson@uni.example\n"
    "Cy Ceeley,0071236,cycee,cy.ceeley@uni.example\n"
)
FULL = "14"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exam") / "own"
    workbook("new", str(folder))
    files = {"notebooks/src/exam.py": SOURCE, "schemes/exam.py": SCHEME, "roster.csv": ROSTER}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    with chdir(folder):
        workbook("build", "exam")
        workbook("release", "a", "exam", "--exam", "--roster", "roster.csv")
    return folder


@pytest.fixture
def own(released, tmp_path, monkeypatch, shared_server):
    monkeypatch.chdir(shutil.copytree(released, tmp_path / "own"))
    return tmp_path / "own"


def in_release(release, function, *arguments):
    """Call it as a student who has only that release would."""
    Path(release, "workbook.toml").write_text(f'[paths]\nkeys = "{RELEASE_KEYS.as_posix()}"')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(FOLDER_VARIABLE, str(Path(release).resolve()))
        found = function(*arguments)
    Path(release, "workbook.toml").unlink()
    return found


def t_of(release, id):
    prompt = in_release(release, draw_problem, "t_value", id).prompt
    slope, se = map(float, re.findall(r"\d\.\d+", prompt))
    return slope / se


def sit(release, id, file, **answers):
    """Solve the exam from what it shows, and hand it in."""
    (deal,) = [
        one
        for one in read_deals("exam", [Path("notebooks/editions")])
        if one.name in Path(release, STUDENT_COPIES, "exam.ipynb").read_text("utf-8")
    ]
    band = deal.keys["which_band"]
    solved = {
        "t_value": f"t_value = {t_of(release, id):.4f}",
        "own_mean": "own_mean = own_mean_data.y.mean()",
        "which_band": f"which_band = {band.right_finding(band.place_of(id)).label!r}",
        "center": CASE,
    }
    notebook = nbformat.read(Path(release, STUDENT_COPIES, "exam.ipynb"), as_version=4)
    for cell in notebook.cells:
        cell.source = (solved | answers).get(cell.id, cell.source)
        cell.source = cell.source.replace('my_id = ""', f'my_id = "{answers.get("my_id", id)}"')
    Path("in").mkdir(exist_ok=True)
    nbformat.write(notebook, f"in/{file}.ipynb")
    return Path(f"in/{file}.ipynb")


def graded(*options):
    said = workbook("grade", "in", "--notebook", "exam", *options)
    with open("course/scores/exam.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row | {"said": said} for row in csv.DictReader(file)}


def test_it_passes_its_own_tests_and_asks_for_the_id_once(own):
    assert workbook("test", "exam", "--secrets", "1") == "exam: passed\n"
    copy = Path("a", STUDENT_COPIES, "exam.ipynb").read_text("utf-8")
    assert copy.count("my_id = ") == 1 and "example" not in copy


def test_the_release_holds_no_answer_name_or_id(own):
    (deal,) = read_deals("exam", [own / "notebooks/editions"])
    with zipfile.ZipFile("a.zip") as archive:
        text = b"".join(map(archive.read, archive.namelist())).decode(errors="replace").lower()
    hidden = ["aytes", "anaay", "71234", deal.secret, "yardstick", f"{t_of('a', 'anaay'):.12g}"[:9]]
    hidden = [word for word in hidden if len(word) > 4]
    assert [word for word in hidden if word in text] == []
    for key in Path("a", RELEASE_KEYS, "exam").glob("*.json"):
        assert (
            not {"variant_answers", "draw_numbers", "truths"} & json.loads(key.read_bytes()).keys()
        )


def test_any_of_a_students_ids_draws_their_own_and_no_other_draws_anything(own, capsys):
    spellings = ["anaay", " AnaAy ", "0071234", 71234, "Ana.Aytes@uni.example", "ana.aytes"]
    assert len({t_of("a", id) for id in spellings}) == 1
    drawn = {
        in_release("a", draw_problem, "t_value", id).prompt for id in ("anaay", "bobee", "cycee")
    }
    assert len(drawn) == 3
    assert "not on the class list" in in_release("a", confirm_id, "t_value", "anaya").message
    assert "not on the class list" in in_release("a", draw_problem, "t_value", "anaya").prompt
    assert in_release("a", draw_case, "center", "anaya").empty


def test_anothers_id_or_answer_goes_to_a_ta_who_alone_is_told_the_name(own, monkeypatch):
    monkeypatch.setattr(runner, "Runner", Runner)  # confined code too must reach its deal
    edit(Path("roster.csv"), "Cy ", "Di Deeks,9,didee,\nEd Eames,8,edeam,\nCy ")
    workbook("release", "a", "exam", "--roster", "roster.csv")
    sit("a", "71234", "anaay")
    sit("a", "anaay", "bobee")
    sit(
        "a",
        "cycee",
        "cycee",
        own_mean=f"own_mean = {in_release('a', draw_problem, 'own_mean', 'edeam').data.y.mean()}",
    )
    sit("a", "didee", "didee", my_id="")
    rows = graded()
    assert (rows["anaay"]["score"], rows["anaay"]["notes"]) == (FULL, "")
    assert "To review: t_value, own_mean, which_band, center." in rows["bobee"]["notes"]
    assert "is another student's. See anaay." in rows["bobee"]["notes"]
    assert "To review: own_mean." in rows["cycee"]["notes"]
    assert "See Ed Eames." in rows["cycee"]["notes"]
    assert rows["didee"]["t_value"] == "2"  # with no id, the file's owner tells the variant
    (page,) = Path("course").glob("feedback/cycee/exam/exam.html")
    page = page.read_text("utf-8")
    assert in_release("a", draw_problem, "t_value", "cycee").prompt in page
    assert "Eames" not in page and "The answer is" not in page


def test_a_class_that_shares_one_id_is_all_in_doubt_and_each_is_saved_at_most_three_times(own):
    content = sit("a", "anaay", "s0").read_bytes()
    for number in range(1, 7):
        Path(f"in/s{number}.ipynb").write_bytes(content)
    assert all("To review: t_value" in row["notes"] for row in graded().values())
    saves = Counter(fact.student for fact in CourseFolder().record.of_kind(Grading))
    assert len(saves) == 7 and max(saves.values()) <= 3


def test_a_late_student_and_a_make_up_change_nobodys_variants(own):
    before = {id: t_of("a", id) for id in ("anaay", "bobee", "cycee")}
    sit("a", "anaay", "anaay")
    edit(Path("roster.csv"), "Ana ", "Al Aaron,9,alaar,\nAna ")
    workbook("release", "late", "exam", "--roster", "roster.csv")
    workbook("release", "b", "exam", "--roster", "roster.csv", "--version", "b")
    assert {id: t_of("late", id) for id in before} == before != {id: t_of("b", id) for id in before}
    sit("late", "alaar", "alaar")
    sit("b", "bobee", "bobee")
    # Cy kept the notebook of version A, added version B, and so was shown B's problems.
    path = sit("b", "cycee", "cycee")
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata = nbformat.read("in/anaay.ipynb", as_version=4).metadata
    shown = {"text/html": in_release("b", draw_problem, "t_value", "cycee").html}
    notebook.cells[3].outputs = [nbformat.v4.new_output("display_data", shown)]
    nbformat.write(notebook, path)
    assert {(row["score"], row["notes"]) for row in graded().values()} == {(FULL, "")}


def test_a_corrected_key_regrades_and_an_edited_prompt_does_not(own):
    sit("a", "anaay", "anaay", t_value=f"t_value = {-t_of('a', 'anaay')}")
    edit(Path("schemes/exam.py"), "answer=slope / se", "answer=-slope / se, within=0.02")
    workbook("build", "exam")
    assert graded()["anaay"]["t_value"] == "2"
    edit(Path("schemes/exam.py"), "Give its t statistic.", "Give minus its t statistic.")
    workbook("build", "exam")
    workbook("release", "next", "exam")
    sit("next", "bobee", "bobee", t_value=f"t_value = {-t_of('next', 'bobee')}")
    assert {row["t_value"] for row in graded().values()} == {"2"}
    edit(Path("schemes/exam.py"), "-slope / se, within=0.02", "slope / se")
    edit(Path("schemes/exam.py"), "Give minus its t statistic.", "What is t?")
    workbook("build", "exam")
    rows = graded()
    assert {row["t_value"] for row in rows.values()} == {"2"}
    assert "their answers stay as they were" in rows["anaay"]["said"]


def test_a_mark_by_hand_stays_with_the_variant_that_it_was_given_for(own):
    sit("a", "anaay", "anaay", t_value="t_value = 1000")
    graded()
    Marker(CourseFolder(), notebook="exam", exercise="t_value").mark("anaay", score=1.5)
    workbook("release", "b", "exam", "--roster", "roster.csv", "--version", "B")
    sit("b", "anaay", "anaay", t_value="t_value = 1000")
    assert "t_value: changed since it was given 1.5" in graded()["anaay"]["notes"]
    workbook("undo")
    assert read_rows(Path("course/scores/exam.csv"))["anaay"]["t_value"] == "1.5"


def test_a_copy_that_names_no_deal_is_never_judged_by_the_builds_own_pool(own):
    workbook("release", "b", "exam", "--roster", "roster.csv", "--version", "2028")
    next(own.glob("notebooks/editions/exam.A-*.deal")).unlink()
    path = sit("b", "anaay", "anaay")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"metadata": {}}))
    assert graded()["anaay"]["score"] == FULL


def test_without_its_deal_a_copy_is_held_until_the_course_folder_has_one(own):
    sit("a", "anaay", "anaay")
    (record,) = own.glob("notebooks/editions/*.deal")
    kept = record.rename(own / "elsewhere")
    row = graded()["anaay"]
    assert row["status"] == "held" and record.name.removeprefix("exam.") in row["notes"]
    kept.rename(record)
    assert graded()["anaay"]["score"] == FULL
    record.unlink()
    assert graded("--again")["anaay"]["score"] == FULL


def test_without_a_roster_the_lms_tells_whose_id_it_is(own):
    workbook("release", "pool", "exam", "--version", "pool")
    for user, id in {"anaay": "anaay", "bobee": "anaay", "cycee": "easy"}.items():
        sit("pool", id, f"Exam_{user}_attempt_2026-10-01-09-00-00_exam")
    notes = {student: row["notes"] for student, row in graded().items()}
    assert notes["anaay"] == "" and "See anaay" in notes["bobee"]
    assert "not one that this student is listed under" in notes["cycee"]


def test_paper_has_each_students_own_numbers_and_the_key_lies_apart(own):
    said = workbook("release", "print", "exam", "--paper")
    pages = Path("print/exam_A.html").read_text("utf-8")
    key = Path("print-staff/exam_A_key.html").read_text("utf-8")
    ana = pages.split("<article>")[1]
    assert "Ana Aytes" in ana and in_release("a", draw_problem, "t_value", "anaay").prompt in ana
    assert f"{t_of('a', 'anaay'):.5g} ±" in key.partition("Ana Aytes")[2].partition("</tr>")[0]
    assert "The answer is" not in pages and "These are not: center." in said


def test_the_solutions_work_each_students_own_variant(own):
    workbook("release", "after", "exam", "--solutions")
    html = in_release("after", draw_problem, "t_value", "bobee").html
    assert f"The answer is {t_of('a', 'bobee'):.5g}." in html


def test_no_exam_is_set_on_variants_that_are_already_out(own, capsys):
    workbook("release", "after", "exam", "--solutions")
    assert main(["release", "again", "exam", "--exam"]) == 1
    assert "Give a new --version" in capsys.readouterr().err

    shutil.rmtree("notebooks/editions")
    workbook("release", "practice", "exam", "--roster", "roster.csv")
    workbook("release", "real", "exam", "--exam")
    tried, set_ = (in_release(it, draw_problem, "own_mean", "bobee") for it in ("practice", "real"))
    assert not tried.data.equals(set_.data)
    assert "not on the class list" in in_release("real", confirm_id, "t_value", "anaya").message


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["01", "--roster", "roster.csv"], "nothing to deal"),
        (["exam", "--version", "../B"], "letters and digits"),
        (["exam", "--version", "C", "--solutions"], "has not been released"),
        (["exam", "--roster", "swapped.csv"], "gave to someone else"),
        (["exam", "--roster", "missing.csv"], "missing.csv"),
    ],
)
def test_a_release_that_cannot_be_dealt_is_refused(own, capsys, words, told):
    Path("swapped.csv").write_text(ROSTER.replace("anaay", "x").replace("bobee", "anaay"))
    assert main(["release", "out", *words]) == 1
    assert told in capsys.readouterr().err and not Path("out").exists()


@pytest.mark.thorough
@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
def test_gradescope_judges_by_the_deal_and_checks_the_id(own):
    edit(Path("schemes/exam.py"), "points=2", "points=3")
    workbook("build", "exam")
    workbook("gradescope", "exam")
    with set_up(Path("gradescope-exam.zip")) as root:
        (root / "submission").mkdir()
        shutil.copy(sit("a", "anaay", "work"), root / "submission")
        found = {}
        for login in ("ana.aytes", "bo.beeson"):
            users = {"users": [{"email": f"{login}@uni.example", "name": "A B", "sid": None}]}
            (root / "submission_metadata.json").write_text(json.dumps(users))
            found[login] = on_gradescope(root)
    ana, bo = found.values()
    assert [test["score"] for test in ana["tests"]] == [3, 1, 1, 10]
    assert ana["extra_data"] == {"review": []} and len(bo["extra_data"]["review"]) == 4
    assert "Ana Aytes" in json.dumps(bo.pop("extra_data")) and "Aytes" not in json.dumps(bo)
