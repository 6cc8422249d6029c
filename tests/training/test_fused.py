"""The compiled kernel against autograd, in every build that this CPU can run."""

import copy
import os
import shlex
from typing import NamedTuple

import numpy as np
import pytest
import torch

from lengthgen import LengthgenError
from lengthgen.model.config import ModelConfig
from lengthgen.model.fused import build
from lengthgen.model.fused.kernel import Kernel, unsupported
from lengthgen.model.fused.library import open_library, runnable_variants
from lengthgen.model.jitter import Jitter, jitter_at
from lengthgen.model.packing import Group
from lengthgen.model.schemes.learned import LearnedPositions
from lengthgen.model.transformer import Transformer
from lengthgen.results.settings import ModelSettings, TrainingSettings
from lengthgen.task.layout import UNSCORED, Batch
from lengthgen.training.backends.autograd import batch_loss
from lengthgen.training.backends.fused import FusedBackend
from lengthgen.training.data import ShiftedBatch
from lengthgen.training.optimizer import Optimizer, rate_scale

SCHEMES = ["none", "learned", "sinusoidal", "rope", "alibi", "hard_alibi", "t5", "nape", "coupled"]
CONTEXT = 400
EXTRA_FLAGS = shlex.split(os.environ.get("KERNEL_TEST_FLAGS", ""))
"""`make test-sanitizers` has the tests compile their own libraries, with these."""


@pytest.fixture(scope="module", params=build.VARIANTS, ids=lambda variant: variant.name)
def library(request, tmp_path_factory):
    variant = request.param
    runnable = variant in runnable_variants()
    if not EXTRA_FLAGS:
        if not runnable:
            pytest.skip(f"this CPU lacks {variant.name}")
        return open_library(build.library_path(variant))
    if not runnable:  # the same code, with each vector split over several registers
        variant = variant._replace(flags=("-Wno-psabi",))
    path = tmp_path_factory.mktemp("kernel") / "kernel.so"
    build.compile_variant(variant, path, EXTRA_FLAGS)
    return open_library(path)


