"""What a student of the Regression Workbook imports: data, models, statistics and checks."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, so that a check does not wait for
# statsmodels.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
