"""The one interface of every place where a student's code can run."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Protocol

from autograder.sandbox.warm_ups import WarmUp
from course_lib.errors import WorkbookError
from course_lib.runner.interface import Limits
from course_lib.runner.session import Conversation, fresh_session


class CannotConfine(WorkbookError):
    """One means of confinement is absent, or failed its self-test."""


@dataclass(frozen=True)
class Terms:
    """What a student's code may use, and what it must not reach."""

    limits: Limits
    material: Path | None = None  # data sets and practice keys, which it may read
    hidden: Collection[Path] = ()
    canaries: Collection[Path] = ()  # files that the self-test must fail to read
    closed: Collection[str] = ()  # folders that the self-test must fail to write in


class Server(Protocol):
    """Gives one process at a time, each with an empty folder. Use it from one thread at a time."""

    def warm(self, opening: list[str], warm_up: WarmUp, done: Event) -> None:
        """Get ready for notebooks that start with these trusted cells. Does not wait.

        Sets `done` when that work ends, or at once if it cannot tell.
        """

    def session(self, opening: list[str], cancelled: Event) -> AbstractContextManager[Conversation]:
        """A process that may have run `opening` already. It ends with the block."""

    def close(self) -> None: ...


class FreshServer:
    """A new, unconfined interpreter each time, for systems that cannot fork."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms

    def warm(self, opening: list[str], warm_up: WarmUp, done: Event) -> None:
        done.set()

    def session(self, opening: list[str], cancelled: Event) -> AbstractContextManager[Conversation]:
        return fresh_session(self._terms.limits, cancelled, self._terms.material)

    def close(self) -> None:
        pass
