"""Moodle: an assignment's zip and grading worksheet, and the export of the course's gradebook.

The facts are from moodle/moodle, in mod/assign: classes/downloader.php, gradingtable.php and
feedback/offline, and from the German, French and Spanish language packs.
"""

import re
from collections import Counter
from collections.abc import Collection
from datetime import datetime

from autograder.coursework import Student
from autograder.lms import plain
from autograder.lms.dates import Span, day_comes_first, read_time
from autograder.lms.system import (
    Fields,
    Headings,
    Label,
    Page,
    System,
    Times,
    heading_keys,
    label_name,
    safe_id,
)
from autograder.lms.tables import Row, Sheet, comparison_key, is_blank, maximum_in, tidy, words

# Those who are in no group hand in together, as "Default group", with no number.
_LABEL = re.compile(r"(?P<name>.+?)(?:_(?P<user>\d+))?_assignsubmission_(?:file_)?(?P<own>.*)")
_PARTICIPANT = re.compile(r"(?i)(?:part[ie]cipa|teilnehm|deelnem)\D*(\d+)")
_REAL = re.compile(r"(?i)(?:[^:]+: ?)?(?P<title>.+?) ?\((?:real|punkte|brut)\)")
_TOTAL = re.compile(r"(?i)total$|^total |gesamt$")

# Moodle writes in the site's language: English, German, French and Spanish, in that order.
_HEADINGS: Headings = {
    "name": {"vollstandigername", "nomcomplet", "nombrecompleto"},
    "first": {"vorname", "prenom", "nombre"},
    "last": {"nachname", "nom", "nomdefamille", "apellidos"},
    "id": {"identifier", "identifiant", "identificador"},
    "number": {"idnummer", "numerodidentification", "numerodeid"},
    "email": {"emailadresse", "adressedecourriel", "direcciondecorreo"},
    "group": {"gruppe", "groupe", "grupo"},
}
_GRADE = {"grade", "bewertung", "note", "calificacion"}
_MAXIMUM = {"maximumgrade", "bestwertung", "notemaximale", "calificacionmaxima"}
_STATUS = {"status", "statut", "estado", "estatus"}
_DUE = {"duedate", "falligkeitsdatum", "datelimite", "fechadeentrega"}
_SUBMITTED = {"lastmodifiedsubmission", "zuletztgeandertabgabe"}
_SUBMITTED |= {"dernieremodificationtravailremis", "ultimamodificacionentrega"}
_GRADED = {"lastmodifiedgrade", "zuletztgeandertbewertung"}
_GRADED |= {"dernieremodificationnote", "ultimamodificacioncalificacion"}
_DRAFT = ("draft", "entwurf", "brouillon", "borrador")
# The only part of a status that has a date: "... - Extension granted until: Monday, 5 October ..."
_EXTENSION = re.compile(r": ((?:(?! - ).)*\d{4}(?:(?! - ).)*)")
_FEEDBACK = re.compile(r"feedback|retroaliment")
_MONTHS = {
    "Jan": "january januar janvier enero",
    "Feb": "february februar fevrier febrero",
    "Mar": "march marz mars marzo",
    "Apr": "april avril abril",
    "May": "may mai mayo",
    "Jun": "june juni juin junio",
    "Jul": "july juli juillet julio",
    "Aug": "august aout agosto",
    "Sep": "september septembre septiembre setiembre",
    "Oct": "october oktober octobre octubre",
    "Nov": "november novembre noviembre",
    "Dec": "december dezember decembre diciembre",
}
_MONTH = {word: month for month, names in _MONTHS.items() for word in names.split()}
_LONG_DATE = re.compile(r"(\d\d?)(?:\.|er)? (?:de )?([^\d\s]+) (?:de )?(\d{4}),? (.+)")
_FEEDBACK_STEP = "Upload multiple feedback files in a zip."


