"""What users' scripts and stored runs depend on, against `pins.json`.

That file was written by this one, run as a script on the last release. So only public names appear
here, and a pin changes only together with an entry in the changelog.
"""

import hashlib
import json
import re
import tempfile
from contextlib import chdir, redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path

import pytest
from safetensors import safe_open

import lengthgen
from lengthgen.cli import main

PINS_FILE = Path(__file__).with_name("pins.json")
DYCK = "ALPHABET: l r\nOut = #(#l < #r) = 0 & #l = #r\n"
FILES = {
    "dyck.crasp": DYCK,
    "door.json": json.dumps(
        {"start": "s", "accept": ["s"], "transitions": {"s": {"a": "t"}, "t": {"b": "s"}}}
    ),
    "words.csv": "prompt,answer\n"
    + "".join(f"x{n:b},{n.bit_count() % 3}\n" for n in range(1, 1024)),
}


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def write_files():
    for name, text in FILES.items():
        Path(name).write_text(text)


USUAL_INPUTS = {"training": {"inputs": "usual", "jitter": False}}
TWO_LAYERS = {
    "model": {"layers": 2},
    "training": USUAL_INPUTS["training"] | {"learning_rate": 0.003, "muon_rate": 0.005},
}
"""The changelog's two ways to get the release's `fast` recipe."""
RETUNED = re.compile(
    r".*_(star|plus):next|(tomita|d)_\d+:next|(majority|.*_interleave|induction_stride[23]\w+):plain"
    r"|(count|mode|multiplication_\d|sgd|random_machine):.*|addition:(?!hints_carry).*"
    r"|parity:scratchpad"
)
"""The tasks whose `fast` recipe the changelog says is new."""
SCHEMES = ["none", "learned", "hard_alibi"]


def run_names(task, fast=None):
    """A run's name ends in the hash of all its settings, so this pins the recipes too."""
    write_files()
    grid = {"task": task, "pe": SCHEMES, "seeds": 1}
    names = []
    for recipe, changes in (("fast", fast or {}), ("paper", {})):
        try:
            runs = lengthgen.sweep(grid | {"recipe": recipe} | changes, dry_run=True).runs
        except lengthgen.LengthgenError:
            runs = ()
        names += [Path(run.directory).name.rpartition("-")[2] for run in runs]
    return " ".join(names)


def draws(posed):
    write_files()
    task, _, inputs = posed.partition(" ")
    examples = lengthgen.sample(task, inputs=inputs or None, min_length=3, length=9, count=6)
    return digest([(each.prompt, each.answer) for each in examples])


def scored_prompts(task):
    prompts = []

    def record(prompt):
        prompts.append(prompt)
        return []

    lengthgen.eval(record, task=task, train_length=6, examples=20, seed=3)
    return digest(prompts)


def tensors(pe):
    options = {"train_length": 4, "steps": 1, "examples": 2, "model": {"layers": 1, "width": 8}}
    trained = lengthgen.train("parity", pe=pe, **options)
    with safe_open(Path(trained.directory, "model.safetensors"), "numpy") as file:
        names = sorted(file.keys())
        return digest([(name, file.get_slice(name).get_shape()) for name in names])


def reproduced_runs(paper):
    plan = lengthgen.reproduce(paper, scale="paper", dry_run=True)
    return digest([(each.name, each.runs, each.petaflop) for each in plan.experiments])


def flags(command):
    from lengthgen.cli.app import app

    with redirect_stdout(StringIO()):
        assert main([command, "--help"]) == 0
    names = (name for each in app[command].assemble_argument_collection() for name in each.names)
    return " ".join(sorted(name for name in names if re.match(r"--(?!.*no-)", name)))


def json_fields(record):
    schema = getattr(lengthgen, record).model_json_schema()
    parts = {record: schema, **schema.get("$defs", {})}
    fields = (field for part in parts.values() for field in part.get("properties", ()))
    return " ".join(sorted(set(fields)))


EXACT = {each.__name__: each for each in (run_names, draws, scored_prompts, tensors)}
EXACT["reproduced_runs"] = reproduced_runs
MAY_GROW = {each.__name__: each for each in (flags, json_fields)}


@cache
def pins():
    return json.loads(PINS_FILE.read_text()) if PINS_FILE.exists() else {}


def cases(kinds):
    return [(kind, key) for kind in kinds for key in pins().get(kind, ())]


@pytest.mark.parametrize(("kind", "key"), cases(EXACT))
def test_it_is_as_in_the_release(kind, key):
    if kind == "run_names" and RETUNED.fullmatch(key):
        of_the_paper = slice(-len(SCHEMES), None)
        assert run_names(key).split()[of_the_paper] == pins()[kind][key].split()[of_the_paper]
        return
    ways = [(), (USUAL_INPUTS,), (TWO_LAYERS,)] if kind == "run_names" else [()]
    assert pins()[kind][key] in (EXACT[kind](key, *way) for way in ways)


@pytest.mark.parametrize(("kind", "key"), cases(MAY_GROW))
def test_no_name_of_the_release_is_gone(kind, key):
    assert set(MAY_GROW[kind](key).split()) >= set(pins()[kind][key].split())


def test_every_kind_is_pinned():
    assert all(pins()[kind] for kind in EXACT | MAY_GROW)


def keys():
    catalogue = lengthgen.tasks()
    posed = [f"{task.name}:{format}" for task in catalogue for format in task.formats]
    named = [f"{task.name} {inputs}" for task in catalogue for inputs in task.inputs]
    public = {name: getattr(lengthgen, name) for name in lengthgen.__all__}
    return {
        "run_names": [*posed, *FILES],
        "draws": [*posed, *named, *FILES],
        "scored_prompts": ["parity", "tomita_4", "dyck_1", "addition:turing"],
        "tensors": "none learned sinusoidal rope alibi hard_alibi t5 randomized".split(),  # noqa: SIM905
        "reproduced_runs": ["rasp-l", "turing-programs"],
        "flags": [name for name in public if name.islower() and callable(public[name])],
        "json_fields": [name for name, each in public.items() if hasattr(each, "model_fields")],
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        measure, found = EXACT | MAY_GROW, {}
        for kind, names in keys().items():
            found[kind] = {}
            for key in names:
                try:
                    found[kind][key] = measure[kind](key)
                except lengthgen.LengthgenError as error:
                    print(f"not pinned: {kind} of {key}: {error.message}")  # noqa: T201
    PINS_FILE.write_text(json.dumps(found, indent=0) + "\n")
