from itertools import chain, product
from pathlib import Path

import numpy as np
import pytest

import lengthgen
from lengthgen import LengthgenError
from lengthgen.core.options import RunOptions
from lengthgen.raspl import EOS
from lengthgen.raspl.engine import outputs
from lengthgen.raspl.tracing import trace
from lengthgen.task.base import token_codes
from lengthgen.task.catalogue import TASKS
from lengthgen.task.catalogue.boolean_and import min_degree_interpolator
from lengthgen.task.resolve import resolve
from lengthgen.training.data import TrainingData
from lengthgen.training.settings import plan_run
from lengthgen.verdicts.raspl_agreement import wrong_rows

WITH_PROGRAMS = [
    task.name
    for name, formats in TASKS.built_in.items()
    if "plain" in formats
    for task in (resolve(f"{name}:{each}") for each in formats)
    if task.raspl_program and not name.startswith("induction")  # these are unique copy again
]


def spelt(name, **arguments):
    return [(" ".join(e.prompt), " ".join(e.answer)) for e in lengthgen.sample(name, **arguments)]


def test_the_papers_tasks_have_programs_wherever_it_gives_one():
    assert {"count", "mode", "sort", "copy_unique", "parity:scratchpad", "boolean_and"} < set(
        WITH_PROGRAMS
    )
    assert {"addition:hints_forward", "addition:hints_reverse"} < set(WITH_PROGRAMS)


@pytest.mark.parametrize(
    ("name", "inputs"),
    [
        *product(WITH_PROGRAMS, [None]),
        *product(
            ["addition:hints_forward", "addition:hints_reverse"], ["balanced_carry", "hard_carry"]
        ),
        ("boolean_and", "late_zero"),
    ],
)
def test_programs_generate_the_answer_up_to_ten_times_the_training_length(name, inputs):
    """At every length, alone and after an earlier example."""
    task, rng = resolve(name, inputs=inputs), np.random.default_rng(0)
    codes, lengths = token_codes(task), range(1, 10 * task.train_length + 1)
    earlier = []
    for length in filter(task.has_length, lengths):
        prompt, answer = (part[part >= 0] for part in task.draw(length, 1, rng, lengths))
        opening = codes[task.layout.opening(prompt[None], task.vocabulary)[0]].tolist()
        expected = (*codes[answer].tolist(), EOS)
        words = [opening, earlier + opening]
        results = lengthgen.run(task.raspl_program, words, generate=len(expected) + 3, stop=EOS)
        assert [each.generated for each in results] == [expected] * 2
        earlier = [*opening, *expected]
    assert length >= min(63, 10 * task.train_length)


@pytest.mark.parametrize("name", WITH_PROGRAMS)
def test_programs_are_raspl_and_right_on_packed_contexts(name):
    task = resolve(name)
    codes = token_codes(task)
    assert lengthgen.check(task.raspl_program, tokens=(codes.min(), codes.max())).ok
    choices = RunOptions(train_length=8, steps=20, training={"packed": True, "curriculum": 0})
    data = TrainingData(task, plan_run(task, "learned", 0, choices))
    starts = set()
    for step, groups in enumerate(data.steps(0, 20)):
        (((tokens, targets), offsets),) = data.as_fed(groups, step)
        assert tokens.shape[1] == task.input_size(24)
        assert not offsets.any()
        scored = targets >= 0
        assert (
            outputs(trace(task.raspl_program), codes[tokens])[scored] == codes[targets[scored]]
        ).all()
        starts.update(np.nonzero(tokens == task.vocabulary["<bos>"])[1].tolist())
    assert len(starts) > 0.9 * tokens.shape[1]


def test_packing_changes_what_a_verdict_rests_on():
    packed = {"training": {"packed": True}, "train_length": 5, "steps": 3, "examples": 8}
    assert lengthgen.train("binary_majority", **packed).scores[0].prediction == "unknown"
    assert lengthgen.train("mode", **packed).scores[0].prediction == "generalizes"


def test_packing_works_when_a_context_holds_barely_one_example():
    training = {"packed": True, "batch_size": 1}
    trained = lengthgen.train(
        "boolean_and", test_length=20, steps=20, examples=8, training=training
    )
    assert trained.run.steps_taken == 20


def test_a_sample_error_has_the_tasks_length_and_not_the_prompts():
    bins = lengthgen.train("count", train_length=5, steps=1, examples=10).run.bins
    assert [each.length for each in bins[-1].mistakes] == [11, 12, 13]


def test_count():
    for prompt, answer in spelt("count", length=4):
        first, last = map(int, prompt.split())
        assert (answer.split(), last - first) == ([str(n) for n in range(first, last + 1)], 3)


@pytest.mark.parametrize("inputs", resolve("count").stress_tests)
def test_the_count_program_passes_the_counterfactual_tests(inputs):
    task = resolve("count", inputs=inputs)
    for length in (1, 7, 155):
        drawn = task.draw(length, 200, np.random.default_rng(0), range(0))
        assert not len(wrong_rows(trace(task.raspl_program), task, drawn))
    eos, other = task.vocabulary.encode(["<eos>", "77"])
    judged = task.is_right(np.array([eos, other]), np.array([5, 5])).tolist()
    assert judged == [False, inputs == "end_only_on_last"]
    with pytest.raises(LengthgenError, match="cannot be trained on"):
        lengthgen.train("count", inputs=inputs)


def test_mode_and_its_scratchpads():
    for length in (1, 2, 6, 70):
        for example in lengthgen.sample("mode", length=length, count=50):
            counts = sorted(map(example.prompt.count, set(example.prompt)))
            assert len(counts) <= 5
            assert counts.count(example.prompt.count(example.answer[0])) == 1
            assert example.prompt.count(example.answer[0]) == counts[-1]
    word = list("qfqtfq" + "z" * 12)
    assert resolve("mode:scratchpad_sorted")._scratchpad(word) == "1t2f3q12zz"
    assert resolve("mode:scratchpad_appearance")._scratchpad(word) == "q3f2t1z12z"


