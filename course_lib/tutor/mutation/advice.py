"""How likely a kind of fault is, and what a card says of it."""

from dataclasses import dataclass
from enum import IntEnum


class Rarity(IntEnum):
    """How seldom a mutation is the repair. It sets the order of the search."""

    OBVIOUS = 0  # the code is wrong on its face
    COMMON = 1
    UNCOMMON = 2
    RARE = 3


OBVIOUS, COMMON, UNCOMMON, RARE = Rarity


@dataclass(frozen=True)
class Advice:
    """What a card says of a kind of fault. `{0}` is the student's code, never the repaired."""

    fault: str  # as the class report counts it
    text: str
