# %% [markdown]
# # R² pitfalls
#
# **Why does a high R² prove little?** R² is the first number that most people quote from a
# regression. You will push it to 1 with random numbers, and move it from low to high without
# changing the model. Then you will measure what it is often mistaken for: error on new data.
#
# **Before you start:** [01 Least squares](01_least_squares.ipynb).
#
# **Objectives.** You will be able to
#
# - say when two values of R² can be compared, and what a high one leaves open;
# - tell underfitting from overfitting, by training and test error;
# - explain test error as bias, variance and noise;
# - say what adjusted R² repairs, and what it does not.
#
# **Time:** about 155 minutes, in two sittings, and 65 more for Go further.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from course_lib import (
    COLORS,
    Polynomial,
    check,
    hint,
    load,
    plot_error_curves,
    progress,
    use_style,
    when_answered,
)
from course_lib.explore import Panel, Slider, moving_figure

use_style()

# %% [markdown]
# ## What R² measures
#
# R² sets a model's squared error against that of always predicting the mean response $\bar y$:
#
# $$R^2 = 1 - \frac{\text{SSE}}{\text{SST}} = 1 - \frac{\sum (y_i - \hat y_i)^2}{\sum (y_i - \bar y)^2} .$$
#
# Here $y_i$ is the response in row $i$ and $\hat y_i$ is its prediction. The top of the fraction is what
# the model misses, and the bottom is what the mean would miss. (In the other names from lesson 01,
# $R^2 = 1 - \text{RSS} / \text{TSS}$.) Perfect predictions score 1, and the mean scores 0.
#
# Take the responses 1, 2 and 6, whose mean is 3, and the predictions 2, 2 and 5. The SSE is
# $1 + 0 + 1 = 2$ and the SST is $4 + 1 + 9 = 14$, so $R^2 = 1 - 2/14 = 0.86$. We say that the model accounts
# for 86% of the variation in $y$.
#
# ### Exercise 1. R² for any predictions (4 minutes)
#
# Write `r_squared(y, predictions)`. Both arguments are 1-D NumPy arrays. The predictions may come
# from any model, fitted to any data, and $\bar y$ is the mean of this `y`. Return one number.
#
# Your functions should return unrounded results. For a hint, run `hint("r_squared")` in a new cell.


# %% exercise="r_squared"
def r_squared(y, predictions):
    ### BEGIN SOLUTION
    return 1 - np.sum((y - predictions) ** 2) / np.sum((y - y.mean()) ** 2)
    ### END SOLUTION


# %%
observed = np.array([1.0, 2, 3, 4, 5])
with when_answered():
    print(f"Each prediction 3 too high: R² = {r_squared(observed, observed + 3):.1f}")

# %% [markdown]
# Despite its name, R² can be negative: these predictions do worse than the mean. A least-squares fit
# with an intercept, scored on its own rows, stays between 0 and 1.
#
# ## Noise raises R²
#
# We simulate $n = 40$ rows with 39 predictors. The response is the first predictor plus an error, and
# both have variance 1. The other 38 columns are random numbers that have nothing to do with it.

# %%
rng = np.random.default_rng(3)
X_all = rng.normal(size=(1040, 39))
y_all = X_all[:, 0] + rng.normal(size=1040)
X, y = X_all[:40], y_all[:40]
X_test, y_test = X_all[40:], y_all[40:]  # set aside for later

# %% [markdown]
# statsmodels is built to explain a fit, and **scikit-learn** to make predictions. Every scikit-learn
# regression model learns with `fit(X, y)`, predicts with `predict(X)`, and gives its R² with
# `score(X, y)`. `X` is a table with no column of ones, since the model adds the intercept.
#
# We fit the first predictor, then the first two, and so on: `X[:, :p]` means all the rows and the
# first `p` columns. Each model is scored on its **training data**, the 40 rows that it was fitted
# to. It is also scored on **test data**, the 1,000 rows that no fit has seen.

# %%
scores = pd.DataFrame(index=range(1, 40), columns=["Training", "Test"], dtype=float)
for p in scores.index:
    model = LinearRegression().fit(X[:, :p], y)
    scores.loc[p] = model.score(X[:, :p], y), model.score(X_test[:, :p], y_test)
scores.loc[[1, 31], ["Training"]].round(2)

# %% [markdown] predict="noise_on_test"
# *Predict first.* Thirty columns of noise lift the training R² from 0.52 to 0.86. What do they do to
# the test R²?
#
# - **a.** Nothing much: it stays near 0.5.
# - **b.** They lower it to about 0.2.
# - **c.** They take it below 0.

# %% alt="As noise predictors are added, training R² climbs from 0.52 to 1. Test R² starts near 0.5, falls below zero before 20 predictors, and then drops off the figure." tags=["hide-input"]
# Draw both scores against the number of predictors.
ax = plot_error_curves(scores, xlabel="Predictors (only the first is real)", ylabel="R²")
ax.axhline(0, color="gray", linewidth=0.8)
ax.set_ylim(-1.1, 1.1)
plt.show()

# %% [markdown] outcome="noise_on_test"
# It is **c**. Well before 31 predictors, the model predicts new rows worse than their mean does,
# although the one real predictor is still in it.

