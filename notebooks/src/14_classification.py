# %% [markdown]
# # Classification
#
# **What other kinds of error are there?** When the response is yes or no, a prediction can be wrong
# in two ways: a miss is a yes that we call no, and a false alarm is the reverse. They seldom cost
# the same, and no one number covers both. You will fit probabilities, turn them into decisions, and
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
# - read an ROC curve, its area and the log-loss, and say what each ignores;
# - judge a classifier fairly when one class is rare.
#
# **Time:** about 125 minutes in two sittings, and 75 more for Go further.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import (
    confusion_matrix,
    log_loss,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
)
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from course_lib import COLORS, check, hint, load, progress, use_style, when_answered
from course_lib.explore import Panel, Slider, moving_figure

use_style()

# %% [markdown]
# ## Logistic regression
#
# The response $y$ is 1 for a **positive** case, such as a person who is ill, and 0 for a **negative**
# one. Write $q$ for the probability that $y = 1$ at a given value of a predictor $x$.
#
# A line cannot model $q$ well, since a line does not stay between 0 and 1. So we stretch the scale
# in two steps. The **odds**, $q / (1 - q)$, compare the chance of yes with that of no, and they
# have no ceiling. Their natural log, the **log odds** or **logit**, has no floor either.
#
# | Probability, $q$ | 0.01 | 0.2 | 0.5 | 0.8 | 0.99 |
# |---|--:|--:|--:|--:|--:|
# | Odds | 0.0101 | 0.25 | 1 | 4 | 99 |
# | Log odds | −4.60 | −1.39 | 0 | 1.39 | 4.60 |
#
# **Logistic regression** puts a line on the last scale, with intercept $\beta_0$ and slope
# $\beta_1$:
#
# $$\ln \frac{q}{1 - q} = \beta_0 + \beta_1 x, \quad\text{so}\quad q = \frac{1}{1 + e^{-(\beta_0 + \beta_1 x)}}.$$
#
# Here $e \approx 2.718$, and raising $e$ to a power undoes $\ln$. The function on the right reads
# the table upward, from log odds to a probability. SciPy calls it `expit`. With $\beta_0 = -4$ and
# $\beta_1 = 1.5$, a person with $x = 2$ has log odds of −1, odds of $e^{-1} = 0.37$, and so 0.37
# chances of yes for each 1 of no. Her probability is $0.37 / 1.37 = 0.27$.
#
# Which line fits best? Say that one line gives three people the probabilities 0.2, 0.5 and 0.9, and
# only the last is ill. The first two are well, to which it gave chances of $1 - 0.2$ and $1 - 0.5$.
# If the three are independent, it gave what happened a probability of
# $0.8 \times 0.5 \times 0.9 = 0.36$. The fit chooses the line that makes this product largest,
# which is **maximum likelihood**.
#
# We simulate a rare illness and a blood marker $x$, with $\beta_0 = -4$ and $\beta_1 = 1.5$. A
# person is ill if a random number between 0 and 1 falls below their $q$. `sm.Logit` is called like
# `sm.OLS`, and `disp=False` silences its report on the search. We also fit a least-squares line, to
# compare.

# %%
rng = np.random.default_rng(3)
x = rng.normal(size=2000)
y = (rng.random(2000) < expit(-4 + 1.5 * x)).astype(int)
fit = sm.Logit(y, sm.add_constant(x)).fit(disp=False)
line = LinearRegression().fit(x[:, None], y)
print(f"Intercept {fit.params[0]:.2f}, slope {fit.params[1]:.2f}")

# %% alt="Left: on the scale of log odds, the fit is a straight line close to the truth. Right: on the scale of probability, the same fit is an S-shaped curve. The least squares line is below zero at low marker values and far too low at high ones." tags=["hide-input"]
# Draw the same fit as log odds and as probabilities.
grid = np.linspace(-3.5, 5.5, 181)
fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.4))
right.plot(x, y, "|", color=COLORS["gray"], alpha=0.4, markersize=9)
for ax, scale in ((left, np.asarray), (right, expit)):
    ax.plot(grid, scale(fit.params[0] + fit.params[1] * grid), linewidth=2, label="Logistic fit")
    ax.plot(grid, scale(-4 + 1.5 * grid), ":", color="black", label="Truth")
