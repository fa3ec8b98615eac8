"""`read_table`: which columns of a student's table can serve as predictors, and as what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from course_lib.data.table import values
from course_lib.data.table.cells import MAX_MEGABYTES, cells_of_file, cells_of_frame, find_column
from course_lib.data.table.design import design_of
from course_lib.data.table.kinds import typed_columns
from course_lib.data.table.response import coded_response
from course_lib.data.table.time_columns import CYCLE, EARLIER, TREND, time_columns

MIN_ROWS = 30
MIN_GROUPS = 4  # one to test on, and three to validate in turn
FEW_GROUPS = 20
_NEW_GROUPS = (
    "Use it as a predictor only if you will predict within these same groups: that says nothing "
    "about new ones."
)
_ID_NAME = re.compile(r"(?i:unnamed: \d+|id|id[ _].*|.*[ _.]id)|.*[a-z]I[dD]")
Names = str | Sequence[str]


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """What `read_table` found. See `read_table` for the meaning of each attribute."""

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None
    notes: list[str]
    event: str | None = None

    @property
    def numeric(self) -> list[str]:
        return self.X.select_dtypes("number").columns.tolist()

    @property
    def categorical(self) -> list[str]:
        return self.X.columns.drop(self.numeric).tolist()

    def design(
        self, columns: Names = (), rows: pd.Index | None = None
    ) -> tuple[pd.DataFrame, list[str]]:
        """These predictors (by default all), ready for `sm.OLS` once a constant is added.

        Each category is compared with the most common one. Incomplete rows, rows of leverage 1
        and redundant columns are left out.

        Parameters
        ----------
        columns : str or list of str, optional
            Names from `X`.
        rows : Index, optional
            Labels from `X.index`. By default, every row.

        Returns
        -------
        design : DataFrame
            A column of numbers for each coefficient.
        notes : list of str
            What was left out.
        """
        X = self.X if rows is None else self.X.loc[rows]
        return design_of(X[_found(columns, X) or X.columns])

    def __repr__(self) -> str:
        response = _summary(self.y)
        if self.event is not None:
            response = f"{self.y.name} (1 if {self.event}, as in {self.y.mean():.1%}; otherwise 0)"
        lines = [f"{len(self.y):,} rows. Response: {response}", "Predictors:"]
        lines += [f"  {_summary(column)}" for _, column in self.X.items()]
        if self.groups is not None:
            lines.append(f"Groups: {self.groups.nunique()} values of {self.groups.name}")
        return "\n".join(lines + [f"Note: {note}" for note in self.notes])


def read_table(
    source: str | Path | pd.DataFrame,
    response: str,
    *,
    categories: Names = (),
    leave_out: Names = (),
    keep: Names = (),
    group: str | None = None,
    decimal: str | None = None,
    time_ordered: bool = False,
    cycle: int | None = None,
    lag: int | None = None,
) -> Table:
    """Read a table for regression, and say what was done to it. Print the result to see.

    Names match whatever their letter case. Blanks and marks such as NA, ? and - are missing
    values, except that NA may be a category, such as North America; a note then says which it was
    taken for. Ids, free text, and empty or constant columns are left out, each with a note. Nothing
    is filled in, scaled or pooled, since steps that learn from the data belong in a pipeline.

    Parameters
    ----------
    source : path or DataFrame
        A CSV file or an .xlsx workbook of up to 20 MB. Commas, semicolons, tabs or bars may
        separate the values. Titles, blank lines and a closing total are skipped.
    response : str
        The column to predict. It must hold numbers, or two values such as yes and no, which
        become 1 and 0. Rows that lack a value are left out.
    categories : str or list of str, optional
        Columns to take as categories exactly as written, such as numeric codes.
    leave_out : str or list of str, optional
        Columns not to use.
    keep : str or list of str, optional
        Columns to use even if they look like row numbers or ids.
    group : str, optional
        A column that says which rows belong together. It is not a predictor.
    decimal : "." or ",", optional
        Needed only if the file does not show which mark 1,234 has.
    time_ordered : bool
        Whether there is one row for each period, from oldest to newest. If so, the predictor
        "(trend)" counts the periods.
    cycle, lag : int, optional
        For such a table. "(cycle)" is a row's place in a cycle of that many rows, such as 7 for
        the day of the week. "(earlier response)" is the response `lag` rows before.

    Returns
    -------
    Table
        With `X` (floats and text, NaN where missing), `y`, `groups` (or None), the lists of names
        `numeric` and `categorical`, `notes`, `event` (the value that counts as 1, or None for a
        numeric response), and the method `design`. Rows are labeled by their line in the file, or
        by their position in the DataFrame.

    Examples
    --------
    >>> from course_lib import load, read_table
    >>> table = read_table(load("penguins"), "body_mass_g", categories=["year"])
    >>> table.categorical
    ['species', 'island', 'sex', 'year']
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal is "." or ",", not {decimal!r}.')
    if not time_ordered and (cycle is not None or lag is not None):
        raise ValueError("A cycle or a lag needs rows in time order: set time_ordered=True.")
    as_text = [*_listed(categories), *_listed(leave_out), *_listed(group or ())]
    if isinstance(source, pd.DataFrame):
        cells = cells_of_frame(source, as_text)
    else:
        cells = cells_of_file(_existing(source), response, as_text)
    text, notes = cells.text, cells.notes
    response = find_column(response, text)
    group = find_column(group, text) if group else None
    categories, leave_out = _found(categories, text), _found(leave_out, text)
    keep = [name for name in _listed(keep) if values.plain(name) not in (TREND, CYCLE, EARLIER)]
    keep = [*_found(keep, text), *categories]
    if response in [*keep, *leave_out, group]:
        raise ValueError(f"{response!r} is the response, so it cannot have another role too.")

    rows = values.without_missing(text[response]).index
    if len(rows) < MIN_ROWS:
        raise ValueError(
            f"Only {len(rows)} rows have a value of {response!r}. Choosing and testing a model "
            f"needs at least {MIN_ROWS}."
        )
    if len(rows) < len(text):
        notes.append(f"Rows left out because {response!r} is missing: {len(text) - len(rows)}.")
        text = text.loc[rows]
    if repeats := _repeated_rows(text, response):
        notes.append(f"Rows that repeat an earlier one exactly: {repeats}. They are kept.")

    columns = {}
    for name in text.columns.difference([*leave_out, group], sort=False):
        column = values.without_missing(text[name])
        if column.empty:
            notes.append(f"{name!r} is left out: it is empty.")
        elif name not in [response, *keep] and _is_id(cells.text[name]):
            notes.append(f"{name!r} is left out: it looks like an id or a row number.")
        else:
            columns[name] = column
    X = pd.DataFrame(
        typed_columns(replace(cells, text=text), columns, categories, decimal), index=rows
    )
    y, event = coded_response(X.pop(response))
    for name in X.columns:
        if reason := _why_useless(X[name], name in categories):
            notes.append(f"{name!r} is left out: {reason}.")
            del X[name]
    if time_ordered:
        X = X.join(time_columns(y, cells.text.index, cycle, lag))
    if X.empty:
        raise ValueError(" ".join([f"No column is left to predict {response!r} from.", *notes]))
    return Table(X, y, _groups(text[group], notes) if group else None, notes, event)


