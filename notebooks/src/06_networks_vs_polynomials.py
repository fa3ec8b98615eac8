# %% [markdown]
# # Networks and polynomials
#
# **Is a network better than regression?** A neural network *is* a regression, with curves that it
# shapes for itself. So it can overfit like any other, and the same tools can judge it. Here we
# choose a network's size by resampling, and learn how much such a contest can show.
#
# **Before you start:** [04 The bootstrap](04_bootstrap.ipynb) and
# [05 Cross-validation](05_cross_validation.ipynb).
# [A2 Intervals and tests](a2_intervals_and_tests.ipynb) reviews the paired t test.
#
# **Objectives.** You will be able to
#
# - write a network as a regression formula;
# - choose its size from distributions of validation error, and say what short training hides;
# - give two models a fair contest, without mistaking resamples for new data.
#
# **Time:** about 120 minutes, in two sittings, and 55 more for Go further.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from course_lib import (
    COLORS,
    NeuralNet,
    Polynomial,
    bootstrap_errors,
    check,
    corrected_t_test,
    cross_validate_models,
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
# ## A network is a regression
#
# A polynomial adds up fixed curves: $x$, $x^2$, $x^3$ and so on. A network adds up smooth steps. Each is
# made from the **logistic function**, which SciPy calls `expit`:
#
# $$g(z) = \frac{1}{1 + e^{-z}}$$
#
# | $z$ | −6 | −2 | 0 | 2 | 6 |
# |---|---|---|---|---|---|
# | $g(z)$ | 0.00 | 0.12 | 0.50 | 0.88 | 1.00 |
#
# So $g$ climbs from 0 to 1, and is halfway up at $z = 0$. Three numbers turn it into any step that you
# like, $v \, g(a + w x)$:
#
# - $v$ is the step's height, and a negative $v$ turns a rise into a drop;
# - $w$ sets how steep it is;
# - $a$ shifts it sideways. The step is halfway up where $a + w x = 0$.
#
# Take $v = 6$, $w = 2$ and $a = -2$, and add an intercept $c = 1$. At $x = 1$ the prediction is
# $\hat y = 1 + 6 \, g(0) = 4$. At $x = 2$ it is $1 + 6 \times 0.88 = 6.3$. Far to the left it is 1, and
# far to the right it is 7.
#
# That is already a **neural network**, with one step. A step is called a **hidden unit**, and a network
# with $H$ of them adds them up:
#
# $$\hat y = c + \sum_{j=1}^{H} v_j \, g(a_j + w_j x)$$
#
# Unit $j$ has its own $v_j$, $w_j$ and $a_j$. All of these coefficients are called **weights**. The
# usual diagram shows the same formula, with a line for each multiplication.

# %% alt="A diagram of a network. The predictor x feeds four hidden units, each a logistic function of x. Each unit is multiplied by its own weight and added to the intercept to give the prediction." tags=["hide-input"]
# Draw the network as a diagram.
fig, ax = plt.subplots(figsize=(6.8, 3))
node = {"ha": "center", "va": "center", "size": 12}
node["bbox"] = {"boxstyle": "round,pad=0.5", "facecolor": "white"}
for j, height in enumerate([1.5, 0.5, -0.5, -1.5], start=1):
    ax.plot([0, 1, 2], [0, height, 0], color=COLORS["blue"])
    ax.text(1, height, f"$g(a_{j} + w_{j} x)$", **node)
    for place, weight in [(0.5, f"$w_{j}$"), (1.5, f"$v_{j}$")]:
        ax.text(place, height / 2, weight, ha="center", va="center", backgroundcolor="white")
for place, title in enumerate(["Predictor", "Hidden units", "Add up, plus $c$"]):
    ax.text(place, 2.1, title, ha="center")
ax.text(0, 0, "$x$", **node)
ax.text(2, 0, r"$\hat y$", **node)
ax.set(xlim=(-0.3, 2.3), ylim=(-1.9, 2.4))
ax.axis("off")
plt.show()

# %% [markdown]
# Our data come from a known network with $H = 4$. There are $n = 100$ points, with normal errors of
# standard deviation (SD) $\sigma = 0.3$. Here are its weights, rounded, and its four steps.

# %%
data = load("network")
X, y = data[["x"]], data["y"]
a = np.array([-4.69, 1.457, -5.966, 8.894])
w = np.array([-2.558, 8.164, 7.968, 3.216])
c, v = 2.582, np.array([-8.764, -5.881, -6.469, 3.74])

# %% alt="Left: four hidden units. Two are steep downward steps, near x = -0.2 and x = 0.75, and two are almost flat. Right: their sum, a curve with two drops, runs through the 100 points." tags=["hide-input"]
# Draw the four steps, and their sum among the data.
fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.6))
for j, dashes in enumerate(["-", "--", "-.", ":"]):
    left.plot(data["x"], v[j] * expit(a[j] + w[j] * data["x"]), dashes, label=f"Unit {j + 1}")
