# %% [markdown]
# # Regularization
#
# **What if we shrink instead?** Selection gives each predictor its full least-squares coefficient
# or none at all. Regularization pulls the coefficients part of the way toward zero. It accepts some
# bias, or error on average, in return for much less variance from sample to sample. Lesson 02
# introduced that trade.
#
# **Before you start:** [01 Least squares](01_least_squares.ipynb) for the matrix form,
# [05 Cross-validation](05_cross_validation.ipynb) for pipelines, and
# [10 Variable selection](10_variable_selection.ipynb) for leakage.
#
# **Objectives.** You will be able to
#
# - fit ridge and lasso regressions, and say why only the lasso drops predictors;
# - read a coefficient path;
# - standardize and tune without leakage, and state what your penalty means.
#
# **Time:** about 115 minutes in two sittings, and 125 more for Go further.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.linear_model import (
    ElasticNet,
    Lasso,
    LassoCV,  # noqa: F401 (for your own answers)
    LinearRegression,
    Ridge,
    RidgeCV,
    lasso_path,
)
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    RandomizedSearchCV,
    ShuffleSplit,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from course_lib import (
    COLORS,
    check,
    cross_validate_models,
    hint,
    load,
    plot_error_boxes,
    plot_error_curves,
    plot_fits,
    progress,
    use_style,
    when_answered,
)
from course_lib.explore import Choice, Panel, Slider, moving_figure

use_style()

# %% [markdown]
# ## Overfitting shows in the coefficients
#
# The true curve is $f(x) = \sin \pi x$, and the noise has standard deviation (SD) 0.3. We fit a
# polynomial of degree 9 by least squares to samples of three sizes $n$.

# %%
rng = np.random.default_rng(4)
samples = {}
for n in (10, 50, 1000):
    x = np.linspace(-1, 1, n)
    samples[n] = x, np.sin(np.pi * x) + rng.normal(0, 0.3, n)
polynomials = {n: np.polyfit(x, y, 9) for n, (x, y) in samples.items()}
grid = np.linspace(-1, 1, 200)

# %% alt="Degree-9 fits to a sine curve. With 10 points the fit swings far from the truth and its largest coefficient is 345. With 50 and 1,000 points it follows the truth, and the largest is 16 and 7." tags=["hide-input"]
# Draw each sample with its fit.
fig, axes = plt.subplots(1, 3, figsize=(8.4, 3.2), sharey=True)
for ax, (n, coefficients) in zip(axes, polynomials.items()):
    curves = {"Degree 9": np.polyval(coefficients, grid), "Truth": np.sin(np.pi * grid)}
    plot_fits(*samples[n], grid, curves, ax=ax).set_ylim(-3, 3.5)
    ax.set_title(f"n = {n}\nLargest |coefficient|: {np.abs(coefficients).max():.0f}")
axes[0].plot(*samples[10], "ko", markersize=5)
plt.show()

# %% [markdown]
# With 10 points, the fit passes through every one, using huge coefficients that nearly cancel. More
# data calms them: the largest falls from 345 to 7. When there is no more data, we can make large
# coefficients expensive.
#
# ## Ridge regression
#
# **Ridge regression** adds a penalty to the sum of squared errors (SSE). It minimizes
#
# $$\text{SSE} + \lambda \sum_{j=1}^{p} \beta_j^2$$
#
# Here $\beta_1, \dots, \beta_p$ are the slopes of the $p$ predictors, and $\lambda \ge 0$ sets the
# strength of the penalty. With $\lambda = 0$ this is least squares. As $\lambda$ grows, the fit
# flattens toward the mean. The intercept is not penalized, since it only sets the overall level.
# For a network, lesson 06 called this penalty weight decay.
#
# scikit-learn calls the penalty `alpha`, which has nothing to do with a significance level.
# `Ridge(alpha=lam)` minimizes exactly the expression above. We return to the 10 points.

# %%
x, y = samples[10]
curves = {}
for lam in (0, 0.1, 100):
    model = make_pipeline(PolynomialFeatures(9, include_bias=False), StandardScaler(), Ridge(lam))
    curves[f"λ = {lam}"] = model.fit(x[:, None], y).predict(grid[:, None])

# %% alt="Ridge fits of degree 9 to the 10 points. With no penalty the curve swings, with a small penalty it is close to the sine curve, and with a large one it is nearly flat." tags=["hide-input"]
# Draw the three fits, with each one's mean squared distance from the truth.
sine = np.sin(np.pi * grid)
named = {f"{name}: {np.mean((fit - sine) ** 2):.3f}": fit for name, fit in curves.items()}
ax = plot_fits(x, y, grid, named | {"Truth": sine})
ax.plot(x, y, "ko")
ax.set(ylim=(-3, 3), title="Three penalties, and the mean squared distance from the truth")
plt.show()

