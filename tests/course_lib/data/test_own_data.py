"""`load` on the files in a workbook's own data folder."""

import io
import unicodedata

import pandas as pd
import pytest

from course_lib import load
from course_lib.data.files import data_files
from course_lib.data.table.frame import read_frame
from course_lib.errors import WorkbookError
from course_lib.locations import FOLDER_VARIABLE
from tests.course_lib.data.saving import as_workbook

CLEAN = """\
rent,area,district,region,furnished,2026
1250,54.5,Südstadt,NA,True,1
980,41.25,"Old town, east",EU,False,2
1410,,None,EU,True,3
875,38.0,Südstadt,APAC,False,4
"""
RENTS = pd.read_csv(io.StringIO(CLEAN), keep_default_na=False, na_values=[""])
EUROPEAN = RENTS.to_csv(index=False, sep=";", decimal=",")


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    (tmp_path / "data").mkdir()

    def load_saved(content, name="rents.csv"):
        content = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "data" / name).write_bytes(content)
        return load("rents")

    return load_saved


SAVED = {
    "clean": CLEAN,
    "semicolons": EUROPEAN,
    "thousands": EUROPEAN.replace("1250", "1.250").replace("1410", "1.410"),
    "Windows-1252": EUROPEAN.encode("cp1252"),
    "UTF-16": RENTS.to_csv(index=False, sep="\t").encode("utf-16"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "title": "Rents, spring\n\n" + CLEAN,
    "padded title": "Rents;;;;;\n;;;;;\n" + EUROPEAN,
    "total": CLEAN + "Total,133.75,,,,\n",
    "footer": CLEAN + ",,,,,\nSource: a survey,,,,,\n",
    "typed gap": CLEAN.replace("1410,,", "1410,n/a,"),
    "spaces": CLEAN.replace(",EU,", ", EU ,"),
}


@pytest.mark.parametrize("saved", SAVED)
def test_every_way_of_saving_loads_as_the_clean_file(loaded, saved):
    pd.testing.assert_frame_equal(loaded(SAVED[saved]), RENTS, check_exact=True)


def test_a_workbook_loads_even_while_it_is_open_in_excel(loaded, tmp_path):
    (tmp_path / "data" / "~$rents.xlsx").write_bytes(b"\0")
    pd.testing.assert_frame_equal(loaded(as_workbook(RENTS), "rents.xlsx"), RENTS)
    assert "~$rents" not in data_files()
    with pytest.raises(WorkbookError, match="rents.csv and rents.xlsx"):
        loaded(CLEAN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("rent;area\n1.250;54\n1.410;41\n", "rents.csv: .*'1.250' in line 2.*thousands"),
        ("rent,area\n1250,54\n1410,41,7\n1,2\n", "rents.csv, line 3 has more cells"),
        ("rent,area\n1250,54,1\n1410,41,7\n", "rents.csv, line 2 has more cells"),
        ("", "rents.csv is empty"),
    ],
)
def test_an_unclear_file_names_the_cause(loaded, content, cause):
    with pytest.raises(WorkbookError, match=cause):
        loaded(content)


@pytest.mark.parametrize("name", data_files())
def test_a_releases_copy_of_a_bundled_set_loads_exactly_as_pandas_reads_it(name):
    file = data_files()[name]
    pd.testing.assert_frame_equal(read_frame(file), pd.read_csv(file), check_exact=True)
