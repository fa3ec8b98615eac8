"""What a notebook was last built from, so that an edit since then is noticed at no cost."""

import json
import re
from collections.abc import Collection
from importlib import metadata
from pathlib import Path

from autograder.material.notebook_files import companions_of
from autograder.material.workbook import ENGINE_FILES, Lesson
from course_lib.data.files import data_files
from course_lib.files import digest, write_atomic

DISTRIBUTION = "regression-workbook"


def write_record(lesson: Lesson, data: Collection[str]) -> None:
    """`data` names the data sets that the notebook uses."""
    record = {"definition": _definition(lesson), "data": _digests(lesson, data)}
    write_atomic(lesson.build_record, json.dumps(record, indent=1) + "\n")


def is_unchanged(lesson: Lesson) -> bool:
    built = lesson.master.exists() and _record(lesson).get("definition") == _definition(lesson)
    return built and not has_new_data(lesson)


def has_new_data(lesson: Lesson) -> bool:
    return _record(lesson).get("data") != data_digests(lesson)


def data_digests(lesson: Lesson) -> dict[str, str]:
    """The data sets that the notebook uses, each with a digest of what it holds now."""
    return _digests(lesson, _record(lesson).get("data", {}))


def public_data(lesson: Lesson) -> list[Path]:
    """The files of the data sets that the notebook uses. A scheme's own are not among them."""
    with lesson.at_home():
        found = data_files()
    tables = [found[name] for name in _record(lesson).get("data", {}) if name in found]
    descriptions = [table.with_suffix(".toml") for table in tables]
    return tables + [path for path in descriptions if path.exists()]


def _record(lesson: Lesson) -> dict:
    return json.loads(lesson.build_record.read_bytes()) if lesson.build_record.exists() else {}


def _digests(lesson: Lesson, names: Collection[str]) -> dict[str, str]:
    with lesson.at_home():
        found = data_files()
    return {name: _digest([found[name]]) if name in found else "" for name in sorted(names)}


def module_digest(lesson: Lesson, module: Path, *others: Path) -> str:
    """Digest these files, and each nearby module or data set that `module` leads to by its name."""
    nearby = sorted([*module.parent.rglob("*.py"), *lesson.data.glob("*")])
    used = [module] if module.exists() else []
    for file in used:  # it grows as modules are found
        if file.suffix == ".py":
            words = set(re.findall(r"[\w-]+", file.read_text("utf-8", errors="replace")))
            named = (it for it in nearby if _name_of(it) in words and it.is_file())
            used += [path for path in named if path not in used]
    return _digest([*others, *used])


def _definition(lesson: Lesson) -> str:
    # Another release of the engine may have changed a reused exercise.
    engine = "" if lesson.home == ENGINE_FILES else metadata.version(DISTRIBUTION)
    return module_digest(lesson, lesson.scheme, lesson.source, *companions_of(lesson)) + engine


def _name_of(path: Path) -> str:
    return path.parent.name if path.name == "__init__.py" else path.stem


def _digest(paths: list[Path]) -> str:
    contents = (path.read_bytes().replace(b"\r\n", b"\n") for path in paths if path.exists())
    return digest(b"\0".join(contents))
