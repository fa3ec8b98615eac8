"""What recording a figure leaves out to save time changes nothing that is read from it."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns

from course_lib.checks.plots import reader

TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["a", "b"])
GROUPED = TABLE.assign(g=list("uv") * 15)


def twin_axes():
    ax = plt.gca()
    ax.plot(TABLE.a)
    ax.twinx().plot(TABLE.b)
    ax.grid()
    ax.label_outer()
    plt.xticks(rotation=45)


def shared_boxes():
    for ax in plt.subplots(1, 2, sharey=True)[1]:
        ax.boxplot(TABLE, tick_labels=["a", "b"], orientation="horizontal")
    plt.gcf().canvas.draw()


FIGURES = {
    "twin axes": twin_axes,
    "shared boxes": shared_boxes,
    "pairs": lambda: sns.pairplot(TABLE),
    "joint": lambda: sns.jointplot(TABLE, x="a", y="b"),
    "stacked": lambda: TABLE.plot(subplots=True, sharex=True),
    "by group": lambda: GROUPED.boxplot(by="g"),
    "color bar": lambda: plt.colorbar(plt.scatter(TABLE.a, TABLE.b, c=TABLE.a)),
    "polar": lambda: plt.polar(TABLE.a, TABLE.b),
}


def read(draw):
    with reader.recording() as drawing:
        draw()
        ticks = [
            [label.get_text() for label in axis.get_ticklabels()]
            for ax in plt.gcf().axes
            for axis in (ax.xaxis, ax.yaxis)
        ]
    return drawing, ticks


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_reads_the_same_when_its_ticks_are_made_late(name, monkeypatch):
    quick = read(FIGURES[name])
    monkeypatch.setattr(reader, "_without_making_ticks", lambda make_axes: make_axes)
    assert quick == read(FIGURES[name])
    assert quick[0] != type(quick[0])()


def test_a_wrong_style_of_the_students_own_still_raises():
    with pytest.raises(ValueError, match="nocolor"), reader.recording():
        plt.gca().tick_params(color="nocolor")
