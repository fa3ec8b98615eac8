"""What nbgrader's gradebook has no place for: who handed in which file, and each verdict."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.store.journal import Journal
from autograder.values import Edition, Mark, Part, Student
from course_lib.errors import WorkbookError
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
    is_blank: bool = False
    packed: float = 0.0  # its time in the zip of an LMS that gives no order
    saved: float = 0.0  # the time of a file that no LMS named, such as an emailed one
    assignment: str = ""  # the LMS's own name or number for it

    @property
    def fault(self) -> str:
        """Why it cannot take the place of an attempt that holds work."""
        if self.refused_because:
            return f"The latest could not be graded: {self.refused_because}"
        return "The latest is an untouched copy." if self.is_blank else ""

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
    doubts: dict[str, str] = field(default_factory=dict)  # raised by comparing it with the class

    def is_doubted(self, mark: Mark) -> bool:
        return bool(mark.points) and (mark.review or mark.exercise in self.doubts)


@dataclass(frozen=True)
class LedgerEntry:
    student: Student
    hand_in: HandIn | None = None  # None for a student who is missing
    grading: Grading | None = None
    held_because: str = ""
    replaced: list[str] = field(default_factory=list)  # the `content` of earlier attempts
    set_aside: HandIn | None = None  # a later attempt that holds no work that can be read
    name: str = ""  # as the roster has it
    rival: HandIn | None = None  # the LMS's attempt, which may be later than an emailed one

    @property
    def named_student(self) -> Student:
        return replace(self.student, name=self.name or self.student.name)


@dataclass(frozen=True)
class Asked:
    """What the students' copies asked. Each dict says of an exercise whether it is required."""

    of_class: dict[str, bool]
    of_others: dict[str, list[dict[str, bool]]] = field(default_factory=dict)  # the best counts
    editions: list[Edition] = field(default_factory=list)  # all that are known, oldest first
    known_then: dict[str, int] = field(default_factory=dict)  # how many, when an original came


class Ledger:
    """One notebook's entries, a small file each, so that a class is never in memory at once."""

    def __init__(self, folder: Path, journal: Journal) -> None:
        self.folder, self._journal = folder, journal
        self._scheme_file = folder / "scheme.json"
        scheme = _read(self._scheme_file) if self._scheme_file.exists() else {}
        self.version: str = scheme.get("version", "")
        self._parts = [Part(**part) for part in scheme.get("parts", [])]
        self.asked = Asked({part.id: not part.optional for part in self._parts})
        if asked := scheme.get("asked"):
            self.asked = Asked(**asked | {"editions": [Edition(**e) for e in asked["editions"]]})

    @property
    def all_parts(self) -> list[Part]:
        """All that the master has. Those outside the class's maximum are optional."""
        return [replace(p, optional=not self.asked.of_class.get(p.id)) for p in self._parts]

    @cached_property
    def parts(self) -> list[Part]:
        """Those that some student's copy had."""
        others = (asked for own in self.asked.of_others.values() for asked in own)
        had = set(self.asked.of_class).union(*others)
        return [part for part in self.all_parts if part.id in had]

    def asked_of(self, student: str) -> list[dict[str, bool]]:
        return self.asked.of_others.get(student, [self.asked.of_class])

    def set_scheme(self, version: str, parts: list[Part], asked: Asked | None = None) -> None:
        self.version, self._parts = version, parts
        self.asked = asked or Asked({part.id: not part.optional for part in parts})
        vars(self).pop("parts", None)
        scheme = {"version": version, "parts": [*map(asdict, parts)], "asked": asdict(self.asked)}
        self._journal.write(self._scheme_file, json.dumps(scheme))

    def note_current(self, inputs: str, default_limits: dict[str, float]) -> None:
        """Note that the scheme is what files with the digest `inputs` give."""
        _write(self.folder / "current.json", [inputs, self._scheme_digest(), default_limits])

    def default_limits_if_current(self, inputs: str) -> dict[str, float] | None:
        path = self.folder / "current.json"
        if not (path.exists() and self._scheme_file.exists()):
            return None
        *noted, limits = _read(path)
        return limits if noted == [inputs, self._scheme_digest()] else None

    def entries(self) -> Iterator[LedgerEntry]:
        paths = sorted(self.folder.glob("students/*.json"), key=lambda path: path.stem.casefold())
        return map(read_entry, paths)

    def find(self, student: str) -> LedgerEntry | None:
        return read_entry(self._path(student)) if self._path(student).exists() else None

    def resubmitted_since(self, roster: Path) -> list[str]:
        known = digest(roster.read_bytes())
        entries = self.entries()
        return [e.student.id for e in entries if e.hand_in and e.hand_in.came_after_roster == known]

    def save(self, entry: LedgerEntry) -> None:
        self._journal.write(self._path(entry.student.id), json.dumps(asdict(entry)))

    def remove(self, student: str) -> None:
        self._journal.remove(self._path(student))

    def remember_scores(self, scores: dict[str, float | None]) -> dict[str, float | None]:
        """The scores before this run or, if the last run was cut short, before that one."""
        if not (self.folder / "before.json").exists():
            _write(self.folder / "before.json", scores)
        return _read(self.folder / "before.json")

    def forget_scores(self) -> None:
        (self.folder / "before.json").unlink(missing_ok=True)

    @property
    def was_cut_short(self) -> bool:
        return (self.folder / "before.json").exists()

    def _scheme_digest(self) -> str:
        return digest(self._scheme_file.read_bytes())

    def _path(self, student: str) -> Path:
        return self.folder / "students" / f"{student}.json"


def read_entry(path: Path) -> LedgerEntry:
    data = _read(path)
    data["student"] = Student(**data["student"])
    for name in ("hand_in", "set_aside", "rival"):
        if data.get(name):
            data[name] = HandIn(**data[name])
    if grading := data["grading"]:
        data["grading"] = Grading(**{**grading, "marks": [Mark(**m) for m in grading["marks"]]})
    return LedgerEntry(**data)


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise WorkbookError(f"{path} is damaged. Restore it from a backup.") from error


def _write(path: Path, data: Any) -> None:
    write_atomic(path, json.dumps(data))
