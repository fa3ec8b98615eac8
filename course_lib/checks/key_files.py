"""Storing keys, and finding the practice keys that a notebook has."""

import json
import os
from collections.abc import Iterable
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from course_lib.checks.keys import Key
from course_lib.checks.old_keys import upgraded
from course_lib.checks.records import as_json, from_json
from course_lib.errors import WorkbookError
from course_lib.locations import key_folders

FORMAT = 3


def to_json(key: Key) -> str:
    stored = {"format": FORMAT, **as_json(key)}
    return json.dumps(stored, separators=(",", ":"), ensure_ascii=False) + "\n"


def key_from(stored: dict[str, Any]) -> Key:
    """The key that this JSON holds, in any format so far."""
    found = stored.get("format", 1)
    if found > FORMAT:
        raise WorkbookError(
            f'The check of "{stored.get("id")}" is from a later release. '
            "Add that release's zip again."
        )
    return from_json(Key, stored if found == FORMAT else upgraded(stored))


def read_key(path: Path) -> Key:
    return key_from(json.loads(path.read_bytes()))


def read_keys(folder: Path) -> list[Key]:
    """One notebook's keys, in its order."""
    return sorted(map(read_key, folder.glob("*.json")), key=lambda key: key.position)


def scored(keys: Iterable[Key]) -> list[Key]:
    """Those that give points."""
    return [key for key in keys if key.IS_SCORED]


def practice_key(exercise: str) -> Key:
    """Find a key by its id or, where several notebooks have that id, by NOTEBOOK/ID."""
    if not isinstance(exercise, str):
        raise TypeError('The first argument is the exercise\'s id, in quotes: hint("anova").')
    folders, (notebook, _, id) = notebook_folders(), exercise.rpartition("/")
    chosen = (path for name, path in folders.items() if notebook in ("", name) and path.is_dir())
    found = [path / f"{id}.json" for path in chosen if f"{id}.json" in os.listdir(path)]
    if not found:
        ids = [path.stem for folder in folders.values() for path in folder.glob("*.json")]
        close = get_close_matches(exercise, ids, 1)
        similar = "".join(f' Did you mean "{name}"?' for name in close)
        raise ValueError(f'There is no exercise "{exercise}".{similar}')
    return min(map(read_key, found), key=lambda key: key.reused)


def practice_keys(notebook: str = "*") -> list[Key]:
    """The keys of the notebooks whose names fit this pattern, in order."""
    folders = sorted(notebook_folders().items())
    return [key for name, path in folders if fnmatchcase(name, notebook) for key in read_keys(path)]


def notebook_folders() -> dict[str, Path]:
    folders: dict[str, Path] = {}
    for path in (path for folder in key_folders() for path in sorted(folder.iterdir())):
        folders.setdefault(path.name, path)
    return folders
