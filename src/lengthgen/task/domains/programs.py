"""The inputs of tasks that run a program: a machine, gradient descent or a user's Python."""

from contextlib import suppress

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.task.domain import Case, Domain, Numbers, OneByOne
from lengthgen.task.patterns import patterned
from lengthgen.task.regression import Sgd
from lengthgen.task.sources.machines import MachineTask
from lengthgen.task.sources.python import PythonTask
from lengthgen.turing import sgd
from lengthgen.turing.machine import under_head


class Tapes(OneByOne):
    """A symbol is an input letter and, unless the head always starts alike, the state of the head
    that is on it: 0 for none, and then the states in order."""

    def __init__(self, task: MachineTask) -> None:
        self._task, self._machine = task, task.machine
        is_step = task.spec.format == "step"
        working = [each for each in task.machine.states if each not in task.machine.halt]
        self._states = working if is_step else [task.machine.start]
        self._is_marked = is_step or task.machine.head == "random"
        super().__init__(len(task.machine.input), 1 + len(self._states) * self._is_marked)

    def case(self, word: Ints) -> Case | None:
        (letters, marks), machine = self.split(word), self._machine
        head, state = len(word) - 1 if machine.head == "last" else 0, machine.start
        if self._is_marked:
            if np.count_nonzero(marks) != 1:
                return None
            head, state = int(marks.argmax()), self._states[marks.max() - 1]
        with suppress(LengthgenError):  # a machine that loops, or leaves its tape, has no answer
            if lines := self._task.worked([machine.input[n] for n in letters], head, state):
                return Case.of(len(word), *self._task.encoded(lines, len(word)))
        return None

    def word_of(self, prompt: Numbers) -> Ints:
        machine = self._machine
        symbols = {}
        for number, letter in enumerate(machine.input):
            symbols[letter] = number * self.tracks[1]
            for mark, state in enumerate(self._states, start=1):
                symbols[under_head(state, letter)] = symbols[letter] + mark * self._is_marked
        cells = prompt[len(machine.left) : len(prompt) - len(machine.right)]
        return np.array([symbols[token] for token in self._task.alphabet.decode(cells)])

    def viable(self, prefixes: Ints, size: int, length: int) -> Bools:
        return np.asarray(np.count_nonzero(self.split(prefixes)[1], axis=1) <= 1)

    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        """Keeps one of the heads, or adds one."""
        if not self._is_marked:
            return words
        letters, marks = self.split(words)
        heads = ((marks > 0) + rng.random(marks.shape)).argmax(axis=1)[:, None]
        marks = np.where(marks, marks, rng.integers(1, self.tracks[1], size=marks.shape))
        return self.joined([letters, marks * (np.arange(words.shape[1]) == heads)])


class Regressions(OneByOne):
    """A symbol is an example. All lie in the unit disc, and weights in it give all their labels."""

    def __init__(self, task: Sgd) -> None:
        super().__init__(*[len(sgd.NUMBERS)] * 3)
        self._task = task
        grid = np.indices(self.tracks[:2]).reshape(2, -1) - sgd.UNIT
        self._disc = grid[:, _rounds_from_the_disc(grid)]

    def case(self, word: Ints) -> Case | None:
        points, weights = self.split(word).T - sgd.UNIT, self._disc
        if not _rounds_from_the_disc(points.T[:2]).all():
            return None
        for point in points:
            weights = weights[:, _labels(point[:2] @ weights) == point[2]]
        if not weights.size:
            return None
        lines = self._task.worked(points.tolist())
        return Case.of(len(word), *self._task.encoded(lines, len(word)))

    def word_of(self, prompt: Numbers) -> Ints:
        return self.joined(np.reshape(prompt, (-1, 4))[:, 1:].T)

    def structured(self, size: int, count: int, rng: np.random.Generator) -> Ints:
        choices = self._disc.shape[1]
        inputs = self._disc[:, patterned(choices, size, count, rng)]
        weights = self._disc[:, rng.integers(choices, size=(count, 1))]
        labels = _labels((inputs * weights).sum(axis=0))
        return self.joined(np.stack([*inputs, labels]) + sgd.UNIT)


def _rounds_from_the_disc(points: Ints) -> Bools:
    """For points with their two coordinates on the first axis."""
    return np.asarray(np.hypot(*(abs(points) - 0.5).clip(min=0)) < sgd.UNIT)


def _labels(products: Ints) -> Ints:
    return ((products + sgd.UNIT // 2) // sgd.UNIT).clip(-sgd.UNIT, sgd.UNIT - 1)


def python_prompts(task: PythonTask, longest: int) -> Domain | None:
    return task.domain(longest)
