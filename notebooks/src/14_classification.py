# %% [markdown]
# # Classification
#
# **What other kinds of error are there?** When the response is yes or no, a prediction can be wrong
# in two ways: a miss, which now means a yes that we call no, or a false alarm. They seldom cost the
# same, and no one number covers both. You will fit probabilities, turn them into decisions, and
# judge each step by its own measure.
#
# **Before you start:** [01 Least squares](01_least_squares.ipynb) for maximum likelihood,
# [05 Cross-validation](05_cross_validation.ipynb), and
# [11 Regularization](11_regularization.ipynb) for the ridge penalty.
#
# **Objectives.** You will be able to
#
# - fit a logistic regression, and read its slope as an odds ratio;
# - say what accuracy hides, and choose a threshold from the costs;
# - compute an ROC curve, its area and the log-loss, and say what each ignores;
# - cross-validate when one class is rare.
#
# **Time:** about 95 minutes. For two sittings, stop after Exercise 4.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from ipywidgets import FloatSlider, interact
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import confusion_matrix, log_loss, roc_auc_score, roc_curve
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from course_lib import COLORS, check, hint, load, progress, use_style, when_answered

use_style()

# %% [markdown]
# ## Logistic regression
#
# We simulate screening for a rare illness. The response $y$ is 1 for a **positive** case, a person
# who is ill, and 0 for a **negative** one. The predictor $x$ is a blood marker. Write $q$ for the
# probability that $y = 1$ at a given $x$. **Logistic regression** puts a line on the log of the
# **odds**, $q / (1 - q)$:
#
# $$\ln \frac{q}{1 - q} = \beta_0 + \beta_1 x, \quad\text{so}\quad q = \frac{1}{1 + e^{-(\beta_0 + \beta_1 x)}}.$$
#
# A probability of 0.2 is odds of 1 to 4. On the right is lesson 06's logistic function, SciPy's
# `expit`. Our truth has $\beta_0 = -4$ and $\beta_1 = 1.5$. The likelihood is the product of $q$
# over the ill and
# $1 - q$ over the well, and statsmodels' `Logit` maximizes it.


# %%
def screen(n):
    marker = rng.normal(size=n)
    return marker, (rng.random(n) < expit(-4 + 1.5 * marker)).astype(int)


rng = np.random.default_rng(3)
(x, y), (x_test, y_test) = screen(2000), screen(5000)
fit = sm.Logit(y, sm.add_constant(x)).fit(disp=False)
q_test = fit.predict(sm.add_constant(x_test))
print(f"Intercept {fit.params[0]:.2f}, slope {fit.params[1]:.2f}")
print("95% interval for the slope:", fit.conf_int()[1].round(2))

# %% [markdown]
# So one more unit of the marker multiplies the odds by $e^{1.57}$, about 4.8. *Predict first:* what
# goes wrong if we fit a least-squares line to the 0s and 1s instead?

# %% alt="Zeros and ones against the marker. The logistic fit follows the true S-shaped curve. The least squares line is below zero at low marker values and far too low at high ones."
grid = np.linspace(-3.5, 3.5, 141)
line = LinearRegression().fit(x[:, None], y)
fig, ax = plt.subplots()
ax.plot(x, y, "|", color=COLORS["gray"], alpha=0.4, markersize=9)
ax.plot(grid, fit.predict(sm.add_constant(grid)), linewidth=2, label="Logistic fit")
ax.plot(grid, line.predict(grid[:, None]), "--", linewidth=2, label="Least squares line")
ax.plot(grid, expit(-4 + 1.5 * grid), ":", color="black", label="Truth")
ax.set(xlabel="Marker, x", ylabel="Probability of illness")
ax.legend(loc="center left")
plt.show()

# %% [markdown]
# Each gray tick is a person. On the left, the line predicts negative probabilities. On the right, it
# misses the steep rise. The logistic curve stays between 0 and 1, and lies close to the truth.
#
# ## Accuracy flatters
#
# To decide, we **flag** a person whose probability is at least some **threshold**. The obvious one is
# 0.5. The obvious score is **accuracy**, the share of decisions that are right. The
# **misclassification rate** is 1 minus that.

