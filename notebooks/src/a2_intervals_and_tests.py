# %% [markdown]
# # Intervals and tests
#
# **Could it be chance?** Two samples always differ a little. An interval says how large the real
# difference could be, and a test asks whether chance alone would explain it. This refresher reviews
# both, and how to pick the test that fits your question.
#
# **Before you start:** [A1 Data and distributions](a1_data_and_distributions.ipynb), for sampling
# distributions and boxplots.
#
# **Objectives.** You will be able to
#
# - compute and read intervals for means and proportions;
# - say what a p-value does and does not show;
# - run t tests, chi-squared tests and one-way ANOVA;
# - choose a test from the question and the design.
#
# **Time:** about 140 minutes in two sittings, and 45 more for Go further.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.proportion import confint_proportions_2indep, proportions_ztest

from course_lib import COLORS, check, hint, load, progress, use_style, when_answered
from course_lib.explore import Choice, Panel, Samples, Slider, moving_figure

use_style()

# %% [markdown]
# ## An interval for a mean
#
# A sample of $n$ independent values has mean $\bar x$ and standard deviation (SD) $s$, with divisor
# $n - 1$. The **standard error** $s / \sqrt{n}$ estimates how far $\bar x$ tends to fall from the
# population's mean $\mu$. A normal variable lies within 1.96 SDs of its mean 95% of the time. So it
# is tempting to report $\bar x$ plus or minus 1.96 standard errors.

# %% [markdown] predict="short_interval"
# *Predict first.* We try that on 20,000 samples of five, from a normal population with $\mu = 50$. How
# many of the intervals will hold 50?
#
# - **a.** Clearly more than 95%.
# - **b.** About 95%.
# - **c.** Clearly fewer than 95%.

# %%
rng = np.random.default_rng(2)
samples = rng.normal(50, 10, (20_000, 5))  # one sample in each row
ratios = (samples.mean(axis=1) - 50) / stats.sem(samples, axis=1)  # sem is the standard error

for cutoff in (1.96, 2.78):
    print(f"Within {cutoff} standard errors: {np.mean(np.abs(ratios) < cutoff):.0%}")

# %% alt="A histogram of 20,000 ratios. The t curve with 4 degrees of freedom fits it. The normal curve is too tall in the middle and too low beyond 2 on either side." tags=["hide-input"]
# Draw the ratios, with a normal curve and a t curve.
values = np.linspace(-5, 5, 401)
fig, ax = plt.subplots()
ax.hist(ratios, bins=np.linspace(-5, 5, 51), density=True, color=COLORS["sky"], alpha=0.6)
ax.plot(values, stats.norm.pdf(values), "--", color=COLORS["red"], label="Normal")
ax.plot(values, stats.t.pdf(values, 4), color="black", label="t, 4 degrees of freedom")
ax.set(xlabel="Error of the sample mean (standard errors)", ylabel="Density")
ax.legend()
plt.show()

# %% [markdown] outcome="short_interval"
# **It is c:** only 88% do. We divided by an *estimated* SD, which is sometimes far too small. So the
# tails beyond ±2 are heavier than normal.

# %% [markdown]
# The histogram shows the ratio of $\bar x - \mu$ to its standard error. It follows the **t
# distribution** with $n - 1$ **degrees of freedom**. Those count the independent pieces of
# information in $s$. Five distances from $\bar x$ always add up to 0, so any four of them fix the
# fifth. The fewer there are, the less sure $s$ is, and the heavier the tails.
#
# The right **confidence interval** is
#
# $$\bar x \pm t^* \frac{s}{\sqrt{n}},$$
#
# where the middle 95% of that distribution lies between $-t^*$ and $t^*$. That leaves 2.5% in each
# tail, so $t^*$ is the 0.975 quantile. Here it is 2.78, and it nears 1.96 as $n$ grows. The 95% is
# the interval's **level**. It describes the method: that share of such intervals hold $\mu$. It is
# exact for a normal population, and close for most others once $n$ is large.
#
# Say five values have $\bar x = 52$ and $s = 9$. The standard error is $9 / \sqrt 5 = 4.0$, and the
# interval is $52 \pm 2.78 \times 4.0$, or about 41 to 63.
#
# Below are 50 studies of five values each, and the interval that each would report. Draw a few
# sets. About how many intervals miss $\mu$ at each level? What do you pay for missing less often?


# %% tags=["hide-input"]
# Draw the intervals of 50 studies, and mark those that miss the true mean.
@moving_figure(
    "Fifty t intervals around a true mean of 50. At 95%, two or three of them usually miss it. At "
    "99% hardly any do, and the intervals are two thirds wider.",
    level=Choice("Level", ["50%", "80%", "95%", "99%"], start="95%"),
    batch=Samples("Draw 50 more studies", count=12),
)
def fifty_intervals(level, batch):
    drawn = np.random.default_rng(batch).normal(50, 10, (50, 5))
    center, study = drawn.mean(axis=1), np.arange(1, 51)
    low, high = stats.t.interval(int(level[:-1]) / 100, 4, center, stats.sem(drawn, axis=1))
    misses = (low > 50) | (high < 50)
    panel = Panel("Study", "Interval for the mean", ylim=(10, 90))
    panel.hline(50, dashed=True, label="True mean")
    panel.segments(study[~misses], low[~misses], study[~misses], high[~misses], color="sky")
    missed = study[misses], low[misses], study[misses], high[misses]
    panel.segments(*missed, color="red", size=3.5, label="Misses it")
    panel.points(study, center, size=2, label="Sample mean")
    return panel, f"{misses.sum()} of 50 miss. The mean width is {np.mean(high - low):.0f}."


