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
# **Time:** about 75 minutes, and 120 more for Go further.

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
# That 95% interval for the slope looks precise. But rich households differ in their spending far
# more than poor ones do, so the points fan out. To see whether it matters, we keep the real incomes
# and invent a truth, from which we draw 500 samples. Its errors have an SD of 9% of income. Its
# slope of 0.57 suits most households better than the fitted line, which the richest one pulls down.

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
# different places.

# %%
along = np.linspace(-1, 1, 14)
placed = {"Noise in the middle": 1.1 - abs(along), "Noise at the ends": 0.1 + abs(along)}
noisy = {where: rng.normal(0, sd / np.hypot.reduce(sd), (500, 14)) for where, sd in placed.items()}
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
# In symbols, the slope is a weighted sum of the responses:
#
# $$\hat\beta_1 = \sum_i a_i y_i, \qquad a_i = \frac{x_i - \bar x}{\sum_j (x_j - \bar x)^2} .$$
#
# Take $x = 1, 2, 3$, with mean $\bar x = 2$. The weights $a_i$ are −½, 0 and ½. Variances of
# independent terms add, and multiplying by $a$ multiplies a variance by $a^2$. So if the errors
# have SDs 6, 1 and 8, the slope has variance
# $\frac14 \cdot 36 + 0 \cdot 1 + \frac14 \cdot 64 = 25$, and SD 5.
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
# With real data, nobody tells you each row's variance. So put the row's squared residual $e_i^2$ in
# its place. One square is a poor estimate of one variance. But we need only their weighted sum, and
# in a sum of many rows the overestimates and underestimates cancel.
#
# The same idea works for all $k$ coefficients at once. With the design matrix $X$,
#
# $$\widehat{\operatorname{Var}}(\hat\beta) = \underbrace{(X^\top X)^{-1}}_{\text{bread}} \;
# \underbrace{\textstyle\sum_i e_i^2 \, x_i x_i^\top}_{\text{meat}} \;
# \underbrace{(X^\top X)^{-1}}_{\text{bread}} ,$$
#
# where $x_i$ now stands for row $i$ of $X$, written as a column. For example, the row $(1, 3)$ with
# residual 2 adds $4 \begin{pmatrix} 1 & 3 \\ 3 & 9 \end{pmatrix}$ to the meat. This **sandwich** is
# called **HC0**, for "heteroskedasticity-consistent": in large samples it is right even if the
# variances are unequal. The square roots of its diagonal are **robust standard errors**. They
# change no coefficient.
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
# HC0 runs low, because a row with high leverage $h_i$ pulls the line toward itself and shrinks its
# own residual. **HC3** first divides each residual by $1 - h_i$. That gives the miss of a fit made
# without the row. In statsmodels, ask for it with `fit(cov_type="HC3", use_t=True)`. Does it keep
# the promise?

# %%
multiplier = stats.t.ppf(0.975, 235 - 2)
for kind in ("HC0", "HC3"):
    errors = np.array([np.sqrt(np.diag(robust_cov(fit, kind))[1]) for fit in fits])
    print(f"{kind} covers {np.mean(abs(slopes - 0.57) < multiplier * errors):.0%}")
print("Real households:", compare_standard_errors(ols, ["HC0", "HC3"])["se"].round(3), sep="\n")

# %%
with when_answered():
    print("Your HC0:", np.sqrt(np.diag(sandwich(X, ols.resid.to_numpy()))).round(3))

# %% [markdown]
# Nearly: coverage rises from 53% to 93%. For the real households, the slope's standard error goes
# from 0.014 to 0.066. HC3 costs little when the variances are equal, so it is a good default for
# independent rows. Choose it before you see the p-values.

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
# The sandwich reports honestly on ordinary least squares (OLS), which still trusts noisy rows as
# much as quiet ones. **Weighted least squares** (WLS) minimizes $\sum w_i e_i^2$. The best weight
# $w_i$ is one over the row's error *variance*. A row with twice the SD counts a quarter as much.

# %%
weighted = np.array([sm.WLS(y, X, weights=1 / income**2).fit().params[1] for y in samples])
print(f"OLS: mean {slopes.mean():.3f}, SD {slopes.std():.3f}")
print(f"WLS: mean {weighted.mean():.3f}, SD {weighted.std():.3f}")

