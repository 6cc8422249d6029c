"""From what a user calls somebody else's model to its scores."""

import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import TypeAlias

from lengthgen.core.errors import LengthgenError, require_between, warn
from lengthgen.core.seeds import MAX_SEED
from lengthgen.core.user_code import is_reference, load_reference, read_reference
from lengthgen.evaluation.few_shot import MAX_SHOTS, FewShot
from lengthgen.evaluation.foreign import Exam, ForeignModel, score_foreign
from lengthgen.evaluation.function import Answering, FunctionModel
from lengthgen.evaluation.own_layout import OwnLayout, has_own_layout
from lengthgen.interop.pretrained import Pretrained, is_pretrained
from lengthgen.results.evaluation import Evaluation
from lengthgen.results.progress import ProgressCallback, RunProgress
from lengthgen.results.records import Score, Setting
from lengthgen.results.storage import SETTINGS
from lengthgen.task.base import Task
from lengthgen.task.lengths import bins_for, planned_lengths

ModelLike: TypeAlias = str | os.PathLike[str] | Answering

_DEFAULT_SHOTS, _DEFAULT_EXAMPLES = 4, 200
_UNKNOWN_PE = "unknown"
_NO_THEORY = (
    "The theory is about transformers that are trained on the task alone, up to a known length. "
    "It predicts nothing for this model."
)


def is_foreign(model: ModelLike) -> bool:
    if not isinstance(model, str | os.PathLike):
        return True
    name = os.fspath(model)
    return not SETTINGS.exists_in(Path(name)) and (is_pretrained(name) or _is_function(name))


def name_of(model: ModelLike) -> str:
    if isinstance(model, str | os.PathLike):
        return os.fspath(model)
    return getattr(model, "__name__", type(model).__name__)


def evaluate_foreign(
    given: ModelLike,
    task: Task,
    bins: Sequence[range] | None,
    *,
    train_length: int | None,
    test_length: int | None,
    examples: int | None,
    shots: int | None,
    seed: int,
    on_progress: ProgressCallback | None,
) -> Evaluation:
    require_between("the seed", seed, 0, MAX_SEED)
    if shots is not None:
        require_between("the number of shots", shots, 0, MAX_SHOTS)
    if bins is None:
        train_length, test_length = planned_lengths(task, train_length, test_length)
        bins = bins_for(task, train_length, test_length)
    elif test_length is not None:
        raise LengthgenError("`--lengths` and `--test-length` both set the bins", "give one")
    else:
        train_length, _ = planned_lengths(task, train_length, train_length)
    examples, name = examples or _DEFAULT_EXAMPLES, name_of(given)
    exam, answered, most = Exam(task, train_length, seed), count(1), examples * len(bins)
    model, shots = _opened(given, exam, shots)

    def tell(done: int, finished: bool = False) -> None:
        if on_progress:
            on_progress(RunProgress(task.name, _UNKNOWN_PE, seed, done, most, finished))

    measured = score_foreign(model, exam, bins, examples, lambda: tell(next(answered)))
    tell(most, finished=True)
    if isinstance(model, FunctionModel) and (doubt := model.doubt()):
        warn(doubt, "`lengthgen sample` shows how this task spells its answers")
    settings: dict[str, Setting] = {"model": name} | ({} if shots is None else {"shots": shots})
    return Evaluation(
        model=name,
        description=task.description,
        theory=_NO_THEORY,
        scores=tuple(
            Score(
                task=task.name,
                pe=_UNKNOWN_PE,
                arch=_UNKNOWN_PE,
                seed=seed,
                length_min=each.length_min,
                length_max=each.length_max,
                examples=each.examples,
                exact_match=each.exact_match,
                token_accuracy=each.token_accuracy,
                prediction="unknown",
                final_answer=each.final_answer,
                settings=settings,
            )
            for each in measured
        ),
        bins=tuple(measured),
        shaded=("shots", train_length) if shots else None,
        notes=tuple(model.notes()),
        prompt=model.prompt(next(exam.questions(bins[0], examples))),
    )


def _is_function(name: str) -> bool:
    return is_reference(name) and not Path(name).is_dir()


def _opened(given: ModelLike, exam: Exam, shots: int | None) -> tuple[ForeignModel, int | None]:
    """The model, and its number of shots if it takes any."""
    name, task = name_of(given), exam.task
    if isinstance(given, str | os.PathLike) and not _is_function(name):
        pretrained = Pretrained(name)
        if pretrained.settings.is_encoder_decoder:
            raise LengthgenError(
                f"`{name}` has an encoder, so it is not a causal language model",
                "give `eval` a function that calls it",
            )
        if not has_own_layout(pretrained, task):
            shots = _DEFAULT_SHOTS if shots is None else shots
            return FewShot(pretrained, exam, shots), shots
        if shots:
            raise LengthgenError(f"`{name}` knows only the task's tokens", "leave out `--shots`")
        return OwnLayout(pretrained, task), None
    if shots is not None:
        raise LengthgenError("a function is given each input alone", "leave out `--shots`")
    function: object = given
    if isinstance(given, str | os.PathLike):
        function = load_reference(name, read_reference(name).text)
    if not callable(function):
        raise LengthgenError(
            f"`{name}` is not a model",
            "give a directory, a Hugging Face name, or a function from tokens to tokens",
        )
    return FunctionModel(function, task), None
