# %% [markdown]
# # A line by hand
#
# **Where does the least-squares line come from?** Software finds it in an instant and shows no
# working. Here we find it for five points, slowly: by eye, by algebra, with matrices and by
# geometry. Have a pencil ready.
#
# **Before you start:** [A1 Data and distributions](a1_data_and_distributions.ipynb), for means and
# scatterplots. One step uses the derivative of a square. No linear algebra is assumed.
#
# **Objectives.** You will be able to
#
# - score a line by its sum of squared errors;
# - derive the best slope and intercept, and compute them;
# - write the same steps with matrices;
# - explain why a least-squares fit is called a projection.
#
# **Time:** about 105 minutes in two sittings.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from course_lib import COLORS, check, hint, load, progress, use_style, when_answered
from course_lib.explore import Panel, Slider, moving_figure

use_style()

# %% [markdown]
# ## Five points and a guess
#
# These made-up numbers are the hours that five students practiced, $x$, and their scores on a
# quiz, $y$. We call $x$ the **predictor** and $y$ the **response**.

# %%
x = np.array([1, 2, 3, 4, 5])
y = np.array([3, 2, 6, 5, 9])

# %% [markdown]
# A line predicts the score $\hat y = b_0 + b_1 x$. Read $\hat y$ as "y hat"; it is the **fitted
# value**. The **intercept** $b_0$ is the line's height at $x = 0$. The **slope** $b_1$ is how much
# it rises in one hour. Together they are the line's **coefficients**. Each student's **residual**
# is the actual score minus the fitted one, $e = y - \hat y$. Let us guess $b_0 = 2$ and $b_1 = 1$.

# %%
guess = pd.DataFrame({"x": x, "y": y, "fitted": 2 + 1 * x})
guess["residual"] = guess["y"] - guess["fitted"]
guess["squared"] = guess["residual"] ** 2
guess

# %% [markdown]
# The residuals add up to $0 - 2 + 1 - 1 + 2 = 0$. That sounds perfect, but the flat line
# $\hat y = 5$ does as well: $-2 - 3 + 1 + 0 + 4 = 0$. Misses above and below a line cancel, so
# their sum cannot tell a good line from a poor one.
#
# Squares cannot cancel. So we score a line by its **sum of squared errors**,
#
# $$\text{SSE} = \sum_i e_i^2 = \sum_i (y_i - b_0 - b_1 x_i)^2 .$$
#
# The subscript $i$ numbers the students, and $\sum_i$ adds over all five. Our guess scores
# $0 + 4 + 1 + 1 + 4 = 10$. In the figure each residual is one side of a square, and the SSE is the
# squares' total area. Many books call it the residual sum of squares, or RSS.


# %% alt="Five points and two lines, with a square drawn on each residual. The flat line's squares have a total area of 30. The sloping guess's squares are smaller, with a total of 10." tags=["hide-input"]
# Draw each line with a square on every residual.
def draw_squares(intercept, slope, ax):
    fitted = intercept + slope * x
    for at, start, miss in zip(x, fitted, y - fitted):
        square = plt.Rectangle((at, start), -miss, miss, fc=COLORS["orange"], ec="k", alpha=0.35)
        ax.add_patch(square)
    ax.vlines(x, fitted, y, color=COLORS["red"])
    ax.axline((0, intercept), slope=slope, color=COLORS["blue"])
    ax.plot(x, y, "o", color="black")
    title = f"Intercept {intercept:g}, slope {slope:g}: SSE = {np.sum((y - fitted) ** 2):.4g}"
    ax.set(xlim=(0, 8), ylim=(0, 10), aspect="equal", title=title)
    ax.set(xlabel="Practice (hours)", ylabel="Score (points)")


fig, (left, right) = plt.subplots(1, 2, figsize=(7, 4.2))
draw_squares(5, 0, left)
draw_squares(2, 1, right)
plt.show()

# %% [markdown]
# On the left, the student with 5 hours is missed by 4 points. That one square has area 16, more
# than half of the total. Squaring makes large misses count most: four misses of 1 point would cost
# only 4.
#
# ### Exercise 1. Score another guess (3 minutes)
#
# With a pencil, find the SSE of the line $\hat y = 1 + x$ on these five points. Set `guess_sse` to
# that number.

