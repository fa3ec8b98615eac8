"""The folder that students are given, and adding another release to it.

A release has a library, which is replaced whole, and material: each notebook with its keys, and
each data set. Material accumulates over a term. Of two versions of either, the later one stays.
"""

import json
import zipfile
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from course_lib.errors import WorkbookError
from course_lib.files import digest, write_atomic
from course_lib.locations import RELEASE_DATA, RELEASE_KEYS, STUDENT_COPIES
from course_lib.student import release_1
from course_lib.student.course_files import CourseFiles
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
    digests: dict[str, str] = field(default_factory=dict)  # 2.0.0 recorded none

    @classmethod
    def read(cls, root: Path) -> "Manifest":
        if not (root / MANIFEST).exists():
            return cls()
        try:
            fields = {"digests": {}, **json.loads((root / MANIFEST).read_bytes())}
            return cls(**{name: fields[name] for name in asdict(cls())})
        except (ValueError, KeyError, TypeError) as error:
            raise WorkbookError(f"{root / MANIFEST} is damaged. Download it again.") from error

    def write(self, root: Path) -> None:
        write_atomic(root / MANIFEST, json.dumps(asdict(self), indent=1))


@dataclass(frozen=True)
class Added:
    notebooks: list[str]
    remark: str  # on files that were backed up, if any


def digests_in(root: Path) -> dict[str, str]:
    """Of each file in a release that nobody has worked in."""
    files = sorted(path for path in root.rglob("*") if path.is_file() and path != root / MANIFEST)
    return {path.relative_to(root).as_posix(): digest(path.read_bytes()) for path in files}


def material_in(root: Path) -> list[str]:
    files = [*root.glob(f"{STUDENT_COPIES}/**/*.ipynb"), *root.glob(f"{RELEASE_DATA}/*")]
    return sorted(path.relative_to(root).as_posix() for path in files)


def released_copies(root: Path) -> StudentCopies:
    _remove_leftovers_of_release_1(root)
    write_missing_outlines(root)
    return _texts(root / STUDENT_COPIES)


def write_solutions(root: Path, folder: Path) -> list[str]:
    """Put the worked solutions that have been released beside the student's own notebooks."""
    solutions = _texts(root / SOLUTIONS)
    write_missing(folder, solutions)
    return list(solutions)


def _texts(folder: Path) -> StudentCopies:
    return {path.stem: partial(path.read_text, "utf-8") for path in sorted(folder.glob("*.ipynb"))}


def add_release(release: Path, root: Path) -> Added:
    """Take from `release` whatever is newer than in `root`."""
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


def merge_release(source: Path, root: Path) -> Added:
    """Only files that a release brought are touched, and one that was changed is backed up."""
    new, old = Manifest.read(source), Manifest.read(root)
    taken = {
        name: new.material.get(name, "")
        for name in material_in(source)
        if not (root / name).exists() or new.material.get(name, "") > old.material.get(name, "")
    }
    notebooks = [Path(name).stem for name in taken if Path(name).parent == STUDENT_COPIES]
    # An exercise that was dropped or renamed must not linger in `progress()`.
    incoming, outgoing = [*_keys_of(notebooks, source), *taken], _keys_of(notebooks, root)
    is_later = (new.version, new.made) >= (old.version, old.made)
    if is_later:
        incoming += [*new.library, *TOP_FILES]
        outgoing += old.library
    contents = {name: (source / name).read_bytes() for name in incoming}
    files = CourseFiles(root, release_1.MODULES | old.digests)
    for name, content in contents.items():
        files.write(name, content)
    for name in sorted(set(outgoing) - set(incoming)):
        files.remove(name)
    digests = {name: known for name, known in old.digests.items() if name not in outgoing}
    digests |= {name: digest(content) for name, content in contents.items()}
    replace(new if is_later else old, material=old.material | taken, digests=digests).write(root)
    _remove_leftovers_of_release_1(root)
    return Added(notebooks, files.remark)


def _keys_of(notebooks: list[str], root: Path) -> list[str]:
    paths = (path for name in notebooks for path in root.glob(f"{RELEASE_KEYS / name}/*.json*"))
    return [path.relative_to(root).as_posix() for path in paths]


def _remove_leftovers_of_release_1(root: Path) -> None:
    """Its `add` only ever copies. A module that the student has changed stays."""
    current = Manifest.read(root).library
    if not current or (root / "autograder").exists():
        return
    files = CourseFiles(root, release_1.MODULES)
    for name, released in release_1.MODULES.items():
        path = root / name
        if name not in current and path.is_file() and digest(path.read_bytes()) == released:
            files.remove(name)


def _unpacked(release: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(release) as archive:
            archive.extractall(folder)
    except zipfile.BadZipFile as error:
        raise WorkbookError(f"{release} is not a whole zip file. Download it again.") from error
    return folder
