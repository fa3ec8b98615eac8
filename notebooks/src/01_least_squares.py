# %% [markdown]
# # Least squares
#
# **What does fitting a line mean?** One line of code returns a slope, a standard error and a
# p-value. This lesson builds each of them, so that you know what it claims and what it assumes.
#
# **Before you start:** [00 Start here](00_start_here.ipynb) and
# [A3 A line by hand](a3_a_line_by_hand.ipynb), which teaches the matrices and derivatives used here.
# [A2 Intervals and tests](a2_intervals_and_tests.ipynb) reviews p-values.
#
# **Objectives.** You will be able to
#
# - compute least-squares coefficients and their standard errors;
# - read a model with categories and interactions;
# - choose and read the right test or interval.
#
# **Time:** about 180 minutes, in three sittings, and 90 more for Go further.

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
from course_lib.explore import Choice, Drag, Panel, Slider, moving_figure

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
# stands for ordinary least squares. `.fit()` does the work, and returns a fit. Its `params` are the
# intercept and then the slope, and its `pvalues` are in the same order. `.iloc[1]` picks the second
# of each.

# %%
pooled = smf.ols("bill_depth_mm ~ bill_length_mm", data=penguins).fit()
print(f"Slope {pooled.params.iloc[1]:.2f} mm per mm, p-value {pooled.pvalues.iloc[1]:.5f}")

# %% [markdown]
# It is tempting to report that a longer bill goes with a shallower one. Yet the opposite holds in
# every species here. The arithmetic is right, so we need to know which question it answered.
#
# ## A model and a loss
#
# A table of data has $n$ rows, numbered by $i$. Each has a **predictor** $x_i$, such as a bill's length,
# and a **response** $y_i$, such as its depth.
#
# Penguins whose bills are equally long still differ in depth, so no line can pass through them all.
# A line can describe their *average*. We write the mean of $y$, among rows with a given $x$, as
# $E(y \mid x)$. A **linear model** assumes that these means lie on a line:
#
# $$E(y \mid x) = \beta_0 + \beta_1 x .$$
#
# The **intercept** $\beta_0$ is the mean response at $x = 0$. The **slope** $\beta_1$ is how much higher
# the mean is where $x$ is higher by 1. Together they are the model's **coefficients**.
#
# A single row lies above or below its mean, by an amount called its **error**, $\varepsilon_i$:
#
# $$y_i = \beta_0 + \beta_1 x_i + \varepsilon_i .$$
#
# An error is not a blunder. It is all that the line leaves out. If the model is right, its mean is
# 0 at every $x$.
#
# With real data we never learn the true coefficients. So we start with a simulation, in which we
# choose them: $\beta_0 = 2$ and $\beta_1 = 0.5$. The errors have a standard deviation (SD) of
# $\sigma = 1$.
#
# In the code, `rng` makes random numbers, and its **seed**, 5, makes them the same on every run.
# `rng.normal(0, 1, n)` draws $n$ errors from a normal distribution with mean 0 and SD 1.
# `np.linspace(0, 10, 30)` gives 30 evenly spaced values from 0 to 10.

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
#
# Any line drawn among those points has a height at each $x_i$. That is the row's **fitted value**,
# $\hat y_i$. (A hat marks an estimate.) The row's **residual** is what the line missed:
# $e_i = y_i - \hat y_i$. So an error is measured from the true line, and a residual from ours. A
# statsmodels fit keeps these as `fit.fittedvalues` and `fit.resid`. For the rows of another table,
# `fit.predict(table)` gives the line's heights.
#
# To choose among lines we need a **loss**, which turns all the residuals into one number.
# **Least squares** picks the line with the smallest sum of squared residuals, $\sum e_i^2$. We call
# that sum the **SSE**, for sum of squared errors. Many books call it the **RSS**, for residual sum of
# squares.
#
# For example, the line $\hat y = 1 + 2x$ misses the points $(1, 4)$ and $(2, 2)$ by $1$ and $-3$. Its
# SSE is $1 + 9 = 10$. Another loss, the **absolute loss**, adds the misses without their signs:
# $1 + 3 = 4$. Under squares, the larger miss counts nine times as much as the smaller, and under
# absolute loss three times. So least squares works hard to avoid large misses, and one wild point
# can pull its line a long way.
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
# Matrices let one formula serve for any number of predictors. With $p$ predictors there are
# $k = p + 1$ coefficients, counting the intercept. Collect them in a vector $\beta$.
#
# Put a column of ones and the predictors side by side in the **design matrix** $X$. It has $n$ rows, and
# a column for each coefficient. The product $X\beta$ multiplies each row by the coefficients and adds, so
# a row $(1, x_i)$ gives $\beta_0 + \beta_1 x_i$. The model becomes $E(y \mid X) = X\beta$.
#
# Which coefficients make the SSE smallest? We take the same three steps as in A3.
#
# 1. Write $x_{ij}$ for the entry of $X$ in row $i$ and column $j$. Raising coefficient $j$ lowers
#    residual $i$ at the rate $x_{ij}$. So the SSE has the derivative $-2 \sum_i x_{ij} e_i$.
# 2. At the minimum, that derivative is 0 for every column. In one line, $X^\top e = 0$. Here $e$ holds
#    the residuals, and the **transpose** $X^\top$ is $X$ with its columns turned into rows.
# 3. The residuals are $e = y - X \hat\beta$, where $\hat\beta$ holds the estimated coefficients. Putting
#    that in gives the **normal equations**:
#
# $$X^\top X \hat\beta = X^\top y, \qquad \text{so} \qquad \hat\beta = (X^\top X)^{-1} X^\top y .$$
#
# The **inverse** $(X^\top X)^{-1}$ undoes multiplication by $X^\top X$, as dividing does for
# numbers. It exists unless one column of $X$ is a **weighted sum** of the others: a total of
# multiples of them, such as twice one plus half of another. Take the three points $(-1, 1)$,
# $(0, 5)$ and $(1, 3)$:
#
# $$X = \begin{bmatrix} 1 & -1 \\ 1 & 0 \\ 1 & 1 \end{bmatrix}, \qquad X^\top X = \begin{bmatrix} 3 & 0 \\ 0 & 2 \end{bmatrix}, \qquad X^\top y = \begin{bmatrix} 9 \\ 2 \end{bmatrix} .$$
#
# The equations are $3 \hat\beta_0 = 9$ and $2 \hat\beta_1 = 2$, so the line is $\hat y = 3 + x$. In
# NumPy, `@` multiplies matrices, `.T` transposes, `np.ones(n)` makes $n$ ones, and
# `np.column_stack([a, b])` puts columns side by side. `np.linalg.solve(A, c)` finds the $b$ for
# which $Ab = c$.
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
    one_column = x.reshape(-1, 1)  # the same numbers, as 30 rows and 1 column
    print(np.round(least_squares(one_column, y), 2))  # as in the figure's legend

