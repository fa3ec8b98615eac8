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
# - estimate the error of a whole procedure, search included;
# - say what a selected list does not mean.
#
# **Time:** about 120 minutes in two sittings, and 110 more for Go further.

# %%
from itertools import combinations
from math import comb
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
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
    plot_error_curves,
    progress,
    stepwise,
    use_style,
    when_answered,
)
from course_lib.explore import Panel, Samples, Slider, moving_figure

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
# table of the models that it visited, with each one's list of names under `predictors`. The column
# `chosen` is `True` for the winner, and our helper of the same name returns that row's list.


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
# BIC chooses the true three. The decoy is the best single predictor, yet it is not in the best set of
# three: a winner need not contain the one before it.
#
# Each candidate is in or out, so there are $2^p$ subsets. That is 1,024 here, about a million for 20
# candidates, and a million million for 40. We need something cheaper.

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

# %% [markdown] predict="decoy_fools"
# *Predict first.* Which searches will end with the decoy $x_3$ in the model?
#
# - **a.** Forward only.
# - **b.** Forward and stepwise.
# - **c.** All three.

# %%
paths = {way: stepwise(X, y, direction=way) for way in ("forward", "both", "backward")}

# %% alt="BIC at each step of three searches. Forward search adds the decoy x3 first and ends with it. Stepwise search takes the same four steps and then drops x3. Backward search ends at the same lowest BIC as stepwise." tags=["hide-input"]
# Draw the BIC after each step of each search.
fig, axes = plt.subplots(1, 3, figsize=(8.4, 3.4), sharey=True, width_ratios=[5, 6, 8])
for ax, (direction, path) in zip(axes, paths.items()):
    ax.plot(path["change"], path["bic"], marker="o")
    ax.set(title=f"{direction}\n{', '.join(chosen(path))}: BIC {path['bic'].min():.1f}")
    ax.set_xlabel("Step")
    ax.tick_params(axis="x", rotation=90)
axes[0].set_ylabel("BIC")
plt.show()

# %% [markdown] outcome="decoy_fools"
# It is **a**. Forward search takes the decoy first and can never let it go. Stepwise search takes the
# same four steps, finds that $x_3$ has become useless, and drops it. Backward search judges $x_3$
# with $x_1$ and $x_2$ already present.

# %% [markdown]
# These searches are **greedy**: they take the best next step and never look further ahead. None is sure
# to find the best subset, and the best subset is not sure to be the true one.
#
# Here is the BIC of every model of systolic blood pressure on four body measurements; `bmi` is the
# body mass index. We subtract the lowest BIC from each, so the best model shows 0. The rows are
# adults in the `nhanes` health survey. We lack the survey's weights, so nothing here is a national
# estimate. BIC can compare only fits to the same rows, so we drop the incomplete ones first.

# %%
people = load("nhanes")
body = people.rename(columns={"height_cm": "height", "weight_kg": "weight", "waist_cm": "waist"})
sizes = ["height", "weight", "bmi", "waist"]
body = body.dropna(subset=["systolic", *sizes])
terms = [" + ".join(some) or "1" for size in range(5) for some in combinations(sizes, size)]
scores = pd.Series({term: smf.ols(f"systolic ~ {term}", body).fit().bic for term in terms})
print(f"{len(body)} of {len(people)} adults; 1 is the model with only an intercept")
print((scores - scores.min()).round(1).to_string())

# %% [markdown]
# ### Exercise 1. Follow the search (4 minutes)
#
# A colleague runs `stepwise` on these four candidates, with its default settings. From the table alone,
# which does she end with? Set `search_ends_with` to a set of names from `"height"`, `"weight"`, `"bmi"`
# and `"waist"`, such as `{"height", "bmi"}`.

# %% exercise="search_ends_with"
### BEGIN SOLUTION
search_ends_with = {"weight", "bmi", "waist"}
### END SOLUTION

# %% [markdown]
# ## p-values after selection
#
# A t test's p-value is spread evenly between 0 and 1 when there is no effect, so it falls below
# 0.05 in 5% of data sets. That assumes that the model was fixed before anyone looked at the
# response.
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

