"""From a notebook, a folder or an LMS's zip to each student's latest attempt at its assignment."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from pathlib import Path

from autograder.collect.archives import ArchiveFile, ArchiveLimits, open_entries
from autograder.collect.contents import Content, StudentCopies, examiner
from autograder.collect.data_files import with_data_files
from autograder.collect.identities import same_by_roster, settle_ids
from autograder.collect.owners import Owned, Ownership, stem
from autograder.coursework import Collection, Student, Submission
from autograder.lms.registry import Label, make_student
from autograder.lms.roster import Roster, match, read_roster
from autograder.lms.tables import comparison_key
from course_lib.data.own_files import is_data_file
from course_lib.errors import WorkbookError

DEFAULT_LIMITS = ArchiveLimits()
_SAME_MOMENT = 2  # seconds: files that were copied or zipped together
_CLEAR_MAJORITY = 0.75
_MASTER = "It is the course's master, with its solutions."


@dataclass(frozen=True)
class _File:
    entry: ArchiveFile
    label: Label
    content: Content

    @property
    def is_data(self) -> bool:
        is_other = self.content.is_notebook or self.label.is_receipt
        return is_data_file(self.entry.name) and not is_other

    def refused(self, why: str) -> "_File":
        return replace(self, content=replace(self.content, problem=self.content.problem or why))


@contextmanager
def collect(
    path: Path,
    student_copies: StudentCopies,
    roster: Path | None = None,
    limits: ArchiveLimits = DEFAULT_LIMITS,
    known: Iterable[Student] = (),
    *,
    notebooks: Sequence[str] = (),
    earlier: Callable[[str], Sequence[str]] = lambda _: (),
    kept_roster: Callable[[str], Path | None] = lambda _: None,
) -> Iterator[Collection]:
    """The submissions in `path`, which can be read until the block ends.

    Parameters
    ----------
    known
        The students that the course has already. They keep their ids, even if the LMS now spells
        their names differently, and no newcomer takes one.
    notebooks
        What the download is for. With none, that must be clear from what it holds.
    earlier
        Gives the digests of the cells that a notebook's earlier editions had.
    kept_roster
        Gives a notebook's roster where none is given now, or with no name, the class's.
    """
    listed, known = _read(roster or kept_roster(next(iter(notebooks), ""))), list(known)
    ids = {one.id for one in known if one.lms or not one.lms_id}  # a trial is nobody

    @cache
    def is_listed(name: str) -> bool:
        found = listed and match(listed, [make_student(name)])
        return name in ids or bool(found and (found.people or found.doubts))

    examine = examiner(student_copies, earlier)
    lms_ids = listed.lms_ids if listed else ()
    with open_entries(path, limits) as entries:
        rule = Ownership(path, list(student_copies), examine, is_listed, known, lms_ids)
        owned = rule.find([entry for entry in entries if not entry.clutter])
        if not owned:
            raise WorkbookError(f"There is no notebook in {path}.")
        labelled: dict[Student, list[_File]] = defaultdict(list)
        receipt = Content(problem="It is the LMS's receipt.")
        for file in owned:
            content = receipt if file.label.is_receipt else examine(file.entry)
            labelled[file.label.student].append(_File(file.entry, file.label, content))
        notebooks = notebooks or [_assignment(labelled, student_copies, path)]
        _require_some(notebooks, [file for own in labelled.values() for file in own], path)

        listed = listed if roster else _read(kept_roster(notebooks[0]))
        settled = same_by_roster(labelled, known, listed) if listed else {}
        settled |= settle_ids(labelled.keys() - settled.keys(), known)
        files: dict[Student, list[_File]] = defaultdict(list)
        for student, own in labelled.items():
            files[settled[student]] += own

        unused = {
            entry.name: entry.clutter or entry.problem or "It is no student's notebook."
            for entry in entries
        }
        submissions = []
        for student, own in sorted(files.items(), key=lambda item: item[0].id):
            unused |= {file.entry.name: _why_unused(file, notebooks) for file in own}
            data = [Owned(file.entry, file.label) for file in own if file.is_data]
            for notebook, copies in _by_notebook(own, notebooks, student_copies).items():
                latest = _latest(student, notebook, copies, own, unused)
                earlier_ones = () if latest.held_because else _earlier(student, notebook, copies)
                latest = replace(latest, earlier=earlier_ones)
                has_notebook = any(f.content.is_notebook or f.content.is_broken for f in own)
                is_usable = data and not (latest.held_because and has_notebook)
                submissions.append(with_data_files(latest, data, unused) if is_usable else latest)
        for submission in submissions:
            unused.pop(submission.file, None)
        collection = Collection(submissions, [], unused)
        yield _with_roster(collection, listed, known) if roster and listed else collection


def _read(roster: Path | None) -> Roster | None:
    return read_roster(roster) if roster else None


def _assignment(
    files: Mapping[Student, list[_File]], student_copies: StudentCopies, path: Path
) -> str:
    """The one notebook that nearly all of the class handed in, and few of them any other."""
    sets = [names for own in files.values() if (names := _handed_in(own, student_copies))]
    if sets:
        (usual, most), *others = Counter(name for names in sets for name in names).most_common()
        if most >= _CLEAR_MAJORITY * len(sets) and all(2 * n < len(sets) for _, n in others):
            return usual
        choices = (
            f"\n  --notebook {name}  ({count} of {len(sets)} students)"
            for name, count in sorted([(usual, most), *others])
        )
        raise WorkbookError(
            f"Nothing was changed: it is not clear which assignment {path} is for. "
            f"Add one of these, or several:{''.join(choices)}"
        )
    if len(student_copies) == 1:
        return next(iter(student_copies))
    if named := _named_notebook(path.name, student_copies):
        return named
    faults = [f"{f.entry.name}: {f.content.problem}" for own in files.values() for f in own]
    raise WorkbookError("\n  ".join([f"Nothing in {path} can be graded.", *faults[:10]]))


def _require_some(notebooks: Sequence[str], files: list[_File], path: Path) -> None:
    """A mistyped --notebook must not hold a whole class."""
    found = sorted({file.content.notebook for file in files if file.content.notebook})
    named = {_named_notebook(f.entry.name, notebooks) for f in files if f.content.is_broken}
    if found and not {*found, *named} & set(notebooks):
        raise WorkbookError(
            f"Nothing was changed: {path} holds {', '.join(found)}, and no {notebooks[0]}."
        )


def _handed_in(own: list[_File], student_copies: StudentCopies) -> set[str]:
    """The notebooks that one student may have meant to hand in."""
    contents = [file.content for file in own]
    broken = {_named_notebook(f.entry.name, student_copies) for f in own if f.content.is_broken}
    kinds = (
        {content.notebook for content in contents if content.work and not content.is_master}
        | broken,
        {content.notebook for content in contents if not content.is_master},
        {content.notebook for content in contents},
        {_named_notebook(file.entry.name, student_copies) for file in own},
    )
    return next((names for kind in kinds if (names := set(filter(None, kind)))), set())


def _named_notebook(name: str, notebooks: Iterable[str]) -> str | None:
    found = [notebook for notebook in notebooks if comparison_key(notebook) in comparison_key(name)]
    return max(found, key=len, default=None)


def _why_unused(file: _File, notebooks: Sequence[str]) -> str:
    content = file.content
    if content.problem or not content.work:
        return content.problem or "It is an untouched copy."
    if content.notebook not in notebooks:
        return f"It is {content.notebook}, which this download is not for."
    return _MASTER


def _by_notebook(
    own: list[_File], notebooks: Sequence[str], student_copies: StudentCopies
) -> dict[str, list[_File]]:
    """The files that could be the student's attempt at each of `notebooks`."""
    groups = defaultdict(list)
    for file in own:
        if file.content.notebook in notebooks:
            groups[str(file.content.notebook)].append(file)
    for name, group in groups.items():
        theirs = [file for file in group if not file.content.is_master]
        if any(file.content.work for file in theirs):
            groups[name] = theirs
        elif theirs and len(theirs) < len(group):  # only a person can tell if they worked in it
            why = f"{_MASTER} The student's own copy beside it is untouched."
            groups[name] = [file.refused(why) for file in group if file.content.is_master]
    lacking = next((name for name in notebooks if name not in groups), notebooks[0])
    for file in own:
        named = file.content.is_broken and (_named_notebook(file.entry.name, student_copies))
        if file.content.is_broken and (named or lacking) in notebooks:
            groups[named or lacking].append(file)
    if groups:
        return groups
    wrong = min(
        own, key=lambda f: (f.label.is_receipt, not f.content.work, not f.content.is_broken)
    )
    why = f"It is {wrong.content.notebook}, but the class handed in {' and '.join(notebooks)}."
    return {lacking: [wrong.refused(why)]}


