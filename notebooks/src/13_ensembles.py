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
# - bag trees, and estimate their error with no held-out rows;
# - say why a random forest hides predictors from its own trees;
# - boost trees, and choose when to stop.
#
# **Time:** about 95 minutes.

# %%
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
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
from sklearn.tree import DecisionTreeRegressor, plot_tree

from course_lib import (
    COLORS,
    check,
    cross_validate_models,
    hint,
    load,
    plot_error_curves,
    plot_fits,
    progress,
    use_style,
    when_answered,
)

use_style()

# %% [markdown]
# ## One tree
#
# We return to the last lesson's bump: $n = 100$ points, with errors of standard deviation (SD)
# $\sigma = 0.4$. No model can expect a mean squared error (MSE) below $\sigma^2 = 0.16$.


# %%
def bump(x):
    return x + 2 * np.exp(-25 * x**2)


rng = np.random.default_rng(6)
x, x_test = np.sort(rng.uniform(-1, 1, 100)), rng.uniform(-1, 1, 2000)
y, y_test = bump(x) + rng.normal(0, 0.4, 100), bump(x_test) + rng.normal(0, 0.4, 2000)
X, X_test = x[:, None], x_test[:, None]
grid = np.linspace(-1, 1, 401)


# %%
def draw_fit(model, title, ax):
    curves = {"Fit": model.fit(X, y).predict(grid[:, None]), "Truth": bump(grid)}
    error = mean_squared_error(y_test, model.predict(X_test))
    plot_fits(x, y, grid, curves, ax=ax).legend(loc="lower right")
    ax.set(title=f"{title}\ntest MSE {error:.2f}", xticks=[-1, 0, 1])


# %% [markdown]
# A **regression tree** splits the rows in two at a threshold, and predicts each side's mean. It
# tries every predictor and every threshold, and keeps the split with the lowest sum of squared
# errors (SSE). Then it splits each side again. The final groups are **leaves**, and the **depth** is
# the most splits on the way to a leaf. *Predict first:* where would you make the first cut?

# %% alt="A tree of depth 2 as a diagram and as a fit. Its three splits make four leaves, and the fit is a staircase with four levels that roughly marks out the bump."
fig, (left, right) = plt.subplots(1, 2, figsize=(9.5, 3.6), width_ratios=[3, 2])
small = DecisionTreeRegressor(max_depth=2)
draw_fit(small, "Depth 2", right)
plot_tree(small, feature_names=["x"], impurity=False, precision=2, fontsize=9, ax=left)
plt.show()

# %% [markdown]
# Start at the top, and go left if the condition holds. `samples` counts the rows in a box, and
# `value` is their mean response. The four leaves are the four steps on the right.
#
# ### Exercise 1. Find the best split (12 minutes)
#
# Write `best_split(x, y)` with NumPy alone. Both are 1-D arrays. The values of `x` are distinct,
# but not sorted. Try each threshold that lies halfway between two adjacent values of `x`. Return two
# numbers: the best threshold, then the SSE of both sides together. Throughout this lesson, return
# results unrounded.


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
# Four steps make a crude bump. It is tempting to let the tree keep splitting, as it does by default.

# %%
deep = DecisionTreeRegressor().fit(X, y)
print(f"Leaves: {deep.get_n_leaves()}")
print(f"Training MSE: {mean_squared_error(y, deep.predict(X)):.2f}")
print(f"Test MSE:     {mean_squared_error(y_test, deep.predict(X_test)):.2f}")

# %% [markdown]
# Each row has its own leaf, so the tree has memorized the noise, and it predicts no better than the
# four steps did. It has little bias and a large variance. We could cut it back, and choose its depth
# by cross-validation. Or we could keep the low bias, and attack the variance.
#
# ## Bagging
#
# Averages vary less than single values. **Bagging**, short for bootstrap aggregating, fits a tree
# to each of $B$ bootstrap resamples, and averages their predictions. *Predict first:* will it also
# help a tree that is too shallow?

