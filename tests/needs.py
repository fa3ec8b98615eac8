"""What a test needs of the computer. CI on Linux has all of it, so there a lack is a failure."""

import os
import sys

import pytest


def lacking(reason):
    if os.environ.get("CI") and sys.platform == "linux":
        pytest.fail(reason)
    pytest.skip(reason)
