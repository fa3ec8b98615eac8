"""Turning links between notebooks into links between the book's pages."""

import re
from collections.abc import Collection, Mapping
from html import escape, unescape
from urllib.parse import unquote

_IN_PROSE = re.compile(r"\[([^\]]*)\]\(([\w-]+)\.ipynb#?([^)]*)\)")
_ON_CARD = re.compile(r'<a href="(?:([^"#]+)\.ipynb)?(?:#([^"]*))?"[^>]*>(.*?)</a>')


def prose_for_book(markdown: str, published: Collection[str]) -> str:
    """Sphinx resolves a link in prose. One to a notebook that is not in the book is plain words."""
    from myst_parser.mdit_to_docutils.base import default_slugify

    def relinked(link: re.Match[str]) -> str:
        words, notebook, heading = link.groups()
        # Jupyter's anchors keep a heading's capitals and punctuation, and Sphinx's do not.
        anchor = f"#{default_slugify(unquote(heading))}" if heading else ""
        return f"[{words}]({notebook}.ipynb{anchor})" if notebook in published else words

    return _IN_PROSE.sub(relinked, markdown)


def card_for_book(html: str, titles: Mapping[str, str]) -> str:
    """Point a card's links at the book's pages, which `titles` lists by their notebooks."""
    from docutils.nodes import make_id

    def for_book(link: re.Match[str]) -> str:
        notebook, heading, words = link.groups("")
        if name := unquote(notebook):
            if name not in titles:
                return words
            words = words.removesuffix(".ipynb").replace(name, escape(titles[name]))
        page = f"{notebook}.html" if notebook else ""
        anchor = f"#{make_id(unquote(unescape(heading)))}" if heading else ""
        return f'<a href="{page}{anchor}">{words}</a>'

    return _ON_CARD.sub(for_book, html)
