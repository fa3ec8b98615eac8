# %% [markdown]
# # Least squares
#
# **What does fitting a line mean?** One line of code returns a slope, a standard error and a
# p-value. This lesson builds each of them, so that you know what it claims and what it assumes.
#
# **Before you start:** [00 Start here](00_start_here.ipynb).
# [A1 Data and distributions](a1_data_and_distributions.ipynb) reviews sampling distributions and
# `scipy.stats`, and [A2 Intervals and tests](a2_intervals_and_tests.ipynb) reviews p-values.
#
# **Objectives.** You will be able to
#
# - compute least-squares coefficients and their standard errors from a matrix;
# - say why we square the errors, and when another loss does better;
# - use t tests, F tests, confidence intervals and prediction intervals;
# - fit and read a model with categories, interactions or curves.
#
# **Time:** about 110 minutes. For two sittings, stop after Exercise 3.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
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
# Do penguins with longer bills have deeper bills? *Predict first.*

# %%
penguins = load("penguins")
describe("penguins")

# %% [markdown]
# statsmodels takes a **formula**, `"response ~ predictor"`, and a table with those columns. It adds
# an intercept for you. `ols` stands for ordinary least squares.

# %%
pooled = smf.ols("bill_depth_mm ~ bill_length_mm", data=penguins).fit()
print(f"Slope: {pooled.params['bill_length_mm']:.3f} mm of depth per mm of length")
print(f"p-value: {pooled.pvalues['bill_length_mm']:.5f}")

# %% alt="Bill depth against bill length for 333 penguins. The points are widely scattered, and the fitted line slopes down."
length, depth = penguins["bill_length_mm"], penguins["bill_depth_mm"]
bill_labels = {"xlabel": "Bill length (mm)", "ylabel": "Bill depth (mm)"}
plot_fits(length, depth, length, {"Least squares": pooled.fittedvalues}, **bill_labels)
plt.show()

# %% [markdown]
# The line falls from about 18 mm to 16 mm, and the p-value is tiny. It is tempting to report that a
# longer bill goes with a shallower one. Yet the opposite holds in every species here. The
# arithmetic is right, so we need to know which question it answered. We will come back to the
# penguins after we take a fit apart.
#
# ## A fit minimizes a loss
#
# Start where the truth is known. Each of $n$ rows has a **predictor** $x_i$ and a **response**
#
# $$y_i = \beta_0 + \beta_1 x_i + \varepsilon_i .$$
#
# We choose the intercept $\beta_0 = 2$ and the slope $\beta_1 = 0.5$. The **errors**
# $\varepsilon_i$ are independent and normal, with mean 0 and standard deviation (SD) $\sigma = 1$.

# %%
rng = np.random.default_rng(5)
n = 30
x = np.linspace(0, 10, n)
truth = 2 + 0.5 * x
y = truth + rng.normal(0, 1, n)
sample = pd.DataFrame({"x": x, "y": y})

# %% [markdown]
# Any line gives a fitted value $\hat y_i$ for each row, and misses by the **residual**
# $e_i = y_i - \hat y_i$. A **loss** turns the $n$ misses into one number. **Least squares** picks
# the line with the smallest $\text{SSE} = \sum e_i^2$, the sum of squared errors. A hat marks an
# estimate, so its coefficients are $\hat\beta_0$ and $\hat\beta_1$.
#
# Here are the residuals of the best flat line, `"y ~ 1"`, and of the best sloping line. statsmodels
# calls the SSE `ssr`, for "sum of squared residuals".

# %% alt="Thirty points with vertical segments to two lines. The segments to the flat line are long, and those to the least-squares line are short."
flat = smf.ols("y ~ 1", data=sample).fit()
fit = smf.ols("y ~ x", data=sample).fit()

fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.6, 3.4))
for ax, name, line in zip(axes, ["Flat line", "Sloping line"], [flat, fit]):
    ax.vlines(x, line.fittedvalues, y, color=COLORS["orange"])
    ax.plot(x, line.fittedvalues)
    ax.plot(x, y, "o", color="black")
    ax.set(xlabel="x", ylabel="y", title=f"{name}: SSE = {line.ssr:.1f}")
plt.show()

# %%
fit.params.round(2)

# %% [markdown]
# The slope cuts the SSE from 80.8 to 22.3. The estimates, 1.94 and 0.47, are near the true 2 and
# 0.5. The misses are vertical: least squares predicts $y$ from $x$, and swapping the two gives
# another line.
#
# ### Exercise 1. Two losses (4 minutes)
#
# Write `line_losses(x, y, intercept, slope)`. `x` and `y` are 1-D NumPy arrays. Return two numbers
# for the given line: the sum of its squared residuals, then the sum of its absolute residuals.
#
# Return unrounded results in every exercise. For a hint, run `hint("line_losses")` in a new cell.


# %% exercise="line_losses"
def line_losses(x, y, intercept, slope):
    ### BEGIN SOLUTION
    residuals = y - (intercept + slope * x)
    return np.sum(residuals**2), np.sum(np.abs(residuals))
    ### END SOLUTION


# %% [markdown]
# *Predict first:* which has the smaller SSE, the fitted line or the true one?

# %%
with when_answered():
    for name, coefficients in {"Fitted line": fit.params, "True line": (2, 0.5)}.items():
        squared, absolute = line_losses(x, y, *coefficients)
        print(f"{name}: squared loss {squared:.1f}, absolute loss {absolute:.1f}")

# %% [markdown]
# No line beats the fitted one on SSE, not even the truth. A fit bends toward the noise in its own
# sample. The next lesson starts from that fact.
#
# ### The loss decides what an outlier can do
#
# A miss of 10 costs as much as ten misses of 1 under absolute loss, and as much as a hundred under
# squared loss. `smf.quantreg` minimizes absolute loss: it estimates the median of $y$ at each $x$,
# where least squares estimates the mean. Let us give one response a stray minus sign.

# %% alt="One point lies far below the rest at the right. The squared-loss line tilts toward it. The absolute-loss line stays close to the true line."
typo = sample.copy()
typo.loc[28, "y"] *= -1

curves = {"Truth, slope 0.50": truth}
for name, method in {"Squared loss": smf.ols, "Absolute loss": smf.quantreg}.items():
    line = method("y ~ x", data=typo).fit()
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
# ## The matrix form
#
# With $p$ predictors there are $k = p + 1$ coefficients. Put a column of ones and the predictors
# side by side in the $n \times k$ **design matrix** $X$. The model becomes
# $y = X\beta + \varepsilon$. statsmodels built $X$ from our formula:

# %%
X = fit.model.exog
X[:3].round(2)

# %% [markdown]
# At the minimum, the derivative of the SSE in each coefficient is 0. Those $k$ conditions are the
# **normal equations**:
#
# $$X^\top X \hat\beta = X^\top y, \qquad \text{so} \qquad \hat\beta = (X^\top X)^{-1} X^\top y .$$
#
# The inverse exists unless one column is a weighted sum of the others. The equations also say
# that $X^\top e = 0$: the residuals sum to zero and are uncorrelated with each predictor. That is
# true of a bad model too, so it is no evidence of a good one. In NumPy, `@` multiplies matrices and
# `.T` transposes.

# %%
np.allclose(X.T @ fit.resid, 0)

# %% [markdown]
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
    print("Yours:      ", np.round(least_squares(x.reshape(-1, 1), y), 4))
    print("statsmodels:", np.round(fit.params.to_numpy(), 4))

