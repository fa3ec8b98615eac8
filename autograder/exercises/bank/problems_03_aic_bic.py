"""Problems on lesson 03: computing AIC and BIC, and reading their differences."""

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.criterion_choice_problems import (
    criteria_in_a_simulation,
    gap_under_two_likelihoods,
    model_for_the_purpose,
    price_of_more_terms,
    residuals_behind_a_score,
    trend_under_two_likelihoods,
)
from autograder.exercises.bank.fit_summaries import log_likelihood, summary_head
from autograder.exercises.bank.option_sets import ReportStep, by_signs, refereed
from autograder.exercises.bank.quick_fits import quick_fit
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import plain, rounded
from autograder.scheme import Mistake, Problem, Variant, pick


def likelihood_from_sse(rng: Generator) -> Variant:
    study, n, k = pick(rng, STUDIES), int(rng.integers(12, 30)), int(rng.integers(4, 7))
    total = rounded(study.error_sd(rng) ** 2 * (n - k))
    variance, s2 = total / n, total / (n - k)
    answer = -n / 2 * np.log(2 * np.pi * variance) - n / 2
    return Variant(
        prompt=(
            f"A least-squares fit with {k} coefficients, to {n} {study.rows}, has an SSE of "
            f"{plain(total)}. With independent normal errors, what is its maximized "
            "log-likelihood? Keep every constant, and give two decimals."
        ),
        answer=answer,
        within=0.06,
        mistakes=[
            Mistake(
                "s² for the variance",
                [-n / 2 * np.log(2 * np.pi * s2) - it / 2 for it in (n, n - k)],
                "That uses s² = SSE / (n − k). The likelihood is highest at another estimate of "
                "σ².",
            ),
            Mistake(
                "last term dropped",
                answer + n / 2,
                "The term SSE / (2σ²) is missing. It does not vanish at the maximum.",
            ),
            Mistake(
                "no 2π",
                answer + n / 2 * np.log(2 * np.pi),
                "The 2π inside the logarithm is missing.",
            ),
            Mistake(
                "base 10",
                -n / 2 * np.log10(2 * np.pi * variance) - n / 2,
                "Use natural logarithms.",
            ),
            Mistake("misfit", -2 * answer, "That is the misfit, −2 ln L."),
        ],
        solution=(
            f"The likelihood is highest at σ² = SSE / n = {plain(variance, 5)}, where SSE / (2σ²) "
            f"is n / 2. So ln L = −{n / 2:g} × ln(2π × {plain(variance, 5)}) − {n / 2:g} = "
            f"{answer:.2f}."
        ),
    )


def score_of_a_formula(rng: Generator) -> Variant:
    study, n, levels = pick(rng, STUDIES), int(rng.integers(60, 400)), int(rng.integers(3, 7))
    x, z = study.x, study.others[0]
    formula, k, counted = pick(
        rng,
        [
            (f"{x} + C(region)", levels + 1, "one slope"),
            (f"{x} + I({x} ** 2) + C(region)", levels + 2, f"two for `{x}` and its square"),
            (f"{x} * {z} + C(region)", levels + 3, "two slopes, their product"),
            (f"{x} * C(region)", 2 * levels, f"one slope, {levels - 1} changes in that slope"),
        ],
    )
    log_l = round(-n / 2 * np.log(2 * np.pi * np.e * study.error_sd(rng) ** 2), 1)
    prices = {"AIC": 2, "BIC": np.log(n)}
    asked, other = rng.permutation(list(prices))
    answer = -2 * log_l + prices[asked] * (k + 1)
    return Variant(
        prompt=(
            f"The model `{study.y} ~ {formula}` is fitted to {n} {study.rows} from {levels} "
            f"regions. Its maximized log-likelihood is {log_l}. What is its {asked}? Count σ as a "
            "parameter, and give one decimal."
        ),
        answer=answer,
        within=0.15,
        mistakes=[
            Mistake(
                "one too few",
                answer - prices[asked],
                "That is one parameter short. Did you count both the intercept and σ?",
            ),
            Mistake(
                "one too many",
                answer + prices[asked],
                "That is one parameter too many. The baseline region has no coefficient of its "
                "own.",
            ),
            Mistake(
                "other criterion",
                -2 * log_l + prices[other] * (k + 1),
                f"That is {other}, which has another price.",
            ),
            Mistake(
                "misfit not doubled", answer + log_l, "The misfit is −2 times the log-likelihood."
            ),
        ],
        solution=(
            f"There is an intercept, {counted}, and {levels - 1} for the regions: {k} "
            f"coefficients, and {k + 1} parameters with σ. So {asked} = {-2 * log_l:.1f} + {k + 1} "
            f"× {'2' if asked == 'AIC' else f'ln {n}'} = {answer:.1f}."
        ),
    )


