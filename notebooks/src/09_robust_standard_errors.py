# %% [markdown]
# # Robust standard errors
#
# **What if the errors misbehave?** Lesson 01's classical standard errors assume that the errors are
# uncorrelated and equally variable. When they are not, a "95%" interval can miss half the time.
# You can repair the standard error, or model the errors and get a better estimate too.
#
# **Before you start:** [01 Least squares](01_least_squares.ipynb), for the matrix form, and
# [08 Regression diagnostics](08_regression_diagnostics.ipynb), for leverage and the ACF.
#
# **Objectives.** You will be able to
#
# - measure by simulation whether an interval keeps its promise;
# - build the sandwich estimator, and choose among HC0 to HC5;
# - fit weighted least squares with estimated weights;
# - choose standard errors for time series and for grouped rows.
#
# **Time:** about 95 minutes. For two sittings, stop after Exercise 4.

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

# %% [markdown]
# That 95% interval looks precise. But lesson 08 found that these residuals fan out. To see whether
# it matters, we keep the real incomes and invent a truth like the data: a slope of 0.57, and errors
# whose SD is 9% of income. An interval's **coverage** is the share of samples in which it holds the
# true value. *Predict first:* what is the coverage here?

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

# %% alt="Sixty 95% intervals for the slope scatter evenly around the true value, but they are so short that about half of them miss it."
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

# %% [markdown]
# Only 53% of the intervals hold the truth. The slopes are centered correctly, so least squares is
# still unbiased. But they vary with SD 0.032, while the standard error claims 0.012.
#
# To see why, write the slope as a weighted sum of the responses:
#
# $$\hat\beta_1 = \sum_i a_i y_i, \qquad a_i = \frac{x_i - \bar x}{\sum_j (x_j - \bar x)^2} .$$
#
# Rows far from the mean $\bar x$ count most. Here those are the rich households, which are also the
# noisiest. The classical formula gives them the *average* variance. Had the far rows been the
# quietest, it would have erred the other way.
#
# ### Exercise 1. The slope's true SD (6 minutes)
#
# Write `true_slope_sd(x, sds)`. Both are 1-D NumPy arrays. The errors are independent, and row $i$'s
# has SD `sds[i]`. Return the SD of $\hat\beta_1$, unrounded, as in every exercise. Recall that
# variances of independent terms add, and that multiplying by $a$ multiplies a variance by $a^2$.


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
# The same argument works for all $k$ coefficients. Let $\Omega$ be the $n \times n$ covariance matrix
# of the errors. Since $\hat\beta = (X^\top X)^{-1} X^\top y$,
#
# $$\operatorname{Var}(\hat\beta) = \underbrace{(X^\top X)^{-1}}_{\text{bread}} \;
# \underbrace{X^\top \Omega X}_{\text{meat}} \; \underbrace{(X^\top X)^{-1}}_{\text{bread}} .$$
#
# If every error has variance $\sigma^2$ and none are correlated, this collapses to the classical
# $\sigma^2 (X^\top X)^{-1}$. With unequal variances, $\Omega$ has $n$ unknowns on its diagonal. We
# replace each by that row's squared residual $e_i^2$. One square is a poor estimate of one variance,
# but the meat needs only sums over the rows:
#
# $$\text{meat} = \sum_i e_i^2 \, x_i x_i^\top ,$$
#
# where $x_i$ now stands for row $i$ of $X$, written as a column. The result is called **HC0**, for
# "heteroskedasticity-consistent". Standard errors from such a sandwich are called **robust**.
# Unlike lesson 08's robust regression, they change no coefficient.
#
# ### Exercise 2. Build the sandwich (10 minutes)
#
# Write `sandwich(X, residuals)` with NumPy. `X` is an $n \times k$ design matrix that has its column
# of ones, and `residuals` is a 1-D array. Return the $k \times k$ HC0 covariance matrix.


# %% exercise="hc0_sandwich"
def sandwich(X, residuals):
    ### BEGIN SOLUTION
    bread = np.linalg.inv(X.T @ X)
    scores = X * residuals[:, None]
    return bread @ (scores.T @ scores) @ bread
    ### END SOLUTION


# %% [markdown]
# Standard errors are the square roots of the diagonal. `robust_cov` computes the same matrix from a
# fit.

