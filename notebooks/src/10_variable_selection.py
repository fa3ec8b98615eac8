# %% [markdown]
# # Variable selection
#
# **Which predictors stay?** A model with fewer predictors is cheaper to use and easier to explain,
# and a computer can search for one in a moment. But the search uses up evidence. This lesson shows
# how to search, and what you may still claim afterward.
#
# **Before you start:** [03 AIC and BIC](03_aic_bic.ipynb),
# [04 The bootstrap](04_bootstrap.ipynb) and [05 Cross-validation](05_cross_validation.ipynb).
#
# **Objectives.** You will be able to
#
# - run best-subset, forward, backward and stepwise searches, and say what each can miss;
# - explain why p-values fail after a search, and get valid ones by splitting the data;
# - estimate the error of a whole procedure, search included.
#
# **Time:** about 100 minutes.

# %%
from itertools import combinations
from math import comb

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, RepeatedKFold
from sklearn.pipeline import make_pipeline

from course_lib import (
    COLORS,
    SubsetSelector,
    best_subsets,
    check,
    cross_validate_models,
    hint,
    load,
    plot_error_boxes,
    plot_error_curves,
    progress,
    stepwise,
    use_style,
    when_answered,
)

use_style()

# %% [markdown]
# ## A discovery in pure noise
#
# Here is a table of $n = 100$ rows and $p = 40$ candidate predictors. Every number, the response
# included, is an independent normal draw with variance 1. There is nothing to find.


# %%
def noise(n, p, rng):
    X = pd.DataFrame(rng.normal(size=(n, p)), columns=[f"x{j}" for j in range(1, p + 1)])
    return X, pd.Series(rng.normal(size=n), name="y")


X_noise, y_noise = noise(100, 40, np.random.default_rng(0))

# %% [markdown]
# We search anyway. `stepwise` adds predictors one at a time for as long as AIC falls. It returns a
# table of the models that it visited, and our helper `chosen` reads off the winner.


# %%
def chosen(table):
    return table.loc[table["chosen"], "predictors"].item()


kept = chosen(stepwise(X_noise, y_noise, criterion="aic"))
fit = sm.OLS(y_noise, sm.add_constant(X_noise[kept])).fit()
print(f"{len(kept)} kept: R² = {fit.rsquared:.2f}, overall F test p-value {fit.f_pvalue:.4f}")
print("Smallest p-values:", fit.pvalues[kept].nsmallest(4).round(3).to_dict())

# %% [markdown]
# The F test has a p-value of 0.0002, and two predictors are below 0.01. A reader who saw only this
# fit would believe it. We will return to what went wrong. First, how do such searches work?
#
# ## Best subset
#
# Now a known truth. Of ten candidates, only $x_1$, $x_2$ and $x_4$ affect the response:
#
# $$y = 2 x_1 + 2 x_2 + 0.7 x_4 + \varepsilon$$
#
# The error $\varepsilon$ has standard deviation (SD) 1. We also plant a decoy: $x_3$ is
# $x_1 + x_2$ plus noise. It tracks the response closely, but adds nothing once $x_1$ and $x_2$ are
# known.

# %%
X, error = noise(100, 10, np.random.default_rng(1))
X["x3"] = X["x1"] + X["x2"] + 0.6 * X["x3"]
y = 2 * X["x1"] + 2 * X["x2"] + 0.7 * X["x4"] + error

# %% [markdown]
# **Best-subset search** fits every subset of the candidates, always with an intercept. Among
# subsets of one size, the smallest sum of squared errors (SSE) wins. SSE cannot compare sizes,
# since it never rises when a predictor is added. So AIC, BIC or cross-validation chooses among the
# winners. `best_subsets` and `stepwise` use BIC unless told otherwise.

# %%
best = best_subsets(X, y)
best[["predictors", "r2", "bic", "chosen"]].head(6).round({"r2": 3, "bic": 1})

# %% [markdown]
# BIC chooses the true three. A winner need not contain the one before it: the decoy is the best
# single predictor, yet it is not in the best set of three. The next figure shows all 1,024 subsets.
# *Predict first:* will the winner stand well clear of the rest?

