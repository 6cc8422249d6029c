"""The model that a run starts from."""

from lengthgen.core.seeds import Stream, integer_seed
from lengthgen.model.base import SequenceModel
from lengthgen.model.build import build_model
from lengthgen.model.config import ModelConfig
from lengthgen.model.contract import contract_errors
from lengthgen.model.registry import ModelCode, planned_code
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.training.backends.choice import choose_backend


def config_of(task: Task, settings: RunSettings) -> ModelConfig:
    return ModelConfig(
        shape=settings.model,
        pe=settings.pe,
        context=task.context_size(settings.test_length, settings.training.window),
        vocabulary=task.vocabulary.tokens,
        arch=settings.arch,
    )


def new_model(task: Task, settings: RunSettings, code: ModelCode | None = None) -> SequenceModel:
    seed = integer_seed(Stream.WEIGHTS, settings.seed)
    model = build_model(config_of(task, settings), code or planned_code(settings), seed)
    model.use_position_numbers(task.position_numbers)
    return model


def require_trainable_model(task: Task, settings: RunSettings, code: ModelCode) -> None:
    """Refuse a plug-in that breaks the contract, and options or a backend that cannot serve."""
    config = config_of(task, settings)
    if code.has_plug_in and (errors := contract_errors(config, code, task.position_numbers)):
        raise errors[0]
    if settings.backend:
        choose_backend(new_model(task, settings, code), settings, ranks=1)
    elif not code.has_plug_in:
        new_model(task, settings, code)  # whose parts check their own options
