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
# - explain why adding a predictor never lowers R²;
# - say how R² depends on the spread of the predictor;
# - tell underfitting from overfitting, by training and test error in scikit-learn;
# - say what adjusted R² repairs, and what it does not.
#
# **Time:** about 70 minutes.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from ipywidgets import FloatSlider, IntSlider, interact
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from course_lib import (
    Polynomial,
    check,
    hint,
    load,
    plot_error_curves,
    plot_fits,
    progress,
    use_style,
    when_answered,
)

use_style()

# %% [markdown]
# ## What R² measures
#
# R² sets a model's squared error against that of always predicting the mean response $\bar y$:
#
# $$R^2 = 1 - \frac{\text{SSE}}{\text{SST}} = 1 - \frac{\sum (y_i - \hat y_i)^2}{\sum (y_i - \bar y)^2} .$$
#
# Here $y_i$ is the response in row $i$ and $\hat y_i$ is its prediction. Perfect predictions score
# 1, and the mean scores 0.
#
# ### Exercise 1. R² for any predictions (4 minutes)
#
# Write `r_squared(y, predictions)`. Both arguments are 1-D NumPy arrays. The predictions may come
# from any model, fitted to any data, and $\bar y$ is the mean of this `y`. Return one number.
#
# Return unrounded results in every exercise. For a hint, run `hint("r_squared")` in a new cell.


# %% exercise="r_squared"
def r_squared(y, predictions):
    ### BEGIN SOLUTION
    return 1 - np.sum((y - predictions) ** 2) / np.sum((y - y.mean()) ** 2)
    ### END SOLUTION


# %% [markdown]
# These predictions are perfectly correlated with the responses, but each is 3 too high. *Predict
# first:* what is their R²?

# %%
observed = np.array([1.0, 2, 3, 4, 5])

with when_answered():
    print(f"R² = {r_squared(observed, observed + 3):.1f}")

# %% [markdown]
# Despite its name, R² can be negative: these predictions do worse than the mean. It is sure to be a
# squared correlation, between 0 and 1, only for a least-squares fit with an intercept, scored on
# its own rows.
#
# ## Noise raises R²
#
# We simulate $n = 40$ rows with 39 predictors. The response is the first predictor plus an error of
# equal variance. The other 38 columns are random numbers that have nothing to do with it.

# %%
rng = np.random.default_rng(3)
X_all = rng.normal(size=(1040, 39))
y_all = X_all[:, 0] + rng.normal(size=1040)
X, y = X_all[:40], y_all[:40]
X_test, y_test = X_all[40:], y_all[40:]  # set aside for later

# %% [markdown]
# statsmodels is built to explain a fit, and **scikit-learn** to make predictions. Every
# scikit-learn model is used in the same way:
#
# | Call | Does |
# |---|---|
# | `model.fit(X, y)` | Learns from the data, and returns the model |
# | `model.predict(X)` | Gives a prediction for each row of `X` |
# | `model.score(X, y)` | Gives the R² of those predictions |
#
# `X` is always a table, even for one predictor. It has no column of ones, since the model adds the
# intercept. Let us fit the first predictor alone, and then the first 31.

# %%
small = LinearRegression().fit(X[:, :1], y)
large = LinearRegression().fit(X[:, :31], y)
print(f"R² with the real predictor: {small.score(X[:, :1], y):.2f}")
print(f"R² with 30 more of noise:   {large.score(X[:, :31], y):.2f}")

# %% [markdown]
# From 0.52 to 0.86: it is tempting to keep the large model. But both were scored on their
# **training data**, the rows that they were fitted to. The 1,000 rows we set aside are **test
# data**, which no fit has seen. *Predict first:* what does each noise column do to the test R²?

# %% alt="As noise predictors are added, training R² climbs from 0.52 to 1. Test R² starts at 0.48, falls below zero at 18 predictors, and then drops off the figure."
scores = pd.DataFrame(index=range(1, 40), columns=["Training", "Test"], dtype=float)
for p in scores.index:
    model = LinearRegression().fit(X[:, :p], y)
    scores.loc[p] = model.score(X[:, :p], y), model.score(X_test[:, :p], y_test)

ax = plot_error_curves(scores, xlabel="Predictors (only the first is real)", ylabel="R²")
ax.axhline(0, color="gray", linewidth=0.8)
ax.set_ylim(-1.1, 1.1)
plt.show()

