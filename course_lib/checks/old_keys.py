"""Reading the keys of formats 1 and 2, which students still hold from earlier releases."""

import math
from typing import Any

_RENAMED = {"form_only": "is_form_only", "several": "is_all_that_apply"}
_PROMISES = {
    "Interval": "interval",
    "HypothesisTest": "hypothesis_test",
    "ClaimedError": "claimed_error",
    "Prediction": "prediction",
}


def upgraded(old: dict[str, Any]) -> dict[str, Any]:
    """The fields of an old key, as today's format has them."""
    if "explanations" in old:
        right = [old["answer"]] if old["answer"] else []
        return old | {"kind": "question", "right": right, "is_form_only": not right}
    rules = old.get("rules", {})
    new = {_RENAMED.get(name, name): value for name, value in (old | rules).items()}
    match old.get("kind", "exercise"):
        case "exercise":
            new["kind"] = "plot" if old.get("is_plot", old.get("draws")) else "function"
        case "procedure":
            new |= _procedure_fields(old["calls"][0]["studies"], rules)
        case "case":
            pairs = rules.get("truths", [])
            new["truths"] = [{"fault": fault, "value": value} for fault, value in pairs]
    return new


def _procedure_fields(studies: dict[str, Any], rules: dict[str, Any]) -> dict[str, Any]:
    """These keys have one kind of study, and only some columns of one sound method's scores."""
    match rules.get("sound"):
        case [lows, highs]:
            ends = zip(lows, highs, strict=True)
            sound = [[[1.0, rules["sound_width"], low, high] for low, high in ends]]
        case [claims]:
            sound = [[[claim, claim] for claim in claims]]
        case _:
            sound = []
    # With no real errors beside the sound claims, only the stated limit applies.
    promise = rules | {"kind": _PROMISES[rules["promise"]], "beyond": math.inf}
    simulators = {"": studies["study"]} if studies.get("study") else {}
    return {"plan": studies | {"simulators": simulators}, "promise": promise, "sound": sound}