# %% [markdown]
# Libraries reach the same answer without forming $X^\top X$, which loses digits when columns are
# nearly alike. In your own work, call statsmodels or `np.linalg.lstsq`.
#
# ## Why squares?
#
# ### Normal errors lead to them
#
# The **likelihood** $L$ is the probability density of the observed responses, as a function of the
# parameters. For independent normal errors,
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
# ### No linear unbiased estimator is more precise
#
# An estimator is **unbiased** if it averages to the truth over repeated samples. It is **linear**
# if it is a weighted sum of the responses, as $\hat\beta$ is. Suppose that, given $X$, the errors
# have mean zero, have equal variance and are uncorrelated. The **Gauss-Markov theorem** says that
# least squares then has the smallest variance of all linear unbiased estimators. It does not need
# normal errors.
#
# We try two unbiased rivals. The slope between the two end points is linear. The median of the
# slopes between all pairs of points is not. (`np.polyfit(x, y, 1)` is least squares for a line. It
# returns the slope first, and can fit many samples at once. `np.polyval` turns its result into
# predictions.)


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
# We draw 4,000 samples with normal errors. We draw 4,000 more with heavy-tailed errors, which have
# the same SD but are now and then huge. *Predict first:* will least squares win both times?

# %%
normal_samples = truth + rng.normal(0, 1, (4000, n))
heavy_samples = truth + rng.standard_t(3, (4000, n)) / np.sqrt(3)
slopes = {"Normal": three_slopes(normal_samples), "Heavy-tailed": three_slopes(heavy_samples)}
pd.concat(slopes, names=["errors"]).groupby("errors", sort=False).agg(["mean", "std"]).round(3)

# %% [markdown]
# Every mean is close to 0.5, so compare the SDs. Least squares has less than half the SD of its
# linear rival both times, in line with the theorem. With heavy tails, the median of pairs beats it:
# 0.046 against 0.061. The theorem makes no promise about estimators that are not linear.

# %% [markdown] question="gauss_markov_scope"
# ### Question 1
#
# Your errors are independent, with mean zero and equal variance, but they are strongly skewed.
# Which statement about least squares holds?
#
# - **a.** It is biased, because the errors are not normal.
# - **b.** It is unbiased, and no other unbiased estimator can have a smaller variance.
# - **c.** It is unbiased, but a nonlinear estimator may be more precise.
# - **d.** It is still the maximum likelihood estimator.

# %% [markdown]
# ## How precise is the slope?
#
# Another sample would give another $\hat\beta$. Its distribution over repeated samples is its
# **sampling distribution**. Under the Gauss-Markov conditions, it has mean $\beta$ and **covariance
# matrix**
#
# $$\operatorname{Var}(\hat\beta) = \sigma^2 (X^\top X)^{-1} .$$
#
# This is a $k \times k$ table. Its diagonal holds the variance of each estimate. The other entries,
# the **covariances**, say how two estimates move together.
#
# With one predictor, it gives the slope an SD of $\sigma / \sqrt{\sum (x_i - \bar x)^2}$, where
# $\bar x$ is the mean of $x$. With normal errors the distribution is normal. Do our samples agree?

# %% alt="Left: 60 fitted lines form a bundle around the true line, narrowest in the middle. Right: the histogram of 4,000 slopes matches a normal curve centered on 0.5."
slope_sd = 1 / np.sqrt(np.sum((x - x.mean()) ** 2))
values = np.linspace(0.25, 0.75, 200)

fig, (left, right) = plt.subplots(1, 2, figsize=(7.6, 3.4))
for responses in normal_samples[:60]:
    left.plot(x, np.polyval(np.polyfit(x, responses, 1), x), color=COLORS["blue"], alpha=0.2)
left.plot(x, truth, "--", color="black", label="Truth")
left.set(xlabel="x", ylabel="Fitted y", title="60 fitted lines")
right.hist(slopes["Normal"]["Least squares"], bins=35, density=True, color=COLORS["sky"])
right.plot(values, stats.norm.pdf(values, 0.5, slope_sd), color="black", label="Theory")
right.set(xlabel="Fitted slope", ylabel="Density", title=f"4,000 slopes; theory SD {slope_sd:.3f}")
left.legend()
right.legend()
plt.show()

