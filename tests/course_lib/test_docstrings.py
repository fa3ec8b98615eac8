"""The statistics and data functions' docstrings have numpydoc's sections, and true examples."""

import doctest
import inspect

import matplotlib.pyplot as plt
import pytest

import course_lib

NAMES = [
    name
    for name in course_lib.__all__
    if getattr(getattr(course_lib, name), "__module__", "").startswith(
        ("course_lib.stats", "course_lib.data")
    )
]


@pytest.mark.parametrize("name", NAMES)
def test_every_parameter_is_described_and_the_example_is_true(name):
    public = getattr(course_lib, name)
    described = inspect.getdoc(public).partition("Parameters\n---")[2]
    listed = [
        line.partition(" : ")[0].lstrip("*") for line in described.splitlines() if " : " in line
    ]
    assert set(inspect.signature(public).parameters) <= set(", ".join(listed).split(", "))
    names = dict(vars(inspect.getmodule(public)))
    example = doctest.DocTestParser().get_doctest(public.__doc__, names, name, None, 0)
    with plt.rc_context():
        outcome = doctest.DocTestRunner().run(example)
    plt.close("all")
    assert outcome.attempted and not outcome.failed
