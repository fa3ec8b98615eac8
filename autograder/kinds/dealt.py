"""What the kinds share of which each student is dealt a variant, and the cell for their id."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from nbformat import NotebookNode, v4

from autograder.kinds.fixed_answer import FixedAnswerItem
from autograder.kinds.item import Item
from course_lib.checks.dealing import ID_NAME, DealtKey
from course_lib.locations import EXAMPLE_ID
from course_lib.notebook.cells import grade_id
from course_lib.notebook.dealt_copies import ID_CELL_METADATA

_ID_LINE = re.compile(rf'^{ID_NAME} = "".*\n', re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class DealtItem(FixedAnswerItem):
    ASKS_FOR_ID: ClassVar[bool] = False  # in its own answer cell, where no other item needs the id
    # Whether every release draws a pool of its own and keeps it, since an edit changes the build's.
    IS_ALWAYS_DEALT: ClassVar[bool] = False

    size: int = 48  # of the pool that ids draw from where there is no roster

    @abstractmethod
    def dealt(self, built: Any, secret: str, count: int, earlier: Any = None) -> DealtKey:
        """Its key `built`, with a pool of `count` drawn from a secret.

        As far as the scheme is unchanged, the pool begins as that of the key `earlier` does.
        """


def with_id_cell(
    cells: list[NotebookNode], items: Sequence[Item], notebook: str
) -> list[NotebookNode]:
    """Have the student enter their id once: below the set-up cell, for all that is dealt."""
    dealt = {item.id: item for item in items if isinstance(item, DealtItem)}
    counted = sum(item.for_credit for item in dealt.values())
    if counted < 2 and all(item.ASKS_FOR_ID for item in dealt.values()):
        return cells
    for cell in cells:
        if grade_id(cell) in dealt:
            cell.source = _ID_LINE.sub("", cell.source)
    first = next(iter(dealt.values())).check_name(notebook)
    source = (
        "from course_lib import confirm_id\n\n"
        f'{ID_NAME} = "{EXAMPLE_ID}"  '  # a student copy leaves it empty
        "# Between the quotes, enter your student id. Then run this cell.\n\n"
        f'confirm_id("{first}", {ID_NAME})'
    )
    at, setup = next((at, cell) for at, cell in enumerate(cells) if cell.cell_type == "code")
    at += not (grade_id(setup) or ID_NAME in setup.source)
    return [*cells[:at], v4.new_code_cell(source, metadata=ID_CELL_METADATA), *cells[at:]]