# %%
print("robust_cov:", np.sqrt(np.diag(robust_cov(ols, "HC0"))).round(3))
with when_answered():
    print("Yours:     ", np.sqrt(np.diag(sandwich(X, ols.resid.to_numpy()))).round(3))

# %% [markdown]
# ### Leverage hides the errors that matter
#
# A row with high leverage $h_i$ pulls the fit toward itself, so its residual understates its error.
# Those rows also count most in the meat, so HC0 runs low. Its successors multiply each $e_i^2$ by a
# correction. Write $u_i = n h_i / k$ for a leverage relative to the average.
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
t_multiplier = stats.t.ppf(0.975, 235 - 2)
ses = pd.DataFrame(
    {kind: [np.sqrt(np.diag(robust_cov(fit, kind)))[1] for fit in fits] for kind in kinds}
)
covers = (t_multiplier * ses).gt(np.abs(slopes - 0.57), axis=0)  # is the margin above the miss?
pd.DataFrame({"mean SE": ses.mean().round(3), "coverage": covers.mean().round(2)}).T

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


# %% [markdown]
# *Predict first:* will more rows rescue the classical interval?

# %% alt="Coverage against sample size. The classical interval falls from about 70% to about 60%. HC0 rises from about 75% toward 95%. HC3 starts near 88%, and HC4 stays near 95% throughout."
sizes = [20, 50, 100, 300, 1000]
by_size = pd.DataFrame({n: coverages(n) for n in sizes}).T
ax = plot_error_curves(by_size, xlabel="Rows, n (log scale)", ylabel="Coverage (%)")
ax.axhline(95, color=COLORS["gray"], linewidth=1, zorder=0)
ax.set(xscale="log", ylim=(50, 100))
ax.set_xticks(sizes, sizes)
ax.legend(loc="center right")
plt.show()

# %% [markdown]
# No: it gets worse, as larger samples reach further into the noisy tail. The robust intervals all
# approach the gray line at 95%, but HC0 covers only about 75% at $n = 20$. Use **HC3** by default,
# and HC4 if a few leverages are far above the rest. Choose before you see the p-values.
#
# ### Exercise 3. Correct for leverage (8 minutes)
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
# distribution unless you pass `use_t=True`; R's `coeftest` and `compare_standard_errors` use t. In
# lesson 08's model of murder rates in US states, that moves poverty's p-value across 0.05. The
# evidence is the same, so report the value and the convention.

# %%
murder = smf.ols("murder ~ hs_grad + poverty + single + urban", data=load("statecrime"))
for use_t in (False, True):
    fit = murder.fit(cov_type="HC3", use_t=use_t)
    print(f"use_t={use_t}: SE {fit.bse['poverty']:.3f}, p-value {fit.pvalues['poverty']:.3f}")
with when_answered():
    print(f"Your SE: {np.ravel(hc3_errors(murder.exog, fit.resid.to_numpy()))[2]:.3f}")

# %% [markdown] question="what_hc3_repairs"
# ### Question 1
#
# Your residuals show both a fan and a clear U. You switch to HC3. What have you repaired?
#
# - **a.** The coefficients, which are now less affected by the noisy rows.
# - **b.** The standard errors of a line that still has the wrong shape.
# - **c.** Both faults, since HC3 makes no assumption about the errors.
# - **d.** The prediction intervals, which now widen where the fan does.

# %% [markdown]
# ## Improve the estimate: weighted least squares
#
# The sandwich reports honestly on ordinary least squares (OLS), which still trusts noisy rows as
# much as quiet ones. **Weighted least squares** (WLS) minimizes $\sum w_i e_i^2$. The best weight is
# one over the row's error *variance*, up to a constant factor. With those weights, WLS is the most
# precise linear unbiased estimator.
#
# We seldom know the variances, so we model them. Suppose that they are proportional to
# $\text{income}^\gamma$. Then $\ln e_i^2$ is roughly a line in $\ln(\text{income}_i)$ with slope
# $\gamma$, which we can estimate from the OLS residuals. Return to our 500 samples, where the true
# $\gamma$ is 2. *Predict first:* how much do we lose by estimating it, or by guessing 1?

