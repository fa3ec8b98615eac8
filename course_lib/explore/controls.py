"""What a reader can move. Each control has a list of values, and starts at one of them."""

from collections.abc import Iterable
from itertools import product
from numbers import Real
from typing import Any

import numpy as np


class Control:
    """A label, the values that the figure's function is called with, and the first one shown."""

    def __init__(self, label: str, values: Iterable[Any], start: Any = None) -> None:
        self.label, self.values = label, list(values)
        if len(self.values) < 2:
            raise ValueError(f"The control {label!r} needs at least two values.")
        if start is not None and start not in self.values:
            raise ValueError(f"The control {label!r} starts at {start}, which it does not offer.")
        self.start = 0 if start is None else self.values.index(start)

    def text(self, value: Any) -> str:
        """A value, as the reader sees it."""
        if isinstance(value, Real):
            return f"{value:,.0f}" if abs(float(value)) >= 1000 else f"{value:.4g}"
        return str(value)

    def for_page(self) -> dict[str, Any]:
        """What the page needs to build this control."""
        texts = [self.text(value) for value in self.values]
        return {"label": self.label, "texts": texts, "start": self.start}


class Slider(Control):
    """A slider with a stop for each value. The values need not be evenly spaced, or numbers."""

    def __init__(self, label: str, values: Iterable[Any], start: Any = None) -> None:
        super().__init__(label, map(_tidy, values), _tidy(start))

    def for_page(self) -> dict[str, Any]:
        return super().for_page() | {"widget": "slider"}


class Choice(Control):
    """A few named options, side by side."""

    def for_page(self) -> dict[str, Any]:
        return super().for_page() | {"widget": "choice"}


class Samples(Control):
    """A button that steps through 0, 1, ..., `count` - 1 and starts again. Use it as a seed."""

    def __init__(self, label: str = "Draw another sample", count: int = 20) -> None:
        super().__init__(label, range(count))

    def text(self, value: int) -> str:
        return f"{value + 1} of {len(self.values)}"

    def for_page(self) -> dict[str, Any]:
        return super().for_page() | {"widget": "button"}


class Drag(Control):
    """A handle on the first panel, which snaps to a grid. Its value is a pair, (x, y)."""

    def __init__(
        self,
        label: str,
        x: Iterable[float],
        y: Iterable[float],
        start: tuple[float, float] | None = None,
    ) -> None:
        self.x, self.y = sorted(map(_tidy, x)), sorted(map(_tidy, y))
        super().__init__(label, product(self.x, self.y), start and tuple(map(_tidy, start)))

    def text(self, value: tuple[float, float]) -> str:
        return ", ".join(map(super().text, value))

    def for_page(self) -> dict[str, Any]:
        return super().for_page() | {"widget": "handle", "x": self.x, "y": self.y}


def _tidy(value: Any) -> Any:
    """A plain Python number, so that a stop of `np.arange` is 0.3 and not 0.30000000000000004."""
    value = value.item() if isinstance(value, np.generic) else value
    return round(value, 12) + 0.0 if isinstance(value, float) else value