def _latest(
    student: Student, notebook: str, copies: list[_File], own: list[_File], unused: dict[str, str]
) -> Submission:
    serious = [file for file in copies if file.content.work or file.content.problem] or copies
    last = max(map(_attempt, serious))
    attempt = [file for file in serious if _attempt(file) == last]
    newest = max(file.entry.modified for file in attempt)
    together = [file for file in attempt if newest - file.entry.modified <= _SAME_MOMENT]
    chosen = max(
        together, key=lambda f: (_copy_number(f), f.content.work, f.entry.modified, f.entry.name)
    )

    name, notes = chosen.entry.parts[-1] or chosen.entry.name, []
    problem, time = chosen.content.problem, chosen.label.submitted_at
    for file in copies:
        if file.content.problem or file.content.work:
            unused[file.entry.name] = file.content.problem or f"{name} is the later copy."
    if not problem:
        if len(serious) > 1:
            notes.append(f"Of {len(serious)} copies, the latest was graded: {name}.")
        if time and any((f.label.submitted_at or time) > time for f in own if not f.is_data):
            notes.append(f"A later attempt holds no work on this notebook, so {name} was graded.")
    held_because = f"{name}: {problem}" if problem else ""
    if chosen.label.is_receipt:
        held_because = "The attempt has no file."
    elif held_because and any(f.content.work and not f.content.problem for f in copies):
        held_because += " An earlier copy can be read, but was not graded."
    return Submission(
        student,
        notebook,
        chosen.entry.name,
        chosen.entry.read,
        time,
        chosen.label.marked_late,
        held_because,
        tuple(notes),
        is_blank=not (problem or chosen.content.work),
        order=time.timestamp() if time else chosen.label.upload,
        packed=chosen.entry.packed if chosen.label.student.lms else 0,
        from_lms=bool(chosen.label.student.lms),
        saved=0 if chosen.label.student.lms else chosen.entry.modified,
        assignment=chosen.label.assignment,
    )


