"""The staff's record of what a release dealt. Grading needs it, so it is never thrown away.

A deal is one version of a notebook's pools. It only ever grows, when a student joins. An edit that
changes what a variant shows makes another deal, and each copy is judged by the one that it names.
"""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.kinds.dealt import DealtItem
from autograder.material.digests import deals_by_name, generators_digest
from autograder.material.workbook import Lesson, origin_of
from course_lib.checks.dealing import DealtKey, Seating
from course_lib.checks.key_files import key_from, read_keys, to_json
from course_lib.checks.records import as_json, from_json
from course_lib.errors import WorkbookError
from course_lib.files import digest, write_atomic

FORMAT = 1
FIRST_VERSION = "A"


@dataclass(frozen=True)
class Seat:
    """A student of the roster. Their place among the seats is their place in each pool."""

    name: str
    ids: list[str]


@dataclass(frozen=True, kw_only=True)
class Deal:
    notebook: str
    name: str  # its version, a hyphen and eight hexadecimal digits
    secret: str
    made: str = ""  # when it was last released, in UTC
    generators: str = ""  # a digest of the code that made its keys; empty once they are corrected
    is_exam: bool = False
    is_over: bool = False  # an exam that has since gone out with answers, or unsealed
    has_problems: bool = False  # which go out for credit only in a deal
    seats: list[Seat] = field(default_factory=list)  # none without a roster
    seating: Seating | None = None
    roster_name: str = ""
    roster: str = ""  # that file's content, in base64
    keys: dict[str, DealtKey] = field(default_factory=dict)

    @property
    def version(self) -> str:
        return self.name.rpartition("-")[0]

    @property
    def file_name(self) -> str:
        return f"{self.notebook}.{self.name}.deal"

    def seat_of(self, ids: Iterable[str]) -> int | None:
        wanted = set(ids)
        return next((at for at, seat in enumerate(self.seats) if wanted & set(seat.ids)), None)


def write_deal(deal: Deal, folder: Path) -> Path:
    head = json.dumps({"format": FORMAT, **as_json(replace(deal, keys={}))})
    text = f"{head}\n{''.join(_key_lines(deal))}"
    write_atomic(folder / deal.file_name, gzip.compress(text.encode(), compresslevel=3, mtime=0))
    return folder / deal.file_name


def read_deal(path: Path) -> Deal:
    try:
        head, *rows = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise WorkbookError(f"{path} is damaged. Put back a copy of it.") from error
    if head["format"] > FORMAT:
        raise WorkbookError(f"{path} was written by a later release of the workbook.")
    deal = from_json(Deal, head)
    keys = (key for key in map(key_from, rows) if isinstance(key, DealtKey))
    return replace(deal, keys={key.id: replace(key, seating=deal.seating) for key in keys})


def read_deals(notebook: str, folders: Sequence[Path]) -> list[Deal]:
    """A notebook's deals, the last released last."""
    deals = map(read_deal, deals_by_name(notebook, folders).values())
    return sorted(deals, key=lambda deal: deal.made)


def deals_digest(deals: Iterable[Deal]) -> str:
    """Changes with anything in them that could change a mark. It is empty for none."""
    texts = sorted(
        f"{deal.is_exam}{deal.seats}{''.join(_key_lines(deal))}".encode() for deal in deals
    )
    return "".join(map(digest, texts))


def dealt_items(lesson: Lesson, *, is_exam: bool) -> list[DealtItem]:
    """Those that a deal covers. A case for practice is left for any id to draw, again and again."""
    items = (item for item in lesson.items() if isinstance(item, DealtItem))
    return [item for item in items if is_exam or item.for_credit or item.IS_ALWAYS_DEALT]


def has_pools(lesson: Lesson) -> bool:
    """Whether it deals anything. This loads no scheme."""
    return any(isinstance(key, DealtKey) for key in read_keys(lesson.keys))


def drawn_keys(lesson: Lesson, deal: Deal) -> dict[str, DealtKey]:
    """The deal's keys as the scheme makes them now, with a variant for each seat."""
    built, keys = {key.id: key for key in read_keys(lesson.keys)}, {}
    for item in dealt_items(lesson, is_exam=deal.is_exam):
        earlier = deal.keys.get(item.id)
        count = len(deal.seats) or (len(earlier.pool) if earlier else item.size)
        try:
            with (origin_of(item.id) if item.reused else lesson).at_home():
                key = item.dealt(built[item.id], deal.secret, count, earlier)
        except Exception as error:
            raise WorkbookError(f"{lesson.name}, exercise {item.id}: {error}") from error
        keys[item.id] = replace(key, deal=deal.name, seating=deal.seating)
    return keys


def current_deals(lesson: Lesson, folders: Sequence[Path]) -> tuple[list[Deal], list[str]]:
    """The notebook's deals as they are to be graded, and the remarks on them.

    A corrected answer is saved in its deal, since after a rewording it could not be made again.
    """
    deals, remarks = [], []
    for path in deals_by_name(lesson.name, folders).values():
        stored = read_deal(path)
        deal, said = corrected(lesson, stored)
        if any(key.answers() != stored.keys[name].answers() for name, key in deal.keys.items()):
            write_deal(replace(deal, generators="", keys=stored.keys | deal.keys), path.parent)
        deals.append(deal)
        remarks += said
    return sorted(deals, key=lambda deal: deal.made), remarks


def corrected(lesson: Lesson, deal: Deal) -> tuple[Deal, list[str]]:
    """The deal with today's points and answers, and a remark on each answer that must stay.

    An answer is corrected only where the scheme still makes the very variant that was dealt.
    """
    if deal.generators == generators_digest(lesson):
        return deal, []
    newer, keys, remarks = drawn_keys(lesson, deal), {}, []
    for name, key in deal.keys.items():
        if name not in newer or type(newer[name]) is not type(key):
            continue
        keys[name] = key.corrected_by(newer[name])
        places = range(len(key.pool))
        if any(keys[name].right_finding(at) != newer[name].right_finding(at) for at in places):
            remarks.append(
                f"{lesson.name}, {name}: the scheme no longer makes the variants of version "
                f"{deal.version} as they were dealt, so their answers stay as they were. To "
                "correct an answer, change it and nothing that students see."
            )
    return replace(deal, keys=keys), remarks


def _key_lines(deal: Deal) -> Iterator[str]:
    return (to_json(replace(key, seating=None)) for key in deal.keys.values())
