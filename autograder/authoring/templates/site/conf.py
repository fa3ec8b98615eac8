"""Sphinx's settings for the book."""

from pathlib import Path

import jupyter_server_mathjax

project = html_title = Path(__file__).with_name("title.txt").read_text(encoding="utf-8")
author = f"the {project} authors"
extensions = ["myst_nb"]
nb_execution_mode = "off"
myst_enable_extensions = ["amsmath", "dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
suppress_warnings = ["myst.header"]  # an author may go from # straight to ###

html_theme = "sphinx_book_theme"
html_theme_options = {"use_download_button": False, "use_fullscreen_button": False}
html_show_copyright = False
html_copy_source = False
templates_path = ["_templates"]
html_css_files = ["book.css"]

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
    },
    "messageStyle": "none",
}
