# %% [markdown]
# # The bootstrap
#
# **How much would it change on another sample?** Every number that you compute from data would
# come out differently next time. Formulas say how differently for a slope, but not for most other
# things. The bootstrap answers the question by drawing new samples from the one that you have.
#
# **Before you start:** [01 Least squares](01_least_squares.ipynb) for standard errors, and
# [02 R² pitfalls](02_r_squared_pitfalls.ipynb) for overfitting.
# [A1 Data and distributions](a1_data_and_distributions.ipynb) reviews quantiles and boxplots.
#
# **Objectives.** You will be able to
#
# - get a standard error and an interval for almost any statistic by resampling;
# - compare that answer with the delta method's, and explain a gap between them;
# - choose a model from its distribution of out-of-bag error;
# - say why a test set can be used only once.
#
# **Time:** about 80 minutes.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy import stats

from course_lib import (
    COLORS,
    Polynomial,
    bootstrap_errors,
    check,
    delta_method,
    hint,
    load,
    plot_error_boxes,
    plot_error_curves,
    plot_fits,
    progress,
    use_style,
    when_answered,
)

use_style()

# %% [markdown]
# ## A number with no standard error
#
# Imagine a trial in a market garden. Crop yield $y$ rises with fertilizer $x$, then falls. We
# simulate it, so we know the true curve, $f(x) = 10 + 4x - 0.5x^2$. The errors are normal, with
# standard deviation (SD) $\sigma = 1.5$. One trial has $n = 60$ beds.


# %%
def true_yield(x):
    return 10 + 4 * x - 0.5 * x**2


def run_trial(rng, n=60):
    x = rng.uniform(0, 6, n)
    return x, true_yield(x) + rng.normal(0, 1.5, n)


# %% [markdown]
# The grower wants the best dose. The parabola $\beta_0 + \beta_1 x + \beta_2 x^2$ peaks at
# $-\beta_1 / (2\beta_2)$, so the true answer is 4. We estimate it from one trial.


# %%
def peak(x, y):
    b2, b1, _ = np.polyfit(x, y, 2)  # the highest power comes first
    return -b1 / (2 * b2)


x, y = run_trial(np.random.default_rng(6))
print(f"Estimated best dose: {peak(x, y):.2f}")

# %% alt="Sixty points rise and then turn down. The fitted parabola lies close to the true one, and both are nearly flat around their peaks near a dose of 4."
grid = np.linspace(0, 6, 100)
curves = {"Fitted": np.polyval(np.polyfit(x, y, 2), grid), "True": true_yield(grid)}
plot_fits(x, y, grid, curves, xlabel="Fertilizer (kg per bed)", ylabel="Yield (kg per bed)")
plt.show()

# %% [markdown]
# The curve is nearly flat from 3 to 5 kg, so a little noise could move its peak. By how much? No
# line of a regression summary says.
#
# ## Resampling
#
# The **standard error** of an estimate is its SD over repeated samples. An estimate of that SD,
# like lesson 01's, goes by the same name. In real life we cannot
# repeat the trial, so we let the sample stand in for the population:
#
# 1. Draw $n$ rows from the $n$ that we have, **with replacement**. That is one **resample**. Some
#    rows appear twice or more, and some not at all. Each $x$ stays with its own $y$.
# 2. Compute the estimate on the resample.
# 3. Repeat $B$ times, and look at how the $B$ estimates vary.
#
# We store resamples as row positions, with one resample in each row of an array.

# %%
rng = np.random.default_rng(1)
resamples = rng.integers(60, size=(2000, 60))
boot_peaks = np.array([peak(x[rows], y[rows]) for rows in resamples])
np.sort(resamples[0])[:15].tolist()  # the lowest positions in the first resample

# %% [markdown]
# Now we have 2,000 estimates. It is tempting to treat them as data, and use the familiar
# $\text{SD} / \sqrt{B}$.

# %%
print(f"SD / sqrt(B): {stats.sem(boot_peaks):.3f}")

