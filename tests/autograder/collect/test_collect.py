import tempfile
import unicodedata
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from autograder.lms.registry import make_student
from course_lib.errors import WorkbookError
from tests.autograder.lms_samples import (
    CANVAS,
    HOMEWORK,
    LESSON,
    PDF,
    collected,
    notebook,
    work,
    write_folder,
    write_table,
    write_zip,
    zipped,
)

A, B, BLANK = notebook("return 'a'"), notebook("return 'b'"), notebook("")
CUT_OFF = A[:50]
DOWNLOADS = {
    "plain files": {
        "alice": "alice.ipynb",
        "bob_lee": "bob_lee.ipynb.json",
        "Zoë": "Zoë.txt",
        "c.wu": "c.wu.IPYNB",
    },
    "plain folders": {"alice": "alice/hw1 (2).ipynb", "b.lee": "b.lee/deep/er/hw.ipynb.txt"},
    "canvas": {
        "samplealex_4101": "samplealex_4101_90017_07_homework.ipynb",
        "samplealex_4102": "samplealex_LATE_4102_90018_hw1-1.ipynb",
        "team_2_4103": "team_2_late_4103_90019_10_lasso.ipynb",
        "núñezzoë_7": "núñezzoë_7_90020_hw1.ipynb.json",
        "anon_Ab3xZ": "anon_Ab3xZ_90021_hw1.ipynb",
    },
    "moodle": {
        "Alex Sample_771": "Alex Sample_771_assignsubmission_file/hw1.ipynb",
        "Alex Sample_772": "Alex Sample_772_assignsubmission_file_/hw1.ipynb",
        "Zoë de_Núñez_773": "Zoë de_Núñez_773_assignsubmission_file_hw_1.ipynb",
    },
    "blackboard": {
        "a_doe": "07_homework_a_doe_attempt_2026-10-01-20-30-10_hw1.ipynb",
        "b_doe": "07_homework_b_doe_attempt_2026-10-01-20-30-45_hw_attempt_2.ipynb",
    },
    "brightspace": {
        "Alex Sample_5501": "5501-88012 - Alex Sample - Oct 1, 2026 926 PM/hw1.ipynb",
        "Alex Sample_5502": "5502-88012 - Alex Sample - Oct 1, 2026 1205 AM - hw1.ipynb",
        "Zoë Roy-Li_5503": "5503-88012 - Zoë Roy-Li - 1 août 2026 21 h 26/hw1.ipynb",
    },
}


@pytest.fixture(params=[write_zip, write_folder])
def download(request, tmp_path):
    return lambda files: request.param(tmp_path, files)


