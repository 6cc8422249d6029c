"""The inputs of tasks whose prompt is one string of letters."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.task.algorithmic import Induction, Sort
from lengthgen.task.base import Task
from lengthgen.task.domain import Case, Numbers, OneByOne
from lengthgen.task.zhou import Count, Mode


class AnyString(OneByOne):
    def __init__(self, letters: int, answer: Callable[[Numbers], Numbers]) -> None:
        super().__init__(letters)
        self._answer = answer

    def case(self, word: Ints) -> Case:
        prompt = tuple(word.tolist())
        return Case(len(prompt), prompt, self._answer(prompt))


def copies(task: Task) -> AnyString:
    return AnyString(len(task.alphabet), lambda prompt: prompt)


def of_bits(task: Task, answer: Callable[[int, int], str]) -> AnyString:
    """`answer` takes the number of 1s and the length, and gives a character for each token."""
    return AnyString(
        2, lambda bits: tuple(task.vocabulary[each] for each in answer(sum(bits), len(bits)))
    )


class Majorities(OneByOne):
    """Interleaved strings without ties."""

    def __init__(self, task: Task, *, strands: int) -> None:
        super().__init__(len(task.alphabet))
        self._strands = strands

    def case(self, word: Ints) -> Case | None:
        prompt = tuple(word.tolist())
        if len(prompt) % self._strands:
            return None
        winners = []
        for strand in range(self._strands):
            (winner, most), *second = Counter(prompt[strand :: self._strands]).most_common(2)
            if second and second[0][1] == most:
                return None
            winners.append(winner)
        return Case(len(prompt), prompt, tuple(winners))


class Modes(Majorities):
    def __init__(self, task: Mode) -> None:
        super().__init__(task, strands=1)
        self._task = task

    def case(self, word: Ints) -> Case | None:
        case, task = super().case(word), self._task
        if case is None or len(set(case.prompt)) > task.SYMBOLS_PER_EXAMPLE:
            return None
        if task.spec.format == "plain":
            return case
        written = task.scratchpad(task.alphabet.decode(case.prompt))
        return case._replace(answer=tuple(task.vocabulary[each] for each in written))

    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        """A letter too many gives way to one of the others."""
        words = words.copy()
        for word in words:
            kept = list(dict.fromkeys(word.tolist()))[: self._task.SYMBOLS_PER_EXAMPLE]
            word[~np.isin(word, kept)] = kept[rng.integers(len(kept))]
        return words


class Distinct(OneByOne):
    """Numbers that do not repeat. A stride's fillers come before them, and are not in the word."""

    def __init__(self, task: Sort | Induction) -> None:
        self._stride = task.stride if isinstance(task, Induction) else None
        self._fillers = (self._stride or 1) - 1
        super().__init__(len(task.alphabet) - bool(self._fillers))

    def case(self, word: Ints) -> Case | None:
        numbers = word.tolist()
        if len(set(numbers)) < len(numbers) or len(numbers) % (self._stride or 1):
            return None
        prompt = (self.symbols,) * self._fillers + tuple(numbers)
        answer = numbers[:: self._stride] if self._stride else sorted(numbers)
        return Case(len(prompt), prompt, tuple(answer))

    def word_of(self, prompt: Numbers) -> Ints:
        return super().word_of(prompt[self._fillers :])

    def sizes(self, length: int) -> Sequence[int]:
        return [length - self._fillers]

    def viable(self, prefixes: Ints, size: int, length: int) -> Bools:
        return np.asarray((prefixes[:, :-1] != prefixes[:, -1:]).all(axis=1))

    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        """A repeated number becomes the next free one, so a run turns into neighbours."""
        if words.shape[1] > self.symbols:
            return words
        rows = words.tolist()
        for row, step in zip(rows, rng.choice([-1, 1], len(rows)).tolist(), strict=True):
            taken = set()
            for place, number in enumerate(row):
                while number in taken:
                    number = (number + step) % self.symbols
                taken.add(number)
                row[place] = number
        return np.array(rows, np.int64).reshape(words.shape)


class Counts(OneByOne):
    """The word is the answer."""

    def __init__(self, task: Count) -> None:
        super().__init__(len(task.alphabet))

    def case(self, word: Ints) -> Case | None:
        numbers = tuple(word.tolist())
        counts_up = (np.diff(word) == 1).all()
        return Case(len(numbers), (numbers[0], numbers[-1]), numbers) if counts_up else None

    def word_of(self, prompt: Numbers) -> Ints:
        return np.arange(prompt[0], prompt[1] + 1)

    def viable(self, prefixes: Ints, size: int, length: int) -> Bools:
        return in_a_row(prefixes, size, self.symbols)

    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        return put_in_a_row(words, self.symbols)


def in_a_row(prefixes: Ints, size: int, limit: int) -> Bools:
    """Whether each can grow to `size` consecutive numbers below `limit`."""
    counts_up = (np.diff(prefixes) == 1).all(axis=1)
    return np.asarray(counts_up & (prefixes[:, 0] + size <= limit))


def put_in_a_row(words: Ints, limit: int) -> Ints:
    size = words.shape[1]
    return np.asarray((words[:, :1].clip(max=max(0, limit - size)) + np.arange(size)) % limit)
