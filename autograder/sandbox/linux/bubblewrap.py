"""bubblewrap: a fork server gets its own file system, network and process ids."""

import os
from collections.abc import Iterator
from pathlib import Path

from autograder.sandbox.linux.view import View

_SERVER_CODE = Path(__file__).resolve().parent


def wrapper(program: str, view: View, scratch: Path) -> list[str]:
    """The start of a command line. As process 1, the server cannot be signaled from inside."""
    command = [program, "--unshare-all", "--unshare-user", "--as-pid-1", "--cap-drop", "ALL"]
    command += ["--dev", "/dev", "--proc", "/proc"]
    covered = ["/dev", "/"]
    for path in sorted(view.readable | view.hidden):  # parents come first
        if not path.exists() or view.shows(path) == view.shows(path.parent):
            continue
        if view.shows(path):
            command += ["--ro-bind", str(path), str(path)]
        elif path.is_dir():
            command += ["--tmpfs", str(path)]
            covered.append(str(path))
        else:
            command += ["--ro-bind", os.devnull, str(path)]
    for link in sorted({link for name in view.names for link in _links_on_the_way(name)}):
        if not view.shows(link):
            command += ["--symlink", os.readlink(link), str(link)]
    command += ["--ro-bind", str(_SERVER_CODE), str(_SERVER_CODE)]
    command += ["--bind", str(scratch), str(scratch), "--chdir", str(scratch)]
    return command + [word for folder in covered for word in ("--remount-ro", folder)]


def _links_on_the_way(path: Path) -> Iterator[Path]:
    for step in (path, *path.parents):
        if step.is_symlink():
            link = step.parent.resolve() / step.name
            yield link
            yield from _links_on_the_way(link.parent / link.readlink())
