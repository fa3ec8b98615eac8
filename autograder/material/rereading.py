"""The sections that a student who misses an exercise should reread."""

from autograder.material.workbook import Lesson, origin_of
from course_lib.checks.outline import OUTLINE, read_outline


def sections_to_reread(lesson: Lesson) -> dict[str, list[tuple[str, str]]]:
    """By exercise, each section's notebook and heading. The heading is empty if there is none.

    They are those that workbook.toml names, or else the one in which the exercise first stood.
    """
    items = lesson.items()
    reused = {item.id: origin_of(item.id) for item in items if item.reused}
    sections = _own_sections(lesson)
    sections |= {name: _own_sections(home).get(name, []) for name, home in reused.items()}
    for item in items:
        if section := item.section_to_reread():
            sections[item.id] = [(reused.get(item.id, lesson).name, section)]
    return sections | lesson.reread


def _own_sections(lesson: Lesson) -> dict[str, list[tuple[str, str]]]:
    entries = read_outline(lesson.keys / OUTLINE).entries
    found = {entry.name.rpartition("/")[2]: [(lesson.name, entry.section)] for entry in entries}
    return found | lesson.reread
