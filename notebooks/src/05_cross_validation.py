# %% [markdown]
# # Cross-validation
#
# **How well will it predict?** A model's error on its own training data is too low. The remedy is
# to score it on rows that it has not seen. Which rows you hide, and how often, decides whether that
# score means anything.
#
# **Before you start:** [02 R² pitfalls](02_r_squared_pitfalls.ipynb) and
# [04 The bootstrap](04_bootstrap.ipynb).
#
# **Objectives.** You will be able to
#
# - estimate prediction error with scikit-learn's splitters and pipelines;
# - choose a model by the one-standard-error rule;
# - read a learning curve, to tell whether more data would help;
# - split sorted rows and time series without fooling yourself.
#
# **Time:** about 90 minutes.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import (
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
    plot_fits,
    progress,
    use_style,
    when_answered,
)

use_style()

# %% [markdown]
# ## One holdout set
#
# We start with a known truth: $n = 60$ points from $f(x) = \sin 3x$, plus normal errors with
# standard deviation (SD) $\sigma = 0.4$. No model can expect a mean squared error (MSE) below
# $\sigma^2 = 0.16$. scikit-learn wants the predictors as a table `X`, even when there is only one.


# %%
def simulate(rng, n, sigma=0.4):
    X = rng.uniform(-1, 1, (n, 1))
    return X, np.sin(3 * X[:, 0]) + rng.normal(0, sigma, n)


rng = np.random.default_rng(0)
X, y = simulate(rng, 60)

# %% [markdown]
# The **holdout** method sets some rows aside for validation, here 30%. Every scikit-learn model
# learns with `fit` and answers with `predict`. `Polynomial(d)` is least squares with degree $d$.

# %%
X_train, X_val, y_train, y_val = train_test_split(X, y, test_size=0.3, random_state=0)
predicted = Polynomial(3).fit(X_train, y_train).predict(X_val)
print(f"MSE  {metrics.mean_squared_error(y_val, predicted):.2f}")
print(f"RMSE {metrics.root_mean_squared_error(y_val, predicted):.2f}")
print(f"MAE  {metrics.mean_absolute_error(y_val, predicted):.2f}")
print(f"R²   {metrics.r2_score(y_val, predicted):.2f}")

# %% [markdown]
# | Measure | Definition | Units | Use it when |
# |---|---|---|---|
# | MSE | mean squared miss | $y$, squared | large misses cost the most |
# | RMSE | square root of MSE | $y$ | likewise, but people must read it |
# | MAE | mean absolute miss | $y$ | cost grows in step with the miss |
# | $R^2$ | 1 − MSE / (MSE of guessing the mean) | none | you want a comparison with no model |
#
# On held-out rows, $R^2$ can be negative: a model can do worse than the mean.
#
# ### Exercise 1. Beat a fair baseline (6 minutes)
#
# `r2_score` guesses the mean of the validation rows, which no forecaster could have known. Write
# `holdout_r_squared(y_train, y_val, predicted)`. All three are 1-D arrays, and `predicted` goes with
# `y_val`. Return $R^2$ on the validation rows, against a baseline that always guesses the
# *training* mean. Throughout this lesson, return results unrounded.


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
# This $R^2$ is higher than `r2_score`'s, and can never be lower: on the validation rows, no
# constant beats their own mean.
#
# It is tempting to score each degree on that one holdout set, and keep the best. Suppose that ten
# people do so, each with their own split. A **splitter** such as `ShuffleSplit` makes the splits,
# and `cross_validate_models` fits and scores every model on each. *Predict first:* will the ten
# agree?

# %% alt="Ten curves of validation MSE against degree, one per split. All drop at degree 3, but they lie at very different heights, and their lowest points fall at different degrees from 4 to 8."
models = {degree: Polynomial(degree) for degree in range(1, 9)}
holdouts = cross_validate_models(models, X, y, cv=ShuffleSplit(10, test_size=0.3, random_state=0))
by_split = holdouts.pivot(index="model", columns="fold", values="val_mse")
fig, ax = plt.subplots()
ax.plot(by_split, color=COLORS["gray"], linewidth=0.8)
ax.plot(by_split.mean(axis=1), linewidth=3, label="Mean of the ten splits")
ax.plot(by_split.idxmin(), by_split.min(), "v", color=COLORS["red"], label="Best in each split")
ax.set(xlabel="Degree", ylabel="Validation MSE")
ax.legend()
plt.show()

