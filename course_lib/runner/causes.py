"""Errors that say more about the computer a notebook was written on than about its author."""

import re

_CAUSES = {
    r"ModuleNotFoundError: No module named 'google": "imports a module that only Colab has",
    r"ModuleNotFoundError: No module named '([\w.]+)": "imports `{}`, which is not installed here",
    r"ImportError: cannot import name '(\w+)": "imports `{}`, which the version here does not have",
    r"URLError|ConnectionError|gaierror": "uses the network, which is off during grading",
    r"(?:FileNotFoundError|PermissionError|Read-only file system)[^'\n]*'([^'\n]{1,200})": (
        "uses the file `{}`, a personal path that the grader does not have"
    ),
    r"FileNotFoundError": "uses a personal file that the grader does not have",
    r"EOFError: nobody can type": "waits for typing, with `input()`",
}


def likely_cause(error: str) -> str:
    """Words that follow "the cell", or nothing for an ordinary error."""
    for pattern, cause in _CAUSES.items():
        if found := re.search(pattern, error):
            return cause.format(*found.groups())
    return ""
