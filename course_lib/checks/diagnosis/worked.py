"""The smallest practice case, worked step by step."""

from typing import Any

from course_lib.checks.keys import Key


def worked_case(key: Any, answer: Any = None) -> list[str]:
    """A sentence for each stage, with code between backticks. Empty if the key has no such case."""
    if type(key) is not Key or key.is_plot:
        return []
    number = min(range(len(key.calls)), key=lambda place: len(str(key.calls[place])))
    stages = [(step.name, step.values) for step in key.steps]
    stages.append(("the result", key.outcomes[0].variants[0]))
    return [f"Work out {name}: `{str(values[number])[:80]}`." for name, values in stages]
