"""Lines that mean one thing to Colab's libraries and another to the grader's.

Run under Colab's versions, with `course_lib` on the path, it checks what a card says of each.
"""

import linecache
import sys

BROKEN_SINCE = [
    "np.in1d(a, a)",
    "from numpy import trapz",
    "float(a[:1])",
    "np.zeros(3)[0] = a[:1]",
    "np.reshape(a, newshape=(-1, 1))",
    "np.percentile(a, 50, interpolation='linear')",
    "np.sum(x for x in a)",
    "d.iloc[0][0]",
    "d[['x', 'y']].mean()[-1]",
    "d[['x', 'y']].mean()[[0, 1]]",
    "d['x'][0] = 9",
    "d['y'].fillna(0, inplace=True)",
    "v = d['x'].to_numpy(); v -= 1",
    "np.random.shuffle(d['x'].values)",
    "d.y.fillna(method='ffill')",
    "d[['x']].applymap(abs)",
    "float(d.x[:1])",
    "d.groupby('g').apply(lambda t: t['g'].iloc[0])",
    "d.groupby('g').x.agg(np.std)",
    "d.g.dtype == object",
    "d.loc[0, 'i'] = 1.5",
    "d.x.ravel()",
    "pd.date_range('2020', periods=3, freq='M')",
    "import matplotlib.pyplot as plt; plt.boxplot([a], labels=['a']); plt.close()",
    "from sklearn.linear_model import LassoCV; LassoCV(n_alphas=3)",
]
STILL_FINE = [
    "np.isin(a, a)",
    "np.matrix(a)",
    "d.iloc[0].iloc[0]",
    "d.x[0]",
    "np.diff(a, axis=0), d.idxmax(axis=0)",
    "v = d['x'].to_numpy().copy(); v -= 1",
    "d.groupby('g').x.agg('std')",
]
WRONG_ANYWHERE = ["np.maen(a)", "d[0]", "d.x[9]", "{'a': 1}[0]", "np.mean(a, axes=0)", "d.applymop"]

_ANSWER = """def mse(y, predictions):
    import numpy as np, pandas as pd
    a = np.arange(1.0, 5)
    d = pd.DataFrame({"x": a, "y": [1, 3, np.nan, 5], "g": list("abab"), "i": [1, 2, 3, 4]})
    LINE
    return np.mean(np.subtract(y, predictions) ** 2)
"""


def as_answer(line):
    """A right answer to the first lesson's exercise, which also runs this line."""
    source, name, namespace = (
        _ANSWER.replace("LINE", line),
        f"cell {line}",
        {"__name__": "__main__"},
    )
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    exec(compile(source, name, "exec"), namespace)
    return namespace["mse"]


if __name__ == "__main__":
    from course_lib import check

    faults = 0
    for line in BROKEN_SINCE + STILL_FINE:
        card = check("mse", as_answer(line))
        if card.status != "correct" or bool(card.cautions) != (line in BROKEN_SINCE):
            faults += 1
            print(f"{line}: {card.message}")
    sys.exit(bool(faults))
