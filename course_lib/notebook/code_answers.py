"""Finding an exercise's answer, wherever and under whatever name it was written."""

import ast
from collections.abc import Collection, Iterator, Sequence

from nbformat import NotebookNode

from course_lib.notebook.answer_code import (
    code_within,
    is_untouched_answer,
    parsed,
    without_prose,
    without_stale_stub,
)
from course_lib.notebook.bindings import Binding, bindings_in
from course_lib.notebook.cells import CHECK_LINE, check_id, grade_id, is_answer
from course_lib.notebook.names import names_bound, names_needed
from course_lib.notebook.recognition import functions_in, squeezed
from course_lib.notebook.slots import Slot, new_cell

_ELSEWHERE = "# The answer is above."


def mend_code(slot: Slot, slots: list[Slot], name: str, all_names: Collection[str]) -> list[str]:
    """Leave the notebook so that `name` is the student's answer. Returns what was done."""
    return list(_AnswerRepair(slot, slots, name, all_names).mend())


class _AnswerRepair:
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
            self._make_code()
            yield "the answer cell had become a text cell."
        for cell in [self.cell, *self._defining_cells()]:
            if not parsed(cell.source) and (code := without_prose(cell.source)):
                cell.source = code
                yield "lines that are not valid code were made comments."
        found = self._typed_into_check() if not self.is_function else ""
        if not (found or self._worked_cells()):
            found = self._from_text() or self._by_another_name()
        if found or self.was_missing:
            yield found or "the answer cell was missing."
        for cell in self._worked_cells():
            if (mended := without_stale_stub(cell.source)) != cell.source:
                cell.source = mended
                yield "`raise NotImplementedError()` stood above the answer and was removed."
        if self._remove_later_stubs():
            yield "a blank stub would have replaced the answer written above it."

    def _make_code(self) -> None:
        """If only a part of the text is code, the whole text stays above it."""
        text = self.cell.source
        self.cell.update(cell_type="code", source=code_within(text, self.name) or text)
        if squeezed(self.cell.source) != squeezed(text):
            self.slots.insert(self.slots.index(self.slot), Slot(None, new_cell("markdown", text)))

    def _remove_later_stubs(self) -> bool:
        """Take out each blank that comes after an answer, and keep the rest of its cell."""
        is_answered = removed = False
        for cell in self._defining_cells():
            stubs = []
            for binding in self._bindings(cell):
                stubs += [binding.lines] if binding.is_stub and is_answered else []
                is_answered |= not binding.is_stub
            lines = cell.source.split("\n")
            for stub in reversed(stubs):
                edited = (it for it in lines[stub.start : stub.stop] if it not in self.blank)
                lines[stub.start : stub.stop] = [_ELSEWHERE, *(f"# {line}" for line in edited)]
            cell.source = "\n".join(lines)
            removed |= bool(stubs)
        return removed

    def _code(self, holding: str = "") -> list[NotebookNode]:
        """The student's own code cells. Naming some text that they must hold saves time."""
        slots = (s for s in self.slots if s.theirs and holding in s.theirs["source"])
        own = (s.theirs for s in slots if s is self.slot or s.is_work)
        return [cell for cell in own if cell and cell.cell_type == "code"]

    def _bindings(self, cell: NotebookNode) -> Sequence[Binding]:
        return bindings_in(cell.source, self.name, self.blank, is_function=self.is_function)

    def _defining_cells(self) -> list[NotebookNode]:
        return [cell for cell in self._code(self.name) if self._bindings(cell)]

    def _worked_cells(self) -> list[NotebookNode]:
        return [c for c in self._code(self.name) if any(not b.is_stub for b in self._bindings(c))]

    def _typed_into_check(self) -> str:
        """A fixed answer in place of the name in our own check is the one that its card judged."""
        for slot in self.slots:
            is_its_check = slot.ours is not None and grade_id(slot.ours) == check_id(self.exercise)
            if is_its_check and slot.theirs and (other := self._given_to_check([slot.theirs])):
                setting = f"{self.name} = {other}"
                source, calls = CHECK_LINE.subn(setting.replace("\\", "\\\\"), slot.theirs.source)
                slot.theirs.source = source if calls == 1 else f"{slot.theirs.source}\n{setting}"
                slot.theirs.source += f"\n{slot.ours.source}" if slot.ours else ""
                return self._taken(other)
        return ""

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
        other = self._given_to_check(self._code()) or self._only_likely_function()
        if not other:
            return ""
        defining = [c for c in self._code() if other in _bound_in(c)]
        (defining or [self.cell])[-1].source += f"\n\n\n{self.name} = {other}"
        return self._taken(other)

    def _taken(self, other: str) -> str:
        shown = other[:60].replace("`", "")
        return f"`{shown}` was taken as the answer, in place of `{self.name}`."

    def _given_to_check(self, cells: list[NotebookNode]) -> str:
        """What the last check of this exercise was given in place of the answer's name."""
        given = ""
        for node in (n for cell in cells for n in _statements(cell)):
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
