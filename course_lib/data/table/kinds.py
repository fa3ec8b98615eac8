"""Each column of a student's table as numbers or as categories."""

import pandas as pd

from course_lib.data.table import values
from course_lib.data.table.cells import Cells

_MANY_ROWS = 10_000


def typed_columns(
    cells: Cells, columns: dict[str, pd.Series], categories: list[str], decimal: str | None
) -> dict[str, pd.Series]:
    """`columns` are some of `cells` without their gaps. What was decided is added to its notes."""
    unread = {name: column for name, column in columns.items() if column.dtype == object}
    read = {name: values.readings(column) for name, column in unread.items()}
    numeric = [name for name, both in read.items() if values.share_of_numbers(both) > 0.5]
    read = {name: read[name] for name in numeric if name not in categories}
    decimal = decimal or values.decimal_of_table(read.values(), cells.proven, cells.decimal)
    marks_gaps = cells.marks_gaps or values.marks_gaps_with_na(cells.text, numeric)
    typed = {n: c if n in unread else c.astype(float) for n, c in columns.items()}
    for name, column in unread.items():
        if name in read:
            remedy = 'Say which is the decimal mark: decimal="." or decimal=",".'
            typed[name] = read[name][values.decimal_of_column(column, read[name], decimal, remedy)]
            continue
        if name not in numeric and "NA" in cells.text[name].tolist():
            if name in categories or values.is_na_a_category(column.unique().tolist(), marks_gaps):
                column = values.without_missing(cells.text[name], values.GAPS - {"NA"})
                meaning = "is a category. If it means missing, leave those cells blank"
            else:
                meaning = "means missing. If it is a category, list the column among the categories"
            cells.notes.append(f"In {name!r}, NA {meaning}.")
        typed[name] = column if name in categories else _in_one_spelling(column, cells.notes)
    return typed


def _in_one_spelling(column: pd.Series, notes: list[str]) -> pd.Series:
    # A long column of free text is left out anyway.
    if len(column) > _MANY_ROWS and 2 * len(set(column.to_numpy())) > len(column):
        return column
    if (spelled := values.one_spelling(column)) is column:
        return column
    spelled = spelled.astype(object)
    if len(changed := column.index[spelled.to_numpy() != column.to_numpy()]):
        notes.append(
            f"In {column.name!r}, spellings such as {column[changed[0]]!r} are read as "
            f"{spelled[changed[0]]!r}. To keep them apart, list the column among the categories."
        )
    return spelled
