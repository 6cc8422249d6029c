"""A task as a torch dataset, in the form that Hugging Face's causal models take."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed
from torch.utils.data import IterableDataset, get_worker_info

from lengthgen.core.memory import require_memory
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import EOS, SEP, Ints
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED

IGNORED_LABEL = -100
_EXAMPLES_PER_DRAW = 512
_BYTES_PER_TOKEN = 64


class BatchTensor(Tensor):
    """Stacking these gives one larger batch. Any other operation gives a plain tensor.

    A `DataLoader` with a batch size, as in Hugging Face's `Trainer`, takes each item for one
    example and stacks them. Plain tensors would reach the model with an axis too many.
    """

    @classmethod
    def __torch_function__(
        cls,
        func: Callable[..., Any],
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        with torch._C.DisableTorchFunctionSubclass():
            if func is torch.stack and not any([*args[1:], (kwargs or {}).get("dim")]):
                return torch.cat(args[0])
            return func(*args, **(kwargs or {}))

    def __deepcopy__(self, memo: dict[int, Any]) -> Tensor:
        return self.clone()


class TaskDataset(IterableDataset[dict[str, Tensor]]):
    """Each iteration starts the same stream. Each rank has its own, which its workers share out."""

    def __init__(
        self,
        make_task: Callable[[], Task],
        lengths: range | None,
        batch_size: int | None,
        seed: int,
    ) -> None:
        self._make_task, self._batch_size, self._seed = make_task, batch_size, seed
        self.lengths = lengths or range(1, self._task.train_length + 1)
        self._task.require_testable(self.lengths)
        self.vocabulary: tuple[str, ...] = self._task.vocabulary.tokens
        """The token of each id."""
        self.width = self._task.input_size(self.lengths[-1]) + 1
        """The tokens in each row. It is the same for all batches, so that they can be joined."""
        self._rank = _rank(0)
        rows = batch_size or 1
        what = f"a batch of {rows:,} rows of {self.width:,} tokens"
        require_memory(
            rows * self.width * _BYTES_PER_TOKEN, what, "lower `batch_size` or `lengths`"
        )

    @property
    def vocab_size(self) -> int:
        return len(self.vocabulary)

    @cached_property
    def _task(self) -> Task:
        return self._make_task()

    def __getstate__(self) -> dict[str, Any]:
        """A spawned worker builds the task anew, and is in no process group."""
        state = vars(self) | {"_rank": _rank(self._rank)}
        return {name: value for name, value in state.items() if name != "_task"}

    def __iter__(self) -> Iterator[dict[str, Tensor]]:
        worker, rank = get_worker_info(), _rank(self._rank)
        for draw in count(worker.id, worker.num_workers) if worker else count():
            arrays = self._draw(generator(Stream.TRAINING, self._seed, rank, draw))
            for start in range(0, len(arrays["labels"]), self._batch_size or 1):
                yield {name: self._item(each, start) for name, each in arrays.items()}

    def _item(self, rows: Ints, start: int) -> Tensor:
        if self._batch_size is None:
            return torch.tensor(rows[start])
        return torch.tensor(rows[start : start + self._batch_size]).as_subclass(BatchTensor)

    def _draw(self, rng: np.random.Generator) -> dict[str, Ints]:
        """Several batches at once, with one call to the task for each length."""
        task, size = self._task, self._batch_size or 1
        rows = size * max(1, min(_EXAMPLES_PER_DRAW, 1_000_000 // self.width) // size)
        mixture = task.mixture(self.lengths)
        lengths = rng.choice(list(mixture), rows, p=list(mixture.values()))
        padding = task.vocabulary[EOS if EOS in self.vocabulary else SEP]
        tokens = np.full((rows, self.width), padding)
        labels = np.full((rows, self.width), UNSCORED)
        sizes = np.zeros(rows, np.int64)
        for length in np.unique(lengths).tolist():
            (chosen,) = (lengths == length).nonzero()
            batch = task.batch(length, len(chosen), rng, self.lengths).rows(0, len(chosen))
            columns = batch.tokens.shape[1]
            tokens[chosen, :columns] = batch.tokens
            labels[chosen, 1 : columns + 1] = batch.targets  # the model shifts them back
            sizes[chosen] = batch.sizes()
        # A row ends in its last label, which the model does not need but must have a place for.
        tokens[np.arange(rows), sizes] = labels[np.arange(rows), sizes]
        mask = np.arange(self.width) <= sizes[:, None]
        return {
            "input_ids": np.where(mask, tokens, padding),
            "attention_mask": mask.astype(np.int64),
            "labels": np.where(labels == UNSCORED, IGNORED_LABEL, labels),
        }


def _rank(otherwise: int) -> int:
    if distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank()
    return int(os.environ.get("RANK", otherwise))
