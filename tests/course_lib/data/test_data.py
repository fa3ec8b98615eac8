import re
from fnmatch import fnmatch
from pathlib import Path

import numpy as np  # noqa: F401  (a formula uses it)
import pytest
import statsmodels.formula.api as smf

from course_lib import describe, load
from course_lib.data.files import data_files

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("name", data_files())
def test_every_data_set_is_described_with_its_gaps(name):
    frame, description = load(name), describe(name)
    gaps = {column: count for column, count in frame.isna().sum().items() if count}
    stated = {
        column: int(found[1])
        for column, meaning in description.columns.items()
        if (found := re.search(r"\((\d+) missing\)", meaning))
    }
    assert gaps == stated
    assert str(len(frame)) in description.about
    for column in frame:
        assert any(fnmatch(column, pattern) for pattern in description.columns), column
    assert description.license in description._repr_markdown_()


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(ValueError, match="no data set 'Engle'.*engel"):
        load("Engle")


@pytest.mark.parametrize("page", ["LICENSE.md", "docs/reference/api.md"])
def test_every_data_set_is_credited_and_listed(page):
    text = (ROOT / page).read_text("utf-8")
    assert [name for name in data_files() if f"`{name}`" not in text] == []


def test_nhanes_carries_the_disclaimer_that_its_terms_require():
    for text in (repr(describe("nhanes")), (ROOT / "LICENSE.md").read_text("utf-8")):
        words = " ".join(text.split())
        assert "no endorsement by CDC, HHS or the US government" in words
        assert "free of charge at cdc.gov" in words
        assert "statistical analysis only" in words


@pytest.mark.parametrize(
    ("name", "complete", "formula", "slope"),
    [
        ("wages", 1600, "np.log(wage) ~ education + experience", 0.041),
        ("star", 2673, "math ~ C(school) + I(1 * (class_type == 'small'))", 8.79),
        ("nhanes", 3612, "systolic ~ age + insured", -2.06),
        ("galton", 898, "height ~ sex + sex:father_height", 0.448),
        ("bikes", 731, "rentals ~ temp_c + I(temp_c**2) + wet_hours + I(day / 365)", 1679),
    ],
)
def test_the_surveys_load_whole(name, complete, formula, slope):
    frame = load(name)
    assert len(frame.dropna()) == complete
    assert smf.ols(formula, frame).fit().params.iloc[-1] == pytest.approx(slope, rel=0.013)