# %% [markdown]
# They do. Most slopes lie between 0.38 and 0.62. The lines agree best near $x = 5$, the middle of
# the data, and fan out toward the ends.
#
# In practice we have one sample and do not know $\sigma$. We estimate it by the **residual standard
# error**
#
# $$s = \sqrt{\frac{\text{SSE}}{n - k}} .$$
#
# Maximum likelihood divided by $n$, and got 0.86. That runs low, because the fit bends toward the
# noise. The $k$ normal equations leave the residuals $n - k$ **degrees of freedom**, and dividing
# by that makes $s^2$ unbiased. A coefficient's **standard error** is its estimated SD, with $s$ in
# place of $\sigma$.
#
# ### Exercise 3. Standard errors from scratch (10 minutes)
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
    print("Yours:      ", np.round(coefficient_errors(X, fit.resid.to_numpy()), 4))
    print("statsmodels:", np.round(fit.bse.to_numpy(), 4))

# %% [markdown]
# ## Tests and intervals
#
# What follows is exact for independent normal errors of equal variance.
# [09 Robust standard errors](09_robust_standard_errors.ipynb) deals with errors that misbehave.
#
# ### One coefficient: the t test
#
# Divide an estimate by its standard error. If the true coefficient is 0, this ratio has a t
# distribution with $n - k$ degrees of freedom. The p-value is the chance, in that case, of a ratio
# at least as far from 0 as ours.

# %%
print(fit.summary().tables[1])

# %% [markdown]
# The slope is 8.6 standard errors from 0, so its p-value prints as 0.000. The last two columns are
# a 95% confidence interval: the estimate plus or minus about two standard errors. It runs from 0.36
# to 0.58. Intervals made this way hold the true slope in 95% of samples, and this one does. The
# p-value is not the chance that the slope is 0, and it says nothing about the slope's size.
#
# ### Several coefficients: the F test
#
# The flat line sits at the mean response $\bar y$. Its SSE is called the total sum of squares,
# $\text{SST} = \sum (y_i - \bar y)^2$. An analysis of variance (**ANOVA**) table splits it in
# two: what the predictor removes, and the SSE that remains.

# %%
anova_lm(fit).round(2)

# %% [markdown]
# Here 80.8 = 58.5 + 22.3. Each mean square is a sum of squares over its degrees of freedom. The
# residual one is $s^2$, so $s = \sqrt{0.80} = 0.89$. $F$ is the ratio of the two mean squares. With
# one predictor, it is the square of the slope's t. With several, each line of the table shows what
# a term removes after the terms above it, so their order matters.
#
# The same idea compares any **nested** pair, where the small model is the large one with some
# coefficients set to 0:
#
# $$F = \frac{(\text{SSE}_\text{small} - \text{SSE}_\text{large}) \,/\, (k_\text{large} - k_\text{small})}{\text{SSE}_\text{large} \,/\, (n - k_\text{large})} .$$
#
# If those coefficients are truly 0, this has an F distribution, with
# $k_\text{large} - k_\text{small}$ and $n - k_\text{large}$ degrees of freedom. It then averages
# about 1, and only large values count against the small model. The **overall F test**,
# `fit.f_pvalue`, takes the flat line as the small model. So it tests every coefficient except the
# intercept.
#
# ### Exercise 4. The F test (7 minutes)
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
    F, p_value = nested_f_test(flat.ssr, fit.ssr, 1, 2, n)
    print(f"Yours:       F = {F:.2f}, p-value = {p_value:.1e}")
    print(f"statsmodels: F = {fit.fvalue:.2f}, p-value = {fit.f_pvalue:.1e}")

