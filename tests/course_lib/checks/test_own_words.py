import pytest

from autograder.kinds.item import KeyRequest
from autograder.scheme import OwnWords
from course_lib.checks import progress_log
from course_lib.checks.cards import own_words
from course_lib.checks.cards.own_words import own_words_card
from course_lib.checks.kinds.own_words import COPIED, NOT_WRITTEN, TOO_BRIEF

PROMPT = "Explain to a classmate why adding a column of pure noise can never lower the training R²."
MODEL = "The larger model could give the new column a coefficient of 0, and so tie with the other."
ATTEMPT = "It can always ignore the extra one by setting its slope to zero, so SSE does not go up."
ITEM = OwnWords(id="why", model=MODEL, look_for=["You say that `SST` stays <the same>."])
KEY = ITEM.key(KeyRequest(cell=PROMPT))


@pytest.fixture(autouse=True)
def own_log(tmp_path, monkeypatch):
    monkeypatch.delenv("WORKBOOK_BATCH", raising=False)
    monkeypatch.setattr(progress_log, "LOG", tmp_path / "progress.jsonl")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("?", NOT_WRITTEN),
        ("  ", NOT_WRITTEN),
        (None, NOT_WRITTEN),
        ("no idea", TOO_BRIEF),
        ("blah " * 40, TOO_BRIEF),
        ("a b c d e f g h i j k l 1 2 3 44 55", TOO_BRIEF),
        (PROMPT.upper() + " ok then", COPIED),
    ],
)
def test_the_model_is_kept_back_until_there_is_a_real_attempt(text, told):
    card = own_words_card(KEY, text)
    assert told.message in card.message
    assert "coefficient" not in card.html and "SST" not in card.html
    assert progress_log.saved_statuses() == {}


def test_a_real_attempt_is_shown_the_model_and_is_remembered():
    for text in (ATTEMPT, "?"):
        card = own_words_card(KEY, text)
        assert (card.status, card.score) == ("answered", 0)
        assert MODEL in card.html and "<code>SST</code> stays &lt;the same&gt;" in card.html


def test_the_box_keeps_a_draft_and_shows_the_model_only_when_asked(monkeypatch):
    monkeypatch.setattr(own_words, "is_live", lambda: True)
    own_words_card(KEY, "?").widget.children[0].value = ATTEMPT
    box, button, shown = own_words_card(KEY, "?").widget.children
    assert box.value == ATTEMPT and MODEL not in shown.value
    button.click()
    assert MODEL in shown.value
    assert MODEL in own_words_card(KEY, "?").widget.children[2].value
