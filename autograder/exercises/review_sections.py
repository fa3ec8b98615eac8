"""The sections to which the review's cards send a student."""


def see(notebook: str, heading: str) -> str:
    """A card turns these words into a link."""
    return f' See "{heading}" in {notebook}.ipynb.'


DELTA = see("04_bootstrap", "The delta method")
RESAMPLING = see("04_bootstrap", "Resampling")
GROUPS = see("09_robust_standard_errors", "Rows that come in groups")
PAIRS = see("a2_intervals_and_tests", "Paired data")
SCALES = see("16_what_coefficients_mean", "Slopes on other scales")
ADJUSTING = see("16_what_coefficients_mean", "What should you adjust for?")
ROWS_DROPPED = see("16_what_coefficients_mean", "What dropping incomplete rows does")