# %% [markdown]
# Beyond 31 predictors, the test R² is below the bottom of the figure. Training R² never falls, and
# it cannot. The larger model could always give its new column a coefficient of 0 and tie with the
# smaller one. So its SSE is no larger, while SST stays the same. With 39 predictors there are 40
# coefficients for 40 rows. The fit then passes through every point, just as a line, with its two
# coefficients, can pass through any two.
#
# Such a model has fitted the noise of its own sample, and that noise does not recur. This is
# **overfitting**.

# %% [markdown] question="r2_after_adding"
# ### Question 1
#
# A regression on 30 rows has one predictor. A colleague adds five more, and R² rises from 0.41 to
# 0.52. What does the rise show?
#
# - **a.** Very little: five columns of noise would give about the same rise.
# - **b.** At least one of the five is related to the response.
# - **c.** The model will predict new rows better, though by less than 0.11.
# - **d.** The model is now overfitted, and all five should be removed.

# %% [markdown]
# ## R² moves with the spread of x
#
# Even the true model has no fixed R². Let $y = \beta_0 + \beta_1 x + \varepsilon$, where the error
# $\varepsilon$ is independent of $x$ and has standard deviation (SD) $\sigma$. The responses differ from
# each other for two reasons.
#
# - The rows have different values of $x$, and the line multiplies those differences by $\beta_1$. A
#   variance is in squared units, so that gives $y$ a variance of $\beta_1^2 \operatorname{var}(x)$,
#   where $\operatorname{var}(x)$ is the variance of $x$.
# - The rows have different errors. That adds $\sigma^2$.
#
# In a large sample, R² is the first part's share of the total:
#
# $$R^2 \approx \frac{\beta_1^2 \operatorname{var}(x)}{\beta_1^2 \operatorname{var}(x) + \sigma^2} .$$
#
# With $\beta_1 = 1$ and $\sigma = 1$, an $x$ whose SD is 3 gives $9 / (9 + 1) = 0.9$. But the spread
# of $x$ depends on which rows we chose to collect.
#
# Here is a study of that line, with 200 rows. The slider spreads out their values of $x$, and each row
# keeps its error. The caption gives R² and the residual standard error $s$, which estimates $\sigma$. At
# what SD of $x$ does R² pass 0.8? Can you make $s$ change?


# %% tags=["hide-input"]
# Draw the study at each spread of x.
base, errors = rng.normal(size=(2, 200))


@moving_figure(
    "Points around one line, with the same vertical scatter at every setting. As the SD of x "
    "goes from 0.2 to 4, R² rises from near 0 to above 0.9, while s does not change.",
    x_sd=Slider("SD of x", np.arange(0.2, 4.1, 0.2), start=1),
)
def spread_x(x_sd):
    x = x_sd * base
    fit = sm.OLS(x + errors, sm.add_constant(x)).fit()
    panel = Panel("x", "y", xlim=(-12, 12), ylim=(-12, 12))
    panel.line([-12, 12], [-12, 12], label="True line")
    panel.points(x, x + errors, size=2, opacity=0.7)
    return panel, f"R² = {fit.rsquared:.2f}, and s = {np.sqrt(fit.scale):.2f}."


# %% [markdown]
# R² runs from near 0 to above 0.9, and passes 0.8 when the SD of $x$ is about 2. All the while, $s$ does not
# move: the points lie no nearer to the line than before. So a low R² need not mean a wrong model, and a
# high one need not mean small errors.
#
# In the `nhanes` health survey, body mass index (BMI, in kg/m²) predicts waist size, in cm. As in
# lesson 01, our figures describe this sample and not the nation. A fit's `scale` is $s^2$.

# %%
people = load("nhanes")

# %%
waist = smf.ols("waist_cm ~ bmi", data=people).fit()
print(f"{waist.nobs:.0f} of {len(people)} adults have both measurements")
print(f"Slope {waist.params['bmi']:.2f}, s {np.sqrt(waist.scale):.2f}, R² {waist.rsquared:.2f}")

# %% [markdown]
# ### Exercise 2. A clinic tries it (5 minutes)
#
# A clinic's program admits only adults with a BMI from 25 to 30. Their BMIs have an SD of 1.45. The
# clinic will repeat the regression, and will call the survey's result "not replicated" if its own R² is
# below 0.7. Suppose that the survey's line, and the scatter around it, hold exactly for these
# patients. Set `clinic_r2` to the R² that it should expect, to two decimals.

# %% exercise="clinic_r2"
### BEGIN SOLUTION
clinic_r2 = 0.15
### END SOLUTION

# %% [markdown] question="r2_across_studies"
# ### Question 2
#
# Two large studies regress the same response on the same predictor, and find the same slope. The
# first reports R² = 0.85 and the second 0.30. Which difference could explain that by itself?
#
# - **a.** The first study has ten times as many rows.
# - **b.** The first study's responses have a higher mean.
# - **c.** The first study's errors have a larger SD.
# - **d.** The first study's predictor has a larger SD.

# %% [markdown]
# ## A high R² from the wrong shape
#
# R² asks only how far a model beats the mean, and that can be easy. A car's braking distance grows
# with the *square* of its speed. We simulate 60 stops, and fit a straight line. `sm.OLS` takes
# arrays in place of a formula, and `sm.add_constant` adds the column of ones.

