# %% [markdown]
# # Data and distributions
#
# **What does a sample say about its source?** The data in hand are one sample from some process.
# This refresher reviews how to describe the process, how to look at the sample, and how far the one
# can differ from the other.
#
# **Before you start:** [00 Start here](00_start_here.ipynb).
#
# **Objectives.** You will be able to
#
# - compute binomial, Poisson and normal probabilities;
# - tell a sample's mean and variance from those of its distribution;
# - read histograms, boxplots, Q-Q plots and scatterplots;
# - say how much a mean varies from sample to sample.
#
# **Time:** about 130 minutes in two sittings, and 35 more for Go further.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

from course_lib import COLORS, check, hint, load, progress, use_style, when_answered
from course_lib.explore import Choice, Drag, Panel, Slider, moving_figure

use_style()

# %% [markdown]
# ## Random variables
#
# A **random variable** $X$ is a number that depends on chance, such as the roll of a die. Its
# **distribution** lists the values $v_j$ that it can take, and their probabilities $q_j$. Two numbers
# summarize it, the **mean** $\mu$ and the **variance** $\sigma^2$:
#
# $$\mu = \sum_j q_j v_j, \qquad \sigma^2 = \sum_j q_j (v_j - \mu)^2.$$
#
# The **standard deviation** (SD), $\sigma$, is the root of the variance, and has the units of $X$.
#
# Say a ticket pays nothing with probability 0.8 and 10 dollars with probability 0.2. Its mean is
# $0.8 \times 0 + 0.2 \times 10 = 2$. The two values lie 2 and 8 from that, so the variance is
# $0.8 \times 2^2 + 0.2 \times 8^2 = 16$, and the SD is 4.
#
# ### Exercise 1. Mean and variance of a distribution (5 minutes)
#
# Write `distribution_moments(values, probabilities)`. Both are NumPy arrays, and the probabilities
# add up to 1. Return the mean, then the variance. In every exercise, return results unrounded.


# %% exercise="distribution_moments"
def distribution_moments(values, probabilities):
    ### BEGIN SOLUTION
    center = probabilities @ values
    return center, probabilities @ (values - center) ** 2
    ### END SOLUTION


# %%
with when_answered():
    print("A fair die:", np.round(distribution_moments(np.arange(1, 7), np.full(6, 1 / 6)), 2))

# %% [markdown] predict="divisor"
# A **sample** of $n$ rolls, $x_1, \dots, x_n$, has a mean $\bar x$ and a variance of its own. They
# change from sample to sample, while $\mu$ and $\sigma^2$ stay fixed. It is tempting to estimate
# $\sigma^2$ by the mean squared distance from $\bar x$. We try that on 100,000 samples of four rolls.
#
# *Predict first.* On average, how will that estimate compare with $\sigma^2$?
#
# - **a.** It will be too small.
# - **b.** It will be right.
# - **c.** It will be too large.

# %%
rng = np.random.default_rng(0)
rolls = rng.integers(1, 7, (100_000, 4))  # one sample in each row
print(f"True variance:           {stats.randint(1, 7).var():.2f}")
print(f"Average, divisor n:      {rolls.var(axis=1).mean():.2f}")
print(f"Average, divisor n - 1:  {rolls.var(axis=1, ddof=1).mean():.2f}")

# %% [markdown] outcome="divisor"
# **It is a,** by a quarter. A sample's own mean chases its rolls. If they are 5, 5, 6 and 6, they all
# lie close to $\bar x = 5.5$, and far from $\mu = 3.5$.

# %% [markdown]
# In that cell, `rng` draws random numbers, and its seed, 0, makes them the same on every run.
# `rolls` is a table with four rolls in each row, and `axis=1` asks for one result for each row.
#
# The **sample variance** $s^2$ adds up the squared distances from $\bar x$, and divides by $n - 1$.
# For independent values, that makes it right on average, or unbiased. For 5, 5, 6 and 6, it is
# $4 \times 0.5^2 / 3 = 0.33$. Its root, $s$, is the sample's SD. NumPy divides by $n$ unless you
# pass `ddof=1`. pandas divides by $n - 1$.
#
# ## Three distributions
#
# | Distribution | Describes | Mean | Variance |
# |---|---|---|---|
# | **Binomial** | The successes in $n$ independent trials, each with probability $q$ | $nq$ | $nq(1 - q)$ |
# | **Poisson** | The count of independent events that occur at a steady rate | $\mu$ | $\mu$ |
# | **Normal** | A sum of many small, independent effects | $\mu$ | $\sigma^2$ |
#
# The heads in ten tosses of a coin are binomial. The calls that reach an office in an hour are
# roughly Poisson, and women's heights are roughly normal. The figure has one distribution of each
# kind, with a mean of 4.

