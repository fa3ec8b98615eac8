from course_lib.student.readiness import Readiness


def test_a_short_text_is_queried_and_a_short_line_of_code_is_not():
    written = {"why": "It is.", "plot": "plt.plot(x, y)"}
    cautions = Readiness("hw", [], written, [], tasks=["plot"]).cautions
    assert [name for name, _ in cautions] == ["why"]