def _earlier(student: Student, notebook: str, copies: list[_File]) -> tuple[Submission, ...]:
    """The LMS's attempts before the last. One of them may be better, since it is less late."""
    attempts = defaultdict(list)
    for file in copies:
        if file.content.work and not file.content.problem:
            attempts[_attempt(file)].append(file)
    found = (_latest(student, notebook, attempts[one], [], {}) for one in sorted(attempts)[:-1])
    return tuple(found)


def _attempt(file: _File) -> tuple[bool, datetime, int]:
    # A file that the TA put beside the download, under the student's id, came after it.
    return not file.label.student.lms, file.label.submitted_at or datetime.min, file.label.upload


def _copy_number(file: _File) -> int:
    found = re.search(r"(?:\(|-(?:Copy)?)(\d{1,2})\)?$", stem(file.entry.parts[-1]))
    return int(found[1]) if found else 0


def _with_roster(collection: Collection, roster: Roster, known: list[Student]) -> Collection:
    students = list(dict.fromkeys(submission.student for submission in collection.submissions))
    matches = match(roster, students)
    absent = settle_ids((person.student for person in matches.absent), [*known, *students])
    missing = sorted(absent.values(), key=lambda student: student.id)
    remarks = {
        f"The roster's row for {student.id}": f"None was chosen: the student {doubt}."
        if (doubt := matches.doubts.get(student.id))
        else "There is none."
        for student in students
        if not matches.members(student.id)
    }
    return replace(collection, missing=missing, unused=collection.unused | remarks)
