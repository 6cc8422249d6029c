"""A request means the same wherever it is made, or is refused."""

import inspect
from pathlib import Path

import pytest
from support.samples import written

import lengthgen
from lengthgen.cli.app import app

COMMANDS = [name for name in app if not name.startswith("-")]


@pytest.mark.parametrize(
    "tasks", [["parity", "parity:scratchpad"], ["binary_majority", "addition:turing"]]
)
def test_a_sweep_plans_the_runs_that_a_study_does(tasks):
    class PlannedError(Exception):
        pass

    def stop_once_planned(progress):
        if progress.task == tasks[-1]:
            raise PlannedError

    with pytest.raises(PlannedError):
        lengthgen.study(*tasks, seeds=1, out="study", on_progress=stop_once_planned)
    swept = lengthgen.sweep({"task": tasks, "seeds": 1}, dry_run=True).runs
    assert {Path(run.directory).name for run in swept} == {
        path.name for path in Path("study/runs").iterdir()
    }


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["study", "parity", "--model", "4", "--steps=0"], "--model.layers"),
        (["train", "parity", "--training=64", "--steps=0"], "--training.batch-size"),
        (["reproduce", "rasp-l", "--slurm", "30", "--dry-run"], "--slurm.minutes"),
    ],
)
def test_a_group_of_options_takes_no_bare_value(arguments, named, cli):
    status, _, complaint = cli(*arguments)
    assert (status, named in complaint) == (2, True)


def test_the_class_of_warnings_is_public():
    assert issubclass(lengthgen.LengthgenWarning, UserWarning)


def test_predict_takes_in_python_what_it_takes_as_a_command():
    verdicts = lengthgen.predict(regex_file=written("r.txt", "(aa)*\n(ab)*"), pe="none,learned")
    assert [each.prediction for each in verdicts] == ["fails", *["generalizes"] * 3]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_of_a_command_is_a_keyword(command):
    keywords = inspect.signature(getattr(lengthgen, command)).parameters
    flags = (each.name for each in app[command].assemble_argument_collection() if not each.children)
    options = {flag[2:].split(".")[0].replace("-", "_") for flag in flags if flag.startswith("--")}
    assert options - {"json", "words", "tensorboard"} <= keywords.keys()


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="train_lenght"):
        lengthgen.study("parity", train_lenght=5)
