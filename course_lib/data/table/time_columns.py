"""The predictors that the order of a table's rows supplies: a trend, a cycle and a lag."""

from numbers import Integral

import numpy as np
import pandas as pd

TREND, CYCLE, EARLIER = "(trend)", "(cycle)", "(earlier response)"


def time_columns(
    y: pd.Series, every_row: pd.Index, cycle: int | None, lag: int | None
) -> pd.DataFrame:
    """`every_row` includes the rows that lack a response, since their periods passed too."""
    steps = pd.Series(np.arange(len(every_row)), every_row)
    columns = {TREND: steps.astype(float)}
    if cycle is not None:
        _require_rows("cycle", cycle, 2, len(y) // 4)
        columns[CYCLE] = (steps % cycle + 1).map("step {}".format).astype(object)
    if lag is not None:
        _require_rows("lag", lag, 1, len(y) // 4)
        columns[EARLIER] = y.reindex(every_row).shift(lag)
    return pd.DataFrame(columns).loc[y.index]


def _require_rows(name: str, rows: object, least: int, most: int) -> None:
    if isinstance(rows, bool) or not isinstance(rows, Integral) or not least <= int(rows) <= most:
        raise ValueError(
            f"{name} is None, or a whole number of rows from {least} to {most} (a quarter of this "
            f"table), not {rows!r}."
        )
