"""The numbers that 00_start_here quotes."""

import numpy as np

from tests.lessons.lesson_cells import prose, run_cells

NAME = "00_start_here"


def test_the_three_guesses_and_the_best_stop_of_the_slider():
    lesson = run_cells(NAME, "mass = ", "def try_a_guess")
    mass, text = lesson["mass"], prose(NAME)
    assert f"The median, {np.median(mass):,.0f} g" in text
    assert f"The mean, {mass.mean():,.0f} g" in text
    assert f"heaviest, {(mass.min() + mass.max()) / 2:,.0f} g" in text

    def shown_error(guess):
        return int("".join(filter(str.isdigit, lesson["try_a_guess"](guess)[-1])))

    assert f"smallest at {min(range(3400, 5001, 50), key=shown_error):,} g" in text
