"""Students' file names and other text, made safe to print."""

import re
import unicodedata


def printable(name: str) -> str:
    """One spelling for accents, and nothing that a terminal would obey."""
    name = unicodedata.normalize("NFC", re.sub(r"[^\S\n\r\t]", " ", name))
    return "".join(letter if letter.isprintable() else "?" for letter in name)
