# %% [markdown]
# # Homework: networks against a polynomial
#
# **Can you show it?** In lesson 06, a small network and a wide one looked about level in the boxplots.
# But overlapping boxes are no test. Here you test them, and you set the networks against a polynomial.
#
# **Before you start:** [04 The bootstrap](04_bootstrap.ipynb),
# [06 Networks and polynomials](06_networks_vs_polynomials.ipynb) and
# [A2 Intervals and tests](a2_intervals_and_tests.ipynb). You need A2 for the tests, so read it now
# if you skipped it. The tests of ranks, signs and blocks are in its Go further.
#
# **Objectives.** You will be able to
#
# - choose a test that fits both the question and the design;
# - say what its p-value does and does not show;
# - compute and draw training and validation error from resamples.
#
# **Time:** about 170 minutes, in two sittings. **Points:** 20, of which a TA grades 4.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

from course_lib import (
    NeuralNet,
    Polynomial,
    bootstrap_errors,
    check,
    hint,
    load,
    plot_error_boxes,
    plot_fits,
    progress,
    use_style,
    when_answered,
)

use_style()

# %% [markdown]
# ## The experiment
#
# The data are 100 points from a known network with four hidden units, plus normal noise with
# standard deviation 0.3. There are five models. Four are networks with $H$ = 0, 4, 8 and 16 hidden
# units; $H = 0$ is a straight line. Each network trains for at most 100 iterations, without weight
# decay. The fifth model is a polynomial of degree 9.

# %%
data = load("network")
X, y = data[["x"]], data["y"]
models = {f"H = {h}": NeuralNet(h) for h in (0, 4, 8, 16)}
models["Degree 9"] = Polynomial(9)

# %% [markdown]
# Here are three of them, fitted to all 100 points. *Predict first:* will you be able to tell the
# network from the polynomial?

# %% alt="Points that fall in two steps. The network with four hidden units and the degree-9 polynomial both follow them and nearly coincide. The straight line misses the steps."
shown = {"H = 0": NeuralNet(0), "H = 4": NeuralNet(4, random_state=0), "Degree 9": Polynomial(9)}
curves = {name: model.fit(X, y).predict(X) for name, model in shown.items()}
plot_fits(data["x"], y, data["x"], curves)
plt.show()

# %% [markdown]
# The line misses the bends. The other two curves nearly coincide, so the eye cannot choose between
# them. We need their errors on points that they have not seen.
#
# One **resample** draws 90 of the 100 points, with replacement. Every model is fitted to those
# same 90 draws. Its **training SSE** is the sum of its squared errors on the draws, with repeats
# counted. Its **validation SSE** is the sum over the points that were never drawn. Dividing a sum
# by its number of terms gives a mean squared error (MSE). We make 300 resamples.

# %% tags=["nbval-ignore-output"]
errors = bootstrap_errors(models, X, y, resamples=300, size=90, rng=7)
errors.groupby("model", sort=False)[["train_mse", "val_mse"]].median().round(3)

# %% [markdown]
# The line's median validation MSE is more than five times that of any other model. The other four
# medians are close together. Are the gaps between them small next to the spread over resamples?

# %% alt="Boxplots of validation MSE on a log axis. The straight line is far above the rest. The boxes of the three other networks and the polynomial overlap heavily."
plot_error_boxes(errors, "val_mse", ylabel="Validation MSE", log=True)
plt.show()

# %% [markdown]
# They are: the four lower boxes overlap almost entirely. That does not settle the matter. A hard
# resample is hard for every model, so much of the spread is shared. The next figure sets two
# networks against each other, with one point for each resample.

# %% alt="Validation MSE of H = 8 against that of H = 4, with one point per resample. The points form a band along the diagonal, so the two errors rise and fall together."
paired = errors.pivot(index="resample", columns="model", values="val_mse")
fig, ax = plt.subplots(figsize=(4.6, 4.2))
ax.scatter(paired["H = 4"], paired["H = 8"], s=10, alpha=0.6)
ax.axline((0.1, 0.1), slope=1, color="black", linewidth=1, label="Equal errors")
ax.set(xlim=(0.04, 0.18), ylim=(0.04, 0.18), aspect="equal")
ax.set(xlabel="Validation MSE, H = 4", ylabel="Validation MSE, H = 8")
ax.legend(loc="lower right")
plt.show()

