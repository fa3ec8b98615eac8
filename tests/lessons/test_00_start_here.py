"""The numbers that 00_start_here quotes."""

import numpy as np

from course_lib import load


def test_the_three_guesses_and_the_best_stop_of_the_slider():
    mass = load("penguins")["body_mass_g"].to_numpy()
    guesses = [np.median(mass), round(mass.mean()), (mass.min() + mass.max()) / 2]
    assert guesses == [4050, 4207, 4500]
    assert min(range(3800, 4601, 50), key=lambda guess: np.mean((mass - guess) ** 2)) == 4200
