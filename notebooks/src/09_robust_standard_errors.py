# %% [markdown]
# # Robust standard errors
#
# **What if the errors misbehave?** Lesson 01's classical standard errors assume that the errors are
# uncorrelated and equally variable. When they are not, a "95%" interval can miss more than one time
# in twenty. You can repair the standard error, or model the errors and get a better estimate too.
#
# **Before you start:** [01 Least squares](01_least_squares.ipynb), for the matrix form, and
# [08 Regression diagnostics](08_regression_diagnostics.ipynb), for leverage and the ACF.
#
# **Objectives.** You will be able to
#
# - measure by simulation whether an interval keeps its promise;
# - build the sandwich estimator, and say what it does not repair;
# - say what weighting the rows can gain;
# - choose standard errors for unequal variance, grouped rows and time series.
#
# **Time:** about 200 minutes, in three sittings, and 170 more for Go further.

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
    compare_standard_errors,
    draw_case,
    hint,
    load,
    plot_error_curves,
    plot_fits,
    progress,
    robust_cov,
    use_style,
    when_answered,
)
from course_lib.explore import Choice, Panel, Slider, moving_figure

use_style()

# %% [markdown]
# ## A promise broken
#
# `engel` holds the yearly income and food spending, in francs, of 235 Belgian households in the
# 1850s. How much of an extra franc goes on food?

# %%
engel = load("engel")
ols = smf.ols("foodexp ~ income", data=engel).fit()
ols.conf_int().loc["income"].round(3).tolist()

# %% alt="Food spending against income, with the least-squares line. The points fan out as income grows. The richest household is far to the right of the rest, and well below the line." tags=["hide-input"]
# Draw the households and their line.
ends = engel["income"].agg(["min", "max"]).to_frame()
labels = {"xlabel": "Income (francs a year)", "ylabel": "Food spending (francs a year)"}
line = {"Least squares": ols.predict(ends)}
ax = plot_fits(engel["income"], engel["foodexp"], ends["income"], line, **labels)
ax.set(ylim=(0, 2700))
plt.show()

# %% [markdown]
# That 95% interval for the slope looks precise. But it assumes **homoskedasticity**: one error
# variance for every row. Rich households differ in their spending far more than poor ones do, so
# the points fan out.
#
# To see whether that matters, we run a **simulation**. It has four steps.
#
# 1. Invent a truth. We keep the real incomes, and take spending to be 66 plus 0.57 times income.
#    (That slope suits most households better than the fitted one, which the richest pulls down.)
# 2. Draw a sample from it. Each household gets a fresh error, with an SD of 9% of its income.
# 3. Analyze the sample as if we did not know the truth.
# 4. Repeat, here 500 times, and count how often the analysis was right.
#
# In the code, `fit.conf_int()` has a row for each coefficient, with the two ends of its 95%
# interval. Row 1 is the slope's.

# %%
rng = np.random.default_rng(9)
income = engel["income"].to_numpy()
X = sm.add_constant(income)
error_sds = 0.09 * income
samples = 66 + 0.57 * income + rng.normal(0, error_sds, (500, 235))  # one sample in each row

fits = [sm.OLS(y, X).fit() for y in samples]
slopes = np.array([fit.params[1] for fit in fits])
low, high = np.array([fit.conf_int()[1] for fit in fits]).T
missed = (low > 0.57) | (high < 0.57)

# %% [markdown]
# An interval's **coverage** is the share of samples in which it holds the true value.

# %% [markdown] predict="fan_coverage"
# *Predict first.* What is the coverage of these "95%" intervals?
#
# - **a.** About 95%: with 235 rows, the fan averages out.
# - **b.** About 85%.
# - **c.** About 50%.

# %% alt="Sixty 95% intervals for the slope scatter evenly around the true value, but they are so short that about half of them miss it." tags=["hide-input"]
# Draw the first 60 intervals.
fig, ax = plt.subplots()
for group, label, style in [(~missed, "Covers", "o"), (missed, "Misses", "x")]:
    shown = np.flatnonzero(group[:60])
    ax.errorbar(shown + 1, slopes[shown], (high - slopes)[shown], fmt=style, label=label)
ax.axhline(0.57, color="black", linewidth=1, label="True slope")
ax.set(xlabel="Sample (first 60)", ylabel="Slope, with its classical 95% interval")
fig.legend(loc="outside upper center", ncols=3)
plt.show()

# %%
print(f"Coverage: {1 - missed.mean():.0%}")
print(f"Slopes: mean {slopes.mean():.3f}, SD {slopes.std():.3f}")
print(f"Mean classical standard error: {np.mean([fit.bse[1] for fit in fits]):.3f}")

# %% [markdown] outcome="fan_coverage"
# It is **c**: only 53%. The slopes are centered correctly, so least squares is still unbiased. But
# they vary with SD 0.032, while the standard error claims 0.012.

# %% [markdown]
# ## It matters where the noise is
#
# Hold a plank at its middle, and it hardly tilts when someone bumps it there. A bump at one end
# swings it. A fitted line is the same. Below, both panels have the same noise in total, in
# different places. The true line is flat, and each blue line has the slope fitted to one sample.

# %%
along = np.linspace(-1, 1, 14)
placed = {"Noise in the middle": 1.1 - abs(along), "Noise at the ends": 0.1 + abs(along)}
scaled = {where: sd / np.sqrt(np.sum(sd**2)) for where, sd in placed.items()}  # variances sum to 1
noisy = {where: rng.normal(0, sd, (500, 14)) for where, sd in scaled.items()}
tilted = {where: np.polyfit(along, ys.T, 1)[0] for where, ys in noisy.items()}

# %% alt="Thirty fitted lines in each panel. With the noise in the middle they stay nearly level. With the same noise at the ends, their slopes vary more than twice as much." tags=["hide-input"]
# Draw the points of 10 samples, and the slopes of 30 as lines through one center.
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8, 3.2))
for ax, (where, tilts) in zip(axes, tilted.items()):
    ax.plot([-1, 1], np.outer([-1, 1], tilts[:30]), "-", color=COLORS["blue"], lw=0.5)
    ax.scatter(np.tile(along, 10), noisy[where][:10], s=7, color=COLORS["gray"])
    ax.set(xlabel="x", title=f"{where}: SD of slopes {tilts.std():.2f}", ylim=(-1, 1))
axes[0].set_ylabel("y")
plt.show()

# %% [markdown]
# The classical formula sees only the *average* variance, so it gives both panels about the same
# standard error. That is too large on the left, and too small on the right. The Belgian households are
# like the right: the richest are both far out and noisy.
#
# We can work out exactly how much each row's noise counts. A3's formula for the slope has
# $\sum (x_i - \bar x)(y_i - \bar y)$ on top. The $\bar y$ drops out, because the $x_i - \bar x$ add
# up to 0. So the fitted slope is a sum of the responses, each multiplied by a number $a_i$ that
# depends only on $x$:
#
# $$\hat\beta_1 = \sum_i a_i y_i, \qquad a_i = \frac{x_i - \bar x}{\sum_j (x_j - \bar x)^2} .$$
#
# Take $x = 1, 2, 3$, with mean $\bar x = 2$. The $a_i$ are −½, 0 and ½, so the slope is half of
# $y_3 - y_1$. The middle row plays no part.
#
# Two rules give the variance of such a sum. Multiplying by $a$ multiplies a variance by $a^2$, and
# the variances of independent terms add. Suppose that the three errors have SDs 6, 1 and 8.
#
# | Row | $a_i$ | Error variance | $a_i^2$ times that |
# |---|---|---|---|
# | 1 | −½ | 36 | 9 |
# | 2 | 0 | 1 | 0 |
# | 3 | ½ | 64 | 16 |
#
# The slope has variance $9 + 0 + 16 = 25$, and SD 5.
#
# ### Exercise 1. The slope's true SD (6 minutes)
#
# Write `true_slope_sd(x, sds)`. Both are 1-D NumPy arrays. The errors are independent, and row
# $i$'s has SD `sds[i]`. Return the SD of $\hat\beta_1$, unrounded, as in every exercise.


# %% exercise="true_slope_sd"
def true_slope_sd(x, sds):
    ### BEGIN SOLUTION
    centered = x - x.mean()
    return np.sqrt(np.sum((centered * sds) ** 2)) / np.sum(centered**2)
    ### END SOLUTION


# %%
with when_answered():
    print(f"Your formula: {true_slope_sd(income, error_sds):.3f}; simulated: {slopes.std():.3f}")

# %% [markdown]
# ## Repair the standard error: the sandwich
#
# With real data, nobody tells you each row's variance. But a row with a large variance tends to have
# a large residual $e_i$. So put $e_i^2$ in the place of the variance, in the sum that you just coded:
#
# $$\widehat{\operatorname{Var}}(\hat\beta_1) = \sum_i a_i^2 e_i^2 .$$
#
# The hat means "estimated". Call $a_i e_i$ the row's **pull** on the slope. (Books call it the
# row's influence, or score contribution.) The formula then says: square each pull, and add. If our
# three rows have the residuals 2, −4 and 2, their pulls are −1, 0 and 1. The estimated variance is
# $1 + 0 + 1 = 2$. The large residual in the middle counts for nothing, because that row cannot tilt
# the line.
#
# One squared residual is a poor estimate of one variance. But we need only the sum, and over many
# rows the overestimates and underestimates cancel.
#
# This estimate is called **HC0**, for "heteroskedasticity-consistent": with many independent rows,
# it is right even if the variances are unequal. Its square root is a **robust standard error**,
# also called White's or Huber-White. The slope itself does not change. Here it is for the real
# households.

