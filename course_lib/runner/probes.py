"""From keys to the probes that the runner takes, and from its run to the words of a verdict."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Key
from course_lib.checks.verdicts import Cause, Verdict
from course_lib.notebook.cells import check_id, grade_id, memos_of
from course_lib.runner.causes import likely_cause
from course_lib.runner.interface import Probe, Run


def probes_for(
    practice: Iterable[Key], grading: Sequence[Key] = (), solutions: Mapping[str, str] = {}
) -> list[Probe]:
    """The keys stay with the caller, who judges each attempt to spare a right answer another."""
    unseen = {key.id: key for key in grading if key.HAS_UNSEEN_DATA}
    chained = {key.id: key for key in grading if key.MAY_BUILD_ON_EARLIER}
    return [
        replace(
            _probe(key),
            tutor_key=f"{key.notebook}/{key.id}" if key.IS_TUTORED else "",
            unseen=_unseen_probe(unseen[key.id], key) if key.id in unseen else None,
            names=key.names,
            is_right=partial(_is_right, chained[key.id]) if key.id in chained else None,
            solution=solutions.get(key.id, "") if key.id in chained else "",
        )
        for key in practice
    ]


def public_verdict(key: Key, run: Run) -> tuple[Verdict, Attempt]:
    """Judge the public attempt that counts, in the tutor's words where it found more to say."""
    attempts = run.attempts.get(key.id, [])
    verdict, tried = key.counted(attempts)
    checks = (cell for cell in run.notebook.cells if grade_id(cell) == check_id(key.id))
    verdict = key.honoring(verdict, tried, [memo for cell in checks for memo in memos_of(cell)])
    if verdict.cause is Cause.WRONG_FORM and (error := _syntax_error_in(key.id, run)):
        return replace(verdict, message=f"The answer's cell stopped with `{error}`."), tried
    if tried.failure and (cause := likely_cause(tried.failure.error)):
        return replace(verdict, message=f"Your code {cause}. {verdict.message}"), tried
    is_diagnosed = key.id in run.diagnosed and tried == attempts[-1]
    return verdict.diagnosed(run.diagnosed[key.id] if is_diagnosed else None), tried


def _syntax_error_in(exercise: str, run: Run) -> str:
    """Python finds some, such as a `return` that is not indented, after it has run the `def`."""
    cells = (cell for cell in run.notebook.cells if grade_id(cell) == exercise)
    errors = (it for cell in cells for it in cell.get("outputs", []) if it.output_type == "error")
    found = (f"{it.ename}: {it.evalue}" for it in errors if it.ename == "SyntaxError")
    return next(found, "").replace("`", "'")[:200]


def _is_right(key: Key, attempts: Sequence[Attempt]) -> bool:
    return key.counted(attempts)[0].cause is Cause.RIGHT


def _probe(key: Key) -> Probe:
    return Probe(key.id, key.function, key.inputs, type(key), key.settles, key.seconds)


def _unseen_probe(key: Key, practice: Key) -> Probe:
    probe, known = _probe(key), key.calls_in_common(practice)
    fewer = probe.inputs[known:] if known else key.sample_inputs
    sample = None if fewer is None else replace(probe, inputs=fewer, known=known)
    return replace(probe, sample=sample)