# %% [markdown]
# ### Two intervals that are easy to confuse
#
# A **confidence interval** at some $x$ is for the *mean* response there. A **prediction interval**
# is for *one new* response, so it must also allow for that response's own error. If the fitted
# value $\hat y$ has standard error $\text{SE}$, they are
#
# $$\hat y \pm t^* \, \text{SE} \qquad \text{and} \qquad \hat y \pm t^* \sqrt{\text{SE}^2 + s^2} .$$
#
# For 95% intervals, $t^*$ is the 97.5th percentile of the t distribution, about 2.

# %%
bands = fit.get_prediction(pd.DataFrame({"x": x})).summary_frame(alpha=0.05)
bands.head(3).round(2)

# %% [markdown]
# The `mean_ci` columns are the confidence interval, and `obs_ci` the prediction interval. *Predict
# first:* what share of 300 new responses will fall inside each?

# %% alt="New points around the fitted line. The narrow confidence band holds about a third of them. The wide prediction band holds nearly all."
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

# %% [markdown]
# The "95%" confidence band holds only about a third of the new responses. It was never meant to
# hold them. The prediction band reaches about 1.9 above and below the line, and holds 95% of them.
# That is its average over samples; any one band may hold more or less.
# Both bands are narrowest in the middle, like the bundle of lines above.
#
# ## Several predictors
#
# Now return to the penguins. They belong to three species, and a formula can include that.
# `C(species)` marks a **category**. It adds a 0/1 **indicator** column to $X$ for each species
# except the first, Adelie, which is the **baseline** or **reference** category. A third indicator
# would be redundant: the three would add up to the column of ones.

# %%
parallel = smf.ols("bill_depth_mm ~ bill_length_mm + C(species)", data=penguins).fit()
parallel.params.round(2)

# %% [markdown]
# The slope has changed sign, from −0.08 to +0.20. The figure shows why.

# %% alt="The three species form three clouds, and the line through each slopes up. Gentoo bills are long and shallow, so the one line through all the penguins slopes down."
fig, ax = plt.subplots()
for (species, group), marker in zip(penguins.groupby("species"), "os^"):
    ax.scatter("bill_length_mm", "bill_depth_mm", data=group, marker=marker, s=14, label=species)
    ax.plot(group["bill_length_mm"], parallel.predict(group), linewidth=2)
ends = pd.DataFrame({"bill_length_mm": [32, 60]})
ax.plot(ends, pooled.predict(ends), "--", color="black", label="Species ignored")
ax.set(**bill_labels)
fig.legend(loc="outside upper center", ncols=4)
plt.show()

# %% [markdown]
# Gentoo bills are long, and they are 5.1 mm shallower than Adelie bills of the same length. They
# pull the right end of the dashed line down. The reversal is called **Simpson's paradox**.
#
# In a multiple regression, a coefficient compares rows that differ in its predictor and *agree in
# all the others*. So it changes meaning when the others change. The first slope compared any two
# penguins; the second compares two of the same species. The tiny p-value could not warn us that we
# had asked the wrong question. Neither slope shows that one measurement causes the other.

# %% [markdown] question="indicator_meaning"
# ### Question 2
#
# The coefficient of `C(species)[T.Chinstrap]` is −1.93. What does it say?
#
# - **a.** Chinstrap bills are on average 1.93 mm shallower than Adelie bills.
# - **b.** At equal length, Chinstrap bills are on average 1.93 mm shallower than Adelie bills.
# - **c.** At equal length, Chinstrap bills are on average 1.93 mm shallower than those of all three
#   species together.
# - **d.** Among Chinstraps, depth falls by 1.93 mm for each extra mm of length.

# %% [markdown]
# ### Interactions
#
# Those three lines are parallel because the formula allowed only one slope. An **interaction** is a
# product of two predictors, which lets the slope of one depend on the other. In a formula, `a:b` is
# the product, and `a * b` is short for `a + b + a:b`.

# %%
separate = smf.ols("bill_depth_mm ~ bill_length_mm * C(species)", data=penguins).fit()
separate.params.round(2)