# %% [markdown]
# Both are unbiased, and weighting halves the SD. That is worth four times as many rows. The price
# is that you need a model of the variance, which Go further shows how to estimate.
#
# ## Rows that come in groups
#
# Pupils in one school share teachers and a neighborhood, so their errors are alike. We simulate
# $G = 30$ schools of 20 pupils. A test score is 60, plus a school effect with SD 4, plus a pupil's
# own error with SD 8. Each school offers some hours of tutoring a week, which in truth do nothing.

# %%
school = np.repeat(np.arange(30), 20)
hours = np.linspace(0, 5, 30)[school]
scores = 60 + rng.normal(0, 4, (300, 30))[:, school] + rng.normal(0, 8, (300, 600))
pupils = pd.DataFrame({"school": school, "hours": hours, "score": scores[0]})

# %% alt="Scores of 600 pupils in 30 columns, one for each school. Whole columns sit high or low, so the school means scatter widely around the flat true line." tags=["hide-input"]
# Draw each school's pupils, and their mean.
means = pupils.groupby("school").mean()
labels = {"xlabel": "Tutoring (hours a week)", "ylabel": "Test score (points)"}
ax = plot_fits(hours, pupils["score"], [0, 5], {"Truth": [60, 60]}, **labels)
ax.plot(means["hours"], means["score"], "D", color="black", label="School mean")
ax.legend(loc="upper center", ncols=2)
plt.show()

# %% [markdown]
# Whole schools sit high or low. If a school with much tutoring happens to sit high, all 20 of its
# pupils tilt the line together. We have 600 rows but only 30 independent looks at tutoring.
#
# **Clustered** standard errors let each *group* play the part that a row played in the sandwich. A
# row's pull on the slope is $a_i e_i$, its weight times its residual. Clustering adds up a group's
# pulls first, and squares afterward. Pulls of 1, 1 and 1 then count as $3^2 = 9$, where HC0 counts
# $1 + 1 + 1 = 3$. The interval uses a t distribution with $G - 1$ degrees of freedom.

# %%
models = [sm.OLS(y, sm.add_constant(hours)) for y in scores]
by_school = {"cov_type": "cluster", "cov_kwds": {"groups": school}}
for name, how in {"Classical": {}, "HC0": {"cov_type": "HC0"}, "Clustered": by_school}.items():
    p_values = np.array([model.fit(use_t=True, **how).pvalues[1] for model in models])
    print(f"{name:9} covers the true slope of 0 in {np.mean(p_values > 0.05):.0%}")

# %% [markdown]
# HC0 is as wrong as the classical error: it too takes the pupils to be independent. Clustering
# lifts coverage from 62% to 93%. It rests on the number of *groups*, and runs low with fewer than
# about 30. Cluster by the unit that was sampled, or that was given the treatment.
#
# In Tennessee's Project STAR, kindergartners were assigned by lottery within their schools, to
# small classes or to regular ones, some with an aide. Classmates share a teacher. How precise is
# the gain in math from a small class?

# %%
star = load("star").assign(small=lambda table: 1 * (table["class_type"] == "small"))
tested = star.dropna(subset="math")
model = smf.ols("math ~ small + C(school)", data=tested)
plain = model.fit()
clustered = model.fit(cov_type="cluster", cov_kwds={"groups": tested["classroom"]}, use_t=True)
print(f"{len(tested)} of {len(star)} pupils have a score. Gain: {plain.params['small']:.2f} points")
print(f"SE: classical {plain.bse['small']:.2f}, clustered {clustered.bse['small']:.2f}")

# %% [markdown]
# The gain of 8.79 points stands, but its standard error is 2.06, not 1.23. A standard error falls
# with the square root of $n$. So if the honest one is twice the classical one, the rows are worth
# only a quarter as many independent rows.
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
# The check runs your function on 300 simulated studies whose slopes it knows, within 120 seconds in
# all. The units vary, and so does how much clinics differ, in `x` and in `y`. In each kind of study,
# your intervals must hold the true slope about 95% of the time, and be no wider than that takes.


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
# Return to the 30 simulated schools. You can afford to test 600 more pupils. Which plan makes the
# tutoring slope most precise?
#
# - **a.** Add 30 new schools like these, with 20 pupils each.
# - **b.** Test 20 more pupils in each of the 30 schools that you already have.
# - **c.** Either one: both plans double the number of rows.

