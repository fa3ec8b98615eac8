"""Generators for lesson 03: which criterion suits a purpose, and when its likelihood misleads."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.fit_summaries import log_likelihood
from autograder.exercises.bank.option_sets import by_signs
from autograder.exercises.bank.quick_fits import QuickFit, quick_fit
from autograder.exercises.bank.shared_stories import STUDIES, TIME_SERIES, Study, drifting_errors
from autograder.scheme import Figure, Layer, Mistake, Panel, Variant, pick

REASONS = {
    "AIC": "The aim is to predict something more complex than any candidate, which is AIC's job.",
    "BIC": "The aim is to find a true model that is on the list, which is BIC's job.",
}


def _purpose(rng: Generator, study: Study) -> tuple[str, str]:
    """A criterion, and an aim that calls for it."""
    aims = {
        "AIC": [
            f"You want the closest forecasts for new {study.rows}, and expect that many small "
            "influences are at work.",
            "No candidate is more than an approximation, and all that counts is how far the "
            f"model misses the next {study.row}.",
            f"The model will fill in {study.y} where it was not measured. The truth is surely "
            "richer than any candidate.",
        ],
        "BIC": [
            f"You believe that a few terms truly affect {study.y} and the rest do nothing, and "
            "you want to name those few.",
            "Each candidate stands for a theory. One of them is taken to be right, and you must "
            "say which.",
            f"You want the candidate that most probably generated the data on these {study.rows}, "
            "supposing that one did.",
        ],
    }
    criterion = pick(rng, list(aims))
    return criterion, pick(rng, aims[criterion])


def model_for_the_purpose(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(400, 3000))
    criterion, aim = _purpose(rng, study)
    sizes, order = 1 + np.cumsum(rng.integers(1, 4, 5)), rng.permutation(5)
    gains = np.sort(rng.choice([0.4, 0.8, 4, 5, 14, 25], 5))[::-1] * rng.uniform(0.8, 1.2, 5)
    misfit = n * np.log(2 * np.pi * np.e * study.error_sd(rng) ** 2) - np.cumsum(
        gains * np.diff(sizes, prepend=0)
    )
    scores = {"AIC": misfit + 2 * (sizes + 1), "BIC": misfit + np.log(n) * (sizes + 1)}
    scores = {name: score[order].round(1) for name, score in scores.items()}
    if scores["AIC"].argmin() == scores["BIC"].argmin() or any(
        np.diff(np.sort(it))[0] < 2 for it in scores.values()
    ):
        return None
    names, best = [f"Model {letter}" for letter in "ABCDE"], scores[criterion].argmin()
    ranks = {name: score.argsort().argsort() + 1 for name, score in scores.items()}
    return Variant(
        prompt=(
            f"Five models of {study.y} are fitted to the same {n:,} {study.rows}. {aim} Which "
            "model do you take?"
        ),
        table=pd.DataFrame({"Coefficients": sizes[order], **scores}, names),
        answer=names[best],
        explanations={
            name: (
                f"{name} ranks {ranks['AIC'][at]} of 5 by AIC, and {ranks['BIC'][at]} by BIC. Only "
                "one of those suits the aim."
            )
            for at, name in enumerate(names)
        },
        shuffle=False,
        solution=(
            f"{REASONS[criterion]} Lower is better, and {names[best]} has the lowest {criterion}, "
            f"{scores[criterion][best]}."
        ),
    )


def price_of_more_terms(rng: Generator) -> Variant | None:
    study, n, terms = pick(rng, STUDIES), int(rng.integers(200, 3000)), int(rng.integers(2, 7))
    criterion, aim = _purpose(rng, study)
    prices = {"AIC": 2 * terms, "BIC": np.log(n) * terms}
    gain = round(
        prices[criterion] * pick(rng, [rng.uniform(0.3, 0.7), rng.uniform(1.3, 1.9)]) / 2, 1
    )
    if abs(2 * gain - prices[criterion]) < 2:
        return None

    def option(name: str, keeps: bool) -> str:
        return f"{name}, which prefers the {'larger' if keeps else 'smaller'} model"

    def why(name: str, keeps: bool) -> str:
        suits = "suits" if name == criterion else "does not suit"
        does = "does" if keeps == (2 * gain > prices[name]) else "does not"
        return (
            f"{name} {suits} this aim. At its price of {prices[name]:.1f}, it {does} prefer the "
            f"{'larger' if keeps else 'smaller'} model."
        )

    return Variant(
        prompt=(
            f"Adding {terms} coefficients to a model of {n:,} {study.rows} raises its maximized "
            f"log-likelihood by {gain}. {aim} Which criterion suits that aim, and what does it say?"
        ),
        answer=option(criterion, 2 * gain > prices[criterion]),
        explanations={
            option(name, keeps): why(name, keeps) for name in prices for keeps in (True, False)
        },
        solution=(
            f"{REASONS[criterion]} The misfit, −2 ln L, falls by {2 * gain:.1f}. The price is "
            f"{terms} × {'2' if criterion == 'AIC' else f'ln {n}'} = {prices[criterion]:.1f}. The "
            "larger model wins only if the fall exceeds the price."
        ),
    )


def criteria_in_a_simulation(rng: Generator) -> Variant:
    study, true_size, runs = pick(rng, STUDIES), int(rng.integers(2, 5)), 200
    criterion, aim = _purpose(rng, study)
    labels = dict(zip(("AIC", "BIC"), rng.permutation(["P", "Q"]), strict=True))
    sizes, rows = np.arange(1, 9), [pick(rng, it) for it in ([60, 80], [300, 500], [3000, 5000])]
    shares: dict[str, list[str]] = {"P": [], "Q": []}
    for n in rows:
        # With uncorrelated predictors, each one takes its own squared z score off the SSE.
        drops = rng.normal(0.45 * np.sqrt(n) * (sizes <= true_size), 1, (runs, 8)) ** 2
        totals = (rng.chisquare(n - 9, runs) + drops.sum(axis=1))[:, None] - drops.cumsum(axis=1)
        for name, price in (("AIC", 2), ("BIC", np.log(n))):
            chosen = sizes[(n * np.log(totals) + price * sizes).argmin(axis=1)]
            shares[labels[name]].append(f"{np.mean(chosen == true_size):.0%}")

    def option(bic: str, use: str) -> str:
        return f"{bic} is BIC, and the one to use is {use}"

    def why(bic: str, use: str) -> str:
        return (
            f"{bic}'s share {'closes in on' if bic == labels['BIC'] else 'stays short of'} 100%. "
            f"This option uses {use} as {'BIC' if use == bic else 'AIC'}, a criterion that "
            f"{'suits' if (use == bic) == (criterion == 'BIC') else 'does not suit'} the aim."
        )

    return Variant(
        prompt=(
            f"In a simulation, the true model has {true_size} predictors and is one of eight "
            f"nested candidates. The table shows how often two criteria chose it, in {runs} "
            "samples of each size. One is AIC and one is BIC.\n\n"
            f"Now you turn to real data. {aim} Which is right?"
        ),
        table=pd.DataFrame({"Rows": rows, **shares}),
        answer=option(labels["BIC"], labels[criterion]),
        explanations={option(bic, use): why(bic, use) for bic in "PQ" for use in "PQ"},
        shuffle=False,
        solution=(
            f"BIC is consistent, so it is {labels['BIC']}, which reaches "
            f"{shares[labels['BIC']][-1]}. AIC's fixed price lets needless terms in at any n. "
            f"{REASONS[criterion]}"
        ),
    )


def _bic(fit: QuickFit) -> float:
    return float(-2 * log_likelihood(fit) + (len(fit.names) + 1) * np.log(len(fit.residuals)))


def trend_under_two_likelihoods(rng: Generator) -> Variant | None:
    series, n = pick(rng, TIME_SERIES), int(rng.integers(120, 240))
    # For each conclusion: whether errors drift, whether there is a trend, and the lowest BIC.
    cases = {
        "A trend, with errors that look independent": (False, True, "the trend without last month"),
        "A trend, with autocorrelated errors": (True, True, "the trend with last month"),
        "No clear trend, with autocorrelated errors": (True, False, "no trend, with last month"),
        "No clear trend, with errors that look independent": (
            False,
            False,
            "no trend, without last month",
        ),
    }
    right, time = pick(rng, list(cases)), np.linspace(-1, 1, n)
    drifts, has_trend, _ = cases[right]
    carried = drifts * (0.6 if has_trend else 0.88)
    y = series.typical_y * (1 + 0.06 * (has_trend * 1.3 * time + drifting_errors(rng, n, carried)))
    trend, lag = {"t": time[1:]}, {"last": y[:-1]}
    scores = np.array(
        [
            [_bic(quick_fit(y[1:], {**mean, **errors})) for errors in ({}, lag)]
            for mean in ({}, trend)
        ]
    ).round(1)
    lowest = scores[int(has_trend), int(drifts)]
    is_misleading = scores[1, 0] < scores[0, 0] - 6
    if np.sum(scores < lowest + 3.5) > 1 or (drifts and not is_misleading):
        return None
    caution = ""
    if drifts and not has_trend:
        caution = (
            " The first column alone would find a trend, since it counts each month of a slow "
            "drift as new evidence."
        )
    return Variant(
        prompt=(
            f"You have the monthly {series.y} of {series.subject}, with no seasons. You fit it "
            f"with and without a straight trend, and with and without last month's {series.y} as a "
            f"predictor. All four fits use the same {n - 1} months. The table gives BIC. What do "
            "the data support?"
        ),
        table=pd.DataFrame(
            scores, ["No trend", "Trend"], ["Without last month", "With last month"]
        ),
        answer=right,
        explanations=by_signs(
            {
                option: f"For that, the lowest BIC would belong to {case[2]}."
                for option, case in cases.items()
            },
            right,
        ),
        solution=(
            "The four fits share a response and rows, so all can be compared. Last month's value "
            f"stands for AR(1) errors. The lowest BIC is {lowest}, for {cases[right][2]}.{caution}"
        ),
    )


def gap_under_two_likelihoods(rng: Generator) -> Variant | None:
    series, n = pick(rng, TIME_SERIES), 12 * int(rng.integers(10, 21))
    months, waves = np.arange(n + 1), int(rng.integers(1, 3))
    yearly = {
        f"{f.__name__}{j}": f(np.pi * j * months / 6)
        for j in range(1, waves + 2)
        for f in (np.sin, np.cos)
    }
    shape = 2 * yearly["sin1"] + rng.uniform(0, 0.45) * yearly[f"cos{waves + 1}"]
    y = series.typical_y * (
        1 + 0.05 * (shape + drifting_errors(rng, n + 1, pick(rng, [0, 0.85, 0.85])))
    )
    columns = [(name, wave[1:]) for name, wave in yearly.items()]
    means = [dict(columns[:-2]), dict(columns)]
    scores = np.array(
        [[_bic(quick_fit(y[1:], mean | lag)) for lag in ({}, {"last": y[:-1]})] for mean in means]
    ).round(1)
    better, gaps = scores.min(axis=0).argmin(), scores[1] - scores[0]
    if (
        np.abs(scores[:, 0] - scores[:, 1]).min() < 4
        or np.ptp(np.sign(scores[:, 0] - scores[:, 1]))
        or min(abs(gaps[better]), np.ptp(gaps)) < 3
    ):
        return None
    kinds, names = (
        ["Independent errors", "AR(1) errors"],
        [f"{waves} wave{'s' * (waves > 1)}", f"{waves + 1} waves"],
    )
    return Variant(
        prompt=(
            f"You ask whether the seasons in the monthly {series.y} of {series.subject} need "
            f"{names[0]} or {names[1]}. The table gives BIC under two assumptions about the "
            f"errors, on the same {n} months. Under the assumption that the data support, what is "
            f"the BIC with {names[1]} minus that with {names[0]}? Give one decimal."
        ),
        table=pd.DataFrame(scores, names, kinds),
        answer=gaps[better],
        within=0.06,
        mistakes=[
            Mistake(
                "the other likelihood",
                gaps[1 - better],
                "That gap comes from the likelihood that has the worse BIC.",
            ),
            Mistake("wrong way round", -gaps[better], f"That is {names[0]} minus {names[1]}."),
        ],
        solution=(
            f'The column "{kinds[better]}" is lower in both rows, so judge the waves there: '
            f"{scores[1, better]} − {scores[0, better]} = {gaps[better]:.1f}. That favors "
            f"{names[int(gaps[better] < 0)]}. The other column gives {gaps[1 - better]:.1f}."
        ),
    )


def residuals_behind_a_score(rng: Generator) -> Variant | None:
    series, n = pick(rng, TIME_SERIES), 96
    months, noise = np.arange(1, n + 1), rng.normal(size=n)
    # For each next step: residuals that call for it, and how they look.
    cases = {
        "Add waves: every candidate has missed the seasons": (
            0.3 * noise + np.sin(np.pi * (months + rng.integers(12)) / 6),
            "rise and fall regularly, once in every 12 months",
        ),
        "Rank them again with AR(1) errors": (
            drifting_errors(rng, n, 0.9),
            "wander in long runs of uneven length",
        ),
        "Distrust the ranking: the likelihood's single σ is wrong": (
            noise * np.linspace(0.1, 2, n) ** 1.3,
            "jump about zero, ever more widely",
        ),
        "Go on: the plot gives no reason to doubt the likelihood": (
            noise,
            "jump about zero in an even band",
        ),
    }
    # Some patterns come out plainly less often, so they are tried more often.
    right = list(cases)[rng.choice(4, p=[0.11, 0.37, 0.19, 0.33])]
    errors, seen = cases[right]
    # The winning polynomial would have taken up any broad bend.
    powers = {f"t{power}": (months / n) ** power for power in (1, 2, 3)}
    residuals = quick_fit(0.04 * series.typical_y * errors, powers).residuals
    neighbors, half_year, year = (
        np.corrcoef(residuals[lag:], residuals[:-lag])[0, 1] for lag in (1, 6, 12)
    )
    is_plain = [
        year > 0.7,
        neighbors > 0.78 and half_year > 0.1,
        abs(neighbors) < 0.12,
        max(map(abs, (neighbors, half_year, year))) < 0.12
        and 0.8 < residuals[:48].std() / residuals[48:].std() < 1.25,
    ]
    if not is_plain[list(cases).index(right)]:
        return None
    return Variant(
        prompt=(
            f"You fitted {rng.integers(4, 9)} polynomial trends to eight years of the monthly "
            f"{series.y} of {series.subject}, assuming independent errors. One wins by "
            f"{rng.integers(4, 12)} in BIC. These are its residuals. What is the best next step?"
        ),
        figure=Figure(
            [
                Panel(
                    [Layer.level(0), Layer.line(months, residuals, "residual")],
                    "month",
                    f"residual ({series.unit})",
                )
            ],
            alt=f"Over 96 months, the residuals {seen}.",
        ),
        answer=right,
        explanations=by_signs(
            {option: f"That suits residuals that {case[1]}." for option, case in cases.items()},
            right,
        ),
        solution=(
            "A criterion only ranks its list, under the likelihood that it was given. Some model "
            f"always wins, so look at the residuals. These {seen}."
        ),
    )