# %% alt="Two histograms of p-values of selected noise predictors. On the rows that chose them, nearly all are below 0.2 and about half are below 0.05. On fresh rows they are spread evenly from 0 to 1." tags=["hide-input"]
# Draw both sets of p-values.
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, (name, values) in zip(axes, p_values.items()):
    ax.hist(values, bins=np.linspace(0, 1, 21), edgecolor="white")
    ax.set(title=f"{name}: {np.mean(np.less(values, 0.05)):.0%} below 0.05", xlabel="p-value")
axes[0].set_ylabel("Number of selected predictors")
plt.show()

# %% [markdown]
# On the same rows, almost no p-value exceeds 0.2. Imagine 40 people who each toss ten coins.
# Someone will probably get eight heads or more, and that person's coins look biased if you hide the
# other 39. The t test is in that position: it knows nothing of the candidates thrown away.
#
# Here is the simplest search of all. It tries each noise column alone, on 30 rows, and shows the
# one that fits best. On the left, each dot is one candidate's correlation with the response. A dot
# outside the dashed lines has a p-value below 0.05. Raise the number of candidates, and draw
# several tables. How many candidates does it take before the winner is usually below 0.05?


# %% tags=["hide-input"]
# Draw every candidate's correlation with the response, and the winner's scatterplot.
@moving_figure(
    "The best of several noise predictors. With one candidate its line is nearly flat. From about "
    "14 candidates on, the winner is usually significant, and with 100 it nearly always is.",
    p=Slider("Candidates", [1, 2, 5, 10, 14, 20, 40, 100], start=10),
    table=Samples("Draw another table", count=15),
)
def best_of_noise(p, table):
    response, *columns = np.random.default_rng(table).normal(size=(p + 1, 30))
    r = np.corrcoef(response, columns)[0, 1:]
    winner = np.abs(r).argmax()
    line = stats.linregress(columns[winner], response)
    left = Panel("Candidate", "Correlation with y", title="All that were tried", ylim=(-0.7, 0.7))
    left.hline([-0.361, 0.361], dashed=True, size=1, label="p-value of 0.05")
    left.points(np.arange(1, p + 1), r, color="gray")
    left.points(winner + 1, r[winner], color="red", size=5.5, label="The winner")
    right = Panel("The winner", "y", title="All that is reported", xlim=(-3.5, 3.5))
    right.points(columns[winner], response, color="gray")
    right.line([-3.5, 3.5], line.intercept + line.slope * np.array([-3.5, 3.5]), color="red")
    usual = f"Over many tables, the winner is below 0.05 in {1 - 0.95**p:.0%}."
    return left, right, f"This winner's p-value is {line.pvalue:.3f}. {usual}"


# %% [markdown]
# Each candidate has a 95% chance of staying between the dashed lines. These candidates are
# independent, so all $p$ of them stay there with a chance of only $0.95^p$. That is below a half
# from 14 candidates on. This is the problem of **multiple testing**. The winner was picked for
# being far from zero, so its slope is too large as well, and its interval misses too often.
#
# There are two simple remedies. The histogram for fresh rows was flat, which suggests
# **data splitting**: choose on one part of the data, and test on the other. It costs power, since
# each job gets fewer rows.
#
# The other is to count every try. Forty tests that each raise a false alarm with chance 0.01 raise
# at least one with a chance of at most $40 \times 0.01 = 0.4$. So the **Bonferroni correction**
# multiplies a p-value by the number of tests, up to a limit of 1. The best of 40 single predictors,
# with a p-value of 0.01, is reported as 0.4. That suits a list of tests fixed beforehand. A
# stepwise search can reach far more than 40 models, so multiplying by 40 does not repair its
# p-values. For one predictor `x` alone, `stats.linregress(x, y).pvalue` is the p-value of its
# slope.

# %% [markdown] question="p_value_after_search"
# ### Question 1
#
# A report says: "Stepwise search kept 4 of 60 candidates, and all four have p-values below 0.03."
# What do those p-values show?
#
# - **a.** The four effects are real: each passed both a search and a test.
# - **b.** The four effects are real, provided that the search used BIC.
# - **c.** Very little: a search of 60 noise columns can end the same way.
# - **d.** The other 56 candidates have no effect on the response.

