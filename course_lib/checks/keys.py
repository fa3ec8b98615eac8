"""Keys: everything needed to judge an exercise, as data. A key holds no solution code."""

import json
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

PRACTICE_FOLDER = Path(__file__).parent / "practice"


@dataclass(frozen=True)
class Outcome:
    """A right answer (`mistake` is None) or a named mistake, and the results that show it."""

    mistake: str | None
    share: float
    message: str
    variants: list[list[Any]]  # for each way to get here, its result on each call


@dataclass(frozen=True)
class Key:
    id: str
    notebook: str
    position: int
    function: str
    points: float
    calls: list[Any]  # encoded arguments: the only part that a student's process is sent
    draws: bool
    outcomes: list[Outcome]  # right answers come first
    tolerance: float
    hints: list[str]
    otherwise: str
    plausible: list[float] | None


@dataclass(frozen=True)
class QuestionKey:
    id: str
    notebook: str
    position: int
    answer: str
    explanations: dict[str, str]


def to_json(key: Key | QuestionKey) -> str:
    return json.dumps(asdict(key), separators=(",", ":"), ensure_ascii=False) + "\n"


def read_key(path: Path) -> Key | QuestionKey:
    fields = json.loads(path.read_text(encoding="utf-8"))
    if "explanations" in fields:
        return QuestionKey(**fields)
    return Key(**{**fields, "outcomes": [Outcome(**outcome) for outcome in fields["outcomes"]]})


def practice_key(exercise: str) -> Key | QuestionKey:
    paths = {path.stem: path for path in PRACTICE_FOLDER.glob("*/*.json")}
    if not isinstance(exercise, str):
        raise TypeError('The first argument is the exercise\'s id, in quotes: hint("anova").')
    if exercise not in paths:
        similar = [f' Did you mean "{name}"?' for name in get_close_matches(exercise, paths, 1)]
        raise ValueError(f'There is no exercise "{exercise}".{"".join(similar)}')
    return read_key(paths[exercise])


def practice_keys(notebook: str = "*") -> list[Key | QuestionKey]:
    """The keys of one notebook, or of all, in course order."""
    keys = [read_key(path) for path in PRACTICE_FOLDER.glob(f"{notebook}/*.json")]
    return sorted(keys, key=lambda key: (key.notebook, key.position))
