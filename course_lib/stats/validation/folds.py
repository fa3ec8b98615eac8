"""The folds of a scikit-learn splitter, checked for rows that leak into validation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd


def checked_splitter(cv: Any) -> Any:
    """Return `cv` as a splitter. A bare number is refused: it does not say whether to shuffle."""
    from sklearn.model_selection import check_cv

    if cv is None or np.isscalar(cv) or isinstance(cv, type):
        raise ValueError(
            f"cv must say how to split the rows, and {cv!r} does not. Pass a splitter from "
            "sklearn.model_selection: KFold(5, shuffle=True, random_state=0) for independent "
            "rows, GroupKFold(5) for grouped rows, or TimeSeriesSplit(5) for rows in time order."
        )
    return check_cv(cv)


def checked_folds(cv: Any, X: Any, y: Any, groups: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the positions of each fold's training rows and validation rows."""
    positions = np.arange(len(y))
    if groups is not None:
        group_of_row, group_names = pd.factorize(np.asarray(groups), use_na_sentinel=False)
    fold = -1
    for fold, split in enumerate(checked_splitter(cv).split(X, y, groups)):
        train, val = (positions[rows] if len(rows) else positions[:0] for rows in split)
        if not len(train) or not len(val):
            raise ValueError(
                f"Fold {fold} has no {'validation' if len(train) else 'training'} rows."
            )
        if len(shared := val[np.isin(val, train)]):
            raise ValueError(f"Fold {fold} both trains and validates on row {shared[0]}.")
        if groups is not None and len(
            shared := np.intersect1d(group_of_row[train], group_of_row[val])
        ):
            raise ValueError(
                f"Fold {fold} both trains and validates on group {group_names[shared[0]]}. "
                "Use a splitter that keeps each group whole, such as GroupKFold(5)."
            )
        yield train, val
    if fold < 0:
        raise ValueError(
            "cv gave no folds. The result of .split() can be used only once: pass the splitter."
        )


def checked_response(X: Any, y: Any) -> pd.Series:
    """Return y as a Series, having checked that it has a value for each row of X."""
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if np.shape(y)[1:] not in [(), (1,)] or not np.ndim(y):
        raise ValueError(f"y must be one column, but its shape is {np.shape(y)}.")
    if np.shape(X)[0] != len(y):
        raise ValueError(f"X has {np.shape(X)[0]} rows but y has {len(y)}.")
    labels = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
    if not isinstance(y, pd.Series):
        y = pd.Series(np.ravel(y), index=labels)
    elif labels is not None and not labels.equals(y.index):
        raise ValueError(
            "X and y have different row labels, so their rows may not belong together. "
            "Take both from the same table, after any sorting or dropping of rows."
        )
    if len(bad := y.index[y.isna() | y.isin([np.inf, -np.inf])]):
        raise ValueError(
            f"y is missing (NaN) or infinite in {len(bad)} of {len(y)} rows, first in row "
            f"{bad[0]}. Drop those rows from both X and y."
        )
    return y
