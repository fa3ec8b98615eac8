"""The files that a notebook reads by their paths, such as `data/rents.csv` or a module."""

import zipfile
from collections.abc import Iterable
from importlib import invalidate_caches
from pathlib import Path

from course_lib.errors import WorkbookError
from course_lib.files import digest, write_atomic
from course_lib.locations import data_folders

PACKED = "{}.files.zip"  # a notebook's files in a release, among the data sets


def copy_files(notebook: str, *shared: str) -> None:
    """Put a notebook's data files beside it. The build writes this call into its first cell.

    Parameters
    ----------
    notebook : str
        The notebook's name.
    *shared : str
        Paths that it names in the workbook's data folder, such as "data/rents.csv".

    Examples
    --------
    >>> from course_lib import copy_files
    >>> copy_files("HW1", "data/rents.csv")  # doctest: +SKIP
    """
    if not (contents := course_files(notebook, shared)):
        raise WorkbookError(f"The files of {notebook} are missing. Add its release again.")
    for name, content in contents.items():
        path = Path(name)
        if path.is_file() and (before := path.read_bytes()) != content:
            backup = Path("backups", digest(before)[:8], name)
            write_atomic(backup, before)
            print(f"{name} is the course's again. The one that you had is now {backup.as_posix()}.")
        write_atomic(path, content)
    invalidate_caches()  # one of them may be a module


def files_in(data: Path, notebook: str, shared: Iterable[str]) -> dict[str, Path]:
    """Find a notebook's files in a workbook's data folder, by the paths that it gives them."""
    own = {it.relative_to(data / notebook): it for it in sorted((data / notebook).rglob("*"))}
    files = {name: data / name.removeprefix("data/") for name in shared}
    for place, path in own.items():
        if not any(part.startswith((".", "~$", "__pycache__")) for part in place.parts):
            files[place.as_posix()] = path
    return {name: path for name, path in files.items() if path.is_file()}


def course_files(notebook: str, paths: Iterable[str]) -> dict[str, bytes]:
    """Read a notebook's own files, and those of `paths` that are in the workbook's data folder."""
    shared = [path for path in paths if path.startswith("data/")]
    for folder in data_folders():
        if (packed := folder / PACKED.format(notebook)).is_file():
            with zipfile.ZipFile(packed) as archive:
                return {name: archive.read(name) for name in archive.namelist()}
        if files := files_in(folder, notebook, shared):
            return {name: path.read_bytes() for name, path in files.items()}
    return {}
