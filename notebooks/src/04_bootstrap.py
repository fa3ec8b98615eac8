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
# - say what to resample when rows come in groups;
# - approximate a standard error by the delta method;
# - choose a model by out-of-bag error, and judge it on other data.
#
# **Time:** about 145 minutes, in two sittings, and 80 more for Go further.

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
from course_lib.explore import Panel, Slider, moving_figure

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
# The grower wants the best dose. The parabola $\beta_0 + \beta_1 x + \beta_2 x^2$ peaks where its slope,
# $\beta_1 + 2\beta_2 x$, is 0. That is at $x = -\beta_1 / (2\beta_2)$, so the true answer is 4. We estimate it by
# fitting a parabola to one trial, and putting its coefficients in that formula.


# %%
def peak(x, y):
    b2, b1, _ = np.polyfit(x, y, 2)  # the highest power comes first
    return -b1 / (2 * b2)


x, y = run_trial(np.random.default_rng(13))
print(f"Estimated best dose: {peak(x, y):.2f}")

# %% alt="Sixty points rise and then turn down. The fitted parabola lies close to the true one, and both are nearly flat around their peaks near a dose of 4." tags=["hide-input"]
# Draw the trial, with the fitted and true curves.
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
# The **standard error** of an estimate is its SD over repeated samples. With endless money, we would run the
# trial again and again, and watch the peak move. We cannot draw new beds from the population. But our 60 beds
# are the best picture of it that we have, so the **bootstrap** draws from them:
#
# 1. Draw $n$ rows from the $n$ that we have, **with replacement**. That is one **resample**. Some
#    rows appear twice or more, and some not at all. Each $x$ stays with its own $y$.
# 2. Compute the estimate on the resample.
# 3. Repeat $B$ times, and look at how the $B$ estimates vary.
#
# "With replacement" means that a row goes back in the hat after it is drawn. Without that, $n$ draws would
# return the same $n$ rows every time, and nothing would vary. Since each $x$ keeps its $y$, this
# version is called the pairs bootstrap.
#
# Say that the sample is 2, 5 and 8, and that the estimate is its mean. Here are $B = 3$ resamples.
#
# | Positions drawn | Resample | Mean |
# |---|---|---|
# | `[0, 0, 2]` | 2, 2, 8 | 4 |
# | `[2, 1, 2]` | 8, 5, 8 | 7 |
# | `[1, 0, 2]` | 5, 2, 8 | 5 |
#
# The SD of 4, 7 and 5 is 1.5, a first rough standard error for the mean. Now we do the same for the
# peak, with $B = 2{,}000$. We store resamples as positions, one resample in each row of an array.
# `rng.integers(60, ...)` draws positions from 0 to 59, with replacement. If `rows` is `[0, 0, 2]`,
# then `x[rows]` holds the first value of `x` twice, and then the third.

# %%
rng = np.random.default_rng(1)
resamples = rng.integers(60, size=(2000, 60))
boot_peaks = np.array([peak(x[rows], y[rows]) for rows in resamples])


# %% [markdown]
# Step through the resamples. A larger dot is a bed that was drawn more often, and each resample adds its
# peak to the pile. About how many beds does a resample miss? After how many resamples does the SD of the peaks
# stop changing much?


