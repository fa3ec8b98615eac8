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
    """Gives run.py as loaded from a folder, with venv and pip replaced by a log of their calls."""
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

        def pip(command, **kwargs):
            if failure:
                raise failure
            run.log.append(command[-1])

        run.venv = SimpleNamespace(create=create)
        run.subprocess = SimpleNamespace(run=pip, CalledProcessError=subprocess.CalledProcessError)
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
