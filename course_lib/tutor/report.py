"""A referee exercise's report, statement by statement, and what a student has done to each."""

import ast
import re
from difflib import get_close_matches
from enum import Enum, auto
from typing import Any

from course_lib.tutor.flow import header
from course_lib.tutor.program import LOOPS, Program


class Standing(Enum):
    SOUND = auto()  # as the report had it, and rightly
    SPOILED = auto()  # a sound statement, slightly changed
    UNTRIED = auto()  # flawed, and no flaw has been touched: to name it would give it away


def wording(statement: Any, loops: int) -> str:
    """Without comments or layout. A statement that moves into or out of a loop is another."""
    return "    " * loops + ast.unparse(statement).partition("\n")[0]


def standings(program: Program, report: dict[str, list[str]]) -> dict[Any, Standing]:
    """`report` is from the key. Any other statement may be wrong, and may be named."""
    texts = {
        statement: wording(statement, sum(isinstance(a, LOOPS) for a in above))
        for statement in program.of_type(ast.stmt)
        for above in [program.ancestors(statement)]
        if header(statement)
    }
    sound, flawed = report.get("sound", []), report.get("flawed", [])
    gone = [text for text in sound if text not in texts.values()]
    # A flaw that is only stored under another name, or built upon, is still there.
    flaws = {*map(_worked, flawed)}
    is_tried = not all(any(flaw in text for text in texts.values()) for flaw in flaws)
    found = {}
    for statement, text in texts.items():
        if text in sound:
            found[statement] = Standing.SOUND
        elif _worked(text) in flaws and not is_tried:
            found[statement] = Standing.UNTRIED
        elif was := get_close_matches(text, [*gone, *flawed], 1, 0.8):
            is_renamed = _nameless(text) == _nameless(was[0])
            if was[0] in gone and not is_renamed:
                found[statement] = Standing.SPOILED
    return found


def _worked(text: str) -> str:
    return re.sub(r"^ *(return |[\w, ]+ = )?", "", text)


def _nameless(text: str) -> str:
    return re.sub(r"""('[^']*'|"[^"]*")|(?<![.\w])[A-Za-z_]\w*(?![\w(=])""", r"\1", text)