# %% exercise="guess_sse"
### BEGIN SOLUTION
guess_sse = 15
### END SOLUTION

# %% [markdown]
# Now move the line yourself. Can you get the SSE below 8? After you raise the slope, which way
# must the intercept go?


# %% tags=["hide-input"]
# Draw the line and its squares, for every intercept and slope on the sliders.
@moving_figure(
    "Five points and a line that you can move, with a square on each residual. The squares' total "
    "area is smallest, 7.5, at intercept 0.5 and slope 1.5.",
    intercept=Slider("Intercept", np.arange(-2, 6.1, 0.25), start=2),
    slope=Slider("Slope", np.arange(-0.5, 3.1, 0.25), start=1),
)
def move_the_line(intercept, slope):
    fitted = intercept + slope * x
    miss = y - fitted
    panel = Panel("Practice (hours)", "Score (points)", xlim=(-2, 10), ylim=(0, 11), equal=True)
    panel.rectangles(x, fitted, x - miss, y, color="orange", label="Squared residual")
    panel.segments(x, fitted, x, y, color="red", label="Residual")
    panel.line([-2, 10], [intercept - 2 * slope, intercept + 10 * slope])
    panel.points(x, y, size=4.5)
    areas = " + ".join(f"{area:.2f}" for area in miss**2)
    return panel, f"SSE = {np.sum(miss**2):.2f}. The five squares are {areas}."


# %% [markdown]
# A steeper line needs a lower intercept, or it passes above most of the points. No setting makes
# every square small: near the best line, a move that shrinks one square grows another. The best
# total is 7.5.

# %% [markdown]
# ## Every line at once
#
# A number that says how badly a fit does is called a **loss**. Ours is the SSE. Each pair of an
# intercept and a slope has its own loss, so we can draw the loss as a landscape, the **loss
# surface**. The left panel is a map of it. Each point on the map is a whole line, and each ring
# joins lines of equal SSE. The right panel cuts through the landscape along the dashed path. On
# that path the intercept stays at 0.5, and only the slope changes.

# %% alt="Left: rings of equal SSE form a long, tilted valley around one lowest point, at intercept 0.5 and slope 1.5. Right: with the intercept held at 0.5, the SSE is a parabola in the slope, with a level tangent at its lowest value, 7.5." tags=["hide-input"]
# Draw the SSE of every line as a map, and one cut through it.
b0, b1 = np.meshgrid(np.linspace(-4, 6, 201), np.linspace(-0.25, 3, 196))
surface = np.sum((y - b0[..., None] - b1[..., None] * x) ** 2, axis=-1)

fig, (left, right) = plt.subplots(1, 2, figsize=(8.4, 4), width_ratios=[3, 2])
rings = left.contour(b0, b1, surface, [10, 13.2, 20, 30, 60, 120], colors=COLORS["blue"])
places = [(-0.5, 1.9), (-1.4, 2.2), (-2.4, 2.5), (1.9, 0.5), (-2, 1.3), (-2, 0.8)]
left.clabel(rings, fmt="%g", fontsize=9, manual=places)
left.axvline(0.5, linestyle="--", color=COLORS["red"])
left.plot(0.5, 1.5, "*", color="black", markersize=12, label="Lowest point")
left.plot(2, 1, "o", color="black", label="Our guess")
left.plot(5, 0, "s", color="black", label="The flat line")
left.set(xlabel="Intercept (points)", ylabel="Slope (points per hour)", title="SSE of every line")
left.set(xticks=range(-4, 7), yticks=np.arange(0, 3.1, 0.5))
left.grid(alpha=0.3)
left.legend(loc="upper right", frameon=True, framealpha=1)
slopes = np.linspace(0.7, 2.3, 100)
right.plot(slopes, [np.sum((y - 0.5 - b * x) ** 2) for b in slopes], "--", color=COLORS["red"])
right.plot([1.15, 1.85], [7.5, 7.5], color="black")
right.plot(1.5, 7.5, "*", color="black", markersize=12)
right.annotate(f"Level at SSE = {surface.min():.1f}", (1.5, 4), ha="center")
right.set(xlabel="Slope (points per hour)", ylabel="SSE", ylim=(0, 45))
right.set_title("Intercept held at 0.5")
plt.show()

