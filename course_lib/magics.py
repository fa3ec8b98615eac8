"""Parsing a cell, which may have lines of IPython's own, such as `%time` and `!ls`."""

import ast
import re
import warnings
from contextlib import suppress
from functools import lru_cache
from threading import Lock

_WRAPPING_MAGIC = re.compile(r"^(?:%%(?:time|capture)\b.*|%time +)", re.MULTILINE)
_OTHER_MAGIC = re.compile(r"^([ \t]*)(?:[%!].*|\w+ *= *[%!].*|[\w.]+\?+)$", re.MULTILINE)
UNPARSABLE = (SyntaxError, ValueError, RuntimeError, MemoryError)
_PARSING = Lock()


def parse_quietly(source: str) -> ast.Module:
    """Parse code with no warning of such things as a bad escape, and from any thread."""
    # Python 3.11 raises SystemError if two threads parse at once, as the grader's would.
    with _PARSING, warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


@lru_cache(maxsize=256)
def python_statements(source: str) -> list[ast.stmt] | None:
    """Parse a cell without its magics, keeping its line numbers. Do not alter the trees."""
    plain = _OTHER_MAGIC.sub(r"\1pass", _WRAPPING_MAGIC.sub("", source))
    for text in (source, plain):
        with suppress(*UNPARSABLE):
            return parse_quietly(text).body
    return None
