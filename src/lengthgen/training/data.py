"""The stream of training batches. Any stretch of it can be rebuilt from the settings alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Ints
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.hashes import Hashes, input_hashes
from lengthgen.task.layout import Batch
from lengthgen.task.trace import Trace
from lengthgen.training.contexts import pack_contexts

_EXAMPLES_PER_CHUNK = 6_400
_TRACE_TOKENS_PER_CHUNK = 5_000_000
_CURRICULUM_START = 6
_CHUNKS_REMEMBERED = 1_000


class ShiftedBatch(NamedTuple):
    batch: Batch
    offsets: Ints


class TrainingData:
    """Examples are drawn a chunk of steps at a time, with one call to the task for each length."""

    def __init__(self, task: Task, settings: RunSettings) -> None:
        training = settings.training
        self._task = task = task.with_inputs(training.inputs)
        self._settings = settings
        self._context = task.context_size(settings.test_length, training.window)
        self._seen: dict[int, tuple[Ints, Hashes]] = {}
        """By chunk, the step and the hash of each example."""
        self._among = range(1, settings.train_length + 1)
        mixture = task.mixture(self._among)
        self._lengths = np.array(list(mixture))
        weights, examples = np.array(list(mixture.values())), _EXAMPLES_PER_CHUNK
        if isinstance(task.layout, Trace):
            weights *= self._lengths**2  # as the tokens of a trace, so the places for a window
            trace = task.input_size(settings.train_length)
            examples = min(examples, _TRACE_TOKENS_PER_CHUNK // trace)
        self._cumulative = np.cumsum(weights)
        self._chunk_steps = max(1, examples // training.batch_size)
        groups = min(training.lengths_per_batch, training.batch_size)
        self._group_sizes = np.array(
            [len(rows) for rows in np.array_split(range(training.batch_size), groups)]
        )

    def steps(self, start: int, stop: int) -> Iterator[list[ShiftedBatch]]:
        """For each step, its examples in groups of one length."""
        size = self._chunk_steps
        for chunk in range(start // size, -(-stop // size)):
            yield from self._chunk(chunk)[max(0, start - chunk * size) : stop - chunk * size]

    def hashes(self, stop: int) -> Iterator[Hashes]:
        """Of the inputs before this step. What a resumed run drew earlier is drawn again."""
        for chunk in range(-(-stop // self._chunk_steps)):
            if chunk not in self._seen:
                self._chunk(chunk)
            steps, hashes = self._seen[chunk]
            yield hashes[steps < stop]

    def _chunk(self, chunk: int) -> list[list[ShiftedBatch]]:
        rng = generator(Stream.TRAINING, self._settings.seed, chunk)
        first = chunk * self._chunk_steps
        steps = np.arange(first, min(first + self._chunk_steps, self._settings.training.steps))
        lengths = self._draw_lengths(steps, rng)
        drawn: list[list[ShiftedBatch]] = [[] for _ in steps]
        owners, hashes = [], []
        for length in np.unique(lengths).tolist():
            counts = (lengths == length) @ self._group_sizes  # a step's groups of one length merge
            (needing,) = counts.nonzero()
            batch = self._task.batch(length, int(counts.sum()), rng, self._among)
            for step, group in zip(
                needing.tolist(), self._split(batch, counts[needing], rng), strict=True
            ):
                drawn[step].append(group)
            owners.append(np.repeat(steps, counts))
            hashes.append(input_hashes(batch))
        if len(self._seen) >= _CHUNKS_REMEMBERED:
            self._seen.popitem()
        self._seen[chunk] = np.concatenate(owners), np.concatenate(hashes)
        return drawn

    def _split(self, batch: Batch, counts: Ints, rng: np.random.Generator) -> list[ShiftedBatch]:
        """As `_shifted(batch.rows(...))` for each count in turn, with few calls to NumPy."""
        stops = np.cumsum(counts)
        starts = stops - counts
        widths = np.maximum.reduceat(batch.sizes(), starts)
        offsets = rng.integers(np.repeat(np.maximum(0, self._context - widths) + 1, counts))
        tokens, targets = batch
        return [
            ShiftedBatch(Batch(tokens[rows, :width], targets[rows, :width]), offsets[rows])
            for rows, width in zip(
                map(slice, starts.tolist(), stops.tolist()), widths.tolist(), strict=True
            )
        ]

    def _shifted(self, batch: Batch, rng: np.random.Generator) -> ShiftedBatch:
        """Random offsets train every position of the table, not just the first few."""
        rows, width = batch.tokens.shape
        room = max(0, self._context - int(width))
        return ShiftedBatch(batch, rng.integers(room + 1, size=int(rows)))

    def as_fed(self, groups: list[ShiftedBatch], step: int) -> list[ShiftedBatch]:
        """A step's examples as the model gets them: whole, packed into contexts, or in windows."""
        training, layout = self._settings.training, self._task.layout
        if isinstance(layout, Trace):
            rng = generator(Stream.WINDOWS, self._settings.seed, step)
            traces, count = [group.batch for group in groups], len(self._group_sizes)
            windows = layout.training_windows(traces, training.window, count, rng)
            return [self._shifted(each, rng) for each in windows]
        if not training.packed:
            return groups
        rng = generator(Stream.PACKING, self._settings.seed, step)
        batch = pack_contexts([group.batch for group in groups], self._task, self._context, rng)
        return [ShiftedBatch(batch, np.zeros(len(batch.tokens), np.int64))]

    def _draw_lengths(self, steps: Ints, rng: np.random.Generator) -> Ints:
        training, longest = self._settings.training, self._settings.train_length
        growing_steps = training.curriculum * training.steps
        progress = np.minimum(1, steps / growing_steps) if growing_steps else np.ones(len(steps))
        limits = _CURRICULUM_START + progress * (longest - _CURRICULUM_START)
        allowed = np.searchsorted(self._lengths, np.round(limits), side="right").clip(min=1)
        draws = (
            rng.random((len(steps), len(self._group_sizes))) * self._cumulative[allowed - 1, None]
        )
        return np.asarray(self._lengths[np.searchsorted(self._cumulative, draws)])
