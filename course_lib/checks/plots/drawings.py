"""The data in a figure, and whether it holds what an exercise asks to see."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = list[list[float]]
MAX_ROWS = 20_000
MIN_BINS = 4


@dataclass
class Drawing:
    """What was drawn, in data coordinates, with all panels pooled."""

    boxes: Rows = field(default_factory=list)  # lower quartile, median, upper quartile
    points: Rows = field(default_factory=list)  # x, y
    lines: list[Rows] = field(default_factory=list)  # x, y
    bars: list[Rows] = field(default_factory=list)  # left edge, right edge, height
    axes: list[list[str]] = field(default_factory=list)  # each panel's two labels
    line_names: list[list[str]] = field(default_factory=list)  # its own label, and its panel's
    box_names: list[list[str]] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.boxes or self.points or self.lines or self.bars)

    def transposed(self) -> "Drawing":
        points, *lines = ([row[::-1] for row in rows] for rows in (self.points, *self.lines))
        return Drawing(points=points, lines=lines)

    @classmethod
    def from_json(cls, data: Any) -> "Drawing":
        """Raises ValueError unless `data` is a drawing of a size that can be checked."""
        match data:
            case {"boxes": boxes, "points": points, "lines": list(lines), "bars": list(bars)}:
                tables = [(boxes, 3), (points, 2)]
                tables += [(line, 2) for line in lines] + [(group, 3) for group in bars]
                well_formed = all(_is_table(*table) for table in tables)
                if well_formed and sum(len(rows) + 1 for rows, _ in tables) <= MAX_ROWS:
                    texts = (_texts(data.get(name)) for name in ("axes", "line_names", "box_names"))
                    return cls(boxes, points, lines, bars, *texts)
        raise ValueError("not a drawing")


@dataclass(frozen=True)
class Wanted:
    """What a figure must show. It may show more, except for more boxes."""

    boxes: Rows = field(default_factory=list)
    boxes_are_logs: bool = False  # then any base will do
    points: Rows = field(default_factory=list)
    curves: list[Rows] = field(default_factory=list)
    histograms: Rows = field(default_factory=list)  # a sample each, to be binned in any way
    min_bins: int = 0  # of each histogram, where the exercise states a number
    names: list[str] = field(default_factory=list)  # of the curves, or else of the boxes
    axes: list[str] = field(default_factory=list)  # what goes across, and what goes up

    def example(self) -> Drawing:
        """A drawing that shows this and nothing else."""
        binned = [np.histogram(sample, bins=max(10, self.min_bins)) for sample in self.histograms]
        bars = [np.column_stack([edges[:-1], edges[1:], n]).tolist() for n, edges in binned]
        return Drawing(self.boxes, self.points, self.curves, bars)


def boxes_used(wanted: Wanted, drawing: Drawing, tolerance: float) -> set[int] | None:
    """Which of the drawn boxes are wanted ones; None if anything wanted is missing."""
    if not (
        _has_points(wanted.points, _every_point(drawing), tolerance)
        and all(_has_curve(curve, wanted, drawing, tolerance) for curve in wanted.curves)
        and all(
            any(_is_histogram(np.sort(sample), bars) for bars in drawing.bars)
            for sample in wanted.histograms
        )
    ):
        return None
    if not wanted.boxes:
        return set()
    same = _same_boxes(wanted, drawing, tolerance)
    return None if same is None else set(np.flatnonzero(same.any(axis=0)).tolist())


def bins_short_of_wanted(wanted: Wanted, drawing: Drawing) -> int | None:
    """The number of bins in a wanted histogram that has too few, if one has."""
    for sample in map(np.sort, wanted.histograms):
        drawn = [bars for bars in drawing.bars if _is_histogram(sample, bars)]
        if 0 < (bins := max(map(len, drawn), default=0)) < wanted.min_bins:
            return bins
    return None


def names_given(wanted: Wanted, drawing: Drawing, tolerance: float) -> list[tuple[str, str, str]]:
    """Each named curve or box: its name, the label that the figure gives it, and its panel's."""
    if not wanted.names:
        return []
    if wanted.curves:
        texts = drawing.line_names
        drawn = [_lines_of(curve, drawing.lines, tolerance) for curve in wanted.curves]
    else:
        texts, same = drawing.box_names, _same_boxes(wanted, drawing, tolerance)
        drawn = [np.flatnonzero(row).tolist() for row in (() if same is None else same)]
    # Where two series coincide, nobody can say which label is on which.
    return [
        (name, texts[places[0]][0], texts[places[0]][1])
        for name, places in zip(wanted.names, drawn, strict=False)
        if places and places[0] < len(texts) and sum(places[0] in other for other in drawn) == 1
    ]


def _same_boxes(wanted: Wanted, drawing: Drawing, tolerance: float) -> NDArray[np.bool_] | None:
    """For each wanted box, which drawn ones equal it."""
    want, drawn = np.array(wanted.boxes), np.array(drawing.boxes).reshape(-1, 3)
    widest = np.unravel_index(np.abs(want).argmax(), want.shape)
    factors = drawn[:, widest[1]] / want[widest] if wanted.boxes_are_logs else [1.0]
    for factor in factors:
        same = np.isclose(drawn[None], factor * want[:, None], rtol=tolerance).all(axis=2)
        if factor > 1e-3 and same.any(axis=1).all():
            return same
    return None


