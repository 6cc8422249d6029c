"""CUDA and MPS, as far as they can be tested on a machine that has neither."""

import warnings

import pytest
import torch
from support.fake_device import fake_device
from support.samples import TINY

import lengthgen
from lengthgen import LengthgenError, RunFailedError

BRIEF = TINY | {"steps": 2, "examples": 4, "train_length": 3, "test_length": 5}


@pytest.mark.parametrize("name", ["cuda:1", "mps"])
def test_a_model_trains_on_the_device_that_is_asked_for(name, monkeypatch):
    monkeypatch.setenv("LENGTHGEN_DEVICE", name)
    kind = name.partition(":")[0]
    with fake_device(monkeypatch, kind, count=2) as device:
        assert lengthgen.train("parity", **BRIEF).run.device == kind
    assert (name, torch.float32) in {(at[: len(name)], dtype) for at, dtype in device.products}


@pytest.mark.parametrize("kind", ["cuda", "mps"])
def test_another_librarys_model_is_in_half_precision_only_on_cuda(kind, monkeypatch):
    import transformers

    lengthgen.train("parity", out="m", **BRIEF | {"model": TINY["model"] | {"log_scaling": False}})
    lengthgen.export("m", to="huggingface", out="hf")
    transformers.AutoModelForCausalLM.from_pretrained("hf").bfloat16().save_pretrained("hf")
    monkeypatch.setenv("LENGTHGEN_DEVICE", kind)
    with fake_device(monkeypatch, kind) as device:
        lengthgen.eval("hf", task="parity", train_length=2, test_length=3, examples=2)
    assert device.products == {(f"{kind}:0", torch.float32 if kind == "mps" else torch.bfloat16)}


def test_mps_is_used_only_on_request(monkeypatch):
    with fake_device(monkeypatch, "mps") as device:
        assert lengthgen.train("parity", **BRIEF).run.device == "cpu"
    assert all(place == "cpu" for place, _ in device.products)


def test_a_card_that_torch_cannot_run_is_passed_over_unless_it_was_asked_for(monkeypatch):
    fault = RuntimeError("CUDA error: no kernel image is available for execution on the device")
    with fake_device(monkeypatch, "cuda", fault=fault):
        with warnings.catch_warnings(record=True, action="always") as said:
            assert lengthgen.train("parity", out="a", **BRIEF).run.device == "cpu"
        assert "using the CPU" in str(said[0].message)
        assert "no kernel image" in str(said[0].message)
        monkeypatch.setenv("LENGTHGEN_DEVICE", "cuda")
        with pytest.raises(LengthgenError, match="no kernel image"):
            lengthgen.train("parity", out="b", **BRIEF)


@pytest.mark.parametrize(
    ("name", "message"),
    [("cuda:2", "finds 2"), ("mps", "finds 0"), ("gpu", "`cuda:1`"), ("cuda:-1", "`cuda:1`")],
)
def test_a_device_that_is_not_there_is_refused(name, message, monkeypatch):
    monkeypatch.setenv("LENGTHGEN_DEVICE", name)
    monkeypatch.setattr(torch.mps, "device_count", lambda: 0)
    with fake_device(monkeypatch, "cuda", count=2), pytest.raises(LengthgenError, match=message):
        lengthgen.train("parity", **BRIEF)


def test_workers_take_the_cards_in_turn(monkeypatch):
    monkeypatch.setenv("LENGTHGEN_WORKER", "5")
    with fake_device(monkeypatch, "cuda", count=3) as device:
        lengthgen.train("parity", **BRIEF)
    assert {place for place, _ in device.products} - {"cpu"} == {"cuda:2"}


def test_running_out_of_a_gpus_memory_is_a_failed_run(monkeypatch):
    def fill_the_card(run):
        if run.step:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    with fake_device(monkeypatch, "cuda"), pytest.raises(RunFailedError, match="memory on cuda"):
        lengthgen.train("parity", on_progress=fill_the_card, **BRIEF)


@pytest.mark.parametrize(
    ("name", "count", "message"),
    [("", 1, "`--nproc-per-node 1`"), ("cuda:1", 2, "all ranks on"), ("mps", 1, "on MPS")],
)
def test_ranks_that_cannot_each_have_a_gpu_are_refused(name, count, message, monkeypatch):
    launched = {"TORCHELASTIC_RUN_ID": "x", "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    for variable, value in (launched | {"LOCAL_RANK": "1", "LENGTHGEN_DEVICE": name}).items():
        monkeypatch.setenv(variable, value)
    monkeypatch.setattr(torch.distributed, "init_process_group", None)
    with (
        fake_device(monkeypatch, "mps" if name == "mps" else "cuda", count=count),
        pytest.raises(LengthgenError, match=message),
    ):
        lengthgen.train("parity", **BRIEF)
