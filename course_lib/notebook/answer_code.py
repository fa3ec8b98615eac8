"""Mending the accidents that stop an answer's code from running, without changing what it says."""

import ast
import re

from IPython.core.inputtransformer2 import TransformerManager

_STUB = re.compile(r"^([ \t]+)raise NotImplementedError(\(\))?[ \t]*(#.*)?$")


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
    """Whether the code has our stub, and nothing but `def` lines that the `blank` cell lacks."""
    given = {"".join(line.split()) for line in blank.split("\n")}
    code = [line for line in source.split("\n") if _is_code(line)]
    return any(map(_STUB.match, code)) and all(
        _STUB.match(line) or line.startswith("def ") or "".join(line.split()) in given
        for line in code
    )


def continues(upper: str, lower: str) -> bool:
    """Whether `lower` is the rest of a function that starts in `upper`, as after a cell split."""
    first = next((line for line in lower.split("\n") if _is_code(line)), "")
    if not re.search(r"^def ", upper, re.MULTILINE) or not first:
        return False
    return (first[0] in " \t" or not _parses(upper)) and _parses(f"{upper}\n{lower}")


def code_within(text: str, function: str) -> str | None:
    """The definition of `function` in a cell that holds prose too, as after a merge."""
    if _parses(text):
        return text if re.search(rf"^def {function}\b", text, re.MULTILINE) else None
    definition = re.search(rf"^def {function}\b.*(?:\n(?:[ \t)].*)?)*", text, re.MULTILINE)
    return definition[0].rstrip() if definition and _parses(definition[0]) else None


def _is_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _parses(source: str) -> bool:
    """Lines of IPython's own, such as `%time` and `!ls`, count as valid."""
    try:
        ast.parse(TransformerManager().transform_cell(source))
    except (SyntaxError, ValueError, RuntimeError, MemoryError):
        return False
    return True
