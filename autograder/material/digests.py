"""Digests of the files that marks depend on. They are read in milliseconds, with no key made."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from autograder.material.build_record import data_digests
from autograder.material.workbook import Lesson
from course_lib.files import digest
from course_lib.locations import LIBRARY

_ENGINE = Path(__file__).resolve().parents[1]
# The code that repairs, runs and judges a notebook, and that a student's own code calls.
_JUDGE = [LIBRARY / name for name in ("checks", "data", "notebook", "runner", "stats", "tutor")]
_JUDGE += [_ENGINE / "material", _ENGINE / "kinds"]


def judge_digest(lesson: Lesson) -> str:
    """Of what can change a mark though the keys stay the same: the judge, and the data sets."""
    code = _digest(path for folder in _JUDGE for path in folder.rglob("*.py"))
    return digest(json.dumps([code, data_digests(lesson)]).encode())


def inputs_digest(lesson: Lesson, deal_folders: Sequence[Path] = ()) -> str:
    """While this stays the same, so do the keys and the marks. It may change though they do not."""
    files = [lesson.source, lesson.master, lesson.editions, *lesson.keys.glob("*")]
    files += [*lesson.scheme.parent.rglob("*.py"), *_ENGINE.rglob("*.py"), *lesson.data.glob("*")]
    deals = deals_by_name(lesson.name, deal_folders)
    return (
        judge_digest(lesson)
        + _digest(files)
        + "".join(_digest([deals[it]]) for it in sorted(deals))
    )


def generators_digest(lesson: Lesson) -> str:
    """While this stays the same, a secret deals the same variants with the same answers."""
    code = [*lesson.scheme.parent.rglob("*.py"), *(_ENGINE / "exercises").rglob("*.py")]
    return _digest([*code, *lesson.keys.glob("*.json"), *lesson.data.glob("*")])


def deals_by_name(notebook: str, folders: Sequence[Path]) -> dict[str, Path]:
    """The files of a notebook's deals. Of two copies, the one in the earlier folder counts."""
    found = (path for folder in reversed(folders) for path in folder.glob(f"{notebook}.*.deal"))
    return {path.name: path for path in found}


def _digest(paths: Iterable[Path]) -> str:
    contents = (path.read_bytes() for path in sorted(set(paths)) if path.is_file())
    return digest(" ".join(digest(one.replace(b"\r\n", b"\n")) for one in contents).encode())
