"""The tasks that have a name. The catalogue page and the contract tests derive from this."""

from collections.abc import Callable
from functools import partial

from lengthgen.core.settings import TaskSpec
from lengthgen.task import algorithmic, huang_languages
from lengthgen.task.base import Task
from lengthgen.task.counting import AnBnCn, Dyck1
from lengthgen.task.language import Language

ALGORITHMIC: dict[str, Callable[[TaskSpec], Task]] = {
    "binary_majority": algorithmic.BinaryMajority,
    "binary_majority_interleave": algorithmic.InterleavedMajority,
    "majority": algorithmic.Majority,
    "sort": algorithmic.Sort,
    "copy_unique": partial(algorithmic.Induction, stride=1, size=150),
    "copy_repeat": algorithmic.CopyWithRepeats,
    "parity": algorithmic.Parity,
    "binary_addition": algorithmic.BinaryAddition,
    **{
        f"induction_stride{stride}_max{size}": partial(
            algorithmic.Induction, stride=stride, size=size
        )
        for size in (150, 384)
        for stride in (1, 2, 3)
    },
}

LANGUAGES: dict[str, Callable[[], Language]] = {
    **huang_languages.LANGUAGES,
    "dyck_1": Dyck1,
    "anbncn": AnBnCn,
}

NAMES = (*ALGORITHMIC, *LANGUAGES)


def formats_of(name: str) -> tuple[str, ...]:
    """The default comes first: for the tasks of Huang et al., the format that they train."""
    if name in ALGORITHMIC:
        return ("plain",)
    if name in huang_languages.LANGUAGES:
        return ("next", "recognition", "state")
    return LANGUAGES[name]().formats
