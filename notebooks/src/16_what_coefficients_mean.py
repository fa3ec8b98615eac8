# %% [markdown]
# # What coefficients mean
#
# **What may you say about a slope?** A slope compares rows. Readers want to know what would happen
# if someone *changed* the predictor. This lesson is about the distance between those two statements.
#
# **Before you start:** [01 Least squares](01_least_squares.ipynb), and
# [09 Robust standard errors](09_robust_standard_errors.ipynb) for clustered errors.
#
# **Objectives.** You will be able to
#
# - read a full regression summary, and slopes on log and square-root scales;
# - decide which variables to adjust for, and which to leave out;
# - recognize regression to the mean, and the harm of dropping incomplete rows;
# - say when a slope may be called an effect.
#
# **Time:** about 135 minutes, in two sittings, and 15 more for Go further.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from course_lib import COLORS, check, hint, load, progress, use_style
from course_lib.explore import Panel, Slider, moving_figure

use_style()

# %% [markdown]
# ## A summary, line by line
#
# `wages` holds the hourly pay of young US men in 1976, with their years of schooling and of
# experience. The survey sampled some groups more heavily than others, and has **weights** to
# correct for that. We do not use them, so we describe these men and not the nation. We fit the
# natural log of pay, for reasons that the next section gives.

# %% tags=["nbval-ignore-output"]
wages = load("wages")
pay = smf.ols("np.log(wage) ~ education + experience", data=wages).fit()
print(pay.summary())

# %% [markdown]
# The summary has three blocks. **The top block says what was fitted, and how well.**
#
# | Line | What it tells you |
# |---|---|
# | Dep. Variable | The response. A slope is in its units (here, natural logs of dollars) for each unit of the predictor. |
# | No. Observations | The rows used. Incomplete rows are dropped silently, so compare it with your table. |
# | Df Model, Df Residuals | The number of slopes, and the rows minus the coefficients. |
# | Covariance Type | `nonrobust`: the standard errors assume independent errors of equal variance. |
# | R-squared, Adj. | The fit explains 18% of the variance of log pay. "Adj." discounts for the number of slopes. |
# | F-statistic, Prob | The test that every slope is 0, and its p-value. `e-131` means $\times 10^{-131}$. |
# | Log-Likelihood, AIC, BIC | For comparing models of the same response and rows. Alone they mean nothing. |
#
# **The middle block has a row for each coefficient.** Here is the row for `education`.
#
# | Column | What it tells you |
# |---|---|
# | coef | Take men with equal experience. Those with one more year of schooling have a log pay that is higher by 0.0932, on average. |
# | std err | In another sample of this size, that estimate would typically be off by about 0.004. |
# | t, P | The coefficient is 26 standard errors from 0: $0.0932 / 0.0036$, with one more digit than is printed. If its true value were 0, that would almost never happen. |
# | [0.025, 0.975] | Its 95% interval, 0.086 to 0.100. This allows for sampling error, and for no other fault. |
#
# **The bottom block holds quick checks.** Lesson 08's plots tell you more.
#
# | Line | What it tells you |
# |---|---|
# | Skew, Kurtosis | The residuals' shape. Normal errors give 0 and 3. |
# | Omnibus, Jarque-Bera | Tests of normality. With 3,010 rows, a mild departure fails them and does the slopes little harm. |
# | Durbin-Watson | Near 2 if neighboring rows' residuals are unrelated. It depends on how the file is sorted: here, men of one region tend to sit together. |
# | Cond. No. | Large if columns are nearly redundant, or merely on different scales. |
#
# No line says whether schooling *causes* higher pay. That depends on how the data arose.
#
# ## Slopes on other scales
#
# ### Why take a log?
#
# Pay tends to differ by percents. A raise of 10% is 40 cents to a man on 4 dollars, and 2 dollars to a
# man on 20. A model in dollars would give both men the same raise. A log turns equal *ratios* into equal
# *steps*:
#
# | Pay (dollars) | 2 | 4 | 8 | 16 |
# |---|---|---|---|---|
# | Natural log | 0.69 | 1.39 | 2.08 | 2.77 |
#
# Each doubling adds 0.69, wherever it starts. So the log pulls in the long right tail of high earners,
# and spreads out the crowd at the bottom.

# %% alt="Left: hourly pay is skewed to the right, with a long tail of high earners. Its mean, 5.77 dollars, lies above its geometric mean, 5.24. Right: the log of pay is nearly symmetric." tags=["hide-input"]
# Draw the distribution of pay, in dollars and in logs.
logs = np.log(wages["wage"])
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3))
left.hist(wages["wage"], bins=40, color=COLORS["sky"])
right.hist(logs, bins=40, color=COLORS["sky"])
mean, typical = wages["wage"].mean(), np.exp(logs.mean())
left.axvline(mean, color="black", linestyle="--", label=f"Mean {mean:.2f}")
left.axvline(typical, color=COLORS["red"], label=f"Geometric mean {typical:.2f}")
right.axvline(logs.mean(), color=COLORS["red"], label=f"Mean {logs.mean():.3f}")
left.set(xlabel="Pay (dollars an hour)", ylabel="Men")
right.set(xlabel="Natural log of pay")
left.legend()
right.legend(loc="upper left")
plt.show()

