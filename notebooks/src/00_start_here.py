# %% [markdown]
# # Start here
#
# **How does this work?** This page takes about 20 minutes. You will meet an exercise, a question
# and a figure that moves, and see where the course goes.
#
# You need one statistics course, and you need to be able to write a Python function. It helps to
# have met NumPy and pandas. The course also uses matrices and derivatives, and the refresher
# [A3](a3_a_line_by_hand.ipynb) teaches as much of them as you need.

# %% [markdown] tags=["remove-cell"]
# **In a notebook,** click on the next cell and press **Shift+Enter** to run it. Run every cell in
# this way, from top to bottom, including any whose code is folded away. When you come back another
# day, run the cells above your place again. In JupyterLab that is
# **Run ▸ Run All Above Selected Cell**, and in Colab **Runtime ▸ Run before**.

# %%
import numpy as np

from course_lib import check, hint, load, progress, when_answered
from course_lib.explore import Panel, Slider, moving_figure

# %% [markdown]
# ## An exercise
#
# Most of this course asks how far a model's predictions are from what was observed. The usual
# measure is the **mean squared error**:
#
# $$\text{MSE} = \frac{1}{n} \sum_{i=1}^{n} (y_i - \hat y_i)^2$$
#
# Here $n$ is the number of observations, $y_i$ is observation $i$, and $\hat y_i$ is the prediction
# for it. The sign $\sum$ adds over all the observations. Errors of 2 and −4 give an MSE of
# $(4 + 16) / 2 = 10$.
#
# A NumPy **array** is a list of numbers on which arithmetic works entry by entry. If `a` is
# `np.array([1, 2, 3])`, then `a - a` is three zeros and `a ** 2` holds 1, 4 and 9. `np.sum(a)` is
# 6, and `np.mean(a)` is 2.
#
# ### Exercise 1. Mean squared error (2 minutes)
#
# Write `mse(y, predictions)`. Both arguments are NumPy arrays of the same length. Return the mean
# squared error as one unrounded number.

# %% [markdown] tags=["remove-cell"]
# Put your code in place of the line `raise NotImplementedError()`. A `check` cell
# follows each answer: run your cell, then that one. Try a wrong answer first: return the *sum* of
# the squared errors.


# %% exercise="mse"
def mse(y, predictions):
    ### BEGIN SOLUTION
    return np.mean((y - predictions) ** 2)
    ### END SOLUTION


# %% [markdown] tags=["remove-cell"]
# The check calls your function on data of its own and shows a card: **Not started**, **Not yet**
# or **Correct**. If your answer is wrong, the card looks for the mistake and for its line. Check as
# often as you like. A loop that never ends is stopped for you.
#
# Hints cost nothing. Click **Hint 1** on a card to open it, or use `hint`, which shows one
# more each time it runs. The last hint works through a small case.

# %% tags=["remove-cell"]
hint("mse")

# %% [markdown]
# Code under `with when_answered():` puts your function to use, so it waits until you have written
# it.
#
# `load` gives one of the course's data sets as a pandas table, and a name in square brackets picks
# a column. The next cell guesses that every penguin has the average body mass, and asks how good
# that guess is.

# %%
mass = load("penguins")["body_mass_g"].to_numpy()
guesses = np.full(len(mass), mass.mean())

with when_answered():
    print(f"Mean squared error: {mse(mass, guesses):,.0f}")

# %% [markdown] question="mse_units"
# ### Question 1
#
# Questions like this one carry no points, and each option has an explanation. Click a letter to
# answer. (In a notebook, the letters appear once the cell under the options has run.)
#
# Body mass is in grams. What are the units of that mean squared error?
#
# - **a.** Grams.
# - **b.** Grams squared.
# - **c.** It has no units.

# %% [markdown] predict="best_guess"
# ## Predict first
#
# You learn more from a result when you have bet on it. So lessons ask for a prediction, and your
# first click stands. A wrong one costs nothing.
#
# Half of these penguins weigh 4,050 g or less, but the heavy ones pull the mean up to 4,207 g.
# Which single guess for every penguin has the smallest mean squared error?
#
# - **a.** The median, 4,050 g.
# - **b.** The mean, 4,207 g.
# - **c.** Halfway between the lightest and the heaviest, 4,500 g.

# %% [markdown]
# Many figures in this course move, and each comes with a question. Drag the slider, or select it and
# press the arrow keys. At which guess is the error smallest?


# %% tags=["hide-input"]
# Draw each guess, and its mean squared error.
@moving_figure(
    "A histogram of penguin masses with a guess marked on it, and the guess's mean squared error. "
    "The error follows a bowl, whose lowest point is at the mean mass, near 4,200 g.",
    guess=Slider("Guess (g)", range(3400, 5001, 50), start=3600),
)
def try_a_guess(guess):
    birds = Panel("Body mass (g)", "Penguins")
    birds.histogram(mass, np.arange(2600, 6401, 200), color="sky")
    birds.vline(guess, color="red", size=2.5, label="The guess")
    so_far = np.arange(3400, guess + 1, 50)
    bowl = Panel("Guess (g)", "Mean squared error (thousands)")
    bowl.line(so_far, [np.mean((mass - one) ** 2) / 1000 for one in so_far])
    error = np.mean((mass - guess) ** 2)
    bowl.points(guess, error / 1000, color="red", size=5)
    return birds, bowl, f"Mean squared error: {error:,.0f}."