left.set(xlabel="x", ylabel="Contribution to y")
left.legend(loc="lower left")
plot_fits(data["x"], y, data["x"], {"True curve": data["truth"]}, ax=right)
plt.show()

# %% [markdown]
# Units 2 and 3 make the two drops. Unit 1 only bends the left end, and unit 4 is almost constant.
# So a smaller network might do just as well.
#
# With several predictors, a unit has one weight for each. Say that $a = -1$, and that its two
# weights are 2 and 0.5. For a row with $x_1 = 1$ and $x_2 = 2$, it computes
# $g(-1 + 2 \times 1 + 0.5 \times 2) = g(2) = 0.88$. These weights are kept in a matrix `W`, with a
# row for each predictor and a column for each unit.
#
# ### Exercise 1. A network's prediction (8 minutes)
#
# With $p$ predictors, unit $j$ computes $g(a_j + w_{1j} x_1 + \dots + w_{pj} x_p)$.
#
# Write `network_output(X, a, W, c, v)`. `X` is an array of shape $(n, p)$, and `W` of shape
# $(p, H)$. `a` and `v` are arrays of length $H$, and `c` is a number. Return the $n$ predictions.
# Throughout this lesson, return results unrounded.


# %% exercise="network_output"
def network_output(X, a, W, c, v):
    ### BEGIN SOLUTION
    return c + expit(a + X @ W) @ v
    ### END SOLUTION


# %%
with when_answered():
    rebuilt = np.ravel(network_output(X.to_numpy(), a, w[None, :], c, v))
    print(f"Largest gap from the true curve: {np.abs(rebuilt - data['truth']).max():.2f}")

# %% [markdown]
# ## Width is complexity
#
# **Training** a network means finding the weights with the least sum of squared errors (SSE). For a
# polynomial, a formula gives them. For a network there is none, so `NeuralNet(H)` searches. It starts
# from random weights, and nudges them all in a direction that lowers the SSE. Each nudge is one
# **iteration**, and it stops after at most `max_iter` of them.
#
# This is like walking downhill in fog. Some walks **stall** in a hollow, far above the lowest point, so
# two random starts can end in different fits. Training also amplifies rounding, so your digits may
# differ a little from a classmate's.
#
# $H$, the **width**, plays the part of a polynomial's degree. With $H = 0$, `NeuralNet` links $x$
# straight to $\hat y$ and fits a line. Below, each network trains for up to 2,000 iterations. The right
# panel subtracts the true curve, so its gray points are pure noise, and a perfect fit would be flat at 0.
#
# Add hidden units, one at a time. What is the smallest $H$ that catches both drops? Beyond it, what
# happens to the training mean squared error (MSE), and what to the distance from the truth?


# %% tags=["hide-input"]
# Draw a network of each width, and its distance from the truth.
@moving_figure(
    "A network's fit to the 100 points, and its distance from the true curve. A line or a single "
    "unit misses the two drops, and two units catch both. With 12 or 16 units the training MSE is "
    "lowest, but the fit zigzags around the truth to chase single points.",
    H=Slider("Hidden units H", [0, 1, 2, 3, 4, 6, 8, 12, 16], start=1),
)
def add_hidden_units(H):
    fitted = NeuralNet(H, max_iter=2000, random_state=0).fit(X, y).predict(X)
    gap = fitted - data["truth"]
    left = Panel("x", "y", title=f"Training MSE {np.mean((fitted - y) ** 2):.3f}")
    left.points(data["x"], y, color="gray")
    left.line(data["x"], data["truth"], color="black", dashed=True, label="True curve")
    left.line(data["x"], fitted, color="blue", label="Fit")
    title = f"Mean squared distance {np.mean(gap**2):.3f}"
    right = Panel("x", "Distance from the truth", title=title)
    right.points(data["x"], y - data["truth"], color="gray")
    right.hline(0, color="black", dashed=True)
    right.line(data["x"], gap, color="blue")
    return left, right, f"The network has {3 * H + 1 if H else 2} weights for 100 points."


# %% [markdown]
# One unit can make only one step, so it spreads that step over both drops. Two units catch them.
# With three or four, the fit is almost on the truth.
#
# After that the two measures part ways. Training MSE falls from about 0.06 at $H = 4$ to about 0.04 at
# $H = 16$, while the distance from the truth grows several times over. In the right panel, the wide
# networks zigzag after single points: their spare units have learned the noise. So training error cannot
# choose $H$.
#
# ## Choosing the width
#
# With real data there is no true curve to compare with, so we need validation error. We get it from
# lesson 04's bootstrap, in the same way as the homework will.
#
# 1. Draw 90 of the 100 points, with replacement. That is one **resample**. (The usual bootstrap
#    draws all 100. We draw 90 to match the homework.)
# 2. Fit every model to those same 90 draws.
# 3. Score each model on the points that were never drawn, which are **out of bag**.
#
# We repeat this $B = 200$ times, so each model gets 200 training errors and 200 validation errors.
# First, try it on a polynomial. The output gives its SSE on the training draws and on the
# out-of-bag points, each averaged over the 200 resamples.


