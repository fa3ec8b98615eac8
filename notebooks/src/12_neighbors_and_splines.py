# %% [markdown]
# # Neighbors and splines
#
# **What if we assume no formula?** So far we chose a shape, such as a line or a cubic, and let the
# data fill in its coefficients. The methods here let the data draw the shape too. Each still has
# one setting that says how closely to follow the points, and you must choose it.
#
# **Before you start:** [02 R² pitfalls](02_r_squared_pitfalls.ipynb) for bias and variance, and
# [05 Cross-validation](05_cross_validation.ipynb) for folds and pipelines.
#
# **Objectives.** You will be able to
#
# - see a method's bias and variance, and trade one for the other;
# - predict from nearest neighbors, and say when a line would do better;
# - fit a smooth curve with a spline;
# - fit an additive model, and read its curves.
#
# **Time:** about 120 minutes in two sittings, and 95 more for Go further.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.inspection import PartialDependenceDisplay
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor, RadiusNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer, StandardScaler

from course_lib import (
    COLORS,
    Polynomial,
    check,
    cross_validate_models,
    hint,
    load,
    plot_error_curves,
    plot_fits,
    progress,
    use_style,
    when_answered,
)
from course_lib.explore import Panel, Slider, moving_figure

use_style()

# %% [markdown]
# ## Ask the neighbors
#
# Our true curve $f$ is a slope with a narrow bump on it. We draw $n = 100$ points, with errors of
# standard deviation (SD) $\sigma = 0.4$. So no method can expect a mean squared error (MSE) below
# $\sigma^2 = 0.16$.


# %%
def bump(x):
    return x + 2 * np.exp(-25 * x**2)


rng = np.random.default_rng(0)
x, x_test = np.sort(rng.uniform(-1, 1, 100)), rng.uniform(-1, 1, 2000)
y, y_test = bump(x) + rng.normal(0, 0.4, 100), bump(x_test) + rng.normal(0, 0.4, 2000)
X, X_test = x[:, None], x_test[:, None]
grid = np.linspace(-1, 1, 201)

# %% [markdown]
# To predict at a new $x$, find the $m$ training points nearest to it, and average their responses.
# That is **nearest-neighbor regression**. Most books write $k$ for $m$, and call it $k$-nearest
# neighbors, or kNN.
#
# Take the points $(1, 2)$, $(2, 6)$, $(4, 10)$ and $(7, 3)$. From $x = 3.2$, their distances are 2.2,
# 1.2, 0.8 and 3.8. One neighbor predicts 10, and two predict $(10 + 6) / 2 = 8$.
#
# It is tempting to ask only the very nearest point, since it should know best.

# %%
nearest = KNeighborsRegressor(n_neighbors=1).fit(X, y)
print(f"Training R²: {nearest.score(X, y):.2f}")

# %% [markdown]
# A perfect score, because each training point is its own nearest neighbor. The 2,000 test points are a
# fairer judge.


# %% alt="With one neighbor the fit jumps to every point. With nine it follows the true curve. With fifty it flattens the bump and misses both ends." tags=["hide-input"]
# Draw the predictions from 1, 9 and 50 neighbors.
def draw_neighbors(m, ax=None):
    model = KNeighborsRegressor(m).fit(X, y)
    ax = plot_fits(x, y, grid, {"Fit": model.predict(grid[:, None]), "Truth": bump(grid)}, ax=ax)
    ax.set_title(f"m = {m}, test MSE {np.mean((y_test - model.predict(X_test)) ** 2):.2f}")


fig, axes = plt.subplots(1, 3, sharey=True, figsize=(9, 3.3))
for ax, m in zip(axes, [1, 9, 50]):
    draw_neighbors(m, ax)
plt.show()

# %% [markdown]
# One neighbor copies the noise, and its test MSE is about twice $\sigma^2$. Fifty neighbors reach
# halfway across the data, so they average the bump away. A *small* $m$ is the flexible end.
#
# The next figure marks the neighbors that vote at one target $x$. Keep the target on the peak, and
# raise $m$. When does the prediction begin to fall short? Which $m$ gives the lowest test MSE? Then
# move the target to the right edge. Where are its neighbors now?


# %% tags=["hide-input"]
# Draw the whole fit, and the neighbors of one target.
@moving_figure(
    "A neighbor fit, with the neighbors of one target marked. As m grows they spread down the "
    "sides of the bump, and the prediction falls. At m = 100 the fit is the flat mean.",
    m=Slider("Neighbors, m", [1, 2, 3, 5, 7, 9, 12, 15, 20, 30, 50, 75, 100], start=9),
    target=Slider("Target x", np.arange(-1, 1.05, 0.1), start=0),
)
def neighbors_of(m, target):
    def nearest_rows(points):  # x is sorted, so the m nearest rows are consecutive
        first = np.searchsorted((x[:-m] + x[m:]) / 2, points)
        return np.add.outer(first, np.arange(m))

    near = nearest_rows(target)
    panel = Panel("x", "y", xlim=(-1.05, 1.05))
    panel.points(x, y, color="gray", size=2.5)
    panel.line(grid, bump(grid), color="black", size=1.5, dashed=True, label="Truth")
    panel.line(grid, y[nearest_rows(grid)].mean(axis=1), label="Fit")
    panel.points(x[near], y[near], color="orange", size=4, label="Neighbors")
    panel.vline(target, color="red", size=1)
    panel.points(target, y[near].mean(), color="red", size=6, label="Their mean")
    error = np.mean((y_test - y[nearest_rows(x_test)].mean(axis=1)) ** 2)
    here = f"At the target: prediction {y[near].mean():.2f}, truth {bump(target):.2f}."
    return panel, f"{here} Test MSE of the whole fit: {error:.3f}."