# %% [markdown]
# The true mean stays where it is, and the intervals move. At 95%, two or three of the 50 miss on
# average. At 99% hardly any do, and the price is width. A real study is just one of these lines,
# and without knowing $\mu$ you cannot tell whether it is a red one.
#
# ### Exercise 1. A t interval (6 minutes)
#
# Write `t_interval(sample, level)`. `sample` is a 1-D NumPy array, and `level` is a probability such
# as 0.9. Return the lower and the upper end of the confidence interval for the mean.
# `stats.t.ppf(q, df)` is the value with probability `q` below it.
#
# Return unrounded results in every exercise. For a hint, run `hint("t_interval")` in a new cell.


# %% exercise="t_interval"
def t_interval(sample, level):
    ### BEGIN SOLUTION
    n = len(sample)
    margin = stats.t.ppf((1 + level) / 2, n - 1) * sample.std(ddof=1) / np.sqrt(n)
    return sample.mean() - margin, sample.mean() + margin
    ### END SOLUTION


# %% [markdown]
# `penguins` describes 333 adult penguins of three species in Antarctica. We treat them as a
# random sample, though they were caught as nesting pairs. What is the mean body mass of a Gentoo,
# in grams?

# %%
penguins = load("penguins")
mass = {name: group.to_numpy() for name, group in penguins.groupby("species")["body_mass_g"]}

with when_answered():
    print("Your 95% interval:", np.round(t_interval(mass["Gentoo"], 0.95)))

# %% [markdown]
# ## What a p-value says
#
# A test starts from a claim to be checked, the **null hypothesis**. Ours is that Gentoos have a
# mean mass of $\mu_0 = 5000$ g. The sample's mean is 5,092 g, with a standard error of 46 g. Is a
# gap of 92 g surprising?
#
# The **t statistic** measures the gap in standard errors:
#
# $$t = \frac{\bar x - \mu_0}{s / \sqrt n} = \frac{92}{46} = 2.0 .$$
#
# If the null hypothesis is true, this is the same kind of ratio as in the histogram above. With
# 119 Gentoos, it follows a t distribution with 118 degrees of freedom. The **p-value** is the
# chance of a statistic at least this far from 0 *if the null hypothesis is true*. We **reject**
# the null when the p-value is below a **significance level** $\alpha$, chosen beforehand and often
# 0.05.

# %%
gentoo = stats.ttest_1samp(mass["Gentoo"], 5000)
print(f"t = {gentoo.statistic:.2f}, p-value = {gentoo.pvalue:.3f}")
print("95% interval:", np.round(gentoo.confidence_interval()))

# %% [markdown]
# The test just rejects 5,000, and the interval just excludes it. Our test is **two-sided**: it
# counts a gap in either direction. Such a t test at 0.05 and the 95% t interval always agree in
# this way. The interval also shows the size of the gap: anything from 1 to 183 g.
#
# Now we test the null hypothesis that a mean is 0, on samples of 20 values with an SD of 1. In
# 5,000 samples it is true. In 5,000 more, the true mean is 0.5. That gap between the truth and the
# null is the **effect**, here half an SD.

# %%
truths = {"Null true": 0, "Null false": 0.5}
studies = {name: rng.normal(mu, 1, (5000, 20)) for name, mu in truths.items()}

# %% alt="Left: when the null is true, p-values are spread evenly from 0 to 1, and 5% fall below 0.05. Right: when it is false they pile up near 0, but only a little over half fall below 0.05." tags=["hide-input"]
# Test each sample against a mean of 0, and draw the p-values.
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.6, 3.2))
for ax, name in zip(axes, studies):
    p_values = stats.ttest_1samp(studies[name], 0, axis=1).pvalue
    ax.hist(p_values, bins=np.linspace(0, 1, 21), edgecolor="white")
    ax.set(xlabel="p-value", title=f"{name}: {np.mean(p_values < 0.05):.0%} below 0.05")
axes[0].set_ylabel("Samples")
plt.show()

# %% [markdown]
# A test can go wrong in two ways.
#
# On the left the null is true, and the p-values spread evenly from 0 to 1. So 1 test in 20 rejects
# it all the same. Such a false alarm is a **type I error**, and its chance is $\alpha$.
#
# On the right the effect is real, yet over 40% of the samples fail to reject. Such a miss is a
# **type II error**. The share of samples that do find the effect is the test's **power**.
#
# Power depends on the size of the effect and of the sample. The next figure shows how $t$ varies
# over samples: dashed if the null is true, and solid if the effect is real. Beyond the two cutoffs,
# the p-value is below 0.05. For an effect of half an SD, what $n$ gives a power of 80%? What $n$ do
# you need for an effect half as large?