# %%
print("Degrees chosen:", by_split.idxmin().tolist())
print(f"MSE of the cubic: {by_split.loc[3].min():.2f} to {by_split.loc[3].max():.2f}")

# %% [markdown]
# With the same 60 points, they choose four different degrees. The cubic's score runs from 0.14 to
# 0.23, depending on which 18 rows were hidden. Averaging over **repeated random splits**, the thick
# line, removes much of that luck.
#
# ## K-fold cross-validation
#
# Random splits validate some rows often and others never. **K-fold cross-validation** is tidier.
# Deal the rows into $K$ groups, the **folds**. Fit without one fold, score on it, and do that for
# each fold. The estimate is the mean of the $K$ scores. Here is how both split 20 rows.


# %% alt="Two grids of five splits by twenty rows. With random splits, some rows are validated several times and others never. With five folds, every row is validated exactly once."
def draw_splits(splitters):
    _, axes = plt.subplots(1, 2, figsize=(8.6, 2.5), sharey=True)
    for ax, (title, splitter) in zip(axes, splitters.items()):
        for split, (train, val) in enumerate(splitter.split(range(20)), start=1):
            ax.plot(train, [split] * len(train), ".", color=COLORS["gray"])
            ax.plot(val, [split] * len(val), "s", color=COLORS["red"], markersize=8)
        ax.set(title=title, xlabel="Row", xticks=range(0, 20, 5), yticks=range(1, 6))
    axes[0].set(ylabel="Split", ylim=(5.5, 0.5))
    ax.figure.legend(ax.lines[:2], ["Training", "Validation"], loc="outside right center")


five_folds = KFold(5, shuffle=True, random_state=0)
draw_splits({"Random splits": ShuffleSplit(5, test_size=4, random_state=1), "5 folds": five_folds})
plt.show()

# %% [markdown]
# On the right, each column has exactly one square. `cross_val_score` runs the whole loop for one
# model. Its scores are always "higher is better", so errors come back negated.

# %%
scores = cross_val_score(Polynomial(3), X, y, cv=five_folds, scoring="neg_mean_squared_error")
(-scores).round(2)

# %% [markdown]
# ### Exercise 2. Cross-validate by hand (12 minutes)
#
# Write `polynomial_fold_mse(x, y, degree, folds)`. `x`, `y` and `folds` are 1-D arrays. `folds[i]`
# is the fold of row `i`, numbered from 0. Return one MSE for each fold, in fold order. Each comes
# from a least-squares polynomial, with an intercept, that was fitted without that fold.
# `Polynomial` needs a table, such as `x[:, None]`; `np.polyfit` takes `x` as it is.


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


# %% [markdown]
# Given the same folds, your function should repeat scikit-learn's five numbers.

# %%
fold_of_row = np.empty(60, dtype=int)
for fold, (_, val) in enumerate(five_folds.split(X)):
    fold_of_row[val] = fold

with when_answered():
    print(np.round(polynomial_fold_mse(X[:, 0], y, 3, fold_of_row), 2))

# %% [markdown]
# ## The one-standard-error rule
#
# The mean of $K$ scores is itself noisy. A rough **standard error** for it is the SD of the $K$
# scores over $\sqrt{K}$. It is only rough because the $K$ fits share most of their rows.
#
# The **one-standard-error rule** finds the model with the lowest mean, and adds that model's standard
# error to get a cutoff. It then takes the *simplest* model whose mean is at or below the cutoff.

# %%
errors = cross_validate_models(models, X, y, cv=KFold(10, shuffle=True, random_state=0))
summary = one_standard_error(errors)
summary.round(3)

# %% [markdown]
# Degree 7 has the lowest mean, but the rule takes degree 3. Since we know the truth, we can fit each
# degree to all 60 points and score it on 20,000 new ones. *Predict first:* which choice is better?

# %% alt="Cross-validated MSE with error bars is flat from degree 3 to 8, all under the cutoff. The MSE on new data is lowest at degree 3 and rises slowly after it, so degree 7, the cross-validation minimum, is worse."
X_new, y_new = simulate(rng, 20_000)
on_new = [np.mean((y_new - model.fit(X, y).predict(X_new)) ** 2) for model in models.values()]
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