# %% [markdown]
# The truth at the peak is 2. The nearest point happens to lie high, at 2.64, and averaging dilutes
# that noise. But the neighbors also reach down the sides of the bump, which pulls their mean down.
# In this sample the two effects cancel at 7 neighbors, which give 1.99. From 9 on, the prediction
# falls short. The test MSE is lowest at 7 or 9, and changes little from 5 to 15. At $m = 100$
# every point votes everywhere, and the fit is the mean of $y$. At the right edge, all the
# neighbors lie to the left, where the truth is lower, so a large $m$ predicts too low there.

# %% [markdown]
# ### Exercise 1. Neighbors by hand (8 minutes)
#
# Write `neighbor_average(x, y, x_new, m)` with NumPy alone. The first three are 1-D arrays, in no
# particular order. Return one prediction for each value of `x_new`: the mean response of its `m`
# nearest training points. No distances are tied. Throughout this lesson, return results unrounded.


# %% exercise="neighbor_average"
def neighbor_average(x, y, x_new, m):
    ### BEGIN SOLUTION
    return np.array([y[np.argsort(np.abs(x - point))[:m]].mean() for point in x_new])
    ### END SOLUTION


# %%
with when_answered():
    print("Yours:       ", np.round(neighbor_average(x, y, np.array([0.0, 0.5]), 9), 2))
    print("scikit-learn:", KNeighborsRegressor(9).fit(X, y).predict([[0.0], [0.5]]).round(2))

# %% [markdown]
# ## Bias and variance
#
# Too few neighbors and too many fail in different ways. To see how, we keep our 100 values of $x$,
# draw new errors 300 times, and refit. scikit-learn fits every sample at once if each is a column
# of the response.


# %%
def many_fits(model, x, truth):
    samples = truth(x)[:, None] + rng.normal(0, 0.4, (len(x), 300))
    return model.fit(x[:, None], samples).predict(grid[:, None]).T  # a row for each sample


refits = {m: many_fits(KNeighborsRegressor(m), x, bump) for m in (2, 30)}

# %% alt="With two neighbors, twenty fits scatter widely, but the mean fit lies on the truth. With thirty, the fits agree closely, and all fall far short of the bump." tags=["hide-input"]
# Draw some of the fits, and the mean of them all.
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8.6, 3.4))
for ax, (m, fits) in zip(axes, refits.items()):
    ax.plot(grid, fits[:20].T, color=COLORS["gray"], linewidth=0.4, alpha=0.6)
    ax.plot(grid, fits.mean(axis=0), linewidth=2, label="Mean of 300 fits")
    ax.plot(grid, bump(grid), "--", linewidth=2, label="Truth")
    ax.set(title=f"m = {m}: 20 of the fits", xlabel="x", ylabel="y", xticks=[-1, 0, 1])
axes[1].legend()
plt.show()

# %% [markdown]
# At one $x$, a method's **bias** is its mean prediction over samples, minus the truth $f(x)$. Its
# **variance** is how much the prediction moves from sample to sample. On the left, the fits are
# nearly right on average, but unsteady. On the right they are steady, but at $x = 0$ every one is
# about 1 too low. As in lesson 02, the expected squared error on a new response at $x$ is
#
# $$\text{bias}^2 + \text{variance} + \sigma^2 .$$
#
# For neighbors we can work out the parts. A mean of $m$ independent errors has variance
# $\sigma^2 / m$. The errors average to 0 over many samples, so the mean fit is the fit to the
# noiseless values $f(x_i)$. That gives the bias. We average each part over `grid`, our 201 evenly
# spaced values of $x$, and compare them with the test MSE that the simulation gives.


# %%
def expected_mse(model, x, truth):
    return np.mean((many_fits(model, x, truth) - truth(grid)) ** 2) + 0.4**2


counts = [1, 2, 3, 5, 9, 15, 20, 30]
parts = pd.DataFrame(index=counts, columns=["Test MSE", "Squared bias", "Variance"], dtype=float)
for m in counts:
    model = KNeighborsRegressor(m)
    bias = model.fit(X, bump(x)).predict(grid[:, None]) - bump(grid)
    parts.loc[m] = expected_mse(model, x, bump), np.mean(bias**2), 0.4**2 / m

# %% alt="As neighbors are added, variance falls from 0.16 and squared bias rises from 0. Test MSE is their sum plus the noise variance, and is lowest at nine neighbors." tags=["hide-input"]
# Draw the test MSE and its parts.
ax = plot_error_curves(parts, xlabel="Neighbors, m", ylabel="Squared error")
ax.axhline(0.4**2, color="black", linestyle=":", label="Noise variance")
ax.legend(ncols=2, loc="upper center")
plt.show()

# %% [markdown]
# The top curve is the sum of the other three. At $m = 1$, it is about $0 + 0.16 + 0.16 = 0.32$. Up
# to $m = 9$, more neighbors remove more variance than they add in squared bias. After that the
# trade is a bad one. The best fit is therefore a little biased. Degree, hidden units and the ridge
# penalty all make this same trade. On real data you cannot see the parts, since $f$ is unknown, but
# cross-validation estimates their sum.