# %% tags=["hide-input"]
# Draw the t statistic's distribution under the null, and under a real effect.
@moving_figure(
    "Two curves of the t statistic. The one for a real effect slides past the cutoff as n grows. "
    "Power reaches 80% near n = 35 for half an SD, and near 130 for a quarter of an SD.",
    effect=Slider("True effect (SDs)", [0, 0.25, 0.5, 0.75], start=0.5),
    n=Slider("Sample size, n", [5, 10, 15, 20, 25, 30, 35, 50, 75, 100, 130, 160], start=20),
)
def power_of_t(effect, n):
    real, cut = stats.nct(n - 1, effect * np.sqrt(n)), stats.t.ppf(0.975, n - 1)
    edges = np.linspace(-5, 13, 181)
    t, density = edges[1:] - 0.05, np.diff(np.nan_to_num(real.cdf(edges))) / 0.1
    panel = Panel("t statistic", "Density", xlim=(-5, 13), ylim=(0, 0.42))
    for tail in (np.linspace(-5, -cut, 30), np.linspace(cut, 13, 120)):
        panel.band(tail, 0, np.interp(tail, t, density), opacity=0.35, label="Rejected")
    panel.line(t, stats.t.pdf(t, n - 1), color="black", dashed=True, label="If the null is true")
    panel.line(t, density, label="With this effect")
    panel.vline([-cut, cut], color="red", size=1, label="Cutoffs")
    power = real.sf(cut) + stats.nct.sf(cut, n - 1, -effect * np.sqrt(n))
    return panel, f"The test rejects in {power:.0%} of samples."


# %% [markdown]
# The test rejects when $t$ lands outside the red cutoffs, so the shaded area is the power. Half an
# SD needs about 35 values, and a quarter of an SD about 130: half the effect takes four times the
# data. With no effect, 5% are rejected at every $n$.
#
# So a large p-value does not show that the null is true, since the study may have had little power.
# Nor does a small one show that an effect is large: with enough data, any gap is detected.

# %% [markdown] question="p_value_meaning"
# ### Question 1
#
# The Gentoo test gave a p-value of 0.047. What does that mean?
#
# - **a.** There is a 4.7% chance that the mean of all Gentoos is 5,000 g.
# - **b.** There is a 95.3% chance that a second study of the same size would also reject.
# - **c.** If the mean were 5,000 g, 4.7% of samples would give a t at least this far from 0.
# - **d.** The mean differs from 5,000 g by enough to matter to a biologist who studies these birds.

# %% [markdown]
# ### One side or two
#
# "Extreme" depends on the **alternative hypothesis**. "Is the mean different?" counts both tails.
# "Is it greater?" or "Is it less?" counts one. Pick the side from the question, before you see the
# data. Picking it afterward doubles the false alarms.

# %% alt="Three copies of a t curve with the observed statistic, 2.01, marked. Two-sided shades both outer tails, p = 0.047. Greater shades the right tail, p = 0.023. Less shades everything to the left, p = 0.977." tags=["hide-input"]
# Shade the area that each alternative counts.
t = gentoo.statistic
tails = {"two-sided": np.abs(values) >= t, "greater": values >= t, "less": values <= t}
density = stats.t.pdf(values, gentoo.df)

fig, axes = plt.subplots(1, 3, sharey=True, figsize=(8.4, 2.7))
for ax, (side, shaded) in zip(axes, tails.items()):
    p_value = stats.ttest_1samp(mass["Gentoo"], 5000, alternative=side).pvalue
    ax.plot(values, density, color="black")
    ax.fill_between(values, density, where=shaded)
    ax.axvline(t, color="black", linestyle=":")
    ax.set(xlabel="t", xlim=(-4, 4), title=f'"{side}": p-value {p_value:.3f}')
axes[0].set_ylabel("Density")
plt.show()

# %% [markdown]
# The dotted line is our statistic, 2.01. The same data give 0.047, 0.023 or 0.977.
#
# ### Exercise 2. Pick the tail (6 minutes)
#
# Write `p_from_t(t, df, alternative)`. `t` is a statistic of either sign, with `df` degrees of
# freedom. `alternative` is `"two-sided"`, `"greater"` or `"less"`. Return the p-value.
# `stats.t.cdf(t, df)` is the area to the left of `t`.


# %% exercise="p_from_t"
def p_from_t(t, df, alternative):
    ### BEGIN SOLUTION
    left, right = stats.t.cdf(t, df), stats.t.sf(t, df)
    return {"less": left, "greater": right, "two-sided": 2 * min(left, right)}[alternative]
    ### END SOLUTION


# %%
with when_answered():
    print(f"Hoping for 'greater', but t = -2.5: p-value {p_from_t(-2.5, 20, 'greater'):.2f}")