# %%
def compare(models, B=200):
    return bootstrap_errors(models, X, y, resamples=B, size=90, rng=1)


trial = compare({"Degree 6": Polynomial(6)})
trial[["train_sse", "val_sse"]].mean().round(2)

# %% [markdown]
# ### Exercise 2. Better on new points? (3 minutes)
#
# A classmate sees this output, and says that the polynomial does better on the points left out than
# on its own training draws. A resample leaves out about 40 points. How many times as large is the
# average squared miss on those points as on the training draws? Set `miss_ratio`, to one decimal.

# %% exercise="miss_ratio"
### BEGIN SOLUTION
miss_ratio = (trial["val_sse"].mean() / 40) / (trial["train_sse"].mean() / 90)
### END SOLUTION

# %% [markdown] predict="true_width"
# *Predict first.* Now for networks, with the default 100 iterations. The data came from $H = 4$. In
# validation error, that width will
#
# - **a.** stand out as clearly the best;
# - **b.** be about level with every width from 3 to 16;
# - **c.** lose clearly to the wider networks.

# %% tags=["nbval-ignore-output"]
by_width = compare({H: NeuralNet(H) for H in (0, 1, 2, 3, 4, 8, 16)})

# %% alt="Left: histograms of training and validation MSE. For H = 0 both lie near 0.8. For H = 4, 8 and 16, training error lies near 0.05 and validation error near 0.09. Right: boxplots of validation MSE. Widths 0 and 1 are poor, width 2 has a long upper tail, and the boxes from 3 to 16 are nearly level." tags=["hide-input", "nbval-ignore-output"]
# Draw the errors as histograms, and as boxplots.
fig, axes = plt.subplot_mosaic([[H, "boxes"] for H in ("0", "4", "8", "16")], figsize=(9.6, 4.8))
bins, ticks = np.geomspace(0.02, 2, 60), [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2]
for H in (0, 4, 8, 16):
    ax, rows = axes[str(H)], by_width[by_width["model"] == H]
    ax.hist(rows["train_mse"], bins, color=COLORS["sky"], label="Training")
    ax.hist(rows["val_mse"], bins, histtype="step", color="black", label="Validation")
    ax.set(xscale="log", ylabel=f"H = {H}\nResamples", ylim=(0, 70))
    ax.set(xticks=ticks, xticklabels=ticks if H == 16 else [])
ax.set_xlabel("MSE (log scale)")
axes["0"].legend(loc="upper left")
plot_error_boxes(by_width, "val_mse", ylabel="Validation MSE", log=True, ax=axes["boxes"])
axes["boxes"].set(xlabel="Hidden units H", ylim=(0.04, 2))
plt.show()
print(f"Mean squared noise in these 100 points: {np.mean((y - data['truth']) ** 2):.3f}")

# %% [markdown] outcome="true_width"
# It is **b**. From 3 to 16, the boxes are nearly level.

# %% [markdown]
# Each panel on the left holds one model's 200 training errors, filled, and its 200 validation
# errors, outlined. The line, $H = 0$, underfits: its training and validation errors are both near
# 0.8. For the others, validation error is near 0.09. That seems to match the noise variance,
# $\sigma^2 = 0.09$, as only a perfect fit could. But the noise in these 100 points happens to be
# small: its mean square, printed under the figure, is 0.066.
#
# The boxes on the right show validation error alone, on an axis that stops at 2. One unit is too few.
# Two often suffice, but stalled fits give a long upper tail. From three on, there is a **range of good
# widths**. Take one near its small end. Validation finds models that predict well; it does not recover
# the true $H$.
#
# ## What training hides
#
# In the moving figure, $H = 16$ plainly overfitted. Why is it now nearly as good as $H = 4$? Those
# fits had 2,000 iterations, and these had 100. A network tends to learn the broad shape first and
# the noise later. So **early stopping** limits its complexity, whether you meant it to or not.
#
# **Weight decay** limits it on purpose, by charging for large weights. Training then minimizes
#
# $$\text{SSE} + \lambda \times (\text{sum of the squared weights}) ,$$
#
# where $\lambda$ (lambda) is a price that you choose. With $\lambda = 0.01$, a gentle step with $w = 2$
# costs $0.01 \times 2^2 = 0.04$ for its steepness. A sharp one with $w = 50$ costs 25. Chasing a single
# point takes sharp steps, and saves too little SSE to pay for them. (`NeuralNet` first rescales $x$
# and $y$, so that the price does not depend on their units.) [Lesson 11](11_regularization.ipynb)
# puts the same price on a linear model's slopes.
#
# Below, three networks train for longer and longer.

# %% tags=["nbval-ignore-output"]
settings = {"H = 4": (4, 0), "H = 16": (16, 0), "H = 16, decay 0.01": (16, 0.01)}
medians = {}
for limit in (20, 100, 300, 1000):
    models = {
        name: NeuralNet(H, weight_decay=decay, max_iter=limit)
        for name, (H, decay) in settings.items()
    }
    medians[limit] = compare(models, B=30).groupby("model", sort=False)["val_mse"].median()

