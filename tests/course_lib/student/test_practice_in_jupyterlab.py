"""A round of practice from a release, by mouse and keyboard in a real browser."""

from tests.browser import page  # noqa: F401
from tests.course_lib.student.test_jupyterlab import Student, expect

LESSON = "01_least_squares"


def test_a_round_is_answered_and_then_shows_in_progress(page, tmp_path):  # noqa: F811
    with Student(tmp_path, "00_start_here", LESSON).starts(page) as lab:
        output = lab.run("import numpy as np", f'from course_lib import *\npractice("{LESSON}")')
        for number in range(1, 7):
            lab.says(output, f"Problem {number} of 6")
            if output.get_by_role("textbox").count():
                output.get_by_role("textbox").press_sequentially("1,5")
                page.keyboard.press("Enter")
                lab.says(output, "That was not your try")
                output.get_by_role("textbox").fill("1.5")
                page.keyboard.press("Enter")
            elif output.get_by_role("checkbox").count():
                output.get_by_role("checkbox").first.check()
                output.get_by_role("button", name="Check").click()
            else:
                output.get_by_role("button", name="a", exact=True).click()
            onward = output.get_by_role("button", name="Next problem" if number < 6 else "Finish")
            expect(onward).to_be_visible()
            onward.click()
        lab.says(output, "Round over")
        shown = lab.run("from course_lib import *", 'from course_lib import *\nprogress("01")')
        lab.says(shown, "0 of ", " mastered", "on different days")
