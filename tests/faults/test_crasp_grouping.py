"""Files of other tools mean what those tools compute."""

import random

import pytest
from support.samples import words_up_to, written
from support.slow_cr import random_program, slow_output

import lengthgen
from lengthgen.crasp import parse

WORDS = words_up_to("abc", 4)[1:]


def answers(program, words=WORDS):
    results = lengthgen.run(program, words)
    return [each.output[-1] if each.accepted is None else each.accepted for each in results]


def test_negation_in_a_cr_file_takes_all_that_follows(cli):
    written("neg.cr", 'out = !"a" && "b"')
    assert tuple(cli("run", "neg.cr", "a")) == (0, "accept  a\n", "")


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ('!"a" && "b"', '!("a" && "b")'),
        ('"c" && !"a" || "b"', '"c" && !("a" || "b")'),
        ('0 < #"a" && "b"', '0 < #("a" && "b")'),
        ('#"a" - #"b" + #"c"', '#"a" - (#"b" + #"c")'),
        ('2 * #"a" + #"b"', '2 * (#"a" + #"b")'),
        ('1 + 2 * #"a" - #"b"', '1 + 2 * (#"a" - #"b")'),
        ('1 if "a" else 2 if "b" else 3', '(1 if "a" else 2) if "b" else 3'),
    ],
)
def test_a_cr_file_is_grouped_as_by_its_own_interpreter(text, bracketed):
    expected = parse(f"ALPHABET: a b c\nOut = {bracketed}")
    assert answers(written("p.cr", f"x = {text}")) == answers(expected)


def test_random_cr_programs_agree_with_a_backtracking_reading():
    rng = random.Random(0)
    for _ in range(300):
        text = random_program(rng)
        words = ["".join(rng.choices("abc", k=rng.randint(1, 8))) for _ in range(12)]
        found = answers(parse(text, name="p.cr"), words)
        expected = [
            type(ours)(slow_output(text, word)) for ours, word in zip(found, words, strict=True)
        ]
        assert found == expected, text


@pytest.mark.parametrize(
    ("rules", "bracketed"),
    [
        ("E = %2=0\nN = #<(1,3) a & E\nOut = 1 <= N", "1 <= #<(1,3) (a & %2=0)"),
        ("A = a\nN = #A | b\nOut = N > #c", "#(a | b) > #c"),
        ("Out = #a | b > 1 & c", "#(a | b) > 1 & c"),
        ("M = #b\nN = #a & M < 2\nOut = N > 0", "#(a & #b < 2) > 0"),
        ("M = #b\nN = #M < #a\nOut = N > 1", "#(#b < #a) > 1"),
        ("N = #a | b\nM = #a > #b & c ? 1 : 0\nOut = N > M", "#(a | b) > ((#a > #b & c) ? 1 : 0)"),
    ],
)
def test_a_count_takes_the_whole_formula_where_no_other_reading_fits(rules, bracketed):
    expected = parse(f"ALPHABET: a b c\nOut = {bracketed}")
    assert answers(parse(f"ALPHABET: a b c\n{rules}")) == answers(expected)
