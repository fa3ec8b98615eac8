"""Text as HTML that can be read but does nothing."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from functools import cache, lru_cache
from html import unescape
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup, escape

MAX_FORMULA = 2_000  # characters; a longer one is shown as it was typed
_MATH_TAGS = {"math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot"}
_MATH_TAGS |= {"mstyle", "mpadded", "mphantom", "menclose", "msub", "msup", "msubsup", "munder"}
_MATH_TAGS |= {"mover", "munderover", "mtable", "mtr", "mtd"}
_MATH_FLAGS = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent"}
_MATH_FLAGS |= {"accentunder", "largeop", "movablelimits", "columnalign", "notation", "linebreak"}
_MATH_SIZES = {"width", "linethickness", "minsize", "maxsize", "lspace", "rspace"}
_SMALL_SIZE = re.compile(r"\d(\.\d+)?(em|ex|pt|px)?")  # so that nothing covers the page
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
_FOLDING = re.compile(r"</?(details|summary|b)>")
# A dollar sign that opens no formula, by what stands between it and the next one.
_MONEY = re.compile(
    r"\$(?:"
    r"[-−]?\.?\d[^$\\^_=]*[\s(/–—-]"  # an amount, then a gap: $3 to $5, or $3-$5
    r"|[^$\\^_=]{0,200}?\b[a-z]{2,} [a-z]{2,}[^$\\]*"  # two words and no TeX: $ per hour ($)
    r"|[-−]?\.?\d[\d.,]* [a-z]{2,}\b[^$\\^_=]*"  # an amount, then a word: $3 or 5$
    r"|[),][^$]*"  # a unit: wage ($)
    r")\$"
)
_STORED_FORMULA = re.compile(
    rf"<code\b.*?</code>|\$\$([^$<]+)\$\$|(?!{_MONEY.pattern})\$([^$<]+)\$", re.DOTALL
)

Attachments = Mapping[str, Mapping[str, str]]  # a cell's: by file name, then media type


class _Links(Enum):
    """How the staff's links are shown. A student's stay as typed."""

    AS_WORDS = auto()
    TO_THE_WEB = auto()


def prose_html(markdown: str, attachments: Attachments | None = None) -> Markup:
    """Markdown with its formulas and pasted pictures. Tags and links are shown as typed."""
    return Markup(_markdown().render(markdown, {"attachments": attachments or {}}))


def comment_html(markdown: str) -> Markup:
    """A TA's comment. A link to the web can be followed, and any other is only its words."""
    return Markup(_markdown().render(markdown, {"links": _Links.TO_THE_WEB}))


@lru_cache(maxsize=1024)
def rubric_html(markdown: str) -> Markup:
    """A rubric item, with links as in a comment."""
    return Markup(_markdown().renderInline(markdown, {"links": _Links.TO_THE_WEB}))


@lru_cache(maxsize=1024)
def lesson_html(markdown: str) -> Markup:
    """The course's own text, which is the same for every student. A link is only its words."""
    return Markup(_markdown().render(_FOLDING.sub("", markdown), {"links": _Links.AS_WORDS}))


@lru_cache(maxsize=1024)
def phrase_html(markdown: str) -> Markup:
    """A title, or an option of a question."""
    return Markup(_markdown().renderInline(markdown, {"links": _Links.AS_WORDS}))