# %% alt="Three distributions with mean 4. The binomial is nearly symmetric and narrow. The Poisson is wider, with a longer right tail. The normal is a smooth bell, with the area above 6 shaded." tags=["hide-input"]
# Draw the three distributions.
counts, grid = np.arange(13), np.linspace(-2, 12, 281)
fig, axes = plt.subplots(1, 3, sharex=True, figsize=(9, 3))
axes[0].bar(counts, stats.binom.pmf(counts, 10, 0.4))
axes[0].set(title="Binomial, n = 10, q = 0.4", xlabel="Successes", ylabel="Probability")
axes[1].bar(counts, stats.poisson.pmf(counts, 4))
axes[1].set(title="Poisson, mean 4", xlabel="Events", ylabel="Probability")
axes[2].plot(grid, stats.norm.pdf(grid, 4, 2))
axes[2].fill_between(grid, stats.norm.pdf(grid, 4, 2), where=grid >= 6, alpha=0.4)
axes[2].set(title="Normal, mean 4, SD 2", xlabel="Value", ylabel="Density")
for ax in axes:
    ax.set(ylim=(0, 0.27), xticks=[0, 4, 8, 12])
plt.show()

# %% [markdown]
# The Poisson count is wider than the binomial. For a count, each bar is a probability. A normal variable is continuous,
# so its curve is a **density**: a probability is an *area* under it, such as the shaded one.
#
# In `scipy.stats`, `pmf(v)` is the probability of exactly $v$. `cdf(v)` is that of at most $v$, and
# `sf(v)` that of more than $v$. After $v$ come the numbers that set the distribution: $n$ and $q$
# for `binom`, the mean for `poisson`, and the mean and the SD for `norm`. The normal takes the SD,
# not the variance.

# %%
print(f"Binomial, exactly 4:  {stats.binom.pmf(4, 10, 0.4):.3f}")
print(f"Poisson, at most 6:   {stats.poisson.cdf(6, 4):.3f}")
print(f"Normal, more than 6:  {stats.norm.sf(6, 4, 2):.3f}")

# %% [markdown]
# For a count, mind the boundary. The Poisson chance of more than 6 is $1 - 0.889 = 0.111$, and that
# leaves out exactly 6.
#
# ### Exercise 2. At least so many (7 minutes)
#
# A batch has `n` parts, each faulty with probability `q`, independently. Write
# `chance_of_at_least(count, n, q)`. Return two probabilities that `count` or more are faulty: the
# binomial one, then that from a Poisson distribution with the same mean.


# %% exercise="chance_of_at_least"
def chance_of_at_least(count, n, q):
    ### BEGIN SOLUTION
    return stats.binom.sf(count - 1, n, q), stats.poisson.sf(count - 1, n * q)
    ### END SOLUTION


# %% [markdown]
# The two should agree when there are many trials, each with a small probability.

# %%
with when_answered():
    for n in (10, 1000):
        print(f"n = {n}, q = {4 / n}:", np.round(chance_of_at_least(7, n, 4 / n), 3))

# %% [markdown]
# ## Histograms
#
# `engel` holds the yearly incomes of 235 Belgian households in the 1850s. It is tempting to sum
# them up by a mean and an SD, and to picture a bell curve. A normal variable lies within two SDs of
# its mean about 95% of the time. To see how many incomes do, we take the mean of a comparison.
# `True` counts as 1 and `False` as 0, so that mean is the share for which it holds.

