"""An attempt's data files in the course folder: one zip, beside the unaltered notebook."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from autograder.collect.data_files import named_in
from autograder.coursework import Submission
from course_lib.data.notebook_files import PACKED
from course_lib.data.own_files import OwnFile, choose_files, match_files
from course_lib.files import digest, replacing


def original_name(notebook: bytes, files: Iterable[OwnFile]) -> str:
    """Name the unaltered copy by all that its run depends on, so a changed file gets a new run."""
    listed = sorted(f"\0{file.path}\0{digest(file.read())}" for file in files)
    return f"{digest(notebook + ''.join(listed).encode())}.ipynb"


def keep_files(original: Path, files: Sequence[OwnFile]) -> None:
    if files and not _zip_of(original).exists():
        with replacing(_zip_of(original)) as unfinished, ZipFile(unfinished, "w") as archive:
            for file in files:
                archive.writestr(ZipInfo(file.path), file.read(), ZIP_DEFLATED, compresslevel=1)


def kept_files(original: Path) -> list[OwnFile]:
    if not (path := _zip_of(original)).exists():
        return []
    with ZipFile(path) as archive:
        infos = archive.infolist()
    return [OwnFile(it.filename, it.file_size, partial(_read, path, it.filename)) for it in infos]


def with_earlier_notebook(submission: Submission, original: Path, file: str) -> Submission:
    """Give data files that came alone the notebook of an earlier attempt, if it names one."""
    if not (submission.held_because and submission.files and original.exists()):
        return submission
    whole = replace(submission, file=file, read=original.read_bytes, held_because="")
    if not match_files(named := named_in(whole), submission.files):
        return submission
    notes = (*submission.notes, "Only data files came, so the notebook is from an earlier attempt.")
    return replace(whole, files=choose_files(named, submission.files).kept, notes=notes)


def with_earlier_files(submission: Submission, originals: Iterable[Path]) -> Submission:
    """Add the files that the notebook names, and that came only with these earlier attempts."""
    earlier = [file for original in originals for file in kept_files(original)]
    if not earlier or submission.held_because:
        return submission
    named = named_in(submission)
    given = {file.path for file in (*submission.files, *submission.files_left_out)}
    carried = match_files([path for path in named if path not in given], earlier)
    if not carried:
        return submission
    choice = choose_files(named, [*submission.files, *carried])
    notes = [f"`{it.path}` is from an earlier attempt." for it in carried if it in choice.kept]
    return replace(submission, files=choice.kept, notes=(*submission.notes, *notes, *choice.notes))


def _zip_of(original: Path) -> Path:
    return original.with_name(PACKED.format(original.stem))


def _read(path: Path, name: str) -> bytes:
    with ZipFile(path) as archive:
        return archive.read(name)
