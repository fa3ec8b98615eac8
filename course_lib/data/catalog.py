"""The data sets and their descriptions."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from course_lib.data.files import data_files, is_bundled
from course_lib.data.table.frame import read_frame

used: set[str] = set()  # so far; a build reads this to learn what a release must hold


@dataclass(frozen=True, repr=False)
class Description:
    """What a data set holds and where it came from. A notebook shows it as formatted text."""

    name: str
    about: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    source: str = "not given"
    license: str = "not given"

    def __repr__(self) -> str:
        columns = "\n".join(f"- `{name}`: {meaning}" for name, meaning in self.columns.items())
        return (
            f"**{self.name}**. {self.about}\n\n{columns}\n\n"
            f"Source: {self.source}\n\nLicense: {self.license}"
        )

    def _repr_markdown_(self) -> str:
        return repr(self)


def describe(name: str) -> Description:
    """The description, units, source and license of a data set.

    Parameters
    ----------
    name : str
        As for `load`.

    Returns
    -------
    Description
        With `about`, `columns`, `source` and `license`. A notebook shows it as formatted text.

    Examples
    --------
    >>> from course_lib import describe
    >>> list(describe("engel").columns)
    ['income', 'foodexp']
    """
    path = _file(name)
    # A release of format 1 describes all of its data sets in one file.
    for file in (path.with_suffix(".toml"), path.with_name("catalog.toml")):
        if file.exists() and name in (entries := tomllib.loads(file.read_text("utf-8-sig"))):
            return Description(name, **entries[name])
    return Description(name, "It has no description.", dict.fromkeys(load(name), ""))


def load(name: str) -> pd.DataFrame:
    """A fresh copy of a data set. `describe(name)` explains its columns.

    Parameters
    ----------
    name : str
        A bundled data set, or a CSV or .xlsx file in the workbook's data folder, without its
        ending. A wrong name gives the list of names.

    Returns
    -------
    DataFrame
        With NaN where a value is missing.

    Examples
    --------
    >>> from course_lib import load
    >>> load("engel").shape
    (235, 2)
    """
    path = _file(name)
    # The bundled files are clean, and every notebook's first cell waits for one.
    return pd.read_csv(path) if is_bundled(path) else read_frame(path)


def _file(name: str) -> Path:
    files = data_files()
    if name not in files:
        raise ValueError(f"There is no data set {name!r}. Choose from: {', '.join(files)}.")
    used.add(name)
    return files[name]
