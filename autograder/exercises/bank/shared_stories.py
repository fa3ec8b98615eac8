"""Stories that many problems tell, with units and sizes that are plausible in them."""

from dataclasses import dataclass

from numpy.random import Generator

from autograder.scheme import Array


@dataclass(frozen=True)
class Study:
    """Independent rows, whose response rises with one predictor."""

    row: str
    rows: str
    y: str
    unit: str
    x: str
    x_unit: str
    x_range: tuple[int, int]
    typical_y: float
    group: str
    levels: tuple[str, str]  # in alphabetical order, so the first is the baseline
    others: tuple[str, str]  # two more numeric columns

    @property
    def y_label(self) -> str:
        return f"{self.y} ({self.unit})"

    @property
    def x_label(self) -> str:
        return f"{self.x} ({self.x_unit})"

    @property
    def slope(self) -> float:
        return self.typical_y / sum(self.x_range)

    def error_sd(self, rng: Generator) -> float:
        return self.typical_y * rng.uniform(0.06, 0.14)

    def mean_y(self, x: Array) -> Array:
        """The true line, which passes through the typical response."""
        return self.typical_y / 2 + self.slope * x

    def sample(self, rng: Generator, n: int) -> tuple[Array, Array]:
        """Draw x and y from a linear model that has nothing wrong."""
        x = rng.uniform(*self.x_range, n)
        return x, self.mean_y(x) + rng.normal(0, self.error_sd(rng), n)


@dataclass(frozen=True)
class Grouping:
    """Rows that come in groups, and are alike within each."""

    row: str
    rows: str
    group: str
    groups: str
    y: str
    unit: str
    typical_y: float
    x: str


@dataclass(frozen=True)
class TimeSeries:
    """One thing measured again and again."""

    subject: str
    y: str
    unit: str
    typical_y: float
    x: str


# fmt: off
STUDIES = [
    Study("apartment", "apartments", "rent", "euros", "area", "m²", (30, 110), 900,
          "zone", ("inner", "outer"), ("floor", "age")),
    Study("tree", "trees", "height", "meters", "age", "years", (15, 60), 20,
          "soil", ("clay", "sand"), ("shade", "altitude")),
    Study("field", "fields", "harvest", "tons", "nitrogen", "kg/ha", (20, 90), 60,
          "seed", ("new", "old"), ("rain", "sunshine")),
    Study("trip", "trips", "duration", "minutes", "distance", "km", (8, 40), 45,
          "mode", ("bus", "car"), ("stops", "traffic")),
    Study("lamb", "lambs", "weight", "kg", "age", "days", (40, 120), 28,
          "feed", ("grain", "grass"), ("milk", "pasture")),
    Study("shop", "shops", "turnover", "euros", "footfall", "people", (60, 200), 750,
          "site", ("mall", "town"), ("staff", "hours")),
    Study("parcel", "parcels", "cost", "dollars", "mass", "kg", (5, 30), 35,
          "carrier", ("post", "private"), ("distance", "volume")),
    Study("pump", "pumps", "flow", "liters a minute", "power", "watts", (100, 400), 80,
          "make", ("domestic", "imported"), ("lift", "wear")),
]
# fmt: on
GROUPINGS = [
    Grouping("pupil", "pupils", "school", "schools", "score", "points", 70, "homework"),
    Grouping("patient", "patients", "clinic", "clinics", "wait", "minutes", 40, "staffing"),
    Grouping("cow", "cows", "farm", "farms", "production", "liters", 28, "feed"),
    Grouping("worker", "workers", "firm", "firms", "pay", "dollars an hour", 24, "training"),
    Grouping("tree", "trees", "orchard", "orchards", "crop", "kg", 55, "water"),
    Grouping("household", "households", "village", "villages", "usage", "kWh", 180, "income"),
    Grouping("guest", "guests", "hotel", "hotels", "bill", "euros", 240, "rating"),
    Grouping("fish", "fish", "lake", "lakes", "length", "cm", 34, "warmth"),
]
TIME_SERIES = [
    TimeSeries("a reservoir", "depth", "meters", 30, "rain"),
    TimeSeries("a ferry", "load", "tons", 400, "fare"),
    TimeSeries("a bakery", "output", "loaves", 600, "price"),
    TimeSeries("a hospital", "occupancy", "beds", 320, "temperature"),
    TimeSeries("a town", "demand", "MWh", 850, "temperature"),
    TimeSeries("a river", "nitrate", "mg/L", 18, "rain"),
    TimeSeries("a library", "lending", "books", 500, "hours"),
    TimeSeries("a dairy", "production", "tons", 90, "feed"),
]


def drifting_errors(rng: Generator, n: int, carried: float) -> Array:
    """AR(1) errors with an SD of 1: each is `carried` times the one before, plus a shock."""
    errors = rng.normal(size=n)
    errors[1:] *= (1 - carried**2) ** 0.5
    for step in range(1, n):
        errors[step] += carried * errors[step - 1]
    return errors
