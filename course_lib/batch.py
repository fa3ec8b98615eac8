"""Whether a notebook is being run by a program, with nobody watching."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

BATCH_VARIABLE = "WORKBOOK_BATCH"


def in_batch() -> bool:
    """Builds, tests and grading show no progress bars and save no progress."""
    return bool(os.environ.get(BATCH_VARIABLE))


@contextmanager
def as_batch() -> Iterator[None]:
    """Within the block, cards neither read nor save anyone's progress."""
    before = os.environ.get(BATCH_VARIABLE, "")
    os.environ[BATCH_VARIABLE] = "1"
    try:
        yield
    finally:
        os.environ[BATCH_VARIABLE] = before
