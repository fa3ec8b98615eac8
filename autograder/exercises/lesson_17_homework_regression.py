"""Marking scheme of 17_homework_regression."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from autograder.exercises.fault_signs import Fit, indicators, tame_errors
from autograder.exercises.procedures.premium_interval import PREMIUM_INTERVAL
from autograder.scheme import (
    Array,
    Calls,
    Case,
    Criterion,
    Exercise,
    Fault,
    Method,
    Mistake,
    Negative,
    Referee,
    Right,
    Step,
    Value,
    Where,
    Written,
    edge,
)
from course_lib import load


def in_folds(men: pd.DataFrame) -> pd.DataFrame:
    kept = men[["wage", "education", "experience", "iq"]].reset_index(drop=True)
    return kept.assign(fold=np.arange(len(men)) % 5)


def folded_samples(rng: np.random.Generator) -> Calls:
    """One sample, since each costs ten fits. Its folds are uneven and in no order.

    Some of its men occur twice, and one is paid far more than the rest.
    """
    men = in_folds(load("wages").sample(70, random_state=rng))
    men.loc[men["iq"].idxmax(), "wage"] *= 12
    men = pd.concat([men, men.dropna()[:3]], ignore_index=True)
    yield (men.sample(64, random_state=rng),)


def two_errors(
    men: pd.DataFrame,
    *,
    held_out: bool = True,
    same_rows: bool = True,
    trained_on_all: bool = False,
    fitted_to_fold: bool = False,
    summary: Method = lambda folds: np.sqrt(np.concatenate(folds).mean()),
) -> list[float]:
    y, fold = np.log(men["wage"].to_numpy()), men["fold"].to_numpy()
    design = np.column_stack([np.ones(len(y)), men[["education", "experience", "iq"]]])
    errors = []
    for X in (design[:, :3], design):
        usable = ~np.isnan(X).any(axis=1)
        scored = men["iq"].notna().to_numpy() if same_rows else usable
        squares = []
        for number in range(5):
            fitted = fold == number if fitted_to_fold else (fold != number) | (not held_out)
            rows = (usable if trained_on_all else scored) & fitted
            misses = y - X @ np.linalg.lstsq(X[rows], y[rows], rcond=None)[0]
            squares.append(misses[scored & (fold == number)] ** 2)
        errors.append(summary(squares))
    return errors


SUMMARIES: list[Method] = [
    lambda folds: np.sqrt(np.concatenate(folds).mean()),
    lambda folds: np.sqrt(np.mean([fold.mean() for fold in folds])),
    lambda folds: np.mean([np.sqrt(fold.mean()) for fold in folds]),
]


def with_scores_filled(men: pd.DataFrame, fill: Method, *, held_out: bool) -> list[float]:
    return two_errors(men.fillna({"iq": fill(men["iq"])}), held_out=held_out)


def men_and_a_reader(rng: np.random.Generator) -> Calls:
    for n, education, experience in ((40, 12, 11), (65, 16, 4)):
        men = load("wages").sample(n, random_state=rng)[["wage", "education", "experience"]]
        yield men, education, experience
    # The reader has more experience than any of these men, whose log pay is negative.
    juniors = men[men["experience"] < 12]
    yield juniors.assign(wage=(juniors["wage"] / 50).round(4)), 12, 14.5


def pay_fit(men: pd.DataFrame, *, logged: bool = True, curved: bool = True) -> Fit:
    y = np.log(men["wage"]) if logged else men["wage"]
    return Fit(y, men["education"], men["experience"], *[men["experience"] ** 2] * curved)


def predicted_range(
    men: pd.DataFrame,
    education: float,
    experience: float,
    *,
    level: float = 0.9,
    own_error: bool = True,
    coefficients: bool = True,
    normal: bool = False,
    logged: bool = True,
    curved: bool = True,
) -> Array:
    """On the scale of the fit."""
    fit = pay_fit(men, logged=logged, curved=curved)
    weights = np.array([education, experience, *[experience**2] * curved, 1]) @ fit.weights
    sd = np.sqrt(fit.sse / fit.df * (own_error + coefficients * weights @ weights))
    multiplier = stdtrit(1e12 if normal else fit.df, (1 + level) / 2)
    return weights @ fit.y + np.array([-1, 1]) * multiplier * sd


def in_dollars(**options: float) -> Method:
    method: Method = predicted_range
    return lambda *call: np.exp(method(*call, **options))


def smeared(men: pd.DataFrame, *reader: float, factor: Method) -> Array:
    return np.exp(predicted_range(men, *reader)) * factor(pay_fit(men))


def symmetric_in_dollars(men: pd.DataFrame, *reader: float) -> Array:
    ends = predicted_range(men, *reader)
    return np.exp(ends.mean()) * (1 + ends - ends.mean())


def payroll(rng: np.random.Generator, fault: str = "") -> tuple[pd.DataFrame, float]:
    n, slope = 120, rng.uniform(3, 18)
    plant, experience = rng.integers(0, 4, n), rng.integers(0, 31, n)
    bend = ((experience - 15) / 15) ** 2
    level = rng.permutation([-1.5, -0.5, 0.5, 1.5])[plant]
    # What the firm's model leaves out goes with schooling, so that it biases the slope.
    lurking = {"curve": -3.5 * (bend - 1 / 3), "plants": level}.get(fault, 0)
    education = (13 + lurking + rng.normal(0, 2, n)).round().clip(8, 20).astype(int)
    sd = 0.03 * 1.35 ** (education - 8) if fault == "fan" else 0.12
    log_wage = 2.8 + slope / 100 * (education - 13) + 0.015 * experience + 0.16 * lurking
    wage = np.exp(log_wage + np.minimum(sd, 0.45) * tame_errors(rng, n)).round(2)
    if fault == "records":
        education[rng.choice(n, 3, replace=False)] = 99
    columns = {"wage": wage, "education": education, "experience": experience}
    return pd.DataFrame(columns | {"plant": np.array(list("ABCD"))[plant]}), slope


def firm_fit(data: pd.DataFrame, *added: Array) -> Fit:
    return Fit(np.log(data["wage"]), data["education"], data["experience"], *added)


def percent_a_year(data: pd.DataFrame, *added: Array) -> float:
    return 100 * firm_fit(data, *added).slope


ITEMS = [
    Value(
        id="sound_claims",
        points=2,
        for_credit=True,
        answer={"a", "d"},
        message="AIC compares fits to the same response on the same rows.",
        explanations={
            "a": "Both fits describe the same men's pay in dollars.",
            "b": "One AIC is for dollars and the other for logs, so as printed they cannot be "
            "compared. They can once twice the sum of log pay is added to model 3's.",
            "c": "Look at each fit's `nobs`. AIC is a sum over the rows that were used.",
            "d": "Both fits describe the same men's log pay, and AIC charges for the extra slopes.",
        },
        hints=[
            "What must two fits share before their likelihoods can be compared?",
            "The formulas and the table of the data both bear on this. Lesson 03 has the rules.",
            "For each pair, write down what each model is fitted to before you look at an AIC.",
        ],
    ),
    Referee(
        id="worth_of_a_score",
        points=4,
        calls=folded_samples,
        never=[Where(lambda men: men.drop(columns="iq").isna().any(axis=None))],
        edge_cases=[
            edge.given(
                "scores that tell nothing about pay",
                men=lambda men: men.assign(iq=0 * men["iq"] + 90 + men["fold"] ** 4 // 6),
            )
        ],
        parts=("without", "with"),
        plausible=(0.2, 0.7),
        report=lambda: (in_folds(load("wages")),),
        conclusion="an RMSE of {0:.3f} without the score and {1:.3f} with it",
        right=[
            Right(
                [
                    partial(two_errors, trained_on_all=everyone, summary=summary)
                    for everyone, summary in product((False, True), SUMMARIES)
                ],
                "Both models now face the same men, and neither has seen them. The result holds "
                "for men like those who have a score.",
            )
        ],
        flawed=Mistake(
            "training errors on different rows",
            partial(two_errors, held_out=False, same_rows=False),
            "Follow one man through the loop. Which fits see him, and which of the two numbers "
            "does he count in?",
        ),
        mistakes=[
            Mistake(
                "different rows",
                [partial(two_errors, same_rows=False, summary=summary) for summary in SUMMARIES],
                "Each fold is now held out. But count the misses that go into each of the two "
                "numbers. Would they differ even if the score were useless?",
                share=0.5,
            ),
            Mistake(
                "training errors",
                [
                    partial(two_errors, held_out=False, trained_on_all=everyone)
                    for everyone in (False, True)
                ],
                "Both models are now scored on the same men. But are those men new to the fit "
                "that predicts them?",
                share=0.5,
            ),
            Mistake(
                "values invented",
                [
                    partial(with_scores_filled, fill=fill, held_out=held_out)
                    for fill in (pd.Series.mean, pd.Series.median, lambda scores: 0)
                    for held_out in (True, False)
                ],
                "Both models are now scored on the same men, but some have a score that nobody "
                "measured. That hides what a real score is worth.",
            ),
            Mistake(
                "fitted to the scored fold",
                [
                    partial(two_errors, fitted_to_fold=True, same_rows=same)
                    for same in (True, False)
                ],
                "Each fit now sees just one fold, and it is the fold that it then predicts. Which "
                "men should be new to it?",
            ),
            Mistake(
                "MSE, not RMSE",
                partial(two_errors, summary=lambda folds: np.concatenate(folds).mean()),
                "The comparison is fair now, but these are mean squared errors. Keep the report's "
                "RMSE.",
                share=0.5,
            ),
            Mistake(
                "order swapped",
                lambda men: two_errors(men)[::-1],
                "The comparison is fair now, but the model without the score should come first.",
                share=0.5,
            ),
        ],
        steps=[
            Step(
                "the wages that are scored",
                lambda men: men.loc[men["iq"].notna(), "wage"].to_numpy(),
            )
        ],
        hints=[
            "Read the report's last sentence. What must hold of the two numbers for it to follow?",
            "Do not trust the code. Print what it fits and what it scores, in each round.",
            "Check again after each repair. A report can have more than one flaw.",
        ],
        otherwise="Keep the errors in logs, and return the model without the score first.",
    ),
    Value(
        id="faults_found",
        points=3,
        for_credit=True,
        answer={"b", "e"},
        message="The spread grows with the fit, and pay levels off with experience.",
        explanations={
            "a": "Look at the largest Cook's distance. Among so many men, a large residual need "
            "not move a slope.",
            "b": "Compare the residuals' spread at low and at high fitted values.",
            "c": "The two are correlated. Look at the VIF, and at the width of each interval.",
            "d": "A residual is the pay minus the prediction. Which tail is the long one?",
            "e": "Plot the residuals against experience, and follow their average.",
        },
        hints=[
            "Each statement has a plot or a number that would show it.",
            "`diagnose(models[1], time_ordered=False)` draws the plots. Mind the residuals' sign.",
            "Check influence, spread, overlap, the Q-Q plot and the plot against experience.",
        ],
    ),
    Exercise(
        id="pay_range",
        points=3,
        calls=men_and_a_reader,
        edge_cases=[
            edge.gaps_elsewhere("men")
            & edge.repeated_rows("men")
            & edge.wild_value("wage")
            & edge.given(education=0, experience=0),
            edge.reversed_columns()
            & edge.given(education=21.5, experience=45)
            & edge.many_rows("men"),
        ],
        never=[Negative("education", "experience")],
        parts=("lower", "upper"),
        right=[
            Right(
                in_dollars(),
                "Undoing a log keeps the order of the men, so the range still holds 90% of them. "
                "It reaches further up than down, as pay does.",
            )
        ],
        mistakes=[
            Mistake(
                "interval for the mean",
                [
                    *(in_dollars(own_error=False, level=level) for level in (0.9, 0.95)),
                    partial(predicted_range, own_error=False),
                ],
                "This is the uncertainty in the typical pay of such men. One man also differs "
                "from what is typical.",
            ),
            Mistake(
                "left in logs",
                predicted_range,
                "This is the right range for log pay. The reader wants dollars.",
                share=0.5,
            ),
            Mistake(
                "95%, not 90%",
                in_dollars(level=0.95),
                "This range holds 95% of men, which is the default. Set `alpha`.",
                share=0.5,
            ),
            Mistake(
                "coefficients taken as known",
                [in_dollars(coefficients=False, normal=normal) for normal in (False, True)],
                "This allows for the man's own error, and not for the error in the fitted curve.",
                share=0.5,
            ),
            Mistake(
                "fitted in dollars",
                partial(predicted_range, logged=False),
                "This range comes from a model of dollars, so it is symmetric and equally wide at "
                "any pay. Look at model 3's response.",
            ),
            Mistake(
                "another level",
                [in_dollars(level=level) for level in (0.1, 0.8)],
                "This is the right kind of range, but it holds too few men. `alpha` is the whole "
                "share left outside it, on both sides together.",
                share=0.5,
            ),
            Mistake(
                "normal, not t",
                in_dollars(normal=True),
                "This uses a normal cutoff, as if the errors' SD were known. It is estimated, so "
                "the range is a little too short.",
                share=0.5,
            ),
            Mistake(
                "corrected as for a mean",
                [
                    partial(smeared, factor=lambda fit: np.exp(fit.residuals).mean()),
                    partial(smeared, factor=lambda fit: np.exp(fit.sse / fit.df / 2)),
                ],
                "Both ends are raised by the factor that turns a median into a mean. The ends of "
                "a range are quantiles, which need no such factor.",
                share=0.5,
            ),
            Mistake(
                "square left out",
                in_dollars(curved=False),
                "This is the right kind of range, from a model that is straight in experience. In "
                "a formula, a power needs `I(...)`.",
                share=0.5,
            ),
            Mistake(
                "logarithm undone wrongly",
                [
                    lambda *call: 10 ** predicted_range(*call),
                    lambda *call: np.expm1(predicted_range(*call)),
                    symmetric_in_dollars,
                ],
                "The range for log pay is right, but not its conversion to dollars. Undo the "
                "natural logarithm at each end.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the model's coefficients", lambda men, *_: np.roll(pay_fit(men).coefficients, 1)),
            Step("the predicted log pay", lambda *call: predicted_range(*call).mean()),
            Step("the t quantile", lambda men, *_: stdtrit(pay_fit(men).df, 0.95)),
            Step(
                "the standard error",
                lambda men, *call: (
                    np.ptp(predicted_range(men, *call)) / 2 / stdtrit(pay_fit(men).df, 0.95)
                ),
            ),
            Step("the range for log pay", predicted_range),
        ],
        hints=[
            "Say in words what should fall inside the range, and how often.",
            "`fit.get_prediction(table).summary_frame(alpha=...)` has several columns. Learn each.",
            "Try your range on `wages`: what share of the men like that does it hold?",
        ],
        otherwise="Fit to the table that is passed in. A range needs no smearing factor.",
    ),
    Value(
        id="lowest_premium",
        points=3,
        for_credit=True,
        answer=34.7,
        within=0.8,
        message="In logs the spread is nearly even, so classical, robust and bootstrap intervals "
        "agree.",
        mistakes=[
            Mistake("the estimate", 38.6, "That is the estimate. How low might it be?", share=0.5),
            Mistake("upper end", 42.5, "That is the interval's other end.", share=0.5),
            Mistake(
                "log points read as percent",
                29.8,
                "That is the lower end for the difference in logs, times 100. Undo the log.",
                share=0.5,
            ),
            Mistake(
                "percents added",
                30.9,
                "That is four times the percent for one year. The years compound.",
                share=0.5,
            ),
            Mistake("one year", 7.7, "That is for one year of schooling. They differ by four."),
            Mistake("place not held fixed", 41.0, "Does your model compare men of one place?"),
        ],
        otherwise="Which model holds all three of those things fixed? Start from its interval for "
        "one year of schooling.",
        hints=[
            "Which model compares men who are alike in all that the question names?",
            "`conf_int()` gives an interval for each slope. What are that slope's units?",
            "Write down the units that you have and those asked for, and list the steps between.",
        ],
    ),
    PREMIUM_INTERVAL,
    Case(
        id="own_payroll",
        points=5,
        within=0.8,
        size=80,
        for_credit=True,
        faults=[
            Fault(
                "a missed curve",
                partial(payroll, fault="curve"),
                lambda data: firm_fit(data).is_curved(),
                "add a square",
                lambda data: percent_a_year(data, data["experience"] ** 2),
                "The residuals arch over experience. Workers in mid-career also have more "
                "schooling, which took the credit.",
            ),
            Fault(
                "impossible records",
                partial(payroll, fault="records"),
                lambda data: data["education"].max() > 30,
                "drop those rows",
                lambda data: percent_a_year(data[data["education"] < 30]),
                "Nobody has 99 years of schooling. It is a code for a missing value, and its "
                "leverage flattens the slope.",
                resembles=["a missed curve", "unequal variance"],
            ),
            Fault(
                "plants differ",
                partial(payroll, fault="plants"),
                lambda data: firm_fit(data).is_grouped(data["plant"]),
                "a level for each plant",
                lambda data: percent_a_year(data, indicators(data["plant"])),
                "The plants that pay more also hire workers with more schooling. That biases the "
                "slope, which no standard error repairs.",
            ),
            Fault(
                "unequal variance",
                partial(payroll, fault="fan"),
                lambda data: firm_fit(data).is_fanned(),
                "robust standard errors",
                percent_a_year,
                "The residuals fan out with schooling. The slope stands, and its classical "
                "standard error does not.",
            ),
            Fault(
                "nothing wrong",
                payroll,
                None,
                "none",
                percent_a_year,
                "The residuals are level and even, against each predictor and at each plant.",
            ),
        ],
        hints=[
            "Look at the table's ranges first, and then at the residuals.",
            "Plot the residuals against every column, even one that the model leaves out.",
            "Apply one remedy, and check again. The right one leaves no pattern.",
        ],
    ),
    Written(
        id="note_to_the_editor",
        points=5,
        rubric=[
            Criterion("Gives the difference (about 39%, 35% to 43%) and what is held fixed", 1),
            Criterion("Names a fault of a simpler model, with evidence that the repair worked", 1),
            Criterion("Shows with numbers that one man's pay is predicted poorly", 1),
            Criterion("Rejects the causal claim, and names a plausible common cause", 1),
            Criterion("Limits the result to young men in 1976, and accounts for missing values", 1),
        ],
    ),
]
