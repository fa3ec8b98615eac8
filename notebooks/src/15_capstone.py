# %% [markdown]
# # Capstone
#
# **Can you do it on other data?** Here you take one table from a question to a written report. The
# notebook runs as it stands on a health survey, and on a CSV file of your own if you change one
# cell. The text says what to look for, and what the example shows. What you find is for your
# report.
#
# **Before you start:** [04 The bootstrap](04_bootstrap.ipynb),
# [05 Cross-validation](05_cross_validation.ipynb),
# [08 Regression diagnostics](08_regression_diagnostics.ipynb),
# [09 Robust standard errors](09_robust_standard_errors.ipynb) and
# [10 Variable selection](10_variable_selection.ipynb). The candidate models come from lessons
# [11](11_regularization.ipynb), [12](12_neighbors_and_splines.ipynb) and [13](13_ensembles.ipynb).
# A yes-or-no response also needs [14 Classification](14_classification.ipynb).
# [16 What coefficients mean](16_what_coefficients_mean.ipynb) says what you may claim for a slope.
#
# **Objectives.** You will be able to
#
# - fix a purpose, a metric and a test set before you fit anything;
# - choose and diagnose a model on a table with categories and missing values;
# - report its error, its gain on a baseline and its coefficients, with their uncertainty.
#
# **Time:** about 260 minutes, in three sittings. **Points:** 24, of which a TA grades 10.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from sklearn.base import BaseEstimator, clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LassoCV, LinearRegression, LogisticRegression, RidgeCV
from sklearn.metrics import mean_absolute_error, roc_auc_score, root_mean_squared_error
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    GroupShuffleSplit,
    KFold,
    LeaveOneGroupOut,
    StratifiedKFold,
    TimeSeriesSplit,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer, StandardScaler

from course_lib import (
    SubsetSelector,
    check,
    cross_validate_models,
    diagnose,
    hint,
    load,
    one_standard_error,
    progress,
    read_table,
    use_style,
    when_answered,
)

use_style()

# %% [markdown]
# ## 1. Purpose and metric
#
# Decide three things before you look at any result.
#
# - **Who will use the predictions, and when?** Leave out every column that they would not have at
#   that moment, and every column computed from the response.
# - **What does a miss cost?** Choose root mean squared error (RMSE) if one large miss is worse than
#   several small ones. Choose mean absolute error (MAE) if cost is proportional to the miss.
# - **Which relationship do you want to explain?** Name that predictor, and those to hold fixed.
#
# **The worked example.** HbA1c is a measure of recent blood sugar, in percent, and it takes a lab
# test. A nurse at an outreach clinic has a scale, a tape, a blood pressure cuff and a questionnaire.
# How well could she predict it before any blood is drawn? Large misses matter most, so we use RMSE.
# We also ask how HbA1c varies with waist size, among people of one age and sex.
#
# The data are the adults of `nhanes`. Our copy lacks the survey's weights and sampling clusters, so
# we treat its rows as independent, and no result is a national figure.
#
# The nurse would have no lab results, so those columns go, however well they predict. `diabetes`
# stays: it records an earlier diagnosis, which she can ask about, and was not computed from this
# blood test. We also choose not to base anyone's prediction on their ethnicity, and will check
# later what that choice does.

# %%
survey = load("nhanes")
visits = survey.drop(columns=["cholesterol", "hdl", "blood_lead", "ethnicity"])
print(f"Impossible diastolic pressures of 0, now missing: {(visits['diastolic'] == 0).sum()}")
visits["diastolic"] = visits["diastolic"].replace(0, np.nan)
for name in ["diabetes", "heart_attack", "insured", "vigorous_exercise"]:
    visits[name] = visits[name].map({0: "no", 1: "yes"})

# %% [markdown]
# **Your report needs another table,** since the example opens its test rows below. Put a CSV file
# in this notebook's folder. It needs at least 30 rows, and a few hundred are much better. The next
# cell holds your decisions. Three kinds of table need more than a response and a metric.
#
# - **A yes-or-no response,** or any other with two values. It is coded as 1 and 0, and the models
#   predict the *chance* of a 1. Keep RMSE. A chance of 0.8 for a row that turns out to be 0 is then
#   a miss of 0.8. (The mean of such squared misses is called the Brier score.)
# - **Rows in groups,** such as pupils in schools. To predict for *new* groups, set `GROUP`. Leave
#   that column as a predictor only if you will predict within these same groups.
# - **Rows in time order,** one for each period, with none skipped. Set `TIME_ORDERED`, which adds
#   the predictor `"(trend)"`, a count of the periods. If a pattern repeats, give its length as
#   `CYCLE`: 7 for days of the week, or 12 for months. If your user will know earlier responses, set
#   `LAG` to how many periods ahead they must predict: 1 for tomorrow from today. The latest
#   response that they would know then becomes a predictor.
#
# If you have no table, take a response that no lesson has modeled. For example, set
# `DATA = load("star")`, `RESPONSE = "reading_grade3"`, `EXPLAIN_WITH = ["class_type", "sex"]` and
# `GROUP = "school"`. Leave out `classroom`, which is only an id. Decide which other columns your
# user would have, and say in your report that you had met the table before.
#
# Change the next cell, restart the kernel, and run the cells one at a time. **Stop at the end of
# section 5:** running them all would open your test set. The exercises are checked on the course's
# own data. Hand in your file with the notebook, so that the TA sees your analysis run. The limit
# is 25 MB.

# %%
DATA = visits  # or the name of your file, such as "my_data.csv"
RESPONSE = "hba1c"
METRIC = "rmse"  # or "mae"
EXPLAIN_WITH = ["waist_cm", "age", "sex"]  # the one of interest first; [] for all
LEAVE_OUT = []  # columns not to use
CATEGORIES = []  # columns whose numbers are only codes, such as a postal code
GROUP = None  # a column such as "patient", if several rows come from one source
TIME_ORDERED = False  # True if the rows run from oldest to newest
CYCLE = None  # with TIME_ORDERED: the rows in a repeating pattern, such as 7
LAG = None  # with TIME_ORDERED: how many rows ahead you must predict, such as 1
DECIMAL = None  # "." or ",", needed only if the next cell asks which is the decimal mark

# %% [markdown]
# `read_table` sorts the columns into numbers and categories. It sets aside ids, free text and
# constant columns, drops rows with no response, and notes each such step.

