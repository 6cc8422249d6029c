"""The task that a data set defines."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.vocabulary import BOS, EOS, SEP, Bools, Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.claims import Claim, Fittable, Open
from lengthgen.task.distribution import describe_lengths
from lengthgen.task.layout import UNSCORED, Batch, Continuation, Examples, Labels
from lengthgen.task.recipes import UNTUNED
from lengthgen.task.sources.examples.dataset import Dataset
from lengthgen.task.sources.examples.parts import parts_of
from lengthgen.task.sources.examples.splits import LEAST_TESTS
from lengthgen.task.sources.examples.store import keep
from lengthgen.task.sources.examples.summary import describe, describe_part, untrained_tokens
from lengthgen.task.sources.examples.tagging import TAGGING, extra_labels

_FEW_TESTS = 100
_ROWS_AT_ONCE = 2_000
_MOST_LABELS = 8


class ExampleTask(Task):
    """`draw` gives training examples only, and `test_examples` gives each test once at most."""

    tuning = UNTUNED

    def __init__(self, spec: TaskSpec, data: Dataset, name: str) -> None:
        _require_usable(spec.name, data)
        self.data, self.parts = data, parts_of(data)
        answer_tokens, is_tagging = data.answers.vocabulary.tokens, spec.format == TAGGING
        super().__init__(
            spec.model_copy(update={"digest": data.digest}),
            name=name,
            description=describe(spec, data, self.parts),
            letters=data.prompts.vocabulary.tokens,
            answer_tokens=answer_tokens if spec.read_at else [*answer_tokens, EOS],
            layout=Labels(spec.read_at, is_tagging) if spec.read_at else Continuation(),
        )
        self.usual_pe = "none" if spec.read_at else "learned"
        self.train_length, self.total_examples = self.parts.train_length, len(data)
        if split := data.split:
            self.has_own_train_length = True
            self.inputs = {name: describe_part(data, split, name) for name in list(split.roles)[1:]}
            self.stress_tests = tuple(self.inputs) if len(self.inputs) > 1 else ()
        order = np.argsort(data.lengths, kind="stable")
        lengths, counts = np.unique_counts(data.lengths)
        self._rows = dict(zip(lengths.tolist(), np.split(order, counts.cumsum()[:-1]), strict=True))
        self._training = {n: rows[self.parts.training[rows]] for n, rows in self._rows.items()}
        self._renumbered = np.append(self.vocabulary.encode(answer_tokens), UNSCORED)
        self._extra_labels = extra_labels(data) if is_tagging else None
        self._warnings: dict[tuple[range, ...], tuple[str, ...]] = {}

    def rebuilt(self, spec: TaskSpec) -> "ExampleTask":
        """The same training examples, with one of the user's test sets as the only tests."""
        assert self.data.split is not None
        assert spec.inputs is not None
        task, tests = copy(self), self.data.split.part(spec.inputs)
        task.spec, task.parts = spec, replace(self.parts, in_distribution=tests, longer=tests)
        task.description += self.remark_on(spec.inputs)
        task.stress_tests, task._warnings = (), {}
        return task

    def usual_test_length(self, train_length: int) -> int:
        return max(self.parts.test_length, train_length)

    def has_length(self, length: int) -> bool:
        return length in self._rows

    def mixture(self, lengths: range) -> dict[int, float]:
        """Of the training examples, or of the tests where there are only those."""
        counts = {n: len(rows) for n, rows in self._training.items() if n in lengths and len(rows)}
        counts = counts or {n: len(rows) for n, rows in self._rows.items() if n in lengths}
        total = sum(counts.values())
        return {length: count / total for length, count in counts.items()}

    def draw(self, length: int, count: int, rng: np.random.Generator, among: range) -> Examples:
        """At a length that only tests have, those are drawn: no run trains there."""
        pool = self._training[length] if len(self._training[length]) else self._rows[length]
        if isinstance(self.layout, Labels) and self.data.length_of != "prompt":
            sizes = self.data.prompts.sizes[pool]  # labels need prompts of one size
            pool = pool[sizes == rng.choice(sizes)]
        return self.examples(pool[rng.integers(len(pool), size=count)])

    def batch(self, length: int, count: int, rng: np.random.Generator, among: range) -> Batch:
        if isinstance(self.layout, Continuation) or self.data.length_of == "prompt":
            return super().batch(length, count, rng, among)
        rows = rng.choice(self._training[length], count)
        sizes = self.data.prompts.sizes[rows]
        batches = {
            size: self.layout.batch(self.examples(rows[sizes == size]), self.vocabulary)
            for size in np.unique(sizes).tolist()
        }
        shape = count, batches[sizes.max()].tokens.shape[1]
        whole = Batch(np.zeros(shape, np.int64), np.full(shape, UNSCORED))
        for size, batch in batches.items():
            for target, part in zip(whole, batch, strict=True):
                target[sizes == size, : part.shape[1]] = part
        return whole

    def test_examples(
        self, among: range, most: int, rng: np.random.Generator, *, held_out: bool = False
    ) -> Iterator[tuple[int, Examples]]:
        pool = self._among(among, self.parts.in_distribution if held_out else self.parts.longer)
        if not len(pool) and self.spec.inputs is None:
            raise LengthgenError(
                f"`{self.spec.name}` has only training examples of {describe_lengths(among)}",
                "use a wider range of lengths",
            )
        return self._chosen(pool, most, rng)

    def any_examples(
        self, among: range, most: int, rng: np.random.Generator
    ) -> Iterator[tuple[int, Examples]]:
        part = None if self.spec.inputs is None else self.parts.longer
        return self._chosen(self._among(among, part), most, rng)

    def typical_example(self, lengths: range, rng: np.random.Generator) -> Examples:
        """For a language a member, since the others may be any words at all."""
        self.require_lengths(lengths)
        rows = self._rows[next(filter(self.has_length, lengths))]
        if self.data.kind == "language" and (accepted := self.data.accepted(rows)).any():
            rows = rows[accepted]
        return self.examples(rng.choice(rows, 1))

    def _among(self, lengths: Sequence[int], part: Bools | None) -> Ints:
        found = (self._rows[length] for length in lengths if length in self._rows)
        rows = np.concatenate([np.zeros(0, np.int64), *found])
        return rows if part is None else rows[part[rows]]

    def _chosen(
        self, pool: Ints, most: int, rng: np.random.Generator
    ) -> Iterator[tuple[int, Examples]]:
        """In pieces of one length, and of one size of prompt."""
        rows = rng.choice(pool, min(most, len(pool)), replace=False)
        rows = rows[np.lexsort((rows, self.data.lengths[rows]))]
        changes = np.diff(self.data.lengths[rows]) | np.diff(self.data.prompts.sizes[rows])
        for same in np.split(rows, np.flatnonzero(changes) + 1):
            for start in range(0, len(same), _ROWS_AT_ONCE):
                piece = same[start : start + _ROWS_AT_ONCE]
                yield int(self.data.lengths[piece[0]]), self.examples(piece)

    def examples(self, rows: Ints) -> Examples:
        answers = self._renumbered[self.data.answers.padded(rows)]
        # Only an end marker gives the empty prefix a place, and the file may have no label for it.
        if self._extra_labels == 0 and self.spec.read_at == "end":
            answers = np.pad(answers, [(0, 0), (1, 0)], constant_values=UNSCORED)
        elif self._extra_labels == 1 and self.spec.read_at == "last":
            answers = answers[:, 1:]
        return Examples(self.data.prompts.padded(rows), answers)

    def keep_data(self, directory: Path) -> Path:
        return keep(self.data, directory)

    def prompt_size(self, length: int) -> int:
        if self.data.length_of == "prompt":
            return length
        return int(self.data.prompts.sizes[self.data.lengths <= length].max(initial=1))

    def longest_answer(self, length: int) -> int:
        if isinstance(self.layout, Labels):
            return 0
        return int(self.data.answers.sizes[self.data.lengths <= length].max(initial=0))

    def require_testable(self, lengths: range) -> None:
        if lengths[-1] > (longest := max(self._rows)):
            raise LengthgenError(
                f"the greatest length in `{self.spec.name}` is {longest}, not {lengths[-1]}",
                f"use lengths up to {longest}",
            )
        self.require_lengths(lengths)

    def adjusted_bins(self, usual: list[range]) -> list[range]:
        """A bin with too few examples joins a neighbour, and each spans only lengths that occur."""
        groups: list[list[int]] = []
        for lengths in usual[1:]:
            if not groups or self._count(groups[-1], self.parts.longer) >= LEAST_TESTS:
                groups.append([])
            groups[-1] += [n for n in lengths if self._count([n], self.parts.longer)]
        if len(groups) > 1 and self._count(groups[-1], self.parts.longer) < LEAST_TESTS:
            groups[-2:] = [groups[-2] + groups[-1]]
        if not any(groups) or usual[-1][-1] > max(self._rows):
            return usual  # which `require_bins` refuses
        return [usual[0], *(range(group[0], group[-1] + 1) for group in groups)]

    def require_bins(self, bins: Sequence[range]) -> None:
        super().require_bins(bins)
        if not self.trained_on(bins[0][-1]).any():
            raise LengthgenError(
                f"`{self.spec.name}` has no training examples of {describe_lengths(bins[0])}",
                "raise `--train-length`",
            )
        untrained = range(self.train_length + 1, bins[0].stop)
        if self.data.split and self._count(untrained, self.parts.longer):
            raise LengthgenError(
                f"the training examples of `{self.spec.name}` go up to length {self.train_length}, "
                "so longer tests are not at training lengths",
                "leave out `--train-length`, or lower it",
            )
        for lengths, rows in self._tests_in(bins):
            if len(rows) < LEAST_TESTS:
                raise LengthgenError(
                    f"`{self.spec.name}` has too few examples to test on at "
                    f"{describe_lengths(lengths)}: {len(rows)}, where a bin needs {LEAST_TESTS}",
                    "add examples, or choose another `--train-length` or `--test-length`",
                )

    def warnings_on(self, bins: Sequence[range]) -> tuple[str, ...]:
        """Remembered, since they take a pass over the file and every run asks for them."""
        if (key := tuple(bins)) not in self._warnings:
            self._warnings[key] = tuple(self._doubts_on(bins))
        return self._warnings[key]

    def _doubts_on(self, bins: Sequence[range]) -> Iterator[str]:
        tested, few = np.zeros(len(self.data), bool), []
        for lengths, rows in self._tests_in(bins):
            tested[rows] = True
            if len(rows) < _FEW_TESTS:
                few.append(f"{len(rows)} at {describe_lengths(lengths)}")
        if few:
            yield f"There are few examples to test on, so accuracies are rough: {'; '.join(few)}."
        yield from untrained_tokens(self.data, self.trained_on(bins[0][-1]), tested)

    def trained_on(self, train_length: int) -> Bools:
        return self.parts.training & (self.data.lengths > 0) & (self.data.lengths <= train_length)

    def _tests_in(self, bins: Sequence[range]) -> Iterator[tuple[range, Ints]]:
        yield bins[0], self._among(bins[0], self.parts.in_distribution)
        yield from ((each, self._among(each, self.parts.longer)) for each in bins[1:])

    def _count(self, lengths: Sequence[int], part: Bools) -> int:
        return len(self._among(lengths, part))

    def program_outputs(self) -> Mapping[str | None, frozenset[str]]:
        if isinstance(self.layout, Labels) and self.data.accepting_class:
            return {None: frozenset([self.data.accepting_class])}
        return super().program_outputs()

    def claim(self, *, positions: bool) -> Claim:
        if isinstance(self.layout, Labels) and len(self.data.answers.vocabulary) <= _MOST_LABELS:
            return Fittable()
        return Open(
            "Examples alone do not say which function is meant, and a program is fitted to them "
            f"only if each prompt or each token gets one of {_MOST_LABELS} labels at most. "
            "For a verdict, give the task as a program."
        )


def _require_usable(name: str, data: Dataset) -> None:
    if reserved := {BOS, SEP, EOS}.intersection(data.answers.vocabulary.tokens):
        raise LengthgenError(
            f"{name}: `{min(reserved)}` marks a place in a model's input, so no answer may have it",
            "leave it out: lengthgen adds the markers itself",
        )
    # A run's lengths bound its prompts only if they count them.
    sides = {"answer": data.answers}
    if data.length_of != "prompt":
        sides["prompt"] = data.prompts
    for what, side in sides.items():
        if (size := side.sizes.max()) > MAX_MODEL_LENGTH:
            raise LengthgenError(
                f"{name}: the {what}{data.at(int(side.sizes.argmax()))} has {size:,} tokens, and "
                f"the limit is {MAX_MODEL_LENGTH:,}"
            )