# %% [markdown]
# ### Exercise 2. Is there anything to find? (10 minutes)
#
# A laboratory measures 30 blood markers on 100 patients. In some of its studies, no marker is related
# to the outcome. In the others one is, and nobody knows which.
#
# Write `any_marker(X, y)`, by any method. `X` is a DataFrame of markers and `y` is a Series. Return
# one p-value for the hypothesis that no marker is related to `y`.
#
# The check runs 540 simulated studies, within 55 seconds in all. The units vary, and in some
# studies a few or all of the markers come in closely related sets, which may hold the one that
# matters. With nothing to find, your p-value should fall below 0.05 in about 5% of studies, below
# 0.2 in about 20%, and so on; a standard correction that errs on the safe side also passes. In most
# of the others it should fall below 0.05, and in nearly all where the relation is strong.


# %% exercise="any_marker"
def any_marker(X, y):
    ### BEGIN SOLUTION
    each = f_regression(X.to_numpy(), y.to_numpy())[1]  # the p-value of each marker alone
    return min(1, len(each) * each.min())
    ### END SOLUTION


# %% [markdown]
# **A good place to stop.** You have seen what a search does to p-values. The rest is about what it
# does to estimates of error.

# %% [markdown] tags=["remove-cell"]
# When you come back, run the cells above again: select the next cell, and choose *Run All Above
# Selected Cell* from the Run menu.

# %% [markdown]
# ## Leakage
#
# Surely cross-validation is safe? Take 50 rows and 500 noise predictors. `SelectKBest` keeps the
# five that have the strongest correlation with the response, positive or negative. `f_regression`
# scores the columns for it, and `fit_transform` makes the choice and returns those columns. Then we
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
# chooses five columns afresh from each fold's training rows.

# %%
pipeline = make_pipeline(screen, LinearRegression())
inside = cross_validate_models({"Inside the folds": pipeline}, X_wide, y_wide, cv=cv)
print(f"Cross-validated MSE: {inside['val_mse'].mean():.2f}")

# %% [markdown]
# It is well above 1: five coefficients fitted to noise predict worse than no predictors at all. The
# rule is general. **Every step
# that learns from the data belongs inside the folds.**
#
# ### Exercise 3. Screen inside the folds (15 minutes)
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
# One table is too noisy to compare values of `keep`, so we average over 20 tables of noise. Expect
# the error to grow with `keep`: each useless slope adds variance.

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
# fresh rows.

# %%
inner = KFold(5, shuffle=True, random_state=1)
path = stepwise(X_wide, y_wide, criterion="cv", cv=inner, max_size=8)
X_fresh, y_fresh = noise(2000, 500, np.random.default_rng(4))

curves = pd.DataFrame({"Cross-validation that guided the search": path["cv_mse"].iloc[1:]})
for step, names in path["predictors"].iloc[1:].items():
    model = LinearRegression().fit(X_wide[names], y_wide)
    curves.loc[step, "Fresh rows"] = np.mean((y_fresh - model.predict(X_fresh[names])) ** 2)

# %% alt="MSE against the number of noise predictors added. The cross-validated MSE that guides the search falls from 0.8 to 0.3, while the MSE on fresh rows rises from 1.2 to 2.2." tags=["hide-input"]
# Draw both errors at each step.
plot_error_curves(curves, xlabel="Number of predictors")
plt.show()

# %% [markdown]
# The search's score falls to about 0.3, while the error on fresh rows climbs past 2. Each step
# takes the lowest of about 500 noisy scores, and the lowest is mostly luck. A score that was used
# to choose cannot also judge the choice.
#
# **Nested cross-validation** gives the two jobs to two loops. Say that we have 100 rows and four
# folds.
#
# 1. The **outer** loop sets 25 rows aside.
# 2. The whole search runs on the other 75. It scores its candidates by an **inner** cross-validation
#    of those 75 alone.
# 3. The winner is refitted to the 75, and scored once on the 25.
# 4. The same is done for the other three outer folds, and the four scores are averaged.
#
# No row ever judges a choice that it helped to make. So the average estimates the error of the
# whole procedure: search, then fit. Each search had only 75 of the 100 rows, so the estimate tends
# to be a little high.
#
# In the diagram, each block is 25 rows. The left panel has the four outer rounds. The right panel
# opens up the first of them: three inner rounds choose a model, and only its last line touches the
# rows that were set aside.

