"""Variables that a cell sets, or a plot that it draws, judged on the data and on altered data."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from course_lib.checks.attempts import Attempt, Failure
from course_lib.checks.kernel import RUN_ABOVE
from course_lib.checks.keys import Key
from course_lib.checks.records import as_json, from_json
from course_lib.checks.reruns.alterations import IN_WORDS, Alteration, Change
from course_lib.checks.reruns.slicing import Role
from course_lib.checks.reruns.workspace import Workspace
from course_lib.checks.snapshots import Rules, Snapshot, snapshot_of
from course_lib.checks.snapshots.snapshot import Opaque, code, listed
from course_lib.checks.snapshots.taking import BLANK
from course_lib.checks.stubs import STUB
from course_lib.checks.verdicts import ANSWERED, Cause, Review, Shown, Verdict

PLOT = "<plot>"  # among the names
_FOLLOW_THE_DATA = "Work it out from the data, and type in no number or name that came from them."


@dataclass(frozen=True)
class CellResult:
    """What a cell gave on one version of the data."""

    values: dict[str, Snapshot] = field(default_factory=dict)  # without names that it did not set
    error: str = ""  # in a sentence
    is_untouched: bool = False  # the student has added no code
    is_outdated: bool = False  # it came from code that is no longer in the notebook


@dataclass(frozen=True)
class CellTask:
    """All that a student's process is told."""

    names: list[str]
    given: list[str] = field(default_factory=list)  # the lines of code that the student starts with
    alterations: list[Alteration] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class VariablesKey(Key):
    """Each variant holds a result on the data, and one for each alteration."""

    KIND = "variables"
    HAS_UNSEEN_DATA = True
    IS_TUTORED = True
    READS_CELLS = True
    MAY_BUILD_ON_EARLIER = True
    EDIT_IS_AN_ANSWER = True

    task: CellTask
    forms: dict[str, str] = field(default_factory=dict)  # by name, such as "a table"
    within: float | None = None
    ordered: list[str] = field(default_factory=list)
    compare: list[str] = field(default_factory=list)
    unmoved: list[str] = field(default_factory=list)  # the names that no alteration changes
    allows_typing: bool = False

    @property
    def names(self) -> list[str]:
        return [name for name in self.task.names if name != PLOT]

    @property
    def inputs(self) -> Any:
        return as_json(self.task)

    @classmethod
    def run(cls, answer: Workspace, inputs: Any) -> Attempt:
        task: CellTask = from_json(CellTask, inputs)
        first, failure = _as_it_is(answer, task.names) or result_of(answer, task.names, None)
        is_untouched = _is_untouched(answer, task.given)
        if failure and is_untouched:
            return Attempt(failure=Failure(Cause.BLANK, "The cell has no answer yet."))
        if failure and failure.cause is not Cause.RAISED:
            unwritten = f"Your cell reached `{STUB}`, which stands for code that is still to come."
            failure = Failure(Cause.RAISED, unwritten)
        if failure:
            return Attempt(failure=failure)
        is_whole = len(first.values) == len(task.names)
        if not is_whole and any(it.failed_at is not None for it in answer.own_cells):
            return Attempt(failure=Failure(Cause.TOO_SLOW, "Your cell was stopped before its end."))
        is_outdated = answer.is_outdated(task.names)
        results = [replace(first, is_untouched=is_untouched, is_outdated=is_outdated)]
        if is_whole:
            results += [result_of(answer, task.names, it)[0] for it in task.alterations]
        results += [CellResult()] * (1 + len(task.alterations) - len(results))
        return Attempt([as_json(result) for result in results])

    def judge(self, attempt: Attempt) -> Verdict:
        return super().judge(replace(attempt, results=attempt.results[: self._result_count()]))

    def difference(self, right: Any, found: CellResult) -> Verdict | None:
        """The first way in which a result differs from one of the key's."""
        for name, value in from_json(CellResult, right).values.items():
            if name not in found.values:
                return Verdict(Cause.UNDEFINED, f"Your code does not set {code(name)}.")
            rules = Rules(self.tolerance, self.within, name in self.ordered, self.compare)
            if fault := value.difference(found.values[name], code(name), rules):
                return fault
        return None

    def scored(self, public: Verdict, unseen: Verdict) -> Verdict:
        if public.cause is Cause.ANSWERED:  # on Gradescope, where the practice key is form-only
            words = "That is right." if unseen.cause is Cause.RIGHT else "That is not right."
            return Verdict(unseen.cause, words, unseen.score, review=unseen.review)
        verdict = super().scored(public, unseen)
        if verdict.cause is Cause.WRONG_ON_UNSEEN:
            fault = "This is right on the practice data, but not on the altered data of grading."
            return replace(verdict, message=f"{fault} {_FOLLOW_THE_DATA}")
        return verdict

    def needs_review(self, verdict: Verdict, attempt: Attempt) -> Review | None:
        is_repaired = verdict.diagnosis is not None and verdict.diagnosis.shown is Shown.REPAIR
        is_unexplained = verdict.cause is Cause.WRONG_VALUE and not is_repaired
        return Review.UNEXPLAINED if is_unexplained else None

    def on_card(self, verdict: Verdict, tried: Attempt, memo: str, cell: str) -> Verdict:
        if verdict.status == "not yet" and any(it.get("is_outdated") for it in tried.results):
            advice = f"It still rests on code that you have since changed. {RUN_ABOVE}"
            return replace(verdict, message=f"{verdict.message}\n{advice}")
        return verdict

    def remarks_for_author(self) -> list[str]:
        if self.allows_typing or not self.unmoved:
            return []
        unmoved = listed(["the plot" if name == PLOT else name for name in self.unmoved])
        return [f"no alteration of the data moves {unmoved}, so a typed-in answer passes."]

    def for_graded_code(self) -> Self:
        return self.form_only() if self.unmoved else self.for_release()

    def _result_count(self) -> int:
        return 1 + len(self.task.alterations)

    def _is_readable(self, result: Any) -> bool:
        return isinstance(result, dict)

    def _not_started(self) -> Verdict:
        task = f"Set {listed(self.names)}" if self.names else "Draw the plot"
        return Verdict(Cause.BLANK, f"{task} in the cell above, then run that cell and this one.")

    def _judge(self, attempt: Attempt) -> Verdict:
        try:
            return self._judge_results([from_json(CellResult, it) for it in attempt.results])
        except (
            ArithmeticError,
            AttributeError,
            LookupError,
            RecursionError,
            TypeError,
            ValueError,
        ):
            return Verdict(Cause.UNREADABLE, "The results of your cell could not be read.")

    def _judge_results(self, results: list[CellResult]) -> Verdict:
        first = results[0]
        for outcome in self.outcomes:
            if first.is_untouched and outcome.mistake:
                break
            if any(self._gives(variant, results) for variant in outcome.variants):
                return self._verdict_for(outcome)
        if first.is_untouched or (first.values and _all_blank(first.values.values())):
            return self._not_started()
        if missing := [name for name in self.task.names if name not in first.values]:
            message = f"Your code does not set {listed(missing)}. Keep the exercise's names."
            return Verdict(Cause.WRONG_FORM, message, review=Review.MISPLACED)
        if self.is_form_only:
            return self._form_fault(first) or ANSWERED
        for outcome in self.outcomes:
            for variant in outcome.variants:
                if not self.difference(variant[0], first):
                    if outcome.mistake:  # it does not follow the data, so it earns no share
                        return replace(self._verdict_for(outcome), score=0.0)
                    return self._fault_on_altered_data(variant, results)
        fault = self.difference(self.outcomes[0].variants[0][0], first)
        assert fault
        return replace(fault, message=self._advised(fault.message))

    def _gives(self, variant: list[Any], results: list[CellResult]) -> bool:
        return not any(map(self.difference, variant, results))

    def _form_fault(self, result: CellResult) -> Verdict | None:
        for name, found in result.values.items():
            if isinstance(found, Opaque):
                fault = f"{code(name)} is {found.words}. It should be {self.forms[name]}."
                return Verdict(Cause.WRONG_FORM, fault)
        return None

    def _fault_on_altered_data(self, variant: list[Any], results: list[CellResult]) -> Verdict:
        tried = zip(self.task.alterations, variant[1:], results[1:], strict=True)
        alteration, right, found = next(it for it in tried if self.difference(it[1], it[2]))
        data = IN_WORDS[Change(alteration.change)]
        start = f"That is right for these data. The check also ran your code on {data}"
        wrong = [
            name
            for name, value in right["values"].items()
            if self.difference({"values": {name: value}}, found)
        ]
        what = "your plot" if wrong[0] == PLOT else code(wrong[0])
        stuck = {"values": {wrong[0]: as_json(results[0].values[wrong[0]])}}
        if found.error:
            message = f"{start}, and there it failed. {found.error} {_FOLLOW_THE_DATA}"
        elif not self.difference(stuck, found):
            message = f"{start}, and {what} did not change. {_FOLLOW_THE_DATA}"
            return Verdict(Cause.CONSTANT, message)
        else:
            message = f"{start}, and there {what} is wrong. {_FOLLOW_THE_DATA}"
        return Verdict(Cause.WRONG_ON_ALTERED, message, review=Review.ONLY_ON_ORIGINAL)

    def _form_fields(self) -> dict[str, Any]:
        return {"task": replace(self.task, alterations=[]), "forms": self.forms}