# %% alt="BIC of all 1,024 subsets against their size. The subsets fall into bands. The lowest point is the true model of size 3, and several subsets of size 4 are within 5 units of it."
subsets = [list(s) for size in range(11) for s in combinations(range(1, 11), size)]
design, n = sm.add_constant(X).to_numpy(), len(y)
sse = np.array([np.linalg.lstsq(design[:, [0, *s]], y)[1][0] for s in subsets])
sizes = np.array([len(s) for s in subsets])
bic = n * (np.log(2 * np.pi * sse / n) + 1) + (sizes + 2) * np.log(n)  # 2: intercept and σ

fig, ax = plt.subplots()
ax.scatter(sizes, bic, marker="_", s=120, color=COLORS["gray"], alpha=0.4, label="One subset")
ax.plot(best.index, best["bic"], marker="o", label="Best of each size")
ax.set(xlabel="Number of predictors", ylabel="BIC", xticks=range(11))
ax.legend(loc="lower left")
plt.show()

# %% [markdown]
# The best BIC drops steeply up to size 3 and then climbs slowly. Leaving out a true predictor costs
# a lot, while adding a useless one costs at most $\ln 100 = 4.6$. So the winner has close rivals.
#
# Each candidate is in or out, so there are $2^p$ subsets: about a million for 20 candidates, and a
# million million for 40. `best_subsets` refuses such a search, and names the first size at which
# the count passes its limit.

# %%
try:
    best_subsets(X_noise, y_noise)
except ValueError as refusal:
    print(refusal)

# %% [markdown]
# ## One step at a time
#
# Three cheaper searches change one predictor per step, and stop when no change improves the
# criterion.
#
# | Search | Starts with | At each step |
# |---|---|---|
# | **Forward** | no predictors | tries adding each one that is out, and adds the best |
# | **Backward** | all predictors | tries dropping each one that is in, and drops the least useful |
# | **Stepwise** (`"both"`) | no predictors | tries both kinds of change, and makes the best |
#
# `stepwise` runs all three, and its default is `direction="forward"`. Backward search must fit the
# full model first, so it needs more rows than coefficients. Forward search does not.
#
# ### Exercise 1. Count the fits (5 minutes)
#
# Write `search_costs(p, max_size)`. There are `p` candidates, and a model may hold at most
# `max_size` of them. Return two whole numbers: how many models best-subset search fits, then how
# many forward search fits if it takes all `max_size` steps. In both, count the model with no
# predictors once. `comb(a, b)` is the number of ways to choose `b` things from `a`.


# %% exercise="search_costs"
def search_costs(p, max_size):
    ### BEGIN SOLUTION
    every_subset = sum(comb(p, size) for size in range(max_size + 1))
    return every_subset, 1 + sum(p - step for step in range(max_size))
    ### END SOLUTION


# %%
with when_answered():
    for p in (10, 20, 40):
        exhaustive, forward = search_costs(p, p)
        print(f"{p} candidates: best subset fits {exhaustive:,.0f} models, forward {forward:,.0f}")

# %% [markdown]
# The saving has a price. *Predict first:* which searches will the decoy fool?

# %% alt="BIC at each step of three searches. Forward search adds the decoy x3 first and ends with it. Stepwise search takes the same four steps and then drops x3. Backward search ends at the same lowest BIC as stepwise."
fig, axes = plt.subplots(1, 3, figsize=(8.4, 3.4), sharey=True, width_ratios=[5, 6, 8])
for ax, direction in zip(axes, ["forward", "both", "backward"]):
    path = stepwise(X, y, direction=direction)
    ax.plot(path["change"], path["bic"], marker="o")
    ax.set(title=f"{direction}\n{', '.join(chosen(path))}: BIC {path['bic'].min():.1f}")
    ax.set_xlabel("Step")
    ax.tick_params(axis="x", rotation=90)
axes[0].set_ylabel("BIC")
plt.show()

