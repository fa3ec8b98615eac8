"""Reading the outline off a notebook's cells."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from course_lib.checks.outline import OUTLINE, Entry, Kind, Outline
from course_lib.checks.own_notebook import saved_cells
from course_lib.files import write_atomic
from course_lib.locations import RELEASE_KEYS, STUDENT_COPIES
from course_lib.notebook.cells import (
    Cell,
    grade_id,
    is_answer,
    is_check,
    is_marked_by_hand,
    is_optional,
    is_prediction,
    is_question,
)

_FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^(#{1,4}) +(.+?) *$", re.MULTILINE)
_PART = re.compile(r"^## .*\s*[^.#]*", re.MULTILINE)  # its heading and its first sentence
_TASK = re.compile(r"(Exercise|Question)\b")
_OPTION = re.compile(r"^[-*] +\*\*([a-z])\.\*\* +(.*(?:\n +\S.*)*)", re.MULTILINE)
_CHECK = re.compile(r'check\("([^"]*)", (\w*)')


def options_in(text: str) -> dict[str, str]:
    return {letter: " ".join(words.split()) for letter, words in _OPTION.findall(text)}


def outline_of(notebook: str, cells: Iterable[Cell]) -> Outline:
    """A master and its student copy have the same outline."""
    title = section = heading = prose = ""
    optional, in_optional_part, entries = False, False, []
    for cell in cells:
        source = cell["source"]
        if is_answer(cell):
            optional = is_optional(cell)
            if cell["cell_type"] == "markdown" or is_marked_by_hand(cell):
                entries.append(
                    Entry(str(grade_id(cell)), "written", heading, section, "", optional)
                )
                heading = ""
        elif cell["cell_type"] == "markdown":
            prose = source
            if part := _PART.search(source):
                in_optional_part = bool(re.search(r"\boptional\b", part[0], re.IGNORECASE))
            for level, text in _HEADING.findall(_FENCED.sub("", source)):
                if level == "#" and not title:
                    title = text
                elif _TASK.match(text):
                    heading = text
                else:
                    section, heading = text, ""
        elif found := _CHECK.search(source):
            if is_check(cell):
                entries.append(Entry(found[1], "exercise", heading, section, found[2], optional))
                heading = ""
            elif is_question(cell):
                kind: Kind = "prediction" if is_prediction(cell) else "question"
                own, heading = ("", heading) if kind == "prediction" else (heading, "")
                entries.append(
                    Entry(found[1], kind, own, section, "", in_optional_part, options_in(prose))
                )
    return Outline(notebook, title or notebook, entries)


def write_missing_outlines(root: Path) -> None:
    """Outline the notebooks of a release folder that came with keys alone, as those of 1.0.0."""
    for copy in (root / STUDENT_COPIES).glob("*.ipynb"):
        path = root / RELEASE_KEYS / copy.stem / OUTLINE
        if not path.exists() and (cells := saved_cells(copy)):
            with suppress(OSError):
                write_atomic(path, outline_of(copy.stem, cells).to_text())


def title_of(entry: Entry) -> str:
    """Its heading, without the time that it takes."""
    return re.sub(r" *\([^()]*minutes?[^()]*\)$", "", entry.heading) or entry.name


def notebooks_called(wanted: str, names: Iterable[str]) -> list[str]:
    """The notebooks that a person means by a name, the start of one, or a number."""
    start = wanted.strip().lower().removesuffix(".ipynb")
    names = list(names)
    numbered = [name for name in names if re.match(rf"0*{re.escape(start)}(?![^\W_])", name, re.I)]
    return (start and numbered) or [name for name in names if name.lower().startswith(start)]
