"""Time each master, and the diagnostics of a large fit: python benchmarks/lessons.py"""

import time

import nbformat
import numpy as np
import statsmodels.api as sm

from autograder.authoring.execution import execute
from autograder.material.workbook import bundled_workbook
from course_lib import diagnose, robust_cov


def show(name, function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    print(f"{name:32}{time.perf_counter() - start:6.2f} s", flush=True)


if __name__ == "__main__":
    for name, lesson in bundled_workbook().lessons.items():
        show(name, execute, nbformat.read(lesson.master, as_version=4), lesson)

    rng = np.random.default_rng(0)
    X = sm.add_constant(rng.normal(size=(100_000, 10)))
    fit = sm.OLS(X.sum(axis=1) + rng.normal(size=len(X)), X).fit()
    show("robust_cov, 100,000 rows", robust_cov, fit, "HC5")
    show("diagnose, 100,000 rows", diagnose, fit)
