"""The tutor: what runs of a student's own code show about where it goes wrong."""

from course_lib.tutor.diagnosis import diagnose_answer
from course_lib.tutor.worked import small_case, worked_case

__all__ = ["diagnose_answer", "small_case", "worked_case"]
