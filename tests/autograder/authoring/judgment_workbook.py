"""The homework of docs/examples that tests judgment, as a workbook."""

from tests.autograder.authoring.own_workbook import built_example

HOMEWORK = "HW2_judgment"


def judgment_example(parent):
    return built_example(parent, HOMEWORK)