# %%
speed = np.linspace(10, 130, 60)
distance = speed**2 / 170 * rng.normal(1, 0.03, 60)
line = sm.OLS(distance, sm.add_constant(speed)).fit()

# %% alt="Left: braking distances curve upward, yet a straight line through them has an R² of 0.95. It predicts negative distances at low speeds. Right: its residuals form a clear U." tags=["hide-input"]
# Draw the line and its residuals.
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.3))
left.plot(speed, distance, ".", color="black")
left.plot(speed, line.fittedvalues)
left.set(ylabel="Braking distance (m)", title=f"Straight line: R² = {line.rsquared:.2f}")
right.plot(speed, line.resid, ".", color="black")
right.set(ylabel="Residual (m)", title="What the line missed")
for ax in (left, right):
    ax.axhline(0, color="gray", linewidth=0.8)
    ax.set_xlabel("Speed (km/h)")
plt.show()

# %% [markdown]
# The line has an R² of 0.95, yet it gives the slowest cars a negative braking distance. At top
# speed, where it matters most, it allows over 10 m too little. The residuals show the fault at a
# glance: a right shape would leave no pattern in them. R² adds up their squares, and so cannot see
# their order.
#
# ## Logged responses
#
# Pay, prices and concentrations are usually **skewed** to the right: most values are small, and a
# few are many times larger. They also tend to differ by percentages. A raise of 10% is a few cents
# for one worker, and dollars for another. Such a response is often modeled by its **logarithm**.
#
# The natural logarithm, written $\ln y$ or $\log y$, turns equal *ratios* into equal *steps*. Each doubling
# adds 0.69:
#
# | $y$ | 1 | 2 | 4 | 8 | 16 |
# |---|---|---|---|---|---|
# | $\log y$ | 0 | 0.69 | 1.39 | 2.08 | 2.77 |
#
# In NumPy it is `np.log`, and it needs $y > 0$. `np.exp` undoes it, by raising the number
# $e = 2.718\ldots$ to a power: $e^{0.69} = 2$. (This $e$ is not a residual.) Here is what it does
# to the hourly pay of the young US men in `wages`, a survey from 1976.

# %%
wages = load("wages")

# %% alt="Left: hourly pay is skewed, with most men between 2 and 10 dollars and a thin tail out to 24. Right: its logarithm is close to symmetric." tags=["hide-input"]
# Draw pay, and its logarithm.
fig, (left, right) = plt.subplots(1, 2, sharey=True, figsize=(8, 3))
left.hist(wages["wage"], bins=30, color=COLORS["sky"])
left.set(xlabel="Pay (dollars an hour)", ylabel="Men")
right.hist(np.log(wages["wage"]), bins=30, color=COLORS["sky"])
right.set(xlabel="Logarithm of pay")
plt.show()

# %% [markdown]
# The logarithm pulls in the long right tail, and spreads out the low values. To fit a line to it, write it
# in the formula.

# %%
logged = smf.ols("np.log(wage) ~ education", data=wages).fit()
logged.params.round(3)

# %% [markdown]
# Everything that this fit returns is in logarithms. Use `np.exp` to read it.
#
# - **A prediction.** With 12 years of education, the fitted value is $0.966 + 12 \times 0.052 = 1.59$. In
#   dollars an hour, that is $e^{1.59} = 4.90$.
# - **The slope.** Adding 0.052 to a logarithm multiplies the pay by $e^{0.052} = 1.053$. So men with one
#   more year of education earn about 5% more.
#
# The 4.90 is a typical pay, and is below the mean pay of such men. To see why, take the values 1,
# 10 and 100, whose mean is 37. Average their logarithms and undo that, and you get 10, their
# geometric mean. [Lesson 08](08_regression_diagnostics.ipynb) shows how to get back to a mean.
#
# ## R² belongs to one response
#
# Taking logarithms changes what counts as a large miss. Here are three predictions, each wrong by a factor
# of 2. `r2_score` is scikit-learn's version of Exercise 1.

# %%
actual, predicted = np.array([1, 10, 100]), np.array([2, 20, 50])
print(f"R² for y:     {r2_score(actual, predicted):.2f}")
print(f"R² for log y: {r2_score(np.log(actual), np.log(predicted)):.2f}")

# %% [markdown]
# The predictions are the same, and the scores are not. In $y$, the miss of 50 swamps the other two. In
# $\log y$, all three are equal, and the SST has changed as well. The two scores are shares of
# different totals, so the higher one does not mark a better model.
#
# ### Exercise 3. Referee a report (8 minutes)
#
# > "Among the survey's adults, we predicted lead in the blood from age and sex. Our first model
# > accounts for 7% of the variation in µg/dL, and our second for 22%. The second predicts a person's
# > level three times as well."
#
# Below is the report's code. `adults` has the three columns, with no missing values. Keep both
# models, and repair `lead_scores` so that its two numbers measure what the report says they do.


# %% exercise="lead_scores"
def lead_scores(adults):
    first = smf.ols("blood_lead ~ age + C(sex)", data=adults).fit()
    second = smf.ols("np.log(blood_lead) ~ age + C(sex)", data=adults).fit()
    return first.rsquared, second.rsquared