# %% [markdown]
# A small penalty removes the swings, and cuts the distance from 0.751 to 0.050. A large one removes
# the signal too.
#
# ### Standardize first
#
# Why the `StandardScaler`? Record a height in meters instead of millimeters, and its slope must be 1,000
# times as large. Least squares does not mind, but that slope's penalty is now a million times as large.
# So the units would decide which predictors get shrunk.
#
# To **standardize** a column, subtract its mean and divide by its SD. Then units no longer matter.
# `StandardScaler` computes the SD with divisor $n$. It learns from the data, so it belongs in the
# pipeline.
#
# ### The closed form
#
# Start with one predictor, $x = (2, 2, 6, 6)$, and $y = (1, 3, 7, 9)$. The mean of $x$ is 4 and its
# SD is 2, so standardized it is $z = (-1, -1, 1, 1)$. The mean response is $\bar y = 5$. The
# least-squares slope on $z$ is
#
# $$\frac{\sum z_i (y_i - \bar y)}{\sum z_i^2} = \frac{4 + 2 + 2 + 4}{4} = 3 .$$
#
# To find ridge's slope $\beta$, set a derivative to 0, as in [A3](a3_a_line_by_hand.ipynb). The
# SSE's derivative is $-2 \sum z_i e_i$, where $e_i = y_i - \bar y - \beta z_i$ is a residual. With
# the two sums above, that is $-2 (12 - 4 \beta)$. The penalty $\lambda \beta^2$ adds
# $2 \lambda \beta$, and the total is 0 at $\beta = 12 / (4 + \lambda)$.
#
# So ridge changes one thing: it adds $\lambda$ to the denominator. The slope is 3 with no penalty,
# 1.5 at $\lambda = 4$, and never quite 0. The intercept is $\bar y$.
#
# With $p$ predictors, the same step is written in matrices. Let $Z$ be the $n \times p$ matrix of
# standardized predictors. Let $I$ be the $p \times p$ **identity matrix**, with ones on its
# diagonal and zeros elsewhere. The slopes are
#
# $$\hat\beta = (Z^\top Z + \lambda I)^{-1} Z^\top (y - \bar y) .$$
#
# In our example, $Z^\top Z$ was the 4, and $Z^\top (y - \bar y)$ was the 12. In NumPy, `np.eye(p)`
# is $I$, and `np.linalg.solve(A, c)` gives $A^{-1} c$.
#
# Collinear predictors make $Z^\top Z$ nearly impossible to invert, like dividing by almost 0. Adding
# $\lambda$ to its diagonal repairs that, so ridge steadies the collinear slopes of
# [lesson 08](08_regression_diagnostics.ipynb). It cannot tell you which of them matters.

# %% [markdown]
# ### Exercise 1. Ridge from the formula (10 minutes)
#
# Write `ridge_slopes(X, y, lam)` with NumPy. `X` is a 2-D array of raw predictors, `y` is a 1-D
# array, and `lam` is $\lambda$. Standardize the columns, with divisor $n$. Return the $p$ slopes of
# the standardized columns, without the intercept.


# %% exercise="ridge_slopes"
def ridge_slopes(X, y, lam):
    ### BEGIN SOLUTION
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    return np.linalg.solve(Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T @ (y - y.mean()))
    ### END SOLUTION


# %%
with when_answered():
    for lam in (0, 4, 100):
        slope = ridge_slopes(np.array([[2.0], [2], [6], [6]]), np.array([1.0, 3, 7, 9]), lam)
        print(f"λ = {lam}: {np.round(slope, 2)}")

# %% [markdown]
# ## The lasso
#
# Ridge makes slopes small but not zero. The **lasso** penalizes absolute values instead:
#
# $$\text{SSE} + \lambda \sum_{j=1}^{p} |\beta_j|$$
#
# Cutting a slope from 0.1 to 0 saves only $0.01 \lambda$ of ridge's penalty, but $0.1 \lambda$ of
# the lasso's. Near zero, ridge's pull fades away, while the lasso's stays at full strength. A slope
# that cannot lower the SSE fast enough is set to exactly 0.
#
# For our four points, the SSE's derivative was $-2 (12 - 4 \beta)$. While $\beta$ is positive, this
# penalty adds just $\lambda$, and the total is 0 at $\beta = 3 - \lambda / 8$. That is the lasso's
# slope until it reaches 0 at $\lambda = 24$, and there it stays.
#
# A picture shows the same thing. Each penalty acts as a **budget**: make the SSE as small as you
# can, while $\sum \beta_j^2$ or $\sum |\beta_j|$ stays under a limit. A larger $\lambda$ means a
# smaller budget. With two slopes, ridge's budget is a disk and the lasso's is a diamond. We measure
# each one's size by how far it reaches along an axis.
#
# In the figure, each point is a pair of slopes. The SSE is lowest at the hollow dot, which is least
# squares, and each gray ellipse joins pairs with the same SSE. The best pair that a budget allows
# is where a growing ellipse first touches it. Move the budget. Up to what size does the lasso leave
# out the second predictor? Does ridge ever leave it out?


# %% tags=["hide-input"]
# Draw both budgets, and the best slopes that each allows.
@moving_figure(
    "Ellipses of equal SSE around the least-squares slopes, 2 and 0.7. Ridge's disk touches them "
    "where both slopes are positive. Up to a budget of 1.3, the lasso's diamond touches them at a "
    "corner, where the second slope is exactly zero.",
    size=Slider("Size of the budget", np.arange(0.2, 2.75, 0.1), start=1),
)
def two_budgets(size):
    unpenalized, root = np.array([2.0, 0.7]), np.linalg.cholesky([[1, 0.3], [0.3, 1]])
    angles = np.linspace(0, 2 * np.pi, 3601)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    panels = []
    for name, power in {"Ridge": 2, "Lasso": 1}.items():
        edge = size * circle / np.linalg.norm(circle, power, axis=1, keepdims=True)
        touch = edge[np.linalg.norm((edge - unpenalized) @ root, axis=1).argmin()]
        touch = unpenalized if np.linalg.norm(unpenalized, power) <= size else touch
        ellipse = np.linalg.norm((touch - unpenalized) @ root) * circle[::45] @ np.linalg.inv(root)
        title = f"{name}: {touch[0]:.2f} and {touch[1]:.2f}"
        view = {"xlim": (-2, 4.3), "ylim": (-2, 3), "equal": True}
        panel = Panel("First slope", "Second slope", title=title, **view)
        across, up = edge[:1801:30].T
        panel.band(across, -up, up, color="sky", opacity=0.45, label="Within the budget")
        panel.hline(0, size=0.5)
        panel.vline(0, size=0.5)
        for share in (0.5, 1):
            panel.line(*(unpenalized + share * ellipse).T, color="gray", size=1.5)
        panel.points(*unpenalized, hollow=True, size=5, label="Least squares")
        panel.points(*touch, color="red", size=4.5, label="Lowest SSE within the budget")
        panels.append(panel)
    return tuple(panels)


