"""An answer in words, which a TA marks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from nbformat import NotebookNode, v4

from autograder.kinds.item import Faults, Item, KeyRequest, points_faults
from autograder.kinds.parts import Criterion
from course_lib.notebook.cells import answer_metadata


@dataclass(frozen=True, kw_only=True)
class Written(Item):
    """An answer in words, which a TA marks."""

    MARKER = "written"
    CELL_TYPE = "markdown"

    points: float
    rubric: Sequence[Criterion] = ()

    def criteria(self) -> Sequence[Criterion]:
        return self.rubric

    def reused_for(self, points: float | None) -> Self:
        scale = points / self.points if points is not None and self.points else 1
        rubric = [replace(line, points=line.points * scale) for line in self.rubric]
        return replace(super().reused_for(points), rubric=rubric)

    def definition_faults(self) -> Faults:
        yield from super().definition_faults()
        yield from points_faults(self.points)
        most = sum(line.points for line in self.rubric if line.points > 0)
        if self.rubric and most < self.points - 1e-6:
            yield f"the rubric adds up to {most:g}, so no answer could earn {self.points:g}."

    def cells(self, source: str, notebook: str) -> list[NotebookNode]:
        metadata = answer_metadata(self.id, self.points, optional=self.optional)
        return [v4.new_markdown_cell(source, metadata=metadata)]

    def key(self, request: KeyRequest) -> None:
        return None