# %% alt="Median validation MSE against the limit on iterations. All networks are good at 100 iterations. With longer training, H = 16 gets far worse, while H = 4 and H = 16 with weight decay stay low." tags=["hide-input", "nbval-ignore-output"]
# Draw each network's error against the length of its training.
ax = plot_error_curves(
    pd.DataFrame(medians).T,
    xlabel="Limit on iterations (log scale)",
    ylabel="Median validation MSE",
)
ax.set(xscale="log", xticks=list(medians), xticklabels=list(medians), ylim=(0, None))
plt.show()

# %% [markdown]
# At 20 iterations nothing has finished learning. Near 100, all three look alike. By 1,000, the wide
# network's error is far higher, unless decay holds it back. So "width hardly matters" was a
# finding about width *and* training. Report both, and choose both by validation.

# %% [markdown] question="early_stopping_hides"
# ### Question 1
#
# With default settings, a colleague finds that 64 hidden units validate as well as 4. She concludes
# that networks do not overfit. What should she check first?
#
# - **a.** Whether training stopped at its limit, or used decay.
# - **b.** Whether the 64-unit network has the lower training error.
# - **c.** Whether the result holds with ten times as many resamples.
# - **d.** Whether the true curve is really made of 64 steps.

# %% [markdown]
# ### Exercise 3. Referee a report (9 minutes)
#
# > "Training sometimes stalls, so on each resample we trained a network with three units from five
# > random starts, and kept the best of the five fits. It beat a polynomial of degree 8, out of bag,
# > in about four resamples of five. Networks are clearly the better method."
#
# Below is the report's code, in which `idxmin` finds the row with a group's lowest value. `runs`
# has a row for each `resample` and `start`, with that network's `train_mse` and `val_mse`, and the
# polynomial's `rival_val_mse` on the same resample. Repair `network_win_rate`, so that the contest
# is fair. It should still keep one good fit from each resample's starts, and return the share of
# resamples in which the network wins.


# %% exercise="network_win_rate"
def network_win_rate(runs):
    kept = runs.loc[runs.groupby("resample")["val_mse"].idxmin()]
    return np.mean(kept["val_mse"] < kept["rival_val_mse"])


### BEGIN SOLUTION
def network_win_rate(runs):
    kept = runs.sort_values("train_mse").drop_duplicates("resample")
    return np.mean(kept["val_mse"] < kept["rival_val_mse"])


### END SOLUTION

# %% tags=["nbval-ignore-output"]
with when_answered():  # run the report's experiment, with your function
    runs = compare({start: NeuralNet(3, random_state=start) for start in range(5)}, B=100)
    rival = compare({8: Polynomial(8)}, B=100).set_index("resample")["val_mse"]
    runs = runs.rename(columns={"model": "start"}).join(
        rival.rename("rival_val_mse"), on="resample"
    )
    print(f"The network wins {network_win_rate(runs):.0%} of the resamples")

# %% [markdown]
# **A good place to stop.** You can now build a network and choose its size. The second sitting asks what
# a contest between two models can show. When you return, run the cells from the top again: it uses the
# data and `compare`.
#
# ## Resamples are paired
#
# Even a fair contest may leave one model a little ahead. What does such a lead show? We compare
# polynomials of degrees 6 and 8, and a network with three units. In the code, `|` joins two
# dictionaries, and `pivot` gives each resample a row and each model a column.

# %% tags=["nbval-ignore-output"]
polynomials = {"Degree 6": Polynomial(6), "Degree 8": Polynomial(8)}
contest = compare(polynomials | {"H = 3": NeuralNet(3)})
paired = contest.pivot(index="resample", columns="model", values="val_mse")
wins = np.mean(paired["Degree 8"] < paired["Degree 6"])
print(f"Degree 8 beats degree 6 in {wins:.0%} of resamples")

# %% alt="Left: boxplots of validation MSE. Degree 6 is a little higher than degree 8 and H = 3, but all three boxes are close. Right: degree 6 against degree 8, one point per resample. The points rise together, and most lie above the line of equal error." tags=["hide-input", "nbval-ignore-output"]
# Draw the errors as boxes, and two of the models resample by resample.
fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.8))
plot_error_boxes(contest, "val_mse", ylabel="Validation MSE", log=True, ax=left)
left.set_ylim(0.04, 0.25)
right.scatter(paired["Degree 8"], paired["Degree 6"], s=10, alpha=0.6)
right.axline((0.1, 0.1), slope=1, color="black", linewidth=1, label="Equal errors")
right.set(xlim=(0.04, 0.2), ylim=(0.04, 0.2))
right.set(xlabel="Validation MSE, degree 8", ylabel="Validation MSE, degree 6")
right.legend(loc="lower right")
plt.show()

