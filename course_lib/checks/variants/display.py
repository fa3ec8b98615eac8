"""A variant as HTML, for a notebook, a page or paper. It needs no style sheet and no script."""

import re
from html import escape

from course_lib.checks.cards.card import listed, with_code
from course_lib.checks.variants.drawing import figure_image
from course_lib.checks.variants.variant import DrawnVariant

_ROWS_SHOWN = 5
_BLOCK = "margin:8px 0"


def variant_html(variant: DrawnVariant, data_name: str = "") -> str:
    """The prompt, what it brings, and the options. It never shows the answer.

    `data_name` is the code that gives the student the data set. Without it, every row is shown.
    """
    parts = [text_html(variant.prompt)]
    if variant.table:
        parts.append(_table(variant.table))
    if variant.printed:
        style = f"{_BLOCK};overflow-x:auto;white-space:pre;font-size:0.85em;line-height:1.3"
        parts.append(f'<pre style="{style}">{escape(variant.printed)}</pre>')
    if variant.figure:
        parts.append(figure_image(variant.figure))
    if (data := variant.data) is not None:
        shown = data.head(_ROWS_SHOWN) if data_name else data
        if data_name:
            parts.append(text_html(f"All {len(data)} rows are in `{data_name}`. It begins:"))
        parts.append(_table([list(map(str, shown)), *shown.astype(str).to_numpy().tolist()]))
    parts += [_option(letter, text) for letter, text in variant.options.items()]
    if form := instruction(variant):
        parts.append(f'<p style="{_BLOCK}"><em>{form}</em></p>')
    return _framed(parts)


def variant_text(variant: DrawnVariant, data_name: str = "") -> str:
    """The same as plain text, with a figure's description in its place."""
    lines = [variant.prompt, *(" | ".join(row) for row in variant.table), variant.printed]
    lines += [f"[Figure: {variant.figure.alt}]"] if variant.figure else []
    if (data := variant.data) is not None:
        lines.append(f"The data are in `{data_name}`." if data_name else data.to_csv(index=False))
    lines += [f"  {letter}. {text}" for letter, text in variant.options.items()]
    return "\n".join(filter(None, [*lines, instruction(variant)]))


def solution_html(variant: DrawnVariant) -> str:
    """The answer, its worked solution, and why each option is right or wrong."""
    if variant.answer is None:
        return ""
    parts = [text_html(f"**{answer_sentence(variant)}**"), text_html(variant.answer.solution)]
    parts += [_option(letter, why) for letter, why in variant.answer.explanations.items()]
    return _framed(parts)


def answer_sentence(variant: DrawnVariant) -> str:
    right = variant.right
    return f"The answer is {', '.join(right) if isinstance(right, list) else f'{right:.5g}'}."


def instruction(variant: DrawnVariant) -> str:
    """What the prompt leaves unsaid about the form of the answer, if anything."""
    if variant.options:
        return "Choose all that apply." if variant.is_all_that_apply else "Choose one."
    return "Keep three significant digits or more." if variant.needs_three_digits else ""


def text_html(text: str) -> str:
    """Paragraphs, lists whose lines begin with "- ", `code` and **bold**. All else is literal."""
    blocks = []
    for block in filter(None, re.split(r"\n\s*\n", text.strip())):
        opening, *items = re.split(r"(?m)^- ", block)
        blocks.append(f'<p style="{_BLOCK}">{_inline(opening)}</p>' if opening else "")
        blocks.append(listed([_inline(item) for item in items]))
    return "".join(blocks)


def _inline(text: str) -> str:
    code_or_bold = r"(<code>.*?</code>)|\*\*(\S.*?)\*\*"
    return re.sub(code_or_bold, lambda it: it[1] or f"<strong>{it[2]}</strong>", with_code(text))


def _option(letter: str, text: str) -> str:
    style = "margin:3px 0;padding-left:1.4em;text-indent:-1.4em"
    return f'<div style="{style}"><strong>{letter}.</strong> {_inline(text)}</div>'


def _table(rows: list[list[str]]) -> str:
    def row(cells: list[str], tag: str) -> str:
        opening = f'<{tag} style="padding:1px 10px;text-align:right">'
        return f"<tr>{''.join(f'{opening}{_inline(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row(cells, "td") for cells in rows[1:])
    return (
        f'<table style="{_BLOCK}"><thead>{row(rows[0], "th")}</thead><tbody>{body}</tbody></table>'
    )


def _framed(parts: list[str]) -> str:
    # The last two classes keep a dollar sign from starting a formula.
    return (
        '<div class="workbook-problem tex2jax_ignore mathjax_ignore" '
        f'style="max-width:52em;line-height:1.5">{"".join(parts)}</div>'
    )
