"""A notebook's outline: what its exercises are called, and where they stand. It holds no answer.

It lies among the notebook's keys, one JSON object a line: the title, then each entry.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from course_lib.locations import key_folders

OUTLINE = "outline.jsonl"
FORMAT = 1
Kind = Literal["exercise", "question", "prediction", "written"]


@dataclass(frozen=True)
class Entry:
    name: str  # what the notebook passes to `check`; for a written answer, its id
    kind: Kind
    heading: str = ""  # its own, such as "Exercise 2. The F test (7 minutes)"
    section: str = ""  # the heading of the section that teaches it
    variable: str = ""  # the name that the student defines
    optional: bool = False
    options: dict[str, str] = field(default_factory=dict)  # by letter, in Markdown


@dataclass(frozen=True)
class Outline:
    notebook: str
    title: str
    entries: list[Entry]

    def to_text(self) -> str:
        rows = [{"format": FORMAT, "title": self.title}]
        rows += [{name: it for name, it in asdict(entry).items() if it} for entry in self.entries]
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def read_outline(path: Path) -> Outline:
    head, *rows = map(json.loads, path.read_bytes().splitlines())
    return Outline(path.parent.name, head["title"], [Entry(**row) for row in rows])


def outlines() -> dict[str, Outline]:
    """By notebook, in order."""
    paths = [path for folder in reversed(key_folders()) for path in folder.glob(f"*/{OUTLINE}")]
    by_name = {path.parent.name: path for path in paths}
    return {name: read_outline(by_name[name]) for name in sorted(by_name)}


def entry_named(name: str) -> Entry | None:
    entries = (entry for outline in outlines().values() for entry in outline.entries)
    return next((entry for entry in entries if entry.name == name), None)
