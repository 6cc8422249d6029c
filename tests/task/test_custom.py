import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support.samples import ROOT, TINY, TINY_FLAGS

import lengthgen
from lengthgen import CustomTask, LengthgenError
from lengthgen.raspl import *


def largest(x):
    return where(x == SEP, maximum(x), EOS)


LARGEST = CustomTask(
    tokens=range(4),
    sample=lambda length, rng: rng.integers(4, size=length),
    answer=lambda prompt: [max(prompt)],
    valid=lambda prompt: True,
    program=largest,
)


def predict(**changes):
    return lengthgen.predict(replace(LARGEST, **changes))


def test_a_right_program_is_tested_exhaustively_and_at_random():
    verdict = predict()
    assert (verdict.prediction, verdict.basis, verdict.warnings) == ("generalizes", "raspl", ())
    assert "all prompts of up to 6 tokens" in verdict.reason
    assert "lengths 1 to 200" in verdict.reason
    assert verdict.program.startswith("def largest(x):")


def test_a_wrong_program_gets_a_shortest_input():
    verdict = predict(program=lambda x: where(x == SEP, shift_right(x, 1), EOS))
    assert (verdict.prediction, verdict.program) == ("unknown", None)
    assert verdict.witness.startswith(
        "A shortest prompt on which they differ is `1 0`: "
        "the task answers `1 <eos>`, and the program writes `0 <eos>`"
    )


def test_without_a_test_of_validity_only_drawn_prompts_are_evidence():
    assert "all prompts" not in predict(valid=None).reason
    wrong = predict(valid=None, program=lambda x: where(x == SEP, shift_right(x, 1), EOS))
    assert wrong.witness.startswith("The shortest prompt found on which they differ is `1 0`")


def test_a_fault_that_shows_only_on_long_inputs_is_found_and_shrunk():
    verdict = predict(program=lambda x: where(cumsum(x == 2) > 14, 0, largest(x)))
    assert f"differ is `{' '.join('2' * 14)}`" in verdict.witness
    assert "The shortest prompt found" in verdict.witness


def test_prompts_outside_the_task_are_not_held_against_the_program():
    def copy(x):
        following = induct(x, where(x == SEP, BOS, x), 1)
        return where(following == SEP, EOS, following)

    unique = {"tokens": "abcdefgh", "sample": lambda n, rng: rng.choice(list("abcdefgh"), n, False)}
    unique |= {"program": copy, "train_length": 2}
    assert "`a a`" in predict(**unique, answer=list).witness
    assert predict(**unique, answer=list, valid=lambda p: len(set(p)) == len(p)).basis == "raspl"


def test_a_right_program_that_is_not_raspl_gives_no_verdict():
    verdict = predict(
        answer=lambda prompt: [prompt.count(1) % 2],
        program=lambda x: where(x == SEP, cumsum(x == 1) % 2, EOS),
    )
    assert (verdict.prediction, verdict.basis) == ("unknown", "none")
    assert "arithmetic on a selector width" in verdict.witness


def test_halving_a_count_with_a_mean_is_not_raspl():
    def parity(x):
        ones = cumsum(x == 1)
        half = kqv(x, x, ones, lambda k, q: k == 1)
        return where(x == SEP, half != kqv(ones, ones, half, lambda k, q: k == q - 1), EOS)

    verdict = predict(answer=lambda prompt: [prompt.count(1) % 2], program=parity)
    assert (verdict.prediction, "is division" in verdict.witness) == ("unknown", True)


def test_a_sampler_may_run_out_past_the_training_length():
    few = replace(LARGEST, tokens=range(30), sample=lambda n, rng: rng.choice(30, n, replace=False))
    assert lengthgen.predict(few).basis == "raspl"
    with pytest.raises(LengthgenError, match="lower `--test-length`"):
        lengthgen.study(few)


