"""Choosing the kind of exercise for each question, from what the trial found."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder.authoring.importing.master import Asked, ImportedCell, Master
from autograder.authoring.importing.watching import Findings
from autograder.coursework import FIXED_COLUMNS
from autograder.material.student_copies import SOLUTION_REGION
from autograder.scheme import Assertions, Criterion, Item, RecordedCalls, Task, Variables, Written
from course_lib.checks.kinds.assertions import public_part
from course_lib.notebook.answer_code import parsed
from course_lib.notebook.cell_usage import usage_of

_SORTS = re.compile(r"\b(sort_values|sort_index|nlargest|nsmallest|sorted|argsort)\(")
_GENERATED_ID = re.compile(r"cell[-_][0-9a-f-]{8,}|[0-9a-f-]{16,}|")
_LOOSE_MARGIN = 0.01  # beyond this, the numbers of a table or an array are estimates

_OWN_TESTS = "Checked by your own tests and no other data, since "
_TYPED = _OWN_TESTS + "the answer is typed in"
_RANDOM = _OWN_TESTS + "the answer is random"
_OPEN = _OWN_TESTS + "they accept other answers than yours"
_UNREADABLE = _OWN_TESTS + "no plain comparison with your solution would do their work"
_STRICTER = (
    "Your tests accept other numbers, but now only your solution's pass. If the question is open, "
    "use `Assertions` for it"
)
_OUTDATED = "Your tests fail on your solution, which is now the key"
_ONLY_PUBLIC = "No hidden test calls the function, so one that repeats the visible results passes"
_FOR_A_TA = "A TA must mark it, since "
_WHOLE = "Its tests' points are now all or nothing"
_UNSCORED = "It has no points of its own, but it runs"


@dataclass(frozen=True)
class Choice:
    """A kind of exercise for a question, its own fields, and what the author should know."""

    kind: type[Item]
    fields: dict[str, Any] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()


@dataclass
class Question:
    id: str
    cell: ImportedCell
    choices: list[Choice]  # the best first. One that does not build gives way to the next.


def questions_of(
    master: Master, findings: Mapping[Asked, Findings], notebook: str, taken: Collection[str]
) -> list[Question]:
    """`taken` holds the ids that the workbook's other notebooks have."""
    questions: list[Question] = []
    set_by_students: set[str] = set()
    for number, (cell, asked) in enumerate(master.answers, 1):
        set_by_students |= usage_of(cell.source).binds if cell.is_code else set()
        tested = _tested(cell, asked, findings[asked], set_by_students) if asked.tests else ()
        name = f"q{number}" if _GENERATED_ID.fullmatch(asked.name) else asked.name
        id = _free_id(name, notebook, {*taken, *FIXED_COLUMNS, *(it.id for it in questions)})
        choices = [*tested, _by_hand(cell, asked, findings.get(asked))]
        questions.append(Question(id, cell, choices))
    return questions


def _tested(
    cell: ImportedCell, asked: Asked, found: Findings, set_by_students: set[str]
) -> Iterator[Choice]:
    tests, leeway = usage_of(asked.tests), found.leeway
    read = (tests.reads | tests.used_later) & set_by_students
    name = [*sorted(read), *found.digests, *found.functions][-1:]
    is_telling = asked.is_only_tests or not found.blank_passes
    own_tests_work = name and is_telling and asked.has_assertions and not found.failure
    covers_more = any(read & usage_of(it.source).binds for it in asked.earlier)
    is_estimate = leeway.margin >= _LOOSE_MARGIN and found.digests and not found.smallest
    # A value that the solution just writes down, and that the tests leave free, is a choice.
    is_open = leeway.is_open or (leeway.is_loose and bool(_typed(cell.source) & {*found.digests}))
    reasons = {
        _UNREADABLE: not found.is_comparable or covers_more,
        _RANDOM: found.is_random,
        _TYPED: not found.functions and _is_typed(cell.source),
        _OPEN: is_open or is_estimate,
    }
    reason = next((reason for reason, holds in reasons.items() if holds), "")
    whole = (_WHOLE,) * asked.has_partial_credit
    has_one_answer = found.is_comparable and not found.is_random
    has_one_answer &= not (is_open and asked.has_assertions)
    if has_one_answer and not (reason and own_tests_work):
        remarks = whole + (_OUTDATED,) * bool(found.failure)
        remarks += (_STRICTER,) * (leeway.is_loose and asked.has_assertions)
        yield (_function if found.functions else _variables)(cell, asked, found, remarks)
    if own_tests_work:
        fields = {"function": name[0], "tests": asked.tests}
        yield Choice(Assertions, fields, (reason or _UNREADABLE, *whole))


