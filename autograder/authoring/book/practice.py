"""The bank of problems as scripts that the book's practice page loads.

They are scripts and not JSON, since a page that is opened from a file may fetch nothing else.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from autograder.authoring.book.questions import Version, variant_sheet
from autograder.authoring.book.sheets import Fragments, script_json
from autograder.authoring.pools import require_pools
from autograder.material.workbook import Lesson
from course_lib.checks.cards.card import framed
from course_lib.checks.variants.display import variant_html
from course_lib.files import digest, write_atomic
from course_lib.spaced_practice import mastery_map
from course_lib.spaced_practice.mastery import DAYS_TO_MASTER, REVIEW_DAYS, Urgency, objectives_of
from course_lib.spaced_practice.pools import POOLS, BankProblem, LessonBank, read_bank
from course_lib.spaced_practice.rounds import card_for_try
from course_lib.spaced_practice.schedule import ROUND_SIZE, Task

FOLDER = "problems"


def write_practice(lessons: Sequence[Lesson], titles: Mapping[str, str], site: Path) -> str:
    """Write a script for each problem's pool into `site`. Returns the JSON that lists them."""
    objectives, problems = [], {}
    for lesson in lessons:
        require_pools(lesson)
        bank = read_bank(lesson.keys / POOLS)
        for problem in bank.problems:
            with lesson.at_home():
                script = _pool_script(bank, problem, Fragments(titles))
            # Named by its content, so that a browser's cache never serves an earlier pool.
            file = f"{FOLDER}/{problem.id}-{digest(script.encode())[:8]}.js"
            write_atomic(site / file, script)
            problems[problem.id] = {"size": problem.size, "file": file}
        objectives += [
            {
                "lesson": lesson.name,
                "html": mastery_map.objective_html(objective),
                "problems": [problem.id for problem in objective.problems],
            }
            for objective in objectives_of([bank], [])
        ]
    listed = {lesson.name: titles[lesson.name] for lesson in lessons}
    return script_json(
        {"titles": listed, "objectives": objectives, "problems": problems} | _rules()
    )


def _rules() -> dict[str, Any]:
    """The numbers and the words of the schedule."""
    return {
        "round_size": ROUND_SIZE,
        "days_to_master": DAYS_TO_MASTER,
        "review_days": REVIEW_DAYS,
        "urgencies": {urgency.name: urgency for urgency in Urgency},
        "states": [
            {urgency: mastery_map.state_html(days_right, urgency) for urgency in Urgency}
            for days_right in range(DAYS_TO_MASTER + 1)
        ],
        "waiting": list(mastery_map.WAITING.items()),
        "back_tomorrow": mastery_map.BACK_TOMORROW,
        "back_next_week": mastery_map.BACK_NEXT_WEEK,
        "problem_frame": framed("not started", "HEADING", "BODY"),
        "notice_frame": framed("hint", "HEADING", "BODY"),
    }


def _pool_script(bank: LessonBank, problem: BankProblem, fragments: Fragments) -> str:
    versions = []
    for number in range(problem.size):
        variant = bank.variant(problem, number)
        respond = partial(card_for_try, Task(bank, problem, number), variant)
        sheet = variant_sheet(variant, respond, fragments)
        versions.append(Version(sheet, fragments.add(variant_html(variant))))
    pool = {"versions": versions, "fragments": fragments.texts}
    return f"Pools.add({script_json(problem.id)}, {script_json(pool)});\n"
