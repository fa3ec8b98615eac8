"""A student's feedback page: one file that needs no network and holds no solution.

It shows no output of the notebook, since a function could have printed the unseen data.
"""

from html import escape

from autograder.material.assignment import verdict_of
from autograder.safe_html import prose_html
from autograder.spreadsheet import number
from autograder.store.ledger import Grading
from autograder.values import Mark, Part, Result
from course_lib.checks.cards import verdict_html, with_code

_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 48em; margin: 2em auto; padding: 0 1em;
  overflow-wrap: anywhere }}
h1 {{ font-size: 1.5em; margin-bottom: 0 }}
h2 {{ font-size: 1.1em; margin: 2em 0 0.5em }}
table {{ border-collapse: collapse; width: 100% }}
th, td {{ text-align: left; padding: 0.25em 1em 0.25em 0; border-bottom: 1px solid #8884;
  overflow-wrap: normal }}
.total {{ font-size: 1.25em }}
.answer {{ border: 1px solid #8886; padding: 0 14px; margin-bottom: 8px }}
pre {{ white-space: pre-wrap; font-size: 14px }}
.workbook-card {{ max-width: none !important }}
aside {{ margin: 4px 0; padding: 8px 14px; border-left: 5px solid #3d8fd1; background: #8080801a }}
aside p {{ margin: 0.25em 0 }}
</style></head>
<body><h1>{title}</h1>
{body}
</body></html>
"""


def feedback_page(result: Result, parts: list[Part], grading: Grading | None) -> str:
    title = escape(f"{result.notebook}: feedback for {result.student.name or result.student.id}")
    notes = "".join(f"<li>{with_code(note)}</li>" for note in result.notes)
    if result.status == "missing":
        return _PAGE.format(title=title, body="<p>Nothing was handed in.</p>")
    if result.score is None or grading is None:
        body = f"<p>Your work has no score yet. Please speak to your TA.</p><ul>{notes}</ul>"
        return _PAGE.format(title=title, body=body)
    rows, sections = [], []
    for part, mark, automatic in zip(parts, result.marks, grading.marks, strict=True):
        rows.append(_row(part, mark))
        sections.append(f'<h2 id="{part.id}">{with_code(part.title)}</h2>')
        if mark.status != "not started":
            sections.append(f'<div class="answer">{grading.answers[part.id]}</div>')
        sections.append(_cards(mark, automatic))
    body = (
        f"<p>{_total(result)}</p>"
        f"<table><tr><th>Exercise</th><th>Points</th><th>Verdict</th></tr>{''.join(rows)}</table>"
        + (f"<h2>Notes on your notebook</h2><ul>{notes}</ul>" if notes else "")
        + "\n".join(sections)
    )
    return _PAGE.format(title=title, body=body)


def _total(result: Result) -> str:
    text = f'<strong class="total">{_out_of(result.score or 0, result.max_score)}</strong> points'
    if result.extra_credit:
        text += f", with {number(result.extra_credit)} of extra credit"
    if awaited := sum(mark.points for mark in result.marks if mark.score is None):
        text += f" so far. Work worth {number(awaited)} more awaits a mark"
    return f"{text}."


def _row(part: Part, mark: Mark) -> str:
    if mark.score is None:
        points, verdict = f"– of {number(mark.points)}", "Awaits a mark"
    else:
        points = _out_of(mark.score, mark.points)
        verdict = mark.mistake or mark.status or "marked by your TA"
    link = f'<a href="#{part.id}">{with_code(part.title)}</a>'
    verdict = escape(verdict[0].upper() + verdict[1:])
    return f'<tr><td>{link}</td><td style="white-space:nowrap">{points}</td><td>{verdict}</td></tr>'


def _cards(mark: Mark, automatic: Mark) -> str:
    cards = verdict_html(verdict_of(automatic), mark.points) if automatic.status else ""
    comment = prose_html(mark.comment)
    if mark.score is None:
        return cards + _from_ta("Awaits a mark from your TA", comment)
    if mark.score != automatic.score:
        heading = f"Your TA's mark: {_out_of(mark.score, mark.points)}"
        return cards + _from_ta(heading, comment)
    return cards + (_from_ta("Your TA's comment", comment) if comment else "")


def _from_ta(heading: str, comment: str) -> str:
    return f"<aside><strong>{heading}</strong>{comment}</aside>"


def _out_of(score: float, points: float) -> str:
    return f"{number(score)} of {number(points)}"