# %% tags=["hide-input"]
# Draw one resample with its fit, and the peaks so far.
@moving_figure(
    "Left: one resample of the 60 beds. Some are drawn several times, and about a third not at "
    "all, so the fitted peak shifts. Right: the peaks so far pile up around 4.28, and their SD "
    "settles near 0.23.",
    count=Slider("Resamples drawn", [*range(1, 21), 30, 50, 100, 200, 500, 1000, 2000], start=5),
)
def draw_resamples(count):
    rows, peaks = resamples[count - 1], boot_peaks[:count]
    times = np.bincount(rows, minlength=60)
    beds = Panel("Fertilizer (kg per bed)", "Yield (kg per bed)", title="The latest resample")
    beds.points(x[times == 0], y[times == 0], size=2.5, hollow=True, label="Not drawn")
    for drawn in np.unique(times[times > 0]):
        here = times == drawn
        beds.points(x[here], y[here], color="sky", size=3 * np.sqrt(drawn), label="Drawn")
    beds.line(grid, np.polyval(np.polyfit(x[rows], y[rows], 2), grid))
    edges = np.linspace(3.6, 5.4, 31)
    counts = np.histogram(peaks, edges)[0]
    pile = Panel(
        "Peak (kg per bed)", "Count, as a share of the tallest bar", title="The peaks so far"
    )
    pile.bars(edges[:-1] + 0.03, counts / counts.max(), width=0.06, color="sky")
    for panel in (beds, pile):
        panel.vline(peaks[-1], color="red", dashed=True, label="This resample's peak")
    caption = f"This one misses {np.sum(times == 0)} beds, and peaks at {peaks[-1]:.2f}."
    return beds, pile, caption + (f" SD so far: {peaks.std(ddof=1):.2f}." if count > 1 else "")


# %% [markdown]
# Each resample misses about 22 of the 60 beds and leans on others, as a new trial would, and so the peak moves.
# The SD of the peaks jumps around at first, and has nearly settled after a few hundred. More resamples make the
# pile smoother, but no narrower.
#
# Is that the right amount of movement? Since this is a simulation, we can also run 2,000 new trials and compare.

# %%
new_peaks = np.array([peak(*run_trial(rng)) for _ in range(2000)])

# %% [markdown] predict="resample_center"
# *Predict first.* How will the resampled peaks compare with those from new trials?
#
# - **a.** The same center, and a similar spread.
# - **b.** Another center, but a similar spread.
# - **c.** The same center, but a far smaller spread.

# %% alt="Two histograms of estimated peaks with similar widths and a longer right tail. Those from new trials center on the true value, 4. Those from resamples center on the sample's estimate, 4.28." tags=["hide-input"]
# Draw both sets of peaks.
bins = np.linspace(3.4, 5.4, 41)
fig, ax = plt.subplots()
ax.hist(new_peaks, bins, color=COLORS["sky"], label=f"New trials: SD {new_peaks.std():.2f}")
label = f"Resamples of one trial: SD {boot_peaks.std():.2f}"
ax.hist(boot_peaks, bins, histtype="step", color="black", label=label)
ax.axvline(4, color=COLORS["red"], linestyle="--", label="True best dose")
ax.axvline(peak(x, y), color="black", linestyle=":", label="Our trial's estimate")
ax.set(xlabel="Estimated best dose (kg per bed)", ylabel="Count")
ax.legend()
plt.show()

# %% [markdown] outcome="resample_center"
# It is **b**. The resamples center on our estimate, 4.28: they know nothing more of the truth. But
# their spread and their long right tail resemble the real ones.

# %% [markdown]
# **The SD over resamples estimates the standard error.** Here it gives 0.23, against a true 0.21. It is an
# estimate too: from another trial it could have been half as large, or twice.
#
# Do not divide it by $\sqrt{B}$, as you would for a mean of $B$ observations. Resamples are not new data, and
# only more beds would make the estimate more precise.
#
# ### Exercise 1. The standard error of a slope (8 minutes)
#
# Write `slope_bootstrap_se(x, y, resamples)`. `x` and `y` are 1-D arrays. `resamples` is a 2-D
# array of row positions, like the one above. Return the bootstrap standard error of the slope of
# the least-squares line, fitted with an intercept. The SD may divide by $B$ or by $B - 1$.
# Your functions should return unrounded results.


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
straight = 10 + 2 * x + np.random.default_rng(2).normal(0, 1.5, 60)
with when_answered():
    print(f"Bootstrap: {slope_bootstrap_se(x, straight, resamples):.2f}")
    print(f"Formula:   {stats.linregress(x, straight).stderr:.2f}")

