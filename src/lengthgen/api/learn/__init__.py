"""The smallest program that fits examples, or that equals a target."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from lengthgen.api.arguments import require_other_than
from lengthgen.api.learn.of_examples import from_examples, in_raspl
from lengthgen.api.learn.of_targets import from_target
from lengthgen.core.errors import LengthgenError, require_between, require_choice
from lengthgen.core.files import make_directory, write_atomically
from lengthgen.core.seeds import MAX_SEED, Stream, generator
from lengthgen.core.vocabulary import Word
from lengthgen.results.programs import Learned
from lengthgen.task.resolve import TaskLike
from lengthgen.verdicts.ideal_learner import SCHEMES

ExamplesLike: TypeAlias = str | os.PathLike[str] | Iterable[tuple[Any, Any]] | Mapping[Any, Any]

MAX_TIMEOUT = 86_400


def learn(
    examples: ExamplesLike | None = None,
    *,
    target: TaskLike | None = None,
    regex: str | None = None,
    alphabet: Word | None = None,
    pe: str = "learned",
    raspl: bool = False,
    timeout: float = 8,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
) -> Learned:
    """Find the smallest program that fits `examples`: a file, or pairs of a word and its label.

    Given a `target` or a `regex` instead, find the smallest program for that language, and the
    least training length at which the ideal learner identifies it. With `pe="none"` programs have
    no periodic tests or windows. With `raspl`, examples are pairs of a context and what follows it.

    >>> import lengthgen
    >>> learned = lengthgen.learn({"aab": 1, "bbaaa": 1, "a": 1, "abb": 0, "ba": 0, "bbaa": 0})
    >>> learned.program.splitlines()[-1], learned.minimal
    ('Out = #a > #b', True)
    """
    if sum(each is not None for each in (examples, target, regex)) != 1:
        raise LengthgenError("give one thing to learn: examples, `--target` or `--regex`")
    if raspl and (examples is None or alphabet is not None or pe != "learned"):
        raise LengthgenError("`--raspl` learns from examples, and takes no `--alphabet` or `--pe`")
    require_choice("position scheme for `learn`", pe, SCHEMES)
    require_between("the seed", seed, 0, MAX_SEED)
    if not isinstance(timeout, int | float) or not 0 < timeout <= MAX_TIMEOUT:
        raise LengthgenError(f"the timeout must be above 0 and at most {MAX_TIMEOUT:,} seconds")
    if out is not None:
        _require_writable(Path(out), examples or target)

    given = examples.items() if isinstance(examples, Mapping) else examples
    rng = generator(Stream.SEARCH, seed)
    if given is None:
        result = from_target(target, regex, alphabet, pe, rng, timeout)
    elif raspl:
        result = in_raspl(given, timeout)
    else:
        result = from_examples(given, alphabet, pe, rng, timeout)
    if out is not None and result.program is not None:
        write_atomically(Path(out), result.program)
    return result


def _require_writable(out: Path, source: object) -> None:
    if out.is_dir():
        raise LengthgenError(f"{out} is a directory", "name a file for the program")
    if isinstance(source, str | os.PathLike):
        require_other_than(Path(source), out)
    make_directory(out.parent)
