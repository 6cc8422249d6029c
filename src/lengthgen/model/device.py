"""Picks the device, and makes its arithmetic repeatable."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from lengthgen.core.errors import LengthgenError, warn
from lengthgen.core.hardware import DEVICE_VARIABLE, WORKER_VARIABLE
from lengthgen.core.memory import OutOfMemoryError
from lengthgen.core.wording import shorten

CPU = torch.device("cpu")
_NO_MEMORY = re.compile("out of memory|can't allocate memory|not enough memory|ALLOC_FAILED")
"""Only CUDA's caching allocator has a class of error for this."""


def pick_device() -> torch.device:
    """The device that is asked for, else a CUDA card that works, else the CPU.

    MPS is never a default: torch has open reports of wrong matrix products on it.
    """
    if name := os.environ.get(DEVICE_VARIABLE):
        return _requested(name)
    if not torch.cuda.is_available():
        return CPU
    gpu = _own_gpu()
    if fault := _fault_of(gpu):
        warn(
            f"using the CPU, since torch cannot compute on {gpu}: {fault}",
            f"install a build of torch for this card, or set {DEVICE_VARIABLE}=cpu",
        )
        return CPU
    return gpu


def _requested(name: str) -> torch.device:
    if name == "cpu":
        return CPU
    if not re.fullmatch(r"mps|cuda(:(0|[1-9][0-9]?))?", name):
        raise LengthgenError(
            f"{DEVICE_VARIABLE} names the unknown device `{shorten(name)}`",
            "choose `cpu`, `cuda`, one card such as `cuda:1`, or `mps`",
        )
    device = torch.device(name)
    found = torch.get_device_module(device).device_count()
    if (device.index or 0) >= found:
        raise LengthgenError(
            f"{DEVICE_VARIABLE} asks for {name}, and torch finds {found} of that kind here"
        )
    device = _own_gpu() if name == "cuda" else device
    if fault := _fault_of(device):
        raise LengthgenError(f"{DEVICE_VARIABLE} asks for {name}, which torch cannot use: {fault}")
    return device


def _own_gpu() -> torch.device:
    """The workers of a study and the ranks of `torchrun` take the cards in turn."""
    if number := os.environ.get(WORKER_VARIABLE) or os.environ.get("LOCAL_RANK"):
        return torch.device("cuda", max(0, int(number)) % torch.cuda.device_count())
    return torch.device("cuda")


def _fault_of(device: torch.device) -> str | None:
    """torch calls a card available even if this build has no kernels for it."""
    try:
        torch.ones(1, device=device).add(1).cpu()
    except RuntimeError as error:
        return shorten(str(error).strip().partition("\n")[0], 200)
    return None


@contextmanager
def repeatable(device: torch.device, threads: int) -> Iterator[None]:
    """Compute with a fixed order of sums, and put back whatever the caller had set."""
    threads_before = torch.get_num_threads()
    make_deterministic = device.type == "cuda" and not torch.are_deterministic_algorithms_enabled()
    torch.set_num_threads(threads)
    if make_deterministic:
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
    try:
        with torch.random.fork_rng([] if device == CPU else [device], device_type=device.type):
            yield
    except RuntimeError as error:
        if not _NO_MEMORY.search(str(error)):
            raise
        raise OutOfMemoryError(
            f"torch ran out of memory on {device}", "lower the batch size or the lengths"
        ) from None
    finally:
        torch.set_num_threads(threads_before)
        if make_deterministic:
            torch.use_deterministic_algorithms(False)
