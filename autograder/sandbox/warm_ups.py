"""What a server loads before a notebook runs, so that the next one finds it loaded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

# Only these are ever loaded, so no submission can choose code to run in the server.
LIBRARIES = (
    "scipy.optimize",
    "scipy.stats",
    "seaborn",
    "sklearn.ensemble",
    "sklearn.feature_selection",
    "sklearn.linear_model",
    "sklearn.metrics",
    "sklearn.model_selection",
    "sklearn.neighbors",
    "sklearn.pipeline",
    "sklearn.preprocessing",
    "statsmodels.api",
    "statsmodels.formula.api",
)


@dataclass(frozen=True)
class WarmUp:
    libraries: Sequence[str] = ()
    for_a_class: bool = False  # then it is worth preparing the checks and the figures too


def libraries_named(code: str) -> set[str]:
    """Those whose every part is a word of the code, comments aside, however it is imported."""
    words = set(re.findall(r"\w+", re.sub("#.*", "", code)))
    return {name for name in LIBRARIES if words.issuperset(name.split("."))}
