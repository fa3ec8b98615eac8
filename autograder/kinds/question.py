"""Multiple choice. With points, it is marked as a `Value`."""

from collections.abc import Collection
from dataclasses import dataclass, field

from nbformat import NotebookNode, v4

from autograder.kinds.item import Built, Faults, Item, KeyRequest
from autograder.kinds.rewrites import Rewrite
from autograder.kinds.value import Value
from course_lib.checks.keys import Key
from course_lib.checks.kinds.question import QuestionKey
from course_lib.notebook.cells import BEGIN_SOLUTION, END_SOLUTION


@dataclass(frozen=True, kw_only=True)
class Question(Item):
    """Multiple choice, for points or not. Each option's letter has its explanation."""

    MARKER = "question"
    CELL_TYPE = "markdown"

    answer: str | Collection[str]  # of several letters, any one is right
    explanations: dict[str, str] = field(default_factory=dict)
    points: float | None = None
    for_credit: bool = False

    @property
    def right(self) -> list[str]:
        return [self.answer] if isinstance(self.answer, str) else sorted(self.answer)

    def as_marked(self) -> Item:
        if self.points is None:
            return self
        first, *others = self.right
        return Value(**{**vars(self), "answer": first}, also_right=others)

    def definition_faults(self) -> Faults:
        yield from super().definition_faults()
        if not self.right or not set(self.right) <= set(self.explanations):
            yield "the answer has no explanation."
        elif self.points is not None:
            yield from self.as_marked().definition_faults()
        elif self.for_credit:
            yield "`for_credit` needs `points`."

    def cells(self, source: str, notebook: str) -> list[NotebookNode]:
        prompt = v4.new_markdown_cell(source)
        if self.points is None:
            return [prompt, choice_cell(self.check_name(notebook))]
        solution = f'{BEGIN_SOLUTION}\n{self.id} = "{self.right[0]}"\n{END_SOLUTION}'
        return [prompt, *self.as_marked().cells(solution, notebook)]

    def key(self, request: KeyRequest) -> Key | None:
        if self.points is not None:
            return self.as_marked().key(request)
        return QuestionKey(
            id=self.id,
            notebook=request.notebook,
            position=request.position,
            reused=self.reused,
            right=self.right,
            explanations=self.explanations,
        )

    def is_another_question(self, rewrite: Rewrite) -> bool:
        return rewrite.changes_fixed_answer()

    def self_test(self, built: Built) -> Faults:
        if self.points is not None:
            yield from self.as_marked().self_test(built)
            return
        key: QuestionKey = built.key(self)
        cells = built.master.cells
        at = next(i for i, cell in enumerate(cells) if f'check("{key.check_name}"' in cell.source)
        prompt = f"\n{cells[at - 1].source}"
        offered = [letter for letter in key.offered if f"\n- **{letter}.**" in prompt]
        if not len(offered) == len(key.offered) == prompt.count("\n- **"):
            yield "the options offered are not those that the scheme explains."
        if not set(key.right) <= set(offered):
            yield "the right option is not offered."


def choice_cell(check_name: str) -> NotebookNode:
    return v4.new_code_cell(
        f'check("{check_name}", "?")  # Run and click, or put your letter in place of the ?'
    )
