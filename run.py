"""Start here: `python run.py` installs what the workbook needs, then opens it in JupyterLab.

`python run.py ARGS` runs `workbook ARGS`, and `python run.py test` runs the tests.
"""

# Any Python 3.6 or later must get as far as being told what it lacks: hence annotations in quotes.
import ast
import hashlib
import os
import platform
import re
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

OLDEST, NEWEST = (3, 11), (3, 15)
ROOT = Path(__file__).resolve().parent
PLACE = hashlib.sha256(os.fsencode(ROOT)).hexdigest()
LONGEST_ROOT = 85  # Windows allows a path 260 characters, and installed files take up to 170
ENVIRONMENT = ROOT / ".venv"
if os.name == "nt" and len(str(ROOT)) > LONGEST_ROOT:
    ENVIRONMENT = Path(os.environ["LOCALAPPDATA"], "workbook", PLACE[:8])
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
# Present only between installs that finished. It lists what they installed, and from what.
STAMP = ENVIRONMENT / "workbook-installed.txt"
COMPILED = "compiled"

# uv reads none of pip's settings, so each one that says where packages come from is passed on.
UV_VARIABLES = {
    "index-url": ["UV_INDEX_URL"],
    "extra-index-url": ["UV_EXTRA_INDEX_URL"],
    "find-links": ["UV_FIND_LINKS"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "keyring-provider": ["UV_KEYRING_PROVIDER"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
}


def why_unsupported(version: "tuple[int, ...]", system: str, is_standard: bool) -> str:
    """`system` is as `sysconfig.get_platform` gives it. Empty if wheels exist for all of these."""
    wanted = "Python {}.{} to {}.{}".format(*OLDEST, *NEWEST)
    if not OLDEST <= version[:2] <= NEWEST:
        return f"The workbook needs {wanted}. This is {'.'.join(map(str, version[:3]))}."
    if system == "win-arm64" and version < (3, 13):
        return "On ARM Windows the workbook needs Python 3.13 or later, or an x64 build."
    if not is_standard or not re.search("x86_64|amd64|arm64|aarch64|universal2", system):
        return f"The workbook needs the standard 64-bit {wanted}: not free-threaded, and not PyPy."
    return ""


def uv_settings(pip_config: str) -> "tuple[list[str], dict[str, str]]":
    """The options and variables that tell uv what `pip config list` printed."""
    listed = dict(line.split("=", 1) for line in pip_config.splitlines() if "=" in line)
    settings = {
        name.partition(".")[2]: ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # in rising order of precedence
        for name, value in listed.items()
        if name.startswith(section)
    }
    variables = {"UV_NATIVE_TLS": "1", "UV_INDEX_STRATEGY": "unsafe-best-match"}  # as pip does
    for name in settings.keys() & UV_VARIABLES.keys():
        is_path = name in ("cert", "client-cert")
        value = ("," if name == "find-links" else " ").join(settings[name].split())
        variables.update(dict.fromkeys(UV_VARIABLES[name], settings[name] if is_path else value))
    offline = settings.get("no-index", "").lower() in ("1", "true", "yes", "on")
    # As options, since uv ignores its own variable beside our `-c`.
    constraints = [f"--constraint={file}" for file in settings.get("constraint", "").split()]
    return ["--no-config", *["--no-index"] * offline, *constraints], variables


def install(target: str) -> None:
    install_into(str(PYTHON), ["--only-binary", ":all:", "-c", "constraints.txt", "-e", target])


def install_into(python: str, wanted: "list[str]") -> None:
    """With uv, which is several times faster. pip does whatever uv cannot."""
    pip = ["-m", "pip", "--disable-pip-version-check"]
    pip_install = [*pip, "install", "--no-user", "--target="]  # there, whatever pip is set to
    try:
        get_uv = [str(PYTHON), *pip_install, "-q", "-c", "constraints.txt", "uv"]
        subprocess.run(get_uv, cwd=ROOT, check=True)
        in_utf8 = {**os.environ, "PYTHONIOENCODING": "utf-8"}  # Windows would use its code page
        config = subprocess.run(
            [python, *pip, "config", "list"], env=in_utf8, stdout=subprocess.PIPE, check=True
        )
        options, variables = uv_settings(config.stdout.decode())
        uv = [str(PROGRAMS / "uv"), "pip", "install", "-q", "--python", python, *options]
        subprocess.run([*uv, *wanted], cwd=ROOT, env={**os.environ, **variables}, check=True)
    except (subprocess.CalledProcessError, OSError):
        subprocess.run([python, *pip_install, *wanted], cwd=ROOT, check=True)


def set_up(extras: str) -> None:
    """Install, unless that has been done from these same files in this same place."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    recipe = re.sub(rb"(?m)^name = .*", b"", recipe)  # each week's release has its own
    wanted = f"{hashlib.sha256(recipe).hexdigest()} {extras or 'base'}"
    done = STAMP.read_text("ascii").splitlines() if STAMP.exists() and PYTHON.exists() else []
    if PLACE in done and wanted in done:
        return
    print(f"Installing into {ENVIRONMENT}. The first time takes about a minute.", flush=True)
    ENVIRONMENT.mkdir(parents=True, exist_ok=True)
    STAMP.unlink(missing_ok=True)
    try:
        if PLACE not in done:  # new, moved, or left half done
            done = []
            venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
        install(f".{extras}")
    except subprocess.CalledProcessError:
        # An installer fails, as when offline, before it changes anything. What worked still works.
        STAMP.write_text("\n".join(done), "ascii")
        sys.exit("The install failed; the cause is above. Put it right and run this again.")
    except KeyboardInterrupt:
        sys.exit("The install was interrupted. Run this again to start it afresh.")
    same_recipe = [line for line in done if line.split()[0] == wanted.split()[0]]
    STAMP.write_text("\n".join([PLACE, *same_recipe, wanted]), "ascii")


def compile_libraries() -> None:
    """Python saves bytecode on a first import, but confined code has nowhere to save it."""
    done = STAMP.read_text("ascii").splitlines()
    if COMPILED not in done:
        print("Compiling the libraries, so that grading starts quickly. This is done once.")
        skipped = r"[\\/](tests|testing|pip|babel|debugpy|jedi|sphinx|mypy|mypyc|playwright)[\\/]"
        command = [str(PYTHON), "-m", "compileall", "-qq", "-j0", "-x", skipped, str(ENVIRONMENT)]
        subprocess.call(command)
        STAMP.write_text("\n".join([*done, COMPILED]), "ascii")


def main(arguments: "list[str]") -> int:
    is_standard = platform.python_implementation() == "CPython" and sys.maxsize > 2**32
    is_standard = is_standard and not sysconfig.get_config_var("Py_GIL_DISABLED")
    fault = why_unsupported(sys.version_info[:3], sysconfig.get_platform(), is_standard)
    if fault:
        sys.exit(f"{fault} Get it from python.org.")
    staff_command = "".join(arguments[:1]) if (ROOT / "autograder").is_dir() else None
    if staff_command == "test":
        set_up("[test]")
        os.chdir(ROOT)
        command = ["pytest", "-n", "auto", "--dist", "loadfile", *arguments[1:]]
    else:
        set_up("[site]" if staff_command == "site" else "")
        command = ["course_lib.student" if staff_command is None else "autograder", *arguments]
    if staff_command in ("demo", "grade", "test"):
        compile_libraries()
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    # -P keeps a stray numpy.py in the current folder from being imported.
    command = [str(PYTHON), "-P", "-m", *command]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the child to handle
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
