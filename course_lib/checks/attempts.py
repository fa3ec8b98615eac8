"""Calling a student's function and writing down what happened."""

import ast
import io
import linecache
import re
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

from course_lib.checks.libraries.changes import LibraryChange, changes_behind_error
from course_lib.checks.libraries.noticing import noticing
from course_lib.checks.library_calls import ignores_arguments, library_names
from course_lib.checks.stubs import CODE_HERE, GIVEN_CODE_FOLLOWS, GIVEN_CODE_PRECEDES, STUB
from course_lib.checks.verdicts import Cause, Verdict

MAX_OUTPUT = 1_500
# A student's process may report these. Any other cause is for the grader to find.
_REPORTABLE = (Cause.BLANK, Cause.RAISED, Cause.STUB_LEFT, Cause.NOT_CALLABLE, Cause.TOO_SLOW)


@dataclass(frozen=True)
class Failure:
    """Why an answer gave no results."""

    cause: Cause
    message: str
    error: str = ""  # Python's own words, such as "KeyError: 'x'"

    @classmethod
    def of(cls, error: BaseException, answer: Any = None) -> "Failure":
        cause = Cause.RAISED
        if _is_stub(error):
            cause = Cause.BLANK if is_untouched_stub(error) else Cause.STUB_LEFT
        return cls(cause, explain(error, answer), _summary(error))


@dataclass(frozen=True)
class Attempt:
    """An answer's results, or why there are none."""

    results: list[Any] = field(default_factory=list)
    failure: Failure | None = None
    output: str = ""
    uses: list[str] = field(default_factory=list)  # the libraries' names that its result rests on
    ignores_arguments: bool = False
    library_changes: list[LibraryChange] = field(default_factory=list)  # that it ran into
    finds_sound: bool = False  # the student says that nothing is wrong with a report
    edge_results: list[Any] = field(default_factory=list)  # on a key's edge cases, if it met them

    @cached_property
    def verdicts(self) -> dict[int, tuple[Any, Verdict]]:
        """The keys that have judged it, each with its verdict, by the key's `id`."""
        return {}

    def to_json(self) -> dict[str, Any]:
        changes = [vars(change) for change in self.library_changes]
        failure = self.failure and vars(self.failure)
        stated = {one.name: getattr(self, one.name) for one in fields(self)}
        return stated | {"failure": failure, "library_changes": changes}

    @classmethod
    def from_json(cls, data: Any) -> "Attempt":
        """Read what a student's process sent, which may be anything. The judge vets the results."""
        match data:
            case {"results": list(results), "output": str(output), "uses": list(uses)}:
                ignores = data.get("ignores_arguments") is True
                changes = LibraryChange.list_from_json(data.get("library_changes"))
                sound = data.get("finds_sound") is True
                edges = found if isinstance(found := data.get("edge_results"), list) else []
                tried = cls(
                    results, None, output[:MAX_OUTPUT], uses, ignores, changes, sound, edges
                )
                match data.get("failure"):
                    case None:
                        return tried
                    case {"cause": cause, "message": str(message), "error": str(error)}:
                        if cause in _REPORTABLE:
                            texts = message[:MAX_OUTPUT], error[:MAX_OUTPUT]
                            return replace(tried, failure=Failure(Cause(cause), *texts))
        unreadable = Failure(Cause.UNREADABLE, "The results of your function could not be read.")
        return cls(failure=unreadable)

    def without_words(self) -> "Attempt":
        """What may leave a process that has seen unseen data: all that the judge scores by."""
        if self.failure:
            message = "The function gave no result on the grading data."
            return Attempt(failure=Failure(self.failure.cause, message))
        return replace(self, output="", library_changes=[])