# %% alt="A diagram of nested cross-validation. In each of four outer rounds, one block of rows is set aside to judge. The other rows of one round are split again into three inner folds, which choose the model and never touch the judging block." tags=["hide-input"]
# Draw which rows do which job.
jobs = {"Fit": "#DDDDDD", "Choose": COLORS["sky"], "Judge": COLORS["orange"]}
fig, (outer_ax, inner_ax) = plt.subplots(1, 2, figsize=(8.4, 2.4), gridspec_kw={"wspace": 0.15})


def block(ax, row, start, width, job, text=None):
    ax.barh(row, width, left=start, color=jobs[job], edgecolor="white")
    ax.text(start + width / 2, row, text or job, ha="center", va="center", fontsize=9)


for row in range(4):
    for part in range(4):
        held_out = part == 3 - row
        block(outer_ax, row, part, 1, *(["Judge"] if held_out else ["Fit", "Search"]))
for row in range(3):
    for part in range(3):
        block(inner_ax, row, part, 1, "Choose" if part == row else "Fit")
    inner_ax.text(3.5, row, "unseen", ha="center", va="center", fontsize=9, style="italic")
block(inner_ax, 3, 0, 3, "Fit", "Refit the winner")
block(inner_ax, 3, 3, 1, "Judge")
outer_ax.set(title="Outer loop: a line for each round")
inner_ax.set(title="Inside the first round")
for ax in (outer_ax, inner_ax):
    ax.set(xlabel="Rows of the data", xticks=[], yticks=[], xlim=(0, 4), ylim=(3.5, -0.5))
    ax.spines[:].set_visible(False)
plt.show()

# %% [markdown]
# `SubsetSelector` makes a search into a pipeline step, so cross-validating that pipeline nests the loops.

# %%
search = SubsetSelector("forward", criterion="cv", cv=inner, max_size=8)
procedure = {"Search, then fit": make_pipeline(search, LinearRegression())}
nested = cross_validate_models(procedure, X_wide.to_numpy(), y_wide, cv=cv)
print(f"The search's own score: {path['cv_mse'].min():.2f}")
print(f"Nested cross-validation: {nested['val_mse'].mean():.2f}")
print(f"Fresh rows: {curves['Fresh rows'].iloc[-1]:.2f}")

# %% [markdown]
# With only 50 rows the nested estimate is rough: 1.50, against 2.23 on fresh rows. But it reaches
# the right verdict without any fresh data: this search predicts nothing.

# %% [markdown] question="model_after_nesting"
# ### Question 2
#
# The outer folds of a nested cross-validation choose different predictors. Which model do you
# deliver, and with what estimate of its error?
#
# - **a.** The model from the outer fold with the lowest error, with that fold's error.
# - **b.** The model from one more search on all the rows, with the mean outer error.
# - **c.** The model from one more search on all the rows, with that search's best score.
# - **d.** No model: the outer error is a valid estimate only if the folds agree.

# %% [markdown]
# ## A search sees only its candidates
#
# The `wine` data hold chemical analyses of 178 Italian wines; the source gives no units. Which of the
# other 12 measurements predict proline, an amino acid?

# %%
wine = load("wine")
chemistry, proline = wine.drop(columns=["proline", "cultivar"]), wine["proline"]
five = chosen(stepwise(chemistry, proline))
print(five)

# %% [markdown] predict="cultivar_alone"
# *Predict first.* We left out one column: `cultivar`, which of three grape varieties the wine was made
# from. Suppose that we ignore the chemistry, and predict each wine by its cultivar's mean. How will its
# cross-validated root mean squared error (RMSE) compare with that of all 12 measurements?
#
# - **a.** Much higher.
# - **b.** About the same.
# - **c.** Clearly lower.

