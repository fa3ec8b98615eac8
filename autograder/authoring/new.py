"""`workbook new`: the folder for a workbook of one's own, with a working example."""

import json
from importlib import metadata
from pathlib import Path

from autograder.authoring.build import build
from autograder.authoring.rendering import TEMPLATES, render
from autograder.material.build_record import DISTRIBUTION
from autograder.material.workbook import Workbook, open_workbook
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.locations import SETTINGS

_SCAFFOLD = TEMPLATES / "new"
_RENAMED = {"gitignore": ".gitignore"}
# A new repository's first files, which are kept as they are.
_HARMLESS = {".git", ".gitignore", ".venv", ".DS_Store", "README.md", "LICENSE", "pyproject.toml"}


def new_workbook(folder: Path) -> Workbook:
    if (folder / SETTINGS).exists():
        raise WorkbookError(f"{folder} is a workbook already.")
    if folder.exists() and {path.name for path in folder.iterdir()} - _HARMLESS:
        raise WorkbookError(f"{folder} holds other files. Choose a new or empty folder.")
    title = json.dumps(folder.resolve().name, ensure_ascii=False)
    values = {"title": title, "requirement": _requirement()}
    for file in sorted(_SCAFFOLD.rglob("*.jinja")):
        place = file.relative_to(_SCAFFOLD).with_suffix("")
        path = folder / _RENAMED.get(place.name, place)
        text = render(file.relative_to(TEMPLATES).as_posix(), **values)
        if not path.exists():
            write_atomic(path, text)
        elif path.name == ".gitignore":
            write_atomic(path, path.read_bytes() + b"\n" + text.encode())
    workbook = open_workbook(folder)
    list(build(workbook))
    return workbook


def _requirement() -> str:
    """The engine, from wherever pip got this copy. A bare name could fetch a stranger's package."""
    origin = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f"{DISTRIBUTION} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    if "url" in origin:
        return f"{DISTRIBUTION} @ {origin['url']}"
    return f"# {DISTRIBUTION} @ git+URL@TAG"