def result_of(
    workspace: Workspace, names: list[str], alteration: Alteration | None, *, strictly: bool = False
) -> tuple[CellResult, Failure | None]:
    """Run again what these names need, and say why it failed if it did.

    An earlier statement that fails is passed over, as it was in the notebook, unless `strictly`.
    """
    variables, flow = [name for name in names if name != PLOT], workspace.flow
    earlier: list[Failure] = []
    while True:
        rerun = workspace.reruns.on(alteration).run(flow, variables, draws=PLOT in names)
        failed = rerun.failed
        if not (failed and rerun.failure) or strictly or failed.cell.role is Role.ANSWER:
            break
        earlier.append(rerun.failure)
        flow = flow.without(failed)
    held = rerun.values | ({PLOT: rerun.drawing} if PLOT in names else {})
    values = {name: snapshot_of(held[name]) for name in names if name in held}
    failure = rerun.failure
    if failure and earlier and earlier[0].cause is Cause.RAISED:
        failure = replace(earlier[0], message=f"An earlier cell failed. {earlier[0].message}")
    return CellResult(values, failure.message if failure else ""), failure


def _as_it_is(workspace: Workspace, names: list[str]) -> tuple[CellResult, None] | None:
    """The values that Python holds, unless only a rerun can show them whole."""
    held = workspace.values
    if not all(name in held and not hasattr(held[name], "get_params") for name in names):
        return None
    return CellResult({name: snapshot_of(held[name]) for name in names}), None


def _is_untouched(workspace: Workspace, given: list[str]) -> bool:
    own = [cell.source for cell in workspace.own_cells]
    return set(code_lines("\n".join(own))) <= {*given, *code_lines(STUB), "pass"}


def code_lines(source: str) -> list[str]:
    """Each line that holds code, without its comment and spacing."""
    lines = ("".join(line.partition("#")[0].split()) for line in source.split("\n"))
    return [line for line in lines if line]


def _all_blank(values: Iterable[Snapshot]) -> bool:
    return all(value == BLANK for value in values)
