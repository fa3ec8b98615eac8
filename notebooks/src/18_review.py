# %% [markdown]
# # Review
#
# **Which method, when nobody names it?** In a lesson, the heading tells you which tool to pick up.
# This practice exam mixes the whole core, and its headings tell you nothing.
#
# **Before you start:** lessons [01](01_least_squares.ipynb) to [09](09_robust_standard_errors.ipynb),
# and [16 What coefficients mean](16_what_coefficients_mean.ipynb).
#
# **Objectives.** You will be able to
#
# - say what a piece of output or a plot shows, and what it does not;
# - tell a sound analysis from a flawed one, when both run without an error;
# - choose a method from the question and the design;
# - take a raw table all the way to an answer;
# - tell which sections you need to read again.
#
# **Time:** about 270 minutes, in three sittings. **Points:** 46.

# %% [markdown] tags=["remove-cell"]
# **How to use it.** Answer a whole part before you run its checks, and note what you scored at the
# first try. When you miss, the card links to the section that teaches the point. Read that, and
# try again. In an exam copy, the checks confirm only that an answer has the right form. Add cells of
# your own wherever you need them.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from course_lib import COLORS, check, describe, hint, load, progress, use_style, when_answered

use_style()

# %% [markdown]
# You have met these data. `wages` and `nhanes` are surveys. Treat their rows as independent. We use
# no survey weights, so each result describes the people surveyed, not the nation.

# %%
wages, nhanes, star, bikes = load("wages"), load("nhanes"), load("star"), load("bikes")
print(f"{len(wages):,} men, {len(nhanes):,} adults, {len(star):,} pupils, {len(bikes)} days")

# %% [markdown]
# ## Output to read
#
# `wage` is in dollars an hour, and `education` and `experience` are in years. `south` is 1 for a man
# who lived in the South.

# %%
pay_fit = smf.ols("np.log(wage) ~ education * south + experience", data=wages).fit()
print(pay_fit.summary().tables[1])

# %% [markdown]
# ### Exercise 1. North and South (5 minutes)
#
# Take men with 9 years of schooling and equal experience. By this fit, what is the typical pay in the
# South, as a percent of the typical pay elsewhere? Set `southern_share` to that percent, to one decimal.

# %% exercise="southern_share"
### BEGIN SOLUTION
southern_share = 100 * np.exp(pay_fit.params["south"] + 9 * pay_fit.params["education:south"])
### END SOLUTION

# %% [markdown]
# **For Exercise 2.** This fit is of HDL cholesterol, in mg/dL, on the size of the waist.

# %%
hdl_fit = smf.ols("hdl ~ waist_cm * sex", data=nhanes).fit()
print(*hdl_fit.summary(slim=True).tables, sep="\n")

# %% [markdown]
# ### Exercise 2. Five sentences for a press release (6 minutes)
#
# Which of these does the output support? Set `hdl_claims` to a set of letters, such as `{"a", "b"}`.
#
# - **a.** The slope for men has been shown to equal the slope for women.
# - **b.** More than a tenth of the adults in `nhanes` play no part in this fit.
# - **c.** Though R² is low, the slope for women is known to within 15%.
# - **d.** Women with 10 cm more at the waist average about 2.5 to 3.2 mg/dL less.
# - **e.** A woman who lost 10 cm at the waist would gain about 2.8 mg/dL.

# %% exercise="hdl_claims"
### BEGIN SOLUTION
hdl_claims = {"b", "c", "d"}
### END SOLUTION

# %% [markdown]
# **For Exercise 3.** Total cholesterol is fitted by polynomials in age, of degrees 1 to 6. The
# survey records every age above 80 as 80. In the code, `np.vander` makes the powers of age.
# Rescaling age first keeps them small, and changes no score.

# %%
tested = nhanes.dropna(subset="cholesterol")
scores = {}
for degree in range(1, 7):
    fit = sm.OLS(tested["cholesterol"], np.vander((tested["age"] - 50) / 30, degree + 1)).fit()
    scores[degree] = {"Rows": fit.nobs, "R²": fit.rsquared, "AIC": fit.aic, "BIC": fit.bic}
