"""`workbook mark` and `workbook report`. Each imports what it needs only when it is run."""

from argparse import Namespace
from pathlib import Path

from autograder.cli.export import add_output_options
from course_lib.files import write_atomic
from course_lib.student.cli import Commands


def add_commands(commands: Commands) -> None:
    mark = commands.add_parser("mark", help="mark written answers, and review the others")
    mark.add_argument("--port", type=int, help="default: the first free one from 8888")
    mark.add_argument("--no-browser", action="store_true", help="only print the address")
    mark.add_argument(
        "--course", type=Path, default=Path("course"), metavar="DIR", help="default: course"
    )
    mark.set_defaults(run=_mark)

    report = commands.add_parser("report", help="write a page on how the class did")
    add_output_options(report, "the page (default: DIR/report.html)")
    report.set_defaults(run=_report)


def _mark(options: Namespace) -> None:
    from autograder.cli.summary import after_marking
    from autograder.marking.formgrader import serve
    from autograder.reports.publish import publish_all
    from autograder.store.folder import GradingFolder

    course = GradingFolder(options.course)
    course.require_course()
    serve(course, port=options.port, open_browser=not options.no_browser)
    with course.using_files():
        print(after_marking(course, publish_all(course)))


def _report(options: Namespace) -> None:
    from autograder.reports.class_report import report_page, summarize
    from autograder.workflows.export import destination, graded_notebooks
    from autograder.workflows.opening import open_course

    with open_course(options.course) as course:
        summaries = []
        for notebook in graded_notebooks(course, options.notebook):
            titles = {part.id: part.title for part in course.ledger(notebook).parts}
            summaries.append(summarize(notebook, course.results(notebook), titles))
        page = destination(options.out, course.folder / "report.html", [])
        write_atomic(page, report_page(summaries))
    print(f"Open {page.resolve().as_uri()}")
