import linecache
import sys

import pytest

from course_lib import check
from course_lib.checks import time_limit


@pytest.fixture(autouse=True)
def short_limits(monkeypatch):
    monkeypatch.setattr(time_limit, "WHILE_SECONDS", 0.1)
    monkeypatch.setattr(time_limit, "SECONDS", 0.6)


def defined(*lines):
    """`mse`, as if from a notebook's cell."""
    source, namespace = "\n".join(["def mse(y, p):", *(f"    {line}" for line in lines)]), {}
    name = f"<cell {hash(source)}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec"), namespace)
    return namespace["mse"]


@pytest.mark.parametrize(
    ("lines", "loop", "line"),
    [
        (["while True: pass"], "while", 2),
        (["for v in y:", "    while v:", "        p.mean()"], "while", 3),
        (["while 1:", "    try: print(p.sum())", "    except: pass"], "while", 2),
        (["total = 0", "for i in range(10**15):", "    total += i"], "for", 3),
    ],
)
def test_the_loop_that_does_not_end_is_named(lines, loop, line):
    printing_to = sys.stdout
    card = check("mse", defined(*lines))
    assert (card.status, card.score, card.lines) == ("not yet", 0, (line,))
    assert f"`{loop}` loop on line {line}" in card.message
    assert sys.stdout is printing_to


def test_an_inner_loop_that_ends_does_not_take_the_blame_alone():
    assert 2 in check("mse", defined("while 1:", " i = 0", " while i < 99:", "  i += 1")).lines


def test_a_slow_right_answer_gets_the_graders_time_at_the_second_try(monkeypatch):
    monkeypatch.setattr(time_limit, "SECONDS", 600)
    slow = defined(
        "from time import process_time as now",
        "end = now() + (len(y) == 5)",
        "while now() < end: pass",
        "return ((y - p) ** 2).mean()",
    )
    assert "check again" in check("mse", slow).message
    assert check("mse", slow).status == "correct"


def test_pressing_stop_gives_a_card():
    card = check("mse", defined("while True:", "    raise KeyboardInterrupt"))
    assert card.message.startswith("You stopped your function. The `while` loop on line 2")
