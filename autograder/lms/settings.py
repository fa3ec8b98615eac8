"""What `export` was told about one assignment, kept so that the next export does the same."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from autograder.lms.roster import Roster, grouped
from course_lib.errors import WorkbookError
from course_lib.files import digest, write_atomic

FORMAT = 1
_FILE = "settings.json"
_TABLES = ("times", "groups")


@dataclass(frozen=True)
class Options:
    """The options of `export` that are remembered. None where one is not given."""

    column: str | None = None
    scale: bool | None = None
    due: str | None = None
    penalty: str | None = None
    times: Path | None = None
    others_on_time: bool | None = None
    groups: Path | None = None
    drafts: bool | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def without(self, *names: str) -> Self:
        return replace(self, **dict.fromkeys(names))


@dataclass(frozen=True)
class Exported:
    """A student's latest exported mark."""

    mark: float
    corrected_at: str | None = None  # when it took the place of another, in ISO 8601


@dataclass(frozen=True)
class Settings:
    options: Options = Options()
    table_kind: str = ""  # of the gradebook that has the column
    originals: dict[str, str] = field(default_factory=dict)  # where each table was copied from
    exported: dict[str, Exported] = field(default_factory=dict)  # by `Final.key`


def settings_folder(course: Path, notebook: str) -> Path:
    return course / "lms" / notebook


def read_settings(course: Path, notebook: str) -> Settings:
    """Empty for an assignment that has never been exported."""
    path = settings_folder(course, notebook) / _FILE
    if not path.exists():
        return Settings()
    try:
        data = json.loads(path.read_bytes())
        if data["format"] != FORMAT:
            raise WorkbookError(f"{path} was written by a later version. Use that version.")
        options = data["options"]
        options |= {name: path.parent / options[name] for name in _TABLES if name in options}
        exported = {key: Exported(**value) for key, value in data["exported"].items()}
        return Settings(Options(**options), data["table_kind"], data["originals"], exported)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise WorkbookError(
            f"{path} is damaged. Delete it, and give `workbook export` its options again."
        ) from error


def save_settings(course: Path, notebook: str, settings: Settings) -> None:
    """Tables are copied, since the TA may use the same file's name for the next assignment."""
    folder, options = settings_folder(course, notebook), settings.options.given
    originals = {name: path for name, path in settings.originals.items() if name in options}
    for name in options.keys() & _TABLES:
        table, content = options[name], options[name].read_bytes()
        if table.resolve().parent != folder.resolve():
            originals[name] = str(table.resolve())
        # Named by content, so that a kill before the settings are written changes nothing.
        options[name] = f"{name}-{digest(content)}{table.suffix}"
        write_atomic(folder / options[name], content)
    data = asdict(settings) | {"format": FORMAT, "options": options, "originals": originals}
    write_atomic(folder / _FILE, json.dumps(data, indent=1))
    for name in _TABLES:
        for earlier in folder.glob(f"{name}-*"):
            if earlier.name != options.get(name):
                earlier.unlink()


def edited_tables(settings: Settings) -> dict[str, Path]:
    """By option, the TA's own files that no longer say what their remembered copies say."""
    copies, originals = settings.options.given, settings.originals
    files = {name: Path(originals[name]) for name in originals.keys() & copies.keys()}
    return {
        name: file
        for name, file in sorted(files.items())
        if file.is_file() and file.read_bytes() != copies[name].read_bytes()
    }


def with_groups(roster: Roster, course: Path, notebook: str) -> Roster:
    """`roster`, with the groups that were given to `export` for this assignment."""
    groups = read_settings(course, notebook).options.groups
    return grouped(roster, groups) if groups else roster
