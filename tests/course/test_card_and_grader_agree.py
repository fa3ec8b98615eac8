"""Every listed answer of every exercise gets the same score and reason from card and grader.

Without --thorough, each exercise of a few notebooks has its first answer tried, and its last.
"""

import linecache
import sys
from copy import deepcopy
from functools import cache
from itertools import takewhile, zip_longest
from unittest.mock import patch

import matplotlib.pyplot as plt
import pytest

from autograder.material.assignment import assignment_of, mark_run, opening_of
from autograder.material.master_cells import master_code
from autograder.material.notebook_files import among_its_files
from autograder.material.student_copies import make_student_copy
from autograder.sandbox.runner import Runner
from autograder.scheme import Case, Exercise, Problem, Procedure, Value, Variables, methods_of
from course_lib.checks import kernel
from course_lib.checks.feedback import judged
from course_lib.checks.key_files import practice_key
from course_lib.notebook.cells import grade_id, is_answer
from course_lib.notebook.repair import rebuild
from tests.course.catalog import EVERY_KIND, LESSONS, NOTEBOOKS, ROOT
from tests.sampling import sampled

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="too slow without the fork server"),
    pytest.mark.usefixtures("shared_keys"),
]
# The grader's process gets the scheme's methods through this cell.
OPENING = f"""
import sys
sys.path.append({str(ROOT)!r})
from tests.course.listed_answers import listed
"""


def call(name, item, entry, number):
    return f"listed({name!r}, {item.id!r}, {entry}, {number})(*arguments)"


def function_answers(name, item):
    """Each as a cell's source, with the name of its mistake or None."""
    define = f"def {item.name}(*arguments):\n    "
    for entry, listed in enumerate([*item.right, *item.named_mistakes()]):
        for number in range(len(methods_of(listed))):
            source = f"{define}return {call(name, item, entry, number)}"
            if getattr(item, "may_be_sound", False):
                source += f"\n{item.name}.is_sound = True"
            yield source, getattr(listed, "name", None)
    right = call(name, item, 0, 0)
    for barred in getattr(item, "from_scratch", ()):
        use = f"sys.{barred.rpartition('.')[2]}"
        yield f"{define}return {right} if arguments else {use}", "library's version used"
        yield f"{define}assert arguments or {use}\n    return {right}", None


def value_answers(name, item):
    for outcome in practice_key(f"{name}/{item.id}").outcomes:
        for (value,) in outcome.variants:
            yield f"{item.name} = {value!r}", outcome.mistake


def case_answers(name, item):
    key = practice_key(f"{name}/{item.id}")
    truth = key.truths[key.place_of("7")]
    report = {"id": "7", "diagnosis": truth.fault, "remedy": key.faults[truth.fault].remedies[0]}
    yield f"{item.name} = {report | {'estimate': truth.value}}", None
    yield f"{item.name} = {report | {'estimate': 1e9}}", f"{truth.fault}: wrong estimate"


def problem_answers(name, item):
    key = practice_key(f"{name}/{item.id}")
    variant = key.variant(key.place_of("7"))
    answers = [(value, it.mistake) for it in variant.answer.outcomes for (value,) in it.variants]
    answers += [(letter, variant.judge(letter).mistake) for letter in list(variant.options)[:2]]
    for value, mistake in answers:
        yield f'my_id = "7"\n{item.name} = {value!r}', mistake


ANSWERS = {
    Exercise: function_answers,
    Procedure: function_answers,
    Value: value_answers,
    Case: case_answers,
    Problem: problem_answers,
}


def answers_to(name, item):
    answers = next(it for kind, it in ANSWERS.items() if isinstance(item, kind))
    return [(item, *answer) for answer in answers(name, item)]


def on_the_card(name, item, source):
    namespace, cell = {"__name__": "__main__"}, f"<{item.id} {hash(source)}>"
    linecache.cache[cell] = len(source), None, source.splitlines(keepends=True), cell
    exec(OPENING, namespace)
    exec(compile(source, cell, "exec"), namespace)
    with patch.object(kernel, "namespace", lambda: namespace):
        verdict = judged(practice_key(f"{name}/{item.id}"), namespace[item.name])[1]
    plt.close("all")
    return verdict


