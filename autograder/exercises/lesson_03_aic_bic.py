"""Marking scheme of 03_aic_bic."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations

import numpy as np
import pandas as pd
from scipy import special, stats
from statsmodels.regression.linear_model import OLS
from statsmodels.tools import eval_measures

from autograder.exercises.procedures.has_trend import HAS_TREND
from autograder.exercises.telling_calls import across_zero, drawn_until
from autograder.scheme import (
    Array,
    Exercise,
    Gaps,
    Mistake,
    OwnWords,
    Question,
    Referee,
    Right,
    Step,
    Value,
    edge,
    figure,
)
from course_lib import load
from course_lib.checks.plots.drawings import Wanted

Candidates = dict[str, list[str]]


def residual_sets(rng: np.random.Generator) -> Iterator[tuple[Array]]:
    for n, sigma in ((8, 3), (20, 0.1), (35, 12)):
        residuals = rng.normal(0, sigma, n).round(2)
        residuals[-1] = -residuals[:-1].sum()  # so that np.var is a fair way to get SSE / n
        yield (residuals.round(2),)


def log_density(residuals: Array, lost: int = 0) -> float:
    return stats.norm.logpdf(residuals, scale=residuals.std(ddof=lost)).sum()


def maximum_at(variance: float, n: int) -> float:
    """The short formula, which holds only if `variance` is SSE / n."""
    return -n / 2 * (np.log(2 * np.pi * variance) + 1)


def fit_summaries(rng: np.random.Generator) -> Iterator[tuple[float, int, int]]:
    for n, p, per_row in ((20, 1, -2.0), (60, 4, 0.8), (300, 7, -1.2)):
        yield round(n * per_row * rng.uniform(0.8, 1.2), 1), n + int(rng.integers(10)), p


def criteria(log_l: float, n: float, p: int, besides: int = 2) -> Array:
    """AIC and BIC, with `besides` parameters on top of the p slopes."""
    return np.array([f(log_l, n, p + besides) for f in (eval_measures.aic, eval_measures.bic)])


def score_lists(rng: np.random.Generator) -> Iterator[tuple[Array]]:
    for count, level in ((3, 40), (5, -120), (4, 4900)):
        yield ((level + rng.uniform(0, 6, count)).round(1),)
    best, far = rng.uniform(2000, 3000), rng.uniform(11, 13)  # a tie, and two models far behind
    yield ((best + np.array([far, 0, 300, 0, 2.4])).round(1),)
    yield (
        (best + np.array([6000, 0, rng.uniform(1, 3)])).round(1),
    )  # only the best is a safe base


def as_shares(values: Array) -> Array:
    return values / values.sum()


def additions(rng: np.random.Generator) -> Iterator[tuple[int, int]]:
    for q, low in ((1, 100), (2, 30), (3, 15), (6, 10)):
        yield q, int(rng.integers(low, 2 * low))


def chances(q: int, n: int) -> Array:
    return stats.gamma.sf(q * np.array([2, np.log(n)]), a=q / 2, scale=2)


def co2_months(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, int]]:
    co2 = load("co2")[["co2", "t"]]
    yield co2.sample(70, random_state=rng).sort_index().reset_index(drop=True), 2
    months = co2.sample(110, random_state=rng)  # in other units, where the scores are negative
    months.iloc[0, 0] += 6  # a wild reading, which counts too
    yield months.assign(co2=(months["co2"] / 100).round(6)), 3


def wave_scores(co2: pd.DataFrame, most: int, *, criterion: str = "bic", slip: str = "") -> Array:
    t = co2["t"].to_numpy()
    trend = np.polynomial.legendre.legvander(2 * t / t.max() - 1, 1 if slip == "no powers" else 3)
    scores = []
    for count in range(most + 1):
        angles = (1 if slip == "no 2 pi" else 2 * np.pi) * np.outer(t, np.arange(1, count + 1))
        angles = angles[:, -1:] if slip == "last wave only" else angles
        waves = [np.sin(angles)] if slip == "sines only" else [np.sin(angles), np.cos(angles)]
        scores.append(
            getattr(OLS(co2["co2"].to_numpy(), np.hstack([trend, *waves])).fit(), criterion)
        )
    return np.array(scores)


def line_of(values: Array) -> Wanted:
    return figure(curves=[(np.arange(len(values)), values)], xlabel="waves", ylabel="BIC ΔBIC gap")


def gap_line(co2: pd.DataFrame, most: int, **options: str) -> Wanted:
    scores = wave_scores(co2, most, **options)
    return line_of(scores - scores.min())


def tables_with_holes(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, str, Candidates]]:
    """Each has holes in the response, in the predictors, and in a column that no model uses."""
    sizes = ["flipper_length_mm", "bill_length_mm", "bill_depth_mm"]
    for name, n, response, (first, second, third), unused in (
        ("penguins", 45, "body_mass_g", sizes, "year"),
        ("wine", 60, "alcohol", ["proline", "color_intensity", "hue"], "ash"),
    ):
        table = load(name)[[first, unused, response, second, third]].sample(n, random_state=rng)
        holes = np.zeros(table.shape, bool)
        holes[rng.choice(n, 15, replace=False), np.arange(15) % 5] = True
        table = (across_zero(table) if name == "wine" else table).mask(holes).reset_index(drop=True)
        candidates = {"one": [first], second: [first, second], third: [first, third]}
        # The best model comes first in one call, and last in the other.
        ranked = bics(table, response, candidates).sort_values(ascending=name == "penguins")
        yield table, response, {model: candidates[model] for model in ranked.index}


def shared_rows(data: pd.DataFrame, response: str, candidates: Candidates) -> pd.DataFrame:
    used = [response, *(column for columns in candidates.values() for column in columns)]
    return data[data[used].notna().all(axis=1)]


def bics(
    data: pd.DataFrame,
    response: str,
    candidates: Candidates,
    *,
    rows: Callable[..., pd.DataFrame] = shared_rows,
    criterion: str = "bic",
    intercept: bool = True,
) -> pd.Series:
    kept = rows(data, response, candidates).assign(ones=1.0)
    scores = {}
    for name, columns in candidates.items():
        X = kept[columns + ["ones"] * intercept].to_numpy()
        scores[name] = getattr(OLS(kept[response].to_numpy(), X, missing="drop").fit(), criterion)
    return pd.Series(scores)


def gaps(scores: pd.Series) -> pd.Series:
    return scores - scores.min()


PAY = ["education", "experience", "south", "metro"]


def with_pay_off(men: pd.DataFrame) -> pd.DataFrame:
    """The men, were each year of a father's schooling worth a tenth more pay."""
    raises = np.exp(0.1 * (men["father_education"].fillna(10) - 10))
    return men.assign(wage=(men["wage"] * raises).round(2))