# %% [markdown]
# ## Leverage and the hat matrix
#
# Do all the points have an equal say in the line? Below, ten points stay put, and you move the
# eleventh. Leave it at $x = 5$, in the middle of the others, and move it up and down. Then take it out
# to $x = 20$, and do the same. Where does it control the slope? Where does it leave the larger residual?


# %% tags=["hide-input"]
# Draw the line through ten fixed points and one that moves.
ten_x = np.linspace(0.5, 9.5, 10)
ten_y = 2 + 0.5 * ten_x + np.array([0.6, -0.9, 0.2, 0.8, -0.5, -0.7, 0.9, -0.3, -0.6, 0.5])


@moving_figure(
    "Ten points near a rising line, and one that moves. In the middle, at x = 5, its leverage is "
    "0.09 and it cannot change the slope. At x = 20 its leverage is 0.74, and the line follows it.",
    point=Drag("The eleventh point", x=range(21), y=range(-4, 17), start=(5, 12)),
)
def one_point_moves(point):
    all_x, all_y = np.append(ten_x, point[0]), np.append(ten_y, point[1])
    line, ends = np.polyfit(all_x, all_y, 1), [-1, 21]
    fitted = np.polyval(line, point[0])
    leverage = 1 / 11 + (point[0] - all_x.mean()) ** 2 / np.sum((all_x - all_x.mean()) ** 2)
    panel = Panel("x", "y", xlim=(-1, 21), ylim=(-5, 17))
    without = np.polyval(np.polyfit(ten_x, ten_y, 1), ends)
    panel.line(ends, without, color="gray", dashed=True, label="Fit to the ten")
    panel.line(ends, np.polyval(line, ends), label="Fit to all eleven")
    panel.segments(point[0], fitted, *point, color="orange", size=2.5, label="Its residual")
    panel.points(ten_x, ten_y)
    panel.points(*point, color="red", size=5)
    return panel, f"Leverage {leverage:.2f}. Slope {line[0]:.2f}. Residual {point[1] - fitted:.1f}."


