from importlib import metadata

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tests.course.catalog import ROOT


def test_every_pinned_version_installs_on_the_first_python_that_we_promise():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [line.split()[0].split("==") for line in lines if not line.startswith("#")]
    pinned = {canonicalize_name(name): version for name, version in pins}
    needs = {
        found.name: found.metadata.get("Requires-Python", "")
        for found in metadata.distributions()
        if pinned.get(canonicalize_name(found.name)) == found.version
    }
    assert needs
    assert {name: need for name, need in needs.items() if "3.11.0" not in SpecifierSet(need)} == {}
