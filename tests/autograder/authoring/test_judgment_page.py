import shutil
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest

from autograder import try_answer
from autograder.authoring.selftests import BuiltNotebook
from autograder.gradescope.layout import ASSIGNMENT
from autograder.kinds import case as case_kind
from autograder.material.workbook import open_workbook
from autograder.store.folder import CourseFolder
from course_lib import draw_case
from course_lib.checks.key_files import practice_key, read_key, read_keys
from course_lib.errors import WorkbookError
from course_lib.locations import RELEASE_KEYS, STUDENT_COPIES
from tests.autograder.authoring.judgment_workbook import HOMEWORK, judgment_example
from tests.autograder.authoring.own_workbook import edit
from tests.autograder.authoring.test_release import student_runs
from tests.autograder.classroom import read_rows, strictest_options, workbook
from tests.autograder.marking.markers import Marker
from tests.course_lib.checks.schemes import key_of, verdict_on

IDS = ["t_value", "which_test", "drug_effect", "mean_interval", "own_data"]
CODE = {
    "t_value = ...": "t_value = 2.5",
    '"?"': '"B"',
    "ttest_ind": "ttest_rel",
    "raise NotImplementedError()": "return np.quantile(np.random.default_rng().choice("
    "scores.mean(1), (200, 25)).mean(1), [0.025, 0.975])",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return judgment_example(tmp_path_factory.mktemp("judgment"))


@pytest.fixture
def own(built, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "course"))
    return tmp_path / "course"


def report_for(entered):
    key = practice_key("own_data")
    name, truth = vars(key.truths[key.place_of(entered)]).values()
    remedy = key.faults[name].remedies[0]
    return {"id": entered, "diagnosis": name, "remedy": remedy, "estimate": round(truth, 1)}


def hand_in(own, student, report):
    notebook = nbformat.read(own / "week2" / STUDENT_COPIES / f"{HOMEWORK}.ipynb", 4)
    for cell in (cell for cell in notebook.cells if report and cell.id in IDS):
        for old, new in CODE.items():
            cell.source = cell.source.replace(old, new)
        if cell.id == "own_data":
            cell.source = cell.source.replace('my_id = ""', f"my_id = {report['id']!r}")
            for part in ("diagnosis", "remedy", "estimate"):
                cell.source = cell.source.replace(f'"{part}": ...', f'"{part}": {report[part]!r}')
    (own / "class").mkdir(exist_ok=True)
    nbformat.write(notebook, own / "class" / f"{student}.ipynb")
    return str(own / "class" / f"{student}.ipynb")


def test_every_kind_goes_from_a_release_to_its_marks(own):
    workbook("release", "week2", "HW2")
    keys = own / "week2" / RELEASE_KEYS / HOMEWORK
    assert "2.5" not in (keys / "t_value.json").read_text("utf-8")
    case = read_key(keys / "own_data.json")
    assert case.pool and not (case.truths or case.faults or case.within)
    assert "ttest_rel" not in (own / "week2" / STUDENT_COPIES / f"{HOMEWORK}.ipynb").read_text(
        "utf-8"
    )

    solved = hand_in(own, "ann", report_for("s1"))
    checked = student_runs(own / "week2", "-m", "course_lib.student", "precheck", solved)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert "t_value: answered" in checked.stdout

    hand_in(own, "blank", None)
    hand_in(own, "bo", report_for("s2"))
    hand_in(own, "shares", report_for("s2"))
    hand_in(own, "nameless", report_for("s3") | {"id": ""})
    typed = Path(hand_in(own, "typos", report_for("s4")))
    edit(typed, "t_value = 2.5", "t_value = 2,5")
    edit(typed, r"which_test = \"B\"", "which_test = b")
    workbook("grade", "class", *strictest_options())
    rows = read_rows(own / "course" / "scores" / f"{HOMEWORK}.csv")
    assert [rows["ann"][name] for name in [*IDS, "notes"]] == ["1", "2", "3", "4", "5", ""]
    assert (rows["blank"]["score"], rows["blank"]["notes"]) == ("0", "")
    assert rows["typos"]["notes"] == "To review: t_value, which_test."
    assert all("own_data" in rows[student]["notes"] for student in ("bo", "shares", "nameless"))
    ta = Marker(CourseFolder(own / "course"), notebook=HOMEWORK, exercise="own_data")
    assert not ta.row("bo")["group"] and not ta.row("shares")["group"]
    page = (own / f"course/feedback/ann/{HOMEWORK}/{HOMEWORK}.html").read_text("utf-8")
    assert "caught the truth in" in page and "data:image/svg+xml" in page
    assert "The report found a change of" in page