# %% [markdown]
# ## Two means
#
# For two independent samples, the difference of the means has standard error
# $\sqrt{s_1^2 / n_1 + s_2^2 / n_2}$. The subscripts number the samples. Say that each has 50 values
# and an SD of 10, and their means are 26 and 20. The standard error is $\sqrt{2 + 2} = 2$, so
# $t = 6 / 2 = 3$. The 95% interval is about $6 \pm 2 \times 2$, or 2 to 10.
#
# That is **Welch's t test**. The **pooled** test assumes that both populations have one SD.
# `stats.ttest_ind(a, b)` pools unless you pass `equal_var=False`. Pass it: the pooled test misleads
# when the groups differ in both size and SD, as Go further shows. Either way, the result is about
# the mean of `a` minus that of `b`.
#
# To get a group from a table, put a condition in square brackets.
# `penguins[penguins["island"] == "Dream"]` keeps the rows from one island, and adding
# `["body_mass_g"]` takes their masses.
#
# ### Exercise 3. How much heavier are the males? (8 minutes)
#
# Write `sex_gap_interval(penguins, species)`. The table has the columns `species`, `sex` (`"male"` or
# `"female"`) and `body_mass_g`. For the named species, return the two ends of Welch's 95% interval
# for the males' mean mass minus the females'. Every SciPy t test's result has the method
# `confidence_interval()`.


# %% exercise="sex_gap_interval"
def sex_gap_interval(penguins, species):
    ### BEGIN SOLUTION
    by_sex = penguins[penguins["species"] == species].groupby("sex")["body_mass_g"]
    welch = stats.ttest_ind(by_sex.get_group("male"), by_sex.get_group("female"), equal_var=False)
    return welch.confidence_interval()
    ### END SOLUTION


# %%
with when_answered():
    for species in mass:
        print(f"{species}: {np.round(sex_gap_interval(penguins, species))} g")

# %% [markdown]
# ### Paired data
#
# `co2` holds the monthly carbon dioxide concentration at Mauna Loa for 37 years, in parts per
# million (ppm). Is it higher in May than in April? `pivot` lays the values out with a row for each
# year and a column for each month.

# %%
months = load("co2").pivot(index="year", columns="month", values="co2")
april, may, june = months[4], months[5], months[6]

# %% alt="Left: boxplots of April and May each span about 50 ppm and look the same. Right: May minus April in each year is about half a ppm, and is above zero in nearly every year." tags=["hide-input"]
# Draw the two months as two samples, and as pairs.
fig, (left, right) = plt.subplots(1, 2, figsize=(7.6, 3.3))
left.boxplot([april, may], tick_labels=["April", "May"])
left.set(xlabel="Month", ylabel="CO₂ (ppm)", title="As two samples")
right.plot(may - april, "o")
right.axhline(0, color="black", linewidth=1)
right.set(xlabel="Year", ylabel="May minus April (ppm)", title="As pairs")
plt.show()

# %% [markdown]
# Each month's values span 50 ppm because CO₂ rose over the decades. But each May shares its year
# with one April, and subtracting cancels what they share. A **paired t test** is a one-sample test of
# those differences. It assumes that the pairs are independent of each other. In SciPy, `"greater"`
# means that the *first* argument is greater.

# %%
unpaired = stats.ttest_ind(may, april, equal_var=False, alternative="greater")
paired = stats.ttest_rel(may, april, alternative="greater")
print(f"Unpaired: t = {unpaired.statistic:5.2f}, p-value {unpaired.pvalue:.2g}")
print(f"Paired:   t = {paired.statistic:5.2f}, p-value {paired.pvalue:.2g}")
print("Two-sided 95% interval:", np.round(stats.ttest_rel(may, april).confidence_interval(), 2))

# %% [markdown]
# The unpaired test sees nothing, and the paired one leaves no doubt, though the gap is only about
# half a ppm. Python writes $2.5 \times 10^{-12}$ as `2.5e-12`. Overlapping boxplots say little
# about paired data.
#
# ### Exercise 4. Referee a report (8 minutes)
#
# `nhanes`, a health survey of US adults, took each person's systolic blood pressure twice in one
# sitting. We treat its people as independent, and describe only those surveyed.
#
# > "We asked whether the mean of the second reading differs from that of the first, in either
# > direction. It is 0.36 mmHg lower, which could well be chance (p = 0.19)."
#
# `first` and `second` are NumPy arrays, with one entry for each person, in the same order. Repair the
# report's code in place. Return the mean change, then the p-value of a t test.


# %% exercise="second_reading"
def second_reading(first, second):
    change = second.mean() - first.mean()
    side = "less" if change < 0 else "greater"
    return change, stats.ttest_ind(second, first, equal_var=False, alternative=side).pvalue


### BEGIN SOLUTION
def second_reading(first, second):
    return np.mean(second - first), stats.ttest_rel(second, first).pvalue


### END SOLUTION

# %%
adults = load("nhanes")
readings = adults[["systolic", "systolic_repeat"]].dropna().to_numpy()
print(f"{len(readings):,} of {len(adults):,} adults have both readings")

# %%
with when_answered():
    print("Change {:.2f} mmHg, p-value {:.2g}".format(*second_reading(*readings.T)))

# %% [markdown]
# **A good place to stop.** You have the intervals and tests for one mean and for two. The rest is
# about proportions, counts and several means.

# %% [markdown] tags=["remove-cell"]
# When you come back, run the cells above again: select the next cell, and choose *Run All Above
# Selected Cell* from the Run menu.