def gap_from_two_sses(rng: Generator) -> Variant | None:
    study, n, added = pick(rng, STUDIES), int(rng.integers(40, 200)), int(rng.integers(2, 6))
    small = rounded(study.error_sd(rng) ** 2 * n)
    large = rounded(small * np.exp(-added * rng.uniform(0.7, 8) / n))
    prices, change = {"AIC": 2, "BIC": np.log(n)}, n * np.log(large / small)
    asked, other = rng.permutation(list(prices))
    answer = change + added * prices[asked]
    if abs(answer) < 1:
        return None
    return Variant(
        prompt=(
            f"Adding {added} coefficients to a model of {n} {study.rows} lowers its SSE from "
            f"{plain(small)} to {plain(large)}. With independent normal errors, what is the larger "
            f"model's {asked} minus the smaller one's? Give one decimal."
        ),
        answer=answer,
        within=0.1,
        mistakes=[
            Mistake("no price", change, "That is the change in misfit alone."),
            Mistake(
                "other criterion", change + added * prices[other], f"That is the change in {other}."
            ),
            Mistake(
                "misfit not doubled",
                answer - change / 2,
                "The misfit is −2 ln L, so the change in ln L counts twice.",
            ),
            Mistake(
                "wrong way round",
                -answer,
                "That is the smaller model's score minus the larger one's.",
            ),
        ],
        solution=(
            "At its maximum, −2 ln L is n ln(SSE) plus terms that both models share. So the "
            f"misfit changes by {n} × ln({plain(large)} / {plain(small)}) = {change:.2f}. The "
            f"price is {added} × {'2' if asked == 'AIC' else f'ln {n}'} = "
            f"{added * prices[asked]:.2f}. The sum is {answer:.1f}, in favor of the "
            f"{'larger' if answer < 0 else 'smaller'} model."
        ),
    )


def two_summaries(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(70, 160))
    signs = {
        "A is decisively better by AIC": (
            "That takes the same response and rows, and an AIC for A that is over 10 lower."
        ),
        "B is decisively better by AIC": (
            "That takes the same response and rows, and an AIC for B that is over 10 lower."
        ),
        "They are close by AIC": "That takes the same response and rows, and a gap under 2.",
        "These cannot be compared: the rows differ": "That shows in `No. Observations`.",
        "These cannot be compared: the responses differ": "That shows in `Dep. Variable`.",
    }
    a_wins, b_wins, close, rows_differ, responses_differ = signs
    right = pick(rng, list(signs))
    (x, y), rivals = study.sample(rng, n), rng.normal(size=(2, n))
    if right != close:
        y += 0.06 * study.typical_y * rivals[{a_wins: 0, b_wins: 1}.get(right, rng.integers(2))]
    odd, heads, scores = rng.integers(2), [], []
    for at, rival in enumerate(rivals):
        kept = n - int(rng.integers(6, 25)) * (right == rows_differ and at == odd)
        is_logged = right == responses_differ and at == odd
        response = np.log(np.abs(y)) if is_logged else y
        fit = quick_fit(response[:kept], {study.x: x[:kept], "rival": rival[:kept]})
        heads.append(
            f"{'AB'[at]}\n{summary_head(fit, f'np.log({study.y})' if is_logged else study.y)}"
        )
        scores.append(6 - 2 * log_likelihood(fit))
    gap = abs(scores[0] - scores[1])
    if gap > 0.95 if right == close else gap < 14:
        return None
    found = {
        rows_differ: (
            "Here the counts of rows differ, so the two likelihoods are of different numbers."
        ),
        responses_differ: (
            "Here one response is logged, so the scores cannot be compared as printed."
        ),
    }.get(
        right,
        f"Both agree, and the AICs are {plain(scores[0])} and {plain(scores[1])}. Lower is "
        "better; a gap under 2 is close, and one above 10 is decisive.",
    )
    return Variant(
        prompt=(
            f"Two models are fitted to one file of {study.rows}. Beside `{study.x}`, A uses "
            f"`{study.others[0]}` and B uses `{study.others[1]}`. These are parts of their "
            "summaries. What do they show?"
        ),
        printed="\n\n".join(heads),
        answer=right,
        explanations=by_signs(signs, right),
        solution=f"Check the response and the number of rows first. {found}",
    )


