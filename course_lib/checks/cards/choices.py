"""Questions and predictions, answered by a click or by a typed letter."""

from collections.abc import Callable, Mapping
from typing import Any

from course_lib.checks.cards.card import Card, framed, paragraph, plain_heading, verdict_html
from course_lib.checks.kernel import is_live
from course_lib.checks.keys import Key
from course_lib.checks.kinds.question import UNANSWERED, letter_in
from course_lib.checks.outline import Entry, entry_named
from course_lib.checks.progress_log import Saved, read_log, save
from course_lib.checks.verdicts import Cause, Verdict


def question_card(key: Key, typed: Any, *, is_current: bool = True) -> Card:
    """The outline has the options of the current revision only."""
    name = key.check_name
    entry = entry_named(name) if is_current else None
    options = {letter: entry.options.get(letter, "") if entry else "" for letter in key.offered}

    def answered(choice: Any) -> tuple[Verdict, str]:
        verdict, letter = key.judge(key.attempt(choice)), _letter(choice, options)
        save(name, verdict.status if letter else "not started", letter)
        if not letter:
            return verdict, verdict_html(verdict, points=0)
        heading = f"{verdict.status.capitalize()} · you chose {letter}"
        return verdict, framed(verdict.status, heading, paragraph(verdict.message))

    # A click that was given another verdict answered another revision of the question.
    saved = read_log().get(name, Saved(""))
    still_holds = saved.status in ("answered", key.judge(key.attempt(saved.choice)).status)
    return _card(saved.choice if still_holds else "", options, typed, answered, final=False)


def recorded_card(entry: Entry, typed: Any) -> Card:
    """A choice that is kept and not judged. A prediction, once made, stands."""
    is_final = entry.kind == "prediction"

    def answered(choice: Any) -> tuple[Verdict, str]:
        letter = (is_final and _saved_choice(entry.name)) or _letter(choice, entry.options)
        if not letter:
            letters = ", ".join(f'`"{option}"`' for option in entry.options)
            verdict = Verdict(Cause.BLANK, f"Answer with one of {letters}, then run this again.")
            return verdict, verdict_html(verdict, points=0)
        save(entry.name, "answered", letter)
        heading = f"You {'predicted' if is_final else 'chose'} {letter}"
        message = "That stands. Go on, and see what happens." if is_final else "That is recorded."
        return Verdict(Cause.ANSWERED, message), framed("answered", heading, paragraph(message))

    return _card(_saved_choice(entry.name), entry.options, typed, answered, final=is_final)


def _card(
    clicked_before: str,
    options: Mapping[str, str],
    typed: Any,
    answered: Callable[[Any], tuple[Verdict, str]],
    *,
    final: bool,
) -> Card:
    """A typed letter is the answer. In its absence there are buttons, and the last click is."""
    is_open = isinstance(typed, str) and typed == UNANSWERED
    chosen = _letter(clicked_before, options) if is_open else ""
    verdict, html = answered(chosen or typed)
    widget = _buttons(options, chosen, answered, final) if is_open and is_live() else None
    return Card.of(verdict, html, verdict.status, widget)


def _buttons(
    options: Mapping[str, str],
    chosen: str,
    answered: Callable[[Any], tuple[Verdict, str]],
    final: bool,
) -> Any:
    try:
        import ipywidgets as widgets
    except ImportError:
        return None
    prompt = "Click your prediction. The first click is final." if final else "Click your answer."
    shown = widgets.HTML(framed("not started", prompt, ""))
    buttons = {
        letter: widgets.Button(
            description=letter, tooltip=plain_heading(text), layout={"width": "4em"}
        )
        for letter, text in options.items()
    }

    def choose(choice: str) -> None:
        if final and buttons[choice].disabled:  # a second click that was already on its way
            return
        shown.value = answered(choice)[1]
        for letter, button in buttons.items():
            button.button_style = "primary" if letter == choice else ""
            button.disabled = final

    for button in buttons.values():
        button.on_click(lambda clicked: choose(clicked.description))
    if chosen:
        choose(chosen)
    box = widgets.VBox([widgets.HBox(list(buttons.values())), shown])
    box.add_class("workbook-choice")
    return box


def _saved_choice(name: str) -> str:
    return read_log().get(name, Saved("")).choice


def _letter(choice: Any, options: Mapping[str, str]) -> str:
    letter = letter_in(choice)
    return letter if letter in options else ""