# %% [markdown]
# Training R² never falls, and it cannot. The larger model could always give its new column a
# coefficient of 0 and tie with the smaller one. So its SSE is no larger, while SST stays the same.
# With 39 predictors there are 40 coefficients for 40 rows, and the fit passes through every point.
#
# Test R² goes the other way. From 18 predictors on, the model predicts new rows worse than
# their mean does. It has fitted the noise of its own sample, and that noise does not recur. This is
# **overfitting**.

# %% [markdown] question="r2_after_adding"
# ### Question 1
#
# A regression on 30 rows has one predictor. A colleague adds five more, and R² rises from 0.41 to
# 0.52. What does the rise show?
#
# - **a.** At least one of the five is related to the response.
# - **b.** Very little: five columns of noise would give about the same rise.
# - **c.** The model will predict new rows better, though by less than 0.11.
# - **d.** The model is now overfitted, so all five should be removed.

# %% [markdown]
# ## R² moves with the spread of x
#
# Even the true model has no fixed R². Let $y = \beta_0 + \beta_1 x + \varepsilon$, where the error
# $\varepsilon$ is independent of $x$ and has standard deviation (SD) $\sigma$. The variance of $y$
# has one part from the line and one from the error. In a large sample, R² is the line's share:
#
# $$R^2 \approx \frac{\beta_1^2 \operatorname{var}(x)}{\beta_1^2 \operatorname{var}(x) + \sigma^2} .$$
#
# But $\operatorname{var}(x)$ depends on which rows we chose to collect. Here are three studies of
# one line, with $\beta_1 = 1$ and $\sigma = 1$. They even share their errors, and differ only in the
# SD of $x$. Each title gives R² and the residual standard error $s$, which estimates $\sigma$.
# `sm.OLS` takes arrays instead of a formula. It adds no intercept, so `sm.add_constant` supplies
# the column of ones.

# %%
base, errors = rng.normal(size=(2, 200))


def draw_study(x_sd, ax=None):
    x = x_sd * base
    fit = sm.OLS(x + errors, sm.add_constant(x)).fit()  # statsmodels on arrays, with no formula
    ax = plot_fits(x, x + errors, x, {}, ax=ax)
    ax.axline((0, 0), slope=1)  # the true line
    title = f"SD of x = {x_sd:g}\nR² = {fit.rsquared:.2f}, s = {np.sqrt(fit.scale):.2f}"
    ax.set(xlim=(-10, 10), ylim=(-10, 10), title=title)


# %% alt="Three scatterplots around the same line, with the same vertical scatter. As x spreads out, R² goes from about 0.1 to about 0.9, while s does not change."
fig, axes = plt.subplots(1, 3, sharey=True, figsize=(8, 3.3))
for ax, x_sd in zip(axes, [0.3, 1, 3]):
    draw_study(x_sd, ax)
plt.show()

# %% [markdown]
# The formula gives 0.08, 0.50 and 0.90, and the samples come close. Yet $s$ is the same in all
# three: the points lie no nearer to the line on the right. So a low R² need not mean a wrong model,
# and a high one need not mean small errors.
#
# Move the slider. At what SD of $x$ does R² pass 0.8? Can you make $s$ change?


# %% tags=["nbval-ignore-output"]
@interact(x_sd=FloatSlider(1, min=0.2, max=4, step=0.1, continuous_update=False))
def show_study(x_sd):
    draw_study(x_sd)
    plt.show()


# %% [markdown]
# ### Exercise 2. Get any R² you want (6 minutes)
#
# Write `spread_for(target, slope, sigma)`. `target` is an R² between 0 and 1, `slope` is $\beta_1$
# (of either sign), and `sigma` is the SD of the errors. Treat the formula above as exact. Return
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
# ### Exercise 3. The same effect in penguins (8 minutes)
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
# ## Underfitting and overfitting
#
# Noise columns are easy to distrust. Powers of a real predictor look more respectable. A polynomial
# of **degree** $d$ uses $x, x^2, \dots, x^d$, so it has $k = d + 1$ coefficients. We draw 20
# training points from the true curve $f(x) = \sin 3x$, with $\sigma = 0.3$.


# %%
def draw_sample(x):
    return pd.DataFrame({"x": x, "y": np.sin(3 * x) + rng.normal(0, 0.3, len(x))})


rng = np.random.default_rng(6)
train = draw_sample(np.linspace(-1, 1, 20))
test = draw_sample(rng.uniform(-1, 1, 1000))

