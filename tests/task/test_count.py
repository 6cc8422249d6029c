"""Counting from one number to another, and its counterfactual tests."""

import numpy as np
import pytest

import lengthgen
from lengthgen import LengthgenError
from lengthgen.raspl.tracing import trace
from lengthgen.task.resolve import resolve
from lengthgen.verdicts.raspl_agreement import wrong_rows


def test_count():
    for example in lengthgen.sample("count", length=4):
        first, last = map(int, example.prompt)
        assert (list(map(int, example.answer)), last - first) == ([*range(first, last + 1)], 3)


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


def test_a_sample_error_has_the_tasks_length_and_not_the_prompts():
    bins = lengthgen.train("count", train_length=5, steps=1, examples=10).run.bins
    assert [each.length for each in bins[-1].mistakes] == [11, 12, 13]
