"""nbgrader's settings for a course folder that `workbook grade` made. It is copied there.

Stock nbgrader would run students' code unconfined, judge it on the practice data, and replace
marks and feedback. So every command and button that rewrites notebooks stops before it starts.
"""

from pathlib import Path

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException


class Refusal(NotebookExporter):
    def __init__(self, **options: object) -> None:
        super().__init__(**options)
        message = (
            "Nothing was changed. In this course, `workbook grade` runs the submissions and "
            "writes the feedback, and `workbook release` makes the students' notebooks."
        )
        self.log.error(message)
        raise NbGraderException(message)


c = get_config()  # type: ignore[name-defined]  # noqa: F821
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
c.BaseConverter.exporter_class = Refusal