# %%
grape = pd.get_dummies(wine["cultivar"], prefix="cultivar", drop_first=True, dtype=float)
searched = make_pipeline(SubsetSelector("forward"), LinearRegression())
rivals = {
    "All 12": (LinearRegression(), chemistry),
    "Search of the 12": (searched, chemistry),
    "Cultivar alone": (LinearRegression(), grape),
    "Search of the 12 and cultivar": (searched, chemistry.join(grape)),
}
repeated = RepeatedKFold(n_splits=10, n_repeats=2, random_state=0)
for name, (model, table) in rivals.items():
    errors = cross_validate_models({name: model}, table, proline, cv=repeated, metric="rmse")
    print(f"{name}: RMSE {errors['val_rmse'].mean():.0f}")

# %% [markdown] outcome="cultivar_alone"
# It is **c**. Three group means beat all 12 measurements. The search gives a shorter list of things to
# measure, but no better predictions.

# %% [markdown]
# So what did the five chosen predictors find? We fit them with and without cultivar. For one of
# them, flavanoids, we also draw each cultivar's own line. We divide each predictor by its SD, so
# that the five slopes can share an axis.

# %%
scaled = chemistry[five] / chemistry[five].std()
designs = {"Cultivar ignored": scaled, "Cultivar included": scaled.join(grape)}
slopes = {name: sm.OLS(proline, sm.add_constant(d)).fit().params for name, d in designs.items()}

# %% alt="Left: the cultivars form separate clouds of proline against flavanoids. The line through all wines is steep, while the cultivars' own lines disagree: the first rises, the second is nearly flat and the third falls. Right: with cultivar in the model, four of the five chosen slopes fall to less than a third of their size, and only magnesium's stays." tags=["hide-input"]
# Draw one predictor by cultivar, and all five slopes.
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6))
within = smf.ols("proline ~ flavanoids * C(cultivar)", wine).fit()
for (number, group), marker in zip(wine.groupby("cultivar"), "os^"):
    label = f"Cultivar {number}"
    left.scatter("flavanoids", "proline", data=group, marker=marker, s=12, label=label)
    left.plot(group["flavanoids"], within.predict(group), linewidth=2)
ends = pd.DataFrame({"flavanoids": [0.3, 5.1]})
pooled = smf.ols("proline ~ flavanoids", wine).fit()
left.plot(ends, pooled.predict(ends), "k--", label="All wines")
left.set(xlabel="Flavanoids", ylabel="Proline")
left.legend(loc="upper left")
pd.DataFrame(slopes).loc[five].plot.barh(ax=right, color=[COLORS["gray"], COLORS["purple"]])
right.axvline(0, color="black", linewidth=0.8)
right.set(xlabel="Change in proline per SD of the predictor", ylim=(5.6, -0.6))
right.legend(loc="lower right")
plt.show()

# %% [markdown]
# On the right, compare each gray bar with the one below it. With cultivar in the model, every slope
# but magnesium's collapses. The search had mostly found ways to guess the grape, which is useful
# for a bottle of unknown origin. No fold could have warned us, because every fold lacked the same
# column.
#
# Each collapsed slope is an average over the cultivars, and need not hold in any one. On the left,
# proline rises with flavanoids in cultivar 1 only. A grower would need her own grape's line.
#
# ### Exercise 4. Referee a report (8 minutes)
#
# > "To predict HDL, the 'good' cholesterol, we let forward search by BIC choose among all the
# > other variables in the table below. It kept height. Among adults alike in the rest, each centimeter
# > goes with about 0.3 mg/dL less HDL, so clinics should watch their tall patients."

# %%
adults = people[["hdl", "age", "sex", "height_cm", "bmi", "vigorous_exercise"]].dropna()
print(f"{len(adults)} of {len(people)} adults have no gap")
adults.head(3)

# %% [markdown]
# Below is the report's code. Repair `height_and_hdl`, so that it supports or overturns that claim. Keep
# forward search by BIC, on all the rows. The function returns height's slope, or 0 if the search leaves
# height out, and then the model's $R^2$.


