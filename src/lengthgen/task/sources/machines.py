"""A Turing machine as a task."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import ClassVar

import numpy as np

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.files import read_source
from lengthgen.core.options import TaskOptions
from lengthgen.raspl import Seq
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.claims import Claim, Open
from lengthgen.task.formats.trace import MUST_COPY, LinedTask
from lengthgen.task.sources.base import TaskSource, written_answer
from lengthgen.turing import machine_file
from lengthgen.turing.copying import run_machine
from lengthgen.turing.lines import NEWLINE, Line, halting
from lengthgen.turing.machine import MOVES, Machine, random_machine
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
            f"The last tape of a {called} with {working} working state{'s' * (working > 1)} and "
            f"{len(machine.input)} input letter{'s' * (len(machine.input) > 1)}."
        )
        super().__init__(spec, summary, machine.tokens[:-1])
        self.scores_final_answer = spec.format == "turing"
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
        return lines if self.newline else [lines[0], lines[-1]]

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
        if self.newline and (limit := self.machine.redraw_after):
            return limit * (self.longest_line(length) + 1) - 1
        return super().longest_answer(length)

    def ngram_program(self, n: int) -> partial[Seq]:
        tables = tables_of(self.machine)
        if self.spec.format == "step":  # the answer ends with any line that holds the head
            heads = range(len(self.machine.symbols), tables.newline)
            tables = tables._replace(halted=frozenset(heads))
        return partial(run_machine, n=n, machine=tables)

    def claim(self, *, positions: bool) -> Claim:
        self.require_testable(range(1, self.train_length + 1))  # raises if its runs go wrong
        if self.copies_by_ngrams and len(self.machine.input) > 1:
            return MUST_COPY
        return Open("No program is known for all inputs, and no proof against one.")


def of_random_machine(spec: TaskSpec) -> MachineTask:
    return MachineTask(spec, random_machine(0), "random Turing machine")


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
