"""An explanation that the student writes for no points, and then compares with a model."""

from collections.abc import Sequence
from dataclasses import dataclass

from nbformat import NotebookNode, v4

from autograder.kinds.item import Built, Faults, Item, KeyRequest
from course_lib.checks.kinds.own_words import OwnWordsKey, words_in


@dataclass(frozen=True, kw_only=True)
class OwnWords(Item):
    """An explanation for no points. A real attempt is shown `model`, and what to `look_for`."""

    MARKER = "own_words"
    CELL_TYPE = "markdown"

    model: str
    look_for: Sequence[str]

    def definition_faults(self) -> Faults:
        yield from super().definition_faults()
        if isinstance(self.look_for, str) or not self.look_for:
            yield "`look_for` must be a list of one or more sentences."

    def cells(self, source: str, notebook: str) -> list[NotebookNode]:
        check = f'check("{self.check_name(notebook)}", "?")  # Run this, and write in the box'
        return [v4.new_markdown_cell(source), v4.new_code_cell(check)]

    def key(self, request: KeyRequest) -> OwnWordsKey:
        return OwnWordsKey(
            id=self.id,
            notebook=request.notebook,
            position=request.position,
            reused=self.reused,
            model=self.model,
            look_for=list(self.look_for),
            prompt_words=sorted(words_in(request.cell)),
        )

    def self_test(self, built: Built) -> Faults:
        key: OwnWordsKey = built.key(self)
        verdict = key.judge(key.attempt(self.model))
        if verdict.status != "answered":
            yield f"the model answer is told: {verdict.message}"
