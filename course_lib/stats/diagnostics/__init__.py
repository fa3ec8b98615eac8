"""Regression diagnostics: `measures` computes, `readings` interprets and `figure` draws."""

from course_lib.stats.diagnostics.report import Diagnosis, diagnose

__all__ = ["Diagnosis", "diagnose"]
