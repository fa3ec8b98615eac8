"""What the kinds share whose answer is set in a variable, and not run."""

import ast
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode, v4

from autograder.kinds.item import Checked, KeyRequest
from course_lib.notebook.cells import BEGIN_SOLUTION, with_starter


@dataclass(frozen=True, kw_only=True)
class FixedAnswerItem(Checked):
    for_credit: bool = False  # then a release holds no key, and the card confirms only the form

    @abstractmethod
    def _starter(self, check_name: str) -> str:
        """What a student finds in the answer's cell, and edits."""

    def _names_defined(self, cell: ast.Module) -> set[str]:
        names = (node for node in ast.walk(cell) if isinstance(node, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Store)}

    def _answer_cell(self, source: str, notebook: str) -> NotebookNode:
        given, begin, rest = source.partition(BEGIN_SOLUTION)
        source = f"{given}{self._starter(self.check_name(notebook))}\n{begin}{rest}"
        metadata = super()._answer_cell(source, notebook).metadata
        return v4.new_code_cell(source, metadata=with_starter(metadata))

    def _key_fields(self, request: KeyRequest) -> dict[str, Any]:
        return super()._key_fields(request) | {"for_credit": self.for_credit}
