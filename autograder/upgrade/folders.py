"""The files of formats 1 and 2, as facts: attempts, verdicts, rosters and `export`'s options.

Those formats kept only how things stood, and for `undo`, the files that each run replaced. So
each earlier state is put together again, and what differs from the one before is that run's facts.
"""

import json
import logging
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile

from autograder.coursework import Student
from autograder.lms.lateness import SeenTable
from autograder.lms.settings import ExportOptions, ExportSettings
from autograder.store.attempts import HandIn
from autograder.store.facts import ClassList, Grading, RunFinished, RunStarted, Scheme
from autograder.store.folder import FORMAT, CourseFolder
from autograder.store.notebook_record import CLASS, NotebookRecord
from autograder.store.record import Change, Damaged, Record, connected
from autograder.store.rubrics import with_ids
from autograder.store.shares import pack, unpack
from autograder.upgrade.marks import OldMarks
from course_lib.checks.records import from_json
from course_lib.errors import WorkbookError
from course_lib.files import digest, replacing

ARCHIVE = "format-2"  # within the backup
_OLD = ("gradebook.db", "marks", "lms", "undo", "roster.*", "ledger")  # the last says it is done
_NO_GRADEBOOK = (
    "%s is missing. The marks given by hand are taken from their copies, without rubrics' ticks. "
    "Compare them with the scores as they were, in %s."
)
_log = logging.getLogger(__name__)
Files = dict[PurePosixPath, Path]  # by name within the course folder: where its content is


def record_folder(course: CourseFolder) -> None:
    has_marks = course.gradebook_file.exists() and course.gradebook_file.stat().st_size
    if not has_marks and any(course.folder.glob("ledger/*/students")):
        if not (course.folder / "marks").exists():
            raise WorkbookError(f"{course.gradebook_file} is missing. Restore it from a backup.")
        scores = course.backup / ARCHIVE / "scores"
        shutil.copytree(course.folder / "scores", scores, dirs_exist_ok=True)
        _log.warning(_NO_GRADEBOOK, course.gradebook_file, scores)
    (course.backup / course.record.path.name).unlink(missing_ok=True)
    with replacing(course.record.path) as unfinished:
        record = Record(unfinished, course.record.kept)
        record.create()
        _convert(course, record, course.gradebook_file if has_marks else None, is_share=False)


def put_old_files_away(course: CourseFolder) -> None:
    (course.backup / ARCHIVE).mkdir(parents=True, exist_ok=True)
    for path in [path for pattern in _OLD for path in course.folder.glob(pattern)]:
        path.replace(course.backup / ARCHIVE / path.name)


def record_share(path: Path) -> None:
    """Add today's tables to the file. Its old ones stay."""
    with TemporaryDirectory() as folder, replacing(path) as unfinished:
        course = CourseFolder(folder)
        try:
            with connected(path) as db:
                unpack(db, course.folder)
        except BadZipFile as error:
            raise Damaged(path, "is not a whole share. Have it sent again.") from error
        record = Record(Path(shutil.copyfile(path, unfinished)), course.record.kept)
        record.create()
        _convert(course, record, path, is_share=True)
        with connected(unfinished) as db:
            db.execute("DELETE FROM workbook_files")
            pack(db, record.kept.glob("*"))
            db.execute("UPDATE workbook_share SET format = ?", [FORMAT])


def _convert(
    course: CourseFolder, target: Record, gradebook: Path | None, *, is_share: bool
) -> None:
    converters: dict[str, _Notebook] = {}
    before: Files = {}
    for about, files in _states(course.folder):
        change = Change("")
        changed = {name: file for name, file in files.items() if before.get(name) != file}
        for notebook in sorted({name.parts[1] for name in changed if name.parts[0] == "ledger"}):
            if notebook not in converters:
                record = NotebookRecord(target, notebook)
                converters[notebook] = _Notebook(
                    course, record, OldMarks(course, record, gradebook)
                )
            converters[notebook].add_state(change, about, files, changed)
        for name in (name for name in changed if name.match("roster.*") and len(name.parts) == 1):
            target.add(change, "", [(CLASS, _kept_roster(course, files[name]))])
        before = files
    for converter in converters.values():
        converter.add_export_settings()
        converter.marks.add_all(is_share=is_share)


def _states(folder: Path) -> list[tuple[dict[str, str] | None, Files]]:
    """The files before the oldest run that can be undone, and after each, with what it was."""
    files = {
        PurePosixPath(path.relative_to(folder).as_posix()): path
        for pattern in ("ledger/**/*.*", "autograded/*/*/*", "source/*/*", "roster.*")
        for path in folder.glob(pattern)
        if not path.name.startswith(".")
    }
    states = []
    for step in sorted(folder.glob("undo/*/step.json"), reverse=True):
        about = _read(step)
        if about["state"] == "undoing":
            raise WorkbookError(
                f"An undo did not finish in {folder}. Finish it with release 2.0.0."
            )
        states.append((about, files))
        files = dict(files)
        for name, _ in _under(step.parent / "new"):
            files.pop(name, None)
        files.update(_under(step.parent / "old"))
    return [(None, files), *reversed(states)]


def _under(folder: Path) -> Iterator[tuple[PurePosixPath, Path]]:
    for path in filter(Path.is_file, folder.rglob("[!.]*")):
        yield PurePosixPath(path.relative_to(folder).as_posix()), path


