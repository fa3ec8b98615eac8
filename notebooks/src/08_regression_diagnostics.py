# %% [markdown]
# # Regression diagnostics
#
# **Can the fit be trusted?** A regression table looks the same whether or not its assumptions hold.
# The evidence is in what the fit left over. This lesson reads that evidence, and matches each fault
# with a remedy.
#
# **Before you start:** [01 Least squares](01_least_squares.ipynb).
# [A1 Data and distributions](a1_data_and_distributions.ipynb) reviews Q-Q plots.
#
# **Objectives.** You will be able to
#
# - recognize a missed curve, unequal variance, heavy tails and autocorrelation in residuals;
# - find the rows that a result depends on;
# - measure collinearity, and say what it does and does not harm;
# - choose a remedy, and check that it worked.
#
# **Time:** about 85 minutes. For two sittings, stop after Exercise 4.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

from course_lib import check, diagnose, hint, load, plot_fits, progress, use_style, when_answered

use_style()

# %% [markdown]
# ## Four fits, one table
#
# We make four data sets of $n = 120$ rows from the line $y = 2 + x$. They differ in what is added
# to the line. Only the first follows the model of lesson 01.

# %%
rng = np.random.default_rng(8)
n = 120
x = np.linspace(1, 10, n)
departures = {
    "Sound": rng.normal(size=n),
    "Curved": rng.normal(size=n) + 0.3 * (x - 5.5) ** 2,
    "Fanned": rng.normal(size=n) * x**1.5,
    "Heavy-tailed": rng.standard_t(3, size=n),
}

# %% [markdown]
# To make the comparison exact, we strip any chance trend from each departure and scale it to SD 1.
# *Predict first:* which column of the table will expose the three faulty models?

# %%
fits, table = {}, {}
for name, departure in departures.items():
    level = departure - np.polyval(np.polyfit(x, departure, 1), x)
    fit = smf.ols("y ~ x", data=pd.DataFrame({"x": x, "y": 2 + x + level / level.std()})).fit()
    fits[name] = fit
    table[name] = fit.params["x"], fit.bse["x"], fit.rsquared, fit.aic
pd.DataFrame(table, index=["slope", "standard error", "R²", "AIC"]).T.round(3)

# %% [markdown]
# None does. Anyone who stops at the table will accept all four.
#
# ## Is the mean right?
#
# The **residual** $e_i = y_i - \hat y_i$ is our view of row $i$'s unseen error. If the model is
# right, residuals plotted against the fitted values $\hat y_i$ form a level band around zero.

# %% alt="Residuals against fitted values for four fits. Sound: a level band. Curved: a U. Fanned: a band that widens to the right. Heavy-tailed: a tight band with a few distant points."
fig, axes = plt.subplots(1, 4, sharey=True, figsize=(9.6, 2.8))
for ax, (name, fit) in zip(axes, fits.items()):
    ax.scatter(fit.fittedvalues, fit.resid, s=10)
    ax.axhline(0, color="black", linewidth=1)
    ax.set(title=name, xlabel="Fitted value")
axes[0].set_ylabel("Residual")
plt.show()

# %% [markdown]
# Now they are easy to tell apart. The U is the worst fault: that line predicts about 2 too low at
# both ends and 1 too high in the middle. Repair the mean first, since a missed curve can set off
# every later check.
#
# With several predictors, plot against each one too. In this next truth, $x_1$ has a strong straight
# effect and $x_2$ a curved one. The **remedy** for a curve is a polynomial term, so we also fit a
# model with $x_2^2$. *Predict first:* will the fitted values reveal the curve?

# %%
two = pd.DataFrame(rng.uniform(-2, 2, (200, 2)), columns=["x1", "x2"])
two["y"] = 5 * two["x1"] + two["x2"] ** 2 + rng.normal(0, 0.6, 200)
plane = smf.ols("y ~ x1 + x2", data=two).fit()
bent = smf.ols("y ~ x1 + x2 + I(x2**2)", data=two).fit()

