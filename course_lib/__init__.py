"""What a student of the Regression Workbook imports: data, models, statistics and checks."""

import re as _re
from importlib import import_module as _import_module
from pathlib import Path as _Path

# The names are listed once, in __init__.pyi, where an editor finds them too. Each is imported on
# first use, so that a check does not wait for statsmodels.
_LISTED = _Path(__file__).with_suffix(".pyi").read_text(encoding="utf-8")
_MODULE_OF = {name: module for module, name in _re.findall(r"from (\S+) import \W*(\w+)", _LISTED)}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"course_lib has no {name!r}. It has: {', '.join(__all__)}.")
    return getattr(_import_module(_MODULE_OF[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
