"""Whether the prediction for a new row depends on which other rows come with it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from course_lib.checks.matching import WrongForm
from course_lib.checks.studies.promise import numbers_in

STUDIES_REPEATED = 3
FEW_ROWS = 12
TOLERANCE = 1e-3  # in SDs of the predictions
DEPENDS_ON_OTHER_ROWS = (
    "Your prediction for a new row changes when other new rows are left out. So something is "
    "being fitted to the new rows, such as a scaler or a set of knots. Fit every step on the "
    "training rows, and only apply it to the new ones."
)


def with_few_rows(arguments: Sequence[Any], position: int) -> list[Any]:
    """Keep only the first of the new rows."""
    shortened = list(arguments)
    rows = shortened[position]
    shortened[position] = rows[: max(1, min(FEW_ROWS, len(rows) // 2))]
    return shortened


def depends_on_other_rows(results: Sequence[Any], repeats: Sequence[Any]) -> bool:
    """Decide from the first studies' results, and their repeats with all rows and with few."""
    return sum(map(_differs, results, repeats[::2], repeats[1::2])) > STUDIES_REPEATED / 2


def _differs(first: Any, with_all: Any, with_few: Any) -> bool:
    try:
        once, again, few = (numbers_in(it).ravel() for it in (first, with_all, with_few))
    except WrongForm:
        return True
    if not len(few) <= len(again) == len(once):
        return True
    # A random method differs between any two runs, and is allowed several times that.
    allowed = TOLERANCE * once.std() + 4 * np.abs(once - again).mean()
    return not np.abs(few - again[: len(few)]).mean() <= allowed