class _Excerpt(io.StringIO):
    """Keeps only the start of what is written, so that a flood costs no memory."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_OUTPUT - self.tell())])
        return len(text)


def attempt_calls(answer: Any, results: Callable[[], list[Any]], *, draws: bool = False) -> Attempt:
    """Run `results`, which calls `answer`, and note what that printed, warned of or raised."""
    if not callable(answer):
        message = (
            "The check needs the function itself, which it calls on its own data. "
            f"It was given an object of type {type(answer).__name__}. Is the name used twice?"
        )
        return Attempt(failure=Failure(Cause.NOT_CALLABLE, message))
    printed = _Excerpt()
    found: list[Any] = []
    failure = None
    with (
        redirect_stdout(printed),
        redirect_stderr(printed),
        warnings.catch_warnings(record=True) as warned,
        noticing() as changes,
    ):
        warnings.simplefilter("default")
        try:
            found = results()
        except (Exception, SystemExit) as error:
            failure = Failure.of(error, answer)
            changes += changes_behind_error(error)
    for text in dict.fromkeys(f"{item.category.__name__}: {item.message}\n" for item in warned):
        printed.write(text)
    uses = library_names(answer, draws=draws)
    output, distinct = printed.getvalue().strip(), list(dict.fromkeys(changes))
    return Attempt(found, failure, output, uses, ignores_arguments(answer), distinct)


def is_untouched_stub(error: BaseException) -> bool:
    return _is_stub(error) and not _has_code_beside_stub(error)


def explain(error: BaseException, answer: Any = None) -> str:
    """An exception in a sentence, with the student's own line and not a library's."""
    if _is_stub(error):
        return "The line `raise NotImplementedError()` stops your function. Delete that line."
    summary = _summary(error)
    namespace = getattr(answer, "__globals__", None)
    lines = [
        linecache.getline(frame.f_code.co_filename, number).strip().replace("`", "'")
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace or frame.f_globals.get("__name__") == "__main__"
    ]
    if lines and lines[-1]:
        return f"Your line `{lines[-1][:200]}` raised `{summary}`."
    if not lines and isinstance(error, TypeError):
        return f"The call failed with `{summary}`. Keep the arguments that the exercise gives."
    return f"Your function raised `{summary}`."


def _summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {_gist(str(error))}".replace("`", "'")[:400].rstrip(": ")


def _gist(message: str) -> str:
    """Cut a library's message, which may run to many lines of data and advice, to its reason."""
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    # When all the fits of a search fail, scikit-learn puts the reason last.
    reasons = (re.fullmatch(r"[\w.]+Error: (.+)", line) for line in lines[1:])
    lines = [reason[1] for reason in reasons if reason][-1:] or lines
    if len(lines) > 2 and lines[2].startswith("- "):  # the labels that it objects to
        return " ".join(lines[:3])
    return lines[0].rstrip(".:") if len(lines) > 1 else "".join(lines)


def _is_stub(error: BaseException) -> bool:
    return type(error) is NotImplementedError and not error.args


def _has_code_beside_stub(error: BaseException) -> bool:
    """Whether the student wrote code in the function that raised it, above or below that line."""
    frame, number = list(traceback.walk_tb(error.__traceback__))[-1]
    lines = linecache.getlines(frame.f_code.co_filename)
    try:
        nodes = ast.walk(ast.parse("".join(lines)))
    except (SyntaxError, ValueError):
        return False
    functions = [it for it in nodes if isinstance(it, ast.FunctionDef)]
    around = [it for it in functions if it.lineno <= number <= (it.end_lineno or 0)]
    if not around:
        return False
    body = around[-1].body[ast.get_docstring(around[-1]) is not None :]
    starts = {it.lineno for part in body for it in ast.walk(part) if isinstance(it, ast.stmt)}
    starts = {start for start in starts if STUB not in lines[start - 1]}
    if GIVEN_CODE_FOLLOWS in lines[number - 1] or GIVEN_CODE_PRECEDES in lines[number - 1]:
        comments = [at for at, line in enumerate(lines[:number], 1) if CODE_HERE in line]
        below = GIVEN_CODE_PRECEDES in lines[number - 1] and max(starts, default=0) > number
        return below or any(max(comments, default=number) < start < number for start in starts)
    return bool(starts)