# %% [markdown]
# Our guess lies on the ring marked 10, and the flat line on the ring marked 30. The landscape is a
# bowl with one lowest point, at intercept 0.5 and slope 1.5. That is the **least-squares line**.
# The bowl is long and tilted: a steeper line needs a lower intercept to stay near the points.
#
# Follow the dashed path upward. The SSE falls as long as you cross into smaller rings, and it rises
# once you cross out of them again. The right panel shows that fall and rise.
#
# ### Exercise 2. Read the map (3 minutes)
#
# A teacher insists that a student who does not practice scores 3. Of all the lines that agree with
# her, which slope fits the five points best? Read it from the map to one decimal, and set
# `slope_from_map`.

# %% exercise="slope_from_map"
### BEGIN SOLUTION
slope_from_map = 0.8
### END SOLUTION

# %% [markdown]
# ## Find the bottom by algebra
#
# At the bottom of a bowl the ground is level, as the right panel shows. So the derivative of the
# SSE is 0 there, both for a change in $b_0$ and for a change in $b_1$.
#
# A **derivative** is a rate of change: how fast the SSE rises as we nudge one coefficient. Nudge a
# number from 3 to 3.01, and its square goes from 9 to about 9.06. The square moved 6 times as far,
# and 6 is twice the number. That holds for any square.
#
# Take one term of the sum, $e_i^2$. Its derivative is $2 e_i$ times the rate at which $e_i$
# changes. And $e_i = y_i - b_0 - b_1 x_i$, so:
#
# - Raising $b_0$ by 1 lowers $e_i$ by 1. The term's derivative is $-2 e_i$.
# - Raising $b_1$ by 1 lowers $e_i$ by $x_i$. The term's derivative is $-2 x_i e_i$.
#
# Add over the five students, set each total to 0, and divide by −2. The best line satisfies
#
# $$\sum e_i = 0 \qquad \text{and} \qquad \sum x_i e_i = 0 .$$
#
# These are the **normal equations**. The first says that the line is neither too high nor too low.
# The second says that its tilt is right. Our guess met the first, but its $\sum x_i e_i$ is
# $0 - 4 + 3 - 4 + 10 = 5$. Its positive residuals lie mostly to the right, so it should be steeper.
#
# **The intercept.** Write $\bar x$ and $\bar y$ for the means. Written out, the first equation is
# $\sum (y_i - b_0 - b_1 x_i) = 0$. Divide by the number of points, and each sum becomes a mean:
# $\bar y - b_0 - b_1 \bar x = 0$. So the line passes through the point $(\bar x, \bar y)$, and
#
# $$b_0 = \bar y - b_1 \bar x .$$
#
# **The slope.** With that intercept, a residual is $e_i = (y_i - \bar y) - b_1 (x_i - \bar x)$.
# Both $\sum x_i e_i$ and $\bar x \sum e_i$ are 0, by the two equations. So their difference is 0
# too: $\sum (x_i - \bar x) e_i = 0$. Put in the residual:
#
# $$\sum (x_i - \bar x)(y_i - \bar y) - b_1 \sum (x_i - \bar x)^2 = 0, \qquad \text{so} \qquad b_1 = \frac{\sum (x_i - \bar x)(y_i - \bar y)}{\sum (x_i - \bar x)^2} .$$
#
# A point adds to the numerator if it is above both means or below both. Here is the working for our
# five, where $\bar x = 3$ and $\bar y = 5$.
#
# | $x - \bar x$ | $y - \bar y$ | Their product | $(x - \bar x)^2$ |
# |--:|--:|--:|--:|
# | −2 | −2 | 4 | 4 |
# | −1 | −3 | 3 | 1 |
# | 0 | 1 | 0 | 0 |
# | 1 | 0 | 0 | 1 |
# | 2 | 4 | 8 | 4 |
# | | **Sum** | **15** | **10** |
#
# So $b_1 = 15 / 10 = 1.5$, and $b_0 = 5 - 1.5 \times 3 = 0.5$. That is the star on the map.
#
# ### Exercise 3. The two formulas (7 minutes)
#
# Write `line_by_hand(x, y)` from these formulas. `x` and `y` are 1-D NumPy arrays of equal length.
# Return two unrounded numbers: the intercept, then the slope. For a hint, run
# `hint("line_by_hand")` in a new cell.