# %% [markdown] question="steady_but_wrong"
# ### Question 1
#
# You refit a 60-neighbor model to many resamples of 100 rows. Its predictions hardly change. What
# have you learned?
#
# - **a.** Its predictions are close to the true curve.
# - **b.** Its bias is low, though its variance may be high.
# - **c.** Its variance is low, though its bias may be high.
# - **d.** Its test MSE is close to the noise variance.

# %% [markdown]
# ## When a line is better
#
# Assuming nothing has a price. We race neighbors against a least-squares line on two truths, one
# straight and one with the bump. The top row of the next figure fixes $n = 100$ and varies $m$. The
# bottom row varies $n$, and gives neighbors their best $m$, picked by knowing the truth. Each panel
# has its own vertical scale.

# %% [markdown] predict="straight_truth"
# *Predict first.* The truth is straight, and neighbors get their best $m$. Do they beat the line?
#
# - **a.** Yes, at any sample size.
# - **b.** Only with about 1,000 rows.
# - **c.** No, at none of these sample sizes.


# %%
def race(truth, n):
    x = np.linspace(-1, 1, n)
    usable = [m for m in [1, 2, 3, 5, 9, 15, 25, 50, 100] if m <= n]
    errors = {m: expected_mse(KNeighborsRegressor(m), x, truth) for m in usable}
    line = expected_mse(LinearRegression(), x, truth)
    return pd.DataFrame({"Neighbors": pd.Series(errors), "Line": line})


truths = {"Straight truth": lambda x: x, "Truth with a bump": bump}
sizes = [10, 30, 100, 300, 1000]
races = {name: {n: race(truth, n) for n in sizes} for name, truth in truths.items()}

# %% alt="Four panels of test MSE. For the straight truth, the line beats neighbors at every m and every n. For the bump, the line stays above 0.5 however large n is, while neighbors with the best m approach the noise variance." tags=["hide-input"]
# Draw the errors against m, and against n.
fig, axes = plt.subplots(2, 2, figsize=(8.6, 6))
for (top, bottom), (name, results) in zip(axes.T, races.items()):
    plot_error_curves(results[100].loc[:50], xlabel="Neighbors, m (log scale)", ax=top)
    best = pd.DataFrame({n: table.min() for n, table in results.items()}).T
    plot_error_curves(best, xlabel="Rows, n (log scale)", ax=bottom)
    for ax, detail, ticks in [(top, "n = 100", [1, 3, 9, 25, 50]), (bottom, "best m", sizes)]:
        ax.axhline(0.4**2, color="black", linestyle=":", label="Noise variance")
        ax.set(title=f"{name}, {detail}", ylabel="Test MSE", xscale="log")
        ax.set_xticks(ticks, ticks)
        ax.get_legend().remove()
fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
plt.show()

# %% [markdown] outcome="straight_truth"
# It is **c**. On the left, the line has no bias and very little variance. It learns each prediction
# from all the rows, and neighbors from only a few.

# %% [markdown]
# On the right, the line is stuck above 0.5, because more rows do not cure the bias of a wrong formula.
# In the bottom row, neighbors approach 0.16 on both truths: with more rows, we can average more points
# and still stay close.
#
# Staying close is much harder with many predictors. Distance is then the straight-line distance
# over all the columns, which should be standardized so that no unit dominates. Suppose that the
# rows are spread evenly, and we want a box that holds a tenth of them. With one predictor, it spans
# 10% of the range. With two it spans 32% of each, since $0.32^2 \approx 0.1$. With ten it spans 79%
# of each, since $0.79^{10} \approx 0.1$. That is hardly a neighborhood. This is the **curse of
# dimensionality**. We add columns of pure noise to our sample:

# %%
wide = np.column_stack([np.r_[x, x_test], rng.uniform(-1, 1, (2100, 10))])
rivals = {"9 neighbors": KNeighborsRegressor(9), "Line": LinearRegression()}
table = pd.DataFrame(index=list(rivals), dtype=float).rename_axis(columns="Noise columns")
for extra in [0, 1, 3, 10]:
    train, test = wide[:100, : extra + 1], wide[100:, : extra + 1]
    table[extra] = [np.mean((y_test - r.fit(train, y).predict(test)) ** 2) for r in rivals.values()]
table.round(2)

# %% [markdown]
# These are test MSEs. With ten noise columns, neighbors lose even to a line that cannot see the bump.
# The nearest rows are no longer near in the one column that matters.
#
# **A good place to stop.** You have met neighbors, and the trade of bias for variance. The rest is
# about smooth curves that also work with many predictors.

# %% [markdown] tags=["remove-cell"]
# When you come back, run the cells above again: select the next cell, and choose *Run All Above
# Selected Cell* from the Run menu.

# %% [markdown]
# ## Splines
#
# Neighbor fits are jagged. A polynomial is smooth, but bending it in one place disturbs it
# everywhere. A **cubic spline** cuts the axis at points called **knots**, and uses one cubic from
# each knot to the next. At a knot, the two pieces share their height, their slope and the rate at
# which that slope changes, so the eye sees no join.
#
# It is still least squares, on new columns. Start with an intercept, $x$, $x^2$ and $x^3$. For each
# interior knot $t$, add the column
#
# $$(x - t)_+^3 = \begin{cases} (x - t)^3 & \text{if } x > t \\ 0 & \text{otherwise.} \end{cases}$$
#
# With knots at 2 and 4, the row for $x = 3$ is $(1, 3, 9, 27, 1, 0)$. Its last two entries are
# $(3 - 2)^3$, and 0 because 3 is short of the second knot. The row for $x = 5$ is
# $(1, 5, 25, 125, 27, 1)$. A knot's column is 0 up to the knot and leaves 0 very gently. So its
# coefficient bends the curve from there on, and makes no corner.
#
# `SplineTransformer` gives the same fits from better-behaved columns, called **B-splines**. Its
# `n_knots` includes the two ends. So 9 knots have 7 in the interior, and give $4 + 7 = 11$
# coefficients, as many as a polynomial of degree 10. `extrapolation="linear"` continues the curve
# as a line beyond the data, and `include_bias=False` leaves the intercept to the regression. We fit
# both to the noiseless values, to see their bias alone.


