"""Automata in the files of other tools."""

import json
import random
import re
from collections import Counter
from itertools import product

import numpy as np
import pytest
from support.samples import ROOT

import lengthgen
from lengthgen import LengthgenError
from lengthgen.automata.dfa_file import parse_dfa
from lengthgen.automata.regex import regex_to_dfa
from lengthgen.core.source import Source


def meaning(dfa):
    return dfa.alphabet.tokens, dfa.table, dfa.accepting.tolist()


def as_att(arcs, accepting):
    lines = [f"{a}\t{b}\t{x or '<eps>'}\t{x or '@0@'}" for a, x, b in arcs]
    return "\n".join([*lines, *map(str, accepting)])


def as_dot(arcs, accepting):
    edges = "".join(f'q{a} -> "q{b}" [label="{x or "ε"}"];' for a, x, b in arcs)
    finals = " ".join(f"q{each}" for each in accepting)
    return (
        f"digraph {{ node [shape=doublecircle]; {finals}; node [shape=circle]; {edges} "
        "i [shape=point]; i -> q0 }"
    )


def as_jflap(arcs, accepting):
    marks = {0: "<initial/>"}
    for each in accepting:
        marks[each] = marks.get(each, "") + "<final/>"
    states = "".join(f'<state id="{n}">{marks.get(n, "")}</state>' for n in range(4))
    moves = "".join(
        f"<transition><from>{a}</from><to>{b}</to><read>{x}</read></transition>" for a, x, b in arcs
    )
    return f"<structure><type>fa</type><automaton>{states}{moves}</automaton></structure>"


def as_automata_lib(arcs, accepting):
    rows = {state: {} for state in range(4)}
    for a, x, b in arcs:
        rows[a].setdefault(x, []).append(b)
    return json.dumps({"initial_state": 0, "final_states": accepting, "transitions": rows})


def as_triples(arcs, accepting):
    fields = {"states": [0, 1, 2, 3], "initial_states": [0], "accepting_states": accepting}
    return json.dumps(fields | {"transitions": arcs})


def slowly_accepts(arcs, accepting, word):
    seen, pending = set(), [(0, word)]
    while pending:
        if (place := pending.pop()) not in seen:
            seen.add(place)
            state, rest = place
            pending += [
                (b, rest[len(x) :]) for a, x, b in arcs if a == state and rest.startswith(x)
            ]
    return any((state, "") in seen for state in accepting)


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("att", as_att),
        ("dot", as_dot),
        ("jff", as_jflap),
        ("json", as_automata_lib),
        ("json", as_triples),
    ],
)
def test_determinizing_keeps_the_language(suffix, write):
    rng, words = random.Random(0), list(product(range(2), repeat=5))
    for _ in range(12):
        ends = [(rng.randrange(4), rng.randrange(4)) for _ in range(6)]
        arcs = [(0, "a", 1), (2, "b", 0), *((a, rng.choice(["a", "b", ""]), b) for a, b in ends)]
        accepting = rng.sample(range(4), 2)
        dfa = parse_dfa(Source(f"a.{suffix}", write(arcs, accepting)))
        for length in range(6):
            prefixes = np.array(words)[:, :length]
            spelt = ("".join("ab"[n] for n in word) for word in prefixes)
            expected = [slowly_accepts(arcs, accepting, word) for word in spelt]
            assert dfa.accepts(prefixes).tolist() == expected


START = "i [shape=point]; i -> s; s [shape=doublecircle];"


@pytest.mark.parametrize(
    ("name", "text", "regex"),
    [
        ("a.att", "7 3 a\n3 7 b 0.000\n3 Infinity\n07 0\n", "(ab)*"),
        ("a.ATT", "0\n0 0 0 0\n0 1 1 1 0\n1 0 2\n", "(0|12)*"),
        ("a.att", "0 1 0\n1 0 1\n0", "(01)*"),
        (
            "a.gv",
            f'DIGRAPH {{ {START} s:n -> t:s [label="a, b\\nc"]; t -> s [label=<d>] }}',
            "([abc]d)*",
        ),
        ("a.dot", f"digraph {{ {START} subgraph x {{ edge [label=a]; s -> t -> s }} }}", "(aa)*"),
        (
            "a.dot",
            'digraph { "" -> s; s -> t [label=a]; node [shape=doublecircle]; t; t -> u [label=b] }',
            "ab",
        ),
        ("a.dot", "digraph { i [style=invis]; i -> 0; 0 [peripheries=2]; 0 -> 0 [label=1] }", "1*"),
        ("a.jff", as_jflap([(0, "ab", 1), (1, "[0-2]", 0)], [0]), "(ab[0-2])*"),
    ],
)
def test_each_tools_conventions(name, text, regex):
    assert meaning(parse_dfa(Source(name, text))) == meaning(regex_to_dfa(regex))