# %% [markdown]
# To get back from a log to dollars, raise $e = 2.718\ldots$ to that power, with `np.exp`. The mean of the
# logs is 1.657, and $e^{1.657} = 5.24$ dollars. That is the **geometric mean**. It is below the ordinary
# mean, 5.77, which the high earners pull up, and it is close to the median, since these logs are
# nearly symmetric. So when you undo the log of a fitted value, you get a *typical* pay, and not the
# mean pay.
#
# ### From a slope to a percent
#
# Adding to a log multiplies the number. Adding 0.69 doubled it, because $e^{0.69} = 2$. In general, adding
# $b$ multiplies it by $e^b$. That lets us read a slope in three steps. Compare men with 12 years of
# schooling and men with 16, at equal experience.
#
# 1. **Find the gap in logs.** It is the slope times the step: $0.0932 \times 4 = 0.37$.
# 2. **Turn it into a ratio.** $e^{0.37} = 1.45$.
# 3. **Turn the ratio into a percent.** Typical pay is 1.45 times as high, which is 45% higher.

# %% alt="Left: fitted log pay is a straight line in schooling, rising 0.37 in any four years. Right: the same fit in dollars curves upward. Any four years multiply pay by 1.45, so the later step is more dollars." tags=["hide-input"]
# Draw one fit on both scales, with two steps of four years.
years = pd.DataFrame({"education": np.linspace(8, 18, 45), "experience": 10})
steps = pay.predict(pd.DataFrame({"education": [8, 12, 16], "experience": 10})).to_numpy()
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2))
for ax, scale in ((left, np.asarray), (right, np.exp)):
    ax.plot(years["education"], scale(pay.predict(years)))
    ax.step([8, 12, 16], scale(steps), where="post", color=COLORS["red"])
    ax.set(xlabel="Schooling (years), at 10 years of experience", xticks=[8, 12, 16])
for at, low, high in zip([12.2, 16.2], steps, steps[1:]):
    left.text(at, (low + high) / 2 - 0.05, f"+{high - low:.2f}")
    dollars = np.exp([low, high])
    label = f"×{np.exp(high - low):.2f}\n+{np.ptp(dollars):.2f}"
    right.text(at, dollars.mean() - 0.4, label)
left.set(ylabel="Fitted log of pay")
right.set(ylabel="Fitted pay (dollars an hour)")
plt.show()

# %% [markdown]
# On the left, any four years add 0.37. On the right, any four years multiply pay by 1.45, so the later
# step is worth more dollars. For an interval, take each of its ends through the same three steps.
#
# You may hear that a gap in logs "is" a percent. That shortcut holds only for small gaps.
#
# | Gap in logs | −0.37 | −0.05 | 0.05 | 0.10 | 0.37 | 0.69 |
# |---|---|---|---|---|---|---|
# | Change | −31% | −4.9% | +5.1% | +10.5% | +45% | +99% |
#
# A predictor can be logged too. A step in its log is then a ratio, such as a doubling. Here are the
# usual cases, with the square root, which is a milder cure for a long tail.
#
# | Model | What a slope $b$ means for the predicted $y$ | If $b = 0.5$ |
# |---|---|---|
# | `log(y) ~ x` | Adding 1 to $x$ multiplies $y$ by $e^b$ | 65% more |
# | `y ~ log(x)` | Doubling $x$ adds $b \ln 2$ to $y$ | 0.35 more |
# | `log(y) ~ log(x)` | Doubling $x$ multiplies $y$ by $2^b$ | 41% more |
# | `sqrt(y) ~ x` | Adding 1 to $x$ adds $b$ to $\sqrt y$ | 4 becomes $(2 + 0.5)^2 = 6.25$; 100 becomes 110.25 |
#
# ### Exercise 1. From logs to percent (3 minutes)
#
# Write `percent_change(slope, step)`, for a model of the natural log of $y$. Return the percent
# change in predicted $y$ when the predictor changes by `step`. For a fall of a fifth, return −20.


# %% exercise="percent_change"
def percent_change(slope, step):
    ### BEGIN SOLUTION
    return 100 * (np.exp(slope * step) - 1)
    ### END SOLUTION


# %% [markdown]
# ### Exercise 2. Two men of thirty (5 minutes)
#
# In this survey, `experience` is age minus `education` minus 6. Two men are both 30. One has 16 years
# of schooling, and the other 12. By what percent is the first man's predicted pay higher? Use the
# summary, and set `percent_at_30` to one decimal.

# %% exercise="percent_at_30"
### BEGIN SOLUTION
percent_at_30 = 23.4
### END SOLUTION

# %% [markdown]
# ## What should you adjust for?
#
# The **effect** of $x$ on $y$ is the change in $y$ that would follow if we stepped in and changed $x$. A
# slope only compares rows that happen to differ in $x$, and they may differ in other ways too.
#
# To **adjust** for a third variable $z$ is to add it to the model, so that the slope compares rows with
# equal $z$. Whether that helps depends on what causes what. We write that down in a **causal diagram**,
# with an arrow from each cause to what it changes. It is also called a **directed acyclic graph**, or
# **DAG**: its arrows have a direction, and never lead round in a circle. Three places for a third
# variable matter most.
#
# - A **confounder** causes both: $x \leftarrow z \rightarrow y$. Hot weather raises both ice cream sales
#   and drownings. So the two rise together, though neither causes the other.
# - A **mediator** carries the effect: $x \rightarrow z \rightarrow y$. A drug lowers blood pressure, and
#   so prevents strokes. If that is its only route, then among patients with equal pressure it would
#   seem to do nothing.
# - A **collider** is caused by both: $x \rightarrow z \leftarrow y$. Either grades or athletic skill can
#   win a scholarship.
#
# We simulate each, and a fourth world in which chance alone sets $x$. Each variable is the sum of
# its causes and some noise of its own. In the first world, $x$ is $z$ plus noise, and $y$ is $z$
# plus other noise. So changing $x$ would do nothing to $y$.

