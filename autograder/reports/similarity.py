"""Answers that match the published solution, or each other, beyond what the task forces.

An answer is the set of its short runs of words or tokens, less those of the lesson and the given
code. Each is compared with only the few answers that it shares most with, so time grows in step
with the class. A match is for a person to judge, and changes no mark.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

Run = int  # the hash of its tokens, which is much quicker to keep and compare
CANDIDATES = 3
COMMON_SHARE, COMMON_COUNT = 0.1, 4  # a run that more of the class has is the usual way to write it


@dataclass(frozen=True)
class Rule:
    token: re.Pattern[str]
    run: int  # tokens in a run
    shortest: int  # an answer with fewer runs of its own could be anyone's
    fewest_shared: int
    share: float  # of the shorter answer's runs for prose, and of the longer one's for code

    def runs(self, text: str) -> set[Run]:
        return set(self.in_order(list(filter(None, self.token.findall(text.lower())))))

    def in_order(self, tokens: list[str]) -> Iterator[Run]:
        return map(hash, zip(*(tokens[n:] for n in range(self.run)), strict=False))


PROSE = Rule(re.compile(r"(\w+)"), run=4, shortest=40, fewest_shared=25, share=0.35)
CODE = Rule(re.compile(r"#.*|(\w+|[^\w\s'\"])"), run=6, shortest=70, fewest_shared=35, share=0.85)


@dataclass(frozen=True)
class Pair:
    """One answer beside the text that it matches. Each side is pieces, shared or not."""

    students: list[str]  # all who gave this very answer
    percent: int
    left: list[tuple[str, bool]]
    right: list[tuple[str, bool]]


@dataclass(frozen=True)
class Match:
    source: list[str]  # the students whose answer the others match; empty for the solution
    pairs: list[Pair] = field(default_factory=list)

    @property
    def students(self) -> list[str]:
        named = [*self.source, *(student for pair in self.pairs for student in pair.students)]
        return list(dict.fromkeys(named))

    def is_within_one_of(self, groups: Mapping[str, str]) -> bool:
        """Whether they are like each other, and work together. `groups` is by student."""
        theirs = {groups.get(student, "") for student in self.students}
        return bool(self.source) and len(theirs) == 1 and "" not in theirs


def find_matches(
    answers: Mapping[str, str], solution: str, given: str, *, written: bool
) -> list[Match]:
    """`answers` are by student, and `given` is all the text and code of the student copy."""
    rule = PROSE if written else CODE
    authors: dict[str, list[str]] = {}
    for student, text in answers.items():
        if len(text) > rule.shortest:
            authors.setdefault(text, []).append(student)
    forced = rule.runs(given) if authors else set()
    own = {text: runs for text in authors if len(runs := rule.runs(text) - forced) >= rule.shortest}
    common = set() if written else _common(own, authors, len(answers))
    published = rule.runs(solution) - forced

    def overlap(runs: set[Run], other: set[Run], usual: set[Run]) -> float:
        shared = runs & other
        if len(shared - usual) < rule.fewest_shared:
            return 0.0
        share = len(shared) / (min if written else max)(len(runs), len(other))
        return share if share >= rule.share else 0.0

    def pair(source: str, text: str, share: float, students: list[str]) -> Pair:
        shared = own[text] & own.get(source, published)
        sides = _pieces(rule, source, shared), _pieces(rule, text, shared)
        return Pair(students, round(100 * share), *sides)

    of_solution, matches = Match([]), dict[str, Match]()
    last_in: dict[Run, str] = {}
    for text, runs in own.items():
        if share := overlap(runs, published, set()):
            of_solution.pairs.append(pair(solution, text, share, authors[text]))
            continue
        nearest = Counter(filter(None, map(last_in.get, runs))).most_common(CANDIDATES)
        share, source = max(
            ((overlap(runs, own[t], common), t) for t, _ in nearest), default=(0, "")
        )
        if share:
            match = matches.setdefault(source, Match(authors[source][:1]))
            match.pairs.append(pair(source, text, share, authors[text]))
            continue
        last_in.update(dict.fromkeys(runs, text))
        if len(authors[text]) > 1 and overlap(runs, runs, common):
            matches[text] = Match(authors[text][:1], [pair(text, text, 1.0, authors[text][1:])])
    return [match for match in (of_solution, *matches.values()) if match.pairs]


def _common(own: dict[str, set[Run]], authors: dict[str, list[str]], size: int) -> set[Run]:
    counts: Counter[Run] = Counter()
    for text, runs in own.items():
        for _ in authors[text]:
            counts.update(runs)
    return {run for run, count in counts.items() if count > max(COMMON_COUNT, COMMON_SHARE * size)}


def _pieces(rule: Rule, text: str, shared: set[Run]) -> list[tuple[str, bool]]:
    tokens = [found for found in rule.token.finditer(text) if found[1]]
    covered = [False] * len(tokens)
    for at, run in enumerate(rule.in_order([found[1].lower() for found in tokens])):
        if run in shared:
            covered[at : at + rule.run] = [True] * rule.run
    pieces, done = [], 0
    for is_shared, stretch in groupby(zip(tokens, covered, strict=True), lambda pair: pair[1]):
        if is_shared:
            found = [token for token, _ in stretch]
            start, end = found[0].start(), found[-1].end()
            pieces += [(text[done:start], False), (text[start:end], True)]
            done = end
    return [*pieces, (text[done:], False)]
