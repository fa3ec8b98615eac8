import numpy as np

from autograder.scheme import Criterion, Exercise, Mistake, Reuse, Right, Written, figure
from course_lib import load


def some_trees(rng):
    for n in (6, 9):
        sample = load("trees").sample(n, random_state=rng)
        if n == 9:  # a falling line too, so that an answer cannot lose the sign
            sample["height"] = 35 - sample["height"]
        yield (sample + rng.normal(0, 0.5, sample.shape).round(1),)


ITEMS = [
    Exercise(
        id="slope",
        points=3,
        calls=some_trees,
        right=[Right(lambda t: np.polyfit(t.girth, t.height, 1)[0], "Meters for each centimeter.")],
        mistakes=[
            Mistake(
                "variables swapped",
                lambda t: np.polyfit(t.height, t.girth, 1)[0],
                "This predicts girth from height.",
                share=0.5,
            )
        ],
        hints=["The slope is a covariance over a variance."],
    ),
    Exercise(
        id="plot_trees",
        points=2,
        calls=some_trees,
        right=[Right(lambda t: figure(points=(t.girth, t.height)), "Height rises with girth.")],
        mistakes=[],
        hints=["See `plt.scatter`."],
    ),
    Reuse("mse", points=2),
    Written(
        id="extrapolation",
        points=3,
        rubric=[
            Criterion("Says that 300 cm is far outside the data", 2),
            Criterion("Gives a reason why the line would fail there", 1),
        ],
    ),
]
