"""Will a transformer trained on short inputs get long inputs right?

The names below, with those of `lengthgen.crasp` and `lengthgen.raspl`, are the public interface.
Each is loaded on first use, so that importing the package is quick and does not load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lengthgen.core.errors import LengthgenError, RunFailedError
    from lengthgen.core.records import (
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
    from lengthgen.core.reproductions import Reproduction
    from lengthgen.task.custom import CustomTask
    from lengthgen.workflows.advise import Advice, advise
    from lengthgen.workflows.bound import Bound, bound
    from lengthgen.workflows.browse import sample, tasks
    from lengthgen.workflows.compile import CompiledModel, compile
    from lengthgen.workflows.equiv import Equivalence, equiv
    from lengthgen.workflows.eval import eval
    from lengthgen.workflows.export import Exported, export
    from lengthgen.workflows.falsify import falsify
    from lengthgen.workflows.inspect import inspect
    from lengthgen.workflows.inspecting.outcome import Inspection
    from lengthgen.workflows.learn import learn
    from lengthgen.workflows.learning.outcome import Learned
    from lengthgen.workflows.predict import predict
    from lengthgen.workflows.programs import check, run
    from lengthgen.workflows.progress import RunProgress
    from lengthgen.workflows.report import report
    from lengthgen.workflows.reproduce import reproduce
    from lengthgen.workflows.study import study
    from lengthgen.workflows.sweep import Sweep, sweep
    from lengthgen.workflows.train import train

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
    "equiv",
    "eval",
    "export",
    "falsify",
    "inspect",
    "learn",
    "predict",
    "report",
    "reproduce",
    "run",
    "sample",
    "study",
    "sweep",
    "tasks",
    "train",
]

_SUBPACKAGES = ("constructions", "crasp", "raspl", "turing")
_MODULES = {
    "core.errors": ("LengthgenError", "RunFailedError"),
    "core.reproductions": ("Reproduction",),
    "task.custom": ("CustomTask",),
    "workflows.advise": ("Advice", "advise"),
    "workflows.bound": ("Bound", "bound"),
    "workflows.browse": ("sample", "tasks"),
    "workflows.compile": ("CompiledModel", "compile"),
    "workflows.equiv": ("Equivalence", "equiv"),
    "workflows.eval": ("eval",),
    "workflows.export": ("Exported", "export"),
    "workflows.falsify": ("falsify",),
    "workflows.inspect": ("inspect",),
    "workflows.inspecting.outcome": ("Inspection",),
    "workflows.learn": ("learn",),
    "workflows.learning.outcome": ("Learned",),
    "workflows.predict": ("predict",),
    "workflows.programs": ("check", "run"),
    "workflows.progress": ("RunProgress",),
    "workflows.report": ("report",),
    "workflows.reproduce": ("reproduce",),
    "workflows.study": ("study",),
    "workflows.sweep": ("Sweep", "sweep"),
    "workflows.train": ("train",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

if not TYPE_CHECKING:  # a type checker should still catch a misspelt name

    def __getattr__(name: str) -> object:
        if name in _SUBPACKAGES:
            return import_module(f"lengthgen.{name}")
        if name not in __all__:
            raise AttributeError(f"module 'lengthgen' has no attribute {name!r}")
        return getattr(import_module(f"lengthgen.{_HOMES.get(name, 'core.records')}"), name)


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES]
