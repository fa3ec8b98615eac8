# %% [markdown]
# # Least squares
#
# **What does fitting a line mean?** One line of code returns a slope, a standard error and a
# p-value. This lesson builds each of them, so that you know what it claims and what it assumes.
#
# **Before you start:** [00 Start here](00_start_here.ipynb). If matrices are new to you, do
# [A3 A line by hand](a3_a_line_by_hand.ipynb) first.
# [A2 Intervals and tests](a2_intervals_and_tests.ipynb) reviews p-values.
#
# **Objectives.** You will be able to
#
# - compute least-squares coefficients and their standard errors;
# - read a model with categories and interactions;
# - choose and read the right test or interval.
#
# **Time:** about 75 minutes, and 60 more for Go further.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, stats
from statsmodels.stats.anova import anova_lm

from course_lib import (
    COLORS,
    check,
    describe,
    hint,
    load,
    plot_fits,
    progress,
    use_style,
    when_answered,
)

use_style()

# %% [markdown]
# ## A convincing result
#
# Do penguins with longer bills have deeper bills?

# %%
penguins = load("penguins")
describe("penguins")

# %% [markdown]
# statsmodels takes a **formula**, `"response ~ predictor"`, and adds an intercept for you. `ols`
# stands for ordinary least squares.

# %%
pooled = smf.ols("bill_depth_mm ~ bill_length_mm", data=penguins).fit()
print(f"Slope {pooled.params.iloc[1]:.2f} mm per mm, p-value {pooled.pvalues.iloc[1]:.5f}")

# %% [markdown]
# It is tempting to report that a longer bill goes with a shallower one. Yet the opposite holds in
# every species here. The arithmetic is right, so we need to know which question it answered.
#
# ## A model and a loss
#
# Each of $n$ rows has a **predictor** $x_i$ and a **response** $y_i$. Rows with the same $x$ differ
# in $y$. A linear model assumes that their *mean*, written $E(y \mid x)$, lies on a line:
#
# $$E(y \mid x) = \beta_0 + \beta_1 x, \qquad \text{or} \qquad y_i = \beta_0 + \beta_1 x_i + \varepsilon_i .$$
#
# The **error** $\varepsilon_i$ is how far the row lies above that line, and is negative below it. Its
# mean is 0 at every $x$. To know the truth, we simulate: the intercept $\beta_0$ is 2, the slope
# $\beta_1$ is 0.5, and the errors have standard deviation (SD) $\sigma = 1$.

# %%
rng = np.random.default_rng(5)
n, x = 30, np.linspace(0, 10, 30)
truth = 2 + 0.5 * x
y = truth + rng.normal(0, 1, n)
sample = pd.DataFrame({"x": x, "y": y})
fit = smf.ols("y ~ x", data=sample).fit()

# %% alt="Left: the model, as bell curves of equal width centered on the true line. Right: one sample of 30 points and its fitted line, with intercept 1.94 and slope 0.47, which is close to the true line but not on it." tags=["hide-input"]
# Draw the model beside one sample and its fit.
fig, (left, right) = plt.subplots(1, 2, sharey=True, figsize=(8, 3.5))
errors = np.linspace(-3, 3, 100)
for at in (1, 4.5, 8):
    bell = at + 3.5 * stats.norm.pdf(errors)
    left.fill_betweenx(2 + 0.5 * at + errors, at, bell, color=COLORS["sky"], alpha=0.6)
    left.plot(at, 2 + 0.5 * at, "o", color="black")
left.plot(x, truth, "--", color="black", label="True mean of y")
left.set(xlabel="x", ylabel="y", title="The model: a distribution of y at each x")
right.vlines(x, fit.fittedvalues, y, color=COLORS["orange"], label="Residuals")
right.plot(x, truth, "--", color="black")
right.plot(x, fit.fittedvalues, label="Fit: {:.2f} + {:.2f} x".format(*fit.params))
right.plot(x, y, "o", color="black")
right.set(xlabel="x", title=f"One sample: SSE = {fit.ssr:.1f}")
left.legend(loc="upper left")
right.legend(loc="upper left")
plt.show()

# %% [markdown]
# On the left is the model, which we never see. On the right is what we get: one draw at each $x$.
# Any line drawn among those points gives **fitted values** $\hat y_i$ and **residuals**
# $e_i = y_i - \hat y_i$. (A hat marks an estimate.) A **loss** turns the residuals into one number.
# **Least squares** picks the line with the smallest sum of squared residuals. By custom this is
# called the sum of squared errors, $\text{SSE} = \sum e_i^2$.
#
# For example, the line $\hat y = 1 + 2x$ misses the points $(1, 4)$ and $(2, 2)$ by $1$ and $-3$. Its
# SSE is $1 + 9 = 10$. Another loss, the **absolute loss**, adds the misses without their signs:
# $1 + 3 = 4$.
#
# ### Exercise 1. Two losses (4 minutes)
#
# Write `line_losses(x, y, intercept, slope)`. `x` and `y` are 1-D NumPy arrays. Return two numbers
# for the given line: the sum of its squared residuals, then the sum of its absolute residuals.
#
# Your functions should return unrounded results. For a hint, run `hint("line_losses")` in a new cell.


