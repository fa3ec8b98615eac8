"""Problems on lesson A2: intervals, p-values, the classic tests and the choice of one."""

import numpy as np
from numpy.random import Generator
from scipy import special

from autograder.exercises.bank.option_sets import (
    ReportStep,
    by_signs,
    refereed,
)
from autograder.exercises.bank.p_value_problems import (
    claims_from_a_p_value,
    claims_from_an_interval,
    interval_for_a_mean,
    interval_for_a_share,
    many_p_values,
    p_value_for_a_question,
)
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.statistic_problems import (
    ratio_for_groups,
    statistic_for_counts,
    t_for_two_groups,
)
from autograder.scheme import Problem, Variant, pick


def procedure_for_a_design(rng: Generator) -> Variant:
    study, n, kinds = pick(rng, STUDIES), int(rng.integers(40, 120)), int(rng.integers(3, 6))
    y, rows = study.y, study.rows
    designs = {
        "`ttest_1samp`": (
            "one mean with a stated value",
            f"You measure the {y} of {n} {rows}. Is the mean {study.typical_y} {study.unit}?",
            f"A catalog gives the mean {y} of {rows} as {study.typical_y} {study.unit}. You check "
            f"it on {n} of them.",
        ),
        "`ttest_rel`": (
            "two means of linked values",
            f"You measure the {y} of {n} {rows} by one method, and then of the same {rows} by "
            "another. Do the methods' means differ?",
            f"You match {2 * n} {rows} in twos by {study.x}, and treat one of each two. Does that "
            f"change the mean {y}?",
        ),
        "`ttest_ind`": (
            "the means of two independent groups",
            f"You measure the {y} of {n} {rows} in one region, and of {n} others in a second. Do "
            "the means differ?",
            f"You treat {n} of {2 * n} {rows}, chosen wholly at random. Does that change the mean "
            f"{y}?",
        ),
        "`f_oneway`": (
            "the means of three or more independent groups",
            f"You measure the {y} of {n} {rows} in each of {kinds} regions. Do the means differ?",
            f"Each of {kinds * n} {rows} gets one of {kinds} treatments at random. Does the mean "
            f"{y} depend on which?",
        ),
        "`chi2_contingency`": (
            "counts across two categorical variables",
            f"You note whether each of {n} {rows} in each of {kinds} regions passes an "
            "inspection. Does the share that pass depend on the region?",
            f"You class {4 * n} {rows} by {study.group} and by region. Are the two related?",
        ),
        "`binomtest`": (
            "one share with a stated value",
            f"You note whether each of {n} {rows} passes an inspection. Is the share that pass "
            "80%?",
            f"A catalog says that one in five {rows} fails an inspection. You count the failures "
            f"among {n}.",
        ),
    }
    right = pick(rng, list(designs))
    compares, *stories = designs[right]
    if right == "`ttest_ind`":
        del designs["`f_oneway`"]  # with two groups, it is the pooled t test over again
    if right == "`ttest_rel`":
        del designs["`ttest_1samp`"]  # on the differences, it is the paired test
    return Variant(
        prompt=f"{pick(rng, stories)} Which test in `scipy.stats` fits best?",
        answer=right,
        explanations=by_signs(
            {name: f"It compares {it[0]}." for name, it in designs.items()}, right
        ),
        solution=(
            "Ask whether you have means or counts, how many groups there are, and whether the "
            f"values are linked. Here you compare {compares}, which calls for {right}."
        ),
    )


def output_for_a_design(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(12, 30))
    is_paired, sd = bool(rng.random() < 0.5), study.error_sd(rng)
    old, new = rng.normal(0, sd, (2, n)) + is_paired * rng.normal(0, 2 * sd, n)
    new += rng.normal(0, 0.4 * sd)
    gap, parts = (new - old).mean(), np.array([old.var(ddof=1), new.var(ddof=1)]) / n
    tests = {
        True: ("ttest_rel(new, old", gap / (new - old).std(ddof=1) * n**0.5, n - 1),
        False: (
            "ttest_ind(new, old, equal_var=False",
            gap / parts.sum() ** 0.5,
            (n - 1) * parts.sum() ** 2 / np.sum(parts**2),
        ),
    }
    questions = {"greater": "raises", "less": "lowers", "two-sided": "changes"}
    side, lines, explanations = pick(rng, list(questions)), [], {}
    for paired, (call, t, df) in tests.items():
        tails = {
            "greater": special.stdtr(df, -t),
            "less": special.stdtr(df, t),
            "two-sided": 2 * special.stdtr(df, -abs(t)),
        }
        for alternative, p in tails.items():
            lines += [
                f'>>> p = stats.{call}, alternative="{alternative}").pvalue',
                f">>> print(p.round(4))\n{p.round(4)}",
            ]
            explanations[f"`{call[:9]}` with `{alternative}`"] = (
                f"That is for {'linked values' if paired else 'independent groups'}, and asks "
                f"whether the new method {questions[alternative]} the mean."
            )
    design = (
        f"Each of {n} {study.rows} was measured once by each method, and the arrays list them in "
        "the same order."
        if is_paired
        else (
            f"Of {2 * n} {study.rows}, a random {n} were measured by the new method, and the "
            "others by the old."
        )
    )
    right = f"`{tests[is_paired][0][:9]}` with `{side}`"
    return Variant(
        prompt=(
            "Before collecting data, you asked whether a new method of measuring "
            f"{questions[side]} the mean recorded {study.y}. {design} Which p-value should you "
            "report?"
        ),
        printed="\n".join(lines),
        answer=right,
        explanations=explanations,
        solution=(
            "The design picks the test: these values are "
            f"{'paired' if is_paired else 'independent'}. The question picks the side: `new` comes "
            f'first, so "{questions[side]}" is `{side}`. How small the p-values are plays no part.'
        ),
    )


