"""Whole runs on the fused backend, and what happens without its library."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch

import lengthgen
from lengthgen import LengthgenError
from lengthgen.model.fused import build
from lengthgen.model.fused.library import unavailable
from lengthgen.results.run_directory import RESULT
from lengthgen.training.backends.fused import FusedBackend

RUN = {
    "pe": "learned",
    "train_length": 6,
    "test_length": 8,
    "steps": 30,
    "examples": 8,
    "model": {"layers": 2, "heads": 2, "width": 8},
}

KILLED_AT_STEP_17 = f"""
import os, signal, lengthgen
from lengthgen.training import loop
from lengthgen.training.backends.fused import FusedBackend

loop._SECONDS_BETWEEN_CHECKPOINTS, loop._MAX_SHARE_SPENT_SAVING = 0, float("inf")
step = FusedBackend.step

def step_then_die(self, groups, number):
    loss = step(self, groups, number)
    if number == 17:
        os.kill(os.getpid(), signal.SIGKILL)
    return loss

FusedBackend.step = step_then_die
lengthgen.train("parity", out="killed", **{RUN})
"""


def weights(directory):
    return safetensors.torch.load_file(Path(directory, "model.safetensors"))


def test_a_killed_run_resumes_to_the_same_weights(monkeypatch):
    assert subprocess.run([sys.executable, "-c", KILLED_AT_STEP_17]).returncode == -signal.SIGKILL
    lengthgen.train("parity", out="whole", **RUN)
    taken, step = [], FusedBackend.step
    monkeypatch.setattr(FusedBackend, "step", lambda *each: taken.append(each[2]) or step(*each))
    lengthgen.train("parity", out="killed", **RUN)
    assert taken == list(range(17, 30))
    torch.testing.assert_close(weights("killed"), weights("whole"), rtol=0, atol=0)


@pytest.fixture
def _changed_sources(monkeypatch):
    sources = Path(shutil.copytree(build.SOURCES, "native")).resolve()
    with (sources / "vector.h").open("a") as file:
        file.write("// changed\n")
    monkeypatch.setattr(build, "SOURCES", sources)
    monkeypatch.setattr(build, "_digest", build._digest.__wrapped__)


@pytest.mark.usefixtures("_changed_sources")
def test_a_library_built_from_other_sources_is_not_used_and_the_user_is_told():
    with pytest.warns(Warning, match="present sources.* -m lengthgen.model.fused.build"):
        lengthgen.train("parity", out="slow", **RUN)
    assert RESULT.read(Path("slow")).backend == "autograd"
    with pytest.raises(LengthgenError, match="present sources"):
        lengthgen.train("parity", out="refused", backend="fused", **RUN)


def test_a_library_that_does_not_load_is_a_reason_and_not_a_crash(monkeypatch):
    monkeypatch.setattr(build, "LIBRARIES", Path.cwd())
    for variant in build.VARIANTS:
        build.library_path(variant).write_text("for another system")
    assert "does not load" in unavailable()
