"""A model that would give meaningless scores is refused before it trains, at its author's line."""

import pytest
from support.samples import written

import lengthgen

MODEL = """\
import torch
from torch import nn
import lengthgen

class Model(nn.Module):
    def __init__(self, size):
        super().__init__()
        self.embed, self.out, self.layer = nn.Embedding(size, 8), nn.Linear(8, size), {layer}

    def forward(self, tokens):
        x = self.embed(tokens)
        return {result}
"""
SCHEME = """\
import torch
import lengthgen

class Scheme(lengthgen.PositionScheme):
    def {hook}:
        return {result}
"""
ATTEND = "attend(self, scores, at)"


def only_error(**choice):
    (error,) = lengthgen.check(**choice).problems
    return error


@pytest.mark.parametrize(
    ("layer", "result", "cause", "line"),
    [
        (
            "nn.GRU(8, 4, batch_first=True, bidirectional=True)",
            "self.out(self.layer(x)[0])",
            "sees later tokens",
            10,
        ),
        ("nn.Conv1d(8, 8, 3, padding=1)", "self.out(self.layer(x.mT).mT)", "sees later tokens", 10),
        ("nn.GRU(8, 8)", "self.out(self.layer(x)[0])", "mixes the rows", 10),
        (
            "nn.Parameter(torch.zeros(()))",
            "self.out(x + self.layer * x.mean(1, True))",
            "sees later tokens",
            10,
        ),
        (
            "None",
            "self.out(x + (x.flip(1) if self.training else 0))",
            "later tokens in training mode",
            10,
        ),
        (
            "None",
            "self.out(x + x.mean((0, 1)) * self.training)",
            "rows of a batch in training mode",
            10,
        ),
        (
            "None",
            "self.out(x + (x.roll(-40, 1) if x.shape[1] > 40 else 0))",
            "sees later tokens",
            10,
        ),
        ("None", "self.out(x.cumsum(1) / x.shape[1])", "how many tokens follow", 10),
        ("None", "self.out(x + torch.randn_like(x))", "a second time", 10),
        ("None", "self.out(x[:, -1])", "shape (3, 7) for", 10),
        ("None", "self.out(x), None", "returns a tuple", 10),
        ("None", "self.out(x).detach()", "no gradient", 10),
        ("None", "self.out(x) / 0", "not finite", 10),
        ("None", "self.missing(x)", "AttributeError", 12),
        (
            "nn.Embedding(64, 8)",
            "self.out(x + self.layer(torch.arange(x.shape[1])))",
            "IndexError",
            12,
        ),
        ("nn.Linear(8)", "x", "TypeError", 8),
    ],
)
def test_a_faulty_architecture_is_refused(layer, result, cause, line):
    written("model.py", MODEL.format(layer=layer, result=result))
    error = only_error(arch="model.py:Model")
    assert cause in error.message
    assert (error.file, error.line) == ("model.py", line)


def test_batch_statistics_are_refused():
    result = "self.out(self.layer(x.flatten(0, 1)).view_as(x))"
    written("model.py", MODEL.format(layer="nn.BatchNorm1d(8)", result=result))
    assert "BatchNorm" in only_error(arch="model.py:Model").remedy


@pytest.mark.parametrize(
    ("layer", "result"),
    [
        ("nn.Dropout(0.5)", "self.out(self.layer(x.cumsum(1)))"),
        ("nn.LSTM(8, 8, 2, batch_first=True, dropout=0.2)", "self.out(self.layer(x)[0])"),
        ("nn.Conv1d(8, 8, 3, padding=2)", "self.out(self.layer(x.mT).mT[:, :-2])"),
        (
            "nn.TransformerEncoderLayer(8, 2, 8, batch_first=True)",
            "self.out(self.layer(x, nn.Transformer.generate_square_subsequent_mask(x.shape[1])))",
        ),
    ],
)
def test_a_causal_architecture_passes(layer, result):
    written("model.py", MODEL.format(layer=layer, result=result))
    assert lengthgen.check(arch="model.py:Model").ok


@pytest.mark.parametrize(
    ("hook", "result", "cause", "line"),
    [
        (ATTEND, "(at.query @ at.key.mT).softmax(-1)", "sees later tokens", 5),
        (ATTEND, "(scores * scores.shape[-1]).softmax(-1)", "how many tokens follow", 5),
        (ATTEND, "scores.softmax(-1) * torch.arange(scores.shape[2])[:, None]", "a cache", 5),
        ("bias(self, distances)", "distances.misspelt", "AttributeError", 6),
        ("bias(self, distances)", "torch.zeros(7, 7, 7)", "RuntimeError", 5),
    ],
)
def test_a_faulty_scheme_is_refused(hook, result, cause, line):
    written("scheme.py", SCHEME.format(hook=hook, result=result))
    error = only_error(pe="scheme.py:Scheme")
    assert cause in error.message
    assert (error.file, error.line) == ("scheme.py", line)