pd.DataFrame(scores).T.rename_axis("Degree").round({"R²": 4, "AIC": 1, "BIC": 1}).convert_dtypes()

# %% [markdown]
# ### Exercise 3. Six candidates (5 minutes)
#
# Set `table_claims` to the set of sound readings of this table. There may be one, or several.
#
# - **a.** The rise in R² from degree 5 to 6 is evidence that degree 6 predicts better.
# - **b.** The BICs differ by under 1%, which makes the six about equally good.
# - **c.** For prediction, there is little to choose between degrees 5 and 6.
# - **d.** The winner by BIC has been shown to describe these data well.
# - **e.** The score that is built to find a true model favors degree 6.

# %% exercise="table_claims"
### BEGIN SOLUTION
table_claims = {"c"}
### END SOLUTION

# %% [markdown]
# ## Plots to diagnose
#
# Diastolic blood pressure is the lower of the two numbers in a reading. We fit a line in age. The
# three plots show the residuals against age, with their averages in eight bands of age; a normal
# Q-Q plot; and each row's Cook's distance.

# %%
pressure_fit = smf.ols("diastolic ~ age", data=nhanes).fit()
low, high = pressure_fit.fittedvalues.agg(["min", "max"])
print(f"{pressure_fit.nobs:,.0f} adults, with fitted values from {low:.1f} to {high:.1f} mmHg")

# %% alt="Left: most residuals lie in a band that is below zero at 20, above it at 50 and below it at 80. A separate row of points lies near minus 72. Middle: the Q-Q plot leaves its line at both ends, and much further at the low end. Right: the largest Cook's distance is about 0.013." tags=["hide-input"]
# Draw three diagnostic plots of the fit.
residuals = pressure_fit.resid
ages = nhanes.loc[residuals.index, "age"]
fig, (left, middle, right) = plt.subplots(1, 3, figsize=(9.6, 3.4), width_ratios=[3, 2, 2])
left.scatter(ages, residuals, s=5, color=COLORS["sky"], alpha=0.6, linewidths=0)
slices = pd.DataFrame({"age": ages, "residual": residuals})
slices = slices.groupby(pd.cut(ages, 8), observed=True).mean()
left.plot(*slices.to_numpy().T, "o-", color=COLORS["red"], markersize=4, label="Average")
left.axhline(0, color="black", linewidth=1)
left.set(xlabel="Age (years)", ylabel="Residual (mmHg)")
left.legend(loc="upper left")
(expected, ordered), _ = stats.probplot(residuals)
middle.scatter(expected, ordered, s=5)
middle.axline((0, 0), slope=stats.iqr(residuals, scale="normal"), color="black", linewidth=1)
middle.set(xlabel="Standard normal quantile", ylabel="Sorted residual (mmHg)")
right.vlines(residuals.index, 0, pressure_fit.get_influence().cooks_distance[0])
right.set(xlabel="Row", ylabel="Cook's distance")
plt.show()

# %% [markdown]
# ### Exercise 4. Blood pressure (5 minutes)
#
# Set `pressure_faults` to the set of statements that the plots support.
#
# - **a.** The line predicts too much for the youngest and the oldest adults.
# - **b.** One person has a large say in the fitted line.
# - **c.** Some of the readings cannot be true pressures.
# - **d.** The largest misses are people whose reading is above the line.
# - **e.** The line's misses are smaller among older adults.

# %% exercise="pressure_faults"
### BEGIN SOLUTION
pressure_faults = {"a", "c"}
### END SOLUTION

# %% [markdown]
# **For Exercise 5.** How fast did bicycle rentals grow, allowing for the weather? `bikes` has a row
# for each day, and `years` is the time since its start.

# %%
bikes["years"] = bikes["day"] / 365
growth_fit = smf.ols("rentals ~ years + temp_c + I(temp_c**2) + wet_hours", data=bikes).fit()
print("95% interval for a year's growth:", growth_fit.conf_int().loc["years"].round().tolist())