# %% [markdown]
# Forward search takes the decoy first and can never let it go. Stepwise search takes the same four
# steps, then finds that $x_3$ has become useless and drops it. Backward search judges $x_3$ with
# $x_1$ and $x_2$ already present, so it is not fooled. None of the three is sure to find the best
# subset, and the best subset is not sure to be the true one.
#
# ### Exercise 2. One forward step (12 minutes)
#
# Write `forward_step(X, y, kept)`. `X` is a DataFrame of candidates, `y` is a Series, and `kept` is
# a list of one or more columns that are already in the model. For each other column, fit least
# squares on an intercept, `kept` and that column. Return the name of the column that gives the
# smallest SSE, then that SSE.


# %% exercise="forward_step"
def forward_step(X, y, kept):
    ### BEGIN SOLUTION
    sse = {}
    for name in X.columns.drop(kept):
        sse[name] = sm.OLS(y, sm.add_constant(X[[*kept, name]])).fit().ssr
    winner = min(sse, key=sse.get)
    return winner, sse[winner]
    ### END SOLUTION


# %%
with when_answered():
    for start in (["x3"], ["x1"]):
        name, smallest = forward_step(X, y, start)
        print(f"Starting from {start[0]}, add {name}: SSE {smallest:.1f}")

# %% [markdown]
# ## p-values after selection
#
# A valid p-value is spread evenly between 0 and 1 when there is no effect, so it falls below 0.05
# in 5% of data sets. That assumes that the model was fixed before anyone looked at the response.
#
# We repeat the opening search on 150 noise tables. Each time we fit the chosen predictors twice: to
# the rows that chose them, and to 100 fresh rows.

# %%
rng = np.random.default_rng(2)
p_values = {"Same rows": [], "Fresh rows": []}
for _ in range(150):
    first, fresh = noise(100, 40, rng), noise(100, 40, rng)
    columns = first[0].columns.isin(chosen(stepwise(*first, criterion="aic")))
    for name, (X_rows, y_rows) in zip(p_values, [first, fresh]):
        design = sm.add_constant(X_rows.to_numpy()[:, columns])
        p_values[name].extend(sm.OLS(y_rows.to_numpy(), design).fit().pvalues[1:])

# %% alt="Two histograms of p-values of selected noise predictors. On the rows that chose them, nearly all are below 0.2 and about half are below 0.05. On fresh rows they are spread evenly from 0 to 1."
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, (name, values) in zip(axes, p_values.items()):
    ax.hist(values, bins=np.linspace(0, 1, 21), edgecolor="white")
    ax.set(title=f"{name}: {np.mean(np.less(values, 0.05)):.0%} below 0.05", xlabel="p-value")
axes[0].set_ylabel("Number of selected predictors")
plt.show()

# %% [markdown]
# On the same rows, almost no p-value exceeds 0.2. The search kept a predictor *because* its
# p-value was small, and the t test knows nothing of the ones thrown away. For the same reason, the
# surviving coefficients are too far from zero, and their confidence intervals miss too often.
#
# On fresh rows the histogram is flat. That suggests a remedy, **data splitting**: choose on one
# part of the data and test on the other. It costs power, since each job gets fewer rows.

# %% [markdown] question="p_value_after_search"
# ### Question 1
#
# A report says: "Stepwise search kept 4 of 60 candidates, and all four have p-values below 0.03."
# What do those p-values show?
#
# - **a.** That the four effects are real, since each passed both the search and a test.
# - **b.** That the four effects are real, provided that the search used BIC and not AIC.
# - **c.** Very little, since a search of 60 noise columns often ends the same way.
# - **d.** That the other 56 candidates have no effect.

# %% [markdown]
# ### Exercise 3. Choose on one part, test on the other (12 minutes)
#
# Write `split_p_values(X, y, choosing)`. `choosing` is a NumPy array with `True` or `False` for
# each row. On the `True` rows, choose predictors by forward search with BIC. On the other rows, fit
# least squares with an intercept and those predictors. Return that fit's usual t-test p-values as a
# Series labeled by predictor, without the intercept's. At least one predictor will be chosen. You
# may use `stepwise`.


# %% exercise="split_p_values"
def split_p_values(X, y, choosing):
    ### BEGIN SOLUTION
    names = stepwise(X[choosing], y[choosing]).query("chosen")["predictors"].item()
    tested = sm.OLS(y[~choosing], sm.add_constant(X.loc[~choosing, names])).fit()
    return tested.pvalues[names]
    ### END SOLUTION


