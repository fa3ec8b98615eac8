"""From keys to the probes that the runner takes, and from its run to the words of a verdict."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from course_lib.checks.attempts import Attempt
from course_lib.checks.judge import Verdict, best_attempt, judge
from course_lib.checks.keys import Key
from course_lib.runner.values import Probe, Run


def probes_for(practice: Iterable[Key], grading: Iterable[Key] = ()) -> list[Probe]:
    """The keys stay with the caller, who judges each attempt to spare a right answer another."""
    # A key with no calls asks only for a value that the student has set, so nothing is unseen.
    unseen = {key.id: _probe(key) for key in grading if key.calls}
    return [
        replace(_probe(key), key=f"{key.notebook}/{key.id}", unseen=unseen.get(key.id))
        for key in practice
    ]


def public_verdict(key: Key, run: Run) -> tuple[Verdict, Attempt]:
    """The verdict on the best public attempt, in the tutor's words where it found more to say."""
    attempts = run.attempts.get(key.id, [])
    verdict, tried = best_attempt(key, attempts)
    if (found := run.diagnosed.get(key.id)) and tried == attempts[-1]:
        verdict = replace(verdict, message=found.message, lines=found.lines, fault=found.fault)
    return verdict, tried


def _probe(key: Key) -> Probe:
    return Probe(key.id, key.function, key.calls, key.is_plot, partial(_is_right, key), key.seconds)


def _is_right(key: Key, tried: Attempt) -> bool:
    return judge(key, tried).status == "correct"
