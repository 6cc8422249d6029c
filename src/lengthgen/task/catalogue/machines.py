"""A random Turing machine, after Hou et al. (2025)."""

from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.catalogue import Entries
from lengthgen.task.recipes import Changes
from lengthgen.task.sources.machines import MachineTask
from lengthgen.turing.machine import random_machine


class RandomMachine(MachineTask):
    tuning = MachineTask.tuning.changed(paper=Changes(lengths=(50, 100)))

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec, random_machine(0), "random Turing machine")


ENTRIES: Entries = {"random_machine": dict.fromkeys(("plain", "step", "turing"), RandomMachine)}
