"""Starting from inside Jupyter, as on a JupyterHub or Binder, where nothing is installed."""

from importlib.util import find_spec

from IPython.display import Markdown

from course_lib.files import write_atomic
from course_lib.locations import LIBRARY
from course_lib.student.releases import released_copies, write_solutions
from course_lib.student.start import write_missing

_PACKAGES = ["ipywidgets", "matplotlib", "nbformat", "numpy", "pandas", "psutil", "scipy"]
_PACKAGES += ["seaborn", "sklearn", "statsmodels", "threadpoolctl", "tqdm"]
_POINTER = '''"""Lets the notebooks in this folder import the course's library. Leave it here."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
del sys.modules[__name__]
__import__(__name__)
'''


def start_here() -> Markdown:
    """Write the notebooks that `my-workbook` lacks, and link to them all."""
    root = LIBRARY.parent
    folder, copies = root / "my-workbook", released_copies(root)
    write_missing(folder, copies)
    names = [*copies, *write_solutions(root, folder)]
    if not (folder / "course_lib.py").exists():
        write_atomic(folder / "course_lib.py", _POINTER)
    lines = ["Your notebooks are in `my-workbook`. Your work there is never overwritten.", ""]
    lines += [f"- [{name}](my-workbook/{name}.ipynb)" for name in names]
    if lacking := [name for name in _PACKAGES if not find_spec(name)]:
        lines += [
            "",
            f"**This Python lacks {', '.join(lacking)}.** Run `%pip install -e .` in a new cell "
            "here, or ask whoever runs the hub.",
        ]
    return Markdown("\n".join(lines))
