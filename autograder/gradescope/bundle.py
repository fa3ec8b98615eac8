"""The zip that Gradescope builds an autograder from."""

import json
import secrets
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from autograder.authoring.release import runtime_needs, stage_library
from autograder.authoring.staleness import require_built
from autograder.gradescope.layout import ASSIGNMENT, SOLUTIONS
from autograder.material.assignment import solutions_of
from autograder.material.deals import Deal, write_deal
from autograder.material.keys import make_grading_keys
from autograder.material.public_files import write_dealt_keys
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import ENGINE_FILES, Lesson
from course_lib.checks.key_files import to_json
from course_lib.checks.revisions import REVISIONS, history_text, read_history
from course_lib.files import replacing
from course_lib.locations import RELEASE_KEYS

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parent
_WITH_SOLUTIONS = {"bundled", "exercises", "authoring", "workflows"}


def write_bundle(
    lesson: Lesson, out: Path | None = None, *, exam: bool = False, deals: Sequence[Deal] = ()
) -> Path:
    """The zip has keys of its own, so everyone graded by it meets the same unseen data.

    In an exam every exercise is for credit, and so is hidden until the grades are published.
    """
    require_built([lesson])
    out = out or Path(f"gradescope-{lesson.name}.zip")
    keys = make_grading_keys(lesson, secrets.token_hex(32))
    texts = {
        f"{ASSIGNMENT}/{key.id}.json": to_json(replace(key, for_credit=exam or key.for_credit))
        for key in keys
    }
    # A score that a student sees at once must not depend on an answer that is withheld.
    shared = {key.id for key in keys if key.MAY_BUILD_ON_EARLIER and (exam or not key.for_credit)}
    solutions = {name: code for name, code in solutions_of(lesson).items() if name in shared}
    texts[f"{ASSIGNMENT}/{SOLUTIONS}"] = json.dumps(solutions)
    texts[f"{ASSIGNMENT}/{lesson.name}.ipynb"] = nbformat.writes(make_student_copy(lesson.master))
    if history := read_history(lesson.keys):
        texts[f"{ASSIGNMENT}/{REVISIONS}"] = history_text(history)
    texts["requirements.txt"] = "\n".join(runtime_needs(staff=True)) + "\n"
    with (
        TemporaryDirectory() as library,
        replacing(out) as unfinished,
        zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        stage_library(Path(library), [lesson])
        write_dealt_keys(lesson, deals, Path(library, RELEASE_KEYS))
        for deal in deals:
            write_deal(deal, Path(library, ASSIGNMENT))
        for path in sorted(Path(library).rglob("*")):
            archive.write(path, path.relative_to(library))
        for path in sorted(_PACKAGE.rglob("*.py")):
            if path.relative_to(_PACKAGE).parts[0] not in _WITH_SOLUTIONS:
                archive.write(path, path.relative_to(_PACKAGE.parent))
        archive.write(ENGINE_FILES / "constraints.txt", "constraints.txt")
        for name, text in texts.items():
            archive.writestr(name, text)
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16  # executable, on Unix
            archive.writestr(script, (_HERE / name).read_text(encoding="utf-8"))
    return out
