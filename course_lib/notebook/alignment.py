"""Finding, for each cell of a student copy, the submitted cell that it became."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from nbformat import NotebookNode

from course_lib.notebook.cells import grade_id, is_answer, is_question
from course_lib.notebook.recognition import checks_in, functions_in, is_released, squeezed

MIN_LIKENESS = 0.6
Cells = Sequence[NotebookNode]


def align(student_copy: Cells, submitted: Cells) -> dict[int, int]:
    """Maps positions in the student copy to positions in the submission, one to one."""
    matches: dict[int, int] = {}
    texts = {id(cell): squeezed(cell.source) for cell in [*student_copy, *submitted]}
    names = {id(cell): grade_id(cell) for cell in [*student_copy, *submitted]}
    released = {id(cell) for cell in submitted if is_released(cell)}
    lesson_texts = {texts[id(cell)] for cell in student_copy if not is_answer(cell)}

    def match_by(alike: Callable[[NotebookNode, NotebookNode], float]) -> None:
        for place, ours in enumerate(student_copy):
            if place in matches:
                continue
            taken = set(matches.values())
            likeness = {i: alike(ours, c) for i, c in enumerate(submitted) if i not in taken}
            candidates = [i for i, how_alike in likeness.items() if how_alike]
            if candidates:
                # Of a copied or split cell, the part that holds the work stands for it.
                matches[place] = max(
                    candidates, key=lambda i: (likeness[i], _holds_work(ours, submitted[i]))
                )

    def same_text(ours: NotebookNode, theirs: NotebookNode) -> bool:
        return texts[id(ours)] == texts[id(theirs)]

    def same_function(ours: NotebookNode, theirs: NotebookNode) -> bool:
        wanted = set(functions_in(ours)) if is_answer(ours) else set()
        is_work = theirs.cell_type == "code" and id(theirs) not in released
        return bool(wanted) and is_work and bool(wanted & set(functions_in(theirs)))

    def same_check(ours: NotebookNode, theirs: NotebookNode) -> bool:
        asked = ours.source.startswith("check(") and checks_in(ours)
        return bool(asked) and asked == checks_in(theirs)

    def similar_text(ours: NotebookNode, theirs: NotebookNode) -> float:
        if (
            is_answer(ours)
            or is_question(ours)
            or id(theirs) in released
            or ours.cell_type != theirs.cell_type
            or texts[id(theirs)] in lesson_texts
        ):
            return 0
        words = SequenceMatcher(None, ours.source.split(), theirs.source[:20_000].split())
        close = all(ratio() >= MIN_LIKENESS for ratio in (words.quick_ratio, words.ratio))
        return words.ratio() if close else 0

    match_by(
        lambda ours, theirs: names[id(ours)] is not None and names[id(ours)] == names[id(theirs)]
    )
    match_by(lambda ours, theirs: ours["id"] == theirs["id"] and names[id(theirs)] is None)
    match_by(same_function)
    match_by(same_text)
    match_by(same_check)
    match_by(similar_text)
    return matches


def _holds_work(ours: NotebookNode, theirs: NotebookNode) -> tuple[bool, bool]:
    defines_it = bool(set(functions_in(ours)) & set(functions_in(theirs)))
    return defines_it, is_answer(ours) == (squeezed(ours.source) != squeezed(theirs.source))
