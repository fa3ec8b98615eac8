"""A scheme's listed methods as a student's functions, in any process."""

from functools import cache

import matplotlib.pyplot as plt
import numpy as np

from autograder.material.workbook import bundled_workbook
from autograder.scheme import methods_of
from course_lib.checks.plots.drawings import Wanted

ITEMS = {
    (name, item.id): item
    for name, lesson in bundled_workbook().lessons.items()
    for item in lesson.exercises()
}


@cache
def listed(notebook, exercise, entry, number):
    item = ITEMS[notebook, exercise]
    method = methods_of([*item.right, *item.named_mistakes()][entry])[number]

    def answer(*arguments):
        result = method(*arguments)
        return draw(result) if isinstance(result, Wanted) else result

    return answer


def draw(wanted):
    if wanted.boxes:
        plt.boxplot([[low, low, middle, high, high] for low, middle, high in wanted.boxes])
    if wanted.points:
        plt.scatter(*np.transpose(wanted.points))
    for curve in wanted.curves:
        plt.plot(*np.transpose(curve))
    for sample in wanted.histograms:
        plt.hist(sample)