# %%
rng = np.random.default_rng(16)
a, b, c = rng.normal(size=(3, 3000))  # three independent sources of variation
worlds = {
    "Confounder": {"z": a, "x": a + b, "y": a + c},  # the effect of x on y is 0
    "Mediator": {"x": a, "z": a + b, "y": a + b + c},  # 1, all through z
    "Collider": {"x": a, "y": b, "z": a + b + c},  # 0
    "Randomized": {"x": a, "z": b, "y": a + b + c},  # 1
}

# %% [markdown] predict="collider_slope"
# *Predict first.* In the collider's world, $x$ and $y$ are independent, and both raise $z$. What is
# the slope of $y$ on $x$ after adjusting for $z$?
#
# - **a.** Clearly negative.
# - **b.** Still about 0.
# - **c.** Clearly positive.

# %% alt="Four causal diagrams above scatterplots. Adjusting for z removes a false slope of 0.5 under a confounder, removes a true effect of 1 under a mediator, creates a false slope of minus 0.5 under a collider, and leaves the true slope of 1 alone under randomization." tags=["hide-input"]
# Draw each world's causes, and its slope of y on x without and with z.
places = {"x": (0, 0), "z": (1, 1), "y": (2, 0)}
arrows = [["zx", "zy"], ["xz", "zy"], ["xz", "yz"], ["xy", "zy"]]
fig, axes = plt.subplots(2, 4, figsize=(9.6, 4.6), height_ratios=[1, 3], sharey="row")
for (top, ax), (name, world), causes, effect in zip(axes.T, worlds.items(), arrows, [0, 1, 0, 1]):
    for letter, place in places.items():
        top.text(*place, letter, ha="center", va="center", bbox={"boxstyle": "circle", "fc": "w"})
    for start, end in causes:
        style = {"arrowstyle": "-|>", "shrinkA": 11, "shrinkB": 11, "color": "black"}
        top.annotate("", places[end], places[start], arrowprops=style)
    top.set(xlim=(-0.6, 2.6), ylim=(-0.4, 1.4), title=f"{name}: true effect {effect}")
    top.axis("off")
    rows = pd.DataFrame(world)
    alone, adjusted = (smf.ols(formula, rows).fit() for formula in ("y ~ x", "y ~ x + z"))
    ax.scatter("x", "y", data=rows[:600], s=4, color=COLORS["gray"], alpha=0.3, linewidths=0)
    for level, color, marker in zip([-1.3, 1.3], ["blue", "orange"], "v^"):
        z = level * rows["z"].std()
        near = rows.loc[(rows["z"] - z).abs().nsmallest(70).index].sort_values("x").assign(z=z)
        ax.scatter("x", "y", data=near, s=9, color=COLORS[color], marker=marker, linewidths=0)
        label = "Equal, low z" if level < 0 else "Equal, high z"
        ax.plot(near["x"], adjusted.predict(near), color=COLORS[color], linewidth=2, label=label)
    ax.plot([-3.5, 3.5], alone.predict(pd.DataFrame({"x": [-3.5, 3.5]})), "k--", label="All rows")
    title = f"Slope alone {alone.params['x']:z.1f}\nAdjusted for z {adjusted.params['x']:z.1f}"
    ax.set(xlim=(-4, 4), ylim=(-5, 5), xlabel="x", title=title)
axes[1, 0].set_ylabel("y")
fig.legend(handles=ax.get_lines(), loc="outside lower center", ncols=3)
plt.show()

# %% [markdown] outcome="collider_slope"
# It is **a**: −0.5. Among rows with the same $z$, a high $x$ tends to go with a lower $y$. A
# scholarship student with poor grades is probably an athlete.

# %% [markdown]
# An arrow means "causes". Each dashed line fits all the rows, and each colored line compares rows
# with equal $z$. Under a confounder, the colored lines show the true effect. Under a mediator or a
# collider, the dashed line does. In the randomized world, $z$ has nothing to do with $x$, and all
# three lines show it.
#
# The first two panels look alike: a slope appears, and adjusting removes it. So the data cannot tell
# you which slope to believe. You must know what causes what. To estimate the whole effect of $x$,
# **adjust for common causes of $x$ and $y$, and for nothing that $x$ itself can change.**
#
# ### Omitted-variable bias
#
# Leave a confounder out, and $x$ takes the credit for the part of $z$ that comes with it. The error that
# this puts in the slope is called **omitted-variable bias**.
#
# Say that students who take a prep course have studied 5 more hours, on average, than those who do not.
# Each hour of study adds 2 points, and the course itself adds 3. Then the course's students score
# $3 + 2 \times 5 = 13$ points more. A slope that leaves out the hours is 13, and 10 of that is bias. In
# general,
#
# $$\text{slope alone} = \text{adjusted slope} + \gamma \, \delta .$$
#
# Here $\gamma$ (gamma) is the coefficient of $z$ in the adjusted model: 2 points an hour. And $\delta$
# (delta) is the slope of $z$ on $x$: 5 hours.
#
# In the next figure, the true effect of $x$ is always 1. The two sliders set $\delta$ and $\gamma$,
# which are the strengths of the confounder's two arrows. ($x$ and $z$ have the same SD here, so the
# slope of $z$ on $x$ equals that of $x$ on $z$.) How many of the arrows does it take to bias the
# slope? Can you make a helpful $x$ look harmful?


