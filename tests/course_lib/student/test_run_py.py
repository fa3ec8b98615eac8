"""run.py's decisions about when to install. `.ci/run` does a real install with it."""

import importlib.util
import re
import shutil
import subprocess
import tomllib
from types import SimpleNamespace

import pytest

from tests.course.catalog import ROOT


@pytest.fixture
def launcher(tmp_path):
    """Gives run.py as loaded from a folder, with a log in place of venv and the installer."""
    for name in ("run.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)

    def load(folder=tmp_path, failure=None):
        spec = importlib.util.spec_from_file_location("run", folder / "run.py")
        run = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(run)
        run.log = []

        def create(*args, **kwargs):
            run.log.append("venv")
            run.PROGRAMS.mkdir(parents=True, exist_ok=True)
            run.PYTHON.touch()

        def install(target):
            if failure:
                raise failure
            run.log.append(target)

        run.venv, run.real_install, run.install = (
            SimpleNamespace(create=create),
            run.install,
            install,
        )
        return run

    return load


def test_each_set_of_extras_is_installed_once(launcher):
    run = launcher()
    for extras in ("", "", "[test]", "", "[test]"):
        run.set_up(extras)
    assert run.log == ["venv", ".", ".[test]"]


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), subprocess.CalledProcessError(1, "pip")])
def test_an_install_that_did_not_finish_is_done_afresh(launcher, failure):
    with pytest.raises(SystemExit, match="again"):
        launcher(failure=failure).set_up("")
    run = launcher()
    run.set_up("")
    assert run.log == ["venv", "."]


def test_a_failed_addition_keeps_what_was_installed(launcher):
    launcher().set_up("")
    offline = launcher(failure=subprocess.CalledProcessError(1, "pip"))
    with pytest.raises(SystemExit):
        offline.set_up("[site]")
    offline.set_up("")
    assert offline.log == []


def test_new_pins_are_installed_and_a_copied_folder_starts_over(
    launcher, tmp_path, tmp_path_factory
):
    run = launcher()
    run.set_up("")
    (tmp_path / "constraints.txt").write_text("numpy==9", encoding="utf-8")
    run.set_up("")
    assert run.log == ["venv", ".", "."]
    moved = launcher(shutil.copytree(tmp_path, tmp_path_factory.mktemp("moved") / "copy"))
    moved.set_up("")
    assert moved.log == ["venv", "."]


def test_conda_and_pip_are_asked_for_the_same_packages():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    conda = (
        (ROOT / "environment.yml")
        .read_text(encoding="utf-8")
        .replace("-base", "")
        .replace("_", "-")
    )
    pins = (ROOT / "constraints.txt").read_text(encoding="utf-8").lower().replace("_", "-")
    for need in project["dependencies"]:
        assert f"  - {need}\n" in conda
        assert f"\n{re.split('[<>=]', need)[0]}==" in pins
    assert "://" not in pins


def test_next_weeks_release_needs_no_new_install(launcher, tmp_path):
    run = launcher()
    run.set_up("")
    project = (tmp_path / "pyproject.toml").read_text(encoding="utf-8")
    renamed = project.replace('name = "regression-workbook"', 'name = "regression-workbook-2"')
    assert renamed != project
    (tmp_path / "pyproject.toml").write_text(renamed, encoding="utf-8")
    run.set_up("")
    assert run.log == ["venv", "."]


PIP_CONFIG = """:env:.proxy='http://proxy.example:3128'
global.index-url='https://old.example/simple'
install.index-url='https://mirror.example/simple'
global.extra-index-url='\\nhttps://a.example/simple\\nhttps://b.example/simple'
global.cert='/campus clés/ca.pem'
install.constraint='site.txt'
download.no-index='true'
"""


@pytest.mark.parametrize("uv_fails", [False, True])
def test_uv_is_given_pips_index_and_proxy_and_pip_steps_in_if_it_fails(launcher, uv_fails):
    run, calls = launcher(), []

    def call(command, env=None, **_):
        calls.append((command, env))
        if "--python" in command and uv_fails:
            raise subprocess.CalledProcessError(1, command)
        encoding = (env or {}).get("PYTHONIOENCODING", "cp1252")  # as on Windows
        return SimpleNamespace(stdout=PIP_CONFIG.encode(encoding))

    run.subprocess = SimpleNamespace(
        run=call, PIPE=-1, CalledProcessError=subprocess.CalledProcessError
    )
    run.real_install(".")
    command, variables = calls[2]
    assert "--no-index" not in command and "--only-binary" in command
    assert variables["UV_INDEX_URL"] == "https://mirror.example/simple"
    assert variables["UV_EXTRA_INDEX_URL"] == "https://a.example/simple https://b.example/simple"
    assert variables["HTTPS_PROXY"] == "http://proxy.example:3128"
    assert variables["SSL_CERT_FILE"] == "/campus clés/ca.pem"
    assert "--constraint=site.txt" in command and "--no-user" in calls[0][0]
    assert [command[1:3] + command[-1:] for command, _ in calls[3:]] == [
        ["-m", "pip", "."]
    ] * uv_fails


@pytest.mark.parametrize(
    ("version", "system", "is_standard", "told"),
    [
        ((3, 10, 9), "linux-x86_64", True, "This is 3.10.9"),
        ((3, 16, 0), "linux-x86_64", True, "This is 3.16.0"),
        ((3, 12, 1), "win-arm64", True, "x64 build"),
        ((3, 13, 1), "win32", True, "64-bit"),
        ((3, 14, 0), "win-amd64", False, "not free-threaded"),
        ((3, 15, 0), "macosx-10.15-universal2", True, ""),
    ],
)
def test_a_python_without_wheels_is_told_so(launcher, version, system, is_standard, told):
    fault = launcher().why_unsupported(version, system, is_standard)
    assert told in fault and bool(told) == bool(fault)
