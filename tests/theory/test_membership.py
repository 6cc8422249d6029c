import csv
import json
import re
from itertools import combinations

import pytest
from support.languages import random_dfa
from support.samples import ROOT, words_up_to, written
from support.slow_refinement import slow_blocks

import lengthgen
from lengthgen.automata.graph import components, follow
from lengthgen.automata.regex import regex_to_dfa
from lengthgen.crasp import parse
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.theory.confirmation import confirm
from lengthgen.theory.membership import Inside, Outside, decide
from lengthgen.theory.refinement import refine

PUBLISHED_LABELS = ROOT.parent / "shared" / "data" / "regular-languages.csv"


def labelling(dfa, format="recognition"):
    return RegularLanguage(dfa, "test").labelling(format)


def assert_program_is_exact(verdict, pattern, length=7):
    program = parse(verdict.program)
    words = words_up_to(program.alphabet.tokens, length)
    accepted = [result.accepted for result in lengthgen.run(program, words)]
    assert accepted == [bool(re.fullmatch(pattern, word)) for word in words]


def starred_unions():
    words = words_up_to("ab", 4)[1:]
    return [regex_to_dfa(f"({x}|{y})*", "ab") for x, y in combinations(words, 2)]


def test_the_sparse_refinement_equals_the_dense_one():
    rounds_seen = set()
    for dfa in [*map(random_dfa, range(200)), *starred_unions()]:
        for part in components(dfa.table):
            region = refine(dfa.table, dict.fromkeys(part))
            assert set(map(frozenset, region.groups())) == slow_blocks(dfa.table, part)
            rounds_seen.add(len(region.rounds))
    assert {0, 1, 2} <= rounds_seen


@pytest.mark.parametrize(
    "pattern",
    [
        "(ab|c)*",
        "(ab|bbaa)*",
        "(abc|b)*",
        "(aabb|ac)*",
        "a+b+c+",
        "abc|b",
        "a*",
        "a{0}",
        "(a|bb)(ab)*c",
    ],
)
def test_a_yes_comes_with_a_program_for_exactly_the_language(pattern):
    verdict = lengthgen.predict(regex=pattern)
    assert (verdict.prediction, verdict.basis, verdict.witness) == ("generalizes", "program", None)
    assert_program_is_exact(verdict, pattern)


def test_programs_are_short():
    rules = lengthgen.predict(regex="(a" * 50 + "b)*" * 50).program.splitlines()
    assert [rule for rule in rules if not rule.startswith("//")] == [
        "ALPHABET: a b",
        "Level = #a - #b",
        "Leave = a & Level = 51 | b & Level = -1",
        "Out = #Leave = 0 & Level = 0",
    ]


@pytest.mark.parametrize(
    ("pattern", "kind"),
    [
        ("(ab|bba)*", "rearrangement"),
        ("(ab|aabb)*", "rearrangement"),
        ("(abc|c)*", "rearrangement"),
        ("[ab]*b", "rearrangement"),
        ("(aa)*", "cycle"),
        ("(aa|bc)*", "cycle"),
        ("(aab|abb)*", "loops"),
    ],
)
def test_a_no_comes_with_two_words_that_python_tells_apart(pattern, kind):
    verdict = lengthgen.predict(regex=pattern)
    assert (verdict.prediction, verdict.basis, verdict.program) == ("fails", "outside-crasp", None)
    claims = re.findall(r"`(\w+)` is (accepted|rejected)", verdict.witness)
    assert {answer for _, answer in claims} == {"accepted", "rejected"}
    for word, answer in claims:
        assert bool(re.fullmatch(pattern, word.replace("ε", ""))) == (answer == "accepted")
    decided = decide(labelling(regex_to_dfa(pattern)), reads_last_letter=False, positions=False)
    assert decided.witness.kind == kind


@pytest.mark.parametrize("format", ["recognition", "state", "next"])
@pytest.mark.parametrize("last", [False, True])
def test_random_automata_get_a_checked_program_or_a_true_witness(format, last):
    outcomes = set()
    for dfa in map(random_dfa, range(250)):
        if not dfa.live:
            continue
        labels = labelling(dfa, format)
        decided = decide(labels, reads_last_letter=last, positions=False)
        outcomes.add(type(decided))
        if isinstance(decided, Outside):
            w = decided.witness
            ends = [follow(labels.table, w.prefix + mid + w.suffix) for mid in (w.first, w.second)]
            assert min(ends) >= 0
            assert labels.labels[ends[0]] != labels.labels[ends[1]]
            assert w.kind != "rearrangement" or sorted(w.first) == sorted(w.second)
    assert {Inside, Outside} <= outcomes


