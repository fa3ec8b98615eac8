"""The marks that TAs gave in formats 1 and 2, as facts.

The history is played again first, for who did what. Then whatever still differs from the old
gradebook, or from the marks that were kept for earlier answers, is set to what those say.
"""

import json
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from autograder.coursework import Mark, Part
from autograder.store.editing import PageEdit, edits_giving, facts_for, item_state
from autograder.store.facts import (
    ExtraCredit,
    Grading,
    HandComment,
    HandEdit,
    HandScore,
    MarkedAnswer,
    RubricItem,
    ShareDealt,
    ShareMerged,
)
from autograder.store.folder import CourseFolder
from autograder.store.hand_marks import HandMark, MarkState
from autograder.store.notebook_record import CLASS, NotebookRecord
from autograder.store.record import Change, Damaged, connected
from autograder.upgrade import UPGRADE
from course_lib.files import digest

ROUNDING = 0.011  # a score that was rescaled with its exercise's points may be this far out
_ROWS = """
    SELECT whole.student_id, cell.name, {0} FROM assignment
    CROSS JOIN submitted_assignment AS whole ON whole.assignment_id = assignment.id
    CROSS JOIN notebook ON notebook.assignment_id = assignment.id AND notebook.name = :notebook
    CROSS JOIN submitted_notebook AS work
        ON work.assignment_id = whole.id AND work.notebook_id = notebook.id
    CROSS JOIN base_cell AS cell ON cell.notebook_id = notebook.id
    CROSS JOIN {1} ON {1}.cell_id = cell.id AND {1}.notebook_id = work.id
    WHERE assignment.name = :notebook
"""
_CHANGE = Change("", UPGRADE, "Given before the upgrade")


class _Row(NamedTuple):
    automatic: float | None
    manual: float | None
    extra: float | None
    awaits: bool