# %% exercise="line_by_hand"
def line_by_hand(x, y):
    ### BEGIN SOLUTION
    dx, dy = x - x.mean(), y - y.mean()
    slope = np.sum(dx * dy) / np.sum(dx**2)
    return y.mean() - slope * x.mean(), slope
    ### END SOLUTION


# %% [markdown] question="point_at_the_mean"
# ### Question 1
#
# The student who practiced 3 hours, the mean, has her score corrected from 6 to 11. What happens to
# the least-squares line?
#
# - **a.** It moves up, and its slope stays the same.
# - **b.** It becomes steeper, and its intercept stays the same.
# - **c.** It moves up, and it becomes steeper.
# - **d.** It stays exactly where it was.

# %% [markdown]
# ## A real line
#
# In the 1880s Francis Galton collected the heights of British parents and their grown children. We
# take the sons, so a father counts once for each of his.
# `np.polyfit(x, y, 1)` is NumPy's own least-squares line; it returns the slope first.

# %%
sons = load("galton").query("sex == 'male'")
father, son = sons["father_height"].to_numpy(), sons["height"].to_numpy()
slope, intercept = np.polyfit(father, son, 1)
print(f"{len(sons)} sons. NumPy: intercept {intercept:.2f}, slope {slope:.3f}")

# %%
with when_answered():
    print("Yours:", np.round(line_by_hand(father, son), 3))

# %% alt="Sons' heights against their fathers'. The cloud is wide, and the fitted line rises by a little under half an inch for each inch. The mean heights of the sons of similar fathers lie close to the line." tags=["hide-input"]
# Draw the sons, the line, and the mean of each band of fathers.
bands = sons.groupby(pd.qcut(father, 6), observed=True)[["father_height", "height"]].mean()
fig, ax = plt.subplots()
ax.scatter(father, son, s=14, color=COLORS["gray"], alpha=0.35, linewidths=0)
ax.plot([62, 78.5], intercept + slope * np.array([62, 78.5]), label="Least-squares line")
ax.plot(*bands.to_numpy().T, "D", color=COLORS["red"], label="Mean for similar fathers")
ax.set(xlabel="Father's height (inches)", ylabel="Son's height (inches)")
fig.legend(loc="outside upper center", ncols=2)
plt.show()

# %% [markdown]
# Fathers who differ by an inch have sons who differ by 0.45 inches on average. The diamonds are the
# mean heights of sons with similar fathers, and the line runs close to them. When such means
# follow a line, that is what least squares estimates: the mean response at each $x$. Single sons
# fall several inches to either side. The intercept, 38.26, belongs to a father of height 0, and
# only fixes the line in place.
#
# ### Exercise 4. Referee a report (7 minutes)
#
# > "The army's records give us a soldier's height, 74 inches, but not his father's. We fitted a
# > line to Galton's families and worked out the father's height from it. Our best estimate is
# > close to 80 inches, or 6 feet 8."
#
# The report's code is below. `sons` is a table with the columns `height` and `father_height`.
# Look at the figure, and decide whether you believe the report. Repair `father_estimate`, so that
# it returns the straight-line estimate that misses fathers' heights least, in squared error.


# %% exercise="father_estimate"
def father_estimate(sons, son_height):
    slope, intercept = np.polyfit(sons["father_height"], sons["height"], 1)
    return (son_height - intercept) / slope


### BEGIN SOLUTION
def father_estimate(sons, son_height):
    slope, intercept = np.polyfit(sons["height"], sons["father_height"], 1)
    return intercept + slope * son_height


### END SOLUTION

# %% [markdown]
# **A good place to stop.** You can now find a least-squares line. The rest says the same thing
# twice more, with matrices and with geometry, as lesson 01 will need.

