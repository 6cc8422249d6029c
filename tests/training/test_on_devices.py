"""Every scheme and command keeps a GPU's rules, and computes there what it does on the CPU."""

from pathlib import Path

import pytest
import torch
from support.fake_device import fake_device
from support.samples import ROOT, TINY

import lengthgen
from lengthgen.model.registry import ARCHITECTURES, SCHEMES
from lengthgen.training import loop

pytestmark = pytest.mark.long

BRIEF = TINY | {"steps": 2, "examples": 4, "train_length": 3, "test_length": 5}
BRIEF |= {"training": {"batch_size": 4}}
MODELS = [
    *({"pe": name} for name in SCHEMES.built_in),
    *({"arch": name} for name in list(ARCHITECTURES.built_in)[1:]),
    {"pe": f"{ROOT}/examples/fire.py:Fire"},
    {"arch": f"{ROOT}/examples/deltanet.py:DeltaNet"},
]
strictest_only = pytest.mark.parametrize("on_device", ["mps"], indirect=True)


@pytest.fixture(params=["cuda", "mps"])
def on_device(request, monkeypatch):
    def call(work):
        with monkeypatch.context() as patch, fake_device(patch, request.param) as device:
            patch.setenv("LENGTHGEN_DEVICE", request.param)
            result = work()
        assert f"{request.param}:0" in {place for place, _ in device.products}
        return result

    monkeypatch.setenv("LENGTHGEN_DEVICE", "cpu")
    return call


@pytest.mark.parametrize("model", MODELS, ids=lambda model: Path(*model.values()).name)
def test_training_scoring_and_generation(model, on_device):
    def used():
        return list(lengthgen.eval("m", **model)), list(lengthgen.run("m", ["3 1"], **model))

    shape = {"model": BRIEF["model"] | {"width": 32}} if "pe" in model else {}
    on_device(lambda: lengthgen.train("copy_unique", out="m", **BRIEF | model | shape))
    assert on_device(used) == used()


@strictest_only
def test_resuming_with_dropout_and_the_penalty(on_device, monkeypatch):
    options = BRIEF | {"pe": "learned", "steps": 4, "model": TINY["model"] | {"dropout": 0.1}}
    options |= {"training": {"batch_size": 4, "positional_penalty": 0.1}}

    def interrupt(run):
        if run.step > 2:
            raise KeyboardInterrupt

    def resumed():
        with pytest.raises(KeyboardInterrupt):
            lengthgen.train("sort", out="m", on_progress=interrupt, **options)
        return lengthgen.train("sort", out="m", **options)

    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(loop, "_MAX_SHARE_SPENT_SAVING", float("inf"))
    assert on_device(resumed).scores == lengthgen.train("sort", out="whole", **options).scores


@strictest_only
def test_traces_and_the_search_for_errors(on_device):
    options = BRIEF | {"train_length": 1, "test_length": 2, "examples": 1}
    on_device(lambda: lengthgen.train("addition:turing", out="traced", **options))
    lengthgen.train("parity", out="m", **BRIEF)
    assert on_device(lambda: lengthgen.falsify("m", queries=30)).queries


def test_the_fake_device_refuses_what_a_real_one_does(monkeypatch):
    with fake_device(monkeypatch, "mps"):
        there = torch.ones(2).to("mps")
        for breach in (there.double, there.numpy, lambda: there[:1] + torch.ones(2)):
            with pytest.raises((TypeError, RuntimeError), match=r"float64|numpy|same device"):
                breach()