# %% [markdown]
# Now try it on the opening table, with 50 rows for each job. The search now picks other columns
# than before, which is a warning in itself. Does any of them pass its test?

# %%
with when_answered():
    print(split_p_values(X_noise, y_noise, np.arange(100) < 50).round(2).to_dict())

# %% [markdown]
# ## Leakage
#
# Surely cross-validation is safe? Take 50 rows and 500 noise predictors. `SelectKBest` keeps the
# five that have the strongest correlation with the response, positive or negative. Then we
# cross-validate a regression on those five. No model can have a true mean squared error (MSE) below
# 1, the variance of the noise.

# %%
X_wide, y_wide = noise(50, 500, np.random.default_rng(3))
screen = SelectKBest(f_regression, k=5)
cv = KFold(10, shuffle=True, random_state=0)

five = screen.fit_transform(X_wide, y_wide)
before = cross_validate_models({"Before the folds": LinearRegression()}, five, y_wide, cv=cv)
print(f"Cross-validated MSE: {before['val_mse'].mean():.2f}")

# %% [markdown]
# That is too good to be true. All 50 responses helped to choose the five columns, so the
# validation rows were not unseen. This is **leakage**.
#
# The repair is a pipeline, as in lesson 05. Fitting it fits every step, so cross-validation now
# chooses five columns afresh from each fold's training rows. *Predict first:* will the MSE be 1?

# %% alt="Boxplots of validation MSE over ten folds. With selection before the folds, the box lies below the true floor of 1. With selection inside the folds, it is much higher."
pipeline = make_pipeline(screen, LinearRegression())
inside = cross_validate_models({"Inside the folds": pipeline}, X_wide, y_wide, cv=cv)
print(f"Cross-validated MSE: {inside['val_mse'].mean():.2f}")

ax = plot_error_boxes(pd.concat([before, inside]), "val_mse", ylabel="Validation MSE in a fold")
ax.axhline(1, color="black", linestyle="--", label="Lowest possible true MSE")
ax.set_xlabel("Where the predictors were selected")
ax.legend(loc="upper left")
plt.show()

# %% [markdown]
# It is well above 1: five coefficients fitted to noise predict worse than no predictors at all. A
# single fold has only five rows, so it can fall below 1 by luck. The rule is general. **Every step
# that learns from the data belongs inside the folds.**
#
# ### Exercise 4. Screen inside the folds (15 minutes)
#
# Write `screened_cv_mse(X, y, keep, folds)` with a loop of your own. `X` is a 2-D NumPy array and
# `y` is a 1-D one. The array `folds` holds each row's fold number.
#
# The procedure to assess is: keep the `keep` columns whose correlation with the response is largest
# in absolute value, then fit least squares with an intercept. Return its cross-validated MSE, free
# of leakage, as one number: the mean of the folds' MSEs. The folds are of equal size.


# %% exercise="screened_cv_mse"
def screened_cv_mse(X, y, keep, folds):
    ### BEGIN SOLUTION
    errors = []
    for fold in np.unique(folds):
        held = folds == fold
        strength = np.abs(np.corrcoef(X[~held].T, y[~held])[-1, :-1])
        top = np.argsort(strength)[-keep:]
        model = LinearRegression().fit(X[~held][:, top], y[~held])
        errors.append(np.mean((y[held] - model.predict(X[held][:, top])) ** 2))
    return np.mean(errors)
    ### END SOLUTION


# %% [markdown]
# One table is too noisy to compare values of `keep`, so we average over 20 tables of noise.

# %%
rng = np.random.default_rng(7)
tables = [(rng.normal(size=(50, 100)), rng.normal(size=50)) for _ in range(20)]

with when_answered():
    for keep in (1, 5, 20):
        scores = [screened_cv_mse(*table, keep, np.arange(50) % 5) for table in tables]
        print(f"Keeping {keep}: MSE {np.mean(scores):.2f}")

# %% [markdown]
# ## Nested cross-validation
#
# Leakage has a quieter form. Let cross-validation itself guide a forward search of the same noise.
# Every model is now scored on rows that it was not fitted to. We also score each model on 2,000
# fresh rows. *Predict first:* will the two curves agree?

