import csv
import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from math import comb
from pathlib import Path

import psutil
import pytest
from support.samples import DYCK, ROOT, TINY, written

import lengthgen
from lengthgen import LengthgenError, RunFailedError
from lengthgen.results.intervals import median_interval
from lengthgen.results.run_directory import locked

pytestmark = pytest.mark.long

BASE = TINY | {"task": "parity", "seeds": 2}
GRID = BASE | {"model": {"layers": 1, "width": [8, 16]}}


@pytest.fixture(scope="module")
def _swept_once(tmp_path_factory):
    return lengthgen.sweep(GRID, out=tmp_path_factory.mktemp("sweep"), workers=1)


@pytest.fixture
def swept(_swept_once):
    """Its finished runs, copied to `s`."""
    shutil.copytree(_swept_once.directory, "s")
    return _swept_once


def finished_files():
    return {path: path.stat().st_mtime_ns for path in Path("s").glob("runs/*/[mr]*.json")}


def test_each_combination_has_its_own_rows_and_finding(swept):
    rows = list(csv.DictReader(Path("s/results.csv").read_text().splitlines()))
    assert list(rows[0])[8:10] == ["prediction", "model.width"]
    assert [(row["model.width"], row["seed"]) for row in rows[::3]] == [
        ("8", "0"),
        ("8", "1"),
        ("16", "0"),
        ("16", "1"),
    ]
    wide = swept.study.findings[1]
    assert wide.settings == {"model.width": 16}
    assert wide.intervals[2] == tuple(sorted(run.bins[2].exact_match for run in wide.runs))
    alone = lengthgen.train("parity", seed=1, **TINY | {"model": {"layers": 1, "width": 16}})
    assert alone.run.bins == wide.runs[1].bins


def test_finished_runs_are_not_redone_by_the_sweep_or_by_a_findings_command(swept, cli):
    before = finished_files()
    assert lengthgen.sweep(GRID, out="s").study.scores == swept.study.scores
    assert cli(*shlex.split(swept.study.findings[1].command)[1:], "--out", "s")[0] == 0
    assert finished_files() == before
    more = lengthgen.sweep(GRID | {"seeds": 3}, out="s", dry_run=True)
    assert [run.state for run in more.runs] == ["finished", "finished", "waiting"] * 2


def test_a_report_can_be_made_at_any_time(swept, cli):
    assert lengthgen.report("s").scores == swept.study.scores
    first, _, third, _ = (Path("s/runs", Path(run.directory).name) for run in swept.runs)
    (first / "result.json").unlink()
    (third / "result.json").write_text("{")
    study = lengthgen.report("s")
    assert study.unfinished[first.name] == "not finished yet"
    assert "is damaged" in study.unfinished[third.name]
    assert all("1 of 2 seeds did not finish" in each.summary for each in study.findings)
    assert "not finished yet" in Path(study.report).read_text()
    assert "left out: 2" in cli("report", "s")[1]
    assert "holds no runs" in cli("report", ".")[2]


def test_a_nan_and_a_killed_worker_do_not_sink_the_rest():
    parts = [{}, {"training": {"learning_rate": 1e30}}, {"steps": 1_000_000}]

    def kill_the_long_run(run):
        for child in psutil.Process().children() if run.step and run.steps == 1_000_000 else ():
            with suppress(psutil.NoSuchProcess):  # an earlier report had it killed
                if "lengthgen.experiments.worker" in child.cmdline():
                    child.send_signal(signal.SIGKILL)

    grid = BASE | {"seeds": 1, "grid": parts}
    with pytest.raises(RunFailedError, match="2 of 3 runs") as failure:
        lengthgen.sweep(grid, out="s", workers=1, on_progress=kill_the_long_run)
    page = Path("s/report.html").read_text()
    for cause in ("killed by signal 9", "the loss became"):
        assert cause in str(failure.value)
        assert cause in page
    assert len(lengthgen.report("s").findings) == 1


