"""Marking scheme of 07_homework."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.polynomial.legendre import legvander
from scipy import stats

from autograder.exercises import hypothesis_tests as tests
from autograder.exercises.hypothesis_tests import DRAWS, POINTS, ManyTest, TwoTest
from autograder.scheme import (
    Array,
    Criterion,
    Exercise,
    Gaps,
    Method,
    Mistake,
    Right,
    Step,
    Where,
    Written,
    edge,
    figure,
)

MODELS = ["h0", "h4", "h8", "h16", "poly9"]
WIDTHS = ["h4", "h8", "h16"]
TRAIN, VAL = ([f"{part}_{model}" for model in MODELS] for part in ("train", "val"))

Scale = Callable[[Array, Array | int], Array]  # from sums, and how many errors each one adds up
RAW: list[Scale] = [lambda sse, n: sse, lambda sse, n: sse / n]
LOGS: list[Scale] = [lambda sse, n: np.log(sse), lambda sse, n: np.log(sse / n)]
SCALES = RAW + LOGS


def errors(sse: pd.DataFrame, models: Sequence[str], scale: Scale, part: str = "val") -> Array:
    columns = dict(zip(sse.columns.tolist(), sse.to_numpy().T, strict=True))
    sums = np.column_stack([columns[f"{part}_{model}"] for model in models])
    return scale(sums, columns["n_val"][:, None] if part == "val" else DRAWS)


def table(rng: np.random.Generator, rows: int, lead_of_h4: float) -> pd.DataFrame:
    """Five close models that share each resample's luck. The lead is in standard errors."""
    n_val = rng.integers(35, 47, rows)
    columns = {"n_val": n_val}
    for names, typical in ((TRAIN, 0.055 * DRAWS), (VAL, 0.085 * n_val[:, None])):
        noise = rng.normal(0, 0.15, (rows, len(MODELS)))
        gaps = np.array([2.5, -lead_of_h4, 0, 0, 1]) if names is VAL else np.zeros(len(MODELS))
        gaps += rng.normal(0, [0.3, 0, 0, 0.6, 0.6] if names is VAL else 0.8)
        noise += gaps * 0.15 * np.sqrt(2 / rows) - noise.mean(axis=0)
        luck = rng.normal(0, 0.2, (rows, 1))
        columns |= dict(zip(names, (typical * np.exp(luck + noise)).T.round(6), strict=True))
    return pd.DataFrame(columns)


def tables_for(methods: list[Method]) -> Callable[..., Iterator[tuple[pd.DataFrame]]]:
    """Tables on which all `methods` give a p-value well inside (0, 1). In one, H = 4 is worse."""

    def tables(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame]]:
        for rows, sign in ((24, 1), (31, -1), (110, 1)):
            drawn = (table(rng, rows, sign * rng.uniform(0.8, 1.9)) for _ in range(50))
            yield next((t,) for t in drawn if all(0.001 < p(t) < 0.999 for p in methods))

    return tables


def across(
    chosen: list[ManyTest], models: Sequence[str] = WIDTHS, part: str = "val"
) -> list[Method]:
    def p_value(test: ManyTest, scale: Scale, sse: pd.DataFrame) -> float:
        return test(errors(sse, models, scale, part))

    return [partial(p_value, test, scale) for test in chosen for scale in SCALES]


def between(
    chosen: list[TwoTest], side: str, rival: str = "h8", part: str = "val", factor: float = 1
) -> list[Method]:
    def p_value(test: TwoTest, scale: Scale, sse: pd.DataFrame) -> float:
        small, other = errors(sse, ["h4", rival], scale, part).T
        return factor * test(small, other, side, sse["n_val"].to_numpy())

    return [partial(p_value, test, scale) for test in chosen for scale in SCALES]


def pairwise(test: Method, summary: Method) -> ManyTest:
    return lambda m: summary([test(a, b).pvalue for a, b in combinations(m.T, 2)])