# %% [markdown]
# The points follow the diagonal. Above it, $H = 4$ did better on that resample. The axes stop at
# 0.18, so any very poor fit is off the plot.
#
# ## The recorded run
#
# Network fits differ a little from one computer to the next. So the questions below use one
# recorded run of the same experiment, and everyone reads the same numbers. It has other resamples,
# so its worst cases differ from those above.

# %%
sse = load("network_errors")
sse.head(3).round(2)

# %% [markdown]
# Each row is one resample. `n_val` is its number of validation points. The `train_` and `val_`
# columns hold each model's training and validation SSE.
#
# Your functions will be checked on other tables with these columns, and with other numbers of
# rows. In all of them a resample is 90 draws from 100 points. Return results unrounded. For a
# hint, run a cell such as `hint("anova")`.
#
# Parts (a) and (b) ask about **mean** validation error, as SSE or MSE. Choose a test from the list
# below, and know what it assumes. Some entries suit neither question, and each question has more than
# one good choice. A suitable test of ranks, of signs, or of the errors' logs earns the same marks,
# but it answers a neighboring question. Ranks and signs ask which network is *usually* ahead. Logs
# compare the errors' ratios, so a rare large error counts for less. If you use such a test, say so
# in (e).
#
# Every resample comes from the same 100 points. So both questions are about those points, and no
# p-value here settles which network would win on a new data set. Only the corrected t test tries to
# allow for the luck of the sample, and it is a rule of thumb.
#
# Choose before you look at a p-value: trying tests until one rejects makes its p-value meaningless.
#
# | Test | Call |
# |---|---|
# | Two-sample t | `stats.ttest_ind` |
# | Paired t | `stats.ttest_rel` |
# | Mann-Whitney rank sum | `stats.mannwhitneyu` |
# | Wilcoxon signed rank | `stats.wilcoxon` |
# | Sign | `stats.binomtest` |
# | Corrected resampled t | Lesson 06's formula, with `stats.t.cdf`. For $n_\text{val}$, take the mean of `n_val`; the rest of the 100 points are $n_\text{train}$ |
# | One-way ANOVA | `stats.f_oneway` |
# | ANOVA with blocks | `statsmodels.stats.anova.anova_lm` |
# | Kruskal-Wallis | `stats.kruskal` |
# | Friedman | `stats.friedmanchisquare` |
# | Levene | `stats.levene` |
#
# ## (a) Do the widths differ?
#
# ### Exercise 1. Test three networks (15 minutes)
#
# Write `p_networks_differ(sse)`. Return one p-value for this question: on these 100 points, do the
# networks with $H$ = 4, 8 and 16 differ in mean validation error?


# %% exercise="anova"
def p_networks_differ(sse):
    ### BEGIN SOLUTION
    # One-way ANOVA compares means. It assumes independent groups with equal variances, and means
    # that are close to normal. These groups share their resamples. That makes it cautious about
    # these 100 points, and it is far too ready to find a difference if read as a claim about new
    # data. On the recorded run it gives p = 0.27. ANOVA with blocks uses the pairing, and gives 0.09:
    #     long = sse[["val_h4", "val_h8", "val_h16"]].reset_index().melt("index")
    #     fit = statsmodels.formula.api.ols("value ~ variable + C(index)", long).fit()
    #     statsmodels.stats.anova.anova_lm(fit).loc["variable", "PR(>F)"]
    result = stats.f_oneway(sse["val_h4"], sse["val_h8"], sse["val_h16"])
    return result.pvalue
    ### END SOLUTION


# %% [markdown]
# ### Exercise 2. Say what it shows (5 minutes)
#
# Write `anova_conclusion(p)`. It takes a p-value from Exercise 1. Return the letter, as a string,
# of the conclusion below that `p` supports at the significance level $\alpha = 0.05$. It must be
# right for any `p`, not only for yours.

# %%
ANOVA_CONCLUSIONS = {
    "a": "The three widths have the same validation error.",
    "b": "On these 100 points, at least one width differs from another in validation error.",
    "c": "On these 100 points, every width differs from both others in validation error.",
    "d": "The test does not show a difference among the three widths.",
}


# %% exercise="anova_conclusion"
def anova_conclusion(p):
    ### BEGIN SOLUTION
    return "d" if p >= 0.05 else "b"
    ### END SOLUTION


# %%
with when_answered():
    p = p_networks_differ(sse)
    print(f"On the recorded run, p = {p:.2g}.")
    print(ANOVA_CONCLUSIONS[anova_conclusion(p).lower()])

