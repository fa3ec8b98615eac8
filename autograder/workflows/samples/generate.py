"""A generated class for the homework, as Canvas would deliver it."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import bundled_workbook
from autograder.spreadsheet import Cell, csv_bytes
from autograder.workflows.samples.accidents import ACCIDENTS, Accident, SampleWork
from autograder.workflows.samples.answers import ANSWERS, DISCUSSION

HOMEWORK, WRITTEN = "07_homework", "discussion"
COLUMN = "07_homework (5520)"
_SHARE_WHO_ERR = 0.55  # per exercise: the rest give the first answer, and some of these are right


@dataclass(frozen=True)
class Sample:
    number: int
    accident: str
    files: dict[str, bytes]  # by the name the student gave each, oldest first
    late: bool
    automatic: float | None  # the fair score without the written answer; None if there is none
    written: float

    @property
    def canvas_id(self) -> int:
        return 4100 + self.number

    @property
    def id(self) -> str:
        return f"sample{self.number:03}_{self.canvas_id}"


def generate(
    accidents: Sequence[str], seed: int = 0, kinds: Mapping[str, Accident] = ACCIDENTS
) -> Iterator[Sample]:
    """A student for each of `accidents`: one of `kinds`, "" for none, or "missing"."""
    student_copy, rng = (
        make_student_copy(bundled_workbook().lessons[HOMEWORK].master),
        random.Random(seed),
    )
    for number, accident in enumerate(accidents, 1):
        if accident == "missing":
            yield Sample(number, accident, {}, False, None, 0)
            continue
        work = SampleWork(deepcopy(student_copy))
        for exercise, answers in ANSWERS.items():
            # An accident can be seen to cost nothing only if there were points to lose.
            errs = not accident and rng.random() < _SHARE_WHO_ERR
            answer = rng.choice(answers) if errs else answers[0]
            work.answer(exercise, answer.body, answer.points)
        written = rng.randint(1 if accident else 0, len(DISCUSSION))
        if written:
            work.cell(WRITTEN).source = " ".join(DISCUSSION[:written])
        if accident:
            kinds[accident](work)
        files = {f"{HOMEWORK}.ipynb": work.earlier_attempt} if work.earlier_attempt else {}
        files[work.file] = work.save(work.notebook)
        automatic = None if work.held else sum(work.points.values())
        yield Sample(number, accident, files, work.late, automatic, written)


def write_canvas_files(samples: Iterable[Sample], folder: Path) -> tuple[Path, Path]:
    """The zip of submissions and the gradebook export."""
    folder.mkdir(parents=True, exist_ok=True)
    download, gradebook = folder / "submissions.zip", folder / "canvas-gradebook.csv"
    rows: list[list[Cell]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", COLUMN],
        ["    Points Possible", None, None, None, None, "20.00"],
    ]
    with ZipFile(download, "w", ZIP_DEFLATED) as archive:
        for sample in samples:
            name, login = f"Sample, {sample.number:03}", f"s{sample.number:03}"
            rows.append([name, sample.canvas_id, None, login, "Generated", None])
            owner = sample.id.replace("_", "_LATE_") if sample.late else sample.id
            for upload, (file, content) in enumerate(sample.files.items(), 10 * sample.canvas_id):
                archive.writestr(f"{owner}_{upload}_{file}", content)
    gradebook.write_bytes(csv_bytes(rows))
    return download, gradebook