def some_men(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame]]:
    """BIC rises in one sample, and falls in the other."""
    draw = partial(load("wages").sample, random_state=rng, ignore_index=True)
    yield (drawn_until(lambda men: fall(with_father(men)) < -1, lambda: draw(90)),)
    yield (drawn_until(lambda men: fall(with_father(men)) > 1, lambda: with_pay_off(draw(130))),)


def fall(men: pd.DataFrame, criterion: str = "bic") -> float:
    """Each model is fitted to the rows of `men` that it can use."""
    models = {"before": PAY, "after": [*PAY, "father_education"]}
    logged = men.assign(wage=np.log(men["wage"]))
    scores = bics(logged, "wage", models, rows=lambda data, *_: data, criterion=criterion)
    return scores["before"] - scores["after"]


def with_father(men: pd.DataFrame) -> pd.DataFrame:
    return men[men["father_education"].notna()]


def fall_per_man(men: pd.DataFrame) -> float:
    logged, larger = men.assign(wage=np.log(men["wage"])), [*PAY, "father_education"]
    before = bics(logged, "wage", {"before": PAY}).item() / len(men)
    return before - bics(logged, "wage", {"after": larger}).item() / len(with_father(men))


def filled_fall(men: pd.DataFrame, fill: Callable[[pd.Series], float]) -> float:
    return fall(men.fillna({"father_education": fill(men["father_education"])}))


