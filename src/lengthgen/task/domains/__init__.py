"""All the valid inputs of a task with their answers, where the task itself only draws some."""

from lengthgen.task import algorithmic, zhou
from lengthgen.task.addition import Addition
from lengthgen.task.arithmetic import ColumnAddition, Multiplication
from lengthgen.task.base import Task
from lengthgen.task.copy_letters import CopyLetters
from lengthgen.task.domain import Domain
from lengthgen.task.domains import hinted, languages, programs, strings, sums
from lengthgen.task.formats.labels import PrefixLabelling, Recognition
from lengthgen.task.formats.rewritten import HintedRewrite
from lengthgen.task.layout import NextToken
from lengthgen.task.regression import Sgd
from lengthgen.task.sources.machines import MachineTask
from lengthgen.task.sources.python import PythonTask


def domain_of(task: Task, longest: int) -> Domain | None:
    """For lengths up to `longest`. None if nothing says which made-up prompts are valid."""
    if isinstance(task.layout, NextToken):
        return None
    match task:
        case Recognition() | PrefixLabelling():
            return languages.Words(task)
        case HintedRewrite():
            plain = domain_of(task.plain, longest)
            return plain and hinted.Rewritten(task, plain)
        case algorithmic.BinaryMajority() | algorithmic.InterleavedMajority():
            return strings.Majorities(task, strands=task.longest_answer(1))
        case algorithmic.Majority():
            return strings.Majorities(task, strands=1)
        case zhou.Mode():
            return strings.Modes(task)
        case algorithmic.Sort() | algorithmic.Induction():
            return strings.Distinct(task)
        case algorithmic.CopyWithRepeats() | CopyLetters():
            return strings.copies(task)
        case algorithmic.Parity():
            return strings.of_bits(task, lambda ones, _: "eo"[ones % 2])
        case zhou.ParityBySum():
            return strings.of_bits(task, lambda ones, _: f"{ones % 10},{ones % 2}")
        case zhou.BooleanAnd():
            return strings.of_bits(task, lambda ones, length: "01"[ones == length])
        case zhou.ParityScratchpad():
            return hinted.HintedBits(task)
        case zhou.Count():
            return strings.Counts(task)
        case algorithmic.BinaryAddition():
            return sums.BinarySums(task)
        case Addition():
            return hinted.HintedSums(task) if task.hinted else sums.PaddedSums(task)
        case ColumnAddition():
            return sums.ColumnSums(task)
        case Multiplication():
            return sums.Products(task)
        case Sgd():
            return programs.Regressions(task)
        case MachineTask():
            return programs.Tapes(task)
        case PythonTask():
            return programs.python_prompts(task, longest)
    return None
