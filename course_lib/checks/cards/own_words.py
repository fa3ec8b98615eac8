"""The box for an explanation in the student's own words, and the model answer that follows it."""

from dataclasses import replace
from typing import Any

from course_lib.checks.cards.card import Card, framed, listed, paragraph, verdict_html, with_code
from course_lib.checks.kernel import is_live
from course_lib.checks.kinds.own_words import OwnWordsKey
from course_lib.checks.kinds.question import UNANSWERED
from course_lib.checks.progress_log import last_memo, save, save_memo, saved_statuses
from course_lib.checks.verdicts import Verdict

BOX_LABEL = "Your explanation"
BUTTON_LABEL = "Compare with a model answer"
_WITHOUT_A_BOX = "If there is no box, put them in place of the `?`, and run this cell again."


def own_words_card(key: OwnWordsKey, typed: Any) -> Card:
    """Show the card for words typed into the cell or, in their absence, a box to write in."""
    if not (isinstance(typed, str) and typed == UNANSWERED):
        verdict = _submit(key, typed)
        return Card.of(verdict, comparison_html(key, verdict), verdict.status)
    draft = last_memo(key.check_name)
    was_compared = saved_statuses().get(key.check_name) == "answered"
    verdict = key.judge(key.attempt(draft if was_compared else ""))
    box = _box(key, draft, comparison_html(key, verdict)) if is_live() else None
    if verdict.status == "not started":
        verdict = replace(verdict, message=f"{verdict.message} {_WITHOUT_A_BOX}")
    return Card.of(verdict, comparison_html(key, verdict), verdict.status, box)


def comparison_html(key: OwnWordsKey, verdict: Verdict) -> str:
    """The model answer and what to look for or, before a real attempt, what is still lacking."""
    if verdict.status != "answered" or key.is_form_only:
        return verdict_html(verdict, points=0)
    body = (
        paragraph(verdict.message)
        + '<div style="margin-top:8px"><strong>What to look for in yours</strong></div>'
        + listed([with_code(point) for point in key.look_for])
        + paragraph("Your words need not match. If one of these is missing, add it now.")
    )
    return framed("answered", "A model answer", body)


def _submit(key: OwnWordsKey, text: Any) -> Verdict:
    verdict = key.judge(key.attempt(text))
    if verdict.status == "answered":
        save_memo(key.check_name, text)
        save(key.check_name, verdict.status)
    return verdict


def _box(key: OwnWordsKey, draft: str, html: str) -> Any:
    try:
        import ipywidgets as widgets
    except ImportError:
        return None
    layout = {"width": "calc(100% - 4px)", "max_width": "48em"}
    # Sent key by key, the text could lag behind a click. Leaving the box sends all of it.
    text = widgets.Textarea(
        draft, placeholder=BOX_LABEL, rows=5, continuous_update=False, layout=layout
    )
    button = widgets.Button(description=BUTTON_LABEL, layout={"width": "18em"})
    shown = widgets.HTML(html)

    def compare(_: Any) -> None:
        shown.value = comparison_html(key, _submit(key, text.value))

    text.observe(lambda _: save_memo(key.check_name, text.value), "value")
    button.on_click(compare)
    return widgets.VBox([text, button, shown])
