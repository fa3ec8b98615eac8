import json
import re

from autograder.authoring.standalone import with_setup_cell
from autograder.material.student_copies import make_student_copy
from course_lib.notebook.reading import read_notebook
from tests.course.catalog import LESSONS


def test_a_standalone_notebook_has_no_dead_link_and_is_read_as_the_student_copy(tmp_path):
    for lesson in LESSONS.values():
        copy = make_student_copy(lesson.master)
        alone = with_setup_cell(copy, tmp_path)
        prose = [cell.source for cell in alone.cells if cell.cell_type == "markdown"]
        assert not re.findall(r"\]\([\w-]+\.ipynb.*", "\n".join(prose))
        read = read_notebook(json.dumps(alone).encode())
        assert [cell.source for cell in read.cells] == [cell.source for cell in copy.cells]
