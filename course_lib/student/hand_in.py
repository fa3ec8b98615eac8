"""The last cell of a notebook, which says whether it is ready to hand in."""

from pathlib import Path

import nbformat

from course_lib.batch import in_batch
from course_lib.locations import LIBRARY, STUDENT_COPIES


def ready_to_hand_in(notebook: str) -> None:
    """Say whether the saved notebook is ready to hand in, and if it is not, why."""
    if in_batch():
        return
    from course_lib.student.precheck import precheck

    copy = nbformat.read(LIBRARY.parent / STUDENT_COPIES / f"{notebook}.ipynb", as_version=4)
    print(precheck(Path(f"{notebook}.ipynb"), {notebook: copy}))