# %%
a = (income - income.mean()) / np.sum((income - income.mean()) ** 2)
pulls = a * ols.resid.to_numpy()
print(f"Classical SE {ols.bse['income']:.3f}; robust SE {np.sqrt(np.sum(pulls**2)):.3f}")
print(f"The richest household gives {np.max(pulls**2) / np.sum(pulls**2):.0%} of the sum")

# %% [markdown]
# ### All the coefficients at once
#
# With $k$ coefficients, we want their whole covariance matrix, as in lesson 01. The idea is the same.
# There, the coefficients were $\hat\beta = (X^\top X)^{-1} X^\top y$, with $X$ the design matrix.
# Write $x_i$ for row $i$ of $X$, stood up as a column. That row's pulls on the $k$ coefficients are
# $(X^\top X)^{-1} x_i e_i$.
#
# To "square" a column, multiply it by its own transpose. This **outer product**, `np.outer` in
# NumPy, is a table of every entry times every other. For the row $(1, 3)$, with residual 2:
#
# $$e_i^2 \, x_i x_i^\top = 4 \begin{pmatrix} 1 \\ 3 \end{pmatrix} \begin{pmatrix} 1 & 3 \end{pmatrix}
# = 4 \begin{pmatrix} 1 & 3 \\ 3 & 9 \end{pmatrix} .$$
#
# Now square every row's pulls and add. The factor $(X^\top X)^{-1}$ is the same for all the rows, so
# it comes outside the sum, once on each side:
#
# $$\widehat{\operatorname{Var}}(\hat\beta) = \underbrace{(X^\top X)^{-1}}_{\text{bread}} \;
# \underbrace{\textstyle\sum_i e_i^2 \, x_i x_i^\top}_{\text{meat}} \;
# \underbrace{(X^\top X)^{-1}}_{\text{bread}} .$$
#
# Its shape gives it the name **sandwich estimator**. The square roots of its diagonal are the robust
# standard errors. If you put one common variance $s^2$ in the place of every $e_i^2$, the meat becomes
# $s^2 X^\top X$. That cancels one slice of bread, and leaves the classical $s^2 (X^\top X)^{-1}$.
#
# ### Exercise 2. Build the sandwich (10 minutes)
#
# Write `sandwich(X, residuals)` with NumPy. `X` is an $n \times k$ design matrix that has its
# column of ones, and `residuals` is a 1-D array. Return the $k \times k$ HC0 covariance matrix.


# %% exercise="hc0_sandwich"
def sandwich(X, residuals):
    ### BEGIN SOLUTION
    bread = np.linalg.inv(X.T @ X)
    scores = X * residuals[:, None]
    return bread @ (scores.T @ scores) @ bread
    ### END SOLUTION


# %% [markdown]
# ### Allowing for leverage
#
# Our 235 households are not a large sample for this purpose: one of them gives 78% of the sum. In
# such a case HC0 tends to run low. As lesson 08 showed, a row with high leverage $h_i$ drags the
# line toward itself and shrinks its own residual. Those are just the rows whose pulls count most.
#
# **HC3** first divides each residual by $1 - h_i$. That gives the row's miss from a line fitted
# without it. At leverage 0.25, a residual of 3 becomes 4. In statsmodels, ask for HC3 with
# `fit(cov_type="HC3", use_t=True)`. `use_t=True` keeps lesson 01's t distribution for the intervals
# and p-values.
#
# Does it keep the promise in our 500 samples? We use two helpers from `course_lib`. `robust_cov`
# gives a fit's sandwich, and `compare_standard_errors` sets several kinds side by side.

# %%
multiplier = stats.t.ppf(0.975, 235 - 2)  # a 95% interval reaches this many SEs each way: 1.97
for kind in ("HC0", "HC3"):
    errors = np.array([np.sqrt(np.diag(robust_cov(fit, kind))[1]) for fit in fits])
    print(f"{kind} covers {np.mean(abs(slopes - 0.57) < multiplier * errors):.0%}")
print("Real households:", compare_standard_errors(ols, ["HC0", "HC3"])["se"].round(3), sep="\n")

# %%
with when_answered():
    print("Your HC0:", np.sqrt(np.diag(sandwich(X, ols.resid.to_numpy()))).round(3))

# %% [markdown]
# Nearly: coverage rises from 53% to 93%. For the real households, the slope's standard error goes
# from 0.014 to 0.066.
#
# Below, you set the fan. The errors' SD is proportional to a power of income, so 0 gives equal
# variances and 1 gives the simulation above. A negative power reverses the fan, and makes the
# poorest households the noisiest. How slight a fan is enough to take the classical interval down to
# 90%? And what does HC3 cost you when there is no fan?


# %% tags=["hide-input"]
# Draw one sample's errors, and the coverage of three intervals in 2,000 samples.
@moving_figure(
    "With equal variances, all three intervals cover close to 95% of the time. As the errors fan out, "
    "classical coverage falls to about half, while HC3 stays above 90% and HC0 near it. "
    "With the fan reversed, the classical interval is too wide and nearly always covers.",
    power=Slider("Power of income in the errors' SD", np.arange(-0.5, 1.01, 0.125), start=0.5),
)
def fanned_errors(power):
    sds = income**power / np.sqrt(np.mean(income ** (2 * power)))
    errors = 100 * sds * np.random.default_rng(0).normal(size=(2000, 235))
    centered = income - income.mean()
    a = centered / (centered @ centered)
    misses, leverage = errors @ a, 1 / 235 + a * centered
    squares = (errors - errors.mean(axis=1, keepdims=True) - np.outer(misses, centered)) ** 2
    variances = {
        "Classical": squares.sum(axis=1) / 233 * (a @ a),
        "HC0": squares @ a**2,
        "HC3": squares @ (a / (1 - leverage)) ** 2,
    }
    left = Panel("Income (francs)", "Error (francs)", title="One sample", ylim=(-900, 900))
    left.band(np.sort(income), *np.outer([-200, 200], sds[income.argsort()]), label="±2 SD")
    left.points(income, errors[0], color="gray", size=2)
    names = dict(enumerate(variances))
    right = Panel("Standard error", "Coverage (%)", xticks=names, ylim=(0, 110))
    covered = [100 * np.mean(abs(misses) < 1.97 * np.sqrt(v)) for v in variances.values()]
    right.bars([0, 1, 2], covered)
    right.hline(95, color="red", dashed=True, label="Promised: 95%")
    found = ", ".join(f"{name} {share:.0f}%" for name, share in zip(variances, covered))
    wider = np.median(np.sqrt(variances["HC3"] / variances["Classical"]))
    return left, right, f"{found}. HC3's interval is typically {wider:.2f} times as wide."


# %% [markdown]
# At a power of 0.25 the fan is hard to see in the points, and the classical interval already covers
# only 90%. With the fan reversed, it errs the other way, and is needlessly wide. At 0, HC3 covers
# about 95% and is about as wide as the classical interval.
#
# So HC3 costs little when it is not needed, which makes it a good default for independent rows.
# Choose it before you see the p-values.

# %% [markdown] question="what_hc3_repairs"
# ### Question 1
#
# Your residuals show both a fan and a clear U. You switch to HC3. What have you repaired?
#
# - **a.** The coefficients, which are now less affected by the noisy rows.
# - **b.** The standard errors of a line that still has the wrong shape.
# - **c.** Both faults: HC3 makes no assumption about the errors.
# - **d.** The prediction intervals, which now widen where the fan does.

# %% [markdown]
# ## Improve the estimate: weighted least squares
#
# The sandwich reports honestly on ordinary least squares (OLS). But OLS still trusts a noisy row as
# much as a quiet one, and that wastes information.
#
# Suppose that two scales weigh one parcel. The good one has an error variance of 1, and reads 10.
# The poor one has a variance of 4, and reads 20. How should you combine them?
#
# | Shares given to the two readings | Estimate | Its variance |
# |---|---|---|
# | ½ and ½, the plain mean | 15 | $0.5^2 \times 1 + 0.5^2 \times 4 = 1.25$ |
# | 1 and 0, the good scale alone | 10 | $1$ |
# | 0.8 and 0.2 | 12 | $0.8^2 \times 1 + 0.2^2 \times 4 = 0.8$ |
#
# The plain mean is worse than ignoring the poor scale. The last row is the best that can be done.
# Its shares are in the ratio of 1 to ¼: one over each *variance*.
#
# **Weighted least squares** (WLS) does this for a line. It gives row $i$ a weight $w_i$, and chooses
# the coefficients that minimize
#
# $$\sum_i w_i e_i^2, \qquad w_i = \frac{1}{\text{the variance of row } i\text{'s error}} .$$
#
# A row with twice the SD counts a quarter as much. Only the ratios of the weights matter. In our
# simulation the SD is proportional to income, so the weights are one over income squared.

# %%
weighted = np.array([sm.WLS(y, X, weights=1 / income**2).fit().params[1] for y in samples])
print(f"OLS: mean {slopes.mean():.3f}, SD {slopes.std():.3f}")
print(f"WLS: mean {weighted.mean():.3f}, SD {weighted.std():.3f}")