# %%
flagged = q_test >= 0.5
print(f"Accuracy {np.mean(flagged == y_test):.1%}")
print(f"Misclassification rate {np.mean(flagged != y_test):.1%}")

# %% [markdown]
# That looks excellent. Now try a rule that flags nobody, and count our model's decisions in a
# **confusion matrix**.

# %%
print(f"Accuracy of flagging nobody: {np.mean(y_test == 0):.1%}")
counts = confusion_matrix(y_test, flagged)
pd.DataFrame(counts, index=["Well", "Ill"], columns=["Not flagged", "Flagged"])

# %% [markdown]
# Doing nothing scores about as well, because few people are ill. Such classes are **imbalanced**.
# The second row shows the trouble: we miss nearly every ill person.
#
# scikit-learn puts the truth in rows, with class 0 first. Many books do the opposite, so label yours.
#
# | | Not flagged | Flagged |
# |---|---|---|
# | **Negative** | true negatives, TN | false positives, FP: false alarms |
# | **Positive** | false negatives, FN: misses | true positives, TP |
#
# - **Recall** is the share of the positive cases that are flagged. It is also called sensitivity, or
#   the true positive rate.
# - **Precision** is the share of the flagged cases that are positive.
# - **F1** is their harmonic mean, $2 / (1/\text{precision} + 1/\text{recall})$. It is high only if both are.
#
# ### Exercise 1. Precision, recall and F1 (8 minutes)
#
# Write `flag_scores(y, q, threshold)` with NumPy alone. `y` is an array of 0s and 1s, and `q` an array
# of probabilities. Flag the cases with `q` at or above the threshold. Return precision, recall and
# F1, in that order. There is at least one true positive. In this lesson, return results unrounded,
# and shares as numbers from 0 to 1.


# %% exercise="flag_scores"
def flag_scores(y, q, threshold):
    ### BEGIN SOLUTION
    alarms = q >= threshold
    precision, recall = y[alarms].mean(), alarms[y == 1].mean()
    return precision, recall, 2 / (1 / precision + 1 / recall)
    ### END SOLUTION


# %%
with when_answered():
    for threshold in (0.5, 0.2, 0.05):
        precision, recall, f1 = flag_scores(y_test, q_test, threshold)
        print(f"At {threshold:.2f}: precision {precision:.2f}, recall {recall:.2f}, F1 {f1:.2f}")

# %% [markdown]
# At 0.5, about half of those we flag are ill, but we find only 6% of the ill.
#
# ## The threshold is your choice
#
# The model is fine: it is nearly the truth. The threshold is the problem. The next figure shows the
# probabilities that the model gives to the well and to the ill. *Predict first:* can any threshold
# separate them?


# %%
def draw_threshold(threshold):
    (_, alarms), (misses, found) = confusion_matrix(y_test, q_test >= threshold)
    fig, axes = plt.subplots(2, 1, sharex=True)
    titles = [f"Well: {alarms} false alarms", f"Ill: {found} found, {misses} missed"]
    for label, (ax, title) in enumerate(zip(axes, titles)):
        ax.hist(q_test[y_test == label], np.linspace(0, 1, 51), log=True, color=COLORS["sky"])
        ax.axvline(threshold, color="black", linestyle="--")
        ax.set(title=title, ylabel="People\n(log scale)", ylim=(0.7, 5000))
    axes[1].set_xlabel("Predicted probability (flagged from the dashed line up)")
    plt.show()


# %% alt="Histograms of predicted probability for well and ill people, with a threshold at 0.1. They overlap. About half of the ill are flagged, along with a larger number of the well."
draw_threshold(0.1)

