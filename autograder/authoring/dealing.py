"""Dealing a notebook's problems and cases for a release: who is seated, and from which secret."""

import re
import secrets
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.lms.roster import read_roster
from autograder.material.deals import (
    FIRST_VERSION,
    Deal,
    Seat,
    corrected,
    dealt_items,
    drawn_keys,
    has_pools,
    read_deal,
    read_deals,
    write_deal,
)
from autograder.material.digests import deals_by_name, generators_digest
from autograder.material.exams import Disclosure, exam_folders
from autograder.material.workbook import ENGINE_FILES, Lesson, Workbook
from course_lib.checks.dealing import Seating, listed_id
from course_lib.errors import WorkbookError

MAX_STUDENTS = 5_000
# Each guess at an id costs a hash. Hashing the whole roster should take only seconds.
_ALL_ROUNDS, _FEWEST_ROUNDS, _MOST_ROUNDS = 20_000_000, 4_000, 100_000


@dataclass(frozen=True)
class DealOptions:
    roster: Path | None = None
    version: str = ""
    on_paper: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9]{0,16}", self.version):
            raise WorkbookError("A version is up to 16 letters and digits, such as B or 2028.")


def deal_for(
    workbook: Workbook, lesson: Lesson, disclosure: Disclosure, options: DealOptions
) -> Deal | None:
    """What this release deals of a notebook. None if the build's own pools go out."""
    if not has_pools(lesson):
        return None
    is_exam = disclosure is Disclosure.EXAM
    version = options.version.upper() or FIRST_VERSION
    deals = read_deals(lesson.name, exam_folders(workbook, lesson))
    earlier = next((deal for deal in reversed(deals) if deal.version == version), None)
    items = dealt_items(lesson, is_exam=is_exam)
    has_problems = any(item.IS_ALWAYS_DEALT for item in items)
    if disclosure is Disclosure.SOLUTIONS:
        if earlier is None and (options.version or (deals and has_problems)):
            raise WorkbookError(f"Version {version} of {lesson.name} has not been released.")
        return earlier and corrected(lesson, earlier)[0]
    # A bundled notebook's own pools are public, and so serve only for practice.
    needs_secret = has_problems and (is_exam or lesson.home != ENGINE_FILES)
    if not (earlier or needs_secret or (items and options != DealOptions())):
        return None
    # The pool that any id could draw from must say nothing of the one for a roster.
    if earlier is None or (options.roster and not earlier.seats):
        earlier = Deal(notebook=lesson.name, name=_new_name(version), secret=secrets.token_hex(32))
    elif is_exam and not earlier.is_exam:  # its variants are out, perhaps with their answers
        earlier = replace(earlier, name=_new_name(version), secret=secrets.token_hex(32), keys={})
    deal = _seated(earlier, options.roster) if options.roster else earlier
    deal = replace(deal, generators=generators_digest(lesson), is_exam=deal.is_exam or is_exam)
    if len({(one.generators, len(one.seats), one.is_exam) for one in (earlier, deal)}) > 1:
        deal = replace(deal, keys=drawn_keys(lesson, deal))
    if not _shows_the_same(earlier, deal):
        deal = replace(deal, name=_new_name(version), keys={})
        deal = replace(deal, keys=drawn_keys(lesson, deal))
    return replace(
        deal,
        has_problems=has_problems,
        made=datetime.now(UTC).isoformat(timespec="microseconds"),
        keys={id: replace(key, seating=deal.seating) for id, key in deal.keys.items()},
    )


def keep_deal(deal: Deal, disclosure: Disclosure, folders: Sequence[Path]) -> Path:
    """Save a deal that is going out. Solutions leave its keys as they are."""
    if disclosure is Disclosure.SOLUTIONS:
        deal = read_deal(deals_by_name(deal.notebook, folders)[deal.file_name])
    is_over = deal.is_over or (deal.is_exam and disclosure is not Disclosure.EXAM)
    return write_deal(replace(deal, is_over=is_over), folders[0])


def require_unspoiled(deal: Deal) -> None:
    if deal.is_over:
        raise WorkbookError(
            f"Version {deal.version} of {deal.notebook} has been released with its solutions, or "
            "unsealed, so it cannot be set as an exam again. Give a new --version."
        )


def deal_report(deal: Deal, record: Path) -> str:
    dealt = f"Each of {len(deal.seats):,} students has variants of their own"
    return (
        f"{deal.notebook}, version {deal.version}: "
        f"{dealt if deal.seats else 'There is no roster, so any id draws from a pool'}.\n"
        f"  Grading needs {record}.\n  It holds the answers: back it up, and keep it private."
    )


def _new_name(version: str) -> str:
    return f"{version}-{secrets.token_hex(4)}"


def _shows_the_same(earlier: Deal, deal: Deal) -> bool:
    return all(
        name in deal.keys and deal.keys[name].pool[: len(key.pool)] == key.pool
        for name, key in earlier.keys.items()
    )


def _seated(deal: Deal, path: Path) -> Deal:
    """The deal with a seat for everyone on the roster. Whoever has one keeps it."""
    seats, newcomers = list(deal.seats), []
    holders = {id: place for place, seat in enumerate(seats) for id in seat.ids}
    listed = _seats_in(path)
    claims = [Counter(holders[id] for id in seat.ids if id in holders) for seat in listed]
    places = [claim.most_common(1)[0][0] if claim else None for claim in claims]
    for seat, place, claim in zip(listed, places, claims, strict=True):
        if place is None:
            newcomers.append(seat)
        elif len(claim) > 1 or places.count(place) > 1:
            raise WorkbookError(
                f"{path.name} gives {seat.name} an id that an earlier roster gave to someone else. "
                "Correct it or, for another class, give a new --version."
            )
        else:
            seats[place] = Seat(seat.name, sorted({*seats[place].ids, *seat.ids}))
    secrets.SystemRandom().shuffle(newcomers)  # or a variant's place would tell whose it is
    seats += newcomers
    rounds = _ALL_ROUNDS // sum(len(seat.ids) for seat in seats)
    rounds = min(max(rounds, _FEWEST_ROUNDS), _MOST_ROUNDS)
    seating = deal.seating or Seating(secrets.token_hex(16), rounds)
    hashed = {
        seating.hash_of(id): place
        for place, seat in enumerate(seats)
        for id in seat.ids
        if id not in holders
    }
    return replace(
        deal,
        seats=seats,
        seating=replace(seating, places=dict(sorted((seating.places | hashed).items()))),
        roster_name=path.name,
        roster=b64encode(path.read_bytes()).decode(),
    )


def _seats_in(path: Path) -> list[Seat]:
    people = read_roster(path).people
    if len(people) > MAX_STUDENTS:
        raise WorkbookError(f"{path} lists more than {MAX_STUDENTS:,} students.")
    own = {frozenset(map(listed_id, person.keys)) - {""}: person for person in people}
    uses = Counter(id for ids in own for id in ids)
    seats = []
    for ids, person in own.items():
        if not (unique := sorted(id for id in ids if uses[id] == 1)):
            raise WorkbookError(
                f"{path.name}, line {person.row.line}: {person.name} has no id of their own. "
                "Give each student one row, with their id or login."
            )
        seats.append(Seat(person.name, unique))
    return seats
