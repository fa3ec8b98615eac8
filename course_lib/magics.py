"""Reading a cell that has lines of IPython's own, such as `%time` and `!ls`."""

import ast
import re
import warnings
from functools import lru_cache

_WRAPPING_MAGIC = re.compile(r"^(?:%%(?:time|capture)\b.*|%time +)", re.MULTILINE)
_OTHER_MAGIC = re.compile(r"^([ \t]*)(?:[%!].*|\w+ *= *[%!].*|[\w.]+\?+)$", re.MULTILINE)


@lru_cache(maxsize=256)
def python_statements(source: str) -> list[ast.stmt] | None:
    """Parse a cell without its magics, keeping its line numbers. Do not alter the trees."""
    plain = _OTHER_MAGIC.sub(r"\1pass", _WRAPPING_MAGIC.sub("", source))
    for text in (source, plain):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of such things as "\d"
            try:
                return ast.parse(text).body
            except (SyntaxError, ValueError, RuntimeError, MemoryError):
                continue
    return None