# %% exercise="line_losses"
def line_losses(x, y, intercept, slope):
    ### BEGIN SOLUTION
    residuals = y - (intercept + slope * x)
    return np.sum(residuals**2), np.sum(np.abs(residuals))
    ### END SOLUTION


# %%
with when_answered():
    print("Fitted line (SSE, absolute):", np.round(line_losses(x, y, *fit.params), 1))
    print("True line (SSE, absolute):  ", np.round(line_losses(x, y, 2, 0.5), 1))

# %% [markdown]
# No line beats the fitted one on SSE, not even the truth. A fit bends toward the noise in its own
# sample.
#
# ## The matrix form
#
# With $p$ predictors there are $k = p + 1$ coefficients, collected in a vector $\beta$. Put a column
# of ones and the predictors side by side in the $n \times k$ **design matrix** $X$. The model
# becomes $E(y \mid X) = X\beta$.
#
# Raising the coefficient of column $j$ lowers residual $i$ at the rate $x_{ij}$, that row's entry in
# the column. So the SSE has the derivative $-2 \sum_i x_{ij} e_i$. At the minimum, this is 0 for every
# column: $X^\top e = 0$, where $X^\top$ is $X$ with its columns turned into rows. Putting in
# $e = y - X \hat\beta$ gives the **normal equations**:
#
# $$X^\top X \hat\beta = X^\top y, \qquad \text{so} \qquad \hat\beta = (X^\top X)^{-1} X^\top y .$$
#
# The **inverse** $(X^\top X)^{-1}$ undoes multiplication by $X^\top X$, as dividing does for numbers.
# It exists unless one column of $X$ is a weighted sum of the others. Take the three points $(-1, 1)$,
# $(0, 5)$ and $(1, 3)$:
#
# $$X = \begin{bmatrix} 1 & -1 \\ 1 & 0 \\ 1 & 1 \end{bmatrix}, \qquad X^\top X = \begin{bmatrix} 3 & 0 \\ 0 & 2 \end{bmatrix}, \qquad X^\top y = \begin{bmatrix} 9 \\ 2 \end{bmatrix} .$$
#
# The equations are $3 \hat\beta_0 = 9$ and $2 \hat\beta_1 = 2$, so the line is $\hat y = 3 + x$. In
# NumPy, `@` multiplies matrices, `.T` transposes, `np.column_stack` puts columns side by side, and
# `np.linalg.solve` solves such equations.
#
# ### Exercise 2. Solve the normal equations (7 minutes)
#
# Write `least_squares(predictors, y)` with NumPy. `predictors` is an $n \times p$ array with no
# column of ones, and `y` is a 1-D array. Fit a model with an intercept. Return its $k$
# coefficients: the intercept first, then one for each column, in order.


# %% exercise="normal_equations"
def least_squares(predictors, y):
    ### BEGIN SOLUTION
    design = np.column_stack([np.ones(len(y)), predictors])
    return np.linalg.solve(design.T @ design, design.T @ y)
    ### END SOLUTION


# %%
with when_answered():
    print(np.round(least_squares(x.reshape(-1, 1), y), 2))  # as in the figure's legend

# %% [markdown]
# ## Several predictors
#
# The penguins belong to three species. `C(species)` marks a **category**. It adds to $X$ a 0/1
# **indicator** column for each species except the first, Adelie, which is the **baseline**.

# %%
parallel = smf.ols("bill_depth_mm ~ bill_length_mm + C(species)", data=penguins).fit()
parallel.params.round(2)

# %% alt="The three species form three clouds, and the line through each slopes up. Gentoo bills are long and shallow, so the one line through all the penguins slopes down." tags=["hide-input"]
# Draw each species with its line.
fig, ax = plt.subplots()
for (species, group), marker in zip(penguins.groupby("species"), "os^"):
    ax.scatter("bill_length_mm", "bill_depth_mm", data=group, marker=marker, s=14, label=species)
    ax.plot(group["bill_length_mm"], parallel.predict(group), linewidth=2)
ends = pd.DataFrame({"bill_length_mm": [32, 60]})
ax.plot(ends, pooled.predict(ends), "--", color="black", label="Species ignored")
ax.set(xlabel="Bill length (mm)", ylabel="Bill depth (mm)")
fig.legend(loc="outside upper center", ncols=4)
plt.show()

# %% [markdown]
# The slope has changed sign, from −0.08 to +0.20. Gentoo bills are long and shallow, so they pull
# down the right end of the dashed line. The reversal is called **Simpson's paradox**.
#
# A coefficient compares rows that differ in its predictor and *agree in all the others*. The first
# slope compared any two penguins; the second compares two of the same species. A tiny p-value cannot
# warn you that you asked the wrong question.

