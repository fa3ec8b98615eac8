"""A rerun gives what the whole notebook would, and any file is altered alike."""

import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.checks.reruns.alterations import Alteration
from course_lib.checks.reruns.rerun import Rerun
from course_lib.checks.reruns.slicing import CodeCell, DataFlow
from course_lib.data.table.frame import read_frame

OPENING = """
import random
random.seed(1)
a, b, c, n = [1], [2], [3], 4
stream = random.Random(2)
def grow(items): items.append(n)
def total(): return sum(b)
def bump():
    global n
    n += 1
class Box:
    held = 0
    def put_in(self, more): self.held += more
box = Box()
"""
STATEMENTS = [
    *(f"{x} = {y}" for x, y in ("ab", "bc", "ca")),
    *(f"{x} = [*{y}, n]" for x, y in ("ab", "bc", "ca")),
    *("a.append(n)", "b[0] += 1", "c += [5]", "grow(a)", "n = total()", "bump()", "n = len(c)"),
    *("n = random.randint(0, 99)", "random.random()", "n = stream.randint(0, 99)"),
    *("stream.random()", "random.shuffle(c)", "box.put_in(n)", "n = box.held", "len(a)"),
    *("for each in (a, b):\n    each.append(0)", "if n % 2:\n    a = [7]", "a, b = b, a"),
]


@given(st.lists(st.lists(st.sampled_from(STATEMENTS), max_size=14), min_size=1, max_size=6))
def test_a_rerun_gives_what_running_everything_does(notebooks):
    rerun = Rerun()  # one for them all, so that what it keeps is put to the test
    for statements in notebooks:
        whole = {}
        exec("\n".join([OPENING, *statements]), whole)
        flow = DataFlow([CodeCell(source) for source in [OPENING, *statements]])
        for name in "abcn":
            assert rerun.run(flow, [name]).values[name] == whole[name], (name, statements)


def test_a_rerun_leaves_out_what_it_does_not_need_and_writes_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text("kept", encoding="utf-8")
    cells = ["import pandas as pd", "slow = 1 / 0", "pd.Series([4]).to_csv('mine.csv')"]
    cells += ["%%time\nassert False\nback = pd.read_csv('mine.csv').iloc[0, 1]"]
    result = Rerun().run(DataFlow([*map(CodeCell, cells)]), ["back"])
    assert (result.values["back"], result.failure) == (4, None)
    assert (tmp_path / "mine.csv").read_text(encoding="utf-8") == "kept"


@pytest.mark.parametrize(("writer", "name"), [("csv", "a.tsv"), ("pickle", "a.pkl")])
def test_a_rerun_reads_back_what_it_saved_and_spares_a_file_named_in_full(writer, name, tmp_path):
    (path := tmp_path / name).write_text("kept", encoding="utf-8")
    cells = ["import pandas as pd", f"pd.DataFrame([4]).to_{writer}({str(path)!r})"]
    cells += [f"back = pd.read_{writer}({str(path)!r}).iloc[0, -1]"]
    assert Rerun().run(DataFlow([*map(CodeCell, cells)]), ["back"]).values["back"] == 4
    assert path.read_text(encoding="utf-8") == "kept"


@pytest.mark.parametrize(
    "opening",
    ["import sys; sys.path.append('code')", "from sys import path; path.insert(0, 'code')"],
)
def test_a_rerun_imports_from_a_folder_that_the_notebook_added(opening, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "code").mkdir()
    for name in ("first_aid", "second_aid"):
        (tmp_path / "code" / f"{name}.py").write_text("four = 4", encoding="utf-8")
    cells = [opening, "import first_aid", "from second_aid import four", "a = first_aid.four"]
    flow, rerun, before = DataFlow([*map(CodeCell, cells)]), Rerun(), list(sys.path)
    assert [rerun.run(flow, [name]).values.get(name) for name in ("a", "four")] == [4, 4]
    assert sys.path == before
    del sys.modules["first_aid"], sys.modules["second_aid"]


TABLE = pd.DataFrame({"id": range(40), "town": ["Åsa, N", "Elm"] * 20, "rent": np.arange(40) + 0.5})
SAVED = {
    "plain.csv": {},
    "decimal_comma.csv": {"sep": ";", "decimal": ","},
    "marked.csv": {"encoding": "utf-8-sig", "quoting": 2, "lineterminator": "\r\n"},
    "unicode.csv": {"encoding": "utf-16", "sep": "\t"},
    "titled.csv": {},
    "sheet.xlsx": {},
}


@pytest.mark.parametrize("change", ["drop_rows", "copy_rows", "scale_numbers"])
@pytest.mark.parametrize("name", SAVED)
def test_a_file_is_altered_alike_however_it_was_saved(name, change, tmp_path):
    def altered(name):
        path, copy = tmp_path / name, tmp_path / f"altered_{name}"
        save = TABLE.to_excel if name.endswith("xlsx") else TABLE.to_csv
        save(path, index=False, **SAVED[name])
        if name == "titled.csv":
            path.write_bytes(b"Rents,,\n\n" + path.read_bytes() + b"\n,,\n")
        copy.write_bytes(Alteration(change, 7, [name]).applied_to(path))
        return read_frame(copy)

    found = altered(name)
    pd.testing.assert_frame_equal(found, altered("plain.csv"))
    assert found.rent.sum() != TABLE.rent.sum() and found.id.is_unique


def test_a_renamed_copy_of_the_data_is_altered_like_the_original(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("rents.csv", "rents (1).csv"):
        TABLE.to_csv(name, index=False)
    TABLE[:-1].to_csv("other.csv", index=False)
    cells = ["import pandas as pd", "a = len(pd.read_csv('rents.csv'))"]
    cells += ["b = len(pd.read_csv('rents (1).csv'))", "c = len(pd.read_csv('other.csv'))"]
    rerun = Rerun(Alteration("drop_rows", 7, ["rents.csv"]))
    found = rerun.run(DataFlow([*map(CodeCell, cells)]), ["a", "b", "c"]).values
    assert found["a"] == found["b"] < found["c"] == len(TABLE) - 1
