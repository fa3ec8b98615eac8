# %% [markdown]
# # AIC and BIC
#
# **Can a penalty fix it?** Training error always favors the larger model, and test data is often
# too scarce to spare. AIC and BIC use the training rows alone, and charge for each parameter. You
# will build both, measure how often they choose well, and see what they cannot tell you.
#
# **Before you start:** [01 Least squares](01_least_squares.ipynb) and
# [02 R² pitfalls](02_r_squared_pitfalls.ipynb).
#
# **Objectives.** You will be able to
#
# - compute a log-likelihood, AIC and BIC from scratch;
# - read differences in them, and spot a comparison that is not valid;
# - choose between AIC and BIC by what the model is for;
# - explain why the best score does not make a model good.
#
# **Time:** about 75 minutes.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from course_lib import (
    check,
    compare_fits,
    hint,
    load,
    plot_error_curves,
    plot_fits,
    progress,
    use_style,
    when_answered,
)

use_style()

# %% [markdown]
# ## The most likely model
#
# Maximum likelihood gave us good coefficients. Can it choose the model too? We draw $n = 100$ points
# from a parabola, with normal errors of standard deviation $\sigma = 1$. The candidates are the
# polynomials of degree 0 to 10. `np.vander(x, d + 1)` is the design matrix for degree $d$, and
# `fit.llf` is a fit's log-likelihood.


# %%
def parabola(x):
    return 1 + x + x**2


rng = np.random.default_rng(3)
x = np.linspace(-1, 1, 100)
y = parabola(x) + rng.normal(size=100)
fits = {d: sm.OLS(y, np.vander(x, d + 1)).fit() for d in range(11)}

# %% alt="One hundred points around a parabola. The degree-2 fit is close to the true curve. The degree-10 fit wiggles around it, and has the higher log-likelihood."
curves = {f"Degree {d}: log-likelihood {fits[d].llf:.1f}": fits[d].fittedvalues for d in (10, 2)}
ax = plot_fits(x, y, x, {**curves, "Truth": parabola(x)})
ax.legend(loc="upper left")
plt.show()

# %% [markdown]
# The data are more likely under the wiggly curve than under the fitted parabola. To see why, recall
# the log-likelihood for independent normal errors:
#
# $$\ln L = -\frac{n}{2} \ln(2\pi\sigma^2) - \frac{\text{SSE}}{2\sigma^2} .$$
#
# SSE is the sum of the squared residuals. We do not know $\sigma^2$, so we maximize over it too,
# which gives $\hat\sigma^2 = \text{SSE} / n$. The **maximized log-likelihood** $\ln \hat L$ then
# depends on the fit only through its SSE. Like R², it can only rise as columns are added.
#
# ### Exercise 1. The log-likelihood (5 minutes)
#
# Write `log_likelihood(residuals)`. The argument is a 1-D NumPy array of least-squares residuals.
# Return $\ln \hat L$ as one number. Use natural logarithms, and keep every constant.
#
# Return unrounded results in every exercise. For a hint, run `hint("gaussian_log_likelihood")` in a
# new cell.


# %% exercise="gaussian_log_likelihood"
def log_likelihood(residuals):
    ### BEGIN SOLUTION
    n = len(residuals)
    return -n / 2 * (np.log(2 * np.pi * np.mean(residuals**2)) + 1)
    ### END SOLUTION


# %%
with when_answered():
    print(f"Yours: {log_likelihood(fits[2].resid):.3f}. statsmodels: {fits[2].llf:.3f}.")