# %%
assert METRIC in ("rmse", "mae"), 'METRIC must be "rmse" or "mae".'
assert not (GROUP and TIME_ORDERED), "Set GROUP to predict new groups, or TIME_ORDERED, not both."
measure = {"rmse": root_mean_squared_error, "mae": mean_absolute_error}[METRIC]
roles = {"categories": CATEGORIES, "leave_out": LEAVE_OUT, "keep": EXPLAIN_WITH, "group": GROUP}
timing = {"time_ordered": TIME_ORDERED, "cycle": CYCLE, "lag": LAG}
table = read_table(DATA, RESPONSE, decimal=DECIMAL, **roles, **timing)
X, y, yes_or_no = table.X, table.y, table.event is not None
assert METRIC == "rmse" or not yes_or_no, 'For chances, use "rmse". MAE rewards false certainty.'
print(table)

# %% [markdown]
# Read every line. Is each column of the right kind? Is each range possible? A value such as −999 is
# often a code for "missing", and should be a blank in the file. If rows lack a response, ask why:
# your results will describe only the kind of row that has one.
#
# ## 2. Lock away a test set
#
# A quarter of the rows will judge the final model, once. They should differ from the training rows
# as future cases will: later in time, from other groups, or else just at random. The
# cross-validation folds follow the same rule. With few groups, each fold holds out one group. With a
# yes-or-no response, the random split is stratified: it keeps the share of 1s alike in every part.

