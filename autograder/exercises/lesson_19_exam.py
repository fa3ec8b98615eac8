"""Marking scheme of 19_exam: problems from the bank, at least one on each lesson of the core."""

from autograder.scheme import Reuse

PROBLEMS = [
    "gap_between_groups",
    "errors_against_degree",
    "width_from_quantiles",
    "fault_in_residuals",
    "model_for_the_purpose",
    "percent_from_a_summary",
    "split_for_the_use",
    "claims_from_a_table",
    "errors_for_a_design",
    "gap_from_two_sses",
    "leads_that_hold",
    "slope_to_report",
]
ITEMS = [Reuse(id, points=2, for_credit=True) for id in PROBLEMS]
