"""A copy keeps the key of the questions that it asks: on its cards, in `restore` and at grading."""

import json
import shutil
from contextlib import chdir
from pathlib import Path

import nbformat
import pytest

from autograder.authoring import build
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import open_workbook
from autograder.store.folder import CourseFolder
from course_lib import check
from course_lib.checks import progress_log, running_copy
from course_lib.checks.revisions import read_history
from course_lib.locations import RELEASE_KEYS
from course_lib.notebook.cells import grade_id
from course_lib.student.restore import restore
from tests.autograder.authoring.own_workbook import edit
from tests.autograder.classroom import read_rows, workbook
from tests.autograder.marking.markers import Marker

SOURCE = """# %% [markdown]
# # Quiz
#
# A quiz on rents, which are 300 plus 9 for each square meter

# %%
from course_lib import check

# %% [markdown]
# Set `rent` for an area of 50.

# %% exercise="rent"
### BEGIN SOLUTION
rent = 750
### END SOLUTION

# %% [markdown] question="cheap"
# Which flat is cheap?
#
# - **a.** The small one
# - **b.** The large one

# %% [markdown] question="dear"
# Which flat is dear?
#
# - **a.** The tiny one
# - **b.** The huge one

# %% [markdown]
# Write `scaled(x)`, which returns twice `x`.

# %% exercise="scaled"
def scaled(x):
    ### BEGIN SOLUTION
    return 2 * x
    ### END SOLUTION
"""
SCHEME = """from autograder.scheme import *
ITEMS = [
    Value(id="rent", points=4, answer=750, for_credit=True),
    Question(id="cheap", answer="a", explanations={"a": "Less area.", "b": "More area."}),
    Question(id="dear", points=2, answer="b", explanations={"a": "Too small.", "b": "So big."}),
    Exercise(
        id="scaled",
        points=1,
        calls=lambda rng: [(float(rng.uniform(1, 9)),) for _ in range(3)],
        right=[Right(lambda x: 2 * x, "Yes.")],
    ),
]
"""
RIGHT = {"rent": "rent = 750", "dear": 'dear = "b"', "scaled": "def scaled(x):\n    return x + x"}
OTHER_AREA = {"area of 50": "area of 80", "answer=750": "answer=1020"}
REORDERED = {
    "**a.** The small one\n# - **b.** The large": "**a.** The large one\n# - **b.** The small",
    "**a.** The tiny one\n# - **b.** The huge": "**a.** The huge one\n# - **b.** The tiny",
    '"cheap", answer="a"': '"cheap", answer="b"',
    '2, answer="b"': '2, answer="a"',
}
THRICE = {"returns twice": "returns thrice", "lambda x: 2 * x": "lambda x: 3 * x"}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("revisions") / "course"
    workbook("new", folder)
    (folder / "notebooks/src/quiz.py").write_text(SOURCE, encoding="utf-8")
    (folder / "schemes/quiz.py").write_text(SCHEME, encoding="utf-8")
    with chdir(folder):
        workbook("build", "quiz")
        workbook("release", folder.parent / "week1", "quiz")
    return folder


@pytest.fixture
def old(released, tmp_path, monkeypatch, shared_server):
    """The released student copy. Later builds run no notebook, since no test reads outputs."""
    monkeypatch.chdir(shutil.copytree(released, tmp_path / "course"))
    monkeypatch.setattr(build, "execute", lambda master, lesson: set())
    monkeypatch.setattr(progress_log, "LOG", tmp_path / progress_log.LOG_NAME)
    monkeypatch.setattr(running_copy, "_named_last", {})
    return todays_copy()


def todays_copy():
    return make_student_copy(open_workbook(Path.cwd()).lessons["quiz"].master)


def change(edits):
    for before, after in edits.items():
        source = Path("notebooks/src/quiz.py")
        edit(
            source if before in source.read_text("utf-8") else Path("schemes/quiz.py"),
            before,
            after,
        )
    assert workbook("build", "quiz") == "quiz: built\n"
    assert workbook("build", "quiz") == "quiz: up to date\n"
    return todays_copy()


