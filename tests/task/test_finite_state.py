"""Machines with outputs, in each of their formats."""

import json
from itertools import pairwise
from pathlib import Path

import pytest
from support.functions import TASKS
from support.samples import written

import lengthgen
from lengthgen import FiniteMachine, LengthgenError

PARITY = {"start": "e", "transitions": {"e": {"0": "e", "1": "o"}, "o": {"0": "o", "1": "e"}}}
MOORE = PARITY | {"outputs": {"e": "even", "o": "odd"}}
MEALY = PARITY | {"outputs": {"e": {"0": "even", "1": "odd"}, "o": {"0": "odd", "1": "even"}}}
NAMES = ("even", "odd")


def outputs(word):
    return [NAMES[word[: end + 1].count("1") % 2] for end in range(len(word))]


def sources():
    return [
        written("moore.json", json.dumps(MOORE)),
        written("mealy.json", json.dumps(MEALY)),
        FiniteMachine.moore([0, 1], 0, lambda state, bit: state ^ bit, NAMES.__getitem__),
        FiniteMachine.mealy([0, 1], 0, lambda state, bit: (state ^ bit, NAMES[state ^ bit])),
    ]


@pytest.mark.parametrize(
    ("format", "step", "right", "verdicts"),
    [
        ("labels", 1, outputs, "fails fails"),
        ("label", 1, lambda word: outputs(word)[-1:], "fails fails"),
        ("answer", 1, lambda word: outputs(word)[-1:], "fails fails"),
        ("outputs", 1, outputs, "fails fails"),
        ("feedback", 2, outputs, "fails generalizes"),
        ("transitions", 2, outputs, "generalizes generalizes"),
    ],
)
def test_each_format_has_the_machines_outputs_and_its_own_verdict(format, step, right, verdicts):
    for source in sources():
        for example in lengthgen.sample(source, format=format, length=7, count=5):
            said = [each for each in example.answer if each in NAMES]
            assert said == right(example.prompt[::step])
        found = lengthgen.predict(source, format=format, pe="none,learned")
        assert [each.prediction for each in found] == verdicts.split()


def test_a_promise_changes_the_verdict():
    def clamped(at, move):
        return min(3, max(0, at + move))

    def promised(at, move):
        return at + move if 0 <= at + move <= 3 else None

    machines = (FiniteMachine.moore([-1, 1], 0, step, str) for step in (clamped, promised))
    assert [lengthgen.predict(each).prediction for each in machines] == ["fails", "generalizes"]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"accept": ["e"]}, "takes no `accept`"),
        ({"outputs": {"x": "1"}}, "`x` is not declared"),
        ({"outputs": {}}, "no word leads"),
        ({"outputs": {"e": "1", "o": {"0": "1"}}}, "for some states, and for the letters"),
        ({"outputs": {"e": {"2": "1"}}}, "but no transition"),
        ({"outputs": {"e": ""}}, "empty text"),
        ({"outputs": {"e": "<eos>"}}, "is a marker"),
        ({"transitions": {"e": {"0": ["e", "o"]}, "o": {}}}, "must be deterministic"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(changes, said):
    with pytest.raises(LengthgenError, match=said):
        lengthgen.predict(written("m.json", json.dumps(MOORE | changes)))


def test_a_machine_from_a_python_file_trains_and_opens_without_that_file():
    source = "import lengthgen\nm = lengthgen.FiniteMachine.moore('ab', 0, lambda s, a: 1 - s, str)"
    file = written("own.py", source)
    trained = lengthgen.train("own.py:m:transitions", train_length=3, steps=2, examples=9, out="r")
    Path(file).unlink()
    assert tuple(lengthgen.eval("r")) == trained.scores


def test_advice_on_a_function_uses_its_learned_machine():
    best, second, *_ = lengthgen.advise(TASKS["sum_mod_5"][0]).suggestions
    assert (best.verdict.format, second.verdict.format) == ("transitions", "scratchpad")
    assert int(best.example.answer[-1]) == sum(map(int, best.example.prompt[::2])) % 5


def value(expression):
    total = int(expression[0])
    for operator, digit in zip(expression[1::2], map(int, expression[2::2]), strict=True):
        total = {"+": total + digit, "-": total - digit, "*": total * digit}[operator]
    return total % 5


def product(word):
    order = "01234"
    for letter in word:
        order = "".join(order[int(place)] for place in letter)
    return order


@pytest.mark.parametrize(
    ("name", "last"),
    [
        ("even_pairs", lambda w: "no" if sum(a != b for a, b in pairwise(w)) % 2 else "yes"),
        ("cycle_navigation", lambda w: (w.count(">") - w.count("<")) % 5),
        ("modular_arithmetic", value),
        ("flip_flop", lambda w: w[len(w) - w[::-1].index("w")]),
        ("z60", lambda w: sum(map(int, w)) % 60),
        ("a5@60", product),
        ("s5@120", product),
    ],
)
def test_the_standard_tasks_have_the_answers_of_their_definitions(name, last):
    for example in lengthgen.sample(name, length=21, count=20):
        assert example.answer[-1] == str(last(example.prompt))


def test_pointers_are_followed_to_the_end_of_their_chain():
    for example in lengthgen.sample("pointer_chasing", length=5, count=20):
        *pairs, token = example.prompt
        following = dict(zip(pairs[::2], pairs[1::2], strict=True))
        for _ in range(5):
            token = following[token]
        assert (token,) == example.answer
        assert token not in following


def test_a_suite_stands_for_its_tasks():
    runs = lengthgen.sweep({"task": "deletang", "seeds": 1}, dry_run=True).runs
    assert len({run.task for run in runs}) == 15
    with pytest.raises(LengthgenError, match="is a suite"):
        lengthgen.sample("deletang", length=3)