# %% [markdown]
# In the middle, the point lifts the whole line a little and cannot tilt it. Far out, it swings the line
# like a hand on the end of a lever. The line follows it so closely that most of its disagreement
# with the other points never shows in its residual.
#
# A row's **leverage**, $h_i$, measures this: it is how far the row's fitted value moves when its
# response moves by 1. It is 0.09 in the middle, and 0.74 at $x = 20$. It does not change as you move the
# point up and down, because it depends only on the predictors.
#
# To compute it, put the formula for $\hat\beta$ into the fitted values, $\hat y = X \hat\beta$:
#
# $$\hat y = H y, \qquad \text{where} \qquad H = X (X^\top X)^{-1} X^\top .$$
#
# $H$ is called the **hat matrix**, since it puts the hat on $y$. Here it is for our three points, at
# $x = -1$, 0 and 1.

# %%
X_three = np.array([[1, -1], [1, 0], [1, 1]])
hat = X_three @ np.linalg.inv(X_three.T @ X_three) @ X_three.T
print(hat.round(2))

# %% [markdown]
# Each row of $H$ is the recipe for one fitted value. The last row says that
# $\hat y_3 = -0.17 y_1 + 0.33 y_2 + 0.83 y_3$. So if $y_3$ rises by 1, its own fitted value rises by 0.83.
# The leverages are the diagonal of $H$: 0.83 at the two ends, and 0.33 in the middle.
# [Lesson 08](08_regression_diagnostics.ipynb) uses them to find rows that decide a result alone.
#
# ## Several predictors
#
# Back to the penguins, which belong to three species. A species is not a number, so it enters $X$ as
# **indicators**: columns that hold 1 for the rows of one species, and 0 for the rest.
#
# | A penguin that is | Column of ones | Chinstrap indicator | Gentoo indicator |
# |---|---|---|---|
# | Adelie | 1 | 0 | 0 |
# | Chinstrap | 1 | 1 | 0 |
# | Gentoo | 1 | 0 | 1 |
#
# Indicators are also called dummy variables. Two are enough for three species. The one that has
# none, Adelie, is the **baseline**, or reference level. In a formula, `C(species)` marks a
# **category** and builds these columns, and `+` adds a predictor. In the output,
# `C(species)[T.Gentoo]` is the name of the Gentoo indicator.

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
# Each species gets a line. The Adelies' is $10.57 + 0.20x$. For a Gentoo, one indicator is 1, so
# the line is $(10.57 - 5.10) + 0.20x$.
#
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
# The species' lines are parallel because the formula allowed one slope. An **interaction** lets the
# slopes differ. It is one more column of $X$: the product of two predictors.
#
# Say that $d$ is an indicator, and the fit is $\hat y = 1 + 2x + 3d + 4xd$. To read it, put in each
# value of $d$.
#
# - Where $d = 0$, the last two terms vanish, and the line is $1 + 2x$.
# - Where $d = 1$, the line is $(1 + 3) + (2 + 4)x = 4 + 6x$.
#
# So 3 is the gap between the two intercepts, and 4 is the gap between the two slopes. In a formula,
# `a:b` is the product, and `a * b` means `a + b + a:b`.
#
# `nhanes` is a US health survey; `describe("nhanes")` gives its details. The survey picked some
# groups more often than others, and we do not correct for that, so these are not national
# estimates. Ages over 80 are recorded as 80. Here is systolic blood pressure, in mmHg, by age and
# sex. Some adults have no reading. `smf.ols` silently leaves out any row that lacks a value named
# in the formula, and `nobs` counts the rows that it used.

# %%
people = load("nhanes")