right.plot(grid, line.predict(grid[:, None]), "--", linewidth=2, label="Least squares line")
left.set(xlabel="Marker, x", ylabel="Log odds of illness")
right.set(xlabel="Marker, x", ylabel="Probability of illness")
right.legend(loc="center left")
plt.show()

# %% [markdown]
# On the right, each gray tick is a person, at 1 if ill and at 0 if well. Least squares predicts
# negative probabilities, and misses the steep rise. The logistic fit is the line on the left, bent
# to fit between 0 and 1. One more unit of the marker adds 1.57 to the log odds, so it multiplies
# the odds by $e^{1.57}$, about 4.8. That factor is the **odds ratio**. It does not multiply the
# probability: a probability of 0.5 is odds of 1, and odds of 4.8 are a probability of 0.83.
#
# For an interval, take the slope's 95% interval, about two standard errors to either side, and
# raise $e$ to each end.

# %%
low, high = fit.conf_int()[1]
print(f"Slope: {low:.2f} to {high:.2f}. Odds ratio: {np.exp(low):.1f} to {np.exp(high):.1f}.")

# %% [markdown]
# The interval holds the true odds ratio, $e^{1.5} = 4.5$. It reaches farther above the estimate
# than below it, as intervals for ratios do. An odds ratio of 1 would mean no association.
#
# ## Accuracy flatters
#
# Now real people. From age and body mass index (BMI), we predict whether an adult in `nhanes`
# reports a diagnosis of diabetes. Our copy lacks the survey's weights, and anyone undiagnosed
# counts as a no. So this is practice, and no screening tool. A **stratified** split gives both
# parts the same share of positive cases.

# %%
surveyed = load("nhanes")[["age", "bmi", "diabetes"]]
people = surveyed.dropna().astype({"diabetes": int})
print(f"{len(people)} of {len(surveyed)} adults; {people['diabetes'].mean():.1%} have diabetes")
train, test = train_test_split(people, test_size=0.4, stratify=people["diabetes"], random_state=0)
measures = ["age", "bmi"]
plain = LogisticRegression().fit(train[measures], train["diabetes"])
y_test, q_test = test["diabetes"].to_numpy(), plain.predict_proba(test[measures])[:, 1]

# %% [markdown]
# `predict_proba` returns a column of probabilities for each class, and `[:, 1]` takes that of
# class 1. So `q_test` holds each test person's probability of diabetes, and `y_test` the truth.
#
# scikit-learn's `LogisticRegression` adds a ridge penalty by default. With two predictors and 3,000
# rows it changes almost nothing. Go further shows a case where it matters.
#
# To decide, we **flag** a person whose probability is at least some **threshold**. The obvious one is
# 0.5. The obvious score is **accuracy**, the share of decisions that are right. The
# **misclassification rate** is 1 minus that.

# %% [markdown] predict="flag_nobody"
# *Predict first.* How will our model's accuracy compare with that of flagging nobody?
#
# - **a.** About the same.
# - **b.** About 5 points higher.
# - **c.** About 15 points higher.

# %%
flagged = q_test >= 0.5
print(f"Accuracy {np.mean(flagged == y_test):.1%}; flagging nobody {np.mean(y_test == 0):.1%}")
counts = confusion_matrix(y_test, flagged)
pd.DataFrame(counts, index=["No diabetes", "Diabetes"], columns=["Not flagged", "Flagged"])

# %% [markdown] outcome="flag_nobody"
# It is **a**. Most people do not have diabetes, so "no" is usually right.

