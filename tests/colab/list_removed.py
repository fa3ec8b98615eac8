"""Write course_lib/checks/libraries/removed.py: what Colab's libraries have and the grader's lack.

Run it with the project's Python after a change to versions.txt or constraints.txt, and name the
Python of an environment that has versions.txt installed:

    python tests/colab/list_removed.py /path/to/env/bin/python
"""

import inspect
import json
import subprocess
import sys
import textwrap
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path

TARGET = Path(__file__).parents[2] / "course_lib/checks/libraries/removed.py"
MODULES = {
    "numpy": "linalg ma polynomial random",
    "pandas": "api.types plotting",
    "scipy": "integrate interpolate linalg optimize special stats",
    "sklearn": "compose ensemble feature_selection inspection linear_model metrics model_selection "
    "neighbors neural_network pipeline preprocessing tree utils",
    "matplotlib": "axes cm colors figure pyplot",
    "seaborn": "",
    "statsmodels": "api formula.api",
}
CLASSES = {  # whose methods students call
    "numpy": ["ndarray"],
    "pandas": ["DataFrame", "Index", "Series"],
    "pandas.api.typing": ["DataFrameGroupBy", "Rolling", "SeriesGroupBy"],
    "matplotlib.axes": ["Axes"],
    "matplotlib.figure": ["Figure"],
}


def members(owner):
    """Each public name, with its parameters where they can be read."""
    found = {}
    for name in (name for name in dir(owner) if not name.startswith("_")):
        with suppress(AttributeError):
            member = getattr(owner, name)
            found[name] = None
            with suppress(TypeError, ValueError):
                parameters = inspect.signature(member).parameters.values()
                named = (
                    p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)
                )
                is_open = any(p.kind is p.VAR_KEYWORD for p in parameters)
                found[name] = [p.name for p in named if p.name != "self"] + ["**"] * is_open
                found[name] += former_names(member)
            if inspect.ismodule(member) or getattr(member, "__module__", "") == "typing":
                del found[name]
    return found


def former_names(function):
    """Matplotlib accepts a renamed keyword in a wrapper, which the signature does not show."""
    if not inspect.isfunction(function) or not hasattr(function, "__wrapped__"):
        return []
    held = inspect.getclosurevars(function).nonlocals
    return ([held["old"]] if "old" in held else []) + former_names(function.__wrapped__)


def interface():
    warnings.simplefilter("ignore")
    found = {}
    for library, parts in MODULES.items():
        names = [library, *(f"{library}.{part}" for part in parts.split())]
        owners = {name.rpartition(".")[2]: members(import_module(name)) for name in names}
        for module in (module for module in CLASSES if module.partition(".")[0] == library):
            owners |= {it: members(getattr(import_module(module), it)) for it in CLASSES[module]}
        version = import_module(library).__version__.split(".")[:2]
        found[library] = {"version": list(map(int, version)), "owners": owners}
    return found


def removed(old, new):
    for owner, before in old.items():
        for name, parameters in before.items():
            if name not in new[owner]:
                yield f"{owner}.{name}"
            elif parameters and (now := new[owner][name]) and "**" not in now:
                yield from (f"{name}({it}=)" for it in parameters if it not in [*now, "**"])


def main(python):
    old, new = json.loads(subprocess.check_output([python, __file__])), interface()
    versions = "".join(f'    "{name}": {tuple(it["version"])},\n' for name, it in new.items())
    lists = ""
    # A call is known only by its last name, so a keyword that a namesake takes is left out.
    owners = [owner for library in new.values() for owner in library["owners"].values()]
    still_taken = {
        f"{name}({it}=)" for owner in owners for name in owner for it in owner[name] or []
    }
    for name in MODULES:
        if gone := sorted(set(removed(old[name]["owners"], new[name]["owners"])) - still_taken):
            words = textwrap.indent(textwrap.fill(" ".join(gone), 92), " " * 8)
            lists += f'    "{name}": """\n{words}\n    """,\n'
    TARGET.write_text(
        '"""What Colab\'s libraries have and the grader\'s lack.\n\n'
        'tests/colab/list_removed.py writes this file.\n"""\n\n'
        f"GRADER_VERSIONS = {{\n{versions}}}\nREMOVED = {{\n{lists}}}\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(sys.argv[1]) if sys.argv[1:] else print(json.dumps(interface()))