# %% [markdown]
# ## (b) Is the smaller network better?
#
# ### Exercise 3. Test two networks (15 minutes)
#
# The data came from a network with $H = 4$, so we expect four more units to do harm.
#
# Write `p_smaller_network_wins(sse)`. Return one p-value for this question: on these 100 points, is
# the mean validation error of $H = 4$ less than that of $H = 8$?


# %% exercise="t_test"
def p_smaller_network_wins(sse):
    ### BEGIN SOLUTION
    # The paired t test assumes independent differences whose mean is close to normal. Resamples
    # are independent only given these 100 points, and a few huge differences strain normality.
    result = stats.ttest_rel(sse["val_h4"], sse["val_h8"], alternative="less")
    return result.pvalue
    ### END SOLUTION


# %% [markdown]
# ### Exercise 4. Say what it shows (5 minutes)
#
# Write `t_test_conclusion(p)`. It takes a p-value from Exercise 3. Return the letter of the
# conclusion below that `p` supports at $\alpha = 0.05$. Read "tends to" as "on average" if your
# test compares means, and as "usually" if it does not.

# %%
T_TEST_CONCLUSIONS = {
    "a": "The test does not show that H = 4 tends to have the smaller validation error.",
    "b": "On these 100 points, H = 8 tends to have the smaller validation error.",
    "c": "On these 100 points, H = 4 tends to have the smaller validation error.",
    "d": "The two networks have the same validation error.",
    "e": "H = 4 would tend to have the smaller validation error on any data set from this source.",
}


# %% exercise="t_test_conclusion"
def t_test_conclusion(p):
    ### BEGIN SOLUTION
    return "a" if p >= 0.05 else "c"
    ### END SOLUTION


# %%
with when_answered():
    p = p_smaller_network_wins(sse)
    print(f"On the recorded run, p = {p:.2g}.")
    print(T_TEST_CONCLUSIONS[t_test_conclusion(p).lower()])

# %% [markdown]
# A classmate with another accepted test may reach the other conclusion, and both of you can be right.
# Take the differences −1, −1, −1, −1 and +4. The first network wins four times in five, yet the mean
# difference is 0. A t test asks about that mean. A sign test counts the wins, and a rank test treats
# the +4 only as the largest of five, however large it is. Which question matters depends on what a
# rare bad fit would cost you.
#
# **A good place to stop.** Parts (c) to (e) make the second sitting. Run the cells from the top again
# when you return.
#
# ## (c) The polynomial
#
# Take four points, numbered 0 to 3, and a resample that draws 0, 0 and 2. Say that the fit's
# squared errors at the four points are 1, 4, 2 and 9. The training SSE is $1 + 1 + 2 = 4$. Points 1
# and 3 were never drawn, so the validation SSE is $4 + 9 = 13$.
#
# ### Exercise 5. Score one resample (20 minutes)
#
# Write `polynomial_sse(x, y, rows)`. All three arguments are 1-D NumPy arrays, and `x` lies between
# −1 and 1. `rows` holds the indexes drawn in one resample, counted from 0, with repeats. The
# lengths vary from call to call.
#
# Fit a polynomial of degree 9, with an intercept, to the drawn points by least squares. Return two
# numbers: the training SSE, then the validation SSE. Both are defined as in the experiment above.


# %% exercise="polynomial"
def polynomial_sse(x, y, rows):
    ### BEGIN SOLUTION
    curve = np.polynomial.Polynomial.fit(x[rows], y[rows], 9)
    squared = (y - curve(x)) ** 2
    return squared[rows].sum(), np.delete(squared, rows).sum()
    ### END SOLUTION


# %% [markdown]
# The next cell tries your function on two resamples. The second is drawn without the last five
# points, so the polynomial must extrapolate to reach them. *Predict first:* which sum will suffer?

# %%
rng = np.random.default_rng(3)
draws = {"Any point": rng.integers(100, size=90), "Not the last five": rng.integers(95, size=90)}

with when_answered():
    for name, rows in draws.items():
        train, val = polynomial_sse(data["x"].to_numpy(), data["y"].to_numpy(), rows)
        print(f"{name}: training SSE {train:.1f}, validation SSE {val:.1f}")

# %% [markdown]
# The validation SSE suffers. The fit follows its own draws as well as ever, but beyond the last of
# them nothing holds a curve of degree 9 in place.
#
# ## (d) The comparison in one figure
#
# ### Exercise 6. Comparative boxplots (15 minutes)
#
# Write `plot_comparison(sse)`. Draw boxplots of the training error and of the validation error,
# for each of the four networks and the polynomial.
#
# Put all the boxes on one scale: SSE or MSE, raw or logged. Use matplotlib, pandas or seaborn, in
# any layout. The check reads the median and quartiles of each box. Label the axes for your reader.


