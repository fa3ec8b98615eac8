"""Weighs the sources of evidence, the surest first, and writes the card's message."""

import ast
import logging
from dataclasses import dataclass, replace
from typing import Any

from course_lib.checks.attempts import Attempt
from course_lib.checks.verdicts import Diagnosis, Shown, Verdict
from course_lib.tutor.edits.edit import Edit, Scene
from course_lib.tutor.evidence import code, exceptions, origin, result, steps, values
from course_lib.tutor.evidence.search import EVASIONS, Found, Search
from course_lib.tutor.expected import Expected, is_usable
from course_lib.tutor.finding import Finding, listed
from course_lib.tutor.program import Program, Unreadable
from course_lib.tutor.report import Standing
from course_lib.tutor.running.isolation import isolated
from course_lib.tutor.running.trials import Trials
from course_lib.tutor.worked import case_by_hand

MAX_LINES = 2
LIKELY_COST = 3.3  # of an edit that is named although it does not mend the answer by itself
# Faults that the code or the values put better than the edit that mends them.
_CLEARER = ("broadcasting", "alignment", "whole numbers", "index", "notebook's variable")
_DEPARTS = "This seems to be where your method departs from the one that the check expects."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Account:
    findings: list[Finding]
    ending: str = ""
    is_complete: bool = False  # the findings explain the whole difference


def diagnose_answer(key: Any, answer: Any, tried: Attempt, verdict: Verdict) -> Diagnosis | None:
    """Add to a verdict where the answer goes wrong, and how.

    Parameters
    ----------
    key
        A practice key. The message draws on its data, so never pass a grading key.
    answer
        The student's function. Its cell's source is read through `linecache`.
    tried, verdict
        Its attempt on the key's calls, and the judge's verdict on that.

    Returns
    -------
    Verdict
        With a new `message`, `lines` and `fault`, and all else as it was.
    """
    if not is_usable(key) or verdict.status != "not yet" or verdict.mistake or not callable(answer):
        return None
    try:
        with isolated():
            return _diagnosed(Expected(key), answer, tried, verdict)
    except Exception:  # the student's objects may do anything, and the verdict still stands
        _log.debug("No diagnosis for %s", key.id, exc_info=True)
        return None


def _diagnosed(
    expected: Expected, answer: Any, tried: Attempt, verdict: Verdict
) -> Diagnosis | None:
    try:
        trials = Trials(Program(answer), expected, tried)
    except Unreadable:
        if tried.failure:
            said = exceptions.meaning_of(tried.failure.message if tried.failure else "", None)
        else:
            said = result.difference(expected, tried.results) or Finding("", "")
        return Diagnosis(Shown.TRACE, _joined(verdict.message, said.text), fault=said.fault)
    scene = Scene(trials)
    found = Search(scene, trials).run()
    account = _account(scene, trials, found, tried)
    is_untried = Standing.UNTRIED in scene.standings.values() and not tried.failure
    if is_untried and (verdict.review or not found.mend):
        account = _without_the_flaw(scene, account)
    findings = _within_limit(account.findings)
    if verdict.review and len(found.mend) != 1:
        # It may be a sound method of another kind, which a TA will judge, so no fault is alleged.
        places = tuple(sorted({line for finding in findings for line in finding.lines}))
        if not places or verdict.close:
            return None
        findings = [Finding("other method", _DEPARTS, places)]
        account = _Account(findings, code.unused(scene))
    located = [finding for finding in findings if finding.lines]
    advice = expected.key.otherwise
    opening = verdict.message.removesuffix(advice).strip()
    is_plain = findings and not verdict.review
    if is_plain and opening.endswith(("but the value is not.", "what the exercise asks for.")):
        opening = ""
    if tried.failure and account.is_complete:
        meaning = exceptions.meaning_of(tried.failure.message if tried.failure else "", None)
        opening = _joined(opening, meaning.text if meaning.fault in ("shape", "condition") else "")
    lines = sorted({line for finding in located for line in finding.lines})
    message = _joined(
        opening,
        steps.what_is_right(scene, trials.start.stages, lines),
        *(_placed(scene.program, finding) for finding in _by_line(findings)),
        account.ending,
        "" if account.is_complete or tried.failure else advice,
        "" if any(f.fault != steps.ELIMINATION for f in located) else case_by_hand(trials),
    )
    fault = next((finding.fault for finding in (*located, *findings) if finding.fault), "")
    shown = Shown.REPAIR if found.mend else Shown.PLACE if lines else Shown.TRACE
    return Diagnosis(shown, message, tuple(lines), fault)