# %% [markdown]
# The two groups overlap, so no threshold separates them. At 0.1 we find about half of the ill, and
# most of those we flag are well. Move the slider. How many false alarms must you accept to find nine
# ill people in ten?


# %% tags=["nbval-ignore-output"]
@interact(threshold=FloatSlider(0.1, min=0.01, max=0.6, step=0.01, continuous_update=False))
def try_threshold(threshold):
    draw_threshold(threshold)


# %% [markdown]
# The data cannot say which trade is best. The costs can.
#
# ### Exercise 2. Let the costs decide (10 minutes)
#
# A miss costs `miss_cost`, a false alarm costs `alarm_cost`, and a right decision costs nothing.
# Take a case that is positive with probability $q$. Passing it over has an expected cost of $q$ times
# `miss_cost`. Flagging it has an expected cost of $1 - q$ times `alarm_cost`.
#
# Write `threshold_and_cost(y, q, miss_cost, alarm_cost)`, with `y` and `q` as before. Return the
# probability at which those two expected costs are equal. Then use it as the threshold, and return
# the mean cost per case of the errors that really occur in `y`.


# %% exercise="threshold_and_cost"
def threshold_and_cost(y, q, miss_cost, alarm_cost):
    ### BEGIN SOLUTION
    even = alarm_cost / (alarm_cost + miss_cost)
    return even, np.mean(np.where(q >= even, (1 - y) * alarm_cost, y * miss_cost))
    ### END SOLUTION


# %%
print(f"Cost per person at 0.5: {(20 * counts[1, 0] + counts[0, 1]) / len(y_test):.2f}")
with when_answered():
    threshold, cost = threshold_and_cost(y_test, q_test, 20, 1)
    print(f"Cost per person at {threshold:.3f}: {cost:.2f}")

# %% [markdown]
# Here a miss costs as much as 20 false alarms. A threshold of 0.5 is best only when the two cost the
# same. If you search for a threshold instead, that is tuning: do it inside the folds.
#
# ## Every threshold at once
#
# The **false positive rate** is the share of the negative cases that are flagged. The **ROC curve**,
# for receiver operating characteristic, plots recall against that rate as the threshold falls. The
# area under it is the **AUC**. *Predict first:* what curve would random guesses give?

# %% alt="ROC curves. The model's curve bows toward the top left corner, with an area above 0.8. Random guesses follow the diagonal. The threshold 0.5 sits near the origin, and 0.05 near the bend."
fig, ax = plt.subplots(figsize=(4.8, 4.4))
for name, scores, dashes in [("Model", q_test, "-"), ("Random", rng.random(5000), "--")]:
    label = f"{name}, AUC {roc_auc_score(y_test, scores):.2f}"
    ax.plot(*roc_curve(y_test, scores)[:2], dashes, label=label)
for threshold in (0.5, 0.2, 0.05):
    point = [np.mean(q_test[y_test == label] >= threshold) for label in (0, 1)]
    ax.plot(*point, "o", color="black")
    ax.annotate(
        f"Threshold {threshold}",
        point,
        (point[1] + 0.08, point[1]),
        arrowprops={"arrowstyle": "-"},
        va="center",
    )
ax.set(xlabel="False positive rate", ylabel="Recall")
fig.legend(loc="outside lower center", ncols=2)
plt.show()

# %% [markdown]
# The dots mark three thresholds. A perfect ranking would pass through the top left corner, with an
# AUC of 1. Guessing gives about 0.5.
#
# ### Exercise 3. Draw an ROC curve from scratch (12 minutes)
#
# Write `plot_roc(y, q)`, without `roc_curve`. Start from the point where nobody is flagged. Then
# use each distinct value of `q` as a threshold, from the highest down. Some values of `q` are tied.
# Join the points in order with straight lines, as `plt.plot` does, with the false positive rate on
# the horizontal axis. Label the axes.


