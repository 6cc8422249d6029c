"""Each built-in architecture against its formula, written out one token at a time."""

import numpy as np
import pytest
import torch
from support.slow_transformer import slow_blocks
from torch.nn import functional

import lengthgen
from lengthgen.model.generation import generate
from lengthgen.task.resolve import resolve
from lengthgen.training.settings import plan_run
from lengthgen.training.setup import new_model


def slow_lstm(model, tokens):
    cells, rows = model.cells, []
    hidden = cell = torch.zeros(cells.hidden_size)
    for x in model.embedding(tokens):
        gates = cells.weight_ih_l0 @ x + cells.weight_hh_l0 @ hidden
        entering, kept, new, shown = (gates + cells.bias_ih_l0 + cells.bias_hh_l0).chunk(4)
        cell = kept.sigmoid() * cell + entering.sigmoid() * new.tanh()
        hidden = shown.sigmoid() * cell.tanh()
        rows.append(model.readout(hidden))
    return torch.stack(rows)


def slow_ssm(model, tokens, eigenvalue):
    states, rows = [0] * len(model.blocks), []
    for x in model.embedding(tokens):
        for layer, block in enumerate(model.blocks):
            normed = block.norm(x)
            step = functional.softplus(block.step(normed))
            kept = eigenvalue(torch.exp(-step * block.log_rate.exp()))
            states[layer] = kept * states[layer] + step * block.value(normed)
            x = x + block.output(states[layer] * functional.silu(block.gate(normed)))
            x = x + block.mlp(x)
        rows.append(model.readout(model.final_norm(x)))
    return torch.stack(rows)


def slow_looped(model, tokens):
    body, rows = model.body, []
    for end in range(1, len(tokens) + 1):
        embedded = functional.layer_norm(body.embedding(tokens[:end]), [model.config.width])
        stream = torch.zeros_like(embedded)
        for _ in range(end):
            stream = slow_blocks(body, stream + embedded)
        rows.append(stream[-1] @ body.readout.T)
    return torch.stack(rows)


SLOW = {
    "lstm": slow_lstm,
    "ssm": lambda model, tokens: slow_ssm(model, tokens, lambda a: 2 * a - 1),
    "ssm_nonnegative": lambda model, tokens: slow_ssm(model, tokens, lambda a: a),
    "looped": slow_looped,
}
every_architecture = pytest.mark.parametrize("arch", SLOW)


def random_model(arch):
    task = resolve("parity")
    model = new_model(task, plan_run(task, None, 0, {"model": {"width": 16}}, arch=arch))
    torch.manual_seed(0)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    return model.eval()


def words(rows, length):
    return torch.from_numpy(np.random.default_rng(0).integers(5, size=(rows, length)))


@every_architecture
def test_logits_equal_those_of_the_formula(arch):
    model, tokens = random_model(arch), words(2, 9)
    slow = torch.stack([SLOW[arch](model, row) for row in tokens])
    torch.testing.assert_close(model(tokens), slow, atol=2e-4, rtol=1e-3)


@every_architecture
def test_outputs_never_depend_on_later_tokens(arch):
    model, tokens = random_model(arch), words(2, 12)
    changed = torch.cat([tokens[:, :7], (tokens[:, 7:] + 1) % 5], 1)
    assert torch.equal(model(tokens)[:, :7], model(changed)[:, :7])
    assert not torch.equal(model(tokens)[:, 7], model(changed)[:, 7])


@every_architecture
def test_cached_generation_equals_uncached(arch):
    def erratic(logits):
        return (logits[:, 0] * 70).floor().long().remainder(5).numpy()

    model, expected = random_model(arch), []
    prompts = [row[:size].numpy() for row, size in zip(words(3, 6), [2, 6, 6], strict=True)]
    for prompt in prompts:
        tokens = prompt.tolist()
        for _ in range(5):
            tokens += erratic(model(torch.tensor([tokens]))[:, -1].detach()).tolist()
        expected.append(tokens[len(prompt) :])
    assert [each.tolist() for each in generate(model, prompts, 5, choose=erratic)] == expected


@every_architecture
def test_it_trains_and_opens_again(arch):
    trained = lengthgen.train("parity", arch=arch, train_length=4, steps=5, examples=20, out="m")
    assert trained.scores == tuple(lengthgen.eval("m"))


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("flip_flop", "yyy"),
        ("parity", "yyn"),
        ("cycle_navigation@4", "yyn"),
        ("cycle_navigation@3", "ynn"),
        ("s5", "ynn"),
        ("binary_majority", "???"),
    ],
)
def test_verdicts_say_what_recurrent_models_can_express(task, expected):
    verdicts = lengthgen.predict(task, arch="lstm,ssm,ssm_nonnegative")
    names = {"generalizes": "y", "fails": "n", "unknown": "?"}
    assert "".join(names[each.prediction] for each in verdicts) == expected
    assert all(each.basis == "expressivity" for each in verdicts if each.prediction != "unknown")


def test_periodic_rope_has_even_length_and_lacks_parity():
    verdicts = lengthgen.predict(regex=["(aa)*", "b*(ab*ab*)*"], pe="periodic_rope")
    assert [each.prediction for each in verdicts] == ["generalizes", "fails"]