# %% alt="Histograms of 500 slopes. Both are centered on the true 0.57, but the weighted slopes spread only about half as widely as the ordinary ones." tags=["hide-input"]
# Draw the 500 slopes from each method.
fig, ax = plt.subplots(figsize=(6.4, 3))
edges = np.linspace(0.46, 0.68, 34)
ax.hist(slopes, edges, color=COLORS["gray"], alpha=0.6, label="OLS")
ax.hist(weighted, edges, histtype="step", color=COLORS["blue"], linewidth=2, label="WLS")
ax.axvline(0.57, color="black", linewidth=1, label="True slope")
ax.set(xlabel="Estimated slope", ylabel="Samples")
ax.legend()
plt.show()

# %% [markdown]
# Both are unbiased, and weighting halves the SD. That is worth four times as many rows.
#
# The price is that you need to know how the variances differ. Sometimes the way that the data were
# collected tells you. Otherwise you guess from the residuals, as Go further shows. If the line is
# right, wrong weights cause no bias, so long as they depend only on the predictors. But they do
# spoil the classical standard error, so put a sandwich on the weighted fit too. Here are the real
# households.

# %%
wls = smf.wls("foodexp ~ income", data=engel, weights=1 / engel["income"] ** 2).fit()
compare_standard_errors(wls, ["HC3"])[["estimate", "se"]].round(3)

# %% [markdown]
# The slope is now 0.574, since the richest household has lost most of its say. Its two standard
# errors nearly agree, a sign that the weights suit the data. Both are far below the honest 0.066 of
# OLS. But they assume that the mean is a line. If it bends, the two fits estimate different slopes,
# and the move from 0.485 is large enough to suspect that.
#
# **A good place to stop.** For the second sitting, run the notebook's first code cell again, and go
# on from here. Go further needs all the cells above.

# %% [markdown]
# ## Rows that come in groups
#
# So far the errors were independent. But pupils in one school share teachers and a neighborhood, so
# their errors are alike. Picture $G = 30$ schools of $m = 20$ pupils. A test score is 60, plus a
# school effect with SD 4, plus a pupil's own error with SD 8.
#
# The school's share of the variance is $4^2 / (4^2 + 8^2) = 0.2$. That is also the correlation
# between two schoolmates' errors. It is called the **intraclass correlation**, $\rho$ (rho).
#
# Each school offers some hours of tutoring a week, which in truth do nothing. If a school with much
# tutoring happens to sit high, all 20 of its pupils tilt the line together. We have 600 rows, but
# only 30 independent looks at tutoring.
#
# **Clustered** standard errors let each *group* play the part that a row played in the sandwich. They
# add up a group's pulls first, and square afterward. Pulls of 1, 1 and 1 then count as $3^2 = 9$, where
# HC0 counts $1 + 1 + 1 = 3$. Pulls that disagree, such as 1, −1 and 0, cancel. The interval uses a t
# distribution with $G - 1$ degrees of freedom.
#
# Is a correlation as small as 0.05 safe to ignore? Try it with 5 pupils in each school, and with 80.


# %% tags=["hide-input"]
# Draw one study of 30 schools, and the coverage of three intervals in 4,000 studies.
@moving_figure(
    "As schoolmates' errors grow more alike, whole schools sit high or low, and the classical and "
    "HC0 intervals cover less and less often. Larger schools make it worse. The clustered interval "
    "covers about 94% of the time at every setting.",
    rho=Slider("Intraclass correlation", [0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6], start=0.2),
    m=Choice("Pupils in each school", [5, 20, 80], start=20),
)
def schools_alike(rho, m):
    rng, hours, own = np.random.default_rng(1), np.linspace(0, 5, 30), 80 * (1 - rho)
    shown = 60 + rng.normal(0, np.sqrt(80 * rho), 30) + rng.normal(0, np.sqrt(own), (80, 30))[:m]
    left = Panel("Tutoring (hours a week)", "Test score", title="One study", ylim=(25, 95))
    left.points(np.tile(hours, min(m, 20)), shown[:20], color="gray", size=1.5, opacity=0.6)
    left.hline(60, color="blue", label="Truth")
    left.points(hours, shown.mean(axis=0), label="School mean")
    # A school's mean and its sum of squares are all that the three intervals use.
    rng, centered = np.random.default_rng(0), hours - hours.mean()
    means = rng.normal(0, np.sqrt(80 * rho + own / m), (4000, 30))
    a = centered / (centered @ centered)
    misses = means @ a
    residuals = means - means.mean(axis=1, keepdims=True) - np.outer(misses, centered)
    squares = m * residuals**2 + own * rng.chisquare(m - 1, (4000, 30))
    t_rows, t_groups = stats.t.ppf(0.975, [30 * m - 2, 29])
    margins = {
        "Classical": t_rows * np.sqrt(squares.sum(axis=1) / (30 * m - 2) * (a @ a) / m),
        "HC0": t_rows * np.sqrt(squares @ a**2) / m,
        "Clustered": t_groups * np.sqrt(30 / 29 * residuals**2 @ a**2),
    }
    right = Panel("Standard error", "Coverage (%)", xticks=dict(enumerate(margins)), ylim=(0, 110))
    covered = [100 * np.mean(abs(misses) < margin) for margin in margins.values()]
    right.bars([0, 1, 2], covered)
    right.hline(95, color="red", dashed=True, label="Promised: 95%")
    found = ", ".join(f"{name} {share:.0f}%" for name, share in zip(margins, covered))
    return left, right, f"{found}. (The left panel shows at most 20 pupils of each school.)"


# %% [markdown]
# With 5 pupils in a school, a correlation of 0.05 does little harm. With 80, the classical interval
# covers only about 63% of the time. HC0 is just as wrong, since it too takes the pupils to be
# independent. The clustered interval stays near 94% throughout. It rests on the number of *groups*,
# and runs lower still with fewer than about 30.
#
# ### What the rows are worth
#
# The **design effect** is the estimate's true variance, divided by the variance that as many
# independent rows would give. For groups of $m$ rows, and a predictor that is the same throughout a
# group,
#
# $$\text{design effect} = 1 + (m - 1) \rho .$$
#
# So a small $\rho$ matters when $m$ is large. Our schools have $1 + 19 \times 0.2 = 4.8$. The true
# standard error is $\sqrt{4.8} = 2.2$ times the classical one.
#
# The number of rows over the design effect is the **effective sample size**. Here it is
# $600 / 4.8 = 125$: these 600 pupils tell us as much about tutoring as 125 independent ones would.
#
# ### Which groups?
#
# Cluster by the unit that was sampled, or that was given the treatment. If those differ, and one
# lies within the other, take the larger.
#
# In Tennessee's Project STAR, 79 schools took part. Within each, kindergartners were assigned by
# lottery to small classes or to regular ones, some with an aide. How precise is the gain in math
# from a small class? The treatment went to classrooms, but the study recruited schools, so we
# cluster by school. `C(school)` gives each school its own intercept. These are called school fixed
# effects. They remove the schools' average scores, but not the likeness of classmates, or a gain
# that differs from school to school.
#
# In the code, `small` is an indicator of a small class. `cov_type="cluster"` asks for clustered
# standard errors, and `cov_kwds` passes each row's group.

# %%
star = load("star").assign(small=lambda table: 1 * (table["class_type"] == "small"))
tested = star.dropna(subset="math")
model = smf.ols("math ~ small + C(school)", data=tested)
plain = model.fit()
clustered = model.fit(cov_type="cluster", cov_kwds={"groups": tested["school"]}, use_t=True)
print(f"{len(tested)} of {len(star)} pupils have a score. Gain: {plain.params['small']:.2f} points")
print(f"SE: classical {plain.bse['small']:.2f}, clustered {clustered.bse['small']:.2f}")
by_room = model.fit(cov_type="cluster", cov_kwds={"groups": tested["classroom"]}, use_t=True)
print(f"Clustered by classroom instead: {by_room.bse['small']:.2f}")

# %% [markdown]
# The gain of 8.79 points stands, but its standard error is 2.30, not 1.23. The design effect is the
# square of their ratio, 3.5.
#
# Clustering by classroom would give 2.06, which is too small. A school has only about four
# classrooms, so each one drags the school's intercept toward itself, and shrinks its own residuals.
# HC0 runs low for the same reason, with a row of high leverage.
#
# ### Exercise 3. What are these rows worth? (4 minutes)
#
# `galton` has the adult heights of 898 children from 197 families. Below are four standard errors
# for the slope of a child's height on the father's. Take the classical one as what 898 unrelated
# children would give. How many unrelated children would give the precision that these data really
# have? Set `children_worth` to that number.

# %% tags=["hide-input"]
# Print four standard errors for the slope of father_height.
galton = load("galton")
heights = smf.ols("height ~ father_height + mother_height + sex", data=galton)
four = {"classical": heights.fit(), "HC3": heights.fit(cov_type="HC3")}
for column in ("sex", "family"):
    groups = {"groups": pd.factorize(galton[column])[0]}
    four[f"clustered by {column}"] = heights.fit(cov_type="cluster", cov_kwds=groups)
for name, fit in four.items():
    print(f"{name:20} {fit.bse['father_height']:.4f}")

# %% exercise="children_worth"
### BEGIN SOLUTION
children_worth = 898 * (0.0292 / 0.0360) ** 2
### END SOLUTION

