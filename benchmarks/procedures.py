"""How often a secret misjudges each listed method: python benchmarks/procedures.py [NAME...]

Each method is run on the studies of `--secrets` real grading keys, and judged under each. Then
100,000 further secrets are simulated, by drawing their studies from all of those.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from autograder.kinds.item import KeyRequest
from autograder.kinds.misjudgment import MAX_RISK, listed_methods, results_of, risk
from autograder.material.keys import make_key
from autograder.material.workbook import find_workbook
from autograder.scheme import Procedure
from course_lib.checks.attempts import Attempt

SIMULATED_SECRETS = 100_000


def report(procedure: Procedure, secrets: int) -> float:
    """Prints a row for each method, and returns the largest risk."""
    practice = make_key(procedure, KeyRequest())
    methods = list(listed_methods(procedure.right, procedure.mistakes))
    tables: list[list[np.ndarray]] = [[] for _ in methods]
    wrong, seconds = np.zeros(len(methods), int), np.zeros(len(methods))
    for number in range(secrets):
        key = make_key(procedure, KeyRequest(secret=f"benchmark {number}", practice=practice))
        for at, listed in enumerate(methods):
            start = time.process_time()
            results = results_of(listed.method, key.plan)
            wrong[at] += (key.judge(Attempt(results)).status == "correct") != listed.is_sound
            seconds[at] += (time.process_time() - start) / secrets
            tables[at].append(key.table_of(results))
    risks = []
    for at, listed in enumerate(methods):
        scores = np.vstack(tables[at])
        scores = scores[~np.isnan(scores).any(axis=1)]
        risks.append(risk(key, scores, listed.is_sound, SIMULATED_SECRETS))
        print(
            f"| {procedure.id} | {listed.label} | {wrong[at]} of {secrets} | {risks[-1]:.5f} "
            f"| {seconds[at]:.2f} | {key.promise.reading(scores)} |",
            flush=True,
        )
    return max(risks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--secrets", type=int, default=30)
    options = parser.parse_args()
    print("| Exercise | Method | Misjudged | Simulated risk | CPU seconds | Behavior |")
    print("|---|---|---|---|---|---|")
    worst = 0.0
    for lesson in find_workbook(Path.cwd()).choose(options.names):
        with lesson.at_home():
            procedures = [item for item in lesson.items() if isinstance(item, Procedure)]
            worst = max([worst, *(report(item, options.secrets) for item in procedures)])
    print(f"\nThe largest risk is {worst:.5f}; the limit is {MAX_RISK}.")
    return int(worst >= MAX_RISK)


if __name__ == "__main__":
    raise SystemExit(main())