# %% [markdown]
# `Polynomial(d)`, from `course_lib`, is a scikit-learn model that builds the powers for you and
# stays accurate at high degrees. (`LinearRegression` on raw powers of a large $x$ can silently lose
# so much accuracy that R² falls. Scale $x$ first.) The double brackets in `train[["x"]]` keep `X`
# a table.

# %%
cubic = Polynomial(3).fit(train[["x"]], train["y"])
cubic.predict(pd.DataFrame({"x": [-0.5, 0.5]})).round(2)

# %% [markdown]
# The true values there are −1.00 and 1.00. Now compare degrees 1, 3 and 15. *Predict first:* which
# has the highest training R², and which would you use?

# %%
grid = pd.DataFrame({"x": np.linspace(-1, 1, 300)})


def draw_degree(degree, ax=None):
    model = Polynomial(degree).fit(train[["x"]], train["y"])
    curves = {"Fit": model.predict(grid), "Truth": np.sin(3 * grid["x"])}
    ax = plot_fits(train["x"], train["y"], grid["x"], curves, ax=ax)
    r2 = [model.score(part[["x"]], part["y"]) for part in (train, test)]
    ax.set_title(f"Degree {degree}\nR²: training {r2[0]:.2f}, test {r2[1]:.2f}")


# %% alt="The line misses the bends of the true curve. The cubic follows it closely. Degree 15 passes near every point and swings far from the truth at the ends."
fig, axes = plt.subplots(1, 3, sharey=True, figsize=(9, 3.4))
for ax, degree in zip(axes, [1, 3, 15]):
    draw_degree(degree, ax)
plt.show()

# %% [markdown]
# The line **underfits**: it is too stiff to follow the truth, so it does poorly on training and
# test data alike. Degree 15 overfits. It has the best training R², but it chases single points and
# swings wildly between them, most of all near $x = \pm 1$.
#
# Move the slider. Which degree has the best test R²? Does the training R² warn you when you pass it?


# %% tags=["nbval-ignore-output"]
@interact(degree=IntSlider(3, min=0, max=19, continuous_update=False))
def show_degree(degree):
    draw_degree(degree)
    plt.show()


# %% [markdown]
# ### Exercise 4. Training and test error by degree (10 minutes)
#
# From here on we mostly use the mean squared error, $\text{MSE} = \text{SSE} / n$, where $n$ is the
# number of rows being scored. (An ANOVA table's mean square divides by $n - k$ instead.) Unlike R²,
# it is not divided by the spread of the response.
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


# %% alt="Training MSE falls with every degree. Test MSE is lowest near degree 3 and then climbs."
degrees = list(range(16))

with when_answered():
    on_train, on_test = errors_by_degree(train, test, degrees)
    table = pd.DataFrame({"Training": on_train, "Test": on_test})
    plot_error_curves(table, xlabel="Degree", log=True)
    plt.show()

# %% [markdown]
# Training error falls at every step. Test error is lowest at degrees 3 and 4, and then climbs.
#
# ### The pattern over many samples
#
# One sample can be lucky. So we average over 2,000, once for a straight truth and once for the
# curved one. This time the test data are new responses at the same 20 values of $x$, which spares
# the fits their swings between points. `np.polyfit` fits every sample in one call.


# %%
def average_errors(x, truth):
    Y, Y_new = truth[:, None] + rng.normal(0, 0.3, (2, len(x), 2000))  # a sample in each column
    table = pd.DataFrame(index=range(13), columns=["Training", "Test"], dtype=float)
    for degree in table.index:
        fitted = np.polyval(np.polyfit(x, Y, degree), x[:, None])
        table.loc[degree] = np.mean((Y - fitted) ** 2), np.mean((Y_new - fitted) ** 2)
    return table


# %% alt="Two panels of average MSE against degree. Training error always falls. Test error is lowest at degree 1 for the straight truth and at degree 3 for the curved one. Past that, the two move away from the noise variance in opposite directions."
x = train["x"].to_numpy()
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8, 3.6))
for ax, (name, truth) in zip(axes, {"f(x) = x": x, "f(x) = sin 3x": np.sin(3 * x)}.items()):
    ax.axhline(0.3**2, color="black", linestyle=":", label="Noise variance, 0.09")
    plot_error_curves(average_errors(x, truth), xlabel="Degree", ylabel="Average MSE", ax=ax)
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
# larger, as in Exercise 4. The gap, $2k\sigma^2 / n$, will return in the next lesson.
#
# A simulation can make test data without end. Real data cannot, and rows that you use to *choose* a
# degree are **validation data**: they no longer give a fair test of the winner.
# [05 Cross-validation](05_cross_validation.ipynb) makes the most of limited rows.
#
# ## Adjusted R²
#
# **Adjusted R²** divides each sum of squares by its degrees of freedom. With $p$ predictors, not
# counting the intercept,
#
# $$R^2_\text{adj} = 1 - \frac{\text{SSE} / (n - p - 1)}{\text{SST} / (n - 1)} .$$
#
# The top of the fraction is $s^2$. So adjusted R² rises only when a new predictor lowers $s$.
#
# ### Exercise 5. Adjust a reported R² (5 minutes)
#
# A paper gives you R², but neither sum of squares. Write `adjusted_r_squared(r2, n, p)`, for a model
# with $n$ rows, $p$ predictors and an intercept. Return one number.