# %% exercise="plot_roc"
def plot_roc(y, q):
    ### BEGIN SOLUTION
    cuts = np.r_[np.inf, np.unique(q)[::-1]]
    alarms = q >= cuts[:, None]
    _, ax = plt.subplots()
    ax.plot(alarms[:, y == 0].mean(axis=1), alarms[:, y == 1].mean(axis=1))
    ax.set(xlabel="False positive rate", ylabel="Recall")
    ### END SOLUTION


# %% [markdown]
# Rounding our probabilities to one decimal makes many ties. Which part of the curve is lost?

# %% alt="The ROC curve of the rounded probabilities. It follows the full curve up to a recall of about three quarters, and then runs straight to the top right corner."
with when_answered():
    plot_roc(y_test, q_test.round(1))
    plt.show()

# %% [markdown]
# ### Exercise 4. AUC from pairs (8 minutes)
#
# The AUC has a second meaning. Pick one positive and one negative case at random. The AUC is the
# chance that the positive one has the higher score, with a tie counted as half.
#
# Write `auc_by_pairs(y, q)` with NumPy alone. Compare every positive case with every negative one.


# %% exercise="auc_by_pairs"
def auc_by_pairs(y, q):
    ### BEGIN SOLUTION
    leads = q[y == 1][:, None] - q[y == 0]
    return np.mean(leads > 0) + np.mean(leads == 0) / 2
    ### END SOLUTION


# %%
with when_answered():
    print(f"From the probabilities: {auc_by_pairs(y_test, q_test):.2f}")
    print(f"From decisions at 0.5:  {auc_by_pairs(y_test, flagged.astype(int)):.2f}")

# %% [markdown]
# The second figure is a common slip. A classifier's `predict` gives decisions, which throw the ranking
# away. AUC needs `predict_proba(X)[:, 1]`, the probability of class 1.

# %% [markdown] question="rarer_positives"
# ### Question 1
#
# A test and its threshold move from a hospital to the general public, where the illness is ten times
# rarer. The ill have the same scores as before, and so do the well. What changes?
#
# - **a.** Recall falls.
# - **b.** Precision falls.
# - **c.** The AUC falls.
# - **d.** Nothing, since the test is the same.

# %% [markdown]
# ## Are the probabilities right?
#
# AUC sees only the order of the scores. Our cost rule needs more: of the people given 0.2, about a
# fifth must be ill. Such probabilities are **calibrated**.
#
# A popular cure for imbalance is to give the rare class more weight, with `class_weight="balanced"`.
# We try it, sort each model's test cases into ten equal groups by predicted probability, and count
# the ill in each. *Predict first:* will the weights improve the AUC?

# %% alt="Observed share of ill people against predicted probability. The plain fit lies near the line of calibration. The weighted fit lies far below it, predicting many times the real risk, though both have the same AUC."
# C=np.inf turns off a penalty, which is explained below.
weighted = LogisticRegression(C=np.inf, class_weight="balanced").fit(x[:, None], y)
versions = {"Plain": q_test, "Weighted": weighted.predict_proba(x_test[:, None])[:, 1]}
fig, ax = plt.subplots()
for (name, q), style in zip(versions.items(), ["o-", "s--"]):
    groups = pd.DataFrame({"q": q, "y": y_test}).groupby(pd.qcut(q, 10, labels=False)).mean()
    label = f"{name}: AUC {roc_auc_score(y_test, q):.2f}"
    ax.plot(groups["q"], groups["y"], style, label=label)
ax.plot([0, 0.4], [0, 0.4], ":", color="black", label="Calibrated")
ax.set(xlabel="Mean predicted probability", ylabel="Share who are ill")
ax.legend(loc="upper right")
plt.show()

# %% [markdown]
# The plain fit stays near the dotted line. With weights, the ranking is unchanged and the
# probabilities are ruined: people given about 0.5 are ill less than a tenth of the time. Here the
# weights do no more than a lower threshold would.
#
# The **log-loss** notices. For each case, take the probability that the model gave to the class that
# occurred. The log-loss is the mean of minus its natural log, so lower is better. It is minus the
# log-likelihood divided by $n$, and so is just what logistic regression minimizes.
#
# ### Exercise 5. Log-loss (6 minutes)
#
# Write `mean_log_loss(y, q)` with NumPy alone. `q` is the probability of class 1, and lies strictly
# between 0 and 1.


