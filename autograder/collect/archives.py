"""The files in a folder or zip, read on demand and within limits. Nothing is unpacked to disk."""

import io
import re
import stat
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from autograder.terminal import printable
from course_lib.errors import WorkbookError
from course_lib.notebook.reading import Unreadable

MEGABYTE = 1_000_000
_DEEPEST_ZIP, _DEEPEST_FOLDER, _LONGEST_NAME = 2, 50, 600
_DIRECTORY_RECORD = b"PK\x01\x02"  # a zip has one for each file
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_ZIP_FAULTS = (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, struct.error)
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "index.html"}
_FOLDER = "It is a folder."
_LINK = "It is a link, and links are not followed."

Parts = tuple[str, ...]


@dataclass(frozen=True)
class ArchiveLimits:
    file_mb: float = 100  # one file, or all that is in a student's own zip, once unpacked
    archive_mb: float = 10_000  # the class's zip, once unpacked
    files: int = 100_000
    files_in_own_zip: int = 1_000


@dataclass(frozen=True)
class ArchiveFile:
    parts: Parts  # its path, in which a zip counts as a folder
    read: Callable[[], bytes] = bytes
    modified: float = 0.0
    problem: str = ""  # why it cannot be read
    clutter: str = ""  # why it is nobody's work
    packed: float = 0.0  # its time in the download, if that is a zip
    size: int = 0

    @property
    def name(self) -> str:
        return "/".join(self.parts)


@contextmanager
def open_entries(path: Path, limits: ArchiveLimits) -> Iterator[list[ArchiveFile]]:
    """Every file in a folder or zip, or the one file given. Zips inside are opened too."""
    if not path.exists():
        raise WorkbookError(f"There is no file or folder {path}.")
    if path.is_dir():
        yield _with_zips_opened(_walk(path, (), limits), limits)
    elif path.suffix.lower() == ".zip":
        try:
            archive = ZipFile(path)
        except _ZIP_FAULTS as error:
            raise WorkbookError(f"{path} is damaged or is no zip. Download it again.") from error
        with archive:
            _check_size(archive, path, limits)
            members = (replace(m, packed=m.modified) for m in _members(lambda: archive, (), limits))
            yield _with_zips_opened(members, limits)
    else:
        yield [_disk_entry(path.resolve(), (printable(path.name),), limits)]


def _check_size(archive: ZipFile, path: Path, limits: ArchiveLimits) -> None:
    # A file past its own limit is never read, so it costs only its owner.
    sizes = [info.file_size for info in archive.infolist() if not _oversize(info.file_size, limits)]
    if sum(sizes) > limits.archive_mb * MEGABYTE:
        raise WorkbookError(
            f"{path} unpacks to more than the limit of {limits.archive_mb:,g} MB. "
            "Raise it with --archive-mb."
        )


def _walk(folder: Path, above: Parts, limits: ArchiveLimits) -> Iterator[ArchiveFile]:
    for path in sorted(folder.iterdir()):
        parts = (*above, printable(path.name))
        try:
            if clutter := _clutter(parts):
                yield ArchiveFile(parts, clutter=clutter)
            elif path.is_symlink() or not path.is_dir():
                yield _disk_entry(path, parts, limits)
            elif len(parts) > _DEEPEST_FOLDER:
                yield ArchiveFile(parts, problem="Its path is too long.")
            elif not above and (path / "gradebook.db").exists():
                yield ArchiveFile(parts, clutter="It is a course folder.")
            else:
                yield ArchiveFile((*parts, ""), clutter=_FOLDER)
                yield from _walk(path, parts, limits)
        except OSError as error:
            yield ArchiveFile(parts, problem=f"It cannot be opened: {error.strerror}.")


def _disk_entry(path: Path, parts: Parts, limits: ArchiveLimits) -> ArchiveFile:
    status = path.lstat()
    problem = _oversize(status.st_size, limits)
    if not stat.S_ISREG(status.st_mode):
        problem = _LINK if path.is_symlink() else "It is not an ordinary file."
    read = bytes if problem else partial(_read_file, path)
    return ArchiveFile(parts, read, status.st_mtime, problem, size=status.st_size)


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"It cannot be opened: {error.strerror}.") from error


