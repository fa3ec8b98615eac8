"""Regressors with scikit-learn's interface."""
