"""A lesson's bank of problems: its tests, and its variants as an author previews them."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from autograder.kinds.item import Faults
from autograder.kinds.problem import Problem
from autograder.material.workbook import Lesson, Workbook, banked
from course_lib.checks.variants.display import (
    answer_sentence,
    solution_html,
    variant_html,
    variant_text,
)
from course_lib.checks.variants.variant import DrawnVariant
from course_lib.errors import WorkbookError

_HEADING = re.compile(r"^# #+ (.+)$", re.MULTILINE)
_OBJECTIVES = re.compile(r"^# \*\*Objectives\.\*\*.*\n#\n((?:# .+\n)+)", re.MULTILINE)
Previews = dict[str, DrawnVariant]  # by heading


def bank_faults(lesson: Lesson) -> Faults:
    problems = lesson.problems()
    if len({problem.id for problem in problems}) < len(problems):
        yield f"Two problems in {lesson.shown(lesson.bank)} have the same id."
    with lesson.at_home():
        for problem in problems:
            faults = [*problem.definition_faults(), *_reference_faults(problem, lesson)]
            faults += problem.stress_test()
            yield from (f"{problem.id}: {fault}" for fault in faults)


def objectives_in(lesson: Lesson) -> list[str]:
    """The list that follows "**Objectives.**" in the lesson's source."""
    listed = _OBJECTIVES.search(lesson.source.read_text("utf-8-sig"))
    items = f"\n{listed[1]}".split("\n# - ")[1:] if listed else []
    return [" ".join(item.replace("\n#", " ").split()).rstrip(";.") for item in items]


def previews(workbook: Workbook, names: Sequence[str], count: int, seed: str) -> Previews:
    """Variants of the problems that have these ids, or that belong to these notebooks."""
    found: Previews = {}
    for name in names:
        for lesson, problem in _named(workbook, name):
            with lesson.at_home():
                variants = problem.variants(count, f"preview {seed}")
            found |= {f"{problem.id}, variant {n}": it for n, it in enumerate(variants, 1)}
    return found


def preview_text(variants: Previews, *, keys: bool) -> Iterator[str]:
    for heading, variant in variants.items():
        yield f"=== {heading} ===\n{variant_text(variant)}\n"
        if keys and variant.answer:
            yield f"{answer_sentence(variant)} {variant.answer.solution}"
            yield from (f"  {it}. {why}" for it, why in variant.answer.explanations.items())
            yield from _mistake_lines(variant)
            yield ""


def preview_page(variants: Previews, *, keys: bool) -> str:
    parts = [
        f"<h2>{escape(heading)}</h2>{variant_html(it)}{solution_html(it) if keys else ''}"
        for heading, it in variants.items()
    ]
    head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Variants</title>'
    return f'{head}<body style="font-family:sans-serif">{"".join(parts)}</body></html>'


def _mistake_lines(variant: DrawnVariant) -> Iterator[str]:
    for outcome in variant.answer.outcomes if variant.answer else []:
        ((given,), *_) = outcome.variants
        shown = ", ".join(given) if isinstance(given, list) else f"{given:.5g}"
        yield from [f"  {outcome.mistake} ({shown}): {outcome.message}"] if outcome.mistake else []


def _named(workbook: Workbook, name: str) -> list[tuple[Lesson, Problem]]:
    if found := banked(workbook, name):
        return [found]
    try:
        (lesson,) = workbook.choose([name])
    except WorkbookError:
        raise WorkbookError(
            f"There is no notebook, and no problem in a bank, called {name!r}."
        ) from None
    problems = lesson.problems() or [it for it in lesson.items() if isinstance(it, Problem)]
    if not problems:
        raise WorkbookError(f"{lesson.name} has no problems.")
    return [(lesson, problem) for problem in problems]


def _reference_faults(problem: Problem, lesson: Lesson) -> Faults:
    if problem.section not in ["", *_HEADING.findall(lesson.source.read_text("utf-8-sig"))]:
        yield f'{lesson.name} has no heading "{problem.section}".'
    for number in set(problem.objectives) - set(range(1, len(objectives_in(lesson)) + 1)):
        yield f"{lesson.name} has no objective {number}."
