"""The values that R computed, as test cases."""

import json
from pathlib import Path

import pytest

REFERENCE = Path(__file__).parents[2] / "reference"


def r_file(name):
    return json.loads((REFERENCE / f"{name}.json").read_text(encoding="utf-8"))


def each_case(name):
    """Run a test once for each case of a reference file, passed as `case`."""
    cases = r_file(name)["cases"]
    return pytest.mark.parametrize("case", cases.values(), ids=list(cases))
