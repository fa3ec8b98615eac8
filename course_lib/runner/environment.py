"""The only environment variables that a student's code sees."""

import os
import site
import sys
from importlib.util import find_spec
from pathlib import Path

from course_lib.batch import BATCH_VARIABLE
from course_lib.locations import FOLDER_VARIABLE

INLINE_BACKEND = "module://matplotlib_inline.backend_inline"
_PACKAGES = ("course_lib", "IPython", "matplotlib", "numpy", "pandas", "scipy", "sklearn")
_THREADS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")


def package_folders() -> list[Path]:
    """Where the course's libraries are installed, which need not be one place."""
    specs = (find_spec(name) for name in _PACKAGES)
    return [Path(spec.origin).parent for spec in specs if spec and spec.origin]


def environment(scratch: Path, material: Path | None, *, confined: bool = False) -> dict[str, str]:
    """`material` is the folder in which `load` and `check` look first."""
    startup = [str(Path(__file__).with_name("startup"))] if confined else []
    parents = dict.fromkeys(startup + [str(folder.parent) for folder in package_folders()])
    variables = {
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(scratch)),
        **{f"{library}_THREADS": "1" for library in _THREADS},
        BATCH_VARIABLE: "1",
        FOLDER_VARIABLE: str(material or scratch),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONPATH": os.pathsep.join(p for p in parents if p not in site.getsitepackages()),
        "PYTHONUTF8": "1",
        "PYTHONBREAKPOINT": "0",
        "PYTHONHASHSEED": "0",  # so that the order of a set cannot change a mark at a regrade
        # Or glibc would give each large array's memory back, and fault it in again for the next.
        # These are the most that it would settle on by itself.
        "MALLOC_MMAP_THRESHOLD_": str(2**25),
        "MALLOC_TRIM_THRESHOLD_": str(2**26),
        "MPLBACKEND": INLINE_BACKEND,
        "JOBLIB_MULTIPROCESSING": "0",  # n_jobs is accepted; the other cores have other students
        "PIP_NO_INDEX": "1",
        "PIP_NO_CACHE_DIR": "1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }
    if sys.platform == "win32":  # where Python and conda's libraries do not load without these
        needed = ("SYSTEMROOT", "COMSPEC", "PATH", "PATHEXT")
        variables |= {name: os.environ.get(name, "") for name in needed}
    return variables
