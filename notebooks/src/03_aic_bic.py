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
# - explain how a wrong assumption about the errors can pick the wrong winner.
#
# **Time:** about 135 minutes, in two sittings, and 80 more for Go further.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import signal, stats

from course_lib import (
    COLORS,
    check,
    compare_fits,
    hint,
    load,
    plot_error_curves,
    progress,
    use_style,
    when_answered,
)
from course_lib.explore import Choice, Panel, Samples, Slider, moving_figure

use_style()

# %% [markdown]
# ## The most likely model
#
# Both scores start from one question: how well did the model expect the data that we saw?
#
# A model with normal errors puts a bell curve around each fitted value. The bell is high where the model
# expects the response, and low where it does not. So its height at the observed response is a score for that
# row. If the rows are independent, their scores multiply, as the chances of independent events do. The
# product is the **likelihood**, $L$.

# %% alt="The same three residuals, −1, 2 and −1, under three bell curves. A narrow bell is almost zero at 2, and a wide one is low everywhere. The bell with an SD of 1.41 gives the highest log-likelihood, −5.3." tags=["hide-input"]
# Draw three residuals under three bells.
three, axis = np.array([-1, 2, -1]), np.linspace(-5, 5, 200)
fig, axes = plt.subplots(1, 3, sharey=True, figsize=(8.4, 2.8))
for ax, sigma in zip(axes, [0.7, np.sqrt(2), 4]):
    bell = stats.norm(scale=sigma)
    ax.plot(axis, bell.pdf(axis))
    ax.vlines(three, 0, bell.pdf(three), color=COLORS["orange"], linewidth=3)
    ax.plot(three, bell.pdf(three), "o", color="black")
    ax.annotate("twice", (-1, bell.pdf(-1)), (-6, 4), textcoords="offset points", ha="right")
    ax.set(xlabel="Residual", title=f"σ = {sigma:.2f}: ln L = {bell.logpdf(three).sum():.1f}")
axes[0].set_ylabel("Height of the bell")
plt.show()

# %% [markdown]
# Here the residuals are −1, 2 and −1, and $\sigma$ is the bell's standard deviation. The narrow bell all but
# rules out the 2. The wide one expects everything a little, and nothing much. The middle one does best. Its
# three heights are 0.22, 0.10 and 0.22, and their product is $L = 0.005$.
#
# With hundreds of rows, such a product is too tiny to work with. So we take its natural logarithm, which
# turns the product into a sum: $\ln L = \ln 0.005 = -5.3$. This is the **log-likelihood**. Higher is better.
#
# The bell's height at a residual $e$ has the logarithm $-\frac12 \ln(2\pi\sigma^2) - e^2 / (2\sigma^2)$. Add
# that up over $n$ rows, whose squared residuals total SSE:
#
# $$\ln L = -\frac{n}{2} \ln(2\pi\sigma^2) - \frac{\text{SSE}}{2\sigma^2} .$$
#
# To fit by **maximum likelihood** is to choose the coefficients and the $\sigma$ that make this highest.
#
# - The coefficients appear only in the SSE, which has a minus sign. So the best are those of least squares.
# - The best $\sigma^2$ turns out to be $\hat\sigma^2 = \text{SSE} / n$, the mean squared residual.
#
# The value at that best choice is the **maximized log-likelihood**, $\ln \hat L$. Our three
# residuals have an SSE of 6, so $\hat\sigma^2 = 6/3 = 2$ and
# $\ln \hat L = -\frac32 \ln(2\pi \times 2) - \frac{6}{2 \times 2} = -5.3$. That is the middle bell.
# In NumPy, $\pi$ is `np.pi`.
#
# ### Exercise 1. The log-likelihood (5 minutes)
#
# Write `log_likelihood(residuals)`. The argument is a 1-D NumPy array of least-squares residuals.
# Return $\ln \hat L$ as one number. Use natural logarithms, and keep every constant.
#
# Your functions should return unrounded results. For a hint, run `hint("gaussian_log_likelihood")` in
# a new cell.


# %% exercise="gaussian_log_likelihood"
def log_likelihood(residuals):
    ### BEGIN SOLUTION
    n = len(residuals)
    return -n / 2 * (np.log(2 * np.pi * np.mean(residuals**2)) + 1)
    ### END SOLUTION


# %% [markdown]
# Can likelihood choose a model? We draw $n = 100$ points from a parabola, with $\sigma = 1$, and fit
# polynomials of degree 0 to 10. `np.vander(x, d + 1)` is the design matrix for degree $d$: a
# column for each power of $x$. A statsmodels fit has its $\ln \hat L$ as `llf`.


# %%
def parabola(x):
    return 1 + x + x**2


rng = np.random.default_rng(3)
x = np.linspace(-1, 1, 100)
y = parabola(x) + rng.normal(size=100)
fits = {d: sm.OLS(y, np.vander(x, d + 1)).fit() for d in range(11)}

