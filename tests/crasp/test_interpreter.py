import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.samples import DYCK, words_up_to
from support.slow_crasp import programs, slow_values

import lengthgen
from lengthgen import LengthgenError
from lengthgen.crasp import parse
from lengthgen.crasp.interpreter import evaluate


def output(rules, word):
    return lengthgen.run(parse(f"ALPHABET: a b\n{rules}"), [word])[0].output


@settings(max_examples=300)
@given(programs(), st.lists(st.text("abc", max_size=9), min_size=1, max_size=4))
def test_ragged_batches_equal_the_definition(program, words):
    for word, result in zip(words, lengthgen.run(program, words, trace=True), strict=True):
        assert result.accepted == slow_values(program, word, "Out")[-1]
        for name in program.rules:
            assert list(result.trace[name]) == slow_values(program, word, name)[1:]


@settings(max_examples=200)
@given(programs(), st.text("abc", max_size=9))
def test_a_printed_program_reads_back_with_the_same_meaning(program, word):
    reread = parse(str(program))
    values = evaluate(reread, reread.alphabet.encode(word)[None], reread.rules)
    for name in program.rules:
        assert values[name][0].tolist() == slow_values(program, word, name)


def test_dyck_accepts_exactly_the_balanced_words():
    def balanced(word):
        while "lr" in word:
            word = word.replace("lr", "")
        return not word

    words = words_up_to("lr", 8)
    assert [r.accepted for r in lengthgen.run(parse(DYCK), words)] == list(map(balanced, words))


@pytest.mark.parametrize(
    ("formula", "holds"),
    [("a", False), ("!a", True), ("#true = 0", True), ("%2=1", True), ("%2=0", False)],
)
def test_the_empty_word(formula, holds):
    assert lengthgen.run(parse(f"ALPHABET: a\nOut = {formula}"), "ε")[0].accepted is holds


def test_look_back_counts_nothing_before_the_start():
    assert output("Out = #<(2) true", "aaaa") == (0, 0, 1, 1)
    assert output("Out = #<(1,2) !b", "aaba") == (0, 1, 2, 1)
    assert output("Out = #<(1,999999999999) a", "aaba") == (0, 1, 2, 2)


@pytest.mark.parametrize("length", [300, 2**15 - 1, 2**15, 100_000])
def test_counts_do_not_overflow_as_they_grow(length):
    assert output("Out = #a", "a" * length) == tuple(range(1, length + 1))
    assert output("Out = 100000 * #a", "a" * length)[-1] == 100_000 * length


def test_a_count_that_could_pass_64_bits_is_refused():
    with pytest.raises(LengthgenError, match=r"could pass 2\^63"):
        output("Out = 999999999999999999 * #a", "a" * 10)


def test_next_token_programs_give_every_token_that_may_follow():
    rules = 'NEXT a = true\nNEXT b = #a > #b\nNEXT "<eos>" = #a = #b'
    assert output(rules, "ab") == (("a", "b"), ("a", "<eos>"))


def test_a_long_chain_of_rules_needs_no_recursion():
    chain = "\n".join(f"R{n} = R{n + 1} + 1" for n in range(3_000))
    assert output(f"Out = R0\n{chain}\nR3000 = #a", "a") == (3_001,)


def test_tokens_outside_an_undeclared_alphabet_pass_no_letter_test():
    program = parse('Out = 2 * #"a" > #true')
    assert [r.accepted for r in lengthgen.run(program, ["aax", "axy"])] == [True, False]


def test_a_letter_outside_the_alphabet_is_named_with_its_place():
    with pytest.raises(LengthgenError, match="word 2: `x`, token 3 of the word, is not in"):
        lengthgen.run(parse(DYCK), ["lr", "llxr"])


def test_long_tokens_are_separated_by_spaces():
    program = parse("ALPHABET: push pop\nOut = #push > #pop")
    results = lengthgen.run(program, ["push pop push", "push", ["pop"]])
    assert [r.accepted for r in results] == [True, True, False]


def test_evaluating_leaves_the_words_alone():
    words = np.array([[0, 1, 1]])
    evaluate(parse(DYCK), words, ["Out"])
    assert words.tolist() == [[0, 1, 1]]