def _existing(source: str | Path) -> Path:
    path = Path(source).expanduser()
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no file '{path}'. Put it in the same folder as this notebook, and check "
            "the spelling of its name."
        )
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise ValueError(
            f"{path.name} is larger than {MAX_MEGABYTES} MB. Pass a sample of its rows instead, "
            "such as pd.read_csv(file).sample(5000, random_state=0)."
        )
    return path


def _found(names: Names, table: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys(find_column(name, table) for name in _listed(names)))


def _listed(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _repeated_rows(text: pd.DataFrame, first: str) -> int:
    for name in [first, *text.columns.drop(first)]:  # most rows drop out after a column or two
        text = text[text[name].duplicated(keep=False)]
    return int(text.duplicated().sum())


def _is_id(column: pd.Series) -> bool:
    if _ID_NAME.fullmatch(str(column.name)):
        return True
    if pd.to_numeric(values.without_missing(column.iloc[:MIN_ROWS]), errors="coerce").hasnans:
        return False
    counts = np.sort(pd.to_numeric(values.without_missing(column), errors="coerce").to_numpy(float))
    return len(counts) >= MIN_ROWS and np.array_equal(counts[1:], counts[:-1] + 1)


def _why_useless(column: pd.Series, is_category: bool) -> str:
    numeric = pd.api.types.is_numeric_dtype(column)
    # A box that is ticked or left blank has one value, and is still informative.
    levels = 0 if numeric else column.nunique()
    if column.min() == column.max() if numeric else levels == 1 and not column.hasnans:
        return "it is constant"
    if not numeric and not is_category and levels > column.count() / 2:
        return (
            f"most of its values differ, such as {column.dropna().iloc[0][:30]!r}, as with names, "
            "dates, free text or numbers with units"
        )
    return ""


def _groups(column: pd.Series, notes: list[str]) -> pd.Series:
    named = values.without_missing(
        column, values.GAPS - {"NA"} if _has_codes(column) else values.GAPS
    )
    if len(blank := column.index.difference(named.index)):
        raise ValueError(f"The group {column.name!r} is missing in {column.index.name} {blank[0]}.")
    groups = values.one_spelling(column)
    few = f"{column.name!r} has only {groups.nunique()} groups"
    if groups.nunique() < MIN_GROUPS:
        raise ValueError(
            f"{few}, and holding out whole groups needs at least {MIN_GROUPS}. {_NEW_GROUPS}"
        )
    if groups.nunique() < FEW_GROUPS:
        notes.append(f"{few}, so any result for new groups is rough. {_NEW_GROUPS}")
    return groups


def _has_codes(column: pd.Series) -> bool:
    """Such as those of countries, where NA is Namibia."""
    return values.is_na_a_category(values.without_missing(column).unique().tolist(), True)


def _summary(column: pd.Series) -> str:
    if pd.api.types.is_numeric_dtype(column):
        about = f"numbers from {column.min():g} to {column.max():g}, median {column.median():g}"
    else:
        counts = column.value_counts()
        shown = [f"{level} {rows}" for level, rows in counts.iloc[:5].items()]
        more = f" and {len(counts) - 5} more" if len(counts) > 5 else ""
        about = f"categories {', '.join(shown)}{more}"
    missing = column.isna().sum()
    return f"{column.name} ({about}{f'; {missing} missing' if missing else ''})"
