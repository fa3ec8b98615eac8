"""Marking scheme of 18_review. Every miss ends with the section that teaches the point."""

from functools import partial
from itertools import product

from autograder.exercises import review_analyses as analyses
from autograder.exercises.heating_analysis import HEATING_USE, INSULATION_SAVING
from autograder.exercises.procedures.cuffs_differ import CUFFS_DIFFER
from autograder.exercises.procedures.peak_age_interval import PEAK_AGE_INTERVAL
from autograder.exercises.review_sections import ADJUSTING, GROUPS, SCALES, see
from autograder.exercises.sound_reports import NEXT_YEAR_RMSE, SMOKERS_LEAD
from autograder.scheme import (
    Gaps,
    Mistake,
    Negative,
    Referee,
    Right,
    Step,
    Value,
    edge,
)
from course_lib import load

INTERACTIONS = see("01_least_squares", "Interactions")
PRECISION = see("01_least_squares", "How precise is a slope?")
T_TEST = see("01_least_squares", "One coefficient: the t test")
F_TEST = see("01_least_squares", "Several coefficients: the F test")
PREDICTORS = see("01_least_squares", "Several predictors")
OVERFITTING = see("02_r_squared_pitfalls", "Underfitting and overfitting")
DIFFERENCES = see("03_aic_bic", "Only differences matter")
BAD_LIST = see("03_aic_bic", "The best of a bad list")
PURPOSE = see("03_aic_bic", "Prediction or identification?")
TEST_SET = see("04_bootstrap", "Overfitting a test set")
LEARNING = see("05_cross_validation", "Learning curves")
FORECASTS = see("05_cross_validation", "Rows in time order")
NOT_NEW = see("06_networks_vs_polynomials", "Resamples are not new data")
RESIDUALS = see("08_regression_diagnostics", "Read the residuals")
INFLUENCE = see("08_regression_diagnostics", "Does one row decide the result?")
IN_TIME = see("09_robust_standard_errors", "Errors that are correlated in time")
SUMMARY = see("16_what_coefficients_mean", "A summary, line by line")
LOTTERY = see("16_what_coefficients_mean", "What randomization buys")

OUTPUT = [
    Value(
        id="southern_share",
        points=2,
        answer=70.9,
        within=0.3,
        message="With an interaction, the gap between the regions depends on the schooling.",
        mistakes=[
            Mistake(
                "interaction left out",
                51.9,
                "That is the comparison for men with no schooling at all." + INTERACTIONS,
            ),
            Mistake(
                "log points read as percent",
                65.6,
                "You have the right gap in logs, but it is not yet a ratio." + SCALES,
                share=0.5,
            ),
            Mistake(
                "shortfall, not share",
                29.1,
                "That is how far the South falls short. What percent is left?" + SCALES,
                share=0.5,
            ),
        ],
        otherwise="Which terms of the fitted equation change with `south`?" + INTERACTIONS,
        hints=[
            "Write the fitted equation for each region, and subtract.",
            "Two rows of the table are in the gap. `np.exp` turns a gap in logs into a ratio.",
            "Find the gap at 9 years, undo the log, and multiply by 100." + SCALES,
        ],
    ),
    Value(
        id="hdl_claims",
        points=2,
        answer={"b", "c", "d"},
        message="The slope is known well, for those who were measured. It compares women, and "
        "does not say what would happen to one.",
        explanations={
            "a": "The interval for the gap between the slopes includes 0, and also gaps up to "
            "0.06." + T_TEST,
            "b": "Compare the number of observations with the size of the table.",
            "c": "R² says how well one person is predicted. The slope's interval is narrow."
            + PRECISION,
            "d": "Women are the baseline, and this is ten times their slope's interval. It is an "
            "average over small waists and large.",
            "e": "Nobody's waist was changed. These women differ in other ways too." + ADJUSTING,
        },
        otherwise="Look for a line of the output that bears on each sentence." + SUMMARY,
        hints=[
            "Ask of each sentence which number would show it, and whether the design allows it.",
            "Read `No. Observations` and the last two columns. Which sex is the baseline?",
            "Rule out any proof of no difference, and any claim about a change." + SUMMARY,
        ],
    ),
    Value(
        id="table_claims",
        points=2,
        answer={"c"},
        message="AIC aims at prediction and BIC at the true model. Both only rank the list.",
        explanations={
            "a": "R² rises with each degree, even one that fits only noise." + OVERFITTING,
            "b": "A change of units adds one constant to all six. Subtract, and do not divide."
            + DIFFERENCES,
            "c": "Their AICs are less than 1 apart.",
            "d": "Some model wins on any list. Only the residuals show whether it fits." + BAD_LIST,
            "e": "Which of the scores has that aim? Find its lowest value." + PURPOSE,
        },
        otherwise="Which column speaks to prediction, and which to the true model?" + PURPOSE,
        hints=[
            "Each of the three scores answers a different question.",
            "Subtract the lowest AIC from the others, and do the same for BIC.",
            "A gap below 2 is a tie. A winner is only the best of its list." + DIFFERENCES,
        ],
    ),
]

