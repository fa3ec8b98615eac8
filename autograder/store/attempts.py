"""A student's attempts at one notebook, put in the order in which they were made."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from autograder.coursework import Student
from course_lib.files import digest

_PLACE = ("file", "submitted_at", "marked_late", "from_lms", "order", "assignment")
_DAY = 24 * 3600  # seconds. A zip's times are in its server's zone, which it does not name


@dataclass(frozen=True)
class HandIn:
    """A file that `grade` was given. Most fields are as in `Submission`."""

    student: Student
    file: str
    original: str  # the name of our unaltered copy, made from its content and files; or empty
    submitted_at: str | None = None
    marked_late: bool = False
    from_lms: bool = False
    order: float = 0
    refused_because: str = ""
    notes: tuple[str, ...] = ()
    is_blank: bool = False
    packed: float = 0.0
    saved: float = 0.0
    assignment: str = ""
    insisted: bool = False  # given with --replace, which puts all earlier ones out of the running
    stands_for: str = ""  # the id of the attempt whose place and time it takes
    as_given: str = ""  # what `original` would be without the data files of earlier attempts

    @property
    def id(self) -> str:
        return self.stands_for or digest(f"{self.student.id} {self.content} {self.order}".encode())

    @property
    def fault(self) -> str:
        """Why it cannot take the place of an attempt that holds work."""
        if self.refused_because:
            return f"The latest could not be graded: {self.refused_because}"
        return "The latest is an untouched copy." if self.is_blank else ""

    @property
    def content(self) -> str:
        """Equal for two files that would be graded alike."""
        return f"{self.original} {bool(self.refused_because)}" if self.original else self.file


class Attempts:
    def __init__(self, received: Iterable[HandIn]) -> None:
        """`received` has at least one, and is in the order in which `grade` was given them."""
        self.received, self._line = list(received), list[HandIn]()
        for new in self.received:
            if not self.has(new):
                ordered = new.from_lms and not new.insisted
                later = (n for n, old in enumerate(self._line) if ordered and _is_later(old, new))
                self._line.insert(next(later, len(self._line)), new)
        running = _in_the_running(self._line)
        with_work = [one for one in running if not one.fault]
        self.candidates = _without_repeats(with_work) or running[-1:]  # oldest first
        self.latest = self.candidates[-1]  # which counts, unless lateness makes another better
        self.set_aside = running[-1] if with_work and running[-1].fault else None
        self.is_undecided = _may_precede_an_email(with_work)

    def has(self, new: HandIn) -> bool:
        """Whether giving `new` would tell nothing more."""
        if new.insisted:
            return self._line[-1:] == [new]
        same = [old for old in self._line if old.content == new.content]
        if new.from_lms:
            same = [old for old in same if old.from_lms and new.order in (0, old.order)]
        return bool(same)

    def originals_before(self, original: str) -> set[str]:
        originals = [one.original for one in self._line]
        return set(
            originals[: max((n for n, o in enumerate(originals) if o == original), default=0)]
        )


def _is_later(old: HandIn, new: HandIn) -> bool:
    """Whether `old` is known to have been made after the LMS's attempt `new`."""
    if 0 < new.order < old.order:
        return True
    if old.saved:
        return new.order <= old.saved if new.submitted_at else 0 < new.packed < old.saved - _DAY
    return new.order in (0, old.order) and 0 < new.packed < old.packed


def _in_the_running(line: list[HandIn]) -> list[HandIn]:
    """A file that no LMS named, such as a mended copy, stands in for the attempt before it."""
    running: list[HandIn] = []
    for one in line:
        last = running[-1] if running else None
        if last and (last.from_lms or last.fault) and not (one.from_lms or one.stands_for):
            place = {name: getattr(last, name) for name in _PLACE if last.from_lms}
            one = replace(one, **place, stands_for=last.id)
            running = [old for old in running if one.fault or old.id != one.id]
        running = [one] if one.insisted else [*running, one]
    return running


def _without_repeats(attempts: list[HandIn]) -> list[HandIn]:
    """Work that was handed in twice in a row was handed in the first time."""
    kept: list[HandIn] = []
    for one in attempts:
        if not kept or kept[-1].content != one.content:
            kept.append(one)
        elif not kept[-1].from_lms:
            kept[-1] = one
    return kept


def _may_precede_an_email(attempts: list[HandIn]) -> bool:
    """Whether the last attempt was first seen after an emailed file, and has no time."""
    emailed = None
    for one in attempts:
        if one.saved:
            emailed = one
        elif one.submitted_at or (emailed and one.content == emailed.content):
            emailed = None
    return emailed is not None and emailed is not attempts[-1]
