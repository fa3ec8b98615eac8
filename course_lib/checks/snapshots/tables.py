"""Tables, Series, arrays, lists, sets and dictionaries, which all are columns of values."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from course_lib.checks.snapshots.columns import Column, ColumnReader, row_in_words, shown
from course_lib.checks.snapshots.snapshot import (
    Rules,
    Scalar,
    Snapshot,
    code,
    counted,
    listed,
    wrong_form,
    wrong_value,
)
from course_lib.checks.verdicts import Review, Verdict

MAX_CELLS = 4_000  # a larger table is known by a sample of its rows, and by sums over them all
SAMPLED_ROWS = 100
MANY_COLUMNS = 3  # that are wrong: then the rows are, more likely
MIN_TIES = 8  # that show by which column a sort broke its ties
Pairs = list[tuple[Column, Column]]


class Form(StrEnum):
    FRAME = "a table"
    SERIES = "a Series"
    DICTIONARY = "a dictionary"
    SET = "a set"
    ARRAY = "an array"
    LIST = "a list"


_SEQUENCES = (Form.ARRAY, Form.LIST)


@dataclass(frozen=True)
class Table(Snapshot):
    KIND = "table"

    form: str
    rows: int
    columns: list[Column]

    @classmethod
    def of(cls, form: Form, readers: Sequence[ColumnReader], rows: int) -> "Table":
        sample = _sampled_rows(readers, rows) if readers else None
        return cls(form.value, rows, [reader.column(sample) for reader in readers])

    @property
    def words(self) -> str:
        return self.form

    @property
    def labels(self) -> list[Column]:
        return [column for column in self.columns if column.is_label]

    @property
    def data(self) -> list[Column]:
        return [column for column in self.columns if not column.is_label]

    def as_scalar(self) -> Scalar | None:
        return Scalar(self.data[0].values[0]) if (self.rows, len(self.data)) == (1, 1) else None

    def difference(self, found: Snapshot, name: str, rules: Rules) -> Verdict | None:
        if isinstance(found, Scalar) and self.form != Form.FRAME and (one := self.as_scalar()):
            return one.difference(found, name, rules)
        if not isinstance(found, Table) or not self._may_be(found):
            return self._other_form(found, name)
        pairs = self._by_name(found, name, rules) if self.form == Form.FRAME else None
        pairs = self._by_position(found, name) if pairs is None else pairs
        if isinstance(pairs, Verdict):
            return pairs
        if found.rows != self.rows:
            return wrong_form(self._row_fault(found, pairs, name))
        if all(right.agrees_row_by_row(given, rules) for right, given in pairs):
            return self._order_fault(found, pairs, name, rules)
        return self._value_fault(pairs, name, rules) or self._order_fault(found, pairs, name, rules)

    def _value_fault(self, pairs: Pairs, name: str, rules: Rules) -> Verdict | None:
        found = (right.difference(it, self._place(right, it, name), rules) for right, it in pairs)
        faults = list(islice(filter(None, found), MANY_COLUMNS))
        extra = _unshared_rows(pairs)[0] if len(faults) == MANY_COLUMNS else []
        if extra and self.form == Form.FRAME and not self.labels:
            such = row_in_words([given for _, given in pairs[:MANY_COLUMNS]], extra[0])
            rows = f"{len(extra):,} of its rows {'is' if len(extra) == 1 else 'are'} not right"
            return wrong_value(f"{name} has the right size, but {rows}, such as one where {such}.")
        if faults:
            return faults[0]
        if len(pairs) > 1 and not _have_same_rows(pairs, rules):
            words = "has the right values in each column, but not together in the right rows"
            if self.labels and len(self.data) == 1:
                words = "has the right values, but not beside the right labels"
            return wrong_value(f"{name} {words}.")
        return None

    def _may_be(self, found: "Table") -> bool:
        if self.form == Form.FRAME:
            if found.form in _SEQUENCES:  # it will do for columns that are only numbered
                return all(it.name == str(at) for at, it in enumerate(self.data))
            return found.form == Form.FRAME or (found.form, len(self.data)) == (Form.SERIES, 1)
        return found.form != Form.SET or self.form in (Form.SET, Form.LIST, Form.ARRAY)

    def _by_name(self, found: "Table", name: str, rules: Rules) -> Pairs | Verdict | None:
        if found.form != Form.FRAME:
            return None
        left, pairs, missing = list(found.columns), Pairs(), list[Column]()
        for right in sorted(self.columns, key=lambda column: not column.name):
            # An index may have lost its name, or gained one.
            fitting = [it for it in left if it.name == right.name]
            fitting += [
                it for it in left if it.is_label and not it.name and it.is_text == right.is_text
            ]
            fitting += [it for it in left if right.is_label and not right.name and it.is_text]
            if fitting:
                pairs.append((right, fitting[0]))
                left = [it for it in left if it is not fitting[0]]
            elif not right.is_label:
                missing.append(right)
        extra = [column for column in left if not column.is_label]
        for right, given in ((a, b) for a in missing for b in extra if self.rows == found.rows):
            if right.difference(given, name, rules) is None:
                rename = f"the column {code(given.name)} should be named {code(right.name)}"
                return wrong_form(f"In {name}, {rename}.", Review.MISPLACED)
        faults = [f"lacks the {_columns(missing)}"] if missing else []
        faults += [f"should not have the {_columns(extra)}"] if extra else []
        return wrong_form(f"{name} {', and '.join(faults)}.") if faults else pairs

    def _by_position(self, found: "Table", name: str) -> Pairs | Verdict:
        labels, data = found.labels, found.data
        if self.labels and len(data) == len(self.columns):  # as after `reset_index`
            is_first = data[0].is_text or not data[-1].is_text
            data = data if is_first else [data[-1], *data[:-1]]
            labels, data = data[: len(self.labels)], data[len(self.labels) :]
        if len(data) != len(self.data):
            if (len(data), found.rows) == (self.rows, len(self.data)):
                return wrong_form(f"{name} has its rows and columns the other way around.")
            has, wanted = counted(len(data), "column"), len(self.data)
            return wrong_form(f"{name} has {has}. It should have {wanted}.")
        shared = zip(self.labels, labels, strict=True) if len(labels) == len(self.labels) else ()
        return [*shared, *zip(self.data, data, strict=True)]

    def _place(self, right: Column, given: Column, name: str) -> str:
        if given.is_label and (self.form != Form.FRAME or not given.name):
            return f"The {'set of keys' if self.form == Form.DICTIONARY else 'index'} of {name}"
        if self.form == Form.FRAME:
            return f"In {name}, the column {code(given.name or right.name)}"
        if len(self.data) > 1:
            place = next(at for at, column in enumerate(self.data, 1) if column is right)
            return f"In {name}, column {place}"
        return name

    def _row_fault(self, found: "Table", pairs: Pairs, name: str) -> str:
        noun = "row" if self.form == Form.FRAME or len(self.data) > 1 else "value"
        fault = f"{name} has {counted(found.rows, noun)}, and should have {self.rows:,}."
        extra, missing = _unshared_rows(pairs)
        if len(extra) == found.rows and len(missing) == self.rows:
            return fault
        for right, given in sorted(pairs, key=_how_telling, reverse=True)[:1]:
            odd = [at for at, value in enumerate(given.values) if right.rules_out(value)]
            if odd and len(odd) < len(given.values) and len(pairs) > 1:
                some = f"Of its {noun}s, {len(extra):,}" if extra else f"Some of its {noun}s"
                such = f"such as one where {row_in_words([given], odd[0])}"
                also = " Others are missing." if missing else ""
                return f"{fault} {some} should not be here, {such}.{also}"
        if extra:
            given_columns = [given for _, given in pairs[:MANY_COLUMNS]]
            such = f"such as one where {row_in_words(given_columns, extra[0])}"
            also = " Others are missing." if missing else ""
            return f"{fault} Of its {noun}s, {len(extra):,} should not be here, {such}.{also}"
        return f"{fault} Those that it has are right, but some are missing." if missing else fault

    def _order_fault(self, found: "Table", pairs: Pairs, name: str, rules: Rules) -> Verdict | None:
        # With no index, a value's place is all that says what it belongs to.
        is_sequence = self.form != Form.SET and bool({self.form, found.form} & {*_SEQUENCES})
        lacks_labels = len(pairs) < len(self.columns) and self.form != Form.FRAME
        if not (rules.ordered or is_sequence or lacks_labels):
            return None
        if found.form == Form.SET:
            return self._other_form(found, name) if rules.ordered else None
        if all(right.has_order_of(given, rules) for right, given in pairs):
            return None
        if rules.ordered and not lacks_labels and _is_sorted_alike(pairs, rules):
            return None
        if lacks_labels:
            return wrong_form(f"{name} has the right values, but no labels to say which is which.")
        parts = "rows" if self.form == Form.FRAME else "values"
        return wrong_value(f"{name} has the right {parts}, but in the wrong order.")


def _sampled_rows(readers: Sequence[ColumnReader], rows: int) -> NDArray[np.intp] | None:
    """The same rows, whatever the order of the table's rows and columns. None if it is small."""
    if rows <= SAMPLED_ROWS:
        return None
    keys = []
    for reader in readers:
        size = float(np.float32(reader.sums()[0]))
        unit = size if size and reader.levels is None else 1.0
        keys.append((not reader.identifies_rows(), size, np.round(reader.numbers / unit, 7)))
    # Identifiers count last, so that a table and its twin with another index are sampled alike.
    if rows * max(1, sum(is_data for is_data, *_ in keys)) <= MAX_CELLS:
        return None
    order = np.lexsort([key for *_, key in sorted(keys, key=lambda it: it[:2])])
    return order[np.linspace(0, rows - 1, SAMPLED_ROWS).round().astype(int)]