def coded_as_numbers(m: Array, *, width: bool) -> float:
    """The F test of the widths, from a formula that lacks C() around the width or the resample."""
    resample, model = np.indices(m.shape).reshape(2, -1)
    tested = np.array([[4], [8], [16]])[model] if width else np.eye(3)[model, 1:]
    blocks = np.eye(len(m))[resample] if width else np.vander(resample, 2)
    return tests.partial_f(m.ravel(), tested, blocks)


COMMON: list[ManyTest] = [tests.blocked_anova, tests.friedman, tests.one_way, tests.kruskal]
ANOVA = Exercise(
    id="anova",
    function="p_networks_differ",
    points=3,
    calls=tables_for(across(COMMON)),
    never=[Gaps()],
    edge_cases=[
        edge.wild_value("val_h8") & edge.repeated_rows("sse") & edge.wild_value("train_h4"),
        edge.large_units("val_h4", "val_h8", "val_h16", by=1000) & edge.many_rows("sse", count=140),
    ],
    right=[
        Right(
            across(tests.BLOCKED),
            "Your test compares the widths within each resample, as the design calls for.",
        ),
        Right(
            across(tests.UNBLOCKED),
            "This test treats the three columns as independent, though each row shares a "
            "resample. That costs power: on the recorded run, one-way ANOVA gives p = 0.27, and "
            "ANOVA with blocks 0.09. It earns full marks because blocks go beyond a first course. "
            "Where you have been taught a test that fits the design, you are expected to use it.",
        ),
    ],
    mistakes=[
        Mistake(
            "H = 0 included",
            across(COMMON, MODELS[:4]) + across(COMMON, MODELS),
            "Your test includes H = 0. The line is so much worse on the recorded run that it alone "
            "would make p tiny. Which three models does the question name?",
        ),
        Mistake(
            "polynomial included",
            across(COMMON, MODELS[1:]),
            "Your test includes the polynomial. The question is about three widths of network.",
        ),
        Mistake(
            "training errors tested",
            across(COMMON, part="train"),
            "You tested the training errors. Those reward a network for fitting noise. "
            "Which columns measure prediction?",
        ),
        Mistake(
            "several t tests",
            across(
                [pairwise(t, s) for t in (stats.ttest_rel, stats.ttest_ind) for s in (min, list)]
            ),
            "These are separate t tests of each pair. Every one is another chance of a false "
            "alarm, so together they exceed 5%. Use one test of all three widths.",
        ),
        Mistake(
            "variances compared",
            across([lambda m: stats.levene(*m.T).pvalue, lambda m: stats.bartlett(*m.T).pvalue]),
            "This test asks whether the errors are equally spread out. The question is whether "
            "they are equally large.",
        ),
        Mistake(
            "labels treated as numbers",
            across([partial(coded_as_numbers, width=width) for width in (False, True)]),
            "Your model fits a slope to the resample's number or to the width. Both are labels "
            "here. In a formula, wrap each in `C()`.",
        ),
        Mistake(
            "statistic, not p-value",
            across([lambda m: stats.f_oneway(*m.T)[0], lambda m: stats.friedmanchisquare(*m.T)[0]]),
            "This is the test statistic. Return its p-value.",
        ),
        Mistake(
            "two widths only",
            [
                method
                for pair in combinations(WIDTHS, 2)
                for method in across([tests.one_way, tests.blocked_anova], pair)
            ],
            "This compares only two of the widths. The question asks about all three at once.",
        ),
        Mistake(
            "resamples as groups",
            across([lambda m: tests.one_way(m.T), lambda m: tests.blocked_anova(m.T)]),
            "This asks whether the resamples differ from each other. The groups to compare are "
            "the three widths: the columns, not the rows.",
        ),
        Mistake(
            "training errors mixed in",
            [
                lambda sse: tests.one_way(
                    np.vstack([errors(sse, WIDTHS, RAW[0], part) for part in ("train", "val")])
                ),
                lambda sse: tests.one_way(
                    errors(sse, WIDTHS, RAW[0]) + errors(sse, WIDTHS, RAW[0], "train")
                ),
                lambda sse: tests.one_way(
                    errors(sse, WIDTHS, RAW[0]) - errors(sse, WIDTHS, RAW[0], "train")
                ),
            ],
            "The training errors have a part in this test. The question is about validation error "
            "alone.",
        ),
    ],
    hints=[
        "Write the null hypothesis of the question. How many groups does it speak of?",
        "For each test in the list, say what it compares and what it assumes.",
        "Pick out the three `val_` columns, pass them to the test, and return its `.pvalue`.",
    ],
    otherwise="Check the three columns, and that your test is one from the list. From an ANOVA "
    "table, take the row for the models.",
    plausible=(0, 1),
)

