"""Finding the data files, modules and pictures that lie beside a master and that it uses."""

import base64
import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from autograder.authoring.importing.master import ImportedCell, Master
from autograder.material.notebook_files import picture_addresses
from autograder.material.student_copies import HIDDEN_REGION
from course_lib.errors import WorkbookError
from course_lib.files import digest
from course_lib.notebook.pictures import MAX_PICTURE_MB, picture_kind

MAX_FILES, MAX_FILES_MB = 1000, 100
_QUOTED = re.compile(r""""([^"\n]{1,250})"|'([^'\n]{1,250})'|^[!%]\w+ .*?(\S+)$""", re.MULTILINE)
_IMPORTED = re.compile(r"(?m)^\s*(?:from +([\w.]+) +import|import +([\w., ]+))")
_ABSOLUTE = re.compile(r"/(?:home|Users|srv|mnt|content|data)/|[A-Z]:[\\/]|~/")
_UPWARD = re.compile(r"^(\.\./)+")


def files_for_students(master: Master, folder: Path) -> dict[str, Path]:
    """Find what the notebook's code names, by the path that it will have beside the notebook.

    A path that leads up out of the folder is changed, in the master, to one that does not.
    """
    code = "\n".join(HIDDEN_REGION.sub("", cell.source) for cell in master.cells if cell.is_code)
    for name in master.files:
        if not (folder / name).exists():
            master.note(f"Its settings list {name}, which is not there.")
    if absolute := next(filter(_ABSOLUTE.match, _named_in(code)), None):
        master.note(f"Students will not have the path {absolute}. Read that file from beside it.")
    found = _files_named([*master.files, *_named_in(code)], folder)
    for name in sorted((it for it in found if _UPWARD.match(it)), key=len, reverse=True):
        _lower(master, re.match(r"(\.\./)+[^/]*", name)[0])  # type: ignore[index]
    return {_UPWARD.sub("", name): path for name, path in found.items()}


def files_for_tests(master: Master, folder: Path) -> dict[str, Path]:
    tests = "\n".join(asked.tests for _, asked in master.answers)
    found = _files_named(list(_named_in(tests)), folder)
    return {name: path for name, path in found.items() if not _UPWARD.match(name)}


def _named_in(code: str) -> Iterator[str]:
    code = re.sub(r"(?m)^\s*#(?!## STARTER).*", "", code)
    for found in _QUOTED.findall(code):
        yield re.sub(r"\{[^{}]*\}|%\d*[sd]", "*", "".join(found))
    for found in _IMPORTED.findall(code):
        for module in filter(str.strip, "".join(found).split(",")):
            top = module.split()[0].partition(".")[0]
            yield from (f"{top}.py", top)


def _files_named(names: list[str], folder: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for name in names:  # it grows as modules are found
        for path in _matches(name, folder):
            place = Path(os.path.relpath(path, folder)).as_posix()
            if place not in found and path.suffix == ".py":
                names += _named_in(path.read_text("utf-8", errors="replace"))
            found[place] = path
            if len(found) > MAX_FILES:
                raise WorkbookError(f"it names more than {MAX_FILES} files, some by {name!r}.")
    if sum(path.stat().st_size for path in found.values()) > MAX_FILES_MB * 1e6:
        raise WorkbookError(f"the files that it names hold more than {MAX_FILES_MB} MB.")
    return found


def _matches(name: str, folder: Path) -> Iterator[Path]:
    """List the files that a text names, as a path, a pattern or a folder."""
    parts = PurePosixPath(_UPWARD.sub("", name)).parts
    # Text such as "*", ".." or "{}.{}" would match all that lies beside the master.
    if not parts or ".." in parts or name.startswith("/") or not re.search(r"\w", parts[0]):
        return
    if "\0" in name or (parts[0].startswith("*") and not re.fullmatch(r"\*.*\.\w+", parts[0])):
        return
    for match in sorted(glob.glob(glob.escape(name).replace("[*]", "*"), root_dir=folder)):
        top = folder / match
        for path in top.rglob("*") if top.is_dir() else [top]:
            inner = [top.name, *path.relative_to(top).parts]
            is_private = any(part.startswith((".", "__pycache__")) for part in inner)
            if path.is_file() and path.suffix != ".ipynb" and not is_private:
                yield path


def _lower(master: Master, upward: str) -> None:
    lowered = _UPWARD.sub("", upward)
    named = re.compile(rf"(?<![\w/.]){re.escape(upward)}(?![\w.-]*\w)")
    for cell in master.cells:
        pictures = [place for _, place in picture_addresses(cell.source)] * (not cell.is_code)
        for found in reversed(list(named.finditer(cell.source))):
            if not any(place.start <= found.start() < place.stop for place in pictures):
                cell.source = cell.source[: found.start()] + lowered + cell.source[found.end() :]
        if cell.asked:
            cell.asked.tests = named.sub(lambda _: lowered, cell.asked.tests)
    master.note(f"The path {upward} is now {lowered}, beside the notebook.")


def take_pictures(master: Master, folder: Path, place: str) -> dict[str, bytes]:
    """Point the text at copies of its pictures in the folder `place`. Returns those, by path."""
    pictures: dict[str, bytes] = {}
    for cell in (cell for cell in master.cells if not cell.is_code):
        for address, span in reversed(picture_addresses(cell.source)):
            content = _picture(cell, address, folder)
            if (kind := picture_kind(content)) and len(content) <= MAX_PICTURE_MB * 1e6:
                stem = re.sub(r"\W+", "_", Path(address.removeprefix("attachment:")).stem)
                name = f"{place}/{stem}.{kind}"
                if pictures.setdefault(name, content) != content:
                    name = f"{place}/{stem}_{digest(content)[:6]}.{kind}"
                pictures[name] = content
                cell.source = cell.source[: span.start] + quote(name) + cell.source[span.stop :]
            else:
                why = f"is not a PNG, JPEG, GIF or WebP of up to {MAX_PICTURE_MB} MB"
                master.note(
                    f"The picture {address} {why if content else 'is missing'}, and is left out."
                )
                cell.source = _without_picture(cell.source, span)
    return pictures


def _picture(cell: ImportedCell, address: str, folder: Path) -> bytes:
    try:
        if bundle := cell.attachments.get(address.removeprefix("attachment:")):
            return base64.b64decode("".join(next(iter(bundle.values()))))
        return (folder / address).read_bytes()
    except (OSError, ValueError, TypeError, AttributeError):
        return b""


def _without_picture(text: str, address: slice) -> str:
    start = max(text.rfind(opening, 0, address.start) for opening in ("![", "<img", "<IMG"))
    end = text.find(")" if text.startswith("!", start) else ">", address.stop)
    return text[: max(start, 0)] + text[end + 1 if end >= 0 else address.stop :]
