"""What `export` was told about one assignment, kept so that the next export does the same."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from autograder.coursework import Result
from autograder.lms.lateness import SeenTable


@dataclass(frozen=True)
class ExportOptions:
    """The options of `export` that are remembered. None where one is not given."""

    column: str | None = None
    replaces: str | None = None  # the notebook for which this one is a make-up
    scale: bool | None = None
    due: str | None = None
    penalty: str | None = None
    times: Path | None = None
    others_on_time: bool | None = None
    groups: Path | None = None
    drafts: bool | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def without(self, *names: str) -> Self:
        return replace(self, **dict.fromkeys(names))


@dataclass(frozen=True)
class Exported:
    """A student's latest exported mark."""

    mark: float
    corrected_at: str | None = None  # when it took the place of another, in ISO 8601


@dataclass(frozen=True)
class ExportSettings:
    options: ExportOptions = ExportOptions()
    table_kind: str = ""  # of the gradebook that has the column
    originals: dict[str, str] = field(default_factory=dict)  # where each table was copied from
    exported: dict[str, Exported] = field(default_factory=dict)  # by `Final.key`
    time_tables: tuple[SeenTable, ...] = ()  # each that was given with --times, oldest first
    on_time: tuple[str, ...] = ()  # the attempts that there were when --others-on-time was given

    def with_options(self, given: ExportOptions, results: Sequence[Result]) -> Self:
        """What is said about time is said of the attempts in `results`, and of no later ones."""
        new = replace(self, options=replace(self.options, **given.given))
        if (
            given.times
            and (table := SeenTable.of(given.times, results)) not in new.time_tables[-1:]
        ):
            new = replace(new, time_tables=(*new.time_tables, table))
        if given.others_on_time is not None:
            attempts = (one for result in results for one in (*result.earlier_attempts, result))
            new = replace(new, on_time=tuple(a.attempt for a in attempts if given.others_on_time))
        return new

    def without(self, *names: str) -> Self:
        return replace(
            self,
            options=self.options.without(*names),
            originals={name: file for name, file in self.originals.items() if name not in names},
            time_tables=() if "times" in names else self.time_tables,
            on_time=() if "others_on_time" in names else self.on_time,
        )

    def edited_tables(self) -> dict[str, Path]:
        """By option, the TA's own files that no longer say what their remembered copies say."""
        copies = self.options.given
        files = {name: Path(self.originals[name]) for name in self.originals.keys() & copies.keys()}
        return {
            name: file
            for name, file in sorted(files.items())
            if file.is_file() and file.read_bytes() != copies[name].read_bytes()
        }