class Moodle(System):
    """The download, and the course's gradebook, which lacks the download's numbers."""

    name = kind = "moodle"
    headings = _HEADINGS
    numbers_last_the_term = False
    upload_steps = (
        f"In Moodle: Grades, Import, CSV file. For feedback: the assignment, {_FEEDBACK_STEP}"
    )

    def read_label(self, name: str, title: str, users: Collection[str]) -> Label | None:
        if not (found := _LABEL.fullmatch(name)):
            return None
        number = found["user"] or "0"  # a new one for each assignment
        return Label(self.student(found["name"], number), assignment=number, own_name=found["own"])

    def is_renamed(self, before: str, after: str) -> bool:
        return before == after or bool(set(words(before)) & set(words(after)))

    def feedback(self, student: Student, file: str, page: Page) -> tuple[str, bytes]:
        name = safe_id(label_name(student)).replace("_", " ")  # it splits the name at underscores
        html = super().feedback(student, file, page)[1]
        return f"{name}_{student.lms_id}_assignsubmission_file_feedback.html", html

    def recognizes(self, table: Sheet) -> bool:
        has_marks = any(_REAL.fullmatch(heading.strip()) for heading in table.header)
        return has_marks or "lastdownloadedfromthiscourse" in heading_keys(table)

    def mark_columns(self, table: Sheet) -> dict[int, str]:
        found = {at: _REAL.fullmatch(text.strip()) for at, text in enumerate(table.header)}
        return {at: h["title"] for at, h in found.items() if h and not _TOTAL.search(h["title"])}

    def kept_columns(self, table: Sheet) -> list[int]:
        return table.columns(set().union(*_HEADINGS.values(), *plain.HEADINGS.values()))


class Worksheet(Moodle):
    """One assignment's grading worksheet."""

    kind = "worksheet"
    is_for_one_assignment = rows_have_numbers = has_one_mark_column = refuses_extra_credit = True
    upload_steps = (
        f"In the Moodle assignment: Upload grading worksheet, then {_FEEDBACK_STEP}\n"
        'If its confirmation page leaves out a mark, upload again and tick "Allow updating '
        'records that have been modified more recently in Moodle than in the spreadsheet".'
    )

    def recognizes(self, table: Sheet) -> bool:
        columns = table.columns(_HEADINGS["id"] | {"id"})
        return any(_PARTICIPANT.fullmatch(row.get(at)) for row in table.rows for at in columns)

    def listed(self, name: str, fields: Fields) -> Student | None:
        found = _PARTICIPANT.fullmatch(next(iter(fields["id"]), ""))
        return self.student(name or "Participant", found[1]) if found else None

    def number_is_theirs(self, label: str, name: str, group: str) -> bool:
        """A group's folder has the group's number, which may also be some participant's."""
        if _PARTICIPANT.fullmatch(f"{label}0"):  # blind marking
            return True
        shared = set(words(label)) & set(words(name))
        return bool(shared) and (not group or shared == set(words(name)))

    def times(self, table: Sheet) -> dict[int, Times]:
        submitted, due, status = map(table.column, (_SUBMITTED, _DUE, _STATUS))
        # Excel may have saved the dates again, in its own way.
        order = day_comes_first(row.get(at) for row in table.rows for at in (submitted, due))
        uses = Counter(row.get(due) for row in table.rows)
        times = {}
        for row in table.rows:
            # The due date that most rows share is the class's, which the TA gives.
            own_due = row.get(due) if 2 * uses[row.get(due)] <= len(table.rows) else ""
            extension = _EXTENSION.search(row.get(status))
            texts = row.get(submitted), extension[1] if extension else own_due
            handed_in, deadline = (_time(text, table.where(row), order) for text in texts)
            times[row.line] = Times(handed_in, deadline)
        return times

    def is_draft(self, table: Sheet, row: Row) -> bool:
        return comparison_key(row.get(table.column(_STATUS))).startswith(_DRAFT)

    def mark_columns(self, table: Sheet) -> dict[int, str]:
        return {at: table.header[at].strip() for at in table.columns(_GRADE)}

    def out_of(self, table: Sheet, column: int) -> float | None:
        at = table.column(_MAXIMUM)
        row = next((row for row in table.rows if row.get(at)), None)
        return maximum_in(row.get(at), table.where(row)) if row else None

    def kept_columns(self, table: Sheet) -> list[int]:
        """Moodle imports only marks and comments, and an old comment would replace a new one."""
        return [at for at, key in enumerate(heading_keys(table)) if not _FEEDBACK.search(key)]

    def row_without_mark(self, cells: list[str], column: int, is_student: bool) -> list[str] | None:
        return [*cells[:column], "", *cells[column + 1 :]] if is_student else None

    def corrected(self, table: Sheet, cells: list[str], when: datetime) -> list[str]:
        """Moodle skips a row that is dated before its own last change, such as the first upload."""
        columns = table.columns(_GRADED)
        return [
            f"{when:%Y-%m-%d %H:%M:%S %z}" if at in columns else c for at, c in enumerate(cells)
        ]


def _time(text: str, where: str, day_first: bool | None) -> Span | None:
    if is_blank(text):
        return None
    found = _LONG_DATE.search(tidy(text))
    if found and (month := _MONTH.get(comparison_key(found[2]))):
        text = f"{found[1]} {month} {found[3]} {found[4]}"
    return read_time(text, where, day_first)
