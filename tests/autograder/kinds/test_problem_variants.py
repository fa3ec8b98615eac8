"""A generator's variants: how they are judged and shown, and what the stress test catches."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from autograder.scheme import Figure, Layer, Mistake, Panel, Problem, Variant, pick
from course_lib.checks.records import as_json, from_json
from course_lib.checks.variants.display import solution_html, variant_html
from course_lib.checks.variants.variant import DrawnVariant
from course_lib.checks.verdicts import Cause
from course_lib.errors import WorkbookError

WORDS = ["alder", "birch", "cedar", "maple"]


def ratio(rng):
    slope, se = rng.uniform(0.5, 3, 2).round(2)
    mistakes = [Mistake("upside down", se / slope, "Which is the yardstick?")]
    return Variant(prompt=f"Divide {slope} by {se}.", answer=slope / se, mistakes=mistakes)


def choice(rng, **changes):
    at = rng.integers(4, 4_000)
    fields = {
        "prompt": f"Which tree has the place {at} modulo 4?",
        "answer": WORDS[at % 4],
        "explanations": {word: f"That is place {WORDS.index(word)}." for word in WORDS},
    }
    return Variant(**fields | changes)


def faults(draw):
    return " ".join(Problem(id="p", draw=draw).stress_test())


@pytest.mark.parametrize("draw", [ratio, choice])
def test_a_sound_generator_passes(draw):
    assert faults(draw) == ""


def longest_wins(rng):
    right = f"{pick(rng, WORDS)} {pick(rng, WORDS)} {pick(rng, WORDS)} {pick(rng, WORDS)}"
    return choice(rng, answer=right, explanations={it: f"{it}!" for it in [right, *WORDS]})


def wording_tells(rng):
    right = pick(rng, WORDS)
    return choice(rng, prompt=f"Not {right[::-1]}, but {rng.integers(999)}.", answer=right)


def middle_wins(rng):
    at = rng.integers(100, 800)
    options = {f"{at + step}": f"Off by {step}." for step in (-5, 0, 5)}
    return choice(rng, answer=f"{at}", explanations=options)


def too_close(rng):
    wrong = 2.0 if rng.random() < 0.8 else 3.0
    return replace(ratio(rng), mistakes=[Mistake("one", 2.0, "A."), Mistake("two", wrong, "B.")])


@pytest.mark.parametrize(
    ("draw", "told"),
    [
        (lambda rng: choice(rng, answer="cedar"), 'such as "cedar"'),
        (lambda rng: choice(rng, answer="alder", shuffle=False), "in place 1"),
        (longest_wins, "number 1 by length, from the longest"),
        (middle_wins, "value number 2"),
        (wording_tells, "the same wording"),
        (lambda rng: replace(ratio(rng), answer=1 + rng.random() / 500), "always answering 1"),
        (lambda rng: choice(rng, answer=list(rng.permutation(WORDS)[:2])), "exactly 2"),
        (lambda rng: choice(rng, prompt="Which?"), "different answers"),
        (too_close, '"two" cannot be told from "one"'),
        (lambda rng: replace(ratio(rng), prompt=f"{rng.random()}?"), "Format numbers"),
        (lambda rng: ratio(np.random.default_rng()), "from one seed differ"),
        (lambda rng: choice(rng, answer="oak"), "'oak' is not among the options"),
        (lambda rng: replace(ratio(rng), solution="Take `{study.x}`."), "lack its f"),
        (lambda rng: None, "no usable variant"),
    ],
)
def test_the_stress_test_catches(draw, told):
    assert told in faults(draw)


def test_errors_name_the_generator():
    def broken(rng):
        return 1 / 0

    def few(rng):
        return Variant(prompt=f"Type {(n := rng.integers(1, 6))}.", answer=n)

    with pytest.raises(WorkbookError, match=r"problem p: .*`broken` failed at line .*ZeroDivision"):
        Problem(id="p", draw=broken).variants(1)
    with pytest.raises(WorkbookError, match="`few` gave only 5 different variants, and 6 are"):
        Problem(id="p", draw=few).variants(6)


def test_a_mistake_that_equals_the_answer_is_drawn_again():
    for variant in Problem(id="p", draw=ratio).variants(300):
        assert variant.judge(variant.right).cause is Cause.RIGHT
        assert variant.judge(1 / variant.right).mistake == "upside down"


def test_a_wrong_option_is_counted_by_its_words_and_not_its_letter():
    variants = Problem(id="p", draw=lambda rng: choice(rng, answer="cedar")).variants(30)
    letters = [next(k for k, text in it.options.items() if text == "birch") for it in variants]
    verdicts = [it.judge(letter.upper()) for it, letter in zip(variants, letters, strict=True)]
    assert len(set(letters)) == 4
    assert {(it.mistake, it.message) for it in verdicts} == {("chose “birch”", "That is place 1.")}


def test_a_variant_travels_as_json_and_its_text_stays_text():
    rng, attack = np.random.default_rng(0), "<script>$1"
    panel = Panel([Layer.points([1, 2], [3, 4.5], attack), Layer.level(0)], attack, "y")
    table = pd.DataFrame({attack: [attack, "b"]})
    extras = {"figure": Figure([panel], attack), "table": table, "data": table, "printed": attack}
    variant = choice(rng, prompt=attack, solution=f"Secret {attack}", **extras).drawn(rng)
    arrived = from_json(DrawnVariant, json.loads(json.dumps(as_json(variant))))
    assert arrived == variant and arrived.data.equals(table)
    assert "<script" not in variant_html(arrived) + solution_html(arrived)
    assert variant_html(arrived) == variant_html(variant.form_only())
    assert "Secret" not in json.dumps(as_json(variant.form_only()))
    assert variant.form_only().judge("a").cause is Cause.ANSWERED