class Case(NamedTuple):
    model: Transformer
    settings: TrainingSettings
    rng: np.random.Generator

    def groups(self, longest=40, sparse=False):
        """Rows of several lengths, scored everywhere, here and there, or nowhere.

        Sparse ones are scored at most twice, for which the last block has a way of its own.
        """
        rng, vocabulary = self.rng, len(self.model.config.vocabulary)
        groups = []
        for _ in range(rng.integers(1, 4)):
            shape = rows, length = rng.integers(1, 9), rng.integers(1, longest + 1)
            tokens, targets = rng.integers(vocabulary, size=(2, *shape))
            if rng.integers(2):  # rows that start alike, or are the same
                alike = np.arange(length) < rng.integers(length + 3, size=(rows, 1))
                tokens = np.where(alike, np.arange(length) // 2 % 2, tokens)
            targets[rng.random(shape) >= rng.choice([0.05, 0.5, 1])] = UNSCORED
            if sparse:
                targets[:, :-2] = UNSCORED
            targets[0, -1 if sparse else rng.integers(length)] = 0
            offsets = rng.integers(rng.choice([2, CONTEXT - length + 1]), size=rows)
            groups.append(ShiftedBatch(Batch(tokens, targets), offsets))
        return groups


def random_case(pe, seed, **shape):
    rng = np.random.default_rng([seed, SCHEMES.index(pe)])
    heads = int(rng.integers(1, 5))
    shape = {
        "layers": int(rng.integers(1, 4)),
        "heads": heads,
        "width": heads * int(rng.integers(4 if heads == 1 else 2, 14)),
        "log_scaling": bool(rng.integers(2)),
        **shape,
    }
    vocabulary = tuple(map(str, range(rng.choice([2, 5, 19, 150]))))
    config = ModelConfig(
        shape=ModelSettings(**shape), pe=pe, context=CONTEXT, vocabulary=vocabulary
    )
    model = Transformer(config)
    model.use_position_numbers(lambda tokens: np.cumsum(tokens % 2, axis=1) - tokens[:, :1] % 2)
    with torch.no_grad():  # far from the usual start, at which attention is flat and biases are 0
        for name, each in model.named_parameters():
            size = each.shape[-1] ** -0.5 if name.startswith("blocks") and each.ndim == 2 else 0.4
            centre = name.endswith("norm.weight")
            each.copy_(torch.from_numpy(rng.normal(centre, size, each.shape)))
    settings = TrainingSettings(
        steps=10,
        batch_size=1,
        lengths_per_batch=1,
        learning_rate=0.01,
        muon_rate=[0.02, 0.02, 0][seed % 3],
        weight_decay=0.3,
        warmup_steps=2,
        curriculum=0,
        check_fit_every=0,
    )
    return Case(model, settings, rng)


def assert_close(found, right, tolerance, scale=None):
    scale = right.abs().max() if scale is None else scale
    assert (found.double() - right).abs().max() <= tolerance * scale


def assert_same_gradients(case, library, groups):
    twin = copy.deepcopy(case.model).double()
    loss = batch_loss(twin, groups)
    loss.backward()
    backend = FusedBackend(case.model, case.settings, library)
    assert backend.step(groups, 0) == pytest.approx(loss.item(), rel=1e-5)
    largest = max(each.grad.abs().max() for each in twin.parameters())
    for ours, theirs in zip(case.model.parameters(), twin.parameters(), strict=True):
        scale = theirs.grad.abs().max() + 0.02 * largest  # some are zero but for rounding
        assert_close(backend.gradients[ours], theirs.grad, 5e-5, scale)


@pytest.mark.parametrize("pe", SCHEMES)
def test_loss_and_gradients_are_those_of_autograd(library, pe):
    for seed in range(6):
        case = random_case(pe, seed)
        assert_same_gradients(case, library, case.groups())


@pytest.mark.parametrize("pe", SCHEMES)
def test_gradients_where_few_tokens_are_scored(library, pe):
    for seed, (heads, width) in enumerate([(1, 9), (2, 32), (3, 33)]):
        case = random_case(pe, seed, heads=heads, width=width)
        assert_same_gradients(case, library, case.groups(sparse=True))


@pytest.mark.parametrize("pe", ["rope", "hard_alibi", "t5"])
def test_gradients_of_rows_longer_than_a_chunk(library, pe):
    case = random_case(pe, 0, layers=2, heads=2, width=10)
    tokens = case.rng.integers(2, size=(2, 2, 390))
    assert_same_gradients(case, library, [ShiftedBatch(Batch(*tokens), np.zeros(2, int))])


@pytest.mark.parametrize("pe", ["none", "learned"])
def test_gradients_of_many_short_rows_with_few_distinct_tokens(library, pe):
    case = random_case(pe, 0, layers=2, heads=2, width=10)
    groups = [
        ShiftedBatch(Batch(*case.rng.integers(2, size=(2, 300, length))), np.zeros(300, int))
        for length in (1, 3)
    ]
    assert_same_gradients(case, library, groups)


def test_jitter_sharpens_attention_only_under_log_scaling():
    config = random_case("none", 0, log_scaling=False).model.config
    sharpness, gain = np.transpose([jitter_at(step, config, 0)[0] for step in range(20)])
    assert (sharpness == 1).all()
    assert (gain != 1).any()


def test_position_decay_shrinks_the_positions_alone(library):
    cases = [random_case("learned", 0) for _ in range(2)]
    start = cases[0].model.positions.table.weight.detach().clone()
    for case, decay in zip(cases, (0, 20), strict=True):
        settings = case.settings.model_copy(update={"position_decay": decay})
        FusedBackend(case.model, settings, library).step(case.groups(), 0)
    plain, decayed = (case.model.state_dict() for case in cases)
    rate = settings.learning_rate * rate_scale(settings, 0)
    lost = plain.pop("positions.table.weight") - decayed.pop("positions.table.weight")
    torch.testing.assert_close(lost, 20 * rate * start)
    torch.testing.assert_close(plain, decayed, rtol=0, atol=0)


def test_gradients_under_jitter(library):
    case = random_case("rope", 0, layers=3, log_scaling=True)
    step = next(n for n in range(99) if (jitter_at(n, case.model.config, 0) != 1).all())
    twin, groups = copy.deepcopy(case.model).double(), case.groups()
    with twin.jittered([Jitter(*each) for each in jitter_at(step, case.model.config, 0)]):
        loss = batch_loss(twin, groups)
    loss.backward()
    backend = FusedBackend(case.model, case.settings.model_copy(update={"jitter": True}), library)
    assert backend.step(groups, step) == pytest.approx(loss.item(), rel=1e-5)
    largest = max(each.grad.abs().max() for each in twin.parameters())
    for ours, theirs in zip(case.model.parameters(), twin.parameters(), strict=True):
        assert_close(backend.gradients[ours], theirs.grad, 5e-5, largest)


def test_gradients_of_a_model_wider_than_a_panel(library):
    case = random_case("learned", 0, layers=2, heads=1, width=137)
    assert_same_gradients(case, library, case.groups(longest=12))


@pytest.mark.parametrize("seed", range(6))
def test_updates_and_optimizer_state_are_those_of_autograd(library, seed):
    """Both get the same gradients, since Adam magnifies the rounding of those that are zero."""
    case = random_case(SCHEMES[-seed], seed)
    backend = FusedBackend(case.model, case.settings, library)
    twin = copy.deepcopy(case.model)
    optimizer = Optimizer(twin, case.settings)
    pairs = list(zip(case.model.parameters(), twin.parameters(), strict=True))
    for step in range(4):
        if step == 3:  # gradients too small to be clipped
            case.model.final_norm.weight.data *= 0.01
            case.model.embedding.weight.data *= 0.01
        twin.load_state_dict(case.model.state_dict())
        before = [each.detach().clone() for each in twin.parameters()]
        backend.step(case.groups(), step)
        for ours, theirs in pairs:
            theirs.grad = backend.gradients[ours].clone()
        optimizer.step(step)
        for (ours, theirs), start in zip(pairs, before, strict=True):
            assert_close(ours, theirs, 1e-3, (theirs - start).abs().max() + 1e-4)
    assert backend.state().keys() == optimizer.state().keys()
    for name, tensor in optimizer.state().items():
        assert_close(backend.state()[name], tensor, 1e-4)


@pytest.mark.parametrize("pe", SCHEMES)
def test_logits_are_those_of_the_module(library, pe):
    model, _, rng = random_case(pe, 7)
    kernel, twin = Kernel(model, library=library), copy.deepcopy(model).double()
    for rows, length, reads in [(3, 1, 1), (40, 21, 1), (2, 390, 30), (5, 33, 33), (2, 9, 0)]:
        tokens = rng.integers(len(model.config.vocabulary), size=(rows, length))
        columns = np.sort(rng.choice(length, reads, replace=False))
        found = kernel.logits(tokens, columns)
        assert found.shape == (rows, reads, len(model.config.vocabulary))
        if reads:
            right = twin.packed_logits(twin.pack([Group(tokens, columns)]))
            assert_close(found, right.view(found.shape), 2e-5)


def test_logits_come_in_the_order_asked_for_and_whatever_the_other_rows(library):
    model, _, rng = random_case("alibi", 0)
    kernel, tokens = Kernel(model, library=library), rng.integers(2, size=(30, 20))
    among_others = kernel.logits(tokens, np.array([2, 7, 19]))
    alone = kernel.logits(tokens[17:18], np.array([7, 2, 7, -1]))
    assert torch.equal(alone, among_others[17:18, [1, 0, 1, 2]])


@pytest.mark.skipif(bool(EXTRA_FLAGS), reason="the workspace has gaps that may not be written")
@pytest.mark.parametrize("pe", ["learned", "rope", "hard_alibi"])
def test_the_same_seed_gives_the_same_weights_whatever_the_memory_held(library, pe):
    def trained(byte):
        case = random_case(pe, 1, heads=2, width=18)
        backend = FusedBackend(case.model, case.settings, library)
        backend.step(case.groups(longest=100), 0)
        for step in range(1, 7):
            backend._kernel._held["workspace"].fill_(byte)
            backend.step(case.groups(sparse=step % 2), step)
        return torch.cat([each.flatten() for each in case.model.parameters()])

    assert torch.equal(trained(0), trained(255))  # which makes every float NaN


def test_weights_that_are_not_finite_show_in_the_loss(library):
    for name in ["blocks.0.attention.key.weight", "blocks.0.mlp_in.bias", "embedding.weight"]:
        case = random_case("none", 0)
        case.model.get_parameter(name).data[0] = torch.nan
        assert np.isnan(FusedBackend(case.model, case.settings, library).step(case.groups(), 0))


def test_the_caller_keeps_its_denormal_numbers(library):
    case = random_case("none", 0)
    FusedBackend(case.model, case.settings, library).step(case.groups(), 0)
    assert (np.array([1e-38], np.float32) / 16).view(np.int32) > 0


@pytest.mark.parametrize(
    ("tokens", "targets", "offsets", "complaint"),
    [
        ([[0, 150]], [[0, 0]], [0], "no token 150"),
        ([[0, -1]], [[0, 0]], [0], "no token -1"),
        ([[0, 2**32]], [[0, 0]], [0], "no token 4294967296"),
        ([[0, 0]], [[0, 150]], [0], "no token 150"),
        ([[0, 0]], [[-2, 0]], [0], "no token -2"),
        ([[0, 0]], [[0, 0]], [-1], "cannot start at position -1"),
        ([[0, 0]], [[0, 0]], [CONTEXT - 1], f"{CONTEXT + 1} positions"),
        ([[0, 0]], [[0, 0]], [2**63 - 1], "positions"),
        ([[0, 0]], [[0]], [0], "a target for each token"),
        ([[0, 0]], [[0, 0]], [0, 0], "an offset a row"),
    ],
)
def test_a_bad_batch_is_refused_and_changes_nothing(tokens, targets, offsets, complaint):
    model, settings, _ = random_case("learned", 0)
    before = copy.deepcopy(model.state_dict())
    group = ShiftedBatch(Batch(np.array(tokens), np.array(targets)), np.array(offsets))
    with pytest.raises(LengthgenError, match=complaint):
        FusedBackend(model, settings).step([group], 0)
    assert all(torch.equal(before[name], each) for name, each in model.state_dict().items())


def test_models_that_compute_something_else_are_left_to_torch():
    class Doubled(LearnedPositions):
        def vectors(self, count):
            return 2 * super().vectors(count)

    model = random_case("learned", 0).model
    assert unsupported(model) is None
    assert "float32" in unsupported(copy.deepcopy(model).double())
    assert "activations" in unsupported(model.tapped(lambda name, value: value))
    assert "own" in unsupported(torch.nn.Linear(2, 2))
    model.positions.__class__ = Doubled
    assert "position scheme" in unsupported(model)
