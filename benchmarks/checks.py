"""Time `check` on the model solution of each function and procedure: python -m benchmarks.checks"""

import io
import os
import time
import warnings
from collections import defaultdict
from contextlib import redirect_stdout
from statistics import median

os.environ.update(MPLBACKEND="Agg", OMP_NUM_THREADS="1", WORKBOOK_BATCH="1")

import nbformat

from autograder.material.workbook import bundled_workbook
from benchmarks.tutor import lesson_state, run_cell
from course_lib import check
from course_lib.checks.key_files import read_keys
from course_lib.checks.kinds.function import FunctionKey
from course_lib.checks.kinds.procedure import ProcedureKey
from course_lib.checks.studies import simulation
from course_lib.notebook.cells import grade_id


def seconds_to_check(name, answer, points):
    simulation._simulate.cache_clear()  # a student's first check draws the studies
    start = time.perf_counter()
    card = check(name, answer)
    seconds = time.perf_counter() - start
    if card.score != points:
        raise SystemExit(f"The solution of {name} did not earn its points.")
    return seconds


def main():
    warnings.simplefilter("ignore")
    times = defaultdict(dict)
    for lesson in bundled_workbook().own_lessons:
        sources = {grade_id(it): it.source for it in nbformat.read(lesson.master, 4).cells}
        for key in read_keys(lesson.keys):
            if not isinstance(key, FunctionKey | ProcedureKey) or key.reused:
                continue
            namespace = lesson_state(lesson.master, key.id, sources[key.id])
            with redirect_stdout(io.StringIO()):
                run_cell(sources[key.id], namespace)
                call = key.id, namespace[key.function], key.points
                seconds = median(seconds_to_check(*call) for _ in range(3))
            times["procedures" if isinstance(key, ProcedureKey) else "functions"][key.id] = seconds
    for kind, each in times.items():
        slowest = sorted(each, key=each.get)[::-1][:3]
        listed = ", ".join(f"{name} {each[name]:.2f}" for name in slowest)
        print(f"{len(each)} {kind}: median {median(each.values()):.3f} s; slowest {listed}")


if __name__ == "__main__":
    main()