# %%
def spline(n_knots, knots="uniform"):
    columns = SplineTransformer(n_knots, knots=knots, extrapolation="linear", include_bias=False)
    return make_pipeline(columns, LinearRegression())


smooth = {"Spline, 9 knots": spline(9), "Degree 10": Polynomial(10)}
curves = {name: model.fit(X, bump(x)).predict(grid[:, None]) for name, model in smooth.items()}

# %% alt="Left: overlapping humps, each zero over most of the axis. Right: the spline follows both the bump and the straight parts, while the polynomial falls short of the peak and ripples on both sides." tags=["hide-input"]
# Draw the spline's columns, and both fits.
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), width_ratios=[2, 3])
left.plot(grid, SplineTransformer(9).fit_transform(grid[:, None]), color=COLORS["blue"])
left.set(title="B-spline columns for 9 knots", xlabel="x", ylabel="Value of the column")
plot_fits(x, bump(x), grid, curves, ax=right).set_title("Fits to points with no noise")
right.plot(x, bump(x), "k.", markersize=4)
plt.show()

# %% [markdown]
# The spline is a weighted sum of the humps on the left. Each is zero over most of the axis, so the
# fit can rise at $x = 0$ and stay calm elsewhere. Here it does far better than the polynomial.
#
# Is that the spline's doing, or luck in where its knots fell? Change the number of knots. The
# polynomial always has as many coefficients as the spline. What goes wrong at 8 knots and at 10,
# that was right at 9?


# %% tags=["hide-input"]
# Draw a spline and a polynomial of the same size, both fitted to the noiseless values.
@moving_figure(
    "A spline and a polynomial with equally many coefficients. With 9 knots, one is on the peak "
    "and the spline fits it closely. With 8, none is, and it ripples as the polynomial does.",
    knots=Slider("Knots", range(3, 17), start=9),
)
def knots_and_powers(knots):
    rivals = {"Spline": spline(knots), "Polynomial": Polynomial(knots + 1)}
    fits = {name: model.fit(X, bump(x)).predict(grid[:, None]) for name, model in rivals.items()}
    panel = Panel("x", "y", xlim=(-1.03, 1.03), ylim=(-1.5, 2.3))
    panel.vline(np.linspace(x.min(), x.max(), knots), color="gray", size=0.7, label="Knot")
    panel.line(grid, bump(grid), color="black", size=1.5, dashed=True, label="Truth")
    panel.line(grid, fits["Polynomial"], color="orange", size=1.5, label="Polynomial")
    panel.line(grid, fits["Spline"], size=3, label="Spline")
    biases = [f"{name} {np.mean((fit - bump(grid)) ** 2):.4f}" for name, fit in fits.items()]
    return panel, f"Squared bias: {', '.join(biases).lower()}."


# %% [markdown]
# With 9 knots, one falls on the peak. With 8 or 10 none does, and the spline ripples too: at 8, as
# much as the polynomial. So a spline can follow a bend and stay calm elsewhere only if it has
# enough knots where the bend is.
#
# More knots would make luck matter less, but on noisy data each one adds variance. Here is the
# expected test MSE:

# %%
candidates = {f"{count} knots": spline(count) for count in [4, 8, 9, 15, 30]}
candidates["9 neighbors"] = KNeighborsRegressor(9)
for name, model in candidates.items():
    print(f"{name:12} {expected_mse(model, x, bump):.2f}")

# %% [markdown]
# Four knots are too stiff, and 30 chase the noise. On real data, cross-validate the count, and use
# `knots="quantile"` to put knots where the rows are. Do not trust any of these fits outside the
# range of the data. If you build powers yourself, standardize the column first: high powers of
# large or tiny numbers defeat the computer's arithmetic.
#
# ### Exercise 2. Build a spline (12 minutes)
#
# Write `cubic_spline(x, y, knots, x_new)`. All four are 1-D arrays, and `knots` holds the interior
# knots only. Fit a cubic spline by least squares, on the columns in the formula above. Return its
# predictions at `x_new`, which lies within the range of `x`.


# %% exercise="cubic_spline"
def cubic_spline(x, y, knots, x_new):
    ### BEGIN SOLUTION
    def design(values):
        return np.column_stack([np.vander(values, 4), np.maximum(values[:, None] - knots, 0) ** 3])

    return sm.OLS(y, design(x)).fit().predict(design(x_new))
    ### END SOLUTION


# %%
with when_answered():
    interior = np.linspace(x.min(), x.max(), 9)[1:-1]
    print("Yours:       ", np.round(cubic_spline(x, y, interior, np.array([0.0, 0.5])), 2))
    print("scikit-learn:", spline(9).fit(X, y).predict([[0.0], [0.5]]).round(2))