# %%
income = load("engel")["income"].to_numpy()
mean, sd = income.mean(), income.std(ddof=1)
print(f"Mean {mean:.0f}, SD {sd:.0f}: from {mean - 2 * sd:.0f} to {mean + 2 * sd:.0f} francs")
print(
    f"Below: {np.mean(income < mean - 2 * sd):.0%}. Above: {np.mean(income > mean + 2 * sd):.0%}."
)

# %% [markdown]
# That range misses only 4% of the households. But it includes negative incomes, and all that it misses
# lie above it. A **histogram** shows why. It cuts the axis into bins, and draws a bar for the values in
# each. With `density=True` the bars have a total area of 1, so we can lay a density over them.

# %% alt="A histogram of income with a long right tail. The median is below the mean. A normal curve with the same mean and SD is too flat, and extends below zero." tags=["hide-input"]
# Draw the incomes, with a normal curve of the same mean and SD.
francs = np.linspace(-700, 5200, 300)
fig, ax = plt.subplots()
ax.hist(income, bins=np.arange(0, 5200, 125), density=True, color=COLORS["sky"])
ax.plot(francs, stats.norm.pdf(francs, mean, sd), color=COLORS["red"], label="Normal curve")
ax.axvline(np.median(income), color="black", linestyle=":", label="Median")
ax.axvline(mean, color="black", linestyle="--", label="Mean")
ax.set(xlabel="Income (francs)", ylabel="Density (per franc)")
ax.legend()
plt.show()

# %% [markdown]
# Most incomes lie between 400 and 1,500, and a few are far higher. The distribution is **skewed to
# the right**. The tail pulls the mean above the **median**, the middle value, and inflates the SD.
# Always try a few bin widths: wide bins hide features, and narrow ones show noise.
#
# To draw a histogram yourself, `fig, ax = plt.subplots()` makes an empty plot named `ax`. Then
# `ax.hist(values, bins=10)` draws the bars, and `ax.set(xlabel="Income", ylabel="Count")` labels
# the axes.
#
# A **base-10 log** counts powers of ten: `np.log10` turns 100, 1,000 and 10,000 into 2, 3 and 4. So
# it pulls in a long right tail. A pandas table is called a **DataFrame**, and `table["income"]` is
# one of its columns.
#
# ### Exercise 3. A histogram of logs (6 minutes)
#
# Logs often make a right-skewed variable more symmetric. Write `plot_log_histogram(table, column)`.
# `table` is a DataFrame, and the named column holds positive numbers. Draw a histogram of their
# base-10 logs, on an ordinary axis, with at least eight bins. Label the axes.


# %% exercise="plot_log_histogram"
def plot_log_histogram(table, column):
    ### BEGIN SOLUTION
    _, ax = plt.subplots()
    ax.hist(np.log10(table[column]), bins=15, edgecolor="white")
    ax.set(xlabel=f"Base-10 log of {column}", ylabel="Count")
    ### END SOLUTION


# %% alt="The histogram of log income is much closer to symmetric, with its center just below 3, which is 1,000 francs."
with when_answered():
    plot_log_histogram(load("engel"), "income")
    plt.show()

# %% [markdown]
# The logs are much closer to symmetric, though a slight right skew remains.
#
# ## Quantiles and boxplots
#
# The 0.9 **quantile** is the value with 90% of the data below it. The 0.25, 0.5 and 0.75 quantiles are
# the **quartiles**, and the distance between the outer two is the **interquartile range** (IQR).
# Unlike the mean and the SD, they hardly notice one wild value.

# %%
print("Quartiles of income:", np.quantile(income, [0.25, 0.5, 0.75]).round())

# %% [markdown]
# A **boxplot** draws a box between the outer quartiles, with a line at the median. Imagine a
# **fence** 1.5 IQRs beyond each end of the box. The whiskers reach the farthest values inside the
# fences, and any others are drawn singly. Boxplots are best for comparing groups. Here are 333
# adult penguins from Antarctica. `groupby` splits their masses by species, and `masses` keeps each
# part under its species' name.

