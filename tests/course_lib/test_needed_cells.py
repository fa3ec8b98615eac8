"""Leaving out lesson cells changes nothing that a student's code can see."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import v4

from autograder.authoring import cell_effects
from course_lib.notebook.cells import CHANGES, answer_metadata, lesson_cell_id
from course_lib.runner.needed_cells import needless_cells

START = "import random\nrandom.seed(1)\na, b, c = [1], [2], [3]\nf = g = len\nseen = []"
# A and B stand for lists, and F and G for functions.
STATEMENTS = [
    "A = [len(B), 7]",
    "A = B",
    "A = [B]",
    "A.append(len(B))",
    "A += [5]",
    "A[0] = F(B)",
    "F(A)",
    "A = [F(B)]",
    "F = G",
    "F = lambda x: len(A)",
    "def F(x):\n    return len(x) + len(A)",
    "def F(x):\n    x.append(0)\n    return 1",
    "def F(x):\n    global A\n    A = [len(x), 0, 0]\n    return 2",
    "def F(x, calls=[]):\n    calls.append(1)\n    return len(calls)",
    "for A in [B, [4]]:\n    A.append(6)",
    "if len(A) > 2:\n    B = [8]",
    "if len(A) > 2:\n    B.append(8)",
    "A = [len(B) for B in [B, A]]",
    "A = [random.random()]",
]
FAILING = ["A = [1 / 0]", "1 / 0\nA = [9]", "del A"]
LOOKS = ["seen.append(repr(A))", "seen.append(F([1]))", "seen.append(repr(globals()['A']))"]
SEEDS = random.seed, np.random.seed


@st.composite
def code(draw, templates):
    source = draw(st.sampled_from(templates))
    for blank, names in {"A": "abc", "B": "abc", "F": "fg", "G": "fg"}.items():
        source = source.replace(blank, draw(st.sampled_from(names)))
    return source


def run(sources, after_each=lambda source: None, namespace=None):
    namespace, failed = {} if namespace is None else namespace, set()
    for index, source in enumerate(sources):
        try:
            exec(source, namespace)
        except Exception as error:
            namespace["seen"].append(type(error).__name__)
            failed.add(index)
        after_each(source)
    return namespace["seen"], failed


def built(sources):
    """The lesson's cells, with what a build sees them change."""
    hooks, namespace = {}, {}
    random.seed, np.random.seed = SEEDS
    events = SimpleNamespace(register=hooks.__setitem__)
    shell = SimpleNamespace(user_ns=namespace, user_ns_hidden={"__builtins__"}, events=events)
    cell_effects.load_ipython_extension(shell)

    def note(source):
        hooks["post_run_cell"](SimpleNamespace(info=SimpleNamespace(raw_cell=source)))

    run(sources, note, namespace)
    return [
        v4.new_code_cell(source, id=lesson_cell_id(source), metadata={CHANGES: changed})
        for source, changed in zip(sources, cell_effects.changes[-len(sources) :], strict=True)
    ]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module in (random, np.random):  # a build wraps these
        monkeypatch.setattr(module, "seed", module.seed)
    state = random.getstate()
    yield
    random.setstate(state)


def short_run(cells):
    notebook = SimpleNamespace(cells=cells)
    left_out = needless_cells(notebook, [])
    while True:
        seen, failed = run("" if at in left_out else cell.source for at, cell in enumerate(cells))
        if left_out <= (needless := needless_cells(notebook, [], failed)):
            return seen
        left_out &= needless


@settings(max_examples=150)
@given(
    st.lists(code(STATEMENTS), max_size=8),
    st.lists(st.tuples(st.integers(1, 9), code(STATEMENTS + FAILING)), max_size=3),
    code(LOOKS),
)
def test_a_student_sees_the_same_as_in_a_full_run(lesson, own, look):
    cells = built([START, *lesson])
    for position, source in own:
        cells.insert(position, v4.new_code_cell(source))
    cells.append(v4.new_code_cell(look))
    assert short_run(cells)[-1:] == run(cell.source for cell in cells)[0][-1:]


def left_out(lesson, answer, *more):
    cells = [*built([START, *lesson]), v4.new_code_cell(answer), *more]
    return [cells[at].source for at in sorted(needless_cells(SimpleNamespace(cells=cells), []))]


def test_only_what_an_answer_reads_is_run():
    lesson = ["a = [4]", "b = sorted(a)", "a.append(5)", "c = [a[0]]", "c = [6]"]
    assert left_out(lesson, "def mine(a):\n    return a") == lesson
    assert left_out(lesson, "print(a)") == ["b = sorted(a)", "c = [a[0]]", "c = [6]"]
    assert left_out(lesson, "print(c)") == lesson[:4]


@pytest.mark.parametrize(
    "answer",
    ['fit("y ~ np.log(a)")', 'table.query("x > @a")', "%time print(a)", 'eval("a")', "print(a"],
)
def test_a_name_counts_as_read_wherever_it_may_hide(answer):
    assert left_out(["a = [4]"], answer) == []


def test_a_cell_that_writes_a_file_always_runs():
    assert left_out(["import pathlib", "pathlib.Path('x').write_text('1')"], "1") == []


def test_the_results_that_a_written_answer_discusses_are_run():
    start, slow, shown = built([START, "b = [4]", "print(a)"])
    essay = v4.new_markdown_cell(metadata=answer_metadata("essay", 2))
    cells = [start, v4.new_code_cell("a = [0]"), slow, shown]
    assert needless_cells(SimpleNamespace(cells=cells), []) == {2, 3}
    assert needless_cells(SimpleNamespace(cells=[*cells, essay]), []) == {2}


def test_a_draw_from_a_global_stream_matters_once_someone_has_seeded_it():
    start, draw = built(["import random\nseen = []", "b = random.random()"])
    for mine, needless in {"1": {2}, "random.seed(3)": set()}.items():
        cells = [start, v4.new_code_cell(mine), draw]
        assert needless_cells(SimpleNamespace(cells=cells), []) == needless
    assert left_out(["b = random.random()"], "1") == []


def test_an_edited_lesson_cell_is_the_students():
    cells = built([START, "b = [4]"])
    cells[1].source = "b = [5]"
    assert needless_cells(SimpleNamespace(cells=cells), []) == set()