def with_code(message: str) -> Markup:
    """A message in which only backticks mean anything."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def stored_html(html: str) -> Markup:
    """An answer that 1.0.0 stored as inert HTML, with its formulas still in dollar signs."""

    def typeset(found: re.Match[str]) -> str:
        tex = found[1] or found[2]
        return formula_html(unescape(tex), block=bool(found[1])) if tex else found[0]

    return Markup(html if html.startswith("<pre>") else _STORED_FORMULA.sub(typeset, html))


def plain_text(stored: str) -> str:
    """The text of an answer that 1.0.0 stored."""
    return unescape(re.sub(r"<[^>]*>", "", stored)).replace("\u200b", "")


def wording(answer: str, *, written: bool, is_html: bool = False) -> list[str]:
    """Equal for two answers that read alike, whichever way each was stored."""
    if written and not is_html:
        answer, is_html = _markdown().render(answer, {"as_typed": True}), True
    return (plain_text(answer) if is_html else answer).split()


@lru_cache(maxsize=4096)
def formula_html(tex: str, *, block: bool = False) -> Markup:
    """MathML, which a browser draws with no script. TeX that cannot be read is shown as code."""
    from latex2mathml.converter import convert_to_element  # it reads a large table

    try:
        if len(tex) <= MAX_FORMULA:
            known = tex.replace("{aligned}", "{align*}")
            math = _inert(convert_to_element(known, display="block" if block else "inline"))
            return Markup(tostring(math, encoding="unicode", short_empty_elements=False))
    except Exception:  # the converter raises many kinds, IndexError among them
        pass
    return Markup("<code>${}$</code>").format(tex)


def picture_address(data: Mapping[str, Any]) -> str:
    """An output or an attachment as a `data:` address. Empty unless it is a plain picture."""
    addresses = (f"data:{kind};base64,{''.join(content)}" for kind, content in data.items())
    return next(filter(_PICTURE.fullmatch, (a.replace("\n", "") for a in addresses)), "")


def _inert(source: Element) -> Element:
    kept = {
        name: value
        for name, value in source.attrib.items()
        if (name in _MATH_FLAGS and re.fullmatch(r"[a-z -]+", value))
        or (name in _MATH_SIZES and _SMALL_SIZE.fullmatch(value))
    }
    element = Element(source.tag if source.tag in _MATH_TAGS else "mrow", kept)
    element.text = unescape(source.text or "")
    element.extend(map(_inert, source))
    return element


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = (
        MarkdownIt("commonmark", {"html": False})
        .enable(["table", "strikethrough"])
        .disable(["autolink", "reference", "link", "image"])
        .use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
        .use(amsmath_plugin)
    )
    parser.inline.ruler.before("link", "picture", _parse_picture)
    parser.inline.ruler.before("link", "staff_link", _parse_link)
    parser.inline.ruler.before("math_inline", "money", _parse_money)
    parser.add_render_rule("picture", _render_picture)
    fences = {"math_inline": "$", "math_inline_double": "$$", "math_block": "$$", "amsmath": ""}
    for kind, fence in fences.items():
        parser.add_render_rule(kind, _formula_rule(fence))
    for kind in ("heading_open", "heading_close"):
        parser.add_render_rule(kind, _render_heading)
    return parser


def _formula_rule(fence: str) -> Any:
    def render(_: Any, tokens: Any, at: int, __: Any, env: Any) -> str:
        tex = tokens[at].content
        if env.get("as_typed"):
            return str(escape(fence + tex + fence))
        return str(formula_html(tex.strip(), block=fence != "$"))

    return render


def _render_heading(_: Any, tokens: Any, at: int, *__: Any) -> str:
    """One low level, so that a heading in an answer is never taken for one of the page's."""
    return "<h4>" if tokens[at].nesting == 1 else "</h4>\n"


_IMAGE = re.compile(r'!\[([^\]\n]{0,300})\]\((attachment:|data:)([^)"\n]+?)( "[^"\n]*")?\)')
_IMAGE_TAG = re.compile(
    r"""<img\b[^<>]{0,300}?\bsrc\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s"'<>]+?)(?=\s|/?>))[^<>]{0,300}>""",
    re.IGNORECASE,
)
_ALT = re.compile(r"""\balt\s*=\s*(["'])(.{0,300}?)\1""", re.IGNORECASE)
_LINK = re.compile(
    r"""\[(?P<words>[^\]]+)\]\((?P<target>(?:[^()\s]|\([^()\s]*\))+)(?: "[^"]*")?\)"""
    r"|<(?P<bare>https?://[^\s<>]+)>"
)
_ON_THE_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)


def _parse_picture(state: Any, silent: bool) -> bool:
    """A pasted picture, in Markdown's form or in an img tag."""
    if found := _IMAGE.match(state.src, state.pos, state.posMax):
        address, alt = found[2] + found[3], found[1]
    elif found := _IMAGE_TAG.match(state.src, state.pos, state.posMax):
        described = _ALT.search(found[0])
        address, alt = found[1] or found[2] or found[3], described[2] if described else ""
    if not found or state.env.get("as_typed"):
        return False
    if (name := address.removeprefix("attachment:")) != address:
        files = state.env.get("attachments", {})
        address = picture_address(files.get(name) or files.get(unquote(name), {}))
    if not _PICTURE.fullmatch(address):
        return False
    if not silent:
        state.push("picture", "img", 0).attrs = {"src": address, "alt": alt or "A picture"}
    state.pos = found.end()
    return True


def _render_picture(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
    return renderer.renderToken(tokens, at, options, env)


def _parse_link(state: Any, silent: bool) -> bool:
    links = state.env.get("links")
    found = links and _LINK.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    state.pos, target = found.end(), found["target"] or found["bare"]
    if silent:
        return True
    can_follow = links is _Links.TO_THE_WEB and _ON_THE_WEB.match(target)
    if can_follow:
        state.push("link_open", "a", 1).attrs = {"href": target, "rel": "noreferrer"}
    state.pending += (found["words"] or target).replace("`", "")
    if can_follow:
        state.push("link_close", "a", -1)
    return True


def _parse_money(state: Any, silent: bool) -> bool:
    if not _MONEY.match(state.src, state.pos, min(state.posMax, state.pos + MAX_FORMULA)):
        return False
    state.pending += "" if silent else "$"
    state.pos += 1
    return True
