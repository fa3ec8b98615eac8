"""Writing files so that a program killed at any moment leaves each one whole."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_log = logging.getLogger(__name__)


def unfinished_name(path: Path) -> Path:
    return path.with_name(f".{path.name}.unfinished")


def write_atomic(path: Path, content: bytes | str) -> None:
    """Replace `path` in one step. A file that already holds `content` is left alone."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    with replacing(path) as unfinished:
        unfinished.write_bytes(data)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields the name of a file to make. It takes the place of `path` once the block has ended."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = unfinished_name(path)
    unfinished.unlink(missing_ok=True)
    try:
        yield unfinished
        unfinished.replace(path)
        _log.debug("wrote %s", path)
    finally:
        unfinished.unlink(missing_ok=True)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def cell_digest(source: str) -> str:
    """Identify a notebook cell's text, whatever an editor has done to its spacing."""
    return digest("".join(source.split()).encode(errors="replace"))[:8]
