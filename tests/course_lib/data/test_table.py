"""`read_table` on files as people save them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import load, read_table
from tests.course_lib.data.saving import as_workbook

BIRDS = load("penguins").sample(60, random_state=0).reset_index(drop=True)
CLEAN = BIRDS.to_csv(index=False)


@pytest.fixture
def read(tmp_path):
    def reader(content, response="body_mass_g", **options):
        file = tmp_path / "table.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(file, response, **options)

    return reader


def with_cell(column, value):
    birds = BIRDS.astype(object)
    birds.loc[3, column] = value
    return birds.to_csv(index=False)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        BIRDS.to_csv(index=False, sep=";", decimal=","),
        BIRDS.to_csv(index=False, quoting=1),
        BIRDS.to_csv(),
        BIRDS.assign(body_mass_g=BIRDS["body_mass_g"].map("{:,}".format)).to_csv(index=False),
        "Penguins, 2009\n\n" + CLEAN + "\n,,,,,,,\n",
        CLEAN + "Total,,,,,250000,,\n",
        with_cell("species", BIRDS["species"][3].upper()),
        CLEAN.replace(",", "\t").encode("utf-16"),
        as_workbook(BIRDS),
        CLEAN + "\nSource: Palmer Station,,,,,,,\n",
    ],
    ids=range(14),
)
def test_every_way_of_saving_gives_the_same_table(read, content):
    table = read(content, "Body_Mass_G")
    assert table.y.tolist() == BIRDS["body_mass_g"].tolist()
    assert table.X.to_dict("list") == BIRDS.drop(columns="body_mass_g").to_dict("list")
    assert table.categorical == ["species", "island", "sex"]


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "?", "#DIV/0!"])
def test_a_gap_stays_in_a_predictor_and_drops_a_row_in_the_response(read, mark):
    assert read(with_cell("bill_depth_mm", mark)).X["bill_depth_mm"].isna().sum() == 1
    table = read(with_cell("body_mass_g", mark))
    assert len(table.y) == 59
    assert "is missing: 1" in repr(table)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (b"\xd0\xcf\x11\xe0\x00\x00", "CSV UTF-8"),
        (CLEAN.replace("body_mass_g", "mass"), "no column 'body_mass_g'"),
        (CLEAN.replace("island", "Species"), "Two columns are named"),
        (with_cell("bill_depth_mm", "17 mm"), "'17 mm' in line 5"),
        (CLEAN + "Adelie,Dream\n", "Line 62 has 2 values"),
        (CLEAN + '"Adelie,Dream\n', "unclosed quote"),
        (BIRDS[:12].to_csv(index=False), "Only 12 rows"),
        (BIRDS.assign(body_mass_g=BIRDS["species"]).to_csv(index=False), "classes into two"),
    ],
    ids=range(9),
)
def test_a_fault_is_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_an_ambiguous_mark_is_asked_about_and_not_guessed(read):
    content = "x;y\n" + "".join(f"{i % 7};{i},250\n" for i in range(1, 41))
    with pytest.raises(ValueError, match="decimals or for thousands"):
        read(content, "y")
    assert read(content, "y", decimal=",").y.iloc[0] == 1.25
    assert read(content, "y", decimal=".").y.iloc[0] == 1250


def with_regions(regions, x="{}"):
    rows = (f"{i * i},{x.format(i % 7) if i == 5 else i % 7},{regions[i % 3]}\n" for i in range(36))
    return "y,x,region\n" + "".join(rows)


@pytest.mark.parametrize(
    ("regions", "x", "options", "is_category"),
    [
        (["NA", "EU", "APAC"], "{}", {}, True),
        (["NA", "EU", "APAC"], "NA", {}, True),
        (["NA", "Europe", "Asia"], "{}", {}, True),
        (["NA", "Europe", "Asia"], "NA", {}, False),  # as R writes its gaps
        (["NA", "Europe", "Asia"], "NA", {"categories": "region"}, True),
        (["NA", "yes", "no"], "{}", {}, False),
    ],
)
def test_a_category_called_na_is_not_missing(read, regions, x, options, is_category):
    table = read(with_regions(regions, x), "y", **options)
    assert (table.X["region"] == "NA").sum() == (12 if is_category else 0)
    assert table.X["region"].isna().sum() == (0 if is_category else 12)
    assert ("NA is a category" if is_category else "NA means missing") in repr(table)


@pytest.mark.parametrize("options", [{}, {"categories": "region"}])
def test_two_spellings_of_an_accent_are_one_category(read, options):
    table = read(with_regions(["Qu\u00e9bec", "Que\u0301bec", "Yukon"]), "y", **options)
    assert table.X["region"].value_counts().to_dict() == {"Québec": 24, "Yukon": 12}
    saved = read(with_regions(["Québec", "Québec", "Yukon"]).encode("cp1252"), "y", **options)
    assert saved.X.equals(table.X)


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=30, max_size=30, unique=True),
    st.sampled_from(["{:.2f}", "{:,.2f}", "${:,.2f}", "{:.2f} %", " {:.2f} "]),
    st.booleans(),
)
def test_numbers_as_people_write_them(tmp_path_factory, cents, form, is_european):
    swap = str.maketrans(".,", ",.") if is_european else {}
    rows = (f"{i % 3};{form.format(c / 100).translate(swap)}\n" for i, c in enumerate(cents))
    file = tmp_path_factory.getbasetemp() / "numbers.csv"
    file.write_text("x;y\n" + "".join(rows), encoding="utf-8")
    assert read_table(file, "y").y.tolist() == [c / 100 for c in cents]


@pytest.mark.parametrize(
    ("usual", "rare", "event"),
    [
        (["no", "No ", "NO"], "Yes", "Yes"),
        (["yes"], "no", "yes"),
        ([1], 0, "1"),
        ([False], True, "True"),
        (["stayed"], "left", "left"),
        ([2], 1, "1"),
    ],
)
def test_two_values_become_zero_and_one(read, usual, rare, event):
    answers = [rare if row % 3 == 0 else usual[row % len(usual)] for row in range(60)]
    birds = BIRDS.assign(answer=answers)
    for table in (read(birds.to_csv(index=False), "answer"), read_table(birds, "answer")):
        assert table.event == event
        assert table.y.tolist() == [str(answer) == event for answer in answers]
    with pytest.raises(ValueError, match="in only 15 rows"):
        read_table(birds[:45], "answer")


def test_few_groups_are_kept_with_a_warning_and_three_are_refused():
    birds = BIRDS.assign(nest=np.arange(60) % 6)
    assert "only 6 groups" in str(read_table(birds, "body_mass_g", group="nest"))
    with pytest.raises(ValueError, match="only if you will predict within these same groups"):
        read_table(birds, "body_mass_g", group="island")


def test_a_period_without_a_response_still_counts_in_the_trend_the_cycle_and_the_lag(read):
    days = [f"day {day},{'' if day == 3 else day * day}\n" for day in range(40)]
    for content in ("date,y\n" + "".join(days), "Sales\n\ndate,y\n" + "\n".join(days)):
        X = read(content, "y", time_ordered=True, cycle=7, lag=2, keep="(Trend)").X
        assert X["(trend)"].tolist()[:5] == [0, 1, 2, 4, 5]
        assert X["(cycle)"].iloc[6] == X["(cycle)"].iloc[0] != X["(cycle)"].iloc[7]
        assert X["(earlier response)"].fillna(-1).tolist()[:6] == [-1, -1, 0, 4, -1, 16]
    with pytest.raises(ValueError, match="whole number of rows from 1"):
        read(content, "y", time_ordered=True, lag=0)  # that would be the response itself


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(21_000_000)
    with pytest.raises(ValueError, match="larger than 20 MB"):
        read_table(tmp_path / "huge.csv", "y")


def test_ids_names_and_constants_are_set_aside_with_a_note():
    extra = {"bird_id": range(0, 120, 2), "name": [f"P{i}" for i in range(60)], "site": "Palmer"}
    table = read_table(BIRDS.assign(**extra), "body_mass_g")
    assert list(table.X) == list(BIRDS.drop(columns="body_mass_g"))
    assert [note.split("'")[1] for note in table.notes] == list(extra)


def test_the_design_has_full_rank_and_no_row_that_fits_itself():
    birds = BIRDS.assign(twice=2 * BIRDS["bill_depth_mm"])
    birds.loc[7, "species"] = "Emperor"
    design, notes = read_table(birds, "body_mass_g").design(["bill_depth_mm", "twice", "species"])
    assert np.linalg.matrix_rank(design.assign(constant=1)) == design.shape[1] + 1 == 4
    assert "rows [7]" in notes[0]
    assert "['twice']" in notes[1]


@given(st.lists(st.floats(-1e12, 1e12), min_size=30, max_size=40, unique=True))
def test_numbers_come_back_exactly(numbers):
    frame = pd.DataFrame({"x": numbers[::-1], "y": numbers})
    assert read_table(frame, "y", keep="x").y.tolist() == numbers
