from fnmatch import fnmatch

import pytest

from course_lib import describe, load
from course_lib.data.files import data_files


@pytest.mark.parametrize("name", data_files())
def test_every_data_set_is_complete_and_described(name):
    frame, description = load(name), describe(name)
    assert frame.notna().all(axis=None)
    assert str(len(frame)) in description.about
    for column in frame:
        assert any(fnmatch(column, pattern) for pattern in description.columns), column
    assert description.license in description._repr_markdown_()


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(ValueError, match="no data set 'Engle'.*engel"):
        load("Engle")