# %% [markdown]
# ## Additive models
#
# To escape the curse of dimensionality, we make one assumption after all. An **additive model** gives
# each of the $p$ predictors its own curve $f_j$, and adds them to an intercept and an error:
#
# $$y = \beta_0 + f_1(x_1) + \dots + f_p(x_p) + \varepsilon .$$
#
# Each curve has one dimension, so it needs far fewer rows. Software calls this a **generalized additive
# model**, or **GAM**; "generalized" means that the response may also be a count or a yes or no.
# `SplineTransformer` expands each column separately, so our pipeline already is one.
#
# We predict total cholesterol, in mg/dL, from age and body mass index (BMI) in the `nhanes` health
# survey. We lack the survey's weights, so these are not national estimates. Everyone over 80 is
# recorded as 80, so we leave that age out. We know no truth here, and compare cross-validated root
# mean squared errors (RMSE).

# %%
people = load("nhanes").query("age < 80")
adults = people.dropna(subset=["cholesterol", "bmi"])
print(f"{len(adults)} of {len(people)} adults under 80 have no gap")
models = {"Line": LinearRegression(), "GAM": spline(4, "quantile")}
folds = KFold(5, shuffle=True, random_state=0)
gams = {}
for sex, group in adults.groupby("sex"):
    rows = group[["age", "bmi"]].to_numpy(), group["cholesterol"]
    errors = cross_validate_models(models, *rows, cv=folds, metric="rmse")
    print(sex, errors.groupby("model")["val_rmse"].mean().round(1).to_dict())
    gams[sex] = spline(4, "quantile").fit(*rows)

# %% alt="Curves for age and BMI, each zero at age 40 or a BMI of 25. Women's cholesterol climbs from minus 16 at age 25 to 19 at 55, then falls. Men's peaks near 45 and falls to minus 29. Both BMI curves peak below 30; at a BMI of 40, women's is at minus 9 and men's at minus 5." tags=["hide-input"]
# Draw each model's two curves, measured from age 40 and a BMI of 25.
fig, axes = plt.subplots(1, 2, figsize=(9, 3.8), sharey=True)
spans = {"Age (years)": np.linspace(20, 79, 60), "BMI (kg/m²)": np.linspace(18, 45, 60)}
for column, (ax, (label, values)) in enumerate(zip(axes, spans.items())):
    varied = np.tile([40.0, 25.0], (60, 1))
    varied[:, column] = values
    for (sex, gam), dashes in zip(gams.items(), ["-", "--"]):
        ax.plot(values, gam.predict(varied) - gam.predict([[40, 25]]), dashes, label=sex)
    ax.set(xlabel=label, yticks=range(-30, 25, 5))
    ax.grid(alpha=0.4)
axes[0].set_ylabel("Change in predicted cholesterol (mg/dL)")
axes[1].legend()
plt.show()

# %% [markdown]
# Each curve shows how the prediction changes with one predictor while the other stays fixed. Its
# height is measured from a person of the same sex who is 40 years old, with a BMI of 25. The model
# is additive, so the two changes add. For a man of 70 with a BMI of 20, we read about −22 on the
# left and −12 on the right. His prediction is about 34 below that of the man of 40.
#
# Cholesterol rises with age and then falls, which no single slope could say. The gain in RMSE is
# small all the same: people of one age and BMI differ widely. We fitted the sexes separately, and
# their curves peak at different ages. One additive model for both could only have shifted the same
# curve up or down. Trust the ends least: refit with five knots, and the women's upturn after 75 is
# gone.
#
# The curves compare different people at one time. They do not show that aging lowers anyone's
# cholesterol: older people may take more drugs for it, and the table does not record that.
#
# ### Exercise 3. Two patients (4 minutes)
#
# One woman is 25 years old, with a BMI of 25. Another is 55, with a BMI of 40. From the figure, how much
# higher is the second woman's predicted cholesterol? Set `cholesterol_gap` to it, within 3 mg/dL.

# %% exercise="cholesterol_gap"
### BEGIN SOLUTION
cholesterol_gap = 26
### END SOLUTION

# %% [markdown] question="what_additive_misses"
# ### Question 2
#
# Crop yield is modeled as additive in fertilizer and rainfall, with plenty of rows and knots. Which
# truth can the model *not* capture?
#
# - **a.** Fertilizer helps in wet years, and harms in dry ones.
# - **b.** Yield rises with fertilizer up to some dose, and then falls again.
# - **c.** Rainfall matters greatly, and fertilizer not at all.
# - **d.** Farmers tend to use more fertilizer in wet years.

# %% [markdown]
# ### Exercise 4. A greenhouse (10 minutes)
#
# A grower has records of 200 trays of seedlings: six conditions, such as light and warmth, and each
# tray's growth. The conditions have different units, and only some matter. Each of those acts smoothly,
# far from a straight line, and in the same way whatever the others are.
#
# Write `predict_growth(X, y, X_new)`, by any method. All three are NumPy arrays. Return a
# prediction for each row of `X_new`, which must not depend on its other rows. The check runs 40
# simulated greenhouses, within 50 seconds in all. The units vary, and either one or three
# conditions matter. In each case, your MSE must average at most 60% of a linear regression's, and
# at most 1.5 times that of a standard method suited to such data. You must also clearly beat that
# regression in nearly every greenhouse.


# %% exercise="predict_growth"
def predict_growth(X, y, X_new):
    ### BEGIN SOLUTION
    model = make_pipeline(SplineTransformer(5, extrapolation="linear"), LinearRegression())
    return model.fit(X, y).predict(X_new)
    ### END SOLUTION


