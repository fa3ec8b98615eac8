"""`workbook mark` and `workbook report`. Each imports what it needs only when it is run."""

import getpass
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.cli.export import add_output_options
from course_lib.files import write_atomic
from course_lib.student.cli import Commands

if TYPE_CHECKING:
    from autograder.store.folder import CourseFolder


def add_commands(commands: Commands) -> None:
    mark = commands.add_parser("mark", help="mark written answers, and review the others")
    what = mark.add_mutually_exclusive_group()
    what.add_argument("share", nargs="?", type=Path, metavar="SHARE", help="a file from --split")
    what.add_argument(
        "--split", nargs="+", metavar="TA", help="divide what is left into a file for each TA"
    )
    what.add_argument(
        "--merge", nargs="+", type=Path, metavar="SHARE", help="take in the TAs' marks"
    )
    mark.add_argument("--notebook", metavar="N", help="for --split, if several have work left")
    mark.add_argument("--as", dest="who", metavar="NAME", help="your name in the history")
    mark.add_argument("--port", type=_port, help="default: the same one each time for a course")
    mark.add_argument("--no-browser", action="store_true", help="only print the address")
    mark.add_argument(
        "--course", type=Path, default=Path("course"), metavar="DIR", help="default: course"
    )
    mark.set_defaults(run=_mark)

    report = commands.add_parser("report", help="write a page on how the class did")
    add_output_options(report, "the page (default: DIR/report.html)")
    report.set_defaults(run=_report)


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise ArgumentTypeError(f"must be a whole number up to 65535, not {text}")
    return int(text)


def _mark(options: Namespace) -> None:
    from autograder.marking.publisher import publishing
    from autograder.marking.server import serve
    from autograder.marking.view import marking_views
    from autograder.reports.publish import publish

    if options.share:
        _mark_share(options)
        return
    course, notebooks = _graded(options)
    with course.changing_marks():
        with course.using_files():
            publish(course)  # which first takes in any marks given through nbgrader
        views, who = marking_views(course), options.who or getpass.getuser()
        if options.split:
            _split(options, course, notebooks)
            return
        if options.merge:
            _merge(options.merge, course, who)
        else:
            with publishing(course) as changed:
                serve(views, who, options.port, not options.no_browser, on_change=changed)
        with course.using_files():
            publish(course)
    print(f"The marks are in {course.folder / 'scores'} and on the feedback pages.")
    if left := sum(view.workload().left for view in views.values()):
        print(f"Decisions left to make: {left}. Next: workbook mark{course.option}")
    else:
        print(f"Nothing awaits a mark. Next: workbook export{course.option}")


def _mark_share(options: Namespace) -> None:
    from autograder.marking.server import serve
    from autograder.marking.view import marking_views
    from autograder.store.shares import open_share
    from autograder.upgrade import upgrade_share

    upgrade_share(options.share)
    with open_share(options.share) as (share, course):
        views = marking_views(course)
        who = options.who or share.who
        serve(views, who, options.port, not options.no_browser, share=options.share)
        print(f"Decisions left to make: {views[share.notebook].workload().left}.")
    print(f"Your marks are in {options.share}. Send that file back, to be merged.")


def _split(options: Namespace, course: "CourseFolder", notebooks: list[str]) -> None:
    from autograder.marking.sharing import split

    for path, students in split(course, notebooks, options.split).items():
        print(f"{path}: {students} student{'' if students == 1 else 's'}")
    print("Send each TA their file. They run: workbook mark FILE")
    print(f"When the files come back: workbook mark{course.option} --merge FILE ...")


def _merge(paths: list[Path], course: "CourseFolder", who: str) -> None:
    from autograder.marking.sharing import merge

    for path, merged in merge(course, paths, who).items():
        aside = f" In conflict, and set aside for you to settle: {merged.conflicts}."
        print(f"{path}: changes taken in: {merged.changes}.{aside * bool(merged.conflicts)}")


def _report(options: Namespace) -> None:
    from autograder.reports.class_report import report_page, summary_of
    from autograder.workflows.export import destination
    from autograder.workflows.opening import open_course

    course, notebooks = _graded(options)
    page = destination(options.out, course.folder / "report.html", [])
    with open_course(course.folder):
        write_atomic(page, report_page([summary_of(course, name) for name in notebooks]))
    print(f"Open {page.resolve().as_uri()}")


def _graded(options: Namespace) -> "tuple[CourseFolder, list[str]]":
    from autograder.workflows.export import graded_notebooks
    from autograder.workflows.opening import existing_course

    course = existing_course(options.course)
    return course, graded_notebooks(course, options.notebook)