def test_a_disk_that_takes_no_more_loses_no_finished_run(swept):
    before = finished_files()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    code = (
        "import resource, lengthgen\n"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, (3_000, {limits[1]}))\n"
        f"lengthgen.sweep({GRID | {'seeds': 3}}, out='s', workers=1)"
    )
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, env=environment)
    assert b"2 of 6 runs did not finish" in ended.stderr
    assert b"cannot write" in ended.stderr
    assert finished_files().items() >= before.items()
    assert lengthgen.report("s").scores == swept.study.scores


def test_a_second_sweep_in_the_same_directory_is_turned_away(swept, monkeypatch):
    monkeypatch.setattr("lengthgen.results.run_directory._LOCK_WAIT_SECONDS", 0)
    before = finished_files()
    with locked(Path("s")), pytest.raises(LengthgenError, match="another process is training"):
        lengthgen.sweep(GRID | {"seeds": 3}, out="s")
    assert finished_files() == before


def test_grids_add_up_and_name_files_beside_their_own(cli):
    Path("lab").mkdir()
    written("lab/d.crasp", DYCK)
    text = """
        task = ["parity", "d.crasp", "parity"]
        seeds = 2
        model.layers = 1
        [[grid]]
        [[grid]]
        regex = "(ab)*"
        format = ["next", "state"]
        seed = [7]
    """
    runs = lengthgen.sweep(written("lab/g.toml", text), dry_run=True).runs
    assert [(run.task, run.seed) for run in runs] == [
        *((task, seed) for task in ("parity", "lab/d.crasp") for seed in (0, 1)),
        ("(ab)*:next", 7),
        ("(ab)*:state", 7),
    ]
    assert cli("sweep", "lab/g.toml", "--dry-run")[1].endswith("studies/g: 6 waiting\n")
    assert not Path("studies").exists()


def test_a_task_in_python_gets_a_verdict_only_when_it_is_named():
    task = f"{ROOT}/examples/raspl.py:largest"
    swept = lengthgen.sweep(TINY | {"task": task, "seed": 5}, out="s").study
    assert swept.findings[0].command.startswith("for seed in 5; do lengthgen train ")
    predictions = [
        each.findings[0].verdict.prediction
        for each in (swept, lengthgen.report("s"), lengthgen.report("s", task))
    ]
    assert predictions == ["generalizes", "unknown", "generalizes"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task = parity", "this is not TOML: Invalid value (at line 1, column 8)"),
        ("", "g.toml is empty"),
        ("seeds = 2", "give one task"),
        ('tasks = "parity"', "did you mean `task`"),
        ('task = "parity"\nmodel.layer = 2', "did you mean `layers`"),
        ('task = "parity"\nmodel = 2', "must be a table"),
        ('task = "parity"\npe = []', "empty list"),
        ('task = "parity"\npe = ["none", "roope"]', "pe = roope: unknown position scheme"),
        ('task = "parity"\nsteps = 1.5', "`steps` is not valid"),
        ('task = "parity"\nseeds = [1, 2]', "write `seed = [...]`"),
        ('task = "parity"\nseed = -1', "a seed must be"),
        ('task = "parity"\ntrain_length = 9\ntest_length = 9', "above the training length"),
        ('task = "parity"\nseeds = 99999\nsteps = [1, 2]', "the limit is 100,000"),
        ('task = "parity"\nversion = 2', "upgrade"),
        ('task = "parity"\nslurm.partition = "a\\nrm x"', "`partition` is not valid"),
        ('task = "parity"\nslurm.partition = "a\\n"', "`partition` is not valid"),
        ("a = " + "[" * 5_000, "this is not TOML"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_runs(text, message, cli):
    status, _, complaint = cli("sweep", written("g.toml", text), "--out", "s")
    assert (status, Path("s").exists()) == (2, False)
    assert message in complaint


def test_slurm_is_not_guessed_at(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(LengthgenError, match="no Slurm cluster"):
        lengthgen.sweep(GRID, on="slurm")


@pytest.mark.parametrize("count", range(6, 40))
def test_the_interval_is_the_narrowest_with_its_confidence(count):
    low, high = median_interval(range(count))

    def covers(low):
        return sum(comb(count, below) for below in range(low + 1, count - low)) / 2**count

    assert low + high == count - 1
    assert covers(low) >= 0.95 > covers(low + 1)