# %% [markdown]
# ### Exercise 4. An interval that keeps its promise (10 minutes)
#
# A study follows 30 to 40 clinics, each with 6 to 14 patients. Write `honest_interval(study)`.
# `study` is a DataFrame with a row for each patient, and the columns `x`, `y` and `clinic`. Return
# the lower and upper ends of a 95% interval for the slope of `y` on `x`, by any method.
#
# The check runs your function on 180 simulated studies whose slopes it knows, within 120 seconds in
# all. The units vary, and so does how much clinics differ, in `x` and in `y`. In each kind of
# study, your intervals must hold the true slope about 95% of the time, and be no wider than that
# takes. Your estimate must be nearly as precise as a standard method's.


# %% exercise="honest_interval"
def honest_interval(study):
    ### BEGIN SOLUTION
    model = sm.OLS(study["y"].to_numpy(), sm.add_constant(study["x"].to_numpy()))
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": study["clinic"]}, use_t=True)
    return fit.conf_int()[1]
    ### END SOLUTION


# %% [markdown] question="more_schools_or_pupils"
# ### Question 2
#
# Return to the 30 schools of 20 pupils, with SDs of 4 and 8. You can afford to test 600 more pupils. Which plan makes the
# tutoring slope most precise?
#
# - **a.** Add 30 new schools like these, with 20 pupils each.
# - **b.** Test 20 more pupils in each of the 30 schools that you already have.
# - **c.** Either one: both plans double the number of rows.

# %% [markdown]
# ### Exercise 5. A simulation of your own (15 minutes)
#
# A colleague is planning a study, and means to use the classical interval. Find out how often it
# will hold the truth. Write `simulated_coverage(x, groups, group_sd, own_sd)`.
#
# `x` is a NumPy array with the predictor of each planned row. `groups` is another, with each row's
# group, numbered from 0. The mean of `y` is a straight line in `x`: choose any that you like. A
# row's error is the sum of two normal parts. One is shared by its whole group, and has SD
# `group_sd`. The other is its own, and has SD `own_sd`. (If `shared` is an array with one number
# for each group, then `shared[groups]` gives each row its group's number.)
#
# Simulate the study 100 times, or more. Return the share, from 0 to 1, in which the classical 95%
# interval for the slope holds the true slope. Use any random numbers.
#
# The check tries 60 plans, within 90 seconds in all, and compares your shares with the exact
# coverage. Some plans have dozens of rows, and some as few as four. `sm.OLS` on arrays is many
# times quicker than a formula.


# %% exercise="simulated_coverage"
def simulated_coverage(x, groups, group_sd, own_sd):
    ### BEGIN SOLUTION
    rng = np.random.default_rng(0)
    shared = rng.normal(0, group_sd, (100, groups.max() + 1))[:, groups]
    samples = 1 + 2 * x + shared + rng.normal(0, own_sd, (100, len(x)))
    (slopes, _), covariances = np.polyfit(x, samples.T, 1, cov=True)  # all 100 fits at once
    margins = stats.t.ppf(0.975, len(x) - 2) * np.sqrt(covariances[0, 0])
    return np.mean(abs(slopes - 2) < margins)
    ### END SOLUTION


# %% [markdown]
# Now use it on a question that the figure could not answer. There, every pupil of a school had the
# same tutoring. What if each school gave its pupils the whole range of hours?

# %%
school = np.repeat(np.arange(30), 20)
plans = {"by school": np.linspace(0, 5, 30)[school], "within": np.tile(np.linspace(0, 5, 20), 30)}
with when_answered():
    for name, hours in plans.items():
        print(f"Hours vary {name}: coverage {simulated_coverage(hours, school, 4, 8):.2f}")

# %% [markdown]
# A share from 100 studies can be off by 0.1, so the first line will not match the figure's 64%
# exactly. When every school has the same range of hours, the classical interval covers at least as
# often as it promises. A school that sits high lifts both ends of the line alike, and cannot tilt
# it. A shared level does its harm when the predictor is shared too, even in part. Schools whose
# *slopes* differ would still need clustering, as in STAR.
#
# **A good place to stop.** For the last sitting, run the notebook's first code cell again, and go on
# from here.

# %% [markdown]
# ## Errors that are correlated in time
#
# In a time series, each error often resembles its neighbors. The simplest model of that is AR(1),
# from lesson 03: each error is $\rho$ times the one before, plus fresh noise. Errors one step apart
# then have correlation $\rho$, those two steps apart $\rho^2$, and so on. The likeness fades, with
# no boundary at which a group ends. So we cannot cluster.
#
# Look again at what clustering did. Squaring a sum of pulls gives their squares, plus twice the
# product of every pair. For two pulls $p_1$ and $p_2$, $(p_1 + p_2)^2 = p_1^2 + p_2^2 + 2 p_1 p_2$.
# HC0 keeps only the squares. Clustering adds the products within a group.
#
# **Newey-West** standard errors add the products of rows that are up to $L$ steps apart. Those at lag
# $\ell$ get the weight $1 - \ell / (L + 1)$, so that distant pairs count less. Take four days with
# the pulls 2, 1, −1 and −2, and $L = 1$.
#
# | Terms | Their sum | Weight | Adds |
# |---|---|---|---|
# | Squares | $4 + 1 + 1 + 4 = 10$ | 1 | 10 |
# | Twice the products of neighbors | $2 \times (2 - 1 + 2) = 6$ | ½ | 3 |
#
# The three products are $2 \times 1$, $1 \times (-1)$ and $(-1) \times (-2)$. The estimated
# variance is 13, where HC0 says 10. Neighbors that pull the same way raise it. Newey-West errors
# are also called **HAC**, for heteroskedasticity and autocorrelation consistent.
#
# You must choose $L$. Below, the predictor and the errors are both AR(1), over 200 periods. Which $L$
# is best when $\rho$ is 0.5, and when it is 0.8? Is any good enough at 0.95?


# %% tags=["hide-input"]
# Draw one series of errors, and the coverage of Newey-West intervals in 1,000 series.
@moving_figure(
    "With independent errors, no lags are needed. As the errors grow more persistent, the classical "
    "interval covers less often. Newey-West recovers much of the loss, most at a moderate number of "
    "lags, but at a correlation of 0.95 no number of lags reaches 80%.",
    rho=Slider("Correlation of neighbors, ρ", [0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95], start=0.8),
)
def lags_needed(rho):
    noise = np.random.default_rng(0).normal(0, np.sqrt(1 - rho**2), (2, 1000, 300))
    series = signal.lfilter([1], [1, -rho], noise)[..., 100:]  # the first 100 let it settle
    x, y = series - series.mean(axis=2, keepdims=True)
    a = x / np.sum(x**2, axis=1, keepdims=True)
    misses = np.sum(a * y, axis=1)
    residuals = y - misses[:, None] * x
    pulls = a * residuals
    products = np.array([np.sum(pulls[:, k:] * pulls[:, : 200 - k], axis=1) for k in range(61)])
    lags, covered = [0, 2, 4, 8, 12, 20, 30, 45, 60], []
    for L in lags:
        variances = 2 * (1 - np.arange(L + 1) / (L + 1)) @ products[: L + 1] - products[0]
        covered.append(100 * np.mean(abs(misses) < 1.97 * np.sqrt(variances)))
    classical = np.sqrt(np.sum(residuals**2, axis=1) / 198 * np.sum(a**2, axis=1))
    plain = 100 * np.mean(abs(misses) < 1.97 * classical)
    left = Panel("Period", "Error", title="One series", ylim=(-3.5, 3.5))
    left.hline(0, color="gray")
    left.line(np.arange(200), series[1, 0], size=1.2)
    right = Panel("Lags, L", "Coverage (%)", ylim=(30, 100))
    right.hline(95, color="red", dashed=True, label="Promised")
    right.hline(plain, color="gray", label="Classical")
    right.line(lags, covered, label="Newey-West")
    right.points(lags, covered, color="blue")
    best = f"{max(covered):.0f}%, with L = {lags[np.argmax(covered)]}"
    return left, right, f"Classical {plain:.0f}%. Newey-West at best {best}."


# %% [markdown]
# When $\rho$ is 0.5, any $L$ from 4 to 8 does about equally well. At 0.8, it takes about 12. Too
# few lags leave out real correlation. Too many make the standard error noisy, and too small as
# well: the pulls add up to 0, so with every product counted in full the variance would be 0. So
# take $L$ out to about where the residuals' ACF fades, and see whether a larger one changes much.
#
# Even the best $L$ falls short, and the more so the longer the errors persist. At $\rho = 0.95$, it
# covers only 72% of the time. These 200 periods hold only a handful of independent stretches, too
# few to estimate a variance from without a model of the errors.
#
# ### Repair the mean first
#
# Lesson 08 found runs in the residuals of Washington's daily bicycle rentals. How fast were rentals
# growing, at equal weather? It is tempting to put Newey-West on that fit. But a sandwich cannot
# mend a wrong mean, and a missed season also makes runs. So we try a separate intercept for each
# month. We also try logs, since a growing system may gain a percentage, and not a fixed number of
# rentals a day.

# %%
bikes = load("bikes")
bikes["years"], bikes["month"] = bikes["day"] / 365, pd.to_datetime(bikes["date"]).dt.month
terms = " ~ temp_c + I(temp_c**2) + wet_hours + years"
means = {
    "As in lesson 08": smf.ols("rentals" + terms, data=bikes),
    "With months": smf.ols("rentals" + terms + " + C(month)", data=bikes),
    "With months, in logs": smf.ols("np.log(rentals)" + terms + " + C(month)", data=bikes),
}

