"""No LMS: notebooks in a folder, and a list of students that someone typed."""

from autograder.lms.system import Headings, System
from autograder.lms.tables import Sheet, comparison_key

HEADINGS: Headings = {
    "name": {"student", "name", "studentname", "fullname"},
    "first": {"firstname", "givenname", "first"},
    "last": {"lastname", "surname", "familyname", "last"},
    "login": {"username", "user", "login", "loginid", "netid"},
    "id": {"id", "studentid", "userid"},
    "number": {"idnumber", "studentnumber", "sid"},
    "email": {"email", "emailaddress"},
    "group": {"group", "groupname", "team", "teamname"},
}


class Plain(System):
    headings = HEADINGS
    takes_new_column = True
    separators = ",;"

    def recognizes(self, table: Sheet) -> bool:
        return True

    def mark_columns(self, table: Sheet) -> dict[int, str]:
        known = set().union(*HEADINGS.values()) | {""}
        return {
            at: h.strip() for at, h in enumerate(table.header) if comparison_key(h) not in known
        }

    def row_without_mark(self, cells: list[str], column: int, is_student: bool) -> list[str]:
        return cells
