"""What travels with a notebook: the files that it reads by path, and the pictures in its text."""

import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from autograder.material.workbook import Lesson
from course_lib.data.notebook_files import PACKED, files_in
from course_lib.files import replacing, write_atomic
from course_lib.notebook.cells import BEGIN_HIDDEN, END_HIDDEN

_SHARED = re.compile(r"""["'`](?:\./)?(data/(?:(?!\.\./)[^"'`\n])+)["'`]""")
_HIDDEN = re.compile(f"{BEGIN_HIDDEN}.*?{END_HIDDEN}", re.DOTALL)
# Code is matched too, so that an example of the syntax is not taken for a picture.
_PICTURE = re.compile(
    r"```.*?```|`[^`\n]*`"
    r"""|!\[[^\]]*\]\(\s*(?P<markdown><[^<>\n]+>|[^()\n]+?)(?:\s+["'][^\n]*?["'])?\s*\)"""
    r"""|<img\b[^<>]*?\bsrc\s*=\s*(?P<quote>["']?)(?P<html>(?<=["'])[^"']+|[^\s"'<>]+)""",
    re.IGNORECASE | re.DOTALL,
)
_ELSEWHERE = re.compile(r"https?:|//|data:", re.IGNORECASE)


def shared_files(lesson: Lesson) -> list[str]:
    """List the files of the workbook's data folder that the source names, as in "data/x.csv"."""
    named = set(_SHARED.findall(_HIDDEN.sub("", _text_of(lesson))))
    return sorted(name for name in named if (lesson.data / name.removeprefix("data/")).is_file())


def files_of(lesson: Lesson) -> dict[str, Path]:
    """Find the files that the notebook has beside it, by their paths from there."""
    return files_in(lesson.data, lesson.name, shared_files(lesson))


def pack_files(lesson: Lesson, data: Path) -> None:
    """Write its files, if it has any, into a folder of data sets that `copy_files` looks in."""
    if files := files_of(lesson):
        packed = data / PACKED.format(lesson.name)
        with replacing(packed) as unfinished, zipfile.ZipFile(unfinished, "w") as archive:
            for name, path in files.items():
                archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)


@contextmanager
def among_its_files(lesson: Lesson) -> Iterator[None]:
    """Within the block, this process finds the notebook's files as the notebook does."""
    files = files_of(lesson)
    if not files:
        yield
        return
    with TemporaryDirectory(prefix="workbook-files-") as scratch, chdir(scratch):
        for name, path in files.items():
            write_atomic(Path(name), path.read_bytes())
        sys.path.append(scratch)
        try:
            yield
        finally:
            sys.path.remove(scratch)
            # Another notebook may have a module of the same name.
            for name, module in list(sys.modules.items()):
                if str(getattr(module, "__dict__", {}).get("__file__")).startswith(scratch):
                    del sys.modules[name]


def picture_addresses(text: str) -> list[tuple[str, slice]]:
    """Find each picture in Markdown that is not on the web: its path, and where that stands."""
    found = []
    for match in _PICTURE.finditer(text):
        group = "markdown" if match["markdown"] else "html"
        if match[group] and not _ELSEWHERE.match(match[group]):
            found.append((unquote(match[group].strip("<>")), slice(*match.span(group))))
    return found


def picture_file(lesson: Lesson, address: str) -> Path | None:
    """Find a picture from the source's folder or, failing that, from the master's."""
    paths = (folder / address for folder in (lesson.source.parent, lesson.master.parent))
    return next((path for path in paths if path.is_file()), None)


def companions_of(lesson: Lesson) -> list[Path]:
    """List the notebook's files and pictures."""
    pictures = (picture_file(lesson, address) for address, _ in picture_addresses(_text_of(lesson)))
    return [*files_of(lesson).values(), *filter(None, pictures)]


def _text_of(lesson: Lesson) -> str:
    return lesson.source.read_text("utf-8-sig", errors="replace") if lesson.source.exists() else ""
