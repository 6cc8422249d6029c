"""What every task of the catalogue promises, in each of its formats."""

from itertools import product

import numpy as np
import pytest
from support.samples import written

import lengthgen
from lengthgen.core.options import RunOptions
from lengthgen.raspl.engine import outputs
from lengthgen.raspl.tracing import trace
from lengthgen.task import catalogue
from lengthgen.task.catalogue import TASKS
from lengthgen.task.recipes import RECIPES
from lengthgen.task.resolve import build, resolve
from lengthgen.training.data import TrainingData
from lengthgen.training.settings import plan_run
from lengthgen.verdicts.raspl_agreement import wrong_rows

EVERY_FORMAT = [f"{name}:{each}" for name, formats in TASKS.built_in.items() for each in formats]
EVERY_TASK = [resolve(name) for name in EVERY_FORMAT]
WITH_RASPL = [task.name for task in EVERY_TASK if task.raspl_program and "plain" in task.formats]


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_batches_are_seeded_and_fit_the_position_table(name):
    task = resolve(name)
    among = range(1, 31)
    mixture = task.mixture(among)
    assert sum(mixture.values()) == pytest.approx(1)
    for length in (min(mixture), max(mixture)):
        first, again = (
            each.batch(length, 8, np.random.default_rng(1), among)
            for each in (task, build(task.spec))
        )
        assert all((mine == theirs).all() for mine, theirs in zip(first, again, strict=True))
        assert first.tokens.shape == first.targets.shape
        assert first.tokens.shape[1] <= task.input_size(length)
        assert (first.targets >= 0).any(axis=1).all()


@pytest.mark.parametrize("task", EVERY_TASK, ids=EVERY_FORMAT)
def test_a_task_knows_its_formats_and_has_both_recipes(task):
    assert task.formats == tuple(TASKS.get(task.spec.name))
    assert (task.name == task.spec.name) == (task.spec.format == task.formats[0])
    assert set(task.stress_tests) <= set(task.inputs)
    for name, positions in product(RECIPES, (False, True)):
        assert task.recipe(name, positions=positions).training.inputs in (None, *task.inputs)


@pytest.mark.parametrize("task", EVERY_TASK, ids=EVERY_FORMAT)
def test_a_typical_example_is_a_valid_input_and_no_rejected_one(task):
    for seed in range(4):
        prompts, answers = task.typical_example(range(6, 20), np.random.default_rng(seed))
        example = task.decode(prompts[0], answers[0])
        assert example.answer[-1] != "reject"
    domain = task.domain(20)
    word = domain.word_of(tuple(task.vocabulary.encode(example.prompt).tolist()))
    (prompt,), (answer,) = domain.cases(word[None])[0].as_examples()
    assert task.decode(prompt, answer) == example


@pytest.mark.parametrize("name", WITH_RASPL)
def test_raspl_programs_are_right_up_to_ten_times_the_training_length(name):
    """Alone and after an earlier example. Teacher forcing is right exactly if generation is."""
    usual, rng = resolve(name), np.random.default_rng(0)
    graph, codes = trace(usual.raspl_program), usual.token_codes
    among = range(1, 10 * usual.train_length + 1)
    lengths = list(filter(usual.has_length, among))
    assert lengths[-1] >= min(63, among[-1])
    for task in map(usual.with_inputs, (None, *usual.inputs)):
        earlier = np.zeros((1, 0), np.int64)
        for length in [*lengths[:20], *lengths[::-7]]:
            examples = task.draw(length, 1, rng, among)
            assert not len(wrong_rows(graph, task, examples))
            if task.layout == usual.layout:
                tokens, targets = task.layout.batch(examples, task.vocabulary)
                found = outputs(graph, codes[np.hstack([earlier, tokens])])[:, earlier.size :]
                assert (found == codes[targets])[targets >= 0].all()
                size = np.flatnonzero(targets[0] >= 0)[-1] + 1
                earlier = np.append(tokens[0, :size], task.vocabulary["<eos>"])[None]


@pytest.mark.parametrize("name", WITH_RASPL)
def test_programs_are_raspl_and_right_on_packed_contexts(name):
    task = resolve(name)
    codes = task.token_codes
    assert lengthgen.check(task.raspl_program, tokens=(codes.min(), codes.max())).ok
    choices = RunOptions(train_length=8, steps=20, training={"packed": True, "curriculum": 0})
    data = TrainingData(task, plan_run(task, "learned", 0, choices))
    graph, starts = trace(task.raspl_program), set()
    for step, groups in enumerate(data.steps(0, 20)):
        (((tokens, targets), offsets),) = data.as_fed(groups, step)
        assert tokens.shape[1] == task.input_size(24)
        assert not offsets.any()
        scored = targets >= 0
        assert (outputs(graph, codes[tokens])[scored] == codes[targets[scored]]).all()
        starts.update(np.nonzero(tokens == task.vocabulary["<bos>"])[1].tolist())
    assert len(starts) > 0.9 * tokens.shape[1]


def test_one_new_file_adds_a_task_with_its_recipe(monkeypatch, tmp_path):
    written("backwards.py", REVERSAL)
    before = TASKS.names()
    monkeypatch.setattr(catalogue, "__path__", [*catalogue.__path__, str(tmp_path)])
    monkeypatch.delitem(vars(TASKS), "built_in")  # found again when next asked for
    assert TASKS.names() == (*before, "backwards")
    (example,) = lengthgen.sample("backwards", count=1)
    assert example.answer == example.prompt[::-1]
    assert plan_run(resolve("backwards"), "none", 0, {}).model.layers == 5


REVERSAL = """
from lengthgen.task.catalogue.copying import CopyWithRepeats
from lengthgen.task.recipes import Changes, Tuning

class Reverse(CopyWithRepeats):
    tuning = Tuning(fast=Changes(layers=5))

    def answers(self, prompts):
        return prompts[:, ::-1]

ENTRIES = {"backwards": {"plain": lambda spec: Reverse(spec, 2)}}
"""
