"""What happens to real submissions, and what each accident should cost."""

from collections.abc import Callable
from copy import deepcopy
from itertools import cycle

from nbformat import NotebookNode, v4

from autograder.workflows.samples import accidents
from autograder.workflows.samples.accidents import SampleWork, saved
from autograder.workflows.samples.answers import ANSWERS

ACCIDENTS = dict(accidents.ACCIDENTS)


def _accident(happen: Callable[[SampleWork], None]) -> Callable[[SampleWork], None]:
    ACCIDENTS[happen.__name__.replace("_", " ")] = happen
    return happen


def a_third_with_accidents(size: int) -> list[str]:
    kinds = cycle(ACCIDENTS)
    return [next(kinds) if number % 3 == 2 else "" for number in range(size)]


@_accident
def split_answer_cell(work: SampleWork) -> None:
    cell = work.cell("polynomial")
    cell.source, _, last_line = cell.source.rpartition("\n")
    work.add_after("polynomial", NotebookNode(deepcopy(cell), id="lower", source=last_line))


@_accident
def renamed_file(work: SampleWork) -> None:
    work.file = "my homework (2).ipynb.json"


@_accident
def pdf_handed_in(work: SampleWork) -> None:
    work.file, work.save, work.held = "07_homework.pdf", lambda _: b"%PDF-1.7\n%%EOF\n", True


@_accident
def byte_order_mark(work: SampleWork) -> None:
    work.save = lambda notebook: b"\xef\xbb\xbf" + saved(notebook)


@_accident
def metadata_lost(work: SampleWork) -> None:
    for number, cell in enumerate(work.notebook.cells):
        cell.update(metadata={}, id=f"new-{number}")


@_accident
def deleted_check(work: SampleWork) -> None:
    del work.notebook.cells[work.at("t_test_check")]


@_accident
def deleted_imports(work: SampleWork) -> None:
    work.notebook.cells.remove(next(c for c in work.notebook.cells if c.cell_type == "code"))


@_accident
def written_answer_in_a_new_cell(work: SampleWork) -> None:
    work.notebook.cells[work.at("discussion")] = v4.new_markdown_cell(
        work.cell("discussion").source
    )


@_accident
def answer_below_its_check(work: SampleWork) -> None:
    cell = work.cell("anova")
    work.add_after("anova_check", v4.new_code_cell(cell.source))
    cell.source = cell.source.partition("\n")[0] + "\n    raise NotImplementedError()"


@_accident
def stub_left_above_answer(work: SampleWork) -> None:
    cell = work.cell("t_test")
    cell.source = cell.source.replace("\n", "\n    raise NotImplementedError()\n", 1)


@_accident
def colab_import(work: SampleWork) -> None:
    work.notebook.cells.insert(0, v4.new_code_cell("from google.colab import drive"))


@_accident
def data_overwritten(work: SampleWork) -> None:
    work.add_after("anova_check", v4.new_code_cell('sse = sse["val_h4"]'))


@_accident
def rounded_result(work: SampleWork) -> None:
    exact = ANSWERS["t_test"][0].body.removeprefix("return ")
    work.answer("t_test", f"return round({exact}, 4)", 3)


@_accident
def right_answer_that_warns(work: SampleWork) -> None:
    noise = 'import warnings\nwarnings.warn("ties")\nprint("testing")\n'
    work.answer("t_test", noise + ANSWERS["t_test"][0].body, 3)


@_accident
def crash(work: SampleWork) -> None:
    work.answer("boxplot", "import os\nos._exit(1)", 0)


@_accident
def endless_loop(work: SampleWork) -> None:
    work.answer("polynomial", "import time\nwhile True:\n    time.sleep(0.1)", 0)


@_accident
def waits_for_input(work: SampleWork) -> None:
    work.answer("anova_conclusion", 'return input("Which letter? ")', 0)


@_accident
def flood_of_output(work: SampleWork) -> None:
    work.add_after("t_test_check", v4.new_code_cell('print("checking " * 3_000_000)'))


@_accident
def edited_and_skipped_checks(work: SampleWork) -> None:
    work.answer("t_test", "return 0.01", 0)
    work.cell("t_test_check").source = "3.0"
    for name in work.points:
        if name != "discussion":
            work.cell(f"{name}_check").metadata.tags = ["skip-execution"]


@_accident
def answer_turned_to_text(work: SampleWork) -> None:
    cell = work.cell("t_test_conclusion")
    cell.cell_type = "markdown"
    del cell["outputs"], cell["execution_count"]


@_accident
def second_attempt(work: SampleWork) -> None:
    first = SampleWork(deepcopy(work.notebook))
    first.answer("boxplot", "pass", 0)
    work.answer("boxplot", ANSWERS["boxplot"][0].body, 4)
    work.earlier_attempt, work.file, work.late = saved(first.notebook), "07_homework-1.ipynb", True
