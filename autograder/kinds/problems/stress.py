"""Hundreds of a generator's variants, tried for ambiguity and for keys that can be guessed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from statistics import fmean
from typing import Any

import numpy as np

from autograder.kinds.item import Faults
from autograder.kinds.problems.draws import DECLINED, Draws
from course_lib.checks.variants.variant import DrawnVariant
from course_lib.checks.verdicts import Cause

VARIANTS = 300
REMEMBERED = 10  # variants that a student who learns by rote has seen with their answers
MAX_GAIN = 0.3  # the share of the way from chance to certainty that a guesser may get
MAX_SAME_COUNT = 0.8  # the share of "all that apply" with one number of right options
_NUMBER = re.compile(r"[-−+]?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?")
_ACCIDENT = re.compile(r"np\.(?:float|int|str)\w*\(|\d\.\d{10}|\bnan\b|\\[a-z]{3,}\b")
_UNFILLED = re.compile(r"\{[a-z_]{2,}[\w.]*(:[\w.,%+]+)?\}")
Variants = Sequence[DrawnVariant]


def stress_faults(draws: Draws, least_different: int) -> Faults:
    variants = [variant for _, variant in islice(draws.usable(), VARIANTS)]
    for reason, times in draws.rejected.items():
        if reason != DECLINED and times > VARIANTS:
            yield f"in {times / (VARIANTS + draws.rejected.total()):.0%} of draws, {reason}."
    if draws.again(0) != draws.again(0):
        yield "two draws from one seed differ. Take all that is random from `rng`."
    answers = defaultdict(list)
    for variant in variants:
        answers[variant.content].append(variant)
    if len(answers) < min(least_different, VARIANTS // 2):
        yield f"only {len(answers)} of {VARIANTS} variants differ."
    for first, *others in answers.values():
        if not all(_accepts(other, _answer(first)) for other in others):
            yield f"two variants show the same and have different answers: {first.prompt[:80]}"
            break
    yield from dict.fromkeys(fault for variant in variants for fault in _variant_faults(variant))
    limit = guessing_limit(variants)
    for strategy, rate in guessing_rates(variants).items():
        if rate > limit:
            yield f"{strategy} is right in {rate:.0%} of variants, and the limit is {limit:.0%}."
    counts = Counter(len(_answer(it)) for it in variants if it.is_all_that_apply)
    for count, times in counts.items():
        if times > MAX_SAME_COUNT * VARIANTS:
            yield f"in {times / VARIANTS:.0%} of variants, exactly {count} of the options apply."


def guessing_limit(variants: Variants) -> float:
    chance = fmean(map(_chance, variants))
    return chance + MAX_GAIN * (1 - chance)


def guessing_rates(variants: Variants) -> dict[str, float]:
    """How often each way to answer without understanding is right."""
    rates = {"recalling the answer that went with the same wording": _by_rote(variants)}
    if numbers := [variant for variant in variants if not variant.options]:
        best, wins = _best_number(numbers)
        rates[f"always answering {best:.4g}"] = wins / len(variants)
    choices = [variant for variant in variants if variant.options]
    orders: dict[str, Callable[[str], Any] | None] = {
        "the option in place {}": None,
        "the option that is number {} by length, from the longest,": lambda text: -len(text),
        "the option that is number {} by length, from the shortest,": len,
        "the option with value number {}, from the smallest,": _first_number,
    }
    for strategy, order in orders.items():
        places = Counter(_places(variant, order) for variant in choices)
        for chosen, wins in places.most_common(1):
            named = " and ".join(str(place + 1) for place in chosen)
            rates[strategy.format(named)] = wins / len(variants)
    if choices:
        favorite, wins = _by_reputation(choices)
        rates[f'choosing options that are often right, such as "{favorite}",'] = wins / len(
            variants
        )
    return rates


def _variant_faults(variant: DrawnVariant) -> Faults:
    answer = variant.answer
    assert answer
    if not all(answer.explanations.values()):
        yield "an option has no explanation."
    if len(set(answer.explanations.values())) < len(answer.explanations):
        yield "two options have the same explanation."
    if len({outcome.message for outcome in answer.outcomes}) < len(answer.outcomes):
        yield "two outcomes have the same message."
    for outcome in answer.outcomes:
        for (given,) in outcome.variants:
            if variant.judge(given).mistake != outcome.mistake:
                yield f"{outcome.mistake or 'the right answer'} is taken for something else."
    texts = [variant.prompt, answer.solution, *variant.options.values()]
    texts += [*answer.explanations.values(), *(outcome.message for outcome in answer.outcomes)]
    texts += [cell for row in variant.table for cell in row]
    if found := _UNFILLED.search("\n".join(texts)):
        yield f"its text has `{found[0]}`. Does that string lack its f?"
    if found := _ACCIDENT.search(re.sub(r"`[^`]*`", "", "\n".join(texts))):
        yield f"its text has `{_NUMBER.sub('0', found[0])}`. Format numbers, and use no LaTeX."


def _answer(variant: DrawnVariant, read: Callable[[str], str] = str) -> Any:
    """The right number, or the right options by their words."""
    right = variant.right
    return {read(variant.options[it]) for it in right} if isinstance(right, list) else right


def _accepts(variant: DrawnVariant, answer: Any, read: Callable[[str], str] = str) -> bool:
    if isinstance(answer, set):
        answer = [letter for letter, text in variant.options.items() if read(text) in answer]
    return variant.judge(answer).cause is Cause.RIGHT


def _chance(variant: DrawnVariant) -> float:
    if not (variant.options and variant.answer):
        return 0
    count = len(variant.options)
    rights = sum(outcome.mistake is None for outcome in variant.answer.outcomes)
    return rights / (2**count - 1 if variant.is_all_that_apply else count)


def _wording(text: str) -> str:
    return _NUMBER.sub("#", text)


def _by_rote(variants: Variants) -> float:
    wordings = [_wording(variant.prompt) for variant in variants]
    wins = 0
    for at, variant in enumerate(variants):
        seen = (at - back for back in range(1, REMEMBERED + 1))
        same = next((variants[it] for it in seen if wordings[it] == wordings[at]), None)
        wins += bool(same and _accepts(variant, _answer(same, _wording), _wording))
    return wins / len(variants)


def _best_number(variants: Variants) -> tuple[float, int]:
    rights = np.array([variant.right for variant in variants])
    margins = np.array([variant.answer.within for variant in variants if variant.answer])
    guesses = np.concatenate([rights, rights + margins])
    wins = (np.abs(guesses[:, None] - rights) <= margins * (1 + 1e-9)).sum(axis=1)
    return float(guesses[wins.argmax()]), int(wins.max())


def _places(variant: DrawnVariant, order: Callable[[str], Any] | None) -> tuple[int, ...]:
    texts = list(variant.options.values())
    ranked = sorted(texts, key=order) if order else texts
    return tuple(sorted(ranked.index(text) for text in _answer(variant)))


def _first_number(text: str) -> float:
    found = _NUMBER.search(text)
    return float(found[0].replace("−", "-").replace(",", "")) if found else 0


def _by_reputation(variants: Variants) -> tuple[str, int]:
    """Choose by how often an option's wording was right in the other variants."""
    offered = Counter(it for variant in variants for it in _offered(variant))
    right = Counter(it for variant in variants for it in _answer(variant, _wording))
    wins = 0
    for variant in variants:
        own = _answer(variant, _wording)
        shares = {
            letter: (right[it] - (it in own) + 0.3) / offered[it]
            for letter, it in zip(variant.options, _offered(variant), strict=True)
        }
        likely = [letter for letter, share in shares.items() if share > 0.5]
        guess = likely if variant.is_all_that_apply else max(shares, key=shares.__getitem__)
        wins += variant.judge(guess).cause is Cause.RIGHT
    return max(right, key=lambda it: right[it] / (offered[it] + 5)), wins


def _offered(variant: DrawnVariant) -> Iterator[str]:
    return map(_wording, variant.options.values())