# %% alt="Residuals against fitted values for three fits. In the first two, the averages form a U, and some fitted rentals are negative. With months and in logs, the averages are level." tags=["hide-input"]
# Draw each fit's residuals, with their average in ten slices.
fig, axes = plt.subplots(1, 3, figsize=(9.6, 3.2))
for ax, (name, model), unit in zip(axes, means.items(), ["rentals", "rentals", "log rentals"]):
    fit = model.fit()
    points = pd.DataFrame({"fitted": fit.fittedvalues, "residual": fit.resid})
    ax.scatter(*points.to_numpy().T, s=4, color=COLORS["sky"], linewidths=0)
    slices = points.groupby(pd.qcut(fit.fittedvalues, 10, labels=False)).mean()
    ax.plot(*slices.to_numpy().T, "o-", color=COLORS["red"], markersize=3)
    ax.axhline(0, color="black", linewidth=1)
    ax.set(title=name, xlabel=f"Fitted ({unit})", ylim=np.array([-3, 3]) * fit.resid.std())
axes[0].set_ylabel("Residual")
plt.show()

# %% [markdown]
# The first two fits leave a U, and even predict negative rentals. Only the third is level. (A few
# days of storms are off the plots.) Now we ask for Newey-West errors, with several choices of $L$,
# which statsmodels calls `maxlags`.

# %%
for name, model in means.items():
    fit = model.fit()
    print(f"{name}: slope of years {fit.params['years']:.4g}, classical SE {fit.bse['years']:.3g}")
    for lags in (4, 14, 60):
        fit = model.fit(cov_type="HAC", cov_kwds={"maxlags": lags}, use_t=True)
        print(f"    Newey-West with {lags} lags: SE {fit.bse['years']:.3g}")

# %% [markdown]
# In the first fit, the standard error keeps rising with $L$, a sign of something slow that the mean
# has missed. Adding the months moves the growth from 1,679 to 2,003 daily rentals a year. That is
# two of the first fit's standard errors at 14 lags. A sandwich allows for noise, and not for a term
# that the mean lacks.
#
# In the third fit, the standard error levels off at about 0.04, against a classical 0.023. The
# slope of 0.46 multiplies rentals by $e^{0.46} = 1.58$. So at equal weather and season, rentals
# grew by about 58% in a year. Two standard errors each way give slopes of 0.38 and 0.54, or growth
# of 46% to 72%.
#
# That is an average over these two years, and no forecast of a third. Growth was slowing: add
# `I(years**2)` to the fit, and its coefficient is three standard errors below 0, at 14 lags.
#
# ## One picture for every case
#
# Each method in this lesson is a claim about the errors' **covariance matrix**, $\Omega$ (omega). It
# has a row and a column for each row of the data. Its diagonal holds the errors' variances. The
# square in row $i$ and column $j$ holds the covariance of errors $i$ and $j$, which is 0 if they are
# independent.