# %%
print(f"ln L: {fits[2].llf:.1f} at degree 2, and {fits[10].llf:.1f} at degree 10")

# %%
with when_answered():
    print(f"Yours, at degree 2: {log_likelihood(fits[2].resid):.1f}")

# %% [markdown]
# The data are more likely under degree 10 than under the true degree. The likelihood depends on the
# fit only through its SSE, so, like R², it can only rise as columns are added.
#
# ## A price for each parameter
#
# The physicist Enrico Fermi once dismissed a theory that fitted well by quoting John von Neumann: with four
# parameters he could fit an elephant, and with five he could make it wiggle its trunk. A close fit is cheap
# if you may adjust enough numbers. So each of them should have a price.
#
# A **parameter** is any number that the fit estimates. A model with $k$ coefficients, counting the
# intercept, has $k + 1$ of them, because we also estimated $\sigma$.
#
# Call $-2 \ln \hat L$ the **misfit**. The minus sign makes lower better, as for an error. (Up to a
# constant, books call it the deviance, and they call the price a penalty.) Akaike's information
# criterion (**AIC**) and the Bayesian information criterion (**BIC**) add the price to the misfit:
#
# $$\text{AIC} = -2 \ln \hat L + 2\,(k + 1), \qquad \text{BIC} = -2 \ln \hat L + (k + 1) \ln n .$$
#
# Lower is better. A line fitted to 20 rows has 3 parameters. If its $\ln \hat L$ is −30, its AIC is
# $60 + 2 \times 3 = 66$. Since $\ln 20 = 3.0$, its BIC is 69. The two prices answer different questions.
#
# **AIC asks which fit will predict best.** Lesson 02 found that training MSE is too low by
# $2k\sigma^2 / n$ on average, so the training SSE is too low by $2k\sigma^2$. Multiply the formula
# for $\ln L$ by −2, and you see that the misfit contains $\text{SSE} / \sigma^2$. So, if $\sigma$
# were known, the misfit would be too low by $2k$. Estimating $\sigma$ adds about 2 more, when the
# rows far outnumber the coefficients. AIC adds back those 2 for each parameter, and so estimates
# the misfit on new responses.
#
# **BIC asks which model made the data.** Suppose that one candidate is true, and that all were equally likely
# before we saw the data. In a large sample, the lowest BIC then marks the one that is most probable afterward.
# Its price, $\ln n$, is above 2 once $n \ge 8$, so it favors smaller models than AIC does.
#
# Count what was estimated, and not the names in the formula. A square or a product is a coefficient
# like any other. A category with three values, such as the penguins' species, takes two.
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
# statsmodels does not count $\sigma$, and the R language does. Either way every model shifts alike,
# so the winner is the same. Just never mix the two. `compare_fits`, from `course_lib`, counts as
# you did. It takes a dictionary of fits, and returns a table with a row of scores for each.

# %%
table = compare_fits(fits)

# %% alt="Against degree, the misfit falls steeply to degree 2 and then creeps down. AIC and BIC are both lowest at degree 2. BIC then climbs faster than AIC." tags=["hide-input"]
# Draw the misfit, alone and with each price added.
misfit = [-2 * fit.llf for fit in fits.values()]
criteria = pd.DataFrame({"BIC": table["bic"], "AIC": table["aic"], "Misfit alone": misfit})
plot_error_curves(criteria, xlabel="Degree", ylabel="Score (lower is better)")
plt.show()

# %% [markdown]
# Up to degree 2, each coefficient removes more misfit than it costs. After that the misfit only
# creeps down, and the price takes over. Both criteria find the parabola. BIC climbs faster, since it
# charges $\ln 100 = 4.6$ for each parameter.
#
# A model's distance from the best is written ΔAIC or ΔBIC (Δ is read "delta"). `compare_fits` calls
# them `delta_aic` and `delta_bic`, and the best model has 0. As a rough guide, a gap under 2 is
# close, and one above 10 is decisive *for that criterion's question*. The two questions differ, so
# AIC can be decisive for one model while BIC is decisive for another.
#
# Take care with close gaps. Add one useless coefficient to the winner, and the misfit cannot rise,
# while AIC's price goes up by 2. So the larger model is never more than 2 behind, and its closeness
# is no evidence for that coefficient. **Parsimony** says to keep the simpler model until the data
# pay for more.
#
# ## Prediction or identification?
#
# Both criteria were right once. To see how often, we repeat the experiment 1,000 times at each of several
# sample sizes. We record the degree that each criterion chooses, and how far that fit lies from the true curve.
#
# We do it for two truths. One is the parabola, which is on our list of polynomials. But real curves are seldom
# exact polynomials, so the other is a smooth bump, $3 / (1 + 10x^2)$, which every candidate only approximates.