# %% [markdown]
# ## Intervals
#
# A 95% **percentile interval** holds the middle 95% of the resampled estimates. Sort our 2,000
# peaks, and cut off the lowest 50 and the highest 50. The two cuts are the 0.025 and 0.975
# **quantiles**: the values that 2.5% and 97.5% of the peaks lie below. `np.quantile(values, 0.025)`
# finds the first.
#
# If the pile is roughly a bell, lesson 01's shortcut gives much the same: the estimate plus or
# minus about two standard errors. That distance to each side is the interval's **margin**.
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
    print("95% interval for the best dose:", np.round(percentile_interval(boot_peaks, 0.95), 2))

# %% [markdown]
# The interval reaches farther above 4.28 than below, as the histogram does. Its promise is only
# approximate: in trials this small it holds the truth 93 or 94 times in 100, as Go further measures.

# %% [markdown] question="more_resamples"
# ### Question 1
#
# The grower finds the interval too wide. You raise $B$ from 2,000 to 200,000. What happens?
#
# - **a.** It becomes about a tenth as wide.
# - **b.** It keeps its width, but its center moves toward the true best dose.
# - **c.** It keeps about the same width and center.
# - **d.** It widens, as more extreme resamples turn up.

# %% [markdown]
# The same recipe serves most statistics. (It fails for a sample's maximum, which no resample can
# exceed.) One measure of inequality is the mean pay of the best-paid fifth over that of the
# worst-paid fifth. Here it is for the young US men in `wages`, with a summary of its values in
# 1,000 resamples. We treat the men as if each had been drawn at random, on his own. `rng.choice`
# draws values with replacement, and in the summary `std` is the SD.


# %%
def pay_ratio(pay):
    ordered, fifth = np.sort(pay), len(pay) // 5
    return ordered[-fifth:].mean() / ordered[:fifth].mean()


wage = load("wages")["wage"].to_numpy()
print(f"{len(wage)} men, ratio {pay_ratio(wage):.2f}")
surveys = np.random.default_rng(3).choice(wage, size=(1000, len(wage)))
pd.Series([pay_ratio(survey) for survey in surveys]).describe().round(3)

# %% [markdown]
# ### Exercise 3. A smaller survey (4 minutes)
#
# A colleague can afford to interview 300 similar men. She will report their ratio, plus or minus a margin
# that gives 95% confidence. Read the output above. Set `margin_for_300` to the margin that she should
# expect, to two decimals.

# %% exercise="margin_for_300"
### BEGIN SOLUTION
margin_for_300 = 0.36
### END SOLUTION

# %% [markdown]
# ## Resample what was sampled
#
# A resample should come about in the same way as the sample did. Drawing rows one at a time imitates a study
# that recruited them one at a time, independently. It does not suit a time series, whose rows
# depend on their neighbors.
#
# Suppose instead that we pick 3 schools, and test 100 pupils in each. At the extreme, all the pupils of a school
# score the same: 40 in one, 50 in the next and 60 in the third. We have 300 rows, but only three pieces of evidence.
# A resample of pupils holds close to 100 from each school, so its mean is always near 50. A resample of *schools*
# might be 40, 40 and 50, as a new study might.
#
# So draw whole groups with replacement, and keep all the rows of each. This is the **cluster bootstrap**. The
# `star` study, in Tennessee, recruited whole schools. How precise is its mean kindergarten math score?

# %%
star = load("star")
tested = star.dropna(subset="math")
# One array of scores for each school.
schools = [group.to_numpy() for _, group in tested.groupby("school")["math"]]
# The means of 500 resamples of pupils. axis=1 takes a mean along each row.
by_pupil = rng.choice(tested["math"], size=(500, len(tested))).mean(axis=1)
# The means of 500 resamples of schools. np.concatenate joins the drawn schools end to end.
draws = rng.integers(len(schools), size=(500, len(schools)))
by_school = [np.concatenate([schools[i] for i in drawn]).mean() for drawn in draws]
print(f"{len(tested)} of {len(star)} pupils have a score, in {len(schools)} schools")
print(f"Standard error: {np.std(by_pupil):.1f} by pupils, {np.std(by_school):.1f} by schools")