# %% alt="Four covariance matrices for 12 rows. Classical: an even diagonal. Unequal variance: a diagonal that darkens. Groups: three blocks along the diagonal. Time: a band that fades away from the diagonal." tags=["hide-input"]
# Draw the covariance of the errors that each kind of standard error allows.
row = np.arange(12)
patterns = {
    "Equal, independent:\nclassical": 0.7 * np.eye(12),
    "Unequal variance:\nHC3": np.diag(np.linspace(0.15, 1, 12)),
    "Groups:\nclustered": 0.35 * (np.equal.outer(row // 4, row // 4) + np.eye(12)),
    "Time:\nNewey-West": 0.7 * 0.6 ** abs(np.subtract.outer(row, row)),
}
fig, axes = plt.subplots(1, 4, figsize=(9.6, 3))
for ax, (name, pattern) in zip(axes, patterns.items()):
    ax.imshow(pattern, cmap="Blues", vmin=0, vmax=1, extent=(0.5, 12.5, 12.5, 0.5))
    ax.set(title=name, xlabel="Row", xticks=[1, 6, 12], yticks=[1, 6, 12])
axes[0].set_ylabel("Row (darker is larger)")
plt.show()

# %% [markdown]
# You can use such a picture in two ways.
#
# **Keep OLS, and repair its standard error.** Each sandwich estimates the shaded squares by products
# of residuals, and takes the white ones to be zero. You need to know only *where* the shading is.
#
# **Model the errors, and improve the estimate.** If you also know *how dark* each square is,
# **generalized least squares** (GLS) gives the most precise unbiased weighting of the responses:
#
# $$\hat\beta = (X^\top \Omega^{-1} X)^{-1} X^\top \Omega^{-1} y .$$
#
# The inverse $\Omega^{-1}$ plays the part of "one over the variance". If $\Omega$ is diagonal, GLS is WLS.
# If that diagonal is also even, it is OLS.
#
# What is new is that GLS discounts rows that repeat each other. Take three readings of one quantity,
# each with variance 1. The first two have correlation 0.8, and the third is independent. With only an
# intercept, $X$ is a column of ones and the estimate is a weighted mean.

# %%
omega = np.array([[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]])
ones, inverse = np.ones((3, 1)), np.linalg.inv(omega)
shares = np.linalg.inv(ones.T @ inverse @ ones) @ ones.T @ inverse
print("Shares of the three readings:", shares[0].round(2))
print(f"GLS estimate from 10, 12 and 20: {sm.GLS([10, 12, 20], ones, omega).fit().params[0]:.1f}")

# %% [markdown]
# The two readings that echo each other together get little more say than the third gets alone. So the
# estimate is 15.3, where the plain mean is 14. In practice $\Omega$ is unknown, and has too many entries
# to estimate one by one. We assume a pattern with a few unknowns, such as $\rho$, and estimate those.
# Go further does that for a fan, for time and for groups.

# %% [markdown] own_words="why_more_rows_mislead"
# ### Question 3. In your own words
#
# A survey of 6,000 patients in 12 hospitals compares hospitals that use a new checklist with those
# that do not. Its author says: "With so many patients, the usual standard error must be about right."
# Explain what is wrong, and what a better standard error would and would not change.

# %% [markdown]
# ### Exercise 6. Water and the walk to the well (10 minutes)
#
# A survey asks how a household's daily use of water depends on the distance to its village's well.
# Only a summary was published. `villages` has a row for each village: its `distance` in km, the number
# of households `surveyed`, from 4 to 64, and their mean use of `water`, in liters. At any distance,
# households vary independently around a straight line, with one SD. Those of one village share nothing
# but their distance.
#
# Write `village_slope(villages)`. Return the most precise unbiased estimate of the slope that this
# table allows, then its standard error.


# %% exercise="village_slope"
def village_slope(villages):
    ### BEGIN SOLUTION
    fit = smf.wls("water ~ distance", data=villages, weights=villages["surveyed"]).fit()
    return fit.params["distance"], fit.bse["distance"]
    ### END SOLUTION


# %% [markdown]
# ## A case of your own
#
# | The residuals show | Diagnosis | Standard errors for OLS | Or model the errors |
# |---|---|---|---|
# | No pattern | "nothing wrong" | "classical" | |
# | A fan, against a predictor | "unequal variance" | "HC3" | WLS |
# | Whole groups high or low, in boxplots | "correlated in groups" | "clustered" | A random intercept |
# | Runs, in time order | "correlated in time" | "Newey-West" | Autoregressive errors |
#
# The last column holds three kinds of GLS. You have met WLS, and Go further teaches the other two.
#
# To look for a fan, run `plt.scatter(data["x"], fit.resid)`, and for runs, `plt.plot(fit.resid)`.
# For groups, `data.assign(e=fit.resid).boxplot("e", by="site")` draws a box for each value of the
# column `site`.
#
# ### Exercise 7. How precise is this slope? (15 minutes)
#
# Enter any id below, to draw 240 measurements of `x` and `y`. They are in time order, and each was
# made at one of 30 sites, given by `site`. Fit `y ~ x` by OLS. Its errors have at most one fault.
#
# Give the `diagnosis`, and the simplest `remedy` that is valid, in the quoted words of the table.
# Your `estimate` is the **standard error** of the slope. It must come within 0.5 of the slope's
# true SD. If you need lags, use 10.
#
# The check reveals the truth, so only your first report on a case earns points. Another id usually
# draws another case. Come back until the card has counted three right in a row. The one that you
# leave in the cell is marked.

# %% exercise="errors_case"
### BEGIN SOLUTION
case_data = draw_case("errors_case", "example")
errors_case = {
    "id": "example",
    "diagnosis": "unequal variance",
    "remedy": "HC3",
    "estimate": smf.ols("y ~ x", data=case_data).fit(cov_type="HC3").bse["x"],
}
### END SOLUTION

# %% [markdown]
# ## What you can now defend
#
# - The right standard error depends on how the rows were collected, and on where the noise is.
# - More rows do not repair a wrong standard error. Rows that resemble each other are worth fewer.
# - A sandwich changes no coefficient, and repairs neither a wrong curve nor a missing variable.
# - Modeling the errors can buy precision, at the price of another assumption.
# - Sandwiches need much data: many rows, many periods or many groups. In doubt, simulate the coverage.
#
# **Further reading.** Zeileis (2004), "Econometric computing with HC and HAC covariance matrix
# estimators", *Journal of Statistical Software* 11. Long and Ervin (2000), "Using
# heteroscedasticity consistent standard errors in the linear regression model", *The American
# Statistician* 54. Cameron and Miller (2015), "A practitioner's guide to cluster-robust inference",
# *Journal of Human Resources* 50.

# %% [markdown]
# **Next:** [16 What coefficients mean](16_what_coefficients_mean.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional. Run all its cells, and read the sections that you need.
#
# ### HC0 to HC5
#
# Each of HC0's successors multiplies $e_i^2$ by a correction. Write $u_i = n h_i / k$ for a
# leverage relative to the average. At $h_i = 0.5$, HC2 doubles a squared residual and HC3
# quadruples it.
#
# | Kind | Multiplies $e_i^2$ by | Idea |
# |---|---|---|
# | HC1 | $n / (n - k)$ | One correction for all rows |
# | HC2 | $1 / (1 - h_i)$ | Unbiased if the variances are in fact equal |
# | HC3 | $1 / (1 - h_i)^2$ | Uses each row's miss when it is left out of the fit |
# | HC4 | $1 / (1 - h_i)^{\delta}$, $\delta = \min(u_i, 4)$ | Harder on high leverage |
# | HC5 | $1 / (1 - h_i)^{\delta}$, $\delta = \frac12 \min(u_i, \max(4, 0.7 u_{\max}))$ | The cap grows with the largest $u_i$ |

# %%
kinds = ["HC0", "HC1", "HC2", "HC3", "HC4", "HC5"]
print(f"Largest leverage: {ols.get_influence().hat_matrix_diag.max():.2f}")
compare_standard_errors(ols, kinds)["se"].round(3)

# %% [markdown]
# The slope's standard error is 0.014 (classical), 0.052 (HC0), 0.066 (HC3) or 0.215 (HC5). The
# estimate itself never changes. When the kinds disagree this much, a few rows carry the result:
# here, one household with leverage 0.25. Which kind keeps the promise? Return to our 500 samples,
# whose slopes have SD 0.032.

# %%
covariances = {kind: [np.diag(robust_cov(fit, kind))[1] for fit in fits] for kind in kinds}
ses = np.sqrt(pd.DataFrame(covariances))
covers = (multiplier * ses).gt(np.abs(slopes - 0.57), axis=0)  # is the margin above the miss?
pd.DataFrame({"mean SE": ses.mean().round(3), "coverage": covers.mean().round(2)})

# %% [markdown]
# All are far better than 53%. HC0 to HC3 run a little short, and HC5 overshoots: an interval can
# also be too wide. To see what $n$ does, we simulate a skewed predictor, with error SD proportional
# to it. The function handles 2,000 samples at once; you need not follow every line.


# %%
def coverages(n):
    """Percent of 95% intervals that cover a true slope of 0."""
    x = stats.lognorm.ppf((np.arange(n) + 0.5) / n, 0.6)
    a = (x - x.mean()) / np.sum((x - x.mean()) ** 2)
    h = 1 / n + a * (x - x.mean())  # the leverages of a line
    Y = rng.normal(0, x, (2000, n))  # one sample in each row, so Y @ a holds the slopes
    fitted = Y.mean(axis=1, keepdims=True) + np.outer(Y @ a, x - x.mean())
    squares = (Y - fitted) ** 2
    variances = {"Classical": squares.sum(axis=1) / (n - 2) * (a @ a)}
    for kind, power in {"HC0": 0, "HC3": 2, "HC4": np.minimum(n * h / 2, 4)}.items():
        corrected = squares / (1 - h) ** power
        variances[kind] = corrected @ a**2  # the sandwich for one slope
    margins = stats.t.ppf(0.975, n - 2) * np.sqrt(pd.DataFrame(variances))
    return 100 * margins.gt(np.abs(Y @ a), axis=0).mean()


sizes = [20, 50, 100, 300, 1000]
by_size = pd.DataFrame({n: coverages(n) for n in sizes}).T

# %% alt="Coverage against sample size. The classical interval falls from just over 70% to about 60%. HC0 rises from under 80% toward 95%. HC3 starts near 90%, and HC4 stays near 95% throughout." tags=["hide-input"]
# Draw coverage against the number of rows.
ax = plot_error_curves(by_size, xlabel="Rows, n (log scale)", ylabel="Coverage (%)")
ax.axhline(95, color=COLORS["gray"], linewidth=1, zorder=0)
ax.set(xscale="log", ylim=(50, 100))
ax.set_xticks(sizes, sizes)
ax.legend(loc="center right")
plt.show()

# %% [markdown]
# More rows do not rescue the classical interval. It gets worse, as larger samples reach further
# into the noisy tail. The robust intervals all approach the gray line at 95%, but HC0 covers under
# 80% at $n = 20$. Use HC3 by default, and HC4 if a few leverages are far above the rest.
#
# ### Exercise 8. Correct for leverage (8 minutes)
#
# Write `hc3_errors(X, residuals)` with NumPy. The arguments are as in Exercise 2, and the leverages
# are the diagonal of $X(X^\top X)^{-1}X^\top$. Return the $k$ HC3 *standard errors*.


# %% exercise="hc3_errors"
def hc3_errors(X, residuals):
    ### BEGIN SOLUTION
    pulls = X @ np.linalg.inv(X.T @ X)
    leverage = np.sum(pulls * X, axis=1)
    return np.sqrt((residuals / (1 - leverage)) ** 2 @ pulls**2)
    ### END SOLUTION


# %% [markdown]
# statsmodels offers HC0 to HC3 through `cov_type`. It then takes p-values from the normal
# distribution unless you pass `use_t=True`. Our `compare_standard_errors` uses t, as does R's
# `coeftest`. In lesson 08's model of murder rates in US states, the choice moves poverty's p-value
# across 0.05. The evidence is the same, so report the value and the convention.

# %%
murder = smf.ols("murder ~ hs_grad + poverty + single + urban", data=load("statecrime"))
for use_t in (False, True):
    fit = murder.fit(cov_type="HC3", use_t=use_t)
    print(f"use_t={use_t}: SE {fit.bse['poverty']:.3f}, p-value {fit.pvalues['poverty']:.3f}")

# %%
with when_answered():
    print(f"Your SE: {np.ravel(hc3_errors(murder.exog, murder.fit().resid.to_numpy()))[2]:.3f}")

# %% [markdown]
# ### Weighted least squares in matrices
#
# Put the weights on the diagonal of a matrix $W$. Multiplying each row by $\sqrt{w_i}$ turns WLS
# into OLS, so the normal equations give
#
# $$\hat\beta = (X^\top W X)^{-1} X^\top W y, \qquad
# \operatorname{Var}(\hat\beta) = \sigma^2 (X^\top W X)^{-1} .$$
#
# The second formula holds if row $i$'s error has variance $\sigma^2 / w_i$. Then the scaled rows
# have equal variances, and WLS is the most precise linear unbiased estimator. We estimate
# $\sigma^2$ by $\sum w_i e_i^2 / (n - k)$.
#
# Here are the real households again, by hand.

# %%
W, food = np.diag(1 / income**2), engel["foodexp"].to_numpy()
inverse = np.linalg.inv(X.T @ W @ X)
beta = inverse @ X.T @ W @ food
variance = (food - X @ beta) @ W @ (food - X @ beta) / (235 - 2)
print(f"By hand: slope {beta[1]:.3f}, SE {np.sqrt(variance * inverse[1, 1]):.3f}")

# %%
print(f"WLS minus OLS: {wls.params['income'] - ols.params['income']:.3f}")
print(
    f"SD of that gap in the 500 samples, where the line is right: {np.std(weighted - slopes):.3f}"
)

# %% [markdown]
# The weighted slope is 0.574, against 0.485 for OLS. If the line were right, both would estimate the same
# number. A gap of three SDs is a reason to look again at the mean: here the richest household
# spends far less than the line says.
#
# ### Why generalized least squares works
#
# The same trick serves for any covariance matrix $\Omega$. It has a kind of square root, its
# **Cholesky factor** $C$, with $C C^\top = \Omega$. Multiply both $y$ and $X$ by $C^{-1}$. The
# coefficients stay as they were, and the new errors have the covariance matrix
# $C^{-1} \Omega (C^{-1})^\top = I$. $I$ is the **identity matrix**, with ones on its diagonal and
# zeros elsewhere. So they are uncorrelated, with equal variances. This is called **whitening**.
#
# OLS on the whitened rows is GLS. It meets the assumptions of lesson 01's Gauss-Markov theorem, so no
# linear unbiased estimator is more precise. The two estimators have these covariance matrices:
#
# $$\text{GLS: } (X^\top \Omega^{-1} X)^{-1}, \qquad
# \text{OLS: } (X^\top X)^{-1} X^\top \Omega X (X^\top X)^{-1} .$$
#
# The second is the sandwich, with the true $\Omega$ in its meat. We try both on 60 periods whose errors
# fan out *and* are correlated in time.

# %%
generator, period = np.random.default_rng(0), np.arange(60)
sds = np.linspace(1, 4, 60)
omega = np.outer(sds, sds) * 0.7 ** abs(np.subtract.outer(period, period))
root, design = np.linalg.cholesky(omega), sm.add_constant(generator.normal(size=60))
response = design @ [1, 2] + root @ generator.normal(size=60)

whitened = sm.OLS(np.linalg.solve(root, response), np.linalg.solve(root, design)).fit()
direct = sm.GLS(response, design, sigma=omega).fit()
print(f"Slope by whitening {whitened.params[1]:.3f}; by sm.GLS {direct.params[1]:.3f}")
of_gls = np.linalg.inv(design.T @ np.linalg.solve(omega, design))
of_ols = np.linalg.pinv(design) @ omega @ np.linalg.pinv(design).T
print(f"True SD of the slope: GLS {np.sqrt(of_gls[1, 1]):.2f}, OLS {np.sqrt(of_ols[1, 1]):.2f}")

# %% [markdown]
# The two routes agree, and GLS is about twice as precise as OLS. With an estimated $\Omega$, the method is
# called **feasible GLS**. The sections below are all examples of it.
#
# ### Estimating the weights
#
# We seldom know the variances, so we model them. Suppose that they are proportional to
# $\text{income}^\gamma$. Then $\ln e_i^2$ is roughly a line in $\ln(\text{income}_i)$ with slope
# $\gamma$ (gamma), which we can estimate from the OLS residuals. Return to 300 of our samples,
# where the true $\gamma$ is 2. How much do we lose by estimating it, or by guessing 1?

# %%
results = []
for y, fit in zip(samples[:300], fits):
    estimated = np.polyfit(np.log(income), np.log(fit.resid**2), 1)[0]
    powers = {"OLS": 0, "Guess of 1": 1, "Estimated power": estimated, "True power": 2}
    for name, power in powers.items():
        refit = sm.WLS(y, X, weights=income**-power).fit()
        needed = abs(refit.params[1] - 0.57) / multiplier  # the least SE that covers the truth
        results.append((name, refit.params[1], refit.bse[1] > needed, refit.HC3_se[1] > needed))
results = pd.DataFrame(results, columns=["method", "slope", "classical", "HC3"])
by_method = results.groupby("method", sort=False)

# %% alt="Boxplots of 300 slopes for four methods, all centered on 0.57. The OLS box is about twice as tall as those for estimated and true weights, which are nearly alike." tags=["hide-input"]
# Draw the slopes that each choice of weights gives.
fig, ax = plt.subplots(figsize=(8, 4.2))
labels = [
    f"{name}\nSD {group['slope'].std():.3f}\n"
    f"classical covers {group['classical'].mean():.0%}\nHC3 covers {group['HC3'].mean():.0%}"
    for name, group in by_method
]
ax.boxplot([group["slope"] for _, group in by_method], tick_labels=labels)
ax.axhline(0.57, color=COLORS["blue"], linestyle="--", linewidth=1, label="True slope")
ax.set(xlabel="Weights", ylabel="Estimated slope")
ax.legend()
plt.show()

# %% [markdown]
# All four center on the truth, and estimating the power costs almost nothing. Even the wrong guess
# gains most of the precision, but its classical interval covers too seldom. HC3 repairs that. So
# weight as well as you can, and put a sandwich on the weighted fit in case the weights are wrong.
#
# A sandwich cannot widen a prediction interval where the data fan out; a model of the variance can.
# But a new row needs a weight too, by the same rule. Without one, statsmodels silently uses 1.

# %% alt="Food spending against income, with two prediction bands from the weighted fit. Given the new rows' weights, the prediction band fans out with the data. Without them it is a thin sliver that misses most households." tags=["hide-input"]
# Draw the prediction band from get_prediction(grid, weights=...), with and without the weights.
grid = pd.DataFrame({"income": np.linspace(350, 3000, 50)})
bands = {"With weights": (1 / grid["income"] ** 2, 0.15), "Weights forgotten": (1, 0.6)}

fig, ax = plt.subplots()
for name, (weights, opacity) in bands.items():
    band = wls.get_prediction(grid, weights=weights).summary_frame()
    edges = band["obs_ci_lower"], band["obs_ci_upper"]
    ax.fill_between(grid["income"], *edges, color=COLORS["blue"], alpha=opacity, lw=0, label=name)
ax.scatter(income, engel["foodexp"], s=6, color="black")
ax.set(xlabel="Income (francs)", ylabel="Food spending (francs)", xlim=(300, 3000))
ax.legend(title="95% prediction band", loc="upper left")
plt.show()

# %% [markdown]
# The band with weights follows the households. The other is a sliver that misses most of them. (The
# richest household is off the plot.)
#
# ### Exercise 9. Predict with estimated weights (14 minutes)
#
# Write `spending_interval(households, income)`. The table has the columns `income` and `foodexp`,
# and the second argument is one new household's income. Fit a line by OLS. Estimate $\gamma$ once,
# as above, from its residuals. Refit the line by WLS with the weights that this $\gamma$ implies.
# Return the lower and the upper end of that fit's 95% prediction interval for the new household's
# spending, with no sandwich.


# %% exercise="weighted_spending_interval"
def spending_interval(households, income):
    ### BEGIN SOLUTION
    e = smf.ols("foodexp ~ income", data=households).fit().resid
    gamma = stats.linregress(np.log(households["income"]), np.log(e**2)).slope
    line = smf.wls("foodexp ~ income", households, weights=households["income"] ** -gamma).fit()
    new = line.get_prediction(pd.DataFrame({"income": [income]}), weights=income**-gamma)
    return new.conf_int(obs=True)[0]
    ### END SOLUTION


# %%
with when_answered():
    for francs in (500, 2000):
        lower, upper = np.ravel(spending_interval(engel, francs))
        print(f"Income {francs}: spending from {lower:,.0f} to {upper:,.0f} francs")

# %% [markdown]
# ### Autoregressive errors
#
# With **autoregressive** errors, AR(1), each error is $\rho$ times the one before, plus fresh noise.
# That suggests a way to whiten them. Subtract $\rho$ times the previous
# row from each row:
#
# $$y_t - \rho \, y_{t-1} = \beta_0 (1 - \rho) + \beta_1 (x_t - \rho \, x_{t-1}) + \text{fresh noise} .$$
#
# The slope is the same, and the errors are now independent. With $\rho = 0.5$, the values 10, 14,
# 12 become $14 - 5 = 9$ and $12 - 7 = 5$. The first row is lost. `sm.GLSAR` estimates $\rho$ from
# the residuals, does this, and repeats. (Give its `rho` argument the number of lags: 1 for AR(1).)
# It assumes that the predictor does not react to earlier errors. Rain passes that test, and a price
# set after last week's sales would not.
#
# We simulate 200 periods, with $\rho = 0.8$ for both the predictor and the errors, and a true slope
# of 0.


# %%
def autoregressive(rho, shape):
    """Series along the last axis: each value is rho times the last, plus normal noise."""
    return signal.lfilter([1], [1, -rho], rng.normal(size=shape))


def summarize(fits):
    """For fits whose true slope is 0."""
    slopes, errors, p = np.array([(f.params[1], f.bse[1], f.pvalues[1]) for f in fits]).T
    return {"SD of slope": slopes.std(), "mean SE": errors.mean(), "coverage": np.mean(p > 0.05)}


def newey_west(model, lags):
    return model.fit(cov_type="HAC", cov_kwds={"maxlags": lags}, use_t=True)


# %%
models = [sm.OLS(y, sm.add_constant(x)) for x, y in autoregressive(0.8, (300, 2, 200))]
methods = {
    "Classical": lambda model: model.fit(),
    "HC3": lambda model: model.fit(cov_type="HC3", use_t=True),
    "Newey-West, L = 4": lambda model: newey_west(model, 4),
    "Newey-West, L = 12": lambda model: newey_west(model, 12),
    "GLSAR": lambda model: sm.GLSAR(model.endog, model.exog, rho=1).iterative_fit(),  # 1 lag
}
pd.DataFrame({name: summarize(map(method, models)) for name, method in methods.items()}).T.round(2)

# %% [markdown]
# The classical standard error is half the slope's real SD, and HC3 is no better. Newey-West
# recovers much of the gap, but still covers under 90%. A small $L$ leaves out real correlation, and
# a large one is noisy. `GLSAR` halves the SD and keeps the promise. But here its model of the
# errors is exactly right. On the bicycle rentals, we must check that. If the model is right, only
# about one in 20 lags of the fresh noise's ACF should lie outside $\pm 2 / \sqrt{n}$.

# %%
in_logs = means["With months, in logs"]
for order in (1, 7):  # how many earlier days each error depends on
    model = sm.GLSAR(np.log(bikes["rentals"]), in_logs.data.orig_exog, rho=order)
    fit = model.iterative_fit(10)
    print(f"AR({order}): first rho {model.rho[0]:.2f}", end="; ")
    for term in ("wet_hours", "years"):
        print(f"{term} {fit.params[term]:.3f} (SE {fit.bse[term]:.3f})", end="; ")
    left = sm.tsa.acf(fit.wresid, nlags=28)[1:]  # the ACF of the fresh noise
    print(f"{np.sum(abs(left) > 2 / np.sqrt(len(bikes)))} of 28 lags outside the band")

# %% [markdown]
# The second model lets each error depend on the last seven days. Neither leaves a lag outside the
# band. They agree that a wet hour goes with about 5% fewer rentals, with a standard error of 0.003 if
# the fresh noise has one variance. Rain changes from day to day, so neighboring days make a sharp
# comparison.
#
# They agree less about the trend, whose standard error goes from 0.034 to 0.043. A slow predictor is
# easily confused with slow errors, so its precision depends on the very part of the model that is
# hardest to check.
#
# ### Exercise 10. One round by hand (12 minutes)
#
# Write `rain_with_ar1(days)`. The table holds consecutive days of `bikes`, in order.
#
# 1. Fit `rentals ~ temp_c + wet_hours` by OLS.
# 2. Estimate $\rho$ from its residuals, as $\sum e_t e_{t-1} / \sum e_{t-1}^2$. Both sums run from the second day.
# 3. Transform the response and both predictors as above, and fit them by OLS with an intercept.
#
# Return $\rho$, then the new slope of `wet_hours`, then its classical standard error.


# %% exercise="rain_with_ar1"
def rain_with_ar1(days):
    ### BEGIN SOLUTION
    formula, columns = "rentals ~ temp_c + wet_hours", days[["rentals", "temp_c", "wet_hours"]]
    e = smf.ols(formula, data=columns).fit().resid.to_numpy()
    rho = e[1:] @ e[:-1] / (e[:-1] @ e[:-1])
    fit = smf.ols(formula, data=(columns - rho * columns.shift()).dropna()).fit()
    return rho, fit.params["wet_hours"], fit.bse["wet_hours"]
    ### END SOLUTION


# %%
with when_answered():
    print("Rho {:.2f}; slope {:.0f}, SE {:.0f}".format(*rain_with_ar1(bikes)))

# %% [markdown]
# ### When neither series settles
#
# With $\rho = 1$ a series is a **random walk**: it wanders and has no mean to return to. We regress
# one walk on another, unrelated one. We also regress their **differences**, the changes from each
# period to the next.

# %%
walks = autoregressive(1, (300, 2, 200))
levels = [sm.OLS(y, sm.add_constant(x)) for x, y in walks]
changes = [sm.OLS(y, sm.add_constant(x)) for x, y in np.diff(walks)]
covered = {
    "Classical": summarize(model.fit() for model in levels)["coverage"],
    "Newey-West,\nL = 12": summarize(newey_west(model, 12) for model in levels)["coverage"],
    "Differences": summarize(model.fit() for model in changes)["coverage"],
}

# %% alt="Left: two unrelated random walks drift over 200 periods. Right: classical intervals cover the true slope of zero in under a quarter of pairs, and Newey-West in under half. After differencing, coverage is about 95%." tags=["hide-input"]
# Draw one pair of walks, and each method's coverage.
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.4))
left.plot(walks[0, 0], "-", walks[0, 1], ":")
left.set(xlabel="Period", ylabel="Value", title="One pair of unrelated walks")
right.bar_label(right.bar(list(covered), 100 * np.array(list(covered.values()))), fmt="%.0f%%")
right.set(xlabel="Method", ylabel="Coverage (%)", ylim=(0, 105), title="300 pairs")
plt.show()

