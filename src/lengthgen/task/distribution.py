"""Which lengths a task has examples of, and how they are drawn for training and for tests."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.wording import enumerated
from lengthgen.task.layout import Examples

TEST_TO_TRAIN_RATIO = 3
_EXAMPLES_PER_DRAW = 2_000


class Distribution(ABC):
    """Examples at each length. The defaults are those of a sampler; a list overrides them."""

    name: str
    train_length = 50
    longest: int | None = None
    """The greatest length for which the vocabulary has enough tokens."""
    total_examples: int | None = None
    """How many examples there are, if the task is just a list of them."""
    _lengths_searched: int | None = None
    """How far an error looks for lengths that have examples, if not all the way."""

    @abstractmethod
    def has_length(self, length: int) -> bool:
        """Whether there are examples of this length."""

    @abstractmethod
    def draw(self, length: int, count: int, rng: np.random.Generator, among: range) -> Examples:
        """Examples of one length, as part of a mixture over the lengths `among`."""

    def mixture(self, lengths: range) -> dict[int, float]:
        """The probability of each length, when examples are drawn from this range."""
        possible = [length for length in lengths if self.has_length(length)]
        return {length: 1 / len(possible) for length in possible}

    def draw_mixture(
        self, among: range, total: int, rng: np.random.Generator
    ) -> Iterator[tuple[int, Examples]]:
        """Examples as training draws them, in pieces of one length, each with that length."""
        mixture, at_once = self.mixture(among), self._examples_per_draw(among[-1])
        # Rounding along the lengths in order would pick every k-th, and so one phase of `(aa)*`.
        lengths = rng.permutation(list(mixture)).tolist()
        ends = np.cumsum([mixture[length] for length in lengths])
        bounds = np.floor(np.append(0, ends / ends[-1]) * total + rng.random()).astype(int)
        for length, count in sorted(zip(lengths, np.diff(bounds).tolist(), strict=True)):
            for start in range(0, count, at_once):
                yield length, self.draw(length, min(at_once, count - start), rng, among)

    def _examples_per_draw(self, length: int) -> int:
        return _EXAMPLES_PER_DRAW

    def test_examples(
        self, among: range, most: int, rng: np.random.Generator, *, held_out: bool = False
    ) -> Iterator[tuple[int, Examples]]:
        """As `draw_mixture`, but a list of examples gives none twice, and so may give fewer.

        With `held_out`, it gives none that a model is trained on.
        """
        return self.draw_mixture(among, most, rng)

    def any_examples(
        self, among: range, most: int, rng: np.random.Generator
    ) -> Iterator[tuple[int, Examples]]:
        """As `test_examples`, but a list with a test set of its own gives all of its rows."""
        return self.test_examples(among, most, rng)

    def typical_example(self, lengths: range, rng: np.random.Generator) -> Examples:
        """One well-formed example to show, of the first of these lengths that has any."""
        self.require_lengths(lengths)
        length = next(filter(self.has_length, lengths))
        return self.draw(length, 1, rng, range(length, length + 1))

    def usual_test_length(self, train_length: int) -> int:
        return TEST_TO_TRAIN_RATIO * train_length

    def adjusted_bins(self, usual: list[range]) -> list[range]:
        """The bins to score a model on. The first, which holds the training lengths, must stay."""
        return usual

    def warnings_on(self, bins: Sequence[range]) -> tuple[str, ...]:
        """What in the task's data casts doubt on the accuracy in these bins."""
        return ()

    def require_bins(self, bins: Sequence[range]) -> None:
        """Raise unless a model can be trained on the first of these, and scored on each."""
        for lengths in bins:
            self.require_testable(lengths)

    def require_testable(self, lengths: range) -> None:
        """Raise unless accuracy on this range of lengths would mean what it says."""
        if self.longest is not None and lengths[-1] > self.longest:
            raise LengthgenError(
                f"`{self.name}` runs out of distinct tokens, so it has no examples of length "
                f"{lengths[-1]}",
                f"test up to length {self.longest} at most",
            )
        self.require_lengths(lengths)

    def require_lengths(self, lengths: range) -> None:
        if not any(map(self.has_length, lengths)):
            raise self._no_examples(lengths)

    def _no_examples(self, lengths: range) -> LengthgenError:
        top = MAX_MODEL_LENGTH if self.longest is None else self.longest
        start = lengths.start - 1 if self.longest is None else min(lengths.start - 1, top)
        below = self._first_length(range(start, -1, -1))
        above = self._first_length(range(lengths.stop, top + 1))
        if below is not None and self.longest is not None and lengths.start > top:
            remedy = f"its longest examples have length {below}"
        elif nearest := [str(length) for length in (below, above) if length is not None]:
            remedy = f"the nearest lengths that have some: {enumerated(nearest)}"
        else:
            remedy = "try other lengths"
        return LengthgenError(self._absence(describe_lengths(lengths)), remedy)

    def _first_length(self, lengths: range) -> int | None:
        with suppress(LengthgenError):  # a sampler's limit on lengths ends the search
            return next(filter(self.has_length, lengths[: self._lengths_searched]), None)
        return None

    def _absence(self, lengths: str) -> str:
        return f"`{self.name}` has no examples of {lengths}"


def describe_lengths(lengths: range) -> str:
    last = lengths.stop - 1
    return f"length {last}" if len(lengths) == 1 else f"lengths {lengths.start} to {last}"