T_TEST = Exercise(
    id="t_test",
    function="p_smaller_network_wins",
    points=3,
    calls=tables_for(between(tests.PAIRED[:5], "less")),
    never=[Gaps()],
    edge_cases=[
        edge.wild_value("val_h8") & edge.repeated_rows("sse") & edge.wild_value("train_h4"),
        edge.large_units("val_h4", "val_h8", by=1000) & edge.many_rows("sse"),
    ],
    right=[
        Right(
            between(tests.PAIRED, "less"),
            "Your test is paired and one-sided, as it should be. A t test on the raw errors "
            "compares means. A test of ranks, signs or logs asks which network is usually ahead.",
        )
    ],
    mistakes=[
        Mistake(
            "two-sided test",
            between(tests.PAIRED, "two-sided"),
            "This is a two-sided test: it asks whether the errors differ in either direction. "
            "The question is whether H = 4 has the smaller error. Look at `alternative`.",
        ),
        Mistake(
            "wrong direction",
            between(tests.PAIRED, "greater"),
            "This tests whether H = 4 has the larger error. Check the order of the two columns "
            "against your `alternative`.",
        ),
        Mistake(
            "unpaired test",
            between(tests.UNPAIRED, "less"),
            "The direction is right, but this test treats the columns as independent samples. "
            "Both networks met the same resample in each row. Which tests use that? For three "
            "columns they go beyond a first course, so Exercise 1 excused this. For two "
            "they do not.",
            share=0.5,
        ),
        Mistake(
            "two-sided p-value halved",
            between(tests.PAIRED, "two-sided", factor=0.5),
            "You halved a two-sided p-value. That works only when H = 4 is ahead. When it is "
            "behind, halving reports evidence for the loser. Ask for the one-sided test itself.",
            share=0.5,
        ),
        Mistake(
            "unpaired and two-sided",
            between(tests.UNPAIRED, "two-sided") + between(tests.UNPAIRED, "two-sided", factor=0.5),
            "This comes from a two-sided test, but the question has a direction. The test also "
            "treats the columns as independent, though each row shares a resample.",
        ),
        Mistake(
            "unpaired, wrong direction",
            between(tests.UNPAIRED, "greater"),
            "This tests whether H = 4 has the larger error. It also treats the columns as "
            "independent, though each row shares a resample.",
        ),
        Mistake(
            "training errors tested",
            between(tests.PAIRED[:2] + tests.UNPAIRED[:2], "less", part="train")
            + between(tests.PAIRED[:2], "two-sided", part="train"),
            "You tested the training errors. Those reward a network for fitting noise. "
            "Which columns measure prediction?",
        ),
        Mistake(
            "wrong pair of models",
            [
                method
                for rival in ("h16", "poly9")
                for method in between(tests.PAIRED[:2], "less", rival)
            ],
            "You compared H = 4 with H = 16 or the polynomial. The question is about H = 8.",
        ),
        Mistake(
            "statistic, not p-value",
            between([lambda a, b, side, n_val: stats.ttest_rel(a, b).statistic], "less"),
            "This is the t statistic. Return its p-value.",
        ),
        Mistake(
            "one mean taken as known",
            between([tests.against_mean], "less"),
            "This tests the errors of H = 4 against the mean of H = 8, as if that mean were known "
            "exactly. Both columns vary, and each row shares a resample.",
        ),
        Mistake(
            "SD, not standard error",
            between([tests.without_root_n], "less"),
            "This divides the mean difference by the SD of single differences. A mean of many "
            "varies less than that.",
        ),
        Mistake(
            "share of wins",
            between(
                [
                    lambda a, b, side, n_val: (a < b).mean(),
                    lambda a, b, side, n_val: (a > b).mean(),
                ],
                "less",
            ),
            "This is the share of the resamples that one network wins, which is not a p-value. "
            "Use a test from the list.",
        ),
    ],
    hints=[
        "How were the two columns made? And what exactly does the question ask?",
        "Read the options of SciPy's tests, and what each takes by default.",
        "Write the alternative hypothesis first. Then return the `.pvalue` of a test that fits it.",
    ],
    otherwise="Check the two columns, and that your test is one from the list.",
    plausible=(0, 1),
)


