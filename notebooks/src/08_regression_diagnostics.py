# %% [markdown]
# # Regression diagnostics
#
# **Can the fit be trusted?** A regression table looks the same whether or not its assumptions hold.
# The evidence is in what the fit left over. This lesson reads that evidence, and matches each fault
# with a remedy.
#
# **Before you start:** [01 Least squares](01_least_squares.ipynb), and the logged responses of
# [02](02_r_squared_pitfalls.ipynb).
# [A1 Data and distributions](a1_data_and_distributions.ipynb) reviews Q-Q plots.
#
# **Objectives.** You will be able to
#
# - recognize a missed curve, unequal variance and autocorrelation in residuals;
# - transform a response, and bring its predictions back;
# - find the rows that a result depends on;
# - diagnose data that you have never seen, and choose a remedy.
#
# **Time:** about 155 minutes, in two sittings, and 100 more for Go further.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

from course_lib import (
    COLORS,
    check,
    diagnose,
    draw_case,
    hint,
    load,
    plot_fits,
    progress,
    use_style,
    when_answered,
)
from course_lib.explore import Drag, Panel, Slider, moving_figure

use_style()

# %% [markdown]
# ## Four fits, one table
#
# Lesson 01's model makes four assumptions. The mean of $y$ follows the formula that we fit. The
# errors have equal variance. They are independent. And they are roughly normal. What happens to the
# output when one of these fails?
#
# We make four data sets of $n = 120$ rows from the line $y = 2 + x$. They differ in what is added
# to the line, and only the first meets all four assumptions. To make the comparison fair, we strip
# any chance trend from each addition, and scale it to SD 1.

# %%
rng = np.random.default_rng(8)
n = 120
x = np.linspace(1, 10, n)
departures = {
    "Sound": rng.normal(size=n),
    "Curved": rng.normal(size=n) + 0.3 * (x - 5.5) ** 2,
    "Fanned": rng.normal(size=n) * x**1.5,
    # Evenly spaced quantiles of a t distribution, shuffled: mostly small, and a few huge.
    "Heavy-tailed": rng.permutation(stats.t.ppf((np.arange(n) + 0.5) / n, df=2.5)),
}
fits = {}
for name, departure in departures.items():
    level = departure - np.polyval(np.polyfit(x, departure, 1), x)  # with no trend left
    fits[name] = smf.ols("y ~ x", pd.DataFrame({"x": x, "y": 2 + x + level / level.std()})).fit()

# %% [markdown] predict="telling_column"
# *Predict first.* Which of these will expose the three faulty models?
#
# - **a.** The slope's standard error.
# - **b.** $R^2$.
# - **c.** AIC, lesson 03's score for comparing models.
# - **d.** None of them.

# %%
table = {name: (f.params["x"], f.bse["x"], f.rsquared, f.aic) for name, f in fits.items()}
pd.DataFrame(table, index=["slope", "standard error", "R²", "AIC"]).T.round(3)

# %% [markdown] outcome="telling_column"
# It is **d**. All three depend on the size of the misses, and none on their pattern. Anyone who
# stops at the table will accept all four fits.

# %% [markdown]
# ## Read the residuals
#
# The **residual** $e_i = y_i - \hat y_i$ is our view of row $i$'s unseen error. A **residual plot**
# sets it against the fitted value $\hat y_i$. It is the scatterplot with the line pressed flat, so
# that only the misses remain. If the model is right, they form a level band around zero.
#
# Below, each data set has a column. The top row shows its points and line, and the middle row its
# residual plot. We come to the bottom row last.

# %% alt="Three views of four fits. The data all rise along the same line. The residuals form a level band, a U, a fan, and a tight band with a few distant points. The Q-Q plot follows its line for the sound fit, and leaves it at both ends for the fanned and heavy-tailed fits." tags=["hide-input"]
# Draw each fit's data, its residual plot and its Q-Q plot.
fig, axes = plt.subplots(3, 4, figsize=(9.6, 6.8))
for (top, middle, bottom), (name, fit) in zip(axes.T, fits.items()):
    top.scatter(x, fit.model.endog, s=8)
    top.plot(x, fit.fittedvalues, color="black", linewidth=1)
    top.set(title=name, xlabel="x", ylim=(0, 17))
    middle.scatter(fit.fittedvalues, fit.resid, s=8)
    middle.axhline(0, color="black", linewidth=1)
    middle.set(xlabel="Fitted value", ylim=np.array([-1.1, 1.1]) * fit.resid.abs().max())
    bottom.scatter(*stats.probplot(fit.resid, fit=False), s=8)
    quartiles = zip(stats.norm.ppf([0.25, 0.75]), fit.resid.quantile([0.25, 0.75]))
    bottom.axline(*quartiles, color="black", linewidth=1)
    bottom.set(xlabel="Normal quantile")
for ax, label in zip(axes[:, 0], ["y", "Residual", "Sorted residual"]):
    ax.set_ylabel(label)
plt.show()

# %% [markdown]
# Ask three questions, in this order.
#
# **Is the band level?** The "Curved" residuals form a U: the line is too low at both ends and too
# high in the middle. The *mean* is wrong, so the predictions are biased. Add a squared term,
# `I(x**2)`, or one of the more flexible curves of [lesson 12](12_neighbors_and_splines.ipynb). With
# several predictors, plot the residuals against each one too, since a strong predictor can hide
# another's curve.
#
# **Is it even?** Equal variance at every $x$ is called **homoskedasticity**. The "Fanned" residuals
# spread out from left to right. Such a **fan** shows the opposite, **heteroskedasticity**. The line
# is still right on average, since the errors have mean 0 at every $x$. But lesson 01's
# **classical** standard errors use one variance for all the rows. They can then be wrong, however
# large $n$ is.
#
# **Is the shape normal?** A **Q-Q plot** (bottom row) sets the sorted residuals against the values
# expected of a normal sample. In a normal sample of 120, the smallest value tends to lie about 2.5
# SDs below the mean. So, along the horizontal axis, the smallest residual is drawn at about −2.5,
# the middle one at 0, and the largest at about 2.5. Normal residuals then follow the straight line,
# which is drawn through their quartiles.
#
# **Heavy tails** mean that very large misses are more common than a normal curve allows. The points
# then fall below the line on the left, and rise above it on the right.
#
# Heavy tails spoil prediction intervals, but a slope's interval stays about right in a large
# sample. A fan bends the Q-Q plot in the same way, since it mixes small errors with large ones. So
# read this plot last.
#
# ### Exercise 1. Four real fits (4 minutes)
#
# Each panel below shows the residuals of a straight line fitted to real data. (The most extreme
# points are off the plots.) The red dots are the average residual in eight slices, with bars of two
# standard errors.
#
# No real mean is exactly straight, and with thousands of rows even a slight miss can be detected. So
# judge its size too, against the scatter and the range of the fitted values. In which panels does
# the line miss a curve in the *mean* that is large enough to matter? Set `wrong_mean` to a set of
# letters, such as `{"a", "b"}`.
#
# - **a.** Blood pressure on age.
# - **b.** Bicycle rentals on temperature.
# - **c.** Cholesterol on age.
# - **d.** Weight on height.

