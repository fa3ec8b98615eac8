"""What a card says of an exception, and on which line."""

import numpy as np
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score

from course_lib.checks.attempts import explain
from course_lib.checks.kernel import keep_line_numbers


@pytest.mark.parametrize(
    "fail",
    [
        lambda: Ridge().fit(np.arange(9.0), np.arange(9.0)),
        lambda: cross_val_score(Ridge(), np.arange(9.0), np.arange(9.0), cv=2),
    ],
)
def test_a_librarys_long_message_is_cut_to_its_reason(fail):
    with pytest.raises(ValueError) as caught:
        fail()
    assert explain(caught.value).endswith("Expected 2D array, got 1D array instead`.")


def test_blank_lines_at_the_top_of_a_cell_count():
    class Shell:
        input_transformer_manager = TransformerManager()

    keep_line_numbers(Shell)
    transformed = Shell.input_transformer_manager.transform_cell
    assert transformed("\n  \nx = 1").splitlines().index("x = 1") == 2
    assert "run_cell_magic('time'" in transformed("\n%%time\nx = 1")