def test_the_parity_scratchpads():
    for example in lengthgen.sample("parity:scratchpad", length=9, count=30):
        hints, bits = example.prompt[::2], example.prompt[1::2]
        assert list(hints) == sorted(set(hints), key=lambda hint: int(hint[1:]))
        ones = [hint for hint, bit in zip(hints, bits, strict=True) if bit == "1"]
        assert list(example.answer) == [
            "+",
            *chain(*((h, "-+"[n % 2]) for n, h in enumerate(ones))),
        ]
    for example in lengthgen.sample("parity:scratchpad", inputs="consecutive_hints", length=9):
        assert int(example.prompt[-2][1:]) - int(example.prompt[0][1:]) == 8
    for prompt, answer in spelt("parity:scratchpad_hard", length=30, count=30):
        assert answer == f"{prompt.count('1') % 10} , {prompt.count('1') % 2}"


def operands(example):
    return "".join(token for token in example.prompt if token[0] != "h").split("+")


def longest_carry_chain(example):
    carrying = longest = 0
    for upper, lower in zip(*(each[::-1] for each in operands(example)), strict=True):
        total = int(upper) + int(lower)
        carrying = 1 if total > 9 else carrying + 1 if total == 9 and carrying else 0
        longest = max(longest, carrying)
    return longest


@pytest.mark.parametrize("format", ["plain", "hints_forward", "hints_reverse"])
@pytest.mark.parametrize("inputs", [None, "balanced_carry", "hard_carry"])
@pytest.mark.parametrize("length", [1, 5, 63])
def test_addition(format, inputs, length):
    for example in lengthgen.sample(f"addition:{format}", inputs=inputs, length=length, count=20):
        x, y = operands(example)
        assert (len(x), len(y), x[0], y[0]) == (length + 1, length + 1, "0", "0")
        answer = list(f"{int(x) + int(y):0{length + 1}}")
        if format != "plain":
            pairs = list(zip(example.prompt[: 2 * length + 2 : 2], answer, strict=True))
            answer = list(chain(*(pairs if format == "hints_forward" else pairs[::-1])))
        assert list(example.answer) == answer


def test_carry_chains():
    def chains(inputs):
        return [
            *map(
                longest_carry_chain,
                lengthgen.sample("addition", inputs=inputs, length=12, count=400),
            )
        ]

    assert set(chains("hard_carry")) == {12}
    assert set(chains("balanced_carry")) >= set(range(1, 13))
    assert max(chains(None)) < 6


def test_boolean_and_never_trains_on_a_late_zero():
    def zeros(inputs):
        examples = lengthgen.sample("boolean_and", inputs=inputs, length=20, count=600)
        assert all(e.answer == ("1" if "0" not in e.prompt else "0",) for e in examples)
        assert sum(e.answer == ("1",) for e in examples) == 300
        return {e.prompt.index("0") for e in examples if "0" in e.prompt}

    assert (zeros(None), zeros("late_zero")) == (set(range(15)), set(range(15, 20)))


def test_the_interpolator_has_the_least_degree_and_ignores_constant_bits():
    cube = np.array(list(product((0, 1), repeat=3)))
    seen = cube[cube[:, 2] == 1]
    function = min_degree_interpolator(seen, seen[:, 0] ^ seen[:, 1] ^ seen[:, 2])
    assert function(cube).tolist() == (cube[:, 0] ^ cube[:, 1] ^ 1).tolist()


def test_stress_tests_are_scored_beside_the_interpolator_and_reported():
    study = lengthgen.study("boolean_and", steps=20, seeds=1, examples=100, out="s")
    (test,) = study.findings[0].runs[0].stress_tests
    assert (test.inputs, test.baseline_exact_match) == ("late_zero", 0.5)
    assert "same length" in study.findings[0].verdict.warnings[0]
    assert "minimum-degree interpolator" in Path(study.report).read_text(encoding="utf-8")
    (run,) = Path("s/runs").iterdir()
    assert lengthgen.eval(run, inputs="late_zero")[0].exact_match == test.bins[0].exact_match


def test_formats_of_one_task_are_studied_at_one_length_and_scheme():
    study = lengthgen.study("parity:scratchpad", "parity", steps=2, seeds=1, examples=8, workers=1)
    runs = [each.runs[0].settings for each in study.findings]
    assert {(run.pe, run.train_length) for run in runs} == {
        ("learned", resolve("parity:scratchpad").train_length)
    }
    assert f"--train-length {runs[0].train_length}" in study.findings[1].command


@pytest.mark.parametrize(
    ("name", "prediction", "basis"),
    [
        ("count", "generalizes", "raspl"),
        ("parity:scratchpad", "generalizes", "raspl"),
        ("addition:hints_reverse", "generalizes", "raspl"),
        ("mode", "generalizes", "program"),
        ("mode:scratchpad_sorted", "fails", "conjecture"),
        ("parity:scratchpad_hard", "fails", "outside-crasp"),
        ("addition", "fails", "theorem"),
    ],
)
def test_verdicts(name, prediction, basis):
    verdict = lengthgen.predict(name)
    assert (verdict.pe, verdict.prediction, verdict.basis) == ("learned", prediction, basis)
    assert ("conjecture" in " ".join(verdict.assumptions)) == (basis in ("raspl", "conjecture"))
    assert (lengthgen.predict(name, pe="none").basis == "none") == (
        basis in ("raspl", "conjecture")
    )
