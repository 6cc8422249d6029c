"""The yes-test and the no-test for learned positions, against each other and the literature."""

import csv
import re
from itertools import combinations

import numpy as np
import pytest
from support.languages import random_dfa
from support.samples import ROOT, words_up_to

import lengthgen
from lengthgen.automata.graph import components, follow
from lengthgen.automata.regex import regex_to_dfa
from lengthgen.crasp import parse
from lengthgen.task.catalogue import regular_languages
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.task.resolve import resolve
from lengthgen.theory import padding, positions
from lengthgen.theory.machine import Machine
from lengthgen.theory.membership import Inside, Outside, decide
from lengthgen.theory.refinement import refine
from lengthgen.theory.witness import Witness

PUBLISHED_LABELS = ROOT.parent / "shared" / "data" / "regular-languages.csv"
FORMATS = ["recognition", "state", "next"]
OUTSIDE_WITH_POSITIONS = ["tomita_3", "tomita_5", "tomita_6", "012_star_0_2_star"]
ONLY_WITH_POSITIONS = ["tomita_4", "aa_star", "aaaa_star", "abab_star"]


def machine_of(dfa):
    return Machine.of(RegularLanguage(dfa, "").labelling("recognition"), reads_last_letter=False)


def slow_no_test(table):
    """On the whole stable semigroup, with every idempotent and every triple."""

    def then(x, y):
        return tuple(y[state] for state in x)

    letters = set(zip(*table, strict=True))
    by_length = [None, letters]
    while len(by_length) % 2 == 0 or by_length[-1] != by_length[len(by_length) // 2]:
        by_length.append({then(x, a) for x in by_length[-1] for a in letters})
    stable = by_length[-1]
    idempotents = [e for e in stable if then(e, e) == e]
    nodes = [(q, e) for e in idempotents for q in range(len(table)) if e[q] == q]
    number = {node: index for index, node in enumerate(nodes)}
    arrows = {(then(x, f), f) for x in stable for f in idempotents}
    graph = [[number[y[q], f] for y, f in arrows] for q, _ in nodes]
    return any(refine(graph, {n: nodes[n][1] for n in part}).stuck for part in components(graph))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", regular_languages.ENTRIES)
def test_the_procedure_itself_gives_the_published_verdicts(name, format):
    labelling = resolve(name).language.labelling(format)
    for last in (False, True):
        without, learned = (
            type(decide(labelling, reads_last_letter=last, positions=each)) for each in (0, 1)
        )
        assert learned is (Outside if name in OUTSIDE_WITH_POSITIONS else Inside)
        assert without is (Outside if name in ONLY_WITH_POSITIONS else learned)


def test_the_no_test_equals_its_definition():
    answers = []
    for seed in range(150):
        machine = machine_of(random_dfa(seed, 3))
        found = padding.find_obstacle(machine, components(machine.table))
        answers.append(isinstance(found, Witness))
        assert answers[-1] == slow_no_test(machine.table)
    assert 10 < sum(answers) < 140


@pytest.mark.parametrize("format", FORMATS)
def test_a_witness_is_made_of_pieces_that_can_hide_any_window_and_period(format):
    kinds = set()
    for dfa in filter(lambda dfa: dfa.live, map(random_dfa, range(60))):
        labelling = RegularLanguage(dfa, "").labelling(format)
        decided = decide(labelling, reads_last_letter=False, positions=True)
        assert isinstance(decided, Inside | Outside)
        if isinstance(decided, Outside):
            witness = decided.witness
            kinds.add(witness.kind)
            assert all(len(piece.word) % len(piece.pad) == 0 for piece in witness.pieces)
            assert min(witness.first + witness.second + witness.prefix[-1:]) >= len(dfa.alphabet)
            ends = [follow(labelling.table, w) for w in witness.words(len(dfa.alphabet), 7)]
            assert min(ends) >= 0
            assert labelling.labels[ends[0]] != labelling.labels[ends[1]]
    assert len(kinds) > 1


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("[012]*02*", "the same pieces in another order"),
        ("0*(10*10*)*", "cycles through 2 states"),
        ("(bc|cb|ccc)*", "the loops"),
    ],
)
@pytest.mark.parametrize("read_at", ["end", "last"])
def test_a_no_shows_words_that_python_tells_apart_and_says_that_it_is_unrefereed(
    pattern, cause, read_at
):
    verdict = lengthgen.predict(regex=pattern, pe="learned", read_at=read_at)
    assert (verdict.prediction, verdict.basis) == ("fails", "outside-crasp")
    assert cause in verdict.witness
    assert "unrefereed" in verdict.assumptions[0]
    claims = re.findall(r"`([^`]+)` is (accepted|rejected)", verdict.witness)
    assert {answer for _, answer in claims} == {"accepted", "rejected"}
    rng = np.random.default_rng(0)
    for shape, answer in claims * 5:
        parts = (p.strip("()+") * (rng.integers(1, 4) if "+" in p else 1) for p in shape.split())
        assert bool(re.fullmatch(pattern, "".join(parts))) == (answer == "accepted")


def test_the_two_tests_settle_starred_unions_and_never_both_pass():
    unions = list(combinations(words_up_to("ab", 4)[1:], 3))
    answers = set()
    for words in unions[::67]:
        machine = machine_of(regex_to_dfa(f"({'|'.join(words)})*", "ab"))
        obstacle = padding.find_obstacle(machine, components(machine.table))
        no = isinstance(obstacle, Witness)
        found = positions.search_contexts(machine, None if no else obstacle.period)
        assert isinstance(found, positions.Plan) != no
        answers.add(no)
    assert answers == {False, True}


@pytest.mark.parametrize(
    ("pattern", "look_back", "period"), [("(b|abba|babb)*", 9, None), ("(b|aaba|abab)*", 7, 4)]
)
def test_without_a_witness_the_search_goes_on_to_wide_windows(pattern, look_back, period):
    shape = lengthgen.check(parse(lengthgen.predict(regex=pattern, pe="learned").program))
    assert (shape.look_back, shape.period if period else None) == (look_back, period)


def test_past_the_caps_the_answer_is_unknown_and_states_them(monkeypatch):
    monkeypatch.setattr(positions, "MAX_WIDE_WINDOW", 7)
    verdict = lengthgen.predict(regex="(b|abba|babb)*", pe="learned")
    assert (verdict.prediction, verdict.basis) == ("unknown", "none")
    assert "up to 7 with period 1" in verdict.reason
    monkeypatch.setattr(padding, "MAX_STEPS", 10)
    assert "stopped at a cap" in lengthgen.predict(regex="[012]*02*", pe="learned").reason


def test_a_witness_that_the_dfa_does_not_bear_out_raises():
    def labelling(pattern):
        return RegularLanguage(regex_to_dfa(pattern), "").labelling("recognition")

    witness = decide(labelling("0*(10*10*)*"), reads_last_letter=False, positions=True).witness
    for other in ("[01]*", "(00|1)*"):
        with pytest.raises(AssertionError, match="does not bear out"):
            witness.explain(labelling(other))


@pytest.mark.skipif(not PUBLISHED_LABELS.exists(), reason="the labels may not be redistributed")
def test_a_sample_of_the_languages_of_yang_et_al_is_settled():
    rows = csv.DictReader(PUBLISHED_LABELS.read_text().splitlines())
    for row in [row for row in rows if row["in_crasp"] == "false"][1::8]:
        verdict = lengthgen.predict(regex=row["regex"], alphabet=row["alphabet"], pe="learned")
        assert verdict.prediction != "unknown"
