import shutil

import pytest

from autograder.cli.main import main
from autograder.marking import history
from autograder.store.shares import open_share
from tests.autograder.classroom import NAME, result_of, workbook
from tests.autograder.marking.markers import Marker


def mark(room, *words):
    return workbook("mark", "--course", room.course.folder, *words)


def split(room, *tas):
    mark(room, "--split", *tas)
    return [room.course.folder / "shares" / f"{NAME}-{ta}.share" for ta in tas]


def in_share(path, act):
    with open_share(path) as (share, course):
        return act(Marker(course, share.who))


def test_a_share_holds_only_its_own_students_and_no_secret(trio):
    Marker(trio.course).mark("ann", 1, comment="Only for Ann.")
    files = split(trio, "ana", "ben")
    own = [in_share(file, lambda ta: list(ta.view.papers)) for file in files]
    assert sorted(own) == [["bo"], ["cy"]]
    with open_share(files[0]) as (_, course):
        inside = [path for path in course.folder.rglob("*") if path.is_file()]
        content = b"".join(path.read_bytes() for path in [files[0], *inside])
    assert f"So says {own[0][0]}".encode() in content
    for text in (trio.course.secret, "Only for Ann.", f"So says {own[1][0]}"):
        assert text.encode() not in content


def test_a_share_may_be_merged_early_again_and_out_of_order(trio):
    [file] = split(trio, "ana")
    in_share(file, lambda ta: (ta.mark("ann", 1), ta.mark("bo", 2)))
    early = shutil.copy(file, trio.folder / "ana (1).share")
    mark(trio, "--merge", early)
    Marker(trio.course).mark("bo", 1, 2, 3)
    in_share(file, lambda ta: (ta.set_item(4, text="New", points=-0.5), ta.mark("ann", 1, 4)))
    mark(trio, "--merge", file, early, file)
    assert trio.scores == {"ann": "2.5", "bo": "5", "cy": "1"}
    ta = Marker(trio.course)
    assert [first.fact.who for first, *_ in history.changes(ta.view.record, "bo")] == ["ta", "ana"]
    assert not ta.conflicts


def test_two_changes_to_one_item_conflict_and_neither_is_lost(trio):
    files = split(trio, "ana", "ben")
    for file, points in zip(files, (1.5, 0.5), strict=True):
        in_share(file, lambda ta, points=points: ta.set_item(1, points=points))
        in_share(file, lambda ta: [ta.mark(student, 1) for student in ta.view.papers])
    assert "set aside for you to settle: 1" in mark(trio, "--merge", *files)
    ta = Marker(trio.course)
    assert [conflict.other.fact.who for conflict in ta.conflicts] == ["ben"]
    assert set(trio.scores.values()) == {"2.5"} and set(trio.export().values()) == {""}
    ta.settle(take=True)
    assert set(trio.export().values()) == {"1.5"}


def test_a_mark_for_an_answer_that_has_since_been_replaced_does_not_count(trio):
    [file] = split(trio, "ana")
    in_share(file, lambda ta: (ta.mark("ann", 1), ta.mark("bo", 1)))
    trio.hand_in("ann", why="A second try.")
    trio.grade()
    mark(trio, "--merge", file)
    state = Marker(trio.course).row("ann")["state"]
    assert (state["status"], state["score"]) == ("outdated", 2)
    assert trio.export() == {"ann": "", "bo": "3", "cy": ""}


@pytest.mark.parametrize("kind", ["absent", "empty", "cut off", "text", "gradebook", "foreign"])
def test_a_file_that_is_no_share_of_this_course_stops_the_whole_merge(trio, kind, capsys):
    [file] = split(trio, "ana")
    in_share(file, lambda ta: ta.mark("ann", 1))
    bad, content = trio.folder / "bad.share", file.read_bytes()
    contents = {"empty": b"", "cut off": content[: len(content) // 2], "text": b"ann,3\n" * 99}
    contents["gradebook"] = trio.course.gradebook_file.read_bytes()
    if kind == "foreign":
        workbook("grade", trio.inbox, "--course", trio.folder / "other")
        workbook("mark", "--course", trio.folder / "other", "--split", "ana")
        contents[kind] = next((trio.folder / "other/shares").iterdir()).read_bytes()
    if kind in contents:
        bad.write_bytes(contents[kind])
    assert main(["mark", "--course", str(trio.course.folder), "--merge", str(file), str(bad)])
    assert "bad.share" in capsys.readouterr().err and trio.export()["ann"] == ""


def test_splitting_again_never_overwrites_a_share(trio, capsys):
    [file] = split(trio, "ana")
    mark(trio, "--merge", file)
    content = file.read_bytes()
    assert main(["mark", "--course", str(trio.course.folder), "--split", "ben", "ana"])
    assert "may hold marks" in capsys.readouterr().err
    assert list(file.parent.iterdir()) == [file] and file.read_bytes() == content


def test_students_whose_share_is_still_out_are_not_dealt_again(trio):
    split(trio, "ana")
    trio.hand_in("di")
    trio.grade()
    [file] = split(trio, "ben")
    assert in_share(file, lambda ta: list(ta.view.papers)) == ["di"]


def test_marks_arrive_from_a_share_that_added_used_and_removed_an_item(trio):
    [file] = split(trio, "ana")
    in_share(file, lambda ta: (ta.set_item(4, text="New", points=1), ta.mark("ann", 1, 4)))
    in_share(file, lambda ta: ta.set_item(4))
    assert "conflict" not in mark(trio, "--merge", file)
    assert trio.export()["ann"] == "3"


def test_one_tas_comment_and_anothers_mark_both_count(trio):
    [file] = split(trio, "ana")
    in_share(file, lambda ta: ta.mark("ann", 1))
    Marker(trio.course, "ben").mark("ann", status="open", comment="See me.")
    mark(trio, "--merge", file)
    assert trio.export()["ann"] == "3" and "See me." in trio.page("ann")
    assert result_of(trio.course, NAME, "ann").marks[-1].marked_by == "ana"


@pytest.mark.parametrize("order", [1, -1])
def test_a_mark_that_passed_through_anothers_on_its_way_still_conflicts_with_it(trio, order):
    [file] = split(trio, "ana")
    other = shutil.copy(file, trio.folder / "copy.share")
    in_share(file, lambda ta: (ta.mark("ann", 1), ta.mark("ann", 1, 2), ta.mark("bo", 3)))
    in_share(other, lambda ta: (ta.mark("ann", 1), ta.mark("bo", 3), ta.undo(ta.mark("cy", 1))))
    mark(trio, "--merge", *[file, other][::order])
    assert trio.export() == {"ann": "", "bo": "2", "cy": ""}
    assert len(Marker(trio.course).conflicts) == 1