# %% exercise="boxplot"
def plot_comparison(sse):
    ### BEGIN SOLUTION
    names = ["h0", "h4", "h8", "h16", "poly9"]
    fig, axes = plt.subplots(1, 2, sharey=True)
    for ax, part, terms in zip(axes, ["train", "val"], [90, sse["n_val"]]):
        ax.boxplot([sse[f"{part}_{name}"] / terms for name in names], tick_labels=names)
        ax.set(xlabel="Model", yscale="log")
    axes[0].set(title="Training", ylabel="MSE (log scale)")
    axes[1].set(title="Validation")
    ### END SOLUTION


# %% alt="Boxplots of training and validation error for the five models in the recorded run."
with when_answered():
    plot_comparison(sse)
    plt.show()

# %% [markdown]
# ## (e) Discussion
#
# Here are some summaries of the recorded run's validation SSE. The first table shows the three
# resamples in which $H = 4$ lost to $H = 8$ by the most, with its training SSE beside them. The
# second summarizes each model over all 300 resamples.

# %%
gap = sse["val_h4"] - sse["val_h8"]
print(f"Signed-rank test of H = 4 and H = 8, two-sided: p = {stats.wilcoxon(gap).pvalue:.5f}")
print(f"H = 4 beats H = 8 in {(gap < 0).sum()} of {len(gap)} resamples. Its three worst losses:")
print(sse.loc[gap.nlargest(3).index, ["train_h4", "val_h4", "val_h8"]].round(1))
sse.filter(regex="^val_").agg(["mean", "median", "max"]).round(3)

# %% [markdown]
# ### Exercise 7. Are networks better than regression? (15 minutes)
#
# Answer in 150 to 300 words, in the cell below. Use the recorded run; you may add code cells to
# compute what you need. A TA gives one point for each of these:
#
# 1. You compare the polynomial with the networks in typical validation error, with numbers.
# 2. You compare their worst resamples too, and give a reason for the difference.
# 3. You name your tests in (a) and (b), and say what their results do and do not show.
# 4. You say how far this experiment generalizes, with two specific limits.

# %% [markdown] written="discussion"
# Not clearly. The median validation SSE is 3.41 for H = 4, 3.53 for H = 8, 3.60 for H = 16 and 3.57
# for the polynomial. The line, at 32, is the only poor model.
#
# The worst resamples differ more. The polynomial reaches 35.9, against 17.6 for H = 4 and under 9
# for the wider networks. It fails when a resample misses the points at one end, since it must then
# extrapolate.
#
# One-way ANOVA shows no difference among the three means (p = 0.27). It assumes independent groups
# with equal variances; these share resamples, which costs it power (with blocks, p = 0.09). The
# one-sided paired t test assumes independent differences with a nearly normal mean. It does not show
# that H = 4 beats H = 8 (p = 0.48): the means are 3.593 and 3.596. Neither result proves equality.
#
# A signed-rank test disagrees (one-sided p = 0.00003, half the printed value), because it asks another
# question. H = 4 wins 182 of 300 resamples, but three large losses cancel its lead in the mean. Two
# are stalled fits, as their training errors show. Ranks ignore how large those losses are. So H = 4
# is usually a little better, yet the means tie. All these tests describe only these 100 points: more
# resamples could shrink a p-value without adding one observation.
#
# The experiment is narrow. The truth is itself a network, which favors networks. It is one smooth
# curve in one predictor, which suits polynomials. The networks stopped after 100 iterations, which
# hides overfitting, and we tried only one degree. We can say only that both kinds of model fit this
# curve well.

# %% [markdown]
# ## What you can now defend
#
# - Your choice of test, from the question and from the way that the errors were collected.
# - What each of your p-values shows, and why a test of means and a test of ranks can disagree.
# - A verdict on networks and polynomials, with its limits.
#
# **Hand in** this notebook as [Start here](00_start_here.ipynb) describes. The last cell below says
# whether it is ready.
#
# **Further reading.** Nadeau and Bengio (2003), "Inference for the generalization error", *Machine
# Learning* 52. Demšar (2006), "Statistical comparisons of classifiers over multiple data sets",
# *Journal of Machine Learning Research* 7.
#
# **Next:** [08 Regression diagnostics](08_regression_diagnostics.ipynb).