# %% tags=["hide-input"]
# Draw one sample under confounders of each strength.
@moving_figure(
    "A scatterplot of y on x, and the slope with and without adjusting for z. The adjusted slope "
    "stays at the true effect, 1. The slope alone is 1 plus gamma times delta: it is right if "
    "either is 0, and negative when gamma is 3 and delta is minus 0.4 or less.",
    delta=Slider(
        "δ, the link from z to x", [-0.8, -0.6, -0.4, -0.2, 0, 0.2, 0.4, 0.6, 0.8], start=0.6
    ),
    gamma=Slider("γ, the effect of z on y", [0, 0.5, 1, 1.5, 2, 2.5, 3], start=1.5),
)
def turn_up_a_confounder(delta, gamma):
    draws = np.random.default_rng(16).normal(size=(160, 3))
    # Make the three sources exactly uncorrelated, so that no sampling error hides the bias.
    z, own, noise = np.sqrt(160) * np.linalg.qr(draws - draws.mean(axis=0))[0].T
    x = delta * z + np.sqrt(1 - delta**2) * own
    y = x + gamma * z + 0.6 * noise
    alone = np.polyfit(x, y, 1)[0]
    adjusted = np.linalg.lstsq(np.column_stack([x, z]), y, rcond=None)[0][0]
    ends = np.array([-3, 3])
    left = Panel("x", "y", xlim=(-3.2, 3.2), ylim=(-11, 11))
    left.points(x[z > 0], y[z > 0], color="purple", label="High z")
    left.points(x[z <= 0], y[z <= 0], color="sky", hollow=True, label="Low z")
    left.line(ends, alone * ends, color="red", label="Fit without z")
    left.line(ends, ends, color="black", dashed=True, label="True effect")
    right = Panel("", "Slope of x", xticks={0: "Alone", 1: "Adjusted for z"}, ylim=(-1.6, 3.6))
    right.bars([0], [alone], color="red")
    right.bars([1], [adjusted], color="blue")
    right.hline(1, color="black", dashed=True)
    return left, right, f"Slope alone {alone:z.1f}. Adjusted {adjusted:.1f}. Bias {alone - 1:z.1f}."


# %% [markdown]
# It takes both. With $\gamma = 0$, the points with high $z$ lie to one side but on the same line. With
# $\delta = 0$, they lie higher but evenly along $x$. Either way, the red line has the true slope.
#
# With both arrows, those points move sideways *and* up, and they tilt the line. At $\gamma = 3$ and
# $\delta = -0.6$, the slope alone is $1 + 3 \times (-0.6) = -0.8$, which has the wrong sign. The adjusted
# slope never moves. More rows would not shrink this bias, and a confidence interval does not allow for it.
#
# ### The three in a health survey
#
# `nhanes` examined each adult once, so here we must argue for the arrows. Again we use no weights.
# Does health insurance go with lower blood pressure? `insured` is 1 or 0, and `systolic` is the
# upper number of a reading, in mmHg. `slope_of` prints one slope, with its 95% interval in
# parentheses.


# %%
def slope_of(term, formula, data):
    fit = smf.ols(formula, data=data).fit(cov_type="HC3")
    low, high = fit.conf_int().loc[term]
    print(f"{fit.params[term]:5.2f} ({low:z5.2f} to {high:z5.2f}), {fit.nobs:4.0f} rows: {formula}")


people = load("nhanes")
for others in ("", " + age", " + age + sex + ethnicity + education"):
    slope_of("insured", "systolic ~ insured" + others, people)

# %% [markdown]
# Insured people have *higher* blood pressure, by 3.81 mmHg. Compared at equal ages, and averaged over
# those ages, they have *lower* pressure, by 2.06. The figure shows how both can be true.

# %% alt="Left: mean blood pressure rises steeply with age, and the insured are level with the uninsured in the youngest band, and further below them in each older one. Right: the share who are insured rises from 75% of the youngest to 97% of the oldest." tags=["hide-input"]
# Draw blood pressure and insurance by age.
complete = people.dropna(subset=["systolic", "insured"])
band = pd.cut(complete["age"], [19, 34, 49, 64, 80], labels=["20-34", "35-49", "50-64", "65+"])
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.3))
for insured, name, marker in [(1, "Insured", "o"), (0, "Uninsured", "s")]:
    cells = complete[complete["insured"] == insured].groupby(band, observed=True)["systolic"]
    at = np.arange(4) + 0.08 * (0.5 - insured)
    left.errorbar(at, cells.mean(), 2 * cells.sem(), marker=marker, label=name)
