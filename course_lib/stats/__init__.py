"""The statistics, models and plots that statsmodels, SciPy and scikit-learn lack."""
