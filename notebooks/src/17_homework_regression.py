# %% [markdown]
# # Homework: regression
#
# **Can you defend an analysis?** An editor asks you how much more men with a college education
# earned in 1976. You will choose a model, check it, put an interval on the answer, and write it up.
# Most of these exercises do not say which method to use. That choice is what is being marked.
#
# **Before you start:** lessons [01](01_least_squares.ipynb) to [05](05_cross_validation.ipynb),
# [08 Regression diagnostics](08_regression_diagnostics.ipynb) and
# [09 Robust standard errors](09_robust_standard_errors.ipynb).
# [16 What coefficients mean](16_what_coefficients_mean.ipynb) shows how to read a slope in logs.
#
# **Objectives.** You will be able to
#
# - compare models fairly when their responses or their rows differ;
# - find a fit's faults, and repair those that matter;
# - give an interval that suits the question and the way the data were collected;
# - report a result with its limits.
#
# **Time:** about 190 minutes, in two sittings. **Points:** 30, of which a TA grades 5.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from course_lib import check, diagnose, draw_case, hint, load, progress, use_style, when_answered

use_style()

# %% [markdown]
# ## The data
#
# `wages` comes from a survey of US men aged 24 to 34. `wage` is in dollars an hour. `education` and
# `experience` are in years, with experience counted as age minus schooling minus 6. `iq` is a test
# score. `south` and `metro` are 1 for a man who lived in the South, or in a metropolitan area. We
# do not use the survey's weights, so describe these men, not the nation. The survey may have
# sampled neighbors together, but the file does not say who they were. So treat the rows as
# independent.

# %% [markdown] tags=["remove-cell"]
# Add cells of your own wherever you need them. In a copy from your instructor, the checks of
# Exercises 1, 3, 5 and 7 confirm only that your answer has the right form.

# %%
wages = load("wages")
wages[["wage", "education", "experience", "iq", "south", "metro"]].describe().round(1)

# %% [markdown]
# Median pay rises with schooling, but men with the same schooling differ widely.

# %% alt="Hourly pay against years of schooling for 3,010 men. Median pay rises with schooling, but men with the same schooling differ widely." tags=["hide-input"]
# Draw pay against schooling, with the points spread sideways so that they can be seen.
jitter = np.random.default_rng(17).uniform(-0.3, 0.3, len(wages))
medians = wages.query("education >= 6").groupby("education")["wage"].median()
fig, ax = plt.subplots()
ax.scatter(wages["education"] + jitter, wages["wage"], s=5, alpha=0.35, linewidths=0)
ax.plot(medians, "o-", color="black", markersize=4, label="Median")
ax.set(xlabel="Schooling (years)", ylabel="Pay (dollars an hour)", xticks=range(2, 19, 2))
ax.legend(loc="upper left")
plt.show()

# %% [markdown]
# ## Choose a model
#
# A colleague has fitted five candidates. In a formula, `I(experience**2)` adds the square of
# experience as a predictor. The dictionary `models` keeps each fit under its number, so `models[1]`
# is model 1.

# %%
formulas = {
    1: "wage ~ education + experience",
    2: "wage ~ education + experience + I(experience**2)",
    3: "np.log(wage) ~ education + experience + I(experience**2)",
    4: "np.log(wage) ~ education + experience + I(experience**2) + iq",
    5: "np.log(wage) ~ education + experience + I(experience**2) + south + metro",
}
models = {number: smf.ols(formula, data=wages).fit() for number, formula in formulas.items()}
for number, fit in models.items():
    print(f"Model {number}: R² {fit.rsquared:.3f}, AIC {fit.aic:6,.0f}")

# %% [markdown]
# ### Exercise 1. What does the table show? (6 minutes)
#
# For which of these claims is the difference in AIC, as printed, sound evidence? Set `sound_claims`
# to a set of letters, such as `{"a", "b"}`.
#
# - **a.** Model 2 is better than model 1.
# - **b.** Model 3 is better than model 2.
# - **c.** Model 4 is better than model 3.
# - **d.** Model 5 is better than model 3.

# %% exercise="sound_claims"
### BEGIN SOLUTION
sound_claims = {"a", "d"}
### END SOLUTION

# %% [markdown]
# ### Exercise 2. Referee a report (15 minutes)
#
# > "Is a man's test score worth collecting? We predicted log pay without it and with it, and
# > measured the RMSE of each model by five-fold cross-validation. The gap between the two numbers
# > is what the score would gain us on a new man."
#
# `men` has the columns `wage`, `education`, `experience` and `iq`, and a `fold` from 0 to 4. Repair
# the report's code, so that its last sentence is justified. Keep the two formulas and the folds,
# and invent no values. Return the RMSE without the score, then the RMSE with it.


