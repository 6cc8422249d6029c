"""`lengthgen learn`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.terminal import complain, show_result


def learn(
    examples: Path | None = None,
    /,
    *,
    out: Path | None = None,
    target: str | None = None,
    regex: p.Regex = None,
    task: str | None = None,
    alphabet: p.Alphabet = None,
    pe: str = "learned",
    raspl: Annotated[bool, Parameter(show_default=False)] = False,
    timeout: float = 8,
    seed: int = 0,
    data: p.Data = p.NOT_GIVEN,
    overwrite: p.Overwrite = False,
    json: p.Json = False,
) -> None:
    """Find the smallest program that fits examples, equals a target or follows a model.

    Parameters
    ----------
    examples:
        A file with `+,word` or `-,word` on each line, or another file of labelled words. Or the
        directory of a trained model, to whose own answers a program or a machine is fitted.
    out:
        The file to write the program to.
    target:
        In place of examples: a `.crasp` file, a DFA file or a language from `lengthgen tasks`.
        Also finds the least training length at which the ideal learner identifies it.
    task:
        A trained model's task, if that is in Python.
    pe:
        With `none`, programs have no periodic tests or windows.
    raspl:
        Learn a RASP-L program, from lines such as `1 0 1 -> 0`.
    timeout:
        The most seconds to search for.
    seed:
        For the local search.
    """
    result = lengthgen.learn(
        examples,
        target=target,
        regex=regex,
        task=task,
        alphabet=alphabet,
        pe=pe,
        raspl=raspl,
        timeout=timeout,
        seed=seed,
        out=out,
        overwrite=overwrite,
        **data,
    )
    show_result(result, json=json)
    if out is not None and result.program is None:
        complain(f"Nothing was written to {out}.")
