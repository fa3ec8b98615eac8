"""Running a notebook in another process and calling its functions there. Holds no key."""

from course_lib.runner.interface import Limits, Probe, Run

__all__ = ["Limits", "Probe", "Run"]