# %% alt="Left: residuals against fitted values show no pattern. Middle: the same residuals against x2 form a U. Right: after a squared term is added they form a narrow level band."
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
# They hide it, because they mostly follow $x_1$. The same residuals against $x_2$ form a U, and the
# square removes it. When no low power will do, use a spline
# ([12 Neighbors and splines](12_neighbors_and_splines.ipynb)).
#
# ## Put the residuals on one scale
#
# The fitted values are $X(X^\top X)^{-1}X^\top y$, where $X$ is the design matrix. Diagonal entry
# $i$ of the matrix that multiplies $y$ is the leverage $h_i$ of lesson 05's shortcut: the weight of
# a row's response in its own fitted value. It is large where the predictors are unusual. With $k$
# coefficients, leverages lie between 0 and 1 and average $k/n$.
#
# A row with high leverage pulls the fit toward itself. So even when every error has variance
# $\sigma^2$, residual $i$ has variance $\sigma^2(1 - h_i)$. A **standardized residual** $r_i$ is
# $e_i$ divided by its estimated SD, with the residual standard error $s$ in place of $\sigma$. In a
# sound model, about 95% of them lie between −2 and 2.
#
# ### Exercise 1. Standardize the residuals (5 minutes)
#
# Write `standardize_residuals(residuals, leverage, k)`. The first two arguments are 1-D NumPy arrays
# from a fit with `k` coefficients, counting the intercept. Return the $n$ values $r_i$. Use one $s$
# for all rows, with $s^2 = \text{SSE} / (n - k)$. Return unrounded results in every exercise.


# %% exercise="standardize_residuals"
def standardize_residuals(residuals, leverage, k):
    ### BEGIN SOLUTION
    variance = np.sum(residuals**2) / (len(residuals) - k)
    return residuals / np.sqrt(variance * (1 - leverage))
    ### END SOLUTION


# %% [markdown]
# statsmodels keeps these in `fit.get_influence()`. It calls $r_i$ "internally studentized". The
# "external" version, or **studentized residual**, estimates $\sigma$ without row $i$.

# %%
influence = fits["Sound"].get_influence()
print("statsmodels:", influence.resid_studentized_internal[:4].round(3))
with when_answered():
    yours = standardize_residuals(fits["Sound"].resid.to_numpy(), influence.hat_matrix_diag, 2)
    print("Yours:      ", np.round(yours[:4], 3))

# %% [markdown]
# ## Is the spread constant, and the shape normal?
#
# A **scale-location plot** shows $\sqrt{|r_i|}$ against the fitted value, so a change in spread
# becomes a trend. We add a `lowess` curve, a kind of running average (lesson 12). A **Q-Q plot**
# sets the sorted
# $r_i$ against normal quantiles; normal errors follow the diagonal. *Predict first:* which plot
# will catch the fan, and which the heavy tails?

# %% alt="Top: the scale-location curve climbs steadily only for the fanned fit. Bottom: the Q-Q plot of the sound fit follows the diagonal. Those of the fanned and heavy-tailed fits leave it at both ends."
fig, axes = plt.subplots(2, 4, sharey="row", figsize=(9.6, 5))
for (top, bottom), (name, fit) in zip(axes.T, fits.items()):
    r = fit.get_influence().resid_studentized_internal
    size = np.sqrt(np.abs(r))
    top.scatter(fit.fittedvalues, size, s=10)
    top.plot(*sm.nonparametric.lowess(size, fit.fittedvalues).T, color="black")
    top.set(title=name, xlabel="Fitted value")
    sm.qqplot(r, ax=bottom, markersize=3)
    bottom.axline((0, 0), slope=1, color="black", linewidth=1)
    bottom.set(xlabel="Normal quantile", ylabel="")
axes[0, 0].set_ylabel("√|standardized residual|")
axes[1, 0].set_ylabel("Standardized residual")
plt.show()

# %% [markdown]
# The fan's curve climbs from about 0.2 to 1. Heavy tails put the ends of the Q-Q plot far off the
# diagonal, near −6 and 5. But the fan bends that plot too: a mixture of small and large variances
# looks heavy-tailed. So read a Q-Q plot last, once the mean and the spread look right.
#
# Neither fault biases the coefficients. Unequal variance, or **heteroskedasticity**, can make their
# **classical** standard errors, those of lesson 01, wrong at any $n$. Non-normal errors leave the
# standard errors valid. They disturb t tests mainly in small samples, but they can spoil a
# prediction interval at any $n$.
#
# The **Breusch-Pagan test** asks whether the predictors can predict the *squared* residuals.
# Regress $e_i^2$ on $X$, and multiply that regression's $R^2$ by $n$. If the variance is constant,
# the result is roughly chi-squared with $p$ degrees of freedom, one for each predictor. This is
# Koenker's version, the default in statsmodels and in R's `bptest`.