# %% [markdown]
# Both panels leave out a few very poor fits. On the left, the three boxes overlap. On the right,
# each point is one resample, and above the line degree 6 has the larger error. It loses to degree 8
# about nine times in ten. Three made-up resamples show how both can be true.
#
# | Resample | Model A | Model B | A minus B |
# |---|---|---|---|
# | Easy | 0.07 | 0.06 | 0.01 |
# | Middling | 0.10 | 0.09 | 0.01 |
# | Hard | 0.15 | 0.13 | 0.02 |
#
# The two models' errors cover nearly the same range, and still B wins every time. A resample that hides
# awkward points is hard for every model, which is why the points in the right panel rise together. The
# errors are **paired**. So overlapping boxes are no test: look at the differences within each resample.
#
# ## Resamples are not new data
#
# It is tempting to give the $B$ differences to a paired t test, which asks whether their mean is 0. Let
# us try that where we know the answer. Below, $y$ depends equally on two predictors. One model uses the
# first and one the second, so they are **equally good**.

# %% [markdown] predict="equal_rivals"
# *Predict first.* We draw 50 such data sets, and resample each 200 times. At the 5% level, the paired
# t test will declare a winner in
#
# - **a.** two or three of them;
# - **b.** about a quarter of them;
# - **c.** most of them.


# %%
def equal_rivals(seed):
    first, second, noise = np.random.default_rng(seed).normal(size=(3, 100))
    response = first + second + noise
    return pd.concat(  # the same rng gives both models the same resamples
        bootstrap_errors({name: Polynomial(1)}, column, response, resamples=200, rng=seed)
        for name, column in {"first": first, "second": second}.items()
    )


studies = [equal_rivals(seed) for seed in range(50)]

# %% alt="Intervals for the difference between two equally good models, in 50 data sets. Their centers scatter widely around 0. The paired t intervals are tiny, and most miss 0. The corrected intervals are as wide as the scatter, and nearly all hold 0." tags=["hide-input"]
# Draw each data set's 95% interval for the difference, by two methods.
fig, axes = plt.subplots(1, 2, figsize=(8.6, 3.6), sharey=True)
methods = {"Paired t": {"ratio": 0}, "Corrected t": {"n_rows": 100}}
for ax, (name, option) in zip(axes, methods.items()):
    tests = pd.DataFrame([corrected_t_test(s, "first", "second", **option) for s in studies])
    tests.index, winner = range(1, 51), tests["p_value"].to_numpy() < 0.05
    for rows, color, marker in [(tests[winner], "red", "x"), (tests[~winner], "blue", ".")]:
        ax.vlines(rows.index, rows["ci_low"], rows["ci_high"], color=COLORS[color], linewidth=1)
        ax.plot(rows["difference"], marker, color=COLORS[color], markersize=4)
    ax.axhline(0, color="black", linewidth=1)
    ax.set(title=f"{name}: a winner (×) in {winner.sum()} of 50", xlabel="Data set")
axes[0].set_ylabel("First model's MSE minus second's")
plt.show()

# %% [markdown] outcome="equal_rivals"
# It is **c**, as the left panel shows. A sound test would do so in about 5%: two or three of the 50.

# %% [markdown]
# There are two kinds of luck here.
#
# - **The luck of the sample.** In any 100 rows, one predictor happens to fit better. That is why the
#   markers scatter around 0.
# - **The luck of the resampling.** Other resamples of the same rows would give a slightly different mean.
#
# Every resample inherits its sample's accident, so the paired test sees only the second kind. Each
# vertical stroke is one data set's 95% interval, and a winner is declared when it misses 0. Each
# one on the left, hardly longer than its marker, pins down *its own sample's* accident. A claim
# about new data must allow for the first kind too.
#
# Let $s_D$ be the SD of the $B$ differences. The paired test's standard error is $s_D \sqrt{1 / B}$,
# which vanishes as you resample more. The **corrected resampled t test** of Nadeau and Bengio, on the
# right, adds a term for the luck of the sample:
#
# $$\text{SE} = s_D \sqrt{ \frac{1}{B} + \frac{n_\text{val}}{n_\text{train}} }$$
#
# Here $n_\text{val}$ is the number of validation rows, and $n_\text{train}$ the number of distinct
# training rows. Their **ratio** does not shrink with $B$. With $s_D = 2$ and a ratio of 0.24:
#
# | Resamples $B$ | Paired SE | Corrected SE |
# |---|---|---|
# | 100 | $2 \sqrt{0.01} = 0.2$ | $2 \sqrt{0.01 + 0.24} = 1$ |
# | 10,000 | 0.02 | 0.98 |
#
# The 95% interval is, as usual, the mean difference plus or minus a t quantile times the SE. With
# $B = 100$, that quantile is `stats.t.ppf(0.975, 99)`, or 1.98.
#
# The correction is an approximation, and was derived for random splits. For folds and the bootstrap
# it is only a rule of thumb. It also misses many real gaps: a large p-value does not show that two
# models are equal.
#
# ### Exercise 4. A cautious interval (10 minutes)
#
# Write `corrected_interval(differences, ratio)`. `differences` is a 1-D array with one difference
# per resample, and `ratio` is $n_\text{val} / n_\text{train}$. Return the lower and upper ends of
# the corrected 95% interval for the mean difference. Use the t distribution with $B - 1$ degrees of
# freedom, and divide by $B - 1$ in $s_D^2$.


