"""Students' text as HTML that can be read but does nothing."""

import re
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

# Tags, links and images are not parsed, so each is shown as the student typed it.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .disable(["link", "image", "autolink", "reference"])
    .use(dollarmath_plugin, allow_labels=False, double_inline=True)
)
# With these, a formula could link, restyle the page, or load more of MathJax.
_ACTIVE_TEX = re.compile(r"\\(?=href|style|class|cssId|require|mmlToken|unicode|bbox)")


def _formula(fence: str) -> Any:
    """A rule that leaves a formula for MathJax, with its underscores and stars untouched."""
    return lambda _, tokens, at, *rest: f"{fence}{escape(tokens[at].content)}{fence}"


for _kind, _fence in {"math_inline": "$", "math_inline_double": "$$", "math_block": "$$"}.items():
    _MARKDOWN.add_render_rule(_kind, _formula(_fence))


def prose_html(markdown: str) -> str:
    return _ACTIVE_TEX.sub("\\\\\u200b", _MARKDOWN.render(markdown))


def code_html(code: str) -> str:
    return f"<pre>{escape(code)}</pre>"


def as_markdown(html: str) -> str:
    """Markdown that renders as exactly `html`: one line that opens a block is never parsed."""
    return "<div>" + re.sub(r"\r\n?|\n", "&#10;", html) + "</div>"
