"""What a student calls in a notebook: check, hint and when_answered."""

import linecache
import os
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from course_lib.batch import in_batch
from course_lib.checks import kernel, time_limit
from course_lib.checks.attempts import explain, is_untouched_stub
from course_lib.checks.cards.card import Card, notice, verdict_html
from course_lib.checks.cards.choices import question_card, recorded_card
from course_lib.checks.cards.hints import folded_hints, hint_count, hints_card, reread
from course_lib.checks.cards.own_words import own_words_card
from course_lib.checks.earlier_answers import advice_on_earlier
from course_lib.checks.kernel import RUN_ABOVE, Named
from course_lib.checks.key_files import practice_key
from course_lib.checks.keys import Key
from course_lib.checks.kinds.own_words import OwnWordsKey
from course_lib.checks.libraries.cautions import cautions_for
from course_lib.checks.libraries.changes import LibraryChange
from course_lib.checks.outline import entry_named, outlines
from course_lib.checks.progress_log import last_memo, read_log, save, save_memo
from course_lib.checks.running_copy import earlier_revision, key_as_asked
from course_lib.checks.stubs import STUB
from course_lib.checks.time_limit import TimeLimit
from course_lib.checks.tutoring import diagnosis_of
from course_lib.checks.verdicts import Cause, Verdict

WAITING = "This cell uses your answer above."
_hints_shown: Counter[str] = Counter()


class NoSuchName(ValueError):
    """A mistyped id or notebook. IPython shows its message and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@dataclass(frozen=True)
class _Judged:
    verdict: Verdict
    output: str = ""
    code: CodeType | None = None  # of the cell that the verdict's lines are in
    cautions: Sequence[LibraryChange] = ()


def check(id: str, answer: Any, *, revision: int | None = None) -> Card:
    """Judge `answer` and show a card with the verdict.

    Parameters
    ----------
    id
        The exercise or question.
    answer
        Your function or value. For a question, a letter, or "?" for buttons to click.
    revision
        Which form of the question this is, if it has been changed. Leave it as you find it.

    Returns
    -------
    Card
        It has `status`, `score`, `message`, `mistake` and `lines`.
    """
    try:
        key = _key_for(id)
    except NoSuchName:
        entry = entry_named(id)
        if entry is None or not entry.options:
            raise
        return _unquoted(answer) or recorded_card(entry, _value_of(answer))
    if earlier := earlier_revision(key, revision):
        key = earlier.key_for(key)
    if isinstance(key, OwnWordsKey):
        return own_words_card(key, _value_of(answer))
    if not key.IS_SCORED:
        return _unquoted(answer) or question_card(key, _value_of(answer), is_current=not earlier)
    obstacle, value = obstacle_to(answer), _value_of(answer)
    if key.READS_CELLS:
        value = cells_as_answer(key)
        obstacle = None if STUB in value.source else obstacle  # the key has better words for that
    if obstacle:
        return Card.of(obstacle, verdict_html(obstacle, points=0), "0.0")
    card, verdict = judged(key, value)
    record(key, verdict)
    return card


def cells_as_answer(key: Key, *, as_last_checked: bool = False) -> Any:
    from course_lib.checks.reruns.workspace import session_workspace  # few notebooks need it

    return session_workspace(key.id, as_last_checked=as_last_checked)


def record(key: Key, verdict: Verdict) -> None:
    """Note the verdict as progress, unless it is on the flawed code that a fresh copy holds."""
    if key.is_own_work(verdict):
        save(key.check_name, verdict.status)
    if verdict.memo:
        save_memo(key.check_name, verdict.memo)


def judged(key: Key, answer: Any) -> tuple[Card, Verdict]:
    """Judge an answer and make its card. Nothing is recorded."""
    result = _judge(key, answer)
    verdict = result.verdict
    html = verdict_html(
        verdict,
        key.points,
        cautions=[change.caution for change in result.cautions],
        output=result.output,
        source=_lines_of(key, answer, result.code),
        end=folded_hints(key, answer) if verdict.status != "correct" else "",
    )
    # nbgrader reads the text form of a test cell's result as its score.
    card = Card.of(verdict, html, repr(float(verdict.score)))
    message = " ".join([card.message, *(change.caution for change in result.cautions)])
    return replace(card, message=message, cautions=tuple(result.cautions)), verdict


def obstacle_to(answer: Any) -> Verdict | None:
    """Why what Python holds under this name is not the answer in the notebook, if it is not."""
    watcher = kernel.watcher()
    name = answer.name if isinstance(answer, Named) else getattr(answer, "__name__", "")
    is_current = isinstance(answer, Named) or kernel.namespace().get(name) is answer
    if not isinstance(answer, Named) and not (name and is_current):
        return None
    if advice := kernel.setup_advice():
        return Verdict(Cause.NOT_RUN, advice)
    if watcher and (outdated := watcher.outdated(name)):
        return Verdict(Cause.OUTDATED, outdated)
    if name not in kernel.namespace():
        return Verdict(
            Cause.NOT_RUN,
            f"Python does not know `{name}` yet. Run the cell above that defines it, then this "
            "one. If you changed that name, change it back.",
        )
    return None


def hint(id: Any) -> Card:
    """Show one more hint. `id` is the exercise's id, or your function, or its name."""
    key = key_as_asked(_key_for(id))
    if not key.IS_SCORED:
        entry = entry_named(key.check_name)
        end = reread(entry.section) if entry and entry.section else ""
        return notice("Hint", "Try an answer: it costs nothing, and an explanation follows.", end)
    if not hint_count(key):
        return notice("No hints", "This exercise has no hints.")
    _hints_shown[key.check_name] += 1
    return hints_card(key, kernel.namespace().get(key.function), _hints_shown[key.check_name])


