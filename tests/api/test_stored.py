"""Stored directories still open, and damaged ones are refused with the cause."""

import json
import shutil
from pathlib import Path

import pytest
import safetensors
import safetensors.torch
import torch
from support.samples import ROOT

import lengthgen
from lengthgen import LengthgenError

STORED = ROOT / "tests" / "stored"
FINISHED = sorted((STORED / "study-v2" / "runs").iterdir())
TRAINED = {"v1": STORED / "model-v1", "v2": FINISHED[0]}
RUN_FILES = ("run.json", "model.json", "model.safetensors", "result.json")
COMMANDS = (
    lambda: lengthgen.eval("m", examples=5),
    lambda: lengthgen.run("m", ["ab"]),
    lambda: lengthgen.inspect("m"),
    lambda: lengthgen.inspect("m", "ab"),
    lambda: lengthgen.export("m", to="transformer-lens", out="exported"),
)


def every_command_refuses(cause):
    for command in COMMANDS:
        with pytest.raises(LengthgenError, match=cause):
            command()


def edit(path, field, value):
    document = inner = json.loads(Path(path).read_text())
    *way, last = (int(key) if key.isdigit() else key for key in field.split("."))
    for key in way:
        inner = inner[key]
    assert inner[last] != value
    inner[last] = value
    Path(path).write_text(json.dumps(document))


