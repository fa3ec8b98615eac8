"""Finding an exercise's answer, wherever and under whatever name it was written."""

import ast
import re
from collections.abc import Collection, Iterator

from nbformat import NotebookNode

from course_lib.notebook.answer_code import (
    code_within,
    is_untouched_answer,
    parsed,
    without_prose,
    without_stale_stub,
)
from course_lib.notebook.cells import grade_id, is_answer
from course_lib.notebook.names import names_bound, names_needed
from course_lib.notebook.recognition import functions_in
from course_lib.notebook.slots import Slot, new_cell


def mend_code(slot: Slot, slots: list[Slot], name: str, all_names: Collection[str]) -> list[str]:
    """Leave the notebook so that `name` is the student's answer. Returns what was done."""
    return list(_Answer(slot, slots, name, all_names).mend())


class _Answer:
    def __init__(
        self, slot: Slot, slots: list[Slot], name: str, all_names: Collection[str]
    ) -> None:
        assert slot.ours is not None
        self.slot, self.slots, self.name, self.all_names = slot, slots, name, all_names
        self.exercise, self.blank = str(grade_id(slot.ours)), slot.ours.source
        self.is_function = name in functions_in(slot.ours)
        self.was_missing = slot.theirs is None
        slot.theirs = slot.theirs or new_cell("code", self.blank)
        self.cell: NotebookNode = slot.theirs

    def mend(self) -> Iterator[str]:
        if any(s.is_added and s.theirs and grade_id(s.theirs) == self.exercise for s in self.slots):
            yield "the answer cell was copied or split; all of its code was kept."
        if self.cell.cell_type != "code":
            self.cell.source = code_within(self.cell.source, self.name) or self.cell.source
            self.cell.cell_type = "code"
            yield "the answer cell had become a text cell."
        for cell in [self.cell, *self._definitions()]:
            if not parsed(cell.source) and (code := without_prose(cell.source)):
                cell.source = code
                yield "lines that are not valid code were made comments."
        found = "" if self._worked() else self._from_text() or self._by_another_name()
        if found or self.was_missing:
            yield found or "the answer cell was missing."
        for cell in self._worked():
            if (mended := without_stale_stub(cell.source)) != cell.source:
                cell.source = mended
                yield "`raise NotImplementedError()` stood above the answer and was removed."
        definitions, worked = self._definitions(), self._worked()
        if worked and definitions[-1] is not worked[-1]:
            for cell in definitions:
                if is_untouched_answer(cell.source, self.blank):
                    cell.source = "# The answer is in another cell."
            yield "a blank stub would have replaced the answer written above it."

    def _work(self, kind: str) -> list[NotebookNode]:
        own = (s.theirs for s in self.slots if s is self.slot or s.is_work)
        return [cell for cell in own if cell and cell.cell_type == kind]

    def _definitions(self) -> list[NotebookNode]:
        name = re.escape(self.name)
        # `mse = mse(y, predictions)` is no answer, but `mse = my_function` is.
        value = r"(lambda\b|\w+[ \t]*$)" if self.is_function else r"[^=]"
        defines = re.compile(rf"^(def\s+{name}\s*\(|{name} *= *{value})", re.MULTILINE)
        return [cell for cell in self._work("code") if defines.search(cell.source)]

    def _worked(self) -> list[NotebookNode]:
        return [c for c in self._definitions() if not is_untouched_answer(c.source, self.blank)]

    def _from_text(self) -> str:
        for slot in reversed(self.slots):
            if slot.is_work and slot.theirs and slot.theirs.cell_type != "code":
                code = code_within(slot.added_lines, self.name)
                if code and not is_untouched_answer(code, self.blank):
                    kept = self.cell.source + "\n\n"
                    self.cell.source = kept * (self.cell.source != self.blank) + code
                    return "the answer was found in a text cell."
        return ""

    def _by_another_name(self) -> str:
        other = self._given_to_check() or self._only_likely_function()
        if not other:
            return ""
        defining = [c for c in self._work("code") if other in _bound_in(c)]
        (defining or [self.cell])[-1].source += f"\n\n\n{self.name} = {other}"
        return (
            f"`{other[:60].replace('`', '')}` was taken as the answer, in place of `{self.name}`."
        )

    def _given_to_check(self) -> str:
        given = ""
        for node in (n for cell in self._work("code") for n in _statements(cell)):
            match getattr(node, "value", None):
                case ast.Call(func=ast.Name(id="check"), args=[ast.Constant(str(name)), answer]):
                    if name.rpartition("/")[2] == self.exercise:
                        given = given if ast.unparse(answer) == self.name else ast.unparse(answer)
        return given

    def _only_likely_function(self) -> str:
        """One that no other calls: in the answer cell, or near it with the same parameters."""
        wanted = _signatures(new_cell("code", self.blank)).get(self.name)
        if wanted is None:
            return ""
        likely = [n for n, found in _signatures(self.cell).items() if len(found) == len(wanted)]
        at = self.slots.index(self.slot)
        answers = [i for i, slot in enumerate(self.slots) if slot.ours and is_answer(slot.ours)]
        start = max((i for i in range(at) if self.slots[i].ours), default=0)
        end = min((i for i in answers if i > at), default=len(self.slots))
        nearby = [s.theirs for s in self.slots[start:end] if s.is_added and s.theirs]
        likely += [n for c in nearby for n, found in _signatures(c).items() if found == wanted]
        statements = [node for cell in [self.cell, *nearby] for node in _statements(cell)]
        helpers = {n for s in statements if isinstance(s, ast.FunctionDef) for n in names_needed(s)}
        given = _bound_in(new_cell("code", self.blank))
        left = set(likely) - helpers - given - set(self.all_names)
        return left.pop() if len(left) == 1 else ""


def _statements(cell: NotebookNode) -> list[ast.stmt]:
    tree = parsed(cell.source) if cell.cell_type == "code" else None
    return tree.body if tree else []


def _bound_in(cell: NotebookNode) -> set[str]:
    return {name for node in _statements(cell) for name in names_bound(node)}


def _signatures(cell: NotebookNode) -> dict[str, list[str]]:
    functions = (node for node in _statements(cell) if isinstance(node, ast.FunctionDef))
    return {node.name: [argument.arg for argument in node.args.args] for node in functions}
