"""Start here: `python run.py` installs what the workbook needs, then opens it in JupyterLab.

`python run.py ARGS` runs `workbook ARGS`, and `python run.py test` runs the tests.
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
# Present only between installs that finished. It lists what they installed, and from what.
STAMP = ENVIRONMENT / "workbook-installed.txt"


def set_up(extras: str) -> None:
    """Install into .venv, unless that has been done from these same files in this same place."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    place = hashlib.sha256(os.fsencode(ROOT)).hexdigest()
    wanted = f"{hashlib.sha256(recipe).hexdigest()} {extras or 'base'}"
    done = STAMP.read_text("ascii").splitlines() if STAMP.exists() and PYTHON.exists() else []
    if place in done and wanted in done:
        return
    print("Installing into .venv. The first time takes a few minutes.", flush=True)
    ENVIRONMENT.mkdir(exist_ok=True)
    STAMP.unlink(missing_ok=True)
    try:
        if place not in done:  # new, moved, or left half done
            done = []
            venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
        install = ["install", "--disable-pip-version-check", "-c", "constraints.txt"]
        subprocess.run([PYTHON, "-m", "pip", *install, "-e", f".{extras}"], cwd=ROOT, check=True)
    except subprocess.CalledProcessError:
        # pip fails, as when offline, before it changes anything. What worked still works.
        STAMP.write_text("\n".join(done), "ascii")
        sys.exit("The install failed; the cause is above. Put it right and run this again.")
    except KeyboardInterrupt:
        sys.exit("The install was interrupted. Run this again to start it afresh.")
    same_recipe = [line for line in done if line.split()[0] == wanted.split()[0]]
    STAMP.write_text("\n".join([place, *same_recipe, wanted]), "ascii")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is run before anything is checked)
        sys.exit(f"The workbook needs Python 3.11 or newer. This is {sys.version.split()[0]}.")
    has_staff_files = (ROOT / "autograder").is_dir()
    if arguments[:1] == ["test"] and has_staff_files:
        set_up("[test]")
        os.chdir(ROOT)
        command = ["pytest", "-n", "auto", "--dist", "loadfile", *arguments[1:]]
    else:
        set_up("[site]" if arguments[:1] == ["site"] and has_staff_files else "")
        command = ["autograder" if has_staff_files else "course_lib.student", *arguments]
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    # -P keeps a stray numpy.py in the current folder from being imported.
    command = [str(PYTHON), "-P", "-m", *command]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the child to handle
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