# %% alt="MSE against the number of noise predictors added. The cross-validated MSE that guides the search falls from 0.8 to 0.3, while the MSE on fresh rows rises from 1.2 to 2.2."
inner = KFold(5, shuffle=True, random_state=1)
path = stepwise(X_wide, y_wide, criterion="cv", cv=inner, max_size=8)
X_fresh, y_fresh = noise(2000, 500, np.random.default_rng(4))

curves = pd.DataFrame({"Cross-validation that guided the search": path["cv_mse"].iloc[1:]})
for step, names in path["predictors"].iloc[1:].items():
    model = LinearRegression().fit(X_wide[names], y_wide)
    curves.loc[step, "Fresh rows"] = np.mean((y_fresh - model.predict(X_fresh[names])) ** 2)
plot_error_curves(curves, xlabel="Number of predictors")
plt.show()

# %% [markdown]
# They move apart. At eight predictors the search claims an MSE of 0.26, and the truth is about 2.2.
# Each step takes the lowest of about 500 noisy scores, and the lowest is mostly luck. A score that
# was used to choose cannot also judge the choice.
#
# **Nested cross-validation** gives the two jobs to two loops. The **outer** loop holds out a fold.
# An **inner** cross-validation of the remaining rows runs the whole search. The winner is refitted
# to those rows and scored once on the outer fold. `SubsetSelector` makes a search into a pipeline
# step, so cross-validating that pipeline nests the loops.

# %%
search = SubsetSelector("forward", criterion="cv", cv=inner, max_size=8)
procedure = {"Search, then fit": make_pipeline(search, LinearRegression())}
nested = cross_validate_models(procedure, X_wide.to_numpy(), y_wide, cv=cv)
print(f"The search's own score: {path['cv_mse'].min():.2f}")
print(f"Nested cross-validation: {nested['val_mse'].mean():.2f}")
print(f"Fresh rows: {curves['Fresh rows'].iloc[-1]:.2f}")

# %% [markdown]
# The nested estimate of 1.50 is rough, with only 50 rows, but it reaches the right verdict
# without any fresh data: this search predicts nothing.

# %% [markdown] question="model_after_nesting"
# ### Question 2
#
# The outer folds of a nested cross-validation choose different predictors. Which model do you
# deliver, and with what estimate of its error?
#
# - **a.** The model from the outer fold with the lowest error, with that fold's error.
# - **b.** The model from one more search on all the rows, with the mean outer error.
# - **c.** The model from one more search on all the rows, with that search's own best score.
# - **d.** None, because the estimate is valid only if the folds agree.

# %% [markdown]
# ## Real data: proline in wine
#
# The `wine` data hold chemical analyses of 178 Italian wines; the source gives no units. Which of
# the other 12 measurements predict proline, an amino acid?

# %%
wine = load("wine")
chemistry, proline = wine.drop(columns=["proline", "cultivar"]), wine["proline"]

searches = {"best": best_subsets(chemistry, proline)}
for direction in ("forward", "backward"):
    searches[direction] = stepwise(chemistry, proline, direction=direction)
for name, table in searches.items():
    print(f"{name:8} BIC {table['bic'].min():.1f}: {', '.join(chosen(table))}")

# %% [markdown]
# Here forward search finds the best subset and backward search does not. Their models have five and
# seven predictors, yet differ in BIC by only 0.2. The data hardly prefer one to the other. Does any
# search predict better than keeping everything? We compare root mean squared errors (RMSE) on the
# same folds, over five shuffles.

# %%
models = {name: make_pipeline(SubsetSelector(name), LinearRegression()) for name in searches}
models["all 12"] = LinearRegression()
repeated = RepeatedKFold(n_splits=10, n_repeats=5, random_state=0)
errors = cross_validate_models(models, chemistry, proline, cv=repeated, metric="rmse")
rmse = errors.groupby("model", sort=False)["val_rmse"].mean()
pd.DataFrame({"RMSE": rmse, "Minus all 12": rmse - rmse["all 12"]}).round(1)