# %% alt="One deep tree jumps to every point. The average of 100 deep trees jumps less and has a lower test MSE. The average of 100 trees with one split each still misses the bump."
fig, axes = plt.subplots(1, 3, sharey=True, figsize=(9, 3.5))
stump = DecisionTreeRegressor(max_depth=1)
draw_fit(deep, "One deep tree", axes[0])
draw_fit(BaggingRegressor(deep, 100, random_state=0), "100 deep trees, bagged", axes[1])
draw_fit(BaggingRegressor(stump, 100, random_state=0), "100 stumps, bagged", axes[2])
plt.show()

# %% [markdown]
# Bagging removes about half of the deep tree's error above 0.16. It cannot rescue a **stump**, a
# tree with one split. All the stumps miss the bump in the same way, and a shared error survives
# averaging. Bagging lowers variance, and leaves bias much as it was.
#
# ### Exercise 2. Bag from scratch (10 minutes)
#
# Write `bagged_trees(X, y, resamples, X_new, depth)`. `X` and `X_new` are arrays with one column,
# and `y` is 1-D. Each row of `resamples` holds the row positions of one resample. Fit a
# `DecisionTreeRegressor(max_depth=depth)` to each resample. Return the mean prediction of the trees
# for each row of `X_new`.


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
# the **out-of-bag error**, and it costs no extra fits. In lesson 04 we scored each resample's fit by
# itself. Here we average first, because the average is the model.

# %%
bagged = BaggingRegressor(deep, 100, oob_score=True, random_state=0).fit(X, y)
print(f"Training MSE:   {mean_squared_error(y, bagged.predict(X)):.2f}")
print(f"Out-of-bag MSE: {mean_squared_error(y, bagged.oob_prediction_):.2f}")
print(f"Test MSE:       {mean_squared_error(y_test, bagged.predict(X_test)):.2f}")

# %% [markdown]
# The training error is still a fantasy. The out-of-bag error is close to the test error, though
# with 100 rows it can be off by a quarter either way. Like
# shuffled folds, it assumes independent rows, so do not use it for time series or grouped data.
#
# ### Exercise 3. Out-of-bag error of the ensemble (12 minutes)
#
# Write `ensemble_oob_mse(y, predictions, resamples)`. All three are arrays. `predictions` has shape
# $(B, n)$: its row `b` holds the predictions for all $n$ observations from the tree fitted to
# `resamples[b]`. Return the out-of-bag MSE, as one number. Every observation is out of bag at least
# once.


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
# ## Random forests
#
# Bagged trees share most of their rows, so they are correlated. That limits what averaging can do.
#
# ### Exercise 4. The limit of averaging (6 minutes)
#
# At some $x$, each of `B` trees has variance `v` over repeated samples. Each pair of trees has
# correlation `rho`, so its covariance is `rho * v`. Write `variance_of_average(v, rho, B)`, which
# returns the variance of their mean. Recall that the variance of a sum adds up every entry of the
# covariance matrix.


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
# No number of trees removes the share of the variance that they have in common. So a **random
# forest** makes them less alike. At each split, a tree may choose only among a few predictors, drawn
# at random. `max_features` says how many.
#
# That needs more predictors, so we simulate $p = 9$. The first eight are correlated, and the ninth
# is pure noise. Only the first six affect the response, each through a sine. Now $\sigma = 1$.


# %%
def simulate(n):
    columns = rng.normal(size=(n, 1)) + 0.6 * rng.normal(size=(n, 9))
    columns[:, 8] = rng.normal(size=n)
    return columns, np.sin(1.5 * columns[:, :6]).sum(axis=1) + rng.normal(size=n)


rng = np.random.default_rng(5)
(X_train, y_train), (X_val, y_val), (X_final, y_final) = map(simulate, [200, 1000, 2000])

# %% [markdown]
# We grow 100 trees that may use all nine predictors, which is bagging, and 100 that get three at
# each split. So that no lucky tree comes first, each curve is a mean over 50 orders of the trees.
# *Predict first:* which has the better single trees, and which the better average?

