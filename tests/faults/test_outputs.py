"""No command loses a file: not its input, and not one that something else wrote."""

import inspect
import shutil
from pathlib import Path

import pytest
from support.samples import DYCK, ROOT, written

import lengthgen
from lengthgen.cli.app import app

STRANGER = b"somebody's work\n"
STORED = ROOT / "tests" / "stored"
BRIEF = ["--train-length=4", "--steps=2", "--examples=10", "--model.layers=1", "--model.width=8"]
GRID = """task = "../dyck.crasp"
seeds = 1
train_length = 4
steps = 2
examples = 10
model = {layers = 1, width = 8}
"""
REQUESTS = {
    "study": ["../dyck.crasp", "--seeds=1", *BRIEF, "--out=out"],
    "advise": ["--regex=[ab]*b", "--train", "--seeds=1", *BRIEF, "--out=out"],
    "train": [ROOT / "examples/votes.csv", *BRIEF[1:], "--out=out"],
    "sweep": ["../grids/grid.toml", "--out=out"],
    "report": ["out"],
    "compare": ["../sorted", "../tuple", "--out=out"],
    "reproduce": ["formal-framework", "--only=positions", "--seeds=1", "--out=out"],
    "sample": ["sort", "--out=out/train.src"],
    "eval": [STORED / "model-v1", "--examples=10", "--out=out"],
    "compile": ["../dyck.crasp", "--out=out"],
    "inspect": [STORED / "compiled-crasp-v1", "ε", "--show=logits", "--out=out"],
    "export": [STORED / "model-v1", "--to=huggingface", "--out=out"],
    "learn": [ROOT / "examples/and.txt", "--raspl", "--out=out/program.py"],
}
"""For each command that writes, a request that it answers quickly."""
STUDIES = ("study", "advise")


@pytest.fixture(autouse=True)
def _quick(monkeypatch, request):
    written("dyck.crasp", DYCK)
    Path("grids").mkdir()
    written("grids/grid.toml", GRID)
    if "command" in request.fixturenames:
        from lengthgen.experiments.papers import position_fits
        from lengthgen.experiments.plan import Run

        monkeypatch.setattr(Run, "is_only_in_memory", True)  # no worker has to load torch again
        monkeypatch.setattr(position_fits, "fit", lambda *_: (0.1, 0.2, 0.3))


def files_in(directory):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


def test_every_command_that_writes_has_a_request():
    def writes(name):
        return not {"out", "overwrite"}.isdisjoint(inspect.signature(functions[name]).parameters)

    functions = {name: getattr(lengthgen, name) for name in app if not name.startswith("-")}
    assert set(filter(writes, functions)) == set(REQUESTS)
    assert all("overwrite" in inspect.signature(functions[name]).parameters for name in REQUESTS)


@pytest.mark.parametrize(
    "command",
    [pytest.param(name, marks=[pytest.mark.long] if name in STUDIES else []) for name in REQUESTS],
)
def test_a_strangers_file_at_any_path_is_unharmed(command, cli, monkeypatch, tmp_path):
    def start_in(name):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        if command == "report":
            shutil.copytree(STORED / "study-v2/runs", "out/runs")

    if command == "compare":
        for function in (sorted, tuple):
            lengthgen.eval(function, task="sort", examples=5, out=function.__name__)
    start_in("first")
    before = files_in(".")
    status, _, complaint = cli(command, *REQUESTS[command])
    assert status == 0, complaint
    paths = sorted(files_in(".").keys() - before.keys())
    assert paths
    assert cli(command, *REQUESTS[command])[0] == 0  # the same request needs no flag

    # Files that are gone again when a run has ended.
    runs = [path.parent for path in paths if path.name == "run.json"]
    passing = ("checkpoint.safetensors", "error.txt", ".lock", ".notes.partial")
    paths += [run / name for run in runs[:1] for name in passing]
    for number, path in enumerate({path.name: path for path in paths}.values()):
        start_in(f"again-{number}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(STRANGER)
        status, _, complaint = cli(command, *REQUESTS[command])
        assert path.read_bytes() == STRANGER, path
        assert status == 0 or (status == 2 and path.name in complaint), (path, complaint)


@pytest.mark.parametrize("flag", [[], ["--overwrite"]])
@pytest.mark.parametrize(
    ("source", "name", "arguments"),
    [
        ("votes.csv", "results.csv", ["study", "results.csv", "--steps=2", "--out=."]),
        ("votes.csv", "v.csv", ["sample", "v.csv", "--length=9", "--out=./v.csv"]),
        ("wordy.crasp", "w.crasp", ["learn", "--target=w.crasp:recognition", "--out=w.crasp"]),
        ("door.json", "model.json", ["train", "model.json", "--steps=2", "--out=."]),
        ("door.json", "compiled.json", ["compile", "compiled.json", "--out=."]),
    ],
)
def test_an_input_is_never_replaced(source, name, arguments, flag, cli):
    shutil.copy(ROOT / "examples" / source, name)
    before = files_in(".")
    status, _, complaint = cli(*arguments, *flag)
    assert (status, "is an input" in complaint) == (2, True), complaint
    assert {path: data for path, data in files_in(".").items() if data} == before


def test_an_input_is_known_under_another_name(cli):
    shutil.copy(ROOT / "examples/votes.csv", "votes.csv")
    Path("link.csv").symlink_to("votes.csv")
    status, _, complaint = cli("sample", "link.csv", "--out=votes.csv", "--overwrite")
    assert (status, "is an input" in complaint) == (2, True)


def test_half_of_a_pair_of_files_is_not_written(cli):
    written("train.tgt", "mine")
    assert cli("sample", "sort", "--out=train.src")[0] == 2
    assert not Path("train.src").exists()
    assert cli("sample", "sort", "--out=train.src", "--overwrite")[0] == 0
    assert Path("train.tgt").read_text() != "mine"


def test_scores_with_other_settings_need_the_flag(cli):
    asked = ["eval", STORED / "model-v1", "--out=scores"]
    assert cli(*asked, "--examples=10")[0] == 0
    first = files_in("scores")
    assert "--overwrite" in cli(*asked, "--examples=11")[2]
    assert files_in("scores") == first
    assert cli(*asked, "--examples=11", "--overwrite")[0] == 0
    assert files_in("scores") != first


def test_a_table_that_was_edited_is_no_longer_ours():
    shutil.copytree(STORED / "study-v2", "study")  # its table is from before receipts
    lengthgen.report("study")
    edited = Path("study/results.csv").read_text() + "my own row\n"
    written("study/results.csv", edited)
    with pytest.raises(lengthgen.LengthgenError, match="there already"):
        lengthgen.report("study")
    assert Path("study/results.csv").read_text() == edited


def test_a_run_with_other_settings_is_replaced_only_on_request(cli):
    asked = ["train", "parity", *BRIEF, "--out=model"]
    assert cli(*asked)[0] == 0
    written("model/notes.txt", "mine")
    assert "other settings" in cli(*asked, "--seed=1")[2]
    assert cli(*asked, "--seed=1", "--overwrite")[0] == 0
    assert lengthgen.eval("model")[0].seed == 1
    assert Path("model/notes.txt").read_text() == "mine"
