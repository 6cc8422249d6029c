"""Each method alone, at a fixed effort, against brute force."""

import os
import random
from collections import Counter
from itertools import islice

import numpy as np
import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st
from support.program_pairs import first_difference, program, random_pair
from support.slow_crasp import programs

from lengthgen.automata.regex import regex_to_dfa
from lengthgen.core.budget import Budget
from lengthgen.crasp.analysis import measure
from lengthgen.crasp.interpreter import outputs
from lengthgen.verification import blocks, compare, horn, mining, normal_form, presburger
from lengthgen.verification.automaton import search_automaton
from lengthgen.verification.bounds import against_all, against_rival, fragment_of
from lengthgen.verification.lengths import Length
from lengthgen.verification.outcome import length_of, merged, spell_out
from lengthgen.verification.pieces import final_values
from lengthgen.verification.replay import answer
from lengthgen.verification.sampling import sample_words
from lengthgen.verification.search import Search
from lengthgen.verification.transitions import System

AMPLE = 3600
LONGEST = 10
METHODS = [
    search_automaton,
    sample_words,
    presburger.count_letters,
    blocks.search_blocks,
    blocks.decide_by_blocks,
    blocks.search_sweeps,
    blocks.search_patterns,
    mining.mine_invariant,
    horn.solve_horn_clauses,
]
KINDS = [
    {},
    {"positive": True},
    {"depth": 1},
    {"positions": True},
    {"depth": 1, "positions": True},
    {"positive": True, "positions": True},
    {"depth": 3},
]
REGEXES = [".{0,15}", ".*[^a]|.*a.*", "(..)*|.*a.*", ".*a.{0,2}|b*", "[^b]*(b[^b]*){0,9}"]
PAIRS = int(os.environ.get("LENGTHGEN_RANDOM_PAIRS", "28"))


def alone(method, left, right, relation="equal", effort=1, letters="ab"):
    search = Search((left, right), relation, letters, Budget(AMPLE), shorten=True)
    search.effort = effort
    list(islice(method(search), 1))
    return search.outcome()


def assert_sound(outcome, first, longest=LONGEST):
    """`first` is the length of a shortest witness, if that is at most `longest`."""
    if first is not None:
        assert outcome.verdict != "equivalent"
        assert outcome.agree_below <= first
    if outcome.witness is not None:
        length = length_of(outcome.witness)
        assert length >= (longest + 1 if first is None else first)
        assert not outcome.shortest or first in (None, length)


def random_question(seed):
    """Two sides, their letters and a relation. Large constants put witnesses past brute force."""
    rng = random.Random(seed)
    letters = rng.choice(["ab", "ab", "abc", "abcd"])
    options = {"largest": rng.choice([3, 3, 8, 40]), **KINDS[seed % len(KINDS)]}
    left, right = random_pair(seed, letters=letters, **options)
    if rng.random() < 0.15:
        return left, regex_to_dfa(rng.choice(REGEXES), list(letters)), letters, "subset"
    return left, right, letters, rng.choice(["equal", "equal", "subset"])


def test_no_method_or_bound_is_ever_wrong():
    """Each is held to brute force, and to the replayed witnesses of the others."""
    settled, kinds = Counter(), Counter()
    for seed in range(PAIRS):
        left, right, letters, relation = random_question(seed)
        longest = {2: 13, 3: 8, 4: 6}[len(letters)]
        first = first_difference(left, right, longest, relation=relation, shortest=1)
        outcomes = [alone(method, left, right, relation, letters=letters) for method in METHODS]
        lengths = [length_of(each.witness) for each in outcomes if each.witness]
        best = min(lengths, default=None) if first is None else first
        for method, outcome in zip(METHODS, outcomes, strict=True):
            assert_sound(outcome, best, longest)
            settled[method] += outcome.verdict != "unknown"
        if relation == "equal" and best:
            floor = first or max(each.agree_below for each in outcomes)
            limits = [against_rival(left, right, letters)]
            if fragment_of(left) == fragment_of(right):
                limits.append(against_all(max(left, right, key=lambda p: measure(p).size), 4))
            assert all(Length.of(floor) <= each.length for each in limits if each.length), seed
        proved = any(each.verdict == "equivalent" for each in outcomes)
        kinds["short" if first else "long" if best else "proved" if proved else "open"] += 1
    print(kinds, {method.__name__: count for method, count in settled.items()})  # noqa: T201
    assert min(settled.values()) > 0
    assert min(kinds["short"], kinds["long"], kinds["proved"]) > 0


@pytest.mark.parametrize(
    ("method", "kind"),
    [
        (presburger.count_letters, {"depth": 1}),
        (blocks.decide_by_blocks, {"positive": True}),
        (search_automaton, {"positive": True, "positions": True}),
    ],
)
def test_complete_methods_settle_their_fragments(method, kind):
    for seed in range(100, 115):
        left, right = random_pair(seed, **kind)
        outcome = alone(method, left, right, effort=1000)
        assert outcome.verdict == "equivalent" or outcome.shortest
        assert_sound(outcome, first_difference(left, right, LONGEST, shortest=1))