# %% alt="Left: against the fitted values, the residuals form a broad cloud that turns up at both ends. Right: against the day, they stay above or below zero for weeks at a time." tags=["hide-input"]
# Draw the residuals against the fitted values, and against the day.
fig, (left, right) = plt.subplots(1, 2, sharey=True, figsize=(9, 3.2), width_ratios=[2, 3])
left.scatter(growth_fit.fittedvalues, growth_fit.resid, s=6)
left.set(xlabel="Fitted value (rentals a day)", ylabel="Residual (rentals a day)")
right.scatter(bikes["day"], growth_fit.resid, s=6)
right.set(xlabel="Day")
for ax in (left, right):
    ax.axhline(0, color="black", linewidth=1)
plt.show()

# %% [markdown]
# ### Exercise 5. Growth (3 minutes)
#
# Suppose that the formula must stay as it is. Which of these steps does most to make that interval
# honest? Set `growth_repair` to its letter.
#
# - **a.** Use HC3 standard errors.
# - **b.** Bootstrap the days, one by one.
# - **c.** Drop the ten largest residuals.
# - **d.** Use Newey-West standard errors.

# %% exercise="growth_repair"
### BEGIN SOLUTION
growth_repair = "d"
### END SOLUTION

# %% [markdown]
# **For Exercise 6.** Model A predicts log pay from schooling and experience, and model B adds 13
# more columns. Both are fitted to random samples of men, and scored on those men and on 1,000
# others. Each point is the median of 30 samples.

# %% alt="With 40 men, model B has the lower training error and the higher error on other men. The two models cross between 80 and 160 men. By 2,000 men each model's two curves have met and are flat, A's near 0.40 and B's near 0.38." tags=["hide-input"]
# Draw each model's error against the number of men that it was fitted to.
small = "np.log(wage) ~ education + experience"
large = small + " + I(experience**2) + south + metro + enrolled + near_college + C(region_1966)"
sizes, rng = [40, 80, 160, 320, 640, 2000], np.random.default_rng(18)
orders = [rng.permutation(len(wages)) for _ in range(30)]
fig, ax = plt.subplots()
for name, formula, color in [("A", small, COLORS["blue"]), ("B", large, COLORS["red"])]:
    model = smf.ols(formula, data=wages)
    X, y = model.exog, model.endog
    errors = np.empty((len(orders), len(sizes), 2))
    for i, order in enumerate(orders):
        for j, n in enumerate(sizes):
            squares = (y - X @ np.linalg.lstsq(X[order[:n]], y[order[:n]])[0])[order] ** 2
            errors[i, j] = np.sqrt([squares[:n].mean(), squares[-1000:].mean()])
    own, others = np.median(errors, axis=0).T
    ax.plot(sizes, others, "o-", color=color, label=f"{name}, on other men")
    ax.plot(sizes, own, "s--", color=color, fillstyle="none", label=f"{name}, on its own men")
ax.set(xscale="log", xlabel="Men in the sample", ylabel="RMSE (log dollars)")
ax.set_xticks(sizes, sizes)
ax.minorticks_off()
ax.legend(ncols=2)
plt.show()

# %% [markdown]
# ### Exercise 6. Two models (5 minutes)
#
# Set `curve_claims` to the set of statements that the figure supports.
#
# - **a.** With 40 men, B is the better model for predicting a new man's pay.
# - **b.** With 40 men, B's predictions change more from sample to sample than A's.
# - **c.** Going from 2,000 men to 8,000 would cut A's error by about half.
# - **d.** With 2,000 men, B shows little sign of overfitting.
# - **e.** With 2,000 men, A would gain more from new columns than from new rows.

# %% exercise="curve_claims"
### BEGIN SOLUTION
curve_claims = {"b", "d", "e"}
### END SOLUTION

