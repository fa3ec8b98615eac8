"""The command that writes Gradescope's zip."""

from argparse import BooleanOptionalAction, Namespace
from pathlib import Path

from course_lib.student.cli import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("gradescope", help="write the autograder zip for one notebook")
    parser.add_argument("notebook", metavar="NOTEBOOK", help="such as 07")
    parser.add_argument("--out", type=Path, metavar="ZIP", help="default: gradescope-NOTEBOOK.zip")
    parser.add_argument(
        "--exam",
        action=BooleanOptionalAction,
        help="hide every result until you publish (default: if it was released with --exam)",
    )
    parser.set_defaults(run=_gradescope)


def _gradescope(options: Namespace) -> None:
    from autograder.gradescope.bundle import write_bundle
    from autograder.material.deals import current_deals
    from autograder.material.exams import exam_folders, is_sealed

    workbook = options.workbook()
    (lesson,) = workbook.choose([options.notebook])
    exam = is_sealed(workbook, lesson) if options.exam is None else options.exam
    deals, remarks = current_deals(lesson, exam_folders(workbook, lesson))
    out = write_bundle(lesson, options.out, exam=exam, deals=deals)
    if deals:
        print(*remarks, f"After another release of {lesson.name}, make this zip again.", sep="\n")
    print(f"Wrote {out}. It holds the grading keys: upload it to Gradescope, and nowhere else.")
    print(
        "Students see no result until you publish the grades."
        if exam
        else "Students see their results at once, except values and cases for credit. "
        "For an exam, add --exam."
    )