# %%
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
# The survey has nobody under 20, yet the nurse's 18 mmHg is the gap between the two lines at age 0.
# Using a fit outside the range of its data is **extrapolation**. The formula still returns a number
# there, but no row can tell you whether the line still holds.
#
# **A good place to stop.** You can now fit a model and read its coefficients. The next sitting asks
# how far to trust them. It uses the simulated sample, the penguins and the survey, so when you come
# back, run all the cells above this one.
#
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
# **unbiased**. To see why, put $y = X\beta + \varepsilon$ in the formula for $\hat\beta$. That
# gives $(X^\top X)^{-1} X^\top X \beta$ plus a term in $\varepsilon$. The inverse cancels
# $X^\top X$, and leaves
#
# $$\hat\beta = \beta + (X^\top X)^{-1} X^\top \varepsilon .$$
#
# In words, the estimate is the truth plus a weighted sum of the errors. Each error has mean 0, so that
# sum does too. This is where the assumption $E(y \mid X) = X\beta$ does its work.
#
# How wide is the histogram? To answer, we need two more assumptions.
#
# - The errors have the same variance, $\sigma^2$, at every $x$. This is **homoskedasticity** (also
#   spelled homoscedasticity). Unequal variance is **heteroskedasticity**.
# - The errors are **uncorrelated**: two rows' errors tend neither to agree nor to oppose each
#   other. That asks less than independence, under which one error says nothing at all about
#   another.
#
# With one predictor, whose mean is $\bar x$, they give
#
# $$\text{SD of the slope} = \frac{\sigma}{\sqrt{\sum (x_i - \bar x)^2}} .$$
#
# In our simulation, the 30 squared distances from $\bar x = 5$ add up to 267. So the SD is
# $1 / \sqrt{267} = 0.06$, as the histogram found. A slope is precise when the noise is small, the
# rows are many, and $x$ is spread widely. A plank wobbles less when its supports are far apart.
#
# With four times as many rows, spread in the same way, the sum is four times as large and the SD is
# halved. This is the usual rule for an estimate: its SD shrinks as $1 / \sqrt{n}$.
#
# Under the same assumptions, no other unbiased estimate that is a weighted sum of the responses is
# more precise. This is the **Gauss-Markov theorem**, and one reason to prefer squares to other
# losses. The optional part of this lesson, Go further, tests it.
#
# ### The covariance matrix
#
# Each sample gives an intercept as well as a slope, and the two do not err separately. On the right
# below, each dot is one sample's pair of estimates.

# %% alt="Left: the steepest fitted lines start below the true line, and the flattest start above it. All cross near x = 5. Right: intercept against slope for 1,000 samples. The cloud is narrow and runs downhill, with a correlation of −0.86." tags=["hide-input"]
# Draw the steepest and flattest lines, and each sample's two estimates.
fig, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.6))
by_slope = np.argsort(slopes[:1000])
right.plot(slopes[:1000], intercepts[:1000], ".", color=COLORS["gray"], markersize=3)
extremes = [("Steepest", by_slope[-15:], "orange", "^"), ("Flattest", by_slope[:15], "blue", "o")]
for name, chosen, color, marker in extremes:
    left.plot(x, intercepts[chosen] + np.outer(x, slopes[chosen]), color=COLORS[color], alpha=0.4)
    right.plot(slopes[chosen], intercepts[chosen], marker, color=COLORS[color], label=name)
left.plot(x, truth, "--", color="black", label="Truth")
left.set(xlabel="x", ylabel="Fitted y", title="The 15 steepest and 15 flattest lines")
right.plot(0.5, 2, "+", color="black", markersize=14, markeredgewidth=2, label="Truth")
right.set(xlabel="Fitted slope", ylabel="Fitted intercept", title="1,000 samples")
left.legend()
right.legend()
plt.show()

# %% [markdown]
# Every line passes close to the middle of the data, at $x = 5$, and tips there like a seesaw. A line that
# is too steep comes out too low at $x = 0$. So high slopes go with low intercepts, and the cloud
# runs downhill. (If $x$ averaged 0, the lines would tip at the intercept, and the cloud would have
# no tilt.)
#
# Three numbers describe that cloud. The variance of the slopes gives its width, and the variance of the
# intercepts its height. Their **covariance** gives its tilt. To get it, multiply each sample's two
# distances from the center of the cloud, and average the products. A slope that is 0.1 too high, with an
# intercept that is 0.5 too low, contributes $-0.05$.
#
# The **covariance matrix** holds these numbers in a table, with a row and a column for each coefficient.
# The variances are on the diagonal, and each covariance appears twice, off it.

