"""Answers run as a notebook's cells would be, and what the tutor says of them."""

import linecache
from itertools import count
from textwrap import dedent

import numpy as np

from course_lib.checks.tutoring import diagnosis_of

_numbers = count()


def notebook(*cells, **variables):
    namespace = {"__name__": "__main__", "np": np, **variables}
    for cell in cells:
        source, name = dedent(cell).lstrip("\n"), f"<test cell {next(_numbers)}>"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        exec(compile(source, name, "exec"), namespace)
    return namespace


def diagnosed(key, function):
    tried = key.attempt(function)
    plain = key.judge(tried)
    verdict = plain.diagnosed(diagnosis_of(key, function, tried, plain))
    assert _mark(verdict) == _mark(plain)
    return verdict


def told(key, *cells, **variables):
    """The verdict on the function `f`."""
    return diagnosed(key, notebook(*cells, **variables)["f"])


def _mark(verdict):
    return verdict.status, verdict.score, verdict.mistake, verdict.review
