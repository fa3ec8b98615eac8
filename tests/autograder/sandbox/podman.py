"""A real Podman for the tests, with a base image made from this Python, so that none is pulled."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from autograder.sandbox.container.engine import BASE_VARIABLE, ENGINE_VARIABLE, PACKAGES
from tests.needs import lacking

# What a build machine that is itself a container or a small virtual machine can run.
SETTINGS = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
netns = "none"

[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
"""
STANDARD = Path(sysconfig.get_path("stdlib"))
LEFT_OUT = {"site-packages", "test", "tests", "idlelib", "tkinter"}


def use_podman(patch, folder):
    if sys.platform != "linux" or not (shutil.which("podman") and shutil.which("runc")):
        lacking("this computer has no podman with runc")
    (folder / "containers.conf").write_text(SETTINGS, encoding="utf-8")
    patch.setenv("CONTAINERS_CONF", str(folder / "containers.conf"))
    patch.setenv("BUILDAH_RUNTIME", "runc")
    patch.setenv(ENGINE_VARIABLE, "podman")
    patch.setenv(BASE_VARIABLE, base_image())


def base_image():
    installed = distributions([*PACKAGES, "pip"], {})
    contents = [sys.version, *sorted(f"{name} {one.version}" for name, one in installed.items())]
    image = (
        f"localhost/workbook-test-base:{hashlib.sha256(str(contents).encode()).hexdigest()[:12]}"
    )
    if subprocess.call(["podman", "image", "exists", image]):
        with tempfile.NamedTemporaryFile(suffix=".tar") as file:
            with tarfile.open(file.name, "w", dereference=True) as archive:
                fill(archive, installed.values())
            subprocess.run(["podman", "import", "--quiet", file.name, image], check=True)
    return image


def distributions(names, found):
    for name in names:
        one = metadata.distribution(name)
        if found.setdefault(one.name, one) is one:
            needs = map(Requirement, one.requires or [])
            wanted = [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
            distributions(wanted, found)
    return found


def fill(archive, installed):
    python = Path(sys.executable).resolve()
    packages = Path(sysconfig.get_path("purelib", vars={"base": sys.base_prefix}))
    if sys.base_prefix == "/usr":  # Debian's own Python
        packages = Path("/usr/lib/python3/dist-packages")
    files = {path: path for path in STANDARD.rglob("*") if is_kept(path.relative_to(STANDARD))}
    files |= {python: python, Path("/etc/passwd"): Path("/etc/passwd")}
    files |= {Path("/bin", name): Path(shutil.which(name)) for name in ("sh", "chmod", "find")}
    files |= {Path("/bin", name): Path(shutil.which(name)) for name in ("sleep", "cat", "ls")}
    for one in installed:
        inside = (path for path in one.files if ".." not in path.parts)
        files |= {packages / path: Path(one.locate_file(path)) for path in inside}
    files = {name: path for name, path in files.items() if path.is_file()}
    programs = [p for name, p in files.items() if ".so" in p.suffixes or name.parent.name == "bin"]
    linked = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    for library in map(Path, set(re.findall(r"(/\S+) \(0x", linked))):
        if "-packages" not in str(library):
            files[Path(os.path.normpath(library))] = library
    for name, path in files.items():
        archive.add(path, name.relative_to("/"))
    link = tarfile.TarInfo("usr/local/bin/python3")
    link.type, link.linkname = tarfile.SYMTYPE, str(python)
    archive.addfile(link)


def is_kept(path):
    return path.parts[0] not in LEFT_OUT and ".opt-" not in path.name and path.suffix != ".a"