# %% tags=["hide-input"]
# Run the experiment 1,000 times for each truth and each sample size.
def choose_many(truth, n):
    x = np.linspace(-1, 1, n)
    f = truth(x)[:, None]
    Y = f + rng.normal(size=(n, 1000))  # a sample in each column
    misfit, distance = np.empty((2, 11, 1000))  # a row for each degree
    for d in range(11):
        X = np.vander(x, d + 1)
        fitted = X @ (np.linalg.pinv(X) @ Y)  # least squares for all the samples at once
        misfit[d] = n * np.log(np.mean((Y - fitted) ** 2, axis=0))  # less a constant
        distance[d] = np.mean((f - fitted) ** 2, axis=0)
    results = {}
    for name, price in {"AIC": 2, "BIC": np.log(n)}.items():
        chosen = np.argmin(misfit + price * np.arange(11)[:, None], axis=0)
        results["degree", name] = chosen
        results["distance", name] = distance[chosen, np.arange(1000)]
    return pd.DataFrame(results)


sizes = [20, 30, 50, 100, 200, 500, 1000]
truths = {"Parabola": parabola, "Bump": lambda x: 3 / (1 + 10 * x**2)}
runs = {(name, n): choose_many(truth, n) for name, truth in truths.items() for n in sizes}

# %% [markdown] predict="aic_with_more_rows"

# *Predict first.* With 1,000 rows from the parabola, how often will AIC choose the true degree?
#
# - **a.** In nearly every sample.
# - **b.** In about seven samples of ten.
# - **c.** In about three samples of ten.

# %% [markdown]
# Raise the number of rows, and watch the bars at degree 2. From what $n$ on does one criterion keep improving
# while the other stalls? Then switch to the bump. Which criterion asks for the higher degrees?


# %% tags=["hide-input"]
# Draw how often each criterion chooses each degree.
@moving_figure(
    "The share of samples in which AIC and BIC choose each degree. On the parabola, as rows are "
    "added, AIC's share at degree 2 levels off near 0.7 and BIC's approaches 1. On the bump, both "
    "move to higher degrees, and AIC moves first.",
    n=Slider("Rows, n", sizes),
    truth=Choice("Truth", truths),
)
def criteria_part_ways(n, truth):
    chosen, degrees = runs[truth, n]["degree"], np.arange(11)
    panel = Panel("Degree chosen", "Share of samples", ylim=(0, 1), xticks=degrees)
    for name, shift, color in [("AIC", -0.2, "orange"), ("BIC", 0.2, "blue")]:
        shares = np.bincount(chosen[name], minlength=11) / len(chosen)
        panel.bars(degrees + shift, shares, width=0.38, color=color, label=name)
    if truth == "Bump":
        return panel, "Average degree: AIC {:.1f}, BIC {:.1f}.".format(*chosen.mean())
    return panel, "Chooses the true degree, 2: AIC {:.0%}, BIC {:.0%}.".format(
        *(chosen == 2).mean()
    )


# %% [markdown] outcome="aic_with_more_rows"

# It is **b**, and more rows will not help. A fixed price gives each needless term a fixed chance to
# get in. BIC's price grows with $n$, so that chance fades.

# %% [markdown]
# With 20 rows from the parabola, both miss more often than not. From about 100 rows they part ways: AIC stalls,
# and BIC closes in on 100%. BIC is **consistent**: if the true model is on the list, the chance of choosing it
# tends to 1.
#
# On the bump, no degree is the true one. From 30 rows on, both criteria move to higher degrees as
# rows are added, and AIC keeps ahead. Which is wiser? We can still ask whose chosen fit lands
# nearer to the truth.

# %%
pd.DataFrame({name: runs[name, 1000]["distance"].mean() for name in truths}).round(4)


# %% [markdown]
# These are the mean squared distances from the chosen fit to the true curve, with 1,000 rows. BIC
# lands nearer to the parabola, and AIC nearer to the bump. The bump has many small terms that are
# real, and BIC's high price turns them away.
#
# To **identify** a few real effects among useless ones, use BIC. To **predict** something more complex
# than any of your models, use AIC. Decide which you want before you see the scores.

# %% [markdown] question="aic_bic_disagree"
# ### Question 1
#
# With 5,000 rows, AIC picks a model with 12 predictors. BIC picks one with 5 of those. What is the
# best reading?
#
# - **a.** The other seven are worth AIC's price, but not BIC's.
# - **b.** With this many rows, BIC shows that the other seven have no effect.
# - **c.** AIC has overfitted, and its model will predict new rows worse.
# - **d.** With this many rows the two should agree: one was computed wrongly.

# %% [markdown]
# The `wages` data record the hourly pay of young US men in 1976. (We describe only this sample, and
# not the nation.) As in lesson 02, we model the log of pay, now by years of education and
# experience, and by whether a man lives in the South or in a metropolitan area. Does it also matter
# in which of nine regions he lived in 1966?

