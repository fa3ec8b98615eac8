"""`add` and `start` lose no file of the student's, wherever it is and whatever it is called."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib.files import write_atomic
from course_lib.locations import RELEASE_KEYS, STUDENT_COPIES
from course_lib.student.releases import (
    FORMAT,
    TOP_FILES,
    Manifest,
    add_release,
    digests_in,
    material_in,
    released_copies,
    write_solutions,
)
from course_lib.student.start import write_missing

BLANK, KEYS = f"{STUDENT_COPIES.as_posix()}/hw.ipynb", f"{RELEASE_KEYS.as_posix()}/hw"
EVERY_WEEK = [*TOP_FILES, BLANK, f"{KEYS}/outline.jsonl", "course_lib/cards.py"]
WEEKS = {
    1: [*EVERY_WEEK, f"{KEYS}/dropped.json", "course_lib/old/dropped.py"],
    2: [*EVERY_WEEK, f"{KEYS}/new.json", "course_lib/new.py"],
}
OWN = ["my-workbook/hw.ipynb", "course_lib/mine.py", "course_lib/old/mine.py", f"{KEYS}/notes.txt"]
OWN += ["course_lib/folds.py", "course_lib/datasets/mine.csv"]  # the first was a module of 1.0.0


def make_release(folder, week, *, has_digests=True):
    for name in WEEKS[week]:
        write_atomic(folder / name, "unchanged" if name == "README.md" else f"week {week}")
    made, library = f"week {week}", [name for name in WEEKS[week] if name.endswith(".py")]
    material, digests = dict.fromkeys(material_in(folder), made), digests_in(folder)
    Manifest(FORMAT, [3], made, library, material, digests if has_digests else {}).write(folder)
    return folder


def start(home):
    write_missing(home / "my-workbook", released_copies(home))
    write_solutions(home, home / "my-workbook")


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.sets(st.sampled_from(sorted({*WEEKS[1], *WEEKS[2], *OWN}))), st.booleans())
def test_each_file_of_the_students_stays_or_is_backed_up_with_a_word(written, has_digests):
    with TemporaryDirectory() as scratch:
        home = make_release(Path(scratch, "home"), 1, has_digests=has_digests)
        for name in written:
            write_atomic(home / name, f"my {name}")
        start(home)
        assert all((home / name).read_text() == f"my {name}" for name in written)
        added = add_release(make_release(Path(scratch, "later"), 2), home)
        start(home)

        stays = {*OWN, *["README.md"] * has_digests}
        for name in written:
            [copy] = [home / name] if name in stays else home.glob(f"backups/*/{name}")
            assert copy.read_text() == f"my {name}"
        assert bool(added.remark) == bool(written - stays or not has_digests)
        assert all((home / name).read_text() == "week 2" for name in set(WEEKS[2]) - {"README.md"})
        assert not any((home / name).exists() for name in set(WEEKS[1]) - set(WEEKS[2]))
        assert add_release(Path(scratch, "later"), home).remark == ""
