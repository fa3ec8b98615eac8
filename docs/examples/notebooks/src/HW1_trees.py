# %% [markdown]
# # Homework 1: trees

# %%
import matplotlib.pyplot as plt
import numpy as np

from course_lib import check, hint, load, when_answered

trees = load("trees")

# %% [markdown]
# ### Exercise 1. The slope
#
# Write `slope(trees)`. Return the least-squares slope of height on girth.


# %% exercise="slope"
def slope(trees):
    x, y = trees["girth"], trees["height"]
    ### BEGIN SOLUTION
    estimate = x.cov(y) / x.var()
    ### END SOLUTION
    return float(estimate)


# %% [markdown]
# ### Exercise 2. Draw it
#
# Write `plot_trees(trees)`. Draw a scatterplot of height against girth.


# %% exercise="plot_trees"
def plot_trees(trees):
    ### BEGIN SOLUTION
    plt.scatter(trees["girth"], trees["height"])
    plt.gca().set(xlabel="Girth (cm)", ylabel="Height (m)")
    ### END SOLUTION


# %% reuse="mse" number=3

# %% [markdown]
# ### Exercise 4. Far from the data
#
# Would you use your line for a tree with a girth of 300 cm? Say why.

# %% [markdown] written="extrapolation"
# No. The thickest tree measured is 73 cm, and trees stop growing taller long before they stop
# growing thicker.