# %%
wages = load("wages")
pay = "np.log(wage) ~ education + experience + south + metro"
for name, formula in {"Without region": pay, "With region": pay + " + C(region_1966)"}.items():
    fit = smf.ols(formula, data=wages).fit()
    print(f"{name}: {fit.nobs:.0f} rows, {len(fit.params)} coefficients, AIC {fit.aic:.1f}")

# %% [markdown]
# ### Exercise 3. Does region belong? (5 minutes)
#
# An economist believes that one of these two models is true, and wants the criterion that is made for
# finding out which. Set `region_gap` to that criterion's score with region, minus its score without.
# Work from the output above, to the nearest whole number.

# %% exercise="region_gap"
### BEGIN SOLUTION
region_gap = 33
### END SOLUTION

# %%
fewer, more = (smf.ols(f, data=wages).fit() for f in (pay, pay + " + C(region_1966)"))
print(f"F test of the regions: p-value {more.compare_f_test(fewer)[1]:.4f}")

# %% [markdown]
# Here the two criteria are both decisive, in opposite directions. Neither has made an error. The F
# test gives strong evidence that the regions do differ. But the differences are small for eight
# coefficients. They pay AIC's price, and not BIC's.
#
# So do not read "BIC left it out" as "it has no effect". BIC finds the truth only as $n$ grows without limit.
# In any one sample, it tends to drop real effects that are small.
#
# ## Only differences matter
#
# Are those scores good? The question has no answer. Here are two models for the wage itself, first
# in dollars and then in cents. Inside a formula, `I(...)` marks ordinary arithmetic, where `*`
# would otherwise mean an interaction.

# %%
for unit, response in {"Dollars": "wage", "Cents": "I(100 * wage)"}.items():
    small = smf.ols(f"{response} ~ education", data=wages).fit()
    large = smf.ols(f"{response} ~ education + experience", data=wages).fit()
    print(f"{unit}: AIC {small.aic:.0f} and {large.aic:.0f}, gap {small.aic - large.aic:.1f}")

# %% [markdown]
# The units move both scores by thousands, and leave the gap alone. So a score's size and sign mean
# nothing. Only a gap does.
#
# Even a gap needs care. A likelihood is a product of one height for each observed response, and two likelihoods
# can be compared only if they are of the very same numbers. As printed, those of a model for $y$ and a model for
# $\ln y$ are not. The logarithm squeezes these wages together, which makes their bells taller.
#
# That comparison can be repaired. Near a wage of 5, a step of 1 dollar is a step of about $1/5$ in
# the logarithm. A bell's area is always 1, so one that is 5 times narrower is 5 times taller. To
# undo that, divide each row's height by its $y_i$. That adds $2 \sum \ln y_i$ to the logged model's
# score, and makes it a score for $y$ itself.

# %%
in_dollars = smf.ols("wage ~ education + experience", data=wages).fit()
in_logs = smf.ols("np.log(wage) ~ education + experience", data=wages).fit()
repaired = in_logs.aic + 2 * np.log(wages["wage"]).sum()
print(f"AIC in dollars {in_dollars.aic:.0f}; in logs {in_logs.aic:.0f}, repaired {repaired:.0f}")

# %% [markdown]
# The logged model does win, but by about 740, and not by 10,700.
#
# ### Exercise 4. Referee a report (8 minutes)
#
# > "We added the years that a man's father spent in school to our model of his pay. BIC fell by more
# > than 600, where 10 is counted as decisive. No other predictor that we know of adds so much."
#
# Below is the report's code. `men` is a table like `wages`, with all its columns. Repair `bic_fall`
# so that it returns a fair figure, for the same two formulas. Use as many men as you can, and invent
# no values.


# %% exercise="bic_fall"
def bic_fall(men):
    formula = "np.log(wage) ~ education + experience + south + metro"
    before = smf.ols(formula, data=men).fit()
    after = smf.ols(formula + " + father_education", data=men).fit()
    return before.bic - after.bic


### BEGIN SOLUTION
def bic_fall(men):
    men = men.dropna(subset="father_education")
    formula = "np.log(wage) ~ education + experience + south + metro"
    before = smf.ols(formula, data=men).fit()
    after = smf.ols(formula + " + father_education", data=men).fit()
    return before.bic - after.bic


### END SOLUTION

# %% [markdown] question="valid_aic_comparison"
# ### Question 2
#
# In which case is the model with the lower AIC the better supported one? Take both scores
# just as statsmodels prints them.
#
# - **a.** One model is for price, and the other is for the logarithm of price.
# - **b.** One model uses all the rows, and the other leaves out three outliers.
# - **c.** Both are for price on the same rows, with no predictor in common.
# - **d.** One formula is fitted to each of two cities, with 500 rows from each.

