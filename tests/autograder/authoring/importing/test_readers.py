"""Reading masters, with no code run."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import v4
from nbgrader.preprocessors import ClearSolutions

from autograder.authoring.importing.belongings import files_for_students, take_pictures
from autograder.authoring.importing.reading import read_master
from autograder.authoring.importing.trial import starter_of
from course_lib.checks.kinds.assertions import public_part
from course_lib.errors import WorkbookError
from tests.autograder.authoring.importing.masters import (
    answer,
    code,
    graded,
    marked,
    raw,
    save,
    solution,
    text,
)

PNG = b"\x89PNG\r\n\x1a\n a picture"


def read(folder, cells):
    return read_master(save(folder / "hw.ipynb", cells))


def question(settings, solutions=(), tests=(), boundary=raw):
    cells = [boundary(f"# BEGIN QUESTION\n{settings}"), text("Do it.")]
    for part, inner in (("SOLUTION", solutions), ("TESTS", tests)):
        cells += [boundary(f"# BEGIN {part}"), *inner, boundary(f"# END {part}")] * bool(inner)
    return [*cells, boundary("# END QUESTION")]


def showing(source, result):
    return code(source, outputs=[v4.new_output("execute_result", {"text/plain": result})])


def worth(points):
    return code(f'""" # BEGIN TEST CONFIG\npoints: {points}\n""" # END TEST CONFIG\nx > 0')


LINES = st.lists(st.sampled_from(["x = 1", "y = x", "# a remark"]), min_size=1, max_size=2)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.tuples(LINES, LINES), max_size=2), st.sampled_from(["###", "#", "# ---"]))
def test_a_student_is_given_the_lines_that_nbgrader_gives(tmp_path_factory, parts, mark):
    regions = [[*out, f"{mark} BEGIN SOLUTION", *own, f"{mark} END SOLUTION"] for out, own in parts]
    cell = answer("q", "\n".join(["z = 0", *(line for region in regions for line in region)]))
    master = read(tmp_path_factory.mktemp("m"), [cell])
    theirs = ClearSolutions().preprocess_cell(cell, {"language": "python"}, 0)[0]
    assert starter_of(master.cells[0]) == theirs.source


def test_nbgraders_tests_join_the_answer_above_them(tmp_path):
    master = read(
        tmp_path,
        [
            answer("setup", solution("n = 2")),
            answer("f", solution("f = abs")),
            code("result = f(-n)"),
            code("print('not needed')"),
            graded("one", 1, "assert result", "assert result == 2"),
            graded("two", 0.5, "from nose.tools import assert_equal\nassert_equal(f(1), 1)"),
            marked(
                text("Discuss.\n=== BEGIN MARK SCHEME ===\nSigns\n=== END MARK SCHEME ==="),
                "t",
                3,
                task=True,
            ),
        ],
    )
    (setup, _), (_, tested), (_, task) = master.answers
    assert (tested.points, tested.earlier, tested.has_partial_credit) == (1.5, [setup], True)
    assert (task.points, task.mark_scheme) == (3, "Signs")
    exec(tested.tests, {"n": 2, "f": abs})
    assert "not needed" not in tested.tests and "== 2" not in public_part(tested.tests)
    shown = "\n".join(cell.source for cell in master.cells if not cell.asked)
    assert "assert result" in shown and "== 2" not in shown and "Signs" not in shown


def test_a_test_that_counts_points_must_count_them_all(tmp_path):
    counting = graded("t", 2, "points = 0\npoints += x > 0\npoints += x == 2\npoints")
    tests = read(tmp_path, [answer("q", "x = 2"), counting]).answers[0][1].tests
    exec(tests, {"x": 2})
    with pytest.raises(AssertionError):
        exec(tests, {"x": 3})


def test_a_misspelled_marker_hides_the_rest_of_its_cell(tmp_path):
    slip = graded("t", 1, "assert x\n### BEGIN HIDDEN TEST\nassert x == 2\n### END HIDDENT TEST")
    master = read(tmp_path, [answer("q", "x = 2"), slip])
    assert master.cells[1].source == "assert x" and "misspells" in master.notes[0]


@pytest.mark.parametrize(
    ("source", "starter"),
    [
        ("x = x + 1 # SOLUTION", "x = ..."),
        ("a, t['b c'] = 1, 2 #SOLUTION", "a, t['b c'] = ..."),
        ("print(x == 1) # SOLUTION", "..."),
        ("f(\n    a=1, # SOLUTION\n    b=2,\n)", "f(\n    a= ...,\n    b=2,\n)"),
        ("y = 1 # SOLUTION NO PROMPT\nz = y", "z = y"),
        (
            "# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\n"
            "''' # BEGIN PROMPT\nx = [...]\n'''; # END PROMPT",
            "x = [...]",
        ),
        (
            "# BEGIN SOLUTION\nseed(1) # SEED\nx = 1\n# END SOLUTION",
            "seed(1)\n# YOUR CODE HERE\nraise NotImplementedError()",
        ),
        ("import otter\nsecret = 1 # IGNORE\nx = 1 # SOLUTION", "x = ..."),
    ],
)
def test_otters_comments_leave_its_starter(tmp_path, source, starter):
    ((cell, _),) = read(tmp_path, question("name: q", [code(source)])).answers
    assert starter_of(cell) == starter
    compile(cell.source, "solution", "exec")


