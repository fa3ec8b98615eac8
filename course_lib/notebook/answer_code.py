"""Mending the accidents that stop an answer's code from running, without changing what it says."""

import ast
import re
import warnings
from functools import lru_cache
from keyword import iskeyword
from textwrap import dedent

from course_lib.magics import UNPARSABLE, parse_quietly
from course_lib.notebook.newer_syntax import for_older_python
from course_lib.notebook.recognition import squeezed

MAX_STRAY_LINES = 100
_STUB = re.compile(r"^([ \t]+)raise NotImplementedError(\(\))?[ \t]*(#.*)?$")
# What pasting from a page, a PDF or a word processor leaves in code.
_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")
_INVISIBLE = dict.fromkeys([0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF], "")
_TYPOGRAPHY = str.maketrans("“”‘’−–", "\"\"''--")
_STARTS_CODE = re.compile(r"(def|class) \w+ *[(:\[]|[\w.\[\], ]+=[^=]*[(\[{]|[@)\]}]|.*:\s*$")
_FENCED = re.compile(r"^[ \t]*```.*\n((?:.*\n)*?)[ \t]*```", re.MULTILINE)


def runnable(source: str) -> tuple[str, str]:
    """The code as this Python can read it and what was changed, or else the code as it is."""
    if parsed(source):
        return source, ""
    spaced = source.translate(_SPACES | _INVISIBLE)
    plain = spaced.translate(_TYPOGRAPHY)
    pasted = "Characters that Python does not accept, such as no-break spaces, were replaced."
    newer = "Syntax of a newer Python was rewritten for this one."
    for text, note in [(spaced, pasted), (plain, pasted), (for_older_python(spaced), newer)]:
        if parsed(text):
            return text, note
    return spaced, pasted if spaced != source else ""


def without_prose(source: str, *, as_comments: bool = True) -> str | None:
    """Code that parses once its lines of prose are set aside. None if more than that is wrong."""
    lines = source.strip("\n").split("\n")
    for _ in range(MAX_STRAY_LINES):
        text = runnable("\n".join(lines))[0]
        error = _parse(text)
        if isinstance(error, ast.Module):
            return text
        if not 0 < error <= len(lines) or not _is_prose(line := lines[error - 1]):
            return None
        if as_comments:
            lines[error - 1] = line.replace(line.lstrip(), f"# {line.lstrip()}", 1)
        else:
            del lines[error - 1]
            lines = "\n".join(lines).strip("\n").split("\n")
    return None


def code_within(text: str, function: str) -> str | None:
    """The code in a text cell that defines `function`, with its helpers and without its prose."""
    text = "\n".join(map(dedent, _FENCED.findall(text))) or text
    text = dedent(text.translate(_SPACES | _INVISIBLE))
    start = rf"^(?:def {re.escape(function)}\b|{re.escape(function)} *=(?!=))"
    if not (definition := re.search(rf"{start}.*(?:\n(?:[ \t)].*)?)*", text, re.MULTILINE)):
        return None
    return without_prose(text, as_comments=False) or without_prose(definition[0].rstrip())


def without_stale_stub(source: str) -> str:
    """Drop our `raise NotImplementedError()` where the student wrote their answer below it."""
    lines = source.split("\n")
    for number in reversed(range(len(lines))):
        if stub := _STUB.match(lines[number]):
            following = next((line for line in lines[number + 1 :] if _is_code(line)), "")
            if following.startswith(stub[1]):
                del lines[number]
    return "\n".join(lines)


def is_untouched_answer(source: str, blank: str) -> bool:
    """Whether the code is the `blank` cell's, or has our stub and adds only `def` lines."""
    given = {squeezed(line) for line in blank.split("\n")}
    code = [line for line in source.split("\n") if _is_code(line)]
    return squeezed(source) == squeezed(blank) or (
        any(map(_STUB.match, code))
        and all(
            _STUB.match(line) or line.startswith("def ") or squeezed(line) in given for line in code
        )
    )


def continues(upper: str, lower: str) -> bool:
    """Whether `lower` is the rest of a function that starts in `upper`, as after a cell split."""
    first = next((line for line in lower.split("\n") if _is_code(line)), "")
    if not re.search(r"^def ", upper, re.MULTILINE) or not first:
        return False
    return (first[0] in " \t" or not parsed(upper)) and bool(parsed(f"{upper}\n{lower}"))


def parsed(source: str) -> ast.Module | None:
    """Lines of IPython's own, such as `%time` and `!ls`, count as valid. Do not alter the tree."""
    tree = _parse(source)
    return tree if isinstance(tree, ast.Module) else None


@lru_cache(maxsize=512)  # most cells are the same for the whole class
def _parse(source: str) -> ast.Module | int:
    """The tree, or the number of the line at fault."""
    try:
        return parse_quietly(source)
    except UNPARSABLE:
        from IPython.core.inputtransformer2 import TransformerManager  # slow to import
    try:
        with warnings.catch_warnings(action="ignore"):
            return parse_quietly(TransformerManager().transform_cell(source))
    except UNPARSABLE as error:
        return getattr(error, "lineno", 0) or 0


def _is_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _is_prose(line: str) -> bool:
    """Within a function, only a sentence is: a misspelled `retrun x` has to be shown as a fault."""
    words = line.replace(",", " ").split()
    bare = [
        word.rstrip(".:!?").replace("'", "").isalpha() and not iskeyword(word) for word in words
    ]
    is_sentence = len(words) >= 4 and any(map(all, zip(bare, bare[1:], strict=False)))
    if line[:1].isspace():
        return is_sentence and not re.search(r"\w[(\[]|^\s*(\w+ *=|print )|[\"*]", line)
    return bool(words) and (is_sentence and words[0] != "def" or not _STARTS_CODE.match(line))
