"""Deal 19_exam to a generated class: python benchmarks/dealing.py [STUDENTS]

It times the release, weighs it, and counts how often honest wrong answers look copied.
"""

import sys
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from autograder.authoring.dealing import DealOptions
from autograder.authoring.release import release
from autograder.material.copying import RightAnswers, resemblance
from autograder.material.deals import read_deal
from autograder.material.exams import Disclosure
from autograder.material.workbook import bundled_workbook
from course_lib.checks.key_files import read_keys
from course_lib.checks.verdicts import VariantFinding

EXAM, SHEETS, WRONG = "19_exam", 500, 4


def typed(right):
    """A right answer as a student types it."""
    return VariantFinding(
        right.label, None if right.number is None else float(f"{right.number:.3g}")
    )


def traced(keys, rights, count, answers_of):
    """The share of sheets that are traced to a classmate, and of those traced to the one meant."""
    rng, found = np.random.default_rng(0), []
    for _ in range(SHEETS):
        source = int(rng.integers(count))
        sheet = answers_of(rng, source)
        match = resemblance(sheet, rights, dict.fromkeys(keys, range(count)))
        found.append((match is not None, match is not None and match.classmate == source))
    return np.mean(found, axis=0)


def report_copying(keys, built, count):
    rights = {id: RightAnswers(key, built[id]) for id, key in keys.items()}

    def honest(rng, _):
        """Wrong answers that are as plausible as can be: each is right for some other variant."""
        chosen = rng.choice(list(keys), WRONG, replace=False)
        return {id: typed(built[id].right_finding(rng.integers(48))) for id in chosen}

    def copied(rng, source):
        """A classmate's whole sheet, less what happens to be right for the copier too."""
        own = (source + 1) % count
        theirs = {id: key.right_finding(source) for id, key in keys.items()}
        return {id: typed(it) for id, it in theirs.items() if it != keys[id].right_finding(own)}

    print(
        f"Among {count}: {traced(keys, rights, count, honest)[0]:.1%} of honest sheets with "
        f"{WRONG} wrong answers go to review, and {traced(keys, rights, count, copied)[1]:.1%} of "
        "copied sheets are traced to their source."
    )


def main(students):
    workbook = bundled_workbook()
    rows = (f"Student {n},{7_000_000 + n},login{n},s{n}@uni.example\n" for n in range(students))
    with TemporaryDirectory() as scratch, chdir(scratch):
        Path("roster.csv").write_text("Name,ID,Login,Email\n" + "".join(rows), encoding="utf-8")
        start = time.process_time()
        packed = release(
            workbook, Path("out"), [EXAM], Disclosure.EXAM, DealOptions(Path("roster.csv"))
        )
        seconds = time.process_time() - start
        size = sum(path.stat().st_size for path in Path("out").rglob("*") if path.is_file())
        print(
            f"{students} students: {seconds:.0f} CPU seconds, {size / 1e6:.1f} MB, "
            f"and {packed.stat().st_size / 1e6:.1f} MB as a zip."
        )
        keys = read_deal(next(Path().rglob("*.deal"))).keys
    built = {key.id: key for key in read_keys(workbook.lessons[EXAM].keys)}
    for count in sorted({min(30, students), students}):
        report_copying(keys, built, count)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000)
