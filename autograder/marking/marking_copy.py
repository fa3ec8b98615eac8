"""The copy of a submission that a TA reads in the formgrader: inert, with each verdict in place."""

from html import escape

from nbformat import NotebookNode

from autograder.material.assignment import Assignment, verdict_of
from autograder.safe_html import as_markdown, prose_html
from autograder.values import Mark
from course_lib.checks.cards import verdict_html, with_code
from course_lib.notebook.cells import check_id, grade_id

_REVIEW = "Please review: the method may be sound. Type in the score that it deserves."


def marking_copy(
    assignment: Assignment, ran: NotebookNode, marks: list[Mark], notes: list[str]
) -> NotebookNode:
    ours = {cell.source for cell in assignment.student_copy.cells if cell.cell_type == "markdown"}
    checks = {check_id(mark.exercise): mark for mark in marks if not mark.written}
    cells = [html_cell("workbook-summary", _summary(marks, notes))]
    for original in ran.cells:
        cell = NotebookNode(original)
        if cell.cell_type == "code":
            # Other outputs are inert already: the runner keeps only text and pictures.
            if mark := checks.get(grade_id(cell) or ""):
                cell.outputs = [_card(mark)]
        elif cell.source not in ours:
            cell.source = as_markdown(prose_html(cell.source))
        cells.append(cell)
    return NotebookNode(assignment.student_copy, cells=cells)


def html_cell(cell_id: str, html: str) -> NotebookNode:
    source = as_markdown(html)
    return NotebookNode(cell_type="markdown", id=cell_id, metadata=NotebookNode(), source=source)


def _card(mark: Mark) -> NotebookNode:
    html = verdict_html(verdict_of(mark), mark.points, footer=_REVIEW if mark.review else "")
    data = {"text/html": html, "text/plain": mark.message}
    return NotebookNode(output_type="display_data", data=data, metadata={})


def _summary(marks: list[Mark], notes: list[str]) -> str:
    """Links to the score boxes, since a lesson is long, and what happened to the notebook."""
    items = []
    for mark in marks:
        box = mark.exercise if mark.written else check_id(mark.exercise)
        if mark.score is None:
            said = "<strong>written, for you to mark</strong>"
        else:
            said = f"{mark.score:g} of {mark.points:g}"
            said += f", {escape(mark.mistake)}" if mark.mistake else ""
            said += ", <strong>please review</strong>" if mark.review else ""
        jump = f"document.getElementById('{box}').scrollIntoView({{block:'center'}});return false"
        items.append(f'<a href="#{box}" onclick="{jump}">{mark.exercise}: {said}</a>')
    items += map(with_code, notes)
    return f'<div class="alert alert-info tex2jax_ignore">{"<br>".join(items)}</div>'
