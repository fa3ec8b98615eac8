"""The folder that students are given, and adding another release to it.

A release has a library, which is replaced whole, and material: each notebook with its keys, and
each data set. Material accumulates over a term. Of two versions of either, the later one stays.
"""

import json
import shutil
import zipfile
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.locations import RELEASE_DATA, RELEASE_KEYS, STUDENT_COPIES
from course_lib.student.outlining import write_missing_outlines
from course_lib.student.start import StudentCopies, write_missing

FORMAT = 2
MANIFEST = Path("course_lib/release.json")
SOLUTIONS = STUDENT_COPIES / "solutions"
TOP_FILES = (
    "LICENSE.md",
    "README.md",
    "constraints.txt",
    "environment.yml",
    "pyproject.toml",
    "run.py",
)


@dataclass(frozen=True)
class Manifest:
    """The defaults describe a release of format 1, which has no manifest."""

    format: int = 1
    version: list[int] = field(default_factory=lambda: [1, 0, 0])  # of the library
    made: str = ""  # in UTC
    library: list[str] = field(default_factory=list)  # its files, and those that start it
    material: dict[str, str] = field(default_factory=dict)  # when each file was released

    @classmethod
    def read(cls, root: Path) -> "Manifest":
        if not (root / MANIFEST).exists():
            return cls()
        try:
            fields = json.loads((root / MANIFEST).read_bytes())
            return cls(**{name: fields[name] for name in asdict(cls())})
        except (ValueError, KeyError, TypeError) as error:
            raise WorkbookError(f"{root / MANIFEST} is damaged. Download it again.") from error

    def write(self, root: Path) -> None:
        write_atomic(root / MANIFEST, json.dumps(asdict(self), indent=1))


def material_in(root: Path) -> list[str]:
    files = [*root.glob(f"{STUDENT_COPIES}/**/*.ipynb"), *root.glob(f"{RELEASE_DATA}/*")]
    return sorted(path.relative_to(root).as_posix() for path in files)


def released_copies(root: Path) -> StudentCopies:
    remove_old_modules(root)
    write_missing_outlines(root)
    return _texts(root / STUDENT_COPIES)


def write_solutions(root: Path, folder: Path) -> list[str]:
    """Put the worked solutions that have been released beside the student's own notebooks."""
    solutions = _texts(root / SOLUTIONS)
    write_missing(folder, solutions)
    return list(solutions)


def _texts(folder: Path) -> StudentCopies:
    return {path.stem: partial(path.read_text, "utf-8") for path in sorted(folder.glob("*.ipynb"))}


def add_release(release: Path, root: Path) -> list[str]:
    """Take from `release` whatever is newer than in `root`. Returns the notebooks taken."""
    if not (root / "run.py").is_file() or (root / "autograder").exists():
        raise WorkbookError("`add` works only in a course folder that was handed out to you.")
    if not release.exists():
        raise WorkbookError(f"There is no {release}.")
    with TemporaryDirectory() as scratch:
        source = release if release.is_dir() else _unpacked(release, Path(scratch))
        folders = [source, *sorted(source.iterdir())]
        top = next((folder for folder in folders if (folder / STUDENT_COPIES).is_dir()), None)
        if top is None or not all((top / name).is_file() for name in TOP_FILES):
            raise WorkbookError(f"{release} is not a release of the workbook.")
        if top.samefile(root):
            raise WorkbookError(f"{release} is the folder that you are using now.")
        return merge_release(top, root)


def merge_release(source: Path, root: Path) -> list[str]:
    """Nothing else in `root` is touched, so `my-workbook` is safe."""
    new, old = Manifest.read(source), Manifest.read(root)
    taken = {
        name: new.material.get(name, "")
        for name in material_in(source)
        if not (root / name).exists() or new.material.get(name, "") > old.material.get(name, "")
    }
    notebooks = [Path(name).stem for name in taken if Path(name).parent == STUDENT_COPIES]
    for keys in (RELEASE_KEYS / notebook for notebook in notebooks):
        # An exercise that was dropped or renamed must not linger in `progress()`.
        shutil.rmtree(root / keys, ignore_errors=True)
        _copy(
            [key.relative_to(source).as_posix() for key in source.glob(f"{keys}/*")], source, root
        )
    _copy(list(taken), source, root)
    is_later = (new.version, new.made) >= (old.version, old.made)
    if is_later:
        _copy([*new.library, *TOP_FILES], source, root)
    replace(new if is_later else old, material=old.material | taken).write(root)
    remove_old_modules(root)
    return notebooks


def remove_old_modules(root: Path) -> None:
    """Also run at each start, since the `add` of release 1.0.0 only ever copies."""
    current = {root / name for name in Manifest.read(root).library}
    if not current or (root / "autograder").exists():
        return
    for path in set(root.glob("course_lib/**/*.py")) - current:
        path.unlink()
        if not any(path.parent.rglob("*.py")):
            shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
    for folder in sorted(root.glob("course_lib/**/"), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def _copy(names: list[str], source: Path, root: Path) -> None:
    for name in names:
        if not (root / name).resolve().is_relative_to(root.resolve()):
            raise WorkbookError(f"The release names a file outside the course folder: {name}.")
        write_atomic(root / name, (source / name).read_bytes())


def _unpacked(release: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(release) as archive:
            archive.extractall(folder)
    except zipfile.BadZipFile as error:
        raise WorkbookError(f"{release} is not a whole zip file. Download it again.") from error
    return folder