def _account(scene: Scene, trials: Trials, found: Found, tried: Attempt) -> _Account:
    cleared = steps.cleared_by(scene, trials.start.stages)
    seen = [*code.faults_in_code(scene), *values.faults_in_values(scene, cleared)]

    def told(edit: Edit, cleared: set[Any] = cleared) -> Finding:
        if isinstance(edit, steps.Substitution):
            return steps.wrong_stage(scene, edit, cleared)
        finding = _finding(scene.program, edit)
        others = (f for f in seen if f.lines == finding.lines and f.fault != finding.fault)
        clearer = (f for f in others if f.fault in _CLEARER)
        return next(clearer, finding) if len(found.mend) == 1 else finding

    if found.mend:
        ending = "Once that is mended" if len(found.mend) == 1 else "Once both are mended"
        return _Account([*map(told, found.mend)], f"{ending}, your results are right.", True)
    leads = sorted(
        (lead for lead in found.leads if not isinstance(lead.edit, steps.Substitution)),
        key=lambda lead: (not lead.is_sure, lead.edit.cost),
    )
    if seen:
        return _Account(_distinct(seen), code.unused(scene))
    if found.bypass:
        if len(found.bypass) == 2:
            first = next(lead for lead in found.leads if lead.edit is found.bypass[0])
            if not isinstance(first.edit, steps.Substitution):  # which would vouch for nothing
                cleared = cleared | steps.cleared_by(scene, first.reached.stages)
        findings = [told(found.bypass[0]), *(told(edit, cleared) for edit in found.bypass[1:])]
        findings = list(dict.fromkeys(findings))
        has_better = found.evident or (leads and leads[0].is_sure)
        if any(finding.lines for finding in findings) or not has_better:
            return _Account(
                findings, _joined("The rest of your function is right.", code.unused(scene))
            )
    is_later = (
        exceptions.meaning_of(tried.failure.message if tried.failure else "", None).fault
        == exceptions.NOT_FINITE
    )
    for lead in leads:
        if lead.is_sure and lead.edit.cost <= LIKELY_COST + 1.5:
            return _Account(
                [told(lead.edit)], "That is not the only fault, so check again afterward."
            )
        # Many edits turn one wrong result into another, so this one must also be an improvement.
        is_likely = lead.edit.cost <= LIKELY_COST and lead.reached.distance <= trials.start.distance
        is_evasion = tried.failure and lead.edit.fault.kind in EVASIONS
        # Among a library's many options, one will often bring about some named mistake.
        is_evasion = is_evasion or lead.edit.fault.kind == "option"
        is_evasion = is_evasion or (is_later and lead.edit.fault.kind == "wrong function")
        # Nor is it progress to give up a right value and so match a mistake.
        is_evasion = is_evasion or any(
            node in nodes for node in lead.edit.changes for nodes in scene.stages.values()
        )
        if lead.reached.mistake and is_likely and not is_evasion:
            assert lead.reached.verdict
            ending = f"With that mended, the check would say: {lead.reached.verdict.message}"
            return _Account([told(lead.edit)], ending, True)
    if found.evident and not tried.failure:
        return _Account([told(found.evident[0])], "There may be another fault as well.")
    if tried.failure:
        cause = origin.explained(
            scene, tried.failure.message, trials.runs[trials.probe].error, cleared
        )
        return _Account([cause], code.unused(scene))
    clues = [
        result.difference(trials.expected, tried.results),
        steps.by_elimination(scene, trials),
    ]
    nan = values.first_nan(scene) if values.has_nan([trials.runs[trials.probe].result]) else ""
    remarks = [code.unused(scene), nan, steps.first_missing(trials)]
    return _Account([clue for clue in clues if clue], _joined(*remarks))


def _without_the_flaw(scene: Scene, account: _Account) -> _Account:
    """To find a report's flaw is the exercise, so a change elsewhere does not earn its place."""
    flaws = [s for s, standing in scene.standings.items() if standing is Standing.UNTRIED]
    hidden = {line for flaw in flaws for line in _lines_of(flaw)}
    told = [f for f in account.findings if hidden.isdisjoint(f.lines)]
    told = [f for f in told if f.lines or f.fault != steps.WRONG_STAGE.kind]
    is_whole = told == account.findings and any(finding.lines for finding in told)
    return account if is_whole else _Account(told, code.unused(scene))


def _lines_of(statement: Any) -> range:
    is_block = hasattr(statement, "body")
    return range(statement.lineno, (statement.lineno if is_block else statement.end_lineno) + 1)


def _finding(program: Program, edit: Edit) -> Finding:
    words = [program.quote(part) if isinstance(part, ast.AST) else part for part in edit.shown]
    is_everywhere = edit.signature and len(edit.changes) > 1
    places = edit.changes if is_everywhere else edit.shown[:1]
    lines = sorted({_line_of(node) for node in places})
    return Finding(edit.fault.kind, edit.fault.text.format(*words), tuple(lines[:MAX_LINES]))


def _line_of(node: Any) -> int:
    """In a chain of calls over several lines, the line of the last call."""
    name = node.func if isinstance(node, ast.Call) else node
    return name.end_lineno if isinstance(name, ast.Attribute) else node.lineno  # type: ignore[return-value]


def _distinct(findings: list[Finding]) -> list[Finding]:
    return list({finding.lines: finding for finding in reversed(findings)}.values())[::-1][
        :MAX_LINES
    ]


def _within_limit(findings: list[Finding]) -> list[Finding]:
    """Two findings get a line each."""
    if len({line for finding in findings for line in finding.lines}) > MAX_LINES:
        findings = [replace(finding, lines=finding.lines[-1:]) for finding in findings]
    return sorted(findings, key=lambda finding: (not finding.lines, finding.lines))


def _by_line(findings: list[Finding]) -> list[Finding]:
    if len(findings) == 2 and findings[0].lines == findings[1].lines != ():
        if findings[0] == findings[1]:
            return [replace(findings[0], text=f"{findings[0].text} This happens twice.")]
        return [replace(findings[0], text=f"{findings[0].text} Also: {findings[1].text}")]
    return findings


def _placed(program: Program, finding: Finding) -> str:
    """A line is quoted unless the sentence quotes a part of it: a page may not number lines."""
    if not finding.lines:
        return finding.text
    numbers = listed([str(line) for line in finding.lines])
    place = f"{'Line' if len(finding.lines) == 1 else 'Lines'} {numbers}"
    if not finding.text:
        return f"That is line {numbers}."
    if "`" in finding.text.replace("`return`", ""):
        return f"{place}: {finding.text}"
    return f"{place} ({listed([*map(program.quote_line, finding.lines)])}): {finding.text}"


def _joined(*sentences: str) -> str:
    return " ".join(sentence for sentence in sentences if sentence)