# %%
estimates = pd.DataFrame({"intercept": intercepts, "slope": slopes})
estimates.cov().round(4)

# %% [markdown]
# That took 4,000 samples, and in life we get one. But under our assumptions the table has a formula,
# which needs only $\sigma$ and the design matrix:
#
# $$\text{covariance matrix of } \hat\beta = \sigma^2 (X^\top X)^{-1} .$$
#
# It is the matrix version of the slope's variance above, $\sigma^2 / \sum (x_i - \bar x)^2$. The matrix
# $X^\top X$ stands in for the sum of squares, and the inverse for dividing. Here $\sigma = 1$.

# %%
X = np.column_stack([np.ones(n), x])
print(np.linalg.inv(X.T @ X).round(4))

# %% [markdown]
# The formula and the simulation agree closely. The square root of a diagonal entry is an SD:
# $\sqrt{0.0037} = 0.06$ for the slope, and $\sqrt{0.127} = 0.36$ for the intercept.
#
# ### Standard errors
#
# One unknown is left, $\sigma$. The residuals are our view of the errors, so we estimate $\sigma^2$ by
# nearly their mean square:
#
# $$s^2 = \frac{\text{SSE}}{n - k} .$$
#
# Its square root, $s$, is the **residual standard error**: the size of a typical miss, in the units of
# $y$. We divide by $n - k$, the **degrees of freedom**, because the fit bends toward the noise and leaves
# residuals that are a little too small. A line through two points leaves none at all.
#
# Now put $s^2$ in place of $\sigma^2$ in the covariance matrix. The square root of a diagonal entry is
# that coefficient's **standard error**, or SE. It estimates the histogram's SD from a single sample.
#
# Here is the whole calculation, for the points $(0, 1)$, $(1, 5)$ and $(2, 3)$. They are our three points,
# moved right by 1, and their line is $\hat y = 2 + x$.
#
# 1. The residuals are $-1$, $2$ and $-1$. So the SSE is 6, and $s^2 = 6 / (3 - 2) = 6$.
# 2. $X^\top X = \begin{bmatrix} 3 & 3 \\ 3 & 5 \end{bmatrix}$, and its inverse is
#    $\frac{1}{6} \begin{bmatrix} 5 & -3 \\ -3 & 3 \end{bmatrix}$.
# 3. Multiply by $s^2$. The estimated covariance matrix is $\begin{bmatrix} 5 & -3 \\ -3 & 3 \end{bmatrix}$.
# 4. The intercept's SE is $\sqrt{5} = 2.24$, and the slope's is $\sqrt{3} = 1.73$.
#
# The $-3$ matters as soon as you combine coefficients. The fitted value at $x = 1$ is the intercept plus
# the slope. The variance of a sum is the two variances plus twice the covariance: $5 + 3 - 6 = 2$. So that
# fitted value is more precise than either coefficient, because their errors partly cancel.
#
# In NumPy, `np.linalg.inv` gives an inverse and `np.diag` a diagonal. `X.shape` is the pair
# $(n, k)$. A statsmodels fit has $s^2$ as `fit.scale`, the estimated matrix as `fit.cov_params()`,
# and the standard errors as `fit.bse`. Its design matrix is `fit.model.exog`.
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
# The columns `coef` and `std err` hold the estimates and their standard errors. The column `t` divides
# one by the other. Our slope is 8.6 standard errors away from 0.
#
# Could chance do that? The **null hypothesis** says that the true coefficient is 0. If so, the
# ratio has a t distribution with $n - k$ degrees of freedom, and seldom lies far outside $-2$ to 2.
# The **p-value**, `P>|t|`, is the chance in that case of a ratio at least as far from 0 as ours. It
# is not the chance that the slope is 0. A printed 0.000 means less than 0.0005.
#
# By custom, we reject the null hypothesis when the p-value is below 0.05. That rule can fail in two ways.
#
# | The true slope is | We reject | We do not reject |
# |---|---|---|
# | 0 | A **type I error**, or false alarm | Right |
# | Not 0 | Right | A **type II error**, or miss |
#
# The rule holds type I errors to 5% of the samples in which the slope is 0. It sets no limit on type II
# errors, which are common when rows are few or noisy. The chance of finding a real slope is the test's
# **power**.
#
# ### Confidence intervals
#
# The table's last two columns, headed `[0.025` and `0.975]`, are the ends of a 95% **confidence
# interval**: the estimate plus or minus about two standard errors, here 0.36 to 0.58. What does the
# 95% promise? Below, each new sample adds its own interval for the slope. Draw 100 samples, and
# count the intervals that miss the true 0.5. Then give each sample more rows. Do the misses stop?