# %% [markdown]
# ## Errors that are correlated in time
#
# In a time series, each row resembles its neighbors, with no boundary at which a group ends. The
# figure sets this beside our other cases. Each square shows the covariance of two rows' errors.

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
# Each sandwich keeps the products of residuals for the shaded squares, and takes the rest to be
# zero. **Newey-West** standard errors keep a band: every two rows up to $L$ steps apart, with less
# weight for the further ones. They are also called **HAC**, for heteroskedasticity and
# autocorrelation consistent. Take $L$ out to about where the residuals' ACF fades.
#
# Lesson 08 found runs in the residuals of Washington's daily bicycle rentals. How fast were rentals
# growing, at equal weather?

# %%
bikes = load("bikes").assign(years=lambda table: table["day"] / 365)
rentals = smf.ols("rentals ~ temp_c + I(temp_c**2) + wet_hours + years", data=bikes)
fit = rentals.fit()
print(f"Growth a year {fit.params['years']:.0f}, classical SE {fit.bse['years']:.0f}")
for lags in (4, 14, 60):
    fit = rentals.fit(cov_type="HAC", cov_kwds={"maxlags": lags}, use_t=True)
    print(f"Newey-West with {lags} lags: SE {fit.bse['years']:.0f}")

# %% [markdown]
# Daily rentals grew by about 1,679 a year. With two weeks of lags, the standard error is 167,
# nearly three times the classical 58. The standard error is still rising at 60 lags, because these
# residuals drift for months. So the growth is clear, but even 221 may overstate its precision. Two
# years hold few independent stretches, and no formula can make more.
#
# ## A case of your own
#
# | The residuals show | Diagnosis | Standard errors for OLS | Or model the errors |
# |---|---|---|---|
# | No pattern | "nothing wrong" | "classical" | |
# | A fan, against a predictor | "unequal variance" | "HC3" | WLS |
# | Whole groups high or low, in boxplots | "correlated in groups" | "clustered" | A random intercept |
# | Runs, in time order | "correlated in time" | "Newey-West" | Autoregressive errors |
#
# Go further teaches the last column.
#
# ### Exercise 5. How precise is this slope? (10 minutes)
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
# - More rows do not repair a wrong standard error.
# - A sandwich changes no coefficient, and repairs neither a wrong curve nor a missing variable.
# - Modeling the errors can buy precision, at the price of another assumption.
# - Sandwiches need much data: many rows, many periods or many groups. In doubt, simulate the coverage.
#
# **Further reading.** Zeileis (2004), "Econometric computing with HC and HAC covariance matrix
# estimators", *Journal of Statistical Software* 11. Long and Ervin (2000), "Using
# heteroscedasticity consistent standard errors in the linear regression model", *The American
# Statistician* 54. Cameron and Miller (2015), "A practitioner's guide to cluster-robust inference",
# *Journal of Human Resources* 50.
#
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
# ### Exercise 6. Correct for leverage (8 minutes)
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
# With only an intercept, $\hat\beta$ is a weighted mean. Readings of 10 and 20, with variances 1
# and 4, get weights 1 and ¼. The estimate is $(10 + 5) / 1.25 = 12$, with variance
# $1 / 1.25 = 0.8$. The plain mean has variance $(1 + 4) / 4 = 1.25$. Here are the real households,
# with weights of one over income squared.

# %%
W, food = np.diag(1 / income**2), engel["foodexp"].to_numpy()
inverse = np.linalg.inv(X.T @ W @ X)
beta = inverse @ X.T @ W @ food
variance = (food - X @ beta) @ W @ (food - X @ beta) / (235 - 2)
print(f"By hand: slope {beta[1]:.3f}, SE {np.sqrt(variance * inverse[1, 1]):.3f}")

wls = smf.wls("foodexp ~ income", data=engel, weights=1 / engel["income"] ** 2).fit()
compare_standard_errors(wls, ["HC3"])[["estimate", "se"]].round(3)

# %%
print(f"WLS minus OLS: {wls.params['income'] - ols.params['income']:.3f}")
print(
    f"SD of that gap in the 500 samples, where the line is right: {np.std(weighted - slopes):.3f}"
)

