"""What only staff have: the marking schemes, the build and the grader."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    # On first use, since every command and every confined process imports this package.
    if name == "try_answer":
        return import_module("autograder.authoring.trial").try_answer
    raise AttributeError(f"module 'autograder' has no attribute {name!r}")