# %% [markdown]
# ## Proportions
#
# A proportion is a mean of zeros and ones. If a share $\hat q$ of $n$ cases has some trait, its
# standard error is $\sqrt{\hat q (1 - \hat q) / n}$. The textbook **Wald interval** is $\hat q$
# plus or minus 1.96 of those. For 20 out of 100, the standard error is
# $\sqrt{0.2 \times 0.8 / 100} = 0.04$, and the interval is 0.12 to 0.28. With few cases it fails: 0
# out of 20 gives an interval from 0 to 0. Prefer **Wilson's interval**, which tries each possible
# true share, with that share's own standard error. It keeps those that lie within 1.96 standard
# errors of $\hat q$. For 0 out of 20, it runs from 0 to 0.16.
#
# In `wdbc`, a table of breast lumps, 212 of 569 were malignant, that is, cancerous. Is the share
# one third? `binomtest` gets an exact p-value from the binomial distribution.

# %%
malignant = stats.binomtest(212, 569, p=1 / 3)
print(f"Share {malignant.statistic:.3f}, exact p-value {malignant.pvalue:.4f}")
print("Wilson interval:", np.round(malignant.proportion_ci(method="wilson"), 3))

# %% [markdown]
# The exact test just fails to reject one third, and Wilson's interval, an approximation, just
# excludes it. The evidence is the same either way: nothing special happens at 0.05.
#
# Two proportions are compared like two means. In the survey, do men and women differ in the share
# who smoke now?

# %%
smokes = adults["smoking"] == "current"
men, women = smokes[adults["sex"] == "male"], smokes[adults["sex"] == "female"]
z, p_value = proportions_ztest([men.sum(), women.sum()], [len(men), len(women)])
gap = confint_proportions_2indep(men.sum(), len(men), women.sum(), len(women))
print(f"Men {men.mean():.1%}, women {women.mean():.1%}: z = {z:.2f}, p-value {p_value:.0e}")
print("95% interval for the gap:", np.round(gap, 2))

# %% [markdown]
# Here `z` is the gap between the shares in standard errors, and its p-value comes from the normal
# distribution. The men's share is 5 to 9 percentage points higher. That is not a national estimate.
# The survey recruits extra people from some groups, and supplies **weights** to undo that. Our copy
# lacks them.
#
# ## Counts in categories
#
# Toss a coin 100 times and get 60 heads. A fair coin is expected to give 50 heads and 50 tails, so
# each count is off by 10. **Pearson's chi-squared statistic** adds up such misses:
#
# $$\chi^2 = \sum \frac{(O - E)^2}{E} = \frac{10^2}{50} + \frac{10^2}{50} = 4 .$$
#
# Here $O$ is an observed count, and $E$ is the count that the null expects. We divide by $E$
# because a miss of 10 is a lot when 50 were expected, and little when 5,000 were.
#
# Under the null, the statistic has roughly a **chi-squared distribution**, `stats.chi2`. Only
# large values count against the null. Once you know the number of heads, you know the other count,
# so there is one degree of freedom, and our 4 has a p-value of 0.046. The test needs counts of
# independent cases, not percentages, and every $E$ should be about 5 or more.
#
# A test of **goodness of fit** takes $E$ from stated shares, and has one degree of freedom fewer
# than it has categories. Mendel's theory predicted four kinds of pea in the ratio 9:3:3:1.

# %%
peas = np.array([315, 108, 101, 32])
mendel = stats.chisquare(peas, f_exp=peas.sum() * np.array([9, 3, 3, 1]) / 16)
print(f"Chi-squared {mendel.statistic:.2f}, p-value {mendel.pvalue:.2f}")

# %% [markdown]
# Of 556 peas, the theory expects 9/16, or about 313, of the first kind, and Mendel counted 315. The
# counts give no reason to doubt the ratio.
#
# A test of **independence** asks whether two categorical variables are related. A cell's $E$ is its
# row total times its column total, over $n$. The degrees of freedom are (rows − 1) × (columns − 1).
# `pd.crosstab` makes the table of counts.

# %%
counts = pd.crosstab(penguins["species"], penguins["island"])
independence = stats.chi2_contingency(counts)
print(f"Chi-squared {independence.statistic:.0f}, p-value {independence.pvalue:.0e}")
counts

# %% [markdown]
# Biscoe has 163 of the 333 penguins. If species and island were unrelated, it would have that share
# of the 119 Gentoos too: $E = 119 \times 163 / 333 = 58$. It has all 119, so the two are plainly
# related.
#
# ## Three or more means
#
# A t test for every pair of groups would multiply the false alarms. **One-way analysis of variance**
# (ANOVA) asks once whether all $G$ means are equal. It compares the spread *between* the groups with
# the spread *within* them:
#
# $$F = \frac{\sum_g n_g (\bar x_g - \bar x)^2 \,/\, (G - 1)}{\sum_g (n_g - 1) s_g^2 \,/\, (n - G)} .$$
#
# Group $g$ has size $n_g$, mean $\bar x_g$ and SD $s_g$, and $\bar x$ is the mean of all $n$
# values. The bottom of $F$ averages the groups' own variances, so it measures the noise. The top
# measures how far apart the groups' means are. It is scaled so that, if only noise separates them,
# it estimates the same variance as the bottom.
#
# So under the null, $F$ averages about 1, and large values count against the null. The p-value
# comes from the F distribution with $G - 1$ and $n - G$ degrees of freedom. That assumes
# independent, normal values with one SD.
#
# Take three groups of 4, with means 8, 10 and 12. These lie −2, 0 and 2 from the overall mean of
# 10, and we square those gaps. The top of $F$ is $4 \times (4 + 0 + 4) / 2 = 16$. If every SD is 1,
# the bottom is 1 and $F = 16$. If every SD is 4, the bottom is 16, and the same means give $F = 1$.
# With 3 groups and 12 values, the degrees of freedom are 2 and 9. So the first p-value is
# `stats.f.sf(16, 2, 9)`, about 0.001.
#
# The figure compares body mass across species, and then across islands for Adelies alone.