# %% [markdown]
# **A good place to stop.** You can now compute both criteria and compare them fairly. The second sitting is about
# what they cannot see. It needs only the first code cell, with the imports. (Go further needs all the cells.)
#
# ## Autocorrelated errors
#
# So far, each row has drawn its error afresh. Rows in time order seldom do. If this month's sales were above the
# trend, whatever lifted them is probably still at work next month. Errors that are correlated with their own
# earlier values are **autocorrelated**.
#
# The simplest model for them says that each error is a fraction of the one before, plus a fresh shock:
#
# $$\varepsilon_i = \rho \, \varepsilon_{i-1} + u_i .$$
#
# Here $i$ counts the months, $\rho$ ("rho") is the fraction that carries over, between −1 and 1,
# and the **shocks** $u_i$ are independent. Such errors are called **AR(1)**, for autoregressive
# with one step back. With $\rho = 0.8$, one shock fades slowly:
#
# | Month | 1 | 2 | 3 | 4 |
# |---|---|---|---|---|
# | Carried over: 0.8 times the last error | 0 | 0.8 | 0.64 | 0.51 |
# | Shock | 1 | 0 | 0 | −0.3 |
# | Error | 1 | 0.8 | 0.64 | 0.21 |
#
# The series below is nothing but such errors, so it has no trend. The right panel sets each month's
# error against the one before. Slide $\rho$ down to 0 and back, and draw a few different series.
# (The ten on offer were picked from 2,000, to range evenly from little drift to much.) How does
# their look change? How often does lesson 01's t test find a trend?


# %% tags=["hide-input"]
# Draw AR(1) series, and test 2,000 of each kind for a trend.
month, fractions = np.arange(120), [0, 0.2, 0.4, 0.6, 0.8, 0.9]
shocks = np.random.default_rng(1).normal(size=(2000, 170))
series, t_sizes, false_alarms = {}, {}, {}
for rho in fractions:
    series[rho] = signal.lfilter([1], [1, -rho], shocks)[:, 50:]  # 50 months to get going
    centered = series[rho] - series[rho].mean(axis=1, keepdims=True)
    r = centered @ stats.zscore(month) / np.sqrt(120 * np.sum(centered**2, axis=1))
    t_sizes[rho] = abs(r) * np.sqrt(118 / (1 - r**2))
    false_alarms[rho] = np.mean(t_sizes[rho] > stats.t.isf(0.025, 118))
tenths = [7, 2, 5, 0, 9, 3, 6, 1, 8, 4]  # one series from each tenth, ranked by |t|
on_offer = np.argsort(t_sizes[0.8])[100::200][tenths]


@moving_figure(
    "120 months of errors with no trend, and each error against the one before. As more carries "
    "over, the series drifts in long spells, and the pairs gather along a rising line. A t test "
    "finds a false trend in 5% of series at 0, and in about half at 0.8.",
    rho=Slider("Fraction carried over, ρ", fractions, start=0.8),
    which=Samples("Draw another series", count=10),
)
def errors_carry_over(rho, which):
    errors = series[rho][on_offer[which]]
    line = stats.linregress(month, errors)
    in_order = Panel("Month", "Error", ylim=(-7, 7))
    in_order.hline(0, dashed=True, label="True mean")
    in_order.line(month, errors, size=1.5)
    in_order.line(month, line.intercept + line.slope * month, color="red", label="Fitted line")
    pairs = Panel("Last month's error", "Error", xlim=(-7, 7), ylim=(-7, 7))
    pairs.points(errors[:-1], errors[1:], color="blue", size=2)
    p = "below 0.001" if line.pvalue < 0.001 else f"{line.pvalue:.3f}"
    caption = f"This slope's p-value is {p}. It is below 0.05 in {false_alarms[rho]:.0%} of series."
    return in_order, pairs, caption


# %% [markdown]
# At $\rho = 0$, the series crosses its mean all the time, and the test raises a false alarm in 5% of series, as
# it should. At $\rho = 0.8$, the series stays on one side for many months. One long spell near either end tilts
# the line, and the test finds a trend in about half of all series.
#
# The test counts 120 months as 120 separate pieces of evidence, when they hold only a handful of spells. A
# likelihood that multiplies one height for each month makes the same mistake, as we will now see.
#
# ## The best of a bad list
#
# The `co2` data hold monthly carbon dioxide at Mauna Loa, in parts per million (ppm), against `t`, the
# years since the start of 1965. Which polynomial describes it?

# %%
co2 = load("co2")
t_scaled = co2["t"] / co2["t"].max()  # keeps the high powers small
trends = {d: sm.OLS(co2["co2"], np.vander(t_scaled, d + 1)).fit() for d in range(1, 6)}
compare_fits(trends)[["r2", "delta_aic", "delta_bic"]].rename_axis("degree").round(2)