# %% [markdown]
# The disk has no special points, so ridge's two slopes shrink together and neither reaches 0. The
# diamond's corners stick out, so they are often touched first, and at a corner one slope is 0. Here
# that happens for every budget up to 1.3. So the lasso selects as it shrinks. Once a budget holds
# the least-squares fit, it changes nothing, which is $\lambda = 0$.
#
# **The scaling differs.** scikit-learn's `Lasso` divides the SSE by $2n$, so our $\lambda$ is
# `Lasso(alpha=lam / (2 * n))`. A reported penalty means nothing without its formula.
#
# ### Coefficient paths
#
# Here is a known truth: 60 rows and ten standardized predictors. The first three slopes are 3, −2
# and 1, the other seven are 0, and the noise has SD 2. A **coefficient path** shows each slope as a
# function of $\lambda$.

# %%
rng = np.random.default_rng(2)
Z = StandardScaler().fit_transform(rng.normal(size=(60, 10)))
true_slopes = np.array([3, -2, 1, 0, 0, 0, 0, 0, 0, 0])
response = Z @ true_slopes + rng.normal(0, 2, 60)

# %% [markdown]
# The left panel draws the ten paths. The right panel shows the ten slopes at one $\lambda$, beside
# the truth. For which $\lambda$ does the lasso keep exactly the true three? Then switch to ridge.
# When its useless slopes are nearly gone, what is left of the real ones? The two penalties are in
# different units, so compare patterns and not equal values of $\lambda$.


# %% tags=["hide-input"]
# Draw every slope's path, and the slopes at one penalty.
LAMS = [1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 60, 75, 90, 110, 150, 200, 250, 300, 400, 600, 1000]


@moving_figure(
    "Paths of ten slopes as the penalty grows. The lasso sets the seven useless slopes to zero by "
    "λ = 50, and the real ones later. Ridge shrinks all ten together, and none reaches zero.",
    method=Choice("Penalty", ["Lasso", "Ridge"]),
    lam=Slider("λ", LAMS, start=10),
)
def slope_paths(method, lam):
    centered = response - response.mean()
    if method == "Lasso":  # lasso_path returns the largest penalty first
        path = lasso_path(Z, centered, alphas=np.array(LAMS) / (2 * 60))[1].T[::-1]
    else:
        path = np.array([np.linalg.solve(Z.T @ Z + k * np.eye(10), Z.T @ centered) for k in LAMS])
    slopes = path[LAMS.index(lam)]
    left = Panel("λ (log scale)", "Slope", xlog=True, xticks=[1, 10, 100, 1000], ylim=(-2.6, 3.6))
    right = Panel("Predictor", "Slope", xticks=range(1, 11), ylim=(-2.6, 3.6))
    for j, color in enumerate(["blue", "orange", "green"] + 7 * ["gray"]):
        label = f"True slope {true_slopes[j]}"
        left.line(LAMS, path[:, j], color=color, size=2.5 if j < 3 else 1, label=label)
        right.bars(j + 1, slopes[j], color=color)
    left.vline(lam, dashed=True)
    right.points(range(1, 11), true_slopes, hollow=True, label="Truth")
    real, useless = np.count_nonzero(slopes[:3]), np.count_nonzero(slopes[3:])
    sizes = ", ".join(f"{slope + 0:.2f}" for slope in slopes[:3])
    return left, right, f"Kept: {real} of 3 real, {useless} of 7 useless. Real slopes: {sizes}."


# %% [markdown]
# At the left, the slopes are close to least squares. By $\lambda = 50$ the lasso has dropped the
# seven useless ones, and from there to about 90 it keeps exactly the true three. They pay a price:
# at 50, the slope of 1 is already down to about 0.5. In some samples no $\lambda$ separates the two
# kinds.
#
# Ridge never drops a predictor. These ten are nearly uncorrelated, so it shrinks them all by
# roughly the same factor. When the useless slopes are nearly gone, so are the real ones. With
# correlated predictors, some slopes shrink much faster than others.

# %% [markdown] question="lasso_zero_meaning"
# ### Question 1
#
# Two predictors have a correlation of 0.97. The lasso gives one a large slope and the other a slope
# of exactly 0. What may you conclude about the second?
#
# - **a.** It is unrelated to the response, even when taken alone.
# - **b.** Its true slope is 0, although it may be correlated with the response.
# - **c.** A t test of its slope would have a p-value above 0.05.
# - **d.** In this sample, it adds too little to the first to pay its penalty.

# %% [markdown]
# When close relatives should stay together, the elastic net, in Go further, mixes the two penalties.
#
# Now a real path, for HDL, the "good" cholesterol, in the `nhanes` health survey. We lack the
# survey's weights, so these are not national estimates. `cholesterol` is the total, HDL included,
# and `hba1c` measures blood sugar. Sex is not among the predictors, so height stands in for it, as
# in lesson 10. `lasso_path` computes a whole path at once. It fits no intercept, so we subtract the
# response's mean. We keep the adults with no gap, or missing value, in these columns. In the
# figure, a predictor is out of the model wherever its path lies on 0.

# %%
people = load("nhanes")
measures = ["age", "height_cm", "weight_kg", "waist_cm", "cholesterol", "hba1c"]
adults = people.dropna(subset=["hdl", *measures])
print(f"{len(adults)} of {len(people)} adults have no gap")
lams = np.geomspace(60000, 30, 200)
scaled, hdl = StandardScaler().fit_transform(adults[measures]), adults["hdl"]
paths = lasso_path(scaled, hdl - hdl.mean(), alphas=lams / (2 * len(hdl)))[1]