# %% alt="Four residual plots. In a, the average zigzags within 2 mmHg of zero and the cloud widens to the right. In b and c, the average is several standard errors below zero at both ends, and above it in the middle, by about 700 rentals and 12 mg/dL. In d, the average stays within 2 kg of zero, and the points reach further above it than below." tags=["hide-input"]
# Draw four residual plots, each with the average residual in eight slices.
people, bikes = load("nhanes"), load("bikes")
panels = {
    "a": ("systolic ~ age", people, "mmHg"),
    "b": ("rentals ~ temp_c", bikes, "rentals"),
    "c": ("cholesterol ~ age", people, "mg/dL"),
    "d": ("weight_kg ~ height_cm", people, "kg"),
}
fig, axes = plt.subplots(2, 2, figsize=(8.4, 7))
for ax, (letter, (formula, data, unit)) in zip(axes.flat, panels.items()):
    fit = smf.ols(formula, data).fit()
    points = pd.DataFrame({"fitted": fit.fittedvalues, "residual": fit.resid})
    ax.scatter(*points.to_numpy().T, s=4, color=COLORS["sky"], alpha=0.5, linewidths=0)
    slices = points.groupby(pd.qcut(fit.fittedvalues.round(6), 8, labels=False))
    means, margins = slices.mean().to_numpy().T, 2 * slices["residual"].sem()
    averages = ax.errorbar(*means, margins, fmt="o-", color=COLORS["red"], markersize=3, lw=1)
    ax.axhline(0, color="black", linewidth=1)
    ax.set(
        title=f"{letter} ({len(points):,} of {len(data):,} rows)", xlabel=f"Fitted value ({unit})"
    )
    ax.set(ylabel=f"Residual ({unit})", ylim=np.array([-2.2, 2.8]) * fit.resid.std())
fig.legend([averages], ["Average residual, ±2 SE"], loc="outside lower center")
plt.show()

# %% exercise="wrong_mean"
### BEGIN SOLUTION
wrong_mean = {"b", "c"}
### END SOLUTION

# %% [markdown] question="fan_consequence"
# ### Question 1
#
# A fit to 50,000 rows has residuals that are centered on zero everywhere but fan out strongly. What
# should you distrust?
#
# - **a.** The slope, which the noisy rows bias.
# - **b.** Nothing, in a sample as large as this.
# - **c.** The slope's classical standard error.
# - **d.** The straight line, which needs a squared term.

# %% [markdown]
# ## Transform, and transform back
#
# `wages` holds the hourly pay of 3,010 young US men in 1976, with no gaps in the columns that we
# use. Pay tends to differ by *percentages*. A tenth more is 30 cents for a man who earns 3 dollars,
# and a dollar for one who earns 10. So misses of the same percentage are larger, in dollars, where
# pay is high. The residuals fan out.
#
# A **log** turns equal percentages into equal distances. Both of those raises add 0.095 to the
# natural log of pay:
#
# | Pay | With a tenth more | Gap in dollars | Gap in logs |
# |---|---|---|---|
# | 3.00 | 3.30 | 0.30 | $1.194 - 1.099 = 0.095$ |
# | 10.00 | 11.00 | 1.00 | $2.398 - 2.303 = 0.095$ |
#
# So a fan in dollars can be an even band in logs. A **square root** also pulls in large values, but
# more gently. It allows zeros, which a log does not, and often suits counts. We fit pay, its square
# root and its log. For each fit, we sort the men into four equal groups by their fitted values, and
# draw a boxplot of each group's residuals. A fan shows as boxes that grow from left to right.

# %%
wages = load("wages")
terms = " ~ education + experience + I(experience**2)"
scales = {y: smf.ols(y + terms, wages).fit() for y in ("wage", "np.sqrt(wage)", "np.log(wage)")}

# %% alt="Boxplots of residuals in each quarter of the fitted values. In dollars the SD grows from 1.99 to 3.02, and with a square root from 0.43 to 0.52. In logs it stays between 0.39 and 0.41." tags=["hide-input"]
# Draw the residuals on each scale, in four groups from the lowest fitted values to the highest.
fig, axes = plt.subplots(1, 3, figsize=(9.6, 3.3))
for ax, fit, unit in zip(axes, scales.values(), ["Dollars", "Square root", "Log"]):
    groups = [e for _, e in fit.resid.groupby(pd.qcut(fit.fittedvalues, 4, labels=False))]
    labels = [f"{number}\nSD {e.std():.2f}" for number, e in enumerate(groups, 1)]
    ax.boxplot(groups, tick_labels=labels, flierprops={"markersize": 2})
    ax.set(title=unit, xlabel="Quarter of the fitted values")
    ax.tick_params(axis="x", labelsize=8)
axes[0].set_ylabel("Residual")
plt.show()

# %% [markdown]
# In dollars, the residual SD grows from 1.99 to 3.02. The root removes part of that growth, and the
# log all of it. So we take the model in logs.

# %%
logged = scales["np.log(wage)"]
logged.params.round(3)

# %% [markdown]
# Adding to a log multiplies the pay. At equal experience, a year more of schooling adds 0.093 to
# log pay. That multiplies pay by $e^{0.093} = 1.097$, a rise of about 10%. A residual reads the
# same way: a man whose residual is 0.4 earns $e^{0.4} = 1.5$ times what the model predicts for him.
#
# ### The way back to dollars
#
# An employer wants dollars, and there is a trap on the way back. Three men earn 2, 4 and 8 dollars,
# so their mean pay is 4.67. Their logs are 0.69, 1.39 and 2.08, with a mean of 1.39. Undo that log,
# and you get $e^{1.39} = 4$, not 4.67. The log pulled in the high earner, and the average was taken
# while he was pulled in.

# %% alt="The log curve, with pay of 2, 4 and 8 dollars marked. Their logs are evenly spaced, and the mean log leads back to 4 dollars. The mean pay, 4.67, lies to the right of that." tags=["hide-input"]
# Draw three men's pay going up to the log scale, and their mean log coming back.
pay, curve = np.array([2, 4, 8]), np.linspace(1.2, 9, 100)
fig, ax = plt.subplots(figsize=(6.4, 3))
ax.plot(curve, np.log(curve), color="black", linewidth=1)
for one in pay:
    ax.plot([one, one, 1], [0, np.log(one), np.log(one)], ":", color=COLORS["gray"])
ax.plot(pay, np.log(pay), "o", color="black")
middle = np.log(pay).mean()
ax.plot([1, np.exp(middle), np.exp(middle)], [middle, middle, 0], color=COLORS["blue"], lw=2)
ax.text(1.1, middle + 0.06, "Mean of the logs", color=COLORS["blue"])
ax.text(3.9, 0.1, f"Undone: {np.exp(middle):.0f}", color=COLORS["blue"], ha="right")
ax.plot([pay.mean()] * 2, [0, 0.3], color=COLORS["red"], lw=2)
ax.text(pay.mean() + 0.1, 0.1, f"Mean pay: {pay.mean():.2f}", color=COLORS["red"])
ax.set(xlabel="Pay (dollars an hour)", ylabel="Log of pay", xlim=(1, 9), ylim=(0, 2.3))
plt.show()

# %% [markdown]
# A regression on log pay estimates the mean of the logs. So its prediction with the log undone,
# $\exp(\hat y)$, is like the 4: a *typical* pay, called the geometric mean. If the residuals are
# symmetric, half of such men earn more and half less. It lies below their *mean* pay, which is what
# a budget needs.
#
# To get the mean, put the misses back, in three steps.
#
# 1. Take the residuals, in logs. For the three men they are −0.69, 0 and 0.69.
# 2. Undo their logs. That gives ½, 1 and 2: each man's pay as a multiple of the typical pay.
# 3. Average those multiples, to get 1.167. This is the **smearing factor**.
#
# The typical pay times the smearing factor is the mean pay: $4 \times 1.167 = 4.67$. Here is the same
# for all 3,010 men.

