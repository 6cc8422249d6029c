import json
from collections import Counter
from itertools import product

import numpy as np
import pytest
from support.languages import random_dfa
from support.samples import all_words

from lengthgen import LengthgenError
from lengthgen.automata.dfa_file import parse_dfa
from lengthgen.automata.graph import ABSENT, components, follow, minimize, shortest_words
from lengthgen.automata.regex import regex_to_dfa
from lengthgen.automata.sampling import WordSampler
from lengthgen.core.source import Source


def partial_table(seed):
    rng = np.random.default_rng(seed)
    states = rng.integers(1, 8)
    return rng.integers(-1, states, size=(states, 2)).tolist(), rng.integers(
        2, size=states
    ).tolist()


def test_minimizing_keeps_exactly_the_states_that_behave_differently():
    words = [word for n in range(8) for word in product(range(2), repeat=n)]

    def behaviour(table, labels, state):
        ends = (follow(table, word, state) for word in words)
        return tuple(None if end == ABSENT else labels[end] for end in ends)

    for seed in range(150):
        table, labels = partial_table(seed)
        merged, kept = minimize(table, labels)
        assert len(merged) == len({behaviour(table, labels, s) for s in shortest_words(table)})
        assert behaviour(merged, [labels[s] for s in kept], 0) == behaviour(table, labels, 0)


def test_components_are_mutual_reachability_in_topological_order():
    for seed in range(150):
        table, _ = partial_table(seed)
        reach = [set(shortest_words(table, state)) for state in range(len(table))]
        rank = {state: n for n, part in enumerate(components(table)) for state in part}
        for p, q in product(range(len(table)), repeat=2):
            assert (rank[p] == rank[q]) == (q in reach[p] and p in reach[q])
            assert q not in reach[p] or rank[p] <= rank[q]


def test_the_sampler_knows_which_lengths_have_words():
    for seed in range(60):
        dfa = random_dfa(seed)
        sampler = WordSampler(dfa.transitions, dfa.accepting)
        for length in range(6):
            assert (
                sampler.has_words(length) == dfa.accepts(all_words(len(dfa.alphabet), length)).any()
            )


def test_the_sampler_is_uniform():
    dfa = regex_to_dfa("a[abc]*|b*")
    drawn = WordSampler(dfa.transitions, dfa.accepting).draw(4, 28_000, np.random.default_rng(0))
    counts = Counter(map(dfa.alphabet.spell, drawn))
    assert len(counts) == 28
    assert 880 < min(counts.values()) <= max(counts.values()) < 1_120


def test_the_sampler_finds_a_lone_word_beside_astronomically_many():
    dfa = regex_to_dfa("a([ab][ab])*|b(bb)*b")
    drawn = WordSampler(dfa.transitions, dfa.accepting).draw(3_000, 2, np.random.default_rng(0))
    assert (drawn == 1).all()


AB_STAR = {"start": "s", "accept": ["s"], "transitions": {"s": {"a": "t"}, "t": {"b": "s"}}}


@pytest.mark.parametrize(
    "document",
    [
        AB_STAR,
        {**AB_STAR, "version": 1, "alphabet": "ab", "states": ["t", "s", "unused"]},
        {"initial_state": 7, "final_states": [7], "transitions": {"7": {"a": 8}, "8": {"b": 7}}},
    ],
)
def test_dfa_files(document):
    dfa, expected = parse_dfa(Source("x.json", json.dumps(document))), regex_to_dfa("(ab)*")
    assert (dfa.table, dfa.accepting.tolist()) == (expected.table, expected.accepting.tolist())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"start": "s",\n "accept" []}', "x.json:2:11: this is not JSON"),
        ("[]", "a list, not a DFA"),
        ("[" * 100_000, "nested too deeply"),
        ('{"transitions": {"s": {"a": "s", "a": "t"}}}', "`a` is given twice"),
        (json.dumps({"start": "s", "transitions": {}}), "`accept` is missing"),
        (json.dumps({**AB_STAR, "acept": []}), "did you mean `accept`"),
        (json.dumps({**AB_STAR, "accept": ["S"]}), "`S` is not declared"),
        (json.dumps({**AB_STAR, "alphabet": ["a"]}), "`b`, which is not in the alphabet"),
        (json.dumps({**AB_STAR, "transitions": {"s": {"a": [["s"]]}}}), "one state"),
        (json.dumps({**AB_STAR, "version": 2}), "version 1 only"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_dfa_file_names_its_fault(text, message):
    with pytest.raises(LengthgenError, match=message):
        parse_dfa(Source("x.json", text))
