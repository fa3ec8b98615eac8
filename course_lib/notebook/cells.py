"""The cell convention: how nbgrader's metadata marks an answer and its check."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import Any

Cell = Mapping[str, Any]

BEGIN_SOLUTION, END_SOLUTION = "### BEGIN SOLUTION", "### END SOLUTION"
BEGIN_HIDDEN, END_HIDDEN = "### BEGIN HIDDEN TESTS", "### END HIDDEN TESTS"
STARTER = "### STARTER:"  # begins a line of a solution that the student is given in its place
CHECK_LINE = re.compile(r"^check\(.*?\)[ \t]*(#.*)?$", re.MULTILINE)
PREDICTION_METADATA = {"workbook": {"prediction": True}}
SETUP_TITLE = "#@title Set-up: run this cell first"
# Flags that reading and repair leave for the grader.
ABSENT = "absent"  # on an answer: the student's release of the notebook did not have it
BANNER = "banner"  # on a text cell: an editor added it
CHANGES = "workbook_changes"  # in a lesson cell's metadata: what the build saw it change in place
SURROUNDINGS = "*"  # among those: files, a library's settings or a seeded global random stream
UNSEEDED_STREAM = "~"  # a global random stream that the lesson had not seeded
_SHOWN_SCORE, _MEMOS = "shown_score", "memos"
_CHECK_SUFFIX = "_check"
_REPORTING = re.compile(
    r"^(#.*|from course_lib import ready_to_hand_in|ready_to_hand_in\(.*)$", re.M
)


def grading_fields(cell: Cell) -> Mapping[str, Any]:
    return cell["metadata"].get("nbgrader", {})


def grade_id(cell: Cell) -> str | None:
    return grading_fields(cell).get("grade_id")


def has_work_to_read(cells: Iterable[Cell]) -> bool:
    """Whether a TA gives points for any of these answers."""
    return any(is_answer(cell) and points_of(cell) for cell in cells)


def points_of(cell: Cell) -> float:
    return grading_fields(cell).get("points", 0)


def is_answer(cell: Cell) -> bool:
    """Whether the student fills this cell in."""
    return bool(grading_fields(cell).get("solution"))


def is_marked_by_hand(cell: Cell) -> bool:
    """Whether this answer, in words or in code, carries its own points for a TA to give."""
    return is_answer(cell) and bool(grading_fields(cell).get("grade"))


def is_check(cell: Cell) -> bool:
    """Whether this cell scores the answer above it."""
    return bool(grading_fields(cell).get("grade")) and not is_answer(cell)


def is_question(cell: Cell) -> bool:
    """Whether this is the cell in which a student answers a question that carries no points."""
    return grade_id(cell) is None and bool(CHECK_LINE.fullmatch(cell["source"]))


def has_flag(cell: Cell, flag: str) -> bool:
    """Whether our own metadata says so. The cell may come straight from anyone's file."""
    match cell:
        case {"metadata": {"workbook": dict(flags)}}:
            return flags.get(flag) is True
    return False


def set_flag(cell: Cell, flag: str) -> None:
    cell["metadata"]["workbook"] = {**cell["metadata"].get("workbook", {}), flag: True}


def shown_score(cell: Cell) -> float | None:
    """The points on the card that the student saved for this check. None if they saved no card.

    Anyone can type such a card, so it earns nothing. It can only get a lower mark a second look.
    """
    return cell["metadata"].get("workbook", {}).get(_SHOWN_SCORE)


def set_shown_score(cell: Cell, score: float) -> None:
    cell["metadata"]["workbook"] = {**cell["metadata"].get("workbook", {}), _SHOWN_SCORE: score}


def memos_of(cell: Cell) -> list[str]:
    """The memos on the cards that the student saved for this check."""
    return cell["metadata"].get("workbook", {}).get(_MEMOS, [])