# %% [markdown]
# That claims to know the best dose to 4 grams, yet our estimate is 70 grams from the truth. Since
# this is a simulation, we can run 2,000 real trials and see. *Predict first:* will the resampled
# peaks be centered on 4?

# %% alt="Two histograms of estimated peaks with similar widths and a longer right tail. Those from new trials center on the true value, 4. Those from resamples center on the sample's estimate, 3.93."
new_peaks = np.array([peak(*run_trial(rng)) for _ in range(2000)])
bins = np.linspace(3.4, 5, 41)
fig, ax = plt.subplots()
ax.hist(new_peaks, bins, color=COLORS["sky"], label="2,000 new trials")
ax.hist(boot_peaks, bins, histtype="step", color="black", label="2,000 resamples of one trial")
ax.axvline(4, color=COLORS["red"], linestyle="--", label="True best dose")
ax.set(xlabel="Estimated best dose (kg per bed)", ylabel="Count")
ax.legend()
plt.show()

# %%
print(f"SD over new trials: {new_peaks.std(ddof=1):.2f}")
print(f"SD over resamples:  {boot_peaks.std(ddof=1):.2f}")

# %% [markdown]
# The resamples center on our estimate, 3.93: they know nothing more of the truth. But their spread
# and their long right tail resemble the real ones. **The SD over resamples estimates the standard
# error**, with no $\sqrt{B}$. From these 60 beds it gives 0.17, against a true 0.21. A larger $B$
# steadies its last digits. Only more beds would shrink it.
#
# ### Exercise 1. The standard error of a slope (8 minutes)
#
# Write `slope_bootstrap_se(x, y, resamples)`. `x` and `y` are 1-D arrays. `resamples` is a 2-D
# array of row positions, like the one above. Return the bootstrap standard error of the slope of
# the least-squares line, fitted with an intercept. The SD may divide by $B$ or by $B - 1$.
# Throughout this lesson, return results unrounded.


# %% exercise="slope_bootstrap_se"
def slope_bootstrap_se(x, y, resamples):
    ### BEGIN SOLUTION
    slopes = [np.polyfit(x[rows], y[rows], 1)[0] for rows in resamples]
    return np.std(slopes, ddof=1)
    ### END SOLUTION


# %% [markdown]
# For a slope there is a formula to compare with. On data that really follow a line, the two should
# be close.

# %%
straight = 10 + 2 * x + rng.normal(0, 1.5, 60)
with when_answered():
    print(f"Bootstrap: {slope_bootstrap_se(x, straight, resamples):.2f}")
    print(f"Formula:   {stats.linregress(x, straight).stderr:.2f}")

# %% [markdown]
# ## Intervals
#
# A 95% **percentile interval** is the range that holds the middle 95% of the resampled estimates.
# SciPy resamples and finds it in one call. `paired=True` keeps each $x$ with its $y$.


# %%
def peak_interval(x, y, B):
    result = stats.bootstrap((x, y), peak, paired=True, n_resamples=B, method="percentile", rng=0)
    return result.confidence_interval


low, high = peak_interval(x, y, 2000)
print(f"95% interval: {low:.2f} to {high:.2f}")

# %% [markdown]
# The interval reaches farther above 3.93 than below, as the histogram does. Does it keep its
# promise? We run 200 new trials, and see how many of their intervals contain 4.

# %%
intervals = np.array([peak_interval(*run_trial(rng), 300) for _ in range(200)])
print(np.sum((intervals[:, 0] < 4) & (intervals[:, 1] > 4)), "of 200 contain the true best dose")

# %% [markdown]
# The promise was 190, and chance alone moves the count by about 6 either way. But a small shortfall
# is typical: in small samples, percentile intervals run a little short. SciPy's default,
# `method="BCa"`, adjusts the ends for bias and skew. No method repairs a sample that misrepresents
# its population. And resampling single rows assumes that they are independent, which fails for time
# series and grouped data ([lesson 09](09_robust_standard_errors.ipynb)).
#
# ### Exercise 2. A percentile interval (5 minutes)
#
# Write `percentile_interval(estimates, level)`. `estimates` is a 1-D array of resampled estimates,
# and `level` is a number such as 0.9. Return the lower end, then the upper end. Leave an equal
# share of the estimates outside each end, and use NumPy's default rule for quantiles.