# %% [markdown]
# Such classes are **imbalanced**. The table of counts is a **confusion matrix**, and its second row
# shows the trouble: we miss nearly everyone who has diabetes. scikit-learn puts the truth in rows,
# with class 0 first. Many books do the opposite, so label yours.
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
# Suppose that 10 people are ill. We flag 20 people, and 8 of them are ill. Recall is 8/10,
# precision is 8/20, and F1 is $2 / (2.5 + 1.25) = 0.53$. In our confusion matrix, recall is read
# along the second row, $15 / (311 + 15) = 0.05$, and precision down the second column, 15 out of
# 24.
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
    for threshold in (0.5, 0.3, 0.1):
        precision, recall, f1 = flag_scores(y_test, q_test, threshold)
        print(f"At {threshold:.2f}: precision {precision:.2f}, recall {recall:.2f}, F1 {f1:.2f}")

# %% [markdown]
# ## The threshold is your choice
#
# Lower the threshold, and you find more cases at the price of more false alarms. The figure shows
# the predicted probabilities of each class; note that the two vertical scales differ. How many
# false alarms must you accept to find nine cases in ten? What happens to the accuracy on the way?


# %% tags=["hide-input"]
# Draw each class's predicted probabilities, with the flagged people in orange.
@moving_figure(
    "Overlapping histograms of predicted probability for people without and with diabetes. A "
    "threshold of 0.2 finds two thirds of the cases, with twice as many false alarms as finds.",
    threshold=Slider("Threshold", np.arange(0.01, 0.705, 0.01), start=0.2),
)
def move_the_threshold(threshold):
    (passed, alarms), (misses, found) = confusion_matrix(y_test, q_test >= threshold)
    titles = [f"No diabetes: {alarms} false alarms", f"Diabetes: {found} found, {misses} missed"]
    panels, edges = [], np.linspace(0, 1, 101)
    for label, title in enumerate(titles):
        q = q_test[y_test == label]
        panel = Panel("Predicted probability", "People", title=title, xlim=(0, 0.9))
        panel.histogram(q[q < threshold], edges, color="sky", opacity=0.8, label="Not flagged")
        panel.histogram(q[q >= threshold], edges, color="orange", opacity=0.8, label="Flagged")
        panel.vline(threshold, dashed=True)
        panels.append(panel)
    scores = f"Recall {found / (found + misses):.2f}, precision {found / (found + alarms):.2f}"
    return *panels, f"{scores}, accuracy {(passed + found) / len(y_test):.2f}."


# %% [markdown]
# The two groups overlap, so no threshold separates them. Finding nine cases in ten takes a
# threshold near 0.1, and over 800 false alarms. The accuracy is then far below that of flagging
# nobody, although the rule may be much more useful.
#
# The data cannot say which trade is best. The costs can. Say that a miss costs 9 and a false alarm 1,
# and take a person whose probability is 0.2. Passing her over costs $0.2 \times 9 = 1.8$ on average.
# Flagging her costs $0.8 \times 1 = 0.8$. So flag her, although she is probably well.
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
print(f"Cost per person at 0.5: {(9 * counts[1, 0] + counts[0, 1]) / len(y_test):.2f}")

# %%
with when_answered():
    threshold, cost = threshold_and_cost(y_test, q_test, 9, 1)
    print(f"Cost per person at {threshold:.2f}: {cost:.2f}")

# %% [markdown]
# If the probabilities are right, a threshold of 0.5 is best only when the two errors cost the same.
#
# ## Every threshold at once
#
# The **false positive rate** is the share of the negative cases that are flagged; 1 minus it is the
# specificity. Slide the threshold from 1 down to 0, and both the false positive rate and recall
# climb from 0 to 1. The **ROC curve**, for receiver operating characteristic, plots one against the
# other. The area under it is the **AUC**.