def _members(
    archive: Callable[[], ZipFile], above: Parts, limits: ArchiveLimits
) -> Iterator[ArchiveFile]:
    for info in archive().infolist():
        name = _member_name(info)
        own = tuple(part for part in name.split("/") if part not in ("", "."))
        if len(name) > _LONGEST_NAME or len(own) > _DEEPEST_FOLDER:
            start = (part[:_LONGEST_NAME] for part in own[:_DEEPEST_FOLDER])
            yield ArchiveFile(
                (*above, *start), problem="Its path is too long.", clutter=_clutter(own)
            )
            continue
        if name.endswith("/") or not own:
            yield ArchiveFile((*above, *own, ""), clutter=_FOLDER)
            continue
        if is_absolute := re.match(r"/|[A-Za-z]:/", name):
            own = (name,)
        if ".." in own or is_absolute:
            problem = "Its path leads out of the zip."
        elif stat.S_ISLNK(info.external_attr >> 16):
            problem = _LINK
        elif info.flag_bits & _ENCRYPTED:
            problem = "It is protected by a password."
        elif info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            # zipfile cannot bound the memory that other methods take.
            problem = "It is compressed by an unusual method. Zip it again with the default one."
        else:
            problem = _oversize(info.file_size, limits)
        modified = 0.0
        with suppress(ValueError):
            modified = datetime(*info.date_time).timestamp()
        read = bytes if problem else partial(_read_member, archive, info)
        yield ArchiveFile(
            (*above, *own), read, modified, problem, _clutter(own), size=info.file_size
        )


def _member_name(info: ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so
            name = name.encode("cp437").decode("utf-8")
    return printable(name.replace("\\", "/"))


def _read_member(archive: Callable[[], ZipFile], info: ZipInfo) -> bytes:
    try:
        with archive().open(info) as member:
            return member.read(info.file_size + 1)  # a bomb may understate its size
    except _ZIP_FAULTS as error:
        raise Unreadable("The zip is damaged at this file.") from error


def _with_zips_opened(entries: Iterator[ArchiveFile], limits: ArchiveLimits) -> list[ArchiveFile]:
    @lru_cache(maxsize=_DEEPEST_ZIP)
    def unzip(entry: ArchiveFile) -> ZipFile:
        return ZipFile(io.BytesIO(entry.read()))

    def opened(entry: ArchiveFile, depth: int, allowance: float) -> list[ArchiveFile]:
        if entry.problem or entry.clutter or not entry.name.lower().endswith(".zip"):
            return [entry]
        refused = partial(ArchiveFile, entry.parts, bytes, entry.modified)
        if depth == _DEEPEST_ZIP:
            return [refused("It is a zip inside too many other zips.")]
        try:
            # Counted in the raw bytes, since listing a million files takes long.
            if entry.read().count(_DIRECTORY_RECORD) > limits.files_in_own_zip * allowance:
                return [
                    refused(f"It holds too many files. The limit is {limits.files_in_own_zip:,}.")
                ]
            infos = unzip(entry).infolist()
        except (Unreadable, *_ZIP_FAULTS):
            return [refused("It is damaged, or is no zip.")]
        if sum(info.file_size for info in infos) > limits.file_mb * MEGABYTE * allowance:
            return [refused(f"It unpacks to more than the limit of {limits.file_mb:,g} MB.")]
        members = list(_members(partial(unzip, entry), entry.parts, limits))
        # The zips inside share one allowance, so that nesting cannot multiply it.
        share = 1 / max(1, sum(member.name.lower().endswith(".zip") for member in members))
        inside = [found for member in members for found in opened(member, depth + 1, share)]
        return inside if any(not found.clutter for found in inside) else [refused("It is empty.")]

    found: list[ArchiveFile] = []
    for entry in entries:
        found += (replace(one, packed=entry.packed) for one in opened(entry, 0, 1))
        if len(found) > limits.files:
            raise WorkbookError(f"There are more than {limits.files:,} files. Grade them in parts.")
    return [entry for entry in found if entry.clutter != _FOLDER] + _empty_folders(found)


def _empty_folders(entries: list[ArchiveFile]) -> list[ArchiveFile]:
    """A folder with only clutter in it may still be a student's."""
    above = {e: [e.parts[:end] for end in range(1, len(e.parts))] for e in entries}
    in_use = {folder for entry in entries if not entry.clutter for folder in above[entry]}
    empty = {next((f for f in folders if f not in in_use), ()) for folders in above.values()}
    return [
        ArchiveFile((*folder, ""), problem="The folder holds no work.")
        for folder in sorted(empty)
        if folder and not _clutter(folder)
    ]


def _oversize(size: int, limits: ArchiveLimits) -> str:
    if size <= limits.file_mb * MEGABYTE:
        return ""
    return f"It is {size / MEGABYTE:,.1f} MB, and the limit for a file is {limits.file_mb:,g} MB."


def _clutter(parts: Parts) -> str:
    for part in parts:
        if part.lower() in _CLUTTER or (part.startswith(".") and part != ".."):
            return "It was added by a computer or the LMS, not handed in."
    return ""
