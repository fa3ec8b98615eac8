"""Calling a student's function and writing down what happened. Needs no key, only arguments."""

import inspect
import io
import linecache
import re
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import asdict, dataclass, field
from typing import Any

from course_lib.checks.arguments import decode
from course_lib.checks.library_calls import ignores_arguments, library_names
from course_lib.checks.pacing import Pace, TooSlow, repeatable
from course_lib.checks.results import plain
from course_lib.checks.stubs import GIVEN_CODE_FOLLOWS
from course_lib.checks.studies import Plan, calls_of, plan_in

MAX_OUTPUT = 1_500
TOO_SLOW = "Your function is too slow, so the check stopped it."


@dataclass(frozen=True)
class Attempt:
    """A function's results on the test calls, or why there are none."""

    results: list[Any] = field(default_factory=list)
    started: bool = True
    failure: str = ""
    output: str = ""
    uses: list[str] = field(default_factory=list)  # the libraries' names that its code mentions
    ignores_arguments: bool = False

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Any) -> "Attempt":
        """Never raises: a student's process may send anything. The judge vets the results."""
        match data:
            case {
                "results": list(results),
                "started": bool(started),
                "failure": str(failure),
                "output": str(output),
            }:
                uses = data["uses"] if isinstance(data.get("uses"), list) else []
                texts = failure[:MAX_OUTPUT], output[:MAX_OUTPUT]
                return cls(results, started, *texts, uses, data.get("ignores_arguments") is True)
        return cls(failure="The results of your function could not be read.")


class _Excerpt(io.StringIO):
    """Keeps only the start of what is written, so that a flood costs no memory."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_OUTPUT - self.tell())])
        return len(text)


def attempt(answer: Any, calls: list[Any], *, is_plot: bool) -> Attempt:
    """Call `answer` on a fresh copy of each call's arguments, until one fails.

    With no calls, the answer is a value, and is its own result.
    """
    if not calls:
        return Attempt([plain(answer)])
    if not callable(answer):
        return Attempt(
            failure="The check needs the function itself, which it calls on its own data. "
            f"It was given an object of type {type(answer).__name__}. Is the name used twice?"
        )
    printed = _Excerpt()
    results: list[Any] = []
    started, failure = True, ""
    plan = plan_in(calls)
    calls = calls_of(plan) if plan else calls
    with (
        redirect_stdout(printed),
        redirect_stderr(printed),
        warnings.catch_warnings(record=True) as warned,
    ):
        warnings.simplefilter("default")
        try:
            if plan:
                results, failure = _over_studies(answer, calls, plan)
            else:
                results = [_result(answer, decode(call), is_plot) for call in calls]
        except (Exception, SystemExit) as error:
            started, failure = not is_untouched_stub(error), explain(error, answer)
    for text in dict.fromkeys(f"{item.category.__name__}: {item.message}\n" for item in warned):
        printed.write(text)
    output, uses = printed.getvalue().strip(), library_names(answer)
    return Attempt(results, started, failure, output, uses, ignores_arguments(answer))


def _over_studies(
    answer: Callable[..., Any], calls: list[Any], plan: Plan
) -> tuple[list[Any], str]:
    results, count, seconds = [], plan["count"], plan["seconds"]
    try:
        with repeatable(answer), Pace(count, seconds) as pace:
            for call in calls:
                results.append(plain(answer(*decode(call))))
                pace.finish_study()
    except TooSlow:
        return [], (
            f"{TOO_SLOW} It has {seconds:g} seconds for {count} studies, or "
            f"{seconds / count:.2g} for each. Use fewer resamples, or NumPy inside your loop."
        )
    return results, ""


def _result(answer: Callable[..., Any], arguments: tuple[Any, ...], is_plot: bool) -> Any:
    if not is_plot:
        return plain(answer(*arguments))
    from course_lib.checks.figure_reader import recording  # matplotlib is slow to import

    with recording() as drawing:
        answer(*arguments)
    return vars(drawing)


def is_untouched_stub(error: BaseException) -> bool:
    return _is_stub(error) and not _code_follows_stub(error)


def explain(error: BaseException, answer: Any = None) -> str:
    """An exception in a sentence, with the student's own line and not a library's."""
    if _is_stub(error):
        return "The line `raise NotImplementedError()` stops your function. Delete that line."
    summary = f"{type(error).__name__}: {_gist(str(error))}".replace("`", "'")[:400].rstrip(": ")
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


def _gist(message: str) -> str:
    """A library's message may go on for many lines, with the data, advice or a whole traceback."""
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    # When all the fits of a search fail, scikit-learn puts the reason last.
    reasons = (re.fullmatch(r"[\w.]+Error: (.+)", line) for line in lines[1:])
    lines = [reason[1] for reason in reasons if reason][-1:] or lines
    if len(lines) > 2 and lines[2].startswith("- "):  # the labels that it objects to
        return " ".join(lines[:3])
    return lines[0].rstrip(".:") if len(lines) > 1 else "".join(lines)


def _is_stub(error: BaseException) -> bool:
    return type(error) is NotImplementedError and not error.args


def _code_follows_stub(error: BaseException) -> bool:
    frame, number = list(traceback.walk_tb(error.__traceback__))[-1]
    try:
        source, first = inspect.getsourcelines(frame.f_code)
    except OSError:
        return False
    if GIVEN_CODE_FOLLOWS in source[number - first]:
        return False
    return any(line.strip()[:1] not in ("", "#") for line in source[number - first + 1 :])