# %% alt="The ROC curve for diabetes bows toward the top left corner, with an area of 0.78. Guessing follows the diagonal. The threshold 0.5 sits near the origin, and lower thresholds lie further up the curve. Recalls of 0.65, 0.8 and 0.9 come with false positive rates of about 0.25, 0.36 and 0.47." tags=["hide-input"]
# Draw the ROC curve, and mark three thresholds on it.
fig, ax = plt.subplots(figsize=(5, 4.6))
label = f"Age and BMI, AUC {roc_auc_score(y_test, q_test):.2f}"
ax.plot(*roc_curve(y_test, q_test)[:2], linewidth=2, label=label)
ax.plot([0, 1], [0, 1], "--", label="Guessing, AUC 0.5")
for threshold in (0.5, 0.2, 0.05):
    point = [np.mean(q_test[y_test == label] >= threshold) for label in (0, 1)]
    ax.plot(*point, "o", color="black")
    offset = {0.5: (45, -3), 0.2: (-70, 28), 0.05: (-110, 4)}[threshold]
    leader = {"arrowstyle": "-", "linewidth": 0.8}
    ax.annotate(f"Threshold {threshold}", point, offset, "data", "offset points", leader)
ticks = np.linspace(0, 1, 11)
ax.set(xlabel="False positive rate", ylabel="Recall", xticks=ticks, yticks=ticks)
ax.grid(True, alpha=0.5)
fig.legend(loc="outside lower center", ncols=2)
plt.show()

# %% [markdown]
# Each dot is one confusion matrix. At 0.2 we flagged 213 of the 326 people with diabetes, a recall
# of 0.65, and 432 of the 1,743 without, a false positive rate of 0.25. A perfect ranking would pass
# through the top left corner. Flagging people at random catches the same share of both classes,
# which gives the dashed diagonal.
#
# Each rate is a share of its own class, so to get counts you need the sizes of the classes. Among
# 200 people with diabetes and 800 without, that same threshold would flag $0.65 \times 200 = 130$
# rightly, and $0.25 \times 800 = 200$ wrongly.
#
# ### Exercise 3. Who gets the letter? (5 minutes)
#
# In another town, 5% of adults have diabetes. Suppose that this curve holds there. A clinic writes
# to just enough people to reach 80% of those who have it. What percent of the people who get a letter
# will have diabetes? Read the figure, and set `percent_of_letters` to a whole number.

# %% exercise="percent_of_letters"
### BEGIN SOLUTION
percent_of_letters = 10
### END SOLUTION

# %% [markdown] question="rarer_positives"
# ### Question 1
#
# A test and its threshold move from a hospital to the general public, where the illness is ten times
# rarer. The ill have the same scores as before, and so do the well. What changes?
#
# - **a.** Recall falls.
# - **b.** Precision falls.
# - **c.** The AUC falls.
# - **d.** Nothing changes.

# %% [markdown]
# The AUC has a second meaning. Pick one positive and one negative case at random. The AUC is the
# chance that the positive one has the higher score, with a tie counted as half. Let the positive
# cases score 0.7 and 0.3, and the negative ones 0.3 and 0.1. Of the four pairs, three are wins and
# one is a tie, so the AUC is 3.5/4.
#
# ### Exercise 4. AUC from pairs (8 minutes)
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
# The second line shows a common slip. A classifier's `predict` gives decisions, which throw the
# ranking away. AUC needs `predict_proba(X)[:, 1]`, the probability of class 1.

# %% [markdown]
# **A good place to stop.** You have judged a classifier's decisions and its ranking. The rest
# judges its probabilities.

# %% [markdown] tags=["remove-cell"]
# When you come back, run the cells above again: select the next cell, and choose *Run All Above
# Selected Cell* from the Run menu.

# %% [markdown]
# ## Are the probabilities right?
#
# AUC sees only the order of the scores. Our cost rule needs more: of the people given 0.2, about a
# fifth must be positive. Such probabilities are **calibrated**.
#
# The **log-loss** rewards probabilities that are calibrated and that tell the classes apart. For
# each case, take the probability that the model gave to the class that occurred, and average minus
# its natural log. A prediction of 0.2 costs $-\ln 0.8 = 0.22$ if the person is well, and $-\ln 0.2
# = 1.61$ if she is ill. Lower is better. Maximum likelihood is the same as making the log-loss on
# the training rows as low as it can be.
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
    baseline = np.full(len(y_test), train["diabetes"].mean())
    for name, q in {"Baseline": baseline, "Age and BMI": q_test}.items():
        print(f"{name}: {mean_log_loss(y_test, q):.2f}")

