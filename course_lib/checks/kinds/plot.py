"""A function that draws. Its data is judged first, and then whether its labels are true to it."""

from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

from course_lib.checks.attempts import Attempt
from course_lib.checks.edge_cases import EdgeCase
from course_lib.checks.keys import Key, Outcome
from course_lib.checks.kinds.function import MIN_GAP, FunctionKey
from course_lib.checks.labels import names_instead
from course_lib.checks.plots.drawings import (
    Drawing,
    Wanted,
    bins_short_of_wanted,
    boxes_used,
    names_given,
)
from course_lib.checks.verdicts import ANSWERED, Cause, Verdict

FIGURE_TOLERANCE = 1e-4
MISLABELED_SHARE = 0.5
_EMPTY = Verdict(Cause.WRONG_FORM, "Your function drew nothing.")


@dataclass(frozen=True, kw_only=True)
class PlotKey(FunctionKey):
    KIND = "plot"
    DRAWS = True

    @staticmethod
    def _result(answer: Any, arguments: tuple[Any, ...]) -> Any:
        from course_lib.checks.plots.reader import recording  # matplotlib is slow to import

        with recording() as drawing:
            answer(*arguments)
        return vars(drawing)

    def example_attempt(self, variant: list[Any]) -> Attempt:
        return Attempt([vars(Wanted(**item).example()) for item in variant])

    def could_confuse(self, one: Outcome, other: Outcome) -> bool:
        tolerance = max(MIN_GAP, 10 * self.tolerance)
        examples = (self.example_attempt(variant).results for variant in other.variants)
        return any(_match([one], [*map(Drawing.from_json, it)], tolerance)[0] for it in examples)

    def accepts_rounding_like(self, practice: Key) -> bool:
        return True

    def _is_readable(self, result: Any) -> bool:
        return True  # `Drawing.from_json` vets it

    def _is_right_on(self, case: EdgeCase, result: Any, ordinary: list[Any]) -> bool:
        try:
            drawing = Drawing.from_json(result)
        except ValueError:
            return False
        right = Outcome(None, 1.0, "", [[wanted] for wanted in case.accepted])
        return bool(_match([right], [drawing], max(self.tolerance, FIGURE_TOLERANCE))[0])

    def _right_forms(self) -> list[Outcome]:
        return []

    def _judge_results(self, results: list[Any]) -> Verdict:
        try:
            drawings = [Drawing.from_json(result) for result in results]
        except ValueError:
            fault = "Your figure holds too much to check. Draw only what is asked."
            return Verdict(Cause.WRONG_FORM, fault)
        if self.is_form_only:
            return _EMPTY if any(drawing.is_empty for drawing in drawings) else ANSWERED
        tolerance = max(self.tolerance, FIGURE_TOLERANCE)
        outcome, wanted, explained = _match(self.outcomes, drawings, tolerance)
        if outcome and outcome.mistake:
            return self._verdict_for(outcome)
        if outcome:
            return _with_labels_read(self._verdict_for(outcome), wanted, drawings, tolerance)
        right = [outcome for outcome in self.outcomes if outcome.mistake is None]
        if _match(right, [drawing.transposed() for drawing in drawings], tolerance)[0]:
            message = "The data is right, but the axes are swapped. Which variable goes across?"
            score = self.points * MISLABELED_SHARE
            return Verdict(Cause.NAMED_MISTAKE, message, score, "axes swapped")
        if drawings[0].is_empty:
            return replace(_EMPTY, message=self._advised(_EMPTY.message))
        fault = _data_fault(Wanted(**self.outcomes[0].variants[0][0]), drawings[0], explained)
        return Verdict(Cause.WRONG_VALUE, self._advised(fault))