def set_memos(cell: Cell, memos: list[str]) -> None:
    if memos:
        cell["metadata"]["workbook"] = {**cell["metadata"].get("workbook", {}), _MEMOS: memos}


def changes_of(cell: Cell) -> list[str] | None:
    """The names that this lesson cell changed in place when it was built, if that is known."""
    return cell["metadata"].get(CHANGES)


def is_prediction(cell: Cell) -> bool:
    """Whether this question asks for a guess, which is recorded and not judged."""
    return has_flag(cell, "prediction")


def is_closing(cell: Cell) -> bool:
    """Whether this is the last cell, which only reports. No answer depends on it."""
    return cell["cell_type"] == "code" and "\nready_to_hand_in(" in cell["source"]


def code_to_run(cell: Cell) -> str:
    """A code cell's source, or nothing if the cell only shows the student a verdict."""
    only_reports = is_closing(cell) and not _REPORTING.sub("", cell["source"]).strip()
    return "" if is_check(cell) or is_question(cell) or only_reports else cell["source"]


def stated_edition(notebook: Mapping[str, Any]) -> str | None:
    """The edition that a copy says it is: empty if it is too old to say, None if that is lost."""
    match notebook:
        case {"metadata": {"workbook": {"edition": str(name)}}}:
            return name
        case {"metadata": {"workbook": {"notebook": str()}}}:
            return ""
    return None


def is_optional(cell: Cell) -> bool:
    """Whether this answer lies outside the notebook's maximum."""
    return has_flag(cell, "optional")


def has_starter(cell: Cell) -> bool:
    """Whether the student edits the code that this answer comes with, so that it needs no stub."""
    return cell["metadata"].get("workbook", {}).get("starter") is True


def with_starter(metadata: dict[str, Any]) -> dict[str, Any]:
    return metadata | {"workbook": {**metadata.get("workbook", {}), "starter": True}}


def check_id(exercise: str) -> str:
    return exercise + _CHECK_SUFFIX


def exercise_of(cell: Cell) -> str | None:
    """The exercise that an answer cell or a check belongs to."""
    name = grade_id(cell)
    return name.removesuffix(_CHECK_SUFFIX) if name and is_check(cell) else name


def checked_names(cells: Iterable[Cell]) -> dict[str, str]:
    """By exercise, the name that its check is given: the one that the student must define."""
    return {
        str(exercise_of(cell)): found[1]
        for cell in cells
        if is_check(cell) and (found := re.search(r'check\("[^"]*", (\w+)', cell["source"]))
    }


def answer_metadata(
    exercise: str, points: float | None = None, *, optional: bool = False
) -> dict[str, Any]:
    """Only a written answer carries its own points."""
    ours = {"workbook": {"optional": True}} if optional else {}
    return _metadata(exercise, solution=True, points=points) | ours


def check_metadata(exercise: str, points: float) -> dict[str, Any]:
    return _metadata(check_id(exercise), solution=False, points=points)


def checksum_of(cell: Cell) -> str:
    """Nbgrader's digest of a labeled cell. A student copy records it, so a change can be seen."""
    fields = grading_fields(cell)
    parts = [cell["source"], cell["cell_type"], fields["grade"], fields["solution"]]
    parts += [not is_answer(cell), fields["grade_id"]]
    parts += [float(fields["points"])] if fields["grade"] else []
    text = "".join(map(str, parts)).encode(errors="replace")
    return hashlib.md5(text, usedforsecurity=False).hexdigest()


def lesson_cell_id(source: str, occurrence: int = 1) -> str:
    return hashlib.sha256(f"{occurrence} {source}".encode(errors="replace")).hexdigest()[:10]


def _metadata(name: str, *, solution: bool, points: float | None) -> dict[str, Any]:
    fields = {
        "grade": points is not None,
        "grade_id": name,
        "locked": not solution,
        "schema_version": 3,
        "solution": solution,
        "task": False,
    }
    return {"nbgrader": fields if points is None else {**fields, "points": points}}