@cache
def answers_only(name):
    """The student copy without the lesson, which no listed answer needs."""
    copy = make_student_copy(LESSONS[name].master)
    first = next(cell for cell in copy.cells if cell.cell_type == "code")
    first.source = OPENING
    copy.cells = [first, *(cell for cell in copy.cells if grade_id(cell))]
    return copy


def handed_in(name, answers):
    notebook = deepcopy(answers_only(name))
    sources = {item.id: source for item, source, _ in answers}
    for cell in filter(is_answer, notebook.cells):
        cell.source = sources.get(grade_id(cell), "")
    return rebuild(notebook, answers_only(name)).notebook


@pytest.fixture(scope="module")
def runner():
    with Runner(
        confined=False, workers=1, openings=[opening_of(answers_only("00_start_here"))]
    ) as it:
        yield it


@pytest.mark.parametrize("name", sampled(NOTEBOOKS, always=EVERY_KIND))
def test_the_card_and_the_grader_give_the_same_score_and_reason(name, runner, pytestconfig):
    def chosen(answers):
        return answers if pytestconfig.getoption("--thorough") else answers[:1] + answers[1:][-1:]

    assignment = assignment_of(LESSONS[name], answers_only(name), "secret")
    by_exercise = [
        chosen(answers_to(name, item))
        for item in LESSONS[name].exercises()
        if not isinstance(item, Variables)
    ]
    students = [[*filter(None, answers)] for answers in zip_longest(*by_exercise)]
    jobs = []
    for answers in students:
        given = {item.id for item, *_ in answers}
        probes = [probe for probe in assignment.probes if probe.exercise in given]
        jobs.append((answers, handed_in(name, answers), probes))
    compared = 0
    for answers, run in runner.run_all(jobs):
        marks = {mark.exercise: mark for mark in mark_run(assignment, run)}
        for item, source, mistake in answers:
            card, mark = on_the_card(name, item, source), marks[item.id]
            assert card.mistake == mistake, (source, card.message)
            assert (mark.score, mark.cause, mark.mistake) == (card.score, card.cause, mistake)
            assert card.message.startswith(mark.message), source  # a card may add what to do next
            compared += 1
    assert compared == sum(map(len, by_exercise))
    assert compared + compare_cells(LESSONS[name], runner, chosen) > 0


def cell_answers(item, solution):
    """The solution, and the first few of the other forms that are listed."""
    listed = [(code, None) for code in item.also_right]
    for mistake in item.mistakes:
        forms = [mistake.methods] if isinstance(mistake.methods, str) else mistake.methods
        listed += [(code, mistake.name) for code in forms[:1]]
    return [(solution, None), *listed[:3]]


def compare_cells(lesson, runner, chosen):
    """A cell builds on those above it, so each answer gets a solved copy of its own."""
    items = [item for item in lesson.exercises() if isinstance(item, Variables)]
    copy, master, jobs = make_student_copy(lesson.master), master_code(lesson), []
    assignment = assignment_of(lesson, copy, "secret") if items else None
    for item in items:
        for source, mistake in chosen(cell_answers(item, assignment.solutions[item.id])):
            notebook, sources = deepcopy(copy), assignment.solutions | {item.id: source}
            above = takewhile(lambda it, id=item.id: grade_id(it) != f"{id}_check", notebook.cells)
            for cell in above:
                cell.source = sources.get(grade_id(cell), cell.source)
            probes = [probe for probe in assignment.probes if probe.exercise == item.id]
            jobs.append(((item, source, mistake), rebuild(notebook, copy).notebook, probes))
    for (item, source, mistake), run in runner.run_all(jobs):
        (mark,) = (it for it in mark_run(assignment, run) if it.exercise == item.id)
        key = practice_key(f"{lesson.name}/{item.id}")
        with among_its_files(lesson):
            card = judged(key, master.workspace(item.id, source))[1]
        assert (card.mistake, card.status) == (mistake, "not yet" if mistake else "correct")
        assert (mark.score, mark.cause, mark.message) == (card.score, card.cause, card.message)
    return len(jobs)