left.set_xticks(range(4), band.cat.categories)
left.set(xlabel="Age (years)", ylabel="Mean systolic (mmHg) ± 2 SE")
left.legend(loc="upper left")
shares = 100 * complete.groupby(band, observed=True)["insured"].mean()
right.bar_label(right.bar(shares.index.astype(str), shares, color=COLORS["sky"]), fmt="%.0f")
right.set(xlabel="Age (years)", ylabel="Insured (%)")
plt.show()

# %% [markdown]
# On the left, pressure rises with age. On the right, 97% of those over 64 are insured. So the
# insured group holds nearly all of the oldest people. Age is a confounder, strong enough to reverse
# the sign. Such a reversal is called **Simpson's paradox**.
#
# The 2.06 is only an average. There is no clear gap among the young, and the gap grows with age, to
# about 7 mmHg over 64. That last figure is rough, since only 31 people of that age are uninsured.
#
# Do not conclude that insurance lowers pressure. Three more columns halve the adjusted slope, and its
# interval then includes 0. Confounders that nobody measured may remain.
#
# Now a possible mediator. Is waist size a route from hard exercise to HDL, the "good" cholesterol,
# in mg/dL?

# %%
measured = people.dropna(subset="waist_cm")
for others in ("", " + waist_cm"):
    slope_of("vigorous_exercise", "hdl ~ vigorous_exercise + age + sex" + others, measured)

# %% [markdown]
# People who exercise hard have more HDL cholesterol, by 4.59. Adjusting for waist size leaves 3.03,
# so a third of the gap goes. If exercise slims the waist, we have removed part of its effect. If a
# large waist discourages exercise, we have removed confounding. This survey cannot say which.
#
# Last, a possible collider. We fit body mass index (BMI) on age for people of 30 to 79, and then for
# those of them who have diabetes. (Few have it earlier, and ages above 80 are recorded as 80.)

# %%
slope_of("age", "bmi ~ age", people.query("30 <= age < 80"))
slope_of("age", "bmi ~ age", people.query("30 <= age < 80 and diabetes == 1"))

# %% [markdown]
# BMI barely falls with age, at −0.02 a year. Among people with diabetes the slope is −0.12. A
# collider would do that: age and a high BMI both raise the risk of diabetes, so those who have it
# young tend to be heavier. (Treatment and survival may play a part too.) *Selecting rows* on a
# collider can mislead just as adjusting for it does.
#
# ### Exercise 3. Choose the columns (3 minutes)
#
# You want the whole effect of schooling on pay in 1976. So you fit log pay on `education` and
# `age`, and leave out `experience`, which schooling changes. Which of these columns of `wages`
# should join them? Set `columns_to_add` to a set of letters, such as `{"a", "b"}`.
#
# - **a.** His father's years of schooling.
# - **b.** Whether he lived in a city in 1976.
# - **c.** Whether his home had a library card when he was 14.
# - **d.** Whether he was married in 1976.
# - **e.** Whether he lived with both parents when he was 14.

# %% exercise="columns_to_add"
### BEGIN SOLUTION
columns_to_add = {"a", "c", "e"}
### END SOLUTION

# %% [markdown] own_words="why_not_adjust_for_everything"
# ### Question 1. In your own words
#
# A colleague wants the effect of a training program on pay. "To be safe," he says, "I adjusted for every
# column in the table." Explain why that is not safe, and how he should choose the columns.

# %% [markdown]
# **A good place to stop.** The second sitting covers regression to the mean, the design that lets
# you call a slope an effect, and faulty or missing rows. When you return, run the cells from the
# top again: it uses `wages`, `pay` and `rng`.
#
# ## Regression to the mean
#
# In Galton's families of the 1880s, tall fathers had sons who were, on average, shorter than
# themselves. Were heights converging? Try the comparison in both directions.

# %% alt="Left: fathers of 72 inches or more average 73.1, and their sons 71.0. Right: sons of 72 inches or more average 73.0, and their fathers 70.7. Whichever group is picked for its height, the other is closer to the mean." tags=["hide-input"]
# Join each tall man to his son, or to his father.
sons = load("galton").query("sex == 'male'")
pairs = sons[["father_height", "height"]].set_axis(["Fathers", "Sons"], axis=1)
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8, 3.4))
for ax, picked in zip(axes, pairs):
    tall = pairs[pairs[picked] >= 72]
    ax.plot(tall.to_numpy().T, color=COLORS["gray"], alpha=0.25, linewidth=1)
    ax.plot(tall.mean().to_numpy(), "o-", color=COLORS["red"], linewidth=3)
    for at, mean in zip([-0.14, 1.14], tall.mean()):
        ax.text(at, mean, f"{mean:.1f}", ha="center", va="center", color=COLORS["red"])
    ax.axhline(pairs.stack().mean(), linestyle="--", color="black", label="Mean of all")
    title = f"{picked} of 72 inches or more ({len(tall)} pairs)"
    ax.set(xticks=[0, 1], xticklabels=pairs.columns, xlim=(-0.3, 1.3), title=title)
axes[0].set_ylabel("Height (inches)")
axes[0].legend(loc="lower left")
plt.show()

