"""Common shapes of choice: statements to judge, a diagnosis, and a report to referee."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd
from numpy.random import Generator

from autograder.scheme import Figure, Variant, pick


class Statement(NamedTuple):
    text: str
    is_true: bool
    why: str


class ReportStep(NamedTuple):
    """One step of an analysis, with ways to describe it done well and done badly."""

    fault: str  # the option that blames this step
    sound: Sequence[str]
    why_sound: str
    flawed: Sequence[str]
    why_flawed: str


def all_that_apply(
    statements: Sequence[Statement],
    *,
    prompt: str,
    solution: str,
    printed: str = "",
    table: pd.DataFrame | None = None,
    figure: Figure | None = None,
    shuffle: bool = True,
) -> Variant | None:
    """Ask which of the statements are true. If none is, the variant is drawn again."""
    if not any(it.is_true for it in statements):
        return None
    return Variant(
        prompt=prompt,
        printed=printed,
        table=table,
        figure=figure,
        answer=[it.text for it in statements if it.is_true],
        explanations={it.text: it.why for it in statements},
        shuffle=shuffle,
        solution=solution,
    )


def either_way(rng: Generator, claim: str, opposite: str, holds: bool, why: str) -> Statement:
    """A claim or its opposite, at random. Exactly one of the two must be true."""
    if rng.random() < 0.5:
        return Statement(claim, bool(holds), why)
    return Statement(opposite, not holds, why)


def by_signs(signs: Mapping[str, str], right: str) -> dict[str, str]:
    """Explain each option by when it would be right, and say whether that is so here."""
    return {
        option: f"{sign} That {'applies' if option == right else 'does not apply'} here."
        for option, sign in signs.items()
    }


def refereed(rng: Generator, opening: str, steps: Sequence[ReportStep], moral: str) -> Variant:
    """Ask what is wrong with a report that has one flawed step, or none."""
    flawed = pick(rng, [*steps, None])
    told = [pick(rng, step.flawed if step is flawed else step.sound) for step in steps]
    nothing = "Nothing that is described is wrong"
    explanations = {it.fault: it.why_flawed if it is flawed else it.why_sound for it in steps}
    explanations[nothing] = "One of the steps is flawed." if flawed else "Each step is sound."
    found = explanations[nothing]
    if flawed:
        found = f'The flaw is in this step: "{told[steps.index(flawed)]}"'
    return Variant(
        prompt="\n- ".join([opening, *told]) + "\n\nWhat, if anything, is wrong?",
        answer=flawed.fault if flawed else nothing,
        explanations=explanations,
        solution=f"{moral} {found}",
    )