def halve(path):
    data = Path(path).read_bytes()
    Path(path).write_bytes(data[: len(data) // 2])


def resume(directory):
    """The steps that were reported, for a stored run of parity."""
    stored, seen = json.loads((directory / "run.json").read_text()), []
    arguments = {key: stored[key] for key in ("train_length", "examples", "model", "training")}
    arguments["training"]["inputs"] = "usual"  # the default when it was stored
    lengthgen.train("parity", out="m", on_progress=seen.append, **arguments)
    return [each.step for each in seen]


@pytest.mark.parametrize("version", TRAINED)
def test_a_stored_model_still_opens(version):
    stored = json.loads((TRAINED[version] / "result.json").read_text())["bins"][0]["by_length"]
    share = sum(at["correct"] for at in stored) / sum(at["examples"] for at in stored)
    assert lengthgen.eval(TRAINED[version])[0].exact_match == pytest.approx(share, abs=0.03)
    assert [r.accepted for r in lengthgen.run(TRAINED[version], ["aab", "abb"])] == [True, False]


@pytest.mark.parametrize("name", ["unfinished-v1", "unfinished-v2"])
def test_a_stored_checkpoint_still_resumes(name):
    shutil.copytree(STORED / name, "m")
    steps = resume(STORED / name)
    assert (steps[0], steps[-1]) == (16, 30)
    assert len(lengthgen.eval("m")) == 3


def test_a_stored_study_still_gives_its_table_also_with_an_older_run_among_them():
    shutil.copytree(STORED / "study-v2", "s")
    assert lengthgen.report("s").unfinished == {}
    now, then = (each / "results.csv" for each in (Path("s"), STORED / "study-v2"))
    for row, old in zip(now.read_text().splitlines(), then.read_text().splitlines(), strict=True):
        assert row.startswith(f"{old},")
    shutil.copytree(TRAINED["v1"], "s/runs/older")
    assert [len(each.runs) for each in lengthgen.report("s").findings] == [2, 1]


def test_other_spacing_and_line_ends_are_no_edit():
    shutil.copytree(TRAINED["v2"], "m")
    for path in Path("m").glob("*.json"):
        text = json.dumps(json.loads(path.read_text()), indent=4, sort_keys=True)
        path.write_bytes(text.replace("\n", "\r\n").encode())
    assert lengthgen.eval("m") == lengthgen.eval(TRAINED["v2"])


@pytest.mark.parametrize(
    ("directory", "file"),
    [(each, file) for each in TRAINED.values() for file in RUN_FILES]
    + [(STORED / "compiled-crasp-v1", file) for file in ("compiled.json", "model.safetensors")],
)
def test_a_file_that_is_cut_short_empty_or_missing_is_named(directory, file):
    shutil.copytree(directory, "m")
    halve(Path("m", file))
    every_command_refuses(f"{file} .*cut short")
    Path("m", file).write_bytes(b"")
    every_command_refuses(file)
    Path("m", file).unlink()
    if file == "result.json":  # as after a crash between saving the model and its scores
        assert lengthgen.eval("m") == lengthgen.eval(directory)
    else:
        every_command_refuses(file)


@pytest.mark.parametrize("version", TRAINED)
@pytest.mark.parametrize(
    ("file", "field", "value"),
    [
        ("model.json", "config.shape.width", 4),
        ("model.json", "config.shape.layers", 2),
        ("model.json", "config.shape.heads", 4),
        ("model.json", "config.shape.log_scaling", False),
        ("model.json", "config.pe", "randomized"),
        ("model.json", "config.context", 500),
        ("model.json", "config.vocabulary", ["b", "a", "<sep>", "reject", "accept", "<bos>"]),
        ("model.json", "version", 9),
        ("run.json", "task.text", "ALPHABET: a b\nOut = #a < #b\n"),
        ("run.json", "task.read_at", "end"),
        ("run.json", "pe", "none"),
        ("run.json", "model.heads", 4),
        ("run.json", "train_length", 3),
        ("run.json", "seed", 7),
        ("result.json", "settings.seed", 7),
        ("result.json", "bins.0.by_length.0.correct", 1_000),
        ("result.json", "bins.2.length_max", 900),
        ("result.json", "bins.1.by_length", []),
        ("result.json", "bins", []),
    ],
)
def test_an_edited_run_is_refused(version, file, field, value):
    shutil.copytree(TRAINED[version], "m")
    edit(Path("m", file), field, value)
    sealed = version == "v2" and field != "version"
    every_command_refuses(f"{file} was changed" if sealed else file)


def test_an_edit_is_not_hidden_by_dropping_the_checksum():
    shutil.copytree(TRAINED["v2"], "m")
    Path("m/result.json").unlink()
    settings = json.loads(Path("m/run.json").read_text()) | {"train_length": 3}
    del settings["sha256"]
    Path("m/run.json").write_text(json.dumps(settings))
    every_command_refuses("run.json was changed")
    edit("m/run.json", "version", 1)
    every_command_refuses("model.json is not from the run")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("config.context", 10**9),
        ("interface.portable_up_to", 10**9),
        ("config.vocabulary.0", "z"),
        ("config.blocks.0.heads", 7),
        ("config.dtype", "float64"),
        ("interface.task.name", "parity"),
    ],
)
def test_an_edited_compiled_model_is_refused(field, value):
    shutil.copytree(STORED / "compiled-crasp-v1", "m")
    edit("m/compiled.json", field, value)
    every_command_refuses("compiled.json was changed")


@pytest.mark.parametrize(
    ("source", "files", "cause"),
    [
        (FINISHED[1], ["run.json"], "result.json is not from .*`seed` is 0, not 1"),
        (FINISHED[1], ["result.json"], "result.json is not from .*`seed` is 1, not 0"),
        (FINISHED[1], ["run.json", "result.json"], "model.json is not from"),
        (FINISHED[1], ["model.json"], "model.json is not from"),
        (FINISHED[1], ["model.safetensors"], "model.safetensors was cut short or changed"),
        (FINISHED[1], ["model.json", "model.safetensors"], "model.json is not from"),
        (STORED / "compiled-crasp-v1", ["compiled.json", "model.safetensors"], "mixes two"),
    ],
)
def test_files_of_another_model_are_refused(source, files, cause):
    shutil.copytree(FINISHED[0], "m")
    for file in files:
        shutil.copy(source / file, "m")
    every_command_refuses(cause)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda run: edit(run / "result.json", "bins.2.by_length.0.correct", 1), "was changed"),
        (lambda run: edit(run / "run.json", "seed", 5), "run.json was changed"),
        (lambda run: shutil.copy(FINISHED[0] / "result.json", run), "`seed` is 0, not 1"),
        (lambda run: halve(run / "run.json"), "cut short"),
        (lambda run: (run / "run.json").unlink(), "cannot read"),
        (lambda run: shutil.copytree(FINISHED[0], run, dirs_exist_ok=True), "count twice"),
    ],
)
def test_a_report_leaves_out_a_damaged_run_and_says_why(damage, cause):
    shutil.copytree(STORED / "study-v2", "s")
    damage(Path("s/runs", FINISHED[1].name))
    study = lengthgen.report("s")
    assert cause in study.unfinished[FINISHED[1].name]
    assert {row.seed for row in study.scores} == {0}
    halve(Path("s/runs", FINISHED[0].name, "result.json"))
    with pytest.raises(LengthgenError, match=r"none of the 2 runs .*result.json is damaged"):
        lengthgen.report("s")