# %% exercise="percentile_interval"
def percentile_interval(estimates, level):
    ### BEGIN SOLUTION
    tail = (1 - level) / 2
    return np.quantile(estimates, [tail, 1 - tail])
    ### END SOLUTION


# %%
with when_answered():
    for level in (0.5, 0.95, 0.99):
        print(level, np.round(percentile_interval(boot_peaks, level), 2))

# %% [markdown] question="more_resamples"
# ### Question 1
#
# The grower finds the interval too wide. You raise $B$ from 2,000 to 200,000. What happens?
#
# - **a.** It becomes about a tenth as wide.
# - **b.** It keeps its width, but its center moves toward the true best dose.
# - **c.** It hardly changes.
# - **d.** It widens, since more extreme resamples turn up.

# %% [markdown]
# ## The delta method
#
# There is also a way without resampling. Take a function $g$ of one coefficient. Near the estimate,
# $g$ is almost a line, with slope $g'$. An error in the coefficient is multiplied by $g'$, so the
# standard error is multiplied by $|g'|$.
#
# With several coefficients, $g$ has one slope for each, found with the others held fixed. These
# partial derivatives form the **gradient** $\nabla g$. For $g = \beta_1 \beta_2$ it is
# $(\beta_2, \beta_1)$. Evaluate it at the estimates, and
#
# $$\text{SE} \approx \sqrt{\nabla g^\top \, V \, \nabla g}$$
#
# where $V$ is the covariance matrix of the coefficients, `fit.cov_params()`. This is the
# **delta method**. `delta_method` finds the gradient numerically.

# %%
fit = smf.ols("y ~ x + I(x**2)", pd.DataFrame({"x": x, "y": y})).fit()
delta_method(fit, lambda b: -b["x"] / (2 * b["I(x ** 2)"])).round(2)

# %% [markdown]
# Its standard error, 0.15, is close to the bootstrap's. Its interval is always symmetric, so it
# misses the long right tail. For a ratio, it fails badly when the denominator could be near 0.
#
# ### Exercise 3. The delta method by hand (10 minutes)
#
# Write `ratio_delta_se(b, cov)`. `b` is an array of two estimates, and `cov` is their 2-by-2
# covariance matrix, also an array. Return the delta-method standard error of `b[0] / b[1]`. Work
# out the two derivatives on paper first.


# %% exercise="ratio_delta_se"
def ratio_delta_se(b, cov):
    ### BEGIN SOLUTION
    gradient = np.array([1 / b[1], -b[0] / b[1] ** 2])
    return np.sqrt(gradient @ cov @ gradient)
    ### END SOLUTION


# %% [markdown]
# The peak is such a ratio times $-1/2$, so half of your result should match the table above.

# %%
b, cov = fit.params.to_numpy()[1:], fit.cov_params().to_numpy()[1:, 1:]
with when_answered():
    print(f"Standard error of the peak: {ratio_delta_se(b, cov) / 2:.2f}")

# %% [markdown]
# ## When the two disagree
#
# The `engel` data hold the yearly income and food spending, in francs, of 235 Belgian households
# in the 1850s. The **elasticity** is the percent rise in spending that goes with 1% more income.
# On a line, at an income of 1,000 francs, it is $1000\beta_1 / (\beta_0 + 1000\beta_1)$.


# %%
def elasticity(intercept, slope):
    return 1000 * slope / (intercept + 1000 * slope)


engel = load("engel")
line = smf.ols("foodexp ~ income", engel).fit()
delta_method(line, lambda b: elasticity(b["Intercept"], b["income"])).round(3)

