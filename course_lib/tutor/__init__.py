"""The tutor: where a wrong answer goes wrong, and how, from the student's own code."""

from course_lib.tutor.tutor import diagnose_answer
from course_lib.tutor.worked import small_case, worked_case

__all__ = ["diagnose_answer", "small_case", "worked_case"]
