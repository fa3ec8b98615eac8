"""The simulator behind the data set `heating`: a housing agency's raw table of meter readings."""

import numpy as np
import pandas as pd
from scipy import special

UNREAD = 99999  # what the agency's system writes for a meter that was not read


def export(rng: np.random.Generator, saving: float) -> pd.DataFrame:
    """Draw a table in which insulation cuts typical use by the share `saving`.

    It has copied rows, a code for unread meters, and two units. Use is skewed, neighbors are
    alike, and buildings with larger apartments are more often insulated.
    """
    count = int(rng.integers(56, 68))
    sizes = rng.integers(14, 21, count)
    roominess = rng.normal(size=count)
    is_insulated = rng.random(count) < special.expit(1.3 * roominess)
    building = np.repeat(np.arange(count), sizes)
    rows, insulated = len(building), is_insulated[building]
    area = np.round(70 * np.exp(0.16 * roominess[building] + rng.normal(0, 0.12, rows)))
    luck = rng.normal(0, 0.2, count)[building] + rng.normal(0, 0.22, rows)
    kwh = np.round(150 * area * (1 - saving * insulated) * np.exp(luck))
    # Insulated buildings got more of the new meters, which show MWh and are always read.
    is_new = rng.random(rows) < np.where(insulated, 0.3, 0.1)
    is_unread = ~is_new & (rng.random(rows) < np.where(insulated, 0.03, 0.12))
    table = pd.DataFrame(
        {
            "building": 101 + building,
            "apartment": 5001 + np.arange(rows),
            "insulated": np.where(insulated, "yes", "no"),
            "area_m2": area.astype(int),
            "reading": np.select([is_new, is_unread], [kwh / 1000, UNREAD], kwh),
            "unit": np.where(is_new, "MWh", "kWh"),
        }
    )
    copies = table.sample(frac=0.06, random_state=rng)
    return pd.concat([table, copies]).sample(frac=1, random_state=rng).reset_index(drop=True)


def bundled_export() -> pd.DataFrame:
    return export(np.random.default_rng(3), saving=0.26)


def other_export(rng: np.random.Generator) -> pd.DataFrame:
    """Draw a table whose answer is far from the bundled one's, so that a typed number fails."""
    return export(rng, saving=rng.uniform(0.38, 0.48))
