"""Estimating prediction error by resampling and by cross-validation."""
