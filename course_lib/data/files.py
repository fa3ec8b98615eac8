"""Which file holds each data set."""

from pathlib import Path

from course_lib.errors import WorkbookError
from course_lib.locations import data_folders


def is_bundled(path: Path) -> bool:
    return path.parent == Path(__file__).resolve().with_name("datasets")


def data_files() -> dict[str, Path]:
    """By name. A workbook's own data set takes the place of a bundled one of that name."""
    files: dict[str, Path] = {}
    for folder in reversed(data_folders()):
        files |= _files_in(folder)
    return dict(sorted(files.items()))


def _files_in(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        # Excel leaves ~$rents.xlsx beside a file that is open, and macOS leaves ._rents.csv.
        if path.suffix.lower() not in (".csv", ".xlsx") or path.name.startswith(("~$", ".")):
            continue
        if path.stem in files:
            raise WorkbookError(
                f"{files[path.stem].name} and {path.name} in {folder} would both be the data set "
                f"{path.stem!r}. Move one of them out of that folder."
            )
        files[path.stem] = path
    return files