# %% [markdown]
# ## A price for each parameter
#
# A model with $k$ coefficients, counting the intercept, has $k + 1$ **parameters**, because we also
# estimated $\sigma$. Akaike's information criterion (**AIC**) and the Bayesian information criterion
# (**BIC**) add a price for each one to the misfit $-2 \ln \hat L$:
#
# $$\text{AIC} = -2 \ln \hat L + 2\,(k + 1), \qquad \text{BIC} = -2 \ln \hat L + (k + 1) \ln n .$$
#
# Lower is better. The two prices answer different questions.
#
# - **AIC asks which fit will predict best.** If $\sigma$ were known, the misfit would be
#   $\text{SSE} / \sigma^2$ plus a constant. By lesson 02, the SSE on new responses exceeds the
#   training SSE by $2k\sigma^2$ on average. So the misfit flatters a model by $2k$, and AIC adds
#   that back.
# - **BIC asks which model made the data.** Suppose that one candidate is true, and that all were
#   equally likely before we saw the data. In a large sample, the lowest BIC then marks the one that
#   is most probable afterward. Its price, $\ln n$, is above 2 once $n \ge 8$.
#
# Count what was estimated, and not the names in the formula. A square or a product is a coefficient
# like any other. A category with three levels takes two.
#
# ### Exercise 2. AIC and BIC (5 minutes)
#
# Write `aic_and_bic(log_l, n, p)`. `log_l` is $\ln \hat L$ for a regression on $n$ rows, with $p$
# numeric predictors and an intercept. Count $\sigma$ as a parameter. Return two numbers: AIC, then
# BIC.


# %% exercise="aic_and_bic"
def aic_and_bic(log_l, n, p):
    ### BEGIN SOLUTION
    parameters = p + 2
    return -2 * log_l + 2 * parameters, -2 * log_l + np.log(n) * parameters
    ### END SOLUTION


# %%
with when_answered():
    aic, bic = aic_and_bic(fits[2].llf, 100, 2)
    print(f"Yours:       AIC {aic:.1f}, BIC {bic:.1f}")
    print(f"statsmodels: AIC {fits[2].aic:.1f}, BIC {fits[2].bic:.1f}")

# %% [markdown]
# statsmodels does not count $\sigma$, so its AIC is lower by 2 and its BIC by $\ln n$. R does count
# it. Either way every model shifts alike, so the winner is the same. Just never mix the two.
#
# `compare_fits`, from `course_lib`, takes a dictionary of fits and uses your convention. Its
# `delta` columns give each model's distance from the best, written ΔAIC and ΔBIC.

# %%
table = compare_fits(fits).rename_axis("degree")
table[["coefficients", "r2", "aic", "bic", "delta_aic", "delta_bic"]].round(2)

# %% alt="Against degree, the misfit falls steeply to degree 2 and then creeps down. AIC and BIC are both lowest at degree 2. BIC then climbs faster than AIC."
misfit = [-2 * fit.llf for fit in fits.values()]
criteria = pd.DataFrame({"BIC": table["bic"], "AIC": table["aic"], "Misfit alone": misfit})
plot_error_curves(criteria, xlabel="Degree", ylabel="Score (lower is better)")
plt.show()

# %% [markdown]
# Up to degree 2, each coefficient removes more misfit than it costs. After that the misfit only
# creeps down, and the price takes over. Both criteria find the parabola. BIC climbs faster, since it
# charges $\ln 100 = 4.6$ for each parameter.
#
# A rough guide: a model with ΔAIC under 2 is close to the best, and one above 10 has almost no
# support. But look at degree 3. It is the winner plus one useless term, and such a model can never
# be more than 2 behind in AIC. Its closeness is no evidence for the extra term. **Parsimony** says
# to keep the simpler model until the data pay for more.
#
# ## Only differences matter
#
# Is our AIC of 304.6 good? The question has no answer. Here are two models for the body mass of 333
# penguins, first in grams and then in kilograms.

# %%
penguins = load("penguins").assign(body_mass_kg=lambda birds: birds["body_mass_g"] / 1000)
for mass in ("body_mass_g", "body_mass_kg"):
    small = smf.ols(f"{mass} ~ flipper_length_mm", data=penguins).fit()
    large = smf.ols(f"{mass} ~ flipper_length_mm + C(species)", data=penguins).fit()
    print(f"{mass}: AIC {small.aic:.1f} and {large.aic:.1f}, gap {small.aic - large.aic:.1f}")

# %% [markdown]
# The units move both scores by thousands, and leave the gap at 32.9. So a score's size and sign mean
# nothing, and neither does a gap as a percentage. For the same reason, a model for $y$ cannot be
# compared directly with a model for $\ln y$.
#
# ### Exercise 3. From gaps to weights (8 minutes)
#
# **Akaike weights** put the gaps on a scale from 0 to 1. Each model's weight is proportional to
# $\exp(-\text{AIC} / 2)$, and the weights sum to 1. They share out the support among the candidates
# on your list, and say nothing of models left off it.
#
# Write `akaike_weights(aics)`. The argument is a 1-D NumPy array. Return the weights in the same
# order. Your function must work for scores in the thousands, like the penguins', where
# `np.exp(-aics / 2)` comes out as 0.