# %% [markdown] tags=["remove-cell"]
# When you come back, run the cells above again: select the next cell, and choose *Run All Above
# Selected Cell* from the Run menu.

# %% [markdown]
# ## The same steps in matrices
#
# With ten predictors, the sums above would fill a page. Matrices keep them to one line. A
# **vector** is a column of numbers, and a **matrix** is a table of them. Put a column of ones beside
# our $x$, and call the table $X$, the **design matrix**. Put the two coefficients in a vector $b$.
#
# $$X b = \begin{bmatrix} 1 & 1 \\ 1 & 2 \\ 1 & 3 \\ 1 & 4 \\ 1 & 5 \end{bmatrix} \begin{bmatrix} b_0 \\ b_1 \end{bmatrix} = \begin{bmatrix} b_0 + 1 b_1 \\ b_0 + 2 b_1 \\ b_0 + 3 b_1 \\ b_0 + 4 b_1 \\ b_0 + 5 b_1 \end{bmatrix}$$
#
# To multiply, take each row of $X$, multiply it by $b$ entry by entry, and add. Such a sum of
# products is a **dot product**. For our guess, $b = (2, 1)$, the third row gives
# $1 \cdot 2 + 3 \cdot 1 = 5$. So $Xb$ holds all five fitted values, and $e = y - Xb$ holds the
# residuals.
#
# The **transpose** $X^\top$ is $X$ with its columns turned into rows. So $X^\top e$ holds the dot
# product of each column with the residuals: $\sum 1 \cdot e_i$ and $\sum x_i e_i$. For our guess
# these were 0 and 5. The two normal equations together say $X^\top (y - Xb) = 0$, or
#
# $$X^\top X \, b = X^\top y .$$
#
# Each entry of $X^\top X$ is the dot product of two columns of $X$. The ones with themselves give
# 5, the ones with $x$ give $\sum x_i = 15$, and $x$ with itself gives $\sum x_i^2 = 55$. Likewise,
# $X^\top y$ holds $\sum y_i = 25$ and $\sum x_i y_i = 90$.
#
# In NumPy, `@` multiplies matrices, or takes the dot product of two vectors, and `.T` transposes.
# `np.column_stack` sets columns side by side, and `np.linalg.solve(A, c)` finds the $b$ for which
# $Ab = c$.

# %%
X = np.column_stack([np.ones(5), x])
print(X.T @ X, X.T @ y, sep="\n")
print("Solution:", np.linalg.solve(X.T @ X, X.T @ y).round(3))

# %% [markdown]
# Read the output as two equations: $5 b_0 + 15 b_1 = 25$ and $15 b_0 + 55 b_1 = 90$. Their solution
# is 0.5 and 1.5 again. Another predictor would add a column to $X$, and the code would not change.
#
# With plain numbers, we solve $5b = 10$ by multiplying by $5^{-1}$. The **inverse** of a matrix,
# written with the same $^{-1}$, undoes a multiplication in the same way. So books write the
# solution as
#
# $$b = (X^\top X)^{-1} X^\top y .$$
#
# The inverse of $X^\top X$ does not exist if one column of $X$ can be made from the others, as
# when every student practiced equally long. That is like dividing by 0, and no single line is
# best.
#
# ### Exercise 5. Is this the best fit? (5 minutes)
#
# Write `imbalance(X, y, b)`. `X` is a design matrix with any number of columns, `y` holds the
# responses, and `b` has one coefficient for each column. Return the vector $X^\top e$ for those
# coefficients. It is all zeros only at the least-squares fit.


# %% exercise="imbalance"
def imbalance(X, y, b):
    ### BEGIN SOLUTION
    return X.T @ (y - X @ b)
    ### END SOLUTION


# %%
with when_answered():
    print("Our guess:    ", imbalance(X, y, np.array([2, 1])))
    print("Least squares:", imbalance(X, y, np.array([0.5, 1.5])))

# %% [markdown]
# ## Least squares is a projection
#
# There is a second way to draw a fit. It needs an even smaller example: two students, with
# $x = (2, 1)$ and $y = (1, 3)$, and a line with no intercept, $\hat y = b x$.
#
# Give each *student* an axis. Then both scores together are one point, $(1, 3)$. The two fitted
# values are also one point, $(2b, b)$. As $b$ changes, that point slides along a straight track in
# the direction of $x$. By Pythagoras, its squared distance from $y$ is $e_1^2 + e_2^2$, the SSE. So
# least squares asks: which point on the track is nearest to $y$?

