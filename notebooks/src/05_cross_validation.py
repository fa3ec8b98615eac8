# %% [markdown]
# # Cross-validation
#
# **How well will it predict?** A model's error on its own training data is too low. The remedy is
# to score it on rows that it has not seen. Which rows you hide decides whether that score means
# anything.
#
# **Before you start:** [02 R² pitfalls](02_r_squared_pitfalls.ipynb) and
# [04 The bootstrap](04_bootstrap.ipynb).
#
# **Objectives.** You will be able to
#
# - estimate prediction error by cross-validation, and choose a model with it;
# - read a learning curve, to tell whether more data would help;
# - split grouped rows and time series without fooling yourself.
#
# **Time:** about 130 minutes, in two sittings, and 70 more for Go further.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    RepeatedKFold,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_score,
    learning_curve,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler

from course_lib import (
    COLORS,
    Polynomial,
    check,
    cross_validate_models,
    hint,
    load,
    one_standard_error,
    plot_error_boxes,
    progress,
    use_style,
    when_answered,
)
from course_lib.explore import Panel, Slider, moving_figure

use_style()

# %% [markdown]
# ## One holdout set
#
# We start with a known truth: $n = 60$ points from the curve $f(x) = \sin 3x$, plus normal errors with
# standard deviation (SD) $\sigma = 0.4$. Even the true curve misses a new point by that point's error.
# So no model can expect a mean squared error (MSE) below $\sigma^2 = 0.16$, the **noise variance**.
#
# This lesson uses the library scikit-learn. It wants the predictors as a table `X`, with a column for
# each, even when there is only one.


# %%
def simulate(rng, n, sigma=0.4):
    X = rng.uniform(-1, 1, (n, 1))
    return X, np.sin(3 * X[:, 0]) + rng.normal(0, sigma, n)


rng = np.random.default_rng(0)
X, y = simulate(rng, 60)

# %% [markdown]
# The **holdout** method splits the rows in two. The model is fitted to the **training** rows, here 42 of
# the 60. It then predicts the other 18, the **validation** rows, which stand in for new data.
#
# Every scikit-learn model learns with `fit` and answers with `predict`. `Polynomial(d)` is least
# squares with degree $d$. `random_state` is a seed, so that your split is the same as ours.

# %%
X_train, X_val, y_train, y_val = train_test_split(X, y, test_size=0.3, random_state=0)
predicted = Polynomial(3).fit(X_train, y_train).predict(X_val)
print(f"MSE  {metrics.mean_squared_error(y_val, predicted):.2f}")
print(f"RMSE {metrics.root_mean_squared_error(y_val, predicted):.2f}")
print(f"MAE  {metrics.mean_absolute_error(y_val, predicted):.2f}")
print(f"R²   {metrics.r2_score(y_val, predicted):.2f}")

# %% [markdown]
# These are four ways to sum up the same 18 misses. Take a smaller case, with the misses 1, −1 and 4:
#
# - The MSE is $(1 + 1 + 16) / 3 = 6$. The one large miss supplies most of it.
# - The **root mean squared error** (RMSE) is $\sqrt 6 = 2.4$, back in the units of $y$.
# - The **mean absolute error** (MAE) is $(1 + 1 + 4) / 3 = 2$. The large miss counts for less.
#
# | Measure | Definition | Units | Use it when |
# |---|---|---|---|
# | MSE | mean squared miss | $y$, squared | large misses cost the most |
# | RMSE | square root of MSE | $y$ | likewise, but people must read it |
# | MAE | mean absolute miss | $y$ | cost grows in step with the miss |
# | $R^2$ | 1 − MSE / (MSE of guessing the mean) | none | you want the gain over that guess |
#
# On held-out rows, $R^2$ can be negative: a model can do worse than the mean.

# %% [markdown] predict="ten_holdouts"
# *Predict first.* Ten people get these same 60 points. Each makes their own random split, scores
# degrees 1 to 8, and keeps the best. How many different degrees will they choose?
#
# - **a.** One.
# - **b.** Two.
# - **c.** Three or more.

# %%
models = {degree: Polynomial(degree) for degree in range(1, 9)}
ten_splits = ShuffleSplit(10, test_size=0.3, random_state=0)  # a splitter
holdouts = cross_validate_models(models, X, y, cv=ten_splits)  # scores every model on each split

# %% alt="Ten curves of validation MSE against degree, one per split. All drop at degree 3, but they lie at very different heights, and their lowest points fall at different degrees from 4 to 8." tags=["hide-input"]
# Draw each person's validation errors.
by_split = holdouts.pivot(index="model", columns="fold", values="val_mse")
fig, ax = plt.subplots()
ax.plot(by_split, color=COLORS["gray"], linewidth=0.8)
ax.plot(by_split.mean(axis=1), linewidth=3, label="Mean of the ten splits")
ax.plot(by_split.idxmin(), by_split.min(), "v", color=COLORS["red"], label="Best in each split")
ax.set(xlabel="Degree", ylabel="Validation MSE")
ax.legend()
plt.show()
print("Degrees chosen:", by_split.idxmin().tolist())
print(f"MSE of the cubic: {by_split.loc[3].min():.2f} to {by_split.loc[3].max():.2f}")

# %% [markdown] outcome="ten_holdouts"
# It is **c**: they choose four different degrees. The cubic's score runs from 0.14 to 0.23,
# depending on which 18 rows were hidden.