# %% alt="Left: Gentoos are much heavier than Adelies and Chinstraps, which are alike, and F is about 340. Right: Adelies weigh the same on three islands, and F is near 0." tags=["hide-input"]
# Draw two sets of groups, each with the result of stats.f_oneway(*groups).
adelies = penguins[penguins["species"] == "Adelie"]
panels = {"All penguins": (penguins, "species"), "Adelies": (adelies, "island")}

fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.6, 3.4))
for ax, (title, (birds, column)) in zip(axes, panels.items()):
    names, groups = zip(*birds.groupby(column)["body_mass_g"])
    F, p_value = stats.f_oneway(*groups)
    ax.boxplot(groups, tick_labels=names)
    ax.set(xlabel=column.title(), title=f"{title}: F = {round(F, 3):.4g}, p-value {p_value:.3g}")
axes[0].set_ylabel("Body mass (g)")
plt.show()

# %% [markdown]
# On the left, ANOVA rejects. That says that *some* means differ, not that all do: Adelies and
# Chinstraps both sit near 3,700 g. `stats.tukey_hsd` finds which pairs differ, allowing for the number
# of pairs. On the right, the test finds no difference, which is not proof that there is none.
#
# That $F$, 0.005, is unusually small even for a true null. Part of the reason is the design. Each
# island has almost equal numbers of males and females, so the gap between the sexes enlarges the
# bottom of $F$ and not the top. The rest is luck.
#
# ### Exercise 5. ANOVA from a published table (10 minutes)
#
# Papers often print only summaries. Write `anova_from_summary(means, sds, sizes)`. Each argument is a
# NumPy array with one entry for each group, and the SDs have divisor $n_g - 1$. Return $F$, then its
# p-value. `stats.f` is the F distribution.


# %% exercise="anova_from_summary"
def anova_from_summary(means, sds, sizes):
    ### BEGIN SOLUTION
    df_between, df_within = len(sizes) - 1, sizes.sum() - len(sizes)
    between = sizes @ (means - np.average(means, weights=sizes)) ** 2 / df_between
    within = (sizes - 1) @ sds**2 / df_within
    return between / within, stats.f.sf(between / within, df_between, df_within)
    ### END SOLUTION


# %%
summary = penguins.groupby("species")["body_mass_g"].agg(["mean", "std", "size"])
with when_answered():
    F, p_value = anova_from_summary(*summary.to_numpy().T)
    print(f"From nine numbers: F = {F:.1f}")

# %% [markdown]
# Back to the survey. Does HDL cholesterol, in mg/dL, differ with smoking?

# %%
hdl = dict(list(adults.dropna(subset="hdl").groupby("smoking")["hdl"]))
print(*(f"{name} {group.mean():.1f}" for name, group in hdl.items()), sep=", ")
print(f"{adults['hdl'].isna().sum()} adults with no HDL value are left out")
print("ANOVA: F = {:.1f}, p-value {:.0e}".format(*stats.f_oneway(*hdl.values())))
two = stats.ttest_ind(hdl["current"], hdl["former"], equal_var=False)
print(f"Current minus former: t = {two.statistic:.2f}, p-value {two.pvalue:.2f}")
print("95% interval:", np.round(two.confidence_interval(), 1))

# %% [markdown]
# ### Exercise 6. What was shown? (5 minutes)
#
# Which of these does the output support? Set
# `smoking_claims` to a set of letters, such as `{"a", "b"}`.
#
# - **a.** Each of the three means differs from the other two.
# - **b.** Current and former smokers have the same mean.
# - **c.** A gap of 3 mg/dL between current and former smokers fits these data badly.
# - **d.** Smoking lowers HDL.
# - **e.** A test of "current is higher than former" would give a p-value near 0.3.

# %% exercise="smoking_claims"
### BEGIN SOLUTION
smoking_claims = {"c", "e"}
### END SOLUTION

# %% [markdown]
# ## Choosing a test
#
# Questions arrive loosely put: "Is the new one better?" Settle four things before you compute.
#
# 1. **What is compared:** means, typical values or counts?
# 2. **How many groups** does the question name?
# 3. **Are the values linked,** as in pairs?
# 4. **Does the question have a direction?** ANOVA and chi-squared tests have none.
#
# | Design | Means | Counts |
# |---|---|---|
# | One sample | `ttest_1samp` | `binomtest`, `chisquare` |
# | Pairs | `ttest_rel` | `binomtest` on the pairs that disagree |
# | Two independent groups | `ttest_ind` | `chi2_contingency` |
# | More independent groups | `f_oneway` | `chi2_contingency` |
#
# All are in `stats`, and all need independent values or pairs. For pairs of yes-or-no answers, keep
# the pairs whose two answers differ, and test whether half of those go from "no" to "yes". That is
# McNemar's test. Go further has tests of typical values, and of three or more linked groups.