LAST_BUT_13 = [
    (0, "a", 0),
    (0, "b", 0),
    (0, "a", 1),
    *((n, x, n + 1) for n in range(1, 14) for x in "ab"),
]
ENTITIES = '<!DOCTYPE s [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><structure>&b;</structure>'


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.att", "Lamp\n0 0 a\n0", "a.att:1:1: `Lamp` is not the number of a state"),
        ("a.att", "0,0,a\n0", "not the number of a state"),
        ("a.att", "0 0 a b\n0", "a transducer"),
        ("a.att", "0 0 a a 0.5\n0", "`0.5` is a weight"),
        ("a.att", "0 0 a\n0 1", "a.att:2:1: `1` is a weight"),
        ("a.att", "0 0 a", "no state accepts"),
        ("a.att", "0 1 1\n1 2 0\n2 3 2\n3", "`0` could be a letter"),
        ("a.att", "0 0 @_IDENTITY_SYMBOL_@\n0", "special symbol"),
        ("a.att", as_att(LAST_BUT_13, [14]), "limit of 5,000 states"),
        ("a.dot", f"digraph {{ {START} s -> s }}", "has no label"),
        ("a.dot", f'digraph {{ {START} s -> s [label="a/1"] }}', "has an output"),
        ("a.dot", f'digraph {{ {START} s -> s [label="a-z"] }}', "several letters"),
        ("a.dot", f"digraph {{ {START} s -> {{t u}} [label=a] }}", "group of nodes"),
        ("a.dot", f"digraph {{ {START} }} s -> s [label=a]", "a.dot:1:.* not Graphviz"),
        ("a.dot", "digraph { s -> s [label=a] }", "marked as the start"),
        ("a.dot", "graph { s -- s }", "one `digraph`"),
        ("a.dot", "digraph " + "{" * 30 + "}" * 30, "nested up to 4"),
        ("a.jff", as_jflap([(0, "a,b", 0)], [0]), "commas and all"),
        ("a.jff", as_jflap([(0, "a", 9)], [0]), "transition 1"),
        ("a.jff", as_jflap([(0, "a", 0)], [0]).replace(">fa<", ">pda<"), "type is `pda`"),
        ("a.jff", ENTITIES, "entities"),
        ("a.json", as_triples([(0, "a")], [0]), "not a transition"),
    ],
    ids=lambda value: value[:20],
)
def test_what_would_be_another_language_is_refused(name, text, message):
    with pytest.raises(LengthgenError, match=re.compile(message, re.DOTALL)):
        parse_dfa(Source(name, text))


MLREGTEST = ROOT.parent / "shared" / "data" / "mlregtest"
VERDICTS = {
    **dict.fromkeys(["SP", "PT"], ("generalizes", "generalizes")),
    **dict.fromkeys(["SL", "LT", "PLT", "LTT"], ("fails", "generalizes")),
    **dict.fromkeys(["TSL", "TLT", "TLTT", "TPLT", "Zp"], ("fails", "fails")),
}


@pytest.mark.skipif(not MLREGTEST.is_dir(), reason="needs automata of MLRegTest")
@pytest.mark.parametrize("kind", VERDICTS)
def test_the_classes_of_mlregtest(kind):
    paths = list(MLREGTEST.glob(f"*.{kind}.*.att"))
    found = {
        tuple(lengthgen.predict(path, pe=pe).prediction for pe in ("none", "learned"))
        for path in paths
    }
    assert found == {VERDICTS[kind]}
    for path in paths:
        assert len(parse_dfa(Source(path.name, path.read_text())).alphabet) == int(path.name[:2])


def weighted(weights, **changes):
    rows = {"s": {"a": "s", "b": "t"}, "t": {"a": "s", "b": "t"}}
    fields = {"start": "s", "accept": ["s", "t"], "transitions": rows, "inputs": {"odd": weights}}
    return parse_dfa(Source("a.json", json.dumps(fields | changes)))


def test_a_word_is_as_likely_as_the_product_of_its_weights():
    dfa = weighted({"t": {"a": 0}, "a": 3})
    drawn = dfa.inputs["odd"].sampler.draw(2, 13_000, np.random.default_rng(0))
    shares = {word: round(n / 1_000) for word, n in Counter(map(dfa.alphabet.spell, drawn)).items()}
    assert (len(dfa), shares) == (1, {"aa": 9, "ab": 3, "bb": 1})


@pytest.mark.parametrize(
    ("weights", "changes", "message"),
    [
        ({"c": 1}, {}, "`c` is not in the alphabet"),
        ({"u": {"a": 1}}, {}, "no state `u`"),
        ({"a": -1}, {}, "the weight -1"),
        ({"a": "2"}, {}, "a weight is a number"),
        ({"a": 2}, {"start": ["s", "t"]}, "not deterministic"),
    ],
)
def test_weights_are_checked(weights, changes, message):
    with pytest.raises(LengthgenError, match=message):
        weighted(weights, **changes)