# %% [markdown]
# Resampling pupils gives a standard error about a quarter of what it should be. Each such resample
# holds nearly the same mix of schools, so it never shows what other schools would have done. (Neither
# method can say whether the schools that took part were typical.)
#
# These pupils are also grouped in classrooms, within their schools. When one kind of group lies inside another,
# resample the larger one that was sampled. Its classrooms then come along whole.
#
# ### Exercise 4. The weakest quarter (12 minutes)
#
# A state will offer tutoring to the quarter of its pupils who read least well, and needs to know the
# cutoff score. It picks 40 of its classes at random, and tests the 16 pupils in each. `scores` is an array
# with a row for each class. Write `cutoff_interval(scores)`, which returns the two ends of a 95% interval
# for the score that a quarter of the state's pupils fall below.
#
# Use any method. The check runs it on 180 simulated studies, within 60 seconds in all. The scale
# and the skew of the scores vary, and so does how much classes differ. In each kind of study, your
# intervals must hold the true cutoff about 95% of the time, and be no wider than that takes. Your
# estimate must be nearly as precise as a standard method's. If you simulate, 200 draws are enough.


# %% exercise="cutoff_interval"
def cutoff_interval(scores):
    ### BEGIN SOLUTION
    classes = np.random.default_rng(0).integers(len(scores), size=(200, len(scores)))
    cutoffs = np.quantile(scores[classes], 0.25, axis=(1, 2))
    return np.quantile(cutoffs, [0.025, 0.975])
    ### END SOLUTION


# %% [markdown]
# **A good place to stop.** You can now put a standard error and an interval on almost any estimate. The second
# sitting gives a shortcut, and then uses resamples to choose a model. It uses the same garden trial, so run all
# the cells above this one first.
#
# ## The delta method
#
# There is also a way without resampling. Say that a square's side is measured as 3 m, with a
# standard error of 0.1. Its area is $g = 3^2 = 9$. A side of 3.1 would give 9.61, and one of 2.9
# would give 8.41. So near 3, the area changes 6 times as fast as the side, and an error of 0.1 in
# the side becomes an error of about 0.6 in the area.

# %% alt="The curve of area against side, with its tangent at a side of 3. A band of 0.1 to each side of 3 runs up to the curve and across, where it becomes a band of about 0.6 to each side of 9. Within the band, curve and tangent coincide." tags=["hide-input"]
# Draw an error passing through a function.
side, near = np.linspace(2.2, 3.8, 100), np.linspace(2.9, 3.1, 20)
fig, ax = plt.subplots(figsize=(6, 3.3))
ax.fill_between(near, 4, near**2, color=COLORS["sky"], linewidth=0, label="Side: 3 ± 0.1")
ax.fill_betweenx(near**2, 2.2, near, color=COLORS["orange"], linewidth=0, label="Area: 9 ± 0.6")
ax.plot(side, side**2, label="Area = side²")
ax.plot(side, 9 + 6 * (side - 3), "--", color="black", label="Tangent, slope 6")
ax.set(xlabel="Side (m)", ylabel="Area (m²)", xlim=(2.2, 3.8), ylim=(4, 15))
ax.legend(loc="upper left")
plt.show()

