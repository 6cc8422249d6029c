"""The formats with index hints: their answers by a plain definition, and their programs."""

import json
import re

import numpy as np
import pytest
from support.languages import random_dfa
from support.samples import written

import lengthgen
from lengthgen import LengthgenError
from lengthgen.core.options import RunOptions
from lengthgen.raspl import EOS
from lengthgen.raspl.engine import outputs
from lengthgen.raspl.tracing import trace
from lengthgen.task.formats.labels import in_format
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.task.resolve import resolve
from lengthgen.training.data import TrainingData
from lengthgen.training.settings import plan_run
from lengthgen.verdicts.raspl_agreement import wrong_rows


def numbers(hints):
    return [int(hint.removeprefix("h")) for hint in hints]


def final(task, answer):
    return "".join(task.vocabulary.decode(task.final_answer(task.vocabulary.encode(answer))))


def generated(program, task, example):
    codes = task.token_codes
    prompt = task.alphabet.encode(example.prompt)
    opening = codes[task.layout.opening(prompt[None], task.vocabulary)[0]].tolist()
    (result,) = lengthgen.run(program, [opening], generate=len(example.answer) + 3, stop=EOS)
    names = dict(zip(codes.tolist(), task.vocabulary.tokens, strict=True))
    return tuple(names[code] for code in result.generated)


@pytest.mark.parametrize("pattern", ["[012]*02*", "(aa)*", "(ab|bba)*", "0*(10*10*)*"])
def test_the_state_scratchpad_ends_in_what_python_says(pattern):
    task = resolve(None, regex=pattern, format="scratchpad")
    answers = set()
    for length in (0, 1, 6, 7, 64):
        for example in lengthgen.sample(regex=pattern, format="scratchpad", length=length):
            hints, word = example.prompt[::2], "".join(example.prompt[1::2])
            assert len(word) == length
            assert numbers(hints) == sorted(set(numbers(hints)))
            assert example.answer[1:-1:2] == hints
            answers.add(expected := "accept" if re.fullmatch(pattern, word) else "reject")
            assert final(task, example.answer) == expected
            assert generated(task.raspl_program, task, example) == (*example.answer, "<eos>")
    assert answers == {"accept", "reject"}


def test_the_scratchpad_of_any_automaton_has_a_program():
    spec = resolve(None, regex="a", format="scratchpad").spec
    for seed in range(30):
        task = in_format(spec, RegularLanguage(random_dfa(seed, 12), "random"))
        examples = task.draw(40, 8, np.random.default_rng(seed), range(1, 65))
        assert not len(wrong_rows(trace(task.raspl_program), task, examples))


def test_the_program_that_is_shown_runs_by_itself_and_is_raspl():
    moves = {"x": {"h3": "y", "q0": "x"}, "y": {"accept": "x", "q0": "y"}}
    path = written("d.json", json.dumps({"start": "x", "accept": ["x"], "transitions": moves}))
    verdict = lengthgen.predict(path, format="scratchpad")
    assert (verdict.pe, verdict.prediction, verdict.basis) == ("learned", "generalizes", "raspl")
    assert "64 index hints" in verdict.assumptions[0]
    program = f"{written('shown.py', verdict.program)}:program"
    assert lengthgen.check(program, tokens=(-3, 75)).ok
    task = resolve(path, format="scratchpad")
    for example in lengthgen.sample(path, format="scratchpad", length=9):
        assert example.answer[0] == "_q0"  # letters have the usual names
        assert generated(program, task, example) == (*example.answer, "<eos>")


def test_the_scratchpads_program_is_right_on_packed_contexts():
    task = resolve("tomita_3:scratchpad")
    choices = RunOptions(train_length=6, steps=10, training={"packed": True})
    data, codes = TrainingData(task, plan_run(task, "learned", 0, choices)), task.token_codes
    for step, groups in enumerate(data.steps(0, 10)):
        (((tokens, targets), _),) = data.as_fed(groups, step)
        found = outputs(trace(task.raspl_program), codes[tokens])
        assert (found == codes[targets])[targets >= 0].all()


@pytest.mark.parametrize(
    ("name", "base", "lengths"), [("addition", 10, (1, 5, 63)), ("binary_addition", 2, (4, 9, 64))]
)
def test_a_hinted_sum_is_the_plain_formats_sum(name, base, lengths):
    task = resolve(f"{name}:hints_carry")
    for length in lengths:
        plain, hinted = (lengthgen.sample(n, length=length, count=20) for n in (name, task.name))
        for before, example in zip(plain, hinted, strict=True):
            digits = "".join(token for token in example.prompt if not token.startswith("h"))
            operands = [int(each, base) for each in digits.split("+")]
            assert operands == [int(x, base) for x in "".join(before.prompt).strip("=").split("+")]
            assert int(final(task, example.answer), base) == sum(operands)
            for column, total in enumerate(example.answer[1::2], start=1):
                carries = sum(each % base**column for each in operands) >= base**column
                assert total.endswith("'") == carries


@pytest.mark.parametrize("name", ["copy_repeat", "copy_letters"])
def test_a_hinted_copy_is_the_plain_formats_copy(name):
    task = resolve(f"{name}:hints")
    for before, example in zip(*map(lengthgen.sample, (name, task.name)), strict=True):
        assert example.prompt[1::2] == before.prompt
        assert final(task, example.answer) == "".join(before.answer)


@pytest.mark.parametrize(
    "name", ["addition:hints_carry", "copy_repeat:hints", "d_2:scratchpad", "parity:scratchpad"]
)
def test_whatever_a_model_writes_has_a_final_answer(name):
    task = resolve(name)
    everything = np.arange(len(task.vocabulary))
    assert not len(task.final_answer(everything[:0]))
    assert set(task.final_answer(everything)) <= set(everything)


def test_the_limits_of_a_scratchpad_get_clear_errors():
    with pytest.raises(LengthgenError, match="64 index hints, too few for length 90"):
        lengthgen.study("tomita_3:scratchpad", train_length=30, test_length=90)
    with pytest.raises(LengthgenError, match="longest examples have length 64"):
        lengthgen.sample("tomita_3:scratchpad", length=65)
    with pytest.raises(LengthgenError, match="leave out `--read-at`"):
        lengthgen.predict("tomita_3:scratchpad", read_at="last")