### BEGIN SOLUTION
def lead_scores(adults):
    first = smf.ols("blood_lead ~ age + C(sex)", data=adults).fit()
    second = smf.ols("np.log(blood_lead) ~ age + C(sex)", data=adults).fit()
    return first.rsquared, r2_score(adults["blood_lead"], np.exp(second.fittedvalues))


### END SOLUTION

# %%
adults = people[["blood_lead", "age", "sex"]].dropna()
with when_answered():
    print(f"On the {len(adults)} adults with a reading:", np.round(lead_scores(adults), 2))

# %% [markdown]
# **A good place to stop.** You have seen four ways in which R² can mislead. The second
# sitting turns to error on new data. It comes back to the noise columns and the survey, so run all the
# cells above this one first.
#
# ## Underfitting and overfitting
#
# Noise columns are easy to distrust. Powers of a real predictor look more respectable. A
# **polynomial** of **degree** $d$ is a regression on the columns $x, x^2, \dots, x^d$. With its
# intercept, it has $k = d + 1$ coefficients. Degree 0 is a flat line at the mean, degree 1 is a
# line, degree 2 is a parabola, and each further degree allows one more bend.
#
# We draw 20 training points and 1,000 test points around the true curve $f(x) = \sin 3x$, with
# $\sigma = 0.3$.


# %%
def draw_sample(x):
    return pd.DataFrame({"x": x, "y": np.sin(3 * x) + rng.normal(0, 0.3, len(x))})


rng = np.random.default_rng(6)
train = draw_sample(np.linspace(-1, 1, 20))
test = draw_sample(rng.uniform(-1, 1, 1000))

# %% [markdown]
# `Polynomial(d)`, from `course_lib`, is a scikit-learn model that builds the powers for you. The
# double brackets in `train[["x"]]` keep `X` a table.

# %%
polynomials = {d: Polynomial(d).fit(train[["x"]], train["y"]) for d in range(16)}

# %% [markdown]
# Raise the degree one step at a time. Which degree has the best test R²? Does the training R² warn you when
# you pass it?


# %% tags=["hide-input"]
# Draw each degree's fit, and its two scores.
grid = pd.DataFrame({"x": np.linspace(-1, 1, 200)})
r2_train = [model.score(train[["x"]], train["y"]) for model in polynomials.values()]
r2_test = [model.score(test[["x"]], test["y"]) for model in polynomials.values()]


@moving_figure(
    "A polynomial through 20 points. The line misses the bends of the true curve, the cubic "
    "follows it closely, and degree 15 swings far from it at the ends. Training R² rises with "
    "every degree, while test R² peaks early and then falls.",
    degree=Slider("Degree", polynomials, start=1),
)
def raise_the_degree(degree):
    curve = Panel("x", "y", ylim=(-2, 2))
    curve.line(grid["x"], np.sin(3 * grid["x"]), color="black", dashed=True, label="Truth")
    curve.line(grid["x"], polynomials[degree].predict(grid), color="red", label="Fit")
    curve.points(train["x"], train["y"])
    so_far = range(degree + 1)
    score = Panel("Degree", "R²", xlim=(-0.5, 15.5), ylim=(-0.1, 1.05), xticks=range(0, 16, 3))
    score.line(so_far, r2_train[: degree + 1], label="Training R²")
    score.line(so_far, r2_test[: degree + 1], color="orange", dashed=True, label="Test R²")
    score.points(degree, r2_train[degree], color="blue")
    score.points(degree, r2_test[degree], color="orange")
    return curve, score, f"R²: training {r2_train[degree]:.2f}, test {r2_test[degree]:.2f}."


# %% [markdown]
# The line **underfits**: it is too stiff to follow the truth, so it does poorly on training and
# test data alike. The cubic, of degree 3, follows the truth closely. It ties with degree 4 for the
# best test R², 0.81. Degree 15 overfits. It chases single points and swings wildly between them,
# most of all near $x = \pm 1$. Training R² gives no warning, and is highest there.
#
# ### Exercise 4. Training and test error by degree (10 minutes)
#
# From here on we mostly use the **mean squared error**, $\text{MSE} = \text{SSE} / n$, where $n$ is the
# number of rows being scored. Misses of 1, 0 and −2 have an MSE of $5/3$.
#
# Write `errors_by_degree(train, test, degrees)`. `train` and `test` are tables with the columns `x`
# and `y`, and `degrees` is a list. Fit one polynomial of each degree. Return two lists or arrays,
# each in the order of `degrees`: the training MSEs, then the test MSEs.


# %% exercise="errors_by_degree"
def errors_by_degree(train, test, degrees):
    ### BEGIN SOLUTION
    on_train, on_test = [], []
    for degree in degrees:
        model = Polynomial(degree).fit(train[["x"]], train["y"])
        on_train.append(np.mean((train["y"] - model.predict(train[["x"]])) ** 2))
        on_test.append(np.mean((test["y"] - model.predict(test[["x"]])) ** 2))
    return on_train, on_test
    ### END SOLUTION


