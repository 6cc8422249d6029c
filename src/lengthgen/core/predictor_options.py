"""The options of the commands that put inputs to a model. Light to import, like `options`."""

from typing import Any

from typing_extensions import TypedDict

from lengthgen.core.options import TaskOptions


class PredictorOptions(TypedDict, total=False):
    """How a model is opened and called.

    Parameters
    ----------
    arch:
        For a model trained with your own architecture, its `file.py:name`.
    pe:
        For a model trained with your own position scheme, its `file.py:Name`.
    precision:
        Round a model to this many bits each side of the point, in attention too.
    train_length:
        For a model not trained here, the end of the first bin and the longest few-shot example.
    shots:
        Few-shot examples before each input to a language model; by default 4.
    batch_size:
        Call a function with a list of up to this many inputs. It returns a list of answers.
    raspl:
        The function is a RASP-L program.
    """

    arch: Any
    pe: Any
    precision: int | None
    train_length: int | None
    shots: int | None
    batch_size: int | None
    raspl: bool | None


class QueryOptions(TaskOptions, PredictorOptions, total=False):
    """Those of `eval`, `falsify` and `run`."""
