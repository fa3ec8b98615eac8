"""Code that a newer Python accepts, put so that Python 3.11 does too."""

import re

# What is not rewritten, but is no mistake of the student's: `type X =`, `def f[T]`, and t-strings.
NEWER_SYNTAX = re.compile(r"""f-string|line: (type \w+|(def|class) \w+\[)|(?<![\w'"\\])t["']""")

_TOKEN = re.compile(r"""#.*|(?<!\w)(\w{0,2})('''|\"\"\"|'|")|\w+|[\s\S]""")
_EXCEPT = re.compile(r"^([ \t]*except )([\w.]+(?:, *[\w.]+)+):", re.MULTILINE)
_GENERIC = re.compile(r"^([ \t]*def \w+)\[[\w, :]+\](?=\([^:]*\):)", re.MULTILINE)


def for_older_python(source: str) -> str:
    """Each f-string becomes a call of `format`, so its fields may hold any quote or backslash."""
    source = _GENERIC.sub(r"\1", _EXCEPT.sub(r"\1(\2):", source))
    try:
        return _code(source, 0, in_field=False)[0]
    except (IndexError, RecursionError):  # a string that never ends is wrong in any Python
        return source


def _code(text: str, at: int, *, in_field: bool) -> tuple[str, int]:
    """Code up to the end of the text or of an f-string's expression, and where that is."""
    done, depth = "", 0
    while token := _TOKEN.match(text, at):
        ends = token[0] in ("}", ":") or (token[0] == "!" and text[at + 1] != "=")
        if in_field and not depth and ends:
            return done, at
        if token[2]:
            piece, at = _strings(text, at)
        else:
            piece, at = token[0], token.end()
            depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        done += piece
    return done, at


def _strings(text: str, at: int) -> tuple[str, int]:
    """A string, with any that follow it and that Python would join to it."""
    pieces: list[str] = []
    start = end = at
    while (token := _TOKEN.match(text, at)) and token[2]:
        piece, end = _string(text, token)
        pieces.append(text[start : token.start()] + piece)
        start = end
        gap = re.compile(r"[ \t]*(\\\n[ \t]*|\n[ \t]+(?=f?['\"](?!['\"])))?").match(text, end)
        at = gap.end() if gap else end
    if len(pieces) == 1 or not any(piece.endswith(")") for piece in pieces):
        return "".join(pieces), end
    return f"({' +'.join(pieces)})", end


def _string(text: str, opening: re.Match[str]) -> tuple[str, int]:
    prefix, quote, at = opening[1], opening[2], opening.end()
    is_formatted = "f" in prefix.lower()
    body, arguments, open_fields = "", [], 0
    while not text.startswith(quote, at):
        step = 1
        is_doubled = is_formatted and not open_fields and text[at : at + 2] in ("{{", "}}")
        if is_doubled or (text[at] == "\\" and text[at + 1] not in "{}"):
            step = 2
        elif is_formatted and text[at] == "{":
            expression, at = _code(text, at + 1, in_field=True)
            if expression.rstrip().endswith("="):
                label = repr(expression)
                expression = expression.rstrip()[:-1]
                arguments.append(label)
                body += "{}{!r" if text[at] == "}" else "{}{"
            else:
                body += "{"
            arguments.append(f"({expression})")
            open_fields += 1
            continue
        elif text[at] == "}" and open_fields:
            open_fields -= 1
        body, at = body + text[at : at + step], at + step
    literal = re.sub("[fF]", "", prefix) + quote + body + quote
    return literal + f".format({', '.join(arguments)})" * is_formatted, at + len(quote)