# %%
typical, smearing = np.exp(logged.fittedvalues).mean(), np.exp(logged.resid).mean()
print(f"Mean pay {wages['wage'].mean():.2f}; mean of the predictions, log undone, {typical:.2f}")
print(f"Smearing factor {smearing:.3f}; corrected {typical * smearing:.2f}")

# %% [markdown]
# The plain predictions average 5.35 dollars, and the corrected ones match the real 5.77. One factor
# serves every man only because the spread in logs is even. After a square root, the correction is
# to *add* the mean squared residual to each squared prediction.
#
# ### Exercise 2. Referee a report (8 minutes)
#
# > "We modeled log pay, whose residuals look sound. From the schooling and experience of the people
# > we plan to hire, we then worked out what they will cost us each hour, in total."
#
# `staff` has the columns `wage`, `education` and `experience`, and `hires` has the last two. Repair
# the report's code if it needs it, so that it returns the total to expect, in dollars an hour. Keep
# its fit. Return unrounded results in every exercise.
#
# A report may have several flaws, or none. If nothing is wrong, leave the code as it is and add the
# line `wage_bill.is_sound = True` below it.


# %% exercise="wage_bill"
def wage_bill(staff, hires):
    fit = smf.ols("np.log(wage) ~ education + experience", data=staff).fit()
    return len(hires) * np.exp(fit.predict(hires).mean())


### BEGIN SOLUTION
def wage_bill(staff, hires):
    fit = smf.ols("np.log(wage) ~ education + experience", data=staff).fit()
    return np.exp(fit.predict(hires)).sum() * np.exp(fit.resid).mean()


### END SOLUTION

# %% [markdown]
# ## Does one row decide the result?
#
# A line balances like a seesaw on the mean of $x$, and a row far from that point has a long lever.
# Lesson 01 measured it. The fitted values are $\hat y = Hy$, where $H$ is the **hat matrix**. Row
# $i$'s **leverage** $h_i$ is the $i$th number on the diagonal of $H$: how far the row's fitted value
# moves when its own response moves by 1.
#
# Leverage depends only on the predictors. It lies between 0 and 1, and with $k$ coefficients it
# averages $k/n$.
#
# A row is **influential** if the fit changes much without it. **Cook's distance**, $D$, measures how
# far all the fitted values move when the row is left out. Look at any row whose $D$ is above 0.5, or
# far above the rest.
#
# Is a long lever enough to make a row influential? Is a large miss? Below are 20 sound rows, and
# one that you can move. The right panel shows each row's leverage and $D$. Find a place where its
# leverage is high and $D$ is small. Then find one where it is far from the line and hardly tilts
# it. Where is $D$ largest?

# %%
sound = fits["Sound"].model.data.frame.iloc[3::6]


# %% tags=["hide-input"]
# Draw the line with and without one row, and every row's leverage and Cook's distance.
@moving_figure(
    "One row moves among 20 others. Far to the right and on their line, it has high leverage and a "
    "small Cook's distance. Above the middle, it lifts the line without tilting it. Far to the "
    "right and off their line, it drags the line to itself, and its Cook's distance passes 10.",
    row=Drag("The odd row", np.arange(0, 31, 2), np.arange(0, 37, 2), start=(20, 10)),
)
def one_odd_row(row):
    across, up = np.append(sound["x"], row[0]), np.append(sound["y"], row[1])
    line, without = np.polyfit(across, up, 1), np.polyfit(sound["x"], sound["y"], 1)
    e = up - np.polyval(line, across)
    h = 1 / 21 + (across - across.mean()) ** 2 / (21 * across.var())
    D = e**2 / (e @ e / 19) * h / (1 - h) ** 2 / 2
    ends = np.array([-1, 31])
    left = Panel("x", "y", xlim=(-1, 31), ylim=(-2, 38))
    left.points(sound["x"], sound["y"], color="gray")
    left.line(ends, np.polyval(without, ends), color="gray", dashed=True, label="Without it")
    left.line(ends, np.polyval(line, ends), label="With the odd row")
    left.points(*row, color="red", size=5)
    right = Panel("Leverage", "Cook's distance (log scale)", xlim=(0, 1), ylog=True)
    right.hline(0.5, color="orange", dashed=True, label="D = 0.5")
    right.points(h[:-1], D[:-1].clip(0.001), color="gray")
    right.points(h[-1], max(D[-1], 0.001), color="red", size=5)
    words = f"Leverage {h[-1]:.2f}, residual {e[-1]:.1f}, Cook's distance {D[-1]:.2f}."
    return left, right, f"{words} Slope {line[0]:.2f}, against {without[0]:.2f} without the row."


# %% [markdown]
# Influence takes both a lever and a push. At (30, 30) the row has a leverage of 0.82, but it
# agrees with the others and hardly pushes. At (6, 20) it pushes hard, but at the pivot, so it lifts
# the line and hardly tilts it. Its $D$ there is 0.45. At (30, 8) it has both: $D$ is 37, and the
# slope falls from about 0.9 to 0.2.
#
# Look at the residual in that last place. The row is over 20 below the others' line, yet its
# residual is only about −4. It has dragged the line toward itself, and so hides most of its miss.
#
# ### Measuring the push
#
# To compare rows fairly, we must enlarge the residuals of those with high leverage. In a sound
# model, residual $e_i$ has an SD of $\sigma \sqrt{1 - h_i}$, where $\sigma$ is the errors' SD. We
# estimate $\sigma$ by the residual standard error $s$, and divide. The result is the
# **standardized residual**:
#
# $$r_i = \frac{e_i}{s \sqrt{1 - h_i}} .$$
#
# With $s = 2$, a residual of 3 at a leverage near 0 gives $r = 1.5$. At leverage 0.75, it gives
# $3 / (2 \times 0.5) = 3$. In a sound model, about 95% of the $r_i$ lie between −2 and 2.
#
# ### Exercise 3. Standardize the residuals (5 minutes)
#
# Write `standardize_residuals(residuals, leverage, k)`. The first two arguments are 1-D NumPy
# arrays from a fit with `k` coefficients, counting the intercept. Return the $n$ values $r_i$. Use
# one $s$ for all rows, with $s^2 = \text{SSE} / (n - k)$.


# %% exercise="standardize_residuals"
def standardize_residuals(residuals, leverage, k):
    ### BEGIN SOLUTION
    variance = np.sum(residuals**2) / (len(residuals) - k)
    return residuals / np.sqrt(variance * (1 - leverage))
    ### END SOLUTION


# %% [markdown]
# Cook's distance needs no refit. It is the push times the lever:
#
# $$D_i = \frac{r_i^2}{k} \cdot \frac{h_i}{1 - h_i} .$$
#
# With $k = 2$, a row with $r = 3$ and $h = 0.75$ has $D = 4.5 \times 3 = 13.5$. The same $r$ at
# $h = 0.05$ gives only $4.5 \times 0.053 = 0.24$.
#
# ### A city among states
#
# `statecrime` has a row for each US state and the District of Columbia (DC) in 2009. We regress
# murders per 100,000 people on four percentages: high school graduates, poverty, single-parent
# households and urban residents. `get_influence()` measures every row: `hat_diag` is $h_i$,
# `standard_resid` is $r_i$, and `cooks_d` is $D_i$. Here are the three rows with the largest $D$.

# %%
states = load("statecrime").set_index("state")
murder = "murder ~ hs_grad + poverty + single + urban"
all_rows = smf.ols(murder, data=states).fit()
measures = all_rows.get_influence().summary_frame()
measures.nlargest(3, "cooks_d")[["hat_diag", "standard_resid", "cooks_d"]].round(2)