# %% [markdown]
# **A good place to stop.** The next part takes about 90 minutes. When you return, run the first two code
# cells again.
#
# ## Reports to referee
#
# Each report's code runs. A report may have one flaw, two, or none. Repair a flawed one in place, and
# change only what is flawed. To change a sound one is a mistake too.
#
# ### Exercise 7. Experienced teachers (8 minutes)
#
# > "Kindergartners score 0.62 points higher in reading for each year that their teacher has taught.
# > With nearly 6,000 pupils the standard error is only 0.07, so we know this slope closely."
#
# `pupils` has the columns `school`, `classroom`, `teacher_experience` and `reading`, with no gaps. The
# report wants to describe kindergartens like these. Keep its fitted line, and use no random numbers.
# Return the slope, then a standard error that you can defend.
#
# If nothing is wrong, leave the code as it is, and add the line `teacher_slope.is_sound = True` below it.


# %% exercise="teacher_slope"
def teacher_slope(pupils):
    fit = smf.ols("reading ~ teacher_experience", data=pupils).fit(cov_type="HC3")
    return fit.params["teacher_experience"], fit.bse["teacher_experience"]


### BEGIN SOLUTION
def teacher_slope(pupils):
    model = smf.ols("reading ~ teacher_experience", data=pupils)
    robust = model.fit(cov_type="cluster", cov_kwds={"groups": pupils["school"]})
    return robust.params["teacher_experience"], robust.bse["teacher_experience"]


### END SOLUTION

# %%
readers = star[["school", "classroom", "teacher_experience", "reading"]].dropna()
print(f"{len(readers):,} pupils; {len(star) - len(readers)} with a gap are left out")

# %%
with when_answered():
    print("Slope and standard error:", np.round(teacher_slope(readers), 2))

# %% [markdown]
# ### Exercise 8. Lead in the blood (8 minutes)
#
# > "Among adults of the same age and sex, current smokers typically have 40% more lead in their blood
# > than those who never smoked. The 95% interval runs from 34% to 47%."
#
# `adults` has the columns `blood_lead`, `smoking`, `age`, `sex` and `income_ratio`, a measure of family
# income. Some have gaps. `smoking` is `"current"`, `"former"` or `"never"`. Use no powers or products,
# and no random numbers. Return the percent that the report aims at, then the two ends of its interval.
#
# If nothing is wrong, leave the code as it is, and add the line `smokers_lead.is_sound = True` below it.


# %% exercise="smokers_lead"
def smokers_lead(adults):
    rows = adults[adults["smoking"] != "former"].dropna(subset="blood_lead")
    rows = rows.assign(smokes=1 * (rows["smoking"] == "current"))
    fit = smf.ols("np.log(blood_lead) ~ smokes + age + sex", data=rows).fit(cov_type="HC3")
    gaps = np.array([fit.params["smokes"], *fit.conf_int().loc["smokes"]])
    return 100 * (np.exp(gaps) - 1)


### BEGIN SOLUTION
smokers_lead.is_sound = True
### END SOLUTION

# %%
surveyed = nhanes[["blood_lead", "smoking", "age", "sex", "income_ratio"]]
with when_answered():
    print("Percent and interval:", np.round(smokers_lead(surveyed)))

# %% [markdown]
# ### Exercise 9. Exercise and blood pressure (8 minutes)
#
# > "We sought the whole effect of vigorous exercise on systolic pressure, by every route. After
# > careful adjustment, it is a fall of 7.3 mmHg."
#
# `adults` has the columns `systolic`, `vigorous_exercise`, `sex`, `age` and `waist_cm`, with no gaps.
# Assume that exercise can slim a waist, and that a waist has no bearing on who exercises. Return the
# slope that comes as near to the report's aim as these columns allow. Use no powers or products.
#
# If nothing is wrong, leave the code as it is, and add the line `exercise_gap.is_sound = True` below it.


# %% exercise="exercise_gap"
def exercise_gap(adults):
    fit = smf.ols("systolic ~ vigorous_exercise + sex + waist_cm", data=adults).fit()
    return fit.params["vigorous_exercise"]


### BEGIN SOLUTION
def exercise_gap(adults):
    adjusted = smf.ols("systolic ~ vigorous_exercise + sex + age", data=adults).fit()
    return adjusted.params["vigorous_exercise"]


### END SOLUTION