class _Notebook:
    def __init__(self, course: CourseFolder, record: NotebookRecord, marks: OldMarks) -> None:
        self.course, self.record, self.marks, self.name = course, record, marks, record.name
        self._ledger = PurePosixPath("ledger", self.name)
        self._entries: dict[str, Any] = {}
        self._last_change = Change("")

    def add_state(
        self, change: Change, run: dict[str, str] | None, files: Files, changed: Files
    ) -> None:
        record, bodies = self.record, list[tuple[str, Any]]()
        record.refresh()
        bodies += [(CLASS, RunStarted(run["download"]))] if run else []
        if scheme := files.get(self._ledger / "scheme.json"):
            bodies.append((CLASS, self._scheme(_read(scheme), files)))
        own = {name.stem: name for name in files if name.parent == self._ledger / "students"}
        self._entries = {student: self._entries.get(student) for student in own}
        for student, name in own.items():
            copy = PurePosixPath("autograded", student, self.name, f"{self.name}.ipynb")
            if name in changed or copy in changed:
                self._entries[student] = entry = _read(files[name])
                bodies += ((student, one) for one in self._student(entry, files.get(copy)))
        entries = self._entries.values()
        missing = [Student(**entry["student"]) for entry in entries if not entry["hand_in"]]
        names = {entry["student"]["id"]: entry["name"] for entry in entries if entry.get("name")}
        record.add(change, [*bodies, (CLASS, ClassList(missing, names))])
        rosters = (name for name in files if name.parent == self._ledger and name.stem == "roster")
        bodies = [(CLASS, _kept_roster(self.course, files[name])) for name in rosters]
        self._last_change = change
        was_cut_short = (self.course.folder / self._ledger / "before.json").exists()
        if run and not (was_cut_short and run["state"] == "running"):
            bodies.append((CLASS, RunFinished()))
        record.add(change, bodies)

    def add_export_settings(self) -> None:
        folder, record = self.course.folder / "lms" / self.name, self.record
        record.refresh()
        for roster in record.rosters[-1:]:
            record.add(self._last_change, [(CLASS, self._with_attempts(roster))])
        if not (folder / "settings.json").exists():
            return
        data = _read(folder / "settings.json")
        options = data.pop("options")
        for name in options.keys() & {"times", "groups"}:
            table = folder / options[name]
            options[name] = self.course.keep_table(name + table.suffix, table.read_bytes())
        settings = self._decoded(ExportSettings, data)
        settings = settings.with_options(ExportOptions(**options), record.export_inputs().results)
        if settings.on_time:  # also for the attempts that `undo` can bring back
            attempts = (one for own in record.present.values() for one in own.received)
            settings = replace(settings, on_time=tuple(one.id for one in attempts))
        record.add(Change(""), [(CLASS, settings)])

    def _scheme(self, data: dict[str, Any], files: Files) -> Scheme:
        required = {part["id"]: not part.get("optional") for part in data["parts"]}
        scheme = self._decoded(Scheme, {"asked": {"of_class": required}} | data)
        rubrics = {p.id: with_ids(p, self.marks.scheme_items(p)) for p in scheme.parts if p.rubric}
        master = files.get(PurePosixPath("source", self.name, f"{self.name}.ipynb"))
        return replace(scheme, rubrics=rubrics, master=self._kept(f"{self.name}.ipynb", master))

    def _student(self, entry: dict[str, Any], copy: Path | None) -> Iterator[HandIn | Grading]:
        if not entry["hand_in"]:
            return
        student = Student(**entry["student"])
        counting, *later = (
            self._decoded(HandIn, entry[name] | {"student": entry["student"]})
            for name in ("hand_in", "set_aside", "rival")
            if entry.get(name)
        )
        # Of earlier attempts only the content is known, which is enough to tell an old download.
        for original, _, refused in (content.rpartition(" ") for content in entry["replaced"]):
            if original.endswith(".ipynb") and refused in ("True", "False"):
                why = "It could not be read." * (refused == "True")
                yield HandIn(student, "", original, None, False, True, 0, why, insisted=True)
        yield replace(counting, insisted=True, stands_for=counting.id)
        yield from (replace(one, stands_for=one.id) for one in later)
        if data := entry["grading"]:
            grading = self._decoded(Grading, {"answers_are_html": True} | data)
            yield replace(grading, copy=self._kept("run.ipynb", copy))
            self.marks.gradings[student.id] = grading, data.get("outdated", {})
        if entry["held_because"] and not counting.refused_because:
            yield Grading(counting.original, "", held_because=entry["held_because"])

    def _with_attempts(self, roster: SeenTable) -> SeenTable:
        """The last roster saw each attempt but those that came after it."""
        known, seen = digest(roster.path.read_bytes()), {}
        for student, attempts in self.record.present.items():
            if self._entries[student]["hand_in"].get("came_after_roster") != known:
                seen[student] = attempts.latest.id
        return replace(roster, attempts=seen)

    def _kept(self, name: str, file: Path | None) -> Path:
        return self.course.keep(name, file.read_bytes()) if file else Path("none")

    def _decoded(self, kind: type, data: Any) -> Any:
        return from_json(kind, data)


def _kept_roster(course: CourseFolder, file: Path) -> SeenTable:
    return SeenTable(course.keep_table(file.name, file.read_bytes()))


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise WorkbookError(f"{path} is damaged. Restore it from a backup.") from error