# %% [markdown] question="keyboard_test"
# ### Question 2
#
# "Is the new keyboard faster?" Twelve typists each type a page on the old keyboard and on the new
# one, in random order. You have the 24 times. Which test fits?
#
# - **a.** Welch's t test, one-sided.
# - **b.** A paired t test, one-sided.
# - **c.** A paired t test, on whichever side the data favor.
# - **d.** A one-way ANOVA of the two keyboards.

# %% [markdown] own_words="what_a_large_p_means"
# ### Question 3. In your own words
#
# A trial of a diet on 12 people finds a mean loss of 2 kg, with a p-value of 0.3. A newspaper says
# that the diet "has been shown not to work". Explain to its editor what the p-value means, and what
# you would want to see instead.

# %% [markdown]
# ## What you can now defend
#
# - An interval shows which values the data allow. Report one beside each p-value.
# - A p-value is computed as if the null were true. It is neither the chance of that nor an effect's size.
# - "No difference was shown" is not "there is no difference".
# - The design picks the test: use pairs when you have them.
# - Choose the test and its side before you see the result.
#
# **Further reading.** Diez, Çetinkaya-Rundel and Barr, *OpenIntro Statistics*, fourth edition,
# chapters 5 to 7. Wasserstein and Lazar (2016), "The ASA statement on p-values: context, process, and
# purpose", *The American Statistician* 70.

# %% [markdown]
# **Next:** [A3 A line by hand](a3_a_line_by_hand.ipynb), or back to the
# [homework](07_homework.ipynb) if you came from there.

# %% [markdown]
# ## Go further
#
# This part is optional, and its sections can be read separately.
#
# ### Pooled or Welch?
#
# We compare 10 noisy values with 40 quiet ones, both with mean 0. A test at 0.05 should reject in 5% of
# such studies.

# %%
noisy, quiet = rng.normal(0, 3, (5000, 10)), rng.normal(0, 1, (5000, 40))
for name, equal_var in {"Pooled": True, "Welch": False}.items():
    p_values = stats.ttest_ind(noisy, quiet, axis=1, equal_var=equal_var).pvalue
    print(f"{name}: {np.mean(p_values < 0.05):.0%} false alarms")

# %% [markdown]
# Here the smaller group is the noisier, and the pooled test raises five times the false alarms that
# it promises. The other way around, it misses real differences. Use Welch's.
#
# ### What pairs share
#
# Two measurements that each have variance 100 have a difference with variance 200, if they are
# unrelated. With a correlation of 0.9, most of that is shared and cancels: $200 - 2 \times 0.9 \times 100 = 20$.
#
# ### Exercise 7. Why pairing works (6 minutes)
#
# If two measurements have SDs $s_a$ and $s_b$ and correlation $r$, their difference has variance
# $s_a^2 + s_b^2 - 2 r s_a s_b$. Write `paired_t_from_summary(gap, sd_a, sd_b, r, n)`. `gap` is the
# mean of the differences, and `n` is the number of pairs. Return the paired t statistic.


# %% exercise="paired_t_from_summary"
def paired_t_from_summary(gap, sd_a, sd_b, r, n):
    ### BEGIN SOLUTION
    return gap / np.sqrt((sd_a**2 + sd_b**2 - 2 * r * sd_a * sd_b) / n)
    ### END SOLUTION


# %%
with when_answered():
    for r in (0, 0.99, may.corr(april)):
        t = paired_t_from_summary((may - april).mean(), may.std(), april.std(), r, len(may))
        print(f"Correlation {r:.4f}: t = {t:.2f}")

# %% [markdown]
# ### When one value is wild
#
# The **sign test** counts only how many differences are positive. The **Wilcoxon signed-rank test**
# also uses the **ranks** of their sizes, which are their places in sorted order. Sizes of 0.5, 30
# and 0.2 have the ranks 2, 3 and 1. The signed-rank test's null is that the differences are
# symmetric about 0. Neither test lets one value count for much. Suppose that one May had been typed
# 30 ppm too low.

# %%
gaps = (may - april).round(3)
gaps[1980] -= 30
results = {
    "t": stats.ttest_1samp(gaps, 0, alternative="greater"),
    "Signed rank": stats.wilcoxon(gaps, alternative="greater"),
    "Sign": stats.binomtest(sum(gaps > 0), sum(gaps != 0), alternative="greater"),
}
for name, result in results.items():
    print(f"{name:12} p-value {result.pvalue:.1g}")

