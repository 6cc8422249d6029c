"""The options that commands share, each declared once, with its help.

The flags, the keywords in Python, a sweep's keys and the command that repeats a study all derive
from these. Light to import, so that `--help` is quick.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypeVar, cast

from typing_extensions import TypedDict

from lengthgen.core.data_options import DataOptions
from lengthgen.core.model_options import BackendName, ModelOptions, TrainingOptions

ReadAt: TypeAlias = Literal["end", "last"]
ProgramKind: TypeAlias = Literal["language", "next-token", "count", "rasp-l", "task", "model"]
Precision: TypeAlias = Literal["float32", "float64"]
Architecture: TypeAlias = Literal["limit", "standard", "invariant"]
Via: TypeAlias = Literal["crasp", "raspl", "temporal"]
Place: TypeAlias = Literal["local", "slurm"]
Paper: TypeAlias = Literal["formal-framework", "rasp-l", "turing-programs", "methods"]
Reproducible: TypeAlias = Literal[Paper, "forecast"]
Scale: TypeAlias = Literal["cpu", "paper"]
Library: TypeAlias = Literal["huggingface", "transformer-lens"]

HARD = "hard"
"""The name of the inputs that visit the whole of a task."""

MAX_LENGTH = 100_000
MAX_MODEL_LENGTH = 10_000


class FormatOptions(TypedDict, total=False):
    """How a task is posed.

    Parameters
    ----------
    alphabet:
        The letters, as in `abc`, if not just those used.
    format:
        For a language: `recognition`, `state`, `next` or `scratchpad`. For a file of examples,
        also `plain` or `tagging`.
    read_at:
        Read a language's answer at an end marker or at the last letter.
    inputs:
        Another distribution of prompts, from `lengthgen tasks`.
    """

    alphabet: str | Sequence[str] | None
    format: str | None
    read_at: ReadAt | None
    inputs: str | None


class TaskOptions(FormatOptions, DataOptions, total=False):
    """All that goes with a task's name or file."""


class RunOptions(TypedDict, total=False):
    """How a model is trained and tested. What is left out comes from the task and its recipe.

    Parameters
    ----------
    recipe:
        `fast` (the default), or `paper` for the published settings.
    train_length:
        The longest training input, if not the task's usual one.
    test_length:
        The longest test input; by default 3 times the above.
    steps:
        Training steps, if not the recipe's.
    examples:
        Test examples in each bin of lengths.
    threads:
        CPU threads for each run; by default 1.
    backend:
        What computes a training step; by default `fused` wherever it can serve.
    """

    recipe: str | None
    train_length: int | None
    test_length: int | None
    steps: int | None
    examples: int | None
    threads: int | None
    backend: BackendName | None
    model: ModelOptions | None
    training: TrainingOptions | None


class ExperimentOptions(TaskOptions, RunOptions, total=False):
    """Those of the commands that train."""


_Options = TypeVar("_Options", bound=Mapping[str, Any])


def options_of(kind: type[_Options], given: Mapping[str, Any]) -> _Options:
    """The options of one kind that have a value."""
    own = {name: given[name] for name in kind.__annotations__ if given.get(name) is not None}
    return cast(_Options, own)