# %% [markdown]
# Two tools did that work, and we use them throughout. A **splitter**, here `ShuffleSplit`, says
# which rows to hide in each split. `cross_validate_models` takes it as `cv`, and returns a table
# with a row for each model and split. Its column `val_mse` is the validation MSE.
#
# Each gray line is one person's result. A split that hides a few awkward points gives a high line,
# and a split that hides easy ones gives a low line, which can even dip below the noise variance,
# 0.16. So one holdout score says as much about the split as about the model. Averaging over
# **repeated random splits**, the thick line, removes much of that luck.
#
# ## K-fold cross-validation
#
# Random splits validate some rows often and others never. **K-fold cross-validation** gives every row
# one turn.
#
# 1. Deal the rows into $K$ groups of nearly equal size, the **folds**.
# 2. Hide one fold, fit the model to the other $K - 1$, and score it on the hidden fold.
# 3. Do that for each fold in turn. The estimate is the mean of the $K$ scores.


# %% alt="Two grids of five splits by twenty rows. With random splits, some rows are validated several times and others never. With five folds, every row is validated exactly once." tags=["hide-input"]
# Draw how each method splits 20 rows.
def draw_splits(splitters, groups=None):
    _, axes = plt.subplots(1, 2, figsize=(8.6, 2.5), sharey=True)
    for ax, (title, splitter) in zip(axes, splitters.items()):
        by_group = {"groups": groups} if isinstance(splitter, GroupKFold) else {}
        for split, (train, val) in enumerate(splitter.split(range(20), **by_group), start=1):
            ax.plot(train, [split] * len(train), ".", color=COLORS["gray"])
            ax.plot(val, [split] * len(val), "s", color=COLORS["red"], markersize=8)
        ax.set(title=title, xlabel="Row", xticks=range(0, 20, 5), yticks=range(1, 6))
        if groups is not None:
            ax.vlines(np.flatnonzero(np.diff(groups)) + 0.5, 0.5, 5.5, color="black", linewidth=0.6)
            ax.set(xlabel="Patient", xticks=np.arange(1.5, 20, 4), xticklabels=list("ABCDE"))
    axes[0].set(ylabel="Split", ylim=(5.5, 0.5))
    ax.figure.legend(ax.lines[:2], ["Training", "Validation"], loc="outside right center")


draw_splits(
    {
        "Random splits": ShuffleSplit(5, test_size=4, random_state=1),
        "5 folds": KFold(5, shuffle=True, random_state=0),
    }
)
plt.show()

# %% [markdown]
# Each line of a grid is one split, and each column is one row of the data. On the left, row 16 is
# validated three times and row 0 never. On the right, every column has exactly one square.
#
# Try it with four responses and the simplest model, which predicts the training mean. One fold
# holds the values 1 and 3, and the other holds 4 and 6.
#
# | Hidden | Fitted to | Prediction | Misses | MSE |
# |---|---|---|---|---|
# | 1, 3 | 4, 6 | 5 | −4, −2 | 10 |
# | 4, 6 | 1, 3 | 2 | 2, 4 | 10 |
#
# The estimate is the mean of the two scores, 10.
#
# Here is the same loop on our 60 points. Slide through the five folds at degree 3, and watch the curve
# change as each is hidden. Then do it again at degree 12. Which fold goes wrong, and where is its worst
# miss?


# %% tags=["hide-input"]
# Hide one fold at a time, and score the curve that was fitted without it.
@moving_figure(
    "Sixty points with one fold hidden, a curve fitted to the rest, and a bar for each fold's MSE. "
    "At degree 3 the five curves are alike, and the mean MSE is 0.20. At degree 12 the curve swings "
    "away from a hidden point at the right edge, and that fold's MSE is 0.83.",
    fold=Slider("Hidden fold", [1, 2, 3, 4, 5], start=1),
    degree=Slider("Degree", [1, 3, 6, 9, 12], start=3),
)
def hide_a_fold(fold, degree):
    x, grid = X[:, 0], np.linspace(-1, 1, 120)
    splits = list(KFold(5, shuffle=True, random_state=0).split(x))
    fits = [np.polynomial.Polynomial.fit(x[kept], y[kept], degree) for kept, _ in splits]
    mse = [np.mean((y[val] - fit(x[val])) ** 2) for fit, (_, val) in zip(fits, splits)]
    (kept, hidden), fit = splits[fold - 1], fits[fold - 1]
    left = Panel("x", "y", xlim=(-1.05, 1.05), ylim=(-3, 3))
    left.points(x[kept], y[kept], color="gray", hollow=True, label="Training")
    left.line(grid, fit(grid), color="blue", label="Fit")
    left.segments(x[hidden], y[hidden], x[hidden], fit(x[hidden]), color="red")
    left.points(x[hidden], y[hidden], color="red", label="Hidden")
    right = Panel("Fold", "Validation MSE", xticks=[1, 2, 3, 4, 5], ylim=(0, 0.9))
    right.bars([1, 2, 3, 4, 5], mse, color="gray", opacity=0.4)
    right.bars([fold], [mse[fold - 1]], color="red")
    right.hline(np.mean(mse), color="black", dashed=True, label="Mean of the five")
    caption = f"Fold {fold}: MSE {mse[fold - 1]:.2f}. Mean of the five: {np.mean(mse):.2f}."
    return left, right, caption


# %% [markdown]
# The red sticks are the misses, and the red bar is the mean of their squares. At degree 3 the curve
# hardly cares which fold is hidden, and the five scores average 0.20. At degree 12, fold 1 scores 0.83.
# It hides the point at the far right, and with nothing to hold it there, the flexible curve swings away.
# Training error would never have shown that weakness.
#
# `KFold` is the splitter that deals the folds, and `cross_val_score` runs the loop for any model.
# Its scores are always "higher is better", so errors come back with a minus sign, which we remove.
# These are the five bars of degree 3.

# %%
five_folds = KFold(5, shuffle=True, random_state=0)
scores = cross_val_score(Polynomial(3), X, y, cv=five_folds, scoring="neg_mean_squared_error")
(-scores).round(2)