# %%
income, food = engel["income"].to_numpy(), engel["foodexp"].to_numpy()
households = rng.integers(235, size=(2000, 235))
slopes, intercepts = np.transpose([np.polyfit(income[rows], food[rows], 1) for rows in households])
elasticities = elasticity(intercepts, slopes)
print(f"Bootstrap standard error: {elasticities.std(ddof=1):.3f}")

# %% [markdown]
# The bootstrap's standard error is three times the delta method's. To see why, we split the
# resamples by whether they drew the richest household.

# %% alt="Left: food spending fans out as income rises, and the richest household lies far below the line. Right: resamples with that household give elasticities around 0.74, and those without it around 0.85."
richest = income.argmax()
drew = (households == richest).any(axis=1)
fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.6))
plot_fits(income, food, income, {}, xlabel="Income (francs)", ylabel="Food (francs)", ax=left)
left.axline((0, line.params["Intercept"]), slope=line.params["income"])
left.annotate(
    "Richest", (income[richest], food[richest]), (4100, 1200), arrowprops={"arrowstyle": "->"}
)
bins = np.linspace(0.55, 0.98, 44)
right.hist(elasticities[drew], bins, color=COLORS["sky"], label="Richest drawn")
right.hist(elasticities[~drew], bins, histtype="step", color="black", label="Not drawn")
right.set(xlabel="Elasticity at 1,000 francs", ylabel="Resamples")
right.legend(loc="upper right")
plt.show()

# %% [markdown]
# One household moves the elasticity from about 0.85 to about 0.74. The delta method was only as
# good as its $V$, and the usual $V$ assumes that all errors have one SD. Here they fan out with
# income. Resampling whole rows makes no such assumption.
# [Lesson 09](09_robust_standard_errors.ipynb) builds a $V$ that does not either.
#
# ### Exercise 4. Look before you summarize (10 minutes)
#
# In `statecrime`, each row is a US state or the District of Columbia in 2009. `murder` is murders
# per 100,000 people, and `urban` is the percent of people who live in urban areas.
#
# Write `plot_resampled_correlations(states, resamples)`. `states` is a DataFrame of some of those
# rows, and `resamples` holds row *positions*. Draw a histogram, with at least 10 bins, of the
# Pearson correlation between the two columns in each resample. Label the axes.


# %% exercise="plot_resampled_correlations"
def plot_resampled_correlations(states, resamples):
    ### BEGIN SOLUTION
    values = states[["murder", "urban"]].to_numpy()
    correlations = [np.corrcoef(values[rows].T)[0, 1] for rows in resamples]
    plt.hist(correlations, bins=30)
    plt.xlabel("Correlation of murder rate with percent urban")
    plt.ylabel("Resamples")
    ### END SOLUTION


# %% [markdown]
# Would you report this correlation to two decimals?

# %% alt="A histogram of resampled correlations between murder rate and percent urban. It is wide, running from below 0 to nearly 0.6."
crime = load("statecrime")
print(f"Correlation in the sample: {crime['murder'].corr(crime['urban']):.2f}")
with when_answered():
    plot_resampled_correlations(crime, np.random.default_rng(2).integers(51, size=(1000, 51)))
    plt.show()

# %% [markdown]
# The sample's own correlation is 0.30. The resamples run from below 0 to above 0.5, so even its
# first decimal is in doubt.
#
# ## Out-of-bag validation
#
# Each draw misses a given row with probability $1 - 1/n$. All $n$ draws miss it with probability
# $(1 - 1/n)^n$, which is about 0.37. The rows that a resample missed are **out of bag**. A model
# fitted to the resample has never seen them, so they can serve as its **validation** data.

# %%
left_out = [60 - len(np.unique(rows)) for rows in resamples]
print(f"Out of bag: {np.mean(left_out):.1f} of 60 rows on average")

# %% [markdown]
# `bootstrap_errors` fits several models to the same resamples. It scores each on the rows drawn
# (`train_`) and on the rows out of bag (`val_`). `Polynomial(d)` is least squares with degree $d$.
# *Predict first:* which degree will do best on the garden trial, and which will vary most?