# %% [markdown]
# AIC and BIC agree on the cubic, and its R² is 0.98. But plants take up carbon dioxide every summer, and
# no model on this list knows about seasons. A criterion ranks the list that you give it, and some model
# always comes first.
#
# So we add **waves**. The column $\sin(2\pi t)$ rises and falls once a year, and so does $\cos(2\pi t)$, three
# months earlier. With a coefficient for each, the pair can draw a yearly wave of any height, with its peak in
# any month. That is wave 1.
#
# Wave $j$ is the pair $\sin(2\pi j t)$ and $\cos(2\pi j t)$, which repeats $j$ times a year. Adding quicker waves
# gives the yearly shape more detail. How many do we need? In the formula below, `I(t**2)` is the column $t^2$.


# %%
def wave_fits(data, formula):
    fitted = {0: smf.ols(formula, data).fit()}
    for j in range(1, 6):
        formula += f" + np.sin({2 * j} * np.pi * t) + np.cos({2 * j} * np.pi * t)"
        fitted[j] = smf.ols(formula, data).fit()
    return fitted


cubic = "co2 ~ t + I(t**2) + I(t**3)"
plain = wave_fits(co2, cubic)
compare_fits(plain)[["delta_bic"]].rename_axis("waves").T.round()

# %% [markdown]
# The old winner, with no waves, is more than 1,000 behind. It is tempting to report that two waves are
# best. Look at the residuals first.

# %% alt="Left: the residuals of the two-wave model stay above or below zero for years at a time. Right: each month's residual against the previous month's. The points lie along a rising line, with a correlation of 0.84." tags=["hide-input"]
# Draw the residuals in order, and against their predecessors.
left_over = plain[2].resid
fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.2), width_ratios=[2, 1], sharey=True)
left.plot(1965 + co2["t"], left_over, linewidth=1)
left.axhline(0, color="black", linewidth=0.8)
left.set(xlabel="Year", ylabel="Residual (ppm)", title="Cubic and two waves")
right.plot(left_over.shift(), left_over, ".", markersize=3)
right.set(xlabel="Previous residual (ppm)", title=f"Correlation {left_over.autocorr():.2f}")
plt.show()

# %% [markdown]
# ## The likelihood is an assumption too
#
# These residuals look like the series with a high $\rho$. They stay on one side for years, and each has a
# correlation of 0.84 with the one before. But we multiplied the bells' heights as if each month were a fresh
# draw. All six scores came from a likelihood that is wrong.
#
# There is an easy way to allow for AR(1) errors. Write $m_i$ for the curve's height in month $i$,
# so that $y_i = m_i + \varepsilon_i$. Last month's error was $y_{i-1} - m_{i-1}$, and the fraction
# $\rho$ of it carries over. So $y_i = m_i + \rho \, (y_{i-1} - m_{i-1}) + u_i$. Regroup the terms:
#
# $$y_i = \rho \, y_{i-1} + (m_i - \rho \, m_{i-1}) + u_i .$$
#
# The part in parentheses is again a trend with waves, only with other coefficients. So this is our regression with
# one more predictor, *last month's response*. Its errors are the shocks $u_i$, which are
# independent, as the likelihood assumes. (Only trends and waves regroup so neatly. Any other
# predictor would need its own last value in the model too.)
#
# In pandas, `shift()` moves a column down by one row, and so gives each month the value before it. The first
# month has none, and we drop it from every model.

# %%
lagged = co2.assign(previous=co2["co2"].shift()).dropna()
by_errors = {
    "Independent errors": wave_fits(lagged, cubic),
    "AR(1) errors": wave_fits(lagged, cubic + " + previous"),
}
bics = pd.DataFrame({name: compare_fits(fitted)["bic"] for name, fitted in by_errors.items()})
(bics - bics.min(axis=None)).rename_axis("waves").T.round()

# %% [markdown]
# These gaps are all from the best of the twelve models. Allowing for the errors gains over 500, and it
# reverses the verdict: four waves now beat two by 53.
#
# Why? Sort the two-wave residuals by calendar month. Any pattern in the months' means is yearly shape that
# two waves have missed.

# %% alt="Residuals of the two-wave model by calendar month. With errors taken as independent, a small zigzag in the months' means is lost in a wide scatter. With last month as a predictor, the scatter is about half as wide, and the zigzag stands out." tags=["hide-input"]
# Draw both models' residuals by month.
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8.4, 3.4))
for ax, (name, fitted) in zip(axes, by_errors.items()):
    misses = fitted[2].resid
    ax.plot(lagged["month"], misses, ".", color=COLORS["sky"], markersize=4)
    ax.plot(misses.groupby(lagged["month"]).mean(), "o-", color="black", label="Month's mean")
    title = f"{name}: s = {np.sqrt(fitted[2].scale):.2f}"
    ax.set(xlabel="Month", xticks=range(1, 13), title=title)
axes[0].set_ylabel("Residual (ppm)")
axes[1].legend()
plt.show()