# %% [markdown]
# ### Exercise 1. Cross-validate by hand (12 minutes)
#
# Write `polynomial_fold_mse(x, y, degree, folds)`. `x`, `y` and `folds` are 1-D arrays. `folds[i]`
# is the fold of row `i`, numbered from 0. Return one MSE for each fold, in fold order. Each comes
# from a least-squares polynomial, with an intercept, that was fitted without that fold.
# `Polynomial` needs a table, such as `x[:, None]`; `np.polyfit` takes `x` as it is.
#
# Throughout this lesson, return results unrounded.


# %% exercise="polynomial_fold_mse"
def polynomial_fold_mse(x, y, degree, folds):
    ### BEGIN SOLUTION
    fold_errors = []
    for fold in range(folds.max() + 1):
        hidden = folds == fold
        coefficients = np.polyfit(x[~hidden], y[~hidden], degree)
        fold_errors.append(np.mean((y[hidden] - np.polyval(coefficients, x[hidden])) ** 2))
    return np.array(fold_errors)
    ### END SOLUTION


# %%
with when_answered():  # the same folds should give scikit-learn's five numbers
    fold_of_row = np.empty(60, dtype=int)
    for fold, (_, val) in enumerate(five_folds.split(X)):
        fold_of_row[val] = fold
    print(np.round(polynomial_fold_mse(X[:, 0], y, 3, fold_of_row), 2))

# %% [markdown]
# **How many folds?** With $K = 2$, each fit sees only half of the rows. It tends to be worse than
# the fit to all the rows, so the estimate tends to run high. With $K = 10$, each fit sees nine
# tenths, and little of that gap is left. Five or ten are the usual choice. With $K = n$, each row
# is its own fold, which is called **leave-one-out**.
#
# Another shuffle gives other folds, and a slightly different estimate. When a decision is close, average
# over several shuffles: that is **repeated K-fold**. Go further compares all of these.
#
# ## The one-standard-error rule
#
# The model with the lowest cross-validated error may owe its lead to luck. So we need to know how noisy
# a mean of $K$ scores is. As for any mean, a **standard error** (SE) is the SD of the scores over
# $\sqrt{K}$. Here it is only rough: the $K$ fits share most of their rows, so the scores are not
# independent.
#
# Suppose that four folds give these results.
#
# | Model | Mean score | SD of the scores |
# |---|---|---|
# | Line | 14 | 5 |
# | Parabola | 11 | 4 |
# | Cubic | 10 | 3 |
#
# The **one-standard-error rule** has three steps.
#
# 1. Find the lowest mean. It is the cubic's, 10.
# 2. Add that model's SE, to get a cutoff: $10 + 3 / \sqrt{4} = 11.5$.
# 3. Take the *simplest* model at or below the cutoff. That is the parabola.
#
# Now apply it to our 60 points, with ten folds. `one_standard_error` takes the three steps. Since
# we know the truth here, we can also score each degree on 20,000 new points.

# %%
errors = cross_validate_models(models, X, y, cv=KFold(10, shuffle=True, random_state=0))
summary = one_standard_error(errors)
X_new, y_new = simulate(rng, 20_000)
on_new = [np.mean((y_new - model.fit(X, y).predict(X_new)) ** 2) for model in models.values()]

# %% alt="Cross-validated MSE with error bars is flat from degree 3 to 8, all under the cutoff. The MSE on new data is lowest at degree 3 and rises slowly after it, so degree 7, the cross-validation minimum, is worse." tags=["hide-input"]
# Draw both errors, and the cutoff.
best = summary.loc[summary["best"].idxmax()]
fig, ax = plt.subplots()
ax.errorbar(
    summary.index, summary["mean"], summary["se"], fmt="o-", capsize=3, label="10-fold ± 1 SE"
)
ax.plot(summary.index, on_new, "s--", label="On 20,000 new points")
ax.axhline(best["mean"] + best["se"], color="black", linestyle=":", label="Cutoff")
ax.set(xlabel="Degree", ylabel="MSE")
ax.legend()
plt.show()
print("Lowest mean: degree", best.name, "| Chosen by the rule: degree", summary["chosen"].idxmax())
print(f"MSE on new points: degree 3, {on_new[2]:.2f}; degree 7, {on_new[6]:.2f}")

# %% [markdown]
# Each round marker is the mean of ten folds, and its bar reaches one SE each way. Degree 7 has the
# lowest mean, so the top of its bar sets the dotted cutoff. The rule takes degree 3, the first
# whose mean is under that line. Degree 7 won by luck: on new points its MSE is 0.21, against 0.18
# for the cubic.
#
# The rule does not always predict better. It is a convention that favors simple models, and it is not a
# test. To ask whether one model beats another, subtract their scores fold by fold, as
# [lesson 06](06_networks_vs_polynomials.ipynb) does.
#
# Once you have chosen a model, refit it to all the rows. The $K$ fits were only for scoring it. Its
# score helped to choose it, so that score may be a little too good.
# [Lesson 10](10_variable_selection.ipynb) repairs that.
#
# Now for real data: can weight stand in for a measurement of the waist, in cm? We use the health
# survey `nhanes`. It sampled some groups more heavily than others, and we do not correct for that.
# So our errors hold for people like its respondents, not for the nation.

# %%
survey = load("nhanes")
people = survey.dropna(subset=["waist_cm", "weight_kg", "height_cm"])
print(f"{len(people)} of {len(survey)} adults have all three measurements")
curves = {degree: Polynomial(degree) for degree in range(1, 7)}
ten_folds = KFold(10, shuffle=True, random_state=0)
scored = cross_validate_models(curves, people[["weight_kg"]], people["waist_cm"], cv=ten_folds)
scored.groupby("model")["val_mse"].agg(["mean", "std", "count"]).round(2)

# %% [markdown]
# ### Exercise 2. A formula for the clinic (3 minutes)
#
# Each row above summarizes the fold errors of one degree. A clinic wants the simplest formula that
# is as good as the best one, to within the uncertainty of that one's mean. Set `waist_degree` to
# the degree that you recommend.

