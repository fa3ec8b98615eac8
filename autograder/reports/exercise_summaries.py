"""How a class did on each exercise, and its common mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from autograder.coursework import Mark


class Source(Enum):
    """What named a mistake."""

    SCHEME = auto()
    OPTION = auto()
    DIAGNOSIS = auto()
    RUBRIC = auto()


@dataclass(frozen=True)
class CommonMistake:
    name: str
    students: int
    among: int
    source: Source = Source.SCHEME
    message: str = ""  # what they were told, where that is not of one student's own data
    option: str = ""  # the text of the option that they chose or left out

    @property
    def is_one_example(self) -> bool:
        return self.source is Source.DIAGNOSIS


@dataclass(frozen=True)
class Wording:
    """An exercise as some of the class were asked it."""

    title: str
    options: Mapping[str, str] = field(default_factory=dict)  # by letter
    takes_several: bool = False

    def errors_of(self, mark: Mark) -> list[str]:
        """The options that it gets wrong. None where each student was dealt other options."""
        errors = [*mark.wrongly_chosen, *mark.missed]
        are_shared = all(option in self.options or len(option) > 1 for option in errors)
        return errors if are_shared and not mark.case_id else []


@dataclass(frozen=True)
class ExerciseSummary:
    title: str
    points: float
    written: bool
    optional: bool
    scores: list[float]
    awaiting: int
    not_started: int
    other_errors: int
    mistakes: list[CommonMistake]

    @property
    def passed(self) -> int:
        return sum(score >= self.points for score in self.scores)


def exercise_summary(
    wording: Wording, marks: Sequence[Mark], missed_items: Sequence[CommonMistake] = ()
) -> ExerciseSummary:
    """`missed_items` are the rubric's items that cost points."""
    short = [mark for mark in marks if mark.score is not None and mark.score < mark.points]
    having = defaultdict(list)
    for mark in short:
        for mistake in _mistakes_in(mark, wording):
            having[mistake].append(mark)
    mistakes = [
        CommonMistake(name, len(own), len(marks), source, _told(own, source), option)
        for (name, source, option), own in sorted(having.items(), key=lambda item: -len(item[1]))
    ]
    return ExerciseSummary(
        title=wording.title,
        points=marks[0].points,
        written=marks[0].written,
        optional=all(mark.optional for mark in marks),
        scores=[mark.score for mark in marks if mark.score is not None],
        awaiting=sum(mark.score is None and not mark.optional for mark in marks),
        not_started=sum(mark.status == "not started" for mark in short),
        other_errors=sum(
            mark.status == "not yet" and not any(_mistakes_in(mark, wording)) for mark in short
        ),
        mistakes=[*mistakes, *missed_items],
    )


def _mistakes_in(mark: Mark, wording: Wording) -> Iterator[tuple[str, Source, str]]:
    """Each one's name, its source and the text of its option."""
    if errors := wording.errors_of(mark):
        for option in errors:
            verb = "left out" if option in mark.missed else "chose"
            yield f"{verb} {option}", Source.OPTION, wording.options.get(option, "")
    elif mark.mistake:
        yield mark.mistake, Source.SCHEME, ""
    elif mark.fault:
        yield mark.fault, Source.DIAGNOSIS, ""


def _told(marks: Sequence[Mark], source: Source) -> str:
    """The words that most of them got. Words that only one got may describe a case of their own."""
    message, count = Counter(mark.message for mark in marks).most_common(1)[0]
    if any(mark.case_id or len(mark.wrongly_chosen + mark.missed) > 1 for mark in marks):
        return ""
    return message if source is Source.DIAGNOSIS or count > max(1, len(marks) / 2) else ""
