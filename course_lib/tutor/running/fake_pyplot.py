"""A stand-in for pyplot that notes the data and draws nothing, so that mutants run quickly."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import pandas as pd

from course_lib.checks.plots.drawings import Drawing


class FakePyplot:
    """Serves as `plt`, figure and axes. It is trusted only where it agrees with the real thing."""

    def __init__(self) -> None:
        self.drawing = Drawing()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *args, **kwargs: self

    @contextmanager
    def taking_pandas_plots(self) -> Iterator[Drawing]:
        """Pandas has its own way to pyplot, which would draw for real."""
        methods: dict[tuple[Any, str], Any] = {
            (pd.plotting.PlotAccessor, "__call__"): lambda plot, *args, **options: self._table(
                plot._parent, *args, **options
            ),
            (pd.Series, "hist"): lambda data, bins=10, **_: self._table(
                data, kind="hist", bins=bins
            ),
            (pd.DataFrame, "boxplot"): lambda *args, **options: self._boxes(*args, **options),
        }
        with ExitStack() as stack:
            for (owner, name), method in methods.items():
                stack.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, method)
            yield self.drawing

    def _boxes(self, table: Any, column: Any = None, by: Any = None, **_: Any) -> Any:
        labels = table.columns.drop(by or []) if column is None else np.ravel(column)
        groups = [table] if by is None else [group for _, group in table.groupby(by)]
        self.boxplot([group[label].dropna() for label in labels for group in groups])
        return self

    def _table(
        self, data: Any, x: Any = None, y: Any = None, kind: str = "line", **options: Any
    ) -> Any:
        across, heights = data.index if x is None else data[x], data if y is None else data[y]
        if y is None and x is not None:
            heights = data.drop(columns=x)
        if kind == "hist":
            self.hist(heights, options.get("bins", 10))
        elif kind == "scatter":
            self.scatter(across, heights)
        elif kind == "line":
            self.plot(across, heights, options.get("style", "-"))
        return self

    def subplots(self, nrows: int = 1, ncols: int = 1, **_: Any) -> tuple[Any, Any]:
        return self, self if nrows * ncols == 1 else np.full((nrows, ncols), self).squeeze()

    def scatter(self, x: Any, y: Any, *args: Any, **_: Any) -> None:
        self.drawing.points += _rows(x, y)

    def plot(self, *args: Any, **options: Any) -> None:
        style = args[-1] if isinstance(args[-1], str) else "-"
        *x, y = (np.asarray(part, float) for part in args if not isinstance(part, str))
        dashes = options.get("linestyle", options.get("ls"))
        joined = "-" in style or ":" in style or not set(style) & set(".o+x*s^v")
        for column in y.reshape(len(y), -1).T:
            rows = _rows(x[0] if x else np.arange(len(y)), column)
            if joined if dashes is None else dashes.lower() not in ("", "none"):
                self.drawing.lines.append(rows)
            else:
                self.drawing.points += rows

    semilogx = semilogy = loglog = plot

    def hist(self, x: Any, bins: Any = 10, range: Any = None, **_: Any) -> tuple[Any, Any, None]:
        sample = np.asarray(x, float)
        counts, edges = np.histogram(sample[~np.isnan(sample)], bins, range)
        self.drawing.bars.append(_rows(edges[:-1], edges[1:], counts))
        return counts, edges, None

    def boxplot(self, x: Any, **_: Any) -> None:
        samples = x if isinstance(x, list | tuple) else np.reshape(np.asarray(x), (len(x), -1)).T
        quartiles = [np.quantile(np.asarray(part, float), [0.25, 0.5, 0.75]) for part in samples]
        self.drawing.boxes += _rows(*np.transpose(quartiles))


def same_data(faked: dict[str, Any], drawn: dict[str, Any]) -> bool:
    """Whether two drawings have the same boxes, bars or points."""

    def essence(drawing: dict[str, Any]) -> Any:
        if drawing["boxes"]:
            return np.ravel(drawing["boxes"])
        if drawing["bars"]:
            return np.ravel(drawing["bars"][-1])[:2]
        return np.ravel(drawing["points"] + [row for line in drawing["lines"] for row in line])

    one, other = essence(faked), essence(drawn)
    return one.shape == other.shape and np.allclose(one, other)


def _rows(*columns: Any) -> list[list[float]]:
    table = np.column_stack([np.ravel(column) for column in columns]).astype(float)
    return table[np.isfinite(table).all(axis=1)].tolist()