# %% tags=["hide-input"]
# Draw one interval for each new sample.
def slope_intervals(rows):
    at = np.linspace(0, 10, rows)
    responses = 2 + 0.5 * at + np.random.default_rng([1, rows]).normal(size=(100, rows))
    lines = [sm.OLS(response, sm.add_constant(at)).fit() for response in responses]
    return np.array([line.conf_int()[1] for line in lines])


intervals = {rows: slope_intervals(rows) for rows in (10, 30, 120)}


@moving_figure(
    "A 95% interval for the slope from each of up to 100 samples. About one in 20 misses the true "
    "slope, 0.5. With more rows in a sample the intervals are shorter, and miss about as often.",
    drawn=Slider("Samples drawn", [*range(1, 21), *range(25, 101, 5)], start=50),
    rows=Choice("Rows in a sample", intervals, start=30),
)
def intervals_miss(drawn, rows):
    number, (low, high) = np.arange(1, drawn + 1), intervals[rows][:drawn].T
    holds = (low < 0.5) & (high > 0.5)
    panel = Panel("Sample", "Interval for the slope", xlim=(0, 101))
    panel.hline(0.5, dashed=True, label="True slope")
    panel.segments(
        number[holds], low[holds], number[holds], high[holds], color="sky", label="Holds it"
    )
    missed = number[~holds], low[~holds], number[~holds], high[~holds]
    panel.segments(*missed, color="red", size=3.5, label="Misses it")
    return panel, f"Intervals that miss: {np.sum(~holds)} of {drawn}."


# %% [markdown]
# About one interval in 20 misses, whatever the number of rows. (In another 100 samples it might be 2, or 9.)
# More rows make the intervals shorter, but
# they bring the estimates closer to the truth by the same factor. So the 95% describes the method, over
# many samples. Your one interval holds the truth or it does not, and nothing in the sample says which.
#
# Now for real data: the heights, in cm, of the women aged 40 to 79 in the survey. `query` keeps the
# rows that meet a condition, and `dropna` drops those with no value in the column that you name.

# %%
women = people.query("sex == 'female' and 40 <= age < 80").dropna(subset="height_cm")
print(len(women), "women were measured")
print(smf.ols("height_cm ~ age", data=women).fit().summary().tables[1])

# %% [markdown]
# ### Exercise 5. Twenty years apart (4 minutes)
#
# An editor wants to print: "On average, the women of 70 are shorter than those of 50 by at least
# ... cm." She wants a figure that allows for sampling error, with the same confidence as the
# table's intervals. Set `at_least_cm` to it, to one decimal.

# %% exercise="at_least_cm"
### BEGIN SOLUTION
at_least_cm = 2.1
### END SOLUTION

# %% [markdown]
# She should not write that women *shrink* by that much. Each was measured once, and the older ones
# also grew up in other times.
#
# **A good place to stop.** You can now say how precise one coefficient is. The last sitting tests several
# at once, and puts an interval on a prediction. Again, run all the cells above this one first.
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
# sum of squares** plus the SSE: $80.8 = 58.5 + 22.3$. That holds for any least-squares fit with an
# intercept. The explained share of the total is called $R^2$, and here it is $58.5 / 80.8 = 0.72$.
# The three sums go by several names.
#
# | Sum of squares | In this course | In many books | In a statsmodels fit |
# |---|---|---|---|
# | Total | SST | **TSS** | `centered_tss` |
# | Explained | SST − SSE | **ESS** | `ess` |
# | Residual | SSE | **RSS** | `ssr` |
#
# Is 58.5 a lot? Even a useless predictor explains a little, by chance: on average, one $\sigma^2$. So the
# overall **F test** takes the explained sum for each of the $p$ predictors, and divides it by $s^2$:
#
# $$F = \frac{(\text{SST} - \text{SSE}) / p}{\text{SSE} / (n - k)} = \frac{R^2 / p}{(1 - R^2) / (n - k)} .$$

