"""The processes that train one model together under `torchrun`. A lone process is rank 0.

Every rank draws the same batch, and takes its own share of the rows. So the numbers are those of
one process, but for the order of sums.
"""

import atexit
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from lengthgen.core.errors import LengthgenError, RunFailedError
from lengthgen.core.hardware import DEVICE_VARIABLE
from lengthgen.model.device import pick_device
from lengthgen.task.layout import Batch
from lengthgen.training.data import ShiftedBatch
from lengthgen.training.optimizer import gradients_of

T = TypeVar("T")

_LONGEST_WAIT = timedelta(hours=24)
"""The others wait while rank 0 evaluates."""


class Ranks:
    def __init__(self, own: int = 0, count: int = 1) -> None:
        self.own = own
        self.count = count

    @property
    def is_rank_zero(self) -> bool:
        return self.own == 0

    def on_rank_zero(self, work: Callable[[], T]) -> T:
        """Only rank 0 touches the disk. All get its result, or its error."""
        if self.count == 1:
            return work()
        message: list[Any] = [None]
        if self.is_rank_zero:
            try:
                message = [work()]
            except LengthgenError as error:
                message = [error]
        with _together():
            distributed.broadcast_object_list(message)
        if isinstance(message[0], LengthgenError):
            raise message[0]
        result: T = message[0]
        return result

    def broadcast(self, tensors: Iterable[Tensor]) -> None:
        if self.count == 1:
            return
        with _together():
            for tensor in tensors:
                distributed.broadcast(tensor, 0)

    def share_of(self, groups: Sequence[ShiftedBatch]) -> list[ShiftedBatch]:
        """Rows are dealt out in turn, so that each rank gets as many of each length."""
        dealt, own = 0, []
        for (tokens, targets), offsets in groups:
            rows = slice((self.own - dealt) % self.count, None, self.count)
            dealt += len(tokens)
            if len(offsets[rows]):
                own.append(ShiftedBatch(Batch(tokens[rows], targets[rows]), offsets[rows]))
        return own

    def add_up(self, loss: Tensor, parameters: Sequence[Tensor]) -> Tensor:
        """The loss of the whole batch. Each gradient becomes that of the whole batch too."""
        if self.count == 1:
            return loss
        parts = gradients_of(parameters)
        flat = torch.cat([each.flatten() for each in (*parts, loss.detach())])
        with _together():
            distributed.all_reduce(flat)
        *gradients, total = torch.split(flat, [*(each.numel() for each in parts), 1])
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.grad = gradient.view_as(parameter)
        return total[0]


ALONE = Ranks()


def launched_ranks() -> Ranks:
    """The group stays until the process ends, since a script may go on to train another model."""
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ.get("WORLD_SIZE", "1") == "1":
        return ALONE
    if not distributed.is_initialized():
        distributed.init_process_group(_backend(pick_device()), timeout=_LONGEST_WAIT)
        atexit.register(distributed.destroy_process_group)
    return Ranks(distributed.get_rank(), distributed.get_world_size())


def _backend(device: torch.device) -> str:
    on_cpu = f"set {DEVICE_VARIABLE}=cpu"
    if device.type == "mps":
        raise LengthgenError("ranks cannot share tensors on MPS", f"use one process, or {on_cpu}")
    if device.type == "cpu":
        return "gloo"
    ranks, gpus = int(os.environ["LOCAL_WORLD_SIZE"]), torch.cuda.device_count()
    if ranks > gpus:
        raise LengthgenError(
            f"each of the {ranks} ranks on this machine needs its own GPU, and it has {gpus}",
            f"give `--nproc-per-node {gpus}`, or {on_cpu}",
        )
    if ranks > 1 and ":" in os.environ.get(DEVICE_VARIABLE, ""):
        raise LengthgenError(
            f"{DEVICE_VARIABLE} puts all ranks on {device}, and each needs its own GPU",
            "choose the cards with CUDA_VISIBLE_DEVICES",
        )
    torch.cuda.set_device(device)
    return "nccl" if distributed.is_nccl_available() else "gloo"  # Windows has no NCCL


@contextmanager
def _together() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise RunFailedError(
            f"another rank stopped: {error}", "the same command resumes from the last checkpoint"
        ) from None