# %% alt="Boxplots of body mass. Adelie and Chinstrap penguins have the same median, 3,700 grams, and Chinstraps have the shorter box. The Gentoo box lies wholly above both."
penguins = load("penguins")
masses = dict(list(penguins.groupby("species")["body_mass_g"]))
fig, ax = plt.subplots(figsize=(5.6, 3.6))
ax.boxplot(list(masses.values()), tick_labels=list(masses))
ax.set(xlabel="Species", ylabel="Body mass (g)")
plt.show()

# %% [markdown]
# Gentoos are heavier, though the lightest of them overlap the others. Adelies and Chinstraps have the
# same median. Two Chinstraps lie beyond the fences. That is a reason to check them, not to delete
# them. A boxplot does not show how many values it holds, or whether they have two peaks.
#
# ## Q-Q plots
#
# Is a sample shaped like a normal? Cut a **standard normal**, one with mean 0 and SD 1, into five
# slices of equal probability. Their middles are its quantiles at 0.1, 0.3, 0.5, 0.7 and 0.9. `ppf`
# is the reverse of `cdf`: it takes a probability, and gives the value with that much below it. Five
# values from any normal should be spaced roughly like those.

# %%
print("Normal quantiles:", stats.norm.ppf([0.1, 0.3, 0.5, 0.7, 0.9]).round(2))

# %% [markdown]
# The sample 37, 45, 50, 55, 63 is spaced that way: each value is about 50 plus 10 times its
# quantile. Change 63 to 90,
# and the last value is far too high for its place.
#
# A **normal Q-Q plot** draws the sorted sample against such quantiles. A normal sample gives points
# near a straight line, whose height at 0 is the mean and whose slope is the SD. Here are 500 values
# from each of three known distributions, with a line through the outer quartiles. **Heavy tails** means
# that extreme values, on both sides, are more common than in a normal.

# %% alt="Three Q-Q plots. The normal sample follows the line. The right-skewed sample curves above the line at both ends. The heavy-tailed sample falls below the line on the left and rises above it on the right." tags=["hide-input"]
# Draw a Q-Q plot of each of three simulated samples.
draw = np.random.default_rng(3)
samples = {"Normal": draw.normal(size=500), "Skewed to the right": draw.exponential(size=500)}
samples["Heavy tails"] = draw.standard_t(3, size=500)
fig, axes = plt.subplots(1, 3, figsize=(9, 3.1))
for ax, (name, sample) in zip(axes, samples.items()):
    ax.scatter(*stats.probplot(sample, fit=False), s=10)
    quartiles = zip(stats.norm.ppf([0.25, 0.75]), np.quantile(sample, [0.25, 0.75]))
    ax.axline(*quartiles, color="black", linewidth=1)
    ax.set(title=name, xlabel="Standard normal quantile", ylabel="Sorted value")
plt.show()

# %% [markdown]
# Even the normal sample wobbles at its ends. Right skew bends the points upward, like a bowl. Heavy
# tails put the lowest values below the line and the highest above it. Light tails would do the
# opposite, and flatten both ends.
#
# You can also read shares from the horizontal axis. A standard normal has 50% of its values above
# 0, 16% above 1, and 2.3% above 2. So in any of these plots, 16% of the sample is higher than the
# point above 1.
#
# Now three real columns, from `nhanes`, a health survey of US adults. Missing values are left out,
# and each title counts the values that remain.

# %% alt="Three Q-Q plots. Column 1 is flat at 20 on the left, rises, and is flat at 80 for a long stretch on the right. Column 2 bends upward like a bowl. Column 3 is straight, from about 146 at quantile minus 2 to about 174 at quantile 2." tags=["hide-input"]
# Draw a Q-Q plot of each of three columns of the survey.
adults = load("nhanes")
columns = [adults["age"], adults["blood_lead"], adults.query("sex == 'female'")["height_cm"]]
fig, axes = plt.subplots(1, 3, figsize=(9, 3.3))
for number, (ax, column) in enumerate(zip(axes, columns), 1):
    ax.scatter(*stats.probplot(column.dropna(), fit=False), s=6)
    ax.set(title=f"Column {number} ({column.count():,} of {len(column):,})", ylabel="Sorted value")
    ax.set(xlabel="Standard normal quantile", xticks=range(-3, 4))
    ax.grid(alpha=0.3)
plt.show()

