"""A lesson as a page of the book: its student copy, with what works there in place of the rest."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode, v4

from autograder.authoring.book.links import prose_for_book
from autograder.authoring.book.prose import (
    KERNEL_CALL,
    pointing_to_notebook,
    with_index,
    without_directions,
)
from autograder.authoring.book.questions import PageQuestion, prediction_on_page, question_on_page
from autograder.authoring.book.sheets import Fragments, script_json
from autograder.material.student_copies import make_student_copy, shown_source
from autograder.material.workbook import Lesson
from course_lib.checks.fixed_answers import FixedAnswerKey
from course_lib.checks.key_files import read_keys
from course_lib.checks.keys import Key
from course_lib.checks.kinds.problem import ProblemKey
from course_lib.checks.outline import OUTLINE, read_outline
from course_lib.checks.variants.display import variant_html
from course_lib.explore.page import stored_figure
from course_lib.notebook.cells import (
    grade_id,
    is_answer,
    is_check,
    is_marked_by_hand,
    is_prediction,
    is_question,
)
from course_lib.notebook.prompts import prompts_in
from course_lib.student.terms import Term

DOWNLOADS = "notebooks"
_MAKES_WIDGETS = re.compile(r"@interact|\binteract\w*\(")
_NEEDS_KERNEL = re.compile(rf"^{KERNEL_CALL}", re.MULTILINE)


def page_title(lesson: Lesson) -> str:
    """With its number: lessons refer to one another by it, and the book shows no file names."""
    title = read_outline(lesson.keys / OUTLINE).title
    number = re.match(r"([A-Za-z]?\d+)_", lesson.name)
    return f"{number[1].upper()} {title}" if number and title != lesson.name else title


class LessonPage:
    """Make it where `check` would find the lesson's keys, and as a batch."""

    def __init__(self, lesson: Lesson, titles: Mapping[str, str]) -> None:
        self._lesson, self._titles = lesson, titles
        self._keys = {key.id: key.for_release() for key in read_keys(lesson.keys)}
        self._outline = read_outline(lesson.keys / OUTLINE)
        self._copy = make_student_copy(lesson.master)

    @property
    def can_be_downloaded(self) -> bool:
        """Problems for credit must come from a release, which deals each student their own."""
        return not any(isinstance(it, ProblemKey) and it.for_credit for it in self._keys.values())

    def notebook(self, taught: Sequence[Term] = ()) -> NotebookNode:
        """The page, for Sphinx. Search will find each of the terms `taught` in its section."""
        master = nbformat.read(self._lesson.master, as_version=4)
        self._edit_prose(taught)
        pairs = zip(self._copy.cells, master.cells, strict=True)
        cells = [shown for cell, executed in pairs for shown in self._cells_for(cell, executed)]
        opening = next((cell for cell in cells if cell.cell_type == "markdown"), None)
        if opening and opening.source.startswith("# "):
            opening.source = opening.source.partition("\n")[2]
        top = [v4.new_markdown_cell(f"# {page_title(self._lesson)}"), self._download_link()]
        return v4.new_notebook(cells=[*top, *cells], metadata=self._copy.metadata)

    def _edit_prose(self, taught: Sequence[Term]) -> None:
        prompts = prompts_in(self._copy.cells).values()
        exercises = {text for it in prompts if is_answer(it.answer) for text in it.texts}
        for cell in (cell for cell in self._copy.cells if cell.cell_type == "markdown"):
            text = pointing_to_notebook(cell.source) if cell.source in exercises else cell.source
            cell.source = with_index(prose_for_book(without_directions(text), self._titles), taught)

    def _cells_for(self, cell: NotebookNode, executed: NotebookNode) -> Iterator[NotebookNode]:
        if is_question(cell):
            yield from self._unscored(cell)
        elif is_answer(cell):
            yield from self._exercise(cell, executed)
        elif cell.cell_type != "code":
            yield cell
        elif re.search(r"(?m)^practice\(", cell.source) and self._lesson.bank.exists():
            yield self._practice_link()
        elif not (is_check(cell) or _NEEDS_KERNEL.search(cell.source)):
            yield from self._with_outputs(cell, executed)

    def _unscored(self, cell: NotebookNode) -> Iterator[NotebookNode]:
        fragments = Fragments(self._titles)
        for entry in self._outline.entries:
            if is_prediction(cell) and f'"{entry.name}"' in cell.source:
                yield self._answer_box(prediction_on_page(entry, fragments), fragments)
        for key in self._keys.values():
            if f'"{key.check_name}"' in cell.source and (it := question_on_page(key, fragments)):
                yield self._answer_box(it, fragments)

    def _exercise(self, cell: NotebookNode, executed: NotebookNode) -> Iterator[NotebookNode]:
        key, fragments = self._keys.get(str(grade_id(cell))), Fragments(self._titles)
        question = question_on_page(key, fragments) if key else None
        is_a_blank = isinstance(key, FixedAnswerKey) and "\n" not in cell.source  # as in `t = ...`
        if cell.cell_type == "code" and not is_a_blank:
            yield from self._with_outputs(cell, executed)
        yield self._answer_box(question, fragments) if question else self._not_answered_here(key)

    def _with_outputs(self, cell: NotebookNode, executed: NotebookNode) -> Iterator[NotebookNode]:
        outputs = executed.outputs if shown_source(executed) == executed.source else []
        if grade_id(cell) or "when_answered()" in cell.source:
            outputs = [output for output in outputs if self._may_show(output, cell)]
            cell.metadata["tags"] = [*cell.metadata.get("tags", ()), "from-answer"]
        cell.outputs = list(map(_moving, outputs))
        yield cell
        if _MAKES_WIDGETS.search(cell.source):
            yield _note(f"These controls need Python, and so work only in {self._the_notebook()}.")

    def _may_show(self, output: NotebookNode, cell: NotebookNode) -> bool:
        """Whether an output that comes from the master's answers gives nothing away."""
        if any(key.for_credit for key in self._keys.values()):
            return False
        if "image/png" in output.get("data", {}):
            return not is_marked_by_hand(cell)
        # A written answer would quote the numbers.
        return not grade_id(cell) and not any(map(is_marked_by_hand, self._copy.cells))

    def _not_answered_here(self, key: Key | None) -> NotebookNode:
        if isinstance(key, ProblemKey):
            example = variant_html(key.variant(len(key.pool) - 1))
            note = f"This is an example. Your own version is in {self._the_notebook()}."
            return _raw(f'<div class="book-answer">{example}</div><p class="book-note">{note}</p>')
        reason = "This one counts for credit. " if key and key.for_credit else ""
        return _note(f"{reason}Answer it in {self._the_notebook()}.")

    def _answer_box(self, question: PageQuestion, fragments: Fragments) -> NotebookNode:
        data = vars(question) | {"lesson": self._lesson.name, "fragments": fragments.texts}
        return _raw(
            '<div class="book-answer tex2jax_ignore mathjax_ignore">'
            f'<script type="application/json">{script_json(data)}</script></div>'
        )

    def _the_notebook(self) -> str:
        if not self.can_be_downloaded:
            return "the notebook that your instructor hands out"
        return f"<a {self._download_attributes()}>the notebook</a>"

    def _download_attributes(self) -> str:
        return f'href="{DOWNLOADS}/{quote(self._lesson.master.name)}" download'

    def _download_link(self) -> NotebookNode:
        if not self.can_be_downloaded:
            return _note(f"This is a preview. Do the work in {self._the_notebook()}.")
        return _raw(
            f'<p class="book-download"><a class="book-button" {self._download_attributes()}>'
            'Download the notebook</a> <a href="index.html#how-to-begin">How to open it</a></p>'
        )

    def _practice_link(self) -> NotebookNode:
        address = f"practice.html?lesson={escape(quote(self._lesson.name))}"
        return _raw(
            "<p><strong>Practice.</strong> Ten minutes of fresh problems, with one try at each.</p>"
            f'<p><a class="book-button" href="{address}">Practice this lesson</a></p>'
        )


def _moving(output: NotebookNode) -> NotebookNode:
    """A master stores a moving figure as its still picture, with the frames beside it."""
    figure = stored_figure(output)
    return v4.new_output("display_data", {"text/html": figure.html()}) if figure else output


def _note(html: str) -> NotebookNode:
    return _raw(f'<p class="book-note">{html}</p>')


def _raw(html: str) -> NotebookNode:
    fence = "`" * (3 + max(map(len, re.findall(r"`+", html)), default=0))
    return v4.new_markdown_cell(f"{fence}{{raw}} html\n{html}\n{fence}")
