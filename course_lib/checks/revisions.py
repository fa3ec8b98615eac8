"""The earlier forms of a notebook's questions, and which of them a student's copy asks.

A revision is a question together with its key. Rewording a question under the same key, or
correcting the key of the same question, makes no new one. They lie among the notebook's keys, one
JSON object a line.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from course_lib.checks.key_files import key_from, notebook_folders, to_json
from course_lib.checks.keys import Key

REVISIONS = "revisions.jsonl"
FIRST = 1  # a check names no revision up to this one
_CHECK = re.compile(r"""^check\(["'](?:[\w-]+/)?(\w+)["'],(.*)""", re.MULTILINE)
_NUMBER = re.compile(r", revision=(\d{1,4})\b")


@dataclass(frozen=True)
class Revision:
    exercise: str
    number: int
    wordings: list[list[str]]  # each is the digests of a prompt's text cells; the latest is last
    prompt: list[str] = field(default_factory=list)  # those cells, once it has been replaced
    starter: str = ""  # what its answer cell came with
    key: Key | None = None  # None for the current one, and where its key can no longer be used

    def key_for(self, current: Key) -> Key:
        """Its key, with the current one's points and place."""
        if self.key is None:
            return current
        return replace(
            self.key,
            points=current.points,
            position=current.position,
            optional=current.optional,
            for_credit=current.for_credit,
        )


History = dict[str, list[Revision]]  # by exercise, oldest first. The last is the current one


def read_history(folder: Path) -> History:
    """Only exercises that have changed since a release are in it."""
    path, history = folder / REVISIONS, History()
    for row in map(json.loads, path.read_bytes().splitlines() if path.exists() else []):
        key = key_from(row["key"]) if "key" in row else None
        history.setdefault(row["exercise"], []).append(Revision(**row | {"key": key}))
    return history


def history_of(notebook: str) -> History:
    """The history of a notebook whose practice keys are at hand."""
    folder = notebook_folders().get(notebook)
    return read_history(folder) if folder else {}


def history_text(
    history: History, shown: Callable[[Revision], Key | None] = lambda it: it.key
) -> str:
    """The file's content, with each key as `shown` gives it."""
    lines = []
    for revision in (revision for revisions in history.values() for revision in revisions):
        key = shown(revision)
        row = vars(revision) | {"key": key and json.loads(to_json(key))}
        given = {name: value for name, value in row.items() if value or name == "number"}
        lines.append(json.dumps(given, separators=(",", ":"), ensure_ascii=False) + "\n")
    return "".join(lines)


def possible_revisions(
    revisions: Sequence[Revision], cells: set[str], stated: int | None
) -> list[Revision]:
    """Those that a copy may ask, by the digests of its cells and then by its check's number."""
    worded = [one for one in revisions if any(map(cells.issuperset, one.wordings))]
    possible = worded or list(revisions)
    return [one for one in possible if max(one.number, FIRST) == stated] or possible


def stated_numbers(sources: Iterable[str]) -> dict[str, int]:
    """The revision that each check in these cells names."""
    return {
        exercise: int(found[1]) if (found := _NUMBER.search(rest)) else FIRST
        for source in sources
        for exercise, rest in _CHECK.findall(source)
    }


def with_number(check: str, number: int) -> str:
    """A check cell as the build writes it, naming this revision."""
    named = f", revision={number}" if number > FIRST else ""
    return _NUMBER.sub("", check).replace(")", f"{named})", 1)