# %% alt="Lasso paths of six predictors of HDL. As the penalty falls from 50,000, weight and waist enter first with negative slopes, then cholesterol, hba1c, height and age. Weight's slope is back at zero from about 9,000 to 1,200, and ends near 3. Waist's ends below minus 7." tags=["hide-input"]
# Draw the six paths.
fig, ax = plt.subplots(figsize=(7.6, 4.2))
ax.axhline(0, color="black", linewidth=0.5)
styles = ["-", "--", "-", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]
for name, path, dashes in zip(measures, paths, styles):
    ax.plot(lams, path, linestyle=dashes, linewidth=2, label=name)
ticks = [30, 100, 300, 1000, 3000, 10000, 30000]
ax.set(xscale="log", xlabel="λ (log scale)", ylabel="HDL (mg/dL) per SD of the predictor")
ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
fig.legend(loc="outside right center")
plt.show()

# %% [markdown]
# ### Exercise 2. Read a path (4 minutes)
#
# Which of these does the figure support? Set `path_claims` to the set of all that apply, such as
# `{"a", "b"}`.
#
# - **a.** With almost no penalty, more weight predicts more HDL when the other five are fixed.
# - **b.** When the penalty leaves just three predictors, age is one of them.
# - **c.** A predictor that is out at one penalty is out at every larger penalty.
# - **d.** At $\lambda = 3{,}000$, a clinic could predict HDL without weighing its patients.

# %% exercise="path_claims"
### BEGIN SOLUTION
path_claims = {"a", "d"}
### END SOLUTION

# %% [markdown]
# **A good place to stop.** You know what the two penalties do. The rest is about how strong to make
# them.

# %% [markdown] tags=["remove-cell"]
# When you come back, run the cells above again: select the next cell, and choose *Run All Above
# Selected Cell* from the Run menu.

# %% [markdown]
# ## Choosing the penalty
#
# Training error always prefers $\lambda = 0$, so the fit cannot choose its own penalty. A setting
# like this is a **hyperparameter**, and we choose it by cross-validation. **Grid search** tries
# every value in a list. Space the values by ratios, such as 1, 10, 100, and widen the list if the
# winner lies at its edge.
#
# `GridSearchCV` does this, with two habits to know. It names a pipeline's setting by its step, two
# underscores and the argument, as in `ridge__alpha`. And it always looks for the highest score, so
# we ask for the mean squared error (MSE) with its sign reversed.
#
# The `wine` data hold chemical analyses of 178 Italian wines. We predict the percent alcohol from the
# other 12 measurements, with only 32 wines to learn from. We treat each wine's grape variety, its
# `cultivar`, as unknown. So, as in lesson 10, a slope may be just a way to guess the grape.

# %%
wine = load("wine")
chemistry, alcohol = wine.drop(columns=["alcohol", "cultivar"]), wine["alcohol"]
few = np.random.default_rng(0).permutation(178)[:32]
X_few, y_few = chemistry.to_numpy()[few], alcohol.to_numpy()[few]

options = {"cv": KFold(4), "scoring": "neg_mean_squared_error"}
penalties = {"ridge__alpha": [0.01, 0.1, 1, 10, 100, 1000]}
tuned = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), penalties, **options)
tuned.fit(X_few, y_few)
for lam, score in zip(penalties["ridge__alpha"], tuned.cv_results_["mean_test_score"]):
    print(f"λ = {lam}: validation MSE {-score:.2f}")

# %% [markdown]
# The error falls as the penalty removes variance, and rises again as it adds bias. `tuned` has refitted
# the winner to all 32 wines, so it can `predict`.
#
# The winning score was used to choose, so on average it is too hopeful. The remedy is lesson 10's
# **nested cross-validation**. Think of `tuned` as one model, whose fitting includes the search for
# $\lambda$. Cross-validate that, and each outer fold is predicted with a $\lambda$ chosen without it.

# %%
nested = -cross_val_score(tuned, X_few, y_few, **options)
print(f"Winning score {-tuned.best_score_:.2f}, nested estimate {nested.mean():.2f}")

# %% [markdown]
# With one setting to tune, the gap is usually modest, and in a single sample it can even be reversed. It
# grows with the number of things that you try.
#
# ### Exercise 3. Referee a report (10 minutes)
#
# > "We predict alcohol by ridge regression, with the penalty tuned to the data. To be safe, every error
# > that we quote comes from wines held out of the fit. Users can expect this MSE on new wines."
#
# Below is the report's code. `X` and `y` are NumPy arrays in random order, and `lams` is a list of
# penalties. Repair `expected_error`, so that its number deserves the last sentence. Keep the report's
# four folds and its penalties. If you split any rows again, use `KFold(4)` without shuffling.


# %% exercise="expected_error"
def expected_error(X, y, lams):
    errors = []
    for train, held in KFold(4).split(X):
        models = [make_pipeline(StandardScaler(), Ridge(lam)) for lam in lams]
        guesses = [model.fit(X[train], y[train]).predict(X[held]) for model in models]
        errors.append(min(np.mean((y[held] - guess) ** 2) for guess in guesses))
    return np.mean(errors)


### BEGIN SOLUTION
def expected_error(X, y, lams):
    scoring = {"cv": KFold(4), "scoring": "neg_mean_squared_error"}
    ridge = make_pipeline(StandardScaler(), Ridge())
    search = GridSearchCV(ridge, {"ridge__alpha": lams}, **scoring)
    return -cross_val_score(search, X, y, **scoring).mean()


### END SOLUTION