def test_reading_at_the_last_letter_asks_for_each_quotient_at_the_marker():
    def inside(dfa, last):
        return isinstance(decide(labelling(dfa), reads_last_letter=last, positions=False), Inside)

    for dfa in map(random_dfa, range(150)):
        quotients = (
            type(dfa)(dfa.alphabet, dfa.table, dfa.accepting[column].tolist())
            for column in dfa.transitions.T
        )
        assert inside(dfa, True) == all(inside(each, False) for each in quotients)


def test_where_the_answer_is_read_matters():
    assert lengthgen.predict(regex="[ab]*b").prediction == "fails"
    for pattern in ["[ab]*b", "([ab]*b)?", "c[ab]*b|a"]:
        assert_program_is_exact(lengthgen.predict(regex=pattern, read_at="last"), pattern)


def test_each_format_is_decided_on_its_own_labels():
    no_aa = "(b|ab)*a?"
    assert lengthgen.predict(regex=no_aa, read_at="last").prediction == "fails"
    assert lengthgen.predict(regex=no_aa, format="next").prediction == "generalizes"
    at_marker = lengthgen.predict(regex=no_aa, format="state")
    assert at_marker.prediction == "fails"
    assert "members of the language only" in at_marker.assumptions[0]


@pytest.mark.parametrize(
    ("pattern", "needs"),
    [
        ("(aa)*", ("periodic",)),
        ("(a{11})*", ("periodic",)),
        ("(aa|b)*", ("periodic",)),
        ("([ab]{50})*", ("periodic",)),
        ("[abc]*ab[abc]*", ("local",)),
        ("[ab]*a[ab][ab]", ("local",)),
        ("(ab|c)*", ()),
    ],
)
def test_learned_positions_give_programs_with_what_they_need(pattern, needs):
    verdict = lengthgen.predict(regex=pattern, pe="learned")
    assert lengthgen.check(parse(verdict.program)).needs == needs
    assert_program_is_exact(verdict, pattern, 23 if "b" not in pattern else 7)


@pytest.mark.parametrize(
    "rules",
    [
        "Out = #a = #b",
        "Out = #(#a < #b | #a > #b + 30) = 0 & #a = #b",
        "Out = #(#a < #b | #a > #b + 20) = 0 & 2 * #a = #true",
    ],
    ids=["wrong on short words", "wrong only when deeply nested", "wrong only at a marker"],
)
def test_the_check_against_the_dfa_catches_a_wrong_program(rules):
    dyck_20 = labelling(regex_to_dfa("(a" * 20 + "b)*" * 20))
    with pytest.raises(AssertionError, match="is wrong on"):
        confirm(parse(f"ALPHABET: a b\n{rules}"), dyck_20, at_marker=True)


@pytest.mark.skipif(not PUBLISHED_LABELS.exists(), reason="the labels may not be redistributed")
def test_the_labels_of_yang_et_al():
    rows = list(csv.DictReader(PUBLISHED_LABELS.read_text().splitlines()))
    assert len(rows) == 400
    for row in rows:
        verdict = lengthgen.predict(regex=row["regex"], alphabet=row["alphabet"])
        assert verdict.prediction == ("generalizes" if row["in_crasp"] == "true" else "fails")
        if verdict.program:
            assert_program_is_exact(verdict, row["regex"], length=4)


def test_a_long_witness_shows_where_its_words_differ():
    witness = lengthgen.predict(regex="c{300}(aa)*").witness
    assert witness.startswith("`c{300}` is accepted but `c{300}a` is rejected")


def test_letters_may_have_the_names_of_constructed_rules():
    moves = {"o": {"Level": "i"}, "i": {"Out": "o"}}
    path = written("d.json", json.dumps({"start": "o", "accept": ["o"], "transitions": moves}))
    results = lengthgen.run(parse(lengthgen.predict(path).program), ["Level Out", "Out"])
    assert [each.accepted for each in results] == [True, False]