# %% [markdown] question="indicator_meaning"
# ### Question 1
#
# The coefficient of `C(species)[T.Chinstrap]` is −1.93 mm. Which difference in mean depth is that?
#
# - **a.** Chinstraps minus Adelies, over all bill lengths.
# - **b.** Chinstraps minus Adelies, at equal bill length.
# - **c.** Chinstraps minus all penguins, at equal bill length.
# - **d.** Two Chinstraps whose bills differ by 1 mm in length.

# %% [markdown]
# ### Interactions
#
# The species' lines are parallel because the formula allowed one slope. An **interaction**, a product
# of two predictors, lets the slopes differ.
# If $d$ is an indicator, $\hat y = 1 + 2x + 3d + 4xd$ is the
# line $1 + 2x$ where $d = 0$, and $4 + 6x$ where $d = 1$. In a formula, `a:b` is the product, and
# `a * b` means `a + b + a:b`.
#
# `nhanes` is a US health survey; `describe("nhanes")` gives its details. We treat its rows as a simple
# sample, so these are not national estimates. Ages over 80 are recorded as 80. Here is systolic blood
# pressure, in mmHg, by age and sex.

# %%
people = load("nhanes")
pressure = smf.ols("systolic ~ age * C(sex)", data=people).fit()
print(f"{pressure.nobs:.0f} of {len(people)} adults have a reading")
pressure.params.round(2)

# %% [markdown]
# ### Exercise 3. Men and women (4 minutes)
#
# A nurse sees this output and says that men's pressure is about 18 mmHg above women's. Her patients
# are about 70 years old. What does the fit give at that age? Set `gap_at_70` to men's mean minus
# women's, in mmHg, to one decimal.

# %% exercise="gap_at_70"
### BEGIN SOLUTION
gap_at_70 = -4.0
### END SOLUTION

# %% [markdown]
# ## How precise is a slope?
#
# Another sample would give another $\hat\beta$. Its distribution over repeated samples is its
# **sampling distribution**. We return to the simulation, and draw 4,000 samples at the same $x$.

# %%
samples = truth + rng.normal(0, 1, (4000, n))  # one sample in each row
slopes, intercepts = np.polyfit(x, samples.T, 1)  # a least-squares line for each

# %% alt="Left: 60 fitted lines form a bundle around the true line, narrowest in the middle. Right: the 4,000 slopes have a bell-shaped histogram, centered on the true 0.5, with an SD of 0.06." tags=["hide-input"]
# Draw some of the lines, and all of their slopes.
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.4))
left.plot(x, intercepts[:60] + np.outer(x, slopes[:60]), color=COLORS["blue"], alpha=0.2)
left.plot(x, truth, "--", color="black", label="Truth")
left.set(xlabel="x", ylabel="Fitted y", title="60 fitted lines")
left.legend()
right.hist(slopes, bins=35, color=COLORS["sky"])
right.axvline(0.5, linestyle="--", color="black")
title = f"4,000 slopes: mean {slopes.mean():.2f}, SD {slopes.std():.2f}"
right.set(xlabel="Fitted slope", ylabel="Samples", title=title)
plt.show()

# %% [markdown]
# Some lines are too steep and some too flat, but they average to the truth: least squares is
# **unbiased**. To see why, put $y = X\beta + \varepsilon$ in the formula for $\hat\beta$:
#
# $$\hat\beta = \beta + (X^\top X)^{-1} X^\top \varepsilon .$$
#
# The estimate is the truth plus a weighted sum of the errors. Each error has mean 0, so that sum does
# too. This is where the assumption $E(y \mid X) = X\beta$ does its work.
#
# How wide is the histogram? Suppose also that the errors are uncorrelated and have equal variance
# $\sigma^2$. Then $\hat\beta$ has the **covariance matrix** $\sigma^2 (X^\top X)^{-1}$. This is a
# $k \times k$ table, whose diagonal holds the variance of each coefficient. The other entries say how
# two coefficients vary together. With one predictor, whose mean is $\bar x$, it gives
#
# $$\text{SD of the slope} = \frac{\sigma}{\sqrt{\sum (x_i - \bar x)^2}} .$$
#
# So a slope is precise when the noise is small, the rows are many, and $x$ is spread widely. A plank
# wobbles less when its supports are far apart.
#
# In practice we do not know $\sigma$. We estimate it by the **residual standard error** $s$:
#
# $$s^2 = \frac{\text{SSE}}{n - k}, \qquad \text{SE}(\hat\beta_j) = \sqrt{s^2 \times \text{diagonal entry } j \text{ of } (X^\top X)^{-1}} .$$
#
# We divide by $n - k$, the **degrees of freedom**, because the fit bends toward the noise: with
# $n = k$ it would leave no residuals at all. The **standard error** SE estimates the histogram's SD
# from a single sample.
#
# Our three points have residuals $-1$, $2$ and $-1$, so $s^2 = 6 / (3 - 2) = 6$. The inverse of their
# $X^\top X$ has the diagonal $1/3$ and $1/2$. So the standard errors are $\sqrt{2}$ and $\sqrt{3}$.
# In NumPy, `np.linalg.inv` gives an inverse and `np.diag` a diagonal.
#
# ### Exercise 4. Standard errors from scratch (10 minutes)
#
# Write `coefficient_errors(X, residuals)` with NumPy. `X` is an $n \times k$ design matrix that
# already has its column of ones. `residuals` is the 1-D array of least-squares residuals. Return
# the $k$ standard errors, in the order of the columns.