@pytest.mark.parametrize("top", ["", "Week 7/"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("layout", DOWNLOADS)
def test_every_layout_gives_each_student_their_own_work(download, layout, form, top):
    expected = {student: notebook(f"return {student!r}") for student in DOWNLOADS[layout]}
    files = {
        top + unicodedata.normalize(form, name): expected[student]
        for student, name in DOWNLOADS[layout].items()
    }
    first = next(iter(DOWNLOADS[layout].values()))
    clutter = [f"__MACOSX/{first}", f"{top}._x.ipynb", f"{top}.ipynb_checkpoints/x.ipynb"]
    clutter += [".DS_Store", f"{top}index.html"]
    path = download(files | dict.fromkeys(clutter, B) | {f"{top}roster.csv": b"Student\n"})
    assert work(path) == expected
    assert len(collected(path).unused) == len(clutter) + 1


def test_a_single_notebook_belongs_to_its_stem(tmp_path):
    assert work(write_folder(tmp_path, {"alice.ipynb": A}) / "alice.ipynb") == {"alice": A}


def test_a_lone_students_folder_is_not_taken_for_a_wrapper(download):
    files = {"alice/draft.ipynb": (A, 1), "alice/07_homework (1).ipynb": (B, 2)}
    assert work(download(files)) == {"alice": B}


def test_own_files_named_like_canvas_files_do_not_merge_students(download):
    files = {"alice/hw_2026_1001_final.ipynb": A, "bob/hw_2026_1001_final.ipynb": B}
    assert work(download(files)) == {"alice": A, "bob": B}


def test_two_sections_downloads_side_by_side(download):
    one = {"a_101_901_hw.ipynb": A, "b_102_902_hw.ipynb": B}
    files = {"one.zip": zipped(one), "two/c_103_903_hw.ipynb": A, "two/d_104_904_hw.ipynb": B}
    assert work(download(files)) == {"a_101": A, "b_102": B, "c_103": A, "d_104": B}


def test_times_and_late_flags_come_from_the_names(download):
    names = [name for lms in ("blackboard", "brightspace") for name in DOWNLOADS[lms].values()]
    path = download(dict.fromkeys([*names, *DOWNLOADS["canvas"].values()], A))
    found = {submission.student.id: submission for submission in collected(path).submissions}
    assert {id: s.submitted_at for id, s in found.items() if s.submitted_at} == {
        "a_doe": datetime(2026, 10, 1, 20, 30, 10),
        "b_doe": datetime(2026, 10, 1, 20, 30, 45),
        "Alex Sample_5501": datetime(2026, 10, 1, 21, 26),
        "Alex Sample_5502": datetime(2026, 10, 1, 0, 5),
    }
    assert {id for id, s in found.items() if s.marked_late} == {"samplealex_4102", "team_2_4103"}


def test_a_blackboard_receipt_names_the_student(download):
    start = "HW_1_j_doe_attempt_2026-10-01-20-30-10"
    files = {f"{start}.txt": b"Name: Jo Doe (j_doe)\r\nAssignment: HW_1", f"{start}_hw.ipynb": A}
    collection = collected(download(files))
    assert [(s.student.id, s.student.name) for s in collection.submissions] == [("j_doe", "Jo Doe")]
    assert collection.unused == {f"{start}.txt": "It is the LMS's receipt."}


ATTEMPTS = [
    ("s_4101_9999_z.ipynb", "s_4101_10000_a.ipynb"),
    ("HW_s_attempt_2026-09-30-23-00-00_z.ipynb", "HW_s_attempt_2026-10-01-01-00-00_a.ipynb"),
    ("1-2 - S - Oct 1, 2026 926 AM/hw.ipynb", "1-2 - S - Oct 1, 2026 1015 AM/hw.ipynb"),
    ("s/hw.ipynb", "s/hw (2).ipynb"),
    ("S_7_assignsubmission_file/hw.ipynb", "S_7_assignsubmission_file/hw-Copy1.ipynb"),
]


@pytest.mark.parametrize(("older", "newer"), ATTEMPTS)
class TestAttempts:
    def test_the_latest_counts(self, download, older, newer):
        path = download({newer: B, older: A})
        assert list(work(path).values()) == [B]
        assert list(collected(path).unused) == [older]

    def test_an_untouched_copy_does_not_win(self, download, older, newer):
        path = download({older: A, newer: BLANK})
        assert list(work(path).values()) == [A]
        assert collected(path).unused == {newer: "It is an untouched copy."}

    def test_an_unreadable_latest_is_held(self, download, older, newer):
        (reason,) = work(download({older: A, newer: CUT_OFF})).values()
        assert "cut off" in reason and "An earlier copy can be read" in reason

    def test_an_unreadable_earlier_one_costs_nothing(self, download, older, newer):
        assert list(work(download({older: CUT_OFF, newer: B})).values()) == [B]


def test_the_file_saved_last_counts_whatever_its_name(download):
    assert work(download({"s/hw (2).ipynb": (A, 1), "s/hw.ipynb": (B, 2)})) == {"s": B}


def test_a_pdf_beside_the_notebook_is_only_listed(download):
    path = download({"s_4101_901_hw.ipynb": A, "s_4101_902_hw.ipynb.pdf": PDF})
    assert work(path) == {"s_4101": A}
    assert "not a notebook" in collected(path).unused["s_4101_902_hw.ipynb.pdf"]


def test_a_students_own_zip_is_opened(download):
    own = zipped({"work/hw.ipynb": A, "work/.ipynb_checkpoints/hw-checkpoint.ipynb": (B, 9)})
    assert work(download({"s_4101_901_work.zip": own, "bob.zip": own})) == {"s_4101": A, "bob": A}


def test_several_notebooks_are_graded_only_when_they_are_named(download):
    files = {"a/1.ipynb": A, "a/2.ipynb": notebook(name=LESSON)}
    files |= {"b/1.ipynb": B, "b/2.ipynb": notebook("", LESSON), "c/1.ipynb": BLANK}
    path = download(files)
    assert work(path) == work(path, notebooks=[HOMEWORK]) == {"a": A, "b": B, "c": BLANK}
    both = collected(path, notebooks=[LESSON, HOMEWORK]).submissions
    found = {(s.student.id, s.notebook) for s in both if not s.is_blank}
    assert found == {("a", HOMEWORK), ("a", LESSON), ("b", HOMEWORK)}
    with pytest.raises(WorkbookError, match=f"--notebook {LESSON}  .2 of 4"):
        collected(download(files | {"d/1.ipynb": notebook(name=LESSON)}))


@pytest.mark.parametrize(
    ("name", "content", "reason", "under"),
    [
        ("s_4101_901_hw.pdf", PDF, "not a notebook", HOMEWORK),
        ("s_4101_901_hw.ipynb", b"", "empty", HOMEWORK),
        ("s/00_start_here (1).ipynb", CUT_OFF, "cut off", HOMEWORK),
        ("s_4101_901_hw.ipynb", notebook(name="physics"), "not one of this course's", HOMEWORK),
        ("s_4101_901_hw.ipynb", notebook(name=LESSON), "the class handed in 07", HOMEWORK),
        ("s_4101_901_hw.zip", b"PK\x03\x04", "damaged", HOMEWORK),
        ("s_4101_text.html", b"<p>Sorry</p>", "not a notebook", HOMEWORK),
        ("HW_s_attempt_2026-10-01-20-30-10.txt", b"Name: S (s)", "no file", HOMEWORK),
        ("s/hw.pdf", PDF, "not a notebook", HOMEWORK),
    ],
)
def test_a_student_with_only_a_wrong_file_is_held(download, name, content, reason, under):
    classmates = {f"c_{user}_900_hw.ipynb": A for user in (101, 102, 103)}
    submissions = collected(download(classmates | {name: content})).submissions
    (held,) = [submission for submission in submissions if submission.held_because]
    assert (len(submissions), held.file, held.notebook) == (4, name, under)
    assert reason in held.held_because


def test_a_loose_document_is_a_student_only_in_a_plain_folder(tmp_path):
    assert "not a notebook" in work(write_zip(tmp_path, {"al.ipynb": A, "bo.pdf": PDF}))["bo"]
    assert work(write_zip(tmp_path, {"a_101_901_hw.ipynb": A, "rubric.pdf": PDF})) == {"a_101": A}


def test_a_student_whose_folder_holds_only_clutter_is_held(download):
    found = work(download({"al/hw.ipynb": A, "b.li/.ipynb_checkpoints/hw.ipynb": B}))
    assert found == {"al": A, "b.li": "b.li/: The folder holds no work."}


def test_a_folder_for_each_section_is_not_a_student(download):
    files = {f"section {n % 2}/student{n}.ipynb": A for n in range(10)}
    assert work(download(files)) == {f"student{n}": A for n in range(10)}


def roster(folder, *names):
    return write_table(folder, "\n".join(["Student", *names]))


@pytest.mark.parametrize(("one", "other"), [("secA", "secB"), ("Monday", "Tuesday")])
def test_the_size_of_a_section_does_not_matter(download, tmp_path, one, other):
    names = [f"pupil{letter}" for letter in "abcdefghi"]
    path = download({f"{one if n < 4 else other}/{who}.ipynb": A for n, who in enumerate(names)})
    assert list(work(path, roster=roster(tmp_path, *names))) == names
    if one == "secA":
        assert list(work(path)) == names
    else:
        with pytest.raises(WorkbookError, match="Monday could be one student.*--roster"):
            work(path)


def test_a_folder_of_files_with_odd_names_is_one_student_only_if_the_roster_says_so(
    download, tmp_path
):
    path = download({"ana/alpha.ipynb": (A, 1), "ana/beta.ipynb": (A, 2), "ana/c.ipynb": (B, 3)})
    with pytest.raises(WorkbookError, match="ana could be one student"):
        work(path)
    listed = roster(tmp_path, "ana", "bo")
    assert work(path, roster=listed) == {"ana": B}
    if path.is_dir():
        assert work(path / "ana", roster=listed) == {"ana": B}


def test_a_students_own_folder_can_be_graded_by_itself(tmp_path):
    files = {"ana/07_homework.ipynb": (A, 1), "ana/hw final.ipynb": (B, 3), "ana/Untitled.ipynb": A}
    assert work(write_folder(tmp_path, files) / "ana") == {"ana": B}


def test_a_file_under_the_courses_own_name_is_nobodys(tmp_path):
    folder = write_folder(tmp_path, {f"{HOMEWORK}.ipynb": A, "al.ipynb": B})
    path = folder / f"{HOMEWORK}.ipynb"
    [trial] = collected(path).submissions
    assert work(path, known=[trial.student]) == {HOMEWORK: A}
    another = write_folder(tmp_path / "another", {path.name: B}) / path.name
    for given_path, known in [
        (folder, []),
        (path, [make_student("al")]),
        (another, [trial.student]),
    ]:
        with pytest.raises(WorkbookError, match="does not say whose work it is"):
            work(given_path, known=known)


def test_an_emailed_file_goes_to_the_student_who_has_its_row(tmp_path):
    path = write_folder(tmp_path, {"znunez.ipynb": A})
    known = [make_student("núñezzoë", "canvas", "4103")]
    assert work(path, known=known, roster=write_table(tmp_path, CANVAS)) == {"núñezzoë_4103": A}


def test_a_notebook_that_the_download_does_not_hold_is_refused(download):
    with pytest.raises(WorkbookError, match=f"holds {HOMEWORK}, and no {LESSON}"):
        work(download({"al.ipynb": A, "bo.ipynb": CUT_OFF}), notebooks=[LESSON])


def test_a_master_beside_the_students_own_copy_earns_nothing(download):
    master = (notebook("### BEGIN SOLUTION\nreturn 0\n### END SOLUTION"), 9)
    files = {"al/hw.ipynb": BLANK, "al/master.ipynb": master}
    found = work(download(files | {"bo/hw.ipynb": A, "bo/master.ipynb": master}))
    assert "master, with its solutions" in found["al"] and found["bo"] == A


def test_with_nothing_to_go_by_the_fault_is_named(download):
    with pytest.raises(WorkbookError, match="alice.ipynb: .*cut off"):
        collected(download({"alice.ipynb": CUT_OFF}))


def test_ids_that_differ_in_case_stay_apart_in_any_order_of_arrival(tmp_path):
    both = {"Alice.ipynb": A, "alice.ipynb": B}
    at_once = work(write_zip(tmp_path, both))
    assert at_once["alice"] == B and len({id.casefold() for id in at_once}) == 2
    later = work(write_zip(tmp_path, both), known=[make_student("Alice")])
    assert later["Alice"] == A and len({id.casefold() for id in later}) == 2


def test_a_student_keeps_their_id_after_a_change_of_name(download):
    known = [make_student("oldname", "canvas", "4101")]
    assert work(download({"newname_4101_901_hw.ipynb": A}), known=known) == {"oldname_4101": A}


def test_files_that_only_look_like_one_canvas_user_are_not_merged(download):
    known = [make_student("alice", "canvas", "2026")]
    assert work(download({"bob_2026_1001_hw.ipynb": A}), known=known) == {"bob_2026": A}


def test_a_file_named_with_a_students_id_replaces_their_broken_one(download):
    assert work(download({"s_4101_901_hw.ipynb": CUT_OFF, "s_4101.ipynb": A})) == {"s_4101": A}


@given(st.sets(st.text("aAé_ .:*?'<-", min_size=1, max_size=4), min_size=1, max_size=6))
def test_no_student_is_dropped_or_merged_whatever_their_name(names):
    files = {f"s{name}.ipynb": notebook(f"return {number}") for number, name in enumerate(names)}
    with tempfile.TemporaryDirectory() as folder:
        found = work(write_zip(Path(folder), files))
    assert sorted(found.values()) == sorted(files.values())
    assert len({id.casefold() for id in found}) == len(names)
    assert not any(set(id) & set(":*?<") or id[-1] in ". " for id in found)


NAMES = ["a", "B", "..", ".x", "submissions", "a.ipynb", "b.pdf", "c.zip", *sum(ATTEMPTS, ())]
PATHS = st.lists(st.sampled_from(NAMES), min_size=1, max_size=3).map("/".join)


@settings(max_examples=100)
@given(st.dictionaries(PATHS, st.sampled_from([A, B, BLANK, CUT_OFF, PDF, notebook(name=LESSON)])))
def test_every_file_is_either_used_or_listed_with_a_reason(files):
    files |= {"zed_101_901_hw.ipynb": A}
    with tempfile.TemporaryDirectory() as folder:
        try:
            collection = collected(write_zip(Path(folder), files), notebooks=[HOMEWORK])
        except WorkbookError as refusal:
            assume("could be one student" not in str(refusal))
            raise
    used = {submission.file for submission in collection.submissions}
    assert used | collection.unused.keys() >= files.keys()
    assert all(collection.unused.values()) and not used & collection.unused.keys()
