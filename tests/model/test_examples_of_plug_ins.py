"""Each shipped plug-in equals a slow transcription of its definition."""

import math

import pytest
import torch
from support.samples import ROOT
from torch.nn import functional

from lengthgen.task.resolve import resolve
from lengthgen.training.settings import plan_run
from lengthgen.training.setup import new_model

TOKENS = torch.tensor([[4, 0, 1, 1, 0, 1, 2, 1, 3], [4, 1, 1, 0, 0, 0, 2, 0, 3]])


def random_model(pe=None, arch=None, **shape):
    """Planning it also shows that it keeps the contract."""
    task = resolve("parity")
    pe, arch = (each and f"{ROOT}/examples/{each}" for each in (pe, arch))
    model = new_model(task, plan_run(task, pe, 0, {"train_length": 4, "model": shape}, arch=arch))
    torch.manual_seed(0)
    for each in model.requires_grad_(False).parameters():
        each.add_(torch.randn_like(each), alpha=0.3)
    return model.eval()


def close(first, second):
    torch.testing.assert_close(first, second, atol=1e-4, rtol=1e-4)


def test_fire():
    model = random_model(pe="fire.py:Fire", layers=2, log_scaling=False, options={"threshold": "4"})
    seen = {}
    model.tapped(lambda name, value: seen.setdefault(name, value))(TOKENS)
    close(seen["logits"], model(TOKENS).flatten(0, 1))
    for layer, f in enumerate(model.positions.f):
        c, threshold = float(model.positions.c[layer]), float(model.positions.threshold[layer])
        query, key, pattern = (
            seen[f"blocks.{layer}.attention.{name}"][1] for name in ("query", "key", "pattern")
        )
        for i in range(TOKENS.shape[1]):
            scores = []
            for j in range(i + 1):
                share = math.log(abs(c) * (i - j) + 1) / math.log(abs(c) * max(threshold, i) + 1)
                product = (query[:, i] * key[:, j]).sum(-1) / math.sqrt(key.shape[-1])
                scores.append(product + f(torch.tensor([share])))
            close(pattern[:, i, : i + 1], torch.stack(scores, 1).softmax(1))


@pytest.mark.parametrize("max_beta", [1, 2])
def test_deltanet(max_beta):
    shape = {"layers": 2, "heads": 2, "width": 8, "options": {"max-beta": max_beta}}
    model = random_model(arch="deltanet.py:DeltaNet", **shape)
    stream = model.embedding(TOKENS[1])
    for block in model.blocks:
        states, outputs = [torch.zeros(4, 4)] * 2, []
        for x in block.norm(stream):
            heads = []
            for head, part in enumerate([slice(4), slice(4, 8)]):
                q, k, v = block.query(x)[part], block.key(x)[part], block.value(x)[part]
                q, k, beta = q / q.norm(), k / k.norm(), max_beta * block.beta(x)[head].sigmoid()
                states[head] = (torch.eye(4) - beta * k.outer(k)) @ states[head] + beta * k.outer(v)
                heads.append(states[head].T @ q)
            outputs.append(block.output(torch.cat(heads)))
        stream = stream + torch.stack(outputs)
        stream = stream + block.mlp(stream)
    close(model(TOKENS)[1], model.readout(stream))


def test_gru():
    model = random_model(arch="gru.py:GRU")
    own, cell, state, logits = model.module, model.module.gru, torch.zeros(64), []
    for x in own.embedding(TOKENS[1]):
        reset, keep, new = functional.linear(x, cell.weight_ih_l0, cell.bias_ih_l0).chunk(3)
        before = functional.linear(state, cell.weight_hh_l0, cell.bias_hh_l0).chunk(3)
        reset, keep = (reset + before[0]).sigmoid(), (keep + before[1]).sigmoid()
        state = (1 - keep) * (new + reset * before[2]).tanh() + keep * state
        logits.append(own.readout(state))
    close(model(TOKENS)[1], torch.stack(logits))