# %%
for name, fit in fits.items():
    statistic, p_value, _, _ = sm.stats.het_breuschpagan(fit.resid, fit.model.exog)
    print(f"{name:13} statistic {statistic:5.2f}, p-value {p_value:.3f}")

# %% [markdown]
# Only the fan is flagged. The curved fit passes too: a test looks for one fault and is no
# certificate.
#
# ### Exercise 2. Breusch-Pagan from scratch (10 minutes)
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
# ### Remedy: transform
#
# `engel` holds the yearly income and food spending, in francs, of 235 Belgian households in the
# 1850s. If households differ by a *percentage* of their spending, the spread in francs grows with
# income. Logs turn equal percentages into equal distances.

# %%
engel = load("engel")
in_francs = smf.ols("foodexp ~ income", data=engel).fit()
in_logs = smf.ols("np.log(foodexp) ~ np.log(income)", data=engel).fit()
print(f"Slope in logs: {in_logs.params.iloc[1]:.2f}")

with when_answered():
    statistic, p_value = breusch_pagan(in_francs.model.exog, in_francs.resid.to_numpy())
    print(f"Your Breusch-Pagan statistic in francs: {statistic:.1f}")

# %% alt="Left: residuals in francs fan out, and the richest household lies far below. Right: residuals of the log fit form a nearly even band."
fig, axes = plt.subplots(1, 2, figsize=(7.6, 3.2))
for ax, fit, unit in zip(axes, [in_francs, in_logs], ["francs", "log francs"]):
    statistic = sm.stats.het_breuschpagan(fit.resid, fit.model.exog)[0]
    ax.scatter(fit.fittedvalues, fit.resid, s=10)
    ax.axhline(0, color="black", linewidth=1)
    ax.set(xlabel=f"Fitted value ({unit})", ylabel=f"Residual ({unit})")
    ax.set_title(f"Breusch-Pagan statistic {statistic:.1f}")
plt.show()

# %% [markdown]
# The statistic falls from 109.3 to 14.1. That is still above 3.84, the 5% cutoff for one predictor,
# so some unequal variance remains. The slope has also changed meaning: 1% more income goes with
# about 0.86% more spending on food. To keep the slope in francs, repair its standard error instead,
# as the next lesson does.
#
# ### Exercise 3. See what is left (8 minutes)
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


# %% alt="Scale-location plot of the log fit. The points drift gently upward as the fitted value grows."
with when_answered():
    plot_log_spread(engel)
    plt.show()

# %% [markdown]
# The points still drift upward, but gently.

# %% [markdown] question="fan_consequence"
# ### Question 1
#
# A fit to 50,000 rows has residuals that are centered on zero everywhere but fan out strongly. What
# should you distrust?
#
# - **a.** The slope, which the noisy rows bias.
# - **b.** Nothing, since the sample is so large.
# - **c.** The slope's classical standard error.
# - **d.** The straight line, which needs a squared term.

# %% [markdown]
# ## Does one row decide the result?
#
# A row is **influential** if the fit changes much without it. **Cook's distance** measures how far
# all the fitted values move when row $i$ is left out. It needs no refitting:
#
# $$D_i = \frac{r_i^2}{k} \cdot \frac{h_i}{1 - h_i} .$$
#
# Look at any row above 0.5, or far above the rest. We add one odd row to 20 sound ones, in three
# ways. We also try a remedy, **robust regression**: `smf.rlm` uses Huber's loss, which is squared for
# small residuals and absolute for large ones. *Predict first:* which row will tilt the line?

# %% alt="An outlier among the other rows lifts the least-squares line but not the Huber line. A distant point on the line does not move it. A distant point off the line tilts both the least-squares line and the Huber line."
sound = fits["Sound"].model.data.frame.iloc[3::6]
odd_rows = {"Outlier": (5.5, 20), "High leverage": (30, 30.5), "Both": (30, 8)}
grid = pd.DataFrame({"x": [0, 31]})

fig, axes = plt.subplots(1, 3, sharey=True, figsize=(9, 3.4))
for ax, (name, row) in zip(axes, odd_rows.items()):
    rows = pd.concat([sound, pd.DataFrame([row], columns=["x", "y"])], ignore_index=True)
    ols, huber = smf.ols("y ~ x", data=rows).fit(), smf.rlm("y ~ x", data=rows).fit()
    h, D = ols.get_influence().hat_matrix_diag[-1], ols.get_influence().cooks_distance[0][-1]
    lines = {"Least squares": ols.predict(grid), "Huber": huber.predict(grid)}
    plot_fits(rows["x"], rows["y"], grid["x"], lines, ax=ax)
    ax.plot(*row, "D", color="black", markersize=7)
    ax.set(title=f"{name}: h = {h:.2f}, D = {D:.2f}", ylim=(0, 42))
