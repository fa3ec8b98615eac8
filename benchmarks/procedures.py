"""How often a secret misjudges each listed method: python benchmarks/procedures.py [NAME...]

Each method is run on the studies of `--secrets` grading keys. A sound one is misjudged if it would
lose the marks that its card gave, and an unsound one if it keeps its promise there.
"""

import argparse
from collections import Counter
from pathlib import Path

from autograder.kinds.item import KeyRequest
from autograder.kinds.listed_methods import listed_methods
from autograder.kinds.procedure import runner_for
from autograder.material.keys import make_key
from autograder.material.workbook import find_workbook
from autograder.scheme import Procedure
from course_lib.checks.attempts import Attempt
from course_lib.checks.verdicts import Cause


def report(procedure: Procedure, secrets: int) -> int:
    """Print a row for the procedure, and return the number of wrong verdicts."""
    methods = list(listed_methods(procedure.right, procedure.mistakes))
    wrong: Counter[str] = Counter()
    for number in range(secrets):
        key = make_key(procedure, KeyRequest(secret=f"benchmark {number}"))
        runner = runner_for(key)
        for listed in methods:
            verdict = key.judge(Attempt(runner.results(listed.method)))
            passed = verdict.cause is Cause.RIGHT or (listed.is_sound and verdict.close)
            wrong[listed.label] += passed != listed.is_sound
    verdicts = len(methods) * secrets
    print(f"| {procedure.id} | {wrong.total()} of {verdicts} | {', '.join(+wrong)} |", flush=True)
    return wrong.total()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--secrets", type=int, default=10)
    options = parser.parse_args()
    print("| Exercise | Wrong verdicts | Methods misjudged |\n|---|---|---|")
    wrong = 0
    for lesson in find_workbook(Path.cwd()).choose(options.names):
        with lesson.at_home():
            procedures = [item for item in lesson.items() if isinstance(item, Procedure)]
            wrong += sum(report(item, options.secrets) for item in procedures)
    return int(wrong > 0)


if __name__ == "__main__":
    raise SystemExit(main())
