"""Marking scheme of 16_what_coefficients_mean."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from autograder.exercises.procedures.coaching_effect import COACHING_EFFECT
from autograder.exercises.telling_calls import drawn_until
from autograder.scheme import (
    Array,
    Calls,
    Exercise,
    Mistake,
    OwnWords,
    Question,
    Referee,
    Right,
    Step,
    Value,
    edge,
)
from course_lib import load


def log_slopes(rng: np.random.Generator) -> Calls:
    for sign, step in ((1, 5), (-1, 3), (1, -2.5), (-1, -0.5)):
        yield sign * round(rng.uniform(0.08, 0.3), 3), step


def screenings(rng: np.random.Generator) -> Calls:
    for n, cutoff in ((25, 140), (40, 135), (60, 150)):
        first = rng.normal(130, 18, n).round()
        first[:2] = cutoff, cutoff + 15  # one on the boundary, and one surely beyond it
        yield rng.permutation(first), cutoff, round(rng.uniform(0.6, 0.85), 2)


def excess(first: Array, cutoff: float) -> float:
    """How far the enrolled group's mean lies above everyone's."""
    return np.average(first - first.mean(), weights=first >= cutoff)


def all_pupils() -> pd.DataFrame:
    star = load("star")
    star["small"] = 1 * (star["class_type"] == "small")
    return star[["school", "small", "reading", "math", "math_grade3"]]


def districts(rng: np.random.Generator) -> Calls:
    """Small classes do better in one district, and worse in the other."""
    pupils = all_pupils()

    def draw(size: int) -> pd.DataFrame:
        schools = rng.choice(pupils["school"].unique(), size, replace=False)
        return pupils[pupils["school"].isin(schools)].reset_index(drop=True)

    yield (drawn_until(lambda rows: class_effect(rows) < -1, lambda: draw(5)),)
    yield (drawn_until(lambda rows: class_effect(rows) > 1, lambda: draw(7)),)


def class_effect(
    pupils: pd.DataFrame,
    *,
    adjusted: Sequence[str] = (),
    needed: Sequence[str] = (),
    within_schools: bool = True,
) -> float:
    """Subtracting each school's means does the work of its indicator."""
    rows = pupils.dropna(subset=["math", *adjusted, *needed])
    values = rows[["math", "small", *adjusted]]
    groups = rows["school"] * within_schools
    y, *X = (values - values.groupby(groups).transform("mean")).to_numpy().T
    return np.linalg.lstsq(np.column_stack(X), y, rcond=None)[0][0]


def critics(rng: np.random.Generator) -> Calls:
    for signs in ((1, 1, 1), (1, 1, -1), (-1, -1, 1), (1, -1, 1)):
        yield tuple((signs * rng.uniform([4, 0.5, 0.2], [9, 2.5, 0.7]).round(2)).tolist())
    yield 0.25, round(rng.uniform(0.7, 0.9), 2), 2.5  # she claims more than the study found
    yield 0.5, 0.1, round(rng.uniform(2e-4, 6e-4), 5)  # a variable in small units