# %% [markdown]
# That is the **delta method**: replace the function by its **tangent**, the straight line that touches it at the
# estimate. Then multiply the standard error by the tangent's slope, without its sign.
#
# The peak, $-\beta_1 / (2\beta_2)$, depends on two coefficients, so it has a slope for each: how
# fast it moves when that coefficient changes and the other does not. Call those slopes $g_1$ and
# $g_2$. The peak's error is then about $g_1$ times the error in $\hat\beta_1$, plus $g_2$ times the
# error in $\hat\beta_2$. As in lesson 01, the variance of such a sum takes the whole covariance
# matrix:
#
# $$\text{SE}^2 \approx g_1^2 \operatorname{var}(\hat\beta_1) + g_2^2 \operatorname{var}(\hat\beta_2) + 2 g_1 g_2 \operatorname{cov}(\hat\beta_1, \hat\beta_2) .$$
#
# In the formula below, `I(x**2)` is the column $x^2$.

# %%
fit = smf.ols("y ~ x + I(x**2)", pd.DataFrame({"x": x, "y": y})).fit()
print(fit.params.round(3).to_dict())
fit.cov_params().round(5)

# %% [markdown]
# At these estimates, the slopes are $g_1 = -1 / (2\hat\beta_2) = 1.126$ and
# $g_2 = \hat\beta_1 / (2\hat\beta_2^2) = 9.63$. You can check them without calculus. Raise
# $\hat\beta_1$ from 3.798 to 3.808, and the peak moves from 4.277 to 4.288, which is about 1.1
# times as far.
#
# The table gives the variances 0.16425 and 0.00417, and the covariance −0.02527. So the first term
# is $1.126^2 \times 0.16425 = 0.208$, and all three are
#
# $$\text{SE}^2 \approx 0.208 + 0.387 - 0.548 = 0.047 ,$$
#
# so the standard error is 0.22. The two coefficients err in opposite directions, and most of their error cancels
# in the peak. Leave out the covariance, and you would get 0.77.
#
# `delta_method`, from `course_lib`, does all this for any function of a fit's coefficients.
# `lambda b: ...` is a function written in one line, whose argument `b` holds the coefficients by
# name.

# %%
delta_method(fit, lambda b: -b["x"] / (2 * b["I(x ** 2)"])).round(2)

# %% [markdown]
# Its standard error, 0.22, is close to the bootstrap's. Its interval is always symmetric, so it
# misses the long right tail. For a ratio, it fails badly when the denominator could be near 0.
#
# ## Out-of-bag validation
#
# Lesson 02 chose a degree with 1,000 test rows. Real data seldom have so many to spare, but every resample leaves
# some rows over. One draw misses a given bed with probability $59/60$. All 60 draws miss it with probability
# $(59/60)^{60} = 0.36$, and that share hardly depends on $n$.
#
# The rows that a resample missed are **out of bag**. They were the hollow dots in the figure of resamples. A model
# fitted to the resample has never seen them, so its error on them is an error on new data. Rows that serve to
# compare models in this way are **validation** data.
#
# `bootstrap_errors` fits several models to the same resamples, and scores each by its mean squared
# error (MSE) on the rows out of bag. The table gives each degree's median over 500 resamples, and the
# MSE that 90% of them stay below.

# %%
models = {degree: Polynomial(degree) for degree in range(1, 9)}
errors = bootstrap_errors(models, x, y, resamples=500, rng=0)
by_degree = errors.groupby("model")["val_mse"]
pd.DataFrame({"Median": by_degree.median(), "90%": by_degree.quantile(0.9)}).T.round(1)

# %% alt="Boxplots of out-of-bag MSE by degree, on a log axis. The line's box is highest. Degrees 2 and 3 are lowest, at about 2.4. Higher degrees have slightly higher medians and far longer upper tails." tags=["hide-input"]
# Draw each degree's 500 errors.
ax = plot_error_boxes(errors, "val_mse", ylabel="Out-of-bag MSE, kg²", log=True)
ax.set_xlabel("Degree")
plt.show()

