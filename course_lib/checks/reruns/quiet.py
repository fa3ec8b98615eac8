"""Running a copy of a student's code so that nothing of it shows in their notebook."""

import io
import logging
import random
import sys
import warnings
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from unittest.mock import patch

import numpy as np


class Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def quietly() -> Iterator[None]:
    """Set aside what the block prints, logs, warns of, draws or does to the random streams."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        stack.enter_context(redirect_stdout(Discard()))
        stack.enter_context(redirect_stderr(Discard()))
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        stack.enter_context(np.errstate(all="ignore"))
        stack.enter_context(np.printoptions())
        _hide_figures(stack)
        yield


def _hide_figures(stack: ExitStack) -> None:
    if plt := sys.modules.get("matplotlib.pyplot"):
        from matplotlib._pylab_helpers import Gcf

        plt.get_backend()  # choosing one later would turn interactive mode back on
        stack.enter_context(plt.rc_context({"interactive": False}))
        stack.enter_context(patch.object(Gcf, "figs", OrderedDict()))
        stack.enter_context(patch.object(plt, "show", lambda *args, **kwargs: None))
        stack.callback(plt.close, "all")
