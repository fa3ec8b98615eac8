"""How often a wrong answer is named or located: python benchmarks/tutor.py FILE [--cards OUT]

FILE is a JSON list of answers, as benchmarks/answers/README.md describes.
"""

import argparse
import ast
import io
import json
import linecache
import logging
import os
import time
import warnings
from collections import Counter
from contextlib import nullcontext, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch

if __name__ == "__main__":  # the tests import this module too
    os.environ.update(MPLBACKEND="Agg", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import matplotlib.pyplot as plt
import numpy as np

from course_lib.checks.key_files import practice_key
from course_lib.checks.tutoring import diagnosis_of
from course_lib.checks.verdicts import Verdict
from course_lib.notebook.cells import grade_id, is_check

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
OUTCOMES = ("named", "located", "stray line", "wrong place", "no line", "accepted")


@dataclass
class CheckedAnswer:
    answer: dict
    verdict: Verdict
    seconds: float

    @property
    def outcome(self):
        """Located only if the card has a line, and each of its lines is among `fault_lines`."""
        if self.verdict.status == "correct":
            return "accepted"
        if self.verdict.mistake:
            return "named"
        if not self.verdict.lines:
            return "no line"
        starts = statement_starts(self.answer["source"])
        faulty = {starts.get(line, line) for line in self.answer.get("fault_lines", ())}
        hits = [starts.get(line, line) in faulty for line in self.verdict.lines]
        return "located" if all(hits) else "stray line" if any(hits) else "wrong place"

    @property
    def shown(self):
        return self.verdict.diagnosis.shown.value if self.verdict.diagnosis else "no diagnosis"

    def for_a_reader(self):
        answer, verdict = self.answer, self.verdict
        rows = [f"## {answer['exercise']}, {answer['kind']}: {answer['why']}"]
        for number, line in enumerate(answer["source"].splitlines(), 1):
            faulty = "!" if number in answer.get("fault_lines", ()) else " "
            rows.append(f"{faulty}{'>' if number in verdict.lines else ' '}{number:2} {line}")
        rows.append(f"[{self.outcome}; {self.shown}; {self.seconds:.1f} s] {verdict.message}")
        return "\n".join(rows) + "\n\n"


def statement_starts(source):
    """A continuation line counts as the statement that it continues."""
    statements = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt))
    simple = (statement for statement in statements if not hasattr(statement, "body"))
    return {line: s.lineno for s in simple for line in range(s.lineno, s.end_lineno + 1)}


def names_in(node, context=ast.expr_context):
    names = (n for n in ast.walk(node) if isinstance(n, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}


def free_names(node):
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return names_in(node)
    own = names_in(node, ast.Store) | {a.arg for a in ast.walk(node) if isinstance(a, ast.arg)}
    return names_in(node) - own


def names_set(statement):
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign(targets=[ast.Subscript(value=ast.Name(id=name))]):
            return {name}
    return names_in(statement, ast.Store)


@cache
def statements_above(master, exercise):
    statements = []
    for cell in json.loads(master.read_bytes())["cells"]:
        if grade_id(cell) == exercise:
            break
        if cell["cell_type"] == "code" and not is_check(cell):
            with suppress(SyntaxError):
                text = "".join(cell["source"])
                statements += [(text, statement) for statement in ast.parse(text).body]
    return statements


def lesson_state(master, exercise, source):
    """Runs the lesson's imports, and those statements above the answer that it depends on."""
    cell = ast.parse(source).body
    needed = set().union(*map(free_names, cell)).difference(*map(names_set, cell))
    chosen = []
    for text, statement in reversed(statements_above(master, exercise)):
        if isinstance(statement, ast.Import | ast.ImportFrom) or names_set(statement) & needed:
            chosen.append((text, statement))
            if isinstance(statement, ast.Assign):
                needed -= names_in(statement, ast.Store)
            needed |= free_names(statement)
    namespace = {"__name__": "__main__"}
    for text, statement in reversed(chosen):
        with suppress(Exception), redirect_stdout(io.StringIO()):
            run_cell(text, namespace, ast.Module([statement], []))
    plt.close("all")
    return namespace


def run_cell(source, namespace, tree=None):
    """As IPython does, keeps the cell's text where tracebacks look for it."""
    name = f"<cell {len(linecache.cache)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    exec(compile(tree or source, name, "exec"), namespace)


def check(answer, *, by_clock=False):
    """Unless `by_clock`, the tutor's time runs only while it computes, as on an idle machine."""
    key = practice_key(answer["exercise"])
    namespace = lesson_state(NOTEBOOKS / f"{key.notebook}.ipynb", key.id, answer["source"])
    with redirect_stdout(io.StringIO()), suppress(Exception):  # the cell may go on to try it out
        run_cell(answer["source"], namespace)
    function = namespace[answer["function"]]
    tried = key.attempt(function)
    verdict = key.judge(tried)
    with nullcontext() if by_clock else patch("time.monotonic", time.process_time):
        start = time.monotonic()
        verdict = verdict.diagnosed(diagnosis_of(key, function, tried, verdict))
        return CheckedAnswer(answer, verdict, time.monotonic() - start)


def table(heading, groups):
    print(f"\n{heading:16}{'all':>5}" + "".join(f"{name:>13}" for name in OUTCOMES))
    for name, group in groups.items():
        counts = Counter(checked.outcome for checked in group)
        print(f"{name:16}{len(group):5}" + "".join(f"{counts[it]:13}" for it in OUTCOMES))


def report(everything):
    wrong = [checked for checked in everything if checked.answer["truth"] == "wrong"]
    right = [checked for checked in everything if checked.answer["truth"] == "right"]
    kinds = sorted({checked.answer["kind"] for checked in wrong})
    by_kind = {kind: [c for c in wrong if c.answer["kind"] == kind] for kind in kinds}
    table("Wrong answers", by_kind | {"all": wrong})
    proofs = sorted({checked.shown for checked in wrong})
    table("What was shown", {shown: [c for c in wrong if c.shown == shown] for shown in proofs})
    counts, total = Counter(checked.outcome for checked in wrong), max(1, len(wrong))
    print(f"\nNamed or located: {(counts['named'] + counts['located']) / total:.1%}")
    print(f"At a wrong place: {counts['wrong place'] / total:.1%}")
    print(f"At a right line and a wrong one: {counts['stray line'] / total:.1%}")
    print(f"Right answers refused: {sum(c.outcome != 'accepted' for c in right)} of {len(right)}")
    if seconds := [checked.seconds for checked in wrong if checked.verdict.diagnosis]:
        median, most, longest = np.quantile(seconds, [0.5, 0.95, 1])
        print(
            f"Seconds for a diagnosis: median {median:.2f}, 95% {most:.2f}, longest {longest:.2f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--cards",
        type=Path,
        metavar="OUT",
        help="write each answer with its card. ! marks a faulty line, and > one on the card",
    )
    parser.add_argument("--only", nargs="+", metavar="ID", help="just these exercises")
    parser.add_argument(
        "--by-clock", action="store_true", help="count waiting time against the tutor"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.basicConfig()
    logging.getLogger("course_lib").setLevel(logging.DEBUG)  # shows a fault of the tutor itself
    answers = json.loads(options.file.read_bytes())
    answers = [each for each in answers if not options.only or each["exercise"] in options.only]
    everything = [check(answer, by_clock=options.by_clock) for answer in answers]
    if options.cards:
        options.cards.write_text("".join(c.for_a_reader() for c in everything), encoding="utf-8")
    report(everything)


if __name__ == "__main__":
    main()
