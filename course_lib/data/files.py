"""Which file holds each data set."""

from pathlib import Path

from course_lib.locations import data_folders


def data_files() -> dict[str, Path]:
    """By name. A workbook's own data set takes the place of a bundled one of that name."""
    paths = (path for folder in reversed(data_folders()) for path in folder.iterdir())
    return dict(sorted({p.stem: p for p in paths if p.suffix.lower() == ".csv"}.items()))