# %% [markdown]
# Mississippi's standardized residual is nearly as large as DC's. But DC has leverage 0.74, against
# an average of $k/n = 5/51$, and its Cook's distance is 4.75. What rests on it? We print the slope
# of `hs_grad`, the percentage of graduates, with and without DC. The third line previews a kind of
# standard error, HC3, that the next lesson explains.

# %%
no_dc = smf.ols(murder, data=states.drop("District of Columbia")).fit()
robust = smf.ols(murder, data=states).fit(cov_type="HC3", use_t=True)
for name, fit in {"All rows": all_rows, "Without DC": no_dc, "All rows, HC3": robust}.items():
    print(f"{name:14} hs_grad {fit.params['hs_grad']:5.2f}, p = {fit.pvalues['hs_grad']:.3f}")

# %% [markdown]
# With DC, and with the other three percentages held fixed, more graduates go with more murders. The
# classical p-value is 0.012. Without DC, the slope is −0.02. The 0.012 never deserved trust: the
# next lesson's HC3 standard error, which allows for leverage and unequal variance, gives 0.362 on
# all 51 rows.
#
# DC's numbers are correct, but it is a city among states. Report both fits, and say which
# population you mean. Never drop a row only because it fits badly.
#
# ### Exercise 4. A sensitivity check (10 minutes)
#
# Write `refit_without_worst(data, formula)`. Fit the formula by least squares, find the row with
# the largest Cook's distance, and fit again without that one row. Return the new fit's `params`. In
# `get_influence()`, `cooks_distance[0]` holds the distances. `data` has no missing values, and its
# index holds names, such as `"Ohio"`.


# %% exercise="refit_without_worst"
def refit_without_worst(data, formula):
    ### BEGIN SOLUTION
    distances = smf.ols(formula, data=data).fit().get_influence().cooks_distance[0]
    return smf.ols(formula, data=data.drop(data.index[distances.argmax()])).fit().params
    ### END SOLUTION


# %% [markdown] question="small_residual_high_leverage"
# ### Question 2
#
# One row has leverage 0.98, and its raw residual $e_i$ is among the smallest. What follows?
#
# - **a.** Little: the fit passes near such a row whatever its response.
# - **b.** The row is harmless: it agrees with the pattern in the other rows.
# - **c.** The row is a recording error and should be removed.
# - **d.** Its Cook's distance must be small too.

# %% [markdown]
# **A good place to stop.** For the second sitting, run the notebook's first code cell again, and go
# on from here. Go further needs all the cells above.

# %% [markdown]
# ## Are the errors independent?
#
# In rows ordered by time, an error often resembles the one before. This is **autocorrelation**. A
# plot against the fitted values scrambles the order and hides it, so plot the residuals against
# time. `bikes` counts bicycle rentals in Washington on each of 731 days. We predict them from the
# temperature and its square, the hours of rain or snow, and the day's number, which allows for
# growth. The number that is printed is explained under the figure.

# %%
daily = smf.ols("rentals ~ temp_c + I(temp_c**2) + wet_hours + day", data=load("bikes")).fit()
print(f"Durbin-Watson statistic: {sm.stats.durbin_watson(daily.resid):.2f}")

# %% alt="Left: the residuals stay above or below zero for days at a time. Middle: each day's residual rises with the day before's, with correlation 0.60. Right: the correlation fades with the lag, with bumps at 7, 14, 21 and 28 days, and is still outside the band of chance after a month." tags=["hide-input"]
# Draw the residuals in time order, against the day before, and their correlation at each lag.
e = daily.resid
fig, (left, middle, right) = plt.subplots(1, 3, figsize=(9.6, 3.2))
left.bar(e.index[400:520], e[400:520], width=1)
left.set(xlabel="Day (120 of the 731)", ylabel="Residual (rentals)", title="In order")
middle.scatter(e.shift(), e, s=5, alpha=0.5, linewidths=0)
middle.set(xlabel="Residual the day before", ylabel="Residual (rentals)", xticks=[-6000, -3000, 0])
middle.set_title(f"Correlation {sm.tsa.acf(e)[1]:.2f}")
sm.graphics.tsa.plot_acf(e, ax=right, lags=30, zero=False, bartlett_confint=False, markersize=3)
right.set(xlabel="Lag (days)", ylabel="Correlation", title="ACF", ylim=(-0.2, 0.7))
plt.show()

# %% [markdown]
# On the left, the misses come in runs. The middle panel sets each day's residual against the day
# before's, and their correlation is 0.60.
#
# The **ACF** (autocorrelation function), on the right, repeats that calculation for each **lag**, or
# number of days apart. Independent errors would stay mostly inside its shaded band. These fade
# slowly, with bumps at 7, 14, 21 and 28 days. So there is also a weekly pattern, which our formula
# leaves out.
#
# The **Durbin-Watson statistic** sums up the first lag. It is about
# $2 \times (1 - \text{the neighbors' correlation})$, so it is near 2 for independent errors. Here,
# $2 \times (1 - 0.60) = 0.8$.
#
# Days that echo each other hold less information than 731 separate days would. First look for a
# trend or a season that the mean has missed. If runs remain, the standard errors need the next
# lesson's repair. So do errors that are shared within groups, such as the pupils of one class. A
# plot against time will not reveal those: ask how the rows were collected.
#
# ## Do the predictors overlap?
#
# A slope in a multiple regression compares rows that differ in one predictor and agree in the
# others. What if the data hold hardly any such rows? Take the extreme case, in which two predictors
# are equal.
#
# | $x_1$ | $x_2$ | $y$ |
# |---|---|---|
# | 1 | 1 | 2 |
# | 2 | 2 | 4 |
# | 3 | 3 | 6 |
#
# The formula $y = x_1 + x_2$ fits perfectly. So does $y = 2 x_1$, and so does $y = 5 x_1 - 3 x_2$.
# The data say that the two slopes add up to 2, and nothing about how to divide that.
#
# **Collinearity**, or multicollinearity, is the milder, usual form: one predictor can *nearly* be
# predicted from the others. Below, the truth is $y = x_1 + x_2$ plus noise. The left panel shows
# the predictors in one sample of 100 rows. On the right, each dot is the pair of fitted slopes from
# one of 200 such samples. Raise the correlation. What happens to each slope, and what happens to
# their sum?


# %% tags=["hide-input"]
# Draw two correlated predictors, and the two slopes that each of 200 samples gives.
@moving_figure(
    "As two predictors grow more correlated, their fitted slopes spread out along the line on which "
    "they sum to 2. From correlation 0 to 0.99, the SD of one slope grows about sevenfold, while the "
    "SD of their sum does not grow. The slopes stay centered on the truth.",
    correlation=Slider("Correlation of x1 and x2", [0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99], 0.9),
)
def overlapping_predictors(correlation):
    x1, other, noise = np.random.default_rng(0).normal(size=(3, 200, 100))
    x2 = correlation * x1 + np.sqrt(1 - correlation**2) * other
    X = np.stack([np.ones_like(x1), x1, x2], axis=2)
    _, b1, b2 = (np.linalg.pinv(X) @ (x1 + x2 + noise)[..., None])[..., 0].T
    left = Panel("x1", "x2", title="The predictors in one sample", xlim=(-3, 3), ylim=(-3, 3))
    left.points(x1[0], x2[0], color="gray", size=2.5)
    limits = {"xlim": (-1.5, 3.5), "ylim": (-1.5, 3.5)}
    right = Panel("Slope of x1", "Slope of x2", title="The slopes in 200 samples", **limits)
    right.line([-1.5, 3.5], [3.5, -1.5], color="gray", dashed=True, size=1, label="Sum of 2")
    right.points(b1, b2, color="blue", size=2.5, opacity=0.5)
    right.points(1, 1, color="red", label="Truth")
    return left, right, f"SD of the slope of x1: {b1.std():.2f}. Of the sum: {(b1 + b2).std():.2f}."