def test_a_referees_card_shows_how_the_conclusion_moved(own):
    (before, after), _ = (call["tuple"] for call in practice_key("drug_effect").calls)
    change = (sum(after["array"]) - sum(before["array"])) / 12
    message = try_answer("drug_effect", lambda b, a: (1, b[0])).message
    assert message.startswith(f"The report found a change of {change:.1f} (p = 0.")
    assert f"your code finds a change of 1.0 (p = {before['array'][0]:.3f})." in message


def test_a_case_is_chosen_by_its_id_however_that_is_typed(own):
    assert draw_case("own_data", " Ab 12").equals(draw_case("own_data", "ab12"))
    assert draw_case("own_data", 12345).equals(draw_case("own_data", "12345"))
    assert draw_case("own_data", "").empty
    key, report = practice_key("own_data"), report_for("12345")
    verdict = verdict_on(report | {"id": 12345}, key)
    assert (verdict.score, verdict.case_id) == (5, "12345")
    assert verdict_on(report | {"estimate": 99}, key).score == 3.5
    unfinished = verdict_on(report | {"estimate": ...}, key)
    assert (unfinished.score, "truth" in unfinished.message) == (3.5, False)
    copied = [verdict_on(report | {"id": f"s{n}"}, key).status for n in range(200)]
    assert copied.count("correct") < 12
    practice = verdict_on(report, replace(key, for_credit=False))
    assert not practice.case_id and "draw another case" in practice.message


def test_a_case_that_cannot_show_its_fault_is_refused(own, monkeypatch):
    case = open_workbook(own).lessons[HOMEWORK].items()[-1]
    monkeypatch.setattr(case_kind, "MAX_CASE_DRAWS", 20)
    curvature, _, sound = case.faults
    with pytest.raises(WorkbookError, match='no usable "curvature".*did not show'):
        key_of(
            replace(
                case, faults=[replace(curvature, draw=sound.draw, shows=lambda d: False), sound]
            )
        )
    with pytest.raises(WorkbookError, match='no usable "nothing wrong"'):
        key_of(
            replace(
                case,
                faults=[
                    curvature,
                    replace(sound, draw=curvature.draw, estimate=curvature.estimate),
                ],
                size=2,
            )
        )


def test_a_pass_line_that_chance_could_cross_fails_the_self_test(own):
    edit(own / f"schemes/{HOMEWORK}.py", "Interval()", "Interval(coverage=0.905)")
    kind = '"kind":"interval"'
    edit(own / f"keys/{HOMEWORK}/mean_interval.json", kind, f'{kind},"coverage":0.905')
    lesson = open_workbook(own).lessons[HOMEWORK]
    procedure = next(item for item in lesson.items() if item.id == "mean_interval")
    fault = list(procedure.self_test(BuiltNotebook(lesson, [])))[-1]
    assert "right answer 1 is so near a pass line" in fault


def test_solutions_explain_each_choice_and_give_every_cases_truth(own):
    workbook("release", "after", "HW2", "--solutions")
    key = read_key(own / "after" / RELEASE_KEYS / HOMEWORK / "own_data.json")
    assert "The truth of this case" in verdict_on(report_for("s1"), key).message
    (solutions,) = (own / "after").rglob("*_solutions.ipynb")
    assert "The samples share their patients." in solutions.read_text("utf-8")


def test_gradescope_hides_every_result_of_what_was_released_as_an_exam(own):
    for options, hidden in [
        (["--exam"], IDS),
        ([], IDS),
        (["--unseal", "HW2"], ["t_value", "own_data"]),
    ]:
        workbook("release", "week2", "HW2", *options)
        workbook("gradescope", "HW2", "--out", "upload.zip")
        shutil.unpack_archive("upload.zip", "upload")
        keys = read_keys(own / "upload" / ASSIGNMENT)
        assert [key.id for key in keys if key.for_credit] == hidden
