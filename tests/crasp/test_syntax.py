import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.samples import DYCK, words_up_to, written

import lengthgen
from lengthgen import LengthgenError, crasp
from lengthgen.crasp import Builder, count, load, parse


def behaviour(program):
    return [(r.accepted, r.output) for r in lengthgen.run(program, words_up_to("ab", 5))]


@pytest.mark.parametrize(
    ("text", "spelt_out"),
    [
        ("a | b & #a < 1", "a | (b & (#a < 1))"),
        ("!#a < 2 & b", "(!(#a < 2)) & b"),
        ("#a - #b - 1", "(#a - #b) - 1"),
        ("2 * #a + #b * 3", "#a + #a + #b + #b + #b"),
        ("#a - -2", "#a + 2"),
        ("1 < a ? 2 : 0", "1 < (a ? 2 : 0)"),
        ("#a > #b ? 1 : 0", "(#a > #b) ? 1 : 0"),
        ("!a & #b > 1 ? 1 : #a = 2 ? 2 : 3", "((!a) & #b > 1) ? 1 : ((#a = 2) ? 2 : 3)"),
        ("#a + 1 if a && #b >= 1 else 0", "(a & #b >= 1) ? (#a + 1) : 0"),
        ("#a == 1 || #b != 2", "#a = 1 | !(#b = 2)"),
        ("¬a ∧ #a ≥ 1 \u2228\u00a0#b ≤ 0", "!a & #a >= 1 | #b <= 0"),
        ("#!a + #%2=0", "#(!a) + #(% 2 = 0)"),
        ("#<(1,2)(a)", "#<(1) a + #<(2) a"),
        ('"a" /* note */ & true // note', "a"),
        ("a\n  // note\n  | #b > 1\n  & b", "a | (#b > 1 & b)"),
        ("B1\nB1 = C1 < 2\nC1 = #(b)", "#b < 2"),
        ("LEAD > 0\nLead = #a - #b", "#a > #b"),
    ],
)
def test_two_spellings_mean_the_same(text, spelt_out):
    first, second = (parse(f"ALPHABET: a b\nOut = {each}") for each in (text, spelt_out))
    assert behaviour(first) == behaviour(second)


def test_digits_are_letters_where_a_truth_value_is_needed():
    program = parse("ALPHABET: 0 1\nOut = #1 > #0 + 1 & 1")
    assert [r.accepted for r in lengthgen.run(program, ["11", "1", "1110"])] == [True, False, False]


def test_a_cr_file_answers_with_its_last_rule():
    path = written("dyck.cr", 'opens = # "("\ncloses = # ")"\nok = opens == closes\n')
    assert [r.accepted for r in lengthgen.run(path, ["( )", "(()"])] == [True, False]
    assert lengthgen.run(path, "(()", output="opens")[0].output == (1, 2, 2)