# %% [markdown]
# The missing waves are small and quick. On the left, the likelihood judges them against all of the
# scatter. But most of that scatter is slow drift, which looks nothing like a quick wave. On the right, the
# drift is accounted for, and they stand out.
#
# The fault also works the other way. Slow drift looks very much like a slow term, such as a trend, and
# the first likelihood counts each month of it as new evidence. AR(1) is itself only an approximation:
# [lesson 08](08_regression_diagnostics.ipynb) checks a model's errors, and
# [lesson 09](09_robust_standard_errors.ipynb) gives standard errors that allow for autocorrelation.
#
# ### Exercise 5. Is the lake changing? (12 minutes)
#
# A gauge reads a lake's level once a month for 20 years. A wet spell keeps the lake high for a
# while, and there are no seasons. In some lakes the long-run mean also rises or falls along a
# straight line. Write `has_trend(level)`, where `level` is a 1-D array of the 240 readings in
# order. Return `True` if the lake has such a trend, and `False` if not.
#
# Use any method. The check runs it on 900 simulated lakes, within 120 seconds in all. The units
# vary. Wet spells pass at once in some lakes, and last for months or years in others. In each kind
# of lake, your test should raise a false alarm for about 1 to 5 steady lakes in 100, and find at
# least as many real trends as a standard test at the 2% level does. Only where spells last for
# years is more allowed: there even standard tests raise up to 20 false alarms in 100, and so may
# yours.


# %% exercise="has_trend"
def has_trend(level):
    ### BEGIN SOLUTION
    now, previous = level[1:], level[:-1]
    steady = np.column_stack([np.ones(len(now)), previous])
    trending = np.column_stack([steady, np.arange(len(now))])
    return sm.OLS(now, trending).fit().bic < sm.OLS(now, steady).fit().bic
    ### END SOLUTION


# %% [markdown]
# ## There is no single best model
#
# A nurse must estimate the weight of patients who cannot stand on a scale. We try five models on
# the `nhanes` survey. Its adults were well enough to come to an examination, so any winner would
# still need testing on patients. "Tape" means height and waist, and "blood" means three blood
# tests. (A column of text, such as `sex`, is taken as a category even without `C()`.) Beside the
# gaps we put the residual standard error $s$, because a gap does not say how many kilograms are at
# stake.

# %%
tape = "height_cm + waist_cm"
blood = tape + " + age + sex + hdl + cholesterol + hba1c"
terms = {"sex": "sex", "tape": tape, "tape, age, sex": tape + " + age + sex"}
terms |= {"tape, age, sex, blood": blood, "height, BMI": "height_cm + bmi"}
people = load("nhanes")
complete = people.dropna(subset=["weight_kg", "bmi", *blood.split(" + ")])
models = {name: smf.ols(f"weight_kg ~ {terms[name]}", data=complete).fit() for name in terms}
print(f"{len(complete)} of {len(people)} adults have every measurement")
summary = compare_fits(models)[["coefficients", "delta_aic", "delta_bic"]].round()
summary.assign(s_kg=[np.sqrt(model.scale) for model in models.values()]).round(1)

# %% [markdown]
# - **Domain knowledge.** The last model wins by thousands, and is useless. Body mass index is computed
#   from the weight that we do not have.
# - **Practical limits.** Of the rest, AIC prefers the one with blood tests, though BIC does not. The
#   tests cost a needle and a wait, and leave $s$ at 6.6 kg.
# - **Interpretability.** "Tape" needs two measurements and three coefficients, which fit on a card. That
#   may be worth 1 kg of $s$.
# - **Purpose.** To ask how much heavier men are than women, use the first model, which scores worst.
#   The other two that include sex compare a man with a woman of the *same size*.

# %% [markdown] question="large_aic_gap"
# ### Question 3
#
# Your best model beats the other nine by at least 40 in both AIC and BIC. Suppose that the likelihood
# suits the errors in these data. What may you conclude?
#
# - **a.** Its predictions are accurate enough to use in practice.
# - **b.** Its residuals will show no pattern.
# - **c.** It is very probably the model that generated the data.
# - **d.** It should predict similar rows better than those nine do.

# %% [markdown] own_words="why_a_price_and_why_two"
# ### Question 4. In your own words
#
# A classmate asks: "Why not just take the model with the highest likelihood? And why are there two
# penalties?" Answer in three or four sentences.

# %% [markdown]
# ## What you can now defend
#
# - Likelihood alone favors the largest model. AIC charges 2 for each parameter, and BIC $\ln n$.
# - Only differences matter, and only between fits to the same response on the same rows.
# - If the true model is on the list, BIC finds it as $n$ grows, while AIC keeps a chance of choosing
#   too much. If the truth is more complex than the list, AIC tends to predict better in large
#   samples.
# - Autocorrelated errors can pass for a trend, and can hide a quick pattern.
# - The best score can belong to a bad model, and a wrong likelihood can reverse a ranking. Look at the
#   residuals, and weigh what the model is for.
#
# **Further reading.** Akaike (1974), "A new look at the statistical model identification", *IEEE
# Transactions on Automatic Control* 19. Schwarz (1978), "Estimating the dimension of a model", *The
# Annals of Statistics* 6. Burnham and Anderson (2002), *Model Selection and Multimodel Inference*,
# chapter 2. Shmueli (2010), "To explain or to predict?", *Statistical Science* 25. The elephant is
# in Dyson (2004), "A meeting with Enrico Fermi", *Nature* 427.