# %% exercise="mean_log_loss"
def mean_log_loss(y, q):
    ### BEGIN SOLUTION
    return -np.log(np.where(y == 1, q, 1 - q)).mean()
    ### END SOLUTION


# %% [markdown]
# Judge a log-loss against a baseline that gives everyone the training share of positives.

# %%
with when_answered():
    for name, q in {"Baseline": np.full(5000, y.mean()), **versions}.items():
        print(f"{name}: {mean_log_loss(y_test, q):.2f}")

# %% [markdown] question="same_auc"
# ### Question 2
#
# A model is well calibrated. You halve every probability that it predicts. On a large test set, what
# happens?
#
# - **a.** The AUC falls and the log-loss rises.
# - **b.** The AUC falls and the log-loss stays the same.
# - **c.** The AUC stays the same and the log-loss rises.
# - **d.** Neither changes, since the order of the cases is the same.

# %% [markdown]
# ## On real data
#
# `wdbc` describes cell nuclei from 569 breast masses. The response is 1 if the mass was malignant. We
# fit three of its 30 measurements, with two libraries. *Predict first:* will they agree?

# %%
wdbc = load("wdbc")
three, malignant = wdbc[["mean_radius", "mean_texture", "mean_smoothness"]], wdbc["malignant"]
slopes = {
    "statsmodels": sm.Logit(malignant, sm.add_constant(three)).fit(disp=False).params.iloc[1:],
    "scikit-learn": LogisticRegression(tol=1e-10).fit(three, malignant).coef_[0],
}
pd.DataFrame(slopes).round(1)

# %% [markdown]
# They do not. **`LogisticRegression` has a ridge penalty by default.** It minimizes the summed
# log-loss plus $\sum \beta_j^2 / (2C)$, with `C=1`. Smoothness takes tiny values, from 0.05 to
# 0.16, so it needs a huge slope, and the penalty crushes it. For maximum likelihood, use `Logit` or
# `C=np.inf`. For prediction, standardize and keep a penalty.
#
# With all 30 measurements you must keep a penalty. Some weighted sum of them separates the two
# classes perfectly, so doubling its coefficients always fits better. No maximum exists, and `Logit`
# warns or fails.
#
# ### Exercise 6. An odds ratio (10 minutes)
#
# Adding $c$ to a predictor adds $c$ times its slope to the log odds, with the other predictors held
# fixed. So it multiplies the odds by a constant, the **odds ratio**.
#
# Write `odds_ratio(X, y, column, change)`. `X` is a DataFrame and `y` a Series of 0s and 1s. Use
# `sm.Logit` to fit an intercept and all of `X`. Return the odds ratio for adding `change` to the
# predictor named `column`.


# %% exercise="odds_ratio"
def odds_ratio(X, y, column, change):
    ### BEGIN SOLUTION
    return np.exp(change * sm.Logit(y, sm.add_constant(X)).fit(disp=False).params[column])
    ### END SOLUTION


# %%
with when_answered():
    ratio = odds_ratio(three, malignant, "mean_smoothness", 0.01)
    print(f"At equal radius and texture, 0.01 more smoothness: {ratio:.1f} times the odds")

# %% [markdown]
# That is a ratio of odds, not of probabilities. The two are close only while the probabilities are
# small.
#
# ### Stratified folds
#
# Suppose that malignant masses were rare. We keep all the benign ones and just 15 of the others, and
# count the malignant cases in each of ten folds. **Stratified** folds split each class separately.

# %%
rare = pd.concat([wdbc[malignant == 0], wdbc[malignant == 1].sample(15, random_state=0)])
outcome = rare["malignant"]
for splitter in (KFold, StratifiedKFold):
    splits = splitter(10, shuffle=True, random_state=0).split(rare, outcome)
    print(f"{splitter.__name__:>15}:", *[outcome.iloc[held].sum() for _, held in splits])

