from . import constructions, crasp, raspl, turing
from .api.advise import advise
from .api.bound import bound
from .api.check import check
from .api.compare import compare
from .api.compile import compile
from .api.dataset import dataset
from .api.equiv import equiv
from .api.eval import eval
from .api.export import export
from .api.falsify import falsify
from .api.inspect import inspect
from .api.learn import learn
from .api.load import load
from .api.predict import predict
from .api.register import register
from .api.report import report
from .api.reproduce import reproduce
from .api.run import run
from .api.sample import sample
from .api.study import study
from .api.sweep import sweep
from .api.tasks import tasks
from .api.train import train
from .core.errors import LengthgenError, LengthgenWarning, RunFailedError
from .inspection.outcome import Inspection
from .inspection.regularizer import regularizer
from .model.base import SequenceModel
from .model.cache import Cache
from .model.config import BlockShape, CompiledConfig, ModelConfig
from .model.exact import ExactTransformer
from .model.penalty import positional_penalty
from .model.positions import AttentionInputs, PositionScheme
from .model.traits import ArchitectureTraits, SchemeTraits
from .model.transformer import Transformer
from .reporting.tensorboard import TensorBoard
from .results.advice import Advice
from .results.comparison import Comparison
from .results.forecasts import Forecast
from .results.programs import Bound, Equivalence, Learned
from .results.progress import RunProgress
from .results.records import (
    Example,
    Falsification,
    Finding,
    ProgramCheck,
    Score,
    Study,
    TaskInfo,
    TrainedModel,
    Verdict,
    WordResult,
)
from .results.reproductions import Reproduction
from .results.settings import ModelSettings
from .results.sweeps import Sweep
from .results.training_curve import read_curve
from .results.weights import CompiledModel, Exported
from .task.sources.custom import CustomTask
from .task.sources.finite_machine import FiniteMachine

__all__ = [
    "Advice",
    "ArchitectureTraits",
    "AttentionInputs",
    "BlockShape",
    "Bound",
    "Cache",
    "Comparison",
    "CompiledConfig",
    "CompiledModel",
    "CustomTask",
    "Equivalence",
    "ExactTransformer",
    "Example",
    "Exported",
    "Falsification",
    "Finding",
    "FiniteMachine",
    "Forecast",
    "Inspection",
    "Learned",
    "LengthgenError",
    "LengthgenWarning",
    "ModelConfig",
    "ModelSettings",
    "PositionScheme",
    "ProgramCheck",
    "Reproduction",
    "RunFailedError",
    "RunProgress",
    "SchemeTraits",
    "Score",
    "SequenceModel",
    "Study",
    "Sweep",
    "TaskInfo",
    "TensorBoard",
    "TrainedModel",
    "Transformer",
    "Verdict",
    "WordResult",
    "advise",
    "bound",
    "check",
    "compare",
    "compile",
    "constructions",
    "crasp",
    "dataset",
    "equiv",
    "eval",
    "export",
    "falsify",
    "inspect",
    "learn",
    "load",
    "positional_penalty",
    "predict",
    "raspl",
    "read_curve",
    "register",
    "regularizer",
    "report",
    "reproduce",
    "run",
    "sample",
    "study",
    "sweep",
    "tasks",
    "train",
    "turing",
]