# %% [markdown] own_words="why_not_one_neighbor"
# ### Question 3. In your own words
#
# With one neighbor, the training error is 0. With all the rows as neighbors, the fit hardly changes
# from sample to sample. Explain why neither predicts well, and why they fail for different reasons.

# %% [markdown]
# ## What you can now defend
#
# - Expected test MSE is squared bias plus variance plus noise. The best fit usually has some bias.
# - A simple formula that is right beats neighbors. A wrong one keeps its bias however many rows you
#   add.
# - Neighbors need standardized predictors, and few of them.
# - With knots where the curve bends, a spline can follow it and stay calm elsewhere. Choose the
#   number of knots, like the number of neighbors, on held-out error.
# - An additive model, or GAM, gives a curve that you can read for each predictor, but no interactions.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, sections 2.2.2 and 3.5, and chapter 7. Cleveland
# (1979), "Robust locally weighted regression and smoothing scatterplots", *Journal of the American
# Statistical Association* 74. Wood (2017), *Generalized Additive Models: An Introduction with R*,
# uses many knots and a penalty on bending, in the manner of ridge regression.

# %% [markdown]
# **Next:** [13 Ensembles](13_ensembles.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional, and its sections can be read separately.
#
# ### How sure is a curve?
#
# A spline is a least-squares fit, so each fitted value has a 95% confidence interval, as in lesson
# 01. Drawn along the curve, these make a **confidence band**. It is usually widest at the ends,
# where a cubic piece has rows on one side only. A **natural spline** steadies the ends, by
# requiring the curve to straighten out at its outer knots. In a formula, `bs` makes a B-spline and
# `cr` a natural spline.
#
# We fit both to women's cholesterol against age, with six coefficients each: the intercept, and
# `df=5` columns. `constraints='center'` keeps the columns of `cr` from repeating the intercept. The
# bands use lesson 09's robust standard errors, HC3. Is the last upturn in the earlier figure more
# than noise?

# %%
women = adults.query("sex == 'female'")
ages = pd.DataFrame({"age": np.arange(20, 80)})
terms = {"B-spline": "bs(age, df=5)", "Natural spline": "cr(age, df=5, constraints='center')"}
bands = {}
for name, term in terms.items():
    fit = sm.OLS.from_formula(f"cholesterol ~ {term}", women).fit(cov_type="HC3")
    bands[name] = fit.get_prediction(ages).summary_frame()

# %% alt="Two fits of women's cholesterol against age, with 95% bands. Both rise to a peak in the middle fifties and then fall. The bands are about 3 mg/dL to either side in the middle, and two to four times as wide at the ends." tags=["hide-input"]
# Draw each fit with its band.
fig, axes = plt.subplots(1, 2, figsize=(8.6, 3.4), sharey=True)
for ax, (name, band) in zip(axes, bands.items()):
    ax.fill_between(ages["age"], band["mean_ci_lower"], band["mean_ci_upper"], alpha=0.25)
    ax.plot(ages["age"], band["mean"])
    ax.set(title=name, xlabel="Age (years)")
axes[0].set_ylabel("Mean cholesterol (mg/dL)")
plt.show()

# %% [markdown]
# The rise to a peak in the fifties is far larger than the band, and so is the fall after it. The
# last upturn is small beside the band's width at 79, and the natural spline's is
# smaller still. The band
# covers the mean at one age at a time, not the whole curve at once, and it ignores any bias from
# too few knots.
#
# A **smoothing spline** avoids choosing knots. It puts one at every value of $x$, and penalizes
# bending as ridge penalizes slopes. SciPy's is `make_smoothing_spline`.
#
# ### Measuring bias and variance
#
# Say that three samples predict 1, 2 and 6 at a point where the truth is 2. Their mean is 3, so the bias
# is 1. Their variance about that mean is $(4 + 1 + 9) / 3 = 14/3$. The two parts, $1^2 + 14/3$, add up to
# the mean squared miss, $(1 + 0 + 16) / 3$.

# %% [markdown]
# ### Exercise 5. Measure the parts (8 minutes)
#
# Most methods have no formula for their variance, so we measure it. Write
# `bias_and_variance(fits, truth)`. `fits` is an array with a row for each sample and a column for
# each grid point. `truth` holds $f$ at those points. Return two numbers: the squared bias, then the
# variance, each averaged over the grid. The variance may divide by the number of samples, or by one
# less.


# %% exercise="bias_and_variance"
def bias_and_variance(fits, truth):
    ### BEGIN SOLUTION
    return np.mean((fits.mean(axis=0) - truth) ** 2), fits.var(axis=0).mean()
    ### END SOLUTION


# %% [markdown]
# For two neighbors, the formula promises a variance of 0.08.

# %%
methods = {"m = 2": KNeighborsRegressor(2), "m = 30": KNeighborsRegressor(30)}
methods["Line"] = LinearRegression()
measured = {name: many_fits(model, x, bump) for name, model in methods.items()}
with when_answered():
    for name, fits in measured.items():
        squared_bias, variance = bias_and_variance(fits, bump(grid))
        print(f"{name:6}  squared bias {squared_bias:.3f}, variance {variance:.3f}")

# %% [markdown]
# ### A radius, and distance weights
#
# We can fix the **radius** instead of the count, and average every point within it. Or we can give
# each neighbor a **distance weight**, 1 / distance, so that nearer ones count for more. Responses of 10
# and 4, at distances 1 and 2, then give $(10 + 4/2) / (1 + 1/2) = 8$.
#
# The `engel` data hold the yearly income and food spending of 235 Belgian households, in francs.
# Few of them are rich. What can each method say about an income of 4,000?