# %% [markdown]
# A classical test finds a relation in most of these unrelated pairs, and Newey-West still does in
# over half. This is **spurious regression**. The correlation never dies out, so more lags cannot
# cure it. Differencing does.
#
# `macrodata` describes the US economy by quarter from 1959 to 2009. Is the interest rate on
# Treasury bills higher when unemployment is? Both are in percent.

# %%
economy = load("macrodata")
rates = smf.ols("tbilrate ~ unemp", data=economy).fit()
print(f"Lag-1 autocorrelation of the residuals: {rates.resid.autocorr():.2f}")
compare_standard_errors(rates, ["HC3"], lags=4).loc[["unemp"]].round(3)

# %% [markdown]
# With just a year of lags, Newey-West doubles the standard error, and the positive slope is no
# longer significant. (R's `NeweyWest` needs `lag = 4, prewhite = FALSE` to match.) But residuals
# this persistent are close to a random walk, so even that p-value is not to be trusted.
#
# ### Exercise 11. Regress the changes (10 minutes)
#
# Write `slope_of_changes(quarters, response, predictor, lags)`. The table is in time order, and the
# next two arguments are column names. Regress the response's change from the previous quarter on
# the predictor's change, with an intercept. The first quarter has no change, so leave it out.
# Other columns may have missing values.
#
# Return the slope, then its two-sided p-value from Newey-West errors with $L$ = `lags`. Use the t
# distribution, and no small-sample factor (as in `cov_type="HAC"`).