# %% exercise="waist_degree"
### BEGIN SOLUTION
waist_degree = 2
### END SOLUTION

# %% [markdown]
# ## Learning curves
#
# Would more data help? To find out, pretend to have less. Fit the model to 20 rows, then to 30, then to
# 50, and each time record two errors: on the rows that were fitted, and on hidden rows. A **learning
# curve** shows both against the number of training rows.
#
# scikit-learn's `learning_curve` does this in each of several splits. We take the median over the
# splits, since a fit to few rows is now and then wild. We return to the sine, and try two degrees
# at two levels of noise. The noise variance is $0.1^2 = 0.01$ on the left and $0.8^2 = 0.64$ on the
# right, so the two vertical axes differ.


# %%
def median_errors(model, X, y, sizes, cv, scoring="neg_mean_squared_error"):
    _, train, val = learning_curve(model, X, y, train_sizes=sizes, cv=cv, scoring=scoring)
    return -np.median(train, axis=1), -np.median(val, axis=1)


# %% alt="Learning curves in two panels. Training error rises and validation error falls toward each other. With little noise, degree 7 overtakes degree 3 by 50 rows and nears the noise variance. With much noise, degree 3 is better until a few hundred rows." tags=["hide-input"]
# Draw the learning curves of both degrees, at each level of noise.
splits = ShuffleSplit(25, test_size=0.8, random_state=0)
sizes = [20, 30, 50, 100, 200, 400]
fig, axes = plt.subplots(1, 2, figsize=(8.6, 3.6))
for ax, sigma, limits in zip(axes, [0.1, 0.8], [(0, 0.03), (0.3, 1.1)]):
    pool = simulate(rng, 20_000, sigma)
    for degree, style in [(3, "C0o"), (7, "C1s")]:
        train, val = median_errors(Polynomial(degree), *pool, sizes, splits)
        ax.plot(sizes, val, style + "-", label=f"Degree {degree}, validation")
        ax.plot(sizes, train, style + "--", mfc="white", label=f"Degree {degree}, training")
    ax.axhline(sigma**2, color="black", linestyle=":", label="Noise variance")
    ax.set(title=f"σ = {sigma}", xscale="log", ylim=limits, ylabel="Median MSE")
    ax.set(xlabel="Training rows (log scale)", xticks=sizes, xticklabels=sizes)
    ax.minorticks_off()
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
plt.show()

# %% [markdown]
# Follow one color from left to right. Its dashed curve, the training error, rises: a fit can pass close
# to 20 points, but not to 400. Its solid curve, the validation error, falls. The gap between the two
# tells you what to do next.
#
# - **A wide gap** means overfitting. More rows will narrow it.
# - **No gap** means that more rows will hardly help. More bends can, but only if the curves have
#   met above the noise variance. So can a new predictor, if it explains part of what was noise.
#
# In the left panel, the cubic's curves meet above the noise variance. It cannot quite bend like a sine,
# which is lesson 02's bias, so degree 7 soon overtakes it. In the right panel, that flaw is tiny next to
# the noise, and degree 7 needs hundreds of rows just to draw level. The best degree depends on the
# sample size and the noise, as well as on the truth.
#
# A model can grow in two ways: by new columns, or by more bends in the columns that it has. Here are
# three models of the waist.
#
# | Model | Columns | Shape | Coefficients |
# |---|---|---|---|
# | Plain | Weight, height | Linear | 3 |
# | Extended | Those, age and sex | Linear | 5 |
# | Rich | The same four | Powers and products up to degree 3 | 30 |
#
# The rich model takes three steps. `StandardScaler` **standardizes** each column: it subtracts the mean
# and divides by the SD. `PolynomialFeatures` makes the powers and products, and `LinearRegression` fits
# them. A **pipeline** chains such steps into one model. All of them are refitted on each training set,
# so that none can learn from the hidden rows.
#
# scikit-learn's models need numbers. So `pd.get_dummies` first turns `sex` into a 0/1 column, as a
# formula did for you in lesson 01.

# %%
body = pd.get_dummies(people[["weight_kg", "height_cm", "age", "sex"]], drop_first=True)
rivals = {
    "Plain": (LinearRegression(), body[["weight_kg", "height_cm"]]),
    "Extended": (LinearRegression(), body),
    "Rich": (make_pipeline(StandardScaler(), PolynomialFeatures(3), LinearRegression()), body),
}

# %% alt="Learning curves of RMSE for the waist. The plain model's validation error never falls below 6.3 cm. The extended model's is above 6 at 20 rows, 5.7 at 50, 5.6 at 100 and 5.5 at 3,200. The rich model's is 7.7 at 100 rows, 5.5 at 400 and 5.2 at 3,200." tags=["hide-input"]
# Draw the learning curves of the three models.
sizes = [20, 50, 100, 200, 400, 800, 1600, 3200]
splits, scoring = ShuffleSplit(10, test_size=0.3, random_state=0), "neg_root_mean_squared_error"
fig, ax = plt.subplots(figsize=(8.6, 4.2))
for (name, (model, table)), style in zip(rivals.items(), ["C0o", "C2^", "C1s"]):
    rows = table.to_numpy(float)
    train, val = median_errors(model, rows, people["waist_cm"], sizes, splits, scoring)
    ax.plot(sizes, val, style + "-", label=f"{name}, validation")
    ax.plot(sizes, train, style + "--", mfc="white", label=f"{name}, training")
ax.set(xscale="log", xlabel="Training rows (log scale)", ylabel="Median RMSE (cm)")
ax.set(xticks=sizes, xticklabels=sizes, ylim=(4, 8))
ax.minorticks_off()
fig.legend(loc="outside upper center", ncols=3)
plt.show()

