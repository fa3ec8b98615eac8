"""The commands of a TA. Each imports what it needs only when it is run."""

from course_lib.student.cli import Commands


def add_commands(commands: Commands) -> None:
    pass