# %% [markdown]
# Each box holds the middle half of a degree's errors, with a line at their median. The dots are
# single resamples that lie far from the rest. Read both center and spread. The line is poor on
# nearly every resample. From degree 2 to 8, the median rises only from 2.4 to 3.1. The tails differ
# far more: when a resample misses the beds at one end, the fit must extrapolate there, and a high
# degree swings wildly. Degrees 2 and 3 are level, so we take the simpler, which is also the true
# one.
#
# Each fit missed over a third of the beds, so out-of-bag error tends to overstate the error of a
# fit to all of them.
#
# The measure matters too. The MSE is ruled by the largest misses. The **mean absolute error** (MAE)
# counts every unit of a miss alike. Misses of 0 and 6 have an MSE of 18 and an MAE of 3. Misses of 4
# and 4 have a better MSE, 16, and a worse MAE. Pick the measure by what a miss costs, before you see
# any scores.
#
# ## Overfitting a test set
#
# Why not hold out one fixed set of beds, and keep whichever model scores best on it? Let us try.
# Each of 500 candidates is the parabola plus five predictors of pure noise, fitted to our 60 beds.
# None knows anything that the others do not. We predict 2,030 new beds with each.

# %%
rng = np.random.default_rng(10)
x_new, y_new = run_trial(rng, 2030)
powers = np.vander(np.concatenate([x, x_new]), 3)  # the columns x², x and 1
candidates = []
for _ in range(500):
    design = np.column_stack([powers, rng.normal(size=(len(powers), 5))])
    coefficients = np.linalg.lstsq(design[:60], y)[0]  # least squares on our 60 beds
    candidates.append(design[60:] @ coefficients)
candidates = np.array(candidates)  # a row for each candidate, and a column for each new bed

# %% [markdown]
# The first 30 new beds are our fixed set. We try the candidates in turn, and call the best so far
# the leader. The other 2,000 beds reveal how good it really is. In the code, `argmin()` gives the
# position of the smallest value.

# %%
squared = (y_new - candidates) ** 2
reused, fresh = squared[:, :30].mean(axis=1), squared[:, 30:].mean(axis=1)
print(f"Median candidate: {np.median(reused):.2f} reused, {np.median(fresh):.2f} fresh")
print(f"Winner:           {reused.min():.2f} reused, {fresh[reused.argmin()]:.2f} fresh")

# %% alt="As more candidates are tried, the leader's MSE on the 30 reused beds falls in steps to below the noise variance. Its MSE on fresh beds stays between 2.4 and 2.8, above the noise variance." tags=["hide-input"]
# Draw the leader's two errors as the search goes on.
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

# %% [markdown]
# On the reused beds, the winner scores 1.87 against a typical 2.43. That is even below the noise
# variance, $\sigma^2 = 2.25$, which no model can beat in the long run. On fresh beds its lead is
# gone. We selected the noise that happened to suit those 30 beds. (The dashed line starts low only
# because the first candidate was better than most, by luck.)
#
# So give data one job each. **Training** data fits. **Validation** data chooses. **Test** data
# judges the chosen model, once. Resampling makes one lucky split matter less, but the winner of a
# long search on out-of-bag error is still flattered: it is all the same 60 beds.
#
# An array of `True` and `False`, called a **Boolean** array, can mark such a split. If `marked` is
# one, then `y[marked]` keeps the entries marked `True`, and `y[~marked]` keeps the others.
#
# ### Exercise 5. Choose, then judge (10 minutes)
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
# - **a.** The same MSE, since the test set was not used for fitting.
# - **b.** A lower MSE, since held-out error is pessimistic.
# - **c.** A higher MSE, since the winner was partly lucky.
# - **d.** The average MSE of the 200, since its lead was all luck.

# %% [markdown]
# ## On your own
#
# This exercise does not say which part of the lesson it needs.
#
# In the `nhanes` health survey, blood pressure was read twice at one visit. A systolic reading of 140 or more
# counts as high. We treat the adults as a simple sample.

# %%
readings = load("nhanes")[["systolic", "systolic_repeat"]].dropna()
first, second = (readings >= 140).sum()
print(f"Of {len(readings)} adults, {first} are high at first, and {second} the second time")
print(f"That is {100 * (first - second) / first:.1f}% fewer")