def _texts(rows: Any) -> list[list[str]]:
    def is_pair(row: Any) -> bool:
        return isinstance(row, list) and [type(text) for text in row] == [str, str]

    return rows if isinstance(rows, list) and all(map(is_pair, rows)) else []


def _is_table(rows: Any, width: int) -> bool:
    return isinstance(rows, list) and all(
        isinstance(row, list)
        and len(row) == width
        and all(isinstance(number, float) and math.isfinite(number) for number in row)
        for row in rows
    )


def _every_point(drawing: Drawing) -> Rows:
    tops = [[(left + right) / 2, top] for bars in drawing.bars for left, right, top in bars]
    return drawing.points + [point for line in drawing.lines for point in line] + tops


def _span(points: Rows) -> NDArray[np.float64]:
    """The unit in which distances are judged: the range of each coordinate."""
    span = np.ptp(points, axis=0)
    return np.where(span > 0, span, 1.0)


def _has_points(wanted: Rows, drawn: Rows, tolerance: float) -> bool:
    if not wanted or not drawn:
        return not wanted
    span = _span(wanted)
    found = np.array(drawn) / span
    return all(np.abs(found - point).max(axis=1).min() <= tolerance for point in wanted / span)


def _has_curve(curve: Rows, wanted: Wanted, drawing: Drawing, tolerance: float) -> bool:
    """Dots will do for a line, unless stray ones among them trace another curve."""
    if _lines_of(curve, drawing.lines, tolerance):
        return True
    if not _has_points(curve, drawing.points, tolerance):
        return False
    span = _span(curve)
    lone = [[point] for point in wanted.points]
    allowed = [np.array([*line, line[-1]]) / span for line in wanted.curves + lone]
    return bool(_near(np.array(drawing.points) / span, allowed, tolerance).all())


def _lines_of(curve: Rows, lines: list[Rows], tolerance: float) -> list[int]:
    """The line that is this curve, or the lines that together are.

    Lines are compared as shapes, since libraries drop vertices that change nothing.
    """
    span = _span(curve)
    want = np.array(curve) / span
    scaled = {at: np.array(line) / span for at, line in enumerate(lines) if len(line) > 1}
    for at, line in scaled.items():
        as_long = math.isclose(_length(line), _length(want), rel_tol=0.01)
        if (
            as_long
            and _near(want, [line], tolerance).all()
            and _near(line, [want], tolerance).all()
        ):
            return [at]
    if len(scaled) < 2 or len(want) < 2:
        return []
    probes = [_with_midpoints(line) for line in scaled.values()]
    on_curve = _near(np.vstack(probes), [want], tolerance)
    by_line = np.split(on_curve, np.cumsum([len(points) for points in probes]))
    pieces = [at for at, on in zip(scaled, by_line, strict=False) if on.all()]
    parts = [scaled[at] for at in pieces]
    return pieces if parts and _near(_with_midpoints(want), parts, tolerance).all() else []


def _length(line: NDArray[np.float64]) -> float:
    return float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum())


def _with_midpoints(line: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.vstack([line, (line[:-1] + line[1:]) / 2])


def _near(
    points: NDArray[np.float64], lines: list[NDArray[np.float64]], tolerance: float
) -> NDArray[np.bool_]:
    """Which of the points lie on one of the lines."""
    starts = np.vstack([line[:-1] for line in lines])
    steps = np.vstack([np.diff(line, axis=0) for line in lines])
    squared_lengths = np.maximum((steps**2).sum(axis=1), 1e-300)
    near = []
    for batch in np.array_split(points, 1 + len(points) * len(starts) // 200_000):
        offsets = batch[:, None] - starts
        along = ((offsets * steps).sum(axis=2) / squared_lengths).clip(0, 1)
        near.append(
            (np.abs(along[..., None] * steps - offsets).max(axis=2) <= tolerance).any(axis=1)
        )
    return np.concatenate(near)


def _is_histogram(sample: NDArray[np.float64], bars: Rows) -> bool:
    """Counts, shares or densities of the sorted `sample`, in any bins that cover it."""
    if len(bars) < MIN_BINS:
        return False
    left, right, heights = np.array(sorted(bars)).T
    inner_edges = (right[:-1] + left[1:]) / 2  # also right for bars drawn with gaps
    gap = (left[1] - right[0]) / 2
    blur = 1e-9 * np.ptp(sample)  # a value on an edge may fall on either side
    if sample[0] < left[0] - gap - blur or sample[-1] > right[-1] + gap + blur:
        return False
    fewest, most = (np.searchsorted(sample, inner_edges + shift) for shift in (-blur, blur))
    for masses in (heights, heights * (right - left)):
        if masses.sum() > 0 and np.count_nonzero(masses) >= MIN_BINS:
            below = len(sample) * np.cumsum(masses)[:-1] / masses.sum()
            if ((below > fewest - 0.01) & (below < most + 0.01)).all():
                return True
    return False
