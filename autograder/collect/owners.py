"""Whose each file is.

Going down its path, the owner is the first name that an LMS made, that the roster lists, or that
could be a person's. A name such as `week 7` or `draft` is nobody's. Where that rule could give two
students' work to one, or one's to several, nothing is guessed.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.collect.archives import ArchiveFile
from autograder.collect.contents import Examine, is_named_as_notebook
from autograder.coursework import Student
from autograder.lms.registry import (
    Label,
    could_be_chance,
    make_student,
    read_label,
    read_receipt,
    receipt_key,
    shared_title,
)
from autograder.lms.tables import comparison_key
from autograder.terminal import printable
from course_lib.data.own_files import is_data_file
from course_lib.errors import WorkbookError
from course_lib.files import digest
from course_lib.notebook.reading import Unreadable

_ENDING = re.compile(r"(?i)(\.ipynb.*|\.[a-z0-9]{1,5})$")
_COPY = re.compile(r"(?i)( ?\(\d+\)|[ -]+copy ?\d*)+$")
_SECTION = re.compile(r"(?i:sec|section|lab|class)([ _-]?[A-Z]|[ _-][a-z])\d?")
_DOCUMENTS = (".pdf", ".html", ".py", ".doc", ".docx", ".zip", ".rar", ".7z")
_NOBODY = (
    "answers?|archive|assignment|attempt|backup|class|copy|data|downloads?|draft|e?mail(ed)?|"
    "exercises?|final|homework|hw|inbox|lab|late|latest|lesson|my|new|notebooks?|notes|of|old|"
    "part|scratch|sec|section|solutions?|students|submissions?|submitted|test|try|untitled|v|"
    "version|week|work|workbook"
)


@dataclass(frozen=True)
class Owned:
    entry: ArchiveFile
    label: Label


def stem(name: str) -> str:
    return _ENDING.sub("", name) or name


@dataclass(frozen=True)
class Ownership:
    """The rule, for one download."""

    path: Path
    notebooks: Collection[str]  # the names of the course's own
    examine: Examine
    is_listed: Callable[[str], bool]  # on the roster, or in the course already
    known: Collection[Student]
    lms_ids: Collection[str] = ()

    def find(self, entries: list[ArchiveFile]) -> list[Owned]:
        """The entries that belong to a student."""
        placed = list(self._unwrapped(entries, 0))
        tops = [entry.parts[depth] for entry, depth in placed]
        title = shared_title(tops)
        labels = [read_label(top, title, self.lms_ids) for top in tops]
        from_lms, receipted = any(labels), {}
        for (entry, _), top, label in zip(placed, tops, labels, strict=True):
            with suppress(Unreadable):
                if label and label.is_receipt:
                    receipted[receipt_key(top)] = read_receipt(entry.parts[-1], entry.read())
        owned, nameless = [], []
        for (entry, depth), top, label in zip(placed, tops, labels, strict=True):
            name = _plain_name(entry, depth)
            if label:
                student = receipted.get(receipt_key(top)) or label.student
                own_name = label.own_name if depth + 1 == len(entry.parts) else ""
                owned.append(Owned(entry, replace(label, student=student, own_name=own_name)))
            elif (
                top == ".."
                or "/" in top
                or depth + 1 == len(entry.parts)
                and not self._is_handed_in(entry, from_lms)
            ):
                continue
            elif self._is_nobody(name):
                nameless.append(entry)
            else:
                owned.append(Owned(entry, Label(make_student(name))))
        if owner := self._sole_owner(owned, nameless):
            theirs = [*(one.entry for one in owned), *nameless]
            if not owner.lms_id:  # a trial's folder may hold anyone's files
                theirs += [entry for entry in entries if is_data_file(entry.name)]
            return [Owned(entry, Label(owner)) for entry in dict.fromkeys(theirs)]
        for entry in nameless:
            content = self.examine(entry)
            if (content.work and not content.is_master and not from_lms) or not owned:
                raise WorkbookError(
                    f"Nothing was changed: {entry.name} does not say whose work it is. Name it "
                    "STUDENT.ipynb, or put it in a folder STUDENT, with the student's id or name."
                )
        return owned

    def _sole_owner(self, owned: list[Owned], nameless: list[ArchiveFile]) -> Student | None:
        """The student whose own folder or zip the whole path is, if it is."""
        path, students = self.path.resolve(), {one.label.student for one in owned}
        name = printable(path.name if path.is_dir() else stem(path.name))
        if any(student.lms or self.is_listed(student.name) for student in students):
            return None
        if self.is_listed(name) or (nameless and not owned and not self._is_nobody(name)):
            return make_student(name)
        if owned or not nameless:
            return None
        # Someone is trying the grader out. Two emailed files must not pass for one person's.
        place = digest(str(path).encode(errors="replace"))
        trier = replace(make_student(stem(nameless[0].parts[-1])), lms_id=place)
        is_trial = all(one.id == trier.id and one.lms_id in ("", place) for one in self.known)
        return trier if is_trial and len({entry.parts[:-1] for entry in nameless}) == 1 else None

    def _is_nobody(self, name: str, within: str = "") -> bool:
        """`within` is the folder that holds it, whose name its owner may repeat."""
        own = [comparison_key(one) for full in self.notebooks for one in full.split("_", 1)[1:]]
        own += [*map(comparison_key, self.notebooks), comparison_key(within)]
        words = "|".join([_NOBODY, *(re.escape(word) for word in own if word)])
        pattern = rf"(\d{{0,2}}({words}))+(\d{{0,2}}|20\d\d)" + r"|\d\d?" * bool(within)
        key = comparison_key(_COPY.sub("", name))
        is_common = _SECTION.fullmatch(name) or (len(key) < 80 and re.fullmatch(pattern, key))
        return bool(is_common) and not self.is_listed(name)

    def _is_handed_in(self, entry: ArchiveFile, from_lms: bool) -> bool:
        """Whether a loose file stands for a student, as a roster or a README does not."""
        if is_named_as_notebook(entry) or (
            entry.name.lower().endswith(_DOCUMENTS) and not from_lms
        ):
            return True
        if entry.problem:
            return "." not in entry.parts[-1]  # a student's folder that could not be entered
        return self.examine(entry).is_notebook

    def _unwrapped(
        self, entries: list[ArchiveFile], depth: int
    ) -> Iterator[tuple[ArchiveFile, int]]:
        """Each entry, with the position in its path of the name that says whose it is."""
        folders = defaultdict(list)
        for entry in entries:
            if depth + 1 < len(entry.parts):
                folders[entry.parts[depth]].append(entry)
            else:
                yield entry, depth
        loose_work = any(is_named_as_notebook(e) for e in entries if depth + 1 == len(e.parts))
        alone = len(folders) == 1 and not loose_work
        for name, inside in folders.items():
            if name != ".." and not read_label(name) and self._holds_class(inside, depth, alone):
                yield from self._unwrapped(inside, depth + 1)
            else:
                yield from ((entry, depth) for entry in inside)

    def _holds_class(self, inside: list[ArchiveFile], depth: int, alone: bool) -> bool:
        """Whether a folder wraps students' work, and is not one student's own."""
        name = _plain_name(inside[0], depth)
        below = [(entry, at) for entry in inside for at in range(depth + 1, len(entry.parts))]
        labelled = {label.student for e, at in below if (label := read_label(e.parts[at]))}
        # A student's own file, such as hw_2026_1001_final, can pass for one of an LMS's.
        if self.is_listed(name) and all(map(could_be_chance, labelled)):
            return False
        if len(labelled) > 1 or any(alone or not could_be_chance(one) for one in labelled):
            return True
        is_the_zip = alone and not depth and self.path.name.lower() == f"{name}.zip".lower()
        if is_the_zip or self._is_nobody(name):
            return True
        work = [(e, _plain_name(e, at)) for e, at in below if self.examine(e).notebook]
        if any(self.is_listed(inner) for _, inner in work):
            return True
        people = defaultdict(set)
        for entry in inside:
            content = self.examine(entry)
            names = (_plain_name(entry, at) for at in range(depth + 1, len(entry.parts)))
            person = content.work and next((n for n in names if not self._is_nobody(n, name)), "")
            if person and not content.is_master:
                people[content.notebook].add(_COPY.sub("", person))
        for named in people.values():
            if len(named) > 1:
                folder = "/".join(inside[0].parts[: depth + 1])
                raise WorkbookError(
                    f"Nothing was changed: {folder} could be one student, or hold the work of "
                    f"several ({', '.join(sorted(named)[:3])}). Give a --roster that lists them. "
                    f"Or, if it holds several, grade {folder} by itself."
                )
        return False


def _plain_name(entry: ArchiveFile, depth: int) -> str:
    top = entry.parts[depth]
    is_file = depth + 1 == len(entry.parts) or top.lower().endswith(".zip")
    return stem(top) if is_file else top
