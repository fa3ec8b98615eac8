"""Whether a notebook is being run by a program, with nobody watching."""

import os

BATCH_VARIABLE = "WORKBOOK_BATCH"


def in_batch() -> bool:
    """Builds, tests and grading show no progress bars and save no progress."""
    return bool(os.environ.get(BATCH_VARIABLE))
