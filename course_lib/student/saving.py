"""Finding the file of the notebook that is running, and having its editor save it first."""

import json
import os
import sys
import time
from pathlib import Path

from course_lib.checks import kernel, progress_log
from course_lib.checks.own_notebook import own_file
from course_lib.student.course_order import COPIES_VARIABLE

SAVE_SECONDS = 4  # to wait for a save that has been asked for
# Python cannot save a notebook, but in JupyterLab and Notebook an output can press the keys.
_PRESS_SAVE = """
const isMac = navigator.platform.startsWith("Mac");
const keys = {key: "s", code: "KeyS", keyCode: 83, ctrlKey: !isMac, metaKey: isMac};
document.body.dispatchEvent(new KeyboardEvent("keydown", {...keys, bubbles: true}));
"""


def saved_file(notebook: str, asked: float, *, has_essays: bool) -> Path | None:
    """The file that this kernel belongs to, which may have been renamed.

    A change to a text cell leaves no trace in Python, so with essays the editor is asked to save.
    """
    if "google.colab" in sys.modules:  # a file on its machine is not the notebook
        return None
    session = own_file()
    is_saving = COPIES_VARIABLE in os.environ  # under `workbook start`, running the cell saves
    since = asked - 2  # which may be over before the cell starts
    if has_essays and not is_saving and kernel.is_live() and "JPY_SESSION_NAME" in os.environ:
        from IPython.display import Javascript, display

        display(Javascript(_PRESS_SAVE))
        is_saving, since = True, asked
    while is_saving and time.time() < asked + SAVE_SECONDS:
        if saved := _latest(notebook, since):
            time.sleep(0.5)  # for the save to end
            return _latest(notebook, since) or saved
        time.sleep(0.1)
    return session if session.suffix == ".ipynb" and session.is_file() else _latest(notebook, 0)


def _latest(notebook: str, since: float) -> Path | None:
    """The copy of this notebook that was saved last, if that was after `since`."""
    call = json.dumps(f'ready_to_hand_in("{notebook}")')[1:-1].encode()
    beside = progress_log.LOG.parent.glob("*.ipynb")
    times = {path: path.stat().st_mtime for path in beside if path.is_file()}
    files = sorted((p for p in times if times[p] >= since), key=times.__getitem__, reverse=True)
    return next((p for p in files if p.stem == notebook or call in p.read_bytes()), None)