# %% [markdown]
# From degree 3 on, the differences are smaller than the error bars. Degree 7 won by luck: on new
# points its MSE is about 0.21, against under 0.18 for the cubic. The rule does not always predict
# better. It is a convention that favors simple models, not a test: the models share their folds, so
# the bars mostly show how much the folds differ ([lesson 06](06_networks_vs_polynomials.ipynb)).
#
# Once you have chosen, refit that model to all the rows. Its cross-validated score helped to choose
# it, so it may be too good. [Lesson 10](10_variable_selection.ipynb) repairs that.
#
# ### Exercise 3. Apply the rule (12 minutes)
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
# ## How many folds?
#
# With $K = n$, each row is its own fold. This is **leave-one-out**. It seems to need $n$ fits, but
# for least squares one is enough. Let $e_i$ be the residual of row $i$ in the fit to all rows. Let
# $h_i$ be its **leverage**: how far its fitted value moves when $y_i$ moves by one unit
# ([lesson 08](08_regression_diagnostics.ipynb)). Had the row been left out, the miss would have been
#
# $$\frac{e_i}{1 - h_i}$$
#
# statsmodels has these misses as `resid_press`. The sum of their squares is called PRESS, the
# prediction sum of squares.

# %%
loo = cross_val_score(Polynomial(3), X, y, cv=LeaveOneOut(), scoring="neg_mean_squared_error")
cubic = sm.OLS(y, np.vander(X[:, 0], 4)).fit()
influence = cubic.get_influence()
print(f"Sixty fits: {-loo.mean():.4f}")
print(f"One fit:    {np.mean(influence.resid_press**2):.4f}")

# %% [markdown]
# ### Exercise 4. The shortcut (4 minutes)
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
# With a smaller $K$, the estimate depends on the shuffle. **Repeated K-fold** averages over several
# shuffles. Below, we compute each kind of estimate for the cubic 20 times, on the same 60 points.
# *Predict first:* which will depend most on the shuffle?

