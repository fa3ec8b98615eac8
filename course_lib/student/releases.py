"""The layout of the folder that students are given, and adding a later release to it."""

import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from course_lib.errors import WorkbookError

# Blank notebooks are kept out of sight, so that nobody works in a file that a release replaces.
HANDOUTS = Path("course_lib/student/handouts")
TOP_FILES = (
    "LICENSE.md",
    "README.md",
    "constraints.txt",
    "environment.yml",
    "pyproject.toml",
    "run.py",
)


def add_release(release: Path, root: Path) -> list[str]:
    """Copy the course's own files from `release` into `root`. Returns its notebooks' names."""
    if not (root / "run.py").is_file() or (root / "autograder").exists():
        raise WorkbookError("`add` works only in a course folder that was handed out to you.")
    if not release.exists():
        raise WorkbookError(f"There is no {release}.")
    with TemporaryDirectory() as scratch:
        source = release if release.is_dir() else _unpacked(release, Path(scratch))
        folders = [source, *sorted(source.iterdir())]
        top = next((folder for folder in folders if (folder / HANDOUTS).is_dir()), None)
        if top is None or not all((top / name).is_file() for name in TOP_FILES):
            raise WorkbookError(f"{release} is not a release of the workbook.")
        if top.samefile(root):
            raise WorkbookError(f"{release} is the folder that you are using now.")
        copy_release(top, root)
        return sorted(path.stem for path in (top / HANDOUTS).glob("*.ipynb"))


def copy_release(source: Path, root: Path) -> None:
    """Nothing else in `root` is touched, so `my-workbook` is safe."""
    # An exercise that the new release dropped or renamed must not linger in `progress()`.
    for keys in source.glob("course_lib/checks/practice/*"):
        shutil.rmtree(root / keys.relative_to(source), ignore_errors=True)
    shutil.copytree(source / "course_lib", root / "course_lib", dirs_exist_ok=True)
    for name in TOP_FILES:
        shutil.copyfile(source / name, root / name)


def _unpacked(release: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(release) as archive:
            archive.extractall(folder)
    except zipfile.BadZipFile as error:
        raise WorkbookError(f"{release} is not a whole zip file. Download it again.") from error
    return folder