plt.show()

# %% [markdown]
# The outlier (the diamond) is at the center of $x$, so it lifts the least-squares line a little
# without tilting it. Huber's fit all but ignores it. In the middle panel, the row has high leverage
# but agrees with the rest, so it does no harm. The last row drags the slope from about 1 to about
# 0.2, and takes Huber's line much of the way too. Huber's loss limits what a large residual can do,
# but not what leverage can.
#
# `statecrime` has a row for each US state and the District of Columbia (DC) in 2009. We regress
# murders per 100,000 people on four percentages: high school graduates, poverty, single-parent
# households and urban residents.

# %% alt="Standardized residual against leverage for 51 rows. Fifty have leverage below 0.25. The District of Columbia stands alone at leverage 0.74 and residual 2.9."
states = load("statecrime").set_index("state")
murder = "murder ~ hs_grad + poverty + single + urban"
all_rows = smf.ols(murder, data=states).fit()
measures = all_rows.get_influence().summary_frame()

fig, ax = plt.subplots()
ax.scatter("hat_diag", "standard_resid", data=measures, s=16)
for state, row in measures.nlargest(2, "cooks_d").iterrows():
    place = row["hat_diag"] + 0.012, row["standard_resid"]
    ax.annotate(f"{state}\nD = {row['cooks_d']:.2f}", place, va="center")
ax.axhline(0, color="black", linewidth=1)
ax.set(xlabel="Leverage", ylabel="Standardized residual", xlim=(0, 1), ylim=(-3.5, 3.5))
plt.show()

# %% [markdown]
# Mississippi's residual is nearly as large as DC's. But DC has leverage 0.74, against an average of
# $5/51$, and its Cook's distance is 4.75. What rests on it?

# %%
refits = {
    "All rows": all_rows,
    "Without DC": smf.ols(murder, data=states.drop("District of Columbia")).fit(),
    "Huber, all rows": smf.rlm(murder, data=states).fit(),
}
for name, fit in refits.items():
    print(f"{name:16} hs_grad {fit.params['hs_grad']:5.2f} (SE {fit.bse['hs_grad']:.2f})")

# %% [markdown]
# With DC, more graduates go with "significantly" more murders. Without it, the coefficient is −0.02.
# Huber's fit is no help, as in the third panel above. DC's numbers are correct, but it is a city
# among states. Report both fits, and say which population you mean. Never drop a row only because
# it fits badly.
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


# %% [markdown]
# *Predict first:* can one household in 235 move Engel's slope by more than its standard error?

# %%
print(f"All rows: slope {in_francs.params['income']:.3f} (SE {in_francs.bse['income']:.3f})")
with when_answered():
    print(f"Without one: slope {np.ravel(refit_without_worst(engel, 'foodexp ~ income'))[1]:.3f}")

# %% [markdown]
# The richest household moves it by more than four standard errors.

# %% [markdown] question="small_residual_high_leverage"
# ### Question 2
#
# One row has leverage 0.98, and its raw residual $e_i$ is among the smallest. What follows?
#
# - **a.** Little: the fit passes near such a row whatever its response.
# - **b.** The row agrees with the pattern in the other rows, so it is harmless.
# - **c.** The row is a recording error and should be removed.
# - **d.** Its Cook's distance must be small too.

# %% [markdown]
# ## Are the errors independent?
#
# In rows ordered by time, an error often resembles the one before. This is **autocorrelation**. The
# **Durbin-Watson statistic** compares each residual with the last:
#
# $$\text{DW} = \frac{\sum_{t=2}^{n} (e_t - e_{t-1})^2}{\sum_{t=1}^{n} e_t^2} \approx 2(1 - \hat\rho),$$
#
# where $\hat\rho$ is the correlation between neighbors. For independent errors it is usually within
# $4 / \sqrt{n}$ of 2. It falls toward 0 as neighbors grow alike, and rises toward 4 if they
# alternate.
#
# The **ACF** (autocorrelation function) gives the correlation at each **lag**, or number of steps
# apart. The **PACF** (partial ACF) gives what is left at a lag once the shorter lags are accounted
# for. We simulate errors that each keep 0.7 of the one before. Beside them go the residuals of a
# quadratic trend in `co2`, the monthly carbon dioxide at Mauna Loa in parts per million (ppm),
# without and with a level for each month.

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