# %% exercise="coefficient_errors"
def coefficient_errors(X, residuals):
    ### BEGIN SOLUTION
    n, k = X.shape
    variance = np.sum(residuals**2) / (n - k)
    return np.sqrt(variance * np.diag(np.linalg.inv(X.T @ X)))
    ### END SOLUTION


# %%
with when_answered():
    print(np.round(coefficient_errors(fit.model.exog, fit.resid.to_numpy()), 3))  # exog is X

# %% [markdown]
# ## Tests and intervals
#
# What follows is exact if the mean is linear and the errors are independent, equal in variance and
# normal. [Lesson 08](08_regression_diagnostics.ipynb) checks those assumptions, and
# [lesson 09](09_robust_standard_errors.ipynb) manages without some of them.
#
# ### One coefficient: the t test

# %%
print(fit.summary().tables[1])

# %% [markdown]
# The column `t` is each estimate over its standard error. If the true coefficient is 0, this ratio
# has a t distribution with $n - k$ degrees of freedom. The **p-value**, `P>|t|`, is the chance in that
# case of a ratio at least as far from 0 as ours. It is not the chance that the slope is 0.
#
# The last two columns are a 95% **confidence interval**: the estimate plus or minus about two
# standard errors, here 0.36 to 0.58. Intervals made this way hold the true slope in 95% of samples.
#
# Now for real data: the heights, in cm, of the women aged 40 to 79 in the survey.

# %%
women = people.query("sex == 'female' and 40 <= age < 80").dropna(subset="height_cm")
print(len(women), "women were measured")
print(smf.ols("height_cm ~ age", data=women).fit().summary().tables[1])

# %% [markdown]
# ### Exercise 5. Twenty years apart (4 minutes)
#
# An editor wants to print: "On average, the women of 70 are shorter than those of 50 by at least
# ... cm." She wants a figure that allows for sampling error, by the table's own standard. Set
# `at_least_cm` to it, to one decimal.

# %% exercise="at_least_cm"
### BEGIN SOLUTION
at_least_cm = 2.1
### END SOLUTION

# %% [markdown]
# She should not write that women *shrink* by that much. Each was measured once, and the older ones
# also grew up in other times.
#
# ### Several coefficients: the F test
#
# With no predictors, the best fit is a flat line at the mean $\bar y$. Each point's distance from it
# splits in two: from the flat line to the fit, and from the fit to the point.

# %% alt="The same 30 points three times. Their squared distances from the flat line total 80.8. That splits into 58.5, from the flat line to the fitted line, and 22.3, from the fitted line to the points." tags=["hide-input"]
# Draw the three sums of squares.
flat = np.full(n, y.mean())
parts = {"Total": (flat, y), "Explained": (flat, fit.fittedvalues), "SSE": (fit.fittedvalues, y)}
fig, axes = plt.subplots(1, 3, sharey=True, figsize=(8.4, 2.9))
for ax, (name, (start, end)) in zip(axes, parts.items()):
    ax.vlines(x, start, end, color=COLORS["orange"])
    ax.plot(x, flat, "--", color=COLORS["gray"])
    ax.plot(x, fit.fittedvalues, color=COLORS["blue"])
    ax.plot(x, y, ".", color="black")
    ax.set(xlabel="x", title=f"{name}: {np.sum((end - start) ** 2):.1f}")
axes[0].set_ylabel("y")
plt.show()

# %% [markdown]
# Square the orange segments and add them. The **total sum of squares**, SST, equals the **explained
# sum of squares** plus the SSE: $80.8 = 58.5 + 22.3$. The explained share of the total is called $R^2$.
#
# Even a useless predictor explains a little: on average, one $\sigma^2$. So the overall **F test**
# divides the explained sum per predictor by $s^2$:
#
# $$F = \frac{(\text{SST} - \text{SSE}) / p}{\text{SSE} / (n - k)} = \frac{R^2 / p}{(1 - R^2) / (n - k)} .$$

# %%
print(f"R² {fit.rsquared:.2f}, F {fit.fvalue:.0f}, p-value {fit.f_pvalue:.0e}")

# %% [markdown]
# If every slope were truly 0, $F$ would be about 1. Ours is 73, far more than chance would give.
#
# A ratio of this kind compares any model with a larger one that contains it. Does each species of
# penguin need its own slope? That adds two coefficients.

# %%
separate = smf.ols("bill_depth_mm ~ bill_length_mm * C(species)", data=penguins).fit()
print("F {:.2f}, p-value {:.2f}".format(*separate.compare_f_test(parallel)))