# %% alt="Boxplots of out-of-bag MSE by degree, on a log axis. The line's box is highest. Degree 2 is lowest, at about 2.5. Higher degrees have slightly higher medians and far longer upper tails."
models = {degree: Polynomial(degree) for degree in range(1, 9)}
errors = bootstrap_errors(models, x, y, resamples=500, rng=0)
ax = plot_error_boxes(errors, "val_mse", ylabel="Out-of-bag MSE, kg²", log=True)
ax.set_xlabel("Degree")
plt.show()

# %%
errors.groupby("model")["val_mse"].describe(percentiles=[0.5, 0.9])[["50%", "mean", "90%"]].round(1)

# %% [markdown]
# Read both center and spread. The line is poor on nearly every resample. From degree 2 to 8, the
# median rises only from 2.5 to 3.3. The tails differ far more: when a resample misses the beds at
# one end, a high degree swings wildly there. Degree 2, the true one, is lowest and steadiest.
#
# Each fit saw only about 63% of the distinct rows, so out-of-bag error tends to overstate the error
# of a fit to all of them. It is hardest on flexible models. And each value rests on only about 22
# beds, so a box is not an interval for the final model's error.
#
# The measure of error matters too. The mean squared error (MSE) is ruled by the largest misses. The
# **mean absolute error** (MAE), the mean of $|y_i - \hat y_i|$, counts every unit of a miss alike.
# We score polynomials both ways on the households.

# %%
records = []
for rows in households[:500]:
    unseen = np.setdiff1d(np.arange(235), rows)
    for degree in (1, 2, 3):
        coefficients = np.polyfit(income[rows], food[rows], degree)
        miss = food[unseen] - np.polyval(coefficients, income[unseen])
        records.append({"degree": degree, "MSE": np.mean(miss**2), "MAE": np.mean(np.abs(miss))})
summary = pd.DataFrame(records).groupby("degree").quantile([0.5, 0.9]).unstack()
summary.rename(columns={0.5: "median", 0.9: "90%"}).round().astype(int)

# %% [markdown]
# In the median, the parabola wins on both measures. In a bad resample (90%), it is level with the
# line in MAE, but well behind in MSE. The cubic's worst resamples are those that missed the richest
# household: do not trust it beyond the incomes that it was fitted to.
#
# Choose the measure first, from what a miss costs: MSE if one miss of 100 is worse than ten misses
# of 10, and MAE if not.
#
# ### Exercise 5. Out-of-bag MAE (12 minutes)
#
# Write `out_of_bag_mae(y, predictions, resamples)`. All three are arrays. `predictions` has shape
# $(B, n)$: its row `b` holds the predictions for all $n$ observations from the model fitted to
# `resamples[b]`. Return $B$ numbers: each model's MAE on its own out-of-bag observations.


# %% exercise="out_of_bag_mae"
def out_of_bag_mae(y, predictions, resamples):
    ### BEGIN SOLUTION
    maes = []
    for predicted, drawn in zip(predictions, resamples):
        never_drawn = ~np.isin(np.arange(len(y)), drawn)
        maes.append(np.abs(y - predicted)[never_drawn].mean())
    return np.array(maes)
    ### END SOLUTION


# %%
lines = intercepts[:500, None] + slopes[:500, None] * income
with when_answered():
    print(f"Median MAE of the line: {np.median(out_of_bag_mae(food, lines, households[:500])):.0f}")

# %% [markdown]
# ## Overfitting a test set
#
# Why not hold out one fixed set of beds, and keep whichever model scores best on it? Let us try.
# Each of 500 candidates is the parabola plus five predictors of pure noise, fitted to our 60 beds.
# None knows anything that the others do not. We predict 2,030 new beds with each.