# %% alt="Training MSE falls with every degree. Test MSE is lowest near degree 3 and then climbs." tags=["hide-input"]
# Draw your two lists, for degrees 0 to 15.
with when_answered():
    on_train, on_test = errors_by_degree(train, test, list(range(16)))
    table = pd.DataFrame({"Training": on_train, "Test": on_test})
    plot_error_curves(table, xlabel="Degree", log=True)
    plt.show()

# %% [markdown]
# The vertical axis is a **log scale**, on which equal steps are equal ratios. Training error never
# rises. Test error falls and then climbs. Why?
#
# ## Bias and variance
#
# Imagine collecting the 20 responses again and again, and refitting each time. A fit can miss the
# truth in two ways. Its **bias** is how far the *average* fit lies from the truth. Its **variance**
# is how much single fits scatter around that average. An archer with a bent sight has bias, and one
# with a shaky hand has variance.
#
# Say that the truth at some $x$ is 5, and three refits predict 5, 7 and 9 there. Their average is 7, so the
# bias is 2. They lie $-2$, 0 and 2 from that average, so the variance is $(4 + 0 + 4) / 3 = 2.67$. Their mean
# squared distance from the truth is $(0 + 4 + 16) / 3 = 6.67$. That is exactly $2^2 + 2.67$: the squared bias
# plus the variance.
#
# Now we do it for our curve, with 20,000 samples and three degrees. `np.polyfit` fits a polynomial
# to every sample at once, and `np.polyval` gives the fitted values. `[:, None]` stands an array up
# as a column, so that it is used for every sample.

# %%
x = train["x"].to_numpy()
Y = np.sin(3 * x)[:, None] + rng.normal(0, 0.3, (20, 20_000))  # a sample in each column
refits = {d: np.polyval(np.polyfit(x, Y, d), x[:, None]) for d in (1, 3, 9)}

# %% alt="Thirty refits of each of three degrees. The lines agree with each other, but their average is far from the true curve. The cubics stay close together and close to the truth. The fits of degree 9 average to the truth, but scatter most." tags=["hide-input"]
# Draw 30 of the fits for each degree, with the average of all.
fig, axes = plt.subplots(1, 3, sharey=True, figsize=(9, 3.6))
for ax, (degree, fitted) in zip(axes, refits.items()):
    ax.plot(x, fitted[:, :30], color=COLORS["sky"], alpha=0.5, linewidth=0.8)
    ax.plot(x, fitted.mean(axis=1), color=COLORS["red"], linewidth=2, label="Average fit")
    ax.plot(x, np.sin(3 * x), "--", color="black", label="Truth")
    ax.set(xlabel="x", title=f"Degree {degree}")
axes[0].set_ylabel("Fitted y")
axes[0].legend(loc="upper left")
plt.show()

# %% [markdown]
# Bias is the gap between the solid and dashed curves. Variance is the width of the bundle. The
# straight lines agree with each other and are all wrong. Degree 9 is right on average, but you get
# only one sample, and its fit could be any of those. A new response brings its own error too, so on
# average
#
# $$\text{test MSE} = \text{bias}^2 + \text{variance} + \sigma^2 .$$
#
# The last part, $\sigma^2$, is the **noise variance**. No model can remove it, since none can
# predict a new error. Here are the first two parts, averaged over our 20 values of $x$.

# %%
bias_squared = {d: np.mean((f.mean(axis=1) - np.sin(3 * x)) ** 2) for d, f in refits.items()}
variance = {d: f.var(axis=1).mean() for d, f in refits.items()}
pd.DataFrame({"bias²": bias_squared, "variance": variance}).rename_axis("degree").round(4)

# %% [markdown]
# With $\sigma^2 = 0.09$, the line's test MSE is $0.1965 + 0.009 + 0.09$, or about 0.30. Flexibility
# lowers the bias and raises the variance: this is the **bias-variance trade-off**.
#
# The variances in the table follow a rule. Each coefficient is one more way for the fit to follow
# the noise. For least squares with $k$ coefficients, and $n$ rows whose errors are uncorrelated and
# equal in variance, the fit's variance averages $k \sigma^2 / n$ over the training values of $x$.
# For the cubic, that is $4 \times 0.09 / 20 = 0.018$. At other values of $x$ it can be far larger,
# as degree 15's swings showed.
#
# ### Why training error is too low
#
# A fit varies because it follows the errors of its own sample. That takes it *away* from new responses,
# but *toward* the ones that it was fitted to. For least squares, the average training MSE therefore
# has the variance subtracted:
#
# $$\text{training MSE} = \text{bias}^2 - \text{variance} + \sigma^2 .$$
#
# For the cubic, test MSE is $0.004 + 0.018 + 0.09 = 0.112$, and training MSE is
# $0.004 - 0.018 + 0.09 = 0.076$. The gap is twice the variance, or $2k\sigma^2 / n$, when the new responses
# are at the same values of $x$. It grows with every coefficient. The next lesson turns it into a penalty.
#
# ### Exercise 5. When does flexibility pay? (4 minutes)
#
# A lab can repeat the whole run of 20 measurements, at the same values of $x$, and fit one curve to
# all its runs together. Read the table of bias and variance. Set `runs_needed` to the smallest number of runs at
# which degree 9 should predict new responses, at those values of $x$, better than degree 3.

