"""Choosing the predictors of a linear regression by best-subset or stepwise search."""

from typing import Any

from course_lib.stats.selection.exhaustive import best_subsets
from course_lib.stats.selection.greedy import stepwise

__all__ = ["SubsetSelector", "best_subsets", "stepwise"]


def __getattr__(name: str) -> Any:
    if name != "SubsetSelector":
        raise AttributeError(f"{__name__} has no {name!r}")
    from course_lib.stats.selection.selector import SubsetSelector  # only this needs scikit-learn

    return SubsetSelector