# %% [markdown]
# At correlation 0, each slope usually lands within 0.2 of the truth. At 0.99 it can land anywhere
# from below 0 to above 2. The cloud stays centered on the truth, so collinearity causes no bias. It
# costs precision.
#
# It does not cost every kind of precision. When one slope comes out too high, the other comes out
# too low, so their sum stays near 2. In lesson 01's terms, the two estimates have a negative
# covariance. (If the predictors were negatively correlated, it is the slopes' difference that would
# stay precise.) Predictions for rows like these, in which $x_1$ and $x_2$ rise together, are as
# good as ever. Collinearity breaks no assumption, and residual plots do not show it.
#
# ### The variance inflation factor
#
# To measure the overlap, regress predictor $j$ on the other predictors. Call that regression's $R^2$
# by the name $R_j^2$. Only the share $1 - R_j^2$ of the predictor's variation is its own, and its
# slope must be learned from that share. The **variance inflation factor** is
#
# $$\text{VIF}_j = \frac{1}{1 - R_j^2} .$$
#
# With two predictors, $R_j^2$ is their squared correlation. At 0.98, it is 0.96 and the VIF is 25.
# The slope's variance is then 25 times what it would be with no overlap, and its standard error 5
# times. In the figure, the slope's SD goes from 0.11 at correlation 0 to 0.52 at 0.98. A VIF above
# 10 is usually called high.
#
# In `nhanes`, each adult's blood pressure was read twice. We predict waist size from the first
# reading, from the second, and from both, in 200 adults.

# %%
readings = load("nhanes")[["waist_cm", "systolic", "systolic_repeat"]].dropna().head(200)
for terms in ("systolic", "systolic_repeat", "systolic + systolic_repeat"):
    fit = smf.ols(f"waist_cm ~ {terms}", data=readings).fit()
    print(f"{terms}: R² {fit.rsquared:.3f}, p-value of the F test {fit.f_pvalue:.4f}")
    for name in fit.params.index[1:]:
        slope, error, p = fit.params[name], fit.bse[name], fit.pvalues[name]
        print(f"    {name:16} slope {slope:.2f}, SE {error:.3f}, p-value {p:.4f}")

# %%
overlap = smf.ols("systolic ~ systolic_repeat", data=readings).fit().rsquared
print(f"R² of one reading on the other: {overlap:.3f}; VIF {1 / (1 - overlap):.1f}")
design = fit.model.exog  # column 0 holds the ones, and column 1 the first reading
print(f"From statsmodels: {variance_inflation_factor(design, 1):.1f}")

# %% [markdown]
# Alone, each reading has a slope of 0.22 cm for each mmHg, with a tiny p-value. Together they split
# it, 0.12 and 0.10, and neither is significant. Each standard error has grown 3.4 times, the square
# root of the VIF. Each t test asks whether one reading adds anything *to the other*. The F test asks
# whether they matter together, and they do.
#
# What to do depends on the question.
#
# - **To predict,** or to describe a change in both that follows their usual pattern, do nothing.
# - **If both measure one thing,** as here, use their average.
# - **If you need one's slope with the other held fixed,** keep both and report the wide interval.
#   Dropping one narrows the interval, but the one that stays takes the credit for both. To narrow
#   it honestly takes less noise, more rows, or rows in which the two differ.

# %% [markdown] question="two_weak_t_tests"
# ### Question 3
#
# Two predictors each have a VIF of 40 and a p-value above 0.3. The F test of the two together has a
# p-value below 0.001. What is the best reading?
#
# - **a.** At least one matters, but the data cannot say which.
# - **b.** Collinearity has biased both of their coefficients toward zero.
# - **c.** The model cannot be used to predict until one is removed.
# - **d.** Neither one matters, and both should be dropped.

# %% [markdown]
# ### Exercise 5. Referee another report (7 minutes)
#
# > "Our growers apply nitrogen and phosphate nearly in step. Each has a VIF above 20, and neither
# > slope is significant. The residual plots show nothing. The cooperative plans to add 1 kg of each
# > to every plot, so we report the extra harvest that goes with that, and its standard error."
#
# `plots` has the columns `nitrogen`, `phosphate` and `harvest`, all in kg. Its rows are independent,
# with errors of equal variance. Repair the code if it needs it, so that it returns the two numbers
# that the report promises. If nothing is wrong, leave the code as it is and add the line
# `extra_harvest.is_sound = True` below it.


# %% exercise="extra_harvest"
def extra_harvest(plots):
    fit = smf.ols("harvest ~ nitrogen + phosphate", data=plots).fit()
    shared = fit.cov_params().loc["nitrogen", "phosphate"]
    variance = fit.bse["nitrogen"] ** 2 + fit.bse["phosphate"] ** 2 + 2 * shared
    return fit.params["nitrogen"] + fit.params["phosphate"], np.sqrt(variance)


### BEGIN SOLUTION
extra_harvest.is_sound = True
### END SOLUTION

# %% [markdown] own_words="why_plot_residuals"
# ### Question 4. In your own words
#
# A colleague says: "My regression has an $R^2$ of 0.9 and tiny p-values, so I don't need to look at
# the residuals." Explain why those numbers are not enough. Name two things that could still be
# wrong, and what each would harm.

# %% [markdown]
# ## A case of your own
#
# | You see | It harms | Remedy |
# |---|---|---|
# | "a missed curve" | Predictions, and slopes | "add a square" |
# | "an influential row" | Any result | "report both fits": the full one, and a "refit without the row" |
# | "unequal variance" | Standard errors, and prediction intervals | "repair the standard errors", or transform |
# | "autocorrelation" | Standard errors | "repair the standard errors" |
# | "collinearity" | The precision of slopes | "keep the fit", and report its wide intervals |
# | "nothing wrong" | | "keep the fit" |
#
# To draw a residual plot yourself, run `plt.scatter(fit.fittedvalues, fit.resid)`. Put a
# predictor's column first to plot against that, and use `plt.plot(fit.resid)` for time order.
#
# `diagnose(fit, time_ordered=True)` draws this lesson's plots for any fit, with a test and a
# reading for each. (Go further explains its scale-location and PACF panels.) One fault often sets
# off several of its flags. Repair the mean or the odd row first, then look again.
#
# ### Exercise 6. Diagnose it (15 minutes)
#
# Enter any id below, to draw 100 rows of `x1`, `x2` and `y`, in time order. Fit `y ~ x1 + x2`. At
# most one thing is wrong. Give the `diagnosis` and the `remedy` in the quoted words of the table.
# Then give your `estimate` of the slope of `x1` after that remedy, to within 0.5 of the truth. If you
# would report two fits, give the slope that describes the bulk of the rows.
#
# Judge the plots yourself before you read any verdict. The check reveals the truth, so only your
# first report on a case earns points. A new id draws a new case. Come back until the card has
# counted three right in a row. The one that you leave in the cell is marked.

# %% exercise="diagnosis_case"
### BEGIN SOLUTION
case_data = draw_case("diagnosis_case", "example")
diagnosis_case = {
    "id": "example",
    "diagnosis": "nothing wrong",
    "remedy": "keep the fit",
    "estimate": smf.ols("y ~ x1 + x2", data=case_data).fit().params["x1"],
}
### END SOLUTION

