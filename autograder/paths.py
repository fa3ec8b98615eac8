"""Where the course's own files are, in a checkout or in an installed wheel."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from course_lib.errors import WorkbookError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the checkout's top-level files inside the package, where confinement hides them.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
MASTERS = ROOT / "notebooks"
SOURCES = MASTERS / "src"


def master_paths() -> dict[str, Path]:
    """Each master by its name, such as 07_homework, in course order."""
    return {path.stem: path for path in sorted(MASTERS.glob("*.ipynb"))}


def choose_notebooks(names: Sequence[str], available: Iterable[Path]) -> list[Path]:
    """The files that `names` pick, such as 07, 07_homework or a path; all if there is no name."""
    paths = sorted(available)
    chosen = set()
    for name in names:
        stem = Path(name).stem.lower()
        found = [path for path in paths if stem in (path.stem, path.stem.partition("_")[0])]
        if len(found) != 1:
            choices = ", ".join(path.stem for path in paths)
            raise WorkbookError(f"There is no single notebook {name!r}. Choose from: {choices}.")
        chosen.add(found[0])
    return sorted(chosen) or paths
