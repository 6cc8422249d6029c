"""Sweeps on a real Slurm, which `make test-slurm` starts."""

import os
import pickle
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.samples import ROOT, TINY, written

import lengthgen
from lengthgen import LengthgenError, LengthgenWarning, RunFailedError

pytestmark = pytest.mark.skipif("LENGTHGEN_TEST_CLUSTER" not in os.environ, reason="needs Slurm")

GRID = TINY | {"task": "parity", "seeds": 2}
OUT = "a b;$(touch hacked)"


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def weights(sweep):
    return [Path(run.directory, "model.safetensors").read_bytes() for run in sweep.runs]


def job_of(run):
    return Path(run.directory, "job.txt").read_text()


def said(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def queue():
    return said("squeue", "--all", "--array", "--noheader", "--format=%i")


def wrap(command, script, monkeypatch):
    """Puts a script in front of one of Slurm's commands."""
    Path("bin").mkdir(exist_ok=True)
    wrapper = Path("bin", command).resolve()
    wrapper.write_text(f'#!/bin/bash\n{script}\nexec {shutil.which(command)} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}:{os.environ['PATH']}")


@pytest.fixture(autouse=True)
def _empty_cluster():
    yield
    said("scancel", "--me")
    until(lambda: not said("squeue", "--all", "--states=all", "--noheader"))


@pytest.fixture
def held(monkeypatch):
    """Jobs stay in the queue until they are released."""
    wrap("sbatch", 'set -- --begin=now+1hour "$@"', monkeypatch)


def test_an_array_gives_the_same_numbers_as_the_local_pool():
    grid = GRID | {"pe": ["none", "learned"]}
    submitted = lengthgen.sweep(grid, on="slurm", out=OUT, detach=True)
    jobs = list(map(job_of, submitted.runs))
    assert len({job.partition("_")[0] for job in jobs}) == 1 < len(set(jobs))

    there, here = lengthgen.sweep(grid, on="slurm", out=OUT), lengthgen.sweep(grid, out="here")
    assert list(map(job_of, there.runs)) == jobs
    assert there.study.scores == here.study.scores
    assert weights(there) == weights(here)
    assert not list(Path().rglob("hacked"))


def test_a_job_that_runs_out_of_time_is_requeued_and_resumes():
    grid = GRID | {"seeds": 1, "steps": 2_500, "backend": "autograd"}  # slow enough to stop
    (run,) = lengthgen.sweep(grid, on="slurm", out="there", detach=True).runs
    job = job_of(run)
    until(Path(run.directory, "checkpoint.safetensors").exists)
    said("scancel", "--signal=USR2", job)  # what Slurm sends shortly before the limit
    until(lambda: "JobState=PENDING" in said("scontrol", "show", "job", job))
    assert "Restarts=1" in said("scontrol", "show", "job", job)
    assert Path(run.directory, "checkpoint.safetensors").exists()

    there = lengthgen.sweep(grid, on="slurm", out="there")
    assert job_of(run) == job
    assert weights(there) == weights(lengthgen.sweep(grid, out="here"))


def test_a_cancelled_job_and_a_failed_run_lose_nothing_else():
    rates = {"training": {"learning_rate": 1e30}}
    grid = GRID | {"seeds": 1, "grid": [{}, rates, {"steps": 1_000_000}]}

    def cancel_the_long_run(run):
        if run.finished:
            said("scancel", job_of(lengthgen.sweep(grid, out="s", dry_run=True).runs[2]))

    with pytest.raises(RunFailedError, match="2 of 3 runs") as failure:
        lengthgen.sweep(grid, on="slurm", out="s", on_progress=cancel_the_long_run)
    assert "was cancelled or killed" in str(failure.value)
    assert "the loss became" in str(failure.value)
    study = lengthgen.report("s")
    assert (len(study.findings), len(study.unfinished)) == (1, 2)


def test_a_refusal_of_slurms_is_passed_on():
    with pytest.raises(RunFailedError, match=r"(?i)invalid partition"):
        lengthgen.sweep(GRID | {"slurm": {"partition": "absent"}}, on="slurm", out="s")


def test_a_sweep_that_is_submitted_from_a_job_inherits_nothing_of_it():
    code = f"import lengthgen; lengthgen.sweep({GRID | {'seeds': 1}}, on='slurm', out='s')"
    job = ["sbatch", "--wait", "--mem-per-cpu=500", "--job-name=outer", "--output=outer.log"]
    script = written("outer.sh", f"#!/bin/sh\n{sys.executable} {written('outer.py', code)}\n")
    assert not subprocess.run([*job, script], check=False).returncode, Path("outer.log").read_text()
    assert len(lengthgen.report("s").findings) == 1


@pytest.mark.parametrize(
    ("wanted", "shown"),
    [
        ({}, "MinMemoryNode=4G"),
        ({"memory_gb": 1, "memory_per": "cpu"}, "MinMemoryCPU=1G"),
        ({"memory_per": "none"}, "MinMemoryNode=0"),
    ],
)
@pytest.mark.usefixtures("held")
def test_the_file_outranks_the_environment_which_gives_defaults(wanted, shown, monkeypatch):
    for name, value in {"JOB_NAME": "x", "TIMELIMIT": "6", "PARTITION": "hidden"}.items():
        monkeypatch.setenv(f"SBATCH_{name}", value)
    grid = GRID | {"seeds": 1, "slurm": wanted | {"minutes": 7}}
    (run,) = lengthgen.sweep(grid, on="slurm", out="s", detach=True).runs
    job = said("scontrol", "show", "job", job_of(run)).split()
    assert {shown, "JobName=lengthgen", "TimeLimit=00:07:00", "Partition=hidden"} <= set(job)


@pytest.mark.parametrize("variable", ["SQUEUE_STATES=RUNNING", "SQUEUE_PARTITION=test"])
@pytest.mark.usefixtures("held")
def test_queued_jobs_are_seen_whatever_the_user_has_squeue_show(variable, monkeypatch):
    grid = GRID | {"slurm": {"partition": "hidden", "minutes": 5}}
    with monkeypatch.context() as patch:
        patch.setenv(*variable.split("="))
        for _ in range(2):
            lengthgen.sweep(grid, on="slurm", out="s", detach=True)
    assert len(queue().split()) == 2


@pytest.mark.usefixtures("held")
def test_jobs_in_a_hidden_partition_are_not_submitted_twice(monkeypatch):
    # Slurm hides nothing from the user who runs it, so this does what it does for any other.
    wrap("squeue", '[[ " $* " == *" --all "* ]] || set -- --partition=test "$@"', monkeypatch)
    grid = GRID | {"slurm": {"partition": "hidden", "minutes": 5}}
    for _ in range(2):
        lengthgen.sweep(grid, on="slurm", out="s", detach=True)
    assert len(queue().split()) == 2


def test_a_sweep_above_the_clusters_limits_is_topped_up():
    swept = lengthgen.sweep(GRID | {"seeds": 11, "steps": 1}, on="slurm", out="s")
    assert [run.state for run in swept.runs] == ["finished"] * 11


def test_so_is_one_above_the_users_quota(monkeypatch):
    # A real quota needs an accounting database.
    quota = """
        last=$(sed -n 's/^#SBATCH --array=0-\\([0-9]*\\).*/\\1/p' "$1")
        if (( $(squeue --noheader --array | wc -l) + last + 1 > 2 )); then
            echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1
        fi"""
    wrap("sbatch", quota, monkeypatch)
    grid = GRID | {"seeds": 4, "steps": 1}
    with pytest.warns(LengthgenWarning, match="no room yet for 2 runs"):
        lengthgen.sweep(grid, on="slurm", out="s", detach=True)
    assert len(list(Path("s").glob("runs/*/job.txt"))) == 4
    assert len(lengthgen.sweep(grid, on="slurm", out="s").study.findings[0].runs) == 4


@pytest.mark.usefixtures("held")
def test_workers_limits_the_whole_sweep_and_not_each_array():
    grid = GRID | {"threads": [1, 2]}
    first, _, second, _ = lengthgen.sweep(grid, on="slurm", out="s", workers=1, detach=True).runs
    ahead, behind = (said("scontrol", "show", "job", job_of(run)) for run in (first, second))
    assert "ArrayTaskThrottle=1" in ahead
    assert f"Dependency=afterany:{job_of(first).partition('_')[0]}" in behind


def test_a_job_that_will_never_start_is_pointed_out():
    with pytest.raises(LengthgenWarning, match="PartitionTimeLimit"):  # warnings are errors here
        lengthgen.sweep(GRID | {"slurm": {"partition": "hidden"}}, on="slurm", out="s")


def test_a_job_that_an_older_version_left_in_the_queue_is_replaced(monkeypatch):
    grid = GRID | {"seeds": 1}
    with monkeypatch.context() as patch:
        wrap("sbatch", 'set -- --hold "$@"', patch)
        (run,) = lengthgen.sweep(grid, on="slurm", out="s", detach=True).runs
    old = job_of(run)
    moved = pickle.GLOBAL + b"lengthgen.workflows.slurm\n_Job\n" + pickle.STOP
    Path("s/slurm", f"{old}_submitted.pkl").write_bytes(moved)
    said("scontrol", "update", f"job={old}", "StartTime=now+2")
    said("scontrol", "release", old)
    assert lengthgen.sweep(grid, on="slurm", out="s").runs[0].state == "finished"
    assert job_of(run) != old


TASK = """
import lengthgen
from rule import answer

task = lengthgen.CustomTask(
    tokens=range(4), sample=lambda n, rng: rng.integers(4, size=n), answer=answer
)
"""
LAB = """
train_length = 6
test_length = 12
steps = 30
examples = 20
seeds = 1

[[grid]]
task = "task.py:task"
arch = "gru.py:GRU"

[[grid]]
task = "votes.csv"
pe = "fire.py:Fire"
model = { layers = 1, width = 8 }
"""


@pytest.fixture
def lab():
    """A sweep whose tasks, model and scheme are a user's files, in a folder of their own."""
    Path("lab").mkdir()
    for name in ("gru.py", "fire.py", "votes.csv"):
        shutil.copy(ROOT / "examples" / name, "lab")
    written("lab/task.py", TASK)
    written("lab/rule.py", "def answer(prompt): return [prompt[0]]")
    return written("lab/grid.toml", LAB)


def test_plug_ins_helpers_and_files_of_examples_reach_the_nodes(lab):
    there, here = lengthgen.sweep(lab, on="slurm", out="there"), lengthgen.sweep(lab, out="here")
    assert [run.state for run in there.runs] == ["finished"] * 2
    assert weights(there) == weights(here)


@pytest.mark.usefixtures("held")
def test_code_that_is_edited_while_its_job_waits_is_not_trained(lab):
    runs = lengthgen.sweep(lab, on="slurm", out="s", detach=True).runs
    written("lab/rule.py", "def answer(prompt): return [prompt[-1]]")
    written("lab/fire.py", Path("lab/fire.py").read_text() + "Fire.token_scale = 2.0\n")
    for run in runs:
        said("scontrol", "update", f"job={job_of(run)}", "StartTime=now")
    until(lambda: not queue())
    assert all("changed" in Path(run.directory, "error.txt").read_text() for run in runs)
    assert not list(Path("s").rglob("model.safetensors"))


def test_an_object_in_memory_is_refused_before_anything_is_written():
    task = lengthgen.CustomTask(tokens=[0], sample=lambda n, _: [0] * n, answer=lambda prompt: [0])
    with pytest.raises(LengthgenError, match="put it in a file"):
        lengthgen.sweep(GRID | {"task": task}, on="slurm", out="s")
    assert not Path("s").exists()


def test_a_running_job_reports_its_loss():
    def stop_at_the_first(run):
        if run.loss is not None:
            raise KeyboardInterrupt

    grid = GRID | {"seeds": 1, "steps": 20_000, "backend": "autograd"}
    with pytest.raises(KeyboardInterrupt):
        lengthgen.sweep(grid, on="slurm", out="s", on_progress=stop_at_the_first)
    assert len(queue().split()) == 1