# %% [markdown]
# ## What you can now defend
#
# - Equal slopes, standard errors and $R^2$ can hide very different fits. Plot the residuals.
# - A missed curve biases predictions. Unequal variance and autocorrelation spoil standard errors.
# - Undoing a log gives a typical value, which lies below the mean.
# - Influence takes both leverage and a residual. Report a fit with and without such a row.
# - Collinearity makes separate slopes imprecise. It biases none, and spares predictions for rows
#   like those in the data.
# - A check that finds nothing proves no assumption. Each repair that you choose by looking can make
#   the final p-values too small, so say what you tried.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor, *An Introduction to Statistical
# Learning with Applications in Python*, section 3.3.3. Anscombe (1973), "Graphs in statistical
# analysis", *The American Statistician* 27, for the idea of four data sets with one table. Cook
# (1977), "Detection of influential observation in linear regression", *Technometrics* 19.
# Duan (1983), "Smearing estimate", *Journal of the American Statistical Association* 78.

# %% [markdown]
# **Next:** [09 Robust standard errors](09_robust_standard_errors.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional. Run all its cells, and read the sections that you need.
#
# ### A curve that the fitted values hide
#
# In this truth, $x_1$ has a strong straight effect and $x_2$ a curved one. We fit a model without
# $x_2^2$, and one with it.

# %%
two = pd.DataFrame(rng.uniform(-2, 2, (200, 2)), columns=["x1", "x2"])
two["y"] = 5 * two["x1"] + two["x2"] ** 2 + rng.normal(0, 0.6, 200)
plane = smf.ols("y ~ x1 + x2", data=two).fit()
bent = smf.ols("y ~ x1 + x2 + I(x2**2)", data=two).fit()

# %% alt="Left: residuals against fitted values show no pattern. Middle: the same residuals against x2 form a U. Right: after a squared term is added they form a narrow level band." tags=["hide-input"]
# Draw the residuals against the fitted values, and against x2.
panels = [
    ("No square", "Fitted value", plane.fittedvalues, plane.resid),
    ("No square", "x2", two["x2"], plane.resid),
    ("With the square", "x2", two["x2"], bent.resid),
]
fig, axes = plt.subplots(1, 3, sharey=True, figsize=(8.4, 2.8))
for ax, (title, label, values, residuals) in zip(axes, panels):
    ax.scatter(values, residuals, s=10)
    ax.axhline(0, color="black", linewidth=1)
    ax.set(title=title, xlabel=label)
axes[0].set_ylabel("Residual")
plt.show()

# %% [markdown]
# The fitted values mostly follow $x_1$, so they hide the curve. The same residuals against $x_2$
# form a U, and the square removes it.
#
# ### Measuring unequal variance
#
# A **scale-location plot** shows $\sqrt{|r_i|}$ against the fitted value. Folding the residuals
# upward turns a change in spread into a trend. We add a `lowess` curve, a kind of running average
# (lesson 12). statsmodels keeps the $r_i$ in `fit.get_influence()`, as
# `resid_studentized_internal`. Its "external" version, the **studentized residual**, computes $s$
# without row $i$.

# %% alt="Scale-location plots of the four simulated fits. The smooth curve climbs steadily only for the fanned fit." tags=["hide-input"]
# Draw the scale-location plot of each simulated fit.
fig, axes = plt.subplots(1, 4, sharey=True, figsize=(9.6, 2.8))
for ax, (name, fit) in zip(axes, fits.items()):
    size = np.sqrt(np.abs(fit.get_influence().resid_studentized_internal))
    ax.scatter(fit.fittedvalues, size, s=8)
    ax.plot(*sm.nonparametric.lowess(size, fit.fittedvalues).T, color="black")
    ax.set(title=name, xlabel="Fitted value")
axes[0].set_ylabel("√|standardized residual|")
plt.show()

# %% [markdown]
# Only the fan's curve climbs all the way. The **Breusch-Pagan test** puts a number on this, by
# asking whether the predictors can predict the *squared* residuals. Regress $e_i^2$ on the
# predictors, and multiply that regression's $R^2$ by $n$. If the variance is constant, the result
# has roughly a chi-squared distribution (see [A2](a2_intervals_and_tests.ipynb)), with one degree
# of freedom for each predictor. Large values count against constant variance.
#
# With 100 rows, one predictor and $R^2 = 0.06$, the statistic is 6. That is above 3.84, the 5%
# cutoff. This is Koenker's version, the default in statsmodels and in R's `bptest`.

# %%
for name, fit in fits.items():
    statistic, p_value, _, _ = sm.stats.het_breuschpagan(fit.resid, fit.model.exog)
    print(f"{name:13} statistic {statistic:5.2f}, p-value {p_value:.3f}")

# %% [markdown]
# Only the fan is flagged. Even the curved fit passes: a test looks for one fault and is no
# certificate.
#
# ### Exercise 7. Breusch-Pagan from scratch (10 minutes)
#
# Write `breusch_pagan(X, residuals)` without `het_breuschpagan`. `X` is a NumPy design matrix whose
# first column is ones, and `residuals` is a 1-D array. Return the statistic described above, then
# its p-value. `sm.OLS(response, X).fit()` fits arrays, and `stats.chi2` is the distribution.


# %% exercise="breusch_pagan"
def breusch_pagan(X, residuals):
    ### BEGIN SOLUTION
    lagrange = len(residuals) * sm.OLS(residuals**2, X).fit().rsquared
    return lagrange, stats.chi2.sf(lagrange, X.shape[1] - 1)
    ### END SOLUTION


# %% [markdown]
# `engel` holds the yearly income and food spending, in francs, of 235 Belgian households in the
# 1850s. Do logs even out its spread?

# %%
engel = load("engel")
in_francs = smf.ols("foodexp ~ income", data=engel).fit()
in_logs = smf.ols("np.log(foodexp) ~ np.log(income)", data=engel).fit()
trimmed = smf.ols("np.log(foodexp) ~ np.log(income)", data=engel.nsmallest(232, "income")).fit()
versions = {"francs": in_francs, "logs": in_logs, "logs, without the three richest": trimmed}
for name, fit in versions.items():
    print(f"Statistic in {name}: {sm.stats.het_breuschpagan(fit.resid, fit.model.exog)[0]:.1f}")

# %%
with when_answered():
    statistic, p_value = breusch_pagan(in_francs.model.exog, in_francs.resid.to_numpy())
    print(f"Yours in francs: {statistic:.1f}")

# %% [markdown]
# The statistic falls from 109.3 to 14.1. That is still above 3.84. But a test can rest on a few
# rows, just as a slope can: without the three richest households it is 2.8. So logs remove most of
# the unequal variance, and the evidence for the rest comes mainly from the top incomes.
#
# ### Exercise 8. See what is left (8 minutes)
#
# Write `plot_log_spread(households)`. The table has the columns `income` and `foodexp`. Regress the
# natural log of spending on the natural log of income. Draw that fit's scale-location plot, with
# the fitted values (still in logs) on the horizontal axis. A smooth curve is optional.


# %% exercise="plot_log_spread"
def plot_log_spread(households):
    ### BEGIN SOLUTION
    logged = smf.ols("np.log(foodexp) ~ np.log(income)", data=households).fit()
    heights = np.abs(logged.get_influence().resid_studentized_internal) ** 0.5
    fig, ax = plt.subplots()
    ax.scatter(logged.fittedvalues, heights, s=10)
    ax.plot(*sm.nonparametric.lowess(heights, logged.fittedvalues).T, color="black")
    ax.set(xlabel="Fitted value (log francs)", ylabel="√|standardized residual|")
    ### END SOLUTION


# %% alt="Scale-location plot of the log fit. The band is nearly level, but a few points at the highest fitted values stand above it."
with when_answered():
    plot_log_spread(engel)
    plt.show()