# %%
engel = load("engel")
income, food = engel[["income"]].to_numpy(), engel["foodexp"]
incomes = np.linspace(400, 5000, 461)[:, None]
by_radius = RadiusNeighborsRegressor(radius=200).fit(income, food)
found = np.array([len(rows) for rows in by_radius.radius_neighbors(incomes)[1]])
within = np.full(len(incomes), np.nan)
within[found > 0] = by_radius.predict(incomes[found > 0])
by_count = KNeighborsRegressor(15).fit(income, food).predict(incomes)

fine = np.union1d(grid, x)[:, None]
weighted = {
    f"{weights} weights": KNeighborsRegressor(30, weights=weights).fit(X, y).predict(fine)
    for weights in ["distance", "uniform"]
}

# %% alt="Left: the fifteen-neighbor fit goes flat above an income of about 2,500, while the radius fit is jumpy there and has a gap from about 3,000 to 4,750. Right: with distance weights, the fit spikes toward single points." tags=["hide-input"]
# Draw a count against a radius, and distance weights against equal ones.
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6))
curves = {"15 neighbors": by_count, "Radius of 200 francs": within}
plot_fits(income, food, incomes, curves, xlabel="Income (francs)", ylabel="Food (francs)", ax=left)
left.set_title("Households")
plot_fits(x, y, fine, weighted, ax=right).set(title="The bump, m = 30", xticks=[-1, 0, 1])
plt.show()

# %% [markdown]
# A fixed count always answers, even if it must borrow from far poorer households. A fixed radius
# stays local, but it may rest on one household, or on none. At 4,000 it has no answer, and
# scikit-learn would warn and return NaN.
#
# On the right, distance weights recover much of the bump that 30 equal votes flatten. But a point at
# distance 0 gets all the weight, so the fit spikes to every training point. Its training error is 0
# for any $m$.
#
# ### Exercise 6. Distance has units (10 minutes)
#
# In the `wine` data, `proline` is in the hundreds or thousands, and `color_intensity` mostly below ten. A
# distance over both is almost all proline, unless we standardize.
#
# Write `scaled_neighbors(X, y, X_new, m)`. `X` and `X_new` are DataFrames with the same columns.
# Standardize both by the means and SDs of `X`. Return a prediction for each row of `X_new`, from
# its `m` nearest rows of `X`, with distance weights. Use scikit-learn.


# %% exercise="scaled_neighbors"
def scaled_neighbors(X, y, X_new, m):
    ### BEGIN SOLUTION
    voters = KNeighborsRegressor(m, weights="distance")
    return make_pipeline(StandardScaler(), voters).fit(X, y).predict(X_new)
    ### END SOLUTION


# %% [markdown]
# We predict the percent alcohol of the odd-numbered wines from the even-numbered ones. Does
# standardizing help?

# %%
wine = load("wine").astype(float)
chemistry, alcohol = wine[["color_intensity", "proline"]], wine["alcohol"]
known, wanted = (chemistry[::2], alcohol[::2]), chemistry[1::2]
with when_answered():
    raw = KNeighborsRegressor(10, weights="distance").fit(*known).predict(wanted)
    for name, guess in {"Raw": raw, "Standardized": scaled_neighbors(*known, wanted, 10)}.items():
        print(f"{name}: RMSE {np.mean((alcohol[1::2] - guess) ** 2) ** 0.5:.1f}")

# %% [markdown]
# ### Local regression
#
# At the edge of the data, all the neighbors lie to one side, so on a slope their average is biased.
# **Local regression** fits a *line* to the neighbors, and reads its height at the target $x_0$. The
# line minimizes $\sum w_i e_i^2$, where $e_i$ is a residual, as in lesson 09's weighted least
# squares. The usual weights, called tricube, fade to zero at a radius $r$:
#
# $$w_i = \left(1 - \left(\frac{|x_i - x_0|}{r}\right)^3\right)^3 \text{ if } |x_i - x_0| < r,
# \text{ and } 0 \text{ otherwise.}$$
#
# A point at the target has weight 1, and one half a radius away has $(1 - 1/8)^3 = 0.67$.
#
# Every target gets its own line. `lowess` sets $r$ at each target so that it takes in a share
# `frac` of the rows, called the **span**. By default it then refits to discount outliers, which
# `it=0` turns off. We give it and the plain average 15 neighbors each, on a steep line. Where will
# they differ?

# %%
few = np.linspace(-1, 1, 30)
steep = 3 * few + rng.normal(0, 0.4, 30)
edges = {"Local regression": sm.nonparametric.lowess(steep, few, frac=0.5, it=0, xvals=grid)}
edges["Neighbor average"] = KNeighborsRegressor(15).fit(few[:, None], steep).predict(grid[:, None])
spans = {"frac = 0.15": 0.15, "frac = 2/3 (default)": 2 / 3}
curves = {name: sm.nonparametric.lowess(y, x, frac, 0, xvals=grid) for name, frac in spans.items()}

# %% alt="Left: on a steep straight truth, the neighbor average goes flat at both ends, while local regression keeps the slope. Right: on the bump, a span of 0.15 follows the peak and the default span of two thirds erases it." tags=["hide-input"]
# Draw the fits to the steep line and to the bump.
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6))
plot_fits(few, steep, grid, edges, ax=left).set(title="A steep line, 30 rows", xticks=[-1, 0, 1])
plot_fits(x, y, grid, curves, ax=right).set(title="Local regression on the bump", xticks=[-1, 0, 1])
right.legend(loc="lower right")
plt.show()