def test_the_position_table_fits_the_longest_answer_at_any_length():
    divisors = CustomTask(
        tokens=range(30),
        sample=lambda n, rng: [n],
        answer=lambda prompt: [d for d in range(1, 30) if prompt[0] % d == 0],
        train_length=9,
    )
    assert len(lengthgen.train(divisors, steps=2, examples=20).scores) == 3


def test_without_a_program_the_verdict_says_what_was_only_tested():
    assert predict(program=None).assumptions[0].startswith("Tested, not proved")


def test_training_data_that_lacks_diversity_is_warned_of():
    assert "same length" in predict(sample=lambda n, rng: rng.integers(4, size=9)).warnings[0]
    fixed = {"sample": lambda n, rng: rng.integers(4, size=3), "answer": set, "program": None}
    assert "same length" in predict(**fixed).warnings[0]
    hinted = predict(tokens=range(200), sample=lambda n, rng: range(n), program=None)
    assert "only at test lengths: `20` `21`" in hinted.warnings[0]
    assert lengthgen.predict("count", train_length=1).warnings[0].startswith("All training")
    assert not any(
        "test lengths" in each for each in lengthgen.predict("addition:hints_forward").warnings
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"answer": lambda prompt: [prompt[5]]}, r"test_custom.py:\d+:\d+: IndexError"),
        ({"answer": lambda prompt: [9]}, "returned 9, which is not among the tokens"),
        ({"answer": lambda p: [max(p) if len(p) < 70 else 7]}, "not among the tokens"),
        ({"tokens": 10}, "must list"),
        ({"answer": max}, "must return a list of tokens"),
        ({"answer": lambda prompt: None}, "returned None for"),
        ({"tokens": range(-2, 4)}, "the markers"),
        ({"tokens": [0.5]}, "as ints or strings"),
        ({"sample": 3}, "must be a function"),
    ],
)
def test_a_broken_task_gets_a_clear_error(changes, message):
    with pytest.raises(LengthgenError, match=message):
        predict(**changes)


def test_a_sampler_that_ignores_its_seed_is_refused():
    task = CustomTask(
        tokens=range(4), sample=lambda n, _: random.choices(range(4), k=n), answer=list
    )
    with pytest.raises(LengthgenError, match="different examples for the same"):
        lengthgen.sample(task)


def test_a_task_in_memory_with_ragged_examples_can_be_studied():
    ragged = replace(
        LARGEST,
        sample=lambda n, rng: rng.integers(4, size=rng.integers(1, n + 1)),
        answer=lambda prompt: [each for each in prompt if each],
        valid=None,
        program=None,
    )
    for example in lengthgen.sample(ragged, length=5, count=40):
        assert example.answer == tuple(token for token in example.prompt if token != "0")
    study = lengthgen.study(ragged, seeds=1, train_length=3, steps=400, examples=60)
    assert study.findings[0].exact_match[0] > 0.9


def test_a_task_in_a_file_is_studied_and_its_model_runs_no_code_unasked(cli):
    shutil.copy(ROOT / "examples" / "raspl.py", "mine.py")
    status, printed, _ = cli(
        "study", "mine.py:largest", *TINY_FLAGS, "--seeds", 1, "--out", "s", "--json"
    )
    (run,) = Path("s/runs").iterdir()
    assert (status, printed) == (0, cli("eval", run, "--task", "mine.py:largest", "--json")[1])
    with pytest.raises(LengthgenError, match="never runs code"):
        lengthgen.eval(run)
    Path("mine.py").write_text(Path("mine.py").read_text().replace("max(", "min("))
    assert {each.trained_on for each in lengthgen.eval(run, task="mine.py:largest")} == {
        "mine.py:largest"
    }


def test_a_changed_task_never_reuses_old_runs():
    changed = replace(LARGEST, answer=lambda p: [0 if len(p) == 45 else max(p)], program=None)
    assert lengthgen.train(LARGEST, **TINY).directory != lengthgen.train(changed, **TINY).directory
