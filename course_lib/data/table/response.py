"""A table's response: numbers as they are, or two values as 0 and 1."""

import pandas as pd

from course_lib.data.table import values

MIN_OF_EACH = 20  # rows of each of two values, so that every fold can learn from both
_NO = {"0", "no", "n", "false", "f", "absent", "negative"}


def coded_response(y: pd.Series) -> tuple[pd.Series, str | None]:
    """The response as numbers and, if it has two values, the one that counts as 1."""
    distinct = y.nunique()
    if distinct == 1:
        raise ValueError(f"The response {y.name!r} is the same in every row.")
    is_numeric = pd.api.types.is_numeric_dtype(y)
    if distinct == 2:
        return _yes_or_no(y.map("{:.15g}".format) if is_numeric else y)
    if not is_numeric:
        raise ValueError(
            f"The response {y.name!r} must hold plain numbers or just two values, but it has "
            f"{distinct}, such as {y.unique()[:4].tolist()}. Remove any units, or merge its "
            "classes into two."
        )
    return y, None


def _yes_or_no(labels: pd.Series) -> tuple[pd.Series, str]:
    """Beside a word for no, the other value counts as 1. Otherwise the rarer one does."""
    counts = labels.value_counts().sort_index().sort_values(kind="stable")
    rarer, commoner = counts.index
    if counts[rarer] < MIN_OF_EACH:
        raise ValueError(
            f"The response {labels.name!r} is {rarer!r} in only {counts[rarer]} rows. Choosing and "
            f"testing a model needs at least {MIN_OF_EACH} rows with each of its two values."
        )
    event = commoner if values.plain(rarer) in _NO else rarer
    return (labels == event).astype(float), event
