"""The distinct examples of a file, in an order that owes nothing to how it was saved."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.task.sources.examples.rows import ACCEPTS, Rows
from lengthgen.task.sources.examples.tokens import Kind, Sequences, tokenized


@dataclass(frozen=True)
class Dataset:
    """Sorted by the prompt's length, and then by its hash, which serves as a fixed shuffle."""

    kind: Kind
    prompts: Sequences
    answers: Sequences
    repeats: int
    """Rows that were left out because an earlier one is the same."""

    def __len__(self) -> int:
        return len(self.prompts.sizes)

    @cached_property
    def digest(self) -> str:
        sides = self.prompts, self.answers
        outline = [self.kind, len(self), *(side.vocabulary.tokens for side in sides)]
        digest = hashlib.sha256(json.dumps(outline).encode())
        for side in sides:
            digest.update(side.sizes.astype("<i8").data)
            digest.update(side.numbers.data)
        return digest.hexdigest()[:16]

    @cached_property
    def accepting_class(self) -> str | None:
        """Of at most two classes, the one that a program's `Out` stands for."""
        classes = self.answers.vocabulary.tokens
        if self.kind == "sequences" or len(classes) > 2:
            return None
        return max(classes, key=lambda name: (ACCEPTS.get(name.lower(), 0.5), name))

    def accepted(self, rows: Ints) -> Bools:
        assert self.accepting_class is not None
        return np.equal(self.answers.numbers[rows], self.answers.vocabulary[self.accepting_class])


def dataset_of(rows: Rows, alphabet: Sequence[str] | None) -> Dataset:
    kind, prompts, answers = tokenized(rows, alphabet)
    every_row = np.arange(len(prompts.sizes))
    hashes = (
        hashlib.blake2b(each, digest_size=16).digest() for each in prompts.as_bytes(every_row)
    )
    keys = np.frombuffer(b"".join(hashes), "<u8").reshape(-1, 2)
    order = np.lexsort((*keys.T, prompts.sizes))
    is_repeat = np.append(False, (keys[order[1:]] == keys[order[:-1]]).all(axis=1))

    later, earlier = order[is_repeat], order[np.flatnonzero(is_repeat) - 1]
    differs = np.fromiter(map(bytes.__ne__, *map(answers.as_bytes, (earlier, later))), bool)
    if differs.any():
        first = np.flatnonzero(differs)[later[differs].argmin()]
        prompts_hit = len(np.unique(keys[later[differs]], axis=0))
        pair = int(earlier[first]), int(later[first])
        raise _contradiction(rows, Dataset(kind, prompts, answers, 0), pair, prompts_hit)
    kept = order[~is_repeat]
    return Dataset(kind, prompts.only(kept), answers.only(kept), len(later))


def _contradiction(rows: Rows, data: Dataset, pair: tuple[int, int], count: int) -> LengthgenError:
    if data.kind == "language":
        yes, no = pair if data.accepted(np.array(pair))[0] else pair[::-1]
        clash = f"is labelled `+` at {rows.place(yes)} and `-` at {rows.place(no)}"
    else:
        one, other = (f"`{data.answers.spell(row)}` at {rows.place(row)}" for row in pair)
        clash = f"has the answer {one} and {other}"
    return LengthgenError(
        f"`{data.prompts.spell(pair[0])}` {clash}"
        + f"; {count:,} prompts in all have more than one answer" * (count > 1),
        "no model or program can fit both: correct or remove one",
    )
