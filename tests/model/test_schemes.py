import numpy as np
import pytest
import torch
from support.slow_transformer import slow_logits

import lengthgen
from lengthgen import LengthgenError
from lengthgen.model import transformer
from lengthgen.model.cache import Cache
from lengthgen.model.config import ModelConfig
from lengthgen.model.entmax import entmax
from lengthgen.model.generation import SlidingWindow, generate
from lengthgen.model.packing import Group
from lengthgen.model.penalty import positional_penalty, require_room_for_penalty
from lengthgen.model.registry import SCHEMES
from lengthgen.model.store import load_model
from lengthgen.model.transformer import Transformer
from lengthgen.results.settings import ModelSettings

CPU = torch.device("cpu")
every_scheme = pytest.mark.parametrize("pe", SCHEMES.built_in)


def since_last_zero(tokens):
    columns = np.arange(tokens.shape[1])
    return columns - np.maximum.accumulate((tokens == 0) * columns, axis=1)


def random_model(pe, context=160, **more):
    options = {"periods": "3"} if pe == "periodic_rope" else {}
    scaled = pe != "threshold_relative"  # whose norm undoes it
    shape = ModelSettings(layers=2, heads=4, width=16, log_scaling=scaled, options=options, **more)
    model = Transformer(ModelConfig(shape=shape, pe=pe, context=context, vocabulary=tuple("abcde")))
    model.initialize(0)
    model.use_position_numbers(since_last_zero)
    torch.manual_seed(0)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    return model.eval()


def words(rows, length):
    return np.random.default_rng(0).integers(5, size=(rows, length))


def logits(model, tokens, cache=None):
    return model(torch.from_numpy(tokens), cache)


def close(first, second):
    torch.testing.assert_close(first, second, atol=2e-4, rtol=1e-3)


@every_scheme
def test_logits_and_gradients_equal_those_of_the_definition(pe):
    model, long, short = random_model(pe), words(1, 150), words(2, 9)
    groups = [Group(long, np.arange(150)), Group(short, np.array([3, 7]), np.array([0, 5]))]
    fast = model.packed_logits(model.pack(groups))
    rows = [slow_logits(model, short[0])[[3, 7]], slow_logits(model, short[1], 5)[[3, 7]]]
    slow = torch.cat([slow_logits(model, long[0]), *rows])
    close(fast, slow)
    close(*(torch.autograd.grad(x.square().mean(), [*model.parameters()]) for x in (fast, slow)))


def test_entmax_has_the_values_and_gradients_of_its_definition():
    close(entmax(torch.tensor([1.0, 0.0])), torch.tensor([0.8307, 0.1693]))
    scores = torch.randn(5, 9, generator=torch.manual_seed(0), dtype=torch.float64) * 2
    assert (entmax(scores) == 0).any()
    assert torch.autograd.gradcheck(entmax, scores.requires_grad_())
    model, tokens = random_model("nape", entmax=True), words(1, 30)
    close(logits(model, tokens)[0], slow_logits(model, tokens[0]))


@every_scheme
def test_every_path_through_attention_agrees(pe, monkeypatch):
    model, tokens = random_model(pe), words(2, 20)
    whole = logits(model, tokens)
    close(logits(model.tapped(lambda _, activation: activation), tokens), whole)

    cache = Cache(20)
    for start, stop in [(0, 7), (7, 8), (8, 20)]:
        with torch.no_grad():
            close(logits(model, tokens[:, start:stop], cache), whole[:, start:stop])
        cache.length = stop

    monkeypatch.setattr(transformer, "_MAX_SCORES", 250)
    close(logits(model, tokens), whole)


@every_scheme
def test_outputs_never_depend_on_later_tokens(pe):
    model, tokens = random_model(pe), words(2, 20)
    changed = np.hstack([tokens[:, :11], (tokens[:, 11:] + 1) % 5])
    assert torch.equal(logits(model, tokens)[:, :11], logits(model, changed)[:, :11])
    assert not torch.equal(logits(model, tokens)[:, 11], logits(model, changed)[:, 11])
    close(logits(model, tokens[:, :11]), logits(model, tokens)[:, :11])


def erratic(logits):
    """A random model's likeliest token soon repeats for ever, which would hide faults."""
    return (logits[:, 0] * 7).floor().long().remainder(5).numpy()


@every_scheme
@pytest.mark.parametrize("window", [None, SlidingWindow(6), SlidingWindow(6, stride=4)])
def test_cached_generation_equals_uncached(pe, window):
    model = random_model(pe)
    prompts = [row[:size] for row, size in zip(words(6, 9), [2, 9, 4, 4, 7, 1], strict=True)]
    expected = []
    for prompt in prompts:
        tokens, first = list(prompt), 0
        while len(tokens) < len(prompt) + 10 and tokens[len(prompt) :][-1:] != [4]:
            while window and len(tokens) - first > window.size:
                first += window.stride
            tokens += erratic(logits(model, np.array([tokens[first:]]))[:, -1]).tolist()
        expected.append(tokens[len(prompt) :])
    written = generate(model, prompts, 10, [4], window=window, choose=erratic)
    assert [each.tolist() for each in written] == expected
    assert len(set(map(len, expected))) > 1


def test_a_sliding_window_writes_past_the_table_of_positions():
    model = random_model("learned", context=8)
    assert len(generate(model, words(1, 3), 30, window=SlidingWindow(8))[0]) == 30
    with pytest.raises(LengthgenError, match="takes 9 positions"):
        generate(model, words(1, 3), 30)


@pytest.mark.parametrize("pe", sorted(set(SCHEMES.built_in) - {"none", "learned"}))
def test_each_scheme_trains_repeatably_and_opens_again(pe):
    first, second = (
        lengthgen.train("copy_repeat", pe=pe, train_length=6, steps=25, examples=40, out=out)
        for out in ("first", "second")
    )
    assert first.scores == second.scores == tuple(lengthgen.eval("first"))


def test_a_positional_penalty_too_large_for_memory_is_refused():
    with pytest.raises(LengthgenError, match="the positional penalty over 1,000,000 positions"):
        require_room_for_penalty(random_model("sinusoidal", context=1_000_000))


def test_training_checks_that_the_penalty_fits(monkeypatch):
    monkeypatch.setattr("lengthgen.core.memory._SHARE_TO_USE", 0)
    monkeypatch.setattr("lengthgen.core.memory._NEGLIGIBLE_BYTES", 0)
    with pytest.raises(LengthgenError, match="the positional penalty over"):
        lengthgen.train("parity", pe="learned", steps=1, training={"positional_penalty": 1})


def test_the_positional_penalty_is_the_papers_and_training_lowers_it(tmp_path):
    model = random_model("learned", context=5)
    p = model.positions.table.weight
    expected = sum(
        ((q @ p[i]) @ (k @ p[j])) ** 2 / 5
        for block in model.blocks
        for q, k in zip(
            block.attention.query.weight.chunk(4), block.attention.key.weight.chunk(4), strict=True
        )
        for i in range(5)
        for j in range(i + 1)
    )
    close(positional_penalty(model), expected)
    assert positional_penalty(random_model("none")) == 0

    penalties = []
    for weight in (0, 1e6):
        lengthgen.train(
            "parity",
            pe="learned",
            train_length=6,
            steps=60,
            examples=10,
            training={"positional_penalty": weight},
            out=str(weight),
        )
        penalties.append(positional_penalty(load_model(tmp_path / str(weight), CPU)))
    assert penalties[1] < penalties[0] / 10
