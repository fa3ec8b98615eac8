"""The columns of a linear model whose coefficients and robust errors are all defined."""

import numpy as np
import pandas as pd

_NEGLIGIBLE = 1e-7  # as in R's lm
_SPARE_ROWS = 5
_FEW_ROWS = 5


def design_of(X: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The complete rows of X as numbers, and a note on everything that was left out."""
    complete, notes = X.dropna(), []
    if len(complete) < len(X):
        notes.append(
            f"{len(X) - len(complete)} of {len(X)} rows are left out for missing values, most "
            f"often in {X.isna().sum().idxmax()!r}."
        )
    design = _as_numbers(complete)
    if len(design) < design.shape[1] + 1 + _SPARE_ROWS:
        raise ValueError(
            f"{len(design)} rows are too few to estimate {design.shape[1] + 1} coefficients. "
            + "".join(f"{note} " for note in notes)
            + "Name fewer predictors to explain with, or ones with fewer categories."
        )
    independent, leverage = _independent(design)
    if len(alone := design.index[leverage > 1 - _NEGLIGIBLE]):
        notes.append(
            f"Left out, since the fit would match them whatever their response, as when a row is "
            f"alone in its category: {X.index.name}s {alone.tolist()}."
        )
        complete = complete.drop(index=alone)
        design = _as_numbers(complete)
        independent, _ = _independent(design)
    if redundant := design.columns.drop(independent).tolist():
        notes.append(f"Left out as constant or determined by earlier columns: {redundant}.")
    if not independent:
        raise ValueError(f"None of {X.columns.tolist()} varies in these rows. Name others.")
    for name, column in complete.select_dtypes(exclude="number").items():
        if rare := [level for level, rows in column.value_counts().items() if rows < _FEW_ROWS]:
            notes.append(
                f"In {name!r}, {rare} have too few rows for their intervals to be trusted."
            )
    return design[independent], notes


def _as_numbers(X: pd.DataFrame) -> pd.DataFrame:
    """Each category becomes a 0/1 column, except the most common, which is the reference."""
    columns = {}
    for name, column in X.items():
        if pd.api.types.is_numeric_dtype(column):
            columns[name] = column
            continue
        levels = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        for level in levels.index[1:]:
            columns[f"{name}: {level} vs {levels.index[0]}"] = column == level
    return pd.DataFrame(columns, index=X.index, dtype=float)


def _independent(design: pd.DataFrame) -> tuple[list[str], np.ndarray]:
    """The columns that add something to an intercept and the earlier ones; each row's leverage."""
    basis = np.full((len(design), 1), len(design) ** -0.5)
    kept = []
    for name in design.columns:
        left = values = design[name].to_numpy()
        for _ in range(2):  # the second pass removes the rounding error of the first
            left = left - basis @ (basis.T @ left)
        if np.linalg.norm(left) > _NEGLIGIBLE * np.linalg.norm(values):
            basis = np.column_stack([basis, left / np.linalg.norm(left)])
            kept.append(name)
    return kept, np.sum(basis**2, axis=1)