# %% exercise="runs_needed"
### BEGIN SOLUTION
runs_needed = 7
### END SOLUTION

# %% [markdown]
# ## Adjusted R²
#
# Can R² be repaired, so that a useless column does not raise it? Such a column lowers the SSE a little, but
# it also uses up a degree of freedom. **Adjusted R²** lets the two cancel on average, by dividing
# each sum of squares by its degrees of freedom. With $p$ predictors, not counting the intercept,
#
# $$R^2_\text{adj} = 1 - \frac{\text{SSE} / (n - p - 1)}{\text{SST} / (n - 1)} .$$
#
# With $n = 11$, $p = 2$, an SSE of 40 and an SST of 100, R² is 0.6 and this is $1 - 5/10 = 0.5$.
# The top of the fraction is $s^2$. So adjusted R² rises only when a new predictor lowers $s$.
#
# ### Exercise 6. Adjust a reported R² (5 minutes)
#
# A paper gives you R², but neither sum of squares. Write `adjusted_r_squared(r2, n, p)`, for a model
# with $n$ rows, $p$ predictors and an intercept. Return one number.


# %% exercise="adjusted_r_squared"
def adjusted_r_squared(r2, n, p):
    ### BEGIN SOLUTION
    return 1 - (1 - r2) * (n - 1) / (n - p - 1)
    ### END SOLUTION


# %% [markdown]
# Does the adjustment see through our noise columns?

# %%
for p in (1, 11, 21, 31, 32):
    adjusted = sm.OLS(y, sm.add_constant(X[:, :p])).fit().rsquared_adj
    on_train, on_test = scores.loc[p]
    print(f"p = {p:2}: R² {on_train:.2f}, adjusted {adjusted:.2f}, test {on_test:5.2f}")

# %% [markdown]
# Up to 31 predictors, the adjustment stops the climb. But with few degrees of freedom left it is
# erratic: one more noise column takes it from 0.33 to 0.85.
#
# It also misses the collapse in test R². It estimates how well the model would do with its *true*
# coefficients, which are 0 for every noise column. We must predict with estimated ones, and each of
# those adds variance.
#
# And it is easy to satisfy. It rises whenever the new coefficient is more than one standard error
# from 0, that is, when $|t| > 1$. About a third of noise columns manage that.

# %% [markdown] question="adjusted_r2_rose"
# ### Question 3
#
# You add one predictor, chosen in advance, to a model of 200 rows. Adjusted R² goes up. What follows?
#
# - **a.** The residual standard error went down.
# - **b.** The new coefficient is significant at the 5% level.
# - **c.** The model now predicts new rows better.
# - **d.** The predictor belongs in the true model.

# %% [markdown]
# ## On your own
#
# These exercises do not say which part of the lesson they need.
#
# ### Exercise 7. Skip the second reading? (12 minutes)
#
# In `people`, blood pressure was read twice: `systolic` is the first reading, and `systolic_repeat` the
# second. To save time, a clinic will predict the second from the first, by a straight line, in one of two
# age groups. One is those under 40, and the other is those of 60 and over. Each group would have its own
# line. The clinic wants the group in which the predictions would come closer.
#
# Give it one figure for each group, on which to make that choice. Set `under_40` and `from_60` to them, by
# code that starts from `people`. The groups are large, so hold no rows out: use every adult who has both
# readings.

# %% exercise="where_to_skip"
### BEGIN SOLUTION
### STARTER: # Write your analysis here, and put its results in place of the dots.
### STARTER: under_40 = ...
### STARTER: from_60 = ...
young = smf.ols("systolic_repeat ~ systolic", data=people.query("age < 40")).fit()
old = smf.ols("systolic_repeat ~ systolic", data=people.query("age >= 60")).fit()
under_40, from_60 = np.sqrt(young.scale), np.sqrt(old.scale)
### END SOLUTION

# %% [markdown]
# ### Exercise 8. Judge a report (5 minutes)
#
# > "We predict the strength of concrete from its curing time, by a line fitted to 400 blocks. Its MSE is 24
# > on those blocks, and 25 on 400 new ones, so it is not overfitted. Blocks that cured for the same time
# > have a variance of only 9. To bring our error down toward 9, we ask for funds to refit the line to
# > 4,000 blocks."
#
# What, if anything, is wrong with it? Set `concrete_report` to one letter.
#
# - **a.** Nothing: ten times the blocks should remove most of the excess.
# - **b.** The line is overfitted after all, and a simpler model would do better.
# - **c.** No model that uses only curing time can get much below 24.
# - **d.** More blocks will hardly help, but a curve fitted to the same 400 should.
# - **e.** The plan is right, but it would take nearer to 40,000 blocks.

# %% exercise="concrete_report"
### BEGIN SOLUTION
concrete_report = "d"
### END SOLUTION

# %% [markdown] own_words="why_training_fit_misleads"
# ### Question 4. In your own words
#
# A colleague keeps adding predictors, because R² goes up each time. Explain in three or four sentences why it
# goes up, why the predictions may be getting worse, and what you would look at instead.

