"""A data set's file, however it was saved, as pandas would read a clean copy of it."""

import io
from pathlib import Path

import pandas as pd

from course_lib.data.grid import UnreadableTable
from course_lib.data.table import values
from course_lib.data.table.cells import Cells, cells_of_file

MAX_MEGABYTES = 100


def read_frame(path: Path) -> pd.DataFrame:
    """Numbers are rewritten and gaps are emptied. pandas then chooses each column's type."""
    try:
        cells = cells_of_file(path, megabytes=MAX_MEGABYTES)
        clean = _cleaned(cells)
    except ValueError as error:
        start = "" if path.name in str(error) else f"{path.name}: "
        raise UnreadableTable(f"{start}{error}") from None
    frame = cells.text.reset_index(drop=True)
    if len(clean.columns):
        text = io.StringIO(clean.to_csv(index=False))
        read = pd.read_csv(text, keep_default_na=False, na_values=[""], low_memory=False)
        for at, name in enumerate(clean.columns):
            frame[name] = read.iloc[:, at]
    return frame


def _cleaned(cells: Cells) -> pd.DataFrame:
    """The columns that are still text."""
    text = cells.text.loc[:, cells.text.dtypes.eq(object)]
    filled = {name: values.without_missing(text[name]) for name in text.columns}
    read = {name: values.readings(column) for name, column in filled.items() if len(column)}
    read = {name: both for name, both in read.items() if both.notna().all().any()}
    decimal = values.decimal_of_table(read.values(), cells.proven, cells.decimal)
    marks_gaps = cells.marks_gaps or values.marks_gaps_with_na(text, read)
    columns = {}
    for name, column in filled.items():
        if name in read:
            remedy = "Save the file as .xlsx, or with commas between cells and decimal points."
            mark = values.decimal_of_column(column, read[name], decimal, remedy)
            numbers = values.as_written_in_python(column.tolist(), mark)
            columns[name] = pd.Series(numbers, column.index, object)
        else:
            is_category = values.is_na_a_category(column.unique().tolist(), marks_gaps)
            gaps = values.WRITTEN_GAPS - {"NA"} if is_category else values.WRITTEN_GAPS
            columns[name] = values.without_missing(text[name], gaps)
    return pd.DataFrame(columns, text.index)