# %% exercise="worth_of_a_score"
def worth_of_a_score(men):
    errors = []
    for extra in ("", " + iq"):
        misses = []
        for fold in range(5):
            fit = smf.ols("np.log(wage) ~ education + experience" + extra, data=men).fit()
            held = men[men["fold"] == fold]
            misses.append(np.log(held["wage"]) - fit.predict(held))
        errors.append(np.sqrt((pd.concat(misses) ** 2).mean()))
    return errors


### BEGIN SOLUTION
def worth_of_a_score(men):
    men = men.dropna(subset="iq")
    errors = []
    for extra in ("", " + iq"):
        misses = []
        for fold in range(5):
            rest, held = men[men["fold"] != fold], men[men["fold"] == fold]
            fit = smf.ols("np.log(wage) ~ education + experience" + extra, data=rest).fit()
            misses.append(np.log(held["wage"]) - fit.predict(held))
        errors.append(np.sqrt((pd.concat(misses) ** 2).mean()))
    return errors


### END SOLUTION

# %%
folded = wages[["wage", "education", "experience", "iq"]].assign(fold=np.arange(len(wages)) % 5)
with when_answered():
    print("RMSE without the score and with it:", np.round(worth_of_a_score(folded), 3))

# %% [markdown]
# ## Check it
#
# ### Exercise 3. What is wrong with the simplest model? (12 minutes)
#
# Examine `models[1]` by any means. Set `faults_found` to the set of statements that the evidence
# clearly supports.
#
# - **a.** One man has a large say in the slope of schooling.
# - **b.** Its errors are larger where it predicts higher pay.
# - **c.** Its predictors overlap too much to tell their slopes apart.
# - **d.** Its large misses are mostly men who earn less than it predicts.
# - **e.** It predicts too much at both ends of the range of experience.

# %% exercise="faults_found"
### BEGIN SOLUTION
residuals, fitted = models[1].resid, models[1].fittedvalues
quarters = pd.qcut(fitted, 4, labels=False)
print("SD in each quarter of the fit:", residuals.groupby(quarters).std().round(2).tolist())
stages = pd.cut(wages["experience"], [-1, 4, 15, 23], labels=False)
print("Mean at 0-4, 5-15 and 16-23 years:", residuals.groupby(stages).mean().round(2).tolist())
print(f"Skewness {stats.skew(residuals):.1f}")
print(diagnose(models[1], time_ordered=False, plot=False).checks[["statistic", "verdict"]].round(2))
faults_found = {"b", "e"}
### END SOLUTION

# %% [markdown]
# ## Answer the question
#
# ### Exercise 4. What might he earn? (12 minutes)
#
# A reader wants to know what one man like himself might have earned. Write
# `pay_range(men, education, experience)`. Fit model 3's formula to the table `men`. Return the two
# ends of a range, in dollars an hour, that should hold the pay of 90% of men with that schooling
# and experience. Leave 5% on each side, take the model's errors to be normal, and allow for the
# uncertainty in its coefficients.


# %% exercise="pay_range"
def pay_range(men, education, experience):
    ### BEGIN SOLUTION
    fit = smf.ols("np.log(wage) ~ education + experience + I(experience**2)", data=men).fit()
    man = pd.DataFrame({"education": [education], "experience": [experience]})
    return np.exp(fit.get_prediction(man).conf_int(obs=True, alpha=0.1)[0])
    ### END SOLUTION


# %%
with when_answered():
    for years in (12, 16):
        low, high = np.ravel(pay_range(wages, years, 8))
        print(f"{years} years of schooling, 8 of experience: {low:.2f} to {high:.2f} dollars")

# %% [markdown]
# ### Exercise 5. At least how much? (10 minutes)
#
# Compare men with 16 years of schooling and men with 12, who are alike in experience, `south` and
# `metro`. By what percent is the typical pay of the first group higher? Use the one of the five
# models that answers this. Set `lowest_premium` to the **lower end** of a 95% interval for that
# percent, to one decimal.

# %% exercise="lowest_premium"
### BEGIN SOLUTION
robust = models[5].model.fit(cov_type="HC3", use_t=True)
slopes = np.array([robust.params["education"], *robust.conf_int().loc["education"]])
premium, lowest_premium, highest_premium = 100 * (np.exp(4 * slopes) - 1)
print(f"{premium:.1f}% ({lowest_premium:.1f} to {highest_premium:.1f}), {robust.nobs:.0f} men")
spreads = robust.resid.groupby(pd.qcut(robust.fittedvalues, 4, labels=False)).std()
print("SD in each quarter of the fit:", spreads.round(2).tolist())
### END SOLUTION

