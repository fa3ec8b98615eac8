"""The small changes that might repair an answer. None of them knows any exercise.

A change alters brackets, an operator, a variable, a number, a function, an option or a line's
place in a loop. It may also add a missing root, factor, update or `fit`, drop a surplus step, or
replace what a library has removed. Options and labels that the hints mention are tried too.

A sound line can often be bent to make up for a fault elsewhere. So a loop's step size is not
tuned, and a helper that is called from several places loses no statement.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

from course_lib.tutor.mutation import (
    arithmetic,
    calls,
    constants,
    idioms,
    names,
    objects,
    omissions,
    statements,
)
from course_lib.tutor.mutation.mutations import Mutation
from course_lib.tutor.trace import Trace

_log = logging.getLogger(__name__)
# Among mutations that are equally rare, those of an earlier module are tried first.
_OPERATORS = (idioms, statements, arithmetic, calls, constants, names, objects, omissions)


def mutations_of(trace: Trace, nodes: Iterable[Any]) -> list[Mutation]:
    """The likeliest first. A mutation that fits several places is also offered for all at once."""
    found: list[Mutation] = []
    for module, node in product(_OPERATORS, nodes):
        try:
            found += module.mutations(trace, node)
        except Exception:  # the student's objects may do anything when they are looked at
            _log.debug("No mutations of line %s", getattr(node, "lineno", "?"), exc_info=True)
    alike: dict[tuple[str, Any], list[Mutation]] = defaultdict(list)
    for mutation in (mutation for mutation in found if mutation.signature):
        node = mutation.shown[0]
        for scope in ("", trace.text(node), trace.program.statement_of(node)):
            alike[mutation.signature, scope].append(mutation)
    for group in dict.fromkeys(map(tuple, alike.values())):
        if len(group) > 1:
            together = {node: new for each in group for node, new in each.replacements.items()}
            found.append(replace(group[0], replacements=together))
    return sorted(found, key=lambda mutation: mutation.rarity)