# %% exercise="adjusted_r_squared"
def adjusted_r_squared(r2, n, p):
    ### BEGIN SOLUTION
    return 1 - (1 - r2) * (n - 1) / (n - p - 1)
    ### END SOLUTION


# %%
with when_answered():
    for p in (1, 11, 21, 31):
        r2 = scores.loc[p, "Training"]
        print(f"p = {p:2}: R² = {r2:.2f}, adjusted {adjusted_r_squared(r2, 40, p):.2f}")

# %% [markdown]
# The adjustment stops the climb. As noise columns go in, adjusted R² hovers around 0.5, less
# steadily as the degrees of freedom run out. But test R² did not hover. It collapsed. Adjusted R²
# estimates how well the *true* coefficients would do, and we must predict with estimated ones.
#
# It is also easy to satisfy. We offer the one-predictor model 1,000 new noise columns, one at a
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
after = r2_score(y_test, fit.predict(searched[40:]))  # scikit-learn's version of Exercise 1
print(f"Test R²: {scores.loc[1, 'Test']:.2f} before the search, {after:.2f} after")

# %% [markdown]
# Adjusted R² leaps from 0.51 to 0.85, on columns that we know to be noise, while the predictions
# get worse. [10 Variable selection](10_variable_selection.ipynb) shows how to search without
# fooling yourself.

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
# ## On real data
#
# The `wine` data are chemical measurements of 178 wines; the source gives no units. Proline is an
# amino acid. Suppose that we had measured it in only every eighth wine, and wanted to predict it in
# the rest from 12 other measurements.

# %%
wine = load("wine").drop(columns="cultivar")
measured = wine.iloc[1::8]
others = wine.drop(measured.index)
print(len(measured), "training wines and", len(others), "test wines")

# %%
predictors = list(wine.columns.drop("proline"))
model = LinearRegression().fit(measured[predictors], measured["proline"])
for name, part in {"Training": measured, "Test": others}.items():
    print(f"{name} R²: {model.score(part[predictors], part['proline']):.2f}")

# %% [markdown]
# We could report 0.81, and new wines would give us 0.21. None of these columns is simulated noise.
# But 23 rows are too few to estimate 13 coefficients. Would fewer predictors do better?
#
# ### Exercise 6. Three kinds of R² (15 minutes)
#
# Write `plot_r_squared(train, test, response, predictors)`. `train` and `test` are tables,
# `response` is a column name, and `predictors` is a list of column names.
#
# For $p = 1, 2, \dots$ up to the length of the list, regress the response on the first $p$
# predictors, with an intercept, using `train`. Draw three lines, with $p$ on the horizontal axis:
# the training R², the adjusted training R², and the test R². Test R² uses the mean of the test
# responses, as in Exercise 1. Label the axes and the lines. The check reads the lines' values.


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
# Training R² would choose 12 predictors, adjusted R² six, and test R² four. At 12, adjusted R² is
# still 0.58, far above the test's 0.21. If you choose four from this figure, the test wines become
# validation data.
#
# ## What you can now defend
#
# - On the same rows, adding a predictor never lowers training R². A rise alone is no evidence for it.
# - R² depends on the spread of the predictors, so it cannot rank studies. Report $s$ beside it.
# - Underfitting is poor on training and test data. Overfitting is good on the first and poor on the
#   second. Training error cannot find the model in between.
# - Adjusted R² admits any predictor with $|t| > 1$, and ignores how many you tried. It does not
#   estimate how well a fit will predict.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor, *An Introduction to Statistical
# Learning with Applications in Python*, sections 2.2 and 6.1.3. Anscombe (1973), "Graphs in
# statistical analysis", *The American Statistician* 27, has four very different data sets with the
# same line and the same R².
#
# **Next:** [03 AIC and BIC](03_aic_bic.ipynb).