# %% alt="Left: two points, and a line through the origin with slope 1 that misses them by minus 1 and 2. Right: with an axis for each student, the possible fits form a track. The fit nearest to y is at 2, 1, where the residual meets the track at a right angle." tags=["hide-input"]
# Draw one fit twice: with an axis for each variable, and with an axis for each student.
fig, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.9))
left.axline((0, 0), slope=1, color=COLORS["blue"])
left.vlines([2, 1], [2, 1], [1, 3], color=COLORS["red"], linewidth=2)
left.plot([2, 1], [1, 3], "o", color="black")
left.text(2.1, 0.9, "Student 1: e = −1")
left.text(1.1, 3.05, "Student 2: e = 2")
left.text(2.75, 2.45, "b = 1", color=COLORS["blue"])
left.set(xlabel="x", ylabel="y", title="An axis for each variable")

right.axline((0, 0), slope=0.5, color=COLORS["blue"])
for b in (0.5, 1, 1.5):
    style = {"color": COLORS["red"], "lw": 2} if b == 1 else {"color": COLORS["gray"], "ls": ":"}
    right.plot([2 * b, 1], [b, 3], **style)
    right.plot(2 * b, b, "o", color=COLORS["blue"])
    right.text(2 * b + 0.05, b - 0.5, f"b = {b:g}\nSSE = {(1 - 2 * b) ** 2 + (3 - b) ** 2:g}")
right.plot([2.2, 2.1, 1.9], [1.1, 1.3, 1.2], color="black", linewidth=1)
right.plot(1, 3, "o", color="black")
right.text(1.1, 3.05, "y = (1, 3)")
right.set(xlabel="Student 1's score", ylabel="Student 2's score", title="An axis for each student")
for ax in (left, right):
    ax.set(xlim=(0, 4), ylim=(-0.1, 3.5), aspect="equal")
plt.show()

# %% [markdown]
# On the left is the usual picture of $b = 1$, with residuals of −1 and 2. On the right, the blue
# line is the track, and each dot on it is a whole fit. The two residuals have become one step from
# the fit to $y$: 1 to the left and 2 up. Its squared length is $1 + 4 = 5$, and the dots on either
# side are farther from $y$.
#
# The shortest way from a point to a track meets it at a right angle. The point where it lands is
# the **projection** of $y$ on the track, like a shadow cast straight down on it. Two vectors are at
# right angles when their dot product is 0. Here $x = (2, 1)$ and $e = (-1, 2)$, which give
# $-2 + 2 = 0$. So the picture says $\sum x_i e_i = 0$, which is the normal equation again.
# ("Normal" is an old word for perpendicular.)
#
# Put $e = y - bx$ in that equation and solve: $b = \sum x_i y_i \,/\, \sum x_i^2$. Here
# $b = (2 \cdot 1 + 1 \cdot 3) / (2^2 + 1^2) = 1$, and the projection is $bx = (2, 1)$.
#
# ### Exercise 6. Project a vector (5 minutes)
#
# Write `project(y, direction)`. Both are 1-D arrays of the same length. Return the multiple of
# `direction` that is nearest to `y`, as an array.


# %% exercise="project"
def project(y, direction):
    ### BEGIN SOLUTION
    return (direction @ y) / (direction @ direction) * direction
    ### END SOLUTION


# %% [markdown] predict="on_ones"
# *Predict first.* We project the five scores, $(3, 2, 6, 5, 9)$, on the direction $(1, 1, 1, 1, 1)$.
# What comes out?
#
# - **a.** The five scores, unchanged.
# - **b.** Five copies of their sum.
# - **c.** Five copies of their mean.

# %%
with when_answered():
    print(project(y, np.ones(5)))

# %% [markdown] outcome="on_ones"
# It is **c**: five copies of the mean, 5. The multiples of a column of ones are the flat lines, so
# the mean is itself a least-squares fit.

