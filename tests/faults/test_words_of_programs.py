"""Examples of a language that is known only by its C-RASP program."""

import numpy as np
import pytest

import lengthgen
from lengthgen.crasp import parse
from lengthgen.task.resolve import resolve

RARE = """ALPHABET: p q r s t m z
Before = #m = 0
Twice = 1 < #p | 1 < #q | 1 < #r | 1 < #s | 1 < #t
Lacks = #p < 1 | #q < 1 | #r < 1 | #s < 1 | #t < 1
Early = s & #t < 2 | r & #s < 2 | q & #r < 2 | p & #q < 2
Bad = Before & Twice | m & Lacks | !Before & Early
Rare = #Bad = 0 & #m = 1 & #p = 2 & #q = 2 & #r = 2 & #s = 2 & #t = 2 & 0 < #z
"""
DYCK = "ALPHABET: l r\nOut = #(#l < #r) = 0 & #l = #r"


@pytest.mark.parametrize("out", ["Rare", "!Rare", "Rare | #true < 2"])
@pytest.mark.parametrize("length", [12, 15])
def test_words_too_rare_to_guess_are_found(out, length):
    program = parse(f"{RARE}Out = {out}")
    examples = lengthgen.sample(program, length=length, count=20)
    accepted = [each.accepted for each in lengthgen.run(program, [e.prompt for e in examples])]
    assert accepted == [each.answer == ("accept",) for each in examples]
    assert sum(accepted) == 10


def test_the_work_for_all_lengths_is_linear_in_the_longest(monkeypatch):
    letters, cumsum = [0], np.cumsum

    def counted(values, *arguments, **options):
        letters[0] += np.size(values)
        assert letters[0] < 10**8, "one word of each length would be as much"
        return cumsum(values, *arguments, **options)

    monkeypatch.setattr(np, "cumsum", counted)
    task, lengths = resolve(parse(DYCK)), range(1, 10_001)
    assert list(filter(task.has_length, lengths)) == list(range(2, 10_001, 2))
    prompts = task.draw(10_000, 2, np.random.default_rng(0), range(10_000, 10_001)).prompts
    assert sorted(task.language.accepts(prompts)) == [False, True]


@pytest.mark.parametrize(
    ("rules", "has_members"),
    [
        ("Out = #(a & #b > 0) = 0 & #a = 2 * #b", lambda n: n % 3 == 0),
        # Thresholds that no constant of the program gives away.
        ("A = 2\nB = A + A\nC = B + B\nD = C + C\nOut = #true < D + D + D + D", lambda n: n < 64),
    ],
)
def test_a_pattern_of_lengths_is_not_carried_past_where_it_holds(rules, has_members):
    task, lengths = resolve(parse(f"ALPHABET: a b\n{rules}")), range(1, 130)
    assert list(map(task.has_length, lengths)) == list(map(has_members, lengths))
