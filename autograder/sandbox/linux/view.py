"""Which files a student's code may read: Python, its libraries and the system's programs."""

import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from course_lib.runner.environment import package_folders

_PROGRAMS = ("bin", "sbin", "lib", "lib64", "libexec")
_SHARED = ("share/fonts", "share/zoneinfo", "pyvenv.cfg")
_SETTINGS = ("alternatives", "fonts", "ld.so.cache", "localtime", "os-release", "debian_version")
_PACKAGE = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class View:
    """A path is readable if the nearest listed path at or above it is in `readable`."""

    readable: frozenset[Path]
    hidden: frozenset[Path]
    names: tuple[Path, ...]  # as programs know them, before links are followed

    def shows(self, path: Path) -> bool:
        for place in (path, *path.parents):
            if place in self.hidden or place in self.readable:
                return place not in self.hidden
        return False

    def whole_parts(self) -> list[Path]:
        """The readable paths, split until nothing hidden is beneath any of them."""
        above_hidden = {parent for path in self.hidden for parent in path.parents}

        def split(path: Path) -> Iterator[Path]:
            if path in self.hidden:
                return
            if path in above_hidden:
                for child in path.iterdir():
                    if not child.is_symlink():  # a rule for a link would be one for its target
                        yield from split(child)
            else:
                yield path

        return sorted({part for path in self.readable for part in split(path)})

    def import_folders(self) -> list[Path]:
        """Python must list these to import from them, even if one holds something hidden."""
        return [path for name in _import_folders() if self.shows(path := name.resolve())]


def student_view(hidden: Iterable[Path], public: Iterable[Path] = ()) -> View:
    prefixes = {"/", "/usr", "/usr/local", sys.prefix, sys.base_prefix}
    course_lib = package_folders()[0]
    names = [
        *(Path(prefix, part) for prefix in prefixes for part in _PROGRAMS + _SHARED),
        *(Path("/etc", name) for name in _SETTINGS),
        *_import_folders(),
        Path("/sys/devices/system/cpu"),
        Path(sys.executable),
        course_lib,
        *public,
    ]
    names = [name for name in names if name.exists()]
    readable = frozenset(name.resolve() for name in names)
    secret = [_PACKAGE, *_other_copies(readable), *hidden]
    return View(readable, frozenset(path.resolve() for path in secret), tuple(names))


def _import_folders() -> list[Path]:
    installed = [folder.parent for folder in package_folders()[1:]]
    standard = [sysconfig.get_path("stdlib"), *site.getsitepackages()]
    return list(dict.fromkeys([*map(Path, standard), *installed]))


def _other_copies(readable: frozenset[Path]) -> Iterator[Path]:
    """Other installs and checkouts of the grader, as deep as lib/pythonX/site-packages/NAME."""
    folders = [path for path in readable if not path.is_relative_to("/sys")]
    for folder in folders:
        if any(parent in readable for parent in folder.parents) and folder.name != "site-packages":
            continue
        for depth in range(4):
            with suppress(OSError):
                for copy in folder.glob("*/" * depth + _PACKAGE.name):
                    in_checkout = (copy.parent / "notebooks" / "src").is_dir()
                    yield copy.parent if in_checkout else copy