# %%
rng = np.random.default_rng(10)
x_new, y_new = run_trial(rng, 2030)
powers = np.vander(np.concatenate([x, x_new]), 3)
candidates = []
for _ in range(500):
    design = np.column_stack([powers, rng.normal(size=(len(powers), 5))])
    candidates.append(design[60:] @ np.linalg.lstsq(design[:60], y)[0])
candidates = np.array(candidates)

# %% [markdown]
# The first 30 new beds are our fixed set. We try the candidates in turn, and keep the best so far.
# The other 2,000 beds reveal how good it really is. *Predict first:* which of the two errors will
# fall?

# %% alt="As more candidates are tried, the leader's MSE on the 30 reused beds falls in steps to below the noise variance. Its MSE on fresh beds stays between 2.5 and 2.8, above the noise variance."
squared = (y_new - candidates) ** 2
reused, fresh = squared[:, :30].mean(axis=1), squared[:, 30:].mean(axis=1)
tried = np.arange(1, 501)
leader = [reused[:count].argmin() for count in tried]
scores = pd.DataFrame({"30 reused beds": reused[leader], "2,000 fresh beds": fresh[leader]}, tried)
ax = plot_error_curves(
    scores, xlabel="Candidates tried (log scale)", ylabel="MSE of the leader (kg²)"
)
ax.axhline(1.5**2, color="black", linestyle=":", label="Noise variance")
ax.set_xscale("log")
ax.legend()
plt.show()

# %%
results = {
    "Median candidate": [np.median(reused), np.median(fresh)],
    "Winner": scores.iloc[-1].to_list(),
}
pd.DataFrame(results, index=scores.columns).T.round(2)

# %% [markdown]
# On the reused beds, the winner scores 2.01 against a typical 2.71. That is even below the noise
# variance, $\sigma^2 = 2.25$, which no model can beat in the long run. On fresh beds its lead is
# gone. We selected the noise that happened to suit those 30 beds.
#
# So give data one job each. **Training** data fits. **Validation** data chooses. **Test** data
# judges the chosen model, once. Resampling makes one lucky split matter less, but the winner of a
# long search on out-of-bag error is still flattered: it is all the same 60 beds.
#
# ### Exercise 6. Choose, then judge (10 minutes)
#
# Write `choose_then_judge(y, predictions, is_validation)`. `predictions` is an array with a row for
# each candidate and a column for each held-out observation in `y`. `is_validation` is a Boolean
# array: `True` marks the validation observations, and the rest are the test set. This time every
# unit of a miss costs the same. Choose a candidate by the measure that suits that cost, and return
# an honest estimate of its error by the same measure, as one number.


# %% exercise="choose_then_judge"
def choose_then_judge(y, predictions, is_validation):
    ### BEGIN SOLUTION
    losses = np.abs(y - predictions)
    winner = losses[:, is_validation].mean(axis=1).argmin()
    return losses[winner, ~is_validation].mean()
    ### END SOLUTION


# %%
with when_answered():
    print(f"Honest error, in kg: {choose_then_judge(y_new, candidates, np.arange(2030) < 30):.2f}")

# %% [markdown] question="reused_test_set"
# ### Question 2
#
# A team tries 200 models, none of them fitted to the test set. It publishes the lowest of the 200
# test MSEs. What should you expect of that model on new data?
#
# - **a.** The same MSE, since the test set was never used for fitting.
# - **b.** A higher MSE, since the winner was partly lucky.
# - **c.** A lower MSE, since held-out error is pessimistic.
# - **d.** It will predict no better than the other 199.

# %% [markdown]
# ## What you can now defend
#
# - The SD over resamples estimates the standard error. More resamples add no information.
# - The delta method is quick, but it needs a nearly linear function and a correct covariance matrix.
# - Out-of-bag errors form a distribution. Its center, its tail and the measure of error all count.
# - A score that was used to choose a model is too good. Judge the winner on other data.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, section 5.2. Efron and Tibshirani (1993), *An
# Introduction to the Bootstrap*.
#
# **Next:** [05 Cross-validation](05_cross_validation.ipynb).