# %% [markdown]
# Below 100 rows, the rich model's curves run off the plot. With many rows, the plain model levels
# off near 6.4 cm. The extended model gets down to 5.5, with no bends at all, and the rich one gains
# only 0.2 cm more. The two new columns gained far more than the 25 further terms did.
#
# At 800 and 1,600 rows, two of the training curves lie a shade *above* their validation curves.
# That is luck. Those models hardly overfit, and these ten splits happened to hide slightly easier
# people.
#
# ### Exercise 3. Plan a study (3 minutes)
#
# Another clinic will fit its own formula, to patients like these. It needs an RMSE under 6 cm on
# later patients, and each patient measured costs money. Set `study_plan` to the letter of the
# cheapest of these plans that should meet the need.
#
# - **a.** The rich model, with 400 patients.
# - **b.** The extended model, with 100 patients.
# - **c.** The extended model, with 20 patients.
# - **d.** The plain model, with 3,200 patients.
# - **e.** The plain model, with 50 patients.

# %% exercise="study_plan"
### BEGIN SOLUTION
study_plan = "b"
### END SOLUTION

# %% [markdown]
# **A good place to stop.** So far, any row could stand in for any other. The second sitting is about
# rows that cannot. When you return, run the cells from the top again: later sections use the imports,
# `five_folds` and `draw_splits`.
#
# ## Rows in time order
#
# `bikes` counts the bicycles rented in Washington, DC, on each day of 2011 and 2012. The operator
# wants to plan a quarter, 91 days, ahead. Each of our models adds up three parts:
#
# - a parabola in temperature, since riders avoid both cold and heat;
# - a slope for the number of wet hours;
# - a **trend**, which is a polynomial in the day's number. We try degrees 1, 3 and 6.
#
# In the code, `make_column_transformer` sends each column to its own step, and `"passthrough"`
# leaves a column as it is. `bike_rmse` returns each model's mean validation RMSE.
#
# We give the models the weather that really came, so a true forecast would do worse. First we score
# them as before, on shuffled folds.


# %%
def trend_model(degree):
    trend = make_pipeline(StandardScaler(), PolynomialFeatures(degree))
    columns = make_column_transformer(
        (trend, ["day"]), (PolynomialFeatures(2), ["temp_c"]), ("passthrough", ["wet_hours"])
    )
    return make_pipeline(columns, LinearRegression())


def bike_rmse(splitter):
    scored = cross_validate_models(trends, bikes, bikes["rentals"], cv=splitter, metric="rmse")
    return scored.groupby("model")["val_rmse"].mean().round()


bikes = load("bikes")
trends = {f"Degree {degree}": trend_model(degree) for degree in (1, 3, 6)}
bike_rmse(five_folds)

# %% [markdown] predict="next_quarter"
# *Predict first.* Degree 6 wins, and promises to miss by about 740 rentals a day. We fit it to the
# days before the last quarter, and let it forecast that quarter. Its RMSE will be
#
# - **a.** about 740;
# - **b.** about twice that;
# - **c.** more than five times that.

# %%
past, future = bikes[:-91], bikes[-91:]
forecasts = {
    name: model.fit(past, past["rentals"]).predict(bikes) for name, model in trends.items()
}

# %% alt="Daily rentals in 2012. Both fits follow the data until October. After that the straight trend stays near the data, though too high, while the degree-6 forecast climbs to 17,000 a day as real rentals fall." tags=["hide-input"]
# Draw 2012 with two of the fits.
fig, ax = plt.subplots(figsize=(8, 3.8))
dates = pd.to_datetime(bikes["date"])
ax.plot(dates[365:], bikes["rentals"][365:], ".", color=COLORS["gray"], markersize=4)
for name, dashes in [("Degree 1", "-"), ("Degree 6", "--")]:
    rmse = metrics.root_mean_squared_error(future["rentals"], forecasts[name][-91:])
    label = f"{name}: forecast RMSE {rmse:,.0f}"
    ax.plot(dates[365:], forecasts[name][365:], dashes, linewidth=1.1, label=label)
ax.axvspan(dates.iloc[-91], dates.iloc[-1], color="black", alpha=0.06, label="Forecast")
ax.set(xlabel="Date", ylabel="Rentals a day")
ax.legend()
plt.show()

# %% [markdown] outcome="next_quarter"
# It is **c**. Beyond its last training day, the degree-6 trend soars while rentals fall. Its RMSE
# is about 6,700. (Both fits are jagged because they follow each day's weather.)

# %% [markdown]
# Shuffled folds asked the wrong question. If a Wednesday was hidden, its Tuesday and Thursday were
# probably in the training set, so the model only had to fill a gap. A forecast must go beyond the last
# day that it has seen. That is **extrapolation**, and a high degree is at its worst there.
#
# **Make the validation imitate the real use.** Ask what will be known at the moment of a prediction, and
# let the model see nothing else. Anything more is called **leakage**.
#
# For a forecast, that means training on the past and scoring on what came next. This is **time
# series cross-validation**, and there are two ways to do it.
#
# - **Forward** splits train on all of the past, which is also called an expanding window.
# - **Rolling** splits train on a recent window only, in case old rows are out of date.
#
# `TimeSeriesSplit` makes both, and `max_train_size` sets the window. After the picture, we score
# the three trends on four splits, each of which validates on one quarter of 2012.

# %% alt="Two grids of five splits. In both, validation rows come right after the training rows. In forward splits the training set grows. In rolling splits it is a window of fixed length that slides along." tags=["hide-input"]
# Draw both ways to split 20 rows in time order.
draw_splits({"Forward": TimeSeriesSplit(5), "Rolling": TimeSeriesSplit(5, max_train_size=5)})
plt.show()

# %%
splitters = {
    "Shuffled": five_folds,
    "Forward": TimeSeriesSplit(4, test_size=91),
    "Rolling, one year": TimeSeriesSplit(4, test_size=91, max_train_size=365),
}
pd.DataFrame({name: bike_rmse(splitter) for name, splitter in splitters.items()})