def rewrite_checkpoint(tensors=dict, **metadata):
    with safetensors.safe_open("m/checkpoint.safetensors", framework="pt") as file:
        metadata = file.metadata() | metadata
    saved = safetensors.torch.load(Path("m/checkpoint.safetensors").read_bytes())
    safetensors.torch.save_file(saved | tensors(saved), "m/checkpoint.safetensors", metadata)


def one_row(saved):
    return {"embedding.weight": saved["embedding.weight"][:1].clone()}


def doubled(saved):
    return {"embedding.weight": 2 * saved["embedding.weight"]}


@pytest.mark.parametrize(
    ("version", "damage", "cause"),
    [
        ("v1", lambda: halve("m/checkpoint.safetensors"), "cut short"),
        ("v1", lambda: rewrite_checkpoint(one_row), "not from the run"),
        ("v1", lambda: rewrite_checkpoint(steps="31"), "step 31 .* cannot be"),
        ("v1", lambda: rewrite_checkpoint(version="9"), "version 9"),
        ("v2", lambda: halve("m/checkpoint.safetensors"), "cut short"),
        ("v2", lambda: rewrite_checkpoint(doubled), "was changed"),
        ("v2", lambda: rewrite_checkpoint(steps="17"), "was changed"),
        ("v2", lambda: edit("m/run.json", "seed", 1), "run.json was changed"),
        ("v2", lambda: Path("m/run.json").unlink(), "is there already"),
    ],
)
def test_a_damaged_run_is_not_resumed(version, damage, cause):
    shutil.copytree(STORED / f"unfinished-{version}", "m")
    every_command_refuses("no finished model")
    damage()
    with pytest.raises(LengthgenError, match=cause):
        resume(STORED / f"unfinished-{version}")


def test_the_checkpoint_of_another_seed_is_not_resumed():
    stored = json.loads((STORED / "unfinished-v2/run.json").read_text())
    arguments = {key: stored[key] for key in ("train_length", "examples", "model", "training")}
    lengthgen.train("parity", out="m", seed=1, **arguments)
    halve("m/model.safetensors")
    with pytest.raises(LengthgenError, match="cut short"):
        lengthgen.train("parity", out="m", seed=1, **arguments)
    Path("m/result.json").unlink()
    shutil.copy(STORED / "unfinished-v2/checkpoint.safetensors", "m")
    with pytest.raises(LengthgenError, match="not from the run"):
        lengthgen.train("parity", out="m", seed=1, **arguments)


def test_a_stored_model_of_a_plug_in_still_opens():
    stored = STORED / "plug-in-v3"
    bins = json.loads((stored / "result.json").read_text())["bins"]
    model = lengthgen.load(stored, arch=f"{stored}/sums.py:Sums")
    for mistake in (each for measured in bins for each in measured["mistakes"]):
        ids = [model.vocabulary.index(each) for each in ("<bos>", *mistake["prompt"], "<sep>")]
        assert (
            model.vocabulary[model(torch.tensor([ids]))[0, -1].argmax()] == mistake["predicted"][0]
        )
    assert len(lengthgen.eval(stored, arch=f"{stored}/sums.py:Sums")) == len(bins) == 3
