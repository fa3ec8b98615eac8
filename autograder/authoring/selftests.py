"""The tests that every exercise gets, in any workbook. Each yields the faults that it finds."""

import ast
import json
import linecache
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import cached_property, wraps
from io import StringIO
from typing import Any

import nbformat
import numpy as np
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from autograder.authoring.misjudgment import MAX_RISK, listed_methods, risk, scores_of
from autograder.material.judgment_keys import results_of
from autograder.material.keys import example_attempt, make_grading_keys, make_key
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import Lesson
from autograder.scheme import Checked, Exercise, Procedure
from course_lib.checks.attempts import Attempt, attempt
from course_lib.checks.cases import place_of
from course_lib.checks.forms import form_only
from course_lib.checks.judge import judge, judge_choice
from course_lib.checks.keys import Key, QuestionKey, check_name, read_keys
from course_lib.checks.procedures import table_of
from course_lib.checks.results import plain
from course_lib.notebook.cells import BEGIN_HIDDEN, BEGIN_SOLUTION, grade_id

Faults = Iterator[str]
_FUNCTIONS = ("exercise", "referee", "procedure")  # the build checks the others' solutions
_OPTIONS = ("options", "diagnoses", "remedies")
_MORE_SECRETS = 10  # whose studies settle a procedure's risk, where its practice studies do not


@dataclass(frozen=True)
class Subject:
    """A built notebook, and the course secrets to try it under."""

    lesson: Lesson
    secrets: Sequence[str]

    @cached_property
    def master(self) -> NotebookNode:
        return nbformat.read(self.lesson.master, as_version=4)

    @cached_property
    def practice(self) -> list[Key]:
        return [key for key in read_keys(self.lesson.keys) if isinstance(key, Key)]

    @cached_property
    def grading(self) -> list[list[Key]]:
        """Every key under the first secret, and the quick ones that vary under the others."""
        kinds = [Checked, *[Exercise] * (len(self.secrets) - 1)]
        return list(map(make_grading_keys, [self.lesson] * len(kinds), self.secrets, kinds))


def solution_passes_under_every_secret(subject: Subject) -> Faults:
    """The scheme's right answer uses other code than the solution, so each checks the other."""
    answers = answers_in(subject.master, subject.practice)
    for secret, keys in zip(subject.secrets, subject.grading, strict=True):
        for key in (key for key in keys if key.kind in _FUNCTIONS):
            tried = attempt(_noisy(answers[key.id]), key.calls, is_plot=key.is_plot)
            verdict = judge(key, Attempt.from_json(json.loads(json.dumps(tried.to_json()))))
            if (verdict.status, verdict.score) != ("correct", key.points):
                yield f"{key.id}: under {secret}, the solution is told: {verdict.message}"
            elif "looking at" not in tried.output:
                yield f"{key.id}: what the solution prints is lost."


def each_mistake_gets_its_own_message(subject: Subject) -> Faults:
    for key in subject.practice + subject.grading[0]:
        if len({outcome.message for outcome in key.outcomes}) < len(key.outcomes):
            yield f"{key.id}: two outcomes have the same message."
        for outcome in key.outcomes if key.kind != "procedure" else ():
            wanted = (outcome.mistake, True, key.points * outcome.share)
            for variant in outcome.variants:
                verdict = judge(key, example_attempt(key, variant))
                if (verdict.mistake, outcome.message in verdict.message, verdict.score) != wanted:
                    yield f"{key.id}: {outcome.mistake or 'right'} is told: {verdict.message}"


def replayed_practice_results_fail(subject: Subject) -> Faults:
    for practice, key in zip(subject.practice, subject.grading[0], strict=True):
        if key.kind not in ("exercise", "referee"):
            continue
        replay = example_attempt(practice, practice.outcomes[0].variants[0])
        if judge(practice, replay).status != "correct":
            yield f"{key.id}: the practice results fail their own check."
        if judge(key, replay).status == "correct":
            yield f"{key.id}: the practice results pass at grading too."


def untouched_answer_is_not_started(subject: Subject) -> Faults:
    stubs = answers_in(make_student_copy(subject.lesson.master), subject.practice)
    for key in subject.practice:
        tried = attempt(stubs[key.id], key.calls, is_plot=key.is_plot)
        verdict, bare = judge(key, tried), form_only(key)
        assert isinstance(bare, Key)
        if key.kind == "referee":
            flaw = next(outcome for outcome in key.outcomes if outcome.mistake)
            if verdict.mistake != flaw.mistake or verdict.score:
                yield f"{key.id}: the untouched code should be `flawed`, worth 0: {verdict.message}"
        elif (verdict.status, verdict.score) != ("not started", 0):
            yield f"{key.id}: an untouched answer is told: {verdict.message}"
        if judge(bare, tried).status != "not started":
            yield f"{key.id}: in an exam, an untouched answer counts as started."


