"""The buttons and the box by which a round is answered."""

import math
import time
from typing import Any

import ipywidgets as widgets

from course_lib.spaced_practice.rounds import Round

_ENTER_SECONDS = 2


class RoundControls:
    def __init__(self, round: Round) -> None:
        self._round = round
        self.box = widgets.VBox()
        self.box.add_class("workbook-practice")
        self._ask()

    def _ask(self) -> None:
        if self._round.is_over:
            self.box.children = [widgets.HTML(self._round.summary().html)]
            return
        question = widgets.HTML(self._round.question().html)
        self._position, self._verdict = self._round.answered, widgets.HTML()
        variant = self._round.variant
        if not variant.options:
            self._inputs = self._number_box()
        elif variant.is_all_that_apply:
            self._inputs = self._ticks(list(variant.options))
        else:
            self._inputs = [self._submitter(it, lambda it=it: it, "4em") for it in variant.options]
        row = widgets.HBox(self._inputs, layout={"flex_flow": "row wrap"})
        self.box.children = [question, row, self._verdict]

    def _go_on(self, button: Any) -> None:
        if button in self.box.children:  # or it is a second click
            self._ask()

    def _number_box(self) -> list[Any]:
        # Sent key by key, the text could lag behind a click, and half a number would be judged.
        box = widgets.Text(description="Answer", placeholder="A number", continuous_update=False)
        check = self._submitter("Check", lambda: box.value)
        entered_at = -math.inf

        def on_enter(*_: Any) -> None:
            nonlocal entered_at
            entered_at = time.monotonic()

        def on_text(_: Any) -> None:
            # The browser sends Enter first, and then the text. Leaving the box sends only the text.
            if time.monotonic() - entered_at < _ENTER_SECONDS:
                check.click()

        box.on_msg(on_enter)
        box.observe(on_text, "value")
        return [box, check]

    def _ticks(self, letters: list[str]) -> list[Any]:
        layout = {"width": "4em"}
        ticks = [widgets.Checkbox(description=it, indent=False, layout=layout) for it in letters]

        def ticked() -> str:
            return ",".join(tick.description for tick in ticks if tick.value)

        return [*ticks, self._submitter("Check", ticked)]

    def _submitter(self, label: str, given: Any, width: str = "8em") -> Any:
        button = widgets.Button(description=label, layout={"width": width})
        button.on_click(lambda _: self._judge(button, given()))
        return button

    def _judge(self, button: Any, given: str) -> None:
        if button.disabled:  # a second click that was already on its way
            return
        if self._round.answered != self._position:  # it was answered by typing meanwhile
            self._ask()
            return
        card = self._round.answer(given)
        self._verdict.value = card.html
        if card.status == "not started":
            return
        button.button_style = "primary"
        for control in self._inputs:
            control.disabled = True
        onward = widgets.Button(description="Finish" if self._round.is_over else "Next problem")
        onward.on_click(self._go_on)
        self.box.children = [*self.box.children, onward]
