"""What the libraries have changed between Colab's versions and the grader's, and how each shows.

A name or keyword that is gone is looked up in `removed.py`, which is generated. A change of
behavior has a row in `BEHAVIORS`.
"""

import ast
import math
import re
import textwrap
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata
from typing import Any

from course_lib.checks.libraries.removed import GRADER_VERSIONS, REMOVED
from course_lib.magics import python_statements

_TITLES = {"numpy": "NumPy", "scipy": "SciPy", "sklearn": "scikit-learn"}
_ALIASES = {"np": "numpy", "pd": "pandas", "plt": "pyplot", "st": "stats", "la": "linalg"}
_NEVER = r"(?!)"


@dataclass(frozen=True)
class LibraryChange:
    library: str
    what: str  # a phrase that can follow "allows"
    advice: str = ""
    is_certain: bool = True  # otherwise it is only known to be deprecated

    @classmethod
    def list_from_json(cls, data: Any) -> "list[LibraryChange]":
        """Read what a student's process sent, which may be anything."""
        changes = []
        for item in data[:10] if isinstance(data, list) else ():
            match item:
                case {"library": str(library), "what": str(what), "advice": str(advice)}:
                    if library in GRADER_VERSIONS:
                        is_certain = item.get("is_certain") is True
                        changes.append(cls(library, what[:300], advice[:300], is_certain))
        return changes

    @property
    def grader(self) -> str:
        """The grader's version, in words."""
        version = ".".join(map(str, GRADER_VERSIONS[self.library]))
        return f"{_TITLES.get(self.library, self.library)} {version}"

    @property
    def caution(self) -> str:
        """For a student whose own library is older."""
        if not self.is_certain:
            return (
                f"The grader has the newer {self.grader}, which may no longer allow {self.what}. "
                f"{self.advice}"
            )
        return (
            f"The grader lacks something that works here: its {self.grader} no longer allows "
            f"{self.what}. {self.advice or 'Write it another way.'}"
        )

    @property
    def reason(self) -> str:
        """For a mark that it may have lowered."""
        return (
            f"This may have worked with older libraries, such as Colab's. They allow {self.what}, "
            f"and the grader's {self.grader} does not."
        )


@dataclass(frozen=True)
class _Behavior:
    change: LibraryChange
    warning: str = _NEVER  # what the older library warns
    symptom: str = _NEVER  # what the grader's raises or warns
    code: str = _NEVER  # for a change of which the grader's says nothing


def _pandas(what: str, advice: str) -> LibraryChange:
    return LibraryChange("pandas", what, advice)


BY_POSITION = _pandas(
    "reading a labeled Series by position, as in `row[0]`", "Use `.iloc[0]`, or the label."
)
THROUGH_A_VIEW = _pandas(
    "changing a table through one of its columns or through `.values`",
    "Assign to the table itself, or work on a `.copy()`.",
)
_GROUP_COLUMN = _pandas(
    "reading the grouping column inside `groupby(...).apply`", "Use the group's `.name`."
)
BEHAVIORS = [
    _Behavior(
        BY_POSITION,
        r"treating keys as positions",
        r"^KeyError: (-?\d+$|np\.int\d+\(|.None of \[(Range)?Index\((\[-?\d|start))",
    ),
    _Behavior(
        _pandas(
            'chained assignment, as in `table["x"][rows] = 0`',
            'Use `table.loc[rows, "x"] = 0`, or assign the whole column.',
        ),
        r"ChainedAssignmentError|through chained assignment",
        r"ChainedAssignmentError",
    ),
    _Behavior(THROUGH_A_VIEW, symptom=r"^ValueError: .* is read-only"),
    _Behavior(
        _pandas("storing a value in a column of another type", "Convert the column first."),
        r"Setting an item of incompatible dtype",
        r"^TypeError: Invalid value .* for dtype",
    ),
    _Behavior(
        _pandas("`float` or `int` of a Series with one item", "Use `.item()`."),
        r"Calling \w+ on a single element Series",
        r"^TypeError: .* not 'Series'",
    ),
    _Behavior(
        _pandas(
            "reading `np.std` or `np.var` in `agg` as the sample's version",
            'Write `"std"` or `"var"`, in quotes.',
        ),
        r"The provided callable <function (nan)?(std|var)",
        code=r"\.(agg|aggregate|transform)\([^()]*\bnp\.(std|var)\b(?!\()",
    ),
    _Behavior(
        _pandas("`np.array_split` of a table into tables", "Split the positions, and use `.iloc`."),
        r"swapaxes' is deprecated",
        code=r"\bnp\.(array_)?split\(((df|table|frame),|\w+\.sample\()",
    ),
    _Behavior(
        _pandas("the type `object` for columns of text", "Use `pd.api.types.is_numeric_dtype`."),
        code=r"""\bdtypes?(\[\w+\])? *[=!]= *(object|["'](object|O)["'])""",
    ),
    _Behavior(
        _pandas('date frequencies such as `"M"`', 'Use the new name, such as `"ME"`.'),
        r"'\w+' is deprecated and will be removed in a future version, please use '\w+'",
        r"^ValueError: .*is no longer supported",
    ),
    _Behavior(
        LibraryChange("numpy", "using an array with one item as a number", "Use `.item()`."),
        r"Conversion of an array with ndim > 0",
        r"^TypeError: only 0-dimensional arrays|^ValueError: setting an array element with a seq"
        r"uence\.?$",
    ),
    _Behavior(
        LibraryChange("numpy", "`np.sum` of a generator", "Use Python's own `sum`."),
        r"Calling np\.sum\(generator\)",
        r"Calling np\.sum\(generator\)",
    ),
]