# %% [markdown]
# Each gray line joins a father to his son, and the red line joins the means. On the left, fathers
# who average 73.1 inches have sons who average 71.0. On the right, sons who average 73.0 have
# fathers who average 70.7. It works both ways, so nothing is pulling the generations together. A
# man's height is a part that he shares with his relatives, plus a part that is his own luck. By
# picking tall men, we tend to pick men who are high in both. Their relatives get the shared part,
# and fresh luck.
#
# This is **regression to the mean**. Pick rows for an extreme value of one measurement, and an
# imperfectly correlated one will on average be less extreme, counted in SDs from its own mean.
# Patients enrolled on a bad day tend to improve, even if the treatment does nothing.
#
# A fitted line says how much. Let two measurements share a mean $m$ and an SD, and have correlation
# $r$. The slope of either on the other is then $r$. So if their relationship is straight,
#
# $$\text{expected second} = m + r \, (\text{first} - m) .$$
#
# With $m = 70$ and $r = 0.5$, a student who scores 90 is 20 above the mean. Next time, expect her to be
# 10 above it, at 80.
#
# ### Exercise 4. An improvement from nothing (5 minutes)
#
# A trial enrolls everyone whose first reading is at least `cutoff`, and gives a pill that does nothing.
# Write `expected_fall(first, cutoff, r)`. The array `first` holds the readings of *everyone screened*,
# and `r` is the correlation between two readings. Return how far you expect the enrolled group's mean
# to fall at the second reading.


# %% exercise="expected_fall"
def expected_fall(first, cutoff, r):
    ### BEGIN SOLUTION
    return (1 - r) * (first[first >= cutoff].mean() - first.mean())
    ### END SOLUTION


# %% [markdown] question="worst_schools"
# ### Question 2
#
# Ten schools are picked for their low scores and get new principals. Next year their scores rise.
# Which comparison would best show whether the principals helped?
#
# - **a.** The rise at these schools, against zero.
# - **b.** The rise at these schools, against the rise at all the others.
# - **c.** Their new scores, against the new scores of the others.
# - **d.** Their rise, against that of equally low schools left alone.

# %% [markdown]
# ### Exercise 5. Does coaching work? (12 minutes)
#
# A clinic offers diet coaching. Write `coaching_effect(patients)`, which returns the two ends of a
# 95% interval for coaching's whole effect on blood pressure, in mmHg. An effect that lowers
# pressure is negative. The table has a row for each patient:
#
# | Column | Meaning |
# |---|---|
# | `before` | Pressure at the first visit, in mmHg. It varies from day to day. |
# | `coached` | 1 or 0. It was drawn by lottery, with better odds for a higher `before`. |
# | `weight_change` | In kg, over the next six months. |
# | `after` | Pressure at six months. |
# | `visits` | Later appointments. Coached patients get more, and so do those with a high `after`. |
#
# Use any method. The check runs it on 210 simulated clinics, within 30 seconds in all. They differ
# in size, in how steady the readings are, and in the lottery's odds. In each kind of clinic, your
# intervals must hold the true effect about 95% of the time, and be no wider than that takes. Your
# estimate must be nearly as precise as a standard method's.


# %% exercise="coaching_effect"
def coaching_effect(patients):
    ### BEGIN SOLUTION
    fit = smf.ols("after ~ coached + before", data=patients).fit()
    return tuple(fit.conf_int().loc["coached"])
    ### END SOLUTION


# %% [markdown]
# ## What randomization buys
#
# In the fourth world, no arrow leads into $x$. **Randomization** makes that world real, by letting a
# lottery set $x$. If the lottery gives everyone the same odds, there is no confounder, measured or
# not. (The groups can still differ by luck, which the standard error allows for.) If the odds
# depend on something, as they did in the clinic above, adjust for that thing. No other confounder
# then remains.
#
# Tennessee's Project STAR held such a lottery in 1985. Within each school, kindergartners were assigned
# at random to small classes or to regular ones, some with an aide.
#
# The odds differed between schools, so we must adjust for school. `C(school)` gives each school an
# intercept of its own. Such intercepts are called **fixed effects**. They absorb everything that a
# school's pupils share, measured or not, so the slope compares pupils *within* a school. Two made-up
# schools show why that matters.
#
# | School | Small classes | Regular classes | Gap |
# |---|---|---|---|
# | A | 30 pupils, mean 420 | 10 pupils, mean 414 | +6 |
# | B | 10 pupils, mean 460 | 30 pupils, mean 454 | +6 |
# | Both together | 40 pupils, mean 430 | 40 pupils, mean 444 | −14 |
#
# Small classes lead by 6 in each school, and with fixed effects the slope is 6. Without them it is −14,
# because most of the small classes are in the weaker school.
#
# Fixed effects repair the slope. Its standard error needs a repair of its own, since classmates share a
# teacher. Class size was given to classrooms, but it was schools that joined the study. When the two
# units differ, cluster by the larger: here, the school, which keeps each class together.
#
# We fit two responses. `reading` is the score that we care about. `free_lunch`, which is 1 or 0, is
# a check on the lottery: its slope should be near 0.

# %%
star = load("star").assign(small=lambda table: 1 * (table["class_type"] == "small"))
for response in ("free_lunch", "reading"):
    known = star.dropna(subset=response)
    model = smf.ols(f"{response} ~ small + C(school)", data=known)
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": known["school"]}, use_t=True)
    low, high = fit.conf_int().loc["small"]
    print(f"{response}: {fit.params['small']:.2f} ({low:.2f} to {high:.2f}), {len(known)} pupils")
