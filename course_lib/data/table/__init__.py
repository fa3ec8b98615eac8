"""A user's own table: `cells` labels it, `values` reads its text, `reader` picks columns."""

from course_lib.data.table.reader import Table, read_table

__all__ = ["Table", "read_table"]