# %%
results = []
for y, fit in zip(samples, fits):
    estimated = np.polyfit(np.log(income), np.log(fit.resid**2), 1)[0]
    powers = {"OLS": 0, "Guess of 1": 1, "Estimated power": estimated, "True power": 2}
    for name, power in powers.items():
        weighted = sm.WLS(y, X, weights=income**-power).fit()
        lower, upper = weighted.conf_int()[1]
        low, high = weighted.model.fit(cov_type="HC3", use_t=True).conf_int()[1]
        results.append((name, weighted.params[1], lower < 0.57 < upper, low < 0.57 < high))
results = pd.DataFrame(results, columns=["method", "slope", "classical", "HC3"])
by_method = results.groupby("method", sort=False)

# %% alt="Boxplots of 500 slopes for four methods, all centered on 0.57. The OLS box is more than twice as tall as those for estimated and true weights, which are nearly alike."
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
# All four are unbiased. The true weights halve the SD, from 0.032 to 0.015, which is worth four
# times as many rows. Estimating the power costs almost nothing. Even the wrong guess gains most of
# the precision, but its classical interval covers only 85%. HC3 lifts that to 94%. So weight as
# well as you can, and put a sandwich on the weighted fit in case the weights are wrong.
#
# Now the real households, with $\gamma = 2$.

# %%
wls = smf.wls("foodexp ~ income", data=engel, weights=1 / engel["income"] ** 2).fit()
compare_standard_errors(wls, ["HC3"])[["estimate", "se"]].round(3)

# %%
gaps = by_method.get_group("True power")["slope"].to_numpy() - slopes
print(f"WLS minus OLS: {wls.params['income'] - ols.params['income']:.3f}")
print(f"SD of that gap in the 500 samples, where the line is right: {gaps.std():.3f}")

# %% [markdown]
# The two standard errors nearly agree, a sign that the weights suit the data. The slope is 0.574,
# against 0.485 for OLS. If the line were right, both would estimate the same number. A gap of three
# SDs is a reason to look again at the mean: here the richest household spends far less than the
# line says.
#
# A sandwich cannot widen a prediction interval where the data fan out; a model of the variance can.
# But a new row needs a weight too, by the same rule. Without one, statsmodels silently uses 1.

# %% alt="Food spending against income with the weighted line. Given the new rows' weights, the prediction band fans out with the data. Without them it is a thin sliver that misses most households."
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
# At an income of 1,000, the band with weights runs from about 470 to 810 francs. The other is a sliver
# around 640. (The richest household is off the plot.)
#
# ### Exercise 4. Predict with estimated weights (14 minutes)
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
# ## Errors that are correlated in time
#
# Every HC estimator assumes that $\Omega$ is zero off its diagonal. In a time series it seldom is.
# The simplest alternative is **autoregressive**, or AR(1), errors: each is $\rho$ times the one
# before, plus fresh noise. Again there are two remedies.
#
# - **Newey-West** standard errors, or HAC (heteroskedasticity and autocorrelation consistent), keep
#   OLS. They add to the meat a term $e_i e_j \, x_i x_j^\top$ for each two rows up to $L$ steps
#   apart, with weight $1 - \ell / (L + 1)$ at lag $\ell$. Take $L$ out to about where the
#   residuals' ACF fades.
# - `GLSAR` models the errors. It estimates $\rho$, then, over periods $t$, regresses
#   $y_t - \rho y_{t-1}$ on $x_t - \rho x_{t-1}$, whose errors are just the fresh noise. This is one
#   case of **generalized least squares**; WLS is another.
#
# We simulate 200 periods, with $\rho = 0.8$ for both the predictor and the errors, and a true slope
# of 0. *Predict first:* will HC3 help?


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
# The classical standard error is half the slope's real SD, and HC3 is no better. Newey-West recovers
# much of the gap, but covers only 83% to 86%. A small $L$ leaves out real correlation, and a large
# one is noisy. `GLSAR` halves the SD and covers 95%, but here its model of the errors is exactly
# right. Check that with the PACF. With 300 samples, each coverage is uncertain by a few points.
#
# ### When neither series settles
#
# With $\rho = 1$ a series is a **random walk**: it wanders and has no mean to return to. We regress
# one walk on another, unrelated one. We also regress their **differences**, the changes from each
# period to the next.