lacking = star["reading"].isna().groupby(star["small"]).mean()
print(f"No reading score: {lacking[1]:.1%} in small classes, {lacking[0]:.1%} in the others")

# %% [markdown]
# Free lunch marks a low family income, which class size cannot change. Its share differs by only
# 0.01 between the groups, as a fair lottery predicts. And the two groups lack reading scores about
# equally often. Such checks can expose a broken experiment, but cannot prove a sound one. It is the
# lottery that lets us say that small classes *raised* reading scores, by about 6 points (3 to 9).
#
# That is an average, for these schools at that time. Randomization does not carry it to other places.
# Nor does it excuse a bad adjustment, or the loss of rows. A column that was fixed before the lottery
# is safe to add, and may narrow the interval. Choose it before you see the results. A column
# measured after the lottery may be a mediator or a collider.
#
# The same goes for what people do with their draw. Say that a lottery offers a vaccine, and only
# the more careful winners take it. Those who took it are then no random group. Only the groups that
# the lottery made are alike, and comparing them gives the effect of the *offer*. That is called the
# **intention-to-treat** effect.
#
# ## Check a raw table first
#
# A slope is only as good as its rows, and a table straight from someone's records is seldom clean.
# None of the faults below stops a fit from running, so look for each before you fit anything.
#
# - **Is each row there once?** A row that was entered twice counts double, and makes the standard
#   errors too small. `table.duplicated().sum()` counts exact repeats, and `table.drop_duplicates()`
#   returns the table without them. Keep the id column while you do this, since two different people
#   can give the same answers.
# - **Is each value possible?** Read every column's smallest and largest values in
#   `table.describe()`. An age of 999 or −1 is a code for "missing". The ages 30, 40 and 999 have a
#   mean of 356, so mark the code as missing first: `table["age"].replace(999, np.nan)`.
# - **Is each column in one unit, with one spelling?** Heights of 1.7 and 170 are meters and
#   centimeters, so convert one to the other. For a category, `.value_counts()` shows whether "Yes"
#   and "yes" both occur.
#
# Make each repair in code, and report how many rows it touched.
#
# ## What dropping incomplete rows does
#
# A fit uses only the rows that have all of its columns. `dropna()` with no arguments goes further: it
# drops a row for a gap in *any* column. The harm depends on why values are missing.
#
# The three cases have standard names. Take a survey that asks for age and pay.
#
# | The pay is | If the chance of a gap depends on | For example |
# |---|---|---|
# | **Missing completely at random** | Nothing that matters | Some forms were lost in the mail |
# | **Missing at random** | Only things that you recorded | The young skip the question more often, whatever they earn |
# | **Missing not at random** | The missing value itself | At any age, the low paid skip it more often |
#
# The middle name misleads: it means at random *among rows that agree in what you recorded*. In the first
# case, dropping rows only makes the sample smaller. Here are the other two, with gaps in $y$.

# %% alt="The true slope is 1. Losing the rows with low x leaves the fitted slope at 1.0. Losing the rows with low y flattens it to about 0.6, since at low x only the points above the line remain." tags=["hide-input"]
# Draw the same simulated rows twice, losing them in two ways.
x = rng.normal(size=6000)
y = x + rng.normal(size=6000)
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8, 3.4))
for ax, (name, kept) in zip(axes, {"x": x > -0.3, "y": y > -0.3}.items()):
    ax.scatter(x[~kept], y[~kept], s=3, color=COLORS["gray"], alpha=0.25, linewidths=0)
    ax.scatter(x[kept], y[kept], s=3, color=COLORS["sky"], linewidths=0)
    slope, intercept = np.polyfit(x[kept], y[kept], 1)
    ax.axline((0, intercept), slope=slope, color=COLORS["red"], lw=2, label="Fit to the rows kept")
    ax.axline((0, 0), slope=1, color="black", linestyle="--", label="Truth: slope 1")
    ax.set(xlabel="x", title=f"Rows with low {name} lost: slope {slope:.1f}")
axes[0].set_ylabel("y")
axes[0].legend(loc="upper left")
plt.show()

# %% [markdown]
# The gray rows are lost. On the left, $y$ is missing at random: the loss depends only on $x$, which is in
# the model. The mean of the remaining $y$ is too high. But at any $x$ that remains, the points still
# scatter evenly around the true line. So if the model is right, the slope loses precision and
# nothing more. That needs the cause of the loss to be *in the model*. A loss that depends on a
# recorded column which you left out can still bias the slope.
#
# On the right, $y$ is missing not at random. At low $x$ only the points above the line survive, so the
# slope is biased, and more rows would not help.
#
# Now for the men's pay. We fit the first model of this lesson again, after a `dropna()`.

# %%
for rows in (wages, wages.dropna()):
    slope = smf.ols(pay.model.formula, data=rows).fit().params["education"]
    print(f"{len(rows)} men, {rows['black'].mean():.0%} Black: slope of education {slope:.3f}")