# %% [markdown]
# The two explain no more than useless columns would. That does not prove the slopes equal, but these
# data give no reason to separate them.
#
# ### Two intervals that are easy to confuse
#
# A confidence interval at some $x$ is for the *mean* response there. A **prediction interval** is for
# *one new* response, so it also allows for that response's own error. If the fitted value has a
# standard error of 3 and $s = 4$, the first reaches about $2 \times 3 = 6$ to each side. The second
# reaches about $2 \sqrt{3^2 + 4^2} = 10$. statsmodels calls them `mean_ci` and `obs_ci`. Drawn at
# every $x$, each makes a **band** around the line.

# %%
bands = fit.get_prediction(sample).summary_frame(alpha=0.05)
bands.head(2).round(2)

# %% [markdown] predict="band_share"
# *Predict first.* We draw 300 new responses. What share will fall inside the 95% confidence band?
#
# - **a.** About 95%.
# - **b.** About two thirds.
# - **c.** About a third.

# %% alt="New points around the fitted line. The narrow confidence band holds about a third of them. The wide prediction band holds nearly all." tags=["hide-input"]
# Draw new responses over both bands.
new_y = truth + rng.normal(0, 1, (10, n))  # ten new responses at each x

fig, ax = plt.subplots()
for name, kind, opacity in [("Prediction band", "obs", 0.15), ("Confidence band", "mean", 0.45)]:
    low, high = bands[[f"{kind}_ci_lower", f"{kind}_ci_upper"]].to_numpy().T
    label = f"{name}: holds {np.mean((low < new_y) & (new_y < high)):.0%}"
    ax.fill_between(x, low, high, color=COLORS["blue"], alpha=opacity, linewidth=0, label=label)
ax.plot(x, bands["mean"], label="Fitted line")
ax.plot(x, new_y.T, ".", color="black", markersize=3)
ax.set(xlabel="x", ylabel="New y")
ax.legend(loc="upper left")
plt.show()

# %% [markdown] outcome="band_share"
# It is **c**. The confidence band shows where the line might be. It was never meant to hold the
# points. The prediction band holds 93% of them here, and 95% on average over samples.

# %% [markdown] question="interval_with_more_data"
# ### Question 2
#
# You refit to 100 times as many rows. What happens to the two bands' widths?
#
# - **a.** Both shrink to about a tenth of what they were.
# - **b.** Both stay close to what they were.
# - **c.** The confidence band shrinks to a hundredth; the other barely changes.
# - **d.** The confidence band shrinks to a tenth; the other barely changes.

# %% [markdown]
# ### Exercise 6. Referee a report (7 minutes)
#
# > "We propose that clinics flag any woman whose height lies outside the range that holds 95% of
# > women of her age. Our large sample makes the range very precise: at 60, it is less than a
# > centimeter wide."
#
# Below is the report's code. `women` is a table like ours. Repair `usual_heights`, so that its two
# numbers are the ends of the range that the report describes.


# %% exercise="usual_heights"
def usual_heights(women, age):
    model = smf.ols("height_cm ~ age", data=women).fit()
    low, high = model.get_prediction(pd.DataFrame({"age": [age]})).conf_int()[0]
    return low, high


### BEGIN SOLUTION
def usual_heights(women, age):
    model = smf.ols("height_cm ~ age", data=women).fit()
    row = model.get_prediction(pd.DataFrame({"age": [age]})).summary_frame().iloc[0]
    return row["obs_ci_lower"], row["obs_ci_upper"]


### END SOLUTION

# %% [markdown]
# ## What you can now defend
#
# - A linear model is a claim about the mean response. If it holds, least squares is unbiased.
# - A coefficient's meaning, and even its sign, depends on what else is in the model.
# - A standard error estimates how much a coefficient varies over repeated samples. A t test asks
#   about one coefficient, and an F test about several.
# - A confidence interval is for a coefficient or a mean. One new observation needs a prediction
#   interval.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor, *An Introduction to Statistical
# Learning with Applications in Python*, chapter 3.
#
# **Next:** [02 R² pitfalls](02_r_squared_pitfalls.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional, and its sections can be read separately.
#
# ### The loss decides what an outlier can do
#
# A miss of 10 costs as much as ten misses of 1 under absolute loss, and as much as a hundred under
# squared loss. `smf.quantreg` minimizes absolute loss: it estimates the median of $y$ at each $x$,
# where least squares estimates the mean. Let us give one response a stray minus sign.

# %%
typo = sample.copy()
typo.loc[28, "y"] *= -1
by_loss = {
    "Squared loss": smf.ols("y ~ x", data=typo).fit(),
    "Absolute loss": smf.quantreg("y ~ x", data=typo).fit(),
}

# %% alt="One point lies far below the rest at the right. The squared-loss line tilts toward it. The absolute-loss line stays close to the true line." tags=["hide-input"]
# Draw both fits beside the truth.
curves = {"Truth, slope 0.50": truth}
for name, line in by_loss.items():
    curves[f"{name}, slope {line.params['x']:.2f}"] = line.fittedvalues