class OldMarks:
    def __init__(
        self, course: CourseFolder, record: NotebookRecord, gradebook: Path | None
    ) -> None:
        self.course, self.record, self._gradebook = course, record, gradebook
        # By student: the grading that their rows are about, and its outdated marks.
        self.gradings: dict[str, tuple[Grading, dict[str, float]]] = {}
        self._rubrics = {
            e: json.loads(text) for e, text in self._ours("exercise, rubric", "rubrics")
        }
        ticks = self._ours("student, exercise, answer, items, share", "ticks")
        self._ticks = {
            (s, e, a): (tuple(sorted(json.loads(i))), share) for s, e, a, i, share in ticks
        }

    def scheme_items(self, part: Part) -> dict[str, RubricItem]:
        """The items that came from the scheme, under the ids that their ticks name."""
        rubric = self._rubrics.get(part.id, {"items": []})
        return {
            item["id"]: RubricItem(item["id"], item["scheme_text"], 0, 0)
            for item in rubric["items"]
            if item["scheme_text"]
        }

    def add_all(self, *, is_share: bool) -> None:
        self.record.refresh()
        rows = self._ours("who, id, note, at, edits", "changes")
        changes = [(Change(*about), json.loads(edits)) for *about, edits in rows]
        # A share has items from before its own history.
        self._set_items(but={edit["item"] for _, edits in changes for edit in edits})
        for change, edits in changes:
            self._play(change, edits, is_share=is_share)
        self._set_items()
        self._set_marks()
        for name, who, edit in self._ours("id, who, edit", "conflicts"):
            self._play(Change(who, name), [json.loads(edit)], is_conflict=True)
        for name, who, merged_at in self._ours("id, who, merged_at", "shares"):
            self.record.add(_CHANGE, [(CLASS, ShareDealt(name, who, self._students_in(name)))])
            if merged_at:
                self.record.add(Change("", at=merged_at), [(CLASS, ShareMerged(name))])

    def _play(
        self, change: Change, edits: list[Any], *, is_share: bool = False, is_conflict: bool = False
    ) -> None:
        bodies: list[tuple[str, Any]] = []
        for edit in (PageEdit(**one) for one in edits):
            if edit.item and not self.record.rubric(edit.exercise).out_of:
                edit_facts = self._voided_item(edit)
            else:
                edit_facts = facts_for(self.record, edit, by_value=is_share or is_conflict)
            if is_conflict and not edit_facts and edit.student and edit.after["status"] == "marked":
                edit_facts = self._for_a_lost_answer(edit.exercise, MarkState.from_json(edit.after))
            bodies += ((edit.student, one) for one in edit_facts)
        # A change of which nothing was taken in must still be known, if its share is merged again.
        self.record.add(change, bodies or [(CLASS, ShareMerged(""))])

    def _voided_item(self, edit: PageEdit) -> list[HandEdit]:
        """Voiding set the rubric's points to 0, but the history has them as they were."""
        marks = (
            mark
            for student in list(self.record.facts)
            for grading in self.record.ever(Grading, student)
            for mark in grading.marks
        )
        out_of = next((m.points for m in marks if m.exercise == edit.exercise and m.points), 0)
        [new] = facts_for(self.record, edit)
        return [replace(new, item=replace(new.item, out_of=out_of))]  # type: ignore[attr-defined, call-arg]

    def _set_items(self, but: Collection[str] = ()) -> None:
        for exercise, old in self._rubrics.items():
            if not (out_of := self.record.rubric(exercise).out_of):
                continue
            states = {
                item["id"]: {
                    "text": item["text"],
                    "points": item["points"] * out_of / (old["out_of"] or out_of),
                }
                for item in old["items"]
                if not item["removed"]
            }
            for name in (item["id"] for item in old["items"] if item["id"] not in but):
                now = item_state(self.record.rubric(exercise).items.get(name))
                edits = self.record.item_edits(exercise).get(name, [])
                if now != states.get(name) or len(edits) > 1:
                    [new] = facts_for(
                        self.record, PageEdit(exercise, now, states.get(name), item=name)
                    )
                    replaced = tuple(one.edit.value for one in edits)
                    self.record.add(_CHANGE, [(CLASS, replace(new, replaces=replaced))])

    def _set_marks(self) -> None:
        columns = "auto_score, manual_score, extra_credit, needs_manual_grade"
        said = self._query(_ROWS.format("manual_comment", "comment"))
        comments = {(student, cell): text or "" for student, cell, text in said}
        rows = {
            (student, cell): _Row(*row)
            for student, cell, *row in self._query(_ROWS.format(columns, "grade"))
        }
        folder = self.course.folder / "marks" / self.record.name
        files = {path.stem: path for path in folder.glob("*.json")}
        bodies: list[tuple[str, HandEdit]] = []
        for student in sorted({*files, *self.gradings}):
            kept = json.loads(files[student].read_bytes()) if student in files else {}
            grading, outdated = self.gradings.get(student, (Grading("", ""), {}))
            edits, in_rows = list[HandEdit](), dict[str, Mark]()
            for mark in grading.marks:
                name = mark.exercise
                row = rows.get((student, Part(name, "", mark.points, mark.written).graded_cell))
                # A killed run may have moved the rows on to another answer.
                if row and row.automatic == mark.score and kept.get("left") != _identity(grading):
                    found = self.record.hand_mark(student, grading, mark)
                    comment = comments.get((student, name), "")
                    edits += self._from_row(student, found, row, comment, outdated.get(name))
                    in_rows |= {name: mark} if mark.points else {}
            for name, history in kept.get("given", {}).items():
                for given in history:
                    answer = MarkedAnswer(
                        given["original"], given["text"], given["points"], given["automatic"]
                    )
                    if not (name in in_rows and answer.is_same_as(grading, in_rows[name])):
                        bodies += self._kept_mark(student, name, answer, given)
            for name, extra in kept.get("extra_credit", {}).items():
                if extra and name not in in_rows and not any(e.exercise == name for e in edits):
                    edits.append(ExtraCredit(exercise=name, points=extra))
            bodies += ((student, edit) for edit in edits)
        self.record.add(_CHANGE, bodies)

    def _kept_mark(
        self, student: str, exercise: str, answer: MarkedAnswer, given: Any
    ) -> list[tuple[str, HandEdit]]:
        """For an answer that may come back, or whose points may."""
        is_decided = given["score"] is not None or given["accepted"] or given["comment"]
        if given["outdated"] or not is_decided:
            return []
        known = (
            (grading, mark)
            for grading in self.record.ever(Grading, student)
            for mark in grading.marks
            if mark.exercise == exercise and answer.is_same_as(grading, mark)
        )
        mark = Mark(exercise, answer.points, answer.automatic, review=given["accepted"])
        grading, was = next(known, (Grading(answer.original, ""), mark))
        mark = replace(mark, written=was.written)
        found = self.record.hand_mark(student, grading, mark)
        state = self._state(student, found, given["score"], awaits=not given["accepted"])
        return [(student, e) for e in _set(found, replace(state, comment=given["comment"]), answer)]

    def _from_row(
        self, student: str, found: HandMark, row: "_Row", comment: str, earlier: float | None
    ) -> list[HandEdit]:
        """`earlier` is a score that was given to another answer."""
        state = self._state(student, found, row.manual, awaits=row.awaits)
        state = replace(state, comment=comment, extra=row.extra or 0.0)
        if row.manual is None or not row.awaits or row.manual != earlier:
            return _set(found, state)
        if (found.state.status, found.state.score) == ("outdated", row.manual):
            return [edit for edit in _set(found, state) if isinstance(edit, ExtraCredit)]
        exercise = found.automatic.exercise
        ticked = [
            ticks for key, (ticks, _) in self._ticks.items() if key[:2] == (student, exercise)
        ]
        state = replace(state, ticks=ticked[-1] if ticked else (), score=row.manual)
        lost = self._for_a_lost_answer(exercise, state)
        return [*_set(found, MarkState(extra=state.extra)), *lost]

    def _state(
        self, student: str, found: HandMark, score: float | None, *, awaits: bool
    ) -> MarkState:
        if score is None:
            return MarkState("open" if awaits else "auto")
        answer = student, found.automatic.exercise, _answer_key(found.grading, found.automatic)
        items, share = self._ticks.get(answer, ((), None))
        points = found.automatic.points
        if share is not None and abs(score - share * points) > ROUNDING:
            items, share = (), None  # the score was given by other means since
        rubric = found.rubric
        adds_up = abs(rubric.total(items) * points - score * rubric.out_of) < 1e-3 * points
        return MarkState("marked", items, None if share is not None and adds_up else score)

    def _for_a_lost_answer(self, exercise: str, state: MarkState) -> list[HandEdit]:
        """The page will say that the answer has changed since it was given this mark."""
        rubric = self.record.rubric(exercise)
        answer, total = MarkedAnswer("", "", rubric.out_of, None), state.total(rubric)
        given = {"ticks": state.ticks, "score": state.score, "total": total}
        score = HandScore(exercise=exercise, answer=answer, status="marked", **given)  # type: ignore[arg-type]
        comment = HandComment(exercise=exercise, answer=answer, text=state.comment)
        return [score, comment] if rubric.out_of else []

    def _students_in(self, share: str) -> list[str]:
        """From the file that was dealt, if it is still in the folder."""
        for path in self.course.folder.glob("shares/*.share"):
            try:
                with connected(path) as db:
                    if db.execute("SELECT id FROM workbook_share").fetchone() == (share,):
                        return [name for (name,) in db.execute("SELECT id FROM student")]
            except Damaged:
                continue
        return []

    def _ours(self, columns: str, table: str) -> list[Any]:
        """Format 1 has none of the workbook's own tables."""
        if not self._query(f"SELECT 1 FROM sqlite_master WHERE name = 'workbook_{table}'"):
            return []
        return self._query(
            f"SELECT {columns} FROM workbook_{table} WHERE notebook = :notebook ORDER BY rowid"
        )

    def _query(self, query: str) -> list[Any]:
        if self._gradebook is None:
            return []
        with connected(self._gradebook) as db:
            return db.execute(query, {"notebook": self.record.name}).fetchall()


def _set(found: HandMark, state: MarkState, answer: MarkedAnswer | None = None) -> list[HandEdit]:
    """The edits that make `state` the answer's, whatever it has now.

    With `answer`, they are for that one, whose text may be known only by its digest.
    """
    score, comment, extra = edits_giving(found, state)
    wanted: list[HandEdit] = [score] if found.automatic.points else []
    wanted += [comment] if answer else [comment, extra]
    edits = []
    for new in wanted:
        now = tuple(one.edit.value for one in found.edits[type(new)])
        is_to_keep = new is score and new.value and found.state.status == "outdated"
        if is_to_keep or now != (new.value,) * bool(new.value):
            edits.append(replace(new, replaces=now, **{"answer": answer} if answer else {}))  # type: ignore[arg-type]
    return edits


def _answer_key(grading: Grading, mark: Mark) -> str:
    return digest(json.dumps(grading.answers.get(mark.exercise, "").split()).encode())


def _identity(grading: Grading) -> str:
    marks = [(mark.exercise, mark.points, mark.score) for mark in grading.marks]
    return digest(json.dumps([grading.original, marks, sorted(grading.doubts)]).encode())
