"""Reading the keys of formats 1 and 2, which students still hold from earlier releases."""

from typing import Any

_RENAMED = {"form_only": "is_form_only", "several": "is_all_that_apply"}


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
            new["plan"] = old["calls"][0]["studies"]
            new["promise"] = rules | {"kind": rules["promise"]}
        case "case":
            pairs = rules.get("truths", [])
            new["truths"] = [{"fault": fault, "value": value} for fault, value in pairs]
    return new