def p_values(rng: np.random.Generator) -> Iterator[tuple[float]]:
    ranges = [
        (1e-7, 0.0009),
        (0.001, 0.009),
        (0.011, 0.024),
        (0.026, 0.044),
        (0.0491, 0.0499),
        (0.0501, 0.0509),
        (0.056, 0.099),
        (0.11, 0.49),
        (0.51, 0.99),
        (0.991, 0.9999),
    ]
    for low, high in rng.permutation(ranges * 2):
        yield (rng.uniform(low, high),)


# Books differ on whether a p-value of exactly 0.05 is significant.
AT_THE_LEVEL = Where(lambda p: p == 0.05)


def rule(below: str, above: str, alpha: float = 0.05) -> Method:
    return lambda p: below if p < alpha else above


def decision_mistakes(found: str, not_shown: str, equal: str, other: str) -> list[Mistake]:
    """The mistakes that both conclusions share. The arguments are the options' letters."""
    return [
        Mistake(
            "not significant, so equal",
            [rule(found, equal), rule(other, equal)],
            "A large p-value does not show that the errors are equal. A real difference may be "
            "too small for the test to detect.",
        ),
        Mistake(
            "rule reversed",
            [rule(below, above) for below in (not_shown, equal) for above in (found, other)],
            "The rule is reversed. A small p-value is evidence against the null hypothesis.",
        ),
        Mistake(
            "wrong level",
            [rule(found, not_shown, alpha) for alpha in (0.01, 0.025, 0.1, 0.5)],
            "Your conclusions are the right ones, but they switch at a level other than 0.05.",
        ),
    ]


CONCLUSION_HINTS = [
    "State the null hypothesis. What exactly is its opposite?",
    "A test can reject the null hypothesis or fail to. It cannot prove it.",
    "Compare `p` with 0.05 in an `if`, and return one letter from each branch.",
]
ANOVA_CONCLUSION = Exercise(
    id="anova_conclusion",
    points=1,
    calls=p_values,
    edge_cases=[
        edge.given(p=0.0),
        edge.given(p=1.0),
        edge.given(p=1e-30),
        edge.given(p=0.04999),
        edge.given(p=0.05001),
    ],
    never=[AT_THE_LEVEL],
    right=[Right(rule("b", "d"), "The test can say that some width differs, but not which.")],
    mistakes=[
        *decision_mistakes(found="b", not_shown="d", equal="a", other="c"),
        Mistake(
            "every pair differs",
            rule("c", "d"),
            'A small p-value rejects "all three are equal". One unusual width is enough for that.',
        ),
    ],
    hints=CONCLUSION_HINTS,
    otherwise="One letter applies below 0.05, and another above.",
)
T_TEST_CONCLUSION = Exercise(
    id="t_test_conclusion",
    points=1,
    calls=p_values,
    edge_cases=[
        edge.given(p=0.0),
        edge.given(p=1.0),
        edge.given(p=1e-30),
        edge.given(p=0.04999),
        edge.given(p=0.05001),
    ],
    never=[AT_THE_LEVEL],
    right=[Right(rule("c", "a"), "The claim is about these 100 points, and it has a direction.")],
    mistakes=[
        *decision_mistakes(found="c", not_shown="a", equal="d", other="e"),
        Mistake(
            "not significant, so the opposite",
            [rule("c", "b"), rule("e", "b")],
            "Failing to show that H = 4 is better does not show that H = 8 is.",
        ),
        Mistake(
            "resamples taken for new data",
            rule("e", "a"),
            "Every resample comes from the same 100 points. A test across resamples cannot "
            "promise what other data sets would show.",
        ),
        Mistake(
            "direction reversed",
            [rule("b", "a"), rule("b", "c"), rule("b", "d")],
            "A small p-value supports the alternative that was tested. Which network did that say "
            "has the smaller error?",
        ),
    ],
    hints=CONCLUSION_HINTS,
    otherwise="One letter applies below 0.05, and another above.",
)


