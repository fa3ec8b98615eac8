"""A workbook folder as a value: its notebooks, and where each one's files are."""

import os
import re
import runpy
import sys
import traceback
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from course_lib.errors import WorkbookError
from course_lib.locations import (
    DEFAULT_PATHS,
    FOLDER_VARIABLE,
    SETTINGS,
    read_settings,
    workbook_above,
)

if TYPE_CHECKING:
    from autograder.kinds.problem import Problem
    from autograder.scheme import Checked, Item, Reuse

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the checkout's top-level files inside the package, where confinement hides them.
ENGINE_FILES = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
_SETTING_TYPES = {"title": str, "about": str, "include": list, "paths": dict, "book": dict}
_SETTING_TYPES |= {"reread": dict}


@dataclass(frozen=True)
class Lesson:
    """One notebook of a workbook, be it a lesson, a homework or an exam."""

    name: str
    home: Path  # the folder of the workbook that it was written in
    source: Path
    scheme: Path
    master: Path
    keys: Path  # the folder of its practice keys
    data: Path  # the folder of its home's data sets
    build_record: Path
    bank: Path  # the module of its problems for practice, if it has any
    # By exercise, the notebook and heading of each section that teaches it, if that is elsewhere.
    reread: dict[str, list[tuple[str, str]]] = field(default_factory=dict, compare=False)

    @property
    def editions(self) -> Path:
        """The record of the student copies that have been handed out."""
        return self.master.parent / "editions" / f"{self.name}.jsonl"

    def shown(self, path: Path) -> str:
        """One of its files, as a message names it."""
        inside = path.is_relative_to(self.home)
        return path.relative_to(self.home).as_posix() if inside else path.name

    @contextmanager
    def at_home(self) -> Iterator[None]:
        """Within the block, `load` and `check` find this notebook's data and keys."""
        before = os.environ.get(FOLDER_VARIABLE, "")
        os.environ[FOLDER_VARIABLE] = str(self.home)
        try:
            yield
        finally:
            os.environ[FOLDER_VARIABLE] = before

    def items(self) -> "list[Item]":
        """The marking scheme, as it is now."""
        return self._listed_in(self.scheme)

    def problems(self) -> "list[Problem]":
        """Its bank: problems that have no cell in it."""
        return self._listed_in(self.bank) if self.bank.exists() else []

    def _listed_in(self, module: Path) -> list[Any]:
        from autograder.scheme import Reuse  # NumPy is slow to import

        where = self.shown(module)
        try:
            with self.at_home():
                listed = _scheme_names(module).get("ITEMS") if module.exists() else None
            if not isinstance(listed, Iterable):
                raise WorkbookError("this file must list the exercises, as in `ITEMS = []`.")
            return [_reused(item) if isinstance(item, Reuse) else item for item in listed]
        except WorkbookError as error:
            raise WorkbookError(f"{where}: {error}") from error
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {it.lineno}" for it in frames if it.filename == str(module)]
            where += "".join(lines[-1:])
            raise WorkbookError(f"{where}: {type(error).__name__}: {error}") from error

    def exercises(self) -> "list[Checked]":
        """The items that a check gives points for."""
        from autograder.scheme import Checked

        marked = (item.as_marked() for item in self.items())
        return [item for item in marked if isinstance(item, Checked)]


