"""The card's words: the strongest thing that the runs proved, and nothing more."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from course_lib.checks.verdicts import MAX_LINES, Shown, TutorDiagnosis, Verdict
from course_lib.tutor.candidates import Assessment, Candidate
from course_lib.tutor.exceptions import FORMULA, is_about_size, meaning_of
from course_lib.tutor.expected import ExpectedStep
from course_lib.tutor.flat import close, flat, is_reordered, is_transformed
from course_lib.tutor.locating import (
    WRONG_STEP,
    Substitution,
    calculating,
    fits_behind,
    is_arithmetic,
    reorders,
    steers,
    suspects,
    wrong_outputs,
)
from course_lib.tutor.mutation.advice import COMMON, OBVIOUS, RARE, Advice
from course_lib.tutor.mutation.mutations import Mutation
from course_lib.tutor.mutation.statements import SPECIAL_CASE
from course_lib.tutor.report import KeptFromReport
from course_lib.tutor.search import Proofs, unread_after
from course_lib.tutor.symptoms import first_nan, has_nan, symptoms
from course_lib.tutor.words import joined, listed
from course_lib.tutor.worked import failing_case


@dataclass(frozen=True)
class _Account:
    shown: Shown
    text: str
    lines: tuple[int, ...] = ()
    fault: str = ""
    shows_case: bool = False


class Explainer:
    def __init__(self, original: Candidate, proofs: Proofs, verdict: Verdict) -> None:
        self._original, self._proofs, self._verdict = original, proofs, verdict
        self._trace, self._program = original.trace, original.program
        self._expected, self._steps = original.expected, original.assessment.steps
        self._report = KeptFromReport(original.program, original.expected.report)

    def diagnosis(self) -> TutorDiagnosis:
        sources = (
            self._hidden_exception,
            self._repair,
            self._exception,
            self._symptom,
            self._step_gained,
            self._wrong_step,
            self._mistake_reached,
        )
        accounts = (account for source in sources if (account := source()))
        allowed = (a for a in accounts if not self._gives_away(a))
        account = next(allowed, None) or self._what_is_left()
        lines = [line for line in sorted({*account.lines}) if not self._program.helper_at(line)]
        # The scheme's general advice may be about a line that this student has right.
        opening = self._verdict.message.removesuffix(self._expected.key.otherwise).strip()
        message = joined(opening, account.text)
        if account.shows_case:
            everything = self._trace.flow.slice_of(self._trace.outputs) & self._trace.executed
            message += "\n" + failing_case(self._expected, self._trace, everything)
        return TutorDiagnosis(account.shown, message, tuple(lines[:MAX_LINES]), account.fault)

    def _gives_away(self, account: _Account) -> bool:
        if not self._report.is_flaw_untouched:
            return False
        if self._trace.error:
            return account.shown is Shown.REPAIR and self._report.gives_away(account.lines)
        return not account.lines or self._report.gives_away(account.lines)

    def _repair(self) -> _Account | None:
        if not (repair := self._proofs.repair):
            return None
        lines = tuple(line for mutation in repair for line in _lines_of(mutation))
        places = len(repair) + any(len({*_lines_of(mutation)}) > 1 for mutation in repair)
        changes = "A small change there makes" if places == 1 else "Small changes there make"
        text = joined(self._advice_on(repair), f"{changes} your results right.")
        return _Account(Shown.REPAIR, text, lines, repair[0].advice.fault)

    def _exception(self) -> _Account | None:
        trace = self._trace
        if not trace.error or not (failed := trace.statements_under_way(trace.error)):
            return None
        if known := self._symptom(trace.flow.slice_of(failed[-1:])):
            return known
        meaning, line = meaning_of(trace.error), failed[-1].lineno
        shapes = self._given_to(failed[-1]) if is_about_size(trace.error) else ""
        text = joined(f"That is {self._at([line])}.", meaning.text, shapes)
        names = (n for n in ast.walk(failed[-1]) if isinstance(n, ast.Name))
        formulas = [n for n in names if type(it := trace.value(n)) is str and "~" in it]
        if meaning.fault == FORMULA and formulas and (made := trace.flow.setters(formulas[0])):
            line = made[0].lineno
            text += f" It is put together {self._at([line])}."
        return _Account(Shown.PLACE, text, (line,), meaning.fault)

    def _hidden_exception(self) -> _Account | None:
        """An exception that ends a calculation, and an `except` that puts nothing in its place."""
        trace, right = self._trace, self._original.assessment.right_calls
        repaired = {line for mutation in self._proofs.repair for line in _lines_of(mutation)}
        for handler in trace.program.of_type(ast.ExceptHandler):
            block = trace.program.parent[handler]
            is_lost = calculating(block.body) and not calculating(handler.body)
            is_usual = any(handler in trace.runs[call].values for call in right)
            is_elsewhere = repaired and repaired.isdisjoint(range(block.lineno, handler.lineno))
            if handler in trace.values and is_lost and not is_usual and not is_elsewhere:
                error = trace.values[handler][0]
                line = trace.statements_under_way(error)[-1].lineno
                summary = f"{type(error).__name__}: {error}".partition("\n")[0].replace("`", "'")
                text = (
                    f"It raises `{summary[:200]}` {self._at([line])}, and your `except` hides that."
                )
                meaning = meaning_of(error)
                return _Account(Shown.PLACE, joined(text, meaning.text), (line,), meaning.fault)
        return None

    def _symptom(self, within: set[Any] | None = None) -> _Account | None:
        for advice, *shown in symptoms(self._trace, within or suspects(self._original)):
            line = shown[0].lineno
            return _Account(Shown.PLACE, self._said(advice, shown, [line]), (line,), advice.fault)
        return None

    def _step_gained(self) -> _Account | None:
        """One change that turns a value into one of the scheme's steps."""
        for mutation, result in self._plain_advances():
            gained = [s for s in result.steps if s in self._original.missing and s.is_continuous]
            is_idle = close(flat(result.run.result), flat(self._original.assessment.run.result))
            if not is_idle and (steps := [s for s in gained if not self._is_there_rescaled(s)]):
                parts = self._trace.outputs
                is_returned = len(parts) > 1 and any(p in result.steps[steps[0]] for p in parts)
                if is_returned and not steps[0].is_output:  # that part was meant as something else
                    return self._line_alone(mutation)
                text = joined(
                    self._advice_on([mutation]),
                    f"As it stands, your code does not get {steps[0].name} right. With a small "
                    "change there, it does.",
                )
                return _Account(Shown.PLACE, text, _lines_of(mutation), mutation.advice.fault)
        return None

    def _mistake_reached(self) -> _Account | None:
        for mutation, result in self._plain_advances():
            is_in_place = not any(isinstance(old, ast.stmt) for old in mutation.replacements)
            if result.mistake and mutation.rarity <= COMMON and is_in_place:
                # The change may have brought that mistake about, so neither is explained.
                return self._line_alone(mutation)
        return None

    def _line_alone(self, mutation: Mutation) -> _Account:
        text = self._advice_on([replace(mutation, rarity=RARE)])
        return _Account(Shown.PLACE, text, _lines_of(mutation), shows_case=True)

    def _plain_advances(self) -> list[tuple[Mutation, Assessment]]:
        """Those that are no way around a fault, as leaving work unused would be."""
        return [
            (mutation, result)
            for mutation, result in self._proofs.advances
            if mutation.rarity < RARE
            and not self._verdict.review
            and not unread_after(self._original, (mutation,))
            and mutation.advice is not SPECIAL_CASE
            and not any(steers(self._program, old) for old in mutation.replacements)
        ]

    def _wrong_step(self) -> _Account | None:
        """An expression that is shown to stand for a step, since the step's value works there."""
        proved = [
            (self._calculating([each.node for each in given]), not result.is_right, given)
            for given, result in self._proofs.substitutions
        ]
        if not (proved := [each for each in proved if each[0]]):
            return None
        statements, is_partial, given = min(proved, key=lambda each: (len(each[0]), each[1]))
        if self._is_reordered(given[0].step, given[0].node):
            statements = [*filter(reorders, statements)] or statements
        lines = sorted({statement.lineno for statement in statements})
        text = joined(self._right_so_far(), *(_sentence(self._used_as(each)) for each in given))
        if not (is_partial or given[0].step.is_output):
            text += f" With the right value{'s' * (len(given) > 1)} there, your results are right."
        if self._is_reordered(given[0].step, given[0].node) and reorders(statements[0]):
            text += f" Check the order that you set {self._at(lines)}."
        elif {*lines} != {each.node.lineno for each in given}:
            text += f" Your value is worked out {self._at(lines)}."
        if len(lines) <= MAX_LINES:
            return _Account(Shown.PLACE, text, tuple(lines), WRONG_STEP.fault)
        # A value first differs from the scheme's here. Only if little lies before is that a place.
        is_near = len(lines) <= MAX_LINES + 1 and is_arithmetic(self._trace, statements)
        pointed = (given[0].node.lineno,) if is_near and not given[0].step.is_output else ()
        return _Account(Shown.TRACE, text, pointed, shows_case=True)

    def _what_is_left(self) -> _Account:
        """No fault is proved, so this says what is right, what is not, and what lies between."""
        trace, report = self._trace, self._report
        outputs = wrong_outputs(self._original)
        parts = [step for step in self._expected.steps if step.is_output]
        subject, behind = "The result", self._calculating(outputs)
        if len(parts) == len(trace.outputs) > 1 and not self._expected.is_plot:
            for part, node in zip(parts, trace.outputs, strict=True):
                if part not in self._steps and len(self._calculating([node])) == 1:
                    subject, behind = (
                        f"{_sentence(part.name)} is not right. It",
                        self._calculating([node]),
                    )
        statements = [s for s in behind if s not in report.secret]
        lines = sorted({statement.lineno for statement in statements})
        right = "" if report.is_flaw_untouched else self._right_so_far()
        between = ""
        if lines and report.is_flaw_untouched:
            between = f"You changed the report {self._at(lines)}, and that has not repaired it."
        elif len(lines) == 1 and outputs:
            between = f"{subject} is worked out {self._at(lines)}."
        pointed = tuple(lines) if between and len(lines) <= MAX_LINES else ()
        count = len(self._original.assessment.right_calls)
        unused = [f"`{name}`" for name in self._program.parameters if name in trace.unused]
        nan = first_nan(trace) if has_nan([trace.runs[trace.call].result]) else None
        text = joined(
            f"It is right in {count} of the {len(trace.runs)} cases." if count else "",
            right,
            between,
            f"Your function never uses {listed(unused, 'or')}." if unused else "",
            f"The first NaN comes from {self._program.quote(nan)}." if nan else "",
            "" if report.is_flaw_untouched else self._first_missing(),
        )
        return _Account(Shown.TRACE, text, pointed, shows_case=True)

    def _calculating(self, wrong: list[Any]) -> list[Any]:
        found = suspects(self._original, wrong)
        fits = {s for each in found for s in fits_behind(self._trace, each) or [each]}
        statements = calculating(fits - self._report.sound)
        # A condition works out no value: the fault may as well be in what its branches give.
        return [] if all(isinstance(each, ast.If) for each in statements) else statements

    def _advice_on(self, mutations: Sequence[Mutation]) -> str:
        """Far-fetched or many changes may repair it by accident, and are not explained."""
        count = sum(mutation.rarity > OBVIOUS for mutation in mutations)
        by_place: dict[tuple[int, ...], list[Mutation]] = {}
        for mutation in mutations:
            lines = _lines_of(mutation)
            place = next((known for known in by_place if {*known} & {*lines}), lines)
            by_place.setdefault(place, []).append(mutation)
        sentences, vague = [], list[int]()
        for lines, (first, *others) in sorted(by_place.items()):
            if first.rarity > OBVIOUS and (others or first.rarity + count > RARE):
                vague += lines
            else:
                sentences.append(self._said(first.advice, first.shown, lines))
        where = self._at(vague)
        compare = f"Compare your code {where} with what the exercise asks for, piece by piece."
        return joined(*sentences, compare if vague else "")

    def _said(self, advice: Advice, shown: Iterable[Any], lines: Iterable[int]) -> str:
        words = [self._program.quote(p) if isinstance(p, ast.AST) else p for p in shown]
        return f"{_sentence(self._at(lines).removeprefix('on '))}: {advice.text.format(*words)}"

    def _at(self, lines: Iterable[int]) -> str:
        """Such as "on lines 3 and 4", or "in `center` (another cell)"."""
        helpers = {line: self._program.helper_at(line) for line in lines}
        own = [str(line) for line, helper in helpers.items() if not helper]
        places = [f"on line{'s' * (len(own) > 1)} {listed(own)}"] if own else []
        others = dict.fromkeys(filter(None, helpers.values()))
        return listed([*places, *(f"in `{helper}` (another cell)" for helper in others)])

    def _used_as(self, given: Substitution) -> str:
        above = self._program.parent[given.node]
        holder = self._program.quote(
            above.targets[0] if isinstance(above, ast.Assign) else given.node
        )
        place, name = self._at([given.node.lineno]), given.step.name
        if self._is_reordered(given.step, given.node):
            return f"{place}, {holder} has the right numbers for {name}, but in another order."
        if given.step.is_output:
            return f"{place}, {holder} gives {name}, and it is not right."
        if holder.strip("`") == name:
            return f"{place}, {holder} does not have the right value."
        return f"{place}, you use {holder} as {name}, but it has another value."

    def _given_to(self, statement: Any) -> str:
        """The shapes of the arrays that a failing statement reads."""
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        shapes = {n.id: getattr(self._trace.value(n), "shape", ()) for n in names}
        said = [f"`{n}` has the shape {it}" for n, it in shapes.items() if type(it) is tuple and it]
        return f"There, {listed(said[:3])}." if said and not hasattr(statement, "body") else ""

    def _right_so_far(self) -> str:
        """The scheme's steps that are among the student's values, too exactly to be chance."""
        items = []
        for step, nodes in self._steps.items():
            if step.is_continuous and not step.is_output:
                once = (node for node in nodes if len(self._trace.values.get(node, ())) == 1)
                above = (self._program.parent[node] for node in once)
                names = [self._program.quote(a.targets[0]) for a in above if type(a) is ast.Assign]
                items.append(f"{step.name} ({names[0]})" if names else step.name)
        return f"Right so far: {listed(items[-4:])}." if items else ""

    def _first_missing(self) -> str:
        """A step before one that is right has only been skipped."""
        listed_steps = {step.name for step in self._expected.key.steps}
        steps = [step for step in self._expected.steps if step.name in listed_steps]
        found = [n for n, step in enumerate(steps) if step in self._steps and step.is_continuous]
        later = [step for step in steps[max(found, default=0) :] if step not in self._steps]
        if not later or self._is_there_rescaled(later[0]):
            return ""
        return f"The usual method works out {later[0].name}. None of your values matches that."

    def _is_there_rescaled(self, step: ExpectedStep) -> bool:
        """A sound method may have a mean where the scheme has a sum, or an SD for a variance.

        It may also be in another order, in a table's column, or in a helper's first call only.
        """
        trace = self._trace
        rows = {len(a) for a in trace.calls[trace.call] if getattr(a, "shape", ())}
        counts = [count - less for count in rows for less in (0, 1) if count > 1]
        right = step.forms[trace.call][0]
        noted = [values for node, values in trace.values.items() if isinstance(node, ast.expr)]
        tables = (values[-1] for values in noted if isinstance(values[-1], pd.DataFrame))
        noted += [[column] for table in tables for _, column in table.items()][:200]
        is_at_first = any(close(flat(values[0]), right) for values in noted)
        is_moved = step.is_continuous and any(is_reordered(flat(v), right) for v in noted)
        is_rescaled = any(is_transformed(flat(v[-1]), right, counts) for v in noted)
        return is_at_first or is_moved or is_rescaled

    def _is_reordered(self, step: ExpectedStep, node: Any) -> bool:
        found = flat(self._trace.values.get(node))
        return step.is_continuous and is_reordered(found, step.forms[self._trace.call][0])


def _lines_of(mutation: Mutation) -> tuple[int, ...]:
    """Its place. In a chain of calls over several lines, that is the line of the last call."""

    def line(node: Any) -> Any:
        name = node.func if isinstance(node, ast.Call) else node
        return name.end_lineno if isinstance(name, ast.Attribute) else node.lineno

    is_everywhere = mutation.signature and len(mutation.replacements) > 1
    places = mutation.replacements if is_everywhere else mutation.shown[:1]
    return tuple(sorted({*map(line, places)}))


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