# %% [markdown]
# On the left, beyond $x = \pm 0.5$, the average keeps using the same 15 points and goes flat. The local line
# carries on. It is still biased where the truth *bends*: on the right, the default span all but
# erases the bump. Note that `lowess` takes the response first.
#
# ### Exercise 7. One local line (10 minutes)
#
# Write `local_line(x, y, x0, radius)`. `x` and `y` are 1-D arrays, and the other two are numbers.
# Fit a line with an intercept and the weights above, which are 0 beyond the radius. Return its
# height at `x0`, as one number. `LinearRegression().fit` takes the weights as `sample_weight=`.


# %% exercise="local_line"
def local_line(x, y, x0, radius):
    ### BEGIN SOLUTION
    fading = np.clip(1 - (np.abs(x - x0) / radius) ** 3, 0, None) ** 3
    return LinearRegression().fit(x[:, None], y, sample_weight=fading).predict([[x0]])[0]
    ### END SOLUTION


# %% [markdown]
# The true height of the peak is 2. A fit to the noiseless values shows the bias alone, and it grows
# with the radius. The gap between the two fits is noise.

# %%
with when_answered():
    for radius in (0.1, 0.3, 0.9):
        clean, noisy = (local_line(x, values, 0.0, radius) for values in (bump(x), y))
        print(f"Radius {radius}: {clean:.2f} without noise, {noisy:.2f} with it")

# %% [markdown]
# ### Partial dependence
#
# A **partial dependence** curve can be drawn for any model. Set one predictor to the same value in every
# row, leave the others as they are, and average the predictions. If $\hat y = x_1 x_2$ and the rows have
# $x_2 = 1$ and $3$, the curve's height at $x_1 = 5$ is $(5 + 15) / 2 = 10$. For an additive model, the
# result is the predictor's own curve plus a constant.
#
# We predict the percent alcohol of 178 wines from their color intensity and proline. The wines come from
# three grape varieties, or cultivars, so we fit once without the cultivar and once with it.

# %%
wine = load("wine").astype(float)
chemistry, alcohol = wine[["color_intensity", "proline"]], wine["alcohol"]
additive = spline(3, "quantile").fit(chemistry, alcohol)

terms = "bs(color_intensity, df=4) + bs(proline, df=4) + C(cultivar)"  # bs makes B-splines
within = sm.OLS.from_formula(f"alcohol ~ {terms}", wine).fit()

# %% alt="With cultivar ignored, predicted alcohol climbs steeply with color intensity up to about 6, and it rises with proline from about 500 on. With cultivar in the model, the color curve is less steep and the proline curve rises far less." tags=["hide-input"]
# Draw the partial dependence of both models on each predictor.
fig, axes = plt.subplots(1, 2, figsize=(8.6, 3.3), sharey=True)
style = {"label": "Cultivar ignored"}
PartialDependenceDisplay.from_estimator(
    additive, chemistry, [0, 1], grid_resolution=20, ax=axes, line_kw=style
)
for ax, column in zip(axes, chemistry):
    values = np.linspace(*wine[column].quantile([0.05, 0.95]), 12)
    heights = [within.predict(wine.assign(**{column: value})).mean() for value in values]
    ax.plot(values, heights, "--", color=COLORS["orange"], label="Within a cultivar")
    ax.set_ylabel("Mean predicted alcohol (%)")
    ax.legend(loc="upper left")
plt.show()

# %% [markdown]
# With cultivar ignored, alcohol climbs with color up to an intensity of about 6, and then levels off.
# Within a cultivar that shape survives, less steeply, but most of proline's rise is gone. As in
# [lesson 10](10_variable_selection.ipynb), the measurements were partly a way to guess the grape, and a
# flexible curve is no protection against that.
#
# The ticks along the bottom cut the wines into ten equal groups. Where they are far apart, a curve
# rests on few wines. And when predictors are correlated, the average includes combinations that no
# wine has.

# %% [markdown]
# ### Exercise 8. Draw a partial dependence curve (14 minutes)
#
# Write `plot_dependence(X, y, column, values)`, without `PartialDependenceDisplay`. `X` is a
# DataFrame of predictors, `column` names one of them, and `values` is an increasing array. Fit an
# additive model to all the columns: `SplineTransformer(3, knots="quantile")`, then linear
# regression. Draw its partial dependence on `column` as a line, with `values` on the horizontal
# axis. Label the axes.


# %% exercise="plot_dependence"
def plot_dependence(X, y, column, values):
    ### BEGIN SOLUTION
    model = make_pipeline(SplineTransformer(3, knots="quantile"), LinearRegression()).fit(X, y)
    heights = [model.predict(X.assign(**{column: value})).mean() for value in values]
    _, ax = plt.subplots()
    ax.plot(values, heights)
    ax.set(xlabel=column, ylabel="Mean prediction")
    ### END SOLUTION


# %% [markdown]
# Two more predictors now join the model without cultivar. The color curve should still level off near 6.

# %% alt="With four predictors in the model, predicted alcohol still climbs with color intensity and then flattens."
with when_answered():
    four = wine[["color_intensity", "proline", "malic_acid", "hue"]]
    plot_dependence(four, alcohol, "color_intensity", np.linspace(2, 10, 17))
    plt.show()