def resamples(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    for n, size, level in ((100, 90, 3), (73, 73, 0), (120, 95, 3)):
        x = np.linspace(-1, 1, n) if level else rng.permutation(np.linspace(-1, 1, n))
        y = level + np.sin(rng.uniform(3, 6) * x) + x + rng.normal(0, 0.4, n)
        yield x, y.round(4), rng.integers(n, size=size)


def scored(
    x: Array,
    y: Array,
    rows: Array,
    *,
    basis: Method = partial(legvander, deg=9),  # noqa: B008
    fit_on: str = "drawn",
    score_on: tuple[str, str] = ("drawn", "left out"),
    total: Method = np.sum,
) -> list[float]:
    picks = {
        "drawn": rows,
        "distinct": np.unique(rows),
        "left out": np.setdiff1d(np.arange(len(x)), rows),
        "all": np.arange(len(x)),
        "-rows": -rows,
        "~rows": ~rows,
    }
    design = basis(x)
    squares = (y - design @ np.linalg.lstsq(design[picks[fit_on]], y[picks[fit_on]])[0]) ** 2
    return [total(squares[picks[name]]) for name in score_on]


POLYNOMIAL = Exercise(
    id="polynomial",
    function="polynomial_sse",
    points=4,
    calls=resamples,
    edge_cases=[
        edge.small_units("y"),
        edge.large_units("y"),
        edge.around_zero("y") & edge.whole_numbers("y"),
        edge.wild_value("y"),
        edge.given("values of `x` that occur twice", x=lambda x: x.round(1)),
    ],
    parts=("training", "validation"),
    never=[Where(lambda x: abs(x).max() > 1)],
    right=[Right(scored, "Repeats count in training, and only rows never drawn validate.")],
    mistakes=[
        Mistake(
            "negative indexes",
            [partial(scored, score_on=("drawn", pick)) for pick in ("-rows", "~rows")],
            "With integer `rows`, `x[-rows]` and `x[~rows]` do not leave rows out. They count "
            "from the end, and pick many training points. Find the indexes that `rows` lacks.",
        ),
        Mistake(
            "repeats dropped",
            [
                partial(scored, fit_on=fit_on, score_on=(train, "left out"))
                for fit_on, train in [
                    ("distinct", "distinct"),
                    ("distinct", "drawn"),
                    ("drawn", "distinct"),
                ]
            ],
            "Each drawn row is counted only once here. A row drawn twice counts twice, both in "
            "the fit and in the training error.",
        ),
        Mistake(
            "fitted to all rows",
            partial(scored, fit_on="all"),
            "This curve was fitted to every row, so it had already seen the validation points.",
        ),
        Mistake(
            "validated on all rows",
            partial(scored, score_on=("drawn", "all")),
            "Your validation error covers every row, those used in the fit too. Use only the "
            "rows that were never drawn.",
        ),
        Mistake(
            "mean, not sum",
            partial(scored, total=np.mean),
            "These are mean squared errors. This exercise asks for sums, as in the table.",
            share=0.5,
        ),
        Mistake(
            "order swapped",
            partial(scored, score_on=("left out", "drawn")),
            "Both numbers are right, but the training error should come first.",
            share=0.5,
        ),
        Mistake(
            "wrong powers",
            [
                partial(scored, basis=partial(legvander, deg=8)),
                partial(scored, basis=partial(legvander, deg=10)),
                partial(scored, basis=lambda x: x[:, None] * legvander(x, 8)),
                partial(scored, basis=partial(legvander, deg=1)),
                partial(scored, basis=lambda x: x[:, None] ** [0, 9]),
            ],
            "Your polynomial has too few terms or too many. Degree 9 has ten coefficients, for "
            "the powers 0 to 9.",
        ),
        Mistake(
            "refitted to the validation rows",
            lambda *call: (scored(*call)[0], scored(*call, fit_on="left out")[1]),
            "The training error is right, but the second comes from a new curve fitted to the "
            "validation points. Score the training fit on them.",
        ),
        Mistake(
            "validation by subtraction",
            lambda *call: (
                scored(*call)[0],
                np.diff(scored(*call, score_on=("drawn", "all"))).item(),
            ),
            "This takes the training SSE from the SSE of all the rows. The training sum counts "
            "repeats, so what is left is not the validation SSE.",
        ),
        Mistake(
            "not sums of squares",
            [
                partial(scored, total=lambda squares: np.sqrt(squares.sum())),
                partial(scored, total=lambda squares: np.sqrt(squares.mean())),
                partial(scored, total=lambda squares: np.sqrt(squares).sum()),
            ],
            "The fit and the rows are right, but these are in the units of `y`. Return sums of "
            "squared errors, with no root.",
            share=0.5,
        ),
        Mistake(
            "validated on the drawn rows",
            [partial(scored, score_on=("drawn", pick)) for pick in ("drawn", "distinct")],
            "Your validation error comes from rows that were drawn, so the fit has seen them all. "
            "Which rows has it not seen?",
        ),
    ],
    steps=[
        Step("the responses that were drawn", lambda x, y, rows: y[rows]),
        Step("the responses that were left out", lambda x, y, rows: np.delete(y, rows)),
    ],
    hints=[
        "Which rows may the fit see? Which rows are left to validate it?",
        "`x[rows]` keeps the repeats. `np.setdiff1d` finds what one array has and another lacks.",
        "Fit on the drawn rows, square the errors at every point, then sum over each set of rows.",
    ],
    otherwise="Test it on points that lie on a line: both sums should be almost 0.",
)


def box_tables(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame]]:
    # With 4k + 1 rows each quartile is a data value, so taking logs before or after is the same.
    for rows in (21, 121):
        sse = table(rng, rows, lead_of_h4=1)
        sse.loc[3, "val_poly9"] *= 8  # one bad fit, which counts too
        yield (sse,)