# %% [markdown]
# ## What you can now defend
#
# - On the same rows, adding a predictor never lowers training R². A rise alone is no evidence for it.
# - R² depends on the spread of the predictors and on whether the response is logged, and it does not
#   check the shape. Report $s$ beside it, and look at the residuals.
# - A stiff model has bias, and a flexible one has variance. Training error cannot find the balance.
# - Adjusted R² does not estimate how well a fit will predict.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor, *An Introduction to Statistical
# Learning with Applications in Python*, sections 2.2 and 6.1.3. Anscombe (1973), "Graphs in
# statistical analysis", *The American Statistician* 27, has four very different data sets with the
# same line and the same R².

# %% [markdown]
# **Next:** [03 AIC and BIC](03_aic_bic.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional, and its sections can be read separately.
#
# ### Choosing your R²
#
# The formula for R² in a large sample can be run backward, to design a study that gets any R².
#
# ### Exercise 9. Get any R² you want (6 minutes)
#
# Write `spread_for(target, slope, sigma)`. `target` is an R² between 0 and 1, `slope` is $\beta_1$
# (of either sign), and `sigma` is the SD of the errors. Treat that formula as exact. Return
# the standard deviation of $x$ that gives this R².


# %% exercise="spread_for_r_squared"
def spread_for(target, slope, sigma):
    ### BEGIN SOLUTION
    return sigma / abs(slope) * np.sqrt(target / (1 - target))
    ### END SOLUTION


# %%
with when_answered():
    for target in (0.05, 0.8, 0.99):
        print(f"For R² = {target}, give x an SD of {spread_for(target, 1, 1):.2f}")

# %% [markdown]
# ### Exercise 10. The same effect in penguins (8 minutes)
#
# Suppose that a field team had caught only mid-sized birds. Write `narrow_fit(penguins, low,
# high)`. The table has the columns `body_mass_g` and `flipper_length_mm`. Keep the rows with
# flipper lengths from `low` to `high` mm, including both ends. Regress body mass on flipper length
# in those rows. Return two numbers: R², then the residual standard error $s$ in grams.


# %% exercise="narrow_fit"
def narrow_fit(penguins, low, high):
    ### BEGIN SOLUTION
    caught = penguins[penguins["flipper_length_mm"].between(low, high)]
    fit = smf.ols("body_mass_g ~ flipper_length_mm", data=caught).fit()
    return fit.rsquared, np.sqrt(fit.scale)
    ### END SOLUTION


# %%
with when_answered():
    for low, high in [(170, 235), (190, 210), (190, 200)]:
        r2, s = narrow_fit(load("penguins"), low, high)
        print(f"Flippers of {low} to {high} mm: R² = {r2:.2f}, s = {s:.0f} g")

# %% [markdown]
# As the range narrows, R² falls from 0.76 to 0.06, while $s$ stays near 400 g.
#
# ### Training and test error over many samples
#
# One sample can be lucky. So we average over 2,000, once for a straight truth and once for the
# curved one. This time the test data are new responses at the same 20 values of $x$, which spares
# the fits their swings between points. `np.polyfit` fits every sample in one call. (Raw powers are
# safe here, since $x$ lies between −1 and 1. With a large $x$ they can cost `LinearRegression` so
# much accuracy that training R² falls. Scale such an $x$ first, as `Polynomial` does.)


# %%
def average_errors(x, truth):
    Y, Y_new = truth[:, None] + rng.normal(0, 0.3, (2, len(x), 2000))  # a sample in each column
    table = pd.DataFrame(index=range(13), columns=["Training", "Test"], dtype=float)
    for degree in table.index:
        fitted = np.polyval(np.polyfit(x, Y, degree), x[:, None])
        table.loc[degree] = np.mean((Y - fitted) ** 2), np.mean((Y_new - fitted) ** 2)
    return table


# %%
truths = {"f(x) = x": x, "f(x) = sin 3x": np.sin(3 * x)}
averages = {name: average_errors(x, truth) for name, truth in truths.items()}

# %% alt="Two panels of average MSE against degree. Training error always falls. Test error is lowest at degree 1 for the straight truth and at degree 3 for the curved one. Past that, the two move away from the noise variance in opposite directions." tags=["hide-input"]
# Draw both averages for each truth.
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8, 3.6))
for ax, (name, table) in zip(axes, averages.items()):
    ax.axhline(0.3**2, color="black", linestyle=":", label="Noise variance, 0.09")
    plot_error_curves(table, xlabel="Degree", ylabel="Average MSE", ax=ax)
    ax.set(title=f"Truth: {name}", ylim=(0, 0.35))
plt.show()

# %% [markdown]
# Degree 0, the flat line, is off the top of both panels. Test error is lowest at degree 1 for the
# straight truth, and at degree 3 for the curved one. It never gets below the noise variance
# $\sigma^2 = 0.09$, since no model can predict a new error. Training error falls straight through
# that floor, and gives no sign of where to stop.
#
# Once the model is flexible enough to hold the truth, the two averages are
#
# $$\text{training MSE} = \sigma^2 \left(1 - \frac{k}{n}\right), \qquad \text{test MSE} = \sigma^2 \left(1 + \frac{k}{n}\right) .$$
#
# Each needless coefficient looks like a gain of $\sigma^2 / n$, and is really a loss of the same
# size. That is for new responses at the same values of $x$. At new values the loss is usually
# larger, as in Exercise 4.
#
# A simulation can make test data without end. Real data cannot, and rows that you use to *choose* a
# degree are **validation data**: they no longer give a fair test of the winner.
# [05 Cross-validation](05_cross_validation.ipynb) makes the most of limited rows.
#
# ### Fooling adjusted R²
#
# Does noise really pass so often? We offer the one-predictor model 1,000 new noise columns, one at a
# time. For each, we note whether adjusted R² rose, and the column's t statistic.

