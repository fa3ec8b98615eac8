"""What six weeks of practice master, and how soon a problem comes: python benchmarks/practice.py"""

import statistics
import time
from datetime import date, timedelta
from functools import cache
from random import Random

from course_lib.spaced_practice.mastery import Try, objectives_of
from course_lib.spaced_practice.pools import banks
from course_lib.spaced_practice.rounds import Round
from course_lib.spaced_practice.schedule import plan_round

DAYS = 42


@cache
def variant_of(lesson, problem, number):
    bank = banks()[lesson]
    return bank.variant(next(it for it in bank.problems if it.id == problem), number)


def guess(variant, rng):
    """A letter, one or two letters, or a number that the problem shows."""
    if variant.options:
        return rng.sample(list(variant.options), rng.randint(1, 1 + variant.is_all_that_apply))
    words = f"{variant.prompt} {variant.printed} 0 1".replace(",", " ").split()
    return rng.choice([it for it in words if it.strip("-.").replace(".", "", 1).isdigit()])


def mastered_share(chosen, students, knows=0.0):
    """The mean share of objectives mastered. A student knows the answer with the chance `knows`."""
    shares = []
    for rng in map(Random, range(students)):
        tries = []
        for today in (date(2026, 9, 1) + timedelta(day) for day in range(DAYS)):
            for task in plan_round(chosen, tries, today, rng):
                variant = variant_of(task.bank.lesson, task.problem.id, task.variant)
                answer = variant.right if rng.random() < knows else guess(variant, rng)
                is_right = variant.judge(answer).status == "correct"
                tries.append(Try(task.problem.id, task.variant, is_right, today))
        shares.append(statistics.mean(it.is_mastered for it in objectives_of(chosen, tries)))
    return statistics.mean(shares)


def main():
    every = list(banks().values())
    groups = {"All lessons": every, "01 to 06": [it for it in every if it.lesson < "07"]}
    for name, chosen in groups.items():
        shares = (mastered_share(chosen, 20 if knows == 0 else 5, knows) for knows in (0, 0.8, 1))
        print(
            f"{name}: guessing {{:.1%}}, knowing 80% {{:.1%}}, knowing all {{:.1%}}".format(*shares)
        )
    alone = {bank.lesson: mastered_share([bank], 10) for bank in every}
    worst = max(alone, key=alone.get)
    print(
        f"One lesson, guessing: {statistics.mean(alone.values()):.1%}; {worst} {alone[worst]:.1%}"
    )
    waits = []
    for _ in range(200):
        start = time.perf_counter()
        Round(list(banks().values())).question()
        waits.append(time.perf_counter() - start)
    print(
        f"A round's first problem: median {statistics.median(waits):.3f} s, most {max(waits):.3f} s"
    )


if __name__ == "__main__":
    main()