# %% [markdown]
# ### Exercise 4. Read three real columns (6 minutes)
#
# Which of these do the plots show? Set `qq_readings` to a set of letters, such as `{"a", "b"}`.
#
# - **a.** Column 1 has heavier tails than a normal.
# - **b.** Many people share the largest value of column 1.
# - **c.** The mean of column 2 is above its median.
# - **d.** The SD of column 3 is about 7.
# - **e.** About a quarter of column 3 is above 174.

# %% exercise="qq_readings"
### BEGIN SOLUTION
qq_readings = {"b", "c", "d"}
### END SOLUTION

# %% [markdown]
# **A good place to stop.** So far we have looked at one variable at a time. The rest is about pairs
# of variables, and about how a mean varies.

# %% [markdown] tags=["remove-cell"]
# When you come back, run the cells above again: select the next cell, and choose *Run All Above
# Selected Cell* from the Run menu.

# %% [markdown]
# ## Scatterplots and correlation
#
# A **scatterplot** draws one point for each pair $(x_i, y_i)$. The **correlation** $r$ measures how
# close the points lie to a sloping line. It is 1 on a rising line, −1 on a falling one, and near 0
# when no line helps:
#
# $$r = \frac{1}{n - 1} \sum_{i=1}^n \frac{x_i - \bar x}{s_x} \cdot \frac{y_i - \bar y}{s_y}.$$
#
# Here $s_x$ and $s_y$ are the two sample SDs. Each point adds a product. It is positive if the point is
# above both means or below both, and negative otherwise.
#
# Take $x = (1, 2, 3)$ and $y = (10, 30, 20)$, whose SDs are 1 and 10. Counted in SDs from their means,
# they are $(-1, 0, 1)$ and $(-1, 1, 0)$. The products are 1, 0 and 0, so $r = 1 / 2$.

# %% [markdown] predict="u_shape"
# *Predict first.* Points lie tightly along a symmetric U. What is their correlation?
#
# - **a.** Near 1.
# - **b.** Near 0.5.
# - **c.** Near 0.

# %% alt="Three scatterplots. Penguin mass rises with flipper length, with a correlation of 0.87. A clear U shape has a correlation near zero. A shapeless cloud with one far point has a high correlation." tags=["hide-input"]
# Draw three scatterplots, each cut into quarters at its two means.
x = np.linspace(-1, 1, 60)
cloud = np.r_[rng.normal(size=(59, 2)), [[15, 15]]]
pairs = {"Penguins": (penguins["flipper_length_mm"], penguins["body_mass_g"])}
pairs |= {"A curve": (x, x**2 + rng.normal(0, 0.07, 60)), "One far point": cloud.T}
fig, axes = plt.subplots(1, 3, figsize=(9, 3.5))
for ax, (name, (across, up)) in zip(axes, pairs.items()):
    agrees = (across - across.mean()) * (up - up.mean()) > 0
    ax.scatter(across[agrees], up[agrees], s=16, marker="+", label="Positive product")
    ax.scatter(across[~agrees], up[~agrees], s=8, color=COLORS["red"], label="Negative product")
    ax.axvline(across.mean(), color="black", linewidth=0.6)
    ax.axhline(up.mean(), color="black", linewidth=0.6)
    ax.set(title=f"{name}: r = {np.corrcoef(across, up)[0, 1]:.2f}", xlabel="x", ylabel="y")
axes[0].set(xlabel="Flipper length (mm)", ylabel="Body mass (g)")
fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
plt.show()

# %% [markdown] outcome="u_shape"
# **It is c.** Each positive product on one arm of the U is canceled by a negative one on the other.

# %% [markdown]
# On the left, most products are positive, and $r$ is a fair summary. On the right, one huge product
# turns a shapeless cloud into a high $r$.
#
# How much can one point do? Below are 19 points with no trend, and a twentieth that you can drag.
# How high and how low can you make $r$? Where can the point go far from the cloud and leave $r$
# near 0?


