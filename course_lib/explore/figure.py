"""The decorator that turns a function of settings into a figure that moves."""

import base64
import os
from collections.abc import Callable, Mapping

from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data

from course_lib.batch import in_batch
from course_lib.explore.controls import Control
from course_lib.explore.frames import Drawing, Frames
from course_lib.explore.packing import pack
from course_lib.explore.page import PackedFigure


def moving_figure(alt: str, **controls: Control) -> Callable[[Drawing], Drawing]:
    """Show the decorated function's drawing, with controls that need no kernel.

    The function takes an argument for each control, and returns one or more `Panel`s and then a
    caption. It is called once for each setting, and not at all while a notebook is graded. `alt`
    says what the figure shows, for a reader who cannot see it.

    Examples
    --------
    >>> from course_lib.explore import Panel, Slider
    >>> @moving_figure("A line that steepens.", slope=Slider("Slope", range(5)))
    ... def line(slope):
    ...     panel = Panel("x", "y")
    ...     panel.line([0, 1], [0, slope])
    ...     return panel, f"It rises by {slope}."
    """
    if not isinstance(alt, str) or not alt.strip():
        raise ValueError("A moving figure's first argument is its alt text: say what it shows.")
    for name, control in controls.items():
        if not isinstance(control, Control):
            raise TypeError(f"{name} must be a Slider, Choice, Samples or Drag.")

    def show(draw: Drawing) -> Drawing:
        # Our grader runs a notebook without a kernel, and nbgrader's says that it is grading.
        if hasattr(get_ipython(), "kernel") and not os.environ.get("NBGRADER_EXECUTION"):
            figure = compute(alt, draw, controls)
            publish_display_data(**figure.stored_output() if in_batch() else figure.live_output())
        return draw

    return show


def compute(alt: str, draw: Drawing, controls: Mapping[str, Control]) -> PackedFigure:
    """Draw every setting, and pack the result."""
    from course_lib.explore.still import still_picture

    frames = Frames(draw, controls)
    packed = pack(frames)
    return PackedFigure(alt, base64.b64encode(still_picture(frames)).decode(), packed)