# %% [markdown]
# ### Robust regression
#
# Least squares squares each miss, so one wild row can outvote the rest. **Robust regression**
# limits its vote. `smf.rlm` uses Huber's loss, which is squared for small residuals and absolute
# for large ones. We try it on an outlier among the other rows, and on one with high leverage.

# %% alt="Left: an outlier among the other rows tilts the least-squares line, while Huber's line stays with the rest. Right: an outlier with high leverage tilts both lines." tags=["hide-input"]
# Draw least squares and Huber's fit, with each odd row.
fig, axes = plt.subplots(1, 2, figsize=(8, 3.5))
for ax, (name, row) in zip(axes, {"Among the rest": (9, 24), "High leverage": (30, 8)}.items()):
    rows = pd.concat([sound, pd.DataFrame([row], columns=["x", "y"])], ignore_index=True)
    grid = pd.DataFrame({"x": [0, row[0] + 1.5]})
    both = {"Least squares": smf.ols("y ~ x", rows).fit(), "Huber": smf.rlm("y ~ x", rows).fit()}
    lines = {f"{how}: slope {fit.params['x']:.2f}": fit.predict(grid) for how, fit in both.items()}
    plot_fits(rows["x"], rows["y"], grid["x"], lines, ax=ax)
    ax.plot(*row, "D", color="black", markersize=7)
    ax.set(title=name, ylim=(0, 28))
    ax.legend(loc="upper left")
plt.show()

# %% [markdown]
# The true slope is 1. Huber's loss limits what a large residual can do, but not what leverage can.
# Engel's richest household has both.

# %%
others = smf.ols("foodexp ~ income", data=engel.drop(engel["income"].idxmax())).fit()
print(f"Slope {in_francs.params['income']:.3f}; without the richest, {others.params['income']:.3f}")
shift = others.params["income"] - in_francs.params["income"]
for kind, error in {"classical": in_francs.bse, "HC3": in_francs.HC3_se}.items():
    print(f"The shift is {shift / error['income']:.1f} {kind} standard errors")

# %% [markdown]
# One household in 235 moves the slope from 0.485 to 0.547. That is 4.3 classical standard errors,
# but we have just seen their assumption fail. By HC3 it is 0.9. So the lesson is that the slope was
# never as precise as the classical error claimed.
#
# ### Two kinds of autocorrelation
#
# In full, the Durbin-Watson statistic compares the steps between residuals with their size:
#
# $$\text{DW} = \frac{\sum_{t=2}^{n} (e_t - e_{t-1})^2}{\sum_{t=1}^{n} e_t^2} .$$
#
# The residuals 1, 1, −1, −1 give $4/4 = 1$. In the order 1, −1, 1, −1 they give $12/4 = 3$. For
# independent errors, DW is usually within $4 / \sqrt{n}$ of 2.
#
# If today echoes yesterday, it also echoes the day before, at second hand. The **PACF** (partial
# ACF) removes such echoes: it gives what is left at a lag once the shorter lags are accounted for.
# We simulate errors that each keep 0.7 of the one before. Beside them go the residuals of a
# quadratic trend in `co2`, the monthly carbon dioxide at Mauna Loa in parts per million (ppm),
# without and with a separate intercept for each month.

# %%
errors = rng.normal(size=444)
for t in range(1, 444):
    errors[t] += 0.7 * errors[t - 1]

co2 = load("co2")
co2["simulated"] = 2 + co2["t"] + errors
series = {
    "Simulated": smf.ols("simulated ~ t", data=co2).fit().resid,
    "CO₂ (ppm)": smf.ols("co2 ~ t + I(t**2)", data=co2).fit().resid,
    "With months": smf.ols("co2 ~ t + I(t**2) + C(month)", data=co2).fit().resid,
}
for name, e in series.items():
    print(f"{name:12} SD of the residuals {e.std():.2f}, of their steps {e.diff().std():.2f}")

# %% alt="Top: simulated residuals wander; their ACF decays, and their PACF has one spike, at lag 1. Middle: carbon dioxide residuals rise and fall each year, and their ACF is a wave with peaks at lags 12 and 24. Bottom: with a level for each month the wave is gone, and the ACF fades slowly." tags=["hide-input"]
# Draw each series of residuals, with its ACF and PACF.
fig, axes = plt.subplots(3, 3, figsize=(9.6, 7))
for (left, middle, right), (name, e) in zip(axes, series.items()):
    left.plot(e[:96], linewidth=1)
    left.set(xlabel="Month (first 96)", ylabel="Residual")
    left.set_title(f"{name}: DW = {sm.stats.durbin_watson(e):.2f}")
    sm.graphics.tsa.plot_acf(e, ax=middle, lags=24, zero=False, title="ACF", bartlett_confint=False)
    sm.graphics.tsa.plot_pacf(e, ax=right, lags=24, zero=False, title="PACF", method="ywm")
    for ax in (middle, right):
        ax.set(xlabel="Lag (months)", ylabel="Correlation", ylim=(-1.05, 1.05))
plt.show()

# %% [markdown]
# All three statistics are far below 2, but the plots call for different remedies. The simulated ACF
# fades while its PACF stops after lag 1: each error depends directly on just the last one. The CO₂
# ACF peaks again at 12 and 24 months. That is a season missing from the *mean*, and the months
# remove it.
#
# Yet DW falls, from 0.31 to 0.23. Did the remedy do harm? No: the residual SD fell from 2.15 to
# 0.63 ppm. DW is a ratio, which measures smoothness and not size. The season made quick steps, and
# hid a small, slow drift that is now all that is left. The next lesson handles such errors.
#
# ### Exercise 9. Order matters (8 minutes)
#
# Write `quarterly_durbin_watson(quarters, formula)`. The table has one row for each of a run of
# quarters, identified by its columns `year` and `quarter` (1 to 4). Its rows may come in any order,
# and its index tells you nothing. Fit the formula by least squares. Return the Durbin-Watson
# statistic that measures autocorrelation over time.


# %% exercise="quarterly_durbin_watson"
def quarterly_durbin_watson(quarters, formula):
    ### BEGIN SOLUTION
    ordered = quarters.sort_values(["year", "quarter"])
    e = smf.ols(formula, data=ordered).fit().resid.to_numpy()
    return np.sum(np.diff(e) ** 2) / np.sum(e**2)
    ### END SOLUTION


# %% [markdown]
# `macrodata` describes the US economy by quarter, from 1959 to 2009. We regress inflation on
# unemployment and an interest rate, all in percent, after a shuffle that hides the evidence.

# %%
shuffled = load("macrodata").iloc[1:].sample(frac=1, random_state=0)  # row 0 has no inflation
inflation = "infl ~ unemp + tbilrate"
print(f"As shuffled: {sm.stats.durbin_watson(smf.ols(inflation, data=shuffled).fit().resid):.2f}")

# %%
with when_answered():
    print(f"Yours: {quarterly_durbin_watson(shuffled, inflation):.2f}")

# %% [markdown]
# Chance alone gives about 1.7 to 2.3 here, so the shuffled fit looks sound. Your function should
# show that in time order it is not.

# %% [markdown]
# ### What collinearity costs
#
# The VIF has two companions. **Correlations** find overlapping pairs, but can miss a predictor that
# is the sum of many others. The **condition number** of the design matrix $X$ says how much a small
# change in the data can be magnified in the coefficients. With columns on one scale, above about 30
# is high; unlike units inflate it. Some books quote that of $X^\top X$, its square.
#
# We simulate $y = x_1 + x_2 + \varepsilon$ with correlated predictors, 300 times for each $n$. Can
# more rows make up for a correlation of 0.99?


