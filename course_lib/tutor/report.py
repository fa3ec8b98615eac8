"""A referee exercise's report, statement by statement, and what a student has kept of it."""

import ast
import re
from typing import Any

from course_lib.tutor.flow import header
from course_lib.tutor.program import LOOPS, ParsedProgram


class KeptFromReport:
    """`report` is from the key. For any other exercise it is empty, and so is all of this.

    Finding the flaw is the exercise, so it stays `secret` until the student has changed it.
    """

    def __init__(self, program: ParsedProgram, report: dict[str, list[str]]) -> None:
        texts = {
            statement: wording(statement, sum(isinstance(a, LOOPS) for a in above))
            for statement in program.of_type(ast.stmt)
            for above in [program.ancestors(statement)]
            if header(statement)
        }
        # A flaw that is only stored under another name, or built upon, is still there.
        flaws = {*map(_right_side, report.get("flawed", []))}
        self.sound = {s for s, text in texts.items() if text in report.get("sound", [])}
        self.is_flaw_untouched = bool(report) and all(
            any(flaw in text for text in texts.values()) for flaw in flaws
        )
        flawed = {s for s, text in texts.items() if _right_side(text) in flaws}
        self.secret = flawed | self.sound if self.is_flaw_untouched else set()

    def gives_away(self, lines: tuple[int, ...]) -> bool:
        """Whether any of these lines is in a statement that must not be pointed at."""
        ends = ((s.lineno, header(s)[-1].end_lineno) for s in self.secret)
        return any(first <= line <= last for first, last in ends for line in lines)


def wording(statement: Any, loops: int) -> str:
    """A statement without comments or layout. One that moves into or out of a loop is another."""
    return "    " * loops + ast.unparse(statement).partition("\n")[0]


def _right_side(text: str) -> str:
    return re.sub(r"^ *(return |\w+ = )?", "", text)
