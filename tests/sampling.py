"""Slow tests, and most cases of the long sweeps, run only under `--thorough`."""

import pytest


def sampled(cases, *, always):
    """Cases for `parametrize`, of which only those in `always` are tried by default."""
    assert all(case in cases for case in always)
    return [pytest.param(it, marks=() if it in always else pytest.mark.thorough) for it in cases]


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="try every case, and not a sample")


def pytest_configure(config):
    config.addinivalue_line("markers", "thorough: run only under --thorough")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--thorough"):
        config.hook.pytest_deselected(items=[it for it in items if _is_thorough(it)])
        items[:] = [it for it in items if not _is_thorough(it)]


def _is_thorough(item):
    return item.get_closest_marker("thorough") is not None
