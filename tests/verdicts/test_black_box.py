"""Verdicts on functions that can only be called."""

import random
import re
import time

import numpy as np
import pytest
from support.functions import NO, TASKS, UNKNOWN, YES, uniform
from support.languages import random_dfa
from support.program_pairs import random_formula

import lengthgen
from lengthgen import CustomTask, crasp, raspl
from lengthgen.crasp.interpreter import accepts

pytestmark = pytest.mark.long

PATIENT = 60
"""Seconds, so that a busy machine changes no verdict."""


ONE_FOR_EACH_STEP = [
    *("length_mod_3_in_disguise", "promised_walk", "first_value", "changes_fed_back", "reversal"),
    *("palindromes", "length_in_decimal", "interleaved_majorities", "majority", "distinct_copy"),
]
"""`benchmarks/verdict_speed.py` checks all of them."""


def hidden(holds, letters="ab"):
    return CustomTask(
        tokens=[*letters, 0, 1], sample=uniform(letters), answer=lambda word: [int(holds(word))]
    )


def verdicts(task, timeout=PATIENT):
    return [each.prediction for each in lengthgen.predict(task, pe="none,learned", timeout=timeout)]


@pytest.mark.parametrize("name", ONE_FOR_EACH_STEP)
def test_a_function_gets_the_verdicts_that_theory_gives_it(name):
    task, *expected = TASKS[name]
    assert verdicts(task) == expected


def test_a_product_of_counts_is_never_said_to_fail():
    """It has no program, and yet a Limit Transformer computes it."""
    assert (
        lengthgen.predict(TASKS["a_product_of_counts"][0], pe="none", timeout=3).prediction
        == UNKNOWN
    )


def test_a_verdict_says_what_is_proved_and_what_is_tested():
    verdict = lengthgen.predict(TASKS["sum_mod_5"][0], timeout=PATIENT)
    assert verdict.reason.startswith("Proved")
    assert "Tested, not proved: the task follows a machine of 5 states" in verdict.assumptions[0]


@pytest.mark.parametrize("seed", range(3))
def test_a_hidden_machine_gets_the_verdicts_of_its_file(seed):
    dfa = random_dfa(seed + 20)
    letters = dfa.alphabet.tokens
    machine = lengthgen.FiniteMachine.moore(
        letters, 0, lambda s, a: dfa.table[s][letters.index(a)], lambda s: int(dfa.accepting[s])
    )
    function = hidden(lambda word: dfa.accepts(dfa.alphabet.encode(word)[None])[0], letters)
    own = lengthgen.predict(machine, format="answer", pe="none,learned")
    assert verdicts(function) == [each.prediction for each in own]


@pytest.mark.parametrize("seed", range(4))
def test_a_hidden_program_is_never_said_to_fail(seed):
    program = crasp.parse(f"ALPHABET: a b\nOut = {random_formula(random.Random(seed), 1)}")
    function = hidden(lambda word: accepts(program, program.alphabet.encode(word)[None])[0])
    assert lengthgen.predict(function, pe="learned", timeout=3).prediction != NO


@pytest.mark.parametrize(
    ("holds", "pe", "never"),
    [
        (lambda w: w.count("a") >= 290, "none", NO),
        (lambda w: w.count("a") - w.count("b") > 35, "none", NO),
        (lambda w: len(w) % 290 == 0, "learned", NO),
        (lambda w: w.count("a") % 310 == 0, "learned", YES),
        (lambda w: w.count("a") % 2 if len(w) > 100 else "b" in w, "learned", YES),
        (lambda w: w.count("a") % 2 if len(w) < 60 else "b" in w, "learned", NO),
    ],
    ids=["threshold", "lead", "period", "modulus", "parity later", "parity at first"],
)
def test_large_constants_never_turn_a_verdict_round(holds, pe, never):
    assert lengthgen.predict(hidden(holds), pe=pe, timeout=4).prediction != never


def raises_on_long_words(word):
    return 1 // max(0, 200 - len(word))


@pytest.mark.parametrize(
    ("holds", "said"),
    [
        (lambda _: random.random() < 0.5, "gave two answers"),
        (lambda _: time.sleep(0.01) or 1, "of `--timeout` ran out"),
        (lambda word: raises_on_long_words(word) > 0, "ZeroDivisionError"),
        (lambda word: np.random.default_rng(list(map(ord, word))).random() < 0.5, "ran out|Tried"),
    ],
    ids=["random", "slow", "raising", "no description"],
)
def test_an_unusable_function_gets_unknown_with_the_cause(holds, said):
    verdict = lengthgen.predict(hidden(holds), timeout=2)
    assert verdict.prediction == UNKNOWN
    assert re.search(said, verdict.reason)


def test_a_no_comes_before_a_rasp_l_program():
    def last_write(x):
        writes = (x == 0) | (x == 1)
        last = raspl.index_select(x, raspl.lasts(writes, raspl.full(x, 1)), default=1)
        return raspl.where(x == raspl.SEP, last, raspl.EOS)

    def answer(word):
        return [next((each for each in reversed(word) if each != 2), 1)]

    task = CustomTask(tokens=range(3), sample=uniform(range(3)), answer=answer, program=last_write)
    assert verdicts(task) == verdicts("flip_flop") == [NO, NO]


def test_a_program_that_is_a_finite_automaton_is_decided_exactly():
    alternates = "Out = #(a & #<(1) a = 1 | b & #<(1) a = 0) = 0 & b"
    verdict = lengthgen.predict(crasp.parse(f"ALPHABET: a b\n{alternates}"), pe="none")
    assert (verdict.prediction, verdict.assumptions) == (YES, ())
    assert lengthgen.equiv(crasp.parse(verdict.program), regex="(ab)+").verdict == "equivalent"


def test_long_look_backs_and_periods_have_programs():
    clock = lengthgen.FiniteMachine.moore("ab", 0, lambda s, _: (s + 1) % 1000, lambda s: s == 0)
    assert lengthgen.predict(clock, pe="learned").prediction == YES
    assert lengthgen.predict(regex="(a|b)*a(a|b){10}", pe="learned").prediction == YES


def test_the_verdicts_of_jobanputra_et_al_are_as_published():
    found = {v.task: v.prediction for v in lengthgen.predict("jobanputra", pe="learned")}
    outside = {"retrieve_last_left", "retrieve_last_right", "copy_repeat", "reverse"}
    assert len(found) == 10
    assert found == {name: NO if name in outside else YES for name in found}


@pytest.mark.parametrize("pe", ["alibi", "periodic_rope"])
def test_only_a_no_carries_over_to_other_schemes(pe):
    no, yes = lengthgen.predict("parity", "binary_majority", pe=pe)
    assert (no.prediction, yes.prediction) == (NO, UNKNOWN)
    assert "fixed precision" in no.assumptions[-1]
