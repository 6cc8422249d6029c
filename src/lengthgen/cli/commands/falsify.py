"""`lengthgen falsify`."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import views
from lengthgen.cli.terminal import show_result


def falsify(
    model_dir: Path,
    /,
    *,
    max_length: int | None = None,
    seconds: float | None = None,
    queries: int | None = None,
    seed: int = 0,
    task: p.ModelTask = None,
    precision: p.Bits = None,
    json: p.Json = False,
) -> None:
    """Search for the shortest input that a trained or compiled model gets wrong.

    Parameters
    ----------
    model_dir:
        A directory made by `train` or `compile`, or one of a study's runs.
    max_length:
        The longest input to try; by default the test length.
    seconds:
        Stop after this long; by default 30, unless `--queries` is given.
    queries:
        Stop after this many inputs. Without `--seconds`, the result repeats.
    seed:
        Another seed tries other inputs.
    """
    result = lengthgen.falsify(
        model_dir,
        max_length=max_length,
        seconds=seconds,
        queries=queries,
        seed=seed,
        task=task,
        precision=precision,
    )
    show_result(result, views.falsification, json=json)
