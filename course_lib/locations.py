"""Where a running notebook finds its data sets and practice keys."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from course_lib.errors import WorkbookError

LIBRARY = Path(__file__).parent
SETTINGS = "workbook.toml"
FOLDER_VARIABLE = "WORKBOOK_FOLDER"
# At grading, one folder has the keys of several deals, and this says which a notebook is from.
DEAL_VARIABLE, DEALS = "WORKBOOK_DEAL", "deals"
DEAL_MARK = re.compile(r"\[deal ([A-Z0-9]{1,16}-[0-9a-f]{8})\]")
DEFAULT_PATHS = {
    "sources": "notebooks/src",
    "masters": "notebooks",
    "schemes": "schemes/{name}.py",
    "bank": "bank/{name}.py",
    "keys": "keys",
    "data": "data",
}
# Within a release. Blank notebooks are kept out of sight, so that nobody works in a file that the
# next release replaces.
STUDENT_COPIES = Path("course_lib/student/handouts")
RELEASE_KEYS = Path("course_lib/checks/practice")
RELEASE_DATA = Path("course_lib/datasets")
EXAMPLE_ID = "example"  # the student id that a master enters for its deal


def workbook_above(start: Path) -> Path | None:
    """The workbook folder that holds `start`. A release that lies inside one stands alone."""
    for folder in (start, *start.parents):
        if os.path.isfile(folder / SETTINGS):
            return folder
        if os.path.isdir(folder / STUDENT_COPIES):
            break
    return None


def read_settings(folder: Path) -> dict[str, Any]:
    path = folder / SETTINGS
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    except ValueError as error:
        raise WorkbookError(f"{path} cannot be read: {error}") from error


def own_folder() -> Path | None:
    """The workbook that this process was started for, or in."""
    named = os.environ.get(FOLDER_VARIABLE)
    return Path(named) if named else workbook_above(Path.cwd())


def key_folders() -> list[Path]:
    folders, deal = [*_own("keys"), LIBRARY.parent / RELEASE_KEYS], os.environ.get(DEAL_VARIABLE)
    return _existing(*(folder.with_name(DEALS) / deal for folder in folders if deal), *folders)


def deal_mark(deal: str) -> str:
    """What an output holds so that, once it is saved, it tells which deal it came from."""
    return f"[deal {deal}]" if deal else ""


def data_folders() -> list[Path]:
    return _existing(*_own("data"), LIBRARY.parent / RELEASE_DATA, LIBRARY / "data" / "datasets")


def _own(kind: str) -> list[Path]:
    folder = own_folder()
    if folder is None:
        return []
    return [folder / read_settings(folder).get("paths", {}).get(kind, DEFAULT_PATHS[kind])]


def _existing(*folders: Path) -> list[Path]:
    return list(dict.fromkeys(folder.resolve() for folder in folders if os.path.isdir(folder)))