# %%
noise = rng.normal(size=(1040, 1000))
design = sm.add_constant(X[:, :1])
before = sm.OLS(y, design).fit().rsquared_adj

fits = [sm.OLS(y, np.column_stack([design, column])).fit() for column in noise[:40].T]
rose = np.array([fit.rsquared_adj > before for fit in fits])
t_size = np.array([abs(fit.tvalues[-1]) for fit in fits])
pd.crosstab(rose, t_size > 1, rownames=["adjusted R² rose"], colnames=["|t| > 1"])

# %% [markdown]
# Adjusted R² rises exactly when the new coefficient has $|t| > 1$, and about a third of pure noise
# columns manage that. Worse, it charges for the columns that we keep, and not for those that we
# tried. Keep the ten with the largest $|t|$:

# %%
searched = np.column_stack([np.ones(1040), X_all[:, 0], noise[:, np.argsort(t_size)[-10:]]])
fit = sm.OLS(y, searched[:40]).fit()
print(f"Adjusted R²: {before:.2f} before the search, {fit.rsquared_adj:.2f} after")
after = r2_score(y_test, fit.predict(searched[40:]))
print(f"Test R²: {scores.loc[1, 'Test']:.2f} before the search, {after:.2f} after")

# %% [markdown]
# Adjusted R² leaps from 0.51 to 0.85, on columns that we know to be noise, while the predictions
# get worse. [10 Variable selection](10_variable_selection.ipynb) shows how to search without
# fooling yourself.

# %% [markdown]
# ### Too many predictors for 23 wines
#
# The `wine` data are chemical measurements of 178 wines, from three cultivars (varieties of grape).
# The source gives no units. Proline is an amino acid. Suppose that we had measured it in only every
# eighth wine, and wanted to predict it in the rest from 12 other measurements. For now, suppose also
# that the bottles have lost their labels, so the cultivar is unknown.

# %%
wine = load("wine")
measured = wine.iloc[1::8]
others = wine.drop(measured.index)
print(len(measured), "training wines and", len(others), "test wines")

# %%
predictors = list(wine.columns.drop(["proline", "cultivar"]))
model = LinearRegression().fit(measured[predictors], measured["proline"])
for name, part in {"Training": measured, "Test": others}.items():
    print(f"{name} R²: {model.score(part[predictors], part['proline']):.2f}")

# %% [markdown]
# We could report 0.81, and new wines would give us 0.21. None of these columns is simulated noise.
# But 23 rows are too few to estimate 13 coefficients. Would fewer predictors do better?
#
# ### Exercise 11. Three kinds of R² (15 minutes)
#
# Write `plot_r_squared(train, test, response, predictors)`. `train` and `test` are tables,
# `response` is a column name, and `predictors` is a list of column names.
#
# For $p = 1, 2, \dots$ up to the length of the list, regress the response on the first $p$
# predictors, with an intercept, using `train`. Draw three lines, with $p$ on the horizontal axis:
# the training R², the adjusted training R², and the test R². Test R² uses the mean of the test
# responses, as in Exercise 1. Label the axes and the lines. The check reads the lines' values.
# `plt.plot(xs, ys, label="Test")` draws one line, `plt.legend()` shows the labels, and `plt.xlabel`
# and `plt.ylabel` name the axes.


# %% exercise="r_squared_paths"
def plot_r_squared(train, test, response, predictors):
    ### BEGIN SOLUTION
    rows = {}
    for p in range(1, len(predictors) + 1):
        used = predictors[:p]
        fit = sm.OLS(train[response], sm.add_constant(train[used])).fit()
        on_test = r2_score(test[response], fit.predict(sm.add_constant(test[used])))
        rows[p] = {"Training": fit.rsquared, "Adjusted": fit.rsquared_adj, "Test": on_test}
    plot_error_curves(pd.DataFrame(rows).T, xlabel="Number of predictors", ylabel="R²")
    ### END SOLUTION


# %% alt="For proline in wine, training R² climbs to 0.8 and adjusted R² peaks at six predictors. Test R² is best at four and ends near 0.2."
with when_answered():
    plot_r_squared(measured, others, "proline", predictors)
    plt.show()

# %% [markdown]
# Training R² would choose 12 predictors, adjusted R² six, and test R² four. If you choose four from
# this figure, the test wines become validation data.
#
# Now put the labels back, and use nothing else.

# %%
by_label = smf.ols("proline ~ C(cultivar)", data=measured).fit()
print(f"Test R² of the cultivar alone: {r2_score(others['proline'], by_label.predict(others)):.2f}")

# %% [markdown]
# Three group means reach 0.68, and beat every model in the figure. The measurements predicted proline
# largely by hinting at the cultivar. No version of R² can tell you about a column that you left out.