# %%
examined = nhanes[["systolic", "vigorous_exercise", "sex", "age", "waist_cm"]].dropna()
print(f"{len(examined):,} adults; {len(nhanes) - len(examined)} with a gap are left out")

# %%
with when_answered():
    print(f"Slope: {exercise_gap(examined):.1f} mmHg")

# %% [markdown]
# ### Exercise 10. Next year's score (8 minutes)
#
# > "Our formula predicts a pupil's grade 1 math score from her two kindergarten scores. We will offer it
# > to other schools like these. For pupils who take all three tests, they can expect an RMSE of about 35
# > points."
#
# `pupils` has the columns `school`, `reading`, `math` and `math_grade1`, with no gaps. Keep least squares,
# and use no random numbers. Return an RMSE that those schools could rely on.
#
# If nothing is wrong, leave the code as it is, and add the line `next_year_rmse.is_sound = True` below it.


# %% exercise="next_year_rmse"
def next_year_rmse(pupils):
    misses = []
    for fold in range(5):
        held = pupils["school"] % 5 == fold
        fit = smf.ols("math_grade1 ~ reading + math", data=pupils[~held]).fit()
        misses.append(pupils.loc[held, "math_grade1"] - fit.predict(pupils[held]))
    return np.sqrt(np.mean(pd.concat(misses) ** 2))


### BEGIN SOLUTION
next_year_rmse.is_sound = True
### END SOLUTION

# %%
followed = star[["school", "reading", "math", "math_grade1"]].dropna()
print(f"{len(followed):,} pupils; {len(star) - len(followed):,} with a gap are left out")

# %%
with when_answered():
    print(f"RMSE: {next_year_rmse(followed):.1f} points")

# %% [markdown]
# ### Exercise 11. A forecast (12 minutes)
#
# > "We tried four curves for the trend in rentals. Degree 4 forecast best, on 60 days that it had not
# > been fitted to. Given the weather, expect our method to miss by about 1,060 rentals a day."
#
# `days` has the columns `rentals`, `temp_c`, `wet_hours`, `years` and `period`. The period is
# `"early"`, `"middle"` or `"late"`, in time order. The inner function `rmse` fits one degree to the
# periods in the list `fitted`, and scores it on the period `scored`. Keep the four candidates,
# choose among them by forecast error, and do not split a period. Return the chosen degree, then an
# honest RMSE for it.
#
# If nothing is wrong, leave the code as it is, and add the line `chosen_trend.is_sound = True` below it.


# %% exercise="chosen_trend"
def chosen_trend(days):
    def rmse(degree, fitted, scored):
        trend = " + ".join(f"I(years**{power})" for power in range(1, degree + 1))
        formula = f"rentals ~ temp_c + I(temp_c**2) + wet_hours + {trend}"
        fit = smf.ols(formula, data=days[days["period"].isin(fitted)]).fit()
        held = days[days["period"] == scored]
        return np.sqrt(np.mean((held["rentals"] - fit.predict(held)) ** 2))

    errors = {degree: rmse(degree, ["early", "middle"], "late") for degree in (1, 2, 3, 4)}
    best = min(errors, key=errors.get)
    return best, errors[best]


### BEGIN SOLUTION
def chosen_trend(days):
    def rmse(degree, fitted, scored):
        trend = " + ".join(f"I(years**{power})" for power in range(1, degree + 1))
        formula = f"rentals ~ temp_c + I(temp_c**2) + wet_hours + {trend}"
        fit = smf.ols(formula, data=days[days["period"].isin(fitted)]).fit()
        held = days[days["period"] == scored]
        return np.sqrt(np.mean((held["rentals"] - fit.predict(held)) ** 2))

    best = min((1, 2, 3, 4), key=lambda degree: rmse(degree, ["early"], "middle"))
    return best, rmse(best, ["early", "middle"], "late")


### END SOLUTION

# %%
periods = np.repeat(["early", "middle", "late"], [len(bikes) - 120, 60, 60])
with when_answered():
    print("Degree and RMSE:", np.round(chosen_trend(bikes.assign(period=periods))))