# %% [markdown]
# A careless `dropna()` removes nearly half of the men, for gaps in columns that the model never uses.
# It leaves a different group: the share of Black men falls from 23% to 10%, and the slope falls from
# 0.093 to 0.080. We can see that only because we still have the dropped men's pay. When the
# response itself is missing, the rows that remain cannot tell you whether the loss was harmless, as
# in the left panel, or biased the slope, as in the right. So report how many you dropped, and how
# they differ from the rest.
#
# ### Exercise 6. Referee a report (9 minutes)
#
# > "Small kindergarten classes raise the end-of-year math score by 6 points. To be safe, we used
# > only pupils with complete records, and compared pupils of the same school and the same
# > end-of-year reading score."
#
# `pupils` has the columns `school`, `small`, `reading`, `math` and `math_grade3`, the score three
# years later. Repair the report's code, so that it estimates the effect of a small class on `math`.
# Keep least squares, and change only what is flawed.


# %% exercise="small_class_effect"
def small_class_effect(pupils):
    pupils = pupils.dropna()
    fit = smf.ols("math ~ small + reading + C(school)", data=pupils).fit()
    return fit.params["small"]


### BEGIN SOLUTION
def small_class_effect(pupils):
    return smf.ols("math ~ small + C(school)", data=pupils).fit().params["small"]


### END SOLUTION

# %% [markdown] question="fair_sentence"
# ### Question 3
#
# Which sentence does the summary at the top of this lesson support?
#
# - **a.** At equal experience, a year more of schooling went with about 9 cents more an hour.
# - **b.** A further year of schooling would have raised a man's pay by about 10%.
# - **c.** Schooling and experience together account for about 18% of each man's hourly pay.
# - **d.** At equal experience, men with a year more of schooling earned about 10% more.

# %% [markdown]
# ## What you can now defend
#
# - A coefficient compares rows that agree in the other predictors, on the scale of the response.
# - Leaving out a confounder gives omitted-variable bias. Adjusting for a mediator or a collider can
#   create bias too. The data alone cannot say which you have, so draw the causal diagram.
# - A group picked for being extreme will look less extreme next time.
# - Randomization lets you call a slope an effect. Without it, that takes assumptions, which you must
#   state.
# - A raw table must be checked for repeated rows, codes for missing values and mixed units.
# - Dropping rows changes whom you describe, and can bias slopes if the loss depends on the response.
#
# **Further reading.** Gelman, Hill and Vehtari, *Regression and Other Stories*, chapters 6, 12 and 18
# to 20.

# %% [markdown]
# **Next:** [17 Homework: regression](17_homework_regression.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional.
#
# ### How far does a confounder move a slope?
#
# The formula for omitted-variable bias holds exactly, if all the fits use the same rows:
#
# $$\text{slope alone} = \text{adjusted slope} + \gamma \, \delta .$$
#
# As before, $\gamma$ is the coefficient of $z$ in the adjusted model, and $\delta$ is the slope of $z$ on
# $x$. For insurance and age:

# %%
adjusted = smf.ols("systolic ~ insured + age", data=complete).fit().params
older_by = smf.ols("age ~ insured", data=complete).fit().params["insured"]
print(f"Adjusted {adjusted['insured']:.2f}, gamma {adjusted['age']:.3f}, delta {older_by:.2f}")

# %% [markdown]
# The insured are 10.95 years older, and each year goes with 0.536 mmHg. So the slope alone is
# $-2.06 + 0.536 \times 10.95 = 3.81$, as we found. The formula also lets you ask how strong a
# confounder that nobody measured would have to be.
#
# ### Exercise 7. Explain it away (5 minutes)
#
# Write `gap_needed(slope, true_effect, gamma)`. A study found `slope` for a 0/1 predictor. A critic
# says that the effect is really `true_effect`, and blames a missing variable whose coefficient is
# `gamma`. Return the difference in that variable's mean, group 1 minus group 0, that her claim needs.


# %% exercise="gap_needed"
def gap_needed(slope, true_effect, gamma):
    ### BEGIN SOLUTION
    return (slope - true_effect) / gamma
    ### END SOLUTION


# %% [markdown]
# ### Reading a square-root slope
#
# A square-root slope has no single meaning in the response's own units. To explain one, predict two
# cases, square both predictions, and report the difference.

# %%
root = smf.ols("np.sqrt(wage) ~ education + experience", data=wages).fit()
men = pd.DataFrame({"education": [8, 9, 16, 17], "experience": 10})
men.assign(root=root.predict(men).round(3), dollars=(root.predict(men) ** 2).round(2))

# %% [markdown]
# Each year adds 0.11 to the root. That is about 40 cents from 8 years to 9, and about 60 cents from
# 16 to 17. As with logs, the squared prediction is a typical pay, a little below the mean.
#
# ### Pupils who left the experiment
#
# Loss of subjects during a study is called **attrition**. Half of STAR's kindergartners have no score
# for grade 3. Were they like the others?

# %%
left_early = star["math_grade3"].isna().rename("No grade 3 score")
star.groupby(left_early).agg(
    pupils=("school", "size"), kindergarten_math=("math", "mean"), free_lunch=("free_lunch", "mean")
).round(2)

# %% [markdown]
# They were not. Those who left scored about 26 points lower in kindergarten, and more of them had a
# free lunch. Whether a pupil stayed was settled *after* the lottery, so class size may have
# affected it. Among those who stayed, the two groups are no longer a pure random split. To claim an
# effect in grade 3, you must also assume that the same kinds of pupil left both groups.