# %% exercise="akaike_weights"
def akaike_weights(aics):
    ### BEGIN SOLUTION
    support = np.exp(-(aics - aics.min()) / 2)
    return support / support.sum()
    ### END SOLUTION


# %%
with when_answered():
    print("Degrees 0 to 10:", np.round(akaike_weights(table["aic"].to_numpy()), 2))

# %% [markdown]
# The true degree, 2, gets under half: each larger model contains it, and takes a share. A weight is
# not the chance that a model is true.
#
# ### The rows must be the same
#
# We give each penguin a random number, and then lose it for 20 of them. *Predict first:* will this
# useless column raise AIC or lower it?

# %%
penguins["lottery"] = rng.normal(size=len(penguins))
penguins.loc[penguins.index[:20], "lottery"] = np.nan

without = smf.ols("body_mass_g ~ flipper_length_mm", data=penguins).fit()
with_lottery = smf.ols("body_mass_g ~ flipper_length_mm + lottery", data=penguins).fit()
print(f"AIC without it: {without.aic:.0f}. AIC with it: {with_lottery.aic:.0f}.")

# %% [markdown]
# It seems to win by about 300. But statsmodels silently dropped the 20 incomplete rows, and the
# misfit is a sum over rows. `compare_fits` refuses such a comparison:

# %%
try:
    compare_fits({"without": without, "with lottery": with_lottery})
except ValueError as error:
    print(error)

# %% [markdown] question="valid_aic_comparison"
# ### Question 1
#
# In which case is the model with the lower AIC the better supported one? Assume that both scores
# count parameters in the same way.
#
# - **a.** One model is for price, and the other is for the logarithm of price.
# - **b.** One model uses all the rows, and the other leaves out three outliers.
# - **c.** Both are for price on the same rows, but they have no predictor in common.
# - **d.** One formula is fitted to each of two cities, with 500 rows from each.

# %% [markdown]
# ## How often do they find the truth?
#
# Both criteria were right once. To see how often, we repeat the experiment 1,000 times. The first
# function fits every degree to every sample. It records each fit's misfit, and its mean squared
# distance from the true curve. The second lets each criterion choose.


# %%
def fit_many(truth, n):
    x = np.linspace(-1, 1, n)
    f = truth(x)[:, None]
    Y = f + rng.normal(size=(n, 1000))  # a sample in each column
    misfit, distance = np.empty((2, 11, 1000))  # a row for each degree
    for d in range(11):
        X = np.vander(x, d + 1)
        fitted = X @ (np.linalg.pinv(X) @ Y)  # least squares for all the samples at once
        misfit[d] = n * np.log(np.mean((Y - fitted) ** 2, axis=0))  # less a constant
        distance[d] = np.mean((f - fitted) ** 2, axis=0)
    return misfit, distance


# %%
def choose_many(truth, n):
    misfit, distance = fit_many(truth, n)
    results = {}
    for name, price in {"AIC": 2, "BIC": np.log(n)}.items():
        chosen = np.argmin(misfit + price * np.arange(11)[:, None], axis=0)
        results["degree", name] = chosen
        results["distance", name] = distance[chosen, np.arange(1000)]
    return pd.DataFrame(results)


# %% [markdown]
# *Predict first:* as $n$ grows, will both criteria settle on degree 2?

# %%
sizes = [20, 50, 100, 200, 500, 1000]
on_parabola = pd.concat({n: choose_many(parabola, n) for n in sizes}, names=["n"])

# %% alt="Share of samples against sample size. AIC's share of correct choices levels off near 0.7, and the rest are too large. BIC often chooses too small a degree in small samples, and its share of correct choices approaches 1."
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8, 3.7))
for ax, name in zip(axes, ["AIC", "BIC"]):
    d = on_parabola["degree"][name]
    outcomes = pd.DataFrame({"Degree 2": d == 2, "Too large": d > 2, "Too small": d < 2})
    plot_error_curves(outcomes.groupby("n").mean(), xlabel="Rows, n (log scale)", ax=ax)
    ax.set(title=name, ylabel="Share of samples", xscale="log", ylim=(-0.03, 1.03))
    ax.set_xticks(sizes, labels=sizes)