# %%
print(f"R² {fit.rsquared:.2f}, F {fit.fvalue:.0f}, p-value {fit.f_pvalue:.0e}")

# %% [markdown]
# If every slope were truly 0, $F$ would average about 1. Ours is $58.5 / (22.3 / 28) = 73$, far
# more than chance would give. Its p-value, `3e-09`, is Python's way to write $3 \times 10^{-9}$.
#
# A ratio of this kind compares any model with a larger one that contains it, fitted to the same
# rows. The top is then the fall in the SSE, for each added coefficient, and the bottom is the
# larger model's $s^2$. Say that two added coefficients cut the SSE from 130 to 100, and leave
# $s^2 = 5$. Then $F = (30 / 2) / 5 = 3$.
#
# This test asks one question of all the added coefficients together. A t test for each would give
# chance several tries at a type I error.
#
# Does each species of penguin need its own slope? That adds two coefficients to `parallel`.
# `larger.compare_f_test(smaller)` returns three numbers: $F$, its p-value, and the number of added
# coefficients.

# %%
separate = smf.ols("bill_depth_mm ~ bill_length_mm * C(species)", data=penguins).fit()
print("F {:.2f}, p-value {:.2f}".format(*separate.compare_f_test(parallel)))

# %% [markdown]
# The two explain no more than useless columns would. That does not prove the slopes equal, but these
# data give no reason to separate them.
#
# ### Two intervals that are easy to confuse
#
# "What is the mean response at this $x$?" and "What will the next response be?" have the same best
# guess, the fitted value. They do not have the same uncertainty.
#
# - A confidence interval at some $x$ is for the *mean* response there. Its only uncertainty is where the
#   line lies. If the fitted value has a standard error of 3, it reaches about $2 \times 3 = 6$ to each side.
# - A **prediction interval** is for *one new* response, which also has an error of its own. The two
#   variances add. With $s = 4$, it reaches about $2 \sqrt{3^2 + 4^2} = 10$ to each side.
#
# statsmodels calls them `mean_ci` and `obs_ci`. Drawn at every $x$, each makes a **band** around
# the line. The 95% is for one $x$ at a time, and not for the whole band at once.
#
# `get_prediction` takes a table of predictor values, and `summary_frame` gives a row for each. Its
# `mean` is the fitted value, and `mean_se` is that value's standard error. `alpha=0.05` asks for
# 95% intervals.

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
# It is **c**. The confidence band shows where the mean might be. It was never meant to hold the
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
# ## On your own
#
# These exercises do not say which part of the lesson they need.
#
# ### Exercise 7. Smoking and HDL (12 minutes)
#
# HDL is the kind of cholesterol of which more is better. In `people`, it is the column `hdl`, and
# `smoking` says whether a person is a `current`, `former` or `never` smoker. A doctor writes:
#
# > "The three groups differ in mean HDL. But they also differ in `age` and `sex`. Is there any evidence
# > that smoking group matters among people who are alike in those two? I want one p-value for that."
#
# Set `smoking_p` to it, by code that starts from `people`. You may take HDL to follow a line in age, and
# any gaps between groups to be the same at every age and in both sexes.

# %% exercise="smoking_p"
### BEGIN SOLUTION
### STARTER: # Write your analysis here, and put its result in place of the dots.
### STARTER: smoking_p = ...
without_smoking = smf.ols("hdl ~ age + C(sex)", data=people).fit()
with_smoking = smf.ols("hdl ~ age + C(sex) + C(smoking)", data=people).fit()
smoking_p = with_smoking.compare_f_test(without_smoking)[1]
### END SOLUTION

# %% [markdown]
# The next report rests on this output, for the survey's men aged 20 to 39.

# %%
men = people.query("sex == 'male' and age < 40")
weight = smf.ols("weight_kg ~ height_cm", data=men).fit()
print(f"{weight.nobs:.0f} men, R² {weight.rsquared:.2f}")
print(weight.summary().tables[1])
weight.get_prediction(pd.DataFrame({"height_cm": [175]})).summary_frame().round(1)