# %% [markdown]
# ### Exercise 6. Does it pay to read twice? (12 minutes)
#
# A nurse wants to report that the second reading finds "3.9% fewer high readings, plus or minus ...". Set
# `fewer_margin` to the margin that gives her 95% confidence, in the same units as the 3.9, to one decimal. Work it
# out from `readings`, by any method. If you simulate, use at least 1,000 draws.

# %% exercise="fewer_margin"
### BEGIN SOLUTION
is_high = (readings >= 140).to_numpy()
adults = np.random.default_rng(0).integers(len(is_high), size=(1000, len(is_high)))
counts = np.array([is_high[rows].sum(axis=0) for rows in adults])
fewer_margin = round(1.96 * np.std(100 * (1 - counts[:, 1] / counts[:, 0])), 1)
### END SOLUTION

# %% [markdown] own_words="why_resampling_works"
# ### Question 3. In your own words
#
# A skeptic says: "Resampling only reuses the rows that you have, so it cannot tell you anything." In three or
# four sentences, say what it does tell you, why that works, and what the skeptic is right about.

# %% [markdown]
# ## What you can now defend

#
# - The SD over resamples estimates the standard error. More resamples add no information.
# - Resample the units that were sampled: whole groups, if the rows came in groups.
# - The delta method is quick, but it needs a nearly linear function and a correct covariance matrix.
# - Out-of-bag errors form a distribution. Its center, its tail and the measure of error all count.
# - A score that was used to choose a model is too good. Judge the winner on other data.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, section 5.2. Efron and Tibshirani (1993), *An
# Introduction to the Bootstrap*.

# %% [markdown]
# **Next:** [05 Cross-validation](05_cross_validation.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional. "MSE or MAE?" uses the resamples of the section before it.
#
# ### Does the interval keep its promise?
#
# We run 2,000 new garden trials, and count the percentile intervals that hold the true best dose. For
# speed, each trial solves the normal equations of 400 resamples at once. `.mT` transposes each design.


# %%
def peak_interval(x, y):
    X, Y = np.vander(x, 3)[resamples[:400]], y[resamples[:400], None]
    b2, b1, _ = np.linalg.solve(X.mT @ X, X.mT @ Y)[..., 0].T
    return np.quantile(-b1 / (2 * b2), [0.025, 0.975])


rng = np.random.default_rng(4)
lower, upper = np.transpose([peak_interval(*run_trial(rng)) for _ in range(2000)])
share = np.mean((lower < 4) & (upper > 4))
print(f"Coverage {share:.1%}, give or take {2 * np.sqrt(share * (1 - share) / 2000):.1%}")

# %% [markdown]
# The share of intervals that hold the truth is their **coverage**. It falls short of 95% by more than
# chance explains. That is typical: a small sample tends to vary less than its population, so its
# percentile interval runs a little short. (About half a point of this shortfall comes from using
# only 400 resamples.) SciPy's default, called BCa, adjusts the ends for bias and skew, but not for
# that shortness. `paired=True` keeps each $x$ with its $y$. No method repairs a sample that
# misrepresents its population.

# %%
bca = stats.bootstrap((x, y), peak, paired=True, n_resamples=2000, rng=0)
print("BCa interval:", np.round(bca.confidence_interval, 2))

# %% [markdown]
# ### A wide bootstrap distribution
#
# The next table is no random sample: it holds every US state. Resampling it cannot measure sampling
# error, but it still shows how much a result leans on a few rows.
#
# ### Exercise 7. Look before you summarize (10 minutes)
#
# In `statecrime`, each row is a US state or the District of Columbia in 2009. `murder` is murders
# per 100,000 people, and `urban` is the percent of people who live in urban areas.
#
# Write `plot_resampled_correlations(states, resamples)`. `states` is a DataFrame of some of those
# rows, and `resamples` holds row *positions*. Draw a histogram, with at least 10 bins, of the
# ordinary (Pearson) correlation between the two columns in each resample. Label the axes.
# `states.iloc[rows]` picks rows by position, `a.corr(b)` correlates two columns, and `plt.hist`
# draws a histogram.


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