@pytest.mark.parametrize(
    ("rules", "place", "message", "remedy"),
    [
        ("Out = (#a > 1", "2:7", "never closed", "add `)`"),
        ("Out = min(#a, #b\nX = a", "2:10", "never closed", "add `)`"),
        ("Out = a)", "2:8", "closes nothing", "remove it"),
        ("Out = #a >", "2:11", "expected a formula or a count", "add what is missing"),
        ("Out = a b", "2:9", "expected an operator", "`&`"),
        ("Out a", "2:5", "expected `=`", "Name = ..."),
        ("Out = a ? 1", "2:12", "only one branch", "? 1 : 0"),
        ("# note\nOut = a", "2:1", "expected a rule", "//"),
        ("Out = a $ b", "2:9", "means nothing", "double quotes"),
        ('Out = "a', "2:7", "quote is never closed", '`"`'),
        ("Out = a /* note", "2:9", "comment is never closed", "*/"),
        ("Ones = #a\nOut = !Ones", "3:8", "`Ones` is a count, but `!` needs", "`Ones > 0`"),
        ("Out = a + 1 > 0", "2:7", "`a` is a truth value", "`#a`"),
        ("Out = 1 < #a < 3", "2:7", "is a truth value", "do not chain"),
        ("Out = #a * #b > 1", "2:7", "cannot multiply", "3 * #a"),
        ("Lead = #a\nOut = Laed > 0", "3:7", "neither a rule nor a letter", "`Lead`"),
        ('Out = "c"', "2:7", "not in the alphabet", "a b"),
        ("X = Out\nOut = X", "2:1", "depends on itself", "no recursion"),
        ("Out = a\nOut = b", "3:1", "defined twice, first on line 2", "rename"),
        ("a = b\nOut = a", "2:1", "is a letter", "rename"),
        ("X = a", "2:1", "no rule named `Out`", "add `Out"),
        ("Out = %2=2", "2:7", "no position leaves", "m - 1"),
        ("Out = #<(3,1) a > 0", "2:7", "window", "nearer one first"),
        ("NEXT a = #a", "2:10", "`NEXT` needs a truth value", "compare it"),
        ("NEXT a = b\nOut = a", "3:1", "not both", "rename"),
        ("Out = #a > " + "9" * 5_000, "2:12", "more than 18 digits", "smaller"),
        ("#import pos_even\nOut = a", "2:1", "not supported", "%2=0"),
        ("Out = " + "(" * 100_000 + "a" + ")" * 100_000, "2:107", "100 levels", "rule of its own"),
        ("Out = " + "!" * 1_000 + "a", "2:907", "100 levels", "rule of its own"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_program_gets_a_place_and_a_remedy(rules, place, message, remedy):
    with pytest.raises(LengthgenError) as caught:
        load(written("broken.crasp", f"ALPHABET: a b\n{rules}"))
    assert str(caught.value).startswith(f"broken.crasp:{place}: ")
    assert message in caught.value.message
    assert remedy in caught.value.remedy
    assert len(str(caught.value)) < 600


def test_the_deepest_nesting_allowed_works_everywhere():
    program = parse("ALPHABET: a b\nOut = " + "!" * 99 + "a")
    assert lengthgen.run(program, "b")[0].accepted
    assert lengthgen.check(program).size == 100


PIECES = [
    *'ab()!&|#<>=?:,%+-*01\n"',
    "Out",
    "X",
    " ",
    "#<(",
    "min",
    "NEXT",
    "if",
    "/*",
    "//",
    "ALPHABET:",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_text_is_a_program_or_a_located_problem(pieces):
    result = lengthgen.check(written("any.crasp", "ALPHABET: a b\nOut = " + "".join(pieces)))
    assert result.ok or (result.problems[0].line and result.problems[0].remedy)


def test_check_measures_what_the_output_needs():
    rules = "Unused = #(#(#a > 0) > 0)\nBack = #<(2) a = 1\nOut = #<(1,3) Back > 0 & %2=0 | %3=1"
    result = lengthgen.check(parse(f"ALPHABET: a b\n{rules}"))
    assert (result.ok, result.depth, result.period, result.look_back) == (True, 2, 6, 3)
    assert result.needs == ("periodic", "local")
    assert [(p.severity, p.line) for p in result.problems] == [("warning", 2)]


def test_size_counts_symbols_with_numbers_in_binary():
    assert lengthgen.check(parse("ALPHABET: a\nOut = #a >= 1000")).size == 3 + 10
    assert lengthgen.check(parse(DYCK)).needs == ()


def test_the_builder_writes_what_a_person_would():
    builder = Builder("lr")
    opens, closes = count(builder.letter("l")), count(builder.letter("r"))
    dip = builder.rule("Dip", opens < closes)
    builder.rule("Out", (count(dip) == 0) & (opens == closes))
    assert str(builder.build()) == "ALPHABET: l r\nDip = #l < #r\nOut = #Dip = 0 & #l = #r\n"


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda b, a: 0 < count(a) < 3, "cannot branch"),
        (lambda b, a: count(a) * count(a), "cannot multiply"),
        (lambda b, a: count(a) > 0.5, "whole numbers"),
        (lambda b, a: b.letter("z"), "not in the alphabet"),
        (lambda b, a: b.rule("lower", a), "cannot name a rule"),
        (lambda b, a: (b.rule("Out", a + 0), b.build()), "needs a count"),
        (lambda b, a: (b.rule("Out", count(a, back=-1) > 0), b.build()), "window"),
        (lambda b, a: crasp.minimum(), "at least one"),
    ],
)
def test_the_builder_explains_misuse(misuse, message):
    builder = Builder("ab")
    with pytest.raises(LengthgenError, match=message):
        misuse(builder, builder.letter("a"))


def test_a_number_before_a_choice_stays_a_number_over_digits():
    program = parse("ALPHABET: 0 1\nOut = #1 > 1 ? 1 : 0\nBit = 1 ? 5 : 7")
    assert lengthgen.run(program, "110")[0].output == (0, 1, 1)
    assert lengthgen.run(program, "110", output="Bit")[0].output == (5, 5, 7)


def test_without_an_alphabet_spaces_decide_the_tokens():
    assert lengthgen.run(parse('Out = #"a" > #"b"'), "b banana")[0].word == ("b", "banana")


def test_a_next_token_program_generates():
    program = parse(lengthgen.predict("sort").program)
    assert lengthgen.run(program, "41 7 23 <sep>", generate=9)[0].generated == (
        "7",
        "23",
        "41",
        "<eos>",
    )