def save(copy, path, without=(), **answers):
    notebook = json.loads(json.dumps(copy))
    cells = [c for c in notebook["cells"] if not any(text in c["source"] for text in without)]
    for cell in cells:
        cell["source"] = answers.get(grade_id(cell), cell["source"])
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(notebook | {"cells": cells}), encoding="utf-8")
    return path


def graded(**students):
    """Each student's three marks, and whether any awaits a review."""
    for student, (copy, answers) in students.items():
        save(copy, Path("in", f"{student}.ipynb"), **RIGHT | answers)
    workbook("grade", "in", "--notebook", "quiz", "--unconfined")
    return {
        student: (row["rent"], row["dear"], row["scaled"], "To review" in row["notes"])
        for student, row in read_rows(Path("course/scores/quiz.csv")).items()
    }


def earlier():
    history = read_history(Path("keys/quiz"))
    return {name for name, revisions in history.items() if len(revisions) > 1}


@pytest.mark.parametrize(
    ("edits", "replaced"),
    [
        (OTHER_AREA, {"rent"}),
        (REORDERED, {"cheap", "dear"}),
        (THRICE, {"scaled"}),
        ({"300 plus": "400 plus", "answer=750": "answer=850"}, {"rent"}),
        ({"A quiz on": "Questions on", "answer=750": "answer=850"}, set()),
        ({"Which flat is dear": "Which costs more", "Too small.": "No."}, set()),
        ({"returns twice": "doubles", "range(3)": "range(4)"}, set()),
    ],
)
def test_only_a_question_that_changes_with_its_answer_is_replaced(old, edits, replaced):
    new = change(edits)
    assert earlier() == replaced
    assert sum("revision=2" in cell.source for cell in new.cells) == len(replaced)


def test_a_draft_that_never_went_out_leaves_no_revision(old):
    change(OTHER_AREA)
    change({"area of 80": "area of 90", "answer=1020": "answer=1110"})
    first, current = read_history(Path("keys/quiz"))["rent"]
    assert ("area of 50" in first.prompt[0], current.number) == (True, 2)


def test_each_copy_is_marked_by_its_own_key_and_shown_its_own_question(old):
    new = change(OTHER_AREA | REORDERED | THRICE)
    now = {"rent": "rent = 1020", "dear": 'dear = "a"', "scaled": "def scaled(x): return 3 * x"}
    assert graded(
        al=(old, {"scaled": now["scaled"]}),
        bo=(new, now),
        cy=(old, now | {"rent": "rent = 5"}),
        di=(new, {"scaled": now["scaled"]}),
        ed=(old, {}),
        flo=(old, {"scaled": now["scaled"], "without": ["Set `rent`", "Which flat"]}),
    ) == {
        "al": ("4", "2", "1", False),
        "bo": ("4", "2", "1", False),
        "cy": ("0", "0", "1", False),
        "di": ("0", "0", "1", False),
        "ed": ("4", "2", "0", True),  # there is no unseen data for the earlier function
        "flo": ("4", "2", "1", False),
    }
    pages = {
        s: Path(f"course/feedback/{s}/quiz/quiz.html").read_text("utf-8")
        for s in ["al", "bo", "flo"]
    }
    assert [("area of 50" in page, "area of 80" in page) for page in pages.values()] == [
        (True, False),
        (False, True),
        (True, False),
    ]


def test_a_corrected_key_reaches_every_copy_unless_it_came_with_new_wording(old):
    change({"Set `rent` for": "Give `rent` for"})
    new = change(
        {"answer=750": "answer=760", "is dear": "costs more", '2, answer="b"': '2, answer="a"'}
    )
    assert graded(
        al=(old, {}), bo=(old, {"rent": "rent = 760", "dear": 'dear = "a"'}), cy=(new, {})
    ) == {
        "al": ("0", "2", "1", False),
        "bo": ("4", "0", "1", True),
        "cy": ("0", "0", "1", False),
    }