ITEMS = [
    Exercise(
        id="percent_change",
        points=2,
        calls=log_slopes,
        edge_cases=[
            edge.given(slope=0.0),
            edge.given(step=0),
            edge.given(slope=2e-07, step=3),
            edge.given(slope=1.5, step=9),
            edge.given(slope=-2.5, step=4),
            edge.given(slope=1e-05, step=50000),
            edge.given(step=1),
            edge.given(slope=0.0004, step=2),
        ],
        right=[
            Right(
                lambda slope, step: 100 * np.expm1(slope * step),
                "Steps multiply, so a rise and the fall that undoes it differ in percent.",
            )
        ],
        mistakes=[
            Mistake(
                "log points read as percent",
                lambda slope, step: 100 * slope * step,
                "This is the change in the log, times 100. It is near the percent change only "
                "when it is small. Undo the log.",
            ),
            Mistake(
                "percents added",
                lambda slope, step: 100 * step * np.expm1(slope),
                "This adds up the percent for each single unit. Like interest, they compound.",
            ),
            Mistake(
                "ratio, not change",
                [
                    lambda slope, step: np.exp(slope * step),
                    lambda slope, step: 100 * np.exp(slope * step),
                ],
                "This compares the new prediction with the old as a ratio. With a step of 0, the "
                "change should be 0.",
                share=0.5,
            ),
            Mistake(
                "fraction, not percent",
                lambda slope, step: np.expm1(slope * step),
                "This is the change as a fraction. The exercise asks for percent.",
                share=0.5,
            ),
            Mistake(
                "base 10",
                lambda slope, step: 100 * (10 ** (slope * step) - 1),
                "This undoes a log to base 10. `np.log` is the natural log.",
            ),
            Mistake(
                "slope compounded as a rate",
                lambda slope, step: 100 * ((1 + slope) ** step - 1),
                "This compounds the slope as if it were the share gained with each unit. It is a "
                "change in the log, which is near that share only when it is small.",
            ),
            Mistake(
                "step ignored",
                [lambda slope, step: 100 * np.expm1(slope), lambda slope, step: 100 * slope],
                "This is the same whatever `step` is. With a step of 0, the change should be 0.",
            ),
            Mistake(
                "step outside the exponential",
                [
                    lambda slope, step: 100 * (step * np.exp(slope) - 1),
                    lambda slope, step: 100 * step * np.exp(slope),
                ],
                "This multiplies one unit's ratio by the step, but two units apply that ratio "
                "twice. Find the whole change in the log before you undo it.",
            ),
            Mistake(
                "predictor taken to be in logs",
                [
                    lambda slope, step: 100 * ((1 + step / 100) ** slope - 1),
                    lambda slope, step: slope * step,
                ],
                "This is about a hundred times too small. It would suit a predictor in logs, with "
                "`step` in percent. Here only y is in logs, and `step` is in the predictor's own "
                "units.",
            ),
            Mistake(
                "direction reversed",
                [
                    lambda slope, step: -100 * np.expm1(slope * step),
                    lambda slope, step: 100 * np.expm1(-slope * step),
                ],
                "A positive slope and a positive step give you a fall. Compare the new prediction "
                "with the old one, and not the other way round.",
            ),
            Mistake(
                "change as a share of the new value",
                lambda slope, step: -100 * np.expm1(-slope * step),
                "This divides the change by the new prediction. A percent change is measured "
                "against the old one.",
            ),
        ],
        steps=[
            Step("the change in the log", lambda slope, step: slope * step),
            Step("the ratio of the predictions", lambda slope, step: np.exp(slope * step)),
        ],
        hints=[
            "First find what the prediction is multiplied by.",
            "`np.exp` undoes a natural log.",
            "A ratio of 1.45 is a change of 45 percent. Do the same to your ratio.",
        ],
        otherwise="A slope of 0.0932 and a step of 4 should give about 45.",
    ),
    Value(
        id="percent_at_30",
        points=3,
        answer=23.4,
        within=0.6,
        message="At equal age, more schooling means less experience. One coefficient answers only "
        "the question in which the other predictors stay fixed.",
        mistakes=[
            Mistake(
                "experience held fixed",
                45.2,
                "That compares men of equal experience. Work out each man's experience.",
            ),
            Mistake(
                "experience held fixed, and logs read as percent",
                37.3,
                "That is a difference in logs, between men of equal experience. Do these two have "
                "equal experience?",
            ),
            Mistake(
                "log points read as percent",
                21.0,
                "That is the right difference in logs, times 100. Turn it into a percent.",
                share=0.5,
            ),
            Mistake(
                "experience added",
                70.8,
                "This gives the man with more schooling more experience too. Who began first?",
            ),
            Mistake("one year", 5.4, "That is for one year of schooling. They differ by four."),
        ],
        otherwise="Work out each man's experience, and then each man's predicted log pay.",
        hints=[
            "Do the two men differ in one predictor, or in both?",
            "Multiply each coefficient by the men's difference in its predictor, and add.",
            "That sum is a difference in logs. Convert it as in Exercise 1.",
        ],
    ),
    Value(
        id="columns_to_add",
        points=2,
        answer={"a", "c", "e"},
        message="Even with all three, the slope is an effect only if no common cause is left out. "
        "Ambition, for one, is not in the table. And the father's schooling has a price: it is "
        "missing for 690 of the 3,010 men, whom the fit would silently drop.",
        explanations={
            "a": "A father's schooling comes first, and can shape his son's schooling and pay.",
            "b": "Schooling can lead a man to a city job. Adjusting for that removes part of the "
            "effect.",
            "c": "It describes his home before he could leave school, which can shape both.",
            "d": "Schooling and pay can both affect who is married by then, as with a collider.",
            "e": "It was settled before he could leave school, and a home can shape both.",
        },
        hints=[
            "Put each column on a time line with schooling and pay.",
            "Could more schooling have changed this column?",
            "Keep what could cause both schooling and pay. Leave out what either could cause.",
        ],
    ),
    OwnWords(
        id="why_not_adjust_for_everything",
        model="Adjusting helps only for a common cause of training and pay, such as earlier "
        "schooling. A column that training can change, such as job title, carries part of the "
        "effect, and holding it fixed hides that part. A column that both training and pay affect "
        "can create a slope from nothing. The data cannot tell these apart, so he should draw what "
        "causes what, and adjust for the common causes alone.",
        look_for=[
            "You say which columns he does need: causes of both training and pay.",
            "You say how a column that comes after training does harm, and not only that it does.",
            "You choose the columns by what causes what, and not by p-values or R².",
        ],
    ),
    Exercise(
        id="expected_fall",
        points=2,
        calls=screenings,
        edge_cases=[
            *edge.any_units("first", "cutoff"),
            edge.whole_numbers("first") & edge.repeated_rows("first"),
            edge.wild_value("first"),
            edge.many_rows("first"),
            edge.given(r=0.0),
            edge.given(r=1.0),
            edge.given(r=-0.3),
            edge.given(cutoff=0),
            edge.given("only the highest reading enrolled", cutoff=lambda first: first.max()),
            edge.around_zero("first", "cutoff"),
        ],
        right=[
            Right(
                lambda first, cutoff, r: excess(first, cutoff) - r * excess(first, cutoff),
                "A trial with no control group would credit all of that to the pill.",
            )
        ],
        mistakes=[
            Mistake(
                "what remains, not what is lost",
                lambda first, cutoff, r: r * excess(first, cutoff),
                "This is how far above the mean the group will still be. With r = 1, how far "
                "should it fall?",
            ),
            Mistake(
                "second mean, not the fall",
                lambda first, cutoff, r: first.mean() + r * excess(first, cutoff),
                "This is the group's expected second reading. How far is that below its first?",
                share=0.5,
            ),
            Mistake(
                "sign reversed",
                lambda first, cutoff, r: (r - 1) * excess(first, cutoff),
                "The size is right. A fall of 5 should be returned as 5.",
                share=0.5,
            ),
            Mistake(
                "cutoff used as the group's mean",
                lambda first, cutoff, r: (1 - r) * (cutoff - first.mean()),
                "This is the fall for someone right at the cutoff. Most of the group is above it.",
            ),
            Mistake(
                "boundary left out",
                lambda first, cutoff, r: (1 - r) * excess(first, cutoff + 0.5),
                "A reading equal to the cutoff is enrolled too.",
                share=0.5,
            ),
            Mistake(
                "falls toward zero",
                [
                    lambda first, cutoff, r: (1 - r) * first[first >= cutoff].mean(),
                    lambda first, cutoff, r: r * first[first >= cutoff].mean(),
                ],
                "This shrinks the readings toward 0. They fall back toward the mean of everyone "
                "screened, so adding 100 to every reading and the cutoff should change nothing.",
            ),
            Mistake(
                "r squared",
                [
                    lambda first, cutoff, r: (1 - r**2) * excess(first, cutoff),
                    lambda first, cutoff, r: np.sqrt(1 - r**2) * excess(first, cutoff),
                ],
                "This uses r squared, which is a share of variance. The slope of one reading on "
                "the other is the correlation itself.",
            ),
            Mistake(
                "falls all the way",
                lambda first, cutoff, r: excess(first, cutoff),
                "This takes the group all the way back to everyone's mean, as if the readings were "
                "unrelated. Where does `r` enter?",
            ),
            Mistake(
                "falls toward the wrong level",
                [
                    lambda first, low, r: (
                        (1 - r) * (first[first >= low].mean() - first[first < low].mean())
                    ),
                    lambda first, low, r: (1 - r) * (first[first >= low].mean() - low),
                    lambda first, low, r: (1 - r) * (first[first >= low].mean() - np.median(first)),
                ],
                "The group's mean and the share that it loses are right, but not the level that it "
                "falls back toward. Whose mean is that?",
            ),
            Mistake(
                "one mean for both",
                lambda first, cutoff, r: 0,
                "This is always 0, as when a mean is compared with itself. One mean is of the "
                "enrolled, and the other of everyone screened.",
            ),
        ],
        steps=[
            Step("the enrolled group's mean", lambda first, low, r: first[first >= low].mean()),
            Step("the mean of everyone screened", lambda first, cutoff, r: first.mean()),
            Step(
                "the group's excess over everyone", lambda first, cutoff, r: excess(first, cutoff)
            ),
            Step(
                "the group's expected second mean",
                lambda first, cutoff, r: first.mean() + r * excess(first, cutoff),
            ),
        ],
        hints=[
            "Two means matter: the enrolled group's, and the one that it falls back toward.",
            "`first[first >= cutoff]` selects the enrolled.",
            "Put the enrolled group's mean in the formula as its first reading. Subtract the "
            "expected second from it.",
        ],
        otherwise="Readings of 50, 70 and 90, with a cutoff of 80 and r = 0.5, give a fall of 10.",
    ),
    Question(
        id="worst_schools",
        answer="d",
        explanations={
            "a": "The lowest scorers had a bad year on average, and would rise with no help.",
            "b": "The others were not picked for a bad year, so they have no rebound to come.",
            "c": "These schools were weaker to begin with. That would hide any help.",
            "d": "Equally low schools have the same rebound to come. A lottery among the lowest "
            "would be better still.",
        },
    ),
    COACHING_EFFECT,
    Referee(
        id="small_class_effect",
        points=4,
        calls=districts,
        edge_cases=[
            edge.repeated_rows("pupils") & edge.wild_value("math"),
            edge.given(
                "a school with few pupils",
                pupils=lambda pupils: pupils.assign(
                    school=pupils["school"].mask(np.arange(len(pupils)) % 70 == 0, 99)
                ),
            ),
        ],
        plausible=(-30, 50),
        report=lambda: (all_pupils(),),
        conclusion="an effect of {0:.1f} points",
        right=[
            Right(
                [class_effect, partial(class_effect, needed=["reading"])],
                "The lottery had already made the groups comparable within each school. Two of "
                "the precautions used things that happened after it.",
            )
        ],
        flawed=Mistake(
            "adjusted and selected on later outcomes",
            partial(class_effect, adjusted=["reading"], needed=["math_grade3"]),
            "The report takes three precautions. For each, ask whether it uses something that was "
            "settled before the lottery or after it.",
        ),
        mistakes=[
            Mistake(
                "still adjusts for reading",
                partial(class_effect, adjusted=["reading"]),
                "The pupils are back. But this still holds fixed something that a small class "
                "changes, which removes much of the effect.",
                share=0.5,
            ),
            Mistake(
                "still drops pupils who left",
                [
                    partial(class_effect, needed=["math_grade3"]),
                    partial(class_effect, needed=["reading", "math_grade3"]),
                ],
                "The formula is sound now. Count the rows that reach it: who is left out, and why?",
                share=0.5,
            ),
            Mistake(
                "schools ignored",
                [
                    partial(class_effect, within_schools=False),
                    partial(class_effect, within_schools=False, needed=["reading"]),
                ],
                "Both flaws are gone, and so is something sound. The lottery was held within each "
                "school, with different odds.",
                share=0.5,
            ),
            Mistake(
                "adjusts for the later score",
                [
                    partial(class_effect, adjusted=["math_grade3"]),
                    partial(class_effect, adjusted=["reading", "math_grade3"]),
                    partial(class_effect, adjusted=["math_grade3"], needed=["reading"]),
                ],
                "This holds fixed the score three years later, which a small class can change, and "
                "loses the pupils who lack it. Adjust only for what was settled before the "
                "lottery.",
            ),
            Mistake(
                "schools ignored, and a flaw left",
                [
                    partial(class_effect, within_schools=False, adjusted=adjusted, needed=needed)
                    for adjusted, needed in (
                        (["reading"], ["math_grade3"]),
                        (["reading"], []),
                        ([], ["reading", "math_grade3"]),
                    )
                ],
                "This no longer compares pupils of the same school, which was the sound "
                "precaution. It still uses something that happened after the lottery.",
            ),
            Mistake(
                "school as a number",
                partial(class_effect, within_schools=False, adjusted=["school"]),
                "Both flaws are gone, but `school` enters as one number with one slope. Its values "
                "are only labels, so each school needs a level of its own.",
                share=0.5,
            ),
        ],
        steps=[
            Step(
                "the math scores of the pupils who are used",
                lambda pupils: pupils["math"].dropna().to_numpy(),
            )
        ],
        hints=[
            "There are two flaws. Which columns could the class size have changed?",
            "Print the number of rows before and after the first line. Which column has the gaps?",
            "Keep every pupil who has a kindergarten math score, and adjust only for what was "
            "fixed before the lottery.",
        ],
        otherwise="Keep the response and `C(school)`. Do not fill in missing scores.",
    ),
    Question(
        id="fair_sentence",
        answer="d",
        explanations={
            "a": "The response is a log, so the slope is not in dollars.",
            "b": "That is an effect. These men chose their schooling, and differ in other ways.",
            "c": "R² is a share of the variance of log pay between men, not of anyone's pay.",
            "d": "It compares men, names what is held fixed, and claims no cause.",
        },
    ),
    Exercise(
        id="gap_needed",
        points=2,
        optional=True,
        calls=critics,
        edge_cases=[
            *edge.any_units("gamma", by=1e10),
            *edge.any_units("slope", "true_effect"),
            edge.given(true_effect=0.0),
            edge.given(slope=0.0),
            edge.given(slope=2.5, true_effect=2.5),
            edge.given(slope=7, true_effect=2, gamma=-2),
        ],
        right=[
            Right(
                lambda slope, effect, gamma: np.linalg.solve([[gamma]], [slope - effect])[0],
                "If groups cannot plausibly differ by that much, this confounder is not enough.",
            )
        ],
        mistakes=[
            Mistake(
                "sign reversed",
                lambda slope, effect, gamma: (effect - slope) / gamma,
                "The sign is reversed. The study's slope is the one without the missing variable.",
                share=0.5,
            ),
            Mistake(
                "true effect ignored",
                lambda slope, effect, gamma: slope / gamma,
                "This explains away the whole slope. The critic grants part of it.",
            ),
            Mistake(
                "multiplied by gamma",
                lambda slope, effect, gamma: (slope - effect) * gamma,
                "A stronger confounder should need a smaller gap. Solve the formula for delta.",
            ),
            Mistake(
                "bias, not the gap",
                lambda slope, effect, gamma: slope - effect,
                "This is the bias that she claims, in the units of the response. How large a gap "
                "in the missing variable would produce it?",
            ),
            Mistake(
                "ratio upside down",
                lambda slope, effect, gamma: gamma / (slope - effect),
                "This is upside down: the more bias there is to explain, the smaller your gap. "
                "Solve the formula for delta.",
            ),
            Mistake(
                "sign dropped",
                [
                    lambda slope, effect, gamma: abs((slope - effect) / gamma),
                    lambda slope, effect, gamma: abs(slope - effect) / gamma,
                    lambda slope, effect, gamma: (slope - effect) / abs(gamma),
                ],
                "The size is right, but the sign is not always. It says which group must have more "
                "of the missing variable.",
                share=0.5,
            ),
            Mistake(
                "bias not a difference",
                [
                    lambda slope, effect, gamma: (slope + effect) / gamma,
                    lambda slope, effect, gamma: slope / effect / gamma,
                    lambda slope, effect, gamma: slope - effect / gamma,
                ],
                "If the critic agreed with the study, no gap would be needed, yet this would not "
                "give 0. Find the bias first, and then the gap that produces it.",
            ),
        ],
        steps=[Step("the bias", lambda slope, effect, gamma: slope - effect)],
        hints=[
            "For a 0/1 predictor, delta is the difference between the groups' means.",
            "The study has the slope alone. The critic's effect is the adjusted slope.",
            "Take the part of the slope that she calls bias, and solve for delta.",
        ],
        otherwise="With 3.81, -2.06 and 0.536 you should get about 11 years.",
    ),
]
