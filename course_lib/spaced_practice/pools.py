"""A lesson's problems for practice, each with a pool of variants that the build has drawn.

They lie among the lesson's keys in one zip, so that one problem can be read without the others.
"""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from course_lib.checks.records import as_json, from_json
from course_lib.checks.variants.variant import DrawnVariant
from course_lib.errors import WorkbookError
from course_lib.locations import key_folders

POOLS = (
    "problems.json.zip"  # every release's `add` copies the files among the keys that fit *.json*
)
FORMAT = 1
_CONTENTS = "contents.json"


@dataclass(frozen=True)
class BankProblem:
    id: str
    objectives: list[int]  # of its lesson, counted from 1
    section: str  # the heading to reread
    size: int  # of its pool


@dataclass(frozen=True)
class LessonBank:
    lesson: str
    objectives: list[str]
    problems: list[BankProblem]
    drawn_from: str = ""  # a digest of the generators, by which a build knows that it is current

    def variant(self, problem: BankProblem, number: int) -> DrawnVariant:
        with zipfile.ZipFile(_pool_files()[self.lesson]) as pools:
            lines = pools.read(f"{problem.id}.jsonl").splitlines()
        return from_json(DrawnVariant, json.loads(lines[number]))


def pools_file(bank: LessonBank, pools: Mapping[str, Sequence[DrawnVariant]]) -> bytes:
    """The zip's bytes. The same variants give the same file."""
    texts = {_CONTENTS: json.dumps({"format": FORMAT, **as_json(bank)})}
    for id, variants in pools.items():
        texts[f"{id}.jsonl"] = "\n".join(json.dumps(as_json(variant)) for variant in variants)
    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w") as archive:
        for name, text in texts.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, compresslevel=9)
    return stored.getvalue()


def read_bank(path: Path) -> LessonBank:
    try:
        with zipfile.ZipFile(path) as pools:
            contents = json.loads(pools.read(_CONTENTS))
    except zipfile.BadZipFile:
        raise WorkbookError(f"{path} is damaged. Add its release's zip again.") from None
    if contents["format"] > FORMAT:
        raise WorkbookError(f"{path} is from a later release. Add that release's zip again.")
    return from_json(LessonBank, contents)


def banks() -> dict[str, LessonBank]:
    """The bank of each lesson that has one here."""
    return {lesson: read_bank(path) for lesson, path in sorted(_pool_files().items())}


def _pool_files() -> dict[str, Path]:
    paths = (path for folder in reversed(key_folders()) for path in folder.glob(f"*/{POOLS}"))
    return {path.parent.name: path for path in paths}
