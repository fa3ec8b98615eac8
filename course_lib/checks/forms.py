"""Keys that can tell an answer's form and nothing more, for work that counts for credit."""

from dataclasses import replace
from typing import Any

import numpy as np

from course_lib.checks.keys import Key, Outcome, QuestionKey
from course_lib.checks.procedures import truths_of
from course_lib.checks.studies import calls_of

STUDIES_KEPT = 3
_PROMISE_FORM = ("promise", "level", "decision", "loss")
_PUBLIC_RULES = ("options", "several", "pool", "diagnoses", "remedies", "untouched", "parts")


def released(key: Key | QuestionKey) -> Key | QuestionKey:
    """The key as students may have it. Every key that leaves the workbook passes through here."""
    return form_only(key) if isinstance(key, Key) and key.for_credit else key


def form_only(key: Key | QuestionKey) -> Key | QuestionKey:
    """`key` without its verdicts, hints, messages, steps or expected results."""
    if isinstance(key, QuestionKey):
        return replace(key, answer="", explanations=dict.fromkeys(key.explanations, ""))
    if key.form_only:
        return key
    bare = Key(
        **{name: getattr(key, name) for name in ("id", "notebook", "position", "function")},
        **{name: getattr(key, name) for name in ("points", "calls", "is_plot", "tolerance")},
        **{name: getattr(key, name) for name in ("reused", "optional", "kind", "for_credit")},
        outcomes=[],
        hints=[],
        otherwise="",
        plausible=None,
        rules={name: key.rules[name] for name in _PUBLIC_RULES if name in key.rules},
        form_only=True,
    )
    if key.kind == "procedure":
        return _with_few_studies(bare, key)
    if key.kind in ("value", "case") or key.is_plot:
        return bare
    right = [v for outcome in key.outcomes if outcome.mistake is None for v in outcome.variants]
    shapes: list[list[Any]] = []
    for shape in ([_blanked(result) for result in variant] for variant in right):
        shapes += [] if shape in shapes else [shape]
    return replace(bare, outcomes=[Outcome(None, 0.0, "", shapes)])


def _with_few_studies(bare: Key, key: Key) -> Key:
    plan = key.calls[0]["studies"]
    # The budget is the whole run's, so the pace of these few studies is the pace of all.
    few = {
        "calls": calls_of(plan)[:STUDIES_KEPT],
        "count": plan["count"],
        "seconds": plan["seconds"],
    }
    rules = {name: key.rules[name] for name in _PROMISE_FORM if name in key.rules}
    rules["truths"] = [np.zeros_like(truth).tolist() for truth in truths_of(key)[:STUDIES_KEPT]]
    return replace(bare, calls=[{"studies": few}], rules=rules, seconds=key.seconds)


def _blanked(result: Any) -> Any:
    """A result's shape. Its labels, and how many names it chooses, may be part of the answer."""
    match result:
        case {"set": list()}:
            return {"set": []}
        case {"values": list(items)} | list(items):
            names = all(isinstance(item, str) for item in items)
            return [] if names else [_blanked(item) for item in items]
    return type(result)()
