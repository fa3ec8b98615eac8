"""Stories of measurements along a path, in which a curve of any shape is plausible."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    rows: str
    y_label: str
    typical_y: float
    x_label: str
    x_range: tuple[int, int]


PROFILES = [
    Profile("soundings along a river", "depth (meters)", 8, "position (km)", (0, 40)),
    Profile("soil samples along a slope", "moisture (%)", 30, "position (meters)", (0, 200)),
    Profile("readings along a highway", "speed (km/h)", 80, "position (km)", (0, 60)),
    Profile("cores along a glacier", "snow (cm)", 150, "position (km)", (0, 12)),
    Profile("readings along a pipe", "thickness (mm)", 12, "position (meters)", (0, 90)),
    Profile("samples along a shore", "salt (g/L)", 20, "position (km)", (0, 25)),
]
