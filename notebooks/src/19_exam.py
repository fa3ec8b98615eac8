# %% [markdown]
# # Exam
#
# **Can you do it with numbers of your own?** These twelve problems cover the core, in no order. Your
# id draws your own version of each, so a classmate's answers will not fit yours.
#
# **Before you start:** lessons [01](01_least_squares.ipynb) to [09](09_robust_standard_errors.ipynb),
# and [16 What coefficients mean](16_what_coefficients_mean.ipynb).
#
# **Time:** about 70 minutes. **Points:** 24, two for each problem.

# %% [markdown] tags=["remove-cell"]
# **What to do.** Run the next cell, and enter your id in the one below it. Each problem then has three
# cells. Run the first to see the problem, type your answer in the second and run it, and run the check.
# A check says only whether your answer has the right form. Where several options may apply, you
# need all of them and no other: give a list, such as `["a", "b"]`. Add cells for your arithmetic
# wherever you like.

# %%
import numpy as np

from course_lib import check, hint, progress

print(f"Python is your calculator: ln 2 = {np.log(2):.4f}, and e² = {np.exp(2):.4f}.")

# %% [markdown]
# ### Exercise 1 (5 minutes)

# %% reuse="gap_between_groups"

# %% [markdown]
# ### Exercise 2 (5 minutes)

# %% reuse="errors_against_degree"

# %% [markdown]
# ### Exercise 3 (5 minutes)

# %% reuse="width_from_quantiles"

# %% [markdown]
# ### Exercise 4 (5 minutes)

# %% reuse="fault_in_residuals"

# %% [markdown]
# ### Exercise 5 (5 minutes)

# %% reuse="model_for_the_purpose"

# %% [markdown]
# ### Exercise 6 (5 minutes)

# %% reuse="percent_from_a_summary"

# %% [markdown]
# ### Exercise 7 (5 minutes)

# %% reuse="split_for_the_use"

# %% [markdown]
# ### Exercise 8 (5 minutes)

# %% reuse="claims_from_a_table"

# %% [markdown]
# ### Exercise 9 (5 minutes)

# %% reuse="errors_for_a_design"

# %% [markdown]
# ### Exercise 10 (5 minutes)

# %% reuse="gap_from_two_sses"

# %% [markdown]
# ### Exercise 11 (5 minutes)

# %% reuse="leads_that_hold"

# %% [markdown]
# ### Exercise 12 (5 minutes)

# %% reuse="slope_to_report"

# %% [markdown] tags=["remove-cell"]
# Save the notebook. Then run the last cell, which finds any answer that is missing.
