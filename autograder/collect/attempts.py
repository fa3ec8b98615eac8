"""From a notebook, a folder or an LMS's zip to each student's latest attempt at each notebook."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from nbformat import NotebookNode

from autograder.collect.archives import ArchiveFile, ArchiveLimits, open_entries
from autograder.collect.owners import Owned, find_owners, is_named_as_notebook, settle_ids, stem
from autograder.lms.names import Label
from autograder.lms.roster import Roster, match, read_roster
from autograder.lms.tables import comparison_key
from autograder.values import Collection, Student, Submission
from course_lib.errors import WorkbookError
from course_lib.notebook.reading import Unreadable, read_notebook
from course_lib.notebook.recognition import recognize, squeezed

DEFAULT_LIMITS = ArchiveLimits()
_SAME_MOMENT = 2  # seconds: files that were copied or zipped together
_CLEAR_MAJORITY = 0.75

StudentCopies = Mapping[str, NotebookNode]


@dataclass(frozen=True)
class _File:
    entry: ArchiveFile
    label: Label
    notebook: str | None = None
    work: int = 0  # cells that are not in the notebook as it was handed out
    problem: str = ""
    is_broken: bool = False  # it may well be the work, but cannot be read


@contextmanager
def collect(
    path: Path,
    student_copies: StudentCopies,
    roster: Path | None = None,
    limits: ArchiveLimits = DEFAULT_LIMITS,
    known: Iterable[Student] = (),
) -> Iterator[Collection]:
    """The submissions in `path`, which can be read until the block ends.

    `known` are the students that the course has already. They keep their ids, even if the LMS
    now spells their names differently, and no newcomer takes one.
    """
    listed, known = read_roster(roster) if roster else None, list(known)
    with open_entries(path, limits) as entries:
        owned = find_owners([entry for entry in entries if not entry.clutter], student_copies)
        if not owned:
            raise WorkbookError(f"There is no notebook in {path}.")
        settled = settle_ids((file.label.student for file in owned), known)
        files: dict[Student, list[_File]] = defaultdict(list)
        for file in owned:
            files[settled[file.label.student]].append(_examine(file, student_copies))

        unused = {
            entry.name: entry.clutter or entry.problem or "It is no student's notebook."
            for entry in entries
        }
        submissions = []
        usual, share = _usual_notebook(files, student_copies, path)
        for student, own in sorted(files.items(), key=lambda item: item[0].id):
            unused |= {file.entry.name: file.problem for file in own}
            for notebook, rivals in _by_notebook(
                student, own, usual, share, student_copies
            ).items():
                submissions.append(_latest(student, notebook, rivals, own, unused))
        for submission in submissions:
            unused.pop(submission.file, None)
        unused = {name: why or "It is an untouched copy." for name, why in unused.items()}
        collection = Collection(submissions, [], unused)
        yield _with_roster(collection, listed, known) if listed else collection


def _examine(owned: Owned, student_copies: StudentCopies) -> _File:
    entry, file = owned.entry, _File(owned.entry, owned.label)
    if owned.label.is_receipt:
        return replace(file, problem="It is the LMS's receipt.")
    is_work = is_named_as_notebook(entry) and not re.search(r"(?i)\.(pdf|html?|py)$", entry.name)
    if entry.problem:
        is_zip = entry.name.lower().endswith(".zip")
        return replace(file, problem=entry.problem, is_broken=is_work or is_zip)
    try:
        notebook = read_notebook(entry.read())
    except Unreadable as error:
        return replace(file, problem=str(error), is_broken=is_work)
    name = recognize(notebook, student_copies)
    if name is None:
        return replace(file, problem="It is not one of this course's notebooks.")
    given = {squeezed(cell.source) for cell in student_copies[name].cells} | {""}
    work = sum(squeezed(cell.source) not in given for cell in notebook.cells)
    return replace(file, notebook=name, work=work)


def _usual_notebook(
    files: Mapping[Student, list[_File]], student_copies: StudentCopies, path: Path
) -> tuple[str, float]:
    """The notebook that most of the class handed in, and the share of them who did."""
    for handed_in in (
        lambda file: file.notebook if file.work else None,
        lambda file: file.notebook,
        lambda file: _named_notebook(file.entry.name, student_copies),
    ):
        sets = [names for own in files.values() if (names := set(map(handed_in, own)) - {None})]
        if counts := Counter(str(name) for names in sets for name in names):
            usual = max(counts, key=lambda name: (counts[name], name))
            return usual, counts[usual] / len(sets)
    if len(student_copies) == 1:
        return next(iter(student_copies)), 0
    if named := _named_notebook(path.name, student_copies):
        return named, 0
    faults = [f"{f.entry.name}: {f.problem}" for own in files.values() for f in own]
    raise WorkbookError("\n  ".join([f"Nothing in {path} can be graded.", *faults[:10]]))


def _named_notebook(name: str, student_copies: StudentCopies) -> str | None:
    found = [
        notebook for notebook in student_copies if comparison_key(notebook) in comparison_key(name)
    ]
    return max(found, key=len, default=None)


def _by_notebook(
    student: Student, own: list[_File], usual: str, share: float, student_copies: StudentCopies
) -> dict[str, list[_File]]:
    """The files that could be the student's attempt at each notebook."""
    groups = defaultdict(list)
    worked = {file.notebook for file in own if file.notebook and file.work}
    for file in own:
        # A whole folder brings untouched notebooks, which must not replace earlier marks with 0.
        if file.notebook and (not worked or file.notebook in (*worked, usual)):
            groups[file.notebook].append(file)
    likely = next(iter(groups)) if len(groups) == 1 and not student.lms else usual
    for file in own:
        if file.is_broken:
            groups[_named_notebook(file.entry.name, student_copies) or likely].append(file)
    if not groups:
        named = (_named_notebook(file.entry.name, student_copies) for file in own)
        return {next(filter(None, named), usual): [min(own, key=lambda f: f.label.is_receipt)]}
    if student.lms and usual not in groups and share >= _CLEAR_MAJORITY:
        # A download is of one assignment, so this is the wrong file and not a second attempt.
        wrong = [file for group in groups.values() for file in group]
        why = "It is {}, but the class handed in {}."
        return {
            usual: [replace(f, problem=f.problem or why.format(f.notebook, usual)) for f in wrong]
        }
    return groups


