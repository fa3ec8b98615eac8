"""The tutor: what runs of a student's own code show about where it goes wrong.

The card gives the first of these that a run proves:

1. A calculation raises an exception that an `except` hides.
2. Up to four small changes make every result right.
3. The code raises an exception.
4. A value goes visibly wrong, such as a shape of (n, 1) against (n,).
5. One small change turns a value into one of the scheme's steps.
6. A step's right value, put in place of an expression, makes a later step or the result right.
7. One small change gives the results of a named mistake.

Otherwise it shows the smallest practice case that fails, with the student's values line by line.

A far-fetched change may repair an answer by accident, so the card gives its line and does not
explain it. A result that goes to the TA as plausible may come from a sound method, so it is told
what to check only if a single change repairs it. In a referee exercise, until a flawed statement
has been changed, the card points only at the student's own lines or at one that raises.
"""

from course_lib.tutor.cell_diagnosis import diagnose_cell
from course_lib.tutor.diagnosis import diagnose_answer
from course_lib.tutor.worked import small_case, worked_case

__all__ = ["diagnose_answer", "diagnose_cell", "small_case", "worked_case"]