@dataclass(frozen=True)
class Workbook:
    root: Path
    title: str
    lessons: dict[str, Lesson]  # by name, in course order
    about: str = ""
    book: dict[str, list[str]] = field(default_factory=dict)  # what is published, under headings

    @property
    def own_lessons(self) -> list[Lesson]:
        """Those that were written here, and not included from the bundled course."""
        return [lesson for lesson in self.lessons.values() if lesson.home == self.root]

    @property
    def built_lessons(self) -> dict[str, Lesson]:
        return {name: lesson for name, lesson in self.lessons.items() if lesson.master.exists()}

    @property
    def is_installed(self) -> bool:
        return self.root.is_relative_to(_PACKAGE)

    @property
    def secret_paths(self) -> list[Path]:
        """What holds solutions, and so is hidden from students' code."""
        return list(dict.fromkeys([self.root, ENGINE_FILES, *self.canaries]))

    @property
    def canaries(self) -> list[Path]:
        """A master and a marking scheme, for the confinement's self-test to reach for."""
        built = [lesson for lesson in self.lessons.values() if lesson.master.exists()]
        firsts = {lesson.home: lesson for lesson in reversed(built)}.values()
        return [path for lesson in firsts for path in (lesson.master, lesson.scheme)]

    def lesson_named(self, name: str) -> Lesson:
        """Say where the files of a new notebook of its own would go."""
        paths = DEFAULT_PATHS | read_settings(self.root).get("paths", {})
        return _lesson_in(self.root, paths, name)

    def choose(self, names: Sequence[str]) -> list[Lesson]:
        return [self.lessons[name] for name in choose_notebooks(names, self.lessons)]


def bundled_workbook() -> Workbook:
    return open_workbook(ENGINE_FILES)


def find_workbook(start: Path) -> Workbook:
    """The workbook that holds the folder `start`, or else the bundled one."""
    return open_workbook(workbook_above(start.resolve()) or ENGINE_FILES)


def open_workbook(root: Path) -> Workbook:
    root = root.resolve()
    settings = _checked(read_settings(root), root / SETTINGS)
    paths = DEFAULT_PATHS | settings.get("paths", {})
    sources = sorted(_place(root, paths["sources"]).glob("[!._]*.py"))
    lessons = {source.stem: _lesson_in(root, paths, source.stem) for source in sources}
    book = {part: _matching(names, lessons) for part, names in settings.get("book", {}).items()}
    if settings.get("include"):
        bundled = bundled_workbook()
        included = _matching(settings["include"], bundled.lessons)
        included = [name for name in included if name not in lessons]
        lessons = {name: bundled.lessons[name] for name in included} | lessons
        parts = {part: [n for n in names if n in included] for part, names in bundled.book.items()}
        book = {part: parts.get(part, []) + book.get(part, []) for part in parts | book}
    for name, exercises in settings.get("reread", {}).items():
        for lesson in _matching([name], lessons):
            lessons[lesson] = replace(lessons[lesson], reread=_sections(exercises, lessons))
    order = dict.fromkeys([*(name for names in book.values() for name in names), *lessons])
    lessons = {name: lessons[name] for name in order}
    return Workbook(
        root, settings.get("title", root.name), lessons, settings.get("about", ""), book
    )


def _lesson_in(root: Path, paths: dict[str, str], name: str) -> Lesson:
    def place(kind: str) -> Path:
        return _place(root, paths[kind].replace("{name}", name))

    return Lesson(
        name,
        root,
        place("sources") / f"{name}.py",
        place("schemes"),
        place("masters") / f"{name}.ipynb",
        place("keys") / name,
        place("data"),
        place("masters") / "built" / f"{name}.json",
        place("bank"),
    )


def _place(root: Path, path: str) -> Path:
    in_package = root == ENGINE_FILES and path.startswith(("autograder/", "course_lib/"))
    return (_PACKAGE.parent if in_package else root) / path


def choose_notebooks(names: Sequence[str], available: Iterable[str]) -> list[str]:
    """The notebooks that `names` pick, such as 07, 07_homework or a path; all if there is none."""
    available, chosen = list(available), set()
    for name in names:
        stem = Path(name).name.removesuffix(".ipynb").removesuffix(".py").casefold()
        found = [one for one in available if one.casefold() == stem]
        found = found or [one for one in available if one.partition("_")[0].casefold() == stem]
        if len(found) != 1:
            choices = ", ".join(available)
            raise WorkbookError(f"There is no single notebook {name!r}. Choose from: {choices}.")
        chosen.add(found[0])
    return [name for name in available if name in chosen or not names]


