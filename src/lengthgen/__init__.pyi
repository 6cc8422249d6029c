from . import constructions, crasp, raspl, turing
from .api.advise import advise
from .api.bound import bound
from .api.check import check
from .api.compile import compile
from .api.equiv import equiv
from .api.eval import eval
from .api.export import export
from .api.falsify import falsify
from .api.inspect import inspect
from .api.learn import learn
from .api.predict import predict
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
from .results.advice import Advice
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
from .results.sweeps import Sweep
from .results.weights import CompiledModel, Exported
from .task.sources.custom import CustomTask

__all__ = [
    "Advice",
    "Bound",
    "CompiledModel",
    "CustomTask",
    "Equivalence",
    "Example",
    "Exported",
    "Falsification",
    "Finding",
    "Inspection",
    "Learned",
    "LengthgenError",
    "LengthgenWarning",
    "ProgramCheck",
    "Reproduction",
    "RunFailedError",
    "RunProgress",
    "Score",
    "Study",
    "Sweep",
    "TaskInfo",
    "TrainedModel",
    "Verdict",
    "WordResult",
    "advise",
    "bound",
    "check",
    "compile",
    "constructions",
    "crasp",
    "equiv",
    "eval",
    "export",
    "falsify",
    "inspect",
    "learn",
    "predict",
    "raspl",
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