# %% exercise="corrected_interval"
def corrected_interval(differences, ratio):
    ### BEGIN SOLUTION
    B = len(differences)
    margin = stats.t.ppf(0.975, B - 1) * np.sqrt(np.var(differences, ddof=1) * (1 / B + ratio))
    return differences.mean() - margin, differences.mean() + margin
    ### END SOLUTION


# %% [markdown]
# Our resamples validate on about 40 points and train on about 60 distinct ones. Here are both
# intervals for degree 6's MSE minus degree 8's. A ratio of 0 gives the ordinary one. Which of them
# includes 0, and so declares no winner?

# %%
gaps = (paired["Degree 6"] - paired["Degree 8"]).to_numpy()
with when_answered():
    print("Ordinary: ", np.round(corrected_interval(gaps, 0), 3))
    print("Corrected:", np.round(corrected_interval(gaps, 40 / 60), 3))

# %% [markdown] question="resamples_not_new_data"
# ### Question 2
#
# Over 10,000 resamples of one data set, a network has a lower mean validation error than a
# polynomial. A paired t test gives a p-value of $10^{-40}$. What does that show?
#
# - **a.** The network would almost surely win on new data.
# - **b.** The network's lead is large enough to matter in practice.
# - **c.** The network's lead on these rows is not resampling luck.
# - **d.** Nothing: two errors from one resample are not independent.

# %% [markdown] own_words="why_resamples_are_not_new"
# ### Question 3. In your own words
#
# A friend compares two models on 100 patients. With 200 resamples his paired t test is not significant,
# so he plans to run 20,000. Explain what the extra resamples can tell him, and what they cannot.

# %% [markdown]
# ## Hidden units as interactions
#
# With several predictors, a unit does something that a sum of separate curves cannot. Take two 0/1
# predictors, $x_1$ and $x_2$, and the unit $g(-6 + 4 x_1 + 4 x_2)$.
#
# | | $x_1 = 0$ | $x_1 = 1$ | Rise |
# |---|---|---|---|
# | $x_2 = 0$ | $g(-6) = 0.00$ | $g(-2) = 0.12$ | 0.12 |
# | $x_2 = 1$ | $g(-2) = 0.12$ | $g(2) = 0.88$ | 0.76 |
#
# What $x_1$ does depends on $x_2$. That is an **interaction**, with no product in sight. In a regression
# you must ask for each interaction. A network can find them unasked.
#
# Here is a network for total cholesterol, in mg/dL, from age and sex in the survey `nhanes`. It
# compares different people at one time, some of them on medication, so it does not show how one
# person ages. As in lesson 05, the figures describe the survey's respondents, not the nation.

# %% tags=["nbval-ignore-output"]
survey = load("nhanes")
people = survey.dropna(subset="cholesterol")
print(f"{len(people)} of {len(survey)} adults have a reading")
inputs = pd.DataFrame({"age": people["age"], "male": (people["sex"] == "male") * 1})
network = NeuralNet(4, weight_decay=0.01, random_state=0).fit(inputs, people["cholesterol"])