# %% [markdown]
# A popular cure for imbalance is to give the rare class more weight in the fit. With
# `class_weight="balanced"`, each person with diabetes counts about five times as much as one
# without, so that the two classes weigh the same.
#
# To check calibration, we sort the test rows by their predicted probability, and cut them into
# eight equal groups. For each group, we plot the share who have diabetes against the mean
# prediction. If the model is calibrated, the two are equal.

# %% [markdown] predict="class_weights"
# *Predict first.* What will those weights do on the test rows?
#
# - **a.** Improve both the AUC and the log-loss.
# - **b.** Improve the AUC, and leave the log-loss alone.
# - **c.** Leave the AUC alone, and spoil the log-loss.

# %%
weighted = LogisticRegression(class_weight="balanced")
weighted.fit(train[measures], train["diabetes"])
versions = {"Plain": q_test, "Weighted": weighted.predict_proba(test[measures])[:, 1]}

# %% alt="Observed share with diabetes against predicted probability, in eight groups. The plain fit lies near the line of calibration. The weighted fit lies far below it, with the same AUC and a much higher log-loss." tags=["hide-input"]
# Sort the test rows into eight equal groups by prediction, and draw each group's share.
fig, ax = plt.subplots()
for (name, q), style in zip(versions.items(), ["o-", "s--"]):
    groups = pd.Series(y_test).groupby(eighth := pd.qcut(q, 8, labels=False))
    label = f"{name}: AUC {roc_auc_score(y_test, q):.2f}, log-loss {log_loss(y_test, q):.2f}"
    at = pd.Series(q).groupby(eighth).mean()
    ax.errorbar(at, groups.mean(), 2 * groups.sem(), fmt=style, label=label)
ax.plot([0, 0.6], [0, 0.6], ":", color="black", label="Calibrated")
ax.set(xlabel="Mean predicted probability", ylabel="Share with diabetes ± 2 standard errors")
ax.legend(loc="upper left")
plt.show()

# %% [markdown] outcome="class_weights"
# It is **c**. The weighted fit describes a world in which half of all people have diabetes.

# %% [markdown]
# The plain fit is near the dotted line, though it overstates the lowest risks and understates those
# near 0.2: the log odds are not quite straight in age. With weights, people given about 0.5 have
# diabetes about a sixth of the time. The weights do no more here than a lower threshold would, and
# the probabilities lose their meaning.

# %% [markdown] question="same_auc"
# ### Question 2
#
# A model is well calibrated. You halve every probability that it predicts. On a large test set, what
# happens?
#
# - **a.** The AUC falls and the log-loss rises.
# - **b.** The AUC stays the same and the log-loss rises.
# - **c.** The AUC falls and the log-loss stays the same.
# - **d.** The AUC and the log-loss both stay the same.

# %% [markdown]
# ### Exercise 6. Referee a report (9 minutes)
#
# > "People with diagnosed diabetes should have their eyes examined, but our mailing list holds only
# > age and BMI. So we invite every adult whose chance of having that diagnosis is at least 20%. We took
# > care to correct for the rarity of the disease. On held-out people, the rule finds nearly every case,
# > and about six in ten of those invited have diabetes."
#
# The report used our `train` and `test`. Repair its code, so that it follows the rule in the first
# sentence, and returns that rule's precision and recall among people like those surveyed. Keep the
# predictors and the 20%. In pandas, `groupby(...).head(k)` keeps the first `k` rows of each group.


# %% exercise="invitation_scores"
def invitation_scores(train, test):
    model = LogisticRegression(class_weight="balanced")
    model.fit(train[["age", "bmi"]], train["diabetes"])
    test = test.groupby("diabetes").head(test["diabetes"].sum())
    invited = model.predict_proba(test[["age", "bmi"]])[:, 1] >= 0.2
    ill = test["diabetes"].to_numpy() == 1
    return ill[invited].mean(), invited[ill].mean()