def report_of_a_test(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(20, 80))
    p = int(rng.integers(12, 45)) / 100
    steps = [
        ReportStep(
            "The test does not fit the design",
            [
                f"We measured the same {n} {study.rows} with and without it, and used a paired t "
                "test.",
                f"We gave it to {n} {study.rows} at random, kept {n} others as they were, and "
                "used Welch's t test.",
            ],
            "Linked values take a paired test, and independent groups take Welch's. The report "
            "follows that.",
            [
                f"We measured the same {n} {study.rows} with and without it, and used Welch's t "
                "test.",
                f"We gave it to {n} {study.rows} at random, kept {n} others as they were, sorted "
                "each group, and used a paired t test.",
            ],
            "A paired test is for values that the design links, and Welch's is for independent "
            "groups. The report has the wrong one.",
        ),
        ReportStep(
            "The side was chosen wrongly",
            [
                "Our plan asked only about a rise, so the test was one-sided.",
                "Our plan asked about a change either way, so the test was two-sided.",
            ],
            "The side came from the question, before the data.",
            [
                "Our plan asked about a change either way. The mean rose, so the test was "
                "one-sided.",
                "Once we saw that the mean had risen, we tested for a rise.",
            ],
            "Picking the side after seeing the data doubles the false alarms.",
        ),
        ReportStep(
            "The p-value is misread",
            [
                f"The p-value was {p}, so we have not shown an effect.",
                f"The p-value was {p}: such data would not be unusual with no effect.",
            ],
            "A large p-value means only that no effect was shown, and the report claims no more.",
            [
                f"The p-value was {p}, so we have shown that there is no effect.",
                f"The p-value was {p}: that is the chance that there is no effect.",
            ],
            "A p-value is computed as if the null were true. It neither proves the null nor "
            "gives its probability.",
        ),
    ]
    return refereed(
        rng,
        f"A report studies the effect of a treatment on the mean {study.y} of {study.rows}.",
        steps,
        "The design picks the test, the question picks the side, and a large p-value proves "
        "nothing.",
    )


ITEMS = [
    Problem(
        id="interval_for_a_mean",
        draw=interval_for_a_mean,
        section="An interval for a mean",
        objectives=[1],
    ),
    Problem(
        id="interval_for_a_share", draw=interval_for_a_share, section="Proportions", objectives=[1]
    ),
    Problem(
        id="claims_from_an_interval",
        draw=claims_from_an_interval,
        section="What a p-value says",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="claims_from_a_p_value",
        draw=claims_from_a_p_value,
        section="What a p-value says",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="p_value_for_a_question",
        draw=p_value_for_a_question,
        section="One side or two",
        objectives=[2],
    ),
    Problem(
        id="many_p_values",
        draw=many_p_values,
        section="What a p-value says",
        objectives=[2],
        is_decision=True,
    ),
    Problem(id="t_for_two_groups", draw=t_for_two_groups, section="Two means", objectives=[3]),
    Problem(
        id="statistic_for_counts",
        draw=statistic_for_counts,
        section="Counts in categories",
        objectives=[3],
    ),
    Problem(
        id="ratio_for_groups", draw=ratio_for_groups, section="Three or more means", objectives=[3]
    ),
    Problem(
        id="procedure_for_a_design",
        draw=procedure_for_a_design,
        section="Choosing a test",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="output_for_a_design",
        draw=output_for_a_design,
        section="Choosing a test",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="report_of_a_test",
        draw=report_of_a_test,
        section="Choosing a test",
        objectives=[4],
        is_decision=True,
    ),
]