PLOTS = [
    Value(
        id="pressure_faults",
        points=2,
        answer={"a", "c"},
        message="The mean is an arch. And a residual of -72, from a fit of 72, is a reading of 0.",
        explanations={
            "a": "The average residual is below zero at both ends.",
            "b": "Read the axis of Cook's distance. Is any spike near 1, or alone?" + INFLUENCE,
            "c": "Add the lowest residuals to the fitted values.",
            "d": "A residual is the reading minus the fit. Which tail is longer?" + RESIDUALS,
            "e": "Compare the height of the band at 30 and at 70." + RESIDUALS,
        },
        otherwise="Follow the averages, and work out the reading behind an odd point." + RESIDUALS,
        hints=[
            "Look at the middle of the band, at its width, and at what lies outside it.",
            "A reading is its fitted value plus its residual. Read each axis's numbers.",
            "A negative residual means that the line is too high there." + RESIDUALS,
        ],
    ),
    Value(
        id="growth_repair",
        points=1,
        answer="d",
        explanations={
            "a": "HC3 allows for unequal variance, but takes the days as independent." + IN_TIME,
            "b": "Drawing single days breaks up the runs, as if they were not there." + IN_TIME,
            "c": "That narrows the interval, and leaves the runs as they are." + IN_TIME,
            "d": "The residuals run high or low for weeks, so the interval is far too narrow. "
            "The bend in the left panel is a second fault, which needs a better model.",
        },
        hints=[
            "What does the right panel show that the left one cannot?",
            "Given today's residual, could you guess tomorrow's?",
            "Three of the four steps still treat each day as a fresh draw." + IN_TIME,
        ],
    ),
    Value(
        id="curve_claims",
        points=2,
        answer={"b", "d", "e"},
        message="A wide gap between a model's two curves is variance, which more rows cure. Once "
        "the curves meet, only a better model helps.",
        explanations={
            "a": "B fits its own 40 men better. Which curves are about new men?" + OVERFITTING,
            "b": "The gap between B's two curves is the wider by far.",
            "c": "That is what a standard error does. One man's own noise stays." + LEARNING,
            "d": "An overfitted model does far better on its own rows than on others. B's two "
            "curves have met.",
            "e": "A's curves have met, and B's lie below them.",
        },
        otherwise="What does a gap between a model's curves mean, and what does none?" + LEARNING,
        hints=[
            "Judge a model by its solid curve, and its overfitting by the gap to the dashed one.",
            "A model that follows its sample's noise changes when the sample does.",
            "More rows can only close the gap. They cannot lower the dashed curve." + LEARNING,
        ],
    ),
]

EARLY, BOTH, ALL = ["early"], ["early", "middle"], ["early", "middle", "late"]
GROUPS_AND_ERRORS = list(product(("school", "classroom"), ("classical", "HC3")))