# %% tags=["hide-input"]
# Draw 19 fixed points, and one that moves.
@moving_figure(
    "Nineteen points with no trend, and one that can be dragged. In a far corner, that one point "
    "makes the correlation about 0.8 or minus 0.8. Straight above the cloud, it leaves it at 0.",
    point=Drag("The twentieth point", range(-10, 11), range(-10, 11), start=(4, 4)),
)
def drag_a_point(point):
    fixed = np.random.default_rng(5).normal(size=(19, 2))
    fixed = np.linalg.qr(fixed - fixed.mean(axis=0))[0] * np.sqrt(18)  # SDs of 1, and r = 0
    across, up = np.vstack([fixed, point]).T
    panel = Panel("x", "y", xlim=(-12, 12), ylim=(-12, 12), equal=True)
    panel.vline(across.mean(), color="gray", size=1, label="The two means")
    panel.hline(up.mean(), color="gray", size=1)
    panel.points(*fixed.T, color="blue")
    panel.points(*point, color="red", size=5)
    r = round(np.corrcoef(across, up)[0, 1], 2) + 0
    return panel, f"r = {r:.2f}. Without the red point, r = 0."


# %% [markdown]
# In a corner, the point is far from both means. Its product outweighs the other 19, and $r$ reaches
# 0.84 or −0.84. Straight above the cloud, it sits at the mean of $x$, so its product is 0. Look at
# the plot before you quote the number. And a correlation does not show that one variable causes the
# other.
#
# ### Exercise 5. Correlation from its formula (6 minutes)
#
# Write `correlation(x, y)`, for two NumPy arrays. Use the formula, not `np.corrcoef`.


# %% exercise="correlation"
def correlation(x, y):
    ### BEGIN SOLUTION
    products = (x - x.mean()) * (y - y.mean())
    return products.sum() / ((len(x) - 1) * x.std(ddof=1) * y.std(ddof=1))
    ### END SOLUTION


# %%
flipper, mass = penguins[["flipper_length_mm", "body_mass_g"]].to_numpy().T
with when_answered():
    print(f"In grams: {correlation(flipper, mass):.2f}")
    print(f"In kilograms: {correlation(flipper, mass / 1000):.2f}")

# %% [markdown] question="zero_correlation"
# ### Question 1
#
# Over a year, a town's daily use of electricity has a correlation of 0.02 with the temperature. What
# follows?
#
# - **a.** Temperature has almost no effect on the daily use of electricity.
# - **b.** No model based on temperature would be much help in predicting it.
# - **c.** A straight line in temperature would predict it poorly.
# - **d.** Use rises by 0.02 units for each degree.

# %% [markdown]
# ## Sampling distributions
#
# Time four waits for a bus, and you might get a mean of 7 minutes. Time four more, and you might
# get 13. So a sample's mean is a random variable too. Its distribution over many repeats of the
# whole sample is its **sampling distribution**.
#
# For $n$ independent values from a source with mean $\mu$ and SD $\sigma$, that distribution has
# the same mean, $\mu$. But it is narrower, because high and low values in one sample partly cancel.
# Its SD is $\sigma / \sqrt n$, which is called the **standard error** of the mean. In practice we
# do not know $\sigma$, so we use the sample's SD, $s$. The estimate $s / \sqrt n$ goes by the same
# name.
#
# Our source is a waiting time with $\mu = \sigma = 10$ minutes, and a strong right skew. We draw
# 10,000 samples of each size.

# %%
means = {n: rng.exponential(10, (10_000, n)).mean(axis=1) for n in (1, 4, 64)}

# %% alt="Histograms of the sample mean, each on its own scale. For one value the SD is 10 and the histogram is very skewed. For 4 the SD is 5, with less skew. For 64 the SD is about 1.25, and the histogram nearly matches the normal curve." tags=["hide-input"]
# Draw the means of each size, with the normal curve of the same mean and SD.
fig, axes = plt.subplots(1, 3, figsize=(9, 3.1))
for ax, n in zip(axes, means):
    minutes = 10 + np.linspace(-4, 4, 201) * 10 / np.sqrt(n)  # four standard errors each way
    ax.hist(means[n], bins=50, density=True, color=COLORS["sky"])
    ax.plot(minutes, stats.norm.pdf(minutes, 10, 10 / np.sqrt(n)), color="black", linewidth=1)
    ax.set(title=f"n = {n}: SD {means[n].std():.1f}", xlim=minutes[[0, -1]])
    ax.set(xlabel="Mean wait (minutes)", ylabel="Density")