# %% alt="Top: simulated residuals wander; their ACF decays, and their PACF has one spike, at lag 1. Middle: carbon dioxide residuals rise and fall each year, and their ACF is a wave with peaks at lags 12 and 24. Bottom: with a level for each month the wave is gone, and the ACF fades slowly."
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
# All three statistics are far below 2, but the plots call for different remedies. Spikes outside
# the shaded band are hard to put down to chance. The simulated ACF fades while its PACF stops after
# lag 1: each error depends directly on just the last one. The CO₂ ACF peaks again at 12 and 24
# months. That is a season missing from the *mean*, and the months remove it. What is left is
# smaller but still autocorrelated. The next lesson handles such errors.
#
# ### Exercise 5. Order matters (8 minutes)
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
with when_answered():
    print(f"Yours: {quarterly_durbin_watson(shuffled, inflation):.2f}")

# %% [markdown]
# Chance alone gives about 1.7 to 2.3 here, so the shuffled fit looks sound. In time order it is
# not.
#
# ## Do the predictors overlap?
#
# **Collinearity** means that one predictor is nearly a linear combination of the others. It breaks
# no assumption, and residuals do not show it. There are three measures.
#
# - **Correlations** find overlapping pairs. They can miss a predictor that is the sum of many others.
# - The **variance inflation factor** of predictor $j$ is $\text{VIF}_j = 1 / (1 - R_j^2)$, where
#   $R_j^2$ comes from regressing it on the other predictors, with an intercept. Overlap multiplies
#   its standard error by $\sqrt{\text{VIF}_j}$. Above 10 is usually called high.
# - The **condition number** of $X$ says how much a small change in the data can be magnified in the
#   coefficients. With columns on one scale, above about 30 is high; unlike units inflate it. Some
#   books quote that of $X^\top X$, its square.
#
# To see the cost, we simulate $y = x_1 + x_2 + \varepsilon$ with correlated predictors, 300 times for
# each $n$. *Predict first:* can more rows make up for a correlation of 0.99?


# %%
def simulate_slopes(n, correlation):
    """The two fitted slopes in each of 300 samples."""
    covariance = [[1, correlation], [correlation, 1]]
    X = rng.multivariate_normal([0, 0], covariance, (300, n), method="cholesky")
    X -= X.mean(axis=1, keepdims=True)  # the same slopes as with an intercept
    y = X.sum(axis=2, keepdims=True) + rng.normal(size=(300, n, 1))
    return np.linalg.solve(X.mT @ X, X.mT @ y)[:, :, 0]


# %% alt="Left: with correlation 0.99, the two estimated slopes lie along a long thin line on which they sum to 2. Right: the SD of a slope falls with n at the same rate for every correlation, but stays about seven times as high at 0.99 as at 0."
sizes = [25, 100, 400, 1250]
fig, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.6))
for correlation, marker in {0.99: "o", 0.9: "s", 0: "^"}.items():
    slopes = {size: simulate_slopes(size, correlation) for size in sizes}
    label = f"Correlation {correlation}, VIF {1 / (1 - correlation**2):.0f}"
    left.plot(*slopes[100].T, marker, markersize=3, alpha=0.6)
    right.loglog(sizes, [b[:, 0].std() for b in slopes.values()], marker=marker, label=label)
left.set(xlabel="Slope of x1", ylabel="Slope of x2", title="300 samples with n = 100")
right.set(xlabel="Rows, n (log scale)", ylabel="SD of the slope of x1 (log scale)")
right.set_xticks(sizes, sizes)
right.set_yticks([0.03, 0.1, 0.3, 1], [0.03, 0.1, 0.3, 1])
fig.legend(loc="outside upper center", ncols=3)
plt.show()

# %% [markdown]
# On the left, at correlation 0.99, a slope can land anywhere from about −1 to 3. Yet the two always
# sum to nearly 2, so predictions for rows like these are sound. On the right, every line falls as
# $1/\sqrt{n}$. A VIF of 50 costs a factor of 50 in rows: 1,250 collinear rows do about as well as 25
# uncorrelated ones.
#
# ### Remedy: center
#
# A predictor far from zero overlaps with its own square. Subtracting its mean removes most of that.
# Here we predict a penguin's mass (g) from its flipper length (mm).