# %% [markdown]
# Each entry is a mean RMSE, in rentals a day. In time order, the ranking of the degrees is
# reversed. Over the four quarters of 2012, the straight trend forecasts best, and even it misses by
# 1,172 a day, not 869. Part of that rise is because the shuffled folds also score 2011, a quieter
# year. Four quarters are too few to choose between forward and rolling.
#
# A forecast can also use the series' own past as a predictor. pandas has two methods for that. Each
# puts `NaN`, its mark for a missing value, where it has too few rows.
#
# | Column | Day 1 | Day 2 | Day 3 | Day 4 |
# |---|---|---|---|---|
# | `rentals` | 10 | 20 | 60 | 40 |
# | `rentals.rolling(3).mean()` | NaN | NaN | 30 | 40 |
# | `rentals.shift(1)` | NaN | 10 | 20 | 60 |
#
# ### Exercise 4. Referee a report (10 minutes)
#
# > "Each evening we forecast the next day's rentals, by a regression on the mean rentals of the three
# > latest days. We fitted it once, and tested it on 120 days that it had not seen. The operator can
# > expect to miss by about 440 bicycles a day, with no weather data at all."
#
# Below is the report's code. `days` is a run of consecutive rows of `bikes`. Repair
# `next_day_mae`, so that it returns an MAE that the operator could rely on. Keep the kind of model,
# the single fit, and the `n_test` test days. There may be more than one flaw.


# %% exercise="next_day_mae"
def next_day_mae(days, n_test):
    table = days.assign(recent=days["rentals"].rolling(3).mean()).dropna()
    train, test = train_test_split(table, test_size=n_test, random_state=0)
    model = LinearRegression().fit(train[["recent"]], train["rentals"])
    return metrics.mean_absolute_error(test["rentals"], model.predict(test[["recent"]]))


### BEGIN SOLUTION
def next_day_mae(days, n_test):
    table = days.assign(recent=days["rentals"].shift(1).rolling(3).mean()).dropna()
    train, test = table[:-n_test], table[-n_test:]
    model = LinearRegression().fit(train[["recent"]], train["rentals"])
    return metrics.mean_absolute_error(test["rentals"], model.predict(test[["recent"]]))


### END SOLUTION

# %% [markdown]
# ## Rows in groups
#
# Rows can also be close without being neighbors in time. Visits by one patient, or pupils of one
# teacher, share much that no predictor records.
#
# Say that one patient's pressure always runs 15 above what her age and weight suggest. If three of her
# visits are in the training set, a flexible model can learn that *this* age and weight go with a
# high reading. It then predicts her fourth visit well. It has recognized her, and that skill is
# useless on a new patient.
#
# `GroupKFold` deals whole groups into folds. Here are five patients, with four visits each.