plt.show()

# %% [markdown]
# Each panel has its own scale, so compare the SDs in the titles. They are close to $10 / \sqrt n$,
# which is 10, 5 and 1.25: four times the data halves the SD. The shape also approaches the black
# normal curve, though the waits themselves stay skewed. That is the **central limit theorem**. It
# holds for independent values from any one source with a finite variance.
#
# How large must $n$ be? The next figure has three sources, each with a mean and an SD of 10. Its
# right panel counts each mean's distance from 10 in standard errors, so one normal curve serves for
# every $n$. That curve has 2.3% below −2, and 2.3% above 2. For each source, find the smallest $n$
# at which the bars follow the curve. Which source needs the most?


# %% tags=["hide-input"]
# Draw a source, and the means of 4,000 samples from it.
@moving_figure(
    "A source's values beside the means of its samples. Means from a flat source look normal by "
    "n = 4, and those of waits by about 30. Those of rare prizes are still skewed at 100.",
    source=Choice("Source", ["Flat", "Waits", "Rare prizes"], start="Waits"),
    n=Slider("Sample size, n", [1, 2, 3, 4, 6, 10, 15, 30, 50, 100, 200], start=2),
)
def sample_means(source, n):
    draw, shape = np.random.default_rng(1), (4000, n)
    if source == "Flat":
        values = draw.uniform(10 - np.sqrt(300), 10 + np.sqrt(300), shape)
    elif source == "Waits":
        values = draw.exponential(10, shape)
    else:  # about 8, plus a prize in 3% of the draws
        values = 8.33 + 55.6 * (draw.random(shape) < 0.03) + draw.normal(0, 3.2, shape)
    left = Panel("Value", "Count", title="Single values", xlim=(-10, 75), ylim=(0, 1250))
    left.histogram(values[:, 0], np.arange(-10, 76, 2.5), color="gray")
    z, edges = (values.mean(axis=1) - 10) / (10 / np.sqrt(n)), np.arange(-4, 6.1, 0.25)
    right = Panel("Standard errors from 10", "Count", title=f"Means of {n}", ylim=(0, 1250))
    right.histogram(z, edges, color="sky")
    right.line(edges, 4000 * 0.25 * stats.norm.pdf(edges), color="black", label="Normal curve")
    tails = f"{np.mean(z < -2):.1%} of the means fall below −2, and {np.mean(z > 2):.1%} above 2."
    return left, right, f"One standard error is {10 / np.sqrt(n):.2f}. On that scale, {tails}"


# %% [markdown]
# The flat source is symmetric, and its means are close to normal by $n = 4$. The waits look roughly
# normal at 30, though the high tail is still the larger. The rare prizes are still lopsided at 100.
# The more skewed the source, the larger $n$ must be. The left panel keeps its shape throughout: a
# larger sample changes the distribution of the mean, and not that of the values.
#
# When the normal curve fits, it gives probabilities. The mean of 25 waits has a standard error of
# $10 / \sqrt{25} = 2$. A mean above 14 is then two standard errors high, and the normal curve gives
# that a chance of `stats.norm.sf(2)`, or 2.3%. The exact chance is 3.2%, since means of 25 waits
# are still a little skewed.
#
# ### Exercise 6. How unusual is this mean? (8 minutes)
#
# Write `chance_mean_above(cutoff, mu, sigma, n)`. A source has mean `mu` and SD `sigma`. Use the
# central limit theorem to approximate the probability that the mean of `n` independent values is
# above `cutoff`.


# %% exercise="chance_mean_above"
def chance_mean_above(cutoff, mu, sigma, n):
    ### BEGIN SOLUTION
    return stats.norm.sf(np.sqrt(n) * (cutoff - mu) / sigma)
    ### END SOLUTION


# %%
print(f"Share of our means of 64 that are above 11.5: {np.mean(means[64] > 11.5):.2f}")

# %%
with when_answered():
    print(f"Your approximation: {chance_mean_above(11.5, 10, 10, 64):.2f}")