ITEMS = [
    Exercise(
        id="gaussian_log_likelihood",
        function="log_likelihood",
        points=1,
        calls=residual_sets,
        edge_cases=[
            *edge.any_units("residuals"),
            edge.many_rows("residuals"),
            edge.given(
                "some residuals of zero, and one that is extreme",
                residuals=np.array([0.0, 0.0, 40.0, *[-1.0] * 40]),
            ),
            edge.given("two residuals", residuals=np.array([-1.5, 1.5])),
        ],
        right=[
            Right(log_density, "For a given n, a smaller SSE always means a higher likelihood.")
        ],
        mistakes=[
            Mistake(
                "unbiased variance",
                [
                    partial(log_density, lost=1),
                    partial(log_density, lost=2),
                    lambda e: maximum_at(e.var(ddof=1), len(e)),
                    lambda e: maximum_at(e.var(ddof=2), len(e)),
                ],
                "This estimates the variance with fewer than n degrees of freedom. That is right "
                "for standard errors, but it does not maximize the likelihood.",
                share=0.5,
            ),
            Mistake(
                "constant dropped",
                [
                    lambda e: log_density(e) + len(e) / 2,
                    lambda e: log_density(e) + len(e) / 2 * np.log(2 * np.pi),
                    lambda e: -len(e) / 2 * np.log(e.var()),
                ],
                "A term that depends only on n is missing. It would not change a ranking, but "
                "your value will not match any library's. Keep both terms of the formula whole.",
                share=0.5,
            ),
            Mistake(
                "sign or factor",
                [lambda e: -log_density(e), lambda e: -2 * log_density(e)],
                "This grows as the fit gets worse, so it is a misfit. A log-likelihood is higher "
                "for a better fit.",
                share=0.5,
            ),
            Mistake(
                "sigma taken as 1",
                lambda e: stats.norm.logpdf(e).sum(),
                "This fixes sigma at 1, which was true only of our simulation. Estimate it from "
                "the residuals.",
            ),
            Mistake(
                "SD and variance mixed up",
                [
                    lambda e: stats.norm.logpdf(e, scale=e.var()).sum(),
                    lambda e: stats.norm.logpdf(e, scale=e.std() ** 0.5).sum(),
                    lambda e: maximum_at(e.std(), len(e)),
                    lambda e: maximum_at(e.var() ** 2, len(e)),
                ],
                "An SD stands where the variance belongs, or the other way around. SSE / n is "
                "sigma squared, and SciPy's `scale` is sigma.",
            ),
            Mistake(
                "SSE for the variance",
                [
                    lambda e: maximum_at(e @ e, len(e)),
                    lambda e: stats.norm.logpdf(e, scale=np.linalg.norm(e)).sum(),
                ],
                "This takes the SSE itself for the error variance. The estimate is the mean of "
                "the squared residuals.",
            ),
            Mistake(
                "mean, not sum",
                lambda e: log_density(e) / len(e),
                "This is the log-likelihood for each row, on average. Independent rows multiply, "
                "so their logs add.",
                share=0.5,
            ),
            Mistake(
                "logarithm in base 10",
                [
                    lambda e: log_density(e) / np.log(10),
                    lambda e: -len(e) / 2 * (np.log10(2 * np.pi * e.var()) + 1),
                ],
                "This uses a base-10 logarithm. `np.log` is the natural one.",
                share=0.5,
            ),
            Mistake(
                "log of a sum",
                lambda e: np.log(stats.norm.pdf(e, scale=e.std()).sum()),
                "This adds the heights and then takes the log. The likelihood is their product, "
                "so add their logs.",
            ),
        ],
        steps=[
            Step("the sum of squared residuals", lambda e: e @ e),
            Step("the estimate of the error variance", lambda e: np.mean(e**2)),
        ],
        hints=[
            "Estimate the error variance from the residuals, and put it in the formula for ln L.",
            "`np.log` is the natural logarithm, and `np.pi` is pi.",
            "Find n, the SSE and the variance estimate on three lines. Then add the two terms.",
        ],
        otherwise="Test it: residuals of 2 and -2 should give about -4.22.",
    ),
    Exercise(
        id="aic_and_bic",
        points=2,
        calls=fit_summaries,
        edge_cases=[
            edge.given(p=0),
            edge.given(log_l=0.0),
            edge.given(log_l=-40.5, n=5, p=2),
            edge.given(log_l=-2500.25, n=2000000, p=300),
        ],
        parts=("aic", "bic"),
        right=[Right(criteria, "These are the values that R's `AIC` and `BIC` report.")],
        mistakes=[
            Mistake(
                "parameters miscounted",
                [partial(criteria, besides=1), partial(criteria, besides=0)],
                "You count too few parameters. Besides the p slopes, what else was estimated? "
                "The ranking would survive, but the values would not match the table below.",
                share=0.5,
            ),
            Mistake(
                "sign of the misfit",
                lambda log_l, n, p: criteria(-log_l, n, p),
                "Here a higher likelihood raises the score, so the worst fit would win.",
            ),
            Mistake(
                "factor 2 missing",
                lambda log_l, n, p: criteria(log_l / 2, n, p),
                "The log-likelihood is not doubled, so each parameter costs twice what it should.",
            ),
            Mistake(
                "logarithm in base 10",
                lambda log_l, n, p: criteria(log_l, np.exp(np.log10(n)), p),
                "AIC is right, but BIC uses a base-10 logarithm, which makes it too lenient.",
                share=0.5,
            ),
            Mistake(
                "too many parameters",
                partial(criteria, besides=3),
                "You count one parameter too many. List what was estimated: `p` counts only the "
                "slopes.",
                share=0.5,
            ),
            Mistake(
                "two different counts",
                [
                    lambda log_l, n, p, a=a, b=b: (
                        criteria(log_l, n, p, a)[0],
                        criteria(log_l, n, p, b)[1],
                    )
                    for a, b in permutations(range(3), 2)
                ],
                "Your two scores count different numbers of parameters. They share one count, "
                "which includes sigma, and differ only in the price.",
                share=0.5,
            ),
            Mistake(
                "divided by n",
                [
                    lambda log_l, n, p, besides=besides: criteria(log_l, n, p, besides) / n
                    for besides in (1, 2)
                ],
                "These are scores for each row, as some books define them. This lesson's are not "
                "divided by n.",
                share=0.5,
            ),
            Mistake(
                "higher is better",
                [lambda *call: -criteria(*call) / 2, lambda *call: -criteria(*call)],
                "These subtract the price from the fit, so that higher is better, as in some "
                "books. In this lesson's formulas, lower is better.",
                share=0.5,
            ),
            Mistake(
                "price subtracted",
                lambda log_l, n, p: -criteria(-log_l, n, p),
                "Here each parameter lowers the score, so the largest model would always win.",
            ),
            Mistake(
                "BIC's price doubled",
                lambda log_l, n, p: criteria(log_l, n**2, p),
                "AIC is right, but BIC charges twice too much. Its ln n takes the place of AIC's "
                "2.",
                share=0.5,
            ),
            Mistake(
                "BIC first",
                lambda *call: criteria(*call)[::-1],
                "Both numbers are right, but AIC should come first.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the number of parameters", lambda log_l, n, p: p + 2),
            Step("the term for lack of fit", lambda log_l, n, p: -2 * log_l),
        ],
        hints=[
            "List everything that the regression estimates, and count the list.",
            "The slopes, the intercept and sigma all count. `log_l` is already a logarithm.",
            "Compute the misfit and the count once. The two results differ only in the price.",
        ],
        otherwise="Return AIC first. With n = 8 the two should be almost equal.",
    ),
    Question(
        id="aic_bic_disagree",
        answer="a",
        explanations={
            "a": "They remove between 2 and 8.5 of misfit each, on average. Whether to keep them "
            "depends on what the model is for.",
            "b": "Consistency is a limit, and needs the true model on the list. BIC also turned "
            "away terms of the bump that were small but real.",
            "c": "It may have. But on the bump, AIC's larger models were the ones that predicted "
            "better.",
            "d": "The prices, 2 and ln n, move further apart as n grows.",
        },
    ),
    Value(
        id="region_gap",
        points=2,
        answer=32.6,
        within=1,
        message="AIC keeps region and BIC drops it. That does not show that regions are alike: an "
        "F test finds differences (p = 0.0001). They are too small to pay BIC's price for eight "
        "coefficients.",
        mistakes=[
            Mistake(
                "AIC's gap",
                -15.5,
                "That is the gap in the printed scores. Which question does that criterion ask?",
            ),
            Mistake(
                "AIC's gap, reversed",
                15.5,
                "That is the size of the printed gap. Which question does that criterion ask?",
            ),
            Mistake(
                "without minus with",
                -32.6,
                "The size is right. Lower is better: which model is behind?",
                share=0.5,
            ),
            Mistake(
                "both prices paid",
                48.6,
                "This adds the new price on top of the old one. The printed scores already "
                "include a price for each coefficient.",
                share=0.5,
            ),
            Mistake(
                "category counted as one",
                -9.5,
                "This charges for one more parameter. Region is one name in the formula. How many "
                "coefficients did it add?",
            ),
        ],
        otherwise="Recover the gap in misfit first. Then apply the price that her aim calls for.",
        hints=[
            "Does she want to predict, or to identify?",
            "The two criteria share their misfit. They differ in the price of a parameter.",
            "Take the printed gap. For each added coefficient, swap one price for the other.",
        ],
    ),
    Referee(
        id="bic_fall",
        points=4,
        calls=some_men,
        edge_cases=[edge.repeated_rows("men") & edge.wild_value("wage")],
        report=lambda: (load("wages"),),
        conclusion="a fall in BIC of {0:.1f}",
        right=[
            Right(
                lambda men: fall(with_father(men)),
                "The father's schooling is missing for 690 men. statsmodels dropped them from one "
                "fit, whose misfit then had fewer terms. On the same men, BIC calls it a draw.",
            )
        ],
        flawed=Mistake(
            "models fitted to different rows",
            fall,
            "One column is unlikely to do so much. Look at everything that differs between the "
            "two fits: their summaries will show you.",
        ),
        mistakes=[
            Mistake(
                "too many rows dropped",
                lambda men: fall(men.dropna()),
                "This comparison is fair, but it also drops men for gaps in columns that neither "
                "model uses. They can stay.",
                share=0.5,
            ),
            Mistake(
                "values invented",
                [
                    *(
                        partial(filled_fall, fill=fill)
                        for fill in (pd.Series.mean, pd.Series.median, lambda years: 0)
                    ),
                    partial(filled_fall, fill=lambda years: years.mode()[0]),
                ],
                "The rows agree now, but you gave some fathers years of school that nobody "
                "recorded. That distorts the very slope that is on trial.",
            ),
            Mistake(
                "rise, not fall",
                [lambda men: -fall(with_father(men)), lambda men: abs(fall(with_father(men)))],
                "The comparison is fair now. Keep the report's sign: before minus after.",
                share=0.5,
            ),
            Mistake(
                "AIC, not BIC",
                lambda men: fall(with_father(men), "aic"),
                "The comparison is fair now, but this is AIC. The report chose BIC.",
                share=0.5,
            ),
            Mistake(
                "another criterion, on different rows",
                partial(fall, criterion="aic"),
                "This is AIC, and its fall is just as large. The criterion was not the flaw. What "
                "else differs between the two fits?",
            ),
            Mistake(
                "scores divided by their rows",
                fall_per_man,
                "Dividing each score by its number of rows does not make them comparable: they "
                "are still scores of different men.",
            ),
            Mistake(
                "price left out",
                [
                    lambda men: -2 * fall(with_father(men), "llf"),
                    lambda men: -fall(with_father(men), "llf"),
                ],
                "The comparison is fair now, but this is a gain in likelihood, with no price for "
                "the new coefficient. The report chose BIC.",
                share=0.5,
            ),
        ],
        otherwise="Keep both formulas. Are the two likelihoods of the very same numbers?",
        steps=[
            Step(
                "the wages of the men who are compared",
                lambda men: with_father(men)["wage"].to_numpy(),
            )
        ],
        hints=[
            "Two scores can be compared only if they are scores of the same responses.",
            "Print each fit's `nobs`, and look at `men.isna().sum()`.",
            "Keep the men whom both models can use, with `dropna(subset=...)`. Then fit both.",
        ],
    ),
    Question(
        id="valid_aic_comparison",
        answer="c",
        explanations={
            "a": "Taking logs changes the scale of the response. That shifts AIC, as the change "
            "from dollars to cents did.",
            "b": "The misfit is a sum over rows, so leaving rows out shifts it, however good or "
            "bad the model is.",
            "c": "The response and the rows are the same, which is all that it takes. Unlike an F "
            "test, AIC does not need nested models.",
            "d": "Equal numbers of rows are not enough. The two likelihoods are of different data.",
        },
    ),
    HAS_TREND,
    Question(
        id="large_aic_gap",
        answer="d",
        explanations={
            "a": "A gap has no units of the response. To judge accuracy, look at s or at test "
            "error.",
            "b": "Two waves beat one by far more than 40, and their residuals drifted for years.",
            "c": "Only if that model is among the ten, which no score can tell you.",
            "d": "That is what AIC estimates, if the likelihood is sound. An eleventh model might "
            "still beat it by 1,000.",
        },
    ),
    OwnWords(
        id="why_a_price_and_why_two",
        model="Adding a term can never lower the maximized likelihood, because the fit can use it "
        "to match noise, so the largest model would always win. A price for each parameter lets a "
        "term in only if it gains more than noise usually does. AIC's price, 2, corrects for how "
        "much the training rows flatter a fit, so it aims at prediction. BIC's price grows with "
        "the number of rows, so that it ends up with the true model, if that is on the list.",
        look_for=[
            "You say that likelihood rises even when the new term is useless.",
            "You tie AIC to predicting, and BIC to finding the true model.",
            "You say that BIC's price grows with n, and AIC's does not.",
            "You do not claim that either is always better, or that a winner must be good.",
        ],
    ),
    Exercise(
        id="akaike_weights",
        points=2,
        optional=True,
        calls=score_lists,
        edge_cases=[
            edge.given("a tie for the best", aics=np.array([12.5, 10.0, 10.0])),
            edge.given("one model", aics=np.array([310.2])),
            edge.given("integers far below zero", aics=np.array([-90003, -90000, -90007])),
            edge.given(
                "gaps from tiny to huge", aics=np.array([9000.0, 4036.0, 4000.001, 4000.0, 4022.0])
            ),
            edge.given("sixty models", aics=np.arange(60.0)[::-1] / 4),
        ],
        right=[
            Right(lambda aics: special.softmax(-aics / 2), "The weights depend only on the gaps.")
        ],
        mistakes=[
            Mistake(
                "not normalized",
                lambda aics: np.exp((aics.min() - aics) / 2),
                "These compare each model with the best one, which gets 1. Weights must sum to 1.",
                share=0.5,
            ),
            Mistake(
                "worst model favored",
                lambda aics: special.softmax(aics / 2),
                "The highest AIC gets the most weight here. Lower is better, so check the sign.",
            ),
            Mistake(
                "gaps not halved",
                lambda aics: special.softmax(-aics),
                "The gaps are not halved, which overstates the lead of the best model. AIC is on "
                "the scale of twice the log-likelihood.",
                share=0.5,
            ),
            Mistake(
                "no exponential",
                [
                    as_shares,
                    lambda aics: as_shares(1 / aics),
                    lambda aics: as_shares(aics - aics.min()),
                    lambda aics: as_shares(aics.max() - aics),
                ],
                "These are shares of the scores, their reciprocals or their gaps. A gap in AIC is "
                "on a log scale, so it must go through the exponential first.",
            ),
            Mistake(
                "scores rescaled",
                [
                    lambda aics: special.softmax(-aics / aics.min() / 2),
                    lambda aics: special.softmax(-aics / aics.max() / 2),
                    lambda aics: special.softmax(-aics / aics.mean() / 2),
                ],
                "Dividing the scores by a common number shrinks their gaps, so these weights are "
                "nearly equal. Only subtracting one leaves the weights as they are.",
            ),
            Mistake(
                "weights sorted",
                lambda aics: special.softmax(-np.sort(aics) / 2),
                "The weights are right, but they are sorted. Return them in the order of `aics`.",
                share=0.5,
            ),
            Mistake(
                "percents",
                lambda aics: 100 * special.softmax(-aics / 2),
                "These are percents. The weights should sum to 1.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the gaps to the best AIC", lambda aics: aics - np.min(aics)),
            Step("the relative likelihoods", lambda aics: np.exp((np.min(aics) - aics) / 2)),
        ],
        hints=[
            "Subtracting one number from every AIC leaves the weights as they are.",
            "Turn the scores into gaps from the lowest before you call `np.exp`.",
            "Find the gaps, apply the exponential to them, and divide by the total.",
        ],
        otherwise="Test it: scores of 5000 and 5002 should give about 0.73 and 0.27.",
    ),
    Exercise(
        id="false_win_chances",
        points=2,
        optional=True,
        calls=additions,
        edge_cases=[edge.given(q=1, n=5), edge.given(q=2, n=3000000), edge.given(q=40, n=100)],
        parts=("aic", "bic"),
        right=[Right(chances, "Only one of those two chances depends on n.")],
        mistakes=[
            Mistake(
                "lower tail",
                lambda q, n: 1 - chances(q, n),
                "These are the chances that the true model wins. The larger one wins when the "
                "misfit falls by more than the price.",
                share=0.5,
            ),
            Mistake(
                "price of one parameter",
                lambda q, n: stats.chi2.sf([2, np.log(n)], q),
                "This charges for one parameter, however many are added. Each has a price.",
            ),
            Mistake(
                "one degree of freedom",
                [
                    lambda q, n: stats.chi2.sf([2 * q, np.log(n) * q], 1),
                    lambda q, n: chances(1, n),
                ],
                "This is right only for q = 1. More useless predictors remove more misfit, so the "
                "distribution depends on q.",
            ),
            Mistake(
                "sigma charged again",
                lambda q, n: stats.chi2.sf([2 * (q + 1), np.log(n) * (q + 1)], q),
                "This charges for q + 1 parameters. Both models estimate sigma, so its price "
                "cancels from the gap.",
                share=0.5,
            ),
            Mistake(
                "density, not area",
                lambda q, n: stats.chi2.pdf([2 * q, np.log(n) * q], q),
                "These are heights of the curve. A chance is an area under it.",
                share=0.5,
            ),
            Mistake(
                "price halved or doubled",
                [
                    lambda q, n: stats.chi2.sf([q, np.log(n) * q / 2], q),
                    lambda q, n: stats.chi2.sf([4 * q, 2 * np.log(n) * q], q),
                ],
                "Both prices are off by a factor of 2. The misfit is already twice the "
                "log-likelihood, so compare its fall with the penalty as it stands.",
            ),
            Mistake(
                "degrees of freedom from n",
                [
                    lambda q, n, df=df: stats.chi2.sf([2 * q, np.log(n) * q], df(q, n))
                    for df in (
                        lambda q, n: n,
                        lambda q, n: n - 1,
                        lambda q, n: n - q,
                        lambda q, n: n - q - 1,
                    )
                ],
                "These take their degrees of freedom from the number of rows. The fall in misfit "
                "has one for each useless predictor.",
            ),
            Mistake(
                "each predictor on its own",
                [lambda q, n: chances(1, n) ** q, lambda q, n: 1 - (1 - chances(1, n)) ** q],
                "This treats each predictor as a contest of its own. All q enter together, so "
                "compare their total fall in misfit with their total price.",
            ),
            Mistake(
                "BIC first",
                lambda q, n: chances(q, n)[::-1],
                "Both chances are right, but AIC's should come first.",
                share=0.5,
            ),
        ],
        steps=[
            Step("AIC's penalty for the extra predictors", lambda q, n: 2 * q),
            Step("BIC's penalty for the extra predictors", lambda q, n: q * np.log(n)),
        ],
        hints=[
            "The larger model wins when its fall in misfit is more than its extra penalty.",
            "`stats.chi2.sf(value, df)` is the chance of exceeding `value`.",
            "Work out each criterion's total price for q more parameters, and pass each to `sf`.",
        ],
        otherwise="Return probabilities, AIC's first. For q = 2, AIC's should be about 0.135.",
    ),
    Exercise(
        id="bic_gaps",
        points=4,
        optional=True,
        calls=tables_with_holes,
        edge_cases=[
            edge.wild_value("body_mass_g")
            & edge.some_zeros("bill_depth_mm")
            & edge.repeated_rows("data")
            & edge.repeated_labels("data"),
            edge.many_rows("data", count=2400),
            edge.given(
                "five models, of up to three predictors",
                candidates={
                    "depth": ["bill_depth_mm"],
                    "bill": ["bill_length_mm", "bill_depth_mm"],
                    "length": ["bill_length_mm"],
                    "all": ["bill_depth_mm", "bill_length_mm", "flipper_length_mm"],
                    "flipper": ["flipper_length_mm"],
                },
            ),
            edge.given(
                "a model with no predictors", candidates={"flat": [], "depth": ["bill_depth_mm"]}
            ).or_an_error(),
        ],
        right=[Right(lambda *call: gaps(bics(*call)), "Every model faced the same rows.")],
        mistakes=[
            Mistake(
                "each model on its own rows",
                [
                    lambda *call: gaps(bics(*call, rows=lambda data, *_: data)),
                    lambda *call: bics(*call, rows=lambda data, *_: data),
                ],
                "Each model was fitted to the rows that it could use, so one with more missing "
                "values has fewer terms in its misfit. Settle the rows before you fit anything.",
            ),
            Mistake(
                "too many rows dropped",
                lambda *call: gaps(bics(*call, rows=lambda data, *_: data.dropna())),
                "This comparison is valid, but it also drops rows for a hole in a column that no "
                "model uses. Those rows can stay.",
                share=0.5,
            ),
            Mistake(
                "scores, not gaps",
                [bics, lambda *call: bics(*call) + np.log(len(shared_rows(*call)))],
                "The rows are right, but these are the BIC values themselves. The best model "
                "should get 0.",
                share=0.5,
            ),
            Mistake(
                "no intercept",
                lambda *call: gaps(bics(*call, intercept=False)),
                "These models have no intercept. A formula adds one, but `sm.OLS` needs "
                "`sm.add_constant`.",
            ),
            Mistake(
                "values filled in",
                [
                    lambda *call: gaps(bics(*call, rows=lambda data, *_: data.fillna(data.mean()))),
                    lambda *call: gaps(bics(*call, rows=lambda data, *_: data.fillna(0))),
                ],
                "The rows agree, but only because the holes are filled with values that nobody "
                "measured. Leave those rows out.",
            ),
            Mistake(
                "AIC, not BIC",
                lambda *call: gaps(bics(*call, criterion="aic")),
                "The rows are right, but these gaps are in AIC, which charges less for each "
                "coefficient.",
                share=0.5,
            ),
            Mistake(
                "gaps measured another way",
                [
                    lambda *call: -gaps(bics(*call)),
                    lambda *call: (scores := bics(*call)) - scores.iloc[0],
                    lambda *call: (scores := bics(*call)) - scores.max(),
                    lambda *call: gaps(-bics(*call)),
                ],
                "The scores are right, but not their gaps. The model with the lowest BIC should "
                "get 0, and every other a positive number.",
                share=0.5,
            ),
            Mistake(
                "n of the whole table",
                lambda data, response, candidates: gaps(
                    bics(data, response, candidates)
                    + np.log(len(data) / len(shared_rows(data, response, candidates)))
                    * pd.Series(candidates).map(len)
                ),
                "The fits are right, but the price uses the number of rows in the whole table. n "
                "counts only the rows that are fitted.",
                share=0.5,
            ),
        ],
        steps=[
            Step(
                "the responses in the shared rows",
                lambda *call: shared_rows(*call)[call[1]].to_numpy(),
            ),
            Step("the BIC of each model", bics),
        ],
        hints=[
            "A row can be used only if every one of the models can use it.",
            "`data.dropna(subset=columns)` looks for missing values in those columns only.",
            "List the response and every candidate's predictors. Drop incomplete rows once. Fit "
            "each model to what is left, and subtract the lowest BIC.",
        ],
        otherwise="Use BIC, and check that every fit has the same `nobs`.",
    ),
    Exercise(
        id="wave_gaps",
        function="plot_wave_gaps",
        points=3,
        optional=True,
        calls=co2_months,
        never=[Gaps()],
        edge_cases=[
            edge.given(most=1)
            & edge.reversed_columns()
            & edge.given(
                "one extreme reading, which no wave helps to fit",
                co2=lambda co2: co2.assign(co2=co2["co2"] + 500 * (np.arange(len(co2)) == 40)),
            ),
            edge.given(most=5) & edge.many_rows("co2", count=480),
        ],
        right=[Right(gap_line, "Knowing about seasons did far more than any choice of degree.")],
        mistakes=[
            Mistake(
                "scores, not gaps",
                [
                    lambda co2, most: line_of(wave_scores(co2, most)),
                    lambda co2, most: line_of(wave_scores(co2, most) + np.log(len(co2))),
                ],
                "These are the BIC values themselves, whose level means nothing. Draw each one's "
                "distance from the best.",
                share=0.5,
            ),
            Mistake(
                "AIC, not BIC",
                partial(gap_line, criterion="aic"),
                "These gaps are in AIC, which charges less for each wave. Use BIC.",
                share=0.5,
            ),
            Mistake(
                "earlier waves dropped",
                partial(gap_line, slip="last wave only"),
                "Model J here has wave J alone, so most models lack the yearly wave. Keep waves "
                "1 to J together.",
            ),
            Mistake(
                "sines only",
                partial(gap_line, slip="sines only"),
                "Without its cosine, a wave cannot shift to peak in the right month. Each wave "
                "needs both columns.",
            ),
            Mistake(
                "straight trend",
                partial(gap_line, slip="no powers"),
                "These models have a straight trend, not a cubic. In a formula, a bare `t**2` "
                "means just `t`, so a power needs `I(...)`.",
                share=0.5,
            ),
            Mistake(
                "last model left out",
                lambda co2, most: gap_line(co2, most - 1),
                "Your line stops one model short. `range(most)` ends before `most`.",
                share=0.5,
            ),
            Mistake(
                "2π left out",
                partial(gap_line, slip="no 2 pi"),
                "These waves do not repeat each year, so they miss the seasons. The angle of wave "
                "j is 2π times j times `t`.",
            ),
            Mistake(
                "gaps measured another way",
                [
                    lambda co2, most: line_of((scores := wave_scores(co2, most)) - scores[0]),
                    lambda co2, most: line_of((scores := wave_scores(co2, most)).min() - scores),
                ],
                "The scores are right, but not their gaps. The model with the lowest BIC should "
                "be at 0, and every other above it.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the SSE of each model", partial(wave_scores, criterion="ssr")),
            Step("the BIC of each model", wave_scores),
        ],
        hints=[
            "Each model is the one before it plus two columns. The first has no waves.",
            "A formula is a string, so a loop can add terms to it. `wave_fits` shows how. "
            "Each fit has `.bic`.",
            "Collect one BIC for each J, subtract the smallest, and plot the result against J.",
        ],
        otherwise="Start at J = 0 and include `most`. In a formula, a power needs `I(...)`.",
    ),
]
