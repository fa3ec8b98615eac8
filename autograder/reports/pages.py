"""The templates of every page for staff or students. What they are given is escaped."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from autograder.safe_html import lesson_html, phrase_html, prose_html, stored_html, with_code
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
        prose=prose_html,
        lesson=lesson_html,
        stored=stored_html,
        phrase=phrase_html,
        with_code=with_code,
    )
    return environment
