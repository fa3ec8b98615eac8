"""Reading a date as people type it, and refusing one that could mean two things."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from course_lib.errors import WorkbookError

_EXAMPLE = "Write it like 2026-10-01 23:59"
_DAY_AND_MONTH = re.compile(r"(?<![\d/.-])(\d\d?)[-/.](\d\d?)[-/.]\d\d")
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_WEEKDAY = re.compile(rf"(?i)\b({'|'.join(_WEEKDAYS)})(?:|s|r|rs|(?:s|nes|rs|ur)?day)\b[.,]*")
# Whatever the text leaves out is taken from these, which shows what was left out.
_EARLY, _LATE = datetime(2001, 1, 1), datetime(2002, 3, 2, 23, 59, 59)


@dataclass(frozen=True)
class Span:
    """All the moments that a written time covers: a day, a minute or a second."""

    first: datetime
    last: datetime


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What dates such as 10/14/2026 show about the others in their table, if they all agree."""
    pairs = [found for text in texts if (found := _DAY_AND_MONTH.search(text))]
    orders = {int(p[1]) > 12 for p in pairs if (int(p[1]) > 12) != (int(p[2]) > 12)}
    return orders.pop() if len(orders) == 1 else None


def read_time(text: str, where: str, day_first: bool | None = None) -> Span:
    """`where` says, for an error, where the text was found. `day_first` settles 10/2/2026."""
    # dateutil reads UTC+2 as two hours behind, and 23.59 as no time at all.
    plain = re.sub(r"(?i)\s*(?:UTC|GMT)\s*(?=[+-]\d)", " ", text.strip())
    plain = re.sub(r"(?<=\s)(\d\d?)\.(\d\d)(?=$|\s*[AaPp][Mm])", r"\1:\2", plain)
    if re.fullmatch(r"[^:]+\s[+-]\d\d?(:?\d\d)?", plain) and not re.search(r"(?i)\d ?[ap]m", plain):
        raise WorkbookError(f"{where}: {text!r} has a time zone but no time. {_EXAMPLE} -04:00.")
    # dateutil takes a weekday for the day of the month, and ignores one that is wrong.
    weekday = _WEEKDAY.search(plain)
    plain = _WEEKDAY.sub("", plain).strip()
    starts_with_year = bool(re.match(r"\d{4}", plain))
    readings = set()

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset)) if offset else UTC
        if name:
            raise WorkbookError(
                f"{where}: the time zone {name} in {text!r} can mean several things. "
                f"{_EXAMPLE} -04:00, or leave out every zone."
            )
        return None

    orders = (False, True) if day_first is None else (day_first,)
    for order in (False,) if starts_with_year else orders:
        with suppress(ValueError, OverflowError):
            first, last = (
                parser.parse(plain, default=default, dayfirst=order, tzinfos=zone)
                for default in (_EARLY, _LATE)
            )
            if first.hour == last.hour:  # 5 pm is not the hour from 5 to 6
                last = last.replace(minute=first.minute)
            if first.date() == last.date() and 2000 <= first.year < 2100:
                readings.add(Span(first, last))
    if not readings or re.fullmatch(r"\d{1,7}([.,]\d*)?", plain):
        raise WorkbookError(f"{where}: {text!r} is not a full date. {_EXAMPLE}.")
    if weekday:
        days = " or ".join(sorted({f"{span.first:%A}" for span in readings}))
        named = _WEEKDAYS.index(weekday[1].lower())
        if not (readings := {span for span in readings if span.first.weekday() == named}):
            raise WorkbookError(f"{where}: the date in {text!r} is a {days}. {_EXAMPLE}.")
    if len(readings) > 1:
        days = " or ".join(sorted(f"{span.first:%B} {span.first.day}" for span in readings))
        raise WorkbookError(f"{where}: {text!r} could be {days}. {_EXAMPLE}.")
    is_short = re.match(r"(\d\d?[-/.]){2}\d\d\b", plain)
    # Excel in the United States saves 10/2/26, and nobody there writes the year first.
    is_american = day_first is False and "/" in plain
    if is_short and not is_american and not _year_is_clear(plain, *readings):
        raise WorkbookError(f"{where}: the year in {text!r} could come first or last. {_EXAMPLE}.")
    return readings.pop()


def _year_is_clear(text: str, reading: Span) -> bool:
    year_first = parser.parse(text, yearfirst=True, ignoretz=True)
    return year_first.date() == reading.first.date()
