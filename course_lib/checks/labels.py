"""What a student's label names, among the things that a scheme has named."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from course_lib.checks.results import parts_of

_SYNONYMS = [
    "lower low lo lb left min minimum",
    "upper high hi ub right max maximum",
    "training train",
    "test testing validation val valid validate holdout held",
    "p pval pvalue",
    "statistic stat",
    "count counts frequency number n",
    "variance var",
    "adjusted adj",
]
_USUAL = {word: group.split()[0] for group in _SYNONYMS for word in group.split()}
_FILLERS = {"a", "an", "and", "by", "for", "in", "of", "on", "per", "the", "to", "value", "values"}


@lru_cache(maxsize=1024)  # a figure's labels are compared in every pair
def words_in(label: str) -> frozenset[str]:
    """Its words, each in its usual form: `trainSSE`, `train_sse` and `Training SSEs` are alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", label))
    words = set(re.findall(r"[^\W_]+", spaced.casefold())) - _FILLERS
    return frozenset(
        _USUAL.get(word) or (word.removesuffix("s") if len(word) > 3 else word) for word in words
    )


def names_instead(label: str, own: str, other: str) -> bool:
    """Whether `label` has a word that sets `other` apart, and none that sets `own` apart."""
    said, ours, theirs = map(words_in, (label, own, other))
    return bool(ours - theirs and said & (theirs - ours) and not said & (ours - theirs))


def in_order(result: Any, parts: list[str]) -> Any:
    """A labeled result's values in the order of `parts`, if its labels say which is which."""
    values = parts_of(result)
    if not isinstance(result, dict) or "labels" not in result or len(values or ()) != len(parts):
        return result
    known, places = [words_in(part) for part in parts], {}
    for at, said in enumerate(map(words_in, result["labels"])):
        named = [place for place, words in enumerate(known) if said & words]
        if len(named) == 1:
            places[at] = named[0], said <= known[named[0]]
    if len(places) < len(parts):  # one word of a longer label is then too little to go on
        places = {at: found for at, found in places.items() if found[1]}
    sources = {place: at for at, (place, _) in places.items()}
    if not sources or len(sources) < len(places):
        return result
    others = (at for at in range(len(parts)) if at not in places)
    order = [sources[place] if place in sources else next(others) for place in range(len(parts))]
    return [result["values"][at] for at in order]
