"""What a student of the Regression Workbook imports: data, models, statistics and checks."""

from importlib import import_module
from typing import Any

# A name's module is imported on first use, so that a check does not wait for statsmodels.
_MODULES = {
    "checks.feedback": ["check", "hint", "progress", "when_answered"],
    "comparison": ["compare_fits"],
    "cross_validation": ["corrected_t_test", "cross_validate_models", "one_standard_error"],
    "data": ["describe", "load"],
    "delta": ["delta_method"],
    "diagnostics": ["diagnose"],
    "network": ["NeuralNet"],
    "plots": ["COLORS", "plot_error_boxes", "plot_error_curves", "plot_fits", "use_style"],
    "polynomial": ["Polynomial"],
    "resampling": ["bootstrap_errors"],
    "robust": ["compare_standard_errors", "robust_cov"],
    "selection": ["SubsetSelector", "best_subsets", "stepwise"],
    "table": ["read_table"],
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"course_lib has no {name!r}. It has: {', '.join(__all__)}.")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
