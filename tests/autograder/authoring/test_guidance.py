import pytest
from nbformat.v4 import new_markdown_cell

from autograder.authoring.guidance import Predictions
from course_lib.errors import WorkbookError
from course_lib.student.outlining import outline_of

ASKED = "Which way?\n\n- **a.** Up, and\n  further up.\n- **b.** Down."


def built(*marked):
    predictions = Predictions("01_x", "01_x.py")
    cells = [new_markdown_cell(text, metadata={marker: "way"}) for marker, text in marked]
    cells = [made for cell in cells for made in predictions.cells_for(cell)]
    predictions.require_outcomes()
    return cells


def test_a_prediction_is_a_choice_and_its_outcome_is_folded():
    cells = built(("predict", ASKED), ("outcome", "It is b."))
    [entry] = outline_of("01_x", cells).entries
    assert (entry.kind, entry.options) == ("prediction", {"a": "Up, and further up.", "b": "Down."})
    assert cells[-1].source.startswith("<details>") and "\n\nIt is b.\n\n" in cells[-1].source


@pytest.mark.parametrize(
    ("marked", "fault"),
    [
        ([("predict", ASKED)], "no cell below"),
        ([("outcome", "It is b.")], "no cell above"),
        ([("predict", "Which way?")], "two or more options"),
        ([("predict", ASKED), ("predict", ASKED)], "another prediction"),
    ],
)
def test_a_faulty_prediction_is_refused(marked, fault):
    with pytest.raises(WorkbookError, match=fault):
        built(*marked)
