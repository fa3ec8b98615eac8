"""Which earlier answer a wrong one builds on, so that its card can say what to mend first."""

from itertools import takewhile

from course_lib.batch import in_batch
from course_lib.checks import kernel
from course_lib.checks.key_files import practice_key
from course_lib.checks.keys import Key
from course_lib.checks.outline import outlines
from course_lib.checks.progress_log import saved_statuses
from course_lib.checks.reruns.history import cells_in
from course_lib.checks.reruns.slicing import CodeCell, DataFlow, Role, statements_of


def advice_on_earlier(key: Key) -> str:
    """Name the first answer behind this one whose check has not passed, if there is one."""
    watcher, outline = kernel.watcher(), outlines().get(key.notebook)
    if in_batch() or not (watcher and outline and key.MAY_BUILD_ON_EARLIER):
        return ""
    statuses = saved_statuses()
    above = takewhile(lambda entry: entry.name != key.check_name, outline.entries)
    failing = [
        entry
        for entry in above
        if entry.kind == "exercise" and statuses.get(entry.name) not in ("correct", "answered")
    ]
    behind = _variables_behind(key, cells_in(watcher.history, key.id)) if failing else set()
    for entry in failing:
        if entry.variable in behind and practice_key(entry.name).MAY_BUILD_ON_EARLIER:
            return mend_first(entry.variable)
    return ""


def mend_first(variable: str) -> str:
    return (
        f"This builds on your answer for `{variable}`, whose check has not passed. Mend that "
        "first, then run this answer's cell again. If your code here is right, the grader will "
        "give it its points even so."
    )


def _variables_behind(key: Key, cells: list[CodeCell]) -> set[str]:
    """All that the answer reads, and all else that is set in the earlier cells that it needs."""
    uses = DataFlow(cells).behind(key.names, with_answer=not key.names)
    sources = {use.cell.source for use in uses if use.cell.role is not Role.ANSWER}
    beside = (statement.effects.sets for source in sources for statement in statements_of(source))
    return {name for use in uses for name in use.inputs}.union(*beside)