# %%
crime = load("statecrime")
without_dc = crime[crime["state"] != "District of Columbia"]
for name, part in {"All 51 rows": crime, "Without the District": without_dc}.items():
    correlation, highest = part["murder"].corr(part["urban"]), part["murder"].max()
    print(f"{name}: correlation {correlation:.2f}, highest murder rate {highest}")

# %% alt="A histogram of resampled correlations between murder rate and percent urban. It is wide, running from below 0 to nearly 0.6."
with when_answered():
    plot_resampled_correlations(crime, np.random.default_rng(2).integers(51, size=(1000, 51)))
    plt.show()

# %% [markdown]
# The correlation is 0.30. The resamples run from below 0 to above 0.5, so even its first decimal is
# fragile. One row accounts for half of it: the District of Columbia is a single city, with about
# twice the murder rate of any state. And a correlation between states does not tell you any one
# person's risk.
#
# ### The delta method with several coefficients
#
# A function $g$ has one slope for each coefficient, found with the others held fixed. These partial
# derivatives form the **gradient** $\nabla g$. Evaluate it at the estimates, and
#
# $$\text{SE} \approx \sqrt{\nabla g^\top \, V \, \nabla g}$$
#
# where $V$ is the covariance matrix of the coefficients, `fit.cov_params()`. For a rectangle's area,
# $g = \beta_1 \beta_2$, the gradient is $(\beta_2, \beta_1)$. Say that the sides are estimated as 2 and 3,
# each with variance 0.04, and with covariance 0.02. The gradient is $(3, 2)$, and
#
# $$\nabla g^\top \, V \, \nabla g = 3^2 (0.04) + 2 (3)(2)(0.02) + 2^2 (0.04) = 0.76 .$$
#
# So the area's standard error is $\sqrt{0.76} = 0.87$.
#
# ### Exercise 8. The delta method by hand (10 minutes)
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
# The garden's peak is such a ratio times $-1/2$, so half of your result should match `delta_method`'s 0.22.

# %%
b, cov = fit.params.to_numpy()[1:], fit.cov_params().to_numpy()[1:, 1:]
with when_answered():
    print(f"Standard error of the peak: {ratio_delta_se(b, cov) / 2:.2f}")

# %% [markdown]
# ### When the two methods disagree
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

# %%
richest = income.argmax()
drew = (households == richest).any(axis=1)
rest = smf.ols("foodexp ~ income", engel.drop(index=richest)).fit()
print(f"Elasticity: {elasticity(*line.params):.3f}")
print(f"Without the richest household: {elasticity(*rest.params):.3f}")

# %% alt="Left: food spending fans out as income rises, and the richest household lies far below the line. Right: resamples that drew that household give clearly lower elasticities than those that did not." tags=["hide-input"]
# Draw the households, and the two kinds of resample.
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
# One household moves the elasticity from 0.857 to 0.767. Resamples that draw it twice or more go lower
# still. The delta method was only as good as its covariance matrix, and the usual one assumes that all
# errors have one SD. Here they fan out with income. Resampling whole rows makes no such assumption.
# [Lesson 09](09_robust_standard_errors.ipynb) builds a covariance matrix that does not either.
#
# ### MSE or MAE?
#
# We score three polynomials both ways, out of bag, on the households.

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
# ### Exercise 9. Out-of-bag MAE (12 minutes)
#
# Write `out_of_bag_mae(y, predictions, resamples)`. All three are arrays. `predictions` has shape
# $(B, n)$: its row `b` holds the predictions for all $n$ observations from the model fitted to
# `resamples[b]`. Return $B$ numbers: each model's MAE on its own out-of-bag observations. A resample
# may have fewer than $n$ draws.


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
