"""Which of a student's data files go with each of their attempts."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from autograder.collect.archives import MEGABYTE, ArchiveFile
from autograder.collect.owners import Owned
from autograder.coursework import Submission
from course_lib.data.own_files import MAX_MB, OwnFile, choose_files, match_files, paths_named
from course_lib.notebook.reading import Unreadable, read_notebook


def with_data_files(
    latest: Submission, data: Sequence[Owned], unused: dict[str, str]
) -> Submission:
    """Give each attempt the files that had arrived by then, and say in `unused` which are not kept.

    A file that the notebook names, and that came after it, makes a later attempt of its own.
    """
    attempts = [*latest.earlier, latest]
    named = match_files(named_in(latest), _offered(latest, data, None))
    times = {one.entry.name: one.label.submitted_at for one in data}
    last = max(filter(None, (times[file.origin] for file in named)), default=None)
    if last and latest.submitted_at and last > latest.submitted_at:
        attempts.append(replace(latest, submitted_at=last, order=last.timestamp(), notes=()))
    *earlier, latest = (_with_files(one, data, unused) for one in attempts)
    return replace(latest, earlier=tuple(replace(one, earlier=()) for one in earlier))


def named_in(submission: Submission) -> list[str]:
    try:
        return paths_named(read_notebook(submission.read()).cells)
    except Unreadable:
        return []


def own_file(entry: ArchiveFile, notebook: str, own_name: str = "") -> OwnFile:
    """Describe a file from where the entry named `notebook` is. `own_name` is its student's."""
    folder = notebook[: notebook.rfind("/") + 1]
    below = entry.name.removeprefix(folder) if entry.name.startswith(folder) else entry.parts[-1]
    problem = entry.problem
    try:
        if entry.size <= MAX_MB * MEGABYTE:
            entry.read()
    except Unreadable as error:
        problem = str(error)
    return OwnFile(own_name or below, entry.size, entry.read, 0, problem, entry.name)


def _with_files(attempt: Submission, data: Sequence[Owned], unused: dict[str, str]) -> Submission:
    named = named_in(attempt)
    choice = choose_files(named, _offered(attempt, data, attempt.submitted_at))
    for file in choice.kept:
        unused.pop(file.origin, None)
    unused |= {file.origin: file.problem for file in choice.left_out}
    kept = {file.origin for file in choice.kept}
    times = [one.entry.packed for one in data if attempt.packed and one.entry.name in kept]
    return replace(
        attempt,
        files=choice.kept,
        files_left_out=choice.left_out,
        notes=(*attempt.notes, *choice.notes),
        packed=max([attempt.packed, *times]),
    )


def _offered(attempt: Submission, data: Sequence[Owned], until: datetime | None) -> list[OwnFile]:
    files = []
    for one in sorted(data, key=lambda one: (one.label.upload, one.entry.modified)):
        time = one.label.submitted_at
        if not (time and until and time > until):
            file = own_file(one.entry, attempt.file, one.label.own_name)
            files.append(replace(file, arrived=time.timestamp() if time else 0))
    return files