# %% [markdown]
# **A good place to stop.** The last two parts take about 120 minutes. When you return, run the first
# code cell again.
#
# ## Methods to choose
#
# ### Exercise 12. Does the region matter? (3 minutes)
#
# The men in `wages` grew up in nine regions. Among men alike in schooling and experience, does log pay
# differ by region at all? Set `region_test` to the letter of the evidence that answers this.
#
# - **a.** An F test of the fits with and without the regions.
# - **b.** The smallest p-value of the eight region coefficients.
# - **c.** A one-way ANOVA of log pay in the nine regions.
# - **d.** Whether R² rises when the regions join the fit.

# %% exercise="region_test"
### BEGIN SOLUTION
region_test = "a"
### END SOLUTION

# %% [markdown]
# ### Exercise 13. Two teams disagree (3 minutes)
#
# Two teams each test 80 wells, drawn at random from one valley, and compare the same two models of
# nitrate in the water. Each scores both models on 500 random splits of its own wells, and gives the 500
# differences to a paired t test. One team finds model A better, and the other model B. Both p-values are
# below 0.000001. Set `resample_verdict` to the letter of what follows.
#
# - **a.** At least one team has made an error in its arithmetic.
# - **b.** The two sets of wells must differ by more than luck.
# - **c.** The models may be equally good for the valley as a whole.
# - **d.** With enough further splits, the teams will come to agree.

# %% exercise="resample_verdict"
### BEGIN SOLUTION
resample_verdict = "c"
### END SOLUTION

# %% [markdown]
# ### Exercise 14. Summer school (5 minutes)
#
# In a made-up town, 1,000 pupils entered a lottery, at equal odds, for a free place at a summer school.
# Only winners could attend. All 1,000 took a test in the fall.
#
# | Pupils | Number | Mean score |
# |---|---|---|
# | Won a place, and attended | 300 | 62 |
# | Won a place, and stayed away | 200 | 47 |
# | Did not win | 500 | 52 |
#
# Next year the town will offer a place to every pupil who applies. Assume that the applicants will
# be like these, and as likely to take up a place. Set `offer_effect` to your estimate of how many
# points that adds to the applicants' mean score, compared with offering no places.

# %% exercise="offer_effect"
### BEGIN SOLUTION
offer_effect = (300 * 62 + 200 * 47) / 500 - 52
### END SOLUTION

# %% [markdown]
# ### Exercise 15. A new cuff (12 minutes)
#
# A clinic tries a new blood pressure cuff on 25 patients, drawn at random. Each comes 8 times, and is
# measured with both cuffs at every visit. `visits` has a row for each visit, with the columns
# `patient`, `old` and `new`. Over all of the clinic's patients, do the cuffs differ on average?
#
# Write `cuffs_differ(visits)`, and return a p-value, by any method. The check runs it on 480
# simulated trials, within 90 seconds in all. The units vary, and so does how evenly the new cuff
# suits different arms. Where the cuffs agree on average, your p-value should fall below 0.05 in
# about 5% of trials, below 0.2 in about 20%, and so on. It should find most of the real
# differences, and about as many as a standard test that uses every reading.


# %% exercise="cuffs_differ"
def cuffs_differ(visits):
    ### BEGIN SOLUTION
    patient = np.unique(visits["patient"], return_inverse=True)[1]
    differences = visits["new"].to_numpy() - visits["old"].to_numpy()
    gaps = np.bincount(patient, differences) / np.bincount(patient)  # each patient's mean
    return stats.ttest_1samp(gaps, 0).pvalue
    ### END SOLUTION


# %% [markdown]
# ### Exercise 16. The age of the peak (15 minutes)
#
# In a simulated population, mean cholesterol follows a parabola in age: it rises, peaks and falls.
# Write `peak_age_interval(age, cholesterol)`. The arguments are NumPy arrays for 200 people, drawn at
# random. Return the two ends of a 95% interval for the age at which the mean is highest.
#
# Use any method. The check runs it on 240 simulated surveys, within 50 seconds in all. The units of
# cholesterol vary, and so do the peak's age and how clear it is. In each kind of survey, your
# intervals must hold the truth about 95% of the time, and be no wider than that takes. Your
# estimate must be nearly as precise as a standard method's. If you fit many times, use
# `np.polyfit`, which is far quicker than a formula.


