"""Giving a student their notebooks, and opening JupyterLab on them."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from course_lib.files import write_atomic

StudentCopies = Mapping[str, Callable[[], str]]  # a notebook's name, and how to get its text


def write_missing(folder: Path, copies: StudentCopies) -> list[str]:
    """Write the notebooks that `folder` lacks. One that is there is never touched."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = [name for name in copies if not os.path.lexists(folder / f"{name}.ipynb")]
    for name in missing:
        write_atomic(folder / f"{name}.ipynb", copies[name]())
    return missing


def open_lab(folder: Path, first: str | None) -> None:
    """Serve `folder` to this computer only, until Ctrl+C. JupyterLab prints its address."""
    # Kernels must be this environment's, even if the user has registered another "python3".
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder.resolve()}",
            "--ServerApp.ip=127.0.0.1",
            "--ServerApp.allow_root=True",
            *([f"--LabApp.default_url=/lab/tree/{first}.ipynb"] if first else []),
        ]
    )