# %% exercise="height_and_hdl"
def height_and_hdl(adults):
    candidates = adults.drop(columns="hdl").select_dtypes("number")
    names = stepwise(candidates, adults["hdl"]).query("chosen")["predictors"].item()
    model = sm.OLS(adults["hdl"], sm.add_constant(candidates[names])).fit()
    return model.params.get("height_cm", 0.0), model.rsquared


### BEGIN SOLUTION
def height_and_hdl(adults):
    candidates = pd.get_dummies(adults.drop(columns="hdl"), drop_first=True, dtype=float)
    names = stepwise(candidates, adults["hdl"]).query("chosen")["predictors"].item()
    model = sm.OLS(adults["hdl"], sm.add_constant(candidates[names])).fit()
    return model.params.get("height_cm", 0.0), model.rsquared


### END SOLUTION

# %% [markdown] own_words="why_search_spoils"
# ### Question 3. In your own words
#
# A colleague picked the 5 best of 500 predictors on all her rows, and then cross-validated a
# regression on those 5. She says that the error is honest, since no fold was fitted to its own
# validation rows. Explain what is wrong, and what she should do.

# %% [markdown]
# ## What you can now defend
#
# - Best subset tries all $2^p$ models. One-step searches are far cheaper and can miss the best.
# - The usual p-values and intervals are not valid on the rows that chose the model.
# - Selection is part of fitting, so it belongs inside the folds.
# - When cross-validation makes the choice, an outer loop or a test set must judge it.
# - A selected list is not a list of causes. Its members may stand in for a column that was left out.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, section 6.1. Freedman (1983), "A note on
# screening regression equations", *The American Statistician* 37. Varma and Simon (2006), "Bias in
# error estimation when using cross-validation for model selection", *BMC Bioinformatics* 7.

# %% [markdown]
# **Next:** [11 Regularization](11_regularization.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional, and its sections can be read separately.
#
# ### The cost of a search
#
# We return to the ten candidates with the decoy. Here are all 1,024 subsets. For speed, we get each
# one's SSE from NumPy's least squares, `lstsq`, and turn it into a BIC by the formula of lesson 03.

# %%
subsets = [list(s) for size in range(11) for s in combinations(range(1, 11), size)]
design, n = sm.add_constant(X).to_numpy(), len(y)
sse = np.array([np.linalg.lstsq(design[:, [0, *s]], y)[1][0] for s in subsets])
sizes = np.array([len(s) for s in subsets])
bic = n * (np.log(2 * np.pi * sse / n) + 1) + (sizes + 2) * np.log(n)  # 2: intercept and σ

# %% alt="BIC of all 1,024 subsets against their size. The subsets fall into bands. The lowest point is the true model of size 3, and several subsets of size 4 are within 5 units of it." tags=["hide-input"]
# Draw the BIC of every subset.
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
# `best_subsets` refuses to search all the subsets of 40 candidates. It names the first size at which
# the count passes its limit.

# %%
try:
    best_subsets(X_noise, y_noise)
except ValueError as refusal:
    print(fill(str(refusal), 80))

# %% [markdown]
# Take 4 candidates, with at most 2 in a model. Best subset fits the empty model, 4 single predictors and
# 6 pairs: 11 in all. Forward search fits the empty model, then 4, then the 3 pairs that hold its first
# choice: 8 in all.

# %% [markdown]
# ### Exercise 5. Count the fits (5 minutes)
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
# ### Exercise 6. One forward step (12 minutes)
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
# ### Data splitting in practice
#
# Splitting gives a valid p-value for each slope of the chosen model, whatever the search was. The rows
# must be independent, and the t test still needs its usual assumptions. Split only once:
# trying splits until one pleases you is another search.

# %% [markdown]
# ### Exercise 7. Choose on one part, test on the other (12 minutes)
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
# Now try it on the opening table, with 50 rows for each job. The search now picks mostly other columns
# than before, which is a warning in itself. Does any of them pass its test?

# %%
with when_answered():
    print(split_p_values(X_noise, y_noise, np.arange(100) < 50).round(2).to_dict())

