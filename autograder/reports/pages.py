"""The templates of every page for staff or students. What they are given is escaped."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from autograder import safe_html
from autograder.spreadsheet import number

TEMPLATES = Path(__file__).with_name("templates")


@cache
def templates(*folders: Path) -> Environment:
    """The shared ones, and those in `folders`."""
    environment = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        number=number,
        prose=safe_html.prose_html,
        comment=safe_html.comment_html,
        rubric=safe_html.rubric_html,
        lesson=safe_html.lesson_html,
        stored=safe_html.stored_html,
        phrase=safe_html.phrase_html,
        with_code=safe_html.with_code,
    )
    return environment
