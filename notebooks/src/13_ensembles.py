# %% [markdown]
# # Ensembles
#
# **Why do many weak models win?** One regression tree is a poor predictor. A few hundred of them
# together, an **ensemble**, are often hard to beat on a table of data. You will build both main
# kinds from scratch: one averages away variance, and the other chips away at bias.
#
# **Before you start:** [04 The bootstrap](04_bootstrap.ipynb) for resamples,
# [05 Cross-validation](05_cross_validation.ipynb), and
# [12 Neighbors and splines](12_neighbors_and_splines.ipynb) for bias and variance.
#
# **Objectives.** You will be able to
#
# - explain how a tree chooses a split, and why a deep tree overfits;
# - bag trees, and say why a random forest hides predictors from them;
# - boost trees, and choose when to stop;
# - say when an ensemble's error can be believed, and when a simpler model will do.
#
# **Time:** about 130 minutes in two sittings, and 80 more for Go further.

# %%
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.ensemble import (
    BaggingRegressor,
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
from sklearn.tree import DecisionTreeRegressor, plot_tree

from course_lib import (
    COLORS,
    check,
    hint,
    load,
    plot_error_curves,
    plot_fits,
    progress,
    use_style,
    when_answered,
)
from course_lib.explore import Panel, Samples, Slider, moving_figure

use_style()

# %% [markdown]
# ## One tree
#
# A **regression tree** splits the rows in two at a threshold, and predicts each side's mean. It
# tries every predictor and every threshold, and keeps the split with the lowest sum of squared
# errors (SSE). Take four rows, with $x$ = 1, 2, 3, 4 and $y$ = 2, 4, 9, 9:
#
# | Threshold | Left mean | Right mean | SSE, left + right |
# |---|---|---|---|
# | 1.5 | 2 | 7.3 | 0 + 16.7 |
# | **2.5** | 3 | 9 | 2 + 0 |
# | 3.5 | 5 | 9 | 26 + 0 |
#
# At 2.5, the left side holds the responses 2 and 4. Their mean is 3, so their SSE is $1 + 1 = 2$.
# The right side holds two 9s, with an SSE of 0. No other threshold does as well, so the tree cuts
# there, and then splits each side again. The final groups are **leaves**, and the **depth** is the
# most splits on the way to a leaf.
#
# We try it on the last lesson's bump. The errors have a standard deviation (SD) of 0.4, so no model
# can expect a mean squared error (MSE) below 0.16.


# %%
def bump(x):
    return x + 2 * np.exp(-25 * x**2)


rng = np.random.default_rng(6)
x, x_test = np.sort(rng.uniform(-1, 1, 100)), rng.uniform(-1, 1, 2000)
y, y_test = bump(x) + rng.normal(0, 0.4, 100), bump(x_test) + rng.normal(0, 0.4, 2000)
X, X_test = x[:, None], x_test[:, None]
small = DecisionTreeRegressor(max_depth=2).fit(X, y)

# %% alt="A tree of depth 2 as a diagram and as a fit. Its three splits make four leaves, and the fit is a staircase with four levels that roughly marks out the bump." tags=["hide-input"]
# Draw the tree as a diagram and as a fit.
grid = np.linspace(-1, 1, 401)


def draw_fit(model, title, ax):
    curves = {"Fit": model.predict(grid[:, None]), "Truth": bump(grid)}
    error = mean_squared_error(y_test, model.predict(X_test))
    plot_fits(x, y, grid, curves, ax=ax).legend(loc="lower right")
    ax.set(title=f"{title}\ntest MSE {error:.2f}", xticks=[-1, 0, 1])


fig, (left, right) = plt.subplots(1, 2, figsize=(9.5, 3.6), width_ratios=[3, 2])
draw_fit(small, "Depth 2", right)
plot_tree(small, feature_names=["x"], impurity=False, precision=2, fontsize=9, ax=left)
plt.show()

# %% [markdown]
# Start at the top, and go left if the condition holds. `samples` counts the rows in a box, and
# `value` is their mean response. The four leaves are the four steps on the right.
#
# Four steps make a crude bump, so let the tree grow. At depth 2, draw several new samples and watch
# the fit. Then do the same at depth 12. At which depth is the fit wrong in the same way each time,
# and at which is it wrong in a new way each time?


# %% tags=["hide-input"]
# Draw one tree, fitted to a new sample from the same source.
@moving_figure(
    "A tree's fit at several depths. A shallow tree misses the bump in much the same way in every "
    "sample. A deep one finds it, but jumps to each point, differently in each sample.",
    depth=Slider("Depth", [1, 2, 3, 4, 5, 6, 8, 12], start=2),
    sample=Samples(count=10),
)
def one_tree(depth, sample):
    drawn = bump(x) + np.random.default_rng(sample).normal(0, 0.4, 100)
    tree = DecisionTreeRegressor(max_depth=depth).fit(X, drawn)
    panel = Panel("x", "y")
    panel.points(x, drawn, color="gray", size=2.5)
    panel.line(grid, bump(grid), color="black", size=1.5, dashed=True, label="Truth")
    panel.line(grid, tree.predict(grid[:, None]), label="Tree")
    training = np.mean((drawn - tree.predict(X)) ** 2)
    test = np.mean((y_test - tree.predict(X_test)) ** 2)
    return panel, f"{tree.get_n_leaves()} leaves. Training MSE {training:.2f}, test MSE {test:.2f}."


# %% [markdown]
# A shallow tree misses the bump's shape in every sample: that is bias. A deep tree gives nearly
# every row its own leaf, and its training MSE is almost 0. It has little bias, but it copies the
# noise, so another sample gives quite another tree: that is variance.
#
# One remedy is **pruning**: grow a deep tree, and then cut back the splits that lower the SSE
# least. In scikit-learn, `ccp_alpha` charges a price for each leaf, and you choose it by
# cross-validation. But even the best single tree is a coarse staircase. Combining trees usually
# does better.
#
# ## Bagging
#
# Averages vary less than single values. We have only one sample, but the bootstrap can imitate
# more. **Bagging**, short for bootstrap aggregating, fits a tree to each of $B$ resamples, and
# averages their predictions. If three trees predict 1.2, 2.4 and 1.8 at some $x$, the ensemble
# predicts 1.8. Below, `BaggingRegressor` takes a tree and $B$. A tree with no `max_depth` is deep:
# it splits until each row has its own leaf.

# %% [markdown] predict="bagged_stumps"
# *Predict first.* We bag deep trees, and also **stumps**, which have one split each. Which average
# will find the bump?
#
# - **a.** Both of them.
# - **b.** Only that of the deep trees.
# - **c.** Only that of the stumps.

# %%
deep = DecisionTreeRegressor().fit(X, y)
bagged = BaggingRegressor(deep, 100, oob_score=True, random_state=0).fit(X, y)
stumps = BaggingRegressor(DecisionTreeRegressor(max_depth=1), 100, random_state=0).fit(X, y)

# %% alt="One deep tree jumps to every point. The average of 100 deep trees jumps less and has a lower test MSE. The average of 100 trees with one split each still misses the bump." tags=["hide-input"]
# Draw one deep tree, and both averages.
fig, axes = plt.subplots(1, 3, sharey=True, figsize=(9, 3.5))
draw_fit(deep, "One deep tree", axes[0])
draw_fit(bagged, "100 deep trees, bagged", axes[1])
draw_fit(stumps, "100 stumps, bagged", axes[2])
plt.show()

# %% [markdown] outcome="bagged_stumps"
# It is **b**. All the stumps miss the bump in the same way, and a shared error survives averaging.

# %% [markdown]
# Bagging takes the deep tree's test MSE from 0.31 to 0.24, about halfway to the floor of 0.16. It
# lowers variance, and leaves bias much as it was. On this easy curve, one tree of depth 3 does
# about as well. Bagging gains far more in the next section, which has nine predictors.
#
# ### Exercise 1. Bag from scratch (10 minutes)
#
# Write `bagged_trees(X, y, resamples, X_new, depth)`. `X` and `X_new` are arrays with one column,
# and `y` is 1-D. Each row of `resamples` holds the row positions of one resample. Fit a
# `DecisionTreeRegressor(max_depth=depth)` to each resample. Return the mean prediction of the trees
# for each row of `X_new`.
# Throughout this lesson, return results unrounded.


# %% exercise="bagged_trees"
def bagged_trees(X, y, resamples, X_new, depth):
    ### BEGIN SOLUTION
    trees = [DecisionTreeRegressor(max_depth=depth).fit(X[rows], y[rows]) for rows in resamples]
    return np.mean([tree.predict(X_new) for tree in trees], axis=0)
    ### END SOLUTION


# %%
resamples = rng.integers(0, 100, (60, 100))
with when_answered():
    for B in (1, 5, 60):
        predicted = bagged_trees(X, y, resamples[:B], X_test, 20)
        print(f"B = {B:2}: test MSE {mean_squared_error(y_test, predicted):.2f}")

# %% [markdown]
# ### Out-of-bag error
#
# Each row is missing from about 37% of the resamples. Average just those trees, and you have a
# prediction for that row from an ensemble that never saw it. The MSE of these $n$ predictions is
# the **out-of-bag error**, and it costs no extra fits. With `oob_score=True`, scikit-learn keeps
# those predictions in `oob_prediction_`.

# %%
print(f"Training MSE:   {mean_squared_error(y, bagged.predict(X)):.2f}")
print(f"Out-of-bag MSE: {mean_squared_error(y, bagged.oob_prediction_):.2f}")
print(f"Test MSE:       {mean_squared_error(y_test, bagged.predict(X_test)):.2f}")

# %% [markdown]
# The training error is a fantasy. The out-of-bag error is close to the test error. Like shuffled
# folds, it estimates the error on a new row that is as closely related to the training rows as they
# are to each other.
#
# ## Random forests
#
# Ask a hundred people who all read the same newspaper, and you learn little more than from one.
# Bagged trees are like that: they share most of their rows, and favor the same splits. Averaging
# cancels only the part of their errors that differs.
#
# We can say how much. Take two trees that each have variance 4 at some $x$, with a correlation of
# 0.5. Their **covariance** is the correlation times the two SDs, $0.5 \times 2 \times 2 = 2$.
#
# The variance of a sum is the two variances plus twice the covariance: $4 + 4 + 2 \times 2 = 12$.
# The mean is half of the sum, and halving a number divides its variance by $2^2$. So the mean has
# variance $12 / 4 = 3$. Independent trees would give 2, and identical ones 4.
#
# Three such trees have three variances, and form three pairs. Their sum has variance
# $3 \times 4 + 3 \times 2 \times 2 = 24$, and their mean $24 / 3^2 = 2.67$. In general, $B$ trees
# form $B (B - 1) / 2$ pairs.
#
# ### Exercise 2. The limit of averaging (6 minutes)
#
# At some $x$, each of `B` trees has variance `v` over repeated samples. Each pair of trees has
# correlation `rho`, so its covariance is `rho * v`. Write `variance_of_average(v, rho, B)`, which
# returns the variance of their mean. As above, the variance of a sum adds up all the variances, and
# each pair's covariance twice.


# %% exercise="variance_of_average"
def variance_of_average(v, rho, B):
    ### BEGIN SOLUTION
    return (B * v + B * (B - 1) * rho * v) / B**2
    ### END SOLUTION


# %%
with when_answered():
    for rho in (0.5, 0.1):
        variances = [variance_of_average(1, rho, B) for B in (1, 10, 100, 1000)]
        print(f"Correlation {rho}, for 1, 10, 100 and 1,000 trees:", np.round(variances, 3))

# %% [markdown]
# No number of trees removes the share of the variance that they have in common.
#
# A **random forest** makes the trees less alike. At each split, a tree may choose only among a few
# predictors, drawn at random. `max_features` says how many. To see it work we simulate nine
# predictors. Six affect the response, and all but the last are correlated. The noise variance is 1.
# We grow 100 trees that are offered all nine at each split, which is bagging, and 100 that are
# offered three. Both are fitted to 200 rows, and scored on 1,000 others.


# %%
def simulate(n):
    columns = rng.normal(size=(n, 1)) + 0.6 * rng.normal(size=(n, 9))
    columns[:, 8] = rng.normal(size=n)
    return columns, np.sin(1.5 * columns[:, :6]).sum(axis=1) + rng.normal(size=n)


rng = np.random.default_rng(5)
(X_train, y_train), (X_val, y_val), (X_final, y_final) = map(simulate, [200, 1000, 2000])
forests = {
    name: RandomForestRegressor(100, max_features=offered, random_state=0).fit(X_train, y_train)
    for name, offered in {"Bagging": 9, "Random forest": 3}.items()
}

# %% alt="Validation MSE falls steeply with the first twenty trees and then levels off, without rising again. The forest's curve starts above bagging's, crosses it and ends lower." tags=["hide-input"]
# Draw the error as trees are added, averaged over 50 orders of the trees.
curves = {}
for name, forest in forests.items():
    misses = np.array([tree.predict(X_val) - y_val for tree in forest.estimators_])
    orders = [np.mean(rng.permutation(misses).cumsum(axis=0) ** 2, axis=1) for _ in range(50)]
    curve = np.mean(orders, axis=0) / np.arange(1, 101) ** 2
    curves[f"{name}: from {np.mean(misses**2):.1f} for one tree to {curve[-1]:.1f}"] = curve
table = pd.DataFrame(curves, index=range(1, 101))
ax = plot_error_curves(table, xlabel="Trees averaged, B (log scale)", ylabel="Validation MSE")
ax.set_xscale("log")
ax.set_xticks([1, 3, 10, 30, 100], [1, 3, 10, 30, 100])
plt.show()

# %% [markdown]
# Both curves level off near 2, and neither turns back up: **more trees do not make a forest
# overfit**. The forest ends a little below bagging, but on other data it may not, so tune
# `max_features`. A third of the predictors is a common start. scikit-learn's regression default is
# all of them, which is plain bagging. Another setting, `min_samples_leaf`, is the fewest rows that
# a leaf may hold. Raising it makes each tree smoother.

# %% [markdown] question="why_hide_predictors"
# ### Question 1
#
# In the figure, offering fewer predictors makes each tree worse and their average better. Why?
#
# - **a.** The forest has dropped the useless predictors.
# - **b.** The trees' errors are less correlated.
# - **c.** Each tree now has less bias.
# - **d.** Each tree is now fitted to more of the rows.

# %% [markdown]
# ### Exercise 3. Referee a report (10 minutes)
#
# > "We fitted a forest to the kindergartners of five Tennessee schools. It predicts math scores with
# > an MSE of about 1,400, against about 1,700 for guessing the mean. No pupil was scored by a tree
# > that had seen them, so other schools that adopt the model can expect the same."
#
# `pupils` has the columns in the code below, and `school`. Those have no gaps. Repair the code so
# that it returns the MSE that the last sentence needs. Keep the forest's size, leaves and seed, and
# the order of the rows. Score each pupil once, with a forest fitted to as many rows as is fair. You may
# pool the errors, or average the MSEs of the fits.


# %% exercise="forest_error"
def forest_error(pupils):
    X, y = pupils[["small_class", "girl", "free_lunch", "teacher_experience"]], pupils["math"]
    forest = RandomForestRegressor(25, min_samples_leaf=5, oob_score=True, random_state=0)
    return mean_squared_error(y, forest.fit(X, y).oob_prediction_)


### BEGIN SOLUTION
def forest_error(pupils):
    X, y = pupils[["small_class", "girl", "free_lunch", "teacher_experience"]], pupils["math"]
    forest = RandomForestRegressor(25, min_samples_leaf=5, random_state=0)
    misses = []
    for school in pupils["school"].unique():
        held = pupils["school"] == school
        misses.extend(y[held] - forest.fit(X[~held], y[~held]).predict(X[held]))
    return np.mean(np.square(misses))


### END SOLUTION

# %% [markdown]
# The report's baseline needs the same repair as its forest. Does the forest still beat the mean?

# %%
pupils = load("star").query("school <= 5").eval("girl = sex == 'female'")
pupils["small_class"] = pupils["class_type"] == "small"
known = pupils.dropna(subset=["math", "free_lunch", "teacher_experience"])
print(
    f"{len(known)} of {len(pupils)} pupils. The report's baseline: {known['math'].var(ddof=0):.0f}"
)

# %%
with when_answered():
    guess = known["school"].map(lambda own: known["math"][known["school"] != own].mean())
    print(f"Your forest: {forest_error(known):.0f}")
    print(f"Repaired baseline: {mean_squared_error(known['math'], guess):.0f}")

# %% [markdown]
# **A good place to stop.** You have averaged deep trees to lower variance. The rest adds up shallow
# trees to lower bias.

# %% [markdown] tags=["remove-cell"]
# When you come back, run the cells above again: select the next cell, and choose *Run All Above
# Selected Cell* from the Run menu.

# %% [markdown]
# ## Boosting
#
# **Boosting** starts from the other end, with trees that are too simple, and fits them in sequence:
#
# 1. Predict the mean of $y$ for every row.
# 2. Fit a small tree to the residuals, $y$ minus the current predictions.
# 3. Add that tree's predictions, multiplied by a small **learning rate**, to the current ones.
# 4. Return to step 2, until there are $B$ trees.
#
# Our four rows have a mean of 6, which leaves residuals of −4, −2, 3 and 3. A stump fitted to those
# predicts −3 on the left and 3 on the right. At a rate of 0.5, the predictions become 4.5, 4.5, 7.5
# and 7.5. The next stump is fitted to what is now left: −2.5, −0.5, 1.5 and 1.5.
#
# Here is the same on the bump. The left panel is the fit so far. The right panel holds its
# residuals, and the stump that will be fitted to them next. Add stumps one at a time, and watch the
# bump pass from the residuals into the fit. At a rate of 0.3, about how many stumps give the lowest
# test MSE? What changes at rates of 0.1 and 1?


# %% tags=["hide-input"]
# Draw the boosted fit after B stumps, and the residuals that the next stump sees.
@cache
def boosting_stages(rate):
    model = GradientBoostingRegressor(n_estimators=1001, learning_rate=rate, max_depth=1).fit(X, y)
    everywhere = np.r_[grid, x, x_test][:, None]
    return [np.full(len(everywhere), y.mean()), *model.staged_predict(everywhere)]


@moving_figure(
    "A boosted fit beside its residuals. The fit grows from a flat line to the whole bump, while "
    "the bump fades from the residuals. Later stumps chase single points, and test error rises.",
    B=Slider("Stumps, B", [0, 1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 60, 100, 200, 400, 1000], start=3),
    rate=Slider("Learning rate", [0.1, 0.3, 1], start=0.3),
)
def boosting_steps(B, rate):
    stages = boosting_stages(rate)
    on_grid, on_x, on_test = np.split(stages[B], [len(grid), len(grid) + len(x)])
    left = Panel("x", "y", title="The fit so far")
    left.points(x, y, color="gray", size=2.5)
    left.line(grid, bump(grid), color="black", size=1.5, dashed=True, label="Truth")
    left.line(grid, on_grid, label="Fit")
    right = Panel("x", "Residual", title="What is left")
    right.points(x, y - on_x, color="gray", size=2.5)
    stump = (stages[B + 1] - stages[B])[: len(grid)] / rate
    right.line(grid, stump, color="red", label="Next stump")
    training, test = np.mean((y - on_x) ** 2), np.mean((y_test - on_test) ** 2)
    return left, right, f"Training MSE {training:.3f}, test MSE {test:.3f}."


# %% [markdown]
# At first the residuals still hold the bump, and each stump takes a slice of it. So the bias falls,
# and at a rate of 0.3, some 60 to 100 stumps draw what bagged stumps could not. At a third of the
# rate, the same stages take about three times as many stumps.
#
# By then the residuals are mostly noise, and later stumps fit that. The training MSE keeps falling
# while the test MSE creeps up. At a rate of 1 the turn comes within 20 stumps, and the rise is
# larger. **More trees can make boosting overfit.**
#
# Why fit the residuals? Say that $y = 9$ and the prediction is $\hat y = 6$. Raising $\hat y$ by
# 0.01 lowers the loss $(y - \hat y)^2 / 2$ by about $3 \times 0.01$, and 3 is the residual. So the
# residuals say which way is downhill for each row, and how steep it is. The list of the loss's
# slopes, one for each row, is its **gradient**. A gradient points uphill, so the residuals are
# minus the gradient. Hence the method's full name, **gradient boosting**. **XGBoost** is a library
# for the same four steps, built for speed on large tables.
#
# ### Exercise 4. Boost from scratch (14 minutes)
#
# Write `boosted_stumps(X, y, X_new, B, rate)`. `X` and `X_new` are arrays with one column, and `y`
# is 1-D. Follow the four steps, with `DecisionTreeRegressor(max_depth=1)` as the small tree and
# `rate` as the learning rate. Return the final prediction for each row of `X_new`.


# %% exercise="boosted_stumps"
def boosted_stumps(X, y, X_new, B, rate):
    ### BEGIN SOLUTION
    left_over, total = y - y.mean(), np.full(len(X_new), y.mean())
    for _ in range(B):
        step = DecisionTreeRegressor(max_depth=1).fit(X, left_over)
        left_over = left_over - rate * step.predict(X)
        total += rate * step.predict(X_new)
    return total
    ### END SOLUTION


# %% [markdown]
# Your function should repeat the figure's test MSE for 60 stumps at a rate of 0.3.

# %%
with when_answered():
    print(f"Test MSE: {mean_squared_error(y_test, boosted_stumps(X, y, X_test, 60, 0.3)):.2f}")

# %% [markdown]
# ### When to stop
#
# One fit holds every shorter ensemble, and `staged_predict` gives the predictions after each tree.
# Choosing $B$ from them is **early stopping**, which lesson 06 used on networks. A small rate needs
# more trees, but usually gets lower, and makes stopping late less costly.
#
# `GradientBoostingRegressor` calls $B$ `n_estimators`, and its trees have depth 3 by default. We
# use it to predict systolic blood pressure in `nhanes`, a survey of US adults. Our copy lacks the
# survey's weights, so the results describe these people and not the nation. In the figure, the dots
# at $B = 0$ are step 1, before any tree.

# %%
measures = ["age", "bmi", "waist_cm", "height_cm", "cholesterol", "hdl", "hba1c"]
people = load("nhanes")
complete = people.dropna(subset=["systolic", *measures])
print(f"{len(complete)} of {len(people)} adults have all these measurements")
first, rest = train_test_split(complete, train_size=1000, random_state=0)
booster = GradientBoostingRegressor(n_estimators=200, learning_rate=0.1, random_state=0)
booster = booster.fit(first[measures], first["systolic"])

# %% alt="MSE against the number of trees, from 0 to 200. On the 1,000 fitted adults it falls all the way, from 382 to 118. On the others it starts at 363, falls to 274 at about thirty trees, and then slowly climbs to 297." tags=["hide-input"]
# Draw the error on both sets of adults, starting from the mean alone.
errors = pd.DataFrame()
for name, rows in {"The 1,000 adults fitted": first, "The other adults": rest}.items():
    guesses = [first["systolic"].mean(), *booster.staged_predict(rows[measures])]
    errors[name] = [np.mean((rows["systolic"].to_numpy() - guess) ** 2) for guess in guesses]
ax = errors.plot(style=["--", "-"], xlabel="Trees, B", ylabel="MSE (mmHg²)", grid=True)
for line in ax.get_lines():
    line.set(marker="o", markevery=[0])
ax.set(yticks=range(100, 401, 25), ylim=(100, 400))
ax.legend(frameon=True, framealpha=1)
plt.show()

# %% [markdown]
# ### Exercise 5. What did the trees buy? (4 minutes)
#
# A clinic will use this model on new patients like these, with the number of trees that you
# recommend. By about what percent will its MSE be lower than that of guessing the mean? Read the
# figure, and set `boosting_gain` to a whole number.

# %% exercise="boosting_gain"
### BEGIN SOLUTION
boosting_gain = 25
### END SOLUTION

# %% [markdown] question="too_many_trees"
# ### Question 2
#
# A boosted model does best with 100 trees at rate 0.1. You cut the rate to 0.01, and its validation
# error rises sharply. What should you try first?
#
# - **a.** Fewer trees, since a rise in validation error means overfitting.
# - **b.** The old rate, since the rise shows that 0.01 is too small here.
# - **c.** As many trees as you can afford, since more can do no harm.
# - **d.** About ten times as many trees, since each step is smaller.

# %% [markdown]
# ## Does it earn its place?
#
# Beating the mean is a low bar. Here is a line, fitted to the same 1,000 adults.

# %%
line = LinearRegression().fit(first[measures], first["systolic"])
line_mse = mean_squared_error(rest["systolic"], line.predict(rest[measures]))
print(f"MSE of a line on the other adults: {line_mse:.0f}")

# %% [markdown]
# That matches the lowest point of the boosting curve. The trees bought nothing that a line did not.
#
# Next we predict the percent alcohol of 178 wines from 12 other chemical measurements. The wines
# come from three **cultivars**, or varieties of grape. We give each model the chemistry, the
# cultivar or both, and compare their root mean squared errors (RMSE). `cross_val_predict` predicts
# each wine from a fit to the other folds.

# %% [markdown] predict="cultivar_alone"
# *Predict first.* One model ignores the chemistry, and predicts the mean of the wine's cultivar.
# How will it do against a forest that has all 12 measurements?
#
# - **a.** Much worse.
# - **b.** A little worse.
# - **c.** As well or better.

# %%
wine = pd.get_dummies(load("wine"), columns=["cultivar"], drop_first=True)
alcohol, cultivar = wine.pop("alcohol"), wine.filter(like="cultivar")
tables = {"Chemistry": wine.drop(columns=cultivar.columns), "Cultivar": cultivar, "Both": wine}
models = {
    "Line": LinearRegression(),
    "Forest": RandomForestRegressor(30, max_features=1 / 3, random_state=0),
    "Boosting": GradientBoostingRegressor(n_estimators=40, max_depth=2, random_state=0),
}
folds, rmse = KFold(5, shuffle=True, random_state=0), pd.DataFrame()
for given, table in tables.items():
    for name, model in models.items():
        misses = alcohol - cross_val_predict(model, table, alcohol, cv=folds)
        rmse.loc[name, given] = np.sqrt(np.mean(misses**2))
rmse.round(2)

# %% [markdown] outcome="cultivar_alone"
# It is **c**. A line on the cultivar alone is just three means, and nothing in the table clearly
# beats it.

# %% [markdown]
# The first column alone suggests that the ensembles have found something subtle. But three means do
# as well, so the trees may only be recognizing the cultivars. Once those are known, none of these
# models gains from the chemistry. That does not prove it useless: a small signal can be lost in the
# noise of fitting 12 more columns. Whether a user would know the cultivar decides which column
# matters, so say which you assumed. And always fit the line too.
#
# Trees also cannot extend a trend. Past its last split a tree is flat. With time as its only
# predictor, an ensemble gives the same answer for next year as for the last day that it saw.

# %% [markdown] own_words="bagging_or_boosting"
# ### Question 3. In your own words
#
# Adding more trees does a random forest no harm, but it can spoil a boosted model. Explain why,
# from what each new tree is fitted to.

# %% [markdown]
# ## What you can now defend
#
# - A deep tree has low bias and high variance. Bagging lowers the variance, as far as the
#   correlation between the trees allows. A random forest lowers that correlation.
# - Out-of-bag error estimates a forest's test error, provided that the rows are independent.
# - Boosting lowers bias, by fitting each small tree to the residuals of the others.
# - More trees do a forest no harm. Boosting needs a stopping point chosen on held-out rows.
# - An ensemble has to beat a line, given the same columns, to earn its place.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, chapter 8. Breiman (2001), "Random forests",
# *Machine Learning* 45. Friedman (2001), "Greedy function approximation: a gradient boosting
# machine", *Annals of Statistics* 29. Chen and Guestrin (2016), "XGBoost: a scalable tree boosting
# system", *Proceedings of KDD*.

# %% [markdown]
# **Next:** [14 Classification](14_classification.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional.
#
# ### Inside a tree
#
# The table at the top of the lesson is the whole algorithm for one split.
#
# ### Exercise 6. Find the best split (12 minutes)
#
# Write `best_split(x, y)` with NumPy alone. Both are 1-D arrays. The values of `x` are distinct,
# but not sorted. Try each threshold that lies halfway between two adjacent values of `x`. Return two
# numbers: the best threshold, then the SSE of both sides together.


# %% exercise="best_split"
def best_split(x, y):
    ### BEGIN SOLUTION
    def total_sse(cut):
        return sum(np.sum((side - side.mean()) ** 2) for side in (y[x <= cut], y[x > cut]))

    ordered = np.sort(x)
    threshold = min((ordered[:-1] + ordered[1:]) / 2, key=total_sse)
    return threshold, total_sse(threshold)
    ### END SOLUTION


# %%
with when_answered():
    threshold, sse = best_split(x, y)
    print(f"Split at {threshold:.2f}, as at the top of the diagram. The SSE is {sse:.0f}.")

# %% [markdown]
# ### Out-of-bag error by hand
#
# Suppose that a row has $y = 5$, and that the two trees which never saw it predict 4 and 8. Their
# mean is 6, so its squared error is 1. Scoring each tree by itself, as lesson 04 did with each
# resample, would give $(1 + 9)/2 = 5$. Here we average first, because the average is the model.
#
# ### Exercise 7. Out-of-bag error of the ensemble (12 minutes)
#
# Write `ensemble_oob_mse(y, predictions, resamples)`. All three are arrays. `predictions` has shape
# $(B, n)$: its row `b` holds the predictions for all $n$ observations from the tree fitted to
# `resamples[b]`. Return the out-of-bag MSE, as one number. Every observation is out of bag at least
# once. A resample may have fewer than $n$ draws.


# %% exercise="ensemble_oob_mse"
def ensemble_oob_mse(y, predictions, resamples):
    ### BEGIN SOLUTION
    unseen = np.array([~np.isin(np.arange(len(y)), rows) for rows in resamples])
    return np.mean((y - predictions.mean(axis=0, where=unseen)) ** 2)
    ### END SOLUTION


# %%
by_tree = np.array([tree.predict(X) for tree in bagged.estimators_])
with when_answered():
    print(f"Yours: {ensemble_oob_mse(y, by_tree, np.array(bagged.estimators_samples_)):.2f}")

# %% [markdown]
# ### What did the forest use?
#
# Nobody can read 100 trees. `feature_importances_` gives each predictor's share of the fall in
# *training* SSE, which is called impurity importance. **Permutation importance** shuffles one
# column of held-out data, and measures how much worse the predictions get. In our simulation,
# predictors 7 and 8 are only correlated with the six real ones, and 9 is pure noise.

# %%
forest = forests["Random forest"]
shuffled = permutation_importance(
    forest, X_val, y_val, scoring="neg_mean_squared_error", n_repeats=2, random_state=0
)

# %% alt="Two bar charts. By share of training SSE, all nine predictors get some credit. By permutation, the six real predictors stand out, the two correlated ones score little and the noise column scores about zero." tags=["hide-input"]
# Draw both measures of importance.
fig, axes = plt.subplots(1, 2, figsize=(8.6, 3))
heights = {"Share of the fall in training SSE": forest.feature_importances_}
heights["Rise in validation MSE"] = shuffled.importances_mean
for ax, (name, values) in zip(axes, heights.items()):
    ax.bar(range(1, 10), values)
    ax.set(xlabel="Predictor (only 1 to 6 affect y)", ylabel=name, xticks=range(1, 10))
plt.show()

# %% [markdown]
# On the left, even pure noise gets credit, since deep trees split on it to fit the errors. Worse,
# predictor 8 outranks three real ones. On the right, the noise scores about 0. Predictors 7 and 8
# keep a little, as stand-ins for the real ones. Predictors 1 to 6 matter equally in truth, yet some
# score twice as much as others. Importance says what this model leans on. It is no test, and no
# evidence of cause.
#
# ### The learning rate
#
# We boost the nine predictors at three rates. Trees of depth 2 let pairs of predictors interact. Our
# truth is additive, so stumps would do, but on real data you must tune the depth.

# %%
staged = pd.DataFrame(index=range(1, 301))
for rate in [1.0, 0.3, 0.1]:
    model = GradientBoostingRegressor(
        n_estimators=300, learning_rate=rate, max_depth=2, random_state=0
    ).fit(X_train, y_train)
    staged[f"Rate {rate}"] = [np.mean((y_val - now) ** 2) for now in model.staged_predict(X_val)]

# %% alt="Validation MSE against the number of trees. At rate 1 it falls fast, bottoms out high and rises. At rates 0.3 and 0.1 it falls more slowly, reaches a much lower minimum and then rises only a little." tags=["hide-input"]
# Draw the three curves, and mark their lowest points.
ax = plot_error_curves(staged, xlabel="Trees, B (log scale)", ylabel="Validation MSE")
ax.plot(staged.idxmin(), staged.min(), "v", color="black", markersize=7, label="Lowest point")
ax.set_xscale("log")
ax.set_xticks([1, 3, 10, 30, 100, 300], [1, 3, 10, 30, 100, 300])
ax.legend()
plt.show()

# %% [markdown]
# At rate 1, each tree's fit to the noise is added in full, and the error never gets near the
# others. So choose a small rate, and let validation error choose $B$.
#
# ### Where XGBoost fits in
#
# XGBoost adds several things to the four steps. It sorts each predictor into bins, so that there
# are few thresholds to try, and learns which way to send missing values. It also puts a ridge
# penalty $\lambda$ ([lesson 11](11_regularization.ipynb)) on the leaves. With squared error, a leaf
# of $m$ rows then predicts the sum of its residuals divided by $m + \lambda$, so small leaves
# shrink the most.
#
# scikit-learn's `HistGradientBoostingRegressor` does these things too, and the settings carry over:
#
# | Setting | `HistGradientBoostingRegressor` | `xgboost.XGBRegressor` |
# |---|---|---|
# | Most trees | `max_iter` | `n_estimators` |
# | Learning rate, depth | `learning_rate`, `max_depth` | the same |
# | $\lambda$ | `l2_regularization` | `reg_lambda` |
# | Trees without a gain before it stops | `n_iter_no_change` | `early_stopping_rounds` |
#
# With `early_stopping=True`, it sets aside some training rows and stops by itself. Its default of
# 20 rows a leaf suits larger tables than ours, so we lower it. We add lesson 12's additive spline.
# With six coefficients for each of nine curves, and an intercept, it has 55 for 200 rows, so we
# also fit it with a ridge penalty. We judge all the models once, on 2,000 rows that played no part
# in them.

# %%
rivals = {
    "Line": LinearRegression(),
    "Additive spline": make_pipeline(SplineTransformer(5), LinearRegression()),
    "Additive spline, with ridge": make_pipeline(SplineTransformer(5), RidgeCV()),
    "One deep tree": DecisionTreeRegressor(random_state=0),
    "Boosting": GradientBoostingRegressor(
        n_estimators=staged["Rate 0.1"].idxmin(), learning_rate=0.1, max_depth=2, random_state=0
    ),
    "Binned boosting": HistGradientBoostingRegressor(
        max_depth=2,
        min_samples_leaf=5,
        l2_regularization=1,
        early_stopping=True,
        max_iter=300,
        random_state=0,
    ),
}
fitted = {name: model.fit(X_train, y_train) for name, model in rivals.items()} | forests
final = {name: mean_squared_error(y_final, m.predict(X_final)) for name, m in fitted.items()}

# %% alt="Bars of test MSE. The line and the single tree are far worse than the four ensembles and the plain additive spline, which all lie near 2. The spline with a ridge penalty is best, at about 1.3, against a noise variance of 1." tags=["hide-input"]
# Draw each model's test error.
ax = pd.Series(final).sort_values().plot.barh(figsize=(6.8, 3), color=COLORS["sky"])
ax.set_xlabel("Test MSE")
ax.bar_label(ax.containers[0], fmt="%.1f", padding=3)
noise = ax.axvline(1, color="black", linestyle=":", label="Noise variance")
ax.legend(handles=[noise], loc="lower right")
plt.show()

# %% [markdown]
# The step from one tree to any ensemble is far larger than the gaps between the ensembles. The
# penalized spline wins clearly, because this truth is additive and the spline assumes so. Without
# its penalty, it loses that advantage to variance. The ensembles come second without having been
# told anything about the truth, which is why they are a good start when you know little.
#
# ### Stopping when rows are few
#
# With few rows, one validation set is too noisy to choose $B$. Average the curves of several folds.
#
# ### Exercise 8. Stop by cross-validation (16 minutes)
#
# Write `plot_boosting_cv(X, y, splits, B, rate)`. `X` is a DataFrame and `y` a Series. `splits` is
# a list of (training positions, validation positions) pairs.
#
# In each split, fit a `GradientBoostingRegressor` with `B` trees, learning rate `rate`,
# `max_depth=1` and `min_samples_leaf=10`. Find its validation MSE after each tree. Draw the mean over
# the splits as a line, against the number of trees from 1 to `B`. Label the axes.


# %% exercise="plot_boosting_cv"
def plot_boosting_cv(X, y, splits, B, rate):
    ### BEGIN SOLUTION
    booster = GradientBoostingRegressor(
        n_estimators=B, learning_rate=rate, max_depth=1, min_samples_leaf=10
    )
    by_split = []
    for train, val in splits:
        stages = booster.fit(X.iloc[train], y.iloc[train]).staged_predict(X.iloc[val])
        by_split.append([np.mean((y.to_numpy()[val] - stage) ** 2) for stage in stages])
    _, ax = plt.subplots()
    ax.plot(range(1, B + 1), np.mean(by_split, axis=0))
    ax.set(xlabel="Trees", ylabel="Cross-validated MSE")
    ### END SOLUTION


# %% [markdown]
# We try it on the wines, with their chemistry and cultivar, and a large rate for speed. The dotted
# line is the MSE of the three cultivar means. Where would you stop, and was boosting worth it?

# %% alt="For alcohol in wine, cross-validated MSE falls steeply over the first few trees, to just above the level of the three cultivar means, and then climbs."
with when_answered():
    plot_boosting_cv(wine, alcohol, list(folds.split(wine)), 80, 0.4)
    plt.axhline(rmse.loc["Line", "Cultivar"] ** 2, color="black", linestyle=":")
    plt.show()

# %% [markdown]
# Stop near ten trees. Even there, boosting does not beat the three means. And the MSE at that point
# made the choice, so it flatters the model ([lesson 10](10_variable_selection.ipynb)).
