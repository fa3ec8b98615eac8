"""What a source of evidence has to say."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    fault: str  # the kind, as the class report counts it
    text: str  # whole sentences, with code between backticks
    lines: tuple[int, ...] = ()  # none, if the evidence does not show where


def listed(items: list[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def capitalized(text: str) -> str:
    """Leaves a name such as scikit-learn's as it is spelled."""
    return text if "-" in text.split(" ")[0] else text[:1].upper() + text[1:]
