"""Picks the device, and makes its arithmetic repeatable."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from lengthgen.core.errors import LengthgenError, require_choice

DEVICE_VARIABLE = "LENGTHGEN_DEVICE"


def pick_device() -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    name = os.environ.get(DEVICE_VARIABLE) or next(n for n, usable in available.items() if usable)
    require_choice(DEVICE_VARIABLE, name, available)
    if not available[name]:
        raise LengthgenError(f"{DEVICE_VARIABLE} asks for {name}, which torch cannot use here")
    return torch.device(name)


@contextmanager
def repeatable(device: torch.device, threads: int) -> Iterator[None]:
    """Fix the order of sums, and put back whatever the caller had set."""
    threads_before = torch.get_num_threads()
    make_deterministic = device.type == "cuda" and not torch.are_deterministic_algorithms_enabled()
    torch.set_num_threads(threads)
    if make_deterministic:
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
    try:
        with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
            yield
    finally:
        torch.set_num_threads(threads_before)
        if make_deterministic:
            torch.use_deterministic_algorithms(False)