def test_what_was_accepted_on_a_released_wording_stays_right_for_its_copies(old):
    change({'2, answer="b"': '2, answer={"a", "b"}', "answer=750": "answer=750, within=20"})
    clearer = {"is dear": "costs more", '{"a", "b"}': '"a"', "area of 50.": "area of 50, exactly."}
    new = change(clearer | {"within=20": "within=0"})
    near = {"rent": "rent = 760"}
    assert graded(al=(old, near), bo=(new, near)) == {
        "al": ("4", "2", "1", False),
        "bo": ("0", "0", "1", False),
    }


def test_an_option_accepted_since_is_reviewed_on_a_copy_that_letters_it_otherwise(old):
    change(REORDERED)
    change({'2, answer="a"': '2, answer={"a", "b"}'})
    assert graded(al=(old, {"dear": 'dear = "a"'})) == {"al": ("4", "0", "1", True)}


def test_a_mark_by_hand_does_not_follow_its_answer_to_another_question(old):
    graded(al=(old, {"rent": "rent = 75"}), bo=(old, {"rent": "rent = 75"}))
    for student in ("al", "bo"):
        Marker(CourseFolder(), notebook="quiz", exercise="rent").mark(student, score=3)
    again = {"rent": "rent = 75", "dear": 'dear = "a"'}
    marks = graded(al=(change(OTHER_AREA), again), bo=(old, again))
    assert (marks["al"][0], marks["bo"][0]) == ("", "3")


def test_a_miss_on_a_wording_that_has_no_record_is_reviewed(old):
    shutil.rmtree("notebooks/editions")
    change(OTHER_AREA)
    assert graded(al=(old, {})) == {"al": ("0", "2", "1", True)}


def test_a_card_finds_its_revision_from_the_check_or_the_saved_notebook(old, tmp_path):
    new = change(REORDERED)

    def right_letters(**named):
        return [
            [letter for letter in "ab" if check(name, letter, **named).status == "correct"]
            for name in ("cheap", "dear")
        ]

    assert right_letters() == [["b"], ["a"]]
    save(old, tmp_path / "quiz.ipynb")
    assert right_letters() == [["a"], ["b"]]
    assert right_letters(revision=2) == [["b"], ["a"]]
    save(new, tmp_path / "quiz.ipynb")
    assert right_letters() == [["b"], ["a"]]


def test_an_old_check_cell_is_known_where_there_is_no_saved_file(old, tmp_path):
    change(REORDERED)
    (cell,) = (cell.source for cell in old.cells if cell.source.startswith('check("cheap"'))
    (tmp_path / "cell.py").write_text(cell.replace('"?"', '"a"'), encoding="utf-8")
    card = eval(compile(cell.replace('"?"', '"a"'), tmp_path / "cell.py", "eval"))
    assert card.status == "correct"


def test_restore_keeps_a_replaced_question_only_where_it_was_answered(old, tmp_path):
    new = change(OTHER_AREA | REORDERED)
    mine = save(old, tmp_path / "quiz.ipynb", dear='dear = "b"')
    restore(mine, {"quiz": new})
    restored = nbformat.read(mine, as_version=4)
    text = "\n".join(cell.source for cell in restored.cells)
    assert all(words in text for words in ("area of 80", "**a.** The large", "**a.** The tiny"))
    assert len(restored.cells) == len(new.cells)
    assert restore(mine, {"quiz": new}).backup is None
    assert graded(al=(restored, {"rent": "rent = 1020"})) == {"al": ("4", "2", "1", False)}


@pytest.mark.parametrize(
    ("option", "shown"),
    [([], {"cheap", "dear"}), (["--exam"], set()), (["--solutions"], {"rent", "cheap", "dear"})],
)
def test_an_earlier_key_is_as_secret_as_todays(old, option, shown):
    change(OTHER_AREA | REORDERED)
    workbook("release", "week2", "quiz", *option)
    history = read_history(Path("week2") / RELEASE_KEYS / "quiz")
    assert {name for name, (first, _) in history.items() if not first.key.is_form_only} == shown