def test_comparisons_with_too_many_cases_keep_their_meaning(monkeypatch):
    monkeypatch.setattr(normal_form, "MAX_CASES", 1)
    left = program("#(max(#a, 2) - (b ? #b : 1) > min(#b, 3)) >= 2 & b")
    right = program("#(max(#a, 3) - (b ? #b : 1) > min(#b, 3)) >= 2 & b")
    first = first_difference(left, right, LONGEST)
    for method in METHODS:
        assert_sound(alone(method, left, right), first)
    assert length_of(alone(search_automaton, left, right).witness) == first


@pytest.mark.parametrize("method", [mining.mine_invariant, horn.solve_horn_clauses])
@pytest.mark.parametrize(
    "other", [regex_to_dfa("(ab)*"), program("#(a & %2=1 | b & #<(1) a = 0) = 0 & %2=1")]
)
def test_invariants_cover_automata_windows_and_periods(method, other):
    counting = program("#(#a < #b | #a > #b + 1) = 0 & #a = #b")
    assert alone(method, counting, other, effort=100).verdict == "equivalent"


def test_what_holds_in_every_state_needs_no_invariant():
    split = program("#<(1,20) a = #<(1,10) a + #<(11,20) a")
    assert alone(horn.solve_horn_clauses, split, program("true"), effort=9).verdict == "equivalent"


def test_letter_counts_settle_windows_over_letters():
    for seed in range(PAIRS):
        rng = random.Random(seed)
        nears = [rng.randint(0, 4) for _ in range(4)]
        w, x, y, z = (
            f"#<({near},{near + rng.randint(0, 4)}) {rng.choice(['a', 'b', '!c'])}"
            for near in nears
        )
        body = f"{w} + {x} = {rng.randint(0, 6)} & {y} > {z} & #a <= #b + {rng.randint(-2, 2)}"
        sides = program(f"{body} & {rng.choice('abc')}", "abc"), program("false", "abc")
        outcome = alone(presburger.count_letters, *sides, effort=100, letters="abc")
        assert outcome.verdict == "equivalent" or outcome.shortest
        assert_sound(outcome, first_difference(*sides, 8, shortest=1), 8)


@pytest.mark.parametrize(
    ("claim", "proves"),
    [
        (lambda a, b, n: n == a + b, True),
        (lambda a, b, n: z3.And(n == a + b, n > 0), False),
        (lambda a, b, n: z3.And(n == a + b, n < 5), False),
        (lambda a, b, n: n >= a + b, False),
    ],
    ids=["right", "false at the start", "not kept", "too weak"],
)
def test_an_invariant_is_checked(claim, proves):
    sides = program("#a > #b"), program("2 * #a > #true")
    system = System(Search(sides, "equal", "ab", Budget(AMPLE), shorten=True))
    assert system.is_proved_by(lambda state: claim(*system.constants(state))) is proves


def test_a_false_witness_is_never_passed_on():
    search = Search((program("#a > 1"), program("#a > 2")), "equal", "ab", Budget(9), shorten=True)
    with pytest.raises(AssertionError, match="replay"):
        search.found((("a", 1),), "blocks")


@settings(max_examples=80)
@given(programs(), st.lists(st.tuples(st.sampled_from("abc"), st.integers(1, 70)), max_size=5))
def test_replay_on_runs_agrees_with_the_interpreter(source, runs):
    word = source.alphabet.encode(spell_out(runs))[None]
    for each in (source, source.answering_with("Last")):
        assert final_values(each, merged(runs), Budget(AMPLE)) == [outputs(each, word)[0, -1, 0]]


def test_replay_on_runs_handles_rare_periods_and_nested_crossings():
    source = program("#(#(a & %1009=3) * 50 > #(#b > 2 * #<(7,900) a) | %2=1)")
    runs = (("a", 2500), ("b", 1900), ("a", 3000), ("b", 7))
    word = source.alphabet.encode(spell_out(runs))[None]
    assert final_values(source, runs, Budget(AMPLE)) == [outputs(source, word)[0, -1, 0]]


def test_automata_are_replayed_on_runs():
    dfa, rng = regex_to_dfa("(aa(aaa)*b(bb)*)*a?"), random.Random(0)
    for _ in range(200):
        runs = merged((letter, rng.randint(0, 9)) for letter in "abab")
        word = np.array([dfa.alphabet.encode(spell_out(runs))])
        assert answer(dfa, runs, Budget(AMPLE)) == dfa.accepts(word)[0]
    assert answer(dfa, (("a", 3 * 10**17 + 2), ("b", 10**17 + 1)), Budget(AMPLE))


def test_the_portfolio_is_never_wrong():
    for seed in range(200, 260):
        left, right = random_pair(seed, letters="abc", **KINDS[seed % 4])
        outcome = compare(left, right, seconds=0.1)
        assert_sound(outcome, first_difference(left, right, 7), 7)
