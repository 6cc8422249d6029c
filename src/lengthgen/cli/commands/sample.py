"""`lengthgen sample`."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.terminal import show, show_result
from lengthgen.core.wording import counted


def sample(
    task: p.Task = None,
    /,
    *,
    regex: p.Regex = None,
    length: int = 12,
    min_length: int | None = None,
    count: int = 5,
    seed: int = 0,
    out: Path | None = None,
    posed: p.Posed = p.NOT_GIVEN,
    data: p.Data = p.NOT_GIVEN,
    overwrite: p.Overwrite = False,
    json: p.Json = False,
) -> None:
    """Draw examples of a task.

    Parameters
    ----------
    length:
        Tokens in each prompt.
    min_length:
        Draw every length from this one up to `--length`.
    count:
        Examples to draw.
    seed:
        The same seed gives the same examples.
    out:
        A `.jsonl`, `.csv` or `.tsv` file to write them to, or `NAME.src` for that and `NAME.tgt`.
    """
    examples = lengthgen.sample(
        task,
        regex=regex,
        **posed,
        **data,
        length=length,
        min_length=min_length,
        count=count,
        seed=seed,
        out=out,
        overwrite=overwrite,
    )
    if json or out is None:
        show_result(examples, json=json)
    else:
        show(f"Wrote {counted(len(examples), 'example')} to {out}.")
