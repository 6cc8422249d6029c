"""The one loader: from whatever a user calls a model to a predictor. Only networks load torch."""

import hashlib
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import TaskOptions, options_of
from lengthgen.core.predictor_options import QueryOptions
from lengthgen.core.user_code import is_reference, load_code
from lengthgen.crasp import Program
from lengthgen.crasp.program import SUFFIXES
from lengthgen.evaluation.crasp import CraspPredictor
from lengthgen.evaluation.function import Answering, FunctionPredictor
from lengthgen.evaluation.predictor import UNKNOWN, Predictor
from lengthgen.evaluation.program_arguments import ProgramLike, open_program, text_of
from lengthgen.evaluation.raspl import RasplPredictor
from lengthgen.results.storage import SETTINGS
from lengthgen.task.base import Task
from lengthgen.task.layout import NextToken
from lengthgen.task.lengths import planned_lengths
from lengthgen.task.resolve import TaskLike, resolve
from lengthgen.task.sources.python_source import InPython, is_plug_in

ModelLike: TypeAlias = ProgramLike | Answering

_DEFAULT_SHOTS = 4
_RECORDED = ("inputs", "precision")
_USES = {
    "arch": "models that were trained with your own architecture",
    "pe": "models that were trained with your own position scheme",
    "precision": "trained and compiled models",
    "train_length": "models that were not trained here",
    "shots": "Hugging Face language models",
    "batch_size": "functions",
    "raspl": "RASP-L programs",
    "output": "C-RASP programs",
}


class Request(NamedTuple):
    """A model as the user names it, and what it is to be asked."""

    model: ModelLike
    task: TaskLike | None
    regex: str | None
    options: QueryOptions
    seed: int = 0
    """For few-shot examples."""
    output: str | None = None
    """The rule that a C-RASP program answers with."""

    @property
    def name(self) -> str:
        model = self.model
        if isinstance(model, str | os.PathLike):
            return os.fspath(model)
        if isinstance(model, Program) and model.source:
            return model.source.name
        return getattr(model, "__name__", type(model).__name__)

    @property
    def names_a_task(self) -> bool:
        return self.task is not None or self.regex is not None

    def named_task(self) -> Task | None:
        options = options_of(TaskOptions, self.options)
        if self.names_a_task:
            return resolve(self.task, regex=self.regex, **options)
        if stray := options.keys() - {"inputs"}:
            raise _unwanted(min(stray), "a task that is named with `--task` or `--regex`")
        return None

    def needed_task(self) -> Task:
        if (task := self.named_task()) is None:
            raise LengthgenError(
                f"`{self.name}` has no task of its own", "name one with `--task` or `--regex`"
            )
        return task

    def takes(self, *names: str) -> None:
        """Refuse the options that this kind of model would ignore."""
        given: Mapping[str, Any] = {**self.options, "output": self.output}
        for name, use in _USES.items():
            if name not in names and given.get(name) is not None and given[name] is not False:
                raise _unwanted(name, use)


def load(request: Request) -> Predictor:
    predictor = _loader(request)(request)
    predictor.name = request.name
    if predictor.pe == UNKNOWN:
        predictor.settings = {"model": request.name, **predictor.settings}
    options: Mapping[str, Any] = request.options
    predictor.settings |= {name: options[name] for name in _RECORDED if options.get(name)}
    return predictor


def identity(request: Request) -> str:
    """It changes when the model is trained again, or its code is edited."""
    model = request.model
    if isinstance(model, Program):
        return str(model)
    if not isinstance(model, str | os.PathLike) or is_reference(model):
        return load_code(model).identity().digest
    path, digests = Path(model), []
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.is_file() and (file == path or file.suffix == ".safetensors"):
            with file.open("rb") as opened:
                digests.append(hashlib.file_digest(opened, "sha256").hexdigest())
    return " ".join(digests)


