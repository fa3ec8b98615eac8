import os
import stat
import struct
import tracemalloc
from zipfile import ZIP_BZIP2, ZipFile, ZipInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.collect.archives import ArchiveLimits
from course_lib.errors import WorkbookError
from tests.autograder.lms_samples import collected, notebook, work, write_folder, write_zip, zipped

GOOD = notebook()
SMALL = ArchiveLimits(file_mb=0.1, archive_mb=0.5, files=50, files_in_own_zip=10)


def peak_memory(action):
    tracemalloc.start()
    try:
        return action(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def link_info(name):
    info = ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("bob.ipynb", b" " * 600_000, "limit for a file is 0.1 MB"),
        ("bob.zip", zipped({f"{n}.ipynb": b" " * 90_000 for n in range(5)}), "unpacks to more"),
        ("bob.zip", zipped({f"{n}.ipynb": GOOD for n in range(11)}), "too many files"),
        ("bob.zip", zipped({"a.zip": zipped({"b.zip": zipped({"c.ipynb": GOOD})})}), "other zips"),
        ("bob.zip", zipped({}), "empty"),
        ("bob.zip", zipped({"../hw.ipynb": GOOD}), "leads out of the zip"),
        ("bob/../../hw.ipynb", GOOD, "leads out of the zip"),
        ("bob\\..\\..\\hw.ipynb", GOOD, "leads out of the zip"),
        ("bob/" + "x/" * 20_000 + "hw.ipynb", GOOD, "too long"),
        (link_info("bob.ipynb"), b"alice.ipynb", "link"),
    ],
    ids=range(10),
)
def test_a_refused_entry_holds_only_its_owner(tmp_path, name, content, reason):
    found = work(write_zip(tmp_path, {"alice.ipynb": GOOD, name: content}), limits=SMALL)
    assert found.keys() == {"alice", "bob"} and found["alice"] == GOOD
    assert reason in found["bob"]
    assert os.listdir(tmp_path) == ["download.zip"]


@pytest.mark.parametrize("name", ["../hw.ipynb", "/tmp/hw.ipynb", "C:/hw.ipynb"])
def test_a_path_from_outside_is_listed_and_is_no_student(tmp_path, name):
    collection = collected(write_zip(tmp_path, {"alice.ipynb": GOOD, name: GOOD}))
    assert [submission.student.id for submission in collection.submissions] == ["alice"]
    assert list(collection.unused.values()) == ["Its path leads out of the zip."]


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_in_a_folder_are_not_read(tmp_path):
    folder = write_folder(tmp_path, {"alice/hw.ipynb": GOOD})
    (folder / "bob.ipynb").symlink_to(folder / "alice" / "hw.ipynb")
    (folder / "carol").symlink_to(folder / "alice")
    os.mkfifo(folder / "dan.ipynb")
    found = work(folder)
    assert found["alice"] == GOOD and "link" in found["bob"] and "link" in found["carol"]
    assert "not an ordinary file" in found["dan"]


def test_a_bomb_that_understates_its_size_is_not_unpacked(tmp_path):
    path = write_zip(tmp_path, {"alice.ipynb": GOOD, "bob.ipynb": b" " * 20_000_000})
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 20_000_000), b"\x10\0\0\0"))
    found, peak = peak_memory(lambda: work(path))
    assert found["alice"] == GOOD and "damaged" in found["bob"]
    assert peak < 2_000_000


OWN_ZIP = zipped({"hw.ipynb": GOOD})


@settings(max_examples=100)
@given(st.integers(0, len(OWN_ZIP) - 1), st.integers(1, 255))
def test_damage_to_a_students_zip_never_stops_the_class(tmp_path_factory, position, flip):
    damaged = bytearray(OWN_ZIP)
    damaged[position] ^= flip
    files = {"alice.ipynb": GOOD, "bob.zip": bytes(damaged)}
    found = work(write_zip(tmp_path_factory.getbasetemp(), files))
    assert found["alice"] == GOOD
    assert found["bob"] == GOOD or isinstance(found["bob"], str)


def test_a_compression_method_with_no_bound_is_refused(tmp_path):
    path = write_zip(tmp_path, {"alice.ipynb": GOOD})
    with ZipFile(path, "a") as archive:
        archive.writestr("bob.ipynb", GOOD, ZIP_BZIP2)
    assert "unusual method" in work(path)["bob"]


@pytest.mark.parametrize(
    ("count", "size", "message"), [(6, 90_000, "limit of 0.5 MB"), (51, 1, "more than 50 files")]
)
def test_a_download_past_a_limit_is_refused(tmp_path, count, size, message):
    path = write_zip(tmp_path, {f"s{n}.ipynb": b" " * size for n in range(count)})
    with pytest.raises(WorkbookError, match=message):
        collected(path, limits=SMALL)


def test_a_cut_off_download_and_an_empty_folder_are_explained(tmp_path):
    with pytest.raises(WorkbookError, match="no notebook"):
        collected(tmp_path)
    path = write_zip(tmp_path, {"alice.ipynb": GOOD})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(WorkbookError, match="Download it again"):
        collected(path)


def test_utf8_names_that_a_zip_does_not_flag_keep_their_accents(tmp_path):
    path = write_zip(tmp_path, {"Zo__.ipynb": GOOD})
    path.write_bytes(path.read_bytes().replace(b"Zo__", "Zoë".encode()))
    assert work(path) == {"Zoë": GOOD}


def test_a_class_is_never_in_memory_at_once(tmp_path):
    padded = GOOD + b" " * 100_000
    path = write_zip(tmp_path, {f"s_{1000 + n}_9000_hw.ipynb": padded for n in range(200)})
    collection, peak = peak_memory(lambda: collected(path))
    assert len(collection.submissions) == 200
    assert peak < 200 * len(padded) / 10