# %% alt="Boxplots of 20 estimates each. Two folds give the most scattered estimates, reaching 0.28. Five and ten folds lie near the leave-one-out value, and repeating five folds five times narrows their spread."
designs = {"2 folds": (2, 1), "5 folds": (5, 1), "10 folds": (10, 1), "5 folds, 5 repeats": (5, 5)}
estimates = []
for name, (K, repeats) in designs.items():
    splitter = RepeatedKFold(n_splits=K, n_repeats=20 * repeats, random_state=0)
    scored = cross_validate_models({name: Polynomial(3)}, X, y, cv=splitter)
    estimates.append(scored.groupby(["model", scored["fold"] // (K * repeats)])["val_mse"].mean())
ax = plot_error_boxes(pd.concat(estimates).reset_index(), "val_mse", ylabel="Estimated MSE")
ax.axhline(-loo.mean(), color="black", linestyle=":", label="Leave-one-out")
ax.set_xlabel("Method")
ax.legend()
plt.show()

# %% [markdown]
# Each fit sees only part of the rows, so K-fold estimates tend to run high. Two folds train on only
# 30 rows, and also scatter widely. Five or ten folds come close to leave-one-out at a fraction of
# the cost, which makes them the usual choice. Use leave-one-out when it has a shortcut or rows are
# scarce. Repeats narrow the last box, so use them when a decision is close.
#
# The boxes show only the luck of the shuffle. Another sample of 60 would move all of them together.
# Leave-one-out has no shuffle, but it shares that second kind of luck. It is often said to vary
# more between samples than K-fold does; for least squares it need not.

# %% [markdown] question="repeating_folds"
# ### Question 1
#
# You repeat 10-fold cross-validation 100 times. The SD of the 1,000 scores, over $\sqrt{1000}$, is
# 0.003. What do you now know?
#
# - **a.** The model's error on new data from the same source, to within about 0.006.
# - **b.** The cross-validated error of these rows, very precisely.
# - **c.** Nothing more than after one run, since every repeat gives the same mean.
# - **d.** That the model is not overfitting.

# %% [markdown]
# ## Learning curves
#
# Would more data help? A **learning curve** shows error against the number of training rows.
# `learning_curve` fits to growing parts of each split's training set. We try two degrees at two
# levels of noise. *Predict first:* where will the more flexible model pay off sooner?


# %%
def median_errors(degree, X, y, sizes):
    cv, mse = ShuffleSplit(40, test_size=0.8, random_state=0), "neg_mean_squared_error"
    _, train, val = learning_curve(Polynomial(degree), X, y, train_sizes=sizes, cv=cv, scoring=mse)
    return -np.median(train, axis=1), -np.median(val, axis=1)


# %% alt="Learning curves in two panels. Training error rises and validation error falls toward each other. With little noise, degree 7 overtakes degree 3 by 50 rows and nears the noise variance. With much noise, degree 3 is better until a few hundred rows."
sizes = [20, 30, 50, 100, 200, 400]
fig, axes = plt.subplots(1, 2, figsize=(8.6, 3.6))
for ax, sigma, limits in zip(axes, [0.1, 0.8], [(0, 0.03), (0.3, 1.1)]):
    pool = simulate(rng, 20_000, sigma)
    for degree, style in [(3, "C0o"), (7, "C1s")]:
        train, val = median_errors(degree, *pool, sizes)
        ax.plot(sizes, val, style + "-", label=f"Degree {degree}, validation")
        ax.plot(sizes, train, style + "--", mfc="white", label=f"Degree {degree}, training")
    ax.axhline(sigma**2, color="black", linestyle=":", label="Noise variance")
    ax.set(title=f"σ = {sigma}", xscale="log", ylim=limits, ylabel="Median MSE")
    ax.set(xlabel="Training rows (log scale)", xticks=sizes, xticklabels=sizes)
    ax.minorticks_off()
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
plt.show()

# %% [markdown]
# A wide gap between the training and validation curves means overfitting, and more rows close it.
# When the curves have met, more rows will not help. On the left, the cubic's curves meet near
# 0.013, above the noise variance. It cannot quite bend like a sine, so degree 7 soon overtakes it.
# On the right, that flaw is tiny next to the noise, and degree 7, which starts off the scale, needs
# hundreds of rows just to draw level. The best degree depends on the sample size and the noise, as
# well as on the truth.
#
# ## Real rows come in an order
#
# The `penguins` data hold measurements of 333 penguins. We predict body mass, in grams, from the
# length and depth of the bill, in mm. The shortest way to ask for five folds is `cv=5`.

# %%
penguins = load("penguins")
bill, mass = penguins[["bill_length_mm", "bill_depth_mm"]], penguins["body_mass_g"]
for name, cv in {"cv=5": 5, "Shuffled": five_folds}.items():
    scores = cross_val_score(
        LinearRegression(), bill, mass, cv=cv, scoring="neg_root_mean_squared_error"
    )
    print(f"{name}: RMSE {-scores.mean():.0f} g")

# %% [markdown]
# `cv=5` does not shuffle, and this file is sorted by species. So each fold was unlike the rows that
# trained its model. If rows are independent, shuffle them. If they come in groups, such as visits by
# one patient, use `GroupKFold` to keep each group whole.
#
# ## Pipelines
#
# Species would help the prediction, but it must first become 0/1 columns. Any step that learns from
# data, such as a column's mean or its list of categories, belongs inside the folds. For plain least
# squares this changes nothing, but with selection or a penalty (lessons 10 and 11) it does. A
# **pipeline** chains such steps with a model, so that all of them are refitted on each training
# set. A column transformer says which step gets which columns, and drops the columns that you do
# not name. `StandardScaler` **standardizes** a column: it subtracts the mean and divides by the SD.
# `OneHotEncoder` makes the 0/1 columns, which are lesson 01's indicators.

# %%
columns = make_column_transformer(
    (StandardScaler(), ["bill_length_mm", "bill_depth_mm"]),
    (OneHotEncoder(drop="first"), ["species"]),
)
with_species = {"Bill and species": make_pipeline(columns, LinearRegression())}
scored = cross_validate_models(with_species, penguins, mass, cv=five_folds, metric="rmse")
print(f"RMSE {scored['val_rmse'].mean():.0f} g")

# %% [markdown]
# ### Exercise 5. Your own pipeline (12 minutes)
#
# Write `penguin_cv_rmse(birds, splits)`. `birds` holds some rows of `penguins`. `splits` is a list
# of (training positions, validation positions) pairs, which scikit-learn accepts as `cv`.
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


# %% [markdown]
# Does it beat the bill measurements on the same folds?

# %%
with when_answered():
    print(f"RMSE {penguin_cv_rmse(penguins, list(five_folds.split(penguins))):.0f} g")

# %% [markdown]
# ## Time series
#
# The `co2` data hold the monthly carbon dioxide at Mauna Loa, in parts per million (ppm), from 1965
# to 2001. We want to forecast five years ahead. Each model has a level for each month of the year,
# and a polynomial trend in the time `t`, whose powers come from `PolynomialFeatures`. We have just
# learned to shuffle, so let us shuffle.


# %%
def seasonal_model(degree):
    trend = make_pipeline(StandardScaler(), PolynomialFeatures(degree, include_bias=False))
    seasons = OneHotEncoder(drop="first", sparse_output=False)
    return make_pipeline(
        make_column_transformer((trend, ["t"]), (seasons, ["month"])), LinearRegression()
    )


def co2_rmse(splitter):
    scored = cross_validate_models(trends, co2, co2["co2"], cv=splitter, metric="rmse")
    return scored.groupby("model")["val_rmse"].agg(["mean", "sem"])


# %%
co2 = load("co2")
trends = {f"Degree {degree}": seasonal_model(degree) for degree in (1, 2, 6)}
co2_rmse(five_folds).round(2)

# %% [markdown]
# `sem` is the standard error of the mean RMSE. Degree 6 wins, and promises to miss by about half a
# ppm. Now fit it to the years before 1992, and let it forecast the next five.

# %% alt="Carbon dioxide rises with a yearly wave. Both fits track it up to 1992. After that the quadratic stays within a few ppm of the data, while the degree-6 forecast turns down and ends more than 10 ppm too low."
past, shown = co2[co2["year"] < 1992], co2[co2["year"].between(1985, 1996)]
curves = {
    name: trends[name].fit(past, past["co2"]).predict(shown) for name in ["Degree 2", "Degree 6"]
}
years = 1965 + shown["t"]
ax = plot_fits(years, shown["co2"], years, curves, xlabel="Year", ylabel="CO₂ (ppm)")
ax.axvspan(1992, 1997, color="black", alpha=0.06, label="Forecast")
ax.legend(loc="upper left")
plt.show()

# %% [markdown]
# The quadratic ends 2 to 3 ppm high. Degree 6 turns downward, and ends more than 10 ppm too low.
# Shuffled folds asked the wrong question. Each hidden month had its neighbors in the training set,
# so the model only had to fill a gap. **Make the splits imitate the real use.** A forecast trains
# on the past and is judged on the future. **Forward** splits train on all of the past. **Rolling**
# splits keep only a recent window, in case old rows are out of date.

# %% alt="Two grids of five splits. In both, validation rows come right after the training rows. In forward splits the training set grows. In rolling splits it is a window of fixed length that slides along."
draw_splits({"Forward": TimeSeriesSplit(5), "Rolling": TimeSeriesSplit(5, max_train_size=5)})
plt.show()

# %%
splitters = {
    "Shuffled": five_folds,
    "Forward": TimeSeriesSplit(5, test_size=60),
    "Rolling, 12 years": TimeSeriesSplit(5, test_size=60, max_train_size=144),
}
pd.concat({name: co2_rmse(splitter) for name, splitter in splitters.items()}, axis=1).round(2)

# %% [markdown]
# As a forecaster, degree 6 misses by about 9 ppm, not 0.55. A rolling window helps only the line,
# which can then follow the recent slope. That line (1.21) is within a standard error of the forward
# quadratic (1.12): five splits cannot separate them.
#
# ### Exercise 6. Roll a forecast forward (14 minutes)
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
# Which window best forecasts next year's mean? We trim the series so that every window is scored on
# the same years.

# %%
yearly = co2.groupby("year")["co2"].mean().to_numpy()
with when_answered():
    for window in (2, 5, 10, 20):
        mae = rolling_forecast_mae(yearly[20 - window :], window)
        print(f"{window:2} years: MAE {mae:.2f} ppm")

# %% [markdown]
# Seventeen forecasts cannot separate the first three. Twenty years is too long for a curving trend.

# %% [markdown] question="splits_imitate_use"
# ### Question 2
#
# You have ten blood pressure readings from each of 50 patients. Your model will be used on patients
# that it has never met. How should you split the 500 rows?
#
# - **a.** Ten shuffled folds, so that every patient appears in every training set.
# - **b.** Leave-one-out, since it trains on the most rows.
# - **c.** Train on each patient's first eight readings, and validate on the last two.
# - **d.** Folds that each hold out whole patients.

# %% [markdown]
# ## What you can now defend
#
# - One holdout score is too noisy to separate close rivals. Five or ten folds use every row, and
#   repeats remove the luck of the shuffle, though not that of the sample.
# - When models are within a standard error of the best, the simplest is a sound choice.
# - A learning curve tells whether you need more rows or a more flexible model.
# - Splits must imitate the use: shuffled for independent rows, whole groups for new groups, and past
#   before future for forecasts.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, section 5.1. Hastie, Tibshirani and Friedman
# (2009), *The Elements of Statistical Learning*, section 7.10. Hyndman and Athanasopoulos (2021),
# *Forecasting: Principles and Practice*, section 5.10.
#
# **Next:** [06 Networks and polynomials](06_networks_vs_polynomials.ipynb).