def _function(
    cell: ImportedCell, asked: Asked, found: Findings, remarks: tuple[str, ...]
) -> Choice:
    fields: dict[str, Any] = {"function": found.functions[0]}
    fields |= {"tolerance": found.leeway.margin} if found.leeway.margin else {}
    is_all_public = public_part(asked.tests) == asked.tests
    remarks += (_ONLY_PUBLIC,) * is_all_public
    return Choice(RecordedCalls, fields | {"tests": asked.tests}, remarks)


def _variables(
    cell: ImportedCell, asked: Asked, found: Findings, remarks: tuple[str, ...]
) -> Choice:
    fields: dict[str, Any] = {"names": list(found.digests)}
    if found.leeway.needs_order and _SORTS.search(cell.source):
        fields["ordered"] = True
    if found.leeway.margin and found.smallest:
        fields["within"] = float(f"{found.leeway.margin * found.smallest:.2g}")
    return Choice(Variables, fields | ({"typed": True} if _is_typed(cell.source) else {}), remarks)


def _by_hand(cell: ImportedCell, asked: Asked, found: Findings | None) -> Choice:
    fields: dict[str, Any] = {} if asked.points else {"optional": True}
    if asked.mark_scheme and asked.points:
        fields["rubric"] = [Criterion(" ".join(asked.mark_scheme.split()), asked.points)]
    if found is None:
        remarks: tuple[str, ...] = () if asked.points else (_UNSCORED,)
    elif found.failure:
        remarks = (f"{_FOR_A_TA}your solution fails your tests. {found.failure.rstrip('.')}",)
    elif found.blank_passes:
        remarks = (_FOR_A_TA + "a blank answer passes your tests",)
    else:
        remarks = (_FOR_A_TA + "no check could be made for it",)
    return Choice(Task if cell.is_code else Written, fields, remarks if cell.is_code else ())


def _is_typed(source: str) -> bool:
    """Whether the solution only writes values down, as a choice or a number read from a plot."""
    names = _names_in(_solution_of(source))
    return bool(names) and all(isinstance(name.ctx, ast.Store) for name in names)


def _typed(source: str) -> set[str]:
    """The names that the solution sets without using any other."""
    statements = (_names_in([statement]) for statement in _solution_of(source))
    typed = (names for names in statements if all(isinstance(it.ctx, ast.Store) for it in names))
    return {name.id for names in typed for name in names}


def _solution_of(source: str) -> list[ast.stmt]:
    tree = parsed("\n".join(region[2] for region in SOLUTION_REGION.finditer(source)))
    return tree.body if tree else []


def _names_in(statements: list[ast.stmt]) -> list[ast.Name]:
    return [node for it in statements for node in ast.walk(it) if isinstance(node, ast.Name)]


def _free_id(name: str, notebook: str, taken: set[str]) -> str:
    def spelled(text: str) -> str:
        id = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")[:60]
        return re.sub(r"_check$", "check", id if id[:1].isalpha() else f"q{id}")

    folded = {id.casefold() for id in taken}
    ids = [spelled(name), spelled(f"{notebook}_{name}")]
    ids += [f"{ids[1]}_{number}" for number in range(2, len(taken) + 3)]
    return next(id for id in ids if id.casefold() not in folded)
