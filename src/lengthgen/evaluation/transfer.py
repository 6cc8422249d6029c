"""A stored model on its own task, or on the inputs of another whose tokens it knows."""

from pathlib import Path

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import TaskOptions
from lengthgen.core.vocabulary import EOS
from lengthgen.evaluation.predictor import writes_answers
from lengthgen.evaluation.stored import own_task, posed_like, stored_task
from lengthgen.evaluation.trained import NeuralPredictor, require_known_tokens
from lengthgen.model.base import SequenceModel
from lengthgen.results.storage import SETTINGS
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.layout import Labels
from lengthgen.task.resolve import TaskLike
from lengthgen.task.trace import Trace


def trained_predictor(
    directory: Path,
    model: SequenceModel,
    given: TaskLike | None,
    regex: str | None,
    options: TaskOptions,
) -> NeuralPredictor:
    settings, named, inputs = SETTINGS.read(directory), None, options.pop("inputs", None)
    if given is not None or regex is not None:
        named = posed_like(settings.task, given, regex, options)
    if own := own_task(directory, model, named):
        model.use_position_numbers(own.position_numbers)
        predictor = NeuralPredictor(model, own.with_inputs(inputs), settings)
        predictor.own_task = own
        return predictor

    assert named
    stored = settings.task
    own = None if stored.kind == "python" else stored_task(stored, directory)
    _require_same_layout(named, own, stored, writes=EOS in model.config.vocabulary)
    require_known_tokens(model, named)
    if own:
        model.use_position_numbers(own.position_numbers)
    elif numbering := named.position_numbers:
        theirs = named.vocabulary.encode(model.config.vocabulary, allow_foreign=True)
        model.use_position_numbers(lambda tokens: numbering(theirs[tokens]))
    predictor = NeuralPredictor(model, named.with_inputs(inputs), settings)
    predictor.trained_on, predictor.may_have_seen_examples = own.name if own else stored.name, False
    return predictor


def _require_same_layout(task: Task, own: Task | None, stored: TaskSpec, *, writes: bool) -> None:
    """Of a task in Python, only what the run has stored is known."""
    is_trace = stored.format == "turing"
    if own:
        same = _described(task) == _described(own)
    else:
        same = (writes_answers(task), isinstance(task.layout, Trace)) == (writes, is_trace)
    if not same:
        trained = f"one {_described(own)}" if own else "another"
        raise LengthgenError(
            f"`{task.name}` has an answer {_described(task)}, and the model was trained on "
            f"{trained}",
            "choose a `--format` or `--read-at` that matches",
        )


def _described(task: Task) -> str:
    layout = task.layout
    if isinstance(layout, Labels):
        what = "each prefix" if layout.every_prefix else "the word"
        place = "an end marker" if layout.read_at == "end" else "its last letter"
        return f"that labels {what} at {place}"
    if isinstance(layout, Trace):
        return "that is a trace of lines"
    return (
        f"that is written after {'`<sep>`' if getattr(layout, 'separator', True) else 'the prompt'}"
    )
