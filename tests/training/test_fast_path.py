import copy
import csv
from itertools import chain

import numpy as np
import pytest
import torch
from support.samples import ROOT
from support.slow_transformer import slow_logits
from torch.nn import functional

from lengthgen import LengthgenError
from lengthgen.core.options import RunOptions
from lengthgen.evaluation.decoding import answer, likeliest
from lengthgen.evaluation.runs import evaluate
from lengthgen.task.lengths import length_bins
from lengthgen.task.resolve import resolve
from lengthgen.training.backends.autograd import batch_loss
from lengthgen.training.data import TrainingData
from lengthgen.training.optimizer import Optimizer, rate_scale
from lengthgen.training.settings import plan_run
from lengthgen.training.setup import new_model

PUBLISHED_MODELS = ROOT.parent / "shared" / "reference" / "formal-framework-results.csv"


def setup_run(name, pe="learned", **choices):
    task = resolve(name)
    settings = plan_run(task, pe, 0, RunOptions(**{"train_length": 9, **choices}))
    return task, settings, new_model(task, settings), TrainingData(task, settings)


@pytest.mark.parametrize("name", ["binary_addition", "dyck_1", "d_2:state", "d_2:next"])
@pytest.mark.parametrize(("pe", "log_scaling"), [("none", True), ("learned", False)])
def test_loss_and_gradients_equal_those_of_the_plain_path(name, pe, log_scaling):
    _, _, model, data = setup_run(name, pe, model={"log_scaling": log_scaling, "width": 8})
    torch.manual_seed(0)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    (groups,) = data.steps(1_500, 1_501)
    assert len(groups) > 1

    rows = [row for batch, offsets in groups for row in zip(*batch, offsets, strict=True)]
    logits = torch.cat([slow_logits(model, tokens, offset) for tokens, _, offset in rows])
    targets = torch.as_tensor(np.concatenate([targets for _, targets, _ in rows]))
    plain, fast = (
        functional.cross_entropy(logits, targets, ignore_index=-1),
        batch_loss(model, groups),
    )
    torch.testing.assert_close(fast, plain)
    gradients = [torch.autograd.grad(loss, list(model.parameters())) for loss in (fast, plain)]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


def test_the_optimizer_follows_torchs_muon_and_adamw():
    _, settings, ours, _ = setup_run(
        "parity",
        training={"warmup_steps": 0, "learning_rate": 3e-3, "muon_rate": 0.005},
        steps=1_000,
    )
    theirs, start = copy.deepcopy(ours), copy.deepcopy(ours)
    matrices = [p for p in theirs.blocks.parameters() if p.ndim == 2]
    others = [p for p in theirs.parameters() if not any(p is each for each in matrices)]
    references = [
        torch.optim.Muon(matrices, lr=0.005, weight_decay=0.1),
        torch.optim.AdamW([p for p in others if p.ndim == 2], lr=3e-3, weight_decay=0.1),
        torch.optim.AdamW([p for p in others if p.ndim == 1], lr=3e-3, weight_decay=0),
    ]
    optimizer = Optimizer(ours, settings.training)
    torch.manual_seed(0)
    for _ in range(3):
        for mine, other in zip(ours.parameters(), theirs.parameters(), strict=True):
            mine.grad = torch.randn_like(mine)
            other.grad = mine.grad.clone()
        optimizer.step(0)
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 1)
        for reference in references:
            reference.step()
    for mine, other, old in zip(*(m.parameters() for m in (ours, theirs, start)), strict=True):
        assert (mine - other).norm() < 0.05 * (other - old).norm()  # theirs works in bfloat16


def test_the_rate_rises_and_then_falls_to_zero():
    training = setup_run("parity", steps=6, training={"warmup_steps": 2})[1].training
    assert [rate_scale(training, step) for step in range(6)] == [0.5, 1, 1, 0.75, 0.5, 0.25]


def test_offsets_train_every_position_and_no_other():
    _, _, model, data = setup_run("parity")
    used = set()
    for batch, offsets in chain.from_iterable(data.steps(0, 300)):
        used.update((offsets[:, None] + np.arange(batch.tokens.shape[1])).ravel().tolist())
    assert used == set(range(model.config.context)) == set(range(27 + 3))


def test_a_position_past_the_table_is_an_error():
    model = setup_run("parity")[2]
    assert likeliest(model, np.zeros((1, 30), int), np.array([29])).shape == (1, 1)
    with pytest.raises(LengthgenError, match=r"takes 31 positions.*only 30"):
        likeliest(model, np.zeros((1, 31), int), np.array([30]))


def test_the_curriculum_grows_to_the_training_length_and_no_further():
    data = setup_run("parity", train_length=30, steps=1_000)[3]

    def lengths(start, stop):
        return {batch.tokens.shape[1] - 3 for batch, _ in chain(*data.steps(start, stop))}

    assert lengths(0, 8) <= set(range(1, 7))
    assert lengths(400, 1_000) == set(range(1, 31))


def test_any_stretch_of_the_data_can_be_rebuilt():
    data = setup_run("dyck_1")[3]
    whole, part = list(data.steps(0, 420))[190:], list(data.steps(190, 420))
    for first, second in zip(chain(*whole), chain(*part), strict=True):
        assert (first.batch.tokens == second.batch.tokens).all()
        assert (first.offsets == second.offsets).all()
    assert {sum(len(offsets) for _, offsets in step) for step in part} == {32}


def test_exact_match_from_one_pass_equals_that_of_generating():
    task, settings, model, data = setup_run("copy_repeat", steps=250, examples=120, train_length=4)
    optimizer = Optimizer(model, settings.training)
    for step, groups in enumerate(data.steps(0, 250)):
        batch_loss(model, groups).backward()
        optimizer.step(step)
    drawn = []
    draw = task.draw
    task.draw = lambda *arguments: drawn.append(draw(*arguments)) or drawn[-1]
    measured = evaluate(model, task, range(1, 7), settings)
    prompts = [prompt for examples in drawn for prompt in examples.prompts]
    right = [answer(model, task, prompt, 7).tolist() == prompt.tolist() for prompt in prompts]
    assert 0 < measured.exact_match == sum(right) / 120 < 1


@pytest.mark.parametrize(
    ("train", "test", "ends"),
    [(50, 150, [50, 100, 150]), (10, 15, [10, 15]), (10, 31, [10, 20, 31]), (9, 9, [9])],
)
def test_bins(train, test, ends):
    bins = length_bins(train, test)
    assert [each[-1] for each in bins] == ends
    assert list(chain(*bins)) == list(range(1, test + 1))


@pytest.mark.skipif(not PUBLISHED_MODELS.exists(), reason="the published table is not at hand")
def test_the_paper_recipe_takes_the_published_models():
    schemes = {"APE": "learned", "NoPE": "none"}
    rows = csv.DictReader(PUBLISHED_MODELS.read_text().splitlines())
    rows = [row for row in rows if row["position_encoding"] in schemes]
    assert len(rows) == 62
    for row in rows:
        run = plan_run(
            resolve(row["task"]), schemes[row["position_encoding"]], 0, RunOptions(recipe="paper")
        )
        ours = (run.model.layers, run.model.heads, run.model.width, run.training.learning_rate)
        assert ours == tuple(float(row[key]) for key in ("layers", "heads", "width", "lr"))
        assert (run.model.dropout == 0.1) == ("dropout 0.1" in row["source"])
        assert run.test_length == (384 if "384" in row["task"] else 150)
