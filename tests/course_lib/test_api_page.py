import re

import matplotlib.pyplot as plt

import course_lib
from tests.course.catalog import ROOT


def test_every_public_name_has_an_example_that_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "reference" / "api.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.S))
    assert [name for name in course_lib.__all__ if not re.search(rf"\b{name}\b", code)] == []
    with plt.rc_context():
        exec(code, {})
    plt.close("all")
