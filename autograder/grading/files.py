"""Writing files so that a grader killed at any moment leaves each one whole."""

import hashlib
from pathlib import Path


def unfinished_name(path: Path) -> Path:
    return path.with_name(f".{path.name}.unfinished")


def write_whole(path: Path, content: bytes | str) -> None:
    """Replace `path` in one step. A file that already holds `content` is left alone."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = unfinished_name(path)
    unfinished.write_bytes(data)
    unfinished.replace(path)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
