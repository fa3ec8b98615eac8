"""What nbgrader's gradebook has no place for: who handed in which file, and each verdict."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from autograder.values import Mark, Part, Student
from course_lib.files import digest, write_atomic


@dataclass(frozen=True)
class HandIn:
    file: str  # its name in the download
    original: str  # the name of our unaltered copy, made from its content; empty if it has none
    submitted_at: str | None
    marked_late: bool
    from_lms: bool
    order: float  # grows with each attempt; 0 where the LMS does not tell
    refused_because: str
    notes: list[str]
    came_after_roster: str = ""  # the digest of a roster whose time is that of an earlier attempt

    @property
    def content(self) -> str:
        """Equal for two hand-ins that would be graded alike."""
        return f"{self.original} {bool(self.refused_because)}" if self.original else self.file


@dataclass(frozen=True)
class Grading:
    """The last time that a student's work was run and judged."""

    original: str
    version: str  # the assignment's; empty once the work must be run again
    limits: dict[str, float]
    repairs: list[str]
    incidents: list[str]
    marks: list[Mark]  # the automatic ones
    answers: dict[str, str]  # as the student typed them
    outdated: dict[str, float] = field(default_factory=dict)  # a TA's marks for earlier answers
    answers_are_html: bool = True  # as format 1 stored them
    results: dict[str, str] = field(default_factory=dict)  # a digest of what each answer returned


@dataclass(frozen=True)
class LedgerEntry:
    student: Student
    hand_in: HandIn | None = None  # None for a student who is missing
    grading: Grading | None = None
    held_because: str = ""
    replaced: list[str] = field(default_factory=list)  # the `content` of earlier attempts


class Ledger:
    """One notebook's entries, a small file each, so that a class is never in memory at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._scheme_file = folder / "scheme.json"
        self.version = ""
        self.parts: list[Part] = []
        if self._scheme_file.exists():
            scheme = _read(self._scheme_file)
            self.version, self.parts = scheme["version"], [Part(**p) for p in scheme["parts"]]

    def set_scheme(self, version: str, parts: list[Part]) -> None:
        self.version, self.parts = version, parts
        _write(self._scheme_file, {"version": version, "parts": [asdict(p) for p in parts]})

    def entries(self) -> Iterator[LedgerEntry]:
        paths = sorted(self.folder.glob("students/*.json"), key=lambda path: path.stem.casefold())
        return map(_entry, paths)

    def find(self, student: str) -> LedgerEntry | None:
        return _entry(self._path(student)) if self._path(student).exists() else None

    def resubmitted_since(self, roster: Path) -> list[str]:
        known = digest(roster.read_bytes())
        entries = self.entries()
        return [e.student.id for e in entries if e.hand_in and e.hand_in.came_after_roster == known]

    def save(self, entry: LedgerEntry) -> None:
        _write(self._path(entry.student.id), asdict(entry))

    def remove(self, student: str) -> None:
        self._path(student).unlink()

    def remember_scores(self, scores: dict[str, float | None]) -> dict[str, float | None]:
        """The scores before this run or, if the last run was cut short, before that one."""
        if not (self.folder / "before.json").exists():
            _write(self.folder / "before.json", scores)
        return _read(self.folder / "before.json")

    def forget_scores(self) -> None:
        (self.folder / "before.json").unlink()

    @property
    def was_cut_short(self) -> bool:
        return (self.folder / "before.json").exists()

    def _path(self, student: str) -> Path:
        return self.folder / "students" / f"{student}.json"


def _entry(path: Path) -> LedgerEntry:
    data = _read(path)
    data["student"] = Student(**data["student"])
    if data["hand_in"]:
        data["hand_in"] = HandIn(**data["hand_in"])
    if grading := data["grading"]:
        data["grading"] = Grading(**{**grading, "marks": [Mark(**m) for m in grading["marks"]]})
    return LedgerEntry(**data)


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _write(path: Path, data: Any) -> None:
    write_atomic(path, json.dumps(data))
