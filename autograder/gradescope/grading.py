"""Inside Gradescope: one submission through the usual repair, run and judge."""

import json
import math
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from autograder.collect.archives import ArchiveFile, ArchiveLimits, open_entries
from autograder.collect.contents import examiner
from autograder.collect.data_files import own_file
from autograder.collect.dealt_class import DealtClass, Owner, owners_of, rosters_of
from autograder.coursework import Mark, Part, Student
from autograder.gradescope.layout import ASSIGNMENT, SOLUTIONS
from autograder.material.assignment import Assignment, exercise_keys, mark_run, opening_of
from autograder.material.deals import Deal, read_deals
from autograder.sandbox.runner import LINUX_LAYERS, Runner
from course_lib.checks.dealing import listed_id
from course_lib.checks.revisions import read_history
from course_lib.data.own_files import OwnFile, choose_files, is_data_file, paths_named
from course_lib.errors import WorkbookError
from course_lib.locations import RELEASE_KEYS
from course_lib.notebook.cells import ABSENT, grade_id, has_flag, is_answer
from course_lib.notebook.dealt_copies import stated_deal
from course_lib.notebook.reading import Unreadable, read_notebook
from course_lib.notebook.repair import rebuild
from course_lib.runner import Limits
from course_lib.runner.meter import HEADROOM
from course_lib.runner.own_files import attach_files

REVIEW = "The autograder cannot settle this one: it may deserve more. Ask a TA to review it."
OTHER_RELEASE = (
    "This 0 is not your mark. The autograder is older than the release that dealt your problems. "
    "Ask your instructor to upload a new one."
)
_SUBMITTER = "submitter"
USUAL_MEMORY_MB, OWN_MEMORY_MB = 768, 448  # Gradescope's default, and what is not the student's
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def results(
    root: Path, deadline: float = math.inf, layers: Collection[str] = LINUX_LAYERS
) -> dict[str, Any]:
    folder = root / "source" / ASSIGNMENT
    (blank,) = folder.glob("*.ipynb")
    name, student_copy = blank.stem, nbformat.read(blank, as_version=4)
    try:
        submitted, files, notes = _handed_in(root / "submission", name, student_copy)
    except WorkbookError as error:
        advice = f"Nothing was graded. {error} Submit your saved {name}.ipynb."
        return {"score": 0, "output": advice}
    history, keys, deals = _earlier_results(root), exercise_keys(folder), read_deals(name, [folder])
    dealt = DealtClass(keys, deals, {_SUBMITTER: _owner(history, deals)})
    practice = exercise_keys(root / "source" / RELEASE_KEYS / name)
    solutions = json.loads((folder / SOLUTIONS).read_bytes())
    assignment = Assignment(student_copy, keys, practice, read_history(folder), solutions=solutions)
    assignment = assignment.for_copy(submitted)
    try:
        assignment = dealt.assignment_for(assignment, submitted, _SUBMITTER)
    except Unreadable:
        return {"score": 0, "output": OTHER_RELEASE, "extra_data": {"review": ["all"]}}
    with Runner(
        Limits(memory_mb=_memory_for_students()),
        hidden=[folder, root / "results"],
        canaries=[*folder.iterdir(), *history],
        openings=[opening_of(student_copy)],
        user="nobody" if os.geteuid() == 0 else "",
        workers=1,
        layers=layers,
        deadline=deadline,
    ) as runner:
        rebuilt = rebuild(submitted, assignment.student_copy)
        attach_files(rebuilt.notebook, name, files)
        ((_, run),) = runner.run_all([(name, rebuilt.notebook, assignment.probes)])
        print(runner.confinement)
    withheld = {key.id for key in assignment.keys if key.for_credit}
    notes += [*rebuilt.notes, *run.notes]
    tests, review, marks = [], [], mark_run(assignment, run)
    doubts = dealt.doubts(_SUBMITTER, stated_deal(submitted), marks, entered={})
    for part, mark in zip(assignment.parts, marks, strict=True):
        mark = replace(mark, review=mark.review or part.id in doubts)
        if part.written:
            notes.append(f"{part.title}: {mark.message or 'A TA marks this.'}")
            continue
        visibility = "after_published" if part.id in withheld else "visible"
        tests.append(_test(part, mark) | {"visibility": visibility})
        if _needs_review(part, mark):
            review.append(part.id)
            notes += [] if part.id in withheld else [f"{part.title} needs a TA's review."]
    # No submission sees another, so without a roster only a person can find a shared id.
    notes += [f"The id entered is {id!r}." for id in sorted({m.case_id for m in marks} - {""})]
    for_staff: dict[str, Any] = {"review": review}
    if doubts:
        for_staff["reasons"] = {name: doubt.for_staff for name, doubt in doubts.items()}
    return {"tests": tests, "output": "\n".join(notes), "extra_data": for_staff}