Divisors = tuple[int | str, int | str]  # for the training sums, then the validation sums
SSE_OR_MSE: list[Divisors] = [(1, 1), (DRAWS, "n_val")]
NEITHER: list[Divisors] = [
    (DRAWS, DRAWS),
    (POINTS, POINTS),
    ("n_val", "n_val"),
    (POINTS, "n_val"),
    (1, "n_val"),
    (DRAWS, 1),
]


def boxes(samples: Method) -> list[Method]:
    """Figures of `samples(sse)`, raw or logged."""
    return [
        lambda sse: figure(boxes=samples(sse)),
        lambda sse: figure(
            boxes={name: np.log(box) for name, box in samples(sse).items()}, boxes_are_logs=True
        ),
    ]


def divided(sse: pd.DataFrame, train_by: int | str, val_by: int | str) -> pd.DataFrame:
    """The table with each part divided by a number, or by the column of that name."""
    parts = [sse[TRAIN].div(sse.get(train_by, train_by), axis=0)]
    return pd.concat([*parts, sse[VAL].div(sse.get(val_by, val_by), axis=0), sse["n_val"]], axis=1)


def groups(*names: str | list[str], by: list[Divisors] = SSE_OR_MSE) -> list[Method]:
    """Figures with a box for each column, or list of pooled columns, on each scale in `by`."""

    def samples(divisors: Divisors, sse: pd.DataFrame) -> dict[str, Array]:
        scaled = divided(sse, *divisors)
        return {str(name): scaled[name].to_numpy().ravel() for name in names}

    return [method for divisors in by for method in boxes(partial(samples, divisors))]