# %% [markdown]
# The weighted fit's two standard errors nearly agree, a sign that the weights suit the data. The
# slope is 0.574, against 0.485 for OLS. If the line were right, both would estimate the same
# number. A gap of three SDs is a reason to look again at the mean: here the richest household
# spends far less than the line says.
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
# All four are unbiased, and estimating the power costs almost nothing. Even the wrong guess gains
# most of the precision, but its classical interval covers too seldom. HC3 repairs that. So weight
# as well as you can, and put a sandwich on the weighted fit in case the weights are wrong.
#
# A sandwich cannot widen a prediction interval where the data fan out; a model of the variance can.
# But a new row needs a weight too, by the same rule. Without one, statsmodels silently uses 1.

# %% alt="Food spending against income with the weighted line. Given the new rows' weights, the prediction band fans out with the data. Without them it is a thin sliver that misses most households." tags=["hide-input"]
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
# ### Exercise 7. Predict with estimated weights (14 minutes)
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
# The simplest model of errors in time is **autoregressive**, or AR(1): each error is $\rho$ (rho)
# times the one before, plus fresh noise. That suggests a cure. Subtract $\rho$ times the previous
# row from each row:
#
# $$y_t - \rho \, y_{t-1} = \beta_0 (1 - \rho) + \beta_1 (x_t - \rho \, x_{t-1}) + \text{fresh noise} .$$
#
# The slope is the same, and the errors are now independent. With $\rho = 0.5$, the values 10, 14,
# 12 become $14 - 5 = 9$ and $12 - 7 = 5$. The first row is lost. `sm.GLSAR` estimates $\rho$ from
# the residuals, does this, and repeats. (Give its `rho` argument the number of lags: 1 for AR(1).)
# It is one case of **generalized least squares**; WLS is another.
#
# We simulate 200 periods, with $\rho = 0.8$ for both the predictor and the errors, and a true slope
# of 0. Newey-West gives the products at lag $\ell$ the weight $1 - \ell / (L + 1)$.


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
# one or two of 28 lags of the fresh noise's ACF should lie outside $\pm 2 / \sqrt{n}$.

# %%
for order in (1, 7):  # how many earlier days each error depends on
    model = sm.GLSAR(bikes["rentals"], rentals.data.orig_exog, rho=order)
    fit = model.iterative_fit(10)
    print(f"AR({order}): first rho {model.rho[0]:.2f}", end="; ")
    for term in ("wet_hours", "years"):
        print(f"{term} {fit.params[term]:.0f} (SE {fit.bse[term]:.0f})", end="; ")
    left = sm.tsa.acf(fit.wresid, nlags=28)[1:]  # the ACF of the fresh noise
    print(f"{np.sum(abs(left) > 2 / np.sqrt(len(bikes)))} of 28 lags outside the band")

# %% [markdown]
# AR(1) leaves 9 lags outside that band. Letting each error depend on the last seven days leaves 2,
# as chance would. The two models agree that a wet hour goes with about 155 fewer rentals, with a
# standard error of 7 if the fresh noise has one variance. Rain changes from day to day, so
# neighboring days make a sharp comparison.
#
# They disagree about the trend, whose standard error goes from 122 to 338. A slow predictor is
# easily confused with slow errors, so its precision depends on the very part of the model that is
# hardest to check.
#
# ### Exercise 8. One round by hand (12 minutes)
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
# ### Exercise 9. Regress the changes (10 minutes)
#
# Write `slope_of_changes(quarters, response, predictor, lags)`. The table is in time order, and the
# next two arguments are column names. Regress the response's change from the previous quarter on
# the predictor's change, with an intercept. The first quarter has no change, so leave it out.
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
# ### Question 3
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
# ### Exercise 10. Cluster the sandwich (12 minutes)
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
    yours = clustered_errors(
        plain.model.exog, plain.resid.to_numpy(), tested["classroom"].to_numpy()
    )
    print(f"Your SE for a small class: {np.ravel(yours)[-1]:.2f}")

# %% [markdown]
# ### A mixed model
#
# The other remedy for groups is to model them. A **random intercept** model gives each group its
# own level, drawn from a normal distribution with variance $\tau^2$ (tau squared). Each row adds
# its own error, with variance $\sigma^2$. With both ordinary coefficients and random ones, it is
# called a **mixed model**.
#
# Two rows of one group then have correlation $\tau^2 / (\tau^2 + \sigma^2)$, the **intraclass
# correlation**. Our simulated schools had SDs of 4 and 8, so theirs was $16 / (16 + 64) = 0.2$.
# Here are STAR's classrooms.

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
# ### Exercise 11. How alike are siblings? (8 minutes)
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