# %% exercise="peak_age_interval"
def peak_age_interval(age, cholesterol):
    ### BEGIN SOLUTION
    (square, linear, _), covariance = np.polyfit(age, cholesterol, 2, cov=True)
    gradient = np.array([linear / (2 * square**2), -1 / (2 * square), 0])
    margin = 1.96 * np.sqrt(gradient @ covariance @ gradient)
    return -linear / (2 * square) - margin, -linear / (2 * square) + margin
    ### END SOLUTION


# %% [markdown]
# ## A client's table
#
# A housing agency writes to you. (The agency is made up, and its table is simulated.)
#
# > "We insulated some of our buildings last year, and must decide whether to do the rest. We chose them
# > by lottery, with better odds for buildings with larger apartments. Here is what our system holds on
# > last winter's heating. Nobody has had time to look at it. We have two questions."
#
# Nothing here says what to do, or what may be wrong. Explore in cells of your own. For a first look
# at any column, pandas has `.describe()`, `.value_counts()` and `.sort_values()`. Then write, in
# each answer's cell, the code that leads from `heating` to the answer. Your code will also be run
# on another table from the same system. So it may hold rules that you found, but no row numbers or
# typed-in results.

# %%
heating = load("heating")
heating.head()

# %%
describe("heating")

# %% [markdown]
# ### Exercise 17. The first question (20 minutes)
#
# > "For how many apartments do we know last winter's use? And what was their mean use, in kWh?"
#
# Set `apartments_read` and `mean_kwh`. A kWh is a kilowatt-hour, and 1,000 of them make a MWh.

# %% exercise="heating_use"
### BEGIN SOLUTION
### STARTER: # Write your analysis here, and put its results in place of the dots.
### STARTER: apartments_read = ...
### STARTER: mean_kwh = ...
# Some rows were exported twice, 99999 marks an unread meter, and some meters show MWh.
metered = heating.drop_duplicates().query("reading != 99999")
metered = metered.assign(kwh=metered["reading"] * metered["unit"].map({"kWh": 1, "MWh": 1000}))
apartments_read, mean_kwh = len(metered), metered["kwh"].mean()
### END SOLUTION

# %% [markdown]
# ### Exercise 18. The second question (25 minutes)
#
# > "By what percent does insulation cut an apartment's typical use? And how sure can we be?"
#
# Set `saving` to that percent, with a cut of a fifth as 20. Set `saving_low` and `saving_high` to the ends
# of its 95% interval. Use any sound method: each number may be 2 percentage points from ours. You
# may build on what your last answer made.

# %% exercise="insulation_saving"
### BEGIN SOLUTION
### STARTER: # Write your analysis here, and put its results in place of the dots.
### STARTER: saving = ...
### STARTER: saving_low = ...
### STARTER: saving_high = ...
# A slope in logs is a ratio. The odds depended on size, and the lottery drew whole buildings.
model = smf.ols("np.log(kwh) ~ insulated + np.log(area_m2)", data=metered)
by_building = model.fit(cov_type="cluster", cov_kwds={"groups": metered["building"]}, use_t=True)
saving = 100 * (1 - np.exp(by_building.params["insulated[T.yes]"]))
saving_high, saving_low = 100 * (1 - np.exp(by_building.conf_int().loc["insulated[T.yes]"]))
### END SOLUTION

# %% [markdown]
# ## What you can now defend
#
# Whatever the analysis, you can ask these of it, and act on the answers.
#
# - Is each row what it claims to be?
# - Which rows went in, and which of them are independent?
# - What does this number compare, and what does it hold fixed?
# - What do the residuals show that the summary hides?
# - Had the rows that judged the model already helped to fit it, or to choose it?
# - Does the design allow the word "effect"?

# %%
progress("18")

# %% [markdown]
# **Next:** that is the end of the core. [10 Variable selection](10_variable_selection.ipynb) begins the
# further lessons, which lead to the [capstone](15_capstone.ipynb).