ax = plot_fits(x, typo["y"], x, curves)
ax.annotate("Stray minus sign", typo.loc[28], xytext=(6.5, -4), arrowprops={"arrowstyle": "->"})
ax.legend(loc="lower left")
plt.show()

# %% [markdown]
# One point in 30, down near $y = -6$, drags the least-squares slope from 0.47 to 0.26. The
# absolute-loss line stays with the other 29. Neither loss is safe from a stray point far beyond the
# other values of $x$, say at 50. [08 Regression diagnostics](08_regression_diagnostics.ipynb) shows
# how to find both kinds.
#
# ### Normal errors lead to squares
#
# The **likelihood** $L$ is the probability density of the observed responses, as a function of the
# parameters: it says how well each choice of them accounts for the data. For independent normal
# errors,
#
# $$\ln L = -\frac{n}{2} \ln(2\pi\sigma^2) - \frac{\text{SSE}}{2\sigma^2} .$$
#
# The coefficients appear only in the SSE, so the line with **maximum likelihood** is the
# least-squares line. A general optimizer, told only about the normal density, agrees.


# %%
def minus_log_likelihood(parameters):
    intercept, slope, log_sigma = parameters  # the log keeps sigma positive
    return -stats.norm.logpdf(y, loc=intercept + slope * x, scale=np.exp(log_sigma)).sum()


best = optimize.minimize(minus_log_likelihood, x0=[0, 0, 1]).x
print(f"Intercept {best[0]:.2f}, slope {best[1]:.2f}, sigma {np.exp(best[2]):.2f}")

# %% [markdown]
# The coefficients are those of least squares. This estimate of $\sigma$ divides the SSE by $n$, not by
# $n - k$, so it runs a little low.
#
# ### The best linear unbiased estimator
#
# An estimator is **linear** if it is a weighted sum of the responses. The least-squares slope is
# one: it gives $y_i$ the weight $w_i = (x_i - \bar x) / \sum (x_i - \bar x)^2$. So is the slope between
# the two end points, which gives every other point a weight of 0. Both are unbiased.
#
# If the errors are uncorrelated and have equal variance, a weighted sum has the variance
# $\sigma^2 \sum w_i^2$. A few large weights cost more than many small ones.

# %% alt="The weight that two slope estimators give to each of 30 responses. Least squares spreads small weights over all of them. The end-point slope puts two large weights on the ends, and its sum of squared weights is five times as large." tags=["hide-input"]
# Draw each estimator's weights.
weights = {
    "Least squares": (x - x.mean()) / np.sum((x - x.mean()) ** 2),
    "End points": np.r_[-1, np.zeros(n - 2), 1] / (x[-1] - x[0]),
}
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8, 3))
for ax, (name, w) in zip(axes, weights.items()):
    ax.stem(x, w, basefmt="k-")
    ax.set(xlabel="x", title=f"{name}: sum of squared weights {w @ w:.4f}")
axes[0].set_ylabel("Weight of that response")
plt.show()

# %% [markdown]
# The **Gauss-Markov theorem** says that under these conditions no unbiased choice of weights beats
# least squares. It is the **best linear unbiased estimator**, or **BLUE**, where "best" means least
# variance. The theorem does not need normal errors.
#
# We test that against the end points, and against a rival that is not linear: the median of the
# slopes between all pairs of points.


# %%
def three_slopes(Y):
    """Three estimates of the slope for each row of Y, which holds one sample."""
    i, j = np.triu_indices(n, 1)  # every pair of points
    estimates = {
        "Least squares": np.polyfit(x, Y.T, 1)[0],
        "End points": (Y[:, -1] - Y[:, 0]) / (x[-1] - x[0]),
        "Median of pairs": np.median((Y[:, j] - Y[:, i]) / (x[j] - x[i]), axis=1),
    }
    return pd.DataFrame(estimates)


# %% [markdown]
# We reuse the 4,000 samples with normal errors. We draw 4,000 more with heavy-tailed errors, which
# have the same SD but are now and then huge.

# %%
heavy_samples = truth + rng.standard_t(3, (4000, n)) / np.sqrt(3)
rivals = {"Normal": three_slopes(samples), "Heavy-tailed": three_slopes(heavy_samples)}
pd.concat(rivals, names=["errors"]).groupby("errors", sort=False).agg(["mean", "std"]).round(3)

# %% [markdown]
# Every mean is close to 0.5, so compare the SDs. Least squares has less than half the SD of its
# linear rival both times, in line with the theorem. With heavy tails, the median of pairs beats it:
# 0.047 against 0.061. The theorem makes no promise about estimators that are not linear.

# %% [markdown] question="gauss_markov_scope"
# ### Question 3
#
# Your errors are independent, with mean zero and equal variance, but they are strongly skewed.
# Which statement about least squares holds?
#
# - **a.** It is biased in the direction of the errors' longer tail.
# - **b.** It is unbiased, and no unbiased estimator is more precise.
# - **c.** It is still the maximum likelihood estimator.
# - **d.** It is unbiased, but another may be more precise.