def report_of_a_ranking(rng: Generator) -> Variant:
    study, n, gap = pick(rng, STUDIES), int(rng.integers(200, 900)), int(rng.integers(14, 60))
    z, lost = study.others[0], int(rng.integers(12, 40))
    steps = [
        ReportStep(
            "The scores are not for the same rows",
            [
                f"`{z}` is missing for {lost} {study.rows}, so we left those out of both fits.",
                f"We removed {lost} duplicated rows before fitting either model.",
            ],
            "Both fits use the same rows.",
            [
                f"`{z}` is missing for {lost} {study.rows}, so we left those out of the fit that "
                "uses it.",
                f"We removed {lost} outliers before fitting B, having kept them for A.",
            ],
            "The misfit is a sum over rows, so dropping some from one fit moves its score by "
            "itself.",
        ),
        ReportStep(
            "The scores are not for the same response",
            [
                f"Both models are for the log of {study.y}.",
                f"Both are for {study.y}, and only B takes the log of `{study.x}`.",
            ],
            "The response is the same in both. Predictors may differ freely.",
            [
                f"A is for {study.y} and B for its log, and we took each score as printed.",
                f"A is for {study.y} in {study.unit}, and B for {study.y} as a percentage of its "
                "mean.",
            ],
            "Changing the scale of the response moves the score, whatever the fit.",
        ),
        ReportStep(
            "The last step misreads what a gap in AIC means",
            [
                f"B's AIC is lower by {gap}, so we prefer B.",
                f"A's AIC is higher by {gap}, so we prefer B, though both could be poor.",
            ],
            "Lower is better, and only the size of the gap is used.",
            [
                f"B's AIC is higher by {gap}, so we prefer B.",
                f"B's AIC is lower by {gap}, a tiny share of either score, so we call it a tie.",
                f"B's AIC is lower by {gap}, which shows that its predictions are accurate.",
            ],
            "The lower score wins, by the gap itself and not by a share. A win says nothing of "
            "how good either model is.",
        ),
    ]
    opening = f"A report compares two models of {n} {study.rows} by AIC. Only B uses `{z}`."
    return refereed(
        rng,
        opening,
        steps,
        "Only differences in AIC matter, and only between fits to the same response on the same "
        "rows.",
    )


ITEMS = [
    Problem(
        id="likelihood_from_sse",
        draw=likelihood_from_sse,
        section="The most likely model",
        objectives=[1],
    ),
    Problem(
        id="score_of_a_formula",
        draw=score_of_a_formula,
        section="A price for each parameter",
        objectives=[1],
    ),
    Problem(
        id="gap_from_two_sses",
        draw=gap_from_two_sses,
        section="A price for each parameter",
        objectives=[1],
    ),
    Problem(
        id="two_summaries",
        draw=two_summaries,
        section="Only differences matter",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="report_of_a_ranking",
        draw=report_of_a_ranking,
        section="Only differences matter",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="model_for_the_purpose",
        draw=model_for_the_purpose,
        section="Prediction or identification?",
        objectives=[2, 3],
        is_decision=True,
    ),
    Problem(
        id="price_of_more_terms",
        draw=price_of_more_terms,
        section="Prediction or identification?",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="criteria_in_a_simulation",
        draw=criteria_in_a_simulation,
        section="Prediction or identification?",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="trend_under_two_likelihoods",
        draw=trend_under_two_likelihoods,
        section="The likelihood is an assumption too",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="gap_under_two_likelihoods",
        draw=gap_under_two_likelihoods,
        section="The likelihood is an assumption too",
        objectives=[4],
    ),
    Problem(
        id="residuals_behind_a_score",
        draw=residuals_behind_a_score,
        section="The likelihood is an assumption too",
        objectives=[4],
        is_decision=True,
    ),
]
