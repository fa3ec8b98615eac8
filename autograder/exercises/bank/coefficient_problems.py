"""Generators for lesson 01: coefficients and their standard errors, and what a table supports."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import special

from autograder.exercises.bank.fit_summaries import p_value
from autograder.exercises.bank.option_sets import Statement, all_that_apply, either_way
from autograder.exercises.bank.quick_fits import as_printed, quick_fit
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, plain, rounded, rounded_alike
from autograder.scheme import Mistake, Variant, pick


def line_from_its_sums(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(5, 10))
    x, y = np.round(study.sample(rng, n)).astype(int)
    X = np.column_stack([np.ones(n, int), x])
    (_, sum_x), (_, sum_xx) = X.T @ X
    sum_y, sum_xy = X.T @ y
    intercept, slope = np.linalg.solve(X.T @ X, X.T @ y)
    estimates = {"intercept": intercept, "slope": slope}
    alone = {"intercept": sum_y / n, "slope": sum_xy / sum_xx}
    asked, other = rng.permutation(list(estimates))
    return Variant(
        prompt=(
            f"You fit `{study.y} ~ {study.x}` to {n} {study.rows}. The design matrix `X` holds a "
            f"column of ones, then `{study.x}`. What is the least-squares **{asked}**?"
        ),
        printed=f">>> print(X.T @ X)\n{X.T @ X}\n>>> print(X.T @ y)\n{X.T @ y}",
        answer=estimates[asked],
        mistakes=[
            Mistake(
                "diagonal only",
                alone[asked],
                "That leaves out the entries off the diagonal. Each equation holds both "
                "coefficients.",
            ),
            Mistake(
                "other coefficient",
                estimates[other],
                f"That is the {other}. The coefficients come in the order of the columns.",
            ),
        ],
        solution=(
            f"The normal equations are {n} β₀ + {sum_x} β₁ = {sum_y} and {sum_x} β₀ + {sum_xx} β₁ "
            f"= {sum_xy}. So β₁ = ({n} × {sum_xy} − {sum_x} × {sum_y}) / ({n} × {sum_xx} − "
            f"{sum_x}²) = {plain(slope, 5)}, and β₀ = ({sum_y} − {sum_x} β₁) / {n} = "
            f"{plain(intercept)}. `np.linalg.solve` gives both at once."
        ),
    )


def error_from_the_matrix(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(12, 26))
    names = [study.x, *study.others[: rng.integers(1, 3)]]
    k, asked = len(names) + 1, int(rng.integers(len(names)))
    others = rng.normal(10, rng.uniform(2, 4), (n, k - 2))
    X = np.column_stack([np.ones(n), rng.uniform(*study.x_range, n), others])
    diagonal = [rounded(it) for it in np.diag(np.linalg.inv(X.T @ X))]
    entry, total = diagonal[asked + 1], rounded(study.error_sd(rng) ** 2 * (n - k))
    variance = total / (n - k)
    error = np.sqrt(variance * entry)
    return Variant(
        prompt=(
            f"The fit `{study.y} ~ {' + '.join(names)}` to {n} {study.rows} has an SSE of "
            f"{plain(total)}. The table gives the diagonal of (XᵀX)⁻¹. What is the standard error "
            f"of the coefficient of `{names[asked]}`?"
        ),
        table=pd.DataFrame({"Column": ["Intercept", *names], "Entry": map(plain, diagonal)}),
        answer=error,
        mistakes=[
            Mistake(
                "divided by n",
                np.sqrt(total / n * entry),
                "That divides the SSE by the number of rows. The fit used up some degrees of "
                "freedom.",
            ),
            Mistake(
                "intercept not counted",
                np.sqrt(total / (n - k + 1) * entry),
                "That leaves one degree of freedom too many. The intercept is a coefficient too.",
            ),
            Mistake("variance", error**2, "That is the coefficient's variance. One step remains."),
            Mistake(
                "root of s² only",
                np.sqrt(variance) * entry,
                "The square root covers the diagonal entry as well as s².",
            ),
        ],
        solution=(
            f"There are {k} coefficients, so s² = {plain(total)} / ({n} − {k}) = "
            f"{plain(variance)}. The standard error is √({plain(variance)} × {plain(entry)}) = "
            f"{plain(error)}."
        ),
    )


def plan_for_a_slope(rng: Generator) -> Variant | None:
    study, names = pick(rng, STUDIES), [f"Plan {letter}" for letter in "ABCD"]
    rows = rng.choice([25, 40, 60, 80, 100, 150, 200], 4, replace=False)
    spreads = rounded_alike(np.ptp(study.x_range) * rng.uniform(0.1, 0.4, 4), 2)
    noises = rounded_alike(study.typical_y * rng.uniform(0.06, 0.16, 4), 2)
    errors = noises / (spreads * np.sqrt(rows))
    best, second = np.argsort(errors)[:2]
    # Most plans that win on one column alone are passed over, or no formula would be needed.
    is_obvious = best in (rows.argmax(), spreads.argmax(), noises.argmin())
    if errors[second] < 1.15 * errors[best] or (is_obvious and rng.random() < 0.6):
        return None
    return Variant(
        prompt=(
            f"You want the slope of `{study.y}` on `{study.x}`, and the line is the same under all "
            f"four plans. They differ in the number of {study.rows}, in how widely `{study.x}` is "
            "spread, and in the errors' SD, σ. Which gives the most precise slope?"
        ),
        table=pd.DataFrame(
            {"Rows": rows, f"SD of {study.x}": column(spreads, 2), "σ": column(noises, 2)}, names
        ),
        answer=names[best],
        explanations={
            name: f"{name} gives {plain(noise)} / ({plain(spread)} × √{n}) = {plain(error, 3)}."
            for name, noise, spread, n, error in zip(
                names, noises, spreads, rows, errors, strict=True
            )
        },
        shuffle=False,
        solution=(
            "The slope's SD is σ / √Σ(x − x̄)², which is about σ / (SD of x × √n). Doubling the "
            f"spread of x is worth four times the rows. {names[best]} has the smallest, "
            f"{plain(errors[best], 3)}."
        ),
    )


def claims_from_a_table(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(40, 150))
    (x, y), z, other = study.sample(rng, n), rng.normal(10, 2, n), study.others[0]
    y += pick(rng, [-1, 0, 0, 1]) * study.typical_y * 0.025 * (z - 10)
    fit = quick_fit(y, {study.x: x, other: z})
    p, slope, error = p_value(fit, 2), fit.estimates[1], fit.errors[1]
    distance = pick(rng, [-4, -3.2, -1.2, 1.2, 3.2, 4])
    value = rounded(slope + distance * error)
    headroom = pick(rng, [0.6, 1.2, 3.2, 4])
    cap = rounded(fit.estimates[2] + headroom * fit.errors[2])
    if 0.02 < p < 0.12 or error < 0.004:
        return None
    margin = special.stdtrit(fit.df, 0.975) * error
    ends = " to ".join(as_printed(slope + side * margin, 3) for side in (-1, 1))
    misreadings = [
        Statement(
            f"The table shows that the true coefficient of `{other}` is exactly 0",
            False,
            "No p-value shows that. The interval holds values other than 0.",
        ),
        Statement(
            f"The chance that the true coefficient of `{other}` is 0 is {p:.3f}",
            False,
            "A p-value assumes that the coefficient is 0. It is not the chance of that.",
        ),
        Statement(
            f"About 95% of {study.rows} have a {study.y} inside the intercept's interval",
            False,
            "That interval is for a coefficient, and not for single rows.",
        ),
    ]
    statements = [
        either_way(
            rng,
            f"At the 5% level, a coefficient of 0 for `{other}` is rejected",
            f"At the 5% level, a coefficient of 0 for `{other}` is not rejected",
            p < 0.05,
            f"Its p-value is {p:.3f}, which is {'below' if p < 0.05 else 'above'} 0.05.",
        ),
        Statement(
            f"At the 5% level, a slope of {plain(value)} for `{study.x}` is rejected",
            abs(distance) > 2,
            f"That value lies {'outside' if abs(distance) > 2 else 'inside'} the 95% interval.",
        ),
        Statement(
            f"The 95% interval for `{other}` rules out a coefficient of {plain(cap)} or more",
            headroom > 2,
            f"The upper end of its 95% interval is {'below' if headroom > 2 else 'above'} that "
            "value.",
        ),
        pick(rng, misreadings),
    ]
    return all_that_apply(
        statements,
        prompt=(
            f"This is the fit of `{study.y} ~ {study.x} + {other}` to {n} {study.rows}. The "
            "model's assumptions hold. Which statements are right?"
        ),
        printed=fit.printed(),
        solution=(
            f"The column `P>|t|` tests a coefficient of 0, and gives {p:.3f} for `{other}`. To "
            "judge any other value, compare it with the interval in the last two columns. For "
            f"`{study.x}` that runs from {ends}."
        ),
    )


def end_of_an_interval(rng: Generator) -> Variant:
    study = pick(rng, STUDIES)
    at, s = int(rng.integers(*study.x_range)), rounded(study.error_sd(rng), 2)
    error, fitted = (
        rounded(s * rng.uniform(0.3, 0.6), 2),
        rounded(study.mean_y(np.array(at)).item()),
    )
    is_single = rng.random() < 0.5
    target = pick(
        rng,
        [f"the {study.y} of the next such {study.row}", f"the {study.y} of one such {study.row}"]
        if is_single
        else [f"the mean {study.y} of all such {study.rows}", "the true height of the line there"],
    )
    for_mean, for_one = 2 * error, 2 * np.hypot(error, s)
    margin = for_one if is_single else for_mean
    swapped = Mistake(
        "prediction interval",
        for_one,
        "That allows for one row's own error, and the question is about a mean.",
    )
    working = f"That is a mean, so it takes a confidence interval: 2 × {error:g}"
    if is_single:
        swapped = Mistake(
            "confidence interval",
            for_mean,
            "That covers the mean. One row has an error of its own as well.",
        )
        working = f"That is one row, so it takes a prediction interval: 2 × √({error:g}² + {s:g}²)"
    return Variant(
        prompt=(
            f"At `{study.x}` = {at}, a line predicts a {study.y} of {fitted:g} {study.unit}. That "
            f"fitted value has a standard error of {error:g}, and the residual standard error is "
            f"{s:g}. How far to each side of {fitted:g} does a 95% interval for {target} reach? "
            "Use a multiplier of 2."
        ),
        answer=margin,
        mistakes=[
            swapped,
            Mistake(
                "s alone",
                2 * s,
                "That is the scatter around the line, and leaves out the doubt about the line "
                "itself.",
            ),
            Mistake(
                "SDs added",
                2 * (error + s),
                "That adds two SDs. Where two errors do combine, it is their variances that add.",
            ),
            Mistake("whole width", 2 * margin, "That is the whole width, from end to end."),
        ],
        solution=f"The interval is for {target}. {working} = {plain(margin)} {study.unit}.",
    )