# %% [markdown]
# ### Comparing nested models
#
# An analysis of variance (**ANOVA**) table lays out the split of the total sum of squares.

# %%
anova_lm(fit).round(2)

# %% [markdown]
# Each mean square is a sum of squares over its degrees of freedom. The residual one is $s^2$, and $F$
# is the ratio of the two. With one predictor, $F$ is the square of the slope's t. With several, each
# line shows what a term removes after the terms above it, so their order matters.
#
# The same idea compares any **nested** pair, where the small model is the large one with some
# coefficients set to 0:
#
# $$F = \frac{(\text{SSE}_\text{small} - \text{SSE}_\text{large}) \,/\, (k_\text{large} - k_\text{small})}{\text{SSE}_\text{large} \,/\, (n - k_\text{large})} .$$
#
# If those coefficients are truly 0, this has an F distribution, with
# $k_\text{large} - k_\text{small}$ and $n - k_\text{large}$ degrees of freedom. It then averages
# about 1, and only large values count against the small model. The overall F test takes the flat
# line as the small model, so it tests every coefficient except the intercept.
#
# For example, with $n = 24$, going from 2 coefficients to 4 cuts the SSE from 130 to 100. Then
# $F = (30 / 2) / (100 / 20) = 3$, with 2 and 20 degrees of freedom.
#
# ### Exercise 7. The F test (7 minutes)
#
# Write `nested_f_test(sse_small, sse_large, k_small, k_large, n)`. Each $k$ counts the intercept.
# Return two numbers: $F$, then its p-value. `stats.f` is SciPy's F distribution.


# %% exercise="nested_f_test"
def nested_f_test(sse_small, sse_large, k_small, k_large, n):
    ### BEGIN SOLUTION
    extra, remaining = k_large - k_small, n - k_large
    F = (sse_small - sse_large) / extra / (sse_large / remaining)
    return F, stats.f.sf(F, extra, remaining)
    ### END SOLUTION


# %%
with when_answered():
    print(np.round(nested_f_test(parallel.ssr, separate.ssr, 4, 6, len(penguins)), 2))

# %%
anova_lm(parallel, separate).round(2)

# %% [markdown]
# Given two nested fits, `anova_lm` runs this test. It is the one that we ran on the penguins' slopes.
#
# ### First F, then t: a way to choose predictors?
#
# An old recipe runs the overall F test and, if that is significant, keeps each predictor whose t
# test is. We try it on 1,000 samples of 60 rows and ten predictors, in three situations.


# %%
def recipe(effect, twin):
    X = rng.normal(size=(60, 10))
    if twin:
        X[:, 1] = X[:, 0] + rng.normal(0, 0.1, 60)  # nearly a copy of the first
    full = sm.OLS(effect * X[:, 0] + rng.normal(size=60), sm.add_constant(X)).fit()
    kept = (full.pvalues[1:] < 0.05) & (full.f_pvalue < 0.05)
    return {"F rejects": full.f_pvalue < 0.05, "Keeps first": kept[0], "Keeps other": any(kept[1:])}


situations = {"None matters": (0, False), "First matters": (1, False), "It has a twin": (1, True)}
trials = {name: [recipe(*how) for _ in range(1000)] for name, how in situations.items()}
pd.DataFrame({name: pd.DataFrame(rows).mean() for name, rows in trials.items()}).T.round(2)

# %% [markdown]
# The F test does its job: when nothing matters, it rejects about one time in twenty. The second
# stage has two faults. Once one real predictor opens the gate, nine useless ones each get a 5% chance, and
# at least one is kept about a third of the time. And each t test asks what a predictor adds *given all
# the others*. With a near copy beside it, the predictor that matters is usually dropped.
# [10 Variable selection](10_variable_selection.ipynb) takes up this problem.
#
# ### Exercise 8. Is there anything here? (8 minutes)
#
# A lab measures eight substances in the blood of 40 to 60 patients. It asks whether a symptom score
# is linearly related to any of them. Write `anything_here(predictors, y)`, where `predictors` is an
# $n \times 8$ array. Return one p-value, by any method.
#
# The check runs it on 600 simulated studies, within 30 seconds in all. The units vary, and in some
# studies the substances are correlated. Where nothing is related, your p-value should fall below
# 0.05 about one time in twenty, below 0.2 about one time in five, and so on. Where something is, it
# should usually fall below 0.05.


# %% exercise="anything_here"
def anything_here(predictors, y):
    ### BEGIN SOLUTION
    return sm.OLS(y, sm.add_constant(predictors)).fit().f_pvalue
    ### END SOLUTION


# %% [markdown]
# ### More practice with categories
#
# These two exercises use the penguins' body mass, in grams.
#
# ### Exercise 9. One slope for each species (8 minutes)
#
# Body mass may need separate slopes. Write `mass_slopes(penguins)`. The argument is a table with the
# columns `body_mass_g`, `flipper_length_mm` and `species`, and it holds all three species. Regress
# body mass on flipper length, giving each species its own intercept and its own slope. Return the
# three slopes, in grams per mm, in the order Adelie, Chinstrap, Gentoo.


