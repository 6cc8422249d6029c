import re

import pytest
from hypothesis import given, settings
from support.languages import regexes
from support.samples import words_up_to

from lengthgen import LengthgenError
from lengthgen.automata.graph import follow
from lengthgen.automata.regex import regex_to_dfa


def assert_matches_python(pattern, letters, length):
    dfa = regex_to_dfa(pattern, letters)
    for word in words_up_to(letters, length):
        accepted = dfa.accepting[follow(dfa.table, dfa.alphabet.encode(word))]
        assert accepted == bool(re.fullmatch(pattern, word)), word


@settings(max_examples=200)
@given(regexes)
def test_random_regexes_mean_what_python_takes_them_to_mean(pattern):
    assert_matches_python(pattern, "abc", 4)


@pytest.mark.parametrize(
    "pattern",
    [
        "a{0}b",
        "(ab+aabb)*",
        "^(a|b1)*$",
        "^a|1$",
        r"\d+[^\d]",
        r"\w\W?",
        "(a|)(|b)",
        "(?x) a b*",
        "",
    ],
)
def test_corners_of_the_syntax(pattern):
    assert_matches_python(pattern, "ab1-", 5)


def test_the_dfa_is_minimal():
    assert len(regex_to_dfa("(a|b)*a(a|b){3}")) == 16
    assert regex_to_dfa("(a*b*)*").table == regex_to_dfa("[ab]*").table == [[0, 0]]


def test_nested_repeats_stay_small():
    assert len(regex_to_dfa("(" * 60 + "a" + ")+" * 60)) == 2
    assert len(regex_to_dfa("(a" * 200 + "b)*" * 200)) == 202


@pytest.mark.parametrize(
    ("pattern", "alphabet", "message"),
    [
        (r"(a*)b\1", None, "back-reference"),
        (r"(?P<x>a)(?P=x)", None, "back-reference"),
        ("a(?=b)b", None, "look-ahead"),
        ("a*+b", None, "possessive"),
        ("a^b", None, "anchor"),
        ("(a$)*", None, "anchor"),
        ("(?i)a", None, "not supported"),
        ("(ab", None, r"<regex>:1:1: missing \)"),
        (".*a", None, "depend on the alphabet"),
        ("a | b", None, "has a space"),
        ("a|ε", None, "empty word"),
        ("abc", "ab", "`c`, which is not in the alphabet"),
        ("a", "aab", "twice"),
        ("()", None, "no letters"),
        ("[\u0100-\uffff]", None, "limit of 128"),
        ("(a|b)*a(a|b){30}", None, "limit of 5,000 states"),
        ("((a{999}){999}){999}", None, "limit of 5,000 states"),
        ("(a?){4000}", None, "limit of 3,000,000 steps"),
        ("a{99999999999999999999}", None, "cannot be read"),
        ("(" * 201 + "a" + ")" * 201, None, "more than 200 deep"),
        ("(" * 9_000 + "a" + ")" * 9_000, None, "more than 200 deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_their_cause(pattern, alphabet, message):
    with pytest.raises(LengthgenError, match=message):
        regex_to_dfa(pattern, alphabet)