# %% [markdown]
# Five students need five axes, which we cannot draw, but the geometry is the same. With two columns
# in $X$, the possible fits $Xb$ fill a plane instead of a track. Least squares drops $y$ straight
# onto that plane, so the residuals are at right angles to both columns.
#
# The flat line's fit lies in the same plane, because $X$ has a column of ones. So $y$, the
# least-squares fit and the flat fit are the corners of a right triangle, and Pythagoras applies to
# its sides. The next cell finds each side's squared length, by adding the squared differences over
# the five students.

# %%
fitted = 0.5 + 1.5 * x
print("From the flat fit to y:       ", np.sum((y - y.mean()) ** 2))
print("From the flat fit to the line:", np.sum((fitted - y.mean()) ** 2))
print("From the line to y:           ", np.sum((y - fitted) ** 2))

# %% alt="The possible fits form a plane, and y lies above it. The least-squares fit is directly below y. With the flat fit they make a right triangle, whose squared sides are 30, 22.5 and 7.5." tags=["hide-input"]
# Sketch the plane of possible fits and the right triangle.
fig, ax = plt.subplots(figsize=(6.4, 3.2))
ax.fill([-2.2, 6.6, 8.2, -0.6], [-1.3, -1.3, 0.9, 0.9], color=COLORS["sky"], alpha=0.3, lw=0)
along, up = np.sqrt(22.5), np.sqrt(7.5)
ax.plot([0, along], [0, 0], color=COLORS["blue"], linewidth=2)
ax.plot([along, along], [0, up], color=COLORS["red"], linewidth=2)
ax.plot([0, along], [0, up], color="black", linewidth=2)
ax.plot([along - 0.3, along - 0.3, along], [0, 0.3, 0.3], color="black", linewidth=1)
ax.plot([0, along, along], [0, 0, up], "o", color="black")
ax.text(-0.2, -0.35, "Flat fit", ha="center")
ax.text(along + 0.15, -0.1, "Least-squares fit")
ax.text(along + 0.15, up, "y")
ax.text(along / 2, -0.35, "Explained: 22.5", ha="center", color=COLORS["blue"])
ax.text(along + 0.15, up / 2, "SSE: 7.5", color=COLORS["red"])
ax.text(along / 2 - 0.2, up / 2 + 0.15, "Total: 30", ha="right")
ax.text(-1.7, -1.15, "The plane of all possible fits", style="italic")
ax.set(aspect="equal", title="Each side is labeled with its squared length")
ax.axis("off")
plt.show()

# %% [markdown]
# So $30 = 22.5 + 7.5$. The total variation of the scores around their mean splits exactly into a
# part that the line explains and a part that it leaves. Lesson 01 builds a test on this split,
# which needs a model with an intercept.

# %% [markdown] question="residuals_balance"
# ### Question 2
#
# A friend fits a line by least squares. She finds that $\sum e_i$ and $\sum x_i e_i$ are both 0.
# What has she learned?
#
# - **a.** That the true relation is a straight line.
# - **b.** That the line passes close to the points.
# - **c.** That the data has no outliers.
# - **d.** That her arithmetic is right.

# %% [markdown] own_words="why_squares"
# ### Question 3. In your own words
#
# A friend says: "The residuals of my line add up to 0, so it must be the best line." Explain why
# that is not enough, and what else is true of the least-squares line.

# %% [markdown]
# ## What you can now defend
#
# - The least-squares line has the smallest sum of squared *vertical* misses. It is built to predict
#   $y$ from $x$, and predicting $x$ from $y$ takes another line.
# - Its residuals sum to 0 and have a dot product of 0 with the predictor. These two normal
#   equations give the formulas for the intercept and the slope.
# - In matrices they read $X^\top X b = X^\top y$, for any number of predictors.
# - The fitted values are the projection of $y$ on all the fits that the model allows.
#
# **Further reading.** Freedman, Pisani and Purves, *Statistics*, chapters 10 to 12. Strang,
# *Introduction to Linear Algebra*, chapter 4, for projections.

# %% [markdown]
# **Next:** [01 Least squares](01_least_squares.ipynb), which asks how far such a line can be
# trusted.
