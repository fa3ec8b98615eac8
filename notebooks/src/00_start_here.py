# %% [markdown]
# # Start here
#
# **How does this work?** This page takes about 20 minutes. You will solve one exercise, have it
# checked, answer a question, and see where the course goes.
#
# You need one statistics course, and you need to be able to write a Python function. It helps to
# have met NumPy, pandas, matrix multiplication and derivatives.
#
# **If you are reading the course as a book,** nothing on the page runs. The book leaves out the
# checks, the sliders and any output that depends on your answers. To use those, open the notebook
# from the course folder that your instructor hands out. If you only want to read, skip to
# "The course" below.
#
# **In a notebook,** click on the next cell and press **Shift+Enter** to run it. Run every cell in
# this way, from top to bottom, including any whose code is folded away. When you come back another
# day, run the cells above your place again. In JupyterLab that is
# **Run ▸ Run All Above Selected Cell**, and in Colab **Runtime ▸ Run before**.

# %%
import numpy as np
from ipywidgets import IntSlider, interact

from course_lib import check, hint, load, progress, when_answered

# %% [markdown]
# ## An exercise
#
# Most of this course asks how far a model's predictions are from what was observed. The usual
# measure is the **mean squared error**:
#
# $$\text{MSE} = \frac{1}{n} \sum_{i=1}^{n} (y_i - \hat y_i)^2$$
#
# Here $n$ is the number of observations, $y_i$ is observation $i$, and $\hat y_i$ is the
# prediction for it. Errors of 2 and −4 give an MSE of $(4 + 16) / 2 = 10$.
#
# ### Exercise 1. Mean squared error (2 minutes)
#
# Write `mse(y, predictions)`. Both arguments are NumPy arrays of the same length. Return the mean
# squared error as one unrounded number.
#
# Put your code in place of the line `raise NotImplementedError()`. In a notebook, a `check` cell
# follows each answer: run your cell, then that one. Try a wrong answer first: return the *sum* of
# the squared errors.


# %% exercise="mse"
def mse(y, predictions):
    ### BEGIN SOLUTION
    return np.mean((y - predictions) ** 2)
    ### END SOLUTION


# %% [markdown]
# The check calls your function on data of its own and shows a card: **Not started**, **Not yet**
# or **Correct**. If your answer is wrong, the card looks for the mistake and for its line. Check as
# often as you like. A loop that never ends is stopped for you.
#
# Hints cost nothing. Click **Hint 1** on a card to open it, or use `hint`, which shows one
# more each time it runs. The last hint works through a small case.

# %%
hint("mse")

# %% [markdown]
# Code under `with when_answered():` puts your function to use. The next cell guesses that
# every penguin in a data set has the average body mass, and asks how good that guess is.

# %%
mass = load("penguins")["body_mass_g"].to_numpy()
guesses = np.full(len(mass), mass.mean())

with when_answered():
    print(f"Mean squared error: {mse(mass, guesses):,.0f}")

# %% [markdown] question="mse_units"
# ### Question 1
#
# Questions like this one carry no points, and each option has an explanation. In a notebook, run
# the cell below the options, then click a letter. Your choice is kept.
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
# In a notebook, the next cell makes a slider for the guess. Where is the error smallest?


# %% tags=["nbval-ignore-output"]
@interact(guess=IntSlider(3800, min=3800, max=4600, step=50))
def show_error(guess):
    print(f"Mean squared error: {mass.var() + (mass.mean() - guess) ** 2:,.0f}")


# %% [markdown] outcome="best_guess"
# **It is b.** The error is smallest at 4,200 g, the slider's nearest stop to the mean. Squaring
# makes a large miss count heavily, so the best guess moves toward the heavy penguins. Lesson 01
# starts from this idea.

# %% [markdown]
# ## Your progress
#
# The next cell shows what you have done in this notebook, and what comes next.
# Remove the `"00"` to see every notebook that is installed with this one. The record is for you
# alone; it is not your grade. It is a file beside your notebooks, so it lasts on your own computer or
# on a hub. Colab and Binder discard it when your session ends.

# %%
progress("00")

# %% [markdown]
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
#
# ## The course
#
# Each lesson answers one question, and its main path takes about 75 minutes. What follows under
# **Go further** is optional. Allow about two hours for a homework or the review, and three for the
# capstone.
#
# | Route | Take |
# |---|---|
# | **The core** | 01 to 09, then 16, 17 and 18. Open a refresher when you need it. |
# | **Everything** | The three refreshers, the core, and then 10 to 15. |
#
# To look up a term in any notebook, run `from course_lib import glossary`, then
# `glossary("leverage")`. In the book, the glossary is under Reference.
#
# The tables are in teaching order. In JupyterLab, a link opens only once you have that notebook in
# the same folder. In Colab, open each notebook from your course's page.
#
# **Refreshers.** A1 helps with lessons 04 and 08. You will need A2 for homework 07. Do A3 before 01 if
# matrices are new to you.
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
# **Next:** [01 Least squares](01_least_squares.ipynb) for the core, or
# [A1 Data and distributions](a1_data_and_distributions.ipynb) for everything.