# %% alt="Validation MSE falls steeply with the first twenty trees and then levels off, without rising again. The forest's curve starts above bagging's, crosses it and ends lower."
forests, curves = {}, {}
for name, offered in {"Bagging": 9, "Random forest": 3}.items():
    forest = RandomForestRegressor(100, max_features=offered, random_state=0).fit(X_train, y_train)
    misses = np.array([tree.predict(X_val) - y_val for tree in forest.estimators_])
    sums = np.array([rng.permutation(misses).cumsum(axis=0) for _ in range(50)])
    curve = np.mean(sums**2, axis=(0, 2)) / np.arange(1, 101) ** 2
    label = f"{name}: from {np.mean(misses**2):.1f} for one tree to {curve[-1]:.1f}"
    forests[name], curves[label] = forest, curve
table = pd.DataFrame(curves, index=range(1, 101))
ax = plot_error_curves(table, xlabel="Trees averaged, B (log scale)", ylabel="Validation MSE")
ax.set_xscale("log")
ax.set_xticks([1, 3, 10, 30, 100], [1, 3, 10, 30, 100])
plt.show()

# %% [markdown]
# The forest's trees are worse one by one, since they are often denied the best split. But their
# errors differ more, so more of them cancel. Both curves level off near 2, and neither turns back
# up: **more trees do not make a forest overfit**. Use as many as you can afford.
#
# Do tune `max_features`. A third of the predictors is a common start, and with few useful
# predictors you will need more. scikit-learn's regression default is all of them: plain bagging.

# %% [markdown] question="why_hide_predictors"
# ### Question 1
#
# You lower `max_features`. Each tree's validation error rises, but the forest's falls. Why?
#
# - **a.** The forest has dropped the useless predictors.
# - **b.** The trees' errors are less correlated.
# - **c.** Each tree now has less bias, which only shows once they are averaged.
# - **d.** It must be luck, since an average of worse models is a worse model.

# %% [markdown]
# ### What did the forest use?
#
# Nobody can read 100 trees. `feature_importances_` gives each predictor's share of the fall in
# *training* SSE. **Permutation importance** shuffles one column of held-out data, and measures how
# much worse the predictions get. *Predict first:* what will predictors 7, 8 and 9 score?

# %% alt="Two bar charts. By share of training SSE, all nine predictors get some credit. By permutation, the six real predictors stand out, the two correlated ones score little and the noise column scores about zero."
forest = forests["Random forest"]
shuffled = permutation_importance(
    forest, X_val, y_val, scoring="neg_mean_squared_error", n_repeats=2, random_state=0
)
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
# keep a little, as stand-ins for the real ones. Importance says what this model leans on. It is no
# test, and no evidence of cause.
#
# ## Boosting
#
# **Boosting** starts from the other end, with trees that are too simple, and fits them in sequence:
#
# 1. Predict the mean of $y$ for every row.
# 2. Fit a small tree to the residuals, $y$ minus the current predictions.
# 3. Add that tree's predictions, multiplied by a small **learning rate**, to the current ones.
# 4. Return to step 2, until there are $B$ trees.
#
# The slope, or gradient, of $(y - \hat y)^2 / 2$ with respect to the prediction $\hat y$ is minus
# the residual. So moving $\hat y$ by a share of the residual goes downhill. Hence the name
# **gradient boosting**. Another loss, such as absolute error, just gives other values to fit in
# step 2. *Predict first:* bagged stumps failed on the bump. Will boosted ones?

# %% alt="Three boosted stumps make a low staircase. Sixty follow the bump well. Ten thousand chase single points, and the test MSE rises again."
fig, axes = plt.subplots(1, 3, sharey=True, figsize=(9, 3.5))
for ax, B in zip(axes, [3, 60, 10000]):
    boosted = GradientBoostingRegressor(n_estimators=B, learning_rate=0.3, max_depth=1)
    draw_fit(boosted, f"{B:,} stumps, boosted", ax)
plt.show()

