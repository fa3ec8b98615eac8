"""What Gradescope runs. It writes results at once, and better ones when it has them."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from course_lib.files import write_atomic
from course_lib.student.cli import skip_address_checks

RUN_SECONDS = 480  # of Gradescope's 600; `run_autograder` ends this program at 570
UNFINISHED = (
    "The autograder ran out of time or memory, so this 0 is not your mark. Look for a loop that "
    "never ends or a very large array, and submit again. If you find none, ask a TA to review it."
)


def main(root: Path) -> None:
    deadline, file = time.monotonic() + RUN_SECONDS, root / "results" / "results.json"
    _write(file, {"score": 0, "output": UNFINISHED, "extra_data": {"review": ["all"]}})
    try:
        skip_address_checks()
        from autograder.gradescope.grading import results  # slow to import

        _write(file, results(root, deadline))
    except Exception:
        file.unlink()  # for a fault of the grader's own, Gradescope is to show a failure, not a 0
        raise


def _write(file: Path, results: dict[str, Any]) -> None:
    fields = {**results, "output_format": "text", "stdout_visibility": "hidden"}
    write_atomic(file, json.dumps(fields, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