### BEGIN SOLUTION
def invitation_scores(train, test):
    model = LogisticRegression().fit(train[["age", "bmi"]], train["diabetes"])
    invited = model.predict_proba(test[["age", "bmi"]])[:, 1] >= 0.2
    ill = test["diabetes"].to_numpy() == 1
    return ill[invited].mean(), invited[ill].mean()


### END SOLUTION

# %% [markdown] own_words="why_not_accuracy"
# ### Question 3. In your own words
#
# A vendor says that its test for a disease, which 1 person in 100 has, is "99% accurate". Explain
# why that may be worthless, what you would ask for instead, and what should decide the threshold.

# %% [markdown]
# ## What you can now defend
#
# - Logistic regression is linear in the log odds. scikit-learn penalizes it unless told not to.
# - With a rare class, high accuracy proves little. Report recall and precision, and the threshold.
# - The threshold comes from the costs of the two errors, and needs calibrated probabilities.
# - AUC judges the ranking, log-loss judges the probabilities, and a confusion matrix judges decisions.
# - Held-out rows should have the mix of classes that the model will meet. Stratifying keeps the
#   mix that the sample has.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, chapter 4. Fawcett (2006), "An introduction to
# ROC analysis", *Pattern Recognition Letters* 27. Van den Goorbergh, van Smeden, Timmerman and Van
# Calster (2022), "The harm of class imbalance corrections for risk prediction models", *Journal of the
# American Medical Informatics Association* 29.

# %% [markdown]
# **Next:** [15 Capstone](15_capstone.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional.
#
# ### The curve from scratch
#
# Let two positive cases score 0.7 and 0.3, and two negative ones 0.3 and 0.1. The curve starts at
# (0, 0). A threshold of 0.7 flags one positive case, which gives (0, 0.5). At 0.3 the tied pair comes
# in together, which gives (0.5, 1). At 0.1 we reach (1, 1).
#
# ### Exercise 7. Draw an ROC curve from scratch (12 minutes)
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
# Rounding our probabilities to one decimal makes many ties. Only a few thresholds remain, so expect
# a few straight pieces that follow the earlier curve.

# %% alt="The ROC curve of the rounded probabilities is a few straight pieces, whose corners lie on the full curve."
with when_answered():
    plot_roc(y_test, q_test.round(1))
    plt.show()

# %% [markdown]
# ### Precision against recall, and decision boundaries
#
# An ROC curve does not depend on how rare the positive cases are, so it can look good when most
# flags are false. A **precision-recall curve** shows that directly. Guessing has a precision equal
# to the share of positive cases, at any recall.
#
# We compare our fit with a **classification tree**. It splits the rows as lesson 13's trees do, and
# each leaf predicts its share of positive cases. A model's **decision boundary** separates the
# people whom it flags from the rest.

# %%
tree = DecisionTreeClassifier(max_depth=3, min_samples_leaf=50, random_state=0)
classifiers = {"Logistic": plain, "Tree": tree.fit(train[measures], train["diabetes"])}

# %% alt="Left: at a threshold of 0.2, the logistic boundary is a falling straight line in age and BMI, and the tree's is a staircase near it. Right: precision falls from about 0.6 at a recall of 0.1 to a third at 0.5, and to 0.16 when everyone is flagged. The tree's points lie on the logistic curve." tags=["hide-input"]
# Draw each model's boundary at a threshold of 0.2, and its precision against its recall.
fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.8))
ages, bmis = np.meshgrid(np.linspace(20, 80, 241), np.linspace(15, 60, 181))
everyone = pd.DataFrame({"age": ages.ravel(), "bmi": bmis.ravel()})
left.plot(test["age"], test["bmi"], ".", color=COLORS["gray"], markersize=2, alpha=0.4)
for (name, model), color, style in zip(classifiers.items(), ["blue", "red"], ["-", "s"]):
    risks = model.predict_proba(everyone)[:, 1].reshape(ages.shape)
    left.contour(ages, bmis, risks >= 0.2, [0.5], colors=COLORS[color])
    q = model.predict_proba(test[measures])[:, 1]
    precision, recall, _ = precision_recall_curve(y_test, q)
    right.plot(recall[:-1], precision[:-1], style, color=COLORS[color], label=name)