REPORTS = [
    Referee(
        id="teacher_slope",
        points=3,
        calls=analyses.some_schools,
        edge_cases=[edge.repeated_rows("pupils") & edge.wild_value("reading")],
        never=[Gaps()],
        parts=("slope estimate", "standard error se"),
        plausible=(-5, 5),
        report=lambda: (analyses.readers(),),
        conclusion="a slope of {0:.2f} with a standard error of {1:.2f}",
        right=[
            Right(
                [
                    partial(analyses.in_groups, column=column, correction=correction)
                    for column, correction in product(
                        ("school", "classroom"), ("usual", "groups", "none", "jackknife")
                    )
                ],
                "Classmates share one teacher, so the evidence grows with the teachers and not "
                "with the pupils. The line also compares schools, so do not read it as a cause.",
            )
        ],
        may_be_sound=True,
        flawed=Mistake(
            "pupils taken as independent",
            partial(analyses.as_independent, errors="HC3"),
            "How many separate draws of `teacher_experience` does the table hold?" + GROUPS,
        ),
        mistakes=[
            Mistake(
                "another error for independent rows",
                [
                    partial(analyses.as_independent, errors=e)
                    for e in ("classical", "HC0", "HC1", "HC2")
                ],
                "This formula too counts each pupil as fresh evidence." + GROUPS,
            ),
            Mistake(
                "line fitted to group means",
                [
                    partial(analyses.from_group_means, column=column, errors=errors)
                    for column, errors in GROUPS_AND_ERRORS
                ],
                "Averaging within groups respects them, but it changes the slope. Keep the "
                "report's line, and change only its standard error." + GROUPS,
                share=0.5,
            ),
            Mistake(
                "a level for each school",
                [partial(analyses.within_schools, error=error) for error in analyses.WITHIN_ERRORS],
                "A level for each school changes the slope to one within schools. Keep the "
                "report's line, and change only its standard error." + GROUPS,
            ),
            Mistake(
                "error scaled by the group size",
                [
                    partial(analyses.scaled_to_groups, column=column, errors=errors)
                    for column, errors in GROUPS_AND_ERRORS
                ],
                "This scales the error as if the pupils of a group were all copies of one. Let "
                "the residuals say how alike they are." + GROUPS,
                share=0.5,
            ),
            Mistake(
                "errors for a time series",
                [
                    lambda pupils, lags=lags: (
                        (fit := analyses.reading_fit(pupils)).slope,
                        fit.newey_west_error(lags),
                    )
                    for lags in (1, 2, 3, 4, 5, 10)
                ],
                "This error links rows that are near each other in the table, as for a time "
                "series. Which pupils really share something?" + GROUPS,
            ),
        ],
        otherwise="Keep the formula and the rows, and change how the error is found." + GROUPS,
        hints=[
            "What does the report's standard error assume about two rows?",
            "Two columns of the table are never used. `fit` takes `cov_type` and `cov_kwds`.",
            "Cluster the errors by a unit that holds whole classes." + GROUPS,
        ],
    ),
    SMOKERS_LEAD,
    Referee(
        id="exercise_gap",
        points=3,
        calls=analyses.some_adults,
        edge_cases=[
            edge.repeated_rows("adults") & edge.wild_value("systolic"),
            edge.many_rows("adults"),
        ],
        never=[Gaps()],
        report=lambda: (analyses.examined(),),
        conclusion="a difference of {0:.1f} mmHg",
        right=[
            Right(
                partial(analyses.adjusted_for, columns=["sex", "age"]),
                "Most of the report's gap was age. What is left is still no proven effect: people "
                "who exercise also differ in diet, income and health.",
            )
        ],
        may_be_sound=True,
        flawed=Mistake(
            "confounder left out, mediator held fixed",
            partial(analyses.adjusted_for, columns=["sex", "waist_cm"]),
            "Ask of each column: does it come before exercise, or after it?" + ADJUSTING,
        ),
        mistakes=[
            Mistake(
                "mediator held fixed",
                [
                    partial(analyses.adjusted_for, columns=["age", "waist_cm", *sex])
                    for sex in (["sex"], [])
                ],
                "Age belongs. But the report wants every route, and one is blocked." + ADJUSTING,
                share=0.5,
            ),
            Mistake(
                "confounder left out",
                partial(analyses.adjusted_for, columns=["sex"]),
                "Every route is now open. But who exercises hard, and who has high pressure?"
                + ADJUSTING,
                share=0.5,
            ),
            Mistake(
                "sex dropped",
                partial(analyses.adjusted_for, columns=["age"]),
                "You also dropped a column that bears on both exercise and pressure." + ADJUSTING,
                share=0.5,
            ),
            Mistake(
                "nothing adjusted",
                partial(analyses.adjusted_for, columns=[]),
                "Nobody was assigned to exercise, so the two groups differ from the start."
                + ADJUSTING,
            ),
            Mistake(
                "mediator alone",
                partial(analyses.adjusted_for, columns=["waist_cm"]),
                "This holds fixed only a column that exercise can change, and none that comes "
                "before it." + ADJUSTING,
            ),
            Mistake(
                "sign lost",
                [
                    lambda adults: -analyses.adjusted_for(adults, ["sex", "age"]),
                    lambda adults: abs(analyses.adjusted_for(adults, ["sex", "age"])),
                ],
                "The columns are right now. Return the slope with its own sign, which is negative "
                "for a fall." + SUMMARY,
                share=0.5,
            ),
            Mistake(
                "another column's slope",
                [partial(analyses.slope_of, column=column) for column in ("sex", "age")],
                "The columns are right now, but this is the coefficient of sex or of age. Pick "
                "the slope by its name." + SUMMARY,
                share=0.5,
            ),
        ],
        otherwise="Change only which columns are in the formula." + ADJUSTING,
        hints=[
            "Draw an arrow from each column to those that it can change.",
            "Hold fixed what changes both exercise and pressure. Leave out what lies between them.",
            "One column must go, and one must come in." + ADJUSTING,
        ],
    ),
    NEXT_YEAR_RMSE,
    Referee(
        id="chosen_trend",
        points=3,
        calls=analyses.some_days,
        edge_cases=[
            edge.given(
                "a trend that is a parabola",
                days=lambda days: days.assign(
                    rentals=(days["rentals"] + 1e6 * (days["years"] - 1) ** 2).round()
                ),
            ),
            edge.wild_value("rentals"),
        ],
        never=[Negative("rentals"), Gaps()],
        parts=("degree", "rmse error"),
        report=lambda: (analyses.in_periods(load("bikes"), 60),),
        conclusion="degree {0:.0f} with an RMSE of {1:,.0f}",
        right=[
            Right(
                [
                    partial(
                        analyses.choose_and_judge, choice=(EARLY, "middle"), verdict=(rows, "late")
                    )
                    for rows in (BOTH, EARLY)
                ],
                "The late days now judge a choice that they took no part in. They are one stretch "
                "of one season, so the figure is fair but rough.",
            )
        ],
        may_be_sound=True,
        flawed=Mistake(
            "chosen and judged on the same days",
            partial(analyses.choose_and_judge, choice=(BOTH, "late"), verdict=(BOTH, "late")),
            "No fit saw the late days. Did anything else?" + TEST_SET,
        ),
        mistakes=[
            Mistake(
                "the winner's own score",
                [
                    partial(analyses.choose_and_judge, choice=trial, verdict=trial)
                    for trial in ((EARLY, "middle"), (EARLY, "late"))
                ],
                "The error that you return is still the lowest of four, luck included." + TEST_SET,
            ),
            Mistake(
                "chosen by training error",
                [
                    partial(analyses.choose_and_judge, choice=choice, verdict=(BOTH, "late"))
                    for choice in ((BOTH, "middle"), (EARLY, "early"))
                ],
                "The late days are now kept apart. But the days that choose were fitted too, "
                "which favors the most flexible curve." + OVERFITTING,
                share=0.5,
            ),
            Mistake(
                "chosen on the late days",
                [
                    partial(analyses.choose_and_judge, choice=(rows, "late"), verdict=verdict)
                    for rows, verdict in (
                        (EARLY, (BOTH, "late")),
                        (BOTH, (EARLY, "late")),
                        (BOTH, (EARLY, "middle")),
                        (EARLY, (EARLY, "middle")),
                    )
                ],
                "The late days still choose the degree. The days that judge should come after "
                "those that choose, and take no part in the choice." + TEST_SET,
            ),
            Mistake(
                "judged on fitted days",
                [
                    partial(analyses.choose_and_judge, choice=(EARLY, "middle"), verdict=verdict)
                    for verdict in ((ALL, "late"), (["late"], "late"), (BOTH, "middle"))
                ],
                "The choice is sound now. But the last fit has seen the days that score it, so "
                "this is a training error." + OVERFITTING,
                share=0.5,
            ),
            Mistake(
                "early days dropped",
                partial(
                    analyses.choose_and_judge,
                    choice=(EARLY, "middle"),
                    verdict=(["middle"], "late"),
                ),
                "The choice is sound now, but the last fit uses only the middle days, which are "
                "too few to fix a trend. Keep the early days in it." + FORECASTS,
                share=0.5,
            ),
        ],
        otherwise="Fit, choose and judge on separate periods, in time order." + FORECASTS,
        steps=[
            Step(
                "the RMSE by which each degree is compared",
                lambda days: analyses.trend_errors(days, EARLY, "middle"),
            )
        ],
        hints=[
            "List the jobs that each period does in the report's code.",
            "There are three periods. `rmse` can fit on any of them, and score on another.",
            "Choose by forecasting the middle. Then score only the winner on the end." + TEST_SET,
        ],
    ),
]