# %% alt="Left: two unrelated random walks drift over 200 periods. Right: classical intervals cover the true slope of zero in under a quarter of pairs, and Newey-West in under half. After differencing, coverage is about 95%."
walks = autoregressive(1, (300, 2, 200))
levels = [sm.OLS(y, sm.add_constant(x)) for x, y in walks]
changes = [sm.OLS(y, sm.add_constant(x)) for x, y in np.diff(walks)]
covered = {
    "Classical": summarize(model.fit() for model in levels)["coverage"],
    "Newey-West,\nL = 12": summarize(newey_west(model, 12) for model in levels)["coverage"],
    "Differences": summarize(model.fit() for model in changes)["coverage"],
}
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.4))
left.plot(walks[0, 0], "-", walks[0, 1], ":")
left.set(xlabel="Period", ylabel="Value", title="One pair of unrelated walks")
right.bar_label(right.bar(list(covered), 100 * np.array(list(covered.values()))), fmt="%.0f%%")
right.set(xlabel="Method", ylabel="Coverage (%)", ylim=(0, 105), title="300 pairs")
plt.show()

# %% [markdown]
# A classical test finds a relation in 85% of these unrelated pairs, and Newey-West still does in 61%.
# This is **spurious regression**. The correlation never dies out, so more lags cannot cure it.
# Differencing does.
#
# `macrodata` describes the US economy by quarter from 1959 to 2009. Is the interest rate on Treasury
# bills higher when unemployment is? Both are in percent.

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
# ### Exercise 5. Regress the changes (10 minutes)
#
# Write `slope_of_changes(quarters, response, predictor, lags)`. The table is in time order, and the
# next two arguments are column names. Regress the response's change from the previous quarter on the
# predictor's change, with an intercept. The first quarter has no change, so leave it out.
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
# *Predict first:* in a quarter when unemployment rises, does the interest rate rise too?

# %%
with when_answered():
    slope, p_value = slope_of_changes(economy, "tbilrate", "unemp", 4)
    print(f"Slope of the changes: {slope:.2f}, p-value {p_value:.1g}")

# %% [markdown]
# The sign reverses: rates fall in quarters when unemployment rises. That is a short-run
# association. It answers a different question from the levels, and it shows no cause.

# %% [markdown] question="trending_series"
# ### Question 2
#
# Two yearly series both wander upward. One regressed on the other has $R^2 = 0.9$, a Durbin-Watson
# statistic of 0.1 and a Newey-West p-value of 0.001. What should you do next?
#
# - **a.** Report the relation, since Newey-West has allowed for the autocorrelation.
# - **b.** Confirm it with HC3 errors.
# - **c.** Shuffle the rows to remove the autocorrelation, and fit again.
# - **d.** See whether their yearly changes are related.

# %% [markdown]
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

# %% alt="Scores of 600 pupils in 30 columns, one for each school. Whole columns sit high or low, so the school means scatter from about 53 to 73 around the flat true line."
means = pupils.groupby("school").mean()
labels = {"xlabel": "Tutoring (hours a week)", "ylabel": "Test score (points)"}
ax = plot_fits(hours, pupils["score"], [0, 5], {"Truth": [60, 60]}, **labels)
ax.plot(means["hours"], means["score"], "D", color="black", label="School mean")
ax.legend(loc="upper center", ncols=2)
plt.show()

# %% [markdown]
# Whole schools sit high or low. We have 600 rows but only 30 independent looks at tutoring.
#
# **Clustered** standard errors allow any correlation within a group and assume none between groups.
# For each group $g$, add up $e_i x_i$ over its rows to get a vector $v_g$. The meat is
# $\sum_g v_g v_g^\top$, and t has $G - 1$ degrees of freedom.

# %%
models = [sm.OLS(y, sm.add_constant(hours)) for y in scores]
options = {
    "Classical": {},
    "HC1": {"cov_type": "HC1"},
    "Clustered": {"cov_type": "cluster", "cov_kwds": {"groups": school}},
}
table = {name: summarize(m.fit(use_t=True, **how) for m in models) for name, how in options.items()}
pd.DataFrame(table).T.round(2)

