"""A lesson's text as the book prints it."""

import re
from collections.abc import Sequence

from autograder.authoring.guidance import HOW_TO_TYPE
from course_lib.student.terms import Term

KERNEL_CALL = r"(?:confirm_id|draw_problem|glossary|hint|practice|progress|ready_to_hand_in)\("
_DIRECTION = re.compile(rf"`{KERNEL_CALL}|\b[Rr]un\s+the\s+cells\b")
_HANDING_IN = "**Hand in**"  # begins a whole paragraph of directions
# It ends at a period, but not at one within code, a number or a file's name.
_SENTENCE = re.compile(
    r"(?:^|(?<=[.?!*])\s+)[A-Z](?:[^.?!`\n]|\.(?=\w)|\n(?![-*|#] )|`[^`]*`)*\.(?=\s|$)"
)


def without_directions(markdown: str) -> str:
    """Leave out the sentences that tell a reader how to work a notebook."""

    def kept(sentence: re.Match[str]) -> str:
        return "" if _DIRECTION.search(sentence[0]) else sentence[0]

    paragraphs = markdown.removesuffix(HOW_TO_TYPE).split("\n\n")
    return "\n\n".join(
        _SENTENCE.sub(kept, it) for it in paragraphs if not it.startswith(_HANDING_IN)
    )


def pointing_to_notebook(prompt: str) -> str:
    """Say whose check and card an exercise's prompt means."""
    return re.sub(r"\b([Tt]he)(?=\s+(?:check|card)\s)", r"\1 notebook's", prompt)


def with_index(markdown: str, taught: Sequence[Term]) -> str:
    """Put an entry of Sphinx's index, which search ranks first, where each term is taught."""

    def indexed(heading: re.Match[str]) -> str:
        names = [term.name for term in taught if term.section == heading[1]]
        # "Variance inflation factor (VIF)" is sought by either name.
        entries = [it.strip() for name in names for it in re.split(r"[()]", name) if it.strip()]
        return "\n\n".join([heading[0], *(f"```{{index}} ! single: {it}\n```" for it in entries)])

    return re.sub(r"(?m)^#{2,4} +(.+?) *$", indexed, markdown)
