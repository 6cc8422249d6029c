"""The task that a file of examples defines, and which of them are for training or for tests."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.vocabulary import BOS, EOS, SEP, Ints
from lengthgen.core.wording import listing, shorten
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import TEST_TO_TRAIN_RATIO, Task, describe_lengths
from lengthgen.task.claims import Claim, Fittable, Open
from lengthgen.task.layout import UNSCORED, Continuation, Examples, Labels
from lengthgen.task.sources.examples.coverage import stray_rows, untrained_tokens
from lengthgen.task.sources.examples.dataset import Dataset
from lengthgen.task.sources.examples.store import keep
from lengthgen.task.sources.examples.tokens import Kind

FORMATS: Mapping[Kind, tuple[str, ...]] = {
    "language": ("recognition", "plain"),
    "classes": ("label", "plain"),
    "sequences": ("plain",),
}
LEAST_TESTS = 10
"""With fewer examples in a bin, its accuracy would say next to nothing."""
_FEW_TESTS = 100
_HELD_OUT_ONE_IN = 5
_ENOUGH_TO_TRAIN_ON = 1_000
_ROWS_AT_ONCE = 2_000


class ExampleTask(Task):
    """`draw` gives the training part only. A test takes `distinct` examples instead."""

    def __init__(self, spec: TaskSpec, data: Dataset) -> None:
        self.data = data
        answer_tokens = data.answers.vocabulary.tokens
        _require_usable(spec.name, data)
        lengths, counts = (each.tolist() for each in np.unique_counts(data.prompts.sizes))
        spans = pairwise(accumulate(counts, initial=0))
        self._rows = {length: range(*span) for length, span in zip(lengths, spans, strict=True)}
        self.lengths: list[int] = lengths
        is_usual = spec.format == FORMATS[data.kind][0]
        super().__init__(
            spec.model_copy(update={"digest": data.digest}),
            name=spec.name if is_usual else f"{spec.name}:{spec.format}",
            description=_describe(spec, data),
            letters=data.prompts.vocabulary.tokens,
            answer_tokens=answer_tokens if spec.read_at else [*answer_tokens, EOS],
            layout=Labels(spec.read_at, every_prefix=False) if spec.read_at else Continuation(),
        )
        self.usual_pe = "none" if spec.read_at else "learned"
        self._renumbered = np.append(self.vocabulary.encode(answer_tokens), UNSCORED)
        self.train_length, self._usual_test_length = _usual_lengths(data.prompts.sizes)
        self._warnings: dict[tuple[range, ...], tuple[str, ...]] = {}

    def usual_test_length(self, train_length: int) -> int:
        return max(self._usual_test_length, train_length)

    def has_length(self, length: int) -> bool:
        return length in self._rows

    def held_out(self, length: int) -> range:
        """Every fifth row of the file, but never the only one of its length."""
        rows = self._rows.get(length, range(0))
        due = rows.stop // _HELD_OUT_ONE_IN - rows.start // _HELD_OUT_ONE_IN
        return rows[: min(due, len(rows) - 1)]

    def training_part(self, length: int) -> range:
        return self._rows.get(length, range(0))[len(self.held_out(length)) :]

    def tests(self, length: int, *, held_out: bool) -> range:
        return self.held_out(length) if held_out else self._rows.get(length, range(0))

    def count_tests(self, among: Sequence[int], *, held_out: bool) -> int:
        return sum(len(self.tests(length, held_out=held_out)) for length in among)

    def mixture(self, lengths: range) -> dict[int, float]:
        counts = {n: len(self.training_part(n)) for n in lengths if self.has_length(n)}
        total = sum(counts.values())
        return {length: count / total for length, count in counts.items()}

    def draw(self, length: int, count: int, rng: np.random.Generator, among: range) -> Examples:
        rows = self.training_part(length)
        return self._examples(rng.integers(rows.start, rows.stop, size=count))

    def distinct(
        self, among: range, most: int, rng: np.random.Generator, *, held_out: bool
    ) -> Iterator[tuple[int, Examples]]:
        """Up to `most` examples, none of them twice, in pieces of one length."""
        spans = (self.tests(length, held_out=held_out) for length in among)
        pool = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        if not len(pool):
            raise LengthgenError(
                f"the model was trained on every example of {describe_lengths(among)}",
                "use a wider range of lengths",
            )
        rows = np.sort(rng.choice(pool, min(most, len(pool)), replace=False))
        for same in np.split(rows, np.flatnonzero(np.diff(self.data.prompts.sizes[rows])) + 1):
            for start in range(0, len(same), _ROWS_AT_ONCE):
                examples = self._examples(same[start : start + _ROWS_AT_ONCE])
                yield examples.prompts.shape[1], examples

    def _examples(self, rows: Ints) -> Examples:
        answers = self._renumbered[self.data.answers.padded(rows)]
        return Examples(self.data.prompts.padded(rows), answers)

    def keep_data(self, directory: Path) -> Path:
        return keep(self.data, directory)

    def longest_answer(self, length: int) -> int:
        if isinstance(self.layout, Labels):
            return 0
        return int(self.data.answers.sizes[self.data.prompts.sizes <= length].max(initial=0))

    def require_testable(self, lengths: range) -> None:
        if lengths[-1] > (longest := self.lengths[-1]):
            raise LengthgenError(
                f"the longest prompt in `{self.spec.name}` has {longest} tokens, not {lengths[-1]}",
                f"use lengths up to {longest}",
            )
        self.require_lengths(lengths)

    def adjusted_bins(self, usual: list[range]) -> list[range]:
        """A bin with too few examples joins a neighbour, and each spans only lengths that occur."""
        groups: list[list[int]] = []
        for lengths in usual[1:]:
            if not groups or self.count_tests(groups[-1], held_out=False) >= LEAST_TESTS:
                groups.append([])
            groups[-1] += filter(self.has_length, lengths)
        if len(groups) > 1 and self.count_tests(groups[-1], held_out=False) < LEAST_TESTS:
            groups[-2:] = [groups[-2] + groups[-1]]
        if not any(groups) or usual[-1][-1] > self.lengths[-1]:
            return usual  # which `require_bins` refuses
        return [usual[0], *(range(group[0], group[-1] + 1) for group in groups)]

    def require_bins(self, bins: Sequence[range]) -> None:
        super().require_bins(bins)
        for lengths, count in self._tests_in(bins):
            if count < LEAST_TESTS:
                raise LengthgenError(
                    f"`{self.spec.name}` has too few examples to test on at "
                    f"{describe_lengths(lengths)}: {count}, where a bin needs {LEAST_TESTS}",
                    "add examples, or choose another `--train-length` or `--test-length`",
                )

    def warnings_on(self, bins: Sequence[range]) -> tuple[str, ...]:
        """Remembered, since they take a pass over the file and every run asks for them."""
        if (key := tuple(bins)) not in self._warnings:
            self._warnings[key] = tuple(self._doubts_on(bins))
        return self._warnings[key]

    def _doubts_on(self, bins: Sequence[range]) -> Iterator[str]:
        few = [f"{n} at {describe_lengths(b)}" for b, n in self._tests_in(bins) if n < _FEW_TESTS]
        if few:
            yield f"There are few examples to test on, so accuracies are rough: {'; '.join(few)}."
        tested = [self.tests(n, held_out=n in bins[0]) for each in bins for n in each]
        yield from untrained_tokens(self.data, list(map(self.training_part, bins[0])), tested)
        yield from stray_rows(self.data)

    def _tests_in(self, bins: Sequence[range]) -> list[tuple[range, int]]:
        return [(each, self.count_tests(each, held_out=each is bins[0])) for each in bins]

    def program_outputs(self) -> Mapping[str | None, frozenset[str]]:
        if isinstance(self.layout, Labels) and self.data.accepting_class:
            return {None: frozenset([self.data.accepting_class])}
        return super().program_outputs()

    def claim(self, *, positions: bool) -> Claim:
        if isinstance(self.layout, Labels) and self.data.accepting_class:
            return Fittable()
        return Open(
            "Examples alone do not say which function is meant, and a program is fitted to them "
            "only if each prompt gets one of two labels. For a verdict, give the task as a program."
        )


def _require_usable(name: str, data: Dataset) -> None:
    if reserved := {BOS, SEP, EOS}.intersection(data.answers.vocabulary.tokens):
        raise LengthgenError(
            f"{name}: `{min(reserved)}` marks a place in a model's input, so no answer may have it",
            "leave it out: lengthgen adds the markers itself",
        )
    if (size := data.answers.sizes.max()) > MAX_MODEL_LENGTH:
        prompt = data.prompts.spell(int(data.answers.sizes.argmax()))
        raise LengthgenError(
            f"{name}: the answer to `{prompt}` has {size:,} tokens, and the limit is "
            f"{MAX_MODEL_LENGTH:,}"
        )


def _usual_lengths(sizes: Ints) -> tuple[int, int]:
    """A test length that a few outliers cannot stretch, and about a third of it to train on."""
    sizes = sizes[(sizes > 0) & (sizes <= MAX_MODEL_LENGTH)]
    if not len(sizes):
        return 1, 1
    test = int(sizes[-LEAST_TESTS if len(sizes) > LEAST_TESTS else -1])
    shorter = sizes[sizes < test]
    if not len(shorter):
        return min(test, MAX_MODEL_LENGTH - 1), test
    enough = min(_ENOUGH_TO_TRAIN_ON, len(sizes) // TEST_TO_TRAIN_RATIO)
    count = max(1, enough, int((sizes <= test // TEST_TO_TRAIN_RATIO).sum()))
    return int(shorter[:count][-1]), test


def _describe(spec: TaskSpec, data: Dataset) -> str:
    sizes = data.prompts.sizes
    letters, answers = (
        listing(f"`{shorten(token)}`" for token in side.vocabulary.tokens)
        for side in (data.prompts, data.answers)
    )
    lengths = describe_lengths(range(int(sizes[0]), int(sizes[-1]) + 1))
    text = f"{len(data):,} distinct examples (digest {data.digest}) of {lengths}, over the tokens "
    if spec.read_at:
        place = "an end marker" if spec.read_at == "end" else "the last token"
        text += f"{letters}. Each has one of the labels {answers}, read at {place}."
    else:
        text += f"{letters}. The model writes each answer, in the tokens {answers}."
    if data.repeats:
        text += f" Repeated rows count once, which leaves out {data.repeats:,}."
    return f"{text} A fifth of the examples at training lengths are held out for testing."