def _loader(request: Request) -> Callable[[Request], Predictor]:
    model, name = request.model, request.name
    if not isinstance(model, str | os.PathLike):
        torch = sys.modules.get("torch")  # whoever has a module has loaded it
        return _module if torch and isinstance(model, torch.nn.Module) else _code
    path = Path(name)
    is_program = path.suffix.lower() in SUFFIXES or path.is_file() or is_plug_in(name)
    if not path.is_dir() and (is_program or is_reference(name) or request.options.get("raspl")):
        return _code
    from lengthgen.interop.pretrained import is_pretrained

    if is_pretrained(name) and not SETTINGS.exists_in(path):
        if not (request.names_a_task or path.exists()):
            raise LengthgenError(
                f"there is no directory {name}", "for a Hugging Face model, add `--task`"
            )
        return _huggingface
    if request.names_a_task and not os.path.lexists(path):
        raise LengthgenError(
            f"there is no directory {path}",
            "name a Hugging Face model with its owner, as in `openai-community/gpt2`, and a "
            "function as `file.py:name`",
        )
    return _stored


def _code(request: Request) -> Predictor:
    """A program, a task with a program, or a function from tokens to tokens."""
    model: Any = request.model
    if not (callable(model) or isinstance(model, str | os.PathLike | Program | InPython)):
        raise LengthgenError(
            f"`{request.name}` is not a model",
            "give a directory, a Hugging Face name, a program or a function from tokens to tokens",
        )
    opened = open_program(model, text_of(model), request.output)
    program = opened.required()
    if not (isinstance(program, Program) or opened.task_code or request.options.get("raspl")):
        request.takes("train_length", "batch_size")
        task = _as_text(request.needed_task())
        return FunctionPredictor(program, task, request.options.get("batch_size"))
    request.takes("train_length", "raspl", "output")
    own = None if request.names_a_task else opened.task()
    asked = request.named_task() or (own and own.with_inputs(request.options.get("inputs")))
    traced = opened.traced()
    return (
        CraspPredictor(traced, asked)
        if isinstance(traced, Program)
        else RasplPredictor(traced, asked)
    )


def _module(request: Request) -> Predictor:
    from lengthgen.evaluation.module import from_module

    request.takes("train_length")
    return from_module(request.model, request.name, request.needed_task())  # type: ignore[arg-type]


def _huggingface(request: Request) -> Predictor:
    from lengthgen.evaluation.few_shot import FewShotPredictor
    from lengthgen.evaluation.module import from_pretrained, reads_own_tokens
    from lengthgen.interop.pretrained import Pretrained

    request.takes("train_length", "shots")
    name, task, shots = request.name, request.needed_task(), request.options.get("shots")
    pretrained = Pretrained(name)
    if pretrained.settings.is_encoder_decoder:
        raise LengthgenError(
            f"`{name}` has an encoder, so it is not a causal language model",
            "give a function that calls it",
        )
    if reads_own_tokens(pretrained, task):
        if shots:
            raise LengthgenError(f"`{name}` knows only the task's tokens", "leave out `--shots`")
        return from_pretrained(pretrained, task)
    shots = _DEFAULT_SHOTS if shots is None else shots
    train_length, _ = planned_lengths(task, *[request.options.get("train_length")] * 2)
    predictor = FewShotPredictor(pretrained, _as_text(task), shots, train_length, request.seed)
    predictor.settings["shots"] = shots
    return predictor


def _stored(request: Request) -> Predictor:
    from lengthgen.evaluation.compiled import CompiledPredictor
    from lengthgen.evaluation.stored import open_compiled, trained_weights
    from lengthgen.evaluation.transfer import trained_predictor
    from lengthgen.model.device import pick_device

    directory, options = Path(request.name), request.options
    if compiled := open_compiled(directory, precision := options.get("precision")):
        request.takes("precision", "train_length")
        return CompiledPredictor(compiled, request.named_task(), options.get("inputs"))
    request.takes("precision", "arch", "pe")
    if not request.names_a_task:
        request.named_task()  # which refuses the options of one
    model = trained_weights(directory, precision, arch=options.get("arch"), pe=options.get("pe"))
    model, posed = model if precision else model.to(pick_device()), options_of(TaskOptions, options)
    return trained_predictor(directory, model, request.task, request.regex, posed)


def _as_text(task: Task) -> Task:
    if isinstance(task.layout, NextToken):
        raise LengthgenError(
            f"the inputs `{task.spec.inputs}` test one token amid the markers of our own models",
            "leave out `--inputs`",
        )
    return task


def _unwanted(option: str, use: str) -> LengthgenError:
    return LengthgenError(f"`--{option.replace('_', '-')}` is for {use}", "leave it out")
