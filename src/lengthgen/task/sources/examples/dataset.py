"""The distinct examples of a data set, in an order that owes nothing to how it was saved."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.results.data_spec import DataSpec
from lengthgen.task.sources.examples.columns import COUNTED
from lengthgen.task.sources.examples.rows import ACCEPTS, NO_LENGTH, Rows, place_of
from lengthgen.task.sources.examples.sequences import Sequences
from lengthgen.task.sources.examples.splits import Role, Split, separating_length
from lengthgen.task.sources.examples.tokens import Kind, tokenized


class Origin(NamedTuple):
    """Where the examples stood, for messages."""

    files: Sequence[str]
    places: Ints
    columns: str | None


@dataclass(frozen=True)
class Dataset:
    """Sorted by the prompt's length, and then by its hash, which serves as a fixed shuffle."""

    kind: Kind
    prompts: Sequences
    answers: Sequences
    repeats: int
    """Rows that were left out because an earlier one of their split is the same."""
    lengths: Ints
    length_of: str = "prompt"
    split: Split | None = None
    tagged: bool | None = None
    """Whether answers as long as their prompts are labels at each position, if the file says."""
    origin: Origin | None = None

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
        if self.length_of != "prompt":
            digest.update(self.lengths.astype("<i8").data)
        if self.split:
            digest.update(json.dumps(self.split.roles).encode() + self.split.members.tobytes())
        return digest.hexdigest()[:16]

    def without_split(self) -> "Dataset":
        return replace(self, lengths=self.prompts.sizes, length_of="prompt", split=None)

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

    def at(self, row: int) -> str:
        """As in ` at a.csv:7`, if that is known."""
        if self.origin is None:
            return ""
        return f" at {place_of(self.origin.files, int(self.origin.places[row]))}"


def dataset_of(
    rows: Rows,
    alphabet: Sequence[str] | None,
    options: DataSpec | None = None,
    roles: Mapping[str, Role] | None = None,
) -> Dataset:
    options = options or DataSpec()
    kind, prompts, answers = tokenized(rows, alphabet, options)
    origin = Origin(rows.files, np.array(rows.origins, np.int64), rows.columns)
    every = Dataset(kind, prompts, answers, 0, prompts.sizes, origin=origin)
    kept, example_of = _distinct(every)
    data = Dataset(
        kind,
        prompts.only(kept),
        answers.only(kept),
        repeats=len(rows) - len(kept),
        lengths=prompts.sizes[kept],
        tagged=rows.tagged or None,
        origin=origin._replace(places=origin.places[kept]),
    )
    if roles:
        numbers = {name: number for number, name in enumerate(roles)}
        members = np.zeros((len(roles), len(kept)), bool)
        members[[numbers[name] for name in rows.splits], example_of] = True
        data = replace(data, split=Split(roles, members), repeats=len(rows) - int(members.sum()))
    return _measured(data, rows, example_of, options.length_of)


def _distinct(data: Dataset) -> tuple[Ints, Ints]:
    """The first row of each example, in order, and for each row the number of its example."""
    prompts = data.prompts.as_bytes(np.arange(len(data)))
    hashes = (hashlib.blake2b(each, digest_size=16).digest() for each in prompts)
    keys = np.frombuffer(b"".join(hashes), "<u8").reshape(-1, 2)
    order = np.lexsort((*keys.T, data.prompts.sizes))
    is_repeat = np.append(False, (keys[order[1:]] == keys[order[:-1]]).all(axis=1))

    later, earlier = order[is_repeat], order[np.flatnonzero(is_repeat) - 1]
    differs = np.fromiter(map(bytes.__ne__, *map(data.answers.as_bytes, (earlier, later))), bool)
    if differs.any():
        first = np.flatnonzero(differs)[later[differs].argmin()]
        prompts_hit = len(np.unique(keys[later[differs]], axis=0))
        raise _contradiction(data, (int(earlier[first]), int(later[first])), prompts_hit)
    example_of = np.empty(len(data), np.int64)
    example_of[order] = np.cumsum(~is_repeat) - 1
    return order[~is_repeat], example_of


def _measured(data: Dataset, rows: Rows, example_of: Ints, length_of: str | None) -> Dataset:
    prompts, answers = data.prompts.sizes, data.answers.sizes
    lengths = dict(zip(COUNTED, (prompts, answers, prompts + answers), strict=True))
    if rows.length_column and len(rows.lengths) == len(rows) and NO_LENGTH not in rows.lengths:
        column = lengths[length_of or rows.length_column] = np.zeros(len(data), np.int64)
        np.maximum.at(column, example_of, np.array(rows.lengths))
    if length_of is None:
        length_of = separating_length(data.split, lengths) if data.split else "prompt"
    return replace(data, lengths=lengths[length_of], length_of=length_of)


def _contradiction(data: Dataset, pair: tuple[int, int], count: int) -> LengthgenError:
    if data.kind == "language":
        yes, no = pair if data.accepted(np.array(pair))[0] else pair[::-1]
        clash = f"is labelled `+`{data.at(yes)} and `-`{data.at(no)}"
    else:
        one, other = (f"`{data.answers.spell(row)}`{data.at(row)}" for row in pair)
        clash = f"has the answer {one} and {other}"
    if count > 1:
        clash += f"; {count:,} prompts in all have more than one answer"
    remedy = "no model or program can fit both: correct or remove one"
    if data.origin and data.origin.columns:
        remedy += f"; prompts and answers were read from {data.origin.columns}"
    return LengthgenError(f"`{data.prompts.spell(pair[0])}` {clash}", remedy)