# %% alt="Two grids of five splits by twenty rows, with lines between five patients. In shuffled folds, each validated visit has visits of the same patient in training. In folds by patient, each split hides all four visits of one patient." tags=["hide-input"]
# Draw both ways to split the visits of five patients.
draw_splits({"Shuffled folds": five_folds, "Folds by patient": GroupKFold(5)}, np.arange(20) // 4)
plt.show()

# %% [markdown]
# On the left, the fit has always met the patient whose visit is hidden. On the right, it never has.
# To get such folds from `cross_val_score`, pass `cv=GroupKFold(5)`, and each row's group as
# `groups=`. The shorthand `cv=5` ignores groups and does not shuffle, so its folds depend on how
# the file happens to be sorted.

# %% [markdown] question="splits_imitate_use"
# ### Question 1
#
# You have ten blood pressure readings from each of 50 patients. Your model will be used on patients
# that it has never met. How should you split the 500 rows?
#
# - **a.** Ten shuffled folds, with every patient in every training set.
# - **b.** Leave-one-out, which trains on the most rows.
# - **c.** Train on each patient's first eight readings, and validate on the last two.
# - **d.** Ten folds that each hold out all the readings of five patients.

# %% [markdown]
# ### Exercise 5. What should the adviser promise? (10 minutes)
#
# An adviser has records of 40 farms over 12 years. `harvests` is a DataFrame with a row for each
# harvest, and the columns `farm`, `year`, `crop` (the yield) and ten soil readings, `soil_0` to
# `soil_9`. She will fit a linear regression of `crop` on the ten readings, with an intercept, to
# all the rows. She will use it to tell new clients what their land should yield.
#
# Write `promised_mse(harvests)`. Return the MSE that she should expect on one harvest of a new
# client, by any method. `harvests.filter(like="soil")` selects the readings. The check runs your
# function on 150 simulated studies, within 45 seconds in all. The units vary, and so does how much a
# farm's soil and its weather change between years. In each kind of study, your promises must on
# average match what really happens to a fit that has learned from all 40 farms.


# %% exercise="promised_mse"
def promised_mse(harvests):
    ### BEGIN SOLUTION
    soil, crop = harvests.filter(like="soil").to_numpy(), harvests["crop"].to_numpy()
    whole_farms = GroupKFold(5).split(soil, groups=harvests["farm"])
    negated = cross_val_score(
        LinearRegression(), soil, crop, cv=whole_farms, scoring="neg_mean_squared_error"
    )
    return -negated.mean()
    ### END SOLUTION


# %% [markdown] own_words="why_splits_imitate_use"
# ### Question 2. In your own words
#
# A colleague says: "My model never saw the rows that I scored it on, so its cross-validated error must
# be honest." Explain how she could be wrong, with an example, and how she should decide which rows to
# hide.

# %% [markdown]
# ## What you can now defend
#
# - One holdout score is too noisy to separate close rivals. Five or ten folds use every row.
# - Of the models within a standard error of the best, the simplest is a reasonable choice. That
#   does not show them to be equally good.
# - A learning curve tells whether you need more rows or a better model.
# - Validation must imitate the use: shuffled folds for independent rows, whole groups for new
#   groups, and past before future for forecasts.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, section 5.1. Hastie, Tibshirani and Friedman
# (2009), *The Elements of Statistical Learning*, section 7.10. Hyndman and Athanasopoulos (2021),
# *Forecasting: Principles and Practice*, section 5.10.

# %% [markdown]
# **Next:** [06 Networks and polynomials](06_networks_vs_polynomials.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional, and its sections can be read separately.
#
# ### $R^2$ on held-out rows
#
# `r2_score` compares a model with the mean of the validation rows, which no forecaster could have
# known. A fair baseline guesses the *training* mean. Say that this is 4, and the hidden responses
# are 5 and 7. The baseline's MSE is $(1 + 9) / 2 = 5$, so a model with an MSE of 1 has
# $R^2 = 1 - 1/5 = 0.8$. `r2_score` would guess 6, and give that model 0.
#
# ### Exercise 6. Beat a fair baseline (6 minutes)
#
# Write `holdout_r_squared(y_train, y_val, predicted)`. All three are 1-D arrays, and `predicted` goes
# with `y_val`. Return $R^2$ on the validation rows, unrounded, against a baseline that always guesses
# the *training* mean. $R^2$ is 1 minus the model's MSE over the baseline's.


# %% exercise="holdout_r_squared"
def holdout_r_squared(y_train, y_val, predicted):
    ### BEGIN SOLUTION
    baseline = np.mean((y_val - y_train.mean()) ** 2)
    return 1 - np.mean((y_val - predicted) ** 2) / baseline
    ### END SOLUTION


# %%
with when_answered():
    print(f"R² against the training mean: {holdout_r_squared(y_train, y_val, predicted):.2f}")

# %% [markdown]
# This $R^2$ is higher than the 0.54 that `r2_score` gave at the start of the lesson, and it can
# never be lower: on the validation rows, no constant beats their own mean.
#
# ### The rule as a function
#
# In Exercise 2 you applied the one-standard-error rule to a printed table. Now start from the folds.
#
# ### Exercise 7. Apply the rule (12 minutes)
#
# Write `one_se_cutoff_and_degree(table)`. `table` is a DataFrame of validation errors, with a row
# for each fold. Its column labels are degrees, in increasing order. Return two numbers: the cutoff,
# then the degree that the rule chooses. The SD divides by $K - 1$.


# %% exercise="one_se_cutoff_and_degree"
def one_se_cutoff_and_degree(table):
    ### BEGIN SOLUTION
    means = table.mean()
    cutoff = means.min() + table[means.idxmin()].std() / np.sqrt(len(table))
    return cutoff, means[means <= cutoff].index[0]
    ### END SOLUTION


# %%
with when_answered():
    cutoff, degree = one_se_cutoff_and_degree(
        errors.pivot(index="fold", columns="model", values="val_mse")
    )
    print(f"Cutoff {cutoff:.3f}, degree {degree}")

# %% [markdown]
# ### Leave-one-out from one fit
#
# Leave-one-out seems to need $n$ fits, but for least squares one is enough. Let $e_i$ be the residual
# of row $i$ in the fit to all rows. It is too small, because the row has pulled the fit toward itself.
#
# The strength of that pull is the row's **leverage** $h_i$: how far its fitted value moves when $y_i$
# moves by one unit ([lesson 01](01_least_squares.ipynb#Leverage-and-the-hat-matrix)). Dividing by
# $1 - h_i$ undoes the pull. Had the row been left out, the miss would have been
#
# $$\frac{e_i}{1 - h_i}$$
#
# Fit just a mean to 1, 2 and 6. It is 3, so the last row has $e = 3$, and every row has $h = 1/3$.
# The formula gives $3 / (2/3) = 4.5$. Indeed the other two rows have the mean 1.5, which misses 6
# by 4.5.
#
# statsmodels has these misses as `resid_press`. The sum of their squares is called PRESS, the
# prediction sum of squares. Below, `np.vander` makes the cubic's four columns: $x^3$, $x^2$, $x$
# and 1.

# %%
loo = cross_val_score(Polynomial(3), X, y, cv=LeaveOneOut(), scoring="neg_mean_squared_error")
cubic = sm.OLS(y, np.vander(X[:, 0], 4)).fit()
influence = cubic.get_influence()
print(f"Sixty fits: {-loo.mean():.4f}")
print(f"One fit:    {np.mean(influence.resid_press**2):.4f}")

# %% [markdown]
# ### Exercise 8. The shortcut (4 minutes)
#
# Write `leave_one_out_mse(residuals, leverages)`. Both are 1-D arrays from one least-squares fit.
# Return the leave-one-out MSE.


# %% exercise="leave_one_out_mse"
def leave_one_out_mse(residuals, leverages):
    ### BEGIN SOLUTION
    return np.mean((residuals / (1 - leverages)) ** 2)
    ### END SOLUTION


# %%
with when_answered():
    print(f"Yours:      {leave_one_out_mse(cubic.resid, influence.hat_matrix_diag):.4f}")

# %% [markdown]
# ### Choosing and repeating the folds
#
# A K-fold estimate depends on the shuffle. **Repeated K-fold** averages over several shuffles. Below,
# we compute each kind of estimate for the cubic 20 times, on the same 60 points.

# %%
designs = {"2 folds": (2, 1), "5 folds": (5, 1), "10 folds": (10, 1), "5 folds, 5 repeats": (5, 5)}
estimates = []
for name, (K, repeats) in designs.items():
    splitter = RepeatedKFold(n_splits=K, n_repeats=20 * repeats, random_state=0)
    scored = cross_validate_models({name: Polynomial(3)}, X, y, cv=splitter)
    estimates.append(scored.groupby(["model", scored["fold"] // (K * repeats)])["val_mse"].mean())

# %% alt="Boxplots of 20 estimates each. Two folds give the most scattered estimates, reaching 0.28. Five and ten folds lie near the leave-one-out value, and repeating five folds five times narrows their spread." tags=["hide-input"]
# Draw the 20 estimates of each kind.
ax = plot_error_boxes(pd.concat(estimates).reset_index(), "val_mse", ylabel="Estimated MSE")
ax.axhline(-loo.mean(), color="black", linestyle=":", label="Leave-one-out")
ax.set_xlabel("Method")
ax.legend()
plt.show()

# %% [markdown]
# Each fit sees only part of the rows, so K-fold estimates tend to run high. Two folds train on only
# 30 rows, and also scatter widely. Five or ten folds come close to leave-one-out at a fraction of
# the cost, which makes them the usual choice. Use leave-one-out when it has a shortcut or rows are
# scarce. The last box is narrower than that of five folds done once, so use repeats when a decision
# is close.
#
# The boxes show only the luck of the shuffle. Another sample of 60 would move all of them together.
# Leave-one-out has no shuffle, but it shares that second kind of luck. It is often said to vary
# more between samples than K-fold does; for least squares it need not.

# %% [markdown] question="repeating_folds"
# ### Question 3
#
# You repeat 10-fold cross-validation 100 times. The SD of the 1,000 scores, over $\sqrt{1000}$, is
# 0.003. What do you now know?
#
# - **a.** The model's error on new data, to within about 0.006.
# - **b.** The cross-validated error of these particular rows, very precisely.
# - **c.** No more than after one run: every repeat gives the same mean.
# - **d.** That the model is not overfitting its training rows.

# %% [markdown]
# ### Categories in a pipeline
#
# A category must become 0/1 columns, which are lesson 01's indicators. `OneHotEncoder` makes them.
# Like any step that learns from data, it belongs inside the folds. For plain least squares this
# changes nothing, but with selection or a penalty (lessons 10 and 11) it does. A column transformer
# drops the columns that you do not name. Here is the waist again.

# %%
columns = make_column_transformer(
    (StandardScaler(), ["weight_kg", "height_cm", "age"]), (OneHotEncoder(drop="first"), ["sex"])
)
linear = {"Linear": make_pipeline(columns, LinearRegression())}
scored = cross_validate_models(linear, people, people["waist_cm"], cv=five_folds, metric="rmse")
print(f"RMSE {scored['val_rmse'].mean():.1f} cm")

# %% [markdown]
# This is the extended model of the learning curves, and it has the same error. The pipeline has
# only taken over the work of `get_dummies`.
#
# ### Exercise 9. Your own pipeline (12 minutes)
#
# Write `penguin_cv_rmse(birds, splits)`. `birds` holds some rows of the `penguins` data. `splits`
# is a list of (training positions, validation positions) pairs, which scikit-learn accepts as `cv`.
#
# Cross-validate a linear regression of `body_mass_g` on `flipper_length_mm`, `species` and `sex`,
# with an intercept and no interactions. Compute the RMSE in each split, and return their mean.


# %% exercise="penguin_cv_rmse"
def penguin_cv_rmse(birds, splits):
    ### BEGIN SOLUTION
    encode = make_column_transformer(
        ("passthrough", ["flipper_length_mm"]), (OneHotEncoder(drop="first"), ["species", "sex"])
    )
    model = make_pipeline(encode, LinearRegression())
    negated = cross_val_score(
        model, birds, birds["body_mass_g"], cv=splits, scoring="neg_root_mean_squared_error"
    )
    return -negated.mean()
    ### END SOLUTION


# %%
with when_answered():
    penguins = load("penguins")
    print(f"RMSE {penguin_cv_rmse(penguins, list(five_folds.split(penguins))):.0f} g")

# %% [markdown]
# ### How far ahead?
#
# "Imitate the use" includes how far ahead you forecast. Suppose that the bicycle operator refits
# every week, and needs only the next seven days.

# %%
bike_rmse(TimeSeriesSplit(52, test_size=7))

# %% [markdown]
# Now the three trends are close. In a week, degree 6 has no time to swing away.
#
# The shortest forecast is one step. With the values 1, 2, 3, 10 and a rolling window of 3, the line
# through the first three forecasts 4, and misses by 6.
#
# ### Exercise 10. Roll a forecast forward (14 minutes)
#
# Write `rolling_forecast_mae(values, window)`. `values` is a 1-D array, equally spaced in time.
# Forecast each value that has at least `window` values before it. To do so, fit a straight line in
# time to just the `window` values before it, and extend that line one step. Return the MAE of these
# forecasts.


# %% exercise="rolling_forecast_mae"
def rolling_forecast_mae(values, window):
    ### BEGIN SOLUTION
    misses = []
    for now in range(window, len(values)):
        recent = np.polyfit(np.arange(window), values[now - window : now], 1)
        misses.append(values[now] - np.polyval(recent, window))
    return np.mean(np.abs(misses))
    ### END SOLUTION


# %% [markdown]
# The `co2` data hold the monthly carbon dioxide at Mauna Loa, in parts per million (ppm). Which window
# best forecasts next year's mean? We trim the series so that every window is scored on the same years.

# %%
yearly = load("co2").groupby("year")["co2"].mean().to_numpy()
with when_answered():
    for window in (2, 5, 10, 20):
        mae = rolling_forecast_mae(yearly[20 - window :], window)
        print(f"{window:2} years: MAE {mae:.2f} ppm")

# %% [markdown]
# The 20-year window has the largest MAE. The trend curves upward, so a line through old years tends
# to forecast too low. But each MAE rests on only 17 forecasts, too few to rank the windows firmly.