METHODS = [
    Value(
        id="region_test",
        points=1,
        answer="a",
        explanations={
            "a": "It asks once about all eight coefficients, with the other columns held fixed.",
            "b": "Eight tests are eight chances of a false alarm, and each depends on which "
            "region is the baseline." + F_TEST,
            "c": "That compares the regions without holding schooling and experience fixed."
            + PREDICTORS,
            "d": "It would rise for eight columns of noise too." + F_TEST,
        },
        hints=[
            "How many coefficients is the question about?",
            "The evidence must also compare men who are alike in the other columns.",
            "Look for one test of all those coefficients together." + F_TEST,
        ],
    ),
    Value(
        id="resample_verdict",
        points=1,
        answer="c",
        explanations={
            "a": "Each test can be right about its own 80 wells. What varies between its splits?"
            + NOT_NEW,
            "b": "Two samples from one source differ by luck too. Does either test allow for that?"
            + NOT_NEW,
            "c": "Each p-value pins down the accident of one sample. Neither allows for the luck "
            "of which wells were drawn.",
            "d": "More splits would make each team surer of its own winner." + NOT_NEW,
        },
        hints=[
            "What would each p-value be with 50,000 splits?",
            "A test generalizes to whatever its rows were drawn from.",
            "Say what the rows of each test are, and what they were drawn from." + NOT_NEW,
        ],
    ),
    Value(
        id="offer_effect",
        points=2,
        answer=4.0,
        within=0.1,
        message="The lottery made the winners like the losers, and nothing else did. Pupils chose "
        "whether to attend, so those who stayed away still count as winners.",
        mistakes=[
            Mistake(
                "attenders against losers",
                10.0,
                "The losers include pupils who would have stayed away, and your other group does "
                "not. Which groups did chance make?" + LOTTERY,
            ),
            Mistake(
                "attenders against other winners",
                15.0,
                "Both groups had the offer, and chose what to do with it." + LOTTERY,
            ),
            Mistake(
                "attenders against everyone else",
                11.43,
                "Pupils chose whether to attend, so these groups differed beforehand." + LOTTERY,
            ),
            Mistake(
                "means not weighted",
                2.5,
                "The groups are right, but you gave 200 pupils as much weight as 300." + LOTTERY,
                share=0.5,
            ),
            Mistake(
                "effect of attending",
                6.67,
                "That estimates what attending does for those who attend. The town can only make "
                "the offer." + LOTTERY,
                share=0.5,
            ),
        ],
        otherwise="Compare groups that differ only by chance and by the offer." + LOTTERY,
        hints=[
            "What can the town decide, and what do the pupils decide?",
            "Put the lottery, attendance and the score on a time line.",
            "Ask of each pair of groups whether they were alike before the summer." + LOTTERY,
        ],
    ),
    CUFFS_DIFFER,
    PEAK_AGE_INTERVAL,
]

ITEMS = [*OUTPUT, *PLOTS, *REPORTS, *METHODS, HEATING_USE, INSULATION_SAVING]
