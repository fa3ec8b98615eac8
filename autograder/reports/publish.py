"""Bringing a grading folder's scores files and feedback pages up to date."""

from autograder.reports.feedback import feedback_page
from autograder.reports.scores import scores_csv
from autograder.store.folder import GradingFolder
from autograder.values import Result
from course_lib.files import write_atomic


def page_of(course: GradingFolder, result: Result) -> str:
    ledger = course.ledger(result.notebook)
    entry = ledger.find(result.student.id)
    return feedback_page(result, ledger.parts, entry.grading if entry else None)


def publish(course: GradingFolder, notebook: str) -> list[Result]:
    results = course.results(notebook)
    for result in results:
        if result.status != "missing":
            write_atomic(course.feedback_file(result.student.id, notebook), page_of(course, result))
    write_atomic(course.scores_file(notebook), scores_csv(course.ledger(notebook).parts, results))
    return results


def publish_all(course: GradingFolder) -> dict[str, list[Result]]:
    return {notebook: publish(course, notebook) for notebook in course.notebooks()}