# %% [markdown]
# **A good place to stop.** Exercises 6 to 8 make the second sitting. Run the cells from the top again
# when you return, since your note will quote the results so far.
#
# The next exercise is about a survey that does not exist yet. To see whether your function runs,
# give it `wages.assign(town=np.arange(len(wages)) % 40)`, which deals the men into 40 made-up
# towns.
#
# ### Exercise 6. The next survey (15 minutes)
#
# The editor plans a new survey. To save on travel, interviewers will visit about 40 towns, drawn at
# random, and question about a dozen men in each. Write `premium_interval(survey)`. The table has a
# row for each man, and the columns `wage`, `education`, `experience` and `town`.
#
# Return the two ends of a 95% interval for the percent by which typical pay is higher with four
# more years of schooling, at equal experience. Use any method. The check runs it on 165 simulated
# surveys, within 150 seconds in all. The currency varies, and so does how much towns differ, in pay
# and in schooling. In each kind of survey, your intervals must hold the truth about 95% of the
# time, and be no wider than that takes. Your estimate must be nearly as precise as a standard
# method's.


# %% exercise="premium_interval"
def premium_interval(survey):
    ### BEGIN SOLUTION
    X = np.column_stack([survey["education"], survey["experience"], np.ones(len(survey))])
    model = sm.OLS(np.log(survey["wage"].to_numpy()), X)
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": survey["town"]}, use_t=True)
    return 100 * (np.exp(4 * fit.conf_int()[0]) - 1)
    ### END SOLUTION


# %% [markdown]
# ## A payroll of your own
#
# ### Exercise 7. Audit it (20 minutes)
#
# Enter **your student id** below. It draws a simulated payroll of 120 workers at four plants, with
# the columns `wage`, `education`, `experience` and `plant`. The firm has fitted
# `np.log(wage) ~ education + experience`. At most one thing is wrong with that fit.
#
# | Entry | Give |
# |---|---|
# | `diagnosis` | "a missed curve", "impossible records", "plants differ", "unequal variance" or "nothing wrong" |
# | `remedy` | "add a square", "drop those rows", "a level for each plant", "robust standard errors" or "none" |
# | `estimate` | 100 times the slope of `education`, after your remedy. It must be within 0.8 of 100 times the true slope |
#
# "A level for each plant" means an intercept for each: lesson 16's fixed effects. One fault can set
# off the diagnostic checks for another. Name the one whose repair clears them all, and choose a
# remedy only if one is needed.

# %% exercise="own_payroll"
### BEGIN SOLUTION
case_data = draw_case("own_payroll", "example")
audit = smf.ols(formulas[3], data=case_data).fit()
own_payroll = {
    "id": "example",
    "diagnosis": "a missed curve",
    "remedy": "add a square",
    "estimate": 100 * audit.params["education"],
}
### END SOLUTION

# %% [markdown]
# ## Write it up
#
# ### Exercise 8. A note to the editor (20 minutes)
#
# The editor's draft says: "Four years of college raise your pay, and our model tells you what you
# will earn." Reply in 150 to 250 words, from your work on `wages`. A TA gives
# one point for each of these:
#
# 1. You give the difference in pay with its interval, and say who is compared with whom.
# 2. You justify your model by a fault that you found, and by evidence that the repair worked.
# 3. You say, with numbers, how well the model predicts one man's pay.
# 4. You say whether "raise" is justified, with a specific reason.
# 5. You say whom the result describes, and how you dealt with missing values.

# %% [markdown] written="note_to_the_editor"
# Among men alike in experience and in Southern and metropolitan residence (model 5), those with 16 years
# of schooling typically earned 39% more than those with 12 (95% interval, 35% to 43%). They were also
# four years older.
#
# I modeled log pay. In dollars, the residual SD grew from 1.93 to 3.04 across the fitted values, and a
# straight line overpredicted at both ends of experience. In model 5, the SD stays between 0.37 and
# 0.40, in logs.
#
# No model can tell a reader what he will earn. By model 3, which ignores residence, 90% of men with 8
# years of experience earned 2.42 to 8.99 dollars an hour with 12 years of schooling, and 3.52 to 13.05
# with 16.
#
# Please drop "raise". Nobody assigned these men their schooling. Family income and ambition can
# lead both to college and to higher pay, and the model holds neither fixed. Write "went with".
#
# The result describes 3,010 US men aged 24 to 34 in 1976, without the survey's weights. It is no
# national figure, and it says nothing of women or of today. Both models' columns have no gaps, so they
# use every man. Only 2,061 have a test score, and among them it hardly helps.
# The interval treats the men as independent. If neighbors were sampled together,
# it is too narrow.

# %% [markdown]
# ## What you can now defend
#
# - Which comparisons between models are fair, and which only look so.
# - A repair, with the evidence that called for it and the evidence that it worked.
# - An interval for a difference between groups, and a range for one person.
# - A conclusion that claims no more than the design allows.
#
# **Hand in** this notebook as [Start here](00_start_here.ipynb) describes.
#
# **Further reading.** Card (1995), "Using geographic variation in college proximity to estimate the
# return to schooling", in *Aspects of Labour Market Behaviour*, asks the causal question of these
# data.
#
# **Next:** [18 Review](18_review.ipynb).
