"""The student copies of release 1.0.0, filled in with today's solutions."""

import json
import re
from pathlib import Path
from zipfile import ZipFile

from course_lib.notebook.cells import grade_id, is_answer
from tests.course.catalog import master

RELEASE = Path(__file__).parents[2] / "formats" / "1" / "release.zip"
with ZipFile(RELEASE) as archive:
    COPIES = {Path(n).stem: archive.read(n) for n in archive.namelist() if "/handouts/" in n}
COPIES = {name: content for name, content in COPIES.items() if content.startswith(b"{")}


def solved_in_release_1(name):
    answers = {grade_id(cell): cell.source for cell in master(name).cells if is_answer(cell)}
    cells = json.loads(COPIES[name])["cells"]
    for cell in cells:
        source = answers.get(grade_id(cell), "".join(cell["source"]))
        cell["source"] = re.sub(r".*### (BEGIN|END) SOLUTION\n?", "", source)
    return cells