# %%
if TIME_ORDERED:
    train, test = train_test_split(np.arange(len(y)), test_size=0.25, shuffle=False)
    cv = TimeSeriesSplit(5, test_size=len(train) // 10)
elif GROUP:
    train, test = next(GroupShuffleSplit(test_size=0.25, random_state=0).split(X, y, table.groups))
    cv = GroupKFold(5) if table.groups.iloc[train].nunique() >= 10 else LeaveOneGroupOut()
else:
    alike = y if yes_or_no else None
    train, test = train_test_split(range(len(y)), test_size=0.25, stratify=alike, random_state=0)
    cv = (StratifiedKFold if yes_or_no else KFold)(5, shuffle=True, random_state=0)

X_train, y_train = X.iloc[train], y.iloc[train]
folds = list(cv.split(X_train, y_train, table.groups.iloc[train] if GROUP else None))
print(f"{len(train)} training rows and {len(test)} test rows")
fewest = min(np.sum(y_train.iloc[rows] == value) for rows, _ in folds for value in (0, 1))
assert fewest >= 3 or not yes_or_no, "A fold has under 3 rows of one answer to learn from."

# %% [markdown]
# Explore the training rows only. The figure shows the response, alone and against the first
# predictor that you named. The black dots are averages, in up to ten slices of that predictor.


# %% tags=["hide-input"]
# Define draw_averages, which draws the mean of one variable in slices of another.
def draw_averages(ax, across, up):
    points = pd.DataFrame({"across": np.asarray(across), "up": np.asarray(up)})
    slices = points["across"]
    if slices.nunique() > 10:
        slices = pd.qcut(slices, 10, labels=False, duplicates="drop")
    means = points.groupby(slices.to_numpy()).mean()
    ax.plot(means["across"], means["up"], "o", color="black", markersize=4, label="Average")


# %% alt="A histogram of the response, and a scatterplot of it against the predictor of interest. In the example, HbA1c has a long right tail, and rises a little with waist size."
explaining = [*EXPLAIN_WITH, "(trend)"] if TIME_ORDERED and EXPLAIN_WITH else EXPLAIN_WITH
design, notes = table.design(explaining, rows=X_train.index)
focus = design.columns[0]

fig, (left, right) = plt.subplots(1, 2)
left.hist(y_train, bins=20, edgecolor="white")
left.set(xlabel=y.name, ylabel="Training rows")
right.scatter(design[focus], y[design.index], s=12, alpha=0.6)
draw_averages(right, design[focus], y[design.index])
right.set(xlabel=focus, ylabel=y.name)
plt.show()

# %% [markdown]
# In the example, most values are near 5.5 and a few pass 12. Such a long right tail means that a
# few rows will dominate RMSE. If your user cares about percentages more than about units, model the
# log of the response. Errors in logs cannot be compared with the earlier ones, and "give or take
# 0.2" in logs means multiplying or dividing by $e^{0.2} = 1.22$.
#
# Separate clouds of points suggest a category that matters. Check any lone point against its
# source, but do not drop it for being hard to predict.
#
# ## 3. Candidates
#
# Everything that learns from the data goes in the pipeline. A missing number is **imputed**: filled
# in, here with its column's median. A 0/1 column records where that happened, since a gap can be
# informative. Each category gets a 0/1 column too, and "missing" counts as a category. Those with
# fewer than five rows share a column. A category not seen in training joins that column if there is
# one, and otherwise gets all zeros.
#
# `prepared(model)` puts these steps in front of a model, and `prepared(step, model)` adds one
# more step between them. The numeric columns come out first, then the 0/1 columns.


# %%
def prepared(*steps):
    fill = SimpleImputer(strategy="median", keep_empty_features=True)
    encode = OneHotEncoder(min_frequency=5, max_categories=30, handle_unknown="infrequent_if_exist")
    columns = make_column_transformer(
        (make_pipeline(fill, StandardScaler()), table.numeric),
        (MissingIndicator(error_on_new=False), table.numeric),
        (encode, table.categorical),
        sparse_threshold=0,
    )
    return make_pipeline(columns, *steps)


# %% [markdown]
# ### Exercise 1. Prepare new rows without leakage (10 minutes)
#
# Do the numeric branch by hand. Write `fill_and_scale(train, new)`. Both are DataFrames with the
# same numeric columns and some missing values. Fill each gap with a median, then standardize with
# the mean and standard deviation (divisor $n$) of the filled column. Return `new` after both steps,
# as a DataFrame or an array, just as a pipeline fitted to `train` would. No column is constant.


# %% exercise="fill_and_scale"
def fill_and_scale(train, new):
    ### BEGIN SOLUTION
    medians = train.median()
    filled = train.fillna(medians)
    return (new.fillna(medians) - filled.mean()) / filled.std(ddof=0)
    ### END SOLUTION


# %% [markdown]
# The next cell prepares one fold's validation rows. Their means should be near 0 unless those rows
# differ from the rest. Why should they not be exactly 0?

# %%
with when_answered():
    fitted_rows, held_rows = (X_train[table.numeric].iloc[rows] for rows in folds[0])
    ready = pd.DataFrame(fill_and_scale(fitted_rows, held_rows), columns=table.numeric)
    print(ready.mean().round(2).to_dict())

# %% [markdown]
# We list the candidates from simple to complex. The first ignores the predictors and always gives
# the training mean, or for MAE the median. It is the **baseline** that any useful model must beat.
# The other five are fitted by squared error, so under MAE a skewed response can favor the baseline.
#
# | Candidate | What it is | Lesson |
# |---|---|---|
# | Forward BIC | Least squares on columns that are added one at a time, with BIC to say how many | 10 |
# | Lasso | A linear fit whose penalty shrinks the slopes, some of them to 0 | 11 |
# | Least squares | A linear fit on every column | 01 |
# | Splines | A smooth curve for each numeric column, with a ridge penalty | 12 |
# | Forest | The average of 30 trees, which can find curves and interactions | 13 |
#
# The lasso and the splines tune their penalties within whatever rows they are fitted to. That inner
# tuning ignores groups and time, so it may choose too small a penalty. The errors that we compare
# stay honest, since they come from the outer folds. The lasso's `precompute=True` only saves time:
# it has the products of the columns worked out once, and not at every step of the fit.

# %%
curves = SplineTransformer(n_knots=4, extrapolation="constant")
numeric_first = list(range(len(table.numeric)))  # the 0/1 columns after these need no curve
splines = make_column_transformer((curves, numeric_first), remainder="passthrough")
leaf = max(2, len(train) // 400)  # larger tables can afford larger leaves
forest = RandomForestRegressor(30, min_samples_leaf=leaf, max_features=1 / 3, random_state=0)
candidates = {
    "Baseline": DummyRegressor(strategy="mean" if METRIC == "rmse" else "median"),
    "Forward BIC": prepared(SubsetSelector("forward", max_size=10), LinearRegression()),
    "Lasso": prepared(LassoCV(cv=3, eps=0.01, max_iter=100000, precompute=True)),
    "Least squares": prepared(LinearRegression()),
    "Splines": prepared(splines, RidgeCV(np.geomspace(0.01, 100, 9))),
    "Forest": prepared(forest),
}

# %% [markdown]
# For a yes-or-no response, logistic regression takes the place of each linear fit, so that every
# chance lies between 0 and 1. `Chance(weight)` fits that model with lesson 14's default ridge
# penalty, and counts each row `weight` times. The heavier the rows, the less the penalty matters.
# The forest averages 0s and 1s, which gives a chance as it stands.


# %% tags=["hide-input"]
# For a yes-or-no response, list candidates whose predictions are chances.
class Chance(BaseEstimator):
    """A logistic regression whose `predict` gives the chance of a 1."""

    def __init__(self, weight):
        self.weight = weight

    def fit(self, X, y):
        model = LogisticRegression(solver="newton-cholesky")
        self.fitted_ = model.fit(X, y, sample_weight=np.full(len(y), self.weight))
        return self

    def predict(self, X):
        return self.fitted_.predict_proba(X)[:, 1]


if yes_or_no:
    logistic = Chance(weight=100)  # hardly any penalty
    weights = {"weight": [0.01, 0.1, 1, 10]}
    tuned = GridSearchCV(logistic, weights, cv=StratifiedKFold(3), scoring="neg_mean_squared_error")
    candidates = {
        "Baseline": DummyRegressor(),
        "Forward BIC": prepared(SubsetSelector("forward", max_size=10), logistic),
        "Ridge logistic": prepared(tuned),
        "Logistic": prepared(logistic),
        "Splines": prepared(splines, tuned),
        "Forest": prepared(clone(forest).set_params(min_samples_leaf=max(10, leaf))),
    }

# %% [markdown]
# ### A rehearsal with a known truth
#
# It is tempting to fit them all and keep the closest fit. To see where that leads, we shuffle the
# response. That cuts every link to the predictors, so no model can truly beat the baseline.

# %% [markdown] predict="shuffled_response"
# *Predict first.* Which candidate will have the lowest *training* error on the shuffled response?
#
# - **a.** The baseline.
# - **b.** Least squares.
# - **c.** The forest.

# %%
shuffled = np.random.default_rng(0).permutation(y_train)
plain_fit = "Logistic" if yes_or_no else "Least squares"
rehearsed = {name: candidates[name] for name in ["Baseline", plain_fit, "Forest"]}
null = cross_validate_models(rehearsed, X_train, shuffled, cv=folds, metric=METRIC)
means = null.groupby("model", sort=False)[[f"train_{METRIC}", f"val_{METRIC}"]].mean()

# %% alt="Training and validation error on a shuffled response. In the example, the forest has the lowest training error, and no model's validation error is below the baseline's." tags=["hide-input"]
# Draw each model's two errors.
fig, ax = plt.subplots(figsize=(6.8, 3.2))
ax.bar(np.arange(3) - 0.2, means.iloc[:, 0], 0.4, label="Training", hatch="//")
ax.bar(np.arange(3) + 0.2, means.iloc[:, 1], 0.4, label="Validation")
ax.set_xticks(range(3), means.index)
ax.set(xlabel="Model", ylabel=f"{METRIC.upper()} of shuffled {y.name}")
fig.legend(loc="outside right center")
plt.show()

# %% [markdown] outcome="shuffled_response"
# In the example it is **c**. The most flexible model memorizes the most, and gains nothing on
# held-out rows.

# %% [markdown]
# Any drop in the training bars is memorized noise. A validation bar can fall below the baseline's
# only by luck. If you add a step of your own, rehearse it here: a large gain on a shuffled response
# means that it leaks. That works only if the step is redone with the shuffled response. It cannot
# catch a column computed from the real one.
#
# ## 4. Selection
#
# Now the real response, with every candidate on the same folds. The one-standard-error rule takes
# the first candidate whose mean error is within one standard error of the best.

# %%
errors, fold_predictions = cross_validate_models(
    candidates, X_train, y_train, cv=folds, metric=METRIC, return_predictions=True
)
summary = one_standard_error(errors)
chosen = summary["chosen"].idxmax()
by_fold = errors.pivot(index="fold", columns="model", values=f"val_{METRIC}")[list(candidates)]
summary.round({"mean": 3, "se": 3})

# %% alt="Left: cross-validated error of the leading candidates, with bars of one standard error. In the example, all five models lie well below the baseline and within one standard error of the best. Right: their errors in each fold rise and fall together, and the forest's is the lowest, or level with it, every time." tags=["hide-input"]
# Draw each candidate's mean error and standard error, and its error in each fold.
fig, (left, right) = plt.subplots(1, 2, figsize=(9.6, 3.6))
limit = (summary["mean"] + summary["se"])[summary["best"]].item()
near = summary[summary["mean"] <= 1.5 * limit]  # a far worse model would squeeze the rest
for (name, row), marker in zip(near.iterrows(), "osD^vP"):
    [line] = right.plot(by_fold.index + 1, by_fold[name], marker=marker, markersize=4, lw=1)
    left.errorbar(row["mean"], [name], xerr=row["se"], fmt=marker, color=line.get_color())
left.axvline(limit, color="black", linestyle="--", linewidth=1, label="Best + 1 standard error")
left.set(xlabel=f"Cross-validated {METRIC.upper()} of {y.name}", title=f"Chosen: {chosen}")
left.invert_yaxis()
left.locator_params(axis="x", nbins=4)
right.set(xlabel="Fold", ylabel=METRIC.upper(), xticks=by_fold.index + 1, title="Fold by fold")
fig.legend(loc="outside lower left")
plt.show()

# %% [markdown]
# On the left, the rule takes the first dot from the top that is left of the dashed line. If the
# splines or the forest win clearly, look for curves or interactions. If an error is close to zero,
# suspect a column that gives the response away.
#
# **The rule favors simplicity, and is not a test.** Look at the right panel. Some folds are harder
# than others for *every* model, and that is most of what the bars on the left measure. With a
# skewed response, one extreme row can make the bars so long that the rule takes the baseline, even
# though a model beats it in every fold.
#
# To ask whether one model is better than another, subtract their errors fold by fold. What they
# share then cancels. The table gives each model's mean *gain*, the amount by which its error is
# lower, with the standard error of that gain. It does so twice: against the baseline, and against
# the rule's choice, which we call the **winner**.

# %%
winner = chosen
if chosen == "Baseline":
    winner = summary["mean"].drop("Baseline").idxmin()
    print(f"The rule chose the baseline. We go on with its best rival, {winner}, as the winner.")

paired = {}
for rival in ("Baseline", winner):
    gains = by_fold.rsub(by_fold[rival], axis=0)
    columns = {"gain": gains.mean(), "SE": gains.sem(), "folds won": (gains > 1e-9).sum()}
    paired[f"Against {rival}"] = pd.DataFrame(columns)
pd.concat(paired, axis=1).round(3)

# %% [markdown]
# In the example, the forest beats forward BIC in all five folds, by 0.021 with a standard error of
# 0.004. So that gain is unlikely to be noise. But it is small, and we give it up for a model that
# is far simpler. Take these standard errors as a rough guide: folds share training rows, and the
# best of several models is partly lucky.
#
# If the rule chose the baseline, the sections below measure its best rival against it. A gain that
# the folds and the test rows both show is worth reporting, even if it is small. If they show none,
# these rows do not show that the predictors help, and that is a result too.
#
# **A good place to stop.** Save the notebook. For the next sitting, run the cells down to here.
#
# ## 5. Diagnosis
#
# A good average can hide bad failures. We collect the winner's **held-out residuals**: each
# observed response minus its prediction from the fold that did not train on it. The
# cross-validation in section 4 has made those predictions already. `fold_predictions` holds them,
# with a column for each candidate and a row for each training row that was held out.

# %%
held_out = fold_predictions[winner]
residuals = y[held_out.index] - held_out

# %% alt="Held-out residuals against predictions. In the example they form two clusters: a tight one at low predictions, and a far wider one at high predictions. Both have long upper tails." tags=["hide-input"]
# Draw the held-out residuals against the predictions.
fig, axes = plt.subplots(1, 1 + TIME_ORDERED, squeeze=False)
ax = axes[0, 0]
ax.scatter(held_out, residuals, s=12, alpha=0.6)
draw_averages(ax, held_out, residuals)
ax.axhline(0, color="black", linewidth=1)
ax.set(xlabel=f"Held-out prediction of {y.name}", ylabel="Observed minus predicted")
if TIME_ORDERED:
    ax = axes[0, 1]
    ax.plot(X.loc[residuals.index, "(trend)"], residuals, ".-", linewidth=0.5)
    ax.axhline(0, color="black", linewidth=1)
    ax.set(xlabel="Period", title=f"Neighbors' correlation: {residuals.autocorr():.2f}")
plt.show()

# %% [markdown]
# You hope for a level band around zero. A bend means that the model misses a curve. A fan means
# that one error figure will be too large for some rows and too small for others. Separate clouds,
# as in the example, suggest that one category drives the predictions. (A black average can fall
# between two clouds, when its slice takes rows from both.) A yes-or-no response always gives two
# slanted stripes, so read only the black averages.
#
# Rows in time order get a second panel. Look there for a drift, a repeating pattern or long runs.
# Each is something that the model could still learn, through `CYCLE`, `LAG` or a new column.
#
# ### Exercise 2. Whom does it fail? (10 minutes)
#
# Write `plot_residuals_by(y, predictions, labels)`. All three are Series with the same index, and
# `labels` holds text. Draw one boxplot of the residuals, observed minus predicted, for each label.
# A row whose label is missing belongs in one more box: do not lose it. Use matplotlib, pandas or
# seaborn, and label the axes for your reader.


# %% exercise="plot_residuals_by"
def plot_residuals_by(y, predictions, labels):
    ### BEGIN SOLUTION
    parts = dict(list((y - predictions).groupby(labels.fillna("(missing)"))))
    fig, ax = plt.subplots()
    ax.boxplot(list(parts.values()), tick_labels=list(parts))
    ax.axhline(0, color="black", linewidth=1)
    ax.set(xlabel=labels.name, ylabel="Observed minus predicted")
    ### END SOLUTION


# %% [markdown]
# A tall box marks rows that the model predicts loosely. A box off zero marks rows that it usually
# misses on one side, but check their mean too: a long tail on the other side can balance them.
#
# A *class* is the rows that share one value of a category, such as the current smokers. The table
# `classes` has the categories with at most eight values, and one more column that says whether the
# prediction was high or low. The next cells find the column whose classes differ most in the size
# of their misses. Try other columns too, and two joined, such as
# `classes["smoking"] + " " + classes["sex"]`.


# %%
def classes_of(rows, predictions):
    few = [name for name in table.categorical if X_train[name].nunique() <= 8]
    halves = np.where(predictions > held_out.median(), "high", "low")
    return rows[few].assign(Prediction=halves).fillna("(missing)")


classes = classes_of(X.loc[held_out.index], held_out)
by = max(classes, key=lambda name: residuals.abs().groupby(classes[name]).transform("mean").var())
residuals.groupby(classes[by]).agg(["size", "mean", "std"]).round(2)

# %% alt="Boxplots of held-out residuals by class. In the example, the box of people with diagnosed diabetes is several times as tall as that of people without."
with when_answered():
    plot_residuals_by(y[held_out.index], held_out, classes[by])
    plt.show()

# %% [markdown]
# In the example the two clouds are the people with and without diagnosed diabetes, and the
# residuals of the first spread almost three times as widely.
#
# Does one column give most of the gain? We try each category alone. On the same folds, a row is
# predicted by the baseline's rule, applied within its own class.

# %% tags=["hide-input"]
# Predict each row by its class's mean, or for MAE its median, and print the three best columns.
center = "mean" if METRIC == "rmse" else "median"
alone = {}
for name in table.categorical:
    labels, misses = X_train[name].fillna("(missing)"), []
    for fitted_rows, held_rows in folds:
        known = y_train.iloc[fitted_rows]
        guess = labels.iloc[held_rows].map(known.groupby(labels).agg(center))
        misses.append(measure(y_train.iloc[held_rows], guess.fillna(known.agg(center))))
    alone[name] = np.mean(misses)
for name in sorted(alone, key=alone.get)[:3]:
    print(f"Cross-validated {METRIC.upper()} from {name} alone: {alone[name]:.4g}")

# %% tags=["hide-input"]
# With a lag, also score the forecast that repeats the latest response.
if LAG:
    latest = X["(earlier response)"].ffill().fillna(y.iloc[0])
    repeating = np.mean([measure(y.iloc[rows], latest.iloc[rows]) for _, rows in folds])
    print(f"From repeating the latest response, which a forecast must beat: {repeating:.4g}")

# %% [markdown]
# In the example the diagnosis alone gives 0.885, against 1.118 for the baseline and 0.869 for the
# winner. So one question gives nearly all the gain. The people whom the nurse most needs to find, with a high
# HbA1c and no diagnosis, are the upper tail of the left cloud. The model misses them badly.
#
# Leaving a column out does not make a model fair to the groups in it. So check the residuals by any
# such column too. For the example, that is ethnicity: a recorded social category, and not a cause.

# %%
if DATA is visits:
    ethnicity = survey["ethnicity"].iloc[residuals.index].to_numpy()
    print(residuals.groupby(ethnicity).agg(["size", "mean", "sem"]).round(2))

# %% [markdown]
# `sem` is the standard error of each group's mean residual. A positive mean says that the model
# predicts too low. In the example it does so for Asian, Black and other Hispanic adults, and it
# predicts too high for white adults. The gaps are small beside one person's miss, but if the nurse
# tested the highest predictions first, some groups would wait longer than their HbA1c warrants. A
# report must say so.
#
# Your question about a relationship needs a model with coefficients, whichever candidate won. That
# is least squares on the predictors in `EXPLAIN_WITH`. `table.design` prepared them above: it keeps
# complete rows, and compares each category with the most common one. For rows in time order it
# also holds the trend fixed, since any two series that drift will look related. We diagnose that
# fit too.

# %% alt="Diagnostic plots for the explanatory model on the training rows. In the example, the residuals have a long upper tail and spread out as the fitted value rises. No row has much influence."
for note in notes:
    print(note)
trial = sm.OLS(y[design.index], sm.add_constant(design)).fit()
diagnose(trial, time_ordered=TIME_ORDERED)

# %% [markdown]
# In the example, the long upper tail and the growing spread set off the flags. No single row
# changes the conclusion, and we will use HC3 standard errors. A yes-or-no response is always
# flagged for its shape, and usually for unequal variance. Section 7 allows for both, so look only
# at curvature and influence.
#
# Now is the time to act on what you found. If the classes differ in spread, plan a margin of error
# for each, as we do for the example. A flagged curve can be a missing interaction. Add a candidate
# or transform a column, and run the cells above again. `DATA` may be any DataFrame, so you can make
# new columns with pandas. Keep the same rows in the same order, or the split will change and put
# rows that you have studied in the test set. List what you changed. **Go on only when you have
# finished choosing.**
#
# **A good place to stop.** For the last sitting, run the cells down to here, with the same settings.
#
# ## 6. Honest error
#
# We refit the winner to all the training rows, and open the test set. Everything in this section
# comes from this one set of predictions, and nothing in it may change the model.

# %%
y_test = y.iloc[test].to_numpy()
final = clone(candidates[winner]).fit(X_train, y_train)
predicted = final.predict(X.iloc[test])
baseline = clone(candidates["Baseline"]).fit(X_train, y_train).predict(X.iloc[test])
print(f"Test {METRIC.upper()} of the winner ({winner}): {measure(y_test, predicted):.4g}")
print(f"Test {METRIC.upper()} of the baseline: {measure(y_test, baseline):.4g}")

# %% tags=["hide-input"]
# Print what else this kind of table calls for.
if yes_or_no:
    print(f"{y_test.sum():.0f} of the {len(test)} test rows are 1s.")
    if np.ptp(y_test):
        print(f"Test AUC: {roc_auc_score(y_test, predicted):.2f} (0.5 is guessing, 1 is perfect)")
else:
    squares = np.sort((y_test - predicted) ** 2)
    share = squares[-max(1, len(test) // 100) :].sum() / squares.sum()
    print(f"The worst 1% of test rows (at least one row) give {share:.0%} of the squared error.")
if LAG:
    repeating = measure(y_test, latest.iloc[test])
    print(f"Test {METRIC.upper()} of repeating the latest response: {repeating:.4g}")
    if repeating <= measure(y_test, predicted):
        print("The winner does not beat that. Say so: its skill and gain below will flatter it.")

# %% alt="Observed against predicted response on the test rows, with the line of perfect prediction. In the example, the predictions fall in two clusters, and the highest observed values lie far above the line." tags=["hide-input"]
# Draw the test rows' responses against their predictions.
fig, ax = plt.subplots(figsize=(4.8, 4.2))
ax.scatter(predicted, y_test, s=14, alpha=0.7)
draw_averages(ax, predicted, y_test)
ax.axline((y_test.mean(), y_test.mean()), slope=1, color="black", linewidth=1, label="Perfect")
ax.set(xlabel=f"Predicted {y.name}", ylabel=f"Observed {y.name}")
fig.legend(loc="outside upper right")
plt.show()

# %%
if winner in ("Forward BIC", "Lasso"):
    used = final[1].get_support() if winner == "Forward BIC" else final[1].coef_ != 0
    names = [name.split("__", 1)[1] for name in final[0].get_feature_names_out()[used]]
    print("The winner uses:", ", ".join(names))

# %% [markdown]
# In the figure, points above the line were underpredicted. In the list of columns, a name such as
# `smoking_never` is the 0/1 column for one class.
#
# The test error can land on either side of the cross-validated one. Winning a comparison flatters a
# model, but the final fit has more rows, and both figures are noisy. They are noisiest when a few
# rows give much of the squared error.
#
# The black averages should follow the line. For a yes-or-no response, that is lesson 14's
# calibration: of the rows that were given a chance of 0.2, about a fifth should be 1s.

# %% [markdown] question="disappointing_test_error"
# ### Question 1
#
# Suppose that the test error disappoints you. You try the other five candidates on the test rows,
# and one does better. What can you honestly report?
#
# - **a.** The better model and its test error, as it was never fitted to the test rows.
# - **b.** The first model's test error, and that you tried the others afterward.
# - **c.** The mean of the six test errors, which evens out the luck.
# - **d.** The better model's error on a new random split of the same table.

# %% [markdown]
# ### Exercise 3. Referee a report (7 minutes)
#
# > "Our model has a skill of 0.65: on new cases, it removes 65% of the mean squared error (MSE) of
# > the best guess that we could have made without it, the training mean. A few freak cases were set
# > aside."
#
# Its code is below. The arguments are NumPy arrays, and `predictions` is for the test rows. Repair
# it, so that the result means what the first sentence says.


# %% exercise="skill_score"
def skill_score(y_train, y_test, predictions):
    squared = (y_test - predictions) ** 2
    model_mse = squared[squared < np.quantile(squared, 0.95)].mean()
    baseline_mse = np.mean((y_train - y_train.mean()) ** 2)
    return 1 - model_mse / baseline_mse


### BEGIN SOLUTION
def skill_score(y_train, y_test, predictions):
    return 1 - np.mean((y_test - predictions) ** 2) / np.mean((y_test - y_train.mean()) ** 2)


### END SOLUTION

# %% [markdown]
# The next cell runs that function on your model. Quote the result only once the check says Correct.

# %%
with when_answered():
    skill = skill_score(y_train.to_numpy(), y_test, predicted)
    print(f"Skill: {skill:.2f} (1 is perfect, 0 ties with the baseline, below 0 is worse)")

# %% [markdown]
# ### Exercise 4. Is the gain more than luck? (12 minutes)
#
# Write `gain_interval(y, predictions, baseline, resamples, metric)`. The first three are NumPy
# arrays for the test rows. Each row of `resamples` holds the positions in one bootstrap resample of
# them. `metric` is `"rmse"` or `"mae"`.
#
# The *gain* is the baseline's error minus the model's error, by that metric. Compute it on each
# resample, without refitting anything. Return the lower and upper ends of its 95% percentile
# interval, using `np.quantile`'s default method.


# %% exercise="gain_interval"
def gain_interval(y, predictions, baseline, resamples, metric):
    ### BEGIN SOLUTION
    power = 2 if metric == "rmse" else 1
    theirs, ours = (
        np.mean(np.abs(y - guess)[resamples] ** power, axis=1) ** (1 / power)
        for guess in (baseline, predictions)
    )
    return np.quantile(theirs - ours, [0.025, 0.975])
    ### END SOLUTION


# %% [markdown]
# A resample must draw whatever is independent: single rows, whole groups, or blocks of consecutive
# periods. (Neighboring periods are alike, so they must be drawn together.) With fewer than eight
# groups or blocks, no interval can be trusted, so we print the gain in each.

# %% tags=["hide-input"]
# Draw 1,000 resamples of the test rows, in the units that are independent.
rng, positions, resamples = np.random.default_rng(1), np.arange(len(test)), None
if GROUP or TIME_ORDERED:
    block = positions * round(len(test) ** 0.5) // len(test) + 1
    unit, labels = (GROUP, table.groups.iloc[test].to_numpy()) if GROUP else ("block", block)
    units = {label: positions[labels == label] for label in pd.unique(labels)}
    print(f"Groups or blocks among the test rows: {len(units)}")
    if len(units) >= 8:
        whole = list(units.values())
        draws = rng.integers(len(whole), size=(1000, len(whole)))
        # Units differ in size, so each resample is cut or padded to the test set's length.
        resamples = np.array(
            [np.resize(np.hstack([whole[i] for i in d]), len(test)) for d in draws]
        )
    else:
        for label, rows in units.items():
            gain = measure(y_test[rows], baseline[rows]) - measure(y_test[rows], predicted[rows])
            print(f"Gain in {unit} {label}: {gain:.4g}")
        print("That is too few for an interval. Report these gains, and call the test error rough.")
else:
    resamples = rng.integers(len(test), size=(1000, len(test)))

# %%
with when_answered():
    if resamples is not None:
        low, high = gain_interval(y_test, predicted, baseline, resamples, METRIC)
        print(f"95% interval for the gain in {METRIC.upper()}: {low:.4g} to {high:.4g}")

# %% [markdown]
# This interval covers the luck of the test rows, for this one fitted model. With under about 30
# groups or blocks, it is still somewhat too narrow. Nor can it allow for a future that differs from
# the periods tested.
#
# ### Exercise 5. A margin of error that you have tested (10 minutes)
#
# A user wants each prediction with a margin: "give or take so much". Held-out residuals supply one
# for any model. If they are −3, −1, 0, 2 and 6, their sizes in order are 0, 1, 2, 3 and 6. The 0.75
# quantile of those is 3, so a 75% margin is ±3. This is a simple form of *conformal prediction*. It
# assumes that future rows will be like the held-out ones.
#
# Write `margin_and_coverage(residuals, y_test, predictions, level)`. The first three
# are NumPy arrays: held-out residuals from the training rows, then the test responses and their
# predictions. `level` is a share such as 0.9.
#
# The margin is the `level` quantile of the held-out residuals' absolute values, by `np.quantile`'s
# default method. Return the margin, then the share of test rows that lie within it of their
# prediction, from 0 to 1.


# %% exercise="margin_and_coverage"
def margin_and_coverage(residuals, y_test, predictions, level):
    ### BEGIN SOLUTION
    margin = np.quantile(np.abs(residuals), level)
    return margin, np.mean(np.abs(y_test - predictions) <= margin)
    ### END SOLUTION


# %%
with when_answered():
    margin, covered = margin_and_coverage(residuals.to_numpy(), y_test, predicted, 0.9)
    above, below = np.mean(y_test > predicted + margin), np.mean(y_test < predicted - margin)
    if yes_or_no:
        print("A margin does not suit a yes or a no. Report the calibration and the gain instead.")
    else:
        print(f"A 90% margin of ±{margin:.4g} covers {covered:.0%} of the {len(test)} test rows.")
        print(f"{above:.0%} lie above it, and {below:.0%} below.")

# %% [markdown]
# With a skewed response, the rows that escape can lie mostly on one side, or go much further on one
# side. In the example the two shares are nearly equal, but the misses above are far larger, as the
# last figure showed. Tell your user which side is the risk.
#
# Coverage is also an average. If section 5 found classes with very different spreads, one margin is
# too wide for some and too narrow for others. The next cell gives each class of 30 or more held-out
# rows a margin of its own.

# %%
test_classes = classes_of(X.iloc[test], predicted)[by].to_numpy()
with when_answered():
    for name, own in residuals.groupby(classes[by]):
        if not yes_or_no and len(own) >= 30 and (rows := test_classes == name).any():
            given = y_test[rows], predicted[rows], 0.9
            shared = margin_and_coverage(residuals.to_numpy(), *given)[1]
            width, share = margin_and_coverage(own.to_numpy(), *given)
            print(f"{by} {name}, {rows.sum()} test rows: the shared margin covers {shared:.0%},")
            print(f"    and its own, of ±{width:.3g}, covers {share:.0%}")

# %% [markdown]
# ## 7. Inference
#
# You named the explanatory model before you saw any result, so no search has spoiled its intervals.
# The test rows have judged the predictions, and nothing is left to choose, so this fit uses all the
# complete rows. Its standard errors match the data's structure: clustered for groups, Newey-West for
# time order, and otherwise HC3.
#
# Clustered errors run low with few groups. So with under 40 we use the **jackknife**: refit without
# each group in turn, and see how far the estimates move. It does for groups what HC3 does for rows.

# %%
design, notes = table.design(explaining)
explanatory = sm.OLS(y[design.index], sm.add_constant(design))
print(f"{len(design)} rows.", *notes, sep="\n")

# %% tags=["hide-input"]
# Find the standard errors that suit the table, and say which they are.
fit = explanatory.fit(cov_type="HC3")
se, df, kind = fit.bse, fit.df_resid, "HC3"
if GROUP:
    codes, groups = pd.factorize(table.groups[design.index])
    df, kind = len(groups) - 1, f"clustered, with {len(groups)} groups"
    if len(groups) >= 40:
        se = explanatory.fit(cov_type="cluster", cov_kwds={"groups": codes}).bse
    else:
        others = [codes != code for code in range(len(groups))]
        refits = [sm.OLS(explanatory.endog[o], explanatory.exog[o]).fit().params for o in others]
        moves = np.array(refits) - fit.params.to_numpy()
        se, kind = np.sqrt(df * np.mean(moves**2, axis=0)), f"jackknife, with {len(groups)} groups"
elif TIME_ORDERED:
    acf = sm.tsa.acf(fit.resid, nlags=len(design) // 4)
    fades = np.argmax(np.append(acf, 0) < 2 / np.sqrt(len(design)))
    lags = min(max(2 * fades, round(len(design) ** (1 / 3))), len(design) // 4)
    se = explanatory.fit(cov_type="HAC", cov_kwds={"maxlags": lags}).bse
    df, kind = len(design) // lags - 1, f"Newey-West, with {lags} lags"  # few stretches, wider t
    if acf[1] > 0.8:
        print(f"Neighboring residuals have correlation {acf[1]:.2f}, so the series wanders and")
        print("these intervals are too narrow. Explain the changes instead, as in lesson 09.")
print(f"Standard errors: {kind}.")

# %%
reach = stats.t.ppf(0.975, df) * se
ends = {"Estimate": fit.params, "95% interval from": fit.params - reach, "to": fit.params + reach}
estimates = pd.DataFrame(ends).drop("const")
estimates.map("{:.4g}".format)

# %% [markdown]
# Each estimate is a difference in mean response, with the other listed predictors held fixed. For a
# number, it is the difference per unit. For a category, it is the difference from the reference. In
# the example, adults of one age and sex whose waists differ by 10 cm differ in mean HbA1c by about
# 0.12 points. That compares people, and does not say what losing weight would do.
#
# For a yes-or-no response, this fit is called a *linear probability model*. The mean is the share
# of 1s, so an estimate of 0.03 is a difference of 3 percentage points. Read it as an average over
# your rows: a straight line cannot hold where the chance is near 0 or 1.
#
# These intervals have limits. In the example they ignore the survey's clusters, so they are
# probably too narrow. The same holds if section 5 led you to change this model, so say what you
# changed. With a long tail and under a few hundred rows, they cover somewhat less than 95%.
# Leaving out incomplete rows can bias the estimates, if being incomplete is related to the
# response.
#
# ### Exercise 6. An adjusted slope from a raw table (15 minutes)
#
# Write `adjusted_slope(data, response, focus, controls)`. `data` is a DataFrame, `response` and
# `focus` name numeric columns, and `controls` is a list of names, perhaps empty. A control may hold
# numbers or text, and names may contain spaces.
#
# Drop the rows that lack a value in one of *these* columns. Fit least squares of the response on an
# intercept, `focus` and the controls, with text as categories. Return three numbers: the slope of
# `focus`, then the lower and upper ends of its 95% interval. Use HC3 standard errors and the t
# distribution.


# %% exercise="adjusted_slope"
def adjusted_slope(data, response, focus, controls):
    ### BEGIN SOLUTION
    rows = data[[response, focus, *controls]].dropna()
    columns = pd.get_dummies(rows[[focus, *controls]], drop_first=True, dtype=float)
    fitted = sm.OLS(rows[response], sm.add_constant(columns)).fit(cov_type="HC3", use_t=True)
    return fitted.params[focus], *fitted.conf_int().loc[focus]
    ### END SOLUTION


# %% [markdown]
# How much does your answer depend on what is held fixed? Compare the slopes below. Your
# function's intervals assume independent rows, so we print them only for such a table.

# %%
# A category has a column for each level but its reference, and they stay together.
levels = [name for name in design if name.split(": ")[0] == design.columns[0].split(": ")[0]]

with when_answered():
    for focus in levels:
        for title, columns in [("Alone", levels), ("Adjusted", design.columns)]:
            controls = [name for name in columns if name != focus]
            slope, low, high = adjusted_slope(design.join(y), y.name, focus, controls)
            interval = "" if GROUP or TIME_ORDERED else f"({low:.4g} to {high:.4g})"
            print(f"{title}: {focus} has slope {slope:.4g}", interval)

# %% [markdown] question="adjusted_slope_claim"
# ### Question 2
#
# In a survey of homes, the slope of price on number of bedrooms is negative when floor area is held
# fixed. Its 95% interval excludes zero, and the model has a low test error. Which claim is
# supported?
#
# - **a.** Removing a bedroom, with the area unchanged, would raise a home's price.
# - **b.** Across the survey, homes with more bedrooms tend to cost less.
# - **c.** Among homes of equal area, those with more bedrooms tend to cost less.
# - **d.** No important predictor is missing from the model, given its low test error.

# %% [markdown] own_words="why_lock_the_test_set"
# ### Question 3. In your own words
#
# A colleague says: "Cross-validation already scores each model on rows that it was not fitted to.
# The test set is a waste of a quarter of your data." What does the test set give you that the
# winner's cross-validated error does not?

# %% [markdown]
# ## 8. The report
#
# ### Exercise 7. Write it up (45 minutes)
#
# Write 350 to 550 words in the cell below, for a reader who knows your subject and has not seen
# this notebook. **Put every number that you rely on in the text,** with its units, since
# that reader has none of your outputs. A model that predicts poorly can earn full credit.
#
# A TA gives one point for each cell of this rubric.
#
# | Part | One point | One more point |
# |---|---|---|
# | Purpose | You give the source, what a row is, the number of rows, and what you left out or filled in. | You say who would use the predictions, and why the metric suits them. |
# | Selection | You say how the rows were split, and why that suits the data. | You compare the candidates, the baseline included, with errors and standard errors, and justify the choice. |
# | Diagnosis | You report a specific finding from the residuals. | You say what you changed because of it, or why you changed nothing. |
# | Honest error | You give the test error beside the baseline's, and say how often you used the test rows. | You give an interval or a tested margin (with few groups, each group's result), and say what it means for the user. |
# | Inference and limits | You interpret one coefficient, with its interval and what is held fixed, and make no unsupported causal claim. | You name two specific limits on where the results apply. |

# %% [markdown] written="capstone_report"
# *This model report is on the worked example, exactly as the notebook runs it.*
#
# **Purpose.** The data are US adults examined for the CDC's NHANES survey in 2017-18, one to a row.
# I left out 247 with no HbA1c, and kept 5,018. I treated 37 diastolic readings of 0 as missing, and
# filled missing numbers with medians inside each fold. An outreach nurse could use the predictions
# to decide whose blood to test first. She has no lab results, so I left those out, and I chose not
# to use ethnicity. Large misses matter most, so I used RMSE, in percentage points of HbA1c.
#
# **Selection.** Nothing in the table links one row to another, so I split at random: 3,763 adults
# for training and 1,255 for testing. In five folds of the training rows, the baseline had an RMSE
# of 1.118 (standard error 0.038). The others were forward BIC 0.869 (0.035), lasso 0.865 (0.036),
# least squares 0.866 (0.037), splines 0.858 (0.036) and forest 0.848 (0.032). I took forward BIC,
# the simplest within one standard error of the best. The forest beat it in every fold, but only by
# 0.021 (0.004).
#
# **Diagnosis.** The held-out residuals have an SD of 0.60 for people without diagnosed diabetes,
# and 1.69 for those with it. So before opening the test set, I decided to give each group its own
# margin. That diagnosis alone has an RMSE of 0.885, so it gives nearly all the gain. The model
# misses the highest values, even in people with no diagnosis. By ethnicity, the residuals' means
# run from −0.14 for white adults to 0.14 for Hispanic adults who are not Mexican. The model thus
# understates HbA1c in several minority groups. I kept it as it was, but the clinic should weigh
# that against its reasons for not using ethnicity.
#
# **Honest error.** I scored one model on the test rows, once. Its RMSE was 0.82, against 1.04 for
# the baseline. The 95% bootstrap interval for that gain runs from 0.17 to 0.27. A single 90% margin
# of 1.12 covered 91% of the test rows, but only 56% of those with diabetes. The separate margins,
# 0.69 without diabetes and 2.43 with it, covered 89% and 93%. Both are wide beside a median HbA1c
# of 5.6. The nurse must not use the model to rule out a blood test.
#
# **Inference and limits.** I then fitted the explanatory model to all 4,753 rows with a waist
# measurement. Among adults of the same age and sex, those with 1 cm more waist have an HbA1c higher
# by 0.0124 on average (95% interval 0.0105 to 0.0143). The residuals' spread was unequal, so that
# interval uses HC3 errors. This compares people. It does not say that losing a centimeter would
# lower anyone's HbA1c. The survey's weights and sampling clusters are not in the file, so these are
# not national figures, and my intervals are probably too narrow. Many people with diabetes are
# treated, so the results may not hold at a clinic where fewer are diagnosed.

# %% [markdown]
# ## What you can now defend
#
# - The purpose, the metric and the test rows were fixed before any model was fitted.
# - Every step that learns, filling gaps included, was repeated inside the folds.
# - The model was compared with a baseline, diagnosed, and then judged once on unseen rows.
# - Prediction and explanation are different questions, and may need different models.
#
# **Hand in** this notebook as [Start here](00_start_here.ipynb) describes. If you used your own
# file, hand that in too. The last cell names the files to send.
#
# **Further reading.** Shmueli (2010), "To explain or to predict?", *Statistical Science* 25.
# Harrell (2015), *Regression Modeling Strategies*, second edition, on missing data and validation.
#
# **Next:** for the theory behind these methods, read Hastie, Tibshirani and Friedman (2009), *The
# Elements of Statistical Learning*. For generalized linear models and causal questions, read Gelman,
# Hill and Vehtari (2020), *Regression and Other Stories*. For time series, read Hyndman and
# Athanasopoulos (2021), *Forecasting: Principles and Practice*. To revisit a lesson, go back to the
# map in [Start here](00_start_here.ipynb).