# %% [markdown]
# Each stump works on what the earlier ones missed, so the bias falls, and 60 of them draw the bump.
# But once the residuals are mostly noise, the next trees fit that. **More trees can make boosting
# overfit.**
#
# ### Exercise 5. Boost from scratch (14 minutes)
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
# Your function should repeat the test MSE of the middle panel.

# %%
with when_answered():
    print(f"Test MSE: {mean_squared_error(y_test, boosted_stumps(X, y, X_test, 60, 0.3)):.2f}")

# %% [markdown]
# ### When to stop
#
# One fit holds every shorter ensemble, and `staged_predict` gives the predictions after 1, 2, 3,
# ... trees. We return to the nine predictors, with trees of depth 2. That lets pairs of predictors
# interact. Our truth is additive, so stumps would do, but on real data you must tune the depth.
# *Predict first:* which rate gets lowest?

# %% alt="Validation MSE against the number of trees. At rate 1 it falls fast, bottoms out high and rises. At rates 0.3 and 0.1 it falls more slowly, reaches a much lower minimum and then rises only a little."
staged = pd.DataFrame(index=range(1, 301))
for rate in [1.0, 0.3, 0.1]:
    model = GradientBoostingRegressor(
        n_estimators=300, learning_rate=rate, max_depth=2, random_state=0
    ).fit(X_train, y_train)
    staged[f"Rate {rate}"] = [np.mean((y_val - now) ** 2) for now in model.staged_predict(X_val)]
ax = plot_error_curves(staged, xlabel="Trees, B (log scale)", ylabel="Validation MSE")
ax.plot(staged.idxmin(), staged.min(), "v", color="black", markersize=7, label="Lowest point")
ax.set_xscale("log")
ax.set_xticks([1, 3, 10, 30, 100, 300], [1, 3, 10, 30, 100, 300])
ax.legend()
plt.show()

# %% [markdown]
# At rate 1, each tree's fit to the noise is added in full, and the error never gets near the
# others. Small steps need more trees, but they get lower, and stopping late costs little. So choose
# a small rate, and let validation error choose $B$. That is **early stopping**, which lesson 06
# used on networks.

# %% [markdown] question="too_many_trees"
# ### Question 2
#
# A boosted model does best with 100 trees at rate 0.1. You cut the rate to 0.01, and its validation
# error rises sharply. What should you try first?
#
# - **a.** Fewer trees, since a rise in validation error means overfitting.
# - **b.** The old rate, since the rise shows that 0.01 is too small for these data.
# - **c.** As many trees as you can afford, since more can do no harm.
# - **d.** About ten times as many trees, stopping by validation error.

# %% [markdown]
# ### Where XGBoost fits in
#
# **XGBoost** is a separate library for the same four steps, built for speed on large tables. It
# sorts each predictor into bins, so that there are few thresholds to try, and learns which way to
# send missing values. It also puts a ridge penalty $\lambda$ ([lesson 11](11_regularization.ipynb))
# on the leaves. With squared error, a leaf then predicts the sum of its residuals over (its number
# of rows $+ \lambda$), so small leaves shrink the most.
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
# 20 rows a leaf suits larger tables than ours, so we lower it. We add lesson 12's additive spline,
# and judge all the models once, on 2,000 rows that played no part in them.

