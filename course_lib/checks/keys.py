"""Keys: everything needed to judge an exercise, as data. A key holds no solution code."""

import dataclasses
import json
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from course_lib.errors import WorkbookError
from course_lib.locations import key_folders

FORMAT = 2


@dataclass(frozen=True)
class Outcome:
    """A right answer (`mistake` is None) or a named mistake, and the results that show it."""

    mistake: str | None
    share: float
    message: str
    variants: list[list[Any]]  # for each way to get here, its result on each call


@dataclass(frozen=True)
class StepValues:
    """A stage of the right computation, and its value on each call."""

    name: str
    values: list[Any]


@dataclass(frozen=True)
class Key:
    id: str
    notebook: str
    position: int
    function: str
    points: float
    calls: list[Any]  # encoded arguments: the only part that a student's process is sent
    is_plot: bool
    outcomes: list[Outcome]  # right answers come first
    tolerance: float
    hints: list[str]
    otherwise: str
    plausible: list[float] | None
    reused: bool = False  # from another notebook, which has the same id
    optional: bool = False
    steps: tuple[StepValues, ...] = ()  # in practice keys only
    kind: str = "exercise"  # or referee, procedure, value or case
    rules: dict[str, Any] = field(default_factory=dict)  # what only its kind's judge reads
    seconds: float = 0  # what an answer may take over all calls, where that is stated
    for_credit: bool = False  # then students get it form-only
    form_only: bool = False


@dataclass(frozen=True)
class QuestionKey:
    id: str
    notebook: str
    position: int
    answer: str
    explanations: dict[str, str]
    reused: bool = False


def to_json(key: Key | QuestionKey) -> str:
    # Fields at their defaults are left out, so that a new field changes no stored key.
    usual: dict[str, Any] = {one.name: one.default for one in dataclasses.fields(key)}
    usual["rules"] = {}
    given = {name: value for name, value in asdict(key).items() if value != usual[name]}
    fields = {"format": FORMAT, **given}
    return json.dumps(fields, separators=(",", ":"), ensure_ascii=False) + "\n"


def read_key(path: Path) -> Key | QuestionKey:
    fields = json.loads(path.read_text(encoding="utf-8"))
    found = fields.pop("format", 1)
    if found > FORMAT:
        raise WorkbookError(f"{path} is from a later release. Add that release's zip again.")
    if "explanations" in fields:
        return QuestionKey(**fields)
    if found == 1:
        fields["is_plot"] = fields.pop("draws")
    fields["steps"] = tuple(StepValues(**step) for step in fields.get("steps", ()))
    return Key(**{**fields, "outcomes": [Outcome(**outcome) for outcome in fields["outcomes"]]})


def read_keys(folder: Path) -> list[Key | QuestionKey]:
    """One notebook's keys, in its order."""
    return sorted(map(read_key, folder.glob("*.json")), key=lambda key: key.position)


def practice_key(exercise: str) -> Key | QuestionKey:
    """`exercise` is an id or, for one that several notebooks have, NOTEBOOK/ID."""
    if not isinstance(exercise, str):
        raise TypeError('The first argument is the exercise\'s id, in quotes: hint("anova").')
    paths = [path for folder in _notebook_folders().values() for path in folder.glob("*.json")]
    found = [path for path in paths if exercise in (path.stem, f"{path.parent.name}/{path.stem}")]
    if not found:
        close = get_close_matches(exercise, [path.stem for path in paths], 1)
        similar = "".join(f' Did you mean "{name}"?' for name in close)
        raise ValueError(f'There is no exercise "{exercise}".{similar}')
    return min(map(read_key, found), key=lambda key: key.reused)


def practice_keys(notebook: str = "*") -> list[Key | QuestionKey]:
    """The keys of the notebooks whose names fit this pattern, in order."""
    folders = sorted(_notebook_folders().items())
    return [key for name, path in folders if fnmatchcase(name, notebook) for key in read_keys(path)]


def check_name(key: Key | QuestionKey) -> str:
    """What a notebook passes to `check`."""
    return f"{key.notebook}/{key.id}" if key.reused else key.id


def _notebook_folders() -> dict[str, Path]:
    folders: dict[str, Path] = {}
    for path in (path for folder in key_folders() for path in sorted(folder.iterdir())):
        folders.setdefault(path.name, path)
    return folders
