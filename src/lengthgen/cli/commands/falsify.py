"""`lengthgen falsify`."""

import sys
from contextlib import redirect_stdout

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.predictor_parameters import Asked, Model, ModelTask
from lengthgen.cli.terminal import show_result


def falsify(
    model: Model,
    /,
    *,
    task: ModelTask = None,
    regex: p.Regex = None,
    posed: p.Posed = p.NOT_GIVEN,
    data: p.Data = p.NOT_GIVEN,
    asked: Asked = p.NOT_GIVEN,
    max_length: int | None = None,
    seconds: float | None = None,
    queries: int | None = None,
    seed: int = 0,
    json: p.Json = False,
) -> None:
    """Search for the shortest input that a model gets wrong.

    Parameters
    ----------
    max_length:
        The longest input to try; by default the test length.
    seconds:
        Stop after this long; by default 30, unless `--queries` is given.
    queries:
        Stop after this many inputs. Without `--seconds`, the result repeats.
    seed:
        Another seed tries other inputs.
    """
    with redirect_stdout(sys.stderr):  # what a user's function prints is no result
        result = lengthgen.falsify(
            model,
            task=task,
            regex=regex,
            **posed,
            **data,
            **asked,
            max_length=max_length,
            seconds=seconds,
            queries=queries,
            seed=seed,
        )
    show_result(result, json=json)