BOXPLOT = Exercise(
    id="boxplot",
    function="plot_comparison",
    points=4,
    calls=box_tables,
    never=[Gaps()],
    edge_cases=[edge.repeated_rows("sse")],
    right=[
        Right(
            groups(*TRAIN, *VAL, by=[(DRAWS, "n_val")]),
            "All ten boxes are there. The next cell draws the recorded run.",
        ),
        Right(
            groups(*TRAIN, *VAL, by=[(1, 1)]),
            "All ten boxes are there. Read them with care: a validation SSE adds up about 40 "
            "errors and a training SSE 90, so validation looks better than it is.",
        ),
    ],
    mistakes=[
        Mistake(
            "n_val drawn",
            groups(*TRAIN, *VAL, "n_val"),
            "One of your boxes shows `n_val`. That column counts points; it is not an error.",
            share=0.5,
        ),
        Mistake(
            "validation only",
            groups(*VAL),
            "These are only the validation errors. Overfitting shows in the gap between training "
            "and validation, so draw both.",
            share=0.5,
        ),
        Mistake(
            "training only",
            groups(*TRAIN),
            "These are only the training errors, which reward flexible models. Draw both kinds.",
        ),
        Mistake(
            "a model left out",
            groups(*TRAIN[1:], *VAL[1:])
            + groups(*TRAIN[:-1], *VAL[:-1])
            + groups(*TRAIN[1:-1], *VAL[1:-1]),
            "H = 0 or the polynomial is missing. If the line squashes the rest, use a log axis.",
            share=0.5,
        ),
        Mistake(
            "errors pooled",
            groups(*map(list, zip(TRAIN, VAL, strict=True))) + groups(TRAIN, VAL),
            "Each of your boxes pools several columns. Give each model one box for training and "
            "one for validation.",
        ),
        Mistake(
            "wrong divisor",
            groups(*TRAIN, *VAL, by=NEITHER),
            "These boxes are not all SSE and not all MSE. A training sum has 90 terms, and a "
            "validation sum has `n_val`.",
        ),
        Mistake(
            "a few validation columns",
            groups(*VAL[1:]) + groups(*VAL[:-1]) + groups(*VAL[1:-1]),
            "These are validation errors only, and a model is missing. Draw both kinds of error "
            "for all five.",
        ),
    ],
    hints=[
        "Five models, each with training and validation error, make ten boxes.",
        '`sse.filter(like="val_h")` picks columns by name. `ax.boxplot` draws a box per column.',
        "Make two panels with `sharey=True`. Draw five columns in each, and set a log axis.",
    ],
    otherwise="Draw the ten error columns of `sse`, all on one scale.",
)

ITEMS = [
    ANOVA,
    ANOVA_CONCLUSION,
    T_TEST,
    T_TEST_CONCLUSION,
    POLYNOMIAL,
    BOXPLOT,
    Written(
        id="discussion",
        points=4,
        rubric=[
            Criterion("Compares the polynomial and the networks in typical error, with numbers", 1),
            Criterion("Compares their worst resamples, and gives a reason for the difference", 1),
            Criterion("Names both tests, and says what their results do and do not show", 1),
            Criterion("Says how far the experiment generalizes, with two specific limits", 1),
        ],
    ),
]
