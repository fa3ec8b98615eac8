"""How often a wrong answer is named or located: python benchmarks/diagnosis.py FILE [--cards]

FILE is a JSON list of answers, each with `exercise`, `function`, `truth` ("right" or "wrong"),
`kind`, `why`, `source` and, if known, `fault_lines`. See benchmarks/answers/README.md.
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
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path

os.environ.update(MPLBACKEND="Agg", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import matplotlib.pyplot as plt
import numpy as np

from course_lib.checks.key_files import practice_key
from course_lib.checks.tutoring import diagnosis_of
from course_lib.checks.verdicts import Verdict
from course_lib.notebook.cells import grade_id, is_check

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
OUTCOMES = ("named", "located", "stray line", "wrong place", "neither", "accepted")


@dataclass
class Checked:
    answer: dict
    plain: Verdict
    verdict: Verdict
    seconds: float

    @property
    def outcome(self):
        """Located only if each line is among `fault_lines`. With one of two, a line is stray."""
        if self.verdict.status == "correct":
            return "accepted"
        if self.verdict.mistake:
            return "named"
        if not self.verdict.lines:
            return "neither"
        faulty = self.answer.get("fault_lines") or self.verdict.lines
        starts = statement_starts(self.answer["source"])
        faulty = {starts.get(line, line) for line in faulty}
        hits = [starts.get(line, line) in faulty for line in self.verdict.lines]
        return "located" if all(hits) else "stray line" if any(hits) else "wrong place"


def statement_starts(source):
    """A continuation line counts as the statement that it continues."""
    statements = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt))
    simple = (statement for statement in statements if not hasattr(statement, "body"))
    return {line: s.lineno for s in simple for line in range(s.lineno, s.end_lineno + 1)}


def names_in(node, context=ast.expr_context):
    names = (n for n in ast.walk(node) if isinstance(n, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}


def free_names(node):
    if not isinstance(node, ast.FunctionDef):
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


def lesson_state(master, exercise, source):
    """Runs the lesson's imports, and those statements above the answer that it depends on."""
    statements = []
    for cell in json.loads(master.read_bytes())["cells"]:
        if grade_id(cell) == exercise:
            break
        if cell["cell_type"] == "code" and not is_check(cell):
            with suppress(SyntaxError):
                text = "".join(cell["source"])
                statements += [(text, statement) for statement in ast.parse(text).body]
    needed = set().union(*map(free_names, ast.parse(source).body))
    chosen = []
    for text, statement in reversed(statements):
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


def check(answer, notebooks):
    key = practice_key(answer["exercise"])
    namespace = lesson_state(notebooks / f"{key.notebook}.ipynb", key.id, answer["source"])
    run_cell(answer["source"], namespace)
    function = namespace[answer["function"]]
    start = time.process_time()
    tried = key.attempt(function)
    plain = key.judge(tried)
    verdict = plain.diagnosed(diagnosis_of(key, function, tried, plain))
    return Checked(answer, plain, verdict, time.process_time() - start)


def show_card(checked):
    answer, verdict = checked.answer, checked.verdict
    print(f"\n## {answer['exercise']}, {answer['kind']}: {answer['why']}")
    for number, line in enumerate(answer["source"].splitlines(), 1):
        faulty = "!" if number in answer.get("fault_lines", ()) else " "
        print(f"{faulty}{'>' if number in verdict.lines else ' '}{number:2} {line}")
    print(f"[{checked.outcome}; {verdict.fault}; {checked.seconds:.2f} s] {verdict.message}")


def report(everything):
    wrong = [checked for checked in everything if checked.answer["truth"] == "wrong"]
    right = [checked for checked in everything if checked.answer["truth"] == "right"]
    print(f"\n{'Wrong answers':16}{'all':>5}" + "".join(f"{name:>13}" for name in OUTCOMES))
    for kind in [*sorted({checked.answer["kind"] for checked in wrong}), "all"]:
        counts = Counter(c.outcome for c in wrong if kind in ("all", c.answer["kind"]))
        print(f"{kind:16}{counts.total():5}" + "".join(f"{counts[name]:13}" for name in OUTCOMES))
    total = max(1, len(wrong))
    print(f"\nNamed or located: {(counts['named'] + counts['located']) / total:.1%}")
    if all(checked.answer.get("fault_lines") for checked in wrong):
        print(f"At a wrong place: {counts['wrong place'] / total:.1%}")
        print(f"At a right line and a wrong one: {counts['stray line'] / total:.1%}")
    else:
        print("At a wrong place: unknown. With no fault_lines, any line counts as located.")
    print(f"Right answers refused: {sum(c.outcome != 'accepted' for c in right)} of {len(right)}")

    def mark(verdict):
        return verdict.status, verdict.score, verdict.mistake, verdict.review

    print(f"Marks changed: {sum(mark(c.plain) != mark(c.verdict) for c in everything)}")
    for name, group in (("all", everything), ("wrong", wrong), ("right", right)):
        if seconds := [checked.seconds for checked in group]:
            median, most, longest = np.quantile(seconds, [0.5, 0.95, 1])
            print(
                f"CPU seconds, {name} answers: median {median:.2f}, 95% {most:.2f}, longest "
                f"{longest:.2f}; {np.mean(np.array(seconds) <= 2):.1%} within 2 s"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--cards", action="store_true", help="show each answer with its card")
    parser.add_argument("--notebooks", type=Path, default=NOTEBOOKS, help="the masters' folder")
    parser.add_argument("--only", nargs="+", metavar="ID", help="just these exercises")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.basicConfig()
    logging.getLogger("course_lib").setLevel(logging.DEBUG)  # shows a fault of the tutor itself
    everything = []
    for answer in json.loads(options.file.read_bytes()):
        if options.only and answer["exercise"] not in options.only:
            continue
        everything.append(check(answer, options.notebooks))
        if options.cards:
            show_card(everything[-1])
    report(everything)


if __name__ == "__main__":
    main()