# %% [markdown]
# In a fold with no positive case, recall and AUC are undefined. Stratifying prevents that, as long as
# each class has at least as many cases as there are folds. It cannot add information: any recall here
# still rests on 15 cases.
#
# Back to all 569 masses. We give each a probability from the folds that did not hold it, using
# standardized predictors and the default penalty. *Predict first:* how far can texture alone get?

# %% alt="Cross-validated ROC curves for breast masses. Texture alone has an AUC near 0.77. Three measurements reach about 0.98, and all thirty above 0.99."
model = make_pipeline(StandardScaler(), LogisticRegression())
folds = StratifiedKFold(10, shuffle=True, random_state=0)
choices = {"Texture": three[["mean_texture"]], "Three": three, "All 30": wdbc.iloc[:, :30]}
fig, ax = plt.subplots(figsize=(4.8, 4.4))
for (name, X), dashes in zip(choices.items(), [":", "--", "-"]):
    q = cross_val_predict(model, X, malignant, cv=folds, method="predict_proba")[:, 1]
    label = f"{name}, AUC {roc_auc_score(malignant, q):.3f}"
    rates, recalls, _ = roc_curve(malignant, q)
    ax.plot(rates, recalls, dashes, linewidth=2, label=label)
    print(f"{name}: false positive rate {rates[recalls >= 0.95][0]:.2f} at a recall of 0.95")
ax.set(xlabel="False positive rate", ylabel="Recall")
ax.legend(loc="lower right")
plt.show()

# %% [markdown]
# Three measurements rank almost as well as 30, going by the area. But look at the top left. To find
# 95% of the malignant masses, the three must flag about one benign mass in seven, and the 30 hardly
# any. Compare models on the part of the curve that you will use. These masses had all been chosen
# for a needle sample, so the probabilities would not carry over to routine screening.
#
# ### Exercise 7. Cross-validate the probabilities (12 minutes)
#
# Write `stratified_log_losses(X, y, K)`. `X` is a DataFrame and `y` a Series of 0s and 1s. Use
# `StratifiedKFold(K)`, with no shuffling. The model standardizes the predictors, and then fits
# `LogisticRegression()` with its default settings. Return the `K` validation log-losses, in fold order.


# %% exercise="stratified_log_losses"
def stratified_log_losses(X, y, K):
    ### BEGIN SOLUTION
    pipeline, losses = make_pipeline(StandardScaler(), LogisticRegression()), []
    for train, val in StratifiedKFold(K).split(X, y):
        pipeline.fit(X.iloc[train], y.iloc[train])
        losses.append(log_loss(y.iloc[val], pipeline.predict_proba(X.iloc[val])))
    return np.array(losses)
    ### END SOLUTION


# %% [markdown]
# Do the 30 measurements beat the three in every fold?

# %%
with when_answered():
    for name, X in choices.items():
        print(f"{name:>7}:", np.round(stratified_log_losses(X, malignant, 5), 2))

# %% [markdown]
# ## What you can now defend
#
# - Logistic regression is linear in the log odds. scikit-learn penalizes it unless told not to.
# - With a rare class, high accuracy proves little. Report recall and precision, and the threshold.
# - The threshold comes from the costs of the two errors, and needs calibrated probabilities.
# - AUC judges the ranking, log-loss judges the probabilities, and a confusion matrix judges decisions.
# - Stratified folds put both classes in every fold.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, chapter 4. Fawcett (2006), "An introduction to
# ROC analysis", *Pattern Recognition Letters* 27. Van den Goorbergh, van Smeden, Timmerman and Van
# Calster (2022), "The harm of class imbalance corrections for risk prediction models", *Journal of the
# American Medical Informatics Association* 29.
#
# **Next:** [15 Capstone](15_capstone.ipynb).
