import numpy as np
import pandas as pd

from autograder.exercises import varied_calls as vary


def table():
    return pd.DataFrame({"a": [1.5, 2.25, 4.0], "b": [7.0, 8.0, 9.0], "c": [0.0, 1.0, 0.0]})


def test_variants_follow_the_calls_and_leave_them_as_they_were():
    def calls(rng):
        return [(np.array([9.9]), 1), (np.array([1.2, 2.6, 4.1]), 2)]

    changes = [vary.as_integers(0), vary.with_repeats(0)]
    varied = vary.varied(calls, changes, [vary.with_values({1: 0})], base=1)
    drawn = list(varied(np.random.default_rng(0)))
    assert [(values.tolist(), number) for values, number in drawn] == [
        ([9.9], 1),
        ([1.2, 2.6, 4.1], 2),
        ([1, 3, 4, 1, 1, 3, 4], 2),
        ([1.2, 2.6, 4.1], 0),
    ]
    assert drawn[2][0].dtype == np.int64


def test_a_design_in_small_units_keeps_its_column_of_ones():
    (design,) = vary.in_thousandths(0)((np.array([[1.0, 1.0], [1.0, 3.0]]),))
    assert design.tolist() == [[1, 0.001], [1, 0.003]]


def test_no_odd_label_is_a_position():
    (rows,) = vary.with_odd_labels(0)((table(),))
    assert rows.index.is_unique
    assert rows.index.min() >= len(rows)


def test_nested_names_still_mean_the_same_columns():
    rows, response, predictors = vary.with_nested_names((table(), "a", ["c", "b"]))
    assert [response, *predictors] == ["x11", "x1", "x111"]
    assert rows[[response, *predictors]].values.tolist() == table()[["a", "c", "b"]].values.tolist()