def _owner(metadata: list[Path], deals: list[Deal]) -> Owner:
    """Who submitted, as Gradescope knows them and as the rosters of the deals do."""
    users = [user for file in metadata for user in json.loads(file.read_bytes()).get("users", [])]
    emails = [str(user.get("email") or "") for user in users]
    numbers = [str(user.get("sid") or "") for user in users]
    ids = set(map(listed_id, [*emails, *numbers, *(it.partition("@")[0] for it in emails)])) - {""}
    students = [Student(f"user {n}", str(user.get("name") or "")) for n, user in enumerate(users)]
    seats = [seat for deal in deals for seat in deal.seats]
    listed = [seat.ids for seat in seats if ids.intersection(seat.ids)]
    if seats and not listed:
        ids = ids.union(*(owner.ids for owner in owners_of(students, rosters_of(deals)).values()))
    return Owner("", frozenset(ids.union(*listed)), are_all=bool(seats) or any(numbers))


def _earlier_results(root: Path) -> list[Path]:
    """Make private the file in which Gradescope lists earlier results, hidden ones included."""
    found = list(root.glob("submission_metadata.json"))
    for file in found:
        with suppress(OSError):  # then another layer must hide it, or the self-test fails
            file.chmod(0o600)
    return found


def _needs_review(part: Part, mark: Mark) -> bool:
    return mark.review and bool(mark.points) and not part.optional


def _test(part: Part, mark: Mark) -> dict[str, Any]:
    needs_review = _needs_review(part, mark)
    remark = " (optional, no points)" if part.optional else " (needs review)" * needs_review
    return {
        "name": f"{part.title} [{part.id}]{remark}",
        "score": 0 if part.optional else mark.score,
        "max_score": 0 if part.optional else mark.points,
        "status": "passed" if mark.status == "correct" else "failed",
        "output": mark.message + f"\n{REVIEW}" * needs_review,
        "output_format": "text",
    }


def _handed_in(
    submission: Path, name: str, student_copy: NotebookNode
) -> tuple[NotebookNode, list[OwnFile], list[str]]:
    """All the files are one student's. The one with most answers to this notebook is graded."""
    examine = examiner({name: student_copy}, lambda _: ())
    blanks = {grade_id(cell): cell.source for cell in student_copy.cells if is_answer(cell)}

    def merit(entry: ArchiveFile) -> tuple[Any, ...]:
        cells = rebuild(read_notebook(entry.read()), student_copy).notebook.cells
        answers = (cell for cell in cells if is_answer(cell) and not has_flag(cell, ABSENT))
        answered = sum(cell.source != blanks[grade_id(cell)] for cell in answers)
        is_named = name.casefold() in entry.parts[-1].casefold()
        is_own = not examine(entry).is_master
        return is_own, answered, is_named, entry.modified, entry.name

    with open_entries(submission, ArchiveLimits()) as listed:
        entries = [entry for entry in listed if not entry.clutter]
        found = [entry for entry in entries if examine(entry).notebook]
        broken = [f"{e.name}: {examine(e).problem}" for e in entries if examine(e).is_broken]
        if not found:
            raise WorkbookError(broken[0] if broken else f"None of the files is {name}.")
        chosen = max(found, key=merit) if len(found) > 1 else found[0]
        notes = [f"Of the files, {chosen.name} was graded."] * (len(found) + len(broken) > 1)
        notes += ["It is the master, with its solutions."] * examine(chosen).is_master
        notebook = read_notebook(chosen.read())
        data = [
            own_file(e, chosen.name) for e in entries if is_data_file(e.name) and e not in found
        ]
        choice = choose_files(paths_named(notebook.cells), data)
        return notebook, list(choice.kept), notes + broken[:5] + choice.notes


def _memory_for_students() -> int:
    """Stopping a cell costs that cell. Letting the container fill could cost every result."""
    stated = [
        Path(path).read_text("ascii").strip() for path in _MEMORY_LIMITS if os.path.exists(path)
    ]
    megabytes = [int(text) // 2**20 for text in stated if text.isdigit() and int(text) < 2**40]
    spare = min(megabytes, default=USUAL_MEMORY_MB) - OWN_MEMORY_MB
    return max(128, min(Limits.memory_mb, int(spare / HEADROOM)))