# %% [markdown]
# Now `bill_length_mm` is the slope for Adelie alone. Each term with a colon says how far another
# species' slope is from it. Given nested fits, `anova_lm` tests each against the one before. It
# divides by the last model's $s^2$ throughout, so only the last $F$ is exactly that of our formula.

# %%
anova_lm(pooled, parallel, separate).round(2)

# %% [markdown]
# Species removes three quarters of the SSE. Separate slopes remove almost nothing more: $F = 0.54$,
# with a p-value of 0.58. That does not prove the slopes equal, but these data give no reason to
# separate them.
#
# ### Exercise 5. One slope for each species (8 minutes)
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

mass_fits = [smf.ols(f"body_mass_g ~ flipper_length_mm {op} C(species)", penguins) for op in "+*"]
mass_test = anova_lm(mass_fits[0].fit(), mass_fits[1].fit())
print(f"One slope against three: p-value {mass_test.loc[1, 'Pr(>F)']:.4f}")

# %% [markdown]
# This time the slopes do differ: the Gentoos' is the steepest.
#
# ### Exercise 6. How heavy is this penguin? (10 minutes)
#
# You have measured one more penguin's flipper, but you have no scale. Write
# `mass_interval(penguins, flipper, species, level)`. The table is as in Exercise 5. `flipper` is a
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

# %% [markdown] question="interval_with_more_data"
# ### Question 3
#
# You refit that model to 100 times as many penguins. What happens to the two 95% intervals for a
# Gentoo with a 215 mm flipper?
#
# - **a.** Both shrink to about a tenth of their width.
# - **b.** Neither changes much, since penguins vary as much as before.
# - **c.** The confidence interval shrinks to about a hundredth of its width; the other barely changes.
# - **d.** The confidence interval shrinks to about a tenth of its width; the other barely changes.

# %% [markdown]
# ## A linear model can curve
#
# "Linear" means linear in the *coefficients*. The columns of $X$ can be any fixed functions of a
# predictor, called **basis functions**, and the fit is computed in the same way.
#
# `co2` is the monthly carbon dioxide concentration at Mauna Loa, in parts per million (ppm), and
# `t` is years since the start of 1965. A square lets the trend bend. A sine and a cosine add a
# yearly wave. Inside a formula, `I(...)` protects ordinary arithmetic: a bare `t**2` would mean
# just `t`.

# %% alt="Left: monthly carbon dioxide rises from 320 to 370 ppm with a yearly wave. Right: the residuals of a straight line hold that wave and a shallow U. The residuals of the fit with five coefficients are much smaller, but still drift."
co2 = load("co2")
formulas = {
    "Straight line": "co2 ~ t",
    "Five coefficients": "co2 ~ t + I(t**2) + np.sin(2 * np.pi * t) + np.cos(2 * np.pi * t)",
}
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), width_ratios=[2, 3])
left.plot(1965 + co2["t"], co2["co2"], color="black", linewidth=0.8)
left.set(xlabel="Year", ylabel="CO₂ (ppm)")
for name, formula in formulas.items():
    model = smf.ols(formula, data=co2).fit()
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
#
# ## What you can now defend
#
# - A fit minimizes a loss that you chose. Squared loss estimates the mean, and one outlier can move
#   it far.
# - Least squares is maximum likelihood for normal errors. Under the Gauss-Markov conditions it is
#   the most precise *linear* unbiased estimator.
# - A standard error estimates how much a coefficient varies over repeated samples. A t test asks
#   about one coefficient, and an F test about several.
# - A confidence interval is for a mean. One new observation needs a prediction interval.
# - A coefficient's meaning, and even its sign, depends on what else is in the model.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor, *An Introduction to Statistical
# Learning with Applications in Python*, chapter 3. Hastie, Tibshirani and Friedman, *The Elements
# of Statistical Learning*, section 3.2, for the matrix form and the Gauss-Markov theorem.
#
# **Next:** [02 R² pitfalls](02_r_squared_pitfalls.ipynb).
