"""A Turing machine as a task."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import ClassVar

import numpy as np

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.files import read_source
from lengthgen.core.options import TaskOptions
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.core.wording import counted
from lengthgen.raspl import Seq
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import too_much_to_remember
from lengthgen.task.base import Task
from lengthgen.task.claims import Claim, Open
from lengthgen.task.domain import Case, Domain, Numbers, OneByOne
from lengthgen.task.formats.trace import MUST_COPY, LinedTask
from lengthgen.task.sources.base import TaskSource, written_answer
from lengthgen.turing import machine_file
from lengthgen.turing.copying import run_machine
from lengthgen.turing.lines import NEWLINE, Line, halting
from lengthgen.turing.machine import MOVES, Machine, under_head
from lengthgen.turing.simulation import tables_of

_MOST_REDRAWS = 1_000


class MachineTask(LinedTask):
    """The length is the number of input letters, which are uniform."""

    FORMATS: ClassVar = {
        "turing": " The tape after every step is a line of the answer.",
        "step": " Only one step is taken, from a random cell and state.",
        "plain": "",
    }

    def __init__(self, spec: TaskSpec, machine: Machine, called: str = "Turing machine") -> None:
        self.machine = machine
        working = len(machine.states) - len(machine.halt)
        summary = (
            f"The last tape of a {called} with {counted(working, 'working state')} and "
            f"{counted(len(machine.input), 'input letter')}."
        )
        super().__init__(spec, summary, machine.tokens[:-1])
        self.scores_final_answer = self.writes_every_line
        self.raspl_codes = {NEWLINE: machine.tokens.index(NEWLINE)}
        self._cases = [case for case in machine.rules if case[1] in machine.input]

    def _lines(self, length: int, rng: np.random.Generator) -> Sequence[Line]:
        if self.spec.format == "step":
            return self._one_step(length, rng)
        with located(self.spec.name):
            return self._whole_run(length, rng)

    def worked(self, letters: Sequence[str], head: int, state: str) -> list[Line] | None:
        """A prompt and the lines of its answer, or None if the task leaves this start out."""
        machine, limit = self.machine, self.machine.redraw_after
        run = machine.run(letters, head, state)
        if self.spec.format == "step":
            if (rule := machine.rules.get((state, letters[head]))) is None:
                return None
            landing = head + MOVES[rule.move]
            stays = -len(machine.left) <= landing < len(letters) + len(machine.right)
            return list(islice(run, 2)) if stays else None
        lines = halting(run, "the machine") if limit is None else list(islice(run, limit + 2))
        if limit is not None and len(lines) > limit + 1:
            return None
        return lines if self.writes_every_line else [lines[0], lines[-1]]

    def _letters(self, length: int, rng: np.random.Generator) -> list[str]:
        letters = self.machine.input
        return [letters[number] for number in rng.integers(len(letters), size=length).tolist()]

    def _whole_run(self, length: int, rng: np.random.Generator) -> list[Line]:
        machine, limit = self.machine, self.machine.redraw_after
        for _ in range(_MOST_REDRAWS):
            head = {"first": 0, "last": length - 1, "random": int(rng.integers(length))}
            if lines := self.worked(self._letters(length, rng), head[machine.head], machine.start):
                return lines
        raise LengthgenError(
            f"the machine halts within {limit} steps on none of {_MOST_REDRAWS:,} inputs of "
            f"length {length}",
            "raise `redraw_after`, or remove it to see whether the machine loops",
        )

    def _one_step(self, length: int, rng: np.random.Generator) -> list[Line]:
        for _ in range(_MOST_REDRAWS if self._cases else 0):
            letters, head = self._letters(length, rng), int(rng.integers(length))
            state, letters[head] = self._cases[rng.integers(len(self._cases))]
            if lines := self.worked(letters, head, state):
                return lines
        raise LengthgenError(
            f"{self.spec.name}: no step from an input letter stays on a tape of length {length}",
            "give the tape end markers with `left:` and `right:`",
        )

    def longest_answer(self, length: int) -> int:
        if self.writes_every_line and (limit := self.machine.redraw_after):
            return limit * (self.longest_line(length) + 1) - 1
        return super().longest_answer(length)

    def ngram_program(self, n: int) -> partial[Seq]:
        tables = tables_of(self.machine)
        if self.spec.format == "step":  # the answer ends with any line that holds the head
            heads = range(len(self.machine.symbols), tables.newline)
            tables = tables._replace(halted=frozenset(heads))
        return partial(run_machine, n=n, machine=tables)

    def domain(self, longest: int) -> Domain:
        return _Tapes(self)

    def claim(self, *, positions: bool) -> Claim:
        self.require_testable(range(1, self.train_length + 1))  # raises if its runs go wrong
        if self.copies_by_ngrams and len(self.machine.input) > 1:
            return MUST_COPY
        if (limit := self.machine.redraw_after) and len(self.machine.input) > 1:
            return too_much_to_remember(
                f"The machine halts within {limit} steps, so its answer copies all but {limit} of "
                "the n cells."
            )
        return Open("No program is known for all inputs, and no proof against one.")


class _Tapes(OneByOne):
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


class MachineSource(TaskSource):
    kind = "machine"
    suffixes = (machine_file.SUFFIX,)

    def recognizes(self, given: object, options: TaskOptions) -> bool:
        return isinstance(given, Machine) or super().recognizes(given, options)

    def spec(self, given: object, options: TaskOptions) -> TaskSpec:
        if isinstance(given, Machine):
            return TaskSpec(kind=self.kind, name=given.name, text=str(given))
        text = read_source(str(given), max_bytes=machine_file.MAX_MACHINE_BYTES).text
        return TaskSpec(kind=self.kind, name=str(given), text=text)

    def build(self, spec: TaskSpec, given: object = None, near: Path | None = None) -> Task:
        machine = machine_file.parse(spec.text or "", name=spec.name)
        return MachineTask(written_answer(spec, tuple(MachineTask.FORMATS)), machine)