def is_older(library: str) -> bool:
    """Whether this Python has an earlier version of the library than the grader."""
    return library in GRADER_VERSIONS and _installed(library) < GRADER_VERSIONS[library]


@cache
def _installed(library: str) -> tuple[float, ...]:
    try:
        version = metadata.version("scikit-learn" if library == "sklearn" else library)
    except metadata.PackageNotFoundError:
        return (math.inf,)
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def changes_in_code(source: str) -> list[LibraryChange]:
    """What can be seen without running the code."""
    nodes = (node for statement in python_statements(source) or () for node in ast.walk(statement))
    names = [name for node in nodes for name in _names_in(node)]
    code = re.sub(r"(?m)#.*", "", source)
    silent = [row.change for row in BEHAVIORS if re.search(row.code, code)]
    return [*(_removed()[name] for name in dict.fromkeys(names) if name in _removed()), *silent]


def change_warned_of(library: str, warning: str, line: str) -> LibraryChange:
    """What an older library's deprecation warning is about. `line` is the student's."""
    for row in BEHAVIORS:
        if re.search(row.warning, warning):
            return row.change
    words = " ".join(warning.partition(": ")[2].replace("`", "").split())
    advice = f'Yours warns: "{textwrap.shorten(words, 240, placeholder=" ...")}"'
    mentioned = set(re.findall(r"\w+", warning))
    on_the_line = {_ALIASES.get(word, word) for word in re.findall(r"\w+", line)}
    for name, change in _removed().items():
        owner, part = re.findall(r"\w+", name)
        is_named = part in mentioned & on_the_line and owner in mentioned | on_the_line
        if change.library == library and is_named:
            return replace(change, advice=advice)
    shown = line.strip().replace("`", "'")[:120]
    return LibraryChange(library, f"`{shown}`", advice, is_certain=False)


def changes_behind(said: str) -> list[LibraryChange]:
    """What may have caused the errors or warnings in this text."""
    patterns = {
        r"module '(?:[\w.]+\.)?(\w+)' has no attribute '(\w+)'": "{}.{}",
        r"'(?:\w+\.)?(\w+)' object has no attribute '(\w+)'": "{}.{}",
        r"cannot import name '(\w+)' from '(?:[\w.]+\.)?(\w+)'": "{1}.{0}",
        r"(\w+?)(?:\.__init__)?\(\) got an unexpected keyword argument '(\w+)'": "{}({}=)",
    }
    names = [form.format(*it) for found, form in patterns.items() for it in re.findall(found, said)]
    known = [
        row.change for row in BEHAVIORS if re.search(f"{row.symptom}|{row.warning}", said, re.M)
    ]
    return [*(_removed()[name] for name in names if name in _removed()), *known]


def changes_behind_error(error: BaseException) -> list[LibraryChange]:
    """As `changes_behind`, but most failed look-ups can be ruled out by where they happened."""
    found = changes_behind(f"{type(error).__name__}: {error}")
    owners: list[Any] = [
        frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)
    ]
    tables = [it for it in owners if type(it).__name__ in ("Series", "DataFrame")]
    is_labeled = bool(tables) and tables[0].ndim == 1 and tables[0].index.dtype.kind not in "iuf"
    groups = [it for it in owners if type(it).__name__ == "DataFrameGroupBy"]
    missing = error.args[0] if isinstance(error, KeyError) and error.args else None
    missing = error.name if isinstance(error, AttributeError) else missing
    keys = getattr(groups[0], "keys", None) if groups else None
    if isinstance(missing, str) and missing in (keys if isinstance(keys, list) else [keys]):
        found.append(_GROUP_COLUMN)
    return [change for change in found if change is not BY_POSITION or is_labeled]


def _names_in(node: ast.AST) -> Iterator[str]:
    """In the spelling of `removed.py`."""
    match node:
        case ast.Attribute(ast.Name(owner) | ast.Attribute(attr=owner), name):
            yield f"{_ALIASES.get(owner, owner)}.{name}"
        case ast.ImportFrom(str(module), names):
            yield from (f"{module.rpartition('.')[2]}.{alias.name}" for alias in names)
        case ast.Call(ast.Name(called) | ast.Attribute(attr=called), _, keywords):
            yield from (f"{called}({keyword.arg}=)" for keyword in keywords)


@cache
def _removed() -> dict[str, LibraryChange]:
    return {
        name: LibraryChange(library, f"`{name}`")
        for library, names in REMOVED.items()
        for name in names.split()
    }
