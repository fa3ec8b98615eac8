import pytest

from course_lib.batch import BATCH_VARIABLE
from course_lib.data.grid import UnreadableTable, read_grid


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_each_encoding_is_read_and_only_a_guess_is_told(encoding, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv(BATCH_VARIABLE, "")
    path = tmp_path / "class.csv"
    path.write_bytes("name,id\nZoë,1\nJOSÉ’S,2\n".encode(encoding))
    for _ in range(2):
        assert [row[0] for _, row in read_grid(path, 1).rows()] == ["Zoë", "JOSÉ’S"]
    assert capsys.readouterr().err.count("read as Windows-1252") == (encoding == "cp1252")


@pytest.mark.parametrize("content", [b"a,b\n\x81,1\n", b"\x89PNG\r\n\x00", b"\xff\xfea\x00,"])
def test_other_bytes_are_refused(content, tmp_path):
    (tmp_path / "class.csv").write_bytes(content)
    with pytest.raises(UnreadableTable, match="CSV UTF-8"):
        read_grid(tmp_path / "class.csv", 1)
