"""The bundled data sets and their descriptions."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).parent / "datasets"


@dataclass(frozen=True, repr=False)
class Description:
    """What a data set holds and where it came from. A notebook shows it as formatted text."""

    name: str
    about: str
    columns: dict[str, str]
    source: str
    license: str

    def __repr__(self) -> str:
        columns = "\n".join(f"- `{name}`: {meaning}" for name, meaning in self.columns.items())
        return (
            f"**{self.name}**. {self.about}\n\n{columns}\n\n"
            f"Source: {self.source}\n\nLicense: {self.license}"
        )

    def _repr_markdown_(self) -> str:
        return repr(self)


def describe(name: str) -> Description:
    """The description, units, source and license of the data set `name`."""
    catalog = tomllib.loads((FOLDER / "catalog.toml").read_text(encoding="utf-8"))
    if name not in catalog:
        raise ValueError(f"There is no data set {name!r}. Choose from: {', '.join(catalog)}.")
    return Description(name, **catalog[name])


def load(name: str) -> pd.DataFrame:
    """A fresh copy of the bundled data set `name`. `describe(name)` explains its columns."""
    return pd.read_csv(FOLDER / f"{describe(name).name}.csv")