# %% [markdown]
# ### Exercise 8. Judge a report (5 minutes)
#
# > "Among young men like these, those who are 10 cm taller are heavier on average, by 8 to 13 kg. For
# > those of 175 cm, we put the average weight at 88 to 91 kg. Both ranges are at 95% confidence."
#
# What, if anything, is wrong with it? Set `weight_report` to one letter.
#
# - **a.** Nothing: both ranges answer the questions that they are given for.
# - **b.** The second range is far too narrow, and should be 44 to 135 kg.
# - **c.** An R² of 0.10 is too low for either range to be trusted.
# - **d.** An intercept of −91 kg shows that a line does not suit these men.
# - **e.** The first range means nothing until age is in the model too.

# %% exercise="weight_report"
### BEGIN SOLUTION
weight_report = "a"
### END SOLUTION

# %% [markdown] own_words="what_a_standard_error_is"
# ### Question 3. In your own words
#
# A friend says: "You have one sample and one slope. How can a single number have a standard error?"
# Answer in three or four sentences. Say what it is that varies, and how one sample can tell you by how much.

# %% [markdown]
# ## What you can now defend
#
# - A linear model is a claim about the mean response. If it holds, least squares is unbiased.
# - A coefficient's meaning, and even its sign, depends on what else is in the model.
# - A row far from the others in $x$ has high leverage: the line follows it.
# - The covariance matrix says how the coefficients vary over repeated samples, alone and together. The
#   standard errors are the square roots of its diagonal.
# - A t test asks about one coefficient, and an F test about several.
# - A confidence interval is for a coefficient or a mean. One new observation needs a prediction
#   interval.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor, *An Introduction to Statistical
# Learning with Applications in Python*, chapter 3.

# %% [markdown]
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
# Choose a line and a $\sigma$, and draw a normal curve around the line at each $x$, as in this
# lesson's first figure. Take each curve's height at the observed response, and multiply the
# heights. That product is the **likelihood**, $L$: it says how well your choice accounts for the
# data. [Lesson 03](03_aic_bic.ipynb) works through a small case. Its natural logarithm is
#
# $$\ln L = -\frac{n}{2} \ln(2\pi\sigma^2) - \frac{\text{SSE}}{2\sigma^2} .$$
#
# The coefficients appear only in the SSE, so the line with **maximum likelihood** is the
# least-squares line. We check that with `optimize.minimize`, which searches for the inputs that
# make a function smallest. `logpdf` gives the logarithm of the normal curve's height.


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
# slopes between all pairs of points, known as the Theil-Sen estimator.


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
# ### Question 4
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
# ### Exercise 9. The F test (7 minutes)
#
# Write `nested_f_test(sse_small, sse_large, k_small, k_large, n)`. Each $k$ counts the intercept.
# Return two numbers: $F$, then its p-value. `stats.f` is SciPy's F distribution. For any SciPy
# distribution, `cdf` gives the chance of a value below the one that you pass, and `sf` the chance
# of one above.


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
# test is. We try it on 1,000 samples of 60 rows and ten predictors, in three situations. In the
# first, no predictor matters. In the second, one does. In the third, that one has a near copy. The
# table gives shares of the samples.
#
# `sm.OLS(y, X)` takes arrays in place of a formula, and `sm.add_constant` adds the column of ones.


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
# ### Exercise 10. Is there anything here? (8 minutes)
#
# A lab measures eight substances in the blood of 40 to 60 patients. It asks whether a symptom score
# is linearly related to any of them. Write `anything_here(predictors, y)`, where `predictors` is an
# $n \times 8$ array. Return one p-value, by any method.
#
# The check runs it on 450 simulated studies, within 30 seconds in all. The units vary, and in some
# studies two or all of the substances are near copies of each other. At most one of the eight
# affects the score. Where nothing is related, your p-value should fall below 0.05 about one time in
# twenty, below 0.2 about one time in five, and so on. Where something is, it should usually fall
# below 0.05, and about as often as a standard test's does.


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
# ### Exercise 11. One slope for each species (8 minutes)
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
# ### Exercise 12. How heavy is this penguin? (10 minutes)
#
# You have measured one more penguin's flipper, but you have no scale. Write
# `mass_interval(penguins, flipper, species, level)`. The table is as in Exercise 11. `flipper` is a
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