# %%
rivals = {
    "Line": LinearRegression(),
    "Additive spline": make_pipeline(SplineTransformer(5), LinearRegression()),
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

# %% alt="Bars of test MSE. The line and the single tree are far worse than the four ensembles and the additive spline, which all lie near 2. None reaches the noise variance of 1."
final = pd.Series(
    {name: np.mean((y_final - m.predict(X_final)) ** 2) for name, m in fitted.items()}
)
ax = final.sort_values().plot.barh(xlabel="Test MSE", figsize=(6.8, 3), color=COLORS["sky"])
ax.bar_label(ax.containers[0], fmt="%.1f", padding=3)
noise = ax.axvline(1, color="black", linestyle=":", label="Noise variance")
ax.legend(handles=[noise], loc="lower right")
plt.show()

# %% [markdown]
# The step from one tree to any ensemble is far larger than the gaps between the ensembles. The
# spline keeps up, because this truth is additive. The trees did not need to know that.
#
# ## On real data
#
# Ensembles do not always win. We predict the body mass of 333 penguins in two ways: from the length
# and depth of the bill, and from flipper length, species and sex. The score is the root mean squared
# error (RMSE). *Predict first:* where will a line hold its own?

# %%
penguins = load("penguins")
bill, mass = penguins[["bill_length_mm", "bill_depth_mm"]], penguins["body_mass_g"]
body = pd.get_dummies(penguins[["flipper_length_mm", "species", "sex"]], drop_first=True)
models = {
    "Line": LinearRegression(),
    "Forest": RandomForestRegressor(30, max_features=0.5, min_samples_leaf=5, random_state=0),
    "Boosting": GradientBoostingRegressor(n_estimators=50, max_depth=2, random_state=0),
}
folds = KFold(5, shuffle=True, random_state=0)

# %% alt="RMSE in five folds. From the bill alone, both ensembles miss by about 450 grams and the line by about 600. From flipper, species and sex, all three miss by about 300 grams."
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8.6, 3.4))
for ax, (name, predictors) in zip(axes, {"Bill": bill, "Flipper, species, sex": body}.items()):
    errors = cross_validate_models(models, predictors, mass, cv=folds, metric="rmse")
    by_fold = errors.pivot(index="model", columns="fold", values="val_rmse").loc[list(models)]
    ax.plot(by_fold, color=COLORS["gray"], linewidth=0.8)
    ax.plot(by_fold.mean(axis=1), "o-", linewidth=2.5, label="Mean of the five folds")
    ax.set(title=name, xlabel="Model", ylabel="Validation RMSE (g)")
axes[1].legend()
plt.show()

# %% [markdown]
# Given only the bill, the trees win by well over 100 g. The species form clusters, and splits can
# mark those out while a plane cannot. Given the species, a line is as good as either ensemble, and
# you can read its coefficients. Always fit the line too.
#
# Trees also cannot extend a trend. Past the last split, every tree is flat, so a forest or a boosted
# model predicts the same for a flipper of 240 mm as for one of 400.
#
# ### Exercise 6. Stop by cross-validation (16 minutes)
#
# With few rows, one validation set is too noisy to choose $B$. Write
# `plot_boosting_cv(X, y, splits, B, rate)`. `X` is a DataFrame and `y` a Series. `splits` is a list
# of (training positions, validation positions) pairs.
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
# We predict the percent alcohol of 178 wines from 12 other chemical measurements, with a large rate
# for speed. Where would you stop?

# %% alt="For alcohol in wine, cross-validated MSE falls steeply over the first ten trees, and then climbs steadily."
wine = load("wine").drop(columns="cultivar")
chemistry = wine.drop(columns="alcohol")
with when_answered():
    plot_boosting_cv(chemistry, wine["alcohol"], list(folds.split(wine)), 80, 0.4)
    plt.show()

# %% [markdown]
# Stop near ten trees. The MSE there made the choice, so it flatters the model
# ([lesson 10](10_variable_selection.ipynb)).
#
# ## What you can now defend
#
# - A deep tree has low bias and high variance. Bagging lowers the variance, as far as the
#   correlation between the trees allows. A random forest lowers that correlation.
# - Out-of-bag error estimates a forest's test error, provided that the rows are independent.
# - Boosting lowers bias, by fitting each small tree to the residuals of the others.
# - More trees do a forest no harm. Boosting needs a small rate and a stopping point chosen on
#   held-out rows. XGBoost is a fast, penalized form of it.
# - An ensemble has to beat a line to earn its place, and it cannot extrapolate.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, chapter 8. Breiman (2001), "Random forests",
# *Machine Learning* 45. Friedman (2001), "Greedy function approximation: a gradient boosting
# machine", *Annals of Statistics* 29. Chen and Guestrin (2016), "XGBoost: a scalable tree boosting
# system", *Proceedings of KDD*.
#
# **Next:** [14 Classification](14_classification.ipynb).