# %% exercise="slope_of_changes"
def slope_of_changes(quarters, response, predictor, lags):
    ### BEGIN SOLUTION
    steps = quarters[[response, predictor]].diff().dropna()
    model = smf.ols(f"{response} ~ {predictor}", data=steps)
    result = model.fit(cov_type="HAC", cov_kwds={"maxlags": lags}, use_t=True)
    return result.params[predictor], result.pvalues[predictor]
    ### END SOLUTION


# %% [markdown]
# In a quarter when unemployment rises, does the interest rate rise too?

# %%
with when_answered():
    slope, p_value = slope_of_changes(economy, "tbilrate", "unemp", 4)
    print(f"Slope of the changes: {slope:.2f}, p-value {p_value:.1g}")

# %% [markdown]
# The sign reverses: rates fall in quarters when unemployment rises. That is a short-run
# association. It answers a different question from the levels, and it shows no cause.

# %% [markdown] question="trending_series"
# ### Question 4
#
# Two yearly series both wander upward. One regressed on the other has $R^2 = 0.9$, a Durbin-Watson
# statistic of 0.1 and a Newey-West p-value of 0.001. What should you do next?
#
# - **a.** Report the relation: Newey-West has allowed for the autocorrelation.
# - **b.** See whether their yearly changes are related.
# - **c.** Shuffle the rows to remove the autocorrelation, and fit again.
# - **d.** Confirm it with HC3 errors.

# %% [markdown]
# ### The clustered sandwich
#
# For each group $g$, add up $e_i x_i$ over its rows to get a vector $v_g$. The meat is
# $\sum_g v_g v_g^\top$, and the bread is as before. A group with the rows $(1, 2)$ and $(1, 3)$,
# and the residuals 1 and 2, has $v_g = (1, 2) + (2, 6) = (3, 8)$.
#
# ### Exercise 12. Cluster the sandwich (12 minutes)
#
# Write `clustered_errors(X, residuals, groups)` with NumPy or pandas. `X` and `residuals` are as in
# Exercise 2. `groups` is an array with a whole-number label for each row; labels may skip numbers,
# and a group's rows need not be adjacent. Multiply the covariance matrix by
# $\frac{G}{G - 1} \cdot \frac{n - 1}{n - k}$, as statsmodels does. Return the $k$ standard errors.


# %% exercise="clustered_errors"
def clustered_errors(X, residuals, groups):
    ### BEGIN SOLUTION
    totals = pd.DataFrame(X * residuals[:, None]).groupby(groups).sum().to_numpy()
    (n, k), G = X.shape, len(totals)
    bread = np.linalg.inv(X.T @ X)
    factor = G / (G - 1) * (n - 1) / (n - k)
    return np.sqrt(factor * np.diag(bread @ totals.T @ totals @ bread))
    ### END SOLUTION


# %%
with when_answered():
    yours = clustered_errors(plain.model.exog, plain.resid.to_numpy(), tested["school"].to_numpy())
    print(f"Your SE for a small class: {np.ravel(yours)[-1]:.2f}")

# %% [markdown]
# ### A mixed model
#
# The other remedy for groups is to model them. A **random intercept** model gives each group its
# own level, or intercept, drawn from a normal distribution with variance $\tau^2$ (tau squared).
# Each row adds its own error, with variance $\sigma^2$. With both ordinary coefficients and random
# ones, it is called a **mixed model**.
#
# Two rows of one group then have correlation $\tau^2 / (\tau^2 + \sigma^2)$, the intraclass
# correlation. The model estimates both variances, and uses them for GLS. Here are STAR's classrooms.

# %%
mixed = smf.mixedlm("math ~ small + C(school)", data=tested, groups="classroom").fit()
for name, fit in {"Classical": plain, "Clustered": clustered, "Random intercept": mixed}.items():
    print(f"{name:17} gain {fit.params['small']:.1f}, SE {fit.bse['small']:.1f}")
between, within = mixed.cov_re.iloc[0, 0], mixed.scale
print(f"SD of classrooms {np.sqrt(between):.0f}, of pupils {np.sqrt(within):.0f}")
print(f"Intraclass correlation {between / (between + within):.2f}")

# %% [markdown]
# The two remedies agree on a gain of 8 or 9 points, with a standard error a little over 2. A
# correlation of just 0.14 between classmates was enough to make the classical error far too small.
# The estimates differ slightly because the mixed model gives each pupil of a large class less
# weight.
#
# It assumes more than clustering does: one correlation for every pair in a group, and equal
# variances. Both assume that the groups' levels are unrelated to the predictors. STAR's lottery
# assigned the teachers too, which makes that plausible. In a survey, it is often false.
#
# ### Exercise 13. How alike are siblings? (8 minutes)
#
# Write `sibling_correlation(children)`, for a table with the columns of `galton`. Model `height` by
# the father's height, the mother's height and the child's sex, with a level drawn for each family.
# Use statsmodels' default way of fitting. Return the correlation between two siblings' errors.


# %% exercise="sibling_correlation"
def sibling_correlation(children):
    ### BEGIN SOLUTION
    formula = "height ~ father_height + mother_height + sex"
    fit = smf.mixedlm(formula, data=children, groups="family").fit()
    return fit.cov_re.iloc[0, 0] / (fit.cov_re.iloc[0, 0] + fit.scale)
    ### END SOLUTION


# %%
with when_answered():
    print(
        f"Given their parents' heights, siblings have correlation {sibling_correlation(galton):.2f}"
    )