# %% [markdown] question="what_more_data_changes"
# ### Question 2
#
# You survey 10,000 households instead of 100, from the same skewed population of incomes. What should
# you expect?
#
# - **a.** The histogram of the incomes becomes close to normal.
# - **b.** The SD of the incomes falls to a tenth.
# - **c.** The standard error of their mean falls to a hundredth.
# - **d.** The standard error of their mean falls to a tenth.

# %% [markdown] own_words="sd_or_standard_error"
# ### Question 3. In your own words
#
# A study of 400 adults reports their heights with an SD of 10 cm and a standard error of 0.5 cm. A
# friend asks how both can be "the spread". Explain what each number describes, and what would
# happen to each with 1,600 adults.

# %% [markdown]
# ## What you can now defend
#
# - A distribution's mean and variance are fixed. A sample's are estimates, and they vary.
# - A mean and an SD describe a skewed variable badly. Quantiles and plots do better.
# - A Q-Q plot shows how a sample departs from the normal shape.
# - Correlation measures only straight-line association, and one point can make it.
# - The mean of $n$ independent values has standard error $\sigma / \sqrt n$. For large $n$ it is
#   close to normal, even when the values are not.
#
# **Further reading.** Diez, Çetinkaya-Rundel and Barr (2019), *OpenIntro Statistics*, fourth edition,
# chapters 2 to 5. Anscombe (1973), "Graphs in statistical analysis", *The American Statistician* 27.

# %% [markdown]
# **Next:** [A2 Intervals and tests](a2_intervals_and_tests.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional. You build the two plots that you have so far only read.
#
# ### Inside a boxplot
#
# The values 1, 2, 3, 4 and 20 have quartiles 2 and 4, so the IQR is 2. The fences stand 3 beyond the
# box, at −1 and 7. One value is outside them, and the upper whisker stops at 4.
#
# ### Exercise 7. The fences (7 minutes)
#
# Write `box_fences(sample)`, for a 1-D NumPy array. Use `np.quantile` with its default method. Return
# the lower fence, the upper fence, and the number of values strictly outside them.


# %% exercise="box_fences"
def box_fences(sample):
    ### BEGIN SOLUTION
    first, third = np.quantile(sample, [0.25, 0.75])
    low, high = first - 1.5 * (third - first), third + 1.5 * (third - first)
    return low, high, np.sum((sample < low) | (sample > high))
    ### END SOLUTION


# %% [markdown]
# How many values lie outside the fences in a large sample that is exactly normal?

# %%
normal_values = rng.normal(size=10_000)
with when_answered():
    print(f"{box_fences(normal_values)[2]} of 10,000")

# %% [markdown]
# About 0.7% do. So a large sample has points beyond the fences even when nothing is wrong.
#
# ### Inside a Q-Q plot
#
# For five values we used the probabilities 0.1, 0.3, 0.5, 0.7 and 0.9. Those are $(i - 0.5) / 5$. The
# plainer $i / 5$ would end at 1, where the normal quantile is infinite.
#
# ### Exercise 8. A Q-Q plot from scratch (10 minutes)
#
# Write `plot_normal_qq(sample)`, for a 1-D NumPy array of $n$ values. Draw the $i$th smallest value
# on the vertical axis, in its own units, for $i = 1, \dots, n$. On the horizontal axis, put the
# standard normal quantile at probability $(i - 0.5) / n$. `stats.norm.ppf` turns a probability into
# that quantile. Label the axes.


# %% exercise="plot_normal_qq"
def plot_normal_qq(sample):
    ### BEGIN SOLUTION
    shares = (np.arange(len(sample)) + 0.5) / len(sample)
    _, ax = plt.subplots()
    ax.scatter(stats.norm.ppf(shares), np.sort(sample), s=10)
    ax.set(xlabel="Standard normal quantile", ylabel="Sorted value")
    ### END SOLUTION


# %% [markdown]
# The incomes are skewed to the right, so their plot should bend upward like a bowl. Then try
# `np.log10(income)`. How much of the bend is left?

# %% alt="The Q-Q plot of income bends upward like a bowl, which shows right skew."
with when_answered():
    plot_normal_qq(income)
    plt.show()
