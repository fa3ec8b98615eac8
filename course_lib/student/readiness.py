"""Whether a notebook is ready to hand in, and why not."""

import re
import textwrap
from dataclasses import dataclass, field

from course_lib.checks.keys import Key
from course_lib.checks.libraries.changes import LibraryChange
from course_lib.checks.verdicts import Verdict

FEW_WORDS = 10  # for a written answer
_DONE = ("correct", "answered")


@dataclass(frozen=True)
class Readiness:
    notebook: str
    verdicts: list[tuple[Key, Verdict]]
    written: dict[str, str]  # the text of each required written answer
    problems: list[str]
    remarks: list[str] = field(default_factory=list)  # harmless, so no reason to wait
    library_changes: dict[str, list[LibraryChange]] = field(default_factory=dict)  # by exercise
    files: list[str] = field(default_factory=list)  # the student's data files that the code names
    tasks: list[str] = field(default_factory=list)  # the written answers that are code

    @property
    def files_to_send(self) -> str:
        """A sentence, if the notebook needs any."""
        listed = ", ".join(f"`{name}`" for name in self.files)
        return listed and f"Hand in your data with the notebook, each time: {listed}."

    @property
    def unfinished(self) -> list[tuple[str, str]]:
        """Each required exercise that is not done, and why."""
        undone = [
            (key.id, verdict.message if verdict.status == "not yet" else "not started.")
            for key, verdict in self.verdicts
            if not key.optional and verdict.status not in _DONE
        ]
        unwritten = [(name, "not written.") for name, text in self.written.items() if not text]
        return undone + self._lacking_at_grader(is_certain=True) + unwritten

    @property
    def cautions(self) -> list[tuple[str, str]]:
        """Each exercise that may be handed in but deserves another look, and why."""
        brief = [
            (name, "this written answer is only a few words long. Is that all of it?")
            for name, text in self.written.items()
            if name not in self.tasks
            if 0 < len(text.split()) < FEW_WORDS and not re.search("attachment:|data:image", text)
        ]
        return self._lacking_at_grader(is_certain=False) + brief

    def _lacking_at_grader(self, *, is_certain: bool) -> list[tuple[str, str]]:
        return [
            (key.id, change.caution)
            for key, _ in self.verdicts
            for change in self.library_changes.get(key.id, [])
            if not key.optional and change.is_certain == is_certain
        ]

    @property
    def is_ready(self) -> bool:
        return not self.unfinished and not self.problems

    @property
    def score(self) -> float:
        return sum(verdict.score for key, verdict in self.verdicts if not key.optional)

    @property
    def points(self) -> str:
        """A sentence, unless the checks give no verdicts."""
        required = [key for key, _ in self.verdicts if not key.optional]
        scored = [key for key in required if key.tells_score]
        if not scored:
            return ""
        more = " Others are judged after you hand in." if len(scored) < len(required) else ""
        return f"Automatic points: {self.score:g} of {sum(key.points for key in scored):g}.{more}"

    def __str__(self) -> str:
        lines = [f"{self.notebook}, run from a clean start on the practice data:", ""]
        for key, verdict in self.verdicts:
            points = f", {verdict.score:g} of {key.points:g}" if key.tells_score else ""
            lines.append(f"  {key.id}: {verdict.status}{points}{' (optional)' * key.optional}")
            lines += [_wrapped(verdict.message, "      ")] if verdict.status == "not yet" else []
        for name, filled in self.written.items():
            lines.append(f"  {name}: {'written, for a TA to mark' if filled else 'not started'}")
        lines += ["", self.points] if self.points else []
        lines += ["", _wrapped(self.files_to_send, "")] if self.files else []
        to_see = self._lacking_at_grader(is_certain=True) + self.cautions
        for heading, items in [
            ("The grader will tidy these, at no cost to you:", self.remarks),
            (
                "Look at these before you hand in:",
                [*(f"{name}: {why}" for name, why in to_see), *self.problems],
            ),
        ]:
            lines += ["", heading, *(_wrapped(item, "  - ") for item in items)] if items else []
        return "\n".join([*lines, "Ready to hand in." if self.is_ready else "Not ready."])


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(text, 88, initial_indent=indent, subsequent_indent=" " * len(indent))