# %% [markdown]
# ## When does shrinking pay?
#
# We train on 25 wines or on 140, validate on the rest, and repeat over 20 random splits. `RidgeCV`
# is a fast search that tunes the penalty within each training set; `LassoCV` does the same for the
# lasso. `np.geomspace(0.1, 1000, 20)` lists 20 penalties to try, from 0.1 to 1,000 in equal ratios.
# `ShuffleSplit` makes the random splits. For a yardstick, we add a rival that knows each wine's
# cultivar and nothing else.

# %% [markdown] predict="gain_with_rows"
# *Predict first.* Where will ridge gain more over least squares?
#
# - **a.** With 140 wines, where it can tune its penalty well.
# - **b.** With 25 wines.
# - **c.** About equally with both.

# %%
ridge = make_pipeline(StandardScaler(), RidgeCV(np.geomspace(0.1, 1000, 20)))
rivals = {"Least squares": LinearRegression(), "Ridge": ridge}
grape = pd.get_dummies(wine["cultivar"], drop_first=True).to_numpy(float)
results = {}
for n in (25, 140):
    splits = ShuffleSplit(20, train_size=n, test_size=178 - n, random_state=0)
    measured = cross_validate_models(rivals, chemistry.to_numpy(), alcohol, cv=splits)
    known = cross_validate_models({"Cultivar": LinearRegression()}, grape, alcohol, cv=splits)
    results[n] = pd.concat([measured, known])

# %% alt="Boxplots of validation MSE on the wine data. With 25 training rows, ridge has clearly lower error than least squares. With 140 rows, the two are close. The cultivar alone does better than both at either size." tags=["hide-input"]
# Draw the errors, and print their medians.
fig, axes = plt.subplots(1, 2, figsize=(7.6, 3.6), sharey=True)
for ax, (n, errors) in zip(axes, results.items()):
    plot_error_boxes(errors, "val_mse", ylabel="Validation MSE", log=True, ax=ax)
    ax.set_title(f"{n} training wines")
    print(n, "wines:", errors.groupby("model")["val_mse"].median().round(2).to_dict())
plt.show()

# %% [markdown] outcome="gain_with_rows"
# It is **b**. With 25 wines, ridge cuts the median MSE from 0.63 to 0.40, and it avoids the worst fits.
# With 140, least squares has little variance left to remove, and the gain all but vanishes.

# %% [markdown]
# The cultivar alone beats both. A penalty makes the most of the columns that you have. It is no
# substitute for the right column.

# %% [markdown] question="ridge_training_error"
# ### Question 2
#
# On one training set, ridge with a tuned $\lambda > 0$ has a higher training SSE than least squares.
# What does that tell you?
#
# - **a.** Nothing about prediction: any penalty raises the training SSE.
# - **b.** The penalty is too strong, and should be lowered until the two SSEs match.
# - **c.** Ridge has overfitted less, and will predict new rows better.
# - **d.** The predictors were not standardized before the fit.

# %% [markdown]
# ### Exercise 4. Many sensors, few batches (12 minutes)
#
# A brewery has 45 sensor readings for each of 60 batches, and a laboratory's measure of each batch's
# quality. The sensors have very different units, and many of them measure nearly the same thing.
#
# Write `predict_quality(X, y, X_new)`, by any method. All three are NumPy arrays. Return a
# prediction for each row of `X_new`, which must not depend on its other rows. The check runs 60
# simulated breweries, within 75 seconds in all. The units vary. In one kind of brewery every sensor
# is useful, and in another only some are. In a third, small differences between precise sensors
# matter. In each kind, your MSE must average at most 70% of what you would get by predicting the
# mean of `y`, and at most 1.3 times that of a well-tuned standard method. You must also clearly
# beat that mean in nearly every brewery.


# %% exercise="predict_quality"
def predict_quality(X, y, X_new):
    ### BEGIN SOLUTION
    model = make_pipeline(StandardScaler(), RidgeCV(np.geomspace(1, 1000, 20)))
    return model.fit(X, y).predict(X_new)
    ### END SOLUTION


# %% [markdown] own_words="why_bias_helps"
# ### Question 3. In your own words
#
# Least squares is right on average, and ridge regression is biased on purpose. Explain how ridge
# can still predict new rows better, and when you would expect it to.

# %% [markdown]
# ## What you can now defend
#
# - A penalty trades bias for variance. It pays most when rows are few or predictors are collinear.
# - Ridge shrinks the slopes as a whole. The lasso also sets some to zero. A zero does not show that a
#   predictor is unrelated to the response.
# - Standardize inside the pipeline, tune by cross-validation, and judge on other rows.
# - A penalty's value means nothing without its formula, since libraries scale it differently.
# - Penalized slopes are biased on purpose. The usual t tests and intervals do not apply to them.
#
# **Further reading.** James, Witten, Hastie, Tibshirani and Taylor (2023), *An Introduction to
# Statistical Learning with Applications in Python*, sections 6.2 to 6.4. Zou and Hastie (2005),
# "Regularization and variable selection via the elastic net", *Journal of the Royal Statistical
# Society B* 67. Bergstra and Bengio (2012), "Random search for hyper-parameter optimization",
# *Journal of Machine Learning Research* 13.

# %% [markdown]
# **Next:** [12 Neighbors and splines](12_neighbors_and_splines.ipynb).

# %% [markdown]
# ## Go further
#
# This part is optional. It has more practice with paths and tuning, and two more ways to shrink: the
# elastic net and principal components.
#
# ### Paths of your own
#
# Both exercises are tried on the 178 wines. In `Lasso(alpha=lam / (2 * n))`, $n$ counts the rows being
# fitted: with 50 rows, $\lambda = 20$ is `alpha=0.2`. R's `glmnet` scales its lasso in the same way.

