"""The tutor: what runs of a student's own code show about where it goes wrong."""

from course_lib.tutor.cell_diagnosis import diagnose_cell
from course_lib.tutor.diagnosis import diagnose_answer
from course_lib.tutor.worked import small_case, worked_case

__all__ = ["diagnose_answer", "diagnose_cell", "small_case", "worked_case"]
