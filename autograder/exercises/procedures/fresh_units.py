"""A study's units, drawn afresh so that no cutoff or pad in the data's units can pass."""

import numpy as np


def fresh_unit(rng: np.random.Generator, decades: float = 1) -> float:
    """Draw a factor within this many powers of ten of 1."""
    return float(10 ** rng.uniform(-decades, decades))
