"""Sphinx's settings for the book."""

from pathlib import Path

import jupyter_server_mathjax
from sphinx.application import Sphinx

project = html_title = Path(__file__).with_name("title.txt").read_text(encoding="utf-8")
author = f"the {project} authors"
extensions = ["myst_nb"]
nb_execution_mode = "off"
myst_enable_extensions = ["amsmath", "dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
suppress_warnings = ["myst.header"]  # an author may go from # straight to ###

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "use_fullscreen_button": False,
    "back_to_top_button": False,
}
html_context = {"default_mode": "auto"}
html_show_copyright = False
html_copy_source = False
templates_path = ["_templates"]
html_use_index = False  # its entries serve the search
html_extra_path = ["_extra"]
exclude_patterns = ["_extra"]
html_css_files = ["book.css", "answers.css"]
# Plain scripts, since a page that is opened from a file cannot load modules.
html_js_files = [
    (f"book/{name}.js", {"defer": "defer"})
    for name in ("record", "sheets", "controls", "lesson", "downloads", "navigation")
]

# The book carries its own MathJax, so that it loads nothing from another site.
html_static_path = ["_static", str(Path(jupyter_server_mathjax.__file__).parent / "static")]
myst_update_mathjax = False  # its settings are for a later MathJax, and would hide every formula
mathjax_path = "MathJax.js?config=TeX-AMS-MML_HTMLorMML-full"
mathjax2_config = {
    "HTML-CSS": {
        "availableFonts": [],
        "preferredFont": None,
        "webFont": "STIX-Web",
        "imageFont": None,
        # Its own empty font is at about:blank, which a browser logs as an error on every page.
        "styles": {"@font-face": {"src": "local('MathJax_Blank')"}},
        "linebreaks": {"automatic": True},
    },
    "messageStyle": "none",
}


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", _add_scripts)


def _add_scripts(app: Sphinx, page: str, _: str, context: dict[str, str], __: object) -> None:
    """Load the scripts that only some pages need."""
    if "<workbook-figure" in context.get("body", ""):
        app.add_js_file("book/figures.js", loading_method="defer")
    if page == "practice":
        for name in ("mastery", "schedule", "pools", "practice"):
            app.add_js_file(f"book/{name}.js", loading_method="defer", priority=900)