# %%
def simulate_slopes(n, correlation):
    """The two fitted slopes in each of 300 samples."""
    covariance = [[1, correlation], [correlation, 1]]
    X = rng.multivariate_normal([0, 0], covariance, (300, n), method="cholesky")
    X -= X.mean(axis=1, keepdims=True)  # the same slopes as with an intercept
    y = X.sum(axis=2, keepdims=True) + rng.normal(size=(300, n, 1))
    return np.linalg.solve(X.mT @ X, X.mT @ y)[:, :, 0]


sizes = [25, 100, 400, 1250]
simulated = {r: {size: simulate_slopes(size, r) for size in sizes} for r in (0.99, 0.9, 0)}

# %% alt="The SD of a slope falls with n at the same rate for every correlation, but stays about seven times as high at 0.99 as at 0." tags=["hide-input"]
# Draw the SD of a slope against the number of rows.
fig, ax = plt.subplots(figsize=(6.4, 3.6))
for (correlation, slopes), marker in zip(simulated.items(), "os^"):
    label = f"Correlation {correlation}, VIF {1 / (1 - correlation**2):.0f}"
    ax.loglog(sizes, [b[:, 0].std() for b in slopes.values()], marker=marker, label=label)
ax.set(xlabel="Rows, n (log scale)", ylabel="SD of the slope of x1 (log scale)")
ax.set_xticks(sizes, sizes)
ax.set_yticks([0.03, 0.1, 0.3, 1], [0.03, 0.1, 0.3, 1])
ax.legend()
plt.show()

# %% [markdown]
# Every line falls as $1/\sqrt{n}$, so more rows do help. A VIF of 50 costs a factor of 50 in rows:
# 1,250 collinear rows do about as well as 25 uncorrelated ones.

# %% [markdown]
# ### Centering for an interaction
#
# A predictor far from zero overlaps with its own square, and with its product with another. To
# **center** it is to subtract its mean. Here we regress blood pressure on age, body mass index
# (BMI) and their product, in the `nhanes` adults who have all three measurements. As in lesson 01,
# these are not national figures.

# %%
adults = load("nhanes")[["systolic", "age", "bmi"]].dropna()
print(f"{len(adults)} of {len(people)} adults; mean BMI {adults['bmi'].mean():.1f}")
for name, data in {"Raw": adults, "Centered": adults - adults.mean()}.items():
    fit = smf.ols("systolic ~ age * bmi", data=data).fit()
    vif = variance_inflation_factor(fit.model.exog, 1)  # column 0 holds the ones
    print(
        f"{name:9} VIF of age {vif:4.1f}, condition number {fit.condition_number:6,.0f}", end=", "
    )
    print(
        f"age {fit.params['age']:.2f}, product {fit.params['age:bmi']:.4f}, R² {fit.rsquared:.4f}"
    )

# %% [markdown]
# The VIF falls from 18.2 to 1.0, while the product's coefficient and $R^2$ stay the same. Centering
# added no information. It changed the question that the coefficient of `age` answers. Raw, it is
# the slope at a BMI of zero, where nobody lives: 0.89 mmHg for each year of age. Centered, it is
# the slope at the mean BMI: 0.51. The condition number stays above 30 only because the columns have
# unlike units.
#
# ### Dropping a predictor, with care
#
# `wdbc` describes cell nuclei from 569 breast masses; its source gives no units. Radius and
# perimeter say nearly the same thing. Do we need both to predict concavity, the depth of the dents
# in a nucleus's outline?

# %%
cells = load("wdbc")
measured = ["mean_radius", "mean_perimeter", "mean_texture"]
cells[measured].corr().round(3)

# %%
for kept in (measured, ["mean_radius", "mean_texture"]):
    fit = sm.OLS(cells["mean_concavity"], sm.add_constant(cells[kept])).fit()
    vif = variance_inflation_factor(fit.model.exog, 1)
    print(f"{len(kept)} predictors: VIF of radius {vif:5.1f}", end=", ")
    print(f"its slope {fit.params['mean_radius']:6.3f}, s = {np.sqrt(fit.scale):.3f}")

# %% [markdown]
# Dropping the perimeter cures the VIF, and nearly doubles $s$. A long perimeter *for its radius*
# means a dented outline, so the small difference between the two was the signal. The slope of
# radius also changes sign, because it now stands in for the perimeter too. Ridge regression and
# principal components ([11 Regularization](11_regularization.ipynb)) are the other usual remedies.
#
# ### Exercise 10. What would dropping cost? (12 minutes)
#
# Write `cost_of_dropping(data, response, predictors)`. `response` is a column name, and
# `predictors` is a list of three or more. Find the predictor with the largest VIF. Return two
# numbers: that VIF, then the residual standard error $s$ of the model without that predictor
# divided by the $s$ of the model with all of them. Every regression has an intercept.


# %% exercise="cost_of_dropping"
def cost_of_dropping(data, response, predictors):
    ### BEGIN SOLUTION
    X = sm.add_constant(data[predictors])
    factors = {c: variance_inflation_factor(X.to_numpy(), X.columns.get_loc(c)) for c in predictors}
    worst = max(factors, key=factors.get)
    full, reduced = (sm.OLS(data[response], part).fit() for part in (X, X.drop(columns=worst)))
    return factors[worst], np.sqrt(reduced.scale / full.scale)
    ### END SOLUTION


# %% [markdown]
# A VIF never looks at the response. So the same VIF can go with very different costs.

# %%
with when_answered():
    for response in ("mean_concavity", "mean_area"):
        vif, ratio = cost_of_dropping(cells, response, measured)
        print(f"{response}: largest VIF {vif:.0f}; dropping multiplies s by {ratio:.2f}")

# %% [markdown]
# ### From flags to a repair
#
# Here is all that `diagnose` draws for the murder model.

# %% alt="Nine diagnostic panels for the murder model. The District of Columbia stands far from the states in fitted value and leverage, beyond the Cook's distance contour. Every VIF is below 10."
report = diagnose(all_rows, time_ordered=False)
plt.show()

# %% [markdown]
# In its report, the p-values for curvature and outliers are enlarged, because each picks the worst
# of many terms or rows. Jarque-Bera tests for skew and for heavy tails, which kurtosis measures.

# %%
report

# %% [markdown]
# It flags DC's influence and unequal variance. It calls curvature "unclear", since two tests
# disagree. The classical test finds a curve. The HC3 test, whose numbers are shown, finds none,
# since it discounts evidence that leans on a row with high leverage.
#
# Now we repair. Murder rates are positive and their spread grows with their level, which suggests a
# log. Then we try the centered square of each predictor in turn.

# %%
in_log = "np.log(murder) ~ hs_grad + poverty + single + urban"
attempts = {"Without DC": no_dc, "Log": smf.ols(in_log, states).fit()}
for name in ("hs_grad", "poverty", "single", "urban"):
    attempts[f"Log, {name}²"] = smf.ols(f"{in_log} + I(center({name})**2)", states).fit()
for name, fit in attempts.items():
    verdicts = diagnose(fit, time_ordered=False, plot=False).checks["verdict"]
    print(f"{name:14}", ", ".join(verdicts.index[verdicts == "flagged"]) or "no flags")

# %% [markdown]
# Dropping DC is no repair: it uncovers two more flags. The log evens the spread, and a square for
# `hs_grad` clears the rest, with DC still in the data.
#
# But we tried six repairs on 51 rows, and kept the one that passed. It describes these rows better
# than the first model did. Its curve is a guess to test on another year, and its p-values overstate
# the evidence. Nor does any model of states say what makes a person commit murder.