plt.show()

# %% [markdown]
# With 20 rows, both miss more often than not: AIC mostly by choosing too large a degree, and BIC too
# small a one. (A corrected version, AICc, charges more in samples this small.) By $n = 200$ neither
# often misses the bend. From there BIC closes in on 100%. It is **consistent**: if the true model is
# on the list, the chance of choosing it tends to 1. AIC levels off near 70%, and more data will not
# help.
#
# ### Exercise 4. Why AIC levels off (8 minutes)
#
# Add $q$ useless predictors to a true model. Once $n$ is large, the fall in the misfit has roughly a
# chi-squared distribution with $q$ degrees of freedom (see [A2](a2_intervals_and_tests.ipynb)). That
# distribution does not depend on $n$.
#
# Write `false_win_chances(q, n)`. Using that distribution, return two probabilities: that AIC
# prefers the model with all $q$ useless predictors to the true one, then that BIC does. `stats.chi2`
# is SciPy's chi-squared distribution.


# %% exercise="false_win_chances"
def false_win_chances(q, n):
    ### BEGIN SOLUTION
    return stats.chi2.sf(2 * q, df=q), stats.chi2.sf(np.log(n) * q, df=q)
    ### END SOLUTION


# %%
with when_answered():
    for n in (100, 1000, 100_000):
        by_aic, by_bic = false_win_chances(1, n)
        print(f"One useless predictor, n = {n:,}: AIC {by_aic:.1%}, BIC {by_bic:.1%}")

# %% [markdown]
# A fixed price gives each needless term a fixed chance to get in, and our list offers eight larger
# models. BIC's price grows with $n$, so that chance fades.
#
# ## Prediction or identification?
#
# That contest suited BIC, because the truth was on the list. Real curves are seldom exact
# polynomials. So we run it again on a smooth bump, $f(x) = 3 / (1 + 10x^2)$, which every candidate
# only approximates. No degree is right now, but we can still ask whose fit lands nearer to the
# truth. That distance is the part of the test error that a better model could remove.


# %%
def bump(x):
    return 3 / (1 + 10 * x**2)


on_bump = pd.concat({n: choose_many(bump, n) for n in sizes}, names=["n"])

# %% alt="The distance of BIC's fit from the truth, over that of AIC's, against sample size. For the parabola the ratio is below 1 and falls to about 0.6. For the bump it rises from about 1 to about 1.45."
truths = {"Truth on the list (parabola)": on_parabola, "Truth not on it (bump)": on_bump}
ratios = {}
for name, runs in truths.items():
    average = runs["distance"].groupby("n").mean()
    ratios[name] = average["BIC"] / average["AIC"]

ax = plot_error_curves(pd.DataFrame(ratios), xlabel="Rows, n (log scale)")
ax.axhline(1, color="black", linewidth=0.8)
ax.text(1000, 1.02, "Above: AIC predicts better", ha="right")
ax.text(1000, 0.98, "Below: BIC predicts better", ha="right", va="top")
ax.set(xscale="log", ylabel="Mean squared distance, BIC ÷ AIC")
ax.set_xticks(sizes, labels=sizes)
plt.show()

# %%
pd.DataFrame({name: runs["distance"].loc[1000].mean() for name, runs in truths.items()}).round(4)

# %% [markdown]
# At $n = 1{,}000$, BIC's mean squared distance from the parabola is about 0.6 times AIC's. From the
# bump it is about 1.45 times. The bump has many small terms that are real, and BIC's high price
# turns them away. But all four distances are tiny beside the noise variance of 1. With the noise
# added, the two test errors differ by under 1%.
#
# So neither criterion wins everywhere. To **identify** a few real effects among useless ones, use
# BIC. To **predict** something more complex than any of your models, use AIC. Decide which you want
# before you see the scores.

