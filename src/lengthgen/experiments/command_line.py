"""The command line that repeats a study."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lengthgen.automata import dfa_file
from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import RunOptions
from lengthgen.core.outputs import Outputs
from lengthgen.crasp import program as crasp
from lengthgen.results.protocol import Omission
from lengthgen.results.run_directory import slug
from lengthgen.results.settings import DEFAULT_ARCH, RunSettings
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.resolve import look_up
from lengthgen.task.sources.examples.store import is_still_in_its_file
from lengthgen.training.settings import DEFAULT_RECIPE, plan_unchecked
from lengthgen.turing import machine_file

IN_MEMORY = "YOUR_FILE.py:YOUR_TASK"
"""What a command calls a task that only exists as an object."""
_SUFFIXES = {
    "crasp": crasp.SUFFIXES,
    "dfa": dfa_file.SUFFIXES,
    "machine": (machine_file.SUFFIX,),
    "python": (".py",),
}


def keep_sources(tasks: Sequence[Task], out: Outputs) -> list[str]:
    """Copy each task's file into the study, and return what a command should call each task.

    That is the copy if the task was built in Python, or if its file has changed or is elsewhere.
    """
    return [_keep_source(task, Outputs(out.directory, out.overwrite)) for task in tasks]


def _keep_source(task: Task, out: Outputs) -> str:
    spec = task.spec
    if kept := task.keep_data(out.directory):
        return spec.name if is_still_in_its_file(spec) else str(kept)
    # Code with helpers or data files would not be the same task if it ran from a copy.
    if spec.text is not None and spec.code is None:
        copy = _keep_text(spec, spec.text, out)
        return spec.name if _is_unchanged(spec) else copy
    return spec.name if spec.is_portable else IN_MEMORY


def _keep_text(spec: TaskSpec, text: str, out: Outputs) -> str:
    """Returns the copy as a task's argument. Its suffix says how it is read."""
    file, colon, name = spec.name.rpartition(":") if spec.kind == "python" else (spec.name, "", "")
    own, known = Path(file).suffix, _SUFFIXES[spec.kind]
    copy = f"tasks/{slug(spec)}-{spec.fingerprint()}{own if own.lower() in known else known[0]}"
    out.write({copy: text})
    return f"{out.directory / copy}{colon}{name}"


def _is_unchanged(spec: TaskSpec) -> bool:
    try:
        return look_up(spec.name) == (spec.kind, spec.text)
    except LengthgenError:
        return False


def study_command(
    tasks: Sequence[Task], arguments: Sequence[str], options: Mapping[str, object]
) -> str:
    """`arguments` are what to call the tasks. Without `seeds`, the command trains one model."""
    words = ["lengthgen", "study" if "seeds" in options else "train"]
    formats = {t.spec.format for t in tasks if t.spec.kind == "regex" and t.name != t.spec.name}
    posed: dict[str, object] = {"format": next(iter(formats), None)}
    for task, argument in zip(tasks, arguments, strict=True):
        if task.spec.kind == "regex":
            words += flags({"regex": argument})
        else:
            # `--format` would go to every language that does not name its own.
            names_format = task.name != task.spec.name or (formats and task.spec.read_at)
            words.append(positional(f"{argument}:{task.spec.format}" if names_format else argument))
        if letters := task.spec.alphabet:
            compact = all(len(letter) == 1 and letter != "," for letter in letters)
            posed["alphabet"] = ("" if compact else " ").join(letters)
        if task.spec.data and argument == task.spec.name:  # a kept copy is read one way only
            posed |= task.spec.data.options()
        if task.spec.inputs:
            posed["inputs"] = task.spec.inputs
    if len(places := {task.spec.read_at for task in tasks} - {None}) == 1:
        posed["read_at"] = places.pop()
    return shlex.join(words + flags({**posed, **options}))


def method_options(runs: Sequence[RunSettings | Omission]) -> dict[str, str | None]:
    archs, schemes = (
        ",".join(dict.fromkeys(getattr(run, key) for run in runs)) for key in ("arch", "pe")
    )
    return {"arch": None if archs == DEFAULT_ARCH else archs, "pe": schemes}


def command_for(
    task: Task, run: RunSettings, seeds: Sequence[int], argument: str, *, trusted: bool
) -> str:
    """Only if the run is `trusted` may the files of its plug-ins be run, to shorten the command."""
    method, departures = method_options([run]), _departures(task, run, trusted)
    if list(seeds) == list(range(len(seeds))):
        return study_command([task], [argument], {**method, "seeds": len(seeds), **departures})
    train = study_command([task], [argument], {**method, **departures})
    return f"for seed in {' '.join(map(str, seeds))}; do {train} --seed $seed; done"


def _departures(task: Task, run: RunSettings, trusted: bool) -> dict[str, object]:
    """The options in which the run differs from its recipe as that is now."""
    lengths = RunOptions(train_length=run.train_length, test_length=run.test_length)
    usual: dict[str, Any] = {"model": {}, "training": {}}
    if trusted or not (run.arch_code or run.pe_code):
        with suppress(LengthgenError):  # only the run's own settings made it possible
            pe, arch = run.pe_code or run.pe, run.arch_code or run.arch
            options = lengths | {"recipe": run.recipe}
            usual = plan_unchecked(task, pe, run.seed, options, arch=arch)[0].model_dump()
    left_out = {"unused", *run.model.unused}
    model, training = (
        {key: value for key, value in part if key not in left_out and usual[name].get(key) != value}
        for name, part in (("model", run.model), ("training", run.training))
    )
    if "inputs" in training:
        training["inputs"] = training["inputs"] or "usual"
    return {
        "recipe": None if run.recipe == DEFAULT_RECIPE else run.recipe,
        **lengths,
        "steps": training.pop("steps", None),
        "examples": None if usual.get("examples") == run.examples else run.examples,
        "threads": None if run.threads == 1 else run.threads,
        "backend": run.backend,
        "model": model,
        "training": training,
    }


def positional(argument: str) -> str:
    return f"./{argument}" if argument.startswith("-") else argument


def flags(options: Mapping[str, object], prefix: str = "--") -> list[str]:
    words = []
    for name, value in options.items():
        flag = prefix + name.replace("_", "-")
        if isinstance(value, Mapping):
            words += flags(value, f"{flag}.")
        elif isinstance(value, list | tuple):
            words += [word for each in value for word in flags({name: each}, prefix)]
        elif isinstance(value, bool):
            words.append(f"{flag}={str(value).lower()}")
        elif value is not None:
            words += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
    return words