@pytest.mark.parametrize(
    ("stated", "tests", "points"),
    [
        ("", [code("x > 0"), code("x > 1")], 1),
        ("", [worth(2), worth(0.5), code("x > 0")], 2.5),
        ("", [worth(0)], 0),
        ("points: 4", [worth(1), code("x > 0")], 4),
        ("points: [1, 2]", [code("x > 0"), code("x > 1")], 3),
        ("points: {each: 2}", [code("x > 0"), code("x > 1")], 4),
        ("manual: true", [], 1),
    ],
)
def test_points_follow_otters_rules(tmp_path, stated, tests, points):
    cells = question(f"name: q\n{stated}", [code("x = 2 # SOLUTION")], tests)
    assert read(tmp_path, cells).answers[0][1].points == points


@pytest.mark.parametrize(
    "test",
    [
        showing("x == 2", "np.True_"),
        showing("y = x + 1\ny / 2", "np.float64(1.5)"),
        showing("range(x)", "range(0, 2)"),
        code("x == 2"),
        code("print(x)", outputs=[v4.new_output("stream", name="stdout", text="2\n")]),
        code("def test_it(x, env):\n    assert x == env['x'] == 2\n\ntest_it(x, {})  # IGNORE"),
    ],
)
def test_an_otter_test_passes_the_right_answer_only(tmp_path, test):
    tests = (
        read(tmp_path, question("name: q", [code("x = 2 # SOLUTION")], [test])).answers[0][1].tests
    )
    exec(tests, {"x": 2})
    with pytest.raises(AssertionError):
        exec(tests, {"x": 3})


def test_otters_syntaxes_give_the_same_questions(tmp_path):
    def cells(boundary):
        tests = [code("x > 0"), code("# HIDDEN\nx == 2")]
        first = question("name: q1\npoints: 2", [code("x = 2 # SOLUTION")], tests, boundary)
        return first + question("name: q2\nmanual: true", [text("**SOLUTION:** So.")], (), boundary)

    older = [
        text("Do it.\n\n```\nBEGIN QUESTION\nname: q1\npoints: 2\n```"),
        code("x = 2 # SOLUTION"),
        code("## Test ##\nx > 0"),
        code("# HIDDEN TEST\nx == 2"),
        text("Do it.\n\n```\nBEGIN QUESTION\nname: q2\nmanual: true\n```"),
        text("**SOLUTION:** So."),
    ]
    found = [
        [(it.source, it.asked and vars(it.asked)) for it in read(tmp_path, version).cells]
        for version in (cells(raw), cells(lambda source: text(f"```otter\n{source}\n```")), older)
    ]
    assert found[0] == found[1] == found[2]
    assert public_part(found[0][1][1]["tests"]).strip() == "assert x > 0"


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ([code("x = 1")], "no master"),
        ([answer("q", "# YOUR CODE HERE\nraise NotImplementedError()")], "student's copy"),
        ([answer("q", "### BEGIN SOLUTION\nx = 1")], "cell 1: BEGIN SOLUTION has no END"),
        ([answer("q", "x = 1", points="two")], "cell 1: its points must be a number"),
        (question("name: q", [code("x = 1")])[:-1], "has no # END QUESTION"),
        (question("name: q", [code("x = 1")])[1:], "cell 2: # BEGIN SOLUTION is out of place"),
        (question("name: [q", [code("x = 1")]), "must be YAML"),
        (question("name: q", [code("# BEGIN SOLUTION\nx = 1")]), "has no # END SOLUTION"),
    ],
)
def test_a_faulty_master_is_refused_in_a_sentence(tmp_path, cells, reason):
    with pytest.raises(WorkbookError, match=reason):
        read(tmp_path, cells)


@pytest.mark.parametrize("content", ["", "x = 1", "[]", json.dumps({"nbformat": 4, "cells": [1]})])
def test_a_file_that_is_no_notebook_is_refused(tmp_path, content):
    (tmp_path / "hw.ipynb").write_text(content)
    with pytest.raises(WorkbookError, match="not a Jupyter notebook"):
        read_master(tmp_path / "hw.ipynb")


def test_students_get_only_the_files_that_their_notebook_names(tmp_path):
    home = tmp_path / "hw"
    names = ["hw/a.csv", "hw/years/1.csv", "hw/tools.py", "hw/b.csv", "common/c.csv", "hw/key.csv"]
    for name in [*names, "hw/notes.txt", "hw/fig 1.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_bytes(PNG if name.endswith("png") else b"open('b.csv')")
    given = 'import tools\nread("a.csv", f"years/{n}.csv", "../common/c.csv", "*", ".", "..")'
    cells = [
        text("<img src='fig%201.png'> ![gone](gone.png) `![a](b.png)`"),
        code(given),
        answer("q", "x = 1"),
        graded("t", 1, "assert x", "assert x == read('key.csv')"),
    ]
    master = read(home, cells)
    files = files_for_students(master, home)
    assert sorted(files) == ["a.csv", "b.csv", "common/c.csv", "tools.py", "years/1.csv"]
    assert '"common/c.csv"' in master.cells[1].source
    assert take_pictures(master, home, "pictures") == {"pictures/fig_1.png": PNG}
    assert master.cells[0].source == "<img src='pictures/fig_1.png'>  `![a](b.png)`"
    assert any("gone.png is missing" in note for note in master.notes)
