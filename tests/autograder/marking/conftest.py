import pytest

from tests.autograder.marking.markers import use_scheme


@pytest.fixture
def trio(room, monkeypatch):
    """Three graded students, each with 1 point and a written answer that has a rubric."""
    use_scheme(monkeypatch)
    for student in ("ann", "bo", "cy"):
        room.hand_in(student, why=f"So says {student}.")
    room.grade()
    return room
