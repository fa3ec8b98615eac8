"""Links between notebooks, which lead nowhere in a standalone one.

There they are plain words that keep the address out of sight. A cell is recognized by its text, so
reading a student's file puts the links back.
"""

import re

_ADDRESS = r"([\w-]+\.ipynb[^)\"<>\s]*)"
_LINK = re.compile(rf"\[([^\[\]]*)\]\({_ADDRESS}\)")
_UNLINKED = re.compile(rf'<span data-notebook="{_ADDRESS}">([^\[\]]{{0,500}}?)</span>')


def unlinked(markdown: str) -> str:
    return _LINK.sub(r'<span data-notebook="\2">\1</span>', markdown)


def relinked(markdown: str) -> str:
    return _UNLINKED.sub(r"[\2](\1)", markdown)
