"""A small table of rents, and a way to judge a cell of code on it without a build."""

import numpy as np
import pandas as pd

from autograder.kinds.item import KeyRequest
from autograder.kinds.master_code import MasterCell, MasterCode
from autograder.material.keys import make_key
from autograder.scheme import Variables

IMPORTS = """
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
"""
OPENING = IMPORTS + 'rents = pd.read_csv("rents.csv")\n'


def rents_csv(rows=120):
    rng = np.random.default_rng(3)
    area, age = rng.integers(20, 120, rows), rng.uniform(1, 90, rows).round(1)
    town = rng.choice(["Ash", "Elm", "Oak"], rows)
    rent = (200 + 9 * area - age + 60 * (town == "Oak") + rng.normal(0, 90, rows)).round(2)
    floor = np.where(rng.random(rows) < 0.1, np.nan, rng.integers(0, 6, rows))
    table = {"id": np.arange(rows) + 100, "area": area, "age": age, "town": town, "floor": floor}
    return pd.DataFrame(table | {"rent": rent}).to_csv(index=False)


class Judge:
    """Gives the verdict on any code for one exercise, in a folder that has rents.csv."""

    def __init__(self, solution, above=OPENING, **fields):
        cells = [MasterCell(above), MasterCell(solution, "it", "raise NotImplementedError()")]
        self.master = MasterCode(lambda: cells)
        self.item = Variables(id="it", points=2, **fields)
        assert not [*self.item.definition_faults()]
        self.key = make_key(self.item, KeyRequest("hw", master=self.master))

    def attempt(self, code):
        return self.key.attempt(self.master.workspace("it", code))

    def __call__(self, code):
        return self.key.judge(self.attempt(code))