def _match(
    outcomes: list[Outcome], drawings: list[Drawing], tolerance: float
) -> tuple[Outcome | None, list[Wanted], set[int]]:
    """The first outcome that the drawings show, what it wants, and the first one's right boxes."""
    # A figure may show the right boxes twice over, say raw and logged, but no box besides.
    explained: list[set[int]] = [set() for _ in drawings]
    for outcome in outcomes:
        for wanted in ([Wanted(**item) for item in variant] for variant in outcome.variants):
            used = _boxes_used(wanted, drawings, tolerance)
            if used is None:
                continue
            if outcome.mistake is None:
                used = explained = [old | new for old, new in zip(explained, used, strict=True)]
            if not wanted[0].boxes or all(
                len(boxes) == len(drawing.boxes)
                for boxes, drawing in zip(used, drawings, strict=True)
            ):
                return outcome, wanted, explained[0]
    return None, [], explained[0]


def _boxes_used(
    wanted: list[Wanted], drawings: list[Drawing], tolerance: float
) -> list[set[int]] | None:
    used = []
    for one, drawing in zip(wanted, drawings, strict=True):
        boxes = boxes_used(one, drawing, tolerance)
        if boxes is None:
            return None
        used.append(boxes)
    return used


def _with_labels_read(
    verdict: Verdict, wanted: list[Wanted], drawings: list[Drawing], tolerance: float
) -> Verdict:
    # Only the first call is read, so that labels cannot pass on the card and fail at grading.
    want, drawing = wanted[0], drawings[0]
    if bins := bins_short_of_wanted(want, drawing):
        message = f"The data is right, but it is in {bins} bins. Use at least {want.min_bins}."
        return Verdict(Cause.NAMED_MISTAKE, message, verdict.score * MISLABELED_SHARE, "few bins")
    given = names_given(want, drawing, tolerance)
    if found := _swapped_axis_labels(want, drawing) or _misnamed_series(given):
        message, score = f"The data is right, but {found}", verdict.score * MISLABELED_SHARE
        return Verdict(Cause.NAMED_MISTAKE, message, score, "labels contradict the data")
    missing = [
        f"the {axis} axis"
        for at, axis in enumerate(("horizontal", "vertical"))
        if drawing.axes and not want.boxes and not any(labels[at] for labels in drawing.axes)
    ]
    if want.boxes and drawing.axes and not any(up for _, up in drawing.axes):
        missing.append("the axis of values")
    panels = {panel for _, _, panel in given}
    if len(want.names) > 1 and len(panels) == 1 and not any(label for _, label, _ in given):
        missing.append("each line or box")
    if not missing:
        return verdict
    note = f"Your reader needs a label for {' and '.join(missing)}. That costs no points."
    return replace(verdict, message=f"{verdict.message} {note}")


def _swapped_axis_labels(wanted: Wanted, drawing: Drawing) -> str:
    x, y = wanted.axes or ("", "")
    for across, up in drawing.axes:
        if names_instead(across, x, y) and names_instead(up, y, x):
            return f"the axis labels `{_shown(across)}` and `{_shown(up)}` are swapped."
    return ""


def _misnamed_series(given: list[tuple[str, str, str]]) -> str:
    """`given` has each series' true name, the student's label for it, and its panel's."""
    for (own, label, panel), (other, its_label, its_panel) in permutations(given, 2):
        said = f"{label} {panel}"
        # A title may speak of anything, so it counts only where two series have traded names.
        traded = names_instead(f"{its_label} {its_panel}", other, own)
        if names_instead(said, own, other) and (traded or names_instead(label, own, other)):
            text = label if names_instead(label, own, other) else panel
            return f"the label `{_shown(text)}` is on data that it does not describe."
    return ""


def _shown(label: str) -> str:
    return " ".join(label.replace("`", "'").split())


def _data_fault(wanted: Wanted, drawing: Drawing, explained: set[int]) -> str:
    if explained:
        return f"The right boxes are there, but so are {len(drawing.boxes) - len(explained)} more."
    if wanted.boxes and len(drawing.boxes) != len(wanted.boxes):
        return f"Your figure has {len(drawing.boxes)} boxes. It should have {len(wanted.boxes)}."
    if wanted.histograms and not drawing.bars:
        return "Your figure has no bars. It should have a histogram."
    return "The data in your figure is not what the exercise asks for."
