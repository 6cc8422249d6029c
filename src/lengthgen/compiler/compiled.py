"""A compiled model together with what its tokens and logits mean. It answers from weights alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from lengthgen.core.options import Architecture, ProgramKind
from lengthgen.core.vocabulary import FOREIGN, Ints, Vocabulary
from lengthgen.model.config import CompiledConfig
from lengthgen.model.generation import generate
from lengthgen.model.inference import logits_in_pieces
from lengthgen.model.transformer import Transformer
from lengthgen.results.record import Record
from lengthgen.results.task_spec import TaskSpec


class Interface(Record):
    kind: ProgramKind
    architecture: Architecture
    tested_letters: tuple[str, ...] | None = None
    """For a program without an alphabet, which takes any token."""
    portable_up_to: int
    """The exact range if every head adds up its softmax, as other libraries do."""
    task: TaskSpec | None = None


@dataclass(frozen=True)
class Compiled:
    model: Transformer
    interface: Interface

    @property
    def config(self) -> CompiledConfig:
        assert isinstance(self.model.config, CompiledConfig)
        return self.model.config

    @property
    def exact_up_to(self) -> int:
        return self.config.context - 1

    @property
    def takes_any_token(self) -> bool:
        return self.interface.tested_letters is not None

    @cached_property
    def letters(self) -> Vocabulary:
        """The vocabulary without the start token, or the one that stands for all others."""
        tokens = self.config.vocabulary[: -1 - self.takes_any_token]
        return Vocabulary(tokens, limit=len(tokens))

    def encode(self, tokens: Sequence[str]) -> Ints:
        numbers = self.letters.encode(tokens, allow_foreign=self.takes_any_token)
        return np.where(numbers == FOREIGN, len(self.letters), numbers)

    def started(self, words: Ints) -> Ints:
        return np.hstack([np.full((len(words), 1), len(self.config.vocabulary) - 1), words])

    def answers(self, words: Ints, columns: Ints | None = None) -> Ints:
        """What the program gives after each prefix, or after those of the lengths `columns`.

        The shape is (words, prefixes, outputs). Only a next-token program has several outputs.
        """
        columns = np.arange(words.shape[1] + 1) if columns is None else columns
        with exact_arithmetic():
            pieces = logits_in_pieces(self.model, self.started(words), columns)
            return np.concatenate([self.decoded(logits) for logits in pieces])

    def decoded(self, logits: Tensor) -> Ints:
        match self.interface.kind:
            case "language":
                found = logits[..., 1:] > 0
            case "next-token":
                found = logits > 0
            case "count":
                found = (logits[..., :1].double() / logits[..., 1:]).nan_to_num(0, 0, 0).round()
            case "rasp-l":
                found = torch.tensor(list(map(int, self.config.outputs)))[logits.argmax(-1, True)]
        return found.long().numpy()

    def continuations(self, prompts: Ints, most: int, stop: str | None) -> list[list[str]]:
        """Each ends at `stop`, at a token that cannot be read back, or where no rule holds."""
        outputs, known = self.config.outputs, len(self.config.vocabulary)
        readable = self.letters.encode(outputs, allow_foreign=True)
        # Outputs that are no letters get numbers past the vocabulary, and so does "nothing".
        numbers = np.append(readable, FOREIGN)
        numbers = np.where(numbers == FOREIGN, known + np.arange(len(numbers)), numbers)
        names = dict(zip(numbers[:-1].tolist(), outputs, strict=True))
        stops = [n for n in numbers.tolist() if n >= known or names[n] == stop]

        def choose(logits: Tensor) -> Ints:
            if self.interface.kind == "rasp-l":
                return np.asarray(numbers[logits.argmax(-1).numpy()])
            holds = np.pad((logits > 0).numpy(), ((0, 0), (0, 1)), constant_values=True)
            return np.asarray(numbers[holds.argmax(-1)])

        most = min(most, self.config.context + 1)  # enough to be refused
        with exact_arithmetic():
            written = generate(self.model, self.started(prompts), most, stops, choose=choose)
        return [[names[n] for n in each.tolist() if n in names] for each in written]


@contextmanager
def exact_arithmetic() -> Iterator[None]:
    """The caller may have let torch multiply float32 matrices in fewer bits."""
    products = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before, products.fp32_precision = products.fp32_precision, "ieee"
    try:
        with torch.autocast("cpu", enabled=False):
            yield
    finally:
        products.fp32_precision = before