# %% [markdown] outcome="best_guess"
# **It is b.** The error is smallest at 4,200 g, the slider's nearest stop to the mean. Squaring
# makes a large miss count heavily, so the best guess moves toward the heavy penguins. Lesson 01
# starts from this idea.

# %% [markdown] tags=["remove-cell"]
# ## Your progress
#
# The next cell shows what you have done in this notebook, and what comes next.
# Remove the `"00"` to see every notebook that is installed with this one. The record is for you
# alone; it is not your grade. It is a file beside your notebooks, so it lasts on your own computer or
# on a hub. Colab and Binder discard it when your session ends.

# %% tags=["remove-cell"]
progress("00")

# %% [markdown] tags=["remove-cell"]
# ## Handing in
#
# A notebook ends with a cell that says **Ready to hand in** or **Not ready**, and why.
#
# | If you work | Then |
# |---|---|
# | On your own computer, after `python run.py` | Run that cell. Hand in the `.ipynb` file from the folder `my-workbook`. |
# | On a JupyterHub or Binder | Save, and run that cell. Hand in the file from **File ▸ Download**. Binder keeps nothing, so download before you leave. |
# | In Colab, or any notebook that came as a single file | Restart and run all cells. Save, and hand in the `.ipynb` file. In Colab, that is **File ▸ Download ▸ Download .ipynb**. |
#
# The grader calls your functions on data that you have not seen. So a function must work from its
# arguments, and a pasted number earns nothing. You may add cells of your own anywhere.
#
# If you delete or spoil one of the lesson's cells, open a terminal in the course folder and run
# `python run.py restore 00`, with the number of your notebook. It puts the lesson back, and keeps your
# work and a backup. If your notebook came as a single file, copy your answers into a fresh one.

# %% [markdown]
# ## The course
#
# Each lesson answers one question. Most take two or three sittings of about an hour: each states
# its time at the top, and marks a good place to stop. What follows under **Go further** is
# optional.
#
# | Route | Take |
# |---|---|
# | **The core** | A3, then 01 to 06. A2, then 07 to 09. Then 16 to 19. |
# | **Everything** | The three refreshers, the core, and then 10 to 15. |
#
# To look up a term in any notebook, run `from course_lib import glossary`, then
# `glossary("leverage")`. In the book, the glossary is under Reference.
#
# The tables are in teaching order. In JupyterLab, a link opens only once you have that notebook in
# the same folder. In Colab, open each notebook from your course's page.
#
# **Refreshers.** Two are required: **A3 before lesson 01**, which builds on its matrices, and **A2 before
# homework 07**, which asks you to choose among its tests. If you know the material, doing their exercises is
# enough. A1 is optional, and helps with lessons 04 and 08.
#
# | Notebook | Question |
# |---|---|
# | [A1 Data and distributions](a1_data_and_distributions.ipynb) | What does a sample say about its source? |
# | [A2 Intervals and tests](a2_intervals_and_tests.ipynb) | Could it be chance? |
# | [A3 A line by hand](a3_a_line_by_hand.ipynb) | Where does the least-squares line come from? |
#
# **The core.**
#
# | Notebook | Question |
# |---|---|
# | [01 Least squares](01_least_squares.ipynb) | What does fitting a line mean? |
# | [02 R² pitfalls](02_r_squared_pitfalls.ipynb) | Why does a high R² prove little? |
# | [03 AIC and BIC](03_aic_bic.ipynb) | Can a penalty fix it? |
# | [04 The bootstrap](04_bootstrap.ipynb) | How much would it change on another sample? |
# | [05 Cross-validation](05_cross_validation.ipynb) | How well will it predict? |
# | [06 Networks and polynomials](06_networks_vs_polynomials.ipynb) | Is a network better than regression? |
# | [07 Homework: networks](07_homework.ipynb) | Can you show it? |
# | [08 Regression diagnostics](08_regression_diagnostics.ipynb) | Can the fit be trusted? |
# | [09 Robust standard errors](09_robust_standard_errors.ipynb) | What if the errors misbehave? |
# | [16 What coefficients mean](16_what_coefficients_mean.ipynb) | What may you say about a slope? |
# | [17 Homework: regression](17_homework_regression.ipynb) | Can you defend an analysis? |
# | [18 Review](18_review.ipynb) | Which method, when nobody names it? |
# | [19 Exam](19_exam.ipynb) | Can you do it with numbers of your own? |
#
# **Further.**
#
# | Notebook | Question |
# |---|---|
# | [10 Variable selection](10_variable_selection.ipynb) | Which predictors stay? |
# | [11 Regularization](11_regularization.ipynb) | What if we shrink instead? |
# | [12 Neighbors and splines](12_neighbors_and_splines.ipynb) | What if we assume no formula? |
# | [13 Ensembles](13_ensembles.ipynb) | Why do many weak models win? |
# | [14 Classification](14_classification.ipynb) | What other kinds of error are there? |
# | [15 Capstone](15_capstone.ipynb) | Can you do it on other data? |
#
# **Next:** [A3 A line by hand](a3_a_line_by_hand.ipynb) for the core, or
# [A1 Data and distributions](a1_data_and_distributions.ipynb) for everything.
