"""Figures that move. Python computes every setting once; the page only selects and draws."""

from course_lib.explore.controls import Choice, Drag, Samples, Slider
from course_lib.explore.figure import moving_figure
from course_lib.explore.panel import Panel

__all__ = ["Choice", "Drag", "Panel", "Samples", "Slider", "moving_figure"]