# %% [markdown]
# One value erases the t test's evidence, and the other two hold. They also answer another question:
# the t test is about the *mean* difference, and they are about the *typical* one. If rare disasters
# are real and matter to you, the mean may be what you want.
#
# ### Two-by-two tables
#
# If 40 of 100 people are in a row and 30 are in a column, independence expects $40 \times 30 / 100 = 12$
# in their cell. An observed 18 adds $6^2 / 12 = 3$ to the statistic. For a 2 × 2 table, SciPy and R
# both apply **Yates's correction**, which moves each $O$ half a count toward its $E$, unless you turn
# it off. If expected counts are small, use `stats.fisher_exact`.
#
# ### Exercise 8. Test two columns for independence (8 minutes)
#
# Write `pearson_independence(first, second)`. The arguments are pandas Series of labels, with one
# entry for each individual. Return the statistic $\sum (O - E)^2 / E$, with no correction at any
# size of table, and then its p-value. Use SciPy or the formula.


# %% exercise="pearson_independence"
def pearson_independence(first, second):
    ### BEGIN SOLUTION
    pearson = stats.chi2_contingency(pd.crosstab(first, second), correction=False)
    return pearson.statistic, pearson.pvalue
    ### END SOLUTION


# %% [markdown]
# On a 2 × 2 table this is the two-proportion test again: the statistic is the square of `z` under "Proportions".

# %%
with when_answered():
    statistic, p_value = pearson_independence(adults["sex"], smokes)
    print(f"Chi-squared {statistic:.2f}, z squared {z**2:.2f}, p-value {p_value:.0e}")

# %% [markdown]
# ### Blocks
#
# Pairing extends to more groups. A **block** is a set of values that share a background, one from
# each group, like April, May and June of one year. **ANOVA with blocks** removes each block's level
# before it compares the groups. It takes a table with one row for each value, and a formula. Read
# ours as "`co2` depends on the month and on the year". `C(...)` marks a category; without it, the
# months 4, 5 and 6 would be taken as amounts, and fitted with a straight line. `smf.ols` fits the
# formula, and `anova_lm` makes the table of tests.

# %%
spring = load("co2").query("4 <= month <= 6")
blocked = anova_lm(smf.ols("co2 ~ C(month) + C(year)", data=spring).fit())
blocked.round(2)

# %% [markdown]
# Each `F` is its row's `mean_sq` divided by that of `Residual`, the noise left after months and
# years are removed. The p-value is in the column `PR(>F)`, in the row for the groups, `C(month)`.
# It rounds to 0 here. The row for the blocks is not our question. On ranks, the **Kruskal-Wallis**
# test stands in for one-way ANOVA, and **Friedman's** for ANOVA with blocks.

# %%
print(f"One-way ANOVA:     p-value {stats.f_oneway(april, may, june).pvalue:.2g}")
print(f"Kruskal-Wallis:    p-value {stats.kruskal(april, may, june).pvalue:.2g}")
print(f"ANOVA with blocks: p-value {blocked.loc['C(month)', 'PR(>F)']:.2g}")
print(f"Friedman:          p-value {stats.friedmanchisquare(april, may, june).pvalue:.2g}")

# %% [markdown]
# The two tests that ignore the years see nothing. The two that use them reject firmly. Getting the
# design right mattered far more than choosing between means and ranks.
#
# Here are the relatives of the main path's tests.
#
# | Design | Means | Ranks or signs |
# |---|---|---|
# | One sample, or pairs | `ttest_1samp`, `ttest_rel` | `wilcoxon`; `binomtest` on the signs |
# | Two independent groups | `ttest_ind` | `mannwhitneyu` |
# | More independent groups | `f_oneway` | `kruskal` |
# | More groups, in blocks | `anova_lm` with a block term | `friedmanchisquare` |
#
# The **Mann-Whitney** test asks whether a value from one group tends to exceed one from the other.
# **Levene's** test, `stats.levene`, compares spreads and says nothing about which group is higher.
# Resamples of one data set overlap, which none of these tests allows for: see
# [06 Networks and polynomials](06_networks_vs_polynomials.ipynb).

# %% [markdown] question="fertilizer_test"
# ### Question 4
#
# "Does the fertilizer matter?" Each of ten fields is split into four plots, one for each of four
# fertilizers. The fields differ greatly in soil, and a few yields are wild. Which test fits best?
#
# - **a.** Kruskal-Wallis on the four groups of ten yields.
# - **b.** Six paired t tests, reporting the smallest p-value.
# - **c.** Friedman's test on the ten sets of four yields.
# - **d.** A chi-squared test on the 10 × 4 table of yields.

# %% [markdown]
# ### If R gives another number
#
# R is another language for statistics, and some of its defaults differ. A **continuity correction**,
# like Yates's, moves a count or a sum of ranks by a half before comparing it with a smooth curve.
#
# | Test | Python's default | R's default | To match R |
# |---|---|---|---|
# | Two-sample t | Pooled | `t.test` is Welch's | `equal_var=False` |
# | One-way ANOVA | Pooled | `aov` pools; `oneway.test` is Welch's | For Welch's, statsmodels' `anova_oneway` |
# | Signed rank, large $n$ or ties | No continuity correction | `wilcox.test` corrects | `correction=True` |
# | One proportion | `proportions_ztest` and `proportion_confint` are Wald's | `prop.test` is Wilson's, with Yates's correction | For its interval, `proportion_ci(method="wilsoncc")` |
# | Two proportions | `proportions_ztest` does not correct | `prop.test` applies Yates's | `chi2_contingency` |
# | SD | `np.std` divides by $n$ | `sd` divides by $n - 1$ | `ddof=1` |
