"""Dividing a notebook's marking among TAs, and taking their marks back in."""

import re
from collections.abc import Sequence
from pathlib import Path

from autograder.marking.desk import Desk
from autograder.store.folder import GradingFolder
from autograder.store.shares import merge_share, read_share, write_share
from course_lib.errors import WorkbookError


def split(course: GradingFolder, notebooks: Sequence[str], tas: Sequence[str]) -> dict[Path, int]:
    """Deal out the students who have something left. Returns each file, and its students."""
    tas = [ta.strip() for given in tas for ta in given.split(",") if ta.strip()]
    left = {name: students for name in notebooks if (students := _left(Desk(course, name)))}
    if not left:
        raise WorkbookError("Nothing awaits a mark or a review, so there is nothing to split.")
    if len(left) > 1:
        choices = "".join(f"\n  --notebook {name}" for name in left)
        raise WorkbookError(f"Which notebook? Add one of:{choices}")
    [(notebook, students)] = left.items()
    names = [re.sub(r"\W+", "_", ta) for ta in tas]
    if not tas or len({name.casefold() for name in names}) < len(tas):
        raise WorkbookError("Give each TA a different name.")
    paths = [course.folder / "shares" / f"{notebook}-{name}.share" for name in names]
    if taken := next(filter(Path.exists, paths), None):
        raise WorkbookError(f"{taken} exists, and may hold marks. Merge it, then move it away.")
    dealt = {}
    for at, (ta, path) in enumerate(zip(tas, paths, strict=True)):
        if own := students[at :: len(tas)]:
            write_share(course, notebook, ta, own, path)
            dealt[path] = len(own)
    return dealt


def merge(course: GradingFolder, paths: Sequence[Path]) -> dict[Path, tuple[int, int]]:
    """For each file, the changes that were taken in and the conflicts."""
    shares = {path: read_share(course, path) for path in paths}  # one bad file stops them all
    desks = {share.notebook: Desk(course, share.notebook) for share in shares.values()}
    return {
        path: merge_share(course, path, desks[share.notebook].gradings)
        for path, share in shares.items()
    }


def _left(desk: Desk) -> list[str]:
    left = {student for question in desk.standing().questions for student in question.students}
    return [student for student in desk.papers if student in left]
