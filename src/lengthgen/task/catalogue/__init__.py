"""The tasks that have a name. The catalogue page and the contract tests derive from this."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

from lengthgen.core.registry import Registry
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task import algorithmic, depth_hierarchy, hinted, huang_languages, zhou
from lengthgen.task.addition import Addition
from lengthgen.task.arithmetic import ColumnAddition, Multiplication
from lengthgen.task.base import Task
from lengthgen.task.copy_letters import CopyLetters
from lengthgen.task.counting import AnBnCn, Dyck1
from lengthgen.task.formats.labels import in_format
from lengthgen.task.formats.language import Language
from lengthgen.task.regression import Sgd
from lengthgen.task.sources.machines import of_random_machine

_Maker: TypeAlias = Callable[[TaskSpec], Task]

ALGORITHMIC: dict[str, dict[str, _Maker]] = {
    "binary_majority": {"plain": algorithmic.BinaryMajority},
    "binary_majority_interleave": {"plain": algorithmic.InterleavedMajority},
    "majority": {"plain": algorithmic.Majority},
    "sort": {"plain": algorithmic.Sort},
    "copy_unique": {"plain": partial(algorithmic.Induction, stride=1, size=150)},
    "copy_repeat": {
        "plain": algorithmic.CopyWithRepeats,
        "hints": partial(hinted.HintedCopy, plain=algorithmic.CopyWithRepeats),
    },
    "parity": {
        "plain": algorithmic.Parity,
        "scratchpad": zhou.ParityScratchpad,
        "scratchpad_hard": zhou.ParityBySum,
    },
    "binary_addition": {"plain": algorithmic.BinaryAddition, "hints_carry": hinted.HintedBinarySum},
    **{
        f"induction_stride{stride}_max{size}": {
            "plain": partial(algorithmic.Induction, stride=stride, size=size)
        }
        for size in (150, 384)
        for stride in (1, 2, 3)
    },
    "count": {"plain": zhou.Count},
    "mode": dict.fromkeys(zhou.Mode.FORMATS, zhou.Mode),
    "addition": {
        **dict.fromkeys(Addition.FORMATS, Addition),
        "hints_carry": hinted.HintedDecimalSum,
        **dict.fromkeys(ColumnAddition.FORMATS, ColumnAddition),
    },
    "boolean_and": {"plain": zhou.BooleanAnd},
    "copy_letters": {"plain": CopyLetters, "hints": partial(hinted.HintedCopy, plain=CopyLetters)},
    **{
        f"multiplication_{digits}": dict.fromkeys(
            Multiplication.FORMATS, partial(Multiplication, digits=digits)
        )
        for digits in (1, 3)
    },
    "sgd": dict.fromkeys(Sgd.FORMATS, Sgd),
    "random_machine": dict.fromkeys(("plain", "step", "turing"), of_random_machine),
}

LANGUAGES: dict[str, Callable[[], Language]] = {
    **huang_languages.LANGUAGES,
    "dyck_1": Dyck1,
    "anbncn": AnBnCn,
    **depth_hierarchy.LANGUAGES,
}

NAMES = (*ALGORITHMIC, *LANGUAGES)


def formats_of(name: str) -> tuple[str, ...]:
    """The default comes first: for the tasks of Huang et al., the format that they train."""
    if name in ALGORITHMIC:
        return tuple(ALGORITHMIC[name])
    formats = LANGUAGES[name]().formats
    if name in huang_languages.LANGUAGES:
        return tuple(dict.fromkeys(("next", *formats)))
    return formats


def _discover() -> dict[str, Mapping[str, _Maker]]:
    def posed(name: str, spec: TaskSpec) -> Task:
        return in_format(spec, LANGUAGES[name](), formats_of(name))

    def formats(name: str) -> tuple[str, ...]:
        return LANGUAGES[name]().formats if name in ("dyck_1", "anbncn") else regular

    regular = ("recognition", "state", "next", "scratchpad")
    found = {
        name: dict.fromkeys(
            ("next", *regular) if name in huang_languages.LANGUAGES else formats(name),
            partial(posed, name),
        )
        for name in LANGUAGES
    }
    return {**ALGORITHMIC, **found}


TASKS: Registry[Any] = Registry("task", "lengthgen.tasks", _discover)
