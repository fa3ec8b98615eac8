"""The data files that a student hands in with a notebook, and where its run finds them."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from course_lib.data.notebook_files import course_files

MAX_FILES, MAX_MB = 20, 25  # of one attempt, in all
# Nothing that Python imports or unpickles, and no program's settings.
_ENDINGS = "csv tsv txt dat data json xlsx xls ods gz parquet feather dta sav xpt sas7bdat npy npz"
_QUOTED = re.compile(r"""#.*|"([^"\n]*)"|'([^'\n]*)'""")  # a comment names nothing
_COPY_MARK = re.compile(r"( ?\(\d+\)|-\d{1,2}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$")
_LONGEST_PATH, _MOST_NAMES, _NAMES_IN_NOTE = 200, 200, 3


@dataclass(frozen=True)
class OwnFile:
    path: str  # from the notebook's folder
    size: int
    read: Callable[[], bytes]
    arrived: float = 0  # the time of its attempt, where the LMS tells it
    problem: str = ""  # why it cannot be read
    origin: str = ""  # its name in the download


@dataclass(frozen=True)
class FileChoice:
    kept: tuple[OwnFile, ...]
    left_out: tuple[OwnFile, ...]  # each with its problem

    @property
    def notes(self) -> list[str]:
        notes = [f"`{it.path}` was left out. {it.problem}" for it in self.left_out]
        more = len(notes) - _NAMES_IN_NOTE
        return notes[:_NAMES_IN_NOTE] + [f"Other data files left out: {more}."] * (more > 0)


def is_data_file(name: str) -> bool:
    return "." in name and name.rpartition(".")[2].lower() in _ENDINGS.split()


def paths_named(cells: Iterable[Mapping[str, Any]]) -> list[str]:
    """List the data files that the code names in quotes, in or below the notebook's folder."""
    code = (cell["source"] for cell in cells if cell["cell_type"] == "code")
    quoted = (one or other for source in code for one, other in _QUOTED.findall(source))
    paths = (PurePosixPath(text).as_posix() for text in quoted if is_data_file(text))
    return list(dict.fromkeys(filter(_is_inside, paths)))[:_MOST_NAMES]


def files_to_send(notebook: str, folder: Path, cells: Iterable[Mapping[str, Any]]) -> FileChoice:
    """Find the student's own files that the cells name, in the folder where they work."""
    named = paths_named(cells)
    ours = course_files(notebook, named) if named else {}
    found = {name: folder / name for name in named if name not in ours}
    files = [
        OwnFile(name, path.stat().st_size, path.read_bytes)
        for name, path in found.items()
        if os.path.isfile(path)
    ]
    return choose_files([file.path for file in files], files)


def choose_files(named: Sequence[str], offered: Sequence[OwnFile]) -> FileChoice:
    """Give each file the path by which the code knows it, and keep what the limits allow.

    Files that the code names come first. Of two with one path, the one offered later counts.
    """
    chosen = {file.path: file for file in match_files(named, offered)}
    used = {file.read for file in chosen.values()}
    for file in sorted(offered, key=lambda file: file.arrived)[::-1]:
        if file.read not in used:
            chosen.setdefault(file.path, file)
    kept, left_out, room = list[OwnFile](), [], MAX_MB * 1_000_000
    for file in chosen.values():
        if problem := file.problem or _obstacle(file, len(kept), room):
            left_out.append(replace(file, problem=problem))
        else:
            kept.append(file)
            room -= file.size
    return FileChoice(tuple(kept), tuple(left_out))


def match_files(named: Sequence[str], offered: Sequence[OwnFile]) -> list[OwnFile]:
    """Find each named file, though an LMS may have respelled it or dropped its folder."""
    names = {PurePosixPath(path).name for path in named}
    known = [(file, PurePosixPath(file.path).name) for file in reversed(offered)]
    spellings = {name: _spellings(name) | _spellings(_without_copy_mark(name)) for _, name in known}
    matched = []
    for path in named:
        wanted = PurePosixPath(path).name
        alike = _spellings(wanted)
        ranked = [
            ((file.arrived, file.path == path, name == wanted), file)
            for file, name in known
            if name == wanted or (name not in names and spellings[name] & alike)
        ]
        if ranked:
            matched.append(replace(max(ranked, key=lambda pair: pair[0])[1], path=path))
    return matched


def _obstacle(file: OwnFile, count: int, room: int) -> str:
    if not _is_inside(file.path):
        return "Give it a shorter and plainer name."
    if count == MAX_FILES:
        return f"The limit is {MAX_FILES} data files."
    if file.size > room:
        return f"It is {file.size / 1e6:,.1f} MB, and the limit for all data files is {MAX_MB} MB."
    return ""


def _is_inside(path: str) -> bool:
    is_plain = len(path) <= _LONGEST_PATH and path.isprintable() and not re.search(r"[\\:]", path)
    return is_plain and all(part and not part.startswith((".", "~")) for part in path.split("/"))


def _without_copy_mark(name: str) -> str:
    stem, dot, ending = name.partition(".")
    return _COPY_MARK.sub("", stem) + dot + ending


def _spellings(name: str) -> set[str]:
    """What is left of a name once its spaces and accents are dropped, folded or escaped."""
    composed = unicodedata.normalize("NFC", name)
    forms = composed, unicodedata.normalize("NFKD", name), quote(composed, errors="replace")
    plain = {re.sub(r"[^a-z0-9.]", "", form.lower()) for form in forms}
    return {form for form in plain if not form.startswith(".")}
