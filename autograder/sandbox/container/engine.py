"""Finding Docker or Podman, and the image that students' code runs in."""

import hashlib
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.sandbox.servers import CannotConfine

ENGINE_VARIABLE, BASE_VARIABLE = "WORKBOOK_CONTAINER_ENGINE", "WORKBOOK_CONTAINER_BASE"
_ENGINES = ("docker", "podman")
_ANSWER_SECONDS = 60
# What notebooks and the fork server import.
PACKAGES = (
    "ipython",
    "ipywidgets",
    "jinja2",
    "matplotlib",
    "nbformat",
    "numpy",
    "openpyxl",
    "pandas",
    "psutil",
    "scikit-learn",
    "scipy",
    "seaborn",
    "statsmodels",
    "threadpoolctl",
    "tqdm",
)
_INSTALL = (
    "Install Docker Desktop (docker.com) or Podman (podman.io), start it, and run this again."
)


def find_engine() -> str:
    """The path of the first engine that is installed and running."""
    names = [os.environ[ENGINE_VARIABLE]] if os.environ.get(ENGINE_VARIABLE) else _ENGINES
    programs = [program for name in names if (program := shutil.which(name))]
    if not programs:
        raise CannotConfine(f"No container engine was found ({' or '.join(names)}). {_INSTALL}")
    silent = []
    for program in programs:
        if not (fault := _fault(program, "info", timeout=_ANSWER_SECONDS)):
            return program
        silent.append(f"{Path(program).stem} is installed, but does not answer: {fault}")
    start = "Start Docker Desktop, or run `podman machine start`, and run this again."
    raise CannotConfine("\n".join([*silent, start]))


def is_podman(engine: str) -> bool:
    """Try a command that only Podman has, since many systems install it under the name `docker`."""
    return not _fault(engine, "pod", "ls", timeout=_ANSWER_SECONDS)


def recipe() -> str:
    """With this computer's versions of Python and the libraries, which give the same marks."""
    usual = "docker.io/library/python:{}.{}-slim".format(*sys.version_info)
    pins = []
    for name in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            pins.append(f"{name}=={metadata.version(name)}")
    return (
        f"FROM {os.environ.get(BASE_VARIABLE) or usual}\n"
        "ARG PIP_INDEX_URL\n"
        f"RUN PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install --no-cache-dir {' '.join(pins)}\n"
    )


def ready_image(engine: str) -> str:
    """The image's name. It holds libraries only, so it serves every workbook and every lesson."""
    text = recipe()
    image = f"localhost/workbook-sandbox:{hashlib.sha256(text.encode()).hexdigest()[:12]}"
    if not _fault(engine, "image", "inspect", image):
        return image
    print("Building the container's image. This takes a few minutes, once.", file=sys.stderr)
    index = ["--build-arg", "PIP_INDEX_URL"] if os.environ.get("PIP_INDEX_URL") else []
    with TemporaryDirectory(prefix="workbook-") as folder:
        Path(folder, "Dockerfile").write_bytes(text.encode())
        if fault := _fault(engine, "build", *index, "--tag", image, folder):
            raise CannotConfine(
                f"The image could not be built: {fault}\nA build needs the network, and an engine "
                "that is set to run Linux containers."
            )
    return image


def _fault(*command: str, timeout: float | None = None) -> str:
    """The last that a failed command said, or nothing."""
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    said = (done.stderr or done.stdout).decode(errors="replace").strip().splitlines()
    return ("\n".join(said[-4:])[-600:] or "It gave no reason.") if done.returncode else ""