# %% [markdown]
# None clearly does. Forward search about ties with the full model, and the other two are some 3%
# worse. With 178 rows for 12 candidates, selection buys a shorter list of things to measure. Here
# it does not buy accuracy.
#
# ### Exercise 5. How stable is the list? (12 minutes)
#
# Write `selection_shares(X, y, resamples)`. Each row of the 2-D array `resamples` is one bootstrap
# resample: row positions for `.iloc`, with repeats. Run forward search with BIC on each resample.
# Return a Series that gives, for **every** column of `X`, the share of resamples in which it was
# chosen, from 0 to 1. You may use `stepwise` or `SubsetSelector`.


# %% exercise="selection_shares"
def selection_shares(X, y, resamples):
    ### BEGIN SOLUTION
    masks = [SubsetSelector().fit(X.iloc[rows], y.iloc[rows]).get_support() for rows in resamples]
    return pd.Series(np.mean(masks, axis=0), index=X.columns)
    ### END SOLUTION


# %% alt="Bars of the share of 50 resamples in which forward search chose each wine measurement. Only alcohol is chosen every time. Four more are chosen in most resamples, and the rest in fewer than half."
resamples = np.random.default_rng(5).integers(178, size=(50, 178))

with when_answered():
    shares = selection_shares(chemistry, proline, resamples)
    shares.sort_values().plot.barh(xlabel="Share of resamples that chose it", xlim=(0, 1))
    plt.show()

# %% [markdown]
# Of the five on our list, only alcohol is chosen every time. Report such shares beside a selected
# model, but not as tests: resamples repeat this sample's accidents. And a predictor that was left
# out may still matter: a correlated one may have taken its place.
#
# ### Exercise 6. Measure the optimism (15 minutes)
#
# Write `inner_and_outer_mse(X, y, folds)`. `X` is a DataFrame, `y` is a Series, and the array
# `folds` holds each row's outer fold number. The folds are of equal size. For each outer fold:
#
# 1. On the other rows, in their given order, run forward search with `criterion="cv"` and
#    `cv=KFold(4)`. The winner's `cv_mse` is the *inner* MSE.
# 2. Fit least squares, with an intercept, to the same rows and the winning predictors. Its MSE on
#    the outer fold is the *outer* MSE. At least one predictor will be chosen.
#
# Return two numbers: the mean inner MSE, then the mean outer MSE.


# %% exercise="inner_and_outer_mse"
def inner_and_outer_mse(X, y, folds):
    ### BEGIN SOLUTION
    inner_mse, outer_mse = [], []
    for fold in np.unique(folds):
        held = folds == fold
        selector = SubsetSelector("forward", criterion="cv", cv=KFold(4))
        model = make_pipeline(selector, LinearRegression()).fit(X[~held], y[~held])
        inner_mse.append(selector.path_["cv_mse"].min())
        outer_mse.append(np.mean((y[held] - model.predict(X[held])) ** 2))
    return np.mean(inner_mse), np.mean(outer_mse)
    ### END SOLUTION


# %% [markdown]
# The wines are sorted by cultivar and `KFold(4)` does not shuffle, so the next cell shuffles them.
# *Predict first:* will the gap between inner and outer be wider with 40 wines or with 175?

# %%
with when_answered():
    for count in (40, 175):
        rows = np.random.default_rng(6).permutation(178)[:count]
        pair = inner_and_outer_mse(chemistry.iloc[rows], proline.iloc[rows], np.arange(count) % 5)
        print(f"{count} wines: inner RMSE {pair[0] ** 0.5:.0f}, outer RMSE {pair[1] ** 0.5:.0f}")

# %% [markdown]
# With 40 wines, the inner score is far too hopeful. With 175, luck has less room, and it is close.
#
# ## What you can now defend
#
# - Best subset tries all $2^p$ models. One-step searches are far cheaper and can miss the best.
# - The usual p-values and intervals are not valid on the rows that chose the model.
# - Selection is part of fitting, so it belongs inside the folds.
# - When cross-validation makes the choice, an outer loop or a test set must judge it.
# - A selected list is one of many that fit about as well. It is not a list of causes.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, section 6.1. Freedman (1983), "A note on
# screening regression equations", *The American Statistician* 37. Varma and Simon (2006), "Bias in
# error estimation when using cross-validation for model selection", *BMC Bioinformatics* 7.
#
# **Next:** [11 Regularization](11_regularization.ipynb).