# %% exercise="mass_slopes"
def mass_slopes(penguins):
    ### BEGIN SOLUTION
    b = smf.ols("body_mass_g ~ flipper_length_mm * C(species)", data=penguins).fit().params
    shifts = [b[f"flipper_length_mm:C(species)[T.{name}]"] for name in ("Chinstrap", "Gentoo")]
    return b["flipper_length_mm"] + np.array([0, *shifts])
    ### END SOLUTION


# %%
with when_answered():
    by_species = pd.Series(mass_slopes(penguins)).round(1).tolist()
    print("Adelie, Chinstrap, Gentoo (g per mm):", by_species)

# %%
for name, more in {"Sex ignored": "", "Sex in the model": " + C(sex)"}.items():
    one = smf.ols("body_mass_g ~ flipper_length_mm + C(species)" + more, penguins).fit()
    three = smf.ols("body_mass_g ~ flipper_length_mm * C(species)" + more, penguins).fit()
    print(f"{name}: one slope against three, p-value {three.compare_f_test(one)[1]:.3f}")

# %% [markdown]
# Among birds of both sexes together, the slopes do differ: the Gentoos' is the steepest. But males
# are heavier and have longer flippers, so each slope partly compares males with females. With sex in
# the model, the p-value rises from 0.005 to 0.08. A test, like a coefficient, depends on what else is
# in the model.
#
# ### Exercise 10. How heavy is this penguin? (10 minutes)
#
# You have measured one more penguin's flipper, but you have no scale. Write
# `mass_interval(penguins, flipper, species, level)`. The table is as in Exercise 9. `flipper` is a
# length in mm, `species` is a name such as `"Gentoo"`, and `level` is a probability such as 0.9.
#
# To keep it simple, regress body mass on flipper length and species, with no interaction. Return
# the lower and the upper end of the interval for this one bird's mass at that level.


# %% exercise="mass_interval"
def mass_interval(penguins, flipper, species, level):
    ### BEGIN SOLUTION
    model = smf.ols("body_mass_g ~ flipper_length_mm + C(species)", data=penguins).fit()
    bird = pd.DataFrame({"flipper_length_mm": [flipper], "species": [species]})
    row = model.get_prediction(bird).summary_frame(alpha=1 - level).iloc[0]
    return row["obs_ci_lower"], row["obs_ci_upper"]
    ### END SOLUTION


# %%
with when_answered():
    low, high = np.ravel(mass_interval(penguins, 215, "Gentoo", 0.95))
    print(f"A Gentoo with a 215 mm flipper: {low:,.0f} to {high:,.0f} g")

# %% [markdown]
# ### A linear model can curve
#
# "Linear" means linear in the *coefficients*. The columns of $X$ can be any fixed functions of a
# predictor, called **basis functions**, and the fit is computed in the same way.
#
# `co2` is the monthly carbon dioxide concentration at Mauna Loa, in parts per million (ppm), and
# `t` is years since the start of 1965. A square lets the trend bend. A sine and a cosine add a
# yearly wave. Inside a formula, `I(...)` protects ordinary arithmetic: a bare `t**2` would mean
# just `t`.

# %%
co2 = load("co2")
waves = "np.sin(2 * np.pi * t) + np.cos(2 * np.pi * t)"
co2_fits = {
    "Straight line": smf.ols("co2 ~ t", data=co2).fit(),
    "Five coefficients": smf.ols(f"co2 ~ t + I(t**2) + {waves}", data=co2).fit(),
}

# %% alt="Left: monthly carbon dioxide rises from 320 to 370 ppm with a yearly wave. Right: the residuals of a straight line hold that wave and a shallow U. The residuals of the fit with five coefficients are much smaller, but still drift." tags=["hide-input"]
# Draw the series, and each fit's residuals.
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), width_ratios=[2, 3])
left.plot(1965 + co2["t"], co2["co2"], color="black", linewidth=0.8)
left.set(xlabel="Year", ylabel="CO₂ (ppm)")
for name, model in co2_fits.items():
    label = f"{name}: s = {np.sqrt(model.scale):.2f} ppm"  # scale is the square of s
    right.plot(1965 + co2["t"], model.resid, linewidth=1, label=label)
right.set(xlabel="Year", ylabel="Residual (ppm)")
fig.legend(loc="outside upper right", ncols=2)
plt.show()

# %% [markdown]
# The line's residuals hold the wave and a shallow U. Three more columns remove most of both, and cut
# $s$ from 2.31 to 0.83 ppm. Neighboring months still miss in the same direction, so do not trust
# this fit's standard errors: see [lesson 09](09_robust_standard_errors.ipynb).
#
# We could keep adding columns, and the SSE would keep falling. When should we stop? That question
# fills most of this course.