# %% [markdown] question="aic_bic_disagree"
# ### Question 2
#
# With 5,000 rows, AIC picks a model with 12 predictors. BIC picks one with 5 of those. What is the
# best reading?
#
# - **a.** The other seven together help the fit by more than AIC's price, but less than BIC's.
# - **b.** BIC is consistent and $n$ is large, so the other seven have no effect on the response.
# - **c.** AIC has overfitted, so its model will predict new rows worse.
# - **d.** With this many rows the two should agree, so one was computed wrongly.

# %% [markdown]
# ## The best of a bad list
#
# Now real data: monthly carbon dioxide at Mauna Loa, in parts per million (ppm), against `t`, the
# years since the start of 1965. Which polynomial describes it?

# %%
co2 = load("co2")
t_scaled = co2["t"] / co2["t"].max()  # keeps the high powers small
trends = {f"degree {d}": sm.OLS(co2["co2"], np.vander(t_scaled, d + 1)).fit() for d in range(1, 7)}
compare_fits(trends)[["r2", "delta_aic", "delta_bic"]].round(2)

# %% [markdown]
# AIC and BIC agree on the cubic. It beats the straight line by a wide margin, and its R² is 0.98.
# Every number says that we are done. Look at its residuals anyway.

# %% alt="Residuals of the cubic from 1990 to 1997. They repeat the same wave every year, from about 3 ppm above the fit to about 4 ppm below."
shown = co2["year"].between(1990, 1997)
fig, ax = plt.subplots(figsize=(6.8, 3))
ax.plot(1965 + co2["t"][shown], trends["degree 3"].resid[shown], marker="o", markersize=3)
ax.axhline(0, color="black", linewidth=0.8)
ax.set(xlabel="Year", ylabel="Residual of the cubic (ppm)")
plt.show()

# %% [markdown]
# The winner is several ppm too low every spring and too high every fall. Plants take up carbon
# dioxide in the northern summer, and no model on our list knew about seasons. Let us add one that
# does.

# %%
trends["cubic and month"] = smf.ols("co2 ~ t + I(t**2) + I(t**3) + C(month)", data=co2).fit()
compare_fits(trends).loc[["degree 3", "cubic and month"], ["coefficients", "delta_aic"]].round()

# %% [markdown]
# The old winner is more than 1,000 behind. A criterion ranks the list that you give it, and some
# model always comes first. It also trusts the likelihood, which here assumes independent errors.
# Neighboring months are not independent, so do not lean on small gaps in this series.
# [08 Regression diagnostics](08_regression_diagnostics.ipynb) shows how to check a winner.
#
# ### Exercise 5. How many waves? (12 minutes)
#
# The months cost 11 coefficients. A few smooth waves might do as well. Wave $j$ repeats $j$ times a
# year, and is a pair of columns: $\sin(2\pi j t)$ and $\cos(2\pi j t)$.
#
# Write `plot_wave_gaps(co2, most)`. The table has the columns `co2` and `t`. For each $J$ from 0 to
# `most`, fit a cubic in `t`, with an intercept, plus waves 1 to $J$. Draw ΔBIC against $J$ as a
# line, so that the best of these models is at 0. Label the axes. The check reads the line's values.
# To see the small gaps, try `plt.yscale("symlog")`, a log scale that includes 0.


# %% exercise="wave_gaps"
def plot_wave_gaps(co2, most):
    ### BEGIN SOLUTION
    formula = "co2 ~ t + I(t**2) + I(t**3)"
    bics = [smf.ols(formula, data=co2).fit().bic]
    for j in range(1, most + 1):
        formula += f" + np.sin({2 * j} * np.pi * t) + np.cos({2 * j} * np.pi * t)"
        bics.append(smf.ols(formula, data=co2).fit().bic)
    fig, ax = plt.subplots()
    ax.plot(range(most + 1), np.array(bics) - min(bics), marker="o")
    ax.set(xlabel="Number of waves", ylabel="ΔBIC", yscale="symlog")
    ### END SOLUTION


# %% alt="The gap in BIC falls from over 1,000 with no waves to 0 with two waves, and then rises a little."
with when_answered():
    plot_wave_gaps(co2, 5)
    plt.show()

