import ast
import re
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.utils import canonicalize_name

from autograder.authoring.release import runtime_needs
from tests.course.catalog import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def imported_by(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("folder", "needs"),
    [
        ("autograder", PROJECT["dependencies"] + PROJECT["optional-dependencies"]["site"]),
        ("course_lib", runtime_needs()),
        ("notebooks/src", runtime_needs()),
    ],
)
def test_every_imported_package_is_declared(folder, needs):
    declared = {canonicalize_name(re.split(r"[^\w.-]", need)[0]) for need in needs}
    providers = metadata.packages_distributions()
    imported = set(imported_by(folder)) - sys.stdlib_module_names - {"autograder", "course_lib"}
    assert imported
    undeclared = {
        name for name in imported if not declared & set(map(canonicalize_name, providers[name]))
    }
    assert undeclared == set()