# %% [markdown]
# ### Exercise 5. Who survives the lasso? (10 minutes)
#
# Write `lasso_survivors(X, y, lam)`. `X` is a DataFrame of raw predictors and `y` is a Series.
# Standardize with divisor $n$, then minimize $\text{SSE} + \lambda \sum |\beta_j|$ with
# scikit-learn's `Lasso`. Return the names of the columns whose slopes are not zero, in any order.


# %% exercise="lasso_survivors"
def lasso_survivors(X, y, lam):
    ### BEGIN SOLUTION
    lasso = Lasso(alpha=lam / (2 * len(y))).fit(StandardScaler().fit_transform(X), y)
    return list(X.columns[lasso.coef_ != 0])
    ### END SOLUTION


# %%
with when_answered():
    for lam in (20, 60, 170):
        print(f"λ = {lam}: {', '.join(sorted(lasso_survivors(chemistry, alcohol, lam)))}")

# %% [markdown]
# ### Exercise 6. Draw a ridge path (12 minutes)
#
# Write `plot_ridge_path(X, y, lams)`. `X` is a DataFrame of raw predictors, `y` is a Series, and
# `lams` is an increasing array of penalties. Standardize with divisor $n$, and minimize
# $\text{SSE} + \lambda \sum \beta_j^2$ for each $\lambda$. Draw one line for each predictor: its
# standardized slope, on the vertical axis, against $\lambda$. Use a log axis or plot the log of
# $\lambda$. The check reads the lines and not the axes' scales. Label the axes for your reader.


# %% exercise="plot_ridge_path"
def plot_ridge_path(X, y, lams):
    ### BEGIN SOLUTION
    scaled = StandardScaler().fit_transform(X)
    slopes = np.array([Ridge(alpha=lam).fit(scaled, y).coef_ for lam in lams])
    fig, ax = plt.subplots()
    for j, name in enumerate(X.columns):
        ax.plot(lams, slopes[:, j], linestyle=["-", "--", ":"][j % 3], label=name)
    ax.set(xscale="log", xlabel="λ (log scale)", ylabel="Slope per SD of the predictor")
    fig.legend(loc="outside right center")
    ### END SOLUTION


# %% [markdown]
# Look for two things in the wines' path. Does any slope stay at zero? Does every slope shrink all
# the way, or do some first grow, as they take over from a correlated predictor?

# %% alt="Ridge paths for the 12 wine measurements. Color intensity and proline have the largest slopes. All approach zero smoothly, and a few grow before they shrink."
with when_answered():
    plot_ridge_path(chemistry, alcohol, np.geomspace(0.1, 10000, 30))
    plt.show()

# %% [markdown]
# None stays at zero. Only the *sum* of the squared slopes must fall: magnesium's slope grows at
# first, and hue's changes sign.
#
# ### More predictors than rows
#
# When $p \ge n$, least squares can usually fit every row exactly, in infinitely many ways. A
# penalty picks one answer. But the lasso keeps at most $n$ predictors, and from a group of close
# relatives it tends to keep only a few. The **elastic net** uses both penalties:
#
# $$\text{SSE} + \lambda_1 \sum |\beta_j| + \lambda_2 \sum \beta_j^2$$
#
# The first makes zeros, and the second makes relatives share. With $a$ for `alpha` and $r$ for
# `l1_ratio`, scikit-learn's `ElasticNet` minimizes
#
# $$\frac{\text{SSE}}{2n} + a r \sum |\beta_j| + \frac{a (1 - r)}{2} \sum \beta_j^2$$
#
# So $r = 1$ is the lasso. We try 40 rows and 100 predictors. The first ten are noisy copies of one
# signal, and each has a true slope of 0.5. The other 90 are useless. The noise has SD 1.


# %%
def wide_table(n, rng):
    X = rng.normal(size=(n, 100))
    X[:, :10] = rng.normal(size=(n, 1)) + 0.1 * X[:, :10]
    return X, 0.5 * X[:, :10].sum(axis=1) + rng.normal(size=n)


rng = np.random.default_rng(2)
X_wide, y_wide = wide_table(40, rng)
X_new, y_new = wide_table(2000, rng)

# %% [markdown]
# For now we set the penalties by hand, and report the mean squared error (MSE) on 2,000 new rows.
# Which method will recover ten equal slopes and 90 zeros?

# %%
penalized = {
    "Ridge": Ridge(alpha=10),
    "Lasso": Lasso(alpha=0.3, max_iter=10000),
    "Elastic net": ElasticNet(alpha=0.4, l1_ratio=0.75),
}
fitted = {
    name: make_pipeline(StandardScaler(), step).fit(X_wide, y_wide)
    for name, step in penalized.items()
}

# %% alt="Slopes of 100 predictors under three penalties. Ridge gives every useless predictor a small slope. The lasso loads the signal on a few of the ten relatives. The elastic net gives all ten similar slopes and nearly all the others zero." tags=["hide-input"]
# Draw each method's 100 slopes.
fig, axes = plt.subplots(1, 3, figsize=(8.4, 3.2), sharey=True)
for ax, (name, model) in zip(axes, fitted.items()):
    step = model[-1]
    error = np.mean((y_new - model.predict(X_new)) ** 2)
    ax.bar(range(1, 101), step.coef_ / model[0].scale_, width=1)
    ax.plot([0.5, 10.5, 10.5, 100], [0.5, 0.5, 0, 0], "k--", linewidth=1, label="Truth")
    ax.set(
        title=f"{name}\n{np.count_nonzero(step.coef_)} kept, MSE {error:.2f}", xlabel="Predictor"
    )
axes[0].set_ylabel("Slope in original units")
axes[2].legend()
plt.show()