def chance_misjudges_no_listed_procedure(subject: Subject) -> Faults:
    """Each listed method gets its verdict on the card, and under all but one secret in 1,000."""
    keys = {key.id: key for key in subject.practice}
    for procedure in (item for item in subject.lesson.items() if isinstance(item, Procedure)):
        key = keys[procedure.id]
        more: list[Key] = []
        for listed in listed_methods(procedure):
            results = results_of(listed.method, key.calls[0]["studies"])
            verdict = judge(key, Attempt(results))
            if (verdict.status == "correct") != listed.is_sound or not verdict.figure:
                yield f"{key.id}: {listed.label} is told: {verdict.message}"
                continue
            scores = table_of(key, results)
            scores = scores[~np.isnan(scores).any(axis=1)]
            if not risk(key, scores, listed.is_sound, 3_000):
                continue
            more = more or [make_key(procedure, "", 0, str(n), key) for n in range(_MORE_SECRETS)]
            scores = np.vstack([scores, *(scores_of(listed.method, other) for other in more)])
            if (chance := risk(key, scores, listed.is_sound, 20_000)) >= MAX_RISK:
                yield (
                    f"{key.id}: {chance:.1%} of secrets would misjudge {listed.label}. Move the "
                    f"pass line, use more studies, or sharpen the contrast. {verdict.message}"
                )


def each_case_is_marked_by_its_own_truth(subject: Subject) -> Faults:
    for key in (key for key in subject.practice if key.kind == "case"):
        ids = {place_of(key, str(number)): str(number) for number in range(2_000)}
        for place, (name, truth) in enumerate(key.rules["truths"]):
            remedy = key.rules["faults"][name]["remedies"][0]
            report = {"diagnosis": name, "remedy": remedy, "estimate": truth}
            passing = [
                at
                for at, entered in ids.items()
                if judge(key, Attempt([plain(report | {"id": entered})])).status == "correct"
            ]
            if place not in passing:
                yield f'{key.id}: the truth of a case of "{name}" fails its own check.'
            elif len(passing) > max(2, len(ids) / 8):
                yield f'{key.id}: one report on "{name}" fits many cases. Let the truth vary more.'


def each_option_is_offered_and_explained(subject: Subject) -> Faults:
    cells = subject.master.cells
    for key in read_keys(subject.lesson.keys):
        if not isinstance(key, QuestionKey):
            shown = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
            for option in (o for part in _OPTIONS for o in key.rules.get(part, ())):
                if (f"- **{option}.**" if len(option) == 1 else option) not in " ".join(
                    shown.split()
                ):
                    yield f'{key.id}: the prompt does not offer "{option}".'
            continue
        at = next(i for i, c in enumerate(cells) if f'check("{check_name(key)}"' in c.source)
        prompt = f"\n{cells[at - 1].source}"
        offered = [letter for letter in key.explanations if f"\n- **{letter}.**" in prompt]
        if not len(offered) == len(key.explanations) == prompt.count("\n- **"):
            yield f"{key.id}: the options offered are not those that the scheme explains."
        if [x for x in offered if judge_choice(key, x).status == "correct"] != [key.answer]:
            yield f"{key.id}: the right option is not offered."


def student_copy_holds_no_solution(subject: Subject) -> Faults:
    copy = make_student_copy(subject.lesson.master)
    nbformat.validate(copy)
    for cell in copy.cells:
        if cell.get("outputs") or BEGIN_SOLUTION in cell.source or BEGIN_HIDDEN in cell.source:
            yield f"The student copy has a solution or an output in `{cell.source[:40]}`."


def no_lesson_cell_needs_an_answer(subject: Subject) -> Faults:
    answers = {key.function for key in subject.practice}
    for cell in make_student_copy(subject.lesson.master).cells:
        if cell.cell_type != "code" or grade_id(cell):
            continue
        for statement in _parsed(cell.source).body:
            names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
            if ast.unparse(statement).startswith("with when_answered():"):
                names = [node for node in names if isinstance(node.ctx, ast.Store)]
            for name in sorted(answers & {node.id for node in names}):
                yield f"A cell overwrites `{name}`, or uses it outside `with when_answered():`."


SELF_TESTS: list[Callable[[Subject], Faults]] = [
    solution_passes_under_every_secret,
    each_mistake_gets_its_own_message,
    replayed_practice_results_fail,
    untouched_answer_is_not_started,
    chance_misjudges_no_listed_procedure,
    each_case_is_marked_by_its_own_truth,
    each_option_is_offered_and_explained,
    student_copy_holds_no_solution,
    no_lesson_cell_needs_an_answer,
]


def faults_of(lesson: Lesson, secrets: int) -> list[str]:
    subject = Subject(lesson, [f"secret {number}" for number in range(secrets)])
    with lesson.at_home():
        return list(dict.fromkeys(fault for test in SELF_TESTS for fault in test(subject)))


def answers_in(notebook: NotebookNode, keys: Sequence[Key]) -> dict[str, Any]:
    """Each exercise's answer, made from the set-up cell and that exercise's cell alone."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    sources = {grade_id(cell): cell.source for cell in code}
    answers = {}
    for key in keys:
        namespace: dict[str, Any] = {}
        for statement in [*_parsed(code[0].source).body, *_parsed(sources[key.id]).body]:
            # A magic, or a line that tries the answer out on the lesson's data, cannot run here.
            with suppress(NameError, NotImplementedError), redirect_stdout(StringIO()):
                source = sources[key.id]
                exec(_compiled(statement, source), namespace)
        answers[key.id] = namespace.get(key.function)
    return answers


def _parsed(source: str) -> ast.Module:
    return ast.parse(TransformerManager().transform_cell(source))


def _compiled(statement: ast.stmt, source: str) -> Any:
    """With its source on record, as a notebook's cell has."""
    name = f"<cell {hash(source)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    return compile(ast.Module([statement], []), name, "exec")


def _noisy(answer: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(answer)
    def talkative(*arguments: Any) -> Any:
        print("looking at", len(arguments), "arguments")
        warnings.warn("this may change in a later version", FutureWarning, stacklevel=1)
        return answer(*arguments)

    return talkative
