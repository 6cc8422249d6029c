import random
import re
import runpy
from itertools import product

import pytest
from support.program_pairs import first_difference, program, random_formula
from support.samples import ROOT, words_up_to

import lengthgen
from lengthgen import LengthgenError
from lengthgen.constructions import (
    diophantine,
    evaluate,
    from_temporal,
    letter,
    past,
    shrink_witness,
    small_witness,
    tight_pair,
    to_temporal,
    truth,
)
from lengthgen.crasp import parse
from lengthgen.verification import spell_out


def accepts(source, word):
    return lengthgen.run(source, [word])[0].accepted


def test_equal_formulas_are_one_object():
    a, b = letter("a"), letter("b")
    assert past(a & ~b) is past(letter("a") & ~letter("b"))
    assert (~~a, a & truth(True), a | truth(True)) == (a, a, truth(True))
    assert (past(a) | b & past(a)).subformulas()[:3] == [a, past(a), b]


def test_the_past_is_strict_and_unbounded():
    assert evaluate(past(letter("a")), "babb") == [False, False, True, True]
    assert evaluate(past(truth(True)), ["up", "down"]) == [False, True]
    assert evaluate(letter("a"), "") == []


@pytest.mark.parametrize("seed", range(40))
def test_translation_keeps_the_language_and_has_small_witnesses(seed):
    rng = random.Random(seed)
    source = program(random_formula(rng, 2, positive=True))
    formula = to_temporal(source)
    assert first_difference(source, from_temporal(formula, "ab"), 9, shortest=1) is None

    most = 1 + sum(part.kind == "past" for part in formula.subformulas())
    word = rng.choices("ab", k=30)
    prefixes = lengthgen.run(source, [word[:end] for end in range(1, 31)])
    assert evaluate(formula, word) == [each.accepted for each in prefixes]
    shrunk = shrink_witness(formula, word)
    assert len(shrunk) <= most
    assert accepts(source, shrunk) == prefixes[-1].accepted

    witness = small_witness(formula, "ab")
    first = first_difference(source, program("false"), 12, shortest=1)
    assert (witness and len(witness)) == first
    assert witness is None or (accepts(source, witness) and len(witness) <= most)


def test_a_witness_may_need_a_letter_that_the_formula_lacks():
    formula = ~letter("a") & past(letter("a"))
    assert (small_witness(formula), small_witness(formula, "a")) == (("a", "z"), None)


def test_large_thresholds_need_no_recursion():
    formula = to_temporal(program("#a >= 2000"))
    assert evaluate(formula, "a" * 2000)[-2:] == [False, True]
    assert len(str(formula)) < 100_000
    assert (
        lengthgen.bound(from_temporal(to_temporal(program("#a = 3")), "ab")).fragment == "C-RASP+"
    )


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("#a > #b", "not in C-RASP"),
        ("#<(1) a = 1", "no look-backs"),
        ("#a", "one truth value"),
        ("#a > 1000000000", "more than 200,000 cases"),
    ],
)
def test_programs_without_a_formula_are_refused(body, message):
    with pytest.raises(LengthgenError, match=message):
        to_temporal(program(body))


@pytest.mark.parametrize(("bits", "depth"), [(2, 1), (3, 1), (3, 2), (2, 5)])
def test_the_tight_family_meets_the_bound(bits, depth):
    pair = tight_pair(bits, depth)
    word = spell_out(pair.witness)
    assert first_difference(pair.left, pair.right, 12) == pair.length == len(word)
    assert accepts(pair.left, word) != accepts(pair.right, word)
    found = lengthgen.bound(pair.left, pair.right)
    assert (found.bound, found.precision, found.depth) == (pair.length + 2, bits, depth)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("X·Y = 6 with X + Y = 5", lambda x, y: x * y == 6 and x + y == 5),
        ("X² = 4Y² AND X > 0", lambda x, y: x == 2 * y > 0),
        ("(X - Y)^3 != -1; 0 < X <= 2\nY ≥ 2", lambda x, y: y != x + 1 and 0 < x <= 2 <= y),
        ("-x1**2 + 2*3y = 2^3 - 6", lambda x, y: 6 * y - x * x == 2),
        ("XY = 0", lambda x, y: x * y == 0),
    ],
)
def test_solutions_are_exactly_the_values_in_accepted_words(text, holds):
    problem = diophantine(text)
    assert lengthgen.check(problem.program).depth == 2
    assert str(parse(str(problem.program))) == str(problem.program)
    for pair in product(range(5), repeat=2):
        values = dict(zip(problem.unknowns, pair, strict=True))
        if holds(*pair):
            word = problem.word(values)
            assert accepts(problem.program, spell_out(word))
            assert problem.solution(word) == problem.solution(spell_out(word)) == values
        else:
            with pytest.raises(LengthgenError, match="does not solve"):
                problem.word(values)


def test_the_product_gadget_accepts_only_products():
    source = diophantine("XY >= 0").program
    words = words_up_to("xpsqe", 6)
    given = [["X"] * w.count("x") + ["Y"] * w.count("e") + [f"{c}_1" for c in w] for w in words]
    results = lengthgen.run(source, given)
    accepted = {word for word, result in zip(words, results, strict=True) if result.accepted}
    intended = {"x" * x + f"{'p' * x}s{'q' * x}e" * y for x, y in product(range(7), repeat=2)}
    assert accepted == {word for word in intended if len(word) <= 6}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("X +", "ends too soon"),
        ("", "ends too soon"),
        ("X = 1.5", "1:6: this does not fit"),
        ("X / 2 = 1", "does not fit"),
        ("X = 1 or X = 2", "1:7: `or` has no meaning"),
        ("2sqrt(X) = 4", "`sqrt` has no meaning"),
        ("X MOD 2 = 1", "`MOD` has no meaning"),
        ("X^Y = 8", "does not fit"),
        ("X = 1 000", "does not fit"),
        ("X^65 = 1", "at most 64"),
        ("(A + B + C + D)^20 = 1", "200 terms"),
        ("X = " + "9" * 5000, "a number may be at most"),
    ],
)
def test_bad_equations_are_refused(text, message):
    with pytest.raises(LengthgenError, match=message):
        diophantine(text)


@pytest.mark.parametrize(
    ("example", "shown"),
    [
        ("temporal_logic", ["shortest: a a b b\n", "it: True", "back in C-RASP: equivalent"]),
        ("tight_family", ["4,294,967,294        4,294,967,296"]),
        ("diophantine", ["solution: {'X': (2, 'Y': 3|3, 'Y': 2)}", "2Y.2: unknown"]),
    ],
)
def test_examples(example, shown, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{example}.py"))
    printed = capsys.readouterr().out
    assert [text for text in shown if not re.search(text, printed)] == []