# %% [markdown]
# Ridge treats the ten relatives alike, but it spreads part of their signal over the 90 useless
# columns. All ten slopes fall short, and its MSE is 2.83. The lasso and the elastic net predict
# about equally well, at 1.26 and 1.32. They tell different stories. The lasso piles the signal on a
# few relatives and drops the rest, while the elastic net keeps all ten. This truth has 90 zeros,
# which favors those two. Ridge tends to do better when many predictors each matter a little.
#
# To move between the two forms, multiply scikit-learn's by $2n$. With 40 rows, $a = 0.4$ and
# $r = 0.75$, its two multipliers are $ar = 0.3$ and $a (1 - r) / 2 = 0.05$. So
# $\lambda_1 = 80 \times 0.3 = 24$ and $\lambda_2 = 80 \times 0.05 = 4$.
#
# ### Exercise 7. Translate a penalty (8 minutes)
#
# A paper reports $\lambda_1$ and $\lambda_2$ for the first form of the elastic net, fitted to `n`
# rows. Write `elastic_net_settings(lam1, lam2, n)`. Return the `alpha`, then the `l1_ratio`, that
# make `ElasticNet` give the same slopes.


# %% exercise="elastic_net_settings"
def elastic_net_settings(lam1, lam2, n):
    ### BEGIN SOLUTION
    absolute, squared = lam1 / (2 * n), lam2 / n
    return absolute + squared, absolute / (absolute + squared)
    ### END SOLUTION


# %%
with when_answered():
    strength, mix = elastic_net_settings(24, 4, 40)
    print(f"λ₁ = 24 and λ₂ = 4 on 40 rows: alpha = {strength:.2f}, l1_ratio = {mix:.2f}")

# %% [markdown]
# ### Grid search and random search
#
# The elastic net has two settings to tune. A grid tries every combination of them: here, 5 times 3.

# %%
net = make_pipeline(StandardScaler(), ElasticNet(max_iter=10000))
cv = KFold(5, shuffle=True, random_state=0)
judging = {"cv": cv, "scoring": "neg_mean_squared_error"}

settings = {"elasticnet__alpha": np.geomspace(0.03, 3, 5), "elasticnet__l1_ratio": [0.2, 0.5, 0.9]}
by_grid = GridSearchCV(net, settings, **judging).fit(X_wide, y_wide)

# %% [markdown]
# A grid multiplies in size with each new setting. **Random search** draws a fixed number of
# combinations from distributions. We give it the same 15 tries. `loguniform` draws evenly on a log
# scale, so 0.03 to 0.3 is as likely as 0.3 to 3.

# %%
ranges = {
    "elasticnet__alpha": stats.loguniform(0.03, 3),
    "elasticnet__l1_ratio": stats.uniform(0.2, 0.7),  # from 0.2 to 0.2 + 0.7
}
by_chance = RandomizedSearchCV(net, ranges, n_iter=15, random_state=0, **judging)
by_chance = by_chance.fit(X_wide, y_wide)

# %% alt="The 15 settings tried by grid search and by random search, each labeled with its cross-validated MSE. The grid tries five values of alpha and random search fifteen. Both find their best at a high l1_ratio and an alpha below 0.5." tags=["hide-input"]
# Draw the settings that each search tried.
fig, axes = plt.subplots(1, 2, figsize=(8.4, 3.8), sharex=True, sharey=True)
for ax, name, search in zip(axes, ["Grid", "Random"], [by_grid, by_chance]):
    tried = pd.DataFrame(search.cv_results_["params"]).to_numpy()
    scores = -search.cv_results_["mean_test_score"]
    ax.scatter(*tried.T, s=20)
    ax.scatter(*tried[search.best_index_], s=90, marker="s", color="none", edgecolors="black")
    for point, score in zip(tried, scores):
        ax.annotate(f"{score:.2f}", point, (6, -3), textcoords="offset points", fontsize=8)
    error = np.mean((y_new - search.predict(X_new)) ** 2)
    ax.set_title(f"{name}: best (boxed) {scores.min():.2f}\nOn new rows {error:.2f}")
    ax.set(xscale="log", xlabel="alpha (log scale)", xlim=(0.02, 7), ylim=(0.1, 1))
axes[0].set_ylabel("l1_ratio")
plt.show()

# %% [markdown]
# Each label is a cross-validated MSE. The two winners are about equally good. The grid tried only
# five values of `alpha`, the setting that matters most here, while random search tried 15. That
# advantage grows with the number of settings. Both scores beat the noise variance of 1, mostly
# because this sample's noise happens to be small.
#
# Both searches refit the winner to all the rows, so they can `predict`. If the winner lies at the
# edge of your range, as the grid's `l1_ratio` does, consider widening it. The winning score was
# used to choose, so judge the model on other rows, as in [lesson 10](10_variable_selection.ipynb).
#
# ### Exercise 8. Tune, then test (12 minutes)
#
# Write `tune_ridge(X, y, X_test, y_test, lams)`. The predictors are raw DataFrames, the responses
# are Series, and `lams` is a list. Choose the ridge penalty, `Ridge(alpha=lam)`, with the lowest
# mean validation MSE under `KFold(4)` on `X` and `y`, without shuffling. Standardize with divisor
# $n$ and without leakage. Refit the winner to all of `X` and `y`. Return the chosen $\lambda$, then
# its MSE on the test rows.


# %% exercise="tune_ridge"
def tune_ridge(X, y, X_test, y_test, lams):
    ### BEGIN SOLUTION
    ridge = make_pipeline(StandardScaler(), Ridge())
    tuned = GridSearchCV(
        ridge, {"ridge__alpha": lams}, cv=KFold(4), scoring="neg_mean_squared_error"
    )
    tuned.fit(X, y)
    return tuned.best_params_["ridge__alpha"], np.mean((y_test - tuned.predict(X_test)) ** 2)
    ### END SOLUTION


