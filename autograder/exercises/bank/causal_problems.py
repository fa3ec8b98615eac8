"""Generators for lesson 16: what to adjust for, and when a slope is an effect."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.fit_summaries import p_value
from autograder.exercises.bank.option_sets import (
    ReportStep,
    Statement,
    all_that_apply,
    by_signs,
    refereed,
)
from autograder.exercises.bank.quick_fits import as_printed, quick_fit
from autograder.exercises.bank.shown_numbers import column, rounded_alike
from autograder.scheme import Mistake, Variant, pick


@dataclass(frozen=True)
class Program:
    """A treatment and an outcome, with a variable in each role that a third one can play."""

    rows: str
    treatment: str
    outcome: str
    unit: str
    effect: float  # a plausible one
    confounder: str
    mediator: str
    collider: str
    bystander: str  # fixed beforehand, and a cause of the outcome alone


# fmt: off
PROGRAMS = [
    Program("pupils", "tutoring", "the exam score", "points", 5, "family income",
            "time spent on practice", "a place in the honors class", "age in months"),
    Program("patients", "a diet class", "blood pressure", "mmHg", -6, "earlier heart trouble",
            "salt intake", "the number of later visits", "an inherited gene"),
    Program("workers", "a training course", "weekly pay", "dollars", 40, "years of schooling",
            "skill with the new machines", "approval for a later loan", "the local wage level"),
    Program("fields", "irrigation", "the harvest", "tons", 7, "the quality of the soil",
            "moisture at the roots", "a prize at the autumn fair", "last winter's frost"),
    Program("houses", "new insulation", "monthly gas use", "m³", -20, "the age of the house",
            "heat lost through the roof", "a green award the next year", "the height of the site"),
    Program("runners", "a coaching plan", "the race time", "minutes", -4, "past race experience",
            "weekly distance run", "selection for next year's team", "leg length"),
    Program("shops", "a loyalty card", "daily sales", "euros", 90, "the size of the shop",
            "the number of repeat visits", (
                "a later bonus for the manager"
            ), "the width of the street"),
    Program("calves", "a feed supplement", "weight at one year", "kg", 15, "weight at birth",
            "daily appetite", "the later price at auction", "the sire's build"),
]
# fmt: on
WHOLE_EFFECT = (
    "For the whole effect, adjust for common causes, and for nothing that the treatment can change."
)


def _roles(rng: Generator, story: Program) -> dict[str, str]:
    """Each third variable, with a sentence that says what causes what."""
    x, y = story.treatment, story.outcome
    ways = {
        story.confounder: [
            f"affects both {y} and which {story.rows} get {x}",
            f"influences {y}, and also sways which {story.rows} get {x}",
        ],
        story.mediator: [
            f"is changed by {x}, and in turn affects {y}",
            f"affects {y}, and responds to {x}",
        ],
        story.collider: [f"depends on both {x} and {y}", f"is influenced by {y}, and also by {x}"],
        story.bystander: [
            f"affects {y}, and has no link with which {story.rows} get {x}",
            f"is unrelated to which {story.rows} get {x}, but influences {y}",
        ],
    }
    return {name: f"{name[0].upper()}{name[1:]} {pick(rng, told)}." for name, told in ways.items()}


def part_of_a_variable(rng: Generator) -> Variant:
    story = pick(rng, PROGRAMS)
    parts = {
        story.confounder: (
            "It is a confounder: adjust for it",
            "That is for a confounder, which causes both the treatment and the outcome.",
        ),
        story.mediator: (
            "It is a mediator: leave it out",
            "That is for a mediator, which carries the effect to the outcome.",
        ),
        story.collider: (
            "It is a collider: leave it out",
            "That is for a collider, which both the treatment and the outcome cause.",
        ),
        story.bystander: (
            "It causes no bias either way: adjusting is optional, and may add precision",
            "That is for a cause of the outcome alone.",
        ),
    }
    name = pick(rng, list(parts))
    right, why = parts[name]
    return Variant(
        prompt=(
            f"From records of {10 * rng.integers(30, 200):,} {story.rows}, you want the whole "
            f"effect of {story.treatment} on {story.outcome}. {_roles(rng, story)[name]} What "
            "should you do with that variable?"
        ),
        answer=right,
        explanations=by_signs(dict(parts.values()), right),
        solution=(
            f"Draw the arrows between {story.treatment}, {story.outcome} and {name}. "
            f"{WHOLE_EFFECT} {right}."
        ),
    )


def columns_to_adjust_for(rng: Generator) -> Variant | None:
    story = pick(rng, PROGRAMS)
    # The arrows that a column may have, whether it must be added, and why.
    roles = [
        ("{z} → x and {z} → y", True, "is a common cause of x and y: a confounder"),
        ("{z} → y and {z} → x", True, "is a common cause of x and y: a confounder"),
        ("x → {z} and {z} → y", False, "carries part of the effect: a mediator"),
        ("x → {z} and y → {z}", False, "is caused by both x and y: a collider"),
        ("{z} → y", False, "causes y alone, so it can add precision but removes no bias"),
    ]
    drawn = {f"Column {z}": (z, *pick(rng, roles)) for z in "PQRS"}
    arrows = [told.format(z=z) for z, told, _, _ in drawn.values()]
    return all_that_apply(
        [
            Statement(name, is_needed, f"{z} {why}.")
            for name, (z, _, is_needed, why) in drawn.items()
        ],
        prompt="\n- ".join(
            [
                f"For {10 * rng.integers(30, 200):,} {story.rows}, x is {story.treatment} and y "
                f'is {story.outcome}. There are four more columns. An arrow means "causes", and '
                "these are all of the arrows, besides x → y.",
                *arrows,
            ]
        )
        + "\n\nWhich columns **must** be added, for the slope of x to estimate its whole effect?",
        shuffle=False,
        solution=f"{WHOLE_EFFECT} So look for the columns with arrows into both x and y.",
    )


def slope_to_report(rng: Generator) -> Variant | None:
    story, n = pick(rng, PROGRAMS), int(rng.integers(500, 900))
    cause, own, *noise = rng.normal(size=(6, n))
    x = (0.7 * cause + noise[0] > 0) * 1.0
    carrier = 1.2 * x + noise[1]
    y = 0.5 * x + 0.45 * carrier + 0.6 * cause + 0.5 * own + 0.5 * noise[2]
    columns = {story.confounder: cause, story.mediator: carrier, story.collider: x + y + noise[3]}
    harmful = pick(rng, [story.mediator, story.collider])
    names = [[story.confounder, harmful][at] for at in rng.permutation(2)]
    sets = [[], names[:1], names[1:], names]
    scale = story.effect * rng.uniform(0.6, 1.4)
    slopes = rounded_alike(
        [
            quick_fit(scale * y, {"x": x, **{it: columns[it] for it in added}}).estimates[1]
            for added in sets
        ]
    )

    def slope(*added: str) -> float:
        return float(slopes[[set(it) for it in sets].index(set(added))])

    roles, part = _roles(rng, story), "a mediator" if harmful == story.mediator else "a collider"
    return Variant(
        prompt=(
            f"You have records of {n} {story.rows}. {roles[names[0]]} {roles[names[1]]} Nothing "
            f"else confounds. The table gives the slope of {story.outcome} on {story.treatment}, "
            f"in {story.unit}, from four fits. Which value estimates the whole effect?"
        ),
        table=pd.DataFrame(
            {
                "Adjusted for": [" and ".join(it) or "nothing" for it in sets],
                "Slope": column(slopes),
            }
        ),
        answer=slope(story.confounder),
        mistakes=[
            Mistake("no adjustment", slope(), "That slope still holds the work of a common cause."),
            Mistake(
                "everything adjusted",
                slope(*names),
                "That fit adjusts for something that the treatment changes.",
            ),
            Mistake(
                "roles swapped",
                slope(harmful),
                "That fit leaves out the common cause, and adjusts for something that the "
                "treatment changes.",
            ),
        ],
        solution=(
            f"{WHOLE_EFFECT} Here {story.confounder} is a confounder, and {harmful} is {part}. "
            f"Adjusting for the first alone gives {slope(story.confounder):g}."
        ),
    )


def sentence_for_a_slope(rng: Generator) -> Variant | None:
    story, n = pick(rng, PROGRAMS), 2 * int(rng.integers(80, 300))
    is_random, is_clear = map(bool, rng.integers(2, size=2))
    x = np.arange(n) % 2
    fit = quick_fit(
        abs(story.effect) * (20 + rng.normal(0, 2, n)) + story.effect * is_clear * x, {"treated": x}
    )
    if p_value(fit, 1) > 0.005 if is_clear else p_value(fit, 1) < 0.2:
        return None
    design = pick(
        rng,
        [
            "A coin toss decided which of them got {x}.",
            "They volunteered for the study, and a lottery gave half of them {x}.",
        ]
        if is_random
        else [
            "They were sampled at random from a register, and half turned out to have had {x}.",
            "Staff gave {x} to the half that seemed most suited to it.",
        ],
    ).format(x=story.treatment)
    verb, more = ("raised", "higher") if story.effect > 0 else ("lowered", "lower")
    sentences = {
        (True, True): f"The treatment {verb} {story.outcome}, on average",
        (
            False,
            True,
        ): f"With the treatment, {story.outcome} was clearly {more}, but the cause is open",
        (True, False): "Nothing confounds the comparison, and it shows no clear effect",
        (False, False): "There is no clear difference, but a confounder may be hiding an effect",
    }
    right = sentences[is_random, is_clear]
    explanations = by_signs(
        {
            text: (
                f"That is the reading when the treatment {'was' if random else 'was not'} assigned "
                f"by chance, and the interval {'excludes' if clear else 'includes'} 0."
            )
            for (random, clear), text in sentences.items()
        },
        right,
    )
    explanations["The treatment is shown to have no effect"] = (
        "No interval shows that. Even one that holds 0 holds other values too."
    )
    return Variant(
        prompt=(
            f"A study followed {n} {story.rows}, and lost none. {design} This is the regression of "
            f"{story.outcome}, in {story.unit}, on a 0/1 column for that treatment. Which sentence "
            "says as much as the study supports, and no more?"
        ),
        printed=fit.printed(),
        answer=right,
        explanations=explanations,
        solution=(
            "The design says whether the slope is an effect: here chance "
            f"{'set' if is_random else 'did not set'} the treatment. The table says how clear it "
            f"is: the slope is {as_printed(fit.estimates[1])}, and its interval "
            f"{'excludes' if is_clear else 'includes'} 0."
        ),
    )


def studies_of_an_effect(rng: Generator) -> Variant | None:
    story, odds = pick(rng, PROGRAMS), pick(rng, [70, 75, 80])
    z, later = story.confounder, story.mediator
    coin, uneven = "a coin toss", f"a lottery, with a chance of {odds}% or {100 - odds}% by z"
    others = ["their own choice, in a large random sample", "the judgment of staff"]
    names, rows, statements = [f"Study {letter}" for letter in "ABCD"], [], []
    for name in names:
        assigned = pick(rng, [coin, coin, uneven, uneven, uneven, pick(rng, others)])
        added = pick(rng, [[], [], ["z"], ["z"], ["z"], ["m"], ["z", "m"]])
        is_sound = False
        if assigned in others:
            why = "chance did not set the treatment, so unmeasured confounders may remain"
        elif "m" in added:
            why = "the fit adjusts for m, which the treatment can change"
        elif assigned == uneven and not added:
            why = (
                "z sets the odds and affects the outcome, so it confounds until it is adjusted for"
            )
        else:
            is_sound = True
            why = (
                "all have the same odds, so nothing confounds"
                if assigned == coin
                else "z is the only confounder, and the fit adjusts for it"
            )
        rows.append([assigned, " and ".join(added) or "nothing"])
        statements.append(Statement(name, is_sound, f"In {name}, {why}."))
    return all_that_apply(
        statements,
        prompt=(
            f"Four studies of {story.rows} regress {story.outcome} on {story.treatment}, and lose "
            "no rows. The outcome also depends on two other columns. One is z, a 0/1 measure of "
            f"{z}, recorded before the treatment. The other is m, {later}, which the treatment "
            "can change. In "
            "which studies does the design itself let you call the slope the whole effect?"
        ),
        table=pd.DataFrame(rows, names, ["Treatment set by", "Adjusted for"]),
        shuffle=False,
        solution=(
            f"Ask two things of each. Did chance set {story.treatment}, with equal odds or with "
            f"odds that the fit adjusts for? And does the fit leave out {later}, which the "
            "treatment can change?"
        ),
    )


def report_of_a_trial(rng: Generator) -> Variant:
    story, n, lost = pick(rng, PROGRAMS), 20 * int(rng.integers(15, 50)), int(rng.integers(30, 60))
    steps = [
        ReportStep(
            "The groups may have differed from the start",
            [
                "A random number decided which got the treatment.",
                "We shuffled the list by computer, and treated its first half.",
            ],
            "Chance alone set the treatment.",
            [
                "We treated the half that was signed up first.",
                "We drew the sample at random, and treated the half that seemed most in need.",
            ],
            "Chance did not set the treatment, so whatever did may be a confounder.",
        ),
        ReportStep(
            "The fit adjusts for something that the treatment can change",
            [
                f"We adjusted for {story.confounder}, as recorded before the study.",
                f"We adjusted for {story.bystander}, as recorded before the study.",
            ],
            "A column that was fixed beforehand is safe to add.",
            [
                f"We adjusted for {story.mediator}, as recorded during the study.",
                f"We adjusted for {story.collider}, as recorded after the study.",
            ],
            "A column measured after the treatment may be a mediator or a collider.",
        ),
        ReportStep(
            "Rows were dropped in a way that biases the slope",
            [
                f"We lack {lost} outcomes, since a random batch of forms was destroyed.",
                f"To save money, we measured no outcome for {lost} that were picked by lot.",
            ],
            "Losing rows at random costs only precision.",
            [
                f"We left out the {lost} with the worst outcomes, as untypical.",
                f"We lack {lost} outcomes, since poor results often went unreported.",
            ],
            "The loss depends on the response, which biases the slope.",
        ),
    ]
    opening = (
        f"A study of {n} {story.rows} claims to measure the whole effect of {story.treatment} on "
        f"{story.outcome}, for those {story.rows}."
    )
    return refereed(
        rng,
        opening,
        steps,
        "Randomization lets you call a slope an effect, but excuses neither a bad adjustment nor "
        "a loss of rows that depends on the response.",
    )
