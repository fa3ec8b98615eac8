"""Turning links between notebooks into links between the book's pages."""

import re
from collections.abc import Collection, Mapping
from html import escape, unescape
from urllib.parse import unquote

_IN_PROSE = re.compile(r"\[([^\]]*)\]\(([\w-]+)\.ipynb[^)]*\)")
_ON_CARD = re.compile(r'<a href="(?:([^"#]+)\.ipynb)?(?:#([^"]*))?"[^>]*>(.*?)</a>')


def prose_for_book(markdown: str, published: Collection[str]) -> str:
    """Sphinx resolves a link in prose. One to a notebook that is not in the book is plain words."""
    return _IN_PROSE.sub(lambda link: link[0] if link[2] in published else link[1], markdown)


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