# %% [markdown]
# HC1 is as wrong as the classical error, since it too treats 600 pupils as independent. Clustering
# doubles the standard error and lifts coverage from 61% to 93%. It rests on the number of *groups*,
# and runs low when they are few. Cluster at the level where the predictor was assigned.
#
# ### Exercise 6. Cluster the sandwich (12 minutes)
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


# %% [markdown]
# The other remedy, once more, is to model the errors. A **random intercept** model treats each
# school's effect as a draw from a normal distribution, and estimates its SD. `smf.mixedlm` fits it.

# %%
plain = smf.ols("score ~ hours", data=pupils).fit()
clustered = plain.model.fit(cov_type="cluster", cov_kwds={"groups": school}, use_t=True)
mixed = smf.mixedlm("score ~ hours", data=pupils, groups="school").fit()

for name, fit in {"Classical": plain, "Clustered": clustered, "Random intercept": mixed}.items():
    print(f"{name:17} slope {fit.params['hours']:.2f}, SE {fit.bse['hours']:.2f}")
print(f"SD of schools {np.sqrt(mixed.cov_re.iloc[0, 0]):.1f}, of pupils {np.sqrt(mixed.scale):.1f}")
with when_answered():
    yours = clustered_errors(plain.model.exog, plain.resid.to_numpy(), school)
    print(f"Your clustered SE: {np.ravel(yours)[1]:.2f}")

# %% [markdown]
# In this sample the classical slope is more than two standard errors from zero: tutoring seems to
# do harm. Both remedies show that to be within chance. They agree so closely because the schools
# are equal in size and tutoring is constant within each. The random intercept also estimates the
# two SDs, which were truly 4 and 8. In return, it assumes the same correlation for every pair of
# pupils in a school. Both remedies assume that the school effects are unrelated to the predictors.
#
# ### Exercise 7. An interval that keeps its promise (10 minutes)
#
# A study follows 30 to 40 clinics, each with 6 to 14 patients. Write `honest_interval(study)`.
# `study` is a DataFrame with a row for each patient, and the columns `x`, `y` and `clinic`. Return
# the lower and upper ends of a 95% interval for the slope of `y` on `x`, by any method.
#
# The check runs your function on 200 simulated studies whose slopes it knows. Your intervals must
# catch the truth about as often as they claim, without being far wider than they need to be. You
# have 30 seconds for all 200.


# %% exercise="honest_interval"
def honest_interval(study):
    ### BEGIN SOLUTION
    model = sm.OLS(study["y"].to_numpy(), sm.add_constant(study["x"].to_numpy()))
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": study["clinic"]}, use_t=True)
    return fit.conf_int()[1]
    ### END SOLUTION


# %% [markdown] question="more_schools_or_pupils"
# ### Question 3
#
# You can afford to test 600 more pupils. Which plan makes the tutoring slope most precise?
#
# - **a.** Add 30 new schools like these, with 20 pupils each.
# - **b.** Test 20 more pupils in each of the 30 schools that you already have.
# - **c.** Either, since both double $n$.

# %% [markdown]
# ## What you can now defend
#
# | The errors are | Keep OLS, repair the standard error | Or model the errors |
# |---|---|---|
# | Unequal in variance | HC3; HC4 with high leverage | WLS |
# | Correlated in time | Newey-West | AR errors; differences for random walks |
# | Correlated in groups | Clustered errors | A random intercept |
#
# - More rows do not repair a wrong standard error.
# - A sandwich changes no coefficient, and repairs neither a wrong curve nor a missing variable.
# - Modeling the errors can buy precision, at the price of another assumption.
# - Sandwiches need much data: many rows, many periods or many groups. In doubt, simulate the coverage.
#
# **Further reading.** Zeileis (2004), "Econometric computing with HC and HAC covariance matrix
# estimators", *Journal of Statistical Software* 11. Long and Ervin (2000), "Using heteroscedasticity
# consistent standard errors in the linear regression model", *The American Statistician* 54. Cameron
# and Miller (2015), "A practitioner's guide to cluster-robust inference", *Journal of Human
# Resources* 50.
#
# **Next:** this ends the core. The full course goes on with
# [10 Variable selection](10_variable_selection.ipynb).
