"""Sweeps on a real Slurm, which `make test-slurm` starts."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from support.samples import TINY

import lengthgen
from lengthgen import RunFailedError
from lengthgen.experiments import slurm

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
    grid = GRID | {"seeds": 1, "steps": 2_500}
    (run,) = lengthgen.sweep(grid, on="slurm", out="there", detach=True).runs
    job = job_of(run)
    until(Path(run.directory, "checkpoint.safetensors").exists)
    said("scancel", "--signal=USR2", job)  # what Slurm sends shortly before the limit
    until(lambda: "JobState=PENDING" in said("scontrol", "show", "job", job))
    assert Path(run.directory, "checkpoint.safetensors").exists()

    there = lengthgen.sweep(grid, on="slurm", out="there")
    assert "Restarts=1" in said("scontrol", "show", "job", job_of(run))
    assert weights(there) == weights(lengthgen.sweep(grid, out="here"))


def test_a_cancelled_job_and_a_failed_run_lose_nothing_else(monkeypatch):
    rates = {"training": {"learning_rate": 1e30}}
    grid = GRID | {"seeds": 1, "grid": [{}, rates, {"steps": 1_000_000}]}
    submit = slurm.submit

    def then_cancel(unfinished, *arguments):
        jobs = submit(unfinished, *arguments)
        said("scancel", jobs[next(iter(unfinished))])  # the slowest comes first
        return jobs

    monkeypatch.setattr(slurm, "submit", then_cancel)
    with pytest.raises(RunFailedError, match="2 of 3 runs") as failure:
        lengthgen.sweep(grid, on="slurm", out="s")
    assert "was cancelled or killed" in str(failure.value)
    assert "the loss became" in str(failure.value)
    study = lengthgen.report("s")
    assert (len(study.findings), len(study.unfinished)) == (1, 2)


def test_a_refusal_of_slurms_is_passed_on():
    with pytest.raises(RunFailedError, match=r"(?i)invalid partition"):
        lengthgen.sweep(GRID | {"slurm": {"partition": "absent"}}, on="slurm", out="s")
