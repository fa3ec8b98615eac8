"""What a cell draws: its points, lines, bars and boxes, in whichever library and style."""

from dataclasses import dataclass, field

import numpy as np

from course_lib.checks.plots.drawings import MIN_BINS, Drawing, Rows
from course_lib.checks.snapshots.columns import ColumnReader
from course_lib.checks.snapshots.snapshot import Rules, Snapshot, counted, wrong_form, wrong_value
from course_lib.checks.snapshots.tables import Form, Table
from course_lib.checks.verdicts import Verdict

MAX_CORNERS = 200  # of a line
MAX_LINES = 50
LINE_TOLERANCE = 0.005  # of a line's height, since libraries draw a curve through other points


@dataclass(frozen=True)
class Plot(Snapshot):
    KIND = "plot"

    points: Table | None = None
    lines: list[Rows] = field(default_factory=list)
    histograms: list[Rows] = field(default_factory=list)  # left edge, right edge, height
    bars: list[float] = field(default_factory=list)  # their heights, in order of size
    boxes: Rows = field(default_factory=list)

    @classmethod
    def of(cls, drawing: Drawing) -> "Plot":
        groups = [sorted(group) for group in drawing.bars if group]
        points = np.unique(np.reshape(drawing.points, (-1, 2)), axis=0)
        readers = [ColumnReader(name, points[:, at]) for at, name in enumerate("xy")]
        lines = [line for line in drawing.lines if len({x for x, _ in line}) > 1][:MAX_LINES]
        return cls(
            Table.of(Form.FRAME, readers, len(points)) if len(points) else None,
            [_thinned(sorted(line)) for line in lines],
            [group for group in groups if _is_histogram(group)],
            sorted(top for group in groups for left, right, top in group if right > left),
            sorted(drawing.boxes),
        )

    @property
    def words(self) -> str:
        return "a plot"

    @property
    def is_empty(self) -> bool:
        return not (self.points or self.lines or self.bars or self.boxes)

    def difference(self, found: Snapshot, name: str, rules: Rules) -> Verdict | None:
        if not isinstance(found, Plot) or found.is_empty:
            return wrong_form("Your cell drew nothing.")
        if self.boxes:  # what else a box plot has is decoration
            return self._box_fault(found)
        if self.bars:  # as are error bars, and a smooth outline
            return self._bar_fault(found)
        return self._point_fault(found) or self._line_fault(found)

    def _box_fault(self, found: "Plot") -> Verdict | None:
        if len(found.boxes) != len(self.boxes):
            has = f"{len(found.boxes)} box{'es' * (len(found.boxes) != 1)}"
            return wrong_form(f"Your plot has {has}. It should have {len(self.boxes)}.")
        if np.allclose(found.boxes, self.boxes):
            return None
        return wrong_value("The boxes in your plot show other data than the exercise asks for.")

    def _bar_fault(self, found: "Plot") -> Verdict | None:
        if len(found.bars) == len(self.bars) and np.allclose(found.bars, self.bars):
            if not (self.histograms and found.histograms):
                return None
        elif not found.bars:
            wanted = "a histogram" if self.histograms else "a bar chart"
            return wrong_form(f"Your plot has no bars. It should be {wanted}.")
        if self.histograms:
            if all(any(_fit_one_sample(a, b) for b in found.histograms) for a in self.histograms):
                return None
            return wrong_value("Your plot is not a histogram of the data that is asked for.")
        if len(found.bars) != len(self.bars):
            has = counted(len(found.bars), "bar")
            return wrong_form(f"Your plot has {has}. It should have {len(self.bars)}.")
        return wrong_value("The bars in your plot have other heights than the right ones.")

    def _point_fault(self, found: "Plot") -> Verdict | None:
        if self.points is None:
            return None
        if found.points is None:
            return wrong_form("Your plot has no points. It should have a scatterplot.")
        if self.points.difference(found.points, "", Rules()) is None:
            return None
        x, y = self.points.columns
        across, up = (x.difference(it, "", Rules()) is None for it in found.points.columns)
        is_y_right, is_y_across = (
            y.difference(it, "", Rules()) is None for it in reversed(found.points.columns)
        )
        if up and is_y_across:
            return wrong_value("The axes of your plot are swapped. Which variable goes across?")
        if found.points.rows != self.points.rows:
            has, wanted = counted(found.points.rows, "distinct point"), self.points.rows
            return wrong_form(f"Your plot has {has}. It should have {wanted:,}.")
        where = (
            "" if across == is_y_right else f" on the {'vertical' if across else 'horizontal'} axis"
        )
        return wrong_value(f"The points in your plot have wrong values{where}.")

    def _line_fault(self, found: "Plot") -> Verdict | None:
        missing = [line for line in self.lines if not any(_follows(line, it) for it in found.lines)]
        if not missing:
            return None
        start = "The points are right, but your" if self.points else "Your"
        if len(found.lines) < len(self.lines):
            has = counted(len(found.lines), "line") if found.lines else "no line"
            return wrong_form(f"{start} plot has {has}. It should have {len(self.lines)}.")
        return wrong_value(f"{start} plot has a line that is not the one asked for.")