# %% [markdown]
# Two waves are best. They cost 4 coefficients, and their BIC is about 31 below that of the months.
#
# ## There is no single best model
#
# Here are five ways to estimate a penguin's body mass. Beside the gaps we put the residual standard
# error $s$, because a gap does not say how many grams are at stake.

# %%
full = "C(species) * C(sex) + flipper_length_mm + bill_length_mm + bill_depth_mm"
terms = {
    "flipper": "flipper_length_mm",
    "species, flipper": "C(species) + flipper_length_mm",
    "species, sex": "C(species) + C(sex)",
    "full": full,
    "full, year": full + " + year",
}
models = {name: smf.ols(f"body_mass_g ~ {terms[name]}", data=penguins).fit() for name in terms}
summary = compare_fits(models)[["coefficients", "delta_aic", "delta_bic"]]
summary.assign(s_grams=[np.sqrt(model.scale) for model in models.values()]).round(1)

# %%
print(f"Coefficient of year: {models['full, year'].params['year']:.0f} g")

# %% [markdown]
# AIC picks the last model, and BIC the one before. Yet you could defend others.
#
# - **Purpose.** To ask how much heavier males are than females, use species and sex. The larger
#   models compare a male with a female of the *same size*, which is another question.
# - **Domain knowledge.** The data cover only three years. A loss of 42 g a year cannot go on for
#   long, so `year` has no place in a model for future birds, whatever AIC says.
# - **Interpretability.** "Species, sex" has four coefficients that anyone can read. Its $s$ is only
#   about 40 g above the best.
# - **Practical limits.** The two sexes look much alike, and this study told them apart by blood
#   samples. With only a ruler in the field, "species, flipper" is the best of these that you can use.
#
# ### Exercise 6. A fair comparison with missing values (12 minutes)
#
# Write `bic_gaps(data, response, candidates)`. `data` is a table of numbers, and any of its columns
# may have missing values. `response` is a column name. `candidates` is a dictionary from a model's
# name to its list of predictor columns, and each model has an intercept.
#
# Return each model's ΔBIC, as a dictionary or a Series with the same names. Make the comparison
# valid, on as many rows as you can without filling in any value.


# %% exercise="bic_gaps"
def bic_gaps(data, response, candidates):
    ### BEGIN SOLUTION
    needed = {response}.union(*candidates.values())
    complete = data.dropna(subset=list(needed))
    fitted = {
        name: sm.OLS(complete[response], sm.add_constant(complete[columns])).fit()
        for name, columns in candidates.items()
    }
    return compare_fits(fitted)["delta_bic"]
    ### END SOLUTION


# %% [markdown]
# Now the lottery column gets a fair hearing.

# %%
candidates = {"without": ["flipper_length_mm"], "with lottery": ["flipper_length_mm", "lottery"]}

with when_answered():
    gaps = bic_gaps(penguins.select_dtypes("number"), "body_mass_g", candidates)
    print(pd.Series(gaps).round(1).to_dict())

# %% [markdown] question="large_aic_gap"
# ### Question 3
#
# Your best model beats the other nine by at least 40 in both AIC and BIC. What may you conclude?
#
# - **a.** Its predictions are accurate enough to use.
# - **b.** Its residuals will show no pattern.
# - **c.** It is very probably the model that generated the data.
# - **d.** It should predict similar rows better than those nine do.

# %% [markdown]
# ## What you can now defend
#
# - Likelihood alone favors the largest model. AIC charges 2 for each parameter, and BIC $\ln n$.
# - Only differences matter, and only between fits to the same response on the same rows.
# - If the true model is on the list, BIC finds it as $n$ grows, while AIC keeps a chance of choosing
#   too much. If the truth is more complex than the list, AIC tends to predict better.
# - The best score can belong to a bad model. Look at the residuals, and weigh what the model is for.
#
# **Further reading.** Akaike (1974), "A new look at the statistical model identification", *IEEE
# Transactions on Automatic Control* 19. Schwarz (1978), "Estimating the dimension of a model", *The
# Annals of Statistics* 6. Burnham and Anderson (2002), *Model Selection and Multimodel Inference*,
# chapter 2. Shmueli (2010), "To explain or to predict?", *Statistical Science* 25.
#
# **Next:** [04 The bootstrap](04_bootstrap.ipynb).