# %% [markdown]
# The next cell tunes on 25 wines and then on 125, with the same 53 for testing.
# Will five times the data cut the test error to a fifth?

# %%
order = np.random.default_rng(3).permutation(178)
test = chemistry.iloc[order[125:]], alcohol.iloc[order[125:]]

with when_answered():
    for n in (25, 125):
        train = chemistry.iloc[order[:n]], alcohol.iloc[order[:n]]
        lam, error = tune_ridge(*train, *test, [0.1, 1, 10, 100, 1000])
        print(f"{n} wines: λ = {lam:g}, test MSE {error:.2f}")

# %% [markdown]
# No. More rows cut the variance of the fit, but the noise is a floor.
#
# ### Principal components regression
#
# There is another way to calm correlated predictors: replace them by a few summaries. The first
# **principal component** is the weighted sum of the standardized predictors that has the greatest
# variance, among weights whose squares add up to 1. Each later one has the greatest variance among
# those uncorrelated with the earlier ones. With two predictors, we can draw them.

# %% alt="Standardized flavanoids against total phenols form a long, thin, rising cloud. The first component's arrow points along the cloud and holds 93% of the variance. The second, much shorter, points across it and holds 7%." tags=["hide-input"]
# Draw two correlated measurements, and the directions of their components.
pair = StandardScaler().fit_transform(chemistry[["total_phenols", "flavanoids"]])
two = PCA().fit(pair)
fig, ax = plt.subplots(figsize=(6.4, 3.8))
ax.scatter(*pair.T, s=12, color=COLORS["gray"], alpha=0.5)
for j, (name, color) in enumerate({"First": "blue", "Second": "red"}.items()):
    tip = 2 * np.sqrt(two.explained_variance_[j]) * two.components_[j]
    label = f"{name}: {two.explained_variance_ratio_[j]:.0%} of the variance"
    ax.arrow(0, 0, *tip, width=0.05, color=COLORS[color], length_includes_head=True, label=label)
ax.set(xlabel="Total phenols (SDs from the mean)", ylabel="Flavanoids (SDs from the mean)")
ax.set_aspect("equal")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# A wine's first component is its position along the long arrow. Here both weights are 0.71, since
# $0.71^2 + 0.71^2 \approx 1$. A wine that is 1 SD high in phenols and 2 SDs high in flavanoids
# scores $0.71 \times 1 + 0.71 \times 2 = 2.1$. Such a score tells you most of what the two
# measurements do. Now we take all 12. scikit-learn's `PCA`, for principal component analysis, finds
# the weights.

# %%
components = PCA().fit(StandardScaler().fit_transform(chemistry))
weights = pd.Series(components.components_[0], chemistry.columns)  # a row for each component
print("Largest weights in the first:", weights[weights.abs().nlargest(3).index].round(2).to_dict())
print("Running share of the variance:", components.explained_variance_ratio_.cumsum()[:6].round(2))

# %% [markdown]
# The first component leans on a group of correlated measurements, and summarizes them in one
# number. Three components hold 67% of the variance of the 12 columns. **Principal components
# regression** (PCR) fits least squares to the first $M$ components. It drops the directions in
# which the predictors barely vary, where slopes are least certain. Ridge shrinks those directions
# the most.

# %%
pcr = {M: make_pipeline(StandardScaler(), PCA(M), LinearRegression()) for M in range(1, 13)}
errors = cross_validate_models(pcr, chemistry.to_numpy(), alcohol, cv=cv)
means = errors.groupby("model")[["train_mse", "val_mse"]].mean()

# %% alt="Training and validation MSE of principal components regression on the wine data. Both drop sharply over the first three components. Validation error then changes little, and is lowest at seven." tags=["hide-input"]
# Draw both errors against the number of components.
means.columns = ["Training", "Validation"]
plot_error_curves(means, xlabel="Number of components, M", ylabel="MSE (percent alcohol, squared)")
print("Validation MSE:", means["Validation"][[3, 7, 12]].round(2).to_dict())
plt.show()

# %% [markdown]
# Three components bring the validation MSE down to about 0.36, and seven to about 0.31. With all
# 12, PCR is least squares. The components are built without looking at the response, so nothing
# ensures that the first ones predict best. And each uses every predictor, so PCR selects none.
#
# A component's slope can be traced back to a column. Say that the only component has the slope 2, and
# gives a weight of 0.6 to a column whose SD is 4. One unit of that column is 0.25 SD, so it moves the
# component by 0.15 and the prediction by 0.3.
#
# ### Exercise 9. PCR in the original units (15 minutes)
#
# A slope on a component is hard to explain. Write `pcr_slopes(X, y, M)`, where `X` is a DataFrame
# of raw predictors and `y` is a Series. Standardize, and fit least squares with an intercept to the
# first `M` components. Return one slope for each column of `X`: the change in the prediction when
# that raw column rises by one unit and the others stay fixed. A fitted `PCA` keeps its weights in
# `components_`, and a fitted scaler its SDs in `scale_`.


# %% exercise="pcr_slopes"
def pcr_slopes(X, y, M):
    ### BEGIN SOLUTION
    scaler, pca, regression = make_pipeline(StandardScaler(), PCA(M), LinearRegression()).fit(X, y)
    return pd.Series(regression.coef_ @ pca.components_ / scaler.scale_, index=X.columns)
    ### END SOLUTION


# %%
with when_answered():
    by_size = {f"M = {M}": pcr_slopes(chemistry, alcohol, M) for M in (3, 12)}
    print(pd.DataFrame(by_size, index=chemistry.columns).map("{:.2g}".format))

# %% [markdown]
# Three slopes change sign between the two fits. With $M = 3$, all 12 slopes come from three fitted
# numbers, and correlated predictors share the credit. Do not read them as separate effects.
