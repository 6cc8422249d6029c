"""The smallest program that fits examples, equals a target or follows a model."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, Unpack

from lengthgen.api.arguments import command
from lengthgen.api.learn.of_examples import from_examples, in_raspl
from lengthgen.api.learn.of_targets import from_target
from lengthgen.core.data_options import DataOptions
from lengthgen.core.errors import LengthgenError, require_between, require_choice, require_seconds
from lengthgen.core.outputs import Outputs, note_input
from lengthgen.core.seeds import MAX_SEED, Stream, generator
from lengthgen.core.vocabulary import Word
from lengthgen.results.data_spec import DataSpec
from lengthgen.results.programs import Learned
from lengthgen.results.run_directory import SETTINGS
from lengthgen.task.resolve import TaskLike
from lengthgen.verdicts.ideal_learner import SCHEMES

ExamplesLike: TypeAlias = str | os.PathLike[str] | Iterable[tuple[Any, Any]] | Mapping[Any, Any]

_USUAL_PE = "learned"


@command
def learn(
    examples: ExamplesLike | None = None,
    *,
    target: TaskLike | None = None,
    regex: str | None = None,
    task: TaskLike | None = None,
    alphabet: Word | None = None,
    pe: str = _USUAL_PE,
    raspl: bool = False,
    timeout: float = 8,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    **options: Unpack[DataOptions],
) -> Learned:
    """Find the smallest program that fits `examples`: a file, or pairs of a word and its label.

    Given a `target` or a `regex` instead, find the smallest program for that language, and the
    least training length at which the ideal learner identifies it. With `pe="none"` programs have
    no periodic tests or windows. With `raspl`, examples are pairs of a context and what follows it.

    Given the directory of a trained model, fit a program or a machine to its own answers, and
    compare that with its task. `task` names the task again if it is in Python.

    >>> import lengthgen
    >>> learned = lengthgen.learn({"aab": 1, "bbaaa": 1, "a": 1, "abb": 0, "ba": 0, "bbaa": 0})
    >>> learned.program.splitlines()[-1], learned.minimal
    ('Out = #a > #b', True)
    """
    if sum(each is not None for each in (examples, target, regex)) != 1:
        raise LengthgenError("give one thing to learn: examples, `--target` or `--regex`")
    if raspl and (examples is None or alphabet is not None or pe != _USUAL_PE):
        raise LengthgenError("`--raspl` learns from examples, and takes no `--alphabet` or `--pe`")
    data = DataSpec.from_options(options)
    model = examples if isinstance(examples, str | os.PathLike) and _is_model(examples) else None
    if model and (raspl or data or alphabet is not None or pe != _USUAL_PE):
        raise LengthgenError("a model brings its own alphabet and scheme, and has no examples")
    if task is not None and not model:
        raise LengthgenError("`--task` is for a trained model", "a language goes in `--target`")
    if data and (raspl or not isinstance(examples, str | os.PathLike)):
        flag = next(iter(data.options())).replace("_", "-")
        raise LengthgenError(f"`--{flag}` is for a file of labelled words")
    require_choice("position scheme for `learn`", pe, SCHEMES)
    require_between("the seed", seed, 0, MAX_SEED)
    require_seconds("the timeout", timeout)
    if out is not None:
        request = [examples, target, regex, alphabet, pe, raspl, timeout, seed, data]
        file, outputs = Path(out).name, _outputs(Path(out), overwrite, request, examples or target)
        outputs.claim([file])

    given = examples.items() if isinstance(examples, Mapping) else examples
    rng = generator(Stream.SEARCH, seed)
    if model:
        from lengthgen.api.learn.of_models import from_model  # loads the verifier and the tasks

        result = from_model(model, task, rng, timeout)
    elif given is None:
        result = from_target(target, regex, alphabet, pe, rng, timeout)
    elif raspl:
        result = in_raspl(given, timeout)
    else:
        result = from_examples(given, alphabet, pe, rng, timeout, data)
    if out is not None and result.program is not None:
        outputs.write({file: result.program})
    return result


def _is_model(path: str | os.PathLike[str]) -> bool:
    return SETTINGS.exists_in(Path(path))


def _outputs(out: Path, overwrite: bool, request: Iterable[object], source: object) -> Outputs:
    """A search against the clock may find another program when it is repeated."""
    if isinstance(source, str | os.PathLike):  # known now, so that no search is wasted
        note_input(source)
        note_input(os.fspath(source).rpartition(":")[0])
    return Outputs(out.parent, overwrite, " ".join(map(str, ["learn", *request])))
