"""The proof of minimality, against programs written out as text and measured by `check`."""

import random
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from support.slow_crasp import programs

import lengthgen
from lengthgen import crasp
from lengthgen.core.budget import Budget, OutOfBudgetError
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.crasp.interpreter import evaluate
from lengthgen.crasp.operators import Sort
from lengthgen.synthesis.enumeration import _Bank, fitting
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.ladder import Ladder
from lengthgen.synthesis.sample import Sample
from lengthgen.synthesis.teachers import Examples
from lengthgen.synthesis.trees import tree_of
from lengthgen.synthesis.writing import program_of, written_size

AB = Vocabulary("ab")
WORDS = [word for length in range(7) for word in product((0, 1), repeat=length)]


def parsed(rules):
    return crasp.parse(f"ALPHABET: a b\n{rules}")


def labels_of(program, words=WORDS):
    return tuple(each.accepted for each in lengthgen.run(program, map(AB.decode, words)))


def least_size(labels, words=WORDS):
    ladder = Ladder(Grammar(AB.tokens, True), Examples(AB, dict(zip(words, labels, strict=True))))
    while not (right := next(ladder.right_programs(Budget()), None)):
        pass
    return ladder.size, program_of(right, AB)


@cache
def texts(is_formula, size):
    """Every expression, with no pruning at all."""
    numbers = [str(n) for n in range(-(2**size) + 1, 2**size) if max(1, n.bit_length()) == size]
    pairs = [(i, j) for i in range(16) for j in range(i, 16)]
    bits = {pair: sum(max(1, n.bit_length()) for n in pair) for pair in pairs}

    def filled(template, *sorts):
        for sizes in product(range(1, size), repeat=len(sorts)):
            if sum(sizes) == size - 1:
                yield from (template.format(*each) for each in product(*map(texts, sorts, sizes)))

    if is_formula:
        return [
            *["a", "b", "true", "false"] * (size == 1),
            *(f"(%{m}={r})" for r, m in pairs if r < m and bits[r, m] == size - 1),
            *filled("(!{})", True),
            *(each for sign in "&|" for each in filled(f"({{}} {sign} {{}})", True, True)),
            *(
                each
                for sign in ("<", "<=", "=", "!=", ">=", ">")
                for each in filled(f"({{}} {sign} {{}})", False, False)
            ),
        ]
    forms = ("({} + {})", "({} - {})", "min({}, {})", "max({}, {})")
    return [
        *(f"({number})" for number in numbers),
        *filled("#{}", True),
        *filled("(-{})", False),
        *(each for form in forms for each in filled(form, False, False)),
        *filled("({} ? {} : {})", True, False, False),
        *(each for name in ("min", "max") for each in filled(name + "({}, {}, {})", *[False] * 3)),
        *(
            f"({factor} * {each})"
            for factor in range(2, 16)
            if factor.bit_length() < size - 1
            for each in texts(False, size - 1 - factor.bit_length())
        ),
        *(
            f"#<({near},{far}) {each}"
            for near, far in pairs
            if size - 1 > bits[near, far]
            for each in texts(True, size - 1 - bits[near, far])
        ),
    ]


@cache
def _program_of_texts(is_formula, size):
    rules = {f"R{n}": text for n, text in enumerate(texts(is_formula, size))}
    return parsed("\n".join([*map(" = ".join, rules.items()), "Out = a"])), list(rules)


def values_of_texts(is_formula, size, words):
    program, rules = _program_of_texts(is_formula, size)
    return evaluate(program, words, rules).values()


def test_the_ladder_finds_the_least_size_of_every_small_function():
    words, least = np.array([word for word in WORDS if len(word) == 6]), {}
    for size in range(1, 6):
        for values in values_of_texts(True, size, words):
            least.setdefault(values.tobytes(), (size, values))
    assert len(least) > 30
    prefixes = [tuple(word[:length]) for word in words.tolist() for length in range(7)]
    for size, values in least.values():
        assert least_size(values.ravel().tolist(), prefixes)[0] == size


@pytest.mark.parametrize("sort", Sort)
def test_pruning_loses_no_function_and_gives_each_its_least_size(sort):
    words = np.array([(0, 1, 1, 0, 0, 0, 1, 0), (1, 1, 0, 1, 0, 0, 1, 1)])
    sample = Sample(AB, dict.fromkeys(map(tuple, words.tolist()), False))
    bank, seen = _Bank(Grammar(AB.tokens, True), sample, Budget(), ()), set()
    for size in range(1, 6):
        found = values_of_texts(sort is Sort.TRUTH, size, words[::-1])
        written = {tuple(each.ravel().tolist()) for each in found}
        assert set(map(tuple, bank._level((sort, size)).values.tolist())) == written - seen
        seen |= written