@cache
def origin_of(exercise: str) -> Lesson:
    """The bundled notebook that has this exercise, or in whose bank it is."""
    marker, workbook = re.compile(rf'# %%.* \w+="{re.escape(exercise)}"'), bundled_workbook()
    for lesson in workbook.lessons.values():
        lines = [it for it in lesson.source.read_text("utf-8").splitlines() if exercise in it]
        if any(found and " reuse=" not in found[0] for found in map(marker.match, lines)):
            return lesson
    if found := banked(workbook, exercise):
        return found[0]
    raise WorkbookError(f"The bundled course has no exercise {exercise!r} to reuse.")


def banked(workbook: Workbook, id: str) -> "tuple[Lesson, Problem] | None":
    """The problem of the bank that has this id, and its lesson."""
    # Generators are slow to import, so only the files that mention the id are loaded.
    for lesson in workbook.lessons.values():
        if lesson.bank.exists() and id in lesson.bank.read_text("utf-8-sig"):
            for problem in (problem for problem in lesson.problems() if problem.id == id):
                return lesson, problem
    return None


def _reused(reuse: "Reuse") -> "Item":
    origin = origin_of(reuse.id)
    listed = chain.from_iterable(items() for items in (origin.problems, origin.items))
    item = next(item for item in listed if item.id == reuse.id).reused_for(reuse.points)
    item = item.taught_in(origin.name)
    changes: dict[str, Any] = {"for_credit": True} if reuse.for_credit else {}
    return replace(item, **changes)


def _sections(exercises: Any, notebooks: Collection[str]) -> dict[str, list[tuple[str, str]]]:
    """Read a notebook's table under [reread]."""
    if not isinstance(exercises, dict):
        raise WorkbookError(f"{SETTINGS}: name the notebook, as in [reread.HW1].")
    found: dict[str, list[tuple[str, str]]] = {}
    for exercise, places in exercises.items():
        for place in places if isinstance(places, list) else [places]:
            name, _, heading = map(str.strip, str(place).partition("#"))
            found.setdefault(exercise, []).extend(
                (n, heading) for n in _matching([name], notebooks)
            )
    return found


def _matching(patterns: list[str], available: Iterable[str]) -> list[str]:
    found: list[str] = []
    for pattern in patterns:
        if "*" in pattern:
            found += [name for name in available if fnmatchcase(name, pattern)]
            continue
        try:
            found += choose_notebooks([pattern], available)
        except WorkbookError as error:
            raise WorkbookError(f"{SETTINGS}: {error}") from None
    return list(dict.fromkeys(found))


def _checked(settings: dict[str, Any], path: Path) -> dict[str, Any]:
    for name, value in settings.items():
        if name not in _SETTING_TYPES:
            raise WorkbookError(f"{path}: {name!r} is not one of {', '.join(_SETTING_TYPES)}.")
        if not isinstance(value, _SETTING_TYPES[name]):
            kind = {str: "text in quotes", list: "a list in [ ]", dict: f"a section, [{name}]"}
            raise WorkbookError(f"{path}: {name} must be {kind[_SETTING_TYPES[name]]}.")
    for name, value in settings.get("paths", {}).items():
        if name not in DEFAULT_PATHS or not isinstance(value, str):
            raise WorkbookError(f"{path}: [paths] gives text for {', '.join(DEFAULT_PATHS)}.")
    for name, value in [
        ("include", settings.get("include", [])),
        *settings.get("book", {}).items(),
    ]:
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise WorkbookError(f'{path}: {name} must be a list of notebooks, such as ["01"].')
    return settings


def _scheme_names(path: Path) -> dict[str, Any]:
    if path.is_relative_to(_PACKAGE) and not path.is_relative_to(_PACKAGE / "bundled"):
        parts = path.relative_to(_PACKAGE.parent).with_suffix("").parts
        return vars(import_module(".".join(parts)))
    sys.path.append(str(path.parent))  # for the modules that schemes share
    try:
        return runpy.run_path(str(path))
    finally:
        sys.path.remove(str(path.parent))
