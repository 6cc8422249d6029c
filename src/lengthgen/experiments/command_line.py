"""The command line that repeats a study."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lengthgen.automata import dfa_file
from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import make_directory, write_atomically
from lengthgen.crasp import program as crasp
from lengthgen.results.run_directory import slug
from lengthgen.results.settings import RunSettings
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.resolve import look_up
from lengthgen.task.sources.examples.store import is_still_in_its_file
from lengthgen.training.settings import Choices, plan_run
from lengthgen.turing import machine_file

_SUFFIXES = {
    "crasp": crasp.SUFFIXES,
    "dfa": dfa_file.SUFFIXES,
    "machine": (machine_file.SUFFIX,),
    "python": (".py",),
}


def keep_sources(tasks: Sequence[Task], directory: Path) -> dict[str, str]:
    """Copy each task's file into the study, and return what a command should call the task.

    That is the copy if the task was built in Python, or if its file has changed or is elsewhere.
    """
    arguments = {}
    for task in tasks:
        spec = task.spec
        arguments[task.name] = spec.name
        if kept := task.keep_data(directory):
            if not is_still_in_its_file(spec):
                arguments[task.name] = str(kept)
        elif spec.text is not None:
            copy = _keep_text(spec, spec.text, directory)
            if not _is_unchanged(spec):
                arguments[task.name] = copy
        elif spec.kind == "python":
            arguments[task.name] = "YOUR_FILE.py:YOUR_TASK"
    return arguments


def _keep_text(spec: TaskSpec, text: str, directory: Path) -> str:
    """Returns the copy as a task's argument. Its suffix says how it is read."""
    file, colon, name = spec.name.rpartition(":") if spec.kind == "python" else (spec.name, "", "")
    own, known = Path(file).suffix, _SUFFIXES[spec.kind]
    suffix = own if own.lower() in known else known[0]
    copy = directory / "tasks" / f"{slug(spec)}-{spec.fingerprint()}{suffix}"
    make_directory(copy.parent)
    write_atomically(copy, text)
    return f"{copy}{colon}{name}"


def _is_unchanged(spec: TaskSpec) -> bool:
    try:
        return look_up(spec.name) == (spec.kind, spec.text)
    except LengthgenError:
        return False


def study_command(
    tasks: Sequence[Task],
    schemes: Sequence[str],
    seeds: int | None,
    choices: Choices,
    arguments: Mapping[str, str],
) -> str:
    """Without a number of seeds, the command that trains one model."""
    words = ["lengthgen", "train" if seeds is None else "study"]
    formats = {t.spec.format for t in tasks if t.spec.kind == "regex" and t.name != t.spec.name}
    options: dict[str, object] = {"format": next(iter(formats), None)}
    for task in tasks:
        argument = arguments[task.name]
        if task.spec.kind == "regex":
            words += _option("regex", argument)
        else:
            # `--format` would go to every language that does not name its own.
            own = task.name != task.spec.name or (formats and task.spec.read_at)
            prefix = "./" if argument.startswith("-") else ""
            words.append(prefix + argument + (f":{task.spec.format}" if own else ""))
        if letters := task.spec.alphabet:
            compact = all(len(letter) == 1 and letter != "," for letter in letters)
            options["alphabet"] = ("" if compact else " ").join(letters)
        if task.spec.inputs:
            options["inputs"] = task.spec.inputs
    if len(places := {task.spec.read_at for task in tasks} - {None}) == 1:
        options["read_at"] = places.pop()
    options |= {"pe": ",".join(schemes), "seeds": seeds}
    usual = asdict(Choices())
    options |= {name: value for name, value in asdict(choices).items() if value != usual[name]}
    for name, value in options.items():
        words += _option(name, value)
    return shlex.join(words)


def command_for(task: Task, run: RunSettings, seeds: Sequence[int], argument: str) -> str:
    """It names the settings in which the run differs from its recipe as that is now."""
    choices = Choices(run.recipe, run.train_length, run.test_length, threads=run.threads)
    try:
        usual = plan_run(task, run.pe, run.seed, choices).model_dump()
    except LengthgenError:  # only the run's own settings made it possible
        usual = {"model": {}, "training": {}}
    model, training = (
        {key: value for key, value in part if usual[name].get(key) != value}
        for name, part in (("model", run.model), ("training", run.training))
    )
    if "inputs" in training:
        training["inputs"] = training["inputs"] or "usual"
    changes: dict[str, Any] = {
        "steps": training.pop("steps", None),
        "model": model,
        "training": training,
    }
    examples = None if usual.get("examples") == run.examples else run.examples
    choices = replace(choices, **changes, examples=examples)
    arguments = {task.name: argument}
    if list(seeds) == list(range(len(seeds))):
        return study_command([task], [run.pe], len(seeds), choices, arguments)
    train = study_command([task], [run.pe], None, choices, arguments)
    return f"for seed in {' '.join(map(str, seeds))}; do {train} --seed $seed; done"


def _option(name: str, value: object) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is None:
        return []
    if isinstance(value, dict):
        return [word for key, each in value.items() for word in _option(f"{name}.{key}", each)]
    if isinstance(value, bool):
        return [f"{flag}={str(value).lower()}"]
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