# %% [markdown]
# ### The false discovery rate
#
# Bonferroni guards against even one false alarm. With thousands of tests, that is so strict that it
# misses most real effects. A laboratory that will follow up its findings may accept a list on which
# one in ten is false. The expected share of false findings on the list is the
# **false discovery rate** (FDR).
#
# The **Benjamini-Hochberg procedure** holds it to a level $q$. Sort the $m$ p-values, and compare
# the $k$th smallest with $kq / m$. Find the last one that is at or below its bar, and report it and
# all before it. With $m = 5$ and $q = 0.1$:
#
# | $k$ | 1 | 2 | 3 | 4 | 5 |
# |---|---|---|---|---|---|
# | p-value | 0.004 | 0.045 | 0.055 | 0.3 | 0.7 |
# | Bar, $kq / m$ | 0.02 | 0.04 | 0.06 | 0.08 | 0.1 |
#
# The third is the last to pass, so we report three, although the second missed its own bar.
# Bonferroni at 0.1 would report only the first.
#
# SciPy's `false_discovery_control` rescales the p-values so that you can compare them with $q$. We
# try 200 studies of 1,000 markers. In each, the first 100 have a real effect of three standard
# errors. We draw each marker's test statistic `z` directly, and set $q = 0.1$. The other two
# methods also report whatever is below 0.1.

# %%
z = np.random.default_rng(8).normal(size=(200, 1000)) + 3 * (np.arange(1000) < 100)
raw = 2 * stats.norm.sf(np.abs(z))
versions = {"No correction": raw, "Bonferroni": 1000 * raw}
versions["Benjamini-Hochberg"] = stats.false_discovery_control(raw, axis=1)
for name, adjusted in versions.items():
    real, false = (np.sum(part < 0.1, axis=1) for part in np.split(adjusted, [100], axis=1))
    share = np.mean(false / (real + false))
    print(f"{name:18} finds {real.mean():.0f} of 100, and {share:.0%} of its list is false")

# %% [markdown]
# With no correction, half of the list is false. Bonferroni's list is nearly always clean, but it
# holds only a fifth of the real effects. Benjamini-Hochberg finds most of them, and keeps the
# false share under 10%. That is a promise about the average list, and not about any one marker. It
# needs valid p-values, from tests that are independent or positively related, so it cannot repair
# those of a stepwise search.

# %% [markdown]
# ### Another search, another list
#
# Do the searches agree on the wines? As before, they see the 12 measurements and not the cultivar, as
# they would for a bottle of unknown origin.

# %%
searches = {"best": best_subsets(chemistry, proline)}
for direction in ("forward", "backward"):
    searches[direction] = stepwise(chemistry, proline, direction=direction)
for name, table in searches.items():
    print(f"{name:8} BIC {table['bic'].min():.1f}: {', '.join(chosen(table))}")

# %% [markdown]
# Here forward search finds the best subset and backward search does not. Their models have five and
# seven predictors, yet differ in BIC by only 0.2. The data hardly prefer one to the other. The
# bootstrap shows how much the list would change with another sample.

# %% [markdown]
# ### Exercise 8. How stable is the list? (12 minutes)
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
# out may still matter: a correlated one may have taken its place. Nor does a high share
# make a cause: most of alcohol's slope was the cultivar's.
#
# ### Both loops by hand
#
# A search's **optimism** is how far its own score falls below its error on new rows. To measure it,
# write the outer loop yourself and keep both scores.
#
# ### Exercise 9. Measure the optimism (15 minutes)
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
# Will the gap between inner and outer be wider with 40 wines or with 175?

# %%
with when_answered():
    for count in (40, 175):
        rows = np.random.default_rng(6).permutation(178)[:count]
        pair = inner_and_outer_mse(chemistry.iloc[rows], proline.iloc[rows], np.arange(count) % 5)
        print(f"{count} wines: inner RMSE {pair[0] ** 0.5:.0f}, outer RMSE {pair[1] ** 0.5:.0f}")

# %% [markdown]
# With 40 wines, the inner score is far too hopeful. With 175, luck has less room, and it is close.
