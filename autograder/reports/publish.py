"""Bringing a grading folder's scores files and feedback pages up to date."""

from collections.abc import Collection

from autograder.lms.marks import as_exported
from autograder.reports.feedback import FeedbackPages
from autograder.reports.scores import scores_csv, term_csv
from autograder.store.folder import GradingFolder
from autograder.values import Result
from course_lib.files import write_atomic


def publish(
    course: GradingFolder, notebook: str, students: Collection[str] | None = None
) -> list[Result]:
    """The notebook's scores file, and the pages of `students` or else of everyone."""
    results, pages = course.results(notebook), FeedbackPages(course, notebook)
    for result in results:
        if result.status != "missing" and (students is None or result.student.id in students):
            pages.store(result)
    write_atomic(course.scores_file(notebook), scores_csv(course.ledger(notebook).parts, results))
    return results


def publish_term(course: GradingFolder, known: dict[str, list[Result]] | None = None) -> None:
    """`scores/term.csv`. The results of the notebooks in `known` are not read again."""
    finals = {
        name: as_exported(course, name, (known or {}).get(name) or course.results(name))
        for name in course.notebooks()
    }
    write_atomic(course.scores_file("term"), term_csv(finals))


def publish_all(course: GradingFolder) -> dict[str, list[Result]]:
    results = {notebook: publish(course, notebook) for notebook in course.notebooks()}
    publish_term(course, results)
    return results