# %%
penguins = load("penguins")
flipper = penguins["flipper_length_mm"]
for name, values in {"Raw": flipper, "Centered": flipper - flipper.mean()}.items():
    fit = smf.ols("body_mass_g ~ z + I(z**2)", data=penguins.assign(z=values)).fit()
    vif = variance_inflation_factor(fit.model.exog, 1)  # column 0 holds the ones
    print(f"{name:9} VIF {vif:5.1f}, condition number {fit.condition_number:9,.0f}", end=", ")
    print(f"slope of z {fit.params['z']:6.1f}, R² {fit.rsquared:.4f}")

# %% [markdown]
# The VIF falls from 933.7 to 1.1, and the fitted curve is the same. Centering added no information.
# The coefficient of `z` now gives the slope at an average flipper, not at a flipper of length zero.
# The condition number is still 405 only because the columns have unlike units.
#
# ### Remedy: drop a predictor, with care
#
# `wdbc` describes cell nuclei from 569 breast masses; its source gives no units. Radius and
# perimeter say nearly the same thing. *Predict first:* do we need both to predict concavity, the
# depth of the dents in a nucleus's outline?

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
# means a dented outline, so the small difference between the two was the signal. The slope of radius
# also changes sign, because it now carries the perimeter's effect too. Ridge regression and
# principal components ([11 Regularization](11_regularization.ipynb)) are the other usual remedies.
#
# ### Exercise 6. What would dropping cost? (12 minutes)
#
# Write `cost_of_dropping(data, response, predictors)`. `response` is a column name, and `predictors`
# is a list of three or more. Find the predictor with the largest VIF. Return two numbers: that VIF,
# then the residual standard error $s$ of the model without that predictor divided by the $s$ of the
# model with all of them. Every regression has an intercept.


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

# %% [markdown] question="two_weak_t_tests"
# ### Question 3
#
# Two predictors each have a VIF of 40 and a p-value above 0.3. The F test of the two together has a
# p-value below 0.001. What is the best reading?
#
# - **a.** Neither matters, so both should be dropped.
# - **b.** Collinearity has biased both of their coefficients toward zero.
# - **c.** The model cannot be used to predict until one is removed.
# - **d.** At least one matters, but the data cannot say which.

# %% [markdown]
# ## All of it in one call
#
# `diagnose` draws these plots for any statsmodels least-squares fit, and gives each check a reading
# and a remedy. It adds tests for a curve, an outlier and non-normal errors. Tell it whether the rows
# are in time order. *Predict first:* what will it flag in the murder model?

# %% alt="Nine diagnostic panels for the murder model. The District of Columbia stands far from the states in fitted value and leverage, beyond the Cook's distance contour. Every VIF is below 10."
report = diagnose(all_rows, time_ordered=False)
plt.show()

# %% [markdown]
# In its report, the p-values for curvature and outliers are enlarged, because each picks the worst
# of many terms or rows. HC3 is the next lesson's standard error. Jarque-Bera tests for skew and for
# heavy tails, which kurtosis measures.

# %%
report

# %% [markdown]
# It finds DC, and a hint of a curve that may rest on a few rows. It also flags unequal variance,
# which we had not checked here. Do the flags clear without DC?

# %%
diagnose(refits["Without DC"], time_ordered=False, plot=False).checks["verdict"]

# %% [markdown]
# No: two new ones appear. One row can hide faults as well as cause them, so check after each
# change.
#
# Each repair that you choose by looking at the data makes the final p-values a little too
# optimistic. Say what you tried.
#
# ## What you can now defend
#
# - Equal slopes, standard errors and $R^2$ can hide very different fits. Plot the residuals.
# - A missed curve biases predictions. Unequal variance and autocorrelation spoil standard errors.
# - Influence grows with both leverage and the residual. Report a fit with and without such a row.
# - Collinearity blurs separate effects. More rows help; dropping a predictor changes the question.
# - A check that finds nothing does not prove an assumption.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor, *An Introduction to Statistical
# Learning with Applications in Python*, section 3.3.3. Anscombe (1973), "Graphs in statistical
# analysis", *The American Statistician* 27, for the idea of four data sets with one table. Cook
# (1977), "Detection of influential observation in linear regression", *Technometrics* 19.
#
# **Next:** [09 Robust standard errors](09_robust_standard_errors.ipynb).
