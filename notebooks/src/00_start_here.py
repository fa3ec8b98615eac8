# %% [markdown]
# # Start here
#
# **How does this work?** This page takes five minutes. You will solve one exercise, have it
# checked, ask for a hint, and see where the course goes.
#
# You need one statistics course, and you need to be able to write a Python function. It helps to
# have met NumPy, pandas, matrix multiplication and derivatives.
#
# Click on the next cell and press **Shift+Enter** to run it. Run every cell in this way, from top
# to bottom.

# %%
import numpy as np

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
# prediction for it.
#
# ### Exercise 1. Mean squared error (2 minutes)
#
# Write `mse(y, predictions)`. Both arguments are NumPy arrays of the same length. Return the mean
# squared error as one unrounded number.
#
# Put your code in place of the line `raise NotImplementedError()`. Run that cell, then the `check`
# cell below it. Try a wrong answer first: return the *sum* of the squared errors.


# %% exercise="mse"
def mse(y, predictions):
    ### BEGIN SOLUTION
    return np.mean((y - predictions) ** 2)
    ### END SOLUTION


# %% [markdown]
# The check calls your function on data of its own and shows a card: **Not started**, **Not yet**
# or **Correct**. If it recognizes a mistake, it says which one. Check as often as you like.
#
# Hints cost nothing. Each run of the next cell shows one more.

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
# Questions like this one carry no points, and each option has an explanation. Body mass is in
# grams. What are the units of that mean squared error?
#
# - **a.** Grams.
# - **b.** Grams squared.
# - **c.** It has no units.

# %% [markdown]
# ## Your progress
#
# The next cell shows your latest verdicts in this notebook. Remove the `"00"` to see every
# notebook. The record is kept when you close JupyterLab. It is for you alone; it is not your grade.

# %%
progress("00")

# %% [markdown]
# ## Handing in
#
# 1. Save the notebook with **Ctrl+S** (**Cmd+S** on a Mac).
# 2. Open a terminal in the folder that holds `run.py`. Run the command below, with the name of
#    your notebook. It runs the saved file from a clean start, as the grader will.
#
#    ```
#    python run.py precheck my-workbook/00_start_here.ipynb
#    ```
#
# 3. Hand in the `.ipynb` file from the folder `my-workbook`.
#
# The grader calls your functions on data that you have not seen. So a function must work from its
# arguments, and a pasted number earns nothing. You may add cells of your own anywhere.
#
# To get a fresh copy of a notebook, rename yours and run `python run.py` again.
#
# ## The course
#
# Each lesson answers one question. Allow about an hour and a half, and twice that for the capstone.
# More than half of the time goes on the exercises. There are two routes.
#
# **The core** is lessons 01 to 09, in order.
#
# | Notebook | Question |
# |---|---|
# | [01 Least squares](01_least_squares.ipynb) | What does fitting a line mean? |
# | [02 R² pitfalls](02_r_squared_pitfalls.ipynb) | Why does a high R² prove little? |
# | [03 AIC and BIC](03_aic_bic.ipynb) | Can a penalty fix it? |
# | [04 The bootstrap](04_bootstrap.ipynb) | How much would it change on another sample? |
# | [05 Cross-validation](05_cross_validation.ipynb) | How well will it predict? |
# | [06 Networks and polynomials](06_networks_vs_polynomials.ipynb) | Is a network better than regression? |
# | [07 Homework](07_homework.ipynb) | Can you show it? |
# | [08 Regression diagnostics](08_regression_diagnostics.ipynb) | Can the fit be trusted? |
# | [09 Robust standard errors](09_robust_standard_errors.ipynb) | What if the errors misbehave? |
#
# **Everything** starts with the two refreshers, goes through the core, and ends with lessons 10 to
# 15. On the core route, open a refresher when you need it: A1 helps with lessons 01, 04 and 08. A2
# helps with 01, 03 and 06, and you will need it for the homework.
#
# | Notebook | Question |
# |---|---|
# | [A1 Data and distributions](a1_data_and_distributions.ipynb) | What does a sample say about its source? |
# | [A2 Intervals and tests](a2_intervals_and_tests.ipynb) | Could it be chance? |
# | [10 Variable selection](10_variable_selection.ipynb) | Which predictors stay? |
# | [11 Regularization](11_regularization.ipynb) | What if we shrink instead? |
# | [12 Neighbors and splines](12_neighbors_and_splines.ipynb) | What if we assume no formula? |
# | [13 Ensembles](13_ensembles.ipynb) | Why do many weak models win? |
# | [14 Classification](14_classification.ipynb) | What other kinds of error are there? |
# | [15 Capstone](15_capstone.ipynb) | Can you do it on other data? |
#
# **Next:** [01 Least squares](01_least_squares.ipynb) for the core, or
# [A1 Data and distributions](a1_data_and_distributions.ipynb) for everything.