# %% alt="Left: one hidden unit against x1, for two values of x2. The same step is shifted sideways, so the two curves are not parallel. Right: the network's cholesterol by age. Both sexes rise and then fall, but men peak near 50 and women some years later, so the curves cross." tags=["hide-input", "nbval-ignore-output"]
# Draw that one unit, and the network's curves among the means of five-year age groups.
fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.6))
x1, ages = np.linspace(0, 2.5), np.arange(20, 81)
for flag, name, dashes, marker in [(0, "Women", "-", "o"), (1, "Men", "--", "s")]:
    color, rows = f"C{flag}", people[inputs["male"] == flag]
    left.plot(x1, expit(-6 + 4 * x1 + 4 * flag), dashes, color=color, label=f"$x_2$ = {flag}")
    left.plot([0, 1], expit(-6 + np.array([0, 4]) + 4 * flag), marker, color=color)
    means = rows.groupby(rows["age"] // 5)[["age", "cholesterol"]].mean()
    right.plot(means["age"], means["cholesterol"], marker, color=color, markersize=4)
    curve = network.predict(pd.DataFrame({"age": ages, "male": flag}))
    right.plot(ages, curve, dashes, color=color, label=name)
left.set(xlabel="$x_1$", ylabel="Output of the unit")
right.set(xlabel="Age (years; 80 means 80 or over)", ylabel="Cholesterol (mg/dL)")
left.legend()
right.legend()
plt.show()

# %% [markdown]
# The left panel draws the unit from the table, with a marker for each of its four cells. On the
# right, the curves are the network's, and each marker is the mean of a five-year age group. Nobody
# told the network to bend, or to bend differently for men and women. (Its small wiggles may be
# noise.) Is it then better than regression? That depends on which regression it meets. We try
# three, on ten shared folds.
#
# - **Parallel lines:** a slope for age, and a fixed gap between the sexes.
# - **Parallel cubics:** a curve in age, and a fixed gap. `Polynomial` takes powers but no products.
# - **Cubics with products:** the curve in age may differ between the sexes.
#
# Each row of the table is a rival's MSE minus the network's, with its corrected 95% interval. A positive
# difference favors the network.

# %% tags=["nbval-ignore-output"]
rivals = {
    "Parallel lines": Polynomial(1),
    "Parallel cubics": Polynomial(3),
    "Cubics with products": make_pipeline(
        StandardScaler(), PolynomialFeatures(3), LinearRegression()
    ),
}
folds = KFold(10, shuffle=True, random_state=0)
scored = cross_validate_models(rivals | {"Net": network}, inputs, people["cholesterol"], cv=folds)
print(f"The network's MSE: {scored.loc[scored['model'] == 'Net', 'val_mse'].mean():.0f}")
leads = pd.DataFrame({name: corrected_t_test(scored, name, "Net") for name in rivals})
leads.loc[["difference", "ci_low", "ci_high"]].T.round()

# %% [markdown]
# ### Exercise 5. Write the headline (4 minutes)
#
# Set `headline` to the letter of the sentence that this output supports.
#
# - **a.** The network clearly beats each of the three regressions.
# - **b.** The network has no clear lead over either regression that bends.
# - **c.** The network and one of the regressions are shown to be equally good.
# - **d.** The network clearly beats only those that lack an interaction.

# %% exercise="headline"
### BEGIN SOLUTION
headline = "d"
### END SOLUTION

# %% [markdown]
# ## What you can now defend
#
# - A network is a regression on curves that it learns, interactions included.
# - Validation finds a range of good sizes, not the true one. Early stopping and weight decay widen
#   that range.
# - An SSE grows with the number of points, so compare training and validation error by MSE.
# - When models share resamples, look at their differences within each resample.
# - Resamples are not new data. An ordinary test across them describes one data set.
# - A win means little unless the contest was fair and the rival was strong.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, sections 10.1, 10.6 and 10.7. Nadeau and Bengio
# (2003), "Inference for the generalization error", *Machine Learning* 52.

# %% [markdown]
# **Next:** [07 Homework](07_homework.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional, and its sections can be read separately.
#
# ### The last layer
#
# Each column of the network's diagram is called a **layer**. The last one adds up the hidden units,
# with the weights $c$ and $v$. Finding those is lesson 01's least squares, as the next exercise
# shows. Only $a$ and $w$ make training hard. To help the hard part, `NeuralNet` rescales $x$ and
# $y$ for you. If you use scikit-learn's own `MLPRegressor`, you must rescale them yourself, and
# train for longer than its default.
#
# ### Exercise 6. The last layer is least squares (10 minutes)
#
# If $a$ and $w$ are held fixed, the hidden units are just $H$ new predictors.
#
# Write `fit_output_weights(x, y, a, w)`. All four are 1-D arrays, and there is one predictor. Use
# statsmodels, or another library, to find the $c$ and $v$ with the least sum of squared errors
# (SSE). Return $H + 1$ numbers in one array: $c$, then $v_1$ to $v_H$.


# %% exercise="fit_output_weights"
def fit_output_weights(x, y, a, w):
    ### BEGIN SOLUTION
    units = expit(a + np.outer(x, w))
    return sm.OLS(y, sm.add_constant(units)).fit().params
    ### END SOLUTION


# %% [markdown]
# Try it on 333 real penguins. We place steps at flipper lengths of 190 and 215 mm. A step is
# halfway up where $a + w x = 0$, so with $w = 0.2$ they need $a = -0.2 \times 190$ and
# $a = -0.2 \times 215$. The result is the fitted body mass below both steps, then the height of
# each step, all in grams.

# %%
with when_answered():
    flipper, mass = load("penguins")[["flipper_length_mm", "body_mass_g"]].to_numpy(float).T
    steepness = np.array([0.2, 0.2])
    print(np.round(fit_output_weights(flipper, mass, -steepness * [190, 215], steepness)))

# %% [markdown]
# ### A rule for the good widths
#
# "Nearly level" can be made exact. If three widths have median errors of 0.30, 0.10 and 0.105, then
# the last two are within 10% of the best.
#
# ### Exercise 7. The range of good widths (10 minutes)
#
# Write `good_widths(errors, slack)`. `errors` is a table like `by_width`, whose `model` column holds
# $H$. Return a list of the widths whose *median* `val_mse` is at most `1 + slack` times the lowest
# such median. Any order will do.


# %% exercise="good_widths"
def good_widths(errors, slack):
    ### BEGIN SOLUTION
    medians = errors.groupby("model")["val_mse"].median()
    return medians.index[medians <= (1 + slack) * medians.min()].tolist()
    ### END SOLUTION


# %% tags=["nbval-ignore-output"]
with when_answered():
    print("Within 10% of the best:", good_widths(by_width, 0.1))

# %% [markdown]
# ### Depth is chosen the same way
#
# A **deep** network feeds one layer of hidden units into another. Each unit has an intercept, and a
# weight for each unit in the layer before. `NeuralNet((4, 4))` has two layers of four. We try two
# limits on the iterations.

# %% tags=["nbval-ignore-output"]
by_depth = {}
for limit in (100, 1000):
    models = {depth: NeuralNet((4,) * depth, max_iter=limit) for depth in (1, 2, 3)}
    by_depth[limit] = compare(models, B=20).groupby("model")[["train_mse", "val_mse"]].median()
pd.concat(by_depth, names=["max_iter", "layers"]).round(3)

# %% [markdown]
# At 100 iterations, depth hardly matters. Trained longer, the deep networks overfit, as $H = 16$
# did. One layer is enough for this curve. Depth pays on problems such as images, where simple
# features combine into complex ones.
#
# To size up a network, count its weights. In our true one, each of the four units has two, its $a$
# and its $w$. The output has five: $c$ and the four heights $v$.
#
# ### Exercise 8. Count the weights (7 minutes)
#
# Write `count_network_weights(p, widths)`. `p` is the number of predictors, and `widths` is a list
# with the number of units in each hidden layer. There is one output. Return the number of weights,
# with every intercept counted. Our true network, with `p = 1` and `widths = [4]`, has 13.


# %% exercise="count_network_weights"
def count_network_weights(p, widths):
    ### BEGIN SOLUTION
    layers = [p, *widths, 1]
    return sum((inputs + 1) * units for inputs, units in zip(layers, layers[1:]))
    ### END SOLUTION


# %% [markdown]
# Compare these counts with the 60 or so distinct points in one resample.

# %%
with when_answered():
    for widths in ([4], [16], [4, 4, 4]):
        print(widths, count_network_weights(1, widths))

# %% [markdown]
# ### The differences themselves
#
# The scatterplot of degree 6 against degree 8 can be reduced to one number for each resample.
# Subtract the two errors, and a difference above 0 is a win for the second model.
#
# ### Exercise 9. Draw the differences (10 minutes)
#
# Write `plot_error_differences(errors, first, second)`. `errors` is a table like `contest`, with its
# rows in any order. `first` and `second` are two of its model names. Draw a histogram, with at least
# 10 bins, of the first model's `val_mse` minus the second's in each resample. Label the axes.


# %% exercise="plot_error_differences"
def plot_error_differences(errors, first, second):
    ### BEGIN SOLUTION
    table = errors.set_index(["model", "resample"])["val_mse"]
    plt.hist(table[first] - table[second], bins=60)
    plt.axvline(0, color="black", linewidth=1)
    plt.xlabel(f"Validation MSE: {first} minus {second}")
    plt.ylabel("Resamples")
    ### END SOLUTION


# %% alt="A histogram of the validation MSE of degree 6 minus that of degree 8. Most differences are small and positive. A few are far out, on both sides."
with when_answered():
    plot_error_differences(contest, "Degree 6", "Degree 8")
    plt.show()

# %% [markdown]
# Most differences are small and positive, so degree 8 usually wins. But its worst losses, far to
# the left, are larger than any of its wins. A share of wins would hide them.
#
# ### What the corrected test misses
#
# Watch both tests on our two polynomials as $B$ grows. Setting `ratio=0` gives the ordinary paired
# test.

# %%
many = compare(polynomials, B=3000)
for B in (30, 300, 3000):
    part = many[many["resample"] < B]
    ordinary = corrected_t_test(part, "Degree 6", "Degree 8", ratio=0)["p_value"]
    corrected = corrected_t_test(part, "Degree 6", "Degree 8", n_rows=100)["p_value"]
    print(f"B = {B:4}: paired p = {ordinary:.1g}, corrected p = {corrected:.2f}")

# %% [markdown]
# Computing longer drives the paired p-value toward 0, without one new observation. The corrected one
# stays large. Are the two degrees equally good, then? We know the truth, so we can refit both to
# 1,000 really new data sets. A fit's true MSE is the noise variance, $0.3^2$, plus its mean squared
# distance from the true curve.

# %%
truth = data[["truth"]].to_numpy()
new_y = truth + np.random.default_rng(0).normal(0, 0.3, (100, 1000))  # a data set in each column
true_mse = {}
for d in (6, 8):
    fitted = np.vander(data["x"], d + 1) @ np.polyfit(data["x"], new_y, d)
    true_mse[d] = 0.3**2 + np.mean((fitted - truth) ** 2, axis=0)
print(f"Mean true MSE: degree 6, {true_mse[6].mean():.3f}; degree 8, {true_mse[8].mean():.3f}")
print(f"Degree 8 is better in {np.sum(true_mse[8] < true_mse[6]):,} of 1,000")

# %% [markdown]
# Degree 8 really is better, and the corrected test missed it. Its caution has a price: with 100
# points, it has little power to detect a gap of this size.
