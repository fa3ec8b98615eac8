"""From keys to the probes that the runner takes. The keys themselves stay with the caller."""

from functools import partial

from course_lib.checks.attempts import Attempt
from course_lib.checks.judge import judge
from course_lib.checks.keys import Key
from course_lib.runner import Probe


def probes_for(keys: list[Key]) -> list[Probe]:
    """Whoever holds the keys judges the first attempt, which spares a right answer a second."""
    return [Probe(k.id, k.function, k.calls, k.is_plot, partial(_is_right, k)) for k in keys]


def _is_right(key: Key, tried: Attempt) -> bool:
    return judge(key, tried).status == "correct"
