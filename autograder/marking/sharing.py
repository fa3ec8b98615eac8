"""Dividing a notebook's marking among TAs, and taking their marks back in."""

import re
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.coursework import Result
from autograder.marking.view import MarkingView
from autograder.store.conflicts import conflicts
from autograder.store.folder import CourseFolder
from autograder.store.shares import merge_share, open_share, shares_of, write_share
from autograder.upgrade import is_old_share, upgrade_share
from course_lib.errors import WorkbookError


@dataclass(frozen=True)
class Merged:
    changes: int
    conflicts: int  # that it has added


def split(course: CourseFolder, notebooks: Sequence[str], tas: Sequence[str]) -> dict[Path, int]:
    """Deal out the students who have something left. Returns each file, and its students."""
    tas = [ta.strip() for given in tas for ta in given.split(",") if ta.strip()]
    views = {name: MarkingView(course, name) for name in notebooks}
    left = {name: results for name, view in views.items() if (results := _undealt(view))}
    if not left:
        raise WorkbookError(
            "Nothing awaits a mark or a review, outside shares that are not merged yet. "
            "So there is nothing to split."
        )
    if len(left) > 1:
        choices = "".join(f"\n  --notebook {name}" for name in left)
        raise WorkbookError(f"Which notebook? Add one of:{choices}")
    [(notebook, results)] = left.items()
    names = [re.sub(r"\W+", "_", ta) for ta in tas]
    if not tas or len({name.casefold() for name in names}) < len(tas):
        raise WorkbookError("Give each TA a different name.")
    paths = [course.folder / "shares" / f"{notebook}-{name}.share" for name in names]
    if taken := next(filter(Path.exists, paths), None):
        raise WorkbookError(f"{taken} exists, and may hold marks. Merge it, then move it away.")
    dealt = {}
    for at, (ta, path) in enumerate(zip(tas, paths, strict=True)):
        if own := results[at :: len(tas)]:
            write_share(views[notebook].record, ta, own, path)
            dealt[path] = len(own)
    return dealt


def merge(course: CourseFolder, paths: Sequence[Path], who: str) -> dict[Path, Merged]:
    """One file that is no share of this course stops them all."""
    with ExitStack() as stack:
        opened, merged = {}, {}
        for path in paths:
            file = path
            if is_old_share(path):  # its TA may go on marking it with the earlier release
                file = Path(
                    shutil.copyfile(
                        path, Path(stack.enter_context(TemporaryDirectory()), path.name)
                    )
                )
                upgrade_share(file)
            opened[path] = share, _ = stack.enter_context(open_share(file))
            if all(one.id != share.id for one, _ in shares_of(course.record_of(share.notebook))):
                raise WorkbookError(
                    f"{path} was not split from {course.folder}. Name its course with --course."
                )
        for path, (share, inside) in opened.items():
            record = course.record_of(share.notebook)
            before = len(conflicts(record, record.results()))
            changes = merge_share(record, share, inside.record, who)
            merged[path] = Merged(
                changes, max(0, len(conflicts(record, record.results())) - before)
            )
        return merged


def _undealt(view: MarkingView) -> list[Result]:
    workload = view.workload()
    left = {student for question in workload.questions for student in question.students}
    left.difference_update(*(share.students for share, merged in workload.shares if not merged))
    return [paper.result for student, paper in view.papers.items() if student in left]