left.text(78, 56, "Flagged", ha="right")
left.set(xlabel="Age (years)", ylabel="BMI", ylim=(15, 60), title="Boundaries at 0.2")
right.axhline(y_test.mean(), color="black", linestyle=":", label="Guessing")
right.set(xlabel="Recall", ylabel="Precision", ylim=(0, 1))
right.legend()
plt.show()

# %% [markdown]
# The logistic boundary is straight, because equal probability means equal log odds, and those are
# linear in the predictors. The tree's is made of steps along the axes. Each leaf gives it just one
# more point on the right, and those points lie near the logistic curve, so its flexibility bought
# nothing here. At any recall above 0.15, fewer than half of the flags are right. The far left of
# the curve is jagged because it rests on a handful of people.
#
# Both models extend to more than two classes, with a probability for each, and `predict_proba` then
# has a column for each class.

# %% [markdown]
# ### The default penalty
#
# `wdbc` describes cell nuclei from 569 breast masses, or lumps. The response is 1 if the mass was
# malignant (cancerous), and 0 if it was benign. We fit three of its 30 measurements, with two
# libraries. Will they agree?

# %%
wdbc = load("wdbc")
three, malignant = wdbc[["mean_radius", "mean_texture", "mean_smoothness"]], wdbc["malignant"]
slopes = {
    "statsmodels": sm.Logit(malignant, sm.add_constant(three)).fit(disp=False).params.iloc[1:],
    "scikit-learn": LogisticRegression(tol=1e-10).fit(three, malignant).coef_[0],
}
pd.DataFrame(slopes).round(1).assign(**{"SD of the predictor": three.std().round(3)})

# %% [markdown]
# The slopes differ. **`LogisticRegression` has a ridge penalty by default.** It minimizes the
# summed log-loss plus $\sum \beta_j^2 / 2$. Smoothness has a standard deviation (SD) of only 0.014,
# so it needs a huge slope, and the penalty crushes it. The argument that turns the penalty off
# differs between versions of scikit-learn, so for maximum likelihood use `Logit`. For prediction,
# standardize and keep a penalty.
#
# With all 30 measurements you must keep a penalty. Some weighted sum of them separates the two
# classes perfectly, so doubling its coefficients always fits better. This is called complete
# separation. No maximum exists, and `Logit` warns or fails.
#
# ### Exercise 8. An odds ratio (10 minutes)
#
# Adding $c$ to a predictor adds $c$ times its slope to the log odds, with the other predictors held
# fixed. With a slope of 0.2, adding 5 multiplies the odds by $e^{0.2 \times 5} = 2.7$.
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
# standardized predictors and the default penalty.

# %%
model = make_pipeline(StandardScaler(), LogisticRegression())
folds = StratifiedKFold(10, shuffle=True, random_state=0)
choices = {"Texture": three[["mean_texture"]], "Three": three, "All 30": wdbc.iloc[:, :30]}
held_out = {
    name: cross_val_predict(model, X, malignant, cv=folds, method="predict_proba")[:, 1]
    for name, X in choices.items()
}

# %% alt="Cross-validated ROC curves for breast masses. Texture alone has an AUC near 0.77. Three measurements reach about 0.98, and all thirty above 0.99." tags=["hide-input"]
# Draw the three ROC curves, and read each at a recall of 0.95.
fig, ax = plt.subplots(figsize=(4.8, 4.4))
for (name, q), dashes in zip(held_out.items(), [":", "--", "-"]):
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
# ### Exercise 9. Cross-validate the probabilities (12 minutes)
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