# %% [markdown]
# **Next:** [04 The bootstrap](04_bootstrap.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional, and its sections can be read separately.
#
# ### Akaike weights
#
# **Akaike weights** put the gaps on a scale from 0 to 1. Each model's weight is proportional to
# $\exp(-\text{AIC} / 2)$, and the weights sum to 1. Gaps of 0 and 2 give $e^0 = 1$ and $e^{-1} = 0.37$,
# and so the weights $1 / 1.37 = 0.73$ and 0.27. They share out the support among the candidates on your
# list, and say nothing of models left off it.
#
# ### Exercise 6. From gaps to weights (8 minutes)
#
# Write `akaike_weights(aics)`. The argument is a 1-D NumPy array. Return the weights in the same
# order. Your function must work for scores in the thousands, like those for wages, where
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
# ### The chance that noise gets in
#
# Add $q$ useless predictors to a true model. Once $n$ is large, the fall in the misfit has roughly a
# chi-squared distribution with $q$ degrees of freedom (see [A2](a2_intervals_and_tests.ipynb)). That
# distribution does not depend on $n$. For $q = 1$, the fall exceeds 3.84 in 5% of samples. So a price of
# 3.84 would let in one useless predictor in 20, just as a test at the 5% level does.
#
# ### Exercise 7. Why AIC levels off (8 minutes)
#
# Write `false_win_chances(q, n)`. Using that distribution, return two probabilities: that AIC
# prefers the model with all $q$ useless predictors to the true one, then that BIC does.
# `stats.chi2.sf(value, df)` is the chance that a chi-squared number with `df` degrees of freedom
# exceeds `value`.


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
# Our list of polynomials offered eight models larger than the truth, and so AIC had several chances to
# err. In small samples it errs more often still. A corrected version, AICc, charges more there.
#
# ### A useless column that wins
#
# We give each man in `wages` a random number, and then lose it for 100 of them.

# %%
men = wages.assign(lottery=np.random.default_rng(0).normal(size=len(wages)))
men.loc[men.index[:100], "lottery"] = np.nan

without = smf.ols("wage ~ education", data=men).fit()
with_lottery = smf.ols("wage ~ education + lottery", data=men).fit()
print(f"AIC without it: {without.aic:.0f}. AIC with it: {with_lottery.aic:.0f}.")

# %% [markdown]
# It seems to win by hundreds. But statsmodels silently dropped the 100 incomplete rows, and the
# misfit is a sum over rows. `compare_fits` refuses such a comparison:

# %%
try:
    compare_fits({"without": without, "with lottery": with_lottery})
except ValueError as error:
    print(str(error).replace(". ", ".\n"))

# %% [markdown]
# ### Exercise 8. A fair comparison with missing values (12 minutes)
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
candidates = {"without": ["education"], "with lottery": ["education", "lottery"]}

with when_answered():
    gaps = bic_gaps(men[["wage", "education", "lottery"]], "wage", candidates)
    print(pd.Series(gaps).round(1).to_dict())

# %% [markdown]
# A fair comparison is still one among the complete rows. If those differ from the rest, the winner may
# not carry over: see [lesson 16](16_what_coefficients_mean.ipynb).
#
# ### Waves or months?
#
# The waves of "The best of a bad list" are one way to draw a yearly shape. A separate intercept for
# each month, `C(month)`, is another, and costs 11 coefficients. First draw the waves' gaps
# yourself.
#
# ### Exercise 9. How many waves? (12 minutes)
#
# Wave $j$ is the pair of columns $\sin(2\pi j t)$ and $\cos(2\pi j t)$. Treat the errors as independent.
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


# %% alt="With errors taken as independent, the gap in BIC falls from over 1,000 with no waves to 0 with two waves, and then rises a little."
with when_answered():
    plot_wave_gaps(co2, 5)
    plt.show()

# %% [markdown]
# That is the verdict which the residuals taught us to distrust. Does the choice between waves and months
# depend on the errors too?

# %%
for (name, fitted), more in zip(by_errors.items(), ["", " + previous"]):
    months = smf.ols(cubic + more + " + C(month)", data=lagged).fit()
    two, four = (months.bic - fitted[j].bic for j in (2, 4))
    print(f"{name}: BIC of months minus two waves {two:.0f}, minus four waves {four:.0f}")

# %% [markdown]
# It does. With independent errors, two waves seem to beat the months by 31. With AR(1) errors they lose to
# the months by 38. Four waves beat the months either way.
