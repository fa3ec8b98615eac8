# %% [markdown]
# # Homework 2: judgment

# %%
import numpy as np
from scipy import stats

from course_lib import check, hint


# %% [markdown]
# A slope is 1.20, with a standard error of 0.48. Set `t_value` to its t statistic.

# %% exercise="t_value"
### BEGIN SOLUTION
t_value = 1.20 / 0.48
### END SOLUTION

# %% [markdown] question="which_test"
# Each of 20 patients is measured before and after a treatment. Which test fits?
#
# - **a.** A two-sample t test
# - **b.** A paired t test


# %% [markdown]
# A report compares patients' blood pressure before and after a drug, and finds no effect.
# Find the flaw in its code, and repair it.


# %% exercise="drug_effect"
def drug_effect(before, after):
    return np.mean(after - before), stats.ttest_ind(after, before).pvalue


### BEGIN SOLUTION
def drug_effect(before, after):
    return np.mean(after - before), stats.ttest_rel(after, before).pvalue
### END SOLUTION


# %% [markdown]
# `scores` has a row for each of 25 classes, and a column for each of its 12 pupils. Write
# `mean_interval(scores)`: a 95% interval for the mean score, by any method. The check runs it on
# 200 simulated studies, within 20 seconds in all. The units vary, and so does how much classes differ.


# %% exercise="mean_interval"
def mean_interval(scores):
    ### BEGIN SOLUTION
    means = scores.mean(axis=1)
    return stats.t.interval(0.95, len(means) - 1, means.mean(), stats.sem(means))
    ### END SOLUTION


# %% [markdown]
# Your id draws a data set of your own. Estimate the slope of `y` on `x` at `x = 0`. The diagnosis is
# "curvature", "a wild row" or "nothing wrong". The remedy is "add a square", "drop the row" or "none".

# %% exercise="own_data"
### BEGIN SOLUTION
case_data = draw_case("own_data", "example")
own_data = {
    "id": "example",
    "diagnosis": "nothing wrong",
    "remedy": "none",
    "estimate": np.polyfit(case_data["x"], case_data["y"], 1)[0],
}
### END SOLUTION