def _thinned(line: Rows) -> Rows:
    places = np.linspace(0, len(line) - 1, min(len(line), MAX_CORNERS)).round().astype(int)
    return [line[at] for at in places]


def _follows(right: Rows, drawn: Rows) -> bool:
    """Whether a drawn line lies on the right one, over most of the shorter of the two."""
    one, other = np.array(right), np.array(drawn)
    if one.shape == other.shape and np.allclose(one, other):
        return True
    start, end = max(one[0, 0], other[0, 0]), min(one[-1, 0], other[-1, 0])
    if end - start < 0.8 * np.ptp(one[:, 0]) and not (_is_straight(one) and _is_straight(other)):
        return False
    # Each is right at its own corners, and the one with more is the better between them.
    coarse, fine = sorted(
        (one, other), key=lambda it: np.sum((start <= it[:, 0]) & (it[:, 0] <= end))
    )
    x = np.array([*(it for it in coarse[:, 0] if start <= it <= end)])
    if len(x) < 10:
        x = np.linspace(start, end, 10)
    gaps = np.interp(x, *coarse.T) - np.interp(x, *fine.T)
    height = np.ptp(np.interp([start, *x, end], *one.T)) or np.abs(one[:, 1]).max()
    return bool(end > start and np.abs(gaps).max() <= LINE_TOLERANCE * height)


def _is_straight(line: np.ndarray) -> bool:
    chord = np.interp(line[:, 0], *line[[0, -1]].T)
    return bool(np.abs(chord - line[:, 1]).max() <= 1e-6 * np.abs(line[:, 1]).max())


def _is_histogram(bars: Rows) -> bool:
    left, right, _ = np.array(bars).T
    gaps = np.abs(left[1:] - right[:-1])
    return len(bars) >= MIN_BINS and bool(gaps.max() <= 0.11 * (right - left).min())


def _fit_one_sample(right: Rows, drawn: Rows) -> bool:
    """Whether two histograms, in any bins and as counts or densities, can be of one sample."""
    wanted, filled = (sum(height > 0 for *_, height in bars) for bars in (right, drawn))
    if filled < min(wanted, MIN_BINS):  # so coarse a histogram would fit any sample
        return False
    sizes = [_count(bars) for bars in (right, drawn)]
    if None not in sizes and sizes[0] != sizes[1]:
        return False
    one, other = map(_cumulative, (right, drawn))
    return _lies_between(one, other) and _lies_between(other, one)


def _count(bars: Rows) -> float | None:
    heights = [height for *_, height in bars]
    return sum(heights) if all(float(it).is_integer() for it in heights) else None


def _cumulative(bars: Rows) -> np.ndarray:
    """Each edge, and the share of the sample that lies below it."""
    left, right, heights = np.array(bars).T
    masses = heights if _count(bars) else heights * (right - left)
    gap = (left[1] - right[0]) / 2
    edges = [left[0] - gap, *(right + gap)]
    return np.array([edges, np.cumsum([0, *masses]) / (masses.sum() or 1)])


def _lies_between(one: np.ndarray, other: np.ndarray) -> bool:
    edges, shares = other
    blur = 1e-6 * np.ptp(edges)  # a value on an edge may fall on either side
    below = np.searchsorted(edges, one[0] - blur) - 1
    above = np.searchsorted(edges, one[0] + blur)
    least, most = shares[below.clip(0)], shares[above.clip(max=len(edges) - 1)]
    return bool(((least - 1e-6 <= one[1]) & (one[1] <= most + 1e-6)).all())