def _have_same_rows(pairs: Pairs, rules: Rules) -> bool:
    mine, theirs = zip(*(right.ranks_beside(given, rules) for right, given in pairs), strict=True)
    return Counter(zip(*mine, strict=True)) == Counter(zip(*theirs, strict=True))


def _is_sorted_alike(pairs: Pairs, rules: Rules) -> bool:
    """Whether both are sorted by the same columns. Rows that tie may stand in any order."""
    keys = [(right, given) for right, given in pairs if right.trend]
    if not keys or any(right.trend != given.trend for right, given in keys):
        return False
    if keys[0][0].sums:
        return True
    first = keys[0][0].ranks_beside(keys[0][1], rules)[0]
    ties = [at for at, (upper, lower) in enumerate(pairwise(first)) if upper == lower]
    for right, given in pairs:
        mine, theirs = right.ranks_beside(given, rules)
        steps = [np.sign(mine[at + 1] - mine[at]) for at in ties if mine[at + 1] != mine[at]]
        # A stable sort leaves ties in the order of an identifier, which nobody asked for.
        is_identifier = len(set(mine)) == len(mine) and _is_whole_or_text(right)
        if len(steps) >= MIN_TIES and len(set(steps)) == 1 and not is_identifier:
            return mine == theirs
    return True


def _is_whole_or_text(column: Column) -> bool:
    return column.is_text or all(it is None or float(it).is_integer() for it in column.values)


def _unshared_rows(pairs: Pairs) -> tuple[list[int], list[int]]:
    """The positions of the rows that only the student's table has, and only the right one."""
    if not pairs or any(column.sums for pair in pairs for column in pair):
        return [], []
    right, given = (
        list(zip(*([shown(it) for it in column.values] for column in side), strict=True))
        for side in zip(*pairs, strict=True)
    )
    return _not_among(given, Counter(right)), _not_among(right, Counter(given))


def _not_among(rows: list[tuple[object, ...]], others: Counter[tuple[object, ...]]) -> list[int]:
    others.subtract(rows)
    surplus = []
    for at, row in reversed(list(enumerate(rows))):
        if others[row] < 0:
            others[row] += 1
            surplus.append(at)
    return surplus[::-1]


def _how_telling(pair: tuple[Column, Column]) -> int:
    return sum(map(pair[0].rules_out, pair[1].values))


def _columns(columns: Sequence[Column]) -> str:
    return f"column{'s' * (len(columns) > 1)} {listed([column.name for column in columns])}"