def test_no_program_is_smaller_than_the_size_proved():
    rng = random.Random(0)
    formulas = [text for size in (1, 4, 5) for text in texts(True, size) if "#" in text or size < 4]
    counts = [text for size in range(1, 6) for text in texts(False, size) if "#" in text]
    for _ in range(15):
        for text in (
            f"#{rng.choice(formulas)} > 1",
            f"{rng.choice(counts)} {rng.choice('<=>')} {rng.choice(['1', '2', '#b'])}",
        ):
            program = parsed(f"Out = {text}")
            size, found = least_size(labels_of(program))
            assert size == lengthgen.check(found).size <= lengthgen.check(program).size
            assert labels_of(found) == labels_of(program)


@pytest.mark.parametrize(
    "rules",
    [
        "Out = min(#a, #b) > 0",
        "Out = 3 * #a = #b",
        "Out = (a ? #a : #b) = 2",
        "Out = #<(2,3) a = 1",
        "Out = !%5=2",
        "Out = !(a & %3=0)",
        "Out = #(#a = #b) != 0",
        "X = #a = 2\nOut = #X < 2 & X",
    ],
)
def test_each_construct_is_within_the_grammar(rules):
    program = parsed(rules)
    size, found = least_size(labels_of(program))
    assert size == lengthgen.check(found).size <= lengthgen.check(program).size


def test_a_program_that_needs_a_rule_to_be_smallest_is_found():
    program = parsed("X = #a > #b\nOut = #X = 1 & X")
    size, found = least_size(labels_of(program))
    assert size <= 11 < tree_of(program).size
    assert lengthgen.check(found).size == size


def test_all_uses_of_a_rule_have_the_same_body():
    # `#r = 0` and `#r < 1` are one class, but a program that has both cannot share a rule.
    rejected = ["l", "r", "ll", "lrr", "lrl", "rl", "rr", "rll", "rllr"]
    lr = Vocabulary("lr")
    dyck = {tuple(map("lr".index, word)): word in ("", "lr") for word in ["", "lr", *rejected]}
    found = list(fitting(Grammar(lr.tokens, False), dyck, 10, Budget()))
    assert any(each.size > 10 for each in found)
    assert {written_size(each, lr) for each in found} == {10}


def test_the_ideal_length_is_the_longest_first_mistake_of_any_program_no_larger():
    # Programs this small that agree on all words of up to 9 letters agree on all words.
    words = np.array(list(product((0, 1), repeat=9)))
    functions = {}
    for size in range(1, 6):
        for text, values in zip(texts(True, size), values_of_texts(True, size, words), strict=True):
            functions.setdefault(values.tobytes(), (size, text, values))
    for size, text, values in functions.values():
        mistakes = [
            (other != values).any(axis=0) for n, _, other in functions.values() if n <= size
        ]
        learned = lengthgen.learn(target=parsed(f"Out = {text}"), timeout=600)
        assert (learned.size, learned.minimal) == (size, True), text
        assert learned.length == max(each.argmax() for each in mistakes), text


def test_counts_do_not_overflow_on_long_words():
    labelled = {
        (0,) * 40_000: True,
        (0,) * 40_000 + (1,) * 40_000: False,
        (1, 0): False,
        (0,): True,
    }
    labelled |= {(1, 0, 0): True, (0, 0, 1): True, (): False}
    assert str(least_size(labelled.values(), labelled)[1]).endswith("Out = #a > #b\n")


def test_a_limit_on_work_stops_at_the_same_point_each_time():
    def reached():
        parity = {word: sum(word) % 2 == 0 for word in WORDS}
        ladder, budget = Ladder(Grammar(AB.tokens, True), Examples(AB, parity)), Budget(work=2e7)
        with pytest.raises(OutOfBudgetError):
            any(list(ladder.right_programs(budget)) for _ in range(99))
        return ladder.size, ladder.words

    assert reached() == reached()


@settings(max_examples=30)
@given(programs())
def test_trees_are_evaluated_and_written_as_the_program_that_they_come_from(program):
    rng = np.random.default_rng(0)
    words = {tuple(rng.integers(3, size=n).tolist()): False for n in [*range(9), 1, 2, 3, 70]}
    sample = Sample(program.alphabet, words)
    for name in program.rules:
        part = program.answering_with(name)
        if part.kind == "language":
            tree, spelt = tree_of(part), [program.alphabet.decode(word) for word in sample.words]
            expected = [each.accepted for each in lengthgen.run(part, spelt)]
            assert sample.evaluate(tree)[sample.ends].tolist() == expected
            written = crasp.parse(str(program_of(tree, program.alphabet)))
            assert [each.accepted for each in lengthgen.run(written, spelt)] == expected
            assert (
                lengthgen.check(written).size <= written_size(tree, program.alphabet) <= tree.size
            )