def _latest(
    student: Student, notebook: str, rivals: list[_File], own: list[_File], unused: dict[str, str]
) -> Submission:
    serious = [file for file in rivals if file.work or file.problem] or rivals
    last = max(map(_attempt, serious))
    attempt = [file for file in serious if _attempt(file) == last]
    newest = max(file.entry.modified for file in attempt)
    together = [file for file in attempt if newest - file.entry.modified <= _SAME_MOMENT]
    chosen = max(together, key=lambda f: (_copy_number(f), f.work, f.entry.modified, f.entry.name))

    name, notes = chosen.entry.parts[-1] or chosen.entry.name, []
    for file in rivals:
        if file.problem or file.work:
            unused[file.entry.name] = file.problem or f"{name} is the later copy."
    if not chosen.problem:
        if len(serious) > 1:
            notes.append(f"Of {len(serious)} copies, the latest was graded: {name}.")
        time = chosen.label.submitted_at
        if time and any((file.label.submitted_at or time) > time for file in own):
            notes.append(f"A later attempt holds no work on this notebook, so {name} was graded.")
    held_because = f"{name}: {chosen.problem}" if chosen.problem else ""
    if chosen.label.is_receipt:
        held_because = "The attempt has no file."
    elif held_because and any(file.work and not file.problem for file in rivals):
        held_because += " An earlier copy can be read, but was not graded."
    return Submission(
        student,
        notebook,
        chosen.entry.name,
        chosen.entry.read,
        chosen.label.submitted_at,
        chosen.label.marked_late,
        held_because,
        tuple(notes),
    )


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
        if student.id not in matches.people
    }
    return replace(collection, missing=missing, unused=collection.unused | remarks)