@contextmanager
def when_answered() -> Iterator[None]:
    """Run a block that uses your answer. If the answer is not ready, say so and carry on."""
    guarded = set() if in_batch() else _answer_names()  # the grader has limits of its own

    def is_answer(frame: FrameType) -> bool:
        if not guarded:
            return False
        callers = (caller for caller, _ in traceback.walk_stack(frame))
        return _is_in_notebook(frame) and any(it.f_code.co_name in guarded for it in callers)

    try:
        with TimeLimit(is_answer, seconds=None) as limit:
            yield
        if limit.stop:
            print(WAITING, limit.stop.message)
    except Exception as error:
        print(WAITING, _why_unusable(error, _answer_names()))


def _answer_names() -> set[str]:
    return {entry.variable for outline in outlines().values() for entry in outline.entries}


def _why_unusable(error: Exception, answers: set[str]) -> str:
    if is_untouched_stub(error):
        return "Run it again once that is done."
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    if any(_is_in_notebook(frame) and frame.f_code.co_name in answers for frame in frames):
        return explain(error)
    # The line that failed is the lesson's own.
    if isinstance(error, NameError) and error.name:
        return f"Python does not know `{error.name}` yet. {RUN_ABOVE}"
    if "NoneType" in str(error):
        return "It got `None` in place of a result. Does your function end with `return`?"
    if "ellipsis" in str(error):
        return "Run it again once that is done."
    summary = f"{type(error).__name__}: {error}"[:200]
    return f"It could not use the result ({summary}). Run the check above to see why."


def _judge(key: Key, answer: Any) -> _Judged:
    home = getattr(answer, "__globals__", None)
    seconds = max(time_limit.SECONDS, 2 * key.seconds)
    with TimeLimit(
        lambda frame: frame.f_globals is home or _is_in_notebook(frame), seconds
    ) as limit:
        tried = key.attempt(answer)
        cautions = cautions_for(key, answer, tried)
    code = getattr(answer, "__code__", None)
    if stop := limit.stop:
        elsewhere = code is not None and stop.code.co_filename != code.co_filename
        where = f" That line is in `{stop.code.co_name}`, in another cell." if elsewhere else ""
        lines = () if elsewhere else stop.lines
        return _Judged(Verdict(Cause.STOPPED, stop.message + where, lines=lines), code=stop.code)
    verdict = key.judge(tried)
    is_own_fault = verdict.status != "not yet" or verdict.cause is Cause.CONSTANT
    earlier = "" if is_own_fault else advice_on_earlier(key)
    if not (earlier and key.READS_CELLS):  # a right cell could be bent to make up for that slip
        verdict = verdict.diagnosed(diagnosis_of(key, answer, tried, verdict))
    verdict = replace(verdict, message=f"{verdict.message}\n{earlier}") if earlier else verdict
    verdict = key.on_card(verdict, tried, last_memo(key.check_name), _cell_defining(key.function))
    return _Judged(verdict, tried.output, code, cautions)


def _lines_of(key: Key, answer: Any, code: CodeType | None) -> Sequence[str]:
    """The lines of the cell that a verdict points into."""
    if code:
        return linecache.getlines(code.co_filename)
    return answer.source.split("\n") if key.READS_CELLS else ()


def _cell_defining(name: str) -> str:
    watcher = kernel.watcher()
    return watcher.definitions[name].source if watcher and name in watcher.definitions else ""


def _is_in_notebook(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") == "__main__"


def _value_of(answer: Any) -> Any:
    return kernel.namespace().get(answer.name) if isinstance(answer, Named) else answer


def _unquoted(answer: Any) -> Card | None:
    """The card for a letter without its quotes, which Python takes for a variable."""
    if not isinstance(answer, Named) or isinstance(_value_of(answer), str):
        return None
    letter = answer.name.lower() if len(answer.name) == 1 else "a"
    verdict = Verdict(
        Cause.BLANK, f'Put your letter in quotes, as in `"{letter}"`, then run this cell again.'
    )
    return Card.of(verdict, verdict_html(verdict, points=0), verdict.status)


def _key_for(wanted: Any) -> Key:
    """By its id or, failing that, by the name that the student defines."""
    name = str(getattr(wanted, "__name__", wanted))
    try:
        return practice_key(name)
    except ValueError as error:
        found = {
            outline.notebook: entry.name
            for outline in outlines().values()
            for entry in outline.entries
            if entry.variable == name
        }
        if not name or not found:
            raise NoSuchName(str(error)) from None
    # Several notebooks may ask for a function of one name: take this one, else the last worked on.
    here = Path(os.environ.get("JPY_SESSION_NAME", "")).stem
    worked_on = [exercise for exercise in read_log() if exercise in found.values()]
    return practice_key(found.get(here) or [next(iter(found.values())), *worked_on][-1])


kernel.watch_cells(check)
